"""Parse numbers with either decimal mark, thousands separators and units."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache

from ..schema.attribute_types import Attribute
from ..schema.attributes import TRAFFIC_COUNTS
from ..schema.tokenization import find_ambiguous_separator, normalise_text

NUMBER_PATTERN = (
    r"(?:\d{1,3}(?:[ ']\d{3})+(?!\d)(?:[.,]\d+)?|\d+(?:[.,]\d+)*|[.,]\d+)(?:e[-+]?\d{1,2})?"
)
GROUPED_NUMBER = re.compile(r"[1-9]\d{0,2}([.,])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")


class AmbiguousValueError(Exception):
    """The text has two interpretations, and its column does not disambiguate them."""


def parse_number(token: str, separates_thousands: bool = False) -> float:
    """Parse a `token` of NUMBER_PATTERN. `separates_thousands` resolves an ambiguous separator."""
    if token.isdecimal():
        return float(token)
    token = token.replace(" ", "").replace("'", "")
    grouped = GROUPED_NUMBER.fullmatch(token)
    if grouped and (separates_thousands or not find_ambiguous_separator(token)):
        token = token.replace(grouped[1], "")
    return float(token.replace(",", "."))


def infer_separator_convention(
    texts: Iterable[str], typical_range: tuple[float, float], is_count: bool
) -> dict[str, bool]:
    """Return, for each mark that `texts` disambiguate, whether it separates thousands.

    The evidence is the unambiguous numbers, else which interpretation fits `typical_range`.
    """
    ambiguous_values: dict[str, list[float]] = {".": [], ",": []}
    votes: dict[str, set[bool]] = {".": set(), ",": set()}
    three_decimals = set()
    for text in texts:
        for token in re.findall(NUMBER_PATTERN, normalise_text(text)):
            marks = re.findall("[.,]", token)
            if find_ambiguous_separator(token):
                ambiguous_values[marks[0]].append(parse_number(token))
            elif len(marks) == 1 or GROUPED_NUMBER.fullmatch(token) and marks:
                last_is_decimal = marks.count(marks[-1]) == 1
                votes[marks[-1]].add(not last_is_decimal)
                if len(set(marks)) == 2:
                    votes[marks[0]].add(True)
                if last_is_decimal and re.search(r"[.,]\d{3}", token[token.rindex(marks[-1]) :]):
                    three_decimals.add(marks[-1])
    low, high = typical_range
    convention = {}
    for mark, other in (".,", ",."):
        # Counts rarely have three decimals, so a minority of outliers is tolerated.
        max_outlier_count = len(ambiguous_values[mark]) // 2 if is_count else 0
        plausible = {
            is_thousands
            for is_thousands, factor in ((True, 1000), (False, 1))
            if sum(not low <= value * factor <= high for value in ambiguous_values[mark])
            <= max_outlier_count
        }
        candidates = votes[mark] or plausible
        if len(candidates) != 1 and not votes[mark]:
            candidates = {not vote for vote in votes[other]} or ({True} if is_count else candidates)
        if is_count and candidates == {False} and votes[mark] and mark not in three_decimals:
            continue  # 12.500 vehicles is still ambiguous in a column with 850.5
        if len(candidates) == 1:
            convention[mark] = candidates.pop()
    return convention


def infer_separators(attribute: Attribute, texts: Iterable[str], factor: float) -> dict[str, bool]:
    """Return `infer_separator_convention` for `texts` of `attribute` in the unit `factor`."""
    low, high = attribute.typical_range
    is_count = attribute in TRAFFIC_COUNTS and factor <= 1
    return infer_separator_convention(texts, (low / factor, high / factor), is_count)


@lru_cache(maxsize=256)
def _index_units(attribute: Attribute) -> dict[str, tuple[str, float]]:
    """Return the canonical spelling and the factor of each unit spelling of `attribute`."""
    return {
        _make_unit_key(spelling): (spellings.split("|")[0], factor)
        for spellings, factor in attribute.units.items()
        for spelling in spellings.split("|")
    }


def _make_unit_key(text: str) -> str:
    return re.sub(r"[ .]", "", normalise_text(text))


def get_unit_name(attribute: Attribute, text: str) -> str:
    """Return the canonical spelling of the unit `text`, or "" if `attribute` has no such unit."""
    return _index_units(attribute).get(_make_unit_key(text), ("", None))[0]


def get_unit_factor(attribute: Attribute, text: str) -> float | None:
    """Return the factor from the unit `text` to the standard unit of `attribute`, or None."""
    return _index_units(attribute).get(_make_unit_key(text), ("", None))[1]
