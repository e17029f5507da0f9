"""The `Layer` for a CSV file or a sheet, and the log of how it was read."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsFeature,
    QgsField,
    QgsFields,
    QgsGeometry,
    QgsMemoryProviderUtils,
    QgsProcessingFeatureSource,
    QgsWkbTypes,
)

from ...model.common.messages import tr, translatable
from ...model.common.progress import SILENT, Progress
from ...model.io.coordinate_columns import MAX_DISCREPANCY_KM
from ...model.io.sheet_cells import RowChunk
from ...model.io.table import Table
from ...model.io.table_layout import list_non_blank
from ...model.mapping.roles import get_header_role
from ...model.mapping.setup import TableSetup
from ...model.parsing.cells import UNSAVED_FORMULA
from ..framework.context import InputReference, TaskContext
from ..framework.fields import convert_to_attribute_values, create_field
from ..framework.layer import FeatureBatch, Layer, convert_to_python_values
from .table_geometry import TableGeometry

_MAX_LISTED_ITEMS = 20
_MAX_QUOTED_LENGTH = 100
_SKIPPED_ROW = translatable("{row} is a title, a total or a note, and is left out: {text}")
_REPEATED = translatable("Bridges listed more than once, and counted once ({count}): {codes}.")
_DIFFERING = translatable(
    "Bridges listed more than once with different values, and counted once with both values "
    "({count}): {codes}."
)
_BY_SPAN = translatable("Bridges with a row for each span, counted once ({count}): {codes}.")
_NOT_MERGED = translatable(
    "Codes on rows that seem to be different bridges, which are all kept ({count}): {codes}."
)


class AddedField(NamedTuple):
    """A joined or virtual field of the file's QGIS layer."""

    field: QgsField
    values: Mapping[int, Any]  # by row number


class TableBatch(FeatureBatch):
    """A chunk of a table, whose columns and features are converted on demand."""

    layer: TableLayer

    def __init__(self, layer: TableLayer, start: int, chunk: RowChunk, geometry: bool) -> None:
        self.start = start
        self.chunk = chunk
        self.layer = layer
        self._geometry = layer.geometry if geometry else None
        self._columns: dict[int, Sequence[Any]] = {}

    def __len__(self) -> int:
        return len(self.chunk.numbers)

    def get_column(self, index: int) -> Sequence[Any]:
        table = self.layer.table
        if index >= len(table.names):
            return convert_to_python_values(self._get_added_column(index))
        if index not in self._columns:
            self._columns[index] = table.convert_cells(index, self.chunk.columns[index])
        return self._columns[index]

    def _get_added_column(self, index: int) -> list[Any]:
        added = self.layer.added_fields[index - len(self.layer.table.names)]
        return list(map(added.values.get, self.chunk.numbers))

    @property
    def ids(self) -> NDArray[np.int64]:
        if self.layer.ids_are_row_numbers:
            return np.array(self.chunk.numbers, dtype=np.int64)
        return np.arange(self.start + 1, self.start + len(self) + 1, dtype=np.int64)

    @cached_property
    def rows(self) -> list[list[Any]]:  # type: ignore[override]
        types = self.layer.table.types
        columns = [
            convert_to_attribute_values(self.get_column(index), kind)
            for index, kind in enumerate(types)
        ]
        columns += map(self._get_added_column, range(len(types), len(self.layer.fields)))
        return list(map(list, zip(*columns)))

    @cached_property
    def features(self) -> list[QgsFeature]:  # type: ignore[override]
        fields = self.layer.fields
        features = [QgsFeature(fields, number) for number in self.ids.tolist()]
        for feature, geometry in zip(features, self._geometries):
            if geometry is not None:
                feature.setGeometry(geometry)
        return features

    @cached_property
    def _geometries(self) -> Sequence[QgsGeometry | None]:
        return self._geometry.read(self.chunk) if self._geometry else ()

    def get_coordinates(self) -> NDArray[np.float64] | None:
        if self._geometry is None or self._geometry.is_wkt:
            return None
        return self._geometry.coordinate_columns.read_points(self.chunk.columns)[0].T

    def get_full_features(self) -> list[QgsFeature]:
        for feature, row in zip(self.features, self.rows):
            feature.setAttributes(row)
        return self.features


class TableLayer(Layer):
    """A `Layer` that streams `table` from its file, in memory bounded by the chunk size."""

    def __init__(
        self, reference: InputReference, table: Table, added: Sequence[AddedField] = ()
    ) -> None:
        self.task = reference.task
        self.setups = reference.setups
        self.table = table
        self.value_maps = table.value_maps
        self.geometry: TableGeometry | None = None
        self.added_fields = added
        self.coordinate_error: str | None = None  # the cause, if it has no geometry
        self.field_aliases: dict[str, int] = {}  # field indices by QGIS's names
        self.ids_are_row_numbers = False
        self.name = table.path.stem
        self.feature_count = table.row_count
        self.key_field = None
        self.fields = QgsFields()
        for name, kind in zip(table.names, table.types):
            self.fields.append(create_field(name, np.int64 if kind is int else kind))  # long codes
        for added_field in added:
            self.fields.append(added_field.field)
        self.crs = QgsCoordinateReferenceSystem()
        self.wkb_type = QgsWkbTypes.Type.NoGeometry
        self._counts: dict[int, Counter[Any]] = {}

    def set_geometry(self, geometry: TableGeometry) -> None:
        if geometry.columns:
            self.geometry = geometry
            self.crs = geometry.crs
            self.wkb_type = geometry.wkb_type

    @property
    def table_setup(self) -> TableSetup:
        """The sheets, header row, coordinate columns and CRS that were used."""
        table = self.table
        header_rows = {part.header.row[0] for part in table.parts}
        return TableSetup(
            tuple(filter(None, table.sheets)),
            header_rows.pop() if len(header_rows) == 1 else None,
            tuple(table.names[index] for index in self.geometry.columns) if self.geometry else (),
            self.crs.authid() if self.crs.authid().startswith("EPSG:") else self.crs.toWkt(),
        )

    @cached_property
    def source(self) -> QgsProcessingFeatureSource:  # type: ignore[override]
        """An in-memory copy, created only for work that needs a QGIS feature request."""
        self._memory_layer = QgsMemoryProviderUtils.createMemoryLayer(
            self.name, self.fields, self.wkb_type, self.crs
        )
        for batch in self.iter_batches():
            self._memory_layer.dataProvider().addFeatures(batch.get_full_features())
        self._memory_layer.updateExtents()
        return QgsProcessingFeatureSource(self._memory_layer, self.task.context)

    def get_field_index(self, name: str) -> int:
        if self.fields.lookupField(name) < 0 and name in self.field_aliases:
            return self.field_aliases[name]
        return super().get_field_index(name)

    def iter_batches(
        self,
        progress: Progress = SILENT,
        fields: Sequence[int] | None = None,
        geometry: bool = True,
    ) -> Iterator[TableBatch]:
        start = 0
        for chunk in self.table.iter_chunks():
            yield TableBatch(self, start, chunk, geometry)
            start += len(chunk.numbers)
            progress.report_fraction(start / self.feature_count)

    def _count_values(self, index: int) -> Counter[Any]:
        if index not in self._counts:
            if index < len(self.table.names):
                self._counts[index] = self.table.count_values(index)
            else:
                self._counts[index] = Counter(self.read_columns([self.fields.at(index).name()])[0])
        return self._counts[index]

    def list_distinct_values(self, index: int) -> Sequence[Any]:
        return list(self._count_values(index))

    def compute_value_frequency(self, index: int, value: Any) -> float:
        return self._count_values(index)[value] / max(self.feature_count, 1)

    def log_summary(self) -> None:
        """Log how the file was read, and every row that was left out."""
        _log_rows(self.task, self.table)
        if self.geometry:
            _log_coordinates(self.task, self.table, self.geometry)


def log_unlocated_bridges(task: TaskContext, names: Sequence[object]) -> None:
    message = translatable(
        "{count} bridges have no usable position, and are kept without geometry: {names}."
    )
    task.warn_if_any(len(names), message, names=format_list(names))


def format_list(items: Sequence[object]) -> str:
    ellipsis = ", ..." if len(items) > _MAX_LISTED_ITEMS else ""
    return ", ".join(map(str, items[:_MAX_LISTED_ITEMS])) + ellipsis


def list_bridge_labels(table: Table, chunk: RowChunk, rows: Sequence[int]) -> list[str]:
    """Label the `rows` of `chunk` by code or name, else by row number."""
    roles = map(get_header_role, table.names)
    columns = [column for column, role in zip(chunk.columns, roles) if role in ("id", "name")]
    return [
        next(iter(list_non_blank(column[row] for column in columns)), "")
        or table.format_row_label(chunk.numbers[row])
        for row in rows
    ]


def _log_rows(task: TaskContext, table: Table) -> None:
    """Log the sheets and header of `table`, and its skipped and merged rows."""
    sheets = ", ".join(list_non_blank(table.sheets))
    file = f"{table.path.name} ({sheets})" if sheets else table.path.name
    message = translatable("{file}: {count} rows, headed by row {row}.")
    task.log_info(tr(message, file=file, count=table.row_count, row=table.parts[0].header.row[0]))
    if table.other_sheets:
        message = tr(
            "These sheets do not seem to hold the table, and are not read: {names}.",
            names=format_list(table.other_sheets),
        )
        task.log_warning(message)
    if table.value_maps:
        fields = format_list([table.names[index] for index in sorted(table.value_maps)])
        task.log_info(
            tr("The workbook's legend gives the labels of the codes in: {fields}.", fields=fields)
        )
    if count := sum(part.sheet.count_unsaved_formulas() for part in table.parts):
        message = tr(
            "Formulas with no stored result are unknown, and are written as {marker} ({count}). "
            "Open the file in Excel or LibreOffice, recalculate it and save it.",
            marker=UNSAVED_FORMULA,
            count=count,
        )
        task.log_warning(message)
    for number, row_cells in table.skipped_rows:
        row = table.format_row_label(number)
        log = task.log_info if table.is_above_header(number) else task.log_warning
        text = " | ".join(list_non_blank(row_cells))[:_MAX_QUOTED_LENGTH]
        log(tr(_SKIPPED_ROW, row=row[0].upper() + row[1:], text=text))
    merging = table.merge_result
    for text, codes in (
        (_REPEATED, merging.repeated_codes),
        (_DIFFERING, merging.conflicting_codes),
        (_BY_SPAN, merging.span_codes),
        (_NOT_MERGED, merging.unmerged_codes),
    ):
        if codes := list(dict.fromkeys(codes)):
            task.log_warning(tr(text, count=len(codes), codes=format_list(codes)))


def _log_coordinates(task: TaskContext, table: Table, geometry: TableGeometry) -> None:
    """Log the coordinate columns of `geometry`, with any swapped or inconsistent ones."""
    pairs = geometry.coordinate_columns.pairs
    fields = [", ".join(f"'{table.names[index]}'" for index in pair.x + pair.y) for pair in pairs]
    crs = geometry.crs.userFriendlyIdentifier()
    task.log_info(tr("Positions come from {fields}, in {crs}.", fields=fields[0], crs=crs))
    if geometry.is_wkt:
        return
    if geometry.coordinate_columns.is_swapped:
        task.log_warning(
            tr("The coordinates fit their system only the other way round, and are swapped.")
        )
    elif geometry.coordinate_columns.may_be_swapped():
        message = tr(
            "The coordinates seem swapped: the other way round, the bridges are in Italy. If so, "
            "exchange X_FIELD and Y_FIELD in 'Import a table of bridges'."
        )
        task.log_warning(message)
    if len(pairs) > 1 and (names := _list_distant_bridges(table, geometry)):
        message = tr(
            "Bridges whose position in {others} is far from the one used ({count}): {names}. "
            "Check them.",
            count=len(names),
            others=", ".join(fields[1:]),
            names=format_list(names),
        )
        task.log_warning(message)


def _list_distant_bridges(table: Table, geometry: TableGeometry) -> list[str]:
    labels = []
    for chunk in table.iter_chunks():
        _, distances = geometry.coordinate_columns.read_points(chunk.columns)
        rows = np.flatnonzero(distances > MAX_DISCREPANCY_KM).tolist()
        names = list_bridge_labels(table, chunk, rows)
        labels += [f"{name} ({distances[row]:.0f} km)" for name, row in zip(names, rows)]
    return labels
