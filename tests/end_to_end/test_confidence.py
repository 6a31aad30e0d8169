"""Expected losses, guarantees, runners-up and reasons."""

import csv
import itertools
from pathlib import Path

import numpy as np
import pytest
from test_sequences import columns, sentences


def rows_of(text):
    return list(csv.DictReader(text.splitlines()))


def column(rows, name):
    return np.array([float(row[name]) for row in rows])


def arcs(a, b):
    return np.abs((a - b + 180) % 360 - 180)


@pytest.fixture
def gusts(bary):
    """A direction whose noise is 3° on one side and 40° on the other. Returns the test rows."""
    random = np.random.default_rng(0)
    for name in ["train.csv", "test.csv"]:
        x = random.uniform(-1, 1, (1500, 2)).round(3)
        table = np.c_[x, (100 * x[:, 0] + np.where(x[:, 1] > 0, 40, 3) * random.normal(size=len(x))) % 360]
        np.savetxt(name, table, fmt="%g", delimiter=",", header="u,v,direction", comments="")
    return np.loadtxt("test.csv", delimiter=",", skiprows=1)


@pytest.mark.parametrize("loss", ["arc", "geodesic", "chordal"])
def test_arcs_cover_and_follow_the_noise(bary, gusts, loss):
    bary("train train.csv --space circle --calibrate 0.3 -m model --set", f"loss={loss}")
    assert bary.json("info -m model")["examples"] == 1050
    rows = rows_of(bary("predict test.csv -m model --risk --coverage 0.9 --keep v"))
    assert list(rows[0]) == ["direction", "expected_loss", "radius", "arc_from", "arc_to", "v"]
    assert column(rows, "expected_loss").mean() == pytest.approx(bary.json("eval test.csv -m model")["loss"], rel=0.2)
    widths = (column(rows, "arc_to") - column(rows, "arc_from")) % 360
    assert 0.86 < np.mean((gusts[:, 2] - column(rows, "arc_from")) % 360 <= widths) < 0.94
    assert widths[gusts[:, 1] > 0.2].mean() > 3 * widths[gusts[:, 1] < -0.2].mean()


def test_rows_that_are_set_aside_change_no_prediction(bary, gusts):
    bary("train train.csv --space circle --calibrate 0.2 --gamma 1 --lambda 1e-3 --scale none -m model")
    (learned,) = rows_of(bary("predict - -m model --explain 1200", stdin="u,v\n0,0\n"))
    kept = {int(learned[f"row{k}"]) for k in range(1, 1201)}
    header, *rows = Path("train.csv").read_text().splitlines(keepends=True)
    Path("kept.csv").write_text("".join([header, *(row for k, row in enumerate(rows, 1) if k in kept)]))
    bary("train kept.csv --space circle --gamma 1 --lambda 1e-3 --scale none -m plain")
    assert bary("predict test.csv -m model") == bary("predict test.csv -m plain")


def test_coverage_says_what_it_lacks(bary, bearings):
    bary("train train.csv --space circle -m plain")
    assert "--calibrate" in bary.error("predict test.csv -m plain --coverage 0.9", status=2)
    bary("train train.csv --space circle --calibrate 0.2 -m model")
    assert "needs 99 examples" in bary.error("predict test.csv -m model --coverage 0.99", status=2)
    assert "between 0 and 1" in bary.error("predict test.csv -m model --coverage 90", status=2)
    assert "between 0 and 1" in bary.error("train train.csv --space circle --calibrate 20 -m model", status=2)


@pytest.mark.parametrize("learner", ["ridge", "logistic", "ssvm", "perceptron", "one-vs-all", "all-vs-all", "knn"])
def test_classes_get_sets_and_honest_risks(bary, learner):
    random = np.random.default_rng(1)
    for name in ["train.csv", "test.csv"]:
        labels = random.integers(3, size=1200)
        table = np.c_[random.normal(size=(1200, 2)) + 2.5 * np.eye(3)[labels, :2], labels]
        np.savetxt(name, table, fmt="%g", delimiter=",", header="u,v,label", comments="")
    regularised = "" if learner in ["perceptron", "knn"] else "--lambda 1e-3"
    bary("train train.csv --space classes --kernel linear --calibrate 0.4 -m model --learner", learner, regularised)
    rows = rows_of(bary("predict test.csv -m model --risk --coverage 0.95 --top 4"))
    sets = [row["set"].split("|") for row in rows]
    assert np.mean([str(label) in own for label, own in zip(labels, sets, strict=True)]) > 0.92
    assert 1 < np.mean([len(own) for own in sets]) < 2.2
    assert all(row["top1"] == row["label"] and row["top4"] == "" and row["verdict"] == "exact" for row in rows)
    assert all({row["top1"], row["top2"], row["top3"]} == {"0", "1", "2"} for row in rows)
    wrong, risks = column(rows, "label") != labels, column(rows, "expected_loss")
    assert risks.mean() == pytest.approx(wrong.mean(), abs=0.05)
    assert wrong[np.argsort(risks)[:600]].mean() < 0.5 * wrong.mean()


@pytest.mark.parametrize("learner", ["ssvm", "ridge", "logistic"])
def test_every_tagging_is_listed_once_and_in_order(bary, learner):
    Path("train.txt").write_text(columns(sentences(40)))
    bary("train train.txt --space sequence --target 2 --ignore 3 -m model --learner", learner)
    (row,) = rows_of(bary("predict - -m model --top 130 --format conll", stdin="the\ndog\nsees\n"))
    found = [row[f"top{k}"] for k in range(1, 126)]
    assert sorted(found) == sorted(map(" ".join, itertools.product(["DT", "JJ", "NN", "VBZ", ","], repeat=3)))
    assert (row["prediction"], row["top126"], row["verdict"]) == (found[0], "", "exact")
    scores = [float(row[f"score{k}"]) for k in range(1, 126)]
    assert scores == sorted(scores, reverse=learner == "ssvm")


def test_reasons_are_the_largest_ridge_weights(bary, bearings):
    bary("train train.csv --space circle --gamma 0.5 --lambda 0.01 --scale none --no-intercept -m model")
    Path("new.csv").write_text("east,north\n0.3,-0.2\n30,0\n")
    near, far = rows_of(bary("predict new.csv -m model --explain 3"))
    x = np.loadtxt("train.csv", delimiter=",", skiprows=1)[:, :2]
    kernel = np.exp(-0.5 * ((x[:, None] - x) ** 2).sum(axis=2))
    alpha = np.linalg.solve(kernel + 1.5 * np.eye(150), np.exp(-0.5 * ((x - [0.3, -0.2]) ** 2).sum(axis=1)))
    assert [int(near[f"row{k}"]) - 1 for k in [1, 2, 3]] == list(np.argsort(-alpha)[:3])
    assert float(near["weight1"]) == pytest.approx(alpha.max(), rel=1e-4)
    assert (near["far"], far["far"]) == ("0", "1")
    assert column(rows_of(bary("predict test.csv -m model --explain 1")), "far").mean() < 0.03
