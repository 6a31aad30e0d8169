"""Targets that a space could read wrongly in silence: angles, labels, lists of labels and tags."""

import csv
from pathlib import Path

import numpy as np
import pytest

SETTLED = "--kernel gaussian --gamma 10 --lambda 1e-6"


def write_targets(name, targets, copies=1):
    """Each target has an x of its own."""
    with open(name, "w", newline="") as file:
        rows = [(x + 0.5, target) for _ in range(copies) for x, target in enumerate(targets)]
        csv.writer(file, lineterminator="\n").writerows([("x", "y"), *rows])


def predicted(bary, name):
    return [row[0] for row in csv.reader(bary("predict", name, "-m model").splitlines()[1:])]


@pytest.mark.parametrize("code", [999, -999, 9999])
def test_a_code_among_angles_stops_at_its_line(bary, code):
    write_targets("sound.csv", [90, -170, 360, 365])
    write_targets("coded.csv", [90, 90, 90, code])
    bary("train sound.csv --space circle -m model")
    for words in ["train coded.csv --space circle -m other", "cv coded.csv --space circle", "eval coded.csv -m model"]:
        said = bary.error(words)
        assert "coded.csv:5: " in said
        assert f"--missing {code}" in said
    bary("train coded.csv --space circle --set unwrapped=yes -m other")


def test_small_angles_need_their_unit(bary):
    write_targets("a.csv", [0.1, 3, 6.2], copies=3)
    assert "unit=radians" in bary.error("train a.csv --space circle -m model")
    assert "unit=radians" in bary.error("train a.csv --space product --set spaces=circle -m model")
    assert "unit=radians" in bary.run("decode - --space circle", stdin="0.1\n6.2\n", status=1).stderr
    assert "unit=degrees" in bary.run("decode - --space circle --set unit=radians", stdin="350\n10\n", status=1).stderr
    assert bary("decode - --space circle --set unit=degrees", stdin="1\n3\n") == "2\n"
    bary("train a.csv --space product --set spaces=circle --set circle.unit=radians -m model")


def test_a_fold_of_small_angles_is_no_reason_to_stop(bary):
    write_targets("a.csv", [1, 2, 3, 4, 5, 200])
    bary("cv a.csv --space circle --folds 3")


def test_a_map_of_small_angles_needs_its_unit(bary):
    random = np.random.default_rng(0)
    np.save("in.npy", random.uniform(0, 255, (12, 12)))
    np.save("out.npy", random.uniform(0, 6, (12, 12)))
    words = f"train in.npy --outputs out.npy --space patches --set pixel=circle --set size=3 {SETTLED} -m model"
    assert "pixel.unit" in bary.error(words)
    bary(words, "--set pixel.unit=radians")


def test_compass_points_are_angles(bary):
    write_targets("a.csv", ["NW", "ene", "South"], copies=2)
    bary("train a.csv --space circle --set loss=arc -m model", SETTLED)
    assert predicted(bary, "a.csv")[:3] == ["315", "67.5", "180"]


@pytest.mark.parametrize(
    ("space", "targets"),
    [
        ("classes", ["345.1", "345.10", "250.00"]),
        ("multilabel", ["250.00|345.1", "345.10", "345.1|345.10"]),
        ("multilabel", ["Food, Drink|Travel", "Food, Drink", "Art"]),
        ("multilabel", ['["Food, Drink", "Travel"]', '["Food, Drink"]', '["Art"]']),
        ("ranking", ["345.1>345.10>250.00", "250.00>345.10>345.1"]),
    ],
)
def test_labels_come_back_as_written(bary, space, targets):
    write_targets("a.csv", targets, copies=3)
    bary("train a.csv -m model --space", space, SETTLED)
    assert predicted(bary, "a.csv") == targets * 3
    assert bary.json("eval a.csv -m model")["loss"] == 0


@pytest.mark.parametrize(
    ("space", "trained", "tested", "shown"),
    [
        ("classes", ["<=50K", ">50K"], ["<=50K.", ">50K."], "<=50K"),
        ("product --set spaces=classes", ["cat", "dog"], ["Cat", "Dog"], "cat"),
        ("multilabel", ["a|b", "b"], ["A|B", "B"], "a"),
        ("ranking", ["a>b", "b>a"], ["A>B", "B>A"], "a"),
    ],
)
def test_eval_stops_if_no_label_is_known(bary, space, trained, tested, shown):
    write_targets("train.csv", trained, copies=3)
    write_targets("test.csv", tested)
    bary("train train.csv -m model --space", space, SETTLED)
    said = bary.error("eval test.csv -m model")
    assert f"test.csv:2, where the target is '{tested[0]}'" in said
    assert f"such as '{shown}'" in said
    write_targets("test.csv", [*tested, trained[0]])
    assert "objection" not in bary("eval test.csv -m model")


def test_eval_stops_if_no_tag_is_known(bary):
    Path("train.txt").write_text("dogs NOUN\nbark VERB\n\n" * 3)
    Path("test.txt").write_text("dogs NNS\nbark VBP\n\n")
    bary("train train.txt --space sequence -m model")
    said = bary.error("eval test.txt -m model")
    assert "'NNS'" in said
    assert "'NOUN'" in said


def test_one_known_label_in_a_long_file_is_enough(bary):
    write_targets("train.csv", ["cat", "dog"], copies=3)
    bary("train train.csv --space classes -m model", SETTLED)
    unknown = "0.5,a rather long name of a bird\n" * 200_000
    Path("test.csv").write_text(f"x,y\n{unknown}0.5,cat\n{unknown}")
    assert bary.json("eval test.csv -m model")["examples"] == 400_001


def test_unseen_labels_are_no_fault_where_they_are_meant(bary):
    write_targets("train.csv", ["cat", "dog"], copies=3)
    write_targets("test.csv", ["fox", "fox"])
    Path("features.csv").write_text("cat,1,0\ndog,0,1\nfox,1,1\n")
    bary("train train.csv --space classes --set features=features.csv -m model", SETTLED)
    bary("eval test.csv -m model")
    bary("train train.csv --space classes --validation test.csv -m model")
    write_targets("each.csv", ["ant", "bee", "cat", "dog"])
    assert bary.json("cv each.csv --space classes --folds 2")["loss"] == 1
    write_targets("train.csv", ["pet/cat", "pet/dog"], copies=3)
    write_targets("test.csv", ["pet/fox", "pet/rat"])
    bary("train train.csv --space classes --set taxonomy=paths -m model", SETTLED)
    assert bary.json("eval test.csv -m model")["loss"] == 2


def stray_corpus(stray):
    """The stray is on line 1003."""
    sentence = "Ada B-PER\nLovelace E-PER\nsaw {}\nRome S-LOC\n\n"
    Path("a.txt").write_text(sentence.format("O") * 200 + sentence.format(stray) + sentence.format("O") * 200)


@pytest.mark.parametrize("stray", ["0", "o", "B_PER"])
def test_a_stray_tag_stops_at_its_line(bary, stray):
    stray_corpus(stray)
    said = bary.error("train a.txt --space sequence -m model")
    assert f"a.txt:1003: the tag '{stray}'" in said
    assert "scheme=none" in said
    bary("train a.txt --space sequence --set scheme=none --learner perceptron -m model")


def test_heads_need_another_space(bary):
    rows = [(1, "Dogs", "NOUN", 2, "nsubj"), (2, "chase", "VERB", 0, "root"), (3, "cats", "NOUN", 2, "obj")]
    sentence = "".join(f"{k}\t{word}\t_\t{tag}\t_\t_\t{head}\t{role}\t_\t_\n" for k, word, tag, head, role in rows)
    Path("a.conllu").write_text(f"{sentence}\n" * 3)
    said = bary.error("train a.conllu --space sequence --target head -m model")
    assert "no tree" in said
    assert "Use the space 'dependency'" in said
    bary("train a.conllu --space sequence --target deprel -m model")
