"""The expected loss of a default `train` on each everyday table, and its mean --risk, beside its test loss."""

import csv
import gzip
import sys
import tempfile

import numpy as np
from harness import bary, data_folder, print_table

# The space, and how many of the last columns are targets.
TABLES = {
    "adult": ("classes", 1),
    "churn": ("classes", 1),
    "madelon": ("classes", 1),
    "california": ("vector", 1),
    "diamonds": ("vector", 1),
    "bike": ("vector", 1),
    "taxis": ("vector", 1),
    "wine-quality": ("vector", 1),
    "atp1d": ("vector", 6),
}


def last_columns(lines, count):
    return np.array([row[-count:] for row in csv.reader(lines)][1:])


def measure(name, model):
    space, targets = TABLES[name]
    train, test = (data_folder() / f"tables/{name}/{part}.csv.gz" for part in ["train", "test"])
    seconds = bary("train", train, "--space", space, "--target", f"last:{targets}", "-m", model).seconds
    promised = bary("info", "-m", model, "--json").json()["expected_loss"]
    predicted = last_columns(bary("predict", test, "-m", model, "--allow-formulas").output.splitlines(), targets)
    with gzip.open(test, "rt") as lines:
        truths = last_columns(lines, targets)
    gaps = predicted != truths if space == "classes" else (predicted.astype(float) - truths.astype(float)) ** 2
    losses = gaps.sum(axis=1)
    loss, error = losses.mean(), losses.std() / np.sqrt(len(losses))
    risks = last_columns(bary("predict", test, "-m", model, "--risk").output.splitlines(), 1).astype(float)
    ratios = [f"{promised / loss:.2f}", f"{risks.mean() / loss:.2f}"]
    return [name, f"{promised:.4g}", f"{loss:.4g} ± {error / loss:.0%}", *ratios, f"{seconds:.1f} s"]


if __name__ == "__main__":
    with tempfile.NamedTemporaryFile() as file:
        rows = (measure(name, file.name) for name in sys.argv[1:] or TABLES)
        print_table(["Table", "Promised", "Test loss", "Their ratio", "Mean `--risk`, likewise", "`train`"], rows)
