"""A solved works programme: its works, its baseline, and the reason for every bridge's status."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..common.messages import tr, translatable, translatable_dict
from ..common.progress import PROGRESS_BATCH_SIZE, SILENT, Progress
from ..deterioration.markov_chain import LEVEL_COUNT
from ..schema.attribute_types import CLASSES
from ..schema.display_labels import get_value_label
from ..schema.field_registry import WORKS_FIELDS
from .works_benefits import simulate_plans
from .works_planner import CENTS, WorksPlanner, format_money
from .works_solver import Floats, Indexes, select_plans

HIGH = LEVEL_COUNT - 1
_BUDGET_FACTORS = (0.5, 1, 1.5, 2)
_REASON_YEARS = 10  # after the works, when a reason compares the probabilities of H
_UNCLASSIFIED = translatable("It has no class.")
_UNINSPECTED = translatable("No inspection has given it a defect level or a class.")
_CONSTANT = translatable(
    "Its recorded class cannot be computed from its data, so the effect of works is unknown."
)
_NO_COST = translatable("It has no valid cost: give its length and width, or its replacement cost.")
# Why a bridge has no works, in order of precedence: its status, and its reason.
_NO_WORKS = (
    ("repeated", translatable("Another row has the same bridge.")),
    ("excluded", translatable("Excluded in PROJECTS.")),
    ("attention", _UNCLASSIFIED),
    ("attention", _CONSTANT),
    ("attention", _NO_COST),
    ("attention", translatable("It has no valid weight: give its length, or WEIGHT.")),
    ("inspect", translatable("Inspect first: it would get works if its estimate held.")),
    ("uninspected", _UNINSPECTED),
    ("unfunded", translatable("No action lowers its risk.")),
    ("unfunded", translatable("The works that it needs cost more than a year's budget.")),
    ("unfunded", translatable("Other bridges gain more from the same money.")),
)
_WARNINGS = translatable_dict(
    high="Inspected bridges that stay in class H: {count}.",
    inspect="Bridges to inspect first, which would get works if their estimates held: {count}.",
    attention="Bridges left out for a missing class, cost or weight, each with its reason: "
    "{count}.",
    committed="Bridges with committed works but no inspection: {count}.",
    repeated="Rows that repeat a bridge's code, left out: {count}.",
    undated="Findings without a usable date, taken as of AS_OF: {count}.",
    age="Inspected bridges without a year of construction, taken as 50 years old: {count}.",
)


class Work(NamedTuple):
    row: int
    action: int  # an index of PlanSpace.action_list
    year: int
    cost: float
    class_before: int  # 0 to 4, with the defects as last found; -1 for none
    class_after: int
    reason: str


class Need(NamedTuple):
    """A bridge that stays in class H or awaits an inspection, with the works that it needs."""

    row: int
    actions: str  # empty if none takes it out of class H
    cost: float  # of those; NaN if unknown
    reason: str


def get_class_label(level: int) -> str:
    return get_value_label(CLASSES[level]) if level >= 0 else ""


def select_worst_first(planner: WorksPlanner) -> Indexes:
    """Return the (n,) baseline plans: by class, then defect level, the cheapest lower class."""
    problem, assessment, space = planner.problem, planner.assessment, planner.space
    classes = assessment.classes_after[:, 0]
    first_plans = [space.find_plan([(action, 0)]) or 0 for action in range(classes.shape[1])]
    is_lower = (classes < classes[:, :1]) & np.isfinite(problem.benefits[:, first_plans])
    costs = np.where(is_lower & assessment.is_inspected[:, None], problem.costs, np.inf)
    plans = np.zeros(len(costs), dtype=np.intp)
    remaining = problem.budgets.copy()
    order = np.lexsort((-assessment.last_levels, -classes[:, 0]))
    for row, cost in zip(order.tolist(), costs[order].min(axis=1).tolist()):
        if cost <= remaining.max():
            year = int((remaining >= cost).argmax())
            plan = first_plans[costs[row].argmin()] + year
            if np.isfinite(problem.benefits[row, plan]):
                plans[row] = plan
                remaining[year] -= cost
    return plans


class WorksProgramme:
    """The programme of a prepared `planner`. Arrays have shape (n,), by row."""

    def __init__(self, planner: WorksPlanner, progress: Progress = SILENT) -> None:
        self.planner = planner
        self._progress = progress.disable_reporting()
        problem, assessment = planner.problem, planner.assessment
        selection = select_plans(problem, assessment.is_inspected, progress)
        progress.report_fraction(0.5)
        baseline = select_worst_first(planner)
        selected = max(selection.plans, baseline, key=problem.sum_benefits)
        self._committed_benefit = float(planner.committed_benefits.sum())
        self.benefit = problem.sum_benefits(selected) + self._committed_benefit
        self.baseline_benefit = problem.sum_benefits(baseline) + self._committed_benefit
        bound = selection.bound + self._committed_benefit
        self.gap = max(1 - self.benefit / bound, 0.0) if bound > 0 else 0.0
        self.plans = self._add_commitments(selected)
        self.classes = assessment.classes_after[:, 0, 0]
        self.final_classes = self._get_final_classes(self.plans)
        # The plans that uninspected bridges would get, if all competed for the budgets.
        self.estimated_plans = np.zeros_like(selected)
        if (problem.benefits.max(axis=1)[~assessment.is_inspected] > 0).any():
            competing = select_plans(problem, None, progress, node_limit=0).plans
            self.estimated_plans = competing * ~assessment.is_inspected
        self.is_high = (self.classes == HIGH) & ~planner.is_repeated
        reason_indexes = self._select_reasons()
        table = [*((status, tr(text)) for status, text in _NO_WORKS), ("funded", "")]
        # The reason is why a bridge has no works.
        self.statuses, self.reasons = np.array(table, dtype=object)[reason_indexes].T
        self.statuses[self.is_high & (self.statuses == "unfunded")] = "unfunded_h"
        self.works = self._list_works()
        progress.report_fraction(1)

    def _add_commitments(self, plans: Indexes) -> Indexes:
        return np.where(plans > 0, plans, self.planner.committed_plans)

    def _get_final_classes(self, plans: Indexes) -> NDArray[np.int8]:
        first, second = self.planner.space.actions[plans].T
        return self.planner.assessment.classes_after[np.arange(len(plans)), first, second]

    def _simulate(self, rows: Indexes, plans: Indexes) -> Floats:
        self._progress.check_cancelled()
        planner = self.planner
        return simulate_plans(
            planner.assessment, planner.space, planner.chain, rows, plans, planner.options.horizon
        )

    @cached_property
    def _needs(self) -> tuple[Indexes, Floats]:
        """The (n, 2) cheapest actions that leave a class below H, and their cost; inf for none."""
        planner = self.planner
        pairs = np.unique(planner.space.actions, axis=0)[1:]
        is_sufficient = planner.assessment.classes_after[:, pairs[:, 0], pairs[:, 1]] < HIGH
        # Repeating an action, such as a repair, is no single estimate.
        is_sufficient &= pairs[:, 0] != pairs[:, 1]
        costs = np.where(is_sufficient, planner.costs[:, pairs].sum(axis=2), np.inf)
        best = np.nan_to_num(costs, nan=1e300, posinf=np.inf).argmin(axis=1)
        return pairs[best], costs[np.arange(len(best)), best]

    def _select_reasons(self) -> Indexes:
        """Return each row's index in _NO_WORKS, or -1 if it has works."""
        planner = self.planner
        is_useful = np.isfinite(planner.problem.benefits[:, 1 : planner.space.steps.max() + 1])
        by_action = is_useful.reshape(len(is_useful), -1, planner.options.year_count).any(axis=2)
        min_costs = np.where(by_action, planner.costs[:, 1:], np.inf).min(axis=1)
        needed_costs = np.take_along_axis(planner.costs, self._needs[0], axis=1).max(axis=1)
        min_costs = np.where(self.is_high & np.isfinite(self._needs[1]), needed_costs, min_costs)
        conditions = [
            planner.is_repeated,
            planner.is_excluded[:, 1:].all(axis=1),
            self.classes < 0,
            planner.assessment.is_constant,
            np.isnan(planner.costs[:, 1:]).all(axis=1),
            np.isnan(planner.weights),
            self.estimated_plans > 0,
            ~planner.assessment.is_inspected,
            ~by_action.any(axis=1),
            min_costs > planner.options.budget,
        ]
        indexes = np.select(conditions, range(len(conditions)), len(conditions))
        return np.where(self.plans > 0, -1, indexes)

    def _list_works(self) -> list[Work]:
        """List the works by year, and within it by falling benefit over cost."""
        planner, space = self.planner, self.planner.space
        rows = np.flatnonzero(self.plans)
        plans = self.plans[rows]
        benefits = planner.committed_benefits[rows] + planner.problem.benefits[rows, plans].clip(0)
        ratios = benefits / (planner.costs[rows[:, None], space.actions[plans]].sum(axis=1) + 1)
        order = np.argsort(-ratios, kind="stable")
        works: list[Work] = []
        for chunk in np.array_split(rows[order], 1 + len(rows) // PROGRESS_BATCH_SIZE):
            outlooks = [self._simulate(chunk, self.plans[chunk] * flag) for flag in (0, 1)]
            for row, high in zip(chunk.tolist(), np.stack(outlooks, axis=-1)[:, :, HIGH]):
                works += self._iter_works(row, high)
        return sorted(works, key=lambda work: work.year)

    def _iter_works(self, row: int, high: Floats) -> Iterator[Work]:
        """Yield the works of `row`. `high` is (horizon, 2): P(H) without and with them."""
        planner, space, plan = self.planner, self.planner.space, self.plans[row]
        classes, previous = planner.assessment.classes_after[row].tolist(), 0
        steps = np.array([space.actions[plan], space.years[plan], space.steps[plan]]).T
        for action, year, step in steps[space.actions[plan] > 0].tolist():
            later = min(year + _REASON_YEARS, planner.options.horizon - 1)
            reason = tr(
                "Probability of class H in {year}: {after:.0%} with the works, {before:.0%} "
                "without.",
                year=planner.options.as_of.year + later,
                after=high[later, 1],
                before=high[later, 0],
            )
            before, after = classes[0][previous], classes[previous][action]
            if before != after:
                old, new = get_class_label(before), get_class_label(after)
                reason = f"{tr('From {before} to {after}.', before=old, after=new)} {reason}"
            if step in space.steps[planner.committed_plans[row]]:
                is_known = planner.assessment.is_inspected[row] and before >= 0
                caveat = tr(_UNINSPECTED if before >= 0 else _UNCLASSIFIED)
                reason = f"{tr('Committed in PROJECTS.')} {reason if is_known else caveat}"
            cost = float(planner.costs[row, action])
            yield Work(row, action, planner.options.years[year], cost, before, after, reason)
            previous = action

    def get_action_label(self, *actions: int) -> str:
        return " + ".join(self.planner.space.action_list[index].label for index in actions if index)

    @cached_property
    def unfunded(self) -> list[Need]:
        """The bridges that stay in class H: the inspected ones first, by falling need."""
        actions, costs = self._needs
        rows = np.flatnonzero(self.is_high & (self.final_classes == HIGH))
        is_inspected = self.planner.assessment.is_inspected
        rows = rows[np.lexsort((-np.nan_to_num(costs[rows], posinf=0), ~is_inspected[rows]))]
        needs = []
        for row in rows.tolist():
            reason = tr("Its works leave it in class H.") if self.plans[row] else self.reasons[row]
            need = Need(row, self.get_action_label(*actions[row]), float(costs[row]), reason)
            if np.isinf(need.cost):
                need = Need(row, "", np.nan, f"{reason} {tr('No action takes it out of class H.')}")
            needs.append(need)
        return needs

    def list_inspect_first(self) -> list[Need]:
        """List the bridges to inspect first, with their estimated works, by falling benefit."""
        planner, plans = self.planner, self.estimated_plans
        rows = np.flatnonzero(plans)
        rows = rows[np.argsort(-planner.problem.benefits[rows, plans[rows]], kind="stable")]
        return [
            Need(row, self.get_action_label(*pair), float(planner.costs[row, pair].sum()), "")
            for row, pair in zip(rows.tolist(), planner.space.actions[plans[rows]])
        ]

    def build_columns(self) -> dict[str, NDArray[Any]]:
        """Return WORKS_FIELDS. Of two works, they give the first action and year, and the total."""
        reasons = self.reasons.copy()
        actions = np.full(len(reasons), None, dtype=object)
        years, costs = np.full((2, len(reasons)), np.nan)
        for work in self.works:
            if actions[work.row] is None:
                actions[work.row] = self.planner.space.action_list[work.action].name
                years[work.row], costs[work.row] = work.year, work.cost
                reasons[work.row] = work.reason
            else:
                costs[work.row] += work.cost
                reasons[work.row] += " " + tr(
                    "Then, in {year}: {action}, to class {level}.",
                    year=work.year,
                    action=self.get_action_label(work.action),
                    level=get_class_label(work.class_after),
                )
        for need in self.unfunded:
            if not self.plans[need.row]:
                reasons[need.row] = need.reason
            if not np.isnan(need.cost):
                reasons[need.row] += " " + tr(
                    "To leave class H it needs {amount} euro: {action}.",
                    amount=format_money(need.cost),
                    action=need.actions,
                )
        return dict(zip(WORKS_FIELDS, (actions, years, costs, reasons, self.statuses)))

    def count_lowered(self, plans: Indexes) -> int:
        """Return the number of inspected bridges that `plans` take out of class H."""
        is_lowered = self.is_high & (self._get_final_classes(plans) < HIGH)
        return int((is_lowered & self.planner.assessment.is_inspected).sum())

    def format_headline(self) -> str:
        total = sum(work.cost for work in self.works)
        amount = format_money(total)
        if total >= 1e6:
            amount = tr("{amount:g} million", amount=round(total / 1e6, 2))
            amount = tr("1 million") if round(total / 1e6, 2) == 1 else amount
        count = self.count_lowered(self.plans)
        if not self.works:
            return tr("No works are funded.")
        if count == 1:
            return tr("{amount} euro takes 1 bridge out of class H.", amount=amount)
        return tr("{amount} euro takes {count} bridges out of class H.", amount=amount, count=count)

    @cached_property
    def outlook(self) -> Floats:
        """The (2, horizon, 5) expected bridges by class, without and with the works."""

        def sum_classes(rows: Indexes, plans: Indexes) -> Floats:
            chunks = np.array_split(rows, 1 + len(rows) // PROGRESS_BATCH_SIZE)
            return np.asarray(
                sum(self._simulate(chunk, plans[chunk]).sum(axis=0) for chunk in chunks)
            )

        no_plans, funded = np.zeros_like(self.plans), np.flatnonzero(self.plans)
        without = sum_classes(np.flatnonzero(~self.planner.is_repeated), no_plans)
        change = sum_classes(funded, self.plans) - sum_classes(funded, no_plans)
        return np.array([without, without + change]).clip(0)

    def compare_budgets(self) -> list[tuple[float, float, int]]:
        """List other yearly budgets, each with its benefit and its bridges taken out of class H."""
        planner, results = self.planner, []
        for factor in _BUDGET_FACTORS if planner.options.budget else ():
            budgets = planner.problem.budgets + (factor - 1) * planner.options.budget * CENTS
            benefit, plans = self.benefit, self.plans
            if budgets.min() < 0:  # it does not cover the commitments
                continue
            if factor != 1:
                problem = replace(planner.problem, budgets=budgets)
                selection = select_plans(
                    problem, planner.assessment.is_inspected, self._progress, node_limit=0
                )
                if factor < 1 or selection.benefit + self._committed_benefit > benefit:
                    benefit = selection.benefit + self._committed_benefit
                    plans = self._add_commitments(selection.plans)
            results.append((factor * planner.options.budget, benefit, self.count_lowered(plans)))
        return results

    def list_warnings(self) -> list[str]:
        """List what the programme leaves out or assumes, each with its number of bridges."""
        planner, assessment = self.planner, self.planner.assessment
        is_known = assessment.is_inspected & ~planner.is_repeated
        flags = {
            "high": is_known & (self.final_classes == HIGH),
            "inspect": self.estimated_plans > 0,
            "attention": self.statuses == "attention",
            "committed": (self.plans > 0) & ~is_known,
            "repeated": planner.is_repeated,
            "undated": assessment.is_undated & is_known,
            "age": assessment.is_age_assumed & is_known,
        }
        messages = [tr(_WARNINGS[key], count=flags[key].sum()) for key in flags if flags[key].any()]
        no_findings = tr(
            "No bridge has an inspected defect level or a recorded class, so none is funded. Use "
            "'Add inspections' first."
        )
        messages += [*planner.warnings, *planner.owner.list_warnings()]
        return messages if is_known.any() else [no_findings, *messages]
