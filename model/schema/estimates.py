"""Stored classification results, parsed and validated for the tools that read them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..common.arrays import Cells
from ..common.messages import BridgeRiskError, tr
from .attribute_types import CLASSES
from .result_fields import PROBABILITY_FIELDS, RECORDED, SOURCES

ESTIMATE_FIELDS = ("class", "score", "source", *PROBABILITY_FIELDS)
_LEVELS = {name: level for level, name in enumerate(CLASSES)}
_SUM_TOLERANCE = 0.03  # five probabilities that a spreadsheet rounded to two decimals


@dataclass(frozen=True)
class Estimates:
    """The results of one risk for n bridges. Shapes are (n,) unless stated."""

    level: NDArray[np.integer]  # 0 to 4, and -1 without a class
    score: NDArray[np.float64]  # NaN without a class
    recorded: NDArray[np.bool_]
    probabilities: NDArray[np.float64]  # (n, 5); NaN without a class

    def __len__(self) -> int:
        return len(self.level)

    @property
    def classified(self) -> NDArray[np.bool_]:
        return self.level >= 0

    def take(self, rows: NDArray[Any]) -> Estimates:
        return Estimates(*(column[rows] for column in vars(self).values()))

    def get_class(self, row: int) -> str | None:
        return CLASSES[self.level[row]] if self.level[row] >= 0 else None


def _parse_float(cell: Any) -> float:
    try:
        return float(cell.replace(",", ".") if isinstance(cell, str) else cell)
    except (TypeError, ValueError):
        return np.nan


def parse_floats(cells: Cells) -> NDArray[np.float64]:
    """Parse `cells` as (n,) floats with either decimal mark. An invalid cell gives NaN."""
    try:
        return np.array(cells, dtype=float)
    except (TypeError, ValueError):
        return np.array([_parse_float(cell) for cell in cells])


def read_estimates(cells: Mapping[str, Cells]) -> Estimates:
    """Parse the columns ESTIMATE_FIELDS of `cells`, which may be text. Raise if inconsistent."""
    levels = [_LEVELS.get(cell, -2) if cell else -1 for cell in cells["class"]]
    level = np.array(levels, dtype=np.int8)
    score = parse_floats(cells["score"])
    probabilities = np.column_stack([parse_floats(cells[name]) for name in PROBABILITY_FIELDS])
    class_probabilities = probabilities[np.arange(len(level)), level]
    is_valid = (level >= 0) & (score >= 1) & (score <= 5) & (probabilities.min(axis=1) >= 0)
    is_valid &= np.abs(probabilities.sum(axis=1) - 1) <= _SUM_TOLERANCE
    is_valid &= class_probabilities >= probabilities.max(axis=1) - _SUM_TOLERANCE
    if (invalid_rows := np.flatnonzero(~is_valid & (level != -1))).size:
        message = tr(
            "A bridge has the class '{name}', which does not agree with its probabilities and "
            "score. Run 'Classify bridges' again, and give classes of your own as RECORDED_CLASS.",
            name=cells["class"][invalid_rows[0]],
        )
        raise BridgeRiskError(message)
    score[~is_valid] = np.nan
    probabilities[~is_valid] = np.nan
    is_recorded = np.array([cell == SOURCES[RECORDED] for cell in cells["source"]], dtype=bool)
    return Estimates(level, score, is_recorded & is_valid, probabilities)


def concatenate_estimates(parts: Sequence[Estimates]) -> Estimates:
    parts = parts or [read_estimates(dict.fromkeys(ESTIMATE_FIELDS, ()))]
    return Estimates(*map(np.concatenate, zip(*(vars(part).values() for part in parts))))
