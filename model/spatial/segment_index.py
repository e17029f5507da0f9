"""A spatial index of lines as short ECEF segments. Chainage is the distance along a line."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..common.messages import BridgeRiskError, tr
from ..common.progress import SILENT, Progress
from .geocentric import compute_chord_length, convert_to_ecef, has_coordinates

_SEGMENT_LENGTH_LIMITS = (100, 2000)  # metres; a 2 km chord deviates 8 cm from the ellipsoid
_TARGET_SEGMENT_COUNT = 500_000
ToDegrees = Callable[[NDArray[np.float64]], NDArray[np.float64]]
_MIN_REMAINDER_METRES = 0.5  # a shorter remainder is merged into the previous section


class SegmentMatches(NamedTuple):
    """Pairs of a site and a segment, sorted by site and distance. Shapes are (pair_count,)."""

    site: NDArray[np.intp]
    segment: NDArray[np.intp]
    distance: NDArray[np.float64]
    chainage: NDArray[np.float64]  # of the nearest point, on the segment's line

    def take(self, rows: NDArray[Any] | slice) -> SegmentMatches:
        return SegmentMatches._make(column[rows] for column in self)

    def select_nearest_per_group(self, group: NDArray[np.integer]) -> SegmentMatches:
        """Return each site's nearest pair in each `group`, which holds (pair_count,) ids."""
        keys = self.site * (group.max(initial=0) + 1) + group
        return self.take(np.sort(np.unique(keys, return_index=True)[1]))


def _measure_segments(
    degrees: NDArray[np.float64], is_last: NDArray[np.bool_]
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Return the (n, 3) ECEF points, and the (n,) distance from each to the next of its line."""
    ecef = convert_to_ecef(degrees)
    if not len(ecef) or not has_coordinates(ecef).all():
        message = tr("ROADS has no lines, or lines that lie outside its CRS. Check the layer.")
        raise BridgeRiskError(message)
    return ecef, np.linalg.norm(np.roll(ecef, -1, axis=0) - ecef, axis=1) * ~is_last


class SegmentIndex:
    """Lines as arrays with one row per point. A segment has the index of its start point."""

    def __init__(self, lines: Sequence[NDArray[np.float64]], to_degrees: ToDegrees) -> None:
        """Index `lines`, each of shape (vertex_count, 2) in the CRS that `to_degrees` converts."""
        vertices = np.concatenate([np.empty((0, 2)), *lines])
        counts = np.array([len(line) for line in lines], dtype=int)
        is_last = np.zeros(len(vertices), dtype=bool)
        is_last[np.cumsum(counts) - 1] = True

        # Segments are straight in their CRS, so they are subdivided before conversion.
        lengths = _measure_segments(to_degrees(vertices), is_last)[1]
        max_length = np.clip(lengths.sum() / _TARGET_SEGMENT_COUNT, *_SEGMENT_LENGTH_LIMITS)
        divisions = np.maximum(np.ceil(lengths / max_length), 1).astype(int)
        segment = np.repeat(np.arange(len(vertices)), divisions)
        division_index = np.arange(len(segment)) - (np.cumsum(divisions) - divisions)[segment]
        step = np.roll(vertices, -1, axis=0) - vertices

        self.coordinates = (
            vertices[segment] + step[segment] * (division_index / divisions[segment])[:, None]
        )
        self.degrees = to_degrees(self.coordinates)
        self.is_vertex = division_index == 0
        self.is_last = is_last[segment]
        self.line = np.repeat(np.arange(len(lines)), counts)[segment]
        self.ecef, self.lengths = _measure_segments(self.degrees, self.is_last)
        self.line_offsets = np.searchsorted(self.line, np.arange(len(lines) + 1))
        cumulative_lengths = np.cumsum(self.lengths) - self.lengths
        self.chainage = cumulative_lengths - cumulative_lengths[self.line_offsets[self.line]]
        self.line_lengths = self.chainage[self.line_offsets[1:] - 1]

    @cached_property
    def _segment_starts(self) -> NDArray[np.intp]:
        return np.flatnonzero(~self.is_last)

    @cached_property
    def _midpoint_tree(self) -> Any:
        from scipy.spatial import cKDTree

        midpoints = (self.ecef[self._segment_starts] + self.ecef[self._segment_starts + 1]) / 2
        return cKDTree(midpoints, balanced_tree=False, compact_nodes=False)

    @cached_property
    def _search_margin(self) -> float:
        """An upper bound on the distance from any point of a segment to its midpoint."""
        return float(self.lengths.max()) / 2 + 0.01

    def find_within_radius(
        self, sites: NDArray[np.float64], radius: float | NDArray[np.float64]
    ) -> SegmentMatches:
        """Find all segments within `radius` metres of each of the (n, 3) ECEF `sites`."""
        candidates = self._midpoint_tree.query_ball_point(
            sites, radius + self._search_margin, return_sorted=False
        )
        site = np.repeat(np.arange(len(sites)), [len(segments) for segments in candidates])
        segment = self._segment_starts[
            np.fromiter(chain.from_iterable(candidates), np.intp, len(site))
        ]
        offset = sites[site] - self.ecef[segment]
        direction = self.ecef[segment + 1] - self.ecef[segment]
        fraction = (offset * direction).sum(axis=1) / np.maximum(self.lengths[segment] ** 2, 1e-12)
        fraction = fraction.clip(0, 1)
        distance = np.linalg.norm(offset - fraction[:, None] * direction, axis=1).round(3)
        chainage = self.chainage[segment] + fraction * self.lengths[segment]
        matching_rows = np.flatnonzero(distance <= np.broadcast_to(radius, len(sites))[site])
        order = np.lexsort((segment[matching_rows], distance[matching_rows], site[matching_rows]))
        return SegmentMatches(site, segment, distance, chainage).take(matching_rows[order])

    def find_nearest(self, sites: NDArray[np.float64], radius: float) -> SegmentMatches:
        """Find the nearest segment within `radius` of each of the (n, 3) `sites`, if any."""
        midpoint_distances = self._midpoint_tree.query(
            sites, distance_upper_bound=radius + self._search_margin
        )[0]
        pairs = self.find_within_radius(sites, np.minimum(midpoint_distances + 0.001, radius))
        return pairs.select_nearest_per_group(np.zeros_like(pairs.site))

    def get_end_points(
        self, line: NDArray[np.intp], is_last: NDArray[np.bool_]
    ) -> NDArray[np.intp]:
        """Return the index of the first point of each `line`, or of the last where `is_last`."""
        return np.asarray(self.line_offsets[line + is_last] - is_last)

    def compute_headings(self, segment: NDArray[np.integer]) -> NDArray[np.float64]:
        """Return the (n, 3) unit direction vectors of the (n,) indices `segment`."""
        step = self.ecef[segment + 1] - self.ecef[segment]
        headings: NDArray[np.float64] = step / np.maximum(self.lengths[segment], 1e-9)[:, None]
        return headings

    def extract_subline(self, line: int, start: float, end: float) -> NDArray[np.float64]:
        """Return the (n, 2) vertices of `line` from chainage `start` to `end`, in its CRS."""
        if start > end:
            return self.extract_subline(line, end, start)[::-1]
        rows = slice(self.line_offsets[line], self.line_offsets[line + 1])
        chainage = self.chainage[rows]
        coordinates = self.coordinates[rows]
        inner = slice(np.searchsorted(chainage, start, "right"), np.searchsorted(chainage, end))
        endpoints = np.column_stack(
            [np.interp((start, end), chainage, axis) for axis in coordinates.T]
        )
        return np.vstack(
            [endpoints[0], coordinates[inner][self.is_vertex[rows][inner]], endpoints[1]]
        )

    def build_path(self, legs: NDArray[np.float64]) -> NDArray[np.float64]:
        """Return the (n, 2) vertices of consecutive `legs`: rows of line, start and end."""
        lines, starts, ends = legs.T
        # Contiguous legs of one line are extracted together.
        break_indices = np.flatnonzero((lines[1:] != lines[:-1]) | (starts[1:] != ends[:-1])) + 1
        first_legs = np.concatenate([[0], break_indices])
        last_legs = np.concatenate([break_indices, [len(legs)]]) - 1
        sublines = map(
            self.extract_subline, lines[first_legs].astype(int), starts[first_legs], ends[last_legs]
        )
        return np.concatenate(list(sublines))


class RoadSections:
    """Roads divided into sections of equal length, indexed consecutively."""

    def __init__(
        self,
        roads: Sequence[Sequence[NDArray[np.float64]]],
        to_degrees: ToDegrees,
        section_length: float = 0,
    ) -> None:
        """Index `roads`, each a list of (vertex_count, 2) parts.

        `section_length` is in metres; 0 gives one section per road.
        """
        self._segments = SegmentIndex(list(chain.from_iterable(roads)), to_degrees)
        lengths = self._segments.line_lengths
        self._road_of_part = np.repeat(np.arange(len(roads)), [len(road) for road in roads])
        self._first_part = np.searchsorted(self._road_of_part, np.arange(len(roads) + 1))
        cumulative_lengths = np.cumsum(lengths) - lengths
        self._part_starts = (
            cumulative_lengths - cumulative_lengths[self._first_part[self._road_of_part]]
        )
        self._part_ends = self._part_starts + lengths
        self._road_lengths = np.bincount(self._road_of_part, lengths, len(roads))
        self._section_length = section_length or np.inf
        counts = np.ceil((self._road_lengths - _MIN_REMAINDER_METRES) / self._section_length)
        self._section_counts = np.maximum(counts, 1).astype(int)
        self.offsets = np.concatenate([[0], np.cumsum(self._section_counts)])  # by road

    def find_nearest_sections(
        self, degrees: NDArray[np.float64], max_distance: float, progress: Progress = SILENT
    ) -> NDArray[np.intp]:
        """Return the (n,) nearest sections of (n, 2) `degrees`; -1 beyond `max_distance` metres."""
        sections = np.full(len(degrees), -1)
        radius = compute_chord_length(max_distance)
        for rows in progress.iter_batches(np.flatnonzero(has_coordinates(degrees))):
            pairs = self._segments.find_nearest(convert_to_ecef(degrees[rows]), radius)
            part = self._segments.line[pairs.segment]
            road = self._road_of_part[part]
            section = (self._part_starts[part] + pairs.chainage) // self._section_length
            last = self._section_counts[road] - 1
            sections[rows[pairs.site]] = self.offsets[road] + np.minimum(section, last)
        return sections

    def iter_sections(self, road: int) -> Iterator[tuple[float, float, list[NDArray[np.float64]]]]:
        """Yield the start and end chainage, in metres, and the parts of each section of `road`."""
        first = self._first_part[road]
        starts = self._part_starts[first : self._first_part[road + 1]]
        ends = self._part_ends[first : self._first_part[road + 1]]
        inner_edges = np.arange(1, self._section_counts[road]) * self._section_length
        edges = [0.0, *inner_edges.tolist(), float(self._road_lengths[road])]
        for start, end in zip(edges, edges[1:]):
            parts = []
            for part in range(np.searchsorted(ends, start), np.searchsorted(starts, end)):
                low = max(start, starts[part]) - starts[part]
                high = min(end, ends[part]) - starts[part]
                if low < high:
                    parts.append(self._segments.extract_subline(first + part, low, high))
            yield start, end, parts
