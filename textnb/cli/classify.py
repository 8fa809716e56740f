"""The commands that read new mail: `classify`, `filter`, `explain` and `tokens`."""

from collections.abc import Callable, Iterable, Iterator
from typing import Annotated, TypeVar

import typer

from textnb.cli import inputs
from textnb.cli.common import Cell, JsonOption, ModelOption, bar, plural, print_json, print_table
from textnb.delivery.pipe import classify_message, filter_message
from textnb.errors import InputError, UsageError
from textnb.item import Item
from textnb.model import Model
from textnb.output import print_result, warn_failure, warn_unless_ready
from textnb.results import Explanation, Failure, Result
from textnb.terminal import printable, warn

app = typer.Typer()
T = TypeVar("T")


@app.command()
def classify(
    paths: inputs.Paths = None,
    text: inputs.Texts = None,
    text_column: inputs.TextColumn = None,
    move_to: Annotated[
        str | None,
        typer.Option(metavar="DIR", help="Move the spam of each Maildir PATH into this Maildir."),
    ] = None,
    as_json: JsonOption = False,
    model: ModelOption = None,
) -> int:
    """Give each message a verdict. In a pipe: verdict, score and source, with tabs between."""
    if move_to is not None:
        if text or not (paths and move_to):
            raise UsageError("--move-to takes a folder, and needs a Maildir to sort")
        with Model(model) as opened:
            return _move_spam(paths, move_to, opened, as_json)
    if not (paths or text):
        return classify_message(model, as_json)
    with Model(model) as opened:
        warn_unless_ready(opened.status())
        return print_results(
            opened.classify_all(inputs.unlabelled(paths, text, text_column)), as_json
        )


def _move_spam(maildirs: list[str], destination: str, model: Model, as_json: bool) -> int:
    from textnb.delivery.maildir import SpamMover

    mover = SpamMover(maildirs, destination)
    warn_unless_ready(model.status())
    status = print_results(mover.sort(model), as_json)
    if mover.moved:
        warn(f"moved {plural(mover.moved, 'message')} to {destination}")
    return status


def print_results(results: Iterable[Result | Failure], as_json: bool) -> int:
    """The exit status is 1 only if no message at all could be read."""
    kinds = set()
    for result in results:
        print_result(result, as_json)
        kinds.add(type(result))
    return int(kinds == {Failure})


@app.command("filter")
def filter_command(model: ModelOption = None) -> int:
    """Copy one message from standard input, adding X-TextNB-Verdict and X-TextNB-Score.

    On any failure the message is passed on unchanged, and the exit status is 75.
    """
    return filter_message(model)


@app.command()
def explain(
    paths: inputs.Paths = None,
    text: inputs.Texts = None,
    text_column: inputs.TextColumn = None,
    limit: Annotated[
        int, typer.Option("-n", min=0, metavar="N", help="Tokens to show on each side.")
    ] = 10,
    as_json: JsonOption = False,
    model: ModelOption = None,
) -> None:
    """Show the words for and against a verdict."""
    with Model(model) as opened:
        warn_unless_ready(opened.status())
        items = inputs.unlabelled(paths, text, text_column)
        explanations = _each(items, lambda item: opened.explain(item.content, item.source))
        for number, explanation in enumerate(explanations):
            if as_json:
                fields = explanation._asdict()
                clues = [clue._asdict() for clue in explanation.clues]
                print_json({**fields.pop("result")._asdict(), **fields, "clues": clues})
            else:
                print(end="\n" if number else "")
                print_explanation(explanation, limit)


def print_explanation(explanation: Explanation, limit: int) -> None:
    result, towards, against, log_odds, base, clues = explanation
    chance = f"P({towards}) = {result.probabilities[towards]:.2%}"
    print(printable(f"{result.verdict}: {chance}  {result.subject}  ({result.source})"))
    shown = [clue for clue in clues if clue.contribution > 0][:limit]
    shown += reversed([clue for clue in clues if clue.contribution < 0][:limit])
    rows: list[list[Cell]] = [
        [
            clue.token,
            clue.messages[towards],
            clue.messages[against],
            f"{clue.contribution:+7.2f}",
            towards if clue.contribution > 0 else against,
            bar(abs(clue.contribution), abs(clues[0].contribution)),
        ]
        for clue in shown
    ]
    rest = log_odds - base - sum(clue.contribution for clue in shown)
    sums = [
        (f"({len(clues) - len(shown):,} other tokens)", rest),
        ("(starting value)", base),
        (f"Log-odds of {towards}", log_odds),
    ]
    rows += [[name, "", "", f"{value:+7.2f}", "", ""] for name, value in sums]
    print_table(["Token", f"In {towards}", f"In {against}", "  Share", "For", ""], rows)


@app.command()
def tokens(
    paths: inputs.Paths = None,
    text: inputs.Texts = None,
    text_column: inputs.TextColumn = None,
    stem: Annotated[
        str | None, typer.Option(metavar="LANGUAGE", help="Default: that of the model, if any.")
    ] = None,
    as_json: JsonOption = False,
    model: ModelOption = None,
) -> None:
    """Print a message's tokens, repeats included. This needs no model."""
    from textnb.message import parse
    from textnb.tokens import tokenise

    with Model(model) as opened:
        language = opened.settings().stem if stem is None else stem.lower()
    items = inputs.unlabelled(paths, text, text_column)
    for number, found in enumerate(_each(items, lambda i: tokenise(parse(i.content), language))):
        if as_json:
            print_json(found)
        else:
            print(*([""] if number else []), *map(printable, found), sep="\n")


def _each(items: Iterable[Item], action: Callable[[Item], T]) -> Iterator[T]:
    """Name each unreadable message and go on, but fail if there is no other kind."""
    done = False
    for item in items:
        try:
            if item.error is not None:
                raise InputError(item.error)
            yield action(item)
            done = True
        except InputError as error:
            warn_failure(Failure(item.source, str(error)))
    if not done:
        raise typer.Exit(1)
