"""Structured prediction: learn angles, rankings, histograms, pictures, tag sequences and trees.

model = bary.Estimator(space="circle", options={"loss": "arc"}).fit(X, y)
model.predict(X_new)
"""

from ._estimator import Estimator, load
from ._native import Error, InputError, Space, UsageError, encoders, learners, spaces, version
from ._results import Assessment, Candidate, Entity, Importance, LabelScore, Reason, Report, Scored, TypeScore

__version__ = version
__all__ = [
    "Assessment",
    "Candidate",
    "Entity",
    "Error",
    "Estimator",
    "Importance",
    "InputError",
    "LabelScore",
    "Reason",
    "Report",
    "Scored",
    "Space",
    "TypeScore",
    "UsageError",
    "encoders",
    "learners",
    "load",
    "spaces",
]
