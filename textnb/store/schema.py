"""The tables of a text model. A released migration never changes; a new format adds one."""

from sqlite_utils import Database, Migrations

migrations = Migrations("textnb")

_FORMAT_1 = """
CREATE TABLE model (
    method TEXT NOT NULL,
    alpha REAL NOT NULL,
    stem TEXT NOT NULL,
    spam_cutoff REAL NOT NULL,
    ham_cutoff REAL NOT NULL,
    vocabulary INTEGER NOT NULL DEFAULT 0,
    slope REAL NOT NULL DEFAULT 1,
    typical_length REAL NOT NULL DEFAULT 1,
    unfitted INTEGER NOT NULL DEFAULT 0,
    revision INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE classes (
    id INTEGER PRIMARY KEY,
    label TEXT NOT NULL UNIQUE,
    messages INTEGER NOT NULL DEFAULT 0,
    total REAL NOT NULL DEFAULT 0,
    mass REAL NOT NULL DEFAULT 0,
    score_offset REAL NOT NULL DEFAULT 0
);
CREATE TABLE tokens (id INTEGER PRIMARY KEY, token TEXT NOT NULL UNIQUE);
CREATE TABLE counts (
    class_id INTEGER NOT NULL REFERENCES classes,
    token_id INTEGER NOT NULL REFERENCES tokens,
    messages INTEGER NOT NULL,
    weight REAL NOT NULL,
    PRIMARY KEY (token_id, class_id)
) WITHOUT ROWID;
CREATE INDEX common_counts ON counts (class_id, messages) WHERE messages >= 10;
CREATE TABLE messages (
    id INTEGER PRIMARY KEY,
    digest BLOB NOT NULL UNIQUE,
    class_id INTEGER NOT NULL REFERENCES classes,
    weight REAL NOT NULL DEFAULT 0,
    subject TEXT NOT NULL,
    sender TEXT NOT NULL,
    date TEXT NOT NULL,
    source TEXT NOT NULL,
    learned_at INTEGER NOT NULL
);
CREATE TABLE message_tokens (
    message_id INTEGER PRIMARY KEY REFERENCES messages,
    token_ids BLOB NOT NULL
);
CREATE VIEW word_counts AS
    SELECT token, label, counts.messages, weight
    FROM classes JOIN counts ON class_id = classes.id JOIN tokens ON tokens.id = token_id
"""


@migrations()
def format_1(database: Database) -> None:
    for statement in _FORMAT_1.split(";"):
        database.execute(statement)
