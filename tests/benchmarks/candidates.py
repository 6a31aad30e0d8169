"""Identifying molecules from their mass spectra: how high the true fingerprint stands among each query's candidates."""

import tempfile
from pathlib import Path

from harness import bary, data_folder, print_table

FIGURES = ["top1_accuracy", "top5_accuracy", "top10_accuracy"]


def train(model, loss):
    options = ["--ignore", "key", "--space", "multilabel", "--set", f"loss={loss}"]
    return bary("train", data_folder() / "molecules/train.csv.gz", *options, "-m", model)


def evaluate(model):
    folder = data_folder() / "molecules"
    options = ["--candidates", folder / "candidates.csv.gz", "--match", "key"]
    return bary("eval", folder / "test.csv.gz", *options, "-m", model, "--json")


def row(model, loss):
    fit, test = train(model, loss), evaluate(model)
    metrics = test.json()["metrics"]
    shares = (f"{metrics[name]:.1%}" for name in FIGURES)
    return [f"`{loss}`", *shares, f"{metrics['mrr']:.3f}", f"{fit.seconds:.0f} s", f"{test.seconds:.1f} s"]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        header = ["`loss`", "First", "In the first 5", "In the first 10", "MRR", "`train`", "`eval`"]
        print_table(header, (row(Path(scratch, "model.bary"), loss) for loss in ["hamming", "cosine", "jaccard"]))
