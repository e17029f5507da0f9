"""The base class of staged layers, and its variants for files and for appending rows."""

from __future__ import annotations

import uuid
from abc import abstractmethod
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from osgeo import ogr
from qgis.core import (
    QgsExpressionContext,
    QgsProcessingContext,
    QgsProcessingOutputLayerDefinition,
    QgsRemappingProxyFeatureSink,
    QgsRemappingSinkDefinition,
    QgsVectorLayer,
)

from ...model.common.files import StagedFile, create_write_error, translate_write_errors
from ...model.common.messages import BridgeRiskError, tr
from ...model.common.output_transaction import StagedOutput
from ...model.common.progress import Progress
from ...model.schema.layer_metadata import LayerMetadata
from ..framework.metadata_store import add_sidecar, set_layer_metadata
from ..framework.storage import (
    GENERATED_MARKER,
    GdalErrorSuppressor,
    Storage,
    list_dataset_layers,
    open_dataset,
    quote_literal,
    run_sql,
)
from .formats import NO_SPATIAL_INDEX

# Sidecar files of a replaced dataset, which would be read as part of the new one.
_STALE_SIDECAR_SUFFIXES = {
    ".gpkg": (".gpkg-wal", ".gpkg-shm", ".gpkg-journal"),
    ".sqlite": (".sqlite-wal", ".sqlite-shm", ".sqlite-journal"),
    ".shp": (".shp", ".shx", ".qix", ".sbn", ".sbx", ".prj", ".qpj", ".cpg"),
    ".csv": (".csvt",),
    ".gml": (".gfs",),
    ".tab": (".ind",),
    ".gdb": (".gdb",),
}
_HEADER_COUNT_FORMATS = (".shp", ".fgb", ".tab")
_WRITE_ONLY_FORMATS = (".sql",)
_CREATE_SPATIAL_INDEX_SQL = (
    "SELECT CreateSpatialIndex(table_name, column_name) FROM gpkg_geometry_columns"
)


class StagedLayer(StagedOutput):
    """A layer written to a temporary location until the transaction commits to `storage`.

    A constructor checks the existing target before any row is written. On error, it stages nothing.
    """

    sink_uri: str  # the staging location that QGIS writes to
    suffix = ""  # of the staged file; empty on a server
    geometry_column = "geom"
    staged_source: str  # read by a model's next step before the commit
    staged_provider = "ogr"

    def __init__(self, storage: Storage) -> None:
        self.storage = storage
        self.table = storage.table or ""  # or a sheet name
        # A database table is written under a temporary name, and committed by renaming.
        self.staging_table = f"bridge_risk_new_{uuid.uuid4().hex[:8]}"
        self.backup_table = self.staging_table.replace("new", "old")

    def build_sink_definition(
        self, options: Mapping[str, Any]
    ) -> QgsProcessingOutputLayerDefinition:
        definition = QgsProcessingOutputLayerDefinition(self.sink_uri)
        definition.createOptions = {name: options[name] for name in options if name != "layerName"}
        return definition

    def finish_layer(self, sink_source: str, row_count: int, metadata: LayerMetadata) -> str:
        """Complete the closed sink at `sink_source`, and return its source after the commit."""
        self.abstract = metadata.to_text() or GENERATED_MARKER
        self.source = self.verify_layer(sink_source, row_count, metadata)
        return self.source

    @abstractmethod
    def verify_layer(self, sink_source: str, row_count: int, metadata: LayerMetadata) -> str:
        """Check that the closed sink has `row_count` rows, and return its final source."""

    def check_row_count(self, actual_count: int, expected_count: int) -> None:
        if actual_count < expected_count:
            reason = tr(
                "only {found} of its {count} rows were saved: the disk is full, or the format "
                "cannot hold them",
                found=max(actual_count, 0),
                count=expected_count,
            )
            raise create_write_error(self.storage, reason)

    def build_rollback_error(self) -> BridgeRiskError:
        message = tr(
            "The run failed, and {path} could not be put back as it was. Its earlier rows "
            "are in the table {table}.",
            path=self.storage,
            table=self.backup_table,
        )
        return BridgeRiskError(message)

    def build_object_error(self, name: str, reason: object) -> BridgeRiskError:
        """Create the error for the user's index or trigger `name`, which cannot be recreated."""
        text = tr(
            "its index or trigger '{name}' does not fit the new rows: {reason}",
            name=name,
            reason=reason,
        )
        return create_write_error(self.storage, text)


class StagedFileLayer(StagedFile, StagedLayer):
    """A layer that replaces a whole file and its sidecar files."""

    def __init__(self, storage: Storage, path: Path, progress: Progress) -> None:
        StagedLayer.__init__(self, storage)
        StagedFile.__init__(self, path)
        self.suffix = path.suffix.lower()
        self.sink_uri = str(self.path)
        self._progress = progress
        self._needs_index = True

    def build_sink_definition(
        self, options: Mapping[str, Any]
    ) -> QgsProcessingOutputLayerDefinition:
        self._needs_index = NO_SPATIAL_INDEX not in options.get("layerOptions", ())
        definition = super().build_sink_definition(options)
        if self.table:
            definition.createOptions = {**options, "layerName": self.table}
        return definition

    def verify_layer(self, sink_source: str, row_count: int, metadata: LayerMetadata) -> str:
        # GDAL lowercases a shapefile's extension, and writes only the .dbf without geometry.
        reported_path = Path(sink_source.partition("|layername=")[0])
        candidates = [reported_path, *map(self.path.with_suffix, (self.suffix, ".dbf"))]
        written = next(filter(Path.exists, candidates), self.path)
        if self.suffix == ".gpkg":
            self._finish_geopackage()
        self._metadata = metadata.copy()
        self.staged_source = str(written)
        self._stage_sidecar()
        self.verify_integrity()
        if row_count and self.suffix not in _WRITE_ONLY_FORMATS:
            self.check_row_count(self._count_rows(written), row_count)
        return str(self.target.with_name(written.name))

    def _stage_sidecar(self) -> None:
        stale_suffixes = _STALE_SIDECAR_SUFFIXES.get(self.suffix, ())
        self.obsolete_files = list(map(self.target.with_suffix, stale_suffixes))
        if self.suffix != ".gpkg":
            with translate_write_errors(self.target):
                for sidecar in self.path.parent.glob("*.qmd"):
                    sidecar.unlink()
                add_sidecar(self, self.storage, self._metadata)

    def commit(self) -> None:
        self._stage_sidecar()  # repeated: an earlier output of the run may now have the same stem
        super().commit()

    def _finish_geopackage(self) -> None:
        if not finish_geopackage(self.path, self.abstract, self._progress, self._needs_index):
            self.verify_integrity()  # raises a more specific error if possible
            raise create_write_error(self.storage, tr("it was cut short"))

    def _count_rows(self, path: Path) -> int:
        row_count = 0
        dataset = open_dataset(path)
        with GdalErrorSuppressor():
            for layer in list_dataset_layers(dataset):
                is_header_count = self.suffix in _HEADER_COUNT_FORMATS
                row_count += sum(1 for _ in layer) if is_header_count else layer.GetFeatureCount()
        return row_count


class AppendedRows(StagedLayer):
    """Rows staged in a memory layer, and appended to an existing layer on commit."""

    sink_uri = "memory:"
    staged_provider = "memory"

    def __init__(
        self,
        storage: Storage,
        definition: QgsProcessingOutputLayerDefinition,
        context: QgsProcessingContext,
    ) -> None:
        super().__init__(storage)
        self._remapping = QgsRemappingSinkDefinition(definition.remappingDefinition())
        self._context = context
        self._source = storage.uri
        if storage.provider == "ogr":
            self._source = (
                f"{storage.path}|layername={storage.table}" if storage.table else str(storage.path)
            )
        self.staged_source = ""
        self._ids_before: set[int] | None = None
        self._open_target()

    def _open_target(self) -> QgsVectorLayer:
        layer = QgsVectorLayer(self._source, "", self.storage.provider)
        if not layer.isValid():
            raise create_write_error(self.storage, tr("there is no such layer to add rows to"))
        return layer

    def verify_layer(self, sink_source: str, row_count: int, metadata: LayerMetadata) -> str:
        self.abstract = ""  # the target's abstract is not modified
        self.staged_source = sink_source
        self._rows = self._context.temporaryLayerStore().mapLayer(sink_source)
        set_layer_metadata(self._rows, metadata)
        return self._source

    def commit(self) -> None:
        layer = self._open_target()
        self._ids_before = set(layer.allFeatureIds())
        self._remapping.setSourceCrs(self._rows.crs())
        self._remapping.setDestinationCrs(layer.crs())
        self._remapping.setDestinationFields(layer.fields())
        self._remapping.setDestinationWkbType(layer.wkbType())
        sink = QgsRemappingProxyFeatureSink(self._remapping, layer.dataProvider())
        expressions = QgsExpressionContext(self._context.expressionContext())
        expressions.setFields(self._rows.fields())
        sink.setExpressionContext(expressions)
        sink.setTransformContext(self._context.transformContext())
        features = [part for row in self._rows.getFeatures() for part in sink.remapFeature(row)]
        if features and not layer.dataProvider().addFeatures(features)[0]:
            raise create_write_error(self.storage, layer.dataProvider().lastError())
        del sink, layer
        added = len(self._open_target().allFeatureIds()) - len(self._ids_before)
        self.check_row_count(added, len(features))

    def rollback(self) -> None:
        if self._ids_before is not None:
            layer = self._open_target()
            layer.dataProvider().deleteFeatures(list(set(layer.allFeatureIds()) - self._ids_before))

    def cleanup(self) -> None:
        self._context.temporaryLayerStore().removeMapLayer(self.staged_source)


def finish_geopackage(path: Path, abstract: str, progress: Progress, needs_index: bool) -> bool:
    """Give the GeoPackage `path` its index and its `abstract`. Return whether that succeeded."""
    is_complete = not needs_index or add_spatial_index(path, progress)
    progress.check_cancelled()
    return is_complete and write_description(path, abstract)


def write_description(path: Path, abstract: str) -> bool:
    """Store `abstract` in the GeoPackage `path`, and return whether that succeeded.

    Metadata tables are avoided: with them, QGIS writes to the file whenever it opens it.
    """
    package = open_dataset(path, update=True)
    run_sql(package, f"UPDATE gpkg_contents SET description = {quote_literal(abstract)}")  # nosec B608
    return run_sql(package, "SELECT description FROM gpkg_contents") == [[abstract]]


def add_spatial_index(path: Path, progress: Progress) -> bool:
    """Index the GeoPackage `path`, and return whether it is indexed or non-spatial.

    Failure is not raised here, because the traceback would keep the file open.
    """
    _build_spatial_index(open_dataset(path, update=True), progress)
    package = open_dataset(path)  # reopened: the first handle reports an index even on a full disk
    return any(map(_is_indexed, list_dataset_layers(package)))


def _build_spatial_index(package: Any, progress: Progress) -> None:
    for layer in list_dataset_layers(package):
        if layer.GetGeometryColumn():
            progress.run_cancellable(
                lambda: run_sql(package, _CREATE_SPATIAL_INDEX_SQL), package.AbortSQL
            )
            with GdalErrorSuppressor():
                if not progress.is_cancelled():
                    layer.GetExtent()  # stores the extent, which SQL inserts do not update


def _is_indexed(layer: Any) -> bool:
    return not layer.GetGeometryColumn() or bool(layer.TestCapability(ogr.OLCFastSpatialFilter))
