"""Totals for groups of bridges, such as those of an area or a road."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..common.arrays import factorise
from ..inference import count_intervals
from ..schema.attribute_types import CLASSES
from ..schema.estimates import Estimates
from ..schema.field_registry import TOTAL_FIELDS
from ..schema.tokenization import convert_to_text, fold_text, make_lookup_key


class Groups(NamedTuple):
    """The distinct values of a column, and the (n,) group index of each row."""

    names: list[str]  # first spellings, in natural order: SP 2 before SP 10
    of_row: NDArray[np.intp]  # -1 for a blank


def group_cells(cells: Sequence[Any]) -> Groups:
    """Group `cells`, ignoring case, spaces and accents: Forlì and FORLI' are one group."""
    distinct, rows = factorise(cells)
    keys = [
        re.sub(r"(?<!\d) | (?!\d)|['’]", "", fold_text(make_lookup_key(cell))) for cell in distinct
    ]
    names = {key: convert_to_text(cell) for key, cell in zip(keys[::-1], distinct[::-1]) if key}
    ordered = sorted(names, key=lambda key: re.sub(r"\d+", lambda match: match[0].zfill(20), key))
    indices = {key: index for index, key in enumerate(ordered)}
    distinct_indices = np.array([indices.get(key, -1) for key in keys], dtype=np.intp)
    return Groups([names[key] for key in ordered], distinct_indices[rows])


def compute_high_limits(
    estimates: Estimates, group_indices: NDArray[np.integer], group_count: int, deviation: float
) -> NDArray[np.int64]:
    """Return the (2, group_count) limits of the 90% interval of each group's number in class H.

    `deviation` is the standard deviation of the offset that a group's estimates share.
    """
    rows = (group_indices >= 0) & estimates.classified
    terms = count_intervals.compute_interval_terms(
        estimates.probabilities[rows, -1], ~estimates.recorded[rows], deviation
    )
    sums = [np.bincount(group_indices[rows], term, group_count) for term in terms]
    return count_intervals.compute_count_interval(np.array(sums, dtype=float)).astype(np.int64)


def format_high_count(estimates: Estimates, deviation: float) -> str:
    """Format the number of `estimates` in class H, as in "about 100, likely 45 to 210"."""
    limits = compute_high_limits(estimates, np.zeros(len(estimates), dtype=np.intp), 1, deviation)
    expected = float(np.nansum(estimates.probabilities[:, -1]))
    return count_intervals.format_count_interval(expected, *limits[:, 0].tolist())


def compute_totals(
    estimates: Estimates, group_indices: NDArray[np.integer], group_count: int, deviation: float
) -> dict[str, NDArray[Any]]:
    """Return the (group_count,) columns of TOTAL_FIELDS. `group_indices` is -1 for no group.

    Fractions and the mean are over the classified bridges. `deviation` is that of the offset.
    """
    is_grouped = group_indices >= 0
    classified = is_grouped & estimates.classified

    def count_rows(rows: NDArray[np.bool_]) -> NDArray[np.intp]:
        return np.bincount(group_indices[rows], minlength=group_count)

    def sum_values(values: NDArray[np.float64]) -> NDArray[np.float64]:
        return np.bincount(group_indices[classified], values[classified], group_count).astype(float)

    classified_counts = np.where(count_rows(classified) > 0, count_rows(classified), np.nan)
    expected = [sum_values(column) for column in estimates.probabilities.T]
    columns = [
        count_rows(is_grouped),
        *expected,
        *compute_high_limits(estimates, group_indices, group_count, deviation),
        *(column / classified_counts for column in expected),
        *(count_rows(is_grouped & (estimates.level == level)) for level in range(len(CLASSES))),
        count_rows(is_grouped & ~classified),
        count_rows(is_grouped & estimates.recorded),
        sum_values(estimates.score) / classified_counts,
    ]
    return {
        name: column if spec.decimals is None else column.round(spec.decimals)
        for (name, spec), column in zip(TOTAL_FIELDS.items(), columns, strict=True)
    }


def find_riskiest_rows(
    estimates: Estimates, group_indices: NDArray[np.integer], group_count: int
) -> NDArray[np.intp]:
    """Return the (group_count,) row with the highest score, then P(H); -1 if none is classified."""
    rows = np.flatnonzero((group_indices >= 0) & estimates.classified)
    rows = rows[np.lexsort((-estimates.probabilities[rows, -1], -estimates.score[rows]))]
    present, first = np.unique(group_indices[rows], return_index=True)
    riskiest_rows = np.full(group_count, -1)
    riskiest_rows[present] = rows[first]
    return riskiest_rows


def compute_bin_edges(values: NDArray[np.number], bin_count: int = 5) -> list[float]:
    """Return the inner edges of `bin_count` equal, round bins from 0, robust to large `values`."""
    upper_quantile = float(np.quantile(values, 0.95)) if len(values) else 0.0
    step = max(upper_quantile / bin_count, 0.1)
    unit = 10 ** np.floor(np.log10(step))
    step = unit * min((1, 2, 2.5, 5, 10), key=lambda factor: abs(np.log(factor * unit / step)))
    return [round(float(step * edge), 6) for edge in range(1, bin_count)]
