"""Single records, against the same rows in a data frame."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import bary
import numpy as np
import pandas as pd
import pytest


@pytest.fixture(scope="module")
def frame():
    random = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "size": np.where(np.arange(90) % 9 == 0, np.nan, random.normal(size=90)),
            "town": random.choice(["Oslo", "Rome"], 90),
            "when": pd.Timestamp("2024-01-01", tz="Europe/Oslo") + pd.to_timedelta(random.integers(0, 9999, 90), "h"),
            "wait": pd.to_timedelta(random.integers(0, 99, 90), "s"),
        }
    )


@pytest.fixture(scope="module")
def model(frame):
    return bary.Estimator("classes", learner="ridge").fit(frame, pd.Series(frame["size"] > 0, name="y") * 7)


def test_a_record_gets_the_answer_of_its_row(frame, model):
    expected = model.predict_proba(frame)
    with ThreadPoolExecutor(4) as pool:
        alone = list(pool.map(lambda k: model.answer(frame.iloc[k], probabilities=True), range(len(frame))))
    for answers in [alone, pickle.loads(pickle.dumps(model)).answer(frame, probabilities=True)]:
        assert [answer["y"] for answer in answers] == model.predict(frame).tolist()
        assert np.allclose([[one["probabilities"][label] for label in "07"] for one in answers], expected, atol=1e-5)


def test_a_bad_record_raises_alone_and_gets_an_error_among_others(frame, model):
    good = frame.iloc[1].to_dict() | {"size": np.float32(2), "when": pd.NaT}
    first, second = model.answer([good, good | {"size": "x"}])
    assert (first, "holds numbers" in second["error"]) == ({"y": 7}, True)
    with pytest.raises(bary.InputError, match="lacks 'town'"):
        model.answer({"size": 1})
    with pytest.raises(bary.UsageError, match="calibrate="):
        model.answer(good, coverage=0.9)


def test_an_array_has_records_too():
    X = np.random.default_rng(0).normal(size=(40, 3))
    model = bary.Estimator(kernel="linear", lam=1e-9, learner="ridge").fit(X, X @ [1, 2, 3])
    assert model.answer(X[:2]) == [{"prediction": pytest.approx(y, abs=1e-4)} for y in X[:2] @ [1, 2, 3]]
