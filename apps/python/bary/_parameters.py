"""From the values that Python users give an estimator to those that the native module reads."""

import csv
import functools
import io
import os
from collections.abc import Mapping, Sequence
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from ._inputs import Data
from ._native import Error, Path, UsageError, engine_for, folders_of

Encoders = Path | Sequence[Path] | Mapping[str | int, Path | Sequence[Path]]


def _word(value: object) -> str:
    if isinstance(value, list | tuple | np.ndarray):
        return ",".join(map(_word, value))
    return ("yes" if value else "no") if isinstance(value, bool | np.bool_) else str(value)


def _is_table(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return len(value) > 0 and all(isinstance(row, list | tuple | np.ndarray) for row in value)
    return isinstance(value, Mapping) or getattr(value, "ndim", 0) == 2


def _rows_of(table: Any) -> list[list[object]]:
    """A frame's index heads its rows, unless it only counts them. So do the keys of a dictionary."""
    if isinstance(table, Mapping):
        first = next(iter(table.values()), None)
        if isinstance(first, Mapping):
            return [["", *first], *([key, *(row[column] for column in first)] for key, row in table.items())]
        return [[key, *np.atleast_1d(row)] for key, row in table.items()]
    if not hasattr(table, "columns"):
        return [list(row) for row in table]
    index, rows = list(table.index), table.to_numpy(object).tolist()
    if index == list(range(len(index))) and set(index) != set(table.columns):
        return [list(table.columns), *rows]
    return [["", *table.columns], *([key, *row] for key, row in zip(index, rows, strict=True))]


def _file(table: Any) -> str:
    text = io.StringIO()
    # A y of booleans has the labels 0 and 1.
    rows = ([int(cell) if isinstance(cell, bool | np.bool_) else cell for cell in row] for row in _rows_of(table))
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()


def spelled(options: Mapping[str, object] | None) -> dict[str, str]:
    """Each as a word; or a table as the text of a file, which the native module knows by its line ends."""
    given = {key: value for key, value in (options or {}).items() if value is not None}
    return {key: _file(value) if _is_table(value) else _word(value) for key, value in given.items()}


def with_labelled_costs(options: Mapping[str, Any] | None, y: Any) -> dict[str, Any]:
    """A bare matrix of costs has a row for each true class and a column for each predicted one, in sorted order."""
    options = dict(options or {})
    costs = options.get("costs")
    if isinstance(costs, Mapping) or hasattr(costs, "columns") or not _is_table(costs):
        return options
    matrix = np.asarray(costs)
    if matrix.dtype.kind not in "biuf":
        return options
    classes = sorted({label for label in np.asarray(y).ravel().tolist() if label is not None and label == label})
    if matrix.shape != (len(classes), len(classes)):
        raise UsageError(
            f"the costs have the shape {matrix.shape}, and y has {len(classes)} classes; "
            "give a data frame or a dictionary of dictionaries, which name theirs"
        )
    rows = matrix.astype(float).tolist()
    return options | {"costs": [["", *classes], *([name, *row] for name, row in zip(classes, rows, strict=True))]}


def seed_of(random_state: Any) -> int:
    """None is 0, so that a model repeats. A generator gives the next of its numbers."""
    if random_state is None or isinstance(random_state, Integral):
        if random_state is not None and int(random_state) < 0:
            raise UsageError(f"random_state cannot be {random_state}")
        return int(random_state or 0)
    if isinstance(random_state, np.random.Generator):
        return int(random_state.integers(2**31))
    return int(check_random_state(random_state).randint(2**31 - 1))


def positions(columns: Sequence[str | int] | None, data: Data) -> str:
    """Counted from 1, between commas."""
    listed = [] if columns is None else np.array(columns, object, ndmin=1).tolist()
    for name in listed:
        if isinstance(name, str) and name not in data.names:
            raise UsageError(f"X has no column {name!r}")
    return ",".join(str(1 + (data.names.index(c) if isinstance(c, str) else c)) for c in listed)


def column_name(column: str | int | None, data: Data) -> str | None:
    """As a model names it: by its label, or else by its position from 1."""
    if column is None or isinstance(column, str):
        return column
    if not 0 <= column < (data.width or 0):
        raise UsageError(f"X has no column {column}")
    return data.names[column] if data.names else str(column + 1)


def encoder_choices(encoder: Encoders | None, data: Data | None = None) -> list[str]:
    """Each as [COLUMN=]NAME. A fitted model knows their columns, and needs no `data`."""
    if encoder is None:
        return []
    if isinstance(encoder, Mapping):
        prefixes = {column: "" if data is None else positions([column], data) + "=" for column in encoder}
        return [prefixes[column] + choice for column, some in encoder.items() for choice in encoder_choices(some)]
    return [os.fspath(one) for one in ([encoder] if isinstance(encoder, str | os.PathLike) else encoder)]


@functools.lru_cache(maxsize=256)
def _kind_and_form(space: str, options: tuple[tuple[str, str], ...], folders: tuple[str, ...]) -> tuple[str, str]:
    engine = engine_for(None, folders, None)
    engine.open(space, dict(options), 0)
    return engine.kind(), engine.form()


def kind_and_form(space: object, options: object, plugin_path: Path | Sequence[Path] | None) -> tuple[str, str]:
    """Whether the outputs are "classes", "labels" or "numbers", before any fit. Bad parameters wait for that."""
    if not isinstance(space, str):
        return "", "table"
    words = (
        {key: value for key, value in options.items() if not _is_table(value)} if isinstance(options, Mapping) else {}
    )
    for tried in (tuple(spelled(words).items()), ()):
        try:
            return _kind_and_form(space, tried, folders_of(plugin_path))
        except Error:
            continue
    return "", "table"
