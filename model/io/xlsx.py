"""Reads XLSX from its XML, since GDAL hides number formats, merged ranges and the date system."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Iterable, Mapping
from datetime import datetime
from functools import cache, lru_cache, partial
from itertools import chain
from pathlib import Path

from ..common.progress import Progress
from ..parsing.cells import UNSAVED_FORMULA
from . import sheet_cells
from .sheet_cells import CellGrid, check_width, create_merged_range, is_aggregate_formula
from .zipped_xml import (
    Elements,
    build_content_pattern,
    iter_xml_chunks,
    open_archive,
    parse_attributes,
    read_elements,
    unescape_text,
)

# The formats that a file names by number alone (ECMA-376, 18.8.30).
_BUILT_IN_FORMATS = {
    **dict.fromkeys((9, 10), "0%"),
    **dict.fromkeys((14, 15, 16, 17, 22, *range(27, 37), *range(50, 59)), "yyyy"),
    **dict.fromkeys((18, 19, 20, 21, 45, 46, 47), "h:mm:ss"),
}
_LITERAL = re.compile(r'"([^"]*)"|\\(.)|[_*].|\[(?![hms]+\])[^\]]*\]|general', re.IGNORECASE)
_ESCAPE = re.compile(r"_x(00[0-9A-F]{2})_")
_ROW_NUMBER = re.compile(r"""\sr=["'](\d+)""")
_PREFIX = r"(?:\w+:)?"
# Groups: a cell's column, attributes, simple value and inner XML; another tag's name and
# attributes.
_TOKEN = re.compile(
    rf'<{_PREFIX}(?:c(?=[\s>/])(?: r="([A-Z]+)\d+")?([^<>/]*)'
    rf"(?:/>|><(?:v|is><t)>([^<&_]*)</(?:v|t></is)></c>"
    rf"|>({build_content_pattern(_PREFIX + 'c')})</)"
    r"|(row|mergeCell)\b([^<>]*))"
)
_STRING = re.compile(
    rf"<{_PREFIX}si(?:\s*/>|><t(?: xml:space=.preserve.)?>([^<&_\r]*)</t></si>"
    rf"|>({build_content_pattern(_PREFIX + 'si')}))"
)
_TEXT = re.compile(rf"<{_PREFIX}[vt](?:\s[^<>]*)?(?<!/)>([^<]*)")
_FORMULA = re.compile(rf"<{_PREFIX}f(?:\s[^<>]*)?/?>([^<]*)")
_PHONETIC = re.compile(rf"<{_PREFIX}rPh\b.*", re.DOTALL)


@lru_cache(maxsize=2**14)
def _parse_column_index(letters: str) -> int:
    index = 0
    for letter in letters:
        index = 26 * index + int(letter, 36) - 9
    return index - 1


def _extract_text(content: str) -> str:
    """Return the text in the XML `content` of a cell or shared string, joining rich text runs."""
    text = unescape_text("".join(_TEXT.findall(_PHONETIC.sub("", content))))
    return _ESCAPE.sub(lambda match: chr(int(match[1], 16)), text)


@lru_cache(maxsize=256)
def _create_formatter(code: str, epoch: datetime) -> Callable[[float], str]:
    code = code.split(";")[0]
    literal = "".join(quoted + escaped for quoted, escaped in _LITERAL.findall(code)).strip()
    pattern = _LITERAL.sub("", code).lower().strip()
    if re.search("[dy]|mmm", pattern):
        return partial(sheet_cells.format_stored_date, epoch=epoch)
    if re.search("[hs]", pattern):
        return sheet_cells.format_stored_time
    if "%" in pattern:
        return sheet_cells.format_stored_percentage
    if "°" in code and re.fullmatch(r"[0#]+°?00'?00(?:\.0+)?'*", pattern.replace(" ", "")):
        return lambda value: re.sub(r"(\d\d)(\d\d\.)", r"°\1'\2", f"{value:012.4f}")
    if re.fullmatch("00+", pattern) and not literal:
        return partial(_format_zero_padded, len(pattern))
    if literal:
        return partial(sheet_cells.format_stored_quantity, unit=literal)
    return sheet_cells.format_stored_number


def _format_zero_padded(digits: int, value: float) -> str:
    text = sheet_cells.format_stored_number(value)
    return text.zfill(digits) if text.isdigit() else text


def _read_shared_strings(path: Path, progress: Progress) -> list[str]:
    with open_archive(path) as archive:
        parts = [name for name in archive.namelist() if name.lower().endswith("sharedstrings.xml")]
        return [
            simple_text or _extract_text(content)
            for part in parts[:1]
            for chunk in iter_xml_chunks(archive, part, "si", progress)
            for simple_text, content in _STRING.findall(chunk)
        ]


def _create_converter(
    strings: list[str], number_formats: Mapping[str, str], epoch: datetime, tag: str
) -> Callable[[str], str]:
    """Return the converter to text for the values of cells with the XML attributes `tag`."""
    attributes = parse_attributes(tag)
    if attributes.get("t", "n") == "n":
        formatter = _create_formatter(number_formats.get(attributes.get("s", "0"), ""), epoch)
        return lru_cache(maxsize=1024)(lambda value: formatter(float(value)))
    converters: dict[str, Callable[[str], str]] = {
        "s": lambda value: strings[int(value)],
        "b": lambda value: "TRUE" if int(value) else "FALSE",
        "d": partial(sheet_cells.format_stored_iso_date, epoch=epoch),
    }
    return converters.get(attributes["t"], str)


def _list_number_formats(styles: Elements) -> dict[str, str]:
    """Return the number format of each cell style, by style index."""
    declared = {int(element["numFmtId"]): element["formatCode"] for element in styles["numFmts"]}
    codes = _BUILT_IN_FORMATS | declared
    numbers = (int(style.get("numFmtId", 0)) for style in styles["cellXfs"])
    return {str(index): codes.get(number, "") for index, number in enumerate(numbers)}


def _parse_grid(
    sheet: Iterable[str],
    get_converter: Callable[[str], Callable[[str], str]],
    is_uncalculated: bool,
) -> CellGrid:
    """Parse the XML chunks of `sheet`. If `is_uncalculated`, a formula's 0 is a placeholder."""
    grid = CellGrid()
    formula_columns: list[int] = []
    cells: list[str] = []
    column = -1
    for chunk in sheet:
        for letters, tag, value, content, other, other_tag in _TOKEN.findall(chunk):
            if other == "row":
                cells = []
                formula_columns = []
                column = -1
                number = _ROW_NUMBER.search(other_tag)
                following = grid.rows[-1][0] + 1 if grid.rows else 1
                grid.rows.append((int(number[1]) if number else following, cells))
            elif other:
                _add_merge(grid, parse_attributes(other_tag)["ref"])
            else:
                letters = letters or parse_attributes(tag).get("r", "").rstrip("0123456789")
                column = _parse_column_index(letters) if letters else column + 1
                if content:
                    value = _extract_text(content)
                    if formula := _FORMULA.search(content):
                        formula_columns.append(column)
                        if grid.rows and is_aggregate_formula(formula[1], grid.rows[-1][0]):
                            grid.aggregates[grid.rows[-1][0]] = formula_columns
                        if _is_result_missing(tag, value, is_uncalculated):
                            grid.unsaved_formula_count += 1
                            tag, value = ' t="str"', UNSAVED_FORMULA
                if value:
                    if column != len(cells):
                        _pad_cells(cells, column)
                    cells.append(get_converter(tag)(value))
    return grid.normalise_rows()


def _is_result_missing(tag: str, value: str, is_uncalculated: bool) -> bool:
    """Return whether a formula cell has no result. A string result may be empty."""
    if value:
        return is_uncalculated and value == "0"
    return parse_attributes(tag).get("t") != "str"


def _pad_cells(cells: list[str], column: int) -> None:
    check_width(column + 1)
    if column < len(cells):
        raise ValueError("the cells of a row are out of order")
    cells += [""] * (column - len(cells))


def _add_merge(grid: CellGrid, reference: str) -> None:
    corners = re.findall(r"([A-Z]+)\$?(\d+)", reference)
    left, right = (_parse_column_index(corners[index][0]) for index in (0, -1))
    top, bottom = (int(corners[index][1]) for index in (0, -1))
    grid.merges.append(create_merged_range(top, left, bottom - top + 1, right - left + 1))


def open_xlsx_sheets(path: Path, progress: Progress) -> dict[str, Callable[[], CellGrid]]:
    """Return a loader for each sheet of `path`, by name."""
    with open_archive(path) as archive:
        workbook = read_elements(archive, "xl/workbook.xml")
        parts = {
            link["Id"]: posixpath.normpath(posixpath.join("/xl", link["Target"]))[1:]
            for link in read_elements(archive, "xl/_rels/workbook.xml.rels")["Relationships"]
            if link.get("Type", "").endswith("/worksheet")
        }
        sheets = {tag["name"]: parts[tag["id"]] for tag in workbook["sheets"] if tag["id"] in parts}
        number_formats = _list_number_formats(read_elements(archive, "xl/styles.xml"))
    flags = {key for tag in chain(*workbook.values()) for key in tag if tag[key] in ("1", "true")}
    epoch = sheet_cells.EPOCH_1904 if "date1904" in flags else sheet_cells.EPOCH_1900
    get_strings = cache(partial(_read_shared_strings, path, progress))

    def load_sheet(part: str) -> CellGrid:
        create_converter = partial(_create_converter, get_strings(), number_formats, epoch)
        with open_archive(path) as archive:
            sheet = iter_xml_chunks(archive, part, "row", progress)
            return _parse_grid(sheet, lru_cache(1024)(create_converter), "fullCalcOnLoad" in flags)

    return {name: partial(load_sheet, part) for name, part in sheets.items()}
