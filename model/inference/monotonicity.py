"""Keeps an estimate from falling as the defect level rises.

A masked network reads the defect level. Worse defects suggest a posted load limit and light
traffic, which the rulebook counts as a lower risk, so the raw estimate is not monotonic.
"""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from ..schema.attribute_types import CLASSES
from ..schema.attributes import DEFECT_LEVEL
from ..schema.bridge_batch import BridgeBatch

_TOLERANCE = 1e-9


def bound_by_lower_defect_levels(
    bridges: BridgeBatch,
    probabilities: NDArray[np.float64],
    predict: Callable[[BridgeBatch], NDArray[np.float64]],
) -> None:
    """Raise the (..., n, 5) `probabilities` in place, to dominate those at better defect levels.

    `predict` returns unbounded probabilities of the same shape for other bridges.
    """
    is_certainly_high = (probabilities[..., -1] >= 1 - _TOLERANCE).reshape(-1, len(bridges))
    levels = np.where(is_certainly_high.all(axis=0), 0, bridges.get_levels(DEFECT_LEVEL.name))
    lower_levels, rows = np.nonzero(np.arange(len(CLASSES))[:, None] < levels)
    if not rows.size:
        return
    lower = predict(bridges.take(rows).replace_values(defect_level=1 << lower_levels))
    cumulative = probabilities.cumsum(axis=-1)
    bounded = cumulative.copy()
    np.minimum.at(bounded.swapaxes(0, -2), rows, lower.cumsum(axis=-1).swapaxes(0, -2))
    is_raised = (cumulative - bounded).max(axis=-1) > _TOLERANCE
    probabilities[is_raised] = np.diff(bounded[is_raised], prepend=0)
