"""Missing cells, and columns of thousands of categories."""

import numpy as np
import pytest
from test_text import write_csv


def test_that_a_cell_is_missing_is_a_feature(bary):
    """The mean that fills a gap is also a real value, so the filled column alone cannot tell."""
    for name, seed in [("train.csv", 0), ("test.csv", 1)]:
        random = np.random.default_rng(seed)
        rows = [("", 10) if random.random() < 0.2 else (x, x) for x in random.normal(size=200).round(1)]
        write_csv(name, ["x", "y"], rows)
    bary("train train.csv --space vector -m m")
    assert bary.json("eval test.csv -m m")["metrics"]["rmse"] < 0.1


def test_gaps_that_mean_nothing_cost_next_to_nothing(bary):
    errors = []
    for filled in [False, True]:
        for name, seed in [("train.csv", 0), ("test.csv", 1)]:
            random = np.random.default_rng(seed)
            x = random.normal(size=(400, 12)).round(2)
            y = np.sin(x[:, 0]) + x[:, 1] * x[:, 2]
            gaps = (random.random(x.shape) < 0.15) & (np.arange(12) >= 3)
            cells = np.where(gaps, "0" if filled else "", x.astype(str))
            write_csv(name, [*"abcdefghijkl", "y"], np.c_[cells, y.round(3)])
        bary("train train.csv --space vector --metric none -m m")
        errors.append(bary.json("eval test.csv -m m")["loss"])
        assert filled or bary.json("info -m m")["block_weights"]["missing"] < 0.1
    assert errors[0] < 1.2 * errors[1]


def test_thousands_of_categories_keep_their_effects(bary):
    random = np.random.default_rng(0)
    effects = random.normal(size=2000)
    for name, shops in [("train.csv", random.permutation(np.arange(4400) % 2000)), ("test.csv", np.arange(0, 2000, 4))]:
        x = random.uniform(-2, 2, len(shops)).round(2)
        y = (effects[shops] + x**2).round(3)
        write_csv(name, ["shop", "x", "y"], zip([f"s{shop}" for shop in shops], x, y, strict=True))
    assert "shop (2000)" in bary.run("train train.csv --space vector -m m").stderr
    assert bary.json("eval test.csv -m m")["loss"] < 0.05 * effects.var()


@pytest.mark.parametrize("loss", ["squared", "absolute"])
def test_centres_cover_the_categories_also_in_a_saved_model(bary, loss):
    """Under the absolute loss, the model draws its centres again when it is opened."""
    effects = np.random.default_rng(0).choice([-1, 1], 1100)
    write_csv("train.csv", ["shop", "y"], [(f"s{k % 1100}", effects[k % 1100]) for k in range(3300)])
    write_csv("test.csv", ["shop", "y"], [(f"s{k}", effects[k]) for k in range(0, 1100, 10)])
    given = "--kernel gaussian --gamma 0.5 --lambda 1e-6 --scale none --centers 1100"
    bary(f"train train.csv --space vector --set loss={loss} -m m", given)
    assert bary.json("eval test.csv -m m")["loss"] < 0.01
