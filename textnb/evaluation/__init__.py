"""Measuring a model on messages that it has not learned. docs/evaluation.md shows how."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from textnb.evaluation.measures import Measures, Rate, measure
    from textnb.evaluation.misfiled import review
    from textnb.evaluation.protocols import Evaluation, evaluate
    from textnb.evaluation.report import write_report
    from textnb.evaluation.scores import Scores, Suspect
    from textnb.evaluation.tuning import Tuning, tune

__all__ = [
    "Evaluation",
    "Measures",
    "Rate",
    "Scores",
    "Suspect",
    "Tuning",
    "evaluate",
    "measure",
    "review",
    "tune",
    "write_report",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """Import on first use, because tables need only the metrics and the folds."""
        from importlib import import_module

        if name in __all__:
            for module in ("scores", "measures", "misfiled", "tuning", "protocols", "report"):
                if value := getattr(import_module(f"{__name__}.{module}"), name, None):
                    return value
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
