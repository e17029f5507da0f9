"""Reads a complete GeoPackage table as column arrays, creating features only on demand."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from osgeo import ogr
from qgis.core import (
    QgsExpression,
    QgsFeature,
    QgsGeometry,
    QgsProcessingFeatureSource,
    QgsProcessingFeatureSourceDefinition,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QVariant

from ...model.common.messages import BridgeRiskError, tr
from ...model.common.progress import PROGRESS_BATCH_SIZE, SILENT, Progress
from ..framework.context import InputReference, decode_layer_uri
from ..framework.layer import FeatureBatch, Layer, build_feature_request, convert_to_python_values
from ..framework.storage import (
    GdalErrorSuppressor,
    open_dataset,
    quote_identifier,
    quote_literal,
    run_sql,
)

# Types that GDAL streams as QGIS reads them. GDAL 3.6 corrupts booleans and dates.
_COLUMN_TYPES = {
    (ogr.OFTInteger, ogr.OFSTNone),
    (ogr.OFTInteger, ogr.OFSTInt16),
    (ogr.OFTInteger64, ogr.OFSTNone),
    (ogr.OFTReal, ogr.OFSTNone),
    (ogr.OFTString, ogr.OFSTNone),
}
_JULIAN_DAY_OF_ORDINAL_ZERO = 1_721_424.5
_STREAM_OPTIONS = [f"MAX_FEATURES_IN_BATCH={PROGRESS_BATCH_SIZE}"]


def create_layer_reader(reference: InputReference, source: QgsProcessingFeatureSource) -> Layer:
    """Create the fastest reader that gives the same values as `source`."""
    map_layer = reference.map_layer
    keys = map_layer.primaryKeyAttributes() if map_layer is not None else []
    key = keys[0] if len(keys) == 1 else None
    if map_layer is None or key is None or map_layer.storageType() != "GPKG":
        return Layer(reference, source, key)
    parts = decode_layer_uri(map_layer)
    dataset = open_dataset(parts["path"])
    table = dataset and dataset.GetLayer(parts.get("layerName") or parts.get("layerId") or 0)
    if table is not None and not _is_base_table(dataset, table):
        key = None
    elif table is not None and _is_unmodified_table(reference.value, map_layer):
        return GeoPackageLayer(reference, source, key, Path(parts["path"]), table)
    return Layer(reference, source, key)


def _is_unmodified_table(value: Any, layer: QgsVectorLayer) -> bool:
    """Return whether the parameter value `value` means every row of `layer` as it is on disk."""
    if isinstance(value, QgsProcessingFeatureSourceDefinition) and (
        value.selectedFeaturesOnly
        or value.featureLimit >= 0
        or getattr(value, "filterExpression", "")
    ):
        return False
    parts = {part for part, text in decode_layer_uri(layer).items() if text}
    return (
        parts <= {"path", "layerName", "layerId", "databaseName"}
        and not layer.subsetString()
        and not layer.isModified()
        and _has_arrow_stream()
        and layer.fields().names() == layer.dataProvider().fields().names()
    )


def _is_base_table(dataset: Any, table: Any) -> bool:
    """Return whether `table` has a FID column and is not a view, whose ids may repeat."""
    query = f"SELECT type FROM sqlite_master WHERE name = {quote_literal(table.GetName())}"  # nosec B608
    return bool(table.GetFIDColumn()) and run_sql(dataset, query) == [["table"]]


@cache
def _has_arrow_stream() -> bool:
    """Return whether GDAL streams numpy arrays: from 3.6, if built for the installed numpy."""
    try:
        from osgeo import gdal_array  # noqa: F401
    except (ImportError, ValueError):
        return False
    return hasattr(ogr.Layer, "GetArrowStreamAsNumPy")


class GeoPackageLayer(Layer):
    """A `Layer` that streams the columns of `table` through GDAL, bypassing QGIS's features."""

    def __init__(
        self,
        reference: InputReference,
        source: QgsProcessingFeatureSource,
        key_field: int,
        path: Path,
        table: Any,
    ) -> None:
        super().__init__(reference, source, key_field)
        self.path = path
        self.table: str = table.GetName()
        self.id_column: str = table.GetFIDColumn()
        self.geometry_column: str = table.GetGeometryColumn()
        self._streamable_fields = {
            field.GetName()
            for field in table.schema
            if (field.GetType(), field.GetSubType()) in _COLUMN_TYPES
        }

    def iter_batches(
        self,
        progress: Progress = SILENT,
        fields: Sequence[int] | None = None,
        geometry: bool = True,
    ) -> Iterator[FeatureBatch]:
        names = self.fields.names()
        names = names if fields is None else [names[index] for index in fields]
        progress.check_cancelled()
        start = 0
        for arrays in self._iter_arrays(self._streamable_fields.intersection(names)):
            batch = _ColumnBatch(self, start, arrays, fields, geometry)
            yield batch
            start += len(batch)
            progress.report_fraction(start / max(start, self.feature_count))
        vars(self).pop("_query_dataset", None)

    def _iter_arrays(self, names: set[str]) -> Iterator[dict[str, NDArray[Any]]]:
        last_id = -(2**63)
        with suppress(SystemError):  # GDAL fails on a long text that is not UTF-8
            for arrays in self._stream_arrays(names):
                last_id = arrays[self.id_column][-1]
                yield arrays
            return
        for arrays in self._stream_arrays(set()):  # the remaining values come from features
            ids = arrays[self.id_column]
            if ids[-1] > last_id:
                yield {self.id_column: ids[ids > last_id]}

    def _stream_arrays(self, names: set[str]) -> Iterator[dict[str, NDArray[Any]]]:
        dataset = open_dataset(self.path)
        table = dataset and dataset.GetLayerByName(self.table)
        if table is None:
            raise self.create_modified_error()
        ignored_names = [field.GetName() for field in table.schema if field.GetName() not in names]
        table.SetIgnoredFields([*ignored_names, "OGR_GEOMETRY"])
        count = 0
        stream = table.GetArrowStreamAsNumPy(_STREAM_OPTIONS)
        try:
            for arrays in stream:
                count += len(arrays[self.id_column])
                if count:  # GDAL 3.6 gives an empty table one empty batch
                    yield arrays
        finally:
            del stream  # before its file closes
        # On a damaged file, the stream ends early without an error.
        if run_sql(dataset, f"SELECT count(*) FROM {quote_identifier(self.table)}") != [[count]]:  # nosec B608
            raise self.create_modified_error()

    @cached_property
    def _query_dataset(self) -> Any:
        """A connection separate from the stream's, opened once for each pass."""
        return open_dataset(self.path)

    def query_numbers(self, ids: NDArray[np.int64], *expressions: str) -> NDArray[np.float64]:
        """Evaluate SQL `expressions` on the consecutive rows `ids`.

        Return an array of shape (id_count, expression_count), with NaN for NULL.
        """
        # Infinity encodes NULL, because GDAL infers a column's type from its first row.
        columns = [f"ifnull(({sql}) + 0.0, 9e999) AS c{n}" for n, sql in enumerate(expressions)]
        query = (
            f"SELECT {', '.join(columns)} FROM {quote_identifier(self.table)} "  # nosec B608
            f"WHERE {quote_identifier(self.id_column)} BETWEEN {ids[0]} AND {ids[-1]}"
        )
        parts = [np.empty((0, len(columns)))]
        dataset = self._query_dataset
        with GdalErrorSuppressor():
            if dataset and (result := dataset.ExecuteSQL(query)) is not None:
                parts += [
                    np.column_stack([arrays[f"c{n}"] for n in range(len(columns))])
                    for arrays in result.GetArrowStreamAsNumPy(_STREAM_OPTIONS)
                ]
                dataset.ReleaseResultSet(result)
        values = np.concatenate(parts)
        if len(values) != len(ids):
            raise self.create_modified_error()
        return np.where(np.isfinite(values), values, np.nan)

    def create_modified_error(self) -> BridgeRiskError:
        message = tr(
            "{path} is damaged, or was changed while it was being read. Run again, or use a copy.",
            path=self.path,
        )
        return BridgeRiskError(message)


class _ColumnBatch(FeatureBatch):
    layer: GeoPackageLayer

    def __init__(
        self,
        layer: GeoPackageLayer,
        start: int,
        arrays: dict[str, NDArray[Any]],
        fields: Sequence[int] | None,
        geometry: bool,
    ) -> None:
        self.start = start
        self.layer = layer
        self._arrays = arrays
        self._fields = fields
        self._has_geometry = geometry

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def ids(self) -> NDArray[np.int64]:
        return self._arrays[self.layer.id_column]

    def _read_features(self, fields: Sequence[int] | None, geometry: bool) -> list[QgsFeature]:
        column = QgsExpression.quotedColumnRef(self.layer.id_column)
        request = build_feature_request(fields, geometry)
        request.setFilterExpression(f"{column} >= {self.ids[0]} AND {column} <= {self.ids[-1]}")
        features = list(self.layer.iter_features(request))
        if [feature.id() for feature in features] != self.ids.tolist():
            raise self.layer.create_modified_error()
        return features

    @cached_property
    def features(self) -> list[QgsFeature]:  # type: ignore[override]
        return self._read_features(self._fields, self._has_geometry)

    @cached_property
    def rows(self) -> list[list[Any]]:  # type: ignore[override]
        return [feature.attributes() for feature in self.features]

    @property
    def geometries(self) -> list[QgsGeometry]:
        features = self.features if "features" in vars(self) else self._read_features([], True)
        return [feature.geometry() for feature in features]

    def get_coordinates(self) -> NDArray[np.float64]:
        point = quote_identifier(self.layer.geometry_column)
        return self.layer.query_numbers(self.ids, f"ST_MinX({point})", f"ST_MinY({point})")

    def get_column_array(self, index: int) -> Sequence[Any] | NDArray[Any]:
        array = self._arrays.get(self.layer.fields.at(index).name())
        if array is not None and array.dtype.kind in "if" and not np.ma.is_masked(array):
            return np.asarray(array)
        return self.get_column(index)

    def _query_dates(self, name: str) -> list[Any]:
        """Return the dates of the field `name`, or [] if one is not a valid ISO date."""
        column = quote_identifier(name)
        is_valid = f"date({column}, '+0 days') = {column} AND {column} >= '1000'"
        ordinal = f"julianday({column}) - {_JULIAN_DAY_OF_ORDINAL_ZERO}"
        sql = f"CASE WHEN {column} IS NULL THEN 0 WHEN {is_valid} THEN {ordinal} END"
        ordinals = self.layer.query_numbers(self.ids, sql).ravel()
        if np.isnan(ordinals).any():
            return []
        return [date.fromordinal(day) if day else None for day in ordinals.astype(int).tolist()]

    def get_column(self, index: int) -> Sequence[Any]:
        field = self.layer.fields.at(index)
        array = self._arrays.get(field.name())
        if field.type() == QVariant.Bool:
            sql = f"CAST({quote_identifier(field.name())} AS INTEGER) != 0"
            flags = self.layer.query_numbers(self.ids, sql).ravel().tolist()
            return list(map({0.0: False, 1.0: True}.get, flags))
        if field.type() == QVariant.Date and (days := self._query_dates(field.name())):
            return days
        if array is None:
            features = self._read_features([index], False)
            return convert_to_python_values([feature[index] for feature in features])
        values = array.tolist()  # None where masked
        if array.dtype.kind in "if":
            return values
        # GDAL gives bytes, or text where a batch has long values.
        texts = {
            value: value.decode(errors="replace") if isinstance(value, bytes) else value
            for value in set(values)
        }
        return list(map(texts.__getitem__, values))
