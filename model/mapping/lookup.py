"""Parses user-defined lookup tables: rows of attribute, value and meaning."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches

from ..common.messages import BridgeRiskError, tr
from ..parsing.value_map import make_value_key
from ..schema.attribute_types import Attribute, Choice
from ..schema.attributes import ATTRIBUTES
from ..schema.display_labels import substitute_attribute_labels
from ..schema.tokenization import (
    Meaning,
    compact_text,
    convert_to_text,
    get_phrase_meanings,
    make_lookup_key,
    tokenize_text,
)
from .column_reader import ColumnReader, create_constant_column

Lookup = dict[str, dict[str, Meaning]]


def parse_value(attribute: Attribute, text: str) -> Meaning | None:
    """Parse `text` outside any column, as for a constant. Return None if it is unrecognised."""
    meaning, note = ColumnReader(attribute, create_constant_column(text), {}).parse_cell(text)
    return None if note and not meaning else meaning


def build_lookup(rows: Iterable[Sequence[object]], attributes: Mapping[str, Attribute]) -> Lookup:
    """Return the meanings in `rows` by attribute and value.

    Rows without a meaning are skipped, so a partly completed table is valid.
    """
    exact: Lookup = defaultdict(dict)
    numeric: Lookup = defaultdict(dict)  # without leading zeros
    for name, value, meaning_text in (map(convert_to_text, row) for row in rows):
        if not meaning_text:
            continue
        attribute = attributes.get(name) or attributes.get("_".join(tokenize_text(name)))
        if attribute is None:
            message = tr(
                "LOOKUP or the setup names the attribute '{name}'. Use one of: {names}.",
                name=name,
                names=", ".join(attributes),
            )
            raise BridgeRiskError(message)
        meaning = _parse_meaning(attribute, value, meaning_text)
        if exact[attribute.name].setdefault(make_lookup_key(value), meaning) != meaning:
            message = tr(
                "LOOKUP or the setup gives two meanings for '{value}'. Keep one.", value=value
            )
            raise BridgeRiskError(message)
        if numeric[attribute.name].setdefault(make_value_key(value), meaning) != meaning:
            numeric[attribute.name][make_value_key(value)] = {}
    return {name: numeric[name] | meanings for name, meanings in exact.items()}


def _parse_meaning(attribute: Attribute, value: str, meaning_text: str) -> Meaning:
    meaning: Meaning = {}
    for part in meaning_text.split(";"):
        name, _, text = (token.strip() for token in part.partition("="))
        target, text = (ATTRIBUTES[name], text) if name in ATTRIBUTES else (attribute, part.strip())
        parsed = parse_value(target, text)
        if parsed is None:
            categories = target.categories if isinstance(target, Choice) else ()
            message = tr(
                "LOOKUP or the setup says that '{value}' means '{means}', which is no value of "
                "{name}. Use {accepted}.",
                value=value,
                means=meaning_text,
                name=substitute_attribute_labels(target.name),
                accepted=", ".join(categories) or tr("a number or a band"),
            )
            raise BridgeRiskError(message)
        meaning.update(parsed)
    return meaning


def suggest_meaning(attribute: Attribute, value: str) -> str | None:
    """Return the meaning of the known phrase closest to `value` or to one of its tokens."""
    known = dict(get_phrase_meanings(attribute))
    if isinstance(attribute, Choice):
        known.update({compact_text(category): category for category in attribute.categories})
    tokens = [(token, 0.85) for token in tokenize_text(value)[:10] if len(token) > 2]
    for text, cutoff in [(compact_text(value), 0.7), *tokens]:
        for match in get_close_matches(text[:60], known, n=1, cutoff=cutoff):
            return known[match]
    return None
