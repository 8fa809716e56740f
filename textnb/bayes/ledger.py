"""Labelled messages as arrays of token ids."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.intp]


class Ledger(NamedTuple):
    tokens: Sequence[bytes]
    """Each message's token ids, as little-endian 32-bit integers."""
    labels: Integers
    """Each message's class, counted from 0."""
    classes: int
    id_limit: int
    """Every token id is below this."""

    def select(self, rows: Integers) -> "Ledger":
        tokens = [self.tokens[row] for row in rows.tolist()]
        return self._replace(tokens=tokens, labels=self.labels[rows])

    def lengths(self) -> Integers:
        return np.fromiter(map(len, self.tokens), np.intp, len(self.tokens)) // 4

    def ids(self) -> Integers:
        """The token ids of all the messages, end to end."""
        return np.frombuffer(b"".join(self.tokens), "<u4").astype(np.intp)

    def batches(self, size: int) -> list["Ledger"]:
        return [
            self._replace(tokens=self.tokens[at : at + size], labels=self.labels[at : at + size])
            for at in range(0, len(self.tokens), size)
        ]

    def occurrences(self, *, once_a_message: bool = False) -> Integers:
        """How often each token occurs in each class, by class and then token id."""
        counts = np.zeros(self.classes * self.id_limit, np.intp)
        for batch in self.batches(2000):
            ids, lengths = batch.ids(), batch.lengths()
            rows = np.repeat(np.arange(len(lengths)), lengths)
            if once_a_message:
                rows, ids = np.divmod(np.unique(rows * self.id_limit + ids), self.id_limit)
            np.add.at(counts, batch.labels[rows] * self.id_limit + ids, 1)
        return counts.reshape(self.classes, self.id_limit)


def sum_runs(values: Floats, lengths: Integers) -> Floats:
    """Sum consecutive runs of these lengths along the last axis."""
    sums = np.zeros((*values.shape[:-1], len(lengths)))
    filled = lengths > 0
    sums[..., filled] = np.add.reduceat(values, (np.cumsum(lengths) - lengths)[filled], axis=-1)
    return sums


def log_softmax(scores: Floats) -> Floats:
    """Log-probabilities from scores, with one message a row."""
    shifted = scores - scores.max(axis=1, keepdims=True)
    return np.asarray(shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True)))
