"""Every cell of the table in docs/learners.md, of which learner works with which space."""

import itertools
import re
from pathlib import Path

import numpy as np
import pytest
from conftest import ROOT
from test_dependencies import parses, treebank
from test_sequences import columns, sentences
from test_trees import lines, trees


def read_table():
    section = (ROOT / "docs/learners.md").read_text().split("## Which learner")[1].split("\n## ")[0]
    header, _, *rows = [
        [cell.strip().replace("`", "") for cell in line.split("|")[1:-1]]
        for line in section.splitlines()
        if line.startswith("|")
    ]
    return header[2:], {" ".join(row[:2]).strip(): dict(zip(header[2:], row[2:], strict=True)) for row in rows}


LEARNERS, TABLE = read_table()
TABLE_LEARNERS = [name for name in LEARNERS if name != "factors"]  # which needs ratings


def table(targets_of):
    """Two features, from which the targets follow."""

    def write(name, random):
        points = random.uniform(-1, 1, (60 if name == "train" else 20, 2)).round(3)
        rows = [[*point, *targets_of(*point)] for point in points]
        header = ["u", "v", *(f"t{j}" for j in range(len(rows[0]) - 2))]
        Path(f"{name}.csv").write_text(lines(",".join(map(str, row)) for row in [header, *rows]))
        return f"{name}.csv", f"--target last:{len(header) - 2}"

    return write


def pictures(task):
    def write(name, random):
        for k in range(5 if name == "train" else 1):
            picture = np.kron(random.integers(0, 3, (4, 4)), np.full((3, 3), 100.0))
            for folder, array in [(name, picture), (f"{name}-out", task(picture))]:
                Path(folder).mkdir(exist_ok=True)
                np.save(f"{folder}/{k}.npy", array)
        return f"{name} --outputs {name}-out", "--set size=1"

    return write


def text(suffix, contents_of):
    def write(name, random):
        Path(name + suffix).write_text(contents_of(30 if name == "train" else 10, int(random.integers(100))))
        return name + suffix, ""

    return write


def queries(count, seed):
    points = np.random.default_rng(seed).random((4 * count, 2)).round(3)
    return lines(f"{int(3 * u)} qid:{i // 4} 1:{u} 2:{v}" for i, (u, v) in enumerate(points))


def ratings(name, _):
    """Half of the users like the even items, and the others the odd ones."""
    pairs = itertools.product(range(20), range(15))
    own = [(user, item) for user, item in pairs if ((user + item) % 5 == 0) == (name == "test")]
    Path(f"{name}.csv").write_text(lines(["user,item,rating", *(f"{u},{i},{1 + 4 * ((u + i) % 2)}" for u, i in own)]))
    return f"{name}.csv", ""


# Each writes a file, and returns the words that name it and those that training adds. A row takes its space's own.
DATA = {
    "circle": table(lambda u, v: [90 * u + 40 * v]),
    "classes": table(lambda u, v: ["abc"[int(u > 0) + int(u > 0 and v > 0)]]),
    "dependency": text(".conllu", lambda count, seed: treebank(parses(count, seed))),
    "histogram": table(lambda u, v: [1.1 + u, 1.1 + v, 1.1 - u]),
    "multilabel": table(lambda u, v: [int(u > 0), int(v > 0), int(u < 0.2)]),
    "patches": pictures(lambda picture: 255 - picture),
    "patches pixel=classes": pictures(lambda picture: picture / 100),
    "product": table(lambda u, v: [90 * u, 50 * v]),
    "product spaces=a=classes,b=classes": table(lambda u, v: [int(u > 0), int(v > 0)]),
    "ranking": table(lambda u, v: [">".join("abc"[j] for j in np.argsort([u, v, 0]))]),
    "ranking form=queries": text(".txt", queries),
    "ranking form=ratings": ratings,
    "sequence": text(".txt", lambda count, seed: columns(sentences(count, seed))),
    "spd": table(lambda u, v: [np.exp(u + 1), v / 2, v / 2, np.exp(1 - u)]),
    "sphere": table(lambda u, v: [u, v, 1]),
    "tree": text(".ptb", lambda count, seed: lines(trees(count, seed))),
    "vector": table(lambda u, v: [u + v, u - 2 * v]),
    "vector constraint=sphere": table(lambda u, v: [np.cos(u), np.sin(u)]),
    "vector empty cells": table(lambda u, v: [u + v, ""] if round(1000 * u) % 2 else ["", u - 2 * v]),
}


def constant_loss(bary, row, train, test):
    """That of a ridge regression which is all intercept. A parser has none, and must get most trees right."""
    if TABLE[row]["ridge"] == "–":
        return 0.5
    bary(train, "--learner ridge --kernel linear --scale none --lambda 1e30 -m constant")
    return bary.json("eval", test, "-m constant")["loss"]


@pytest.mark.parametrize("row", TABLE)
def test_each_cell_of_a_row(bary, row):
    space, *options = row.split()
    write, random = DATA.get(row) or DATA[space], np.random.default_rng(0)
    (data, words), (test, _) = write("train", random), write("test", random)
    settings = " ".join(f"--set {option}" for option in options if "=" in option)
    # Tuning makes its first trial, and no more.
    train = f"train {data} {words} --space {space} {settings} --time-limit 1e-9 --threads 1"
    constant = constant_loss(bary, row, train, test)
    working = [learner for learner, cell in TABLE[row].items() if cell != "–"]
    assert sorted({TABLE[row][learner] for learner in working}) == ["default", "yes"]
    for learner, cell in TABLE[row].items():
        if cell == "–":
            assert bary.error(train, "-m model --learner", learner, status=2).endswith(f"with {', '.join(working)}\n")
            continue
        report = bary.run(train, "-m model", "" if cell == "default" else f"--learner {learner}").stderr
        assert re.search(rf"learner +{learner}\b", report)
        bary("predict", test.split()[0], f"-m model --threads 1 -o {learner}")
        assert Path(learner).stat().st_size > 0
        assert bary.json("eval", test, "-m model --threads 1")["loss"] < 0.9 * constant, learner


def test_no_learner_space_or_form_is_left_out(bary):
    assert [line.split()[0] for line in bary("learners").splitlines()] == LEARNERS
    spaces = re.findall(r"^\S+", bary("spaces"), re.MULTILINE)
    assert {row.split()[0] for row in TABLE} == set(spaces)
    for space in spaces:
        forms = itertools.chain(*(found.split("|") for found in re.findall(r"--set form=(\S+)", bary("spaces", space))))
        assert {f"{space} form={form}" for form in forms if form != "table"} <= set(TABLE)
