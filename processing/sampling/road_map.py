"""Builds a road network from a layer of lines, and snaps settlements to it."""

from __future__ import annotations

from functools import partial
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from qgis.core import QgsCoordinateReferenceSystem, QgsVectorLayer

from ...model.common.messages import BridgeRiskError, tr, translatable
from ...model.common.progress import Progress
from ...model.hazard.detour_analysis import RoadNetwork, flag_clipped_main_roads, flag_near_hull
from ...model.hazard.road_network import RoadLinks
from ...model.hazard.road_tags import (
    MAX_CATEGORY_COUNT,
    RoadTags,
    get_header_tag,
    is_osm_schema,
    read_tags,
)
from ...model.hazard.topology_errors import MAX_GAP_METRES, GapNetwork
from ...model.mapping.column_reader import ColumnReader
from ...model.schema.attribute_types import Quantity
from ...model.spatial.geocentric import convert_to_ecef, has_coordinates
from ...model.spatial.segment_index import SegmentIndex
from ..framework.context import InputReference, resolve_input
from ..framework.geometry import (
    LINE,
    create_wgs84_crs,
    extract_line_parts,
    read_points,
    reproject_points,
    reproject_to_wgs84,
    require_crs,
    require_geometry_type,
)
from ..framework.layer import Layer
from ..framework.value_sources import create_field_source
from .polygons import Footprints, create_local_crs, read_coverage

MAX_VERTEX_COUNT = 20_000_000
_MAX_LOGGED_EXCLUSIONS = 20
_BORDER_METRES = 250  # tolerance for a border that was simplified after clipping
# An integer quantity, so that 1.200 is parsed as 1200.
_POPULATION = Quantity("population", limits=(0, 1e9), typical_range=(1000, 1e9), is_integer=True)


def _read_lines(layer: Layer, progress: Progress) -> tuple[list[NDArray[np.float64]], RoadTags]:
    """Return the vertices of each line part, of shape (vertex_count, 2), and the parts' tags."""
    is_osm = is_osm_schema(layer.fields.names())
    indices = {
        field.name(): index
        for index, field in enumerate(layer.fields)
        if get_header_tag(field.name())
        or (not is_osm and (index in layer.value_maps or not field.isNumeric()))
    }
    # For each field with an unknown header, which may hold road kinds.
    distinct_values: dict[str, set[Any]] = {
        name: set() for name in indices if not get_header_tag(name)
    }
    columns: dict[str, list[Any]] = {name: [] for name in indices}
    lines: list[NDArray[np.float64]] = []
    part_counts: list[int] = []
    vertex_count = 0
    for batch in layer.iter_batches(progress, list(indices.values())):
        for parts in map(extract_line_parts, batch.geometries):
            lines += parts
            part_counts.append(len(parts))
            vertex_count += sum(map(len, parts))
        if vertex_count > MAX_VERTEX_COUNT:
            message = tr(
                "ROADS has more than the limit of {limit} vertices. Clip it to your region and "
                "50 km around it.",
                limit=MAX_VERTEX_COUNT,
            )
            raise BridgeRiskError(message)
        for name in list(columns):
            cells = batch.get_column(indices[name])
            if get_header_tag(name) not in ("from_level", "to_level"):  # their codes are the levels
                cells = layer.decode_cells(indices[name], cells)
            columns[name].extend(cells)
            if name in distinct_values:
                distinct_values[name].update(cells)
                if len(distinct_values[name]) > MAX_CATEGORY_COUNT:
                    del columns[name]
    feature_of_line = np.repeat(np.arange(len(part_counts)), part_counts)
    tags, exclusions = read_tags(columns, len(part_counts))
    most_common = exclusions.most_common(_MAX_LOGGED_EXCLUSIONS)
    if values := ", ".join(f"{field} = {value} ({count})" for (field, value), count in most_common):
        layer.task.log_info(
            tr("Values that exclude a line from the network: {values}.", values=values)
        )
    return lines, tags.take(feature_of_line)


class RoadMap(NamedTuple):
    """A road network, with the CRS of its layer. `read_road_map` creates it."""

    network: RoadNetwork
    crs: QgsCoordinateReferenceSystem
    centre: NDArray[np.float64]  # longitude and latitude

    def add_settlements(self, layer: Layer, population_field: str = "") -> None:
        """Snap the points of `layer` to the network. Without `population_field`, each counts 1."""
        require_crs(layer, "PLACES")
        progress = layer.task.progress.disable_reporting()
        _, coordinates, columns = read_points(layer, [population_field], progress)
        degrees = reproject_to_wgs84(layer.task, coordinates, layer.crs)
        population = np.ones(len(degrees))
        if population_field:
            # A gridded population has fractional values.
            cells = columns[population_field]
            cells = [np.round(cell) if isinstance(cell, float) else cell for cell in cells]
            column = create_field_source(layer, population_field).column
            population = ColumnReader(_POPULATION, column, {}).read_exact_values(cells)
        is_located = has_coordinates(degrees)
        unconnected_count = self.network.snap_settlements(
            convert_to_ecef(degrees[is_located]), population[is_located]
        )
        skipped_count = unconnected_count + int((~is_located).sum())
        if skipped_count == len(degrees) or np.isnan(population).all():
            message = tr(
                "No place lies near the roads and has a number of people. Check PLACES and "
                "POPULATION."
            )
            raise BridgeRiskError(message)
        message = translatable("Places with no road within 2 km, not counted: {count}.")
        layer.task.warn_if_any(skipped_count, message)


def select_road_lines(reference: InputReference) -> InputReference:
    """Redirect `reference` to the lines of an OSM file, which QGIS opens at its points."""
    layer = reference.map_layer
    if isinstance(layer, QgsVectorLayer) and layer.source().lower().endswith((".pbf", ".osm")):
        source = f"{layer.source()}|layername=lines"
        return resolve_input(source, reference.task, reference.name, is_primary=False)
    return reference


def read_road_map(
    layer: Layer, tolerance: float, coverage: Layer | None, progress: Progress
) -> RoadMap:
    """Build the network of the lines in `layer`, joining ends within `tolerance` metres.

    `coverage` holds the polygons to which the roads were clipped; if None, their hull is used.
    """
    task = layer.task
    require_geometry_type(layer, "ROADS", LINE)
    lines, tags = _read_lines(layer, progress.create_subrange(0, 0.7))
    convert_to_degrees = partial(reproject_to_wgs84, task, crs=layer.crs)

    def index_lines(mask: NDArray[np.bool_]) -> SegmentIndex:
        return SegmentIndex(list(compress(lines, mask)), convert_to_degrees)

    def index_lines_if_any(mask: NDArray[np.bool_]) -> SegmentIndex | None:
        return index_lines(mask) if mask.any() else None

    roads = np.flatnonzero(tags.is_road)
    if excluded_count := len(lines) - len(roads):
        task.log_info(tr("Paths, tracks and other lines left out: {count}.", count=excluded_count))
    if excluded_count and not len(roads):
        message = tr(
            "ROADS has no road that is open to traffic. The log lists the values that exclude "
            "its lines."
        )
        raise BridgeRiskError(message)
    segments = index_lines(tags.is_road)
    links = progress.run_cancellable(lambda: RoadLinks(segments, tags.take(roads), tolerance))
    if not len(links):
        message = tr("ROADS has no lines, or lines that lie outside its CRS. Check the layer.")
        raise BridgeRiskError(message)
    progress.report_fraction(0.9)

    paths = np.concatenate([np.empty((0, 2)), *compress(lines, tags.is_way & ~tags.is_road)])
    watercourses = index_lines_if_any(tags.is_watercourse & ~tags.is_tunnel)
    gaps = progress.run_cancellable(lambda: GapNetwork(links, paths, watercourses))
    message = tr(
        "Road ends within {metres} m of a road that they do not join: {ends}. Crossings "
        "with no junction, bridge or tunnel: {crossings}.",
        metres=MAX_GAP_METRES,
        ends=gaps.near_miss_count,
        crossings=gaps.crossing_count,
    )
    task.log_info(message)
    if coverage is None:
        is_at_edge = _flag_hull_nodes(links, convert_to_degrees(paths))
    else:
        is_at_edge = _flag_border_nodes(links.node_degrees, coverage)
    excluded = list(map(index_lines_if_any, (tags.is_bridge & ~tags.is_road, tags.is_closed)))
    network = RoadNetwork(links, is_at_edge | flag_clipped_main_roads(links), gaps, excluded)
    return RoadMap(network, layer.crs, np.median(segments.degrees, axis=0))


def _flag_hull_nodes(links: RoadLinks, path_degrees: NDArray[np.float64]) -> NDArray[np.bool_]:
    # Paths count towards the mapped extent. Rivers and borders may run far beyond it.
    on_paths = convert_to_ecef(path_degrees)
    mapped = np.concatenate([links.segments.ecef, on_paths[has_coordinates(on_paths)]])
    return flag_near_hull(convert_to_ecef(links.node_degrees), mapped)


def _flag_border_nodes(degrees: NDArray[np.float64], coverage: Layer) -> NDArray[np.bool_]:
    """Flag the nodes at `degrees` (node_count, 2) outside or near the edge of `coverage`."""
    task = coverage.task
    local_crs = create_local_crs(degrees)
    interior = read_coverage(coverage, local_crs).buffer(-_BORDER_METRES, 4)
    nodes = Footprints(reproject_points(task, degrees, create_wgs84_crs(), local_crs))
    is_at_edge = np.ones(len(degrees), dtype=bool)
    is_at_edge[nodes.find_near_rows(interior, task.progress)] = False
    return is_at_edge
