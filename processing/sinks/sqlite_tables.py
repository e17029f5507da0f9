"""Staging of a table in a SpatiaLite or SQLite file, whose other tables are retained."""

from __future__ import annotations

import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from osgeo import gdal
from qgis.core import QgsDataSourceUri, QgsVectorLayer

from ...model.common.files import StagedFile, create_write_error, translate_write_errors
from ...model.common.messages import BridgeRiskError, tr
from ...model.common.progress import Progress
from ...model.schema.layer_metadata import LayerMetadata
from ..framework.metadata_store import add_sidecar
from ..framework.storage import (
    GdalErrorSuppressor,
    Storage,
    list_tables,
    open_dataset,
    quote_identifier,
    quote_literal,
    run_sql,
)
from .staged_layer import StagedLayer, write_description

_SPATIALITE_LAYOUTS = ([[1]], [[3]])  # results of CheckSpatialMetaData()
_SPATIALITE_TRIGGER = "(?:g[cgist]|tm)[diu]_"  # followed by the table's name
_OBJECTS_SQL = """SELECT type, name, sql FROM sqlite_master
    WHERE type IN ('index', 'trigger') AND sql IS NOT NULL AND tbl_name = {table} COLLATE NOCASE
"""
_RENAME_GEOMETRY_SQL = (
    "UPDATE geometry_columns SET f_table_name = {new} WHERE f_table_name = {old} COLLATE NOCASE"
)


class SqliteTable(StagedLayer):
    """A table staged in a separate GeoPackage, so that a failed run leaves the file unchanged."""

    suffix = ".gpkg"

    def __init__(self, storage: Storage, path: Path) -> None:
        super().__init__(storage)
        self._file = path
        self._renamed: list[tuple[str, str]] = []
        self._user_objects: list[list[str]] = []  # the type, name and SQL of each dropped one
        self._is_new_file = False
        with translate_write_errors(self.storage):
            if self._file.exists() and not open_dataset(self._file):
                raise create_write_error(self.storage, tr("it is not a database"))
        self._sidecar = StagedFile(self._file)
        self.path = self._sidecar.path.parent.with_name("table.gpkg")
        self.sink_uri = self.staged_source = str(self.path)

    def verify_layer(self, sink_source: str, row_count: int, metadata: LayerMetadata) -> str:
        self._row_count = row_count
        staged = open_dataset(self.path)
        self.check_row_count(_count_rows(staged, self.path.stem), row_count)
        if not staged or not staged.GetLayerCount():
            raise create_write_error(self.storage, tr("it was cut short"))
        layer = staged.GetLayer(0)
        geometry = layer.GetGeometryColumn() and QgsDataSourceUri(self.storage.uri).geometryColumn()
        geometry = geometry or layer.GetGeometryColumn()
        self._options = [f"FID={layer.GetFIDColumn()}", f"GEOMETRY_NAME={geometry or 'geom'}"]
        write_description(self.path, self.abstract)
        with translate_write_errors(self.storage):
            add_sidecar(self._sidecar, self.storage, metadata)
        if self.storage.provider == "ogr":
            return f"{self._file}|layername={self.table}"
        uri = QgsDataSourceUri(self.storage.uri)
        uri.setGeometryColumn(geometry)
        return uri.uri()

    def prepare(self, progress: Progress) -> None:
        self._is_new_file = not self._file.exists()
        invalidate_dataset_cache(self._file)
        reason = self._copy_staged_table(progress)
        progress.check_cancelled()
        if _count_rows(open_dataset(self._file), self.staging_table) != self._row_count:
            raise create_write_error(self.storage, reason or tr("it was cut short"))

    def commit(self) -> None:
        existing = self._find_name(self.table)
        steps = [(existing, self.backup_table)] if existing else []
        self._user_objects = self._drop_user_objects()
        for step in [*steps, (self.staging_table, self.table)]:
            self._rename_table(*step)
            self._renamed.append(step)
        self._create_user_objects()
        self._sidecar.commit()

    def _drop_user_objects(self) -> list[list[str]]:
        """Drop the table's indexes and triggers, whose names the new table needs. Return them."""
        database = self._open_for_update()
        rows = run_sql(database, _OBJECTS_SQL.format(table=quote_literal(self.table)))
        builtin = re.compile(_SPATIALITE_TRIGGER + re.escape(self.table), re.IGNORECASE)
        objects = [[kind, name, sql] for kind, name, sql in rows if not builtin.match(name)]
        for kind, name, _ in objects:
            run_sql(database, f"DROP {kind} {quote_identifier(name)}")
        return objects

    def _create_user_objects(self) -> None:
        for _, name, sql in self._user_objects:
            database = self._open_for_update()
            gdal.ErrorReset()
            run_sql(database, sql)
            reason = _get_last_gdal_error().strip()
            del database  # closing it resets the error
            if not self._find_name(name):
                raise self.build_object_error(name, reason)

    def _copy_staged_table(self, progress: Progress) -> str:
        """Copy the staged rows to the staging table, and return GDAL's last error message."""
        gdal.ErrorReset()
        with GdalErrorSuppressor():
            gdal.VectorTranslate(
                str(self._file),
                str(self.path),
                options=["-preserve_fid", "-gt", "unlimited"],
                format="SQLite",
                accessMode=None if self._is_new_file else "update",
                datasetCreationOptions=["SPATIALITE=YES"] * self._is_new_file,
                layerName=self.staging_table,
                layerCreationOptions=[*self._options, "LAUNDER=NO"],
                callback=lambda *_: not progress.is_cancelled(),
            )
        return _get_last_gdal_error()

    def _find_name(self, name: str) -> str | None:
        """Return the stored spelling of the table, index or trigger `name`, or None."""
        database = open_dataset(self._file)
        rows = run_sql(database, "SELECT name FROM sqlite_master") if database else []
        return next((stored for (stored,) in rows if stored.lower() == name.lower()), None)

    def _open_for_update(self) -> Any:
        database = open_dataset(self._file, update=True)
        if not database:
            raise create_write_error(self.storage, tr("it is read-only"))
        return database

    def _rename_table(self, table: str, name: str) -> None:
        database = self._open_for_update()
        run_sql(database, "PRAGMA legacy_alter_table = ON")  # views keep referring to the name
        old, new = map(quote_literal, (table, name))
        statements = [f"ALTER TABLE {quote_identifier(table)} RENAME TO {quote_identifier(name)}"]
        if _has_geometry(database, table):
            statements.append(_RENAME_GEOMETRY_SQL.format(old=old, new=new))
            if run_sql(database, "SELECT CheckSpatialMetaData()") in _SPATIALITE_LAYOUTS:
                statements = [f"SELECT RenameTable('main', {old}, {new})"]
        for statement in statements:
            run_sql(database, statement)
        del database
        if self._find_name(table) or not self._find_name(name):
            raise create_write_error(self.storage, tr("it is in use, or is not a plain table"))

    def _drop_table(self, table: str) -> None:
        database = self._open_for_update()
        with GdalErrorSuppressor():
            if database.GetLayerByName(table) is not None:
                database.DeleteLayer(table)
        run_sql(database, f"DROP TABLE IF EXISTS {quote_identifier(table)}")

    def rollback(self) -> None:
        self._sidecar.rollback()
        if self._is_new_file:
            with translate_write_errors(self.storage):
                for suffix in ("", "-journal", "-wal", "-shm"):
                    Path(f"{self._file}{suffix}").unlink(missing_ok=True)
            return
        try:
            if self._user_objects:
                self._drop_user_objects()
            for old_name, new_name in reversed(self._renamed):
                self._rename_table(new_name, old_name)
            self._create_user_objects()
        except BridgeRiskError as error:
            raise self.build_rollback_error() from error

    def cleanup(self) -> None:
        self._sidecar.cleanup()
        with suppress(BridgeRiskError):
            for table in filter(self._find_name, (self.staging_table, self.backup_table)):
                self._drop_table(table)


def invalidate_dataset_cache(path: Path) -> None:
    """Make QGIS reread the table list of `path` after the file's next modification.

    QGIS shares an open dataset until the file is newer than a recorded time. It records the time
    only when it opens a table by name and cannot share the dataset, as on a second opening.
    """
    options = QgsVectorLayer.LayerOptions(loadDefaultStyle=False)
    options.skipCrsValidation = True
    sources = [f"{path}|layername={table}" for table in list_tables(path)[:1]] * 2
    opened = [QgsVectorLayer(source, "", "ogr", options) for source in sources]
    opened.clear()


def _get_last_gdal_error() -> str:
    return gdal.GetLastErrorMsg().strip().rpartition("\n")[2][-200:]


def _has_geometry(database: Any, table: str) -> bool:
    layer = database.GetLayerByName(table)
    return layer is not None and bool(layer.GetGeometryColumn())


def _count_rows(database: Any, table: str) -> int:
    query = f"SELECT count(*) FROM {quote_identifier(table)}"  # nosec B608
    rows = run_sql(database, query) if database else []
    return rows[0][0] if rows else -1
