"""The road graph: lines split into links at junctions and line ends, and shortest routes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..spatial.geocentric import convert_to_ecef
from ..spatial.segment_index import SegmentIndex, SegmentMatches
from .road_tags import LEVEL_TOLERANCE, RoadTags

_GRID_STEPS_PER_DEGREE = 1e7  # merges vertices within about a centimetre
TOUCHING_METRES = 0.05
OVERLAP_METRES = 2  # two lines nearer than this are the same road
# Parallel arrays: the line, the metres along it, and the node.
SplitPoints = tuple[NDArray[np.intp], NDArray[np.float64], NDArray[np.intp]]
_INITIAL_SEARCH_METRES = 1500  # most routes are short, and search time grows with the radius
_SEARCH_GROWTH_FACTOR = 4


def interpolate_levels(
    segments: SegmentIndex, tags: RoadTags, line: NDArray[np.intp], along: NDArray[np.float64]
) -> NDArray[np.float64]:
    """Return the level at `along` metres on each `line`, from the levels of its two ends."""
    first, last = tags.end_levels[line].T
    lengths = np.maximum(segments.line_lengths[line], 1e-9)
    return np.asarray(first + (last - first) * along / lengths)


def _split_nodes_by_level(
    segments: SegmentIndex, tags: RoadTags, nodes: NDArray[np.intp]
) -> NDArray[np.intp]:
    """Return a node for each vertex, such that grade-separated vertices no longer share one."""
    line = segments.line[segments.is_vertex]
    along = segments.chainage[segments.is_vertex]
    levels = interpolate_levels(segments, tags, line, along)
    if tags.level.any():
        # A line's level changes where it ends, so only levels that pass through are separate.
        keys, group = np.unique(nodes + 1j * tags.level[line], return_inverse=True)
        is_interior = (along > 0) & ~segments.is_last[segments.is_vertex]
        passes_through = np.bincount(group, 1 + is_interior) > 1
        is_flyover = np.bincount(keys.real.astype(int), passes_through) > 1
        levels = tags.level[line] * (is_flyover[nodes] & passes_through[group])
    order = np.lexsort((levels, nodes))
    is_new = (np.diff(nodes[order]) > 0) | (np.diff(levels[order]) > LEVEL_TOLERANCE)
    separated = np.empty_like(nodes)
    separated[order] = np.concatenate([[0], np.cumsum(is_new)])
    return separated


def _assign_vertex_nodes(segments: SegmentIndex, tags: RoadTags) -> NDArray[np.intp]:
    """Return each point's node: shared by coincident vertices, and -1 for interpolated points."""
    lon, lat = (
        np.round(segments.degrees[segments.is_vertex] * _GRID_STEPS_PER_DEGREE).astype(np.int64).T
    )
    nodes = np.full(len(segments.line), -1)
    nodes[segments.is_vertex] = np.unique((lon << 32) + lat, return_inverse=True)[1]
    if tags.level.any() or tags.end_levels.any():
        nodes[segments.is_vertex] = _split_nodes_by_level(segments, tags, nodes[segments.is_vertex])
    return nodes


def _snap_line_ends(
    segments: SegmentIndex, tags: RoadTags, nodes: NDArray[np.intp], tolerance: float
) -> SplitPoints:
    """Return where a line's end meets another line that has no vertex there."""
    ends = np.concatenate([segments.line_offsets[:-1], segments.line_offsets[1:] - 1])
    is_off_ground = tags.is_bridge | tags.is_tunnel
    vertex_counts = np.bincount(nodes[segments.is_vertex])
    is_dangling = vertex_counts[nodes[ends]] == 1
    # An end that another line continues must touch exactly, or a deck would join the road below.
    raised_nodes = nodes[ends[is_off_ground[segments.line[ends]]]]
    only_ends_meet = np.bincount(nodes[ends], minlength=len(vertex_counts)) == vertex_counts
    may_touch = only_ends_meet[nodes[ends]] & ~np.isin(nodes[ends], raised_nodes)
    ends = ends[is_dangling | may_touch]
    # Ends on one node and level meet the same lines, so one of them is searched.
    ends = ends[np.unique(nodes[ends] + 1j * tags.level[segments.line[ends]], return_index=True)[1]]
    search_radius = np.where(
        vertex_counts[nodes[ends]] == 1, max(tolerance, TOUCHING_METRES), TOUCHING_METRES
    )

    pairs = segments.find_within_radius(segments.ecef[ends], search_radius)
    end = ends[pairs.site]
    line = segments.line[pairs.segment]
    margin = 2 * search_radius[pairs.site]
    is_itself = (line == segments.line[end]) & (
        np.abs(pairs.chainage - segments.chainage[end]) <= margin
    )
    is_joined = (nodes[pairs.segment] == nodes[end]) | (nodes[pairs.segment + 1] == nodes[end])
    end_distance = np.minimum(pairs.chainage, segments.line_lengths[line] - pairs.chainage)
    passes_over = is_off_ground[line] & (end_distance > margin)
    is_level_change = (end_distance <= margin) & (vertex_counts[nodes[end]] == 1)
    passes_over |= (tags.level[line] != tags.level[segments.line[end]]) & ~is_level_change
    source_levels = interpolate_levels(segments, tags, segments.line[end], segments.chainage[end])
    target_levels = interpolate_levels(segments, tags, line, pairs.chainage)
    passes_over |= np.abs(source_levels - target_levels) > LEVEL_TOLERANCE
    pairs = pairs.take(~(is_itself | is_joined | passes_over))
    pairs = pairs.select_nearest_per_group(segments.line[pairs.segment])
    return segments.line[pairs.segment], pairs.chainage, nodes[ends[pairs.site]]


def _label_components(
    node_count: int, first: NDArray[np.intp], second: NDArray[np.intp]
) -> NDArray[np.intp]:
    """Return the (node_count,) connected components for the edges from `first` to `second`."""
    from scipy.sparse import coo_matrix, csgraph

    adjacency = coo_matrix((np.ones(len(first)), (first, second)), shape=(node_count, node_count))
    return np.asarray(csgraph.connected_components(adjacency, directed=False)[1])


class RoadLinks:
    """The links of a road layer, as (links,) arrays ordered by line and by position along it."""

    def __init__(self, segments: SegmentIndex, tags: RoadTags, tolerance: float) -> None:
        self.segments = segments
        self.tags = tags
        nodes = _assign_vertex_nodes(segments, tags)
        is_split = segments.is_vertex & (np.bincount(nodes[segments.is_vertex])[nodes] > 1)
        ends = np.concatenate([segments.line_offsets[:-1], segments.line_offsets[1:] - 1])
        self.dangling_ends = ends[~is_split[ends]]  # indices of points that no other line shares
        is_split[ends] = True
        end_line, end_along, end_node = _snap_line_ends(segments, tags, nodes, tolerance)
        line = np.concatenate([segments.line[is_split], end_line])
        along = np.concatenate([segments.chainage[is_split], end_along])
        node = np.concatenate([nodes[is_split], end_node])
        order = np.lexsort((along, line))
        line, along, node = line[order], along[order], node[order]

        continues = line[1:] == line[:-1]
        coincides = continues & (np.diff(along) <= TOUCHING_METRES)
        merged = _label_components(int(node.max()) + 1, node[:-1][coincides], node[1:][coincides])
        used, node = np.unique(merged[node], return_inverse=True)
        starts = np.flatnonzero(continues & ~coincides)

        self.line = line[starts]
        self.start = along[starts]
        self.end = along[starts + 1]
        self.length = self.end - self.start
        self.nodes = np.stack([node[starts], node[starts + 1]])  # (2, links)
        self.degree = np.bincount(self.nodes.ravel(), minlength=len(used))
        self._line_offsets = np.cumsum(segments.line_lengths + 1) - segments.line_lengths - 1
        self._sort_keys = self._line_offsets[self.line] + self.start
        self._point_keys = self._line_offsets[segments.line] + segments.chainage
        self.node_degrees = np.empty((len(used), 2))
        self.node_degrees[node] = self.interpolate_degrees(line, along)
        self._midpoints = convert_to_ecef(
            self.interpolate_degrees(self.line, (self.start + self.end) / 2)
        )
        self.section, self.deck = self._label_sections_and_decks()

    def __len__(self) -> int:
        return len(self.line)

    def interpolate_degrees(
        self, line: NDArray[np.intp], along: NDArray[np.float64]
    ) -> NDArray[np.float64]:
        """Return the (n, 2) longitude and latitude at `along` metres on each `line`."""
        keys = self._line_offsets[line] + along
        return np.column_stack(
            [np.interp(keys, self._point_keys, axis) for axis in self.segments.degrees.T]
        )

    def _label_sections_and_decks(self) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """Label each link with its road section between junctions, and with its bridge deck."""
        nodes = self.nodes.ravel()
        passing = np.flatnonzero(self.degree[nodes] == 2)
        before, after = (passing[np.argsort(nodes[passing])] % len(self)).reshape(-1, 2).T
        section = _label_components(len(self), before, after)

        is_bridge = self.tags.is_bridge[self.line]
        on_deck = is_bridge[before] & is_bridge[after]
        in_line = np.flatnonzero((self.line[1:] == self.line[:-1]) & is_bridge[1:])
        first = np.concatenate([before[on_deck], in_line])
        second = np.concatenate([after[on_deck], in_line + 1])
        return section, _label_components(len(self), first, second)

    def find_duplicates(self, others: Sequence[int], originals: Sequence[int]) -> list[int]:
        """List the `others` that have the same ends and midpoint as one of `originals`."""
        ends, original_ends = (np.sort(self.nodes[:, links].T) for links in (others, originals))
        have_same_ends = (ends[:, None] == original_ends).all(axis=2)
        distances = np.linalg.norm(
            self._midpoints[others][:, None] - self._midpoints[originals], axis=2
        )
        is_copy = (have_same_ends & (distances <= OVERLAP_METRES)).any(axis=1)
        return list(compress(others, is_copy))

    def find_matched_links(self, pairs: SegmentMatches) -> NDArray[np.intp]:
        """Return the index of the link at the nearest point of each of `pairs`."""
        return self.find_links(self.segments.line[pairs.segment], pairs.chainage)

    def find_links(self, line: NDArray[np.intp], along: NDArray[np.float64]) -> NDArray[np.intp]:
        """Return the index of the link at `along` metres on each `line`."""
        keys = self._line_offsets[line] + along + 2 * TOUCHING_METRES * (along < TOUCHING_METRES)
        indexes: NDArray[np.intp] = np.searchsorted(self._sort_keys, keys, "right") - 1
        return np.maximum(indexes, 0)


class Route(NamedTuple):
    links: NDArray[np.intp]
    is_forward: NDArray[np.bool_]


class Router:
    """Shortest routes over undirected links. One-way restrictions are ignored."""

    def __init__(
        self, nodes: NDArray[np.intp], lengths: NDArray[np.float64], node_count: int
    ) -> None:
        """Build the graph from the (2, links) `nodes` and the (links,) `lengths` in metres."""
        from scipy.sparse import csr_matrix

        tails = nodes.ravel()
        order = np.lexsort((np.tile(lengths, 2), tails))
        self._tails = tails[order]
        self._link_of_arc = order % len(lengths)
        self._arcs_of_link = np.argsort(order).reshape(2, -1)
        heads = nodes[::-1].ravel()[order]
        first_arcs = np.concatenate([[0], np.cumsum(np.bincount(tails, minlength=node_count))])
        # Building from CSR arrays retains parallel links, which COO construction would sum.
        arrays = (lengths[self._link_of_arc], heads, first_arcs)
        self._graph = csr_matrix(arrays, shape=(node_count, node_count))

    @contextmanager
    def close_links(self, links: Sequence[int] | NDArray[np.intp]) -> Iterator[None]:
        """Temporarily turn the arcs of `links` into self-loops, without rebuilding the matrix."""
        arcs = self._arcs_of_link[:, np.asarray(links, dtype=int)]
        heads = self._graph.indices[arcs]
        self._graph.indices[arcs] = self._tails[arcs]
        try:
            yield
        finally:
            self._graph.indices[arcs] = heads

    def label_components(self) -> NDArray[np.intp]:
        """Return the (nodes,) connected component labels."""
        from scipy.sparse.csgraph import connected_components

        return np.asarray(connected_components(self._graph, directed=False)[1])

    def compute_distances(self, sources: Sequence[int], limit: float) -> NDArray[np.float64]:
        """Return the (sources, nodes) route lengths in metres, capped at `limit`."""
        from scipy.sparse.csgraph import dijkstra

        metres: NDArray[np.float64] = dijkstra(self._graph, indices=sources, limit=limit)
        return np.minimum(metres, limit)

    def find_short_route(self, start: int, end: int) -> Route | None:
        """Return a route if one is found by a search cheaper than `label_components`."""
        route = self.find_route(start, end, _INITIAL_SEARCH_METRES)
        return route or self.find_route(start, end, _INITIAL_SEARCH_METRES * _SEARCH_GROWTH_FACTOR)

    def find_long_route(self, start: int, end: int) -> Route:
        """Return the shortest route. `start` and `end` must be in the same component."""
        search_radius = _INITIAL_SEARCH_METRES * _SEARCH_GROWTH_FACTOR**2
        while (route := self.find_route(start, end, search_radius)) is None:
            search_radius *= _SEARCH_GROWTH_FACTOR
        return route

    def find_route(self, start: int, end: int, search_radius: float) -> Route | None:
        from scipy.sparse.csgraph import dijkstra

        metres, predecessors = dijkstra(
            self._graph, indices=end, limit=search_radius, return_predecessors=True
        )
        if np.isinf(metres[start]):
            return None
        nodes = [start]
        while nodes[-1] != end:
            nodes.append(predecessors.item(nodes[-1]))
        arcs = self._find_shortest_arcs(np.array(nodes))
        links = self._link_of_arc[arcs]
        return Route(links, self._arcs_of_link[0, links] == arcs)

    def _find_shortest_arcs(self, nodes: NDArray[np.intp]) -> NDArray[np.intp]:
        """Return the shortest arc from each of `nodes` to the next. Arcs are sorted by length."""
        arcs: NDArray[np.intp] = self._graph.indptr[nodes[:-1]]
        while (is_wrong := self._graph.indices[arcs] != nodes[1:]).any():
            arcs += is_wrong
        return arcs
