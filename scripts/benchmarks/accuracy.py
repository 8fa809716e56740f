"""Ranking and error rates with default settings."""

import json
from pathlib import Path
from statistics import fmean, geometric_mean
from typing import NamedTuple

from benchmarks.common import (
    Bogofilter,
    Textnb,
    heading,
    read_index,
    row,
    run,
    train,
    write_by_label,
    write_mbox,
)
from textnb.evaluation.metrics import auc

CORPORA = ("spamassassin", "enron1", "enron2", "enron3")
TRAINING_FILES = ("export", "small", "skewed", "noisy")


class Errors(NamedTuple):
    """In percent."""

    misranked: float
    ham_lost: float
    spam_missed: float


def errors(program, mbox: Path, is_spam: list[bool]) -> Errors:
    verdicts = list(zip(program.verdicts(mbox), is_spam, strict=True))
    return Errors(
        100 * (1 - auc(is_spam, [verdict.rank for verdict, _ in verdicts])),
        100 * fmean(verdict.is_spam for verdict, spam in verdicts if not spam),
        100 * fmean(not verdict.is_spam for verdict, spam in verdicts if spam),
    )


def held_out(corpus: Path, scratch: Path) -> tuple[Path, list[bool]]:
    test = read_index(corpus / "test")
    mbox = write_mbox(scratch / "test.mbox", (raw for _, raw in test))
    return mbox, [label == "spam" for label, _ in test]


def holdout(corpora: Path, scratch: Path) -> None:
    print("Each pair of figures is textnb / bogofilter.\n")
    heading("Corpus", "Training", "(1−AUC)%", "Ratio", "Ham lost %", "Spam missed %")

    def show(corpus: str, name: str, ours: Errors, theirs: Errors) -> None:
        pairs = zip(ours, theirs, (3, 2, 1), strict=True)
        misranked, *rates = (f"{a:.{digits}f} / {b:.{digits}f}" for a, b, digits in pairs)
        row(corpus, name, misranked, f"{theirs.misranked / ours.misranked:.2f}", *rates)

    cells = []
    for corpus in CORPORA:
        test = held_out(corpora / corpus, scratch)
        for name in TRAINING_FILES:
            mboxes = write_by_label(scratch, read_index(corpora / corpus / f"{name}.train"))
            cells.append([])
            for program in (Textnb(scratch), Bogofilter(scratch)):
                train(program, *mboxes)
                cells[-1].append(errors(program, *test))
            show(corpus, name, *cells[-1])
    means = []
    for results in zip(*cells, strict=True):
        misranked, lost, missed = zip(*results, strict=True)
        means.append(Errors(geometric_mean(misranked), fmean(lost), fmean(missed)))
    show("**Mean**", "", *means)


def online(corpora: Path, scratch: Path) -> None:
    heading("Corpus", "textnb (1−AUC)%", "bogofilter (1−AUC)%", "Ratio")
    bogofilter, ratios = Bogofilter(scratch), []
    for corpus in CORPORA:
        index = corpora / corpus / "index"
        report = run(*Textnb(scratch).command("evaluate", "--online", "--json", index))
        bogofilter.reset()
        mail, scores = read_index(index), []
        for label, raw in mail:
            # With no word list yet, bogofilter prints nothing.
            answer = run(*bogofilter.command("-TT"), input=raw, ok=(0, 1, 2) if scores else (3,))
            scores.append(float(answer or 0.5))
            run(*bogofilter.command("-s" if label == "spam" else "-n"), input=raw)
        ours = 100 * (1 - json.loads(report)["auc"])
        theirs = 100 * (1 - auc([label == "spam" for label, _ in mail], scores))
        ratios.append(theirs / ours)
        row(corpus, f"{ours:.3f}", f"{theirs:.3f}", f"{ratios[-1]:.2f}")
    row("**Mean**", "", "", f"{geometric_mean(ratios):.2f}")


def texts(corpora: Path, scratch: Path) -> None:
    def labels(path: Path) -> list[str]:
        return [line.partition(b"\t")[0].decode() for line in path.read_bytes().splitlines()]

    sms = (corpora / "texts/sms.tsv").read_bytes().splitlines(keepends=True)
    (scratch / "sms.train.tsv").write_bytes(b"".join(sms[:1674]))
    (scratch / "sms.test.tsv").write_bytes(b"".join(sms[1674:]))
    heading("Set", "Tested", "Accuracy %")
    textnb = Textnb(scratch)
    for name, pattern in (
        ("SMS", scratch / "sms.{}.tsv"),
        ("Chinese headlines", corpora / "texts/headlines-zh.{}.tsv"),
        ("20 Newsgroups", corpora / "20news/{}"),
    ):
        training, test = (Path(str(pattern).format(part)) for part in ("train", "test"))
        textnb.reset()
        run(*textnb.command("train", training))
        results = textnb.results(test)
        truth = labels(test) if test.is_file() else [Path(r["source"]).parent.name for r in results]
        right = [result["label"] == label for result, label in zip(results, truth, strict=True)]
        row(name, f"{len(right):,}", f"{100 * fmean(right):.2f}")


def prune(corpora: Path, scratch: Path) -> None:
    corpus, textnb = corpora / "spamassassin", Textnb(scratch)
    test = held_out(corpus, scratch)
    train(textnb, *write_by_label(scratch, read_index(corpus / "export.train")))
    whole = textnb.model.stat().st_size
    heading("Asked size", "MB", "Messages", "(1−AUC)%", "Ham lost %", "Spam missed %")
    for percent in (100, 50, 25):
        run(*textnb.command("prune", "--max-size", f"{whole * percent // 100}B"))
        status = json.loads(run(*textnb.command("status", "--json")))
        found = errors(textnb, *test)
        sizes = f"{status['bytes'] / 1e6:.1f}", f"{sum(status['messages'].values()):,}"
        figures = f"{found.misranked:.3f}", f"{found.ham_lost:.2f}", f"{found.spam_missed:.1f}"
        row(f"{percent}%", *sizes, *figures)
