"""Bounds on input. Each is above what real mail reaches; docs/limits.md gives the reasons."""

MAX_MESSAGE_BYTES = 256 << 20
MAX_MIME_DEPTH = 50
