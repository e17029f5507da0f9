"""The report of `forecastrisk`: the classes by year, and the bridges likeliest to become H."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..common.messages import format_number, tr, translatable
from ..common.optional_packages import get_import_error_message
from ..deterioration.condition import FROM_ESTIMATE
from ..deterioration.forecast import Forecaster, RisingBridge
from ..deterioration.markov_chain import MAINTENANCE_LABELS, MONTHS_PER_YEAR
from ..parsing.dates import format_date
from ..schema.attribute_types import CLASSES
from ..schema.display_labels import CLASS_COLOURS, clip_for_display, get_value_label
from ..schema.result_fields import CLASS_SUFFIXES, get_most_probable_levels
from .html_page import COLOURS, Svg, create_figure, render_page, render_svg

FORECAST_CAVEAT = translatable(
    "The rates of deterioration come from US bridges, and have not been tested in Italy. The "
    "counts are far less certain than the order of the bridges: one US state worsened at three "
    "times the usual rate."
)
_BASIS_LABELS = (
    translatable("estimated"),
    translatable("recorded class"),
    translatable("defect level"),
)
Timelines = Mapping[str, Mapping[str, NDArray[Any]]]  # columns by maintenance


def _format_year_axis(axes: Any, years: NDArray[Any]) -> None:
    ticks = years[:: 1 + len(years) // 7]
    axes.set_xticks(ticks, map(str, ticks))


def _draw_classes(timelines: Timelines) -> Svg:
    figure, panels = create_figure(height=3.2, column_count=len(timelines))
    for axes, (maintenance, columns) in zip(panels, timelines.items()):
        bottom = np.zeros(len(columns["year"]))
        for name, suffix, colour in [*zip(CLASSES, CLASS_SUFFIXES, CLASS_COLOURS)][::-1]:
            counts = columns[f"exp_{suffix}"]
            label = get_value_label(name)
            axes.bar(columns["year"], counts, 0.85, bottom, color=colour, label=label)
            bottom += counts
        axes.set_title(tr(MAINTENANCE_LABELS[maintenance]), fontsize=10)
        axes.set_ylim(0, bottom.max() or 1)
        _format_year_axis(axes, columns["year"])
    panels[0].set_ylabel(tr("Expected bridges"))
    handles = panels[-1].containers[::-1]
    panels[-1].legend(handles=handles, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    return render_svg(figure)


def _draw_intervals(timelines: Timelines) -> Svg:
    figure, (axes,) = create_figure()
    for (maintenance, columns), colour in zip(timelines.items(), COLOURS[1::-1]):
        years = columns["year"]
        limits = columns["exp_h_min"], columns["exp_h_max"]
        axes.fill_between(years, *limits, color=colour, alpha=0.15, linewidth=0)
        axes.plot(years, columns["exp_h"], color=colour, label=tr(MAINTENANCE_LABELS[maintenance]))
        _format_year_axis(axes, years)
    axes.set_ylim(bottom=0)
    axes.set_ylabel(tr("Expected H bridges"))
    axes.legend(loc="upper left", frameon=False)
    return render_svg(figure)


def _list_year_rows(columns: Mapping[str, NDArray[Any]]) -> list[list[str]]:
    return [
        [str(year), *(format_number(count, ".1f") for count in counts), f"{low:.0f}–{high:.0f}"]
        for year, *counts, low, high in zip(*columns.values())
    ]


def _format_bridge_cells(bridge: RisingBridge) -> list[str]:
    level = get_most_probable_levels(bridge.classified[None])[0]
    elapsed = format_number(bridge.months / MONTHS_PER_YEAR, ".1f")
    no_date = "–" if bridge.basis == FROM_ESTIMATE else tr("No date")
    probabilities = clip_for_display(np.array([bridge.today, bridge.final]))
    return [
        get_value_label(CLASSES[level]),
        tr(_BASIS_LABELS[bridge.basis]),
        elapsed if bridge.months >= 0 else no_date,
        *(format_number(probability, ".0%") for probability in probabilities),
    ]


def render_forecast_report(forecaster: Forecaster, get_label: Callable[[int], str]) -> str:
    """Render the report of a finished `forecaster`. `get_label` names the bridge in a row."""
    timelines = {name: forecaster.build_timeline_columns(name) for name in MAINTENANCE_LABELS}
    chart_error = get_import_error_message("matplotlib.figure")
    has_charts = not chart_error and forecaster.final_year > forecaster.as_of.year
    return render_page(
        "forecast.html",
        tr("Forecast: {risk}", risk=forecaster.summary.risk.label),
        forecaster=forecaster,
        as_of=format_date(forecaster.as_of),
        maintenance=tr(MAINTENANCE_LABELS[forecaster.maintenance]),
        caveat=tr(FORECAST_CAVEAT),
        charts=[_draw_classes(timelines), _draw_intervals(timelines)] if has_charts else [],
        chart_error=chart_error,
        classes=[get_value_label(name) for name in CLASSES],
        tables={tr(MAINTENANCE_LABELS[key]): _list_year_rows(timelines[key]) for key in timelines},
        bridges=[[get_label(item.row), *_format_bridge_cells(item)] for item in forecaster.rising],
    )
