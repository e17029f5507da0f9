"""Suggests the projected coordinate systems that would put a table's points in Italy."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ..parsing.coordinates import are_degrees, are_within
from .coordinate_columns import WGS84, Columns, PositionColumns

_WEB_MERCATOR = "EPSG:3857"
# The central meridian and false easting of each zone. Values cannot tell UTM's datums apart:
# ED50 is 200 m from WGS 84, and ETRS89 and RDN2008 are within a metre of it.
_ZONES = {
    ("EPSG:3003",): (9, 1_500_000),
    ("EPSG:3004",): (15, 2_520_000),
    ("EPSG:32632", "EPSG:23032"): (9, 500_000),
    ("EPSG:32633", "EPSG:23033"): (15, 500_000),
    ("EPSG:32634", "EPSG:23034"): (21, 500_000),
}
# Boxes in degrees that cover Italy: the peninsula from north to south, Sicily and Sardinia.
_ITALY_BOXES = (
    (6.5, 43.7, 14.0, 47.2),
    (9.7, 42.2, 14.8, 43.8),
    (11.3, 40.6, 16.4, 42.5),
    (13.6, 39.7, 18.6, 41.5),
    (15.5, 37.8, 17.3, 40.0),
    (11.8, 35.4, 15.8, 38.9),
    (8.0, 38.8, 9.9, 41.4),
)
_SCALE_FACTOR = 0.9996
_EQUATORIAL_RADIUS = 6_378_137
_RECTIFYING_RADIUS = 6_367_449
_TRANSVERSE_RADIUS = 6_388_000  # at Italy's latitudes
_FOOTPOINT_COEFFICIENT = 0.002519


def suggest_crs(points: NDArray[np.float64]) -> list[str]:
    """Return every system that fits most (2, n) `points`, in either axis order, best first."""
    points = points[:, np.isfinite(points).all(axis=0)]
    if 2 * are_degrees(points).sum() > points.shape[1]:
        return [WGS84]
    points = np.sort(points, axis=0)  # in Italy, every northing exceeds every easting
    points = np.clip(points, 0, 1e7)  # prevents overflow
    located = {codes: _invert_transverse_mercator(points, *zone) for codes, zone in _ZONES.items()}
    x, y = points / _EQUATORIAL_RADIUS
    located[_WEB_MERCATOR,] = np.degrees([x, np.arctan(np.sinh(y))])
    counts = {
        codes: np.any([are_within(degrees, box) for box in _ITALY_BOXES], axis=0).sum()
        for codes, degrees in located.items()
    }
    ranked = sorted(counts, key=lambda codes: -counts[codes])
    return [code for codes in ranked if 2 * counts[codes] > points.shape[1] for code in codes]


def suggest_table_crs(names: Sequence[str], sample: Columns, selected: Sequence[int]) -> list[str]:
    """Return `suggest_crs` of the coordinate columns in `sample`, or the `selected` ones."""
    positions = PositionColumns(names, sample, True, selected)
    return suggest_crs(positions.read_sample_points()) if positions.pairs else []


def _invert_transverse_mercator(
    points: NDArray[np.float64], meridian: float, false_easting: float
) -> NDArray[np.float64]:
    """Return the (2, n) degrees of the (2, n) `points`, to about a kilometre in Italy."""
    east = (points[0] - false_easting) / (_SCALE_FACTOR * _TRANSVERSE_RADIUS)
    north = points[1] / (_SCALE_FACTOR * _RECTIFYING_RADIUS)
    footpoint = north + _FOOTPOINT_COEFFICIENT * np.sin(2 * north)
    longitude = meridian + np.degrees(np.arctan2(np.sinh(east), np.cos(footpoint)))
    return np.stack([longitude, np.degrees(np.arcsin(np.sin(footpoint) / np.cosh(east)))])
