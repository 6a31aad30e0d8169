"""Small cases that similar tools get wrong. Those of a single space or format are with its own tests."""

import os
import re
from pathlib import Path

import numpy as np
import pytest
from conftest import shell
from PIL import Image
from test_learner_table import TABLE_LEARNERS
from test_patches import PIXELWISE, TRAIN, pairs, save


@pytest.mark.parametrize("loss", ["geodesic", "arc", "chordal"])
def test_opposite_poles_give_one_point_of_the_equator_in_every_run(bary, loss):
    words = f"decode - --space sphere --set loss={loss}"
    (answer,) = {bary(words, f"--threads {threads}", stdin="0 0 1\n0 0 -1\n") for threads in [1, 1, 2]}
    x, y, z = map(float, answer.split(","))
    assert (np.hypot(x, y), z) == pytest.approx((1, 0), abs=1e-9)


@pytest.fixture
def repeats(bary):
    Path("rows.csv").write_text("x,y\n0,1\n0,3\n1,5\n")
    return "train rows.csv --space vector --kernel gaussian --gamma 1 --scale none --lambda 0 -m model"


@pytest.mark.parametrize("precision", ["auto", "single", "double"])
def test_repeated_inputs_are_averaged_without_a_penalty(bary, repeats, precision):
    said = bary.run(repeats, "--precision", precision).stderr
    assert "added a jitter of" in said
    assert ("warning: single precision" in said) == (precision == "single")
    assert bary.numbers("predict rows.csv -m model") == pytest.approx([2, 2, 5], abs=1e-3)


@pytest.mark.parametrize("solver", ["direct", "cg"])
def test_repeated_centres_give_the_least_squares_fit_without_a_penalty(bary, repeats, solver):
    """The centres are either both at 0, which leaves one feature, or at 0 and 1."""
    feature = np.exp([0, 0, -1])
    on_one = 3 + feature * (feature @ [-2, 0, 2]) / (feature @ feature)
    for seed in range(4):
        bary(repeats, f"--centers 2 --solver {solver} --seed {seed}")
        predictions = bary.numbers("predict rows.csv -m model")
        assert predictions == pytest.approx(on_one, abs=1e-3) or predictions == pytest.approx([2, 2, 5], abs=1e-3)


def test_the_jitter_does_not_grow_until_any_matrix_factorises(bary):
    Path("kernel.csv").write_text("1,9,1\n9,1,2\n")
    message = bary.error("train kernel.csv --space vector --kernel precomputed --lambda 0 -m model")
    assert "not positive semi-definite" in message
    assert not Path("model").exists()


@pytest.mark.parametrize("learner", TABLE_LEARNERS)
def test_equal_inputs_give_the_commonest_class(bary, learner):
    Path("rows.csv").write_text("".join(f"1,2,{label}\n" for label in "abbbcb"))
    bary("train rows.csv --space classes -m model --learner", learner)
    assert bary("predict - -m model", stdin="1,2\n50,-9\n").split()[1:] == ["b", "b"]


@pytest.mark.parametrize("megabytes", [300, 100])
def test_a_refused_exact_fit_does_no_work_and_offers_what_fits(bary, megabytes):
    np.save("many.npy", np.random.default_rng(0).normal(size=(200_000, 3)))
    train = f"train many.npy --space vector --memory {megabytes}M -m model"
    _, refusal = bary.error(train, "--centers all").splitlines()
    offer = re.search(r"needs 9\d\d MiB.* (--centers \d+) fits", refusal)[1]
    settings = "--kernel gaussian --gamma 1 --lambda 1e-3 --scale none"
    done = bary.run(train, offer, settings, before=["/usr/bin/time", "--format=%M"])
    assert int(done.stderr.split()[-1]) < 1024 * (megabytes + 40)  # with the program itself


def test_on_one_core_folds_use_one_thread(bary):
    """OpenMP announces the threads of each parallel region, those of BLAS too."""
    np.save("rows.npy", np.random.default_rng(0).normal(size=(500, 3)))
    announce = {"OMP_DISPLAY_AFFINITY": "true", "OMP_AFFINITY_FORMAT": "team of %N", "OMP_NUM_THREADS": "8"}

    def widest_team(words, before=()):
        said = bary.run("cv rows.npy --space vector --folds 5", words, before=before, environment=announce).stderr
        return max(map(int, re.findall(r"team of (\d+)", said)), default=1)

    cores = os.sched_getaffinity(0)
    assert widest_team("--threads 2 --time-limit 0") == min(2, len(cores))
    assert widest_team("", before=["taskset", "-c", str(min(cores))]) == 1


@pytest.mark.parametrize("word", ["#", ",", "na"])
def test_a_file_of_columns_may_begin_with_any_word(bary, word):
    text = f"{word} X\ndog N\n\n{word} X\n{word} X\ncat N\n"
    Path("tokens.txt").write_text(text)
    assert "2 sentences, 5 tokens" in bary.run("train tokens.txt --space sequence -m model").stderr
    assert bary("predict tokens.txt -m model") == re.sub(r"( .)\n", r"\1\1\n", text)


def test_sixteen_bits_are_scaled_to_the_same_white(bary):
    pairs(lambda picture: picture, 1, (9, 9))
    bary(TRAIN, PIXELWISE)
    save("deep.png", np.array([[0, 256], [32768, 65535]], "u2"))
    bary("predict deep.png -m model -o read.npy")
    assert np.load("read.npy") == pytest.approx(np.array([[0, 256], [32768, 65535]]) / 257, abs=1e-3)


def test_one_palette_picture_is_colours_or_labels_as_the_pixel_asks(bary):
    colours = np.array([[200, 10, 10], [10, 120, 10], [40, 40, 250]], "u1")
    indices = np.random.default_rng(0).integers(3, size=(9, 9), dtype="u1")
    picture = Image.fromarray(indices)
    picture.putpalette(colours.tobytes())
    save("in/a.png", picture)
    save("out/a.png", picture)
    for pixel, expected in [("vector", colours[indices]), ("classes", indices)]:
        bary(TRAIN, f"--set pixel={pixel} --set size=1 --set features=pixels --kernel gaussian --lambda 1e-8")
        bary("predict in/a.png -m model -o read.npy")
        assert np.load("read.npy") == pytest.approx(expected, abs=0.01)


def test_models_cross_between_locales(bary, bearings, tmp_path):
    """The command never adopts the user's locale, as a host may. A preloaded library does so on its behalf."""
    shell("localedef", "-i", "de_DE", "-f", "UTF-8", tmp_path / "de_DE.UTF-8")
    source = """
        #include <cstdio>
        #include <locale>
        static const int adopted = (std::locale::global(std::locale("")), std::fprintf(stderr, "%.1f\\n", 0.5));
    """
    shell("c++", "-shared", "-fPIC", "-x", "c++", "-", "-o", "adopt.so", input=source)
    german = {"LOCPATH": str(tmp_path), "LC_ALL": "de_DE.UTF-8", "LD_PRELOAD": str(tmp_path / "adopt.so")}
    train = "train train.csv --space circle --set period=360.5 --gamma 0.25 -m"
    bary(train, "plain")
    assert bary.run(train, "german", environment=german).stderr.startswith("0,5\n")
    expected = bary("predict test.csv -m plain")
    assert bary("predict test.csv -m german") == expected
    assert bary("predict test.csv -m german", environment=german) == expected
    assert bary("predict test.csv -m plain", environment=german) == expected
