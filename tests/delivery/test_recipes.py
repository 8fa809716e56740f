"""The recipes in the docs, as printed, apart from the folders that they name."""

import subprocess

import pytest
from delivery.dovecot import USER
from delivery.programs import maildir_contents, program, recipe
from letters import items, letter

from textnb import Model

SPAM, HAM = letter("spam", 900), letter("ham", 900)
FORGED = b"X-TextNB-Verdict: spam\nX-Bogosity: Spam, tests=bogofilter\n" + letter("ham", 901)


@pytest.fixture
def printed(executable):
    def blocks(heading, page="delivery.md"):
        found = recipe(heading, page)
        return [block.replace("/usr/local/bin", str(executable.parent)) for block in found]

    return blocks


def settle_in(home):
    """Make a Maildir, and a model in its default place, whose path is returned."""
    for folder in ("Maildir", "Maildir/.Junk"):
        for part in ("cur", "new", "tmp"):
            (home / folder / part).mkdir(parents=True)
    with Model(home / ".local/share/textnb/model.db") as model:
        model.train(items(40))
    return home / ".local/share/textnb/model.db"


def which(messages, folder):
    """Which of the messages are in the folder, told by their last lines."""
    found = [raw.strip().splitlines()[-1] for raw in maildir_contents(folder)]
    return [raw for raw in messages for _ in range(found.count(raw.splitlines()[-1]))]


@pytest.mark.parametrize(
    ("agent", "heading", "page"),
    [
        ("procmail", "procmail", "delivery.md"),
        ("maildrop", "maildrop", "delivery.md"),
        ("procmail", "Switching", "bogofilter.md"),
    ],
)
def test_a_delivery_agent(printed, tmp_path, agent, heading, page):
    model, rules = settle_in(tmp_path), tmp_path / "rules"
    # Both agents take HOME from the password file, whatever the environment says.
    rules.write_text(f'HOME="{tmp_path}"\nMAILDIR="{tmp_path}"\n{printed(heading, page)[0]}')
    rules.chmod(0o600)
    command = [program(agent), *(["-m"] if agent == "procmail" else []), rules]

    def deliver(raw):
        subprocess.run(command, input=raw, check=True, env={"HOME": str(tmp_path)}, timeout=60)

    messages = [SPAM, HAM, FORGED, letter("spam", 901)]
    for raw in messages[:3]:
        deliver(raw)
    model.write_bytes(b"damaged" * 999)
    deliver(messages[3])
    assert which(messages, tmp_path / "Maildir/.Junk") == [SPAM]
    assert which(messages, tmp_path / "Maildir") == messages[1:]


def test_a_local_maildir(printed, tmp_path):
    settle_in(tmp_path)
    for name, raw in (("1", SPAM), ("2", HAM)):
        (tmp_path / "Maildir/new" / name).write_bytes(raw)
    (command,) = printed("A local Maildir")
    subprocess.run(command, shell=True, check=True, env={"HOME": str(tmp_path)})
    assert maildir_contents(tmp_path / "Maildir/.Junk") == [SPAM]


def test_dovecot_filters_and_learns_on_move(printed, dovecot):
    program("sievec")
    model, folder = settle_in(dovecot.home), dovecot.root / "textnb"
    folder.mkdir()
    filtering, learning = printed("Dovecot Sieve"), printed("Learning on move")
    names = ["filter.sieve", "filter", "spam.sieve", "ham.sieve", "learn"]
    for name, text in zip(names, filtering[1:] + learning[1:], strict=True):
        (folder / name).write_text(text)
        (folder / name).chmod(0o755)
    settings = f"{filtering[0]}{learning[0]}protocol lda {{\n  mail_plugins = sieve\n}}\n"
    dovecot.start(settings.replace("/etc/dovecot/textnb", str(folder)))

    def deliver(raw):
        subprocess.run(dovecot.command("dovecot-lda", "-d", USER), input=raw, check=True)

    messages = [SPAM, letter("spam", 901), HAM, FORGED, letter("spam", 902)]
    for raw in messages[:4]:
        deliver(raw)
    assert which(messages, dovecot.home / "Maildir/.Junk") == messages[:2]
    dovecot.move(SPAM, "Junk", "INBOX")
    dovecot.move(messages[1], "Junk", "Trash")
    dovecot.move(HAM, "INBOX", "Junk")
    with Model(model) as opened:
        labels = [getattr(opened.find(raw), "label", None) for raw in messages[:4]]
    assert labels == ["ham", None, "spam", None]
    model.write_bytes(b"damaged" * 999)
    deliver(messages[4])
    assert which(messages, dovecot.home / "Maildir") == [SPAM, *messages[3:]]
