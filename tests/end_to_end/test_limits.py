"""Past a limit of docs/limits.md, the refusal is clear, and comes before the memory or the processor is used up."""

import gzip
import struct
import zlib
from pathlib import Path

import numpy as np
import pytest

CAPS = ["prlimit", f"--as={1200 << 20}", "--cpu=30"]
MEBIBYTE = 1 << 20


def packed(start, repeated, mebibytes):
    return gzip.compress(start) + gzip.compress(repeated * (MEBIBYTE // len(repeated))) * mebibytes


def png(side):
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = b"IHDR" + struct.pack(">IIBBBBB", side, side, 8, 0, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + chunk(header) + chunk(b"IDAT" + zlib.compress(bytes(99))) + chunk(b"IEND")


def npy(shape):
    header = f"{{'descr': '|u1', 'fortran_order': False, 'shape': {shape}}}\n".encode()
    return b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header


def rows(count, spell):
    return "".join(f"{spell(k)}\n" for k in range(count)).encode()


PICTURES = "patches --outputs data"
PAST = {
    "line": ("vector", lambda: packed(b"x,y\n", b"1", 4000), "data:2: this line is longer than the limit, 128 MiB"),
    "columns": ("vector", lambda: b"1," * 5_000_000, "data:1: there are more columns than the limit, 4194304"),
    "columns of an array": ("vector", lambda: npy((1, 10**12)), "more columns than the limit"),
    "rows of an array": ("vector", lambda: npy((10**12, 9)), "its header promises"),
    "short rows": ("vector", lambda: (b"1," * 99_999 + b"1\n") * 200 + b"1\n" * 999_999, "this row has 1 cell,"),
    "feature index": ("vector", lambda: b"1 2147483648:1\n", "data:1: the index 2147483648 is above the limit"),
    "classes": ("classes", lambda: rows(100_002, lambda k: f"{k},c{k}"), "more labels than the limit, 100000"),
    "labels": ("multilabel", lambda: rows(60_000, lambda k: f"{k},a{k}|b{k}"), "more labels than the limit"),
    "pairs of classes": ("classes --learner all-vs-all", lambda: rows(3000, lambda k: f"{k},c{k}"), "classifiers of"),
    "items": ("ranking", lambda: rows(600, lambda k: f"{k},a{k}>b{k}"), "at most 1000"),
    "tags": ("sequence", lambda: rows(2100, lambda k: f"w t{k}\n"), "2000"),
    "depth": ("tree", lambda: b"(S " * 10**6 + b"(N a)" + b")" * 10**6, "data:1: this tree is deeper than the limit"),
    "pixels": (PICTURES, lambda: png(40_000), "above the limit of 1073741824 samples"),
    "pixels for the memory": (PICTURES, lambda: png(30_000), "cut it into tiles"),
    "unpacked size": ("vector", lambda: packed(b"", b"1,2\n", 4000), "a quarter of the memory"),
}


@pytest.mark.parametrize("name", PAST)
def test_past_a_limit(bary, name):
    space, contents, cause = PAST[name]
    Path("data").write_bytes(contents())
    assert cause in bary.run("train data -m model --space", space, status=1, before=CAPS).stderr
    assert not Path("model").exists()


def test_an_endless_file_or_quote_is_refused_also_in_pieces(bary, bearings):
    bary("train train.csv --space circle -m model")
    assert "zero bytes" in bary.run("predict /dev/zero -m model", status=1, before=CAPS).stderr
    assert "not a bary model" in bary.run("predict test.csv -m /dev/zero", status=1, before=CAPS).stderr
    Path("data").write_bytes(packed(b'east,north\n1,2\n"', b"1,2\n", 4000))
    assert "data:3: nothing ends within" in bary.run("predict data -m model", status=1, before=CAPS).stderr


def test_the_largest_index_costs_no_memory(bary):
    Path("data").write_text("a 1:1 2147483647:1\nb 2:1\na 2147483647:2\nb 2:2\n")
    for learner in [
        "ridge",
        "knn --learner-set k=1",
        "ssvm --kernel linear",
        "logistic --kernel linear",
        "one-vs-all --kernel linear",
    ]:
        regularised = "" if "knn" in learner else "--lambda 0.01"
        bary("train data --space classes -m model --learner", learner, regularised, before=CAPS)
        assert bary("predict data -m model", before=CAPS).split()[1:] == list("abab")


def test_nor_does_it_beside_a_second_file(bary):
    Path("data").write_text("1:1 2147483647:1\n2:1\n")
    Path("labels").write_text("label\na\nb\n")
    bary("train data --outputs labels --space classes --lambda 0.01 -m model", before=CAPS)
    assert bary.json("info -m model")["examples"] == 2


def test_very_many_columns_are_matched_by_name(bary):
    table, names = (
        np.random.default_rng(0).integers(0, 9, (4, 300_000)),
        np.char.add("c", np.arange(300_000).astype(str)),
    )
    np.savetxt("train.csv", table, "%d", ",", header=",".join(names), comments="")
    np.savetxt("reversed.csv", table[:, ::-1], "%d", ",", header=",".join(names[::-1]).upper(), comments="")
    bary("train train.csv --ignore c0..c99999 --space vector --gamma 1 --lambda 1e-9 -m model", before=CAPS)
    predictions = bary("predict reversed.csv -m model", before=CAPS).split()[1:]
    assert np.array(predictions, float) == pytest.approx(table[:, -1], abs=1e-6)


def test_a_tree_at_the_limit_of_depth(bary):
    deep = "(S (N a) " * 9999 + "(N a)" + ")" * 9999
    Path("data").write_text("(S (N a) (N a))\n" * 9 + deep)
    bary("train data --space tree -m model", before=CAPS)
    assert bary.json("eval data -m model")["examples"] == 10


def test_neighbours_hold_many_labels_sparsely(bary):
    Path("data").write_bytes(rows(20_000, lambda k: f"{k},c{k}"))
    bary("train data --space classes --learner knn --learner-set k=1 --time-limit 0 -m model", before=CAPS)
    assert bary("predict - -m model", stdin="17\n", before=CAPS).split()[-1] == "c17"
