"""Matching of bridges to road links. An ambiguous bridge is left unmatched, with a reason."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..common.messages import translatable
from .road_network import OVERLAP_METRES, RoadLinks
from .road_tags import extract_road_keys, strip_direction_tokens

NO_ROAD = translatable("no road nearby")
SEVERAL_ROADS = translatable("several roads fit")
ANOTHER_NAME = translatable("the mapped bridge carries a road of another name")
NOT_A_ROAD = translatable("the mapped bridge carries a path, a track or a railway")
CLOSED_ROAD = translatable("the nearest road is closed to traffic or not built")

MAX_CARRIAGEWAY_METRES = 30  # between the axes of two carriageways
_MIN_PARALLEL_COSINE = np.cos(np.radians(25))
_MAX_UNTAGGED_DECK_METRES = 100  # a line this short is treated as the bridge deck
_UNDERPASS_TOLERANCE_METRES = 10  # margin by which a road may be nearer than the bridge over it


class ClosedLinks(NamedTuple):
    """The links that closing one carriageway of a bridge removes from the network."""

    links: tuple[int, ...]  # including those of a parallel carriageway
    ends: tuple[int, int]  # nodes
    deck_metres: float
    # For a bridge that is a point on a longer link: that link, and the metres along its line.
    point: tuple[int, float] | None = None


class _LinkCandidate(NamedTuple):
    link: int
    line: int
    distance: float
    along: float
    coordinates: NDArray[np.float64]
    heading: NDArray[np.float64]


def _is_clearly_nearer(distance: float, other_distance: float) -> bool:
    return other_distance > 3 * distance + 2


class RoadMatcher:
    def __init__(self, links: RoadLinks, search_radius: float) -> None:
        self._links = links
        self._tags = links.tags
        self._search_radius = search_radius
        self._has_one_way_tags = bool(links.tags.is_one_way.any())
        self._by_deck = np.argsort(links.deck, kind="stable")
        self._deck_starts = np.cumsum([0, *np.bincount(links.deck)])

    def iter_closed_links(
        self,
        sites: NDArray[np.float64],
        roads: Sequence[str],
        other_bridges: NDArray[np.float64],
        closed_roads: NDArray[np.float64],
    ) -> Iterator[list[ClosedLinks] | str]:
        """Yield each carriageway's links for each of the (n, 3) `sites`, or why none matched.

        `roads` holds each site's road name. The (n,) `other_bridges` are the metres to the
        nearest mapped non-road bridge, and `closed_roads` to the nearest closed or unbuilt road.
        """
        segments = self._links.segments
        pairs = segments.find_within_radius(sites, self._search_radius + MAX_CARRIAGEWAY_METRES)
        pairs = pairs.take(~self._tags.is_tunnel[segments.line[pairs.segment]])
        pairs = pairs.select_nearest_per_group(self._links.find_matched_links(pairs))
        line = segments.line[pairs.segment]
        heading = segments.compute_headings(pairs.segment)
        segment_offset = pairs.chainage - segments.chainage[pairs.segment]
        coordinates = segments.ecef[pairs.segment] + heading * segment_offset[:, None]
        numbers = (self._links.find_matched_links(pairs), line, pairs.distance, pairs.chainage)
        candidates = list(
            map(_LinkCandidate, *(column.tolist() for column in numbers), coordinates, heading)
        )
        starts = np.searchsorted(pairs.site, np.arange(len(sites) + 1))
        for site, road in enumerate(roads):
            nearby = candidates[starts[site] : starts[site + 1]]
            yield self._match_site(
                nearby, extract_road_keys(road), other_bridges[site], closed_roads[site]
            )

    def _match_site(
        self,
        nearby: list[_LinkCandidate],
        road: frozenset[str],
        other_bridge: float,
        closed_road: float,
    ) -> list[ClosedLinks] | str:
        near = [candidate for candidate in nearby if candidate.distance <= self._search_radius]
        tagged = [candidate for candidate in near if self._tags.is_bridge[candidate.line]]
        named = [candidate for candidate in near if road and road & self._get_road_keys(candidate)]
        named_and_tagged = [
            candidate for candidate in named if self._tags.is_bridge[candidate.line]
        ]
        if named and tagged and not named_and_tagged and self._get_road_keys(tagged[0]):
            return ANOTHER_NAME
        pool = named_and_tagged or tagged or named or near
        distance = pool[0].distance if pool else np.inf
        if closed_road <= self._search_radius and _is_clearly_nearer(closed_road, distance):
            return CLOSED_ROAD
        if not pool:
            return NOT_A_ROAD if other_bridge <= self._search_radius else NO_ROAD
        best = pool[0]
        if not tagged and other_bridge <= best.distance + _UNDERPASS_TOLERANCE_METRES:
            return NOT_A_ROAD

        closed_links = self._build_closed_links(best)
        parallels = [other for other in nearby if self._is_dual_carriageway(best, other)]
        closed = set(closed_links.links)
        for parallel in parallels:
            closed.update(self._list_deck_links(parallel.link))
        closed.update(self._links.find_duplicates([other.link for other in nearby], list(closed)))
        sections = {self._links.section[link] for link in closed}
        competitors = [other for other in pool if self._links.section[other.link] not in sections]
        # At an overpass, coordinates do not distinguish the upper road from the lower.
        if closed_links.point and any(self._is_overpass(best, other) for other in competitors):
            return SEVERAL_ROADS
        if not all(_is_clearly_nearer(best.distance, other.distance) for other in competitors):
            return SEVERAL_ROADS
        carriageways = [closed_links, *map(self._build_closed_links, parallels[:1])]
        return [candidate._replace(links=tuple(sorted(closed))) for candidate in carriageways]

    def _get_road_keys(self, candidate: _LinkCandidate) -> frozenset[str]:
        return extract_road_keys(self._tags.names[candidate.line])

    def _list_deck_links(self, link: int) -> list[int]:
        deck = self._links.deck[link]
        start, end = self._deck_starts[deck : deck + 2]
        return list(map(int, self._by_deck[start:end]))

    def _build_closed_links(self, best: _LinkCandidate) -> ClosedLinks:
        links = self._links
        link_ends = (int(links.nodes[0, best.link]), int(links.nodes[1, best.link]))
        is_short = links.segments.line_lengths[best.line] <= _MAX_UNTAGGED_DECK_METRES
        if self._tags.is_bridge[best.line] or is_short:
            deck = self._list_deck_links(best.link)
            node_counts = Counter(links.nodes[:, deck].ravel().tolist())
            ends = [node for node, count in node_counts.items() if count % 2]
            if len(ends) == 2:  # an elevated ring has no ends
                return ClosedLinks(tuple(deck), (ends[0], ends[1]), float(links.length[deck].sum()))
        return ClosedLinks((best.link,), link_ends, 0.0, (best.link, best.along))

    def _is_overpass(self, first: _LinkCandidate, second: _LinkCandidate) -> bool:
        """Return whether `first` and `second` cross with no junction, within the search radius."""
        if abs(first.heading @ second.heading) >= _MIN_PARALLEL_COSINE:
            return False
        headings = np.column_stack([first.heading, -second.heading])
        steps = np.linalg.lstsq(headings, second.coordinates - first.coordinates, rcond=None)[0]
        links = [first.link, second.link]
        along = steps + (first.along, second.along)
        end_distance = np.minimum(along - self._links.start[links], self._links.end[links] - along)
        return bool(
            (end_distance > OVERLAP_METRES).all() and (abs(steps) <= self._search_radius).all()
        )

    def _is_dual_carriageway(self, first: _LinkCandidate, second: _LinkCandidate) -> bool:
        """Return whether `first` and `second` are parallel carriageways of one road."""
        tags = self._tags
        is_bridge = tags.is_bridge[first.line]
        if is_bridge != tags.is_bridge[second.line]:
            return False
        if self._links.section[first.link] == self._links.section[second.link]:  # as in a hairpin
            return False
        if abs(first.heading @ second.heading) < _MIN_PARALLEL_COSINE:
            return False
        both_one_way = tags.is_one_way[first.line] and tags.is_one_way[second.line]
        keys = [
            extract_road_keys(strip_direction_tokens(tags.names[candidate.line]))
            for candidate in (first, second)
        ]
        same_name = bool(keys[0] & keys[1]) or not any(keys)
        if is_bridge:
            are_opposed = first.heading @ second.heading < 0
            is_one_road = same_name or (both_one_way and (are_opposed or not all(keys)))
        else:
            is_one_road = same_name and (both_one_way or not self._has_one_way_tags)
        if not is_one_road:
            return False
        offset = second.coordinates - first.coordinates
        axial_offset = offset @ first.heading
        lateral_offset = np.linalg.norm(offset - axial_offset * first.heading)
        return bool(
            OVERLAP_METRES < lateral_offset <= MAX_CARRIAGEWAY_METRES
            and abs(axial_offset) <= MAX_CARRIAGEWAY_METRES / 2
        )
