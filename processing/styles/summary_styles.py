"""Styles of the summaries by area and by road."""

from __future__ import annotations

from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from qgis.core import QgsFillSymbol, QgsLinePatternFillSymbolLayer, QgsLineSymbol, QgsVectorLayer

from ...model.common.messages import format_number, tr, translatable
from ...model.planning.totals import compute_bin_edges
from .symbology import RAMP, Marker, apply_rules, create_unknown_symbol, quote_number_field

_MEASURES = {
    "exp_h": translatable("{range} bridges expected in High"),
    "share_h": translatable("{range}% of bridges expected in High"),
    "mean_score": translatable("Mean score {range}"),
}
_WIDTHS = (1.2, 1.7, 2.2, 2.8, 3.4)


def select_bin_edges(totals: dict[str, NDArray[Any]], measure: str) -> list[float]:
    """Return the bin edges for `measure`. Each column of `totals` has shape (n_groups,)."""
    if measure == "mean_score":
        return [1.5, 2.5, 3.5, 4.5]  # one bin for each class
    values = totals[measure][~np.isnan(totals["mean_score"])]
    return compute_bin_edges(100 * values if measure == "share_h" else values)


def format_bin_labels(edges: list[float]) -> list[str]:
    texts = [format_number(edge) for edge in edges]
    between = (f"{low}–{high}" for low, high in pairwise(texts))
    return [f"< {texts[0]}", *between, f"≥ {texts[-1]}"]


def create_hatched_symbol(colour: str = "#c2c2c2", angle: float = 45) -> QgsFillSymbol:
    """Create a hatched fill from lines, since a brush pattern depends on the resolution."""
    lines = QgsLinePatternFillSymbolLayer()
    lines.setSubSymbol(QgsLineSymbol.createSimple({"color": colour, "width": "0.15"}))
    lines.setLineAngle(angle)
    lines.setDistance(1.2)
    outline = {"style": "no", "outline_color": "#8b939c", "outline_width": 0.15}
    fill = QgsFillSymbol.createSimple(outline)
    fill.insertSymbolLayer(0, lines)
    return fill


def style_summary(layer: QgsVectorLayer, title: str, measure: str, edges: list[float]) -> None:
    value = f"{100 if measure == 'share_h' else 1} * {quote_number_field(measure)}"
    count, unknown = 'to_int("n_bridges")', 'to_int("n_unknown")'
    rules = []
    for level, limits in reversed(list(enumerate(format_bin_labels(edges)))):
        conditions = [f"{count} > {unknown}"]
        conditions += [f"{value} >= {edge}" for edge in edges[:level][-1:]]
        conditions += [f"{value} < {edge}" for edge in edges[level:][:1]]
        label = f"{tr(_MEASURES[measure], range=limits)} ({title})"
        marker = Marker(RAMP[level], _WIDTHS[level])
        rules.append((label, " AND ".join(conditions), marker, level + 1))
    unknown_symbol, empty = create_unknown_symbol(layer), create_hatched_symbol()
    if isinstance(unknown_symbol, QgsLineSymbol):
        empty = QgsLineSymbol.createSimple({"color": "#9a9a9a", "width": 0.3, "line_style": "dash"})
    is_unknown = f"{count} > 0 AND {count} = {unknown}"
    rules.append((tr("No bridge has a class"), is_unknown, unknown_symbol, 1))
    apply_rules(layer, [*rules, (tr("No bridges"), f"{count} = 0", empty, 0)])
