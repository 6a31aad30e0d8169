"""What the descent on a shortened sum does to the whole signed objective, and what a query costs.

NumPy recomputes the weights of the tuned model, and sums the sharp loss over all 7,291 training outputs.
"""

import numpy as np
from harness import bary, print_table
from scipy.linalg import solve
from sklearn.metrics.pairwise import rbf_kernel
from tables import GRID, halves, rows_of, space, trained

CHECKED, TIMED = 20, 200


def sharp_losses(z, truths):
    places = np.indices(GRID).reshape(2, -1).T
    costs = ((places[:, None] - places) ** 2).sum(axis=2)[z > 0]
    z, kernel = z[z > 0], np.exp(-costs)
    losses = []
    for part in np.array_split(truths, len(truths) // 64):
        v = part
        while True:
            for _ in range(20):
                v = part / (z / (v @ kernel.T) @ kernel)
            u = z / (v @ kernel.T)
            if np.abs(v * (u @ kernel) - part).sum(axis=1).max() < 1e-4:
                break
        losses.append((u * (v @ (kernel * costs).T)).sum(axis=1))
    return np.concatenate(losses)


def main():
    inputs, truths = halves("train")
    queries = halves("test")[0][:TIMED]
    kernel = ["--kernel", "gaussian", "--scale", "none", "--metric", "none"]
    with trained(inputs, truths, *space("histogram", loss="wasserstein", grid="8x16"), *kernel) as model:
        starts = model.predict(queries)
        info = bary("info", "-m", model.path, "--json").json()
    kernel += ["--gamma", info["gamma"], "--lambda", info["lambda"]]
    with trained(inputs, truths, *space("histogram", loss="sinkhorn", grid="8x16"), *kernel) as model:
        one, many = (model.run(rows, "--threads", 1) for rows in [queries[:1], queries])

    gram = rbf_kernel(inputs, gamma=info["gamma"]) + len(inputs) * info["lambda"] * np.eye(len(inputs))
    sides = np.c_[rbf_kernel(inputs, queries[:CHECKED], gamma=info["gamma"]), np.ones(len(inputs))]
    solved = solve(gram, sides, assume_a="pos").T
    weights, shares = solved[:-1], solved[-1] / solved[-1].sum()
    weights += (1 - weights.sum(axis=1, keepdims=True)) * shares
    before, after = (
        np.array([alpha @ sharp_losses(z, truths) for alpha, z in zip(weights, found[:CHECKED], strict=True)])
        for found in [starts, rows_of(many)]
    )
    print_table(
        ["objective at the start", "at the end", "least fall", "queries that fell", "ms a query", "seconds to load"],
        [
            [
                f"{before.mean():.3f}",
                f"{after.mean():.3f}",
                f"{(before - after).min():.3f}",
                f"{(after < before).sum()} of {CHECKED}",
                f"{1000 * (many.seconds - one.seconds) / (TIMED - 1):.0f}",
                f"{one.seconds:.1f}",
            ]
        ],
    )


if __name__ == "__main__":
    main()
