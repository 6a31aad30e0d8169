"""Probabilities beside CatBoost's, quantiles beside LightGBM's, and what becomes of queries that are out of scope.

Every figure is computed here from the predictions.
"""

import io
import tempfile

import catboost
import lightgbm
import numpy as np
import pandas as pd
from boosters import QUIET, for_boosters
from harness import bary, data_folder, print_table
from sklearn.metrics import log_loss, mean_pinball_loss

LEVELS = [0.1, 0.5, 0.9]


def predictions(path, model, *asked):
    return pd.read_csv(io.StringIO(bary("predict", path, "-m", model, *asked).output))


def split_table(name):
    """The files, the boosters' inputs of each, and the targets of each."""
    files = [data_folder() / f"tables/{name}/{part}.csv.gz" for part in ["train", "test"]]
    train, test = map(pd.read_csv, files)
    inputs = for_boosters(pd.concat([train, test], ignore_index=True).iloc[:, :-1])
    return files, (inputs[: len(train)], inputs[len(train) :]), (train.iloc[:, -1], test.iloc[:, -1])


def probabilities(name, model):
    files, (inputs, new), (targets, truths) = split_table(name)
    bary("train", files[0], "--space", "classes", "-m", model)
    ours = log_loss(truths, predictions(files[1], model, "--probabilities").iloc[:, 1:])
    categories = list(inputs.select_dtypes("category"))
    inputs, new = (frame.astype(dict.fromkeys(categories, str)) for frame in [inputs, new])
    peer = catboost.CatBoostClassifier(cat_features=categories, **QUIET).fit(inputs, targets)
    theirs = log_loss(truths, peer.predict_proba(new))
    return [name, f"{ours:.4f}", f"{theirs:.4f}", f"{ours / theirs:.3f}"]


def quantiles(name, model):
    files, (inputs, new), (targets, truths) = split_table(name)
    bary("train", files[0], "--space", "vector", "--set", "loss=quantile", "-m", model)
    peers = [lightgbm.LGBMRegressor(objective="quantile", alpha=level, verbose=-1) for level in LEVELS]
    both = [predictions(files[1], model).to_numpy().T, [peer.fit(inputs, targets).predict(new) for peer in peers]]
    losses = [
        np.mean([mean_pinball_loss(truths, own, alpha=level) for own, level in zip(found, LEVELS, strict=True)])
        for found in both
    ]
    covered = [np.mean((found[0] <= truths) & (truths <= found[-1])) for found in both]
    return [name, *(f"{loss:,.5g}" for loss in losses), *(f"{share:.1%}" for share in covered)]


def out_of_scope(model):
    folder = data_folder() / "text/clinc150"
    bary("train", folder / "train.csv.gz", "--space", "classes", "--calibrate", 0.2, "-m", model)
    for name, file in [("known intents", "test"), ("out of scope", "oos_test")]:
        rows = predictions(folder / f"{file}.csv.gz", model, "--coverage", 0.95, "--abstain", 0.1, "--explain", 1)
        size = rows["set"].str.count(r"\|").mean() + 1
        yield [name, f"{size:.2f}", f"{rows['far'].mean():.1%}", f"{rows['intent'].isna().mean():.1%}"]


if __name__ == "__main__":
    with tempfile.NamedTemporaryFile() as saved:
        print_table(
            ["Log loss", "bary", "CatBoost", "Ratio"], (probabilities(name, saved.name) for name in ["adult", "churn"])
        )
        print()
        header = ["Pinball loss", "bary", "LightGBM", "bary's band covers", "LightGBM's"]
        print_table(header, (quantiles(name, saved.name) for name in ["taxis", "california"]))
        print()
        print_table(["clinc150", "Mean set", "`far`", "Abstains"], out_of_scope(saved.name))
