"""Baseline classifiers that a trained model is compared with."""

from __future__ import annotations

import warnings
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..common.messages import tr, translatable
from ..common.optional_packages import get_import_error_message
from ..common.progress import Progress
from ..schema.attribute_types import CLASSES
from ..schema.attributes import PUBLISHED
from ..schema.bridge_batch import BridgeBatch
from ..schema.risks import Risk
from .examples import (
    Examples,
    InputEncoder,
    build_fine_encoder,
    drop_sparse_single_valued,
    filter_recorded_attributes,
    sample_rows,
)
from .options import Predictor, TrainingOptions, get_builtin_baseline
from .published import fit_published

MAJORITY = translatable("majority class")
BUILT_IN = translatable("built-in model")
FOREST = translatable("random forest")
PUBLISHED_OPTIMUM = translatable("published optimum")
_TREE_COUNT = 100
_MAX_FOREST_EXAMPLES = 50_000
_CHUNK_SIZE = 2048


class MajorityClassifier(NamedTuple):
    """Predicts the smoothed class frequencies of the training set for every bridge."""

    class_counts: NDArray[np.integer[Any]]

    def predict_probabilities(self, bridges: BridgeBatch) -> NDArray[np.float64]:
        """Return class probabilities of shape (bridges, 5)."""
        counts = self.class_counts + 0.5
        return np.tile(counts / counts.sum(), (len(bridges), 1))


class ForestClassifier(NamedTuple):
    """A random forest on the inputs of the `direct` method."""

    encoder: InputEncoder
    forest: Any

    def predict_probabilities(self, bridges: BridgeBatch) -> NDArray[np.float64]:
        """Return class probabilities of shape (bridges, 5), averaged over imputed samples."""
        inputs, samples = self.encoder.encode(bridges, 8, 0)
        probabilities = np.zeros((len(bridges), len(CLASSES)))
        by_sample = self.forest.predict_proba(inputs.T).T
        probabilities[:, self.forest.classes_] = samples.average_by_bridge(by_sample).T
        return probabilities


def fit_forest(examples: Examples, risk: Risk, seed: int, progress: Progress) -> ForestClassifier:
    """Fit a random forest on at most `_MAX_FOREST_EXAMPLES` of `examples`."""
    from sklearn.ensemble import RandomForestClassifier

    examples = examples.take(sample_rows(len(examples), _MAX_FOREST_EXAMPLES, seed))
    encoder = build_fine_encoder(examples, risk)
    inputs = np.ascontiguousarray(encoder.encode(examples.bridges, 1, seed)[0].T, dtype=np.float32)
    forest = RandomForestClassifier(warm_start=True, random_state=seed)
    step = _TREE_COUNT if len(examples) < 1000 else 2  # bounds the cancellation latency
    with warnings.catch_warnings():
        # With few rows, scikit-learn warns that the labels could be a regression target.
        warnings.simplefilter("ignore")
        for tree_count in range(step, _TREE_COUNT + 1, step):
            progress.check_cancelled()
            forest.set_params(n_estimators=tree_count).fit(inputs, examples.labels)
    return ForestClassifier(encoder, forest)


def describe_missing_baselines() -> str:
    """Return a message naming the baselines that need a missing package, or ""."""
    return get_import_error_message("sklearn.ensemble") and tr(
        "The random forest and the published optimum were left out, because they need scikit-learn."
    )


def build_untrained_baselines(examples: Examples, risk: Risk) -> dict[str, Predictor]:
    """Return the majority classifier and, if it supports `risk`, the built-in model."""
    baselines: dict[str, Predictor] = {tr(MAJORITY): MajorityClassifier(examples.class_counts)}
    if model := get_builtin_baseline(risk, examples.bridges):
        baselines[tr(BUILT_IN)] = model
    return baselines


def fit_baselines(
    examples: Examples, risk: Risk, seed: int, progress: Progress
) -> dict[str, Predictor]:
    """Fit the random forest and, if any of its inputs is recorded, the published MLP."""
    baselines: dict[str, Predictor] = {tr(FOREST): fit_forest(examples, risk, seed, progress)}
    if filter_recorded_attributes(drop_sparse_single_valued(examples), PUBLISHED):
        fit = fit_published(examples, TrainingOptions(seed=seed), progress)
        baselines[tr(PUBLISHED_OPTIMUM)] = fit.model
    return baselines


def predict_uninspected(
    predictor: Predictor, examples: Examples, progress: Progress
) -> NDArray[np.float64]:
    """Return class probabilities of shape (bridges, 5), with inspection attributes hidden.

    Every score is computed from these predictions, which prevents label leakage.
    """
    batches = progress.disable_reporting().iter_batches(np.arange(len(examples)), _CHUNK_SIZE)
    chunks = map(examples.uninspected.take, batches)
    return np.concatenate(list(map(predictor.predict_probabilities, chunks)))
