"""The Overview page: bridges by class and by state, and the search."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from qgis.gui import QgsFilterLineEdit
from qgis.PyQt.QtCore import Qt, pyqtSignal
from qgis.PyQt.QtGui import QColor, QPalette
from qgis.PyQt.QtWidgets import (
    QComboBox,
    QHeaderView,
    QListWidget,
    QListWidgetItem,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from ....model.common.messages import format_number, tr
from ....model.inference.count_intervals import parse_offset_deviation
from ....model.inference.provenance import format_scope
from ....model.planning.totals import format_high_count
from ....model.reports.overview import sort_by_risk
from ....model.schema.attribute_types import CLASSES
from ....model.schema.display_labels import get_value_label
from ...framework.parameters import INTERVAL_HELP
from ..widgets import create_column, create_label, set_optional_text
from .class_graphics import create_class_icon
from .session import PanelSession, list_prefixes_by_priority

_MAX_LISTED_COUNT = 200
_NAME, _COUNT, _EXPECTED = range(3)


class OverviewPage(QWidget):
    rows_selected = pyqtSignal(object)  # an array of the snapshot's row indices
    bridge_selected = pyqtSignal(int)  # a row index

    def __init__(self, session: PanelSession) -> None:
        super().__init__()
        self._session = session
        self._masks: list[NDArray[np.bool_]] = []  # by item of `groups`
        self._listed_rows: Sequence[int] = []
        self._icons = [create_class_icon(level) for level in range(len(CLASSES))]
        self.risk = QComboBox()
        self.risk.activated.connect(self._refresh_groups)
        self.summary = create_label()
        self.summary.setToolTip(f"<p>{tr(INTERVAL_HELP)}</p>")
        self.groups = QTreeWidget()
        self.groups.setRootIsDecorated(False)
        self.groups.setHeaderLabels(["", tr("Bridges"), tr("Expected")])
        self.groups.headerItem().setToolTip(_COUNT, tr("By their most probable class."))
        self.groups.headerItem().setToolTip(_EXPECTED, tr("The sum of the probabilities."))
        header = self.groups.header()
        header.setStretchLastSection(False)
        header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        header.setSectionResizeMode(_NAME, QHeaderView.ResizeMode.Stretch)
        self.groups.itemClicked.connect(self._select_group)
        self.groups.itemActivated.connect(self._select_group)
        self.search = QgsFilterLineEdit()
        self.search.setShowSearchIcon(True)
        self.search.setPlaceholderText(tr("Search by code or name"))
        palette = self.search.palette()  # a dark theme leaves the placeholder black
        palette.setColor(QPalette.ColorRole.PlaceholderText, QColor("gray"))
        self.search.setPalette(palette)
        self.search.textChanged.connect(self._search_bridges)
        self.caption = create_label()
        self.bridges = QListWidget()
        self.bridges.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.bridges.itemClicked.connect(self._select_bridge)
        self.bridges.itemActivated.connect(self._select_bridge)
        self.search.returnPressed.connect(lambda: self._select_bridge(self.bridges.item(0)))
        layout = create_column(
            self, self.risk, self.summary, self.groups, self.search, self.caption, self.bridges
        )
        layout.setStretchFactor(self.groups, 3)
        layout.setStretchFactor(self.bridges, 1)
        session.snapshot_changed.connect(self.refresh)
        self.refresh()

    def refresh(self) -> None:
        snapshot = self._session.snapshot
        for widget in (self.risk, self.groups, self.search):
            widget.setVisible(snapshot is not None)
        if snapshot:
            previous = self.risk.currentData()
            self.risk.clear()
            for prefix in list_prefixes_by_priority(snapshot):
                self.risk.addItem(snapshot.get_title(prefix), prefix)
            self.risk.setCurrentIndex(max(self.risk.findData(previous), 0))
        self._refresh_groups()

    def _refresh_groups(self) -> None:
        snapshot = self._session.snapshot
        self.groups.clear()
        self._masks = []
        self._search_bridges()
        if snapshot is None:
            is_reading = self._session.layer is not None and not self._session.read_error
            self.summary.setText(tr("Reading…") if is_reading else tr("No results yet. See Start."))
            return
        prefix = self.risk.currentData()
        estimates = snapshot.estimates[prefix]
        stored = snapshot.layer.metadata.get_result(prefix)
        high_count = format_high_count(estimates, parse_offset_deviation(stored.offset_deviation))
        totals = tr(
            "{count} bridges. In class High: {high}.", count=len(estimates), high=high_count
        )
        self.summary.setText(f"{totals}\n{format_scope(snapshot.risks[prefix])}.")
        if snapshot.is_stale.any():
            self._add_group(tr("Out of date"), snapshot.is_stale)
        expected = np.nansum(estimates.probabilities, axis=0)
        for level in reversed(range(len(CLASSES))):
            item = self._add_group(get_value_label(CLASSES[level]), estimates.level == level)
            item.setIcon(_NAME, self._icons[level])
            item.setText(_EXPECTED, format_number(expected[level], ".0f"))
        if not estimates.classified.all():
            self._add_group(tr("No class"), ~estimates.classified)
        for label, mask in snapshot.groups.items():
            self._add_group(label, mask)

    def _add_group(self, label: str, mask: NDArray[np.bool_]) -> QTreeWidgetItem:
        item = QTreeWidgetItem(self.groups, [label, str(int(mask.sum()))])
        item.setToolTip(_NAME, label)
        for column in (_COUNT, _EXPECTED):
            item.setData(column, Qt.ItemDataRole.TextAlignmentRole, Qt.AlignmentFlag.AlignCenter)
        self._masks.append(mask)
        return item

    def _select_group(self, item: QTreeWidgetItem) -> None:
        if snapshot := self._session.snapshot:
            mask = self._masks[self.groups.indexOfTopLevelItem(item)]
            rows = sort_by_risk(snapshot.estimates[self.risk.currentData()], mask)
            self.search.clear()
            self._list_bridges(rows.tolist())
            self.rows_selected.emit(rows)

    def _search_bridges(self) -> None:
        snapshot = self._session.snapshot
        query = self.search.text().strip()
        self._list_bridges(snapshot.label_index.find_rows(query) if snapshot and query else None)

    def _list_bridges(self, rows: Sequence[int] | None) -> None:
        """List the first of `rows`, or hide the list if it is None."""
        snapshot = self._session.snapshot
        self.bridges.clear()
        self.bridges.setVisible(rows is not None)
        self._listed_rows = (rows or [])[:_MAX_LISTED_COUNT]
        caption = tr("No bridge.") if rows == [] else ""
        if rows and len(rows) > _MAX_LISTED_COUNT:
            caption = tr("The first {shown} of {count}:", shown=_MAX_LISTED_COUNT, count=len(rows))
        set_optional_text(self.caption, caption)
        if snapshot is None:
            return
        for row in self._listed_rows:
            item = QListWidgetItem(" ".join(snapshot.labels[row].split()), self.bridges)
            level = snapshot.estimates[self.risk.currentData()].level[row]
            if level >= 0 and not snapshot.is_stale[row]:
                item.setIcon(self._icons[level])

    def _select_bridge(self, item: QListWidgetItem | None) -> None:
        if item is not None:
            self.bridge_selected.emit(self._listed_rows[self.bridges.row(item)])
