"""Packed files, as the usual programs pack them."""

import subprocess

import numpy as np
import pytest
from tables import LINE, lines, size, write

PROGRAMS = {"gzip": ".gz", "zstd": ".zst", "pzstd": ".zst", "xz": ".xz", "bzip2": ".bz2"}
# Longer than a step of unpacking.
TEXT = lines("a,b,y", *(f"{a},{b},{a + b}" for a, b in np.random.default_rng(0).integers(0, 9999, (30_000, 2))))


def packed(program, text):
    return subprocess.run([program, "-c"], input=text.encode(), capture_output=True, check=True).stdout


@pytest.mark.parametrize("program", PROGRAMS)
def test_a_packed_file_may_have_several_parts_and_any_name(bary, program):
    cut = TEXT.index("\n", 99) + 3
    contents = packed(program, TEXT[:cut]) + packed(program, TEXT[cut:])
    bary("train", write("sums.csv" + PROGRAMS[program], contents), LINE)
    assert size(bary) == (30_000, 2)
    assert bary("predict", write("unnamed", contents), "-m model") == bary("predict", write("a.csv", TEXT), "-m model")
    records = write("a.jsonl" + PROGRAMS[program], packed(program, "[1, 2]\n"))
    assert bary("predict", records, "-m model").startswith('{"y":')


@pytest.mark.parametrize("program", PROGRAMS)
@pytest.mark.parametrize("damage", ["cut", "cut in a second part", "followed by text", "altered"])
def test_a_damaged_one_is_refused(bary, program, damage):
    sound = packed(program, TEXT[: TEXT.index("\n", 999) + 1])
    middle = len(sound) // 2
    contents = {
        "cut": sound[:-3],
        "cut in a second part": sound + sound[:middle],
        "followed by text": sound + b"1,2,3\n",
        "altered": sound[:-6] + bytes([sound[-6] ^ 1]) + sound[-5:],
    }[damage]
    assert "data is truncated or damaged" in bary.error("train", write("sums", contents), LINE)


def test_a_header_may_begin_as_a_packing_does(bary):
    for name in ["BZh", "P", "PAR1", "ARROW1"]:
        bary("train", write("a.csv", lines(f"{name},y", "0.5,1", "1.5,3")), LINE)
        assert size(bary) == (2, 1)
