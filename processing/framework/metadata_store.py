"""Reads and writes `LayerMetadata` in a layer's abstract, or in its .qmd sidecar."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

from qgis.core import QgsLayerMetadata, QgsMapLayer
from qgis.PyQt.QtXml import QDomDocument

from ...model.common.files import StagedFile
from ...model.schema.layer_metadata import LayerMetadata
from .storage import (
    GENERATED_LINE,
    Storage,
    get_private_sidecar_path,
    get_table_name,
    has_name_collision,
    open_dataset,
    parse_storage,
    quote_literal,
    resolve_default_table,
    run_sql,
    unwrap_source,
)

_MAX_MOVE_COUNT = 6


def set_layer_metadata(layer: QgsMapLayer, metadata: LayerMetadata) -> None:
    """Store `metadata` in the abstract of `layer`, a temporary layer."""
    layer_metadata = layer.metadata()
    layer_metadata.setAbstract(metadata.to_text())
    layer.setMetadata(layer_metadata)


def _get_file_format(path: Path) -> str:
    return path.suffix.lower().replace(".dbf", ".shp")


def add_sidecar(staged_file: StagedFile, storage: Storage, metadata: LayerMetadata) -> None:
    """Stage `metadata` as a .qmd beside `staged_file`, without replacing another dataset's."""
    target = staged_file.target
    sidecar = get_private_sidecar_path(storage, target, ".qmd")
    staged_file.obsolete_files.append(sidecar)
    shared = target.with_suffix(".qmd")
    is_generated = _read_sidecar(shared).file_format == _get_file_format(target)
    if not (storage.is_sqlite and storage.table) and (
        is_generated or not has_name_collision(target)
    ):
        sidecar = shared
        staged_file.obsolete_files.append(shared)
    if metadata or storage.is_sqlite:  # see `has_generated_sidecar`
        layer_metadata = QgsLayerMetadata()
        metadata = metadata.copy()
        metadata.file_format = _get_file_format(target)
        layer_metadata.setAbstract(metadata.to_text())
        document = QDomDocument()
        root = document.createElement("qgis")
        document.appendChild(root)
        layer_metadata.writeMetadataXml(root, document)
        staged_file.path.with_name(sidecar.name).write_bytes(bytes(document.toByteArray()))


def _read_sidecar(path: Path) -> LayerMetadata:
    document = QDomDocument()
    if os.path.isfile(path) and os.access(path, os.R_OK):
        document.setContent(path.read_bytes())
    return LayerMetadata.from_text(document.documentElement().firstChildElement("abstract").text())


def read_layer_metadata(layer: QgsMapLayer | None, value: object) -> LayerMetadata:
    """Return the metadata of `layer` or, if it is None, of the file at the parameter's `value`."""
    value = unwrap_source(value)
    if layer is not None:
        storage = parse_storage(layer.providerType(), layer.source())
        # A saved project holds a copy of the abstract, which a later run may have outdated.
        abstract = _read_generated_description(storage) or layer.metadata().abstract()
        metadata = LayerMetadata.from_text(abstract)
    elif isinstance(value, str) and os.path.isfile(value):  # a table that QGIS has not loaded
        storage = Storage("ogr", Path(value))
        metadata = LayerMetadata()
    else:
        return LayerMetadata()
    if storage.path and storage.path.name and storage.suffix != ".gpkg":
        metadata = _select_sidecar_metadata(storage, Path(os.path.realpath(storage.path)), metadata)
    metadata.file_format = None
    if storage.path and metadata.directory:
        move = [metadata.directory[0], get_directory_text(storage.path)]
        if move[0] != move[1]:
            metadata.moves = [*metadata.moves, move][-_MAX_MOVE_COUNT:]
    metadata.directory = None
    return metadata


def get_directory_text(path: Path) -> str:
    """Return the absolute directory of `path`, in the notation of stored photograph paths."""
    return Path(os.path.abspath(path)).parent.as_posix()


def _read_generated_description(storage: Storage) -> str:
    """Return the description of a GeoPackage table that the plugin wrote, else an empty string."""
    if not (storage.path and storage.suffix == ".gpkg" and (package := open_dataset(storage.path))):
        return ""
    return read_generated_description(package, resolve_default_table(storage).table or "")


def read_generated_description(package: Any, table: str) -> str:
    """Return the description of `table` in the open `package` if it has a generated line."""
    name = f"{quote_literal(table)} COLLATE NOCASE"
    query = f"SELECT description FROM gpkg_contents WHERE table_name = {name}"  # nosec B608
    descriptions = (text or "" for (text,) in run_sql(package, query))
    return next(filter(GENERATED_LINE.search, descriptions), "")


def has_generated_sidecar(storage: Storage, path: Path) -> bool:
    """Return whether a sidecar marks the file or table `storage`, at `path`, as an output."""
    sidecars = [get_private_sidecar_path(storage, path, ".qmd")]
    if not storage.table:
        sidecars.append(path.with_suffix(".qmd"))
    return any(_read_sidecar(file).file_format == _get_file_format(path) for file in sidecars)


def _select_sidecar_metadata(storage: Storage, path: Path, loaded: LayerMetadata) -> LayerMetadata:
    """Return the first metadata, among the sidecars and `loaded`, that describes `path`.

    Processing opens a file without its sidecars, and the desktop may load another dataset's.
    """
    if storage.is_sqlite and not storage.table:
        storage = Storage("ogr", path, get_table_name(path, 0))
    candidates = (
        _read_sidecar(get_private_sidecar_path(storage, path, ".qmd")),
        _read_sidecar(get_private_sidecar_path(Storage("ogr", path), path, ".qmd")),
        loaded,
        _read_sidecar(path.with_suffix(".qmd")),
    )
    file_format = _get_file_format(path)
    for candidate in candidates:
        if candidate and candidate.file_format in ("", file_format):
            return candidate
    return LayerMetadata()
