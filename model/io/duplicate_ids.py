"""Detects rows that share a code, and merges those that are duplicates or spans of one bridge."""

from __future__ import annotations

import re
from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import compress, count

import numpy as np

from ..mapping.headers import find_columns, list_candidate_attributes
from ..mapping.key_columns import get_qualifier_role, list_code_headers
from ..mapping.roles import POSITION_ROLES, get_header_role
from ..mapping.setup import Setup
from ..parsing.categories import parse_category
from ..schema.attribute_types import CLASSES
from ..schema.attributes import ATTRIBUTES, DEFECT_LEVEL
from ..schema.bridge_key import OWNER_ROLES, normalise_label
from ..schema.tokenization import is_unknown_marker, normalise_text
from .sheet_cells import MergedRange, Row, RowChunk
from .table_layout import NUMERIC, list_non_blank

_COUNTER = r"(?:n[ro]?|num(?:ero|ber)?|id|progr\w*)"
_SPAN_NUMBER = re.compile(rf"{_COUNTER}[\W_]*(?:campata|span)|(?:campata|span)[\W_]*{_COUNTER}\W*")
_SPAN_TERM = re.compile(r"campat|span|luc[ei]")
_MAXIMUM_TERM = re.compile(r"max|massim|maggior|longest|largest|princip|main")
_MAX_SPAN_COUNT = 300
_ORDINAL = re.compile(r"(?:c|s|camp\w*|span|n)?\W*(\d{1,4})[°oa]?(?: ?(?:/|di|of) ?\d+)?")
_ROMAN = "i ii iii iv v vi vii viii ix x xi xii".split()
# Defect levels and recorded classes: a bridge takes those of its worst span.
_GRADE_ATTRIBUTES = [
    name
    for name, attribute in ATTRIBUTES.items()
    if getattr(attribute, "categories", ()) == CLASSES
]
_ROLE_HEADERS = {"owner": "owner", "road": "road", "kilometre": "km"}

Groups = list[list[Row]]


def is_span_number_header(header: str) -> bool:
    """Return whether `header`, like 'N. campata', holds the ordinal of a row's span."""
    return bool(_SPAN_NUMBER.fullmatch(normalise_text(header)))


def _is_maximum_header(header: str) -> bool:
    return bool(_MAXIMUM_TERM.search(normalise_text(header)))


def parse_span_number(cell: str) -> int:
    """Parse an ordinal such as 2, C2, 2/3 or II. Return 0 if `cell` has none."""
    text = normalise_text(cell)
    if text in _ROMAN:
        return _ROMAN.index(text) + 1
    match = _ORDINAL.fullmatch(text)
    return int(match[1]) if match else 0


def resolve_header_names(headers: Sequence[str], setup: Setup) -> list[str]:
    """Return `headers`, with standard names for those that `setup` maps explicitly."""
    codes = [header for header in headers if get_header_role(header) == "id"]
    resolved = {header: "" for header in codes if header in setup.ignored}
    for attribute, header in setup.get_headers().items():
        if attribute not in list_candidate_attributes(header):
            may_be_one_span = attribute == "max_span" and not _is_maximum_header(header)
            resolved[header] = "luce" if may_be_one_span else attribute
    if len(setup.table.coordinates) == 2:
        resolved.update(zip(setup.table.coordinates, "xy"))
    roles = setup.roles
    resolved.update((roles[role], _ROLE_HEADERS[role]) for role in roles if role in _ROLE_HEADERS)
    resolved.update({setup.name: "name", setup.code: "id"})
    return [header and resolved.get(header, header) for header in headers]


@dataclass
class RowMergeResult:
    """The merged rows of a table, and the affected codes."""

    rows: dict[int, list[str]] = field(default_factory=dict)  # by the number of a bridge's first
    absorbed: dict[int, int] = field(default_factory=dict)  # each further row, and that first
    span_count_column: int | None = None  # the column that numbered the spans, and now counts them
    # Codes, for the log.
    repeated_codes: list[str] = field(default_factory=list)
    conflicting_codes: list[str] = field(default_factory=list)
    span_codes: list[str] = field(default_factory=list)
    unmerged_codes: list[str] = field(default_factory=list)


class DuplicateIdDetector:
    """Detects repeated codes in one pass, retaining an 8-byte hash of each."""

    def __init__(
        self, names: Sequence[str], code: int | None, merges: Sequence[MergedRange]
    ) -> None:
        self._names = names
        self._merged_names: dict[int, str] = {}
        self._span_number_column = next(compress(count(), map(is_span_number_header, names)), None)
        columns = list(map(names.index, list_code_headers(names))) if code is None else [code]
        labels = find_columns(names, "name")
        if not columns and self._span_number_column is not None:
            columns = labels
        elif not columns and labels:
            # Names are not unique, but a vertically merged name cell identifies one bridge.
            for rows, merged in merges:
                if merged.start == labels[0] and 1 < len(rows) <= _MAX_SPAN_COUNT:
                    self._merged_names.update(dict.fromkeys(rows, str(rows.start)))
            columns = labels[:1] if self._merged_names else []
        self._hashes = {column: array("q") for column in columns}
        self._previous_spans: dict[int, tuple[str, int]] = {}

    def _read_codes(self, chunk: RowChunk, column: int) -> list[str]:
        """Return the codes in `column`. A blank code repeats that of the preceding span."""
        if self._merged_names:
            return [self._merged_names.get(number, "") for number in chunk.numbers]
        codes = list(map(str.upper, map(str.strip, chunk.columns[column])))
        if self._span_number_column is not None:
            span_numbers = map(parse_span_number, chunk.columns[self._span_number_column])
            for index, number in enumerate(span_numbers):
                code, previous_number = self._previous_spans.get(column, ("", 0))
                if not codes[index] and previous_number and number == previous_number + 1:
                    codes[index] = code
                self._previous_spans[column] = codes[index], number
        return codes

    def add_chunk(self, chunk: RowChunk) -> None:
        for column, hashes in self._hashes.items():
            hashes.extend(map(hash, filter(None, self._read_codes(chunk, column))))

    def merge_duplicates(self, iter_chunks: Callable[[], Iterable[RowChunk]]) -> RowMergeResult:
        """Merge the rows with repeated codes. `iter_chunks` must yield the added rows again."""
        repeats = {column: _find_repeats(hashes) for column, hashes in self._hashes.items()}
        for column, repeated in repeats.items():
            if repeated and (groups := self._group_rows(iter_chunks(), column, repeated)):
                result = _RowMerger(self._names, column).merge_groups(groups)
                # If another code column is unique, this one may identify a road or a province.
                if result.rows or all(repeats.values()):
                    return result
        return RowMergeResult()

    def _group_rows(self, chunks: Iterable[RowChunk], column: int, repeated: set[int]) -> Groups:
        groups: dict[str, list[Row]] = {}
        self._previous_spans.clear()
        for chunk in chunks:
            for index, code in enumerate(self._read_codes(chunk, column)):
                if hash(code) in repeated:
                    groups.setdefault(code, []).append(chunk.get_row(index))
        return [rows for code, rows in groups.items() if _is_code(code) and len(rows) > 1]


def _find_repeats(hashes: Sequence[int]) -> set[int]:
    ordered = np.sort(hashes)
    return set(ordered[1:][ordered[1:] == ordered[:-1]].tolist())


def _is_code(text: str) -> bool:
    return any(map(str.isalnum, text.strip("0"))) and not is_unknown_marker(text)


def _list_distinct_values(rows: Sequence[Row], column: int) -> list[str]:
    """Return the distinct non-blank cells in `column`, each in its first spelling."""
    values: dict[str, str] = {}
    for _, cells in rows:
        if cells[column].strip():
            values.setdefault(normalise_text(cells[column]), cells[column])
    return list(values.values())


def _find_differing_columns(groups: Groups, columns: Iterable[int]) -> set[int]:
    return {
        column
        for column in columns
        if any(len(_list_distinct_values(rows, column)) > 1 for rows in groups)
    }


def _list_span_numbers(rows: Sequence[Row], column: int) -> list[int]:
    return [parse_span_number(cells[column]) for _, cells in rows]


def _select_worst_grade(grades: Sequence[str]) -> str | None:
    """Return the worst of `grades`, or None if any is unrecognised."""
    masks = [(parse_category(DEFECT_LEVEL, grade) or {}).get(DEFECT_LEVEL.name) for grade in grades]
    return max(zip(masks, grades))[1] if masks and all(masks) else None


class _RowMerger:
    """Merges groups of rows that share the code in the column `code`."""

    def __init__(self, names: Sequence[str], code: int) -> None:
        self._result = RowMergeResult()
        self._names = names
        self._code = code
        self._positions = self._find_columns(*POSITION_ROLES)
        self._labels = self._find_columns("name") - {code}
        self._codes = self._find_columns("id")
        self._owners = self._find_qualifier_columns(*OWNER_ROLES)
        self._counts = self._find_columns("spans")
        self._sizes = self._find_columns("total_length", "max_span", "spans")
        self._grades = self._find_columns(*_GRADE_ATTRIBUTES)
        self._spans = self._find_columns("max_span")
        # The columns that hold the length of each row's own span.
        self._lengths = {index for index in self._spans if not _is_maximum_header(names[index])}

    def _find_columns(self, *meanings: str) -> set[int]:
        return set(find_columns(self._names, *meanings))

    def _find_qualifier_columns(self, *roles: str) -> set[int]:
        return {
            index for index, name in enumerate(self._names) if get_qualifier_role(name) in roles
        }

    def merge_groups(self, groups: Groups) -> RowMergeResult:
        groups = [rows for group in groups for rows in self._split_by_owner(group) if len(rows) > 1]
        numbering = self._find_numbering_column(groups) if groups else None
        # Two rows with different maximum spans may be two records of a bridge; more are its spans.
        discriminative_groups = [rows for rows in groups if numbering is not None or len(rows) > 2]
        self._lengths |= _find_differing_columns(discriminative_groups, self._spans)
        if numbering is None:
            self._merge_unnumbered(groups)
        else:
            self._merge_numbered(groups, numbering)
        return self._result

    def _split_by_owner(self, rows: list[Row]) -> Groups:
        """Group the `rows` of one code by owner. A blank repeats the owner of the row above."""
        owners: list[list[str]] = []
        for column in self._owners:
            labels = [normalise_label(cells[column]) for _, cells in rows]
            above = next(filter(None, labels), "")
            owners.append([above := label or above for label in labels])
        groups: dict[tuple[str, ...], list[Row]] = {}
        for row, *owner in zip(rows, *owners):
            groups.setdefault(tuple(owner), []).append(row)
        if len(groups) > 1:
            self._result.unmerged_codes.append(rows[0][1][self._code].strip())
        return list(groups.values())

    def _find_numbering_column(self, groups: Groups) -> int | None:
        """Return the index of the column that numbers the rows of most `groups` 1, 2, 3."""
        has_equal_names = not _find_differing_columns(groups, self._labels)
        for column, name in enumerate(map(normalise_text, self._names)):
            is_named = has_equal_names or is_span_number_header(name)
            if is_named and _SPAN_TERM.search(name) and "campate" not in name:
                number_sets = (set(_list_span_numbers(rows, column)) for rows in groups)
                run_count = sum(1 < len(numbers) == max(numbers) for numbers in number_sets)
                if 2 * run_count >= len(groups):
                    return column
        return None

    def _merge_numbered(self, groups: Groups, numbering: int) -> None:
        self._result.span_count_column = numbering
        bridges = [bridge for rows in groups for bridge in self._split_sequences(rows, numbering)]
        self._lengths |= _find_differing_columns(bridges, self._find_columns("total_length"))
        for rows in bridges:
            numbers = _list_span_numbers(rows, numbering)
            span_count = max(*numbers, len(rows))
            cells = self._merge_span_cells(rows, is_partial=span_count > len(rows))
            cells[numbering] = str(span_count) if all(numbers) else ""
            self._record_merge(rows, cells, self._result.span_codes)

    def _split_sequences(self, rows: list[Row], numbering: int) -> Iterator[list[Row]]:
        """Split `rows` where a span number repeats, which starts another deck or bridge."""
        run: dict[int, Row] = {}
        for number, row in zip(_list_span_numbers(rows, numbering), rows):
            if number in run and run[number][1] == row[1]:
                self._result.absorbed[row[0]] = next(iter(run.values()))[0]
                self._result.repeated_codes.append(row[1][self._code].strip())
                continue
            if number in run or len(run) == _MAX_SPAN_COUNT:
                self._result.unmerged_codes.append(rows[0][1][self._code].strip())
                yield list(run.values())
                run = {}
            run[number] = row
        yield list(run.values())

    def _merge_unnumbered(self, groups: Groups) -> None:
        differences = [_find_differing_columns([rows], range(len(self._names))) for rows in groups]
        identity = self._labels | self._positions | self._find_columns("road", "kilometre")
        identity |= self._find_qualifier_columns("municipality", "province")
        # Another all-digit code may be a row number.
        for column in self._codes:
            if not all(cells[column].isdigit() for (_, cells), *_ in groups):
                identity.add(column)
        # If most groups hold different bridges, the column is another code, such as a road's.
        is_bridge_code = 2 * sum(map(identity.isdisjoint, differences)) >= len(groups)
        has_spans = any(
            self._are_spans(rows, differing) and not differing & identity
            for rows, differing in zip(groups, differences)
        )
        for rows, differing in zip(groups, differences):
            is_bridge = is_bridge_code and not differing & identity and len(rows) <= _MAX_SPAN_COUNT
            if is_bridge and has_spans and self._are_spans(rows, differing or self._lengths):
                self._record_merge(rows, self._merge_span_cells(rows), self._result.span_codes)
            elif not differing:
                self._record_merge(rows, self._merge_cells(rows), self._result.repeated_codes)
            elif is_bridge and self._is_identified(rows):
                self._record_merge(rows, self._merge_cells(rows), self._result.conflicting_codes)
            else:
                self._result.unmerged_codes.append(rows[0][1][self._code].strip())

    def _is_identified(self, rows: list[Row]) -> bool:
        """Return whether a name or a position confirms that `rows` are one bridge."""
        columns = enumerate(zip(*(cells for _, cells in rows)))
        filled = {index for index, cells in columns if all(map(str.strip, cells))}
        # Many rows may share a road code and the name Ponte, but not also their dimensions.
        has_sizes = len(filled & self._sizes) > 1
        has_equal_sizes = has_sizes and not _find_differing_columns([rows], self._sizes)
        is_named = filled & self._labels and (len(rows) == 2 or has_equal_sizes)
        return bool(is_named or filled & self._positions)

    def _are_spans(self, rows: list[Row], differing: set[int]) -> bool:
        counts = {cells[column].strip() for column in self._counts for _, cells in rows}
        if not differing & self._lengths or counts - {"", str(len(rows))}:
            return False
        return differing <= self._lengths or self._is_identified(rows)

    def _merge_cells(self, rows: list[Row]) -> list[str]:
        """Return one row for `rows`, with differing values joined as 'a or b'."""
        merged = []
        for column in range(len(self._names)):
            values = _list_distinct_values(rows, column) or [""]
            is_joined = len(values) > 1 and column not in self._positions | self._codes
            merged.append(" or ".join(list_non_blank(values)) if is_joined else values[0])
        return merged

    def _merge_span_cells(self, rows: list[Row], is_partial: bool = False) -> list[str]:
        """Return one row for the spans in `rows`, with their lengths joined as 9+48+9."""
        merged = self._merge_cells(rows)
        for column in self._grades:
            grades = list_non_blank(_list_distinct_values(rows, column))
            merged[column] = _select_worst_grade(grades) or merged[column]
        for column in self._lengths:
            lengths = [cells[column].strip() or "?" for _, cells in rows] + ["?"] * is_partial
            if len(lengths) > 1 and any(map(NUMERIC.match, lengths)):
                merged[column] = "+".join(lengths)
        return merged

    def _record_merge(self, rows: list[Row], cells: list[str], codes: list[str]) -> None:
        first = rows[0][0]
        self._result.rows[first] = cells
        self._result.absorbed.update((number, first) for number, _ in rows[1:])
        codes.append(cells[self._code].strip())
