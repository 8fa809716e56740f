"""Splitting labelled items for cross-validation."""

import random
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence


def assign_folds(
    labels: Sequence[Hashable],
    folds: int,
    *,
    keys: Sequence[Hashable] | None = None,
    seed: int = 0,
) -> list[int]:
    """Each item's fold, from 0 to `folds - 1`, with every class spread evenly over the folds.

    Items with equal `keys` are duplicates and share a fold, whatever their labels. A fold is
    empty only if there are fewer distinct items than folds.
    """
    if folds < 2:
        raise ValueError("cross-validation needs at least 2 folds")
    duplicates: defaultdict[Hashable, list[int]] = defaultdict(list)
    for index, key in enumerate(range(len(labels)) if keys is None else keys):
        duplicates[key].append(index)
    groups = list(duplicates.values())
    random.Random(seed).shuffle(groups)
    # The large groups go first, so that the small ones can even out the folds.
    groups.sort(key=len, reverse=True)

    assigned = [0] * len(labels)
    sizes = [0] * folds
    class_sizes: defaultdict[Hashable, list[int]] = defaultdict(lambda: [0] * folds)
    for group in groups:
        label = labels[group[0]]
        if len(group) > 1:
            label = Counter(labels[index] for index in group).most_common(1)[0][0]
        *_, fold = min(zip(class_sizes[label], sizes, range(folds), strict=True))
        sizes[fold] += len(group)
        for index in group:
            assigned[index] = fold
            class_sizes[labels[index]][fold] += 1
    return assigned
