"""Corpora as mboxes, the two filters as whole processes, and tables."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

TEXTNB = Path(sys.executable).with_name("textnb")
BOGOFILTER_SPAM_CUTOFF = 0.99
TAKEOUT_MBOX = "Takeout/Mail/All mail Including Spam and Trash.mbox"
# As installed programs run: with compiled modules kept, and output buffered.
ENVIRONMENT = {
    name: value
    for name, value in os.environ.items()
    if name not in ("PYTHONDONTWRITEBYTECODE", "PYTHONUNBUFFERED", "PYTHONPATH")
}

Mail = list[tuple[str, bytes]]


def read_index(index: Path) -> Mail:
    entries = (line.split() for line in index.read_text().splitlines())
    return [(label, (index.parent / path).read_bytes()) for label, path in entries]


def without_envelope(raw: bytes) -> bytes:
    return raw.partition(b"\n")[2] if raw.startswith(b"From ") else raw


def mbox_entry(raw: bytes) -> bytes:
    quoted = re.sub(rb"(?m)^(>*From )", rb">\1", without_envelope(raw))
    return b"From benchmark Thu Jan  1 00:00:00 1970\n" + quoted.rstrip(b"\n") + b"\n\n"


def gmail_entry(label: str, raw: bytes) -> bytes:
    labels = b"X-Gmail-Labels: %s\n" % (b"Spam" if label == "spam" else b"Inbox")
    return mbox_entry(labels + without_envelope(raw))


def write_mbox(path: Path, messages) -> Path:
    with path.open("wb") as file:
        file.writelines(map(mbox_entry, messages))
    return path


def write_by_label(folder: Path, mail: Mail) -> tuple[Path, Path]:
    spam, ham = (
        write_mbox(folder / f"{wanted}.mbox", (raw for label, raw in mail if label == wanted))
        for wanted in ("spam", "ham")
    )
    return spam, ham


def run(*command, input: bytes = b"", ok=(0,)) -> str:
    done = subprocess.run(command, input=input, capture_output=True, env=ENVIRONMENT)
    if done.returncode not in ok:
        sys.exit(f"{' '.join(map(str, command))} failed: {done.stderr.decode()}")
    return done.stdout.decode()


class Verdict(NamedTuple):
    rank: float
    is_spam: bool


class Textnb:
    name = "textnb"

    def __init__(self, scratch: Path) -> None:
        self.model = scratch / "model.db"

    def reset(self) -> None:
        self.model.unlink(missing_ok=True)

    def command(self, *arguments) -> list:
        return [TEXTNB, *arguments, "--model", self.model]

    def training(self, spam: Path, ham: Path) -> list[list]:
        return [self.command("train", "--spam", spam, "--ham", ham)]

    def classifying(self, mbox: Path) -> list:
        return self.command("classify", mbox)

    def results(self, path: Path) -> list[dict]:
        return list(map(json.loads, run(*self.command("classify", "--json", path)).splitlines()))

    def verdicts(self, mbox: Path) -> list[Verdict]:
        return [
            Verdict(logs["spam"] - logs["ham"], result["verdict"] == "spam")
            for result in self.results(mbox)
            for logs in [result["log_probabilities"]]
        ]


class Bogofilter:
    name = "bogofilter"

    def __init__(self, scratch: Path) -> None:
        self.folder = scratch / "bogofilter"

    def reset(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
        self.folder.mkdir()

    def command(self, *arguments) -> list:
        return ["bogofilter", "-C", "-d", self.folder, *arguments]

    def training(self, spam: Path, ham: Path) -> list[list]:
        return [self.command("-s", "-M", "-I", spam), self.command("-n", "-M", "-I", ham)]

    def classifying(self, mbox: Path) -> list:
        return self.command("-e", "-M", "-TT", "-I", mbox)

    def verdicts(self, mbox: Path) -> list[Verdict]:
        scores = [float(line.split()[-1]) for line in run(*self.classifying(mbox)).splitlines()]
        return [Verdict(score, score >= BOGOFILTER_SPAM_CUTOFF) for score in scores]


def train(program, spam: Path, ham: Path) -> None:
    program.reset()
    for command in program.training(spam, ham):
        run(*command)


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float
    """The peak of the largest process."""


def measure(*commands, stdin: Path | str = os.devnull, ok=(0,)) -> Cost:
    """Run commands one after another. GNU time starts them, so our own memory is not counted."""
    wall = cpu = kilobytes = 0.0
    for command in commands:
        with open(stdin, "rb") as source:
            started = time.perf_counter()
            done = subprocess.run(
                ["time", "-f", "%U %S %M", *command],
                stdin=source,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                env=ENVIRONMENT,
            )
            wall += time.perf_counter() - started
        if done.returncode not in ok:
            sys.exit(f"{' '.join(map(str, command))} failed: {done.stderr.decode()}")
        user, system, peak = map(float, done.stderr.split()[-3:])
        cpu, kilobytes = cpu + user + system, max(kilobytes, peak)
    return Cost(wall, cpu, kilobytes * 1024 / 1e6)


def median(costs: list[Cost]) -> Cost:
    return sorted(costs)[len(costs) // 2]


def row(*cells) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def heading(*cells) -> None:
    row(*cells)
    print("|---" * len(cells) + "|")
