"""Reads and tokenises labelled messages. No model is open meanwhile, so no one has to wait."""

import os
import time
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from itertools import count, islice
from operator import itemgetter
from typing import Any, NamedTuple

from textnb.bayes.formula import TEXTBOOK
from textnb.bayes.packing import pack, unpack
from textnb.bayes.summary import Settings
from textnb.errors import InputError, UsageError
from textnb.item import SPAM, UNSURE, Item
from textnb.message import Message, parse
from textnb.results import Failure, FolderCount, Record
from textnb.terminal import printable
from textnb.tokens import tokenise
from textnb.workers import map_batches

MAX_CLASSES = 1000
_MAX_LABEL_LENGTH = 200
_WORKER_VOCABULARY = 400_000

Entry = tuple[Record, bytes]
"""A message and its packed token ids."""


class Intake:
    """Distinct labelled messages, in order of arrival, with ids from one vocabulary."""

    def __init__(self) -> None:
        self.vocabulary: defaultdict[str, int] = defaultdict(count().__next__)
        self.entries: dict[bytes, Entry] = {}
        self.repeats: Counter[str] = Counter()
        self.conflicts: set[bytes] = set()
        self.failures: list[Failure] = []
        self._folders: Counter[tuple[str, str | None, str | None]] = Counter()
        self._labels: set[str] = set()

    @property
    def folders(self) -> list[FolderCount]:
        return [FolderCount(*key, messages) for key, messages in self._folders.items()]

    def read(self, items: Iterable[Item], settings: Settings) -> "Intake":
        tables: dict[int, list[int]] = {}
        for batch in map_batches(_Tokeniser(settings), self.labelled(items)):
            table = tables.setdefault(batch.worker, [])
            table[batch.first_id :] = map(self.vocabulary.__getitem__, batch.new_tokens.split())
            self.add(batch.entries, table)
            self.failures += batch.failures
        return self

    def labelled(self, items: Iterable[Item]) -> Iterator[Item]:
        """Count every item by its folder, and yield those that have a label."""
        for item in items:
            if item.error is not None:
                self.failures.append(Failure(item.source, item.error))
            elif item.label is None:
                self._folders[item.folder, None, item.skip or "no label"] += 1
            else:
                self._folders[item.folder, item.label, None] += 1
                if item.label not in self._labels:
                    self._labels.add(checked_label(item.label))
                    check_class_count(len(self._labels))
                yield item

    def add(self, entries: Iterable[Entry], table: Any) -> None:
        """Add entries whose token ids `table` maps to this vocabulary's."""
        for record, packed in entries:
            if earlier := self.entries.get(record.digest):
                record, loser = sorted((earlier[0], record), key=precedence)
                self.repeats[record.label] += 1
                self.entries[record.digest] = record, earlier[1]
                if record.label != loser.label:
                    self.conflicts.add(record.digest)
            else:
                self.entries[record.digest] = record, _ids(unpack(packed), table)


def precedence(record: Record) -> tuple[bool, str]:
    """Of two labels for one message, the least wins: spam stays in an inbox until compaction."""
    return record.label != SPAM, record.label


def checked_label(label: str) -> str:
    if not label.strip() or label == UNSURE or len(label) > _MAX_LABEL_LENGTH:
        raise UsageError(
            f"{label[:50]!r} cannot be a class: a label has 1 to {_MAX_LABEL_LENGTH} characters, "
            f"and {UNSURE!r} is a verdict (rename it with --map, or skip it)"
        )
    if not label.isprintable():
        raise UsageError(f"{label!r} cannot be a class: it has control characters")
    return label


def check_class_count(classes: int) -> None:
    if classes > MAX_CLASSES:
        raise InputError(f"more than {MAX_CLASSES:,} classes; are those really the labels?")


class _Batch(NamedTuple):
    worker: int
    first_id: int
    new_tokens: str
    """The worker's tokens from `first_id` on, with spaces between."""
    entries: list[Entry]
    failures: list[Failure]


class _Tokeniser:
    """Numbers the tokens itself, so that each crosses to the parent process only once."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._vocabulary: defaultdict[str, int] = defaultdict(count().__next__)

    def __call__(self, items: list[Item]) -> _Batch:
        if len(self._vocabulary) > _WORKER_VOCABULARY:
            self._vocabulary = defaultdict(count().__next__)
        vocabulary, first_id = self._vocabulary, len(self._vocabulary)
        entries, failures = [], []
        for item in items:
            try:
                message = parse(item.content, unwrap=True)
            except InputError as error:
                failures.append(Failure(item.source, str(error)))
                continue
            tokens = tokenise(message, self._settings.stem)
            counted = tokens if self._settings.method == TEXTBOOK else set(tokens)
            entries.append((_record(message, item), _ids(counted, vocabulary)))
        new_tokens = list(islice(reversed(vocabulary), len(vocabulary) - first_id))
        return _Batch(os.getpid(), first_id, " ".join(reversed(new_tokens)), entries, failures)


def _ids(keys: Collection[Any], table: Any) -> bytes:
    # itemgetter is twice as fast as a loop, but gives a tuple only for two keys or more.
    return pack(itemgetter(*keys)(table) if len(keys) > 1 else [table[key] for key in keys])


def _record(message: Message, item: Item) -> Record:
    headers = message.headers
    return Record(
        message.digest(),
        item.label or "",
        printable(message.title),
        printable(headers.get("from", "")[:200]),
        printable(headers.get("date", "")[:60]),
        printable(item.source),
        int(time.time()),
    )
