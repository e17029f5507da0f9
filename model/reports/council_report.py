"""The figures of one run of the yearly cycle: its summary, and its report for the council."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..common.messages import tr, translatable
from ..inference.count_intervals import format_count_interval
from ..parsing.dates import format_date
from ..planning.works_planner import format_money
from ..schema.attribute_types import CLASSES
from ..schema.display_labels import CLASS_COLOURS, get_value_label
from ..schema.estimates import Estimates, parse_floats
from ..schema.field_registry import PLAN_FIELDS, WORKS_FIELDS
from .forecast_report import FORECAST_CAVEAT

_MAX_LISTED_ROWS = 10
_MAX_LISTED_CHANGES = 6
_MAX_LISTED_WORKS = 15
_MAX_OUTLOOK_ROWS = 6
_MAX_CELL_LENGTH = 90
_LIMITS = (
    translatable(
        "This is a screening, to decide where to look and spend first. It does not say that a "
        "bridge is safe or unsafe, and it is not the statutory class. Only an engineer's "
        "assessment can say that."
    ),
    translatable(
        "Each bridge is shown in the highest of its classes. Landslides and floods count only "
        "where the office has recorded their class or given its own rulebook."
    ),
)


@dataclass(frozen=True)
class RunFacts:
    """The results of the highest class for n bridges, and the totals of each step."""

    as_of: date
    estimates: Estimates
    expected_high: str  # the formatted number in class H, with its interval
    columns: Mapping[str, list[Any]]  # (n,) cells by field name, without the class's prefix
    get_label: Callable[[int], str]  # of a row
    steps: Mapping[str, Mapping[str, Any]]  # the results of each completed step, by algorithm
    timeline: Mapping[str, list[Any]]  # the forecast's columns; empty without a forecast
    has_positions: bool
    problem_count: int  # in the inspections; a kit's bridge that is not yet visited is none
    has_visit_budget: bool = True
    has_maintenance: bool = False  # in the forecast
    last_works_year: int = 0
    previous_date: date | None = None  # of the run in the comparison, if known

    @cached_property
    def is_estimated(self) -> NDArray[np.bool_]:
        """The (n,) rows whose class is uncertain. One recorded H makes the highest certain."""
        return np.asarray(self.estimates.probabilities.max(axis=1) < 1 - 1e-9)

    def count_blanks(self, name: str) -> int:
        return sum(not cell for cell in self.columns[name])

    def get_numbers(self, name: str) -> NDArray[np.float64]:
        """Return the (n,) column `name`, which is NaN if its step did not run."""
        return parse_floats(self.columns.get(name) or [None] * len(self.estimates))

    def count_classes(self, mask: NDArray[np.bool_]) -> NDArray[np.intp]:
        """Count the rows of `mask` in each of the five classes, from L to H."""
        levels = self.estimates.level[mask & self.estimates.classified]
        return np.bincount(levels, minlength=len(CLASSES))

    def list_first_year_visits(self) -> NDArray[np.intp]:
        """List the rows of the plan's first year by rank."""
        rows = np.flatnonzero(self.get_numbers("year") == self.as_of.year)
        return rows[np.argsort(self.get_numbers("rank")[rows])]

    def format_works(self) -> str:
        return tr(
            "Bridges with planned works: {count}, for {cost} euro in {years}.",
            count=np.isfinite(self.get_numbers("wrk_year")).sum(),
            cost=format_money(self.steps["planworks"]["COST"]),
            years="–".join(map(str, sorted({self.as_of.year, self.last_works_year}))),
        )

    def format_forecast(self, index: int) -> str:
        """Format the number in class H, with its interval, at `index` of the timeline."""
        names = ("exp_h", "exp_h_min", "exp_h_max")
        return format_count_interval(*(self.timeline[name][index] for name in names))


def format_summary(facts: RunFacts) -> Iterator[str]:
    """Yield the lines of the summary that closes the log."""
    steps = facts.steps
    is_classified = facts.estimates.classified
    counts = zip(map(get_value_label, CLASSES), facts.count_classes(is_classified))
    class_counts = ", ".join(f"{label} {count}" for label, count in reversed(list(counts)))
    yield tr(
        "Bridges: {count}. Never inspected: {never}. Without a class: {unclassified}.",
        count=len(is_classified),
        never=steps["schedule"]["NEVER"],
        unclassified=(~is_classified).sum(),
    )
    yield tr("By highest class: {counts}.", counts=class_counts)
    yield tr("Expected in the High class: {expected}.", expected=facts.expected_high)
    yield tr(
        "Visits planned for {year}: {count}. Overdue inspections: {overdue}. Due, but beyond "
        "the budget: {unfunded}.",
        year=facts.as_of.year,
        count=len(facts.list_first_year_visits()),
        overdue=steps["schedule"]["OVERDUE"],
        unfunded=steps["prioritise"]["UNFUNDED"],
    )
    if "compare" in steps:
        yield tr(
            "Since the earlier results, bridges in a higher class: {raised}; in a lower one: "
            "{lowered}.",
            raised=steps["compare"]["RAISED"],
            lowered=steps["compare"]["LOWERED"],
        )
    if "planworks" in steps:
        yield facts.format_works()
    if facts.timeline:
        yield tr(
            "Expected in the High class in {year}, not counting planned works: {expected}.",
            year=facts.timeline["year"][-1],
            expected=facts.format_forecast(-1),
        )
    if facts.problem_count:
        yield f"{tr('Problems in the inspections')}: {facts.problem_count}."


class Heading(NamedTuple):
    text: str
    finding: str = ""  # the main one of the section


class Bar(NamedTuple):
    """A table cell that is filled up to `fraction` of its width."""

    fraction: float
    colour: str


class ReportTable(NamedTuple):
    header: Sequence[str]
    widths: Sequence[int]  # percent
    rows: Sequence[Sequence[object]]


class MapFigure(NamedTuple):
    caption: str


Block = str | Heading | ReportTable | MapFigure
_Column = tuple[str, int, Callable[[int], object]]  # the header, the width and a row's cell


def build_report_pages(facts: RunFacts, notes: Sequence[str]) -> list[list[Block]]:
    """Return the blocks of each page. `notes` are added to the limits."""
    works, outlook = list(_describe_works(facts)), list(_describe_outlook(facts))
    limits = list(_describe_limits(facts, notes))
    pages = [list(_describe_state(facts)), [*_describe_changes(facts), *_describe_visits(facts)]]
    if "planworks" in facts.steps:
        return [*pages, works, outlook + limits]
    return [*pages, works + outlook + limits]


def _shorten_text(text: object) -> str:
    text = str(text or "")
    return text if len(text) <= _MAX_CELL_LENGTH else f"{text[: _MAX_CELL_LENGTH - 1]}…"


def _format_class(facts: RunFacts, row: int) -> str:
    code = facts.estimates.get_class(row)
    if not code:
        return tr("No class")
    label = get_value_label(code)
    return tr("{name}, estimated", name=label) if facts.is_estimated[row] else label


def _list_bridges(
    rows: NDArray[np.intp], max_count: int, columns: Sequence[_Column]
) -> Iterator[Block]:
    """Yield a table of the first `max_count` of `rows`, and the number of the others."""
    headers, widths, getters = zip(*columns)
    cells = [[_shorten_text(get(row)) for get in getters] for row in rows[:max_count].tolist()]
    yield ReportTable(headers, widths, cells)
    if len(rows) > max_count:
        yield tr("Others, which the office can list: {count}.", count=len(rows) - max_count)


def _describe_state(facts: RunFacts) -> Iterator[Block]:
    estimates = facts.estimates
    finding = tr(
        "Bridges: {count}. In the High class: {expected}.",
        count=len(estimates),
        expected=facts.expected_high,
    )
    yield Heading(tr("Where we stand"), finding)
    yield tr(
        "The class, from Low to High, says how much attention a bridge needs. It combines "
        "the bridge's condition and design, earthquakes, traffic, and the harm of losing it. "
        "Where facts are missing, the class is estimated. Bridges never inspected: {never}.",
        never=facts.steps["schedule"]["NEVER"],
    )
    is_estimated = facts.is_estimated
    known, estimated = facts.count_classes(~is_estimated), facts.count_classes(is_estimated)
    totals = known + estimated
    bars = map(Bar, totals / totals.max(initial=1), CLASS_COLOURS)
    rows: list[Sequence[object]] = [*zip(map(get_value_label, CLASSES), bars, totals, estimated)]
    rows.reverse()
    if unclassified_count := int((~estimates.classified).sum()):
        rows.append((tr("No class"), "", unclassified_count, ""))
    headers = (tr("Class"), "", tr("Bridges"), tr("Of which estimated"))
    yield ReportTable(headers, (20, 42, 14, 24), rows)
    if estimated.any():
        yield tr(
            "The table counts each bridge in its likeliest class. The figure above it adds up "
            "every bridge's chance of being High, and is the one to plan on."
        )
    if facts.has_positions:
        caption = tr(
            "The colours are those of the table. Squares are classes recorded by the office, and "
            "the numbers are the first visits of the plan."
        )
        yield MapFigure(caption)


def _describe_changes(facts: RunFacts) -> Iterator[Block]:
    title = tr("What has changed")
    if "compare" not in facts.steps:
        yield from (Heading(title), tr("These results were not compared with earlier ones."))
        return
    counts = facts.steps["compare"]
    finding = tr(
        "Bridges in a higher class: {raised}. In a lower class: {lowered}.",
        raised=counts["RAISED"],
        lowered=counts["LOWERED"],
    )
    yield Heading(title, finding)
    if facts.previous_date:
        day = format_date(facts.previous_date)
        yield tr("The comparison is with the results of {date}.", date=day)
    yield tr(
        "A class changes when a bridge does, but also when an inspection replaces an estimate."
    )
    levels = facts.estimates.level
    earlier = np.array([CLASSES.index(code) if code else -1 for code in facts.columns["was"]])
    rows = np.flatnonzero((earlier >= 0) & (levels > earlier))
    rows = rows[np.lexsort([earlier[rows], -levels[rows]])]
    columns: list[_Column] = [
        (tr("Bridge"), 30, facts.get_label),
        (tr("Before"), 16, lambda row: get_value_label(CLASSES[earlier[row]])),
        (tr("Now"), 22, partial(_format_class, facts)),
        (tr("Why"), 32, lambda row: facts.columns["cause"][row]),
    ]
    yield from _list_bridges(rows, _MAX_LISTED_CHANGES, columns)


def _describe_visits(facts: RunFacts) -> Iterator[Block]:
    rows = facts.list_first_year_visits()
    finding = tr("Visits planned for {year}: {count}.", year=facts.as_of.year, count=len(rows))
    yield Heading(tr("This year's visits"), finding)
    if not facts.has_visit_budget:
        yield tr("No budget was set, so the plan lists every visit that is needed, in order.")
    yield tr(
        "Inspections already overdue: {overdue}. Visits that are due but that the budget does "
        "not cover: {unfunded}. Bridges whose data must be checked first: {attention}.",
        overdue=facts.steps["schedule"]["OVERDUE"],
        unfunded=facts.steps["prioritise"]["UNFUNDED"],
        attention=facts.steps["prioritise"]["ATTENTION"],
    )
    labels = PLAN_FIELDS["plan"].get_value_labels()
    columns: list[_Column] = [
        ("", 5, lambda row: int(facts.columns["rank"][row])),
        (tr("Bridge"), 47, facts.get_label),
        (tr("Class"), 22, partial(_format_class, facts)),
        (tr("Why"), 26, lambda row: labels[facts.columns["plan"][row]]),
    ]
    yield from _list_bridges(rows, _MAX_LISTED_ROWS, columns)


def _describe_works(facts: RunFacts) -> Iterator[Block]:
    title = tr("The works, and what they buy")
    if "planworks" not in facts.steps:
        yield from (
            Heading(title),
            tr("No budget for works was given, so this report proposes none."),
        )
        return
    results = facts.steps["planworks"]
    years, costs = facts.get_numbers("wrk_year"), facts.get_numbers("wrk_cost")
    rows: NDArray[np.intp] = np.flatnonzero(np.isfinite(years))
    yield Heading(title, facts.format_works())
    if len(rows):
        yield tr(
            "In {year}, about {with_works:.0f} bridges are expected in the High class with these "
            "works, and about {without:.0f} without them. The works are those that lower the risk "
            "most for the money. Their costs are rough figures, not designs or tenders.",
            year=facts.last_works_year,
            with_works=results["EXPECTED_H"],
            without=results["EXPECTED_H_WITHOUT"],
        )
    statuses = facts.columns["wrk_status"]
    yield tr(
        "Inspected bridges in the High class that get no works: {unfunded}. No money goes to a "
        "bridge that nobody has inspected. Those to inspect first, as they may need works: "
        "{inspect}.",
        unfunded=statuses.count("unfunded_h"),
        inspect=statuses.count("inspect"),
    )
    labels = WORKS_FIELDS["wrk_action"].get_value_labels()
    actions = facts.columns["wrk_action"]
    columns: list[_Column] = [
        (tr("Year"), 7, lambda row: int(years[row])),
        (tr("Bridge"), 38, facts.get_label),
        (tr("Class"), 21, partial(_format_class, facts)),
        (tr("First work"), 19, lambda row: labels.get(actions[row], actions[row])),
        (tr("Total (euro)"), 15, lambda row: format_money(costs[row])),
    ]
    rows = rows[np.lexsort([-costs[rows], years[rows]])]
    yield from _list_bridges(rows, _MAX_LISTED_WORKS, columns)
    if len(rows):
        yield tr("The year is that of the first work. The total includes later years' works.")


def _describe_outlook(facts: RunFacts) -> Iterator[Block]:
    title = tr("The outlook")
    if not facts.timeline:
        yield from (Heading(title), tr("No forecast could be made. The limits below say why."))
        return
    years, expected = facts.timeline["year"], facts.timeline["exp_h"]
    finding = tr(
        "Expected in the High class in {year}: {expected}.",
        year=years[-1],
        expected=facts.format_forecast(-1),
    )
    yield Heading(title, finding)
    yield (
        tr("This assumes the usual maintenance, and does not count the planned works.")
        if facts.has_maintenance
        else tr("This is what happens if nothing is repaired. It does not count the planned works.")
    )
    yield tr(
        "The first year can differ from today's figure, since the bridges have aged since their "
        "last inspection."
    )
    indexes = np.unique(np.linspace(0, len(years) - 1, _MAX_OUTLOOK_ROWS).round().astype(int))
    bars = [Bar(count / max(*expected, 1), CLASS_COLOURS[-1]) for count in expected]
    rows = [(years[index], bars[index], facts.format_forecast(index)) for index in indexes.tolist()]
    yield ReportTable((tr("Year"), "", tr("Bridges in the High class")), (10, 45, 45), rows)


def _describe_limits(facts: RunFacts, notes: Sequence[str]) -> Iterator[Block]:
    yield Heading(tr("The limits of this report"))
    yield from map(tr, _LIMITS)
    yield tr("A range after 'likely' should hold the true number nine times in ten.")
    if facts.timeline:
        yield tr(FORECAST_CAVEAT)
        if (forecast := facts.steps["forecastrisk"])["PAIRS"]:
            yield tr(
                "Repeated inspections of our own bridges (pairs: {count}) adjust those rates: the "
                "outlook has them worsen {factor:.1f} times as fast as US ones.",
                count=forecast["PAIRS"],
                factor=forecast["WORSENING_FACTOR"],
            )
    counts = {
        tr("Bridges with no seismic class, for lack of data"): facts.count_blanks("cer_class"),
        tr("Bridges with no structural class, for lack of data"): facts.count_blanks("csr_class"),
        tr("Recorded classes that are impossible"): facts.steps["classify"]["CONFLICTS"],
        tr("Problems in the inspections"): facts.problem_count,
    }
    yield from (f"{label}: {count}." for label, count in counts.items() if count)
    yield from notes
