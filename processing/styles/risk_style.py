"""The renderer and map tip of a classified layer."""

from __future__ import annotations

from html import escape
from itertools import pairwise

from qgis.core import QgsExpression, QgsRuleBasedRenderer, QgsSymbol, QgsVectorLayer

from ...model.common.messages import tr
from ...model.mapping.roles import get_header_role
from ...model.schema.attribute_types import CLASSES
from ...model.schema.display_labels import get_value_label
from ...model.schema.field_registry import CHECK_FIELDS, CLASS_FIELDS
from ...model.schema.result_fields import CONFLICT, PROBABILITY_FIELDS
from .symbology import (
    RAMP,
    Marker,
    apply_rules,
    create_symbol,
    create_unknown_symbol,
    quote_lookup,
    quote_number_field,
    quote_text_field,
)

SIZES = (1.7, 1.9, 2.1, 2.5, 3.0)
_CONFLICT_COLOUR = "#0066ff"
_PERCENT_EDGES = (0, 10, 25, 50, 75, 100)
_quote_field = QgsExpression.quotedColumnRef


def _create_recorded_symbol(layer: QgsVectorLayer) -> QgsSymbol:
    frame = {"color": "0,0,0,0", "outline_color": "#707070"}
    marker = {**frame, "outline_width": 0.2, "name": "square", "size": 3.3}
    line = {"color": "black", "width": 0.35, "offset": 1.2}
    return create_symbol(layer, marker, line, {**frame, "outline_width": 0.9})


def get_conflict_label() -> str:
    return CHECK_FIELDS["audit"].get_value_labels()[CONFLICT]


def create_conflict_symbol(layer: QgsVectorLayer) -> QgsSymbol:
    """Create an outline to draw around the class symbol, in a colour that no class uses."""
    frame = {"color": "0,0,0,0", "outline_color": _CONFLICT_COLOUR, "outline_width": 0.7}
    marker = {**frame, "name": "diamond", "size": 5.6}
    line = {"color": _CONFLICT_COLOUR, "width": 0.9, "offset": -1.4}
    return create_symbol(layer, marker, line, {**frame, "outline_style": "dash"})


def style_risk(layer: QgsVectorLayer, prefix: str, title: str, mode: str = "class") -> None:
    """Style `layer` by the field `prefix`_`mode`, where `mode` is class, upper or p_h."""
    if mode == "p_h":
        percent = f"100 * {quote_number_field(f'{prefix}_p_h')}"
        bins = list(pairwise(_PERCENT_EDGES))
        labels = [tr("{low}-{high}% chance of High", low=low, high=high) for low, high in bins]
        filters = [
            f"{percent} >= {low}" + (f" AND {percent} < {high}" if high < 100 else "")
            for low, high in bins
        ]
    else:
        labels = [f"{name} – {get_value_label(name)}" for name in CLASSES]
        if mode == "upper":
            labels = [tr("At most {name}", name=label) for label in labels]
        filters = [f"{_quote_field(f'{prefix}_{mode}')} = '{name}'" for name in CLASSES]
    is_unknown = f"{quote_text_field(f'{prefix}_class')} = ''"
    is_recorded = f"{_quote_field(f'{prefix}_source')} = 'recorded'"
    rules = [
        *reversed(list(zip(labels, filters, map(Marker, RAMP, SIZES), range(0, 10, 2)))),
        (tr("No class"), is_unknown, create_unknown_symbol(layer), 7),
        (tr("Recorded by the owner"), is_recorded, _create_recorded_symbol(layer), 7),
    ]
    if layer.fields().lookupField(f"{prefix}_audit") >= 0:
        is_conflict = f"{_quote_field(f'{prefix}_audit')} = '{CONFLICT}'"
        rules.append((get_conflict_label(), is_conflict, create_conflict_symbol(layer), 9))
    apply_rules(layer, rules)
    # The title is a rule without a symbol, since a layer may hold several risks.
    layer.renderer().rootRule().insertChild(
        0, QgsRuleBasedRenderer.Rule(None, 0, 0, "FALSE", title)
    )
    _set_map_tip(layer, prefix, title)


def _format_placeholder(expression: str) -> str:
    """Return a map tip placeholder that displays the HTML-escaped value of `expression`."""
    return (
        f"[% replace(coalesce(to_string({expression}), ''), array('&', '<', '>'), array('&amp;', "
        "'&lt;', '&gt;')) %]"
    )


def _set_map_tip(layer: QgsVectorLayer, prefix: str, title: str) -> None:
    def format_field(suffix: str, template: str, labels: dict[str, str] | None = None) -> str:
        """Format the result field `suffix` in `template`, or return "" if `layer` has none."""
        field = f"{prefix}_{suffix}"
        value = _format_placeholder(quote_lookup(labels, field) if labels else _quote_field(field))
        return template.format(value) if layer.fields().lookupField(field) >= 0 else ""

    classes = {name: get_value_label(name) for name in CLASSES}
    headings = "".join(f"<th>{escape(label)}</th>" for label in classes.values())
    numbers = (quote_number_field(f"{prefix}_{suffix}") for suffix in PROBABILITY_FIELDS)
    percentages = (_format_placeholder(f"round(100 * {number}) || '%'") for number in numbers)
    cells = "".join(f"<td align='center'>{percentage}</td>" for percentage in percentages)
    name = next((name for name in layer.fields().names() if get_header_role(name) == "name"), None)
    lines = [
        f"<b>{_format_placeholder(_quote_field(name))}</b>" if name else "",
        _format_placeholder(QgsExpression.quotedString(title))
        + format_field("class", ": <b>{}</b>", classes)
        + format_field("source", " {}", CLASS_FIELDS["source"].get_value_labels()),
        format_field("audit", "<b>{}</b>", CHECK_FIELDS["audit"].get_value_labels()),
        format_field("upper", escape(tr("Cautious class")) + ": {}", classes),
        f"<table cellpadding='5'><tr>{headings}</tr><tr>{cells}</tr></table>",
        format_field("why", "{}"),
        format_field("notes", "<i>{}</i>"),
    ]
    layer.setMapTipTemplate("".join(f"<div>{line}</div>" for line in lines if line))
