"""Turns the messages found in one folder into labelled items."""

from textnb.errors import describe
from textnb.item import Item
from textnb.sources import labels
from textnb.sources.labels import UNMARKED, Decision, Folder, Kind, Marks, Options

NOT_MAIL = "not mail or text"


class Place:
    """A folder under the user's options. It remembers decisions, as most messages share one."""

    def __init__(self, options: Options, folder: Folder, *, alone: bool = False) -> None:
        self.options = options
        self.folder = folder
        self.alone = alone
        """Whether this holds just the one file that the user named."""
        self.default = labels.decide(folder, options)
        self._decisions: dict[Marks, Decision] = {UNMARKED: self.default}

    def item(self, content: bytes | str, source: str, marks: Marks = UNMARKED) -> Item:
        decision = self._decisions.get(marks)
        if decision is None:
            overruled = self.alone and self.options.label is not None
            decision = labels.decide(self.folder, self.options, UNMARKED if overruled else marks)
            self._decisions[marks] = decision
        return Item(content, source, *decision)

    def failure(self, source: str, error: BaseException) -> Item:
        reason = error.strerror if isinstance(error, OSError) else None
        return Item(b"", source, folder=self.default.folder, error=reason or describe(error))

    def mailbox(self, name: str) -> "Place":
        """The place inside a file here that is itself a folder of mail."""
        folder = self.folder
        if self.alone:
            return Place(self.options, Folder((), Kind.UNKNOWN, name))
        if not name or (folder.kind is Kind.CLASS and folder.path):
            return self
        root = "" if labels.takes_sides([name]) else folder.root
        return Place(self.options, Folder((*folder.path, name), Kind.MAILBOX, root))

    def of_class(self, value: str) -> "Place":
        """The place for what an index or a data set labels with this value."""
        return Place(self.options, Folder((value,), Kind.CLASS))
