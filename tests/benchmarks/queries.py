"""NDCG@10 and average precision on graded documents, beside LightGBM's LambdaRank with its defaults.

Every figure is computed here from the scores. With the argument `cv`, it is the mean over five folds of the training
queries, which are four times as many as the test queries.
"""

import sys
import tempfile
import time
from pathlib import Path

import lightgbm
import numpy as np
from harness import bary, data_folder, print_table
from sklearn.datasets import dump_svmlight_file, load_svmlight_files
from sklearn.metrics import average_precision_score, ndcg_score
from tables import rows_of

RANKERS = {
    "ridge": "",
    "ridge, calibrated for NDCG": "--set embedding=calibrated",
    "ridge, calibrated for pairs": "--set loss=pairwise --set embedding=calibrated",
    "structured SVM, NDCG": "--learner ssvm",
    "structured SVM, pairs": "--learner ssvm --set loss=pairwise",
    "structured SVM, average precision": "--set loss=average-precision",
}


def splits():
    both = load_svmlight_files([data_folder() / f"queries/{name}.txt" for name in ["train", "test"]], query_id=True)
    if sys.argv[1:] != ["cv"]:
        return [(both[:3], both[3:])]
    folds = [both[2] % 5 == fold for fold in range(5)]
    return [([part[~held] for part in both[:3]], [part[held] for part in both[:3]]) for held in folds]


def by_bary(options, train, test):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for stem, (features, grades, queries) in {"train": train, "test": test}.items():
            dump_svmlight_file(features, grades, str(folder / stem), zero_based=False, query_id=queries)
        fit = bary("train", folder / "train", "--space", "ranking", *options.split(), "-m", folder / "model")
        return rows_of(bary("predict", folder / "test", "-m", folder / "model"))[:, 1], fit.seconds


def by_lightgbm(train, test):
    features, grades, queries = train
    began = time.perf_counter()
    ranker = lightgbm.LGBMRanker(verbose=-1).fit(features, grades, group=np.unique(queries, return_counts=True)[1])
    return ranker.predict(test[0]), time.perf_counter() - began


def measure(rank):
    """NDCG@10, the average precision and the seconds of training."""
    measured, seconds = [], []
    for train, test in splits():
        scores, took = rank(train, test)
        seconds.append(took)
        for query in np.unique(test[2]):
            grades, own = test[1][test[2] == query], scores[test[2] == query]
            if grades.any() and len(grades) > 1:
                measured.append([ndcg_score([2**grades - 1], [own], k=10), average_precision_score(grades > 0, own)])
    return [*np.mean(measured, axis=0), np.mean(seconds)]


def figures(rank):
    ndcg, precision, seconds = measure(rank)
    return [f"{ndcg:.3f}", f"{precision:.3f}", f"{seconds:.1f} s"]


def main():
    rows = [[name, *figures(lambda *sides, o=options: by_bary(o, *sides))] for name, options in RANKERS.items()]
    rows.append([f"LightGBM {lightgbm.__version__}", *figures(by_lightgbm)])
    print_table(["ranker", "NDCG@10", "average precision", "time to train"], rows)


if __name__ == "__main__":
    main()
