"""Staging of a GeoPackage table. An existing file is updated in place, never replaced."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from qgis.core import QgsDataSourceUri
from qgis.PyQt.QtXml import QDomDocument

from ...model.common.files import create_write_error
from ...model.common.messages import BridgeRiskError, tr
from ...model.common.progress import SILENT, CancelledError, Progress
from ...model.schema.layer_metadata import LayerMetadata
from ..framework.storage import (
    Storage,
    is_existing_database,
    list_tables,
    merge_abstracts,
    quote_identifier,
)
from .sqlite_tables import invalidate_dataset_cache
from .staged_layer import StagedFileLayer

_LOCK_TIMEOUT_SECONDS = 10
_CANCEL_CHECK_INTERVAL = 100_000  # SQLite instructions
_MAX_FREE_FRACTION = 0.25  # of the pages, after the old table is dropped
_RTREE_TABLES = ("_node", "_parent", "_rowid")
# In foreign key order. Styles and metadata are omitted: they keep referring to the name.
_REGISTRIES = (
    "gpkg_contents",
    "gpkg_geometry_columns",
    "gpkg_ogr_contents",
    "gpkg_extensions",
    "gpkg_data_columns",
)
_GDAL_TRIGGERS = ("rtree_", "trigger_insert_feature_count_", "trigger_delete_feature_count_")
_KEYLESS_TABLES_SQL = """
    SELECT name FROM sqlite_master AS item
    WHERE type = 'table' AND rootpage AND name NOT GLOB 'gpkg_*' AND name NOT GLOB 'sqlite_*'
        AND NOT EXISTS (SELECT 1 FROM pragma_table_info(item.name) WHERE pk)
"""

Row = dict[str, Any]


class TableDefinition(NamedTuple):
    """The registry rows and schema objects that refer to a table by name."""

    registry_rows: dict[str, list[Row]]
    schema_objects: list[Row]  # indexes and triggers, as rows of sqlite_master
    geometry_column: str  # empty without geometry


def _select_rows(
    database: sqlite3.Connection, table: str, where: str = "1", *values: Any
) -> list[Row]:
    """Return the rows of `main.table` that satisfy `where`, or none if it does not exist."""
    if not database.execute(f"PRAGMA main.table_info({quote_identifier(table)})").fetchall():
        return []
    query = f"SELECT rowid AS rowid, * FROM main.{quote_identifier(table)} WHERE {where}"  # nosec B608
    cursor = database.execute(query, values)
    return [dict(zip([column[0] for column in cursor.description], row)) for row in cursor]


def _insert_row(
    database: sqlite3.Connection, table: str, row: Row, conflict: str = "ABORT"
) -> None:
    """Insert the values of `row` for which `table` has a column."""
    columns = {"rowid", *(info[1] for info in database.execute(f"PRAGMA table_info({table})"))}
    row = {name: value for name, value in row.items() if name in columns}
    names = ", ".join(map(quote_identifier, row))
    placeholders = ", ".join("?" * len(row))
    statement = f"INSERT OR {conflict} INTO {table} ({names}) VALUES ({placeholders})"  # nosec B608
    database.execute(statement, list(row.values()))


def _read_definition(database: sqlite3.Connection, table: str) -> TableDefinition:
    rows = {
        registry: _select_rows(database, registry, "table_name = ? COLLATE NOCASE", table)
        for registry in _REGISTRIES
    }
    condition = "type IN ('index', 'trigger') AND sql IS NOT NULL AND tbl_name = ? COLLATE NOCASE"
    objects = _select_rows(database, "sqlite_master", condition, table)
    geometry_column = next((row["column_name"] for row in rows["gpkg_geometry_columns"]), "")
    return TableDefinition(rows, objects, geometry_column)


def _format_rtree_name(table: str, definition: TableDefinition) -> str:
    return f"rtree_{table}_{definition.geometry_column}"


def _rename_table(
    database: sqlite3.Connection, source: str, target: str, definition: TableDefinition
) -> None:
    """Rename the table `source` and its spatial index, if they exist."""
    rtrees = [_format_rtree_name(table, definition) for table in (source, target)]
    for old_name, new_name in ((source, target), rtrees):
        if _select_rows(database, "sqlite_master", "name = ? COLLATE NOCASE", old_name):
            database.execute(
                f"ALTER TABLE {quote_identifier(old_name)} RENAME TO {quote_identifier(new_name)}"
            )


def _register_crs(database: sqlite3.Connection, crs: Row) -> int:
    """Return the srs_id of `crs` in `database`. A custom CRS has a different one in each file."""
    known = {row["srs_id"]: row for row in _select_rows(database, "gpkg_spatial_ref_sys")}
    is_custom = crs["organization"].upper() == "NONE" and crs["srs_id"] > 0
    keys = ("definition",) if is_custom else ("organization", "organization_coordsys_id")
    for srs_id, row in known.items():
        if all(str(row[key]).upper() == str(crs[key]).upper() for key in keys):
            return int(srs_id)
    srs_id = max(*known, 100_000) + 1 if crs["srs_id"] in known else crs["srs_id"]
    row = {"definition_12_063": "undefined", **crs, "srs_id": srs_id}
    del row["rowid"]
    _insert_row(database, "gpkg_spatial_ref_sys", row)
    return int(srs_id)


def _replace_srs_id(geometry: bytes | None, srs_id: int) -> bytes | None:
    """Rewrite the header of a GeoPackage geometry, whose flags give the byte order."""
    if geometry is None:
        return None
    encoded = srs_id.to_bytes(4, "little" if geometry[3] & 1 else "big", signed=True)
    return geometry[:4] + encoded + geometry[8:]


def _update_abstract(xml: str, generated: str) -> str:
    """Return QGIS's metadata `xml` with the generated lines of its abstract set to `generated`."""
    document = QDomDocument()
    document.setContent(xml.encode())
    root = document.documentElement()
    if root.tagName() != "qgis":
        return xml
    previous = root.firstChildElement("abstract")
    abstract = document.createElement("abstract")
    abstract.appendChild(document.createTextNode(merge_abstracts(previous.text(), generated)))
    root.removeChild(previous)
    root.appendChild(abstract)
    return str(document.toString(2))


def _write_metadata(database: sqlite3.Connection, documents: Mapping[int, str]) -> None:
    for metadata_id, xml in documents.items():
        database.execute("UPDATE gpkg_metadata SET metadata = ? WHERE id = ?", [xml, metadata_id])


def _compact_database(database: sqlite3.Connection) -> None:
    """Release the free pages, if they are many. VACUUM is atomic, but rewrites the whole file."""
    ((free_count,),) = database.execute("PRAGMA freelist_count")
    ((page_count,),) = database.execute("PRAGMA page_count")
    # VACUUM renumbers the rows of a table without a key, and an open layer may refer to them.
    has_keyless_table = database.execute(_KEYLESS_TABLES_SQL).fetchall()
    if free_count > _MAX_FREE_FRACTION * page_count and not has_keyless_table:
        database.execute("PRAGMA busy_timeout = 0")  # skipped if another program uses the file
        database.execute("VACUUM")


class GeoPackageTable(StagedFileLayer):
    """A table staged in a separate file, copied in under a temporary name, and then renamed."""

    def __init__(self, storage: Storage, path: Path, progress: Progress, is_named: bool) -> None:
        """Stage `storage.table`. `is_named` is true if the user's destination named the table."""
        super().__init__(storage, path, progress)
        self.table = storage.table or path.stem
        self._is_named = is_named
        self._new_definition: TableDefinition | None = None  # set by `prepare`
        self._old_definition: TableDefinition | None = None  # set by `commit`
        try:
            if is_existing_database(self.target):
                self._inspect_target()
        except BridgeRiskError:
            self.cleanup()
            raise
        requested_column = QgsDataSourceUri(storage.uri).geometryColumn()
        self.geometry_column = requested_column or self.geometry_column

    def _inspect_target(self) -> None:
        with self._connect(self.target) as database:
            if not _select_rows(database, "gpkg_spatial_ref_sys"):
                raise create_write_error(self.storage, tr("it is not a database"))
            old = _read_definition(database, self.table)
            matches = _select_rows(database, "sqlite_master", "name = ? COLLATE NOCASE", self.table)
        data_types = {row["data_type"] for row in old.registry_rows["gpkg_contents"]}
        is_vector = data_types <= {"features", "attributes", "aspatial"}
        is_reserved = self.table.lower() in ("layer_styles", "qgis_projects")
        if is_reserved or not is_vector or any(row["type"] != "table" for row in matches):
            raise create_write_error(self.storage, tr("it is in use, or is not a plain table"))
        # Saved styles refer to the table and its geometry column by their exact names.
        self.table = next((row["name"] for row in matches), self.table)
        self.geometry_column = old.geometry_column or self.geometry_column

    @contextmanager
    def _connect(self, path: Path) -> Iterator[sqlite3.Connection]:
        """Open `path`. A transaction that the block begins is committed unless it raises."""
        try:
            database = sqlite3.connect(path, _LOCK_TIMEOUT_SECONDS, isolation_level=None)
            with closing(database), database:
                # Views must keep referring to the name instead of following the renamed table.
                database.executescript("PRAGMA legacy_alter_table = ON; PRAGMA foreign_keys = OFF")
                yield database
        except sqlite3.Error as error:
            if str(error) == "interrupted":
                raise CancelledError from error
            raise create_write_error(self.storage, error) from error

    def verify_layer(self, sink_source: str, row_count: int, metadata: LayerMetadata) -> str:
        source = super().verify_layer(sink_source, row_count, metadata)
        other_tables = set(list_tables(self.target)) - {self.table}
        if self._is_named or other_tables:
            return f"{self.storage.path}|layername={self.table}"
        return source

    def list_replaced_files(self) -> list[Path]:
        return [] if is_existing_database(self.target) else super().list_replaced_files()

    def prepare(self, progress: Progress) -> None:
        if self._new_definition or not is_existing_database(self.target):
            return
        with self._connect(self.path) as staged:
            new = _read_definition(staged, self.table)
            schema = {row["name"]: row["sql"] for row in _select_rows(staged, "sqlite_master")}
            systems = {row["srs_id"]: row for row in _select_rows(staged, "gpkg_spatial_ref_sys")}
            extensions = _select_rows(staged, "gpkg_extensions", "extension_name = 'gpkg_schema'")
            domains = _select_rows(staged, "gpkg_data_column_constraints")
        invalidate_dataset_cache(self.target)
        with self._connect(self.target) as database:
            database.execute("ATTACH ? AS staged", [str(self.path)])
            database.set_progress_handler(progress.is_cancelled, _CANCEL_CHECK_INTERVAL)
            database.execute("BEGIN IMMEDIATE")
            existing = {row["name"] for row in _select_rows(database, "sqlite_master")}
            for registry in {*_REGISTRIES, "gpkg_data_column_constraints"} - existing:
                database.execute(schema.get(registry, ""))
            for registry, key, rows in (
                ("gpkg_extensions", "table_name", extensions),
                ("gpkg_data_column_constraints", "constraint_name", domains),
            ):
                known = {row[key] for row in _select_rows(database, registry)}
                for row in (row for row in rows if row[key] not in known):
                    _insert_row(database, registry, {**row, "rowid": None})
            self._copy_rows(database, schema, new)
            for column in new.registry_rows["gpkg_geometry_columns"]:
                self._assign_crs(database, new, systems[column["srs_id"]])
        self._new_definition = new

    def _copy_rows(
        self, database: sqlite3.Connection, schema: Mapping[str, str], new: TableDefinition
    ) -> None:
        """Copy the staged table and its R-tree, which SQLite does without decoding the rows."""
        rtree = _format_rtree_name(self.table, new)
        staging_rtree = _format_rtree_name(self.staging_table, new)
        copies = {self.table: self.staging_table}
        if rtree in schema:
            copies[rtree] = staging_rtree
        for source, target in copies.items():
            old_name, new_name = map(quote_identifier, (source, target))
            database.execute(schema[source].replace(old_name, new_name, 1))
        if copies.pop(rtree, None):  # a virtual table, whose rows are in three others
            database.execute(f"DELETE FROM main.{quote_identifier(staging_rtree + '_node')}")  # nosec B608
            copies.update({rtree + suffix: staging_rtree + suffix for suffix in _RTREE_TABLES})
        for source, target in copies.items():
            rows = f"SELECT * FROM staged.{quote_identifier(source)}"  # nosec B608
            database.execute(f"INSERT INTO main.{quote_identifier(target)} {rows}")

    def _assign_crs(self, database: sqlite3.Connection, new: TableDefinition, crs: Row) -> None:
        srs_id = _register_crs(database, crs)
        if srs_id == crs["srs_id"]:
            return
        for registry in ("gpkg_contents", "gpkg_geometry_columns"):
            new.registry_rows[registry][0]["srs_id"] = srs_id
        column = quote_identifier(new.geometry_column)
        database.create_function("replace_srs_id", 2, _replace_srs_id)
        database.execute(
            f"UPDATE main.{self.staging_table} SET {column} = replace_srs_id({column}, ?)",  # nosec B608
            [srs_id],
        )

    def commit(self) -> None:
        self.prepare(SILENT)  # an earlier output of this run may have just created the file
        if self._new_definition is None:
            super().commit()
            return
        with self._connect(self.target) as database:
            database.execute("BEGIN IMMEDIATE")
            old = _read_definition(database, self.table)
            # GDAL orders tables by rowid, and a source without layername= opens the first.
            for registry, rows in self._new_definition.registry_rows.items():
                rowids = (row["rowid"] for row in old.registry_rows[registry])
                for row in rows:
                    row["rowid"] = next(rowids, None)
            self._retain_user_metadata(database, old, self._new_definition)
            self._exchange_tables(
                database, old, self.backup_table, self._new_definition, self.staging_table
            )
            self._recreate_user_objects(database, old)
        self._old_definition = old

    def _retain_user_metadata(
        self, database: sqlite3.Connection, old: TableDefinition, new: TableDefinition
    ) -> None:
        """Update only the generated lines of the description and of the saved metadata."""
        for row in old.registry_rows["gpkg_contents"]:
            new.registry_rows["gpkg_contents"][0].update(
                identifier=row["identifier"],
                description=merge_abstracts(row["description"] or "", self.abstract),
            )
        references = _select_rows(database, "gpkg_metadata_reference", "table_name = ?", self.table)
        self._old_metadata = {
            row["id"]: row["metadata"]
            for reference in references
            for row in _select_rows(database, "gpkg_metadata", "id = ?", reference["md_file_id"])
        }
        documents = self._old_metadata.items()
        _write_metadata(
            database, {key: _update_abstract(xml, self.abstract) for key, xml in documents}
        )

    def _exchange_tables(
        self,
        database: sqlite3.Connection,
        outgoing: TableDefinition,
        outgoing_name: str,
        incoming: TableDefinition,
        incoming_name: str,
    ) -> None:
        """Rename the table to `outgoing_name`, and register `incoming_name` under its name."""
        for row in outgoing.schema_objects:
            database.execute(f"DROP {row['type']} {quote_identifier(row['name'])}")
        _rename_table(database, self.table, outgoing_name, outgoing)
        _rename_table(database, incoming_name, self.table, incoming)
        for registry in _REGISTRIES:
            for row in outgoing.registry_rows[registry]:
                database.execute(f"DELETE FROM {registry} WHERE rowid = ?", [row["rowid"]])  # nosec B608
            for row in incoming.registry_rows[registry]:
                # Older GeoPackages require aliases to be unique across tables.
                conflict = "IGNORE" if registry == "gpkg_data_columns" else "ABORT"
                _insert_row(database, registry, row, conflict)
        for row in incoming.schema_objects:
            database.execute(row["sql"])
        if _select_rows(database, "layer_styles", "f_table_name = ?", self.table):
            database.execute(
                "UPDATE layer_styles SET f_geometry_column = ? WHERE f_table_name = ?",
                [incoming.geometry_column, self.table],
            )

    def _recreate_user_objects(self, database: sqlite3.Connection, old: TableDefinition) -> None:
        for row in old.schema_objects:
            if row["name"].startswith(_GDAL_TRIGGERS):
                continue
            try:
                database.execute(row["sql"])
            except sqlite3.Error as error:
                raise self.build_object_error(row["name"], error) from error

    def rollback(self) -> None:
        super().rollback()
        if self._old_definition is None:
            return
        with self._connect(self.target) as database:
            database.execute("BEGIN IMMEDIATE")
            new = _read_definition(database, self.table)
            self._exchange_tables(
                database, new, self.staging_table, self._old_definition, self.backup_table
            )
            _write_metadata(database, self._old_metadata)
        self._old_definition = None

    def cleanup(self) -> None:
        super().cleanup()
        if self._new_definition is None:
            return
        unused = {
            self.staging_table: self._new_definition,
            self.backup_table: self._old_definition or self._new_definition,
        }
        with suppress(BridgeRiskError), self._connect(self.target) as database:
            database.execute("PRAGMA secure_delete = OFF")  # it would rewrite every freed page
            database.execute("BEGIN IMMEDIATE")
            for table, definition in unused.items():
                for name in (table, _format_rtree_name(table, definition)):
                    database.execute(f"DROP TABLE IF EXISTS {quote_identifier(name)}")
            database.commit()
            _compact_database(database)
