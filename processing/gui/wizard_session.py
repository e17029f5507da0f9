"""The wizard's state. Slow operations run in the background; a new one cancels the last."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from operator import attrgetter
from typing import Any

from qgis.core import QgsProcessingUtils, QgsProject
from qgis.PyQt.QtCore import QObject, pyqtSignal

from ...model.mapping.setup import Setup
from .background_run import BackgroundRun, ReadTask
from .setup_review import (
    InventorySnapshot,
    SetupReview,
    SnapshotAlgorithm,
    prune_setup,
    review_setup,
)

# Rows with one code are merged, unless their owner, road or kilometre differs.
_get_row_settings = attrgetter("table", "code", "roles")


class WizardSession(QObject):
    """The source, setup, snapshot and review that the pages display."""

    changed = pyqtSignal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.source: Any = None  # a path or a layer
        self.setup = Setup()  # the user's current settings
        self.snapshot: InventorySnapshot | None = None
        self.review: SetupReview | None = None
        self.error_message = ""  # why the inventory cannot be opened
        self.missing_columns: list[str] = []  # referenced by the setup but not in the inventory
        self._run: BackgroundRun | None = None
        self._is_reading = False  # whether `_run` reads the snapshot, rather than reviews it

    @property
    def is_busy(self) -> bool:
        return self._run is not None

    @property
    def percent_read(self) -> int:
        return int(self._run.progress()) if self._run else 0

    def open_source(self, source: Any, setup: Setup | None) -> None:
        """Start reading `source`. If `setup` is None, use the one in the layer's metadata."""
        self.source = source
        self.setup = setup or Setup()
        self.snapshot = self.review = None
        self.missing_columns = []
        self.reload_source(use_setup=setup is not None)

    def reload_source(self, use_setup: bool = True) -> None:
        self._cancel_run()
        self.error_message = ""
        if self.source:
            parameters = {"INPUT": self.source}
            if use_setup:
                parameters["SETUP"] = QgsProcessingUtils.generateTempFilename("setup.json")
                self.setup.save(parameters["SETUP"])
            self._is_reading = True
            self._run = BackgroundRun(
                SnapshotAlgorithm(), parameters, self._on_read, QgsProject.instance()
            )
            self._run.progressChanged.connect(self.changed)
        self.changed.emit()

    def set_error(self, reason: str) -> None:
        self._cancel_run()
        self.snapshot = self.review = None
        self.error_message = reason
        self.changed.emit()

    def apply_setup(self, setup: Setup) -> None:
        """Set `setup` and review it, reloading the source if the table layout changed."""
        needs_reload = _get_row_settings(setup) != _get_row_settings(self.setup)
        self.setup = setup
        if needs_reload or self._is_reading or not self.snapshot:
            self.reload_source()
        else:
            self._start_review(self.snapshot)

    def get_resolved_setup(self) -> Setup:
        """Return the setup to save, including the detected columns and table layout."""
        setup = self.review.setup if self.review else self.setup
        return replace(setup, table=(self.snapshot and self.snapshot.table) or setup.table)

    def close(self) -> None:
        self._cancel_run()
        self.source = self.snapshot = self.review = None

    def _cancel_run(self) -> None:
        if self._run:
            self._run.cancel()
        self._run = None
        self._is_reading = False

    def _on_read(self, run: BackgroundRun) -> None:
        result = run.results.get("SNAPSHOT") or " ".join(run.errors)
        if isinstance(result, str):
            self.set_error(result)
            return
        self.snapshot = result
        self.setup, missing = prune_setup(result.setup, result)
        self.missing_columns += missing
        self._start_review(result)

    def _start_review(self, snapshot: InventorySnapshot) -> None:
        self._cancel_run()
        task = ReadTask(partial(review_setup, snapshot, self.setup))
        self._run = BackgroundRun(task, {}, self._on_reviewed)
        self.changed.emit()

    def _on_reviewed(self, run: BackgroundRun) -> None:
        self._run = None
        self.review = run.results.get("VALUE")
        if self.review is None:
            self.set_error(" ".join(run.errors))
        else:
            self.changed.emit()
