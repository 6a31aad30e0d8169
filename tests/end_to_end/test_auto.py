"""The default learner of tables: its metric, its members, their blend, and the columns that matter."""

from pathlib import Path

import numpy as np
import pytest


def write(name, inputs, targets):
    names = [f"x{j}" for j in range(inputs.shape[1])]
    np.savetxt(name, np.c_[inputs, targets], fmt="%.5g", delimiter=",", header=",".join([*names, "y"]), comments="")


def made(function, width, noise=0.1, rows=500):
    """Writes train.csv and test.csv, and returns the inputs and the targets of the first."""
    random = np.random.default_rng(0)
    for name, count in [("test.csv", 2000), ("train.csv", rows)]:
        inputs = random.uniform(-2, 2, (count, width))
        targets = function(*inputs.T) + noise * random.normal(size=count)
        write(name, inputs, targets)
    return inputs, targets


def trained(bary, *words):
    """What `info` says, with the test loss, and the share of each member."""
    bary("train train.csv", *words, "-m model")
    info = bary.json("info -m model")
    shares = {member["name"]: member["share"] for member in info.get("members", [])}
    return info | shares | {"test": bary.json("eval test.csv -m model")["loss"]}


def smooth_and_steps(a, b, c, d, *_):
    return 2 * np.cos(np.sqrt(a * a + b * b + c * c) * 2) + 2 * (c > 0) * (d > 0.5) + (d < -1) * (b > 0)


@pytest.mark.parametrize("kernel", ["", "--kernel laplacian"])
def test_a_metric_sees_through_columns_of_noise(bary, kernel):
    made(lambda a, b, *_: np.sin(2 * a) * b, 20)
    plain = trained(bary, "--space vector --learner ridge --metric none", kernel)
    learned = trained(bary, "--space vector --learner ridge", kernel)
    assert learned["metric"] != "none"
    assert learned["test"] < 0.2 * plain["test"]
    assert learned["expected_loss"] == pytest.approx(learned["test"], rel=0.6)


def test_a_full_metric_finds_a_direction_that_mixes_all_the_columns(bary):
    made(lambda *columns: np.sin(sum(columns) / 2), 12)
    full = trained(bary, "--space vector")
    assert full["metric"] == "full"
    assert full["test"] < 0.25 * trained(bary, "--space vector --learner ridge --metric relevance")["test"]


def test_a_metric_serves_the_other_learners(bary):
    made(lambda a, b, *_: np.sin(2 * a) * b, 12)
    assert (
        trained(bary, "--space vector --learner knn --metric relevance")["test"]
        < 0.3 * trained(bary, "--space vector --learner knn")["test"]
    )


def test_noise_promises_no_gain_after_all_the_choosing(bary):
    made(lambda *columns: 0, 30, noise=1, rows=200)
    found = trained(bary, "--space vector")
    assert found["expected_loss"] > 0.93 * found["constant_loss"]
    assert found["test"] < 1.15


def test_ranks_are_taken_where_the_inputs_are_skewed(bary):
    random = np.random.default_rng(0)
    for name in ["train.csv", "test.csv"]:
        logs = random.normal(size=(300, 3))
        write(name, np.exp(2 * logs), np.sin(logs[:, 0] + logs[:, 1]) + logs[:, 2])
    found = trained(bary, "--space vector --learner ridge --metric none --keep-outliers")
    assert found["scale"] == "ranks"
    assert found["test"] < 0.7 * trained(bary, "--space vector --learner ridge --metric none --scale standard")["test"]


def test_a_blend_beats_its_members_and_its_settings_carry_over(bary):
    made(smooth_and_steps, 4)
    log = bary.run("train train.csv --space vector -m first").stderr
    assert "kernel: kept, with a share of" in log
    assert "trees: kept, with a share of" in log
    blend = trained(bary, "--space vector --settings-from first")
    assert bary("predict test.csv -m model") == bary("predict test.csv -m first")
    assert bary.json("info -m first")["expected_loss"] == pytest.approx(blend["test"], rel=0.5)
    for learner in ["ridge", "boosting"]:
        assert blend["test"] < trained(bary, "--space vector --learner", learner)["test"]


@pytest.mark.parametrize(
    "shares", ["trees_share=1", "trees_share=0.5 --learner-set kernel_share=0.3 --learner-set linear_share=0.2"]
)
def test_the_reasons_of_trees_and_blends_add_up_to_the_prediction(bary, shares):
    _, targets = made(smooth_and_steps, 4, rows=120)
    bary("train train.csv --space vector -m model --learner-set", shares)
    write("new.csv", np.array([[0.3, -1, 0.7, 1.5]]), [0])
    header, line = bary("predict new.csv -m model --explain 120").splitlines()
    answer = dict(zip(header.split(","), map(float, line.split(",")), strict=True))
    total = sum(answer[f"weight{k}"] * targets[int(answer[f"row{k}"]) - 1] for k in range(1, 121))
    assert total == pytest.approx(answer["y"], abs=2e-3)


def test_trees_gain_under_a_loss_that_does_not_fold(bary):
    made(lambda a, b, c: (170 * (np.floor(2 * a) % 2) + 100 * (b > 0) * (c > 0)) % 360, 3, noise=3)
    words = "--space circle --set loss=arc --set grid=0 --set unwrapped=yes"
    found = trained(bary, words)
    assert not found["folded"]
    assert found["trees"] > 0
    assert found["test"] < 0.9 * trained(bary, words, "--learner ridge")["test"]


def test_a_kernel_whose_loss_is_least_stays_whatever_its_squared_error(bary, bearings):
    """A line gives the direction of a point exactly, and its place on the circle badly."""
    assert trained(bary, "--space circle --set loss=arc")["kernel"] == 1


@pytest.mark.parametrize(
    ("function", "kept"),
    [(lambda *x: np.sqrt(sum(np.square(x))), False), (lambda a, b, *_: np.floor(3 * a) % 2 + (b > 1), True)],
)
def test_trees_on_many_wide_rows_are_fitted_only_if_they_lead(bary, function, kept):
    made(function, 260, rows=4000)
    trees = trained(bary, "--space vector --metric none")["members"][2]
    assert trees["note"].startswith("dropped early") != kept


def test_a_line_needs_no_trees_and_keeps_no_rows(bary):
    made(lambda a, b, c: 3 * a - b + c, 3, noise=0.01)
    found = trained(bary, "--space vector")
    assert found["members"][2]["note"].startswith("dropped early")
    assert found["test"] < 1.2e-4


@pytest.mark.parametrize("setting", ["--kernel gaussian", "--gamma 0.5", "--lambda 0.01", "--centers 20"])
def test_a_setting_of_ridge_means_ridge_alone(bary, setting):
    made(smooth_and_steps, 4, rows=120)
    found = trained(bary, "--space vector", setting)
    assert found["learner"] == "ridge"
    assert "members" not in found


def test_a_stream_says_which_members_it_could_use(bary):
    made(lambda a, b, c: np.sin(2 * a), 3, rows=3000)
    Path("more.csv").write_text(Path("train.csv").read_text())
    log = bary.run("train train.csv more.csv --space vector --learner auto --centers 200 -m model").stderr
    assert "trees: not tried: a stream" in log
    assert bary.json("eval test.csv -m model")["loss"] < 0.012
    assert bary.json("info -m model")["importances"][0]["column"] == "x0"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--learner boosting --kernel linear", "--kernel has no effect under the learner boosting"),
        ("--learner boosting --metric full", "--metric has no effect"),
        ("--learner boosting --learner-set depth=9", "depth must be at most 8"),
        ("--learner boosting --learner-set rate=2", "rate must be at most 1"),
        ("--ignore x1 --metric full", "a metric needs several columns"),
    ],
)
def test_what_cannot_work_is_refused(bary, words, message):
    made(lambda a, b: a + b, 2, rows=30)
    assert message in bary.error("train train.csv --space vector -m model", words, status=2)


@pytest.mark.parametrize("learner", ["auto", "boosting"])
@pytest.mark.parametrize(("rows", "inputs", "targets"), [(1, 1, 1), (3, 1, 1), (300, 1, 0), (300, 0, 1), (300, 0, 0)])
def test_tiny_or_constant_data_gives_a_model(bary, learner, rows, inputs, targets):
    random = np.random.default_rng(0)
    np.save("x.npy", inputs * random.normal(size=(rows, 3)))
    np.save("y.npy", 5 + targets * random.uniform(-1, 1, (rows, 1)))
    bary("train x.npy --outputs y.npy --space vector -m model --learner", learner)
    assert bary.numbers("predict x.npy -m model") == pytest.approx(5, abs=targets + 1e-9)


def test_importances_are_those_of_the_true_function(bary):
    """Shuffling a term of a sum raises the squared loss by twice its variance."""
    random = np.random.default_rng(0)
    size, noise = random.normal(size=(2, 900))
    colour, shouts = random.integers(4, size=900), random.integers(2, size=900)
    terms = {"size": 2 * size, "colour": np.array([0, 3, 1, -1])[colour], "note": 2.0 * shouts, "noise": 0 * noise}
    fillers = ["the", "a", "some", "order", "item", "box", "came", "today", "late", "from", "shop"]
    notes = [" ".join([*random.choice(fillers, 5), "urgent" if shout else "calm"]) for shout in shouts]
    cells = zip(size, colour, notes, noise, sum(terms.values()), strict=True)
    rows = [f"{a:.3f},c{b},{c},{'' if d > 1 else f'{d:.3f}'},{y:.3f}\n" for a, b, c, d, y in cells]
    Path("train.csv").write_text("".join(["size,colour,note,noise,y\n", *rows]))
    bary("train train.csv --space vector -m model")
    found = bary.json("info -m model")["importances"]
    assert [one["column"] for one in found] == list(terms)
    for one in found:
        assert one["rise"] == pytest.approx(2 * terms[one["column"]].var(), rel=0.15, abs=0.05)
    assert "\ncolour " in bary("info -m model")


def test_a_columns_name_stays_text_in_the_report_and_on_the_terminal(bary):
    made(lambda a, b: a, 2, rows=60)
    for name in [Path("train.csv"), Path("test.csv")]:
        name.write_text(name.read_text().replace("x0", "<b>\x1b[2J"))
    bary("train train.csv --space vector -m model")
    bary("eval test.csv -m model --report page.html")
    assert "&lt;b&gt;" in Path("page.html").read_text().partition("Which columns matter")[2]
    assert "<b>\\x1b[2J" in bary("info -m model")
