"""Folding on a grid: the time to predict the wind beside release 0.1.0, and the error beside `grid=0`."""

import tempfile
import time
from pathlib import Path
from subprocess import DEVNULL, check_call

import numpy as np
from harness import BARY, bary, data_folder, print_table, released_bary, run

ROWS = 2000


def least_seconds(*command):
    def once():
        began = time.perf_counter()
        check_call(command, stdout=DEVNULL)
        return time.perf_counter() - began

    return min(once() for _ in range(7))


def wind(folder):
    train, test, one = data_folder() / "wind/train.csv", data_folder() / "wind/test.csv", folder / "one.csv"
    one.write_text("".join(test.read_text().splitlines(keepends=True)[:2]))
    model = folder / "wind.bary"
    sides = [("0.1.0", released_bary(), []), ("`grid=0`", BARY, ["--set", "grid=0"]), ("default", BARY, [])]
    for name, program, options in sides:
        trained = run(program, "train", train, "--space", "circle", "--set", "loss=arc", *options, "-m", model)
        error = run(program, "eval", test, "-m", model, "--json").json()["loss"]
        times = [least_seconds(program, "predict", rows, "-m", model, "--quiet") for rows in (one, test)]
        size = f"{model.stat().st_size / 2**20:.1f} MiB"
        yield name, f"{error:.2f}°", *(f"{1000 * each:.0f} ms" for each in times), f"{trained.seconds:.0f} s", size


def number(x, rng, noise):
    return np.sin(3 * x[:, :1]) + x[:, 1:2] ** 2 + x[:, 2:] + noise * rng.normal(size=(len(x), 1))


def with_outliers(x, rng, noise):
    wild = (rng.random((len(x), 1)) < 0.1) & (np.arange(len(x))[:, None] < ROWS)
    return 1e9 + number(x, rng, noise) + wild * rng.uniform(-1e4, 1e4, (len(x), 1))


def with_zeros(x, rng, noise):
    return np.expm1(np.maximum(number(x, rng, noise), 0))


def angle(x, rng, noise):
    return 90 * number(x, rng, noise) % 360


def direction(dimension):
    def make(x, rng, noise):
        y = np.sin(x @ rng.normal(size=(3, dimension)) + rng.normal(size=dimension))
        return y / np.linalg.norm(y, axis=1, keepdims=True) + noise * rng.normal(size=y.shape)

    return make


def with_strays(x, rng, noise):
    y = direction(3)(x, rng, noise)
    astray = (rng.random(len(x)) < 0.2) & (np.arange(len(x)) < ROWS)
    y[astray] = rng.normal([1, 0, 0], 0.3, (astray.sum(), 3))
    return y


CASES = [
    ("a number", number, "vector", "absolute"),
    ("a number", number, "vector", "huber"),
    ("a number", number, "vector", "cauchy"),
    ("10⁹ + a number, 10% wild in training", with_outliers, "vector", "absolute"),
    ("skewed, with many zeros", with_zeros, "vector", "absolute"),
    ("an angle", angle, "circle", "geodesic"),
    ("an angle", angle, "circle", "arc"),
    ("a direction in 3 dimensions", direction(3), "sphere", "geodesic"),
    ("a direction in 3 dimensions", direction(3), "sphere", "arc"),
    ("likewise, 20% astray to one side in training", with_strays, "sphere", "arc"),
    ("a direction in 10 dimensions", direction(10), "sphere", "geodesic"),
]


def synthetic(folder, make, noise):
    rng = np.random.default_rng(0)
    x = rng.uniform(-1, 1, (ROWS + 500, 3))
    y = make(x, rng, noise)
    targets = ",".join(f"y{j}" for j in range(y.shape[1]))
    for name, rows in zip(("train.csv", "test.csv"), np.split(np.hstack([x, y]), [ROWS]), strict=True):
        np.savetxt(folder / name, rows, "%.17g", ",", header="a,b,c," + targets, comments="")
    return ["--target", targets]


def errors(folder, data, *options):
    """The mean distance to the truth: from the weights, and on 128 nodes."""
    for grid in (0, 128):
        bary("train", data / "train.csv", *options, "--set", f"grid={grid}", "-m", folder / "m")
        figures = bary("eval", data / "test.csv", "-m", folder / "m", "--json").json()["metrics"]
        yield f"{figures.get('mae') or figures['angular_error']:.4g}"


def accuracy(folder):
    for name, make, space, loss in CASES:
        row = [name, f"`{loss}`"]
        for noise in (0.003, 0.2):
            options = [*synthetic(folder, make, noise), "--space", space, "--set", f"loss={loss}"]
            row += errors(folder, folder, *options)
        yield row


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        print_table(["`wind`, `loss=arc`", "Error", "One row", "1,978 rows", "Training", "Model"], wind(folder))
        print()
        header = ["Target", "Loss", "Noise 0.003: weights", "grid", "Noise 0.2: weights", "grid"]
        print_table(header, accuracy(folder))


if __name__ == "__main__":
    main()
