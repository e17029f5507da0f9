"""Getis-Ord Gi* with binary weights, and the Benjamini-Hochberg correction for many tests."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..common.messages import BridgeRiskError, tr
from ..common.progress import SILENT, Progress
from ..schema.field_registry import HOTSPOT_FIELDS
from .geocentric import compute_chord_length, convert_to_ecef, has_coordinates

HOT, COLD, NEITHER = HOTSPOT_FIELDS["spot"].value_labels
_MAX_PAIRS_PER_BATCH = 500_000  # bounds peak memory


def _sum_nearest_weights(
    tree: Any, weights: NDArray[np.float64], neighbour_count: int, progress: Progress
) -> NDArray[np.float64]:
    """Sum the (site_count, 2) `weights` over the nearest sites with `neighbour_count` bridges.

    Column 0 is the site's bridge count. A site is included whole or not at all.
    """
    sums = np.empty_like(weights)
    batch_size = max(_MAX_PAIRS_PER_BATCH // (4 * neighbour_count), 1)
    for rows in progress.iter_batches(tree.indices, batch_size):
        _, neighbours = tree.query(tree.data[rows], min(neighbour_count + 1, tree.n))
        neighbour_weights = weights[neighbours.reshape(len(rows), -1)]
        counts = neighbour_weights[..., 0]
        is_included = counts.cumsum(axis=1) - counts <= neighbour_count
        sums[rows] = np.einsum("nk,nkw->nw", is_included, neighbour_weights)
    return sums


def _sum_weights_within_distance(
    tree: Any, weights: NDArray[np.float64], distance: float, progress: Progress
) -> NDArray[np.float64]:
    """Sum the (site_count, 2) `weights` over the sites within `distance` metres of each site."""
    sums = np.empty_like(weights)
    start = 0
    batch_size = 8
    while start < tree.n:
        rows = tree.indices[start : start + batch_size]
        pairs = type(tree)(tree.data[rows]).sparse_distance_matrix(
            tree, compute_chord_length(distance), output_type="ndarray"
        )
        sums[rows] = np.column_stack(
            [np.bincount(pairs["i"], column[pairs["j"]], len(rows)) for column in weights.T]
        )
        start = start + len(rows)
        batch_size = int(
            np.clip(batch_size * _MAX_PAIRS_PER_BATCH / len(pairs), 1, min(2 * batch_size, 1024))
        )
        progress.report_fraction(start / tree.n)
    return sums


def compute_false_discovery_rates(p_values: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return the Benjamini-Hochberg q-values of `p_values`, of shape (n,)."""
    order = np.argsort(p_values)
    rates = np.empty_like(p_values)
    scaled = p_values[order] * len(p_values) / np.arange(1, len(p_values) + 1)
    rates[order] = np.minimum.accumulate(scaled[::-1])[::-1]
    return rates


def compute_hotspots(
    degrees: NDArray[np.float64],
    scores: NDArray[np.float64],
    neighbour_count: int,
    distance: float,
    false_discovery_rate: float,
    progress: Progress = SILENT,
) -> dict[str, NDArray[Any]]:
    """Return the (n,) columns of HOTSPOT_FIELDS for (n, 2) `degrees` and (n,) `scores`.

    Rows without coordinates or a score are None or NaN. A non-zero `distance`, in metres,
    overrides `neighbour_count`.
    """
    from scipy.spatial import cKDTree
    from scipy.special import ndtr

    rows = np.flatnonzero(has_coordinates(degrees) & ~np.isnan(scores))
    values = scores[rows]
    bridge_count = len(rows)
    if bridge_count < 3 or np.ptp(values) < 1e-9:
        raise BridgeRiskError(
            tr(
                "Hotspots need at least 3 bridges with coordinates and a score, and scores that "
                "differ. INPUT has {count} such bridges.",
                count=bridge_count,
            )
        )
    sites, site_indices = np.unique(degrees[rows, 0] + 1j * degrees[rows, 1], return_inverse=True)
    progress.check_cancelled()
    weights: NDArray[Any] = np.column_stack(
        [np.bincount(site_indices), np.bincount(site_indices, values - values.mean())]
    )
    tree = cKDTree(convert_to_ecef(np.column_stack([sites.real, sites.imag])), balanced_tree=False)
    sums = (
        _sum_weights_within_distance(tree, weights, distance, progress)
        if distance
        else _sum_nearest_weights(tree, weights, neighbour_count, progress)
    )
    neighbourhood_sizes, deviation_sums = sums[site_indices].T
    if neighbourhood_sizes.min() == bridge_count:
        raise BridgeRiskError(
            tr("Every neighbourhood holds all the bridges. Lower NEIGHBOURS or DISTANCE.")
        )
    if neighbourhood_sizes.max() == 1:
        raise BridgeRiskError(tr("No bridge has a neighbour. Raise DISTANCE, which is in metres."))
    standard_errors = values.std() * np.sqrt(
        neighbourhood_sizes * (bridge_count - neighbourhood_sizes) / (bridge_count - 1)
    )
    z_scores = np.divide(
        deviation_sums, standard_errors, out=np.zeros(bridge_count), where=standard_errors > 0
    )
    p_values = 2 * ndtr(-np.abs(z_scores))
    q_values = compute_false_discovery_rates(p_values)
    is_significant = (q_values <= false_discovery_rate) & (neighbourhood_sizes > 1)
    spots = np.where(is_significant, np.where(z_scores > 0, HOT, COLD), NEITHER)
    results = (spots, z_scores, p_values, q_values, neighbourhood_sizes)
    columns = {}
    for (name, spec), result in zip(HOTSPOT_FIELDS.items(), results):
        columns[name] = np.full(len(scores), None if spec.type is str else np.nan)
        columns[name][rows] = result
    return columns
