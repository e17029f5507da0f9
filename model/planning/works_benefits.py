"""The effects of every plan of at most two actions on each bridge's classes, over the years."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import count, product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..common.progress import PROGRESS_BATCH_SIZE, Progress
from ..deterioration.condition import (
    SEISMIC_LEVEL,
    Condition,
    predict_classes_by_level,
    require_defect_dependency,
)
from ..deterioration.markov_chain import LEVEL_COUNT, MAX_AGE, DeteriorationChain
from ..inference.classifier import Model
from ..schema.bridge_batch import BridgeBatch
from ..schema.result_fields import get_most_probable_levels
from .works_actions import NO_ACTION, Action
from .works_solver import Floats, Indexes

MIN_REPEAT_YEARS = 5  # before an action that can only undo the deterioration since another
_IDENTITY = np.eye(LEVEL_COUNT)


class PlanSpace:
    """Every plan of two steps, each an action and a year. Action 0 is NO_ACTION.

    A plan of one action has it second, and no action follows a replacement. A variant is the
    set of attribute values that a plan leaves, among those that the risk of `model` reads.
    """

    def __init__(self, actions: Sequence[Action], year_count: int, model: Model, year: int) -> None:
        self.action_list = [NO_ACTION, *actions]
        indexes = range(1, len(self.action_list))
        self.is_replacement = np.array([action.is_replacement for action in self.action_list])
        plans = [(0, 0, 0, 0), *((0, 0, *step) for step in product(indexes, range(year_count)))]
        for first, second in product(np.flatnonzero(~self.is_replacement)[1:].tolist(), indexes):
            can_coincide = first < second and not self.is_replacement[second]
            min_interval = 0 if can_coincide else 1
            if self.action_list[second].is_redundant_after(self.action_list[first]):
                min_interval = MIN_REPEAT_YEARS
            years = product(range(year_count), repeat=2)
            plans += [(first, a, second, b) for a, b in years if b - a >= min_interval]
        self._indexes: dict[tuple[int, ...], int] = dict(zip(plans, count()))
        self.actions, self.years = np.array(plans)[:, ::2], np.array(plans)[:, 1::2]
        # (p, 2): the plan that has only that step.
        self.steps = np.where(self.actions > 0, 1 + (self.actions - 1) * year_count + self.years, 0)
        self.level_maps = np.array([action.level_map for action in self.action_list])

        inputs = require_defect_dependency(model).count_paths(model.risk.name)
        self.variants: list[tuple[bool, dict[str, Any]]] = []  # is a new bridge, and the values
        self.variant_of_pair = np.zeros([len(self.action_list)] * 2, dtype=np.intp)
        for pair in dict.fromkeys(map(tuple, self.actions.tolist())):
            earlier, later = (self.action_list[index] for index in pair)
            values = later.list_values(year)
            if not later.is_replacement:
                values = earlier.list_values(year) | values
            variant = later.is_replacement, {key: values[key] for key in values if key in inputs}
            if variant not in self.variants:
                self.variants.append(variant)
            self.variant_of_pair[pair] = self.variants.index(variant)

    def find_plan(self, steps: Sequence[tuple[int, int]]) -> int | None:
        """Return the plan with exactly the (action, year) `steps`, or None."""
        padded = [(0, 0)] * (2 - len(steps)) + sorted(steps, key=lambda step: step[::-1])
        return self._indexes.get(sum(padded, ()))


class WorksAssessment(NamedTuple):
    """The condition of n bridges, for the variants and actions of a PlanSpace."""

    levels: Floats  # (n, 5) on AS_OF; zeros without a class
    classes_by_level: NDArray[np.float32]  # (n, variant, level, class)
    # (n, first action, second action): the most probable class if the defects are as last found.
    # [:, 0, 0] is the class that `classify` gives, and -1 is no class.
    classes_after: NDArray[np.int8]
    last_levels: Floats  # (n,) expected defect level at the last finding
    ages: NDArray[np.int64]
    is_inspected: NDArray[np.bool_]
    is_constant: NDArray[np.bool_]
    is_undated: NDArray[np.bool_]
    is_age_assumed: NDArray[np.bool_]


def assess_bridges(
    model: Model,
    bridges: BridgeBatch,
    condition: Condition,
    chain: DeteriorationChain,
    space: PlanSpace,
    progress: Progress,
) -> WorksAssessment:
    """Assess `bridges` in their `condition`, with the attributes of each variant."""
    current = model.resolve_records(bridges).bridges
    has_class = ~np.isnan(condition.joint[:, 0, 0])
    last_levels = np.nan_to_num(condition.joint.sum(axis=2))
    classes_after = np.full((len(bridges), *space.variant_of_pair.shape), -1, dtype=np.int8)
    tables = []
    for variant, (is_new, values) in enumerate(space.variants):
        progress.check_cancelled()
        modified = condition.classes_by_level
        if variant:
            changed = current.clear_attributes([SEISMIC_LEVEL] if is_new else ())
            columns = {
                name: np.repeat(np.array(values[name])[..., None], len(bridges), -1)
                for name in values
            }
            modified = predict_classes_by_level(model, changed.replace_values(**columns), current)
        table = condition.compute_current_classes_by_level(chain, modified)
        outcomes = condition.compute_outcomes(modified)
        if is_new:  # the old bridge's record is no evidence on the new one
            rows = ~np.isnan(modified[:, 0, 0]) & has_class
            table[rows] = modified[rows]
            outcomes[rows] = last_levels[rows, :, None, None] * modified[rows, None]
        tables.append(np.nan_to_num(table).astype(np.float32))
        for first, second in np.unique(space.actions, axis=0).tolist():
            if space.variant_of_pair[first, second] == variant:
                final_levels = space.level_maps[second][space.level_maps[first]]
                classes = outcomes[:, np.arange(LEVEL_COUNT), final_levels].sum(axis=1)
                classes_after[has_class, first, second] = get_most_probable_levels(
                    classes[has_class]
                )
    return WorksAssessment(
        np.nan_to_num(condition.compute_current_levels(chain)),
        np.stack(tables, axis=1),
        classes_after,
        (last_levels @ np.arange(LEVEL_COUNT)).round(6),  # so that noise breaks no tie
        condition.ages,
        condition.is_inspected,
        condition.is_constant,
        condition.is_undated,
        condition.is_age_assumed,
    )


def _compute_spans(
    chain: DeteriorationChain, age: int, start_count: int, discounts: Floats
) -> tuple[Floats, Floats]:
    """Return two (k, start, end, 5, 5) arrays for a bridge of `age` in year 0.

    They are the transitions from year `start` to year `end`, and their discounted sum before `end`.
    """
    yearly = chain.get_yearly_transitions(age + np.arange(len(discounts)))
    spans = np.zeros((len(yearly), start_count, len(discounts) + 1, LEVEL_COUNT, LEVEL_COUNT))
    for year in range(len(discounts)):
        if year < start_count:
            spans[:, year, year] = _IDENTITY
        spans[:, :, year + 1] = spans[:, :, year] @ yearly[:, None, year]
    terms = spans * np.append(discounts, 0)[:, None, None]
    return spans, terms.cumsum(axis=2) - terms


def compute_benefits(
    assessment: WorksAssessment,
    space: PlanSpace,
    chain: DeteriorationChain,
    class_weights: Floats,
    discounts: Floats,
    progress: Progress,
) -> NDArray[np.float32]:
    """Return the (n, plans) reduction of the sum of expected `class_weights` times `discounts`.

    Works take effect at the start of their year.
    """
    (first, second), (first_year, second_year) = space.actions.T, space.years.T
    first_map, second_map = _IDENTITY[space.level_maps[space.actions.T]]
    year_count, plans = space.years.max() + 1, np.arange(len(first))
    # The discounts are geometric, so a new bridge's sum is that of year 0, scaled.
    new_sums = _compute_spans(chain, 0, 1, discounts)[1][:, 0, len(discounts) - second_year]
    new_sums = new_sums * discounts[second_year, None, None]
    benefits = np.zeros((len(assessment.ages), len(plans)), dtype=np.float32)
    ages = assessment.ages.clip(max=MAX_AGE)
    for age in np.unique(ages).tolist():
        progress.report_fraction(age / MAX_AGE)
        spans, sums = _compute_spans(chain, age, year_count, discounts)
        after_first = spans[:, 0, first_year] @ first_map
        after_second = after_first @ spans[:, first_year, second_year] @ second_map
        is_new = space.is_replacement[second, None, None]
        last_sums = np.where(is_new, new_sums, sums[:, second_year, -1])
        periods = (
            (0, sums[:, 0, first_year]),
            (space.variant_of_pair[0, first], after_first @ sums[:, first_year, second_year]),
            (space.variant_of_pair[first, second], after_second @ last_sums),
        )
        # The discounted years in each variant and level, by the level on AS_OF.
        occupancy = np.zeros((len(plans), len(space.variants), LEVEL_COUNT, LEVEL_COUNT))
        for variants, years in periods:
            occupancy[plans, variants] += chain.average_effects(years)
        reduction = (occupancy[0] - occupancy).reshape(len(plans), -1)
        of_age = np.flatnonzero(ages == age)
        for rows in np.array_split(of_age, 1 + len(of_age) // PROGRESS_BATCH_SIZE):
            weights = assessment.classes_by_level[rows] @ class_weights
            terms = assessment.levels[rows, None, :, None] * weights[:, :, None]
            benefits[rows] = terms.reshape(len(rows), -1) @ reduction.T
    return benefits


def simulate_plans(
    assessment: WorksAssessment,
    space: PlanSpace,
    chain: DeteriorationChain,
    rows: Indexes,
    plans: Indexes,
    year_count: int,
) -> Floats:
    """Return the (m, year_count, 5) class probabilities of m `rows` under their `plans`."""
    levels = np.tile(assessment.levels[rows], (len(chain.weights), 1, 1))
    ages = assessment.ages[rows]
    previous, variants = np.zeros((2, len(rows)), dtype=np.intp)
    classes = np.empty((len(rows), year_count, LEVEL_COUNT))
    for year in range(year_count):
        for actions, years in zip(space.actions[plans].T, space.years[plans].T):
            due = np.flatnonzero((years == year) & (actions > 0))
            level_maps = _IDENTITY[space.level_maps[actions[due]]]
            levels[:, due] = np.einsum("kna,nab->knb", levels[:, due], level_maps)
            variants[due] = space.variant_of_pair[previous[due], actions[due]]
            previous[due] = actions[due]
            ages[due] *= ~space.is_replacement[actions[due]]
        tables = assessment.classes_by_level[rows, variants]
        classes[:, year] = np.einsum("na,nac->nc", chain.average_effects(levels), tables)
        levels = np.einsum("kna,knab->knb", levels, chain.get_yearly_transitions(ages))
        ages += 1
    return classes
