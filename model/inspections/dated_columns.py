"""Parsing of the Python API's data into bridges, with the chronology of their records."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ..common.arrays import Cells
from ..io.dataframes import (
    convert_to_columns,
    get_cells,
    get_common_length,
    parse_data,
    resolve_data_mapping,
)
from ..mapping.setup import Setup
from ..schema.attribute_types import Attribute
from ..schema.bridge_batch import BridgeBatch
from .current_values import (
    SUPERSEDABLE_ATTRIBUTES,
    add_chronology,
    find_date_columns,
    find_hypothetical,
)


def read_columns(
    data: Any,
    mapping: Mapping[str, str] | None = None,
    extras: Iterable[Attribute] = (),
    lookup: Iterable[Sequence[object]] = (),
    pga_unit: str | None = None,
    only_if_mapped: Collection[str] = (),
    setup: Setup | str | os.PathLike[str] | None = None,
) -> BridgeBatch:
    """Parse `data`, a DataFrame, a dict of columns or a list of records.

    `mapping` gives headers by attribute. It, `lookup` and `pga_unit` take precedence over `setup`.
    """
    data = convert_to_columns(data)
    column_mapping, cells = resolve_data_mapping(
        data, mapping, extras, lookup, pga_unit, only_if_mapped, setup
    )
    bridges = parse_data(data, column_mapping, cells)
    bridges = replace(bridges, hypothetical=find_hypothetical(column_mapping.sources))
    if column_mapping.sources.keys().isdisjoint(SUPERSEDABLE_ATTRIBUTES):
        return bridges
    dates = read_date_columns(data)
    get_common_length([*cells.values(), *dates.values()])
    return add_chronology(bridges, dates)


def read_date_columns(data: Any) -> dict[str, list[Any]]:
    """Return the columns of `data` that `find_date_columns` lists, by header."""
    headers = find_date_columns([header for header in data if isinstance(header, str)])
    return {header: _list_date_cells(get_cells(data, header)) for header in headers}


def _list_date_cells(cells: Cells) -> list[Any]:
    """List a column of dates or of histories, with None for NaN and NaT."""
    if isinstance(cells, np.ndarray):
        cells = (cells.astype("datetime64[D]") if cells.dtype.kind == "M" else cells).tolist()
    return [None if isinstance(cell, float) and np.isnan(cell) else cell for cell in cells]
