"""Level 1 sheets: each defect's level, each element's index, and each visit's proposed level."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..common.messages import tr
from ..common.progress import PROGRESS_BATCH_SIZE, SILENT, Progress
from ..parsing.dates import format_date
from ..rules.defect_rule import (
    LOW_MASK,
    MASK_TEXTS,
    MAX_LEVELS,
    MIN_LEVELS,
    RULE_INPUTS,
    DefectRule,
    combine_masks,
    parse_level_mask,
)
from ..schema.bridge_key import BridgeKeys
from ..schema.display_labels import get_value_label
from ..schema.tokenization import normalise_text
from .detail_columns import ABSENT_STATES, REJECTED_PREFIX, UNCERTAIN_STATES, get_detail_label
from .detail_rows import (
    DEFECT_FIELD,
    MAX_DEFECT_FIELD,
    NOTE_FIELD,
    DetailRows,
    VisitKey,
    compute_sort_keys,
    create_detail_rows,
    format_detail_cells,
    merge_detail_rows,
    parse_detail_cells,
)
from .observations import (
    INSPECTION,
    DateRange,
    Observations,
    concatenate_observations,
    create_observations,
)
from .records import CategoricalColumn, build_categorical_column, format_date_range, require_codes
from .table_rows import TableRows

PROPOSAL = "proposal"  # the values of the note `level_from`
ENGINEER = "engineer"


def _parse_numbers(rows: DetailRows, name: str) -> NDArray[np.float64]:
    """Return the (n,) values of G, K1 or K2, with NaN for an unknown one."""
    values = RULE_INPUTS[name]
    return rows.columns[name].map_cells(lambda text: text if text in values else "nan", float)


def format_level(text: str | None) -> str:
    """Format a stored level, or a set of levels such as "M or H", for display."""
    levels = [get_value_label(level) for level in (text or "").split(" or ")]
    if len(levels) > 2:
        return tr("{low} to {high}", low=levels[0], high=levels[-1])
    return tr("{low} or {high}", low=levels[0], high=levels[1]) if levels[1:] else levels[0]


def describe_defect(record: Mapping[str, str | None]) -> str:
    """Name a defect and its location, as in "Scour (G 5): Pier 1, span 2"."""
    name = " ".join(filter(None, (record["def_code"], record["defect"]))) or tr("Defect")
    span = record["span"]
    if span and len(span) < 4:
        span = tr("span {number}", number=span)
    severity = record["g"] if record["g"] in RULE_INPUTS["g"] else "?"
    location = ", ".join(filter(None, (record["element"], span)))
    return f"{name} (G {severity}){': ' * bool(location)}{location}"


class DefectSheets:
    """The evaluation of `rows`, sorted by bridge and date. A sheet is one visit's rows.

    `row_masks` has shape (len(rows),); `starts`, `masks` and `visits` have one item per sheet.
    """

    def __init__(self, rows: DetailRows, rule: DefectRule) -> None:
        self.rows = rows
        dates = rows.columns["date"]
        is_start = np.diff(rows.bridge * len(dates.texts) + dates.positions, prepend=-1) != 0
        self.starts = np.flatnonzero(is_start)
        self.sheet_of_row = np.cumsum(is_start) - 1
        self.visits = rows.take(self.starts).list_visits()
        self.is_absent = rows.columns["state"].flag_cells(ABSENT_STATES)
        self._is_uncertain = rows.columns["state"].flag_cells(UNCERTAIN_STATES)
        is_doubtful = self._is_uncertain | ~rows.columns["g"].is_filled
        indexes = []
        for name, values in RULE_INPUTS.items():
            column = rows.columns[name]
            value_indexes = [values.index(text) if text in values else -1 for text in column.texts]
            indexes.append(np.array(value_indexes, dtype=np.int8)[column.positions])
            is_doubtful |= (indexes[-1] < 0) & column.is_filled
        present_masks = rule.masks[tuple(indexes)] | LOW_MASK * self._is_uncertain
        self.row_masks = np.where(self.is_absent, LOW_MASK, present_masks)
        self.masks = combine_masks(self.row_masks, self.starts)
        # Whether a rejected cell, a missing G or an undetectable defect widens the sheet's range.
        self.is_doubtful = np.logical_or.reduceat(is_doubtful & ~self.is_absent, self.starts)

    @cached_property
    def severity_ranks(self) -> NDArray[np.int64]:
        """The (len(rows),) key that increases with a row's level, then its G, K2 and K1."""
        ranks = MIN_LEVELS[self.row_masks] * 5 + MAX_LEVELS[self.row_masks] + 1
        for name in ("g", "k2", "k1"):
            ranks = ranks * 64 + (10 * np.nan_to_num(_parse_numbers(self.rows, name))).astype(int)
        return np.where(self.is_absent, 0, ranks)

    def find_deciding_rows(self) -> NDArray[np.intp]:
        """Return the first of the most severe rows of each sheet."""
        max_ranks = np.maximum.reduceat(self.severity_ranks, self.starts)
        rows = np.flatnonzero(self.severity_ranks == max_ranks[self.sheet_of_row])
        return rows[np.flatnonzero(np.diff(self.sheet_of_row[rows], prepend=-1))]

    def compute_element_indexes(self) -> NDArray[np.float64]:
        """Return, for each row, the sum of G x K1 x K2 over its element; NaN if any is unknown."""
        columns = [
            CategoricalColumn([normalise_text(text or "") for text in texts], positions)
            for texts, positions in (self.rows.columns["span"], self.rows.columns["element"])
        ]
        element = np.unique(compute_sort_keys(self.sheet_of_row, columns), return_inverse=True)[1]
        terms = np.prod([_parse_numbers(self.rows, name) for name in ("g", "k1", "k2")], axis=0)
        terms[self.is_absent] = 0
        terms[self._is_uncertain | ~self.rows.columns["element"].is_filled] = np.nan
        return np.bincount(element, terms).round(2)[element]

    def iter_batches(self, progress: Progress = SILENT) -> Iterator[dict[str, NDArray[Any]]]:
        """Yield `bridge`, `sheet` and the columns of DEFECT_FIELDS but `inspector`, in batches."""
        rows = self.rows
        texts = {
            name: np.array(column.texts, dtype=object) for name, column in rows.columns.items()
        }
        rejected = {}
        for name, values in RULE_INPUTS.items():
            label = get_detail_label(name)
            messages = [
                f"{label}: {text.removeprefix(REJECTED_PREFIX)}. " if text else ""
                for text in texts[name]
            ]
            is_valid = [text in values for text in texts[name]]
            rejected[name] = np.where(is_valid, "", np.array(messages, dtype=object))
            convert = {"g": int, "k1": float, "k2": float}.get(name, str)
            texts[name] = np.array(
                [convert(text) if text in values else None for text in texts[name]], dtype=object
            )
        days = np.array([earliest for _, earliest, _ in self.visits], dtype="datetime64[D]")
        element_indexes = self.compute_element_indexes()
        for start in range(0, len(rows), PROGRESS_BATCH_SIZE):
            progress.report_fraction(start / len(rows))
            selection = slice(start, start + PROGRESS_BATCH_SIZE)
            batch = rows.take(selection)
            positions = {name: column.positions for name, column in batch.columns.items()}
            details = np.sum([cells[positions[name]] for name, cells in rejected.items()], axis=0)
            yield {
                **{name: cells[positions[name]] for name, cells in texts.items()},
                "bridge": batch.bridge,
                "sheet": self.sheet_of_row[selection],
                "date": days[self.sheet_of_row[selection]],
                "row_level": np.array(MASK_TEXTS, dtype=object)[self.row_masks[selection]],
                "elem_index": element_indexes[selection],
                "rejected": np.array([text.strip() or None for text in details], dtype=object),
            }


class _DatedMask(NamedTuple):
    earliest: date
    latest: date
    mask: int


def _group_by_bridge(levels: Observations) -> defaultdict[int, list[_DatedMask]]:
    masks = {text: parse_level_mask(text) for text in set(levels.value) if text in MASK_TEXTS}
    groups = defaultdict(list)
    for bridge, earliest, latest, text in zip(
        levels.row.tolist(), levels.earliest.tolist(), levels.latest.tolist(), levels.value
    ):
        if text in masks:
            groups[bridge].append(_DatedMask(earliest, latest, masks[text]))
    return groups


class InspectionDetails:
    """The defects and notes of all `tables` and earlier merges.

    `stored_cells` holds, by row, the census's defect_log and insp_notes, where it has them.
    """

    def __init__(
        self,
        stored_cells: Mapping[str, Sequence[Any]],
        keys: BridgeKeys,
        tables: Sequence[TableRows],
        rule: DefectRule,
        as_of: date,
        progress: Progress = SILENT,
    ) -> None:
        self._keys = keys
        defects, notes = (
            _parse_stored_rows(field, stored_cells.get(field, ()), keys, progress)
            for field in (DEFECT_FIELD, NOTE_FIELD)
        )
        # Earlier proposals are computed again, so they must not pass for the engineer's levels.
        is_level_note = notes.columns["level_from"].is_filled
        is_proposal = notes.columns["level_from"].flag_cells([PROPOSAL])
        self.stored_proposals = set(notes.take(is_proposal).list_visits())
        parts = [(defects, notes.take(~is_level_note))]
        parts += [table.extract_details(as_of) for table in tables]
        defect_parts, self._note_parts = map(list, zip(*parts))
        self.sheets = DefectSheets(merge_detail_rows(defect_parts, keeps_duplicates=True), rule)
        self.problems: list[tuple[int, str, str]] = []  # the census row, the kind and the detail
        self._max_defects = np.full(len(keys) + 1, None, dtype=object)

    def propose_levels(self, inspected: Observations, census: Observations) -> Observations:
        """Return the level of each sheet whose visit has none from the engineer. Call it once.

        `inspected` and `census` hold the levels of the inspections and the census, by bridge.
        """
        sheets = self.sheets
        provided = concatenate_observations(inspected, census)
        levels = _group_by_bridge(provided.take(np.isin(provided.row, sheets.rows.bridge)))
        deciding_rows = sheets.find_deciding_rows()
        records = sheets.rows.take(deciding_rows).list_records()
        masks = sheets.masks.tolist()
        sources = []
        for index, (bridge, earliest, latest) in enumerate(sheets.visits):
            known = levels[bridge]
            earlier = [level for level in known if level.latest < earliest]
            if earlier and sheets.is_doubtful[index]:
                # What could not be read or seen is no evidence of an improvement.
                floor = int(min(MIN_LEVELS[max(earlier).mask], MAX_LEVELS[masks[index]]))
                masks[index] = masks[index] >> floor << floor
            has_defect = not sheets.is_absent[deciding_rows[index]]
            description = describe_defect(records[index]) if has_defect else None
            is_current = not any(level.earliest > latest for level in known)
            self._max_defects[bridge] = description if is_current else None
            assigned = [level.mask for level in known if level[:2] == (earliest, latest)]
            sources.append(ENGINEER if assigned else PROPOSAL)
            if not assigned:
                known.append(_DatedMask(earliest, latest, masks[index]))
            elif MAX_LEVELS[max(assigned)] < MIN_LEVELS[masks[index]]:
                detail = tr(
                    "{day}: the engineer's level, {level}, is used. The defects propose "
                    "{proposed}, for {defect}.",
                    day=format_date(earliest),
                    level=format_level(MASK_TEXTS[max(assigned)]),
                    proposed=format_level(MASK_TEXTS[masks[index]]),
                    defect=description,
                )
                self.problems.append((int(self._keys.first_rows[bridge]), "below_proposal", detail))
        bridges = sheets.rows.bridge[sheets.starts]
        texts = [MASK_TEXTS[mask] for mask in masks]
        date_texts = [format_date_range(*visit[1:]) for visit in sheets.visits]
        cells = {"date": date_texts, "proposed": texts, "level_from": sources}
        columns = {name: build_categorical_column(column) for name, column in cells.items()}
        self._note_parts.append(create_detail_rows(NOTE_FIELD, bridges, columns))
        bounds = ([visit[index] for visit in sheets.visits] for index in (1, 2))
        dates = DateRange(*(np.array(days, dtype="datetime64[D]") for days in bounds))
        values = [text if source == PROPOSAL else None for text, source in zip(texts, sources)]
        return create_observations(np.array(values, dtype=object), dates, INSPECTION, bridges)

    def iter_defect_batches(self, progress: Progress = SILENT) -> Iterator[dict[str, NDArray[Any]]]:
        """Yield `bridge` and the columns of DEFECT_FIELDS for every defect, in batches."""
        notes = merge_detail_rows(self._note_parts, keeps_duplicates=False)
        notes = notes.take(notes.columns["inspector"].is_filled)
        inspectors: defaultdict[VisitKey, dict[str, None]] = defaultdict(dict)
        for visit, name in zip(notes.list_visits(), notes.columns["inspector"].get_cells()):
            inspectors[visit][name] = None
        names = [", ".join(inspectors.get(visit, ())) or None for visit in self.sheets.visits]
        by_sheet = np.array(names, dtype=object)
        for batch in self.sheets.iter_batches(progress):
            yield {**batch, "inspector": by_sheet[batch["sheet"]]}

    def build_columns(self, progress: Progress = SILENT) -> dict[str, NDArray[np.object_]]:
        """Return the fields that have content, each of shape (bridge_count + 1,)."""
        columns = {MAX_DEFECT_FIELD: self._max_defects} if len(self.sheets.rows) else {}
        for rows in (self.sheets.rows, merge_detail_rows(self._note_parts, keeps_duplicates=False)):
            if len(rows):
                columns[rows.field] = format_detail_cells(rows, len(self._keys), progress)
        return columns


def _parse_stored_rows(
    field: str, cells: Sequence[Any], keys: BridgeKeys, progress: Progress
) -> DetailRows:
    """Parse the column `field`, whose `cells` repeat in every census row of one bridge."""
    distinct = dict.fromkeys(pair for pair in zip(keys.of_row.tolist(), cells) if pair[1])
    bridges = np.array([bridge for bridge, _ in distinct], dtype=np.intp)
    require_codes(bridges)
    rows = parse_detail_cells(field, [cell for _, cell in distinct], progress)
    return replace(rows, bridge=bridges[rows.bridge])


def parse_last_sheet(cell: Any, rule: DefectRule) -> list[dict[str, Any]]:
    """Return the rows of the last sheet in a defect_log `cell`, most severe first.

    Each has its stored columns, `row_level` and `elem_index`.
    """
    rows = parse_detail_cells(DEFECT_FIELD, [cell])
    if not len(rows):
        return []
    dates = rows.columns["date"].positions
    sheets = DefectSheets(rows.take(dates == dates[-1]), rule)
    records = [
        {**record, "row_level": MASK_TEXTS[mask], "elem_index": element_index}
        for record, mask, element_index in zip(
            sheets.rows.list_records(), sheets.row_masks, sheets.compute_element_indexes().tolist()
        )
    ]
    return [records[row] for row in np.argsort(-sheets.severity_ranks, kind="stable")]
