"""A table of bridges that is read in batches of features, and their columns."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, time
from functools import cached_property, partial
from itertools import count, islice
from operator import itemgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray
from qgis.core import (
    QgsExpression,
    QgsFeature,
    QgsFeatureRequest,
    QgsGeometry,
    QgsProcessingFeatureSource,
    QgsWkbTypes,
)
from qgis.PyQt.QtCore import QDate, QDateTime, Qt, QVariant

from ...model.common.messages import BridgeRiskError, create_missing_field_error, tr
from ...model.common.progress import PROGRESS_BATCH_SIZE, SILENT, Progress
from ...model.mapping.column_reader import Column
from ...model.mapping.key_columns import select_qualifier_headers
from ...model.mapping.setup_resolver import SetupResolver
from ...model.parsing.value_map import ValueMap
from ...model.schema.layer_metadata import LayerMetadata
from .context import InputReference, name_parameter_in_errors

_PYTHON_TYPES = {str, int, float, bool, type(None)}


def convert_to_python_values(cells: Sequence[Any]) -> Sequence[Any]:
    """Convert NULL to None, Qt dates to Python dates, and other non-numbers to text."""
    if set(map(type, cells)) <= _PYTHON_TYPES:
        return cells
    return [
        cell if type(cell) in _PYTHON_TYPES else _convert_to_python_value(cell) for cell in cells
    ]


def _convert_to_python_value(cell: Any) -> Any:
    if isinstance(cell, (QDate, QDateTime)):
        day = cell.date() if isinstance(cell, QDateTime) else cell
        if not (day.isValid() and 0 < day.year() < 10_000):
            return None
        # The time is retained only where the local date may differ. QGIS 3.22 drops the zone.
        time_of_day = cell.time().toPyTime() if isinstance(cell, QDateTime) else time.min
        is_utc = time_of_day != time.min and cell.timeSpec() == Qt.TimeSpec.UTC
        if is_utc or time_of_day in (time(22), time(23)):
            return datetime.combine(day.toPyDate(), time_of_day, UTC if is_utc else None)
        return day.toPyDate()
    if isinstance(cell, list):
        return ";".join(map(str, cell))
    return None if isinstance(cell, QVariant) else str(cell)


class FeatureBatch:
    """Consecutive features of `layer`, from the row index `start`."""

    def __init__(
        self, layer: Layer, start: int, features: list[QgsFeature], rows: list[list[Any]]
    ) -> None:
        self.layer = layer
        self.start = start
        self.features = features
        self.rows = rows

    def __getitem__(self, header: str) -> Sequence[Any] | NDArray[Any]:
        """Return the cells under `header`, decoded by the field's value map if it has one."""
        index = self.layer.get_header_index(header)
        if index in self.layer.value_maps:
            return self.layer.decode_cells(index, self.get_column(index))
        return self.get_column_array(index)

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def row_slice(self) -> slice:
        return slice(self.start, self.start + len(self))

    @property
    def ids(self) -> NDArray[np.int64]:
        return np.array([feature.id() for feature in self.features], dtype=np.int64)

    @property
    def geometries(self) -> list[QgsGeometry]:
        return [feature.geometry() for feature in self.features]

    def get_column(self, index: int) -> Sequence[Any]:
        return convert_to_python_values(list(map(itemgetter(index), self.rows)))

    def get_column_array(self, index: int) -> Sequence[Any] | NDArray[Any]:
        """Return `get_column(index)`, or an array if the cells are numbers without NULL."""
        return self.get_column(index)

    def get_coordinates(self) -> NDArray[np.float64] | None:
        """Return the points, of shape (row_count, 2), or None if that needs geometries."""
        return None

    def get_full_features(self) -> list[QgsFeature]:
        """Return `features` with their attributes set."""
        return self.features


def build_feature_request(fields: Sequence[int] | None, geometry: bool) -> QgsFeatureRequest:
    request = QgsFeatureRequest()
    if not geometry:
        request.setFlags(QgsFeatureRequest.Flag.NoGeometry)
    if fields is not None:
        request.setSubsetOfAttributes(list(fields))
    return request


class Layer:
    """A source of rows, read through a QGIS feature source. Subclasses read files directly."""

    def __init__(
        self, reference: InputReference, source: QgsProcessingFeatureSource, key_field: int | None
    ) -> None:
        self.task = reference.task
        self.setups = reference.setups
        self.source = source
        self._map_layer = reference.map_layer  # `source` points to it without owning it
        self.name = source.sourceName()
        self.fields = source.fields()
        self.crs = source.sourceCrs()
        self.wkb_type = source.wkbType()
        self.key_field = key_field  # the index of the provider's primary key
        self.value_maps: Mapping[int, ValueMap] = {}  # by field index; `open_source` sets them

    @property
    def has_geometry(self) -> bool:
        return self.wkb_type != QgsWkbTypes.Type.NoGeometry

    @cached_property
    def feature_count(self) -> int:
        """The provider's count, which may be an estimate."""
        return self.source.featureCount()

    @property
    def metadata(self) -> LayerMetadata:
        return self.setups.stored

    @cached_property
    def headers(self) -> dict[str, str]:
        """Each field's header, which is its name unless a shapefile truncated it."""
        return self.metadata.get_headers(self.fields.names())

    @property
    def columns(self) -> dict[str, Column]:
        """The lazily read columns by header, for `resolve_mapping`."""
        headers = self.headers.values()
        return {header: self.create_column(index, header) for index, header in enumerate(headers)}

    def create_column(self, index: int, header: str, decode: bool = True) -> Column:
        """Create the lazily read column of the field `index`, with labels for codes if `decode`."""
        name = self.fields.at(index).name()
        convert = partial(self.decode_cells, index) if decode else lambda cells: cells
        return Column(
            header,
            lambda: convert(self.list_distinct_values(index)),
            lambda cell: self.compute_value_frequency(index, getattr(cell, "code", cell)),
            get_cells=lambda: convert(self.read_columns([name])[0]),
            is_numeric=self.fields.at(index).isNumeric() and index not in self.value_maps,
        )

    def get_header_index(self, header: str) -> int:
        return list(self.headers.values()).index(header)

    def find_code_field(self) -> str | None:
        return self.setups.find_code_field(self.fields.names())

    def find_name_field(self) -> str | None:
        return self.setups.find_name_field(self.fields.names())

    def find_role_fields(self, infer: bool = True) -> dict[str, str]:
        return self.setups.find_role_fields(self.fields.names(), infer)

    def find_qualifier_fields(self, name_field: str | None = None) -> dict[str, str]:
        """Return the fields that distinguish bridges with the same code, by role."""
        roles = self.find_role_fields(infer=False)
        return select_qualifier_headers(self.fields.names(), name_field, roles)

    def get_field_index(self, name: str) -> int:
        index = self.fields.lookupField(name)
        if index < 0:
            with name_parameter_in_errors(self.task.find_field_parameter(name)):
                raise create_missing_field_error(name, self.fields.names())
        return index

    def get_field_name(self, name: str) -> str:
        """Return the layer's own spelling of the field `name`."""
        return self.fields.at(self.get_field_index(name)).name()

    def iter_features(self, request: QgsFeatureRequest) -> Iterator[QgsFeature]:
        # By default Processing stops at an invalid geometry, or skips its row.
        return self.source.getFeatures(
            request, QgsProcessingFeatureSource.Flag.FlagSkipGeometryValidityChecks
        )

    def iter_batches(
        self,
        progress: Progress = SILENT,
        fields: Sequence[int] | None = None,
        geometry: bool = True,
    ) -> Iterator[FeatureBatch]:
        """Yield every row once. If `fields` is given, the other fields may be NULL."""
        feature_count = self.feature_count
        features = self.iter_features(build_feature_request(fields, geometry))
        start = 0
        progress.check_cancelled()
        while batch := list(islice(features, PROGRESS_BATCH_SIZE)):
            rows = [feature.attributes() for feature in batch]
            if fields is None and self.key_field is not None:
                self._assign_unsaved_keys(self.key_field, batch, rows)
            yield FeatureBatch(self, start, batch, rows)
            start += len(batch)
            progress.report_fraction(start / max(start, feature_count))

    def _assign_unsaved_keys(
        self, key: int, features: list[QgsFeature], rows: list[list[Any]]
    ) -> None:
        """Replace the placeholder or duplicate `key` that a feature has until it is saved."""
        field = self.fields.at(key)
        for feature, row in zip(features, rows) if field.isNumeric() else ():
            if feature.id() >= 0 or row[key] == feature.id():
                continue
            if field.name().lower() == "fid":
                row[key] = next(self._unused_keys)
            elif not isinstance(row[key], (int, float)):
                row[key] = None

    @cached_property
    def _unused_keys(self) -> Iterator[int]:
        keys = self.source.uniqueValues(self.key_field)
        return count(max((key for key in keys if isinstance(key, int)), default=0) + 1)

    def read_columns(self, names: Sequence[str], progress: Progress = SILENT) -> list[list[Any]]:
        indices = [self.get_field_index(name) for name in names]
        columns: list[list[Any]] = [[] for _ in names]
        for batch in self.iter_batches(progress, indices, geometry=False):
            for column, index in zip(columns, indices):
                column += batch.get_column(index)
        return columns

    def read_rows(
        self,
        names: Iterable[str | None],
        progress: Progress,
        read_geometries: Callable[[FeatureBatch], object] | None = None,
    ) -> tuple[RowOrder, dict[str, list[Any]]]:
        """Return the row order, and the cells of each non-empty field name in `names`.

        `read_geometries` receives each batch. Without it, no geometry is read.
        """
        indices = {name: self.get_field_index(name) for name in names if name}
        columns: dict[str, list[Any]] = {name: [] for name in indices}
        ids = []
        for batch in self.iter_batches(
            progress, sorted({*indices.values()}), bool(read_geometries)
        ):
            ids.append(batch.ids)
            for name, index in indices.items():
                columns[name] += batch.get_column(index)
            if read_geometries:
                read_geometries(batch)
        return RowOrder(ids), columns

    def decode_cells(self, index: int, cells: Sequence[Any]) -> Sequence[Any]:
        """Return `cells` of field `index` as the labels that its value map declares, if any."""
        value_map = self.value_maps.get(index)
        return value_map.decode_cells(cells) if value_map else cells

    def list_distinct_values(self, index: int) -> Sequence[Any]:
        self.task.progress.check_cancelled()
        return convert_to_python_values(list(self.source.uniqueValues(index)))

    def compute_value_frequency(self, index: int, value: Any) -> float:
        """Return the fraction of rows whose field `index` equals `value`."""
        self.task.progress.check_cancelled()
        equals = QgsExpression.createFieldEqualityExpression(self.fields.at(index).name(), value)
        request = build_feature_request([index], geometry=False).setFilterExpression(equals)
        return sum(1 for _ in self.iter_features(request)) / max(self.feature_count, 1)


@dataclass(frozen=True)
class LabelOptions:
    """The fields of the bridges' codes and names. An empty one is found by setup or header."""

    code_field: str = ""
    name_field: str = ""
    setups: SetupResolver | None = None  # replaces the layer's own

    def select_code_field(self, layer: Layer) -> str | None:
        if self.code_field:
            return layer.get_field_name(self.code_field)
        return (self.setups or layer.setups).find_code_field(layer.fields.names())

    def select_name_field(self, layer: Layer) -> str | None:
        if self.name_field:
            return layer.get_field_name(self.name_field)
        return (self.setups or layer.setups).find_name_field(layer.fields.names())


class RowOrder:
    """The feature ids of a first pass over a layer, which give later passes their row indices."""

    def __init__(self, ids: Sequence[NDArray[np.int64]]) -> None:
        self.ids = np.concatenate([np.empty(0, dtype=np.int64), *ids])
        self._sort_order = np.argsort(self.ids, kind="stable")

    def get_batch_rows(self, batch: FeatureBatch) -> NDArray[np.intp]:
        """Return the row index in the first pass of each feature in `batch`."""
        ids = batch.ids
        if np.array_equal(ids, self.ids[batch.row_slice]):
            return np.arange(batch.start, batch.start + len(batch))
        return self.find_rows(ids)

    def find_rows(self, ids: NDArray[np.int64]) -> NDArray[np.intp]:
        """Return the row index of each of `ids`. Raise if the first pass lacked one."""
        indices = np.searchsorted(self.ids, ids, sorter=self._sort_order)
        if (indices >= len(self.ids)).any() or (self.ids[self._sort_order[indices]] != ids).any():
            message = tr("The layer changed while it was being read. Save a copy, and use that.")
            raise BridgeRiskError(message)
        return self._sort_order[indices]
