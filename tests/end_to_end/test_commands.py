import os
import pty
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

TRAIN = "train train.csv --space circle -m model"


def test_train_predict_eval_and_info_agree(bary, bearings):
    said = bary.run(TRAIN, "--set loss=arc")
    assert said.stdout == ""
    assert "solver" in said.stderr
    assert "best constant prediction" in said.stderr
    assert bary("predict test.csv -m model").startswith("bearing\n")
    gaps = bary.numbers("predict test.csv -m model") - np.loadtxt("test.csv", delimiter=",", skiprows=1)[:, 2]
    error = np.abs((gaps + 180) % 360 - 180).mean()
    assert error < 10
    assert bary.json("eval test.csv -m model") == {
        "examples": 150,
        "loss": pytest.approx(error),
        "metrics": {"angular_error": pytest.approx(error)},
    }
    assert bary.json("info -m model")["options"]["loss"] == "arc"


def test_cv_scores_held_out_rows(bary):
    np.savetxt("noise.txt", np.random.default_rng(0).normal(size=(200, 4)))
    result = bary.json("cv noise.txt --space vector --folds 5 --gamma 30 --lambda 1e-9")
    assert (result["examples"], result["folds"]) == (200, 5)
    assert result["loss"] > 0.7


def test_decode_takes_signed_weights_and_standard_input(bary):
    assert bary("decode - --space circle", stdin="350\n10\n") == "0\n"
    assert bary("decode - --space vector --weights -1,2", stdin="1 5\n2 5\n") == "3,5\n"
    assert bary("decode - --space ranking --weights 0.3,0.7", stdin="a>b>c\nb>c>a\n") == "b>c>a\n"


def test_help_spaces_and_version(bary):
    for command in ["train", "predict", "eval", "cv", "decode", "locality", "spaces", "learners", "info"]:
        assert f"bary {command}" in bary("--help")
        assert "Examples:" in bary(command, "--help")
    assert "ranking" in bary("spaces")
    assert "loss=geodesic|arc|chordal" in bary("spaces circle")
    assert bary("--version").startswith("bary 0.")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--lamb 1", "--lamb"),
        ("--lambda nan", "--lambda"),
        ("--gamma -1", "gamma"),
        ("--centers -1", "--centers"),
        ("--gamma --quiet", "--gamma"),
        ("--set loss=l2", "geodesic, arc, chordal"),
        ("--set los=arc", "it has loss"),
        ("--target heading", "heading"),
    ],
)
def test_wrong_usage_exits_with_2(bary, bearings, words, cause):
    assert cause in bary.error(TRAIN, words, status=2)


def test_a_stray_word_is_named(bary, bearings):
    assert "stray" in bary.error(TRAIN, "stray")
    assert "stray" in bary.error("cv train.csv stray --space circle", status=2)


def test_bad_input_names_its_line_and_leaves_the_model(bary, bearings):
    bary(TRAIN)
    before = Path("model").read_bytes()
    good = Path("train.csv").read_text()
    for row, cause in [("1,2,calm", "'calm' is not a number"), ("1,2", "2 cells"), ("1,oops,3", "'oops'")]:
        Path("train.csv").write_text(f"{good}{row}\n")
        message = bary.error(TRAIN)
        assert "train.csv:152" in message
        assert cause in message
    assert Path("model").read_bytes() == before
    assert sorted(os.listdir()) == ["model", "test.csv", "train.csv"]


def test_outputs_are_checked_before_the_work(bary, bearings):
    assert "does not exist" in bary.error("train absent.csv --space circle -m nowhere/model")
    assert "overwrite" in bary.error("train train.csv --space circle -m ./train.csv", status=2)
    bary(TRAIN)
    assert "overwrite" in bary.error("predict test.csv -m model -o test.csv", status=2)


def test_settings_can_be_given_reused_or_validated(bary, bearings):
    def settings(words):
        bary(TRAIN, words)
        info = bary.json("info -m model")
        return [info["kernel"], info["gamma"], info["lambda"], info["scale"]]

    assert settings("--lambda theory")[2] == pytest.approx(150**-0.5)
    first = settings("--kernel matern --validation test.csv")
    assert bary.json("info -m model")["expected_loss"] == pytest.approx(
        bary.json("eval test.csv -m model")["loss"], 0.01
    )
    os.rename("model", "first")
    assert settings("--settings-from first") == first
    assert "time limit" in bary.run(TRAIN, "--time-limit 0").stderr


def test_the_same_seed_gives_the_same_model_and_threads_change_little(bary, bearings):
    def predictions(words):
        bary(TRAIN, "--centers 40", words)
        return bary.numbers("predict test.csv -m model")

    assert np.array_equal(predictions("--seed 1"), predictions("--seed 1"))
    assert not np.array_equal(predictions("--seed 1"), predictions("--seed 2"))
    assert predictions("--threads 1") == pytest.approx(predictions("--threads 2"), abs=1e-2)


def test_progress_is_shown_on_a_terminal_only(bary):
    np.save("rows.npy", np.random.default_rng(0).normal(size=(4000, 20)))
    words = "cv rows.npy --space vector --folds 3 --threads 1"
    screen, terminal = pty.openpty()
    with subprocess.Popen([bary.path, *words.split()], stderr=terminal) as process:
        os.close(terminal)
        shown = b""
        while b"left" not in shown:
            shown += os.read(screen, 1000)
        process.kill()
    assert b"cross-validating" in shown
    assert "%" not in bary.run(words, "--centers 50 --time-limit 0").stderr


@pytest.mark.parametrize("grid", ["", "--set grid=2x2"])
def test_histograms_are_drawn(bary, grid):
    Path("rows.csv").write_text("x,a,b,c,d\n1,0,0,0,5\n2,0,0,0,5\n")
    bary("train rows.csv --target a..d --space histogram -m model", grid)
    bary("predict rows.csv -m model --draw drawn")
    ink = np.array(Image.open("drawn/2.png").convert("L")) < 200
    down, across = np.argwhere(ink).mean(axis=0) / ink.shape
    assert (down, across) == pytest.approx((0.75, 0.75) if grid else (0.5, 0.875), abs=0.01)


def test_the_example_host(root):
    words = subprocess.check_output(root / "build/bin/bary_example_host", text=True).split()
    assert float(words[2]) == pytest.approx(315, abs=5)
