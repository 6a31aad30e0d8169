"""The Python package, as pip has installed it."""

import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import bary
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

random = np.random.default_rng(0)
X, NEW = random.normal(size=(200, 3)), random.normal(size=(20, 3))
GIVEN = {"kernel": "gaussian", "gamma": 0.3, "lam": 1e-3, "scale": "none"}


def bearings(points):
    return np.degrees(np.arctan2(points[:, 0], 3 + points[:, 1])) % 360


def command(*words):
    return subprocess.run(
        [Path(sys.executable).with_name("bary"), *words], capture_output=True, text=True, check=True
    ).stdout


@parametrize_with_checks([bary.Estimator(), bary.Estimator("classes")])
def test_scikit_learns_rules(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    "convert", [np.asarray, np.float32, np.asfortranarray, sparse.csc_matrix, pd.DataFrame, np.ndarray.tolist]
)
def test_any_array_gives_kernel_ridge(convert):
    y = np.sin(X[:, :2])
    model = bary.Estimator(**GIVEN, intercept=False).fit(convert(X), y)
    expected = KernelRidge(kernel="rbf", gamma=0.3, alpha=0.2).fit(X, y).predict(NEW)
    np.testing.assert_allclose(model.weights(convert(NEW)) @ y, expected, atol=1e-5)
    assert model.predict(convert(NEW)).shape == (20, 2)


@pytest.mark.parametrize("settings", [{}, {"kernel": "linear"}, {"centers": 50}, {"calibrate": 0.2}])
def test_weights_give_the_predictions(settings):
    y = X[:, 0] + X[:, 1] ** 2
    model = bary.Estimator(**GIVEN | settings).fit(X, y)
    np.testing.assert_allclose(model.weights(NEW) @ y, model.predict(NEW), atol=1e-6)


@pytest.mark.parametrize("convert", [np.asarray, sparse.csr_matrix])
@pytest.mark.parametrize("weights", [None, np.arange(200) % 4 / 2])
def test_the_intercept_and_the_weights_are_those_of_scikit_learn(convert, weights):
    far, y = X + 50, X @ [1, 2, 3] + np.sin(5 * X[:, 0])
    model = bary.Estimator(kernel="linear", lam=0.1, scale="none").fit(convert(far), y, sample_weight=weights)
    peer = Ridge(alpha=0.1 * (200 if weights is None else weights.sum())).fit(far, y, sample_weight=weights)
    np.testing.assert_allclose(model.predict(convert(NEW + 50)), peer.predict(NEW + 50), atol=1e-4)
    np.testing.assert_allclose(model.weights(convert(NEW + 50)) @ y, peer.predict(NEW + 50), atol=1e-4)
    loss = np.average((peer.predict(far) - y) ** 2, weights=weights)
    assert model.evaluate(convert(far), y, sample_weight=weights)["loss"] == pytest.approx(loss, rel=1e-4)
    assert model.score(convert(far), y, sample_weight=weights) == pytest.approx(peer.score(far, y, weights), rel=1e-4)


def test_weights_are_not_taken_for_groups():
    for weights in [np.linspace(0.5, 2, 200), np.ones(200)]:
        with pytest.raises(bary.InputError, match="sample_weight="):
            bary.Estimator().fit(X, X[:, 0], weights)
    with pytest.raises(bary.InputError, match="row 8"):
        bary.Estimator().fit(X, X[:, 0], sample_weight=np.where(np.arange(200) == 7, -1, 1))


def test_a_saved_model_holds_only_the_rows_that_it_needs(tmp_path):
    path = tmp_path / "model.bary"
    for keep_rows in [None, True]:
        model = bary.Estimator(kernel="linear", scale="none", keep_rows=keep_rows).fit(X, X[:, 0] + X[:, 1] ** 2)
        alpha = model.weights(NEW)
        model.save(path)
        assert (X[5].tobytes() in path.read_bytes()) == bool(keep_rows)
        np.testing.assert_array_equal(bary.load(path).predict(NEW), model.predict(NEW))
    np.testing.assert_allclose(bary.load(path).weights(NEW), alpha)


def test_a_model_keeps_none_of_the_callers_memory():
    points = X.copy()
    model = bary.Estimator("circle", **GIVEN).fit(points, bearings(X))
    before = model.predict(NEW)
    points[:] = 0
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(model)).predict(NEW), before)


def test_a_search_over_a_pipeline():
    pipeline = make_pipeline(StandardScaler(), bary.Estimator("circle", {"loss": "arc"}, **GIVEN))
    search = GridSearchCV(pipeline, {"estimator__lam": [1e3, 1e-4]}, cv=3, n_jobs=2).fit(X, bearings(X))
    assert search.best_params_ == {"estimator__lam": 1e-4}
    assert -5 < search.score(NEW, bearings(NEW)) < 0


def test_frames_and_models_pass_to_the_command_line_and_back(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frame = pd.DataFrame({"u": X[:, 0], "side": np.where(X[:, 1] > 0, "left", "right"), "w": X[:, 2]})
    frame.loc[3, "w"] = None
    y = pd.Series(100 + 20 * X[:, 0] + 90 * (X[:, 1] > 0), name="direction")
    frame.assign(direction=y).to_csv("rows.csv", index=False)
    model = bary.Estimator("circle", **GIVEN).fit(frame, y)
    model.save("python.bary")
    header, *lines = command("predict", "rows.csv", "-m", "python.bary").splitlines()
    assert header == "direction"
    np.testing.assert_allclose(np.array(lines, float), model.predict(frame[["w", "side", "u"]]))
    command("train", "rows.csv", "--space=circle", "--gamma=0.3", "--lambda=1e-3", "--scale=none", "-m", "shell.bary")
    loaded = bary.load("shell.bary")
    np.testing.assert_allclose(loaded.predict(frame), model.predict(frame))
    np.testing.assert_allclose(clone(loaded).fit(frame, y).predict(frame), model.predict(frame))


def test_confidence():
    labels = np.array(["no", "yes"])[(X[:, 0] + 0.5 * random.normal(size=200) > 0).astype(int)]
    model = bary.Estimator("classes", **GIVEN, calibrate=0.3).fit(X, labels)
    sure, unsure, far = model.assess([[1.5, 0, 0], [0, 0, 0], [0, 50, 0]], coverage=0.95, top=2, explain=3)
    assert (sure.prediction, sure.set, sorted(unsure.set)) == ("yes", ["yes"], ["no", "yes"])
    assert sure.expected_loss < unsure.expected_loss
    assert [one.output for one in sure.top] == ["yes", "no"]
    assert sure.reasons[0].example == model.weights([[1.5, 0, 0]]).argmax()
    assert (sure.far, far.far) == (False, True)


class Pinball:
    def loss(self, prediction, truth):
        return max(0.9 * (truth - prediction), 0.1 * (prediction - truth))


def test_a_python_class_is_a_space(tmp_path):
    model = bary.Estimator(Pinball, kernel="linear", lam=1e9, scale="none").fit(X[:101], np.arange(101.0))
    assert model.predict(NEW[:1]) == 90
    model.save(tmp_path / "model")
    assert bary.load(tmp_path / "model", space=Pinball()).predict(NEW[:1]) == 90
    assert pickle.loads(pickle.dumps(model)).predict(NEW[:1]) == 90
    with pytest.raises(bary.Error, match="'Pinball'"):
        bary.load(tmp_path / "model")


def test_a_python_space_sees_strings_and_raises_its_own_errors():
    class Letters:
        def loss(self, prediction, truth):
            return len(set(prediction) ^ set(truth))

    words = np.where(X[:, 0] > 0, "né", "abc")
    assert list(bary.Estimator(Letters(), **GIVEN).fit(X, words).predict([[2, 0, 0], [-2, 0, 0]])) == ["né", "abc"]
    with pytest.raises(TypeError, match="not iterable"):
        bary.Estimator(Letters(), **GIVEN).fit(X, X[:, 0])


def test_faults_are_python_exceptions_and_warnings():
    with pytest.raises(ValueError, match="geodesic, arc, chordal"):
        bary.Estimator("circle", {"loss": "l2"}).fit(X, bearings(X))
    with pytest.raises(bary.InputError, match="example 2: 'x' is not a number"):
        bary.Estimator("circle").fit(X[:2], ["1", "x"])
    with pytest.raises(bary.UsageError, match="gamma cannot be 'wide'"):
        bary.Estimator(gamma="wide").fit(X, X)
    with pytest.raises(bary.InputError, match="unit=radians"):
        bary.Estimator("circle", **GIVEN).fit(X, np.abs(X[:, 0]))
    with pytest.warns(UserWarning, match="radians"):
        bary.Estimator("circle", {"period": 180}, **GIVEN).fit(X, np.abs(X[:, 0]))


def test_other_threads_run_and_ctrl_c_stops_training():
    """The timer is a Python thread, so it fires only if the GIL is free. Uninterrupted, this fit takes an hour."""
    points = random.normal(size=(20_000, 20))
    model = bary.Estimator(
        "classes", learner="perceptron", learner_options={"passes": 10**6}, kernel="linear", scale="none"
    )
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a job in the background starts by ignoring it
    threading.Timer(0.5, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        model.fit(points, random.integers(5, size=len(points)))
        time.sleep(1)
    assert not hasattr(model, "settings_")


def test_many_threads_share_a_model():
    model = bary.Estimator("circle", **GIVEN).fit(X, bearings(X))
    with ThreadPoolExecutor(4) as pool:
        np.testing.assert_allclose(np.concatenate(list(pool.map(model.predict, np.split(X, 20)))), model.predict(X))


def test_the_package_has_its_types_and_its_sdk():
    folder = Path(bary.__file__).parent
    assert all((folder / name).exists() for name in ["py.typed", "_core.pyi", "lib/cmake/bary/baryConfig.cmake"])
    assert bary.__version__ in command("--version")
