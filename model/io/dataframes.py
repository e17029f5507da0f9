"""Maps and parses a DataFrame, a dict of columns or a list of records, without QGIS."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence, Set
from contextlib import suppress
from functools import cache, partial
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..common.arrays import Cells
from ..common.messages import BridgeRiskError, SetupRequiredError, create_missing_field_error, tr
from ..mapping.column_reader import create_lazy_column
from ..mapping.countries import get_no_coordinates
from ..mapping.resolution import ColumnMapping, MappingOverrides, resolve_mapping
from ..mapping.setup import COLUMN, EXPRESSION, AttributeSource, Setup
from ..parsing.cell_formatting import NOT_RECORDED
from ..schema.attribute_types import Attribute
from ..schema.attributes import ATTRIBUTES
from ..schema.bridge_batch import BridgeBatch
from ..schema.tokenization import convert_to_text
from .coordinate_columns import PositionColumns, may_hold_positions

_MISSING_TYPES = {"MaskedConstant", "NAType", "NaTType"}  # by name, since pandas is optional
_SAMPLE_ROW_COUNT = 500  # rows used to detect the inventory's country


def convert_to_columns(data: Any) -> dict[Any, Any]:
    """Return a DataFrame, a dict of columns or an iterable of records as columns by header.

    The entries are validated by `get_cells`, since an unread entry need not be a column.
    """
    if isinstance(data, np.ndarray) and data.dtype.names:
        return {name: data[name] for name in data.dtype.names}
    if not hasattr(data, "keys"):
        return _transpose_records(data)
    columns = {header: data[header] for header in data.keys()}  # noqa: SIM118
    mappings = [column for column in columns.values() if isinstance(column, Mapping)]
    row_indexes = max(mappings, key=len, default={})
    for header, column in columns.items():
        if isinstance(column, Mapping) and column.keys() <= row_indexes.keys():
            columns[header] = [column.get(index) for index in row_indexes]  # DataFrame.to_dict()
        elif isinstance(column, Iterator):
            columns[header] = list(column)
    _require_same_row_order(columns)
    return columns


def _transpose_records(data: Any) -> dict[Any, list[Any]]:
    rows = list(data) if np.iterable(data) else []
    records = [row._asdict() if hasattr(row, "_asdict") else row for row in rows]
    if not records or not all(isinstance(record, Mapping) for record in records):
        message = tr(
            "The data must be a DataFrame, a dict of columns or a non-empty list of dicts, with "
            "headers such as max_span and pga. Its type is {type}.",
            type=type(data).__name__,
        )
        raise BridgeRiskError(message)
    headers = dict.fromkeys(header for record in records for header in record)
    return {header: [record.get(header) for record in records] for header in headers}


def _require_same_row_order(columns: Mapping[Any, Any]) -> None:
    """Raise if two pandas Series have the same row indexes in different orders."""
    indexes = {
        header: column.index
        for header, column in columns.items()
        if hasattr(getattr(column, "index", 0), "equals")
    }
    first = next(iter(indexes.values()), ())
    for header, index in indexes.items():
        if not index.equals(first) and set(index) == set(first):
            message = tr(
                "The index of the column '{field}' is in a different order from the first "
                "column's. Join the columns in a DataFrame, which aligns them.",
                field=header,
            )
            raise BridgeRiskError(message)


def _is_column(column: Any) -> bool:
    is_ordered = np.iterable(column) and not isinstance(column, (str, bytes, Mapping, Set))
    return is_ordered and getattr(column, "ndim", 1) == 1


def get_cells(columns: Mapping[Any, Any], header: str) -> Cells:
    """Return the cells under `header`. Raise unless they are one scalar for each row."""
    if header not in columns:
        raise create_missing_field_error(header, list(map(str, columns)))
    column = columns[header]
    if getattr(column, "ndim", 1) > 1:
        message = tr(
            "The header '{field}' has several columns, or a 2-D array. Keep one column under it.",
            field=header,
        )
        raise BridgeRiskError(message)
    if _is_column(column):
        cells = convert_to_cells(column)
        is_typed = isinstance(cells, np.ndarray) and cells.dtype.kind != "O"
        types = () if is_typed else set(map(type, cells))
        if not any(issubclass(kind, (list, tuple, Mapping, Set, np.ndarray)) for kind in types):
            return cells
    message = tr(
        "'{field}' must be a column with one value for each bridge, such as [30, 12.5]. For one "
        "bridge, give a list of one value.",
        field=header,
    )
    raise BridgeRiskError(message)


def convert_to_cells(column: Any, substitute: str | None = None) -> Cells:
    """Return `column` with `substitute`, or else None or NaN, for masked values and NA."""
    if isinstance(column, np.ma.MaskedArray):
        if column.dtype.kind in "iuf" and substitute is None:
            return np.ma.filled(column.astype(float), np.nan)
        return [substitute if cell is None else cell for cell in column.tolist()]
    # As an array, a nullable column of pandas has NaN for NA.
    is_array = hasattr(column, "__array__") and substitute is None
    cells = np.asarray(column) if is_array else list(column)
    if isinstance(cells, np.ndarray) and cells.dtype.kind != "O":
        return cells
    missing = {kind for kind in set(map(type, cells)) if kind.__name__ in _MISSING_TYPES}
    return [substitute if type(cell) in missing else cell for cell in cells] if missing else cells


def _sample_coordinates(data: Any, headers: Sequence[str], setup: Setup) -> NDArray[np.float64]:
    """Return the (2, n) longitudes and latitudes of the first rows that have them."""
    selected = [headers.index(header) for header in setup.table.coordinates if header in headers]
    if not selected and not may_hold_positions(headers):
        return get_no_coordinates()
    # An entry that nothing reads need not be a column.
    columns = (data[header] if _is_column(data[header]) else () for header in headers)
    sample = [list(map(convert_to_text, islice(column, _SAMPLE_ROW_COUNT))) for column in columns]
    with suppress(SetupRequiredError):  # no geometry is created, so ambiguity is not an error
        position_columns = PositionColumns(headers, sample, projected=False, selected=selected)
        if position_columns.pairs and any(sample):
            points = position_columns.read_points(sample)[0]
            return points[:, np.isfinite(points[0])]
    return get_no_coordinates()


def resolve_data_mapping(
    data: Mapping[Any, Any],
    mapping: Mapping[str, str] | None,
    extras: Iterable[Attribute],
    lookup: Iterable[Sequence[object]],
    pga_unit: str | None,
    only_if_mapped: Collection[str],
    setup: Setup | str | os.PathLike[str] | None,
) -> tuple[ColumnMapping, dict[str, Cells]]:
    """Return the mapping of the columns in `data`, and the cells of the mapped ones by header."""
    extras = list(extras)
    if not isinstance(setup, Setup):
        setup = Setup() if setup is None else Setup.load(setup)
    headers = [header for header in data if isinstance(header, str)]
    mapped = {extra.name: extra.name for extra in extras if extra.name in headers}
    mapped.update(mapping or {})
    for name, header in mapped.items():
        if header not in headers:
            raise create_missing_field_error(header, headers)
        if name not in ATTRIBUTES and all(name != extra.name for extra in extras):
            message = tr("The mapping has the key '{key}', which is not an attribute.", key=name)
            raise BridgeRiskError(message)
    get_cached_cells = cache(partial(get_cells, data))
    sources = {name: AttributeSource(COLUMN, header) for name, header in mapped.items()}
    column_mapping = resolve_mapping(
        {name: create_lazy_column(name, partial(get_cached_cells, name)) for name in headers},
        setup,
        MappingOverrides(sources, list(lookup), pga_unit or ""),
        requested=[name for name in ATTRIBUTES if name not in only_if_mapped],
        extras=extras,
        get_coordinates=cache(partial(_sample_coordinates, data, headers, setup)),
    )
    column_mapping.require_unambiguous()
    used = [source.text for source in column_mapping.sources.values() if source.kind == COLUMN]
    return column_mapping, {header: get_cached_cells(header) for header in used}


def parse_data(
    data: Mapping[Any, Any], mapping: ColumnMapping, cells: Mapping[str, Cells]
) -> BridgeBatch:
    """Parse the `cells` that `resolve_data_mapping` returned for `data` with `mapping`."""
    row_count = get_common_length(cells.values())
    for name, source in mapping.sources.items():
        if source.kind == EXPRESSION:
            message = tr(
                "The setup gives {name} as an expression, which only QGIS can evaluate. Compute "
                "it as a column, and name that in mapping.",
                name=name,
            )
            raise BridgeRiskError(message)
    readers = mapping.parser.readers
    # Where a blank has a meaning, such as "never renewed", a masked value must stay unknown.
    unmasked = {
        name: convert_to_cells(data[source.text], NOT_RECORDED)
        for name, source in mapping.sources.items()
        if source.kind == COLUMN and readers[name].parse_cell(None)[0]
    }
    return mapping.parse(cells, row_count, unmasked)


def get_common_length(columns: Iterable[Cells]) -> int:
    """Return the length of `columns`. Raise if they differ or there are none."""
    lengths = set(map(len, columns))
    if len(lengths) != 1:
        message = tr(
            "Give columns of equal length, named after the attributes, such as max_span and pga. "
            "Lengths of the recognised columns: {lengths}.",
            lengths=", ".join(map(str, sorted(lengths))) or "-",
        )
        raise BridgeRiskError(message)
    return lengths.pop()
