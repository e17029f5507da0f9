"""Near misses and crossings with no junction, and the network in which all of them are joined.

That network gives a lower bound for a detour, as the drawn network gives an upper bound.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..common.messages import tr
from ..spatial.geocentric import convert_to_ecef
from ..spatial.segment_index import SegmentIndex
from .road_matching import MAX_CARRIAGEWAY_METRES, ClosedLinks
from .road_network import TOUCHING_METRES, RoadLinks, Router, interpolate_levels
from .road_tags import LEVEL_TOLERANCE

MAX_GAP_METRES = 50
_MIN_SPAN_METRES = 10  # a watercourse explains a longer gap; over a shorter one it may be misplaced
_MAX_REPORTED_GAPS = 3  # keeps a note within a shapefile's 254 characters
_MIN_LINK_METRES = 1e-3  # scipy ignores an arc of length 0


class Gap(NamedTuple):
    metres: float  # 0 for a crossing
    longitude: float
    latitude: float

    def format_location(self) -> str:
        location = f"{self.latitude:.5f}, {self.longitude:.5f}"
        if not self.metres:
            return tr("crossing with no junction at {location}", location=location)
        return tr("gap of {metres:.2g} m at {location}", metres=self.metres, location=location)


class GapRoute(NamedTuple):
    min_extra_metres: float
    gaps: tuple[Gap, ...]  # those that shorten the route most


class _Connectors(NamedTuple):
    """Pairs of positions that may be one junction. The last axis has an entry for each pair."""

    line: NDArray[np.intp]  # (2, pairs)
    along: NDArray[np.float64]  # (2, pairs)
    metres: NDArray[np.float64]

    def take(self, rows: NDArray[np.bool_ | np.intp]) -> _Connectors:
        return _Connectors(self.line[:, rows], self.along[:, rows], self.metres[rows])

    def compute_degrees(self, links: RoadLinks) -> NDArray[np.float64]:
        """Return (2 * pairs, 2) longitudes and latitudes: of the sources, then the targets."""
        return links.interpolate_degrees(self.line.ravel(), self.along.ravel())


def _is_same_level(links: RoadLinks, connectors: _Connectors) -> NDArray[np.bool_]:
    levels = map(interpolate_levels, [links.segments] * 2, [links.tags] * 2, *connectors[:2])
    return np.abs(np.subtract(*levels)) <= LEVEL_TOLERANCE


def _is_redundant(links: RoadLinks, connectors: _Connectors) -> NDArray[np.bool_]:
    """Return which connectors join two links that already meet at a node nearby."""
    link = links.find_links(connectors.line, connectors.along)
    nodes = links.nodes[:, link]  # (link ends, connector ends, pairs)
    to_nodes = np.stack([connectors.along - links.start[link], links.end[link] - connectors.along])
    is_shared = nodes[:, None, 0] == nodes[None, :, 1]
    is_short = to_nodes[:, None, 0] + to_nodes[None, :, 1] <= 2 * connectors.metres + 5
    return np.asarray((is_shared & is_short).any(axis=(0, 1)))


def _find_near_misses(links: RoadLinks, other_vertices: NDArray[np.float64]) -> _Connectors:
    """Return a connector from each dangling end to each link within `MAX_GAP_METRES`."""
    segments = links.segments
    tags = links.tags
    ends = links.dangling_ends
    # A road that continues as a path or a closed road ends there by design.
    ends = ends[~np.isin(segments.coordinates[ends] @ (1, 1j), other_vertices @ (1, 1j))]
    pairs = segments.find_within_radius(segments.ecef[ends], MAX_GAP_METRES)
    end = ends[pairs.site]
    is_behind = (
        np.abs(pairs.chainage - segments.chainage[end]) <= 2 * pairs.distance + TOUCHING_METRES
    )
    pairs = pairs.take(~(is_behind & (segments.line[pairs.segment] == segments.line[end])))
    pairs = pairs.select_nearest_per_group(links.find_matched_links(pairs))
    end = ends[pairs.site]
    source, target = line = segments.line[np.stack([end, pairs.segment])]

    # A bridge, a tunnel or a line on another level can be entered only at its ends.
    is_off_ground = tags.is_bridge | tags.is_tunnel
    is_separated = is_off_ground[target] & ~is_off_ground[source]
    is_separated |= tags.level[target] != tags.level[source]
    is_past_half = pairs.chainage > segments.line_lengths[target] / 2
    entrance = segments.get_end_points(target, is_past_half)
    to_entrance = np.linalg.norm(segments.ecef[entrance] - segments.ecef[end], axis=1)
    target_along = np.where(is_separated, segments.chainage[entrance], pairs.chainage)
    along = np.stack([segments.chainage[end], target_along])
    connectors = _Connectors(line, along, np.where(is_separated, to_entrance, pairs.distance))
    is_joined = np.isin(end, end[connectors.metres <= TOUCHING_METRES])
    return connectors.take(~is_joined & (connectors.metres <= MAX_GAP_METRES))


def _flag_watercourse_crossings(
    links: RoadLinks, connectors: _Connectors, watercourses: SegmentIndex
) -> NDArray[np.bool_]:
    """Return which connectors lead from a dead end to a road on the opposite bank.

    A connector to a bridge or to another dead end may be a missing deck, and is not included.
    """
    segments = links.segments
    target, along = connectors.line[1], connectors.along[1]
    end = segments.get_end_points(target, along >= segments.line_lengths[target] / 2)
    may_be_deck = np.isin(end, links.dangling_ends) & (
        np.abs(segments.chainage[end] - along) <= _MIN_SPAN_METRES
    )
    may_be_deck |= links.tags.is_bridge[connectors.line].any(axis=0)
    rows = np.flatnonzero((connectors.metres > _MIN_SPAN_METRES) & ~may_be_deck)
    points = convert_to_ecef(connectors.take(rows).compute_degrees(links)).reshape(2, -1, 3)
    pairs = watercourses.find_within_radius(points.mean(axis=0), connectors.metres[rows] / 2)
    road = points[:, pairs.site]
    water = watercourses.ecef[np.stack([pairs.segment, pairs.segment + 1])]
    crosses = np.ones(len(pairs.site), dtype=bool)
    for segment, other in ((road, water), (water, road)):
        sides = (np.cross(segment[1] - segment[0], other - segment[0]) * segment[0]).sum(axis=2)
        crosses &= sides[0] * sides[1] <= 0
    return np.isin(np.arange(len(target)), rows[pairs.site[crosses]])


def _iter_neighbours(
    segments: SegmentIndex, starts: NDArray[np.intp]
) -> Iterator[NDArray[np.intp]]:
    """Yield (2, pairs) of the segments `starts` that share a grid cell and are on two lines."""
    first, last = segments.coordinates[starts], segments.coordinates[starts + 1]
    extents = np.abs(last - first)
    cell_size = max(extents.max() / 2, 1e-9)
    origin = segments.coordinates.min(axis=0)
    low = ((np.minimum(first, last) - origin) / cell_size).astype(np.int64)
    high = ((np.maximum(first, last) - origin) / cell_size).astype(np.int64)
    width, height = (high - low + 1).T
    counts = width * height
    row = np.repeat(np.arange(len(starts)), counts)
    y, x = np.divmod(np.arange(len(row)) - (np.cumsum(counts) - counts)[row], width[row])
    cells = ((low[row, 0] + x) << 32) + low[row, 1] + y
    order = np.argsort(cells, kind="stable")
    cells = np.append(cells[order], -1)
    sorted_starts = starts[row[order]]
    # The sort is stable, so a cell's segments are grouped by line: skip the rest of the group.
    is_group_start = (np.diff(cells[:-1]) != 0) | (np.diff(segments.line[sorted_starts]) != 0)
    group_ends = np.append(np.flatnonzero(is_group_start) + 1, len(sorted_starts))
    left = np.arange(len(sorted_starts))
    right = np.repeat(group_ends, np.diff(group_ends, prepend=0))
    while (is_same_cell := cells[left] == cells[right]).any():
        left, right = left[is_same_cell], right[is_same_cell]
        yield sorted_starts[np.stack([left, right])]
        right = right + 1


def _find_crossings(links: RoadLinks) -> _Connectors:
    """Return a connector where two lines on one level cross without a shared vertex."""
    segments = links.segments
    tags = links.tags
    starts = np.flatnonzero(~segments.is_last & ~(tags.is_bridge | tags.is_tunnel)[segments.line])
    points = segments.coordinates @ (1, 1j)
    steps = np.diff(points)
    crossing_pairs = [np.empty((2, 0), dtype=np.intp)]
    fractions = [np.empty((2, 0))]
    for pair in _iter_neighbours(segments, starts) if len(starts) else ():
        step = steps[pair]
        offset = (points[pair[1]] - points[pair[0]]).conj()
        with np.errstate(divide="ignore", invalid="ignore"):  # parallel segments
            fraction = (offset * step[::-1]).imag / (step[0].conj() * step[1]).imag
        from_middle = np.abs(fraction - 0.5)
        crosses = (from_middle <= 0.5 + 1e-9).all(axis=0)
        crossing_pairs.append(pair[:, crosses])
        fractions.append(fraction[:, crosses].clip(0, 1))
    segment = np.hstack(crossing_pairs)
    line = segments.line[segment]
    along = segments.chainage[segment] + np.hstack(fractions) * segments.lengths[segment]
    crossings = _Connectors(line, along, np.zeros(line.shape[1]))
    crossings = crossings.take(np.equal(*tags.level[line]) & ~_is_redundant(links, crossings))
    # A crossing is found in each cell that its segments share.
    keys = np.vstack([crossings.line, crossings.along.round(1)])
    return crossings.take(np.unique(keys, axis=1, return_index=True)[1])


class GapNetwork:
    """The links, split at each connector's ends, plus the connectors. Nodes keep their indices."""

    def __init__(
        self,
        links: RoadLinks,
        other_vertices: NDArray[np.float64],
        watercourses: SegmentIndex | None,
    ) -> None:
        """Find the connectors and build the router.

        `other_vertices` holds the (n, 2) vertices of paths and closed roads, in the layer's CRS.
        """
        self._links = links
        candidates = zip(_find_near_misses(links, other_vertices), _find_crossings(links))
        columns: list[NDArray[Any]] = list(map(np.hstack, candidates))
        connectors = _Connectors(*columns)
        connectors = connectors.take(
            _is_same_level(links, connectors) & ~_is_redundant(links, connectors)
        )
        if watercourses:
            connectors = connectors.take(
                ~_flag_watercourse_crossings(links, connectors, watercourses)
            )
        self._metres = connectors.metres
        self._connector_links = links.find_links(connectors.line, connectors.along)
        self._connector_link_nodes = links.nodes[:, self._connector_links].reshape(4, -1)
        degrees = connectors.compute_degrees(links)
        self._degrees = degrees[: len(self._metres)]
        self._points = convert_to_ecef(degrees).reshape(2, -1, 3)
        self._node_points = convert_to_ecef(links.node_degrees)
        is_crossing = self._metres == 0
        self.crossing_count = int(is_crossing.sum())
        self.near_miss_count = len(np.unique(self._degrees[~is_crossing] @ (1, 1j)))

        node_count = len(links.degree)
        new_nodes = node_count + np.arange(connectors.line.size)
        link = np.concatenate([np.arange(len(links)), self._connector_links.ravel()])
        bounds = links.start[self._connector_links], links.end[self._connector_links]
        start = np.concatenate([links.start, connectors.along.clip(*bounds).ravel()])
        order = np.lexsort((start, link))
        link = link[order]
        self._starts = start[order]
        self._first_parts = np.searchsorted(link, np.arange(len(links) + 1))
        tails = np.concatenate([links.nodes[0], new_nodes])[order]
        is_last = np.diff(link, append=len(links)) > 0
        heads = np.where(is_last, links.nodes[1, link], np.roll(tails, -1))
        lengths = np.where(is_last, links.end[link], np.roll(self._starts, -1)) - self._starts
        self._connector_nodes = new_nodes.reshape(2, -1)
        self._first_connector = len(link)
        self._nodes = np.hstack([np.stack([tails, heads]), self._connector_nodes])
        self._lengths = np.maximum(np.concatenate([lengths, self._metres]), _MIN_LINK_METRES)
        self._router = Router(self._nodes, self._lengths, node_count + len(new_nodes))

    def _find_part(self, link: int, along: float) -> int:
        """Return the part of `link` that contains the position `along` its line."""
        first, last = self._first_parts[link : link + 2]
        return int(first + np.searchsorted(self._starts[first + 1 : last], along, "right"))

    def _select_closed_links(self, closed_links: ClosedLinks) -> NDArray[np.intp]:
        """Return the links of the bridge, and the connectors that pass over its obstacle."""
        links = self._links
        if closed_links.point:
            link, along = closed_links.point
            line = links.line[[link, link]]
            offsets_along = np.clip([along - 1, along + 1], links.start[link], links.end[link])
            first, last = convert_to_ecef(links.interpolate_degrees(line, offsets_along))
        else:
            first, last = self._node_points[list(closed_links.ends)]
        centre = (first + last) / 2
        heading = (last - first) / max(float(np.linalg.norm(last - first)), 1e-9)
        # Each link is cut at one part only, so that a connector to it still reaches its side.
        cuts = {link: (links.start[link] + links.end[link]) / 2 for link in closed_links.links}
        if closed_links.point:
            pairs = links.segments.find_within_radius(centre[None], MAX_GAP_METRES)
            pairs = pairs.take(slice(None, None, -1))  # the nearest last, so that it is retained
            nearest = dict(zip(links.find_matched_links(pairs), pairs.chainage))
            cuts = {index: nearest.get(index, cut) for index, cut in cuts.items()} | {link: along}
        parts = list(map(self._find_part, cuts, cuts.values()))
        distances = np.linalg.norm(self._points[0] - centre, axis=1)
        nearby = np.flatnonzero(distances <= MAX_GAP_METRES + MAX_CARRIAGEWAY_METRES)

        # The obstacle is assumed to extend MAX_CARRIAGEWAY_METRES at a right angle on each side.
        offsets = self._points[:, nearby] - centre
        axial_offset = offsets @ heading
        straddles = (axial_offset.min(axis=0) < -TOUCHING_METRES) & (
            axial_offset.max(axis=0) > TOUCHING_METRES
        )
        fraction = axial_offset[0] / np.where(straddles, axial_offset[0] - axial_offset[1], 1)
        intersection = offsets[0] + fraction[:, None] * (offsets[1] - offsets[0])
        spans_obstacle = straddles & (
            np.linalg.norm(intersection, axis=1) <= MAX_CARRIAGEWAY_METRES
        )
        # A crossing at the bridge itself is the road below it.
        is_on_bridge = (self._connector_links[:, nearby, None] == closed_links.links).any(
            axis=(0, 2)
        )
        is_crossing = (self._metres[nearby] == 0) & (distances[nearby] <= MAX_CARRIAGEWAY_METRES)
        is_underpass = is_on_bridge & is_crossing
        connectors = self._first_connector + nearby[spans_obstacle | is_underpass]
        return np.concatenate([parts, connectors])

    def can_reconnect(self, closed_links: ClosedLinks, components: NDArray[np.intp]) -> bool:
        """Return whether a connector leaves a side of `closed_links`, given node `components`."""
        labels = components[self._connector_link_nodes]
        labels = labels[:, (labels != labels[0]).any(axis=0)]
        return any(components[end] in labels for end in closed_links.ends)

    def label_components(self, closed_links: ClosedLinks) -> NDArray[np.intp]:
        """Return the connected component of each node under `closed_links`."""
        with self._router.close_links(self._select_closed_links(closed_links)):
            return self._router.label_components()

    def find_route(self, closed_links: ClosedLinks, max_extra_metres: float) -> GapRoute | None:
        """Return the shortest detour for `closed_links`, if it is at most `max_extra_metres`."""
        if not len(self._metres):
            return None
        router = self._router
        ends, deck_metres = closed_links.ends, closed_links.deck_metres
        if closed_links.point:  # the route includes the closed part, from each side to the point
            part = self._find_part(*closed_links.point)
            ends, deck_metres = tuple(self._nodes[:, part]), -self._lengths[part]
        with router.close_links(self._select_closed_links(closed_links)):
            route = router.find_route(*ends, max(max_extra_metres + deck_metres, 0))
            if route is None:
                return None
            used = route.links[route.links >= self._first_connector] - self._first_connector
            # Gaps are subtracted: the true junction may lie that far from the nearest point.
            route_metres = self._lengths[route.links].sum()
            metres = route_metres - self._metres[used].sum() - deck_metres
            if not len(used):
                return GapRoute(metres, ())
            with router.close_links(self._first_connector + np.arange(len(self._metres))):
                distances = router.compute_distances(ends, 1.5 * route_metres)
        end_distances = distances[:, self._connector_nodes[:, used]]
        savings = np.abs(np.diff(end_distances, axis=1)).max(axis=(0, 1))
        decisive = used[savings >= savings.max() / 2][:_MAX_REPORTED_GAPS]
        rows = np.column_stack([self._metres[decisive], self._degrees[decisive]]).tolist()
        return GapRoute(metres, tuple(Gap(*row) for row in rows))
