"""Looking inside a model file."""

import sqlite3
import struct
from collections import Counter
from contextlib import closing


def query(path, sql):
    with closing(sqlite3.connect(path)) as connection, connection:
        return connection.execute(sql).fetchall()


def contents(path):
    """All that decides a model's scores, free of ids."""
    return [
        query(path, "SELECT * FROM word_counts ORDER BY token, label"),
        query(path, "SELECT label, messages, total, mass, score_offset FROM classes ORDER BY 1"),
        query(path, "SELECT method, alpha, vocabulary, slope, typical_length FROM model"),
    ]


def assert_sound(path):
    """The file is whole, and its counts are exactly what its ledger says."""
    assert query(path, "PRAGMA integrity_check") == [("ok",)]
    assert query(path, "PRAGMA foreign_key_check") == []
    messages, weights, sizes, totals = Counter(), Counter(), Counter(), Counter()
    ledger = (
        "SELECT class_id, weight, token_ids FROM messages JOIN message_tokens ON message_id = id"
    )
    for class_id, weight, packed in query(path, ledger):
        ids = struct.unpack(f"<{len(packed) // 4}I", packed)
        sizes[class_id] += 1
        totals[class_id] += weight * len(ids)
        for token_id, times in Counter(ids).items():
            messages[class_id, token_id] += 1
            weights[class_id, token_id] += weight * times
    assert set(query(path, "SELECT * FROM counts")) == {
        (*key, count, weights[key]) for key, count in messages.items()
    }
    assert set(query(path, "SELECT id, messages, total FROM classes")) == {
        (class_id, size, totals[class_id]) for class_id, size in sizes.items()
    }
    used = {(token_id,) for _, token_id in messages}
    assert set(query(path, "SELECT id FROM tokens")) == used
    assert query(path, "SELECT vocabulary FROM model") == [(len(used),)]
