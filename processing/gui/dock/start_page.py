"""The Start page: the steps from an inventory to the results, and the offer to train."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import Any

from qgis.core import Qgis, QgsVectorLayer
from qgis.gui import QgsDoubleSpinBox
from qgis.PyQt.QtCore import QLocale, Qt
from qgis.PyQt.QtWidgets import QFileDialog, QGridLayout, QLabel, QListWidget, QWidget

from ....model.common.messages import tr
from ....model.schema.risks import RISKS
from ...framework.settings import serialize_parameter
from ...sources.results_snapshot import TrainingLabel
from ..source_page import get_source_path
from ..widgets import (
    NoticeLabel,
    create_button,
    create_column,
    create_label,
    create_row,
    create_scroll_area,
    open_path,
    push_message,
    set_optional_text,
)
from ..wizard import SetupWizard
from .project_inputs import LAYER_ID_PATTERN
from .session import UPDATE_ALGORITHM, PanelSession

_MIN_TRAINING_LABELS = 50  # with fewer, the comparison with the built-in model is inconclusive
_MAX_VISIBLE_TABLES = 3
_TABLE_PATTERNS = "*.csv *.tsv *.txt *.xlsx *.xlsm *.xls *.ods *.gpkg"


class StartPage(QWidget):
    def __init__(self, iface: Any, session: PanelSession) -> None:
        super().__init__()
        self._iface = iface
        self._session = session
        self._titles = [
            tr("Inventory"),
            tr("Inspections (optional)"),
            tr("Budget (optional)"),
            tr("Results"),
        ]
        self.headings = [create_label(is_bold=True) for _ in self._titles]
        self._steps = QWidget()
        layout = create_column(self._steps)
        builders = (
            self._build_inventory,
            self._build_tables,
            self._build_budget,
            self._build_results,
        )
        for heading, build_items in zip(self.headings, builders):
            layout.addLayout(create_column(None, heading, *build_items()))
            layout.addSpacing(6)
        layout.addLayout(create_column(None, *self._build_training()))
        self.summary_heading = create_label(tr("Last update"), is_bold=True)
        self.summary = create_label()
        self.summary.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        layout.addLayout(create_column(None, self.summary_heading, self.summary))
        layout.addStretch()
        self.notice = NoticeLabel()
        self.notice.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.update_button = create_button(tr("Update"), session.start_update)
        self.update_button.setStyleSheet("font-weight: bold")
        self.report_button = create_button(
            tr("Council's report"), lambda: open_path(session.inputs.last_run["REPORT"])
        )
        buttons = create_row(self.update_button, self.report_button)
        page_layout = create_column(self, create_scroll_area(self._steps), self.notice, buttons)
        page_layout.setContentsMargins(2, 2, 2, 4)
        page_layout.setStretch(0, 1)
        session.changed.connect(self.refresh)
        self.refresh()

    def _build_inventory(self) -> list[Any]:
        self.inventory = create_label()
        self.inventory_button = create_button(tr("Choose and set up") + "…", self._open_wizard)
        self.sample_button = create_button(tr("Try the sample"), self._session.start_sample)
        return [self.inventory, create_row(self.inventory_button, self.sample_button)]

    def _build_tables(self) -> list[Any]:
        self.tables = QListWidget()
        self.add_button = create_button(tr("Add a table") + "…", self._select_tables)
        self.remove_button = create_button(tr("Remove"), self._remove_table)
        self.tables.currentRowChanged.connect(lambda row: self.remove_button.setEnabled(row >= 0))
        return [self.tables, create_row(self.add_button, self.remove_button)]

    def _build_budget(self) -> list[Any]:
        form = QGridLayout()
        self.numbers = {}
        locale = QLocale()
        locale.setNumberOptions(QLocale.NumberOption.DefaultNumberOptions)  # groups the digits
        for name, label, empty_text, step in (
            ("BUDGET", tr("Visits a year"), tr("no limit"), 5),
            ("WORKS_BUDGET", tr("Works a year (€)"), tr("no programme"), 100_000),
            ("UNIT_COST", tr("New deck (€/m²)"), tr("not given"), 100),
        ):
            self.numbers[name] = box = QgsDoubleSpinBox()
            box.setLocale(locale)
            box.setDecimals(0)
            box.setRange(0, 1e10)
            box.setSingleStep(step)
            box.setGroupSeparatorShown(True)
            box.setSpecialValueText(empty_text)
            box.setKeyboardTracking(False)
            box.valueChanged.connect(partial(self._set_number, name))
            form.addWidget(QLabel(label), len(self.numbers), 0)
            form.addWidget(box, len(self.numbers), 1)
        self.numbers["UNIT_COST"].setToolTip(tr("Cost of replacing a square metre"))
        return [form]

    def _build_results(self) -> list[Any]:
        self.directory = create_label()
        self.directory_button = create_button(tr("Change folder") + "…", self._select_directory)
        self.options_button = create_button(tr("More options") + "…", self._open_options)
        self.open_button = create_button(
            tr("Open the results' folder"),
            lambda: open_path(self._session.inputs.last_run["RUN_DIRECTORY"]),
        )
        self.kit_button = create_button(tr("Make a field kit"), self._make_field_kit)
        settings = create_row(self.directory_button, self.options_button)
        return [self.directory, settings, self.open_button, self.kit_button]

    def _build_training(self) -> list[Any]:
        session = self._session
        self.training_heading = create_label(tr("Your own model"), is_bold=True)
        self.training = create_label()
        self.train_button = create_button(tr("Train"), self._start_training)
        self.training_report_button = create_button(
            tr("Report"), lambda: open_path(session.inputs.training["REPORT"])
        )
        self.use_button = create_button(
            tr("Use the new model"),
            lambda: session.set_parameters(MODEL=session.inputs.training["OUTPUT_MODEL"]),
        )
        self.builtin_button = create_button(
            tr("Use the built-in model"), lambda: session.set_parameters(MODEL=None)
        )
        buttons = create_row(self.train_button, self.training_report_button)
        return [self.training_heading, self.training, buttons, self.use_button, self.builtin_button]

    def refresh(self) -> None:
        session = self._session
        inputs = session.inputs
        parameters = inputs.parameters
        has_inventory = "INPUT" in parameters
        tables = parameters.get("INSPECTIONS", [])
        has_changed = inputs.has_changed
        done_flags = (
            has_inventory,
            bool(tables),
            "BUDGET" in parameters or "WORKS_BUDGET" in parameters,
            bool(inputs.last_run) and not has_changed,
        )
        for index, (heading, is_done) in enumerate(zip(self.headings, done_flags)):
            heading.setText(f"{index + 1}. {self._titles[index]}{'  ✓' if is_done else ''}")
        self.inventory.setText(self._describe_inventory())
        self.sample_button.setVisible(not has_inventory or inputs.is_sample)
        self._refresh_tables(tables)
        for name, box in self.numbers.items():
            box.blockSignals(True)
            box.setValue(parameters.get(name, 0))
            box.blockSignals(False)
        directory = parameters.get("OUTPUT_DIRECTORY", "")
        self.directory.setToolTip(directory)
        self.directory.setText(
            tr("Each update is kept, in a dated folder of '{name}'.", name=Path(directory).name)
            if directory
            else tr("Each update is kept, in a dated folder.")
        )
        warnings = (f"• {warning}" for warning in inputs.last_run.get("WARNINGS", ()))
        set_optional_text(self.summary, "\n".join([inputs.last_run.get("SUMMARY", ""), *warnings]))
        self.summary_heading.setVisible(bool(self.summary.text()))
        self.open_button.setVisible(bool(inputs.last_run))
        self.kit_button.setVisible(session.shows_last_run)
        self.report_button.setEnabled(bool(inputs.last_run.get("REPORT")))
        self._refresh_training()
        obstacles = self._list_obstacles()
        is_reported = session.shows_last_run  # by the panel's own notice
        stale_message = tr("Out of date: the inputs have changed since. Press Update.")
        self.notice.show_messages(
            session.run_error, *obstacles, stale_message if has_changed and not is_reported else ""
        )
        self._steps.setEnabled(session.run is None)
        self.update_button.setEnabled(has_inventory and not obstacles and session.run is None)

    def _list_obstacles(self) -> list[str]:
        parameters = self._session.inputs.parameters
        messages = [
            tr("{path} is no longer there. Choose it again.", path=self._format_source(source))
            for source in self._session.inputs.list_missing_sources()
        ]
        has_prices = not parameters.keys().isdisjoint(("UNIT_COST", "REPLACEMENT_COST", "PROJECTS"))
        if "WORKS_BUDGET" in parameters and not has_prices:
            messages.append(tr("A works programme needs the cost of a square metre of new deck."))
        if "INPUT" in parameters and "OUTPUT_DIRECTORY" not in parameters:
            messages.append(tr("Choose a folder for the results."))
        return messages

    def _describe_inventory(self) -> str:
        source = self._session.inputs.parameters.get("INPUT")
        if source is None:
            return tr("A spreadsheet or a layer with a row for each bridge. It is only read.")
        layer = self._session.project.mapLayer(source)
        if layer is None or layer.providerType() == "memory" or get_source_path(layer):
            return self._format_source(source)
        return tr("{name}. Press Update after others have edited it.", name=layer.name())

    def _format_source(self, source: str) -> str:
        layer = self._session.project.mapLayer(source)
        if layer is not None:
            return str(layer.name())
        if LAYER_ID_PATTERN.fullmatch(source):
            return tr("A layer of the project")
        path = Path(source)
        # Every field kit has the same file name.
        return f"{path.parent.name}/{path.name}" if path.name == "inspections.gpkg" else path.name

    def _refresh_tables(self, tables: list[str]) -> None:
        self.tables.clear()
        self.tables.addItems(map(self._format_source, tables))
        row_count = min(len(tables), _MAX_VISIBLE_TABLES)
        self.tables.setFixedHeight(max(self.tables.sizeHintForRow(0), 0) * row_count + 8)
        self.tables.scrollToBottom()
        self.tables.setVisible(bool(tables))
        self.remove_button.setVisible(bool(tables))
        self.remove_button.setEnabled(False)

    def _find_training_label(self) -> TrainingLabel | None:
        session = self._session
        can_save = "OUTPUT_DIRECTORY" in session.inputs.parameters
        snapshot = session.snapshot if session.shows_last_run and can_save else None
        label = snapshot.select_training_label() if snapshot else None
        return label if label and label.label_count >= _MIN_TRAINING_LABELS else None

    def _refresh_training(self) -> None:
        training = self._session.inputs.training
        model = self._session.inputs.parameters.get("MODEL")
        label = self._find_training_label()
        sentences = []
        if label:
            message = tr(
                "{risk}: recorded for {count} bridges, enough to try a model of your own.",
                risk=RISKS[label.risk_name].label,
                count=label.label_count,
            )
            sentences.append(message)
        if training:
            sentences.append(tr("Last training: {advice}", advice=training["RECOMMENDATION"]))
        if model:
            sentences.append(tr("Updates use {name}.", name=Path(model).name))
        set_optional_text(self.training, "\n".join(sentences))
        self.training_heading.setVisible(bool(sentences))
        self.train_button.setVisible(label is not None)
        self.training_report_button.setVisible(bool(training))
        is_offered = bool(training.get("RECOMMENDED")) and model != training["OUTPUT_MODEL"]
        self.use_button.setVisible(is_offered)
        self.builtin_button.setVisible(bool(model))

    def _start_training(self) -> None:
        if label := self._find_training_label():
            self._session.start_training(label)

    def _make_field_kit(self) -> None:
        directory, log = self._session.make_field_kit()
        if not directory:
            self.notice.show_messages(*log.errors)
            return
        message = tr("The kit is ready. Once it is filled in, add its inspections.gpkg as a table.")
        level = Qgis.MessageLevel.Warning if log.warnings else Qgis.MessageLevel.Success
        push_message(self._iface.messageBar(), message, log.warnings, level)
        open_path(directory)

    def _set_number(self, name: str, value: float) -> None:
        self._session.set_parameters(**{name: value or None})

    def _get_start_directory(self) -> str:
        inputs = self._session.inputs
        sources = [inputs.parameters.get("INPUT", ""), *inputs.parameters.get("INSPECTIONS", [])]
        directory = Path(sources[-1]).parent
        is_usable = directory.is_absolute() and not inputs.is_sample
        return str(directory) if is_usable else self._session.project.homePath()

    def _open_wizard(self) -> None:
        wizard = SetupWizard(self._iface, self._iface.mainWindow(), self._set_inventory)
        inputs = self._session.inputs
        source = inputs.parameters.get("INPUT", "")
        if Path(source).is_file() and not inputs.is_sample:
            wizard.source_page.setup_file.setFilePath(inputs.parameters.get("SETUP", ""))
            wizard.source_page.file.setFilePath(source)
        wizard.show()

    def _set_inventory(self, source: Any, setup_path: Path) -> None:
        session = self._session
        if session.inputs.is_sample:
            session.discard_sample()
        file = get_source_path(source)
        directory = (file.parent if file else setup_path.parent) / tr("Bridge Risk results")
        session.set_parameters(
            INPUT=source.id() if isinstance(source, QgsVectorLayer) else source,
            SETUP=str(setup_path),
            OUTPUT_DIRECTORY=session.inputs.parameters.get("OUTPUT_DIRECTORY", str(directory)),
        )

    def _select_tables(self) -> None:
        filters = f"{tr('Inspections')} ({_TABLE_PATTERNS});;{tr('All files')} (*.*)"
        paths, _ = QFileDialog.getOpenFileNames(
            self, tr("Add a table"), self._get_start_directory(), filters
        )
        tables = self._session.inputs.parameters.get("INSPECTIONS", [])
        self._session.set_parameters(INSPECTIONS=list(dict.fromkeys([*tables, *paths])))

    def _remove_table(self) -> None:
        tables = list(self._session.inputs.parameters["INSPECTIONS"])
        del tables[self.tables.currentRow()]
        self._session.set_parameters(INSPECTIONS=tables)

    def _select_directory(self) -> None:
        title = tr("Choose a folder for the results.")
        if path := QFileDialog.getExistingDirectory(self, title, self._get_start_directory()):
            self._session.set_parameters(OUTPUT_DIRECTORY=path)

    def _open_options(self) -> None:
        """Open the algorithm's own dialog with the inputs. Its Run button updates from here."""
        import processing  # see menu.py

        dialog = processing.createAlgorithmDialog(
            f"bridgerisk:{UPDATE_ALGORITHM}", dict(self._session.inputs.parameters)
        )
        dialog.runButton().clicked.disconnect()
        dialog.runButton().clicked.connect(lambda: self._update_from_dialog(dialog))
        dialog.runAsBatchButton.hide()
        dialog.setModal(True)  # the inputs must not change meanwhile
        dialog.show()

    def _update_from_dialog(self, dialog: Any) -> None:
        if not (values := dialog.createProcessingParameters()):
            return  # the dialog has flagged an invalid value
        as_of = values.pop("AS_OF", None)  # not remembered: next year has its own date
        context = dialog.processingContext()
        inputs = self._session.inputs
        previous_inventory = inputs.list_sources()[:1]
        inputs.parameters = {}
        self._session.set_parameters(
            **{name: serialize_parameter(value, context) for name, value in values.items()}
        )
        inputs.is_sample &= inputs.list_sources()[:1] == previous_inventory
        dialog.close()
        self._session.start_update(AS_OF=as_of)
