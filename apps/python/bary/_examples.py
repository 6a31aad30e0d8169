"""X with what goes beside it: y, weights, groups and a baseline."""

from typing import Any

import numpy as np

from ._cells import Batch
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
