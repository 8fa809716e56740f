"""Every read of a text model."""

import json
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator

from textnb.bayes.packing import unpack
from textnb.bayes.summary import ClassSummary, Settings, Summary
from textnb.results import Record, TopWord

# CROSS JOIN fixes the order of the loops, so each step is one seek.
_COUNTS_OF_TOKENS = """
    FROM json_each(?) AS wanted CROSS JOIN tokens ON token = wanted.value
    CROSS JOIN counts ON token_id = tokens.id
"""
_RECORDS = """
    SELECT digest, label, subject, sender, date, source, learned_at
    FROM messages CROSS JOIN classes ON classes.id = class_id
"""
_IS_WORD = "(token NOT GLOB '?*:*' OR token GLOB 'subject:*') AND token NOT GLOB '[!-/:-@_]*'"
_DIGESTS_A_STATEMENT = 500

as_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


class Queries:
    """Use within one transaction, so that the answers agree with each other."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._execute = connection.execute

    def revision(self) -> int | None:
        """Differs after every write. None while the model is being created."""
        row = self._execute("SELECT revision FROM model").fetchone()
        return None if row is None else int(row[0])

    def summary(self) -> Summary:
        row = self._execute(
            "SELECT method, alpha, stem, spam_cutoff, ham_cutoff,"
            " vocabulary, slope, typical_length, unfitted FROM model"
        ).fetchone()
        classes = self._execute(
            "SELECT id, label, messages, total, mass, score_offset FROM classes ORDER BY label"
        )
        return Summary(Settings(*row[:5]), [ClassSummary(*each) for each in classes], *row[5:])

    def counts(self, tokens: list[str]) -> Iterable[tuple[int, int, float]]:
        sql = "SELECT wanted.key, class_id, weight" + _COUNTS_OF_TOKENS
        return self._execute(sql, (as_json(tokens),))

    def message_counts(self, tokens: list[str]) -> Iterable[tuple[str, str, int]]:
        sql = "SELECT token, label, counts.messages" + _COUNTS_OF_TOKENS
        return self._execute(
            sql + "CROSS JOIN classes ON classes.id = class_id", (as_json(tokens),)
        )

    def top(self, of: ClassSummary, others: int, limit: int, words_only: bool) -> list[TopWord]:
        """The tokens most over-represented in a class, given the size of the other classes."""
        # Adding a share of messages to both sides keeps a word seen twice from leading. A rare
        # word then cannot lead either, so only the commonest ones are read.
        least = of.messages // 100
        is_large = least >= 10
        among = "messages >= 10" if is_large else "token_id IN (SELECT value FROM json_each(:ids))"
        rows = self._execute(
            f"""
            WITH candidates AS MATERIALIZED (
                SELECT token, token_id, messages FROM counts CROSS JOIN tokens ON id = token_id
                WHERE class_id = :class AND {among} AND ({_IS_WORD if words_only else 1})
                ORDER BY messages DESC LIMIT 5000 + 10 * :limit
            ), compared AS MATERIALIZED (
                SELECT token, messages, (
                    SELECT coalesce(sum(counts.messages), 0) FROM counts
                    WHERE counts.token_id = candidates.token_id AND class_id != :class
                ) AS elsewhere FROM candidates
            )
            SELECT *, (messages / :size + :share) / (elsewhere / :others + :share) AS ratio
            FROM compared WHERE ratio > 1 ORDER BY ratio DESC, token LIMIT :limit
            """,
            {
                "class": of.id,
                "ids": as_json([] if is_large else self._token_ids_of_class(of.id, least)),
                "size": float(of.messages),
                "others": float(max(others, 1)),
                "share": 0.01 + 2 / of.messages,
                "limit": min(limit, 1 << 40),
            },
        )
        return [TopWord(*row) for row in rows]

    def _token_ids_of_class(self, class_id: int, least: int) -> list[int]:
        """Those that occur at least so often. The index of common counts starts at 10."""
        sql = "SELECT token_ids FROM messages CROSS JOIN message_tokens ON message_id = id"
        rows = self._execute(sql + " WHERE class_id = ?", (class_id,))
        occurrences = Counter(unpack(b"".join(packed for (packed,) in rows)))
        return [token_id for token_id, times in occurrences.items() if times >= least]

    def labels(self, digests: list[bytes]) -> dict[bytes, str]:
        """Of those of these messages that are in the ledger."""
        found: dict[bytes, str] = {}
        for at in range(0, len(digests), _DIGESTS_A_STATEMENT):
            some = digests[at : at + _DIGESTS_A_STATEMENT]
            sql = "SELECT digest, label FROM messages CROSS JOIN classes ON classes.id = class_id"
            found.update(
                self._execute(f"{sql} WHERE digest IN ({','.join('?' * len(some))})", some)
            )
        return found

    def record(self, digest: bytes) -> Record | None:
        row = self._execute(_RECORDS + "WHERE digest = ?", (digest,)).fetchone()
        return None if row is None else Record(*row)

    def records(self, digest_prefix: bytes = b"") -> list[Record]:
        """In digest order, which is the order of a refit."""
        bounds = digest_prefix, digest_prefix + b"\xff" * 17
        rows = self._execute(_RECORDS + "WHERE digest BETWEEN ? AND ? ORDER BY digest", bounds)
        return [Record(*row) for row in rows]

    def ledger(self) -> list[tuple[int, int, bytes]]:
        """Each message's id, class id and token ids, in digest order."""
        return self._execute(
            "SELECT id, class_id, token_ids FROM messages"
            " CROSS JOIN message_tokens ON message_id = id ORDER BY digest"
        ).fetchall()

    def tokens(self) -> Iterator[tuple[int, str]]:
        return self._execute("SELECT id, token FROM tokens")

    def token_ids(self, tokens: list[str]) -> list[int]:
        """With 0 for a token that is not stored."""
        rows = self._execute(
            "SELECT coalesce(tokens.id, 0) FROM json_each(?) LEFT JOIN tokens ON token = value",
            (as_json(tokens),),
        )
        return [token_id for (token_id,) in rows]

    def token_id_limit(self) -> int:
        return int(self._execute("SELECT coalesce(max(id), 0) + 1 FROM tokens").fetchone()[0])
