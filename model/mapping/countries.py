"""Detects Italian inventories, whose PGA is bounded, and US ones, which may use feet."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterable
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..schema.tokenization import tokenize_text

# Returns the (2, n) longitudes and latitudes of a sample of bridges; n may be 0.
CoordinateGetter = Callable[[], NDArray[np.float64]]
# The outlines include the islands, and are accurate to tens of kilometres on land.
_COUNTRIES = json.loads((Path(__file__).parents[1] / "data" / "countries.geojson").read_bytes())
_POLYGONS = {
    country["id"]: country["geometry"]["coordinates"] for country in _COUNTRIES["features"]
}
_ITALIAN_TOKEN = re.compile(
    r"(?:tr?\d+)?ag|luc[ei]|lung\w*|campat[ae]|anno|material[ei]|schema|tipologia|sismic\w*"
    r"|acceleraz\w*|tgm"
)


def get_no_coordinates() -> NDArray[np.float64]:
    return np.empty((2, 0))


def _is_mostly_inside(country: str, points: NDArray[np.float64]) -> bool | None:
    """Return whether most (2, n) `points` lie in `country`, or None if all are NaN or zero."""
    lon, lat = points[:, np.isfinite(points).all(axis=0) & points.all(axis=0)]
    inside = np.zeros(len(lon), dtype=bool)
    for (ring,) in _POLYGONS[country]:
        for (x1, y1), (x2, y2) in pairwise(ring):
            if y1 != y2:
                crossing_lon = x1 + (lat - y1) * (x2 - x1) / (y2 - y1)
                inside ^= ((y1 > lat) != (y2 > lat)) & (lon < crossing_lon)
    return bool(2 * inside.sum() > inside.size) if inside.size else None


def is_us_inventory(points: NDArray[np.float64], headers: Iterable[str]) -> bool:
    """Test the (2, n) `points` or, if there are none, look for US-specific `headers`."""
    if (is_inside := _is_mostly_inside("US", points)) is not None:
        return is_inside
    header_tokens = {token for header in headers for token in tokenize_text(header)}
    return {"state", "county"} <= header_tokens or not header_tokens.isdisjoint(("nbi", "fips"))


def is_italian_inventory(points: NDArray[np.float64], headers: Iterable[str]) -> bool:
    """Test the (2, n) `points` or, if there are none, the language of `headers`."""
    if (is_inside := _is_mostly_inside("IT", points)) is not None:
        return is_inside
    header_tokens = (token for header in headers for token in tokenize_text(header))
    return any(map(_ITALIAN_TOKEN.fullmatch, header_tokens))
