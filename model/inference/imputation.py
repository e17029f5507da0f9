"""Multiple imputation: weighted, complete samples of each bridge that has unknown attributes.

Up to SAMPLE_COUNT combinations are enumerated with exact weights. More are approximated by a
fixed Latin hypercube. A bridge's samples never depend on the other bridges.

A masked network needs samples only of numbers given as a range, and of the three dimensions,
which constrain each other. Its other unknowns stay masked.
"""

from __future__ import annotations

import zlib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..schema.attribute_types import Choice, Quantity
from ..schema.attributes import FIRST_SEISMIC_YEAR, PART_TOTAL_PAIRS
from ..schema.bridge_batch import BridgeBatch
from .training_statistics import CONDITIONAL_DISTRIBUTIONS, QUANTILE_COUNT, TrainingStatistics

SAMPLE_COUNT = 32
_NUMBER_OPTIONS = 16
# Additive smoothing: a category that the data allow has positive probability even if unseen.
_SMOOTHING = 0.01
_LOG_OFFSET = 0.01  # keeps the logarithm of a zero finite
_MIN_RANGE_FRACTION = 1e-9  # below it, a range only touches the band
# CONDITIONAL_DISTRIBUTIONS depend on this sampling order.
_CONDITIONING_ORDER = (
    "spans",
    "max_span",
    "total_length",
    "adt",
    "adtt",
)


@dataclass(frozen=True)
class ImputedSamples:
    """Complete samples of a batch. Arrays have shape (samples,)."""

    bridge: NDArray[np.intp]  # bridge indexes, ascending
    weight: NDArray[np.float64]  # sums to 1 for each bridge
    values: Mapping[str, NDArray[Any]]  # numbers and category indexes
    # `values` for the network: masked, or with substitutes for categories unseen in training.
    inputs: Mapping[str, NDArray[Any]]
    bridges: BridgeBatch

    def average_by_bridge(self, rows: NDArray[np.float64]) -> NDArray[np.float64]:
        """Reduce the (k, samples) `rows` to (k, bridges) weighted means."""
        if len(self.bridge) == len(self.bridges):
            return rows
        return np.add.reduceat(rows * self.weight, self._start_indexes, axis=1)

    @cached_property
    def _start_indexes(self) -> NDArray[np.intp]:
        return np.searchsorted(self.bridge, np.arange(len(self.bridges)))

    def subsample_bridges(
        self, max_samples: int, generator: np.random.RandomState | None = None
    ) -> tuple[NDArray[np.intp], ImputedSamples]:
        """Resample each bridge to at most `max_samples`, in strata of equal weight.

        Return the selected indexes and the samples. With `generator`, the position within each
        stratum is random.
        """
        is_retained = np.bincount(self.bridge)[self.bridge] <= max_samples
        oversampled = np.unique(self.bridge[~is_retained])
        # Avoid the midpoints, where rounding would decide between two samples.
        offsets = (
            generator.uniform(1e-6, 1 - 1e-6, (len(oversampled), max_samples))
            if generator
            else 0.49
        )
        fractions = (np.arange(max_samples) + offsets) / max_samples
        positions = (oversampled[:, None] + fractions).ravel()
        selected = np.searchsorted(self.weight.cumsum(), positions)
        rows = np.concatenate([np.flatnonzero(is_retained), selected])
        weight = np.concatenate([self.weight[is_retained], np.full(len(selected), 1 / max_samples)])
        order = np.argsort(self.bridge[rows], kind="stable")
        rows = rows[order]
        return rows, self._take_samples(rows, weight[order])

    def merge_equivalent(
        self, keys: Sequence[NDArray[np.integer]], names: Collection[str]
    ) -> ImputedSamples:
        """Replace a bridge's samples that agree in all (samples,) `keys` with one of them.

        The network's inputs `names` become geometric means, which retain the ratios between them.
        """
        columns = [*keys, self.bridge]
        order = np.lexsort(columns)
        is_start = np.any([np.diff(column[order], prepend=-1) != 0 for column in columns], axis=0)
        starts = np.flatnonzero(is_start)
        sizes = np.diff(starts, append=len(order))
        weight = self.weight[order]
        merged = self._take_samples(order[starts + sizes // 2], np.add.reduceat(weight, starts))
        inputs = dict(merged.inputs)
        for name in names:
            # Relative to the retained sample, so that a recorded number is not rounded.
            scale = inputs[name] + _LOG_OFFSET
            logarithms = np.log((self.inputs[name][order] + _LOG_OFFSET) / scale.repeat(sizes))
            means = np.add.reduceat(weight * logarithms, starts) / merged.weight
            inputs[name] = inputs[name] + scale * np.expm1(means)
        return replace(merged, inputs=inputs)

    def split_range(
        self, name: str, bounds: NDArray[np.float64], edges: Sequence[float]
    ) -> ImputedSamples:
        """Split each sample at the ascending `edges`, with `name` uniform in (2, n) `bounds`.

        A bridge whose bounds are equal retains its samples.
        """
        cuts = np.clip([-np.inf, *edges, np.inf], *bounds[..., None])
        widths = np.diff(cuts)
        widths[bounds[0] == bounds[1], 0] = 1
        fractions = (widths / widths.sum(axis=1, keepdims=True))[self.bridge]
        rows, bands = np.nonzero(fractions > _MIN_RANGE_FRACTION)
        split = self._take_samples(rows, self.weight[rows] * fractions[rows, bands])
        midpoints = (cuts[split.bridge, bands] + cuts[split.bridge, bands + 1]) / 2
        return replace(split, values={**split.values, name: midpoints})

    def _take_samples(self, rows: NDArray[np.intp], weight: NDArray[np.float64]) -> ImputedSamples:
        values = {name: column[rows] for name, column in self.values.items()}
        inputs = {name: column[rows] for name, column in self.inputs.items()}
        return ImputedSamples(self.bridge[rows], weight, values, inputs, self.bridges)


@lru_cache(maxsize=1024)
def _get_strata(name: str) -> NDArray[np.float64]:
    # RandomState's stream is frozen across numpy versions.
    generator = np.random.RandomState(zlib.crc32(name.encode()))
    return (generator.permutation(SAMPLE_COUNT) + 0.5) / SAMPLE_COUNT


def _count_combinations(
    row_count: int, options: Mapping[str, NDArray[np.intp]]
) -> NDArray[np.float64]:
    combinations = np.ones(row_count)
    for sizes in options.values():
        combinations *= sizes
    return combinations


class _SamplingPlan:
    """Assigns each sample a position among the options of each uncertain attribute."""

    def __init__(self, row_count: int, options: Mapping[str, NDArray[np.intp]]) -> None:
        self._options = options
        combinations = _count_combinations(row_count, options)
        sizes = np.minimum(combinations, SAMPLE_COUNT).astype(np.intp)
        self.bridge = np.repeat(np.arange(row_count), sizes)
        self._sample_index = np.arange(len(self.bridge)) - np.repeat(
            np.cumsum(sizes) - sizes, sizes
        )
        self._remaining_digits = self._sample_index.copy()
        self.is_enumerated = (combinations <= SAMPLE_COUNT)[self.bridge]
        self.weight = np.where(self.is_enumerated, 1.0, 1 / SAMPLE_COUNT)

    def take_positions(self, key: str) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
        """Return the indexes of the samples where `key` is uncertain, and positions in (0, 1)."""
        rows = np.flatnonzero((self._options[key] > 1)[self.bridge])
        sizes = self._options[key][self.bridge[rows]]
        self._remaining_digits[rows], option = np.divmod(self._remaining_digits[rows], sizes)
        return rows, np.where(
            self.is_enumerated[rows],
            (option + 0.5) / sizes,
            _get_strata(key)[self._sample_index[rows]],
        )


def _unpack_bits(masks: NDArray[np.int64], size: int) -> NDArray[np.int64]:
    return masks[:, None] >> np.arange(size) & 1


def _sample_category(
    plan: _SamplingPlan, key: str, masks: NDArray[np.int64], frequencies: NDArray[np.float64]
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Return the indexes of the samples where `key` is uncertain, and a category for each."""
    rows, position = plan.take_positions(key)
    distinct, mask_index = np.unique(masks, return_inverse=True)
    mask_index = mask_index[plan.bridge[rows]]
    possible = _unpack_bits(distinct, len(frequencies))
    probabilities = possible * (frequencies + _SMOOTHING)
    probabilities /= probabilities.sum(axis=1, keepdims=True)

    possible_first = np.argsort(1 - possible, axis=1, kind="stable")
    option_index = (position * possible.sum(axis=1)[mask_index]).astype(np.intp)
    enumerated = possible_first[mask_index, option_index]

    midpoints = (np.arange(SAMPLE_COUNT)[:, None] + 0.5) / SAMPLE_COUNT
    category_by_stratum = (probabilities.cumsum(axis=1)[:, None] < midpoints).sum(axis=2)
    sampled = category_by_stratum[mask_index, (position * SAMPLE_COUNT).astype(np.intp)]

    is_enumerated = plan.is_enumerated[rows]
    category = np.where(is_enumerated, enumerated, sampled)
    plan.weight[rows] *= np.where(is_enumerated, probabilities[mask_index, category], 1)
    return rows, category


def _sample_conditional_quantiles(
    name: str,
    position: NDArray[np.float64],
    others: Mapping[str, NDArray[np.float64]],
    statistics: TrainingStatistics,
) -> NDArray[np.float64]:
    """Return the quantile of `name` at each `position`, conditional on any known `others`."""
    quantile = (position * QUANTILE_COUNT).astype(np.intp)
    sampled = statistics.quantiles[name][quantile]
    for conditional in CONDITIONAL_DISTRIBUTIONS:
        if conditional.target == name and conditional.name in statistics.quantiles:
            condition = conditional.compute_condition(others)
            ratio = statistics.quantiles[conditional.name][
                np.searchsorted(conditional.edges, condition), quantile
            ]
            fitted = ratio * conditional.compute_scale(others)
            sampled = np.where(np.isnan(condition + fitted), sampled, fitted)
    return sampled


def _sample_within_band(
    low: NDArray[np.float64],
    high: NDArray[np.float64],
    position: NDArray[np.float64],
    quantiles: NDArray[np.float64],
) -> NDArray[np.float64]:
    """Sample the `quantiles` from `low` to `high`, or uniformly from `low` if there are none."""
    start = np.searchsorted(quantiles, low)
    end = np.searchsorted(quantiles, high, "right")
    selected = start + (position * (end - start)).astype(np.intp)
    quantile_values = quantiles[np.minimum(selected, QUANTILE_COUNT - 1)]
    upper_bound = np.minimum(high, low + np.abs(low) + np.ptp(quantiles))
    return np.where(end > start, quantile_values, low + position * (upper_bound - low))


def _sample_number(
    plan: _SamplingPlan,
    attribute: Quantity,
    bridges: BridgeBatch,
    values: dict[str, NDArray[Any]],
    statistics: TrainingStatistics,
) -> None:
    """Fill the uncertain entries of `attribute` in `values`, and update the weights of `plan`."""
    name = attribute.name
    rows, position = plan.take_positions(name)
    plan.weight[rows] /= np.where(plan.is_enumerated[rows], _NUMBER_OPTIONS, 1)
    bridge_indexes = plan.bridge[rows]
    conditioning_names = {
        other
        for conditional in CONDITIONAL_DISTRIBUTIONS
        if conditional.target == name
        for other in conditional.required_attributes
    }
    others = {other: values[other][rows] for other in conditioning_names & values.keys()}
    sampled = _sample_conditional_quantiles(name, position, others, statistics)
    low, high = bridges.values[name].take(bridge_indexes, axis=1)
    if len(banded := np.flatnonzero(np.isfinite(low))):
        quantiles = statistics.quantiles[name]
        sampled[banded] = _sample_within_band(
            low[banded], high[banded], position[banded], quantiles
        )
    for part, total in PART_TOTAL_PAIRS:
        if name == part and total in values:
            largest = np.fmin(values[total][rows], bridges.values[total][1][bridge_indexes])
            sampled = np.fmin(sampled, largest)
        if name == total and part in values:
            sampled = np.fmax(sampled, values[part][rows])
    if attribute.is_integer:
        sampled = np.round(sampled)
        first_integer = np.minimum(np.ceil(low), high)
        high = np.maximum(np.floor(high), low)
        low = first_integer
    values[name][rows] = np.clip(np.maximum(sampled, attribute.limits[0]), low, high)


def _get_substitute_key(name: str) -> str:
    return f"{name} stand-in"


def _build_category_masks(
    bridges: BridgeBatch,
    statistics: TrainingStatistics,
    names: Collection[str],
    inputs: Collection[str],
) -> dict[str, NDArray[np.int64]]:
    """Return (n,) masks of the categories to sample, and of substitutes for unseen `inputs`."""
    masks = {}
    for name in names:
        attribute = bridges.attributes[name]
        if isinstance(attribute, Choice) and name != "seismic_design":
            seen = int(np.sum(1 << np.flatnonzero(statistics.frequencies[name])))
            masks[name] = np.where(bridges.is_unknown(name), seen, bridges.values[name])
            if name in inputs and seen != attribute.full_mask:
                first_seen = seen & -seen
                masks[_get_substitute_key(name)] = np.where(masks[name] & ~seen, seen, first_seen)
    return masks


def _count_options(
    bridges: BridgeBatch,
    names: Collection[str],
    masks: Mapping[str, NDArray[np.int64]],
    maskable: Collection[str],
) -> dict[str, NDArray[np.intp]]:
    """Return the (n,) option counts of each attribute that is uncertain for some bridge."""
    options = {}
    for name in names:
        if isinstance(bridges.attributes[name], Quantity):
            exact = bridges.is_exact(name)
            if name in maskable:
                exact |= bridges.is_unknown(name)
            if not exact.all():
                options[name] = np.where(exact, 1, _NUMBER_OPTIONS)
    for key, column in masks.items():
        if len(ambiguous_rows := np.flatnonzero(column & (column - 1))):
            size = int(column.max()).bit_length()
            options[key] = np.ones(len(bridges), dtype=np.intp)
            options[key][ambiguous_rows] = _unpack_bits(column[ambiguous_rows], size).sum(axis=1)
    return options


def _get_sampling_order(name: str) -> tuple[int, str]:
    return _CONDITIONING_ORDER.index(name) if name in _CONDITIONING_ORDER else len(
        _CONDITIONING_ORDER
    ), name


def count_max_samples(
    bridges: BridgeBatch,
    statistics: TrainingStatistics,
    required_attributes: Collection[str],
    inputs: Collection[str],
    maskable: Collection[str] = (),
) -> NDArray[np.float64]:
    """Return the maximum sample count for each row of `bridges`."""
    masks = _build_category_masks(bridges, statistics, required_attributes, inputs)
    combinations = _count_combinations(
        len(bridges), _count_options(bridges, required_attributes, masks, maskable)
    )
    counts: NDArray[np.float64] = np.minimum(combinations, SAMPLE_COUNT)
    if "seismic_design" in required_attributes:
        counts *= 1 + bridges.is_unknown("seismic_design")
    return counts


def impute_samples(
    bridges: BridgeBatch,
    statistics: TrainingStatistics,
    required_attributes: Collection[str],
    inputs: Collection[str],
    maskable: Collection[str] = (),
) -> ImputedSamples:
    """Sample the unknown `required_attributes`, of which `inputs` are the network's.

    A number in `maskable` is sampled only within a recorded range, and is NaN where unknown.
    """
    names = sorted(required_attributes, key=_get_sampling_order)
    masks = _build_category_masks(bridges, statistics, names, inputs)
    options = _count_options(bridges, names, masks, maskable)
    plan = _SamplingPlan(len(bridges), options)
    values = {}
    for name in names:
        attribute = bridges.attributes[name]
        column = masks.get(name, bridges.values[name])
        if isinstance(attribute, Choice):
            known = attribute.get_category_indices(column)
        elif name in options or name in maskable:
            known = np.where(bridges.is_exact(name), column[0], np.nan)
        else:
            known = column[0]
        values[name] = known[plan.bridge] if options else known
    substitutes = {}
    for name in names:
        attribute = bridges.attributes[name]
        if name in options and isinstance(attribute, Quantity):
            _sample_number(plan, attribute, bridges, values, statistics)
        elif name in options:
            rows, category = _sample_category(plan, name, masks[name], statistics.frequencies[name])
            values[name][rows] = category
        key = _get_substitute_key(name)
        if key in masks:
            frequencies = statistics.frequencies[name]
            substitute = np.full(len(plan.bridge), frequencies.argmax())
            if key in options:
                rows, category = _sample_category(plan, key, masks[key], frequencies)
                substitute[rows] = category
            substitutes[name] = np.where(frequencies[values[name]] > 0, values[name], substitute)
    samples = ImputedSamples(plan.bridge, plan.weight, values, {**values, **substitutes}, bridges)
    return (
        _split_on_seismic_design(samples, statistics)
        if "seismic_design" in required_attributes
        else samples
    )


def _split_on_seismic_design(
    samples: ImputedSamples, statistics: TrainingStatistics
) -> ImputedSamples:
    """Enumerate an unknown seismic_design last, so that it affects no other sampled value."""
    unknown = samples.bridges.is_unknown("seismic_design")[samples.bridge]
    if not unknown.any():
        return samples
    probability = statistics.frequencies["seismic_design"][1]
    is_split = unknown
    if "year_built" in samples.values:
        probability = statistics.recent_seismic_fraction
        is_split = unknown & (samples.values["year_built"] >= FIRST_SEISMIC_YEAR)
    # Unknown becomes No, and each sample that may be Yes gets a copy with Yes.
    rows = np.concatenate([np.arange(len(unknown)), np.flatnonzero(is_split)])
    order = np.argsort(samples.bridge[rows], kind="stable")
    rows = rows[order]
    is_copy = order >= len(unknown)
    weight = samples.weight[rows] * np.where(is_copy, probability, 1 - probability * is_split[rows])
    values = {name: column[rows] for name, column in samples.values.items()}
    values["seismic_design"] = np.where(unknown[rows], is_copy, values["seismic_design"])
    substitutes = {
        name: column[rows]
        for name, column in samples.inputs.items()
        if column is not samples.values[name]
    }
    return ImputedSamples(
        samples.bridge[rows], weight, values, {**values, **substitutes}, samples.bridges
    )
