"""Selects the data sheets of a file, and aligns their columns."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterable, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from ..common.messages import BridgeRiskError, SetupRequiredError, tr, translatable
from ..mapping.headers import find_columns, list_candidate_attributes
from ..mapping.roles import get_header_role
from ..mapping.units import split_unit_factor
from ..schema.attributes import ATTRIBUTES
from ..schema.tokenization import normalise_text
from .legends import has_legend_name
from .sheets import Sheet
from .table_layout import HEADER_SEARCH_ROW_COUNT, NUMERIC, Header, find_header, list_non_blank

ASKED_ON = "asked_on"
NOT_ASKED = "-"
_QUESTION_HEADER = re.compile(r"\[([\w -]+)\]\s*$")
_SHEET_ADVICE = translatable(
    "Name one or more, with commas between them, in SHEET of 'Import a table of bridges'."
)


class SheetWithHeader(NamedTuple):
    sheet: Sheet
    header: Header
    has_measures: bool  # whether it has a number under the header of an attribute


def select_named_sheets(
    path: Path, sheets: list[Sheet], names: Sequence[str], header_row: int | None
) -> list[SheetWithHeader]:
    """Return the `sheets` in `names`: names, numbers, or lists of them separated by , or ;."""
    known = {str(number): sheet for number, sheet in enumerate(sheets, 1)}
    known.update((normalise_text(sheet.name), sheet) for sheet in sheets)
    selected = {}
    for text in names:
        items = list_non_blank(text.split(";" if ";" in text else ","))
        for name in [text] if normalise_text(text) in known else items:
            if not (sheet := known.get(normalise_text(name))):
                message = tr(
                    "There is no sheet '{sheet}'. The file has: {names}.",
                    sheet=name,
                    names=", ".join(sheet.name for sheet in sheets),
                )
                raise SetupRequiredError(message, tr(_SHEET_ADVICE))
            selected[sheet.name] = sheet
    parts = [part for sheet in selected.values() if (part := _locate_header(sheet, header_row))]
    if not parts:
        raise _create_empty_file_error(path)
    return parts


def _locate_header(sheet: Sheet, header_row: int | None) -> SheetWithHeader | None:
    """Return `sheet` with its header, or None if it is empty."""
    first_number = (header_row or 0) - 1
    rows = (row for row in sheet.iter_rows() if row[0] >= first_number and list_non_blank(row[1]))
    top_rows = list(islice(rows, HEADER_SEARCH_ROW_COUNT))
    if not top_rows:
        return None
    header = find_header(top_rows, header_row, sheet.get_merges())
    has_measures = any(
        NUMERIC.fullmatch(cell.strip()) and list_candidate_attributes(name)
        for number, cells in top_rows
        if number > header.end
        for name, cell in zip(header.names, cells)
    )
    return SheetWithHeader(sheet, header, has_measures)


def format_question_header(label: str, name: str) -> str:
    """Return the header of the column `name` in a register's questions, readable in any locale."""
    return f"{label} [{name}]"


def parse_question_headers(headers: Iterable[str]) -> dict[str, str]:
    """Return `headers` by column name if they are those of a register's questions, else {}."""
    matches = {
        "_".join(re.findall(r"[a-z0-9]+", match[1].lower())): text
        for text in headers
        if (match := _QUESTION_HEADER.search(text))
    }
    # Any other table may have one such header by coincidence, as in 'ag [pga]'.
    is_register = ASKED_ON in matches or len(matches.keys() & ATTRIBUTES.keys()) > 1
    return matches if is_register else {}


def select_question_sheets(sheets: Iterable[Sheet]) -> list[SheetWithHeader]:
    """Return those of `sheets` that hold a register's questions."""
    selected = []
    for sheet in sheets:
        rows = islice(sheet.iter_rows(), HEADER_SEARCH_ROW_COUNT)
        if row := next((row for row in rows if parse_question_headers(row[1])), None):
            header = Header([cell.strip() for cell in row[1]], row, row[0], len(row[1]))
            selected.append(SheetWithHeader(sheet, header, False))
    return selected


def _create_empty_file_error(path: Path) -> BridgeRiskError:
    message = tr(
        "{path} is empty. Choose a file with a header and a row for each bridge.", path=path
    )
    return BridgeRiskError(message)


def select_data_sheets(
    path: Path, sheets: list[Sheet], header_row: int | None
) -> list[SheetWithHeader]:
    """Return the `sheets` that may hold the table, excluding covers, legends and notes."""
    parts: list[SheetWithHeader] = []
    last_error = _create_empty_file_error(path)
    for sheet in sheets:
        try:
            parts += filter(None, [_locate_header(sheet, header_row)])
        except BridgeRiskError as error:
            last_error = error
    if not parts:
        raise last_error
    parts = [part for part in parts if not _is_legend(part, parts)] or parts
    best_score = max(part.header.score for part in parts)
    return [
        part
        for part in parts
        if 2 * part.header.score >= best_score or (part.header.score and part.has_measures)
    ]


def _is_legend(candidate: SheetWithHeader, sheets: Sequence[SheetWithHeader]) -> bool:
    """Return whether `candidate` describes another of `sheets`, by its name or by its cells."""
    others = [other for other in sheets if other is not candidate and other.header.score]
    if not others or has_legend_name(candidate.sheet):
        return bool(others)
    if find_columns(candidate.header.names, "means"):
        return True
    # A legend lists the table's headers down its first column.
    rows = islice(candidate.sheet.iter_rows(), HEADER_SEARCH_ROW_COUNT)
    first_cells = {normalise_text(cells[0]) for _, cells in rows if cells and cells[0]}
    return any(len(first_cells & _normalise_names(other.header)) > 2 for other in others)


def _normalise_names(header: Header) -> frozenset[str]:
    return frozenset(map(normalise_text, header.names))


def require_one_table(parts: Sequence[SheetWithHeader], may_be_split: bool) -> None:
    """Raise if there are several `parts`, unless the table `may_be_split` under equal headers."""
    header_count = len({_normalise_names(part.header) - {""} for part in parts})
    if (header_count if may_be_split else len(parts)) > 1:
        names = ", ".join(part.sheet.name for part in parts)
        message = tr("Several sheets could hold the table: {names}.", names=names)
        raise SetupRequiredError(message, tr(_SHEET_ADVICE))


def _get_semantic_key(name: str) -> Hashable:
    """Return a key that is equal for headers with the same attribute and unit, or role."""
    if len(attributes := list_candidate_attributes(name)) == 1:
        return attributes, split_unit_factor(ATTRIBUTES[attributes[0]], name)[1] or 1.0
    return get_header_role(name) or re.sub(r"\W", "", normalise_text(name))


def align_columns(parts: Sequence[SheetWithHeader]) -> tuple[list[str], list[list[int]]]:
    """Return the union of the column names, and the indexes in it of each sheet's columns."""
    names: list[str] = []
    column_indexes = []
    for part in parts:
        unmatched = dict(enumerate(names))
        index_by_column: dict[int, int] = {}
        for key in (normalise_text, _get_semantic_key):
            for column, name in enumerate(part.header.names):
                matches = (index for index, other in unmatched.items() if key(other) == key(name))
                if column not in index_by_column and (index := next(matches, None)) is not None:
                    index_by_column[column] = index
                    del unmatched[index]
        for column, name in enumerate(part.header.names):
            if column not in index_by_column:
                index_by_column[column] = len(names)
                names.append(name)
        column_indexes.append([index_by_column[column] for column in range(len(index_by_column))])
    return names, column_indexes
