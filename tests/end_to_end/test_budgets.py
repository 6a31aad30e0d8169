"""--memory and --time-limit hold, and long work shows in a log."""

import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from test_scale import peak_megabytes

PROGRAM_MEGABYTES = 40


def write(x, targets):
    header = ",".join(f"x{j}" for j in range(len(x[0]))) + ",y\n"
    Path("data.csv").write_text(
        header + "".join(f"{','.join(map(str, row))},{y}\n" for row, y in zip(x, targets, strict=True))
    )


def many_classes(random):
    labels = np.tile(np.arange(5000), 2)
    write(
        (random.normal(size=(5000, 8))[labels] + 0.05 * random.normal(size=(10_000, 8))).round(3),
        (f"c{k}" for k in labels),
    )


def many_labels(random, count=2000):
    x = random.normal(size=(count, 10)).round(3)
    best = np.argsort(x @ random.normal(size=(10, count)))[:, :5]
    write(x, ("|".join(f"l{k}" for k in {own, *row}) for own, row in enumerate(best)))


def many_items(random):
    x = random.normal(size=(400, 5)).round(3)
    write(x, (">".join(f"i{k}" for k in row) for row in np.argsort(x @ random.normal(size=(5, 300)))))


def test_the_indicators_of_many_categories_stay_sparse(bary):
    random = np.random.default_rng(0)
    codes = random.integers(800, size=(10_000, 20))
    write(np.char.add("k", codes.astype(str)), random.normal(size=800)[codes[:, 0]].round(3))
    assert peak_megabytes(bary, "train data.csv --space vector --memory 300M -m model") < 300
    assert peak_megabytes(bary, "predict data.csv -m model -o out.csv") < 300


@pytest.mark.parametrize(
    ("make", "options"),
    [
        (many_classes, "classes"),
        (many_classes, "classes --learner knn"),
        (many_classes, "classes --learner logistic"),
        (many_classes, "classes --learner ssvm"),
        (many_classes, "classes --learner one-vs-all"),
        (many_labels, "multilabel --set loss=f1"),
        (many_labels, "multilabel --learner low-rank"),
        (many_items, "ranking"),
    ],
)
def test_wide_outputs_keep_within_the_memory_or_stop(bary, make, options):
    make(np.random.default_rng(0))
    words = f"train data.csv --space {options} --memory 200M --threads 2 --time-limit 3 -m model".split()
    done = subprocess.run(
        ["/usr/bin/time", "--format=%M", bary.path, *words], capture_output=True, text=True, check=False
    )
    assert int(done.stderr.split()[-1]) / 1024 < 200 + PROGRAM_MEGABYTES
    if done.returncode != 0:
        assert re.search(r"bary: .*--memory", done.stderr)
    elif 0 < bary.json("info -m model")["rows_held"] < min(bary.json("info -m model")["examples"], 8000):
        assert re.search(r"warning: the (memory|time limit) allows \d+ centres in place of", done.stderr)


def test_pictures_keep_within_the_memory_or_stop(bary):
    random = np.random.default_rng(0)
    for folder in ["in", "out"]:
        Path(folder).mkdir()
        for k in range(6):
            np.save(f"{folder}/{k}.npy", random.integers(256, size=(600, 600), dtype=np.uint8))
    words = "train in --outputs out --space patches --memory 70M --threads 2 -m model"
    said = bary.run(words, status=1, before=["/usr/bin/time", "--format=%M"]).stderr
    assert "raise --memory" in said
    assert int(said.split()[-1]) / 1024 < 70 + PROGRAM_MEGABYTES


def test_a_time_limit_ends_a_fit_of_minutes_and_a_log_shows_progress(bary):
    many_labels(np.random.default_rng(0), 400)
    words = "train data.csv --space multilabel --set loss=f1 --learner ssvm --learner-set tolerance=1e-9 -m model"
    said = bary.run(words, "--time-limit 7", before=["prlimit", "--cpu=60"]).stderr
    assert "stopped, within the time limit, after" in said
    assert re.search(r"^(tuning|fitting) +\d+%", said, re.MULTILINE)
    assert "\r" not in said
    assert bary("predict data.csv -m model").count("\n") == 401
