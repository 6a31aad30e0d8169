"""The wheel: as pip has installed it here, and in a root that has none of the build's packages."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import bary
import pandas as pd
import pytest


def test_no_binary_searches_the_working_folder():
    """The loader looks for an empty or a relative entry of a binary's search path there."""
    folder = Path(bary.__file__).parent
    for binary in [folder / "bin/bary", *folder.rglob("*.so*")]:
        dynamic = subprocess.check_output(["readelf", "--dynamic", binary], text=True)
        for path in re.findall(r"\((?:RUNPATH|RPATH)\).*\[(.*)\]", dynamic):
            assert all(entry.startswith(("/", "$ORIGIN")) for entry in path.split(":")), f"{binary} searches {path}"


ROOT = Path(__file__).resolve().parents[2]
# Python, and the libraries and the time zones that every Linux has.
BARE_PACKAGES = "python3-minimal,libpython3-stdlib,libstdc++6,zlib1g,tzdata"
IN_ROOT = """
import json, sys, urllib.request, subprocess
import bary, numpy as np

def run(*words):
    done = subprocess.run([sys.executable, "/site/bin/bary", *words], capture_output=True, text=True)
    return done.stderr

X = np.random.default_rng(0).normal(size=(200, 2))
model = bary.Estimator("circle").fit(X, np.degrees(np.arctan2(*X.T)) % 360)
model.save("/model")
with subprocess.Popen([sys.executable, "/site/bin/bary", "serve", "-m", "/model", "--port", "0"], stdout=-1) as server:
    url = server.stdout.readline().split()[-1].decode()
    served = json.load(urllib.request.urlopen(url + "/predict", b'{"instances": [[-1, 1]]}'))
    server.terminate()
print(json.dumps({
    "served": served["predictions"][0]["prediction"],
    "spaces": bary.spaces(),
    "parquet": run(*"train /a.parquet --space classes --learner ridge -m /m".split()),
    "network": run(*"train /a.csv --space classes --learner ridge --encoder body=/network -m /m".split()),
}))
"""


def test_the_wheel_works_in_a_bare_root_and_its_extras_bring_the_modules(tmp_path, minilm):
    wheels = list(ROOT.glob("dist/bary-*manylinux*.whl"))
    if not wheels or os.geteuid() != 0 or not shutil.which("mmdebstrap"):
        pytest.skip("it needs a wheel of apps/wheel.sh, mmdebstrap, and the right to chroot")
    root = tmp_path / "root"
    release = re.search(r"VERSION_CODENAME=(\w+)", Path("/etc/os-release").read_text())[1]
    sources = list(Path("/etc/apt/sources.list.d").glob("*.sources")) or ["/etc/apt/sources.list"]
    bootstrap = ["mmdebstrap", "--quiet", "--variant=extract", f"--include={BARE_PACKAGES}", release, root, *sources]
    subprocess.run(bootstrap, check=True)
    assert not [*root.rglob("libopenblas*"), *root.rglob("libgomp*"), *root.rglob("libboost*"), *root.rglob("libtiff*")]
    shutil.copytree(minilm, root / "network")
    frame = pd.DataFrame({"body": ["where is my new card", "please reset the password"] * 9, "y": ["a", "b"] * 9})
    frame.to_csv(root / "a.csv", index=False)
    frame.to_parquet(root / "a.parquet")
    (root / "check.py").write_text(IN_ROOT)

    def findings(requirement):
        install = [sys.executable, "-m", "pip", "install", "--quiet", "--no-compile", "--only-binary", ":all:"]
        subprocess.run([*install, "--target", root / "site", requirement], check=True, capture_output=True)
        # The dynamic linker learns a program's own folder from /proc.
        script = 'mount -t proc proc "$0/proc" && exec chroot "$0" /usr/bin/python3 /check.py'
        (root / "proc").mkdir(exist_ok=True)
        variables = {"PYTHONPATH": "/site", "PATH": os.environ["PATH"]}
        return json.loads(subprocess.check_output(["unshare", "--mount", "sh", "-c", script, root], env=variables))

    alone = findings(wheels[0])
    assert alone["served"] == pytest.approx(315, abs=5)
    assert alone["spaces"] == bary.spaces()
    assert "bary[parquet]" in alone["parquet"]
    assert "bary[networks]" in alone["network"]
    whole = findings(f"{wheels[0]}[networks,parquet]")
    assert "18 examples" in whole["parquet"]
    assert "18 examples" in whole["network"]
