"""The view and the layers of the risk map, which a worker thread can prepare."""

from __future__ import annotations

from contextlib import suppress
from itertools import starmap
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from qgis.core import (
    QgsCoordinateTransform,
    QgsCsException,
    QgsFillSymbol,
    QgsLineSymbol,
    QgsMarkerSymbol,
    QgsPalLayerSettings,
    QgsProperty,
    QgsRectangle,
    QgsReferencedRectangle,
    QgsSimpleLineCallout,
    QgsTextBackgroundSettings,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QSizeF
from qgis.PyQt.QtGui import QColor

from ...model.common.messages import BridgeRiskError, tr
from ...model.planning.selection import BridgeListing
from ...model.schema.attribute_types import CLASSES
from ...model.schema.display_labels import get_value_label
from ...model.spatial.geocentric import convert_to_ecef, has_coordinates
from ...model.spatial.map_extent import (
    compute_areas_extent,
    compute_bounding_box,
    detect_outliers,
    fit_box_to_frame,
    is_inside_box,
    select_visible_rows,
)
from ...model.spatial.tag_placement import place_tags
from ..framework.geometry import create_wgs84_crs, reproject_points
from ..sampling.areas import AreaAssignment
from ..sampling.polygons import create_local_crs
from ..sources.classified_layer import OUTSIDE_AREAS, ClassifiedLayer, summarize_counts
from ..styles.risk_style import SIZES, create_conflict_symbol, get_conflict_label
from ..styles.summary_styles import create_hatched_symbol, format_bin_labels, select_bin_edges
from ..styles.symbology import NEUTRAL, RAMP, Marker, apply_rules, create_unknown_symbol
from .memory_layers import create_memory_layer, create_point
from .page import TEXT_COLOUR, create_text_format, define_labels, set_labels

TAG_DIAMETER = 4.2  # millimetres
# Pale blues, which contrast with the class colours.
_AREA_RAMP = ("#f0f4f9", "#dbe6f1", "#c2d5e7", "#a6c1db", "#88abce")
_AREA_OPACITY = 0.55
_AREA_NO_CLASS, _AREA_NO_BRIDGES = range(len(_AREA_RAMP), len(_AREA_RAMP) + 2)
# Symbol indexes: the estimated level, RECORDED plus the recorded level, or NO_CLASS.
RECORDED = len(CLASSES)
NO_CLASS = 2 * len(CLASSES)
CONFLICT = NO_CLASS + 1  # a frame over the bridge's symbol
_Z_ORDERS = (0, 3, 6, 9, 12, 1, 4, 7, 10, 13, 11, 14)  # by symbol index
_MAX_FULL_SIZE_SYMBOLS = 400
_MAX_UNTHINNED_SYMBOLS = 5000
_MIN_SYMBOL_SCALE = 0.3
# Blocks area labels, which have the default priority, but not tags, which have the highest.
_OBSTACLE_WEIGHT = 1.8
_HIGHEST_PRIORITY = 10
_MARGIN = 0.04
_CENTRED = QgsPalLayerSettings.MultiLineAlign.MultiCenter


class AreaLegend(NamedTuple):
    heading: str
    entries: list[tuple[str, QgsFillSymbol]]


def create_area_layer(
    bridges: ClassifiedLayer, areas: AreaAssignment, is_transparent: bool
) -> tuple[QgsVectorLayer, AreaLegend]:
    """Shade `areas` by their expected number of bridges in class H."""
    columns = bridges.compute_totals(areas.area_indices, len(areas.geometries))
    summarize_counts(bridges, areas.area_indices, columns, OUTSIDE_AREAS)
    is_empty = columns["n_bridges"] == 0
    edges = select_bin_edges(columns, "exp_h") if (~is_empty).sum() > 1 else []
    fill_indexes = np.select(
        [is_empty, np.isnan(columns["mean_score"])],
        [_AREA_NO_BRIDGES, _AREA_NO_CLASS],
        np.searchsorted(edges, columns["exp_h"], "right"),
    )
    fills = []
    for colour in map(QColor, _AREA_RAMP):
        colour.setAlphaF(_AREA_OPACITY if is_transparent else 1)
        fills.append(QgsFillSymbol.createSimple({"outline_color": "#66727f", "outline_width": 0.2}))
        fills[-1].setColor(colour)
    fills += [create_hatched_symbol(NEUTRAL, 135), create_hatched_symbol("#dcdcdc")]
    bins = dict(enumerate(format_bin_labels(edges))) if edges else {}
    others = {_AREA_NO_CLASS: tr("No class"), _AREA_NO_BRIDGES: tr("No bridges")}

    rows = zip(areas.geometries, zip(fill_indexes.tolist(), areas.names))
    fields = {"look": int, "name": str}
    layer = create_memory_layer(tr("Areas"), "MultiPolygon", areas.crs, fields, rows)
    labels = (bins or {0: tr("Areas")}) | others
    apply_rules(layer, [(labels[key], f"look = {key}", fills[key].clone(), 0) for key in labels])
    text_format = create_text_format(6.5, "#34465a", halo=0.3)
    names = define_labels("name", text_format, autoWrapLength=11, multilineAlign=_CENTRED)
    names.placement = QgsPalLayerSettings.Placement.Horizontal
    names.obstacleSettings().setIsObstacle(False)
    set_labels(layer, names)
    heading = tr("High-class bridges by area, recorded plus expected") if edges else tr("Areas")
    listed = [*bins, *(key for key in others if key in fill_indexes)]
    return layer, AreaLegend(heading, [(labels[key], fills[key]) for key in listed])


def compute_symbol_indexes(bridges: ClassifiedLayer) -> NDArray[np.intp]:
    estimates = bridges.estimates
    return np.where(estimates.classified, estimates.level + RECORDED * estimates.recorded, NO_CLASS)


def create_bridge_layer(
    bridges: ClassifiedLayer, view: MapView, in_conflict: NDArray[np.bool_]
) -> tuple[QgsVectorLayer, list[QgsMarkerSymbol]]:
    """Return the layer of visible bridges, and the full-size symbols for the legend."""
    symbol_indexes = compute_symbol_indexes(bridges)
    rows = np.flatnonzero(view.is_visible)
    scale = float(np.clip((_MAX_FULL_SIZE_SYMBOLS / len(rows)) ** 0.25, _MIN_SYMBOL_SCALE, 1))
    if len(rows) > _MAX_UNTHINNED_SYMBOLS:
        z_orders = np.take(_Z_ORDERS, np.where(in_conflict, CONFLICT, symbol_indexes))
        rows = rows[select_visible_rows(view.page_points[rows], z_orders[rows], scale * min(SIZES))]
    geometries = starmap(create_point, view.points[rows].tolist())
    columns = np.array([symbol_indexes, in_conflict])[:, rows].tolist()
    features = zip(geometries, zip(*columns, map(bridges.get_label, rows.tolist())))
    fields = {"look": int, "conflict": int, "name": str}
    layer = create_memory_layer(tr("Bridges"), "Point", view.crs, fields, features)

    symbols = [
        Marker(colour, size, shape).create_symbol(layer)
        for shape in ("circle", "square")
        for colour, size in zip(RAMP, SIZES)
    ]
    symbols += [create_unknown_symbol(layer), create_conflict_symbol(layer)]
    legend = [symbol.clone() for symbol in symbols]
    legend[CONFLICT].setSize(TAG_DIAMETER)
    for symbol in symbols:
        symbol.setSize(symbol.size() * scale)
        symbol.symbolLayer(0).setStrokeWidth(symbol.symbolLayer(0).strokeWidth() * scale)
    labels = [tr("{name}, estimated", name=get_value_label(code)) for code in CLASSES]
    labels += [tr("{name}, recorded", name=get_value_label(code)) for code in CLASSES]
    labels += [tr("No class"), get_conflict_label()]
    filters = [*(f"look = {index}" for index in range(CONFLICT)), "conflict = 1"]
    apply_rules(layer, zip(labels, filters, symbols, _Z_ORDERS))
    obstacles = define_labels("name", create_text_format(10), drawLabels=False)
    obstacles.obstacleSettings().setFactor(_OBSTACLE_WEIGHT)
    set_labels(layer, obstacles)
    return layer, legend


def create_dot_symbol(colour: str, size: float, outline: str) -> QgsMarkerSymbol:
    properties = {"color": colour, "size": size, "outline_color": outline, "outline_width": 0.2}
    return QgsMarkerSymbol.createSimple(properties)


def create_tag_symbol(size: float = TAG_DIAMETER) -> QgsMarkerSymbol:
    return create_dot_symbol("white", size, TEXT_COLOUR)


def _create_tag_settings() -> QgsPalLayerSettings:
    tag_format = create_text_format(6.5, bold=True)
    disc = tag_format.background()
    disc.setEnabled(True)
    disc.setType(QgsTextBackgroundSettings.ShapeType.ShapeMarkerSymbol)
    disc.setMarkerSymbol(create_tag_symbol())
    disc.setSizeType(QgsTextBackgroundSettings.SizeType.SizeFixed)
    disc.setSize(QSizeF(TAG_DIAMETER, TAG_DIAMETER))
    callout = QgsSimpleLineCallout()
    callout.setEnabled(True)
    callout.setLabelAnchorPoint(QgsSimpleLineCallout.LabelAnchorPoint.LabelCentroid)
    callout.setOffsetFromAnchor(0.5)
    callout.setLineSymbol(QgsLineSymbol.createSimple({"color": TEXT_COLOUR, "width": "0.3"}))
    # QGIS detects label collisions by the text alone, so padding reserves space for the disc.
    tag_format.setLineHeight(0.4)
    text = r"concat('      \n', number, '\n      ')"
    settings = define_labels(text, tag_format, isExpression=True, multilineAlign=_CENTRED)
    settings.priority, settings.displayAll = _HIGHEST_PRIORITY, True
    settings.setCallout(callout)
    keys = QgsPalLayerSettings.Property
    properties = settings.dataDefinedProperties()
    properties.setProperty(keys.PositionX, QgsProperty.fromField("tag_x"))
    properties.setProperty(keys.PositionY, QgsProperty.fromField("tag_y"))
    properties.setProperty(keys.Hali, QgsProperty.fromValue("Center"))
    properties.setProperty(keys.Vali, QgsProperty.fromValue("Half"))
    return settings


def create_tag_layer(view: MapView, listing: BridgeListing) -> QgsVectorLayer:
    """Create the tags of the visible bridges. QGIS's own placement lets clustered tags overlap."""
    is_visible = view.is_visible[listing.rows]
    rows, numbers = listing.rows[is_visible], np.array(listing.numbers)[is_visible]
    obstacles = view.page_points[view.is_visible]
    centres = place_tags(view.page_points[rows], obstacles, view.frame_size, TAG_DIAMETER)
    centres = view.box[:2] + centres * (view.box[2] - view.box[0]) / view.frame_size[0]
    geometries = starmap(create_point, view.points[rows].tolist())
    features = zip(geometries, zip(numbers.tolist(), *centres.T.tolist()))
    fields = {"number": int, "tag_x": float, "tag_y": float}
    layer = create_memory_layer(tr("Listed bridges"), "Point", view.crs, fields, features)
    layer.renderer().setSymbol(create_tag_symbol(1.2))
    set_labels(layer, _create_tag_settings())
    return layer


def _transform_box(box: QgsRectangle, transform: QgsCoordinateTransform) -> list[float]:
    """Return the transformed bounds of `box`, or four NaN if it is empty or out of range."""
    with suppress(QgsCsException):
        if not box.isNull() and (box := transform.transformBoundingBox(box)).isFinite():
            return [box.xMinimum(), box.yMinimum(), box.xMaximum(), box.yMaximum()]
    return [np.nan] * 4


def list_inlier_rows(degrees: NDArray[np.float64], mask: Any = True) -> NDArray[np.intp]:
    """List the rows of `mask` that have a position in `degrees`, (row_count, 2), but no outlier."""
    rows = np.flatnonzero(has_coordinates(degrees) & mask)
    return rows[~detect_outliers(convert_to_ecef(degrees[rows]))] if len(rows) else rows


class MapView:
    """The CRS and bounds of the map: `extent`, else `areas`, else the non-outlier bridges."""

    def __init__(
        self,
        bridges: ClassifiedLayer,
        areas: AreaAssignment | None,
        extent: QgsReferencedRectangle | None,
        frame_size: tuple[float, float],
    ) -> None:
        context, wgs84 = bridges.task.context.transformContext(), create_wgs84_crs()
        areas = areas if areas and (areas.area_indices >= 0).any() else None
        rows = list_inlier_rows(bridges.degrees, areas.area_indices >= 0 if areas else True)
        degrees = bridges.degrees[rows]
        if extent is not None:
            to_degrees = QgsCoordinateTransform(extent.crs(), wgs84, context)
            degrees = np.reshape(_transform_box(extent, to_degrees), (2, 2))
            if not (np.abs(degrees) <= (360, 90)).all():
                raise BridgeRiskError(tr("EXTENT is not a place on the Earth. Check its CRS."))
        self.crs = create_local_crs(degrees)
        self.points = reproject_points(bridges.task, bridges.degrees, wgs84, self.crs)
        if extent is not None:
            transform = QgsCoordinateTransform(extent.crs(), self.crs, context)
            box, margin = np.array(_transform_box(extent, transform)), 0.0
        elif areas:
            transform = QgsCoordinateTransform(areas.crs, self.crs, context)
            boxes = [_transform_box(shape.boundingBox(), transform) for shape in areas.geometries]
            box = compute_areas_extent(np.array(boxes), self.points[rows], areas.area_indices[rows])
            margin = _MARGIN / 2
        else:
            box, margin = compute_bounding_box(self.points[rows]), _MARGIN
        self.frame_size = frame_size
        self.box = box = fit_box_to_frame(box, *frame_size, margin)
        self.is_visible = is_inside_box(self.points, box)
        self.is_outside = bridges.is_located & ~self.is_visible
        self.page_points = (self.points - box[:2]) * frame_size[0] / (box[2] - box[0])
        if not self.is_visible.any():
            raise BridgeRiskError(tr("No bridge lies within EXTENT. Check it and its CRS."))
