"""Every write to a text model."""

import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, count
from typing import TYPE_CHECKING

from textnb.bayes.packing import unpack
from textnb.bayes.summary import Settings
from textnb.results import Record
from textnb.store import files
from textnb.store.queries import Queries, as_json

if TYPE_CHECKING:
    from textnb.bayes.fit import Fit

_ROWS_A_STATEMENT = 100
_TOKENS_A_STATEMENT = 200_000
# Any failure undoes the whole transaction, so SQLite need keep no journal for each statement.
_INSERT = "INSERT OR FAIL INTO"


@contextmanager
def changing(path: str) -> Iterator["Changes"]:
    """One all-or-nothing write, which creates the model if need be."""
    with files.writing(path, files.TEXT) as connection:
        connection.execute("PRAGMA cache_size = -65536")
        yield Changes(connection)
        connection.execute("UPDATE model SET revision = random()")


class Changes(Queries):
    def __init__(self, connection: sqlite3.Connection) -> None:
        super().__init__(connection)
        self._execute_many = connection.executemany

    def save_settings(self, settings: Settings) -> None:
        columns, slots = ", ".join(Settings._fields), ", ".join("?" * len(settings))
        if self.revision() is None:
            self._execute(f"INSERT INTO model ({columns}) VALUES ({slots})", settings)
        else:
            self._execute(f"UPDATE model SET ({columns}) = ({slots})", settings)

    def class_id(self, label: str) -> int:
        self._execute("INSERT OR IGNORE INTO classes (label) VALUES (?)", (label,))
        return int(self._execute("SELECT id FROM classes WHERE label = ?", (label,)).fetchone()[0])

    def number(self, tokens: list[str]) -> tuple[Sequence[int], list[str]]:
        """The ids of these distinct tokens, and the new ones, which `add_tokens` must store."""
        first = self.token_id_limit()
        if first == 1:
            return range(1, 1 + len(tokens)), tokens
        found = [each for some in _portions(tokens) for each in self.token_ids(some)]
        new = [token for token, token_id in zip(tokens, found, strict=True) if not token_id]
        fresh = count(first)
        return [token_id or next(fresh) for token_id in found], new

    def add_tokens(self, tokens: list[str]) -> None:
        for some in _portions(tokens):
            self._execute(
                f"{_INSERT} tokens SELECT ? + key, value FROM json_each(?)",
                (self.token_id_limit(), as_json(some)),
            )
        self._execute("UPDATE model SET vocabulary = vocabulary + ?", (len(tokens),))

    def add_messages(self, records: Sequence[Record], token_ids: Sequence[bytes]) -> None:
        """Put messages and their token ids in the ledger. They are not counted yet."""
        first = self._execute("SELECT coalesce(max(id), 0) + 1 FROM messages").fetchone()[0]
        class_ids = {label: self.class_id(label) for label in {r.label for r in records}}
        self._insert(
            "messages (id, class_id, digest, subject, sender, date, source, learned_at)",
            8,
            chain.from_iterable(
                (number, class_ids[record.label], record.digest, *record[2:])
                for number, record in enumerate(records, first)
            ),
        )
        self._execute_many(
            "INSERT INTO message_tokens VALUES (?, ?)",
            enumerate(token_ids, first),
        )

    def move_message(self, record: Record) -> None:
        self._execute(
            "UPDATE messages SET class_id = ?, source = ? WHERE digest = ?",
            (self.class_id(record.label), record.source, record.digest),
        )

    def remove_messages(self, digests: Iterable[bytes]) -> None:
        for digest in digests:
            sql = "DELETE FROM messages WHERE digest = ? RETURNING id"
            removed = self._execute(sql, (digest,)).fetchall()
            self._execute_many("DELETE FROM message_tokens WHERE message_id = ?", removed)

    def message_tokens(self, digest: bytes) -> list[str]:
        sql = "SELECT token FROM json_each(?) CROSS JOIN tokens ON tokens.id = value"
        token_ids = as_json(self._entry(digest)[2])
        return [token for (token,) in self._execute(sql, (token_ids,))]

    def count(self, digest: bytes, weight: float) -> None:
        """Add a message of the ledger to the counts."""
        self._execute("UPDATE messages SET weight = ? WHERE digest = ?", (weight, digest))
        self._add_to_counts(digest, 1)

    def uncount(self, digest: bytes) -> None:
        """Subtract exactly what `count` or a refit added, and drop what no message has left."""
        class_id, token_ids = self._add_to_counts(digest, -1)
        listed = "(SELECT value FROM json_each(?))"
        self._execute(
            f"DELETE FROM counts WHERE class_id = ? AND token_id IN {listed} AND messages = 0",
            (class_id, as_json(token_ids)),
        )
        dropped = self._execute(
            f"DELETE FROM tokens WHERE id IN {listed}"
            " AND NOT EXISTS (SELECT 1 FROM counts WHERE token_id = tokens.id)",
            (as_json(token_ids),),
        ).rowcount
        self._execute("UPDATE model SET vocabulary = vocabulary - ?", (dropped,))
        self._execute("DELETE FROM classes WHERE id = ? AND messages = 0", (class_id,))

    def clear_counts(self) -> None:
        """Before a refit: drop the counts, and the classes that have no message."""
        self._execute("DELETE FROM counts")
        self._execute("DELETE FROM classes WHERE id NOT IN (SELECT class_id FROM messages)")
        self._execute("UPDATE model SET unfitted = 0")
        if not self._execute("SELECT 1 FROM classes").fetchone():
            self._execute("DELETE FROM tokens")
            self._execute("UPDATE model SET vocabulary = 0, slope = 1, typical_length = 1")

    def save_fit(self, fit: "Fit", message_ids: list[int], class_ids: list[int]) -> None:
        import numpy as np

        used = np.flatnonzero(fit.messages)
        for cells in np.array_split(used, len(used) // _TOKENS_A_STATEMENT + 1):
            ids, columns = np.divmod(cells, len(class_ids))
            counts = fit.messages.take(cells), fit.counts.take(cells)
            values = np.column_stack((np.take(class_ids, columns), ids, *counts))
            self._insert("counts", 4, values.ravel().tolist())
        by_class = (fit.class_sizes, fit.totals, fit.masses, fit.offsets)
        self._execute_many(
            "UPDATE classes SET messages = ?, total = ?, mass = ?, score_offset = ? WHERE id = ?",
            zip(*(column.tolist() for column in by_class), class_ids, strict=True),
        )
        self._execute_many(
            "UPDATE messages SET weight = ?2 WHERE id = ?1 AND weight != ?2",
            sorted(zip(message_ids, fit.weights.tolist(), strict=True)),
        )
        if fit.vocabulary != self.summary().vocabulary:
            unused = as_json(np.flatnonzero(~fit.messages.any(axis=1)).tolist())
            self._execute(
                "DELETE FROM tokens WHERE id IN (SELECT value FROM json_each(?))", (unused,)
            )
        self._execute(
            "UPDATE model SET vocabulary = ?, slope = ?, typical_length = ?",
            (fit.vocabulary, fit.slope, fit.typical_length),
        )

    def _entry(self, digest: bytes) -> tuple[int, float, tuple[int, ...]]:
        class_id, weight, packed = self._execute(
            "SELECT class_id, weight, token_ids FROM messages"
            " JOIN message_tokens ON message_id = id WHERE digest = ?",
            (digest,),
        ).fetchone()
        return class_id, weight, unpack(packed)

    def _add_to_counts(self, digest: bytes, sign: int) -> tuple[int, tuple[int, ...]]:
        class_id, weight, token_ids = self._entry(digest)
        self._execute_many(
            "INSERT INTO counts VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE"
            " SET messages = messages + excluded.messages, weight = weight + excluded.weight",
            [(class_id, each, sign, sign * weight * n) for each, n in Counter(token_ids).items()],
        )
        self._execute(
            "UPDATE classes SET messages = messages + ?, total = total + ?, mass = mass + ?"
            " WHERE id = ?",
            (sign, sign * weight * len(token_ids), sign * weight, class_id),
        )
        self._execute("UPDATE model SET unfitted = unfitted + 1")
        return class_id, token_ids

    def _insert(self, table: str, width: int, values: Iterable[object]) -> None:
        """Many rows a statement take half the time of one row each."""
        flat, size = list(values), width * _ROWS_A_STATEMENT
        whole = len(flat) - len(flat) % size
        row = f"({','.join('?' * width)})"
        for first, last, step in ((0, whole, size), (whole, len(flat), width)):
            self._execute_many(
                f"{_INSERT} {table} VALUES {','.join([row] * (step // width))}",
                (flat[at : at + step] for at in range(first, last, step)),
            )


def _portions(tokens: list[str]) -> Iterator[list[str]]:
    for at in range(0, len(tokens), _TOKENS_A_STATEMENT):
        yield tokens[at : at + _TOKENS_A_STATEMENT]
