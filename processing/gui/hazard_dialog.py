"""The dialog that stores the path of the default hazard map."""

from __future__ import annotations

from html import escape

from qgis.gui import QgsFileWidget
from qgis.PyQt.QtWidgets import QDialog, QDialogButtonBox, QLabel, QWidget

from ...model.common.messages import tr
from ..framework.settings import (
    MINISTRY_FILE,
    MINISTRY_PAGE,
    get_hazard_map_path,
    set_hazard_map_path,
)
from .widgets import create_column


class HazardDialog(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("Choose the hazard map"))
        self.setMinimumWidth(560)
        purpose = tr(
            "Bridges that have no PGA take it from this map: PGA on rock for 475 years, as a "
            "grid of points or a raster."
        )
        source = tr(
            "For Italy, download {file} from the ministry's page, and choose it as it is:",
            file=MINISTRY_FILE,
        )
        link = f'<a href="{MINISTRY_PAGE}">{MINISTRY_PAGE}</a>'
        text = QLabel(f"<p>{escape(purpose)}</p><p>{escape(source)}<br>{link}</p>")
        text.setWordWrap(True)
        text.setOpenExternalLinks(True)
        self.file_widget = QgsFileWidget()
        self.file_widget.setFilePath(get_hazard_map_path())
        button_types = QDialogButtonBox.StandardButton
        buttons = QDialogButtonBox(button_types.Ok | button_types.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        create_column(self, text, self.file_widget, buttons)

    def accept(self) -> None:
        set_hazard_map_path(self.file_widget.filePath())
        super().accept()
