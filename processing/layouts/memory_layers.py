"""Memory layers and background layers for the private project of a layout."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsCoordinateTransformContext,
    QgsFeature,
    QgsGeometry,
    QgsMapLayer,
    QgsPointXY,
    QgsProcessingContext,
    QgsSingleSymbolRenderer,
    QgsSymbol,
    QgsVectorFileWriter,
    QgsVectorLayer,
    QgsWkbTypes,
)
from qgis.PyQt.QtCore import QCoreApplication
from qgis.PyQt.QtGui import QColor

from ...model.common.files import create_write_error
from ...model.common.messages import BridgeRiskError, tr
from ..framework.fields import create_fields

FeatureRow = tuple[QgsGeometry, Sequence[Any]]


def create_point(x: float, y: float) -> QgsGeometry:
    """Create a point, or a null geometry if `x` is NaN."""
    return QgsGeometry.fromPointXY(QgsPointXY(x, y)) if x == x else QgsGeometry()


def move_to_main_thread(*layers: QgsMapLayer) -> None:
    """Transfer `layers`, which this thread has created, to the thread of the layouts."""
    for layer in layers:
        layer.moveToThread(QCoreApplication.instance().thread())


def create_memory_layer(
    name: str,
    geometry_type: str,
    crs: QgsCoordinateReferenceSystem,
    fields: Mapping[str, type],
    rows: Iterable[FeatureRow],
) -> QgsVectorLayer:
    """Create a layer of `rows`. Omitted trailing values are NULL."""
    layer = QgsVectorLayer(f"{geometry_type}?crs=EPSG:4326", name, "memory")
    layer.setCrs(crs)
    provider = layer.dataProvider()
    provider.addAttributes(create_fields(fields))
    layer.updateFields()
    features = []
    for geometry, values in rows:
        feature = QgsFeature()
        feature.setGeometry(geometry)
        feature.setAttributes([*values, *[None] * (len(fields) - len(values))])
        features.append(feature)
    if not provider.addFeatures(features)[0]:
        raise BridgeRiskError(provider.lastError())
    layer.updateExtents()
    return layer


def save_table(layer: QgsVectorLayer, geopackage: Path, table: str) -> None:
    """Write `layer` as `table` of `geopackage`, which is created if necessary."""
    options = QgsVectorFileWriter.SaveVectorOptions()
    options.driverName = "GPKG"
    options.layerName = table
    if geopackage.exists():
        actions = QgsVectorFileWriter.ActionOnExistingFile
        options.actionOnExistingFile = actions.CreateOrOverwriteLayer
    error, reason, *_ = QgsVectorFileWriter.writeAsVectorFormatV3(
        layer, str(geopackage), QgsCoordinateTransformContext(), options
    )
    if error != QgsVectorFileWriter.WriterError.NoError:
        raise create_write_error(geopackage.name, reason)


def is_opaque_layer(layer: QgsMapLayer) -> bool:
    """Return whether `layer` hides the layers below it, as rasters and polygons do."""
    is_vector = isinstance(layer, QgsVectorLayer)
    return not is_vector or layer.geometryType() == QgsWkbTypes.GeometryType.PolygonGeometry


def _create_neutral_symbol(layer: QgsVectorLayer) -> QgsSymbol:
    symbol = QgsSymbol.defaultSymbol(layer.geometryType())
    symbol.setColor(QColor("#f1f2f4" if is_opaque_layer(layer) else "#8a8072"))
    symbol.symbolLayer(0).setStrokeColor(QColor("#a9aeb5"))
    return symbol


def clone_background_layers(
    layers: Iterable[QgsMapLayer], context: QgsProcessingContext
) -> list[QgsMapLayer]:
    """Clone `layers`, so that the layout's project can own them."""
    copies = []
    for layer in layers:
        if not layer.isSpatial() or not layer.crs().isValid():
            message = tr(
                "The background layer '{name}' has no geometry or no CRS, and cannot be drawn.",
                name=layer.name(),
            )
            raise BridgeRiskError(message)
        copy = layer.clone()
        # Processing opens a file in a random colour, without the style saved with it.
        is_from_file = context.temporaryLayerStore().mapLayer(layer.id()) is not None
        if is_from_file and not copy.loadDefaultStyle()[1] and isinstance(copy, QgsVectorLayer):
            copy.setRenderer(QgsSingleSymbolRenderer(_create_neutral_symbol(copy)))
        copies.append(copy)
    return copies
