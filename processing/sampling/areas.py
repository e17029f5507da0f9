"""Assigns each bridge to the polygon that contains it."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from qgis.core import QgsCoordinateReferenceSystem, QgsGeometry

from ...model.common.messages import translatable
from ...model.common.progress import Progress
from ...model.schema.tokenization import convert_to_text
from ..framework.geometry import POLYGON, reproject_points, require_geometry_type
from ..framework.layer import Layer, RowOrder
from .polygons import Footprints


class AreaAssignment(NamedTuple):
    """The polygons of a layer, and the one that contains each bridge."""

    crs: QgsCoordinateReferenceSystem
    geometries: list[QgsGeometry]  # made valid
    order: RowOrder
    names: list[str]
    area_indices: NDArray[np.intp]  # (row_count,): an index into `geometries`, or -1


def _repair_polygon(geometry: QgsGeometry) -> QgsGeometry:
    # Repair each part separately: otherwise the overlap of two parts becomes a hole.
    valid_parts = (
        valid_part
        for part in geometry.asGeometryCollection()
        for valid_part in part.makeValid().asGeometryCollection()
    )
    return QgsGeometry.unaryUnion([part for part in valid_parts if part.type() == POLYGON])


def locate_in_areas(
    coordinates: NDArray[np.float64],
    crs: QgsCoordinateReferenceSystem,
    layer: Layer,
    progress: Progress,
    name_field: str | None = None,
) -> AreaAssignment:
    """Assign `coordinates`, of shape (row_count, 2) in `crs`, to the polygons of `layer`.

    A point on a border, or in overlapping polygons, is assigned to the first.
    """
    task = layer.task
    require_geometry_type(layer, "AREAS", POLYGON)
    points = reproject_points(task, coordinates, crs, layer.crs)
    footprints = Footprints(points)
    geometries: list[QgsGeometry] = []
    order, columns = layer.read_rows(
        [name_field],
        progress.disable_reporting(),
        lambda batch: geometries.extend(batch.geometries),
    )
    area_indices = np.full(len(points), -1)
    match_counts = np.zeros(len(points), dtype=int)
    repair_count = 0
    for index, geometry in enumerate(geometries):
        progress.report_fraction(index / len(geometries))
        if not geometry.isEmpty() and not geometry.isGeosValid():
            geometries[index] = _repair_polygon(geometry)
            repair_count += 1
        rows = footprints.find_near_rows(geometries[index], progress)
        match_counts[rows] += 1
        area_indices[rows[match_counts[rows] == 1]] = index
    task.warn_if_any(
        repair_count, translatable("Invalid polygons, repaired for counting: {count}.")
    )
    message = translatable(
        "Bridges on a border or in overlapping areas, counted in the first only: {count}."
    )
    task.warn_if_any((match_counts > 1).sum(), message)
    names = list(
        map(convert_to_text, columns[name_field] if name_field else [""] * len(geometries))
    )
    return AreaAssignment(layer.crs, geometries, order, names, area_indices)
