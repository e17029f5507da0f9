"""Parses the units and return periods in headers, and validates user-selected units."""

from __future__ import annotations

import math
import re
from functools import lru_cache

from ..common.messages import BridgeRiskError, tr
from ..parsing.numbers import get_unit_factor, get_unit_name
from ..schema.attribute_types import Attribute
from ..schema.attributes import (
    ADTT,
    ATTRIBUTES,
    FRACTION,
    LANES,
    PER_CARRIAGEWAY,
    PER_YEAR,
    PERCENT,
    PGA,
    TRAFFIC_COUNTS,
    YEARS,
    ZONE,
)
from ..schema.display_labels import get_unit_label
from ..schema.tokenization import compact_text, tokenize_text
from .header_tokens import tokenize_header

# Format hints below or after a header, which imply no conversion.
_HINTS = re.compile(
    r"s[iì] ?/ ?no|s/n|yes ?/ ?no|y/n|n[ro°.]*|-|aaaa|yyyy|tgm|adtt?|pga|ag|a-[ce]|t1-t4|cda"
)
_YEAR_HINTS = ("anno", "year")
_ANGLE_HINTS = ("°", "gradi", "deg", "degrees")
_CURRENCIES = ("€", "$", "£", "eur", "euro")
_DAILY = re.compile(r"tgm\w?|a?adtt?|giorn\w*|gg|die|daily|day")
YEARLY = re.compile(r"annu[oia]|annual[ei]?|yearly")
PERCENTAGE_TOKEN = re.compile(r"perc|percent|percentuale|percentage|pct|quota|incidenza|share")
_PER_CARRIAGEWAY = re.compile(
    r"(?:(?:per|x|ogni|singola|ciascuna|each)[ _])*(?:carreggiata|carr(?![a-z])|carriageway)",
    re.IGNORECASE,
)
_ZONE_HEADERS = "zona sismica|zona sism|zona sismi|classificazione sismica|seismic zone"
_ZONE_TOKEN_SETS = [set(header.split()) for header in _ZONE_HEADERS.split("|")]
# Units that are not a multiple of the standard unit.
_SCALES = {ADTT.name: (PERCENT, FRACTION), PGA.name: (ZONE,), LANES.name: (PER_CARRIAGEWAY,)}
REFERENCE_PERIOD = 475
# Return periods for an ordinary structure. Explicit years in a header take precedence.
_LIMIT_STATES = {"slo": 30, "sld": 50, "slv": 475, "slc": 975}
_YEARS = r"(?:[ _]?(?:anni|years?|yrs?|y|a)(?![a-z]))?"
_EXCEEDANCE_PROBABILITY = re.compile(
    rf"(?<![\d.,])(\d\d?(?:[.,]\d)?) ?(?:%|pc|pct)?[ _]?(?:in|/)[ _]?50(?!\d){_YEARS}"
    r"|(?<![a-z])p(?:vr|oe)[ _=]*(\d\d?) ?%?"
)
_PERIOD = re.compile(
    r"(?:(?<![a-z])(?:(?:tempo|periodo)[ _](?:di[ _])?ritorno|return[ _]period|t\.?r\.?|rp|t)"
    rf"[ _=:]*|(?<=ag)tr)?(?<![\d.,/^-])([1-9]\d{{1,3}})(?![\d.,]|[ _]?(?:%|°|perc)){_YEARS}"
)
_LIMIT_STATE = re.compile(rf"(?<![a-z])(?:{'|'.join(_LIMIT_STATES)})(?![a-z])")
_CODE_EDITION_YEARS = range(1996, 2100)  # "ag NTC 2018"
_TITLE_PERIOD = re.compile(
    r"\b(?:t\.?r\.?|(?:tempo|periodo) di ritorno|return period)\W*(?:di |of )?([1-9]\d{1,3})\b"
)
_FLOOD_TERM = re.compile(r"idraul|idrolog|pien[ae]\b|alluvion|flood|hydraul")


def get_unit_labels(attribute: Attribute) -> dict[str, str]:
    """Return the label of each unit of `attribute` by stored name, the standard unit first."""
    names = [units.split("|")[0] for units in attribute.units]
    names += _SCALES.get(attribute.name, ())
    return {name: get_unit_label(name) for name in names} if len(names) > 1 else {}


def parse_unit(attribute: Attribute, text: str) -> str:
    """Return the stored name of the unit `text`. Raise if `attribute` has no such unit."""
    name = text if text in _SCALES.get(attribute.name, ()) else get_unit_name(attribute, text)
    if not name:
        message = tr(
            "'{unit}' is no unit of {name}. Use one of: {units}.",
            unit=text,
            name=attribute.name.upper(),
            units=", ".join(get_unit_labels(attribute)) or "-",
        )
        raise BridgeRiskError(message)
    return name


def is_unit(text: str) -> bool:
    """Return whether `text`, a cell below a header, is a unit or a format hint."""
    text = text.strip("()[] ").casefold()
    if _HINTS.fullmatch(text) or text in (*_ANGLE_HINTS, *_CURRENCIES, *_YEAR_HINTS):
        return True
    return any(get_unit_name(attribute, text) for attribute in ATTRIBUTES.values())


def is_ministry_pga(header: str) -> bool:
    return compact_text(header) in ("t475ag", "tr475ag")


def is_zone_header(header: str) -> bool:
    tokens = {token for token in tokenize_header(header) if not token.isdigit()}
    return tokens - {"opcm"} in _ZONE_TOKEN_SETS or compact_text(header) == "zonasismica"


def is_daily_header(header: str) -> bool:
    return any(map(_DAILY.fullmatch, tokenize_header(header)))


def is_yearly_header(header: str) -> bool:
    return any(map(YEARLY.fullmatch, tokenize_header(header))) and not is_daily_header(header)


def parse_header_unit(attribute: Attribute, header: str) -> str:
    """Return the stored name of the unit in `header`, or an empty string."""
    return split_header_unit(attribute, header)[1]


def split_unit_factor(attribute: Attribute, header: str) -> tuple[str, float | None]:
    """Return `header` without its unit, and the unit's conversion factor."""
    rest, unit = split_header_unit(attribute, header)
    return rest, get_unit_factor(attribute, unit)


@lru_cache(maxsize=16384)
def split_header_unit(attribute: Attribute, header: str) -> tuple[str, str]:
    """Return `header` without its unit or PGA return period, and the unit's stored name."""
    if attribute is PGA:
        if is_zone_header(header):
            return header, ZONE
        if is_ministry_pga(header):  # the ministry's grid does not declare its unit
            return split_period(header)[0], "g/10"
        header = split_period(header)[0]
    percentage_tokens = map(PERCENTAGE_TOKEN.fullmatch, tokenize_text(header))
    if attribute is ADTT and ("%" in header or any(percentage_tokens)):
        return header.replace("%", " "), PERCENT
    if attribute is LANES and _PER_CARRIAGEWAY.search(header):
        return _PER_CARRIAGEWAY.sub(" ", header), PER_CARRIAGEWAY
    rest, unit = _split_explicit_unit(attribute, header)
    if attribute in TRAFFIC_COUNTS and not unit and is_yearly_header(header):
        unit = PER_YEAR
    return rest, unit


def _split_explicit_unit(attribute: Attribute, header: str) -> tuple[str, str]:
    """Split off a unit in brackets, or else at the end of `header`."""
    unit = ""
    for bracket in re.finditer(r"[(\[]([^()\[\]]*)[)\]]", header):
        inside = bracket[1].strip().casefold()
        matched_unit = get_unit_name(attribute, inside.removeprefix("in ").strip(",; "))
        is_hint = _HINTS.fullmatch(inside) or (attribute in YEARS and inside in _YEAR_HINTS)
        if matched_unit or is_hint:
            header = header.replace(bracket[0], " ")
            unit = matched_unit or unit
    header = header.strip()
    for separator in () if unit else re.finditer(r"[\s_,]+", header):
        suffix = header[separator.end() :].strip("_").replace("_", "/")
        if matched_unit := get_unit_name(attribute, suffix):
            return header[: separator.start()], matched_unit
    return header, unit or get_unit_name(attribute, header)


def parse_title_period(title: str) -> int | None:
    """Return the seismic return period that `title` explicitly names, in years."""
    text = title.casefold()
    if _FLOOD_TERM.search(text):
        return None
    if period := _TITLE_PERIOD.search(text):
        return int(period[1])
    state = _LIMIT_STATE.search(text)
    return _LIMIT_STATES[state[0]] if state else None


def split_period(header: str) -> tuple[str, int | None]:
    """Return `header` without its return period, and that period in years."""
    text = header.casefold()
    state = _LIMIT_STATE.search(text)
    text = _LIMIT_STATE.sub(" ", text)
    years = _LIMIT_STATES[state[0]] if state else None
    if match := _EXCEEDANCE_PROBABILITY.search(text):
        probability = float((match[1] or match[2]).replace(",", ".")) / 100
        years = round(-50 / math.log(1 - probability)) if probability else 0
        text = text.replace(match[0], " ")
    for period in _PERIOD.finditer(text):
        number = int(period[1])
        is_marked = period[0] != period[1]
        if is_marked or (number >= 30 and number not in _CODE_EDITION_YEARS):
            years = number
            text = text.replace(period[0], " ")
            break
    return re.sub(r"[(\[][\s,;-]*[)\]]", " ", text).strip(" _-"), years
