"""Row weights and balanced classes. tests/model/predictor_test.cpp has the law for each learner in C++."""

from pathlib import Path

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression, Ridge
from test_learner_table import TABLE_LEARNERS
from test_sequences import sentences

KERNEL = "--kernel gaussian --gamma 0.3 --scale standard"
CONVERGED = f"{KERNEL} --lambda 0.01 --learner-set tolerance=1e-7"
TREES = "--learner-set depth=2 --learner-set rounds=30 --learner-set penalty=3"
SETTINGS = {
    "auto": f"vector {KERNEL} --lambda 0.01 {TREES} --learner-set kernel_share=1 --learner-set trees_share=1",
    "boosting": f"vector {TREES}",
    "ridge": f"vector {KERNEL} --lambda 0.01",
    "ridge from weights": f"vector --set loss=absolute --set grid=0 {KERNEL} --lambda 0.01",
    "ridge by the theory": f"vector {KERNEL} --lambda theory",
    "knn": "vector --kernel gaussian --scale standard --learner-set k=7",
    "nadaraya-watson": f"vector {KERNEL}",
    "low-rank": f"vector {CONVERGED}",
    "logistic": f"classes {CONVERGED}",
    "ssvm": f"classes {KERNEL} --lambda 0.01 --learner-set tolerance=1e-5",
    "perceptron": f"classes {KERNEL}",
    "one-vs-all": f"classes {CONVERGED}",
    "all-vs-all": f"classes {CONVERGED}",
}


def write(name, header, rows):
    Path(name).write_text("".join(",".join(map(str, row)) + "\n" for row in [header.split(","), *rows]))


def examples(count, seed):
    """Two numbers, one with gaps, a category and a target of 0, 1 or 2."""
    random = np.random.default_rng(seed)
    x = random.normal(size=(count, 2)).round(3)
    kinds = random.integers(3, size=count)
    y = np.digitize(x[:, 0] + x[:, 1] + kinds + 0.5 * random.normal(size=count), [0.3, 1.7])
    return [
        [a, "" if k % 11 == 0 else b, "abc"[kind], t]
        for k, ((a, b), kind, t) in enumerate(zip(x, kinds, y, strict=True))
    ]


@pytest.fixture
def counted(bary):
    """weighted.csv and repeated.csv say the same. The rows of weight 0 would show if they counted at all."""
    rows = examples(90, 0)
    counts = np.random.default_rng(1).integers(4, size=len(rows))
    absent = [[0, 1e6, 1e6, "unseen", 7]]
    write("weighted.csv", "n,u,v,kind,y", [[n, *row] for n, row in zip(counts, rows, strict=True)] + absent)
    write("repeated.csv", "u,v,kind,y", [row for n, row in zip(counts, rows, strict=True) for _ in range(n)])
    write("test.csv", "u,v,kind,y", examples(200, 2))


@pytest.mark.parametrize("case", SETTINGS)
def test_a_weight_is_that_many_repeats(bary, counted, case):
    train = f"--learner {case.split()[0]} --space {SETTINGS[case]}"
    bary("train weighted.csv --weight n -m weighted", train)
    bary("train repeated.csv -m repeated", train)
    weighted, repeated = (bary.numbers("predict test.csv -m", model) for model in ["weighted", "repeated"])
    assert weighted == pytest.approx(repeated, abs=2e-3)
    bary("train weighted.csv --ignore n -m plain", train)
    assert bary.numbers("predict test.csv -m plain") != pytest.approx(repeated, abs=2e-3)


def test_every_learner_has_such_a_case():
    assert set(TABLE_LEARNERS) == {case.split()[0] for case in SETTINGS}


@pytest.mark.parametrize("space", ["classes", "vector"])
def test_eval_counts_a_row_that_many_times(bary, counted, space):
    bary("train test.csv -m model --space", space)
    weighted, repeated = bary.json("eval weighted.csv --weight n -m model"), bary.json("eval repeated.csv -m model")
    assert weighted["loss"] == pytest.approx(repeated["loss"])
    assert weighted["metrics"] == pytest.approx(repeated["metrics"])


def test_a_model_remembers_its_column_of_weights(bary, counted):
    bary("train weighted.csv --weight n --space classes -m model")
    done = bary.run("eval repeated.csv -m model")
    assert "every row counts once" in done.stderr
    assert bary.json("eval weighted.csv -m model")["loss"] == pytest.approx(
        bary.json("eval repeated.csv -m model")["loss"]
    )


@pytest.mark.parametrize("how", ["", "--centers all", "--memory 1M"])
@pytest.mark.parametrize("scale", ["none", "standard"])
def test_a_weighted_line_is_that_of_scikit_learn(bary, how, scale):
    random = np.random.default_rng(3)
    x = random.normal(size=(25_000 if "memory" in how else 300, 3)) * [1, 10, 0.1] + [100, -50, 3]
    weights = random.exponential(size=len(x))
    y = x @ [1, 0.2, -5] + weights + random.normal(size=len(x))
    write("train.csv", "a,b,c,w,y", np.c_[x, weights, y])
    said = bary.run(
        "train train.csv --weight w --space vector --kernel linear --lambda 0.1 -m model --scale", scale, how
    )
    assert ("in pieces" in said.stderr) == ("memory" in how)
    if scale == "standard":
        x = x / np.sqrt(np.average((x - np.average(x, 0, weights)) ** 2, 0, weights))
    expected = Ridge(alpha=0.1 * weights.sum()).fit(x, y, sample_weight=weights).predict(x)
    assert bary.numbers("predict train.csv -m model") == pytest.approx(expected, abs=2e-3)


def test_tuning_and_its_promise_follow_the_weights(bary):
    """The heavy rows lie on a line, and the many light ones are noise."""
    random = np.random.default_rng(4)
    for name in ["train.csv", "test.csv"]:
        x, heavy = random.normal(size=1200), random.random(1200) < 0.3
        y = np.where(heavy, x + 0.1 * random.normal(size=1200), 3 * random.normal(size=1200))
        write(name, "x,w,y", np.c_[x, np.where(heavy, 1, 1e-4), y])
    bary("train train.csv --weight w --space vector -m model")
    loss = bary.json("eval test.csv -m model")["loss"]
    assert loss < 0.015
    assert bary.json("info -m model")["expected_loss"] == pytest.approx(loss, rel=0.2)
    assert bary.json("cv train.csv --weight w --space vector --folds 3")["loss"] == pytest.approx(loss, rel=0.2)


@pytest.mark.parametrize("weight", ["-1", "", "NA", "heavy", "inf"])
def test_a_bad_weight_is_an_error_with_its_line(bary, weight):
    write("train.csv", "x,w,y", [[k % 5, weight if k == 12 else 1, k % 3] for k in range(30)])
    assert "train.csv:14: " in bary.error("train train.csv --weight w --space vector -m model")
    write("good.csv", "x,w,y", [[k % 5, 1, k % 3] for k in range(30)])
    bary("train good.csv --weight w --space vector -m model")
    assert "train.csv:14: " in bary.error("eval train.csv -m model")
    assert len(bary.numbers("predict train.csv -m model")) == 30


def test_weights_that_leave_nothing_or_name_the_target(bary):
    write("train.csv", "x,w,y", [[k % 5, 0, k % 3] for k in range(30)])
    assert "weight above 0" in bary.error("train train.csv --weight w --space vector -m model")
    assert "both name" in bary.error("train train.csv --weight y --target y --space vector -m model", status=2)


def test_the_weights_of_an_arff_file_count(bary, counted):
    header = (
        "@relation r\n@attribute u numeric\n@attribute v numeric\n@attribute kind {a,b,c,unseen}\n@attribute y real"
    )
    rows = [line.replace(",,", ",?,").split(",", 1) for line in Path("weighted.csv").read_text().splitlines()[1:]]
    Path("train.arff").write_text("\n".join([header, "@data", *(f"{row}, {{{n}}}" for n, row in rows)]))
    bary("train train.arff -m weighted --space", SETTINGS["ridge"])
    bary("train repeated.csv -m repeated --space", SETTINGS["ridge"])
    assert bary.numbers("predict test.csv -m weighted") == pytest.approx(bary.numbers("predict test.csv -m repeated"))


@pytest.mark.parametrize("learner", ["logistic --learner-set tolerance=1e-7", "ridge"])
def test_the_weights_of_a_crfsuite_file_count(bary, learner):
    texts = ["".join(f"{token[1]}\tw={token[0]}\n" for token in sentence) + "\n" for sentence in sentences(40)]
    texts += [text.replace("NN\t", "JJ\t") for text in texts[:10]]
    counts = [k % 3 for k in range(40)] + [4] * 10
    Path("weighted.txt").write_text("".join(f"@weight:{n}\n{text}" for n, text in zip(counts, texts, strict=True)))
    Path("repeated.txt").write_text("".join(n * text for n, text in zip(counts, texts, strict=True)))
    found = []
    for name in ["weighted", "repeated"]:
        bary(
            f"train {name}.txt --format crfsuite --space sequence --lambda 0.01 --time-limit 0 -m model --learner",
            learner,
        )
        found.append(bary.json(f"eval {name}.txt --format crfsuite -m model")["loss"])
    assert found[0] == pytest.approx(found[1])
    assert found[0] > 0


def rare_class(name, count, seed):
    random = np.random.default_rng(seed)
    y = (random.random(count) < 0.05).astype(int)
    x = random.normal(size=(count, 2)) + y[:, None]
    write(name, "u,v,y", [[*row, label] for row, label in zip(x.round(4), y, strict=True)])
    return x.round(4), y


def test_balance_is_that_of_scikit_learn(bary):
    x, y = rare_class("train.csv", 2000, 5)
    linear = (
        "--space classes --learner logistic --kernel linear --scale none --lambda 1e-7 --learner-set tolerance=1e-8"
    )
    bary("train train.csv --balance -m model", linear)
    expected = LogisticRegression(C=1e6, class_weight="balanced", tol=1e-8).fit(x, y).predict(x)
    assert np.mean(bary.numbers("predict train.csv -m model") != expected) < 0.002
    balanced_error = np.mean([np.mean(expected[y == label] != label) for label in [0, 1]])
    assert bary.json("eval train.csv -m model --balance")["loss"] == pytest.approx(balanced_error, abs=0.006)


@pytest.mark.parametrize("how", ["", "--memory 2M"])
def test_a_balanced_model_finds_the_rare_class(bary, how):
    """The best rule errs on 24% of either class."""
    rare_class("train.csv", 25_000 if how else 1500, 6)
    rare_class("test.csv", 10_000, 7)
    bary("train train.csv --space classes --balance -m model", how)
    assert bary.json("eval test.csv -m model --balance")["loss"] < 0.27
    assert "--balance" in bary.error("train train.csv --space vector --balance -m model", how, status=2)
