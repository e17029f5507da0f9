"""The plugin's menu and the manual's window.

QGIS's `processing` is an optional plugin that may load after this one, so it is imported on use.
"""

from __future__ import annotations

from typing import Any

from qgis.core import QgsApplication, QgsProcessingModelAlgorithm
from qgis.PyQt.QtCore import Qt, QUrl
from qgis.PyQt.QtWidgets import QMainWindow, QMenu, QTextBrowser, QWidget

from ...model.common.messages import tr
from ..algorithms.ready_models import READY_MODELS
from ..algorithms.update_everything import UpdateEverything
from ..framework.resources import MANUAL_DIRECTORY, get_guide_name, load_icon
from ..framework.settings import load_last_inputs
from .hazard_dialog import HazardDialog
from .wizard import SetupWizard


def build_menu(iface: Any) -> QMenu:
    """Build the Bridge Risk menu for the desktop interface `iface`."""
    # The actions keep a reference to it: a child's Python wrapper is destroyed with its parent's.
    window = iface.mainWindow()
    menu = QMenu("Bridge Risk", window)
    menu.setIcon(load_icon("plugin"))
    for icon, text, action in (
        ("prepare", tr("Load the sample"), lambda: _load_sample(iface)),
        ("prepare", tr("Set up an inventory") + "…", lambda: SetupWizard(iface, window).show()),
        ("classify", tr("Classify bridges") + "…", lambda: _open_dialog("classify")),
        ("maps", tr(UpdateEverything.title) + "…", lambda: _open_dialog(UpdateEverything.key)),
    ):
        menu.addAction(load_icon(icon), text, action)
    menu.addSeparator()
    models = menu.addMenu(
        QgsApplication.getThemeIcon("/processingModel.svg"), tr("Open a copy of a ready model")
    )
    for model in READY_MODELS:
        models.addAction(tr(model.title), lambda model=model: _open_model_copy(model()))
    menu.addAction(tr("Choose the hazard map") + "…", lambda: HazardDialog(window).exec())
    menu.addAction(tr("Manual"), lambda: ManualWindow(window).show())
    return menu


def _load_sample(iface: Any) -> None:
    import processing

    processing.runAndLoadResults("bridgerisk:sample", {"OUTPUT": "TEMPORARY_OUTPUT"})
    iface.zoomToActiveLayer()


def _open_dialog(key: str) -> None:
    """Open the dialog of the algorithm `key`, with its last inputs if it saves them."""
    import processing

    processing.execAlgorithmDialog(f"bridgerisk:{key}", load_last_inputs(key))


def _open_model_copy(model: QgsProcessingModelAlgorithm) -> None:
    from processing.modeler.ModelerDialog import ModelerDialog

    copy = QgsProcessingModelAlgorithm()
    copy.loadVariant(model.toVariant())  # drops the file path, so that saving prompts for one
    ModelerDialog.create(copy).show()


class ManualWindow(QMainWindow):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(f"Bridge Risk – {tr('Manual')}")
        self.resize(1160, 700)
        browser = QTextBrowser()
        browser.setOpenExternalLinks(True)
        browser.setSearchPaths([str(MANUAL_DIRECTORY)])
        browser.document().setDocumentMargin(20)
        browser.setSource(QUrl(get_guide_name()))
        self.setCentralWidget(browser)
        toolbar = self.addToolBar(tr("Manual"))
        toolbar.addAction(tr("Back"), browser.backward)
        toolbar.addAction(tr("Contents"), browser.home)
