"""Builds the selection problem of a works programme from bridges, costs and projects."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from numbers import Integral, Real
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..common.messages import BridgeRiskError, format_number, tr
from ..common.progress import SILENT, Progress
from ..deterioration.condition import Condition
from ..deterioration.markov_chain import LEVEL_COUNT, NO_MAINTENANCE, OwnerEffects, create_chain
from ..inference.classifier import Model
from ..schema.bridge_batch import BridgeBatch
from ..schema.bridge_key import BridgeKeys
from .works_actions import ActionTable, Project, TableCells, parse_projects
from .works_benefits import (
    MIN_REPEAT_YEARS,
    PlanSpace,
    WorksAssessment,
    assess_bridges,
    compute_benefits,
)
from .works_solver import Floats, Indexes, SelectionProblem

MAX_YEARS = 15
HORIZON = 25  # years over which benefits are summed
CLASS_WEIGHTS = (0.0, 1.0, 3.0, 10.0, 30.0)
DISCOUNT_PERCENT = 3.0
CENTS = 100  # the solver sums whole cents
_SIZES = ("total_length", "deck_width")
_MIN_GAIN = 1e-3  # of a step, for a unit weight: a smaller one is rounding error


def format_money(amount: float) -> str:
    """Format `amount` with its thousands separated by narrow spaces."""
    return format_number(amount, "_.0f" if amount >= 1000 else "g").replace("_", "\u202f")


@dataclass(frozen=True)
class WorksOptions:
    budget: float  # of each year
    as_of: date
    year_count: int = 5
    unit_cost: float | None = None  # of replacing a square metre of deck
    class_weights: Sequence[float] = CLASS_WEIGHTS
    discount_percent: float = DISCOUNT_PERCENT
    horizon: int = HORIZON

    def __post_init__(self) -> None:
        limits = {
            "BUDGET": (self.budget, 0, 1e13),
            "YEARS": (self.year_count, 1, MAX_YEARS),
            "UNIT_COST": (1 if self.unit_cost is None else self.unit_cost, 1e-6, 1e9),
            "DISCOUNT": (self.discount_percent, 0, 20),
            "HORIZON": (self.horizon, self.year_count, 50),
        }
        for name, (value, low, high) in limits.items():
            is_whole = name not in ("YEARS", "HORIZON") or isinstance(value, Integral)
            if not (isinstance(value, Real) and is_whole and low <= value <= high):
                message = tr(
                    "{name} must be a number from {low:g} to {high:g}. Its value is '{value}'.",
                    name=name,
                    low=low,
                    high=high,
                    value=value,
                )
                raise BridgeRiskError(message)
        steps = np.diff(self.class_weights, prepend=0)
        is_rising = np.isfinite(steps).all() and (steps >= 0).all() and steps[1:].any()
        if len(steps) != LEVEL_COUNT or not is_rising:
            message = tr("CLASS_WEIGHTS must be five rising numbers, such as 0 1 3 10 30.")
            raise BridgeRiskError(message)

    @property
    def years(self) -> range:
        return range(self.as_of.year, self.as_of.year + self.year_count)


class BridgeColumns(NamedTuple):
    """The columns of n bridges that are no attributes."""

    keys: BridgeKeys
    code_header: str
    get_label: Callable[[int], str]  # of a row, for messages
    replacement_costs: Floats | None = None  # (n,); where NaN, the unit cost applies
    weights: Floats | None = None  # (n,); by default the lengths


class WorksPlanner:
    """Collects batches of bridges. `prepare` then sets the attributes that are declared here."""

    assessment: WorksAssessment
    costs: Floats  # (n, 1 + actions); NaN if unknown
    weights: Floats  # (n,); NaN if unknown
    is_excluded: NDArray[np.bool_]  # (n, 1 + actions)
    is_repeated: NDArray[np.bool_]  # (n,): another row represents the bridge
    committed_plans: Indexes  # (n,)
    committed_benefits: Floats  # (n,)
    problem: SelectionProblem  # of the spending and the benefits beyond the committed ones

    def __init__(
        self,
        model: Model,
        options: WorksOptions,
        actions: ActionTable,
        owner: OwnerEffects,
    ) -> None:
        self.model = model
        self.options = options
        self.actions = actions
        self.owner = owner
        self.chain = create_chain(NO_MAINTENANCE, owner)
        self.space = PlanSpace(actions.actions, options.year_count, model, options.as_of.year)
        self.warnings: list[str] = []
        self._assessments: list[WorksAssessment] = []
        self._sizes: list[Floats] = []

    def add_batch(
        self, bridges: BridgeBatch, condition: Condition, progress: Progress = SILENT
    ) -> None:
        """Add `bridges`, whose `condition` was assessed with `chain`."""
        assessment = assess_bridges(
            self.model, bridges, condition, self.chain, self.space, progress
        )
        self._assessments.append(assessment)
        sizes = [np.where(bridges.is_exact(key), bridges.values[key][0], np.nan) for key in _SIZES]
        self._sizes.append(np.array(sizes))

    def prepare(
        self, columns: BridgeColumns, project_table: TableCells | None, progress: Progress
    ) -> None:
        """Compute the costs, the commitments and the benefits of the bridges added."""
        if not any((part.classes_after[:, 0, 0] >= 0).any() for part in self._assessments):
            message = tr("No bridge has a class. 'Classify bridges' says what is missing.")
            raise BridgeRiskError(message)
        self.columns = columns
        self.assessment = WorksAssessment._make(map(np.concatenate, zip(*self._assessments)))
        self._assessments.clear()
        projects: list[Project] = []
        if project_table:
            projects, self.warnings = parse_projects(
                project_table, self.actions, columns.keys, columns.code_header, self.options.years
            )
        row_of_bridge = self._select_rows()
        self._set_costs(projects, row_of_bridge)
        commitments = self._schedule_commitments(projects, row_of_bridge)
        self._build_problem(commitments, progress)

    def _select_rows(self) -> Indexes:
        """Return the row that represents each bridge: an inspected one, of the highest class."""
        bridges, assessment = self.columns.keys.of_row, self.assessment
        order = np.lexsort((-assessment.classes_after[:, 0, 0], ~assessment.is_inspected))
        distinct, indexes = np.unique(bridges[order], return_index=True)
        rows: Indexes = order[indexes[distinct >= 0]]
        self.is_repeated = bridges >= 0
        self.is_repeated[rows] = False
        return rows

    def _set_costs(self, projects: Sequence[Project], row_of_bridge: Indexes) -> None:
        lengths, widths = np.hstack(self._sizes)
        replacement = lengths * widths * (self.options.unit_cost or np.nan)
        if (provided := self.columns.replacement_costs) is not None:
            replacement = np.where(np.isnan(provided) | (provided == 0), replacement, provided)
        fractions = [action.cost_fraction for action in self.space.action_list]
        self.costs = np.outer(replacement, fractions).round(2)
        self.costs[~(self.costs > 0)] = np.nan
        self.is_excluded = np.zeros(self.costs.shape, dtype=bool)
        for project in projects:
            row = row_of_bridge[project.bridge]
            actions = slice(1, None) if project.action is None else project.action + 1
            if project.status == "excluded":
                self.is_excluded[row, actions] = True
            elif not np.isnan(project.cost):
                self.costs[row, actions] = round(project.cost, 2)
        if np.isnan(self.costs).all():
            message = tr(
                "No bridge has a cost. Give REPLACEMENT_COST, or UNIT_COST with each bridge's "
                "length and width. DECK_WIDTH may be a constant."
            )
            raise BridgeRiskError(message)
        self.costs[:, 0] = 0
        weights = lengths if self.columns.weights is None else self.columns.weights
        self.weights = np.where(weights >= 0, weights, np.nan)
        if not (self.weights > 0).any():
            message = tr(
                "No bridge has a positive weight. Give the bridges' lengths, or set WEIGHT: 1 "
                "counts every bridge alike."
            )
            raise BridgeRiskError(message)

    def _schedule_commitments(
        self, projects: Sequence[Project], row_of_bridge: Indexes
    ) -> dict[int, list[tuple[int, int]]]:
        """Return the committed (action, year) steps by row. Undated ones go as early as fits."""
        years = self.options.years
        self.budgets = np.full(len(years), np.floor(round(self.options.budget * CENTS, 3)), float)
        steps = [
            (project.year, int(row_of_bridge[project.bridge]), (project.action or 0) + 1)
            for project in projects
            if project.status == "committed"
        ]
        commitments = defaultdict(list)
        steps.sort(key=lambda step: (step[0] is None, -self.costs[step[1:]]))
        for year, row, action in dict.fromkeys(steps):
            cost, label = np.round(self.costs[row, action] * CENTS), self.columns.get_label(row)
            if np.isnan(cost):
                message = tr("PROJECTS: the committed works on {bridge} need a cost.", bridge=label)
                raise BridgeRiskError(message)
            index = int((self.budgets >= cost).argmax()) if year is None else years.index(year)
            self.budgets[index] -= cost
            if self.budgets[index] < 0:
                message = tr(
                    "PROJECTS: with {bridge}, the works committed in {year} exceed BUDGET by "
                    "{amount}. Raise BUDGET, move works to another year, or give only the part of "
                    "the cost that this budget pays.",
                    bridge=label,
                    year=years[index],
                    amount=format_money(-self.budgets[index] / CENTS),
                )
                raise BridgeRiskError(message)
            commitments[row].append((action, index))
        return commitments

    def _build_problem(
        self, commitments: dict[int, list[tuple[int, int]]], progress: Progress
    ) -> None:
        options, space = self.options, self.space
        discounts = (1 + options.discount_percent / 100) ** -np.arange(options.horizon, dtype=float)
        class_weights = np.array(options.class_weights, dtype=float)
        benefits = compute_benefits(
            self.assessment, space, self.chain, class_weights, discounts, progress
        )
        is_allowed = ~np.isnan(self.costs) & ~self.is_excluded
        is_allowed[self.is_repeated | np.isnan(self.weights), 1:] = False
        costs = np.where(is_allowed, self.costs * CENTS, 0).round()
        weights = np.nan_to_num(self.weights)
        min_gain = _MIN_GAIN * class_weights[-1] / CLASS_WEIGHTS[-1]
        self.committed_plans = np.zeros(len(costs), dtype=np.intp)
        self.committed_benefits = np.zeros(len(costs))
        extensions = {}
        for row, steps in commitments.items():
            plan = space.find_plan(steps)
            if plan is None or self.is_excluded[row, [action for action, _ in steps]].any():
                message = tr(
                    "PROJECTS: the works on {bridge} conflict. Commit at most two, none of them "
                    "excluded, none with or after a replacement, and none that only repeats "
                    "another's effect within {years} years.",
                    years=MIN_REPEAT_YEARS,
                    bridge=self.columns.get_label(row),
                )
                raise BridgeRiskError(message)
            self.committed_plans[row] = plan
            self.committed_benefits[row] = benefits[row, plan] * weights[row]
            # Another action may be added. The committed one is already paid.
            gains = benefits[row] - benefits[row, plan]
            is_extension = (space.steps == plan).any(axis=1) & (np.ptp(space.actions, axis=1) > 0)
            is_extension &= is_allowed[row, space.actions].all(axis=1) & (gains > min_gain)
            is_extension &= self.assessment.is_inspected[row]
            extensions[row] = np.where(is_extension, gains, -np.inf)
            costs[row, space.actions[plan]] = 0
        for rows in np.array_split(np.arange(len(costs)), 1 + len(costs) // 1000):
            chunk = benefits[rows]
            # Each step must add to the benefit of the other alone.
            is_pair = space.actions[:, 0] > 0
            alone = np.maximum(*(chunk[:, steps] for steps in space.steps.T)).clip(0) * is_pair
            is_useful = chunk > alone + min_gain
            for actions in space.actions.T:
                is_useful &= is_allowed[rows][:, actions]
            benefits[rows] = np.where(is_useful, chunk, -np.inf)
        for row, gains in extensions.items():
            benefits[row] = gains
        benefits[weights == 0] = -np.inf
        benefits *= np.where(weights > 0, weights, 1)[:, None]
        benefits[:, 0] = 0
        self.problem = SelectionProblem(benefits, costs, space.actions, space.years, self.budgets)
