"""Derives a model's counts from its ledger. docs/maths.md explains the method."""

import numpy as np

from textnb.bayes.calibration import calibrate
from textnb.bayes.formula import TEXTBOOK, WEIGHT_UNIT, Formula, weight_units
from textnb.bayes.ledger import Floats, Integers, Ledger, distinct, log_softmax, sum_runs

_PASSES = 3
_BATCHES = 150
_MAX_BATCH = 200
_CALIBRATION_MESSAGES = 4000


class Fit:
    """The counts for a ledger, which is replayed in the order given. A row is a token id."""

    def __init__(self, ledger: Ledger, method: str, alpha: float) -> None:
        self.formula = Formula(method, alpha, ledger.classes)
        self.messages = ledger.occurrences(once_a_message=method == TEXTBOOK)
        self._frequency = self.messages.sum(axis=1, dtype=np.int32)
        self.vocabulary = int(np.count_nonzero(self._frequency))
        self.class_sizes = np.bincount(ledger.labels, minlength=ledger.classes)
        self.weights = np.zeros(len(ledger.labels))
        self.typical_length = round(float(np.expm1(np.log1p(ledger.lengths()).mean())), 3) or 1.0
        self.counts = np.zeros(self.messages.shape)
        self.totals = np.zeros(ledger.classes)
        self.masses = np.zeros(ledger.classes)
        self.slope = 1.0
        self.offsets = np.zeros(ledger.classes)
        if method == TEXTBOOK:
            self.weights += 1
            self.counts += ledger.occurrences()
            self.totals += self.counts.sum(axis=0)
            self.masses += self.class_sizes
            self._log_counts = self._logs(self.counts, 1)
        else:
            self._log_counts = np.full(self.counts.shape, self._logs(self.totals, 1))
            self._replay(ledger)
            self._calibrate(ledger)

    def log_probabilities(self, ledger: Ledger) -> Floats:
        """For messages that were not fitted, with one message a row."""
        scores = np.concatenate([self._scores(batch, 1) for batch in ledger.batches(_MAX_BATCH)])
        if self.formula.method == TEXTBOOK:
            with np.errstate(divide="ignore"):
                return log_softmax(scores + np.log(self.class_sizes))
        return log_softmax(self.slope * scores + self.offsets)

    def _replay(self, ledger: Ledger) -> None:
        size = min(_MAX_BATCH, -(-len(ledger.labels) // _BATCHES))
        batches = [(batch, batch.lengths()) for batch in ledger.batches(size)]
        errors = np.zeros(len(ledger.labels))
        for _ in range(_PASSES):
            for number, (batch, lengths) in enumerate(batches):
                rows = slice(number * size, (number + 1) * size)
                scores = self._scores(batch) + self.formula.handicap(self.masses, np.log)
                right = np.exp(log_softmax(scores)[np.arange(len(lengths)), batch.labels])
                # The cap keeps a few misfiled messages from wrecking the model.
                errors[rows] = np.minimum(errors[rows] + 1 - right, 1)
                weights = weight_units(errors[rows], lengths, self.typical_length) * WEIGHT_UNIT
                self._add(batch, weights - self.weights[rows])
                self.weights[rows] = weights

    def _calibrate(self, ledger: Ledger) -> None:
        """Score a sample of each class with its own counts taken out, and fit to those scores."""
        share = -(-_CALIBRATION_MESSAGES // ledger.classes)
        by_class = [np.flatnonzero(ledger.labels == c)[:share] for c in range(ledger.classes)]
        rows = np.sort(np.concatenate(by_class))
        scores = []
        for chunk in np.array_split(rows, min(len(rows), _BATCHES)):
            batch = ledger.select(chunk)
            self._add(batch, -self.weights[chunk])
            scores.append(self._scores(batch, 2))
            self._add(batch, self.weights[chunk])
        self.slope, self.offsets = calibrate(np.concatenate(scores), ledger.labels[rows])

    def _scores(self, batch: Ledger, least_frequency: int = 0) -> Floats:
        """Uncalibrated scores, from the tokens that at least so many fitted messages have."""
        ids, lengths = batch.ids(), batch.lengths()
        used = lengths
        if least_frequency:
            known = self._frequency[ids] >= least_frequency
            ids, used = ids[known], sum_runs(known.astype(float), lengths).astype(np.intp)
        sums = sum_runs(self._log_counts.take(ids, axis=0), used)
        sums -= np.outer(used, self._logs(self.totals, max(self.vocabulary, 1)))
        if self.formula.method != TEXTBOOK:
            sums /= np.maximum(lengths, 1)[:, None] ** 0.5
        return sums

    def _add(self, batch: Ledger, weights: Floats) -> None:
        changed = np.flatnonzero(weights)
        batch, weights = batch.select(changed), weights[changed]
        ids, lengths = batch.ids(), batch.lengths()
        cells = ids * batch.classes + np.repeat(batch.labels, lengths)
        np.add.at(self.counts.reshape(-1), cells, np.repeat(weights, lengths))
        np.add.at(self.totals, batch.labels, weights * lengths)
        np.add.at(self.masses, batch.labels, weights)
        self._update_logs(ids, cells)

    def _update_logs(self, ids: Integers, cells: Integers) -> None:
        if self.formula.classes <= 2:
            # One class's counts do not enter the other's logs, so half the work will do.
            self._log_counts.put(cells, self._logs(self.counts.take(cells), 1))
        else:
            ids = distinct(ids)
            self._log_counts[ids] = self._logs(self.counts.take(ids, axis=0), 1)

    def _logs(self, counts: Floats, cells: int) -> Floats:
        everywhere = np.einsum("...c->...", counts)[..., None]
        return np.asarray(self.formula.log_count(counts, everywhere, cells, np.log))
