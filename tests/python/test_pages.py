"""The Python blocks of the manual run, those of a page in order."""

import re
from pathlib import Path

import bary
import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[2]
BLOCKS = {
    str(page.relative_to(ROOT)): re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL)
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
}


@pytest.mark.parametrize("page", [page for page, blocks in BLOCKS.items() if blocks])
def test_each_block_leaves_a_model_that_has_learned(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    X, new = np.split(np.random.default_rng(0).uniform(-1, 1, (100, 2)), [80])
    names = {"bary": bary, "X": X, "y": 90 + 40 * X[:, 0], "X_new": new}
    for block in BLOCKS[page]:
        names.pop("model", None)
        exec(block, names)
        assert np.abs(names["model"].predict(new) - (90 + 40 * new[:, 0])).mean() < 5  # a constant is off by 20
