"""Data that would fool tuning, and what a model keeps of it."""

import re
import struct
from pathlib import Path

import numpy as np
import pytest


def save(name, *columns):
    table = np.column_stack(columns)
    header = ",".join([*(f"x{j}" for j in range(table.shape[1] - 1)), "y"])
    np.savetxt(name, table, fmt="%.10g", delimiter=",", header=header, comments="")


def promise_and_loss(bary, options=""):
    bary("train train.csv --space vector -m model", options)
    return bary.json("info -m model")["expected_loss"], bary.json("eval test.csv -m model")["loss"]


def waves(random, count):
    """The noise has the variance 0.25."""
    x = random.normal(size=(count, 4))
    return x, np.sin(2 * x[:, 0]) + x[:, 1] + 0.5 * random.normal(size=count)


def plane(random, count):
    x = random.normal(size=(count, 5))
    return x, x @ [3, -2, 1, 0.5, 0] + 0.5 * random.normal(size=count)


def loss_of_a_line(x, y, later_x, later_y):
    slopes = np.linalg.lstsq(np.c_[x, np.ones(len(x))], y, rcond=None)[0]
    return np.mean((np.c_[later_x, np.ones(len(later_x))] @ slopes - later_y) ** 2)


@pytest.mark.parametrize("learner", ["ridge", "knn"])
def test_a_table_twice_gives_about_the_model_of_one_copy(bary, learner):
    random = np.random.default_rng(0)
    x, y = waves(random, 500)
    save("test.csv", *waves(random, 2000))
    save("train.csv", x, y)
    _, once = promise_and_loss(bary, f"--learner {learner}")
    save("train.csv", np.r_[x, x], np.r_[y, y])
    promise, twice = promise_and_loss(bary, f"--learner {learner}")
    assert twice == pytest.approx(once, rel=0.1)
    assert promise == pytest.approx(twice, rel=0.2)
    assert bary.json("cv train.csv --space vector --folds 3 --learner", learner)["loss"] == pytest.approx(once, rel=0.3)


@pytest.mark.parametrize("jitter", [0.001, 0.05])
def test_near_copies_of_a_subject_are_held_out_together(bary, jitter):
    random = np.random.default_rng(1)

    def subjects(count):
        x = random.normal(size=(count, 8))
        y = x @ np.linspace(-1.5, 1.5, 8) + 2 * random.normal(size=count)
        order = random.permutation(np.repeat(np.arange(count), 5))
        return x[order] + jitter * random.normal(size=(len(order), 8)), y[order] + 0.3 * random.normal(size=len(order))

    train, test = subjects(80), subjects(600)
    save("train.csv", *train)
    save("test.csv", *test)
    promise, loss = promise_and_loss(bary)
    assert loss < 1.2 * loss_of_a_line(*train, *test)
    assert promise == pytest.approx(loss, rel=0.35)  # 80 subjects give it an error of 16%
    assert promise_and_loss(bary, "--split random")[0] < 0.3 * loss


def test_a_few_rows_many_times_promise_nothing_wonderful(bary):
    x, y = waves(np.random.default_rng(0), 30)
    save("train.csv", np.tile(x, (40, 1)), np.tile(y, 40))
    save("test.csv", x, y)
    assert promise_and_loss(bary)[0] > 0.25


def test_rows_that_agree_by_chance_are_no_copies(bary):
    random = np.random.default_rng(2)
    means = 3 * random.normal(size=(8, 8))
    for name in ["train.csv", "test.csv"]:
        x = random.integers(8, size=(600, 2))
        save(name, x, means[x[:, 0], x[:, 1]] + 0.5 * random.normal(size=600))
    promise, loss = promise_and_loss(bary)
    assert loss < 0.35
    assert promise == pytest.approx(loss, rel=0.25)


@pytest.mark.parametrize("how", ["train", "train --memory 1M", "cv"])
def test_a_wild_target_stops_training_at_its_line(bary, how):
    x, y = plane(np.random.default_rng(3), 25_000 if "memory" in how else 5000)
    y[4321] = 999999999
    save("train.csv", x, y)
    command, *options = how.split()
    words = [command, "train.csv --space vector --kernel linear", *options, "-m model" if command == "train" else ""]
    assert re.search(r"train.csv:4323: the target 999999999 .*--missing 999999999", bary.error(*words))
    assert not Path("model").exists()
    for remedy in ["--missing 999999999", "--keep-outliers"]:
        bary(*words, remedy, "--lambda 1e-3 --scale none")


@pytest.mark.parametrize("tail", ["pareto", "log-normal", "cauchy", "mostly zero"])
def test_heavy_tails_train(bary, tail):
    for seed in range(3):
        random = np.random.default_rng(seed)
        draw = {
            "pareto": lambda random=random: random.pareto(1.1, 3000),
            "log-normal": lambda random=random: random.lognormal(0, 3, 3000),
            "cauchy": lambda random=random: random.standard_cauchy(3000),
            "mostly zero": lambda random=random: random.lognormal(7, 1.5, 3000) * (random.random(3000) < 0.03),
        }[tail]
        save("train.csv", draw(), draw())
        said = bary.run("train train.csv --space vector --kernel linear --lambda 1 --scale none -m model").stderr
        assert "far beyond" not in said


@pytest.mark.parametrize("options", ["", "--memory 1M --kernel linear"])
def test_a_wild_input_spoils_neither_the_fit_nor_its_promise(bary, options):
    random = np.random.default_rng(4)
    x, y = plane(random, 25_000 if options else 5000)
    x[3456, 2] = -9999
    save("train.csv", x, y)
    save("test.csv", *plane(random, 3000))
    said = bary.run("train train.csv --space vector -m model", options).stderr
    assert "the input -9999 lies far beyond" in said
    assert options or "train.csv:3458:" in said
    loss = bary.json("eval test.csv -m model")["loss"]
    assert loss < 0.27
    assert options or bary.json("info -m model")["expected_loss"] == pytest.approx(loss, rel=0.25)


@pytest.mark.parametrize("codes", [[-999999], 80 * [-9999], [99, 999, 9999, 99999]], ids=["one", "many", "several"])
def test_wild_inputs_beside_gaps(bary, codes):
    random = np.random.default_rng(4)
    x, y = plane(random, 800)
    x[: len(codes), 3] = codes
    x[100:140, 3] = np.nan if len(set(codes)) == 1 else x[100:140, 3]
    save("train.csv", x, y)
    save("test.csv", *plane(random, 3000))
    assert promise_and_loss(bary, "--kernel linear")[1] < 0.4
    assert bary.json("cv train.csv --space vector --kernel linear --folds 3")["loss"] < 0.45


def test_a_wild_target_is_judged_by_the_loss(bary):
    x, y = plane(np.random.default_rng(3), 400)
    save("clean.csv", x, y)
    y[7] = 1e9
    save("wild.csv", x, y)
    assert "wild.csv:9:" in bary.error("train clean.csv --validation wild.csv --space vector -m model")
    product = "--space product --set spaces=a=circle,b=vector --set a.unit=degrees --target last:2"
    save("both.csv", x, np.arange(400) % 360, y)
    assert "both.csv:9:" in bary.error("train both.csv -m model", product)
    bary("train wild.csv --space vector --set loss=absolute --time-limit 0 -m model")


def test_a_far_input_with_a_far_target_is_real(bary):
    random = np.random.default_rng(4)
    x = np.r_[random.uniform(0, 10, 300), 60]
    save("train.csv", x, 2 * x + 0.1 * random.normal(size=len(x)))
    assert "far beyond" not in bary.run("train train.csv --space vector -m model").stderr
    assert float(bary("predict - -m model", stdin="x0\n60\n").split()[-1]) == pytest.approx(120, rel=0.02)


@pytest.mark.parametrize("options", ["", "--scale none", "--scale standard", "--centers all"])
def test_a_line_far_from_the_origin(bary, options):
    Path("line.txt").write_text("".join(f"{k} 1:{k}\n" for k in range(100, 200)))
    bary("train line.txt --space vector --kernel linear -m model", options)
    assert bary.json("eval line.txt -m model")["metrics"]["r2"] > 0.9999


def test_a_space_observes_only_the_training_rows_of_a_fold(bary):
    """Each half is predicted at the nearest end of the other: the mean of k², for k from 1 to 50."""
    save("train.csv", np.arange(100), np.arange(100))
    settings = "--kernel linear --lambda 1e-12 --scale none"
    found = bary.json("cv train.csv --space vector --set constraint=box --folds 2 --split blocks", settings)
    assert found["loss"] == pytest.approx(858.5)


@pytest.mark.parametrize("season_given", [False, True])
def test_a_trend_goes_on_beyond_the_training_rows(bary, season_given):
    random = np.random.default_rng(5)
    steps = np.arange(1100)
    phase = 2 * np.pi * steps / 50
    x = np.c_[steps, np.sin(phase), np.cos(phase)] if season_given else steps[:, None]
    y = 0.05 * steps + 2 * np.sin(phase) + random.normal(size=len(steps))
    save("train.csv", x[:1000], y[:1000])
    save("test.csv", x[1000:], y[1000:])
    promise, loss = promise_and_loss(bary)
    assert loss < 1.3 * loss_of_a_line(x[:1000], y[:1000], x[1000:], y[1000:])
    assert promise == pytest.approx(loss, rel=0.4)


def test_a_model_keeps_only_the_rows_that_it_needs(bary):
    random = np.random.default_rng(6)
    salaries = random.integers(10**7, 10**8, 30_000)
    bonuses = salaries // 3 + random.integers(1000, size=30_000)
    save("train.csv", random.normal(size=30_000), salaries, bonuses)
    train = "train train.csv --space vector --kernel linear --scale none"
    assert "no training rows" in bary.run(train, "-m model").stderr
    assert "no training rows" in bary("info -m model")
    contents = Path("model").read_bytes()
    assert len(contents) < 20_000
    for column in [salaries, bonuses]:  # of which only the range is known
        assert {x for x in column if struct.pack("<d", x) in contents} <= {column.min(), column.max()}
    assert "--keep-rows" in bary.error("predict train.csv -m model --explain 1", status=2)

    assert "30000 of the 30000 training rows" in bary.run(train, "-m whole --keep-rows").stderr
    assert struct.pack("<d", salaries[0]) in Path("whole").read_bytes()
    bary("train train.csv --space vector -m few --gamma 1 --lambda 1e-3 --scale standard --centers 50")
    assert [bary.json("info -m", model)["rows_held"] for model in ["model", "whole", "few"]] == [0, 30_000, 50]


@pytest.mark.parametrize("learner", ["ridge", "knn", "ssvm"])
def test_a_model_no_better_than_a_constant_says_so(bary, learner):
    random = np.random.default_rng(7)
    x = random.normal(size=(400, 3))
    for labels, warned in [(random.random(400) < 0.3, True), (x[:, 0] > 0.5, False)]:
        save("train.csv", x, labels)
        said = bary.run("train train.csv --space classes -m model --learner", learner).stderr
        assert ("warning: the model is no better than a constant" in said) == warned


@pytest.mark.parametrize(
    ("options", "option"),
    [
        ("--parts 50", "--parts"),
        ("--learner knn --lambda 0.1", "--lambda"),
        ("--learner nadaraya-watson --centers 10", "--centers"),
        ("--learner knn --no-intercept", "--no-intercept"),
        ("--learner perceptron --lambda 0.1", "--lambda"),
        ("--learner ssvm --lambda 0.1 --learner-set C=1", "--lambda"),
        ("--learner logistic --solver cg", "--solver"),
        ("--validation-outputs train.csv", "--validation-outputs"),
        ("--learner one-vs-all --learner-set loss=perceptron --lambda 0.1", "loss=perceptron"),
    ],
)
def test_an_option_without_effect_is_an_error(bary, options, option):
    save("train.csv", np.arange(20) % 7, np.arange(20) % 2)
    assert f"bary: {option} " in bary.error("train train.csv --space classes -m model", options, status=2)


@pytest.mark.parametrize("learner", ["ridge", "knn", "logistic"])
def test_tuning_under_costs_that_are_gains(bary, learner):
    x = np.random.default_rng(8).normal(size=(200, 2))
    save("train.csv", x, x[:, 0] > 0)
    Path("costs.csv").write_text(",0,1\n0,-2,1\n1,1,-2\n")
    bary("train train.csv --space classes --set costs=costs.csv -m model --learner", learner)
    assert -2 <= bary.json("info -m model")["expected_loss"] < -1.7


@pytest.mark.parametrize("loss", ["arc", "chordal"])
def test_validation_data_judges_a_model_whose_time_is_up(bary, bearings, loss):
    bary("train train.csv --validation test.csv --space circle --time-limit 1e-4 -m model --set", f"loss={loss}")
    assert bary.json("info -m model")["expected_loss"] == pytest.approx(bary.json("eval test.csv -m model")["loss"])


def test_info_invents_no_setting(bary, bearings):
    bary("train train.csv --space circle --learner knn -m model")
    assert "lambda" not in bary("info -m model")
    found = bary.json("info -m model")
    assert (found["lambda"], found["gamma"]) == (None, None)


@pytest.mark.parametrize("learner", ["ridge", "knn"])
def test_settings_from_a_model_carry_the_options_of_its_space(bary, bearings, learner):
    bary("train train.csv --space circle --set loss=arc -m first --learner", learner)
    bary("train train.csv --space circle --settings-from first -m second")
    assert bary.json("info -m second")["options"]["loss"] == "arc"
    assert bary("predict test.csv -m second") == bary("predict test.csv -m first")
    bary("train train.csv --space circle --settings-from first --set loss=chordal -m third")
    assert bary.json("info -m third")["options"]["loss"] == "chordal"
