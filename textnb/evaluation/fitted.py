"""Scores from the fit that training makes, with no model file."""

import numpy as np

from textnb.bayes.fit import Fit
from textnb.bayes.summary import Settings
from textnb.errors import InputError, UsageError
from textnb.evaluation.corpus import Corpus
from textnb.evaluation.folds import assign_folds
from textnb.evaluation.scores import Scores

FOLDS = 10


def cross_validate(
    corpus: Corpus, settings: Settings, folds: int = FOLDS, limit: int | None = None
) -> Scores:
    """Score each message with a fit to the other folds, or to `limit` messages of them."""
    if folds < 2:
        raise UsageError(f"cross-validation needs at least 2 folds, not {folds}")
    check_classes(corpus.classes)
    folds = min(folds, len(corpus.records))
    assigned = np.array(assign_folds(corpus.ledger.labels.tolist(), folds))
    scores = Scores.blank(settings, corpus.classes, corpus.records, corpus.ledger.tokens)
    for fold in range(folds):
        # Digests are as good as random, so the first messages are a fair sample.
        training = corpus.select(np.flatnonzero(assigned != fold)[:limit])
        rows = np.flatnonzero(assigned == fold)
        fit = Fit(training.ledger, settings.method, settings.alpha)
        logs = fit.log_probabilities(corpus.ledger.select(rows))
        scores.fill(rows.tolist(), training.sizes(), logs)
    return scores


def hold_out(corpus: Corpus, test: Corpus, settings: Settings, limit: int | None = None) -> Scores:
    """Score `test` with a fit to `corpus`, or to `limit` messages of it. They share token ids."""
    classes = sorted({*corpus.classes, *test.classes})
    scores = Scores.blank(settings, classes, test.records, test.ledger.tokens)
    training = corpus.select(np.arange(len(corpus.records))[:limit])
    logs = Fit(training.ledger, settings.method, settings.alpha).log_probabilities(test.ledger)
    scores.fill(range(len(test.records)), training.sizes(), logs)
    return scores


def check_classes(classes: list[str]) -> None:
    if len(classes) < 2:
        found = f"only {classes[0]}" if classes else "none"
        raise InputError(f"measuring needs messages of two classes to learn from, and has {found}")
