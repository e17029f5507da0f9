"""Parse the obstacle under a bridge from its kind and proper name: "Fosso della Valle", "A14"."""

from __future__ import annotations

import re

from ..schema.attribute_types import VOCABULARY, Choice
from ..schema.attributes import OBSTACLE, OBSTACLE_GRADE
from ..schema.tokenization import compact_text, fold_text, tokenize_text
from .phrases import STOP_WORDS, Masks, find_dotted_tokens, get_phrase_index

# As on Italian maps and road signs.
_ABBREVIATIONS = {
    r"(?<![\w.])t\.(?= ?[a-z]{2}| s\.)|^t (?=[a-z]{3})": "torrente ",
    r"(?<![\w.])f\.(?= ?[a-z]{2}| s\. ?[a-z]{3})": "fiume ",
    r"(?<![\w.])r\.(?= ?[a-z]{2}| s\.)": "rio ",
    r"^c\.le\b": "canale",
    r"\br?a[.-]?\d\d?\b|^r?a \d\d?\b(?! (?:campat|luc|arc))": "autostrada",
    r"\b(s\.?[sprc])\.?(?=\d)": r"\1 ",
}
_TERMS = VOCABULARY["values"]
# In English the kind follows the name: "Bear Creek".
_TRAILING_KINDS = {
    phrase: OBSTACLE.encode_mask(meaning.split(" or "))
    for meaning, phrases in _TERMS["trailing_kinds"].items()
    for phrase in phrases
}
_LOCATION = re.compile(rf"(?<=\S) (?:{'|'.join(map(fold_text, _TERMS['location_markers']))})\b.+")
_ENGLISH_NAME = re.compile(r"(?:(?:[a-z.'-]+|\d+(?:st|nd|rd|th)) ){0,5}[a-z.]+")
_MAX_ABBREVIATION_LENGTH = 3
_AND_SEPARATOR = re.compile(r"[+;&]|(?<=[^\w.])(?:e|ed|and)(?![\w.])")
_CLAUSE_SEPARATOR = re.compile(r"[,/(\[]| - ")
_PREPOSITION = re.compile(r"d[aei]|d|de[il]|d[ae]ll[aeo]?|degli|per|verso|al|all[ae]?|ex")
_INFRASTRUCTURE = OBSTACLE.encode_mask(
    ["Primary road", "Secondary road", "Railway", "Built-up area"]
)
_RAILWAY = OBSTACLE.encode_mask(["Railway"])
_NATURAL = OBSTACLE.encode_mask(["Natural discontinuity"])


def parse_obstacle(attribute: Choice, text: str) -> Masks:
    """Return the masks for `text`, or {} if its kind is unknown or it names different obstacles."""
    text = text.strip()
    # Census forms often give the obstacle's grade instead of its kind.
    for source in (attribute, OBSTACLE_GRADE) if len(text) > 1 else (attribute,):
        if exact_masks := get_phrase_index(source).by_compact_text.get(compact_text(text)):
            return exact_masks
    # "Creek at Main St" has a location, but "Creek at Main St and railway" has two obstacles.
    text = " + ".join(_strip_location(part.strip()) for part in _AND_SEPARATOR.split(text))
    for pattern, expansion in _ABBREVIATIONS.items():
        text = re.sub(pattern, expansion, text)
    mask = attribute.full_mask
    for part in _AND_SEPARATOR.split(text):
        mask &= _parse_single_obstacle(attribute, part)
    return {attribute.name: mask} if 0 < mask < attribute.full_mask else {}


def _strip_location(text: str) -> str:
    """Remove a location, unless it names a railway, which the bridge may cross as well."""
    location = _LOCATION.search(text)
    if not location or any(map(_is_railway, tokenize_text(location[0]))):
        return text
    return text[: location.start()]


def _is_railway(token: str) -> bool:
    masks = get_phrase_index(OBSTACLE).by_compact_text.get(token, {})
    return _RAILWAY in (masks.get(OBSTACLE.name), _TRAILING_KINDS.get(token))


def _parse_english_name(text: str) -> int | None:
    """Return the mask of the kind that ends `text`: None if none does, 0 if it is ambiguous."""
    tokens = tokenize_text(text)
    if not _ENGLISH_NAME.fullmatch(text.strip(" )]")):
        return None
    if tokens[-1] in _TERMS["unknown_endings"] and " ".join(tokens[-2:]) not in _TRAILING_KINDS:
        return 0 if tokens[0] in _TRAILING_KINDS else None
    length = 2 if " ".join(tokens[-2:]) in _TRAILING_KINDS else 1
    mask = _TRAILING_KINDS.get(" ".join(tokens[-length:]))
    name = tokens[:-length]
    if mask is None or not name:
        return mask
    if len(tokens[-1]) <= _MAX_ABBREVIATION_LENGTH and name[0] not in _TRAILING_KINDS:
        italian_kind = get_phrase_index(OBSTACLE).match_exact(name, 0)[0].get(OBSTACLE.name)
        if italian_kind and not italian_kind & mask:  # "Fosso S. Cr"
            return 0
    # "Mill Creek Road" is one name, but "Mill Creek Oak Road" may be two.
    for index, token in enumerate(name[:-1]):
        other = _TRAILING_KINDS.get(token, mask)
        is_name_part = other == _NATURAL or token == "st"  # nosec B105 - Saint
        if not (other & mask or is_name_part or (index == 0 and token in _TERMS["leading_kinds"])):
            return 0
    return mask


def _parse_single_obstacle(attribute: Choice, text: str) -> int:
    """Return the mask of the first clause of `text`, or 0 if another names a different obstacle."""
    parts = _CLAUSE_SEPARATOR.split(text)
    clauses = [part for part in parts if not STOP_WORDS.issuperset(tokenize_text(part))]
    first, *others = [_parse_leading_kind(attribute, clause) for clause in clauses] or [None]
    mask = first or 0
    # An English list may name a second obstacle without its kind: "Tenmile Creek, CBRL".
    is_list = len(clauses) > 1 and None in others and not re.search(r"[(\[]", text)
    if is_list and _parse_english_name(clauses[0]):
        return 0
    for other in others:
        if other is not None and other != _NATURAL:
            mask &= other
    return mask


def _parse_leading_kind(attribute: Choice, text: str) -> int | None:
    """Return the mask of the kind that starts `text`, or None.

    Return 0 if `text` also names a road or a railway.
    """
    if (english_kind := _parse_english_name(text)) is not None:
        return english_kind
    phrase_index = get_phrase_index(attribute)
    tokens = tokenize_text(text)
    start = next(index for index, token in enumerate(tokens) if token not in STOP_WORDS)
    meaning, end = phrase_index.match_phrase(tokens, start, find_dotted_tokens(text))
    if not meaning:
        return None
    mask = meaning[attribute.name]
    is_english = tokens[start] in _TRAILING_KINDS and tokens[start] not in _TERMS["leading_kinds"]
    if is_english and end == start + 1 and end < len(tokens):
        # "Valley Forge" is a proper name, unlike "Highway 401" and "Canal du Midi".
        following = tokens[end]
        is_kind = phrase_index.match_exact(tokens, end)[0].get(attribute.name, 0) & mask
        is_name = following.isalpha() and len(following) > 2
        if is_name and not (is_kind or _PREPOSITION.fullmatch(following)):
            return None
    index = end
    while index < len(tokens):
        next_masks, next_index = phrase_index.match_exact(tokens, index)
        other = next_masks.get(attribute.name, 0)
        is_in_name = _PREPOSITION.fullmatch(tokens[index - 1])  # "Fosso della Ferrovia"
        if other & mask and tokens[end:index] in ([], ["di"]):  # "Canale di scolo", "Strada SP 12"
            mask &= other
        elif other & _INFRASTRUCTURE and not (other & mask or is_in_name):
            return 0
        index = next_index
    return mask
