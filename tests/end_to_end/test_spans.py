"""Entities: predict --spans, the figures by type, and the bonus that chunks earn."""

import json
import random
from pathlib import Path

import pytest

NAMES = {"person": ["Ada Lovelace", "Émile", "Grace Hopper", "Noor"], "place": ["Oslo", "New York", "São Paulo"]}


def conll(sentences):
    return "".join("".join(f"{word}\t{tag}\n" for word, tag in sentence) + "\n" for sentence in sentences)


def named(count, seed):
    chance = random.Random(seed)
    for _ in range(count):
        sentence = []
        for word in chance.choice(
            ["we met person in place .", "person 's home is “ place ” !", "nobody came ."]
        ).split():
            parts = chance.choice(NAMES[word]).split() if word in NAMES else []
            sentence += [(part, f"{'BI'[k > 0]}-{word}") for k, part in enumerate(parts)] or [(word, "O")]
        yield sentence


def doubtful(count, seed):
    """Each word is an entity with a probability of its own, which is below a half."""
    chance = random.Random(seed)
    odds = {"rose": 0.4, "mark": 0.35, "will": 0.03, "the": 0, "and": 0}
    for _ in range(count):
        words = chance.choices(list(odds), k=4)
        yield [(word, "B-person" if chance.random() < odds[word] else "O") for word in words]


def lines_of(text):
    return [json.loads(line) for line in text.splitlines()]


def found_in(line):
    for entity in line["entities"]:
        assert line["text"][entity["start"] : entity["end"]] == entity["text"]
    return [(entity["type"], entity["text"]) for entity in line["entities"]]


@pytest.fixture
def tagger(bary):
    Path("train.conll").write_text(conll(named(120, 0)))
    bary("train train.conll --space sequence -m m.bary")


def test_raw_text_gives_a_line_of_entities_for_each_line(bary, tagger):
    texts = [
        "😀 we met  Ada Lovelace in São\u00a0Paulo. Noor's home is “Oslo”!",
        "",
        "nobody came.\x1b",
        "we met E\u0301mile\tin New York",
    ]
    Path("new.txt").write_text("\r\n".join(texts), encoding="utf-8-sig")
    printed = bary("predict new.txt -m m.bary --spans")
    assert "\x1b" not in printed
    lines = lines_of(printed)
    assert [line["text"] for line in lines] == texts
    assert [found_in(line) for line in lines] == [
        [("person", "Ada Lovelace"), ("place", "São\u00a0Paulo"), ("person", "Noor"), ("place", "Oslo")],
        [],
        [],
        [("person", "E\u0301mile"), ("place", "New York")],
    ]
    assert all(0.5 < entity["probability"] <= 1 for line in lines for entity in line["entities"])
    assert [line["text"] for line in lines_of(bary("predict - -m m.bary --spans", stdin="Oslo\nNoor\n"))] == [
        "Oslo",
        "Noor",
    ]


def test_a_file_of_tokens_gives_a_line_for_each_sentence(bary, tagger):
    sentence = [("we", "O"), ("met", "O"), ("Émile", "B-person"), ("in", "O"), ("New", "B-place"), ("York", "I-place")]
    for name in ["new.conll", "new.txt"]:
        Path(name).write_text(conll([sentence] * 2))
        lines = lines_of(bary(f"predict {name} -m m.bary --spans"))
        assert [line["text"] for line in lines] == ["we met Émile in New York"] * 2
        assert found_in(lines[1]) == [("person", "Émile"), ("place", "New York")]
    assert "--format conll" in bary.run("predict - -m m.bary --spans", stdin=conll([sentence]), status=2).stderr


def test_eval_scores_each_type(bary, tagger):
    truth = "we/O met/O Noor/B-person in/O New/B-place York/O ./O|we/O met/O Noor/B-robot in/O Oslo/B-place ./O"
    Path("test.conll").write_text(conll([pair.split("/") for pair in own.split()] for own in truth.split("|")))
    types = {one.pop("type"): one for one in bary.json("eval test.conll -m m.bary --report r.html")["types"]}
    assert types == {
        "person": {"support": 1, "predicted": 2, "precision": 0.5, "recall": 1, "f1": pytest.approx(2 / 3)},
        "place": {"support": 2, "predicted": 2, "precision": 0.5, "recall": 0.5, "f1": 0.5},
        "(unseen)": {"support": 1, "predicted": 0, "precision": 0, "recall": 0, "f1": 0},
    }
    assert "Type by type" in Path("r.html").read_text()


@pytest.mark.parametrize("learner", ["logistic --lambda 1e-3", "ridge --kernel linear --lambda 1e-3"])
def test_doubtful_entities_are_found_by_default_with_their_probabilities(bary, learner):
    Path("train.conll").write_text(conll(doubtful(1000, 0)))
    Path("test.conll").write_text(conll(doubtful(1000, 1)))
    train = f"train train.conll --space sequence --set window=0 --learner {learner}"
    bary(train, "-m m.bary")
    bary(train, "--set bonus=0 -m plain.bary")
    # At best rose and mark are taken: a precision of 0.375, and a recall of 0.96.
    assert bary.json("eval test.conll -m m.bary")["metrics"]["chunk_f1"] == pytest.approx(0.54, abs=0.04)
    assert bary.json("eval test.conll -m plain.bary")["metrics"]["chunk_f1"] < 0.2
    entities = lines_of(bary("predict - -m m.bary --spans", stdin="the rose and will\n"))[0]["entities"]
    assert [(one["text"], one["probability"]) for one in entities] == [("rose", pytest.approx(0.4, abs=0.07))]


def test_models_without_spans_say_so(bary, bearings):
    Path("tags.conll").write_text("the\tDT\ndog\tNN\n\n" * 10)
    bary("train tags.conll --space sequence -m tags.bary")
    bary("train train.csv --space circle --learner ridge -m angles.bary")
    assert "the tags of this one do not" in bary.error("predict tags.conll -m tags.bary --spans", status=2)
    assert "this one is of 'circle'" in bary.error("predict test.csv -m angles.bary --spans", status=2)
    assert "--top does not go with --spans" in bary.error("predict tags.conll -m tags.bary --spans --top 2", status=2)
    assert "no chunks" in bary.error("train tags.conll --space sequence --set bonus=1 -m x.bary")
