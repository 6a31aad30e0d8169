"""However a table is stored, it gives the same model."""

import gzip
import struct
from pathlib import Path

import numpy as np
import pytest

FIXED = "--space vector --gamma 0.01 --lambda 0.01 --scale none -m model"
TABLE = np.random.default_rng(0).integers(0, 20, size=(30, 4))


def text(delimiter, header="", end="\n"):
    return end.join([header] * bool(header) + [delimiter.join(map(str, row)) for row in TABLE]) + end


def libsvm(base):
    return "".join(f"{row[3]} {' '.join(f'{j + base}:{x}' for j, x in enumerate(row[:3]) if x)}\n" for row in TABLE)


def predictions(bary, name, contents, options=""):
    Path(name).write_bytes(contents.encode() if isinstance(contents, str) else contents)
    bary("train", name, FIXED, options)
    return bary.numbers("predict", name, "-m model")


@pytest.mark.parametrize(
    ("name", "contents"),
    [
        ("bare.csv", text(",")),
        ("tabs.tsv", text("\t", "a\tb\tc\ty")),
        ("spaces", text("  ")),
        ("windows.csv", text(";", "a;b;c;y", "\r\n").encode("utf-8-sig")),
        ("title.csv", "\ufeffResults\n\n" + text(",", '"a","b, c","d\ne",y') + ",,,\n"),
        ("packed.csv.gz", gzip.compress(text(",", "a,b,c,y").encode())),
        ("zero", libsvm(0)),
        ("misnamed.csv", libsvm(1)),
        ("sizes", "30 3 20\n" + libsvm(0)),
        ("one.gz", gzip.compress(libsvm(1).encode())),
        ("table.idx", struct.pack(">HBBII", 0, 8, 2, *TABLE.shape) + TABLE.astype("u1").tobytes()),
    ],
    ids=lambda value: value if len(value) < 20 else "",
)
def test_formats(bary, name, contents):
    assert predictions(bary, name, contents) == pytest.approx(predictions(bary, "plain.csv", text(",", "a,b,c,y")))


@pytest.mark.parametrize("dtype", ["u1", "i1", ">i2", ">u4", "<i8", "f2", ">f4", "f8", "g", "S2", ">U2"])
@pytest.mark.parametrize("order", "CF")
def test_npy(bary, dtype, order):
    expected = predictions(bary, "plain.csv", text(","))
    np.save("x.npy", np.array(TABLE[:, :3].reshape(30, 1, 3), dtype, order=order))
    np.save("y.npy", TABLE[:, 3].astype(dtype))
    bary("train x.npy --outputs y.npy", FIXED)
    assert bary.numbers("predict x.npy -m model") == pytest.approx(expected)


def test_npy_labels_may_be_text(bary):
    np.save("x.npy", np.eye(3, dtype=bool))
    np.save("y.npy", ["café", "b", "two words"])
    bary("train x.npy --outputs y.npy --space classes --gamma 1 --lambda 1e-3 -m model")
    assert bary("predict x.npy -m model").splitlines()[1:] == ["café", "b", "two words"]


@pytest.mark.parametrize(
    ("dtype", "cause"), [(object, "pickled"), (complex, "neither real numbers"), ([("a", "f8")], "named fields")]
)
def test_npy_of_other_types_is_refused(bary, dtype, cause):
    np.save("x.npy", np.zeros((3, 2), dtype))
    assert cause in bary.error("train x.npy", FIXED)


def test_columns_are_matched_by_name(bary):
    expected = predictions(bary, "plain.csv", text(",", "a,b,c,y"))
    np.savetxt("other.csv", TABLE[:, [2, 3, 0, 1]], "%d", ",", header="C,extra,a,b", comments="")
    assert bary.numbers("predict other.csv -m model") == pytest.approx(expected)
    assert np.array_equal(bary.numbers("predict other.csv -m model --keep extra")[:, 1], TABLE[:, 3])
    Path("short.csv").write_text("a,c\n1,2\n")
    assert "'b' is missing" in bary.error("predict short.csv -m model")


def test_words_are_categories_and_gaps_take_the_training_mean(bary):
    expected = predictions(bary, "numbers.csv", "blue,red,size,y\n0,1,1,1\n1,0,3,2\n0,1,5,3\n1,0,3,9\n")
    words = "colour,size,y\nred,1,1\nblue,NA,2\nred,5,3\nblue,3,9\n"
    assert predictions(bary, "words.csv", words, "--block-weight missing=0") == pytest.approx(expected)
    done = bary.run("predict - -m model", stdin="colour,size\nblue,\n")
    assert float(done.stdout.split()[1]) == pytest.approx(expected[1])
    assert "imputed" in done.stderr


def test_the_index_base_of_libsvm_is_kept_in_the_model(bary):
    expected = predictions(bary, "train", "1 0:9\n5 1:9\n9 2:9\n")
    Path("test").write_text("0 1:9\n0 2:9\n")
    assert bary.numbers("predict test -m model") == pytest.approx(expected[1:])


def test_libsvm_with_queries_and_comments(bary):
    expected = predictions(bary, "plain", "2 1:0.5\n1 2:7\n0 1:9\n")
    messy = "2 qid:7 1:0.5 #doc=a 9:9\r\n1 qid:8 2:7\r\n0 qid:7 1:9"
    assert predictions(bary, "messy", messy) == pytest.approx(expected)
    assert bary.json("info -m model")["features"] == 2
    assert bary.json("cv messy --space vector")["folds"] == 2
