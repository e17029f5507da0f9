"""Detection of rows that describe the same bridge, to prevent leakage between splits."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..schema.attribute_types import INSPECTION, OWNER
from ..schema.attributes import list_attributes_known_from
from ..schema.bridge_batch import BridgeBatch
from ..schema.tokenization import is_unknown_marker, make_lookup_key

_BLANK_KEYS = ("", "nan", "<na>")
_STABLE_CHOICES = ("static_scheme", "deck_material", "obstacle")
# Maximum (ratio, absolute difference) between two records of one bridge.
_STABLE_QUANTITY_TOLERANCES = {"total_length": (1.25, 2), "year_built": (1, 5), "pga": (1.1, 0.01)}
_MIN_DISTINGUISHING_ATTRIBUTES = 3
_MAX_DUPLICATE_FRACTION = 0.02  # fewer duplicates do not bias the scores
_MAX_EXPECTED_COLLISIONS = 0.05  # expected count of other bridges with identical attributes


def factorize_cells(cells: Iterable[Any], zero_is_blank: bool = False) -> NDArray[np.integer[Any]]:
    """Return one integer key per cell: equal for equal cells, and -1 for blank ones."""
    keys = np.array([make_lookup_key(cell) for cell in cells], dtype=object)
    distinct, indices = np.unique(keys, return_inverse=True)
    is_blank = np.array([key in _BLANK_KEYS for key in distinct], dtype=bool)
    if zero_is_blank:
        is_blank |= [key in ("0", "0.0") or is_unknown_marker(key) for key in distinct]
    return np.where(is_blank[indices], -1, indices)


def _factorize_rows(columns: Iterable[NDArray[Any]]) -> NDArray[np.integer[Any]]:
    """Return one integer key per row, equal for rows that agree in all `columns`."""
    row_keys = np.zeros(1, dtype=np.int64)
    for column in columns:
        values, indices = np.unique(column, return_inverse=True)
        row_keys = np.unique(row_keys * len(values) + indices, return_inverse=True)[1]
    return row_keys


def _is_distinctive(
    columns: Sequence[NDArray[np.integer[Any]]], row_keys: NDArray[np.integer[Any]]
) -> NDArray[np.bool_]:
    """Flag the rows whose values are too rare to coincide with another bridge's at random."""
    unique_rows = np.unique(row_keys, return_index=True)[1]
    expected_collisions = np.full(len(unique_rows), float(len(unique_rows)))
    for column in columns:
        _, indices, counts = np.unique(column[unique_rows], return_inverse=True, return_counts=True)
        expected_collisions *= counts[indices] / len(unique_rows)
    return expected_collisions.take(row_keys) < _MAX_EXPECTED_COLLISIONS


def _factorize_census_columns(
    bridges: BridgeBatch, excluded: Sequence[str] = ()
) -> list[NDArray[np.integer[Any]]]:
    # These may differ between two inspections of one bridge.
    variable_names = {*list_attributes_known_from(INSPECTION, OWNER), *excluded}
    return [
        _factorize_rows(np.atleast_2d(values))
        for name, values in bridges.values.items()
        if name not in variable_names and not bridges.is_unknown(name).all()
    ]


def find_near_duplicates(bridges: BridgeBatch) -> NDArray[np.integer[Any]]:
    """Return a key per row for its rare combination of attributes, ignoring traffic; else -1.

    Rows with one key may be two carriageways, or one bridge recorded twice. All keys are -1
    unless duplicates exceed `_MAX_DUPLICATE_FRACTION` of `bridges`.
    """
    columns = _factorize_census_columns(bridges, excluded=("adt", "adtt"))
    row_keys = _factorize_rows([np.zeros(len(bridges)), *columns])
    is_rare = _is_distinctive(columns, row_keys)
    duplicate_count = is_rare.sum() - len(np.unique(row_keys[is_rare]))
    is_common = duplicate_count > _MAX_DUPLICATE_FRACTION * len(bridges)
    return np.where(is_rare & is_common, row_keys, -1)


def _factorize_identities(
    bridges: BridgeBatch, positions: Sequence[Sequence[Any]]
) -> NDArray[np.integer[Any]]:
    """Return a key per row for its attributes and position, or -1 if they identify no bridge."""
    attributes = _factorize_census_columns(bridges)
    coordinates = [factorize_cells(cells, zero_is_blank=True) for cells in positions]
    row_keys = _factorize_rows([np.zeros(len(bridges)), *attributes, *coordinates])
    has_position = np.any([indices >= 0 for indices in coordinates], axis=0)
    return np.where(has_position | _is_distinctive(attributes, row_keys), row_keys, -1)


def _mask_colliding_codes(
    bridges: BridgeBatch, codes: NDArray[np.integer[Any]]
) -> NDArray[np.integer[Any]]:
    """Replace by -1 the `codes` that different bridges share, such as a road number."""
    _, first_rows, indices = np.unique(codes, return_index=True, return_inverse=True)
    first = first_rows[indices]
    differences = [bridges.values[key] & bridges.values[key][first] == 0 for key in _STABLE_CHOICES]
    for name, (ratio, tolerance) in _STABLE_QUANTITY_TOLERANCES.items():
        low, high = bridges.values[name]
        limit = high * ratio + tolerance
        differences.append((low > limit[first]) | (low[first] > limit))
    is_different = np.sum(differences, axis=0) >= _MIN_DISTINGUISHING_ATTRIBUTES
    return np.where(np.isin(codes, codes[is_different]), -1, codes)


def find_connected_rows(*keys: NDArray[np.integer[Any]]) -> NDArray[np.integer[Any]]:
    """Return the first row of each row's connected component, by union-find.

    Two rows are connected if any array in `keys`, of shape (rows,), gives both one key >= 0.
    """
    parent = list(range(len(keys[0])))

    def find_root(row: int) -> int:
        while parent[row] != row:
            parent[row] = parent[parent[row]]
            row = parent[row]
        return row

    for indices in keys:
        first_row_by_key: dict[int, int] = {}
        for row, key in enumerate(indices.tolist()):
            if key >= 0:
                roots = find_root(first_row_by_key.setdefault(key, row)), find_root(row)
                parent[max(roots)] = min(roots)
    return np.array([find_root(row) for row in range(len(parent))])


def find_first_occurrences(
    bridges: BridgeBatch, codes: NDArray[np.integer[Any]], positions: Sequence[Sequence[Any]]
) -> NDArray[np.integer[Any]]:
    """Return, for each row, the first row with the same code or attributes and position."""
    identities = _factorize_identities(bridges, positions)
    return find_connected_rows(identities, _mask_colliding_codes(bridges, codes))
