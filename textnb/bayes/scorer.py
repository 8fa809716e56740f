"""Scores one message at a time. It needs no numpy, which takes longer to import than this runs."""

from collections.abc import Callable, Collection, Iterable
from math import exp, fsum, log, sqrt

from textnb.bayes.formula import TEXTBOOK, WEIGHT_UNIT, exactly_summable, weight_units
from textnb.bayes.summary import Summary, log_softmax

Lookup = Callable[[list[str]], Iterable[tuple[int, int, float]]]
"""Gives (position in the list, class id, count) for each of the tokens' counts."""

_CACHED_NUMBERS = 1_000_000


class Scorer:
    """For one state of a model. It remembers the tokens that it has looked up."""

    def __init__(self, summary: Summary) -> None:
        self.summary = summary
        self._formula = summary.formula
        self._textbook = summary.settings.method == TEXTBOOK
        self._columns = {each.id: column for column, each in enumerate(summary.classes)}
        totals = [each.total for each in summary.classes]
        self._log_totals = self._logs(totals, max(summary.vocabulary, 1))
        self._offsets = [
            log(each.messages) if self._textbook else each.offset for each in summary.classes
        ]
        self._log_counts: dict[str, tuple[float, ...]] = {}
        self._logs_by_counts: dict[tuple[float, ...], tuple[float, ...]] = {}

    def counted(self, tokens: list[str]) -> Collection[str]:
        return tokens if self._textbook else set(tokens)

    def log_probabilities(self, tokens: list[str], lookup: Lookup) -> list[float]:
        return self.from_sums(*self._sums(self.counted(tokens), lookup))

    def from_sums(self, sums: list[float], known: float, length: int) -> list[float]:
        """From each class's sum of log counts over the `known` of a message's `length` tokens."""
        scores, slope = self._scores(sums, known, length), self.summary.slope
        return log_softmax([slope * s + o for s, o in zip(scores, self._offsets, strict=True)])

    def contributions(
        self, tokens: list[str], lookup: Lookup, first: int, second: int
    ) -> tuple[float, dict[str, float]]:
        """The log-odds of one class against another: a starting value and each token's share."""
        counted = self.counted(tokens)
        self._load(counted, lookup)
        scale = self.summary.slope / self._divisor(len(counted))
        log_total_ratio = self._log_totals[first] - self._log_totals[second]
        shares: dict[str, float] = {}
        for token in counted:
            if logs := self._log_counts[token]:
                share = scale * (logs[first] - logs[second] - log_total_ratio)
                shares[token] = shares.get(token, 0.0) + share
        return self._offsets[first] - self._offsets[second], shares

    def weight(self, tokens: list[str], lookup: Lookup, class_id: int) -> float:
        """What a new message of this class adds to the count of each of its tokens."""
        if self._textbook:
            return 1.0
        counted = self.counted(tokens)
        plain = self._scores(*self._sums(counted, lookup))
        scores = [
            score + self._formula.handicap(each.mass, log)
            for score, each in zip(plain, self.summary.classes, strict=True)
        ]
        error = 1 - exp(log_softmax(scores)[self._columns[class_id]])
        return float(weight_units(error, len(counted), self.summary.typical_length) * WEIGHT_UNIT)

    def _sums(self, counted: Collection[str], lookup: Lookup) -> tuple[list[float], int, int]:
        logs = list(map(self._log_counts.get, counted))
        if None in logs:
            self._load(counted, lookup)
            logs = list(map(self._log_counts.get, counted))
        known = list(filter(None, logs))
        sums = list(map(fsum, zip(*known, strict=True))) or [0.0] * len(self._columns)
        return sums, len(known), len(counted)

    def _scores(self, sums: list[float], known: float, length: int) -> list[float]:
        # Σ log P(w|c) = Σ log(count + α) − tokens · log(total + α·V)
        divisor = self._divisor(length)
        return [(s - known * t) / divisor for s, t in zip(sums, self._log_totals, strict=True)]

    def _divisor(self, length: int) -> float:
        return 1.0 if self._textbook else sqrt(length or 1)

    def _load(self, counted: Collection[str], lookup: Lookup) -> None:
        cache, shared, columns = self._log_counts, self._logs_by_counts, self._columns
        if len(cache) * len(columns) > _CACHED_NUMBERS:
            cache.clear()
            shared.clear()
        distinct = counted if isinstance(counted, set) else set(counted)
        missing = list(distinct.difference(cache))
        if not missing:
            return
        found: dict[int, list[float]] = {}
        for position, class_id, count in lookup(missing):
            if position not in found:
                found[position] = [0.0] * len(columns)
            found[position][columns[class_id]] = count
        cache.update(dict.fromkeys(missing, ()))
        for position, counts in found.items():
            key = tuple(counts)
            if key not in shared:
                shared[key] = tuple(map(exactly_summable, self._logs(counts, 1)))
            cache[missing[position]] = shared[key]

    def _logs(self, counts: list[float], cells: int) -> tuple[float, ...]:
        everywhere, log_count = sum(counts), self._formula.log_count
        return tuple([log_count(count, everywhere, cells, log) for count in counts])
