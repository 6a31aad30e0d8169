"""Parquet and Arrow files as pandas and pyarrow write them, against the same frame as CSV."""

import gzip
import io
import json
import os
import subprocess
from datetime import date
from decimal import Decimal
from pathlib import Path

import bary
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from PIL import Image

PROGRAM = Path(os.environ.get("BARY_PROGRAM", Path(bary.__file__).parent / "bin/bary"))
RIDGE = "--learner ridge --kernel linear --lambda 1e-6 --metric none -m model"


def run(words, status=0, stdin=None, before=()):
    done = subprocess.run([*before, PROGRAM, *words.split()], capture_output=True, input=stdin, check=False)
    assert done.returncode == status, done.stderr
    return done.stdout.decode(), done.stderr.decode()


def features(name):
    return [json.loads(line) for line in run(f"encode {name} -m model")[0].splitlines()]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def frame():
    random = np.random.default_rng(0)
    times = pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(0, 10**7, 90), "s")
    return pd.DataFrame(
        {
            "size": np.where(np.arange(90) % 9 == 0, np.nan, random.normal(size=90)),
            "count": pd.array([None, *random.integers(0, 9, 89)], "Int32"),
            "town": random.choice(["Oslo", "Zürich", None], 90),
            "grade": pd.Categorical(random.choice(["low", "high"], 90)),
            "member": random.random(90) < 0.5,
            "price": [Decimal(int(cents)) / 100 for cents in random.integers(0, 9999, 90)],
            "day": [date(2024, 1, int(k)) for k in random.integers(1, 29, 90)],
            "single": random.normal(size=90).astype("f4"),
            "month": times.to_period("M"),
            "naive": times,
            "zoned": times.tz_localize("UTC").tz_convert("America/New_York"),
            "y": random.normal(size=90),
        }
    )


def write_stream(frame, name):
    table = pa.table(frame)
    with pa.ipc.new_stream(name, table.schema) as stream:
        stream.write_table(table, 7)


WRITERS = {
    "parquet": lambda frame, name: frame.to_parquet(name, row_group_size=7),
    "parquet with zstd": lambda frame, name: frame.to_parquet(name, compression="zstd"),
    "feather": lambda frame, name: frame.to_feather(name),
    "stream": write_stream,
}


@pytest.mark.parametrize("kind", WRITERS)
def test_it_is_read_as_its_csv_is(frame, kind):
    frame.to_csv("a.csv", index=False)
    WRITERS[kind](frame, "typed")
    run(f"train a.csv --space vector --date month {RIDGE}")
    expected, predictions = features("a.csv"), run("predict a.csv -m model")[0]
    assert features("typed") == expected
    assert run("predict - -m model", stdin=gzip.compress(Path("typed").read_bytes()))[0] == predictions
    run(f"train typed --space vector {RIDGE}")
    assert features("a.csv") == expected


def test_a_declared_type_is_not_guessed_again():
    codes = [2**62 + k % 2 for k in range(40)]
    columns = {"zip": ["02134", "2134"] * 20, "wait": pa.array(range(0, 40_000, 1000), pa.duration("ms")), "y": codes}
    pq.write_table(pa.table(columns), "a.parquet")
    notes = run(f"train a.parquet --space classes --numeric wait {RIDGE}")[1]
    assert "zip (2)" in notes
    assert run("predict a.parquet -m model")[0].split()[1:] == list(map(str, codes))
    assert 39 in np.concatenate(list(features("a.parquet")[-1].values()))


def test_pandas_index_is_never_the_target(frame):
    frame[["size", "y"]].sample(frac=1, random_state=0).to_parquet("a.parquet")
    assert "__index_level_0__" in pq.read_schema("a.parquet").names
    notes = run(f"train a.parquet --space vector {RIDGE}")[1]
    assert "target      y" in notes
    assert "numbers the rows" in notes


def test_structs_and_vectors_are_columns_and_other_lists_are_sets():
    points = np.random.default_rng(0).choice([-1.5, 1.0], (60, 3)).tolist()
    records = [{"at": {"x": x}, "v": [u, v], "tags": ["a, b"] * (x > 0) + ["c"] * (u > 0)} for x, u, v in points]
    pq.write_table(pa.Table.from_pylist(records), "a.parquet")
    assert "at.x, v.1, v.2" in run(f"train a.parquet --space multilabel {RIDGE}")[1]
    Path("a.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    assert json.loads(run("eval a.jsonl -m model --json")[0])["loss"] == 0
    pq.write_table(pa.Table.from_pylist([records[0] | {"v": [1.0] * 3}]), "a.parquet")
    assert "lists of 2 and of 3 numbers" in run("predict a.parquet -m model", status=1)[1]
    pq.write_table(pa.Table.from_pylist([records[0] | {"v": None}]), "a.parquet")
    assert "missing values" in run("predict a.parquet -m model")[1]


def test_a_column_of_bytes_may_hold_pictures():
    def png(level):
        file = io.BytesIO()
        Image.new("L", (8, 8), level).save(file, "png")
        return file.getvalue()

    pq.write_table(
        pa.table({"image": [png(20 * k) for k in range(12)], "y": ["dark"] * 6 + ["light"] * 6}), "a.parquet"
    )
    run(f"train a.parquet --space classes --pictures image {RIDGE}")
    assert json.loads(run("eval a.parquet -m model --json")[0])["loss"] == 0


def test_a_large_file_is_read_in_pieces():
    def peak(rows):
        x = np.random.default_rng(0).normal(size=(rows, 20))
        pq.write_table(pa.table({f"x{j}": x[:, j] for j in range(20)} | {"y": x[:, 0]}), "a.parquet")
        assert "read in pieces" in run(f"train a.parquet --space vector --memory 150M {RIDGE}")[1]
        said, notes = run("eval a.parquet -m model --json", before=["/usr/bin/time", "--format=%M"])
        assert json.loads(said)["examples"] == rows
        assert json.loads(said)["loss"] < 1e-6
        return int(notes.split()[-1]) / 1024

    assert peak(600_000) < peak(150_000) + 35  # the further rows would take 72 MiB


@pytest.mark.parametrize("kind", WRITERS)
def test_a_damaged_file_is_refused(frame, kind):
    WRITERS[kind](frame, "typed")
    Path("typed").write_bytes(Path("typed").read_bytes()[:-99])
    assert "typed: cannot be read as" in run(f"train typed --space vector {RIDGE}", status=1)[1]
