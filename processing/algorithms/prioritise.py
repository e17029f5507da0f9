"""The `prioritise` algorithm: a plan of first, due and special inspections within a budget."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...model.common.messages import BridgeRiskError, tr, translatable, translatable_dict
from ...model.planning.due_dates import format_intervals
from ...model.planning.inspection_plan import (
    AGED_CRITERION,
    CRITERIA,
    TIE_BREAK,
    Budget,
    InspectionPlan,
    PlanningInputs,
    PlanReason,
    build_plan,
)
from ...model.planning.planning_inputs import (
    CONSEQUENCE_FIELDS,
    CUT_OFF_FIELD,
    DETOUR_FIELD,
    compute_consequences,
    compute_route_keys,
    parse_costs,
    parse_flags,
)
from ...model.planning.teams import assign_teams
from ...model.planning.totals import group_cells
from ...model.planning.work_list import FIRST, PRECEDENCE, VISIT_TYPES, WorkList
from ...model.schema.field_registry import PLAN_FIELDS, get_field_types
from ...model.spatial.geocentric import has_coordinates
from ..framework import parameters
from ..framework.algorithm_run import AlgorithmRun
from ..framework.value_sources import ValueSource, create_expression_source
from ..layouts.bridge_selection import compute_degrees, create_position_sources
from ..layouts.plan_workbook import REPEAT_VISITS, UNFUNDED_VISITS, PlanOptions, PlanWorkbook
from ..sources.classified_layer import ClassifiedLayer
from ..sources.scheduled_layer import InspectionStatus, ScheduledLayer, read_inspection_status
from ..styles.decision_styles import style_plan
from .base import Algorithm
from .input_wiring import open_results, read_intervals
from .model_wiring import read_aged_estimates, read_model_name
from .outputs import open_sink, take_rows

_MAX_YEARS = 30
_MAX_TEAMS = 200


class Prioritise(Algorithm):
    key = "prioritise"
    group_id = "classify"
    title = translatable("Plan inspections")
    keywords = "prioritise prioritize rank budget order inspection priorità ispezioni"
    help_paragraphs = parameters.translatable_paragraphs(f"""
        Orders the first inspections, and optionally the due and special ones, within a budget for
        each year.

        cer_rank is 1 for the first, and empty outside the plan. cer_year is the year, and cer_visit
        the order within it. cer_plan and cer_reason say why each bridge is in or out, and cer_spent
        is the year's running cost. A year stops at the first bridge that its budget cannot pay for.

        Bridges without a class, a cost or an owner are listed for attention, as are those whose
        recorded class contradicts their data. If the data have changed since they were classified,
        the run stops.

        With VISITS, due and special inspections share that budget. Each bridge is listed once, for
        its next visit. cer_plan is 'unfunded' where a visit is due and does not fit. TEAMS writes
        cer_team.

        {PRECEDENCE}

        {TIE_BREAK}

        {parameters.SCREENING_ONLY}
    """)
    numeric_outputs = {
        "PLANNED": translatable("Bridges in the plan"),
        "EXPECTED_H": translatable("Expected in the High class, in the plan"),
        "ATTENTION": translatable("Bridges that need attention"),
        "UNFUNDED": UNFUNDED_VISITS,
    }
    parameter_help = translatable_dict(
        VISITS="The kinds of visit that share the budget.",
        BUDGET="A number of bridges, or a sum of money if a cost field is chosen. Empty: rank them "
        "all.",
        YEARS="Each year has the whole budget. What it leaves unspent is not carried on.",
        COST="The cost of inspecting each bridge.",
        BUDGET_IS_MONEY="Takes the cost field from the setup, if none is chosen.",
        ROAD="Puts each year's bridges in the order of their roads, for the visits. Empty: the "
        "setup's.",
        KM="The order along each road, from values such as 12.35 or 12+350.",
        TEAMS="Splits each year's visits into compact groups of even cost.",
        RANK_BY="The last two need the fields detour_km and cut_off.",
        MODEL="To rank by today's probability: the model that classified the bridges.",
        SPECIAL_DONE="Bridges for which this is true need no special inspection, as in "
        '"special_date" IS NOT NULL. Empty: none has had one.',
        FIRST_YEAR="Empty: the year of AS_OF.",
        OWNER="Each owner gets the whole budget.",
        MUST_INCLUDE="Bridges for which this is true go first, as in \"scour\" = 'Yes'. They use "
        "up the budget.",
        RANDOM_SHARE="This share of the budget goes to bridges drawn at random, to keep later "
        "training unbiased.",
        SEED="The same seed gives the same draw.",
        PLAN="The plan, the bridges that need attention, the date and the model.",
    )

    def define_parameters(self) -> list[Any]:
        return [
            parameters.define_classified_bridges(),
            parameters.define_enum("VISITS", tr("Visits"), VISIT_TYPES, multiple=True),
            parameters.define_number("BUDGET", tr("Budget for a year"), None, 0.0, 1e15),
            parameters.define_number("YEARS", tr("Years"), 1, 1, _MAX_YEARS),
            parameters.define_field("COST", tr("Cost field")),
            parameters.define_boolean("BUDGET_IS_MONEY", tr("The budget is money")),
            parameters.define_field("ROAD", tr("Road field")),
            parameters.define_field("KM", tr("Kilometre field")),
            parameters.define_number("TEAMS", tr("Teams"), None, 1, _MAX_TEAMS),
            *parameters.mark_all_advanced(
                parameters.define_enum("RANK_BY", tr("Rank by"), CRITERIA),
                parameters.define_model(),
                parameters.define_as_of(),
                parameters.define_intervals(),
                parameters.define_expression("SPECIAL_DONE", tr("Special inspection done")),
                parameters.define_number("FIRST_YEAR", tr("First year"), None, 2000, 2200),
                parameters.define_field("OWNER", tr("One budget for each value of")),
                parameters.define_expression("MUST_INCLUDE", tr("Must include")),
                parameters.define_number("RANDOM_SHARE", tr("Random share"), 0, 0.0, 1),
                parameters.define_number("SEED", tr("Random seed"), 0, 0, 2**31 - 1),
                parameters.define_bridge_code(),
                parameters.define_setup_file(),
            ),
            parameters.define_sheet_fields(),
            parameters.define_last_inspection(),
            parameters.define_model_name(),
            parameters.define_prefix(),
            parameters.define_sink("OUTPUT", tr("Inspection plan")),
            parameters.define_workbook("PLAN", tr("Plan as a spreadsheet")),
        ]

    def run_algorithm(self, run: AlgorithmRun) -> dict[str, Any]:
        bridges = open_results(run)
        options = _read_plan_options(run, bridges)
        amount = np.inf if options.budget is None else options.budget
        if not options.cost_field and amount != np.floor(amount):
            raise BridgeRiskError(tr("Without a cost field, BUDGET is a whole number of bridges."))
        if options.year_count > 1 and options.budget is None:
            raise BridgeRiskError(tr("A plan for several years needs a BUDGET for each."))
        budget = Budget(
            amount, options.year_count, run.get_float("RANDOM_SHARE"), run.get_int("SEED")
        )
        path = run.register_output_file("PLAN", ".xlsx")
        workbook = PlanWorkbook(bridges, options)
        value_sources = _create_value_sources(run, bridges, options)
        if path:
            value_sources |= workbook.list_value_sources()
        status, work_list = _read_visits(run, bridges, value_sources, options)

        inputs = _parse_planning_inputs(run, bridges, options, status, work_list)
        plan = build_plan(bridges.estimates, run.get_enum("RANK_BY"), budget, inputs, run.progress)
        roads, kilometres = bridges.columns.get("ROAD"), bridges.columns.get("KM")
        route_keys = compute_route_keys(roads, kilometres, plan.order)
        team = _assign_teams(run, bridges, plan, plan.sort_visits(*route_keys))
        visits = plan.compute_visit_order(team, *route_keys)

        prefix = bridges.prefix
        first_year = options.first_year
        year = first_year + plan.year
        columns = {"rank": plan.rank, "spent": plan.spent, "year": year, "visit": visits}
        years = range(first_year, first_year + int(np.nan_to_num(plan.year).max(initial=0)) + 1)
        fields = get_field_types(PLAN_FIELDS, prefix)
        team_field = f"{prefix}_team"
        if team is None:
            del fields[team_field]
        else:
            columns["team"] = team
        style = partial(style_plan, prefix=prefix, years=years, is_work_list=work_list is not None)
        with open_sink(run, bridges.layer, fields, style=style, dropped=[team_field]) as sink:
            for batch in bridges.layer.iter_batches(run.progress.create_subrange(0.3, 0.9)):
                rows = bridges.get_row_indices(batch)
                batch_columns = take_rows(columns, rows, prefix)
                batch_columns[f"{prefix}_plan"] = plan.get_statuses(rows)
                batch_columns[f"{prefix}_reason"] = plan.format_reasons(rows)
                sink.write(batch, batch_columns)
            if path:
                progress = run.progress.create_subrange(0.9, 1)
                workbook.write(path, plan, visits, team, read_model_name(run, prefix), progress)

        _log_plan(run, bridges, plan)
        return {
            "PLANNED": len(plan.order),
            "EXPECTED_H": plan.expected_h,
            "ATTENTION": len(plan.attention_rows),
            "UNFUNDED": len(plan.unfunded_rows),
        }


def _read_plan_options(run: AlgorithmRun, bridges: ClassifiedLayer) -> PlanOptions:
    roles = bridges.layer.find_role_fields(infer=False)
    needs_route = run.is_set("TEAMS") and not run.get_string("ROAD")
    route = bridges.layer.find_role_fields() if needs_route else roles
    road_field = run.get_string("ROAD") or route.get("road", "")
    is_default_road = road_field and road_field == route.get("road", road_field)
    km_field = run.get_string("KM") or (route.get("kilometre", "") if is_default_road else "")
    cost_field = _select_cost_field(run, roles.get("cost", ""))
    # The setup's owner and cost are only listed: using them would change the meaning of BUDGET.
    listed_fields = [roles.get("owner", ""), "" if cost_field else roles.get("cost", "")]
    as_of = run.get_as_of()
    return PlanOptions(
        budget=run.get_float("BUDGET") if run.is_set("BUDGET") else None,
        first_year=run.get_int("FIRST_YEAR") if run.is_set("FIRST_YEAR") else as_of.year,
        year_count=run.get_int("YEARS"),
        cost_field=cost_field,
        owner_field=run.get_string("OWNER"),
        road_field=road_field,
        km_field=km_field,
        must_include=run.get_string("MUST_INCLUDE"),
        displayed_fields=[*run.get_field_names("FIELDS"), *filter(None, listed_fields)],
        intervals_text=format_intervals(read_intervals(run)),
    )


def _select_cost_field(run: AlgorithmRun, setup_field: str) -> str:
    """Return COST or, with BUDGET_IS_MONEY, `setup_field`. If empty, BUDGET counts bridges."""
    if field := run.get_string("COST"):
        return field
    if run.get_bool("BUDGET_IS_MONEY"):
        if not setup_field:
            raise BridgeRiskError(
                tr("BUDGET_IS_MONEY needs costs. Choose COST, or a cost column in the setup.")
            )
        return setup_field
    if setup_field and run.is_set("BUDGET"):
        message = tr(
            "BUDGET is a number of bridges. To spend it on the costs in '{field}', set "
            "BUDGET_IS_MONEY.",
            field=setup_field,
        )
        run.log_warning(message)
    return ""


def _create_value_sources(
    run: AlgorithmRun, bridges: ClassifiedLayer, options: PlanOptions
) -> dict[str, ValueSource]:
    """Create the source of each column that the plan reads, by parameter or field name."""
    fields = {
        "COST": options.cost_field,
        "OWNER": options.owner_field,
        "ROAD": options.road_field,
        "KM": options.km_field,
    }
    fields.update({name: name for name in (DETOUR_FIELD, CUT_OFF_FIELD) if bridges.has_field(name)})
    if fields["KM"] and not fields["ROAD"]:
        raise BridgeRiskError(tr("A kilometre needs its road. Choose ROAD too."))
    required_field = CONSEQUENCE_FIELDS.get(run.get_enum("RANK_BY"))
    if required_field and required_field not in fields:
        message = translatable("This RANK_BY needs the field {field}. Find the detours first.")
        raise BridgeRiskError(tr(message, field=required_field))
    value_sources = {
        key: bridges.create_field_source(field) for key, field in fields.items() if field
    }
    for name in ("MUST_INCLUDE", "SPECIAL_DONE"):
        if text := run.get_string(name):
            value_sources[name] = create_expression_source(bridges.layer, name, text)
    if run.is_set("TEAMS"):
        value_sources |= create_position_sources(bridges)
    return value_sources


def _read_visits(
    run: AlgorithmRun,
    bridges: ClassifiedLayer,
    value_sources: dict[str, ValueSource],
    options: PlanOptions,
) -> tuple[InspectionStatus, WorkList | None]:
    """Read `bridges` with `value_sources`. The work list is None if VISITS is only `first`."""
    visit_types = run.get_enums("VISITS")
    as_of = run.get_as_of()
    last_field = run.get_string("LAST")
    progress = run.progress.create_subrange(0, 0.3)
    if visit_types == [FIRST]:
        return read_inspection_status(bridges, value_sources, progress, last_field, as_of), None
    intervals = read_intervals(run)
    scheduled = ScheduledLayer(bridges, value_sources, intervals, as_of, progress, last_field)
    scheduled.log_summary()
    causes = scheduled.special_causes.copy()
    if "SPECIAL_DONE" in bridges.columns:
        causes[parse_flags("SPECIAL_DONE", bridges.columns["SPECIAL_DONE"])] = None
    return scheduled.status, WorkList(
        visit_types, scheduled.schedule, causes, options.first_year, options.year_count
    )


def _assign_teams(
    run: AlgorithmRun, bridges: ClassifiedLayer, plan: InspectionPlan, route: NDArray[np.intp]
) -> NDArray[np.float64] | None:
    """Return the (row_count,) teams of the planned rows `route`, or None without TEAMS."""
    if not run.is_set("TEAMS"):
        return None
    degrees = compute_degrees(bridges)
    message = translatable(
        "Planned bridges without a position, which may be far from their team's others: {count}."
    )
    run.warn_if_any((~has_coordinates(degrees[route])).sum(), message)
    if "ROAD" not in bridges.columns:
        run.log_warning(tr("Each team's visits are in order of rank. Choose ROAD and KM."))
    return assign_teams(run.get_int("TEAMS"), route, plan.year, degrees, plan.inputs.cost)


def _parse_planning_inputs(
    run: AlgorithmRun,
    bridges: ClassifiedLayer,
    options: PlanOptions,
    status: InspectionStatus,
    work_list: WorkList | None,
) -> PlanningInputs:
    columns = bridges.columns
    cost = required = consequence = None
    if "COST" in columns:
        column = bridges.create_field_source(options.cost_field).column
        cost = parse_costs(column, columns["COST"])
    if "MUST_INCLUDE" in columns:
        required = parse_flags("MUST_INCLUDE", columns["MUST_INCLUDE"])
    if field := CONSEQUENCE_FIELDS.get(run.get_enum("RANK_BY")):
        consequence = compute_consequences(
            field, columns, status.has_no_alternative, run.log_warning
        )
    is_aged = run.get_enum("RANK_BY") == AGED_CRITERION
    return PlanningInputs(
        cost=cost,
        owner=group_cells(columns["OWNER"]).of_row if "OWNER" in columns else None,
        required=required,
        inspected=status.is_inspected,
        conflict=status.has_conflict,
        conflict_message=status.constraints.conflict_message,
        understated=status.is_understated,
        keys=bridges.keys,
        consequence=consequence,
        work_list=work_list,
        aged_estimates=read_aged_estimates(run, bridges, status) if is_aged else None,
    )


def _log_plan(run: AlgorithmRun, bridges: ClassifiedLayer, plan: InspectionPlan) -> None:
    required, work_list = plan.inputs.required, plan.inputs.work_list
    run.log_info(f"{tr('Ranked by')}: {tr(CRITERIA[plan.criterion])}. {tr(TIE_BREAK)}")
    summary = tr(
        "Bridges in the plan: {count}. Expected in the High class: {expected}. Among all those "
        "not yet inspected: {all}.",
        count=len(plan.order),
        expected=bridges.format_high_count(plan.order),
        all=bridges.format_high_count(plan.uninspected_rows),
    )
    if work_list is None:
        run.log_info(summary)
    else:
        run.log_info(tr(PRECEDENCE))
        run.log_info(tr("Bridges in the plan: {count}.", count=len(plan.order)))
        if unfunded_count := len(plan.unfunded_rows):
            run.log_warning(f"{tr(UNFUNDED_VISITS)}: {unfunded_count}.")
        if repeat_count := work_list.count_repeat_visits(plan.order):
            run.log_info(f"{tr(REPEAT_VISITS)}: {repeat_count}.")
    if inspected_count := plan.count_rows(PlanReason.RECORDED, PlanReason.INSPECTED):
        run.log_info(tr("Bridges already inspected, left out: {count}.", count=inspected_count))
    message = translatable("Bridges that need attention, each with its reason: {count}.")
    run.warn_if_any(len(plan.attention_rows), message)
    message = translatable("Rows that repeat a bridge's code, left out: {count}.")
    run.warn_if_any(plan.count_rows(PlanReason.REPEATED), message)
    message = translatable(
        "Bridges that must be included but that the budget does not reach: {count}."
    )
    run.warn_if_any(plan.count_rows(PlanReason.REQUIRED_UNFUNDED), message)
    if required is not None:
        reasons = (PlanReason.RECORDED, PlanReason.INSPECTED, PlanReason.CONFLICT)
        message = translatable(
            "Bridges that match MUST_INCLUDE but are already inspected, left out: {count}."
        )
        run.warn_if_any((required & np.isin(plan.reason_codes, reasons)).sum(), message)
        if not required.any():
            run.log_warning(tr("MUST_INCLUDE is true for no bridge."))
