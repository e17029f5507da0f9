"""Styles of plans, schedules, comparisons, hotspots and detours."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

from qgis.core import (
    QgsExpression,
    QgsGradientColorRamp,
    QgsGradientStop,
    QgsLineSymbol,
    QgsVectorLayer,
)
from qgis.PyQt.QtGui import QColor

from ...model.common.messages import format_number, tr
from ...model.hazard.detour_analysis import NO_ROUTE_NOTES
from ...model.planning import due_dates
from ...model.schema.attribute_types import CLASSES
from ...model.schema.field_registry import PLAN_FIELDS, SCHEDULE_FIELDS, WORKS_FIELDS, FieldSpec
from ...model.spatial.getis_ord import COLD, HOT, NEITHER
from .symbology import (
    NEUTRAL,
    RAMP,
    Marker,
    StyleRule,
    apply_rules,
    create_unknown_symbol,
    quote_number_field,
    quote_text_field,
    quote_values,
)

_WHITE, _BLUE, _GREEN, _LIGHT_GREEN = "#ffffff", "#8fc1e3", "#238b6b", "#74c69d"
# From light to dark. Due dates and works must not look like classes.
_URGENCY = ("#deebf7", "#9ecae1", "#4292c6", "#08519c", "#08224f")
_COMPLETED = Marker("#8a8a8a", 1.4, "square")
_UNCHANGED = Marker(_WHITE, 1.6)
_REPEATED = Marker(_WHITE, 1.0)
_SCORE_DECREASE_BINS = (
    (0.75, None, Marker("#0b4f3f", 3.0)),
    (0.5, 0.75, Marker(_GREEN, 2.6)),
    (0.25, 0.5, Marker(_LIGHT_GREEN, 2.2)),
    (0, 0.25, Marker("#d3efd8", 1.9)),
)
_ACTION_SHAPES = ("circle", "square", "triangle", "diamond", "pentagon", "hexagon", "star", "arrow")
_DETOUR_BIN_EDGES = (2, 10)  # km
_DETOUR_SIZES = (1.8, 2.3, 2.8, 3.3)


def _list_code_rules(
    field: str, spec: FieldSpec, symbols: Mapping[str, tuple[Any, int]]
) -> list[StyleRule]:
    """List a rule for each code of `symbols`, which maps it to a symbol and a z-order."""
    labels = spec.get_value_labels()
    column = QgsExpression.quotedColumnRef(field)
    return [(labels[code], f"{column} = '{code}'", *symbols[code]) for code in symbols]


def style_plan(
    layer: QgsVectorLayer, prefix: str, years: Sequence[int], is_work_list: bool = False
) -> None:
    """Style `layer` by plan status or, with several `years`, by year with the first darkest."""
    rules: list[StyleRule] = []
    symbols: dict[str, tuple[Any, int]] = {}
    if len(years) > 1:
        for index, year in enumerate(years):
            level = max(len(RAMP) - 1 - index, 0)
            is_year = f"{quote_number_field(f'{prefix}_year', 'to_int')} = {year}"
            marker = Marker(RAMP[level], 2.2 + level / 5)
            rules.append((tr("Inspect in {year}", year=year), is_year, marker, level))
    else:
        symbols = {
            "required": (Marker(RAMP[4], 3.6, "diamond"), 4),
            "risk": (Marker(RAMP[3], 2.8), 3),
            "random": (Marker(RAMP[1], 3.2, "triangle"), 3),
            "overdue": (Marker(RAMP[4], 3.0, "square"), 4),
            "due": (Marker(RAMP[2], 2.6, "square"), 3),
            "special": (Marker(_BLUE, 3.6, "diamond"), 3),
        }
    symbols |= {
        "unfunded": (Marker(_WHITE, 2.6, "square"), 2),
        "attention": (create_unknown_symbol(layer), 5),
        "later": (Marker("#e6e6e6", 1.6), 0),
        "recorded": (_COMPLETED, 0),
        "inspected": (Marker("#c4c4c4", 1.4, "square"), 0),
        "repeated": (_REPEATED, 0),
    }
    unused = () if is_work_list else ("overdue", "due", "special", "unfunded")
    symbols = {code: symbols[code] for code in symbols if code not in unused}
    apply_rules(layer, rules + _list_code_rules(f"{prefix}_plan", PLAN_FIELDS["plan"], symbols))


def style_works(
    layer: QgsVectorLayer, works: Sequence[tuple[int, str]], labels: Mapping[str, str], years: range
) -> None:
    """Style `layer` by the (year, action) pairs in `works`: a colour by year, a shape by action.

    `labels` has the label of every action. The first of `years` is darkest.
    """
    ramp = QgsGradientColorRamp(QColor(_URGENCY[4]), QColor(_URGENCY[0]))
    ramp.setStops([QgsGradientStop(index / 4, QColor(_URGENCY[4 - index])) for index in (1, 2, 3)])
    shapes = dict(zip(labels, _ACTION_SHAPES))
    rules: list[StyleRule] = []
    for year, action in works:
        colour = ramp.color(years.index(year) / max(len(years) - 1, 1)).name()
        is_year = f"{quote_number_field('wrk_year', 'to_int')} = {year}"
        is_work = f'{is_year} AND "wrk_action" = {QgsExpression.quotedString(action)}'
        rules.append((f"{year}: {labels[action]}", is_work, Marker(colour, 3.2, shapes[action]), 4))
    symbols = {
        "unfunded_h": (Marker("#111111", 2.8, "cross_fill"), 3),
        "inspect": (Marker(_LIGHT_GREEN, 2.4), 2),
        "attention": (create_unknown_symbol(layer), 2),
        "excluded": (_COMPLETED, 1),
        "unfunded": (Marker("#c4c4c4", 1.4), 1),
        "uninspected": (Marker(_WHITE, 1.4), 0),
        "repeated": (_REPEATED, 0),
    }
    apply_rules(layer, rules + _list_code_rules("wrk_status", WORKS_FIELDS["wrk_status"], symbols))


def style_schedule(layer: QgsVectorLayer, intervals: str) -> None:
    """Style `layer` by due state. The text `intervals` is the last legend entry."""
    symbols = {
        due_dates.OVERDUE: (Marker(_URGENCY[4], 3.0), 4),
        due_dates.DUE: (Marker(_URGENCY[2], 2.4), 3),
        due_dates.LATER: (Marker(_URGENCY[0], 1.9), 2),
        due_dates.NEVER: (_UNCHANGED, 1),
        due_dates.UNDATED: (_COMPLETED, 2),
        due_dates.NO_CLASS: (create_unknown_symbol(layer), 5),
    }
    is_special = f"{quote_text_field('special')} <> ''"
    invisible = _REPEATED.create_symbol(layer)
    invisible.setOpacity(0)
    rules = [
        *_list_code_rules("due_state", SCHEDULE_FIELDS["due_state"], symbols),
        (tr("Special inspection"), is_special, Marker(_LIGHT_GREEN, 4.6, "diamond"), 0),
        (intervals, "FALSE", invisible, 0),
    ]
    apply_rules(layer, rules)


def style_history(layer: QgsVectorLayer, prefix: str) -> None:
    """Style `layer` by the change of each class since an earlier classification."""
    current, previous = (
        f"array_find(array({quote_values(CLASSES)}), {quote_text_field(field)})"
        for field in (f"{prefix}_class", f"{prefix}_was")
    )
    compared = f"{current} >= 0 AND {previous} >= 0 AND {current}"
    is_new = f"{current} >= 0 AND {previous} < 0"
    rules = [
        (tr("Higher class"), f"{compared} > {previous}", Marker(RAMP[3], 3.2, "triangle"), 4),
        (tr("Lower class"), f"{compared} < {previous}", Marker(_GREEN, 2.6), 3),
        (tr("Same class"), f"{compared} = {previous}", _UNCHANGED, 0),
        (tr("New, or had no class"), is_new, Marker(RAMP[1], 2.6, "diamond"), 2),
        (tr("No class"), f"{current} < 0", create_unknown_symbol(layer), 2),
    ]
    apply_rules(layer, rules)


def style_hotspots(layer: QgsVectorLayer, prefix: str) -> None:
    spot = quote_text_field(f"{prefix}_spot")
    rules = [
        (tr("Hot spot: above the mean"), f"{spot} = '{HOT}'", Marker(RAMP[3], 2.8), 3),
        (tr("Neither"), f"{spot} = '{NEITHER}'", Marker("#e6e6e6", 1.5), 0),
        (tr("Cold spot: below the mean"), f"{spot} = '{COLD}'", Marker(_BLUE, 2.2), 1),
        (tr("No class"), f"{spot} = ''", create_unknown_symbol(layer), 2),
    ]
    apply_rules(layer, rules)


def style_change(layer: QgsVectorLayer, prefix: str, scenario: str) -> None:
    """Style `layer` by the change in score from `prefix` to `scenario`."""
    change = quote_number_field(f"{prefix}_change")
    sources = (quote_text_field(f"{name}_source") for name in (prefix, scenario))
    recorded = "(" + " OR ".join(f"{source} = 'recorded'" for source in sources) + ")"
    rules: list[StyleRule] = []
    for index, (low, high, marker) in enumerate(_SCORE_DECREASE_BINS):
        limits = (
            f"{format_number(low)}–{format_number(high)}" if high else f"> {format_number(low)}"
        )
        condition = f"{change} < -{low}" + (f" AND {change} >= -{high}" if high else "")
        rules.append((tr("Score falls by {range}", range=limits), condition, marker, 5 - index))
    rules += [
        (tr("No change"), f"{change} = 0", _UNCHANGED, 1),
        (tr("Score rises"), f"{change} > 0", Marker(RAMP[3], 2.8, "triangle"), 6),
        (tr("Recorded: not compared"), f"{change} IS NULL AND {recorded}", _COMPLETED, 0),
        (tr("No class"), f"{change} IS NULL AND NOT {recorded}", create_unknown_symbol(layer), 6),
    ]
    apply_rules(layer, rules)


def style_detours(layer: QgsVectorLayer, limit: float) -> None:
    """Style `layer` by detour length. `limit` is the upper bin edge, in kilometres."""
    length = quote_number_field("detour_km")
    # alternative_routes is not used, since its value may come from the user.
    no_route = f"{quote_text_field('route_note')} IN ({quote_values(map(tr, NO_ROUTE_NOTES))})"
    large, small = Marker(RAMP[4], 3.8, "diamond"), Marker("#a58aa1", 2.4, "diamond")
    rules: list[StyleRule] = [(tr("No other route"), no_route, large, 7)]
    if layer.fields().lookupField("cut_off") >= 0:
        none_cut_off = "coalesce(to_string(\"cut_off\"), '') = '0'"
        rules = [
            (tr("No other route: places cut off"), f"{no_route} AND NOT {none_cut_off}", large, 7),
            (tr("No other route: no place cut off"), f"{no_route} AND {none_cut_off}", small, 2),
        ]
    markers = list(map(Marker, RAMP, _DETOUR_SIZES))
    rules.append((tr("Detour over {km:g} km", km=limit), f"{length} > {limit}", markers[3], 5))
    edges = [0, *(edge for edge in _DETOUR_BIN_EDGES if edge < limit), limit]
    for level, (low, high) in reversed(list(enumerate(pairwise(edges)))):
        label = tr("Detour of {low:g}–{high:g} km", low=low, high=high)
        condition = f"{length} {'>' if level else '>='} {low} AND {length} <= {high}"
        rules.append((label, condition, markers[level], level + 2))
    unknown = f"{length} IS NULL AND NOT {no_route}"
    apply_rules(layer, [*rules, (tr("Detour unknown"), unknown, create_unknown_symbol(layer), 1)])


def style_routes(layer: QgsVectorLayer) -> None:
    line = QgsLineSymbol.createSimple({"color": NEUTRAL, "width": 0.6, "joinstyle": "round"})
    apply_rules(layer, [(tr("The way round"), "TRUE", line, 0)])
