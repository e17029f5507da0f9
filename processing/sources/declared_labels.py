"""Finds the value maps of a layer: in its widgets, field domains, saved style or metadata."""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from qgis.core import (
    QgsEditorWidgetSetup,
    QgsFields,
    QgsValueMapFieldFormatter,
    QgsVectorLayer,
    QgsXmlUtils,
)
from qgis.PyQt.QtXml import QDomDocument

from ...model.parsing.value_map import ValueMap
from ...model.schema.attributes import ATTRIBUTES
from ...model.schema.field_registry import collect_value_labels
from ...model.schema.tokenization import convert_to_text
from ..framework.context import TaskContext
from ..framework.layer import Layer, build_feature_request, convert_to_python_values
from ..framework.storage import get_table_name, open_dataset, parse_storage, quote_literal, run_sql

_NULL_CODE = QgsValueMapFieldFormatter.NULL_VALUE
_WIDGET_TYPES = ("ValueMap", "ValueRelation")


def read_value_maps(layer: Layer, map_layer: QgsVectorLayer | None) -> dict[int, ValueMap]:
    """Return the owner's value maps by field index. `layer` was opened from `map_layer`."""
    task, names = layer.task, layer.fields.names()
    widgets: Mapping[str, QgsEditorWidgetSetup] = {}
    if map_layer is not None:
        widgets = ChainMap(
            _get_widgets(map_layer.fields()),
            _get_widgets(map_layer.dataProvider().fields()),
            _read_saved_widgets(task, map_layer),
        )
    persisted = layer.metadata.value_maps
    generated = layer.metadata.added_fields
    builtin = collect_value_labels(names, True)
    value_maps = {}
    for index, name in enumerate(names):
        if name in generated:
            continue
        labels = _read_labels(task, widgets[name]) if name in widgets else {}
        # The plugin's own styles and field kits label codes that need no decoding.
        has_null = labels.pop(_NULL_CODE, None) is not None
        categories = set(getattr(ATTRIBUTES.get(name), "categories", ()))
        is_builtin = labels.keys() <= set(builtin.get(name, ())) or labels.keys() == categories
        if has_null and is_builtin:
            continue
        is_relation = name in widgets and widgets[name].type() == "ValueRelation"
        if labels or is_relation or name in persisted:
            value_maps[index] = ValueMap(labels or persisted.get(name, {}))
    return value_maps


def _get_widgets(fields: QgsFields) -> dict[str, QgsEditorWidgetSetup]:
    widgets = {field.name(): field.editorWidgetSetup() for field in fields}
    return {name: widget for name, widget in widgets.items() if widget.type() in _WIDGET_TYPES}


def _read_labels(task: TaskContext, widget: QgsEditorWidgetSetup) -> dict[str, str]:
    """Return the widget's labels by code."""
    config = widget.config()
    pairs: list[Any]
    if widget.type() == "ValueRelation":
        pairs = _read_relation(task, config)
    else:
        entries = config.get("map") or []
        entries = [entries] if isinstance(entries, dict) else entries  # the format of QGIS 2
        pairs = [(code, label) for entry in entries for label, code in entry.items()]
    texts = (map(convert_to_text, convert_to_python_values(pair)) for pair in pairs)
    return {code: label or code for code, label in texts if code}


def _read_relation(task: TaskContext, config: Mapping[str, Any]) -> list[Any]:
    """Return (code, label) for each row of a value relation's lookup layer."""
    for reference in filter(None, map(config.get, ("Layer", "LayerName", "LayerSource"))):
        lookup_layer = task.find_layer(reference, may_load=reference == config.get("LayerSource"))
        if isinstance(lookup_layer, QgsVectorLayer):
            indices = [lookup_layer.fields().lookupField(config[key]) for key in ("Key", "Value")]
            if min(indices) >= 0:
                rows = lookup_layer.getFeatures(build_feature_request(indices, geometry=False))
                return [[row[index] for index in indices] for row in rows]
    return []


def _read_saved_widgets(
    task: TaskContext, map_layer: QgsVectorLayer
) -> dict[str, QgsEditorWidgetSetup]:
    """Return the widgets of the file's default style, which Processing does not load."""
    project = task.context.project()
    if project is not None and project.mapLayer(map_layer.id()) is not None:
        return {}
    document = QDomDocument()
    document.setContent(_read_default_style(map_layer))
    widgets = {}
    field = document.documentElement().firstChildElement("fieldConfiguration").firstChildElement()
    while not field.isNull():
        widget = field.firstChildElement("editWidget")
        if (widget_type := widget.attribute("type")) in _WIDGET_TYPES:
            config = QgsXmlUtils.readVariant(widget.firstChildElement("config").firstChildElement())
            widgets[field.attribute("name")] = QgsEditorWidgetSetup(widget_type, config or {})
        field = field.nextSiblingElement()
    return widgets


def _read_default_style(map_layer: QgsVectorLayer) -> bytes:
    """Return the QML in the database's layer_styles table, else in the .qml sidecar."""
    storage = parse_storage(map_layer.providerType(), map_layer.source())
    if storage.path is None or not storage.path.name:
        return b""
    if storage.is_sqlite and (database := open_dataset(storage.path)):
        table = storage.table or get_table_name(storage.path, 0) or ""
        query = (
            "SELECT styleQML FROM layer_styles WHERE useAsDefault "  # nosec B608
            f"AND f_table_name = {quote_literal(table)} ORDER BY update_time DESC"
        )
        for (style,) in run_sql(database, query):
            return str(style).encode()
    with suppress(OSError):
        return storage.path.with_suffix(".qml").read_bytes()
    return b""
