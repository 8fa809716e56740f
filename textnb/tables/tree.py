"""The tree of tree-augmented naive Bayes (Friedman, Geiger and Goldszmidt, 1997)."""

from itertools import combinations

import numpy as np

from textnb.tables.cells import Floats
from textnb.tables.counts import Counts, Parents, Sample


def mutual_information(sample: Sample) -> Floats:
    """I(X; Y | class) in nats for each pair of attributes, on the rows that have both."""
    sizes = np.arange(len(sample.labels) + 1)
    n_log_n = sizes * np.log(np.maximum(sizes, 1))

    def total(counts: Counts) -> float:
        return float(n_log_n[counts].sum())

    weights = np.zeros((len(sample.sizes),) * 2)
    varying = [attribute for attribute, size in enumerate(sample.sizes) if size > 1]
    for x, y in combinations(varying, 2):
        both = sample.count((x, y))[:-1, :-1]
        by_x, by_y = both.sum(axis=1), both.sum(axis=0)
        by_class = by_x.sum(axis=0)
        information = total(both) + total(by_class) - total(by_x) - total(by_y)
        weights[x, y] = weights[y, x] = information / max(1, by_class.sum())
    # Rounding lets the order of the columns settle a tie, the same on every machine.
    return weights.round(12)


def spanning_tree(weights: Floats) -> Parents:
    """A maximum spanning tree by Prim's method, with the first attribute as its root."""
    parents: Parents = [()] * len(weights)
    outside = np.arange(len(weights)) > 0
    best, nearest = weights[0].copy(), np.zeros(len(weights), int)
    while outside.any():
        joined = int(np.argmax(np.where(outside, best, -np.inf)))
        parents[joined] = (int(nearest[joined]),)
        outside[joined] = False
        closer = weights[joined] > best
        best[closer], nearest[closer] = weights[joined][closer], joined
    return parents
