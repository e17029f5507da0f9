"""Detects the coordinate columns of a table, their axis order and their declared CRS."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, combinations, filterfalse, product

import numpy as np
from numpy.typing import NDArray

from ..common.messages import SetupRequiredError, tr
from ..mapping.roles import get_header_role
from ..parsing.coordinates import (
    ITALY,
    WORLD,
    Area,
    are_axes_swapped,
    are_degrees,
    check_coordinate_units,
    parse_points,
    split_coordinate_pair,
)
from ..schema.tokenization import compact_text, fold_text, is_unknown_marker, tokenize_text
from .sheet_cells import ClockTime
from .table_layout import NUMERIC, list_non_blank

Columns = Sequence[Sequence[str]]
MAX_DISCREPANCY_KM = 3  # exceeds a long viaduct and the shift between datums
_KM_PER_DEGREE = 111.2
_SAMPLE_ROW_COUNT = 200
# The bridge part that a position refers to, by rank. Rank 0 is for an unspecified part.
_BRIDGE_PARTS = {
    -1: re.compile(r"centr\w+|center|mid(?:dle|point)?|medio|mezzeria|baricentro"),
    1: re.compile(r"inizi\w+|iniz?|start|begin"),
    2: re.compile(r"fin(?:e|ale)?|end"),
}
_DEGREES = re.compile(r"g|gr|grad[io]|d|deg(?:rees?)?")
_MINUTES = re.compile(r"p|prim[io]|m|min(?:ut[ie]s?)?")
_SECONDS = re.compile(r"s|sec(?:ond[is]?)?")
_QUALIFIERS = (*_BRIDGE_PARTS.values(), _DEGREES, _MINUTES, _SECONDS)
_ANGLE_PREFIXES = ("grad", "deg", "prim", "min", "sec")
_CONCATENATED_AXIS = re.compile(  # such as LatDeg and LONGMIN
    r"^(l(?:at|ong?)(?:itud(?:in)?e)?)(?=(?:[dgmps]|deg\w*|grad\w*|min\w*|prim\w*|sec\w*)$)",
    re.IGNORECASE,
)
_UNNAMED = re.compile(r"field_\d+")
_X_FIRST = re.compile(r"\b(?:lo?ng?\w*|x|e|est|east\w*)\W+(?:lat\w*|y|n|nord|north\w*)\b|lo?ng?lat")
_Y_FIRST = re.compile(r"\b(?:lat\w*|y|n|nord|north\w*)\W+(?:lo?ng?\w*|x|e|est|east\w*)\b|latl")
_BOTH_AXES = re.compile(r"l(?:at|on|ng)\w* ?l(?:at|on|ng)\w*")
_HEMISPHERE_TOKENS = "n north nord s south sud e east est w o west ovest".split()
_HEMISPHERES = {token: token[0].upper().replace("O", "W") for token in _HEMISPHERE_TOKENS}
_HEMISPHERE_LETTER = re.compile("[nsewo]", re.IGNORECASE)
_HEMISPHERE_HEADER = re.compile(
    r"(?:l(?:at|on|ng)[a-z]*?)?(?:ns|sn|ew|we|eo|oe|north ?south|east ?west|nord ?sud|est ?ovest)"
    r"|.*(?:hem|emisf).*|l(?:at|on|ng).*(?:dir|ref|rif|card|sign|segno).*|field\d+"
)
_MODERN_DATUM = re.compile(r"wgs|etr[sf]|rdn", re.IGNORECASE)
WGS84 = "EPSG:4326"
ROMA40 = "EPSG:4265"
ROMA40_FROM_ROME = "EPSG:4806"  # longitudes from the meridian of Monte Mario
# Each datum's geographic CRS. Those within about a metre of WGS 84 are taken as it.
_DATUMS = {
    r"wgs ?(?:19)?84|etr[sf] ?(?:(?:19)?89|2000)?|rdn ?(?:2008)?|igm ?95|nad ?(?:19)?83": WGS84,
    r"ed ?(?:19)?50|european datum(?: 1950)?": "EPSG:4230",
    r"roma ?(?:19)?40|m(?:onte)? ?mario|gauss ?boaga": ROMA40,
    r"nad ?(?:19)?27": "EPSG:4267",
    r"osgb ?(?:19)?36": "EPSG:4277",
}
_EPSG = re.compile(r"(?:epsg|srid) ?(\d{4,5})\b|^(\d{4,5})$")
_CRS_NAME = re.compile(rf"(?:{'|'.join(_DATUMS)}|(?:epsg|srid) ?\d{{4,5}})\b")
_CRS_HEADER = re.compile(
    r"(?:cod(?:ice)?|coord\w*|geodetic|horizontal)?(?:datum|epsg|srid|crs|srs)(?:code|geodetico)?"
    r"|sist(?:ema)?(?:di)?(?:rif(?:erimento)?|coord(?:inate)?)|(?:coordinate|reference)system"
)


@dataclass(frozen=True)
class CoordinatePair:
    """The column indexes of x and y: one each, or degrees, minutes and seconds.

    If `y` is empty, the column in `x` holds both coordinates.
    """

    x: tuple[int, ...]
    y: tuple[int, ...] = ()
    is_reversed: bool = False
    hemispheres: tuple[str, str] = ("", "")  # W and S, where the headers of x and y declare them

    @property
    def columns(self) -> tuple[int, ...]:
        return self.x[:1] + self.y[:1]

    def swap_axes(self) -> CoordinatePair:
        return replace(self, is_reversed=not self.is_reversed)

    def read_points(self, columns: Columns, projected: bool) -> NDArray[np.float64]:
        """Return the (2, row_count) coordinates in `columns`, NaN where invalid."""
        if self.y:
            x, y = map(partial(_read_angles, columns), (self.x, self.y), self.hemispheres)
        else:
            x, y = zip(*map(split_coordinate_pair, columns[self.x[0]]))
        return parse_points((y, x) if self.is_reversed else (x, y), projected)


def _read_angles(columns: Columns, parts: tuple[int, ...], letter: str) -> Sequence[str]:
    """Join the `parts` of each angle, and append the hemisphere `letter` where it has none."""
    angles = columns[parts[0]]
    if len(parts) > 1:
        angles = list(map(_join_angle, zip(*(columns[part] for part in parts))))
    if not letter:
        return angles
    return [angle if _HEMISPHERE_LETTER.search(angle) else f"{angle} {letter}" for angle in angles]


def _join_angle(cells: Sequence[str]) -> str:
    if not all(map(str.strip, cells[:2])):  # degrees without minutes are no position
        return ""
    *numbers, last = (cell.strip(" °'\"′″") for cell in cells)
    letter = _get_hemisphere(last)
    if letter and _HEMISPHERE_LETTER.search(numbers[0]):
        return " ".join(numbers)
    return " ".join([*numbers, letter or last])


def _get_hemisphere(text: str) -> str:
    return _HEMISPHERES.get(text.strip(" .").lower(), "")


def _list_hemispheres(cells: Sequence[str]) -> set[str]:
    """Return the letters in a column that holds mostly hemispheres, else an empty set."""
    letters = list(map(_get_hemisphere, list_non_blank(cells[:_SAMPLE_ROW_COUNT])))
    return set(letters) - {""} if 2 * letters.count("") < len(letters) else set()


def _tokenize_coordinate_header(header: str) -> list[str]:
    spaced = re.sub("['′]", " min ", re.sub("\"|''|″", " sec ", header))
    return tokenize_text(_CONCATENATED_AXIS.sub(r"\1 ", spaced))


def _get_axis(header: str) -> str | None:
    """Return the role of `header`, ignoring the bridge part or angle unit that it names."""
    stripped, crs_count = _CRS_NAME.subn("", _normalise_text(header))
    header = stripped if crs_count else header
    all_tokens = _tokenize_coordinate_header(header)
    tokens = [token for token in all_tokens if not any(q.fullmatch(token) for q in _QUALIFIERS)]
    text = " ".join(tokens)
    role = get_header_role(header) or get_header_role(text)
    if (_X_FIRST.search(text) or _Y_FIRST.search(text)) and (_BOTH_AXES.search(text) or not role):
        rest = _X_FIRST.sub("", _Y_FIRST.sub("", _BOTH_AXES.sub("", text)))
        if get_header_role(f"coordinate {rest}") == "coordinates":
            return "coordinates"
    if text in ("n", "e") and any(token.startswith(_ANGLE_PREFIXES) for token in all_tokens):
        return "y" if text == "n" else "x"
    unsigned_role = get_header_role(" ".join(filterfalse(_get_hemisphere, tokens)))
    return role or (unsigned_role if unsigned_role in ("lon", "lat") else None)


def _rank_bridge_part(header: str) -> int:
    tokens = _tokenize_coordinate_header(header)
    ranks = (rank for rank, part in _BRIDGE_PARTS.items() if any(map(part.fullmatch, tokens)))
    return next(ranks, 0)


def may_hold_positions(names: Sequence[str]) -> bool:
    return any(map(_get_axis, names))


class PositionColumns:
    """The coordinate pairs of a table. The first is primary; the others fill and validate it."""

    def __init__(
        self, names: Sequence[str], sample: Columns, projected: bool, selected: Sequence[int] = ()
    ) -> None:
        self._projected = projected
        self._names = names
        self._sample = sample
        self._axes = list(map(_get_axis, names))
        self.is_swapped = False
        ranked_pairs = list(filter(None, self._iter_tied_pairs()))
        self.pairs = list(chain(*ranked_pairs))
        if not selected and ranked_pairs:
            self._require_agreement(ranked_pairs[0])
        # A setup that names the detected pair must reproduce the detected result.
        elif selected and not (self.pairs and self.pairs[0].columns == tuple(selected)):
            self.pairs = [self._create_pair(*map(self._find_angle_columns, selected))]
        self._select_fallback_pairs()

    def _iter_tied_pairs(self) -> Iterator[list[CoordinatePair]]:
        """Yield each list of equally good pairs, best first."""
        columns: dict[tuple[str, int], list[tuple[int, ...]]] = defaultdict(list)
        used_indexes: set[int] = set()
        for index, axis in enumerate(self._axes):
            if axis and index not in used_indexes and not _list_hemispheres(self._sample[index]):
                is_angle = axis in ("lon", "lat", "x", "y")
                parts = self._find_angle_columns(index) if is_angle else (index,)
                used_indexes.update(parts)
                columns[axis, _rank_bridge_part(self._names[index])].append(parts)
        ranks = sorted({rank for _, rank in columns})
        families = [("lon", "lat"), ("x", "y")][:: -1 if self._projected else 1]
        for (x, y), rank in product(families, ranks):
            pairs = list(map(self._create_pair, columns[x, rank], columns[y, rank]))
            modern = [pair for pair in pairs if _MODERN_DATUM.search(self._names[pair.x[0]])]
            yield from (modern, [pair for pair in pairs if pair not in modern])
        for key in product(("wkt", "coordinates"), ranks):
            yield list(map(self._create_pair, columns[key]))

    def _find_angle_columns(self, column: int) -> tuple[int, ...]:
        """Return `column` with, for integer degrees, its minute, second and hemisphere columns."""
        if self._projected:
            return (column,)
        parts = [column]
        degrees = list_non_blank(self._sample[column])
        integers = [cell for cell in degrees if re.fullmatch(r"-?\d{1,3}(?:[.,]0+)? ?°?", cell)]
        for unit in (_MINUTES, _SECONDS) if 2 * len(integers) > len(degrees) else ():
            for index in range(parts[-1] + 1, len(self._names)):
                name, axis = self._names[index], self._axes[index]
                has_unit = any(map(unit.fullmatch, _tokenize_coordinate_header(name)))
                is_same_axis = axis == self._axes[column] or (index == parts[-1] + 1 and not axis)
                has_numbers = any(NUMERIC.match(cell.strip()) for cell in self._sample[index])
                if (has_unit or _UNNAMED.fullmatch(name)) and is_same_axis and has_numbers:
                    parts.append(index)
                    break
            else:
                break
        if len(parts) > 1 and parts[-1] + 1 < len(self._names):
            letters = set(list_non_blank(self._sample[parts[-1] + 1]))
            if letters and letters <= set("NSEWO"):
                return (*parts, parts[-1] + 1)
        return (*parts, *self._list_hemisphere_columns(column)[:1])

    def _list_hemisphere_columns(self, column: int) -> list[int]:
        """Return the indexes of the columns with the hemisphere of `column`, nearest first."""
        letters = {"E", "W"} if self._axes[column] in ("lon", "x") else {"N", "S"}
        indexes = [
            index
            for index, name in enumerate(self._names)
            if _HEMISPHERE_HEADER.fullmatch(compact_text(name))
            and (index == column + 1 or not _UNNAMED.fullmatch(name))
            and set() < _list_hemispheres(self._sample[index]) <= letters
        ]
        return sorted(indexes, key=lambda index: abs(index - column - 0.1))

    def _create_pair(self, x: tuple[int, ...], y: tuple[int, ...] = ()) -> CoordinatePair:
        """Take the hemispheres from the headers or, without `y`, the axis order."""
        x_tokens = tokenize_text(self._names[x[0]])
        if y and self._projected:
            return CoordinatePair(x, y)
        if y:
            west = "W" * ("W" in map(_get_hemisphere, x_tokens))
            south = "S" * ("S" in map(_get_hemisphere, tokenize_text(self._names[y[0]])))
            return CoordinatePair(x, y, hemispheres=(west, south))
        pair = CoordinatePair(x[:1])
        if _X_FIRST.search(" ".join(x_tokens)):
            return pair
        if _Y_FIRST.search(" ".join(x_tokens)):
            return pair.swap_axes()
        # Degrees default to latitude first, as in web maps.
        points = pair.swap_axes().read_points(self._sample, self._projected)
        is_x_first = self._projected or any(
            are_axes_swapped(points, area) for area in (ITALY, WORLD)
        )
        return pair if is_x_first else pair.swap_axes()

    def _select_fallback_pairs(self) -> None:
        self._fallback_pairs = []
        for index, pair in enumerate(self.pairs[1:], 1):
            primary_crs, crs = (self.get_header_crs(one) or WGS84 for one in (self.pairs[0], pair))
            for aligned in (pair, pair.swap_axes()):  # surveyors' X is north
                if not self._are_conflicting(self.pairs[0], aligned):
                    self.pairs[index] = aligned
                    if crs == primary_crs:
                        self._fallback_pairs.append(aligned)
                    break

    def get_header_crs(self, pair: CoordinatePair) -> str:
        """Return the EPSG identifier that the headers of `pair` declare, or an empty string."""
        headers = (self._names[index] for index in pair.columns)
        return next(filter(None, map(_parse_crs_name, headers)), "")

    def _format_names(self, columns: Iterable[int]) -> str:
        return ", ".join(f"'{self._names[column]}'" for column in columns)

    def _require_agreement(self, tied_pairs: list[CoordinatePair]) -> None:
        for first, second in combinations(tied_pairs[:4], 2):
            if self._are_conflicting(first, second):
                fields = self._format_names(first.columns + second.columns)
                raise SetupRequiredError(
                    tr("{fields} could each hold the position.", fields=fields),
                    tr("Choose in X_FIELD and Y_FIELD of 'Import a table of bridges'."),
                )

    def _read_valid_points(self, pair: CoordinatePair, columns: Columns) -> NDArray[np.float64]:
        points = pair.read_points(columns, self._projected)
        if not self._projected:
            return np.where(are_degrees(points), points, np.nan)
        if len(self.pairs) > 1:
            return np.where(are_degrees(pair.read_points(columns, projected=False)), np.nan, points)
        return points

    def _compute_distances_km(
        self, first: NDArray[np.float64], second: NDArray[np.float64]
    ) -> NDArray[np.float64]:
        east, north = first - second
        if self._projected:
            return np.asarray(np.hypot(east, north) / 1000)
        return np.asarray(np.hypot(east * np.cos(np.radians(first[1])), north) * _KM_PER_DEGREE)

    def _are_conflicting(self, first: CoordinatePair, second: CoordinatePair) -> bool:
        points = (self._read_valid_points(pair, self._sample) for pair in (first, second))
        distances_km = self._compute_distances_km(*points)
        return bool(2 * (distances_km > MAX_DISCREPANCY_KM).sum() > np.isfinite(distances_km).sum())

    def resolve_axis_order(self, area: Area) -> None:
        """Swap x and y if only that puts the points in `area`. Raise if the units are wrong."""
        best = self.pairs[0]
        if all(ClockTime in map(type, self._sample[column]) for column in best.columns):
            message = tr(
                "The coordinates in {fields} are stored as times, which an XLS file gives only up "
                "to 24.",
                fields=self._format_names(best.columns),
            )
            raise SetupRequiredError(message, tr("Save it as XLSX."))
        if are_axes_swapped(best.read_points(self._sample, self._projected), area):
            self.pairs[0] = best.swap_axes()
            self._select_fallback_pairs()
            self.is_swapped = True
        check_coordinate_units(self.read_sample_points(), self._projected)

    def read_sample_points(self) -> NDArray[np.float64]:
        """Return the (2, n) primary points of the sample, as degrees wherever they can be."""
        # Parsed as metres, the three decimals of degrees would be read as thousands.
        degrees = self.pairs[0].read_points(self._sample, projected=False)
        points = self.pairs[0].read_points(self._sample, self._projected)
        return np.where(are_degrees(degrees), degrees, points)

    def may_be_swapped(self) -> bool:
        """Return whether the points lie in Italy only with swapped axes, which is inconclusive."""
        points = self.pairs[0].read_points(self._sample, self._projected)
        return not self._projected and are_axes_swapped(points, ITALY)

    def read_points(self, columns: Columns) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Return the (2, row_count) points and the (row_count,) km to the farthest other pair."""
        points = self._read_valid_points(self.pairs[0], columns)
        distances_km = np.zeros(points.shape[1])
        for pair in self.pairs[1:]:
            others = self._read_valid_points(pair, columns)
            distances_km = np.fmax(distances_km, self._compute_distances_km(points, others))
            if pair in self._fallback_pairs:
                points = np.where(np.isnan(points), others, points)
        return points, distances_km


def _normalise_text(text: str) -> str:
    return re.sub(r"[\W_]+", " ", fold_text(text)).strip()


def _parse_crs_name(text: str) -> str:
    """Return the EPSG identifier that `text` names, or an empty string."""
    text = _normalise_text(text)
    if match := _EPSG.search(text):
        return f"EPSG:{match[1] or match[2]}"
    return next((crs for name, crs in _DATUMS.items() if re.search(rf"(?:{name})\b", text)), "")


def parse_crs_titles(cells: Iterable[str]) -> str:
    """Return the EPSG identifier that the `cells` above a header declare, if there is one."""
    # A datum's name is not enough in a longer title: Monte Mario is also a district.
    texts = (_normalise_text(cell) for cell in cells if not cell.strip().isdigit())
    identifiers = {
        _parse_crs_name(text)
        for text in texts
        if _CRS_NAME.fullmatch(text) or re.search(r"coord|datum|sistema|geografic|epsg", text)
    } - {""}
    return identifiers.pop() if len(identifiers) == 1 else ""


def is_crs_header(header: str) -> bool:
    return bool(_CRS_HEADER.fullmatch(compact_text(header)))


def parse_crs_column(header: str, values: Iterable[str]) -> str:
    """Return the one EPSG identifier in a column's distinct `values`, or an empty string."""
    # In German, Datum is a date.
    names = [text for text in values if _parse_crs_name(text) or re.match(r"[^\W\d]", text)]
    names = sorted(name for name in names if not is_unknown_marker(name))
    identifiers = set(map(_parse_crs_name, names))
    if len(identifiers) > 1:
        message = tr(
            "The column '{field}' names several coordinate systems: {names}.",
            field=header,
            names=", ".join(names[:10]),
        )
        raise SetupRequiredError(message, tr("Convert the coordinates to one, or split the table."))
    return identifiers.pop() or names[0] if names else ""
