"""The effect of closing each bridge: the detour length, or the isolated population."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..common.messages import translatable
from ..spatial.segment_index import SegmentIndex
from .road_matching import ClosedLinks
from .road_network import RoadLinks, Route, Router
from .topology_errors import Gap, GapNetwork

NO_ROUTE = translatable("no other route")
REACHES_LAYER_EDGE = translatable("the part cut off reaches the edge of the road layer")
INCOMPLETE_POPULATION = translatable("no other route; some places cut off have no population")
UNCERTAIN_CUT_OFF = translatable("no other route; who is cut off depends on gaps in the road layer")
DEPENDS_ON_GAP = translatable("the way round depends on a possible error in the road layer")
SHORTER_THROUGH_GAP = translatable(
    "the way round may be much shorter, through a possible error in the road layer"
)
EDGE_OR_GAP = translatable(
    "the part cut off reaches the edge of the road layer, and may join the rest here"
)
NO_ROUTE_NOTES = (NO_ROUTE, INCOMPLETE_POPULATION, UNCERTAIN_CUT_OFF)
_MIN_NOTED_DETOUR_METRES = 2000  # a shorter detour is not compared with routes through gaps
_MAX_NOTED_GAP_METRES = 10  # in towns, wider gaps that shorten a route are mostly real dead ends
MAX_SETTLEMENT_METRES = 2000  # from a settlement to its road
_MIN_COMPONENT_METRES = 1000  # a smaller component is a yard or a digitising error
_MAX_MARGIN_METRES = 1000  # an extract retains complete lines, so its boundary is irregular
_MARGIN_FRACTION = 0.05  # of the width of a small layer


class DetourResult(NamedTuple):
    extra_metres: float = np.nan  # infinite with no route, NaN if unknown
    cut_off: float = np.nan
    note: str | None = None
    legs: NDArray[np.float64] = np.empty((0, 3))  # (legs, 3): line index, start and end metres
    gaps: tuple[Gap, ...] = ()  # those that `note` refers to
    min_extra_metres: float = np.nan  # through `gaps`, where `extra_metres` is unknown


def select_least_severe(results: Iterable[DetourResult], limit_metres: float) -> DetourResult:
    """Return the least severe of the `results` for the carriageways of one bridge.

    A shorter detour is less severe, and there is no route only if no carriageway has one.
    """

    def rank_severity(result: DetourResult) -> tuple[bool, bool, float, float]:
        is_cut_off = bool(np.isinf(result.extra_metres))
        may_be_within_limit = not (
            result.extra_metres > limit_metres or result.min_extra_metres > limit_metres
        )
        metres = np.inf if np.isnan(result.extra_metres) else result.extra_metres
        return not may_be_within_limit, is_cut_off, metres, np.nan_to_num(result.cut_off)

    return min(results, key=rank_severity)


class _Settlements(NamedTuple):
    link: NDArray[np.intp]
    along: NDArray[np.float64]
    node: NDArray[np.intp]  # the nearer end of the link
    population: NDArray[np.float64]  # NaN if unknown


class RoadNetwork:
    """A routable graph of road links, with the settlements that they serve."""

    def __init__(
        self,
        links: RoadLinks,
        at_edge: NDArray[np.bool_],
        gaps: GapNetwork,
        excluded_lines: Sequence[SegmentIndex | None],
    ) -> None:
        """Build the router. The (nodes,) `at_edge` flags roads that may leave the layer.

        `excluded_lines` holds the bridges outside the network, and the closed roads.
        """
        self.links = links
        self._excluded_lines = excluded_lines
        self._edge_nodes = np.flatnonzero(at_edge)
        self._gaps = gaps
        self._router = Router(links.nodes, links.length, len(links.degree))
        self._components = self._router.label_components()
        self._settlements = _Settlements(*np.empty((4, 0), dtype=int))

    def measure_excluded_lines(
        self, sites: NDArray[np.float64], radius: float
    ) -> NDArray[np.float64]:
        """Return the (2, site_count) metres to each of `excluded_lines`; inf beyond `radius`."""
        distances = np.full((2, len(sites)), np.inf)
        for row, segments in enumerate(self._excluded_lines):
            if segments:
                pairs = segments.find_nearest(sites, radius)
                distances[row, pairs.site] = pairs.distance
        return distances

    def snap_settlements(self, sites: NDArray[np.float64], population: NDArray[np.float64]) -> int:
        """Attach the (n, 3) geocentric `sites` to the nearest roads. Return the failure count."""
        links = self.links
        component = self._components[links.nodes[0]]
        metres = np.bincount(component, links.length)
        is_usable = (metres >= min(_MIN_COMPONENT_METRES, metres.max()))[component]
        pairs = links.segments.find_nearest(sites, MAX_SETTLEMENT_METRES)
        link = links.find_matched_links(pairs)
        along = pairs.chainage
        for row in np.flatnonzero(~is_usable[link]):
            nearby = links.segments.find_within_radius(
                sites[pairs.site[row]][None], MAX_SETTLEMENT_METRES
            )
            others = links.find_matched_links(nearby)
            best = is_usable[others].argmax()
            link[row] = others[best]
            along[row] = nearby.chainage[best]
        is_past_half = along > (links.start[link] + links.end[link]) / 2
        node = links.nodes[is_past_half.astype(int), link]
        self._settlements = _Settlements(link, along, node, population[pairs.site])
        return len(sites) - len(link)

    def evaluate_closure(
        self, closed_links: ClosedLinks, includes_route: bool, limit_metres: float
    ) -> DetourResult:
        """Return the effect of removing `closed_links`; unknown if it depends on a gap."""
        start, end = closed_links.ends
        with self._router.close_links(closed_links.links):
            route = self._router.find_short_route(start, end)
            if route is None:
                components = self._router.label_components()
                if components[start] != components[end]:
                    return self._verify_cut_off(closed_links, components)
                route = self._router.find_long_route(start, end)
        legs = self._build_legs(closed_links, route)
        metres = np.abs(legs[:, 2] - legs[:, 1]).sum()
        result = DetourResult(max(metres - closed_links.deck_metres, 0), 0)
        if includes_route:
            result = result._replace(legs=legs)
        return self._verify_detour(closed_links, result, limit_metres)

    def _verify_detour(
        self, closed_links: ClosedLinks, result: DetourResult, limit_metres: float
    ) -> DetourResult:
        """Return `result`, or unknown if it exceeds the limit and a route through gaps does not."""
        if result.extra_metres > limit_metres:
            route = self._gaps.find_route(closed_links, result.extra_metres)
            if route and route.gaps and route.min_extra_metres <= limit_metres:
                return DetourResult(note=DEPENDS_ON_GAP, gaps=route.gaps)
        elif result.extra_metres > _MIN_NOTED_DETOUR_METRES:
            route = self._gaps.find_route(closed_links, result.extra_metres / 2)
        else:
            return result
        if not route or not route.gaps or route.min_extra_metres > result.extra_metres / 2:
            return result
        if max(gap.metres for gap in route.gaps) > _MAX_NOTED_GAP_METRES:
            return result
        return result._replace(note=SHORTER_THROUGH_GAP, gaps=route.gaps)

    def _verify_cut_off(
        self, closed_links: ClosedLinks, components: NDArray[np.intp]
    ) -> DetourResult:
        """Return the isolated population, if it is the same with every gap joined."""
        result = self._compute_cut_off(closed_links, components)
        if not self._gaps.can_reconnect(closed_links, components):
            return result
        joined_components = self._gaps.label_components(closed_links)
        start, end = closed_links.ends
        if joined_components[start] == joined_components[end] and (
            route := self._gaps.find_route(closed_links, np.inf)
        ):
            if result.note == REACHES_LAYER_EDGE:
                return DetourResult(note=EDGE_OR_GAP, gaps=route.gaps)
            return DetourResult(
                note=DEPENDS_ON_GAP, gaps=route.gaps, min_extra_metres=route.min_extra_metres
            )
        joined = self._compute_cut_off(closed_links, joined_components)
        if REACHES_LAYER_EDGE in (result.note, joined.note):
            return DetourResult(note=REACHES_LAYER_EDGE)
        if not np.isclose(result.cut_off, joined.cut_off, equal_nan=True):
            return DetourResult(np.inf, note=UNCERTAIN_CUT_OFF)
        return result

    def _build_legs(self, closed_links: ClosedLinks, route: Route) -> NDArray[np.float64]:
        links = self.links
        ends = np.stack([links.start[route.links], links.end[route.links]])
        ends = np.where(route.is_forward, ends, ends[::-1])
        legs: NDArray[np.float64] = np.column_stack([links.line[route.links], *ends])
        if closed_links.point is None:
            return legs
        link, along = closed_links.point
        back = (links.line[link], along, links.start[link])
        arriving = (links.line[link], links.end[link], along)
        return np.vstack([back, legs, arriving])

    def _compute_cut_off(
        self, closed_links: ClosedLinks, components: NDArray[np.intp]
    ) -> DetourResult:
        """Sum the population of all sides of `closed_links` except the one with the most road."""
        links = self.links
        open_lengths = links.length.copy()
        open_lengths[list(closed_links.links)] = 0
        metres = np.bincount(components[links.nodes[0]], open_lengths, components.max() + 1)
        if closed_links.point:
            link, along = closed_links.point
            halves = (along - links.start[link], links.end[link] - along)
            metres[components[links.nodes[:, link]]] += halves
        sides = np.unique(components[links.nodes[:, list(closed_links.links)]])
        is_isolated = np.zeros(len(metres), dtype=bool)  # by component
        is_isolated[np.delete(sides, metres[sides].argmax())] = True
        if is_isolated[components[self._edge_nodes]].any():
            return DetourResult(note=REACHES_LAYER_EDGE)

        settlements = self._settlements
        node = settlements.node.copy()
        if closed_links.point:
            is_on_link = settlements.link == link
            is_beyond = settlements.along[is_on_link] > along
            node[is_on_link] = links.nodes[is_beyond.astype(int), link]
        population = settlements.population[is_isolated[components[node]]]
        if not np.isnan(population).any():
            return DetourResult(np.inf, population.sum(), NO_ROUTE)
        return DetourResult(np.inf, np.nansum(population) or np.nan, INCOMPLETE_POPULATION)


def _project_to_tangent_plane(
    points: NDArray[np.float64], centre: NDArray[np.float64]
) -> NDArray[np.float64]:
    """Project the (n, 3) geocentric `points` to (n, 2), on the tangent plane at `centre`."""
    axes = np.linalg.svd(centre[None])[2][1:]
    return (points - centre) @ axes.T


def flag_near_hull(
    points: NDArray[np.float64], mapped_points: NDArray[np.float64]
) -> NDArray[np.bool_]:
    """Flag the (n, 3) `points` that are near the convex hull of the (m, 3) `mapped_points`."""
    from scipy.spatial import ConvexHull

    centre = mapped_points.mean(axis=0)
    projected = _project_to_tangent_plane(mapped_points, centre)
    if len(projected) < 3 or np.linalg.svd(projected, compute_uv=False)[1] < 1:  # one straight road
        return np.ones(len(points), dtype=bool)
    hull = ConvexHull(projected)
    corners = projected[hull.vertices]
    width = min(np.ptp(corners @ side[:2]) for side in hull.equations)
    margin = min(_MAX_MARGIN_METRES, _MARGIN_FRACTION * width)
    points = _project_to_tangent_plane(points, centre)
    is_near = np.zeros(len(points), dtype=bool)
    for side in hull.equations:
        is_near |= points @ side[:2] + side[2] >= -margin
    return is_near


def flag_clipped_main_roads(links: RoadLinks) -> NDArray[np.bool_]:
    """Flag the nodes where a main road ends, which indicates that the layer was clipped."""
    on_main_road = np.zeros(len(links.degree), dtype=bool)
    on_main_road[links.nodes[:, links.tags.is_main[links.line]]] = True
    is_dead_end: NDArray[np.bool_] = links.degree == 1
    return on_main_road & is_dead_end
