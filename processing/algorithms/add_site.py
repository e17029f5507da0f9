"""The `addsite` algorithm: soil, landslides and floods from maps."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from qgis.core import QgsRasterLayer

from ...model.common.messages import tr, translatable, translatable_dict
from ...model.hazard.site_values import format_coverage_notes
from ...model.schema.attributes import ATTRIBUTES
from ..framework import parameters
from ..framework.algorithm_run import AlgorithmRun
from ..framework.layer import Layer
from ..sampling.site_maps import SiteMap, SiteSampler
from ..sampling.sites import BridgeSites, get_extent_centre, log_reasons, read_sites
from ..sources.inputs import open_source
from .base import Algorithm
from .map_attribute import MapAttribute, get_map_name
from .outputs import copy_layer, open_sink

NOTE_FIELD = "site_note"
# By map parameter: the parameter that names its class field.
_CLASS_PARAMETERS = {
    "SOIL_MAP": "SOIL_FIELD",
    "LANDSLIDES": "LANDSLIDE_FIELD",
    "FLOODS": "FLOOD_FIELD",
}
# By map parameter: the flag field, its source field, and the numeric output.
_HAZARDS = {
    "LANDSLIDES": ("near_slide", "slide_from", "NEAR_SLIDE"),
    "FLOODS": ("in_flood", "flood_from", "IN_FLOOD"),
}


class AddSite(Algorithm):
    key = "addsite"
    group_id = "prepare"
    title = translatable("Add soil, landslides and floods")
    keywords = "site vs30 iffi pai ground sottosuolo frane alluvioni"
    help_paragraphs = parameters.translatable_paragraphs("""
        Reads each bridge's soil, and the landslides and floods near it, from maps.

        Polygons with categories A to E give soil. A raster gives vs30, which 'Classify bridges'
        takes as evidence of the soil, and not as a fact.

        near_slide and in_flood call for a special inspection, and give no class. Outside the area
        that a map covers they are empty: unknown, not safe.

        A value that you have already given always wins. Each new value names its map.
    """)
    numeric_outputs = translatable_dict(
        WITH_SOIL="Bridges on the soil map",
        NEAR_SLIDE="Bridges near a mapped landslide",
        IN_FLOOD="Bridges in a mapped flood area",
    )
    parameter_help = translatable_dict(
        SOIL_MAP="Polygons with a category from A to E, or a raster of Vs30 in m/s.",
        LANDSLIDES="Polygons, or a raster with values above zero where there is a hazard.",
        FLOODS="Polygons, or a raster with values above zero where there is a hazard.",
        DISTANCE="On the ground, from the bridge's point, line or outline.",
        SOIL_FIELD="Empty: found by its header.",
        LANDSLIDE_FIELD="Polygons of a class such as 'none', 'P0' or 0 flag no bridge. Empty: "
        "found by its header.",
        FLOOD_FIELD="Polygons of a class such as 'none', 'P0' or 0 flag no bridge. Empty: found by "
        "its header.",
        COVERAGE="The region that the landslide and flood polygons were surveyed in. Empty: the "
        "outline around each map's polygons.",
    )

    def define_parameters(self) -> list[Any]:
        return [
            parameters.define_bridges(),
            parameters.define_map_layer("SOIL_MAP", tr("Soil map"), parameters.POLYGONS),
            parameters.define_map_layer("LANDSLIDES", tr("Landslides"), parameters.POLYGONS),
            parameters.define_map_layer("FLOODS", tr("Flood areas"), parameters.POLYGONS),
            parameters.define_number(
                "DISTANCE", tr("Distance that counts as near (m)"), 50, 0.0, 5000
            ),
            *parameters.mark_all_advanced(
                parameters.define_string("SOIL_FIELD", tr("Field with the soil category")),
                parameters.define_string("LANDSLIDE_FIELD", tr("Field with the landslide class")),
                parameters.define_string("FLOOD_FIELD", tr("Field with the flood class")),
                parameters.define_source(
                    "COVERAGE", tr("Area that the maps cover"), parameters.POLYGONS, optional=True
                ),
                parameters.define_setup_file(),
            ),
            parameters.define_sink("OUTPUT", tr("Bridges with their site")),
        ]

    def run_algorithm(self, run: AlgorithmRun) -> dict[str, Any]:
        source = open_source(run.get_input())
        maps = [parameter for parameter in _CLASS_PARAMETERS if run.is_set(parameter)]
        if not maps:  # not an error, so that the maps can be optional inputs of a ready model
            run.log_warning(tr("No map of the site was given, so nothing is added."))
            copy_layer(run, source)
            return {}
        centre = _find_map_centre(run, maps[0])
        sites = read_sites(source, centre, run.progress.create_subrange(0, 0.2))
        attributes, counts = _sample_maps(run, source, sites, maps)

        names = [attribute.field for attribute in attributes]
        run.setups.record_standard_fields({name: name for name in names if name in ATTRIBUTES})
        fields = {name: kind for attribute in attributes for name, kind in attribute.types.items()}
        superseded = [field for attribute in attributes for field in attribute.superseded_fields]
        if superseded:
            superseded.append(NOTE_FIELD)
        notes = sites.warnings.copy()
        with open_sink(run, source, {**fields, NOTE_FIELD: str}, superseded=superseded) as sink:
            for batch in source.iter_batches(run.progress.create_subrange(0.7, 1)):
                rows = sites.order.get_batch_rows(batch)
                is_located = sites.is_valid[rows]
                columns: dict[str, Any] = {}
                for attribute in attributes:
                    columns |= attribute.merge_columns(batch, rows, is_located)
                map_columns = [(item.map_name, columns[item.field]) for item in attributes]
                notes[rows] = format_coverage_notes(sites.warnings[rows], is_located, map_columns)
                sink.write(batch, {**columns, NOTE_FIELD: notes[rows]})

        for parameter, attribute in zip(maps, attributes):
            run.log_messages(attribute.list_messages())
            if parameter in _HAZARDS:
                _, _, output = _HAZARDS[parameter]
                counts[output] += attribute.retained["Yes"]
        self.log_counts(run, counts)
        log_reasons(run, tr("Unknown"), notes)
        return counts


def _find_map_centre(run: AlgorithmRun, parameter: str) -> NDArray[np.float64] | None:
    layer = run.get_map_layer(parameter)
    if layer is None or not layer.crs().isValid():  # reported when the map is read
        return None
    return get_extent_centre(run, layer.extent(), layer.crs())


def _open_site_map(run: AlgorithmRun, parameter: str) -> SiteMap:
    reference = run.get_input(parameter)
    is_raster = isinstance(reference.map_layer, QgsRasterLayer)
    layer = reference.map_layer if is_raster else open_source(reference)
    field = run.get_string(_CLASS_PARAMETERS[parameter])
    return SiteMap(parameter, get_map_name(run, parameter), layer, field)


def _sample_maps(
    run: AlgorithmRun, source: Layer, sites: BridgeSites, maps: Sequence[str]
) -> tuple[list[MapAttribute], dict[str, int]]:
    """Return the attribute that each of the parameters `maps` gives, and the numeric outputs."""
    open_coverage = (
        partial(open_source, run.get_input("COVERAGE")) if run.is_set("COVERAGE") else None
    )
    sampler = SiteSampler(sites, run.get_float("DISTANCE"), open_coverage)
    progress = run.progress.create_subrange(0.2, 0.7)
    attributes = []
    counts = {}
    for index, parameter in enumerate(maps):
        map_progress = progress.create_subrange(index / len(maps), (index + 1) / len(maps))
        site_map = _open_site_map(run, parameter)
        if parameter in _HAZARDS:
            field, source_field, output = _HAZARDS[parameter]
            values = sampler.sample_hazard(site_map, map_progress)
            counts[output] = int((values == "Yes").sum())
        else:
            field, values = sampler.sample_soil(site_map, map_progress)
            source_field = f"{field}_from"
            has_value = ~np.isnan(values) if values.dtype.kind == "f" else values.astype(bool)
            counts["WITH_SOIL"] = int(has_value.sum())
        attributes.append(MapAttribute(source, field, source_field, site_map.name, values))
    return attributes, counts
