"""A message's token ids as bytes: little-endian and 32 bits each, on any machine."""

import struct
from collections.abc import Sequence


def pack(ids: Sequence[int]) -> bytes:
    return struct.pack(f"<{len(ids)}I", *ids)


def unpack(packed: bytes) -> tuple[int, ...]:
    return struct.unpack(f"<{len(packed) // 4}I", packed)
