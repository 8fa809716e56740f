"""The Typer commands: each parses its arguments, calls the library and prints."""

import sys

import typer

from textnb.cli import table
from textnb.errors import TextnbError, UsageError, describe
from textnb.terminal import warn

app = typer.Typer(
    help="A personal spam and text filter.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.add_typer(table.app, name="table")


def run() -> None:
    try:
        app(prog_name="textnb")
    except (TextnbError, OSError) as error:
        warn(describe(error))
        sys.exit(2 if isinstance(error, UsageError) else 1)
