"""What sparse weights save a costly decoder: the lower halves of digits as histograms, all tuned.

A query's time is the difference between predicting 10 rows and QUERIES, so it leaves out what a model does once.
Usage: neighbours.py [LOSS...]
"""

import itertools
import sys

import numpy as np
from harness import bary, print_table
from tables import halves, space, trained

QUERIES = 110


def rows():
    (tops, lows), (queries, truths) = halves("train"), halves("test")
    for name, learner in itertools.product(sys.argv[1:] or ["fisher", "sinkhorn"], ["ridge", "knn", "nadaraya-watson"]):
        words = [*space("histogram", grid="8x16", loss=name), "--learner", learner, "--metric", "none"]
        with trained(tops, lows, *words) as model:
            few, many = (model.run(queries[:count], "--threads", 1).processor for count in [10, QUERIES])
            np.save(model.folder / "truths.npy", truths[:QUERIES])
            files = [model.folder / "queries.npy", "--outputs", model.folder / "truths.npy"]
            loss = bary("eval", *files, "-m", model.path, "--json").json()["loss"]
            yield [name, learner, f"{loss:.3f}", f"{few:.2f} s", f"{1000 * (many - few) / (QUERIES - 10):.1f} ms"]


if __name__ == "__main__":
    print_table(["loss", "learner", "its mean", "the first 10 queries", "each further one"], rows())
