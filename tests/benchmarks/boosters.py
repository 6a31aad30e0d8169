"""bary, CatBoost and LightGBM, each with its defaults, on everyday tables and on tables with structured outputs.

Every error is computed here from the predictions, and a time is that of training. A booster gets calendar features for
dates, and learns the obvious encoding of a structured output. Arguments name tasks, or `tables` or `structured`.
"""

import io
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import catboost
import lightgbm
import numpy as np
import pandas as pd
import queries
from harness import bary, data_folder, print_table
from scipy.io import arff
from scipy.stats import kendalltau

QUIET = {"verbose": False, "allow_writing_files": False}


def by_catboost(kind, inputs, targets, new):
    categories = list(inputs.select_dtypes("category"))
    inputs, new = (
        frame.astype(dict.fromkeys(categories, object)).fillna(dict.fromkeys(categories, "")) for frame in [inputs, new]
    )
    learner = catboost.CatBoostRegressor if kind == "numbers" else catboost.CatBoostClassifier
    several = {"loss_function": "MultiRMSE" if kind == "numbers" else "MultiLogloss"} if targets.shape[1] > 1 else {}
    began = time.perf_counter()
    model = learner(cat_features=categories, **several, **QUIET).fit(inputs, targets.squeeze())
    seconds = time.perf_counter() - began
    return model.predict(new).reshape(len(new), -1), seconds


def by_lightgbm(kind, inputs, targets, new):
    learner = lightgbm.LGBMRegressor if kind == "numbers" else lightgbm.LGBMClassifier
    began = time.perf_counter()
    models = [learner(verbose=-1).fit(inputs, column) for column in targets.T]
    seconds = time.perf_counter() - began
    return np.column_stack([model.predict(new) for model in models]), seconds


def for_boosters(frame):
    """With dates as calendar features, words as categories, and no identifiers."""
    columns = []
    for _, column in frame.items():
        numbers = pd.to_numeric(column, errors="coerce")
        if numbers.notna().mean() > 0.9:
            columns.append(numbers)
        elif column.str.match(r"\d{4}-\d\d-\d\d").all():
            date = pd.to_datetime(column).dt
            columns += [date.year, date.month, date.day, date.day_of_week, date.hour, date.minute]
        elif not column.is_unique:
            columns.append(column.astype("category"))
    return pd.concat(columns, axis=1, keys=[f"x{k}" for k in range(len(columns))])


@dataclass
class Task:
    splits: Callable  # pairs of data frames, with the targets last
    options: str
    error: Callable  # of the predictions and the truths, as arrays
    kind: str = "numbers"  # that a booster learns; or "labels"
    targets: int = 1
    encode: Callable = np.asarray
    decode: Callable = np.asarray

    def by_bary(self, train, test):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            train.to_csv(folder / "train.csv", index=False)
            test.to_csv(folder / "test.csv", index=False)
            options = ["--target", f"last:{self.targets}", *self.options.split(), "-m", folder / "model"]
            seconds = bary("train", folder / "train.csv", *options).seconds
            output = bary("predict", folder / "test.csv", "-m", folder / "model", "--allow-formulas").output
        return pd.read_csv(io.StringIO(output)).to_numpy(), seconds

    def by_booster(self, booster, train, test):
        inputs = for_boosters(pd.concat([train, test], ignore_index=True).iloc[:, : -self.targets])
        targets = self.encode(train.iloc[:, -self.targets :].to_numpy())
        predicted, seconds = booster(self.kind, inputs[: len(train)], targets, inputs[len(train) :])
        return self.decode(predicted), seconds

    def measure(self):
        """For each of the three: the mean error over the splits, and the time of them all."""
        found = []
        for train, test in self.splits():
            runs = [
                self.by_bary(train, test),
                *(self.by_booster(one, train, test) for one in [by_catboost, by_lightgbm]),
            ]
            truths = test.iloc[:, -self.targets :].to_numpy()
            found.append([(self.error(predicted, truths), seconds) for predicted, seconds in runs])
        return np.mean(found, axis=0)[:, 0], np.sum(found, axis=0)[:, 1]


class Queries:
    """1 − NDCG@10, under each booster's own ranker."""

    @staticmethod
    def by_catboost(train, test):
        began = time.perf_counter()
        ranker = catboost.CatBoostRanker(**QUIET).fit(train[0].toarray(), train[1], group_id=train[2])
        return ranker.predict(test[0].toarray()), time.perf_counter() - began

    def measure(self):
        rankers = [lambda *sides: queries.by_bary("", *sides), self.by_catboost, queries.by_lightgbm]
        found = np.array([queries.measure(ranker) for ranker in rankers])
        return 1 - found[:, 0], found[:, 2]


def read_csv(path):
    return pd.read_csv(data_folder() / path)


def read_arff(path):
    return pd.DataFrame(arff.loadarff(data_folder() / path)[0]).astype(float)


def read_digits(path):
    digits = pd.read_csv(data_folder() / path, sep=r"\s+", header=None).add_prefix("column")
    return digits[[*digits.columns[1:], "column0"]].astype({"column0": int})


def files(pattern, read=read_csv):
    return lambda: [(read(pattern.format("train")), read(pattern.format("test")))]


def quarters(names, count):
    """Of each file, the first `count` of its four quarters are held out in turn, dealt in runs of 1% of its rows."""

    def splits():
        for frame in map(read_csv, names):
            quarter = np.arange(len(frame)) * 100 // len(frame) % 4
            yield from ((frame[quarter != held], frame[quarter == held]) for held in range(count))

    return splits


def mistakes(predicted, truths):
    return np.mean(predicted != truths)


def rmse(predicted, truths):
    return np.sqrt(np.mean((predicted - truths) ** 2))


def degrees_off(predicted, truths):
    return np.mean(np.abs((predicted - truths + 180) % 360 - 180))


def on_circle(degrees):
    return np.hstack([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])


def to_degrees(points):
    return np.degrees(np.arctan2(points[:, 1:2], points[:, :1]))


def on_sphere(places):
    cosine, sine = on_circle(places[:, :1]).T
    return np.column_stack([cosine[:, None] * on_circle(places[:, 1:]), sine])


def to_places(points):
    return np.hstack([to_degrees(np.column_stack([np.hypot(*points[:, :2].T), points[:, 2]])), to_degrees(points)])


def kilometres(predicted, truths):
    return 6371 * np.mean(np.arccos(np.clip(np.sum(on_sphere(predicted) * on_sphere(truths), axis=1), -1, 1)))


def to_ranks(orders):
    return np.array([np.argsort(order.split(">")) for order in orders[:, 0]], float)


def to_orders(scores):
    return np.array([[">".join(chr(ord("a") + item) for item in np.argsort(row))] for row in scores], object)


def discord(predicted, truths):
    return 1 - np.mean([kendalltau(a, b)[0] for a, b in zip(to_ranks(predicted), to_ranks(truths), strict=True)])


def f1_loss(predicted, truths):
    return 1 - np.mean(2 * np.sum(predicted * truths, axis=1) / np.sum(predicted + truths, axis=1))


def edges_apart(predicted, truths):
    def ancestors(path):
        return {tuple(path.split("/")[: depth + 1]) for depth in range(path.count("/") + 1)}

    return np.mean([len(ancestors(a) ^ ancestors(b)) for a, b in zip(predicted[:, 0], truths[:, 0], strict=True)])


def table(name, targets=1):
    splits = files(f"tables/{name}/{{}}.csv.gz")
    if name in ["adult", "churn", "madelon"]:
        return Task(splits, "--space classes", mistakes, "labels")
    return Task(splits, "--space vector", rmse, targets=targets)


def label_sets(name):
    return Task(
        files(f"multilabel/{name}-{{}}.arff", read_arff), "--space multilabel --set loss=f1", f1_loss, "labels", 6
    )


TABLES = {
    name: table(name)
    for name in ["adult", "churn", "madelon", "california", "diamonds", "bike", "taxis", "wine-quality"]
} | {"atp1d": table("atp1d", 6)}
RANKINGS = [f"rankings/{name}.csv" for name in ["authorship", "glass", "iris", "vehicle", "vowel", "wine"]]
SPHERE = "--space sphere --set coordinates=latlon --set loss=arc"
STRUCTURED = {
    "wind": Task(
        files("wind/{}.csv"), "--space circle --set loss=arc", degrees_off, encode=on_circle, decode=to_degrees
    ),
    "music": Task(files("music/{}.csv"), SPHERE, kilometres, targets=2, encode=on_sphere, decode=to_places),
    "rankings": Task(quarters(RANKINGS, 4), "--space ranking", discord, encode=to_ranks, decode=to_orders),
    "emotions": label_sets("emotions"),
    "scene": label_sets("scene"),
    "robot": Task(quarters(["robot/arm.csv"], 1), "--space vector", rmse, targets=7),
    "taxonomy": Task(files("taxonomy/{}.csv"), "--space classes --set taxonomy=paths", edges_apart, "labels"),
    "queries": Queries(),
    "usps": Task(files("usps/zip.{}", read_digits), "--space classes", mistakes, "labels"),
}


def rows_of(tasks):
    errors, times = [], []
    for name, task in tasks.items():
        error, seconds = task.measure()
        errors.append(error)
        times.append(seconds)
        yield [name, *(f"{one:.5g}" for one in error), f"{error[0] / error[1]:.3f}", *(f"{one:.1f}" for one in seconds)]
    ratio = np.exp(np.mean([np.log(error[0] / error[1]) for error in errors]))
    yield ["geometric mean, and sums", "", "", "", f"{ratio:.3f}", *(f"{one:.0f}" for one in np.sum(times, axis=0))]


def main(names):
    peers = ["bary", "CatBoost", "LightGBM"]
    for title, tasks in {"tables": TABLES, "structured": STRUCTURED}.items():
        chosen = {name: task for name, task in tasks.items() if not names or name in names or title in names}
        if chosen:
            print_table([title, *peers, "over CatBoost's", *(f"{peer}, s" for peer in peers)], rows_of(chosen))
            print()


if __name__ == "__main__":
    main(sys.argv[1:])
