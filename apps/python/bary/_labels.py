"""A space's labels as scikit-learn's `classes_`, and its probabilities in their order."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ._cells import Array, is_numeric
from ._native import InputError
from ._targets import Style


@dataclass(frozen=True)
class Labels:
    classes: Array  # sorted as NumPy sorts y, and of its type
    positions: Array  # of each among the space's labels

    @staticmethod
    def of(names: list[str], style: Style, kind: str) -> "Labels":
        if kind == "labels" and style.kind == "cells" and style.shape not in (None, [], [1]):
            return Labels(np.arange(len(names)), np.arange(len(names)))  # the columns of a matrix of 0 and 1
        values = style.labels(names)
        positions = np.argsort(values, kind="stable")
        return Labels(values[positions], positions)


def log_odds(probabilities: Array, exclusive: bool) -> Array:
    """Of the second of two classes, or of each label; among more classes, the logarithms."""
    least = np.finfo(float).tiny
    logarithms: Array = np.log(np.maximum(probabilities, least))
    if not exclusive:
        return np.asarray(logarithms - np.log(np.maximum(1 - probabilities, np.finfo(float).epsneg)))
    return logarithms[:, 1] - logarithms[:, 0] if logarithms.shape[1] == 2 else logarithms


def refuse_measurements(y: Any) -> None:
    """A few fractions, such as 0.5 and 1.5, may well be classes."""
    values = np.asarray(y)
    if not is_numeric(values) or values.dtype.kind != "f":
        return
    if np.isinf(values).any():
        raise InputError("Input y contains infinity, which is no class")
    distinct = np.unique(values[~np.isnan(values)])
    if len(distinct) > values.size / 2 and len(distinct) >= 10 and np.any(distinct != np.floor(distinct)):
        raise InputError("Unknown label type: continuous. These are measurements; use the space 'vector' for them")
