"""What any space of sequences may say of its columns and its searches, shown by one that is built outside."""

from pathlib import Path

import pytest
from conftest import ROOT, made_once, shell

WORDS = {"ab": ["on", "off", "off"], "cd": ["off", "on", "on"], "ef": ["on", "on", "off"]}
SENTENCES = [["ab", "cd", "ef"], ["ef", "ab"], ["cd"]] * 4
TRAIN = "--space switches --time-limit 0 --learner-set C=10 -m model"


@pytest.fixture(autouse=True)
def plugin(tmp_path_factory, monkeypatch):
    def build(folder):
        source = Path(__file__).parent / "plugins/switches.cpp"
        shell("g++", "-std=c++20", "-shared", "-fPIC", "-I", ROOT / "sdk/include", "-o", folder / "switches.so", source)

    monkeypatch.setenv("BARY_PLUGIN_PATH", str(made_once(tmp_path_factory, "switches", build)))


def text_of(line_of, header=""):
    """line_of(position, word, its three targets)"""
    blocks = ("".join(line_of(k, word, *WORDS[word]) + "\n" for k, word in enumerate(row, 1)) for row in SENTENCES)
    return header + "".join(block + "\n" for block in blocks)


def conllu(position, word, first, second, third, misc="_"):
    return f"{position}\tx\t{word}\t{second}\t{first}\t{third}\t_\t_\t_\t{misc}"


def test_named_columns_are_read_and_filled_in_their_order(bary):
    Path("train.conllu").write_text(text_of(conllu))
    bary("train train.conllu", TRAIN)
    bare = text_of(lambda position, word, *_: conllu(position, word, "_", "_", "_"))
    assert bary("predict - -m model", stdin=bare) == text_of(conllu)
    assert bary("predict - -m model", stdin="cd ab\n") == "cd off on on\nab on off off\n\n"
    assert "3 columns" in bary.error("train train.conllu --target upos", TRAIN, status=2)


def test_without_names_the_targets_are_the_last_columns(bary):
    whole = text_of(lambda _, *cells: " ".join(cells))
    Path("train.txt").write_text(whole)
    bary("train train.txt", TRAIN)
    assert bary("predict - -m model", stdin=text_of(lambda _, word, *targets: word)) == whole
    Path("wider.txt").write_text(text_of(lambda _, word, *targets: " ".join([word, "a", *targets, "b"])))
    assert bary.json("eval wider.txt -m model")["loss"] == 0
    Path("short.txt").write_text(text_of(lambda _, word, *targets: " ".join([word, *targets[:2]])))
    assert "no 3 adjacent columns" in bary.error("eval short.txt -m model")
    assert "a word and 3 targets" in bary.error("train short.txt", TRAIN)


def test_a_header_names_the_columns_and_the_predictions(bary):
    header = "UPOS FEATS XPOS id lemma\n"
    Path("train.txt").write_text(text_of(lambda k, word, a, b, c: f"{b} {c} {a} {k} {word}", header))
    bary("train train.txt --header yes", TRAIN)
    written = bary("predict - -m model", stdin="id lemma\n-DOCSTART- x\n\n1 cd\n\n")
    assert written == "id lemma prediction1 prediction2 prediction3\n-DOCSTART- x O O O\n\n1 cd off on on\n\n"


@pytest.mark.parametrize("header", ["s,lemma,a,b,c", "s,lemma,xpos,upos,feats,size"])
def test_a_table_has_a_row_for_each_token(bary, header):
    width = header.count(",") + 1
    rows = [[str(s), word, *WORDS[word], str(s % 5)][:width] for s, row in enumerate(SENTENCES) for word in row]
    Path("train.csv").write_text("".join(",".join(row) + "\n" for row in [[header], *rows]))
    bary("train train.csv --group s", TRAIN)
    names = ",".join(header.split(",")[2:5])
    assert bary("predict - -m model", stdin="s,lemma\n1,cd\n2,ef\n1,ab\n") == (
        f"{names}\noff,on,on\non,on,off\non,off,off\n"
    )
    assert bary.json("eval train.csv -m model")["loss"] == 0
    assert "3 columns" in bary.error("train train.csv --group s --target 3,4", TRAIN, status=2)


@pytest.mark.parametrize("form", ["slack", "soft", "hard"])
def test_forms_that_need_slack_are_refused(bary, form):
    Path("train.conllu").write_text(text_of(conllu))
    for command in ["train train.conllu -m model", "cv train.conllu"]:
        said = bary.error(command, f"--space switches --learner-set form={form}", status=2)
        assert f"form={form} needs a search for slack rescaling" in said
        assert "use form=margin" in said
