"""A connection for reading that stays open between calls and follows the file."""

import os
import sqlite3
from _thread import RLock
from collections.abc import Callable
from typing import TypeVar

from textnb.errors import ModelError
from textnb.store import files
from textnb.store.queries import Queries

T = TypeVar("T")


class Reader:
    def __init__(self, path: str) -> None:
        self._path = path
        self._lock = RLock()
        self._connection: sqlite3.Connection | None = None
        self._file_state: object = None
        self._writable_inode: int | None = None
        self.openings = 0
        """What was read before the latest opening may have been torn by a write."""

    def read(self, action: Callable[[Queries], T]) -> T:
        """Run `action` on one state of the model. Threads take turns."""
        with self._lock:
            # A user who may not write takes no locks, so must notice a write and start again.
            while True:
                state = self._current_file_state()
                if state != self._file_state:
                    self.close()
                    self._file_state = state
                try:
                    answer = self._attempt(action)
                except ModelError:
                    self.close()
                    if state == self._current_file_state():
                        raise
                else:
                    if state == self._current_file_state():
                        return answer

    def close(self) -> None:
        with self._lock:
            if self._connection:
                self._connection.close()
            self._connection = self._writable_inode = None

    def _attempt(self, action: Callable[[Queries], T]) -> T:
        if self._connection is None:
            self._connection = files.open_existing(self._path, files.TEXT)
            self._connection.execute("PRAGMA cache_size = -16384")
            self.openings += 1
        with files.reporting(self._path), files.transaction(self._connection):
            return action(Queries(self._connection))

    def _current_file_state(self) -> object:
        try:
            stat = os.stat(self._path)
        except OSError:
            return None
        # A connection that takes locks goes on taking them, so this need be asked only once.
        if stat.st_ino == self._writable_inode or files.may_write(self._path):
            self._writable_inode = stat.st_ino if self._connection else None
            return stat.st_ino
        return stat.st_ino, stat.st_mtime_ns, stat.st_size, files.has_journal(self._path)
