"""The closure of each bridge in turn, and the result columns of its detour."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..common.messages import tr
from ..common.progress import Progress
from ..schema.tokenization import convert_to_text
from ..spatial.geocentric import convert_to_ecef, has_coordinates
from .detour_analysis import DetourResult, RoadNetwork, select_least_severe
from .road_matching import RoadMatcher
from .site_values import encode_flags

_MATCH_BATCH_SIZE = 256


class BridgeDetours:
    """The `results` of the closures as columns of shape (bridge_count,)."""

    def __init__(self, results: Sequence[DetourResult], limit_km: float) -> None:
        self.results = results
        # Infinite where there is no other route, and NaN where it is unknown.
        self.km = np.round(np.array([result.extra_metres for result in results]) / 1000, 3)
        # A route that exceeds the limit even with its gaps joined is a No of unknown length.
        min_km = np.fmax(self.km, [result.min_extra_metres / 1000 for result in results])
        self.has_alternative = encode_flags(self.km <= limit_km, min_km > limit_km)

    def build_columns(self) -> dict[str, NDArray[Any]]:
        return {
            "detour_km": np.where(np.isinf(self.km), np.nan, self.km),
            "route_note": np.array(list(map(_format_note, self.results)), dtype=object),
            "cut_off": np.array([result.cut_off for result in self.results], dtype=float),
        }

    def list_unknown_reasons(self) -> list[str]:
        """List the translated note of each bridge whose detour is unknown."""
        notes = (self.results[row].note for row in np.flatnonzero(np.isnan(self.km)).tolist())
        return [tr(note) for note in notes if note]


def _format_note(result: DetourResult) -> str | None:
    if not result.note:
        return None
    locations = "; ".join(gap.format_location() for gap in result.gaps)
    return f"{tr(result.note)}: {locations}" if locations else tr(result.note)


def simulate_closures(
    network: RoadNetwork,
    degrees: NDArray[np.float64],
    position_warnings: NDArray[np.object_],
    road_names: Sequence[Any],
    max_distance: float,
    limit_km: float,
    includes_routes: bool,
    progress: Progress,
) -> BridgeDetours:
    """Close the road of each bridge in `network`, and find its detour.

    `degrees` is (bridge_count, 2). A row with NaN gets its `position_warnings` entry as its note.
    A bridge is at most `max_distance` metres from its road, and a detour of at most `limit_km` is
    an alternative route.
    """
    matcher = RoadMatcher(network.links, max_distance)
    limit_metres = 1000 * limit_km
    evaluate_closure = cache(
        lambda links: network.evaluate_closure(links, includes_routes, limit_metres)
    )
    results = [DetourResult(note=warning) for warning in position_warnings]
    for rows in progress.iter_batches(np.flatnonzero(has_coordinates(degrees)), _MATCH_BATCH_SIZE):
        points = convert_to_ecef(degrees[rows])
        names = [convert_to_text(road_names[row]) for row in rows.tolist()]
        distances = network.measure_excluded_lines(points, max_distance)
        for row, match in zip(rows.tolist(), matcher.iter_closed_links(points, names, *distances)):
            progress.check_cancelled()
            if isinstance(match, str):
                results[row] = DetourResult(note=match)
            else:
                results[row] = select_least_severe(map(evaluate_closure, match), limit_metres)
    return BridgeDetours(results, limit_km)
