"""The commands that look into a model: `top` and `status`."""

from math import log
from typing import Annotated

import typer

from textnb.cli.common import JsonOption, ModelOption, bar, print_json, print_table
from textnb.item import SPAM
from textnb.model import Model
from textnb.results import TopWord
from textnb.terminal import printable

app = typer.Typer()


@app.command()
def top(
    label: Annotated[str | None, typer.Option(metavar="L", help="Only this class.")] = None,
    limit: Annotated[int, typer.Option("-n", min=1, metavar="N", help="Words a class.")] = 20,
    all_tokens: Annotated[
        bool, typer.Option("--all", help="Include header, link and other tokens.")
    ] = False,
    as_json: JsonOption = False,
    model: ModelOption = None,
) -> None:
    """Show the most indicative words of each class."""
    with Model(model) as opened:
        words = opened.top(label, limit, all_tokens=all_tokens)
    if as_json:
        print_json({name: [word._asdict() for word in found] for name, found in words.items()})
    else:
        print_top(words)


def print_top(words: dict[str, list[TopWord]]) -> None:
    for number, label in enumerate(sorted(words, key=lambda name: name != SPAM)):
        print(end="\n" if number else "")
        found = words[label]
        print_table(
            [f"Word for {label}", f"In {label}", "Elsewhere", ""],
            [[*word[:3], bar(log(word.ratio), log(found[0].ratio))] for word in found],
        )


@app.command()
def status(as_json: JsonOption = False, model: ModelOption = None) -> None:
    """Show the model's file, how much it has learned, and whether it is ready."""
    with Model(model) as opened:
        found = opened.status()
    if as_json:
        print_json(found._asdict())
        return
    stems = f", {found.stem} stems" if found.stem else ""
    lines = {
        "Model": f"{found.path} ({found.bytes / 1e6:.1f} MB)",
        "Method": f"{found.method}, alpha {found.alpha:g}{stems}",
        "Messages": ", ".join(f"{n:,} {label}" for label, n in found.messages.items()) or "none",
        "Tokens": f"{found.vocabulary:,}",
    }
    if SPAM in found.messages:
        lines["Cutoffs"] = f"spam from {found.spam_cutoff}, ham up to {found.ham_cutoff}"
    lines["Ready"] = "yes" if found.ready else f"no: {found.advice}"
    for name, value in lines.items():
        print(f"{name + ':':10}{printable(value)}")
