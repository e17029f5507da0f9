"""The history that a census row stores, and the dates that order its values against findings."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import date
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..mapping.column_reader import Column, ColumnReader
from ..mapping.setup import CONSTANT, AttributeSource
from ..parsing.cell_formatting import format_cells
from ..parsing.dates import DateColumn, DateStatus, find_inspection_date_columns, parse_date_column
from ..schema import attribute_types
from ..schema.attributes import (
    ATTRIBUTES,
    DEFECT_LEVEL,
    SEISMIC_DEFECT_LEVEL,
    list_attributes_known_from,
)
from ..schema.bridge_batch import BridgeBatch, Chronology
from ..schema.tokenization import convert_to_text
from . import records
from .observations import (
    CENSUS,
    MAX_DAY,
    MIN_DAY,
    NO_OBSERVATIONS,
    ONE_DAY,
    WORKS,
    DateRange,
    Observations,
    concatenate_observations,
    resolve_observations,
)

# The attributes that only an inspection gives, and whose value proves that one took place.
OUTCOME_ATTRIBUTES = (
    "defect_level",
    "seismic_defect_level",
    "recorded_class",
    "recorded_structural",
    "recorded_overall",
)
# The attributes that a newer finding can supersede.
SUPERSEDABLE_ATTRIBUTES = (
    SEISMIC_DEFECT_LEVEL.name,
    *list_attributes_known_from(attribute_types.OWNER),
)


def find_date_columns(headers: Iterable[str]) -> list[str]:
    """List the `headers` that date a row's values: the history fields and the census's dates."""
    headers = list(headers)
    history_fields = [name for name in (records.LOG_FIELD, records.OTHER_FIELD) if name in headers]
    if records.LOG_FIELD in headers:
        headers = [name for name in headers if name != records.DATE_FIELD]
    return [*history_fields, *find_inspection_date_columns(headers, allow_generic=False)]


def combine_census_dates(
    columns: Iterable[DateColumn], row_count: int, as_of: date | None = None
) -> DateRange:
    """Return the date range of each row's last inspection, from the census's date `columns`.

    A blank, a placeholder and a past date after `as_of` give MIN_DAY to MIN_DAY. An unreadable
    date and one in the future give MIN_DAY to MAX_DAY.
    """
    result = DateRange(np.full(row_count, MIN_DAY), np.full(row_count, MIN_DAY))
    for column in columns:
        is_valid = column.earliest <= np.datetime64(as_of or date.today())
        is_impossible = (column.status == DateStatus.UNREADABLE) | is_future(column, as_of)
        invalid_latest = np.where(is_impossible, MAX_DAY, MIN_DAY)
        result = DateRange(
            np.maximum(result.earliest, np.where(is_valid, column.earliest, MIN_DAY)),
            np.maximum(result.latest, np.where(is_valid, column.latest, invalid_latest)),
        )
    return result


def is_future(column: DateColumn, as_of: date | None) -> NDArray[np.bool_]:
    """Flag the dates after both today and `as_of`, which no inspection can have."""
    return column.earliest > np.datetime64(max(as_of or date.min, date.today()))


def flag_inspection_cells(column: DateColumn, cells: Sequence[Any]) -> NDArray[np.bool_]:
    """Flag the `cells` that record an inspection: any date, even mistyped, but no placeholder."""
    result = column.status >= DateStatus.EXACT
    rows = np.flatnonzero(column.status == DateStatus.UNREADABLE).tolist()
    result[rows] = [any(map(str.isdigit, convert_to_text(cells[row]))) for row in rows]
    return result


class RowHistory:
    """The parsed columns that `find_date_columns` lists. Observations are indexed by row."""

    def __init__(
        self,
        columns: Mapping[str, Sequence[Any]],
        row_count: int,
        as_of: date | None = None,
        is_us: bool = False,
    ) -> None:
        self.row_count = row_count
        self.visits = records.parse_log_column(columns.get(records.LOG_FIELD, ()))
        self.unlogged = records.parse_observations(columns.get(records.OTHER_FIELD, ()))
        self.stored_names = {*self.visits.findings, *self.unlogged}
        # Without insp_other, the row does not store the census's value at the last merge.
        self.has_baseline = records.OTHER_FIELD in columns
        self.date_columns = [
            parse_date_column(cells, header, is_us=is_us, as_of=as_of)
            for header, cells in columns.items()
            if header not in (records.LOG_FIELD, records.OTHER_FIELD)
        ]
        self.census_dates = combine_census_dates(self.date_columns, row_count, as_of)
        self.last_visit = np.full(row_count, MIN_DAY)
        days = self.visits.day.view(np.int64)
        np.maximum.at(self.last_visit.view(np.int64), self.visits.bridge, days)

    def list_observations(self, name: str) -> Observations:
        """Return every stored observation of the attribute `name`, superseded ones included."""
        other = self.unlogged.get(name, NO_OBSERVATIONS)
        return concatenate_observations(self.visits.list_observations(name), other)

    def get_stored(self, name: str) -> Observations:
        """Return the observations from which the last merge resolved the attribute `name`."""
        other = self.unlogged.get(name, NO_OBSERVATIONS)
        return concatenate_observations(self.visits.get_newest(name), other)


def flag_findings(
    outcomes: Mapping[str, NDArray[Any]], columns: Mapping[str, Sequence[Any]], row_count: int
) -> NDArray[np.bool_]:
    """Flag the rows with a known value in `outcomes` that finished works alone did not set.

    `outcomes` has (row_count,) masks by attribute, and `columns` the cells of the history fields.
    """
    unlogged = records.parse_observations(columns.get(records.OTHER_FIELD, ()))
    has_finding = np.zeros(row_count, dtype=bool)
    for name, masks in outcomes.items():
        is_known = masks != ATTRIBUTES[name].create_unknown(row_count)
        if (unlogged.get(name, NO_OBSERVATIONS).source == WORKS).any():
            stored = RowHistory(columns, row_count).list_observations(name)
            labels = np.array(format_cells(ATTRIBUTES[name], masks[stored.row]), dtype=object)
            is_derived = np.zeros(row_count, dtype=bool)
            is_derived[stored.row[labels == stored.value]] = True  # not edited since
            is_derived[stored.row[stored.source != WORKS]] = False
            is_known &= ~is_derived
        has_finding |= is_known
    return has_finding


def get_value_dates(
    history: RowHistory, bridges: BridgeBatch, names: Iterable[str]
) -> dict[str, DateRange]:
    """Return the date range of the value that `bridges` has for each attribute in `names`.

    No bound is NaT. A value that differs from the last merge's was edited after the row's last
    inspection.
    """
    result = {}
    for name in names:
        earliest, latest = (days.copy() for days in history.census_dates)
        merged = resolve_observations(name, history.get_stored(name), len(bridges)).current
        labels = format_cells(bridges.attributes[name], bridges.values[name][..., merged.row])
        is_same = np.array(labels, dtype=object) == merged.value
        is_from_census = (earliest[merged.row] > merged.latest) & (not history.has_baseline)
        edited = merged.row[~is_same & ~is_from_census]
        earliest[edited] = np.maximum(earliest[edited], history.last_visit[edited] + ONE_DAY)
        latest[edited] = MAX_DAY
        same = merged.take(is_same)
        earliest[same.row] = same.earliest
        latest[same.row] = same.latest
        result[name] = DateRange(earliest, latest)
    return result


def find_hypothetical(
    sources: Mapping[str, AttributeSource], scenario_names: Collection[str] = ()
) -> dict[str, bool]:
    """Return `BridgeBatch.hypothetical` for a column mapping's `sources` and `scenario_names`.

    A constant that substitutes for an inspection finding is an assumption: it lowers no record.
    """
    assumed = [
        name
        for name in list_attributes_known_from(attribute_types.INSPECTION)
        if name in sources and sources[name].kind == CONSTANT
    ]
    return {**dict.fromkeys(assumed, False), **dict.fromkeys(scenario_names, True)}


def add_chronology(bridges: BridgeBatch, date_columns: Mapping[str, Sequence[Any]]) -> BridgeBatch:
    """Return `bridges` with the chronology in the columns that `find_date_columns` lists."""
    record_names = [
        name
        for name in SUPERSEDABLE_ATTRIBUTES
        if date_columns and not bridges.is_unknown(name).all()
    ]
    if not record_names:
        return bridges
    names = [name for name in records.MERGED_ATTRIBUTES if not bridges.is_unknown(name).all()]
    history = RowHistory(date_columns, len(bridges))
    dates = get_value_dates(history, bridges, names)
    earlier_values = {}
    worst_defects = {}
    changed_by_works = {}
    for name in names:
        observations = history.list_observations(name)
        for record in record_names:
            record_end = dates[record].latest
            if not (dates[name].earliest > record_end).any():
                continue
            is_newer = observations.earliest > record_end[observations.row]
            if len(rows := observations.row[is_newer & (observations.source == WORKS)]):
                changed_by_works[record, name] = np.isin(np.arange(len(bridges)), rows)
            earlier = observations.take(~is_newer)
            earlier_values[record, name] = _resolve_values(name, earlier, len(bridges))
            if name == DEFECT_LEVEL.name:
                newer = observations.take(is_newer & (observations.source >= CENSUS))
                # Given one date, the resolver selects the worst.
                day = record_end[newer.row]
                newer = replace(newer, earliest=day, latest=day)
                worst_defects[record] = _resolve_values(name, newer, len(bridges))
    date_ranges = {name: np.array(date_range) for name, date_range in dates.items()}
    chronology = Chronology(date_ranges, earlier_values, worst_defects, changed_by_works)
    return replace(bridges, chronology=chronology)


def _resolve_values(name: str, observations: Observations, row_count: int) -> NDArray[Any]:
    """Return the (..., row_count) values of the attribute `name`, unknown where not observed."""
    values = ATTRIBUTES[name].create_unknown(row_count)
    if current := resolve_observations(name, observations, row_count).current:
        cells = current.value.tolist()
        column = Column(name, lambda: set(cells), lambda value: 0.0, is_field=False)
        parsed = ColumnReader(ATTRIBUTES[name], column, {}).read(cells)
        values[..., current.row] = parsed.values[name]
    return values
