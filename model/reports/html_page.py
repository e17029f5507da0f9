"""Rendering of self-contained HTML reports, with autoescaping.

A template in `data/` extends `page.html` and fills its `body` block. It can use `tr`, the
filters `percent`, `score` and `count`, and the macros in `parts.html`.
"""

from __future__ import annotations

import io
import math
import os
from functools import cache
from typing import Any

from ..common.files import DATA_DIRECTORY, stage_file
from ..common.messages import format_number, tr
from ..common.optional_packages import translate_import_errors

COLOURS = ("#1f5f99", "#d9730d", "#3d8b5f", "#8a5aa8", "#777777")
_NO_VALUE = "–"


class Svg(str):
    """SVG markup that a template inserts without escaping."""

    def __html__(self) -> str:
        return self


def create_figure(
    width: float = 7.5, height: float = 3.0, column_count: int = 1
) -> tuple[Any, list[Any]]:
    """Return a figure of `width` by `height` inches, and its `column_count` axes.

    pyplot is not used, because it aborts outside the main thread.
    """
    from matplotlib.figure import Figure
    from matplotlib.ticker import FuncFormatter

    figure = Figure(figsize=(width, height), constrained_layout=True)
    panels = list(figure.subplots(1, column_count, squeeze=False)[0])
    for axes in panels:
        axes.spines[["top", "right"]].set_visible(False)
        axes.tick_params(labelsize=9)
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_formatter(FuncFormatter(lambda value, _: format_number(round(value, 9))))
    return figure, panels


def render_svg(figure: Any) -> Svg:
    """Render a matplotlib `figure` as inline SVG."""
    buffer = io.StringIO()
    metadata = dict.fromkeys(("Creator", "Date", "Format", "Type"))
    figure.savefig(buffer, format="svg", metadata=metadata)
    source = buffer.getvalue()
    return Svg(source[source.index("<svg") :])


def _format_optional_number(value: float | None, pattern: str) -> str:
    return _NO_VALUE if value is None or math.isnan(value) else format_number(value, pattern)


@cache
def _get_environment() -> Any:
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    environment = Environment(
        loader=FileSystemLoader(str(DATA_DIRECTORY)),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals["tr"] = tr
    environment.filters.update(
        percent=lambda fraction, digits=0: _format_optional_number(fraction, f".{digits}%"),
        score=lambda value, digits=2: _format_optional_number(value, f".{digits}f"),
        # Group digits with a space: a comma or a point is the decimal mark in some locale.
        count=lambda number: _format_optional_number(number, "_.0f").replace("_", "\u202f"),
    )
    return environment


@translate_import_errors()
def render_page(template: str, title: str, **context: object) -> str:
    """Render `template` with `title` and the variables in `context`."""
    return str(_get_environment().get_template(template).render(title=title, **context))


def write_page(path: str | os.PathLike[str], html: str) -> None:
    """Write `html` to `path` atomically."""
    with stage_file(path) as staged_path:
        staged_path.write_text(html, encoding="utf-8", errors="replace")
