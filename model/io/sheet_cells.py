"""The cell grid, text formatting and size limits that all workbook formats share."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime, timedelta
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from ..common.messages import BridgeRiskError, tr
from ..parsing.numbers import get_unit_factor
from ..schema.attributes import ATTRIBUTES
from ..schema.tokenization import find_ambiguous_separator

Row = tuple[int, list[str]]  # its number in the file, and its cells
EPOCH_1900 = datetime(1899, 12, 30)
EPOCH_1904 = datetime(1904, 1, 1)
_DAY_SECONDS = 86_400
_YEARS_AS_DAYS = range(1000, 2101)
_AGGREGATE = re.compile(
    r"(?:\w+:)?[=+]*(?:(?:ROUND\w*|IFERROR|INT)\()*(?:_xlfn\.)?"
    r"(?:SUM|AVERAGE|COUNT|MAX|MIN|MEDIAN|MODE|STDEV|SUBTOTAL|AGGREGATE)[\w.]*\(",
    re.IGNORECASE,
)
# D2:D9 in XLSX and [.D2:.D9] in ODS, on the formula's own sheet.
_COLUMN_RANGE = re.compile(r"[(,;] ?(?:\[\.)?\$?([A-Z]{1,3})\$?(\d+):\.?\$?\1\$?(\d+)")
_TABLE_COLUMN = re.compile(r"SUBTOTAL\(\d+, ?[\w.]*\[(?![@\[.])")  # an Excel table's totals row
MAX_FILE_MB = 1000  # applies to a workbook's uncompressed size
MAX_COLUMN_COUNT = 1000
MAX_CELL_LENGTH = 100_000


class MergedRange(NamedTuple):
    rows: range  # numbered from 1
    columns: range  # from 0


class RowChunk(NamedTuple):
    numbers: Sequence[int]  # of the rows in the file
    columns: list[Sequence[str]]  # unconverted text

    @classmethod
    def from_rows(cls, rows: Iterable[Row]) -> RowChunk:
        rows = list(rows)
        return cls([number for number, _ in rows], list(zip(*[cells for _, cells in rows])))

    def iter_rows(self) -> Iterator[Row]:
        return zip(self.numbers, map(list, zip(*self.columns)))

    def get_row(self, index: int) -> Row:
        return self.numbers[index], [cells[index] for cells in self.columns]


@dataclass
class CellGrid:
    rows: list[Row] = field(default_factory=list)
    merges: list[MergedRange] = field(default_factory=list)
    aggregates: dict[int, list[int]] = field(default_factory=dict)  # formula columns by row number
    unsaved_formula_count: int = 0

    def normalise_rows(self) -> CellGrid:
        """Return a copy with rows of equal width, and an empty row wherever numbers are skipped."""
        self._fill_merged_cells()
        width = max((len(cells) for _, cells in self.rows), default=0)
        check_width(width)
        rows: list[Row] = []
        for number, cells in self.rows:
            if rows and rows[-1][0] < number - 1:
                rows.append((number - 1, []))
            if cells:
                cells += [""] * (width - len(cells))
            if number in self.aggregates:
                cells = AggregateRow(cells)
                cells.formula_columns = self.aggregates[number]
            rows.append((number, cells))
        return replace(self, rows=rows)

    def _fill_merged_cells(self) -> None:
        """Copy each vertically merged cell into the non-empty rows that it covers."""
        used = [row for row in self.rows if any(row[1])] if self.merges else []
        numbers = [number for number, _ in used]
        for rows, columns in self.merges:
            column = columns.start
            covered = used[bisect_left(numbers, rows.start) : bisect_right(numbers, rows[-1])]
            if not covered or covered[0][0] != rows.start or column >= len(covered[0][1]):
                continue
            for _, cells in covered[1:]:
                cells += [""] * (column + 1 - len(cells))
                cells[column] = covered[0][1][column]


def create_merged_range(row: int, column: int, height: int, width: int) -> MergedRange:
    last = min(column + max(width, 1), MAX_COLUMN_COUNT)
    return MergedRange(range(row, row + max(height, 1)), range(column, last))


class PaddedNumber(str):
    """A number such as 120.1250, zero-padded so that its point is unambiguously decimal."""


class StoredDate(str):
    """A date cell in ISO format, such as 2012-06-15."""


class Percentage(str):
    """A percentage cell such as 26%, whose stored value is 0.26."""


class ClockTime(str):
    """A time such as 18:18:00 from a reader that drops whole days, so it may be 42:18:00."""


def format_stored_number(value: float) -> str:
    text = f"{value:.15g}"  # spreadsheet precision: further digits are rounding error
    if text[-4:-3] == "." and find_ambiguous_separator(text.lstrip("-")):
        return PaddedNumber(text + "0")
    return text


def format_stored_percentage(value: float) -> str:
    return Percentage(format_stored_number(100 * value) + "%")


def format_stored_quantity(value: float, unit: str) -> str:
    """Format `value`, appending the `unit` of its number format if that implies a conversion."""
    return format_stored_number(value) + (f" {unit}" if _needs_conversion(unit) else "")


@lru_cache(maxsize=256)
def _needs_conversion(unit: str) -> bool:
    factors = {get_unit_factor(attribute, unit) for attribute in ATTRIBUTES.values()} - {None}
    return bool(factors) and 1 not in factors


def format_stored_time(days: float) -> str:
    """Format `days` as hours:minutes:seconds, which spreadsheets also use for angles."""
    minutes, seconds = divmod(round(abs(days) * _DAY_SECONDS, 4), 60)
    hours, minutes = divmod(int(minutes), 60)
    seconds_text = f"{seconds:07.4f}".rstrip("0").rstrip(".")
    return f"{'-' * (days < 0)}{hours}:{minutes:02}:{seconds_text}"


def format_stored_date(days: float, epoch: datetime) -> str:
    try:
        timestamp = epoch + timedelta(seconds=round(days * _DAY_SECONDS))
    except OverflowError:
        return format_stored_number(days)
    # A year typed into a date cell displays as a day in about 1905. Real dates that old are
    # recorded as 1 January, so any other is a year.
    if days % 1 == 0 and int(days) in _YEARS_AS_DAYS and (timestamp.month, timestamp.day) != (1, 1):
        return str(int(days))
    if timestamp.time() != datetime.min.time():
        return timestamp.isoformat(" ")
    return StoredDate(date.isoformat(timestamp))


def format_stored_iso_date(text: str, epoch: datetime) -> str:
    try:
        timestamp = datetime.fromisoformat(text[:19])
    except ValueError:
        return text
    return format_stored_date((timestamp - epoch) / timedelta(days=1), epoch)


class AggregateRow(list[str]):
    """The cells of a row in which a formula aggregates other rows."""

    formula_columns: list[int]


def is_aggregate_formula(formula: str, row_number: int) -> bool:
    """Return whether `formula`, in row `row_number`, aggregates a range of other rows."""
    if not _AGGREGATE.match(formula):
        return False
    ranges = [range(int(top), int(end) + 1) for _, top, end in _COLUMN_RANGE.findall(formula)]
    is_external = bool(ranges) and all(len(rows) > 1 and row_number not in rows for rows in ranges)
    return is_external or bool(_TABLE_COLUMN.search(formula))


def check_width(width: int) -> None:
    if width > MAX_COLUMN_COUNT:
        message = tr(
            "The table has more than the limit of {limit} columns. Delete some.",
            limit=MAX_COLUMN_COUNT,
        )
        raise BridgeRiskError(message)


def create_cell_length_error(location: str) -> BridgeRiskError:
    message = tr(
        "A cell is longer than the limit of {limit} characters ({location}). Shorten it, or look "
        "for a quotation mark that is never closed.",
        limit=MAX_CELL_LENGTH,
        location=location,
    )
    return BridgeRiskError(message)


def create_invalid_file_error(path: Path) -> BridgeRiskError:
    message = tr(
        "{path} is damaged, protected by a password, or not the kind of file that its name says. "
        "Save it again as CSV (UTF-8), XLSX or ODS.",
        path=path,
    )
    return BridgeRiskError(message)
