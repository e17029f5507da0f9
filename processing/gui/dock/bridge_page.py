"""The Bridge page: one bridge's classes, reasons, plans and history, and the what-if."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from qgis.core import QgsProcessingFeatureSourceDefinition, QgsProcessingUtils, QgsProject
from qgis.PyQt.QtCore import QTimer
from qgis.PyQt.QtWidgets import QFormLayout, QTabWidget, QTextBrowser, QVBoxLayout, QWidget

from ....model.common.messages import BridgeRiskError, tr
from ....model.explanation.explainer import PROBABILITY_TOLERANCE
from ....model.explanation.what_if import list_scenario_options, predict_scenario
from ....model.inference.classifier import Model
from ....model.inference.model_file import load
from ....model.inference.model_resolution import select_model_for_risk
from ....model.inference.provenance import get_stored_model_name, get_stored_rulebook
from ....model.schema.attribute_types import CLASSES
from ....model.schema.display_labels import (
    format_attribute_value,
    get_attribute_label,
    get_value_label,
)
from ....model.schema.field_registry import CHECK_FIELDS, CLASS_FIELDS
from ....model.schema.result_fields import get_most_probable_levels
from ...framework.context import get_layer_path
from ...sources.results_snapshot import BridgeResults, ResultsSnapshot
from ..background_run import BackgroundRun, get_algorithm
from ..widgets import (
    CodeComboBox,
    NoticeLabel,
    create_button,
    create_column,
    create_label,
    create_row,
    create_scroll_area,
    open_path,
    set_optional_text,
)
from .bridge_text import render_history, render_plans, render_reasons
from .class_graphics import ProbabilityBar
from .session import PanelSession, list_prefixes_by_priority

_EDIT_DELAY_MS = 100  # coalesces the signals of a bulk edit
_STYLE_SHEET = "p { margin: 3px 0 } h4 { margin: 9px 0 2px 0 }"


def _format_class(probabilities: NDArray[np.float64]) -> str:
    if np.isnan(probabilities).any():
        return tr("No class")
    return get_value_label(CLASSES[get_most_probable_levels(probabilities[None])[0]])


def _create_browser() -> QTextBrowser:
    browser = QTextBrowser()
    browser.setOpenLinks(False)
    browser.anchorClicked.connect(lambda url: open_path(url.toLocalFile()))
    browser.document().setDefaultStyleSheet(_STYLE_SHEET)
    return browser


class RiskRow(QWidget):
    """The class of one risk and its probabilities, with those of a scenario below them."""

    def __init__(self) -> None:
        super().__init__()
        self.label = create_label()
        self.bar = ProbabilityBar()
        self.scenario_bar = ProbabilityBar()
        self.text = ""
        self.source = ""
        layout = create_column(self, self.label, self.bar, self.scenario_bar)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(1)

    def set_scenario(self, probabilities: NDArray[np.float64] | None) -> None:
        self.scenario_bar.setVisible(probabilities is not None)
        if probabilities is None:
            self.label.setText(f"{self.text} ({self.source})" if self.source else self.text)
        else:
            self.scenario_bar.set_probabilities(probabilities)
            self.label.setText(f"{self.text} → {_format_class(probabilities)}")


class BridgePage(QWidget):
    def __init__(self, session: PanelSession) -> None:
        super().__init__()
        self._session = session
        self.feature_id: int | None = None
        self._layer_id = ""
        self._bridge: BridgeResults | None = None
        self._layer_models: dict[str, Model] | None = None  # by prefix; loaded on first use
        self._models: dict[str, Model] = {}  # those that reproduce this bridge's results
        self._options: dict[str, dict[str, NDArray[Any]]] = {}  # values by attribute and code
        self._changes: dict[str, NDArray[Any]] = {}  # by attribute
        self.title = create_label(is_bold=True)
        self.notice = NoticeLabel()
        self.rows: dict[str, RiskRow] = {}
        self._rows_layout = QVBoxLayout()
        self.reasons, self.plans, self.history = (_create_browser() for _ in range(3))
        self.tabs = QTabWidget()
        self.tabs.addTab(self.reasons, tr("Reasons"))
        self.tabs.addTab(self.history, tr("History"))
        self.tabs.addTab(self.plans, tr("Outlook"))
        self.tabs.addTab(self._build_scenario_tab(), tr("What if?"))
        self.tabs.currentChanged.connect(self._render_current_tab)
        self.tabs.currentChanged.connect(self._show_scenario)
        self.print_button = create_button(tr("Print the sheet"), self._print_sheet)
        layout = create_column(
            self, self.title, self.notice, self._rows_layout, self.tabs, self.print_button
        )
        layout.setStretchFactor(self.tabs, 1)
        layout.addStretch()
        self._edit_timer = QTimer(self)
        self._edit_timer.setSingleShot(True)
        self._edit_timer.setInterval(_EDIT_DELAY_MS)
        self._edit_timer.timeout.connect(self.refresh)
        session.features_edited.connect(self._edit_timer.start)
        session.snapshot_changed.connect(self._on_snapshot_changed)
        self.refresh()

    def _build_scenario_tab(self) -> QWidget:
        self.scenario_note = create_label()
        self.combo_boxes: dict[str, CodeComboBox] = {}
        self._form = QFormLayout()
        self.reset_button = create_button(tr("Back to the data"), self._reset_scenario)
        tab = QWidget()
        layout = create_column(tab, create_row(self.scenario_note, self.reset_button), self._form)
        layout.setContentsMargins(4, 4, 4, 4)
        layout.addStretch()
        return create_scroll_area(tab)

    def _on_snapshot_changed(self) -> None:
        self._layer_models = None
        while self._rows_layout.count():
            self._rows_layout.takeAt(0).widget().deleteLater()
        snapshot = self._session.snapshot
        self.rows = {prefix: RiskRow() for prefix in (snapshot.prefixes if snapshot else ())}
        for row in self.rows.values():
            self._rows_layout.addWidget(row)
        self.refresh()

    def show_feature(self, feature_id: int) -> None:
        layer_id = self._session.layer.id()
        if (layer_id, feature_id) != (self._layer_id, self.feature_id):
            self._layer_id, self.feature_id = layer_id, feature_id
            self.refresh()

    def refresh(self) -> None:
        snapshot, layer = self._session.snapshot, self._session.layer
        self._bridge = None
        self.title.setText(
            tr("No results yet. See Start.")
            if layer is None
            else tr("Click a bridge on the map, or search for it in Overview.")
        )
        self.notice.show_messages()
        # Another layer's feature with the same id is another bridge.
        if snapshot and layer is not None and layer.id() == self._layer_id:
            feature = layer.getFeature(self.feature_id)
            try:
                if feature.isValid():
                    self._show_bridge(snapshot, snapshot.read_feature(feature))
            except BridgeRiskError as error:
                self._bridge = None
                self.notice.show_messages(str(error))
        for widget in (*self.rows.values(), self.tabs, self.print_button):
            widget.setVisible(self._bridge is not None)

    def _load_models(self, snapshot: ResultsSnapshot) -> dict[str, Model]:
        """Return by prefix the model that the layer names: the project's, or the built-in one."""
        metadata = snapshot.layer.metadata
        models = {}
        loaded: dict[str, Model] = {}  # shared, so that the risks are predicted in one pass
        for prefix in snapshot.prefixes:
            is_builtin = get_stored_model_name(metadata, prefix).partition(",")[0] == "built-in"
            path = "" if is_builtin else self._session.inputs.last_run.get("MODEL", "")
            changes = metadata.get_result(prefix).rulebook_changes
            try:
                if (key := repr((path, changes))) not in loaded:
                    loaded[key] = load(path)
                    if changes and loaded[key].rulebook:
                        rulebook = get_stored_rulebook(metadata, prefix)
                        loaded[key] = loaded[key].with_rulebook(rulebook)
                models[prefix] = select_model_for_risk(snapshot.risks[prefix], loaded[key])
            except BridgeRiskError:
                continue  # the what-if tab reports the missing model
        return models

    def _predict_scenario(self, models: dict[str, Model]) -> dict[str, NDArray[np.float64]]:
        """Return the (5,) probabilities with the selected changes, by prefix."""
        attributes = self._bridge.attributes if self._bridge else {}
        groups: dict[int, list[str]] = {}
        for prefix in filter(attributes.__contains__, models):
            groups.setdefault(id(attributes[prefix]), []).append(prefix)
        results: dict[str, NDArray[np.float64]] = {}
        for prefixes in groups.values():
            group_models = [models[prefix] for prefix in prefixes]
            probabilities = predict_scenario(group_models, attributes[prefixes[0]], self._changes)
            results.update(zip(prefixes, probabilities))
        return results

    def _show_bridge(self, snapshot: ResultsSnapshot, bridge: BridgeResults) -> None:
        self._bridge = bridge
        self._changes = {}
        if self._layer_models is None:
            self._layer_models = self._load_models(snapshot)
        self._models = {
            prefix: self._layer_models[prefix]
            for prefix, probabilities in self._predict_scenario(self._layer_models).items()
            if not bridge.is_stale
            and np.allclose(
                probabilities,
                bridge.estimates[prefix].probabilities[0],
                atol=PROBABILITY_TOLERANCE,
                equal_nan=True,
            )
        }
        self.title.setText(bridge.label)
        audit_labels = CHECK_FIELDS["audit"].get_value_labels()
        messages = [audit_labels.get(bridge.cells.get(f"{p}_audit", ""), "") for p in self.rows]
        if bridge.is_stale:
            messages = [tr("Out of date: this bridge was edited after it was classified.")]
        self.notice.show_messages(*messages)
        source_labels = CLASS_FIELDS["source"].get_value_labels()
        for prefix, row in self.rows.items():
            probabilities = bridge.estimates[prefix].probabilities[0]
            source = source_labels.get(bridge.cells.get(f"{prefix}_source", ""))
            row.source = tr("out of date") if bridge.is_stale else source or ""
            row.text = f"{snapshot.get_title(prefix)}: {_format_class(probabilities)}"
            row.bar.set_probabilities(probabilities * (not bridge.is_stale))
        self._render_current_tab()
        self.print_button.setEnabled(not bridge.is_stale)
        self._reset_scenario()

    def _render_current_tab(self) -> None:
        """Render only the visible text, since reasons and photographs take time."""
        snapshot, bridge = self._session.snapshot, self._bridge
        browser = self.tabs.currentWidget()
        if snapshot is None or bridge is None or not isinstance(browser, QTextBrowser):
            return
        try:
            if browser is self.history:
                browser.setHtml(render_history(snapshot, bridge, self._get_photo_directory()))
            elif bridge.is_stale:
                browser.clear()
            elif browser is self.reasons:
                browser.setHtml(render_reasons(snapshot, bridge, self._models))
            else:
                browser.setHtml(render_plans(snapshot, bridge))
        except BridgeRiskError as error:
            browser.setPlainText(str(error))

    def _get_photo_directory(self) -> Path | None:
        """Return where to seek photographs that have moved: beside the last table, or the layer."""
        session = self._session
        tables = session.inputs.parameters.get("INSPECTIONS") if session.shows_last_run else None
        path = Path(tables[-1]) if tables else get_layer_path(session.layer)
        return path and path.parent

    def _reset_scenario(self) -> None:
        self._changes = {}
        self._options = {}
        note = tr("What-if needs current results, and the model that gave them.")
        if self._bridge and self._models:
            bridge = self._bridge.attributes[next(iter(self._models))]
            self._options = list_scenario_options(list(self._models.values()), bridge)
            note = tr("The lower bars show the answer. No data are changed.")
        set_optional_text(self.scenario_note, note)
        if list(self._options) != list(self.combo_boxes):
            self._rebuild_form()
        for name, options in self._options.items():
            attribute = bridge.attributes[name]
            current = format_attribute_value(attribute, bridge.values[name][..., 0].tolist())
            labels = {
                code: f"→ {format_attribute_value(attribute, value[..., 0].tolist())}"
                for code, value in options.items()
            }
            self.combo_boxes[name].set_options({"": current or tr("(unknown)"), **labels}, "")
        self._show_scenario()

    def _rebuild_form(self) -> None:
        while self._form.rowCount():
            self._form.removeRow(0)
        self.combo_boxes = {}
        for name in self._options:
            self.combo_boxes[name] = box = CodeComboBox(partial(self._set_change, name))
            box.setMinimumContentsLength(6)
            label = create_label(get_attribute_label(name))
            label.setFixedWidth(9 * self.fontMetrics().height())
            self._form.addRow(label, box)

    def _set_change(self, name: str, code: str) -> None:
        self._changes.pop(name, None)
        if code:
            self._changes[name] = self._options[name][code]
        self._show_scenario()

    def _show_scenario(self) -> None:
        # Beside the other tabs' text, a scenario's bars would pass for results.
        is_displayed = self._changes and not isinstance(self.tabs.currentWidget(), QTextBrowser)
        results = self._predict_scenario(self._models) if is_displayed else {}
        for prefix, row in self.rows.items():
            row.set_scenario(results.get(prefix))
        self.reset_button.setVisible(bool(self._changes))

    def _print_sheet(self) -> None:
        """Print in the background, and open the PDF."""
        session = self._session
        if session.snapshot is None:
            return
        layer = session.layer.clone()  # leaves the user's selection as it is
        layer.selectByIds([self.feature_id])
        project = QgsProject()  # a task cannot see the temporary layers of its context
        project.setTransformContext(session.project.transformContext())
        project.addMapLayer(layer)
        parameters: dict[str, Any] = {
            "INPUT": QgsProcessingFeatureSourceDefinition(layer.id(), True),
            "WHICH": "all",
            "PREFIX": list_prefixes_by_priority(session.snapshot)[0],
            "OUTPUT": QgsProcessingUtils.generateTempFilename("sheet.pdf"),
        }
        if session.shows_last_run:
            parameters["MODEL"] = session.inputs.last_run.get("MODEL")
            parameters |= {name: session.inputs.parameters.get(name) for name in ("TABLES", "LOGO")}
        BackgroundRun(get_algorithm("bridgesheets"), parameters, self._open_sheet, project)

    def _open_sheet(self, run: BackgroundRun) -> None:
        if run.results:
            open_path(run.results["OUTPUT"])
        else:
            self.notice.show_messages(*run.errors)
