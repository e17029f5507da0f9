"""Workbooks that list bridges: the inspection plan and the calendar."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...model.common.messages import tr, translatable, translatable_dict
from ...model.common.progress import Progress
from ...model.inference.provenance import format_scope
from ...model.io.xlsx_writer import DECIMAL, MONEY, MONTH, PERCENT, SheetColumn, write_workbook
from ...model.mapping.key_columns import get_role_label
from ...model.parsing.dates import format_date
from ...model.planning import due_dates
from ...model.planning.inspection_plan import CRITERIA, TIE_BREAK, InspectionPlan, PlanReason
from ...model.planning.totals import compute_high_limits
from ...model.planning.work_list import PRECEDENCE, VISIT_TYPES
from ...model.schema.attribute_types import CLASSES
from ...model.schema.display_labels import clip_for_display, get_value_label
from ...model.schema.estimates import parse_floats
from ...model.schema.field_registry import TOTAL_FIELDS
from ...model.schema.risks import Risk
from ..framework.value_sources import ValueSource
from ..sources.classified_layer import ClassifiedLayer
from ..sources.scheduled_layer import ScheduledLayer

UNFUNDED_VISITS = translatable("Due or special visits that do not fit")
REPEAT_VISITS = translatable("Repeat visits that fall due within the plan, not in its budget")
_CONSEQUENCE_HEADERS = translatable_dict(detour_km="Detour (km)", cut_off="Cut off")


class PlanOptions(NamedTuple):
    """The settings of a plan that its workbook shows. An unset field name is empty."""

    budget: float | None
    first_year: int
    year_count: int
    cost_field: str
    owner_field: str
    road_field: str
    km_field: str
    must_include: str  # an expression
    displayed_fields: Sequence[str]
    intervals_text: str


class PlanWorkbook:
    """The workbook of a plan. `bridges` must be read with `list_value_sources` before `write`."""

    def __init__(self, bridges: ClassifiedLayer, options: PlanOptions) -> None:
        self._bridges = bridges
        self._options = options
        extra_fields = [options.owner_field, options.road_field, options.km_field]
        self._workbook = BridgeWorkbook(bridges, options.displayed_fields, extra_fields)

    def list_value_sources(self) -> dict[str, ValueSource]:
        explanations = self._bridges.find_result_sources("notes", "why")
        return self._workbook.list_value_sources() | explanations

    def write(
        self,
        path: str,
        plan: InspectionPlan,
        visits: NDArray[np.float64],
        team: NDArray[np.float64] | None,
        model_name: str,
        progress: Progress,
    ) -> None:
        """Write `plan` to `path`. `visits` and `team` are (row_count,)."""
        options = self._options
        cost = plan.inputs.cost
        rows = plan.order[np.lexsort((visits[plan.order], plan.year[plan.order]))]
        years = (options.first_year + plan.year[rows]).astype(int)
        has_years = options.year_count > 1
        columns = [SheetColumn(tr("Year"), years.tolist())] if has_years else []
        teams = None if team is None else team[rows].astype(int)
        if teams is not None:
            columns.append(SheetColumn(tr("Team"), teams.tolist()))
        is_reordered = bool(options.road_field) or teams is not None
        if is_reordered:
            columns.append(SheetColumn(tr("Visit"), visits[rows].astype(int).tolist()))
        columns.append(SheetColumn(tr("Rank"), plan.rank[rows].astype(int).tolist()))
        columns += self._build_bridge_columns(plan, rows)
        if cost is not None:
            columns.append(SheetColumn(tr("Cost"), cost[rows].tolist(), MONEY))
        # The running cost accumulates in rank order, so it is omitted in road order.
        if cost is not None and not is_reordered:
            header = tr("Owner's running cost") if options.owner_field else tr("Running cost")
            columns.append(SheetColumn(header, plan.spent[rows].tolist(), MONEY))
        deviation = self._bridges.offset_deviation
        sheets = {tr("Plan"): columns}
        if has_years:
            sheets[tr("By year")] = _build_totals_sheet(plan, rows, {tr("Year"): years}, deviation)
        if teams is not None:
            groups = {tr("Year"): years, tr("Team"): teams}
            sheets[tr("By team")] = _build_totals_sheet(plan, rows, groups, deviation)
        if plan.inputs.work_list is not None:
            sheets[tr("Does not fit")] = self._build_unfunded_sheet(plan)
        attention = self._build_bridge_columns(plan, plan.attention_rows)
        if "notes" in self._bridges.columns:
            notes = self._workbook.get_cells("notes", plan.attention_rows)
            attention.append(SheetColumn(tr("Notes"), notes))
        sheets[tr("Attention")] = attention
        about = self._list_about_rows(plan)
        self._workbook.write(path, tr("Inspection plan"), sheets, about, model_name, progress)

    def _build_unfunded_sheet(self, plan: InspectionPlan) -> list[SheetColumn]:
        rows = plan.unfunded_rows
        columns = self._build_bridge_columns(plan, rows)
        if plan.inputs.cost is not None:
            columns.append(SheetColumn(tr("Cost"), plan.inputs.cost[rows].tolist(), MONEY))
        if self._options.year_count > 1:
            years = self._options.first_year + plan.year[rows]
            columns.append(SheetColumn(tr("Deferred to"), years.tolist()))
        return columns

    def _build_bridge_columns(
        self, plan: InspectionPlan, rows: NDArray[np.intp]
    ) -> list[SheetColumn]:
        estimates = plan.estimates.take(rows)
        reasons = plan.format_reasons(rows)
        if "why" in self._bridges.columns:
            pairs = zip(reasons, self._workbook.get_cells("why", rows))
            reasons = [f"{reason} {explanation or ''}".strip() for reason, explanation in pairs]
        probabilities = clip_for_display(estimates.probabilities[:, -1]).tolist()
        consequences = []
        for field, header in _CONSEQUENCE_HEADERS.items():
            if field in self._bridges.columns:
                values = parse_floats(self._workbook.get_cells(field, rows)).round(1)
                consequences.append(SheetColumn(tr(header), values.tolist()))
        result_columns = [
            self._workbook.build_class_column(tr("Most probable class"), rows),
            SheetColumn(tr("Probability of High"), probabilities, PERCENT),
            SheetColumn(tr("Expected level"), estimates.score.tolist(), DECIMAL),
        ]
        work_list = plan.inputs.work_list
        if work_list is not None and (work_list.schedule.level != plan.estimates.level).any():
            header = tr("Class that sets the precedence")
            levels = work_list.schedule.level
            result_columns.insert(0, self._workbook.build_class_column(header, rows, levels))
        return [
            *self._workbook.build_identity_columns(rows),
            *(result_columns if estimates.classified.any() else ()),
            *consequences,
            SheetColumn(tr("Reason"), reasons),
        ]

    def _list_about_rows(self, plan: InspectionPlan) -> list[tuple[str, Any]]:
        options = self._options
        uninspected = plan.uninspected_rows
        expected = float(np.nansum(plan.estimates.probabilities[uninspected, -1]))
        inspected_count = plan.count_rows(PlanReason.RECORDED, PlanReason.INSPECTED)
        work_list_rows: list[tuple[str, Any]] = []
        if (work_list := plan.inputs.work_list) is not None:
            work_list_rows = [
                (tr("Visits"), "; ".join(tr(VISIT_TYPES[key]) for key in work_list.visit_types)),
                (tr("Precedence"), tr(PRECEDENCE)),
                (tr("As of"), work_list.schedule.as_of.item()),
                (tr("Intervals"), options.intervals_text),
                (tr(UNFUNDED_VISITS), len(plan.unfunded_rows)),
                (tr(REPEAT_VISITS), work_list.count_repeat_visits(plan.order)),
            ]
        return [
            *work_list_rows,
            (tr("Ranked by"), tr(CRITERIA[plan.criterion])),
            (tr("Ties"), tr(TIE_BREAK)),
            (tr("Budget for a year"), options.budget),
            (tr("Years"), options.year_count),
            (tr("Cost field"), options.cost_field),
            (tr("One budget for each value of"), options.owner_field),
            (tr("Must include"), options.must_include),
            (tr("Bridges in the plan"), len(plan.order)),
            (tr("Of these, drawn at random"), plan.count_rows(PlanReason.RANDOM) or None),
            (tr("Expected in the High class, in the plan"), round(plan.expected_h, 1)),
            (tr("With its 90% interval"), self._bridges.format_high_count(plan.order)),
            (tr("Expected in the High class, among all not yet inspected"), round(expected, 1)),
            (tr("With its 90% interval, among all"), self._bridges.format_high_count(uninspected)),
            (tr("Bridges beyond the budget"), plan.count_rows(PlanReason.LATER)),
            (tr("Bridges already inspected"), inspected_count),
            (tr("Rows that repeat a bridge's code"), plan.count_rows(PlanReason.REPEATED) or None),
            (tr("Bridges that need attention"), len(plan.attention_rows)),
        ]


def _build_totals_sheet(
    plan: InspectionPlan,
    rows: NDArray[np.intp],
    keys: dict[str, NDArray[np.intp]],
    deviation: float,
) -> list[SheetColumn]:
    """Total `rows` for each combination of `keys`, which maps headers to (len(rows),) columns."""
    combinations, group = np.unique(list(keys.values()), axis=1, return_inverse=True)
    group = group.ravel()
    expected = np.bincount(group, np.nan_to_num(plan.estimates.probabilities[rows, -1]))
    columns = [
        *map(SheetColumn, keys, combinations.tolist()),
        SheetColumn(tr("Bridges"), np.bincount(group).tolist()),
        SheetColumn(tr("Expected in the High class"), expected.round(1).tolist()),
    ]
    if (cost := plan.inputs.cost) is not None:
        columns.append(SheetColumn(tr("Cost"), np.bincount(group, cost[rows]).tolist(), MONEY))
    limits = compute_high_limits(plan.estimates.take(rows), group, len(expected), deviation)
    headers = [TOTAL_FIELDS[name].get_alias() for name in ("exp_h_min", "exp_h_max")]
    return [*columns, *map(SheetColumn, headers, limits.tolist())]


class BridgeWorkbook:
    """Builds sheets that identify each bridge by code and name, followed by the user's fields."""

    def __init__(
        self,
        bridges: ClassifiedLayer,
        selected_fields: Sequence[str],
        extra_fields: Sequence[str] = (),
    ) -> None:
        self._bridges = bridges
        fields = dict.fromkeys(filter(None, [*extra_fields, *selected_fields]))
        self._fields = [field for field in fields if field not in bridges.label_fields.values()]
        defaults = {"code": tr("Code"), "name": tr("Name")}
        self._label_headers = {
            key: field if field in selected_fields else defaults[key]
            for key, field in bridges.label_fields.items()
        }

    def list_value_sources(self) -> dict[str, ValueSource]:
        return {f"field:{name}": self._bridges.create_field_source(name) for name in self._fields}

    def get_cells(self, key: str, rows: NDArray[np.intp]) -> list[Any]:
        return list(map(self._bridges.columns[key].__getitem__, rows.tolist()))

    def build_identity_columns(self, rows: NDArray[np.intp]) -> list[SheetColumn]:
        bridges = self._bridges
        headers = self._label_headers.items()
        columns = [SheetColumn(header, self.get_cells(key, rows)) for key, header in headers]
        columns = columns or [SheetColumn(tr("Bridge"), [None] * len(rows))]
        labels = [
            bridges.get_label(row) if all(cell in (None, "") for cell in cells) else cells[-1]
            for row, *cells in zip(rows.tolist(), *(column.cells for column in columns))
        ]
        columns[-1] = columns[-1]._replace(cells=labels)
        roles = bridges.keys.list_distinguishing_roles(rows.tolist())
        fields = bridges.layer.find_qualifier_fields()
        for role in roles:
            if role != "name" and fields[role] not in self._fields:
                cells = bridges.keys.columns.qualifiers[role]
                columns.append(SheetColumn(get_role_label(role), [cells[row] for row in rows]))
        columns += [SheetColumn(key, self.get_cells(f"field:{key}", rows)) for key in self._fields]
        return columns

    def build_class_column(
        self, header: str, rows: NDArray[np.intp], levels: NDArray[np.integer] | None = None
    ) -> SheetColumn:
        levels = self._bridges.estimates.level if levels is None else levels
        labels = np.array([*map(get_value_label, CLASSES), None], dtype=object)
        return SheetColumn(header, labels[levels[rows]].tolist())

    def write(
        self,
        path: str,
        title: str,
        sheets: dict[str, list[SheetColumn]],
        about: Sequence[tuple[str, Any]],
        model_name: str,
        progress: Progress,
        footnote: str = "",
        risks: Sequence[Risk] = (),
    ) -> None:
        """Write `sheets` to `path`, followed by a sheet with the provenance and `about`.

        `risks` are those of the classes in `sheets`, by default only the layer's.
        """
        risks = risks or [self._bridges.risk]
        scope = format_scope(risks[0]) if len(risks) == 1 else tr("Not the statutory classes")
        note = tr(
            "The classes are screening estimates, unless the owner has recorded them. They are not "
            "the statutory class."
        )
        rows = [
            (tr("Date"), date.today()),
            (tr("Classes of"), "; ".join(risk.label for risk in risks)),
            (tr("Model"), model_name),
            *about,
            (tr("Note"), note),
        ]
        labels, values = zip(*(row for row in rows if row[1] not in (None, "")))
        about_sheet = [SheetColumn(title, labels), SheetColumn(tr("Value"), values)]
        footnote = footnote or tr("Model: {name}", name=model_name)
        footer = [format_date(date.today()), scope, footnote]
        write_workbook(path, {**sheets, tr("About"): about_sheet}, ". ".join(footer), progress)


def write_calendar(
    path: str,
    workbook: BridgeWorkbook,
    scheduled: ScheduledLayer,
    model_name: str,
    progress: Progress,
) -> None:
    """Write the schedule of `scheduled` to the workbook at `path`."""
    schedule = scheduled.schedule
    sources = np.where(scheduled.bridges.estimates.recorded, tr("Recorded"), tr("Estimated"))
    is_raised = scheduled.status.is_raised | (schedule.level > scheduled.bridges.estimates.level)
    sources = np.where(is_raised, tr("Lowest that the facts allow"), sources)
    sources = np.where(scheduled.has_overall_class, tr("Recorded overall class"), sources)
    sources = np.where(schedule.level >= 0, sources, "")

    details = {
        "step": (tr("Next step"), scheduled.steps),
        "date": (tr("Last inspection"), scheduled.status.last_dates),
        "causes": (tr("Reason"), scheduled.special_causes),
    }

    def build_columns(rows: NDArray[np.intp], *keys: str) -> list[SheetColumn]:
        """Build the bridges' names and classes, followed by the `details` in `keys`."""
        others = [(tr("Source of the class"), sources), *(details[key] for key in keys)]
        return [
            *workbook.build_identity_columns(rows),
            workbook.build_class_column(tr("Class"), rows, schedule.level),
            *(SheetColumn(header, cells[rows].tolist()) for header, cells in others),
        ]

    dated_rows = scheduled.list_rows_in_states(due_dates.OVERDUE, due_dates.DUE, due_dates.LATER)
    never_rows = scheduled.list_rows_in_states(due_dates.NEVER)
    warnings = scheduled.group_warnings()
    reasons = SheetColumn(tr("Reason"), [text for text, rows in warnings.items() for _ in rows])
    state_labels = {state: tr(label) for state, label in due_dates.STATES.items()}
    sheets = {
        tr("Workload"): _build_workload_sheet(scheduled),
        tr("Due dates"): [
            SheetColumn(tr("Due date"), schedule.due[dated_rows].tolist()),
            SheetColumn(tr("State"), [state_labels[state] for state in schedule.state[dated_rows]]),
            *build_columns(dated_rows, "date", "step"),
        ],
        tr("Never inspected"): build_columns(never_rows, "step"),
        tr("Special inspections"): build_columns(scheduled.special_rows, "date", "causes"),
        tr("Attention"): [*build_columns(np.concatenate(list(warnings.values()))), reasons],
    }
    footnote = due_dates.format_intervals(scheduled.intervals)
    about = _list_about_rows(scheduled)
    workbook.write(path, tr("Inspection calendar"), sheets, about, model_name, progress, footnote)


def _build_workload_sheet(scheduled: ScheduledLayer) -> list[SheetColumn]:
    schedule = scheduled.schedule
    months, counts = schedule.compute_workload(scheduled.listed_rows)
    overdue_rows = scheduled.list_rows_in_states(due_dates.OVERDUE)
    overdue = np.bincount(schedule.level[overdue_rows], minlength=len(CLASSES))
    counts = np.vstack([overdue, counts, overdue + counts.sum(axis=0)])
    labels = [tr("Overdue"), *months.astype("datetime64[D]").tolist(), tr("Total")]
    headers = [
        tr("{name}, every {months} months", name=get_value_label(name), months=interval)
        for name, interval in zip(CLASSES, scheduled.intervals.tolist())
    ]
    return [
        SheetColumn(tr("Month"), labels, MONTH),
        SheetColumn(tr("Inspections"), counts.sum(axis=1).tolist()),
        *reversed(list(map(SheetColumn, headers, counts.T.tolist()))),
    ]


def _list_about_rows(scheduled: ScheduledLayer) -> list[tuple[str, Any]]:
    months = due_dates.format_intervals(scheduled.intervals)
    intervals = tr("{intervals}. They are the user's choice, not the law.", intervals=months)
    workload = tr(
        "A bridge counts each time that it falls due within the year. An overdue one is taken to "
        "be inspected at once. First and special inspections are not counted."
    )
    counts = [len(scheduled.list_rows_in_states(state)) for state in due_dates.STATES]
    provisional = tr("The class is an estimate, or is not the overall class.")
    return [
        (tr("As of"), scheduled.schedule.as_of.item()),
        (tr("Intervals"), intervals),
        *zip(map(tr, due_dates.STATES.values()), counts),
        (tr("Bridges that need a special inspection"), len(scheduled.special_rows)),
        (tr("Workload"), workload),
        (tr("A provisional step"), provisional),
    ]
