"""All of Fashion-MNIST: the default run beside scikit-learn, given settings beside NumPy, and the solver's rate.

Each side fits, and classifies the 10,000 test pictures; its time is the better of two runs. bary's is that of its two
commands, the model file included. A peer's leaves out Python's start, the imports and the reading.
"""

import json
import sys
import tempfile
import time
from pathlib import Path

import kernel_ridge
import numpy as np
from fashion import comparison, export, load, measure_bary
from harness import ROOT, print_table, run
from scipy.linalg import eigh, solve_triangular

RATES = ROOT / "build/bin/bary_rates"
ROWS, GAMMA, RIDGE = 60_000, 0.015, 0.1
RANK, BAND = 2000, 1000
RESIDUAL = 0.02  # of each class, as a share of its targets. bary stops at 5% of a held-out error of 0.4 of them.
FEW_STEPS, MANY_STEPS = 8, 100


def sides(rows):
    """Two widenings of the rows whose inner product is −γ‖x − x′‖², so that a kernel block is one GEMM."""
    norms = -GAMMA * np.einsum("ij,ij->i", rows, rows)[:, None]
    ones = np.ones_like(norms)
    return np.hstack([2 * GAMMA * rows, norms, ones]), np.hstack([rows, ones, norms])


def kernel(left, right):
    block = left @ right.T
    return np.exp(block, out=block)


def nystrom_preconditioner(left, right):
    """Frangella, Tropp and Udell 2023: it flattens the top of the spectrum of K + nλI to the level of the rest."""
    chosen = np.random.default_rng(0).choice(len(left), RANK, replace=False)
    across = kernel(left, right[chosen])
    lower = np.linalg.cholesky(across[chosen] + np.float32(1e-4) * np.eye(RANK, dtype=np.float32))
    features = solve_triangular(lower, across.T, lower=True, overwrite_b=True, check_finite=False)
    values, vectors = eigh(features @ features.T, driver="evd")
    middle = vectors * ((values[0] + RIDGE) / (values + RIDGE) - 1) / values @ vectors.T
    return lambda rows: rows + rows @ features.T @ middle @ features


def fit_by_numpy(left, right, indicators, steps):
    """Conjugate gradients for all the classes at once, on the upper triangle of K in single precision."""
    precondition = nystrom_preconditioner(left, right)
    bands = {first: kernel(left[first : first + BAND], right[first:]) for first in range(0, len(left), BAND)}

    def apply(x):
        image = RIDGE * x
        for first, band in bands.items():
            last = first + len(band)
            image[:, first:] += x[:, first:last] @ band
            image[:, first:last] += (band[:, len(band) :] @ x[:, last:].T).T
        return image

    def dots(a, b):
        return np.einsum("ij,ij->i", a, b)[:, None]

    residual = np.ascontiguousarray((indicators - indicators.mean(axis=0)).T)
    x, direction, energy = np.zeros_like(residual), np.zeros_like(residual), 1
    enough = RESIDUAL**2 * dots(residual, residual)
    for _ in range(steps):
        guess = precondition(residual)
        before, energy = energy, dots(residual, guess)
        direction = guess + energy / before * direction
        image = apply(direction)
        length = energy / dots(direction, image)
        x += length * direction
        residual -= length * image
        if (dots(residual, residual) <= enough).all():
            break
    return x.T


def peer(folder, steps):
    train, indicators, test, truth = load(Path(folder), "float32")
    began = time.perf_counter()
    left, right = sides(train)
    coefficients = fit_by_numpy(left, right, indicators, int(steps))
    fitted = time.perf_counter()
    bands = np.array_split(sides(test)[0], len(test) // BAND)
    scores = np.vstack([kernel(band, right) @ coefficients for band in bands])
    print(json.dumps([time.perf_counter() - began, np.mean(scores.argmax(axis=1) == truth), fitted - began]))


def measure_numpy(folder, steps):
    done = run(sys.executable, __file__, folder, steps)
    seconds, accuracy, fitting = done.json()
    return seconds, done.megabytes, accuracy, fitting


def twice(measure, *words, **options):
    return min(measure(*words, **options) for _ in range(2))


def measure_fit(folder, n):
    """Of the fit alone: its seconds, steps and peak memory, and its operations in a second."""
    train, indicators, *_ = load(folder, "float32")
    width, classes = train.shape[1], indicators.shape[1]
    np.hstack([train[:n], indicators[:n]]).tofile(folder / "rows")
    done = run(RATES, folder / "rows", width, classes, GAMMA, RIDGE)
    seconds, steps, rank = (done.json()[name] for name in ("seconds", "steps", "rank"))
    triangle, products, preconditioner = n * n * width, 2 * n * n * classes * steps, 2 * n * rank * (width + rank)
    return seconds, steps, done.megabytes, (triangle + products + preconditioner) / seconds


def by_default(folder):
    results = {
        "bary, by default": twice(measure_bary, folder, gamma=None),
        "Nystroem and Ridge": twice(kernel_ridge.measure_peer, folder, "nystrom", "float32", 1e-6),
    }
    print_table(*comparison(results))


def with_given_settings(folder, fitting):
    results = {
        "bary": (*twice(measure_bary, folder, "--lambda", RIDGE / ROWS, gamma=GAMMA), fitting),
        "NumPy, to the same residual": twice(measure_numpy, folder, MANY_STEPS),
        f"NumPy, stopped after {FEW_STEPS} steps": twice(measure_numpy, folder, FEW_STEPS),
    }
    header, rows = comparison({name: result[:3] for name, result in results.items()})
    fits = [f"{seconds:.1f} s, {seconds / fitting:.1f}×" for *_, seconds in results.values()]
    print_table([*header, "The fit alone"], [[*row, fit] for row, fit in zip(rows, fits, strict=True)])


def main(folder):
    export(folder, ROWS, "float32")
    by_default(folder)
    sgemm = run(RATES).json()["sgemm_rate"]
    fits = {n: twice(measure_fit, folder, n) for n in (ROWS // 10, ROWS)}
    with_given_settings(folder, fits[ROWS][0])
    print_table(
        ["Rows", "The fit", "Steps", "Peak memory", f"Of SGEMM's {sgemm / 1e9:.0f} GFLOP/s"],
        [
            [f"{n:,}", f"{seconds:.2f} s", steps, f"{megabytes:,.0f} MiB", f"{rate / sgemm:.0%}"]
            for n, (seconds, steps, megabytes, rate) in fits.items()
        ],
    )


if __name__ == "__main__":
    if len(sys.argv) > 1:
        peer(*sys.argv[1:])
    else:
        with tempfile.TemporaryDirectory() as name:
            main(Path(name))
