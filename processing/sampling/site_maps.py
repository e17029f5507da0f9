"""Sampling of soil, landslide and flood maps at the bridges."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from qgis.core import QgsGeometry, QgsRasterLayer, QgsWkbTypes

from ...model.common.messages import BridgeRiskError, tr, translatable
from ...model.common.progress import Progress
from ...model.hazard.map_classes import HazardState, classify_polygons, classify_raster_labels
from ...model.hazard.site_values import encode_flags, require_vs30, select_soil_field
from ...model.mapping.column_reader import ColumnReader
from ...model.parsing.cell_formatting import format_cells
from ...model.schema.attributes import SOIL, VS30
from ...model.schema.display_labels import get_attribute_label
from ..framework.geometry import POLYGON, reproject_points, require_geometry_type
from ..framework.layer import Layer
from ..framework.value_sources import create_field_source
from .polygons import Footprints, compute_hull, create_local_crs, read_coverage, read_geometries
from .rasters import HazardRaster, RasterBand
from .sites import BridgeSites

_STATE_MESSAGES = {
    HazardState.HAZARD: translatable("{name}, read as a hazard: {values}."),
    HazardState.NO_HAZARD: translatable("{name}, read as no hazard: {values}."),
    HazardState.UNKNOWN: translatable("{name}, read as not assessed: {values}."),
    HazardState.UNRECOGNISED: translatable(
        "{name} has classes that are not recognised: {values}. Bridges near them get no answer. "
        "Rename each as a class such as 'high' or 'none'."
    ),
}
_MAX_LOGGED_VALUES = 12
_JACOBIAN_STEP_METRES = 10


class SiteMap(NamedTuple):
    """A soil, landslide or flood map."""

    parameter: str  # for messages
    name: str
    layer: Layer | QgsRasterLayer
    field: str = ""  # that holds the polygons' classes; if empty, it is detected


class SiteSampler:
    """Samples maps at `sites`. A hazard counts within `distance` metres.

    `open_coverage` gives the assessed area of polygon maps; if None, their hull is used.
    """

    def __init__(
        self, sites: BridgeSites, distance: float, open_coverage: Callable[[], Layer] | None = None
    ) -> None:
        self._task = sites.layer.task
        self._layer = sites.layer
        self._sites = sites
        self._distance = distance
        self._open_coverage = open_coverage
        self._local_crs = create_local_crs(sites.degrees[sites.is_valid])

    @cached_property
    def _coordinates(self) -> NDArray[np.float64]:
        return self._sites.transform_coordinates(self._local_crs)

    @cached_property
    def _footprints(self) -> Footprints:
        """The full geometries, since a long viaduct can reach a hazard that its centre does not."""
        if QgsWkbTypes.flatType(self._layer.wkb_type) == QgsWkbTypes.Type.Point:
            return Footprints(self._coordinates)
        progress = self._task.progress.disable_reporting()
        order, geometries, _ = read_geometries(self._layer, self._local_crs, progress)
        geometries = [geometries[row] for row in order.find_rows(self._sites.order.ids)]
        is_empty = np.array([geometry.isEmpty() for geometry in geometries], dtype=bool)
        return Footprints(np.where(is_empty[:, None], np.nan, self._coordinates), geometries)

    def sample_soil(self, soil_map: SiteMap, progress: Progress) -> tuple[str, NDArray[Any]]:
        """Return the attribute that `soil_map` gives, and its (bridge_count,) values."""
        layer = soil_map.layer
        if not isinstance(layer, Layer):
            return VS30.name, self._sample_vs30(_open_raster(layer, soil_map.parameter), progress)
        require_geometry_type(layer, soil_map.parameter, POLYGON)
        field = _select_soil_field(layer, soil_map)
        description = create_field_source(layer, field).description
        self._task.log_info(f"{get_attribute_label(SOIL.name)} ← {description}")
        _, polygons, columns = read_geometries(
            layer, self._local_crs, progress.create_subrange(0, 0.3), [field]
        )
        categories = _parse_soil_categories(layer, field, columns[field]).tolist()
        masks = np.zeros(len(self._sites), dtype=np.int64)
        points = Footprints(self._coordinates)
        for batch in progress.create_subrange(0.3, 1).iter_batches(range(len(polygons)), 256):
            for index in batch:  # on a border, both categories are possible
                masks[points.find_near_rows(polygons[index], progress)] |= categories[index]
        masks[masks == 0] = SOIL.full_mask
        return SOIL.name, np.array(format_cells(SOIL, masks), dtype=object)

    def _sample_vs30(self, raster: RasterBand, progress: Progress) -> NDArray[np.float64]:
        require_vs30(raster.read_overview(), raster.name)
        points = self._sites.transform_coordinates(raster.crs)
        values = raster.sample_points(points, progress).round(2)
        min_vs30, max_vs30 = VS30.limits
        return np.where((values >= min_vs30) & (values <= max_vs30), values, np.nan)

    def sample_hazard(self, hazard_map: SiteMap, progress: Progress) -> NDArray[np.object_]:
        """Return "Yes" or "No" for each bridge, or None outside `hazard_map`."""
        if isinstance(hazard_map.layer, Layer):
            return self._sample_hazard_polygons(hazard_map, progress)
        return self._sample_hazard_raster(hazard_map, progress)

    def _log_classes(self, parameter: str, state: HazardState, labels: list[str]) -> None:
        if labels:
            log = (
                self._task.log_warning if state == HazardState.UNRECOGNISED else self._task.log_info
            )
            log(tr(_STATE_MESSAGES[state], name=parameter, values=_format_values(labels)))

    def _sample_hazard_raster(self, hazard_map: SiteMap, progress: Progress) -> NDArray[np.object_]:
        band = _open_raster(hazard_map.layer, hazard_map.parameter)
        legend = band.read_labels(hazard_map.layer)
        raster = HazardRaster(band, classify_raster_labels(legend, hazard_map.parameter))
        for state in HazardState:
            values = [value for value, other in raster.label_states.items() if other == state]
            labels = [f"{value:g} = {legend[value]}" for value in values]
            self._log_classes(hazard_map.parameter, state, labels)
        pixels, east, north = (
            band.convert_to_pixels(
                reproject_points(self._task, self._coordinates + step, self._local_crs, band.crs)
            )
            for step in _JACOBIAN_STEP_METRES * np.array([(0, 0), (1, 0), (0, 1)])
        )
        jacobians = np.stack([east - pixels, north - pixels], axis=1) / _JACOBIAN_STEP_METRES
        search = (self._footprints, pixels, jacobians, self._distance)
        is_near = raster.find_near_cells(
            HazardState.HAZARD, *search, progress.create_subrange(0, 0.8)
        )
        points = self._sites.transform_coordinates(band.crs)
        cell_values = band.sample_points(points, progress.create_subrange(0.8, 1))
        is_known = raster.classify_values(cell_values) != HazardState.UNKNOWN
        if (state := HazardState.UNRECOGNISED) in raster.label_states.values():
            is_known &= ~raster.find_near_cells(state, *search, progress.disable_reporting())
        return encode_flags(is_near, is_known)

    @cached_property
    def _coverage(self) -> QgsGeometry | None:
        return self._open_coverage and read_coverage(self._open_coverage(), self._local_crs)

    def _sample_hazard_polygons(
        self, hazard_map: SiteMap, progress: Progress
    ) -> NDArray[np.object_]:
        parameter, _, layer, field = hazard_map
        require_geometry_type(layer, parameter, POLYGON)
        names = [layer.get_field_name(field)] if field else layer.fields.names()
        _, polygons, columns = read_geometries(
            layer, self._local_crs, progress.create_subrange(0, 0.3), names
        )
        for name in names:
            columns[name] = list(layer.decode_cells(layer.get_field_index(name), columns[name]))
        classes = classify_polygons(columns, len(polygons), parameter, bool(field))
        for state, labels in classes.labels.items():
            self._log_classes(parameter, state, labels)
        if classes.unclassed_count:
            message = translatable("{name}, polygons with no class, read as a hazard: {count}.")
            self._task.log_info(tr(message, name=parameter, count=classes.unclassed_count))
        message = translatable(
            "{name} has descriptions that are not recognised: {values}. Their polygons are read "
            "as a hazard. Filter out those that are not one."
        )
        values = _format_values(classes.free_texts)
        self._task.warn_if_any(len(classes.free_texts), message, name=parameter, values=values)

        is_near, is_known = np.zeros((2, len(self._sites)), dtype=bool)
        area = compute_hull(polygons) if self._coverage is None else self._coverage
        is_known[self._footprints.find_near_rows(area, progress)] = True
        indices = np.flatnonzero(classes.states != HazardState.NO_HAZARD)
        for batch in progress.create_subrange(0.3, 1).iter_batches(indices, 256):
            for index, state in zip(batch.tolist(), classes.states[batch].tolist()):
                metres = 0 if state == HazardState.UNKNOWN else self._distance
                rows = self._footprints.find_near_rows(polygons[index], progress, metres)
                is_near[rows] |= state == HazardState.HAZARD
                is_known[rows] = False
        return encode_flags(is_near, is_known)


def _format_values(labels: Sequence[str]) -> str:
    return "; ".join(labels[:_MAX_LOGGED_VALUES]) + (
        "…" if len(labels) > _MAX_LOGGED_VALUES else ""
    )


def _parse_soil_categories(layer: Layer, field: str, cells: Sequence[Any]) -> NDArray[Any]:
    index = layer.get_field_index(field)
    reader = ColumnReader(SOIL, create_field_source(layer, index).column, {})
    return reader.read(layer.decode_cells(index, cells)).values[SOIL.name]


def _select_soil_field(layer: Layer, soil_map: SiteMap) -> str:
    """Return `soil_map.field`, else the only field with categories A to E."""

    def read_categories(name: str) -> tuple[list[Any], NDArray[Any]]:
        values = layer.list_distinct_values(layer.get_field_index(name))
        cells = [cell for cell in values if cell is not None]
        return cells, _parse_soil_categories(layer, name, cells)

    return select_soil_field(layer.fields.names(), soil_map.field, soil_map.name, read_categories)


def _open_raster(layer: QgsRasterLayer, parameter: str) -> RasterBand:
    if not layer.crs().isValid():
        raise BridgeRiskError(
            tr("{name} has no CRS. Give it one with 'Assign projection'.", name=parameter)
        )
    if layer.providerType() != "gdal" or layer.bandCount() != 1:
        message = tr(
            "{name} must be polygons, or a raster file with one band and a CRS. A picture "
            "of a map, such as a WMS, holds no values.",
            name=parameter,
        )
        raise BridgeRiskError(message)
    return RasterBand(layer, 1, layer.crs())
