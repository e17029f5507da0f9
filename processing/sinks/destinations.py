"""Resolved output destinations, and the staging strategy for each."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from itertools import chain, count
from typing import Any

from osgeo import gdal
from qgis.core import (
    QgsFeatureSink,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingOutputLayerDefinition,
)

from ...model.common.files import create_write_error
from ...model.common.messages import tr
from ...model.common.progress import Progress
from ...model.io.sheets import is_workbook
from ..framework.metadata_store import has_generated_sidecar, read_generated_description
from ..framework.storage import GdalErrorSuppressor, Storage, list_tables, run_sql
from .geopackage_tables import GeoPackageTable
from .server_tables import NewServerTable, PostgisTable
from .sqlite_tables import SqliteTable
from .staged_layer import AppendedRows, StagedFileLayer, StagedLayer


@dataclass(frozen=True)
class Destination:
    """The resolved value of a sink parameter."""

    name: str  # of the parameter
    storage: Storage | None  # None for a temporary layer
    context: QgsProcessingContext
    # Takes the staged definition (None if temporary), fields, WKB type, CRS and layer options.
    # Returns the sink and its layer's source or id.
    create_feature_sink: Callable[..., tuple[QgsFeatureSink, str]]
    create_options: Mapping[str, Any]
    append_definition: QgsProcessingOutputLayerDefinition | None  # set to append rows


def resolve_table(storage: Storage) -> Storage:
    """Return `storage` with the table to write, if it names only a GeoPackage or SQLite file.

    The table is named after the file, with a suffix if a user's table has that name.
    """
    if storage.table or not (storage.path and storage.is_sqlite):
        return storage
    path = storage.path
    stem = path.stem
    if storage.suffix == ".gpkg":
        stem = f"_{stem}" if stem.lower().startswith("gpkg") else stem  # a reserved prefix
        package = None
        with GdalErrorSuppressor():  # OF_RASTER opens a GeoPackage without vector tables
            package = gdal.OpenEx(str(path), gdal.OF_VECTOR | gdal.OF_RASTER)
        rows = run_sql(package, "SELECT name FROM sqlite_master") if package else []
        existing = {name.lower() for (name,) in rows}
    else:
        existing = {table.lower() for table in list_tables(path)}
        if has_generated_sidecar(storage, path):
            existing -= {stem.lower(), stem.lower().replace("-", "_")}
        if not existing:  # the whole file is new, or an earlier output
            return storage

    def is_replaceable(table: str) -> bool:
        if table.lower() not in existing:
            return True
        if storage.suffix == ".gpkg":
            return bool(read_generated_description(package, table))
        return has_generated_sidecar(replace(storage, table=table), path)

    names = chain([stem, f"{stem}_bridge_risk"], (f"{stem}_bridge_risk_{n}" for n in count(2)))
    return replace(storage, table=next(filter(is_replaceable, names)))


def create_staged_layer(
    destination: Destination, log: QgsProcessingFeedback, progress: Progress
) -> StagedLayer | None:
    """Return the staged layer for `destination`, or None if it is temporary."""
    storage = destination.storage
    if storage is None:
        return None
    if destination.append_definition:
        return AppendedRows(storage, destination.append_definition, destination.context)
    if storage.path is None:
        table_class = PostgisTable if storage.provider == "postgres" else NewServerTable
        return table_class(storage, destination.context)
    path = storage.path
    is_named = bool(storage.table)
    storage = resolve_table(storage)
    if not is_named and storage.table and set(list_tables(path)) - {storage.table}:
        message = tr(
            "The other tables of {path} are kept. The output is its table '{table}'.",
            path=path,
            table=storage.table,
        )
        log.pushWarning(message)
    if storage.suffix == ".gpkg":
        return GeoPackageTable(storage, path, progress, is_named)
    if storage.is_sqlite and storage.table:
        return SqliteTable(storage, path)
    # Except in a workbook, a file's only layer is named after the file.
    replaced_layers = {storage.table} if is_workbook(path) else {storage.table, path.stem}
    has_other_layers = storage.table and set(list_tables(path)) - replaced_layers
    # An earlier output has one sheet, so a workbook with more holds the user's own.
    if has_other_layers or (is_workbook(path) and len(list_tables(path)) > 1):
        raise create_write_error(
            storage, tr("only a GeoPackage or SQLite file can keep its other layers")
        )
    return StagedFileLayer(storage, path, progress)
