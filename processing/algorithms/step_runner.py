"""Runs algorithms in sequence in a scratch directory, each on the output of the previous one."""

from __future__ import annotations

import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from qgis.core import QgsProcessingOutputLayerDefinition

from ...model.common.files import create_write_error, stage_file
from ...model.common.messages import tr
from ...model.reports.results_directory import BRIDGES_FILE, BRIDGES_TABLE, format_layer_source
from ...model.schema.layer_metadata import LayerMetadata
from ..framework.algorithm_run import AlgorithmRun, StyleFunction
from ..framework.metadata_store import get_directory_text, read_generated_description
from ..framework.storage import open_dataset
from ..sinks.formats import NO_SPATIAL_INDEX
from ..sinks.staged_layer import finish_geopackage
from ..sources.inputs import open_source
from .base import create_algorithm
from .outputs import open_sink
from .transaction import commit_outputs, release_layers


class StepLog:
    """The messages of all steps. Only the first occurrence of each is displayed."""

    def __init__(self, run: AlgorithmRun, displays_info: bool) -> None:
        self.lines: list[str] = []
        self.warnings: list[str] = []
        self._feedback = run.feedback
        self._displays_info = displays_info

    def add_info(self, message: str) -> None:
        if message not in self.lines:
            self.lines.append(message)
            if self._displays_info:
                self._feedback.pushInfo(message)

    def add_warning(self, message: str) -> None:
        if message not in self.warnings:
            self.lines.append(message)
            self.warnings.append(message)
            self._feedback.pushWarning(message)


class StepRun(AlgorithmRun):
    """The run of one step, whose messages go to `log`."""

    def __init__(
        self, parent: AlgorithmRun, key: str, parameters: dict[str, Any], log: StepLog
    ) -> None:
        super().__init__(create_algorithm(key), parameters, parent.context, parent.feedback)
        self._log = log

    def log_info(self, message: str) -> None:
        self._log.add_info(message)

    def log_warning(self, message: str) -> None:
        self._log.add_warning(message)


class StepRunner:
    """Runs the steps in `weights`, which maps each algorithm's key to its relative duration."""

    def __init__(
        self, run: AlgorithmRun, scratch: Path, weights: Mapping[str, float], log: StepLog
    ) -> None:
        self.run = run
        self.log = log
        self.steps: dict[str, dict[str, Any]] = {}  # the results of each completed step
        self.styles: dict[str, StyleFunction | None] = {}  # of each step's OUTPUT
        self.layer_directory: Path | None = None  # of the last OUTPUT
        self._scratch = scratch
        self._weights = weights

    def get_parameters(self, *names: str, **renamed: str) -> dict[str, Any]:
        """Return the run's parameters `names`, and each value of `renamed` under its key."""
        sources = {name: name for name in names} | renamed
        return {
            name: self.run.parameters[source]
            for name, source in sources.items()
            if self.run.is_set(source)
        }

    @contextmanager
    def open_step(self, key: str, parameters: dict[str, Any]) -> Iterator[StepRun]:
        """Yield a run of the algorithm `key` on the last OUTPUT, and commit its outputs."""
        if self.layer_directory:
            inputs = {"INPUT": format_layer_source(self.layer_directory)}
        else:
            inputs = self.get_parameters("INPUT", "SETUP")
        step = StepRun(self.run, key, {**inputs, **parameters}, self.log)
        weights = list(self._weights.values())
        index = list(self._weights).index(key)
        start, end = (sum(weights[:count]) / sum(weights) for count in (index, index + 1))
        progress = self.run.progress.create_subrange(start, end)
        step.progress = replace(progress, log_info=self.log.add_info)
        self.log.lines += ["", step.algorithm.displayName()]
        self.run.feedback.setProgressText(f"{step.algorithm.displayName()}…")
        with commit_outputs(step), release_layers(self.run.context):
            yield step

    def run_step(self, key: str, parameters: dict[str, Any]) -> None:
        """Run the algorithm `key`, and delete the intermediate layer that it has read."""
        directory = self._scratch / key
        directory.mkdir()
        output = QgsProcessingOutputLayerDefinition(format_layer_source(directory))
        output.createOptions = {"layerOptions": [NO_SPATIAL_INDEX]}  # `move_layer` adds it
        with self.open_step(key, {**parameters, "OUTPUT": output}) as step:
            step.results.update(step.algorithm.run_algorithm(step))
        self.steps[key] = step.results
        self.styles[key] = {layer.parameter: layer.style for layer in step.output_layers}["OUTPUT"]
        if self.layer_directory:
            shutil.rmtree(self.layer_directory, ignore_errors=True)
        self.layer_directory = directory

    def get_layer_directory(self) -> Path:
        """Return the directory of the last OUTPUT."""
        if self.layer_directory is None:
            raise RuntimeError("No step has written OUTPUT yet.")
        return self.layer_directory

    def move_layer(self, directory: Path, final_directory: Path) -> None:
        """Move the last OUTPUT to `directory`, from which it is copied to `final_directory`."""
        path = (self.get_layer_directory() / BRIDGES_FILE).replace(directory / BRIDGES_FILE)
        description = read_generated_description(open_dataset(path), BRIDGES_TABLE)
        metadata = LayerMetadata.from_text(description)
        if metadata.directory:  # the base from which photographs are found after a move
            metadata.directory = [get_directory_text(final_directory / BRIDGES_FILE)]
        if not finish_geopackage(path, metadata.to_text(), self.run.progress, needs_index=True):
            raise create_write_error(path, tr("it was cut short"))

    def export_layer(self, name: str, source: str, style: StyleFunction | None = None) -> None:
        """Stage a copy of the intermediate layer `source` for the output `name`, if it is set."""
        run = self.run
        if not run.get_destination(name):
            return
        parameters = {"INPUT": source, name: run.parameters[name]}
        copy = AlgorithmRun(run.algorithm, parameters, run.context, run.feedback)
        copy.output_layers = run.output_layers
        copy.results = run.results
        copy.progress = run.progress.disable_reporting()
        with release_layers(run.context):
            layer = open_source(copy.get_input())
            key_fields = self._list_added_key_fields(layer.fields.names(), layer.key_field)
            with open_sink(copy, layer, {}, name=name, style=style, superseded=key_fields) as sink:
                for batch in layer.iter_batches(copy.progress):
                    sink.write(batch, {})

    def _list_added_key_fields(self, names: list[str], key_field: int | None) -> list[str]:
        """Return the intermediate GeoPackage's key field, unless INPUT has that field."""
        census = self.run.get_map_layer("INPUT")
        census_names = census.fields().names() if census is not None else []
        return [] if key_field is None or names[key_field] in census_names else [names[key_field]]

    def export_file(self, name: str, path: Path) -> None:
        """Stage a copy of the file `path` for the output `name`, if it is set."""
        if self.run.is_set(name):
            self.run.results[name] = self.run.get_file_output(name)
            with stage_file(self.run.results[name]) as staged_path:
                shutil.copyfile(path, staged_path)
