"""Rejection of outputs that would overwrite a direct or indirect input, or another output."""

from __future__ import annotations

import os
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from osgeo import gdal
from qgis.core import QgsDataSourceUri, QgsVectorLayer, QgsVirtualLayerDefinition
from qgis.PyQt.QtCore import QUrl

from ...model.common.files import StagedFile, check_writable
from ...model.common.messages import BridgeRiskError, tr
from ...model.common.output_transaction import StagedOutput
from ..framework.algorithm_run import AlgorithmRun
from ..framework.context import decode_layer_uri
from ..framework.output_parameters import is_appending, parse_destination
from ..framework.settings import get_hazard_map_path
from ..framework.storage import (
    GdalErrorSuppressor,
    Storage,
    is_same_file,
    open_dataset,
    parse_storage,
    resolve_default_table,
    run_sql,
    unwrap_source,
)
from ..sinks.destinations import resolve_table
from ..sinks.server_tables import is_same_schema

_LAYER_TYPES = ("source", "vector", "raster", "layer", "multilayer")
_SELECT = re.compile(r"\bselect\b", re.IGNORECASE)


def check_destinations(run: AlgorithmRun) -> tuple[list[Storage], list[Storage]]:
    """Raise if an output is write-protected or in use. Return inputs and replaced outputs."""
    names = [definition.name() for definition in run.algorithm.destinationParameterDefinitions()]
    outputs = {name: output for name in names if (output := parse_destination(run, name))}
    inputs = _InputCollector(run).storages if outputs else []
    used = list(inputs)
    replaced = []
    for name, destination in outputs.items():
        output = destination
        if not is_appending(run, name):
            output = resolve_table(destination)
            replaced.append(output)
        candidates = {output}
        # Requesting the input's file and table is an error, even if a suffix would avoid it.
        if output.path and output.table and not destination.table:
            candidates.add(replace(output, table=output.path.stem))
        if output.path:
            check_writable(output.path)
        if any(_has_overlap(candidate, other) for candidate in candidates for other in used):
            message = tr(
                "{path} is already an input or an output of this run. Choose another name for "
                "{name}.",
                path=output,
                name=name,
            )
            raise BridgeRiskError(message)
        used.append(output)
    return inputs, replaced


def check_sidecar_files(staged_outputs: list[StagedOutput], inputs: list[Storage]) -> None:
    """Raise if a file staged beside an output, or in its directory, would replace an input."""
    for output in staged_outputs:
        for file in output.list_replaced_files() if isinstance(output, StagedFile) else ():
            if any(storage.path and is_same_file(file, storage.path) for storage in inputs):
                message = tr(
                    "{path} is an input, and would be overwritten along with an output. Choose "
                    "another name for the output.",
                    path=file,
                )
                raise BridgeRiskError(message)


def _has_overlap(output: Storage, other: Storage) -> bool:
    if output.path and other.path:
        if not is_same_file(output.path, other.path):
            return False
        return not (output.is_sqlite and output.table) or _reads_table(other, output.table or "")
    if output.provider != other.provider or not (output.table and other.table):
        return False
    return _references_table(other.table, output.table) and is_same_schema(output, other)


def _references_table(table_or_query: str, table: str) -> bool:
    """Return whether `table_or_query` is `table`, or a SELECT statement that mentions it."""
    text, name = table_or_query.casefold(), table.casefold()
    is_query = _SELECT.search(text)
    return text == name or bool(is_query and re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text))


def _reads_table(storage: Storage, table: str) -> bool:
    """Return whether `storage` reads `table`, directly or through SQLite views."""
    if not storage.table or _references_table(storage.table, table):
        return True
    database = open_dataset(storage.path) if storage.path else None
    query = "SELECT name, sql FROM sqlite_master WHERE type = 'view'"
    views = dict(run_sql(database, query)) if database else {}
    referenced = [storage.table]
    for text in referenced:
        referenced += [views.pop(name) for name in list(views) if _references_table(text, name)]
    return any(_references_table(text, table) for text in referenced)


class _InputCollector:
    """Collects in `storages` everything that the inputs of `run` read, directly or indirectly."""

    def __init__(self, run: AlgorithmRun) -> None:
        self.storages: list[Storage] = []
        self._run = run
        self._visited: set[str] = set()  # layer ids and real paths
        if path := get_hazard_map_path():  # an implicit input where no parameter provides the PGA
            self._add_file(Path(path))
        for definition in run.algorithm.parameterDefinitions():
            name, kind = definition.name(), definition.type()
            if kind == "file" and run.is_set(name):
                self._add_file(Path(run.get_string(name)))
            elif kind in _LAYER_TYPES and run.is_set(name):
                is_list = kind == "multilayer"
                for layer in run.get_layer_list(name) if is_list else [run.get_map_layer(name)]:
                    self._add_layer(layer)
                for value in map(unwrap_source, run.get_values(name)):
                    # A table file that only the plugin's reader can open.
                    if isinstance(value, str) and not parse_storage("ogr", value).is_sqlite:
                        self.storages.append(Storage("ogr", Path(value)))

    def _add_layer(self, layer: Any) -> None:
        """Add the storage of `layer`, and those of its joins, dependencies and query."""
        if layer is None or layer.id() in self._visited:
            return
        self._visited.add(layer.id())
        self._add_source(layer.providerType(), layer.source())
        if isinstance(layer, QgsVectorLayer):
            for join in layer.vectorJoins():
                self._add_layer(join.joinLayer())
            for dependency in layer.dataProvider().dependencies() if layer.isValid() else ():
                self._add_layer(self._run.find_layer(dependency.layerId(), may_load=False))
            subset = decode_layer_uri(layer).get("subset") or ""
            if layer.providerType() == "ogr" and _SELECT.search(subset):
                self.storages.append(replace(parse_storage("ogr", layer.source()), table=subset))

    def _add_source(self, provider: str, source: str) -> None:
        if provider == "virtual":
            definition = QgsVirtualLayerDefinition.fromUrl(QUrl.fromEncoded(source.encode()))
            for part in definition.sourceLayers():
                if part.isReferenced():
                    self._add_layer(self._run.find_layer(part.reference(), may_load=False))
                else:
                    self._add_source(part.provider(), part.source())
            return
        storage = parse_storage(provider, source)
        if provider == "spatialite":  # decodeUri omits a query
            self.storages.append(replace(storage, table=QgsDataSourceUri(source).table()))
        elif storage.path and not storage.is_sqlite:
            self._add_file(storage.path)
        else:
            self.storages.append(resolve_default_table(storage))

    def _add_file(self, path: Path) -> None:
        """Add the storage of `path`, and those of the files of a VRT or a directory."""
        if os.path.realpath(path) in self._visited:
            return
        self._visited.add(os.path.realpath(path))
        self.storages.append(Storage("ogr", path))
        files: list[str] = []
        if path.suffix.lower() == ".vrt" or os.path.isdir(path):
            with GdalErrorSuppressor():
                dataset = gdal.OpenEx(str(path))
                files = (dataset.GetFileList() if dataset else None) or []
        for file in files:
            self._add_file(Path(file))
