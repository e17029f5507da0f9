"""Shared symbols and rule-based renderers, and the saving of a style with its dataset."""

from __future__ import annotations

import os
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from osgeo import gdal
from qgis.core import (
    QgsExpression,
    QgsFillSymbol,
    QgsLineSymbol,
    QgsMarkerSymbol,
    QgsProcessingFeedback,
    QgsProviderRegistry,
    QgsRenderContext,
    QgsRuleBasedRenderer,
    QgsSymbol,
    QgsVectorLayer,
    QgsWkbTypes,
)
from qgis.PyQt.QtGui import QColor
from qgis.PyQt.QtXml import QDomDocument

from ...model.common.files import stage_file
from ...model.common.messages import BridgeRiskError, tr, translatable
from ...model.common.passwords import remove_passwords
from ...model.schema.display_labels import CLASS_COLOURS
from ..framework.storage import has_name_collision, open_dataset, parse_storage, run_sql

RAMP = CLASS_COLOURS
NEUTRAL = "#2f6f9f"
_OUTLINE_COLOUR = "#3a3a3a"
_LIGHT_OUTLINE_COLOUR = "#909090"  # visible on white, and in the legend of a dark theme
_MAX_DARK_LIGHTNESS = 60
_STYLE_NAME = "Bridge Risk"
_RENDERER_PROPERTY = "bridge_risk/renderer_checksum"


class Marker(NamedTuple):
    """A point symbol, which also stands for the equivalent line or fill."""

    colour: str
    size: float  # millimetres
    shape: str = "circle"

    def create_symbol(self, layer: QgsVectorLayer) -> QgsSymbol:
        is_dark = QColor(self.colour).lightness() < _MAX_DARK_LIGHTNESS
        outline = _LIGHT_OUTLINE_COLOUR if is_dark else _OUTLINE_COLOUR
        fill = {"color": self.colour, "outline_color": outline, "outline_width": 0.15}
        core = {"color": self.colour, "width": self.size / 2.5, "capstyle": "round"}
        casing = {**core, "color": _OUTLINE_COLOUR, "width": self.size / 2.5 + 0.3}
        symbol = create_symbol(layer, {**fill, "name": self.shape, "size": self.size}, casing, fill)
        if isinstance(symbol, QgsLineSymbol):
            symbol.appendSymbolLayer(QgsLineSymbol.createSimple(core).takeSymbolLayer(0))
        return symbol


# The label, the filter expression, the symbol and its z-order: higher is drawn on top.
StyleRule = tuple[str, str, Any, int]


def create_symbol(
    layer: QgsVectorLayer, marker: dict[str, Any], line: dict[str, Any], fill: dict[str, Any]
) -> QgsSymbol:
    """Create a simple symbol from the properties that suit the geometry type of `layer`."""
    if layer.geometryType() == QgsWkbTypes.GeometryType.LineGeometry:
        return QgsLineSymbol.createSimple(line)
    if layer.geometryType() == QgsWkbTypes.GeometryType.PolygonGeometry:
        return QgsFillSymbol.createSimple(fill)
    return QgsMarkerSymbol.createSimple(marker)


def create_unknown_symbol(layer: QgsVectorLayer) -> QgsSymbol:
    """Create the symbol for a missing value, which differs from all classes in shape and colour."""
    colours = {"color": NEUTRAL, "outline_color": NEUTRAL}
    marker = {**colours, "name": "cross2", "size": 2.2, "outline_width": 0.5}
    line = {"color": NEUTRAL, "width": 0.7, "line_style": "dot"}
    return create_symbol(layer, marker, line, {**colours, "style": "diagonal_x"})


def apply_rules(layer: QgsVectorLayer, rules: Iterable[StyleRule]) -> None:
    """Render `layer` by `rules`, each with a Marker or a QgsSymbol."""
    root = QgsRuleBasedRenderer.Rule(None)
    for label, expression, symbol, z_order in rules:
        symbol = symbol.create_symbol(layer) if isinstance(symbol, Marker) else symbol
        for part in symbol.symbolLayers():
            part.setRenderingPass(z_order)
        root.appendChild(QgsRuleBasedRenderer.Rule(symbol, 0, 0, expression, label))
    layer.setRenderer(QgsRuleBasedRenderer(root))
    layer.triggerRepaint()


def quote_number_field(name: str, conversion: str = "to_real") -> str:
    """Return the expression that reads the field `name` as a number. A CSV file stores text."""
    return f"{conversion}(nullif({QgsExpression.quotedColumnRef(name)}, ''))"


def quote_text_field(name: str) -> str:
    """Return the expression that reads the field `name`, with '' for NULL."""
    return f"coalesce({QgsExpression.quotedColumnRef(name)}, '')"


def quote_values(values: Iterable[object]) -> str:
    return ", ".join(map(QgsExpression.quotedValue, values))


def quote_lookup(values: Mapping[str, object], field: str) -> str:
    """Return the expression that looks up the text of `field` in `values`."""
    pairs = quote_values(part for pair in values.items() for part in pair)
    return f"map_get(map({pairs}), {quote_text_field(field)})"


def _compute_renderer_checksum(layer: QgsVectorLayer) -> str:
    return str(zlib.crc32(layer.renderer().dump().encode()))


def mark_renderer(layer: QgsVectorLayer) -> None:
    """Record that the current renderer of `layer` is generated, for `has_user_renderer`."""
    layer.setCustomProperty(_RENDERER_PROPERTY, _compute_renderer_checksum(layer))


def has_user_renderer(layer: QgsVectorLayer) -> bool:
    """Return whether the user changed the renderer of `layer`, and its fields still exist."""
    if layer.renderer() is None:
        return False
    required_fields = layer.renderer().usedAttributes(QgsRenderContext())
    if any(layer.fields().lookupField(name) < 0 for name in required_fields if name[:1] != "#"):
        return False
    return bool(layer.customProperty(_RENDERER_PROPERTY) != _compute_renderer_checksum(layer))


def _has_user_default_style(layer: QgsVectorLayer, path: Path) -> bool:
    related_count, ids, *_ = layer.listStylesInDatabase()
    if not (user_ids := set(ids[:related_count]) - set(_list_generated_styles(layer))):
        return False
    query = "SELECT CAST(id AS TEXT) FROM layer_styles WHERE useAsDefault IN (1, 'true', 't')"
    return any(style_id in user_ids for (style_id,) in run_sql(open_dataset(path), query))


def _list_generated_styles(layer: QgsVectorLayer) -> list[str]:
    related_count, ids, names, *_ = layer.listStylesInDatabase()
    return [style for style, name in zip(ids[:related_count], names) if name == _STYLE_NAME]


def _delete_generated_styles(layer: QgsVectorLayer, path: Path) -> bool:
    style_ids = _list_generated_styles(layer)
    for style in style_ids:
        if layer.providerType() == "ogr":
            layer.deleteStyleFromDatabase(style)
        else:  # the SpatiaLite provider cannot delete styles
            statement = f"DELETE FROM layer_styles WHERE id = {int(style)}"  # nosec B608
            run_sql(open_dataset(path, update=True), statement)
    return not (style_ids and _list_generated_styles(layer))


@contextmanager
def _retain_journal_mode(layer: QgsVectorLayer) -> Iterator[None]:
    """Prevent QGIS from enabling write-ahead logging, which breaks a model's open readers."""
    if not Path(f"{parse_storage(layer.providerType(), layer.source()).path}-wal").exists():
        gdal.SetThreadLocalConfigOption("OGR_SQLITE_JOURNAL", "DELETE")
    try:
        yield
    finally:
        gdal.SetThreadLocalConfigOption("OGR_SQLITE_JOURNAL", None)


def save_named_style(layer: QgsVectorLayer, name: str, is_default: bool) -> bool:
    """Add the style of `layer` to its layer_styles table, and return whether it was saved."""
    qml = _export_qml(layer)
    provider = QgsProviderRegistry.instance().providerMetadata(layer.providerType())
    with _retain_journal_mode(layer):
        return bool(provider.saveStyle(layer.source(), qml, "", name, "", "", is_default, ""))


def _save_in_database(layer: QgsVectorLayer, path: Path, retain_user_default: bool) -> None:
    with _retain_journal_mode(layer):
        is_default = not (retain_user_default and _has_user_default_style(layer, path))
        # QGIS 3.22 would open a dialog to confirm overwriting the previous generated style.
        is_deleted = _delete_generated_styles(layer, path)
    if not (is_deleted and save_named_style(layer, _STYLE_NAME, is_default)):
        raise BridgeRiskError(tr("the file is in use, or the disk is full"))


def remove_xml_passwords(document: QDomDocument) -> None:
    """Remove passwords from the data sources in a style, a layout or a project."""
    nodes = [document.documentElement()]
    while nodes:
        node = nodes.pop()
        attributes = node.attributes()
        nodes += map(attributes.item, range(attributes.length()))
        if node.isAttr() or node.isText():
            if (cleaned := remove_passwords(node.nodeValue())) != node.nodeValue():
                node.setNodeValue(cleaned)
            continue
        child = node.firstChild()
        while not child.isNull():
            nodes.append(child)
            child = child.nextSibling()


def _export_qml(layer: QgsVectorLayer) -> str:
    document = QDomDocument()
    layer.exportNamedStyle(document)
    remove_xml_passwords(document)
    return str(document.toString(2))


def _save_sidecar_style(
    layer: QgsVectorLayer, path: Path, feedback: QgsProcessingFeedback, retain_user_default: bool
) -> None:
    qml = path.with_suffix(".qml")
    # Identifies the style's dataset among files with the same stem.
    marker = f"<!-- {_STYLE_NAME}: {path.suffix.lower()} -->\n"
    is_generated = (
        os.access(qml, os.R_OK) and qml.is_file() and marker.strip().encode() in qml.read_bytes()
    )
    notice = ""
    if not is_generated and has_name_collision(path, spatial_only=not qml.exists()):
        notice = translatable(
            "{shared} would also style another file of that name, so the style is saved as "
            "{own}. Load it from the layer's properties, or save the layer under a name of its "
            "own."
        )
    elif not is_generated and retain_user_default and qml.exists():
        notice = translatable("Your style {shared} is kept. The new style is saved as {own}.")
    if notice:
        feedback.pushInfo(tr(notice, shared=qml.name, own=f"{path.name}.qml"))
        qml = path.with_name(f"{path.name}.qml")
    with stage_file(qml) as staged_path:
        staged_path.write_text(_export_qml(layer) + marker, encoding="utf-8")


def save_style(
    layer: QgsVectorLayer, feedback: QgsProcessingFeedback, retain_user_default: bool = False
) -> None:
    """Save the style of `layer` as its default, unless `retain_user_default` and there is one."""
    mark_renderer(layer)
    storage = parse_storage(layer.providerType(), layer.source())
    try:
        if storage.path and (storage.suffix == ".gpkg" or storage.is_sqlite and storage.table):
            _save_in_database(layer, storage.path, retain_user_default)
        elif storage.path:
            _save_sidecar_style(layer, storage.path, feedback, retain_user_default)
    except BridgeRiskError as error:
        message = tr("The style could not be saved with the file: {reason}", reason=error)
        feedback.pushWarning(message)
