"""Finds a network's edges by climbing on the leave-one-out likelihood of the class."""

from collections.abc import Iterator

import numpy as np

from textnb.tables.cells import Floats
from textnb.tables.counts import Parents, Sample
from textnb.tables.elimination import worst_case
from textnb.tables.scoring import Factors, LeaveOneOut, scaled
from textnb.tables.settings import MAX_MODEL_CELLS
from textnb.tables.tree import spanning_tree

_MAX_SWEEPS = 4
# In nats. A smaller gain is as likely to be chance.
_MIN_GAIN = 1.0
# Bounds the work of summing out one row's gaps, so that it can always be done exactly.
_MAX_SUMMING_CELLS = 10_000_000
# A large table gets a shorter list of candidate parents, to keep a sweep to about this work.
_SWEEP_CELLS = 200_000_000
_MIN_CANDIDATES = 4


class Search:
    """Starts from TAN's tree. Each attribute in turn gains, loses or swaps one parent."""

    def __init__(
        self, sample: Sample, weights: Floats, scorer: LeaveOneOut, max_parents: int
    ) -> None:
        self._sample = sample
        self._weights = weights
        self._scorer = scorer
        self._max_parents = max_parents
        self._parents = spanning_tree(weights)
        cells = scorer.rows * sample.classes + len(sample.labels)
        self._shortlist = max(_MIN_CANDIDATES, _SWEEP_CELLS // (cells * len(weights) * max_parents))

    def run(self) -> Parents:
        for _ in range(_MAX_SWEEPS):
            before = self._parents
            strength = self._scorer.best_strength(before)
            log_joint = self._scorer.log_joint(before, strength)
            for attribute in range(len(before)):
                current = self._scorer.factors(attribute, self._parents[attribute], strength)
                log_joint -= np.log(current)
                log_joint += np.log(self._improve(attribute, current, scaled(log_joint), strength))
            if self._parents == before:
                break
        return self._parents

    def _improve(self, attribute: int, current: Factors, rest: Factors, strength: float) -> Factors:
        """Make the attribute's best move, if any pays, and return its factors."""
        to_beat = self._scorer.score(rest, current) + _MIN_GAIN
        for choice, factors in self._moves(attribute, strength):
            score = self._scorer.score(rest, factors)
            if score > to_beat:
                trial = [*self._parents[:attribute], choice, *self._parents[attribute + 1 :]]
                cells = worst_case(trial, self._sample.sizes).cells * self._sample.classes
                if cells <= _MAX_SUMMING_CELLS:
                    self._parents, to_beat, current = trial, score, factors
        return current

    def _moves(self, attribute: int, strength: float) -> Iterator[tuple[tuple[int, ...], Factors]]:
        parents, candidates = self._parents[attribute], self._candidates(attribute)
        max_cells = MAX_MODEL_CELLS // len(self._parents)
        for kept in [parents, *(tuple(p for p in parents if p != lost) for lost in parents)]:
            coarser = self._scorer.factors(attribute, kept, strength)
            yield kept, coarser
            for added in candidates if len(kept) < self._max_parents else ():
                choice = (*kept, added)
                if added not in kept and self._sample.cells((*choice, attribute)) <= max_cells:
                    yield choice, self._scorer.refine(coarser, attribute, choice, strength)

    def _candidates(self, attribute: int) -> list[int]:
        """The most informative attributes that would not close a cycle."""
        below = {attribute}
        while more := {a for a, its in enumerate(self._parents) if below.intersection(its)} - below:
            below |= more
        ranked = np.argsort(-self._weights[attribute], kind="stable").tolist()
        return [a for a in ranked if a not in below and self._sample.sizes[a] > 1][
            : self._shortlist
        ]
