"""Whatever stops a command, the files that were there stay whole; and nothing but the seed changes a result."""

import os
import signal
import struct
import subprocess
import zlib
from pathlib import Path

import numpy as np
import pytest
from test_learner_table import DATA, TABLE


def folder():
    return {path.name: path.read_bytes() for path in Path().iterdir()}


@pytest.fixture
def before(bary, bearings):
    """The folder, with a good model and good predictions."""
    bary("train train.csv --space circle -m model")
    bary("predict test.csv -m model -o out.csv")
    bary("eval test.csv -m model --report out.html")
    return folder()


def start(bary, words, **pipes):
    def heed_ctrl_c():  # a background job inherits that it is ignored
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    return subprocess.Popen([bary.path, *words.split()], stdin=subprocess.PIPE, preexec_fn=heed_ctrl_c, **pipes)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
@pytest.mark.parametrize("words", ["predict - -m model -o out.csv", "train - --space circle -m model"])
def test_a_signal(bary, before, stop, words):
    with start(bary, words) as running:
        # Far more than a pipe holds, so that the command is at work, and has written, when this returns.
        running.stdin.write(b"east,north,bearing\n" + b"0.123456789,0.987654321,123.456789\n" * 20_000)
        running.stdin.flush()
        running.send_signal(stop)
        assert running.wait() == -stop
    assert folder() == before


@pytest.mark.parametrize(
    "words",
    [
        "train test.csv --space circle -m model",
        "predict train.csv -m model -o out.csv",
        "eval train.csv -m model --report out.html",
    ],
)
def test_a_disk_that_fills(bary, before, words):
    assert "cannot write" in bary.run(words, status=1, before=["prlimit", "--fsize=500"]).stderr
    assert folder() == before


def test_a_full_device(bary, before):
    assert "No space left" in bary.error("predict test.csv -m model -o /dev/full")
    with open("/dev/full", "w") as full:
        done = subprocess.run(
            [bary.path, "predict", "test.csv", "-m", "model"], stdout=full, stderr=subprocess.PIPE, check=False
        )
    assert done.returncode == 1
    assert b"cannot write to standard output" in done.stderr


@pytest.mark.parametrize(
    ("words", "stream"), [("predict test.csv -m model", "stdout"), ("train test.csv --space circle -m model", "stderr")]
)
def test_a_closed_pipe(bary, before, words, stream):
    reading, writing = os.pipe()
    os.close(reading)
    with start(bary, words, **{stream: writing}) as running:
        assert running.wait() == -signal.SIGPIPE
    os.close(writing)
    assert folder() == before


def test_a_fault_late_in_the_input(bary, before):
    bary.run("predict - -m model -o out.csv", stdin="east,north\n" + "1,2\n" * 100_000 + "1,oops\n", status=1)
    assert folder() == before


@pytest.mark.parametrize("mebibytes", [150, 300, 400, 500, 700, 1100])
def test_memory_that_runs_out(bary, before, tmp_path_factory, mebibytes):
    """--memory promises more than there is."""
    rows = tmp_path_factory.mktemp("large") / "rows.npy"
    np.save(rows, np.random.default_rng(0).normal(size=(15_000, 3)))
    words = "--space vector --centers all --precision double --gamma 1 --lambda 1 --scale none --memory 9G -m model"
    done = bary.run("train", rows, words, status=1, before=["prlimit", f"--as={mebibytes << 20}", "--cpu=30"])
    assert "out of memory" in done.stderr
    assert folder() == before


def test_a_model_cannot_name_a_library(bary, before, root):
    """Even with a right checksum, and a true plugin at the end of the path."""
    Path("circle.so").write_bytes((root / "build/lib/bary/circle.so").read_bytes())
    for name in [b"./circle", bytes(Path("circle").resolve()), b"../bary/circle"]:
        payload = before["model"][24:].replace(struct.pack("<Q", 6) + b"circle", struct.pack("<Q", len(name)) + name, 1)
        Path("crafted").write_bytes(
            before["model"][:12] + struct.pack("<QI", len(payload), zlib.crc32(payload)) + payload
        )
        done = bary.run("predict test.csv -m crafted", status=1, environment={"LD_DEBUG": "files"})
        assert "there is no space" in done.stderr
        assert "circle.so" not in done.stderr


@pytest.mark.parametrize("row", [row for row in TABLE if "loss=" not in row or "sinkhorn" in row])
def test_the_seed_decides_the_model_and_threads_only_round(bary, row):
    space, *options = row.split()
    write, random = DATA.get(row) or DATA[space], np.random.default_rng(0)
    (data, words), (test, _) = write("train", random), write("test", random)
    settings = " ".join(f"--set {option}" for option in options if "=" in option)
    for learner in [name for name in ["ridge", "logistic", "ssvm"] if TABLE[row][name] != "–"]:
        reports = {}
        for model, threads in [("first", 2), ("again", 2), ("alone", 1)]:
            options = f"--space {space} {settings} --learner {learner} --seed 5 --threads {threads}"
            bary(f"train {data} {words} {options} -m {model}")
            reports[model] = bary.json("eval", test, f"-m {model} --threads {threads}")
        assert Path("first").read_bytes() == Path("again").read_bytes(), learner
        assert reports["alone"]["loss"] == pytest.approx(reports["first"]["loss"], rel=1e-3, abs=1e-6), learner
