"""Samples the PGA of each bridge from a raster or a grid of points."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from qgis.core import QgsCoordinateReferenceSystem, QgsRasterLayer, QgsWkbTypes

from ...model.common.messages import BridgeRiskError, tr
from ...model.common.progress import Progress
from ...model.hazard import pga as hazard
from ...model.mapping.column_reader import Column
from ...model.mapping.units import is_ministry_pga
from ...model.spatial.geocentric import has_coordinates
from ..framework.context import TaskContext
from ..framework.geometry import WGS84, read_points, reproject_to_wgs84
from ..framework.layer import FeatureBatch, Layer, RowOrder
from ..framework.value_sources import ValueSource
from .rasters import RasterBand
from .sites import BridgeSites, get_extent_centre

_ED50 = "EPSG:4230"
_DECIMALS = 6


@dataclass(frozen=True)
class HazardOptions:
    """How to read a hazard map. What is unset is detected."""

    field: str = ""  # of a grid, or the band number of a raster
    unit: str | None = None
    crs: QgsCoordinateReferenceSystem | None = None


class HazardMap(NamedTuple):
    sample: Callable[[BridgeSites, Progress], NDArray[np.float64]]  # in g
    centre: NDArray[np.float64]  # longitude and latitude
    is_national: bool = False

    def compute_pga(
        self, sites: BridgeSites, progress: Progress
    ) -> tuple[NDArray[np.float64], NDArray[np.object_]]:
        """Return each site's PGA, and a note where it is not the map's; both (row_count,)."""
        pga = np.round(self.sample(sites, progress), _DECIMALS)
        is_uncovered = ~(pga > 0)  # maps fill the sea with zeros or -9999
        pga[is_uncovered] = np.nan
        notes = sites.warnings.copy()
        notes[is_uncovered & sites.is_valid] = tr("not covered by the hazard map")
        if self.is_national:
            constants = hazard.get_island_pga(sites.degrees)
            on_island = np.isfinite(constants)
            pga[on_island] = constants[on_island]
            notes[on_island] = tr("the building code's constant for this island")
        return pga, notes


@dataclass(frozen=True)
class SavedMapPga:
    """The PGA that the saved hazard map gives each row of a layer, with its notes."""

    order: RowOrder
    pga: NDArray[np.float64]
    notes: NDArray[np.object_]

    def create_value_source(self) -> ValueSource:
        description = tr("the saved hazard map")
        column = Column(
            description, lambda: np.unique(self.pga).tolist(), lambda value: 0.0, is_field=False
        )
        return ValueSource(column, lambda batch: self.get_columns(batch)[0].tolist(), description)

    def get_columns(self, batch: FeatureBatch) -> tuple[NDArray[np.float64], NDArray[np.object_]]:
        """Return the PGA and its note for each row of `batch`."""
        rows = self.order.get_batch_rows(batch)
        return self.pga[rows], self.notes[rows]


def open_raster_hazard(
    task: TaskContext, layer: QgsRasterLayer, options: HazardOptions
) -> HazardMap:
    crs = _require_valid_crs(options.crs or layer.crs(), layer.name())
    bands = [str(number + 1) for number in range(layer.bandCount())]
    band = options.field or ("1" if len(bands) == 1 else "")
    if not layer.width() or band not in bands:
        message = tr(
            "HAZARD ('{layer}') must be a raster of PGA values, and HAZARD_FIELD ('{band}') the "
            "number of one of its bands.",
            layer=layer.name(),
            band=options.field,
        )
        raise BridgeRiskError(message)
    raster = RasterBand(layer, int(band), crs)
    box = raster.extent
    corners = np.array([[box.xMinimum(), box.yMinimum()], [box.xMaximum(), box.yMaximum()]])
    name = Path(layer.name()).stem if Path(layer.source()).is_file() else layer.name()
    overview = raster.read_overview()
    degrees = reproject_to_wgs84(task, corners, crs)
    factor = _resolve_unit_factor(task, name, overview, options.unit, degrees)

    def sample_raster(sites: BridgeSites, progress: Progress) -> NDArray[np.float64]:
        return factor * raster.sample_points(sites.transform_coordinates(crs), progress)

    return HazardMap(sample_raster, get_extent_centre(task, box, crs))


def read_grid_hazard(layer: Layer, options: HazardOptions) -> HazardMap:
    task = layer.task
    if QgsWkbTypes.geometryType(layer.wkb_type) != QgsWkbTypes.GeometryType.PointGeometry:
        message = tr(
            "HAZARD must be a raster, a layer of points, or a table with coordinates. If these "
            "are not degrees, choose their system in HAZARD_CRS."
        )
        raise BridgeRiskError(message)
    header = options.field or hazard.find_pga_header(layer.fields.names())
    crs = options.crs
    if crs is None and is_ministry_pga(header) and layer.crs.authid() in (WGS84, ""):
        crs = QgsCoordinateReferenceSystem(_ED50)
        task.log_info(tr("This is the ministry's grid, so its coordinates are taken as ED50."))
    coordinates, values = _read_nodes(layer, header)
    degrees = reproject_to_wgs84(
        task, coordinates, _require_valid_crs(crs or layer.crs, layer.name)
    )
    located_degrees = degrees[has_coordinates(degrees)]
    values = values * _resolve_unit_factor(task, header, values, options.unit, located_degrees)
    grid = hazard.NodeGrid(degrees, values)
    is_national = hazard.is_national_grid(located_degrees)
    if is_national and not options.unit:
        hazard.check_national_peak(header, values)

    def sample_grid(sites: BridgeSites, progress: Progress) -> NDArray[np.float64]:
        pga = np.full(len(sites), np.nan)
        for rows in progress.iter_batches(np.flatnonzero(sites.is_valid)):
            pga[rows] = grid.interpolate_values(sites.degrees[rows])
        return pga

    return HazardMap(sample_grid, np.median(located_degrees, axis=0), is_national)


def _require_valid_crs(
    crs: QgsCoordinateReferenceSystem, name: str
) -> QgsCoordinateReferenceSystem:
    if not crs.isValid():
        message = tr("HAZARD ('{layer}') has no CRS. Choose it in HAZARD_CRS.", layer=name)
        raise BridgeRiskError(message)
    return crs


def _resolve_unit_factor(
    task: TaskContext,
    name: str,
    values: NDArray[np.float64],
    unit: str | None,
    degrees: NDArray[np.float64],
) -> float:
    factor = hazard.resolve_factor_to_g(name, values, unit, hazard.is_in_italy(degrees))
    task.log_info(tr("PGA ← '{field}' × {factor:g}", field=name, factor=factor))
    return factor


def _read_nodes(layer: Layer, header: str) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Return the coordinates (node_count, 2) and values of the nodes for 475 years."""
    period = hazard.find_period_header(layer.fields.names())
    progress = layer.task.progress.disable_reporting()
    _, coordinates, columns = read_points(layer, [header, period], progress)
    rows = hazard.flag_reference_period_rows(period, columns[period]) if period else slice(None)
    return coordinates[rows], hazard.parse_node_values(header, columns[header])[rows]
