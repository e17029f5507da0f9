"""Bridge Risk: risk screening of road bridges. `bridge_risk.model` works without QGIS."""

import gc
from typing import Any


def classFactory(iface: Any) -> Any:
    was_enabled = gc.isenabled()
    gc.disable()  # the imports would trigger a full collection of QGIS's objects
    try:
        # Imported here, since `bridge_risk.model` must load without QGIS.
        from .plugin import BridgeRiskPlugin
    finally:
        if was_enabled:
            gc.enable()

    return BridgeRiskPlugin(iface)
