"""The `textnb` executable."""

import gc
import sys

from textnb.delivery.pipe import classify_message, filter_message
from textnb.terminal import guarded

_EVERYDAY = {"filter": filter_message, "classify": classify_message}


def main() -> int:
    # Our work makes many objects and hardly a cycle, so collecting finds nothing, also at exit.
    gc.set_threshold(100_000)
    status = _dispatch()
    gc.freeze()
    return status


def _dispatch() -> int:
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
