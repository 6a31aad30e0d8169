"""The tree space, and Penn brackets."""

import random
import re
from pathlib import Path

import pytest


def trees(count, seed=0):
    """'of' attaches to the noun, and 'with' to the verb."""
    chance = random.Random(seed)

    def noun_phrase():
        plain = f"(NP (DT the) {'(JJ old) ' * chance.randrange(2)}(NN {chance.choice(['dog', 'cat', 'hat'])}))"
        return plain if chance.random() < 0.7 else f"(NP {plain} (PP (IN of) (NP (NNP Ada))))"

    for _ in range(count):
        means = chance.choice(["", " (PP (IN with) (NP (NNP Ada)))"])
        verb = f"(VP (VBZ sees) {noun_phrase()}{means})"
        yield f"(ROOT (S {verb}))" if chance.random() < 0.2 else f"(ROOT (S {noun_phrase()} {verb} (. .)))"


def lines(items):
    return "".join(f"{item}\n" for item in items)


def columns(items):
    return lines(lines(f"{word} {tag}" for tag, word in re.findall(r"\((\S+) ([^\s()]+)\)", tree)) for tree in items)


@pytest.fixture
def treebank(bary):
    spread_out = lines(trees(80)).replace(" (VP", "\n    (VP").replace("(S (NP", "(S (NP-SBJ-1")
    Path("train.ptb").write_text(spread_out.replace("(VBZ sees)", "(VBZ sees) (NP (-NONE- *T*-1))"))
    Path("test.ptb").write_text(lines(trees(15, seed=1)))


@pytest.mark.usefixtures("treebank")
@pytest.mark.parametrize(
    "options", ["", "--learner perceptron", "--learner-set form=slack --lambda 1e-4 --learner-set eta=1"]
)
def test_trees_come_back_a_line_each(bary, options):
    bary("train train.ptb --space tree -m parser", options)
    assert bary("predict test.ptb -m parser") == lines(trees(15, seed=1))
    result = bary.json("eval test.ptb -m parser")
    assert (result["examples"], result["loss"], result["metrics"]["bracket_f1"]) == (15, 0, 1)


@pytest.mark.usefixtures("treebank")
def test_a_tagger_pipes_into_the_parser(bary):
    bary("train train.ptb --space tree -m parser")
    bary("train train.ptb --space sequence -m tagger")
    assert bary("predict - -m parser", stdin=columns(trees(5, seed=2))) == lines(trees(5, seed=2))

    Path("text.txt").write_text("the dog sees the cat with Ada.\n")
    assert bary("predict - -m parser", stdin=bary("predict text.txt -m tagger")) == (
        "(ROOT (S (NP (DT the) (NN dog)) (VP (VBZ sees) (NP (DT the) (NN cat)) (PP (IN with) (NP (NNP Ada)))) (. .)))\n"
    )
    assert "through a tagger" in bary.error("predict text.txt -m parser")

    Path("tagged.txt").write_text(columns(trees(5)))
    assert "no trees" in bary.error("eval tagged.txt -m parser")
    assert "another tag set" in bary.run("predict - -m parser", stdin="the DET\ndog NOUN\n\n").stderr


@pytest.mark.usefixtures("treebank")
def test_a_sentence_beyond_the_limit_gets_a_flat_tree(bary):
    words = "(NN dog) " * 4999 + "(NN dog)"
    Path("long.ptb").write_text(f"(ROOT (NP {words}))\n" + Path("train.ptb").read_text())
    assert "not learned from" in bary.run("train long.ptb --space tree -m parser").stderr
    done = bary.run("predict long.ptb -m parser --quiet")
    assert done.stdout == f"(ROOT (S {words}))\n" + lines(trees(80))
    assert "5000 words gets a flat tree" in done.stderr


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("(S (T a))\n(S\n (T a)\n", "a.ptb:2: the tree that begins here lacks 1 closing"),
        ("(S (T a))\n)", "a.ptb:2: this bracket closes nothing"),
        ("(S\n (T a) b)", "a.ptb:2: the word 'b' needs a bracket"),
        ("(S (T a b))", "a.ptb:1: the word 'b' needs a bracket"),
        ("(S (T a) (-LRB- ())", "-LRB-"),
        ("(S (T a))\nwords", "a.ptb:2: 'words' is outside any tree"),
        ("(S (T a))\n(S (-NONE- *))", "a.ptb:2: this tree has no words"),
    ],
)
def test_faults_are_named(bary, text, message):
    Path("a.ptb").write_text(text)
    assert message in bary.error("train a.ptb --space tree -m parser")


@pytest.mark.usefixtures("treebank")
def test_ridge_is_refused(bary):
    assert "tree" in bary.error("train train.ptb --space tree --learner ridge -m parser", status=2)
