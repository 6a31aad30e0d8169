"""What the defaults reach on the public data that trains in seconds. tests/benchmarks/bounds.py has the rest."""

import numpy as np
import pytest


def test_wind(bary, data):
    test = data / "wind/test.csv"
    bary("train", data / "wind/train.csv", "--space circle --set loss=arc -m model")
    loss = bary.json("eval", test, "-m model")["loss"]
    assert loss <= 34.9
    assert bary.json("info -m model")["expected_loss"] == pytest.approx(loss, rel=0.1)

    predicted, risks = bary.numbers("predict", test, "-m model --risk").T
    truths = np.loadtxt(test, delimiter=",", skiprows=1, usecols=-1)
    arcs = np.abs((predicted - truths + 180) % 360 - 180)
    confident = np.argsort(risks)[: len(risks) // 2]
    assert arcs[confident].mean() <= 0.75 * arcs.mean()


def test_music(bary, data):
    options = "--target latitude,longitude --space sphere --set coordinates=latlon --set loss=arc"
    bary("train", data / "music/train.csv", options, "-m model")
    result = bary.json("eval", data / "music/test.csv", "-m model")
    assert result["loss"] <= 3250
    assert result["metrics"]["error_km"] <= 3250


def test_emotions(bary, data):
    options = "--target last:6 --space multilabel --set loss=f1"
    bary("train", data / "multilabel/emotions-train.arff", options, "-m model")
    assert bary.json("eval", data / "multilabel/emotions-test.arff", "-m model")["metrics"]["example_f1"] >= 0.695


def test_super_resolution_with_a_small_model(bary, data):
    def pictures(name):
        return [data / f"superres/{name}/low", "--outputs", data / f"superres/{name}/high", "-m model"]

    bary(
        "train",
        *pictures("train"),
        "--space patches --set features=contrast --time-limit 0 --parts 30000 --centers 800",
    )
    metrics = bary.json("eval", *pictures("test"))["metrics"]
    assert metrics["bicubic_psnr"] == pytest.approx(30.39, abs=0.02)
    assert metrics["psnr"] > 32
