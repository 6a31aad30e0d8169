"""The dependency space, from treebanks to parsed files."""

import random
import re
import sys
from pathlib import Path

import pytest
from conftest import ROOT

sys.path.append(str(ROOT / "tests/benchmarks"))
from conll18 import attachment_scores

WORDS = {
    "DET": "the a",
    "ADJ": "big old",
    "NOUN": "dog cat bone park",
    "VERB": "sees likes",
    "ADP": "in of",
    "PUNCT": ".",
}
QUICK = "--space dependency --time-limit 0 --learner-set C=1"


def parses(count, seed=0):
    """Lists of (word, tag, head, relation). "in" hangs on the verb, and "of" on the subject, across the root."""
    chance = random.Random(seed)
    for _ in range(count):
        words = []

        def add(tag, head, relation, word=None, words=words):
            words.append((word or chance.choice(WORDS[tag].split()), tag, head, relation))

        def phrase(head, relation, preposition=None, words=words):
            adjectives = chance.randrange(2)
            noun = len(words) + 2 + adjectives + bool(preposition)
            if preposition:
                add("ADP", noun, "case", preposition)
            for tag, own in [("DET", "det"), *[("ADJ", "amod")] * adjectives]:
                add(tag, noun, own)
            add("NOUN", head or noun + 1, relation)
            return noun

        subject = phrase(None, "nsubj")
        add("VERB", 0, "root")
        phrase(subject + 1, "obj")
        if preposition := chance.choice([None, "in", "of"]):
            phrase(*((subject + 1, "obl") if preposition == "in" else (subject, "nmod:poss")), preposition)
        add("PUNCT", subject + 1, "punct")
        yield words


def treebank(rows):
    line = "{}\t{}\t_\t{}\t_\t_\t{}\t{}\t_\t_\n"
    return "".join("".join(line.format(k, *word) for k, word in enumerate(row, 1)) + "\n" for row in rows)


def in_columns(rows, width=4):
    return "".join("".join(" ".join(map(str, word[:width])) + "\n" for word in row) + "\n" for row in rows)


def bare(rows, kept):
    return [[(*word[:kept], *"_" * (4 - kept)) for word in row] for row in rows]


def heads_in(text):
    blocks = (block.splitlines() for block in text.strip().split("\n\n"))
    return [[int(line.split("\t")[6]) for line in block] for block in blocks]


def is_tree(heads):
    reached = {0}
    while more := {word for word, head in enumerate(heads, 1) if head in reached} - reached:
        reached |= more
    return heads.count(0) == 1 and len(reached) == len(heads) + 1


NEW = list(parses(10, seed=1))


@pytest.fixture
def parser(bary):
    Path("train.conllu").write_text(treebank(parses(40)))
    bary("train train.conllu -m parser", QUICK)


def test_the_defaults_learn_a_grammar_whose_arcs_cross(bary):
    Path("train.conllu").write_text(treebank(parses(80)))
    bary("train train.conllu --space dependency -m parser")
    assert "nmod:poss" in treebank(NEW)
    assert bary("predict - -m parser", stdin=treebank(bare(NEW, 2))) == treebank(NEW)


@pytest.mark.parametrize("options", ["--set scores=arcs", "--set scores=siblings", "--inputs form,upos,feats"])
def test_other_settings_learn_it_too(bary, options):
    Path("train.conllu").write_text(treebank(parses(60)))
    assert bary.json("cv train.conllu --folds 2", QUICK, options)["metrics"]["las"] > 0.95


def test_all_else_is_left_as_it_was(bary, parser):
    text = (
        "# text = the dog sees a cat.\n"
        "1-2\tthedog\t_\t_\t_\t_\t_\t_\t_\t_\n"
        "1\tthe\tthe\tDET\tDT\tDefinite=Def\t{}\t_\t_\n"
        "2\tdog\tdog\tNOUN\tNN\t_\t{}\t3:nsubj\t_\n"
        "3\tsees\tsee\tVERB\tVBZ\t_\t{}\t_\t_\n"
        "3.1\tsees\tsee\tVERB\t_\t_\t_\t_\t3:conj\t_\n"
        "4\ta\ta\tDET\tDT\t_\t{}\t_\t_\n"
        "5\tcat\tcat\tNOUN\tNN\t_\t{}\t_\tSpaceAfter=No\n"
        "6\t.\t.\tPUNCT\t.\t_\t{}\t_\t_\n\n"
    )
    parsed = text.format("2\tdet", "3\tnsubj", "0\troot", "5\tdet", "3\tobj", "3\tpunct")
    assert bary("predict - -m parser", stdin=text.format(*["_\t_"] * 6)) == parsed
    assert bary("predict - -m parser", stdin=text.format(*["9\tstale"] * 6)) == parsed


@pytest.mark.parametrize("training", ["train.conllu", "train.txt"])
def test_a_tagger_pipes_into_it_from_any_format(bary, training):
    Path("train.conllu").write_text(treebank(parses(40)))
    Path("train.txt").write_text(in_columns(parses(40)))
    bary("train", training, QUICK, "-m parser")
    columns = "--target 2 --inputs 1" if training == "train.txt" else ""
    bary("train", training, columns, "--space sequence --time-limit 0 -m tagger")

    def piped(text):
        return bary("predict - -m parser", stdin=bary("predict - -m tagger", stdin=text))

    assert piped("".join(" ".join(word[0] for word in row) + "\n" for row in NEW)) == in_columns(NEW)
    assert piped(in_columns(NEW, 1)) == in_columns(NEW)
    assert attachment_scores(piped(treebank(bare(NEW, 1))), treebank(NEW)) == (1, 1)
    for text in [treebank(NEW), in_columns(NEW)]:
        Path("test").write_text(text)
        assert bary.json("eval test -m parser")["loss"] == 0
    assert "through a tagger" in bary.run("predict - -m parser", stdin="the dog sees a cat\n", status=1).stderr


def test_the_scores_are_those_of_the_shared_task(bary, parser):
    chance = random.Random(2)
    relations = ["nmod", "nsubj:pass", "det", "punct", "unseen"]

    def altered(word, tag, head, relation):
        return (
            chance.choice([word, "new"]),
            chance.choice([tag, tag, "NOUN"]),
            head,
            chance.choice([relation] * 5 + relations),
        )

    gold = treebank([altered(*word) for word in row] for row in parses(30, seed=3))
    Path("test.conllu").write_text(gold)
    parsed = bary("predict test.conllu -m parser")
    uas, las = attachment_scores(parsed, gold)
    assert 0 < las < uas < 1
    assert all(map(is_tree, heads_in(parsed)))
    metrics = bary.json("eval test.conllu -m parser --report page.html")["metrics"]
    assert (metrics["uas"], metrics["las"]) == pytest.approx((uas, las), rel=1e-5)
    page = Path("page.html").read_text()
    assert f"{las:.1%} of the words" in page
    assert re.search(r"<text[^>]*>det</text>", page)


@pytest.mark.parametrize(
    ("heads", "line", "said"),
    [
        ("2 3 2", 8, "its word 2 has the head 3, from which the heads lead back to 2"),
        ("0 1 0", 8, "its words 1 and 3 both have the head 0"),
        ("0 1 3", 8, "its word 3 is its own head"),
        ("2 0 4", 10, "the head '4' is neither 0 nor the position of a word"),
        ("2 _ 2", 9, "the head '_'"),
    ],
)
def test_a_bad_tree_is_refused_with_its_line(bary, parser, heads, line, said):
    sound = [("a", "DET", 0, "root"), *[("a", "DET", 1, "det")] * 5]
    Path("bad.conllu").write_text(treebank([sound, [("a", "DET", head, "det") for head in heads.split()]]))
    for command in ["train bad.conllu --space dependency -m model", "eval bad.conllu -m parser"]:
        assert re.search(f"bad.conllu:{line}: .*{said}", bary.error(command))


def test_other_faults_of_a_file_are_named(bary, parser):
    lines = treebank(NEW).splitlines(keepends=True)
    Path("gap.conllu").write_text("".join(lines[:1] + lines[2:]))
    assert "gap.conllu:2: the words of a sentence must count 1, 2, 3" in bary.error("predict gap.conllu -m parser")
    Path("bare.conllu").write_text(treebank(bare(NEW, 1)))
    assert "the column HEAD has no tags" in bary.error("train bare.conllu --space dependency -m model")
    assert "the column UPOS is mostly '_'" in bary.run("predict bare.conllu -m parser").stderr


def test_a_long_sentence_gets_a_warning_and_a_tree(bary):
    long = [("dog", "NOUN", k, "obj" if k else "root") for k in range(5000)]
    Path("train.conllu").write_text(treebank([*parses(20), long]))
    assert (
        "more than 30 words are not learned from"
        in bary.run("train train.conllu -m parser --set longest=30", QUICK).stderr
    )
    done = bary.run("predict train.conllu -m parser")
    assert "a sentence of 5000 words is parsed in pieces" in done.stderr
    assert done.stdout.startswith(treebank(parses(20)))
    assert all(map(is_tree, heads_in(done.stdout)))
