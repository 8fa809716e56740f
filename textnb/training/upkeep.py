"""Joining models, and bounding one by age or size."""

import os
import time
from collections import defaultdict
from email.utils import mktime_tz, parsedate_tz

from textnb.bayes.summary import MIN_MESSAGES, Settings
from textnb.errors import ModelError
from textnb.results import Pruned, Record
from textnb.store import files
from textnb.store.changes import changing
from textnb.store.queries import Queries
from textnb.training import update
from textnb.training.intake import Intake, precedence


def gather(store: Queries, intake: Intake) -> Settings:
    """Add a model's messages to `intake`, and return its settings."""
    table = [0] * store.token_id_limit()
    for token_id, token in store.tokens():
        table[token_id] = intake.vocabulary[token]
    intake.add(store.records(), [row[2] for row in store.ledger()], table)
    return store.summary().settings


def settle_conflicts(store: Queries, intake: Intake) -> None:
    """Treat the model's own labels as one more of those being merged."""
    for digest, (record, packed) in intake.entries.items():
        known = store.record(digest)
        if known and known.label != record.label:
            intake.conflicts.add(digest)
            intake.entries[digest] = min(known, record, key=precedence), packed


def prune(path: str, older_than_days: float | None, max_bytes: int | None) -> Pruned:
    """Forget the oldest messages of each class, but never so many that it stops being ready."""
    before = files.size(path)
    cutoff = 0.0 if older_than_days is None else time.time() - older_than_days * 86400
    share, removed = 1.0, 0
    while True:
        with changing(path) as store:
            records = store.records()
            surplus = _surplus(records, cutoff, share)
            store.remove_messages(record.digest for record in surplus)
            if surplus:
                update.refit(store)
        removed += len(surplus)
        size = files.compact(path, files.TEXT)
        if max_bytes is None or size <= max_bytes:
            return Pruned(removed, len(records) - len(surplus), before, size)
        if share < 1 and not surplus:
            raise ModelError(
                f"{os.path.basename(path)} is still {size:,} bytes with only the newest "
                f"{MIN_MESSAGES} messages of each class left; {removed:,} were removed"
            )
        # The vocabulary shrinks more slowly than the ledger, so this may take a few rounds.
        share = 0.97 * max_bytes / size


def _surplus(records: list[Record], cutoff: float, share: float) -> list[Record]:
    by_class = defaultdict(list)
    for record in records:
        by_class[record.label].append((_sent(record), record))
    surplus = []
    for dated in by_class.values():
        dated.sort(reverse=True)
        recent = sum(sent >= cutoff for sent, _ in dated)
        keep = max(MIN_MESSAGES, min(recent, int(share * len(dated))))
        surplus += [record for _, record in dated[keep:]]
    return surplus


def _sent(record: Record) -> float:
    """Its Date header, unless that is missing, unreadable or later than its learning."""
    try:
        parsed = parsedate_tz(record.date)
        return min(mktime_tz(parsed), record.learned_at) if parsed else record.learned_at
    except (ValueError, OverflowError):
        return record.learned_at
