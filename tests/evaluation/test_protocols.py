"""Every protocol must give the answers that a really trained model gives."""

import os
from pathlib import Path

import numpy as np
import pytest
from evaluation.samples import starter, texts
from hypothesis import given, settings
from hypothesis import strategies as st

from textnb import InputError, Item, Model, ModelError, UsageError
from textnb.evaluation import evaluate
from textnb.evaluation.folds import assign_folds
from textnb.evaluation.measures import auc, correct

MAIL = starter()
TOPICS = texts({"art": 30, "law": 30, "sport": 30})
MIXED = texts({"spam": 45, "home": 25, "work": 20})


def assert_same(scores, rows, results):
    labels, verdicts = scores.labels(), scores.verdicts()
    for row, result in zip(rows, results, strict=True):
        logs = [result.log_probabilities.get(label, -np.inf) for label in scores.classes]
        assert scores.log_probabilities[row].tolist() == pytest.approx(logs, abs=1e-7)
        assert (labels[row], verdicts[row]) == (result.label, result.verdict)


@pytest.mark.parametrize("method", ["weighted", "textbook"])
@pytest.mark.parametrize("items", [MAIL, TOPICS, MIXED], ids=["mail", "topics", "mixed"])
def test_a_test_set_gets_what_a_trained_model_gives(model, tmp_path, method, items):
    training, test = items[:-20], [*items[-20:], Item("", label=items[0].label)]
    with Model(tmp_path / "real.db", method=method) as real:
        real.train(training)
        results = [real.classify(item.content) for item in test]
        assert_same(evaluate(real, test=test).scores, range(21), results)
    assert_same(evaluate(model, training, test=test, method=method).scores, range(21), results)
    assert not os.path.exists(model.path)


def test_folds_get_what_trained_models_give_even_when_a_class_is_absent(model, tmp_path):
    items = [*TOPICS, Item("a lone text", "lone", "cooking")]
    scores = evaluate(model, items, folds=3).scores
    by_source = {item.source: item for item in items}
    ordered = [by_source[record.source] for record in scores.records]
    folds = assign_folds(scores.truth(), 3)
    for fold in range(3):
        rows = [row for row, each in enumerate(folds) if each == fold]
        with Model(tmp_path / f"{fold}.db") as real:
            real.train(item for row, item in enumerate(ordered) if row not in rows)
            assert_same(scores, rows, [real.classify(ordered[row].content) for row in rows])
    assert scores.probabilities("cooking")[scores.truth().index("cooking")] == 0


def test_online_is_classify_then_learn(model):
    stream = [*MAIL[:52], MAIL[3], MAIL[3]._replace(label="other"), *MAIL[52:56]]
    evaluation = evaluate(model, stream, online=True)
    assert not os.path.exists(model.path)
    results = []
    for item in stream:
        if model.exists():
            results.append(model.classify(item.content))
        model.learn(item.content, item.label)
    assert_same(evaluation.scores, range(1, len(stream)), results)
    assert evaluation.scores.verdicts()[0] == "unsure"
    assert {"spam", "ham"} <= set(evaluation.scores.verdicts())
    assert (evaluation.repeats, evaluation.learned) == (2, 56)
    assert evaluation.top_words() == model.top(limit=12)
    assert sum(len(part.records) for _, part in evaluation.learning_curve()) == len(stream)


def test_online_replays_a_ledger_in_its_order_of_learning(model):
    model.train(TOPICS[:12])
    scores = evaluate(model, online=True).scores
    assert [record.source for record in scores.records] == [item.source for item in TOPICS[:12]]


def test_online_warns_of_mail_sorted_by_class(model):
    items = sorted(TOPICS[:12], key=lambda item: item.label)
    assert "class by class" in evaluate(model, items, online=True).notes[0]
    assert "class by class" not in str(evaluate(model, TOPICS[:12], online=True).notes)


def test_the_ledger_measures_like_its_mail_and_stays_unchanged(model):
    model.train(MAIL)
    model.set_cutoffs(spam=0.6)
    model.close()
    before = Path(model.path).read_bytes()
    own, named = evaluate(model, folds=3), evaluate(model, MAIL[::-1], folds=3)
    assert own.scores.log_probabilities == pytest.approx(named.scores.log_probabilities)
    assert named.scores.settings.spam_cutoff == 0.6
    assert own.top_words() == named.top_words()
    model.close()
    assert Path(model.path).read_bytes() == before


def test_a_models_learning_curve_is_that_of_its_mail(model):
    model.train(MAIL[:80])
    own = evaluate(model, test=MAIL[80:]).learning_curve()
    named = evaluate(model, MAIL[:80], test=MAIL[80:]).learning_curve()
    assert [size for size, _ in own] == [10, 20, 40, 80]
    for (_, first), (_, second) in zip(own, named, strict=True):
        assert first.log_probabilities == pytest.approx(second.log_probabilities, abs=1e-7)
    assert auc(own[0][1]) < auc(own[-1][1])


def test_copies_cannot_flatter_the_folds(model):
    noise = texts({"ham": 100, "spam": 100}, signal=0)
    evaluation = evaluate(model, noise * 5, folds=3)
    assert (len(evaluation.scores.records), evaluation.repeats) == (200, 800)
    assert correct(evaluation.scores).share < 0.62


def test_a_test_set_keeps_its_repeats_but_not_what_was_learned(model):
    copy = MAIL[0]._replace(content=MAIL[0].content.replace(b"\n", b"\r\n"))
    test = [copy, copy, MAIL[100], MAIL[100], MAIL[101], Item(b"", error="torn"), Item("unfiled")]
    model.train(MAIL[:80])
    for evaluation in (evaluate(model, MAIL[:80], test=test), evaluate(model, test=test)):
        assert (len(evaluation.scores.records), evaluation.left_out) == (3, 2)
        assert (evaluation.repeats, evaluation.skipped, len(evaluation.failures)) == (1, 1, 1)


def test_too_little_mail_gives_no_verdicts(model):
    evaluation = evaluate(model, texts({"ham": 30, "spam": 5}, signal=1), folds=2)
    assert set(evaluation.scores.verdicts()) == {"unsure"}
    assert "too little" in evaluation.notes[0]


@pytest.mark.parametrize(
    ("arguments", "error", "words"),
    [
        ({}, ModelError, "no model"),
        ({"items": texts({"ham": 5})}, InputError, "only ham"),
        ({"items": [Item("unfiled")]}, InputError, "no message has a label"),
        ({"items": MAIL, "test": MAIL}, InputError, "every test message"),
        ({"items": MAIL, "test": TOPICS}, InputError, "rename them"),
        ({"items": MAIL, "test": TOPICS, "online": True}, UsageError, "choose one"),
        ({"items": MAIL, "folds": 1}, UsageError, "2 folds"),
        ({"items": MAIL, "alpha": 0}, UsageError, "alpha"),
    ],
)
def test_what_cannot_be_measured_is_refused(model, arguments, error, words):
    with pytest.raises(error, match=words):
        evaluate(model, **arguments)


def test_another_method_needs_the_mail_itself(model):
    model.train(TOPICS)
    assert evaluate(model, TOPICS, method="textbook").scores.settings.method == "textbook"
    with pytest.raises(UsageError, match="name the mail"):
        evaluate(model, method="textbook")
    with pytest.raises(UsageError, match="name the mail"):
        evaluate(model, test=MIXED, alpha=2)


@settings(max_examples=25)
@given(
    st.lists(
        st.tuples(st.text("ab ", max_size=5), st.sampled_from(["ham", "spam", "x"])), max_size=6
    ),
    st.sampled_from(["weighted", "textbook"]),
    st.booleans(),
)
def test_any_small_set_gets_probabilities(model, rows, method, online):
    items = [Item(text, label=label) for text, label in [("one", "ham"), ("two", "spam"), *rows]]
    scores = evaluate(model, items, method=method, online=online).scores
    assert np.exp(scores.log_probabilities).sum(axis=1) == pytest.approx(1)
    assert 0 <= auc(scores) <= 1
