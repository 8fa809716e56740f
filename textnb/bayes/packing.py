"""A message's token ids as bytes: little-endian and 32 bits each, on any machine."""

import struct
from collections.abc import Sequence
from itertools import accumulate, pairwise

_WORTH_NUMPY_BYTES = 50_000


def pack(ids: Sequence[int]) -> bytes:
    return struct.pack(f"<{len(ids)}I", *ids)


def unpack(packed: bytes) -> tuple[int, ...]:
    return struct.unpack(f"<{len(packed) // 4}I", packed)


def renumber(messages: list[bytes], table: Sequence[int]) -> list[bytes]:
    """Replace each id with the table's entry for it."""
    if sum(map(len, messages)) < _WORTH_NUMPY_BYTES:
        return [pack([table[each] for each in unpack(message)]) for message in messages]
    import numpy as np

    ids, renumbered = np.asarray(table, "<u4"), []
    for at in range(0, len(messages), 1000):
        some = messages[at : at + 1000]
        packed = ids.take(np.frombuffer(b"".join(some), "<u4")).tobytes()
        renumbered += [packed[a:b] for a, b in pairwise(accumulate(map(len, some), initial=0))]
    return renumbered
