"""Training and predicting from arrays, through the command line, and the digit halves as arrays."""

import io
import tempfile
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from harness import bary, data_folder

GRID = (8, 16)

# Spaces and losses are compared under one estimator.
PLAIN_RIDGE = ["--learner", "ridge", "--metric", "none"]


def halves(name):
    """The top halves, and the lower halves as histograms."""
    table = np.loadtxt(data_folder() / f"usps/halves-{name}.csv.gz", delimiter=",", skiprows=1)
    return table[:, :128], shares(table[:, 128:])


def shares(rows):
    return rows / np.maximum(rows.sum(axis=1, keepdims=True), 1e-300)


def space(name, **options):
    return ["--space", name, *(word for key, value in options.items() for word in ["--set", f"{key}={value}"])]


def rows_of(run):
    return np.loadtxt(io.StringIO(run.output), delimiter=",", skiprows=1, ndmin=2)


class Trained:
    def __init__(self, folder):
        self.folder = folder
        self.path = folder / "model.bary"

    def run(self, inputs, *words):
        np.save(self.folder / "queries.npy", inputs)
        return bary("predict", self.folder / "queries.npy", "-m", self.path, *words)

    def predict(self, inputs):
        return rows_of(self.run(inputs))


@contextmanager
def trained(inputs, targets, *words):
    with tempfile.TemporaryDirectory() as name:
        model = Trained(Path(name))
        np.save(model.folder / "inputs.npy", inputs)
        np.save(model.folder / "targets.npy", targets)
        bary("train", model.folder / "inputs.npy", "--outputs", model.folder / "targets.npy", "-m", model.path, *words)
        yield model


def fit_predict(inputs, targets, queries, *words):
    with trained(inputs, targets, *words, *PLAIN_RIDGE) as model:
        return model.predict(queries)
