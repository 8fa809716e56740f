"""A model ten times the size."""

import json
import random
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.common import (
    TEXTNB,
    Mail,
    Textnb,
    heading,
    measure,
    row,
    run,
    without_envelope,
    write_by_label,
)
from benchmarks.speed import milliseconds, speed_mail

NEW_WORDS = 15


def variations(mail: Mail, count: int, seed: int) -> Iterator[tuple[str, bytes]]:
    """Distinct messages, each with words never seen before, so the vocabulary grows in step."""
    chance = random.Random(seed)
    for number in range(count):
        label, raw = mail[number * 7919 % len(mail)]
        words = " ".join(chance.randbytes(4).hex() for _ in range(NEW_WORDS))
        yield label, f"Subject: {words}\n".encode() + without_envelope(raw)


def scale(corpora: Path, scratch: Path) -> None:
    mail, models = speed_mail(corpora), {}
    heading("Messages", "Tokens", "Train s", "CPU s", "Peak MB", "File MB", "Refit s")
    for count in (1_000, 13_000, 130_000):
        (scratch / str(count)).mkdir()
        models[count] = textnb = Textnb(scratch / str(count))
        mboxes = write_by_label(scratch, list(variations(mail, count, seed=1)))
        cost, refit = measure(*textnb.training(*mboxes)), measure(textnb.command("refit"))
        status = json.loads(run(*textnb.command("status", "--json")))
        sizes = (sum(status["messages"].values()), status["vocabulary"])
        memory = f"{cost.megabytes:.0f}", f"{status['bytes'] / 1e6:.0f}"
        times = f"{cost.wall:.1f}", f"{cost.cpu:.1f}"
        row(*(f"{size:,}" for size in sizes), *times, *memory, f"{refit.wall:.1f}")

    commands = {
        "python -c pass": [sys.executable, "-c", "pass"],
        "filter, 1,000": models[1_000].command("filter"),
        "filter, 130,000": textnb.command("filter"),
        "train --label ham, 1,000": models[1_000].command("train", "--label", "ham"),
        "train --label ham, 130,000": textnb.command("train", "--label", "ham"),
        "--help": [TEXTNB, "--help"],
        **{f"{name}, 130,000": textnb.command(name) for name in ("top", "status", "explain")},
    }
    print()
    heading("Command, messages in the model", "ms")
    new = [raw for _, raw in variations(mail, 21, seed=2)]
    for name, time in milliseconds(commands, new).items():
        row(name, f"{time:.0f}")
