"""A plugin in C, built from the frozen header of the interface 1.1 alone, runs in today's host."""

import json
import random
import re
from pathlib import Path

import pytest
from conftest import ROOT, made_once, shell

FOLDER = ROOT / "tests/frozen/v1.1"
# A lemma gives the bits of its token.
BITS = {"ann": "10", "bo": "11", "met": "01", "there": "00"}


@pytest.fixture
def library(bary, tmp_path_factory, monkeypatch):
    def build(folder):
        flags = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror", "-shared", "-fPIC"]
        shell("cc", *flags, "-I", FOLDER, FOLDER / "bits.c", "-o", folder / "bits.so")

    folder = made_once(tmp_path_factory, "bits", build)
    monkeypatch.setenv("BARY_PLUGIN_PATH", str(folder))
    return folder / "bits.so"


@pytest.fixture
def rows(library):
    points = [(i % 2, i // 2 % 2, i / 1000) for i in range(80)]
    Path("rows.csv").write_text("u,v,a,b\n" + "".join(f"{a + shift},{b - shift},{a},{b}\n" for a, b, shift in points))


def sentences():
    chance = random.Random(0)
    return [chance.choices(list(BITS), k=4) for _ in range(60)]


def treebank():
    line = "{}\t{}\t{}\t{}\t{}\t_\t_\t_\t_\t_\n"
    return "".join(
        "".join(line.format(t + 1, lemma, lemma, *BITS[lemma]) for t, lemma in enumerate(lemmas)) + "\n"
        for lemmas in sentences()
    )


def test_it_obeys_the_laws_of_the_new_tables(bary, library):
    report = bary("plugin check", library)
    assert "has     embedding/1, scores/1, samples/1, objective/1\n" in report
    assert "has     embedding/1, parts/1, scores/1, samples/1, labels/1, spans/1\n" in report
    for law in ["decoded gets its objective", "folded objective is the sum", "spans are in order"]:
        assert f"ok      {law}\n" in report


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("objectives[k] = ", "objectives[k] = 1 + ", "decoded gets its objective: the folded objective of"),
        ("folded, outputs[k].numbers)", "folded, outputs[0].numbers)", "folded objective is the sum: the folded"),
        (
            "probability *= ",
            "probability += ",
            "spans are in order: the spans of [1 0 0 0 0 0] have a probability outside",
        ),
        ("run.end = t + 1", "run.end = t + 2", "spans are in order: the plugin 'bits' returned a span that is"),
        (
            "spans->put(spans->context, &run, 1)",
            'spans->put(spans->context, (bary_span[]){run, {0, 1, "a", NAN}}, 2)',
            "are out of order",
        ),
        ("known->declines_slack = 1;", "", "the host asked for the slack that was declined"),
        ("known->token_targets = space->bits;", "", "is the target of 3 tokens, and `token_targets` is 1"),
    ],
)
def test_the_laws_find_a_fault_in_each(bary, old, new, complaint):
    source = (FOLDER / "bits.c").read_text()
    assert source.count(old) == 1
    Path("bits.c").write_text(source.replace(old, new))
    shell("cc", "-std=c99", "-shared", "-fPIC", "-I", FOLDER, "bits.c", "-o", "bits.so")
    assert complaint in bary("plugin check bits.so", status=1)


@pytest.mark.parametrize("learner", ["ridge", "ssvm"])
def test_it_learns_a_table(bary, rows, learner):
    bary("train rows.csv --target a,b --space bits -m model --learner", learner)
    assert bary("predict rows.csv -m model").splitlines()[:5] == ["a,b", "0,0", "1,0", "0,1", "1,1"]


@pytest.mark.parametrize("learner", ["ridge", "ssvm"])
def test_it_learns_sequences(bary, library, learner):
    Path("train.conllu").write_text(treebank())
    bary("train train.conllu --space bits --set form=sequences --set bits=1 -m model --learner", learner)
    assert bary("predict train.conllu -m model") == treebank()
    assert bary.json("eval train.conllu -m model")["loss"] == 0


def test_a_token_has_two_targets_in_the_columns_that_it_names(bary, library):
    Path("train.conllu").write_text(treebank())
    train = "train train.conllu --space bits --set form=sequences -m model --learner ssvm"
    bary(train)
    bare = re.sub(r"(?m)^(\d\t)\w+(\t\w+)\t\d\t\d", r"\1x\2\t_\t_", treebank())
    assert bary("predict - -m model", stdin=bare) == re.sub(r"(?m)^(\d\t)\w+", r"\1x", treebank())
    assert "declines" in bary.error(train, "--learner-set form=slack", status=2)


def test_its_objective_ranks_candidates(bary, rows):
    bary("train rows.csv --target a,b --space bits -m model --learner ridge")
    Path("list.csv").write_text("name,a,b\nboth,1,1\nfirst,1,0\n")
    answers = bary("predict - -m model --candidates list.csv --top 2", stdin="u,v\n0,0\n0,1\n").splitlines()
    cells = [answer.split(",") for answer in answers[1:]]
    assert [row[2] for row in cells] == ["first", "both"]
    # The Hamming distances of the candidates from each query's own bits.
    assert [float(row[k]) for row in cells for k in (4, 7)] == pytest.approx([1, 2, 1, 2], abs=0.1)


def test_its_spans_are_entities(bary, library):
    Path("train.conllu").write_text(treebank())
    bary("train train.conllu --space bits --set form=sequences -m model --learner ridge")
    (entity,) = json.loads(bary("predict - -m model --spans", stdin="met ann bo there\n"))["entities"]
    assert (entity["text"], entity["start"], entity["end"]) == ("ann bo", 4, 10)
    assert 0.5 < entity["probability"] <= 1
