"""The scikit-learn estimator."""

import csv
import io
import json
import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any, TypeVar

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from ._cells import Array
from ._inputs import Data, holds_queries, in_order, inputs_of, labels_of, table
from ._native import Engine, InputError, Path, Space, UsageError, engine_for
from ._results import Assessment, Importance, Reason, Scored
from ._targets import Style, names_of

_Self = TypeVar("_Self", bound="Estimator")
Encoders = Path | Sequence[Path] | Mapping[str | int, Path | Sequence[Path]]
_STYLE = "python"  # the attachment that holds it
_SIZE = "python rows"  # and that of the number of rows given to fit
_LABELS = "python labels"  # and that of the columns of X and y


def _spelled(options: Mapping[str, object] | None) -> dict[str, str]:
    """As --set takes them."""

    def spell(value: object) -> str:
        if isinstance(value, list | tuple | np.ndarray):
            return ",".join(map(spell, value))
        return ("yes" if value else "no") if isinstance(value, bool) else str(value)

    return {key: spell(value) for key, value in (options or {}).items() if value is not None}


def _positions(columns: Sequence[str | int] | None, data: Data) -> str:
    """As --categorical takes them."""
    listed = [] if columns is None else np.array(columns, object, ndmin=1).tolist()
    for name in listed:
        if isinstance(name, str) and name not in data.names:
            raise UsageError(f"X has no column {name!r}")
    return ",".join(str(1 + (data.names.index(c) if isinstance(c, str) else c)) for c in listed)


def _choices(encoder: Encoders | None, data: Data | None = None) -> list[str]:
    """As --encoder takes them. A fitted model knows their columns, and needs no `data`."""
    if encoder is None:
        return []
    if isinstance(encoder, Mapping):
        prefixes = {column: "" if data is None else _positions([column], data) + "=" for column in encoder}
        return [prefixes[column] + choice for column, some in encoder.items() for choice in _choices(some)]
    return [os.fspath(one) for one in ([encoder] if isinstance(encoder, str | os.PathLike) else encoder)]


class Estimator(BaseEstimator):
    """Learns the outputs of any space, under that space's loss. A setting that is None is tuned or chosen.

    `space` is the name of a plugin, or an object with a method `loss(prediction, truth)`. `options` and
    `learner_options` are those that `bary spaces NAME` and `bary learners NAME` list. `lam` is λ, which is
    scikit-learn's `alpha` over n. `memory` is in bytes. `categorical` and `numeric` list columns, by name or by
    position from 0, as do `text`, `date` and `pictures`. `missing` lists the values that mean unknown. `encoder` is the
    name of one or the folder of a network, or several, or a dictionary of them by column.
    The rest are as in `bary train --help`.

    After `fit`, `settings_` holds what was chosen, and the loss to expect. `importances_` lists the columns that
    matter, the most important first.
    """

    def __init__(
        self,
        space: str | Space | type[Space] = "vector",
        options: Mapping[str, object] | None = None,
        *,
        learner: str | None = None,
        learner_options: Mapping[str, object] | None = None,
        kernel: str | None = None,
        gamma: float | None = None,
        lam: float | str | None = None,
        scale: str | None = None,
        nu: float | None = None,
        degree: int | None = None,
        coef0: float | None = None,
        intercept: bool = True,
        centers: int | str | None = None,
        parts: int | None = None,
        precision: str | None = None,
        split: str | None = None,
        time_limit: float | None = None,
        calibrate: float | None = None,
        keep_rows: bool | None = None,
        memory: int | None = None,
        device: str = "cpu",
        threads: int | None = None,
        categorical: Sequence[str | int] | None = None,
        numeric: Sequence[str | int] | None = None,
        missing: Sequence[object] | None = None,
        plugin_path: Path | Sequence[Path] | None = None,
        random_state: int | None = 0,
        balance: bool = False,
        keep_outliers: bool = False,
        text: Sequence[str | int] | None = None,
        date: Sequence[str | int] | None = None,
        pictures: Sequence[str | int] | None = None,
        encoder: Encoders | None = None,
        encoder_options: Mapping[str, object] | None = None,
        block_weights: Mapping[str, float] | None = None,
        metric: str | None = None,
    ) -> None:
        self.space = space
        self.options = options
        self.learner = learner
        self.learner_options = learner_options
        self.kernel = kernel
        self.gamma = gamma
        self.lam = lam
        self.scale = scale
        self.nu = nu
        self.degree = degree
        self.coef0 = coef0
        self.intercept = intercept
        self.centers = centers
        self.parts = parts
        self.precision = precision
        self.split = split
        self.time_limit = time_limit
        self.calibrate = calibrate
        self.keep_rows = keep_rows
        self.memory = memory
        self.device = device
        self.threads = threads
        self.categorical = categorical
        self.numeric = numeric
        self.missing = missing
        self.plugin_path = plugin_path
        self.random_state = random_state
        self.balance = balance
        self.keep_outliers = keep_outliers
        self.text = text
        self.date = date
        self.pictures = pictures
        self.encoder = encoder
        self.encoder_options = encoder_options
        self.block_weights = block_weights
        self.metric = metric

    def fit(self: _Self, X: Any, y: Any, groups: Any = None, sample_weight: Any = None) -> _Self:
        """Examples with one value of `groups` are held out together. One of weight 2 counts as two."""
        if y is None:
            raise ValueError("Estimator requires y to be passed, but the target y is None")
        engine = engine_for(self.space, self.plugin_path, self.threads)
        name = self.space if isinstance(self.space, str) else getattr(self.space, "__name__", type(self.space).__name__)
        options = _spelled(self.options)
        if "queries" in engine.choices(name, "form") and holds_queries(X):
            options.setdefault("form", "queries")
        engine.open(name, options, self.random_state or 0)
        form = engine.form()
        style = _style_of(y, engine, name, options)
        data = _with_targets(X, y, form, style, sample_weight)
        data.categorical, data.numeric = _positions(self.categorical, data), _positions(self.numeric, data)
        data.text, data.date = _positions(self.text, data), _positions(self.date, data)
        data.pictures = _positions(self.pictures, data)
        data.encoders, data.encoder_options = _choices(self.encoder, data), _spelled(self.encoder_options)
        if self.missing is not None:
            data.missing = [str(value) for value in np.array(self.missing, object, ndmin=1)]
        if groups is not None:
            data.groups = _group_numbers(groups, data.size)

        settings = self.get_params(deep=False) | {"learner_options": _spelled(self.learner_options)}
        if self.keep_rows is None:
            settings["keep_rows"] = True  # in memory, for `weights` and for reasons
        engine.fit(data, settings)
        engine.attach(_STYLE, json.dumps(asdict(style)))
        engine.attach(_SIZE, str(data.size))
        engine.attach(_LABELS, json.dumps([labels_of(X), labels_of(y)]))
        self._adopt(engine)
        for stale in ("n_features_in_", "feature_names_in_"):
            self.__dict__.pop(stale, None)
        if form == "table":
            self.n_features_in_ = data.width
            if data.names:
                self.feature_names_in_ = np.array(data.names, object)
        return self

    def predict(self, X: Any) -> Any:
        """Values like those of y. Documents and rated items get scores, the best the highest."""
        predicted = self._engine().predict(self._inputs(X))
        if isinstance(predicted, str):
            return np.array([float(row[3]) for row in list(csv.reader(io.StringIO(predicted)))[1:]])
        return self._style.decode(predicted, self._engine().form())

    def recommend(self, users: Sequence[object], count: int = 10) -> list[list[tuple[str, float]]]:
        """Of a model of ratings: each user's best unseen items, with their scores."""
        if self._engine().form() != "ratings" or count < 1:
            raise UsageError("recommend needs a model of ratings, and a count of 1 or more")
        names = [str(user) for user in users]
        distinct = list(dict.fromkeys(names))
        data = table(np.array(distinct, object)[:, None])
        data.recommend = count
        lists = [one.prediction for one in self._assess(data, False, None, 0, 0)]
        best = dict(zip(distinct, lists, strict=True))
        return [best[name] for name in names]

    def assess(
        self, X: Any, *, risk: bool = True, coverage: float | None = None, top: int = 0, explain: int = 0
    ) -> list[Assessment]:
        """Each prediction with its expected loss, a radius or a set, the `top` best outputs, and its reasons."""
        return self._assess(self._inputs(X), risk, coverage, top, explain)

    def weights(self, X: Any) -> Array:
        """α(x): a row for each query, and a column for each training example. Those not learned from weigh 0."""
        data = self._inputs(X)
        alpha = np.frombuffer(self._engine().weights(data)).reshape(data.size, -1)
        given = int(self._engine().attachment(_SIZE) or alpha.shape[1] + self.settings_["calibration_examples"])
        if given == alpha.shape[1]:
            return alpha
        whole = np.zeros((data.size, given))
        whole[:, self._engine().sources()] = alpha
        return whole

    def evaluate(self, X: Any, y: Any, sample_weight: Any = None) -> dict[str, float]:
        """The mean loss, and the space's own figures."""
        engine = self._engine()
        X, y = in_order(X, self._input_labels), in_order(y, self._target_labels)
        style = self._style
        if style.dtype == "":
            style = _style_of(y, engine, self.settings_["space"], self.settings_["options"])
        loss, metrics = engine.evaluate(self._checked(_with_targets(X, y, engine.form(), style, sample_weight)))
        return {"loss": loss, **dict(metrics)}

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Minus the mean loss, so that more is better."""
        return -self.evaluate(X, y, sample_weight)["loss"]

    def save(self, path: Path) -> None:
        """Writes a model file, which `bary.load` and the command line open.

        It holds only the training rows that prediction needs, unless `keep_rows` is true.
        """
        self._engine().save(os.fspath(path), bool(self.keep_rows))

    def _engine(self) -> Engine:
        check_is_fitted(self, "settings_")
        return self._fitted

    def _adopt(self, engine: Engine) -> None:
        self._fitted = engine
        self._style = Style(**json.loads(engine.attachment(_STYLE) or "{}"))
        self.settings_ = engine.describe()
        self.importances_ = [Importance(*one) for one in engine.importances()]
        self._input_labels, self._target_labels = json.loads(engine.attachment(_LABELS) or "[[], []]")

    def _restore(self, model: bytes) -> None:
        engine = engine_for(self.space, self.plugin_path, self.threads)
        engine.load(model)
        engine.use(self.device)
        self._adopt(engine)

    def _checked(self, data: Data) -> Data:
        expected = getattr(self, "n_features_in_", data.width)
        if data.width != expected and not (data.names and hasattr(self, "feature_names_in_")):
            raise InputError(f"X has {data.width} features, but Estimator is expecting {expected} features as input")
        data.encoders = _choices(self.encoder)
        return data

    def _inputs(self, X: Any) -> Data:
        engine = self._engine()
        return self._checked(inputs_of(in_order(X, self._input_labels), engine.form()))

    def _assess(self, data: Data, risk: bool, coverage: float | None, top: int, explain: int) -> list[Assessment]:
        engine = self._engine()
        results = []
        for batch, loss, radius, bounds, scores, reasons, far in engine.assess(data, risk, coverage, top, explain):
            prediction, *others = self._style.decode(batch, engine.form())
            members = len(others) - len(scores)
            results.append(
                Assessment(
                    prediction=prediction,
                    expected_loss=loss if risk else None,
                    radius=None if math.isnan(radius) else radius,
                    bounds=dict(bounds),
                    set=others[:members],
                    top=[Scored(output, *score) for output, score in zip(others[members:], scores, strict=True)],
                    reasons=[Reason(*reason) for reason in reasons],
                    far=far if explain else None,
                )
            )
        return results

    def __getstate__(self) -> dict[str, Any]:
        state = dict(super().__getstate__())
        if "_fitted" in state:
            state["_fitted"] = self._fitted.dump(bool(self.keep_rows) or self._fitted.form() == "table")
            del state["_style"]  # the model has it, so that a pickle names no private class
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(Estimator().get_params() | state)  # a later release may have more parameters
        if "_fitted" in state:
            self._restore(state["_fitted"])

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = tags.target_tags.multi_output = True
        tags.input_tags.sparse = tags.input_tags.allow_nan = True
        tags.input_tags.pairwise = self.kernel == "precomputed"
        return tags


def _style_of(y: Any, engine: Engine, space: str, options: dict[str, Any]) -> Style:
    form = engine.form()
    takes_orders = form == "table" and "order" in engine.choices(space, "encoding") and "encoding" not in options
    return Style.of(y, form, takes_orders=takes_orders)


def _group_numbers(groups: Any, size: int) -> list[int]:
    """Refuses what can only be weights, which scikit-learn's estimators take in this place."""
    values = np.asarray(groups)
    if values.shape != (size,):
        raise InputError(f"X has {size} examples, and groups has the shape {values.shape}")
    distinct, numbers = np.unique(values, return_inverse=True)
    if values.dtype.kind == "f" and np.any(values != np.floor(values)):
        raise InputError("groups holds fractions or NaN, which name no groups; pass weights as sample_weight=")
    if len(distinct) == 1 and size > 1:
        raise InputError("groups has one value, so no group can be held out; pass weights as sample_weight=")
    return [int(number) for number in numbers]


def _weights(sample_weight: Any, size: int) -> list[float]:
    if sample_weight is None:
        return []
    weights = np.asarray(sample_weight, float)
    if weights.shape not in [(), (size,)]:
        raise InputError(f"X has {size} examples, and sample_weight has the shape {weights.shape}")
    if not np.any(weights):
        raise InputError("every sample weight is zero")
    return [float(weight) for weight in np.broadcast_to(weights, size)]


def _with_targets(X: Any, y: Any, form: str, style: Style, sample_weight: Any) -> Data:
    if form == "ratings":
        if np.shape(X)[1:] != (2,) or np.shape(y) != (len(X),):
            raise InputError("for ratings, X has the columns user and item, and y a rating for each row")
        if sample_weight is not None:
            raise UsageError("single ratings cannot be weighted, since an example is a whole user")
        return table(X, extra=np.asarray(y, float))
    data = inputs_of(X, form)
    data.targets, data.target_names = style.encode(y, form), names_of(y)
    if len(data.targets[0]) != data.size:
        raise InputError(f"X has {data.size} examples, and y has {len(data.targets[0])}")
    data.weights = _weights(sample_weight, data.size)
    return data


def load(
    path: Path,
    *,
    space: Space | type[Space] | None = None,
    plugin_path: Path | Sequence[Path] | None = None,
    encoder: Encoders | None = None,
) -> Estimator:
    """Opens a model file. A model of a Python space needs that `space` again, and one with a network its folder."""
    model = Estimator(space or "", plugin_path=plugin_path, encoder=encoder)
    with open(path, "rb") as file:
        model._restore(file.read())
    chosen = {
        key: model.settings_[key]
        for key in ("options", "learner", "learner_options", "kernel", "gamma", "lam", "scale", "metric")
    }
    if chosen["kernel"] is None:
        chosen |= {"scale": None, "metric": None}
    if chosen["kernel"] == "matern":
        chosen["nu"] = model.settings_["nu"]
    if chosen["kernel"] == "polynomial":
        chosen |= {key: model.settings_[key] for key in ("degree", "coef0")}
    chosen["block_weights"] = model.settings_["block_weights"] or None
    if "C" in chosen["learner_options"]:
        chosen["lam"] = None  # C follows from it
    if model.settings_["rows_kept"]:
        chosen["keep_rows"] = True
    model.set_params(space=space or model.settings_["space"], **chosen)
    return model
