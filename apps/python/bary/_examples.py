"""X with what goes beside it: y, weights, groups, a baseline and the keys of candidates."""

from typing import Any

import numpy as np

from ._cells import Batch, spell
from ._inputs import Data, inputs_of, table
from ._native import Engine, InputError, UsageError
from ._targets import Style, names_of


def style_of(y: Any, engine: Engine, space: str, options: dict[str, Any]) -> Style:
    form = engine.form()
    takes_orders = form == "table" and "order" in engine.choices(space, "encoding") and "encoding" not in options
    return Style.of(y, form, takes_orders=takes_orders)


def group_numbers(groups: Any, size: int) -> list[int]:
    """Refuses what can only be weights, which scikit-learn's estimators take in this place."""
    values = np.asarray(groups)
    if values.shape != (size,):
        raise InputError(f"X has {size} examples, and groups has the shape {values.shape}")
    distinct, numbers = np.unique(values, return_inverse=True)
    if values.dtype.kind == "f" and np.any(values != np.floor(values)):
        raise InputError("groups holds fractions or NaN, which name no groups; pass weights as sample_weight=")
    if len(distinct) == 1 and size > 1:
        raise InputError("groups has one value, so no group can be held out; pass weights as sample_weight=")
    return [int(number) for number in numbers]


def _weights(sample_weight: Any, size: int) -> list[float]:
    if sample_weight is None:
        return []
    weights = np.asarray(sample_weight, float)
    if weights.shape not in [(), (size,)]:
        raise InputError(f"X has {size} examples, and sample_weight has the shape {weights.shape}")
    if not np.any(weights):
        raise InputError("every sample weight is zero")
    return [float(weight) for weight in np.broadcast_to(weights, size)]


def with_targets(X: Any, y: Any, form: str, style: Style, sample_weight: Any) -> Data:
    if form == "ratings":
        if np.shape(X)[1:] != (2,) or np.shape(y) != (len(X),):
            raise InputError("for ratings, X has the columns user and item, and y a rating for each row")
        if sample_weight is not None:
            raise UsageError("single ratings cannot be weighted, since an example is a whole user")
        return table(X, extra=np.asarray(y, float))
    data = inputs_of(X, form)
    data.targets, data.target_names = style.encode(y, form), names_of(y)
    if len(data.targets[0]) != data.size:
        raise InputError(f"X has {data.size} examples, and y has {len(data.targets[0])}")
    data.weights = _weights(sample_weight, data.size)
    return data


def baselines_of(baseline: Any, X: Any, data: Data, style: Style, form: str) -> Batch | None:
    """Values like those of y, or the names of columns of X."""
    if baseline is None:
        return None
    if form != "table":
        raise UsageError("baseline= applies to tables with an example in each row")
    names = [baseline] if isinstance(baseline, str) else baseline
    if isinstance(names, list) and len(names) < data.size and all(isinstance(name, str) for name in names):
        for name in names:
            if name not in data.names:
                raise UsageError(f"X has no column {name!r}")
        baseline = X[baseline]
    if not hasattr(baseline, "__len__"):
        raise UsageError(f"baseline= takes the name of a column of X, or a value for each example, not {baseline!r}")
    batch = style.encode(baseline, form)
    if len(batch[0]) != data.size:
        raise InputError(f"X has {data.size} examples, and the baseline has {len(batch[0])}")
    return batch


def keys_of(match: Any, queries: int, candidates: int) -> tuple[list[str], list[str]]:
    """Of the queries, and of the candidates."""
    if match is None:
        return [], []
    if not isinstance(match, tuple | list) or len(match) != 2 or any(np.ndim(side) != 1 for side in match):
        raise UsageError("match= takes a pair: a key for each row of X, and a key for each candidate")
    of_queries, of_candidates = ([_key(value) for value in side] for side in match)
    if (len(of_queries), len(of_candidates)) != (queries, candidates):
        raise InputError(
            f"{queries} queries and {candidates} candidates have {len(of_queries)} and {len(of_candidates)} keys"
        )
    if "" in of_candidates:
        raise InputError(f"candidate {of_candidates.index('') + 1} has no key, so it is for no query")
    return of_queries, of_candidates


def _key(value: Any) -> str:
    """A gap turns a column of whole numbers into floats, so 6.0 is 6."""
    return str(int(value)) if isinstance(value, float | np.floating) and value.is_integer() else spell(value)
