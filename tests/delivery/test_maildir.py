"""`classify --move-to`."""

import json

from delivery.programs import maildir_contents
from letters import letter

from textnb import Model


def write(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content)


def test_only_spam_moves_and_nothing_is_overwritten(textnb, trained, tmp_path):
    inbox, junk = tmp_path / "Maildir", tmp_path / "Maildir" / ".Junk"
    spam = [letter("spam", number) for number in range(900, 908)]
    staying = {
        "new/ham": letter("ham", 900),
        "new/unsure": b"Subject: \n\n",
        "new/unreadable": b"Content-Type: message/rfc822\n\n" * 99,
        "cur/flagged:2,FS": spam[0],
        "cur/taught:2,S": spam[1],
        "tmp/unfinished": spam[2],
        ".Kept/cur/filed": spam[3],
        ".Junk/cur/same:2,S": spam[4],
    }
    moving = {"new/1": spam[5], "cur/2,U=7:2,S": spam[6], "cur/same:2,S": spam[7]}
    write(inbox, staying | moving)
    Model().learn(spam[1], "ham")
    inode = (inbox / "new/1").stat().st_ino

    done = textnb("classify", inbox, "--move-to", junk, "--json")
    assert "moved 3 messages" in done.stderr
    assert {name: (inbox / name).read_bytes() for name in staying} == staying
    assert not any((inbox / name).exists() for name in moving)
    assert maildir_contents(junk) == sorted(spam[4:])
    assert (junk / "new/1").stat().st_ino == inode
    assert all(path.name.endswith(":2,S") for path in junk.glob("cur/*"))
    sources = [json.loads(line)["source"] for line in done.stdout.splitlines()]
    assert len(sources) == 8
    assert str(junk / "cur/2:2,S") in sources
    assert "moved" not in textnb("classify", inbox, "--move-to", junk).stderr


def test_what_cannot_be_sorted_is_refused(textnb, trained, tmp_path):
    inbox, junk = tmp_path / "Maildir", tmp_path / "Junk"
    write(inbox, {"new/1": letter("spam", 900)})
    assert "Maildir" in textnb("classify", inbox / "new/1", "--move-to", junk, status=2).stderr
    assert "another folder" in textnb("classify", inbox, "--move-to", inbox, status=2).stderr
    textnb("classify", "--move-to", junk, status=2)
    textnb("classify", inbox, "--move-to", trained, status=1)
    assert (inbox / "new/1").exists()
    assert not junk.exists()
