"""Bounds on input. Each is above what real mail reaches; docs/limits.md gives the reasons."""

MAX_MESSAGE_BYTES = 256 << 20
MAX_MIME_DEPTH = 50
MAX_MIME_PARTS = 5_000
# What lies beyond these two is not read, and the message is judged on the rest.
MAX_TEXT_BYTES = 2 << 20
MAX_HTML_TAGS = 20_000

MAX_ARCHIVE_DEPTH = 8
# A compressed file may expand to this many times its size, plus MAX_MESSAGE_BYTES.
MAX_EXPANSION = 200
