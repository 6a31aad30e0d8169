"""What the tests of reading share."""

import csv
import io
from pathlib import Path

# These settings give back each training row's target, so a prediction shows how its row was read.
EXACT = "--gamma 9 --lambda 1e-9 --scale standard -m model"
# And these a line through the data.
LINE = "--space vector --kernel linear --lambda 1e-9 --scale standard -m model"


def write(name, contents):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(contents.encode() if isinstance(contents, str) else contents)
    return name


def lines(*rows):
    return "".join(f"{row}\n" for row in rows)


def cells(text):
    return list(csv.reader(io.StringIO(text)))


def column(text, j=0):
    """Without its header."""
    return [row[j] for row in cells(text)[1:]]


def learned(bary, contents, options="--space classes", name="train.csv"):
    """What a model of the file predicts for that very file."""
    bary("train", write(name, contents), options, EXACT)
    return column(bary("predict", name, "-m model"))


def size(bary):
    """The examples and the features of the model."""
    info = bary.json("info -m model")
    return info["examples"], info["features"]
