"""Does a Scorer's sums for many messages at once, with the same result to the last bit."""

import math

import numpy as np

from textnb.bayes.formula import exactly_summable
from textnb.bayes.ledger import Floats, distinct, sum_runs
from textnb.bayes.scorer import Lookup, Scorer


class BulkScorer:
    """Takes messages as packed token numbers, which must come from one numbering."""

    def __init__(self, scorer: Scorer) -> None:
        self.scorer = scorer
        self._class_ids = np.array([each.id for each in scorer.summary.classes])
        # A column for each class, and one that is 1 for a token that the model knows.
        self._table = np.zeros((0, len(self._class_ids) + 1))

    def add_tokens(self, first_number: int, tokens: list[str], lookup: Lookup) -> None:
        end = first_number + len(tokens)
        if end > len(self._table):
            self._table = np.pad(self._table[:first_number], ((0, end + len(tokens)), (0, 0)))
        found = np.fromiter(lookup(tokens), "i8,i8,f8")
        positions, order = found["f0"], self._class_ids.argsort()
        counts = np.zeros((len(tokens), len(order)))
        counts[positions, order[self._class_ids[order].searchsorted(found["f1"])]] = found["f2"]
        known = distinct(positions)
        counts = counts[known]
        everywhere = counts.sum(axis=1, keepdims=True)
        logs = self.scorer.summary.formula.log_count(counts, everywhere, 1, _scalar_log)
        rows = self._table[first_number:end]
        rows[:] = 0
        rows[known, :-1], rows[known, -1] = exactly_summable(logs), 1

    def log_probabilities(self, messages: list[bytes]) -> list[list[float]]:
        numbers = np.frombuffer(b"".join(messages), "<u4")
        lengths = [len(message) // 4 for message in messages]
        sums = sum_runs(self._table.take(numbers, axis=0), np.array(lengths, np.intp))
        return [
            self.scorer.from_sums(row[:-1], row[-1], length)
            for row, length in zip(sums.tolist(), lengths, strict=True)
        ]


def _scalar_log(values: Floats) -> Floats:
    """numpy's own logarithm can differ from the Scorer's in the last bit."""
    levels = distinct(values)
    logs = np.array(list(map(math.log, levels.tolist())))
    return np.asarray(logs.take(levels.searchsorted(values)))
