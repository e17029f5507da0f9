"""The synthetic sample inventory: fictional bridges and roads between real towns."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..inference.model_file import get_builtin_model
from ..inspections.dated_columns import read_columns
from ..schema.attribute_types import CLASSES

BRIDGE_COUNT = 600
_CLASS_CODES = np.array(CLASSES, dtype=object)
_FIRST_INSPECTION_COUNT = 60
_KM_PER_DEGREE = (82, 111)  # east and north, at this latitude
# Invented, and not the decree's catalogue: the element, the defect and G.
_MINOR_DEFECTS = (
    ("Deck", "Fictional damp stains", 1),
    ("Abutment", "Fictional vegetation", 1),
    ("Deck", "Fictional spalling", 2),
    ("Joint", "Fictional leak", 3),
    ("Abutment", "Fictional fine cracks", 2),
)
# By level: the same, then K2, PS and critical.
_DECIDING_DEFECTS = {
    "M-L": ("Bearing", "Fictional seized bearing", 4, 0.5, "No", "No"),
    "M": ("Deck", "Fictional corrosion", 5, 0.5, "No", "No"),
    "M-H": ("Deck", "Fictional shear cracks", 5, 1.0, "Yes", "No"),
    "H": ("Foundation", "Fictional scour", 5, 1.0, "Yes", "Yes"),
}
TOWNS = {
    "Perugia": (12.39, 43.11),
    "Foligno": (12.70, 42.95),
    "Terni": (12.65, 42.56),
    "Rieti": (12.86, 42.40),
    "L'Aquila": (13.40, 42.35),
    "Teramo": (13.70, 42.66),
    "Ascoli": (13.58, 42.85),
    "Macerata": (13.45, 43.30),
    "Fabriano": (12.91, 43.34),
    "Norcia": (13.09, 42.79),
    "Viterbo": (12.11, 42.42),
    "Orvieto": (12.11, 42.72),
    "Avezzano": (13.43, 42.03),
    "Chieti": (14.15, 42.35),
    "Tivoli": (12.80, 41.96),
}
ROADS = (
    "Perugia-Foligno Foligno-Terni Terni-Rieti Rieti-L'Aquila L'Aquila-Teramo Teramo-Ascoli "
    "Ascoli-Macerata Macerata-Foligno Fabriano-Macerata Perugia-Fabriano Norcia-Ascoli "
    "Terni-Norcia Viterbo-Terni Orvieto-Perugia Viterbo-Orvieto L'Aquila-Avezzano "
    "Avezzano-Chieti Teramo-Chieti Tivoli-Avezzano Tivoli-Rieti"
).split()


def generate_bridges() -> dict[str, NDArray[Any]]:
    """Return the census columns, each of shape (BRIDGE_COUNT,)."""
    return generate_census_and_findings()[0]


def generate_inspections() -> list[dict[str, NDArray[Any]]]:
    """Return the columns of two inspection rounds.

    The first produced the census's recorded classes. The second reinspects the M-H and H
    bridges, some of which have deteriorated, and inspects `_FIRST_INSPECTION_COUNT` others.
    """
    census, findings = generate_census_and_findings()
    generator = np.random.RandomState(2024)
    is_inspected = census["recorded_class"].astype(bool)
    is_reinspected = is_inspected & np.isin(census["recorded_class"], CLASSES[-2:])
    first_rows = generator.permutation(np.flatnonzero(~is_inspected))[:_FIRST_INSPECTION_COUNT]
    is_visited = is_reinspected | np.isin(np.arange(BRIDGE_COUNT), first_rows)
    level = np.array([CLASSES.index(name) for name in findings["defect_level"]])
    is_worse = is_reinspected & (generator.rand(BRIDGE_COUNT) < 0.15) & (level < len(CLASSES) - 1)
    later = {**findings, "defect_level": _CLASS_CODES[level + is_worse]}
    later_classes = _compute_true_class(census, later)
    later["recorded_class"] = np.where(is_worse, later_classes, findings["recorded_class"])
    rounds = []
    for year, observations, rows in ((2024, findings, is_inspected), (2025, later, is_visited)):
        # Inspections proceed road by road, from spring to autumn.
        offsets = np.arange(rows.sum()) * 150 // rows.sum()
        days = np.busday_offset(f"{year}-03-15", offsets, "forward")
        columns = {name: column[rows] for name, column in observations.items()}
        rounds.append({"id": census["id"][rows], "date": days, **columns})
    return rounds


def generate_defects() -> dict[str, NDArray[Any]]:
    """Return the columns of the second round's Level 1 sheets, which fit its defect levels."""
    generator = np.random.RandomState(2025)
    census = generate_bridges()
    span_counts = dict(zip(census["id"], census["spans"].tolist()))
    visits = generate_inspections()[1]
    rows = []
    for code, day, level in zip(visits["id"], visits["date"], visits["defect_level"]):
        minor = [_MINOR_DEFECTS[index] for index in generator.permutation(len(_MINOR_DEFECTS))]
        defects = [(*defect, 0.5, "No", "No") for defect in minor[: generator.randint(1, 5)]]
        defects += [_DECIDING_DEFECTS[level]] if level in _DECIDING_DEFECTS else []
        for element, defect, g, k2, ps, critical in defects:
            span = generator.randint(span_counts[code]) + 1
            k1 = generator.choice([0.2, 0.5, 1])
            rows.append((code, day, span, element, defect, g, k1, k2, ps, critical))
    names = ("id", "date", "span", "element", "defect", "g", "k1", "k2", "ps", "critical")
    return {
        name: np.array(cells, dtype=object if isinstance(cells[0], str) else None)
        for name, cells in zip(names, zip(*rows))
    }


def _compute_true_class(
    census: Mapping[str, NDArray[Any]], observations: Mapping[str, NDArray[Any]]
) -> NDArray[np.object_]:
    bridges = read_columns({**census, **observations})
    levels = get_builtin_model().predict_probabilities(bridges).argmax(axis=1)
    return np.asarray(_CLASS_CODES[levels])


def generate_census_and_findings() -> tuple[dict[str, NDArray[Any]], dict[str, NDArray[Any]]]:
    """Return the census columns, and the true inspection findings of every bridge."""
    generator = np.random.RandomState(2003)

    def sample_categories(probabilities: Mapping[str, float]) -> NDArray[np.object_]:
        categories = np.array(list(probabilities), dtype=object)
        return generator.choice(categories, BRIDGE_COUNT, p=list(probabilities.values()))

    def format_names(template: str, values: Iterable[object]) -> NDArray[np.object_]:
        return np.array(list(map(template.format, values)), dtype=object)

    def format_yes_no(is_yes: NDArray[np.bool_]) -> NDArray[np.object_]:
        return np.where(is_yes, "Yes", "No").astype(object)

    def sample_mask(probability: NDArray[np.float64] | float) -> NDArray[np.bool_]:
        return generator.rand(BRIDGE_COUNT) < probability

    road, remainder = np.divmod(np.arange(BRIDGE_COUNT) * len(ROADS), BRIDGE_COUNT)
    road_fraction = (remainder + generator.rand(BRIDGE_COUNT) * len(ROADS)) / BRIDGE_COUNT
    road_ends = np.array([[TOWNS[town] for town in name.split("-")] for name in ROADS])
    start, end = road_ends[road].swapaxes(0, 1)
    bends = generator.normal(0, 0.03, (2, len(ROADS), 2))[:, road]
    waves = np.sin(np.pi * np.outer([1, 3], road_fraction))[..., None]
    on_road = start + road_fraction[:, None] * (end - start) + (bends * waves).sum(axis=0)
    lon, lat = (on_road + generator.normal(0, 0.004, (BRIDGE_COUNT, 2))).T
    ridge_distance = (lon - 13.2) * 0.62 + (lat - 42.65) * 0.55  # degrees across the Apennines
    is_main = road % 4 == 0
    year = np.clip(np.round(generator.normal(1972, 21, BRIDGE_COUNT)), 1880, 2021)
    material = sample_categories({"RC": 0.36, "PRC": 0.36, "Hybrid": 0.18, "Steel": 0.1})
    material[(year < 1955) & (material == "PRC")] = "Masonry"
    is_arch = material == "Masonry"
    scheme = sample_categories({"Beams": 0.72, "Slab": 0.22, "Arc": 0.03, "Other": 0.03})
    scheme[is_arch] = "Arc"
    log_span = np.where(is_arch | (scheme == "Slab"), 2.3, 2.9)
    span = generator.lognormal(log_span, 0.45).clip(6, 90).round(1)
    spans = generator.geometric(np.where(is_main, 0.35, 0.62))
    adt = np.round(generator.lognormal(np.where(is_main, 9.6, 7.8), 0.6), -1).astype(int)
    length = span * (1 + (spans - 1) * generator.uniform(0.75, 1, BRIDGE_COUNT)) + 0.6
    obstacles = {"River": 0.52, "Secondary road": 0.14, "Primary road": 0.07, "Railway": 0.06}
    obstacles |= {"Ditch": 0.07, "Natural discontinuity": 0.1, "Built-up area": 0.04}
    columns = {
        "id": format_names("{:04}", range(1, BRIDGE_COUNT + 1)),
        "name": format_names("Fictional bridge {}", range(1, BRIDGE_COUNT + 1)),
        "road": format_names("Fictional road {}", road + 1),
        "owner": format_names("Fictional owner {}", np.take([*"ABC"], road * 3 // len(ROADS))),
        "lon": np.round(lon, 5),
        "lat": np.round(lat, 5),
        "total_length": length.round(1),
        "max_span": span,
        "spans": spans,
        "adt": adt,
        "adtt": np.round(adt * generator.uniform(0.02, 0.12, BRIDGE_COUNT)),
        "static_scheme": scheme,
        "deck_material": material,
        "year_built": year,
        "design_code": np.array(list("ABC"), dtype=object)[np.searchsorted([1952, 2005], year)],
        "obstacle": sample_categories(obstacles),
        "alternative_routes": format_yes_no(sample_mask(0.8)),
        "load_limit": np.where(sample_mask(np.where(year < 1955, 0.35, 0.03)), 26.0, 60.0),
        "seismic_design": format_yes_no(year >= 2005),
        "pga": np.round(0.07 + 0.195 * np.exp(-((ridge_distance / 0.45) ** 2)), 3),
        "continuous": format_yes_no(is_arch | sample_mask(np.where(year > 1985, 0.7, 0.4))),
    }
    findings = {
        "strategic": format_yes_no(sample_mask(np.where(is_main, 0.6, 0.1))),
        "pedestrians": format_yes_no(sample_mask(0.15)),
        "soil": sample_categories({"B": 0.6, "C": 0.4}),
        "topography": sample_categories({"T1": 0.95, "T4": 0.05}),
        "irregular": format_yes_no(sample_mask(0.2)),
    }
    defects = np.clip(np.round(generator.normal(3 + (1970 - year) / 35, 0.9)), 1, 5)
    findings["defect_level"] = _CLASS_CODES[defects.astype(int) - 1]
    findings["recorded_class"] = _compute_true_class(columns, findings)
    is_inspected = generator.permutation(BRIDGE_COUNT) < BRIDGE_COUNT // 4
    columns["recorded_class"] = np.where(is_inspected, findings["recorded_class"], np.array(None))
    columns["cost"] = np.round(900 + 14 * columns["total_length"], -1)
    for name, probability in (("adtt", 0.05), ("year_built", 0.03), ("pga", 0.01)):
        columns[name][sample_mask(probability) & ~is_inspected] = np.nan
    road_length = np.hypot(*((end - start) * _KM_PER_DEGREE).T)
    columns["km"] = np.round(road_fraction * road_length, 1)
    return columns, findings
