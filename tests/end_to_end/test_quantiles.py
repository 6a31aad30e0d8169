"""Quantiles and intervals of numbers whose noise is known."""

import numpy as np
import pytest
from scipy.stats import norm
from sklearn.metrics import mean_pinball_loss
from test_confidence import column, rows_of

TRAIN = "train train.csv --target fare --ignore tip --space vector -m model"
TRAIN_BOTH = "train train.csv --target fare,tip --space vector -m model"


def write_fares(name, count, seed):
    """The noise of the fare grows with v. The tip is a thousand times smaller. Returns the table."""
    random = np.random.default_rng(seed)
    u, v = random.random((2, count))
    fare = 5000 + 3000 * u + (50 + 500 * v) * random.normal(size=count)
    table = np.c_[u, v, fare, u + 0.1 * random.normal(size=count)].round(4)
    np.savetxt(name, table, fmt="%.10g", delimiter=",", header="u,v,fare,tip", comments="")
    return table


@pytest.fixture
def fares(bary):
    write_fares("train.csv", 2000, 0)
    return write_fares("test.csv", 3000, 1)


@pytest.mark.parametrize("learner", ["auto", "ridge", "boosting", "knn"])
def test_quantiles_come_near_the_true_ones(bary, fares, learner):
    levels = [0.1, 0.5, 0.9]
    bary(TRAIN, "--set loss=quantile --set quantiles=0.9,0.1,0.5 --learner", learner)
    assert bary("predict test.csv -m model").startswith("fare_q0.1,fare_q0.5,fare_q0.9\n")
    found = bary.numbers("predict test.csv -m model")
    assert (np.diff(found) >= 0).all()
    u, v, fare, _ = fares.T
    truth = (5000 + 3000 * u)[:, None] + np.outer(50 + 500 * v, norm.ppf(levels))

    def pinball(quantiles):
        return np.mean(
            [mean_pinball_loss(fare, own, alpha=level) for own, level in zip(quantiles.T, levels, strict=True)]
        )

    scores = bary.json("eval test.csv -m model")
    assert scores["loss"] == pytest.approx(pinball(found))
    assert scores["loss"] < 1.12 * pinball(truth)
    covered = np.mean((found[:, 0] <= fare) & (fare <= found[:, 2]))
    assert scores["metrics"]["band_coverage"] == pytest.approx(covered)
    assert covered == pytest.approx(0.8, abs=0.04)


def test_each_target_has_its_columns(bary, fares):
    bary(TRAIN_BOTH, "--set loss=quantile --set quantiles=0.25,0.75 --learner boosting")
    rows = rows_of(bary("predict test.csv -m model --keep u --risk"))
    assert list(rows[0]) == ["fare_q0.25", "fare_q0.75", "tip_q0.25", "tip_q0.75", "expected_loss", "u"]
    assert np.mean(fares[:, 3] < column(rows, "tip_q0.75")) == pytest.approx(0.75, abs=0.05)


def test_the_quantiles_of_a_count_stay_on_its_values(bary):
    random = np.random.default_rng(0)
    x = random.random(2000)
    np.savetxt("counts.csv", np.c_[x, random.poisson(0.5 + 2 * x)], fmt="%g", delimiter=",")
    bary("train counts.csv --space vector --set loss=quantile -m model")
    assert (
        bary("predict - -m model --header no", stdin="0.1\n")
        == "prediction_q0.1,prediction_q0.5,prediction_q0.9\n0,1,2\n"
    )


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--space vector --set quantiles=0.5", "set loss=quantile"),
        ("--space vector --set loss=quantile --set quantiles=10,90", "between 0 and 1"),
        ("--space vector --set loss=quantile --set quantiles=0.1,0.1", "twice"),
    ],
)
def test_bad_quantiles_are_refused(bary, fares, options, cause):
    assert cause in bary.error("train train.csv -m model", options, status=2)


def test_a_product_refuses_a_space_of_more_columns(bary, fares):
    words = "--target fare,tip --space product --set spaces=vector,vector --set vector.loss=quantile"
    assert "model of its own" in bary.error("train train.csv -m model", words)


@pytest.mark.parametrize("loss", ["squared", "absolute", "huber", "cauchy", "quantile"])
def test_intervals_cover_and_follow_the_noise(bary, fares, loss):
    bary(TRAIN, f"--set loss={loss} --learner boosting --calibrate 0.3")
    rows = rows_of(bary("predict test.csv -m model --coverage 0.9"))
    assert list(rows[0])[-3:] == ["radius", "lower", "upper"]
    lower, upper, v, fare = column(rows, "lower"), column(rows, "upper"), fares[:, 1], fares[:, 2]
    figures = bary.json("eval test.csv -m model --coverage 0.9")["metrics"]
    assert figures["coverage"] == pytest.approx(np.mean((lower <= fare) & (fare <= upper)))
    assert figures["coverage"] == pytest.approx(0.9, abs=0.04)
    assert figures["width"] == pytest.approx(np.mean(upper - lower))
    assert figures["width"] < 1.3 * 2 * norm.ppf(0.95) * 300
    assert (upper - lower)[v > 0.7].mean() > 1.7 * (upper - lower)[v < 0.3].mean()


def test_a_small_target_gets_an_interval_of_its_own_size(bary, fares):
    bary(TRAIN_BOTH, "--learner ridge --calibrate 0.3")
    rows = rows_of(bary("predict test.csv -m model --coverage 0.9"))
    assert list(rows[0]) == ["fare", "tip", "radius", "fare_lower", "fare_upper", "tip_lower", "tip_upper"]
    figures = bary.json("eval test.csv -m model --coverage 0.9")["metrics"]
    assert [figures["fare_coverage"], figures["tip_coverage"]] == pytest.approx([0.9, 0.9], abs=0.04)
    assert figures["tip_width"] < 1


def test_the_width_of_an_arc_is_in_degrees(bary, bearings):
    bary("train train.csv --space circle --calibrate 0.3 -m model")
    rows = rows_of(bary("predict test.csv -m model --coverage 0.8"))
    widths = (column(rows, "arc_to") - column(rows, "arc_from")) % 360
    assert bary.json("eval test.csv -m model --coverage 0.8")["metrics"]["width"] == pytest.approx(widths.mean())


@pytest.mark.parametrize("options", ["", "--learner knn", "--set loss=absolute", "--kernel linear"])
def test_the_mean_risk_is_the_mean_loss(bary, options):
    write_fares("train.csv", 4000, 2)
    write_fares("test.csv", 8000, 3)
    bary(TRAIN, options)
    risks = column(rows_of(bary("predict test.csv -m model --risk")), "expected_loss")
    assert risks.mean() == pytest.approx(bary.json("eval test.csv -m model")["loss"], rel=0.1)
