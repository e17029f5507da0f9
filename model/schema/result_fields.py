"""Predictions, and the result columns that derive from their class probabilities."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..common.messages import BridgeRiskError, tr
from .attribute_types import CLASSES
from .bridge_batch import Notes

SOURCES = (None, "recorded", "tables", "estimated")
UNCLASSIFIED, RECORDED, TABLES, ESTIMATED = range(len(SOURCES))
CLASS_SUFFIXES = tuple(name.replace("-", "").lower() for name in CLASSES)
PROBABILITY_FIELDS = tuple(f"p_{suffix}" for suffix in CLASS_SUFFIXES)
CONFLICT = "conflict"
SUPERSEDED = "superseded"
_LEVELS = np.arange(1.0, len(CLASSES) + 1)
_TOLERANCE = 1e-9


def get_most_probable_levels(probabilities: NDArray[np.float64]) -> NDArray[np.intp]:
    """Return the (n,) argmax, 0 to 4, of (n, 5) `probabilities`. The higher class wins a tie."""
    return (probabilities + _TOLERANCE * np.arange(len(CLASSES))).argmax(axis=1)


def compute_expected_levels(probabilities: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return the expected level, 1 to 5, of (..., 5) `probabilities`."""
    levels: NDArray[np.float64] = np.einsum("...c,c", probabilities, _LEVELS)
    return levels.round(12)  # so that bridges that differ only by floating-point noise tie


def compute_upper_levels(probabilities: NDArray[np.float64], confidence: float) -> NDArray[np.intp]:
    """Return the (n,) `confidence` quantile of (n, 5) `probabilities`, at least their argmax."""
    if not 0 < confidence <= 1:
        raise BridgeRiskError(
            tr(
                "`confidence` must be above 0 and at most 1, such as 0.8. It is {value}.",
                value=confidence,
            )
        )
    quantile_levels = (probabilities[:, :-1].cumsum(axis=1) < confidence - _TOLERANCE).sum(axis=1)
    return np.maximum(quantile_levels, get_most_probable_levels(probabilities))


def get_class_names(
    levels: NDArray[np.integer], classified: NDArray[np.bool_] | bool = True
) -> NDArray[np.object_]:
    """Return the class code of each of `levels`, or None where not `classified`."""
    return np.array([None, *CLASSES], dtype=object)[np.where(classified, levels + 1, 0)]


@dataclass(frozen=True)
class Prediction:
    """The output of a model for one risk and n bridges. Shapes are (n,) unless stated."""

    probabilities: NDArray[np.float64]  # (n, 5); NaN where there is no class
    sources: NDArray[np.integer]  # indices into SOURCES
    notes: Notes
    conflicts: NDArray[np.bool_]  # where the attributes rule out the recorded class
    superseded: NDArray[np.bool_]  # where a newer finding has replaced a record

    def build_columns(self, confidence: float = 0.8) -> dict[str, NDArray[Any]]:
        """Return the (n,) columns of CLASS_FIELDS and `audit`: None or NaN without a class."""
        classified = self.sources != UNCLASSIFIED
        levels = get_most_probable_levels(self.probabilities)
        upper_levels = compute_upper_levels(self.probabilities, confidence)
        audit = np.where(self.conflicts, 2, self.superseded)
        return {
            "class": get_class_names(levels, classified),
            "level": np.where(classified, levels + 1, np.nan),
            **dict(zip(PROBABILITY_FIELDS, self.probabilities.T)),
            "conf": self.probabilities[np.arange(len(levels)), levels],
            "score": compute_expected_levels(self.probabilities),
            "upper": get_class_names(upper_levels, classified),
            "source": np.array(SOURCES, dtype=object)[self.sources],
            "notes": self.notes.format_texts(),
            "audit": np.array([None, SUPERSEDED, CONFLICT], dtype=object)[audit],
        }
