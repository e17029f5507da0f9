"""The wizard page that selects the inventory and its table layout."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsFileUtils,
    QgsMapLayerProxyModel,
    QgsVectorLayer,
)
from qgis.gui import (
    QgsCheckableComboBox,
    QgsFileWidget,
    QgsMapLayerComboBox,
    QgsProjectionSelectionDialog,
)
from qgis.PyQt.QtWidgets import (
    QFormLayout,
    QGridLayout,
    QGroupBox,
    QHBoxLayout,
    QLabel,
    QListWidget,
    QSpinBox,
    QWidget,
)

from ...model.common.messages import BridgeRiskError, tr
from ...model.io.sheets import list_sheet_names
from ...model.mapping.setup import Setup, TableSetup
from ..framework.context import decode_layer_uri, find_table_path, get_layer_path
from ..framework.geometry import WGS84
from .map_view import PositionPreview
from .setup_review import InventorySnapshot
from .widgets import (
    CodeComboBox,
    ReadOnlyTable,
    SetupPage,
    create_column,
    create_label,
    format_cell_value,
)
from .wizard_session import WizardSession

_FILE_PATTERNS = "*.csv *.tsv *.txt *.xlsx *.xlsm *.xls *.ods *.gpkg *.shp *.geojson"
# Degrees, then UTM on WGS 84, RDN2008, ETRS89 and ED50, and Gauss-Boaga.
_COMMON_EPSG_CODES = (4326, 32632, 32633, 7791, 7792, 25832, 25833, 23032, 23033, 3003, 3004)
_OTHER_CRS = "another"
_PREVIEW_ROW_COUNT = 20
_MAX_HEADER_ROW = 10_000


def get_source_path(source: Any) -> Path | None:
    """Return the file path of `source`, a layer or a path, or None if it has none."""
    if isinstance(source, QgsVectorLayer):
        return get_layer_path(source)
    return Path(source) if source else None


def get_default_setup_path(source: Any) -> Path | None:
    """Return the setup path next to the file of `source`, distinct for each layer of a file."""
    file = get_source_path(source)
    if file is None:
        return None
    table = (
        decode_layer_uri(source).get("layerName") if isinstance(source, QgsVectorLayer) else None
    )
    stem = file.stem if table in (None, "", file.stem) else f"{file.stem}.{table}"
    return file.with_name(QgsFileUtils.stringToSafeFilename(f"{stem}.setup.json"))


def _format_crs(code: str) -> str:
    """Return the name of `code`. Italian engineers know EPSG:3003 and 3004 as Gauss-Boaga."""
    names = {"EPSG:3003": tr("Gauss-Boaga, west zone"), "EPSG:3004": tr("Gauss-Boaga, east zone")}
    if code in names:
        return f"{code} - {names[code]}"
    return str(QgsCoordinateReferenceSystem(code).userFriendlyIdentifier())


class SourcePage(SetupPage):
    def __init__(self, session: WizardSession) -> None:
        instructions = tr("Choose a file or a layer. Your inventory is only read, never changed.")
        super().__init__(session, tr("Inventory"), instructions)
        self._is_updating = False
        self.file = QgsFileWidget()
        self.file.setFilter(f"{tr('Inventories')} ({_FILE_PATTERNS});;{tr('All files')} (*.*)")
        self.file.fileChanged.connect(self._on_file_changed)
        self.layer = QgsMapLayerComboBox()
        self.layer.setFilters(QgsMapLayerProxyModel.Filter.VectorLayer)
        self.layer.setAllowEmptyLayer(True)
        self.layer.setLayer(None)
        self.layer.activated.connect(self._on_layer_selected)
        self.setup_file = QgsFileWidget()
        self.setup_file.setFilter("JSON (*.json)")
        self.setup_file.fileChanged.connect(self._open_source)
        form = QFormLayout()
        form.addRow(tr("File"), self.file)
        form.addRow(tr("or layer"), self.layer)
        form.addRow(tr("Earlier setup (optional)"), self.setup_file)
        self.body.addLayout(form)
        self.body.addWidget(self._build_layout_group())
        self.preview = ReadOnlyTable()
        previews = QHBoxLayout()
        previews.addWidget(self.preview, 3)
        previews.addWidget(self._build_position_panel(), 2)
        self.body.addLayout(previews, 1)
        self.body.addStretch()
        self._source: Any = None
        self._suggested_codes: list[str] = []
        self._headers: list[str] = []  # from the last successful read

    @contextmanager
    def _suspend_handlers(self) -> Iterator[None]:
        """Ignore widget signals while the widgets are updated programmatically."""
        self._is_updating = True
        try:
            yield
        finally:
            self._is_updating = False

    def _build_layout_group(self) -> QGroupBox:
        self.sheets = QgsCheckableComboBox()
        self.sheets.checkedItemsChanged.connect(
            lambda names: self._update_table_setup(sheets=tuple(names))
        )
        self.header_row = QSpinBox()
        self.header_row.setRange(0, _MAX_HEADER_ROW)
        self.header_row.setKeyboardTracking(False)
        self.header_row.valueChanged.connect(
            lambda row: self._update_table_setup(header_row=row or None)
        )
        self.x_column = CodeComboBox(self._on_coordinates_selected)
        self.y_column = CodeComboBox(self._on_coordinates_selected)
        self.crs = CodeComboBox(self._on_crs_selected)
        self.layout_group = QGroupBox(tr("How the table is laid out"))
        grid = QGridLayout(self.layout_group)
        fields = [
            (tr("Sheets"), self.sheets, 0, 0),
            (tr("Header row"), self.header_row, 1, 0),
            (tr("Longitude or X column"), self.x_column, 0, 2),
            (tr("Latitude or Y column"), self.y_column, 1, 2),
            (tr("Coordinate system"), self.crs, 2, 2),
        ]
        for label, widget, row, column in fields:
            grid.addWidget(QLabel(label), row, column)
            grid.addWidget(widget, row, column + 1)
        grid.setColumnStretch(1, 2)
        grid.setColumnStretch(3, 3)
        return self.layout_group

    def _build_position_panel(self) -> QWidget:
        self.suggestions = QListWidget()
        self.suggestions.itemSelectionChanged.connect(self._on_suggestion_selected)
        self.map = PositionPreview()
        self.map_caption = create_label()
        self.position_panel = QWidget()
        layout = create_column(self.position_panel, self.suggestions, self.map, self.map_caption)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setStretchFactor(self.map, 1)
        return self.position_panel

    def _on_suggestion_selected(self) -> None:
        for index in self.suggestions.selectedIndexes():
            self._update_table_setup(crs=self._suggested_codes[index.row()])

    def _on_file_changed(self, path: str) -> None:
        # The signal is also emitted on each keystroke.
        if Path(path).is_file():
            self.layer.setLayer(None)
            self._set_source(path)
        elif self.layer.currentLayer() is None:
            self._set_source(None)

    def _on_layer_selected(self) -> None:
        self.file.setFilePath("")
        self._set_source(self.layer.currentLayer())

    def _set_source(self, source: Any) -> None:
        was_default = self.setup_file.filePath() == str(get_default_setup_path(self._source))
        self._source = source
        self._headers = []
        self.preview.setRowCount(0)
        self.preview.setColumnCount(0)
        with self._suspend_handlers():
            self.sheets.clear()
            if path := find_table_path(str(get_source_path(source))):
                with suppress(BridgeRiskError):  # reported when the file is opened
                    self.sheets.addItems(list(filter(None, list_sheet_names(path))))
            if was_default or not self.setup_file.filePath():
                default_path = get_default_setup_path(source)
                self.setup_file.setFilePath(
                    str(default_path) if default_path and default_path.is_file() else ""
                )
        self._open_source()

    def _open_source(self) -> None:
        if self._is_updating:
            return
        path = self.setup_file.filePath()
        try:
            self.session.open_source(self._source, Setup.load(path) if path else None)
        except BridgeRiskError as error:
            self.session.open_source(None, None)
            self.session.set_error(str(error))

    def _update_table_setup(self, **changes: Any) -> None:
        setup = self.session.setup
        if not self._is_updating:
            self.session.apply_setup(replace(setup, table=replace(setup.table, **changes)))

    def _on_coordinates_selected(self, header: str) -> None:
        selected = (self.x_column.currentData(), self.y_column.currentData())
        is_cleared = not header and not selected[0]
        self._update_table_setup(
            coordinates=() if is_cleared else tuple(dict.fromkeys(filter(None, selected)))
        )

    def _on_crs_selected(self, code: str) -> None:
        if code == _OTHER_CRS:
            dialog = QgsProjectionSelectionDialog(self)
            if not dialog.exec():
                self.refresh()
                return
            crs = dialog.crs()
            code = crs.authid() if crs.authid().startswith("EPSG:") else crs.toWkt()
        self._update_table_setup(crs=code)

    def refresh(self) -> None:
        session = self.session
        snapshot = session.snapshot
        selected = session.setup.table
        detected = (snapshot and snapshot.table) or TableSetup()
        is_table = (
            snapshot.table if snapshot else find_table_path(str(get_source_path(session.source)))
        )
        self.layout_group.setVisible(bool(is_table))
        if snapshot:
            self._headers = list(snapshot.cells)
            self._show_preview(snapshot.cells)
        self.preview.setEnabled(snapshot is not None)
        self.preview.setVisible(bool(self._headers))
        with self._suspend_handlers():
            self._show_layout(selected, detected)
            position_error = self._show_positions(snapshot, selected.crs or detected.crs)
        if snapshot and snapshot.table and not detected.coordinates and not position_error:
            position_error = tr(
                "No coordinates were found. Choose their columns above to have a map."
            )
        self.notice.show_messages(session.error_message, position_error)

    def _show_positions(self, snapshot: InventorySnapshot | None, crs: str) -> str:
        """Update the suggested systems and the map. Return a warning about them, if any."""
        self.position_panel.setVisible(snapshot is not None)
        if snapshot is None:
            return ""
        is_resolved = (
            QgsCoordinateReferenceSystem(crs).isGeographic() and not snapshot.position_error
        )
        self._suggested_codes = codes = [] if is_resolved else snapshot.crs_suggestions
        self.suggestions.clear()
        self.suggestions.addItems(list(map(_format_crs, codes)))
        if crs in codes:
            self.suggestions.item(codes.index(crs)).setSelected(True)
        self.suggestions.setVisible(bool(codes))
        row_height = self.suggestions.sizeHintForRow(0)
        self.suggestions.setFixedHeight(row_height * len(codes) + 2 * self.suggestions.frameWidth())
        self.map.set_points(snapshot.trusted_degrees)
        caption = tr(
            "{count} of {total} bridges have a trusted position.",
            count=len(snapshot.trusted_degrees),
            total=snapshot.total_row_count,
        )
        self.map_caption.setText(caption)
        if codes and not crs and WGS84 not in codes:
            return tr(
                "The coordinates are not degrees. Click a suggested system above the map, and "
                "check where the bridges fall."
            )
        if any(code.startswith("EPSG:230") for code in codes) and crs in codes:
            self.map_caption.setText(
                f"{caption} {tr('ED50 is 200 m from WGS 84: ask the surveyor which applies.')}"
            )
        return snapshot.position_error

    def _show_layout(self, selected: TableSetup, detected: TableSetup) -> None:
        automatic = tr("Automatic")
        # Do not reset the selection while the user is editing it.
        if not self.sheets.view().isVisible():
            self.sheets.deselectAllOptions()
            self.sheets.setCheckedItems(list(selected.sheets or detected.sheets))
        self.sheets.setDefaultText(automatic if self.sheets.count() else "")
        self.sheets.setEnabled(self.sheets.count() > 1 or bool(selected.sheets))
        self.header_row.setSpecialValueText(automatic)
        self.header_row.setValue(selected.header_row or detected.header_row or 0)
        columns = {header: header for header in self._headers}
        x, y, *_ = *(selected.coordinates or detected.coordinates), "", ""
        self.x_column.set_options({"": automatic, **columns}, x)
        self.y_column.set_options({"": tr("In the same column") if x else automatic, **columns}, y)
        self.y_column.setEnabled(bool(x))
        current = selected.crs or detected.crs
        codes = [*(f"EPSG:{number}" for number in _COMMON_EPSG_CODES), current]
        crs_labels = {code: _format_crs(code) for code in codes if code}
        self.crs.set_options({"": automatic, **crs_labels, _OTHER_CRS: tr("Another…")}, current)

    def _show_preview(self, cells: Mapping[str, list[Any]]) -> None:
        rows = list(islice(zip(*cells.values()), _PREVIEW_ROW_COUNT))
        self.preview.setColumnCount(len(cells))
        self.preview.setRowCount(len(rows))
        self.preview.setHorizontalHeaderLabels(list(cells))
        for row, values in enumerate(rows):
            self.preview.set_cell_texts(row, map(format_cell_value, values))
