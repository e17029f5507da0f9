"""Selects one plan for each bridge within yearly budgets: a multiple-choice knapsack.

A Lagrangian relaxation, with one price for each year, gives the upper bound and guides a diving
heuristic. If a gap remains and scipy is installed, `milp` searches the plans near the optimum.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..common.optional_packages import get_import_error_message
from ..common.progress import SILENT, Progress

Floats = NDArray[np.float64]
Indexes = NDArray[np.intp]

_CHUNK_CELL_COUNT = 500_000
_MAX_PRICING_ROUNDS = 25
_MAX_NEWTON_STEPS = 30
_CANDIDATE_MARGIN = 0.01  # of a plan's priced cost, by which it may trail its bridge's best plan
_TEMPERATURES = (1e-2, 2e-3, 4e-4)  # of the smoothed dual, as fractions of a bridge's benefit
_TARGET_GAP = 0.005
_MAX_EXACT_BRIDGE_COUNT = 30  # up to this count, the target gap is zero
_MAX_MILP_ALTERNATIVES = 3000
_MILP_TIMEOUT = 20  # seconds


@dataclass(frozen=True)
class SelectionProblem:
    """n bridges and p plans of two steps. Plan 0 has no benefit and no cost."""

    benefits: NDArray[np.floating]  # (n, p); -inf for a forbidden plan
    costs: Floats  # (n, actions), whole numbers so that sums are exact
    actions: Indexes  # (p, 2) columns of `costs`
    years: Indexes  # (p, 2) indexes of `budgets`
    budgets: Floats  # (years,)

    def compute_spending(self, rows: Indexes, plans: Indexes) -> Floats:
        """Return the (m, years) spending of the m pairs of `rows` and `plans`."""
        spending = np.zeros((len(plans), len(self.budgets)))
        for actions, years in zip(self.actions[plans].T, self.years[plans].T):
            spending[np.arange(len(plans)), years] += self.costs[rows, actions]
        return spending

    def flag_affordable(self, rows: Indexes, budgets: Floats) -> NDArray[np.bool_]:
        """Flag the (len(rows), p) plans that fit in `budgets` by themselves."""
        first, second = (self.costs[rows][:, actions] for actions in self.actions.T)
        first = first + second * (self.years[:, 0] == self.years[:, 1])
        first_budgets, second_budgets = budgets[self.years.T]
        return np.asarray((first <= first_budgets) & (second <= second_budgets))

    def iter_reduced_benefits(
        self, rows: Indexes, prices: Floats
    ) -> Iterator[tuple[Indexes, Floats, Floats]]:
        """Yield chunks of `rows`, with their (m, p) benefits less priced costs, and those costs."""
        plan_prices = np.zeros((self.costs.shape[1], len(self.actions)))
        for actions, years in zip(self.actions.T, self.years.T):
            plan_prices[actions, np.arange(len(actions))] += prices[years]
        for chunk in np.array_split(rows, 1 + len(rows) * len(self.actions) // _CHUNK_CELL_COUNT):
            priced_costs = self.costs[chunk] @ plan_prices
            reduced = self.benefits[chunk] - priced_costs
            large = np.flatnonzero(2 * self.costs[chunk].max(axis=1) > self.budgets.min())
            is_affordable = self.flag_affordable(chunk[large], self.budgets)
            reduced[large] = np.where(is_affordable, reduced[large], -np.inf)
            yield chunk, reduced, priced_costs

    def sum_benefits(self, plans: Indexes) -> float:
        return float(self.benefits[np.arange(len(plans)), plans].sum(dtype=float))


class Selection(NamedTuple):
    plans: Indexes  # (n,)
    benefit: float
    bound: float  # no selection has a greater benefit

    @property
    def gap(self) -> float:
        return max(1 - self.benefit / self.bound, 0.0) if self.bound > 0 else 0.0


class _Candidates:
    """m pairs of a bridge and a plan other than plan 0, sorted by bridge."""

    def __init__(self, problem: SelectionProblem, keys: Indexes) -> None:
        self.keys = keys
        self.rows, self.plans = np.divmod(keys, len(problem.actions))
        self.benefits = problem.benefits[self.rows, self.plans].astype(float)
        self.spending = problem.compute_spending(self.rows, self.plans)
        is_first = np.diff(self.rows, prepend=-1) > 0
        self.starts, self.groups = np.flatnonzero(is_first), is_first.cumsum() - 1
        self.scales = np.maximum.reduceat(np.abs(self.benefits), self.starts) + 1e-12

    def evaluate_dual(self, prices: Floats, temperature: float) -> tuple[float, Floats]:
        """Return the sum of each bridge's soft maximum, and the (m,) softmax fractions."""
        widths = temperature * self.scales
        scores = (self.benefits - self.spending @ prices) / widths[self.groups]
        maxima = np.maximum.reduceat(scores, self.starts).clip(0)
        weights = np.exp((scores - maxima[self.groups]).clip(-50))
        totals = np.add.reduceat(weights, self.starts) + np.exp(-maxima.clip(max=50))
        return float(widths @ (maxima + np.log(totals))), weights / totals[self.groups]

    def minimise_dual(
        self, prices: Floats, budgets: Floats, temperatures: Sequence[float] = _TEMPERATURES
    ) -> tuple[Floats, Floats]:
        """Return the optimal prices and the fractions at them, by damped Newton steps."""
        # The least curvature: a step is at most about the typical ratio of benefit to cost.
        total_cost = self.spending.sum() + 1
        min_curvature = (budgets.mean() + 1) * total_cost / (np.abs(self.benefits).sum() + 1e-12)
        for temperature in temperatures:
            value, fractions = self.evaluate_dual(prices, temperature)
            for _ in range(_MAX_NEWTON_STEPS):
                active = np.flatnonzero(fractions > 1e-9)
                spending, groups = self.spending[active], self.groups[active]
                weighted = spending * fractions[active, None]
                gradient = budgets - weighted.sum(axis=0)
                starts = np.flatnonzero(np.diff(groups, prepend=-1))
                means = np.add.reduceat(weighted, starts)
                widths = temperature * self.scales[groups, None]
                hessian = (weighted / widths).T @ spending - (means / widths[starts]).T @ means
                hessian += min_curvature * np.eye(len(prices))
                is_free = (prices > 0) | (gradient < 0)
                step = np.zeros(len(prices))
                step[is_free] = np.linalg.solve(hessian[is_free][:, is_free], gradient[is_free])
                if gradient @ step <= 1e-3 * temperature * (value + prices @ budgets):
                    break
                for length in 0.25 ** np.arange(10):
                    trial = (prices - length * step).clip(0)
                    trial_value, trial_fractions = self.evaluate_dual(trial, temperature)
                    if trial_value + trial @ budgets < value + prices @ budgets:
                        prices, value, fractions = trial, trial_value, trial_fractions
                        break
                else:
                    break
        return prices, fractions


def _estimate_prices(problem: SelectionProblem, rows: Indexes) -> Floats:
    """Return equal prices at which the bridges' best ratios use up the budgets."""
    ratios, costs = [], []
    unit_prices = np.ones(len(problem.budgets))
    for _, reduced, plan_costs in problem.iter_reduced_benefits(rows, unit_prices):
        by_plan = (reduced + plan_costs) / (plan_costs + 1)
        ratios.append(by_plan.max(axis=1))
        costs.append(plan_costs[np.arange(len(by_plan)), by_plan.argmax(axis=1)])
    order = np.argsort(-np.concatenate(ratios))
    index = np.searchsorted(np.concatenate(costs)[order].cumsum(), problem.budgets.sum())
    return np.asarray(unit_prices * np.append(np.concatenate(ratios)[order], 0)[index])


def _solve_relaxation(
    problem: SelectionProblem, rows: Indexes, progress: Progress
) -> tuple[Floats, float, Indexes]:
    """Return the prices, their bound and the keys of the candidates, by column generation."""
    prices = best_prices = _estimate_prices(problem, rows)
    bound, restricted_bound = np.inf, -np.inf
    keys = np.empty(0, dtype=np.intp)
    for _ in range(_MAX_PRICING_ROUNDS):
        progress.check_cancelled()
        value, parts = float(prices @ problem.budgets), [keys]
        for chunk, reduced, priced_costs in problem.iter_reduced_benefits(rows, prices):
            maxima = reduced.max(axis=1, keepdims=True)
            value += float(maxima.sum())
            is_near = reduced + _CANDIDATE_MARGIN * priced_costs >= maxima
            is_near[:, 0] = False
            indexes, plans = np.divmod(np.flatnonzero(is_near), len(problem.actions))
            parts.append(chunk[indexes] * len(problem.actions) + plans)
        if value < bound:
            bound, best_prices = value, prices
        keys = np.unique(np.concatenate(parts))
        if not len(keys) or bound - restricted_bound <= 1e-3 * bound:
            break
        candidates = _Candidates(problem, keys)
        prices, _ = candidates.minimise_dual(prices, problem.budgets)
        dual_value, _ = candidates.evaluate_dual(prices, 1e-9)
        restricted_bound = dual_value + float(prices @ problem.budgets)
    return best_prices, bound, keys


def _dive(problem: SelectionProblem, keys: Indexes, prices: Floats, progress: Progress) -> Indexes:
    """Round the relaxation, the most expensive bridges first, and price the rest again."""
    plans = np.zeros(len(problem.costs), dtype=np.intp)
    remaining = problem.budgets.copy()
    while len(keys):
        progress.check_cancelled()
        candidates = _Candidates(problem, keys)
        prices, fractions = candidates.minimise_dual(prices, remaining, _TEMPERATURES[1:2])
        means = np.add.reduceat(candidates.spending * fractions[:, None], candidates.starts)
        is_used = means.sum(axis=1) > 0
        likely_costs = candidates.spending.sum(axis=1) * (fractions > 0.01)
        sizes = np.maximum.reduceat(likely_costs, candidates.starts)
        if not sizes.any():
            break
        groups = np.argsort(-sizes, kind="stable")[: 1 + (sizes[is_used] > 0).sum() // 3]
        ends = np.append(candidates.starts[1:], len(keys))
        error = np.zeros(len(remaining))  # rounded minus fractional spending
        for group in groups.tolist():
            options = np.arange(candidates.starts[group], ends[group])
            is_optional = fractions[options].sum() < 0.99
            options = options[(candidates.spending[options] <= remaining).all(axis=1)]
            options = options[fractions[options] >= 0.1 * fractions[options].max(initial=0)]
            error -= means[group]
            distances = np.square(error + candidates.spending[options]).sum(axis=1)
            if len(options) and not (is_optional and error @ error < distances.min()):
                option = options[distances.argmin()]
                plans[candidates.rows[option]] = candidates.plans[option]
                remaining -= candidates.spending[option]
                error += candidates.spending[option]
        is_open = ~np.isin(candidates.groups, groups)
        keys = keys[is_open & (candidates.spending <= remaining).all(axis=1)]
    return plans


def _spend_remainder(problem: SelectionProblem, rows: Indexes, plans: Indexes) -> None:
    """Change `plans` in place, one bridge at a time, while a better plan fits the budgets."""
    remaining = problem.budgets - problem.compute_spending(rows, plans[rows]).sum(axis=0)
    min_costs = np.where(problem.costs[rows] > 0, problem.costs[rows], np.inf).min(axis=1)
    order = np.argsort(-problem.benefits.max(axis=1)[rows] / min_costs, kind="stable")
    for index in order.tolist():
        row = rows[index : index + 1]
        if plans[row[0]] or not remaining.max() < min_costs[index] < np.inf:
            available = remaining + problem.compute_spending(row, plans[row])[0]
            is_affordable = problem.flag_affordable(row, available)
            plans[row] = np.where(is_affordable, problem.benefits[row], -np.inf).argmax()
            remaining = available - problem.compute_spending(row, plans[row])[0]


def _search_core(
    problem: SelectionProblem,
    rows: Indexes,
    prices: Floats,
    start: Selection,
    node_limit: int,
    progress: Progress,
) -> Selection:
    """Improve `start` with `milp`, over the plans that lose least at `prices`."""
    from scipy.optimize import LinearConstraint, milp
    from scipy.sparse import csr_matrix

    # A selection with a plan has at most the bound, less that plan's loss.
    max_loss = start.bound * (1 + 1e-9) - start.benefit
    keys, losses = np.empty(0, dtype=np.intp), np.empty(0)
    for chunk, reduced, _ in problem.iter_reduced_benefits(rows, prices):
        loss = reduced.max(axis=1, keepdims=True) - reduced
        indexes, plans = np.nonzero(loss <= max_loss)
        keys = np.append(keys, chunk[indexes] * len(problem.actions) + plans)
        losses = np.append(losses, loss[indexes, plans])
        if len(alternatives := losses[losses > 0]) > _MAX_MILP_ALTERNATIVES:
            max_loss = np.sort(alternatives)[_MAX_MILP_ALTERNATIVES]
            keys, losses = keys[losses < max_loss], losses[losses < max_loss]
    keys = np.union1d(keys, rows * len(problem.actions) + start.plans[rows])
    core = _Candidates(problem, keys[keys % len(problem.actions) > 0])
    if not (count := len(core.keys)):
        return start._replace(bound=max(start.benefit, start.bound - max_loss))
    unit = problem.budgets.max() / 1e4 + 1
    constraints = [
        LinearConstraint(csr_matrix((np.ones(count), (core.groups, np.arange(count)))), 0, 1),
        LinearConstraint(csr_matrix(core.spending.T / unit), 0, problem.budgets / unit),
    ]
    gap = _TARGET_GAP if len(rows) > _MAX_EXACT_BRIDGE_COUNT else 0
    scale = 1e4 / start.bound
    options = {"mip_rel_gap": gap, "node_limit": node_limit, "time_limit": _MILP_TIMEOUT}
    solve = partial(milp, integrality=1, bounds=(0, 1), constraints=constraints, options=options)
    result = progress.run_cancellable(lambda: solve(-scale * core.benefits))
    if result.x is None or (core.spending[result.x > 0.5].sum(axis=0) > problem.budgets).any():
        return start
    plans = np.zeros_like(start.plans)
    plans[core.rows[result.x > 0.5]] = core.plans[result.x > 0.5]
    _spend_remainder(problem, rows, plans)
    plans = max(start.plans, plans, key=problem.sum_benefits)
    bound = min(start.bound, max(-result.mip_dual_bound / scale, start.bound - max_loss))
    return Selection(plans, problem.sum_benefits(plans), bound)


def select_plans(
    problem: SelectionProblem,
    is_eligible: NDArray[np.bool_] | None = None,
    progress: Progress = SILENT,
    node_limit: int = 2000,
) -> Selection:
    """Select the plans of the (n,) `is_eligible` bridges, by default all. Others get plan 0.

    `node_limit` bounds the search of `milp`, and 0 disables it.
    """
    has_benefit = problem.benefits.max(axis=1) > 0
    rows = np.flatnonzero(has_benefit if is_eligible is None else has_benefit & is_eligible)
    prices, bound, keys = _solve_relaxation(problem, rows, progress)
    plans = _dive(problem, keys, prices, progress)
    _spend_remainder(problem, rows, plans)
    selection = Selection(plans, problem.sum_benefits(plans), bound)
    target_gap = _TARGET_GAP if len(rows) > _MAX_EXACT_BRIDGE_COUNT else 1e-9
    if node_limit and selection.gap > target_gap and not get_import_error_message("scipy.optimize"):
        return _search_core(problem, rows, prices, selection, node_limit, progress)
    return selection
