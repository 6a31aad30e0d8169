"""The scikit-learn estimator."""

import csv
import io
import json
import math
import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from typing import Any, TypeVar

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.exceptions import DataConversionWarning
from sklearn.utils import ClassifierTags, RegressorTags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from ._cells import Array, Batch, arrays_of, unpack
from ._examples import baselines_of, group_numbers, keys_of, style_of, with_targets
from ._inputs import Data, holds_queries, in_order, inputs_of, labels_of, table
from ._labels import Labels, log_odds, refuse_measurements
from ._native import Engine, InputError, Path, Space, UsageError, engine_for
from ._parameters import (
    Encoders,
    column_name,
    encoder_choices,
    kind_and_form,
    positions,
    seed_of,
    spelled,
    with_labelled_costs,
)
from ._records import answers_to
from ._results import Assessment, Candidate, Entity, Importance, LabelScore, Reason, Report, Scored, TypeScore
from ._targets import Style

_Self = TypeVar("_Self", bound="Estimator")
# The attachments of a model.
_STYLE = "python"
_SIZE = "python rows"  # the number that were given to fit
_LABELS = "python labels"  # of the columns of X and y
_PARAMETERS = "python parameters"
_DICTIONARIES = ("options", "learner_options", "encoder_options", "block_weights")
# These belong to a machine, or follow from the fitted model.
_NOT_SAVED = ("space", "options", "random_state", "plugin_path", "encoder", "device", "threads", "memory")


def _has_labels(estimator: "Estimator") -> bool:
    return estimator._kind_and_form()[0] in ("classes", "labels")


def _is_classifier(estimator: "Estimator") -> bool:
    return _has_labels(estimator) and estimator._kind_and_form()[1] == "table"


class Estimator(BaseEstimator):
    """Learns the outputs of any space, under that space's loss. A parameter that is None is tuned or chosen.

    To scikit-learn it is a classifier under the spaces "classes" and "multilabel", and a regressor under "vector".

    Parameters
    ----------
    space : str or object
        One of `bary.spaces()`, or an object with a method `loss(prediction, truth)`.
    options : dict
        Those of the space, such as `{"loss": "arc"}`. One that takes a file also takes a table: an array, a data
        frame or a dictionary. A search reaches them as `options__loss`, and the other dictionaries likewise.
    learner, learner_options : str, dict
        One of `bary.learners()`, and its options.
    kernel : str
        "gaussian", "laplacian", "matern", "linear", "polynomial" or "precomputed".
    gamma, nu, degree, coef0 : numbers
        Of the kernel. The Gaussian is exp(-gamma |x - x'|²).
    lam : float or "theory"
        The penalty λ, which is scikit-learn's `alpha` over the number of rows.
    scale, metric : str
        "standard", "ranks" or "none"; and what to learn of the distance: "none", "relevance" or "full".
    block_weights : dict
        Of the blocks of features, as `settings_["block_weights"]` names them.
    intercept, balance, keep_outliers : bool
        Fit an intercept; weigh the classes equally; take wild inputs and targets as they are.
    centers, parts : int
        The most centres of the kernel, or "all"; and the most patches or tokens to learn from.
    precision, solver : str
        "single" or "double"; "direct" or "cg".
    split : str
        How rows are held out: "random", "blocks", or "forward" to learn from the past alone.
    half_life : float
        A row weighs half as much for each so many rows that are newer.
    time : str or int
        The column that orders the rows in time, or "rows". By default it is that of the dates, if X has any.
    calibrate : float
        The share of the rows on which errors are measured, for `coverage=`.
    time_limit, memory : float, int
        In seconds, and in bytes.
    keep_rows : bool
        Whether a model keeps every training row, for `weights` and `explain=`: by default only until it is saved.
    device : str
        "cpu" or "cuda".
    threads : int
        -1 for all, and -2 for all but one. Unless it is positive, `threadpoolctl.threadpool_limits` bounds it.
    categorical, numeric, text, date, pictures, ignore : list of str or int
        Columns that are of that kind whatever they look like, or are no inputs; by name, or by position from 0.
    missing : list
        The values that mean unknown.
    decimal : str
        "point" or "comma": how to read strings such as "1,234".
    encoder, encoder_options : str, path, list or dict by column; dict
        One of `bary.encoders()` or the folder of a network, and its options.
    plugin_path : path or list
        Where to look first for spaces and encoders.
    random_state : int, RandomState or Generator
        Of every random choice. None is 0.

    Attributes
    ----------
    settings_ : dict
        What was chosen, and the loss to expect.
    importances_ : list of Importance
        The columns that matter, the most important first.
    classes_ : array
        The labels, in the order of the columns of `predict_proba`.
    output_names_ : list of str
        Of the columns of `predict`, if they have names.
    n_features_in_, feature_names_in_ : int, array
        Of a table's X.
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
        random_state: int | np.random.RandomState | np.random.Generator | None = 0,
        balance: bool = False,
        keep_outliers: bool = False,
        text: Sequence[str | int] | None = None,
        date: Sequence[str | int] | None = None,
        pictures: Sequence[str | int] | None = None,
        encoder: Encoders | None = None,
        encoder_options: Mapping[str, object] | None = None,
        block_weights: Mapping[str, float] | None = None,
        metric: str | None = None,
        solver: str | None = None,
        half_life: float | None = None,
        time: str | int | None = None,
        ignore: Sequence[str | int] | None = None,
        decimal: str | None = None,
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
        self.solver = solver
        self.half_life = half_life
        self.time = time
        self.ignore = ignore
        self.decimal = decimal

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """With `deep`, also the entries of the dictionaries, as `options__loss`."""
        parameters: dict[str, Any] = super().get_params(deep)
        for name in _DICTIONARIES if deep else ():
            if isinstance(parameters[name], Mapping):
                parameters |= {f"{name}__{key}": value for key, value in parameters[name].items()}
        return parameters

    def set_params(self: _Self, **parameters: Any) -> _Self:
        """An entry such as `options__loss` goes into a copy of its dictionary, which need not have had it."""
        entries = [key for key in parameters if "__" in key and key.split("__")[0] in _DICTIONARIES]
        super().set_params(**{key: value for key, value in parameters.items() if key not in entries})
        for entry in entries:
            name, key = entry.split("__", 1)
            given = getattr(self, name) or {}
            if key not in given or given[key] is not parameters[entry]:
                setattr(self, name, {**given, key: parameters[entry]})
        return self

    def fit(
        self: _Self, X: Any, y: Any, groups: Any = None, sample_weight: Any = None, *, baseline: Any = None
    ) -> _Self:
        """Examples with one value of `groups` are held out together. One of weight 2 counts as two.

        A `baseline`, as for `evaluate`, is compared with the model on held-out examples.
        """
        if y is None:
            raise ValueError("Estimator requires y to be passed, but the target y is None")
        engine = engine_for(self.space, self.plugin_path, self.threads)
        name = self.space if isinstance(self.space, str) else getattr(self.space, "__name__", type(self.space).__name__)
        options = spelled(with_labelled_costs(self.options, y))
        if "queries" in engine.choices(name, "form") and holds_queries(X):
            options.setdefault("form", "queries")
        seed = seed_of(self.random_state)
        engine.open(name, options, seed)
        style = style_of(y, engine, name, options)
        if (engine.kind(), engine.form()) == ("classes", "table"):
            refuse_measurements(y)
            if style.shape == [1]:
                message = "A column-vector y was passed when a 1d array was expected; predictions have one dimension"
                warnings.warn(message, DataConversionWarning, stacklevel=2)
                style.shape = []
        data = with_targets(X, y, engine.form(), style, sample_weight)
        self._give_roles(data)
        data.baselines = baselines_of(baseline, X, data, style, engine.form())
        if groups is not None:
            data.groups = group_numbers(groups, data.size)

        parameters = self.get_params(deep=False)
        settings = parameters | {
            "learner_options": spelled(self.learner_options),
            "time": column_name(self.time, data),
            "random_state": seed,
        }
        if self.keep_rows is None:
            settings["keep_rows"] = True  # in memory, for `weights` and for reasons
        engine.fit(data, settings)
        engine.attach(_STYLE, json.dumps(asdict(style)))
        engine.attach(_SIZE, str(data.size))
        engine.attach(_LABELS, json.dumps([labels_of(X), labels_of(y)]))
        saved = {key: value for key, value in parameters.items() if key not in _NOT_SAVED}
        engine.attach(_PARAMETERS, json.dumps(saved, default=_plain))
        self._adopt(engine)
        return self

    def predict(self, X: Any) -> Any:
        """Values like those of y. Documents and rated items get scores, the best the highest."""
        predicted = self._engine().predict(self._inputs(X))
        if isinstance(predicted, str):
            return np.array([float(row[3]) for row in list(csv.reader(io.StringIO(predicted)))[1:]])
        return self._style.decode(predicted, self._engine().form())

    @available_if(_has_labels)
    def predict_proba(self, X: Any) -> Any:
        """A row for each example and a column for each of `classes_`; of sequences, such an array for each."""
        batch = self._engine().probabilities(self._inputs(X))
        if self._engine().form() != "table":
            return [tokens[:, self._labels.positions, 0] for tokens in arrays_of(batch)]
        return unpack(batch, as_text=False)[1].reshape(-1, len(self.classes_))[:, self._labels.positions]

    @available_if(_is_classifier)
    def decision_function(self, X: Any) -> Array:
        """The log odds of the second of two classes, or of each label; among more classes, log probabilities.

        Under another loss than zero-one, the prediction need not be the likeliest class.
        """
        return log_odds(self.predict_proba(X), exclusive=self._engine().kind() == "classes")

    def recommend(self, users: Sequence[object], count: int = 10) -> list[list[tuple[str, float]]]:
        """Of a model of ratings: each user's best unseen items, with their scores."""
        if self._engine().form() != "ratings" or count < 1:
            raise UsageError("recommend needs a model of ratings, and a count of 1 or more")
        names = [str(user) for user in users]
        distinct = list(dict.fromkeys(names))
        data = table(np.array(distinct, object)[:, None])
        data.recommend = count
        lists = [one.prediction for one in self._assess(data, risk=False)]
        best = dict(zip(distinct, lists, strict=True))
        return [best[name] for name in names]

    def retrieve(self, X: Any, candidates: Any, match: Any = None, *, top: int = 1) -> list[list[Candidate]]:
        """Each query's `top` best among `candidates`, which are values like those of y. It may have none.

        `match` is a pair: a key for each row of X, and one for each candidate. Without it, one list serves all.
        """
        if top < 1:
            raise UsageError("top= must be 1 or more")
        data = self._inputs(X)
        lists = self._engine().retrieve(data, *self._candidates(candidates, match, data), top)
        return [[Candidate(*one) for one in best] for best in lists]

    def spans(self, texts: str | Iterable[str]) -> Any:
        """The entities or chunks in raw text: a list of them for one string, and such a list for each of many."""
        if isinstance(texts, str):
            return self.spans([texts])[0]
        encoded = []
        for text in texts:
            if not isinstance(text, str):
                raise InputError(f"spans() takes strings, and text {len(encoded) + 1} is {type(text).__name__}")
            encoded.append(text.encode())
        found = self._engine().spans(Data(0, encoders=encoder_choices(self.encoder)), encoded)
        return [[Entity(*one) for one in entities] for entities in found]

    def assess(
        self,
        X: Any,
        *,
        risk: bool = True,
        coverage: float | None = None,
        top: int = 0,
        explain: int = 0,
        probabilities: bool = False,
        abstain: float | None = None,
    ) -> list[Assessment]:
        """Each prediction with its expected loss, and with what else is asked.

        `coverage` gives an interval, a radius or a set that holds the truth with that probability. `top` and `explain`
        count the best outputs and the reasons. `abstain` is the share of the predictions to leave out: the least sure.
        """
        return self._assess(self._inputs(X), risk, coverage, top, explain, probabilities, abstain)

    def answer(self, records: Any, **questions: Any) -> Any:
        """The answer to a record, which is a dictionary of names and values; or a list of answers to many.

        The `questions` are those of `assess`, and `draw=True`. A bad record raises InputError if it comes alone, and
        among many gets `{"error": ...}` in its place. This is the quick way to predict one row at a time.
        """
        return answers_to(self._engine(), records, questions, encoder_choices(self.encoder))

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

    def evaluate(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        *,
        coverage: float | None = None,
        abstain: float | None = None,
        baseline: Any = None,
        candidates: Any = None,
        match: Any = None,
    ) -> dict[str, float]:
        """The mean loss, the space's own figures, and those of any probabilities.

        `coverage` and `abstain` measure those of `assess`. `baseline` is a prediction to compare with, such as the
        last observation: values like those of y, or the names of columns of X. With `candidates` and `match`, as for
        `retrieve`, the figures say how high the truth stands among them.
        """
        data = self._test(X, y, sample_weight, baseline)
        if candidates is None and match is None:
            return dict(self._engine().score(data, coverage, abstain)["figures"])
        if candidates is None or any(option is not None for option in (coverage, abstain, baseline)):
            raise UsageError("match= needs candidates=, and they do not go with coverage=, abstain= or baseline=")
        return dict(self._engine().score_candidates(data, *self._candidates(candidates, match, data))["figures"])

    def report(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        *,
        coverage: float | None = None,
        abstain: float | None = None,
        baseline: Any = None,
        title: str = "report",
    ) -> Report:
        """What `evaluate` finds, as a page with a conclusion and charts. A notebook shows it inline."""
        data = self._test(X, y, sample_weight, baseline)
        name = f"the column “{baseline}”" if isinstance(baseline, str) else "the baseline"
        scores, conclusion, page = self._engine().report(data, coverage, abstain, title, name)
        labels, confusion = {}, None
        if scores["labels"]:
            order = self._labels.positions
            labels = {
                label: LabelScore(*scores["labels"][k]) for label, k in zip(self.classes_.tolist(), order, strict=True)
            }
        if self._engine().kind() == "classes":
            confusion = np.zeros((len(order), len(order)))
            for truth, predicted, count in scores["confusion"]:
                confusion[truth, predicted] = count
            confusion = confusion[np.ix_(order, order)]
        types = {name: TypeScore(*figures) for name, figures in scores["types"].items()}
        return Report(conclusion, scores["figures"], labels, confusion, page, types)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """As scikit-learn has it: the accuracy of classes, and R² of numbers. Otherwise, minus the mean loss."""
        engine = self._engine()
        figures = engine.evaluate(self._test(X, y, sample_weight, None))["figures"]
        usual = {"classes": "accuracy", "numbers": "r2"}.get(engine.kind()) if engine.form() == "table" else None
        return float(figures.get(usual, -figures["loss"]))

    def save(self, path: Path) -> None:
        """Writes a model file, which `bary.load` and the command line open.

        It holds only the training rows that prediction needs, unless `keep_rows` is true.
        """
        self._engine().save(os.fspath(path), bool(self.keep_rows))

    def _engine(self) -> Engine:
        if "_fitted" not in self.__dict__:  # the check takes longer than a record
            check_is_fitted(self, "settings_")
        return self._fitted

    def _adopt(self, engine: Engine) -> None:
        self._fitted = engine
        self._style = Style(**json.loads(engine.attachment(_STYLE) or "{}"))
        self.settings_ = engine.describe()
        self.importances_ = [Importance(*one) for one in engine.importances()]
        self._input_labels, self._target_labels = json.loads(engine.attachment(_LABELS) or "[[], []]")
        self.output_names_ = engine.columns()
        for stale in ("_labels", "classes_", "n_features_in_", "feature_names_in_"):
            self.__dict__.pop(stale, None)
        if engine.kind() in ("classes", "labels"):
            self._labels = Labels.of(engine.labels(), self._style, engine.kind())
            self.classes_ = self._labels.classes
        if engine.form() == "table":
            self.n_features_in_, names = engine.inputs()
            if names:
                self.feature_names_in_ = np.array(names, object)

    def _kind_and_form(self) -> tuple[str, str]:
        return kind_and_form(self.space, self.options, self.plugin_path)

    def _give_roles(self, data: Data) -> None:
        data.categorical, data.numeric = positions(self.categorical, data), positions(self.numeric, data)
        data.text, data.date = positions(self.text, data), positions(self.date, data)
        data.pictures, data.ignore = positions(self.pictures, data), positions(self.ignore, data)
        data.encoders, data.encoder_options = encoder_choices(self.encoder, data), spelled(self.encoder_options)
        data.decimal = self.decimal or ""
        if self.missing is not None:
            data.missing = [str(value) for value in np.array(self.missing, object, ndmin=1)]

    def _restore(self, model: bytes) -> None:
        engine = engine_for(self.space, self.plugin_path, self.threads)
        engine.load(model)
        engine.use(self.device)
        self._adopt(engine)

    def _checked(self, data: Data) -> Data:
        # The file that trained a model on the command line may have had columns that X can do without.
        expected = getattr(self, "n_features_in_", data.width) if self._engine().attachment(_STYLE) else data.width
        if data.width != expected and not (data.names and hasattr(self, "feature_names_in_")):
            raise InputError(f"X has {data.width} features, but Estimator is expecting {expected} features as input")
        data.encoders, data.decimal = encoder_choices(self.encoder), self.decimal or ""
        return data

    def _inputs(self, X: Any) -> Data:
        engine = self._engine()
        return self._checked(inputs_of(in_order(X, self._input_labels), engine.form()))

    def _style_for(self, y: Any) -> Style:
        """A model from the command line has none of its own."""
        if self._style.dtype != "":
            return self._style
        return style_of(y, self._engine(), self.settings_["space"], self.settings_["options"])

    def _candidates(self, candidates: Any, match: Any, queries: Data) -> tuple[Batch, list[str], list[str]]:
        if (candidates.shape[0] if hasattr(candidates, "shape") else len(candidates)) == 0:
            raise InputError("there are no candidates")
        candidates = in_order(candidates, self._target_labels)
        batch = self._style_for(candidates).encode(candidates, self._engine().form())
        return batch, *keys_of(match, queries.size, len(batch[0]))

    def _test(self, X: Any, y: Any, sample_weight: Any, baseline: Any) -> Data:
        engine = self._engine()
        X, y = in_order(X, self._input_labels), in_order(y, self._target_labels)
        style = self._style_for(y)
        data = self._checked(with_targets(X, y, engine.form(), style, sample_weight))
        data.baselines = baselines_of(baseline, X, data, style, engine.form())
        return data

    def _assess(
        self,
        data: Data,
        risk: bool,
        coverage: float | None = None,
        top: int = 0,
        explain: int = 0,
        probabilities: bool = False,
        abstain: float | None = None,
    ) -> list[Assessment]:
        engine = self._engine()
        results = []
        for one in engine.assess(data, risk, coverage, top, explain, probabilities, abstain):
            prediction, *others = self._style.decode(one["outputs"], engine.form())
            members = len(others) - len(one["scores"])
            lower, upper = np.squeeze(one["intervals"]).T if one["intervals"] else (None, None)
            chances: Any = one["probabilities"] if probabilities else None
            if probabilities and engine.form() == "table":
                chances = dict(
                    zip(self.classes_.tolist(), np.take(chances, self._labels.positions).tolist(), strict=True)
                )
            results.append(
                Assessment(
                    prediction=None if one["abstains"] else prediction,
                    expected_loss=one["expected_loss"] if risk else None,
                    radius=None if math.isnan(one["radius"]) else one["radius"],
                    bounds=dict(one["bounds"]),
                    set=others[:members],
                    top=[Scored(output, *score) for output, score in zip(others[members:], one["scores"], strict=True)],
                    reasons=[Reason(*reason) for reason in one["reasons"]],
                    far=one["far"] if explain else None,
                    lower=lower,
                    upper=upper,
                    probabilities=chances,
                    abstains=one["abstains"],
                )
            )
        return results

    def __getstate__(self) -> dict[str, Any]:
        state = dict(super().__getstate__())
        if "_fitted" in state:
            state["_fitted"] = self._fitted.dump(bool(self.keep_rows) or self._fitted.form() == "table")
            for private in ("_style", "_labels"):  # the model has them, so that a pickle names no private class
                state.pop(private, None)
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(Estimator().get_params(deep=False) | state)  # a later release may have more parameters
        if "_fitted" in state:
            self._restore(state["_fitted"])

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        kind, form = self._kind_and_form()
        if form == "table" and kind in ("classes", "labels"):
            tags.estimator_type = "classifier"
            tags.classifier_tags = ClassifierTags(multi_label=kind == "labels")
        if form == "table" and kind == "numbers":
            tags.estimator_type = "regressor"
            tags.regressor_tags = RegressorTags()
        tags.target_tags.required = True
        tags.target_tags.multi_output = kind != "classes"
        tags.input_tags.sparse = tags.input_tags.allow_nan = True
        tags.input_tags.pairwise = self.kernel == "precomputed"
        return tags


def _plain(value: Any) -> object:
    """For JSON, of the likes of a NumPy number or a pandas index."""
    return value.tolist() if hasattr(value, "tolist") else dict(value) if isinstance(value, Mapping) else str(value)


def load(
    path: Path,
    *,
    space: Space | type[Space] | None = None,
    plugin_path: Path | Sequence[Path] | None = None,
    encoder: Encoders | None = None,
) -> Estimator:
    """Opens a model file. A model of a Python space needs that `space` again, and one with a network its folder.

    Its parameters are those that it was given, with what tuning chose in place of those that were left open.
    """
    model = Estimator(space or "", plugin_path=plugin_path, encoder=encoder)
    with open(path, "rb") as file:
        model._restore(file.read())
    fitted = (
        "options",
        "learner",
        "learner_options",
        "kernel",
        "gamma",
        "lam",
        "scale",
        "metric",
        "intercept",
        "half_life",
        "random_state",
    )
    chosen = {key: model.settings_[key] for key in fitted}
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
    given = json.loads(model._engine().attachment(_PARAMETERS) or "{}")
    known = {key: given[key] for key in model.get_params(deep=False) if key in given}
    model.set_params(**known | chosen, space=space or model.settings_["space"])
    return model
