"""Keeps users' text from acting on a terminal or breaking a line of output."""

import sys


def printable(text: str) -> str:
    """Replace tabs and line ends with spaces, and other control characters with escapes."""
    if text.isprintable():
        return text
    return "".join(
        char if char.isprintable() else " " if char.isspace() else ascii(char)[1:-1]
        for char in text
    )


def warn(text: str) -> None:
    print(f"textnb: {printable(text)}", file=sys.stderr)
