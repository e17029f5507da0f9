"""The inputs of `updateeverything`, as the QGIS project remembers them."""

from __future__ import annotations

import hashlib
import json
import os
import re
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from qgis.core import QgsProject, QgsVectorLayer

from ...framework.context import get_layer_path

_ENTRY = ("bridge_risk", "panel")
LAYER_ID_PATTERN = re.compile(r"\w*_[0-9a-f]{4}_[0-9a-f]{12}")


def _convert_paths(value: Any, convert: Callable[[str], str]) -> Any:
    """Apply `convert` to every text in the JSON data `value`."""
    if isinstance(value, dict):
        return {key: _convert_paths(item, convert) for key, item in value.items()}
    if isinstance(value, list):
        return [_convert_paths(item, convert) for item in value]
    return convert(value) if isinstance(value, str) else value


def _describe_source(text: str) -> str:
    """Return a description of the path or layer id `text` that changes with its data."""
    layer = QgsProject.instance().mapLayer(text)
    path, _, options = (text if layer is None else layer.source()).partition("|")
    if layer is not None:
        path = str(get_layer_path(layer))
    if not os.path.isfile(path):
        is_vector = isinstance(layer, QgsVectorLayer)  # in memory or in a database
        return (
            f"{text} {layer.subsetString()} {layer.dataProvider().featureCount()}"
            if is_vector
            else text
        )
    # Saved edits go to a shapefile's table, or to the journal of a GeoPackage that is open.
    files = filter(os.path.isfile, (path, re.sub(r"shp$", "dbf", path), f"{path}-wal"))
    versions = [(item.st_size, int(item.st_mtime)) for item in map(os.stat, files) if item.st_size]
    return f"{Path(path).name}|{options} {versions}"


@dataclass
class ProjectInputs:
    parameters: dict[str, Any] = field(default_factory=dict)  # a layer is its source, or its id
    is_sample: bool = False
    commit_count: int = 0  # of the input layers, since some have no file with a modification time
    last_run: dict[str, Any] = field(default_factory=dict)  # results, "checksum" and "layer_id"
    training: dict[str, Any] = field(default_factory=dict)  # the results of the last `train`

    @classmethod
    def read_entry(cls, project: QgsProject) -> ProjectInputs:
        """Read the inputs of `project`, which are empty if its entry is missing or damaged."""

        def resolve_path(text: str) -> str:
            return project.readPath(text) if text.startswith(("./", "../")) else text

        try:
            return cls(**_convert_paths(json.loads(project.readEntry(*_ENTRY)[0]), resolve_path))
        except (ValueError, TypeError):
            return cls()

    def write_entry(self, project: QgsProject) -> None:
        """Store the inputs in `project`, with paths relative to it if it stores them so."""

        def relativize_path(text: str) -> str:
            return project.writePath(text) if os.path.isabs(text) else text

        project.writeEntry(*_ENTRY, json.dumps(_convert_paths(asdict(self), relativize_path)))

    def compute_checksum(self) -> str:
        """Return a digest of the parameters that changes when one of their files is saved."""
        inputs = {**self.parameters, "OUTPUT_DIRECTORY": None, "commits": self.commit_count}
        text = json.dumps(_convert_paths(inputs, _describe_source), sort_keys=True)
        return hashlib.sha256(text.encode()).hexdigest()

    @property
    def has_changed(self) -> bool:
        """Whether there are results, and they come from other inputs."""
        return bool(self.last_run) and self.last_run.get("checksum") != self.compute_checksum()

    def list_sources(self) -> list[str]:
        """List the paths and layer ids of the inventory, the setup, the model and the tables."""
        values = [self.parameters.get(name) for name in ("INPUT", "SETUP", "MODEL")]
        values += self.parameters.get("INSPECTIONS", [])
        return [value.partition("|")[0] for value in values if isinstance(value, str)]

    def list_missing_sources(self) -> list[str]:
        """List the files and project layers among the inputs that no longer exist."""
        return [
            source
            for source in self.list_sources()
            if (os.path.isabs(source) and not os.path.exists(source))
            or (
                LAYER_ID_PATTERN.fullmatch(source)
                and QgsProject.instance().mapLayer(source) is None
            )
        ]
