"""The bridge key: the code, and the owner, name or location where a code repeats."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache, partial
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..common.arrays import factorise, rank_keys
from ..common.messages import tr
from .tokenization import convert_to_text, is_unknown_marker, make_lookup_key, tokenize_text

NO_CODE = -1
NOT_FOUND = -2
AMBIGUOUS = -3
CONTRADICTED = -4  # the row's name or owner is not that of the bridge with its code
OWNER_ROLES = ("owner", "manager")

_LEADING_ZEROS = re.compile(r"(?<!\d)0+(?=\d)")
_SIMPLE_CODE = re.compile(r"[A-Za-z_./-]*\d[\w./-]*", re.ASCII)  # needs only lower case
_INTEGRAL_FLOAT = re.compile(r"^(\d+)[.,]0$")  # an integer exported from a float column
_PONTE = re.compile(r"\bp\.te\b", re.IGNORECASE)
_GENERIC_TOKENS = frozenset(
    "di del dello della dell delle degli dei sul sullo sulla sull su il la of the over "
    "ponte viadotto bridge viaduct".split()
)
_GRID_DEGREES = 0.003  # about 300 m; rows in adjacent grid cells are at one site
_MAX_FUZZY_CANDIDATES = 50  # bounds the pairwise comparison of labels
_MAX_SUGGESTIONS = 3

GridCell = tuple[int, int]


@dataclass(frozen=True)
class KeyColumns:
    """The columns of a table that identify its bridges, each of length row_count."""

    codes: Sequence[Any]
    qualifiers: Mapping[str, Sequence[Any]] = field(default_factory=dict)  # by role
    degrees: NDArray[np.float64] | None = None  # (row_count, 2); NaN for no location
    # By attribute. These split only rows that have neither a name nor a location.
    structure: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    # The setup's columns by role, whose headers have the same role in a matched table.
    role_headers: Mapping[str, str] = field(default_factory=dict)

    def get_label(self, role: str, row: int) -> str:
        """Return the normalised qualifier of `row`, or "" if it is blank or absent."""
        cells = self.qualifiers.get(role, self.structure.get(role))
        return "" if cells is None else normalise_label(cells[row])

    def get_grid_cell(self, row: int) -> GridCell | None:
        if self.degrees is None or not np.isfinite(self.degrees[row]).all():
            return None
        x, y = (self.degrees[row] // _GRID_DEGREES).tolist()
        return int(x), int(y)


def format_bridge_label(code: object, name: object, row: int) -> str:
    """Label a bridge by its `code` and `name`, else by its `row` index."""
    parts = dict.fromkeys(filter(None, map(convert_to_text, (code, name))))
    return " – ".join(parts) or tr("Row {number}", number=row + 1)


def normalise_code(cell: Any) -> str:
    """Return `cell` without case or extra spacing, or "" for a blank or a token such as n.d."""
    if type(cell) is int or (type(cell) is str and _SIMPLE_CODE.fullmatch(cell)):
        return str(cell).lower()
    key = make_lookup_key(cell)
    return key if any(map(str.isdigit, key)) or not is_unknown_marker(key) else ""


@lru_cache(maxsize=4096)
def normalise_label(cell: Any) -> str:
    """Return the tokens of a name or owner, without case, accents or punctuation."""
    text = convert_to_text(cell)
    return "" if is_unknown_marker(text) else " ".join(tokenize_text(_PONTE.sub("ponte ", text)))


def _extract_significant_tokens(label: str) -> frozenset[str]:
    return frozenset(label.split()) - _GENERIC_TOKENS


def _collect_token_sets(cells: Sequence[Any]) -> set[frozenset[str]]:
    token_sets = {_extract_significant_tokens(normalise_label(cell)) for cell in set(cells)}
    return token_sets - {frozenset()}


def _is_similar(first: str, second: str) -> bool:
    """Return whether one label is the other with tokens omitted or abbreviated."""

    def is_subset(short: frozenset[str], full: frozenset[str]) -> bool:
        return bool(short) and all(
            token in full
            or (len(token) > 2 and token.isalpha() and any(t.startswith(token) for t in full))
            for token in short
        )

    left, right = map(_extract_significant_tokens, (first, second))
    is_equal = first.replace(" ", "") == second.replace(" ", "")
    return is_equal or is_subset(left, right) or is_subset(right, left)


def _list_neighbours(cell: GridCell) -> Iterable[GridCell]:
    return product(range(cell[0] - 1, cell[0] + 2), range(cell[1] - 1, cell[1] + 2))


def _strip_separators(code: str) -> str:
    return re.sub(r"[\W_]", "", _LEADING_ZEROS.sub("", code))


class BridgeKeys:
    """An index of the bridges of a table.

    Rows with one code are one bridge unless a qualifier or the location differs. `of_row`, of
    shape (row_count,), holds each row's bridge index, or NO_CODE.
    """

    def __init__(self, columns: KeyColumns) -> None:
        self.columns = columns
        distinct, inverse = factorise(columns.codes)
        self._code_indexes: dict[str, int] = {}
        self._by_cell = {cell: self._add_code(normalise_code(cell)) for cell in distinct}
        self.code_of_row = np.array(list(self._by_cell.values()), dtype=np.intp)[inverse]
        self.of_row = self.code_of_row.copy()
        self._bridge_count = len(self._code_indexes)
        # These hold only the codes that repeat. A code's first bridge has the code's index.
        self._bridges_of_code: dict[int, set[int]] = {}
        self._rows_of_bridge: dict[int, list[int]] = {}
        self._qualifier_indexes: dict[tuple[int, str], dict[Any, set[int]]] = {}
        for code, rows in self._group_repeated_rows().items():
            self._add_bridges(code, self._split_rows(rows))

    def __len__(self) -> int:
        return self._bridge_count

    def _add_code(self, code: str) -> int:
        return self._code_indexes.setdefault(code, len(self._code_indexes)) if code else NO_CODE

    def _group_repeated_rows(self) -> dict[int, list[int]]:
        shifted = self.code_of_row + 1
        is_repeated = (np.bincount(shifted)[shifted] > 1) & (shifted > 0)
        groups = defaultdict(list)
        for row in np.flatnonzero(is_repeated).tolist():
            groups[int(self.code_of_row[row])].append(row)
        return groups

    def _split_rows(self, rows: list[int]) -> list[list[int]]:
        bridges = []
        for group in self._split_by_labels(rows, self.columns.qualifiers):
            sites = self._map_sites(group)
            if any(sites.values()) or any(self.columns.get_label("name", row) for row in group):
                bridges += _split_by_value(group, sites)
            else:
                bridges += self._split_by_labels(group, self.columns.structure)
        return bridges

    def _split_by_labels(self, rows: list[int], roles: Iterable[str]) -> list[list[int]]:
        groups = [rows]
        for role in roles:
            labels = {row: self.columns.get_label(role, row) for row in rows}
            groups = [part for group in groups for part in _split_by_value(group, labels)]
        return groups

    def _map_sites(self, rows: list[int]) -> dict[int, GridCell | None]:
        """Map each of `rows` to one grid cell of its connected component of grid cells."""
        cells = {row: self.columns.get_grid_cell(row) for row in rows}
        unvisited = {cell for cell in cells.values() if cell}
        roots: dict[GridCell | None, GridCell] = {}
        while unvisited:
            root = unvisited.pop()
            stack = [root]
            while stack:
                cell = stack.pop()
                roots[cell] = root
                neighbours = unvisited.intersection(_list_neighbours(cell))
                unvisited -= neighbours
                stack += neighbours
        return {row: roots.get(cell) for row, cell in cells.items()}

    def _add_bridges(self, code: int, groups: list[list[int]]) -> None:
        bridges = [code, *range(self._bridge_count, self._bridge_count + len(groups) - 1)]
        self._bridge_count += len(groups) - 1
        self._bridges_of_code[code] = set(bridges)
        for bridge, rows in zip(bridges, groups):
            self.of_row[rows] = bridge
            self._rows_of_bridge[bridge] = rows

    @cached_property
    def first_rows(self) -> NDArray[np.intp]:
        """The first row of each bridge, of shape (bridge_count,)."""
        bridges, rows = np.unique(self.of_row, return_index=True)
        return rows[bridges >= 0]

    @cached_property
    def has_shared_code(self) -> NDArray[np.bool_]:
        """Whether another bridge has each row's code, of shape (row_count,)."""
        shared = [code for code, bridges in self._bridges_of_code.items() if len(bridges) > 1]
        return np.isin(self.code_of_row, shared)

    def list_distinguishing_roles(self, rows: Iterable[int]) -> list[str]:
        """Return the qualifiers that distinguish any of `rows` from a bridge with its code."""
        codes = {int(self.code_of_row[row]) for row in rows if self.has_shared_code[row]}
        return [
            role
            for role in self.columns.qualifiers
            if any(len(self._index_qualifier(code, role)) > 1 for code in codes)
        ]

    def rank_rows(self) -> NDArray[np.intp]:
        """Return each row's dense rank by key, of shape (row_count,). Equal rows tie."""
        # Shorter codes sort first, so that 9 precedes 10.
        codes = sorted(sorted(self._code_indexes), key=len)
        code_ranks = np.full(len(codes) + 1, len(codes))
        code_ranks[[self._code_indexes[code] for code in codes]] = np.arange(len(codes))
        sort_keys = [code_ranks[self.code_of_row]]
        for cells in (*self.columns.qualifiers.values(), *self.columns.structure.values()):
            distinct, inverse = factorise(cells)
            sort_keys.append(rank_keys(list(map(convert_to_text, distinct)))[inverse])
        if self.columns.degrees is not None:
            sort_keys += list(self.columns.degrees.T)
        order = np.lexsort(sort_keys[::-1])
        is_new = np.zeros(len(order), dtype=bool)
        for key in sort_keys:
            is_new[1:] |= np.diff(np.nan_to_num(key[order], nan=1e9)) != 0
        ranks = np.empty(len(order), dtype=np.intp)
        ranks[order] = np.cumsum(is_new)
        return ranks

    def find_bridges(self, table: KeyColumns, match_blanks: bool = False) -> NDArray[np.intp]:
        """Return the bridge index of each row of `table`, or a negative reason for none.

        With `match_blanks`, a blank qualifier selects the bridge in which it is blank too.
        """
        table = self._align_roles(table)
        distinct, inverse = factorise(table.codes)
        bridges = np.array(list(map(self._find_only_bridge, distinct)), dtype=np.intp)[inverse]
        for row in np.flatnonzero(bridges == AMBIGUOUS).tolist():
            codes = self._find_codes(distinct[inverse[row]])
            bridges[row] = self._select_bridge(codes, table, row, match_blanks)
        bridges[self._list_contradicted_rows(table, bridges)] = CONTRADICTED
        return bridges

    def pair_bridges(self, other: BridgeKeys) -> NDArray[np.intp]:
        """Return `find_bridges` for the rows of `other`, restricted to one-to-one pairs."""
        bridges = self.find_bridges(other.columns, match_blanks=True)
        rows = np.flatnonzero(bridges >= 0)
        pairs = np.unique(bridges[rows] * (len(other) + 1) + other.of_row[rows])
        pair_counts = np.bincount(pairs // (len(other) + 1), minlength=len(self))
        contested = rows[pair_counts[bridges[rows]] > 1]
        if contested.size:
            reverse = other.find_bridges(self.columns, match_blanks=True)[self.first_rows]
            bridges[contested[reverse[bridges[contested]] != other.of_row[contested]]] = AMBIGUOUS
        return bridges

    def _align_roles(self, table: KeyColumns) -> KeyColumns:
        """Return `table` with its owner column under the role that this index has for it."""
        qualifiers = dict(table.qualifiers)
        for role, other in (OWNER_ROLES, OWNER_ROLES[::-1]):
            if role in qualifiers and role not in self.columns.qualifiers:
                qualifiers.setdefault(other, qualifiers[role])
        shared = {role: qualifiers[role] for role in self.columns.qualifiers if role in qualifiers}
        return replace(table, qualifiers=shared)

    def _index_codes(self, make_key: Callable[[str], str]) -> dict[str, list[int]]:
        index: dict[str, list[int]] = {}
        for code in sorted(self._code_indexes):
            index.setdefault(make_key(code), []).append(self._code_indexes[code])
        return index

    @cached_property
    def _by_unpadded_code(self) -> dict[str, list[int]]:
        return self._index_codes(partial(_LEADING_ZEROS.sub, ""))

    def _find_codes(self, cell: Any) -> list[int]:
        # A numeric cell may have lost its leading zeros, so an exact match is not conclusive.
        if isinstance(cell, str) and (index := self._by_cell.get(cell, NO_CODE)) >= 0:
            return [index]
        code = normalise_code(cell)
        if isinstance(cell, str) and code in self._code_indexes:
            return [self._code_indexes[code]]
        unpadded = _LEADING_ZEROS.sub("", code)
        if unpadded not in self._by_unpadded_code:
            unpadded = _INTEGRAL_FLOAT.sub(r"\1", unpadded)
        return self._by_unpadded_code.get(unpadded, [])

    def _find_only_bridge(self, cell: Any) -> int:
        codes = self._find_codes(cell)
        if not codes:
            return NOT_FOUND if normalise_code(cell) else NO_CODE
        is_unique = len(codes) == 1 and len(self._bridges_of_code.get(codes[0], ())) < 2
        return codes[0] if is_unique else AMBIGUOUS

    def _list_rows(self, bridge: int) -> list[int]:
        return self._rows_of_bridge.get(bridge) or [int(self.first_rows[bridge])]

    def _get_label(self, role: str, bridge: int) -> str:
        labels = (self.columns.get_label(role, row) for row in self._list_rows(bridge))
        return next(filter(None, labels), "")

    def _index_qualifier(self, code: int, role: str) -> dict[Any, set[int]]:
        """Return the bridges of `code` by label, or by grid cell if `role` is "location"."""
        if (code, role) not in self._qualifier_indexes:
            index: dict[Any, set[int]] = {}
            for bridge in self._bridges_of_code.get(code, {code}):
                values: Iterable[Any] = [self._get_label(role, bridge)]
                if role == "location":
                    values = map(self.columns.get_grid_cell, self._list_rows(bridge))
                for value in values:
                    index.setdefault(value, set()).add(bridge)
            self._qualifier_indexes[code, role] = index
        return self._qualifier_indexes[code, role]

    def _look_up_bridges(self, codes: list[int], role: str, values: Iterable[Any]) -> set[int]:
        indexes = [self._index_qualifier(code, role) for code in codes]
        matches = [index[value] for value in values for index in indexes if value in index]
        return matches[0] if len(matches) == 1 else set().union(*matches)

    def _match_label(self, codes: list[int], role: str, label: str) -> set[int]:
        if exact := self._look_up_bridges(codes, role, [label]):
            return exact
        indexes = [self._index_qualifier(code, role) for code in codes]
        if sum(map(len, indexes)) > _MAX_FUZZY_CANDIDATES:
            return set()
        similar = [other for index in indexes for other in index if _is_similar(label, other)]
        return self._look_up_bridges(codes, role, similar)

    def _select_bridge(
        self, codes: list[int], table: KeyColumns, row: int, match_blanks: bool
    ) -> int:
        """Return the only bridge with one of `codes` that the qualifiers of `row` allow."""
        labels = {role: table.get_label(role, row) for role in table.qualifiers}
        matches = [self._match_label(codes, role, label) for role, label in labels.items() if label]
        matches = sorted(filter(None, matches), key=len)
        selected = set.intersection(*matches) if matches else set()
        if matches and not selected:
            return CONTRADICTED
        # Weaker evidence only breaks ties.
        tie_breaks = []
        if cell := table.get_grid_cell(row):
            tie_breaks.append(self._look_up_bridges(codes, "location", _list_neighbours(cell)))
        for role in table.structure:
            tie_breaks.append(self._look_up_bridges(codes, role, [table.get_label(role, row)]))
        if match_blanks:
            tie_breaks += [
                self._look_up_bridges(codes, role, [""]) for role in labels if not labels[role]
            ]
        for bridges in tie_breaks:
            selected = (selected & bridges or selected) if selected else bridges
        return next(iter(selected)) if len(selected) == 1 else AMBIGUOUS

    def compare_labels(
        self, role: str, table: KeyColumns, bridges: NDArray[np.intp]
    ) -> NDArray[np.int8]:
        """Return 1 where a row's label agrees with its bridge's, -1 where not, 0 if unknown."""
        agreement = np.zeros(len(bridges), dtype=np.int8)
        if role not in table.qualifiers or role not in self.columns.qualifiers:
            return agreement
        cells, indexed_cells = table.qualifiers[role], self.columns.qualifiers[role]
        rows = np.flatnonzero(bridges >= 0)
        for row, first_row in zip(rows.tolist(), self.first_rows[bridges[rows]].tolist()):
            if cells[row] == indexed_cells[first_row]:
                agreement[row] = bool(cells[row])
                continue
            label, expected = table.get_label(role, row), self._get_label(role, int(bridges[row]))
            if label and expected:
                agreement[row] = 1 if _is_similar(label, expected) else -1
        return agreement

    def _list_contradicted_rows(self, table: KeyColumns, bridges: NDArray[np.intp]) -> list[int]:
        """Return the rows with another bridge's name, or another owner and no matching name."""
        names = self.compare_labels("name", table, bridges)
        rows = np.flatnonzero(names < 0).tolist()
        known = _collect_token_sets(self.columns.qualifiers["name"]) if rows else set()
        rows = [r for r in rows if _extract_significant_tokens(table.get_label("name", r)) in known]
        owners = {role: self.compare_labels(role, table, bridges) for role in OWNER_ROLES}
        is_confirmed = np.any([agreement > 0 for agreement in owners.values()], axis=0)
        for role, agreement in owners.items():
            differing = np.flatnonzero((agreement < 0) & ~is_confirmed).tolist()
            if not differing:
                continue
            # A column that names no indexed owner may use other spellings, or list inspectors.
            labels = _collect_token_sets(table.qualifiers[role])
            indexed_labels = _collect_token_sets(self.columns.qualifiers[role])
            is_comparable = is_confirmed.any() or labels & indexed_labels
            claimed = set(bridges[is_confirmed].tolist())
            for row in differing:
                # A bridge that changes owner keeps its name, and no other row has its old owner.
                tokens = _extract_significant_tokens(table.get_label("name", row))
                is_transferred = names[row] > 0 and tokens and bridges[row] not in claimed
                if names[row] < 0 or (is_comparable and not is_transferred):
                    rows.append(row)
        return rows

    @cached_property
    def _by_stripped_code(self) -> dict[str, list[int]]:
        return self._index_codes(_strip_separators)

    def suggest_codes(self, cell: Any) -> list[str]:
        """Return the codes that differ from `cell` only in separators and leading zeros."""
        codes = self._by_stripped_code.get(_strip_separators(normalise_code(cell)), [])
        rows = self.first_rows[codes[:_MAX_SUGGESTIONS]].tolist()
        return [convert_to_text(self.columns.codes[row]) for row in rows]

    def is_shared(self, cell: Any) -> bool:
        """Return whether several bridges have exactly the code that `cell` matches."""
        return any(len(self._bridges_of_code.get(code, ())) > 1 for code in self._find_codes(cell))


def _split_by_value(rows: list[int], values: Mapping[int, Any]) -> list[list[int]]:
    """Group `rows` by value. Blank rows form a separate group only if the others disagree."""
    groups: dict[Any, list[int]] = {}
    for row in rows:
        groups.setdefault(values[row], []).append(row)
    return list(groups.values()) if sum(map(bool, groups)) > 1 else [rows]
