"""Time and memory of whole processes."""

import statistics
import subprocess
import sys
import time
import zipfile
from pathlib import Path

from benchmarks.common import (
    ENVIRONMENT,
    TAKEOUT_MBOX,
    TEXTNB,
    Bogofilter,
    Mail,
    Textnb,
    gmail_entry,
    heading,
    measure,
    median,
    read_index,
    row,
    run,
    train,
    without_envelope,
    write_by_label,
    write_mbox,
)

RUNS = 5


def speed_mail(corpora: Path) -> Mail:
    return read_index(corpora / "spamassassin/index") + read_index(corpora / "listmail/index")


def bulk(corpora: Path, scratch: Path) -> None:
    mail = speed_mail(corpora)
    mboxes = write_by_label(scratch, mail)
    everything = write_mbox(scratch / "all.mbox", (raw for _, raw in mail))
    programs = Bogofilter(scratch), Textnb(scratch)
    costs = {(job, program.name): [] for job in ("Train", "Classify") for program in programs}
    for _ in range(RUNS):
        for program in programs:
            program.reset()
            costs["Train", program.name].append(measure(*program.training(*mboxes)))
            costs["Classify", program.name].append(measure(program.classifying(everything)))
    print(f"{len(mail):,} messages, {everything.stat().st_size / 1e6:.0f} MB.\n")
    heading("Job", "Program", "Wall s", "CPU s", "Peak MB", "Messages/s", "Speed")
    for (job, name), runs in costs.items():
        wall, cpu, megabytes = median(runs)
        speed = median(costs[job, "bogofilter"]).wall / wall
        figures = f"{wall:.2f}", f"{cpu:.2f}", f"{megabytes:.0f}", f"{len(mail) / wall:,.0f}"
        row(job, name, *figures, f"{speed:.2f}×")


def milliseconds(commands: dict[str, list], messages: list[bytes]) -> dict[str, float]:
    """Each command's median over the messages. They take turns, so drift hits all alike."""
    times = {name: [] for name in commands}
    for raw in messages:
        for name, command in commands.items():
            started = time.perf_counter()
            subprocess.run(command, input=raw, capture_output=True, env=ENVIRONMENT, check=True)
            times[name].append(1000 * (time.perf_counter() - started))
    return {name: statistics.median(each) for name, each in times.items()}


def one_message(corpora: Path, scratch: Path) -> None:
    mail, textnb, bogofilter = speed_mail(corpora), Textnb(scratch), Bogofilter(scratch)
    for program in (textnb, bogofilter):
        train(program, *write_by_label(scratch, mail))
    commands = {
        "python -c pass": [sys.executable, "-c", "pass"],
        "bogofilter -p -e": bogofilter.command("-p", "-e"),
        "textnb filter": textnb.command("filter"),
        "textnb classify": textnb.command("classify"),
        "textnb-bogofilter -p -e": [f"{TEXTNB}-bogofilter", "-p", "-e"],
    }
    ENVIRONMENT["TEXTNB_MODEL"] = str(textnb.model)
    is_html = [b"text/html" in raw.lower() for _, raw in mail]
    plain, rich = (
        milliseconds(
            commands, [m[1] for m, h in zip(mail, is_html, strict=True) if h == html][::step]
        )
        for html, step in ((False, 200), (True, 20))
    )
    del ENVIRONMENT["TEXTNB_MODEL"]
    heading("Command", "Plain mail, ms", "× Python", "HTML mail, ms", "× Python")
    for name in commands:
        pairs = ((f"{t[name]:.1f}", f"{t[name] / t['python -c pass']:.2f}") for t in (plain, rich))
        row(f"`{name}`", *(cell for pair in pairs for cell in pair))


def formats(corpora: Path, scratch: Path) -> None:
    mail, textnb = speed_mail(corpora), Textnb(scratch)
    (scratch / "mboxes").mkdir()
    write_by_label(scratch / "mboxes", mail)
    for number, (label, raw) in enumerate(mail):
        folder = scratch / "Maildir" / (".Junk" if label == "spam" else "") / "cur"
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{number}.benchmark:2,S").write_bytes(without_envelope(raw))
    takeout = b"".join(gmail_entry(label, raw) for label, raw in mail)
    with zipfile.ZipFile(scratch / "takeout.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(TAKEOUT_MBOX, takeout)
    sms = (corpora / "texts/sms.tsv").read_text().replace('"', '""').splitlines()
    rows = (line.partition("\t") for line in sms)
    lines = [f'{label},"{text} {copy}"\n' for label, _, text in rows for copy in range(20)]
    (scratch / "short.csv").write_text("label,text\n" + "".join(lines))

    heading("Input", "Messages", "MB", "Train MB/s", "Classify MB/s")
    for name, path in (
        ("mbox", scratch / "mboxes"),
        ("Maildir", scratch / "Maildir"),
        ("Takeout zip (MB unpacked)", scratch / "takeout.zip"),
        ("20 class folders", corpora / "20news/train"),
        ("CSV of short texts", scratch / "short.csv"),
    ):
        files = [each for each in path.rglob("*") if each.is_file()] if path.is_dir() else [path]
        size = len(takeout) if path.suffix == ".zip" else sum(f.stat().st_size for f in files)
        training, classifying = [], []
        for _ in range(3):
            textnb.reset()
            training.append(measure(textnb.command("train", path)))
            classifying.append(measure(textnb.classifying(path)))
        rates = (f"{size / 1e6 / median(costs).wall:.1f}" for costs in (training, classifying))
        messages = run(*textnb.classifying(path)).count("\n")
        row(name, f"{messages:,}", f"{size / 1e6:.0f}", *rates)
