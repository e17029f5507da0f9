"""The `detours` algorithm: the detour and the places cut off if each bridge closes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
from qgis.core import QgsFeature, QgsGeometry, QgsWkbTypes

from ...model.common.messages import tr, translatable, translatable_dict
from ...model.hazard.closures import BridgeDetours, simulate_closures
from ...model.schema.field_registry import DETOUR_FIELDS, get_field_types, select_fields
from ...model.schema.tokenization import convert_to_text
from ..framework import parameters
from ..framework.algorithm_run import AlgorithmRun
from ..framework.fields import create_fields
from ..framework.geometry import create_line_string
from ..sampling.road_map import RoadMap, read_road_map, select_road_lines
from ..sampling.sites import log_reasons, read_sites
from ..sources.inputs import open_source
from ..styles.decision_styles import style_detours, style_routes
from .base import Algorithm
from .map_attribute import MapAttribute, get_map_name
from .outputs import copy_layer, create_table_fields, open_row_writer, open_sink, take_rows

_ALTERNATIVE_FIELD = "alternative_routes"


class Detours(Algorithm):
    key = "detours"
    group_id = "prepare"
    title = translatable("Find detours")
    keywords = "alternative route network osm cut off deviazioni percorsi alternativi isolati"
    help_paragraphs = parameters.translatable_paragraphs("""
        Closes each bridge in turn on a road layer, and finds the way round.

        detour_km is the extra distance between the bridge's two ends. alternative_routes is Yes
        within the limit, else No. cut_off counts the people or places that lose the rest of the
        network.

        Roads join where they share a vertex or end on each other, never where they merely cross or
        are on different levels. One-way rules are ignored. Paths, tracks, and private or unbuilt
        roads are left out where the layer tells them apart. Twin carriageways close together.

        Where the bridge's road is in doubt, the part cut off reaches the edge of the layer, or a
        gap of up to 50 m or a crossing with no junction would change the answer, it is unknown and
        route_note says why.

        A value that you have already given always wins. Each new value names its map.
    """)
    numeric_outputs = translatable_dict(
        WITH_ROUTE="Bridges with a way round",
        WITHOUT_ROUTE="Bridges with no way round",
        UNKNOWN="Bridges whose detour is unknown",
    )
    parameter_help = translatable_dict(
        ROADS="OpenStreetMap or any lines, in any CRS. They should reach well beyond the bridges.",
        PLACES="Villages or census areas, for counting who is cut off.",
        POPULATION="Empty: each place counts as one.",
        DETOUR_LIMIT="A bridge has an alternative route if its detour is at most this long.",
        ROAD_NAME="Tells two roads near a bridge apart. Empty: found by its header.",
        DISTANCE="A bridge farther than this from every road gets no answer.",
        TOLERANCE="A road that ends this near another joins it.",
        COVERAGE="The polygons that the roads were clipped to. Empty: the outline around the "
        "roads.",
        ROUTES="The way round each bridge that has one.",
    )

    def define_parameters(self) -> list[Any]:
        return [
            parameters.define_bridges(),
            parameters.define_source("ROADS", tr("Roads"), parameters.LINES, optional=True),
            parameters.define_source(
                "PLACES", tr("Places"), parameters.ANY_GEOMETRY, optional=True
            ),
            parameters.define_field("POPULATION", tr("Field with the population"), "PLACES"),
            parameters.define_number("DETOUR_LIMIT", tr("Longest detour (km)"), 30, 0.0, 1000),
            *parameters.mark_all_advanced(
                parameters.define_field("ROAD_NAME", tr("Field with each bridge's road")),
                parameters.define_number(
                    "DISTANCE", tr("Greatest distance from the road (m)"), 50, 0.0, 500
                ),
                parameters.define_number("TOLERANCE", tr("Largest gap (m)"), 2, 0.0, 50),
                parameters.define_source(
                    "COVERAGE", tr("Area that the roads cover"), parameters.POLYGONS, optional=True
                ),
                parameters.define_setup_file(),
            ),
            parameters.define_sink("OUTPUT", tr("Bridges with detours")),
            parameters.define_sink("ROUTES", tr("Detours"), parameters.LINES, optional=True),
        ]

    def run_algorithm(self, run: AlgorithmRun) -> dict[str, Any]:
        source = open_source(run.get_input())
        if not run.is_set("ROADS"):  # not an error, so that they can be optional in a ready model
            run.log_warning(tr("No roads were given, so nothing is added."))
            copy_layer(run, source)
            return {}
        road_layer = open_source(select_road_lines(run.get_input("ROADS")))
        coverage = open_source(run.get_input("COVERAGE")) if run.is_set("COVERAGE") else None
        tolerance = run.get_float("TOLERANCE")
        roads = read_road_map(road_layer, tolerance, coverage, run.progress.create_subrange(0, 0.3))
        run.log_info(tr("One-way rules are ignored."))
        result_names = ["detour_km", "route_note"]
        if run.is_set("PLACES"):
            population_field = run.get_string("POPULATION")
            roads.add_settlements(open_source(run.get_input("PLACES")), population_field)
            run.metadata.cut_off_unit = "people" if population_field else "places"
            result_names.append("cut_off")
        road_field = run.get_string("ROAD_NAME") or source.find_role_fields().get("road")
        labels = {"code": source.find_code_field(), "name": source.find_name_field()}
        progress = run.progress.create_subrange(0.3, 0.35)
        sites = read_sites(source, roads.centre, progress, [road_field, *labels.values()])

        limit_km = run.get_float("DETOUR_LIMIT")
        detours = simulate_closures(
            roads.network,
            sites.degrees,
            sites.warnings,
            sites.columns[road_field] if road_field else [None] * len(sites),
            run.get_float("DISTANCE"),
            limit_km,
            run.is_set("ROUTES"),
            run.progress.create_subrange(0.35, 0.85),
        )
        map_name = get_map_name(run, "ROADS")
        alternative = MapAttribute(
            source, _ALTERNATIVE_FIELD, "route_from", map_name, detours.has_alternative
        )
        if run.is_set("ROUTES"):
            label_columns = {key: sites.columns[field] for key, field in labels.items() if field}
            _write_routes(run, roads, detours, label_columns)

        run.setups.record_standard_fields({_ALTERNATIVE_FIELD: _ALTERNATIVE_FIELD})
        columns = detours.build_columns()
        fields = alternative.types | get_field_types(select_fields(DETOUR_FIELDS, result_names))
        superseded = alternative.superseded_fields
        if superseded:
            superseded += result_names
        dropped = ["cut_off"] if superseded else []
        style = partial(style_detours, limit=limit_km)
        with open_sink(
            run, source, fields, style=style, dropped=dropped, superseded=superseded
        ) as sink:
            for batch in source.iter_batches(run.progress.create_subrange(0.9, 1)):
                rows = sites.order.get_batch_rows(batch)
                sink.write(batch, alternative.merge_columns(batch, rows) | take_rows(columns, rows))

        counts = {
            "WITH_ROUTE": int(np.isfinite(detours.km).sum()),
            "WITHOUT_ROUTE": int(np.isinf(detours.km).sum()),
            "UNKNOWN": int(np.isnan(detours.km).sum()),
        }
        run.log_messages(alternative.list_messages())
        self.log_counts(run, counts)
        log_reasons(run, tr("Unknown"), detours.list_unknown_reasons())
        if any(result.gaps for result in detours.results):
            message = tr(
                "route_note gives the latitude and longitude of each gap or crossing that affects "
                "a detour. Where the roads do meet, join them in ROADS or raise TOLERANCE."
            )
            run.log_warning(message)
        return counts


def _write_routes(
    run: AlgorithmRun,
    roads: RoadMap,
    detours: BridgeDetours,
    label_columns: Mapping[str, Sequence[Any]],
) -> None:
    fields = create_table_fields(*label_columns, "row") + create_fields({"detour_km": float})
    segments = roads.network.links.segments
    wkb_type = QgsWkbTypes.Type.LineString
    with open_row_writer(run, "ROUTES", fields, wkb_type, roads.crs, style_routes) as writer:
        for row in np.flatnonzero(np.isfinite(detours.km)).tolist():
            run.progress.check_cancelled()
            feature = QgsFeature()
            vertices = segments.build_path(detours.results[row].legs)
            feature.setGeometry(QgsGeometry(create_line_string(vertices)))
            labels = [convert_to_text(cells[row]) or None for cells in label_columns.values()]
            writer.write([[*labels, row + 1, float(detours.km[row])]], [feature])
