"""Translated labels of stored codes and attribute values."""

from __future__ import annotations

import re

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..common.messages import format_number, tr, translatable
from .attribute_types import Attribute, Choice
from .attributes import (
    ATTRIBUTES,
    FRACTION,
    NEVER_RENEWED,
    PER_CARRIAGEWAY,
    PER_YEAR,
    PERCENT,
    YEAR_RENEWED,
    ZONE,
)

# Even steps of lightness, so that the order is legible in greyscale and to colour-blind users.
CLASS_COLOURS = ("#fff3b0", "#f9bd59", "#e8772e", "#b52f3c", "#4f0d45")
VALUE_LABELS = {
    "L": translatable("Low"),
    "M-L": translatable("Medium-low"),
    "M": translatable("Medium"),
    "M-H": translatable("Medium-high"),
    "H": translatable("High"),
    "Yes": translatable("Yes"),
    "No": translatable("No"),
    "Other": translatable("Other"),
    "Arc": translatable("Arch"),
    "Beams": translatable("Beams"),
    "Slab": translatable("Slab"),
    "Hybrid": translatable("Steel and concrete"),
    "Masonry": translatable("Masonry"),
    "RC": translatable("Reinforced concrete"),
    "PRC": translatable("Prestressed concrete"),
    "Steel": translatable("Steel"),
    "Built-up area": translatable("Built-up area"),
    "Natural discontinuity": translatable("Natural discontinuity"),
    "River": translatable("River"),
    "Primary road": translatable("Primary road"),
    "Secondary road": translatable("Secondary road"),
    "Railway": translatable("Railway"),
    "Ditch": translatable("Ditch"),
}
_CATEGORY_DESCRIPTIONS = {
    ("load_limit", "A"): translatable("no limit, or over 44 t"),
    ("design_code", "A"): translatable("oldest codes"),
    ("design_code", "B"): translatable("intermediate codes"),
    ("design_code", "C"): translatable("recent codes"),
}
_UNIT_LABELS = {
    "m": translatable("metres"),
    "km": translatable("kilometres"),
    "cm": translatable("centimetres"),
    "mm": translatable("millimetres"),
    "ft": translatable("feet"),
    "t": translatable("tonnes"),
    "q": translatable("quintals"),
    "vehicles/day": translatable("vehicles a day"),
    "thousands": translatable("thousands of vehicles a day"),
    PER_YEAR: translatable("vehicles a year"),
    PERCENT: translatable("per cent of the traffic"),
    FRACTION: translatable("share of the traffic, from 0 to 1"),
    "lanes": translatable("lanes in both directions"),
    PER_CARRIAGEWAY: translatable("lanes per carriageway"),
    "g/10": translatable("tenths of g"),
    ZONE: translatable("seismic zone, 1 to 4"),
}
# Assumed probabilities such as 97.5% lie on a rounding boundary: this makes rounding stable.
ROUND_HALF_DOWN_OFFSET = 1e-11


def get_value_label(code: str) -> str:
    """Return the translated label of a class or category `code`, or `code` if it has none."""
    return tr(VALUE_LABELS[code]) if code in VALUE_LABELS else code


def get_attribute_label(name: str) -> str:
    """Return the translated label of the attribute `name`, or `name` for a custom field."""
    return tr(ATTRIBUTES[name].label) if name in ATTRIBUTES else name


def get_unit_label(unit: str) -> str:
    """Return the translated label of `unit`, or `unit` if it has none."""
    return tr(_UNIT_LABELS[unit]) if unit in _UNIT_LABELS else unit


def substitute_attribute_labels(text: str) -> str:
    """Replace attribute names in `text` with translated labels. English retains the names."""

    def translate_name(match: re.Match[str]) -> str:
        attribute = ATTRIBUTES.get(match[0])
        is_translated = attribute and tr(attribute.label) != attribute.label
        return get_attribute_label(match[0]) if is_translated else match[0]

    # Only a single name or a comparison, such as "max_span > total_length", is translated.
    is_formula = re.fullmatch(r"\w+(?: [>×] \w+)*", text)
    return re.sub(r"\w+", translate_name, text) if is_formula else text


def format_attribute_value(attribute: Attribute, value: ArrayLike) -> str:
    """Format one bridge's `value`, a mask or an interval, for display. Return "" if unknown."""
    if isinstance(attribute, Choice):
        return _format_choice(attribute, int(np.asarray(value)))
    low, high = np.asarray(value, dtype=float).tolist()
    if np.isinf(low):
        return ""
    if attribute is YEAR_RENEWED and high == NEVER_RENEWED:
        return tr("never")
    unit = getattr(attribute, "unit", "")
    text = _format_interval(attribute, low, high)
    return f"{text} {get_unit_label(unit) if len(unit) > len('m/s') else unit}".strip()


def _format_choice(attribute: Choice, mask: int) -> str:
    if mask == attribute.full_mask:
        return ""
    return f" {tr('or')} ".join(
        _format_category(attribute, name) for name in attribute.decode_mask(mask)
    )


def _format_category(attribute: Choice, name: str) -> str:
    if (attribute.name, name) in _CATEGORY_DESCRIPTIONS:
        return f"{name} ({tr(_CATEGORY_DESCRIPTIONS[attribute.name, name])})"
    tonnes = dict(zip(attribute.categories, attribute.ceilings))
    return f"{name} ({format_number(tonnes[name])} t)" if name in tonnes else get_value_label(name)


def _format_interval(attribute: Attribute, low: float, high: float) -> str:
    first, last = (format_number(round(end, 3), ".10g") for end in (low, high))
    if low == high:
        return first
    # An open bound is stored as the adjacent float inside the interval.
    if low == attribute.limits[0]:
        return f"{'≤' if round(high, 9) == high else '<'} {last}"
    if high == attribute.limits[1]:
        return f"{'≥' if round(low, 9) == low else '>'} {first}"
    return f"{first}–{last}"


def clip_for_display(probabilities: NDArray[np.float64]) -> NDArray[np.float64]:
    """Clip `probabilities` so that only certain outcomes round to 0% or 100%."""
    clipped = np.clip(probabilities - ROUND_HALF_DOWN_OFFSET, 0.01, 0.99)
    return np.where(np.abs(probabilities - 0.5) < 0.5 - 1e-9, clipped, probabilities)


def format_probability(probability: float) -> str:
    """Format `probability` as a percentage, of which only certain outcomes give 0% or 100%."""
    if 0 < round(probability, 9) < 0.005:
        return "<1%"
    return f"{clip_for_display(np.array([probability]))[0]:.0%}"
