"""Reads CSV files and workbooks: one pass profiles the columns, and later ones stream rows."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from enum import Enum
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

from ..common.messages import BridgeRiskError, tr
from ..common.progress import PROGRESS_BATCH_SIZE, SILENT, Progress
from ..mapping.headers import find_columns
from ..mapping.setup import Setup
from ..parsing.cells import UNSAVED_FORMULA
from ..parsing.value_map import ValueMap
from .data_rows import iter_data_rows, iter_padded_rows
from .duplicate_ids import (
    DuplicateIdDetector,
    RowMergeResult,
    parse_span_number,
    resolve_header_names,
)
from .field_types import ColumnProfile
from .legends import read_legends
from .sheet_cells import MergedRange, Row, RowChunk
from .sheet_selection import (
    SheetWithHeader,
    align_columns,
    require_one_table,
    select_data_sheets,
    select_named_sheets,
    select_question_sheets,
)
from .sheets import Sheet, open_sheets
from .totals_detection import TotalRowDetector

_RESERVED_NAMES = ("geom", "geometry")  # geometry column names in GeoPackages and databases
_MAX_CACHED_CELLS = 500_000  # a larger text file is reread on each pass
_NO_SETUP = Setup()
_SHEET_ROW_OFFSET = 10**9  # row number = sheet index * offset + row in the sheet


class RowKind(Enum):
    BRIDGES = 1  # totals are skipped, and rows that share a code are merged
    RECORDS = 2  # titles, labelled totals and notes are skipped
    NODES = 3  # grid nodes: all rows of all sheets with the same header


def read_table(
    path: Path,
    setup: Setup = _NO_SETUP,
    progress: Progress = SILENT,
    row_kind: RowKind = RowKind.BRIDGES,
) -> Table:
    """Read the table in `path`, detecting the sheets and header row that `setup` omits."""
    sheets = open_sheets(path, progress)
    has_selection = bool(setup.table.sheets and sheets[0].name)
    if has_selection:
        parts = select_named_sheets(path, sheets, setup.table.sheets, setup.table.header_row)
    else:
        parts = select_data_sheets(path, sheets, setup.table.header_row)
        require_one_table(parts, may_be_split=row_kind is RowKind.NODES)
    table = Table(path, parts, setup, progress, row_kind)
    _read_other_sheets([table], sheets, has_selection)
    return table


def read_record_tables(path: Path, progress: Progress = SILENT) -> list[Table]:
    """Return one table for each sheet of `path` that holds records."""
    sheets = open_sheets(path, progress)
    parts = select_question_sheets(sheets) or select_data_sheets(path, sheets, None)
    tables = [Table(path, [part], _NO_SETUP, progress, RowKind.RECORDS) for part in parts]
    _read_other_sheets(tables, sheets, has_selection=False)
    return tables


def _read_other_sheets(tables: list[Table], sheets: list[Sheet], has_selection: bool) -> None:
    """Read the legends among the `sheets` outside `tables`. List those unless `has_selection`."""
    unused = [sheet for sheet in sheets if all(sheet.name not in table.sheets for table in tables)]
    if not has_selection:
        tables[0].other_sheets = [sheet.name for sheet in unused if sheet.estimate_row_count()]
    for table in tables:
        table.value_maps = read_legends(unused, table.names, cache(table.count_values))


class Table:
    """The typed columns of one or more sheets, without totals and with duplicates merged."""

    def __init__(
        self,
        path: Path,
        parts: Sequence[SheetWithHeader],
        setup: Setup,
        progress: Progress,
        row_kind: RowKind,
    ) -> None:
        self.path = path
        self.parts = parts
        self.sheets = [part.sheet.name for part in parts]  # [""] for a text file
        self.other_sheets: list[str] = []
        self.value_maps: dict[int, ValueMap] = {}  # by column index, from a legend sheet
        self.skipped_rows: list[Row] = []
        self.merge_result = RowMergeResult()
        self._progress = progress
        self._headers, self._column_indexes = align_columns(parts)
        self._has_leading_total = False
        self._selected_rows: set[int] | None = None
        self._scan_rows(setup, row_kind)
        self._conversions = [profile.infer_type() for profile in self._profiles]
        # The index in the file of each of `names`.
        self.file_columns = [
            index
            for index, profile in enumerate(self._profiles)
            if profile.header or not profile.is_empty
        ]
        self.types = [self._conversions[index][0] for index in self.file_columns]
        headers = [self._headers[index] or f"field_{index + 1}" for index in self.file_columns]
        self.names = _deduplicate_names(headers)

    def _scan_rows(self, setup: Setup, row_kind: RowKind) -> None:
        """Read all rows to skip totals, merge duplicates and profile the columns."""
        names = resolve_header_names(self._headers, setup) if row_kind is RowKind.BRIDGES else []
        has_code = setup.code and setup.code in self._headers
        code = self._headers.index(setup.code) if has_code else None
        detector = DuplicateIdDetector(names, code, self._list_merges())
        self._profile_columns(self._iter_first_pass(names, row_kind, detector))
        self.skipped_rows.sort()
        for index in find_columns(self._headers, "id") if code is None else [code]:
            if UNSAVED_FORMULA in self._profiles[index].counts:  # such rows would share one code
                message = tr(
                    "The codes in '{field}' are formulas with no stored result. Open the file in "
                    "Excel or LibreOffice, recalculate it and save it.",
                    field=self._headers[index],
                )
                raise BridgeRiskError(message)
        self.merge_result = detector.merge_duplicates(
            lambda: self._cached_chunks or self._iter_merged_chunks()
        )
        column = self.merge_result.span_count_column
        if column is not None and names[column] == self._headers[column]:
            is_counted = set(find_columns(names, "spans")) - {column}
            self._headers[column] = "rows_merged" if is_counted else "spans"
        if self.merge_result.rows or self._has_leading_total:
            self._profile_columns(self._iter_merged_chunks())

    def _list_merges(self) -> list[MergedRange]:
        """Return the merged ranges of all sheets, in the table's row and column numbering."""
        merges = []
        for index, (part, column_indexes) in enumerate(zip(self.parts, self._column_indexes)):
            offset = index * _SHEET_ROW_OFFSET
            for rows, columns in part.sheet.get_merges():
                if columns.start < len(column_indexes):
                    numbers = range(rows.start + offset, rows.stop + offset)
                    column_index = column_indexes[columns.start]
                    merges.append(MergedRange(numbers, range(column_index, column_index + 1)))
        return merges

    def _profile_columns(self, chunks: Iterable[RowChunk]) -> None:
        self.row_count = 0
        self._profiles = [ColumnProfile(name) for name in self._headers]
        self._cached_chunks: list[RowChunk] = []
        for chunk in chunks:
            self.row_count += len(chunk.numbers)
            self._cached_chunks.append(chunk)
            # A workbook's cells are in memory anyway.
            if not self.sheets[0] and self.row_count * len(self._headers) > _MAX_CACHED_CELLS:
                self._cached_chunks.clear()
            for profile, cells in zip(self._profiles, chunk.columns):
                profile.add_cells(cells)

    def _iter_first_pass(
        self, names: Sequence[str], row_kind: RowKind, duplicate_detector: DuplicateIdDetector
    ) -> Iterator[RowChunk]:
        """Yield the data rows, add them to `duplicate_detector`, and fill `skipped_rows`."""
        estimated_count = sum(part.sheet.estimate_row_count() for part in self.parts) or 1
        processed_count = 0
        for index, (sheet, header, _) in enumerate(self.parts):
            skipped: list[Row] = []
            if row_kind is RowKind.NODES:
                rows = iter_padded_rows(sheet.iter_rows(), header, ())
            else:
                rows = iter_data_rows(sheet.iter_rows(), header, sheet.get_merges(), skipped.append)
            total_detector = TotalRowDetector(names)
            first_row = None
            for chunk in self._iter_aligned_chunks(index, rows):
                processed_count += len(chunk.numbers)
                if names and (totals := set(total_detector.find_totals(chunk.columns))):
                    self.skipped_rows += map(chunk.get_row, totals)
                    indexed_rows = enumerate(chunk.iter_rows())
                    chunk = RowChunk.from_rows(row for i, row in indexed_rows if i not in totals)
                if chunk.numbers:
                    first_row = first_row or chunk.get_row(0)
                    duplicate_detector.add_chunk(chunk)
                    yield chunk
                self._progress.report_fraction(min(processed_count / estimated_count, 1))
            if names and first_row and total_detector.is_first_row_total():
                self.skipped_rows.append(first_row)
                self._has_leading_total = True
            offset = index * _SHEET_ROW_OFFSET
            self.skipped_rows += [(number + offset, cells) for number, cells in skipped]

    def _iter_aligned_chunks(self, index: int, rows: Iterator[Row]) -> Iterator[RowChunk]:
        """Yield the `rows` of the sheet `index` in the table's row and column numbering."""
        while (chunk := RowChunk.from_rows(islice(rows, PROGRESS_BATCH_SIZE))).numbers:
            self._progress.check_cancelled()
            if len(self.parts) > 1:
                cells = dict(zip(self._column_indexes[index], chunk.columns))
                blank = [""] * len(chunk.numbers)
                numbers = [number + index * _SHEET_ROW_OFFSET for number in chunk.numbers]
                chunk = RowChunk(numbers, [cells.get(i, blank) for i in range(len(self._headers))])
            yield chunk

    def _iter_merged_chunks(self) -> Iterator[RowChunk]:
        """Reread the sheets, reusing the first pass's classification of the rows."""
        merged = self.merge_result.rows
        dropped = {*self.merge_result.absorbed, *dict(self.skipped_rows)}
        selected = self._selected_rows
        for index, (sheet, header, _) in enumerate(self.parts):
            skipped = {number - index * _SHEET_ROW_OFFSET for number in dropped}
            rows = iter_padded_rows(sheet.iter_rows(), header, skipped)
            for chunk in self._iter_aligned_chunks(index, rows):
                if selected is not None or not merged.keys().isdisjoint(chunk.numbers):
                    chunk = RowChunk.from_rows(
                        (number, merged.get(number, cells))
                        for number, cells in chunk.iter_rows()
                        if selected is None or number in selected
                    )
                if chunk.numbers:
                    yield self._convert_span_numbers(chunk)

    def _convert_span_numbers(self, chunk: RowChunk) -> RowChunk:
        """Convert span ordinals such as C1, which remain in single-row bridges, to counts."""
        if (column := self.merge_result.span_count_column) is not None:
            cells = chunk.columns[column]
            chunk.columns[column] = [str(parse_span_number(cell) or cell) for cell in cells]
        return chunk

    def iter_chunks(self) -> Iterator[RowChunk]:
        """Yield the rows in chunks, with one column for each of `names`."""
        for numbers, columns in self._cached_chunks or self._iter_merged_chunks():
            self._progress.check_cancelled()
            yield RowChunk(numbers, [columns[index] for index in self.file_columns])

    def select_rows(self, numbers: Collection[int]) -> None:
        """Restrict the table to the bridges that include the rows `numbers`, retaining `types`."""
        self._selected_rows = {self.merge_result.absorbed.get(number, number) for number in numbers}
        self._profile_columns(self._iter_merged_chunks())

    def is_above_header(self, number: int) -> bool:
        index, row = divmod(number, _SHEET_ROW_OFFSET)
        return row < self.parts[index].header.end

    def format_row_label(self, number: int) -> str:
        """Return the row and sheet that `number` denotes, for messages."""
        index, row = divmod(number, _SHEET_ROW_OFFSET)
        if len(self.parts) == 1:
            return tr("row {row}", row=row)
        return tr("row {row} of {sheet}", row=row, sheet=self.sheets[index])

    def convert_cells(self, index: int, cells: Sequence[str]) -> list[Any]:
        """Convert `cells` to the type of the column `index`, with None for blanks."""
        kind, convert = self._conversions[self.file_columns[index]]
        if convert is str.strip:
            return [text or None for text in map(convert, cells)]
        if convert is kind:
            with suppress(ValueError):  # raised by a blank
                return list(map(convert, cells))
        values = {cell: convert(cell) if cell.strip() else None for cell in set(cells)}
        return list(map(values.__getitem__, cells))

    def count_values(self, index: int) -> Counter[Any]:
        """Return the frequency of each converted value in the column `index`."""
        profile = self._profiles[self.file_columns[index]]
        text_counts = profile.counts
        if not profile.has_complete_counts:
            text_counts = Counter()
            for chunk in self.iter_chunks():
                text_counts.update(chunk.columns[index])
        counts: Counter[Any] = Counter()
        for value, count in zip(self.convert_cells(index, list(text_counts)), text_counts.values()):
            counts[value] += count
        return counts


def _deduplicate_names(headers: list[str]) -> list[str]:
    """Return field names for `headers` that are unique ignoring case, and not reserved."""
    names: dict[str, str] = {}
    for header in headers:
        name = stem = f"{header}_wkt" if header.casefold() in _RESERVED_NAMES else header
        number = 1
        while name.casefold() in names:
            number += 1
            name = f"{stem}_{number}"
        names[name.casefold()] = name
    return list(names.values())
