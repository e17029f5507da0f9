"""The `planworks` algorithm: each bridge's action and year, within each year's budget."""

from __future__ import annotations

import re
from functools import partial
from typing import Any

from ...model.common.messages import BridgeRiskError, tr, translatable, translatable_dict
from ...model.common.optional_packages import import_modules
from ...model.planning.works_actions import parse_actions, parse_amounts, parse_weights
from ...model.planning.works_planner import (
    CLASS_WEIGHTS,
    DISCOUNT_PERCENT,
    HORIZON,
    MAX_YEARS,
    BridgeColumns,
    WorksOptions,
    WorksPlanner,
)
from ...model.planning.works_programme import WorksProgramme
from ...model.reports.forecast_report import FORECAST_CAVEAT
from ...model.reports.html_page import write_page
from ...model.reports.works_report import render_works_report, write_programme
from ...model.schema.bridge_key import format_bridge_label
from ...model.schema.field_registry import WORKS_FIELDS, get_field_types
from ..framework import parameters
from ..framework.algorithm_run import AlgorithmRun
from ..framework.layer import RowOrder
from ..framework.value_sources import create_expression_source, create_field_source
from ..sources.ageing_layer import AgeingLayer
from ..sources.bridge_keys import read_bridge_keys
from ..styles.decision_styles import style_works
from .base import Algorithm
from .input_wiring import read_small_table
from .model_wiring import open_ageing_layer
from .outputs import open_sink, take_rows


class PlanWorks(Algorithm):
    key = "planworks"
    group_id = "classify"
    title = translatable("Plan works")
    keywords = "programme repair retrofit replace budget programma lavori interventi manutenzione"
    help_paragraphs = parameters.translatable_paragraphs(f"""
        Chooses each bridge's works and their year, within each year's budget, for the greatest fall
        in risk. Give the cost of a square metre or of each replacement.

        No money goes to a bridge that nobody has inspected. Those that would get works if their
        estimates held are listed to inspect first. Every bridge that stays in class H is listed
        with the sum that it needs.

        wrk_action and wrk_year give a bridge's first work, wrk_cost the total of its works, and
        wrk_status and wrk_reason say why it is in or out.

        {FORECAST_CAVEAT}

        {parameters.SCREENING_ONLY}
    """)
    numeric_outputs = translatable_dict(
        BENEFIT="Benefit",
        BASELINE_BENEFIT="Benefit if the worst bridges went first",
        GAP="Greatest possible shortfall from the best benefit, as a fraction",
        COST="Cost of the planned works",
        EXPECTED_H="Expected H bridges in the last year, with the works",
        EXPECTED_H_WITHOUT="Expected H bridges in the last year, without the works",
    )
    parameter_help = translatable_dict(
        BUDGET="In euro. What a year leaves unspent is not carried on.",
        RISK="The class that the works are to lower.",
        AS_OF="The programme starts in the year of this day.",
        YEARS="Each year has the whole budget.",
        UNIT_COST="In euro for a square metre of deck. It needs each bridge's length and width.",
        REPLACEMENT_COST="A field or an expression, in euro. Where it is empty, the cost of a "
        "square metre applies.",
        ACTIONS="Empty: repair, rehabilitate, retrofit and replace. To change them, edit the sheet "
        "Actions of a programme, and choose that file here.",
        PROJECTS="A table with code, action, cost, year and status (estimate, committed or "
        "excluded). A row with a year and no status is committed. An exclusion without an action "
        "covers all.",
        WEIGHT="How much each bridge counts: a field or an expression. Empty: its length.",
        CLASS_WEIGHTS="The harm of a year in each class, from L to H.",
        DISCOUNT="Of later benefits.",
        HORIZON="The years over which benefits are summed.",
        PROGRAMME="The works, the unfunded H bridges, those to inspect first, and the actions.",
        REPORT="The outlook with and without the works, other budgets, and every assumption.",
    )

    def define_parameters(self) -> list[Any]:
        budget = parameters.define_number("BUDGET", tr("Budget for a year"), None, 0.0, 1e13)
        budget.setFlags(budget.flags() & ~budget.Flag.FlagOptional)
        class_weights = " ".join(f"{weight:g}" for weight in CLASS_WEIGHTS)
        return [
            parameters.define_bridges(),
            parameters.define_aged_risk(),
            parameters.define_as_of(),
            budget,
            parameters.define_number("YEARS", tr("Years"), 5, 1, MAX_YEARS),
            parameters.define_number(
                "UNIT_COST", tr("Cost of replacing a square metre"), None, 0.0, 1e9
            ),
            parameters.define_expression("REPLACEMENT_COST", tr("Cost of replacing each bridge")),
            parameters.define_source("ACTIONS", tr("Your own actions"), optional=True),
            parameters.define_source(
                "PROJECTS", tr("Estimates, commitments and exclusions"), optional=True
            ),
            parameters.define_expression("WEIGHT", tr("Weight of each bridge")),
            *parameters.mark_all_advanced(
                parameters.define_string("CLASS_WEIGHTS", tr("Class weights"), class_weights),
                parameters.define_number(
                    "DISCOUNT", tr("Discount (% a year)"), DISCOUNT_PERCENT, 0.0, 20
                ),
                parameters.define_number("HORIZON", tr("Years of benefit"), HORIZON, 1, 50),
                parameters.define_model(),
                parameters.define_rulebook(),
                parameters.define_aged_prefix(),
                parameters.define_bridge_code(),
                parameters.define_last_inspection(),
            ),
            *parameters.define_mapping_parameters("deck_width"),
            parameters.define_sink("OUTPUT", tr("Works programme")),
            parameters.define_workbook("PROGRAMME", tr("Programme as a spreadsheet")),
            parameters.define_report(),
        ]

    def run_algorithm(self, run: AlgorithmRun) -> dict[str, Any]:
        if report_path := run.register_output_file("REPORT"):
            import_modules("jinja2")
        workbook_path = run.register_output_file("PROGRAMME", ".xlsx")
        options = _read_options(run)
        actions = parse_actions(read_small_table(run, "ACTIONS"))
        projects = read_small_table(run, "PROJECTS")
        source = open_ageing_layer(run)
        owner = source.estimate_owner_effects(run.progress.create_subrange(0, 0.1))
        planner = WorksPlanner(source.model, options, actions, owner)
        order, columns = _add_bridges(run, source, planner)
        planner.prepare(columns, projects, run.progress.create_subrange(0.5, 0.6))
        programme = WorksProgramme(planner, run.progress.create_subrange(0.6, 0.8))

        results = programme.build_columns()
        labels = {action.name: action.label for action in actions.actions}
        works = {
            work.row: (work.year, actions.actions[work.action - 1].name)
            for work in programme.works[::-1]
        }
        style = partial(
            style_works, works=sorted(set(works.values())), labels=labels, years=options.years
        )
        with open_sink(run, source.layer, get_field_types(WORKS_FIELDS), style=style) as sink:
            for batch in source.layer.iter_batches(run.progress.create_subrange(0.8, 0.9)):
                sink.write(batch, take_rows(results, order.get_batch_rows(batch)))
        if workbook_path:
            write_programme(workbook_path, programme, run.progress.create_subrange(0.9, 0.95))
        if report_path:
            write_page(report_path, render_works_report(programme))

        run.log_messages([programme.format_headline()], programme.list_warnings())
        run.log_info(tr(FORECAST_CAVEAT))
        without, with_works = programme.outlook[:, options.year_count - 1, -1].tolist()
        return {
            "COST": sum(work.cost for work in programme.works),
            "EXPECTED_H": with_works,
            "EXPECTED_H_WITHOUT": without,
            "BENEFIT": programme.benefit,
            "BASELINE_BENEFIT": programme.baseline_benefit,
            "GAP": programme.gap,
        }


def _read_options(run: AlgorithmRun) -> WorksOptions:
    has_costs = any(map(run.is_set, ("UNIT_COST", "REPLACEMENT_COST", "PROJECTS")))
    if not (run.is_set("BUDGET") and has_costs):
        message = tr(
            "Give BUDGET, and UNIT_COST or REPLACEMENT_COST. The plugin has no prices of its own."
        )
        raise BridgeRiskError(message)
    text = run.get_string("CLASS_WEIGHTS")
    # A comma is a decimal mark only where spaces or semicolons separate the numbers.
    pattern = r"-?\d+(?:[.,]\d+)?" if re.search("[ ;]", text) else r"-?\d+(?:\.\d+)?"
    weights = [float(number.replace(",", ".")) for number in re.findall(pattern, text)]
    return WorksOptions(
        run.get_float("BUDGET"),
        run.get_as_of(),
        run.get_int("YEARS"),
        run.get_float("UNIT_COST") if run.is_set("UNIT_COST") else None,
        weights if text else CLASS_WEIGHTS,
        run.get_float("DISCOUNT"),
        run.get_int("HORIZON"),
    )


def _add_bridges(
    run: AlgorithmRun, source: AgeingLayer, planner: WorksPlanner
) -> tuple[RowOrder, BridgeColumns]:
    """Add every batch of `source` to `planner`. Return the rows' order and other columns."""
    layer = source.layer
    code_field = run.get_string("CODE") or layer.find_code_field() or ""
    name_field = layer.find_name_field()
    sources = {}
    for key, field in (("code", code_field), ("name", name_field)):
        if field:
            sources[key] = create_field_source(layer, field, decode=key == "name")
    for name in ("REPLACEMENT_COST", "WEIGHT"):
        if (text := run.get_string(name)) in layer.fields.names():
            sources[name] = create_field_source(layer, text)
        elif text:
            sources[name] = create_expression_source(layer, name, text)
    cells: dict[str, list[Any]] = {key: [] for key in sources}
    ids = []
    for batch in layer.iter_batches(run.progress.create_subrange(0.1, 0.5)):
        planner.add_batch(*source.assess_batch(batch, planner.chain), run.progress)
        ids.append(batch.ids)
        for key, value_source in sources.items():
            cells[key] += value_source.read_cells(batch)
    source.require_current()
    order = RowOrder(ids)
    codes, names = (cells.get(key, [None] * len(order.ids)) for key in ("code", "name"))
    numbers = {}
    for name, parse in (("REPLACEMENT_COST", parse_amounts), ("WEIGHT", parse_weights)):
        if name in sources:
            column = sources[name].column
            numbers[name] = parse(column.header if column.is_field else "", cells[name])
    return order, BridgeColumns(
        read_bridge_keys(layer, order, codes, name_field),
        code_field,
        lambda row: format_bridge_label(codes[row], names[row], row),
        numbers.get("REPLACEMENT_COST"),
        numbers.get("WEIGHT"),
    )
