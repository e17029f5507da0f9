"""Persistent user settings: the default hazard map and the last inputs of a ready model."""

from __future__ import annotations

import json
from typing import Any

from qgis.core import (
    QgsMapLayer,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingOutputLayerDefinition,
    QgsProcessingUtils,
    QgsSettings,
)

from ...model.common.messages import tr
from ...model.common.passwords import remove_passwords
from .storage import unwrap_source

MINISTRY_PAGE = "https://dati.mit.gov.it/catalog/dataset/parametri-spettrali"
MINISTRY_FILE = "spettri2008.csv"
_SETTING = "BRIDGE_RISK_HAZARD"
_KEY = f"Processing/Configuration/{_SETTING}"  # Processing's key for the setting
_TRANSIENT_PARAMETERS = ("AS_OF",)  # a later run defaults to its own date
_LAST_INPUTS_GROUP = "bridge_risk/last_inputs"


def get_hazard_map_path() -> str:
    """Return the path of the default hazard map, or an empty string."""
    return str(QgsSettings().value(_KEY) or "").strip()


def set_hazard_map_path(path: str) -> None:
    from processing.core.ProcessingConfig import ProcessingConfig

    QgsSettings().setValue(_KEY, path)
    ProcessingConfig.readSettings()


def add_setting(group: str, icon: object) -> None:
    """Add the hazard map to the Processing page of QGIS's options, under `group`."""
    from processing.core.ProcessingConfig import ProcessingConfig, Setting

    label = tr("Hazard map (for Italy, {file} from {page})", file=MINISTRY_FILE, page=MINISTRY_PAGE)
    setting = Setting(group, _SETTING, label, "", valuetype=Setting.FILE)
    setting.read()
    ProcessingConfig.settingIcons[group] = icon
    ProcessingConfig.addSetting(setting)


def remove_setting() -> None:
    from processing.core.ProcessingConfig import ProcessingConfig

    ProcessingConfig.removeSetting(_SETTING)


def serialize_parameter(value: Any, context: QgsProcessingContext) -> Any:
    """Convert `value` to JSON data without passwords. A file layer becomes its path."""
    if isinstance(value, list):
        return [serialize_parameter(item, context) for item in value]
    if isinstance(value, QgsProcessingOutputLayerDefinition):
        return remove_passwords(str(value.sink.staticValue() or ""))
    value = unwrap_source(value)
    if isinstance(value, str) and value:
        layer = QgsProcessingUtils.mapLayerFromString(value, context, False)
        value = layer if layer is not None and layer.id() == value else value
    if isinstance(value, QgsMapLayer):
        value = value.publicSource() if value.providerType() in ("ogr", "gdal") else value.id()
    if isinstance(value, str):
        return remove_passwords(value)
    return value if isinstance(value, (int, float)) else None


def save_last_inputs(
    algorithm: QgsProcessingAlgorithm, parameters: dict[str, Any], context: QgsProcessingContext
) -> None:
    values = {
        name: serialize_parameter(value, context)
        for name, value in parameters.items()
        if name not in _TRANSIENT_PARAMETERS
    }
    QgsSettings().setValue(f"{_LAST_INPUTS_GROUP}/{algorithm.name()}", json.dumps(values))


def load_last_inputs(key: str) -> dict[str, Any]:
    values = json.loads(QgsSettings().value(f"{_LAST_INPUTS_GROUP}/{key}") or "{}")
    return {name: value for name, value in values.items() if value is not None}
