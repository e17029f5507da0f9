"""Resolves a run's parameters into the options of the layouts."""

from __future__ import annotations

import re

from ...model.common.messages import tr
from ..framework.algorithm_run import AlgorithmRun
from ..layouts.bridge_selection import SelectionOptions
from ..layouts.map_page import MapOptions
from ..layouts.page import PageOptions
from ..sampling.areas import AreaAssignment, locate_in_areas
from ..sources.classified_layer import ClassifiedLayer
from ..sources.inputs import open_source
from .model_wiring import read_model_name

_AREA_NAME = re.compile(r"(^|[_ ])(name|nome|comune|provincia)$", re.IGNORECASE)


def read_page_options(run: AlgorithmRun, prefix: str) -> PageOptions:
    """Read MODEL_NAME, LOGO and BACKGROUND, for the results under `prefix`."""
    return PageOptions(
        read_model_name(run, prefix),
        run.get_string("LOGO") if run.is_set("LOGO") else None,
        run.get_layer_list("BACKGROUND") if run.is_set("BACKGROUND") else (),
    )


def read_selection_options(run: AlgorithmRun) -> SelectionOptions:
    """Read WHICH and YEAR."""
    year = run.get_int("YEAR") if run.is_set("YEAR") else None
    return SelectionOptions(run.get_enum("WHICH") != "all", year)


def read_map_options(run: AlgorithmRun, bridges: ClassifiedLayer) -> MapOptions:
    """Read EXTENT, TITLE, CREDITS, TOP and the page options."""
    default_title = tr("Road bridges by level of risk") if bridges.risk.highest_of else ""
    return MapOptions(
        read_page_options(run, bridges.prefix),
        title=run.get_string("TITLE") or default_title,
        credits=run.get_string("CREDITS"),
        listed_count=run.get_int("TOP"),
        extent=run.get_extent("EXTENT", bridges.layer.crs) if run.is_set("EXTENT") else None,
    )


def read_areas(run: AlgorithmRun, bridges: ClassifiedLayer) -> AreaAssignment | None:
    """Locate `bridges` in AREAS, or return None if it is not set."""
    if not run.is_set("AREAS"):
        return None
    layer = open_source(run.get_input("AREAS"))
    names = (name for name in layer.fields.names() if _AREA_NAME.search(name))
    name_field = run.get_string("AREA_NAME") or next(names, None)
    progress = run.progress.create_subrange(0.5, 0.7)
    return locate_in_areas(bridges.coordinates, bridges.layer.crs, layer, progress, name_field)
