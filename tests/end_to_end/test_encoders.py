"""The seam: encoders of one's own, the weights of blocks, and every space, learner and way to train."""

import re
from pathlib import Path

import numpy as np
import pytest
import test_trees
from conftest import ROOT, shell
from tables import column, lines, write
from test_authors import compile_plugin
from test_learner_table import TABLE_LEARNERS
from test_scale import mpirun  # noqa: F401
from test_text import tickets, write_csv


def test_the_printed_commands_lead_from_nothing_to_an_encoder(installed):
    commands = [line.strip() for line in installed("plugin new hue --encoder").splitlines() if line.startswith("  ")]
    assert "4 checks pass, and 2 are skipped" in shell("bash", "-e", "-c", "\n".join(commands))
    shell("ctest", "--test-dir", "hue/build", "--no-tests=error")
    assert "data/bary/plugins/hue.encoder.so" in installed("encoders")
    assert "hue" not in installed.run("spaces").stdout + installed.run("spaces").stderr
    new = write("new.csv", lines("colour", "#f01010", "#1010f0"))
    assert column(installed("predict", new, "-m hue/example.bary")) == ["warm", "cool"]
    bad = write("bad.csv", lines("colour", "#f01010", "red"))
    assert "bad.csv:3: in column 'colour', a colour is #" in installed.error("predict", bad, "-m hue/example.bary")
    Path("data/bary/plugins/hue.encoder.so").unlink()
    assert "the model needs the encoder 'hue'" in installed.error("predict", new, "-m hue/example.bary")


@pytest.fixture
def vowels(installed, prefix, monkeypatch):
    Path("own").mkdir()
    compile_plugin(prefix, ROOT / "tests/end_to_end/plugins/vowels.c", "own/vowels.encoder.so", "-pedantic-errors")
    monkeypatch.setenv("BARY_PLUGIN_PATH", str(Path("own").resolve()))
    return installed


def words(count, seed):
    random = np.random.default_rng(seed)
    return ["".join(random.choice(list("aeioubcdfghklm"), 9)) for _ in range(count)]


def test_an_encoder_in_c_serves_a_column(vowels):
    write_csv("train.csv", ["word", "y"], [(word, 3 * word.count("a") - word.count("u")) for word in words(80, 0)])
    vowels("train train.csv --space vector --encoder word=vowels --kernel linear --lambda 1e-10 -m m")
    write("new.csv", lines("word", "bananarama", "usual"))
    assert vowels.numbers("predict new.csv -m m") == pytest.approx([15, 1], abs=1e-4)
    assert vowels.features("new.csv -m m")[1] == {"word.vowels": {"0": 1, "4": 2}}
    assert "give it `sample`" in vowels.run("plugin check own", status=1).stdout


@pytest.mark.parametrize("learner", ["ssvm", "logistic", "ridge"])
def test_an_encoder_of_words_tells_a_tagger_what_their_spelling_does_not(vowels, learner):
    for name, seed in [("train.conll", 0), ("test.conll", 1)]:
        tokens = [f"{word} {'X' if 'a' in word else 'Y'}" for word in words(400, seed)]
        write(name, "\n".join(lines(*tokens[k : k + 5]) for k in range(0, 400, 5)))
    vowels("train train.conll --space sequence --encoder vowels -m m --learner", learner)
    assert vowels.json("eval test.conll -m m")["metrics"]["accuracy"] > 0.97


def test_a_parser_takes_an_encoder_of_words(vowels):
    write("train.mrg", test_trees.lines(test_trees.trees(40)))
    vowels("train train.mrg --space tree --encoder vowels -m m")
    assert vowels.json("info -m m")["block_weights"].keys() == {"columns", "words.vowels"}
    assert vowels.json("eval train.mrg -m m")["loss"] < 0.2
    assert len(vowels.features("train.mrg -m m")) == len(re.findall(r"[^()\s]\)", Path("train.mrg").read_text()))


def test_the_documents_of_a_query_may_be_text(bary):
    for name, seed in [("train.csv", 0), ("test.csv", 1)]:
        rows = [(k // 6, text, int(topic == "card")) for k, (text, topic) in enumerate(tickets(240, seed))]
        write_csv(name, ["query", "title", "grade"], rows)
    bary("train train.csv --space ranking --group query -m m")
    scores = np.array(column(bary("predict test.csv -m m"), 1), float)
    grades = np.array([row[2] for row in rows])
    for own, truth in zip(scores.reshape(-1, 6), grades.reshape(-1, 6), strict=True):
        assert own[truth == 1].min(initial=np.inf) > own[truth == 0].max(initial=-np.inf)
    assert bary.json("cv train.csv --space ranking --group query --folds 2")["loss"] < 0.02


def test_every_learner_takes_text(bary):
    write_csv("train.csv", ["body", "topic"], tickets(150, 0))
    write_csv("test.csv", ["body", "topic"], tickets(60, 1))
    for learner in TABLE_LEARNERS:
        bary("train train.csv --space classes -m m --learner", learner)
        assert bary.json("eval test.csv -m m")["loss"] < 0.1, learner


def test_noisy_numbers_do_not_drown_a_text_nor_a_text_a_number(bary):
    for name, seed in [("train.csv", 0), ("test.csv", 1)]:
        random = np.random.default_rng(seed)
        rows = [(*(1e4 * random.normal(size=8)).round(), *ticket) for ticket in tickets(150, seed)]
        write_csv(name, [*"abcdefgh", "body", "topic"], rows)
        pairs = zip(tickets(300, seed), random.uniform(-3, 3, 300).round(3), strict=True)
        write_csv("wave-" + name, ["body", "x", "y"], [(text, x, round(np.sin(2 * x), 4)) for (text, _), x in pairs])
    bary("train train.csv --space classes -m m")
    assert bary.json("eval test.csv -m m")["loss"] < 0.03
    bary("train wave-train.csv --space vector -m m")
    assert bary.json("eval wave-test.csv -m m")["metrics"]["r2"] > 0.99
    assert bary.json("info -m m")["block_weights"]["body.text"] < 0.3


def test_weights_are_settings(bary):
    rows = [(k % 5, text, topic) for k, (text, topic) in enumerate(tickets(90, 0))]
    write_csv("train.csv", ["x", "body", "topic"], rows)
    bary("train train.csv --space classes -m first")
    bary("train train.csv --space classes --settings-from first -m again")
    assert bary("predict train.csv --top 2 -m again") == bary("predict train.csv --top 2 -m first")
    bary("train train.csv --space classes --block-weight body.text=0 -m mute")
    assert bary.json("eval train.csv -m mute")["loss"] > 0.4
    bary("train train.csv --space classes --settings-from first --ignore body -m m")


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ("--encoder nothing", "neither a folder nor an encoder; there are bag, date"),
        ("--encoder body=pixels", "does not take cells"),
        ("--encoder topic=text", "names a column that is no input"),
        ("--text topic", "--text names column 'topic', which is no input"),
        ("--text body --categorical body", "both name column 'body'"),
        ("--block-weight bdy=2", "no such block; they have body.text"),
        ("--encoder-set order=dmy", "no encoder in use has that option"),
    ],
)
def test_options_without_effect_are_errors(bary, options, complaint):
    write_csv("train.csv", ["body", "topic"], tickets(40, 0))
    assert complaint in bary.error("train train.csv --space classes -m m", options, status=2)


def test_streams_and_ranks_give_the_model_of_one_table(bary, mpirun):  # noqa: F811
    random = np.random.default_rng(0)
    header = ["body", "day", "x", "y"]
    # Only the last file shows that the day comes first.
    days = [f"{random.integers(1, 13 if k < 400 else 29)}/{random.integers(1, 13)}/2021" for k in range(600)]
    numbers = ["" if k % 9 == 0 else round(random.normal(), 2) for k in range(600)]
    rows = [(text, days[k], numbers[k], len(topic) + k % 3) for k, (text, topic) in enumerate(tickets(600, 0))]
    write_csv("all.csv", header, rows)
    for k in range(3):
        write_csv(f"part{k}.csv", header, rows[200 * k : 200 * (k + 1)])
    settings = "--space vector --centers 599 --precision double --solver direct --gamma 0.1 --lambda 1e-3"
    settings += " --scale standard --time-limit 0"
    bary("train all.csv", settings, "-m whole")
    bary("train part*.csv", settings, "-m streamed")
    mpirun(4, "train part*.csv", settings, "-m team")
    whole, streamed, team = (bary.features("all.csv -m", model)[1:9] for model in ["whole", "streamed", "team"])
    assert whole == streamed == team
    expected = bary.numbers("predict all.csv -m streamed")
    np.testing.assert_allclose(bary.numbers("predict all.csv -m team"), expected, atol=1e-5)
    np.testing.assert_allclose(bary.numbers("predict all.csv -m whole"), expected, atol=0.1)
