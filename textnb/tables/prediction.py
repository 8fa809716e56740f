"""What classifying a row gives."""

import math
from dataclasses import dataclass
from typing import NamedTuple


class Factor(NamedTuple):
    """P(values | given, class). The prior is the factor with no values."""

    values: dict[str, str]
    """One attribute's value, or those of several that a missing attribute links."""
    given: dict[str, str]
    summed_out: list[str]
    by_class: dict[str, float]


@dataclass(frozen=True, slots=True)
class Prediction:
    row: dict[str, str]
    label: str | None
    """None if the row is impossible in every class, which takes an alpha of 0."""
    probabilities: dict[str, float] | None
    log_joint: dict[str, float]
    missing: list[str]
    """The attributes that are summed out, the unseen ones included."""
    unseen: list[str]
    """The attributes whose cell holds something that training never saw."""
    factors: list[Factor] | None = None
    """If asked for. Their product is the joint probability."""

    @property
    def joint(self) -> dict[str, float]:
        """P(row | class) · P(class)."""
        return {label: math.exp(value) for label, value in self.log_joint.items()}
