"""Parse date columns: one field order per column, one date range per cell."""

from __future__ import annotations

import math
import re
from calendar import monthrange
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..common.arrays import factorise
from ..common.messages import tr, translatable
from ..schema.tokenization import convert_to_text, is_unknown_marker, tokenize_text

NO_DAY = np.datetime64("NaT", "D")
_VALID_YEARS = range(1950, 2099)
# The minimum and maximum dates of spreadsheets and databases, which represent NULL.
_PLACEHOLDER_YEARS = frozenset((0, 1, 100, 1601, 1753, 1899, 1900, 1901, 1904, 2099, 2999, 9999))
_EXCEL_EPOCH = date(1899, 12, 30)
_UNIX_EPOCH = datetime(1970, 1, 1)
_EXCEL_DAYS = range(25_000, 80_000)  # 1968 to 2119, clear of the numbers that are years
_MAX_OUTLIER_FRACTION = 0.1
_LOW_DAY_PROBABILITY = 0.4  # that a day of the month is at most 12
_MONTHS = (
    "gennaio|january febbraio|february marzo|march aprile|april maggio|may giugno|june luglio|july "
    "agosto|august settembre|september ottobre|october novembre|november dicembre|december"
).split()
_PLAN_PATTERN = re.compile(
    r"\b(?:da (?:fare|eseguire|effettuare|ispezionare|programmare)|entro|previst|programma"
    r"|pianificat|prossim|non (?:ancora|fatt|eseguit|effettuat|ispez)|not (?:yet|done|inspected))"
    r"|\b(?:mai|never|due|planned|scheduled|next|to ?do|tbd)\b|^(?:no|nessuna(?: ispezione)?)$"
)
_REMARK = re.compile(r"(?<=\d) ?\(\D*\)$")
# Tokens that may accompany a date without changing its range.
_NEUTRAL_TOKENS = frozenset(
    "anno year nel del inizio fine primavera estate autunno spring summer autumn fall "
    "eseguita effettuata fatta done".split()
)
_WEEKDAY = re.compile(
    r"^(?:(?:lune|marte|mercole|giove|vener)d[iì]|sabato|domenica|[a-z]{3,6}day),? "
)
_TIME = r"(?:[ t,]+(?:ore )?\d{1,2}[:.]\d\d[\d:.,+\-z ]*(?:[ap]m|utc|gmt)?)?"
_YEAR_FIRST = re.compile(rf"(\d{{4}})([-/.]?)(\d\d?)\2(\d\d?){_TIME}")
_YEAR_LAST = re.compile(rf"(\d\d?) ?([-/. ]) ?(\d\d?) ?[-/. ] ?(\d{{4}}|\d\d){_TIME}")
_UTC_TIME = re.compile(r"[ t](\d\d):(\d\d)(?::(\d\d)(?:[.,]\d+)?)? ?(?:z|utc|gmt|\+00(?::?00)?)$")
_NAIVE_MIDNIGHT = re.compile(r"(\d{4})[-/](\d\d)[-/](\d\d)[ T](2[23]):00:00(?:\.0+)?")
_DAY_FIRST_HEADER = re.compile(r"(?:gg|dd)[-/. _]?mm")
_MONTH_FIRST_HEADER = re.compile(r"(?<![ya][-/. _])(?<![ya])mm[-/. _]?(?:gg|dd)")
_YEAR_FIRST_HEADER = re.compile(r"(?:yy|aa)[-/. _]?mm")
_ENGLISH_HEADER = re.compile(r"date|inspect")
_ORDER_LABELS = {
    "dmy": translatable("Dates in '{field}' are read day first."),
    "mdy": translatable("Dates in '{field}' are read month first."),
    "": translatable("Dates in '{field}' may be day first or month first."),
}
_DATE_TOKENS = frozenset(("data", "date", "giorno", "day", "dt"))
_VISIT_PATTERN = re.compile(
    r"isp|ispez\w*|insp|inspect\w*|sopral\w*|visit[ae]?|rilievo|survey|controllo"
)
_STOP_WORDS = frozenset("di del dell della of the on ultima ultimo ult last latest old".split())


def find_inspection_date_columns(headers: Iterable[str], allow_generic: bool) -> list[str]:
    """Return the `headers` like 'Data ispezione', else, if `allow_generic`, those like 'Data'."""
    specific_headers = []
    generic_headers = []
    for header in headers:
        tokens = set(tokenize_text(re.sub(r"(?<=[a-z])(?=[A-Z])|\(.*\)|\[.*\]", " ", header)))
        is_dated = tokens & (_DATE_TOKENS | {"ultima", "ultimo", "ult", "last", "inspected"})
        other_tokens = tokens - _DATE_TOKENS - _STOP_WORDS
        if is_dated and other_tokens and all(map(_VISIT_PATTERN.fullmatch, other_tokens)):
            specific_headers.append(header)
        elif allow_generic and tokens & _DATE_TOKENS and not other_tokens:
            generic_headers.append(header)
    return specific_headers or generic_headers


class DateStatus(IntEnum):
    """The parse result of a cell. Only EXACT, RANGE and AMBIGUOUS cells have dates."""

    BLANK = 0
    PLACEHOLDER = 1  # such as 0, 01/01/1900, n.d. or a plan: no evidence of an inspection
    UNREADABLE = 2
    EXACT = 3
    RANGE = 4  # a year or a month
    AMBIGUOUS = 5  # the field order is undetermined: the range covers every alternative


class DateColumn(NamedTuple):
    """Inclusive date ranges and their `DateStatus`. Arrays have shape (row_count,)."""

    earliest: NDArray[np.datetime64]
    latest: NDArray[np.datetime64]
    status: NDArray[np.int8]
    log_message: str  # empty if the column needed no decision

    @property
    def exact_days(self) -> NDArray[np.datetime64]:
        """The date of each EXACT cell, and NaT elsewhere."""
        return np.where(self.status == DateStatus.EXACT, self.earliest, NO_DAY)


class _DateRange(NamedTuple):
    status: DateStatus
    earliest: date | None = None
    latest: date | None = None
    is_convertible: bool = False  # in a form that Excel may have produced from text


class _NumericDate(NamedTuple):
    """Three numbers whose order depends on the column, such as 05/06/25."""

    first: int
    second: int
    last: int
    separator: str
    has_short_year: bool

    def resolve_order(self, order: str) -> _DateRange:
        """Return the range for `order`, which is 'dmy', 'mdy' or 'ymd'."""
        parts = dict(zip(order, (self.first, self.second, self.last)))
        if self.has_short_year and not parts["y"] and not (parts["m"] and parts["d"]):
            return _PLACEHOLDER
        year = _expand_year(parts["y"]) if self.has_short_year else parts["y"]
        return _create_range(year, parts["m"], parts["d"])


_ParsedDate = _DateRange | _NumericDate
_PLACEHOLDER = _DateRange(DateStatus.PLACEHOLDER)
_UNREADABLE = _DateRange(DateStatus.UNREADABLE)


def parse_date_column(
    cells: Sequence[Any], header: str = "", *, is_us: bool = False, as_of: date | None = None
) -> DateColumn:
    """Parse `cells` of shape (row_count,), deciding the field order once for the column.

    `header` and `is_us` (the bridges are in the United States) are hints that the cells can
    outweigh. `as_of`, today by default, is evidence too: later dates are returned as they are.
    """
    as_of = as_of or date.today()
    distinct_cells, row_indices = factorise(cells)
    zoned_cells = distinct_cells if is_us else _restore_utc_zone(distinct_cells)
    parsed = [_parse_cell(cell, is_us) for cell in zoned_cells]
    numeric_dates = [cell for cell in parsed if isinstance(cell, _NumericDate)]
    numeric_texts = [
        convert_to_text(cell).casefold()
        for cell, result in zip(distinct_cells, parsed)
        if isinstance(result, _NumericDate)
    ]
    prior = _get_month_first_prior(header.casefold(), is_us, numeric_texts)
    year_first_odds = _get_year_first_log_odds(numeric_dates, header.casefold(), as_of)
    is_year_first = year_first_odds > 1
    year_last_dates = [c for c in numeric_dates if not (is_year_first and c.has_short_year)]
    order = _select_order(year_last_dates, prior)

    messages = [tr(_ORDER_LABELS[order], field=header)] if year_last_dates else []
    if zoned_cells is not distinct_cells:
        messages.append(tr("Times in '{field}' are read as local midnight in UTC.", field=header))
    if is_year_first:
        messages.append(tr("In '{field}', a two-digit year comes first.", field=header))
    ranges = [_resolve_cell(cell, order, year_first_odds) for cell in parsed]
    if swap_status := _detect_excel_swap(ranges, year_last_dates, order, as_of):
        ranges = [_swap_day_and_month(cell, swap_status) for cell in ranges]
    if swap_status == DateStatus.EXACT:
        messages.append(
            tr("Excel swapped day and month in the cells that it converted: they are restored.")
        )
    status = np.array([cell.status for cell in ranges], dtype=np.int8)[row_indices]
    if (ambiguous_rows := np.flatnonzero(status == DateStatus.AMBIGUOUS)).size:
        message = tr(
            "Dates whose order is uncertain, such as '{value}': {count}. Write them as YYYY-MM-DD.",
            value=convert_to_text(distinct_cells[row_indices[ambiguous_rows[0]]]),
            count=ambiguous_rows.size,
        )
        messages.append(message)
    earliest = np.array([cell.earliest for cell in ranges], dtype="datetime64[D]")
    latest = np.array([cell.latest for cell in ranges], dtype="datetime64[D]")
    return DateColumn(earliest[row_indices], latest[row_indices], status, " ".join(messages))


def _parse_utc(timestamp: datetime, is_us: bool) -> _DateRange:
    """Return the date at the bridges for a UTC `timestamp`, on a machine in any time zone."""
    if is_us:
        # 00:00 is a date without a time. Local midnight is 04:00 UTC or later.
        hours = 0 if timestamp.time() == time.min else -4
    elif timestamp.time() in (time(21), time(22)):  # local midnight in Europe
        hours = 24 - timestamp.hour
    else:
        hours = _get_italian_utc_offset(timestamp.date())
    return _create_range(*(timestamp + timedelta(hours=hours)).timetuple()[:3])


def _get_italian_utc_offset(day: date) -> int:
    """Return the offset in hours, without zoneinfo: Windows has no time zone database."""
    month_ends = (date(day.year, month, 31) for month in (3, 10))
    summer_start, summer_end = (end - timedelta(end.isoweekday() % 7) for end in month_ends)
    return 2 if summer_start <= day < summer_end else 1


def _restore_utc_zone(cells: list[Any]) -> list[Any]:
    """Mark `cells` as UTC if each time is Italian midnight in UTC. Else return the same list."""
    zoned_cells = []
    for cell in cells:
        text = convert_to_text(cell)
        match = _NAIVE_MIDNIGHT.fullmatch(text)
        day = match and _create_range(*map(int, match.groups()[:3])).earliest
        if match and day and int(match[4]) + _get_italian_utc_offset(day) == 24:
            zoned_cells.append(text + "Z")
        elif re.search(r"\d:\d\d", text) and not text.endswith("00:00:00"):
            return cells
        else:
            zoned_cells.append(cell)
    return cells if zoned_cells == cells else zoned_cells


def _get_month_first_prior(header: str, is_us: bool, texts: Sequence[str]) -> float:
    """Return the weight of the hints for month-first order, in units of one decisive cell."""
    if _DAY_FIRST_HEADER.search(header):
        return -2.5
    if _MONTH_FIRST_HEADER.search(header):
        return 2.5
    if is_us:
        return 1.5
    if any(text.endswith(("am", "pm")) for text in texts):
        return 0
    # US spreadsheets write 5/6/2025, and Italian ones 06/05/2025.
    has_padding = any(re.match(r"(?:\d+/)?0", text) for text in texts)
    is_unpadded = not has_padding and any(re.match(r"\d/", text) for text in texts)
    return -1 if is_unpadded or _ENGLISH_HEADER.search(header) else -1.5


def _count_decisive_cells(cells: Sequence[_NumericDate]) -> Counter[str]:
    """Count, by order, the cells that are valid in that order only."""
    counts: Counter[str] = Counter()
    for cell in cells:
        orders = [o for o in ("dmy", "mdy") if cell.resolve_order(o).status == DateStatus.EXACT]
        if len(orders) == 1:
            counts.update(orders)
    return counts


def _select_order(cells: Sequence[_NumericDate], month_first_prior: float) -> str:
    """Return 'dmy' or 'mdy', or '' if the evidence is balanced or the column mixes both."""
    counts = _count_decisive_cells(cells)
    score = counts["mdy"] - counts["dmy"] + month_first_prior
    order, other_order = ("mdy", "dmy") if score > 0 else ("dmy", "mdy")
    max_outlier_count = max(1, _MAX_OUTLIER_FRACTION * counts[order])
    return order if score and counts[other_order] <= max_outlier_count else ""


def _get_year_first_log_odds(cells: Sequence[_NumericDate], header: str, as_of: date) -> float:
    """Return the log odds that the two-digit years come first, as in 25-05-06."""
    short_cells = [cell for cell in cells if cell.has_short_year]
    if not short_cells or _DAY_FIRST_HEADER.search(header) or _MONTH_FIRST_HEADER.search(header):
        return -math.inf
    if _YEAR_FIRST_HEADER.search(header):
        return math.inf
    long_cells = [cell for cell in cells if not cell.has_short_year]

    def get_log_likelihood(orders: Sequence[str]) -> float:
        """Score the years under `orders`: inspection years are recent, and repeat."""
        ranges = [_merge_ranges(map(cell.resolve_order, orders)) for cell in short_cells]
        invalid_count = sum(cell.status == DateStatus.UNREADABLE for cell in ranges)
        years = [cell.earliest.year for cell in ranges if cell.earliest]
        years += [cell.last for cell in long_cells]
        ages = [as_of.year - year for year in set(years)]
        age_cost = sum(min(age / 5, 7) + math.log(5) if age >= 0 else 9 for age in ages)
        repeat_cost = (len(years) - len(ages)) * math.log(len(ages) or 1)
        return -age_cost - repeat_cost - 12 * invalid_count

    is_iso_style = all((cell.separator == "-") == cell.has_short_year for cell in cells)
    prior = -2.5 if is_iso_style else -6
    return prior + get_log_likelihood(["ymd"]) - get_log_likelihood(["dmy", "mdy"])


def _resolve_cell(cell: _ParsedDate, order: str, year_first_odds: float) -> _DateRange:
    if isinstance(cell, _DateRange):
        return cell
    if cell.has_short_year and year_first_odds > 1:
        return cell.resolve_order("ymd")
    orders = [order] if order else ["dmy", "mdy"]
    if cell.has_short_year and year_first_odds > -1:
        orders.append("ymd")
    result = _merge_ranges(map(cell.resolve_order, orders))
    if result.status == DateStatus.UNREADABLE and (
        day := cell.resolve_order("dmy").earliest or cell.resolve_order("mdy").earliest
    ):
        # An outlier is either in the other order or mistyped: only its year is certain.
        return _create_range(day.year)._replace(status=DateStatus.AMBIGUOUS)
    return result


def _merge_ranges(alternatives: Iterable[_DateRange]) -> _DateRange:
    """Return the smallest range that covers all valid `alternatives`."""
    ranges = list(alternatives)
    days = [day for cell in ranges for day in (cell.earliest, cell.latest) if day]
    valid_ranges = {cell for cell in ranges if cell.earliest}
    if len(valid_ranges) > 1:
        return _DateRange(DateStatus.AMBIGUOUS, min(days), max(days))
    return valid_ranges.pop() if valid_ranges else ranges[0]


def _detect_excel_swap(
    ranges: Sequence[_DateRange], text_cells: Sequence[_NumericDate], order: str, as_of: date
) -> DateStatus | None:
    """Return EXACT if Excel swapped day and month, AMBIGUOUS if it may have, else None.

    Excel in the other locale converts the dates whose day is at most 12. The rest stay text.
    """
    days = [cell.earliest for cell in ranges if cell.is_convertible and cell.earliest]
    if not days or any(day.day > 12 for day in days):
        return None
    counts = _count_decisive_cells(text_cells)
    if not counts[order] or any(c.first <= 12 and c.second <= 12 and c.first for c in text_cells):
        return None
    future_count = sum(day > as_of for day in days)
    swapped_future_count = sum(date(day.year, day.day, day.month) > as_of for day in days)
    if swapped_future_count != future_count:
        return DateStatus.EXACT if swapped_future_count < future_count else None
    p_value = _LOW_DAY_PROBABILITY ** len(days) * (1 - _LOW_DAY_PROBABILITY) ** counts[order]
    # A user who knows only the month types its first day.
    is_significant = p_value < 0.1 and counts[order] > 1 and any(day.day > 1 for day in days)
    return DateStatus.EXACT if is_significant else DateStatus.AMBIGUOUS


def _swap_day_and_month(cell: _DateRange, swap_status: DateStatus) -> _DateRange:
    if not (cell.is_convertible and cell.earliest):
        return cell
    swapped = _create_range(cell.earliest.year, cell.earliest.day, cell.earliest.month)
    if swap_status == DateStatus.EXACT:
        return swapped
    return _merge_ranges([swapped, cell._replace(is_convertible=False)])


def _parse_cell(cell: Any, is_us: bool) -> _ParsedDate:
    if cell != cell:  # NaN or NaT
        cell = None
    elif isinstance(cell, datetime) and cell.tzinfo:
        cell = cell.isoformat()
    text = _WEEKDAY.sub("", convert_to_text(cell)[:60].casefold().lstrip("'"))
    if not text:
        return _DateRange(DateStatus.BLANK)
    if match := _YEAR_LAST.fullmatch(text):
        first, separator, second, last = match.groups()
        return _NumericDate(int(first), int(second), int(last), separator, len(last) == 2)
    if (match := _YEAR_FIRST.fullmatch(text)) and (match[2] or len(text) == len("20240506")):
        result = _create_range(int(match[1]), int(match[3]), int(match[4]))
        if result.earliest and (clock := _UTC_TIME.search(text)):
            hours, minutes, seconds = map(int, clock.groups("0"))
            offset = timedelta(hours=hours, minutes=minutes, seconds=seconds)
            return _parse_utc(datetime.combine(result.earliest, time.min) + offset, is_us)
        if not match[2] and match[3] in ("19", "20"):  # DDMMYYYY
            return _NumericDate(int(text[:2]), int(text[2:4]), int(text[4:]), "", False)
        return result._replace(is_convertible=result.status == DateStatus.EXACT and bool(match[2]))
    if re.fullmatch(r"-?\d+(?:[.,]0+)?|\d{5}[.,]\d+", text):
        return _parse_number(int(re.split("[.,]", text)[0]), is_us)
    if match := re.fullmatch(r"/date\((-?\d+)\)/", text):
        return _parse_number(int(match[1]), is_us)
    if _PLAN_PATTERN.search(text) or is_unknown_marker(text) or not text.strip("0:/-._ "):
        return _PLACEHOLDER
    if remark := _REMARK.search(text):
        return _parse_cell(text[: remark.start()], is_us)
    return _parse_tokens(text)


def _parse_number(number: int, is_us: bool) -> _DateRange:
    """Parse a year, an Excel serial number, or Unix time in seconds or milliseconds."""
    if number <= 1:
        return _PLACEHOLDER
    if number in _EXCEL_DAYS:
        result = _create_range(*(_EXCEL_EPOCH + timedelta(number)).timetuple()[:3])
        return result._replace(is_convertible=True)
    for units_per_second in (1, 1000):
        if 3e8 < number / units_per_second < 4e9:  # 1979 to 2096
            return _parse_utc(_UNIX_EPOCH + timedelta(seconds=number // units_per_second), is_us)
    return _create_range(number) if number < 10_000 else _UNREADABLE


def _parse_tokens(text: str) -> _ParsedDate:
    """Parse a date with a month name, a month, or a range of years."""
    text = re.sub(rf"{_TIME}$", "", text) if ":" in text else text
    tokens = [token for token in re.findall(r"[a-z]{3,}", text) if token not in _NEUTRAL_TOKENS]
    digits = re.findall(r"\d+", text)
    numbers = list(map(int, digits))
    lengths = [4 if len(token) == 4 else 2 if len(token) < 3 else 0 for token in digits]
    months = [
        number
        for number, names in enumerate(_MONTHS, 1)
        for token in tokens
        if any(name.startswith(token) for name in names.split("|"))
    ]
    if len(months) != len(tokens) or re.search(r"[<>]", text):
        return _UNREADABLE
    if len(months) == 1:
        if lengths in ([2, 4], [2, 2]):
            return _create_range(_expand_year(numbers[1]), months[0], numbers[0])
        if lengths in ([4], [4, 2]):
            return _create_range(numbers[0], months[0], *numbers[1:])
        if lengths == [2] and not text[0].isdigit() and "-" in text:  # Excel's mmm-yy
            return _create_range(_expand_year(numbers[0]), months[0])
    if months:
        return _UNREADABLE
    if lengths == [2, 2, 4]:
        return _NumericDate(numbers[0], numbers[1], numbers[2], "/", False)
    if lengths == [4]:
        return _create_range(numbers[0])
    if lengths in ([2, 4], [4, 2]) and min(numbers) <= 12 and not re.search("[a-z]", text):
        return _create_range(max(numbers), min(numbers))
    if lengths in ([4, 4], [4, 2]) and numbers[0] in _VALID_YEARS:
        last_day = _create_range(_expand_year(numbers[1])).latest
        if last_day and last_day.year > numbers[0]:
            return _create_range(numbers[0])._replace(latest=last_day)
    return _UNREADABLE


def _expand_year(year: int) -> int:
    return year if year >= 100 else year + (2000 if year < 50 else 1900)


def _create_range(year: int, month: int = 0, day: int = 0) -> _DateRange:
    """Return the range of a year, a month or a day. A `month` or `day` of 0 is unspecified."""
    if year in _PLACEHOLDER_YEARS or (year, month, day) == (1970, 1, 1):
        return _PLACEHOLDER
    if year in _VALID_YEARS:
        with suppress(ValueError):
            if day:
                return _DateRange(DateStatus.EXACT, date(year, month, day), date(year, month, day))
            last_day = date(year, month or 12, monthrange(year, month or 12)[1])
            return _DateRange(DateStatus.RANGE, date(year, month or 1, 1), last_day)
    return _UNREADABLE


def format_date(day: date) -> str:
    """Format `day` in the locale's field order."""
    return tr("{year}-{month:02}-{day:02}", year=day.year, month=day.month, day=day.day)


def add_months(
    days: NDArray[np.datetime64], months: NDArray[np.integer] | int
) -> NDArray[np.datetime64]:
    """Add `months` to `days`, clamping each result to the last day of its month."""
    start = days.astype("datetime64[M]")
    month = start + np.asarray(months).astype("timedelta64[M]")
    last = (month + np.timedelta64(1, "M")).astype("datetime64[D]") - np.timedelta64(1, "D")
    return np.asarray(np.minimum(month.astype("datetime64[D]") + (days - start), last))
