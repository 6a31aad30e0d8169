"""Sets of labels as uniform distributions under the fisher loss (Rudi et al. 2018), scored by AUC.

Macro is the mean over the labels, by example the mean over the rows, and micro pools all cells. cal500 has no test
file, so its figures are means over five folds.
"""

import tempfile
from pathlib import Path

import numpy as np
from harness import bary, data_folder, print_table
from sklearn.metrics import roc_auc_score
from tables import PLAIN_RIDGE, rows_of, space

LABELS = {"emotions": 6, "cal500": 174, "scene": 6}
FOLDS = 5


def read(name):
    header, rows = (data_folder() / f"multilabel/{name}.arff").read_text().split("@data")
    return header, np.array(rows.split())


def splits(name):
    if name != "cal500":
        header, training = read(f"{name}-train")
        return header, [(training, read(f"{name}-test")[1])]
    header, rows = read(name)
    folds = np.arange(len(rows)) % FOLDS
    return header, [(rows[folds != fold], rows[folds == fold]) for fold in range(FOLDS)]


def areas(truths, scores):
    varied = truths.std(axis=0) > 0
    macro = roc_auc_score(truths[:, varied], scores[:, varied])
    return [macro, *(roc_auc_score(truths, scores, average=how) for how in ["samples", "micro"])]


def row(name, folder):
    header, pairs = splits(name)
    train, test, model = (folder / file for file in ["train.arff", "test.arff", "model.bary"])
    results = []
    for pair in pairs:
        for path, rows in zip([train, test], pair, strict=True):
            path.write_text("\n".join([header, "@data", *rows]))
        words = ["--target", f"last:{LABELS[name]}", *space("histogram", loss="fisher"), *PLAIN_RIDGE]
        bary("train", train, *words, "-m", model)
        truths = np.loadtxt(pair[1], delimiter=",")[:, -LABELS[name] :]
        results.append(areas(truths, rows_of(bary("predict", test, "-m", model))))
    return [name, *(f"{area:.3f}" for area in np.mean(results, axis=0))]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print_table(["", "macro", "by example", "micro"], [row(name, Path(scratch)) for name in LABELS])
