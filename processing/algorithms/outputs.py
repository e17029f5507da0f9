"""Wiring between an algorithm run and the sinks that write its output layers."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsFeatureSink,
    QgsField,
    QgsFields,
    QgsProcessingOutputLayerDefinition,
    QgsWkbTypes,
)
from qgis.PyQt.QtCore import QVariant

from ...model.common.files import translate_write_errors
from ...model.common.messages import BridgeRiskError, tr
from ...model.common.output_transaction import stage_output
from ...model.mapping.headers import SHAPEFILE_NAME_LENGTH
from ...model.schema.attributes import ATTRIBUTES
from ...model.schema.field_registry import TABLE_FIELDS, get_field_types, select_fields
from ...model.schema.layer_metadata import LayerMetadata
from ..framework.algorithm_run import AlgorithmRun, OutputLayer, StyleFunction
from ..framework.fields import (
    ColumnValues,
    convert_to_attribute_values,
    create_field,
    create_fields,
    rename_field,
)
from ..framework.layer import Layer
from ..framework.output_parameters import get_create_options, is_appending, parse_destination
from ..framework.storage import Storage, list_tables
from ..sinks.batch_sinks import FieldMapping, GeoPackageInput, Sink, open_batch_sink
from ..sinks.destinations import Destination
from ..sinks.formats import select_retained_fields
from ..sinks.geopackage_tables import GeoPackageTable
from ..sinks.writer import LayerSchema, RowWriter, open_writer
from ..sources.geopackage_layer import GeoPackageLayer


@contextmanager
def open_sink(
    run: AlgorithmRun,
    source: Layer,
    fields: Mapping[str, type],
    *,
    name: str = "OUTPUT",
    style: StyleFunction | None = None,
    dropped: Collection[str] = (),
    superseded: Collection[str] = (),
) -> Iterator[Sink]:
    """Open the output `name` as a copy of `source` with the added `fields`.

    Generated input fields named in `fields` or `dropped` are removed, and the user's fields with
    those names are renamed. Fields in `superseded` are always removed. An exception in the block
    discards the output.
    """
    storage = parse_destination(run, name)
    if storage and storage.suffix == ".shp":
        _check_shapefile_names(fields)
    retained = _retain_input_fields(run, source, fields, dropped, superseded)
    copied = [rename_field(source.fields.at(index), field) for index, field in retained.items()]
    # Except on a server, QGIS rejects JSON fields, or the rows whose value is a list.
    is_server = storage is not None and storage.path is None
    json_indexes = [] if is_server else [i for i, field in enumerate(copied) if _is_json(field)]
    for index in json_indexes:
        copied[index] = create_field(copied[index].name(), str)
    mapping = FieldMapping(source.fields, list(retained), fields, json_indexes)
    key_field = None if source.key_field is None else retained.get(source.key_field)
    input_table = None
    if isinstance(source, GeoPackageLayer):
        input_table = GeoPackageInput(
            source.path, source.table, source.id_column, source.geometry_column
        )
    output_fields = copied + create_fields(fields)
    with (
        open_row_writer(
            run, name, output_fields, source.wkb_type, source.crs, style, key_field
        ) as writer,
        open_batch_sink(writer, mapping, input_table) as sink,
    ):
        yield sink


def copy_layer(run: AlgorithmRun, source: Layer) -> None:
    """Write `source` to OUTPUT without added fields."""
    with open_sink(run, source, {}) as sink:
        for batch in source.iter_batches(run.progress):
            sink.write(batch, {})


@contextmanager
def open_row_writer(
    run: AlgorithmRun,
    name: str,
    fields: Sequence[QgsField],
    wkb_type: Any = QgsWkbTypes.Type.NoGeometry,
    crs: QgsCoordinateReferenceSystem | None = None,
    style: StyleFunction | None = None,
    key_field: str | None = None,
) -> Iterator[RowWriter]:
    """Open the output `name` for new rows. A skipped optional output is written to memory."""
    destination = _resolve_destination(run, name)
    schema = LayerSchema(fields, wkb_type, crs or QgsCoordinateReferenceSystem(), key_field)
    with open_writer(destination, schema, run.feedback, run.progress) as writer:
        _record_stored_names(run, [field.name() for field in fields], writer)
        yield writer
        source = writer.finish_layer(run.metadata)
    if not run.is_skipped(name):
        provider = destination.storage.provider if destination.storage else "memory"
        run.output_layers.append(OutputLayer(name, source, provider, style))
        run.results[name] = source


def write_rows(
    run: AlgorithmRun, name: str, fields: Sequence[QgsField], rows: Sequence[Iterable[Any]]
) -> None:
    """Write `rows` of attribute values to the output table `name`."""
    with open_row_writer(run, name, fields) as writer:
        for batch in run.progress.disable_reporting().iter_batches(rows):
            writer.write(list(map(list, batch)))


def convert_to_rows(
    columns: Mapping[str, ColumnValues], types: Mapping[str, type]
) -> list[list[Any]]:
    """Return the rows of attribute values of the `columns` named in `types`."""
    values = (convert_to_attribute_values(columns[name], kind) for name, kind in types.items())
    return list(map(list, zip(*values)))


def stage_geopackage_table(run: AlgorithmRun, file: Path, target: Path, row_count: int) -> None:
    """Stage the only table of the GeoPackage `file` for `target`. It is not a result."""
    (table,) = list_tables(file)
    staged_layer = GeoPackageTable(
        Storage("ogr", target, table), target, run.progress, is_named=False
    )
    with stage_output(staged_layer), translate_write_errors(target):
        file.replace(staged_layer.path)
        source = staged_layer.finish_layer(str(staged_layer.path), row_count, LayerMetadata())
    run.output_layers.append(OutputLayer("", source, "ogr", None))


def _resolve_destination(run: AlgorithmRun, name: str) -> Destination:
    value = run.parameters[name] if run.get_destination(name) else "memory:"

    def create_feature_sink(
        staged_definition: QgsProcessingOutputLayerDefinition | None,
        fields: QgsFields,
        wkb_type: Any,
        crs: QgsCoordinateReferenceSystem,
        layer_options: list[str],
    ) -> tuple[QgsFeatureSink, str]:
        parameters = {name: staged_definition or value}
        return run.algorithm.parameterAsSink(
            parameters, name, run.context, fields, wkb_type, crs, layerOptions=layer_options
        )

    return Destination(
        name,
        parse_destination(run, name),
        run.context,
        create_feature_sink,
        get_create_options(run, name),
        value if is_appending(run, name) else None,
    )


def _retain_input_fields(
    run: AlgorithmRun,
    source: Layer,
    added: Collection[str],
    dropped: Collection[str],
    superseded: Collection[str],
) -> dict[int, str]:
    """Return the output name of each retained field by index, and update `run.metadata`."""
    run.metadata.inherit(run.setups.stored)
    generated = run.metadata.added_fields
    names = source.fields.names()
    retained = select_retained_fields(names, generated, added, dropped, superseded)
    for index, name in retained.items():
        if name != names[index]:
            message = tr(
                "Your field '{field}' has the name of a result, and is kept as '{name}'.",
                field=names[index],
                name=name,
            )
            run.log_warning(message)
    coded_indexes = sorted(source.value_maps.keys() & retained.keys())
    value_maps = {retained[index]: source.value_maps[index].labels for index in coded_indexes}
    run.metadata.set_value_maps(value_maps)
    retained_generated = [field for field in generated if field in retained.values()]
    run.metadata.added_fields = [*retained_generated, *added]
    return retained


def _record_stored_names(run: AlgorithmRun, names: list[str], writer: RowWriter) -> None:
    """Update `run.metadata` for the field `names` that the output format has changed."""
    renames = {old: new for old, new in zip(names, writer.fields.names()) if old != new}
    if writer.suffix == ".shp":
        run.setups.record_truncated_names(names, renames)
    value_maps = run.metadata.value_maps
    renamed_maps = {new: value_maps[old] for old, new in renames.items() if old in value_maps}
    run.metadata.set_value_maps({**value_maps, **renamed_maps})


def _is_json(field: QgsField) -> bool:
    return field.type() == QVariant.Map or field.typeName().upper() == "JSON"


def _check_shapefile_names(names: Iterable[str]) -> None:
    """Raise if a result field would be truncated. Only attributes have recognised short forms."""
    for name in names:
        if len(name) > SHAPEFILE_NAME_LENGTH and name not in ATTRIBUTES:
            message = tr(
                "A shapefile cannot hold the field name '{field}'. Save as a GeoPackage.",
                field=name,
            )
            raise BridgeRiskError(message)


def take_rows(
    columns: Mapping[str, NDArray[Any]], rows: NDArray[np.intp], prefix: str = ""
) -> dict[str, Any]:
    """Return `rows` of each of `columns`, with `prefix` and _ before each name if it is given."""
    stem = f"{prefix}_" if prefix else ""
    return {stem + name: column[rows] for name, column in columns.items()}


def create_table_fields(*names: str) -> list[QgsField]:
    """Create the registered fields `names` of a generated table."""
    return create_fields(get_field_types(select_fields(TABLE_FIELDS, names)))
