"""Selection of the bridges to inspect, within a budget."""

from __future__ import annotations

from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..common.messages import tr, translatable, translatable_dict
from ..common.progress import SILENT, Progress
from ..schema.bridge_key import BridgeKeys
from ..schema.display_labels import clip_for_display, format_probability
from ..schema.estimates import Estimates
from .work_list import WorkList

_COST_TOLERANCE = 1e-6
AGED_CRITERION = "p_h_today"
CRITERIA = translatable_dict(
    p_h="Probability of the High class",
    p_mh_or_h="Probability of Medium-high or High",
    score="Expected level, 1 to 5",
    p_h_today="Probability of High today, given the age of each inspection",
    p_h_detour="Probability of High × length of the detour",
    p_h_cut_off="Probability of High × people or places cut off",
)
_VALUE_TEMPLATES = translatable_dict(
    p_h="Probability of High: {percentage}.",
    p_mh_or_h="Probability of Medium-high or High: {percentage}.",
    score="Expected level: {value:.2f} of 5.",
    p_h_today="Probability of High today: {percentage}.",
)
TIE_BREAK = translatable(
    "Ties go to the higher expected level, then the higher probability of the High class, then "
    "the lower code."
)


class PlanReason(IntEnum):
    """The reason for a row's status. Values below LATER are planned; from NO_CLASS, errors."""

    REQUIRED, RISK, RANDOM, OVERDUE, DUE, SPECIAL = range(6)
    LATER, UNFUNDED, NOT_REQUESTED, RECORDED, INSPECTED, REPEATED = range(6, 12)
    NO_CLASS, PARTIAL_CLASS, CONFLICT, UNDATED = range(12, 16)
    NO_COST, NO_OWNER, EXCEEDS_BUDGET, REQUIRED_UNFUNDED = range(16, 20)

    def get_status(self) -> str:
        """Return the code of the plan's status field."""
        if self >= PlanReason.NO_CLASS:
            return "attention"
        return "later" if self is PlanReason.NOT_REQUESTED else self.name.lower()


_PENDING = (PlanReason.LATER, PlanReason.REQUIRED_UNFUNDED)
_INSPECTED = (PlanReason.CONFLICT, PlanReason.UNDATED, PlanReason.RECORDED, PlanReason.INSPECTED)
_REASON_MESSAGES = translatable_dict(
    REQUIRED="Must be included.",
    RANDOM="Drawn at random, to keep later training unbiased.",
    LATER="Beyond the budget.",
    UNFUNDED="Beyond the budget.",
    NOT_REQUESTED="This plan has no first inspections.",
    RECORDED="Already has a recorded class.",
    INSPECTED="Has already been inspected.",
    REPEATED="Another row has the same code, and stands for it.",
    NO_CLASS="Has no class, so its risk is unknown. Complete its data.",
    PARTIAL_CLASS="Lacks a PGA or other data, so its seismic class is unknown and may be higher.",
    CONFLICT="Its recorded class is impossible under its own data. Check both.",
    UNDATED="The date of its last inspection is unknown, so it may be overdue. Add it.",
    NO_COST="Its cost is missing, negative or unreadable.",
    NO_OWNER="Has no owner, so no budget covers it.",
    EXCEEDS_BUDGET="Costs more than a whole year's budget.",
    REQUIRED_UNFUNDED="Must be included, but the budget does not reach it.",
)


def compute_criterion(
    estimates: Estimates, criterion: str, consequence: NDArray[np.float64] | float = 1
) -> NDArray[np.float64]:
    """Return the (n,) values of a key of CRITERIA. `consequence` weights the probabilities."""
    if criterion == "score":
        return np.round(estimates.score, 9)
    classes = 2 if criterion == "p_mh_or_h" else 1
    return np.round(estimates.probabilities[:, -classes:].sum(axis=1) * consequence, 9)


def rank_by_risk(
    estimates: Estimates,
    criterion: str = "p_h",
    consequence: NDArray[np.float64] | float = 1,
    key_rank: NDArray[np.integer] | None = None,
) -> NDArray[np.intp]:
    """Return all (n,) row indices by descending `criterion`, with ties ordered by `key_rank`.

    Rows without a class come first, since their risk is unknown.
    """
    keys: list[NDArray[Any]] = [] if key_rank is None else [-key_rank]
    keys += [compute_criterion(estimates, "p_h"), compute_criterion(estimates, "score")]
    keys.append(compute_criterion(estimates, criterion, consequence))
    return np.lexsort([-np.nan_to_num(key, nan=np.inf) for key in keys])


@dataclass(frozen=True)
class Budget:
    amount: float = np.inf  # for each owner and year
    years: int = 1
    random_fraction: float = 0
    seed: int = 0


@dataclass(frozen=True)
class PlanningInputs:
    """The optional (n,) columns that a plan uses besides the estimates."""

    cost: NDArray[np.float64] | None = None  # without it, every bridge costs 1
    owner: NDArray[np.integer] | None = None  # an index, -1 for none
    required: NDArray[np.bool_] | None = None
    inspected: NDArray[np.bool_] | None = None
    conflict: NDArray[np.bool_] | None = None
    conflict_message: NDArray[np.object_] | None = None  # names the fact and the class it allows
    understated: NDArray[np.bool_] | None = None  # its combined class lacks the seismic component
    keys: BridgeKeys | None = None  # without it, each row is a bridge and ties keep the row order
    consequence: NDArray[np.float64] | None = None  # of a closure; it multiplies the criterion
    work_list: WorkList | None = None  # without it, the plan holds first inspections only
    aged_estimates: Estimates | None = None  # for AGED_CRITERION; they set only the order

    def get_column(self, name: str, row_count: int, default: float = False) -> NDArray[Any]:
        """Return the column `name`, or one filled with `default` if it is None."""
        column = getattr(self, name)
        return np.full(row_count, default) if column is None else np.asarray(column)


@dataclass(frozen=True)
class InspectionPlan:
    """A plan for n rows. Arrays have shape (n,), except `order`."""

    estimates: Estimates
    criterion: str
    reason_codes: NDArray[np.integer]
    ranking: NDArray[np.intp]  # every row, riskiest first
    order: NDArray[np.intp]  # the selected rows, in order of inspection
    year: NDArray[np.float64]  # from 0; NaN unless selected
    spent: NDArray[np.float64]  # the cumulative cost per owner and year, including this row
    inputs: PlanningInputs

    @property
    def rank(self) -> NDArray[np.float64]:
        rank = np.full(len(self.reason_codes), np.nan)
        rank[self.order] = np.arange(1, len(self.order) + 1)
        return rank

    @property
    def expected_h(self) -> float:
        return float(np.nansum(self.estimates.probabilities[self.order, -1]))

    @property
    def uninspected_rows(self) -> NDArray[np.intp]:
        """The rows of all bridges that await a first inspection."""
        is_pending = ~np.isin(self.reason_codes, (PlanReason.REPEATED, PlanReason.CONFLICT))
        is_pending &= ~self.estimates.recorded
        is_pending &= ~self.inputs.get_column("inspected", len(is_pending))
        return np.flatnonzero(is_pending)

    @property
    def unfunded_rows(self) -> NDArray[np.intp]:
        """The rows with a due or special visit that is not planned by its year, by precedence."""
        if (work_list := self.inputs.work_list) is None:
            return self.order[:0]
        is_unfunded = np.nan_to_num(self.year, nan=np.inf) > work_list.required_year
        is_unfunded &= self.reason_codes != PlanReason.REPEATED
        return work_list.sort_rows(self.ranking[is_unfunded[self.ranking]], 0)

    @property
    def attention_rows(self) -> NDArray[np.intp]:
        return self.ranking[self.reason_codes[self.ranking] >= PlanReason.NO_CLASS]

    def count_rows(self, *reasons: PlanReason) -> int:
        return int(np.isin(self.reason_codes, reasons).sum())

    def sort_visits(self, *keys: NDArray[Any] | None) -> NDArray[np.intp]:
        """Return the planned rows by year, then by each (n,) column of `keys`, then by rank."""
        columns = [key[self.order] for key in (self.year, *keys) if key is not None]
        return self.order[np.lexsort(columns[::-1])]

    def compute_visit_order(self, *keys: NDArray[Any] | None) -> NDArray[np.float64]:
        """Return the (n,) order of visits within each year, as `sort_visits` sorts by `keys`."""
        rows = self.sort_visits(*keys)
        years = self.year[rows]
        visits = np.full(len(self.reason_codes), np.nan)
        visits[rows] = np.arange(1, len(rows) + 1) - np.searchsorted(years, years)
        return visits

    def get_statuses(self, rows: NDArray[Any]) -> NDArray[np.object_]:
        statuses = np.array([reason.get_status() for reason in PlanReason], dtype=object)
        return np.asarray(statuses[self.reason_codes[rows]])

    def format_reasons(self, rows: NDArray[Any]) -> list[str]:
        """Return the translated reason for the status of each of `rows`."""
        messages = {PlanReason[name].value: tr(text) for name, text in _REASON_MESSAGES.items()}
        estimates = (self.inputs.aged_estimates or self.estimates).take(rows)
        values = compute_criterion(estimates, self.criterion)
        template = _VALUE_TEMPLATES.get(self.criterion, _VALUE_TEMPLATES["p_h"])
        displayed = np.round(values if self.criterion == "score" else clip_for_display(values), 2)
        displayed[(values.round(9) > 0) & (values < 0.005)] = 0.001  # formatted as <1%
        displayed = np.where(np.isnan(displayed) | estimates.recorded, -1, displayed).tolist()
        texts = {
            value: tr(template, value=value, percentage=format_probability(value))
            if value >= 0
            else ""
            for value in set(displayed)
        }
        reasons = [
            f"{messages.get(reason, '')} {texts[value]}".strip()
            for reason, value in zip(self.reason_codes[rows].tolist(), displayed)
        ]
        inputs = self.inputs
        if inputs.work_list is not None:
            purposes = inputs.work_list.format_purposes(rows)
            reasons = [" ".join(filter(None, texts)) for texts in zip(purposes, reasons)]
        if inputs.conflict is not None and inputs.conflict_message is not None:
            for index in np.flatnonzero(inputs.conflict[rows]):
                if self.reason_codes[rows[index]] != PlanReason.CONFLICT:
                    reasons[index] += f" {messages[PlanReason.CONFLICT]}"
                if message := inputs.conflict_message[rows[index]]:
                    reasons[index] += f" {message}."
        return reasons


def build_plan(
    estimates: Estimates,
    criterion: str,
    budget: Budget,
    inputs: PlanningInputs,
    progress: Progress = SILENT,
) -> InspectionPlan:
    """Allocate `budget` for each owner and year: required rows, a random sample, then by risk.

    With `inputs.work_list`, its rule of precedence replaces the order of risk.
    """
    row_count = len(estimates)
    work_list = inputs.work_list
    costs = inputs.get_column("cost", row_count, 1.0)
    owner = inputs.get_column("owner", row_count, 0)
    required = inputs.get_column("required", row_count)
    consequence = inputs.get_column("consequence", row_count, 1.0)
    key_rank = np.arange(row_count) if inputs.keys is None else inputs.keys.rank_rows()
    tie_rank = key_rank
    required_year = np.full(row_count, np.inf)
    is_first = np.ones(row_count, dtype=bool)
    if work_list is not None:
        tie_rank = np.argsort(np.lexsort([key_rank, work_list.schedule.due]))
        required_year = np.where(required, 0, work_list.required_year)
        is_first = work_list.is_first
    ranking = rank_by_risk(inputs.aged_estimates or estimates, criterion, consequence, tie_rank)

    def sort_rows(year_index: int) -> NDArray[np.intp]:
        rows = ranking if work_list is None else work_list.sort_rows(ranking, year_index)
        return rows[np.argsort(~required[rows], kind="stable")]

    is_mandatory = np.isfinite(required_year)
    reason_codes = _screen_rows(estimates, budget, inputs, is_mandatory)
    if inputs.keys is not None:
        _mark_repeats(reason_codes, sort_rows(0), inputs.keys.of_row, owner, required_year)
    generator = np.random.RandomState(budget.seed)
    sample_indices = np.argsort(np.lexsort([estimates.score, key_rank]))
    year = np.full(row_count, np.nan)
    spent = np.full(row_count, np.nan)
    planned_rows = []
    for year_index in range(budget.years):
        order = sort_rows(year_index)
        is_candidate = np.isin(reason_codes, _PENDING) & (is_first | (required_year <= year_index))
        candidates = order[is_candidate[order]]
        candidates = candidates[np.argsort(owner[candidates], kind="stable")]
        # Resample each year: the remaining rows' previous keys are biased upwards.
        random_keys = np.where(is_first, generator.rand(row_count)[sample_indices], np.nan)
        for rows in np.split(candidates, np.flatnonzero(np.diff(owner[candidates])) + 1):
            progress.check_cancelled()
            reason_codes[rows] = _allocate_budget(
                reason_codes[rows], costs[rows], random_keys[rows], budget, inputs.cost is None
            )
            selected_rows = rows[reason_codes[rows] < PlanReason.LATER]
            year[selected_rows] = year_index
            spent[selected_rows] = np.round(np.cumsum(costs[selected_rows]), 6)
        planned_rows.append(order[year[order] == year_index])
    if work_list is not None:
        is_planned = reason_codes == PlanReason.RISK
        conditions = {
            PlanReason.OVERDUE: is_planned & work_list.is_overdue,
            PlanReason.SPECIAL: is_planned & work_list.is_special,
            PlanReason.DUE: is_planned & is_mandatory,
            PlanReason.UNFUNDED: (reason_codes == PlanReason.LATER) & is_mandatory,
        }
        reason_codes = np.select(list(conditions.values()), list(conditions), reason_codes)
    is_understated = inputs.get_column("understated", row_count)
    reason_codes[(reason_codes == PlanReason.LATER) & is_understated] = PlanReason.PARTIAL_CLASS
    order = np.concatenate(planned_rows)
    return InspectionPlan(estimates, criterion, reason_codes, ranking, order, year, spent, inputs)


def _screen_rows(
    estimates: Estimates, budget: Budget, inputs: PlanningInputs, is_mandatory: NDArray[np.bool_]
) -> NDArray[np.integer]:
    """Return the (n,) reason codes before allocation. Those in _PENDING compete for the budget.

    `is_mandatory` marks the rows of a work list that need a visit, inspected before or not.
    """
    row_count = len(estimates)
    costs = inputs.get_column("cost", row_count, 1.0)
    required = inputs.get_column("required", row_count)
    is_undated = is_unscheduled = is_not_requested = np.zeros(row_count, dtype=bool)
    if inputs.work_list is not None:
        is_undated, is_unscheduled = inputs.work_list.flag_missing_due_dates()
        is_not_requested = ~inputs.work_list.is_first
    exclusions = [
        (PlanReason.CONFLICT, inputs.get_column("conflict", row_count)),
        (PlanReason.UNDATED, is_undated),
        (PlanReason.NO_CLASS, is_unscheduled),
        (PlanReason.RECORDED, estimates.recorded),
        (PlanReason.INSPECTED, inputs.get_column("inspected", row_count)),
        (PlanReason.NOT_REQUESTED, is_not_requested),
        (PlanReason.NO_CLASS, ~estimates.classified & ~required),
    ]
    conditions = [
        *((reason, mask & ~is_mandatory) for reason, mask in exclusions),
        (PlanReason.NO_COST, ~(np.isfinite(costs) & (costs >= 0))),
        (PlanReason.NO_OWNER, inputs.get_column("owner", row_count, 0) < 0),
        (PlanReason.EXCEEDS_BUDGET, (costs > budget.amount) & (inputs.cost is not None)),
        (PlanReason.REQUIRED_UNFUNDED, required),
    ]
    reasons, masks = zip(*conditions)
    return np.asarray(np.select(masks, reasons, PlanReason.LATER))


def _mark_repeats(
    reason_codes: NDArray[np.integer],
    order: NDArray[np.intp],
    bridge: NDArray[np.integer],
    owner: NDArray[np.integer],
    required_year: NDArray[np.float64],
) -> None:
    """Mark all rows of a `bridge` and `owner` but one.

    That one has the lowest `required_year`, else is inspected, else is the first in `order`.
    """
    is_inspected = np.isin(reason_codes, _INSPECTED)
    is_pending = np.isin(reason_codes, _PENDING)
    rows = order[bridge[order] >= 0]
    rows = rows[np.lexsort((~is_pending[rows], ~is_inspected[rows], required_year[rows]))]
    keys = bridge[rows] * (owner.max(initial=0) + 2) + owner[rows] + 1
    _, first, group = np.unique(keys, return_index=True, return_inverse=True)
    representative = rows[first][group]
    is_duplicate = (representative != rows) & ~is_inspected[rows]
    reason_codes[rows[is_duplicate]] = PlanReason.REPEATED


def _allocate_budget(
    reason_codes: NDArray[np.integer],
    costs: NDArray[np.float64],
    random_keys: NDArray[np.float64],
    budget: Budget,
    is_bridge_count: bool,
) -> NDArray[np.integer]:
    """Update and return `reason_codes` for one owner and year. Rows are in order of precedence.

    A row whose `random_keys` is NaN is never sampled.
    """

    def select_rows(rows: NDArray[np.intp], allowance: float, reason: PlanReason) -> float:
        """Select the longest prefix of `rows` within `allowance`, and return its cost."""
        selected_rows = rows[np.cumsum(costs[rows]) <= allowance + _COST_TOLERANCE]
        reason_codes[selected_rows] = reason
        return float(costs[selected_rows].sum())

    total_budget = min(budget.amount, costs.sum())
    required = np.flatnonzero(reason_codes == PlanReason.REQUIRED_UNFUNDED)
    remaining = total_budget - select_rows(required, total_budget, PlanReason.REQUIRED)
    if (reason_codes == PlanReason.REQUIRED_UNFUNDED).any():
        return reason_codes
    random_budget = budget.random_fraction * total_budget
    allowance = min(np.floor(random_budget + 0.5) if is_bridge_count else random_budget, remaining)
    if allowance > 0:
        # Sample before selecting by risk: a sample of the remainder would be biased.
        others = np.flatnonzero((reason_codes == PlanReason.LATER) & ~np.isnan(random_keys))
        sample = others[np.argsort(random_keys[others])]
        remaining -= select_rows(sample, allowance, PlanReason.RANDOM)
    select_rows(np.flatnonzero(reason_codes == PlanReason.LATER), remaining, PlanReason.RISK)
    return reason_codes
