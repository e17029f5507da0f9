"""Reads the US National Bridge Inventory's delimited files, by the items of its coding guide."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from ..common.files import check_file_size, create_read_error
from ..common.messages import BridgeRiskError, tr
from .sheet_cells import MAX_FILE_MB
from .sheets import detect_encoding

FIELDS: dict[str, type] = {
    **dict.fromkeys(("id", "state", "road", "over"), str),
    **dict.fromkeys(("lon", "lat", "total_length", "max_span"), float),
    **dict.fromkeys(("spans", "adt", "adtt"), int),
    **dict.fromkeys(("static_scheme", "deck_material"), str),
    "year_built": int,
    **dict.fromkeys(("design_code", "obstacle", "alternative_routes"), str),
    "load_limit": float,
    **dict.fromkeys(("seismic_design", "continuous", "strategic", "pedestrians"), str),
    **dict.fromkeys(("irregular", "defect_level", "culvert"), str),
    "rating_t": float,
    "lanes": int,
    "year_renewed": int,
}
_ITEMS = (
    "001 006A 007 008 016 017 019 027 028B 029 031 034 041 042A 042B 043A 043B 045 046 048 049 "
    "064 104 107 109"
).split()
_FIPS_CODES = (
    "01AL 02AK 04AZ 05AR 06CA 08CO 09CT 10DE 11DC 12FL 13GA 15HI 16ID 17IL 18IN 19IA 20KS 21KY "
    "22LA 23ME 24MD 25MA 26MI 27MN 28MS 29MO 30MT 31NE 32NV 33NH 34NJ 35NM 36NY 37NC 38ND 39OH "
    "40OK 41OR 42PA 44RI 45SC 46SD 47TN 48TX 49UT 50VT 51VA 53WA 54WV 55WI 56WY 60AS 66GU 69MP "
    "72PR 78VI"
)
_STATES = {code[:2]: code[2:] for code in _FIPS_CODES.split()}
_EAST, _SOUTH = ("GU", "MP"), ("AS",)  # coordinates come without a sign
_SCHEMES = {1: "Slab", **dict.fromkeys((2, 3, 4, 5, 6, 21, 22), "Beams"), 11: "Arc", 12: "Arc"}
_MATERIALS = {1: "RC", 2: "RC", 3: "Steel", 4: "Steel", 5: "PRC", 6: "PRC", 8: "Masonry"}
_DESIGN_LOADS = {"A": "12378", "B": "456", "C": "9AB"}  # load 0 is unknown and load C is "other"
_DESIGN_CODES = {load: code for code, loads in _DESIGN_LOADS.items() for load in loads}
_OBSTACLES = {**dict.fromkeys((2, 4, 7, 8), "Railway"), 5: "River", 9: "Ditch"}
_DEFECT_LEVELS = {9: "L", 8: "L", 7: "M-L", 6: "M", 5: "M-H"}
_POSTED_TONNES = (3.5, 8.0, 26.0, 44.0)
_UNPOSTED_TONNES = 60.0
_UNRESTRICTED = ("A", "D", "E")  # open, or kept open to all by shoring or a temporary structure
_RESTRICTED = ("P", "R", "B")  # posted for load, posted otherwise, or recommended for posting
_CLOSED = "K"
# Text is in single quotes, and may hold bare apostrophes, which rules out the csv module.
_CELL = re.compile(r"('.*?'|[^,]*),")


class NbiOptions(NamedTuple):
    seismic_year: int
    detour_km: float


class NbiFile(NamedTuple):
    """The layout of an NBI file. `open_nbi_file` creates it."""

    path: Path
    encoding: str
    line_count: int
    width: int
    columns: dict[str, int]  # by item

    def iter_records(self) -> Iterator[dict[str, str]]:
        """Yield the cells of each row, by item."""
        requested = [*_ITEMS, "005A", "028A", "106", "058", "059", "060", "062", "RATING"]
        columns = {item: self.columns[item] for item in requested if item in self.columns}
        for row, line in enumerate(_iter_lines(self.path, self.encoding), 1):
            if row == 1 or not line.strip():
                continue
            cells = line.rstrip("\n").split(",")
            if len(cells) != self.width:
                cells = _CELL.findall(line.rstrip("\n") + ",")
            if len(cells) != self.width:
                message = tr("Row {row} is cut short or damaged. Download the file again.", row=row)
                raise BridgeRiskError(message)
            yield {item: _unquote_cell(cells[index]) for item, index in columns.items()}


def open_nbi_file(path: Path) -> NbiFile:
    """Detect the encoding and columns of `path`. Raise if a required item is missing."""
    check_file_size(path, MAX_FILE_MB)
    line_count = 0
    non_ascii_lines = []  # sufficient to detect the encoding, without loading a national file
    try:
        with path.open("rb") as file:
            for line in file:
                line_count += 1
                if not line.isascii():
                    non_ascii_lines.append(line)
    except OSError as error:
        raise create_read_error(path, error) from error
    encoding = detect_encoding(b"".join(non_ascii_lines)) or "ascii"
    header = next(_iter_lines(path, encoding), "")
    names = [name.strip("'\" \n").upper() for name in header.split(",")]
    # A name ends in its item number. The last columns have none: LOWEST_RATING becomes RATING.
    columns = {name.rpartition("_")[2]: index for index, name in enumerate(names)}
    if missing := [item for item in _ITEMS if item not in columns]:
        message = tr(
            "{path} has no column for item {item}. Choose one of the National Bridge "
            "Inventory's comma-delimited files. Those in the newer SNBI format are not read: "
            "choose the same year's file in the older format, or save the records as CSV and "
            "use 'Import a table of bridges'.",
            path=path,
            item=missing[0],
        )
        raise BridgeRiskError(message)

    return NbiFile(path, encoding, line_count, len(names), columns)


def _iter_lines(path: Path, encoding: str) -> Iterator[str]:
    with path.open(encoding=encoding, errors="replace") as file:
        yield from file


def _unquote_cell(cell: str) -> str:
    return (cell[1:-1] if cell[:1] == cell[-1:] and cell[:1] in "'\"" else cell).strip()


def _parse_float(text: str) -> float | None:
    return float(text) if len(text) < 12 and text.replace(".", "", 1).isdecimal() else None


def _parse_int(text: str) -> int | None:
    number = _parse_float(text)
    return None if number is None else int(number)


def _parse_degrees(packed: str, max_degrees: int) -> float | None:
    """Convert `packed`, in DDMMSSss format, to degrees. Return None if zero or invalid."""
    degrees, rest = divmod(_parse_int(packed) or 0, 10**6)
    minutes, hundredths = divmod(rest, 10**4)
    is_valid = 0 < degrees < max_degrees and minutes < 60 and hundredths < 6000
    return round(degrees + minutes / 60 + hundredths / 360_000, 7) if is_valid else None


def _format_yes_no(is_known: object, is_yes: bool) -> str | None:
    return None if is_known in (None, "") else "Yes" if is_yes else "No"


def _convert_obstacle(under: int | None, lanes: int | None) -> str | None:
    if under in (1, 6):
        return "Road" if lanes is None else "Primary road" if lanes >= 4 else "Secondary road"
    return None if under is None else _OBSTACLES.get(under, "Other")


def _convert_load_limit(status: str, rating: float | None) -> float | None:
    if status in _UNRESTRICTED:
        return _UNPOSTED_TONNES
    if status == _CLOSED:
        return _POSTED_TONNES[0]
    if status not in _RESTRICTED or rating is None:
        return None
    return next((tonnes for tonnes in _POSTED_TONNES if rating <= tonnes), _POSTED_TONNES[-1])


def _convert_defect_level(items: dict[str, str]) -> str | None:
    """Convert LOWEST_RATING or, in older files, the minimum of the component ratings."""
    names = ("RATING",) if "RATING" in items else ("058", "059", "060", "062")
    ratings = [rating for name in names if (rating := _parse_int(items.get(name, ""))) is not None]
    return _DEFECT_LEVELS.get(min(ratings), "H") if ratings else None


def is_route_under(items: dict[str, str]) -> bool:
    """Return whether `items` describe a road under a bridge, as in the "all records" files."""
    return items.get("005A", "1") not in ("1", "")


def convert_record(items: dict[str, str], options: NbiOptions) -> dict[str, Any]:
    """Convert the `items` of one record to FIELDS. A blank item gives None."""
    code = items["001"].zfill(2)[:2]
    state = _STATES.get(code, code)
    lon = _parse_degrees(items["017"], 180)
    lat = _parse_degrees(items["016"], 90)
    kind, design, year, skew, adt = (
        _parse_int(items[item]) for item in ("043A", "043B", "027", "034", "029")
    )
    trucks = _parse_float(items["109"])
    detour = _parse_float(items["019"])
    main_spans = _parse_int(items["045"])
    material = None if kind is None else _MATERIALS.get(kind, "Other")
    if material == "Steel" and items["107"] in ("1", "2"):  # a concrete deck
        material = "Hybrid"
    is_continuous = kind in (2, 4, 6, 8) or design in (7, 11, 12)
    return {
        "id": f"{state}-{items['008']}",
        "state": state,
        "road": items["007"] or None,
        "over": items["006A"] or None,
        "lon": lon * (1 if state in _EAST else -1) if lon and lat else None,
        "lat": lat * (-1 if state in _SOUTH else 1) if lon and lat else None,
        "total_length": _parse_float(items["049"]),
        "max_span": _parse_float(items["048"]),
        "spans": None if main_spans is None else main_spans + (_parse_int(items["046"]) or 0),
        "adt": adt,
        "adtt": None if adt is None or trucks is None else round(adt * trucks / 100),
        "static_scheme": None if design is None else _SCHEMES.get(design, "Other"),
        "deck_material": material,
        "year_built": year,
        "design_code": _DESIGN_CODES.get(items["031"]),
        "obstacle": _convert_obstacle(_parse_int(items["042B"]), _parse_int(items["028B"])),
        "alternative_routes": _format_yes_no(detour, (detour or 0) <= options.detour_km),
        "load_limit": _convert_load_limit(items["041"], _parse_float(items["064"])),
        "seismic_design": _format_yes_no(year or None, (year or 0) >= options.seismic_year),
        "continuous": _format_yes_no(is_continuous or kind, is_continuous),
        "strategic": _format_yes_no(items["104"], items["104"] == "1"),
        "pedestrians": _format_yes_no(items["042A"], items["042A"] == "5"),
        "irregular": _format_yes_no(skew, (skew or 0) >= 30),
        "defect_level": _convert_defect_level(items),
        "culvert": _format_yes_no(design, design in (18, 19)),
        "rating_t": _parse_float(items["064"]),
        "lanes": _parse_int(items.get("028A", "")) or None,
        "year_renewed": _parse_int(items.get("106", "")) or None,
    }
