"""The setup wizard, which saves a setup and classifies the inventory."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from itertools import chain, count
from pathlib import Path
from typing import Any

from qgis.core import (
    Qgis,
    QgsProcessingOutputLayerDefinition,
    QgsProcessingUtils,
    QgsProject,
)
from qgis.gui import QgsFileWidget
from qgis.PyQt.QtCore import QSize, Qt
from qgis.PyQt.QtWidgets import QFormLayout, QProgressBar, QWidget, QWizard

from ...model.common.messages import BridgeRiskError, tr
from ...model.mapping.setup import COLUMN
from ...model.schema.attribute_types import CENSUS, DESK
from ...model.schema.attributes import ATTRIBUTES, list_attributes_known_from
from ...model.schema.display_labels import get_attribute_label
from .background_run import BackgroundRun, get_algorithm
from .hazard_dialog import HazardDialog
from .map_view import zoom_to_trusted_positions
from .mapping_pages import ColumnsPage, ValuesPage
from .setup_review import InventorySnapshot, SetupReview, assign_constant
from .source_page import SourcePage, get_default_setup_path
from .widgets import (
    ReadOnlyTable,
    SetupPage,
    create_button,
    create_value_box,
    get_meaning_labels,
    push_message,
)
from .wizard_session import WizardSession

_SAVE_BUTTON = QWizard.WizardButton.CustomButton1
_WIDTH_IN_LINES = 64
_HEIGHT_IN_LINES = 42
_VALUE_COLUMN = 2


class SetupWizard(QWizard):
    """Given `on_saved`, Finish passes it the source and the setup's path instead of classifying."""

    def __init__(
        self, iface: Any, parent: QWidget, on_saved: Callable[[Any, Path], None] | None = None
    ) -> None:
        super().__init__(parent)
        self._on_saved = on_saved
        self._iface = iface
        self._classify_run: BackgroundRun | None = None
        self._default_path = ""
        self.session = WizardSession(self)
        self.source_page = SourcePage(self.session)
        self.finish_page = FinishPage(self.session, has_output=on_saved is None)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        # Modal, so that the layer cannot be removed while it is read.
        self.setModal(True)
        self.setWindowTitle(f"Bridge Risk – {tr('Set up an inventory')}")
        self.setWizardStyle(QWizard.WizardStyle.ClassicStyle)
        self.setOption(QWizard.WizardOption.NoDefaultButton)
        self.setOption(QWizard.WizardOption.NoCancelButton, False)
        size = QSize(_WIDTH_IN_LINES, _HEIGHT_IN_LINES) * self.fontMetrics().height()
        self.resize(size.boundedTo(parent.screen().availableSize() * 0.9))
        for button, text in {
            QWizard.WizardButton.BackButton: tr("Back"),
            QWizard.WizardButton.NextButton: tr("Continue"),
            QWizard.WizardButton.CancelButton: tr("Cancel"),
            QWizard.WizardButton.FinishButton: tr("Finish")
            if on_saved
            else tr("Finish and classify"),
            _SAVE_BUTTON: tr("Only save the setup"),
        }.items():
            self.setButtonText(button, text)
        self.addPage(self.source_page)
        self.addPage(ColumnsPage(self.session))
        self.addPage(ValuesPage(self.session))
        self.addPage(self.finish_page)
        self.currentIdChanged.connect(self._on_page_changed)
        self.customButtonClicked.connect(self._save_and_close)
        self.finish_page.completeChanged.connect(self._update_save_button)
        self.finished.connect(self._cancel_tasks)

    def _on_page_changed(self) -> None:
        page = self.currentPage()
        self.setOption(
            QWizard.WizardOption.HaveCustomButton1, page is self.finish_page and not self._on_saved
        )
        if page is self.finish_page:
            self._set_default_path()
        if page is not None:
            self.session.changed.emit()

    def _set_default_path(self) -> None:
        widget = self.finish_page.setup_file
        if widget.filePath() != self._default_path:
            return
        default_path = get_default_setup_path(self.session.source)
        self._default_path = self.source_page.setup_file.filePath()
        if not self._default_path:
            directory = Path(QgsProject.instance().homePath() or Path.home())
            self._default_path = str(
                _find_unused_path(default_path or directory / "bridges.setup.json")
            )
        widget.setFilePath(self._default_path)

    def _update_save_button(self) -> None:
        self.button(_SAVE_BUTTON).setEnabled(self.finish_page.can_save())

    def _save_setup(self) -> Path | None:
        path = Path(self.finish_page.setup_file.filePath())
        if path.suffix.lower() != ".json":  # also prevents overwriting the inventory
            path = path.with_name(f"{path.name}.json")
        try:
            self.session.get_resolved_setup().save(path)
        except BridgeRiskError as error:
            self.finish_page.notice.show_messages(str(error))
            return None
        return path

    def _save_and_close(self) -> None:
        if path := self._save_setup():
            message = tr("The setup is saved as {path}.", path=path.name)
            push_message(self._iface.messageBar(), message, (), Qgis.MessageLevel.Success)
            super().accept()

    def accept(self) -> None:
        path = self._save_setup()
        if path and self._on_saved:
            self._on_saved(self.session.source, path)
            super().accept()
        elif path:
            self._start_classification(path)

    def _start_classification(self, path: Path) -> None:
        project = QgsProject.instance()
        destination = self.finish_page.output.filePath() or "TEMPORARY_OUTPUT"
        parameters = {
            "INPUT": self.session.source,
            "SETUP": str(path),
            # Only an output with a destination project is opened and styled.
            "OUTPUT": QgsProcessingOutputLayerDefinition(destination, project),
        }
        on_finished = partial(self._on_classify_finished, path=path)
        self._classify_run = BackgroundRun(
            get_algorithm("classify"), parameters, on_finished, project
        )
        self._classify_run.progressChanged.connect(self._set_progress)
        self._set_busy(True)

    def _set_progress(self, percent: float) -> None:
        self.finish_page.progress.setValue(int(percent))

    def _set_busy(self, is_busy: bool) -> None:
        self.finish_page.progress.setVisible(is_busy)
        self.finish_page.setEnabled(not is_busy)
        self.finish_page.completeChanged.emit()
        self.button(QWizard.WizardButton.BackButton).setEnabled(not is_busy)

    def _on_classify_finished(self, run: BackgroundRun, path: Path) -> None:
        self._classify_run = None
        if "OUTPUT" not in run.results:
            self._set_busy(False)
            self.finish_page.notice.show_messages(*run.errors)
            return
        layer = QgsProcessingUtils.mapLayerFromString(run.results["OUTPUT"], run.context)
        layer = run.context.takeResultLayer(layer.id())
        layer.setName(tr("Classified bridges"))
        QgsProject.instance().addMapLayer(layer)
        self._iface.setActiveLayer(layer)
        zoom_to_trusted_positions(self._iface, layer)
        message = tr(
            "{classified} bridges have a class, and {unclassified} have none. The setup is saved "
            "as {path}.",
            classified=run.results["CLASSIFIED"],
            unclassified=run.results["UNCLASSIFIED"],
            path=path.name,
        )
        push_message(self._iface.messageBar(), message, run.warnings, Qgis.MessageLevel.Success)
        super().accept()

    def _cancel_tasks(self) -> None:
        self.session.close()
        if self._classify_run:
            self._classify_run.cancel()


def _find_unused_path(path: Path) -> Path:
    names = (path.with_name(f"{path.stem}-{number}.json") for number in count(2))
    return next(candidate for candidate in chain([path], names) if not candidate.exists())


class FinishPage(SetupPage):
    """Sets constants for unmapped attributes, and the output paths."""

    def __init__(self, session: WizardSession, has_output: bool) -> None:
        instructions = tr(
            "The inventory has no column for these. Give a value only if it is true of every "
            "bridge: the estimate allows for what is unknown."
        )
        super().__init__(session, tr("What is missing"), instructions)
        self.table = ReadOnlyTable([tr("Attribute"), "", tr("For every bridge")], (30, 47, 23))
        self.setup_file = _create_save_widget("JSON (*.json)")
        self.setup_file.fileChanged.connect(self.completeChanged)
        self.output = _create_save_widget("GeoPackage (*.gpkg)")
        self.output.lineEdit().setPlaceholderText(tr("A temporary layer"))
        self.progress = QProgressBar()
        self.progress.hide()
        form = QFormLayout()
        form.addRow(tr("Save the setup as"), self.setup_file)
        if has_output:
            form.addRow(tr("Classified bridges"), self.output)
        self.map_button = create_button(tr("Choose the hazard map") + "…", self._open_hazard_dialog)
        self.map_button.setAutoDefault(False)
        self.body.addWidget(self.map_button, 0, Qt.AlignmentFlag.AlignRight)
        self.body.addWidget(self.table)
        self.body.addLayout(form)
        self.body.addWidget(self.progress)
        self._names: list[str] = []

    def initializePage(self) -> None:
        sources = self.session.get_resolved_setup().sources
        # Works need the deck width.
        names = dict.fromkeys(
            ("pga", *sources, *list_attributes_known_from(CENSUS, DESK), "deck_width")
        )
        self._names = [
            name for name in names if name not in sources or sources[name].kind != COLUMN
        ]
        boxes = [create_value_box(name, partial(self._set_value, name)) for name in self._names]
        self.table.set_column_widgets(_VALUE_COLUMN, boxes)
        super().initializePage()

    def can_save(self) -> bool:
        review = self.session.review
        is_resolved = super().isComplete() and review is not None and review.is_resolved
        return is_resolved and bool(self.setup_file.filePath()) and self.progress.isHidden()

    def isComplete(self) -> bool:
        review = self.session.review
        return self.can_save() and review is not None and review.audit.ready_count > 0

    def _set_value(self, name: str, text: str) -> None:
        self.session.apply_setup(assign_constant(self.session.setup, name, text))

    def show_review(self, snapshot: InventorySnapshot, review: SetupReview) -> None:
        sources = review.setup.sources
        is_pga_missing = "pga" not in sources and snapshot.map_pga is None
        for row, name in enumerate(self._names):
            attribute = ATTRIBUTES[name]
            is_highlighted = name in review.errors or (name == "pga" and is_pga_missing)
            texts = (get_attribute_label(name), tr(attribute.help))
            self.table.set_cell_texts(row, texts, is_highlighted)
            options = {"": tr("(unknown)"), **get_meaning_labels(attribute)}
            if name == "pga" and snapshot.map_pga is not None:
                options[""] = tr("From the hazard map")
            constant = sources[name].text if name in sources else ""
            self.table.cellWidget(row, _VALUE_COLUMN).set_options(options, constant)
        advice = tr(
            "A bridge needs a PGA to have a class. Take it from a hazard map or, for a small area, "
            "choose or type one above."
        )
        self.notice.show_messages(*review.errors.values(), advice if is_pga_missing else "")
        self.map_button.setVisible("pga" in self._names and snapshot.positions.size > 0)

    def _open_hazard_dialog(self) -> None:
        if HazardDialog(self).exec():
            self.session.reload_source()


def _create_save_widget(file_filter: str) -> QgsFileWidget:
    widget = QgsFileWidget()
    widget.setStorageMode(QgsFileWidget.StorageMode.SaveFile)
    widget.setFilter(file_filter)
    return widget
