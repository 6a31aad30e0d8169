"""What `assess`, `retrieve`, `spans` and `report` return, and the entries of `importances_`."""

import html
import os
import pathlib
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ._cells import Array


class Scored(NamedTuple):
    output: Any
    score: float  # an objective, of which less is better; or a max-margin model's score, of which more is
    verdict: str  # "exact", "converged", "approximate", "iteration limit", "heuristic" or "fallback"


class Candidate(NamedTuple):
    position: int  # among all the candidates, from 0
    score: float  # as in Scored


class Entity(NamedTuple):
    type: str
    text: str
    start: int  # so that the text is whole[start:end]
    end: int
    probability: float  # that its ends and its type are right


class Reason(NamedTuple):
    example: int  # its position in the training data
    weight: float


class Importance(NamedTuple):
    column: str  # its name, or its position from 1
    rise: float  # in the held-out loss, when it is shuffled
    error: float  # the standard error of that


@dataclass(frozen=True)
class Assessment:
    """What was not asked for is None or empty."""

    prediction: Any  # None if the model abstains
    expected_loss: float | None
    radius: float | None  # the loss stays within it with the coverage asked for
    bounds: dict[str, float]  # of the outputs within the radius, such as the ends of an arc
    set: list[Any]  # in place of the radius, where the outputs can be listed
    top: list[Scored]
    reasons: list[Reason]
    far: bool | None  # from all the training data; it comes with the reasons
    lower: Any = None  # with the coverage, where targets are numbers: one number, or an array with one for each
    upper: Any = None
    probabilities: Any = None  # a dictionary by label; of a sequence, a list with that of each token's tag
    abstains: bool = False


class LabelScore(NamedTuple):
    support: float  # the examples or tokens that have the label
    precision: float
    recall: float
    roc_auc: float  # against the rest; NaN unless some have the label and some have not
    average_precision: float


class TypeScore(NamedTuple):
    support: float  # the true entities or chunks of the type
    precision: float
    recall: float
    f1: float


@dataclass(frozen=True)
class Report:
    """A page that a notebook shows inline, and the figures on it."""

    conclusion: str
    figures: dict[str, float] = field(repr=False)  # as `evaluate` gives them
    labels: dict[Any, LabelScore] = field(repr=False)  # empty unless the outputs are labels
    confusion: Array | None = field(repr=False)  # a row for each true class, as `classes_` has them; no unseen one
    html: str = field(repr=False)
    types: dict[str, TypeScore] = field(repr=False)  # empty unless the tags mark chunks

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the page, which loads nothing and runs no script."""
        pathlib.Path(path).write_text(self.html, encoding="utf-8")

    def __str__(self) -> str:
        return self.conclusion

    def _repr_html_(self) -> str:
        """In a frame, so that its styles and the notebook's stay apart."""
        page = html.escape(self.html)
        return f'<iframe title="report" sandbox srcdoc="{page}" style="width: 100%; height: 50em; border: 0"></iframe>'
