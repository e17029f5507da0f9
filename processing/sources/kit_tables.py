"""Opens the related tables of a field kit, and gives each row the bridge and date of its visit."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from qgis.core import QgsVectorLayer

from ...model.inspections.detail_columns import UNCONFIRMED
from ...model.inspections.records import DATE_FIELD
from ...model.mapping.key_columns import QUALIFIER_ROLES
from ..framework.context import TaskContext, decode_layer_uri, find_table_path, get_layer_path
from ..framework.layer import Layer
from ..framework.storage import list_dataset_layers, open_dataset
from .inputs import open_record_tables

VISIT_TABLE = "inspections"
REVISIT_TABLE = "revisits"
DEFECT_TABLE = "defects"
PHOTO_TABLE = "photos"
KIT_TABLES = (VISIT_TABLE, REVISIT_TABLE, DEFECT_TABLE, PHOTO_TABLE)  # parents first
VISIT_ID = "visit_id"
PARENT_ID = "parent_id"  # the VISIT_ID of the row's visit, or of a revisit's first visit
CHECKSUM = "checksum"  # of a defect that the kit carried over from the last visit
CARRIED_STATES = (UNCONFIRMED, "NR")
# Not findings. The last four are virtual fields of the kit's project.
_INTERNAL_FIELDS = (
    *(VISIT_ID, PARENT_ID, CHECKSUM, "visit_order", "team", "purpose", "estimate", "previous"),
    *("row_level", "proposed", "level_min", "level_max"),
)


@dataclass(frozen=True)
class RecordTable:
    """An open table of inspections."""

    layer: Layer
    path: Path | None
    kit_table: str = ""  # its name in a kit with related tables


@dataclass(frozen=True)
class RecordCells:
    """The content of a `RecordTable`. Each column has length row_count."""

    cells: dict[str, list[Any]]
    row_numbers: NDArray[np.int64]
    degrees: NDArray[np.float64] | None  # (row_count, 2)


def _list_kit_tables(path: Path | None) -> list[str]:
    """Return the kit's tables in `path`, or none unless it is a kit with related tables."""
    dataset = open_dataset(path) if path and path.suffix.lower() == ".gpkg" else None
    names = {
        table.GetName()
        for table in list_dataset_layers(dataset)
        if {VISIT_ID, PARENT_ID} & {field.GetName() for field in table.schema}
    }
    is_kit = names >= {VISIT_TABLE, DEFECT_TABLE}
    return [name for name in KIT_TABLES if is_kit and name in names]


def open_tables_and_kits(task: TaskContext, name: str, values: Iterable[Any]) -> list[RecordTable]:
    """Open `values` of the parameter `name`. Any table of a kit stands for the complete kit."""
    tables = []
    kits: dict[Path, dict[str, Any]] = {}
    for value in values:
        path = find_table_path(value)
        map_layer = task.find_layer(value) if isinstance(value, str) and not path else value
        if isinstance(map_layer, QgsVectorLayer):
            path = get_layer_path(map_layer)
            table_name = decode_layer_uri(map_layer).get("layerName") or VISIT_TABLE
            if path and table_name in (kit_tables := _list_kit_tables(path)):
                sources = {table: f"{path}|layername={table}" for table in kit_tables}
                kit = kits.setdefault(path, sources)
                # A loaded layer may have unsaved edits or a filter.
                if decode_layer_uri(map_layer).get("layerName"):
                    kit[table_name] = value
                continue
        tables += [RecordTable(layer, path) for layer in open_record_tables(task, name, [value])]
    for path, sources in kits.items():
        for table_name, value in sources.items():
            (layer,) = open_record_tables(task, name, [value])
            layer.name = table_name
            layer.value_maps = {}  # the stored codes need no labels
            tables.append(RecordTable(layer, path, table_name))
    return tables


class KitJoin:
    """The visits of one kit. `join` takes its tables in the order of KIT_TABLES."""

    def __init__(self) -> None:
        # By VISIT_ID: the key cells, the date and the coordinates. A copied visit repeats its id.
        self._visits: defaultdict[Any, list[tuple[dict[str, Any], Any]]] = defaultdict(list)
        self._key_names: list[str] = []

    def join(self, table_name: str, content: RecordCells) -> RecordCells:
        """Return `content` with its parents' key columns, and without the kit's internal ones."""
        if table_name == VISIT_TABLE:
            names = ("code", *QUALIFIER_ROLES, DATE_FIELD)
            self._key_names = [name for name in names if name in content.cells]
        else:
            content = self._add_parent_columns(content)
        cells = content.cells
        for row, visit_id in enumerate(cells.get(VISIT_ID, ())):
            keys = {name: cells[name][row] for name in self._key_names}
            point = [np.nan] * 2 if content.degrees is None else content.degrees[row]
            if visit_id:
                self._visits[visit_id].append((keys, point))
        cells = {name: column for name, column in cells.items() if name not in _INTERNAL_FIELDS}
        return replace(content, cells=cells)

    def _add_parent_columns(self, content: RecordCells) -> RecordCells:
        states = zip(content.cells.get(CHECKSUM, ()), content.cells.get("state", ()))
        inherited_rows = {
            row
            for row, (checksum, state) in enumerate(states)
            if checksum and state in CARRIED_STATES
        }
        orphan: list[tuple[dict[str, Any], Any]] = [({}, [np.nan] * 2)]
        joined = [
            (row, keys, point)
            for row, parent_id in enumerate(content.cells[PARENT_ID])
            for keys, point in self._visits.get(parent_id, orphan)
            # The last visit's defects are no finding until the bridge has been visited again.
            if row not in inherited_rows or keys.get(DATE_FIELD)
        ]
        rows = [row for row, _, _ in joined]
        cells = {name: [keys.get(name) for _, keys, _ in joined] for name in self._key_names}
        cells |= {name: [column[row] for row in rows] for name, column in content.cells.items()}
        degrees = np.reshape([point for _, _, point in joined], (-1, 2))
        return RecordCells(cells, content.row_numbers[rows], degrees)
