"""Figures that can be checked by hand."""

from pathlib import Path

import pytest

from textnb.tables import TableModel

BUYS_COMPUTER = Path(__file__).parents[2] / "corpora" / "buys_computer.csv"


def exactly(value):
    return pytest.approx(value, rel=1e-12, abs=0)


@pytest.fixture(scope="module")
def model():
    return TableModel.train(BUYS_COMPUTER, "buys_computer", alpha=0)


def test_the_textbook_prior_and_table(model):
    assert model.priors["yes"] == exactly(9 / 14)
    ages = {entry.values["age"]: entry.by_class["yes"] for entry in model.conditionals("age")}
    assert ages == exactly({"<=30": 2 / 9, "31-40": 4 / 9, ">40": 3 / 9})


@pytest.mark.parametrize(
    ("income", "student", "label", "yes", "no"),
    [
        ("low", "yes", "yes", 0.010582010582010581, 0.005142857142857143),
        ("high", "no", "no", 0.003527336860670194, 0.04114285714285714),
    ],
)
def test_the_textbook_joint_probabilities(model, income, student, label, yes, no):
    row = {"age": "<=30", "income": income, "student": student, "credit_rating": "excellent"}
    prediction = model.classify(row)
    assert prediction.label == label
    assert prediction.joint == exactly({"yes": yes, "no": no})
    assert prediction.probabilities["yes"] == exactly(yes / (yes + no))


@pytest.mark.parametrize("structure", ["naive", "tan", "network"])
def test_bayes_rule_on_mondays(structure):
    days = {("term", "yes"): 320, ("term", "no"): 80, ("break", "yes"): 36, ("break", "no"): 84}
    rows = [{"monday": kind, "jam": jam} for (kind, jam), n in days.items() for _ in range(n)]
    model = TableModel.train(rows, "monday", alpha=0, structure=structure)
    prediction = model.classify({"jam": "yes"})
    assert f"{sum(prediction.joint.values()):.2%}" == "68.46%"
    assert f"{prediction.probabilities['term']:.2%}" == "89.89%"


def test_a_table_is_smoothed_toward_the_one_with_a_parent_fewer():
    rows = [
        dict(zip("uxc", row, strict=True))
        for row in ["apy", "apy", "aqy", "bqy", "?qy", "a?y", "apn", "bqn"]
    ]
    model = TableModel.train(rows, "c", structure="tan")
    strength = model.network.strength
    coarser = (2 + 1) / (5 + 2)
    entry = next(model.conditionals("x"))
    assert (entry.values, entry.given) == ({"x": "p"}, {"u": "a"})
    assert entry.by_class["y"] == exactly((2 + strength * coarser) / (3 + strength))
