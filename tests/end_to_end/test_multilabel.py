"""Label sets through the command line."""

import csv
from pathlib import Path

import numpy as np
import pytest

NAMES = ["east", "north", "far east"]


@pytest.fixture
def places(bary):
    """The same label sets as columns, as lists and in LIBSVM. A quarter of them are empty."""
    points = np.random.default_rng(0).uniform(-1, 1, (120, 2)).round(2)
    bits = np.c_[points > 0, points[:, 0] > 0.5]
    np.savetxt("columns.csv", np.c_[points, bits], fmt="%g", delimiter=",", header="x,y,a,b,c", comments="")
    rows = [(x, y, np.flatnonzero(own)) for (x, y), own in zip(points, bits, strict=True)]
    lists = [f"{x},{y},{'|'.join(NAMES[j] for j in own)}\n" for x, y, own in rows]
    Path("lists.csv").write_text("x,y,tags\n" + "".join(lists))
    Path("sparse.svm").write_text("".join(f"{','.join(map(str, own))} 1:{x} 2:{y}\n" for x, y, own in rows))
    return bits


def test_the_three_notations_give_one_model(bary, places):
    written = []
    for name, target in [("columns.csv", "--target a..c"), ("lists.csv", ""), ("sparse.svm", "")]:
        bary(f"train {name} {target} --space multilabel --set loss=f1 --scale none --gamma 1 --lambda 1e-3 -m m.bary")
        written.append(
            [row[0] if len(row) == 1 else row for row in csv.reader(bary(f"predict {name} -m m.bary").splitlines())][1:]
        )
    sets = [{j for j, bit in enumerate(row) if bit == "1"} for row in written[0]]
    assert [{NAMES.index(name) for name in cell.split("|") if name} for cell in written[1]] == sets
    assert [{int(name) for name in cell.split(",") if name} for cell in written[2]] == sets
    assert np.mean([own == set(np.flatnonzero(row)) for own, row in zip(sets, places, strict=True)]) > 0.85


@pytest.mark.parametrize("loss", ["hamming", "subset", "precision", "f1"])
@pytest.mark.parametrize(
    "learner", ["ssvm", "ssvm --learner-set form=slack", "perceptron", "one-vs-all --learner-set loss=logistic"]
)
def test_each_learner_learns_each_loss(bary, places, learner, loss):
    settings = "--kernel linear" if learner == "perceptron" else "--kernel linear --learner-set C=10"
    bary(f"train lists.csv --space multilabel --set loss={loss} --learner {learner} {settings} -m m.bary")
    least = np.mean(~places.any(axis=1)) if loss == "precision" else 0
    assert bary.json("eval lists.csv -m m.bary")["loss"] < least + 0.2


def test_the_f1_barycentre_may_have_an_unseen_size(bary):
    assert bary("decode - --space multilabel --set loss=f1", stdin="a\nb\n") == '"a,b"\n'
