"""The plugin class that QGIS loads."""

from __future__ import annotations

from typing import Any

from qgis.core import QgsApplication

from .processing.framework.resources import apply_qgis_locale, load_icon
from .processing.framework.settings import add_setting, remove_setting
from .processing.provider import Provider


class BridgeRiskPlugin:
    """Registers the Processing provider and, in the desktop, the menu and the panel."""

    def __init__(self, iface: Any) -> None:
        self.iface = iface
        self.provider: Provider | None = None
        self.menu: Any = None
        self.panel: Any = None

    def initProcessing(self) -> None:
        if self.provider is None:
            apply_qgis_locale()
            self.provider = Provider()
            QgsApplication.processingRegistry().addProvider(self.provider)

    def initGui(self) -> None:
        # Imported here, since `qgis_process` has no use for the widgets.
        from .processing.gui.dock.panel import DockPanel
        from .processing.gui.menu import build_menu

        self.initProcessing()
        add_setting("Bridge Risk", load_icon("plugin"))
        self.panel = DockPanel(self.iface)
        self.menu = build_menu(self.iface)
        self.menu.insertAction(self.menu.actions()[0], self.panel.action)
        self.iface.pluginMenu().addMenu(self.menu)

    def unload(self) -> None:
        if self.menu is not None:
            self.panel.remove_from_desktop()
            self.iface.pluginMenu().removeAction(self.menu.menuAction())
            self.menu.deleteLater()
            remove_setting()
        if self.provider is not None:
            QgsApplication.processingRegistry().removeProvider(self.provider)
        self.provider = self.menu = self.panel = None
