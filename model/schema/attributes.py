"""The declarations of all attributes, from which parameters, parsers and the manual derive.

Their headers and value phrases are in `data/vocabulary.toml`.
"""

from __future__ import annotations

from dataclasses import replace
from datetime import date
from typing import Any

from ..common.messages import translatable
from .attribute_types import (
    AUXILIARY,
    CENSUS,
    CLASSES,
    DESK,
    INSPECTION,
    NO_YES,
    OWNER,
    VOCABULARY,
    Attribute,
    Choice,
    Quantity,
    join_terms,
)

ATTRIBUTES: dict[str, Attribute] = {}  # by name, in the order of declaration
FIRST_SEISMIC_YEAR = 2003
NEVER_RENEWED = 0
PER_YEAR = "vehicles/year"
PERCENT = "%"
FRACTION = "fraction"
PER_CARRIAGEWAY = "per carriageway"
ZONE = "zone"
CLOSED_PHRASES = join_terms(["@closed"])
# The first spelling of a unit is the one that a setup stores.
_TRAFFIC_UNITS = {
    "vehicles/day|veicoli|veic|veicoli/giorno|veic/giorno|veic/gg|veicoli/gg|veicoli/g|veic/g|v/g"
    "|v/gg|veicoli al giorno|veicoli/die|veic/die|vehicles|veh|veh/day|veh/d|vpd|vehicles a day"
    "|vehicles per day": 1.0,
    "thousands|k|mila|migliaia|x1000": 1000.0,
    f"{PER_YEAR}|veicoli/anno|veic/anno|v/anno|veicoli all'anno|veicoli anno|veh/year|veh/yr"
    "|vehicles a year|vehicles per year": 1 / 365,
}
_LENGTH_UNITS = {
    "m|mt|ml|metri|metro|metres|meters": 1.0,
    "km": 1000.0,
    "cm": 0.01,
    "mm": 0.001,
    "ft|feet|foot|piedi|'": 0.3048,
}
PGA_UNITS = {
    "g|ag/g": 1.0,
    "%g|%|pctg": 0.01,
    "m/s2|m/s^2|ms-2|ms2|m/sec2": 1 / 9.80665,
    "g/10|decimi di g": 0.1,
    "cm/s2|gal": 1 / 980.665,
}


def _get_terms(attribute_name: str) -> dict[str, Any]:
    """Return the headers and phrases of an attribute, as keyword arguments of `Attribute`."""
    section = dict(VOCABULARY["attributes"][attribute_name])
    words = section.pop("words", {})
    return {
        "harmless_words": " ".join(section.pop("harmless_words", ())),
        "words": {meaning: join_terms(phrases) for meaning, phrases in words.items()},
        **{key: join_terms(headers) for key, headers in section.items()},
    }


def _declare_quantity(
    name: str, label: str, help: str, known_from: str = CENSUS, **options: Any
) -> Quantity:
    options |= _get_terms(name)
    attribute = ATTRIBUTES[name] = Quantity(name, label, help, known_from, **options)
    return attribute


def _declare_choice(
    name: str, label: str, help: str, known_from: str = CENSUS, **options: Any
) -> Choice:
    options |= _get_terms(name)
    attribute = ATTRIBUTES[name] = Choice(name, label, help, known_from, **options)
    return attribute


def _declare_yes_no(name: str, label: str, help: str, known_from: str = CENSUS) -> Choice:
    published = {"scale": [0, 1]}
    return _declare_choice(name, label, help, known_from, categories=NO_YES, published=published)


def _declare_recorded_class(name: str, label: str, help: str) -> Choice:
    return _declare_choice(name, label, help, OWNER, categories=CLASSES)


# The published model's inputs, in order. Do not extend or reorder.
TOTAL_LENGTH = _declare_quantity(
    "total_length",
    translatable("Total length"),
    translatable("Length of the whole bridge, in metres."),
    unit="m",
    units=_LENGTH_UNITS,
    limits=(1.5, 60_000),
    typical_range=(3, 8000),
    published={"base": 1.00231},
    knots=(6, 20, 60, 300, 1500),
)
MAX_SPAN = _declare_quantity(
    "max_span",
    translatable("Longest span"),
    translatable("The longest span in metres, or a list of spans such as 20+35+20."),
    unit="m",
    units=_LENGTH_UNITS,
    limits=(0.5, 3500),
    typical_range=(1, 1000),
    published={"base": 1.09648},
    knots=(4, 12, 25, 50, 200),
)
SPANS = _declare_quantity(
    "spans",
    translatable("Number of spans"),
    translatable("How many spans the bridge has."),
    units={"campata|campate|span|spans": 1.0},
    limits=(1, 2000),
    typical_range=(1, 500),
    is_integer=True,
    published={"base": 1.25893},
    knots=(1, 2, 4, 40),
)
ADT = _declare_quantity(
    "adt",
    translatable("Daily traffic"),
    translatable("Average vehicles a day, or a band such as <=10000."),
    unit="vehicles/day",
    units=_TRAFFIC_UNITS,
    limits=(0, 1_000_000),
    typical_range=(0, 300_000),
    published={"edges": ["> 10000", ">= 25000"]},
    knots=(20, 300, 3000, 15_000, 120_000),
)
ADTT = _declare_quantity(
    "adtt",
    translatable("Daily truck traffic"),
    translatable("Average trucks a day, or a band such as >=700."),
    unit="vehicles/day",
    units=_TRAFFIC_UNITS,
    limits=(0, 200_000),
    typical_range=(0, 60_000),
    published={"edges": ["> 300", ">= 700"]},
    knots=(0, 50, 700, 12_000),
)
STATIC_SCHEME = _declare_choice(
    "static_scheme",
    translatable("Static scheme"),
    translatable(
        "The kind of structure. A value such as 'Travate continue' also settles continuity."
    ),
    categories=("Arc", "Beams", "Slab", "Other"),
    related_attributes=("deck_material", "continuous"),
    published={"groups": [["Arc"], ["Beams"], ["Slab"], ["Other"]]},
)
DECK_MATERIAL = _declare_choice(
    "deck_material",
    translatable("Deck material"),
    translatable(
        "What the deck is made of. RC is reinforced concrete, PRC prestressed or precast."
    ),
    categories=("Hybrid", "Masonry", "RC", "PRC", "Steel", "Other"),
    related_attributes=("static_scheme", "continuous"),
    published={"groups": [["Hybrid"], ["Masonry"], ["RC"], ["PRC"], ["Steel", "Other"]]},
)
YEAR_BUILT = _declare_quantity(
    "year_built",
    translatable("Year built"),
    translatable("A year, a date or a period such as anni '60 or ante 1945."),
    limits=(1, date.today().year),
    typical_range=(1000, 2100),
    is_integer=True,
    published={"edges": ["> 1945", ">= 1980"]},
    knots=(1900, 1945, 1965, 1980, 1995, 2010, 2022),
)
DESIGN_CODE = _declare_choice(
    "design_code",
    translatable("Design code"),
    translatable("The class of the code that the bridge was designed to: A (oldest), B or C."),
    categories=("A", "B", "C"),
    published={"scale": [0, 0.5, 1]},
)
OBSTACLE = _declare_choice(
    "obstacle",
    translatable("Obstacle crossed"),
    translatable("What passes under the bridge."),
    categories=(
        "Built-up area",
        "Natural discontinuity",
        "River",
        "Primary road",
        "Secondary road",
        "Railway",
        "Ditch",
        "Other",
    ),
    allows_proper_names=True,
    published={"groups": None},
)
ALTERNATIVE_ROUTES = _declare_yes_no(
    "alternative_routes",
    translatable("Alternative routes"),
    translatable("Whether traffic has another way if the bridge closes."),
)
LOAD_LIMIT = _declare_choice(
    "load_limit",
    translatable("Load limit"),
    translatable("Tonnes, or a class: A (over 44 t, or no limit), B (44), C (26), D (8), E (3.5)."),
    categories=("A", "B", "C", "D", "E"),
    ceilings=(float("inf"), 44, 26, 8, 3.5),
    units={"t|ton|tonn|tonnellate|tonnes|tonne": 1.0, "kg": 0.001, "q|q.li|ql|quintali": 0.1},
    limits=(0.5, 500),
    typical_range=(1, 200),
    published={"scale": [1, 0.75, 0.5, 0.25, 0]},
)
SEISMIC_DESIGN = _declare_yes_no(
    "seismic_design",
    translatable("Seismic design"),
    translatable(
        "Designed or retrofitted to the seismic rules that followed March 2003. If unknown, No "
        "before 2003."
    ),
)
PGA = _declare_quantity(
    "pga",
    translatable("Peak ground acceleration (PGA)"),
    translatable(
        "In g, on rock, for a return period of 475 years. A bridge without it gets no seismic "
        "class."
    ),
    unit="g",
    units=PGA_UNITS,
    limits=(1e-4, 2),
    typical_range=(1e-3, 3),
    published={"edges": [">= 0.05", ">= 0.10", ">= 0.15", ">= 0.25"]},
    knots=(0.02, 0.4),
)
PUBLISHED = tuple(ATTRIBUTES)

CONTINUOUS = _declare_yes_no(
    "continuous",
    translatable("Continuous"),
    translatable("Whether the structure is statically indeterminate."),
    DESK,
)
STRATEGIC = _declare_yes_no(
    "strategic",
    translatable("Strategic"),
    translatable("Whether the bridge is strategic for civil protection."),
    DESK,
)
PEDESTRIANS = _declare_yes_no(
    "pedestrians",
    translatable("Pedestrians"),
    translatable("Whether people often cross on foot."),
    DESK,
)
SOIL = _declare_choice(
    "soil",
    translatable("Soil category"),
    translatable("The ground category, A to E."),
    DESK,
    categories=("A", "B", "C", "D", "E"),
)
TOPOGRAPHY = _declare_choice(
    "topography",
    translatable("Topographic category"),
    translatable("T1 (flat) to T4 (steep ridge)."),
    DESK,
    categories=("T1", "T2", "T3", "T4"),
)
LANES = _declare_quantity(
    "lanes",
    translatable("Lanes"),
    translatable("How many traffic lanes the bridge carries, in both directions."),
    DESK,
    units={"lanes|lane|corsia|corsie": 1.0},
    limits=(1, 40),
    typical_range=(1, 16),
    is_integer=True,
    knots=(1, 2, 4, 8),
)
YEAR_RENEWED = _declare_quantity(
    "year_renewed",
    translatable("Year of the last major works"),
    translatable("The year of the last major works. A blank or 0 means that there were none."),
    DESK,
    limits=YEAR_BUILT.limits,
    typical_range=YEAR_BUILT.typical_range,
    is_integer=True,
    knots=(1945, 1980, 2000, 2022),
)
GERBER = _declare_yes_no(
    "gerber",
    translatable("Gerber joints"),
    translatable("Whether the beams rest on half joints. 'Travate Gerber' also settles it."),
    DESK,
)
SALTS = _declare_yes_no(
    "salts",
    translatable("Exposed to salts"),
    translatable("Whether sea spray or de-icing salts reach the structure."),
    DESK,
)
POST_TENSIONED = _declare_yes_no(
    "post_tensioned",
    translatable("Post-tensioned"),
    translatable(
        "Whether the deck has post-tensioned cables, which call for a special inspection."
    ),
    DESK,
)
OBSTACLE_GRADE = _declare_choice(
    "obstacle_grade",
    translatable("Grade of the obstacle"),
    translatable("How much the obstacle matters: L, M or H. It wins over the kind of obstacle."),
    DESK,
    categories=("L", "M", "H"),
)
VS30 = _declare_quantity(
    "vs30",
    translatable("Shear-wave velocity (Vs30)"),
    translatable("In m/s, over the top 30 m. It is evidence of the soil where that is unknown."),
    DESK,
    unit="m/s",
    units={"m/s|m/sec|ms-1": 1.0, "km/s": 1000.0},
    limits=(30, 5000),
    typical_range=(50, 3000),
    knots=(180, 360, 800),
)
ADTT_PER_LANE = _declare_quantity(
    "adtt_per_lane",
    translatable("Daily trucks per lane"),
    translatable(
        "Average trucks a day in one lane. It wins over the truck traffic over the lanes."
    ),
    DESK,
    unit=ADTT.unit,
    units=ADTT.units,
    limits=(0, 50_000),
    typical_range=(0, 20_000),
    knots=(0, 50, 700, 6000),
)
CARRIAGEWAYS = _declare_quantity(
    "carriageways",
    translatable("Carriageways"),
    translatable("How many carriageways. It multiplies lanes that are given per carriageway."),
    AUXILIARY,
    units={"carreggiata|carreggiate|carriageway|carriageways": 1.0},
    limits=(1, 8),
    typical_range=(1, 4),
    is_integer=True,
)
DECK_WIDTH = _declare_quantity(
    "deck_width",
    translatable("Deck width"),
    translatable("The total width of the deck, in metres. No class depends on it."),
    AUXILIARY,
    unit="m",
    units=TOTAL_LENGTH.units,
    limits=(0.5, 500),
    typical_range=(1, 150),
    knots=(4, 8, 12, 30),
)
IRREGULAR = _declare_yes_no(
    "irregular",
    translatable("Irregular"),
    translatable(
        "From an inspection: a skew or curved deck, single-column piers or poor bearings."
    ),
    INSPECTION,
)
DEFECT_LEVEL = _declare_choice(
    "defect_level",
    translatable("Defect level"),
    translatable("From an inspection: L to H, 1 to 5, or words such as Medio-Alto."),
    INSPECTION,
    categories=CLASSES,
)
SEISMIC_DEFECT_LEVEL = _declare_choice(
    "seismic_defect_level",
    translatable("Seismic defect level"),
    translatable("The defect level for the seismic class, where it differs from the general one."),
    INSPECTION,
    categories=CLASSES,
)
RECORDED_CLASS = _declare_recorded_class(
    "recorded_class",
    translatable("Recorded class"),
    translatable(
        "The seismic class that the owner has already assigned. It wins over the estimate."
    ),
)
RECORDED_STRUCTURAL = _declare_recorded_class(
    "recorded_structural",
    translatable("Recorded structural class"),
    translatable(
        "The structural class that the owner has already assigned. It wins over the estimate."
    ),
)
RECORDED_LANDSLIDE = _declare_recorded_class(
    "recorded_landslide",
    translatable("Recorded landslide class"),
    translatable("The landslide class that the owner has assigned. It is never estimated."),
)
RECORDED_HYDRAULIC = _declare_recorded_class(
    "recorded_hydraulic",
    translatable("Recorded hydraulic class"),
    translatable("The hydraulic class that the owner has assigned. It is never estimated."),
)
RECORDED_OVERALL = _declare_recorded_class(
    "recorded_overall",
    translatable("Recorded overall class"),
    translatable("The overall class that the owner has assigned."),
)

LABEL = replace(RECORDED_CLASS, name="label", headers="")
YEARS = (YEAR_BUILT, YEAR_RENEWED)
TRAFFIC_COUNTS = (ADT, ADTT, ADTT_PER_LANE)
# A rulebook or a model may declare one of these names itself. Its declaration then applies.
REDECLARABLE = (ADTT_PER_LANE.name, CARRIAGEWAYS.name, DECK_WIDTH.name)
# (numerator, denominator) -> the attribute that records the quotient itself.
RECORDED_QUOTIENTS: dict[tuple[str, ...], str] = {(ADTT.name, LANES.name): ADTT_PER_LANE.name}
# Classification requires at least one of these.
STRUCTURE = ("max_span", "spans", "static_scheme", "deck_material")
PART_TOTAL_PAIRS = (("max_span", "total_length"), ("adtt", "adt"))  # part <= total


def list_attributes_known_from(*sources: str) -> list[str]:
    """Return the names of the attributes whose `known_from` is one of `sources`."""
    return [name for name, attribute in ATTRIBUTES.items() if attribute.known_from in sources]


def get_choice(name: str) -> Choice:
    """Return the attribute `name`, which must be a Choice."""
    attribute = ATTRIBUTES[name]
    if not isinstance(attribute, Choice):
        raise TypeError(f"Attribute {name!r} is not a Choice.")
    return attribute
