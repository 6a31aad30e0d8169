"""Dates and times, against Python's own calendar."""

from datetime import UTC, datetime, timedelta, timezone

import numpy as np
import pytest
from test_text import tickets, write_csv

START = datetime(2019, 1, 1)
QUICK = "--space vector --time-limit 0 -m m"


def moments(count, seed, days=900):
    minutes = np.random.default_rng(seed).integers(days * 24 * 60, size=count)
    return [START + timedelta(minutes=int(minute)) for minute in minutes]


def table(cells, name="train.csv", targets=None):
    targets = targets or [k % 3 for k in range(len(cells))]
    return write_csv(name, ["when", "y"], list(zip(cells, targets, strict=True)))


def features(bary, cells, options=""):
    bary("train", table(cells), QUICK, options)
    return bary.features("train.csv -m m")


def test_the_features_are_the_trend_and_the_cycles(bary):
    times = moments(60, 0)
    rows = features(bary, [str(time) for time in times])
    for time, row in zip(times, rows, strict=True):
        turns = {"hour": (time.hour + time.minute / 60) / 24, "weekday": time.weekday() / 7}
        turns["season"] = (time.timetuple().tm_yday - 1) / 365.25
        for name, turn in turns.items():
            circle = [np.cos(2 * np.pi * turn), np.sin(2 * np.pi * turn)]
            assert row[f"when.{name}"][:2] == pytest.approx(circle, abs=0.03 if name == "season" else 1e-6)
        assert row["when.weekday"][2] == (time.weekday() >= 5)
        assert row["when.trend"][0] - rows[0]["when.trend"][0] == (time - times[0]) / timedelta(minutes=1)


LAYOUTS = [
    "%Y-%m-%dT%H:%M:%S.000",
    "%Y/%m/%d %H:%M",
    "%Y-%m-%d %H:%M IST",
    "%Y%m%dT%H%M%S",
    "%Y年%-m月%-d日 %H:%M",
    "%d/%m/%Y %H:%M",
    "%d.%m.%Y, %H:%M:%S",
    "%-m/%-d/%Y %-I:%M %p",
    "%m/%d/%y %H:%M",
    "%d-%b-%y %H:%M",
    "%d-%b-%y %I.%M.%S.000000 %p",
    "%Y:%m:%d %H:%M:%S",
    "%Y-%m-%d_%H-%M-%S",
    "%d%b%Y %Hh%M",
    "%-d %B %Y %H:%M",
    "%A, %B %-d, %Y at %-I:%M:%S %p",
    "%a, %d %b %Y %H:%M:%S GMT",
    "%a %b %e %H:%M:%S %Y",
    "%a %b %d %H:%M:%S +0000 %Y",
    "%d/%b/%Y:%H:%M:%S +0000",
]


def test_every_layout_reads_as_iso(bary):
    times = moments(60, 0)
    expected = features(bary, [str(time) for time in times])
    for layout in LAYOUTS:
        assert features(bary, [time.strftime(layout) for time in times]) == expected, layout
    seconds = [int(time.replace(tzinfo=UTC).timestamp()) for time in times]
    assert features(bary, seconds, "--date when") == expected
    assert features(bary, [1000 * second for second in seconds], "--date when") == expected
    assert features(bary, [time.strftime("%Y%m%d%H%M") for time in times], "--date when") == expected
    serials = [(time - datetime(1899, 12, 30)) / timedelta(days=1) for time in times]
    assert features(bary, serials, "--date when") == expected
    odd = [time.strftime("%H%M_%j_%y") for time in times]
    assert features(bary, odd, "--date when --encoder-set layout=%H%M_%j_%y") == expected
    months = features(bary, [time.strftime("%Y-%m") for time in times], "--date when")
    assert features(bary, [time.strftime("%b %Y") for time in times], "--date when") == months


def test_what_never_varies_has_no_block(bary):
    def blocks(cells):
        return {name.removeprefix("when.") for name in features(bary, cells)[0]}

    assert blocks([f"2021-03-{day:02}" for day in range(1, 29)]) == {"trend", "weekday"}
    assert blocks([f"{2000 + k // 12}-{1 + k % 12:02}" for k in range(40)]) == {"trend", "season"}
    assert blocks([f"{k % 24}:{10 + k}" for k in range(40)]) == {"hour"}
    write_csv("same.csv", ["when", "x", "y"], [("2021-03-04", k, k) for k in range(0, 30, 3)])
    assert "left out    when (all alike)" in bary.run("train same.csv", QUICK).stderr


def test_the_whole_column_tells_the_day_from_the_month(bary):
    days = [START.replace(month=1 + k % 12, day=1 + k % 7) for k in range(30)]
    doubtful = [day.strftime("%d/%m/%Y") for day in days]
    assert "either way round" in bary.error("train", table(doubtful), QUICK)
    assert features(bary, doubtful, "--encoder-set order=dmy") == features(bary, [str(day.date()) for day in days])

    expected = features(bary, [*(str(day.date()) for day in days), "2019-01-13"])
    assert "training had no such dates" in bary.error("predict", table(["01/02/2019"], "new.csv"), "-m m")
    assert features(bary, [*doubtful, "13/01/2019"]) == expected
    assert bary.features(table([doubtful[1]], "new.csv"), "-m m") == [expected[1]]
    assert "in the order day, month, year" in bary.error("predict", table(["01/13/2019"], "new.csv"), "-m m")
    assert "training had no such dates" in bary.error("predict", table(["01.02.2019"], "new.csv"), "-m m")
    assert "in one order" in bary.error("train", table([*doubtful, "13/01/2019", "01/13/2019"]), QUICK)

    year_first = [time.strftime("%y-%m-%d") for time in moments(60, 0)]
    assert "could come first or last" in bary.error("train", table(year_first), QUICK)
    iso = features(bary, [str(time.date()) for time in moments(60, 0)])
    assert features(bary, year_first, "--encoder-set when.order=ymd") == iso


def test_births_in_two_digits_stay_in_their_order(bary):
    births = [datetime(1935, 1, 13) + timedelta(days=250 * k) for k in range(100)]
    expected = features(bary, [str(birth.date()) for birth in births])
    assert features(bary, [birth.strftime("%m/%d/%y") for birth in births]) == expected


def test_dates_in_no_known_layout_are_left_out(bary):
    write_csv("train.csv", ["when", "x", "y"], [(f"Jan {1 + k} 07:23:00", k % 4, k % 3) for k in range(28)])
    assert "left out    when (dates)" in bary.run("train train.csv", QUICK).stderr


def test_one_instant_has_one_reading(bary):
    times = [time.replace(tzinfo=UTC) for time in moments(60, 0)]
    zones = [timezone(timedelta(hours=hours)) for hours in [0, 0, 5.5, -8]]
    spread = [time.astimezone(zones[k % 4]) for k, time in enumerate(times)]
    in_utc = features(bary, [time.isoformat() for time in times])
    assert bary.features(table([time.isoformat() for time in spread], "new.csv"), "-m m") == in_utc
    mixed = features(bary, [time.isoformat() for time in spread])
    assert [row["when.hour"] for row in mixed] == [row["when.hour"] for row in in_utc]

    own = features(bary, [time.isoformat() for time in spread], "--encoder-set clock=own")
    on_the_wall = features(bary, [str(time.replace(tzinfo=None)) for time in spread])
    assert [row["when.hour"] for row in own] == [row["when.hour"] for row in on_the_wall]


def test_summer_time_moves_no_midnight_into_another_day(bary):
    days = [START + timedelta(days=k) for k in range(0, 400, 3)]
    rows = features(bary, [f"{day}+0{2 if 4 <= day.month <= 10 else 1}:00" for day in days])
    assert "when.hour" not in rows[0]
    assert [row["when.weekday"][2] for row in rows] == [day.weekday() >= 5 for day in days]

    noons = [
        day.replace(hour=12 + k % 2, tzinfo=timezone(timedelta(hours=-4 if 4 <= day.month <= 10 else -5)))
        for k, day in enumerate(days)
    ]
    local = features(bary, [noon.isoformat() for noon in noons])
    in_utc = bary.features(table([noons[k].astimezone(UTC).isoformat() for k in [3, 60]], "new.csv"), "-m m")
    assert in_utc == [local[3], local[60]]


def test_a_cell_that_is_no_date_names_its_line(bary):
    cells = [str(time.date()) for time in moments(40, 0)]
    for bad in ["2021-02-30", "2021-03-32", "2021-13", "3/4/202", "soon"]:
        message = bary.error("train", table([*cells, bad]), QUICK)
        assert f"train.csv:42: in column 'when', '{bad}' is no date" in message
    rows = features(bary, [*cells, "soon", "", "0000-00-00"], "--missing soon")
    assert [len(row["missing"]) for row in rows[-4:]] == [0, 1, 1, 1]


def demand(time):
    rush = np.exp(-((time.hour - (13 if time.weekday() >= 5 else 8)) ** 2) / 8)
    return round(10 * rush + (time - START).days / 200, 3)


def test_hours_weekdays_and_the_trend_are_learned_in_spite_of_a_placeholder(bary):
    times, later = moments(900, 0), moments(200, 1)
    table([*times, "9999-12-31 00:00:00"], targets=[*map(demand, times), 3])
    table(later, "test.csv", [demand(time) for time in later])
    bary("train train.csv --space vector -m m")
    assert bary.json("eval test.csv -m m")["metrics"]["r2"] > 0.95


def test_a_series_is_judged_by_forecasts_and_its_trend_goes_on(bary):
    days = [START + timedelta(days=k) for k in range(330)]
    sales = [round(k / 10 + 5 * (day.weekday() == 4), 1) for k, day in enumerate(days)]
    table([day.date() for day in days[:300]], targets=sales[:300])
    table([day.date() for day in days[300:]], "test.csv", sales[300:])
    bary("train train.csv --space vector -m m")
    assert "forecasts" in bary.json("info -m m")["held_out"]
    assert bary.json("eval test.csv -m m")["metrics"]["rmse"] < 0.3
    notes = [text for text, _ in tickets(300, 0)]
    days[100], days[200] = "", days[200].replace(year=2091)
    write_csv("noted.csv", ["when", "note", "y"], zip(days, notes, sales, strict=False))
    bary("train noted.csv --space vector -m m")
    assert "forecasts" in bary.json("info -m m")["held_out"]
