"""Parses and validates one column in batches. Each distinct value is parsed once."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..common.arrays import Cells
from ..common.messages import BridgeRiskError, SetupRequiredError, format_number, tr, translatable
from ..parsing.cell_formatting import get_exact_numbers
from ..parsing.cells import CellCache, CellParser, ParsedCell, ParsedColumn
from ..parsing.numbers import get_unit_factor, infer_separators
from ..schema.attribute_types import TICKS, Attribute, Choice, Quantity
from ..schema.attributes import (
    ADT,
    FRACTION,
    NEVER_RENEWED,
    PER_YEAR,
    PERCENT,
    PGA,
    TRAFFIC_COUNTS,
    YEAR_RENEWED,
    YEARS,
    ZONE,
)
from ..schema.bridge_batch import AMBIGUOUS, IMPOSSIBLE, ZERO, Note
from ..schema.tokenization import (
    Meaning,
    convert_to_text,
    find_ambiguous_separator,
    is_unknown_marker,
)
from .units import parse_header_unit, parse_unit

_MAX_CACHED_VALUES = 50_000
_NUMERIC_TYPES = {int, float, type(None)}
_MIN_YEAR = 100  # a smaller value is a two-digit year or an age
# Italy's grid spans 0.036 to 0.28 g, so every site exceeds this in m/s2 or g/10, and none in g.
_HIGH_PGA = 0.35
# `ag` is by definition the grid's value, whereas a PGA may come from another study.
_MAX_AG = 0.285
_LEGACY_ZONE_PGAS = (0.05, 0.15, 0.25, 0.35)  # zone values that some inventories hold as ag
_LOW_PGA = 0.03  # the maximum of every Italian inventory exceeds this
_MIN_PGA_IN_ITALY = 0.01
_MIN_PGA = 0.005  # the maximum of any inventory exceeds this
_MIN_PLACEHOLDER_PGA = 300  # a larger value, such as 9999, is not a PGA in any unit
_MAX_OUTLIER_FRACTION = 0.1
# Closed bridges have no traffic, but are 0.15% of the US inventory. Above this fraction, zeros are
# treated as missing values.
_MAX_ZERO_FRACTION = 0.02


@dataclass(frozen=True)
class Column:
    """Lazy access to a complete column. Each callable may scan all of its rows."""

    header: str
    get_distinct: Callable[[], Collection[Any]]
    get_frequency: Callable[[Any], float]
    is_field: bool = True  # False for a constant or an expression, whose `header` has no unit
    get_cells: Callable[[], Cells] = tuple  # every cell of a field, in order
    is_numeric: bool = False  # True if the field's type rules out text


def create_column(header: str, cells: Cells) -> Column:
    """Return a column of `cells` that are already in memory."""
    return create_lazy_column(header, lambda: cells)


def create_constant_column(text: str) -> Column:
    return Column(text, lambda: [text], lambda value: 0.0, is_field=False)


def create_lazy_column(header: str, get_cells: Callable[[], Cells]) -> Column:
    """Return a column that calls `get_cells` only when its values are needed."""

    def get_distinct() -> list[Any]:
        cells = get_cells()
        return np.unique(cells).tolist() if _is_numeric_array(cells) else list(set(cells))

    def get_frequency(value: Any) -> float:
        cells = get_cells()
        count = np.sum(cells == value) if _is_numeric_array(cells) else list(cells).count(value)
        return count / len(cells)

    return Column(header, get_distinct, get_frequency, get_cells=lambda: list(get_cells()))


def _is_numeric_array(cells: Cells) -> bool:
    return isinstance(cells, np.ndarray) and cells.dtype.kind in "iuf"


def _unmask_cells(cells: Cells) -> Cells:
    """Replace masked values with NaN or None, and truncate datetime64 values to days."""
    if not isinstance(cells, np.ndarray):
        return cells
    if cells.dtype.kind == "M":
        cells = cells.astype("datetime64[D]")
    if not np.ma.is_masked(cells):
        return np.ma.getdata(cells)
    if _is_numeric_array(cells):
        return np.ma.filled(cells.astype(float), np.nan)
    return np.where(np.ma.getmaskarray(cells), np.array(None), cells.astype(object))


class ColumnReader:
    """Parses the cells of `column` as `attribute`, consulting the complete column if needed."""

    def __init__(
        self,
        attribute: Attribute,
        column: Column,
        lookup: Mapping[str, Meaning],
        factor: float | None = None,
        unit: str = "",
        is_in_italy: Callable[[], bool] = bool,
    ) -> None:
        """Resolve the unit: `unit` or `factor` takes precedence over the header's."""
        self.attribute = attribute
        self.column = column
        self._lookup = lookup
        self._is_in_italy = is_in_italy
        self._is_unit_provided = bool(unit or factor) or not column.is_field
        self.unit = parse_unit(attribute, unit) if unit else ""
        if not self._is_unit_provided:
            self.unit = parse_header_unit(attribute, column.header)
        self.factor = factor or get_unit_factor(attribute, self.unit)
        self._get_distinct = cache(lambda: list(column.get_distinct()))
        self._parser = CellParser(
            attribute, lookup, self.unit, self.factor or 1.0, self._get_distinct
        )
        self._is_pga_checked = False
        self._cache = CellCache(attribute)
        self._may_be_checkbox = isinstance(attribute, Choice) and attribute.is_yes_no

    def read(self, cells: Cells) -> ParsedColumn:
        """Parse and validate `cells`."""
        cells = _unmask_cells(cells)
        parsed_column = self.read_unchecked(cells)
        if isinstance(self.attribute, Quantity):
            self._validate_quantities(parsed_column, cells)
        return parsed_column

    def read_exact_values(self, cells: Cells) -> NDArray[np.float64]:
        """Return the (row_count,) validated values of a quantity, NaN where not exact."""
        return get_exact_numbers(self.read(cells).values[self.attribute.name])

    def read_unchecked_numbers(self, cells: Cells) -> NDArray[np.float64]:
        """Return the (row_count,) unvalidated values of a quantity, NaN where not exact."""
        return get_exact_numbers(self.read_unchecked(cells).values[self.attribute.name])

    def read_unchecked(self, cells: Cells) -> ParsedColumn:
        """Parse `cells` without range or unit validation."""
        cells = _unmask_cells(cells)
        is_measured = isinstance(self.attribute, Quantity) and not self._lookup
        if is_measured and self.unit not in (PERCENT, FRACTION, ZONE):
            kind = cells.dtype.kind if isinstance(cells, np.ndarray) else "O"
            if kind in "iuf" or (kind == "O" and set(map(type, cells)) <= _NUMERIC_TYPES):
                return self._read_numbers(np.asarray(cells, dtype=float))
        if len(self._cache) > _MAX_CACHED_VALUES:
            self._cache = CellCache(self.attribute)
        return self._cache.parse_column(cells, self._parse_cells)

    def _read_numbers(self, numbers: NDArray[np.float64]) -> ParsedColumn:
        if self.factor:
            numbers = np.round(numbers * self.factor, 9)
        never = [[NEVER_RENEWED]] * 2
        blank = never if self.attribute is YEAR_RENEWED else [[-np.inf], [np.inf]]
        values = np.where(np.isnan(numbers), blank, numbers)
        return ParsedColumn({self.attribute.name: values}, np.zeros(len(numbers), np.intp), [None])

    def _parse_cells(self, cells: list[Any]) -> list[ParsedCell]:
        # One such cell saves `is_checkbox` a scan of the column.
        self._may_be_checkbox = self._may_be_checkbox and all(map(_is_tick_or_missing, cells))
        return list(map(self.parse_cell, cells))

    def parse_cell(self, cell: object) -> ParsedCell:
        """Return the meaning of `cell` and its validation note. Most blanks have no meaning."""
        attribute = self.attribute
        if not convert_to_text(cell) and "" not in self._lookup:
            if attribute is YEAR_RENEWED:
                return {attribute.name: (NEVER_RENEWED, NEVER_RENEWED)}, None
            if isinstance(attribute, Choice) and self.is_checkbox:
                return {attribute.name: attribute.encode_mask(["No"])}, None
        return self._parser.parse(cell)

    def _validate_quantities(self, parsed_column: ParsedColumn, cells: Cells) -> None:
        """Set impossible values to unknown, and raise if the column's unit or format is wrong."""
        attribute = self.attribute
        values = parsed_column.values[attribute.name]
        low, high = values
        known = ~attribute.is_unknown(values)
        exact = low == high

        def reject(rows: NDArray[np.bool_], kind: str) -> None:
            if rows.any():
                _, first, inverse = np.unique(low[rows], return_index=True, return_inverse=True)
                parsed_column.codes[rows] = len(parsed_column.notes) + inverse
                examples = np.flatnonzero(rows)[first].tolist()
                parsed_column.notes.extend(
                    Note(kind, attribute.name, "" if kind == ZERO else convert_to_text(cells[row]))
                    for row in examples
                )
                values[:, rows] = attribute.create_unknown(1)
                known[rows] = exact[rows] = False

        if attribute is PGA and not self._is_pga_checked:
            self._check_pga_unit(low[exact])
        if attribute in TRAFFIC_COUNTS and self.unit != PER_YEAR:
            suspects = exact & _may_have_lost_thousands(low)
            if suspects.any() and not self._are_fractions_averages:
                reject(suspects, AMBIGUOUS)
        if attribute is YEAR_RENEWED:
            never = exact & (low == NEVER_RENEWED)
            known[never] = exact[never] = False  # the sentinel is exempt from the limits
        zeros = exact & (low == 0)
        cannot_be_zero = attribute.limits[0] > 0
        if zeros.any() and (cannot_be_zero or (attribute is ADT and self._are_zeros_missing)):
            reject(zeros, ZERO)
        impossible = (low < attribute.limits[0]) | (high > attribute.limits[1])
        if isinstance(attribute, Quantity) and attribute.is_integer:
            impossible |= exact & (low != np.floor(low))
        if attribute in YEARS:
            impossible |= high < _MIN_YEAR
        reject((known | exact) & impossible, IMPOSSIBLE)

    @cached_property
    def is_empty(self) -> bool:
        return all(is_unknown_marker(convert_to_text(cell)) for cell in self._get_distinct())

    @cached_property
    def has_exact_value(self) -> bool:
        values = self.read_unchecked(self._get_distinct()).values[self.attribute.name]
        return bool(self.attribute.is_exact(values).any())

    @cached_property
    def is_checkbox(self) -> bool:
        """Whether the column holds only ticks and missing values, so that a blank means No."""
        if not (self._may_be_checkbox and self.column.is_field):
            return False
        return all(map(_is_tick_or_missing, self._get_distinct())) and not self.is_empty

    @cached_property
    def _distinct_numbers(self) -> NDArray[np.float64]:
        return self.read_unchecked_numbers(self._get_distinct())

    def _check_pga_unit(self, values: NDArray[np.float64]) -> None:
        """Check the unit of the complete column if any of the (n,) `values` is unusual."""
        if not ((values > _MAX_AG) | ((values > 0) & (values < _LOW_PGA))).any():
            return
        # An explicit unit of g disables the regional checks.
        is_confirmed_g = self._is_unit_provided and self.factor in (None, 1)
        check_pga_is_in_g(
            self.column.header,
            self._distinct_numbers[np.isfinite(self._distinct_numbers)],
            is_unit_declared=self.factor is not None or not self.column.is_field,
            in_italy=not is_confirmed_g and self._is_in_italy(),
            may_be_low=is_confirmed_g,
        )
        self._is_pga_checked = True

    @cached_property
    def _are_fractions_averages(self) -> bool:
        """Whether fractional traffic counts are averages. Raise if they evidently are not."""
        if not self.column.is_field:  # an expression, such as a percentage, yields fractions
            return True
        values = self._distinct_numbers[np.isfinite(self._distinct_numbers)]
        # 0.5 trucks a day is an average, but 0.85 vehicles beside 12.5 are more likely thousands.
        fractions = values[(values % 1 != 0) & (values > (1 if self.attribute is ADT else 0))]
        excessive_count = np.count_nonzero(fractions * 1000 > self.attribute.typical_range[1])
        are_excessive = excessive_count > _MAX_OUTLIER_FRACTION * fractions.size
        if are_excessive or not _may_have_lost_thousands(fractions).all():
            return True
        if values.max() >= 1000:
            return False
        example = fractions.max()
        message = tr(
            "The traffic field '{field}' holds {value} and nothing above 999, so it seems that a "
            "thousands separator was read as a decimal point and {meant} was meant. Load the "
            "original file with 'Import a table of bridges'. If these are true averages, map "
            '{name} to round("{field}").',
            field=self.column.header,
            value=format_number(example),
            meant=round(example * 1000),
            name=self.attribute.name.upper(),
        )
        raise BridgeRiskError(message)

    @cached_property
    def _are_zeros_missing(self) -> bool:
        if not self.column.is_field:
            return False
        zeros = compress(self._get_distinct(), self._distinct_numbers == 0)
        return sum(map(self.column.get_frequency, zeros)) > _MAX_ZERO_FRACTION


def _is_tick_or_missing(cell: object) -> bool:
    text = convert_to_text(cell)
    return text.casefold() in TICKS or is_unknown_marker(text)


def check_safe_for_arithmetic(attribute: Attribute, header: str, cells: Iterable[object]) -> None:
    """Raise if `cells` hold text such as 12.500, which an expression reads as 12.5."""
    texts = [cell.strip() for cell in cells if isinstance(cell, str)]
    example = next((text for text in texts if find_ambiguous_separator(text) == "."), None)
    if example and infer_separators(attribute, texts, 1.0).get(".") is not False:
        message = tr(
            "{name}: the field '{field}' holds the text {value}, which an expression reads as a "
            "decimal. If the point separates thousands, write {fix} in place of the field.",
            name=attribute.name.upper(),
            field=header,
            value=example,
            fix=f"replace(\"{header}\", '.', '')",
        )
        raise BridgeRiskError(message)


def _may_have_lost_thousands(values: NDArray[np.float64]) -> NDArray[np.bool_]:
    """Return a mask of `values` such as 12.5, which may be 12.500 parsed as a decimal."""
    suspects: NDArray[np.bool_] = (values != np.floor(values)) & (values >= 1) & (values < 1000)
    # Require at most three decimals, within single precision.
    fractions = values[suspects]
    suspects[suspects] = np.isclose(np.round(fractions, 3), fractions, rtol=1e-7, atol=0)
    return suspects


def check_pga_is_in_g(
    header: str,
    values: NDArray[np.float64],
    is_unit_declared: bool,
    is_map: bool = False,
    in_italy: bool = False,
    may_be_low: bool = False,
) -> None:
    """Raise if the converted `values`, of shape (n,), are too high or too low to be in g."""
    values = values[values > 0]
    if not values.size:
        return
    # A few impossible values are typing errors in an inventory, but indicate the unit in a map.
    has_peaks = is_map and np.mean(values > PGA.limits[1]) > 0.002
    all_high = values.min() > _HIGH_PGA and values.max() > 0.45
    seems_high = all_high or np.median(values) > 0.6 or has_peaks
    measured = values[values < _MIN_PLACEHOLDER_PGA]
    are_zones = np.isin(measured.round(6), _LEGACY_ZONE_PGAS).all()
    max_pga = _HIGH_PGA if is_map or are_zones or "pga" in header.casefold() else _MAX_AG
    if np.mean(values > 1) > 0.25 or (seems_high and not is_unit_declared):
        cause = translatable(
            "The PGA in '{field}' runs from {low} to {high}, which is too high for g: it may be "
            "in m/s2, tenths of g or %g."
        )
    elif not may_be_low and values.max() < (_LOW_PGA if in_italy else _MIN_PGA):
        cause = translatable(
            "The PGA in '{field}' runs from {low} to {high} g, which is too low: it may have been "
            "divided by 10 or 100 once too often."
        )
    elif in_italy and ((measured > max_pga) | (measured < _MIN_PGA_IN_ITALY)).any():
        cause = translatable(
            "The PGA in '{field}' runs from {low} to {high} g, but in Italy it lies between 0.03 "
            "and 0.28 g. It may be in m/s2, tenths of g or %g, or hold a typing error."
        )
    else:
        return
    low, high = map(format_number, (values.min(), values.max()))
    message = tr(cause, field=header, low=low, high=high)
    advice = tr("Choose its unit in PGA_UNIT.")
    raise BridgeRiskError(f"{message} {advice}") if is_map else SetupRequiredError(message, advice)
