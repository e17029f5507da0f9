"""Detects columns whose header and values allow several interpretations with different classes."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from ..common.messages import tr, translatable
from ..schema.attributes import (
    ADTT,
    ATTRIBUTES,
    DECK_WIDTH,
    FRACTION,
    MAX_SPAN,
    PER_YEAR,
    PERCENT,
    PGA,
    TOTAL_LENGTH,
    TRAFFIC_COUNTS,
    YEAR_BUILT,
)
from ..schema.display_labels import get_attribute_label
from ..schema.tokenization import compact_text, convert_to_text
from .column_reader import Column
from .countries import CoordinateGetter, is_us_inventory
from .evidence import ColumnEvidence
from .header_tokens import tokenize_header
from .headers import SHAPEFILE_NAME_LENGTH, MatchStrength, is_pga_header, parse_return_period
from .units import REFERENCE_PERIOD, YEARLY, parse_header_unit

_LENGTHS = (TOTAL_LENGTH.name, MAX_SPAN.name, DECK_WIDTH.name)
_ENGLISH_LENGTH = re.compile(r"len|span|wid")
# "Width (ft)", "Area sq. ft.", "CLEAR_FT", "WidthFt"
_FEET_IN_HEADER = re.compile(
    r"(?:(?<=.)(?<![A-Za-z])(?i:(?:sq)?ft|feet)|(?<=[a-z])(?:Ft|FT|Feet))2?(?![A-Za-z])"
    r"|(?i:(?:width|length|len|span|height)(?:ft|feet)$|[(\[](?:in )?(?:foot|piedi|')[)\]])"
)
_FEET_IN_CELL = re.compile(r"\d ?(?:ft\.?|feet|')$", re.IGNORECASE)
_MIN_YEARLY_TRAFFIC_RATIO = 0.12  # of the daily maximum: 100 vehicles a day for a year
_RECENT_YEAR = 2015
_PERIOD_HEADERS = ("tr", "tranni", "tempodiritorno", "temporitorno", "returnperiod")


class Ambiguity(NamedTuple):
    """Headers that could map to several attributes or units, or that compete for one attribute."""

    headers: tuple[str, ...]
    attributes: tuple[str, ...]
    message: str
    units: tuple[str, ...] = ()  # the candidate units, if only the unit is ambiguous
    advice: str = ""  # names algorithm parameters, so the wizard omits it


def create_column_ambiguity(name: str, headers: Sequence[str]) -> Ambiguity:
    fields = ", ".join(f"'{header}'" for header in headers)
    message = tr("{fields} could each be {name}.", fields=fields, name=quote_label(name))
    return _create_field_ambiguity(headers, [name], message)


def create_attribute_ambiguity(header: str, names: Sequence[str]) -> Ambiguity:
    alternatives = f" {tr('or')} ".join(map(quote_label, names))
    message = tr("The field '{field}' could be {names}.", field=header, names=alternatives)
    return _create_field_ambiguity([header], names, message)


def quote_label(name: str) -> str:
    return f"'{get_attribute_label(name)}'"


def _create_field_ambiguity(
    headers: Sequence[str], names: Sequence[str], message: str
) -> Ambiguity:
    parameters = f" {tr('or')} ".join(name.upper() for name in names)
    advice = tr("Choose the right field in {name}.", name=parameters)
    return Ambiguity(tuple(headers), tuple(names), message, advice=advice)


def _create_unit_ambiguity(
    match: ColumnEvidence, units: tuple[str, str], message: str, conversion: str
) -> Ambiguity:
    advice = tr(
        'Set {name} to "{field}" * 1 for the first, or to "{field}" {conversion} for the second.',
        name=match.name.upper(),
        field=match.header,
        conversion=conversion,
    )
    return Ambiguity((match.header,), (match.name,), message, units, advice)


def iter_length_unit_ambiguities(
    matches: Mapping[str, ColumnEvidence],
    assigned_headers: Mapping[str, str],
    get_coordinates: CoordinateGetter,
    columns: Mapping[str, Column],
) -> Iterator[Ambiguity]:
    """Find unitless lengths beside a length in feet, or under English headers in the US."""
    feet_headers = list(filter(_FEET_IN_HEADER.search, (*assigned_headers.values(), *columns)))
    unitless = []
    for match in (matches[name] for name in matches if name in _LENGTHS):
        is_standard = match.header.casefold() in (match.name, match.name[:SHAPEFILE_NAME_LENGTH])
        has_unit = match.unit or is_standard
        if has_unit and match.column.is_numeric:
            continue  # its cells can add nothing, and listing them scans the layer
        texts = list(map(convert_to_text, match.meanings))
        if texts and all(map(_FEET_IN_CELL.search, texts)):
            feet_headers.append(match.header)
        if not has_unit and any(text[-1:].isdigit() for text in texts):
            unitless.append(match)
    if feet_headers:
        cause = translatable(
            "'{field}' names no unit, and since '{other}' is in feet, it may be in metres or in "
            "feet."
        )
    else:
        cause = translatable(
            "'{field}' names no unit, and in this inventory it may be in metres or in feet."
        )
        headers = {**assigned_headers, **{name: match.header for name, match in matches.items()}}
        units = {
            parse_header_unit(ATTRIBUTES[name], headers.get(name, "")) for name in _LENGTHS[:2]
        }
        unitless = [match for match in unitless if _ENGLISH_LENGTH.search(match.header.casefold())]
        if not unitless or "m" in units or not is_us_inventory(get_coordinates(), columns):
            return
    for match in unitless:
        message = tr(cause, field=match.header, other=next(iter(feet_headers), ""))
        yield _create_unit_ambiguity(match, ("m", "ft"), message, "* 0.3048")


def iter_value_ambiguities(match: ColumnEvidence) -> Iterator[Ambiguity]:
    """Yield an ambiguity if the values of `match` also suit another unit or quantity."""
    header = match.header
    if match.attribute in TRAFFIC_COUNTS and _may_be_daily_or_yearly(match):
        message = tr(
            "'{field}' may count the vehicles of an average day or of a whole year.", field=header
        )
        yield _create_unit_ambiguity(match, ("vehicles/day", PER_YEAR), message, "/ 365")
    elif match.attribute is ADTT and match.unit == PERCENT and _may_be_fractions(match):
        message = tr(
            "'{field}' holds nothing above 1, so 0.1 may mean 0.1% or 10% of the traffic.",
            field=header,
        )
        advice = tr("Set ADTT to an expression that gives trucks a day.")
        yield Ambiguity((header,), (match.name,), message, (PERCENT, FRACTION), advice)
    elif match.attribute is YEAR_BUILT and _may_be_survey_years(match):
        message = tr(
            "'{field}' holds only recent years, so it may be the year of a survey or the year "
            "built.",
            field=header,
        )
        yield _create_field_ambiguity([header], [match.name], message)


def _may_be_daily_or_yearly(match: ColumnEvidence) -> bool:
    tokens = tokenize_header(match.header)
    max_count = match.attribute.typical_range[1]
    if match.unit == PER_YEAR:
        # "Traffico medio annuo" often means the annual average daily traffic.
        ratio = 1 if "medio" in tokens or "average" in tokens else _MIN_YEARLY_TRAFFIC_RATIO
        return bool(match.numbers.size and match.numbers.max() <= max_count * ratio)
    is_daily = match.strength == MatchStrength.STRONG and not any(map(YEARLY.fullmatch, tokens))
    return not (match.unit or is_daily) and bool((match.numbers > max_count).any())


def _may_be_fractions(match: ColumnEvidence) -> bool:
    texts = [convert_to_text(cell).replace(",", ".") for cell in match.non_missing_cells]
    return all(re.fullmatch(r"0(?:\.\d*)?|1", text) for text in texts) and "." in "".join(texts)


def _may_be_survey_years(match: ColumnEvidence) -> bool:
    if compact_text(match.header) not in ("anno", "year") or not match.numbers.size:
        return False
    years = [meaning.get(match.name) for meaning in match.meanings.values()]
    is_recent = all(year[0] >= _RECENT_YEAR for year in years if isinstance(year, tuple))
    return is_recent and len(match.column.get_cells()) > 2  # fewer are insufficient evidence


def find_return_period_ambiguity(
    columns: Mapping[str, Column], match: ColumnEvidence | None
) -> Ambiguity | None:
    """Return an ambiguity if the only PGA column has a return period other than 475 years."""
    for header in [match.header] if match else filter(is_pga_header, columns):
        periods: Sequence[int | None] = [parse_return_period(header)]
        if match and not any(periods):
            periods = _list_adjacent_periods(header, columns)
        for years in periods:
            if years not in (None, REFERENCE_PERIOD):
                message = tr(
                    "'{field}' is the PGA for a return period of {years} years, but the class "
                    "needs that of 475 years.",
                    field=header,
                    years=years,
                )
                advice = tr("Set PGA to such a field, or run 'Add PGA'.")
                return Ambiguity((header,), (PGA.name,), message, advice=advice)
    return None


def _list_adjacent_periods(header: str, columns: Mapping[str, Column]) -> list[int]:
    """Return the return periods next to `header`. A distant column may well describe floods."""
    index = list(columns).index(header)
    cells = {
        convert_to_text(cell)
        for adjacent_header in list(columns)[max(index - 1, 0) : index + 2]
        if compact_text(adjacent_header) in _PERIOD_HEADERS
        for cell in columns[adjacent_header].get_distinct()
    }
    return sorted(int(cell) for cell in cells if re.fullmatch(r"[1-9]\d{1,3}", cell))
