"""The whole system of Fashion-MNIST's 60,000 rows, beside PyTorch's factor in single precision on the same GPU.

bary's fit is timed as the difference from a fit to 100 rows, which leaves out starting CUDA, as PyTorch's time does.
"""

import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
from fashion import GAMMA, export, load, measure_bary
from harness import BARY, print_table

LAMBDA = 1e-6


def peer(folder):
    import torch

    train, indicators, test, truth = (torch.from_numpy(array).cuda() for array in load(folder, "float32"))

    def kernel(rows, centres):
        return torch.cdist(rows, centres).square_().mul_(-GAMMA).exp_()

    for count in [100, len(train)]:
        torch.cuda.synchronize()
        began = time.perf_counter()
        system = kernel(train[:count], train[:count])
        system.diagonal().add_(count * LAMBDA)
        coefficients = torch.cholesky_solve(indicators[:count], torch.linalg.cholesky(system))
        right = (kernel(test, train[:count]) @ coefficients).argmax(dim=1) == truth
        accuracy = right.float().mean().item()
    return time.perf_counter() - began, accuracy


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        np.save(folder / "probe.npy", np.eye(3))
        probe = [BARY, "train", folder / "probe.npy", "--space", "vector", "--device", "cuda", "-m", folder / "m"]
        if (done := subprocess.run(probe, capture_output=True, text=True, check=False)).returncode != 0:
            print("Skipped:", done.stderr)
            return
        results = []
        for rows in [100, 60_000]:
            export(folder, rows, "float32")
            settings = ["--lambda", LAMBDA, "--centers", "all"]
            results.append(measure_bary(folder, *settings, both=["--device", "cuda"]))
        timed = {"bary": (results[1][0] - results[0][0], results[1][2]), "PyTorch": peer(folder)}
    print_table(["", "Fit and test", "Accuracy"], [[name, f"{t:.2f} s", f"{a:.2%}"] for name, (t, a) in timed.items()])


if __name__ == "__main__":
    main()
