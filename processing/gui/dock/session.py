"""The panel's state: the project's inputs, the displayed layer and the running task."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

from qgis.core import QgsProcessingUtils, QgsProject, QgsVectorLayer
from qgis.PyQt.QtCore import QObject, Qt, QTimer, pyqtSignal, pyqtSlot
from qgis.utils import OverrideCursor

from ....model.common.messages import BridgeRiskError, tr
from ....model.inference.provenance import list_prefixes
from ....model.schema.risks import RISKS
from ...framework.context import TaskContext, resolve_input
from ...sources.inputs import open_source
from ...sources.results_snapshot import ResultsSnapshot, TrainingLabel
from ...styles.results_layer import open_results_layer
from ..background_run import BackgroundRun, ReadTask, RunLog, create_detached_context, get_algorithm
from .project_inputs import ProjectInputs

UPDATE_ALGORITHM = "updateeverything"
_RELOAD_DELAY_MS = 200  # coalesces the signals of one edit
_SAMPLE_DECK_WIDTH = "9"  # metres; the sample has no such column, and works need one
_RUN_RESULTS = ("RUN_DIRECTORY", "REPORT", "SUMMARY", "WARNINGS")
_TRAINING_RESULTS = ("OUTPUT_MODEL", "REPORT", "RECOMMENDED", "RECOMMENDATION")


def list_classified_layers() -> list[QgsVectorLayer]:
    return [
        layer
        for layer in QgsProject.instance().layerTreeRoot().layerOrder()
        if isinstance(layer, QgsVectorLayer) and list_prefixes(layer.fields().names())
    ]


def list_prefixes_by_priority(snapshot: ResultsSnapshot) -> list[str]:
    """List the prefixes of `snapshot`, starting with the highest class, which plans rank by."""
    return sorted(snapshot.prefixes, key=lambda prefix: not snapshot.risks[prefix].highest_of)


class PanelSession(QObject):
    """Tasks read clones of layers, and their contexts have no project, so either may be deleted."""

    changed = pyqtSignal()  # the inputs, the task or the warnings
    snapshot_changed = pyqtSignal()
    features_edited = pyqtSignal()
    selection_changed = pyqtSignal()
    style_changed = pyqtSignal()
    progress_changed = pyqtSignal(int)
    results_loaded = pyqtSignal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.project = project = QgsProject.instance()
        self.inputs = ProjectInputs.read_entry(project)
        self.snapshot: ResultsSnapshot | None = None
        self.read_error = ""
        self.run: BackgroundRun | None = None
        self.run_error = ""
        self._layer_id = ""
        self._read_run: BackgroundRun | None = None
        self._is_active = False
        self._needs_read = False
        self._timer = QTimer(self)
        self._timer.setSingleShot(True)
        self._timer.timeout.connect(self._start_read)
        self._timer.timeout.connect(self.changed)
        self.snapshot_changed.connect(self.changed)
        self._layer_connections: list[tuple[Any, Any]] = []
        self._project_connections = _connect_signals(
            (project.cleared, self._reload_project),
            (project.readProject, self._reload_project),
            (project.writeProject, self._write_entry),  # "Save As" changes the relative paths
            (project.layersRemoved, self._on_layers_removed),
            (project.layersAdded, self._on_layers_added),
        )
        self._watch_commits(project.mapLayers().values())
        self._select_default_layer()

    @property
    def layer(self) -> Any:
        """The displayed layer, or None. Only its id is retained, since the project owns it."""
        return self.project.mapLayer(self._layer_id)

    def close(self) -> None:
        _disconnect_signals(self._project_connections)
        self.cancel_run()
        self.set_layer(None)
        BackgroundRun.cancel_all()

    def set_active(self, is_active: bool) -> None:
        """Defer the reading of layers while the panel is hidden."""
        self._is_active = is_active
        if is_active and self.read_error:
            self.invalidate_snapshot()
        elif is_active:
            self._timer.start(0)

    def _reload_project(self) -> None:
        self.cancel_run()
        self.inputs = ProjectInputs.read_entry(self.project)
        self.run_error = ""
        self._select_default_layer()

    def _write_entry(self) -> None:
        if self.inputs.parameters:
            self.inputs.write_entry(self.project)

    def save_inputs(self) -> None:
        self.inputs.write_entry(self.project)
        self.changed.emit()

    def set_parameters(self, **values: Any) -> None:
        """Change the remembered parameters. An empty value removes its parameter."""
        merged = {**self.inputs.parameters, **values}
        self.inputs.parameters = {
            name: value for name, value in merged.items() if value not in (None, "", [])
        }
        self.run_error = ""
        self.save_inputs()

    def _select_default_layer(self) -> None:
        layer = self.project.mapLayer(self.inputs.last_run.get("layer_id", ""))
        self.set_layer(layer if layer is not None else next(iter(list_classified_layers()), None))

    def _on_layers_removed(self) -> None:
        if self._layer_id and self.layer is None:
            self._layer_connections = []  # deleted with the layer
            self._select_default_layer()
        self.changed.emit()

    def _on_layers_added(self, layers: list[Any]) -> None:
        for layer in layers:
            is_vector = isinstance(layer, QgsVectorLayer)
            if self.layer is None and is_vector and list_prefixes(layer.fields().names()):
                self.set_layer(layer)
        self._watch_commits(layers)
        self._timer.start(0)  # the layer tree is updated after this signal

    def _watch_commits(self, layers: Iterable[Any]) -> None:
        for layer in layers:
            if isinstance(layer, QgsVectorLayer):
                layer.afterCommitChanges.connect(self._count_commit)

    @pyqtSlot()  # Qt disconnects a slot when the session is deleted
    def _count_commit(self) -> None:
        if self.sender().id() in self.inputs.list_sources():
            self.inputs.commit_count += 1
            self.save_inputs()

    def set_layer(self, layer: QgsVectorLayer | None) -> None:
        if self.layer is not None:
            _disconnect_signals(self._layer_connections)
        self._layer_connections = []
        self._layer_id = "" if layer is None else layer.id()
        if layer is not None:
            self._layer_connections = _connect_signals(
                (layer.selectionChanged, self.selection_changed),
                (layer.layerModified, self.features_edited),
                (layer.editingStopped, self.features_edited),
                (layer.nameChanged, self.features_edited),
                (layer.styleManager().currentStyleChanged, self.style_changed),
                (layer.afterCommitChanges, self.invalidate_snapshot),
                (layer.dataChanged, self._on_data_changed),
                (layer.subsetStringChanged, self.invalidate_snapshot),
                (layer.dataSourceChanged, self.invalidate_snapshot),
            )
        self.invalidate_snapshot()

    def _on_data_changed(self) -> None:
        if not self.layer.isEditable():  # the file was rewritten, or the layer reloaded
            self.invalidate_snapshot()

    def invalidate_snapshot(self) -> None:
        if self._read_run:
            self._read_run.cancel()
        self._needs_read = self.layer is not None
        self._timer.start(_RELOAD_DELAY_MS)
        self._set_snapshot(None)

    def _set_snapshot(self, snapshot: ResultsSnapshot | None, read_error: str = "") -> None:
        self._read_run = None
        self.snapshot = snapshot
        self.read_error = read_error
        self.snapshot_changed.emit()

    def _start_read(self) -> None:
        if not (self._needs_read and self._is_active and self.layer is not None):
            return
        self._needs_read = False
        try:
            # It has its own context, which outlives the task.
            reference = resolve_input(self.layer.clone(), TaskContext(create_detached_context()))
        except BridgeRiskError as error:
            self._set_snapshot(None, str(error))
            return
        task = ReadTask(lambda progress: ResultsSnapshot(open_source(reference), progress))
        self._read_run = BackgroundRun(task, {}, self._on_read)
        self._read_run.canceled.connect(self._on_read_cancelled)

    def _on_read_cancelled(self) -> None:
        if self.sender() is self._read_run:
            self._set_snapshot(None, tr("Reading was cancelled. Reopen the panel to try again."))

    def _on_read(self, run: BackgroundRun) -> None:
        self._set_snapshot(run.results.get("VALUE"), "" if run.results else " ".join(run.errors))

    @property
    def shows_last_run(self) -> bool:
        return self.layer is not None and self._layer_id == self.inputs.last_run.get("layer_id")

    def list_warnings(self) -> list[str]:
        """List the reasons why the displayed results are not, or may not be, current."""
        layer, snapshot = self.layer, self.snapshot
        if layer is None:
            return []
        warnings = [self.read_error]
        if self.shows_last_run and self.inputs.has_changed:
            warnings.append(tr("Out of date: the inputs have changed since. Press Update."))
        elif self.inputs.last_run and not self.shows_last_run:
            warnings.append(tr("This layer is not that of the last update."))
        if layer.isModified():
            warnings.append(tr("The layer has unsaved edits, which its classes do not reflect."))
        if layer.subsetString():
            warnings.append(tr("The layer has a filter: only its bridges are counted."))
        if snapshot and (count := int(snapshot.is_stale.sum())):
            message = tr(
                "Out of date: bridges edited since they were classified: {count}. Make the change "
                "in the inventory or in an inspection table, and press Update.",
                count=count,
            )
            warnings.append(message)
        if snapshot and not snapshot.is_verified:
            warnings.append(tr("Nothing shows that these classes are up to date."))
        return warnings

    def _resolve_layers(self, value: Any) -> Any:
        """Replace the id of each project layer in `value` with a clone, which the task owns."""
        if isinstance(value, list):
            return list(map(self._resolve_layers, value))
        layer = self.project.mapLayer(value) if isinstance(value, str) else None
        if isinstance(layer, QgsVectorLayer) and layer.isModified():
            raise BridgeRiskError(tr("Save the edits of '{layer}' first.", layer=layer.name()))
        return value if layer is None else layer.clone()

    def _start_run(
        self, key: str, parameters: dict[str, Any], on_success: Callable[[dict[str, Any]], None]
    ) -> None:
        def finish_run(run: BackgroundRun) -> None:
            self.run = None
            if run.results:
                on_success({**run.results, "WARNINGS": run.warnings})
            else:
                self.run_error = "\n".join(dict.fromkeys(run.errors))
            self.changed.emit()

        self.run_error = ""
        try:
            values = {name: self._resolve_layers(value) for name, value in parameters.items()}
            self.run = BackgroundRun(get_algorithm(key), values, finish_run)
            self.run.canceled.connect(self._on_run_cancelled)  # also from QGIS's task list
            self.run.progressChanged.connect(self._on_progress)
        except BridgeRiskError as error:
            self.run_error = str(error)
        self.changed.emit()

    def _on_progress(self, percent: float) -> None:
        self.progress_changed.emit(int(percent))

    def cancel_run(self) -> None:
        if self.run:
            self.run.cancel()

    def _on_run_cancelled(self) -> None:
        self.run = None
        self.changed.emit()

    def start_sample(self) -> None:
        """Create the sample in QGIS's temporary directory, and update from it."""

        def use_sample(results: dict[str, Any]) -> None:
            self.discard_sample()
            self.inputs.is_sample = True
            self.set_parameters(
                INPUT=paths["OUTPUT"],
                INSPECTIONS=[paths["INSPECTIONS_1"], paths["INSPECTIONS_2"]],
                BUDGET=40,
                TITLE=tr("Fictional bridges"),
                OUTPUT_DIRECTORY=str(directory / tr("Bridge Risk results")),
            )
            self.start_update()

        directory = Path(QgsProcessingUtils.generateTempFilename("sample")).parent
        names = {"OUTPUT": "sample", "INSPECTIONS_1": "sample_2024", "INSPECTIONS_2": "sample_2025"}
        paths = {key: str(directory / f"{name}.gpkg") for key, name in names.items()}
        self._start_run("sample", paths, use_sample)

    def discard_sample(self) -> None:
        """Forget the sample, so that none of its tables is merged with the user's inventory."""
        layer_id = self.inputs.last_run.get("layer_id", "")
        self.inputs = ProjectInputs()
        self.project.removeMapLayer(layer_id)

    def start_update(self, **overrides: Any) -> None:
        on_success = partial(self._load_results, checksum=self.inputs.compute_checksum())
        # Not remembered, so that it never replaces the widths of the user's inventory.
        defaults = {"DECK_WIDTH": _SAMPLE_DECK_WIDTH} if self.inputs.is_sample else {}
        parameters = {**defaults, **self.inputs.parameters, **overrides}
        self._start_run(UPDATE_ALGORITHM, parameters, on_success)

    def _load_results(self, results: dict[str, Any], checksum: str) -> None:
        """Replace the layer of the previous update, whose files remain, with that of `results`."""
        layer = open_results_layer(Path(results["RUN_DIRECTORY"]))
        previous_id = self.inputs.last_run.get("layer_id", "")
        self.inputs.last_run = {name: results.get(name, "") for name in _RUN_RESULTS}
        self.inputs.last_run |= {"checksum": checksum, "layer_id": layer.id()}
        self.inputs.last_run["MODEL"] = self.inputs.parameters.get("MODEL", "")
        self.project.addMapLayer(layer, False)
        self.project.layerTreeRoot().insertLayer(0, layer)
        self.set_layer(layer)
        previous = self.project.mapLayer(previous_id)
        if previous is not None and not previous.isModified():
            self.project.removeMapLayer(previous_id)
        self.save_inputs()
        self.results_loaded.emit()

    def make_field_kit(self) -> tuple[str, RunLog]:
        """Make a kit of the planned visits beside the last results, on the main thread.

        Return its directory, which is "" after an error, and the log.
        """
        results = Path(self.inputs.last_run["RUN_DIRECTORY"])
        parameters = {
            "INPUT": self.layer,
            "PREFIX": RISKS["highest"].prefix,
            "CODE": self.inputs.parameters.get("CODE"),
            "OUTPUT": str(results.with_name(f"{tr('Field kit')} {results.name}")),
        }
        log = RunLog()
        with OverrideCursor(Qt.CursorShape.WaitCursor):
            outputs, _ = get_algorithm("fieldkit").run(parameters, create_detached_context(), log)
        return outputs.get("OUTPUT", ""), log

    def start_training(self, label: TrainingLabel) -> None:
        """Train on the displayed layer. The model is saved, but not used until it is selected."""

        def store_training(results: dict[str, Any]) -> None:
            self.inputs.training = {name: results[name] for name in _TRAINING_RESULTS}
            self.save_inputs()

        stem = Path(self.inputs.parameters["OUTPUT_DIRECTORY"], f"model_{datetime.now():%F_%H%M%S}")
        parameters = {
            "INPUT": self._layer_id,
            "LABEL": label.field,
            "RISK": label.risk_name,
            "TABLES": self.inputs.parameters.get("TABLES"),
            "OUTPUT_MODEL": f"{stem}.json",
            "REPORT": f"{stem}.html",
        }
        self._start_run("train", parameters, store_training)


def _connect_signals(*connections: tuple[Any, Any]) -> list[tuple[Any, Any]]:
    for signal, slot in connections:
        signal.connect(slot)
    return list(connections)


def _disconnect_signals(connections: Iterable[tuple[Any, Any]]) -> None:
    for signal, slot in connections:
        signal.disconnect(slot)
