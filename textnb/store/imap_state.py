"""What `imap sort` remembers of one account. It holds no text of any message, and no password."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from typing import Literal, NamedTuple

from sqlite_utils import Database, Migrations

from textnb.store import files

Standing = Literal["new", "kept", "moving", "moved", "junk"]
"""Waiting for a verdict; to stay where it is; on its way to Junk by our hand, or there by our
hand; in Junk by someone else's."""
Job = Literal["judge", "move", "learn", "rescue"]

KIND = files.Kind("sorting", 0x544E4249, 1, __name__, "", "textnb imap sort")
migrations = Migrations("textnb-imap")

_FORMAT_1 = (
    "CREATE TABLE account (last_look REAL NOT NULL)",
    """CREATE TABLE folders (
    name TEXT PRIMARY KEY,
    uidvalidity INTEGER NOT NULL,
    last_uid INTEGER NOT NULL
)""",
    "CREATE TABLE messages (key BLOB PRIMARY KEY, standing TEXT NOT NULL) WITHOUT ROWID",
    """CREATE TABLE junk_copies (
    folder TEXT NOT NULL,
    uid INTEGER NOT NULL,
    key BLOB NOT NULL,
    PRIMARY KEY (key, folder, uid)
) WITHOUT ROWID""",
    """CREATE TABLE tasks (
    folder TEXT NOT NULL,
    uid INTEGER NOT NULL,
    key BLOB NOT NULL,
    job TEXT NOT NULL,
    since REAL NOT NULL,
    PRIMARY KEY (folder, uid)
) WITHOUT ROWID""",
)


@migrations()
def format_1(database: Database) -> None:
    for statement in _FORMAT_1:
        database.execute(statement)


class Position(NamedTuple):
    uidvalidity: int
    last_uid: int


class Task(NamedTuple):
    folder: str
    uid: int
    key: bytes
    job: Job
    since: float


@contextmanager
def opened(path: str, *, scratch: bool = False) -> Iterator["State"]:
    """With `scratch`, a copy in memory, which leaves the file as it is."""
    if not scratch:
        with files.writing(path, KIND):
            pass
    connection = sqlite3.connect(":memory:", isolation_level=None)
    with closing(connection), files.reporting(path):
        if not files.exists(path, KIND):
            migrations.apply(Database(connection, execute_plugins=False))
            yield State(connection)
            return
        with closing(files.open_existing(path, KIND)) as stored:
            if scratch:
                stored.backup(connection)
            yield State(connection if scratch else stored)


class State:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self._execute = connection.execute

    @contextmanager
    def atomic(self) -> Iterator[None]:
        with files.transaction(self._connection, "IMMEDIATE"):
            yield

    def last_look(self) -> float | None:
        """When the last complete look at the account began."""
        (moment,) = self._execute("SELECT max(last_look) FROM account").fetchone()
        return None if moment is None else float(moment)

    def set_last_look(self, moment: float) -> None:
        self._execute("REPLACE INTO account (rowid, last_look) VALUES (1, ?)", (moment,))

    def position(self, folder: str) -> Position | None:
        sql = "SELECT uidvalidity, last_uid FROM folders WHERE name = ?"
        row = self._execute(sql, (folder,)).fetchone()
        return Position(*row) if row else None

    def set_position(self, folder: str, position: Position) -> None:
        self._execute("REPLACE INTO folders VALUES (?, ?, ?)", (folder, *position))

    def folders(self) -> list[str]:
        return [name for (name,) in self._execute("SELECT name FROM folders")]

    def drop_folder(self, folder: str) -> None:
        """Forget its UIDs, which no longer mean anything. Its messages keep their standing."""
        self._execute("DELETE FROM folders WHERE name = ?", (folder,))
        self._execute("DELETE FROM junk_copies WHERE folder = ?", (folder,))
        self._execute("DELETE FROM tasks WHERE folder = ?", (folder,))

    def standing(self, key: bytes) -> Standing | None:
        row = self._execute("SELECT standing FROM messages WHERE key = ?", (key,)).fetchone()
        return row[0] if row else None

    def set_standing(self, key: bytes, standing: Standing) -> None:
        self._execute("REPLACE INTO messages VALUES (?, ?)", (key, standing))

    def own_moves(self) -> set[bytes]:
        sql = "SELECT key FROM messages WHERE standing IN ('moving', 'moved')"
        return {key for (key,) in self._execute(sql)}

    def junk_copies(self, key: bytes) -> list[tuple[str, int]]:
        """Each folder and UID where the message was seen as junk. It may have left since."""
        return self._execute("SELECT folder, uid FROM junk_copies WHERE key = ?", (key,)).fetchall()

    def add_junk_copy(self, folder: str, uid: int, key: bytes) -> None:
        self._execute("REPLACE INTO junk_copies VALUES (?, ?, ?)", (folder, uid, key))

    def tasks(self, job: Job) -> list[Task]:
        rows = self._execute("SELECT * FROM tasks WHERE job = ? ORDER BY folder, uid", (job,))
        return [Task(*row) for row in rows]

    def set_task(self, task: Task) -> None:
        self._execute("REPLACE INTO tasks VALUES (?, ?, ?, ?, ?)", task)

    def drop_tasks(self, tasks: Iterable[Task]) -> None:
        sql = "DELETE FROM tasks WHERE folder = ? AND uid = ?"
        self._connection.executemany(sql, [(task.folder, task.uid) for task in tasks])
