"""The formulas that scoring and fitting share. Each takes floats or numpy arrays alike."""

from collections.abc import Callable
from typing import Any, NamedTuple

WEIGHTED = "weighted"
TEXTBOOK = "textbook"
METHODS = (WEIGHTED, TEXTBOOK)

# Weights are whole multiples of this, so their sums are exact in any order.
WEIGHT_UNIT = 2.0**-10
_GAIN = 2.0
_MAX_SHORTNESS = 16.0
_BALANCE = 3.0

Number = Any


class Formula(NamedTuple):
    """How a model turns counts into scores."""

    method: str
    alpha: float
    classes: int

    def log_count(
        self, count: Number, everywhere: Number, cells: int, log: Callable[[Any], Any]
    ) -> Number:
        """log(count + α·cells): log P(w|c) is this for one token, less this for all V of them.

        Among many classes, a token's count in all the others is the steadier evidence (Rennie,
        Shih, Teevan and Karger, 2003), so weighted models use ½·log P(w|c) − log P(w|not c).
        """
        own = count + self.alpha * cells
        if self.method == TEXTBOOK or self.classes <= 2:
            return log(own)
        others = everywhere - count + self.alpha * cells
        return log(own / (others * others)) / 2

    def handicap(self, mass: Number, log: Callable[[Any], Any]) -> Number:
        """Added to a class's score while fitting, so two classes end with like sums of weights.

        Without it the counts have to stand in for a prior, and every token leans to one class.
        """
        return (_BALANCE if self.classes == 2 else 0.0) * log(mass + 1)


def exactly_summable(value: Number) -> Number:
    """Round to a multiple of 2⁻⁴⁰, so that sums up to 8,192 are exact in any order."""
    return (value + 6144.0) - 6144.0


def weight_units(error: Number, length: Number, typical_length: float) -> Number:
    """2 · error · √(typical length ÷ length), in whole units: short messages weigh more a token."""
    shortness = typical_length / (length + typical_length / _MAX_SHORTNESS)
    return (_GAIN * error * shortness**0.5 / WEIGHT_UNIT + 0.5) // 1
