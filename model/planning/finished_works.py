"""Finished works as dated observations, and their serialisation in works_log.

Each entry stores its effects, so a later merge needs no ACTIONS. Every merge derives the
observations again, because an earlier inspection may arrive after the works.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from datetime import date
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..common.arrays import factorise
from ..inspections import records
from ..inspections.observations import (
    WORKS,
    Observations,
    concatenate_observations,
    resolve_observations,
)
from ..inspections.table_rows import TableRows
from ..mapping.header_tokens import tokenize_header
from ..parsing.cell_formatting import format_cells
from ..schema.attribute_types import CLASSES
from ..schema.attributes import ATTRIBUTES, DEFECT_LEVEL, SEISMIC_DEFECT_LEVEL
from ..schema.bridge_key import BridgeKeys
from ..schema.tokenization import compact_text, convert_to_text, is_unknown_marker
from .works_actions import ACTION_HEADERS, NO_ACTION, Action, ActionTable

WORKS_FIELD = "works_log"
LEVEL_ATTRIBUTES = (DEFECT_LEVEL.name, SEISMIC_DEFECT_LEVEL.name)
_LEVEL_MAP = "levels"  # the key of the levels after the works, from L to H before them
_ENTRY = re.compile(r"(\d{4}-\d\d-\d\d)(?:/(\d{4}-\d\d-\d\d))? [^:]+: (\w+=[^,]+(?:, \w+=[^,]+)*)")
_FINISHED_HEADER = re.compile(
    rf"(finished|completed)?({ACTION_HEADERS})(eseguit.|conclus.|ultimat.|realizzat.|done|finished)?"
)
_NO_WORKS_PREFIXES = ("ispezion", "inspection", "visit", "sopralluog", "nessun")


def find_action_header(cells: Mapping[str, Sequence[Any]], actions: ActionTable) -> str | None:
    """Return the header of the column of finished works among `cells`, or None.

    In a table of inspections, 'Intervento' may be a kind of visit, so a cell must name an action.
    """
    for header, column in cells.items():
        key = "".join(tokenize_header(header))
        if _FINISHED_HEADER.fullmatch(key) and (
            key == "action" or any(actions.find_action(cell) is not None for cell in set(column))
        ):
            return header
    return None


def read_action_cells(
    cells: Sequence[Any], actions: ActionTable, is_works: NDArray[np.bool_]
) -> tuple[NDArray[np.intp], dict[int, str]]:
    """Return each row's action index or -1, and by row a message for each unknown action."""
    distinct, rows = factorise(cells)
    indexes = np.array([actions.find_action(cell) for cell in distinct], dtype=float)[rows]
    texts = map(convert_to_text, distinct)
    is_filled = [
        not (is_unknown_marker(t) or compact_text(t).startswith(_NO_WORKS_PREFIXES)) for t in texts
    ]
    unknown_rows = np.flatnonzero(
        is_works & np.isnan(indexes) & np.array(is_filled, dtype=bool)[rows]
    )
    errors = {row: actions.describe_unknown(cells[row]) for row in unknown_rows.tolist()}
    return np.where(is_works & ~np.isnan(indexes), indexes, -1).astype(np.intp), errors


class _WorksEntry(NamedTuple):
    earliest: date
    latest: date
    bridge: int
    text: str
    effects: Mapping[str, str]  # canonical text by attribute, and _LEVEL_MAP


def _format_entry(action: Action, earliest: date, latest: date) -> str:
    effects = {
        name: str(format_cells(ATTRIBUTES[name], np.array(value)[..., None])[0])
        for name, value in action.list_values(latest.year).items()
    }
    if action.level_map != NO_ACTION.level_map:
        effects[_LEVEL_MAP] = " ".join(CLASSES[level] for level in action.level_map)
    dates = earliest if earliest == latest else f"{earliest}/{latest}"
    return f"{dates} {re.sub('[:;]', ',', action.name)}:{records.format_findings(effects)}"


def _parse_entry(bridge: int, text: str) -> _WorksEntry:
    try:
        if bridge >= 0 and (match := _ENTRY.fullmatch(text)):
            effects = dict(pair.split("=", 1) for pair in match[3].split(", "))
            levels = effects.get(_LEVEL_MAP, " ".join(CLASSES)).split()
            is_level_map = len(levels) == len(CLASSES) and {*levels} <= {*CLASSES}
            if is_level_map and effects.keys() <= {*ATTRIBUTES, _LEVEL_MAP}:
                earliest, latest = map(date.fromisoformat, (match[1], match[2] or match[1]))
                return _WorksEntry(earliest, latest, bridge, text, effects)
    except ValueError:
        pass
    raise records.create_parse_error(WORKS_FIELD, text)


def _create_observations(items: Collection[tuple[_WorksEntry, str]]) -> Observations:
    return Observations(
        np.array([entry.bridge for entry, _ in items], dtype=np.intp),
        np.array([value for _, value in items], dtype=object),
        np.array([entry.earliest for entry, _ in items], dtype="datetime64[D]"),
        np.array([entry.latest for entry, _ in items], dtype="datetime64[D]"),
        np.full(len(items), WORKS),
    )


class FinishedWorks:
    """The works in `stored_cells`, the census's works_log, and in `tables` up to `as_of`."""

    def __init__(
        self,
        stored_cells: Sequence[Any],
        keys: BridgeKeys,
        tables: Sequence[TableRows],
        actions: ActionTable,
        as_of: date,
    ) -> None:
        texts, indexes, rows = records.split_entries(stored_cells)
        pairs = list(zip(keys.of_row[rows].tolist(), (texts[index] for index in indexes)))
        for table in tables:
            for row in np.flatnonzero(table.is_works & table.flag_used(as_of)).tolist():
                earliest, latest = table.dates.earliest[row].item(), table.dates.latest[row].item()
                action = actions.actions[table.action_indexes[row]]
                text = _format_entry(action, earliest, min(latest, as_of))
                pairs.append((int(table.records.bridge[row]), text))
        entries = (_parse_entry(*pair) for pair in pairs)
        # The same works in a table that is added again replace their stored entry.
        distinct = {
            (entry.bridge, entry.earliest, entry.text.split(" ", 1)[1].split(":")[0]): entry
            for entry in entries
        }
        self._entries = sorted(distinct.values(), key=lambda entry: entry[:4])
        self._bridge_count = len(keys)
        names = {name for entry in self._entries for name in entry.effects}
        self.attribute_names = names - {_LEVEL_MAP} | {*LEVEL_ATTRIBUTES * (_LEVEL_MAP in names)}

    def __len__(self) -> int:
        return len(self._entries)

    def build_column(self) -> NDArray[np.object_]:
        """Return works_log, of shape (bridge_count + 1,). The last item is empty."""
        entries = sorted(self._entries, key=lambda entry: entry.bridge)
        counts = np.bincount([entry.bridge for entry in entries], minlength=self._bridge_count + 1)
        return records.join_entries([entry.text for entry in entries], counts)

    def list_observations(self, levels: Mapping[str, Observations]) -> dict[str, Observations]:
        """Return the effects by attribute, given the `levels` of LEVEL_ATTRIBUTES by bridge."""
        return {
            name: self._improve_levels(name, levels[name])
            if name in levels
            else _create_observations(
                [(entry, entry.effects[name]) for entry in self._entries if name in entry.effects]
            )
            for name in self.attribute_names
        }

    def _improve_levels(self, name: str, known: Observations) -> Observations:
        """Apply each level map to the level before it. An unknown level gives a range."""
        by_bridge = defaultdict(list)
        for entry in self._entries:
            if _LEVEL_MAP in entry.effects:
                by_bridge[entry.bridge].append(entry)
        # A level that was found on the day of the works needs no estimate.
        is_exact = known.earliest == known.latest
        inspected = set(zip(known.row[is_exact].tolist(), known.latest[is_exact].tolist()))
        results: dict[tuple[int, date], tuple[_WorksEntry, str]] = {}
        for index in range(max(map(len, by_bridge.values()), default=0)):
            entries = [items[index] for items in by_bridge.values() if index < len(items)]
            works = _create_observations([(entry, "") for entry in entries])
            ends = works.compute_latest_days(self._bridge_count)
            earlier = known.take(known.earliest < ends[known.row])
            earlier = concatenate_observations(earlier, _create_observations(results.values()))
            current = resolve_observations(name, earlier, self._bridge_count).current
            before = current.scatter_values(self._bridge_count)
            for entry in entries:
                level_map = dict(zip(CLASSES, entry.effects[_LEVEL_MAP].split()))
                text, key = before[entry.bridge], (entry.bridge, entry.latest)
                if (text or name == DEFECT_LEVEL.name) and key not in inspected:
                    levels = text.split(" or ") if text else CLASSES
                    after = sorted({level_map[level] for level in levels}, key=CLASSES.index)
                    results[key] = entry, " or ".join(after)
        return _create_observations(results.values())
