"""The estimator among scikit-learn's own tools, and with Python's own values."""

import re

import bary
import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.datasets import load_iris
from sklearn.ensemble import StackingClassifier, VotingClassifier, VotingRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from threadpoolctl import threadpool_info, threadpool_limits

random = np.random.default_rng(0)
X = random.normal(size=(300, 3))
NUMBERS = 2 * X[:, 0] + 0.3 * random.normal(size=300)
LABELS = np.array(["no", "yes"])[(X[:, 0] + 0.5 * random.normal(size=300) > 0).astype(int)]
GIVEN = {"kernel": "gaussian", "gamma": 0.3, "lam": 1e-2, "scale": "none"}


def test_the_tags_follow_the_space():
    kinds = {
        space: (is_classifier(bary.Estimator(space)), is_regressor(bary.Estimator(space))) for space in bary.spaces()
    }
    assert [space for space, (classifier, _) in kinds.items() if classifier] == ["classes", "multilabel"]
    assert [space for space, (_, regressor) in kinds.items() if regressor] == ["vector"]
    assert not hasattr(bary.Estimator("circle"), "predict_proba")
    assert not is_classifier(bary.Estimator("no such space"))


def test_folds_of_sorted_classes_are_stratified():
    assert cross_val_score(bary.Estimator("classes"), *load_iris(return_X_y=True), cv=3).mean() > 0.93


def test_voting_stacking_and_roc_auc():
    members = [("bary", bary.Estimator("classes", **GIVEN)), ("line", LogisticRegression())]
    for joined in [
        VotingClassifier(members, voting="soft"),
        VotingClassifier(members),
        StackingClassifier(members, cv=3),
    ]:
        assert joined.fit(X[:200], LABELS[:200]).score(X[200:], LABELS[200:]) > 0.8
    assert cross_val_score(members[0][1], X, LABELS, cv=3, scoring="roc_auc").min() > 0.85
    regressors = [("bary", bary.Estimator(**GIVEN)), ("line", LinearRegression())]
    assert VotingRegressor(regressors).fit(X, NUMBERS).score(X, NUMBERS) > 0.9


@pytest.mark.parametrize("classes", [["10", "9", "b"], ["9", "10", "11"], [10, 9, -1], [0.5, 1.5, 1.0], [True, False]])
def test_the_columns_of_probabilities_follow_classes(classes):
    y = np.array(classes)[X[:, : len(classes)].argmax(axis=1)]
    model = bary.Estimator("classes", **GIVEN).fit(X, y)
    assert list(model.classes_) == list(np.unique(y))
    assert list(model.classes_[model.predict_proba(X).argmax(axis=1)]) == list(model.predict(X))
    assert model.evaluate(X, y)["log_loss"] == pytest.approx(
        -np.log(model.predict_proba(X)[y[:, None] == model.classes_]).mean()
    )
    one = model.assess(X[:1], probabilities=True)[0]
    assert list(one.probabilities.values()) == pytest.approx(model.predict_proba(X[:1])[0])


def test_labels_and_tokens_have_probabilities():
    marks = (X > 0).astype(int)
    model = bary.Estimator("multilabel", **GIVEN).fit(X, marks)
    assert metrics.get_scorer("roc_auc")(model, X, marks) > 0.98
    model.fit(X, [set(np.compress(own, ["c", "a", "b"])) for own in marks])
    assert list(model.classes_) == ["a", "b", "c"]
    assert metrics.roc_auc_score(marks[:, 0], model.predict_proba(X)[:, 2]) > 0.98
    tagger = bary.Estimator("sequence").fit([["the", f"dog{k}"] for k in range(20)], [["DT", "NN"]] * 20)
    (tokens,) = tagger.predict_proba([["the", "dog1"]])
    assert list(tagger.classes_[tokens.argmax(axis=1)]) == ["DT", "NN"]
    assert tagger.assess([["the", "dog1"]], probabilities=True)[0].probabilities == pytest.approx(tokens.max(axis=1))


def test_a_search_reaches_the_options():
    options = {"grid": 16}
    model = bary.Estimator("vector", options, **GIVEN)
    search = GridSearchCV(model, {"options__loss": ["absolute", "huber"]}, cv=2).fit(X, NUMBERS)
    assert search.best_estimator_.get_params()["options__loss"] == search.best_estimator_.settings_["options"]["loss"]
    assert len(set(search.cv_results_["mean_test_score"])) == 2
    assert options == {"grid": 16}


def test_a_cost_matrix_may_be_in_memory(tmp_path):
    (tmp_path / "costs.csv").write_text(",no,yes\nno,0,1\nyes,9,0\n")
    expected = bary.Estimator("classes", {"costs": tmp_path / "costs.csv"}, **GIVEN).fit(X, LABELS).predict(X)
    assert np.mean(expected == "yes") > 0.6
    frame = pd.DataFrame([[0, 9], [1, 0]], index=["yes", "no"], columns=["yes", "no"])
    for costs in [np.array([[0, 1], [9, 0]]), [[0, 1], [9, 0]], frame, frame.to_dict("index")]:
        model = bary.Estimator("classes", {"costs": costs}, **GIVEN).fit(X, LABELS)
        assert list(model.predict(X)) == list(expected)
    model.save(tmp_path / "model")
    assert list(clone(bary.load(tmp_path / "model")).fit(X, LABELS).predict(X)) == list(expected)
    for costs in [[[0, 1], [9, 0]], {False: {False: 0, True: 1}, True: {False: 9, True: 0}}]:
        flags = bary.Estimator("classes", {"costs": costs}, **GIVEN).fit(X, LABELS == "yes")
        assert list(flags.predict(X)) == list(expected == "yes")
    with pytest.raises(bary.UsageError, match="2 classes"):
        bary.Estimator("classes", {"costs": np.ones((3, 3))}).fit(X, LABELS)


def test_numpys_values_are_parameters():
    def fitted(**parameters):
        return bary.Estimator(**GIVEN, centers=np.int64(20), **parameters).fit(X, NUMBERS).predict(X)

    first, again, other = (fitted(random_state=np.random.RandomState(seed), threads=-1) for seed in [1, 1, 2])
    assert list(first) == list(again) != list(other)
    assert list(fitted(intercept=np.False_)) == list(fitted(intercept=False)) != list(fitted())
    bary.Estimator("circle", {"unwrapped": np.True_}, **GIVEN).fit(X, 1000 * NUMBERS)


def test_threadpool_limits_bound_the_threads():
    class Watcher:
        def loss(self, prediction, truth):
            if not seen:  # this runs on a thread of the library's
                seen.extend(pool["num_threads"] for pool in threadpool_info() if pool["prefix"] == "libgomp")
            return abs(prediction - truth)

    seen = []
    with threadpool_limits(limits=1):
        bary.Estimator(Watcher(), **GIVEN).fit(X[:20], NUMBERS[:20])
    assert min(seen) == 1


def test_a_loaded_model_has_its_parameters_and_its_inputs(tmp_path):
    frame = pd.DataFrame(X, columns=["a", "b", "c"])
    given = {"intercept": False, "centers": 50, "calibrate": 0.2, "split": "random", "random_state": 3, "ignore": ["c"]}
    model = bary.Estimator("classes", balance=True, **given).fit(frame, LABELS)
    model.save(tmp_path / "model")
    loaded = bary.load(tmp_path / "model")
    assert loaded.get_params().items() >= (given | {"space": "classes", "balance": True}).items()
    assert (loaded.n_features_in_, list(loaded.feature_names_in_), list(loaded.classes_)) == (
        3,
        ["a", "b", "c"],
        ["no", "yes"],
    )
    np.testing.assert_array_equal(loaded.predict_proba(frame), model.predict_proba(frame))
    np.testing.assert_array_equal(clone(loaded).fit(frame, LABELS).predict(frame), model.predict(frame))


def test_errors_and_docstrings_name_arguments():
    model = bary.Estimator(**GIVEN).fit(X, NUMBERS)
    with pytest.raises(bary.UsageError, match=r"^coverage= needs .* calibrate=0\.2$"):
        model.assess(X, coverage=0.9)
    with pytest.raises(bary.UsageError, match="^lam= has no effect"):
        bary.Estimator(learner="knn", lam=1).fit(X, NUMBERS)
    with pytest.raises(bary.InputError, match=r"encoder_options=\{'order': 'dmy'\}"):
        bary.Estimator(date=[0]).fit([f"0{1 + k % 9}/0{1 + k // 9}/2021" for k in range(30)], NUMBERS[:30])
    with pytest.raises(bary.InputError, match="'--lambda' is not a number"):
        bary.Estimator("circle").fit(X[:2], ["1", "--lambda"])
    documented = [getattr(bary, name) for name in bary.__all__] + list(vars(bary.Estimator).values())
    assert not any(re.search("--[a-z]", thing.__doc__ or "") for thing in documented)


def test_quantiles_intervals_and_abstention():
    y = pd.Series(NUMBERS, name="fare")
    model = bary.Estimator("vector", {"loss": "quantile", "quantiles": [0.1, 0.9]}, **GIVEN).fit(X, y)
    assert (model.output_names_, model.predict(X).shape) == (["fare_q0.1", "fare_q0.9"], (300, 2))
    assert model.score(X, y) == -model.evaluate(X, y)["loss"]
    model.set_params(options__quantiles=0.5).fit(X, y)
    assert model.score(X, y) == pytest.approx(metrics.r2_score(y, model.predict(X)))
    model = bary.Estimator(**GIVEN, calibrate=0.3).fit(X, y)
    assessed = model.assess(X, coverage=0.8, abstain=0.2)
    figures = model.evaluate(X, y, coverage=0.8, abstain=0.2)
    assert figures["coverage"] == pytest.approx(
        np.mean([one.lower <= own <= one.upper for one, own in zip(assessed, y, strict=True)])
    )
    assert 0 < figures["abstained"] == pytest.approx(np.mean([one.prediction is None for one in assessed]))
    (one,) = model.fit(X, np.c_[y, 100 * y]).assess(X[:1], coverage=0.8)
    assert (one.upper - one.lower)[1] == pytest.approx(100 * (one.upper - one.lower)[0], rel=1e-3)


def test_a_series_in_a_frame():
    frame = pd.DataFrame(
        {"day": pd.date_range("2020-01-01", periods=300)[::-1], "x": X[:, 0], "last": np.roll(NUMBERS, 1)}
    )
    frame.loc[0, "last"] = None
    y = np.where(np.arange(300) < 100, NUMBERS, -NUMBERS)  # the newest rows come first
    model = bary.Estimator(kernel="linear", split="forward", half_life=15).fit(frame, y, baseline="last")
    assert model.score(frame[:50], y[:50]) > 0.8
    assert model.settings_["baseline_loss"] > 0
    figures = model.evaluate(frame, y, baseline="last")
    assert figures["baseline_loss"] == pytest.approx(np.nanmean((frame["last"] - y) ** 2))
    assert model.evaluate(frame, y, baseline=frame["last"].to_numpy()) == figures


def test_a_report_shows_inline_and_keeps_text_as_text(tmp_path):
    y = np.where(LABELS == "yes", '"><script>', "no")
    model = bary.Estimator("classes", **GIVEN).fit(X, y)
    report = model.report(X, y)
    assert str(report).startswith(f"The model is right on {model.score(X, y):.1%} of the examples")
    assert report.figures == model.evaluate(X, y)
    np.testing.assert_array_equal(report.confusion, metrics.confusion_matrix(y, model.predict(X)))
    assert report.labels["no"].recall == pytest.approx(metrics.recall_score(y, model.predict(X), pos_label="no"))
    assert re.fullmatch(r'<iframe [^<>]* srcdoc="[^"<>]*Confusion matrix[^"<>]*"[^<>]*></iframe>', report._repr_html_())
    report.save(tmp_path / "page.html")
    assert "<script" not in (tmp_path / "page.html").read_text()
