"""The coordinates of each bridge, validated before any map is sampled."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from qgis.core import QgsCoordinateReferenceSystem, QgsRectangle

from ...model.common.messages import tr
from ...model.common.progress import Progress
from ...model.mapping.audit import POSITION_OUTLIER, find_position_issues
from ...model.spatial.coordinate_validation import is_region_header, validate_positions
from ...model.spatial.geocentric import has_coordinates
from ..framework.context import TaskContext
from ..framework.geometry import (
    is_georeferenced,
    read_points,
    reproject_points,
    reproject_to_wgs84,
    require_crs,
)
from ..framework.layer import Layer, RowOrder


@dataclass(frozen=True)
class BridgeSites:
    """Arrays with one row per bridge. A suspect location has a warning and NaN `degrees`."""

    layer: Layer
    order: RowOrder
    coordinates: NDArray[np.float64]  # (row_count, 2), in the layer's CRS
    degrees: NDArray[np.float64]  # (row_count, 2)
    warnings: NDArray[np.object_]
    is_valid: NDArray[np.bool_]
    columns: dict[str, list[Any]]  # by field name

    def __len__(self) -> int:
        return len(self.coordinates)

    def transform_coordinates(self, crs: QgsCoordinateReferenceSystem) -> NDArray[np.float64]:
        """Return the coordinates in `crs`, of shape (row_count, 2); NaN where invalid."""
        coordinates = np.where(self.is_valid[:, None], self.coordinates, np.nan)
        return reproject_points(self.layer.task, coordinates, self.layer.crs, crs)


def read_sites(
    layer: Layer,
    map_centre: NDArray[np.float64] | None,
    progress: Progress,
    fields: Sequence[str | None] = (),
) -> BridgeSites:
    """Read the coordinates and `fields` of `layer`.

    `map_centre`, the longitude and latitude of the map to be sampled, helps to detect errors.
    """
    require_crs(layer, "INPUT")
    code = layer.find_code_field()
    regions = list(filter(is_region_header, layer.fields.names()))
    order, coordinates, columns = read_points(layer, [*fields, *regions, code], progress)
    degrees = reproject_to_wgs84(layer.task, coordinates, layer.crs)
    warnings = validate_positions(
        coordinates,
        degrees,
        reproject_to_wgs84(layer.task, coordinates[:, ::-1], layer.crs),
        map_centre if map_centre is not None and np.isfinite(map_centre).all() else None,
        columns[code] if code else None,
        [columns[name] for name in regions],
    )
    degrees = np.where(warnings.astype(bool)[:, None], np.nan, degrees)
    is_valid = has_coordinates(degrees)
    return BridgeSites(layer, order, coordinates, degrees, warnings, is_valid, columns)


def read_trusted_degrees(layer: Layer) -> NDArray[np.float64]:
    """Return the (n, 2) positions of `layer` that are neither suspect nor far from the others."""
    if not is_georeferenced(layer):
        return np.empty((0, 2))
    sites = read_sites(layer, None, layer.task.progress.disable_reporting())
    is_outlier = find_position_issues(sites.warnings, sites.degrees)[POSITION_OUTLIER]
    return sites.degrees[sites.is_valid & ~is_outlier]


def get_extent_centre(
    task: TaskContext, extent: QgsRectangle, crs: QgsCoordinateReferenceSystem
) -> NDArray[np.float64]:
    """Return the longitude and latitude of the centre of `extent`, which is in `crs`."""
    return reproject_to_wgs84(task, np.array([[extent.center().x(), extent.center().y()]]), crs)[0]


def log_reasons(task: TaskContext, subject: str, notes: Iterable[str | None]) -> None:
    """Log a warning about `subject` for each distinct item of `notes`, with its count."""
    for note, count in Counter(filter(None, notes)).most_common():
        task.log_warning(tr("{what}: {reason} ({count}).", what=subject, reason=note, count=count))
