"""The defects and notes of inspections as text columns, stored in defect_log and insp_notes."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import islice
from typing import Any
from urllib.parse import unquote

import numpy as np
from numpy.typing import NDArray

from ..common.arrays import combine_codes, create_cell_index, encode_cells, rank_keys
from ..common.progress import PROGRESS_BATCH_SIZE, SILENT, Progress
from ..rules.defect_rule import RULE_INPUTS
from .records import (
    SEPARATOR,
    CategoricalColumn,
    concatenate_columns,
    create_blank_column,
    create_parse_error,
)

DEFECT_FIELD = "defect_log"
NOTE_FIELD = "insp_notes"
MAX_DEFECT_FIELD = "max_defect"
# By field: the columns of an entry. `date` is an ISO day, or two joined by a slash.
DETAIL_COLUMNS = {
    DEFECT_FIELD: (
        *("date", "span", "element", "def_code", "defect", *RULE_INPUTS),
        *("state", "remarks", "photo"),
    ),
    NOTE_FIELD: ("date", "inspector", "remarks", "photo", "proposed", "level_from"),
}
_RESERVED = re.compile(r"[%|;\x00-\x1f]")
_DIRECTORY = re.compile(r"[^\n]*/")

VisitKey = tuple[int, date, date]  # the bridge index, and the bounds of the visit's date


@dataclass(frozen=True)
class DetailRows:
    """The rows of the history field `field`. Arrays have shape (n,)."""

    field: str
    bridge: NDArray[np.intp]
    columns: Mapping[str, CategoricalColumn]

    def __len__(self) -> int:
        return len(self.bridge)

    def take(self, rows: NDArray[Any] | slice) -> DetailRows:
        columns = {name: column.take(rows) for name, column in self.columns.items()}
        return DetailRows(self.field, self.bridge[rows], columns)

    def list_records(self) -> list[dict[str, str | None]]:
        """Return each row's cells by column name."""
        columns = [column.get_cells() for column in self.columns.values()]
        return [dict(zip(self.columns, cells)) for cells in zip(*columns)]

    def list_visits(self) -> list[VisitKey]:
        """Return the visit of each row."""
        dates = map(parse_date_range, self.columns["date"].get_cells())
        return [(bridge, *bounds) for bridge, bounds in zip(self.bridge.tolist(), dates)]


def create_detail_rows(
    field: str, bridge: NDArray[np.intp], columns: Mapping[str, CategoricalColumn]
) -> DetailRows:
    """Select the columns of `field` from `columns`. A missing column is blank."""
    blank = create_blank_column(len(bridge))
    names = DETAIL_COLUMNS[field]
    return DetailRows(field, bridge, {name: columns.get(name, blank) for name in names})


def parse_date_range(text: str) -> tuple[date, date]:
    first, _, last = text.partition("/")
    return date.fromisoformat(first), date.fromisoformat(last or first)


def _rank_cells(column: CategoricalColumn) -> NDArray[np.intp]:
    """Rank the (n,) cells in natural order, so that span 2 precedes span 10. Equal texts tie."""
    keys = [
        (re.sub(r"\d+", lambda match: match[0].zfill(9), (text or "").casefold()), text or "")
        for text in column.texts
    ]
    return rank_keys(keys)[column.positions]


def compute_sort_keys(
    leading_key: NDArray[Any], columns: Sequence[CategoricalColumn]
) -> NDArray[np.int64]:
    """Return (n,) keys that order rows by the non-negative `leading_key`, then by `columns`."""
    return combine_codes(leading_key, ((_rank_cells(item), len(item.texts)) for item in columns))


def merge_detail_rows(parts: Sequence[DetailRows], keeps_duplicates: bool) -> DetailRows:
    """Return the sorted union of `parts`, which does not depend on their order.

    With `keeps_duplicates`, a row occurs as often as in the part that has it most often.
    """
    columns = {
        name: concatenate_columns([part.columns[name] for part in parts])
        for name in parts[0].columns
    }
    rows = DetailRows(parts[0].field, np.concatenate([part.bridge for part in parts]), columns)
    # A table that was copied to another directory still has the same rows.
    photo = columns["photo"]
    file_names = [text and _DIRECTORY.sub("", text) for text in photo.texts]
    identity = {**columns, "photo": CategoricalColumn(file_names, photo.positions)}
    keys = compute_sort_keys(rows.bridge, list(identity.values()))
    part_index = np.repeat(np.arange(len(parts)), list(map(len, parts)))
    order = np.argsort(keys, kind="stable")
    keys = keys[order]
    occurrence = np.zeros(len(rows), dtype=np.intp)
    if keeps_duplicates:
        is_first = (np.diff(keys, prepend=-1) != 0) | (np.diff(part_index[order], prepend=-1) != 0)
        row_index = np.arange(len(rows))
        occurrence = row_index - np.maximum.accumulate(row_index * is_first)
    final = np.lexsort((_rank_cells(photo)[order], occurrence, keys))
    is_new = (np.diff(keys[final], prepend=-1) != 0) | (np.diff(occurrence[final], prepend=-1) != 0)
    return rows.take(order[final[is_new]])


def _escape_text(text: str | None) -> str:
    return _RESERVED.sub(lambda match: f"%{ord(match[0]):02X}", text or "")


def format_detail_cells(
    rows: DetailRows, bridge_count: int, progress: Progress = SILENT
) -> NDArray[np.object_]:
    """Return the (bridge_count + 1,) history cells of `rows`, which are sorted by bridge."""
    columns = rows.columns.values()
    escaped = [np.array(list(map(_escape_text, texts)), dtype=object) for texts, _ in columns]

    def iter_entries() -> Iterator[str]:
        for start in range(0, len(rows), PROGRESS_BATCH_SIZE):
            progress.check_cancelled()
            batch = rows.take(slice(start, start + PROGRESS_BATCH_SIZE)).columns.values()
            cells = [texts[column.positions].tolist() for texts, column in zip(escaped, batch)]
            # The trailing separator reveals a truncated entry.
            yield from map("|".join, zip(*cells, [""] * len(cells[0])))

    entries = iter_entries()
    counts = np.bincount(rows.bridge, minlength=bridge_count + 1).tolist()
    return np.array([SEPARATOR.join(islice(entries, n)) or None for n in counts], dtype=object)


def parse_detail_cells(field: str, cells: Sequence[Any], progress: Progress = SILENT) -> DetailRows:
    """Parse `cells` of the history field `field`. `bridge` of the result indexes `cells`."""
    names = DETAIL_COLUMNS[field]
    cell_indexes = [create_cell_index() for _ in names]
    parts = [[encode_cells([""], cell_index)[:0].astype(np.int32)] for cell_index in cell_indexes]
    entries = (entry for cell in cells if cell for entry in str(cell).split(SEPARATOR))
    while batch := list(islice(entries, PROGRESS_BATCH_SIZE)):
        progress.check_cancelled()
        for entry in batch:
            if entry.count("|") != len(names) or not entry.endswith("|"):
                raise create_parse_error(field, entry)
        tokens = "".join(batch).split("|")[:-1]
        for index, (cell_index, part) in enumerate(zip(cell_indexes, parts)):
            part.append(encode_cells(tokens[index :: len(names)], cell_index).astype(np.int32))
    columns = {
        name: CategoricalColumn([unquote(text) or None for text in texts], np.concatenate(part))
        for name, texts, part in zip(names, cell_indexes, parts)
    }
    for index in np.unique(columns["date"].positions).tolist():
        text = columns["date"].texts[index] or ""
        try:
            parse_date_range(text)
        except ValueError as error:
            raise create_parse_error(field, text) from error
    counts = [str(cell).count(SEPARATOR) + 1 if cell else 0 for cell in cells]
    return DetailRows(field, np.repeat(np.arange(len(cells)), counts), columns)
