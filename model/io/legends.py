"""Reads the value maps that a workbook declares on legend sheets."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import takewhile

from ..mapping.headers import list_candidate_attributes
from ..mapping.lookup import parse_value
from ..mapping.roles import get_header_role
from ..parsing.value_map import ValueMap, make_value_key
from ..schema.attributes import ATTRIBUTES
from ..schema.tokenization import compact_text, is_unknown_marker, tokenize_text
from .sheets import Sheet

_LEGEND_NAME = re.compile(
    r"legend[ae]?|legends|(?:de)?codific\w+|codici|codes?|codebook|domini|domains?|dizionario"
    r"|dictionary|glossar\w+|lookups?|key|tendine|istruzioni|instructions|metadat[ai]|readme"
)
_TABLE_NAME = re.compile(r"pont[ei]|opere|bridges?|censimento|ispezion[ei]|inspections?")
_DEFAULT_NAME = re.compile(r"(?:foglio|sheet|tabelle|feuil)\d+")
_CODE = re.compile(r"-?\d{1,4}|[^\W_][\w.-]{0,3}")
_INLINE_CODE = re.compile(
    rf"(?:^|[;,\n|]|(?<=\w) (?=\d+ ?=))\s*({_CODE.pattern})(?: ?[=:)]| [-–] )"
)
_MAX_ROW_COUNT = 2000
Grid = list[list[str]]


def has_legend_name(sheet: Sheet) -> bool:
    name_tokens = tokenize_text(sheet.name)
    if any(map(_TABLE_NAME.fullmatch, name_tokens)):  # "Codici ponti" may be the table itself
        return name_tokens[0].startswith("legend")
    return any(map(_LEGEND_NAME.fullmatch, name_tokens))


def read_legends(
    sheets: Sequence[Sheet], headers: Sequence[str], get_values: Callable[[int], Collection[object]]
) -> dict[int, ValueMap]:
    """Return the value maps that `sheets` declare, by index in `headers`.

    `get_values` gives a column's distinct values, at least half of which must be declared codes.
    """
    value_maps: dict[int, ValueMap] = {}
    for sheet in sheets:
        is_legend = has_legend_name(sheet)
        if not (is_legend or _DEFAULT_NAME.fullmatch(compact_text(sheet.name))):
            continue
        if sheet.estimate_row_count() > _MAX_ROW_COUNT:  # too long to be a legend
            continue
        grid = [[cell.strip() for cell in cells] for _, cells in sheet.iter_rows()]
        for index, row, column in _find_headers(grid, headers):
            for labels in _list_code_blocks(grid, row, column, is_legend):
                if index not in value_maps and _covers_values(labels, get_values(index)):
                    value_maps[index] = ValueMap(_drop_remarks(headers[index], labels))
    return value_maps


def _find_headers(grid: Grid, headers: Sequence[str]) -> Iterator[tuple[int, int, int]]:
    """Yield (index in `headers`, row, column) for each cell that names a column of the table."""
    indexes: dict[object, int] = {}
    for index, header in enumerate(headers):
        if not get_header_role(header):
            indexes[compact_text(header)] = index
            if len(attributes := list_candidate_attributes(header)) == 1:
                indexes.setdefault(attributes, index)
    for row, cells in enumerate(grid):
        for column, cell in enumerate(cells):
            if any(map(str.isalpha, cell)):
                match = indexes.get(
                    compact_text(cell), indexes.get(list_candidate_attributes(cell))
                )
                if match is not None:
                    yield match, row, column


def _get_cell(grid: Grid, row: int, column: int) -> str:
    return grid[row][column] if row < len(grid) and 0 <= column < len(grid[row]) else ""


def _list_code_blocks(
    grid: Grid, row: int, column: int, is_legend: bool
) -> Iterator[dict[str, str]]:
    """Yield labels by code for each layout around the column name at (`row`, `column`)."""
    name = grid[row][column]
    end = row + 1
    while end < len(grid) and _get_cell(grid, end, column) in ("", name):
        end += 1
    # Beside the name: "1 = Alta; 2 = Media", or a column of codes and one of labels.
    for offset in (1, 2, 3):
        cells = (_get_cell(grid, index, column + offset) for index in range(row, end))
        yield _parse_inline_codes("\n".join(cells))
        for start in (row, row + 1):
            yield _read_code_pairs(grid, range(start, end), column + offset)
    if not is_legend:  # two columns of a small data table would match the remaining layouts
        return
    # Below the name, which heads the codes or the labels, perhaps above a row of subheadings.
    for start in (row + 1, row + 2):
        for code_column in (column, column - 1):
            yield _read_code_pairs(grid, range(start, len(grid)), code_column)
    lines = (_get_cell(grid, index, column) for index in range(row + 1, len(grid)))
    yield _parse_inline_codes("\n".join(takewhile(_INLINE_CODE.match, lines)))


def _parse_inline_codes(text: str) -> dict[str, str]:
    parts = _INLINE_CODE.split(text)
    labels = {code: label.strip(" ;,\n") for code, label in zip(parts[1::2], parts[2::2])}
    return labels if len(labels) == len(parts) // 2 else {}


def _read_code_pairs(grid: Grid, rows: range, code_column: int) -> dict[str, str]:
    labels: dict[str, str] = {}
    for row in rows:
        code, label = (_get_cell(grid, row, code_column + offset) for offset in (0, 1))
        if not (label and _CODE.fullmatch(code)):
            break
        if code in labels:  # a table of data, not a legend
            return {}
        labels[code] = label
    has_text = all(any(map(str.isalpha, label)) for label in labels.values())
    return labels if has_text and len(set(labels.values())) == len(labels) else {}


def _covers_values(labels: dict[str, str], values: Collection[object]) -> bool:
    keys = {key for key in map(make_value_key, values) if not is_unknown_marker(key)}
    declared = keys.intersection(map(make_value_key, labels))
    return len(labels) > 1 and bool(declared) and 2 * len(declared) >= len(keys)


def _drop_remarks(header: str, labels: dict[str, str]) -> dict[str, str]:
    """Keep a code such as CAP as its own label where the legend only describes it in prose."""
    attributes = [ATTRIBUTES[name] for name in list_candidate_attributes(header)]

    def is_remark(code: str, label: str) -> bool:
        if not attributes or any(parse_value(attribute, label) for attribute in attributes):
            return False
        return sum(map(str.isalpha, code)) > 1 and len(tokenize_text(label)) > 1

    return {code: code if is_remark(code, label) else label for code, label in labels.items()}
