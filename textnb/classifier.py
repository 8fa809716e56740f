"""Scores messages with the model in a file, as it stands at each call."""

from math import exp

from textnb.bayes.scorer import Scorer
from textnb.bayes.summary import shortfall
from textnb.errors import InputError, ModelError
from textnb.item import SPAM, UNSURE, Item
from textnb.message import Message, parse
from textnb.results import Clue, Explanation, Failure, Result
from textnb.store.queries import Queries
from textnb.store.reader import Reader
from textnb.tokens import tokenise


class Classifier:
    def __init__(self, path: str) -> None:
        self.path = path
        self.reader = Reader(path)
        self._cached: tuple[int | None, Scorer] | None = None

    def classify(self, content: bytes | str, source: str) -> Result:
        message = parse(content)
        return self.reader.read(lambda store: self.result(store, message, source))

    def classify_batch(self, items: list[Item]) -> list[Result | Failure]:
        def classify_all(store: Queries) -> list[Result | Failure]:
            results: list[Result | Failure] = []
            for item in items:
                try:
                    if item.error is not None:
                        raise InputError(item.error)
                    results.append(self.result(store, parse(item.content), item.source))
                except InputError as error:
                    results.append(Failure(item.source, str(error)))
            return results

        return self.reader.read(classify_all)

    def result(self, store: Queries, message: Message, source: str) -> Result:
        scorer = self._scorer(store)
        return _judge(scorer, store, message, source)

    def explanation(self, store: Queries, message: Message, source: str) -> Explanation:
        scorer = self._scorer(store)
        tokens = tokenise(message, scorer.summary.settings.stem)
        result = _judge(scorer, store, message, source)
        logs = result.log_probabilities
        if len(logs) < 2:
            raise ModelError(f"{self.path}: the model has only one class, so no word tells")
        towards, against = sorted(logs, key=logs.__getitem__, reverse=True)[:2]
        if against == SPAM:
            towards, against = against, towards
        labels = list(logs)
        base, shares = scorer.contributions(
            tokens, store.counts, labels.index(towards), labels.index(against)
        )
        seen = {token: dict.fromkeys(labels, 0) for token in shares}
        for token, label, messages in store.message_counts(list(shares)):
            seen[token][label] = messages
        clues = [Clue(token, share, seen[token]) for token, share in shares.items()]
        clues.sort(key=lambda clue: (-abs(clue.contribution), clue.token))
        return Explanation(result, towards, against, logs[towards] - logs[against], base, clues)

    def _scorer(self, store: Queries) -> Scorer:
        revision = store.revision()
        if self._cached is None or self._cached[0] != revision:
            self._cached = revision, Scorer(store.summary())
        if not self._cached[1].summary.classes:
            raise ModelError(f"{self.path}: the model is empty; run `textnb train` first")
        return self._cached[1]


def _judge(scorer: Scorer, store: Queries, message: Message, source: str) -> Result:
    tokens = tokenise(message, scorer.summary.settings.stem)
    sizes = scorer.summary.sizes
    logs = dict(zip(sizes, scorer.log_probabilities(tokens, store.counts), strict=True))
    probabilities = {label: exp(value) for label, value in logs.items()}
    label = max(logs, key=logs.__getitem__)
    verdict = scorer.summary.settings.verdict(label, probabilities.get(SPAM))
    # With nothing to go on, the prior alone must not condemn a message.
    if shortfall(sizes) or not tokens:
        verdict = UNSURE
    return Result(source, label, verdict, probabilities, logs, message.title)
