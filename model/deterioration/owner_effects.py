"""The update of an owner's two effects from repeated inspections of its own bridges."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..common.arrays import factorise
from ..common.progress import SILENT, Progress
from ..inspections.current_values import RowHistory
from ..inspections.observations import CENSUS, MAX_DAY, MIN_DAY, WORKS
from ..inspections.records import LOG_FIELD, OTHER_FIELD
from ..schema.attribute_types import CLASSES
from ..schema.bridge_batch import BridgeBatch
from ..schema.bridge_key import BridgeKeys
from .condition import DAYS_PER_MONTH, GENERAL_LEVEL, MAX_MONTHS, compute_ages
from .markov_chain import (
    LEVEL_COUNT,
    ChainParameters,
    DeteriorationChain,
    OwnerEffects,
    find_distinct_periods,
    get_builtin_parameters,
)

ERROR_PROBABILITY = 0.002  # of a mistyped level, so that no single pair dominates
_GRID_SCORES = np.linspace(-3, 3, 7)
_REFINEMENT_COUNT = 4
# Our assumption: however well an owner's past rates are known, its future ones may differ.
_MIN_DEVIATION_FRACTION = 0.3
# Our assumptions: the prior probability of each fraction of pairs whose inspectors disagree, and
# the factor by which each further level of disagreement is rarer.
_DISAGREEMENT_PRIOR = {0: 0.8, 0.1: 0.06, 0.2: 0.05, 0.35: 0.04, 0.55: 0.03, 0.8: 0.01, 1: 0.01}
_ERROR_DECAY = 0.3
_MAX_DATE_RANGE = np.timedelta64(366, "D")


class InspectionPairs(NamedTuple):
    """Pairs of inspections of one bridge, as (n,) arrays."""

    final_ages: NDArray[np.int64]
    months: NDArray[np.int64]
    first_levels: NDArray[np.int64]
    second_levels: NDArray[np.int64]

    def take(self, selection: NDArray[Any]) -> InspectionPairs:
        return InspectionPairs(*(column[selection] for column in self))


def concatenate_pairs(parts: Sequence[InspectionPairs]) -> InspectionPairs:
    empty = [np.empty(0, dtype=np.int64)] * len(InspectionPairs._fields)
    return InspectionPairs._make(map(np.concatenate, zip(empty, *parts)))


def has_repeated_findings(date_columns: Mapping[str, Sequence[Any]]) -> bool:
    """Return False if no row's history can hold a pair. This is faster than parsing it."""
    columns = [date_columns[name] for name in (LOG_FIELD, OTHER_FIELD) if name in date_columns]
    return any(str(cells).count(GENERAL_LEVEL) > 1 for cells in set(zip(*columns)))


def list_inspection_pairs(
    bridges: BridgeBatch, date_columns: Mapping[str, Sequence[Any]]
) -> tuple[InspectionPairs, NDArray[np.intp]]:
    """List the consecutive dated defect levels in `date_columns`, and the row of each pair.

    A pair across a replacement or recorded works shows no deterioration, and is omitted.
    """
    history = RowHistory(date_columns, len(bridges))
    findings = history.list_observations(GENERAL_LEVEL)
    texts, codes = factorise(findings.value)
    levels = np.array([CLASSES.index(text) if text in CLASSES else -1 for text in texts], int)[
        codes
    ]
    date_range = findings.latest - findings.earliest
    is_usable = (levels >= 0) & (findings.source >= CENSUS) & (date_range <= _MAX_DATE_RANGE)
    is_usable |= findings.source == WORKS  # they separate the inspections around them
    is_usable &= (findings.earliest > MIN_DAY) & (findings.latest < MAX_DAY)
    days = findings.earliest + date_range // 2
    order = np.flatnonzero(is_usable)
    order = order[np.lexsort((levels[order], days[order], findings.row[order]))]
    first, second = order[:-1], order[1:]
    rows = findings.row[second]
    months = ((days[second] - days[first]).astype(float) / DAYS_PER_MONTH).round().astype(np.int64)
    years = days.astype("datetime64[Y]").astype(np.int64) + 1970
    built, renewed = (bridges.values[name][0, rows] for name in ("year_built", "year_renewed"))
    is_valid = (findings.row[first] == rows) & (months > 0) & (months <= MAX_MONTHS)
    is_valid &= (findings.source[first] != WORKS) & (findings.source[second] != WORKS)
    is_valid &= findings.earliest[second] > findings.latest[first]
    is_valid &= ~((years[first] <= renewed) & (renewed <= years[second])) & (built <= years[first])
    ages, _ = compute_ages(bridges.take(rows), years[second])
    return InspectionPairs(ages, months, levels[first], levels[second]).take(is_valid), rows[
        is_valid
    ]


def select_unique_pairs(
    pairs: InspectionPairs, rows: NDArray[np.intp], keys: BridgeKeys
) -> InspectionPairs:
    """Select the `pairs` whose (n,) `rows` are the first of a bridge: the others repeat them."""
    return pairs.take(np.isin(rows, keys.first_rows) | (keys.of_row[rows] < 0))


def _build_rating_matrix(disagreement: float, pairs: InspectionPairs) -> NDArray[np.float64]:
    """Return the (true level, recorded level) probabilities, with errors equal up and down."""
    if disagreement == 1:  # the second levels are unrelated, and distributed like the first
        counts = np.bincount(pairs.first_levels, minlength=LEVEL_COUNT) + 1
        return np.tile(counts / counts.sum(), (LEVEL_COUNT, 1))
    distances = np.abs(np.subtract.outer(*[np.arange(LEVEL_COUNT)] * 2))
    errors = disagreement * (1 - _ERROR_DECAY) / 2 * _ERROR_DECAY ** (distances - 1.0)
    matrix = errors + np.diag(1 - errors.sum(axis=1))
    return np.asarray((1 - ERROR_PROBABILITY) * matrix + ERROR_PROBABILITY / LEVEL_COUNT)


def compute_log_likelihoods(
    chain: DeteriorationChain, pairs: InspectionPairs, ratings: NDArray[np.float64] | None = None
) -> NDArray[np.float64]:
    """Return the (d, k, n) log-likelihoods of `pairs` at the k effects of `chain`.

    `ratings` holds d matrices of `_build_rating_matrix`, by default one without disagreement.
    """
    ratings = _build_rating_matrix(0, pairs)[None] if ratings is None else ratings
    ages, months, inverse = find_distinct_periods(pairs.final_ages, pairs.months)
    true_levels = chain.compute_transitions(ages, months)[:, inverse, pairs.first_levels]
    probabilities = np.einsum("knl,dln->dkn", true_levels, ratings[..., pairs.second_levels])
    return np.asarray(np.log(probabilities))


def update_owner_effects(
    pairs: InspectionPairs, parameters: ChainParameters | None = None, progress: Progress = SILENT
) -> OwnerEffects:
    """Return the posterior of the effects given `pairs`, from a grid that narrows around it.

    Levels that move both ways count as disagreement, since they would otherwise raise both rates.
    """
    parameters = parameters or get_builtin_parameters()
    prior_deviations = np.array(parameters.effect_deviations)
    min_deviations = _MIN_DEVIATION_FRACTION * prior_deviations
    means, deviations = np.zeros(2), prior_deviations
    fractions, prior = np.array(list(_DISAGREEMENT_PRIOR.items())).T
    ratings = np.array([_build_rating_matrix(fraction, pairs) for fraction in fractions])
    disagreement = 0.0
    pair_count = len(pairs.months)
    keys = np.ravel_multi_index(pairs, [column.max(initial=0) + 1 for column in pairs])
    _, first_rows, counts = np.unique(keys, return_index=True, return_counts=True)
    distinct = pairs.take(first_rows)
    for _ in range(_REFINEMENT_COUNT if pair_count else 0):
        scores = np.stack(np.meshgrid(_GRID_SCORES, _GRID_SCORES), axis=-1)
        grid = means + scores * deviations
        log_prior = -((grid / prior_deviations) ** 2).sum(axis=-1) / 2
        log_posterior = np.add.outer(np.log(prior), log_prior)
        for index, effects in enumerate(grid):
            progress.check_cancelled()
            chain = DeteriorationChain(parameters, effects, np.ones(len(effects)))
            log_posterior[:, index] += compute_log_likelihoods(chain, distinct, ratings) @ counts
        posterior = np.exp(log_posterior - log_posterior.max())
        posterior /= posterior.sum()
        disagreement = float(fractions @ posterior.sum(axis=(1, 2)))
        weights = posterior.sum(axis=0)[..., None]
        means = (weights * grid).sum(axis=(0, 1))
        variances = (weights * (grid - means) ** 2).sum(axis=(0, 1))
        deviations = np.maximum(np.sqrt(variances), deviations / 2.5)
    deviations = np.maximum(deviations, min_deviations)
    return OwnerEffects(means.tolist(), deviations.tolist(), pair_count, disagreement)
