"""Candidates, and entities in raw text."""

import bary
import numpy as np
import pandas as pd
import pytest


def test_retrieve_scores_candidates_by_the_weights_and_the_loss():
    random = np.random.default_rng(0)
    X = random.normal(size=(90, 3))
    y = [{0, *np.flatnonzero(row).tolist()} for row in X @ random.normal(size=(3, 10)) > 0]
    model = bary.Estimator("multilabel", options={"loss": "cosine"}, learner="ridge").fit(X[:80], y[:80])
    candidates = [*y[80:], {1, 99}]
    losses = np.array([[1 - len(z & own) / np.sqrt(len(z) * len(own)) for z in candidates] for own in y[:80]])
    objectives = model.weights(X[80:]) @ losses
    for best, own in zip(model.retrieve(X[80:], candidates, top=11), objectives, strict=True):
        assert [one.score for one in best] == pytest.approx(np.sort(own), abs=1e-4)
        assert own[best[0].position] == pytest.approx(own.min(), abs=1e-4)

    match = (pd.Series([*range(9), None]), [*range(9), 50, 0])
    lists = model.retrieve(X[80:], candidates, match, top=5)
    assert [sorted(one.position for one in best) for best in lists] == [[0, 10], *([k] for k in range(1, 9)), []]
    figures = model.evaluate(X[80:], y[80:], candidates=candidates, match=match)
    assert (figures["top5_accuracy"], figures["without_candidates"]) == (pytest.approx(0.9), 1)
    with pytest.raises(bary.InputError, match="10 queries and 11 candidates have 10 and 2 keys"):
        model.retrieve(X[80:], candidates, (range(10), [1, 2]))
    with pytest.raises(bary.UsageError, match="a pair"):
        model.retrieve(X[80:], candidates, "key")


def test_spans_finds_entities_in_strings():
    X = [["we", "met", name, "in", "New", "York", "."] for name in ["Ada", "Émile"] * 20]
    y = [["O", "O", "B-person", "O", "B-place", "I-place", "O"]] * 40
    model = bary.Estimator("sequence").fit(X, y)
    text = "😀\nwe met Émile in New  York."
    first, none = model.spans(pd.Series([text, ""]))
    assert [(one.type, one.text, text[one.start : one.end]) for one in first if one.start > 0] == [
        ("person", "Émile", "Émile"),
        ("place", "New  York", "New  York"),
    ]
    assert (none, model.spans(text), model.spans([])) == ([], first, [])
    assert model.report(X, y).types["place"] == (40, 1, 1, 1)
    with pytest.raises(bary.InputError, match="text 2 is NoneType"):
        model.spans(["a", None])
