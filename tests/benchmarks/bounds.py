"""The bounds that bary's figures on public data must keep. The script fails if one is broken.

Arguments choose tasks by the start of their names. The quickest tasks are in tests/end_to_end/test_real_data.py.
"""

import gzip
import math
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import candidates
import numpy as np
from fashion import FASHION
from harness import bary, data_folder, print_table


@dataclass
class Bound:
    figure: str
    least: float = -math.inf
    most: float = math.inf

    def holds(self, value):
        return self.least <= value <= self.most

    def __str__(self):
        if self.least == -math.inf:
            return f"at most {self.most}"
        return f"at least {self.least}" if self.most == math.inf else f"{self.least} to {self.most}"


def evaluate(model, *words):
    result = bary("eval", *words, "-m", model, "--json").json()
    return result["metrics"] | {"loss": result["loss"]}


def train_and_test(train, test, options):
    """A task is a function that trains into the given model file, and returns its figures by name."""

    def task(model):
        bary("train", data_folder() / train, *options.split(), "-m", model)
        return evaluate(model, data_folder() / test)

    return task


def table(name, space):
    return train_and_test(f"tables/{name}/train.csv.gz", f"tables/{name}/test.csv.gz", f"--space {space}")


def fashion(model):
    """A metric gains on a sample of these rows, and loses on all of them."""

    def files(part):
        return [FASHION / f"{part}-images-idx3-ubyte.gz", "--outputs", FASHION / f"{part}-labels-idx1-ubyte.gz"]

    bary("train", *files("train"), "--space", "classes", "-m", model)
    return evaluate(model, *files("t10k"))


def fingerprints(model):
    def files(part):
        folder = data_folder() / "fingerprints" / part
        return [folder / "prints", "--outputs", folder / "angles"]

    options = "--space patches --set pixel=circle --set pixel.period=180"
    bary("train", *files("train"), *options.split(), "-m", model)
    return evaluate(model, *files("test"))


def label_rankings(_model):
    names = ["authorship", "glass", "iris", "vehicle", "vowel", "wine"]
    results = [bary("cv", data_folder() / f"rankings/{name}.csv", "--space", "ranking", "--json") for name in names]
    return {"mean kendall_tau": np.mean([result.json()["metrics"]["kendall_tau"] for result in results])}


def usps(model):
    figures = train_and_test("usps/zip.train", "usps/zip.test", "--target 1 --space classes")(model)
    test = data_folder() / "usps/zip.test"
    lines = bary("predict", test, "-m", model, "--risk").output.splitlines()
    predicted, risks = np.loadtxt(lines, delimiter=",", skiprows=1).T
    wrong = predicted != np.loadtxt(test, usecols=0)
    confident = np.argsort(risks)[: len(risks) // 2]
    return figures | {"confident half": wrong[confident].mean() / wrong.mean()}


def molecules(model):
    candidates.train(model, "cosine")
    return candidates.evaluate(model).json()["metrics"]


HALVES = "--target low0..low127 --space histogram --set grid=8x16"


def halves_under_wasserstein(model):
    """Only the first 300 test rows are decoded, since each is slow."""
    bary("train", data_folder() / "usps/halves-train.csv.gz", *HALVES.split(), "--set", "loss=wasserstein", "-m", model)
    first = model.with_name("first.csv")
    with gzip.open(data_folder() / "usps/halves-test.csv.gz", "rt") as file:
        first.write_text("".join(file.readlines()[:301]))
    return evaluate(model, first)


TASKS = {
    "label rankings": (label_rankings, [Bound("mean kendall_tau", least=0.925)]),
    "usps": (usps, [Bound("loss", most=0.048), Bound("confident half", most=0.1)]),
    "fashion": (fashion, [Bound("loss", most=0.098)]),
    "adult": (table("adult", "classes"), [Bound("loss", most=0.13)]),
    "madelon": (table("madelon", "classes"), [Bound("loss", most=0.1)]),
    "california": (table("california", "vector"), [Bound("rmse", most=44_500)]),
    "bike": (table("bike", "vector"), [Bound("rmse", most=41)]),
    "banking77": (
        train_and_test("text/banking77/train.csv.gz", "text/banking77/test.csv.gz", "--space classes"),
        [Bound("accuracy", least=0.91)],
    ),
    "clinc150": (
        train_and_test("text/clinc150/train.csv.gz", "text/clinc150/test.csv.gz", "--space classes"),
        [Bound("accuracy", least=0.92)],
    ),
    "fingerprints": (fingerprints, [Bound("angular_error", most=11.5)]),
    "halves, hellinger": (
        train_and_test("usps/halves-train.csv.gz", "usps/halves-test.csv.gz", HALVES),
        [Bound("loss", most=0.203)],
    ),
    "halves, wasserstein": (halves_under_wasserstein, [Bound("loss", most=1.11)]),
    "taxonomy": (
        train_and_test("taxonomy/train.csv", "taxonomy/test.csv", "--space classes --set taxonomy=paths"),
        [Bound("loss", most=0.60)],
    ),
    "scene": (
        train_and_test(
            "multilabel/scene-train.arff",
            "multilabel/scene-test.arff",
            "--target last:6 --space multilabel --set loss=f1",
        ),
        [Bound("example_f1", least=0.785)],
    ),
    "molecules": (molecules, [Bound("top1_accuracy", least=0.39)]),
    "movielens": (
        train_and_test("ratings/train.csv", "ratings/test.csv", "--format ratings --space ranking"),
        [Bound("loss", most=0.302), Bound("item_bias_loss", least=0.316, most=0.318)],
    ),
    "letor": (
        train_and_test("queries/train.txt", "queries/test.txt", "--space ranking"),
        [Bound("ndcg@10", least=0.755)],
    ),
    "chunking": (
        train_and_test(
            "chunking/train.txt",
            "chunking/test.txt",
            "--space sequence --learner-set eta=1 --learner-set C=0.05 --learner-set tolerance=0.2",
        ),
        [Bound("chunk_f1", least=0.937)],
    ),
    "entities": (
        train_and_test("entities/train.conll.gz", "entities/test.conll.gz", "--space sequence"),
        [Bound("chunk_f1", least=0.21)],
    ),
    "dependencies": (
        train_and_test("dependencies/train.conllu.gz", "dependencies/test.conllu.gz", "--space dependency"),
        [Bound("uas", least=0.87), Bound("las", least=0.83)],
    ),
    "tagging": (
        train_and_test(
            "tagging/train.conllu", "tagging/test.conllu", "--space sequence --learner-set eta=1 --learner-set C=0.15"
        ),
        [Bound("accuracy", least=0.921)],
    ),
    "handwriting": (
        train_and_test(
            "handwriting/small.csv.gz", "handwriting/large.csv.gz", "--group word --space sequence --kernel linear"
        ),
        [Bound("accuracy", least=0.79)],
    ),
    "treebank": (
        train_and_test(
            "trees/dev.ptb",
            "trees/test.ptb",
            "--space tree --learner-set C=0.05 --learner-set eta=1 --learner-set tolerance=0.2",
        ),
        [Bound("short_bracket_f1", least=0.75)],
    ),
}


def main(starts):
    names = [name for name in TASKS if name.startswith(tuple(starts) or "")]
    if not names:
        raise SystemExit(f"there is no such task; there are: {'; '.join(TASKS)}")
    broken = []

    def rows(model):
        for name in names:
            task, bounds = TASKS[name]
            figures = task(model)
            for bound in bounds:
                value = figures[bound.figure]
                if not bound.holds(value):
                    broken.append(f"{name}: {bound.figure} is {value:.4g}, and must be {bound}")
                yield [name, bound.figure, f"{value:.4g}", bound]

    with tempfile.TemporaryDirectory() as folder:
        print_table(["Task", "Figure", "Value", "Bound"], rows(Path(folder) / "model.bary"))
    if broken:
        raise SystemExit("\n".join(broken))


if __name__ == "__main__":
    main(sys.argv[1:])
