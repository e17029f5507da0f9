"""Parse cells into attribute values and optional notes, each distinct cell of a column once."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cache
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..common.arrays import Cells, create_cell_index, encode_cells, factorise
from ..common.messages import tr
from ..schema.attribute_types import Attribute, Choice, Quantity
from ..schema.attributes import (
    ADTT,
    ATTRIBUTES,
    CLOSED_PHRASES,
    FRACTION,
    LOAD_LIMIT,
    OBSTACLE,
    PERCENT,
    PGA,
    YEARS,
    ZONE,
)
from ..schema.bridge_batch import AMBIGUOUS, CLOSED, IMPOSSIBLE, UNREADABLE, ZERO, Note
from ..schema.tokenization import (
    NON_DECK_TOKENS,
    Meaning,
    compact_text,
    convert_to_text,
    fold_text,
    is_unknown_marker,
    normalise_text,
    tokenize_text,
)
from .categories import parse_category
from .numbers import AmbiguousValueError, get_unit_name, infer_separators
from .periods import extract_year
from .quantities import (
    HAZARD_BANDS,
    ZONE_PREFIX,
    QuantityParser,
    is_intermediate_class,
    parse_zone_band,
)
from .value_map import CodeLabel, look_up_meaning

MAX_CELL_LENGTH = 2000
UNSAVED_FORMULA = "#FORMULA!"  # replaces a formula for which the workbook stores no result
# Truck traffic as a percentage. It is converted to a count once the row's ADT is known.
TRUCK_SHARE = Quantity("truck_share", units={"%": 1.0}, limits=(0, 100), typical_range=(0, 100))
_REMARK = re.compile(r"(?<=\S) ?[(\[]([^()\[\]]*)[)\]]\.?$")
_BARE_NUMBER = re.compile(r"[0-9]{1,9}(?:[.,][0-9]{1,9})?")
_POSSIBLE_UNIT = re.compile(r"(?!ca|max)[a-z]{1,3}")
_CLOSED = {compact_text(tokens) for tokens in CLOSED_PHRASES.split("|")}
# "Chiuso dal 2019" is closed, but "Chiuso ai mezzi pesanti" is not.
_CLOSURE_DETAILS = re.compile(r",? (?:dal|since|con ord|per (?:lavori|crollo|frana))\b.*")

ParsedCell = tuple[Meaning, Note | None]


class CellParser:
    """The parser of one column. It calls `get_distinct` only for an ambiguous cell."""

    def __init__(
        self,
        attribute: Attribute,
        lookup: Mapping[str, Meaning],
        unit: str,
        factor: float,
        get_distinct: Callable[[], Collection[object]],
    ) -> None:
        def list_texts() -> list[str]:
            texts = (cell for cell in get_distinct() if isinstance(cell, str))
            return [text for text in texts if len(text) <= MAX_CELL_LENGTH]

        self.attribute = attribute
        self.lookup = lookup
        self.unit = unit
        # A reference cycle would defer the layer's destruction to a collection in any thread, so
        # these closures must not refer to `self`.
        self._has_hazard_classes = cache(lambda: any(map(is_intermediate_class, list_texts())))
        get_convention = cache(lambda: infer_separators(attribute, list_texts(), factor))
        self._text_parser = QuantityParser(attribute, factor, get_convention)
        self._number_parser = QuantityParser(attribute, factor, lambda: {".": False})
        # A two-digit year or a zone needs interpretation.
        is_direct = attribute not in YEARS and unit not in (PERCENT, FRACTION, ZONE)
        self._accepts_bare_numbers = is_direct and isinstance(attribute, Quantity)

    def parse(self, cell: object) -> ParsedCell:
        """Return the attribute values that `cell` determines, and its note, if any."""
        name = self.attribute.name
        text = convert_to_text(cell)
        if text == UNSAVED_FORMULA:
            return {}, Note(UNREADABLE, name, tr("formula with no stored result"))
        if (declared_meaning := look_up_meaning(self.lookup, cell)) is not None:
            return declared_meaning, None
        if self.attribute in YEARS and (year := extract_year(cell, text)) is not None:
            return ({name: (year, year)}, None) if year else self.parse(0)
        if len(text) > MAX_CELL_LENGTH:
            return {}, Note(UNREADABLE, name, text)
        is_number = isinstance(cell, (int, float, np.number))
        parser = self._number_parser if is_number else self._text_parser
        try:
            # Nearly all the distinct values of a large inventory are bare numbers.
            if self._accepts_bare_numbers and _BARE_NUMBER.fullmatch(text):
                value = parser.parse_token(text)
                return {name: (value, value)}, None
            meaning, note_kind = self._parse_with_remark(text, parser)
        except AmbiguousValueError:
            return {}, Note(AMBIGUOUS, name, text)
        if note_kind == UNREADABLE and isinstance(cell, CodeLabel) and self._is_category(cell):
            return self.parse(cell.code)
        # As a material, 'lamiera ondulata' gives only the scheme: the material is still unknown.
        if meaning and name not in meaning and isinstance(self.attribute, Choice):
            note_kind = note_kind or UNREADABLE
        example = "" if note_kind == ZERO else text
        return meaning, Note(note_kind, name, example) if note_kind else None

    def _is_category(self, cell: CodeLabel) -> bool:
        """Return whether the value map of `cell` only describes the attribute's own categories."""
        attribute = self.attribute
        labels = {code: text for code, text in cell.labels.items() if not is_unknown_marker(text)}
        if not isinstance(attribute, Choice) or cell.code not in labels:
            return False
        # Codes such as A for Argilla and B for Basalto are the initials of their labels.
        are_initials = all(re.match(rf"{re.escape(code)}\w", text) for code, text in labels.items())
        if are_initials or not labels.keys() <= set(attribute.categories):
            return False
        for code, text in labels.items():
            mask = self._parse_with_remark(text, self._text_parser)[0].get(attribute.name)
            if isinstance(mask, int) and not mask & attribute.encode_mask([code]):
                return False
        return True

    def _parse_with_remark(self, text: str, parser: QuantityParser) -> tuple[Meaning, str]:
        """Parse `text`, ignoring a trailing remark in brackets unless it changes the meaning."""
        full_result = self._parse_and_validate(text, parser)
        remark = _REMARK.search(text) if full_result[1] == UNREADABLE else None
        # The obstacle parser has already handled brackets.
        if not remark or self.attribute is OBSTACLE:
            return full_result
        main_text = text[: remark.start()]
        if get_unit_name(self.attribute, remark[1]):
            return self._parse_and_validate(f"{main_text} {remark[1]}", parser)
        tokens = tokenize_text(remark[1])
        may_be_unit = len(self.attribute.units) > 1 and _POSSIBLE_UNIT.fullmatch(remark[1])
        if may_be_unit or (tokens and NON_DECK_TOKENS.issuperset(set(tokens) - {"solo", "only"})):
            return full_result
        meaning, note_kind = self._parse_and_validate(main_text, parser)
        if isinstance(mask := meaning.get(self.attribute.name), int):
            remark_mask = self._parse_and_validate(remark[1], parser)[0].get(self.attribute.name)
            if isinstance(remark_mask, int) and not mask & remark_mask:
                return full_result
        return meaning, note_kind

    def _parse_and_validate(self, text: str, parser: QuantityParser) -> tuple[Meaning, str]:
        """Return the meaning of `text`, and its note kind or ""."""
        attribute = self.attribute
        if attribute is LOAD_LIMIT and _is_closed(text):
            return {LOAD_LIMIT.name: LOAD_LIMIT.encode_mask(["E"])}, CLOSED
        meaning = self._parse_meaning(text, parser)
        if meaning is None:
            return {}, "" if is_unknown_marker(text) else UNREADABLE
        truck_share = meaning.get(TRUCK_SHARE.name) if attribute is ADTT else None
        if isinstance(truck_share, tuple) and not _is_within(TRUCK_SHARE, truck_share):
            return {}, IMPOSSIBLE
        value = meaning.get(attribute.name)
        if isinstance(attribute, Choice) and isinstance(value, tuple):
            if not _is_within(attribute, value):
                return {}, ZERO if value[1] == 0 else IMPOSSIBLE
            return {attribute.name: _convert_interval_to_mask(attribute, value)}, ""
        return meaning, ""

    def _parse_meaning(self, text: str, parser: QuantityParser) -> Meaning | None:
        attribute = self.attribute
        if isinstance(attribute, Choice):
            integer_part, _, zeros = text.replace(",", ".").partition(".")
            is_integer = integer_part.isdigit() and not zeros.strip("0")
            is_code = is_integer and text not in attribute.categories
            meaning = parse_category(attribute, integer_part if is_code else text)
            if meaning or not attribute.ceilings:
                return meaning
        if attribute is ADTT and (self.unit in (PERCENT, FRACTION) or text.endswith("%")):
            factor = 100.0 if self.unit == FRACTION else 1.0
            return QuantityParser(TRUCK_SHARE, factor, lambda: {".": False, ",": False}).parse(text)
        if attribute is PGA and (self.unit == ZONE or ZONE_PREFIX.match(fold_text(text))):
            return QuantityParser(PGA).parse(parse_zone_band(text))
        if attribute is PGA and compact_text(text) in HAZARD_BANDS and self._has_hazard_classes():
            return QuantityParser(PGA).parse(HAZARD_BANDS[compact_text(text)])
        return parser.parse(text)


def _is_closed(text: str) -> bool:
    return compact_text(_CLOSURE_DETAILS.sub("", normalise_text(text))) in _CLOSED


def _is_within(attribute: Attribute, interval: tuple[float, float]) -> bool:
    return attribute.limits[0] <= interval[0] <= interval[1] <= attribute.limits[1]


def _convert_interval_to_mask(attribute: Choice, interval: tuple[float, float]) -> int:
    # "<=26 t" denotes the class of 26 t, as in the published encoding.
    ends = interval[1:] * 2 if interval[0] == attribute.limits[0] else interval
    last, first = (sum(end <= ceiling for ceiling in attribute.ceilings) for end in ends)
    return attribute.encode_mask(attribute.categories[first - 1 : last])


class ParsedColumn(NamedTuple):
    """The parse results of n cells. Cell i has the note `notes[codes[i]]`."""

    # By attribute: the column's own, and any other that its cells determine.
    values: dict[str, NDArray[Any]]
    codes: NDArray[np.intp]
    notes: list[Note | None]


class CellCache:
    """The parse results of one column's distinct cells, retained across batches."""

    def __init__(self, attribute: Attribute) -> None:
        self._attributes = {TRUCK_SHARE.name: TRUCK_SHARE, **ATTRIBUTES, attribute.name: attribute}
        self._cell_index = create_cell_index()
        # These have one entry for each cell in the index.
        self._values = {attribute.name: attribute.create_unknown(0)}
        self._notes: list[Note | None] = []
        self._has_note = np.empty(0, dtype=bool)

    def __len__(self) -> int:
        return len(self._notes)

    def parse_column(
        self, cells: Cells, parse: Callable[[list[Any]], list[ParsedCell]]
    ) -> ParsedColumn:
        """Return the results of `cells`, calling `parse` only for those that are not cached."""
        indices_by_row = encode_cells(cells, self._cell_index)
        if new_cells := list(islice(self._cell_index, len(self), None)):
            self._append_results(parse(new_cells))
        values = {name: table.take(indices_by_row, axis=-1) for name, table in self._values.items()}
        noted_rows = np.flatnonzero(self._has_note[indices_by_row])
        cell_indices, inverse = np.unique(indices_by_row[noted_rows], return_inverse=True)
        notes, note_codes = factorise([None, *map(self._notes.__getitem__, cell_indices.tolist())])
        codes = np.zeros(len(indices_by_row), dtype=np.intp)
        codes[noted_rows] = note_codes[1:][inverse]
        return ParsedColumn(values, codes, notes)

    def _append_results(self, parsed: Sequence[ParsedCell]) -> None:
        meanings, notes = zip(*parsed)
        for name in set(self._values).union(*meanings):
            table = self._attributes[name].create_unknown(len(self) + len(parsed))
            if name in self._values:
                table[..., : len(self)] = self._values[name]
            rows = enumerate(meanings, len(self))
            if known := {index: meaning[name] for index, meaning in rows if name in meaning}:
                table[..., list(known)] = np.array(list(known.values())).T
            self._values[name] = table
        self._notes += notes
        self._has_note = np.append(self._has_note, [note is not None for note in notes])
