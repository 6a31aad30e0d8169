"""Fashion-MNIST as .npy files, and a run of bary on them."""

import gzip
from pathlib import Path

import numpy as np
from harness import bary

FASHION = Path("/usr/share/datasets/fashion-mnist")
GAMMA = 0.01


def export(folder, rows, dtype):
    for name, stem in [("train", "train"), ("test", "t10k")]:
        pixels = gzip.decompress((FASHION / f"{stem}-images-idx3-ubyte.gz").read_bytes())
        labels = gzip.decompress((FASHION / f"{stem}-labels-idx1-ubyte.gz").read_bytes())
        images = np.frombuffer(pixels, np.uint8, offset=16).reshape(-1, 784)[:rows] / 255
        np.save(folder / f"{name}.npy", images.astype(dtype))
        np.save(folder / f"{name}-labels.npy", np.frombuffer(labels, np.uint8, offset=8)[:rows])


def load(folder, dtype):
    """The training pictures, their labels as indicators, the test pictures, and their labels."""
    train, test = (np.load(folder / f"{name}.npy").astype(dtype, copy=False) for name in ["train", "test"])
    labels, truth = (np.load(folder / f"{name}-labels.npy") for name in ["train", "test"])
    return train, np.eye(10, dtype=dtype)[labels], test, truth


def measure_bary(folder, *settings, gamma=GAMMA, both=()):
    """The seconds and the peak memory of training and evaluating, and the accuracy. Without γ the kernel is open."""

    def files(name):
        return [folder / f"{name}.npy", "--outputs", folder / f"{name}-labels.npy", "-m", folder / "model.bary", *both]

    kernel = ["--kernel", "gaussian", "--gamma", gamma, "--scale", "none"] if gamma else []
    train = bary("train", *files("train"), "--space", "classes", *kernel, *settings)
    test = bary("eval", *files("test"), "--json")
    return train.seconds + test.seconds, max(train.megabytes, test.megabytes), test.json()["metrics"]["accuracy"]


def comparison(results):
    """The header and the rows of a table of such triples by name. The first is bary's."""
    seconds, megabytes, _ = next(iter(results.values()))
    return ["", "Time", "Peak memory", "Accuracy", "Against bary's"], [
        [name, f"{t:.1f} s", f"{m:,.0f} MiB", f"{a:.2%}", f"{t / seconds:.1f}× and {m / megabytes:.1f}×"]
        for name, (t, m, a) in results.items()
    ]
