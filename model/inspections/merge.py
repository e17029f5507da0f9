"""The merge of inspection tables with the inspections that the census already stores."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from datetime import date
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..common.arrays import find_last_indexes
from ..common.messages import BridgeRiskError, tr
from ..common.progress import SILENT, Progress
from ..parsing.dates import NO_DAY
from ..schema.attributes import ATTRIBUTES, DEFECT_LEVEL
from ..schema.bridge_key import BridgeKeys
from .current_values import RowHistory
from .observations import (
    DISPUTED,
    INSPECTION,
    NO_OBSERVATIONS,
    Observations,
    concatenate_observations,
    is_level,
    rank_severities,
)
from .records import (
    CategoricalColumn,
    InspectionRecords,
    build_categorical_column,
    concatenate_records,
    require_codes,
)
from .table_rows import TableRows

_DAY_KEY_STRIDE = 2**23  # exceeds the number of days between any two dates


class MergeConflict(NamedTuple):
    """Rows that give an attribute different values for one bridge and day."""

    attribute: str
    rows: NDArray[np.intp]  # indexes into the tables' concatenated rows; negative for stored ones
    retained: CategoricalColumn  # for each row, the selected value


class InspectionMerge:
    """The rows of all tables and earlier merges, grouped into one visit per bridge and day.

    `last_dates` and `visit_counts` have shape (bridge_count + 1,): the last item is empty, for
    the rows without a code. By attribute and indexed by bridge, `logged` holds the newest value
    in `visits`, `unlogged` the values that belong to no visit, and `findings` both.
    `stored_proposals` holds the bridge and the date bounds of each stored level to discard.
    """

    def __init__(
        self,
        history: RowHistory,
        keys: BridgeKeys,
        tables: Sequence[TableRows],
        as_of: date,
        progress: Progress = SILENT,
        stored_proposals: Collection[tuple[int, date, date]] = (),
    ) -> None:
        stored, unlogged = _index_by_bridge(history, keys, as_of)
        if stored_proposals:
            _discard_proposals(stored[0], unlogged, stored_proposals)
        for table in tables:
            unlogged += table.list_partial_findings(as_of).items()
        records = concatenate_records([*stored, *(table.records for table in tables)])
        stored_count = sum(map(len, stored))
        is_visit = [np.ones(stored_count, dtype=bool), *(t.flag_visits(as_of) for t in tables)]
        rows = np.flatnonzero(np.concatenate(is_visit))
        visit_keys = records.bridge[rows] * _DAY_KEY_STRIDE + records.day[rows].astype(np.int64)
        self._visit_keys, first, visit = np.unique(
            visit_keys, return_index=True, return_inverse=True
        )
        self._visit_findings: dict[str, CategoricalColumn] = {}
        bridges, days = records.bridge[rows[first]], records.day[rows[first]]
        self.visits = InspectionRecords(bridges, days, self._visit_findings)
        self.conflicts: list[MergeConflict] = []
        for name, column in records.findings.items():
            progress.check_cancelled()
            values, conflict = _resolve_visits(name, column, rows, visit)
            self.conflicts.append(conflict._replace(rows=conflict.rows - stored_count))
            disputed = records.list_observations(name, conflict.rows[~conflict.retained.is_filled])
            disputed.source[:] = DISPUTED
            unlogged.append((name, disputed))
            if values.any():
                self._visit_findings[name] = CategoricalColumn(column.texts, values)
        self.visit_counts = np.bincount(bridges, minlength=len(keys) + 1)
        self.last_dates = _take_last_values(bridges, days, len(keys) + 1, NO_DAY)
        self._unlogged_parts = unlogged
        self._stored_names = history.stored_names
        self._summarise_visits()

    def _summarise_visits(self) -> None:
        """Set `logged`, `unlogged` and `findings`."""
        names = [name for name in ATTRIBUTES if name in self._visit_findings]
        self.logged = {name: self.visits.get_newest(name) for name in names}
        parts = self._unlogged_parts
        names += [*self._stored_names, *(name for name, part in parts if len(part))]
        self.unlogged = {
            name: concatenate_observations(*(part for key, part in parts if key == name))
            for name in ATTRIBUTES
            if name in names
        }
        self.findings = {
            name: concatenate_observations(self.logged.get(name, NO_OBSERVATIONS), part)
            for name, part in self.unlogged.items()
        }

    def add_unlogged(self, observations: Mapping[str, Observations]) -> None:
        """Add `observations`, by attribute and indexed by bridge, that belong to no visit."""
        self._unlogged_parts += observations.items()
        self._summarise_visits()

    def list_defect_levels(self, name: str = DEFECT_LEVEL.name) -> Observations:
        """Return the level `name` of every inspection that has one, indexed by bridge."""
        unlogged = self.unlogged.get(name, NO_OBSERVATIONS)
        return concatenate_observations(self.visits.list_observations(name), unlogged)

    def add_proposals(self, levels: Observations) -> None:
        """Add `levels`, indexed by bridge, as the defect levels of visits that have none."""
        keys = levels.row * _DAY_KEY_STRIDE + levels.earliest.astype(np.int64)
        is_visit = np.isin(keys, self._visit_keys) & (levels.earliest == levels.latest)
        self._unlogged_parts.append((DEFECT_LEVEL.name, levels.take(~is_visit)))
        if is_visit.any():
            cells = self.visits.get_column(DEFECT_LEVEL.name).get_cells()
            cells[np.searchsorted(self._visit_keys, keys[is_visit])] = levels.value[is_visit]
            self._visit_findings[DEFECT_LEVEL.name] = build_categorical_column(cells)
        self._summarise_visits()


def _discard_proposals(
    visits: InspectionRecords,
    unlogged: list[tuple[str, Observations]],
    proposals: Collection[tuple[int, date, date]],
) -> None:
    """Remove, in place, the defect levels whose bridge and date bounds are in `proposals`."""

    def flag_provided(*columns: NDArray[Any]) -> NDArray[np.bool_]:
        keys = zip(*(column.tolist() for column in columns))
        return np.array([key not in proposals for key in keys], dtype=bool)

    if column := visits.findings.get(DEFECT_LEVEL.name):
        column.positions[:] *= flag_provided(visits.bridge, visits.day, visits.day)
    for index, (name, part) in enumerate(unlogged):
        if name == DEFECT_LEVEL.name:
            unlogged[index] = name, part.take(flag_provided(part.row, part.earliest, part.latest))


def _index_by_bridge(
    history: RowHistory, keys: BridgeKeys, as_of: date
) -> tuple[list[InspectionRecords], list[tuple[str, Observations]]]:
    """Return the stored rows of visits, and the other stored findings with their attributes."""
    findings = {
        name: CategoricalColumn(texts, positions.copy())
        for name, (texts, positions) in history.visits.findings.items()
    }
    visits = [InspectionRecords(keys.of_row[history.visits.bridge], history.visits.day, findings)]
    unlogged = []
    for name, observations in history.unlogged.items():
        observations = replace(observations, row=keys.of_row[observations.row])
        unlogged.append((name, observations.take(observations.source == INSPECTION)))
        disputed = observations.take(observations.source == DISPUTED)
        column = build_categorical_column(disputed.value)
        visits.append(InspectionRecords(disputed.row, disputed.earliest, {name: column}))
    for bridges, days in (
        *((part.bridge, part.day) for part in visits),
        *((part.row, part.earliest) for _, part in unlogged),
    ):
        if (days > np.datetime64(as_of)).any():
            message = tr(
                "INPUT already holds inspections made after AS_OF. To go back in time, add the "
                "tables to the original census."
            )
            raise BridgeRiskError(message)
        require_codes(bridges)
    return visits, unlogged


def _take_last_values(
    groups: NDArray[np.intp], values: NDArray[Any], group_count: int, fill_value: object
) -> NDArray[Any]:
    """Return the (group_count,) last of `values` in each of the sorted `groups`."""
    ends = find_last_indexes(groups)
    result = np.full(group_count, fill_value, dtype=values.dtype)
    result[groups[ends]] = values[ends]
    return result


def _resolve_visits(
    name: str, column: CategoricalColumn, rows: NDArray[np.intp], visit: NDArray[np.intp]
) -> tuple[NDArray[np.int32], MergeConflict]:
    """Return each visit's value: of two levels the worse, and of two other values neither."""
    visit_count = int(visit.max(initial=-1)) + 1
    values = column.positions[rows]
    severity = rank_severities(name, column.texts)
    order = np.flatnonzero(values)
    order = order[np.argsort(visit[order] * len(severity) + severity[values[order]])]
    worst = _take_last_values(visit[order], values[order], visit_count, 0)
    differs = (values > 0) & (values != worst[visit])
    has_conflict = np.bincount(visit[differs], minlength=visit_count) > 0
    if not is_level(name):
        worst[has_conflict] = 0
    is_reported = (values > 0) & has_conflict[visit]
    retained = CategoricalColumn(column.texts, worst[visit[is_reported]])
    return worst, MergeConflict(name, rows[is_reported], retained)
