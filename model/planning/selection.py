"""Selection and ordering of the bridges to print or to visit."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..common.messages import BridgeRiskError, tr
from ..schema.bridge_key import BridgeKeys
from ..schema.estimates import Estimates
from .inspection_plan import rank_by_risk


class StoredPlan(NamedTuple):
    """The plan fields of a layer: (row_count,) columns with NaN outside the plan."""

    rank: NDArray[np.float64]
    year: NDArray[np.float64]
    visit: NDArray[np.float64]
    team: NDArray[np.float64]

    def sort_rows(self, keys: BridgeKeys, scores: NDArray[np.float64]) -> NDArray[np.intp]:
        """Return all rows by year, visit and rank, then by bridge key and descending score."""
        return np.lexsort([-scores, keys.rank_rows(), self.rank, self.visit, self.year])

    def filter_rows(
        self, rows: NDArray[np.intp], year: int | None, log_info: Callable[[str], None]
    ) -> NDArray[np.intp]:
        """Return those of `rows` that are planned for `year`, by default that of the first."""
        planned: NDArray[np.intp] = rows[np.isfinite(self.rank[rows])]
        if not len(planned):
            raise BridgeRiskError(
                tr("None of these bridges is in the plan. To take them anyway, set WHICH to all.")
            )
        if year is None and (year := self.get_numbers(planned[0]).get("year")) is None:
            log_info(tr("Bridges in the plan: {count}.", count=len(planned)))
            return planned
        planned = planned[np.flatnonzero(self.year[planned] == year)]
        if not len(planned):
            raise BridgeRiskError(tr("The plan has no bridge in {year}. Check YEAR.", year=year))
        log_info(tr("Bridges in the plan for {year}: {count}.", year=year, count=len(planned)))
        return planned

    def get_numbers(self, row: int) -> dict[str, int]:
        """Return the values of `row` by field, without the missing ones."""
        values = zip(self._fields, (column[row] for column in self))
        return {name: int(value) for name, value in values if np.isfinite(value)}


class BridgeListing(NamedTuple):
    heading: str
    rows: NDArray[np.intp]
    numbers: Sequence[int]  # printed beside each of `rows`


def list_top_bridges(
    estimates: Estimates, ranks: NDArray[np.float64], keys: BridgeKeys, max_count: int
) -> BridgeListing:
    """List the first bridges by `ranks` if any is finite, else by the probability of H.

    Ties are ordered by `keys`.
    """
    key_rank = keys.rank_rows()
    if planned_count := int(np.isfinite(ranks).sum()):
        rows = np.lexsort([key_rank, ranks])[: min(max_count, planned_count)]
        numbers = ranks[rows].astype(int).tolist()
        return BridgeListing(tr("First in the inspection plan"), rows, numbers)
    order = rank_by_risk(estimates, key_rank=key_rank)
    heading = tr("Estimated bridges likeliest to be in the high class")
    rows = order[(estimates.classified & ~estimates.recorded)[order]][:max_count]
    if not len(rows):
        rows = order[estimates.classified[order]][:max_count]
        heading = tr("Highest recorded classes")
    return BridgeListing(heading, rows, range(1, len(rows) + 1))


def find_ambiguous_rows(keys: BridgeKeys, rows: Sequence[int], plan: StoredPlan) -> list[int]:
    """Return those of `rows` whose inspection form would not match exactly one bridge."""
    form_columns = replace(keys.columns, structure={})
    matches = keys.find_bridges(form_columns) if keys.has_shared_code.any() else keys.of_row
    matched = {keys.of_row[row] for row in rows if matches[row] == keys.of_row[row]}
    plan_counts = Counter(keys.of_row[row] for row in rows if np.isfinite(plan.rank[row]))
    return [
        row for row in rows if keys.of_row[row] not in matched or plan_counts[keys.of_row[row]] > 1
    ]
