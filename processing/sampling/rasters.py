"""Reads raster cells through the geotransform, since QGIS misreads those not north-up."""

from __future__ import annotations

import struct
from collections.abc import Mapping
from functools import lru_cache
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray
from osgeo import gdal
from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsGeometry,
    QgsPalettedRasterRenderer,
    QgsRasterLayer,
    QgsRectangle,
)

from ...model.common.messages import BridgeRiskError, tr
from ...model.common.progress import Progress
from ...model.hazard.map_classes import HazardState
from .polygons import Footprints

_OVERVIEW_SIDE = 100
_TILE_SIDE = 256  # cells; bounds the memory of one read
# In cells. A point on a border belongs to the cell to its south-east, in any orientation.
_BORDER_OFFSET = np.array([1e-7, -1.3e-7])
Window = tuple[int, int, int, int]  # column, row, width, height
_MAX_DISTANCE_CELLS = 1000
_MASK_SIDE = 64  # cells; nearby bridges share the mask of one tile
_MAX_CACHED_MASKS = 2048
_TOLERANCE_METRES = 1e-3  # absorbs rounding, which differs between orientations of a raster
_QUADRILATERAL_WKB = np.dtype([("header", "V13"), ("ring", "<f8", (5, 2))])


class RasterBand:
    """The band number `band` of `layer`, read through GDAL, or else the layer's provider."""

    def __init__(self, layer: QgsRasterLayer, band: int, crs: QgsCoordinateReferenceSystem) -> None:
        self.name = layer.name()
        self.crs = crs
        self.extent = layer.extent()
        self._provider = layer.dataProvider().clone()  # the layer's own belongs to another thread
        self._band_number = band
        self._user_no_data = self._provider.userNoDataValues(band)
        if layer.providerType() == "gdal":
            self._dataset = _open_dataset(layer)  # owns the band
            self._band: Any = self._dataset.GetRasterBand(band)
            self.size = np.array([self._dataset.RasterXSize, self._dataset.RasterYSize])
            geotransform = np.reshape(self._dataset.GetGeoTransform(), (2, 3))
            self._origin, self._axes = geotransform[:, 0], geotransform[:, 1:].T
        else:
            self._band = None
            self.size = np.array([layer.width(), layer.height()])
            self._origin = np.array([self.extent.xMinimum(), self.extent.yMaximum()])
            self._axes = np.diag([self.extent.width(), -self.extent.height()] / self.size)

    def read_labels(self, layer: QgsRasterLayer) -> dict[float, str]:
        """Return class labels by cell value, from the GDAL file and then the legend of `layer`."""
        labels: dict[float, str] = dict(enumerate(self._band.GetCategoryNames() or ()))
        table = self._band.GetDefaultRAT()
        columns = range(table.GetColumnCount() if table else 0)
        keys = [index for index in columns if table.GetNameOfCol(index).casefold() == "value"]
        texts = [index for index in columns if table.GetTypeOfCol(index) == gdal.GFT_String]
        for row in range(table.GetRowCount() if keys and texts else 0):
            labels[table.GetValueAsDouble(row, keys[0])] = table.GetValueAsString(row, texts[0])
        if isinstance(renderer := layer.renderer(), QgsPalettedRasterRenderer):
            for entry in renderer.classes():
                if any(map(str.isalpha, entry.label)):
                    labels[entry.value] = entry.label
        return labels

    def convert_to_pixels(self, coordinates: NDArray[np.float64]) -> NDArray[np.float64]:
        """Return the fractional (column, row) of `coordinates` of shape (n, 2)."""
        return (coordinates - self._origin) @ np.linalg.inv(self._axes)

    def read_window(
        self, window: Window, size: tuple[int, int] | None = None
    ) -> NDArray[np.float64]:
        """Return scaled values of shape (height, width), resampled to `size`. No data is NaN."""
        width, height = size or window[2:]
        if self._band is None:
            corners = np.cumsum(np.reshape(window, (2, 2)), axis=0) @ self._axes + self._origin
            box = QgsRectangle(*corners.ravel().tolist())
            block = self._provider.block(self._band_number, box, width, height)
            cells = [np.nan if block.isNoData(i) else block.value(i) for i in range(width * height)]
            return np.reshape(cells, (height, width))
        stored = self._band.ReadAsArray(*window, width, height)
        values = stored.astype(float) * (self._band.GetScale() or 1) + (self._band.GetOffset() or 0)
        flags = self._band.GetMaskFlags()
        uses_no_data = self._provider.useSourceNoDataValue(self._band_number)
        if flags != gdal.GMF_ALL_VALID and (flags != gdal.GMF_NODATA or uses_no_data):
            values[self._band.GetMaskBand().ReadAsArray(*window, width, height) == 0] = np.nan
        for no_data in self._user_no_data:
            # The user types -99.9, which a 32-bit band stores rounded. A NaN bound is open.
            bounds = np.array([no_data.min(), no_data.max()])
            low, high = bounds.astype(stored.dtype) if stored.dtype.kind == "f" else bounds
            values[~(values < low) & ~(values > high)] = np.nan
        return values

    def read_overview(self) -> NDArray[np.float64]:
        """Return a one-dimensional sample of the values with data."""
        width, height = self.size.tolist()
        size = (min(_OVERVIEW_SIDE, width), min(_OVERVIEW_SIDE, height))
        values = self.read_window((0, 0, width, height), size)
        return values[~np.isnan(values)]

    def sample_points(
        self, coordinates: NDArray[np.float64], progress: Progress
    ) -> NDArray[np.float64]:
        """Return the cell value at `coordinates` of shape (n, 2); NaN outside or for no data."""
        offset = _BORDER_OFFSET * np.abs(self._axes).max()
        return self.sample_pixels(self.convert_to_pixels(coordinates + offset), progress)

    def sample_pixels(self, pixels: NDArray[np.float64], progress: Progress) -> NDArray[np.float64]:
        """Return the cell value at each fractional (column, row) in `pixels`, of shape (n, 2)."""
        pixels = np.floor(pixels)
        rows = np.flatnonzero(((pixels >= 0) & (pixels < self.size)).all(axis=1))
        tile_ids = (pixels[rows] // _TILE_SIDE) @ (1, self.size[0])
        order = np.argsort(tile_ids)
        groups = np.split(rows[order], np.flatnonzero(np.diff(tile_ids[order])) + 1)
        values = np.full(len(pixels), np.nan)
        for index, group in enumerate(groups if len(rows) else ()):
            cells = pixels[group].astype(int)
            column, row = cells.min(axis=0).tolist()
            width, height = (np.ptp(cells, axis=0) + 1).tolist()
            window_values = self.read_window((column, row, width, height))
            values[group] = window_values[cells[:, 1] - row, cells[:, 0] - column]
            progress.report_fraction((index + 1) / len(groups))
        return values


def _open_dataset(layer: QgsRasterLayer) -> gdal.Dataset:
    try:
        dataset = gdal.Open(layer.source().partition("|")[0])
    except RuntimeError:  # GDAL raises only if another plugin has enabled its exceptions
        dataset = None
    if dataset is None:
        message = tr("Cannot read the raster '{name}'. Save it as a GeoTIFF.", name=layer.name())
        raise BridgeRiskError(message)
    if dataset.GetGCPCount() and dataset.GetGeoTransform(can_return_null=True) is None:
        return gdal.Warp("", dataset, format="VRT")
    return dataset


class HazardRaster:
    """A `band` whose cell values are hazard classes. `label_states` holds those of its legend."""

    def __init__(self, band: RasterBand, label_states: Mapping[float, HazardState]) -> None:
        self._band = band
        self.label_states = label_states

    def classify_values(self, values: NDArray[np.float64]) -> NDArray[np.int8]:
        """Return each value's `HazardState`: that of its label, else a hazard if above zero."""
        states = np.full(values.shape, HazardState.UNKNOWN, dtype=np.int8)
        states[values > 0] = HazardState.HAZARD
        states[values == 0] = HazardState.NO_HAZARD
        for value, state in self.label_states.items():
            states[values == value] = state
        return states

    def find_near_cells(
        self,
        state: HazardState,
        footprints: Footprints,
        pixels: NDArray[np.float64],
        jacobians: NDArray[np.float64],
        distance: float,
        progress: Progress,
    ) -> NDArray[np.bool_]:
        """Return an (n,) mask of the footprints within `distance` metres of a cell of `state`.

        `pixels` (n, 2) locates each footprint's reference point. `jacobians` (n, 2, 2) holds the
        pixel offsets of one metre east and one metre north of it.
        """
        pixels_per_metre = np.linalg.norm(jacobians, axis=1)
        distance += _TOLERANCE_METRES
        if (distance * pixels_per_metre > _MAX_DISTANCE_CELLS).any():
            message = tr(
                "DISTANCE spans too many cells of '{name}'. Lower it.", name=self._band.name
            )
            raise BridgeRiskError(message)
        radii = (distance + footprints.radii[:, None]) * pixels_per_metre
        starts = np.clip(np.floor(pixels - radii), 0, self._band.size)
        stops = np.clip(np.floor(pixels + radii) + 1, 0, self._band.size)
        # A point in such a cell needs no search.
        is_in_cell = (
            self.classify_values(self._band.sample_pixels(pixels, progress.disable_reporting()))
            == state
        )
        is_near = is_in_cell & (footprints.radii == 0)
        rows = np.flatnonzero((stops > starts).all(axis=1) & ~is_near)
        rows = rows[np.lexsort((starts[rows] // _MASK_SIDE).T)]  # so that tiles are reused
        width, height = self._band.size.tolist()

        @lru_cache(_MAX_CACHED_MASKS)
        def read_mask(x: int, y: int) -> NDArray[np.bool_]:
            window = (x, y, min(_MASK_SIDE, width - x), min(_MASK_SIDE, height - y))
            return np.equal(self.classify_values(self._band.read_window(window)), state)

        def is_within_distance(row: int, left: int, top: int, right: int, bottom: int) -> bool:
            for x, y in product(_list_tile_starts(left, right), _list_tile_starts(top, bottom)):
                progress.check_cancelled()
                first_x, first_y = max(left, x), max(top, y)
                mask = read_mask(x, y)[first_y - y : bottom - y, first_x - x : right - x]
                if mask.any():
                    offsets = _build_run_rings(mask) + (first_x, first_y) - pixels[row]
                    rings = offsets @ np.linalg.inv(jacobians[row]) + footprints.coordinates[row]
                    cells = _create_polygons(rings)
                    if 0 <= footprints.get_geometry(row).distance(cells) <= distance:
                        return True
            return False

        for batch in progress.iter_batches(rows, 256):
            windows = np.column_stack([batch, starts[batch], stops[batch]]).astype(int).tolist()
            is_near[batch] = [is_within_distance(*window) for window in windows]
        return is_near


def _list_tile_starts(start: int, stop: int) -> range:
    return range(start - start % _MASK_SIDE, stop, _MASK_SIDE)


def _build_run_rings(mask: NDArray[np.bool_]) -> NDArray[np.int64]:
    """Return a closed ring of (column, row) for each horizontal run of `mask`: (runs, 5, 2)."""
    rows, columns = np.nonzero(np.diff(mask, axis=1, prepend=False, append=False))
    top, left, right = rows[::2], columns[::2], columns[1::2]
    return np.array([[left, right, right, left, left], [top, top, top + 1, top + 1, top]]).T


def _create_polygons(rings: NDArray[np.float64]) -> QgsGeometry:
    """Return a multipolygon from `rings` of shape (n, 5, 2), without an object per vertex."""
    parts = np.empty(len(rings), dtype=_QUADRILATERAL_WKB)
    parts["header"] = struct.pack("<BIII", 1, 3, 1, 5)  # little-endian, polygon, 1 ring, 5 points
    parts["ring"] = rings
    geometry = QgsGeometry()
    geometry.fromWkb(struct.pack("<BII", 1, 6, len(rings)) + parts.tobytes())
    return geometry
