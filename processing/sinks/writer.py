"""Row-by-row output through a QGIS feature sink, staged until the run commits."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, contextmanager, nullcontext
from typing import Any, NamedTuple

from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsFeature,
    QgsFeatureSink,
    QgsField,
    QgsFields,
    QgsProcessingException,
    QgsProcessingFeedback,
)
from qgis.PyQt.QtCore import QVariant

from ...model.common.files import create_write_error
from ...model.common.messages import BridgeRiskError, tr
from ...model.common.output_transaction import stage_output
from ...model.common.progress import Progress
from ...model.inspections.detail_rows import DETAIL_COLUMNS
from ...model.schema.layer_metadata import LayerMetadata
from ..framework.fields import rename_field
from ..framework.metadata_store import get_directory_text, set_layer_metadata
from .destinations import Destination, create_staged_layer
from .formats import (
    FORMULA_START,
    SHAPEFILE_TEXT_BYTES,
    TEMPORARY,
    adapt_field,
    escape_header,
    get_layer_options,
    shorten_field_names,
)
from .staged_layer import StagedLayer

_FAST = QgsFeatureSink.Flag.FastInsert


class LayerSchema(NamedTuple):
    """The fields and geometry of an output layer."""

    fields: Sequence[QgsField]
    wkb_type: Any
    crs: QgsCoordinateReferenceSystem
    key_field: str | None = None  # the name of a field with unique values


@contextmanager
def open_writer(
    destination: Destination, schema: LayerSchema, log: QgsProcessingFeedback, progress: Progress
) -> Iterator[RowWriter]:
    """Stage a layer for `destination`. The block must end by calling `RowWriter.finish_layer`."""
    staged_layer = create_staged_layer(destination, log, progress)
    with stage_output(staged_layer) if staged_layer else nullcontext():
        writer = RowWriter(destination, staged_layer, schema, log, progress)
        with closing(writer):
            writer.open()
            yield writer
    for field in sorted(writer.truncated_fields):
        message = tr(
            "A shapefile holds 254 bytes of text, so some values of '{field}' were cut. Save as "
            "a GeoPackage to keep them whole.",
            field=field,
        )
        log.pushWarning(message)


def _adapt_fields(fields: Sequence[QgsField], suffix: str, log: QgsProcessingFeedback) -> QgsFields:
    """Return `fields` with names and properties that the format `suffix` supports."""
    names = [field.name() for field in fields]
    stored_names = [escape_header(name, suffix) for name in names]
    if suffix == ".shp":
        stored_names = shorten_field_names(names)
        if renames := [f"'{old}' → '{new}'" for old, new in zip(names, stored_names) if old != new]:
            text = ", ".join(renames)
            log.pushInfo(tr("Field names were shortened for the shapefile: {names}.", names=text))
    adapted = QgsFields()
    for field, name in zip(fields, stored_names):
        if not adapted.append(adapt_field(rename_field(field, name), suffix)):
            raise BridgeRiskError(tr("Two fields are named '{field}'. Rename one.", field=name))
    return adapted


class RowWriter:
    """A QGIS feature sink with error checking and a background write thread."""

    def __init__(
        self,
        destination: Destination,
        staged_layer: StagedLayer | None,
        schema: LayerSchema,
        log: QgsProcessingFeedback,
        progress: Progress,
    ) -> None:
        self.staged_layer = staged_layer
        self.suffix = staged_layer.suffix if staged_layer else TEMPORARY
        self.fields = _adapt_fields(schema.fields, self.suffix, log)
        self.row_count = 0
        self.truncated_fields: set[str] = set()
        self._destination = destination
        self._schema = schema
        self._progress = progress
        self._text_fields = [
            index for index, field in enumerate(self.fields) if field.type() == QVariant.String
        ]
        self._sink: Any = None
        self._sink_source = ""  # the staged layer's source, or a temporary layer's id
        self._thread: ThreadPoolExecutor | None = None
        self._pending: Future[bool] | None = None
        self._last_batch: list[QgsFeature] = []

    def open(self) -> None:
        """Create the empty layer."""
        staged_layer = self.staged_layer
        options = {"fileEncoding": "UTF-8", **self._destination.create_options}
        geometry_column = staged_layer.geometry_column if staged_layer else ""
        layer_options = get_layer_options(
            self.suffix, self.fields, self._schema.key_field, options, geometry_column
        )
        try:
            self._sink, self._sink_source = self._destination.create_feature_sink(
                staged_layer.build_sink_definition(options) if staged_layer else None,
                self.fields,
                self._schema.wkb_type,
                self._schema.crs,
                layer_options,
            )
        except QgsProcessingException as error:
            target = staged_layer.storage if staged_layer else self._destination.name
            raise create_write_error(target, error) from error
        # One batch is written while the next is prepared. Servers, whose suffix is empty, are
        # excluded because their connections may be shared between threads.
        self._thread = ThreadPoolExecutor(1) if self.suffix else None

    def write(self, rows: Sequence[list[Any]], features: list[QgsFeature] | None = None) -> None:
        """Write `rows` with the geometries of `features`, if provided. Both are modified."""
        if self.suffix in FORMULA_START:
            self._escape_formulas(rows)
        elif self.suffix == ".shp":
            self._truncate_long_texts(rows)
        features = features or [QgsFeature() for _ in rows]
        for feature, row in zip(features, rows):
            feature.setAttributes(row)
        self.row_count += len(features)
        self._wait_for_pending_write()
        if self._thread:
            self._last_batch = features  # released in this thread, which is faster
            self._pending = self._thread.submit(self._sink.addFeatures, features, _FAST)
        else:
            self._check_write(self._sink.addFeatures(features, _FAST))

    def _escape_formulas(self, rows: Sequence[list[Any]]) -> None:
        is_formula = FORMULA_START[self.suffix].match
        for index in self._text_fields:
            for row in rows:
                if type(row[index]) is str and is_formula(row[index]):
                    row[index] = "'" + row[index]

    def _truncate_long_texts(self, rows: Sequence[list[Any]]) -> None:
        for index in self._text_fields:
            for row in rows:
                if type(row[index]) is str and len(row[index].encode()) > SHAPEFILE_TEXT_BYTES:
                    start = row[index].encode()[: SHAPEFILE_TEXT_BYTES - len("...")]
                    row[index] = start.decode(errors="ignore") + "..."
                    self.truncated_fields.add(self.fields.at(index).name())

    def _wait_for_pending_write(self) -> None:
        if self._pending:
            self._check_write(self._pending.result())

    def _check_write(self, succeeded: bool) -> None:
        if not succeeded:
            destination = self.staged_layer.storage if self.staged_layer else self._sink_source
            raise create_write_error(destination, self._sink.lastError().strip()[:500])

    def finish_layer(self, metadata: LayerMetadata) -> str:
        """Close and verify the layer, store `metadata`, and return its source after the commit."""
        if self._sink is not None:
            self._wait_for_pending_write()
            self._check_write(self._sink.flushBuffer())
        self.close()
        self._progress.check_cancelled()
        if self.staged_layer:
            path = self.staged_layer.storage.path
            if path and not DETAIL_COLUMNS.keys().isdisjoint(self.fields.names()):
                metadata = metadata.copy()
                metadata.directory = [get_directory_text(path)]
            return self.staged_layer.finish_layer(self._sink_source, self.row_count, metadata)
        store = self._destination.context.temporaryLayerStore()
        set_layer_metadata(store.mapLayer(self._sink_source), metadata)
        return self._sink_source

    def close(self) -> None:
        if self._thread:
            self._thread.shutdown()
        self._last_batch = []
        self._sink = None  # releasing the last reference closes the file
