"""A scikit-learn estimator, for pipelines, cross-validation and scorers."""

from __future__ import annotations

import warnings
from collections.abc import Mapping, Sequence
from itertools import permutations
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from .api import build_options, declare_extras, load_setup, read_labelled_dataset
from .common.messages import BridgeRiskError, tr
from .common.optional_packages import translate_import_errors
from .common.progress import SILENT
from .inference.classifier import Model
from .inspections.dated_columns import read_columns
from .io.dataframes import convert_to_columns
from .schema.attribute_types import CLASSES
from .schema.attributes import LABEL
from .schema.bridge_batch import BridgeBatch
from .schema.result_fields import get_most_probable_levels
from .schema.risks import Risk
from .training.examples import hide_inspection_attributes
from .training.labels import resolve_training_risk
from .training.methods import resolve_method
from .training.metrics import MIN_PROBABILITY
from .training.options import MlpSettings, TrainingOptions, get_builtin_baseline
from .training.study import attach_model_card

with translate_import_errors():
    from sklearn.base import BaseEstimator, ClassifierMixin
    from sklearn.utils import check_random_state
    from sklearn.utils.validation import check_is_fitted


class BridgeRiskClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc, unused-ignore]
    """A classifier of raw columns `X`, as for `classify`. `model_` is the fitted model.

    `classes_` holds the labels seen in `fit`, in their original spelling. Predictions ignore
    inspection attributes and recorded classes, which would leak the label.
    """

    def __init__(
        self,
        method: str = "auto",
        *,
        extras: Sequence[str] = (),
        settings: Mapping[str, Any] | None = None,
        mapping: Mapping[str, str] | None = None,
        random_state: int | np.random.RandomState | None = 0,
        risk: str | None = None,
        setup: Any = None,
    ) -> None:
        self.method = method
        self.extras = extras
        self.settings = settings
        self.mapping = mapping
        self.random_state = random_state
        self.risk = risk
        self.setup = setup

    @translate_import_errors()
    def fit(self, X: Any, y: Any) -> Self:
        """Fit the model to the table `X` and the labels `y`, of shape (row_count,)."""
        columns = convert_to_columns(X)
        header, cells = _read_label_column(y)
        self._setup = load_setup(self.setup, header)
        label_risk = resolve_training_risk(header, self.risk)
        self._is_renumbered = _is_renumbered(cells)
        labels = cells
        if self._is_renumbered:
            labels = _infer_renumbered_classes(cells, self._read_bridges(columns), label_risk.risk)
        data, extras = {**columns, header: labels}, declare_extras(columns, self.extras)
        dataset = read_labelled_dataset(
            data, header, label_risk, extras, mapping=self.mapping, setup=self._setup
        )
        spellings = set(zip(cells.tolist(), dataset.levels.tolist()))
        if len(dataset.unlabelled) or len(spellings) > len(set(dataset.levels)):
            message = tr("`y` must have a label in every row, and one spelling for each class.")
            raise BridgeRiskError(" ".join([*dataset.warnings, message]))
        for warning in dataset.warnings:
            warnings.warn(warning, stacklevel=3)
        settings = build_options(MlpSettings, self.settings, "settings")
        seed = self._resolve_seed()
        options = TrainingOptions(self.method, seed, risk=dataset.risk, settings=settings)
        fit = resolve_method(dataset.examples, options).fit(dataset.examples, options, SILENT)
        self._model = attach_model_card(fit, dataset, dataset.examples, options.seed)
        self.classes_, first_rows = np.unique(np.asarray(cells), return_index=True)
        self._levels = dataset.levels[first_rows]
        self.n_features_in_ = len(columns)
        self.feature_names_in_ = np.array(list(columns), dtype=object)
        return self

    @property
    def model_(self) -> Model:
        check_is_fitted(self, "classes_")
        if self._is_renumbered:
            message = tr(
                "Labels numbered from 0 do not say which class is which. For a model to keep, fit "
                "on L to H or on 1 to 5."
            )
            raise AttributeError(message)
        return self._model

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Return the probabilities of `classes_` for `X`, of shape (row_count, class_count)."""
        check_is_fitted(self, "classes_")
        bridges = self._read_bridges(X, self._model.extras)
        for reason, rows in self._model.find_blockers(bridges).items():
            if count := rows.sum():
                message = tr(
                    "Bridges that can get no class: {count} ({reason}).", count=count, reason=reason
                )
                raise BridgeRiskError(message)
        probabilities = self._model.predict_probabilities(bridges)[:, self._levels] + 1e-12
        return np.asarray(probabilities / probabilities.sum(axis=1, keepdims=True))

    def predict(self, X: Any) -> NDArray[Any]:
        """Return the most probable label for each row of `X`, of shape (row_count,)."""
        probabilities = self.predict_proba(X)
        all_class_probabilities = np.zeros((len(probabilities), len(CLASSES)))
        all_class_probabilities[:, self._levels] = probabilities
        levels = get_most_probable_levels(all_class_probabilities)
        return np.asarray(self.classes_[(levels[:, None] == self._levels).argmax(axis=1)])

    def _read_bridges(self, X: Any, extras: Sequence[Any] = ()) -> BridgeBatch:
        bridges = read_columns(X, mapping=self.mapping, extras=extras, setup=self._setup)
        return hide_inspection_attributes(bridges)

    def _resolve_seed(self) -> int:
        if isinstance(self.random_state, (int, np.integer)):
            return int(self.random_state)
        return int(check_random_state(self.random_state).randint(2**31 - 10))


def _read_label_column(y: Any) -> tuple[str, NDArray[Any]]:
    """Return the name of `y` and its values, of shape (row_count,)."""
    cells = np.asanyarray(y)
    if cells.shape[1:] not in ((), (1,)) or not cells.ndim:
        message = tr("`y` must be one column. Its shape is {shape}.", shape=cells.shape)
        raise BridgeRiskError(message)
    name = y.columns[0] if hasattr(y, "columns") else getattr(y, "name", None)
    return str(name or LABEL.name), cells.ravel()


def _is_renumbered(cells: NDArray[Any]) -> bool:
    """Return whether `cells` are 0-based label indices, as `cross_val_predict` passes them."""
    return cells.dtype.kind in "iu" and cells.min(initial=1) == 0 and cells.max() < len(CLASSES)


def _infer_renumbered_classes(
    numbers: NDArray[np.integer], bridges: BridgeBatch, risk: Risk
) -> NDArray[np.str_]:
    """Return the maximum-likelihood class of each label index in `numbers`, shape (row_count,).

    The sort order of the original labels is unknown: H may be first or last.
    """
    model = get_builtin_baseline(risk, bridges)
    if model is None or len(bridges) != len(numbers):
        return np.take(CLASSES, numbers)
    log_probabilities = np.log(np.maximum(model.predict_probabilities(bridges), MIN_PROBABILITY))
    distinct, label_indices = np.unique(numbers, return_inverse=True)
    log_likelihoods = np.array([log_probabilities[numbers == key].sum(axis=0) for key in distinct])
    assignments = np.array(list(permutations(range(len(CLASSES)), len(distinct))))
    totals = log_likelihoods[np.arange(len(distinct)), assignments].sum(axis=1)
    return np.asarray(np.take(CLASSES, assignments[totals.argmax(), label_indices]))
