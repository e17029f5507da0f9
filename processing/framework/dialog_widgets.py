"""Adapts the widgets of an algorithm's standard dialog: enum labels, and a table's real headers.

A custom widget wrapper written in Python crashes QGIS (qgis/QGIS#67401), so the standard widgets
are changed after the dialog opens. QGIS names the columns Field1, Field2 if a title precedes the
header row, whereas the algorithms accept the headers that the plugin's table reader finds.
"""

from __future__ import annotations

from collections.abc import Mapping
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from qgis.core import QgsFieldModel, QgsFields, QgsProcessingAlgorithm, QgsProject
from qgis.PyQt import sip
from qgis.PyQt.QtCore import QObject, Qt, QTimer
from qgis.PyQt.QtGui import QStandardItem
from qgis.PyQt.QtWidgets import (
    QApplication,
    QCheckBox,
    QComboBox,
    QDialog,
    QListView,
    QToolButton,
    QWidget,
)

from ...model.common.messages import BridgeRiskError
from ...model.io.table import read_table
from ...model.mapping.setup import Setup, TableSetup
from .context import decode_layer_uri, find_table_path, get_layer_path
from .fields import create_field
from .storage import unwrap_source


def schedule_dialog_update(algorithm: QgsProcessingAlgorithm) -> None:
    """Adapt the dialog of `algorithm` once the event loop has opened it."""
    enum_labels = [
        dict(zip(definition.options(), definition.metadata()["labels"]))
        for definition in algorithm.parameterDefinitions()
        if "labels" in definition.metadata()
    ]
    title = algorithm.displayName().casefold()  # QGIS applies title case
    QTimer.singleShot(0, partial(_update_dialogs, algorithm.id(), title, enum_labels))


def _update_dialogs(algorithm_id: str, title: str, enum_labels: list[dict[str, str]]) -> None:
    for dialog in QApplication.topLevelWidgets():
        if isinstance(dialog, QDialog) and title in dialog.windowTitle().casefold():
            for labels in enum_labels:
                _relabel_enum_widgets(dialog, labels)
        panel = dialog.mainWidget() if hasattr(dialog, "mainWidget") else None
        wrappers = getattr(panel, "wrappers", {})
        is_target = "INPUT" in wrappers and dialog.algorithm().id() == algorithm_id
        if is_target and not dialog.findChild(HeaderLister):
            HeaderLister(dialog, wrappers)


def _relabel_enum_widgets(window: QDialog, labels: dict[str, str]) -> None:
    for combo_box in window.findChildren(QComboBox):
        if [combo_box.itemData(index) for index in range(combo_box.count())] == list(labels):
            for index, text in enumerate(labels.values()):
                combo_box.setItemText(index, text)
    for check_box in window.findChildren(QCheckBox):
        check_box.setText(labels.get(check_box.text(), check_box.text()))


class HeaderLister(QObject):
    """Replaces the fields in the widgets that depend on INPUT, whenever INPUT or SETUP changes."""

    def __init__(self, dialog: QWidget, wrappers: Mapping[str, Any]) -> None:
        super().__init__(dialog)
        self._wrappers = wrappers
        self._headers: list[str] = []
        self._combo_boxes: list[QComboBox] = []
        # Deferred, so that QGIS has filled the widgets first.
        self._timer = QTimer(self)
        self._timer.setSingleShot(True)
        self._timer.timeout.connect(self._update_combo_boxes)
        for name, wrapper in wrappers.items():
            definition = wrapper.parameterDefinition()
            if name in ("INPUT", "SETUP"):
                wrapper.widgetValueHasChanged.connect(self._schedule_update)
            elif (
                definition.type() in ("field", "expression")
                and definition.parentLayerParameterName() == "INPUT"
            ):
                self._add_widget(wrapper.wrappedWidget())
        if self._combo_boxes:
            self._timer.start()

    def _add_widget(self, widget: QWidget) -> None:
        combo_box = widget if isinstance(widget, QComboBox) else widget.findChild(QComboBox)
        if combo_box is not None:
            self._combo_boxes.append(combo_box)
        elif button := widget.findChild(QToolButton):
            button.clicked.connect(self._update_checklist)

    def _schedule_update(self) -> None:
        self._timer.start()

    def _update_combo_boxes(self) -> None:
        setup_wrapper = self._wrappers.get("SETUP")
        setup_path = setup_wrapper.parameterValue() if setup_wrapper else ""
        self._headers = list_table_headers(self._wrappers["INPUT"].parameterValue(), setup_path)
        fields = QgsFields()
        for header in self._headers:
            fields.append(create_field(header, str))
        for combo_box in self._combo_boxes:
            model = sip.cast(combo_box.model().sourceModel(), QgsFieldModel)
            if self._headers and model.fields().names() != self._headers:
                text = combo_box.currentText()
                model.setFields(fields)
                combo_box.setCurrentIndex(combo_box.findText(text))
                combo_box.setEditText(text)

    def _update_checklist(self) -> None:
        """Replace the unchecked rows of the list that a multiple-field widget has just opened."""
        views = self.parent().findChildren(QListView, "mSelectionList")
        if not (views and self._headers):
            return
        model = views[-1].model()
        for row in reversed(range(model.rowCount())):
            if model.item(row).checkState() != Qt.CheckState.Checked:
                model.removeRow(row)
        for header in self._headers:
            if not model.findItems(header):
                item = QStandardItem(header)
                item.setData(header, Qt.ItemDataRole.UserRole)
                item.setCheckable(True)
                item.setDropEnabled(False)
                model.appendRow(item)


def list_table_headers(value: Any, setup_path: str) -> list[str]:
    """Return the headers of the input `value`, or none if it is not a readable table file."""
    value = unwrap_source(value)
    layer = QgsProject.instance().mapLayer(value) if isinstance(value, str) else None
    sheet = ""
    added_names = []
    if layer is not None:
        if layer.providerType() != "ogr":  # a delimited text layer has the user's own layout
            return []
        value = str(get_layer_path(layer))
        sheet = decode_layer_uri(layer).get("layerName") or ""
        added_names = layer.fields().names()[layer.dataProvider().fields().count() :]
    path = find_table_path(value)
    if path is None:
        return []
    try:
        table_setup = Setup.load(setup_path).table if setup_path else TableSetup()
        table_setup = TableSetup((sheet,) if sheet else table_setup.sheets, table_setup.header_row)
        return [*_read_headers(path, path.stat().st_mtime_ns, table_setup), *added_names]
    except BridgeRiskError:  # reported when the algorithm runs
        return []


@lru_cache(maxsize=8)
def _read_headers(path: Path, modified_ns: int, table_setup: TableSetup) -> tuple[str, ...]:
    """Return the headers in `path`. `modified_ns` only invalidates the cache."""
    return tuple(read_table(path, Setup(table_setup)).names)
