"""Each bridge's defect level and class at its last finding, and its class at any other level."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..common.messages import BridgeRiskError, tr
from ..inference.classifier import Model
from ..inference.model_resolution import select_model_for_risk
from ..inspections.current_values import (
    OUTCOME_ATTRIBUTES,
    RowHistory,
    flag_findings,
    get_value_dates,
)
from ..inspections.observations import MAX_DAY, MIN_DAY
from ..rules.eligibility import find_rule_blockers
from ..rules.feasible_values import find_highest_bit
from ..rules.rulebook import Rulebook
from ..schema.bridge_batch import BridgeBatch
from ..schema.result_fields import Prediction
from ..schema.risks import RISKS, Risk
from .markov_chain import LEVEL_COUNT, MAX_AGE, MONTHS_PER_YEAR, DeteriorationChain

GENERAL_LEVEL = "defect_level"
SEISMIC_LEVEL = "seismic_defect_level"
# What a bridge's level is derived from.
FROM_ESTIMATE, FROM_RECORDED_CLASS, FROM_INSPECTION = range(3)
ASSUMED_AGE = 50  # without a year of construction
DAYS_PER_MONTH = 365.25 / MONTHS_PER_YEAR
MAX_MONTHS = 100 * MONTHS_PER_YEAR
_MIN_PROBABILITY = 1e-12
_LEVELS = np.arange(LEVEL_COUNT)


def require_defect_dependency(model: Model) -> Rulebook:
    """Return the rulebook of `model`. Raise if its risk does not depend on the defect level."""
    rulebook = model.rulebook
    if rulebook is None or GENERAL_LEVEL not in rulebook.count_paths(model.risk.name):
        message = tr(
            "{risk}: the model '{name}' does not compute this class from the defect level, so it "
            "cannot be forecast. Choose another RISK, or classify with the built-in model.",
            risk=model.risk.label,
            name=model.name,
        )
        raise BridgeRiskError(message)
    return rulebook


def compute_ages(
    bridges: BridgeBatch, year: int | NDArray[np.int64]
) -> tuple[NDArray[np.int64], NDArray[np.bool_]]:
    """Return the (n,) ages in `year`, and the flags of those that are ASSUMED_AGE."""
    earliest, latest = bridges.values["year_built"]
    is_assumed = bridges.is_unknown("year_built")
    # An open period such as "before 1945" is bounded by the oldest age that the chain models.
    earliest = np.maximum(earliest, np.minimum(latest, year - MAX_AGE))
    ages = np.where(is_assumed, ASSUMED_AGE, year - (earliest + np.minimum(latest, year)) / 2)
    return ages.clip(0, 2 * MAX_AGE).round().astype(np.int64), is_assumed


def _list_ageing_risks(rulebook: Rulebook, risk: Risk) -> list[Risk]:
    """List `risk` and its parts, if they have a record that ageing replaces."""
    return [
        part
        for part in (risk, *rulebook.list_risk_dependencies(risk))
        if part.recorded not in (None, GENERAL_LEVEL)
        and GENERAL_LEVEL in rulebook.count_paths(part.name)
    ]


def _flag_seismic_levels(model: Model, bridges: BridgeBatch) -> NDArray[np.bool_]:
    """Flag the rows where the seismic defect level, not the general one, is the chain's state."""
    paths = require_defect_dependency(model).count_paths(model.risk.name)
    is_read = ~bridges.is_unknown(SEISMIC_LEVEL) & (SEISMIC_LEVEL in paths)
    is_general_unused = paths[GENERAL_LEVEL] <= paths[SEISMIC_LEVEL]
    is_worse = bridges.is_unknown(GENERAL_LEVEL) | (_count_seismic_excess(bridges) > 0)
    return np.asarray(is_read & (is_general_unused | is_worse))


def _count_seismic_excess(bridges: BridgeBatch) -> NDArray[np.int64]:
    """Return the (n,) seismic minus general levels; 0 where either is unknown."""
    seismic, general = (bridges.values[name] for name in (SEISMIC_LEVEL, GENERAL_LEVEL))
    excess = find_highest_bit(seismic).astype(np.int64) - find_highest_bit(general)
    return np.where(
        bridges.is_unknown(SEISMIC_LEVEL) | bridges.is_unknown(GENERAL_LEVEL), 0, excess
    )


def predict_classes_by_level(
    model: Model, bridges: BridgeBatch, observed: BridgeBatch | None = None
) -> NDArray[np.float64]:
    """Return the (n, 5 levels, 5 classes) probabilities that the rules give at each defect level.

    Recorded classes are ignored. The rows of a bridge whose class cannot be computed are NaN.
    Where `bridges` are hypothetical, the network estimates the unknowns from `observed`.
    """
    rulebook = require_defect_dependency(model)
    bridges = model.resolve_records(bridges).bridges
    for part in _list_ageing_risks(rulebook, model.risk):
        is_blocked = np.any([*find_rule_blockers(rulebook, part, bridges).values()], axis=0)
        is_replaced = ~is_blocked | np.full(len(bridges), part == model.risk)
        bridges = bridges.clear_cells({part.recorded or "": is_replaced})
    tables = np.full((len(bridges), LEVEL_COUNT, LEVEL_COUNT), np.nan)
    has_class = model.can_classify(bridges)
    is_single_pass = bridges.is_unknown(SEISMIC_LEVEL) & (observed is None)
    if len(rows := np.flatnonzero(has_class & is_single_pass)):
        tables[rows] = model.predict_by_defect_level(bridges.take(rows))
    if len(rows := np.flatnonzero(has_class & ~is_single_pass)):
        selected = bridges.take(rows)
        evidence = selected if observed is None else observed.take(rows)
        for level in range(LEVEL_COUNT):
            at_level = _replace_level(model, selected, level)
            tables[rows, level] = model.predict_probabilities(at_level, evidence)
    return tables


def _replace_level(model: Model, bridges: BridgeBatch, level: int) -> BridgeBatch:
    """Return `bridges` at `level`. The level that is not the state moves by the same steps."""
    excess = _count_seismic_excess(bridges)
    general = level - excess * _flag_seismic_levels(model, bridges)
    masks = 1 << np.array([general, general + excess]).clip(0, LEVEL_COUNT - 1)
    return bridges.replace_values(defect_level=masks[0], seismic_defect_level=masks[1])


@dataclass(frozen=True)
class Condition:
    """What is known of n bridges' defect levels, for one risk. Shapes are (n,) unless stated."""

    prediction: Prediction  # as classified, without ageing
    joint: NDArray[np.float64]  # (n, level, class) at the last finding; NaN without a class
    classes_by_level: NDArray[np.float64]  # (n, level, class), from `predict_classes_by_level`
    basis: NDArray[np.int64]  # FROM_ESTIMATE, FROM_RECORDED_CLASS or FROM_INSPECTION
    is_inspected: NDArray[np.bool_]  # its basis is a finding, not a constant or finished works
    months: NDArray[np.int64]  # from the last finding to AS_OF
    is_undated: NDArray[np.bool_]  # a finding without a date, taken as of AS_OF
    ages: NDArray[np.int64]  # on AS_OF
    is_age_assumed: NDArray[np.bool_]

    @property
    def is_constant(self) -> NDArray[np.bool_]:
        """Flags of the recorded classes that cannot age, because the rules cannot compute them."""
        return np.asarray(np.isnan(self.classes_by_level[:, 0, 0]) & ~np.isnan(self.joint[:, 0, 0]))

    def compute_outcomes(self, modified: NDArray[np.float64] | None = None) -> NDArray[np.float64]:
        """Return the (n, level at the finding, later level, class) weights.

        Multiplied by transitions and summed over both levels, they give class probabilities.
        `modified` replaces `classes_by_level`, for bridges with other attributes.

        A bridge retains its quantile among the classes that its level allows, since the unknown
        facts that determine it do not change. So a class holds until the level changes.
        """
        current = self.classes_by_level
        later = current if modified is None else modified
        rows, levels, classes = np.nonzero(self.joint > 0)
        width = current[rows, levels, classes][:, None, None]
        lower = current.cumsum(axis=2)[rows, levels, classes][:, None, None] - width
        cumulative = later.cumsum(axis=2)
        coupled = cumulative.take(rows, axis=0)
        coupled -= lower
        coupled /= np.maximum(width, _MIN_PROBABILITY)
        coupled.clip(0, 1, out=coupled)
        # A record that no level fits has no quantile. If it is impossibly low it is ignored, as
        # in inspection plans. Otherwise it bounds the computed class.
        if len(unfit := np.flatnonzero(~(width[:, 0, 0] > 1e-9))):
            recorded = (classes[unfit, None, None] <= _LEVELS).astype(float)
            computed = cumulative[rows[unfit]]
            before = current[rows[unfit], levels[unfit]].cumsum(axis=1)[:, None]
            improvement = (computed - before).sum(axis=2, keepdims=True)
            is_worse = (improvement < -1e-9) | (levels[unfit, None] < _LEVELS)[..., None]
            is_too_low = (lower[unfit] < 1e-9) & self.prediction.conflicts[rows[unfit], None, None]
            coupled[unfit] = np.select(
                [is_too_low, improvement > 1e-9, is_worse & ~np.isnan(computed)],
                [computed, np.maximum(recorded, computed), np.minimum(recorded, computed)],
                recorded,
            )
        coupled[..., -1] = 1
        coupled *= self.joint[rows, levels, classes][:, None, None]
        outcomes = np.zeros((len(current), *[LEVEL_COUNT] * 3))
        starts = np.flatnonzero(np.diff(rows * LEVEL_COUNT + levels, prepend=-1))
        outcomes[rows[starts], levels[starts]] = np.add.reduceat(coupled, starts)
        outcomes[np.isnan(self.joint[:, 0, 0])] = np.nan
        return np.diff(outcomes, axis=3, prepend=0)

    def compute_current_levels(self, chain: DeteriorationChain) -> NDArray[np.float64]:
        """Return the (n, 5) probabilities of the defect levels on AS_OF."""
        transitions = chain.compute_mean_transitions(self.ages, self.months)
        return np.asarray(np.einsum("nac,nab->nb", self.joint, transitions))

    def compute_current_classes_by_level(
        self, chain: DeteriorationChain, modified: NDArray[np.float64] | None = None
    ) -> NDArray[np.float64]:
        """Return (n, level on AS_OF, class) probabilities that agree with the recorded classes."""
        transitions = chain.compute_mean_transitions(self.ages, self.months) + _MIN_PROBABILITY
        weights = np.einsum("nab,nabc->nbc", transitions, self.compute_outcomes(modified))
        return np.asarray(weights / weights.sum(axis=2, keepdims=True))


def _count_months(
    bridges: BridgeBatch,
    date_columns: Mapping[str, Sequence[Any]],
    names: list[str],
    as_of: date,
    is_us: bool,
) -> dict[str, NDArray[np.float64]]:
    """Return the (n,) months from each attribute's value to `as_of`; NaN if unknown or undated."""
    months = {name: np.full(len(bridges), np.nan) for name in names}
    names = [name for name in names if name not in bridges.hypothetical and date_columns]
    names = [name for name in names if not bridges.is_unknown(name).all()]
    today = np.datetime64(as_of, "D")
    history = RowHistory(date_columns if names else {}, len(bridges), as_of, is_us)
    date_ranges = get_value_dates(history, bridges, names)
    for name, dates in date_ranges.items():
        is_dated = (dates.earliest > MIN_DAY) & (dates.latest < MAX_DAY) & ~bridges.is_unknown(name)
        days = (today - np.array(dates)).astype(float).clip(0).mean(axis=0)
        months[name][is_dated] = (days / DAYS_PER_MONTH).round().clip(0, MAX_MONTHS)[is_dated]
    return months


def assess_condition(
    model: Model,
    bridges: BridgeBatch,
    date_columns: Mapping[str, Sequence[Any]],
    as_of: date,
    chain: DeteriorationChain,
    is_us: bool = False,
) -> Condition:
    """Assess `bridges` for the risk of `model`. `find_date_columns` lists the `date_columns`."""
    rulebook = require_defect_dependency(model)
    prediction = model.predict(bridges)
    current = model.resolve_records(bridges).bridges
    records = [part.recorded or "" for part in _list_ageing_risks(rulebook, model.risk)]
    is_seismic = _flag_seismic_levels(model, current)
    masks = np.where(is_seismic, current.values[SEISMIC_LEVEL], current.values[GENERAL_LEVEL])
    with_level = current.replace_values(defect_level=masks)
    has_level = ~with_level.is_unknown(GENERAL_LEVEL)
    levels = (masks[:, None] >> _LEVELS & 1).astype(float)
    if len(rows := np.flatnonzero(~with_level.is_exact(GENERAL_LEVEL))):
        level_model = select_model_for_risk(RISKS["defects"], model)
        levels[rows] = level_model.predict_probabilities(with_level.take(rows))

    names = [GENERAL_LEVEL, SEISMIC_LEVEL, *records]
    by_name = _count_months(bridges, date_columns, names, as_of, is_us)
    level_months = np.where(is_seismic, by_name[SEISMIC_LEVEL], by_name[GENERAL_LEVEL])
    months = level_months
    has_record = np.zeros(len(bridges), dtype=bool)
    for name in records:
        has_record |= current.is_exact(name)
        months = np.fmin(months, np.where(current.is_exact(name), by_name[name], np.nan))
    ages, is_age_assumed = compute_ages(bridges, as_of.year)
    # A class that was recorded after the last defect level is evidence on the level by then.
    if len(rows := np.flatnonzero(level_months > months)):
        final_ages = ages[rows] - (months[rows] // MONTHS_PER_YEAR).astype(np.int64)
        interval = (level_months - months)[rows].astype(np.int64)
        transitions = chain.compute_mean_transitions(final_ages, interval)
        levels[rows] = np.einsum("na,nab->nb", levels[rows], transitions)

    classes_by_level = predict_classes_by_level(model, current)
    joint = levels[:, :, None] * (np.nan_to_num(classes_by_level) + _MIN_PROBABILITY)
    joint[joint < 1e-9 * joint.max(axis=1, keepdims=True)] = 0
    joint *= (prediction.probabilities / joint.sum(axis=1))[:, None]
    outcomes = {
        name: bridges.values[name] for name in OUTCOME_ATTRIBUTES - bridges.hypothetical.keys()
    }
    return Condition(
        prediction,
        joint,
        classes_by_level,
        np.select([has_level, has_record], [FROM_INSPECTION, FROM_RECORDED_CLASS], FROM_ESTIMATE),
        (has_level | has_record) & flag_findings(outcomes, date_columns, len(bridges)),
        np.nan_to_num(months).astype(np.int64),
        (has_level | has_record) & np.isnan(months),
        ages,
        is_age_assumed,
    )
