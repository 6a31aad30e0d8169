"""Loads the native module, and makes its engines."""

import logging
import os
import re
import warnings
from collections.abc import Sequence
from typing import Any, Protocol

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
    "learners",
    "spaces",
    "version",
]

Path = str | os.PathLike[str]


class Space(Protocol):
    """An output space written in Python. Outputs are floats, arrays of them or strings, as the targets were."""

    def loss(self, prediction: Any, truth: Any, /) -> float: ...


def _tell(is_warning: bool, message: str) -> None:
    # Names and labels come from the data, and a terminal would obey the control codes in them.
    message = re.sub("[\x00-\x08\x0b-\x1f\x7f-\x9f]", lambda code: f"\\x{ord(code[0]):02x}", message)
    if is_warning:
        warnings.warn(message, stacklevel=3)
    else:
        logging.getLogger("bary").info(message)


def engine_for(space: object, plugin_path: Path | Sequence[Path] | None, threads: int | None) -> Engine:
    if isinstance(space, type):
        space = space()
    if not isinstance(space, str | None) and not callable(getattr(space, "loss", None)):
        raise UsageError(f"a space is a name, or an object with a method loss(prediction, truth), not {space!r}")
    folders = [plugin_path] if isinstance(plugin_path, str | os.PathLike) else plugin_path or []
    return Engine(None if isinstance(space, str) else space, [os.fspath(f) for f in folders], threads or 0, _tell)


def encoders(plugin_path: Path | Sequence[Path] | None = None) -> list[str]:
    """The names of the encoders that can be found. `bary encoders NAME` lists the options of one."""
    return engine_for(None, plugin_path, None).encoders()


def spaces(plugin_path: Path | Sequence[Path] | None = None) -> list[str]:
    """The names of the spaces that can be found. `bary spaces NAME` lists the options of one."""
    return engine_for(None, plugin_path, None).spaces()
