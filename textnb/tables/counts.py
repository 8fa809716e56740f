"""Counting coded rows, and turning the counts into conditional probabilities."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from textnb.tables.cells import Codes, Floats

Counts = NDArray[np.int64]
Parents = list[tuple[int, ...]]
"""For each attribute, the attributes that it depends on besides the class."""


@dataclass(frozen=True)
class Sample:
    """Coded training rows. `codes[a]` is attribute a's column, where `sizes[a]` means missing."""

    codes: Sequence[Codes]
    sizes: Sequence[int]
    labels: Codes
    classes: int

    def shape(self, attributes: Sequence[int]) -> tuple[int, ...]:
        return (*(self.sizes[attribute] + 1 for attribute in attributes), self.classes)

    def cells(self, attributes: Sequence[int]) -> int:
        return math.prod(self.shape(attributes))

    def count(self, attributes: Sequence[int]) -> Counts:
        """Rows by the attributes' values and then the class. Missing is each axis's last slot."""
        index = self.codes[attributes[0]].copy()
        for attribute in attributes[1:]:
            index *= self.sizes[attribute] + 1
            index += self.codes[attribute]
        index *= self.classes
        index += self.labels
        return np.bincount(index, minlength=self.cells(attributes)).reshape(self.shape(attributes))

    def count_family(self, attribute: int, parents: Sequence[int]) -> Counts:
        """Rows that have the attribute, by [each parent's value or missing…, value, class]."""
        return self.count([*parents, attribute])[..., :-1, :]


def conditional_table(counts: Counts, alpha: float, strength: float) -> Floats:
    """P(value | parents, class) from `count_family`, as [each parent's value…, value, class].

    P(x | c)        = (n(x, c) + alpha) / (n(c) + alpha · values)
    P(x | u…, v, c) = (n(x, u…, v, c) + strength · P(x | u…, c)) / (n(u…, v, c) + strength)

    Each line counts the rows that have all the values in it. With no rows and no smoothing,
    the table with a parent fewer stands in.
    """
    parents, values = counts.ndim - 2, counts.shape[-2]
    table = np.full(counts.shape[-2:], 1 / values)
    for kept in range(parents + 1):
        known = counts.sum(axis=tuple(range(kept, parents)))[(slice(-1),) * kept]
        prior = table[..., None, :, :] if kept else table
        weight = strength if kept else alpha * values
        totals = known.sum(axis=-2, keepdims=True) + weight
        table = np.broadcast_to(prior, known.shape).copy()
        np.divide(known + weight * prior, totals, out=table, where=totals > 0)
    return table
