"""Ratings that are all equal say what each user chose."""

import csv
from pathlib import Path

import numpy as np
import pytest

TRAIN = "train train.csv --space ranking --set k=4 -m model"


def write_choices(name, pairs):
    Path(name).write_text("user,item,rating\n" + "".join(f"u{user},i{item},1\n" for user, item in pairs))


@pytest.fixture
def shop(bary):
    """Each of 90 users chooses 8 of the 10 items of one kind, of three. Two of those are in test.csv."""
    random = np.random.default_rng(0)
    baskets = [3 * random.permutation(10)[:8] + user % 3 for user in range(90)]
    write_choices("train.csv", [(user, item) for user, items in enumerate(baskets) for item in items[:6]])
    write_choices("test.csv", [(user, item) for user, items in enumerate(baskets) for item in items[6:]])
    return baskets


def recommended(bary, name, count):
    lists = {}
    for row in csv.DictReader(bary("predict", name, "-m model --recommend", str(count)).splitlines()):
        lists.setdefault(int(row["user"][1:]), []).append(int(row["item"][1:]))
    return lists


@pytest.mark.parametrize("learner", ["ridge", "low-rank --kernel linear", "knn"])
def test_users_get_what_like_users_chose(bary, shop, learner):
    bary(TRAIN, "--learner", learner)
    lists = recommended(bary, "test.csv", 4)
    assert not any(set(items) & set(shop[user][:6]) for user, items in lists.items())
    recall = np.mean([len(set(items) & set(shop[user][6:])) / 2 for user, items in lists.items()])
    result = bary.json("eval test.csv -m model")
    assert [result["metrics"]["recall@4"], 1 - result["loss"]] == pytest.approx([recall, recall])
    assert recall > 0.9 > 0.3 > result["metrics"]["popularity_recall@4"]
    assert 0.1 < bary.json("info -m model")["expected_loss"] < 0.5


def test_held_out_choices_do_not_leak(bary):
    random = np.random.default_rng(1)
    write_choices("noise.csv", [(user, item) for user in range(100) for item in random.permutation(110)[:15]])
    result = bary.json("cv noise.csv --space ranking --folds 3 --kernel linear")
    assert result["split"] == "folds within each user"
    assert result["metrics"]["recall@10"] == pytest.approx(10 / 100, abs=0.035)


def test_a_new_user_gets_the_popular_items(bary):
    write_choices("train.csv", [(user, item) for user in range(9) for item in range(9 - user, 10)])
    bary(TRAIN)
    write_choices("new.csv", [(99, 0)])
    assert recommended(bary, "new.csv", 3) == {99: [9, 8, 7]}


def test_what_cannot_be_judged_is_refused(bary, shop):
    bary(TRAIN)
    assert "choices that training left out" in bary.error("eval train.csv -m model")
    write_choices("other.csv", [(0, 500), (1, 501)])
    assert "no item of the test data" in bary.error("eval other.csv -m model")
    for option in ["--set prior=3", "--set loss=pairwise", "--learner ssvm"]:
        assert "needs ratings that differ" in bary.error(TRAIN, option)
