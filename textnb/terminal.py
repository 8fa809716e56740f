"""Keeps users' text from acting on a terminal, and failures to one line."""

import io
import os
import sys
from collections.abc import Callable
from contextlib import suppress

from textnb.errors import TextnbError, UsageError, describe

_INTERRUPTED = 130


def printable(text: str) -> str:
    """Replace tabs and line ends with spaces, and other control characters with escapes."""
    if text.isprintable():
        return text
    return "".join(
        char if char.isprintable() else " " if char.isspace() else ascii(char)[1:-1]
        for char in text
    )


def warn(text: str) -> None:
    # With no standard error, print would write into the results, which may be a message.
    if sys.stderr:
        with suppress(OSError):
            print(f"textnb: {printable(text)}", file=sys.stderr)


def guarded(command: Callable[[], int | None]) -> int:
    """Run a command and return its exit status. A failure is one line, with no traceback."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        status = command() or 0
        sys.stdout.flush()
        return status
    except KeyboardInterrupt:
        warn("interrupted")
        return _INTERRUPTED
    except (TextnbError, OSError, MemoryError) as error:
        warn(describe(error))
        try:
            sys.stdout.flush()
        except OSError:
            # Or Python would report the same failure again as it exits.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 2 if isinstance(error, UsageError) else 1
