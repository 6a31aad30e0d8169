"""Loads the native module, and makes its engines."""

import logging
import os
import warnings
from collections.abc import Sequence
from numbers import Integral
from typing import Any, Protocol

from ._messages import in_python

# OpenMP reads this as it loads. Otherwise idle threads spin, which on a busy machine slows short loops a hundredfold.
_spins = not {"GOMP_SPINCOUNT", "OMP_WAIT_POLICY"} & set(os.environ)
if _spins:
    os.environ["GOMP_SPINCOUNT"] = "1000"
try:
    from ._core import Engine, Error, InputError, UsageError, learners, version
finally:
    if _spins:
        del os.environ["GOMP_SPINCOUNT"]

__all__ = [
    "Engine",
    "Error",
    "InputError",
    "Path",
    "Space",
    "UsageError",
    "encoders",
    "engine_for",
    "folders_of",
    "learners",
    "spaces",
    "version",
]

Path = str | os.PathLike[str]


class Space(Protocol):
    """An output space written in Python. Outputs are floats, arrays of them or strings, as the targets were."""

    def loss(self, prediction: Any, truth: Any, /) -> float: ...


def _tell(is_warning: bool, message: str) -> None:
    message = in_python(message)
    if is_warning:
        warnings.warn(message, stacklevel=3)
    else:
        logging.getLogger("bary").info(message)


def folders_of(plugin_path: Path | Sequence[Path] | None) -> tuple[str, ...]:
    folders = [plugin_path] if isinstance(plugin_path, str | os.PathLike) else plugin_path or []
    return tuple(os.fspath(folder) for folder in folders)


def engine_for(space: object, plugin_path: Path | Sequence[Path] | None, threads: int | None) -> Engine:
    if isinstance(space, type):
        space = space()
    if not isinstance(space, str | None) and not callable(getattr(space, "loss", None)):
        raise UsageError(f"a space is a name, or an object with a method loss(prediction, truth), not {space!r}")
    if not isinstance(threads, Integral | None):
        raise UsageError(f"threads takes a whole number, with -1 for all, not {threads!r}")
    return Engine(None if isinstance(space, str) else space, list(folders_of(plugin_path)), int(threads or 0), _tell)


def encoders(plugin_path: Path | Sequence[Path] | None = None) -> list[str]:
    """The names of the encoders that can be found."""
    return engine_for(None, plugin_path, None).encoders()


def spaces(plugin_path: Path | Sequence[Path] | None = None) -> list[str]:
    """The names of the spaces that can be found."""
    return engine_for(None, plugin_path, None).spaces()
