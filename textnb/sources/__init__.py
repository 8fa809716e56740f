"""Reads mail and texts from wherever people keep them, with the labels that they carry."""

from textnb.sources.labels import Options
from textnb.sources.reader import read, size

__all__ = ["Options", "read", "size"]
