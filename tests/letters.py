"""Seeded, model-written mail for the tests."""

import random

from textnb import Item

WORDS = {
    "spam": "free winner prize click cash offer bonus pills loan urgent claim casino",
    "ham": "meeting agenda report lunch project draft notes review garden weekend train budget",
    "news": "election minister vote parliament treaty border summit policy strike court poll tax",
}
SHARED = "the a you to and of for is this with today please"


def letter(label, number, words=30):
    """Mostly its own class's words, with a few of the others' and some rare ones."""
    chance = random.Random(f"{label}{number}")
    pool = f"{WORDS[label]} " * 8 + f"{SHARED} " * 4 + " ".join(WORDS.values())
    text = chance.choices(pool.split(), k=words) + [f"rare{chance.randrange(9999)}" for _ in "abc"]
    return (
        f"From: desk{chance.randrange(9)}@example.org\nSubject: {' '.join(text[:3])}\n"
        f"Date: 1 Jan {2000 + number % 20} 12:00:00 +0000\n"
        f"Message-ID: <{chance.getrandbits(40):013}@example.org>\n\n{' '.join(text)}\n"
    ).encode()


def items(count, labels=("spam", "ham"), start=0):
    numbers = range(start, start + count)
    return [Item(letter(label, n), f"{label}{n}", label) for label in labels for n in numbers]


def write_mbox(path, label, count, start=0, words=30):
    path.parent.mkdir(parents=True, exist_ok=True)
    separator = b"From desk@example.org Thu Jan  1 00:00:00 2026\n"
    numbers = range(start, start + count)
    path.write_bytes(b"".join(separator + letter(label, n, words) + b"\n" for n in numbers))
    return path


def write_mailbox(folder, count, start=0, words=30):
    write_mbox(folder / "Junk.mbox", "spam", count, start, words)
    write_mbox(folder / "Inbox.mbox", "ham", count, start, words)
    return folder
