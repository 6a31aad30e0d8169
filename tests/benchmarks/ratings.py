"""The rank loss on MovieLens, beside the rankers that Ciliberto et al. (2016) compare with.

The linear (Duchi et al. 2010), hinge (Herbrich et al. 2000) and logistic (Dekel et al. 2004) rankers are fitted here:
a score for each film, in a kernel space over the users like bary's, under a surrogate summed over pairs of ratings.
Their penalty is chosen on a fifth of the training ratings. Arguments name the learners of bary to run.

A second table sets every rating to 1, and gives recall@10 beside popularity and EASE (Steck 2019), whose penalty is
chosen likewise. The argument `purchases` asks for that table alone.
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from harness import bary, data_folder, print_table
from scipy import sparse
from scipy.special import expit

STEPS = 120
PARTNERS = 3  # pairs drawn for each rating, at each step
PENALTIES = [0.3, 1, 3, 10]
EASE_PENALTIES = [50, 100, 200, 400, 800, 1600]
PLACES = 10
SLOPES = {"linear": np.ones_like, "hinge": lambda lead: lead < 1, "logistic": lambda lead: 2 * expit(-lead)}


def read(name):
    table = np.loadtxt(data_folder() / f"ratings/{name}.csv", delimiter=",", skiprows=1)
    return table[np.argsort(table[:, 0], kind="stable")]


def rank_loss(table, scores):
    losses = []
    for user in np.unique(table[:, 0]):
        own = table[:, 0] == user
        gaps = np.maximum(table[own, 2][:, None] - table[own, 2], 0)
        if gaps.any():
            losses.append(np.average((1 - np.sign(scores[own][:, None] - scores[own])) / 2, weights=gaps))
    return np.mean(losses)


class Pairwise:
    def __init__(self, train, test):
        names, self.users = np.unique(train[:, 0], return_inverse=True)
        self.ratings = train[:, 2]
        self.counts = np.bincount(self.users)
        centred = self.ratings - (np.bincount(self.users, self.ratings) / self.counts)[self.users]
        kernel = 0.2 + (self.cosines(train, centred) + self.cosines(train, np.ones(len(train)))) / 2
        self.among = self.between_raters(kernel, train, self.users, train)
        self.across = self.between_raters(kernel, test, np.searchsorted(names, test[:, 0]), train)

    def cosines(self, train, values):
        rows = sparse.csr_matrix((values, (self.users, train[:, 1].astype(int))))
        products = (rows @ rows.T).toarray()
        lengths = np.sqrt(products.diagonal()) + 1e-12
        return products / np.outer(lengths, lengths)

    def between_raters(self, kernel, table, users, train):
        """The kernel between ratings: that of their users if they are of one film, and otherwise 0."""
        films = int(max(table[:, 1].max(), train[:, 1].max())) + 1
        left, right = (
            sparse.csr_matrix((np.ones(len(t)), (np.arange(len(t)), t[:, 1].astype(int))), (len(t), films))
            for t in (table, train)
        )
        same = (left @ right.T).tocoo()
        return sparse.csr_matrix((kernel[users[same.row], self.users[same.col]], (same.row, same.col)), same.shape)

    def scores(self, surrogate, penalty):
        """By averaged stochastic descent on the coefficients. The linear surrogate also penalises the scores."""
        random = np.random.default_rng(0)
        n = len(self.ratings)
        a = np.tile(np.arange(n), PARTNERS)
        starts = (np.cumsum(self.counts) - self.counts)[self.users[a]]
        rate = 0.5 / (penalty + abs(self.among) @ np.ones(n))
        coefficients, total = np.zeros(n), np.zeros(n)
        for step in range(STEPS):
            scores = self.among @ coefficients
            b = starts + (random.random(len(a)) * self.counts[self.users[a]]).astype(int)
            gaps = self.ratings[a] - self.ratings[b]
            pulls = gaps * SLOPES[surrogate](np.sign(gaps) * (scores[a] - scores[b]))
            pull = np.bincount(a, pulls) / PARTNERS - (scores if surrogate == "linear" else 0)
            coefficients += rate * (pull - penalty * coefficients)
            total += step * coefficients
        return self.across @ total


def choices(train, test):
    """Matrices of 0 and 1, users by films. The first has only the films of training, which lead the second."""
    users, seen = np.unique(train[:, 0]), np.unique(train[:, 1])
    columns = {film: j for j, film in enumerate([*seen, *np.setdiff1d(test[:, 1], seen)])}
    matrices = np.zeros((2, len(users), len(columns)))
    for matrix, table in zip(matrices, (train, test), strict=True):
        matrix[np.searchsorted(users, table[:, 0]), [columns[film] for film in table[:, 1]]] = 1
    return matrices[0][:, : len(seen)], matrices[1]


def recall(scores, known, wanted):
    """The mean share of a user's wanted films that are among the best ones not yet chosen."""
    best = np.argsort(np.where(known > 0, np.inf, -scores), axis=1, kind="stable")[:, :PLACES]
    hits, counts = np.take_along_axis(wanted, best, axis=1).sum(axis=1), wanted.sum(axis=1)
    return np.mean(hits[counts > 0] / counts[counts > 0])


def ease(known, penalty):
    """X (I − P / diag P) with P = (XᵀX + λI)⁻¹, by Woodbury's identity, since there are fewer users than films."""
    solved = np.linalg.solve(known @ known.T + penalty * np.eye(len(known)), known)
    return known - penalty * solved / (1 - (known * solved).sum(axis=0))


def compare_on_purchases(train, test):
    rows = []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for file, table in {"train.csv": train, "test.csv": test}.items():
            ones = np.c_[table[:, :2], np.ones(len(table))]
            np.savetxt(folder / file, ones, fmt="%d", delimiter=",", header="user,item,rating", comments="")
        fit = bary("train", folder / "train.csv", "--space", "ranking", "-m", folder / "model")
        result = bary("eval", folder / "test.csv", "-m", folder / "model", "--json").json()
        rows.append(["bary, ridge", f"{result['metrics'][f'recall@{PLACES}']:.4f}", f"{fit.seconds:.0f} s"])
    began = time.perf_counter()
    held = np.arange(len(train)) % 5 == 0
    known, wanted = choices(train[~held], train[held])
    penalty = max(EASE_PENALTIES, key=lambda penalty: recall(ease(known, penalty), known, wanted))
    known, wanted = choices(train, test)
    found = recall(ease(known, penalty), known, wanted)
    rows.append([f"EASE, λ = {penalty}", f"{found:.4f}", f"{time.perf_counter() - began:.0f} s"])
    rows.append(["popularity", f"{recall(known.sum(axis=0), known, wanted):.4f}", ""])
    print_table(["recommender", f"recall@{PLACES}", "time to train"], rows)


def compare_on_ratings(train, test):
    folder = data_folder() / "ratings"
    rows = []
    with tempfile.TemporaryDirectory() as name:
        model = Path(name) / "model"
        for learner in sys.argv[1:] or ["ridge", "low-rank", "ssvm"]:
            options = ["--format", "ratings", "--space", "ranking", "--learner", learner, "--time-limit", 90]
            fit = bary("train", folder / "train.csv", *options, "-m", model)
            result = bary("eval", folder / "test.csv", "-m", model, "--json").json()
            rows.append([f"bary, {learner}", f"{result['loss']:.4f}", f"{fit.seconds:.0f} s"])
    held = np.arange(len(train)) % 5 == 0
    tuning, final = Pairwise(train[~held], train[held]), Pairwise(train, test)
    for surrogate in SLOPES:
        began = time.perf_counter()
        losses = [rank_loss(train[held], tuning.scores(surrogate, penalty)) for penalty in PENALTIES]
        scores = final.scores(surrogate, PENALTIES[np.argmin(losses)])
        rows.append([surrogate, f"{rank_loss(test, scores):.4f}", f"{time.perf_counter() - began:.0f} s"])
    rows.append(["item bias", f"{result['metrics']['item_bias_loss']:.4f}", ""])
    print_table(["ranker", "rank loss", "time to train"], rows)


def main():
    train, test = read("train"), read("test")
    if sys.argv[1:] != ["purchases"]:
        compare_on_ratings(train, test)
    compare_on_purchases(train, test)


if __name__ == "__main__":
    main()
