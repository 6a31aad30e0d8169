"""Environments that stand in for other machines: launchers, limits, and another build of OpenBLAS."""

import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

TRAIN = "train train.csv --space vector --gamma 1 --lambda 1e-3 --scale none --centers all -m m"
ALONE = {"OMPI_MCA_ess_singleton_isolated": "1", "OMPI_MCA_btl": "self", "OMPI_MCA_pml": "ob1"}


def save_rows(count):
    np.savetxt("train.csv", np.random.default_rng(0).normal(size=(count, 3)), "%.4f", ",", header="a,b,y", comments="")


def test_a_restart_names_no_variable_twice(bary):
    os.mkfifo("m")
    environment = os.environ | {"OMP_NUM_THREADS": "64", "GOMP_SPINCOUNT": "", "OMP_WAIT_POLICY": ""}
    command = ["prlimit", f"--as={900 << 20}", bary.path, "info", "-m", "m"]
    # The pipe opens once the restarted program reads its model.
    with subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL) as running, Path("m").open("w"):
        entries = Path(f"/proc/{running.pid}/environ").read_text().split("\0")
    assert [entry for entry in entries if entry.startswith("GOMP_SPINCOUNT=")] == ["GOMP_SPINCOUNT=1000"]
    threads = [entry for entry in entries if entry.startswith("OMP_NUM_THREADS=")]
    assert threads == [f"OMP_NUM_THREADS={1 if os.cpu_count() > 1 else 64}"]


@pytest.mark.parametrize("others", [{}, {"PATH": "/usr/bin"}, {"SHLVL": "1", "PATH": "/usr/bin"}])
def test_idle_threads_spin_briefly_whatever_else_is_set(bary, others):
    environment = others | {"OMP_DISPLAY_ENV": "verbose"}
    done = subprocess.run([bary.path, "--version"], env=environment, capture_output=True, text=True, check=True)
    assert "GOMP_SPINCOUNT = '1000'" in done.stderr or "GOMP_" not in done.stderr


@pytest.mark.parametrize(
    "environment",
    [
        {"PMI_SIZE": "1", "PMI_RANK": "0"},
        {"PMIX_RANK": "0"},
        {"PMIX_RANK": "0", "PMIX_NAMESPACE": "slurm.pmix.7.0", "SLURM_STEP_NUM_TASKS": "1"},
    ],
)
def test_a_lone_task_of_slurm_trains_without_mpi(bary, environment):
    save_rows(30)
    assert "libbary_mpi" not in bary.run(TRAIN, environment=environment | {"LD_DEBUG": "files"}).stderr
    assert Path("m").exists()


def test_the_launcher_of_another_mpi_is_refused(bary):
    save_rows(30)
    said = bary.run(TRAIN, status=1, environment=ALONE | {"PMI_SIZE": "4", "PMI_RANK": "2"}).stderr
    assert "MPI" in said
    assert "sees only this one" in said or not (bary.path.parents[1] / "lib/libbary_mpi.so").exists()
    assert not Path("m").exists()


def test_one_thread_is_one_under_the_openblas_of_pthreads(bary):
    """It counts processor time by thread, so the load of the machine has no say."""
    named = os.environ.get("BARY_PTHREAD_OPENBLAS")
    folder = Path(named) if named else next(Path("/usr/lib").glob("*/openblas-pthread"), None)
    if folder is None:
        pytest.skip("install libopenblas0-pthread, or set BARY_PTHREAD_OPENBLAS to its folder")
    environment = {"LD_PRELOAD": str(folder / "libopenblas.so.0"), "OPENBLAS_THREAD_TIMEOUT": "4"}
    assert "USE_OPENMP" not in bary("--version", environment=environment)
    save_rows(2500)
    os.mkfifo("m")
    command = [bary.path, *TRAIN.split(), "--threads", "1", "--quiet"]
    # The model is larger than a pipe holds, so the program waits with all its work done.
    with subprocess.Popen(command, env=os.environ | environment) as running, Path("m").open("rb", 0) as model:
        model.read(1)
        tasks = Path(f"/proc/{running.pid}/task").glob("*/stat")
        ticks = sorted(int(task.read_text().rpartition(")")[2].split()[11]) for task in tasks)
        model.read()
    assert sum(ticks[:-1]) <= ticks[-1] / 20
