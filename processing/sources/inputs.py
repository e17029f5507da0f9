"""Opens an input as a `Layer`. CSV files and workbooks bypass QGIS, which misreads many."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from osgeo import ogr
from qgis.core import QgsCoordinateReferenceSystem, QgsProcessingFeatureSource, QgsVectorLayer

from ...model.common.messages import BridgeRiskError, SetupRequiredError, tr, translatable
from ...model.io.table import RowKind, Table, read_record_tables, read_table
from ...model.mapping.setup import Setup, TableSetup
from ...model.mapping.setup_resolver import SetupResolver
from ..framework.context import (
    InputReference,
    TaskContext,
    decode_layer_uri,
    find_table_path,
    get_layer_path,
)
from ..framework.layer import Layer
from ..framework.metadata_store import read_layer_metadata
from ..framework.storage import list_dataset_layers, open_dataset, unwrap_source
from .declared_labels import read_value_maps
from .geopackage_layer import create_layer_reader
from .loaded_table import LoadedTable
from .table_geometry import detect_table_geometry
from .table_layer import TableLayer

_SCAN_PROGRESS_FRACTION = 0.25


def open_source(
    reference: InputReference,
    crs: QgsCoordinateReferenceSystem | None = None,
    is_grid: bool = False,
) -> Layer:
    """Open `reference` with the fastest reader that gives its correct values.

    `crs` applies to a table's coordinates. With `is_grid`, a table may span several sheets.
    """
    if not isinstance(reference.map_layer, QgsVectorLayer):
        reference = replace(reference, map_layer=None)
    if path := _find_table_file(reference):
        layer = _open_table(reference, path, crs, is_grid)
    else:
        _require_single_layer(reference, prefers_spatial=True)
        layer = _open_qgis_layer(reference)
    return _attach_value_maps(layer, reference)


def open_record_tables(task: TaskContext, name: str, values: Iterable[Any]) -> list[Layer]:
    """Open each layer, file or sheet in `values`, those of the parameter `name`.

    Tables are read as records, without coordinates.
    """
    layers = []
    for value in values:
        map_layer = None
        if not find_table_path(value):
            map_layer = task.find_layer(value) if isinstance(value, str) else value
            if not isinstance(map_layer, QgsVectorLayer) or not map_layer.isValid():
                raise _create_open_error(f"{name} ({value})")
        setups = SetupResolver(read_layer_metadata(map_layer, value), is_primary=False)
        reference = InputReference(task, name, value, map_layer, setups)
        _require_single_layer(reference, prefers_spatial=False)
        layers += [_attach_value_maps(layer, reference) for layer in _open_records(reference)]
    return layers


def read_bridge_table(
    reference: InputReference, path: Path, table_setup: TableSetup, code: str = ""
) -> Table:
    """Scan the inventory at `path`, using the first part of the task's progress range.

    `code` overrides the setup's column of bridge codes.
    """
    progress = reference.task.reserve_progress(_SCAN_PROGRESS_FRACTION)
    setup = reference.setups.resolve_setup()
    return read_table(path, replace(setup, table=table_setup, code=code or setup.code), progress)


def parse_setup_crs(table_setup: TableSetup) -> QgsCoordinateReferenceSystem | None:
    if not table_setup.crs:
        return None
    crs = QgsCoordinateReferenceSystem(table_setup.crs)
    if not crs.isValid():
        message = tr("QGIS does not know the coordinate system {crs}.", crs=table_setup.crs)
        raise SetupRequiredError(message)
    return crs


def find_coordinate_columns(layer: Layer, table_setup: TableSetup) -> list[int]:
    try:
        return list(map(layer.get_field_index, table_setup.coordinates))
    except BridgeRiskError as error:
        raise SetupRequiredError(str(error)) from error


def _find_table_file(reference: InputReference) -> Path | None:
    layer = reference.map_layer
    if layer is None:
        return find_table_path(reference.value)
    path = get_layer_path(layer) if layer.providerType() in ("ogr", "delimitedtext") else None
    return find_table_path(str(path)) if path else None


def _attach_value_maps(layer: Layer, reference: InputReference) -> Layer:
    """Add the declared value maps, which take precedence over a workbook's legend."""
    layer.value_maps = {**layer.value_maps, **read_value_maps(layer, reference.map_layer)}
    return layer


def _create_open_error(name: str) -> BridgeRiskError:
    return BridgeRiskError(tr("Cannot open {name}. Choose a vector layer or a table.", name=name))


def _open_qgis_layer(reference: InputReference) -> Layer:
    source = reference.task.open_feature_source(reference.value)
    if source is None:
        raise _create_open_error(reference.name)
    return create_layer_reader(reference, source)


def _open_table(
    reference: InputReference, path: Path, crs: QgsCoordinateReferenceSystem | None, is_grid: bool
) -> Layer:
    is_inventory = reference.setups.is_primary
    table_setup = reference.setups.get_table_setup() if is_inventory else TableSetup()
    loaded = None
    if reference.map_layer is not None:
        open_displayed_layer = partial(_open_qgis_layer, reference)
        loaded = LoadedTable(reference.map_layer, reference.value, open_displayed_layer)
        if loaded.has_custom_layout:
            return open_displayed_layer()
        coordinates = loaded.coordinate_fields or table_setup.coordinates
        sheets = loaded.sheets or table_setup.sheets
        table_setup = replace(table_setup, sheets=sheets, coordinates=coordinates)
        crs = crs or loaded.crs

    def scan_table(options: TableSetup) -> Table:
        if is_inventory:
            return read_bridge_table(reference, path, options)
        progress = reference.task.progress.disable_reporting()
        row_kind = RowKind.NODES if is_grid else RowKind.RECORDS
        return read_table(path, Setup(options), progress, row_kind)

    skipped_row_count = loaded.skipped_row_count if loaded else 0
    table = _scan_after_skipped_rows(scan_table, table_setup, skipped_row_count)
    crs = crs or parse_setup_crs(table_setup)
    layer = TableLayer(reference, table, loaded.apply_selection(table) if loaded else ())
    if loaded:
        layer.field_aliases = loaded.map_field_aliases(table)
        message = translatable(
            "Rows that QGIS cannot place, and that so cannot be selected, are left out ({count})."
        )
        layer.task.warn_if_any(loaded.unselectable_row_count, message)
    columns = find_coordinate_columns(layer, table_setup)
    try:
        layer.set_geometry(detect_table_geometry(table, crs, columns))
    except SetupRequiredError as error:
        layer.coordinate_error = error.cause
        layer.task.log_warning(f"{tr('The table is read without positions.')} {error}")
    layer.log_summary()
    return layer


def _scan_after_skipped_rows(
    scan_table: Callable[[TableSetup], Table], table_setup: TableSetup, skipped_row_count: int
) -> Table:
    """Detect the header as for the file's path, unless it is among the rows that QGIS skips."""
    if not skipped_row_count or table_setup.header_row:
        return scan_table(table_setup)
    with suppress(BridgeRiskError):
        table = scan_table(table_setup)
        if table.parts[0].header.end > skipped_row_count:
            return table
    return scan_table(replace(table_setup, header_row=skipped_row_count + 1))


def _open_records(reference: InputReference) -> list[Layer]:
    progress = reference.task.progress.disable_reporting()
    map_layer = reference.map_layer
    if map_layer is None:
        tables = read_record_tables(Path(reference.value), progress)
        layers = [TableLayer(reference, table) for table in tables]
    else:
        source = QgsProcessingFeatureSource(map_layer, reference.task.context)
        displayed_layer = create_layer_reader(reference, source)
        path = _find_table_file(reference)
        if path is None:
            return [displayed_layer]
        loaded = LoadedTable(map_layer, reference.value, lambda: displayed_layer)
        if loaded.has_custom_layout:
            return [displayed_layer]
        table = read_table(path, Setup(TableSetup(loaded.sheets)), progress, RowKind.RECORDS)
        layers = [TableLayer(reference, table, loaded.apply_selection(table))]
    for layer in layers:
        layer.ids_are_row_numbers = True
        if len(layers) > 1:
            layer.name = f"{layer.name} ({layer.table.sheets[0]})"
        layer.log_summary()
    return list(layers)


def _require_single_layer(reference: InputReference, prefers_spatial: bool) -> None:
    """Raise if `reference` is the bare path of a file with several layers that it could mean."""
    value = unwrap_source(reference.value)
    if reference.map_layer is None or not isinstance(value, str) or not os.path.exists(value):
        return
    dataset = open_dataset(Path(value))
    layers = list_dataset_layers(dataset)
    if len(layers) < 2:
        return
    uri_parts = decode_layer_uri(reference.map_layer)
    opened_name = uri_parts.get("layerName") or dataset.GetLayer(0).GetName()
    names = _list_candidate_layers(layers, reference.dimensions, prefers_spatial)
    if names and names != [opened_name]:
        message = tr(
            "{name}: {file} has several layers ({layers}). Add the required one to the project "
            "and choose it, or give it as {example}.",
            name=reference.name,
            file=Path(value).name,
            layers=", ".join(layer.GetName() for layer in layers),
            example=f"{Path(value).name}|layername={names[-1]}",
        )
        raise BridgeRiskError(message)
    message = tr("{name}: the layer '{layer}' is read.", name=reference.name, layer=opened_name)
    reference.task.log_info(message)


def _list_candidate_layers(
    layers: list[Any], dimensions: frozenset[int], prefers_spatial: bool
) -> list[str]:
    """Return the names of the non-empty OGR `layers` whose geometry fits `dimensions`."""
    layers = [layer for layer in layers if layer.GetFeatureCount(force=0)]
    if prefers_spatial:  # a lookup table does not compete with a spatial layer
        layers = [layer for layer in layers if layer.GetGeomType() != ogr.wkbNone] or layers
    return [
        layer.GetName()
        for layer in layers
        if not dimensions
        or layer.GetGeomType() in (ogr.wkbUnknown, ogr.wkbNone)
        or ogr.Geometry(layer.GetGeomType()).GetDimension() in dimensions
    ]
