"""Detects total and subtotal rows, whose numbers are the sums of the preceding rows."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache
from math import nan

import numpy as np
from numpy.typing import NDArray

from ..mapping.headers import find_columns, list_candidate_attributes
from ..mapping.roles import get_header_role
from ..parsing.numbers import parse_number
from ..schema.attributes import REDECLARABLE
from .data_rows import BRIDGE, SECTION, SUM, TOTAL, is_text
from .duplicate_ids import is_span_number_header
from .table_layout import NUMERIC, YEAR, list_non_blank

_ADDITIVE_ATTRIBUTES = {"total_length", "spans"}  # a total row holds their sum or nothing
# A SUM formula filled across a row also sums these.
_NON_AMOUNT_ATTRIBUTES = {"year_built", "pga"}
_OTHER_AMOUNTS = {"max_span", "adt", "adtt", "lanes", *REDECLARABLE}
_SUMMABLE = _ADDITIVE_ATTRIBUTES | _NON_AMOUNT_ATTRIBUTES | _OTHER_AMOUNTS
_MAX_COINCIDENTAL_SUM = 12  # a single smaller number often equals a sum by coincidence
_MAX_SUMMED_COLUMNS = 6
_SAMPLE_ROW_COUNT = 50
_WINDOW_ROW_COUNT = 512  # bounds the rows that are summed again after each total
_ROUNDING_TOLERANCE = 5e-4  # a file may store the displayed, rounded numbers
_TOTAL_SUFFIX = re.compile(r"\b(?:(?:sub-?)?total[ei]?|risultato|result)\W*$", re.IGNORECASE)


def _parse_amount(cell: str) -> float:
    try:
        return parse_number(cell, separates_thousands=True)
    except ValueError:
        return nan


def _parse_amounts(cells: Sequence[str]) -> NDArray[np.float64]:
    """Return the (row_count,) numbers in `cells`, with 0 for a non-numeric cell."""
    try:
        amounts = np.array(list(map(int, cells)), dtype=float)
    except (ValueError, OverflowError):
        amounts = np.array(list(map(cache(_parse_amount), cells)))
    return np.where(np.abs(amounts) < 1e15, amounts, 0)


def _are_sums(amounts: NDArray[np.float64], sums: NDArray[np.float64]) -> NDArray[np.bool_]:
    return (np.abs(amounts - sums) <= _ROUNDING_TOLERANCE * amounts) & (amounts > 0)


class TotalRowDetector:
    """Finds the totals of one sheet, whose chunks it must receive in order."""

    def __init__(self, names: Sequence[str]) -> None:
        self._names = names
        self._meanings = [set(list_candidate_attributes(name)) for name in names]
        self._summed_columns: list[int] = []
        self._max_filled_count = 0  # the most cells that one of the first rows fills
        # The sums since the last total and since the start. The last entry counts the rows.
        self._sums = np.zeros((2, 1))
        self._first_row: list[str] = []
        self._first_amounts = np.zeros(1)

    def find_totals(self, columns: Sequence[Sequence[str]]) -> list[int]:
        """Return the indexes of the total rows in the next chunk, `columns`."""
        row_count = len(columns[0])
        if not self._max_filled_count:
            sample = zip(*(cells[:_SAMPLE_ROW_COUNT] for cells in columns))
            self._max_filled_count = max(len(list_non_blank(cells)) for cells in sample)
            self._summed_columns = self._select_summed_columns(columns)
            self._sums = np.zeros((2, len(self._summed_columns) + 1))
        numbers = [_parse_amounts(columns[index]) for index in self._summed_columns]
        amounts = np.column_stack([*numbers, np.ones(row_count)])
        if not self._first_row:
            self._first_row = [cells[0] for cells in columns]
            self._first_amounts = amounts[0]
        totals = []
        start = 0
        while start < row_count:
            window = amounts[start : start + _WINDOW_ROW_COUNT]
            total = self._find_first_total(columns, start, window)
            self._sums += window[:total].sum(axis=0)
            if total is None:
                start += len(window)
            else:
                totals.append(start + total)
                self._sums[0] = 0
                start += total + 1
        return totals

    def is_first_row_total(self) -> bool:
        """Return whether the first row is the sum of the others. Call it after the last chunk."""
        below = self._sums[1] - self._first_amounts
        return below[-1] > 2 and self._is_total(self._first_row, self._first_amounts, below)

    def _select_summed_columns(self, columns: Sequence[Sequence[str]]) -> list[int]:
        summable = [
            index
            for index, (name, cells) in enumerate(zip(self._names, columns))
            if self._meanings[index] <= _SUMMABLE
            and not (get_header_role(name) or is_span_number_header(name))
            and any(NUMERIC.fullmatch(cell.strip()) for cell in cells[:_SAMPLE_ROW_COUNT])
        ]
        return sorted(summable, key=lambda index: not self._meanings[index])[:_MAX_SUMMED_COLUMNS]

    def _find_first_total(
        self, columns: Sequence[Sequence[str]], start: int, window: NDArray[np.float64]
    ) -> int | None:
        above = self._sums[:, None] + window.cumsum(axis=0) - window  # (2, rows, columns)
        has_sum = _are_sums(window, above)[:, :, :-1].any(axis=(0, 2))
        for offset in np.flatnonzero(has_sum).tolist():
            cells = [column[start + offset] for column in columns]
            if any(self._is_total(cells, window[offset], sums) for sums in above[:, offset]):
                return offset
        return None

    def _is_total(
        self, cells: list[str], amounts: NDArray[np.float64], sums: NDArray[np.float64]
    ) -> bool:
        """Return whether `cells` are a total. `amounts` and `sums` are shaped as a row of `_sums`.

        A match may be coincidental, so a row that resembles a bridge requires more matches.
        """
        row_count = int(sums[-1])
        matched = {
            index: amount
            for index, amount, is_sum in zip(
                self._summed_columns, amounts, _are_sums(amounts, sums)
            )
            # Neighbours often share a year and a PGA.
            if is_sum and not (row_count == 1 and self._meanings[index] & _NON_AMOUNT_ATTRIBUTES)
        }
        if not matched:
            return False
        filled_columns = [index for index, cell in enumerate(cells) if any(map(str.isalnum, cell))]
        others = [index for index in filled_columns if index not in matched]
        labels = {
            index: cells[index].strip()
            for index in others
            if is_text(cells[index].strip()) or not cells[index].lstrip(" -")[0].isdigit()
        }
        texts = labels.values()
        if (
            len(labels) > 2
            or any(map(BRIDGE.search, texts))
            or any(is_span_number_header(self._names[index]) for index in others)
            or any(
                self._meanings[index] and not TOTAL.search(label) and not SUM.fullmatch(label)
                for index, label in labels.items()
            )
        ):
            return False
        has_year_or_position = any(
            get_header_role(self._names[index]) in ("lon", "lat", "x", "y")
            or ("year_built" in self._meanings[index] and YEAR.fullmatch(cells[index].strip()))
            for index in others
        )
        match_count = len(set(matched.values()))
        if any(map(TOTAL.search, texts)):
            is_evident = row_count > 2 or any(map(_TOTAL_SUFFIX.search, texts))
            return match_count > 1 or (is_evident and not has_year_or_position)
        unmatched = [index for index in others if index not in labels]
        if any(self._meanings[index] & _ADDITIVE_ATTRIBUTES for index in unmatched):
            return False
        has_sum_label = any(map(SUM.fullmatch, texts))
        if not has_sum_label and len(filled_columns) >= self._max_filled_count:
            return False  # a total leaves non-additive columns blank
        # The code columns, or else also the name columns, may label a total.
        codes = [index for index in find_columns(self._names, "id") if self._first_row[index]]
        names = codes or find_columns(self._names, "id", "name")
        if row_count == 1 and not names:
            return False
        is_nameless = names and labels.keys().isdisjoint(names) and row_count > 1
        resembles_total = has_sum_label or is_nameless or all(map(SECTION.match, texts))
        if has_year_or_position or not resembles_total:
            is_coded = re.search(r"\d", " ".join(texts))
            return not is_coded and row_count > 1 and match_count > (1 if row_count > 4 else 2)
        if unmatched:
            return match_count > (1 if row_count > 2 else 2)
        return match_count > 1 or (row_count > 1 and max(matched.values()) > _MAX_COINCIDENTAL_SUM)
