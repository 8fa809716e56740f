"""Scores a structure by leave-one-out cross-validation, which counts give in closed form."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from textnb.tables.counts import Parents, Sample

Factors = NDArray[np.float32]
"""By [scored row, class]."""

_STRENGTHS = (1.0, 2.0, 4.0, 8.0, 16.0, 32.0, 64.0, 128.0)
# Keeps a few hopeless or mislabelled rows from steering the search.
_FLOOR = 1e-3
_MAX_ROWS = 20_000
_MAX_ROW_CLASSES = 400_000


class LeaveOneOut:
    """Predicts training rows from the counts of all the other rows.

    Of a large table, a seeded sample of rows is predicted, still from the counts of all.
    """

    def __init__(self, sample: Sample, alpha: float) -> None:
        self._sample = sample
        # A score needs every row to be possible, in single precision.
        self._alpha = min(max(alpha, 1e-3), 1e6) if alpha else 1.0
        total = len(sample.labels)
        self.rows = min(total, _MAX_ROWS, _MAX_ROW_CLASSES // sample.classes)
        chosen = np.sort(np.random.default_rng(0).choice(total, self.rows, replace=False))
        self._codes = [codes[chosen] for codes in sample.codes]
        self._truth = np.arange(self.rows) * sample.classes + sample.labels[chosen]
        self._own = np.zeros((self.rows, sample.classes), np.float32)
        self._own.flat[self._truth] = 1
        # Fresh memory for each step costs as much in page faults as the arithmetic does.
        self._scratch = np.empty_like(self._own)
        class_rows = np.bincount(sample.labels, minlength=sample.classes).astype(np.float32)
        self._log_prior = np.log(np.maximum(class_rows - self._own, 0.5))

    def factors(self, attribute: int, parents: Sequence[int], strength: float) -> Factors:
        """P(the row's value | its parents' values, class), as `conditional_table` smooths it."""
        values = self._sample.sizes[attribute]
        factors = np.full(self._own.shape, 1 / values, np.float32)
        for kept in range(len(parents) + 1):
            weight = strength if kept else self._alpha * values
            factors = self.refine(factors, attribute, parents[:kept], weight)
        return factors

    def refine(
        self, coarser: Factors, attribute: int, parents: Sequence[int], weight: float
    ) -> Factors:
        """The factors with these parents, from those without the last of them."""
        sizes, classes = self._sample.sizes, self._sample.classes
        context = np.zeros(self.rows, np.intp)
        incomplete = self._codes[attribute] == sizes[attribute]
        for parent in parents:
            context = context * (sizes[parent] + 1) + self._codes[parent]
            incomplete |= self._codes[parent] == sizes[parent]
        cell = context * (sizes[attribute] + 1) + self._codes[attribute]
        counts = self._sample.count([*parents, attribute]).astype(np.float32)
        totals = counts[..., :-1, :].sum(axis=-2)

        factors: Factors = counts.reshape(-1, classes).take(cell, axis=0)
        factors -= self._own
        factors += np.multiply(coarser, weight, out=self._scratch)
        divisor = totals.reshape(-1, classes).take(context, axis=0, out=self._scratch, mode="clip")
        divisor -= self._own
        divisor[incomplete] = 0
        divisor += weight
        factors /= divisor
        # Summing out each gap would slow the search many times; a parent fewer is close.
        factors[incomplete] = coarser[incomplete]
        return factors

    def log_joint(self, parents: Parents, strength: float) -> Factors:
        log_joint: Factors = self._log_prior.copy()
        for attribute, its_parents in enumerate(parents):
            log_joint += np.log(self.factors(attribute, its_parents, strength))
        return log_joint

    def score(self, rest: Factors, factors: Factors) -> float:
        """Σ log P(true class | row), where the joint is proportional to `rest * factors`."""
        true = rest.take(self._truth) * factors.take(self._truth)
        posterior = true / np.einsum("rc,rc->r", rest, factors)
        return float(np.log(posterior + _FLOOR).sum(dtype=np.float64))

    def best_strength(self, parents: Parents) -> float:
        def score(strength: float) -> float:
            return self.score(scaled(self.log_joint(parents, strength)), np.ones_like(self._own))

        # The score has one peak, so the climb stops at the first fall.
        best, best_score = _STRENGTHS[0], score(_STRENGTHS[0])
        for strength in _STRENGTHS[1:]:
            if (next_score := score(strength)) <= best_score:
                break
            best, best_score = strength, next_score
        return best


def scaled(log_joint: Factors) -> Factors:
    """Leave log space, with each row's best class at 1."""
    # Subnormal numbers would slow every later product.
    joint: Factors = np.exp(np.maximum(log_joint - log_joint.max(axis=1, keepdims=True), -40))
    return joint
