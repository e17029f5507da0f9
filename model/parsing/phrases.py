"""Match the declared phrases of an attribute in tokenized text, in full or abbreviated."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import lru_cache

from ..schema.attribute_types import BARE_ANSWERS, Choice
from ..schema.attributes import get_choice
from ..schema.tokenization import compact_text, fold_text, tokenize_text

Masks = dict[str, int]  # by attribute

STOP_WORDS = frozenset(
    "a ad in di d su sul sulla sull sullo sopra con e il la lo l ponte ponticello viadotto "
    "cavalcavia sovrappasso attraversamento impalcato struttura classe categoria cat tipo livello "
    "the of on over with and bridge viaduct class category type level multiple single cl "
    "criteri".split()
)
_MAX_PHRASE_TOKENS = 6
_MIN_UNMARKED_LENGTH = 4
_MIN_UNMARKED_NAME_LENGTH = 6  # Torre and Cava are not torrente and cavalcaferrovia
_MIN_MARKED_LENGTH = 3
_MIN_INFLECTED_LENGTH = 5
_CONTRACTION = re.compile(r"(?<![\w.])([a-z]{1,4})\.([a-z]{2,4})\b")


class PhraseIndex:
    """The phrases of an attribute and of its related attributes."""

    def __init__(self, attribute: Choice) -> None:
        # A bare "si" in a static scheme does not imply continuity.
        answers = BARE_ANSWERS.split("|")
        declared = {
            phrase: meaning
            for name in attribute.related_attributes
            for phrase, meaning in _collect_declared_phrases(get_choice(name)).items()
            if phrase not in answers
        }
        declared.update(_collect_declared_phrases(attribute))
        self.by_compact_text = dict(zip(map(compact_text, declared), declared.values()))
        self._by_initial: dict[str, list[tuple[list[str], Masks]]] = defaultdict(list)
        for phrase, meaning in declared.items():
            self._by_initial[compact_text(phrase)[:1]].append((tokenize_text(phrase), meaning))
        has_names = attribute.allows_proper_names
        self._min_unmarked_length = _MIN_UNMARKED_NAME_LENGTH if has_names else _MIN_UNMARKED_LENGTH
        self._tokens = {token for phrase in declared for token in tokenize_text(phrase)}

    def expand_contractions(self, text: str) -> str:
        """Return folded `text` with contractions such as F.so and Prov.le expanded."""
        return _CONTRACTION.sub(self._expand_match, fold_text(text))

    def _expand_match(self, match: re.Match[str]) -> str:
        start, end = match.groups()
        tokens = [token for token in self._tokens if re.fullmatch(f"{start}.+{end}", token)]
        return tokens[0] if len(tokens) == 1 else match[0]

    def match_exact(self, tokens: Sequence[str], start: int) -> tuple[Masks, int]:
        """Return the masks of the longest phrase at `tokens[start]`, or {}, and its end index."""
        for end in range(min(len(tokens), start + _MAX_PHRASE_TOKENS), start, -1):
            if meaning := self.by_compact_text.get("".join(tokens[start:end])):
                return meaning, end
        return {}, start + 1

    def match_phrase(
        self, tokens: Sequence[str], start: int, dotted_tokens: Collection[str]
    ) -> tuple[Masks, int]:
        """Match as `match_exact`, allowing abbreviations. `dotted_tokens` end in a full stop."""
        meaning, end = self.match_exact(tokens, start)
        if tokens[start] in STOP_WORDS:
            return meaning, end
        meanings_by_length = defaultdict(list)
        for phrase, masks in self._by_initial.get(tokens[start][0], ()):
            is_longer = (end - start if meaning else 0) < len(phrase) <= len(tokens) - start
            if is_longer and all(
                self._is_variant(token, full_token, token in dotted_tokens or len(phrase) > 1)
                for token, full_token in zip(tokens[start:], phrase)
            ):
                meanings_by_length[len(phrase)].append(masks)
        length, (first, *others) = max(meanings_by_length.items(), default=(0, [{}]))
        common_masks = {
            name: mask
            for name, mask in first.items()
            if all(other.get(name) == mask for other in others)
        }
        return (common_masks, start + length) if common_masks else (meaning, end)

    def _is_variant(self, token: str, full_token: str, is_marked: bool) -> bool:
        """Return whether `token` is `full_token`, a prefix of it, or an inflection of it.

        `is_marked` (by a full stop, or by the rest of a phrase) allows a shorter prefix.
        """
        min_length = _MIN_MARKED_LENGTH if is_marked else self._min_unmarked_length
        if token == full_token or (len(token) >= min_length and full_token.startswith(token)):
            return True
        may_be_inflected = min(len(token), len(full_token)) >= _MIN_INFLECTED_LENGTH
        return may_be_inflected and _get_stem(token) == _get_stem(full_token)


@lru_cache(maxsize=256)
def get_phrase_index(attribute: Choice) -> PhraseIndex:
    return PhraseIndex(attribute)


def find_dotted_tokens(text: str) -> set[str]:
    return set(re.findall(r"([a-z]+)\.", text))


def _collect_declared_phrases(attribute: Choice) -> dict[str, Masks]:
    declared = {
        name: {attribute.name: attribute.encode_mask([name])} for name in attribute.categories
    }
    for declared_meaning, phrases in attribute.words.items():
        categories, *others = declared_meaning.split("; ")
        meaning = {attribute.name: attribute.encode_mask(categories.split(" or "))}
        for name, category in (other.split("=") for other in others):
            meaning[name] = get_choice(name).encode_mask([category])
        declared.update(dict.fromkeys(phrases.split("|"), meaning))
    return {fold_text(phrase): meaning for phrase, meaning in declared.items()}


def _get_stem(token: str) -> str:
    return token[:-1].removesuffix("h") if token[-1] in "aeio" else token + "."
