"""Diagnostics of a study: permutation importance, covariate shift and training overlap."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..common.messages import tr
from ..common.progress import Progress
from ..inference.classifier import Model
from ..inference.model_file import get_builtin_model
from ..schema.attribute_types import CENSUS, Choice
from ..schema.attributes import list_attributes_known_from
from ..schema.bridge_batch import BridgeBatch
from ..schema.display_labels import get_attribute_label
from ..schema.result_fields import compute_expected_levels, get_most_probable_levels
from ..schema.risks import Risk
from .dataset import Dataset
from .examples import Examples, filter_recorded_attributes, sample_rows
from .metrics import compute_weighted_f1
from .options import get_builtin_baseline

MAX_PERMUTATIONS = 100  # the published study's means converge by this count
_MIN_PERMUTATIONS = 10
_MAX_BRIDGES = 1000
_MAX_SAMPLES = 1_500_000
_ROWS_PER_CHUNK = 12_000
_MAX_COMPARED_BRIDGES = 3000
_MIN_KS_STATISTIC = 0.15  # smallest difference between the two CDFs that is reported
_SIGNIFICANCE_LEVEL = 0.002  # corrected for testing about 15 attributes
SKETCH_CARD_KEY = "training_sketch"
_SKETCH_SIZE = 1024
# Attributes that rarely change between two exports of one inventory.
_HASHED_ATTRIBUTES = (
    "total_length max_span spans year_built adt static_scheme deck_material obstacle"
).split()


def _predict_levels(
    models: Sequence[Model], model_indices: NDArray[np.integer[Any]], bridges: BridgeBatch
) -> NDArray[np.integer[Any]]:
    if len(models) == 1:
        return get_most_probable_levels(models[0].predict_probabilities(bridges))
    predicted = np.empty(len(bridges), dtype=np.intp)
    for index, model in enumerate(models):
        rows = np.flatnonzero(model_indices == index)
        predicted[rows] = get_most_probable_levels(model.predict_probabilities(bridges.take(rows)))
    return predicted


def compute_permutation_importance(
    models: Sequence[Model],
    model_indices: NDArray[np.integer[Any]],
    examples: Examples,
    seed: int,
    progress: Progress,
) -> dict[str, NDArray[np.float64]]:
    """Return each attribute's drops in weighted F1, of shape (permutations,), largest first.

    Example i is predicted by `models[model_indices[i]]`, which must not have been trained on it.
    """
    rows = sample_rows(len(examples), _MAX_BRIDGES, seed)
    bridges = examples.take(rows).uninspected
    labels, model_indices = examples.labels[rows], model_indices[rows]
    inputs = chain(*((*model.required_attributes, *model.non_census_inputs) for model in models))
    names = filter_recorded_attributes(bridges, dict.fromkeys(inputs))
    sample_count = len(models[0].impute_samples(bridges).bridge)
    permutation_budget = _MAX_SAMPLES // (sample_count * max(len(names), 1))
    permutation_count = min(max(permutation_budget, _MIN_PERMUTATIONS), MAX_PERMUTATIONS)
    orders = np.random.RandomState(seed).rand(permutation_count, len(rows)).argsort(axis=1)
    baseline_f1 = compute_weighted_f1(labels, _predict_levels(models, model_indices, bridges))
    drops = {name: np.empty(permutation_count) for name in names}
    step = max(_ROWS_PER_CHUNK // len(rows), 1)
    for start in range(0, permutation_count, step):
        order = orders[start : start + step]
        tiled_rows = np.tile(np.arange(len(rows)), len(order))
        copies = bridges.take(tiled_rows)
        for name in names:
            progress.report_fraction(start / permutation_count)
            values = bridges.values[name].take(order.ravel(), axis=-1)
            shuffled = copies.replace_values(**{name: values})
            predicted = _predict_levels(models, model_indices[tiled_rows], shuffled)
            f1 = compute_weighted_f1(labels, predicted.reshape(order.shape))
            drops[name][start : start + step] = baseline_f1 - f1
    return dict(sorted(drops.items(), key=lambda item: -item[1].mean()))


def _is_distribution_different(first: NDArray[Any], second: NDArray[Any]) -> bool:
    from scipy.stats import ks_2samp

    if not len(first) or not len(second):
        return False
    # Positional, because scipy renamed the last parameter from `mode` to `method`.
    statistic, p_value = ks_2samp(first, second, "two-sided", "asymp")
    return bool(statistic > _MIN_KS_STATISTIC and p_value < _SIGNIFICANCE_LEVEL)


def _extract_features(bridges: BridgeBatch, name: str) -> list[NDArray[Any]]:
    """Return the samples to compare for attribute `name`: its missingness, then its values."""
    attribute, is_unknown = bridges.attributes[name], bridges.is_unknown(name)
    values = bridges.values[name][..., ~is_unknown]
    if isinstance(attribute, Choice):
        return [1.0 * is_unknown, *(values >> bit & 1 for bit in range(len(attribute.categories)))]
    return [1.0 * is_unknown, values[0]]


def _estimate_levels(bridges: BridgeBatch, risk: Risk) -> NDArray[np.float64]:
    """Return the built-in model's expected levels of `risk`, or of seismic risk if unsupported."""
    model = get_builtin_baseline(risk, bridges.take(slice(0))) or get_builtin_model()
    rows = np.flatnonzero(model.can_classify(bridges))
    other_names = bridges.attributes.keys() - list_attributes_known_from(CENSUS)
    census = bridges.clear_attributes(other_names)
    return compute_expected_levels(model.predict_probabilities(census.take(rows)))


def find_shifted_attributes(dataset: Dataset) -> list[str]:
    """Return the labels of attributes whose distribution differs in the unlabelled bridges."""
    first, second = (
        subset.take(sample_rows(len(subset), _MAX_COMPARED_BRIDGES, 0))
        for subset in (dataset.examples.bridges, dataset.unlabelled)
    )
    # Owners select by overall risk, which can shift although no single attribute does.
    levels = _estimate_levels(first, dataset.risk), _estimate_levels(second, dataset.risk)
    shifted = [tr("estimated risk")] if _is_distribution_different(*levels) else []
    extra_names = [extra.name for extra in dataset.examples.extras]
    for name in (*list_attributes_known_from(CENSUS), *extra_names):
        features = _extract_features(first, name), _extract_features(second, name)
        if any(map(_is_distribution_different, *features)):
            shifted.append(get_attribute_label(name))
    return shifted


def _hash_bridges(bridges: BridgeBatch) -> NDArray[np.int64]:
    hashes = np.zeros(len(bridges), dtype=np.uint64)
    for name in _HASHED_ATTRIBUTES:
        for column in np.atleast_2d(bridges.values[name]):
            hashes ^= np.round(np.clip(column, -1, 1e9) * 100 + 100).astype(np.uint64)
            hashes *= np.uint64(0x9E3779B97F4A7C15)
            hashes ^= hashes >> np.uint64(29)
    return (hashes >> np.uint64(20)).astype(np.int64)


def compute_sketch(bridges: BridgeBatch) -> list[int]:
    """Return a bottom-k sketch of `bridges`: their `_SKETCH_SIZE` smallest distinct hashes."""
    return list(np.unique(_hash_bridges(bridges))[:_SKETCH_SIZE].tolist())


def estimate_training_overlap(card: Mapping[str, Any], bridges: BridgeBatch) -> float | None:
    """Estimate the fraction of `bridges` in the training set; None if `card` has no sketch."""
    sketch = card.get(SKETCH_CARD_KEY)
    if not isinstance(sketch, list) or set(map(type, sketch)) != {int}:
        return None
    hashes = _hash_bridges(bridges)
    comparable = hashes if len(sketch) < _SKETCH_SIZE else hashes[hashes <= max(sketch)]
    return float(np.isin(comparable, sketch).mean()) if len(comparable) else None
