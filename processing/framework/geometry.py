"""Extraction of coordinates from geometries, and their reprojection."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsCoordinateTransform,
    QgsCsException,
    QgsFeature,
    QgsGeometry,
    QgsLineString,
    QgsPointXY,
    QgsWkbTypes,
)

from ...model.common.messages import BridgeRiskError, tr, translatable
from ...model.common.progress import SILENT, Progress
from ...model.spatial.geocentric import has_coordinates
from .context import TaskContext
from .layer import FeatureBatch, Layer, RowOrder

WGS84 = "EPSG:4326"
_LINE_STRING = QgsWkbTypes.Type.LineString
_MISSING_POINT = (np.nan, np.nan)
LINE = QgsWkbTypes.GeometryType.LineGeometry
POLYGON = QgsWkbTypes.GeometryType.PolygonGeometry
_TYPE_MESSAGES = {
    LINE: translatable("{name} ('{layer}') must be a layer of lines."),
    POLYGON: translatable("{name} ('{layer}') must be a layer of polygons."),
}


def require_crs(layer: Layer, name: str) -> None:
    """Raise if `layer`, the value of parameter `name`, has no geometry or no CRS."""
    if not layer.has_geometry:
        raise BridgeRiskError(
            tr("{name} has no geometry. For a table with coordinates, import it first.", name=name)
        )
    if not layer.crs.isValid() or not layer.crs.ellipsoidAcronym():
        raise BridgeRiskError(
            tr("{name} has no CRS. Give it one with 'Assign projection'.", name=name)
        )


def require_geometry_type(layer: Layer, name: str, geometry_type: Any) -> None:
    """Raise unless `layer`, the value of parameter `name`, has a CRS and `geometry_type`."""
    require_crs(layer, name)
    if QgsWkbTypes.geometryType(layer.wkb_type) != geometry_type:
        raise BridgeRiskError(tr(_TYPE_MESSAGES[geometry_type], name=name, layer=layer.name))


def compute_midpoint(geometry: QgsGeometry) -> QgsPointXY | None:
    """Return the point itself, a line's midpoint or a centroid, or None if `geometry` is empty."""
    if geometry.isEmpty():
        return None
    if geometry.type() == QgsWkbTypes.GeometryType.PointGeometry and not geometry.isMultipart():
        return geometry.asPoint()
    is_line = geometry.type() == LINE
    point = geometry.interpolate(geometry.length() / 2) if is_line else geometry.centroid()
    return QgsPointXY(geometry.vertexAt(0)) if point.isEmpty() else point.asPoint()


def extract_coordinates(layer: Layer, batch: FeatureBatch) -> NDArray[np.float64]:
    """Return the midpoints of `batch`, shape (n_features, 2), with NaN for a missing geometry."""
    is_points = QgsWkbTypes.flatType(layer.wkb_type) == QgsWkbTypes.Type.Point
    if is_points and (points := batch.get_coordinates()) is not None:
        return points
    midpoints = map(compute_midpoint, batch.geometries)
    coordinates = [
        _MISSING_POINT if point is None else (point.x(), point.y()) for point in midpoints
    ]
    return np.array(coordinates).reshape(-1, 2)


def read_points(
    layer: Layer, names: Iterable[str | None], progress: Progress
) -> tuple[RowOrder, NDArray[np.float64], dict[str, list[Any]]]:
    """Return the row order, the coordinates of shape (row_count, 2), and the fields `names`."""
    parts = [np.empty((0, 2))]
    order, columns = layer.read_rows(
        names, progress, lambda batch: parts.append(extract_coordinates(layer, batch))
    )
    return order, np.concatenate(parts), columns


def extract_vertices(line: QgsLineString | QgsGeometry) -> NDArray[np.float64]:
    """Return the vertices of `line`, shape (n_vertices, 2), read directly from its WKB."""
    wkb = line.asWkb().data()
    vertex_count = int.from_bytes(wkb[5:9], sys.byteorder)  # QGIS writes WKB in native byte order
    stride = (len(wkb) - 9) // max(vertex_count, 1)  # skips Z and M
    return np.ndarray((vertex_count, 2), np.float64, wkb, 9, (stride, 8))


def extract_line_parts(geometry: QgsGeometry) -> list[NDArray[np.float64]]:
    """Return the vertices of each part, shape (n_vertices, 2), after merging connected parts."""
    if QgsWkbTypes.flatType(geometry.wkbType()) == _LINE_STRING:
        vertices = extract_vertices(geometry)
        return [vertices] if len(vertices) > 1 else []
    if geometry.isEmpty():
        return []
    # convertToStraightSegment skips a CompoundCurve or MultiCurve that contains no arc.
    straight = QgsGeometry(geometry.constGet().segmentize())
    parts = straight.asGeometryCollection()
    if len(parts) > 1:
        parts = straight.mergeLines().asGeometryCollection() or parts
    return [line for line in map(extract_vertices, parts) if len(line) > 1]


def create_line_string(points: NDArray[np.float64]) -> QgsLineString:
    """Create a line from `points` of shape (n_vertices, 2)."""
    return QgsLineString(points[:, 0].tolist(), points[:, 1].tolist())


def reproject_points(
    task: TaskContext,
    points: NDArray[np.float64],
    source: QgsCoordinateReferenceSystem,
    target: QgsCoordinateReferenceSystem,
) -> NDArray[np.float64]:
    """Reproject `points` of shape (n_points, 2). A point that cannot be transformed is NaN."""
    if source == target:
        return points
    transform = QgsCoordinateTransform(source, target, task.context.transformContext())
    transformed = points * np.nan
    if not transform.isValid():
        message = tr(
            "QGIS cannot convert from {source} to {target}.",
            source=source.authid(),
            target=target.authid(),
        )
        raise BridgeRiskError(message)
    valid_rows = np.flatnonzero(has_coordinates(points))
    pending = list(SILENT.iter_batches(valid_rows))
    while pending:
        task.progress.check_cancelled()
        rows = pending.pop()
        line = create_line_string(points[rows])
        try:
            line.transform(transform)
            transformed[rows] = extract_vertices(line)
        except QgsCsException:  # one invalid point fails the whole line, so bisect
            pending += np.array_split(rows, 2) if len(rows) > 1 else []
    transformed[~has_coordinates(transformed)] = np.nan
    return transformed


def reproject_to_wgs84(
    task: TaskContext, points: NDArray[np.float64], crs: QgsCoordinateReferenceSystem
) -> NDArray[np.float64]:
    """Reproject `points` of shape (n_points, 2) from `crs` to degrees, with NaN if out of range."""
    degrees = reproject_points(task, points, crs, create_wgs84_crs())
    return np.where((np.abs(degrees) <= (360, 90)).all(axis=1, keepdims=True), degrees, np.nan)


def create_wgs84_crs() -> QgsCoordinateReferenceSystem:
    return QgsCoordinateReferenceSystem(WGS84)


def create_point_features(points: Iterable[tuple[Any, Any]]) -> list[QgsFeature]:
    """Create a feature for each (x, y) in `points`, without a geometry where x is None."""
    features = []
    for x, y in points:
        features.append(QgsFeature())
        if x is not None:
            features[-1].setGeometry(QgsGeometry.fromPointXY(QgsPointXY(x, y)))
    return features


def is_georeferenced(layer: Layer) -> bool:
    return layer.has_geometry and bool(layer.crs.ellipsoidAcronym())


def sample_coordinates(layer: Layer) -> NDArray[np.float64]:
    """Return the valid longitudes and latitudes in the first batch, of shape (2, point_count)."""
    batches = layer.iter_batches(layer.task.progress.disable_reporting(), [])
    batch = next(batches, None) if is_georeferenced(layer) else None
    if batch is None:
        return np.empty((2, 0))
    points = reproject_to_wgs84(layer.task, extract_coordinates(layer, batch), layer.crs).T
    return points[:, np.isfinite(points).all(axis=0)]
