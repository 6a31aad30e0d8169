"""The tests here run the command line as a user does, each in an empty folder."""

import fcntl
import json
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[2]


class Bary:
    path = Path(os.environ.get("BARY_PROGRAM", ROOT / "build/bin/bary"))

    def run(self, *words, status=0, stdin=None, environment=None, before=()):
        """Words with spaces are split, unless they are paths."""
        split = [part for word in words for part in (word.split() if isinstance(word, str) else [str(word)])]
        done = subprocess.run(
            [*before, self.path, *split],
            input=stdin,
            capture_output=True,
            text=True,
            env={**os.environ, **(environment or {})},
            check=False,
        )
        assert done.returncode == status, done.stderr
        return done

    def __call__(self, *words, **options):
        return self.run(*words, **options).stdout

    def json(self, *words):
        return json.loads(self(*words, "--json"))

    def numbers(self, *words):
        return np.loadtxt(self(*words).splitlines(), delimiter=",", skiprows=1)

    def features(self, *words, **options):
        """Of each row, by block."""
        return [json.loads(line) for line in self("encode", *words, **options).splitlines()]

    def error(self, *words, status=1):
        done = self.run(*words, status=status)
        assert done.stdout == ""
        return done.stderr


@pytest.fixture
def bary(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Bary()


def shell(*command, **options):
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def made_once(tmp_path_factory, name, make):
    """A folder that `make` has filled. Parallel workers share it, and the first that asks makes it."""
    base = tmp_path_factory.getbasetemp()
    if "PYTEST_XDIST_WORKER" in os.environ:
        base = base.parent
    folder, done = base / name, base / f"{name}.done"
    with (base / f"{name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not done.exists():
            shutil.rmtree(folder, ignore_errors=True)  # what a failed attempt left
            folder.mkdir()
            make(folder)
            done.touch()
    return folder


@pytest.fixture(scope="session")
def prefix(tmp_path_factory):
    """An installed copy, which was moved afterwards."""

    def install(folder):
        shell("cmake", "--install", ROOT / "build", "--prefix", folder / "first")
        (folder / "first").rename(folder / "moved")

    return made_once(tmp_path_factory, "installed", install) / "moved"


@pytest.fixture
def installed(bary, prefix, tmp_path, monkeypatch):
    """The command of that copy, which is also on the PATH, for a user with an empty data folder."""
    bary.path = prefix / "bin/bary"
    monkeypatch.setenv("PATH", f"{prefix / 'bin'}:{os.environ['PATH']}")
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    return bary


@pytest.fixture(scope="session")
def examples(prefix, tmp_path_factory):
    """The build folder of a copy of apps/examples, against the installed bary."""

    def build(folder):
        shutil.copytree(ROOT / "apps/examples", folder / "source")
        options = [f"-DCMAKE_PREFIX_PATH={prefix}", "-DCMAKE_CXX_FLAGS=-O1"]
        shell("cmake", "-S", folder / "source", "-B", folder, "-G", "Ninja", *options)
        shell("cmake", "--build", folder)

    return made_once(tmp_path_factory, "examples", build)


@pytest.fixture
def root():
    return ROOT


@pytest.fixture
def data():
    if not os.environ.get("BARY_DATA"):
        pytest.skip("BARY_DATA is not set")
    return ROOT / os.environ["BARY_DATA"]


@pytest.fixture
def bearings(bary):
    """Writes train.csv and test.csv, whose bearing is that of the point (east, north)."""
    random = np.random.default_rng(0)
    for name in ["train.csv", "test.csv"]:
        points = random.normal(size=(150, 2)).round(3)
        table = np.c_[points, np.degrees(np.arctan2(*points.T)).round(1) % 360]
        np.savetxt(name, table, fmt="%g", delimiter=",", header="east,north,bearing", comments="")
