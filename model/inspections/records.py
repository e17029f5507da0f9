"""Inspection records in columnar form, and their serialisation in insp_log and insp_other."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..common.arrays import combine_codes, factorise, find_last_indexes
from ..common.messages import BridgeRiskError, tr
from ..mapping.batch_reader import multiply_lanes_by_carriageways
from ..mapping.column_reader import ColumnReader
from ..parsing.cell_formatting import format_cells
from ..schema import attribute_types
from ..schema.attributes import ATTRIBUTES, CARRIAGEWAYS, LANES, PER_CARRIAGEWAY
from ..schema.bridge_batch import BridgeBatch, Notes
from ..schema.tokenization import convert_to_text
from .observations import INSPECTION, MIN_DAY, SOURCES, DateRange, Observations, create_observations

# Other census attributes are merged only from a register's questions: in an inspection table,
# headers such as 'Anno' and 'Tipologia' have other meanings.
MERGED_ATTRIBUTES = tuple(
    name
    for name, attribute in ATTRIBUTES.items()
    if attribute.known_from not in (attribute_types.CENSUS, attribute_types.AUXILIARY)
    or name in ("load_limit", "seismic_design", "alternative_routes")
)
DATE_FIELD = "insp_date"
COUNT_FIELD = "insp_count"
LOG_FIELD = "insp_log"
OTHER_FIELD = "insp_other"
SEPARATOR = "; "
_DAY = r"(\d{4}-\d\d-\d\d)"
_OBSERVATION = re.compile(rf"(\w+)(?: {_DAY}(?:/{_DAY})?)? (\w+)=(.+)")


class CategoricalColumn(NamedTuple):
    """A dictionary-encoded text column: (n,) `positions` index `texts`, whose first is None."""

    texts: Sequence[str | None]
    positions: NDArray[np.int32]  # 32 bits halve the memory

    @property
    def is_filled(self) -> NDArray[np.bool_]:
        return self.positions > 0

    def take(self, rows: NDArray[Any] | slice) -> CategoricalColumn:
        return CategoricalColumn(self.texts, self.positions[rows])

    def get_cells(self, rows: NDArray[np.intp] | slice = slice(None)) -> NDArray[np.object_]:
        return np.array(self.texts, dtype=object)[self.positions[rows]]

    def map_cells(self, function: Callable[[str], Any], dtype: Any = object) -> NDArray[Any]:
        """Return the (n,) results of `function`, called once for each text. None becomes ""."""
        return np.array([function(text or "") for text in self.texts], dtype=dtype)[self.positions]

    def flag_cells(self, texts: Collection[str]) -> NDArray[np.bool_]:
        """Return the (n,) flags of the cells that are among `texts`."""
        return self.map_cells(texts.__contains__, bool)


def build_categorical_column(
    texts: Iterable[str | None], rows: NDArray[Any] | slice = slice(None)
) -> CategoricalColumn:
    """Encode the column `texts[rows]`."""
    distinct, positions = factorise([None, *texts])
    return CategoricalColumn(distinct, positions[1:].astype(np.int32)[rows])


def create_blank_column(row_count: int) -> CategoricalColumn:
    return CategoricalColumn([None], np.zeros(row_count, dtype=np.int32))


def concatenate_columns(columns: Sequence[CategoricalColumn]) -> CategoricalColumn:
    starts = accumulate((len(column.texts) for column in columns), initial=0)
    rows = np.concatenate([column.positions + start for column, start in zip(columns, starts)])
    return build_categorical_column([text for column in columns for text in column.texts], rows)


def flag_filled_rows(columns: Iterable[CategoricalColumn], row_count: int) -> NDArray[np.bool_]:
    """Return the (row_count,) flags of the rows that have a value in any of `columns`."""
    flags = np.zeros(row_count, dtype=bool)
    for column in columns:
        flags |= column.is_filled
    return flags


def read_findings(
    reader: ColumnReader, cells: Sequence[Any], parse_blanks: bool = False
) -> tuple[CategoricalColumn, CategoricalColumn]:
    """Return the values of `cells` as canonical text, and the cells that were not understood.

    A blank is no value, unless `parse_blanks` gives it the meaning that it has in a census.
    """
    distinct, rows = factorise(cells)
    parsed = reader.read(distinct)
    values = parsed.values[reader.attribute.name]
    texts = [convert_to_text(cell) for cell in distinct]
    is_unknown = reader.attribute.is_unknown(values)
    labels = format_cells(reader.attribute, values)
    findings = [
        None if unknown or not (text or parse_blanks) else label
        for label, text, unknown in zip(labels, texts, is_unknown)
    ]
    rejected = [
        text if code and unknown else None
        for text, code, unknown in zip(texts, parsed.codes, is_unknown)
    ]
    return build_categorical_column(findings, rows), build_categorical_column(rejected, rows)


def read_implied_values(reader: ColumnReader, cells: Sequence[Any]) -> dict[str, NDArray[Any]]:
    """Return the values that `cells` give to attributes other than that of `reader`."""
    return {
        name: values
        for name, values in reader.read(cells).values.items()
        if name in ATTRIBUTES.keys() - {reader.attribute.name}
        and not ATTRIBUTES[name].is_unknown(values).all()
    }


def read_dependent_values(
    readers: Mapping[str, ColumnReader], cells: Mapping[str, Sequence[Any]]
) -> dict[str, NDArray[np.object_]]:
    """Return, as canonical text, the census's attributes that depend on another's column.

    `readers` and `cells` are by attribute. On a conflict, the attribute's own column is used.
    """

    def read_direct_values(name: str, row_count: int) -> NDArray[Any]:
        if name in readers:
            return readers[name].read(cells[name]).values[name]
        return ATTRIBUTES[name].create_unknown(row_count)

    values: dict[str, NDArray[Any]] = {}
    for source in (name for name in readers if name not in MERGED_ATTRIBUTES):
        for name, implied in read_implied_values(readers[source], cells[source]).items():
            direct = read_direct_values(name, len(cells[source]))
            narrowed, is_empty = ATTRIBUTES[name].intersect_values(
                values.get(name, direct), implied
            )
            values[name] = np.where(is_empty, direct, narrowed)
    if LANES.name in readers and readers[LANES.name].unit == PER_CARRIAGEWAY:
        row_count = len(cells[LANES.name])
        factors = {n: read_direct_values(n, row_count) for n in (LANES.name, CARRIAGEWAYS.name)}
        multiply_lanes_by_carriageways(BridgeBatch(ATTRIBUTES, factors, Notes(row_count)))
        values[LANES.name] = factors[LANES.name]
    return {
        name: np.array(format_cells(ATTRIBUTES[name], column), dtype=object)
        for name, column in values.items()
    }


@dataclass(frozen=True)
class InspectionRecords:
    """The bridge, the day and the findings of each inspection row. Arrays have shape (n,)."""

    bridge: NDArray[np.intp]  # index in BridgeKeys, or a negative error code
    day: NDArray[np.datetime64]  # NaT where there is none
    findings: Mapping[str, CategoricalColumn]  # by attribute

    def __len__(self) -> int:
        return len(self.bridge)

    @property
    def has_findings(self) -> NDArray[np.bool_]:
        return flag_filled_rows(self.findings.values(), len(self))

    def get_column(self, name: str) -> CategoricalColumn:
        return self.findings.get(name) or create_blank_column(len(self))

    def list_observations(self, name: str, rows: NDArray[np.intp] | None = None) -> Observations:
        """Return the values of the attribute `name` in all or in `rows`, indexed by bridge."""
        column = self.get_column(name)
        rows = np.flatnonzero(column.positions) if rows is None else rows
        dates = DateRange(self.day[rows], self.day[rows])
        return create_observations(column.get_cells(rows), dates, INSPECTION, self.bridge[rows])

    def get_newest(self, name: str) -> Observations:
        """Return each bridge's last value of `name`. The rows must be sorted by bridge and day."""
        rows = np.flatnonzero(self.get_column(name).positions)
        return self.list_observations(name, rows[find_last_indexes(self.bridge[rows])])


def concatenate_records(parts: Sequence[InspectionRecords]) -> InspectionRecords:
    findings = {
        name: concatenate_columns([part.get_column(name) for part in parts])
        for name in MERGED_ATTRIBUTES
        if any(name in part.findings for part in parts)
    }
    bridge = np.concatenate([part.bridge for part in parts])
    return InspectionRecords(bridge, np.concatenate([part.day for part in parts]), findings)


def parse_log_column(logs: Sequence[Any]) -> InspectionRecords:
    """Parse the insp_log cells `logs`. `bridge` of the result indexes `logs`."""
    distinct, indexes, rows = split_entries(logs)
    # Findings repeat far more often than entries do.
    texts, text_indexes = factorise([entry.partition(" ")[2] for entry in distinct])
    try:
        ordinals = [date.fromisoformat(entry.partition(" ")[0]).toordinal() for entry in distinct]
        values = list(map(_parse_findings, texts))
    except ValueError:
        for entry in distinct:
            parse_visit(entry)  # raises an error that quotes the entry
        raise
    findings = {
        name: build_categorical_column([item.get(name) for item in values], text_indexes[indexes])
        for name in {name for item in values for name in item}
    }
    days = MIN_DAY + (np.array(ordinals, dtype=np.int64) - 1).astype("timedelta64[D]")
    return InspectionRecords(rows, days[indexes], findings)


def format_log_column(
    visits: InspectionRecords, visit_counts: NDArray[np.intp]
) -> NDArray[np.object_]:
    """Return each bridge's insp_log text. `visits` must be sorted by bridge, then by day."""
    columns = {name: visits.findings[name] for name in ATTRIBUTES if name in visits.findings}
    codes = [(column.positions, len(column.texts)) for column in columns.values()]
    keys = combine_codes(np.zeros(len(visits), dtype=np.int64), codes)
    _, first_rows, text_indexes = np.unique(keys, return_index=True, return_inverse=True)
    cells = zip(*(column.get_cells(first_rows) for column in columns.values()))
    texts = [format_findings(dict(zip(columns, values))) for values in cells]
    suffixes = np.array(texts or [""], dtype=object)
    days, day_indexes = np.unique(visits.day, return_inverse=True)
    entries = days.astype(str).astype(object)[day_indexes] + suffixes[text_indexes]
    return join_entries(entries.tolist(), visit_counts)


class Visit(NamedTuple):
    day: date
    values: Mapping[str, str]  # by attribute, as stored


def format_findings(values: Mapping[str, str | None]) -> str:
    """Format `values` as the text that follows the date in an insp_log entry."""
    text = ", ".join(f"{name}={value}" for name, value in values.items() if value)
    return f" {text}" if text else ""


def _parse_findings(text: str) -> dict[str, str]:
    """Parse the text after the date of an insp_log entry. Raise ValueError if it is malformed."""
    values = dict(pair.split("=", 1) for pair in text.split(", ") if pair)
    if not values.keys() <= ATTRIBUTES.keys():
        raise ValueError(f"Unknown attribute in {text!r}.")
    return values


def parse_visit(entry: str) -> Visit:
    day, _, findings = entry.partition(" ")
    try:
        return Visit(date.fromisoformat(day), _parse_findings(findings))
    except ValueError as error:
        raise create_parse_error(LOG_FIELD, entry) from error


def create_parse_error(field: str, entry: str) -> BridgeRiskError:
    message = tr(
        "The field {field} has been edited or cut short, at '{text}'. Add the inspections to "
        "the original census again.",
        field=field,
        text=entry[:60],
    )
    return BridgeRiskError(message)


def require_codes(bridges: NDArray[np.intp]) -> None:
    """Raise if any of `bridges`, the indexes of the rows with a stored history, has no code."""
    if (bridges < 0).any():
        raise BridgeRiskError(
            tr("A row of INPUT has inspections but no code. Restore its code, or check CODE.")
        )


def parse_visits(log: object) -> list[Visit]:
    """Parse one insp_log cell into its visits, oldest first."""
    return [parse_visit(entry) for entry in str(log).split(SEPARATOR)] if log else []


def split_entries(cells: Sequence[Any]) -> tuple[list[str], NDArray[np.intp], NDArray[np.intp]]:
    """Return the distinct entries of `cells`, then each entry's index among them and its row."""
    entries = [str(cell).split(SEPARATOR) if cell else () for cell in cells]
    rows = np.repeat(np.arange(len(entries)), np.fromiter(map(len, entries), dtype=np.intp))
    distinct, indexes = factorise([entry for row_entries in entries for entry in row_entries])
    return distinct, indexes, rows


def join_entries(entries: list[str], counts: NDArray[np.intp]) -> NDArray[np.object_]:
    """Join `counts[i]` consecutive `entries` into cell i, which is None for a count of 0."""
    ends = np.cumsum(counts).tolist()
    cells = [SEPARATOR.join(entries[start:end]) or None for start, end in zip([0, *ends], ends)]
    return np.array(cells, dtype=object)


def parse_observations(cells: Sequence[Any]) -> dict[str, Observations]:
    """Parse the column insp_other into observations by attribute, indexed by row."""
    distinct, indexes, rows = split_entries(cells)
    if not distinct:
        return {}
    names, values, *others = zip(*map(_parse_observation, distinct))
    arrays = (np.array(values, dtype=object), *map(np.array, others))
    observations = Observations(rows, *(array[indexes] for array in arrays))
    column = build_categorical_column(names, indexes)
    return {name: observations.take(column.flag_cells([name])) for name in dict.fromkeys(names)}


def _parse_observation(entry: str) -> tuple[str, str, np.datetime64, np.datetime64, int]:
    match = _OBSERVATION.fullmatch(entry)
    if not match or match[4] not in ATTRIBUTES:
        raise create_parse_error(OTHER_FIELD, entry)
    source, earliest, latest, name, value = match.groups()
    try:
        first = np.datetime64(earliest, "D") if earliest else MIN_DAY
        last = np.datetime64(latest, "D") if latest else first
        return name, value, first, last, SOURCES.index(source)
    except ValueError as error:
        raise create_parse_error(OTHER_FIELD, entry) from error


def format_observations(
    observations: Mapping[str, Observations], row_count: int
) -> NDArray[np.object_]:
    """Return the (row_count,) column insp_other, with sorted entries and no duplicates."""
    texts: list[str] = []
    indexes = [np.empty(0, dtype=np.intp)]
    for name, part in observations.items():
        days = (part.earliest.tolist(), part.latest.tolist())
        distinct, part_indexes = factorise(list(zip(part.value, *days, part.source.tolist())))
        indexes.append(part_indexes + len(texts))
        texts += [_format_observation(name, *parts) for parts in distinct]
    if not texts:
        return np.full(row_count, None, dtype=object)
    sorted_texts, ranks = np.unique(np.array(texts, dtype=object), return_inverse=True)
    rows = np.concatenate([part.row for part in observations.values()])
    keys = np.unique(rows * len(texts) + ranks[np.concatenate(indexes)])
    counts = np.bincount(keys // len(texts), minlength=row_count)
    return join_entries(sorted_texts[keys % len(texts)].tolist(), counts)


def _format_observation(name: str, value: str, earliest: date, latest: date, source: int) -> str:
    dates = "" if latest == date.min else f" {format_date_range(earliest, latest)}"
    return f"{SOURCES[source]}{dates} {name}={value}"


def format_date_range(earliest: date, latest: date) -> str:
    return str(earliest) if earliest == latest else f"{earliest}/{latest}"
