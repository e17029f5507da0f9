"""The due and special visits that share a plan's budget with first visits, and their precedence."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ..common.messages import tr, translatable, translatable_dict
from ..parsing.dates import add_months, format_date
from .due_dates import NEVER, NO_CLASS, OVERDUE, UNDATED, InspectionSchedule

FIRST, DUE, SPECIAL = "first", "due", "special"
VISIT_TYPES = translatable_dict(
    first="First inspections", due="Overdue and due inspections", special="Special inspections"
)
PRECEDENCE = translatable(
    "Bridges that must be included come first. The others go by class, from High to Low; within "
    "a class the overdue come first, and then the ranking criterion and the earlier due date "
    "decide. This rule is ours, not the Guidelines'."
)


@dataclass(frozen=True)
class WorkList:
    """The visits that n bridges require in the years of a plan. Arrays have shape (n,)."""

    visit_types: Collection[str]  # keys of VISIT_TYPES
    schedule: InspectionSchedule
    special_causes: NDArray[np.object_]  # None where no special inspection is pending
    first_year: int
    year_count: int = 1

    @cached_property
    def year_ends(self) -> NDArray[np.datetime64]:
        """The (year_count,) last due dates that each year of the plan covers."""
        years = np.arange(self.year_count)
        anniversaries = add_months(np.full(len(years), self.schedule.as_of), 12 * (years + 1))
        decembers = np.array([f"{self.first_year + year}-12-31" for year in years], "datetime64[D]")
        return np.asarray(np.maximum(anniversaries, decembers))

    @cached_property
    def due_year(self) -> NDArray[np.float64]:
        """The index of the year in which a periodic visit is due; infinite if not in the plan."""
        year = np.searchsorted(self.year_ends, self.schedule.due)  # NaT sorts last
        return np.where((year < self.year_count) & (DUE in self.visit_types), year, np.inf)

    @cached_property
    def is_special(self) -> NDArray[np.bool_]:
        return np.asarray(self.special_causes.astype(bool) & (SPECIAL in self.visit_types))

    @cached_property
    def required_year(self) -> NDArray[np.float64]:
        """The index of the first year with a due or special visit; infinite without one."""
        return np.where(self.is_special, 0, self.due_year)

    @cached_property
    def is_overdue(self) -> NDArray[np.bool_]:
        return np.asarray((self.schedule.state == OVERDUE) & (DUE in self.visit_types))

    @cached_property
    def is_first(self) -> NDArray[np.bool_]:
        return np.asarray((self.schedule.state == NEVER) & (FIRST in self.visit_types))

    def flag_missing_due_dates(self) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
        """Return the masks of the inspected bridges without a date, and without a class."""
        is_requested = DUE in self.visit_types
        state = self.schedule.state
        return (state == UNDATED) & is_requested, (state == NO_CLASS) & is_requested

    def sort_rows(self, ranking: NDArray[np.intp], year: int) -> NDArray[np.intp]:
        """Sort `ranking`, which is by descending risk, by PRECEDENCE in the year of index `year`.

        Rows without a class come first, since their risk is unknown.
        """
        level = np.where(self.schedule.level < 0, np.inf, self.schedule.level)
        is_overdue = self.is_overdue | (self.due_year < year)
        return ranking[np.lexsort((~is_overdue[ranking], -level[ranking]))]

    def count_repeat_visits(self, rows: NDArray[np.intp]) -> int:
        """Count the further periodic visits to `rows` that fall due within the plan's years."""
        rows = rows[np.isfinite(self.due_year[rows])]
        start = np.maximum(self.schedule.due[rows], self.schedule.as_of)
        months = ((self.year_ends[-1] - start).astype(float) - 1) * 12 / 365.25
        return int((np.maximum(months, 0) // self.schedule.months[rows]).sum())

    def format_purposes(self, rows: NDArray[np.intp]) -> list[str]:
        """Return the translated purpose of the next visit to each of `rows`."""
        overdue, due = tr("Overdue since {day}."), tr("Due on {day}.")
        first, special = tr("First inspection."), tr("Special inspection: {causes}.")
        purposes = []
        for row, day in zip(rows.tolist(), self.schedule.due[rows].tolist()):
            sentences = [first] if self.is_first[row] else []
            if day and DUE in self.visit_types:
                template = overdue if self.is_overdue[row] else due
                sentences.append(template.format(day=format_date(day)))
            if self.is_special[row]:
                sentences.append(special.format(causes=self.special_causes[row]))
            purposes.append(" ".join(sentences))
        return purposes
