"""A data frame is read as a file is, but its types are declared."""

import warnings

import bary
import numpy as np
import pandas as pd
import pytest

EXACT = {"gamma": 9, "lam": 1e-9, "scale": "standard"}
LINE = {"kernel": "linear", "lam": 1e-9, "scale": "standard"}
K = np.arange(30)


def fit(frame, y, space="vector", **settings):
    """Without a warning."""
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        return bary.Estimator(space, **settings).fit(frame, y)


@pytest.mark.parametrize(
    "column",
    [
        pd.Series(K % 7, name="days_to_due_date"),
        pd.Series(pd.to_timedelta(K % 7, unit="D"), name="wait"),
        pd.Series([f"${1000 * (k % 7):,}.50" for k in K], name="price"),
        pd.Series([*(str(k % 7) for k in K[:-1]), "?"], name="size"),
    ],
    ids=lambda column: column.name,
)
def test_a_quantity_is_a_number(column):
    y = np.where(column == "?", np.mean(K[:-1] % 7), K % 7)
    np.testing.assert_allclose(fit(column.to_frame(), y, **LINE).predict(column.to_frame()), y, atol=1e-5)


@pytest.mark.parametrize(
    "values",
    [
        pd.Categorical([1, 2, 3]),
        pd.Categorical(["NA", "none", None]),
        pd.Categorical([2**60, 2**60 + 1, 2**60 + 2]),
        pd.array(["1", "2", "3"], "string"),
        pd.array(["1.1", "1.10", "01.1"], object),
    ],
)
def test_declared_categories_are_no_numbers(values):
    """No line goes through these targets."""
    frame, y = pd.DataFrame({"code": values.take(K % 3)}), np.array([0.0, 9, 1])[K % 3]
    np.testing.assert_allclose(fit(frame, y, **LINE).predict(frame), y, atol=1e-5)


def test_a_column_that_is_left_out_draws_a_warning():
    frame = pd.DataFrame({"key": [f"A{k}" for k in K], "x": K % 7})
    with pytest.warns(UserWarning, match="left out column 'key'"):
        bary.Estimator(**LINE).fit(frame, K % 7)
    np.testing.assert_allclose(fit(frame, K, categorical=["key"], **LINE).predict(frame), K, atol=1e-4)


def test_the_user_overrules():
    frame = pd.DataFrame({"id": K, "x": np.where(K == 3, -999, 1)})
    model = fit(frame, K, numeric=[0], missing=[-999], **LINE)
    np.testing.assert_allclose(model.predict(pd.DataFrame({"id": [50], "x": [-999]})), [50], atol=1e-4)
    with pytest.raises(bary.UsageError, match="no column 'age'"):
        fit(frame, K, numeric=["age"])


@pytest.mark.parametrize("labels", [["1.0", "1.10", "1.1"], ["1", "1.0", "01"], ["NA", "EU", "?"]])
def test_strings_are_labels_as_written(labels):
    model = fit(np.eye(3), labels, "classes", **EXACT)
    assert list(model.predict(np.eye(3))) == labels
    assert model.score(np.eye(3), labels) == 1


def test_long_integers_are_not_merged():
    with pytest.raises(ValueError, match="as strings"):
        fit(np.eye(2), np.array([2**60, 2**60 + 1]), "classes")


def test_a_row_without_a_target_weighs_nothing():
    points, y = np.random.default_rng(0).normal(size=(30, 2)), np.where(K % 10 == 2, np.nan, K)
    model = fit(points, y, **EXACT)
    weights = model.weights(points)
    assert not weights[:, np.isnan(y)].any()
    np.testing.assert_allclose(weights @ np.nan_to_num(y), model.predict(points))
    kept = ~np.isnan(y)
    np.testing.assert_allclose(model.predict(points), fit(points[kept], y[kept], **EXACT).predict(points))
    assert model.evaluate(points, y)["loss"] == pytest.approx(0, abs=1e-6)


TRUTHS = {
    "bool": lambda values: pd.Series(values, dtype=bool),
    "nullable": lambda values: pd.Series([*values, None], dtype="boolean"),
    "object": lambda values: pd.Series(values, dtype=object),
    "category": lambda values: pd.Series(values, dtype="category"),
    "text": lambda values: pd.Series([str(value).upper() for value in values]),
}


@pytest.mark.parametrize("trained", TRUTHS)
def test_true_is_true_in_any_type(trained):
    frame = TRUTHS[trained]([True, False] * 5).to_frame("member")
    model = fit(frame, np.resize([10.0, 0], len(frame)), **LINE)
    for later in TRUTHS.values():
        np.testing.assert_allclose(model.predict(later([True, False]).to_frame("member"))[:2], [10, 0], atol=1e-5)


@pytest.mark.parametrize("labels", [[0, 1], [1, 0], [("x", "mean"), ("x", "max")]])
def test_columns_are_matched_by_labels_of_any_type(labels):
    frame = pd.DataFrame(np.c_[K % 7, K % 4], columns=pd.Index(labels))
    y = pd.DataFrame({"u": 10 * (K % 7), "v": K % 4})
    model = fit(frame, y, **LINE)
    np.testing.assert_allclose(model.predict(frame.iloc[:, ::-1]), y, atol=1e-5)
    assert model.score(frame.iloc[:, ::-1], y[["v", "u"]]) == pytest.approx(1, abs=1e-6)


@pytest.mark.parametrize("gap", [None, np.nan, pd.NA])
@pytest.mark.parametrize("labels", [["a", "b"], [1, 2], [True, False]])
def test_a_gap_in_a_list_is_no_label(labels, gap):
    model = fit(np.eye(3), [*labels, gap], "classes", **EXACT)
    assert list(model.predict(np.eye(3)[:2])) == labels
    assert model.predict(np.eye(3))[2] in labels
