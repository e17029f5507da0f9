"""Parse the text of a categorical attribute into category masks."""

from __future__ import annotations

import re
from bisect import bisect

from ..schema.attribute_types import CLASSES, TICKS, VOCABULARY, Choice
from ..schema.attributes import DESIGN_CODE, YEAR_BUILT, get_choice
from ..schema.tokenization import Meaning, compact_text, is_unknown_marker, tokenize_text
from .obstacles import parse_obstacle
from .phrases import STOP_WORDS, Masks, find_dotted_tokens, get_phrase_index

_OR_SEPARATOR = re.compile(r"(?<![\w.])(?:o|or|oppure)(?![\w.])")
_NEGATIONS = ("non", "not", "no")
_MAX_TOKEN_COUNT = 30
_QUALIFIERS = frozenset(VOCABULARY["values"]["qualifiers"])
# The code of a list item: "01 - Muratura", "3 Steel", "(2) Alta".
_ITEM_NUMBER = re.compile(r"^[(\[]?\d{1,3}(?:\.\d{1,2})?(?: ?[-–—.:=_)\]] ?| +)(?=[^\W\d_])")
# In a scheme or a material, neither a letter nor a final number is a value: "B - Arco", "Arco - 2".
_ITEM_CODE = re.compile(r"^[A-Za-z]\d{0,2}(?: [-–—=]|[:)]) ?(?=\w{3})| [-–—] \d{1,3}$")
_FIRST_YEARS_OF_B_AND_C = (1952, 2005)
_DECREE = re.compile(r"(?:dm|dmllpp|rd|dpr|ntc)\d*|circ\w*|decreto|norm[ae]\w*|legge|opcm")
# The rule holds only for a bridge designed for full traffic.
_LIGHTER_TRAFFIC = re.compile(r"\b(?:ii|iii|[23]a?|seconda|terza) cat|\bcat\w* (?:ii|iii|[23])\b")
_NUMBER_OF_DECREE = re.compile(r"\bn(?:r|um)?[.°]* ?\d+")
_SHORT_YEAR = re.compile(
    r"(?:ntc|d\.? ?m\.?|'|\d[-/.]\d\d?[-/.]|\d{3}/) ?(\d\d)(?![-/.]?\d| [a-z]{3})"
)


def _is_descriptive(attribute: Choice) -> bool:
    """Return whether `attribute` is a scheme or a material. A training label borrows terms too."""
    return bool(attribute.related_attributes) and attribute.categories != CLASSES


def strip_item_code(attribute: Choice, text: str) -> str:
    """Return the label of a numbered list item, or `text` if it has no item code."""
    label = _ITEM_NUMBER.sub("", text)
    return _ITEM_CODE.sub("", label) if _is_descriptive(attribute) else label


def parse_category(attribute: Choice, text: str) -> Meaning | None:
    """Parse `text` as one known phrase, or several consistent ones. Return None if ambiguous."""
    meaning = _parse_label(attribute, text)
    if meaning or not attribute.words and not attribute.headers:
        return meaning
    # The label takes precedence over its item number: in "1 - Alta", 1 is not the lowest level.
    label = strip_item_code(attribute, text)
    # After a number, a single letter may be a unit or a suffix: "3 m", "1 a".
    is_suffix = len(label) == 1 and text[:-1].strip().isdigit()
    return None if label == text or is_suffix else _parse_label(attribute, label)


def _parse_label(attribute: Choice, text: str) -> Meaning | None:
    if text in attribute.categories:
        return {attribute.name: attribute.encode_mask([text])}
    if meaning := get_phrase_index(attribute).by_compact_text.get(compact_text(text)):
        return {**meaning}
    # The categories of a custom field must match in full.
    is_extra = not (attribute.headers or attribute.words)
    if is_extra or len(tokenize_text(text)) > _MAX_TOKEN_COUNT or is_unknown_marker(text):
        return None
    if attribute.is_yes_no and text in TICKS:
        return {attribute.name: attribute.encode_mask(["Yes"])}
    expanded = get_phrase_index(attribute).expand_contractions(text)
    first, *others = (_parse_alternative(attribute, part) for part in _OR_SEPARATOR.split(expanded))
    if not all(others):
        return None
    union = first
    for other in others:
        # "Travi in c.a. o c.a.p.": an alternative that omits the attribute inherits its mask.
        other = {attribute.name: 0, **other}
        union = {name: mask | other[name] for name, mask in union.items() if name in other}
    return {**union} or None


def _parse_alternative(attribute: Choice, text: str) -> Masks:
    if attribute.allows_proper_names:
        return parse_obstacle(attribute, text)
    masks = _intersect_phrases(attribute, text)
    return _parse_design_code(text) if attribute is DESIGN_CODE and not masks else masks


def _intersect_phrases(attribute: Choice, text: str) -> Masks:
    """Return the intersection of the phrases in `text`, or {} if one is unknown or conflicts."""
    phrase_index = get_phrase_index(attribute)
    tokens = tokenize_text(text)
    dotted_tokens = find_dotted_tokens(text)
    masks: Masks = {}
    start = 0
    while start < len(tokens):
        meaning, end = phrase_index.match_phrase(tokens, start, dotted_tokens)
        is_detail = _is_descriptive(attribute) and tokens[start] in _QUALIFIERS
        if is_detail and end == start + 1:
            meaning = {}
        elif tokens[start] in _NEGATIONS and end == start + 1 and end < len(tokens):
            meaning, end = phrase_index.match_phrase(tokens, end, dotted_tokens)
            if not meaning or not all(get_choice(name).is_yes_no for name in meaning):
                return {}
            meaning = {name: get_choice(name).full_mask ^ mask for name, mask in meaning.items()}
        elif not meaning and tokens[start] not in STOP_WORDS:
            return {}
        for name, mask in meaning.items():
            masks[name] = masks.get(name, mask) & mask
            if not masks[name]:
                return {}
        start = end
    return masks


def _parse_design_code(text: str) -> Masks:
    """Return the design code class implied by the year of the decree in `text`, or {}."""
    tokens = tokenize_text(text)
    is_decree = re.fullmatch(r"[-/.\d]+", text.strip()) or any(map(_DECREE.fullmatch, tokens))
    starts_with_class = tokens[:1] in (["a"], ["b"], ["c"])
    if starts_with_class or not is_decree or _LIGHTER_TRAFFIC.search(" ".join(tokens)):
        return {}
    if {"ante", "prima", "pre", "post", "dopo", "non", "no"}.intersection(tokens):
        return {}
    years = _FIRST_YEARS_OF_B_AND_C[1:] if tokens == ["ntc"] else _extract_years(text)
    classes = {"ABC"[bisect(_FIRST_YEARS_OF_B_AND_C, year)] for year in years}
    return {DESIGN_CODE.name: DESIGN_CODE.encode_mask(list(classes))} if len(classes) == 1 else {}


def _extract_years(text: str) -> list[int]:
    this_year = int(YEAR_BUILT.limits[1])
    full_years = re.findall(r"(?<!\d)(?:19|20)\d\d(?!\d)", _NUMBER_OF_DECREE.sub(" ", text))
    if full_years:
        return [year for year in map(int, full_years) if year <= this_year]
    years = [2000 + int(year) for year in _SHORT_YEAR.findall(text)]
    return [year - 100 if year > this_year else year for year in years]
