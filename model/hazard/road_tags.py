"""Parsing of a road layer's fields, as OpenStreetMap tags or an agency's own terms."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..common.files import DATA_DIRECTORY, read_json
from ..schema.tokenization import compact_text, convert_to_text, tokenize_text

MAX_CATEGORY_COUNT = 200  # a field with more distinct values holds names or identifiers
LEVEL_TOLERANCE = 0.5  # lines whose levels differ by more are grade-separated
_MAX_LEVEL = 9  # larger values are elevations in metres
_METRES_PER_LEVEL = 8

_VOCABULARY = read_json(DATA_DIRECTORY / "road_words.json")
_TAG_BY_HEADER = {
    header: tag for tag, headers in _VOCABULARY["headers"].items() for header in headers.split()
}


_KIND_GROUPS = ("road", "not_for_traffic", "not_a_way")
# "Strada con pista ciclabile" is a road: the text after these tokens describes an accessory.
_ACCESSORY = re.compile(r" (con|senza|with|without) .*")
_ACCESS_TAGS = ("motorcar", "motor_vehicle", "vehicle", "access")  # the most specific first
_IN_OTHER_TAGS = re.compile(
    rf'"(bridge|tunnel|oneway|ref|highway|{"|".join(_ACCESS_TAGS)})"=>"([^"]*)"'
)
_FALSE_TOKENS = frozenset(("", "no", "n", "f", "false", "falso", "0", "null"))
_TWO_WAY = _FALSE_TOKENS | {"b"}  # Geofabrik's "both"
_ROAD_NUMBER = re.compile(r"\b([a-z]{1,3}) ?(?:n )?0*(\d+)\b")
_SIDE = re.compile(
    r"\b(carreggiata|direzione|nord|sud|est|ovest|destra|sinistra|dx|sx"
    r"|(north|south|east|west)(bound)?)\b",
    re.IGNORECASE,
)


@cache
def _compile_terms(*groups: str) -> re.Pattern[str]:
    """Return a pattern for any term of the vocabulary's `groups`, as complete tokens."""
    terms = "|".join(term for group in groups for term in _VOCABULARY[group])
    return re.compile(rf"\b(?:{terms})\b")


def get_header_tag(header: str) -> str | None:
    return _TAG_BY_HEADER.get(compact_text(header))


def is_osm_schema(headers: Collection[str]) -> bool:
    """Return whether the fields are OpenStreetMap tags, where `cycleway=track` is no road kind."""
    return not {"highway", "fclass", "othertags"}.isdisjoint(map(compact_text, headers))


@lru_cache(maxsize=65_536)
def extract_road_keys(text: str) -> frozenset[str]:
    """Return the normalised names and numbers in `text`, for matching roads.

    For example, "S.P. 05 del Passo" and "SP5" share a key.
    """
    names = {compact_text(part) for part in text.split(";")}
    numbers = {
        kind + number for kind, number in _ROAD_NUMBER.findall(" ".join(tokenize_text(text)))
    }
    return frozenset(names | numbers) - {""}


def strip_direction_tokens(names: str) -> str:
    """Remove carriageway and direction tokens, as in "Viadotto Sori, carreggiata nord"."""
    return _SIDE.sub("", names)


class RoadTags(NamedTuple):
    """The parsed tags of a road layer, as (lines,) arrays."""

    is_way: NDArray[np.bool_]  # a road, a track or a path, and not a river or a railway
    is_road: NDArray[np.bool_]  # open to ordinary traffic
    is_closed: NDArray[np.bool_]  # a road that is unbuilt, disused or closed to the public
    is_watercourse: NDArray[np.bool_]
    is_main: NDArray[np.bool_]
    is_bridge: NDArray[np.bool_]
    is_tunnel: NDArray[np.bool_]
    is_one_way: NDArray[np.bool_]
    names: NDArray[np.object_]  # separated by semicolons
    level: NDArray[np.float64]  # of the complete line; 0 is the ground
    end_levels: NDArray[np.float64]  # (lines, 2): of the first and the last vertex

    def take(self, rows: NDArray[Any]) -> RoadTags:
        return RoadTags(*(column[rows] for column in self))


def _convert_to_text(cells: Sequence[Any]) -> list[str]:
    texts = {cell: convert_to_text(cell) for cell in set(cells)}
    return list(map(texts.__getitem__, cells))


def _map_cells(cells: Sequence[str], predicate: Callable[[str], Any]) -> NDArray[np.bool_]:
    """Apply `predicate` to each cell's space-separated tokens."""
    results = {cell: bool(predicate(" ".join(tokenize_text(cell)))) for cell in set(cells)}
    return np.fromiter(map(results.__getitem__, cells), bool, len(cells))


def _parse_level(text: str) -> float:
    try:
        return float(np.nan_to_num(float(text.replace(",", ".")), posinf=0, neginf=0))
    except ValueError:
        phrase = " ".join(tokenize_text(text))
        return bool(_compile_terms("above_ground").match(phrase)) - bool(
            _compile_terms("below_ground").match(phrase)
        )


def _parse_levels(cells: Sequence[str]) -> NDArray[np.float64]:
    levels = {cell: _parse_level(cell) for cell in set(cells)}
    return np.fromiter(map(levels.__getitem__, cells), float, len(cells))


def _contains_only_terms(phrase: str) -> bool:
    return not _compile_terms("not_in_service", *_KIND_GROUPS, "qualifier").sub("", phrase).strip()


def _is_kind_column(cells: Sequence[str]) -> bool:
    """Return whether most distinct values consist of road-kind terms, and one names a road."""
    phrases = {" ".join(tokenize_text(cell)) for cell in set(cells)} - {""}
    kinds = [
        phrase
        for phrase in phrases
        if _compile_terms(*_KIND_GROUPS).search(phrase) and _contains_only_terms(phrase)
    ]
    return 2 * len(kinds) >= len(phrases) and any(map(_compile_terms("road").search, kinds))


def _classify_cells(cells: Sequence[str], tag: str | None) -> NDArray[np.bool_]:
    """Return (3, rows) masks: not a way, not for traffic, and not in service.

    Outside a column of kinds or statuses, a cell counts only if all its tokens are known terms,
    so that "Via del Sentiero" remains a road.
    """
    is_kind = tag == "kind" or _is_kind_column(cells)

    def find_terms(*groups: str) -> NDArray[np.bool_]:
        def has_term(phrase: str) -> bool:
            phrase = _ACCESSORY.sub("", phrase)
            is_eligible = is_kind or tag == "status" or _contains_only_terms(phrase)
            return is_eligible and bool(_compile_terms(*groups).search(phrase))

        return _map_cells(cells, has_term)

    closed_groups = ["not_in_service", "closed_status"] if tag == "status" else ["not_in_service"]
    match = _compile_terms("not_a_way").match
    not_a_way = _map_cells(cells, lambda phrase: is_kind and match(phrase.lstrip("0123456789 ")))
    return np.stack([not_a_way, find_terms("not_for_traffic"), find_terms(*closed_groups)])


def _read_levels(texts: Mapping[str, list[str]], row_count: int) -> tuple[NDArray[np.float64], ...]:
    """Return the (rows,) level of each line and the (rows, 2) levels of its ends."""
    level = np.zeros(row_count)
    end_levels = np.zeros((row_count, 2))
    if "from_level" in texts and "to_level" in texts:
        end_levels = np.column_stack(
            [_parse_levels(texts[tag]) for tag in ("from_level", "to_level")]
        )
        if np.abs(end_levels).max(initial=0) > _MAX_LEVEL:
            end_levels /= _METRES_PER_LEVEL
    # In OpenStreetMap a shared vertex is a junction whatever the `layer`.
    elif "level" in texts and not {"osm_id", "other_tags"} & set(texts):
        values = _parse_levels(texts["level"])
        if 2 * np.count_nonzero(values) <= row_count:  # otherwise a road hierarchy, such as 1 to 3
            level = values
    return level, end_levels


def read_tags(
    columns: Mapping[str, Sequence[Any]], row_count: int
) -> tuple[RoadTags, Counter[tuple[str, str]]]:
    """Return the tags of `row_count` features, and the exclusion count by (field, value).

    A column whose header `get_header_tag` does not know is searched for road kinds and statuses.
    """
    cells_by_header = {header: _convert_to_text(cells) for header, cells in columns.items()}
    header_by_tag: dict[str, str] = {}
    header_order = list(_TAG_BY_HEADER)
    known_headers = filter(get_header_tag, columns)
    for header in sorted(known_headers, key=lambda name: header_order.index(compact_text(name))):
        header_by_tag.setdefault(_TAG_BY_HEADER[compact_text(header)], header)
    texts = {tag: cells_by_header[header] for tag, header in header_by_tag.items()}
    has_other_features = not {"other_tags", "waterway", "railway"}.isdisjoint(texts)
    for row, packed in enumerate(texts.get("other_tags", ())):
        for key, value in _IN_OTHER_TAGS.findall(packed):
            tag = _TAG_BY_HEADER[key.replace("_", "")]
            if tag not in texts:
                texts[tag] = cells_by_header[key] = [""] * row_count
                header_by_tag[tag] = key
            texts[tag][row] = texts[tag][row] or value

    def flag_rows(tag: str, predicate: Callable[[str], Any]) -> NDArray[np.bool_]:
        if tag in texts:
            return _map_cells(texts[tag], predicate)
        return np.full(row_count, bool(predicate("")))

    def flag_structure(tag: str, seat_pattern: str) -> NDArray[np.bool_]:
        return flag_rows(tag, lambda phrase: phrase not in _FALSE_TOKENS) | flag_rows(
            "seat", re.compile(seat_pattern).search
        )

    is_way = flag_rows("kind", bool) | (not has_other_features)
    is_path = np.zeros(row_count, dtype=bool)
    is_closed = np.zeros(row_count, dtype=bool)
    exclusions: Counter[tuple[str, str]] = Counter()

    def count_exclusions(header: str, is_excluded: NDArray[np.bool_]) -> None:
        rows = np.flatnonzero(is_excluded & is_way & ~is_path & ~is_closed).tolist()
        exclusions.update((header, cells_by_header[header][row]) for row in rows)

    is_osm = is_osm_schema(columns)
    for header, cells in cells_by_header.items():
        column_tag = get_header_tag(header)
        is_candidate = not is_osm and column_tag in (None, "kind", "seat")
        if header == header_by_tag.get("kind") or column_tag == "status" or is_candidate:
            masks = _classify_cells(cells, column_tag)
            count_exclusions(header, masks.any(axis=0))
            is_way &= ~masks[0]
            is_path |= masks[1]
            is_closed |= masks[2]
    is_decided = np.zeros(row_count, dtype=bool)
    no_access = _compile_terms("no_access")
    for tag in filter(texts.__contains__, _ACCESS_TAGS):
        is_denied = flag_rows(tag, lambda phrase: phrase and not no_access.sub("", phrase).strip())
        count_exclusions(header_by_tag[tag], is_denied & ~is_decided)
        is_closed |= is_denied & ~is_decided
        is_decided |= flag_rows(tag, bool)

    names = zip(texts.get("name", [""] * row_count), texts.get("ref", [""] * row_count))
    level, end_levels = _read_levels(texts, row_count)
    is_water = _compile_terms("watercourse").match
    tags = RoadTags(
        is_way=is_way,
        is_road=is_way & ~is_path & ~is_closed,
        is_closed=is_way & ~is_path & is_closed,
        is_watercourse=flag_rows("waterway", is_water) | flag_rows("kind", is_water),
        is_main=flag_rows("kind", _compile_terms("main").match),
        is_bridge=flag_structure("bridge", "ponte|viadotto|cavalcavia"),
        is_tunnel=flag_structure("tunnel", "galleria"),
        is_one_way=flag_rows("oneway", lambda phrase: phrase not in _TWO_WAY),
        names=np.array([f"{name};{ref}" for name, ref in names], dtype=object),
        level=level,
        end_levels=end_levels,
    )
    return tags, exclusions
