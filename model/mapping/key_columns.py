"""Selects the columns of the bridge key, and matches a table's rows to the census by them."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..common.messages import BridgeRiskError, tr
from ..schema.bridge_key import AMBIGUOUS, CONTRADICTED, NO_CODE, NOT_FOUND, BridgeKeys, KeyColumns
from ..schema.display_labels import get_attribute_label
from ..schema.tokenization import convert_to_text, tokenize_text
from .header_tokens import tokenize_header
from .headers import find_columns, list_candidate_attributes
from .roles import get_header_role

# In the order in which they split the rows of a repeated code.
QUALIFIER_ROLES = tuple("owner manager name municipality province region road year_built".split())
# A header made only of these and of neutral tokens has the first role that it mentions.
_QUALIFIER_TOKENS = {
    "manager": "manager operator maintainer gestore gesto gest gestione concessionario "
    "concessionaria",
    "owner": "owner ownership agency authority ente proprietario proprieta proprietar propr prop "
    "amministrazione titolare competenza",
    "municipality": "municipality town city comune",
    "province": "province county provincia prov",
    "region": "region regione state",
}
_NEUTRAL_TOKENS = (
    "nome name denominazione codice code cod id istat soggetto appartenenza competente o"
)
_KNOWN_TOKENS = frozenset(" ".join([*_QUALIFIER_TOKENS.values(), _NEUTRAL_TOKENS]).split())
_FOREIGN_KEY_TOKENS = {"fk", "id", "cod", "codice", "code", "struttura", "structure"}
_REFERENCE_TOKENS = {"id", "rif", "riferimento", "ref", "n", "nr", "num", "numero", "number"}
_BRIDGE_TOKENS = {"ponte", "opera", "viadotto", "manufatto", "bridge"}
_PARENT_TOKENS = frozenset(
    "parent census censimento inventory inventario anagrafica asset struttura structure".split()
)
_STRUCTURE_ATTRIBUTES = ("total_length", "max_span", "deck_material", "static_scheme")
_MAX_LISTED_HEADERS = 30
_NO_MATCH = (NO_CODE, NOT_FOUND)


def get_qualifier_role(header: str) -> str | None:
    """Return the member of QUALIFIER_ROLES that `header` names, or None."""
    header_tokens = set(tokenize_header(header))
    if header_tokens <= _KNOWN_TOKENS:
        for qualifier_role, role_tokens in _QUALIFIER_TOKENS.items():
            if header_tokens.intersection(role_tokens.split()):
                return qualifier_role
    name = get_header_role(header)
    if not name and "year_built" in list_candidate_attributes(header):
        return "year_built"
    return name if name in QUALIFIER_ROLES else None


def get_role_label(qualifier_role: str) -> str:
    labels = {
        "owner": tr("Owner"),
        "manager": tr("Managing body"),
        "name": tr("Name"),
        "municipality": tr("Municipality"),
        "province": tr("Province"),
        "region": tr("Region"),
        "road": tr("Road"),
        "kilometre": tr("Kilometre"),
        "iop": tr("IOP code"),
        "cost": tr("Cost of an inspection"),
    }
    return labels.get(qualifier_role) or get_attribute_label(qualifier_role)


def select_qualifier_headers(
    headers: Iterable[str], name: str | None = None, roles: Mapping[str, str] | None = None
) -> dict[str, str]:
    """Return the first of `headers` for each qualifier role.

    `name` and a setup's `roles`, where they are among `headers`, take precedence.
    """
    headers = list(headers)
    overrides = {role: header for role, header in (roles or {}).items() if header in headers}
    selected = {
        get_qualifier_role(header): header
        for header in reversed(headers)
        if header not in overrides.values()
    }
    selected.update(overrides.items())
    if name:
        selected["name"] = name
    return {key: selected[key] for key in QUALIFIER_ROLES if key in selected}


def select_structure_headers(headers: Iterable[str]) -> dict[str, str]:
    """Return the first of `headers` for each attribute that describes the structure."""
    headers = list(headers)
    return {
        name: headers[index]
        for name in _STRUCTURE_ATTRIBUTES
        for index in find_columns(headers, name)[:1]
    }


def _is_bare_id(header: str) -> bool:
    return tokenize_text(header) == ["id"]


def _is_foreign_key(header: str) -> bool:
    header_tokens = set(tokenize_header(header))
    if len(header_tokens) == 1 and header_tokens <= _REFERENCE_TOKENS:
        return any(token in header.casefold() for token in _BRIDGE_TOKENS)
    return "fk" in header_tokens and header_tokens <= _FOREIGN_KEY_TOKENS


def _is_bridge_header(header: str) -> bool:
    """Return whether `header`, like 'Ponte', may hold either codes or names."""
    return header.strip().casefold() in _BRIDGE_TOKENS


def _is_possible_reference(header: str) -> bool:
    """Return whether `header`, like 'parent_id', may refer to the census's rows."""
    header_tokens = set(tokenize_text(header)) - _REFERENCE_TOKENS
    return bool(header_tokens) and header_tokens <= _PARENT_TOKENS


def list_code_headers(headers: Iterable[str]) -> list[str]:
    """Return the `headers` that name a code, best first. A bare id is often a row number."""
    return sorted((name for name in headers if get_header_role(name) == "id"), key=_is_bare_id)


def list_reference_headers(headers: Collection[str], allow_names: bool = True) -> list[str]:
    """Return the `headers` that may hold the census's code. `allow_names` admits 'Ponte'."""
    references = [*filter(_is_foreign_key, headers), *list_code_headers(headers)]
    references += filter(_is_bridge_header, headers if allow_names else ())
    # Beside another code, a bare id numbers the table's rows.
    return [header for header in references if not _is_bare_id(header)] or references


def select_census_code(
    default: str, census_headers: Iterable[str], tables: Iterable[Collection[str]]
) -> str:
    """Return the census's code header, such as ID or Codice, that the `tables` of headers use."""
    codes = sorted([default, *list_code_headers(census_headers)], key=_is_bare_id)
    selected = set()
    for headers in tables:
        header_tokens = [
            [token for token in tokenize_header(header) if token != "fk"] or ["id"]  # nosec B105
            for header in list_reference_headers(headers, allow_names=False)
        ]
        folded = {header.casefold() for header in headers if not _is_bare_id(header)}
        matches = (
            code
            for code in codes
            if code.casefold() in folded or tokenize_header(code) in header_tokens
        )
        selected.add(next(matches, default))
    if len(selected) > 1:
        message = tr(
            "The tables name the bridges by different codes: {fields}. Add them one kind at "
            "a time, or choose CODE.",
            fields=", ".join(sorted(selected)),
        )
        raise BridgeRiskError(message)
    return selected.pop() if selected else default


def select_code_by_values(
    default: str, census_codes: Mapping[str, Sequence[Any]], references: Iterable[Any]
) -> str:
    """Return the header in `census_codes` that matches far more `references` than `default`."""
    distinct = KeyColumns(list(set(references)))
    counts = {
        header: np.sum(~np.isin(BridgeKeys(KeyColumns(cells)).find_bridges(distinct), _NO_MATCH))
        for header, cells in census_codes.items()
    }
    best = max(counts, key=counts.__getitem__)
    return best if counts[best] > 2 * counts[default] else default


@dataclass(frozen=True)
class TableMatch:
    """The rows of a table, matched to the bridges of `keys`."""

    keys: BridgeKeys
    code_header: str
    qualifier_headers: Mapping[str, str]  # by role
    columns: KeyColumns
    bridges: NDArray[np.intp]  # (row_count,): a bridge index, or a negative reason for none
    name_score: int  # rows whose name agrees with their bridge's, minus those contradicted

    def describe_failure(self, row: int) -> str:
        """Return why `row` has no bridge, and how to correct it."""
        cell = self.columns.codes[row]
        code = convert_to_text(cell)
        if self.bridges[row] == NO_CODE:
            return tr("The row has no code, and is not used.")
        if self.bridges[row] == CONTRADICTED:
            return tr(
                "The code '{code}' and the row's name or owner belong to different bridges. The "
                "row is not used.",
                code=code,
            )
        if self.bridges[row] == AMBIGUOUS and self.keys.is_shared(cell):
            return tr(
                "Several bridges have the code '{code}'. The row is not used. Give its owner or "
                "name as in the census, or give each bridge a unique code.",
                code=code,
            )
        if self.bridges[row] == AMBIGUOUS:
            return tr(
                "Several codes differ from '{code}' only in their zeros. Write it in full, as "
                "text.",
                code=code,
            )
        message = tr("No bridge has the code '{code}'. The row is not used.", code=code)
        if suggestions := self.keys.suggest_codes(cell):
            message += " " + tr("Did you mean '{code}'?", code="', '".join(suggestions))
        return message


def match_table(
    keys: BridgeKeys,
    census_code: str,
    table_name: str,
    cells: Mapping[str, Sequence[Any]],
    code_headers: Sequence[str] = (),
    degrees: NDArray[np.float64] | None = None,
) -> TableMatch:
    """Select the code column of `cells`, and match each row to a bridge of `keys`.

    `census_code` is the census's code header. `code_headers` are the user's choice, if any.
    `degrees`, of shape (row_count, 2), locates the rows.
    """

    def match_column(header: str) -> TableMatch:
        # In a table of inspections, a bare 'Anno' is the year of the inspection.
        others = [
            name for name in cells if name != header and name.casefold() not in ("anno", "year")
        ]
        fallback = next(filter(_is_bridge_header, others), "")
        name = select_qualifier_headers(others).get("name", fallback)
        headers = select_qualifier_headers(others, name, keys.columns.role_headers)
        qualifiers = {key: cells[other] for key, other in headers.items()}
        columns = KeyColumns(cells[header], qualifiers, degrees)
        bridges = keys.find_bridges(columns)
        is_confirmed = keys.compare_labels("name", columns, bridges) > 0
        score = int(is_confirmed.sum() - (bridges == CONTRADICTED).sum())
        if score < 0 and _is_bare_id(header) and not code_headers:
            # The column numbers the rows, so a match that no name confirms is a coincidence.
            bridges[(bridges >= 0) & ~is_confirmed] = CONTRADICTED
        return TableMatch(keys, header, headers, columns, bridges, score)

    headers = list(code_headers or _list_candidate_headers(cells, census_code))
    matches = [match_column(header) for header in headers]
    known = [match for match in matches if not np.isin(match.bridges, _NO_MATCH).all()]
    matches = known or matches[:1]
    if not code_headers and all(match.name_score < 0 for match in known):
        # The names may identify the code column under any header.
        others = (match_column(header) for header in cells if header not in headers)
        matches += [match for match in others if 2 * match.name_score > len(match.bridges)]
    best_score = max((match.name_score for match in matches), default=0)
    matches = [match for match in matches if match.name_score == best_score]
    if matches and all(np.array_equal(match.bridges, matches[0].bridges) for match in matches):
        return matches[0]
    headers = [match.code_header for match in matches]
    message = tr(
        "The table '{table}' needs one column with {what}. Which of these is it: {fields}? Say so "
        "in COLUMNS, as in {example}.",
        table=table_name,
        what=tr("the bridge's code"),
        fields=", ".join((headers or list(cells))[:_MAX_LISTED_HEADERS]),
        example=f"{headers[0] if headers else '...'}=code",
    )
    raise BridgeRiskError(message)


def _list_candidate_headers(headers: Collection[str], census_code: str) -> list[str]:
    same = [header for header in headers if header.casefold() == census_code.casefold()]
    if same and not _is_bare_id(same[0]):
        return same
    codes = [header for header in list_code_headers(headers) if not _is_bare_id(header)]
    if foreign_keys := [header for header in headers if _is_foreign_key(header)]:
        return list(dict.fromkeys([*foreign_keys, *codes]))
    bare = [] if codes and not same else list(filter(_is_bare_id, headers))
    others = [
        header
        for header in headers
        if _is_bridge_header(header) or (bare and _is_possible_reference(header))
    ]
    return [*bare, *(codes or others)]
