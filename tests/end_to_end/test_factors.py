"""The learner factors, and when ratings get it."""

import csv
import io
from pathlib import Path

import numpy as np


def write_ratings(users, items, each, seed=0):
    """Even users like even items. One rating in ten is for the test."""
    random = np.random.default_rng(seed)
    rated = np.argsort(random.random((users, items)), axis=1)[:, :each]
    who = np.repeat(np.arange(users), each)
    stars = np.where((who + rated.ravel()) % 2 == 0, 4, 2) + random.integers(-1, 2, len(who))
    table, held = np.c_[who, rated.ravel(), stars], np.arange(len(who)) % 10 == 0
    for name, own in {"train.csv": ~held, "test.csv": held}.items():
        np.savetxt(name, table[own], fmt="%d", delimiter=",", header="user,item,rating", comments="")


def recommended(bary, *words):
    return [int(row["item"]) for row in csv.DictReader(io.StringIO(bary("predict", *words, "-m model --recommend 5")))]


def test_many_ratings_get_factors(bary):
    write_ratings(2300, 300, 100)
    bary("train train.csv --space ranking -m model")
    info, result = bary.json("info -m model"), bary.json("eval test.csv -m model")
    assert info["learner"] == "factors"
    assert result["loss"] < 0.17  # the noise alone costs 2 / 13
    assert result["metrics"]["item_bias_loss"] > 0.45
    assert abs(info["expected_loss"] - result["loss"]) < 0.03


def test_a_new_user_is_known_by_a_history_or_by_side_features(bary):
    write_ratings(200, 40, 20)
    Path("users.csv").write_text("user,odd\n" + "".join(f"{user},{user % 2}\n" for user in range(202)))
    bary("train train.csv --space ranking --learner factors --users users.csv -m model")
    for user in (200, 201):
        Path("new.csv").write_text(f"user\n{user}\n")
        assert {item % 2 for item in recommended(bary, "new.csv")} == {user % 2}
    Path("ann.csv").write_text("user,item,rating\n" + "".join(f"ann,{j},{5 if j % 2 else 1}\n" for j in range(8)))
    items = recommended(bary, "ann.csv --history ann.csv")
    assert all(item % 2 == 1 and item >= 8 for item in items)


def test_options_of_the_kernel_features_do_not_go_with_factors(bary):
    write_ratings(20, 10, 5)
    train = "train train.csv --space ranking -m model --set audience=1"
    assert "works with auto, ridge" in bary.error(train, "--learner factors", status=2)
    assert "has no effect under features=ratings" in bary.error(train, "--set features=ratings", status=2)
