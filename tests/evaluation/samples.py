"""Labelled messages for the tests of measuring."""

import random
from pathlib import Path

from textnb import Item, read

STARTER = Path(__file__).parents[2] / "corpora" / "starter"
MAILBOX = STARTER / "mailbox"


def starter():
    """The starter mailbox, with spam and good mail mixed."""
    items = list(read(str(MAILBOX)))
    random.Random(0).shuffle(items)
    return items


def texts(sizes, seed=0, signal=0.3):
    """Distinct texts in which a `signal` share of the words belongs to the class."""
    chance = random.Random(seed)
    labels = [label for label, size in sizes.items() for _ in range(size)]
    chance.shuffle(labels)

    def word(label):
        return f"{label if chance.random() < signal else 'any'}{chance.randrange(30)}"

    return [
        Item(" ".join([*(word(label) for _ in range(10)), f"s{seed}n{n}"]), f"text#{n}", label)
        for n, label in enumerate(labels)
    ]


def write_table(path, items):
    path.write_text("label\ttext\n" + "".join(f"{i.label}\t{i.content}\n" for i in items))
    return path
