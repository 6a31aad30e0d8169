"""The default learner, from Python."""

import pickle

import bary
import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.inspection import permutation_importance


def example(count, seed):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.uniform(-2, 2, (count, 3)), columns=["wave", "step", "noise"])
    frame["colour"] = pd.Categorical(random.choice(["red", "green", "blue"], count))
    terms = [2 * np.sin(2 * frame.wave), np.floor(2 * frame.step) % 2, 2.0 * (frame.colour == "red")]
    return frame, sum(terms).to_numpy() + 0.1 * random.normal(size=count)


X, Y = example(400, 0)
NEW, TRUTHS = example(1000, 1)


def test_importances_are_those_that_scikit_learn_measures_on_new_rows():
    model = bary.Estimator().fit(X, Y)
    assert model.settings_["learner"] == "auto"
    assert sum(member["share"] for member in model.settings_["members"]) == pytest.approx(1)
    assert [one.column for one in model.importances_] == ["wave", "colour", "step", "noise"]
    peer = permutation_importance(
        model, NEW, TRUTHS, scoring="neg_mean_squared_error", n_repeats=2, random_state=0
    ).importances_mean
    for column, rise, _ in model.importances_:
        assert rise == pytest.approx(peer[NEW.columns.get_loc(column)], rel=0.25, abs=0.02)


@pytest.mark.parametrize(
    "settings",
    [
        {"learner": "boosting"},
        {"learner": "ridge", "metric": "full"},
        {"learner_options": {"kernel_share": 1, "linear_share": 1, "trees_share": 2}, "metric": "relevance"},
    ],
)
def test_trees_metrics_and_blends_have_weights_and_travel_whole(settings, tmp_path):
    model = bary.Estimator(**settings).fit(X, Y)
    predicted = model.predict(NEW)
    np.testing.assert_allclose(model.weights(NEW) @ Y, predicted, atol=2e-3)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(model)).predict(NEW), predicted)

    model.save(tmp_path / "model.bary")
    loaded = bary.load(tmp_path / "model.bary")
    assert loaded.importances_ == model.importances_
    np.testing.assert_array_equal(loaded.predict(NEW), predicted)
    np.testing.assert_allclose(clone(loaded).fit(X, Y).predict(NEW), predicted, atol=1e-3)
