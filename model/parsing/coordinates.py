"""Parse decimal and sexagesimal coordinates, from two columns or from one."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from math import nan

import numpy as np
from numpy.typing import NDArray

from ..common.messages import SetupRequiredError, format_number, tr
from ..schema.tokenization import normalise_text
from .numbers import NUMBER_PATTERN, parse_number

_PART = r"\d+(?:[.,]\d+)?"
_DECIMAL_DEGREES = re.compile(r"-?[0-9]{1,3}[.,][0-9]{1,20}")
_ANGLE = re.compile(
    rf"(?P<before>[nsewo])? ?(?P<sign>[-+])? ?(?P<degrees>{_PART})"
    rf"(?:(?: ?[°d:] ?| )(?P<minutes>{_PART})(?:(?: ?[':] ?| )(?P<seconds>{_PART}))?)?"
    r"[ °'\"]*(?P<fraction>(?<=['\"])[.,]\d+)? ?(?P<after>[nsewo])?"
)
_MARKS = str.maketrans("º˚′´`″”“", "°°'''\"\"\"")
_DOTTED_ANGLE = re.compile(r"(?<![\d.,])(\d{1,3})\.(\d\d)\.(\d\d)(?!\d)")  # 42.21.36
_LETTER_BOUNDARIES = (r"(?<=[nsewo]),? ?(?=[\d+-])", r" (?=[nsewo] ?\d)")  # 42N 13E, N42 E13
_PAIR_SEPARATORS = (";", "/", ", ", " - ", *_LETTER_BOUNDARIES, " ", ",")
_MAX_TEXT_LENGTH = 80

Area = tuple[float, float, float, float]  # west, south, east, north
WORLD = (-180, -90, 180, 90)
ITALY = (6.5, 35.2, 18.6, 47.2)


def parse_coordinate(text: str, hemispheres: str, is_projected: bool) -> float:
    """Parse `text`, or return NaN. `hemispheres` holds the positive letter, then the negative."""
    if not is_projected and _DECIMAL_DEGREES.fullmatch(text):  # fast path
        return float(text.replace(",", "."))
    text = normalise_text(text[:_MAX_TEXT_LENGTH].translate(_MARKS))
    angle = None if is_projected else _ANGLE.fullmatch(_DOTTED_ANGLE.sub(r"\1 \2 \3", text))
    try:
        # Three digits after a space are thousands, not minutes.
        if angle is None or re.match(r"\d{3}", angle["minutes"] or ""):
            number = re.fullmatch(rf"([-+]?)({NUMBER_PATTERN})(?: ?m)?", text)
            if not number:
                return nan
            return parse_number(number[2], is_projected) * (-1 if number[1] == "-" else 1)
        groups = filter(None, angle.group("degrees", "minutes", "seconds"))
        parts = [part.replace(",", ".") for part in groups]
        parts[-1] += (angle["fraction"] or "").replace(",", ".")
        values = [float(part) for part in parts]
    except ValueError:
        return nan
    letter = angle["before"] or angle["after"] or ""
    has_inner_fraction = any("." in part for part in parts[:-1])
    if letter not in hemispheres or has_inner_fraction or any(value > 60 for value in values[1:]):
        return nan
    is_negative = angle["sign"] == "-" or letter not in ("", hemispheres[0])
    return sum(value / 60**index for index, value in enumerate(values)) * (-1 if is_negative else 1)


def _parse_column(
    cells: Sequence[str], hemispheres: str, is_projected: bool
) -> NDArray[np.float64]:
    if not is_projected:  # in projected coordinates, 368.123 may have a thousands separator
        with suppress(ValueError):
            return np.array(list(map(float, cells)))
    parse = cache(lambda cell: parse_coordinate(cell, hemispheres, is_projected))
    return np.array(list(map(parse, cells)))


def split_coordinate_pair(text: str) -> tuple[str, str]:
    """Split `text` into its two coordinates, in order. Return empty strings on failure."""
    text = normalise_text(text[: 2 * _MAX_TEXT_LENGTH].translate(_MARKS)).strip("()[] ")
    for separator in _PAIR_SEPARATORS:
        parts = re.split(separator, text)
        if len(parts) == 2 and (separator != "," or "." in text):
            return parts[0], parts[1]
    return "", ""


def parse_points(columns: Sequence[Sequence[str]], is_projected: bool) -> NDArray[np.float64]:
    """Parse the x and y `columns` into (2, n) points. A blank or zero coordinate gives NaN."""
    x, y = columns
    points = np.stack([_parse_column(x, "ewo", is_projected), _parse_column(y, "ns", is_projected)])
    for row in np.flatnonzero(np.isnan(points).any(axis=0)).tolist():
        if x[row] and y[row]:  # hemisphere letters may indicate swapped axes
            points[0, row] = parse_coordinate(y[row], "ewo", is_projected)
            points[1, row] = parse_coordinate(x[row], "ns", is_projected)
    return np.where((np.isfinite(points) & (points != 0)).all(axis=0), points, nan)


def are_within(points: NDArray[np.float64], area: Area) -> NDArray[np.bool_]:
    """Return an (n,) mask of the (2, n) `points` that lie in `area`."""
    west, south, east, north = area
    x, y = points
    return np.asarray((west <= x) & (x <= east) & (south <= y) & (y <= north))


def are_axes_swapped(points: NDArray[np.float64], area: Area) -> bool:
    """Return whether most (2, n) `points` lie in `area` only with x and y swapped."""
    swapped = are_within(points[::-1], area) & ~are_within(points, area)
    return bool(2 * swapped.sum() > np.isfinite(points[0]).sum())


def are_degrees(points: NDArray[np.float64]) -> NDArray[np.bool_]:
    """Return an (n,) mask of the (2, n) `points` that are valid longitudes and latitudes."""
    return are_within(points, WORLD)


def check_coordinate_units(points: NDArray[np.float64], is_projected: bool) -> None:
    """Raise if the magnitude of most (2, n) `points` contradicts `is_projected`."""
    points = points[:, np.isfinite(points[0])]
    is_mismatch = are_degrees(points) == is_projected
    if 2 * is_mismatch.sum() > is_mismatch.size:
        x, y = points[:, is_mismatch][:, 0]
        # No metric northing reaches 10,000 km. Excel reads 42.351234 so where "." groups digits.
        if not is_projected and max(abs(x), abs(y)) >= 1e7 and x % 1 == y % 1 == 0:
            message = tr(
                "Coordinates such as x = {x}, y = {y} seem to be degrees that have lost their "
                "decimal point, as when a spreadsheet takes it for a thousands separator.",
                x=f"{x:.0f}",
                y=f"{y:.0f}",
            )
            advice = tr(
                "Restore it, or import the original file. If they are projected coordinates, "
                "choose their system in CRS of 'Import a table of bridges'."
            )
            raise SetupRequiredError(message, advice)
        message = tr(
            "Coordinates such as x = {x}, y = {y} do not fit the coordinate system, which is WGS "
            "84 degrees unless you choose another.",
            x=format_number(x, ".10g"),
            y=format_number(y, ".10g"),
        )
        advice = tr("Choose the right one in CRS of 'Import a table of bridges'.")
        raise SetupRequiredError(message, advice)
