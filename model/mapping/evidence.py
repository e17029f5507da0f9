"""Evaluates whether the values of a column match an attribute."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..common.messages import tr
from ..parsing.categories import parse_category, strip_item_code
from ..parsing.value_map import look_up_meaning
from ..schema.attribute_types import BARE_ANSWERS, CENSUS, VOCABULARY, Choice, Quantity
from ..schema.attributes import (
    ADTT,
    ATTRIBUTES,
    DEFECT_LEVEL,
    FRACTION,
    PERCENT,
    SPANS,
    TRAFFIC_COUNTS,
    YEAR_BUILT,
    YEAR_RENEWED,
)
from ..schema.bridge_batch import AMBIGUOUS
from ..schema.display_labels import get_attribute_label
from ..schema.tokenization import (
    Meaning,
    compact_text,
    convert_to_text,
    is_unknown_marker,
    tokenize_text,
)
from .column_reader import Column, ColumnReader
from .header_tokens import EXCLUDING_TOKENS, tokenize_header
from .headers import MatchStrength
from .roles import get_header_role

_MAX_PARSED_VALUES = 300  # per column
_STRUCTURE_TYPES = frozenset(
    "ponte ponti ponticello viadotto cavalcavia cavalcaferrovia sovrappasso sottopasso sottovia "
    "passerella tombino galleria bridge viaduct overpass underpass footbridge culvert".split()
)
_OTHER_LABELS = {"altro", "altra", "other"}  # valid for any attribute
_GENERIC_LABELS = _OTHER_LABELS.union(BARE_ANSWERS.split("|"))
_MAX_CODE_LENGTH = 6
_ROUNDING_TOLERANCE = 0.01
_SAMPLE_ROW_COUNT = 500
_MAX_DISTINCT_VALUES = 24
_MIN_FITTING_FRACTION = 0.6
_EXAMPLE_COUNT = 3
_EXCLUDING_TOKENS = EXCLUDING_TOKENS.union(VOCABULARY["headers"]["other_quantity_words"])
_ROW_NUMBER_HEADERS = ("fid", "FID", "OBJECTID", "ogc_fid")
# The range of an inventory's median. It is much narrower than that of a single value.
_MEDIAN_RANGES = {
    "total_length": (4, 400),
    "max_span": (3, 100),
    "spans": (1, 6),
    "adt": (100, 100_000),
    "adtt": (20, 10_000),
    "year_built": (1800, 2015),
    "pga": (0.02, 0.5),
}


class ColumnEvidence(ColumnReader):
    """Lazily computed evidence that `column` holds the attribute `name`."""

    def __init__(
        self, name: str, column: Column, strength: MatchStrength, lookup: Mapping[str, Meaning]
    ) -> None:
        super().__init__(ATTRIBUTES[name], column, lookup)
        self.name = name
        self.header = column.header
        self.strength = strength

    @cached_property
    def non_missing_cells(self) -> list[object]:
        """The distinct cells that are neither blank nor a label for unknown."""
        return [
            cell
            for cell in self._get_distinct()
            if (not is_unknown_marker(cell) if isinstance(cell, str) else convert_to_text(cell))
        ]

    @cached_property
    def meanings(self) -> dict[object, Meaning]:
        """The meanings of an evenly spaced sample of cells, empty where implausible."""
        cells = sorted(self.non_missing_cells, key=str)
        sample = cells[:: len(cells) // _MAX_PARSED_VALUES + 1]
        return {cell: self._parse_plausible_meaning(cell) for cell in sample}

    def _parse_plausible_meaning(self, cell: object) -> Meaning:
        meaning = self.parse_cell(cell)[0]
        value = meaning.get(self.name)
        # Traffic above the daily range still matches; its unit is reported as ambiguous.
        is_traffic = self.attribute in TRAFFIC_COUNTS
        low, high = (0, np.inf) if is_traffic else self.attribute.typical_range
        if isinstance(value, tuple) and (value[1] < low or value[0] > high):
            return meaning if self.attribute is YEAR_RENEWED and value[1] == 0 else {}
        return meaning

    @cached_property
    def numbers(self) -> NDArray[np.float64]:
        """The (n,) distinct positive exact values, without unit conversion."""
        reader = ColumnReader(self.attribute, self.column, {}, 1.0)
        numbers = reader.read_unchecked_numbers(self.non_missing_cells)
        return numbers[numbers > 0]

    @property
    def row_numbers(self) -> NDArray[np.float64]:
        """The (row_count,) positive exact values, NaN elsewhere."""
        numbers = self.read_unchecked_numbers(self.column.get_cells())
        return np.where(numbers > 0, numbers, np.nan)

    @property
    def is_recognised(self) -> bool:
        """Whether at least half of the sampled cells have a meaning."""
        return 0 < len(self.meanings) <= 2 * sum(map(bool, self.meanings.values()))

    @cached_property
    def _labels(self) -> dict[object, str]:
        """The text of each sampled cell without an item code. A load limit's number is a value."""
        texts = {cell: convert_to_text(cell) for cell in self.meanings}
        if isinstance(self.attribute, Choice) and not self.attribute.ceilings:
            return {cell: strip_item_code(self.attribute, text) for cell, text in texts.items()}
        return texts

    @property
    def direct_value_count(self) -> int:
        """The number of sampled cells that constrain this attribute, excluding "Other"."""
        return sum(self.name in meaning for meaning in self._specific_meanings)

    @property
    def _specific_meanings(self) -> list[Meaning]:
        pairs = zip(self.meanings.values(), self._labels.values())
        return [meaning for meaning, label in pairs if compact_text(label) not in _OTHER_LABELS]

    @property
    def has_discriminative_value(self) -> bool:
        """Whether a cell is specific, such as Travata, unlike a letter, a level or Yes."""
        return any(self._is_discriminative(cell) for cell in self.meanings if self.meanings[cell])

    def _is_discriminative(self, cell: object) -> bool:
        if not isinstance(self.attribute, Choice):
            return False
        if look_up_meaning(self._lookup, cell) is not None:
            return True
        text = self._labels[cell]
        key = compact_text(text)
        if self.attribute.ceilings and key.isdigit():
            return text.replace(",", ".") in map(convert_to_text, self.attribute.ceilings)
        if text[:1].isdigit():
            return bool(self.attribute.ceilings)  # a number with a unit, or else a code
        return not (key in _GENERIC_LABELS or len(key) < 2 or parse_category(DEFECT_LEVEL, text))

    @property
    def is_match(self) -> bool:
        """Whether the header and the values together are sufficient evidence."""
        if self.strength == MatchStrength.STRONG:
            return True
        if self.strength == MatchStrength.WEAK:
            return self.has_discriminative_value and self.is_recognised
        if isinstance(self.attribute, Quantity):
            return not self.non_missing_cells or self._has_quantity
        if self.has_discriminative_value:
            return True
        labels = self._labels.items()
        if any(_STRUCTURE_TYPES.intersection(tokenize_text(label)[:1]) for _, label in labels):
            return False
        recognised = {compact_text(label) for cell, label in labels if self.meanings[cell]}
        # Accept unrecognised custom codes, which are then listed for the user to define.
        return not recognised or (self.is_recognised and not recognised <= _OTHER_LABELS)

    @property
    def _has_quantity(self) -> bool:
        if self.attribute is ADTT and not self.unit and set(self.numbers) == {1}:
            return False  # a flag
        notes = filter(None, (self.parse_cell(cell)[1] for cell in self.meanings))
        return any(self.meanings.values()) or any(note.kind == AMBIGUOUS for note in notes)

    @property
    def rank(self) -> tuple[bool, bool, MatchStrength]:
        """The sort key of competing columns: matching values, then counts, then the header."""
        is_short = all(len(convert_to_text(cell)) <= _MAX_CODE_LENGTH for cell in self.meanings)
        may_be_codes = isinstance(self.attribute, Choice) and bool(self.meanings) and is_short
        # Custom codes under a strong header outrank a moderate header.
        has_codes = may_be_codes and self.strength == MatchStrength.STRONG
        is_count = self.unit not in (PERCENT, FRACTION)
        return any(self.meanings.values()) or has_codes, is_count, self.strength

    @property
    def alternative_attribute(self) -> str | None:
        """The attribute that the values describe instead: "Isostatico" under "Schema statico"."""
        determined = {name for meaning in self._specific_meanings for name in meaning}
        if self.name in determined or not self.is_recognised:
            return None
        return next((name for name in ATTRIBUTES if name in determined), None)

    @cached_property
    def _row_values(self) -> dict[str, NDArray[Any]]:
        return self.read_unchecked(self.column.get_cells()).values

    def covers_column(self, other: ColumnEvidence) -> bool:
        """Return whether, in every row, this column's value is within that of `other`."""
        tolerance = 0 if self.unit == other.unit else _ROUNDING_TOLERANCE
        for name, outer in other._row_values.items():
            attribute = ATTRIBUTES.get(name, self.attribute)
            inner = self._row_values.get(name, attribute.create_unknown(outer.shape[-1]))
            if isinstance(attribute, Choice):
                is_within = inner & ~outer == 0
            else:
                low, high = outer[0] * (1 - tolerance), outer[1] * (1 + tolerance)
                is_within = (inner[0] >= low) & (inner[1] <= high)
            if not is_within.all():
                return False
        return True

    @property
    def fits_without_header(self) -> bool:
        """Whether the values alone are plausible enough to suggest the attribute."""
        cells = self.non_missing_cells
        min_count = max(_MIN_FITTING_FRACTION * len(cells), 1)
        if isinstance(self.attribute, Choice):
            # Bare numbers are valid codes of most attributes.
            text_count = sum(any(map(str.isalpha, convert_to_text(cell))) for cell in cells)
            if min(text_count, self.direct_value_count) < min_count:
                return False
            # Letters and Yes or No would fit every optional attribute.
            is_required = self.attribute.known_from == CENSUS or self.attribute is DEFECT_LEVEL
            return is_required or self.has_discriminative_value
        # Most numbers fit some quantity, so the header must not name an unrelated one.
        is_unrelated = _EXCLUDING_TOKENS.intersection(tokenize_header(self.header))
        if self.name not in _MEDIAN_RANGES or is_unrelated or self.numbers.size < min_count:
            return False
        if self.attribute in (SPANS, YEAR_BUILT, *TRAFFIC_COUNTS) and (self.numbers % 1).any():
            return False
        low, high = _MEDIAN_RANGES[self.name]
        first_year, last_year = _MEDIAN_RANGES[YEAR_BUILT.name][0], YEAR_BUILT.limits[1]
        is_year = first_year <= self.numbers.min() and self.numbers.max() <= last_year
        is_typical = bool(low <= np.median(self.numbers) <= high)
        return is_typical and (self.attribute is YEAR_BUILT or not is_year)


def suggest_attributes(
    cells_by_header: Mapping[str, Sequence[object]], missing_names: Collection[str]
) -> dict[str, str]:
    """Return a message for each unread column whose values fit any of `missing_names`."""
    # The result fields of an earlier run share the prefix of its checksum field.
    checksums = [header for header in cells_by_header if header.endswith("_stamp")]
    result_prefixes = ("insp_", *(header.removesuffix("stamp") for header in checksums))
    messages = {}
    for header, cells in cells_by_header.items():
        is_generated = header.startswith(result_prefixes) or header in _ROW_NUMBER_HEADERS
        if is_generated or get_header_role(header):
            continue
        sample = {
            text: cell for cell in cells[:_SAMPLE_ROW_COUNT] if (text := convert_to_text(cell))
        }
        distinct = list(sample.values())[:_MAX_DISTINCT_VALUES]
        column = Column(header, distinct.copy, lambda value: 0.0)
        labels = [
            get_attribute_label(name)
            for name in ATTRIBUTES
            if name in missing_names
            and ColumnEvidence(name, column, MatchStrength.WEAK, {}).fits_without_header
        ]
        if labels:
            messages[header] = tr(
                "'{field}' is not read, but its values ({values}) would fit: {names}.",
                field=header,
                values="; ".join(text[:30] for text in islice(sample, _EXAMPLE_COUNT)),
                names=", ".join(labels),
            )
    return messages
