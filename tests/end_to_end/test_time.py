"""Series: forward splits, recent rows, baselines, and calibration that still learns from the newest rows."""

from datetime import date, timedelta
from pathlib import Path

import numpy as np
import pytest
from test_confidence import column, rows_of
from test_trees import lines

LINE = "--space vector --kernel linear --lambda 1e-9 --scale none"


def day(number):
    return (date(2020, 1, 1) + timedelta(int(number))).isoformat()


def drifting(count=600):
    """The slope of y in x grows with time. Returns x and y."""
    random = np.random.default_rng(0)
    x = random.normal(size=count).round(3)
    return x, (x * np.linspace(-3, 3, count) + 0.1 * random.normal(size=count)).round(3)


def write(name, header, *cells, order=None):
    rows = [",".join(map(str, row)) for row in zip(*cells, strict=True)]
    Path(name).write_text(lines([header, *(rows if order is None else np.array(rows)[order])]))


def test_each_period_is_predicted_from_its_past_alone(bary):
    x, y = drifting()
    write("series.csv", "x,y", x, y)
    scores = bary.json("cv series.csv --split forward --folds 5", LINE)
    expected = []
    for start in range(100, 600, 100):
        line = np.polyfit(x[:start], y[:start], 1)
        expected.append(np.mean((np.polyval(line, x[start : start + 100]) - y[start : start + 100]) ** 2))
    assert (
        [period["loss"] for period in scores["periods"]] == scores["fold_losses"] == pytest.approx(expected, rel=1e-3)
    )
    assert (scores["examples"], scores["periods"][0]["from"]) == (500, "series.csv:102")
    printed = bary("cv series.csv --split forward --folds 5", LINE).splitlines()
    assert [float(line.split()[-1]) for line in printed[-5:]] == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize("order", ["oldest first", "newest first", "shuffled", "by shop"])
def test_dates_put_the_rows_in_order_and_a_day_is_never_parted(bary, order):
    x, y = drifting()
    rows = np.arange(600)
    orders = {
        "newest first": rows[::-1],
        "shuffled": np.random.default_rng(0).permutation(600),
        "by shop": np.argsort(rows % 7, kind="stable"),
    }
    write("series.csv", "day,x,y", [day(k // 7) for k in rows], x, y, order=orders.get(order))
    periods = bary.json("cv series.csv --split forward --folds 3", LINE)["periods"]
    assert [(one["from"], one["to"]) for one in periods] == [(day(21), day(41)), (day(42), day(63)), (day(64), day(85))]
    assert sum(one["examples"] for one in periods) == 600 - 21 * 7


def test_dates_that_disagree_need_a_choice(bary):
    x, y = drifting(200)
    random = np.random.default_rng(0)
    write("series.csv", "born,sold,x,y", map(day, random.permutation(200)), map(day, random.permutation(200)), x, y)
    assert "'born' and of 'sold'" in bary.error("cv series.csv --split forward", LINE, status=2)
    assert bary.json("cv series.csv --split forward --time sold", LINE)["periods"][-1]["to"] == day(199)
    assert bary.json("cv series.csv --split forward --time rows", LINE)["periods"][-1]["to"] == "series.csv:201"


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--time x", "no effect"),
        ("--split forward --time when", "when"),
        ("--split forward --split-by shop", "groups"),
        ("--half-life 30d", "--half-life"),
        ("--half-life 0.5", "1 or more"),
        ("--baseline y", "is a target"),
        ("--baseline x,shop", "a column for each target"),
    ],
)
def test_options_of_time_that_cannot_work_are_refused(bary, words, cause):
    x, y = drifting(50)
    write("series.csv", "shop,x,y", np.arange(50) % 5, x, y)
    assert cause in bary.error("train series.csv --space vector -m model", words, status=2)


@pytest.mark.parametrize("learner", ["auto", "ridge", "boosting", "knn"])
def test_tuning_on_the_past_promises_the_loss_of_a_forecast(bary, learner):
    random = np.random.default_rng(0)
    x, y = random.normal(size=(2, 900)).cumsum(axis=1).round(3)  # neighbours in time give each other away
    write("series.csv", "step,x,y", (np.arange(900) + random.random(900)).round(3), x, y)
    promises = {}
    for split in ["random", "forward"]:
        bary("train series.csv --space vector -m model --split", split, "--learner", learner)
        promises[split] = bary.json("info -m model")
    assert promises["forward"]["expected_loss"] > 5 * promises["random"]["expected_loss"]
    assert (promises["forward"]["examples"], promises["forward"]["held_out"].split()[0]) == (900, "forecasts")


@pytest.mark.parametrize("newest_first", [False, True])
def test_a_half_life_is_weighted_least_squares(bary, newest_first):
    x, y = drifting()
    write("series.csv", "day,x,y", map(day, range(600)), x, y, order=np.arange(600)[:: -1 if newest_first else 1])
    undated = " ".join(f"--block-weight day.{block}=0" for block in ["trend", "season", "weekday"])
    bary("train series.csv --half-life 40 -m model", undated, LINE)
    line = np.polyfit(x, y, 1, w=np.sqrt(0.5 ** (np.arange(600)[::-1] / 40)))
    write("new.csv", "day,x", [day(600)] * 2, [0, 1])
    assert bary.numbers("predict new.csv -m model") == pytest.approx(np.polyval(line, [0, 1]), abs=1e-3)


def test_a_half_life_follows_a_drift_in_every_period(bary):
    write("series.csv", "x,y", *drifting())
    plain, recent = (
        bary.json("cv series.csv --space vector --split forward --folds 5", words) for words in ["", "--half-life 20"]
    )
    assert recent["loss"] < 0.5 * plain["loss"]


def test_a_baseline_is_scored_on_the_rows_that_have_it(bary):
    random = np.random.default_rng(0)
    y = (5 * np.sin(np.arange(301) / 9) + random.normal(size=301)).round(2)
    last = ["" if k % 50 == 0 else value for k, value in enumerate(y[:-1])]
    write("series.csv", "last,noise,y", last, random.random(300).round(2), y[1:])
    known = np.arange(300) % 50 > 0
    errors = np.diff(y)
    assert "baseline " in bary.run("train series.csv --split forward --baseline last -m model", LINE).stderr
    figures = bary.json("eval series.csv -m model --baseline last")["metrics"]
    own = np.mean((bary.numbers("predict series.csv -m model") - y[1:])[known] ** 2)
    assert figures["baseline_examples"] == 294
    assert figures["baseline_loss"] == pytest.approx(np.mean(errors[known] ** 2))
    assert figures["baseline_mae"] == pytest.approx(np.mean(np.abs(errors[known])))
    assert figures["skill"] == pytest.approx(1 - own / figures["baseline_loss"])
    periods = bary.json("cv series.csv --split forward --folds 2 --baseline last", LINE)["periods"]
    assert periods[1]["baseline_loss"] == pytest.approx(np.mean(errors[200:][known[200:]] ** 2))


def test_a_baseline_is_read_as_the_target_is(bary):
    Path("wind.csv").write_text(lines(["x;last;wind", *(f"{k % 7};{['350,5', 'NW'][k % 2]};10,5" for k in range(40))]))
    bary("train wind.csv --ignore last --space circle --set loss=arc -m model")
    assert bary.json("eval wind.csv -m model --baseline last")["metrics"]["baseline_loss"] == pytest.approx(
        (20 + 55.5) / 2
    )
    Path("wind.csv").write_text("x;last;wind\n1;10;10\n2;calm;10\n")
    assert "wind.csv:3: in the baseline" in bary.error("eval wind.csv -m model --baseline last")


def test_a_model_that_loses_to_the_baseline_says_so(bary):
    x, y = drifting(200)
    write("series.csv", "x,oracle,y", x, y + 0.01, y)
    assert (
        "no better than the baseline"
        in bary.run("train series.csv --ignore oracle --baseline oracle -m model", LINE).stderr
    )


@pytest.mark.parametrize("words", ["", "--split forward", "--split blocks"])
def test_a_calibrated_series_learns_from_its_newest_rows(bary, words):
    x, y = drifting()
    write("series.csv", "day,x,y", map(day, range(600)), x, y)
    bary("train series.csv --space vector --learner ridge -m plain", words)
    said = bary.run("train series.csv --space vector --learner ridge --calibrate 0.2 -m calibrated", words).stderr
    assert "the newest 120 examples" in said
    assert bary("predict series.csv -m calibrated") == bary("predict series.csv -m plain")


def test_the_intervals_of_a_forecast_cover_the_future(bary):
    random = np.random.default_rng(0)
    x = random.normal(size=2500).round(3)
    cells = [
        list(map(day, range(2500))),
        x,
        (2 * x + np.sin(np.arange(2500) * 2 * np.pi / 7) + random.normal(size=2500)).round(3),
    ]
    write("past.csv", "day,x,y", *cells, order=np.arange(1500)[::-1])
    write("future.csv", "day,x,y", *cells, order=np.arange(1500, 2500))
    bary("train past.csv --space vector --split forward --calibrate 0.3 -m model")
    rows = rows_of(bary("predict future.csv -m model --coverage 0.9"))
    assert np.mean(
        (column(rows, "lower") <= cells[2][1500:]) & (cells[2][1500:] <= column(rows, "upper"))
    ) == pytest.approx(0.9, abs=0.05)


@pytest.mark.parametrize("words", ["--keep day", "--ignore day", "--ignore day --time day", "--time 1"])
def test_dates_order_the_rows_though_they_are_no_input(bary, words):
    write("series.csv", "day,x,y", map(day, range(600)), *drifting(), order=np.arange(600)[::-1])
    assert bary.json("cv series.csv --split forward", words, LINE)["periods"][-1]["to"] == day(599)


def test_a_late_entry_follows_its_date_and_a_gap_its_neighbour(bary):
    x, y = drifting()
    write("series.csv", "day,x,y", map(day, range(600)), x, y, order=np.roll(np.arange(600), -3))
    assert bary.json("cv series.csv --split forward", LINE)["periods"][-1]["to"] == day(599)
    days = ["" if k % 100 == 90 else day(k) for k in range(600)]
    write("series.csv", "day,x,y", days, x, y)
    assert [one["examples"] for one in bary.json("cv series.csv --split forward --folds 2", LINE)["periods"]] == [
        200,
        200,
    ]
    write("series.csv", "day,x,y", days, x, y, order=np.roll(np.arange(600), 300))
    assert "series.csv:92: 'day' is empty" in bary.error("cv series.csv --split forward", LINE)


def test_the_r2_of_folds_is_that_of_their_pooled_predictions(bary):
    x, y = drifting()
    write("series.csv", "x,y", x, y + np.arange(600) / 50)
    scores = bary.json("cv series.csv --split forward --folds 5", LINE)
    assert scores["metrics"]["r2"] == pytest.approx(1 - scores["loss"] / np.var((y + np.arange(600) / 50)[100:]))
