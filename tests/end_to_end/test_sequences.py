"""The sequence space, and the files that hold sentences."""

import csv
import random
from pathlib import Path

import pytest

WORDS = {"DT": "the a", "JJ": "big old", "NN": "dog cat na #", "VBZ": "sees likes", ",": ","}


def sentences(count, seed=0):
    """Each is a list of (word, tag, chunk)."""
    chance = random.Random(seed)

    def phrase():
        return [("DT", "B-NP"), *[("JJ", "I-NP")] * chance.randrange(3), ("NN", "I-NP")]

    for _ in range(count):
        pairs = [*phrase(), *[(",", "O")] * chance.randrange(2), ("VBZ", "B-VP"), *phrase()]
        yield [(chance.choice(WORDS[tag].split()), tag, chunk) for tag, chunk in pairs]


def columns(rows, separator=" "):
    return "".join("".join(separator.join(token) + "\n" for token in row) + "\n" for row in rows)


def conllu(rows):
    line = "{}\t{}\t_\t{}\t{}\t_\t0\tdep\t_\t_\n"
    return "".join("".join(line.format(i + 1, w, c, t) for i, (w, t, c) in enumerate(row)) + "\n" for row in rows)


def write(name, text):
    Path(name).write_text(text)


@pytest.fixture
def models(bary):
    write("train.txt", columns(sentences(60)))
    write("test.txt", columns(sentences(10, seed=1)))
    bary("train train.txt --space sequence -m chunker")
    bary("train train.txt --space sequence --target 2 --ignore 3 -m tagger")


@pytest.mark.parametrize("learner", ["ssvm", "perceptron", "ssvm --learner-set form=slack"])
def test_two_long_sequences_teach_as_much_as_their_sentences(bary, learner):
    write("long.txt", columns([token for row in sentences(80, seed) for token in row] for seed in (2, 3)))
    write("test.txt", columns(sentences(30, seed=1)))
    bary("train long.txt --space sequence -m model --learner", learner)
    assert bary.json("eval test.txt -m model")["loss"] == 0
    assert bary.json("info -m model")["examples"] == 2


@pytest.mark.parametrize("learner", ["ssvm", "perceptron", "ridge"])
def test_every_learner_chunks(bary, learner):
    write("train.txt", columns(sentences(60)))
    write("test.txt", columns(sentences(10, seed=1)))
    bary("train train.txt --space sequence -m model --learner", learner)
    result = bary.json("eval test.txt -m model")
    assert (result["examples"], result["loss"], result["metrics"]["chunk_f1"]) == (10, 0, 1)


@pytest.mark.usefixtures("models")
def test_the_prediction_is_a_new_last_column(bary):
    rows = list(sentences(3, seed=2))
    assert bary("predict - -m chunker", stdin=columns(rows)) == columns([[(*t, t[2]) for t in row] for row in rows])
    bare = [[token[:2] for token in row] for row in rows]
    assert bary("predict - -m chunker", stdin=columns(bare, "\t")) == columns(rows, "\t")
    hidden = "-DOCSTART- -X- O\n\n# id = 1\n# NN ?\n, , ?\nsees VBZ ?"
    lines = bary("predict - -m chunker", stdin=hidden).splitlines()
    assert lines[:3] == ["-DOCSTART- -X- O O", "", "# id = 1"]
    assert lines[3] in ["# NN ? B-NP", "# NN ? O"]
    assert lines[4:] == [", , ? O", "sees VBZ ? B-VP"]


@pytest.mark.usefixtures("models")
def test_plain_text_pipes_through_a_tagger_into_a_chunker(bary):
    tagged = bary("predict - -m tagger", stdin="the dog sees\n\na cat, likes the na\n")
    assert tagged == "the DT\ndog NN\nsees VBZ\n\na DT\ncat NN\n, ,\nlikes VBZ\nthe DT\nna NN\n\n"
    chunks = bary("predict - -m chunker", stdin=tagged).split()[2::3]
    assert chunks == ["B-NP", "I-NP", "B-VP", "B-NP", "I-NP", "O", "B-VP", "B-NP", "I-NP"]

    wider = bary("predict - -m chunker", stdin=bary("predict test.txt -m tagger"))
    assert wider.split()[4::5] == Path("test.txt").read_text().split()[2::3]

    write("plain.txt", "the dog sees\n")
    assert "through a tagger" in bary.error("predict plain.txt -m chunker")


@pytest.mark.usefixtures("models")
@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("the dog sees\nthe cat likes\na dog sees\n", "the dog sees the cat likes a dog sees"),
        ("the DT\ndog NN\n", "the dog"),
        ("the\ndog\n", "the dog"),
        ('"Mr. Li (a cat) sees 3.5, right?"', '" Mr. Li ( a cat ) sees 3.5 , right ? "'),
        ("the dog sees.\nin the U.S.\nand so...", "the dog sees . in the U.S. and so..."),
        ("Yahoo! sees :) .", "Yahoo! sees :) ."),
        ("the DT\u00a0dog", "the DT dog"),
        ("(a) the dog", "( a ) the dog"),
    ],
)
def test_words_are_found_in_columns_or_in_text(bary, text, words):
    lines = bary("predict - -m tagger", stdin=text).splitlines()
    assert [line.split()[0] for line in lines if line] == words.split()


def test_a_header_is_known_again(bary):
    write("train.tsv", "word\ttag\tchunk\n" + columns(sentences(60), "\t"))
    bary("train train.tsv --header yes --target tag --ignore chunk --space sequence -m model")
    assert bary("predict - -m model", stdin="word\nthe\ndog\n") == "word prediction\nthe DT\ndog NN\n"
    assert bary("predict - -m model", stdin="the\ndog\n") == "the DT\ndog NN\n"


def test_conllu_comes_back_with_only_its_tags_changed(bary):
    write("train.conllu", conllu(sentences(60)))
    bary("train train.conllu --space sequence -m model")
    text = (
        "# text = the # sees\n1-2\tthe#\t_\t_\t_\t_\t_\t_\t_\t_\n1\tthe\tthe\t{}\tX\t_\t2\tdet\t_\t_\n"
        "2\t#\t#\t{}\tX\t_\t3\tnsubj\t_\tSpaceAfter=No\n3\tsees\tsee\t{}\tX\t_\t0\troot\t_\t_\n"
        "3.1\tgone\t_\tVERB\t_\t_\t_\t_\t3:conj\t_\n\n"
    )
    assert bary("predict - -m model", stdin=text.format(*"___")) == text.format("B-NP", "I-NP", "B-VP")
    write("test.conllu", text.format("B-NP", "I-NP", "O"))
    assert bary.json("eval test.conllu -m model")["metrics"]["accuracy"] == pytest.approx(2 / 3)
    write("test.conllu", text.format(*"___"))
    assert "UPOS has no tags" in bary.error("eval test.conllu -m model")


def test_conllu_shows_only_the_word_form_unless_told(bary):
    chance = random.Random(0)
    write("train.conllu", conllu([[("w", tag, tag) for tag in chance.choices("xy", k=5)] for _ in range(80)]))
    bary("train train.conllu --space sequence -m blind")
    bary("train train.conllu --space sequence --inputs form,xpos -m told")
    assert bary.json("eval train.conllu -m blind")["metrics"]["accuracy"] < 0.7
    assert bary.json("eval train.conllu -m told")["metrics"]["accuracy"] == 1


@pytest.mark.usefixtures("models")
def test_a_model_of_columns_reads_conllu(bary):
    rows = list(sentences(2))
    write("test.conllu", conllu(rows))
    assert bary.json("eval test.conllu -m chunker")["loss"] == 0
    lines = bary("predict test.conllu -m chunker").splitlines()
    assert [line.split("\t")[9] for line in lines if line] == [f"Tag={t[2]}" for row in rows for t in row]


def test_crfsuite_attributes_have_weights_and_escapes(bary):
    text = "{}\tx\\:y:2\tbias\n{}\tx\\:y:-2\tbias\n\n{}\tx\\:y:-1.5\n{}\tx\\:y:1.5\tpath=\\\\\n\n"
    write("train.txt", text.format("up", "down", "down", "up") * 10)
    assert "crfsuite" in bary.run("train train.txt --space sequence -m model").stderr
    assert bary("predict - -m model", stdin=text.format("", "?", "", "")) == text.format("up", "down", "down", "up")
    write("bad.txt", "up\tx=1\nup\turl=http://x\n")
    assert "bad.txt:2: the value of the attribute 'url=http://x'" in bary.error("eval bad.txt -m model")


@pytest.mark.parametrize("options", ["", "--kernel gaussian", "--learner ridge --set window=1"])
def test_rows_of_a_group_are_one_sequence(bary, options):
    """The second letter of a word can be told only from the first, and the words are interleaved."""
    rows = [(f"w{k}", (k % 2 * 2 - 1) * (t == 0), ["ab", "cd"][k % 2][t]) for t in range(2) for k in range(40)]
    write("train.csv", "word,x,letter\n" + "".join(f"{w},{x},{y}\n" for w, x, y in rows))
    write("new.csv", "x,word\n" + "".join(f"{x},{w}\n" for w, x, _ in rows))
    bary("train train.csv --group word --space sequence -m model", options)
    assert bary.json("eval train.csv -m model")["examples"] == 40
    predicted = list(csv.reader(bary("predict new.csv -m model --keep word").splitlines()))
    assert predicted == [["letter", "word"], *([y, w] for w, _, y in rows)]


@pytest.mark.parametrize(
    ("name", "text", "options", "status", "message"),
    [
        ("a.txt", "a DT O\nb NN\nc NN O\n", "", 1, "a.txt:2: this line has 2 columns, and the others have 3"),
        ("a.txt", "\n\n", "", 1, "there are no sentences"),
        ("a.txt", "a\nb\n", "", 1, "a word and a tag"),
        ("a.txt", "a DT O\n", "--target 2,3", 2, "one column"),
        ("a.txt", "a DT O\n", "--target 4", 2, "no column '4'"),
        ("a.txt", "a DT O\n", "--keep 1", 2, "--keep applies to tables"),
        ("a.conllu", "# a\n1\ta\tb\n", "", 1, "a.conllu:2: CoNLL-U has 10 columns"),
        ("a.csv", "w,x,y\n1,2,a\n", "", 2, "--group"),
        ("a.csv", "w,x,y\n1,2,a\n,3,b\n", "--group w", 1, "a.csv:3: the row's group is empty"),
        ("a.csv", "w,x,y\n1,2,a\n2,3,b\n2,4,\n", "--group w", 1, "a.csv:3: token 2 of this sequence has no tag"),
    ],
)
def test_faults_are_named(bary, name, text, options, status, message):
    write(name, text)
    assert message in bary.error("train --space sequence -m model", name, options, status=status)


@pytest.mark.parametrize("options", ["--group w", "--format conll", "--inputs x"])
def test_a_space_of_rows_refuses_the_options_of_sentences(bary, options):
    write("a.csv", "w,x,y\n1,2,a\n2,3,b\n")
    assert options.split()[0] in bary.error("train a.csv --space classes -m model", options, status=2)


def test_paragraphs_are_not_columns(bary):
    write("train.txt", "tokens\tner_tags\n" + columns(([token[::2] for token in row] for row in sentences(20)), "\t"))
    bary("train train.txt --space sequence --time-limit 0 -m model")
    text = "the dog sees\na cat likes\n\nthe old dog\na big cat\n"
    tagged = bary("predict - -m model", stdin=text)
    assert [line.split()[0] for line in tagged.splitlines() if line] == text.split()
    assert (
        len(bary("predict - -m model", stdin="Dogs NNS dog\nsee VB see\n\nCats NNS cat\n").split("\n")[0].split()) == 4
    )
