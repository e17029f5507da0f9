"""Parse a cell of a numeric attribute: a number, a band, a list of spans, a date or a period."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from dataclasses import dataclass

from ..schema.attribute_types import Attribute
from ..schema.attributes import MAX_SPAN, SPANS, TOTAL_LENGTH, YEARS
from ..schema.tokenization import (
    Meaning,
    compact_text,
    find_ambiguous_separator,
    fold_text,
    get_phrase_meanings,
    normalise_text,
)
from .numbers import NUMBER_PATTERN, AmbiguousValueError, get_unit_factor, parse_number
from .periods import Interval, parse_period

_AMOUNT = re.compile(rf"([^\d+-]*?) ?([-+]?)({NUMBER_PATTERN}) ?(.*)")
# Tokens around a number that do not change its value.
_QUALIFIERS = re.compile(
    r"^(?:circa|ca\.?|c\.|about|approx\.?|~|n[r°.]+|(?:ag|l) ?="
    r"|limit(?:e|azione|ato)?(?: a| di)?) ?"
    r"|(?: circa| ca\.?| ?\?|\.)$"
)
_MAX_MARKER = re.compile(r"^max\.? ?| ?\(?max\)?$")
_TIMES = re.compile(r"(?<=\d)(?: ?\* ?| (?:campate )?da )(?=\d)")  # 3*25, 3 campate da 25
# A length such as 12.5 that a spreadsheet converted to a date is not a list of spans.
_DATE = re.compile(r"\d{4}[-/]\d\d?[-/]\d|\d\d?[-/]\d\d?[-/]\d{4}|0\d[-/]|\d\d?[-/]0\d")
_BOUNDS = {
    "<=": r"<=|=<|fino (?:al?)|up to|max\.?|entro(?: il)?",
    "<": r"<|ante|prima del|(?:precedente|anteriore) al|pre-?|before|meno di|inferiore a"
    r"|under|below|less than",
    ">=": r">=|=>|almeno|at least|dal|since",
    ">": r">|post-?|dopo(?: il)?|(?:successiv[oa]|posteriore) al|after|oltre|pi[uù] di|superiore a"
    r"|over|above|more than",
}
_RANGES = (
    re.compile(r"(\d.*?) ?<=? ?[a-z_]+ ?<=? ?(\d.*)"),
    re.compile(r">=? ?(\d.*?),? ?(?:e |and )?<=? ?(\d.*)"),
    re.compile(r"(?:tra|fra|between|dal?|from) (?:il )?(\d.*?) (?:e|and|al?|to) (?:il )?(\d.*)"),
    re.compile(r"(\d[^-]*?) ?(?:(?<!\de)-|\bto\b) ?(\d[^-]*)"),
)
# The zones of OPCM 3519/2006, from 1 to 4, as the edges of their bands in g.
_ZONES = ((0.25, None), (0.15, 0.25), (0.05, 0.15), (None, 0.05))
_ZONE_NUMBERS = dict(zip("i ii iii iv alta media bassa moltobassa".split(), "12341234"))
ZONE_PREFIX = re.compile(r"^(?:zona(?: sismica)?|zone|z)\.? ?")
_SUBZONES = re.compile(r"[1-4] ?[abs]?(?: ?[-/,e] ?[1-4] ?[abs]?)*")
HAZARD_BANDS = {"bassa": "<0.05", "basso": "<0.05", "media": "0.10-0.15", "medio": "0.10-0.15"}


@dataclass(frozen=True)
class QuantityParser:
    attribute: Attribute
    factor: float = 1.0  # from the header's unit; a unit in the cell overrides it
    get_convention: Callable[[], dict[str, bool]] = dict  # called only for an ambiguous separator

    def parse(self, text: str) -> Meaning | None:
        """Return the intervals that `text` determines, by attribute, or None if it is invalid."""
        phrases = get_phrase_meanings(self.attribute)
        if text[:1].isalpha() and (declared := phrases.get(compact_text(text))):
            return QuantityParser(self.attribute).parse(declared)
        text = _QUALIFIERS.sub("", normalise_text(text))
        if self.attribute is MAX_SPAN:
            text = _TIMES.sub("x", _MAX_MARKER.sub("", text))
        if self.attribute in YEARS:
            text = re.sub(r"^((?:ante|post|prima del|dopo il) ?)'([3-9]\d)$", r"\g<1>19\2", text)
        try:
            interval = parse_period(text) if self.attribute in YEARS else None
            interval = interval or self._parse_interval(text)
            return {self.attribute.name: interval} if interval else self._parse_span_list(text)
        except ValueError:  # a malformed number, such as 1.2.3
            return None

    def _parse_amount(self, text: str, factor: float | None = None) -> float | None:
        match = _AMOUNT.fullmatch(text.strip())
        if not match:
            return None
        prefix, sign, token, suffix = match.groups()
        unit = (prefix + suffix).strip()
        factor = get_unit_factor(self.attribute, unit) if unit else factor or self.factor
        if factor is None:
            return None
        return self.parse_token(token, factor) * (-1 if sign == "-" else 1)

    def parse_token(self, token: str, factor: float | None = None) -> float:
        """Parse the number `token` into the standard unit. `factor` overrides the header's."""
        mark = find_ambiguous_separator(token)
        is_thousands = self.get_convention().get(mark) if mark else False
        if is_thousands is None:
            raise AmbiguousValueError
        return round(parse_number(token, is_thousands) * (factor or self.factor), 9)

    def _get_trailing_unit_factor(self, text: str) -> float | None:
        """Return the factor of the unit that ends `text`. It applies to a range or a list."""
        match = _AMOUNT.fullmatch(text.strip())
        return get_unit_factor(self.attribute, match[4]) if match else None

    def _parse_interval(self, text: str) -> Interval | None:
        value = self._parse_amount(text)
        if value is not None:
            return value, value
        min_value, max_value = self.attribute.limits
        for sign, bound_pattern in _BOUNDS.items():
            match = re.fullmatch(rf"(?:{bound_pattern}) ?(\d.*)", text)
            edge = self._parse_amount(match[1]) if match else None
            if edge is not None:
                if "=" not in sign:
                    edge = math.nextafter(edge, -math.inf if sign == "<" else math.inf)
                return (min(min_value, edge), edge) if "<" in sign else (edge, max(max_value, edge))
        for pattern in _RANGES:
            if match := pattern.fullmatch(text):
                low = self._parse_amount(match[1], self._get_trailing_unit_factor(match[2]))
                high = self._parse_amount(match[2])
                if low is not None and high is not None and low < high:
                    # The published middle bands exclude their bounds.
                    includes_low = text.startswith(">=")
                    includes_high = text[: match.start(2)].rstrip().endswith("<=")
                    first = low if includes_low else math.nextafter(low, high)
                    return first, high if includes_high else math.nextafter(high, low)
        return None

    def _parse_span_list(self, text: str) -> Meaning | None:
        """Parse spans such as 20+35+20, 3x25 or "Total=64 (1)=12;(2)=52;"."""
        if self.attribute not in (MAX_SPAN, TOTAL_LENGTH, SPANS) or _DATE.match(text):
            return None
        numbered = re.findall(r"\(\d+\) ?= ?([^;(]*)", text)
        items = numbered or re.split(r"[+;/]|, |(?<=\d) ?- ?(?=\d)", text.strip("; "))
        if self.attribute is not MAX_SPAN and (numbered or re.search(r"[;/-]|, ", text)):
            return None
        unit = self._get_trailing_unit_factor(re.split(r"x(?= ?\d)", items[-1])[-1])
        lengths = []
        for item in items:
            repeated = re.fullmatch(r"(\d{1,3}) ?x ?(\d.*)", item.strip())
            length = self._parse_amount(repeated[2] if repeated else item, unit)
            if length is None or length <= 0:
                return None
            if repeated and repeated[2].isdigit() and int(repeated[2]) < int(repeated[1]):
                raise AmbiguousValueError  # 25x3: three spans of 25 m, or 25 of 3 m
            lengths += [length] * (int(repeated[1]) if repeated else 1)
        # In a column of span counts, 3x25 and 20+35 are lengths.
        is_count = self.attribute is not SPANS or ("x" not in text and min(lengths, default=0) < 6)
        if not lengths or not is_count:
            return None
        span_values = {"max_span": (max(lengths),) * 2, "spans": (len(lengths),) * 2}
        if self.attribute is MAX_SPAN:
            return {**span_values}
        are_spans = self.attribute is TOTAL_LENGTH and _is_plausible_span_list(lengths)
        return {self.attribute.name: (sum(lengths),) * 2, **(span_values if are_spans else {})}


def _is_plausible_span_list(lengths: list[float]) -> bool:
    min_length, max_length = MAX_SPAN.typical_range
    return 1 < len(lengths) <= SPANS.typical_range[1] and min_length <= max(lengths) <= max_length


def parse_zone_band(text: str) -> str:
    """Return the PGA band, such as "0.15-0.25", of zones such as 2, 2B, II or Media, or ""."""
    zone_text = ZONE_PREFIX.sub("", fold_text(text))
    zone_text = _ZONE_NUMBERS.get(compact_text(zone_text).replace("sismicita", ""), zone_text)
    if not _SUBZONES.fullmatch(zone_text):
        return ""
    zones = [int(number) - 1 for number in re.findall(r"\d", zone_text)]
    low = _ZONES[max(zones)][0]
    high = _ZONES[min(zones)][1]
    if low and high:
        return f"{low}-{high}"
    return f">{low}" if low else f"<={high}" if high else ""


def is_intermediate_class(text: str) -> bool:
    """Return whether `text` is Medio-Alta or Medio-Bassa, which are hazard classes but no zones."""
    return bool(re.fullmatch(r"medi[oa](?:alt|bass)[ao]", compact_text(text)))
