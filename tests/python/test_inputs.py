"""Strings, dates and paths go straight in."""

import datetime
from pathlib import Path

import bary
import numpy as np
import pandas as pd
import pytest
from PIL import Image
from sklearn.model_selection import cross_val_score

RANDOM = np.random.default_rng(0)
LABELS = RANDOM.choice(["card", "login"], 60)
TEXTS = [" ".join([*RANDOM.choice(["my", "the", "is", "not", "help", "today"], 4), label]) for label in LABELS]
TIMES = pd.Series(pd.Timestamp("2021-01-01") + pd.to_timedelta(RANDOM.integers(24 * 200, size=300), unit="h"))
BUSY = np.cos(2 * np.pi * TIMES.dt.hour.to_numpy() / 24) + (TIMES.dt.day_of_week.to_numpy() >= 5)


@pytest.mark.parametrize("wrap", [list, np.array, pd.Series, lambda texts: pd.DataFrame({"body": texts})])
def test_strings_are_a_column_of_text(wrap):
    model = bary.Estimator("classes").fit(wrap(TEXTS), LABELS)
    assert list(model.predict(wrap(["a new card", "Login fails"]))) == ["card", "login"]
    assert min(cross_val_score(bary.Estimator("classes"), wrap(TEXTS), LABELS, cv=2)) == 1


@pytest.mark.parametrize(
    "wrap",
    [
        lambda times: times,
        lambda times: times.to_numpy(),
        lambda times: times.to_frame("when"),
        lambda times: times.dt.tz_localize(datetime.timezone(datetime.timedelta(hours=9))).to_frame("when"),
        lambda times: times.dt.to_period("h").to_frame("when"),
        lambda times: [time.to_pydatetime() for time in times],
        lambda times: times.astype(str),
    ],
    ids=["series", "numpy", "frame", "zone", "period", "list", "strings"],
)
def test_datetimes_are_a_column_of_dates(wrap):
    model = bary.Estimator().fit(wrap(TIMES[:250]), BUSY[:250])
    np.testing.assert_allclose(model.predict(wrap(TIMES[250:])), BUSY[250:], atol=0.05)


def test_not_a_time_is_missing():
    gaps = np.arange(300) % 10 == 0
    frame = TIMES.mask(gaps).to_frame("when")
    model = bary.Estimator().fit(frame, np.where(gaps, 9, BUSY))
    assert model.predict(frame[:2]) == pytest.approx([9, BUSY[1]], abs=0.1)
    assert model.settings_["expected_loss"] < 0.01


def test_options_reach_the_encoders():
    frame = pd.DataFrame({"day": [f"{1 + k % 12}/{1 + k % 7}/2021" for k in range(40)], "code": ["ab", "cd"] * 20})
    with pytest.raises(bary.InputError, match="either way round"):
        bary.Estimator().fit(frame, np.arange(40))
    model = bary.Estimator(text=["code"], encoder_options={"order": "mdy"}, block_weights={"code.text": 2})
    assert model.fit(frame, np.arange(40)).settings_["block_weights"]["code.text"] == 2


def test_a_saved_model_of_text_gives_its_settings_back(tmp_path):
    model = bary.Estimator("classes", kernel="polynomial", degree=2, coef0=0).fit(TEXTS, LABELS)
    model.save(tmp_path / "m")
    again = bary.load(tmp_path / "m").fit(TEXTS, LABELS)
    np.testing.assert_allclose(again.weights(TEXTS[:3]), model.weights(TEXTS[:3]), atol=1e-9)


def test_paths_are_pictures(tmp_path):
    levels = np.arange(10, 250, 10)
    paths = [Path(tmp_path, f"{level}.png") for level in levels]
    for path, level in zip(paths, levels, strict=True):
        Image.new("L", (6, 4), int(level)).save(path)
    model = bary.Estimator(pictures=[0], kernel="linear", lam=1e-9).fit(paths[::2], levels[::2])
    np.testing.assert_allclose(model.predict(paths[1::2]), levels[1::2], atol=0.01)
