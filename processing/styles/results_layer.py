"""The bridge layer of a results directory, and its named styles."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

from qgis.core import QgsMapLayerStyle, QgsVectorLayer

from ...model.common.files import create_write_error
from ...model.common.messages import tr
from ...model.reports.results_directory import format_layer_source
from ..framework.algorithm_run import StyleFunction
from ..framework.context import acquire_open_lock
from .field_aliases import configure_fields
from .symbology import mark_renderer, save_named_style


def save_styles(source: str, styles: Mapping[str, StyleFunction | None], is_list: bool) -> None:
    """Save `styles` by name in the GeoPackage table `source`. The first is the default."""
    options = QgsVectorLayer.LayerOptions(loadDefaultStyle=False)
    options.skipCrsValidation = True
    with acquire_open_lock():
        layer = QgsVectorLayer(source, "", "ogr", options)
    configure_fields(layer, is_list)
    for index, (name, style) in enumerate(styles.items()):
        if style and layer.isSpatial():
            style(layer)
            mark_renderer(layer)
        if (index == 0 or layer.isSpatial()) and not save_named_style(layer, name, index == 0):
            raise create_write_error(source, tr("the file is in use, or the disk is full"))
    layer.reload()  # closes its pooled connections, so that Windows can move the file


def open_results_layer(run_directory: Path) -> QgsVectorLayer:
    """Open the bridges of `run_directory`, with each saved style in the layer's Styles menu."""
    name = f"{tr('Bridges')} {run_directory.name}"
    layer = QgsVectorLayer(format_layer_source(run_directory), name, "ogr")
    related_count, ids, names, *_ = layer.listStylesInDatabase()
    styles = sorted(zip(map(int, ids[: max(related_count, 0)]), names))
    manager = layer.styleManager()
    for _, style_name in styles[:1]:
        manager.renameStyle(manager.currentStyle(), style_name)
    for style_id, style_name in styles[1:]:
        qml, _ = layer.getStyleFromDatabase(str(style_id))
        manager.addStyle(style_name, QgsMapLayerStyle(qml))
    return layer
