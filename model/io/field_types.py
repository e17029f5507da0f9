"""Infers the type of a column. It stays text if conversion would be lossy or ambiguous."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable
from datetime import date
from typing import Any

from ..mapping.headers import list_candidate_attributes
from ..mapping.roles import get_header_role
from ..mapping.units import split_unit_factor
from ..parsing.numbers import (
    GROUPED_NUMBER,
    infer_separator_convention,
    infer_separators,
    parse_number,
)
from ..schema.attribute_types import Quantity
from ..schema.attributes import ATTRIBUTES
from ..schema.tokenization import find_ambiguous_separator
from .sheet_cells import (
    MAX_CELL_LENGTH,
    PaddedNumber,
    Percentage,
    StoredDate,
    create_cell_length_error,
)

_MAX_COUNTED_VALUES = 40_000
_MAX_DIGITS = 15  # the precision of a float; a longer integer is a code
_NOT_NUMERIC = re.compile(r"[^-0-9.,eE+\n]")
_UNGROUPED_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,14})(?:[.,]\d+)?(?:[eE](?:-\d{1,3}|\+\d\d?))?")
_AMBIGUOUS_NUMBER = re.compile(r"^-?([1-9]\d{0,2}[.,]\d{3})$", re.MULTILINE)
_LEADING_ZERO = re.compile(r"^(-?)0", re.MULTILINE)
_TO_SHAPE = str.maketrans("012345678o", "9999999990")


class ColumnProfile:
    """Summarises a column in bounded memory, retaining digit patterns such as 99.9."""

    def __init__(self, header: str) -> None:
        self.header = header
        self.counts: Counter[str] = Counter()
        self.has_complete_counts = True
        self.is_empty = True
        self._is_numeric = True
        self._is_ascii = True
        self._cell_types: set[type] = set()
        self._shapes: set[str] = set()
        self._ambiguous_numbers: set[str] = set()

    def add_cells(self, cells: Iterable[str]) -> None:
        self.counts.update(cells)
        if len(self.counts) > _MAX_COUNTED_VALUES:
            self._update_statistics()
            self.counts.clear()
            self.has_complete_counts = False

    def _update_statistics(self) -> None:
        cells = [cell for cell in map(str.strip, self.counts) if cell]
        if not cells:
            return
        self._cell_types.update(map(type, filter(None, self.counts)))
        if max(map(len, cells)) > MAX_CELL_LENGTH:
            raise create_cell_length_error(f"'{self.header}'")
        text = "\n".join(cells)
        self.is_empty = False
        self._is_ascii = self._is_ascii and text.isascii()
        if self._is_numeric and (text.count("\n") >= len(cells) or _NOT_NUMERIC.search(text)):
            self._is_numeric = False
        if self._is_numeric:
            self._ambiguous_numbers.update(_AMBIGUOUS_NUMBER.findall(text))
            self._shapes.update(_LEADING_ZERO.sub(r"\1o", text).translate(_TO_SHAPE).split("\n"))

    def infer_type(self) -> tuple[type, Callable[[str], Any]]:
        """Return the column's type, and the function that converts a non-blank cell to it."""
        self._update_statistics()
        if self._cell_types == {StoredDate}:
            return date, date.fromisoformat
        # If the header may imply a unit, retain the % sign so that 0.26 is not read as 0.26%.
        may_have_unit = "%" in self.header or list_candidate_attributes(self.header)
        if self._cell_types == {Percentage} and not may_have_unit:
            return float, lambda cell: round(float(cell[:-1]) / 100, 15)
        shapes = self._shapes
        is_label = get_header_role(self.header) in ("id", "name", "value")
        convert_text: Callable[[str], str] = str.strip if self._is_ascii else _normalise_unicode
        if is_label and PaddedNumber in self._cell_types:
            convert_text = _convert_to_label
        if self.is_empty or not self._is_numeric or not all(map(_is_number, shapes)):
            return str, convert_text
        if all(shape.lstrip("-").isdigit() for shape in shapes):
            return int, int
        convention = self._infer_separators() if self._ambiguous_numbers else {}
        separators = set(map(find_ambiguous_separator, self._ambiguous_numbers))
        if is_label or not separators.issubset(convention):
            return str, convert_text
        if not any(convention.values()) and all(map(_UNGROUPED_NUMBER.fullmatch, shapes)):
            has_commas = any("," in shape for shape in shapes)
            return float, (lambda cell: float(cell.replace(",", "."))) if has_commas else float

        def convert(cell: str) -> float:
            digits = cell.strip().lstrip("-")
            mark = find_ambiguous_separator(digits)
            value = parse_number(digits, convention.get(mark or "", False))
            return -value if cell.lstrip().startswith("-") else value

        return float, convert

    def _infer_separators(self) -> dict[str, bool]:
        numbers = self._ambiguous_numbers
        texts = [*numbers, *(shape for shape in self._shapes if not _AMBIGUOUS_NUMBER.match(shape))]
        for attribute in (ATTRIBUTES[name] for name in list_candidate_attributes(self.header)):
            if isinstance(attribute, Quantity):
                factor = split_unit_factor(attribute, self.header)[1]
                return infer_separators(attribute, texts, factor or 1.0)
        # The column may later be mapped to traffic, where 12.500 beside 850.5 is ambiguous.
        convention = infer_separator_convention(texts, (0, float("inf")), is_count=False)
        padded = {find_ambiguous_separator(cell) for cell in numbers if cell.endswith("0")}
        return {
            mark: convention[mark] for mark in convention if convention[mark] or mark not in padded
        }


def _is_number(shape: str) -> bool:
    is_grouped = len(shape) <= _MAX_DIGITS + 5 and GROUPED_NUMBER.fullmatch(shape.lstrip("-"))
    return bool(is_grouped or _UNGROUPED_NUMBER.fullmatch(shape))


def _normalise_unicode(text: str) -> str:
    """Strip `text` and convert it to NFC, since macOS stores accents decomposed."""
    return unicodedata.normalize("NFC", text.strip())


def _convert_to_label(cell: str) -> str:
    return cell[:-1] if isinstance(cell, PaddedNumber) else _normalise_unicode(cell)
