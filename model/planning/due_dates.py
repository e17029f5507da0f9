"""Inspection due dates, next steps, and the constraints that records put on a class."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..common.messages import BridgeRiskError, tr, translatable
from ..mapping.lookup import parse_value
from ..parsing.dates import NO_DAY, add_months
from ..rules.eligibility import get_feasible_classes, get_recorded_levels
from ..rules.feasible_values import find_lowest_bit
from ..rules.rulebook import Rulebook
from ..rules.supersession import find_conflicts, resolve_records
from ..schema.attribute_types import CLASSES
from ..schema.attributes import RECORDED_CLASS
from ..schema.bridge_batch import BridgeBatch
from ..schema.display_labels import get_value_label
from ..schema.estimates import Estimates
from ..schema.field_registry import SCHEDULE_FIELDS
from ..schema.result_fields import compute_expected_levels
from ..schema.risks import Risk

STATES = SCHEDULE_FIELDS["due_state"].value_labels
OVERDUE, DUE, LATER, NEVER, UNDATED, NO_CLASS = STATES
# Yes/No fields that require a special inspection regardless of the class, with their labels.
SPECIAL_CAUSES = {
    "post_tensioned": translatable("Post-tensioned deck"),
    "near_slide": translatable("Near a landslide"),
    "in_flood": translatable("In a flood area"),
}
_PERIODIC = translatable("Periodic inspections")
_STEPS = (
    _PERIODIC,
    _PERIODIC,
    translatable("Preliminary assessment (Level 3) and extraordinary inspections"),
    translatable(
        "Preliminary assessment (Level 3), extraordinary inspections and continuous monitoring"
    ),
    translatable("Full assessment (Level 4) and continuous monitoring"),
)
_MAX_INTERVAL_MONTHS = 240
_MONTHS_PER_YEAR = 12
OVERALL = "overall"


def get_state_label(state: str) -> str:
    return tr(STATES[state]) if state in STATES else state


def _resolve_class_code(token: str) -> str:
    """Return the class code for a `token` such as MB or Medio-bassa, or `token` if it is none."""
    meaning = parse_value(RECORDED_CLASS, token)
    matches = (name for name in CLASSES if parse_value(RECORDED_CLASS, name) == meaning)
    return next(matches, token)


def parse_intervals(text: str, example: str) -> NDArray[np.int64]:
    """Parse `text`, five numbers or pairs such as H=3, into (5,) months for L to H."""
    pairs = re.findall(r"([A-Z][A-Z-]*)\s*[=:]\s*(\d+)", text.upper())
    numbers = re.findall(r"\d+", text)
    named = {_resolve_class_code(token): count for token, count in pairs}
    months_by_class = named or dict(zip(CLASSES, numbers))
    has_stray_text = re.search(r"\d\.\d|-\s*\d", text) or not pairs and re.search("[A-Za-z]", text)
    months = [int(months_by_class.get(name, "0")[:9]) for name in CLASSES]
    is_in_range = min(months) >= 1 and max(months) <= _MAX_INTERVAL_MONTHS
    if has_stray_text or not is_in_range or len(numbers) != len(CLASSES):
        message = tr(
            "INTERVALS needs a whole number of months, 1 to {most}, for each class, as in "
            "{example}.",
            most=_MAX_INTERVAL_MONTHS,
            example=example,
        )
        raise BridgeRiskError(message)
    if months != sorted(months, reverse=True):
        message = tr(
            "INTERVALS lets a higher class wait longer than a lower one. Give the months from "
            "the lowest class to the highest, as in {example}.",
            example=example,
        )
        raise BridgeRiskError(message)
    return np.array(months)


def format_intervals(intervals: Sequence[int] | NDArray[np.integer]) -> str:
    pairs = (f"{get_value_label(name)} {months}" for name, months in zip(CLASSES, intervals))
    return tr("Months between inspections: {intervals}", intervals=", ".join(pairs))


@dataclass(frozen=True)
class InspectionSchedule:
    """The next inspection of n bridges. Arrays have shape (n,)."""

    as_of: np.datetime64
    level: NDArray[np.integer]  # 0 to 4, and -1 without a class
    months: NDArray[np.float64]  # NaN without a class
    due: NDArray[np.datetime64]  # NaT without a class or a last inspection
    state: NDArray[np.object_]

    @property
    def horizon(self) -> NDArray[np.datetime64]:
        """The date one year after `as_of`."""
        return add_months(np.asarray(self.as_of), _MONTHS_PER_YEAR)

    def compute_workload(
        self, rows: NDArray[np.integer]
    ) -> tuple[NDArray[np.datetime64], NDArray[np.int64]]:
        """Return the (13,) months of the next year, and the (13, 5) inspection counts of `rows`.

        Short intervals recur within the year. An overdue inspection is not counted, but its
        recurrences are, from `as_of`.
        """
        first_month = self.as_of.astype("datetime64[M]")
        counts = np.zeros((_MONTHS_PER_YEAR + 1, len(CLASSES)), dtype=int)
        rows = rows[~np.isnat(self.due[rows])]
        start = np.maximum(self.due[rows], self.as_of)
        months = self.months[rows].astype(int)
        for repeat in range(_MONTHS_PER_YEAR + 1):
            days = add_months(start, repeat * months)
            is_counted = days < self.horizon if repeat else self.state[rows] == DUE
            month = (days[is_counted].astype("datetime64[M]") - first_month).astype(int)
            np.add.at(counts, (month, self.level[rows][is_counted]), 1)
        return first_month + np.arange(_MONTHS_PER_YEAR + 1).astype("timedelta64[M]"), counts


def build_schedule(
    level: NDArray[np.integer],
    last_dates: NDArray[np.datetime64],
    inspected: NDArray[np.bool_],
    intervals: NDArray[np.integer],
    as_of: date,
) -> InspectionSchedule:
    """Build the schedule from (n,) columns and the (5,) `intervals` in months.

    `last_dates` is NaT where the date of the last inspection is unknown.
    """
    today = np.datetime64(as_of, "D")
    has_date = ~np.isnat(last_dates)
    classified = level >= 0
    due = np.where(classified, add_months(last_dates, intervals[level]), NO_DAY)
    conditions = {
        NEVER: ~has_date & ~inspected,
        UNDATED: ~has_date,
        NO_CLASS: ~classified,
        OVERDUE: due < today,
        DUE: due <= add_months(np.asarray(today), _MONTHS_PER_YEAR),
    }
    state = np.select(list(conditions.values()), list(conditions), LATER).astype(object)
    months = np.where(classified, intervals[level], np.nan)
    return InspectionSchedule(today, level, months, due, state)


def format_next_steps(
    schedule: InspectionSchedule, is_final: NDArray[np.bool_]
) -> NDArray[np.object_]:
    """Return the (n,) next steps. `is_final` marks the overall classes that are not estimates."""
    steps = [*map(tr, _STEPS), tr("Complete its data")]  # the last is for no class
    provisional = [*(tr("{step}, provisional", step=step) for step in steps[:-1]), steps[-1]]
    after_first = [tr("First inspection. Then: {step}", step=step) for step in provisional]
    after_first[-1] = tr("First inspection, and complete its data")
    variant = np.select([is_final, schedule.state == NEVER], [0, 2], 1)
    texts = np.array([steps, provisional, after_first], dtype=object)
    return np.asarray(texts[variant, schedule.level])


def format_special_causes(flags: Mapping[str, NDArray[np.bool_]]) -> NDArray[np.object_]:
    """Return the (n,) causes of a special inspection, or None.

    `flags` holds an (n,) mask for keys of SPECIAL_CAUSES.
    """
    causes = [tr(SPECIAL_CAUSES[name]) for name in flags]
    texts = [
        "; ".join(cause for bit, cause in enumerate(causes) if combination >> bit & 1) or None
        for combination in range(2 ** len(causes))
    ]
    combinations = sum(flag.astype(int) << bit for bit, flag in enumerate(flags.values()))
    return np.asarray(np.array(texts, dtype=object)[combinations])


class ClassConstraints(NamedTuple):
    """(n,) columns. A level is -1, and a message None, where it does not apply."""

    min_level: NDArray[np.int64]  # that the facts allow, where they rule out the recorded class
    conflict_message: NDArray[np.object_]
    overall_level: NDArray[np.int64]  # the recorded overall class, where it still holds
    min_overall_level: NDArray[np.int64]  # where it is superseded or in conflict
    overall_message: NDArray[np.object_]

    def get_due_levels(self, level: NDArray[np.integer]) -> NDArray[np.int64]:
        """Return the (n,) levels that set the due dates, given the `level` of the classes shown."""
        raised = np.max([level, self.min_level, self.min_overall_level], axis=0)
        return np.where(self.overall_level >= 0, self.overall_level, raised)


def find_constraints(rulebook: Rulebook, risk: Risk, bridges: BridgeBatch) -> ClassConstraints:
    """Find what the records and facts of `bridges` impose on their classes of `risk`."""
    bridges = bridges.add_missing_attributes(rulebook.extras)
    supersession = resolve_records(rulebook, bridges)
    current = supersession.bridges
    risk = rulebook.risks.get(risk.name) or Risk(risk.name, risk.prefix, risk.title)
    # A model without tables, or an older release, may have kept a superseded class.
    records = filter(None, (risk.recorded, *(rulebook.risks[n].recorded for n in risk.highest_of)))
    as_recorded = current.replace_values(**{name: bridges.values[name] for name in records})
    conflicts = find_conflicts(rulebook, risk, as_recorded)

    overall = rulebook.risks[OVERALL]
    overall_level = get_recorded_levels(overall, current)
    min_overall_level, messages = find_conflicts(rulebook, overall, current)
    is_conflict = min_overall_level >= 0
    min_overall_level[is_conflict] = np.maximum(min_overall_level, overall_level)[is_conflict]
    if (superseded := supersession.messages.get(overall.recorded or "")) is not None:
        rows = np.flatnonzero(superseded.astype(bool))
        min_levels = find_lowest_bit(get_feasible_classes(rulebook, overall, current.take(rows)))
        min_overall_level[rows] = np.where(min_levels > 0, min_levels, -1)
        messages[rows] = superseded[rows]
    overall_level = np.where(is_conflict, -1, overall_level)
    return ClassConstraints(*conflicts, overall_level, min_overall_level, messages)


def concatenate_constraints(parts: Sequence[ClassConstraints]) -> ClassConstraints:
    empty = [np.empty(0, dtype=np.int64)] * len(ClassConstraints._fields)
    return ClassConstraints._make(map(np.concatenate, zip(empty, *parts)))


def raise_estimates(estimates: Estimates, min_level: NDArray[np.int64]) -> Estimates:
    """Move each bridge's probabilities of the classes below its `min_level` to that class."""
    rows = np.flatnonzero(estimates.classified & (min_level > estimates.level))
    is_below = np.arange(len(CLASSES)) < min_level[rows, None]
    probabilities = estimates.probabilities.copy()
    probabilities[rows, min_level[rows]] += (probabilities[rows] * is_below).sum(axis=1)
    probabilities[rows] *= ~is_below
    level, score = estimates.level.copy(), estimates.score.copy()
    level[rows] = min_level[rows]
    score[rows] = compute_expected_levels(probabilities[rows])
    return replace(estimates, level=level, score=score, probabilities=probabilities)
