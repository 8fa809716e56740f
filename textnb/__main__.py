"""The `textnb` executable."""

import sys

from textnb.delivery.pipe import classify_message, filter_message
from textnb.process import tune_process
from textnb.terminal import guarded

_EVERYDAY = {"filter": filter_message, "classify": classify_message}


def main() -> int:
    tune_process()
    # Importing Typer takes several times as long as scoring a message.
    match sys.argv[1:]:
        case [command] if command in _EVERYDAY:
            return guarded(lambda: _EVERYDAY[command](None))
        case [command, "--model", path] if command in _EVERYDAY:
            return guarded(lambda: _EVERYDAY[command](path))
    return guarded(_run_typer)


def _run_typer() -> int:
    from textnb.cli import run

    return run()


if __name__ == "__main__":
    sys.exit(main())
