"""Classification of hazard and soil map values, with the vocabulary in data/map_classes.json."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from enum import IntEnum
from fnmatch import translate
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..common.arrays import factorise
from ..common.files import DATA_DIRECTORY, read_json
from ..mapping.headers import list_candidate_attributes
from ..schema.attributes import SOIL
from ..schema.tokenization import compact_text, convert_to_text, is_unknown_marker, tokenize_text

_VOCABULARY = read_json(DATA_DIRECTORY / "map_classes.json")
_MAX_LABEL_LENGTH = 100
_MAX_CODE_LENGTH = 2  # letters, as in B or IV
_CLASS_CODE = re.compile(r"[a-z]{0,2}\d+")
_VERSION = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)|(?<![a-z])(?:v|rev)\d+")


class HazardState(IntEnum):
    NO_HAZARD = 0
    UNKNOWN = 1
    HAZARD = 2
    UNRECOGNISED = 3  # a class that may or may not be a hazard


class _Evidence(IntEnum):
    """The evidence in one cell. A polygon takes its fields' maximum, so labels outrank codes."""

    ABSENT = 0
    FREE_TEXT = 1  # unrecognised, in a field that describes a polygon without classing it
    STATUS = 2  # such as 'dormant' or 'approved'
    MISSING_CLASS = 3
    UNRECOGNISED = 4
    ZERO = 5
    OTHER_CLASS = 6
    NO_HAZARD_LABEL = 7
    UNKNOWN_LABEL = 8
    HAZARD_LABEL = 9


class PolygonClasses(NamedTuple):
    states: NDArray[np.int8]  # (row_count,) `HazardState`
    labels: dict[HazardState, list[str]]  # the deciding values, as "header = value"
    free_texts: list[str]  # the unrecognised descriptions of polygons that have no class
    unclassed_count: int  # polygons that are a hazard only because they are on the map


# Any other evidence leaves a polygon a hazard.
_STATES = {
    _Evidence.MISSING_CLASS: HazardState.UNKNOWN,
    _Evidence.UNRECOGNISED: HazardState.UNRECOGNISED,
    _Evidence.ZERO: HazardState.NO_HAZARD,
    _Evidence.NO_HAZARD_LABEL: HazardState.NO_HAZARD,
    _Evidence.UNKNOWN_LABEL: HazardState.UNKNOWN,
}
# By header type: a description or a status must not outrank the class in another field.
_DEMOTIONS = {
    "label": {_Evidence.OTHER_CLASS: _Evidence.ABSENT, _Evidence.UNRECOGNISED: _Evidence.FREE_TEXT},
    "status": {_Evidence.OTHER_CLASS: _Evidence.STATUS, _Evidence.NO_HAZARD_LABEL: _Evidence.ZERO},
}
_CODE_EVIDENCE = {
    "hazard": _Evidence.HAZARD_LABEL,
    "none": _Evidence.NO_HAZARD_LABEL,
    "unknown": _Evidence.UNKNOWN_LABEL,
}


@cache
def _compile_patterns(section: str, key: str) -> re.Pattern[str]:
    return re.compile("|".join(map(translate, _VOCABULARY[section][key].split())))


def _match_tokens(text_tokens: Iterable[str], section: str, *keys: str) -> set[str]:
    """Return the `text_tokens` that match any pattern of the vocabulary's `keys`."""
    patterns = [_compile_patterns(section, key) for key in keys]
    return {token for token in text_tokens if any(pattern.match(token) for pattern in patterns)}


def _tokenize_header(header: str) -> set[str]:
    return set(tokenize_text(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header)))


def _classify_header(header: str, hazard_type: str) -> str:
    """Return 'hazard', 'status', 'ordinal', 'label', 'unrelated', or '' if unrecognised."""
    header_tokens = _tokenize_header(re.sub(r"\d+", " ", header))

    def match(*keys: str) -> set[str]:
        return _match_tokens(header_tokens, "headers", *keys)

    if match("unrelated") or (match("LANDSLIDES", "FLOODS") and not match(hazard_type)):
        return "unrelated"
    if match("hazard"):
        return "hazard"
    if header_tokens != match("status", "ordinal", "label", "filler", hazard_type):
        return ""
    if match("status"):
        return "status"
    if match("ordinal") or (match(hazard_type) and not match("label", "filler")):
        return "ordinal"
    return "label" if match("label") else ""


def _classify_label(cell: Any, header_type: str, hazard_type: str) -> _Evidence:
    """Return the evidence in `cell`. Outside a class field, only a complete label counts."""
    text = convert_to_text(cell)
    is_class_field = bool(header_type)
    if len(text) > _MAX_LABEL_LENGTH or not (text and (is_class_field or isinstance(cell, str))):
        return _Evidence.ABSENT
    if re.fullmatch(r"-?\d+(?:[.,]\d+)?", text):
        number = float(text.replace(",", "."))
        if not is_class_field or number < 0:
            return _Evidence.ABSENT
        return _Evidence.OTHER_CLASS if number else _Evidence.ZERO
    all_tokens = tokenize_text(text)
    label_tokens = set(all_tokens) - _match_tokens(all_tokens, "values", "filler")
    word_tokens = {token for token in label_tokens if not _CLASS_CODE.fullmatch(token)}

    def match(*keys: str) -> set[str]:
        return _match_tokens(word_tokens, "values", *keys)

    subjects = match("subject")
    names_area = bool(_match_tokens(all_tokens, "values", "area"))
    # A landslide whose type is undetermined is still a landslide; an undetermined area is not.
    is_about_area = header_type in ("hazard", "ordinal") or (is_class_field and names_area)
    if is_about_area and re.search(_VOCABULARY["values"]["unknown"], " ".join(all_tokens)):
        return _Evidence.UNKNOWN_LABEL
    negations = match("none")
    if negations and word_tokens == match("none", "none_filler", "subject"):
        if subjects or header_type not in ("", "status"):
            return _Evidence.NO_HAZARD_LABEL
        # A landslide whose activity is 'none' is still a landslide.
        return _Evidence.UNRECOGNISED if is_class_field else _Evidence.ABSENT
    core = (word_tokens - subjects) or (label_tokens - subjects)
    none_labels = set(_VOCABULARY["values"]["none_labels"][hazard_type].split("|"))
    if core and core <= none_labels and (is_class_field or names_area or word_tokens == subjects):
        # 'Frana stabile' is still a landslide.
        is_qualified = subjects and word_tokens != subjects
        return _Evidence.OTHER_CLASS if is_qualified else _Evidence.NO_HAZARD_LABEL
    if not is_class_field or is_unknown_marker(text):
        return _Evidence.ABSENT
    if _match_tokens(label_tokens, "values", "hazard"):
        return _Evidence.HAZARD_LABEL
    if core == {"0"}:
        return _Evidence.ZERO
    if negations or word_tokens & none_labels:  # 'non attiva' negates only the status
        statuses = match("status")
        is_recognised = bool(statuses) and word_tokens <= {*statuses, *subjects, "non", "not"}
    else:
        is_code = all(len(token) <= _MAX_CODE_LENGTH for token in word_tokens - match("scale"))
        is_recognised = is_code or bool(match("subject", "status", "class"))
    return _Evidence.OTHER_CLASS if is_recognised else _Evidence.UNRECOGNISED


def _classify_field(
    header: str, values: Sequence[Any], header_type: str, hazard_type: str
) -> list[_Evidence]:
    """Return the evidence of each of a field's distinct `values`."""
    evidence = [_classify_label(value, header_type, hazard_type) for value in values]
    for field in _VOCABULARY["coded_fields"]:
        if compact_text(header) not in field["headers"].split("|"):
            continue
        codes = [compact_text(convert_to_text(value)) for value in values]
        if set(codes) & set(field["evidence"].split("|")) or compact_text(header) == "fldzone":
            code_evidence = {
                code: item for key, item in _CODE_EVIDENCE.items() for code in field[key].split("|")
            }
            evidence = [code_evidence.get(code, other) for code, other in zip(codes, evidence)]
    # Under a generic header, 0 may be an identifier or the default of a field never filled in.
    is_scale = header_type == "ordinal" and max(evidence, default=0) > _Evidence.ZERO
    if header_type != "hazard" and not is_scale:
        evidence = [_Evidence.ABSENT if item == _Evidence.ZERO else item for item in evidence]
    if header_type not in ("", "label") and HazardState.NO_HAZARD in map(_STATES.get, evidence):
        # This map includes no-hazard polygons, so a polygon with no class is not evidence.
        evidence = [max(item, _Evidence.MISSING_CLASS) for item in evidence]
    return [_DEMOTIONS.get(header_type, {}).get(item, item) for item in evidence]


def classify_polygons(
    columns: Mapping[str, Sequence[Any]],
    row_count: int,
    hazard_type: str,
    is_selected: bool = False,
) -> PolygonClasses:
    """Classify each of `row_count` polygons by its cells in `columns`.

    `hazard_type` is LANDSLIDES or FLOODS. `is_selected` means that the user named the column as
    the class field. A polygon is a hazard unless its fields indicate otherwise.
    """
    evidence = np.zeros(row_count, dtype=np.int8)
    sources = np.full(row_count, "", dtype=object)
    for header, cells in columns.items():
        header_type = "hazard" if is_selected else _classify_header(header, hazard_type)
        if header_type == "unrelated":
            continue
        values, row_indices = factorise(cells)
        field_evidence = np.array(_classify_field(header, values, header_type, hazard_type), int)
        rows = np.flatnonzero(field_evidence[row_indices] > evidence)
        evidence[rows] = field_evidence[row_indices[rows]]
        labels = np.array(
            [f"{header} = {convert_to_text(v) or 'NULL'}" for v in values], dtype=object
        )
        sources[rows] = labels[row_indices[rows]]
    state_by_evidence = [_STATES.get(item, HazardState.HAZARD) for item in _Evidence]
    states = np.array(state_by_evidence, dtype=np.int8)[evidence]
    has_class = evidence > _Evidence.FREE_TEXT
    return PolygonClasses(
        states,
        {state: sorted(set(sources[has_class & (states == state)])) for state in HazardState},
        sorted(set(sources[evidence == _Evidence.FREE_TEXT])),
        int((~has_class).sum()),
    )


def classify_raster_labels(
    labels: Mapping[float, str], hazard_type: str
) -> dict[float, HazardState]:
    """Return the state of each cell value whose legend label indicates one."""
    states = {}
    for value, label in labels.items():
        evidence = _classify_label(label, "hazard", hazard_type)
        # A value of 0 is no hazard whatever its label, such as 'background'.
        if evidence > _Evidence.OTHER_CLASS or (evidence == _Evidence.UNRECOGNISED and value > 0):
            states[value] = _STATES.get(evidence, HazardState.HAZARD)
    return states


def is_same_map(first_name: str, second_name: str) -> bool:
    """Return whether two map names differ at most by a year or a version number."""
    first, second = (
        compact_text(_VERSION.sub("", n.casefold())) for n in (first_name, second_name)
    )
    return first == second


def is_other_soil_scale(name: str) -> bool:
    """Return whether a header or map `name` indicates letters that are not NTC categories."""
    return bool(_match_tokens(_tokenize_header(name), "soil", "other_scale"))


def is_seismic_soil_field(header: str, map_name: str, values: Sequence[Any]) -> bool:
    """Return whether letters A to E under `header` can be taken as seismic soil categories."""
    header_tokens = _tokenize_header(header)
    texts = list(map(convert_to_text, values))
    if is_other_soil_scale(header):
        return False
    if _match_tokens(header_tokens, "soil", "seismic"):
        return True
    # A/D and B/D are dual hydrologic groups.
    if is_other_soil_scale(map_name) or {"A/D", "B/D"}.intersection(texts):
        return False
    return bool(
        SOIL.name in list_candidate_attributes(header)
        or header_tokens == _match_tokens(header_tokens, "soil", "neutral")
        or _match_tokens(_tokenize_header(map_name), "soil", "seismic")
        or any(text.casefold().startswith("categor") for text in texts)
    )
