"""The actions of a works programme, and the reading of the tables ACTIONS and PROJECTS."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..common.files import DATA_DIRECTORY
from ..common.messages import BridgeRiskError, tr
from ..common.progress import SILENT
from ..io.sheets import open_sheets
from ..io.table import RowKind, read_table
from ..mapping.column_reader import ColumnReader, create_column
from ..mapping.header_tokens import tokenize_header
from ..mapping.headers import list_candidate_attributes
from ..mapping.key_columns import match_table
from ..mapping.lookup import parse_value
from ..mapping.setup import Setup, TableSetup
from ..schema.attribute_types import CENSUS, CLASSES, DESK, Attribute, Choice, Quantity
from ..schema.attributes import ATTRIBUTES, DEFECT_LEVEL, STRATEGIC
from ..schema.bridge_key import NOT_FOUND, BridgeKeys
from ..schema.field_registry import ACTION_LABELS
from ..schema.tokenization import compact_text, convert_to_text, is_unknown_marker

ACTIONS_FILE = DATA_DIRECTORY / "actions.csv"
MAX_ACTION_COUNT = 8  # the number of plans grows with its square
_MAX_LISTED_ERRORS = 5
_LEVELS = range(len(CLASSES))
_MONEY = Quantity(
    "money",
    units={
        "€|eur|euro|$|usd|£|gbp|chf": 1.0,
        "k€|keur|keuro|migliaia di euro|migliaia|mila|thousands": 1e3,
        "m€|meur|mln|mln €|mln euro|milioni|milioni di euro|million|millions": 1e6,
    },
    limits=(-1e15, 1e15),
    typical_range=(1000, 1e10),
)
_WEIGHT = Quantity("weight", limits=(0, 1e15))
# By role: header patterns. A header has the first role whose pattern it starts with.
ACTION_HEADERS = (
    "action|azione|intervento|interventi|tipointervento|tipologiaintervento|lavori|tipolavori|"
    "works|wrkaction"
)
_COST_HEADERS = "cost|importo|stima|estimate|spesa|amount|wrkcost"
_ROLE_HEADERS = {
    "ACTIONS": {
        "action": f"{ACTION_HEADERS}|name|nome",
        "cost_percent": _COST_HEADERS,
        "levels_better": "levelsbetter|livelli",
        "best_level": "bestlevel|livellomigliore",
        "worst_level": "worstlevel|livellopeggiore|defectlevel|livellodifett",
        "renewed": "renewed|rinnov",
        "new_bridge": "new|nuov",
        "version": "version",
        "note": "note|descri|comment",
    },
    "PROJECTS": {
        "action": ACTION_HEADERS,
        "cost": _COST_HEADERS,
        "year": "year|anno|annualita|wrkyear|esercizio",
        "status": "status|stato",
        "committed": "commit|impegnat|finanziat",
        "excluded": "exclu|esclus",
    },
}
_ACTION_SYNONYMS = {
    "repair": "repairs|repaired|riparazione|riparazioni|riparato|ripristino",
    "rehabilitate": "rehabilitation|rehabilitated|risanamento|riabilitazione|risanato",
    "retrofit": "seismicretrofit|retrofitted|adeguamentosismico|adeguamento",
    "replace": (
        "replacement|replaced|sostituzione|ricostruzione|demolizionericostruzione|"
        "demolizioneericostruzione"
    ),
}
_STATUS_PREFIXES = {
    "committed": ("commit", "impegnat", "finanziat", "appaltat", "incorso", "funded"),
    "excluded": ("exclu", "esclus"),
    "estimate": ("estimat", "stima", "preventiv", "propos"),
}


class TableCells(NamedTuple):
    """A small table, read completely."""

    columns: Mapping[str, Sequence[Any]]
    row_numbers: Sequence[int]  # as displayed to the user


@dataclass(frozen=True)
class Action:
    name: str
    cost_fraction: float  # of the cost of a replacement
    level_map: tuple[int, ...] = tuple(_LEVELS)  # the defect level after it, by the level before
    values: Mapping[str, Any] = field(default_factory=dict)  # by attribute: a mask or an interval
    is_renewal: bool = False
    is_replacement: bool = False

    @property
    def label(self) -> str:
        return tr(ACTION_LABELS[self.name]) if self.name in ACTION_LABELS else self.name

    def is_redundant_after(self, other: Action) -> bool:
        """Return whether the action changes nothing immediately after `other`."""
        has_new_values = self.is_replacement or not self.values.items() <= other.values.items()
        return not has_new_values and all(
            self.level_map[level] == level for level in other.level_map
        )

    def list_values(self, year: int) -> dict[str, Any]:
        """Return the attribute values that the action leaves if it is finished in `year`."""
        interval = (float(year), float(year))
        if self.is_replacement:
            return {**self.values, "year_built": interval, "year_renewed": interval}
        return {**self.values, **({"year_renewed": interval} if self.is_renewal else {})}


NO_ACTION = Action("", 0.0)


class ActionTable(NamedTuple):
    actions: list[Action]
    version: str
    cells: TableCells  # as read, for the user to edit

    def find_action(self, cell: Any) -> int | None:
        """Return the index of the action that `cell` names, in English or Italian, or None."""
        for get_key in (compact_text, _normalise_action_name):
            keys = [get_key(action.name) for action in self.actions]
            if (key := get_key(convert_to_text(cell))) in keys:
                return keys.index(key)
        return None

    def describe_unknown(self, cell: Any) -> str:
        return tr(
            "The action '{value}' is not in ACTIONS. Use one of: {names}.",
            value=convert_to_text(cell),
            names=", ".join(action.label for action in self.actions),
        )


def _normalise_action_name(text: str) -> str:
    key = compact_text(text)
    return next((name for name, keys in _ACTION_SYNONYMS.items() if key in keys.split("|")), key)


def find_role_headers(table_name: str, headers: Sequence[str]) -> dict[str, list[str]]:
    """Return the `headers` of each role of the table `table_name`."""
    matches: dict[str, list[str]] = {}
    for header in headers:
        key = "".join(tokenize_header(header))
        for role, prefixes in _ROLE_HEADERS[table_name].items():
            is_attribute = (
                role == "year"
                and key not in prefixes.split("|")
                and list_candidate_attributes(header)
            )
            if key.startswith(tuple(prefixes.split("|"))) and not is_attribute:
                matches.setdefault(role, []).append(header)
                break
    return matches


def _select_role_headers(table_name: str, table: TableCells) -> dict[str, str]:
    matches = find_role_headers(table_name, list(table.columns))
    for role, headers in matches.items():
        if len(headers) > 1 and role != "note":
            message = tr(
                "{name}: the columns {fields} could all hold '{role}'. Rename all but one.",
                name=table_name,
                fields=", ".join(headers),
                role=role,
            )
            raise BridgeRiskError(message)
    return {role: headers[0] for role, headers in matches.items()}


def read_table_file(table_name: str, path: Path) -> TableCells:
    """Read the sheet of `path` that has most of the columns of `table_name`."""
    tables, errors = [], []
    for sheet in open_sheets(path, SILENT):
        try:
            setup = Setup(TableSetup((sheet.name,)))
            tables.append(read_table(path, setup, row_kind=RowKind.RECORDS))
        except BridgeRiskError as error:
            errors.append(error)
    if not tables:
        raise errors[0]
    table = max(tables, key=lambda table: len(find_role_headers(table_name, table.names)))
    chunks = list(table.iter_chunks())
    columns: dict[str, Sequence[Any]] = {}
    for index, name in enumerate(table.names):
        columns[name] = [cell.strip() for chunk in chunks for cell in chunk.columns[index]]
        if table.sheets[0] and table.types[index] is float:  # a workbook's 1.234 is unambiguous
            columns[name] = table.convert_cells(index, columns[name])
    return TableCells(columns, [number for chunk in chunks for number in chunk.numbers])


def parse_amounts(header: str, cells: Sequence[Any]) -> NDArray[np.float64]:
    """Return the sums of money in `cells`, with the unit in `header`. Others are NaN."""
    return ColumnReader(_MONEY, create_column(header, cells), {}).read_exact_values(cells)


def parse_weights(header: str, cells: Sequence[Any]) -> NDArray[np.float64]:
    """Return the numbers in `cells`. Others are NaN."""
    return ColumnReader(_WEIGHT, create_column(header, cells), {}).read_exact_values(cells)


class _Row(NamedTuple):
    """A row of ACTIONS or PROJECTS. A missing role reads as a blank cell."""

    cells: Mapping[str, Any]  # by header
    headers: Mapping[str, str]  # by role
    position: int

    def get_text(self, role: str) -> str:
        text = convert_to_text(self.cells[self.headers[role]]) if role in self.headers else ""
        return "" if is_unknown_marker(text) else text

    def create_error(self, role: str, advice: str = "") -> BridgeRiskError:
        header = self.headers[role]
        text = convert_to_text(self.cells[header])
        message = tr("'{value}' is not valid in the column '{field}'.", value=text, field=header)
        return BridgeRiskError(f"{message} {advice}".strip())

    def parse_attribute(self, role: str, attribute: Attribute) -> Any:
        """Return the exact mask or interval of `attribute`, or None for a blank."""
        if not (text := self.get_text(role)):
            return None
        is_tick = text.lower() == "x" and attribute is STRATEGIC
        value = (parse_value(attribute, "Yes" if is_tick else text) or {}).get(attribute.name)
        if value is None or not attribute.is_exact(np.array(value)[..., None])[0]:
            raise self.create_error(role)
        return value

    def parse_flag(self, role: str) -> bool:
        return bool(self.parse_attribute(role, STRATEGIC) == STRATEGIC.encode_mask(["Yes"]))

    def parse_level(self, role: str, default: int) -> int:
        mask = self.parse_attribute(role, DEFECT_LEVEL)
        return default if mask is None else int(mask).bit_length() - 1

    def parse_number(self, role: str, low: float, high: float) -> float:
        """Return the number from `low` to `high`. A percent sign is ignored."""
        with suppress(ValueError):
            if low <= (number := float(self.get_text(role).rstrip("% ").replace(",", "."))) <= high:
                return number
        advice = tr("Give a number from {low:g} to {high:g}.", low=low, high=high)
        raise self.create_error(role, advice)


def _parse_rows(
    table_name: str, table: TableCells, headers: Mapping[str, str], parse: Callable[[_Row], Any]
) -> list[Any]:
    """Return the result of `parse` for each row, or raise one error that lists the failed rows."""
    results, errors = [], []
    for position, number in enumerate(table.row_numbers):
        cells = {header: column[position] for header, column in table.columns.items()}
        try:
            results.append(parse(_Row(cells, headers, position)))
        except BridgeRiskError as error:
            errors.append(f"{tr('Row {number}', number=number)}: {error}")
    if errors:
        summary = tr("{name}: rows to correct: {count}.", name=table_name, count=len(errors))
        raise BridgeRiskError(" ".join([summary, *errors[:_MAX_LISTED_ERRORS]]))
    return results


def _find_effect_attribute(header: str) -> Choice:
    """Return the attribute that the column `header` of ACTIONS sets."""
    names = [header] if header in ATTRIBUTES else list(list_candidate_attributes(header))
    attribute = ATTRIBUTES[names[0]] if len(names) == 1 else None
    if isinstance(attribute, Choice) and (
        attribute.known_from in (CENSUS, DESK) or attribute.name == "irregular"
    ):
        return attribute
    message = tr(
        "ACTIONS: the column '{field}' is not understood. Use {names}, or an attribute with "
        "categories, such as seismic_design.",
        field=header,
        names=", ".join(_ROLE_HEADERS["ACTIONS"]),
    )
    raise BridgeRiskError(message)


def _parse_effects(name: str, row: _Row, attributes: Mapping[str, Attribute]) -> Action:
    """Return the action in `row`, without its cost. `attributes` are keyed by their header."""
    is_new, is_renewal = row.parse_flag("new_bridge"), row.parse_flag("renewed")
    has_gain = row.get_text("levels_better")
    gain = round(row.parse_number("levels_better", 0, _LEVELS[-1])) if has_gain else 0
    best = row.parse_level("best_level", 0)
    worst = row.parse_level("worst_level", 0 if is_new else _LEVELS[-1])
    levels = (worst if is_new else min(max(level - gain, best), level, worst) for level in _LEVELS)
    values = {
        attribute.name: value
        for header, attribute in attributes.items()
        if (value := row.parse_attribute(header, attribute)) is not None
    }
    return Action(name, 0, tuple(levels), values, is_renewal, is_new)


def parse_actions(table: TableCells | None = None) -> ActionTable:
    """Parse the table ACTIONS, by default the built-in one.

    A table of only names and costs has the effects of the built-in actions with those names.
    """
    if table is None:
        return get_builtin_actions()
    headers = _select_role_headers("ACTIONS", table)
    has_columns = {"action", "cost_percent"} <= headers.keys()
    if not (has_columns and 0 < len(table.row_numbers) <= MAX_ACTION_COUNT):
        message = tr(
            "ACTIONS needs the columns action and cost_percent, and 1 to {count} rows. Start from "
            "a copy of {path}.",
            count=MAX_ACTION_COUNT,
            path=ACTIONS_FILE,
        )
        raise BridgeRiskError(message)
    known = sum(find_role_headers("ACTIONS", list(table.columns)).values(), [])
    attributes = {name: _find_effect_attribute(name) for name in table.columns if name not in known}
    headers |= {header: header for header in attributes}
    has_effects = headers.keys() - {"action", "cost_percent", "version", "note"}
    version = _parse_rows("ACTIONS", table, headers, lambda row: row.get_text("version"))[0]
    result = ActionTable([], version, table)
    costs = _parse_rows(
        "ACTIONS", table, headers, lambda row: row.parse_number("cost_percent", 0.001, 1000)
    )
    # A spreadsheet stores 25% as 0.25.
    texts = map(convert_to_text, table.columns[headers["cost_percent"]])
    scale = 1 if max(costs) <= 2 and not any("%" in text for text in texts) else 100

    def add_action(row: _Row) -> None:
        name = row.get_text("action")
        if not compact_text(name) or result.find_action(name) is not None:
            raise BridgeRiskError(tr("Each action needs a name of its own."))
        action = _parse_effects(name, row, attributes)
        if not has_effects and (index := get_builtin_actions().find_action(name)) is not None:
            action = get_builtin_actions().actions[index]
        if action.level_map == NO_ACTION.level_map and not action.values:
            raise BridgeRiskError(tr("The action '{value}' has no effect.", value=name))
        result.actions.append(replace(action, cost_fraction=costs[row.position] / scale))

    _parse_rows("ACTIONS", table, headers, add_action)
    return result


@cache
def get_builtin_actions() -> ActionTable:
    return parse_actions(read_table_file("ACTIONS", ACTIONS_FILE))


class Project(NamedTuple):
    """A row of PROJECTS."""

    bridge: int  # an index of BridgeKeys
    action: int | None  # an index of the actions; None for all of them
    status: str  # estimate, committed or excluded
    cost: float  # NaN if it is not given
    year: int | None


def _parse_status(row: _Row, has_year: bool) -> str:
    statuses = set(filter(row.parse_flag, _STATUS_PREFIXES))
    if key := compact_text(row.get_text("status")):
        named = {name for name, prefixes in _STATUS_PREFIXES.items() if key.startswith(prefixes)}
        if not named:
            raise row.create_error("status", tr("Use committed, excluded or estimate."))
        statuses |= named
    if len(statuses) > 1:
        raise BridgeRiskError(tr("The row has more than one status."))
    is_committed = has_year and "committed" not in row.headers
    return next(iter(statuses), "committed" if is_committed else "estimate")


def parse_projects(
    table: TableCells, actions: ActionTable, keys: BridgeKeys, code_header: str, years: range
) -> tuple[list[Project], list[str]]:
    """Return the projects in `table`, and a warning for each row that does not apply.

    A row with a year and no status is committed. `code_header` is that of the census.
    """
    headers = _select_role_headers("PROJECTS", table)
    if not len(keys) or not headers.keys() & {"action", "status", "excluded"}:
        message = tr(
            "PROJECTS needs the bridge's code, which INPUT must have too, and the columns action, "
            "cost, year and status. It has: {fields}.",
            fields=", ".join(table.columns),
        )
        raise BridgeRiskError(message)
    others = {name: cells for name, cells in table.columns.items() if name not in headers.values()}
    match = match_table(keys, code_header, "PROJECTS", others)
    costs = np.full(len(table.row_numbers), np.nan)
    if "cost" in headers:
        costs = parse_amounts(headers["cost"], table.columns[headers["cost"]])
    projects: list[Project] = []
    messages = []
    matched = (match.code_header, *match.qualifier_headers.values())
    if unread := [name for name in others if name not in matched]:
        messages.append(tr("PROJECTS: columns not read: {fields}.", fields=", ".join(unread)))
    estimates: dict[tuple[int, int | None], float] = {}

    def add_project(row: _Row) -> None:
        name, has_cost, cost = row.get_text("action"), row.get_text("cost"), costs[row.position]
        year = round(row.parse_number("year", 1900, 2200)) if row.get_text("year") else None
        status = _parse_status(row, year is not None)
        action = actions.find_action(name)
        if action is None and (name or status != "excluded"):
            raise BridgeRiskError(actions.describe_unknown(name))
        # Committed works that others pay for cost 0.
        if has_cost and not (cost > 0 or (cost == 0 and status != "estimate")):
            raise row.create_error("cost", tr("A cost must be a positive number."))
        bridge = int(match.bridges[row.position])
        location = f"PROJECTS, {tr('row {row}', row=table.row_numbers[row.position])}"
        if bridge < 0 and (status == "committed" or bridge != NOT_FOUND):
            raise BridgeRiskError(match.describe_failure(row.position))
        if bridge < 0:
            messages.append(f"{location}: {match.describe_failure(row.position)}")
        elif status == "committed" and year is not None and year not in years:
            message = tr(
                "{year} is outside the programme, so the bridge gets no other works. If these are "
                "finished, add them with 'Add inspections' and delete the row.",
                year=year,
            )
            messages.append(f"{location}: {message}")
            projects.append(Project(bridge, None, "excluded", np.nan, None))
        elif has_cost and estimates.setdefault((bridge, action), cost) != cost:
            message = tr("An earlier row gives another cost for this bridge and action.")
            raise BridgeRiskError(message)
        else:
            projects.append(Project(bridge, action, status, float(cost), year))

    _parse_rows("PROJECTS", table, headers, add_project)
    return projects, messages
