"""Records of names and values, to and from the JSON that the native module answers."""

import base64
import json
from collections.abc import Mapping, Set
from datetime import date, time, timedelta
from decimal import Decimal
from pathlib import PurePath
from typing import Any

import numpy as np

from ._cells import spell
from ._messages import in_python
from ._native import Engine, InputError


def _as_json(value: Any) -> object:
    """Of what JSON has no type for. Bytes are a picture's file, and so is the content of a path."""
    if spell(value) in ("", "NaT"):
        return None
    if isinstance(value, PurePath):
        with open(value, "rb") as file:
            value = file.read()
    if isinstance(value, bytes | bytearray):
        return base64.b64encode(value).decode()
    if isinstance(value, timedelta | np.timedelta64):
        return np.timedelta64(value) / np.timedelta64(1, "s")
    if isinstance(value, date | time | np.datetime64):
        return str(value)
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    if isinstance(value, Decimal):
        return float(value)
    if isinstance(value, Mapping) or hasattr(value, "to_dict"):  # such as a row of a data frame
        return dict(value)
    if isinstance(value, Set):
        return sorted(value)
    raise TypeError(f"a record cannot hold {type(value).__name__}")


def answers_to(engine: Engine, records: Any, questions: Mapping[str, object], encoders: list[str]) -> Any:
    if hasattr(records, "iloc"):
        records = records.to_dict("records") if hasattr(records, "columns") else records.to_dict()
    is_one = isinstance(records, Mapping | str | bytes | PurePath)
    request = {"instances": [records] if is_one else list(records), **questions}
    answers = json.loads(engine.answer(json.dumps(request, default=_as_json).encode(), encoders))["predictions"]
    for answer in answers:
        if "error" in answer:
            answer["error"] = in_python(answer["error"])
    if is_one and "error" in answers[0]:
        raise InputError(answers[0]["error"])
    return answers[0] if is_one else answers
