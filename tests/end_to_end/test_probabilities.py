"""Probabilities, the figures that judge them, sets of classes and abstention, against known distributions."""

from pathlib import Path

import numpy as np
import pytest
from sklearn import metrics
from test_confidence import column, rows_of
from test_learner_table import TABLE_LEARNERS, queries
from test_sequences import columns, sentences
from test_trees import lines

CLASSES = ["ant", "bee", "cow"]


def softmax(scores):
    shares = np.exp(scores)
    return shares / shares.sum(axis=1, keepdims=True)


def write_classes(name, count, seed, classes=3):
    """Returns the labels, and the probabilities that they were drawn with."""
    random = np.random.default_rng(seed)
    x = random.normal(size=(count, 2)).round(3)
    truth = softmax(np.c_[2 * x, np.zeros(count)][:, -classes:])
    labels = np.array(CLASSES)[(truth.cumsum(axis=1) < random.random((count, 1))).sum(axis=1)]
    rows = (f"{u},{v},{1 + k % 3},{label}" for k, ((u, v), label) in enumerate(zip(x, labels, strict=True)))
    Path(name).write_text(lines(["u,v,w,animal", *rows]))
    return labels, truth


def probabilities(rows, labels):
    return np.transpose([column(rows, f"p_{label}") for label in labels])


@pytest.mark.parametrize("learner", TABLE_LEARNERS)
def test_every_learner_finds_the_true_probabilities(bary, learner):
    write_classes("train.csv", 1200, 0)
    labels, truth = write_classes("test.csv", 2000, 1)
    bary("train train.csv --ignore w --space classes -m model --learner", learner)
    rows = rows_of(bary("predict test.csv -m model --probabilities"))
    assert list(rows[0]) == ["animal", "p_ant", "p_bee", "p_cow"]
    found = probabilities(rows, CLASSES)
    assert found.min() >= 0
    np.testing.assert_allclose(found.sum(axis=1), 1, atol=1e-7)
    predicted = [row["animal"] for row in rows]
    assert predicted == list(np.array(CLASSES)[found.argmax(axis=1)]) == bary("predict test.csv -m model").split()[1:]
    assert metrics.log_loss(labels, found) < 1.2 * metrics.log_loss(labels, truth)
    assert found.max(axis=1).mean() == pytest.approx(np.mean(predicted == labels), abs=0.05)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("weighing", ["", "--weight w", "--balance"])
def test_the_figures_are_those_of_scikit_learn(bary, classes, weighing):
    write_classes("train.csv", 300, 0, classes)
    labels, _ = write_classes("test.csv", 500, 1, classes)
    names = CLASSES[:classes]
    bary("train train.csv --ignore w --space classes --learner knn -m model")  # whose probabilities tie
    rows = rows_of(bary("predict test.csv -m model --probabilities"))
    found, predicted = probabilities(rows, names), [row["animal"] for row in rows]
    marks = labels[:, None] == names
    weights = {"": None, "--weight w": 1 + np.arange(500) % 3, "--balance": marks @ (500 / classes / marks.sum(axis=0))}
    peer = {"sample_weight": weights[weighing]}
    scores = bary.json("eval test.csv -m model", weighing)
    judged = slice(1, 2) if classes == 2 else slice(None)
    areas = [metrics.roc_auc_score(own, p, **peer) for own, p in zip(marks.T, found.T, strict=True)]
    precisions = [metrics.average_precision_score(own, p, **peer) for own, p in zip(marks.T, found.T, strict=True)]
    assert scores["metrics"]["log_loss"] == pytest.approx(metrics.log_loss(labels, found, **peer), rel=1e-6)
    assert scores["metrics"]["roc_auc"] == pytest.approx(np.mean(areas[judged]), abs=1e-4)
    assert scores["metrics"]["average_precision"] == pytest.approx(np.mean(precisions[judged]), abs=1e-3)
    precision, recall, _, support = metrics.precision_recall_fscore_support(labels, predicted, **peer)
    listed = [[one["precision"], one["recall"], one["support"]] for one in scores["labels"]]
    np.testing.assert_allclose(listed, np.c_[precision, recall, support])
    assert scores["confusion"]["labels"] == names
    np.testing.assert_allclose(scores["confusion"]["matrix"], metrics.confusion_matrix(labels, predicted, **peer))


def test_a_label_that_training_never_saw_has_a_row_of_the_matrix(bary):
    write_classes("train.csv", 200, 0, classes=2)
    labels, _ = write_classes("test.csv", 200, 1)
    bary("train train.csv --space classes -m model")
    scores = bary.json("eval test.csv -m model")
    assert scores["confusion"]["labels"] == ["ant", "bee", "(unseen)"]
    assert sum(scores["confusion"]["matrix"][2]) == np.sum(labels == "cow")
    assert scores["metrics"]["unseen_labels"] == pytest.approx(np.mean(labels == "cow"))


@pytest.mark.parametrize(
    "options", ["", "--set loss=f1", "--set loss=subset", "--learner ssvm", "--learner one-vs-all"]
)
@pytest.mark.parametrize("as_lists", [False, True])
def test_each_of_several_labels_has_its_own_probability(bary, options, as_lists):
    random = np.random.default_rng(0)
    for name in ["train.csv", "test.csv"]:
        x = random.normal(size=(1000, 2)).round(3)
        truth = 1 / (1 + np.exp(-np.c_[2 * x[:, 0], 2 * x[:, 1] - 2, x.sum(axis=1)]))
        marks = random.random(truth.shape) < truth
        cells = ["|".join(np.compress(own, CLASSES)) if as_lists else ",".join(map(str, own * 1)) for own in marks]
        rows = (f"{u},{v},{own}" for (u, v), own in zip(x, cells, strict=True))
        Path(name).write_text(lines(["u,v," + ("animals" if as_lists else "ant,bee,cow"), *rows]))
    bary(
        "train train.csv --space multilabel --kernel linear -m model --target",
        "last:1" if as_lists else "last:3",
        options,
    )
    found = probabilities(rows_of(bary("predict test.csv -m model --probabilities")), CLASSES)
    loss = metrics.log_loss(marks.ravel(), found.ravel())
    assert loss < 1.08 * metrics.log_loss(marks.ravel(), truth.ravel())
    assert bary.json("eval test.csv -m model")["metrics"]["log_loss"] == pytest.approx(loss, rel=1e-6)


def test_trees_on_very_many_classes_give_probabilities(bary):
    Path("data.csv").write_text(lines(["x,label", *(f"{k % 40 + k / 1000},c{k % 40}" for k in range(400))]))
    bary("train data.csv --space classes --learner boosting -m model")
    rows = rows_of(bary("predict data.csv -m model --probabilities"))
    assert np.mean([float(row[f"p_c{k % 40}"]) for k, row in enumerate(rows)]) > 0.7


@pytest.mark.parametrize("learner", ["ssvm", "perceptron", "logistic", "ridge"])
def test_tokens_get_the_probability_of_their_tag(bary, learner):
    random = np.random.default_rng(0)
    for name in ["train.txt", "test.txt"]:  # `flies` is a verb 7 times in 10, whatever surrounds it
        tags = np.where(random.random(400) < 0.7, "VB", "NN")
        Path(name).write_text(
            "".join(f"w{k % 7} DT\nflies {tag}\nw{k % 3}{k % 5} DT\n\n" for k, tag in enumerate(tags))
        )
    bary("train train.txt --space sequence --split random -m model --learner", learner)
    rows = rows_of(bary("predict test.txt -m model --probabilities"))
    found = np.array([row["probability"].split() for row in rows], float)
    right = np.array([row["prediction"].split()[1] for row in rows]) == tags
    assert found[:, [0, 2]].mean() > 0.93
    assert right.mean() - 0.12 < found[:, 1].mean() < found[:, [0, 2]].mean()
    if learner != "ssvm":  # the hinge leaves a margin near 1 at any odds, so its figure is 0.75 to 0.95 by the seed
        assert found[:, 1].mean() < right.mean() + 0.12


def test_a_tagger_is_judged_token_by_token(bary):
    Path("train.txt").write_text(columns(sentences(40)))
    bary("train train.txt --space sequence --target 2 --ignore 3 -m model")
    scores = bary.json("eval train.txt -m model")
    assert np.sum(scores["confusion"]["matrix"]) == sum(map(len, sentences(40)))


def test_other_spaces_say_what_they_offer_instead(bary, bearings):
    bary("train train.csv --space circle -m model")
    assert "--risk" in bary.error("predict test.csv -m model --probabilities", status=2)
    assert "0.1" in bary.error("predict test.csv -m model --abstain 10", status=2)


def test_a_released_model_gives_probabilities_with_a_warning(bary, root):
    folder = root / "tests/frozen/v1/models/classes"
    done = bary.run("predict", folder / "data.csv", "--probabilities -m", folder / "ridge.bary")
    assert "not calibrated" in done.stderr
    np.testing.assert_allclose(probabilities(rows_of(done.stdout), "abc").sum(axis=1), 1, atol=1e-7)
    assert "train it again" in bary.error(
        "predict", folder / "data.csv", "--abstain 0.1 -m", folder / "ridge.bary", status=2
    )


@pytest.mark.parametrize("learner", ["auto", "ssvm"])
def test_the_least_sure_are_left_empty(bary, learner):
    write_classes("train.csv", 1500, 0)
    labels, truth = write_classes("test.csv", 2000, 1)
    bary("train train.csv --ignore w --space classes -m model --learner", learner)
    given = np.array([row["animal"] for row in rows_of(bary("predict test.csv -m model --abstain 0.25"))])
    answered = given != ""
    assert 1 - answered.mean() == pytest.approx(0.25, abs=0.06)
    assert truth.max(axis=1)[~answered].mean() < 0.6 < 0.75 < truth.max(axis=1)[answered].mean()
    figures = bary.json("eval test.csv -m model --abstain 0.25")["metrics"]
    assert figures["abstained"] == pytest.approx(1 - answered.mean())
    assert figures["answered_loss"] == pytest.approx(np.mean((given != labels)[answered]))
    first = "\n".join(Path("test.csv").read_text().splitlines()[:4])  # the threshold is not the file's own
    alone = rows_of(bary("predict - -m model --abstain 0.25", stdin=first))
    assert [row["animal"] for row in alone] == list(given[:3])


def test_texts_of_no_known_topic_get_large_sets_and_are_far(bary):
    random = np.random.default_rng(0)
    words = np.array(["".join(random.choice(list("abcdefghijklmnopqrstuvwxyz"), 6)) for _ in range(400)])

    def texts(topics):
        own = (words[10 * topic + random.choice(10, 4, replace=False)] for topic in topics)
        return lines(
            ["text,topic", *(f"please {' '.join(some)},t{topic}" for some, topic in zip(own, topics, strict=True))]
        )

    Path("train.csv").write_text(texts(random.integers(20, size=1000)))
    Path("known.csv").write_text(texts(random.integers(20, size=200)))
    Path("foreign.csv").write_text(texts(random.integers(20, 40, size=200)))
    bary("train train.csv --space classes --calibrate 0.2 -m model")
    known, foreign = (
        rows_of(bary("predict", name, "-m model --coverage 0.9 --explain 1 --abstain 0.05"))
        for name in ["known.csv", "foreign.csv"]
    )
    assert np.mean([row["set"].count("|") for row in known]) < 0.1
    assert np.mean([row["set"].count("|") for row in foreign]) > 1
    assert column(known, "far").mean() < 0.05 < 0.9 < column(foreign, "far").mean()
    assert all(row["topic"] == "" for row in foreign)


def test_calibration_keeps_a_rare_class(bary):
    Path("data.csv").write_text(lines(["x,label", *(f"{k * 7 % 60},{'ab'[k % 2] if k > 9 else k}" for k in range(60))]))
    bary("train data.csv --space classes --calibrate 0.5 --learner knn -m model")
    assert len(rows_of(bary("predict data.csv -m model --probabilities"))[0]) == 1 + 12


def test_a_model_without_doubts_cannot_abstain(bary):
    Path("queries.txt").write_text(queries(15, 0))
    bary("train queries.txt --space ranking -m model")
    assert "no effect" in bary.error("predict queries.txt -m model --abstain 0.2", status=2)
