"""The three summary algorithms: totals by area, by a field and by road."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray
from qgis.core import (
    QgsFeature,
    QgsGeometry,
    QgsLayerTree,
    QgsLayerTreeNode,
    QgsMultiLineString,
    QgsProcessingLayerPostProcessorInterface,
    QgsVectorLayer,
    QgsWkbTypes,
)

from ...model.common.messages import BridgeRiskError, tr, translatable, translatable_dict
from ...model.common.progress import PROGRESS_BATCH_SIZE, Progress
from ...model.planning.totals import find_riskiest_rows, group_cells
from ...model.schema.field_registry import (
    RISKIEST_FIELDS,
    SECTION_FIELDS,
    TOTAL_FIELDS,
    get_field_types,
)
from ...model.spatial.segment_index import RoadSections
from ..framework import parameters
from ..framework.algorithm_run import AlgorithmRun, StyleFunction
from ..framework.fields import convert_to_attribute_values, create_fields
from ..framework.geometry import (
    LINE,
    create_line_string,
    extract_line_parts,
    reproject_to_wgs84,
    require_geometry_type,
)
from ..framework.layer import Layer, RowOrder
from ..sampling.areas import locate_in_areas
from ..sources.classified_layer import OUTSIDE_AREAS, ClassifiedLayer, log_totals, summarize_counts
from ..sources.inputs import open_source
from ..styles.summary_styles import select_bin_edges, style_summary
from .base import Algorithm
from .input_wiring import open_results
from .outputs import convert_to_rows, open_row_writer, open_sink, take_rows, write_rows

_MIN_SECTION_METRES = 10
_MAX_SECTION_COUNT = 2_000_000
_GROUP_FIELDS = get_field_types(TOTAL_FIELDS | RISKIEST_FIELDS)
# QGIS silently ignores a post-processor that has no Python reference.
_pending_processors: list[_LayerOrderProcessor] = []
SUMMARY_FIELDS_HELP = translatable(
    "exp_l to exp_h are the expected numbers of bridges in each class: sums of probabilities. "
    "Rely on them, as the counts by most probable class, n_l to n_h, miss many H bridges. "
    "share_l to share_h and mean_score are of the bridges with a class; n_unknown counts the "
    "others, and n_recorded those with the owner's own class."
)


def _define_colour_by() -> Any:
    choices = translatable_dict(
        exp_h="Expected number of High bridges",
        share_h="Expected share of High bridges",
        mean_score="Mean level",
    )
    help = tr("What the colours of the map show.")
    return parameters.set_help(parameters.define_enum("COLOUR_BY", tr("Colour by"), choices), help)


class SummariseByArea(Algorithm):
    key = "summarisebyarea"
    group_id = "maps"
    title = translatable("Summarise by area")
    keywords = "summarize region province municipality polygon choropleth comune provincia"
    help_paragraphs = parameters.translatable_paragraphs(f"""
        Totals the classified bridges in each polygon, and maps the expected number in class H.

        {SUMMARY_FIELDS_HELP}

        A bridge on a border counts once, in the first of its areas. The log counts the bridges
        outside every area. An area with no bridges is hatched.

        {parameters.INTERVAL_HELP}

        {parameters.SCREENING_ONLY}
    """)
    numeric_outputs = parameters.SUMMARY_OUTPUTS
    parameter_help = translatable_dict(
        AREAS="Polygons in any CRS, such as provinces.", OUTPUT="Every area, with its totals."
    )

    def define_parameters(self) -> list[Any]:
        return [
            parameters.define_classified_bridges(parameters.ANY_GEOMETRY),
            parameters.define_source("AREAS", tr("Areas"), parameters.POLYGONS),
            _define_colour_by(),
            parameters.define_prefix(),
            parameters.define_sink("OUTPUT", tr("Risk by area"), parameters.POLYGONS),
        ]

    def run_algorithm(self, run: AlgorithmRun) -> dict[str, Any]:
        measure = run.get_enum("COLOUR_BY")
        bridges = open_results(run)
        layer = open_source(run.get_input("AREAS"))
        bridges.read(run.progress.create_subrange(0, 0.6), with_coordinates=True)
        areas = locate_in_areas(
            bridges.coordinates, bridges.layer.crs, layer, run.progress.create_subrange(0.6, 0.9)
        )
        columns = bridges.compute_totals(areas.area_indices, len(areas.geometries))
        style = _create_summary_style(bridges, columns, measure)
        with open_sink(run, layer, get_field_types(TOTAL_FIELDS), style=style) as sink:
            for batch in layer.iter_batches(run.progress.create_subrange(0.9, 1)):
                sink.write(batch, take_rows(columns, areas.order.get_batch_rows(batch)))
        _load_below_bridges(run)
        return summarize_counts(bridges, areas.area_indices, columns, OUTSIDE_AREAS)


class SummariseByField(Algorithm):
    key = "summarisebyfield"
    group_id = "maps"
    title = translatable("Summarise by a field")
    keywords = "summarize group table road municipality owner comune strada riepilogo"
    help_paragraphs = parameters.translatable_paragraphs(f"""
        Totals the classified bridges for each value of one of your fields, such as the road or the
        municipality. It needs no positions.

        Values that differ only in case, spaces or accents are one row. The last row, with an empty
        value, holds the bridges that have none. worst, worst_cls and worst_scr describe the bridge
        with the highest score.

        {SUMMARY_FIELDS_HELP}

        {parameters.INTERVAL_HELP}

        {parameters.SCREENING_ONLY}
    """)
    numeric_outputs = {
        name: parameters.SUMMARY_OUTPUTS[name] for name in ("COUNTED", "UNCLASSIFIED", "EXPECTED_H")
    }
    parameter_help = translatable_dict(
        FIELD="Such as the road, the municipality or the owner.",
        OUTPUT="A table with a row for each value.",
    )

    def define_parameters(self) -> list[Any]:
        return [
            parameters.define_classified_bridges(),
            parameters.define_field("FIELD", tr("Field to total by"), optional=False),
            parameters.define_bridge_name(),
            parameters.define_prefix(),
            parameters.define_sink("OUTPUT", tr("Risk by value"), parameters.TABLE),
        ]

    def run_algorithm(self, run: AlgorithmRun) -> dict[str, Any]:
        bridges = open_results(run)
        field = run.get_string("FIELD")
        if field.casefold() in _GROUP_FIELDS:
            raise BridgeRiskError(
                tr(
                    "FIELD ('{field}') has the name of a field of the totals. Rename yours.",
                    field=field,
                )
            )
        sources = {"group": bridges.create_field_source(field)}
        bridges.read(run.progress.create_subrange(0, 0.9), sources, with_labels=True)
        groups = group_cells(bridges.columns["group"])
        is_blank = groups.of_row < 0
        names = [*groups.names, None] if is_blank.any() else list(groups.names)
        group_indexes = np.where(is_blank, len(groups.names), groups.of_row)
        message = translatable(
            "Bridges with nothing in '{field}', totalled in the last row: {count}."
        )
        run.warn_if_any(is_blank.sum(), message, field=field)
        columns = {field: names, **_compute_group_columns(bridges, group_indexes, len(names))}
        types = {field: str, **_GROUP_FIELDS}
        write_rows(run, "OUTPUT", create_fields(types), convert_to_rows(columns, types))
        return {
            "COUNTED": len(group_indexes),
            "UNCLASSIFIED": bridges.unclassified_count,
            "EXPECTED_H": log_totals(bridges, group_indexes >= 0),
        }


class SummariseByRoad(Algorithm):
    key = "summarisebyroad"
    group_id = "maps"
    title = translatable("Summarise by road")
    keywords = "summarize route line stretch network strada tratta"
    help_paragraphs = parameters.translatable_paragraphs(f"""
        Totals the classified bridges along each road, or each stretch of it, and names the worst.

        Each feature is one road, so dissolve a network by road name first. A bridge counts once, on
        the nearest road within the distance. worst, worst_cls and worst_scr describe the bridge
        with the highest score.

        {SUMMARY_FIELDS_HELP}

        {parameters.INTERVAL_HELP}

        {parameters.SCREENING_ONLY}
    """)
    numeric_outputs = parameters.SUMMARY_OUTPUTS
    parameter_help = translatable_dict(
        ROADS="Lines in any CRS.",
        DISTANCE="On the ground, whatever the CRS. A bridge farther from every road is only "
        "reported.",
        STRETCH="Cuts each road into stretches from its start. Empty: whole roads.",
        OUTPUT="Every road or stretch, with totals.",
    )

    def define_parameters(self) -> list[Any]:
        return [
            parameters.define_classified_bridges(parameters.ANY_GEOMETRY),
            parameters.define_source("ROADS", tr("Roads"), parameters.LINES),
            parameters.define_number(
                "DISTANCE", tr("Greatest distance from the road (m)"), 50, 0.0, 100_000
            ),
            parameters.define_number("STRETCH", tr("Length of a stretch (m)"), None, 0.0, 1e7),
            _define_colour_by(),
            parameters.define_bridge_name(),
            parameters.define_prefix(),
            parameters.define_sink("OUTPUT", tr("Risk by road"), parameters.LINES),
        ]

    def run_algorithm(self, run: AlgorithmRun) -> dict[str, Any]:
        measure = run.get_enum("COLOUR_BY")
        bridges = open_results(run)
        layer = open_source(run.get_input("ROADS"))
        require_geometry_type(layer, "ROADS", LINE)
        lines: list[list[NDArray[np.float64]]] = []
        order, _ = layer.read_rows(
            [],
            run.progress.create_subrange(0, 0.1),
            lambda batch: lines.extend(map(extract_line_parts, batch.geometries)),
        )
        section_length = run.get_float("STRETCH")
        to_degrees = partial(reproject_to_wgs84, run, crs=layer.crs)
        roads = RoadSections(lines, to_degrees, section_length)
        section_count = int(roads.offsets[-1])
        is_too_short = section_length < _MIN_SECTION_METRES or section_count > _MAX_SECTION_COUNT
        if section_length and is_too_short:
            raise BridgeRiskError(tr("STRETCH is too short. It is in metres: 5000 for 5 km."))
        bridges.read(
            run.progress.create_subrange(0.1, 0.6), with_coordinates=True, with_labels=True
        )
        group_indexes = roads.find_nearest_sections(
            bridges.degrees, run.get_float("DISTANCE"), run.progress.create_subrange(0.6, 0.8)
        )
        columns = _compute_group_columns(bridges, group_indexes, section_count)
        style = _create_summary_style(bridges, columns, measure)
        progress = run.progress.create_subrange(0.8, 1)
        if section_length:
            _write_sections(run, layer, roads, order, columns, style, progress)
        else:
            with open_sink(run, layer, _GROUP_FIELDS, style=style) as sink:
                for batch in layer.iter_batches(progress):
                    sink.write(batch, take_rows(columns, order.get_batch_rows(batch)))
        _load_below_bridges(run)
        message = translatable("Bridges beyond DISTANCE from every road: {count}.")
        return summarize_counts(bridges, group_indexes, columns, message)


def _write_sections(
    run: AlgorithmRun,
    layer: Layer,
    roads: RoadSections,
    order: RowOrder,
    columns: dict[str, NDArray[Any]],
    style: StyleFunction,
    progress: Progress,
) -> None:
    """Write a feature for each section of `roads`. `order` gives each feature's road index."""
    added = {**get_field_types(SECTION_FIELDS), **_GROUP_FIELDS}
    retained_indexes = [
        index for index, name in enumerate(layer.fields.names()) if name.casefold() not in added
    ]
    values = [
        convert_to_attribute_values(columns[name], kind) for name, kind in _GROUP_FIELDS.items()
    ]

    def iter_sections() -> Iterator[tuple[list[Any], QgsFeature]]:
        for batch in layer.iter_batches(progress, geometry=False):
            for road, row in zip(order.get_batch_rows(batch).tolist(), batch.rows):
                road_values = [row[index] for index in retained_indexes]
                sections = roads.iter_sections(road)
                for section, (start, end, parts) in enumerate(sections, roads.offsets[road]):
                    kilometres = (round(start / 1000, 3), round(end / 1000, 3))
                    totals = (column[section] for column in values)
                    yield [*road_values, *kilometres, *totals], _create_line_feature(parts)

    fields = [layer.fields.at(index) for index in retained_indexes] + create_fields(added)
    remaining = iter_sections()
    wkb_type = QgsWkbTypes.Type.MultiLineString
    with open_row_writer(run, "OUTPUT", fields, wkb_type, layer.crs, style) as writer:
        while chunk := list(islice(remaining, PROGRESS_BATCH_SIZE)):
            progress.check_cancelled()
            writer.write([row for row, _ in chunk], [feature for _, feature in chunk])


def _create_line_feature(parts: Sequence[NDArray[np.float64]]) -> QgsFeature:
    feature, lines = QgsFeature(), QgsMultiLineString()
    for part in parts:
        lines.addGeometry(create_line_string(part))
    if parts:
        feature.setGeometry(QgsGeometry(lines))
    return feature


def _create_summary_style(
    bridges: ClassifiedLayer, totals: dict[str, NDArray[Any]], measure: str
) -> StyleFunction:
    edges = select_bin_edges(totals, measure)
    return partial(style_summary, title=bridges.risk.label, measure=measure, edges=edges)


def _compute_group_columns(
    bridges: ClassifiedLayer, group_indexes: NDArray[np.intp], group_count: int
) -> dict[str, NDArray[Any]]:
    """Return the columns of TOTAL_FIELDS and RISKIEST_FIELDS, each (group_count,)."""
    estimates = bridges.estimates
    rows = find_riskiest_rows(estimates, group_indexes, group_count).tolist()
    names = [bridges.get_label(row) if row >= 0 else None for row in rows]
    classes = [estimates.get_class(row) if row >= 0 else None for row in rows]
    scores = [estimates.score[row] if row >= 0 else np.nan for row in rows]
    columns = (np.array(names, dtype=object), np.array(classes, dtype=object), np.round(scores, 2))
    return bridges.compute_totals(group_indexes, group_count) | dict(zip(RISKIEST_FIELDS, columns))


class _LayerOrderProcessor(QgsProcessingLayerPostProcessorInterface):
    """Moves a layer below its group's layers of fewer dimensions: areas under lines and points."""

    def postProcessLayer(self, layer: Any, context: Any, feedback: Any) -> None:
        _pending_processors.remove(self)
        project = context.project()
        node = project.layerTreeRoot().findLayer(layer) if project else None
        if node is None:
            return
        group = node.parent()
        siblings = group.children()
        hidden_indexes = [
            index for index, sibling in enumerate(siblings) if _has_lower_dimension(sibling, layer)
        ]
        if hidden_indexes and hidden_indexes[-1] > siblings.index(node):
            group.insertChildNode(hidden_indexes[-1] + 1, node.clone())
            group.removeChildNode(node)


def _has_lower_dimension(node: QgsLayerTreeNode, reference: QgsVectorLayer) -> bool:
    leaves = node.findLayers() if QgsLayerTree.isGroup(node) else [node]
    layers = (leaf.layer() for leaf in leaves)
    return any(
        isinstance(layer, QgsVectorLayer) and layer.geometryType() < reference.geometryType()
        for layer in layers
    )


def _load_below_bridges(run: AlgorithmRun) -> None:
    """Make QGIS load the written OUTPUT below the layers that it would hide."""
    destination = run.results["OUTPUT"]
    if run.context.willLoadLayerOnCompletion(destination):
        _pending_processors.append(_LayerOrderProcessor())
        run.context.layerToLoadOnCompletionDetails(destination).setPostProcessor(
            _pending_processors[-1]
        )
