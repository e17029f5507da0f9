"""The inputs of an inspection plan, parsed from the cells of the user's columns."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..common.messages import BridgeRiskError, tr
from ..mapping.column_reader import Column, ColumnReader
from ..schema.attribute_types import Quantity
from ..schema.estimates import parse_floats
from ..schema.tokenization import convert_to_text
from .totals import group_cells

DETOUR_FIELD = "detour_km"
CUT_OFF_FIELD = "cut_off"
# Ranking criterion -> the field that multiplies the probability of H.
CONSEQUENCE_FIELDS = {"p_h_detour": DETOUR_FIELD, "p_h_cut_off": CUT_OFF_FIELD}
_COST = Quantity(
    "cost", units={"€|eur|euro|$|usd|£|gbp|chf": 1.0}, limits=(-1e15, 1e15), typical_range=(20, 1e9)
)
_CHAINAGE = re.compile(r"(\d{1,7})(?:\s*\+\s*(\d{1,3})|[.,](\d{1,9}))?")


def parse_costs(column: Column, cells: Sequence[Any]) -> NDArray[np.float64]:
    """Return the cost in each of `cells`, or NaN. Raise if none holds a number."""
    costs = ColumnReader(_COST, column, {}).read_exact_values(cells)
    if len(costs) and np.isnan(costs).all():
        message = tr("COST: the field '{field}' holds no numbers.", field=column.header)
        raise BridgeRiskError(message)
    return costs


def parse_flags(name: str, cells: Sequence[Any]) -> NDArray[np.bool_]:
    """Return the values of the expression `name`. Raise on text: QGIS takes even "No" as true."""
    if invalid_cells := [cell for cell in set(cells) if cell not in (None, "", 0, 1, "0", "1")]:
        message = tr(
            "{name} gives '{value}', which is neither true nor false. Write a test, such "
            "as \"scour\" = 'Yes'.",
            name=name,
            value=invalid_cells[0],
        )
        raise BridgeRiskError(message)
    return np.array([cell in (1, "1") for cell in cells], dtype=bool)


def compute_consequences(
    field: str,
    columns: Mapping[str, Sequence[Any]],
    has_no_alternative: NDArray[np.bool_],
    log_warning: Callable[[str], None],
) -> NDArray[np.float64]:
    """Return the consequence of closing each bridge, (row_count,), from `columns[field]`.

    A bridge with no other route gets the longest detour, and a missing value the mean.
    """
    values = parse_floats(columns[field])
    if np.isnan(values).all():
        raise BridgeRiskError(tr("RANK_BY: the field '{field}' holds no numbers.", field=field))
    if field == DETOUR_FIELD:
        values[np.isnan(values) & has_no_alternative] = np.nanmax(values)
        if CUT_OFF_FIELD in columns:
            values[parse_floats(columns[CUT_OFF_FIELD]) > 0] = np.nanmax(values)
    is_missing = np.isnan(values)
    if is_missing.any():
        mean = np.nanmean(values)
        values[is_missing] = mean
        message = tr(
            "Bridges with no {field}, ranked as if they had the mean, {mean:.1f}: {count}.",
            field=field,
            mean=mean,
            count=int(is_missing.sum()),
        )
        log_warning(message)
    return values


def compute_route_keys(
    roads: Sequence[Any] | None, kilometres: Sequence[Any] | None, rows: NDArray[np.intp]
) -> tuple[NDArray[np.float64] | None, NDArray[np.float64] | None]:
    """Return the sort keys of road and kilometre, each (row_count,). Missing values sort last.

    Only the kilometres of `rows` are parsed.
    """
    if roads is None:
        return None, None
    road_indexes = group_cells(roads).of_row
    chainages = np.full(len(road_indexes), np.nan)
    if kilometres is not None:
        chainages[rows] = [_parse_kilometre(kilometres[row]) for row in rows.tolist()]
    return np.where(road_indexes < 0, np.inf, road_indexes), chainages


def _parse_kilometre(cell: Any) -> float:
    """Parse a chainage such as 12.35, '12,350' or 'km 12+350'."""
    match = _CHAINAGE.search(convert_to_text(cell))
    if not match:
        return np.nan
    return float(f"{match[1]}.{match[3] or 0}") + int(match[2] or 0) / 1000
