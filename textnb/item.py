"""What every source of messages yields."""

from typing import NamedTuple

SPAM = "spam"
HAM = "ham"
UNSURE = "unsure"


class Item(NamedTuple):
    """One message or text, with what its source knows about it."""

    content: bytes | str
    """Bytes are a raw mail message; a string is plain text with no headers."""
    source: str = "-"
    """Where a person can find it again, such as `inbox.mbox#3`."""
    label: str | None = None
    """The class to learn it as. None leaves it out of training."""
    folder: str = ""
    """The folder, Gmail label or label value that decided `label`."""
    skip: str | None = None
    """Why `label` is None, such as `trash`."""
    error: str | None = None
    """Why it could not be read. Such an item has no content."""
