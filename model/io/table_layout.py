"""Locates the header among titles, group labels and units, and derives the column names."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import count, zip_longest
from typing import NamedTuple

from ..common.messages import SetupRequiredError, tr
from ..mapping.headers import (
    is_structure_header,
    join_group_header,
    list_candidate_attributes,
    parse_return_period,
)
from ..mapping.roles import get_header_role
from ..mapping.units import REFERENCE_PERIOD, is_unit, parse_title_period
from .sheet_cells import MergedRange, Row

HEADER_SEARCH_ROW_COUNT = 100  # non-empty rows
NUMERIC = re.compile(r"[-+]?[\d.,]*\d")
YEAR = re.compile(r"(?:19|20)\d\d")
_DBASE_TYPE = re.compile(r",[CNDLF](?:,\d+){1,2}$")
_TITLE = re.compile(
    r"(?:provincia|comune|regione|citt[aà] metropolitana|county|city) (?:di |of )?\w"
    r"|censiment|elenco|inventar|inventory|list of|aggiorna|agg\.|updated|\d\d?[-/.]\d\d?[-/.]",
    re.IGNORECASE,
)


class Header(NamedTuple):
    names: list[str]  # blank where the file gives none
    row: Row
    end: int  # the number of its last row
    score: int


def list_non_blank(cells: Iterable[str]) -> list[str]:
    return [cell for cell in map(str.strip, cells) if cell]


def _clean_headers(cells: Iterable[str]) -> list[str]:
    return [_DBASE_TYPE.sub("", " ".join(cell.split())) for cell in cells]


def _get_header_meaning(cell: str) -> tuple[str, ...] | str | None:
    if not cell or NUMERIC.fullmatch(cell):
        return None
    return list_candidate_attributes(cell) or get_header_role(cell)


def count_numbers(cells: Iterable[str]) -> int:
    """Count the numeric `cells`, excluding years, which also occur as headers."""
    return sum(1 for cell in cells if NUMERIC.fullmatch(cell) and not YEAR.fullmatch(cell))


def _score_header(cells: Sequence[str], threshold: int = 0) -> int:
    """Count the distinct known headers in `cells`.

    Return 0 unless the count exceeds 1, `threshold` and the number of numeric cells.
    """
    cells = _clean_headers(list_non_blank(cells))
    threshold = max(threshold, 1, count_numbers(cells))
    texts = [cell for cell in cells if not NUMERIC.fullmatch(cell)]
    known: set[object] = set()
    for index, text in enumerate(texts):
        if len(known) + len(texts) - index <= threshold:  # matching a header is slow
            return 0
        known.update(filter(None, [_get_header_meaning(text)]))
    return len(known) if len(known) > threshold else 0


def find_best_header(rows: Iterable[Sequence[str]]) -> tuple[int, int]:
    """Return the highest header score in `rows`, and the index of the first row with it."""
    best = 0, 0
    follows_numbers = False
    for index, cells in enumerate(rows):
        has_numbers = any(map(NUMERIC.fullmatch, map(str.strip, cells)))
        is_data = has_numbers and (follows_numbers or best[0] > 2) and count_numbers(cells)
        follows_numbers = has_numbers
        if not is_data and (score := _score_header(cells, best[0])):
            best = score, index
    return best


def find_header(
    top_rows: Sequence[Row], number: int | None, merges: Sequence[MergedRange]
) -> Header:
    """Return the header among the non-empty `top_rows`, at row `number` if that is provided."""
    rows = [_clean_headers(cells) for _, cells in top_rows]
    if number:
        index = next((index for index, row in enumerate(top_rows) if row[0] == number), None)
    else:
        widths = [len(list_non_blank(cells)) for cells in rows]
        index = next(index for index, width in enumerate(widths) if 2 * width > max(widths))
        score, best = find_best_header(rows)
        # Two known headers below numeric rows are more likely data in an unsupported language.
        if score > 2 or (score and not any(map(count_numbers, rows[index:best]))):
            index = best
        elif 3 * count_numbers(rows[index]) > widths[index]:
            index = None
    if index is None:
        advice = tr(
            "Add one above the data, or give its number in HEADER_ROW of 'Import a table of "
            "bridges'."
        )
        raise SetupRequiredError(tr("No row of column names was found."), advice)
    names = rows[index]
    end = top_rows[index][0]
    if index and top_rows[index - 1][0] == end - 1 and _is_group_row(rows[index - 1]):
        upper = rows[index - 1] if merges else _align_group_labels(rows[index - 1], names)
        names = _join_header_rows(upper, names, _iter_group_labels(upper, end - 1, merges))
    if index + 1 < len(top_rows):
        # A vertically merged name appears in both rows.
        pairs = zip_longest(rows[index], rows[index + 1], fillvalue="")
        lower = ["" if cell == name else cell for name, cell in pairs]
        if _is_header_continuation(names, lower, rows[index + 2 :]):
            names = _join_header_rows(names, lower, _iter_group_labels(names, end, merges))
            end = top_rows[index + 1][0]
    names = _append_return_period(names, rows[:index])
    return Header(names, top_rows[index], end, _score_header(rows[index]))


def _append_return_period(names: list[str], above: Sequence[list[str]]) -> list[str]:
    """Append the return period of the titles `above` to the PGA `names` that have none."""
    titles = [texts[0] for texts in map(list_non_blank, above) if len(texts) == 1]
    periods = set(filter(None, map(parse_title_period, titles)))
    if len(periods) != 1 or REFERENCE_PERIOD in periods:
        return names
    (years,) = periods
    return [
        f"{name} (TR {years})"
        if "pga" in list_candidate_attributes(name) and not parse_return_period(name)
        else name
        for name in names
    ]


def _is_group_row(cells: list[str]) -> bool:
    """Return whether `cells`, the row above the header, are group labels rather than a title."""
    names = list_non_blank(cells)
    if len(names) == 1:
        return not cells[0] and len(names[0].split()) < 3
    return not names[0].endswith(":")


def _align_group_labels(upper: list[str], names: list[str]) -> list[str]:
    """Move labels centred over repeating groups of `names` to each group's first column."""
    indices = [index for index, cell in enumerate(upper) if cell]
    widths = {right - left for left, right in zip(indices, indices[1:])}
    if len(widths) != 1:
        return upper
    width = widths.pop()
    offset = (width - 1) // 2
    if not 0 < offset <= indices[0]:
        return upper
    groups = {tuple(names[index - offset : index - offset + width]) for index in indices}
    return upper[offset:] if len(groups) == 1 else upper


def _iter_group_labels(
    upper: list[str], number: int, merges: Sequence[MergedRange]
) -> Iterator[str]:
    """Yield each column's group. A label spans its merged cells, or else the following blanks."""
    spans = [columns for rows, columns in merges if number in rows and len(columns) > 1]
    continued = {column for columns in spans for column in columns[1:]}
    group = ""
    for column in count():
        name = upper[column] if column < len(upper) else ""
        if name or (spans and column not in continued):
            group = "" if _TITLE.match(name) else name
        yield group


def _is_header_continuation(names: list[str], cells: list[str], below: Sequence[list[str]]) -> bool:
    """Return whether `cells` are units, or subheaders of `names` that span several columns."""
    texts = list_non_blank(cells)
    if any(map(NUMERIC.fullmatch, texts)):
        return False
    columns = zip(names, cells, zip_longest(*below, fillvalue=""))
    over_numbers = [
        (name, cell)
        for name, cell, values in columns
        if cell and any(map(NUMERIC.fullmatch, values))
    ]
    is_mostly_units = 2 * sum(map(is_unit, texts)) > len(texts)
    has_units = is_mostly_units and any(is_unit(cell) and cell != "-" for _, cell in over_numbers)
    has_subheader = any(not name for name, _ in over_numbers)
    return has_units or has_subheader or set(texts) == {"-"} or _score_header(cells) > 3


def _join_header_rows(upper: list[str], lower: list[str], groups: Iterator[str]) -> list[str]:
    """Return one name for each column from the `upper` and `lower` header rows."""
    columns = list(zip(zip_longest(upper, lower, fillvalue=""), groups))
    general = {group for (_, name), group in columns if is_structure_header(name)}
    grouped = [join_group_header(group, name, group in general) for (_, name), group in columns]
    repeats = Counter(name for name, grouped_name in zip(lower, grouped) if grouped_name == name)
    names = []
    for ((above, name), group), grouped_name in zip(columns, grouped):
        joined_name = f"{group} {name}".strip()
        # As "totale" and "massima" are parts of "Luce".
        is_part = list_candidate_attributes(group) and list_candidate_attributes(joined_name)
        is_known = _get_header_meaning(name)
        if name in ("", "-", above):
            names.append(above)
        elif above and is_unit(name) and (list_candidate_attributes(above) or not is_known):
            names.append(f"{above} [{name.strip('()[]')}]")
        elif repeats[name] > 1 or grouped_name != name or is_part:
            names.append(joined_name)
        elif list_candidate_attributes(above) and not (get_header_role(above) or is_known):
            names.append(above)
        else:
            names.append(name)
    return names
