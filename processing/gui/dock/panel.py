"""The dock panel, its toolbar button and its link with the map."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray
from qgis.core import Qgis, QgsFeatureRequest, QgsGeometry, QgsRectangle
from qgis.gui import QgsDockWidget, QgsMapTool
from qgis.PyQt.QtCore import QEvent, QObject, QPoint, QSize, Qt
from qgis.PyQt.QtGui import QColor, QGuiApplication
from qgis.PyQt.QtWidgets import QApplication, QProgressBar, QTabWidget, QWidget

from ....model.common.messages import tr
from ...framework.resources import load_icon
from ..map_view import zoom_to_points, zoom_to_trusted_positions
from ..widgets import (
    CodeComboBox,
    NoticeLabel,
    create_button,
    create_column,
    create_row,
    push_message,
)
from .bridge_page import BridgePage
from .overview_page import OverviewPage
from .session import PanelSession, list_classified_layers
from .start_page import StartPage

_WIDTH_IN_LINES = 22
_SELECTION_COLOUR = "#00d5ff"
_MAX_CLICK_CANDIDATES = 2000


class DockPanel(QgsDockWidget):
    def __init__(self, iface: Any) -> None:
        super().__init__("Bridge Risk", iface.mainWindow())
        self.setObjectName("BridgeRiskPanel")
        self._iface = iface
        self._canvas = iface.mapCanvas()
        self._press_position = QPoint()
        self.session = session = PanelSession(self)
        self.layers = CodeComboBox(lambda key: session.set_layer(session.project.mapLayer(key)))
        self.styles = CodeComboBox(lambda name: session.layer.styleManager().setCurrentStyle(name))
        self.styles.setToolTip(tr("What the map shows"))
        self.notice = NoticeLabel()
        self.start_page = StartPage(iface, session)
        self.overview_page = OverviewPage(session)
        self.bridge_page = BridgePage(session)
        self.tabs = QTabWidget()
        self.tabs.addTab(self.start_page, tr("Start"))
        self.tabs.addTab(self.overview_page, tr("Overview"))
        self.tabs.addTab(self.bridge_page, tr("Bridge"))
        self.progress = QProgressBar()
        self.cancel_button = create_button(tr("Cancel"), session.cancel_run)
        content = QWidget()
        layout = create_column(
            content,
            create_row(self.layers, self.styles),
            self.notice,
            self.tabs,
            create_row(self.progress, self.cancel_button),
        )
        layout.setContentsMargins(2, 2, 2, 2)
        layout.setStretchFactor(self.tabs, 1)
        content.setMinimumSize(QSize(_WIDTH_IN_LINES, 20) * self.fontMetrics().height())
        self.setWidget(content)

        session.changed.connect(self.refresh)
        session.features_edited.connect(self.refresh)
        session.style_changed.connect(self._on_style_changed)
        session.progress_changed.connect(self.progress.setValue)
        session.selection_changed.connect(self._follow_selection)
        session.results_loaded.connect(self._on_results_loaded)
        self.overview_page.rows_selected.connect(self._select_rows)
        self.overview_page.bridge_selected.connect(self._open_bridge)
        self.visibilityChanged.connect(session.set_active)
        # An input may have been saved in another program meanwhile.
        QGuiApplication.instance().applicationStateChanged.connect(self._on_application_state)
        self._canvas.viewport().installEventFilter(self)
        self.refresh()

        iface.addDockWidget(Qt.DockWidgetArea.RightDockWidgetArea, self)
        self.hide()
        iface.mainWindow().restoreDockWidget(self)
        self.action = self.toggleViewAction()
        self.action.setIcon(load_icon("plugin"))
        self.action.setToolTip(tr("Bridge Risk panel"))
        iface.addToolBarIcon(self.action)

    def remove_from_desktop(self) -> None:
        self._canvas.viewport().removeEventFilter(self)
        QGuiApplication.instance().applicationStateChanged.disconnect(self._on_application_state)
        self.session.close()
        self._iface.removeToolBarIcon(self.action)
        self._iface.removeDockWidget(self)
        self.setObjectName("")  # a reloaded plugin creates its panel before this one is deleted
        self.deleteLater()

    def _on_application_state(self, state: Any) -> None:
        if state == Qt.ApplicationState.ApplicationActive and self.isVisible():
            self.session.changed.emit()

    def refresh(self) -> None:
        session = self.session
        names = {layer.id(): layer.name() for layer in list_classified_layers()}
        layer = session.layer
        style_names = [] if layer is None else layer.styleManager().styles()
        if layer is not None:
            self.layers.set_options({**names, layer.id(): layer.name()}, layer.id())
            current_style = layer.styleManager().currentStyle()
            self.styles.set_options({name: name for name in style_names}, current_style)
        self.layers.setVisible(layer is not None)  # its name has the date of the results
        self.styles.setVisible(len(style_names) > 1)
        self.notice.show_messages(*session.list_warnings())
        if session.run is None:
            self.progress.setValue(0)
        self.progress.setVisible(session.run is not None)
        self.cancel_button.setVisible(session.run is not None)

    def _on_style_changed(self) -> None:
        """Show the new style's legend, which QGIS collapses."""
        node = self.session.project.layerTreeRoot().findLayer(self.session.layer)
        if node is not None:
            node.setExpanded(False)
            node.setExpanded(True)
        self.refresh()

    def _on_results_loaded(self) -> None:
        zoom_to_trusted_positions(self._iface, self.session.layer)
        self._iface.setActiveLayer(self.session.layer)
        self.tabs.setCurrentWidget(self.overview_page)
        if warnings := self.session.inputs.last_run["WARNINGS"]:
            message = tr("Updated. Warnings to read: {count}.", count=len(warnings))
            push_message(self._iface.messageBar(), message, warnings, Qgis.MessageLevel.Warning)

    def _select_rows(self, rows: NDArray[np.intp]) -> None:
        if snapshot := self.session.snapshot:
            # QGIS's default, yellow, would pass for class L. The project's setting is unchanged.
            if self._canvas.selectionColor() == QColor("yellow"):
                self._canvas.setSelectionColor(QColor(_SELECTION_COLOUR))
            self.session.layer.selectByIds(snapshot.ids[rows].tolist())
            zoom_to_points(self._canvas, snapshot.coordinates[rows], self.session.layer.crs())

    def _open_bridge(self, row: int) -> None:
        self._select_rows(np.array([row]))
        self._follow_selection()
        self.tabs.setCurrentWidget(self.bridge_page)

    def _follow_selection(self) -> None:
        layer = self.session.layer
        if self.isVisible() and layer.selectedFeatureCount() == 1:
            self.bridge_page.show_feature(layer.selectedFeatureIds()[0])

    def eventFilter(self, watched: QObject, event: Any) -> bool:
        """Show the bridge under a click on the map, unless the map tool edits."""
        kind = event.type()
        if kind == QEvent.Type.MouseButtonPress:
            self._press_position = event.pos()
        elif kind == QEvent.Type.MouseButtonRelease and event.button() == Qt.MouseButton.LeftButton:
            distance = (event.pos() - self._press_position).manhattanLength()
            tool = self._canvas.mapTool()
            is_editing = tool is not None and tool.flags() & QgsMapTool.Flag.EditTool
            if distance < QApplication.startDragDistance() and self.isVisible() and not is_editing:
                self._show_clicked_bridge(event.pos())
        return False

    def _show_clicked_bridge(self, position: QPoint) -> None:
        layer = self.session.layer
        node = self.session.project.layerTreeRoot().findLayer(layer) if layer is not None else None
        if node is None or not node.isVisible() or not layer.isSpatial():
            return
        settings = self._canvas.mapSettings()
        point = self._canvas.getCoordinateTransform().toMapCoordinates(position)
        box = QgsRectangle(point, point)
        box.grow(QgsMapTool.searchRadiusMU(self._canvas))
        request = QgsFeatureRequest(settings.outputExtentToLayerExtent(layer, box))
        request.setNoAttributes().setLimit(_MAX_CLICK_CANDIDATES)
        target = QgsGeometry.fromPointXY(settings.mapToLayerCoordinates(layer, point))
        distances = {
            feature.id(): feature.geometry().distance(target)
            for feature in layer.getFeatures(request)
        }
        if distances:
            feature_id = min(distances, key=distances.__getitem__)
            self.bridge_page.show_feature(feature_id)
            self.tabs.setCurrentWidget(self.bridge_page)
            self._canvas.flashFeatureIds(layer, [feature_id])
