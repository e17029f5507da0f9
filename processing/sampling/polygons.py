"""Proximity queries between bridges and polygons, in a local CRS whose unit is the metre."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsCoordinateTransform,
    QgsCsException,
    QgsGeometry,
    QgsPoint,
)

from ...model.common.progress import PROGRESS_BATCH_SIZE, SILENT, Progress
from ...model.spatial.geocentric import compute_centre
from ..framework.geometry import POLYGON, require_geometry_type
from ..framework.layer import FeatureBatch, Layer, RowOrder


def create_local_crs(degrees: NDArray[np.float64]) -> QgsCoordinateReferenceSystem:
    """Create an equal-area CRS centred on `degrees`, of shape (point_count, 2)."""
    lon, lat = compute_centre(degrees) if len(degrees) else (0, 0)
    projection = f"+proj=laea +lat_0={lat:.4f} +lon_0={lon:.4f} +datum=WGS84"
    return QgsCoordinateReferenceSystem.fromProj(projection)


def read_geometries(
    layer: Layer, crs: QgsCoordinateReferenceSystem, progress: Progress, names: Iterable[str] = ()
) -> tuple[RowOrder, list[QgsGeometry], dict[str, list[Any]]]:
    """Return the row order, the geometries in `crs`, and the fields `names` of `layer`.

    A geometry that cannot be transformed is empty.
    """
    transform = QgsCoordinateTransform(layer.crs, crs, layer.task.context.transformContext())
    geometries = []

    def add_geometries(batch: FeatureBatch) -> None:
        for geometry in batch.geometries:
            try:
                geometry.transform(transform)
            except QgsCsException:
                geometry = QgsGeometry()
            geometries.append(geometry)

    order, columns = layer.read_rows(names, progress, add_geometries)
    return order, geometries, columns


def read_coverage(layer: Layer, crs: QgsCoordinateReferenceSystem) -> QgsGeometry:
    """Return the union in `crs` of the polygons of `layer`, the value of COVERAGE."""
    require_geometry_type(layer, "COVERAGE", POLYGON)
    _, polygons, _ = read_geometries(layer, crs, layer.task.progress.disable_reporting())
    return QgsGeometry.unaryUnion([polygon.makeValid() for polygon in polygons])


def compute_hull(geometries: Iterable[QgsGeometry]) -> QgsGeometry:
    batches = SILENT.iter_batches([item for item in geometries if not item.isEmpty()], 1000)
    hulls = [QgsGeometry.collectGeometry(batch).convexHull() for batch in batches]
    return QgsGeometry.collectGeometry(hulls).convexHull()


class Footprints:
    """A spatial index of `coordinates` (row_count, 2), or of their `geometries` if given."""

    def __init__(
        self, coordinates: NDArray[np.float64], geometries: list[QgsGeometry] | None = None
    ) -> None:
        self.coordinates = coordinates
        self._geometries = geometries
        self._x_order = np.argsort(coordinates[:, 0])
        self._x, self._y = coordinates[self._x_order].T.copy()
        self.radii = np.zeros(len(coordinates))  # each geometry's extent from its point
        for row, geometry in enumerate(geometries or ()):
            if not geometry.isEmpty():
                box = geometry.boundingBox()
                corners = [(box.xMinimum(), box.yMinimum()), (box.xMaximum(), box.yMaximum())]
                self.radii[row] = np.hypot(*np.abs(corners - coordinates[row]).max(axis=0))
        self._max_radius = np.nan_to_num(self.radii).max(initial=0)

    def find_near_rows(
        self, polygon: QgsGeometry, progress: Progress, metres: float = 0
    ) -> NDArray[np.intp]:
        """Return the rows within `metres` of `polygon`, including its border."""
        box = polygon.boundingBox().buffered(metres + self._max_radius)
        x_range = slice(
            self._x.searchsorted(box.xMinimum()), self._x.searchsorted(box.xMaximum(), "right")
        )
        y = self._y[x_range]
        rows = self._x_order[x_range][(y >= box.yMinimum()) & (y <= box.yMaximum())]
        if not len(rows) or polygon.isEmpty():
            return rows[:0]
        engine = QgsGeometry.createGeometryEngine(polygon.constGet())
        engine.prepareGeometry()
        is_near = []
        for start in range(0, len(rows), PROGRESS_BATCH_SIZE):
            progress.check_cancelled()
            is_near += [
                engine.intersects(geometry)
                or (metres > 0 and 0 <= engine.distance(geometry) <= metres)
                for geometry in self._iter_geometries(rows[start : start + PROGRESS_BATCH_SIZE])
            ]
        return rows[is_near]

    def get_geometry(self, row: int) -> QgsGeometry:
        if self._geometries is None:
            return QgsGeometry(QgsPoint(*self.coordinates[row].tolist()))
        return self._geometries[row]

    def _iter_geometries(self, rows: NDArray[np.intp]) -> Iterator[Any]:
        if self._geometries is None:
            return (QgsPoint(x, y) for x, y in self.coordinates[rows].tolist())
        return (self._geometries[row].constGet() for row in rows.tolist())
