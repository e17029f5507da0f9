"""Resolution of each attribute's current value from observations with date ranges."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..common.arrays import factorise, find_last_indexes, rank_keys
from ..schema.attribute_types import CLASSES
from ..schema.attributes import ATTRIBUTES

# An undated census value has the range MIN_DAY to MIN_DAY, so it precedes every inspection.
MIN_DAY = np.datetime64("0001-01-01", "D")
MAX_DAY = np.datetime64("9999-12-31", "D")
ONE_DAY = np.timedelta64(1, "D")

# In ascending priority, which breaks ties of severity. Two sources are never selected: a value
# that conflicts with another of the same inspection, and a census value that an edit replaced.
SOURCES = ("disputed", "replaced", "census", "inspection", "edit", "works")
DISPUTED, REPLACED, CENSUS, INSPECTION, EDIT, WORKS = range(len(SOURCES))

# The categories of the attributes that are not levels, in ascending severity.
_SEVERITY_ORDERS = {
    **dict.fromkeys(
        ("irregular", "strategic", "pedestrians", "gerber", "salts", "post_tensioned"),
        ("No", "Yes"),
    ),
    **dict.fromkeys(("continuous", "seismic_design", "alternative_routes"), ("Yes", "No")),
    "soil": ("A", "B", "C", "D", "E"),
    "topography": ("T1", "T2", "T3", "T4"),
}


class DateRange(NamedTuple):
    """Inclusive bounds, as two (n,) arrays of datetime64[D]."""

    earliest: NDArray[np.datetime64]
    latest: NDArray[np.datetime64]


@dataclass(frozen=True)
class Observations:
    """Values of one attribute, as parallel (n,) arrays."""

    row: NDArray[np.intp]  # the index of the census row or of the bridge
    value: NDArray[np.object_]  # canonical text
    earliest: NDArray[np.datetime64]
    latest: NDArray[np.datetime64]
    source: NDArray[np.int64]  # indexes into SOURCES

    def __len__(self) -> int:
        return len(self.row)

    def take(self, selection: NDArray[Any]) -> Observations:
        return Observations(*(column[selection] for column in vars(self).values()))

    def scatter_values(self, row_count: int) -> NDArray[np.object_]:
        """Return (row_count,) values, None for a row with no observation."""
        values = np.full(row_count, None, dtype=object)
        values[self.row] = self.value
        return values

    def compute_latest_days(self, row_count: int) -> NDArray[np.datetime64]:
        """Return the (row_count,) maximum of `latest`, MIN_DAY for a row with no observation."""
        days = np.full(row_count, MIN_DAY)
        np.maximum.at(days.view(np.int64), self.row, self.latest.view(np.int64))
        return days

    def expand_to_rows(self, bridge_of_row: NDArray[np.intp]) -> Observations:
        """Repeat each observation, indexed by bridge, for every census row of that bridge."""
        order = np.argsort(bridge_of_row, kind="stable")
        starts = np.searchsorted(bridge_of_row[order], self.row, "left")
        counts = np.searchsorted(bridge_of_row[order], self.row, "right") - starts
        indexes = np.repeat(np.arange(len(self)), counts)
        offsets = np.arange(len(indexes)) - (np.cumsum(counts) - counts)[indexes]
        return replace(self.take(indexes), row=order[starts[indexes] + offsets])


class ResolvedObservations(NamedTuple):
    current: Observations  # at most one for each row
    overruled: Observations  # differ from the current value, and are not certainly older


def create_observations(
    values: NDArray[np.object_], dates: DateRange, source: int, rows: NDArray[np.intp] | None = None
) -> Observations:
    """Create an observation for each of the (n,) `values` that is not None."""
    indexes = np.flatnonzero(values.astype(bool))
    return Observations(
        indexes if rows is None else rows[indexes],
        values[indexes],
        dates.earliest[indexes],
        dates.latest[indexes],
        np.full(len(indexes), source),
    )


NO_OBSERVATIONS = create_observations(
    np.empty(0, dtype=object), DateRange(np.full(0, MIN_DAY), np.full(0, MIN_DAY)), CENSUS
)


def concatenate_observations(*parts: Observations) -> Observations:
    columns = zip(*(vars(part).values() for part in (NO_OBSERVATIONS, *parts)))
    return Observations(*map(np.concatenate, columns))


def is_level(name: str) -> bool:
    return set(getattr(ATTRIBUTES[name], "categories", "?")) <= {*CLASSES}


def rank_severities(name: str, texts: Sequence[str | None]) -> NDArray[np.intp]:
    """Rank values of the attribute `name`, the worst highest. Values with no order tie."""
    order = CLASSES if is_level(name) else _SEVERITY_ORDERS.get(name, ())

    def get_key(text: str | None) -> tuple[int, ...]:
        parts = (text or "").split(" or ")
        levels = sorted((order.index(part) for part in parts if part in order), reverse=True)
        return (*levels[:1], *levels[-1:], *levels)

    return rank_keys(list(map(get_key, texts)))


def resolve_observations(
    name: str, observations: Observations, row_count: int
) -> ResolvedObservations:
    """Select the newest observation of each row or, where the order is unknown, the worst.

    The result does not depend on the order of `observations`, nor on duplicates.
    """
    valid = observations.take(observations.source >= CENSUS)
    newest_start = replace(valid, latest=valid.earliest).compute_latest_days(row_count)
    candidates = valid.take(valid.latest >= newest_start[valid.row])
    texts, codes = factorise(candidates.value)
    priorities = (candidates.row, rank_severities(name, texts)[codes], candidates.source)
    tie_breaks = (candidates.earliest, candidates.latest, rank_keys(texts)[codes])
    order = np.lexsort((*priorities, *tie_breaks)[::-1])
    selected = order[find_last_indexes(candidates.row[order])]
    current_code = np.zeros(row_count, dtype=np.intp)
    current_code[candidates.row[selected]] = codes[selected]
    is_overruled = codes != current_code[candidates.row]
    return ResolvedObservations(candidates.take(selected), candidates.take(is_overruled))
