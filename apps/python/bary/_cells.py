"""Arrays of numbers or of text, to and from the batches of batch.hpp."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Batch = tuple[Any, Any, list[str] | None]


def is_numeric(array: Array) -> bool:
    return array.dtype.kind in "biuf"


def has_long_integers(array: Array) -> bool:
    """Whether a double would round some of them."""
    return array.dtype.kind in "iu" and array.size > 0 and max(int(array.max()), -int(array.min())) > 2**53


def spell(value: object) -> str:
    """A missing value is an empty cell."""
    missing = value is None or type(value).__name__ in ("NAType", "NaTType")
    return "" if missing or (isinstance(value, float | np.floating) and math.isnan(value)) else str(value)


def _batch(shapes: Any, cells: Array) -> Batch:
    if cells.dtype.kind == "c":
        raise ValueError("Complex data not supported")
    if has_long_integers(cells):
        raise ValueError("integers above 2**53 would be rounded; if they are labels, pass them as strings")
    sizes = np.ascontiguousarray(shapes, np.uint64)
    if is_numeric(cells):
        return sizes, np.ascontiguousarray(cells, np.float64), None
    return sizes, np.empty(0), [spell(cell) for cell in cells.tolist()]


def batch_of_rows(table: Array) -> Batch:
    """Each row is an example."""
    return _batch(np.tile([1, table.shape[1], 1], (len(table), 1)), table.ravel())


def batch_of(examples: Iterable[Array]) -> Batch:
    """Each example has up to three dimensions. One of a single dimension is a column."""
    arrays = list(examples)
    if any(array.ndim > 3 for array in arrays):
        raise ValueError("an example has more than three dimensions")
    if not all(map(is_numeric, arrays)):
        arrays = [array.astype(object) for array in arrays]
    shapes = [(*array.shape, 1, 1, 1)[:3] for array in arrays]
    return _batch(shapes, np.concatenate([array.ravel() for array in arrays]) if arrays else np.empty(0))


def unpack(batch: Batch, as_text: bool) -> tuple[Array, Array]:
    """The shapes, and all the cells in a row. They are numbers if they can be, unless text is wanted."""
    shapes, numbers, texts = np.frombuffer(batch[0], np.uint64), np.frombuffer(batch[1]), batch[2]
    spelled = texts is not None and (as_text or bool(np.isnan(numbers).any()))
    return shapes.astype(int).reshape(-1, 3), np.array(texts, object) if spelled else numbers


def arrays_of(batch: Batch, as_text: bool = False) -> list[Array]:
    shapes, cells = unpack(batch, as_text)
    pieces = np.split(cells, np.cumsum(shapes.prod(axis=1)))
    return [piece.reshape(shape) for piece, shape in zip(pieces, shapes, strict=False)]
