"""What `Estimator.assess` returns, and the entries of `importances_`."""

from dataclasses import dataclass
from typing import Any, NamedTuple


class Scored(NamedTuple):
    output: Any
    score: float  # an objective, of which less is better; or a max-margin model's score, of which more is
    verdict: str  # "exact", "converged", "approximate", "iteration limit", "heuristic" or "fallback"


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

    prediction: Any
    expected_loss: float | None
    radius: float | None  # the loss stays within it with the coverage asked for
    bounds: dict[str, float]  # of the outputs within the radius, such as the ends of an arc
    set: list[Any]  # in place of the radius, where the outputs can be listed
    top: list[Scored]
    reasons: list[Reason]
    far: bool | None  # from all the training data; it comes with the reasons
