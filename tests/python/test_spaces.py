"""Every space and learner, with the values that Python users have."""

import pickle

import bary
import numpy as np
import pytest

random = np.random.default_rng(0)
X = random.uniform(-1, 1, (80, 2))
u, v = X.T
NEW = np.array([[0.7, -0.6]])

TABLES = {
    "circle": (90 + 40 * u, 118),
    "classes": (np.where(u > 0, "high", "low"), "high"),
    "histogram": (np.c_[1.5 + u, 1.5 - u], [2.2 / 3, 0.8 / 3]),
    "multilabel": ([{name for name, x in zip("uv", row, strict=True) if x > 0} for row in X], {"u"}),
    "product": (np.c_[90 + 40 * u, v], [118, -0.6]),
    "ranking": ([["uvo"[j] for j in np.argsort([-a, -b, 0])] for a, b in X], ["u", "o", "v"]),
    "spd": (np.exp(u)[:, None, None] * np.eye(2), np.exp(0.7) * np.eye(2)),
    "sphere": (np.c_[np.cos(u), np.sin(u)], [np.cos(0.7), np.sin(0.7)]),
    "vector": (X, [0.7, -0.6]),
}


@pytest.mark.parametrize("space", TABLES)
def test_tables(space):
    y, expected = TABLES[space]
    model = pickle.loads(pickle.dumps(bary.Estimator(space).fit(X, y)))
    (predicted,) = model.predict(NEW)
    if isinstance(y, np.ndarray) and y.dtype == float:
        np.testing.assert_allclose(predicted, expected, rtol=0.05, atol=0.05)
    else:
        assert predicted == expected
    figures = model.evaluate(X, y)
    usual = {"classes": "accuracy", "vector": "r2"}.get(model.space)
    assert model.score(X, y) == figures.get(usual, -figures["loss"])


def test_no_space_is_left_out():
    assert set(bary.spaces()) >= {*TABLES, "dependency", "patches", "sequence", "tree"}


@pytest.mark.parametrize("learner", [name for name in bary.learners() if name != "factors"])  # which needs ratings
def test_every_learner_keeps_the_type_of_the_labels(learner):
    for labels in [u > 0, 7 * (u > 0), np.where(u > 0, "1", "2")]:
        predicted = bary.Estimator("classes", learner=learner, time_limit=0).fit(X, labels).predict(NEW)
        assert predicted.tolist() == [labels[np.argmax(u)]]
        assert type(predicted.tolist()[0]) is type(labels.tolist()[0])


def test_label_indicators_and_ranks():
    assert bary.Estimator("multilabel").fit(X, X > 0).predict(NEW).tolist() == [[True, False]]
    ranks = 1 + np.argsort(np.argsort(-np.c_[X, 0 * u]))
    assert bary.Estimator("ranking", {"encoding": "ranks"}).fit(X, ranks).predict(NEW).tolist() == [[1, 3, 2]]


TAGS = {"the": "DT", "dog": "NN", "cat": "NN", "barks": "VB"}
SENTENCES = [["the", "dog", "barks"], ["cat", "barks"], ["the", "cat"]] * 5


@pytest.mark.parametrize(
    "token",
    [str, lambda w: (w, w[0]), lambda w: {"word": w, "long": len(w) > 3}, lambda w: np.eye(4)[list(TAGS).index(w)]],
)
def test_sequences(token):
    model = bary.Estimator("sequence").fit(
        [[*map(token, s)] for s in SENTENCES], [[*map(TAGS.get, s)] for s in SENTENCES]
    )
    new = [[*map(token, ["the", "cat", "barks"])]]
    assert model.predict(new) == [["DT", "NN", "VB"]]
    assert len({tuple(one.output) for one in model.assess(new, top=3)[0].top}) == 3


def test_trees():
    tree = "(S (NP (DT the) (NN {})) (VP (VB barks)))"
    sentences = [[("the", "DT"), (noun, "NN"), ("barks", "VB")] for noun in ["dog", "cat", "fox"]]
    model = bary.Estimator("tree").fit(sentences[:2] * 3, [tree.format("dog"), tree.format("cat")] * 3)
    assert model.predict(sentences[2:]) == [tree.format("fox")]


def test_dependencies(tmp_path):
    sentences = [[("the", "DET"), (noun, "NOUN"), ("barks", "VERB")] for noun in ["dog", "cat", "fox"]]
    tree = [(2, "det"), (3, "1"), (0, "root")]
    model = bary.Estimator("dependency").fit(sentences[:2] * 3, [tree] * 6)
    model.save(tmp_path / "parser.bary")
    assert bary.load(tmp_path / "parser.bary").predict(sentences[2:]) == model.predict(sentences[2:]) == [tree]
    figures = model.evaluate(sentences[2:], [[(3, "det"), (3, "det"), (0, "root")]])
    assert (figures["uas"], figures["las"]) == pytest.approx((2 / 3, 1 / 3))
    with pytest.raises(bary.InputError, match="no tree"):
        model.fit(sentences, [[(2, "det"), (1, "det"), (0, "root")]] * 3)


def test_pictures():
    pictures = [random.integers(0, 256, (12, 10 + k, 3), np.uint8) for k in range(5)]
    model = bary.Estimator("patches", {"size": 1}, kernel="linear", scale="standard").fit(
        pictures[1:], [255 - p for p in pictures[1:]]
    )
    np.testing.assert_allclose(model.predict(pictures[:1])[0], 255 - pictures[0], atol=3)


def test_queries():
    documents = [random.random((3 + k % 4, 2)) for k in range(30)]
    model = bary.Estimator("ranking").fit(documents, [(3 * query[:, 0]).astype(int) for query in documents])
    assert np.argsort(model.predict([np.array([[0.5, 0.5], [0.9, 0.5], [0.1, 0.5]])])[0]).tolist() == [2, 0, 1]


def test_ratings():
    pairs = np.array([(user, item) for user in range(20) for item in range(15) if (user + item) % 5])
    model = bary.Estimator("ranking", {"form": "ratings"}).fit(pairs, 1 + 4 * (pairs.sum(axis=1) % 2))
    liked, disliked = model.predict([[0, 5], [0, 10]])
    assert liked > disliked
    assert [best[0][0] for best in model.recommend([0, 0], 2)] == ["5", "5"]
