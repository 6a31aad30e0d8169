"""From y to cells, and from predicted cells back to values like those of y."""

import json
import math
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
from scipy import sparse

from ._cells import Array, Batch, arrays_of, batch_of, batch_of_rows, has_long_integers, is_numeric, spell, unpack


def _is_collection(value: object) -> bool:
    return isinstance(value, list | tuple | set | frozenset)


def _spell_order(order: Any) -> str:
    return ">".join("=".join(sorted(map(str, tier))) if _is_collection(tier) else str(tier) for tier in order)


def _read_order(text: str) -> list[Any]:
    return [set(tier.split("=")) if "=" in tier else tier for tier in text.split(">")]


def _spell_set(labels: Any) -> str:
    """As JSON, so that a label may hold any character."""
    return json.dumps(sorted(map(str, labels)), ensure_ascii=False)


def _read_set(text: str) -> list[str]:
    """The space writes JSON if its labels need quotes, and otherwise commas."""
    try:
        labels = json.loads(text) if text.startswith('["') or text == "[]" else text.split(",")
    except ValueError:
        labels = text.split(",")
    return [label for label in labels if label]


def _cells(y: Any) -> Array:
    array = np.asarray(y.toarray() if sparse.issparse(y) else y)
    if array.dtype.kind == "U" and not isinstance(y, np.ndarray):
        array = np.array(y, object)  # NumPy spells a NaN among strings as "nan"
    known = [cell for cell in array.flat if spell(cell) != ""] if array.dtype == object else []
    if not known or not all(isinstance(cell, Real | np.bool_) for cell in known):
        return array
    if len(known) == array.size:
        return np.array(array.tolist())
    if has_long_integers(np.array(known)):
        return array
    return np.array([float(cell) if spell(cell) else np.nan for cell in array.flat]).reshape(array.shape)


@dataclass
class Style:
    """What the training targets looked like. A model file keeps it."""

    kind: str = "cells"  # or "orders", "sets"
    dtype: str = ""  # NumPy's kind of number, "U" for text, or "" if unknown
    shape: list[int] | None = None  # of the target of one row
    spelled: list[int] | None = None  # among the several targets of a token, those that were strings

    @staticmethod
    def of(y: Any, form: str, takes_orders: bool) -> "Style":
        first = next(iter(y), None) if isinstance(y, list | tuple) or getattr(y, "ndim", 0) == 1 else None
        if form == "table" and isinstance(first, set | frozenset):
            return Style("sets", "i" if all(isinstance(x, int | np.integer) for labels in y for x in labels) else "U")
        if takes_orders and _is_collection(first):
            return Style("orders", "U")
        cells = _cells(y if form in ("table", "ratings") else next(iter(y), []))
        style = Style("cells", cells.dtype.kind if is_numeric(cells) else "U", list(cells.shape[1:]))
        if form == "sequences" and cells.ndim == 2 and len(cells) > 0:
            style.spelled = [j for j, cell in enumerate(cells[0]) if isinstance(cell, str)]
        return style

    def encode(self, y: Any, form: str) -> Batch:
        if self.kind == "sets":
            y = [_spell_set(labels) for labels in y]
        if self.kind == "orders":
            y = [order if isinstance(order, str) else _spell_order(order) for order in y]
        if form not in ("table", "trees"):
            arrays = [_cells(one) for one in y]
            return batch_of(a / 257 if form == "pictures" and a.dtype == np.uint16 else a for a in arrays)
        cells = _cells(y)
        if cells.ndim == 0:
            raise ValueError("y must have a target for each example")
        return batch_of_rows(cells.reshape(len(cells), -1))

    def _typed(self, cells: Array) -> Array:
        whole = self.dtype in ("b", "i", "u") and is_numeric(cells) and bool(np.all(cells == np.round(cells)))
        if whole and self.dtype == "b" and np.isin(cells, [0, 1]).all():
            return cells.astype(bool)
        return cells.astype(int) if whole else cells

    def labels(self, names: list[str]) -> Array:
        """With the type that `decode` gives them."""
        if self.dtype == "U" or (self.dtype == "" and self.kind != "cells"):
            return np.array(names, object)
        try:
            numbers = np.array(names, float)
        except ValueError:
            return np.array(names, object)
        return self._typed(numbers) if np.isfinite(numbers).all() else np.array(names, object)

    def decode(self, batch: Batch, form: str) -> Any:
        """An array for the rows of a table, and otherwise a list."""
        as_text = self.dtype == "U" or self.kind != "cells" or (self.dtype == "" and form == "sequences")
        if form != "table":
            return [self._one(array, form) for array in arrays_of(batch, as_text or form == "ratings")]
        shapes, cells = unpack(batch, as_text)
        if self.kind == "orders":
            return [_read_order(text) for text in cells]
        if self.kind == "sets":
            return [{int(x) if self.dtype == "i" else x for x in _read_set(text)} for text in cells]
        if (shapes != shapes[0]).any():
            return [array.ravel() for array in arrays_of(batch, as_text)]
        rows = self._typed(cells).reshape(len(shapes), -1)
        if self.shape is not None and math.prod(self.shape) == rows.shape[1]:
            return rows.reshape(len(rows), *self.shape)
        return rows[:, 0] if rows.shape[1] == 1 else rows

    def _token(self, cells: list[Any]) -> tuple[Any, ...]:
        """Its targets may differ in type, as a head and a relation do."""
        for j, cell in enumerate(cells):
            if isinstance(cell, str) and cell.isdecimal() and j not in (self.spelled or []):
                cells[j] = int(cell)
        return tuple(cells)

    def _one(self, array: Array, form: str) -> Any:
        if form == "trees":
            return array.item()
        if form == "sequences" and array.shape[1] > 1:
            return [self._token(cells) for cells in self._typed(array[:, :, 0]).tolist()]
        if form == "sequences":
            return self._typed(array).ravel().tolist()
        if form == "queries":
            return array[:, -1, 0]
        if form == "ratings":
            return [(item, float(score)) for item, _, score in array[:, :, 0]]
        picture = array[:, :, 0] if array.shape[2] == 1 else array
        return self._typed(picture) if form == "maps" else picture


def names_of(y: Any) -> list[str]:
    names: list[Any] = list(y.columns) if hasattr(y, "columns") else [getattr(y, "name", None)]
    return names if all(isinstance(name, str) for name in names) else []
