"""Labelled messages as arrays of token ids."""

from collections.abc import Sequence
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.intp]
Number = TypeVar("Number", bound=np.generic)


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
        """How often each token occurs in each class, with one token id a row."""
        counts = np.zeros(self.classes * self.id_limit, np.intp)
        for batch in self.batches(2000):
            ids, lengths = batch.ids(), batch.lengths()
            rows = np.repeat(np.arange(len(lengths)), lengths)
            if once_a_message:
                rows, ids = np.divmod(distinct(rows * self.id_limit + ids), self.id_limit)
            np.add.at(counts, ids * self.classes + batch.labels[rows], 1)
        return counts.reshape(self.id_limit, self.classes)


def sum_runs(values: Floats, lengths: Integers) -> Floats:
    """Sum consecutive runs of rows, of these lengths."""
    sums = np.zeros((len(lengths), *values.shape[1:]))
    filled = lengths > 0
    sums[filled] = np.add.reduceat(values, (np.cumsum(lengths) - lengths)[filled])
    return sums


def distinct(values: NDArray[Number]) -> NDArray[Number]:
    """In order. It is several times as fast as `np.unique`."""
    ordered = np.sort(values, axis=None)
    is_first = np.ones(len(ordered), bool)
    is_first[1:] = ordered[1:] != ordered[:-1]
    return ordered.compress(is_first)


def log_softmax(scores: Floats) -> Floats:
    """Log-probabilities from scores, with one message a row."""
    shifted = scores - scores.max(axis=1, keepdims=True)
    return np.asarray(shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True)))
