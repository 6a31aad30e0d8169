"""Labels come back as they were given."""

import bary
import numpy as np
import pytest

X = np.repeat(np.eye(3), 4, axis=0)
GIVEN = {"kernel": "linear", "lam": 1e-4}


@pytest.mark.parametrize(
    "sets",
    [
        [{"Food, Drink", "Travel"}, {"Food, Drink"}, set()],
        [{"film noir"}, {"science fiction"}, {"war"}],
        [{"a|b", " c ", 'say "hi"'}, {"[x]", "it's", "back\\slash"}, {"café", "two\nlines"}],
        [{"1.0", "1.10"}, {"1.1"}, {"1"}],
        [{1, 20}, {3}, set()],
    ],
)
def test_sets_round_trip(sets):
    y = [labels for labels in sets for _ in range(4)]
    model = bary.Estimator("multilabel", **GIVEN).fit(X, y)
    assert model.predict(X) == y
    assert model.evaluate(X, y)["loss"] == 0


def test_strings_that_spell_numbers_stay_apart():
    y = np.repeat(["1.0", "1.10", "1.1"], 4).tolist()
    assert bary.Estimator("classes", **GIVEN).fit(X, y).predict(X).tolist() == y


def test_a_test_with_no_known_label_is_refused():
    model = bary.Estimator("classes", **GIVEN).fit(X, np.repeat(["a", "b", "c"], 4))
    with pytest.raises(bary.InputError, match="no label of the test data was seen in training"):
        model.evaluate(X, ["a."] * len(X))


def test_a_warning_shows_control_codes_as_text():
    with pytest.warns(UserWarning, match=r"'\\x1b\[2Jcat'"):
        bary.Estimator("classes").fit(np.arange(4.0)[:, None], ["\x1b[2Jcat", "\x1b[2JCAT"] * 2)
