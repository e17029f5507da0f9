"""Validation and interpolation of a hazard map's PGA for a return period of 475 years, in g."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..common.messages import BridgeRiskError, tr
from ..mapping.column_reader import ColumnReader, check_pga_is_in_g, create_column
from ..mapping.headers import is_pga_header, list_candidate_attributes, parse_return_period
from ..mapping.roles import get_header_role
from ..mapping.units import split_unit_factor
from ..parsing.numbers import get_unit_factor
from ..schema.attributes import PGA
from ..schema.tokenization import compact_text, convert_to_text
from ..spatial.geocentric import convert_to_ecef

RETURN_PERIOD = 475
_PERIOD_HEADERS = ("tr", "tranni", "rp", "returnperiod", "periodoritorno", "periododiritorno")
_ITALY_BOUNDS = np.array([[5.0, 35.0], [20.0, 48.5]])  # includes the sea that the grids cover
_MIN_NATIONAL_BOUNDS = np.array([[7.5, 37.0], [18.0, 46.5]])
_MIN_NATIONAL_NODES = 10_000
_NATIONAL_PEAK = (0.26, 0.30)  # in g: 0.28 for 475 years, 0.2 for 201 and 0.37 for 975
_NEIGHBOUR_COUNT = 12  # nearest nodes searched for the corners of a site's cell
_CELL_SIZE_TOLERANCE = 1.25  # cell size varies slightly across a grid
# A site outside all cells is on the grid within this fraction of a diagonal from a node.
_EDGE_FRACTION = 0.1
# By PGA in g: bounding boxes (west, east, south, north) that contain no other land.
_ISLANDS = {
    0.05: {
        "Sardegna": (8.0, 9.9, 38.8, 41.32),
        "Gorgona": (9.86, 9.94, 43.39, 43.47),
        "Capraia": (9.76, 9.88, 42.98, 43.10),
        "Elba": (10.07, 10.46, 42.68, 42.89),
        "Pianosa, Montecristo": (10.0, 10.36, 42.28, 42.65),
        "Giglio": (10.83, 10.96, 42.29, 42.41),
        "Giannutri": (11.06, 11.15, 42.21, 42.29),
        "Egadi": (12.0, 12.39, 37.89, 38.04),
        "Pantelleria": (11.88, 12.09, 36.70, 36.87),
        "Lampedusa, Linosa": (12.3, 12.92, 35.46, 35.90),
        "Ponza, Palmarola, Zannone": (12.82, 13.09, 40.85, 41.0),
    },
    0.06: {"Ventotene, Santo Stefano": (13.39, 13.48, 40.76, 40.83)},
    0.15: {"Ustica": (13.12, 13.23, 38.67, 38.74), "Tremiti": (15.45, 15.77, 42.08, 42.25)},
    0.22: {"Lipari, Vulcano, Salina, Panarea, Stromboli": (14.77, 15.27, 38.35, 38.84)},
    0.2471: {"Alicudi, Filicudi": (14.31, 14.63, 38.50, 38.61)},
}


def _create_period_error(name: str, years: object) -> BridgeRiskError:
    message = tr(
        "'{field}' is for a return period of {years} years. Choose the map or the field for 475 "
        "years, which is 10% in 50 years.",
        field=name,
        years=years,
    )
    return BridgeRiskError(message)


def check_return_period(name: str) -> None:
    if (years := parse_return_period(name)) not in (None, RETURN_PERIOD):
        raise _create_period_error(name, years)


def find_pga_header(headers: Sequence[str]) -> str:
    """Return the one header that identifies the PGA; otherwise raise BridgeRiskError."""
    matches = [header for header in headers if "pga" in list_candidate_attributes(header)]
    if not matches:
        for header in filter(is_pga_header, headers):
            check_return_period(header)
        matches = [header for header in headers if get_header_role(header) == "value"]
    if len(matches) != 1:
        message = tr(
            "Name the field with the PGA for 475 years in HAZARD_FIELD. The grid has: {fields}.",
            fields=", ".join(headers[:60]),
        )
        raise BridgeRiskError(message)
    return matches[0]


def find_period_header(headers: Sequence[str]) -> str | None:
    """Return the return period's header, if the grid has a row for each node and period."""
    return next((header for header in headers if compact_text(header) in _PERIOD_HEADERS), None)


def flag_reference_period_rows(header: str, periods: Sequence[Any]) -> NDArray[np.bool_]:
    years = {cell: convert_to_text(cell) for cell in set(periods)}
    matching_cells = {
        cell for cell, text in years.items() if parse_return_period(f"TR {text}") == RETURN_PERIOD
    }
    if not matching_cells:
        raise _create_period_error(header, ", ".join(sorted(years.values())[:10]))
    return np.array([cell in matching_cells for cell in periods])


def parse_node_values(header: str, cells: Sequence[Any]) -> NDArray[np.float64]:
    """Parse `cells` as (n,) numbers in the unit of `header`, NaN where missing."""
    return ColumnReader(PGA, create_column(header, cells), {}, 1.0).read_unchecked_numbers(cells)


def is_in_italy(degrees: NDArray[np.float64]) -> bool:
    return bool(((_ITALY_BOUNDS[0] <= degrees) & (degrees <= _ITALY_BOUNDS[1])).all())


def is_national_grid(degrees: NDArray[np.float64]) -> bool:
    """Return whether the (n, 2) nodes `degrees` are the building code's grid or INGV's."""
    if len(degrees) < _MIN_NATIONAL_NODES or not is_in_italy(degrees):
        return False
    covers_bounds = (
        degrees.min(axis=0) < _MIN_NATIONAL_BOUNDS[0],
        degrees.max(axis=0) > _MIN_NATIONAL_BOUNDS[1],
    )
    return bool(np.all(covers_bounds))


def resolve_factor_to_g(
    name: str, values: NDArray[np.float64], unit: str | None, in_italy: bool
) -> float:
    """Return the factor to g from `unit`, else from the unit in `name`, else 1.

    Raise BridgeRiskError if `values` are implausible in that unit.
    """
    check_return_period(name)
    factor = get_unit_factor(PGA, unit) if unit else split_unit_factor(PGA, name)[1]
    in_g = values[values > 0] * (factor or 1.0)
    if not in_g.size:
        message = tr(
            "'{field}' holds no PGA above zero. Choose another field or band in HAZARD_FIELD.",
            field=name,
        )
        raise BridgeRiskError(message)
    # An explicit unit confirms a study whose values may exceed Italy's official map.
    check_pga_is_in_g(name, in_g, factor is not None, is_map=True, in_italy=in_italy and not unit)
    return factor or 1.0


def check_national_peak(name: str, pga: NDArray[np.float64]) -> None:
    """Raise BridgeRiskError unless the maximum of `pga` matches Italy's map for 475 years.

    INGV's files for the other return periods have the same headers.
    """
    peak = float(np.nanmax(pga))
    if not _NATIONAL_PEAK[0] <= peak <= _NATIONAL_PEAK[1]:
        message = tr(
            "The highest PGA in '{field}' is {peak:.3g} g, but Italy's map for 475 years reaches "
            "0.28 g. It seems to be for another return period: choose the one for 10% in 50 "
            "years. If this is another study, confirm its unit in PGA_UNIT.",
            field=name,
            peak=peak,
        )
        raise BridgeRiskError(message)


def _convert_to_east_north(
    degrees: NDArray[np.float64], offsets: NDArray[np.float64]
) -> NDArray[np.complex128]:
    """Convert (n, k, 3) geocentric `offsets` at the (n, 2) `degrees` to (n, k) east + i north."""
    lon, lat = np.radians(degrees).T[..., None]
    x, y, z = np.moveaxis(offsets, -1, 0)
    outward = x * np.cos(lon) + y * np.sin(lon)
    east = y * np.cos(lon) - x * np.sin(lon)
    north = z * np.cos(lat) - outward * np.sin(lat)
    return np.asarray(east + 1j * north)


def _deduplicate_nodes(
    degrees: NDArray[np.float64], values: NDArray[np.float64]
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    is_valid = np.isfinite(degrees).all(axis=1) & np.isfinite(values)
    degrees = degrees[is_valid]
    values = values[is_valid]
    _, first, node = np.unique(degrees @ [1, 1j], return_index=True, return_inverse=True)
    if len(first) < 4:
        message = tr(
            "HAZARD needs at least four nodes with a position and a PGA, but has {count}.",
            count=len(first),
        )
        raise BridgeRiskError(message)
    if (conflicts := np.flatnonzero(~np.isclose(values, values[first][node]))).size:
        message = tr(
            "HAZARD has several values for the node at {lon:.4f} {lat:.4f}. Keep only "
            "the rows for 475 years and the 50th percentile.",
            lon=degrees[conflicts[0], 0],
            lat=degrees[conflicts[0], 1],
        )
        raise BridgeRiskError(message)
    return degrees[first], values[first]


class NodeGrid:
    """Inverse-distance interpolation between the four corners of a grid's cell."""

    def __init__(self, degrees: NDArray[np.float64], values: NDArray[np.float64]) -> None:
        from scipy.spatial import cKDTree

        degrees, self._values = _deduplicate_nodes(degrees, values)
        self._nodes = convert_to_ecef(degrees)
        self._tree = cKDTree(self._nodes)
        distances, neighbours = self._tree.query(self._nodes, min(9, len(degrees)))
        # An interior node's eighth neighbour is one diagonal away; an edge node's is further.
        self._diagonal = np.sort(distances[:, -1])[len(degrees) // 20]
        # Italy's grid is rotated from the meridians. The nearest node gives the local bearing.
        to_nearest = self._nodes[neighbours[:, 1:2]] - self._nodes[:, None]
        bearing = _convert_to_east_north(degrees, to_nearest)[:, 0]
        self._inverse_rotation = np.exp(-0.25j * np.angle(bearing**4))

    def interpolate_values(self, degrees: NDArray[np.float64]) -> NDArray[np.float64]:
        """Return the (n,) values at the (n, 2) longitudes and latitudes, NaN outside the grid."""
        sites = convert_to_ecef(degrees)
        distances, nodes = self._tree.query(sites, min(_NEIGHBOUR_COUNT, len(self._values)))
        offsets = _convert_to_east_north(degrees, self._nodes[nodes] - sites[:, None])
        offsets *= self._inverse_rotation[nodes[:, :1]]
        quadrant = 2 * (offsets.real > 0) + (offsets.imag > 0)
        may_be_corner = distances <= _CELL_SIZE_TOLERANCE * self._diagonal
        in_quadrant = (quadrant[..., None] == np.arange(4)) & may_be_corner[..., None]
        is_surrounded = in_quadrant.any(axis=1).all(axis=1)
        corners = np.where(is_surrounded[:, None], in_quadrant.argmax(axis=1), np.arange(4))
        weights = 1 / np.maximum(np.take_along_axis(distances, corners, axis=1), 1e-6)
        at_corners = self._values[np.take_along_axis(nodes, corners, axis=1)]
        values = (weights * at_corners).sum(axis=1) / weights.sum(axis=1)
        is_on_edge = distances[:, 0] <= _EDGE_FRACTION * self._diagonal
        return np.where(is_surrounded | is_on_edge, values, np.nan)


def get_island_pga(degrees: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return the (n,) PGA at the (n, 2) longitudes and latitudes, NaN outside the islands."""
    lon, lat = degrees.T
    pga = np.full(len(degrees), np.nan)
    for constant, boxes in _ISLANDS.items():
        for west, east, south, north in boxes.values():
            pga[(west <= lon) & (lon <= east) & (south <= lat) & (lat <= north)] = constant
    return pga
