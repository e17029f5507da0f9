"""Finds the candidate attributes of a header by their synonyms, without reading any values."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from enum import IntEnum
from functools import cache, lru_cache
from itertools import chain
from typing import NamedTuple

from ..schema.attribute_types import Attribute, Choice
from ..schema.attributes import ADTT, ADTT_PER_LANE, ATTRIBUTES, LANES, PGA, TRAFFIC_COUNTS
from ..schema.tokenization import NON_DECK_TOKENS, compact_text, tokenize_text
from .header_tokens import (
    EXCLUDING_TOKENS,
    EXPANSIONS,
    MAX_HEADER_LENGTH,
    normalise_header,
    tokenize_header,
)
from .roles import get_header_role
from .units import (
    PERCENTAGE_TOKEN,
    REFERENCE_PERIOD,
    YEARLY,
    is_daily_header,
    is_yearly_header,
    parse_header_unit,
    split_header_unit,
    split_period,
)

# 'Add PGA' writes this field beside `pga`, which is then known to be in g.
PGA_NOTE = "pga_note"
SHAPEFILE_NAME_LENGTH = 10  # bytes
_MIN_ABBREVIATION_LENGTH = 4
# Ambiguous in isolation: Alt may be a height, and Campata a span number.
_AMBIGUOUS_TOKENS = frozenset("alt lim dif pes comm commerciale campata mezzi tip".split())
# Tokens that are ignored in any header, and in that of a categorical attribute.
_NEUTRAL_TOKENS = frozenset(
    "impalcato struttura sovrastruttura deck structure superstructure valore presunto presunta "
    "stimato stimata effettivo effettiva".split()
)
_NEUTRAL_CHOICE_TOKENS = frozenset("principale prevalente main descrizione desc descr".split())
_TRAFFIC_TERM = re.compile(
    r"medio|medi|giornaliero|giorno|gg|die|average|daily|day|volume|flusso|numero|totale|20\d\d"
    rf"|cui|{YEARLY.pattern}"
)
_REMARK = re.compile(r"[(\[]([^()\[\]]*)[)\]]")
_POSSIBLE_UNIT = re.compile(r"(?:in )?[^\s]{1,8}|.*/.*")
# Tokens of group labels that do not change the meaning of their columns.
_NEUTRAL_GROUPS = frozenset(
    "anagrafica anagrafici anagrafiche identificazione identificativi localizzazione ubicazione "
    "posizione dati informazioni generali generale generalita caratteristiche tecnici tecniche "
    "geometria geometrici geometriche dimensioni dimensionali struttura strutture strutturale "
    "strutturali costruttivi costruttive costruzione impalcato sovrastruttura descrizione "
    "traffico esposizione pericolosita vulnerabilita sisma sismica sismici sismicita sito "
    "parametri classificazione general data information details identification location geometry "
    "dimensions structure structural construction deck superstructure traffic seismic site "
    "valori misure tecnica principali altri altre scheda esercizio values measures measurements "
    "technical characteristics attributes properties description info main other".split()
)
# Under these group labels, even a span or a scheme describes later works.
_RETROFIT_TOKENS = frozenset(
    "adeguamento miglioramento rinforzo consolidamento intervento interventi lavori progetto "
    "allargamento ampliamento retrofit widening works project".split()
)
_STRUCTURE_ATTRIBUTES = ("total_length", "max_span", "spans", "static_scheme", "deck_material")
# Tokens that identify the row above the headers as the table's title.
_TITLE_TOKENS = frozenset(
    "censimento elenco catasto inventario provincia regione comune metropolitana compartimento "
    "inventory list county".split()
)


class MatchStrength(IntEnum):
    WEAK = 1  # no discriminative token: the values must confirm the match
    MODERATE = 2  # such as Anno or Tipologia: the values must not contradict it
    STRONG = 3


class _HeaderMatch(NamedTuple):
    strength: MatchStrength
    is_exact: bool  # the header is exactly one synonym


def _list_synonyms(attribute: Attribute) -> dict[str, MatchStrength]:
    strong = f"{attribute.name}|{attribute.headers}"
    declared = zip(MatchStrength, (attribute.faint_headers, attribute.vague_headers, strong))
    return {text: strength for strength, texts in declared for text in texts.split("|") if text}


@cache
def _get_lexicon() -> frozenset[str]:
    synonyms = chain.from_iterable(map(_list_synonyms, ATTRIBUTES.values()))
    tokens = map(tokenize_header, synonyms)
    return EXCLUDING_TOKENS.union(EXPANSIONS, _NEUTRAL_TOKENS, _NEUTRAL_CHOICE_TOKENS, *tokens)


@lru_cache(maxsize=4096)
def _expand_token(token: str) -> frozenset[str]:
    """Return the known tokens that `token` may abbreviate, or none if one is an excluding token."""
    if token in _get_lexicon() or len(token) < _MIN_ABBREVIATION_LENGTH:
        return frozenset([EXPANSIONS.get(token, token)])
    longer = {known for known in _get_lexicon() if known.startswith(token)}
    if not longer.isdisjoint(EXCLUDING_TOKENS):
        return frozenset()
    return frozenset(EXPANSIONS.get(known, known) for known in longer or [token])


def _list_truncations(attribute: Attribute) -> set[str]:
    """Return the synonyms as shapefile names: 10 characters, 10 bytes, or _ for an accent."""
    return {
        compact_text(truncation)
        for synonym in _list_synonyms(attribute)
        for spelling in (synonym, synonym.replace(" di ", " "), synonym.replace(" ", ""))
        if len(spelling.encode()) > SHAPEFILE_NAME_LENGTH
        for truncation in (
            spelling[:SHAPEFILE_NAME_LENGTH],
            spelling.encode()[:SHAPEFILE_NAME_LENGTH].decode(errors="ignore"),
            re.sub(r"[^ -~]", "_", spelling[:SHAPEFILE_NAME_LENGTH]),
        )
    }


class _SynonymIndex:
    """The synonyms of one attribute: by their letters, by their tokens, and truncated."""

    def __init__(self, attribute: Attribute) -> None:
        self.attribute = attribute
        self.by_key: dict[str, MatchStrength] = {}
        self._by_tokens: dict[frozenset[str], MatchStrength] = {}
        for synonym, strength in _list_synonyms(attribute).items():
            self.by_key[compact_text(synonym)] = strength
            if tokens := [EXPANSIONS.get(token, token) for token in self._list_tokens(synonym)]:
                self._by_tokens[frozenset(tokens)] = strength
        self.tokens = frozenset[str]().union(*self._by_tokens)
        self._neutral_tokens = _NEUTRAL_TOKENS.union(attribute.harmless_words.split())
        if isinstance(attribute, Choice):
            self._neutral_tokens |= _NEUTRAL_CHOICE_TOKENS
        self.truncations = _list_truncations(attribute)
        if attribute is ADTT_PER_LANE:  # a truncated header without "per lane" is the total
            self.truncations -= _list_truncations(ADTT)

    def _list_tokens(self, header: str) -> list[str]:
        """Return the tokens of `header`, without those that only qualify a traffic count."""
        tokens = tokenize_header(header)
        if self.attribute is ADTT:
            tokens = [token for token in tokens if not PERCENTAGE_TOKEN.fullmatch(token)]
        if self.attribute not in TRAFFIC_COUNTS:
            return tokens
        return [
            token for token in tokens if not _TRAFFIC_TERM.fullmatch(EXPANSIONS.get(token, token))
        ]

    def match_header(self, header: str) -> _HeaderMatch | None:
        """Match `header`, ignoring a bracketed remark unless it is a unit or an excluding token."""
        if (match := self._match_full_header(header)) or not _REMARK.search(header):
            return match
        for remark in _REMARK.findall(split_header_unit(self.attribute, header)[0]):
            tokens = set(tokenize_header(remark))
            may_be_unit = len(self.attribute.units) > 1 and _POSSIBLE_UNIT.fullmatch(remark.strip())
            is_per_direction = self.attribute is LANES and tokens & {"senso", "direction"}
            if may_be_unit or is_per_direction or tokens & EXCLUDING_TOKENS:
                return None
        match = self._match_full_header(_REMARK.sub(" ", header))
        is_strong = match and match.strength == MatchStrength.STRONG
        return _HeaderMatch(MatchStrength.STRONG, False) if is_strong else None

    def _match_full_header(self, header: str) -> _HeaderMatch | None:
        """Match `header` by the letters of one synonym, or by synonyms' tokens in any order."""
        rest, unit = split_header_unit(self.attribute, header)
        if unit == "thousands" and is_yearly_header(header):
            return None  # thousands a year is not a supported unit
        for spelling in (header, rest):
            if strength := self.by_key.get(compact_text(normalise_header(spelling))):
                return _HeaderMatch(strength, True)
        # In "N. campate" the unit is also the discriminative token.
        match = self._match_tokens(rest) or self._match_tokens(header)
        if match and self.attribute in TRAFFIC_COUNTS and not is_daily_header(header):
            return match._replace(strength=MatchStrength.MODERATE)
        return match

    def _match_tokens(self, header: str) -> _HeaderMatch | None:
        tokens = self._list_tokens(header)
        specific = [
            token for token in tokens if self._neutral_tokens.isdisjoint(_expand_token(token))
        ]
        is_ambiguous = len(specific) == 1 and specific[0] in _AMBIGUOUS_TOKENS
        if is_ambiguous or tokenize_text(header) in (["tipo"], ["type"]):
            return None
        expansions = list(map(_expand_token, tokens))
        present = frozenset().union(*expansions)
        matched = [known for known in self._by_tokens if known <= present]
        if not matched or any(map(self._neutral_tokens.union(*matched).isdisjoint, expansions)):
            return None
        is_exact = any(not any(map(known.isdisjoint, expansions)) for known in matched)
        return _HeaderMatch(max(self._by_tokens[known] for known in matched), is_exact)

    def rate_truncation(self, header: str) -> MatchStrength | None:
        """Rate `header` as a shapefile's truncation: "Schema sta" is specific, "Livello di" not."""
        # A shorter single token, such as Categoria, is usually a complete header.
        min_length = SHAPEFILE_NAME_LENGTH - (0 if header.isalpha() and header.isascii() else 2)
        has_truncated_length = min_length <= len(header) <= SHAPEFILE_NAME_LENGTH
        if not has_truncated_length or compact_text(header) not in self.truncations:
            return None
        if header.casefold() == self.attribute.name[:SHAPEFILE_NAME_LENGTH]:
            return MatchStrength.STRONG
        *leading, last = tokenize_header(header) or [""]
        lexicon = _get_lexicon()
        if not leading:  # one long token, or several concatenated: YEARCONSTR
            is_specific = last not in lexicon and len(tokenize_text(header)) < 2
        elif (last in lexicon and len(last) >= _MIN_ABBREVIATION_LENGTH) or not _expand_token(last):
            is_specific = False
        else:
            endings = [token for token in lexicon if len(last) > 2 and token.startswith(last)]
            completions = (" ".join([*leading, ending]) for ending in ("", *endings))
            is_specific = any(map(self._match_tokens, completions))
        return MatchStrength.MODERATE if is_specific else MatchStrength.WEAK


_get_synonym_index = cache(_SynonymIndex)


def _prefilter_synonyms(header: str) -> list[_SynonymIndex]:
    """Return the indexes that share a token or substring with `header`.

    Header detection tests every cell of the top rows, so full matching would be too slow.
    """
    if "%" in header:  # only these can be percentages
        return [_get_synonym_index(PGA), _get_synonym_index(ADTT)]
    present = frozenset().union(*map(_expand_token, tokenize_header(header)))
    key = compact_text(normalise_header(header))
    return [
        index
        for index in map(_get_synonym_index, ATTRIBUTES.values())
        if present & index.tokens
        or any(map(key.__contains__, index.by_key))
        or key in index.truncations
    ]


def parse_return_period(header: str) -> int | None:
    """Return the years in a PGA `header`, such as T50ag, ag (TR = 50), SLD or 10% in 50 years."""
    return split_period(header[:MAX_HEADER_LENGTH])[1]


def is_pga_header(header: str) -> bool:
    """Return whether `header` names a PGA of any return period."""
    return PGA.name in _compute_strengths(header)


def get_match_strengths(header: str) -> Mapping[str, MatchStrength]:
    """Return the match strength of `header` for each attribute that it may name."""
    strengths = _compute_strengths(header)
    if PGA.name in strengths and parse_return_period(header) not in (None, REFERENCE_PERIOD):
        return {}
    return strengths


def list_candidate_attributes(header: str) -> tuple[str, ...]:
    """Return the attributes that `header` matches more than weakly."""
    strengths = get_match_strengths(header)
    return tuple(name for name in strengths if strengths[name] > MatchStrength.WEAK)


@lru_cache(maxsize=4096)
def _compute_strengths(header: str) -> Mapping[str, MatchStrength]:
    strengths, exact, truncated = {}, {}, {}
    for synonyms in _prefilter_synonyms(header) if len(header) <= MAX_HEADER_LENGTH else ():
        name = synonyms.attribute.name
        if match := synonyms.match_header(header):
            strengths[name] = match.strength
            if match.is_exact:
                exact[name] = match.strength
        if strength := synonyms.rate_truncation(header):
            truncated[name] = strength
    strengths = exact or strengths
    may_be_truncated = truncated and header[-1:].isalpha() and len(tokenize_header(header)) > 1
    if strengths and may_be_truncated and strengths.keys().isdisjoint(truncated):
        # "TGM veicol" is more likely truncated from "TGM veicoli pesanti" than the total traffic.
        return dict.fromkeys(truncated, MatchStrength.WEAK)
    # The first standard name wins: in existing shapefiles seismic_de is seismic_design.
    standard = [item for item in truncated.items() if item[1] == MatchStrength.STRONG]
    return dict(standard[:1]) or strengths or truncated


def is_structure_header(header: str) -> bool:
    """Return whether `header` strongly matches an attribute of the structure."""
    return MatchStrength.STRONG in map(get_match_strengths(header).get, _STRUCTURE_ATTRIBUTES)


def find_columns(headers: Iterable[str], *meanings: str) -> list[int]:
    """Return the indexes of the `headers` whose role or candidate attribute is in `meanings`."""
    return [
        index
        for index, header in enumerate(headers)
        if {get_header_role(header), *list_candidate_attributes(header)}.intersection(meanings)
    ]


def join_group_header(group: str, name: str, is_general: bool = False) -> str:
    """Return `name`, prefixed with its `group` label if that changes its meaning."""
    if is_pga_header(name) and parse_return_period(name) and parse_return_period(group):
        return name
    joined_header = f"{group} {name}".strip()
    group_tokens = set(tokenize_header(group))
    name_strengths = get_match_strengths(name)
    if not name_strengths:
        is_excluded = get_header_role(name) in ("id", "name") and group_tokens & EXCLUDING_TOKENS
        gains_meaning = (
            list_candidate_attributes(joined_header)
            or is_pga_header(joined_header)
            or (get_header_role(joined_header) and not get_header_role(name))
        )
        return joined_header if gains_meaning or is_excluded else name
    if PGA.name in name_strengths and parse_return_period(group) or group_tokens & NON_DECK_TOKENS:
        return joined_header
    if _interpret_header(joined_header) not in ({}, _interpret_header(name)):
        return joined_header
    if max(name_strengths.values()) == MatchStrength.STRONG:
        return name
    if group_tokens & _TITLE_TOKENS or (is_general and group_tokens.isdisjoint(_RETROFIT_TOKENS)):
        is_neutral = group_tokens.isdisjoint(EXCLUDING_TOKENS - _TITLE_TOKENS)
    else:
        is_neutral = all(token in _NEUTRAL_GROUPS or token.isdigit() for token in group_tokens)
    return name if is_neutral else joined_header


def _interpret_header(header: str) -> dict[str, tuple[MatchStrength, str]]:
    """Return the match strength and the unit of `header`, by attribute."""
    return {
        name: (strength, parse_header_unit(ATTRIBUTES[name], header))
        for name, strength in get_match_strengths(header).items()
    }
