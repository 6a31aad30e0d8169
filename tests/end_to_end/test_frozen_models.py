"""Models that an earlier bary saved open whole, and say what they said then."""

import re
import struct
from pathlib import Path

import numpy as np
import pytest
from conftest import ROOT

FROZEN = ROOT / "tests/frozen"
MODELS = sorted(FROZEN.glob("v*/models/*/*.bary"))
FURTHER = {
    "calibrated": " --coverage 0.8",
    "probabilities": " --coverage 0.8 --probabilities --abstain 0.3",
    "intervals": " --coverage 0.8 --abstain 0.3",
}
NUMBER = re.compile(r"-?\d+(?:\.\d+)?(?:e[-+]?\d+)?")


def answers(bary, model):
    """The predictions, with what else the model holds: its curve of risks, its sources and its calibration."""
    data = next(model.parent.glob("data.*"))
    if data.suffix == ".npy":
        bary("predict", data, "--threads 1 -o predicted.npy -m", model)
        return "".join(" ".join(f"{x:.6g}" for x in row) + "\n" for row in np.load("predicted.npy"))
    questions = "--risk --explain 1" + FURTHER.get(model.stem, "")
    said = [bary("predict", data, asked, "--threads 1 -m", model) for asked in ["", questions]]
    return "\n".join(said).replace(f"{data.parent}/", "")


@pytest.mark.parametrize("model", MODELS, ids=lambda path: str(path.relative_to(FROZEN)))
def test_a_model_says_what_it_said(bary, model):
    now, then = answers(bary, model), model.with_suffix(".txt").read_text()
    assert NUMBER.sub("0", now) == NUMBER.sub("0", then)
    expected = [float(number) for number in NUMBER.findall(then)]
    assert [float(number) for number in NUMBER.findall(now)] == pytest.approx(expected, rel=1e-3, abs=1e-3)


@pytest.mark.parametrize(("name", "loss"), [("classes-untidy", 0.9), ("multilabel-quoted", 0)])
def test_a_model_reads_its_targets_as_it_did(bary, name, loss):
    folder = FROZEN / "v1-columns/models" / name
    assert bary.json("eval", folder / "data.csv", "-m", folder / "ridge.bary")["loss"] == pytest.approx(loss)


def test_the_current_format_has_fixtures_of_every_space_and_learner(bary):
    version = int(re.search(r"model format (\d+)", bary("--version"))[1])
    models = [path for path in MODELS if struct.unpack("<I", Path(path).read_bytes()[8:12]) == (version,)]
    assert {path.parent.name.split("-")[0] for path in models} == set(re.findall(r"^\S+", bary("spaces"), re.MULTILINE))
    assert {path.stem for path in models} >= {line.split()[0] for line in bary("learners").splitlines()}
