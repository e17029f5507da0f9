"""Reads ODS from its XML, in which a cell has both a stored value and a displayed text."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from datetime import datetime
from functools import lru_cache
from itertools import chain
from pathlib import Path

from ..common.files import create_size_error
from ..common.progress import Progress
from ..parsing.cells import UNSAVED_FORMULA
from . import sheet_cells
from .sheet_cells import (
    MAX_COLUMN_COUNT,
    MAX_FILE_MB,
    CellGrid,
    check_width,
    create_merged_range,
    is_aggregate_formula,
)
from .zipped_xml import (
    build_content_pattern,
    iter_xml_chunks,
    open_archive,
    parse_attributes,
    unescape_text,
)

_CELL = "(?:covered-)?table-cell"
_STYLE = r'(?: table:style-name="\w+")?'
# Groups: unformatted text; a number without unit or leading zeros; any other cell's attributes,
# text and inner XML; another tag's name and attributes.
_TOKEN = re.compile(
    rf'<table:(?:table-cell{_STYLE} office:value-type="(?:'
    r'string"(?: calcext:value-type="string")?><text:p>([^<&]+)</text:p></table:'
    r'|float" office:value="([^"]+)"(?: calcext:value-type="float")?'
    r"(?:/>|><text:p>(?!0\d)[-\d.,]+</text:p></table:))"
    rf"|{_CELL}([^>]*)>"
    rf"(?:(?<=/>)|<text:p>([^<&]*)</text:p></table:|({build_content_pattern('table:' + _CELL)})</)"
    r"|(table|table-row|null-date)(?=[\s>/])([^>]*))"
)
_ANNOTATION = re.compile(
    r"<(office:annotation|draw:[\w-]+)\b(?:[^<>]*/>|.*?(?:</\1>|$))", re.DOTALL
)
_PARAGRAPH = re.compile(rf"<text:p\b[^<>]*>({build_content_pattern('text:p')})")
_MARKUP = re.compile(r"<(text:(?:s|tab|line-break)\b)?[^<>]*>")
_VALUE_ATTRIBUTES = {  # the attribute that holds each kind
    **dict.fromkeys(("float", "currency", "percentage"), "office:value"),
    **{kind: f"office:{kind}-value" for kind in ("date", "time", "boolean", "string")},
}
_DURATION = re.compile(r"(-?)P(?:(\d+)D)?T?(?:(\d+)H)?(?:(\d+)M)?(?:([\d.]+)S)?")
_MAX_REPEATED_CELLS = 10**7  # bounds the expansion of repeated rows


def _parse_duration_days(duration: str) -> float:
    match = _DURATION.fullmatch(duration)
    if not match:
        raise ValueError(duration)
    parts = zip(match.groups()[1:], (1, 24, 24 * 60, 24 * 3600))
    return sum(float(part or 0) / per_day for part, per_day in parts) * (-1 if match[1] else 1)


@lru_cache(maxsize=2**14)
def _format_unstyled_number(value: str) -> str:
    return sheet_cells.format_stored_number(float(value))


def _format_styled_number(value: float, displayed: str) -> str:
    if displayed[:1] == "0" and displayed.isdigit() and int(displayed) == value:
        return displayed  # a code, with its leading zeros
    if displayed[-1:].isalpha() or "/" in displayed:
        return sheet_cells.format_stored_quantity(value, re.sub(r"^[-\d.,\s]+", "", displayed))
    return sheet_cells.format_stored_number(value)


def _extract_displayed_text(content: str) -> str:
    """Return the text in a cell's XML `content`, without annotations and drawings."""
    paragraphs = "\n".join(_PARAGRAPH.findall(_ANNOTATION.sub("", content)))
    return unescape_text(_MARKUP.sub(lambda tag: " " if tag[1] else "", paragraphs))


def _format_value(kind: str, value: str, displayed: str, epoch: datetime) -> str:
    if kind in ("float", "currency"):
        return _format_styled_number(float(value), displayed)
    if kind == "percentage":
        return sheet_cells.format_stored_percentage(float(value))
    if kind == "date":
        return sheet_cells.format_stored_iso_date(value, epoch)
    if kind == "time":
        return sheet_cells.format_stored_time(_parse_duration_days(value))
    return value.upper() if kind == "boolean" else value


@lru_cache(maxsize=2**14)
def _parse_cell(
    tag: str, displayed: str, epoch: datetime
) -> tuple[str, int, tuple[int, int] | None]:
    """Return a cell's text, its repeat count, and its (height, width) if it is merged."""
    cell = parse_attributes(tag)
    kind = cell.get("office:value-type", "")
    value = cell.get(_VALUE_ATTRIBUTES.get(kind, ""))
    height = int(cell.get("table:number-rows-spanned", 1))
    width = int(cell.get("table:number-columns-spanned", 1))
    return (
        _format_value(kind, value, displayed, epoch) if value else displayed,
        int(cell.get("table:number-columns-repeated", 1)),
        (height, width) if height * width > 1 else None,
    )


def _parse_grids(path: Path, content: Iterable[str]) -> dict[str, CellGrid]:
    grids = {}
    grid = CellGrid()
    epoch = sheet_cells.EPOCH_1900
    cells: list[str] = []
    formula_columns: list[int] = []
    number = 0
    column = 0
    row_repeats = 1
    repeated_cells = 0
    for chunk in chain(content, ["<table:table-row>"]):  # flushes the last row
        for text, value, tag, displayed, inner_xml, other, other_tag in _TOKEN.findall(chunk):
            if text or value:
                if column > len(cells):
                    check_width(column)
                    cells += [""] * (column - len(cells))
                cells.append(text or _format_unstyled_number(value))
                column += 1
                continue
            if not other:
                displayed = _extract_displayed_text(inner_xml) if inner_xml else displayed
                text, repeats, span = _parse_cell(tag, displayed, epoch)
                if "table:formula" in tag:
                    formula_columns += range(column, column + min(repeats, MAX_COLUMN_COUNT))
                    if is_aggregate_formula(parse_attributes(tag).get("table:formula", ""), number):
                        grid.aggregates[number] = formula_columns
                    # LibreOffice stores an empty string as an empty paragraph.
                    if not (text or "<text:p" in inner_xml or "string-value" in tag):
                        grid.unsaved_formula_count += 1
                        text = UNSAVED_FORMULA
                if text:
                    check_width(column + repeats)
                    cells += [""] * (column - len(cells)) + [text] * repeats
                if span:
                    grid.merges.append(create_merged_range(number, column, *span))
                column += repeats
                continue
            if cells:
                repeated_cells += (row_repeats - 1) * len(cells)
                if repeated_cells > _MAX_REPEATED_CELLS:
                    raise create_size_error(path, MAX_FILE_MB)
                grid.rows.append((number, cells))
                for offset in range(1, row_repeats):
                    grid.rows.append((number + offset, cells.copy()))
            cells = []
            formula_columns = []
            column = 0
            number += row_repeats
            attributes = parse_attributes(other_tag)
            row_repeats = int(attributes.get("table:number-rows-repeated", 1))
            if other == "table":
                grid = grids[attributes.get("table:name", "")] = CellGrid()
                number = 0
            elif "table:date-value" in attributes:
                epoch = datetime.fromisoformat(attributes["table:date-value"][:10])
    return grids


def open_ods_sheets(path: Path, progress: Progress) -> dict[str, Callable[[], CellGrid]]:
    """Return a loader for each sheet of `path`, by name."""
    with open_archive(path) as archive:
        grids = _parse_grids(path, iter_xml_chunks(archive, "content.xml", "table-row", progress))
    return {name: grid.normalise_rows for name, grid in grids.items()}
