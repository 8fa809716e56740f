"""The failures that textnb reports in one line, with no traceback."""

import sys


class TextnbError(Exception):
    """A failure whose text tells the user the cause."""


class UsageError(TextnbError):
    """The arguments make no sense."""


class InputError(TextnbError):
    """A path, file or message cannot be read, or is past a limit."""


class ModelError(TextnbError):
    """The model file is missing, damaged, foreign or cannot be written."""


def needs_extra(task: str, extra: str) -> str:
    """Name our own Python, because a bare `pip` may belong to another."""
    from shlex import quote

    return f"{task} needs an extra: {quote(sys.executable)} -m pip install 'textnb[{extra}]'"


def describe(error: BaseException) -> str:
    """Say in one line what went wrong."""
    if isinstance(error, TextnbError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return f"{type(error).__name__}: {error}"
