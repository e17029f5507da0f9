"""Recognition and parsing of the columns of defects and notes in a table of inspections."""

from __future__ import annotations

import os
import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..common.arrays import factorise
from ..common.messages import BridgeRiskError, tr
from ..mapping.lookup import parse_value
from ..mapping.roles import get_header_role
from ..parsing.dates import DateColumn, DateStatus, format_date
from ..rules.defect_rule import RULE_INPUTS
from ..schema.attribute_types import NO_YES, TICKS
from ..schema.attributes import SALTS
from ..schema.bridge_key import NO_CODE
from ..schema.field_registry import DEFECT_FIELDS
from ..schema.tokenization import compact_text, convert_to_text, is_unknown_marker, tokenize_text
from .detail_rows import DEFECT_FIELD, NOTE_FIELD, DetailRows, create_detail_rows
from .records import (
    CategoricalColumn,
    build_categorical_column,
    create_blank_column,
    flag_filled_rows,
    format_date_range,
)

REJECTED_PREFIX = "?"  # of a stored cell that was not understood
ABSENT_STATES = ("NP", "NA", "repaired")
UNCERTAIN_STATES = ("NR", "uncertain")  # the defect may be present or absent
UNCONFIRMED = "unconfirmed"  # found at the last visit; it counts as present

# Matched against a header's tokens, joined and without _STOP_TOKENS.
_NUMBER = "(?:n|no|nr|num|numero|number|id)?"
_NOTE_PATTERNS = {
    "inspector": "(?:nome)?(?:ispettor[ei]|tecnico(?:rilevatore|incaricato)?|rilevatore"
    "|compilatore|inspector(?:name)?|inspectedby|surveyor)",
    "remarks": "not[ae]|notes|osservazioni|annotazioni|commenti|remarks?|comments?",
    "photo": rf"{_NUMBER}(?:file|percorso)?(?:foto(?:grafi[ae])?|immagin[ei]|photo(?:graph)?s?"
    r"|pictures?|images?)(?:path|file)?\d*",
}
_DEFECT_PATTERNS = {
    "span": f"{_NUMBER}(?:campata|span){_NUMBER}",
    "element": f"{_NUMBER}(?:tipo|tipologia|cod|codice|nome|structural)?"
    f"(?:elemento?|elem|componente?|member)(?:strutturale|type|name)?{_NUMBER}",
    "def_code": "(?:cod|codice|id|n)difetto|def(?:ect)?(?:code|id)",
    "defect": "(?:descrizione|descr|tipo|tipologia|nome)?(?:difett[oi]|defects?|degrado|anomalia)"
    "(?:description|name|type|riscontrat[oi]|rilevat[oi])?|descrizione|description",
    "g": "(?:defect|grado|livello)?(?:g|gravita|severity|gravity|peso){1,2}(?:difetto)?(?:15)?",
    "k1": "(?:coeff|coefficiente)?(?:k1|estensione|extent|extension){1,2}(?:difetto)?",
    "k2": "(?:coeff|coefficiente)?(?:k2|intensita|intensity){1,2}(?:difetto)?",
    "ps": "(?:ps)?(?:ps|(?:pregiudi|prejudic|compromett|affects)[a-z]*)",
    "critical": "(?:elemento?|elem|el|is)?critic(?:o|al|ita)(?:element)?(?:sino|yesno)?",
    "state": "(?:stato|state|status|presenza|presente?)(?:difetto)?|defect(?:state|status)|nanrnp",
    "na": "na|nonapplicabile|notapplicable",
    "nr": "nr|nonrilevabile|notdetectable",
    "np": "np|nonpresente|notpresent",
}
DETAIL_ROLES = (*_DEFECT_PATTERNS, *_NOTE_PATTERNS)
_STOP_TOKENS = {"di", "del", "dell", "della", "of", "the"}
_TICK_ROLES = ("na", "np", "nr")
_STATE_PHRASES = {
    "present": "presente present si yes x confermato confirmed nuovo new rilevato",
    "NP": "np nonpresente notpresent assente absent no nessuno nessundifetto none nodefect "
    "nodefects assenzadidifetti",
    "NA": "na nonapplicabile notapplicable",
    "NR": "nr nonrilevabile notdetectable nonispezionabile nonvisibile nonaccessibile",
    "repaired": "repaired riparato ripristinato risolto",
    UNCONFIRMED: "unconfirmed daconfermare",
    "uncertain": "uncertain",
}
_STATE_BY_PHRASE = {
    phrase: state for state, phrases in _STATE_PHRASES.items() for phrase in phrases.split()
}
_FLAG = SALTS  # any Yes/No attribute has the phrases for both
_LABELLED_NUMBER = re.compile(r"(?:g ?=? ?)?(\d*[.,]?\d+)(?: *[-–(] *[^\W\d]\D*)?", re.IGNORECASE)
# Matched against a header's joined tokens, as in "K1 (0,2)".
_TICK_SUFFIXES = {"02": "0.2", "020": "0.2", "05": "0.5", "050": "0.5", "1": "1", "10": "1"}
_IMAGE_SUFFIX = re.compile(r"\.(?:jpe?g|png|tiff?|bmp|gif|webp|heic)$", re.IGNORECASE)
_PHOTO_SEPARATOR = re.compile(r"[;\n]|(?:(?<=\.[a-zA-Z]{3})|(?<=\.[a-zA-Z]{4})),")

Problem = tuple[int, str, str]  # the row index, the kind and the detail


def get_detail_label(role: str) -> str:
    return role.upper() if role in _TICK_ROLES else DEFECT_FIELDS[role].get_alias()


def _match_role(header: str) -> str | None:
    outer, _, bracketed = header.replace("[", "(").partition("(")
    for text in (outer, bracketed):
        key = "".join(token for token in tokenize_text(text) if token not in _STOP_TOKENS)
        for role, pattern in (_DEFECT_PATTERNS | _NOTE_PATTERNS).items():
            if re.fullmatch(pattern, key):
                return role
    return None


def _find_tick_columns(cells: Mapping[str, Sequence[Any]]) -> dict[str, dict[str, str]]:
    """Return, for K1 and K2, the value that a tick in each header's column stands for.

    The values end the headers, or fill the first row under one header that spans their columns.
    """
    groups: defaultdict[str, dict[str, str]] = defaultdict(dict)
    headers = list(cells)
    first_row = [convert_to_text(next(iter(column), None)) for column in cells.values()]
    for index, header in enumerate(headers):
        key = "".join(tokenize_text(header))
        for suffix, value in _TICK_SUFFIXES.items():
            if key.endswith(suffix) and (role := _match_role(key[: -len(suffix)])) in ("k1", "k2"):
                groups[role][header] = value
        if (role := _match_role(header)) in ("k1", "k2"):
            span = slice(index, index + len(RULE_INPUTS[role]))
            values = [_parse_input(role, text) or "" for text in first_row[span]]
            has_other_role = any(map(_match_role, headers[span][1:]))
            if set(values) == set(RULE_INPUTS[role]) and not has_other_role:
                groups[role].update(zip(headers[span], values))
    return {
        role: group
        for role, group in groups.items()
        if sorted(group.values()) == sorted(RULE_INPUTS[role])
    }


def _decode_tick(role: str, value: str, cell: Any) -> str:
    """Return `value` for a ticked `cell`, and an empty string for an unticked one."""
    text = convert_to_text(cell)
    flag = _parse_input("ps", text or None)
    if flag == "Yes" or _parse_input(role, text) == value:
        return value
    return "" if flag == "No" else text


def merge_tick_columns(cells: Mapping[str, list[Any]]) -> dict[str, list[Any]]:
    """Return `cells` with one column, K1 or K2, instead of each group of three tick columns.

    Several ticks in one row give a text that `TableDetails` rejects.
    """
    merged = dict(cells)
    for role, group in _find_tick_columns(cells).items():
        rows, indexes = factorise(list(zip(*(cells[header] for header in group))))
        texts = []
        for row in rows:
            ticks = [_decode_tick(role, value, cell) for value, cell in zip(group.values(), row)]
            is_header_row = ticks == list(group.values()) and len(set(row)) == len(row)
            texts.append(None if is_header_row else " / ".join(dict.fromkeys(filter(None, ticks))))
        merged = {header: column for header, column in merged.items() if header not in group}
        merged[role.upper()] = [texts[index] or None for index in indexes.tolist()]
    return merged


def select_detail_headers(
    table_name: str, column_roles: Mapping[str, str | None]
) -> dict[str, list[str]]:
    """Return the headers of each detail role. `column_roles` holds the user's role, or None.

    A table has defects only if it has K1 and K2, or G and another column of a Level 1 sheet.
    """
    headers: dict[str, list[str]] = {}
    for header, user_role in column_roles.items():
        role = user_role or _match_role(header)
        is_overridden = role in RULE_INPUTS and role in column_roles.values() and not user_role
        if role in DETAIL_ROLES and not is_overridden:
            headers.setdefault(role, []).append(header)
    has_g = "g" in headers and not headers.keys().isdisjoint(
        ("element", "defect", "def_code", "k1", "k2", "ps", "critical")
    )
    if not (has_g or headers.keys() >= {"k1", "k2"}):
        return {role: headers[role] for role in _NOTE_PATTERNS if role in headers}
    for role in (*RULE_INPUTS, "state", *_TICK_ROLES):
        if len(headers.get(role, ())) > 1:
            example = f"{headers[role][0]}={role}; {headers[role][1]}=ignore"
            label = get_detail_label(role)
            raise create_column_choice_error(table_name, label, headers[role], example)
    return headers


def create_column_choice_error(
    table_name: str, content: str, headers: Sequence[str], example: str
) -> BridgeRiskError:
    """Create the error for a table in which none or several of `headers` hold `content`."""
    message = tr(
        "The table '{table}' needs one column with {what}. Which of these is it: {fields}? Say so "
        "in COLUMNS, as in {example}.",
        table=table_name,
        what=content,
        fields=", ".join(headers[:30]),
        example=example,
    )
    return BridgeRiskError(message)


def _encode_texts(columns: Sequence[Sequence[Any]], separator: str) -> CategoricalColumn:
    """Encode the cells of `columns` as text, joining those of one row by `separator`."""
    if len(columns) == 1:
        cells, indexes = factorise(columns[0])
        return build_categorical_column([convert_to_text(cell) or None for cell in cells], indexes)
    rows, indexes = factorise(list(zip(*columns)))
    texts = [separator.join(filter(None, map(convert_to_text, row))) or None for row in rows]
    return build_categorical_column(texts, indexes)


def _parse_input(role: str, text: str | None) -> str | None:
    """Return the canonical value of a cell of the rule input `role`; None if it is unknown."""
    if text is None:
        return None
    values = RULE_INPUTS[role]
    if values == NO_YES:
        if _match_role(text) == role:
            return "Yes"
        if compact_text(text) in ("noncritico", "notcritical"):
            return "No"
        mask = (parse_value(_FLAG, text) or {}).get(_FLAG.name)
        if mask in (1, 2):
            return NO_YES[mask == 2]
    match = _LABELLED_NUMBER.fullmatch(text)
    # Six digits remove the noise of a single-precision field.
    if match and (number := f"{float(match[1].replace(',', '.')):.6g}") in values:
        return number
    is_state = _STATE_BY_PHRASE.get(compact_text(text)) in ("NP", "NA", "NR")
    return None if is_state or is_unknown_marker(text) else REJECTED_PREFIX + text


def _parse_input_column(role: str, column: CategoricalColumn) -> CategoricalColumn:
    values = [_parse_input(role, text) for text in column.texts]
    ticks = [(text or "").casefold() in (*TICKS, role) for text in column.texts]
    is_checkbox = any(ticks) and all(tick or not value for tick, value in zip(ticks, values))
    if RULE_INPUTS[role] == NO_YES and is_checkbox:
        values[0] = "No"
    return build_categorical_column(values, column.positions)


def _parse_state_column(column: CategoricalColumn) -> CategoricalColumn:
    states = [_STATE_BY_PHRASE.get(compact_text(text or "")) for text in column.texts]
    return build_categorical_column(states, column.positions)


def _is_ticked(role: str, text: str) -> bool:
    return compact_text(text) == role or _parse_input("ps", text or None) == "Yes"


def _resolve_photos(text: str | None, directory: Path | None) -> str | None:
    """Return the photographs of a cell, one per line, with file names resolved in `directory`."""
    paths = []
    for name in filter(None, map(str.strip, _PHOTO_SEPARATOR.split(text or ""))):
        path = name.replace("\\", "/")
        is_relative_file = _IMAGE_SUFFIX.search(path) and ":" not in path
        if directory and is_relative_file:
            path = Path(os.path.abspath(directory / path)).as_posix()
        paths.append(path)
    return "\n".join(paths) or None


def list_photo_files(text: str | None) -> list[str]:
    """Return the image paths in a stored cell, which may also hold numbers of photographs."""
    return list(filter(_IMAGE_SUFFIX.search, (text or "").split("\n")))


def list_moved_paths(path: str, moves: Sequence[Sequence[str]]) -> list[str]:
    """List `path`, then its locations after any of `moves`, each an old and a new directory."""
    paths = [path]
    for move in moves:
        if len(move) == 2:
            # The leading slash makes a Windows path absolute for posixpath.
            relative_paths = [posixpath.relpath(f"/{item}", f"/{move[0]}") for item in paths]
            paths += [posixpath.normpath(f"{move[1]}/{item}") for item in relative_paths]
    return paths


class CatalogueEntry(NamedTuple):
    code: str | None
    g: int


def parse_catalogue(cells: Mapping[str, Sequence[Any]]) -> dict[str, CatalogueEntry]:
    """Return the owner's defects by unique name, from the columns `cells`, in their order."""
    roles = {"id": "def_code", "name": "defect"}
    headers = {roles.get(get_header_role(header) or ""): header for header in reversed([*cells])}
    headers |= {_match_role(header): header for header in reversed([*cells])}
    if not {"defect", "g"} <= headers.keys():
        message = tr(
            "CATALOGUE needs a column of defects and one of G, headed such as Difetto and G. Its "
            "columns are: {fields}.",
            fields=", ".join(cells),
        )
        raise BridgeRiskError(message)
    blank = [None] * len(cells[headers["g"]])
    columns = (cells.get(headers.get(role, ""), blank) for role in ("defect", "def_code", "g"))
    entries: dict[tuple[str, CatalogueEntry], None] = {}
    for row in zip(*columns):
        name, code, text = map(convert_to_text, row)
        g = _parse_input("g", text or None) or ""
        if not text and not (name and code):  # a blank row, or the heading of a group
            continue
        if g not in RULE_INPUTS["g"] or not (name or code):
            message = tr(
                "CATALOGUE: the defect '{name}' has the G '{value}'. Give each defect a name and "
                "a G from 1 to 5.",
                name=name or code,
                value=text,
            )
            raise BridgeRiskError(message)
        entries[name or code, CatalogueEntry(code or None, int(g))] = None
    counts = Counter(name for name, _ in entries)
    catalogue = {}
    for name, entry in entries:
        suffix = ", ".join(filter(None, (entry.code, f"G {entry.g}")))
        catalogue[name if counts[name] == 1 else f"{name} ({suffix})"] = entry
    return catalogue


class TableDetails:
    """The defects and notes of one table. Arrays have shape (row_count,).

    `headers` is from `select_detail_headers`. `directory` is the base of relative photo paths.
    """

    def __init__(
        self,
        headers: Mapping[str, Sequence[str]],
        cells: Mapping[str, Sequence[Any]],
        row_count: int,
        directory: Path | None = None,
    ) -> None:
        self._blank = create_blank_column(row_count)
        self._raw = {
            role: _encode_texts([cells[name] for name in names], "\n" if role == "photo" else " ")
            for role, names in headers.items()
        }
        self._columns = dict(self._raw)
        for role in self._raw.keys() & RULE_INPUTS.keys():
            self._columns[role] = _parse_input_column(role, self._raw[role])
        if photo := self._raw.get("photo"):
            paths = [_resolve_photos(text, directory) for text in photo.texts]
            self._columns["photo"] = build_categorical_column(paths, photo.positions)
        defect_roles = self._raw.keys() & _DEFECT_PATTERNS.keys() - {"span"}
        self.is_defect = flag_filled_rows([self._raw[role] for role in defect_roles], row_count)
        self.has_content = bool(headers.keys() & {"g", "k1", "photo"})
        self._states, self._is_contradictory = self._parse_states()
        # By row: the row whose date it takes. Only a defect without a usable date has another's.
        self._date_rows = np.arange(row_count)

    def _get_column(self, role: str) -> CategoricalColumn:
        return self._columns.get(role, self._blank)

    def _parse_states(self) -> tuple[NDArray[np.object_], NDArray[np.bool_]]:
        """Return each row's state, and whether its cells indicate both presence and absence."""
        flags = {state: np.zeros(len(self.is_defect), dtype=bool) for state in _STATE_PHRASES}
        for role, column in self._raw.items():
            if role in _TICK_ROLES:
                flags[role.upper()] |= column.map_cells(partial(_is_ticked, role), bool)
            elif role in ("state", "defect", "g", "k1", "k2"):
                states = _parse_state_column(column)
                for state in filter(None, states.texts):
                    flags[state] |= states.flag_cells([state])
        is_observed = flags["present"] | self._get_column("ps").flag_cells(["Yes"])
        for role in ("k1", "k2"):
            is_observed |= self._get_column(role).flag_cells(RULE_INPUTS[role])
        # A cleared defect keeps its earlier K1 and K2, so an explicit state is no contradiction.
        is_cleared = _parse_state_column(self._get_column("state")).flag_cells(ABSENT_STATES)
        is_contradictory = (flags["NP"] | flags["NA"]) & is_observed & ~is_cleared
        flags["uncertain"] |= is_contradictory
        by_priority = ("uncertain", "NR", *ABSENT_STATES, UNCONFIRMED)
        index = np.select([flags[state] for state in by_priority], range(len(by_priority)), -1)
        return np.array([*by_priority, "present"], dtype=object)[index], is_contradictory

    def complete_keys(self, bridges: NDArray[np.intp], dates: DateColumn, as_of: date) -> int:
        """Fill in, in place, the bridge and date of defects without them. Return their count.

        A row with neither continues the previous row. One with a blank date takes its bridge's
        only date. Any other without a usable date may belong to its bridge's last sheet.
        """
        row_index = np.arange(len(bridges))
        is_blank = self.is_defect & (dates.status == DateStatus.BLANK)
        is_continuation = is_blank & (bridges == NO_CODE)
        source_rows = np.maximum.accumulate(row_index * ~is_continuation)
        bridges[:] = bridges[source_rows]
        is_dated = dates.earliest <= np.datetime64(max(as_of, date.today()))
        undated = np.flatnonzero(self.is_defect & ~is_dated[source_rows] & (bridges >= 0))
        dated = np.flatnonzero(is_dated & np.isin(bridges, bridges[undated]))
        dated = dated[np.argsort(dates.earliest[dated], kind="stable")].tolist()
        last_rows = dict(zip(bridges[dated].tolist(), dated))
        first_rows = dict(zip(bridges[dated[::-1]].tolist(), dated[::-1]))
        for row in undated.tolist():
            if (last := last_rows.get(bridges[row])) is not None:
                has_one_date = dates.earliest[first_rows[bridges[row]]] == dates.earliest[last]
                if has_one_date and dates.status[source_rows[row]] == DateStatus.BLANK:
                    source_rows[row] = last
                else:
                    self._date_rows[row] = last
        for array in (dates.earliest, dates.latest, dates.status):
            array[:] = array[source_rows]
        # A continuation row leaves out the span and the element, too, until they change.
        is_repeated = is_continuation
        for role in ("span", "element", "critical"):
            if role in self._raw:
                is_repeated = is_repeated & ~self._raw[role].is_filled
                positions = self._columns[role].positions
                positions[:] = positions[np.maximum.accumulate(row_index * ~is_repeated)]
        is_present = ~np.isin(self._states[self.is_redated], ABSENT_STATES)
        self._states[np.flatnonzero(self.is_redated)[is_present]] = "uncertain"
        return int((source_rows != row_index).sum())

    @property
    def is_redated(self) -> NDArray[np.bool_]:
        """Flags of the defects that have no usable date, and count for another row's."""
        return np.asarray(self._date_rows != np.arange(len(self._date_rows)))

    def extract_rows(
        self, bridges: NDArray[np.intp], dates: DateColumn, is_used: NDArray[np.bool_]
    ) -> tuple[DetailRows, DetailRows]:
        """Return the defects and the notes of the rows that `is_used` flags."""
        rows = np.flatnonzero(is_used[self._date_rows])
        earliest, latest = (days[self._date_rows[rows]] for days in dates[:2])
        keys = earliest.astype(np.int64) * 2**24 + (latest - earliest).astype(np.int64)
        _, first, date_index = np.unique(keys, return_index=True, return_inverse=True)
        texts = list(map(format_date_range, earliest[first].tolist(), latest[first].tolist()))
        columns = {role: column.take(rows) for role, column in self._columns.items()}
        columns["date"] = build_categorical_column(texts, date_index)
        columns["state"] = build_categorical_column(*factorise(self._states[rows]))
        is_defect = self.is_defect[rows]
        defects = create_detail_rows(DEFECT_FIELD, bridges[rows], columns)
        # A defect's remarks and photographs are its own, and not the visit's.
        has_note = np.zeros(len(rows), dtype=bool)
        for role in columns.keys() & _NOTE_PATTERNS.keys():
            if role != "inspector":
                texts_of_role, positions = columns[role]
                columns[role] = CategoricalColumn(texts_of_role, positions * ~is_defect)
            has_note |= columns[role].is_filled
        notes = create_detail_rows(NOTE_FIELD, bridges[rows], columns)
        return defects if is_defect.all() else defects.take(is_defect), notes.take(has_note)

    def iter_problems(self, dates: DateColumn) -> Iterator[Problem]:
        for role in RULE_INPUTS.keys() & self._columns.keys():
            details = self._columns[role].map_cells(partial(_describe_rejected_cell, role))
            yield from iter_row_details("unreadable_value", details)
        state = self._get_column("state")
        is_present = self.is_defect & (self._states == "present")
        has_no_g = is_present & ~self._get_column("g").is_filled
        is_unparsed = is_present & state.is_filled & ~_parse_state_column(state).is_filled
        conditions = {
            tr("The defect has no G. The level allows for every value."): has_no_g,
            tr("The state is not understood. The defect counts as present."): is_unparsed,
            tr(
                "The defect is marked NA or NP, but also as found. The level allows for both."
            ): self._is_contradictory,
            tr("The defect of the last visit was not confirmed. It counts as present."): (
                self._states == UNCONFIRMED
            ),
        }
        for detail, flags in conditions.items():
            yield from ((row, "doubtful_defect", detail) for row in np.flatnonzero(flags).tolist())
        for row in np.flatnonzero(self.is_redated).tolist():
            day = format_date(dates.earliest[self._date_rows[row]].item())
            detail = tr("The defect has no usable date. The level of {day} allows for it.", day=day)
            yield row, "doubtful_defect", detail
        details = self._get_column("photo").map_cells(_describe_missing_photos)
        yield from iter_row_details("missing_photo", details)


def iter_row_details(kind: str, details: NDArray[np.object_]) -> Iterator[Problem]:
    """Yield a problem of `kind` for each of the (row_count,) `details` that is not empty."""
    return ((row, kind, details[row]) for row in np.flatnonzero(details).tolist())


def _describe_rejected_cell(role: str, text: str) -> str:
    if not text.startswith(REJECTED_PREFIX):
        return ""
    template = tr("{name}: '{value}' is not one of {values}. The level allows for every value.")
    value = text.removeprefix(REJECTED_PREFIX)
    return template.format(
        name=get_detail_label(role), value=value, values=", ".join(RULE_INPUTS[role])
    )


def _describe_missing_photos(text: str) -> str:
    paths = ", ".join(path for path in list_photo_files(text) if not os.path.isfile(path))
    return paths and tr("{path} was not found.", path=paths)
