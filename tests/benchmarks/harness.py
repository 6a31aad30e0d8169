"""What the benchmarks share: where things are, and how a program's time and memory are measured."""

import itertools
import json
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BARY = ROOT / "build/bin/bary"
RELEASE = "f3171f8"


def released_bary():
    """The program of release 0.1.0. The first call builds it from the history."""
    folder = ROOT / "build/released"
    program = folder / "build/bin/bary"
    if program.exists():
        return program
    folder.mkdir(parents=True, exist_ok=True)
    sources = subprocess.run(["git", "-C", ROOT, "archive", RELEASE], stdout=subprocess.PIPE, check=True)
    subprocess.run(["tar", "-x", "-C", folder], input=sources.stdout, check=True)
    without = [f"-DBARY_{part}=OFF" for part in ("TESTS", "CUDA", "MPI")]
    configure = ["cmake", "-S", folder, "-B", folder / "build", "-G", "Ninja", *without]
    for command in (configure, ["cmake", "--build", folder / "build"]):
        subprocess.run(command, stdout=sys.stderr, check=True)
    return program


def data_folder():
    if "BARY_DATA" not in os.environ:
        raise SystemExit("set BARY_DATA to the folder of data sets")
    return Path(os.environ["BARY_DATA"])


@dataclass
class Run:
    output: str
    seconds: float
    megabytes: float  # peak resident memory
    processor: float  # seconds, in user and system mode

    def json(self):
        return json.loads(self.output)


def run(*command, environment=None):
    """Runs a program to its end. GNU time starts it, since a child of Python would inherit Python's peak."""
    began = time.perf_counter()
    done = subprocess.run(
        ["/usr/bin/time", "--format=%U %S %M", *map(str, command)],
        capture_output=True,
        text=True,
        env=os.environ | (environment or {}),
        check=False,
    )
    if done.returncode != 0:
        raise SystemExit(done.stderr)
    user, system, kilobytes = map(float, done.stderr.split()[-3:])
    return Run(done.stdout, time.perf_counter() - began, kilobytes / 1024, user + system)


def bary(*words):
    return run(BARY, *words, "--quiet")


def print_table(header, rows):
    for row in itertools.chain([header, ["---"] * len(header)], rows):
        print("|", " | ".join(map(str, row)), "|", flush=True)
