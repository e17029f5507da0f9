"""The columns that merged inspections add to a census, and the edits since the last merge."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import replace
from datetime import date
from itertools import count
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..common.progress import Progress
from ..mapping.headers import SHAPEFILE_NAME_LENGTH
from ..parsing.cell_formatting import NOT_RECORDED
from ..rules.defect_rule import MASK_TEXTS
from ..schema.attributes import DEFECT_LEVEL, YEAR_RENEWED
from ..schema.bridge_key import BridgeKeys
from ..schema.field_registry import DETAIL_FIELDS, INSPECTION_FIELDS, get_field_types
from . import records
from .current_values import RowHistory
from .merge import InspectionMerge
from .observations import (
    CENSUS,
    EDIT,
    INSPECTION,
    MIN_DAY,
    NO_OBSERVATIONS,
    ONE_DAY,
    REPLACED,
    DateRange,
    Observations,
    concatenate_observations,
    create_observations,
    resolve_observations,
)

HISTORY_FIELDS = get_field_types(INSPECTION_FIELDS)
_MAX_NAME_LENGTH = 100
_NONE = np.array(None)


class ColumnValues(NamedTuple):
    """One attribute's column, as (row_count,) object arrays with None for no value."""

    values: NDArray[np.object_]  # canonical text
    unparsed: NDArray[np.object_]  # the text of the cells that were not understood


class Edit(NamedTuple):
    """A cell that the user has changed since the last merge."""

    row: int
    previous: str | None
    text: str | None


class AttributeUpdate(NamedTuple):
    values: NDArray[np.object_]  # (row_count,): the current value, or None
    stored: Observations  # the census's values and the edits, for insp_other
    overruled: Observations  # not certainly older than the current value
    edits: list[Edit]


class CensusUpdate:
    """The current value of each inspected attribute, and the history, for each census row.

    `census_values` and `merged_values` hold, by attribute, the census's own column and the column
    written by an earlier merge. `detail_columns` holds fields of DETAIL_FIELDS, by bridge.
    """

    def __init__(
        self,
        merge: InspectionMerge,
        history: RowHistory,
        keys: BridgeKeys,
        census_values: Mapping[str, ColumnValues],
        merged_values: Mapping[str, ColumnValues],
        detail_columns: Mapping[str, NDArray[np.object_]],
        as_of: date,
        progress: Progress,
    ) -> None:
        self._merge = merge
        self._logs = records.format_log_column(merge.visits, merge.visit_counts)
        self.detail_columns = dict(detail_columns)
        self._bridge_indexes = keys.of_row
        self.attributes: dict[str, AttributeUpdate] = {}
        observations = {}
        for name in dict.fromkeys([*merge.findings, *census_values]):
            progress.check_cancelled()
            row_findings = merge.findings.get(name, NO_OBSERVATIONS).expand_to_rows(keys.of_row)
            update = _update_attribute(
                name, history, row_findings, census_values.get(name), merged_values.get(name), as_of
            )
            self.attributes[name] = update
            unlogged = merge.unlogged.get(name, NO_OBSERVATIONS).expand_to_rows(keys.of_row)
            observations[name] = concatenate_observations(update.stored, unlogged)
        self._other_observations = records.format_observations(observations, len(keys.of_row))

    @property
    def field_types(self) -> dict[str, type]:
        detail_types = dict.fromkeys(self.detail_columns, str)
        return {**dict.fromkeys(self.attributes, str), **HISTORY_FIELDS, **detail_types}

    @property
    def max_history_length(self) -> int:
        """The character count of the longest history cell."""
        texts = (*self._logs, *self._other_observations)
        return max((len(text or "") for text in texts), default=0)

    def build_columns(self, rows: NDArray[np.intp]) -> dict[str, NDArray[Any]]:
        """Return the columns of `field_types` for the census rows `rows`."""
        columns = {name: update.values[rows] for name, update in self.attributes.items()}
        if (years := columns.get(YEAR_RENEWED.name)) is not None:
            # A blank year would mean that the bridge was never renewed.
            columns[YEAR_RENEWED.name] = np.where(years.astype(bool), years, NOT_RECORDED)
        bridge_indexes = self._bridge_indexes[rows]
        return {
            **columns,
            records.DATE_FIELD: self._merge.last_dates[bridge_indexes],
            records.COUNT_FIELD: self._merge.visit_counts[bridge_indexes],
            records.LOG_FIELD: self._logs[bridge_indexes],
            records.OTHER_FIELD: self._other_observations[rows],
            **{name: cells[bridge_indexes] for name, cells in self.detail_columns.items()},
        }

    def assign_backup_names(
        self, headers: Collection[str], merged_headers: Collection[str], is_shapefile: bool
    ) -> dict[str, str]:
        """Return a new name for each census column that a merged field would replace.

        `headers` are the census's, casefolded. `merged_headers` were written by an earlier merge.
        """
        history_fields = (*HISTORY_FIELDS, *DETAIL_FIELDS) if records.LOG_FIELD in headers else ()
        generated = {*merged_headers, *history_fields}
        max_length = SHAPEFILE_NAME_LENGTH if is_shapefile else _MAX_NAME_LENGTH
        backup_names: dict[str, str] = {}
        for name in self.field_types:
            if name in headers and name not in generated:
                existing_names = {*headers, *backup_names.values()}
                backup_names[name] = _find_backup_name(name, existing_names, max_length)
        return backup_names


def _find_backup_name(name: str, existing_names: Collection[str], max_length: int) -> str:
    suffixes = (f"_old{number if number > 1 else ''}" for number in count(1))
    candidates = (name[: max_length - len(suffix)] + suffix for suffix in suffixes)
    return next(candidate for candidate in candidates if candidate not in existing_names)


def _update_attribute(
    name: str,
    history: RowHistory,
    findings: Observations,
    census: ColumnValues | None,
    merged: ColumnValues | None,
    as_of: date,
) -> AttributeUpdate:
    """Resolve the attribute `name` for every row. `findings` are the inspections', by row.

    `census` is the census's source column, and `merged` the field that the last merge wrote.
    Either is None if INPUT has no such column.
    """
    row_count = history.row_count
    stored = NO_OBSERVATIONS
    edits: list[Edit] = []
    if merged:
        stored, edits = _detect_edits(name, history, census, merged, np.datetime64(as_of))
    elif census:
        stored = create_observations(census.values, history.census_dates, CENSUS)
    current, overruled = resolve_observations(
        name, concatenate_observations(stored, findings), row_count
    )
    values = current.scatter_values(row_count)
    for column in filter(None, (merged, census)):
        values = np.where(values.astype(bool), values, column.unparsed)
    return AttributeUpdate(values, stored, overruled, edits)


def list_census_levels(
    history: RowHistory,
    census: ColumnValues | None,
    keys: BridgeKeys,
    name: str = DEFECT_LEVEL.name,
) -> Observations:
    """Return the defect levels of the column `census`, or else the stored ones, by bridge."""
    levels = _select_baseline(history.get_stored(name))
    if census:
        levels = create_observations(census.values, history.census_dates, CENSUS)
    return replace(levels, row=keys.of_row[levels.row])


def list_known_levels(
    name: str,
    merge: InspectionMerge,
    history: RowHistory,
    census: ColumnValues | None,
    keys: BridgeKeys,
) -> Observations:
    """Return every level `name` from the census, the inspections and earlier edits, by bridge."""
    stored = history.get_stored(name)
    edits = replace(stored, row=keys.of_row[stored.row]).take(stored.source == EDIT)
    census_levels = list_census_levels(history, census, keys, name)
    levels = concatenate_observations(merge.list_defect_levels(name), census_levels, edits)
    return levels.take(levels.row >= 0)


def flag_unmerged_values(
    census: ColumnValues, merged: ColumnValues, stored: Observations | None
) -> NDArray[np.bool_]:
    """Flag the rows whose `census` value is in neither `merged` nor the `stored` observations."""
    previous = _select_baseline(stored or NO_OBSERVATIONS).scatter_values(len(census.values))
    is_changed = census.values.astype(bool) & (census.values != previous)
    return np.asarray(is_changed & (census.values != merged.values))


def _select_baseline(stored: Observations) -> Observations:
    return stored.take(np.isin(stored.source, (CENSUS, REPLACED)))


def _detect_edits(
    name: str,
    history: RowHistory,
    census: ColumnValues | None,
    merged: ColumnValues,
    as_of: np.datetime64,
) -> tuple[Observations, list[Edit]]:
    """Compare both columns with the last merge. Return the census's values and the edits.

    A value typed into `merged` follows every stored inspection. One changed in `census` may be
    either a new value or a correction of the old one, so its range starts at the census's date.
    Both ranges end at `as_of`.
    """
    row_count = history.row_count
    dates = history.census_dates
    stored = history.get_stored(name)
    baseline = _select_baseline(stored)
    if history.has_baseline:
        last_merged = resolve_observations(name, stored, row_count).current
        written, previous = (part.scatter_values(row_count) for part in (last_merged, baseline))
    else:
        written, previous = _infer_baseline(name, history, census, merged.values)
    census_values = census.values if census else previous
    # A proposal that allows every level is parsed as unknown.
    is_retyped = merged.values != np.where(written == MASK_TEXTS[-1], _NONE, written)
    is_changed = census_values != previous

    observed_until = stored.take(stored.source >= INSPECTION).compute_latest_days(row_count)
    has_new_date = np.zeros(row_count, dtype=bool)
    has_new_date[baseline.row] = dates.earliest[baseline.row] > baseline.earliest
    is_ordered = (observed_until == MIN_DAY) | (dates.earliest > observed_until)
    is_census_edit = is_changed & (is_retyped | ~(is_ordered | has_new_date))

    old_edits = stored.take(stored.source == EDIT)
    is_withdrawn = is_retyped[old_edits.row] | (
        is_changed[old_edits.row]
        & (census_values[old_edits.row].astype(bool) | (previous[old_edits.row] == old_edits.value))
    )
    last_day = np.minimum(np.maximum(observed_until, history.last_visit), as_of)
    start = np.maximum(np.where(last_day > MIN_DAY, last_day + ONE_DAY, MIN_DAY), dates.earliest)
    retyped_dates = DateRange(start, np.maximum(start, as_of))
    census_dates = DateRange(dates.earliest, np.full(row_count, as_of))
    all_edits = concatenate_observations(
        old_edits.take(~is_withdrawn),
        create_observations(np.where(is_retyped, merged.values, _NONE), retyped_dates, EDIT),
        create_observations(np.where(is_census_edit, census_values, _NONE), census_dates, EDIT),
    )
    census_observations = create_observations(census_values, dates, CENSUS)
    census_observations.source[np.isin(census_observations.row, all_edits.row)] = REPLACED

    edits = _list_edits(is_retyped, written, merged)
    edits += _list_edits(is_changed, previous, census) if census else []
    return concatenate_observations(census_observations, all_edits), edits


def _list_edits(
    is_edited: NDArray[np.bool_], previous: NDArray[np.object_], column: ColumnValues
) -> list[Edit]:
    return [
        Edit(row, previous[row], column.values[row] or column.unparsed[row])
        for row in np.flatnonzero(is_edited).tolist()
    ]


def _infer_baseline(
    name: str, history: RowHistory, census: ColumnValues | None, merged: NDArray[np.object_]
) -> tuple[NDArray[np.object_], NDArray[np.object_]]:
    """Infer the last merge's values, and the census's at that time, without insp_other."""
    row_count = history.row_count
    newest = history.visits.get_newest(name)
    logged = newest.scatter_values(row_count)
    has_logged = logged.astype(bool)
    is_census_newer = history.census_dates.earliest > newest.compute_latest_days(row_count)
    may_be_census = is_census_newer | ~has_logged
    if not census:
        is_census = may_be_census & (merged != logged)
        return np.where(is_census, merged, logged), np.where(is_census, merged, _NONE)
    # Such a merge took an earlier run's finding for the census's newer value.
    visits = history.list_observations(name)
    is_logged = np.isin(np.arange(row_count), visits.row[visits.value == merged[visits.row]])
    is_unedited = (merged == logged) | (may_be_census & ((merged == census.values) | is_logged))
    # Where the two columns should be equal and are not, either may have been edited.
    previous = np.where(may_be_census & ~is_unedited, _NONE, census.values)
    return np.where(is_unedited, merged, logged), previous
