"""Parses raw columns into validated attributes, and reconciles the columns with each other."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..parsing.cells import TRUCK_SHARE, ParsedColumn
from ..schema.attribute_types import AUXILIARY, CENSUS, OWNER, Attribute, Choice
from ..schema.attributes import (
    ADTT,
    ADTT_PER_LANE,
    ATTRIBUTES,
    CARRIAGEWAYS,
    FIRST_SEISMIC_YEAR,
    LABEL,
    LANES,
    PART_TOTAL_PAIRS,
    PER_CARRIAGEWAY,
    RECORDED_CLASS,
    SEISMIC_DESIGN,
)
from ..schema.bridge_batch import (
    CONFLICT,
    DEDUCED,
    DOUBTFUL,
    EMPTY,
    IMPOSSIBLE,
    MISSING,
    PARTLY_KNOWN,
    BridgeBatch,
    Note,
    Notes,
)
from ..schema.tokenization import Meaning
from .column_reader import Column, ColumnReader
from .countries import CoordinateGetter, get_no_coordinates, is_italian_inventory
from .lookup import Lookup, build_lookup

_ROUNDING_TOLERANCE = 1.02
# Limits on total_length / (spans × max_span). US owners omit approach spans from the count: 1
# bridge in 1,500 exceeds 3, and the maximum is 29. Italian owners count all spans.
_SUSPECT_LENGTH_RATIO = 3
_MAX_LENGTH_RATIO = 30
_MAX_LENGTH_RATIO_IN_ITALY = 5
_CARRIAGEWAY_RANGE = [[1], [2]]  # used where the count is unknown
_WING_WALL_METRES = 30  # may be many times the span of a small bridge


class BatchParser:
    """Converts batches of cells into a `BridgeBatch`, with one `ColumnReader` per attribute."""

    def __init__(
        self,
        columns: Mapping[str, Column],
        extras: Iterable[Attribute] = (),
        lookup: Iterable[Sequence[object]] = (),
        units: Mapping[str, str] | None = None,
        get_coordinates: CoordinateGetter = get_no_coordinates,
    ) -> None:
        """Create a reader for each of `columns`. They and `units` are keyed by attribute."""
        self.attributes = {**ATTRIBUTES, **{extra.name: extra for extra in extras}}
        meanings = build_lookup(lookup, {**self.attributes, LABEL.name: RECORDED_CLASS})
        meanings[LABEL.name] = _build_label_lookup(self.attributes.get(LABEL.name), meanings)
        units = units or {}
        headers = [column.header for column in columns.values() if column.is_field]
        self._is_in_italy = cache(lambda: is_italian_inventory(get_coordinates(), headers))
        self.readers = {
            name: ColumnReader(
                self.attributes[name],
                column,
                meanings.get(name, {}),
                unit=units.get(name, ""),
                is_in_italy=self._is_in_italy,
            )
            for name, column in columns.items()
        }

    def read(self, cells: Mapping[str, Any], row_count: int) -> BridgeBatch:
        """Parse `cells`, which holds `row_count` cells for each attribute."""
        parsed = {name: reader.read(cells[name]) for name, reader in self.readers.items()}
        checkboxes = tuple(name for name, reader in self.readers.items() if reader.is_checkbox)
        notes = Notes(row_count)
        bridges = BridgeBatch(
            self.attributes, self._merge_columns(parsed, notes), notes, checkboxes
        )
        if ADTT.name in parsed and TRUCK_SHARE.name in parsed[ADTT.name].values:
            _derive_trucks_from_percentage(bridges, parsed[ADTT.name].values[TRUCK_SHARE.name])
        if LANES.name in parsed and self.readers[LANES.name].unit == PER_CARRIAGEWAY:
            multiply_lanes_by_carriageways(bridges)
        explained = _clear_inconsistent_values(bridges, self._is_in_italy)
        predates_code = bridges.values["year_built"][1] < FIRST_SEISMIC_YEAR
        deduced = bridges.is_unknown(SEISMIC_DESIGN.name) & predates_code
        bridges.values[SEISMIC_DESIGN.name][deduced] = SEISMIC_DESIGN.encode_mask(["No"])
        notes.add(Note(DEDUCED, SEISMIC_DESIGN.name, is_routine=True), deduced)
        for name, column in parsed.items():
            self._add_missing_notes(bridges, name, (column.codes > 0) | explained.get(name, False))
        return bridges

    def _merge_columns(
        self, parsed: Mapping[str, ParsedColumn], notes: Notes
    ) -> dict[str, NDArray[Any]]:
        """Return the values of each attribute, narrowed by those that other columns imply."""
        direct_values = {
            name: parsed[name].values[name]
            if name in parsed
            else attribute.create_unknown(notes.row_count)
            for name, attribute in self.attributes.items()
        }
        values = dict(direct_values)
        for source, (implied, codes, cell_notes) in parsed.items():
            if self.attributes[source].known_from == AUXILIARY:
                cell_notes = [note and note._replace(is_routine=True) for note in cell_notes]
            notes.add_coded_notes(codes, cell_notes)
            for name in sorted(implied.keys() - {source, TRUCK_SHARE.name}):
                common, conflicts = self.attributes[name].intersect_values(
                    values[name], implied[name]
                )
                # On conflict use the attribute's direct column, or unknown if it has none.
                values[name] = np.where(conflicts, direct_values[name], common)
                notes.add(Note(CONFLICT, name), conflicts)
        return values

    def _add_missing_notes(
        self, bridges: BridgeBatch, name: str, explained: NDArray[np.bool_]
    ) -> None:
        """Note the missing and partial values of `name`, as routine if it is optional.

        `explained`, of shape (row_count,), marks the rows that already have a note.
        """
        known_from = self.attributes[name].known_from
        if known_from == OWNER:
            return
        routine = known_from != CENSUS
        unknown = bridges.is_unknown(name)
        # `is_empty` scans the column, so evaluate it only if the batch has no value.
        if unknown.all() and self.readers[name].is_empty:
            bridges.notes.add(Note(EMPTY, name, is_routine=True), unknown)
        else:
            bridges.notes.add(Note(MISSING, name, is_routine=routine), unknown & ~explained)
        is_partial = ~(unknown | bridges.is_exact(name))
        if is_partial.any():
            # A range is routine if the column has no exact value.
            routine = routine or not self.readers[name].has_exact_value
            bridges.notes.add(Note(PARTLY_KNOWN, name, is_routine=routine), is_partial)


def _build_label_lookup(label: Attribute | None, meanings: Lookup) -> dict[str, Meaning]:
    """Return the `meanings` of the recorded classes that `label` represents."""
    names = (RECORDED_CLASS.name, *(label.related_attributes if isinstance(label, Choice) else ()))
    return {
        value: {LABEL.name: meaning[name]}
        for name in names
        for value, meaning in meanings.get(name, {}).items()
        if name in meaning
    }


def _derive_trucks_from_percentage(bridges: BridgeBatch, percent: NDArray[np.float64]) -> None:
    """Set `adtt` from `adt` and the (2, row_count) bounds in `percent`."""
    rows = np.isfinite(percent[0]) & ~bridges.is_unknown("adt")
    trucks = np.round(bridges.values["adt"][:, rows] * percent[:, rows] / 100, 9)
    bridges.values["adtt"][:, rows] = np.minimum(trucks, ADTT.limits[1])


def multiply_lanes_by_carriageways(bridges: BridgeBatch) -> None:
    """Convert `lanes` from a count per carriageway to the total of the bridge."""
    counts = np.array(_CARRIAGEWAY_RANGE)
    if bridges.attributes[CARRIAGEWAYS.name] is CARRIAGEWAYS:
        is_unknown = bridges.is_unknown(CARRIAGEWAYS.name)
        counts = np.where(is_unknown, counts, bridges.values[CARRIAGEWAYS.name])
    lanes = bridges.values[LANES.name]
    lanes[:] = np.where(np.isinf(lanes), lanes, np.minimum(lanes * counts, LANES.limits[1]))


def _clear_inconsistent_values(
    bridges: BridgeBatch, is_in_italy: Callable[[], bool]
) -> dict[str, NDArray[np.bool_]]:
    """Set mutually inconsistent values to unknown, since any of them may be the wrong one.

    Return a (row_count,) mask of the cleared rows for each attribute.
    """
    values = bridges.values

    def flag_excess(part: str, total: str) -> NDArray[np.bool_]:
        return np.asarray(values[part][0] > values[total][1] * _ROUNDING_TOLERANCE)

    conflicts: list[tuple[str, tuple[str, ...], NDArray[np.bool_]]] = [
        (" > ".join(pair), pair, flag_excess(*pair)) for pair in PART_TOTAL_PAIRS
    ]
    length = values["total_length"][0]
    covered_length = values["spans"][1] * values["max_span"][1]
    is_impossible = length > covered_length * _MAX_LENGTH_RATIO
    is_suspect = length > covered_length * _MAX_LENGTH_RATIO_IN_ITALY + _WING_WALL_METRES
    if is_suspect.any() and is_in_italy():
        is_impossible |= is_suspect
    is_unusual = length > covered_length * _SUSPECT_LENGTH_RATIO
    length_conflict = "total_length > spans × max_span"
    bridges.notes.add(Note(DOUBTFUL, length_conflict), is_unusual & ~is_impossible)
    conflicts.append((length_conflict, ("total_length", "spans", "max_span"), is_impossible))
    if bridges.attributes[ADTT_PER_LANE.name] is ADTT_PER_LANE:
        for total in ("adtt", "adt"):
            exceeds_total = flag_excess(ADTT_PER_LANE.name, total)
            bridges.notes.add(Note(DOUBTFUL, f"adtt_per_lane > {total}"), exceeds_total)
    cleared: dict[str, NDArray[np.bool_]] = {}
    for conflict, names, rows in conflicts:
        bridges.notes.add(Note(IMPOSSIBLE, conflict), rows)
        for name in names if rows.any() else ():
            values[name][:, rows] = bridges.attributes[name].create_unknown(1)
            cleared[name] = cleared.get(name, rows) | rows
    no_traffic_count = bridges.is_unknown("adt") & (values["adtt"][1] == 0)
    values["adtt"][:, no_traffic_count] = ADTT.create_unknown(1)
    return cleared
