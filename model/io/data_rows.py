"""Separates the data rows below a header from section headings, labelled totals and notes."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence

from ..common.messages import BridgeRiskError, tr
from ..mapping.headers import list_candidate_attributes
from ..parsing.cells import UNSAVED_FORMULA
from .sheet_cells import AggregateRow, MergedRange, Row
from .table_layout import YEAR, Header, count_numbers, list_non_blank

_TOTAL_WORD = r"(?:(?:sub|grand?)[- ]?)?(?:total[eis]?|tot)"
# The others are what LibreOffice's subtotals and pivot tables write.
TOTAL = re.compile(rf"\b(?:{_TOTAL_WORD}|risultato|result|complessivo|parziale)\b", re.IGNORECASE)
# These also occur in toponyms (Somma Vesuviana, Media Valle), so they must match in full.
SUM = re.compile(
    r"\W*(?:(?:somm[ae]|sum)(?: (?:di|of|complessiva|generale)\b.*)?|riepilogo|overall|intera rete"
    r"|(?:all|tutt[ie](?: i| le)?|(?:n\W*)?\d+) (?:ponti|opere|manufatti|bridges))\W*",
    re.IGNORECASE,
)
_SUMMARY = re.compile(
    rf"\W*(?:{_TOTAL_WORD}\b|(?:valor[ei] )?"
    r"(?:medi[aeo]?|average|mean|conteggio|count|m(?:ass|in)im[oi]|max|min)"
    r"(?: generale| complessiva)?\W*$)",
    re.IGNORECASE,
)
_NOTE = re.compile(
    r"[*#`]|\(\W*\d?\)|[^\d:]+:( |$)"
    r"|(?:not[ae]s?|n\.? ?b|font[ei]|sources?|legenda?|aggiorna\w+|updated|exported)\b",
    re.IGNORECASE,
)
BRIDGE = re.compile(
    r"\b(?:ponte|ponticello|viadotto|cavalcavia|sovrappasso|bridge|viaduct|overpass)\b",
    re.IGNORECASE,
)
# A road or an area, but not a chainage (SP 3 km 1+200) or a code (SP3_01).
SECTION = re.compile(
    r"(?!.*(?:\bkm\b|\d ?[+_/-] ?\d))"
    r"(?:s\.? ?[pscr](?:\. ?| |(?=\d+ -? ?[a-z]{3}))(?:n[.°]? ?)?\d+(?:bis|ter|dir)?\b"
    r"|strad[ae] (?:provincial|statal|regional|comunal)[ei]|(?:comune|provincia) d"
    r"|(?:zona|area|settore|distretto|reparto|circondario|tronco|lotto|district|route) \w"
    r"|(?:ponti|viadotti|opere|bridges)\b)",
    re.IGNORECASE,
)
_AMOUNT = re.compile(r"[\W\d]*[^\W\d]{0,5}\W*")  # such as 42,75 or 12 ponti
_MIN_SENTENCE_WORDS = 7


def iter_data_rows(
    rows: Iterable[Row],
    header: Header,
    merges: Sequence[MergedRange],
    on_skipped_row: Callable[[Row], None],
) -> Iterator[Row]:
    """Yield the data rows, padded to the width of `header`, and report the others.

    A row that resembles a note is data if a data row follows it.
    """
    width = len(header.names)
    name_count = len(list_non_blank(header.names))
    banner_rows = {rows.start for rows, columns in merges if 2 * len(columns) > max(name_count, 2)}
    header_cells = set(list_non_blank(header.row[1]))
    pending_notes: list[Row] = []
    follows_blank_row = False
    for row in _reject_broken_rows(rows, header):
        number, cells = row
        first = (cells[0].strip() if cells else "") or next(filter(None, map(str.strip, cells)), "")
        filled_count = len(cells) - cells.count("")
        may_be_note = follows_blank_row or 2 * filled_count <= name_count
        if not first:
            follows_blank_row = True
        elif number <= header.end:
            if number < header.row[0]:
                on_skipped_row(row)
        elif (
            (first in header_cells and _is_repeated_header(row, header))
            or (type(cells) is AggregateRow and _is_formula_summary(cells))
            or (first == UNSAVED_FORMULA and set(list_non_blank(cells)) == {first})
            or (_SUMMARY.match(first) and _is_summary(cells, header))
            or (filled_count == 1 and name_count > 2 and _is_section_heading(first))
            or (
                number in banner_rows
                and list_non_blank(cells) == [first]
                and not BRIDGE.match(first)
            )
        ):
            on_skipped_row(row)
            follows_blank_row = True
        elif may_be_note and _is_note(cells, name_count, follows_blank_row, bool(pending_notes)):
            pending_notes.append(row)
        else:
            if pending_notes:
                yield from (_pad_row(earlier, width) for earlier in pending_notes)
                pending_notes.clear()
            follows_blank_row = False
            yield row if len(cells) == width else _pad_row(row, width)
    for row in pending_notes:
        on_skipped_row(row)


def _is_repeated_header(row: Row, header: Header) -> bool:
    """Return whether `row` repeats `header`. Raise if its columns are in another order."""
    number, cells = row
    names = [name.strip() for name in header.row[1]]
    texts = list_non_blank(cells)
    headings = set(list_non_blank(names))
    repeated = {index: text for index, text in enumerate(map(str.strip, cells)) if text in headings}
    if cells != header.row[1] and 2 * len(repeated) <= max(len(texts), 2):
        return False
    if any(names[index : index + 1] != [text] for index, text in repeated.items()):
        message = tr(
            "Row {row} heads a second table, whose columns are in another order. Move that table "
            "to a sheet or a file of its own.",
            row=number,
        )
        raise BridgeRiskError(message)
    return True


def _is_bridge_name(text: str) -> bool:
    """Return whether `text` resembles a bridge's name or code."""
    is_code = " " not in text and (len(text) < 3 or any(map(str.isdigit, text)))
    return is_code or bool(BRIDGE.search(text))


def _is_standalone(text: str) -> bool:
    """Return whether `text` can be a row by itself, such as a note or a code."""
    is_name = _is_bridge_name(text) and not text[0].islower()
    return is_name or any(pattern.match(text) for pattern in (_NOTE, _SUMMARY, SECTION, SUM))


def _is_formula_summary(cells: AggregateRow) -> bool:
    """Return whether the row holds formulas and at most a label. A bridge may impute a value."""
    constants = (cell for index, cell in enumerate(cells) if index not in cells.formula_columns)
    labels = [text.strip() for text in constants if any(map(str.isalnum, text))]
    return len(labels) < 2 and not any(map(_is_bridge_name, labels))


def _is_section_heading(text: str) -> bool:
    return bool(SECTION.match(text)) and not BRIDGE.search(text)


def _is_summary(cells: list[str], header: Header) -> bool:
    """Return whether `cells` are a label and numbers. Under an attribute, Media is a value."""
    label, *others = list_non_blank(cells)
    label_header = next((name for name, cell in zip(header.names, cells) if cell.strip()), "")
    is_value = list_candidate_attributes(label_header) and not TOTAL.search(label)
    is_dated = any(
        "year_built" in list_candidate_attributes(name) and YEAR.fullmatch(cell.strip())
        for name, cell in zip(header.names, cells)
    )
    if is_dated and TOTAL.match(label) and len(label.split()) > 1:
        return False  # possibly a proper name: left to TotalRowDetector
    return not (is_value or any(map(is_text, others)) or BRIDGE.search(label))


def is_text(cell: str) -> bool:
    """Return whether `cell` is text rather than an amount with an optional short unit."""
    return cell.isalpha() or not _AMOUNT.fullmatch(cell)


def _is_note(
    cells: list[str], name_count: int, follows_blank_row: bool, follows_note: bool
) -> bool:
    texts = list_non_blank(cells)
    if name_count < 3 or 2 * len(texts) > name_count or count_numbers(texts) > 1:
        return False
    word_count = len(texts[0].split())
    if _NOTE.match(texts[0]):
        return True
    is_code = word_count == 1 and re.search(r"\d", texts[0])
    if word_count < _MIN_SENTENCE_WORDS and (BRIDGE.search(texts[0]) or is_code):
        return False
    is_sentence = word_count >= _MIN_SENTENCE_WORDS and texts[0].endswith(".")
    is_prose = len(texts) == 1 and ((follows_blank_row and word_count > 1) or is_sentence)
    return is_prose or (follows_note and len(texts) <= 2)


def iter_padded_rows(
    rows: Iterable[Row], header: Header, skipped: Collection[int]
) -> Iterator[Row]:
    """Yield the padded `rows` below `header`, except blank, `skipped` and repeated header rows."""
    names, (_, header_cells), end, _ = header
    for row in rows:
        number, cells = row
        is_filled = cells and (cells[0].strip() or any(map(str.strip, cells)))
        if number > end and is_filled and cells != header_cells and number not in skipped:
            yield row if len(cells) == len(names) else _pad_row(row, len(names))


def _pad_row(row: Row, width: int) -> Row:
    number, cells = row
    if list_non_blank(cells[width:]):
        message = tr(
            "Row {row} has more cells than the header, so its values may be in the wrong "
            "columns. Put quotation marks around values that hold the separator, or save the "
            "file with semicolons.",
            row=number,
        )
        raise BridgeRiskError(message)
    return number, cells[:width] + [""] * (width - len(cells))


def _reject_broken_rows(rows: Iterable[Row], header: Header) -> Iterator[Row]:
    """Yield `rows`, and raise if some are fragments of one row."""
    width = len(header.row[1])
    complete: list[str] = []  # the last row with `width` cells
    fragments: list[Row] = []
    suspects: list[tuple[int, Row]] = []  # the numbers of first fragments, with the last fragments
    for row in rows:
        number, cells = row
        if len(cells) >= width:
            if fragments:
                _check_single_cell(fragments, complete, is_last=False)
                fragments = []
            if number > header.end and cells[0]:
                complete = cells
        elif cells and number > header.end and width > 2:
            fragments.append(row)
            while _count_joined_cells(fragments) > width or len(fragments) > width:
                del fragments[0]
            if _count_joined_cells(fragments) == width:
                suspects.append((fragments[0][0], row))
        yield row
    _check_single_cell(fragments, complete, is_last=True)
    # Some writers omit trailing empty cells, so two short rows can add up by chance.
    for first_number, (number, cells) in suspects:
        shifted_count = _count_mismatches(cells[1:], complete[width - len(cells) + 1 :])
        if shifted_count < _count_mismatches(cells, complete):
            raise _create_error(first_number, number)


def _count_joined_cells(fragments: Sequence[Row]) -> int:
    return 1 + sum(len(cells) - 1 for _, cells in fragments)


def _get_pattern(cell: str) -> tuple[bool, bool, bool]:
    return cell[0].isdigit(), cell[0].islower(), any(map(str.isdigit, cell))


def _count_mismatches(cells: Sequence[str], reference: Sequence[str]) -> int:
    pairs = zip(cells, reference)
    return sum(_get_pattern(a) != _get_pattern(b) for a, b in pairs if a and b)


def _check_single_cell(fragments: Sequence[Row], complete: list[str], is_last: bool) -> None:
    """Raise if a line without separators continues the text in the last cell of `complete`."""
    if not (fragments and complete and re.search(r"[^\W\d]", complete[-1])):
        return
    number, cells = fragments[0]
    text = cells[0].strip()
    if any(len(cells) > 1 for _, cells in fragments) or not text or _is_standalone(text):
        return
    starts_mid_sentence = text[0].islower() and not complete[0][0].islower()
    is_prose = " " in text and not any(map(str.isdigit, text))
    if starts_mid_sentence or (is_prose and not is_last):
        raise _create_error(number - 1, number)


def _create_error(first_number: int, last_number: int) -> BridgeRiskError:
    message = tr(
        "Row {first} seems to continue in row {last}, after a line break inside a cell. Join "
        "them, or put quotation marks around the cell. If they are separate rows, give each as "
        "many separators as the header.",
        first=first_number,
        last=last_number,
    )
    return BridgeRiskError(message)
