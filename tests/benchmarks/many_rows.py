"""10⁶ and 10⁷ generated rows of 20 features, on `circle` with its defaults under --memory 1G, tuning included.

It writes 3 GB to the temporary folder.
"""

import re
import tempfile
from pathlib import Path

import numpy as np
from harness import bary, print_table

PIECE = 100_000
SETTINGS = ["--space", "circle", "--memory", "1G"]


def piece(seed):
    random = np.random.default_rng(seed)
    x = random.normal(size=(PIECE, 20))
    angle = np.degrees(np.arctan2(x[:, :5].sum(axis=1) + x[:, 5] * x[:, 6], 1 + x[:, 7:12].sum(axis=1)))
    return np.c_[x, (angle + 10 * random.normal(size=PIECE)) % 360].astype(np.float32)


def write(path, rows):
    """The text repeats ten pieces, since NumPy takes longer to spell them than bary to read them."""
    if path.suffix == ".npy":
        array = np.lib.format.open_memmap(path, "w+", np.float32, (rows, 21))
        for k in range(rows // PIECE):
            array[k * PIECE : (k + 1) * PIECE] = piece(k)
        return
    np.savetxt(path, np.concatenate([piece(k) for k in range(10)]), fmt="%.5f", delimiter=",")
    text = path.read_bytes()
    with path.open("ab") as file:
        for _ in range(rows // (10 * PIECE) - 1):
            file.write(text)


def rows():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        np.save(folder / "test.npy", piece(10**6))
        for suffix in [".npy", ".csv"]:
            for power, centres in [(6, []), (6, ["--centers", 1000]), (7, [])]:
                path, model = folder / f"train{suffix}", folder / "model.bary"
                write(path, 10**power)
                train = bary("train", path, *SETTINGS, *centres, "-m", model)
                predict = bary("predict", path, "-m", model, "-o", "/dev/null")
                error = bary("eval", folder / "test.npy", "-m", model, "--json").json()["loss"]
                count = re.search(r"(\d+) centres", bary("info", "-m", model).output)[1] + (
                    ", given" if centres else ""
                )
                costs = [f"{done.seconds:.1f} s, {done.megabytes:.0f} MiB" for done in [train, predict]]
                yield [f"`{suffix}`", f"{10**power:,}", count, *costs, f"{error:.1f}"]


if __name__ == "__main__":
    print_table(["File", "Rows", "Centres", "`train`", "`predict`", "Test loss"], rows())
