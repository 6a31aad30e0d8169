"""The binaries that pip has installed."""

import re
import subprocess
from pathlib import Path

import bary


def test_no_binary_searches_the_working_folder():
    """The loader looks for an empty or a relative entry of a binary's search path there."""
    folder = Path(bary.__file__).parent
    for binary in [folder / "bin/bary", *folder.rglob("*.so")]:
        dynamic = subprocess.check_output(["readelf", "--dynamic", binary], text=True)
        for path in re.findall(r"\((?:RUNPATH|RPATH)\).*\[(.*)\]", dynamic):
            assert all(entry.startswith(("/", "$ORIGIN")) for entry in path.split(":")), f"{binary} searches {path}"
