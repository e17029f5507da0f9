"""Classification scores with confidence intervals.

Confusion matrices have shape (..., 5, 5), with true classes as rows.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..schema.attribute_types import CLASSES
from ..schema.result_fields import compute_upper_levels, get_most_probable_levels

MIN_PROBABILITY = 1e-6  # clips the log loss, so that it stays finite
MIN_BOOTSTRAP_GROUPS = 8  # to resample groups instead of bridges
_CLASS_COUNT = len(CLASSES)
_RESAMPLE_COUNT = 1000
_MAX_BLOCKS = 1000
_Z_95 = 1.96


def compute_confusion_matrix(
    labels: NDArray[np.integer[Any]], predicted: NDArray[np.integer[Any]]
) -> NDArray[np.intp]:
    """Return counts of shape (..., 5, 5) for `predicted` levels of shape (..., bridges)."""
    cells = (labels.astype(np.intp) * _CLASS_COUNT + predicted).reshape(-1, predicted.shape[-1])
    cells += _CLASS_COUNT**2 * np.arange(len(cells))[:, None]
    counts = np.bincount(cells.ravel(), minlength=len(cells) * _CLASS_COUNT**2)
    return counts.reshape(*predicted.shape[:-1], _CLASS_COUNT, _CLASS_COUNT)


def compute_class_scores(matrix: NDArray[Any]) -> NDArray[np.float64]:
    """Return precision, recall and F1 of shape (3, ..., 5). An undefined score is 0."""
    true_positives = np.einsum("...ii->...i", matrix)
    actual, predicted = matrix.sum(axis=-1), matrix.sum(axis=-2)
    denominators = np.array([predicted, actual, (actual + predicted) / 2])
    return np.asarray(true_positives / np.where(denominators > 0, denominators, 1))


def compute_weighted_scores(matrix: NDArray[Any]) -> NDArray[np.float64]:
    """Return support-weighted mean precision, recall and F1, of shape (3, ...)."""
    totals = (compute_class_scores(matrix) * matrix.sum(axis=-1)).sum(axis=-1)
    return np.asarray(totals / matrix.sum(axis=(-2, -1)))


def compute_macro_scores(matrix: NDArray[Any]) -> NDArray[np.float64]:
    """Return mean precision, recall and F1, of shape (3, ...), over true or predicted classes."""
    class_count = np.count_nonzero(matrix.sum(axis=-1) + matrix.sum(axis=-2), axis=-1)
    return np.asarray(compute_class_scores(matrix).sum(axis=-1) / class_count)


def compute_weighted_f1(
    labels: NDArray[np.integer[Any]], predicted: NDArray[np.integer[Any]]
) -> NDArray[np.float64]:
    """Return weighted F1 of shape (...) from `labels` (bridges,) and `predicted` (..., bridges)."""
    return compute_weighted_scores(compute_confusion_matrix(labels, predicted))[2, ...]


def compute_log_losses(
    labels: NDArray[np.integer[Any]], probabilities: NDArray[np.float64]
) -> NDArray[np.float64]:
    """Return losses of shape (..., bridges) from `probabilities` of shape (..., bridges, 5)."""
    return -np.log(np.maximum(probabilities[..., np.arange(len(labels)), labels], MIN_PROBABILITY))


class IntervalEstimate(NamedTuple):
    """A score and the bounds of its 95% confidence interval."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Assessment:
    """Out-of-sample predictions and their scores."""

    labels: NDArray[np.integer[Any]]
    probabilities: NDArray[np.float64]  # (repeats, bridges, 5)
    matrix: NDArray[np.float64]  # (5, 5): mean confusion matrix over the repeats
    estimates: dict[str, IntervalEstimate]
    # (resamples,) per score. All models use the same resamples, so differences are paired.
    resampled: dict[str, NDArray[np.float64]]

    def compute_coverage(self, confidence: float) -> float:
        """Return the fraction of labels that are at most the upper class at `confidence`."""
        upper_levels = [compute_upper_levels(repeat, confidence) for repeat in self.probabilities]
        return float(np.mean(np.array(upper_levels) >= self.labels))

    def count_high_hits(self, visit_count: int) -> float:
        """Return the mean count of H bridges among the `visit_count` with the highest P(H).

        Ties at the cutoff contribute their expected count.
        """
        is_high = self.labels == _CLASS_COUNT - 1
        hit_counts = []
        for high_probabilities in self.probabilities[..., -1].round(12):
            cutoff = np.sort(high_probabilities)[-visit_count]
            is_above_cutoff = high_probabilities > cutoff
            remaining_visits = visit_count - is_above_cutoff.sum()
            tied_fraction = is_high[high_probabilities == cutoff].mean()
            hit_counts.append(is_high[is_above_cutoff].sum() + remaining_visits * tied_fraction)
        return float(np.mean(hit_counts))

    def compute_difference(self, other: Assessment, score: str = "f1_weighted") -> IntervalEstimate:
        """Return this `score` minus that of `other`, with a paired bootstrap interval."""
        low, high = np.quantile(self.resampled[score] - other.resampled[score], [0.025, 0.975])
        difference = self.estimates[score].value - other.estimates[score].value
        return IntervalEstimate(difference, low, high)


def _compute_scores(totals: NDArray[np.float64]) -> dict[str, NDArray[np.float64]]:
    """Return each score from `totals` of shape (..., 26): 25 matrix cells and the summed loss."""
    matrix = totals[..., :-1].reshape(*totals.shape[:-1], _CLASS_COUNT, _CLASS_COUNT)
    count = matrix.sum(axis=(-2, -1))
    return {
        "f1_weighted": compute_weighted_scores(matrix)[2],
        "f1_macro": compute_macro_scores(matrix)[2],
        "accuracy": np.einsum("...ii", matrix) / count,
        "log_loss": totals[..., -1] / count,
        "underestimated": np.tril(matrix, -1).sum(axis=(-2, -1)) / count,
        "far_underestimated": np.tril(matrix, -2).sum(axis=(-2, -1)) / count,
    }


def compute_wilson_interval(fraction: float, count: float) -> tuple[float, float]:
    """Return the 95% Wilson score interval of `fraction` observed in `count` trials."""
    centre = fraction + _Z_95**2 / (2 * count)
    variance = max(fraction * (1 - fraction), 0) / count
    half_width = _Z_95 * np.sqrt(variance + (_Z_95 / count / 2) ** 2)
    scale = 1 + _Z_95**2 / count
    return max((centre - half_width) / scale, 0.0), min((centre + half_width) / scale, 1.0)


def assess_predictions(
    labels: NDArray[np.integer[Any]],
    probabilities: NDArray[np.float64],
    groups: NDArray[np.integer[Any]] | None = None,
) -> Assessment:
    """Score `probabilities` of shape (repeats, bridges, 5) against `labels`.

    The bootstrap resamples `groups` if there are at least `MIN_BOOTSTRAP_GROUPS`, and otherwise
    bridges. Repeats are averaged, so they do not narrow the intervals.
    """
    generator = np.random.RandomState(0)
    unit = np.arange(len(labels))
    if groups is not None and len(np.unique(groups)) >= MIN_BOOTSTRAP_GROUPS:
        unit = np.unique(groups, return_inverse=True)[1]
    block = (generator.permutation(unit.max() + 1) % _MAX_BLOCKS)[unit]
    totals = np.zeros((block.max() + 1, _CLASS_COUNT**2 + 1))
    for repeat in probabilities:
        np.add.at(totals, (block, labels * _CLASS_COUNT + get_most_probable_levels(repeat)), 1)
        totals[:, -1] += np.bincount(block, compute_log_losses(labels, repeat))
    totals /= len(probabilities)
    uniform = np.full(len(totals), 1 / len(totals))
    block_weights = generator.multinomial(len(totals), uniform, _RESAMPLE_COUNT)
    resampled = _compute_scores(block_weights.astype(np.float64) @ totals)
    estimates = {}
    for name, value in _compute_scores(totals.sum(axis=0)).items():
        low, high = np.quantile(resampled[name], [0.025, 0.975])
        # The bootstrap interval of a small sample without errors has zero width.
        if name != "log_loss":
            wilson_low, wilson_high = compute_wilson_interval(float(value), len(labels))
            low, high = min(low, wilson_low), max(high, wilson_high)
        estimates[name] = IntervalEstimate(float(value), float(low), float(high))
    matrix = totals.sum(axis=0)[:-1].reshape(_CLASS_COUNT, _CLASS_COUNT)
    return Assessment(labels, probabilities, matrix, estimates, resampled)
