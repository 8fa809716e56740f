"""Where to cut a numeric column. A value equal to a cut belongs to the interval below it."""

import math

import numpy as np

from textnb.tables.cells import Codes, Floats


def mdl_cuts(numbers: Floats, labels: Codes) -> list[float]:
    """Fayyad and Irani's rule (1993): split at the least entropy while that pays for itself."""
    order = np.argsort(numbers)
    numbers, labels = numbers[order], labels[order]
    totals = np.bincount(labels)
    # How many earlier rows have the same class. With it, one running sum gives the entropy
    # of every prefix, however many classes there are.
    rank = np.empty(len(labels), np.intp)
    rank[np.argsort(labels.astype(np.int16), kind="stable")] = np.arange(len(labels))
    rank -= (np.cumsum(totals) - totals)[labels]
    sizes = np.arange(len(labels) + 1)
    n_log_n = sizes * np.log2(np.maximum(sizes, 1))
    step = np.diff(n_log_n)

    cuts = []
    pending = [(0, len(labels), np.zeros_like(totals), totals)]
    while pending:
        start, end, before, counts = pending.pop()
        size, classes = end - start, labels[start:end]
        splits = np.flatnonzero(numbers[start : end - 1] != numbers[start + 1 : end]) + 1
        if not len(splits):
            continue
        earlier = rank[start:end] - before[classes]
        # n rows with class counts c hold n·log n − Σ c·log c bits.
        left_bits = n_log_n[splits] - np.cumsum(step[earlier])[splits - 1]
        later_steps = step[counts[classes] - 1 - earlier]
        right_bits = n_log_n[size - splits] - np.cumsum(later_steps[::-1])[size - splits - 1]
        best = int(np.argmin(np.round(left_bits + right_bits, 9)))
        split = int(splits[best])
        left = np.bincount(classes[:split], minlength=len(totals))
        right = counts - left

        bits = n_log_n[size] - n_log_n[counts].sum()
        k, k_left, k_right = (int(np.count_nonzero(part)) for part in (counts, left, right))
        cost = math.log2(size - 1) + math.log2(3**k - 2) - k * bits / size
        cost += k_left * left_bits[best] / split + k_right * right_bits[best] / (size - split)
        if bits - left_bits[best] - right_bits[best] > cost:
            middle = start + split
            cuts.append(_between(numbers[middle - 1], numbers[middle]))
            pending += [(start, middle, before, left), (middle, end, before + left, right)]
    return sorted(cuts)


def equal_frequency_cuts(numbers: Floats, bins: int) -> list[float]:
    """Cuts into `bins` equally filled intervals, or fewer where values repeat."""
    values, counts = np.unique(numbers, return_counts=True)
    if len(values) <= bins:
        last_below = np.arange(len(values) - 1)
    else:
        wanted = np.arange(1, bins) * len(numbers) / bins
        last_below = np.unique(np.searchsorted(np.cumsum(counts), wanted).clip(0, len(values) - 2))
    return [_between(values[index], values[index + 1]) for index in last_below]


def _between(low: float, high: float) -> float:
    """The midpoint, without the rounding noise that would show in an interval's name."""
    middle = low / 2 + high / 2
    return float(next(cut for cut in (float(f"{middle:.12g}"), middle, low) if low <= cut < high))
