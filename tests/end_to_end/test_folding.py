"""Losses that fold on a grid, beside the same models decoded from their weights."""

from pathlib import Path

import numpy as np
import pytest

FIXED = "--kernel gaussian --gamma 0.5 --lambda 1e-5 --scale standard"
SPACES = {
    "geodesic": "--space circle --target y",
    "arc": "--space circle --set loss=arc --target y",
    "absolute": "--space vector --set loss=absolute --target y",
    "huber": "--space vector --set loss=huber --set scale=1 --target y",
    "cauchy": "--space vector --set loss=cauchy --target y",
    "sphere": "--space sphere --set coordinates=latlon --target latitude,y",
}


def save(name, count, seed, noise=0.5, step=1e-4):
    random = np.random.default_rng(seed)
    a, b = random.uniform(-1, 1, (2, count))
    y = np.round((180 + 100 * np.sin(2 * a) + 60 * b + noise * random.normal(size=count)) / step) * step
    np.savetxt(name, np.c_[a, b, 30 * np.round(b, 4), y], "%.4f", ",", header="a,b,latitude,y", comments="")


def verdicts(bary):
    return {line.split(",")[-1] for line in bary("predict test.csv -m m --top 1").splitlines()[1:]}


@pytest.mark.parametrize("space", SPACES)
def test_a_fold_loses_no_accuracy_on_a_nearly_noiseless_target(bary, space):
    save("train.csv", 800, 0)
    save("test.csv", 200, 1)
    losses = []
    for grid in ["--set grid=0", ""]:
        bary("train train.csv", SPACES[space], FIXED, grid, "-m m")
        losses.append(bary.json("eval test.csv -m m")["loss"])
        assert ("weights of the training outputs" in bary("info -m m")) == bool(grid)
    assert losses[1] < 1.05 * losses[0]
    assert verdicts(bary) == {"approximate"}


@pytest.mark.parametrize("space", ["geodesic", "arc", "absolute"])
def test_few_values_give_the_predictions_of_the_weights(bary, space):
    save("train.csv", 400, 0, noise=5, step=10)
    save("test.csv", 50, 1)
    predictions = []
    for grid in ["--set grid=0", ""]:
        bary("train train.csv", SPACES[space], FIXED, grid, "-m m")
        predictions.append(bary.numbers("predict test.csv -m m"))
    np.testing.assert_allclose(*predictions, atol=1e-6)
    assert verdicts(bary) == {"exact"}


@pytest.mark.parametrize("space", ["geodesic", "absolute", "sphere"])
def test_a_stream_of_several_files_gives_the_model_of_one(bary, space):
    save("all.csv", 21_000, 0)
    save("test.csv", 50, 1)
    header, *lines = Path("all.csv").read_text().splitlines(keepends=True)
    Path("low.csv").write_text("".join([header, *lines[:2000]]))
    Path("high.csv").write_text("".join([header, *lines[2000:]]))
    predictions = []
    for files in ["all.csv", "low.csv high.csv"]:
        said = bary.run("train", files, SPACES[space], "--kernel linear --lambda 1e-4 --scale none -m m").stderr
        predictions.append(bary.numbers("predict test.csv -m m"))
    assert "read in pieces" in said
    np.testing.assert_allclose(*predictions, atol=0.01)


def test_a_fold_answers_every_question(bary):
    save("train.csv", 600, 0, noise=10)
    save("test.csv", 200, 1, noise=10)
    bary("train train.csv", SPACES["arc"], FIXED, "--calibrate 0.3 -m m")
    said = bary("predict test.csv -m m --risk --explain 2 --coverage 0.8 --top 3")
    table = np.genfromtxt(said.splitlines(), delimiter=",", names=True)
    truth = np.loadtxt("test.csv", delimiter=",", skiprows=1)[:, -1]
    assert 0.7 < np.mean((table["arc_from"] <= truth) & (truth <= table["arc_to"])) < 0.9
    assert np.all(table["score2"] <= table["score3"])
    assert np.median(np.abs(table["top2"] - table["top1"])) < 30


def test_neighbours_keep_their_exact_weights(bary):
    save("train.csv", 300, 0)
    save("test.csv", 20, 1)
    bary("train train.csv", SPACES["arc"], "--learner knn --learner-set k=5 -m m")
    assert verdicts(bary) == {"exact"}
