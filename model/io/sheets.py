"""Opens a delimited text file or a workbook as sheets of numbered rows of text."""

from __future__ import annotations

import codecs
import csv
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from ..common.files import check_file_size, create_read_error, create_size_error
from ..common.messages import BridgeRiskError, tr
from ..common.progress import SILENT, Progress
from .ods import open_ods_sheets
from .sheet_cells import (
    MAX_CELL_LENGTH,
    MAX_COLUMN_COUNT,
    MAX_FILE_MB,
    CellGrid,
    MergedRange,
    Row,
    check_width,
    create_cell_length_error,
    create_invalid_file_error,
)
from .table_layout import HEADER_SEARCH_ROW_COUNT, NUMERIC, find_best_header
from .xls import open_xls_sheets
from .xlsx import open_xlsx_sheets
from .zipped_xml import open_archive

TEXT_SUFFIXES = (".csv", ".tsv", ".txt")
_WORKBOOK_OPENERS = {
    ".xlsx": open_xlsx_sheets,
    ".xlsm": open_xlsx_sheets,
    ".ods": open_ods_sheets,
    ".xls": open_xls_sheets,
}
_SEPARATORS = "\t;|,"  # in order of priority: commas also occur inside values
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_read_csv = partial(csv.reader, skipinitialspace=True)


class Sheet(NamedTuple):
    name: str
    iter_rows: Callable[[], Iterator[Row]]
    estimate_row_count: Callable[[], int]  # for progress reporting
    get_merges: Callable[[], Sequence[MergedRange]] = tuple
    count_unsaved_formulas: Callable[[], int] = int


def is_table_file(path: Path) -> bool:
    return path.suffix.lower() in (*TEXT_SUFFIXES, *_WORKBOOK_OPENERS)


def is_workbook(path: Path) -> bool:
    return path.suffix.lower() in _WORKBOOK_OPENERS


def list_sheet_names(path: Path) -> list[str]:
    """Return the sheet names of `path`, or an empty list for a text file."""
    return list(_open_workbook(path, SILENT)) if is_workbook(path) else []


def open_sheets(path: Path, progress: Progress) -> list[Sheet]:
    """Return the lazily loaded sheets of `path`. A text file has one, with an empty name."""
    if is_workbook(path):
        loaders = progress.run_cancellable(lambda: _open_workbook(path, progress))
        return [_create_lazy_sheet(name, load, progress) for name, load in loaders.items()]
    iter_lines, line_count = progress.run_cancellable(lambda: open_text_lines(path))
    split = _detect_splitter(iter_lines())
    return [Sheet("", lambda: split(iter_lines()), lambda: line_count)]


def _open_workbook(path: Path, progress: Progress) -> dict[str, Callable[[], CellGrid]]:
    check_file_size(path, MAX_FILE_MB)
    if path.suffix.lower() != ".xls":
        with open_archive(path) as archive:
            if sum(part.file_size for part in archive.infolist()) > MAX_FILE_MB * 10**6:
                raise create_size_error(path, MAX_FILE_MB)
    loaders = _WORKBOOK_OPENERS[path.suffix.lower()](path, progress)
    if not loaders:
        raise create_invalid_file_error(path)
    return loaders


def _create_lazy_sheet(name: str, load: Callable[[], CellGrid], progress: Progress) -> Sheet:
    get_grid = cache(lambda: progress.run_cancellable(load))
    return Sheet(
        name,
        lambda: iter(get_grid().rows),
        lambda: len(get_grid().rows),
        lambda: get_grid().merges,
        lambda: get_grid().unsaved_formula_count,
    )


def detect_encoding(content: bytes) -> str | None:
    """Return the first of UTF-8, UTF-16 and Windows-1252 that decodes `content`, or None."""
    from charset_normalizer import from_bytes

    # Disable the statistical checks, which misjudge tables of codes and symbols.
    match = from_bytes(
        content,
        cp_isolation=["utf_8", "utf_16", "cp1252"],
        threshold=100,
        language_threshold=2,
        steps=1,
        chunk_size=1,
    ).best()
    return None if match is None else match.encoding


def open_text_lines(path: Path) -> tuple[Callable[[], Iterator[str]], int]:
    """Return a function that streams the lines of `path`, and the approximate line count."""
    check_file_size(path, MAX_FILE_MB)
    try:
        content = path.read_bytes()
    except OSError as error:
        raise create_read_error(path, error) from error
    encoding = detect_encoding(content)
    if encoding is None or content.startswith(_WORKBOOK_SIGNATURES):
        raise create_invalid_file_error(path)

    def clean_line(line: str) -> str:
        return line.replace("\0", "").lstrip("\ufeff")

    is_clean = b"\0" not in content and content.find(codecs.BOM_UTF8, 1) < 0

    def iter_lines() -> Iterator[str]:
        with path.open(encoding=encoding, errors="replace") as file:
            yield from map(clean_line, islice(file, 1))
            yield from file if is_clean else map(clean_line, file)

    return iter_lines, content.count(b"\n") + 1


def _detect_splitter(lines: Iterator[str]) -> Callable[[Iterable[str]], Iterator[Row]]:
    """Detect the separator and quoting of the first `lines`, and return their row parser."""
    non_blank = (line[:MAX_CELL_LENGTH] for line in lines if line.strip())
    top_lines = list(islice(non_blank, HEADER_SEARCH_ROW_COUNT))
    if width := _detect_space_delimited_width(top_lines):
        return partial(_split_lines, partial(_split_at_spaces, width))
    scores = {separator: _score_separator(top_lines, separator) for separator in _SEPARATORS}
    separator = max(scores, key=scores.__getitem__)
    mark = re.escape(separator)
    # The csv module would end 'Ponte dell'Abbazia' at its apostrophe.
    cell = re.compile(f" *(?:'(.{{0,2000}}?)' *|([^{mark}]*)){mark}")

    def split(line: str) -> list[str]:
        cells = cell.findall(line.rstrip("\n") + separator)
        return [quoted.replace("''", "'") or bare for quoted, bare in cells]

    single, double = (
        sum(bool(re.search(f"(?:^|{mark}) *{quote}", line)) for line in top_lines)
        for quote in "'\""
    )
    if single > double and _count_modal_width_rows(map(split, top_lines)) >= scores[separator][1]:
        return partial(_split_lines, split)
    return partial(_parse_delimited, separator)


def _count_modal_width_rows(rows: Iterable[list[str]]) -> int:
    """Count the `rows` that have the most frequent cell count above 1."""
    return max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)


def _detect_space_delimited_width(top_lines: Sequence[str]) -> int:
    """Return the column count of space-separated numbers, as in hazard grids, or else 0."""
    spaced = [line.split() for line in top_lines if " " in line.strip()]
    numeric = [row for row in spaced if len(row) > 2 and all(map(NUMERIC.fullmatch, row))]
    has_empty_cells = any("\t\t" in line for line in top_lines)  # split() would drop them
    if has_empty_cells or not numeric or 2 * len(numeric) < len(top_lines):
        return 0
    return max(map(len, numeric))


def _split_at_spaces(width: int, line: str) -> list[str]:
    """Split `line` into `width` cells. Keep a title as one cell, and raise on a short row."""
    cells = line.lstrip(" #").split()
    if len(cells) == width:
        return cells
    if cells and all(map(NUMERIC.fullmatch, cells)):
        message = tr(
            "The row '{text}' does not have {count} values like the others. Correct it.",
            text=line.strip()[:100],
            count=width,
        )
        raise BridgeRiskError(message)
    return [line]


def _score_separator(top_lines: Sequence[str], separator: str) -> tuple[int, int]:
    """Return the header score and the count of equally wide rows that `separator` gives."""
    rows = [next(_read_csv([line], delimiter=separator)) for line in top_lines]
    header_score, _ = find_best_header(row[:MAX_COLUMN_COUNT] for row in rows)
    return header_score, _count_modal_width_rows(rows)


def _split_lines(split: Callable[[str], list[str]], lines: Iterable[str]) -> Iterator[Row]:
    for number, line in enumerate(lines, 1):
        cells = split(line.rstrip("\n")) if line.strip() else []
        check_width(len(cells))
        yield number, cells


def _parse_delimited(separator: str, lines: Iterable[str]) -> Iterator[Row]:
    reader = _read_csv(lines, delimiter=separator)
    delimiter = re.compile(re.escape(separator) + "(?! )")  # in prose, a space follows
    number = 1
    width = 0
    try:
        for cells in reader:
            if len(cells) > width:
                width = len(cells)
                check_width(width)
            if reader.line_num > number and any(
                "\n" in cell and len(delimiter.findall(cell)) >= max(width - 1, 2) for cell in cells
            ):
                message = tr(
                    "Row {row} opens a quotation mark that it does not close. Remove or close it.",
                    row=number,
                )
                raise BridgeRiskError(message)
            yield number, cells
            number = reader.line_num + 1
    except csv.Error as error:
        raise create_cell_length_error(tr("row {row}", row=number)) from error
