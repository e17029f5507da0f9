"""How generated fields are displayed: aliases, value labels and the attribute form's tabs."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any

import qgis.core
from qgis.core import (
    QgsAttributeEditorContainer,
    QgsAttributeEditorField,
    QgsAttributeEditorHtmlElement,
    QgsEditFormConfig,
    QgsEditorWidgetSetup,
    QgsExpression,
    QgsProperty,
    QgsPropertyCollection,
    QgsValueMapFieldFormatter,
    QgsVectorLayer,
)

from ...model.schema.field_registry import (
    BRIDGE_FIELDS,
    FieldSpec,
    collect_field_specs,
    collect_value_labels,
    iter_aliases,
)
from ...model.schema.form_layout import build_form_tabs
from ..framework.metadata_store import read_layer_metadata
from .symbology import quote_lookup, quote_number_field

_PIXELS_PER_CHARACTER = 8
_MIN_COLUMN_WIDTH = 100
HAS_TEXT_ELEMENT = hasattr(qgis.core, "QgsAttributeEditorTextElement")  # from QGIS 3.30
_TABS_PROPERTY = "bridge_risk/form_tabs"
_TAB_LAYOUT = QgsEditFormConfig.EditorLayout.TabLayout


def apply_value_maps(layer: QgsVectorLayer, value_maps: Mapping[str, Mapping[str, str]]) -> None:
    """Display the user's labels in `value_maps`, which is keyed by field name and code."""
    for index, field in enumerate(layer.fields()):
        if field.name() in value_maps:
            entries = [{label: code} for code, label in value_maps[field.name()].items()]
            layer.setEditorWidgetSetup(index, QgsEditorWidgetSetup("ValueMap", {"map": entries}))


def _widen_columns(layer: QgsVectorLayer, aliases: Mapping[str, str]) -> None:
    """Fit the attribute table's columns to `aliases`, which it would otherwise clip."""
    table = layer.attributeTableConfig()
    for position, column in enumerate(table.columns()):
        if column.name in aliases:
            width = _PIXELS_PER_CHARACTER * len(aliases[column.name])
            table.setColumnWidth(position, max(width, _MIN_COLUMN_WIDTH))
    layer.setAttributeTableConfig(table)


def label_fields(layer: QgsVectorLayer, is_list: bool) -> None:
    """Set aliases and value maps on generated fields. With `is_list`, all fields are generated."""
    fields = layer.fields()
    names = fields.names()
    # QGIS also looks up fields by alias, so an alias must not equal another field's name.
    used_names = {text.casefold() for field in fields for text in (field.name(), field.alias())}
    assigned = {}
    for name, alias in iter_aliases(names, is_list):
        if name in names and not fields.field(name).alias() and alias.casefold() not in used_names:
            layer.setFieldAlias(names.index(name), alias)
            used_names.add(alias.casefold())
            assigned[name] = alias
    _widen_columns(layer, assigned)
    for name, labels in collect_value_labels(names, is_list).items():
        entries = [{text: code} for code, text in labels.items()]
        blank = {"": QgsValueMapFieldFormatter.NULL_VALUE}
        setup = QgsEditorWidgetSetup("ValueMap", {"map": [*entries, blank]})
        layer.setEditorWidgetSetup(names.index(name), setup)


def configure_fields(layer: QgsVectorLayer, is_list: bool) -> None:
    """Set the value maps, aliases and form of `layer`. See `label_fields` for `is_list`."""
    apply_value_maps(layer, read_layer_metadata(layer, None).value_maps)
    label_fields(layer, is_list)
    if not is_list:
        apply_form(layer)


def _create_text_element(name: str, spec: FieldSpec, label: str, parent: Any) -> Any:
    """Create the element that displays the field `name`. A virtual field would enter exports."""
    if spec.is_probability:
        # Rounding must not display an uncertain class as impossible or certain.
        expression = (
            f"with_variable('p', 100 * {quote_number_field(name)}, "
            "CASE WHEN @p > 0 AND @p < 0.5 THEN '< 1%' WHEN @p >= 99.5 AND @p < 100 THEN '> 99%' "
            "ELSE coalesce(round(@p) || '%', '') END)"
        )
    else:
        expression = f"coalesce({quote_lookup(spec.get_value_labels(), name)}, '')"
    if HAS_TEXT_ELEMENT:
        element = qgis.core.QgsAttributeEditorTextElement(label, parent)
        element.setText(f"[% {expression} %]")
    else:
        element = QgsAttributeEditorHtmlElement(label, parent)
        element.setHtmlCode(
            '<body style="margin: 0; font: 10pt sans-serif"><script>document.write('
            f"expression.evaluate({json.dumps(expression)}))</script></body>"
        )
    return element


def create_tab(title: str, parent: Any) -> QgsAttributeEditorContainer:
    tab = QgsAttributeEditorContainer(title, parent)
    if hasattr(tab, "setType"):  # from QGIS 3.32
        tab.setType(qgis.core.Qgis.AttributeEditorContainerType.Tab)
    else:
        tab.setIsGroupBox(False)
    return tab


def _set_form_label(config: QgsEditFormConfig, name: str, label: str) -> None:
    properties = QgsPropertyCollection()
    expression = QgsProperty.fromExpression(QgsExpression.quotedString(label))
    properties.setProperty(QgsEditFormConfig.DataDefinedProperty.Alias, expression)
    config.setDataDefinedFieldProperties(name, properties)


def _list_tab_names(config: QgsEditFormConfig) -> str:
    return "|".join(tab.name() for tab in config.tabs())


def _set_widgets(layer: QgsVectorLayer, specs: dict[str, FieldSpec]) -> None:
    for name, spec in specs.items():
        index = layer.fields().indexOf(name)
        if spec.is_internal:
            layer.setEditorWidgetSetup(index, QgsEditorWidgetSetup("Hidden", {}))
        elif spec.is_multiline:
            setup = QgsEditorWidgetSetup("TextEdit", {"IsMultiline": True})
            layer.setEditorWidgetSetup(index, setup)


def apply_form(layer: QgsVectorLayer) -> None:
    """Arrange the form of `layer` in tabs, unless it has no results or the user's own layout."""
    config = layer.editFormConfig()
    is_generated = config.layout() == QgsEditFormConfig.EditorLayout.GeneratedLayout or (
        config.layout() == _TAB_LAYOUT
        and layer.customProperty(_TABS_PROPERTY) == _list_tab_names(config)
    )
    names = layer.fields().names()
    # A GeoPackage's row number is internal. A key with another name may be the user's code.
    row_numbers = {"fid"} & {names[index] for index in layer.primaryKeyAttributes()}
    tabs = build_form_tabs([name for name in names if name not in row_numbers])
    if not (tabs and is_generated):
        return
    specs = collect_field_specs(names)
    _set_widgets(layer, specs)
    config.setLayout(_TAB_LAYOUT)
    config.clearTabs()
    for title, groups in tabs.items():
        tab = create_tab(title, None)
        for group_title, group_names in groups.items():
            parent = QgsAttributeEditorContainer(group_title, tab) if group_title else tab
            for name in group_names:
                element = QgsAttributeEditorField(name, names.index(name), parent)
                if spec := specs.get(name):
                    label = spec.get_alias()[0].upper() + spec.get_alias()[1:]
                    label = label if group_title else layer.fields().field(name).displayName()
                    config.setLabelOnTop(names.index(name), spec.is_multiline)
                    # A disabled drop-down is barely legible. Users may edit the other codes.
                    is_result = name not in BRIDGE_FIELDS or name in ("due_state", "wrk_status")
                    if spec.is_probability or HAS_TEXT_ELEMENT and is_result and spec.value_labels:
                        element = _create_text_element(name, spec, label, parent)
                    elif group_title:  # it names the risk, which the alias would repeat
                        _set_form_label(config, name, label)
                parent.addChildElement(element)
            if group_title:
                tab.addChildElement(parent)
        config.addTab(tab)
    layer.setEditFormConfig(config)
    layer.setCustomProperty(_TABS_PROPERTY, _list_tab_names(config))
