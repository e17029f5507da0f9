"""The location of a layer's rows, and GDAL helpers for files and SQLite databases."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from urllib.parse import quote

from osgeo import gdal
from qgis.core import (
    QgsDataSourceUri,
    QgsProcessingFeatureSourceDefinition,
    QgsProviderRegistry,
    QgsVectorFileWriter,
)

SQLITE_SUFFIXES = (".gpkg", ".sqlite", ".db", ".sqlite3", ".spatialite")
# Matches a generated line of a table's description. The marker alone means no metadata.
GENERATED_MARKER = "Bridge Risk"
GENERATED_LINE = re.compile(rf"^{GENERATED_MARKER}( [^:\n]+: |$)", re.MULTILINE)
_MAIN_FILE_SUFFIXES = {".shp": ".dbf", ".shx": ".dbf", ".mid": ".mif"}
_OTHER_LAYER_EXTENSIONS = "asc dbf db jpg kmz mif tif tiff tsv txt vrt xls".split()
_NON_SPATIAL_EXTENSIONS = ("ods", "sql", "xls", "xlsx")


@dataclass(frozen=True)
class Storage:
    """A file, or a table in a file or on a database server."""

    provider: str
    path: Path | None = None  # None on a server
    table: str | None = None  # None for a whole file
    uri: str = ""

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower() if self.path else ""

    @property
    def is_sqlite(self) -> bool:
        return self.provider == "spatialite" or self.suffix in SQLITE_SUFFIXES

    def __str__(self) -> str:
        """Format the location without the URI, which may contain a password."""
        location = str(self.path or QgsDataSourceUri(self.uri).database() or self.provider)
        return f"{location} ({self.table})" if self.table else location


def unwrap_source(value: Any) -> Any:
    """Return the layer or URI in a feature source definition, and any other `value` as it is."""
    is_definition = isinstance(value, QgsProcessingFeatureSourceDefinition)
    return value.source.staticValue() if is_definition else value


def parse_storage(provider: str, source: str) -> Storage:
    parts = QgsProviderRegistry.instance().decodeUri(provider, source)
    if parts.get("path"):
        return Storage(provider, Path(parts["path"]), parts.get("layerName") or None, source)
    return Storage(provider, None, QgsDataSourceUri(source).table() or None, source)


def merge_abstracts(previous: str, generated: str) -> str:
    """Return the user's lines of the abstract `previous`, followed by `generated`."""
    user_lines = [line for line in previous.splitlines() if not GENERATED_LINE.match(line)]
    return "\n".join([*user_lines, generated])


def is_existing_database(path: Path) -> bool:
    """Return whether `path` is a file with content. An empty file is only a placeholder."""
    return os.path.isfile(path) and path.stat().st_size > 0


def is_same_file(first: Path, second: Path) -> bool:
    """Return whether two paths denote one dataset. A shapefile's component files are equal."""
    first, second = (
        path.with_suffix(_MAIN_FILE_SUFFIXES[path.suffix.lower()])
        if path.suffix.lower() in _MAIN_FILE_SUFFIXES
        else path
        for path in (first, second)
    )
    if os.path.exists(first) and os.path.exists(second):
        return first.samefile(second)
    return os.path.normcase(os.path.realpath(first)) == os.path.normcase(os.path.realpath(second))


def quote_identifier(identifier: str) -> str:
    return '"' + identifier.replace('"', '""') + '"'


def quote_literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


class GdalErrorSuppressor:
    """A context that suppresses GDAL's errors, for calls whose result is checked.

    Other plugins may have enabled GDAL's exceptions. This is a class because a generator's
    traceback would keep the dataset open until garbage collection.
    """

    def __enter__(self) -> None:
        gdal.PushErrorHandler("CPLQuietErrorHandler")

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> bool:
        gdal.PopErrorHandler()
        return error_type is RuntimeError


def open_dataset(path: Path, update: bool = False) -> Any:
    """Open `path` with GDAL, or return None. Releasing the last reference closes the dataset."""
    with GdalErrorSuppressor():
        flags = gdal.OF_VECTOR | (gdal.OF_UPDATE if update else 0)
        # SQLite's driver otherwise hides non-spatial tables. The @ silences other drivers.
        return gdal.OpenEx(str(path), flags, open_options=["@LIST_ALL_TABLES=YES"])
    return None


def run_sql(database: Any, statement: str) -> list[list[Any]]:
    """Execute `statement` and return its rows, or an empty list if it fails."""
    rows = []
    with GdalErrorSuppressor():
        if (result := database.ExecuteSQL(statement)) is not None:
            rows = [list(row.items().values()) for row in result]
            database.ReleaseResultSet(result)
    return rows


def list_dataset_layers(dataset: Any) -> list[Any]:
    """Return the OGR layers of `dataset`, except system tables. They are valid while it is open."""
    indexes = range(dataset.GetLayerCount() if dataset else 0)
    layers = [dataset.GetLayer(index) for index in indexes if not dataset.IsLayerPrivate(index)]
    return [layer for layer in layers if layer.GetName() != "layer_styles"]


def list_tables(path: Path) -> list[str]:
    dataset = open_dataset(path) if os.path.isfile(path) else None
    return [layer.GetName() for layer in list_dataset_layers(dataset)]


def get_table_name(path: Path, index: int) -> str | None:
    """Return the name of the layer at `index` in `path`. QGIS opens index 0 by default."""
    with GdalErrorSuppressor():
        dataset = gdal.OpenEx(str(path), gdal.OF_VECTOR)
        layer = dataset.GetLayer(index) if dataset else None
        return None if layer is None else layer.GetName()
    return None


def resolve_default_table(storage: Storage) -> Storage:
    """Return `storage` with the table that QGIS opens, if its URI names none."""
    if storage.table or not storage.path:
        return storage
    index = QgsProviderRegistry.instance().decodeUri("ogr", storage.uri).get("layerId") or 0
    return replace(storage, table=get_table_name(storage.path, index))


def get_private_sidecar_path(storage: Storage, path: Path, suffix: str) -> Path:
    """Return a sidecar path unique to the dataset, such as ponti.csv.qml. QGIS does not load it."""
    is_table = storage.is_sqlite and storage.table
    table = f".{quote((storage.table or '').lower(), safe='')}" if is_table else ""
    return path.with_name(f"{path.name}{table}{suffix}")


def has_name_collision(path: Path, spatial_only: bool = False) -> bool:
    """Return whether another dataset's path differs from `path` only in its extension."""
    extensions = {*QgsVectorFileWriter.supportedFormatExtensions(), *_OTHER_LAYER_EXTENSIONS}
    if spatial_only:
        extensions.difference_update(_NON_SPATIAL_EXTENSIONS)
    siblings = (
        path.with_suffix(f".{spelling}")
        for extension in extensions
        for spelling in (extension, extension.upper())
    )
    return any(sibling.exists() and not is_same_file(sibling, path) for sibling in siblings)
