"""`imap train` and `imap sort`, against Dovecot."""

import json
import os
import pty
import subprocess
from datetime import UTC, datetime

import pytest
from delivery.dovecot import PASSWORD
from delivery.programs import eventually
from letters import items, letter

from textnb import Model, UsageError
from textnb.delivery.imap import login

SPAM = [letter("spam", number) for number in range(900, 910)]
HAM = [letter("ham", number) for number in range(900, 910)]
UNSURE = b"X-Note: none\n\n\n"
LONG_AGO = datetime(2020, 1, 1, tzinfo=UTC)


def labels(*messages):
    with Model() as model:
        return [getattr(model.find(raw), "label", None) for raw in messages]


def test_train_finds_folders_by_flag_name_and_map(imap, dovecot):
    folders = {
        "INBOX": HAM[0],
        "Projekte.Küche": HAM[1],
        "Unwanted": SPAM[0],
        "Courrier indésirable": SPAM[1],
        "Offers": SPAM[2],
        "Trash": HAM[2],
        "Sent": HAM[3],
        "Private": HAM[4],
    }
    for folder, message in folders.items():
        dovecot.add(folder, message)
    dovecot.add("INBOX", HAM[5], flags=["\\Deleted"])
    before = [dovecot.flags(folder) for folder in folders]
    mapping = ["--map", "offers=spam", "--map", "Private=skip"]
    assert "skipped (trash)" in imap("train", *mapping, "--dry-run").stdout
    assert not Model().exists()
    assert json.loads(imap("train", *mapping, "--json").stdout)["skipped"] == 4
    assert labels(*folders.values(), HAM[5]) == ["ham"] * 2 + ["spam"] * 3 + [None] * 4
    assert [dovecot.flags(folder) for folder in folders] == before


def test_sort_moves_new_spam_and_touches_nothing_else(imap, dovecot, trained):
    dovecot.add("INBOX", SPAM[0], SPAM[0], HAM[0], UNSURE, b"Content-Type: message/rfc822\n\n" * 99)
    dovecot.add("INBOX", HAM[1], SPAM[1], flags=["\\Deleted"])
    dovecot.add("INBOX", SPAM[2], flags=["\\Seen"])
    dovecot.add("INBOX", SPAM[3], flags=["\\Flagged"])
    dovecot.add("INBOX", SPAM[4])
    Model().learn(SPAM[4], "ham")
    before = dovecot.flags("INBOX")
    assert imap("sort", "--dry-run").stdout.count("would move to Junk\tINBOX#") == 2
    assert dovecot.flags("INBOX") == before
    assert not list(trained.parent.glob("*imap*"))

    assert imap("sort").stdout.count("moved to Junk\tINBOX#") == 2
    assert dovecot.flags("Junk") == [(SPAM[0], [])] * 2
    assert dovecot.flags("INBOX") == [each for each in before if each[0] != SPAM[0]]
    quiet = imap("sort")
    assert (quiet.stdout, quiet.stderr) == ("", "")

    dovecot.add("INBOX", SPAM[5], flags=["\\Seen"])
    dovecot.add("INBOX", SPAM[6], msg_time=LONG_AGO)
    dovecot.add("Unwanted")
    assert "would move" in imap("sort", "--dry-run").stdout
    assert json.loads(imap("sort", "--json").stdout)["target"] == "Unwanted"
    assert dovecot.mail("Unwanted") == [SPAM[5]]


def test_it_learns_from_the_users_moves_and_not_from_its_own(imap, dovecot, trained):
    rescued, filed, binned, left = SPAM[:4]
    dovecot.add("INBOX", *SPAM[:4], HAM[0])
    dovecot.add("Archive", HAM[1], msg_time=LONG_AGO)
    dovecot.add("Junk", HAM[2], msg_time=LONG_AGO)
    imap("sort")
    dovecot.move(rescued, "Junk", "INBOX")
    dovecot.move(filed, "Junk", "Receipts")
    dovecot.move(binned, "Junk", "Trash")
    dovecot.move(HAM[0], "INBOX", "Junk")
    dovecot.move(HAM[1], "Archive", "Junk")
    dovecot.add("Junk", HAM[3])
    assert imap("sort", "--dry-run").stdout.count("would learn as") == 4
    assert labels(rescued, HAM[0]) == [None, None]

    assert imap("sort").stdout.count("learned as") == 4
    assert labels(rescued, filed, binned, left) == ["ham", "ham", None, None]
    assert labels(*HAM[:4]) == ["spam", "spam", None, None]
    assert "skipped (moved by textnb)" in imap("train").stdout
    assert labels(left) == [None]

    Model().forget([rescued])
    dovecot.move(rescued, "INBOX", "Archive")
    dovecot.move(rescued, "Archive", "INBOX")
    imap("sort")
    assert dovecot.mail("INBOX") == [rescued]
    dovecot.move(rescued, "INBOX", "Junk")
    imap("sort")
    assert labels(rescued) == ["spam"]


def test_a_copy_or_a_second_delivery_is_no_rescue(imap, dovecot, trained):
    first, second = (b"Received: by mx.example.org id %d\n%b" % (n, SPAM[0]) for n in (1, 2))
    dovecot.add("INBOX", first, SPAM[1])
    imap("sort")
    dovecot.move(first, "Junk", "Trash")
    dovecot.add("INBOX", second)
    dovecot.move(SPAM[1], "Junk", "INBOX", copy=True)
    imap("sort")
    assert dovecot.mail("INBOX") == [SPAM[1]]
    assert labels(first, SPAM[1]) == [None, None]
    dovecot.move(SPAM[1], "Junk", "Trash")
    imap("sort")
    assert labels(SPAM[1]) == ["ham"]


def test_moves_of_mail_that_came_since_the_last_run(imap, dovecot, trained):
    imap("sort")
    dovecot.add("INBOX", HAM[0], HAM[1])
    dovecot.move(HAM[0], "INBOX", "Junk")
    imap("sort")
    dovecot.add("Junk", HAM[2], SPAM[0])
    dovecot.move(SPAM[0], "Junk", "INBOX")
    imap("sort")
    assert labels(*HAM[:3]) == ["spam", None, None]
    dovecot.add("INBOX", SPAM[1])
    imap("sort")
    assert dovecot.mail("INBOX") == sorted([HAM[1], SPAM[0]])


def test_a_changed_uidvalidity(imap, dovecot, trained):
    dovecot.add("INBOX", SPAM[0], SPAM[1], HAM[0])
    imap("sort")
    dovecot.move(SPAM[0], "Junk", "INBOX")
    imap("sort")
    Model().forget([SPAM[0]])
    dovecot.add("INBOX", SPAM[2])
    dovecot.renumber("INBOX")
    dovecot.renumber("Junk")
    assert "learned" not in imap("sort").stdout
    assert dovecot.mail("INBOX") == sorted([SPAM[0], HAM[0]])
    assert dovecot.mail("Junk") == sorted(SPAM[1:3])


def test_mail_waits_until_the_model_is_ready(imap, dovecot):
    dovecot.add("INBOX", SPAM[0])
    assert "imap train" in imap("sort", status=1).stderr
    Model().learn(HAM[0], "ham")
    assert "more spam" in imap("sort").stderr
    Model().train(items(40))
    assert "no folder" in imap("sort", "--junk", "Absent", status=1).stderr
    imap("sort")
    assert dovecot.mail("Junk") == [SPAM[0]]


def test_watch_sorts_at_once_and_reconnects(imap, dovecot, trained, executable):
    place = ["--port", str(dovecot.tls_port), "--ca-file", dovecot.certificate]
    command = [executable, "imap", "sort", "--watch", "--interval", "1500", *place]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as watcher:
        try:
            for count in (1, 2, 3):
                if count == 3:
                    assert "another" in imap("sort", status=1).stderr
                    dovecot.kill()
                    dovecot.start()
                dovecot.add("INBOX", SPAM[count])
                eventually(lambda count=count: len(dovecot.mail("Junk")) == count)
        finally:
            watcher.terminate()
        assert b"trying again" in watcher.communicate()[1]
    assert watcher.returncode == 0


def test_tls_is_verified(imap, dovecot, trained, textnb):
    sort = ("imap", "sort", "--port")
    starttls = (*sort, dovecot.port, "--security", "starttls")
    assert "not trusted" in textnb(*sort, dovecot.tls_port, status=1).stderr
    assert "not trusted" in textnb(*starttls, status=1).stderr
    assert "mismatch" in imap("sort", "--host", "localhost", status=1).stderr
    textnb(*starttls, "--ca-file", dovecot.certificate)


def test_plain_text_is_only_for_this_machine(monkeypatch):
    monkeypatch.setattr(login, "IMAPClient", None)
    with pytest.raises(UsageError, match="loopback"):
        login.Login("imap.example.test", "me", security="none").session().__enter__()


def test_the_secret_has_three_sources_and_is_kept_nowhere(
    imap, dovecot, trained, executable, monkeypatch, tmp_path
):
    imap("sort", "--oauth2")
    monkeypatch.setenv("TEXTNB_IMAP_PASSWORD", "wrong-guess")
    (tmp_path / "secret").write_bytes(f"{PASSWORD}\r\nnotes\r\n".encode())
    imap("sort", "--password-command", f"cat '{tmp_path}/secret'")
    assert "command failed" in imap("sort", "--password-command", "false", status=1).stderr
    monkeypatch.delenv("TEXTNB_IMAP_PASSWORD")
    assert "no password" in imap("sort", status=2).stderr

    keyboard, terminal = pty.openpty()
    command = [executable, "imap", "sort", "--security", "none", "--port", str(dovecot.port)]
    with subprocess.Popen(command, stdin=terminal, stderr=terminal, start_new_session=True) as run:
        assert b"Password for" in os.read(keyboard, 999)
        os.write(keyboard, f"{PASSWORD}\n".encode())
    assert run.returncode == 0
    assert PASSWORD.encode() not in os.read(keyboard, 999)
    for descriptor in (keyboard, terminal):
        os.close(descriptor)

    monkeypatch.setenv("TEXTNB_IMAP_PASSWORD", "wrong-guess")
    refused = imap("sort", "--watch", status=1).stderr
    assert "login was refused" in refused
    assert "wrong-guess" not in refused
    for path in trained.parent.iterdir():
        assert PASSWORD.encode() not in path.read_bytes()
        assert path.stat().st_mode & 0o077 == 0
