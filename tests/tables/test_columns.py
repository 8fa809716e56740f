"""How cells and columns are understood, and which tables are refused."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from textnb.errors import InputError, TextnbError, UsageError
from textnb.tables import TableModel, columns, evaluate, validation


def table(**cells):
    """Rows whose first half is of class a. `other` keeps a column to learn from."""
    size = len(next(iter(cells.values())))
    cells = {"other": ["o"] * size, **cells}
    cells.setdefault("class", ["a" if index < size / 2 else "b" for index in range(size)])
    return [dict(zip(cells, row, strict=True)) for row in zip(*cells.values(), strict=True)]


def learned(cells, **options):
    model = TableModel.train(table(x=cells), "class", **options)
    return next((a.values for a in model.attributes if a.name == "x"), None), " ".join(model.notes)


@pytest.mark.parametrize("size", [20, 6000])
@pytest.mark.parametrize(
    "spell",
    [
        "{:.2f}".format,
        "{:e}".format,
        "${:,.2f}".format,
        lambda number: f"{number:.2f}".replace(".", ","),
        lambda number: f"{number:,.2f}".translate(str.maketrans(".,", ",.")),
    ],
)
def test_numbers_are_cut_however_they_are_written(spell, size):
    numbers = 1000 + (np.arange(size) - size / 2 + 0.5) / 2
    model = TableModel.train(table(x=list(map(spell, numbers))), "class")
    assert model.attributes[1].values == ["<=1000", ">1000"]
    assert [model.classify({"x": x}).label for x in (-5, 1000, spell(1000.25))] == ["a", "a", "b"]


def test_an_ambiguous_comma_is_reported():
    values, notes = learned(
        [f"1,{number}" for number in [*range(100, 110), *range(500, 510)]][::-1]
    )
    assert values == ["<=1304.5", ">1304.5"]
    assert "thousands" in notes


def test_a_few_whole_numbers_are_categories_unless_bins_are_named():
    cells = ["10", "2", "2.0", "1"] * 5
    assert learned(cells)[0] == ["1", "2", "10"]
    assert learned(cells, bins={"x": 2})[0] == ["<=6", ">6"]


def test_options_override_the_mdl_rule():
    cells = [0.5, 1.5, 2.5, 3.5] * 5
    values, notes = learned(cells)
    assert values == ["any"]
    assert "no cut in 'x'" in notes
    assert learned(cells, bins=2)[0] == ["<=2", ">2"]
    assert learned(cells, categorical=["X"])[0] == ["0.5", "1.5", "2.5", "3.5"]
    assert learned(cells, ignore=["x"])[0] is None


def test_a_stray_word_among_numbers_is_missing():
    values, notes = learned(["about 3", "inf", *(np.arange(2, 40) + 0.5)])
    assert values == ["<=20", ">20"]
    assert "'about 3', count as missing (2 in all)" in notes


def test_letter_case_is_one_value_unless_the_column_is_categorical():
    cells = ["Aa"] * 4 + ["AA", "b"] * 2
    values, notes = learned(cells)
    assert values == ["Aa", "b"]
    assert "count as one value" in notes
    model = TableModel.train(table(x=cells), "class", categorical=["x"])
    assert model.classify({"x": "Aa"}).joint != model.classify({"x": "AA"}).joint


@pytest.mark.parametrize(
    "cells", [[f"row{n}" for n in range(30)], range(30, 0, -1), range(0, 3000, 100)]
)
def test_an_identifier_is_left_out_with_a_message(cells):
    values, notes = learned(cells)
    assert values is None
    assert "'x' is left out: it is unique per row" in notes


def test_past_the_limit_on_values_an_identifier_goes_and_anything_else_is_refused(monkeypatch):
    monkeypatch.setattr(columns, "MAX_VALUES", 10)
    assert learned([f"row{n}" for n in range(30)])[0] is None
    with pytest.raises(InputError, match="'x' has more than 10 different values"):
        learned([f"row{n // 2}" for n in range(30)])


def test_missing_cells_stay_out_of_the_counts():
    rows = table(x=["p", "p", "q", "", "?", "NA", "q", "q", "q", None, np.nan, "p"])
    model = TableModel.train([*rows, {"x": "p", "class": "?"}], "class", alpha=0)
    assert model.priors == {"a": 0.5, "b": 0.5}
    assert next(model.conditionals("x")).by_class == pytest.approx({"a": 2 / 3, "b": 1 / 4})
    assert model.notes == ["rows with no 'class' are left out (1 in all)"]
    for cell in ("", "?", "NA", "never seen"):
        prediction = model.classify({"x": cell})
        assert prediction.joint == pytest.approx(model.priors)
        assert prediction.unseen == (["x"] if cell == "never seen" else [])


MANY = [f"v{n // 2}" for n in range(8000)]


@pytest.mark.parametrize(
    ("rows", "options", "error", "message"),
    [
        (table(**{f"x{n}": "ab" for n in range(1001)}), {"structure": "tan"}, InputError, "wide"),
        (table(x=MANY, y=MANY), {"structure": "tan"}, InputError, "too many values.*'x' has 4,000"),
        (table(**{"class": MANY}), {}, InputError, "4,000 different values"),
        (table(**{"class": "aa"}), {}, InputError, "two classes"),
        (table(**{"class": "??"}), {}, InputError, "no row has a value"),
        (table(x="ab"), {"ignore": ["x,other"]}, InputError, "no column is left"),
        (table(x="ab"), {"bins": {"x": 2}}, InputError, "does not hold numbers"),
        (table(x="ab"), {"ignore": ["y"]}, UsageError, "no column 'y'; the columns are 'other'"),
        (table(x="ab"), {"alpha": float("nan")}, UsageError, "--alpha"),
    ],
)
def test_refusals_name_the_cause(rows, options, error, message):
    with pytest.raises(error, match=message):
        TableModel.train(rows, "class", **options)


@given(
    st.lists(
        st.tuples(
            *[st.sampled_from(["", "a", "A", "1", "2.5", "1,5", "-1e308", "1e308", "inf", "."])]
            * 2,
            st.sampled_from("yyn?"),
        ),
        max_size=25,
    ),
    st.sampled_from([0, 1]),
    st.sampled_from([None, 3]),
)
@pytest.mark.filterwarnings("error")
def test_any_table_is_evaluated_or_refused(cells, alpha, bins):
    rows = [dict(zip("xyc", row, strict=True)) for row in cells]
    try:
        results = evaluate(
            rows, "c", structures=["naive", "network"], folds=3, alpha=alpha, bins=bins
        )
    except TextnbError:
        return
    assert all(0 <= result.f1 <= 1 for result in results.results.values())


def test_cuts_and_values_come_from_the_training_rows_alone():
    rows = table(x=[1.5, 2.5, 3.5, 4.5, 20.5, 21.5, 22.5, 23.5], y="pppqpppp")
    dataset = validation.read_dataset(rows, "class", validation.Settings())
    attributes, _ = validation.learn(dataset, np.array([0, 1, 2, 5, 6, 7]), validation.Settings())
    assert [attribute.values for attribute in attributes[1:]] == [["<=12.5", ">12.5"], ["p"]]


def test_copied_rows_do_not_flatter_an_evaluation():
    random = np.random.default_rng(0)
    noise = table(**{f"x{n}": [f"v{v}" for v in random.integers(40, size=100)] for n in range(8)})
    assert evaluate(noise * 3, "class").results["naive"].accuracy < 0.7


def test_rows_that_repeat_by_nature_are_evaluated_as_they_come():
    result = evaluate(table(x="p" * 45 + "q" * 55), "class").results["naive"]
    assert result.accuracy == 0.95
