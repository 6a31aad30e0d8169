"""From X, in the natural values of each form, to what the native module reads."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from enum import IntEnum
from numbers import Real
from pathlib import PurePath
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils import check_array

from ._cells import Array, Batch, batch_of, has_long_integers, is_numeric, spell


class Declared(IntEnum):
    """What the type of a column says that it holds, numbered as in table.hpp."""

    NOTHING = 0
    NUMBER = 1
    NOMINAL = 2
    TEXT = 3
    DATE = 4


@dataclass
class Data:
    """The members are those that examples.cpp reads."""

    size: int
    rows: Array | tuple[Array, Array, Array, int] | None = None
    names: list[str] = field(default_factory=list)
    words: dict[int, list[str]] = field(default_factory=dict)  # the columns that hold text
    declared: list[Declared] = field(default_factory=list)
    inputs: Batch | None = None
    targets: Batch | None = None
    target_names: list[str] = field(default_factory=list)
    groups: list[int] = field(default_factory=list)
    weights: list[float] = field(default_factory=list)
    baselines: Batch | None = None
    # As the options of the command line.
    target: str = ""
    ignore: str = ""
    decimal: str = ""
    categorical: str = ""
    numeric: str = ""
    missing: list[str] | None = None
    recommend: int = 0
    text: str = ""
    date: str = ""
    pictures: str = ""
    encoders: list[str] = field(default_factory=list)
    encoder_options: dict[str, str] = field(default_factory=dict)

    @property
    def width(self) -> int | None:
        return None if self.rows is None else self.rows[3] if isinstance(self.rows, tuple) else self.rows.shape[1]


def _spelled_dates(column: Array) -> Array:
    """NumPy's have no zone. Those that have one are objects, which spell their offset."""
    return np.where(np.isnat(column), "", column.astype(str)) if column.dtype.kind == "M" else column


def _as_column(X: Any) -> Any:
    """A list, a series or a vector of strings or of dates is a table of one column."""
    if hasattr(X, "to_frame"):
        return X if is_numeric(np.asarray(X)) else X.to_frame()
    if not isinstance(X, list | tuple | np.ndarray) or len(X) == 0:
        return X
    if isinstance(X, np.ndarray) and X.dtype.kind == "M":
        return _spelled_dates(X).reshape(len(X), -1)
    first = next((cell for cell in X if np.ndim(cell) > 0 or spell(cell) != ""), "")
    return np.array(X, object)[:, None] if isinstance(first, str | date | PurePath) else X


def _typed(series: Any) -> tuple[Array, Declared]:
    """A column of a data frame. A duration is its seconds."""
    dtype = str(series.dtype).lower()
    column = np.asarray(series.dt.to_timestamp() if dtype.startswith("period") else series)
    if dtype.startswith(("categor", "enum")):
        return np.array(list(series), object), Declared.NOMINAL
    if column.dtype.kind == "m":
        return column / np.timedelta64(1, "s"), Declared.NUMBER
    if column.dtype.kind == "M" or dtype.startswith(("date", "period")):
        return _spelled_dates(column), Declared.DATE
    if is_numeric(column):
        return column, Declared.NUMBER
    is_text = all(isinstance(cell, str) or spell(cell) == "" for cell in column)
    return column, Declared.TEXT if is_text else Declared.NOTHING


def _mixed(columns: list[tuple[Array, Declared]]) -> Data:
    rows = np.empty((len(columns[0][0]), len(columns)))
    words = {}
    for j, (column, _) in enumerate(columns):
        if is_numeric(column) and not has_long_integers(column):
            rows[:, j] = column
            continue
        for cell in column:
            if isinstance(cell, Mapping | list | set):
                raise TypeError(f"each argument must be a string or a number, and column {j + 1} holds {cell!r}")
        words[j] = [spell(cell).strip() for cell in column.astype(object)]
    return Data(len(rows), rows, words=words, declared=[declared for _, declared in columns])


def table(X: Any, extra: Array | None = None) -> Data:
    """An array, a sparse matrix or a data frame. `extra` is one more column."""
    if sparse.issparse(X):
        rows = check_array(X, accept_sparse="csr", dtype=np.float64)
        if not rows.has_canonical_format:
            rows = rows.copy()
            rows.sum_duplicates()
        parts = rows.indptr.astype(np.uint64), rows.indices.astype(np.uint32), np.ascontiguousarray(rows.data)
        return Data(rows.shape[0], (*parts, rows.shape[1]))

    X = _as_column(X)
    labels = list(X.columns) if hasattr(X, "columns") else []
    if labels and len(X) > 0:
        columns = [_typed(X.iloc[:, j] if hasattr(X, "iloc") else X[label]) for j, label in enumerate(labels)]
    else:
        array = check_array(X, dtype=None, ensure_all_finite=False)
        if is_numeric(array) and extra is None and not has_long_integers(array):
            return Data(
                len(array), np.ascontiguousarray(array, np.float32 if array.dtype == np.float32 else np.float64)
            )
        columns = [(column, Declared.NOTHING) for column in array.T]
    data = _mixed(columns if extra is None else [*columns, (extra, Declared.NUMBER)])
    if extra is not None:
        data.target = "last"
    if labels and all(isinstance(label, str) for label in labels):
        data.names = labels if extra is None else [*labels, "rating"]
    return data


def labels_of(frame: Any) -> list[str]:
    """Of its columns, of any type; none unless it is a data frame."""
    return [str(label) for label in frame.columns] if hasattr(frame, "columns") and hasattr(frame, "iloc") else []


def in_order(frame: Any, labels: list[str]) -> Any:
    """A frame that has just those columns gets their order."""
    positions = {label: j for j, label in enumerate(labels_of(frame))}
    if not labels or sorted(positions) != sorted(labels) or list(positions) == labels:
        return frame
    return frame.iloc[:, [positions[label] for label in labels]]


def _attributes(token: Mapping[str, object]) -> str:
    """As CRFsuite takes them: a number is the attribute's value, and anything else part of its name."""
    pairs = (
        (name, float(value)) if isinstance(value, Real) else (f"{name}={value}", 1) for name, value in token.items()
    )
    return "".join(f"\t{name}:{value}" for name, value in pairs) or "\t"


def _tokens(sentence: Any) -> Array:
    if isinstance(sentence, str):
        raise ValueError(f"a sentence is a list of tokens, not the string {sentence!r}; spans() takes raw text")
    if len(sentence) > 0 and isinstance(sentence, list | tuple) and isinstance(sentence[0], Mapping):
        return np.array([_attributes(token) for token in sentence])
    return np.asarray(sentence)


def inputs_of(X: Any, form: str) -> Data:
    if form in ("table", "ratings"):
        return table(X)
    examples: list[Any] = [_tokens(one) if form in ("sequences", "trees") else one for one in X]
    arrays = [one.toarray() if sparse.issparse(one) else np.asarray(one) for one in examples]
    if not arrays:
        raise ValueError("X has no examples")
    if form in ("pictures", "maps"):
        if any(array.ndim not in (2, 3) or not is_numeric(array) for array in arrays):
            raise ValueError("X must be a list of pictures, each an array of rows, columns and perhaps channels")
        arrays = [array / 257 if array.dtype == np.uint16 else array for array in arrays]
    return Data(len(arrays), inputs=batch_of(arrays))


def holds_queries(X: Any) -> bool:
    """Whether each example is a matrix."""
    if isinstance(X, np.ndarray) and X.dtype != object:
        return X.ndim == 3
    return isinstance(X, list | tuple | np.ndarray) and len(X) > 0 and np.ndim(X[0]) == 2
