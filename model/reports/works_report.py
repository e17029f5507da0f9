"""The report and the workbook of a works programme."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import accumulate, starmap
from pathlib import Path
from typing import Any

import numpy as np

from ..common.messages import format_number, tr
from ..common.optional_packages import get_import_error_message
from ..common.progress import SILENT, Progress
from ..io.xlsx_writer import MONEY, SheetColumn, write_workbook
from ..mapping.key_columns import get_role_label
from ..planning.works_actions import NO_ACTION, Action
from ..planning.works_planner import WorksPlanner, format_money
from ..planning.works_programme import HIGH, WorksProgramme, get_class_label
from ..planning.works_solver import Floats
from ..schema.attributes import get_choice
from ..schema.display_labels import get_attribute_label, get_value_label
from ..schema.tokenization import convert_to_text
from .forecast_report import FORECAST_CAVEAT
from .html_page import COLOURS, Svg, create_figure, render_page, render_svg

_MAX_LISTED_ROWS = 200
_OUTLOOK_STEP = 5  # years between the rows of the table


def _build_sheets(
    programme: WorksProgramme, identify: Callable[[list[int]], list[SheetColumn]]
) -> dict[str, list[SheetColumn]]:
    """Return the works, unfunded, inspect-first and attention tables. `identify` names rows."""
    works, needs, inspections = programme.works, programme.unfunded, programme.list_inspect_first()
    attention_rows = np.flatnonzero(programme.statuses == "attention").tolist()
    is_inspected = programme.planner.assessment.is_inspected
    answers = [get_value_label("Yes" if is_inspected[need.row] else "No") for need in needs]
    sums = [None if np.isnan(need.cost) else need.cost for need in needs]
    estimated_classes = [get_class_label(programme.classes[need.row]) for need in inspections]
    totals = [round(total, 2) for total in accumulate(work.cost for work in works)]
    return {
        tr("Programme"): [
            *identify([work.row for work in works]),
            SheetColumn(tr("Action"), [programme.get_action_label(work.action) for work in works]),
            SheetColumn(tr("Year"), [work.year for work in works]),
            SheetColumn(tr("Cost"), [work.cost for work in works], MONEY),
            SheetColumn(tr("Class before"), [get_class_label(work.class_before) for work in works]),
            SheetColumn(tr("Class after"), [get_class_label(work.class_after) for work in works]),
            SheetColumn(tr("Running total"), totals, MONEY),
            SheetColumn(tr("Reason"), [work.reason for work in works]),
        ],
        tr("Unfunded in class H"): [
            *identify([need.row for need in needs]),
            SheetColumn(tr("Inspected"), answers),
            SheetColumn(tr("Works needed"), [need.actions for need in needs]),
            SheetColumn(tr("Sum needed"), sums, MONEY),
            SheetColumn(tr("Reason"), [need.reason for need in needs]),
        ],
        tr("Inspect first"): [
            *identify([need.row for need in inspections]),
            SheetColumn(tr("Estimated class"), estimated_classes),
            SheetColumn(tr("Works if the estimate holds"), [need.actions for need in inspections]),
            SheetColumn(tr("Cost"), [need.cost for need in inspections], MONEY),
        ],
        tr("Needs attention"): [
            *identify(attention_rows),
            SheetColumn(tr("Reason"), programme.reasons[attention_rows].tolist()),
        ],
    }


def _describe_effects(action: Action) -> str:
    changes = [
        f"{get_class_label(before)} → {get_class_label(after)}"
        for before, after in zip(NO_ACTION.level_map, action.level_map)
        if after != before
    ]
    effects = [f"{get_attribute_label('defect_level')}: {', '.join(changes)}"] if changes else []
    if action.is_replacement:
        level = get_class_label(action.level_map[0])
        effects = [tr("A new bridge of the same size, with defect level {level}", level=level)]
    elif action.is_renewal:
        effects.append(tr("Counts as major works in that year"))
    for name, mask in action.values.items():
        category = get_choice(name).decode_mask(mask)[0]
        effects.append(f"{get_attribute_label(name)}: {get_value_label(category)}")
    return "; ".join(effects)


def _iter_assumptions(planner: WorksPlanner) -> Iterator[str]:
    options, columns = planner.options, planner.columns
    yield tr(
        "{risk}, as of {day}. Model: {name}. These are screening estimates, not the statutory "
        "class.",
        risk=planner.model.risk.label,
        day=options.as_of.isoformat(),
        name=planner.model.name,
    )
    yield tr(
        "The budget is {amount} euro in each year from {first} to {last}. Unspent money is not "
        "carried over, prices do not rise, and each work is paid and takes effect in one year.",
        amount=format_money(options.budget),
        first=options.years[0],
        last=options.years[-1],
    )
    if options.unit_cost:
        yield tr(
            "A replacement costs {amount} euro for each square metre of deck, unless the bridge "
            "has its own cost.",
            amount=format_money(options.unit_cost),
        )
    if columns.replacement_costs is not None:
        yield tr("Replacement costs are those given for each bridge.")
    yield tr(
        "The benefit is the fall in the expected class weights ({weights}, from L to H), summed "
        "over {horizon} years and discounted by {discount:g}% a year. The defaults are our "
        "assumptions.",
        weights="; ".join(map(format_number, options.class_weights)),
        horizon=options.horizon,
        discount=options.discount_percent,
    )
    if columns.weights is None:
        yield tr("Each bridge counts in proportion to its length.")
    else:
        yield tr("Each bridge counts in proportion to WEIGHT.")
    yield tr(
        "A bridge gets at most two works, and none without an inspected defect level or a "
        "recorded class, unless you committed them."
    )
    yield tr(
        "The classes before and after are the most probable ones, with the defects as last "
        "found. The outlook and the benefit also age the defects, with no other maintenance."
    )
    yield tr(FORECAST_CAVEAT)
    yield planner.owner.format_evidence()
    yield tr(
        "The built-in actions are our assumptions, except the 68% of a rehabilitation, which is "
        "the convention of the US Federal Highway Administration. Version of the table used: "
        "{version}.",
        version=planner.actions.version or "–",
    )
    for action in planner.actions.actions:
        yield tr(
            "{action}, at {cost:g}% of a replacement. {effects}.",
            action=action.label,
            cost=100 * action.cost_fraction,
            effects=_describe_effects(action),
        )


def write_programme(
    path: str | Path, programme: WorksProgramme, progress: Progress = SILENT
) -> None:
    """Write the workbook of `programme` to `path`."""
    planner, keys = programme.planner, programme.planner.columns.keys

    def identify(rows: list[int]) -> list[SheetColumn]:
        roles = [*keys.columns.qualifiers.keys() & {"name"}, *keys.list_distinguishing_roles(rows)]
        cells = {get_role_label(role): keys.columns.qualifiers[role] for role in roles}
        columns = [
            SheetColumn(header, [convert_to_text(column[row]) for row in rows])
            for header, column in {tr("Code"): keys.columns.codes, **cells}.items()
        ]
        if not all(columns[0].cells):
            columns.append(SheetColumn(tr("Row"), [row + 1 for row in rows]))
        return columns

    sheets = _build_sheets(programme, identify)
    sheets[tr("Actions")] = list(starmap(SheetColumn, planner.actions.cells.columns.items()))
    notes = [programme.format_headline(), *programme.list_warnings(), *_iter_assumptions(planner)]
    sheets[tr("Assumptions")] = [SheetColumn(tr("Assumptions"), notes)]
    write_workbook(path, sheets, planner.model.risk.label, progress)


def _plot_outlook(first_year: int, outlook: Floats) -> Svg | None:
    """Chart the expected H bridges of the (2, years, 5) `outlook`; None without matplotlib."""
    if get_import_error_message("matplotlib.figure"):
        return None
    figure, (axes,) = create_figure()
    years = first_year + np.arange(outlook.shape[1])
    axes.plot(years, outlook[0, :, HIGH], "--", color=COLOURS[1], label=tr("Without the works"))
    axes.plot(years, outlook[1, :, HIGH], color=COLOURS[0], label=tr("With the works"))
    axes.set_xticks(years[::_OUTLOOK_STEP])
    axes.set_ylim(bottom=0)
    axes.set_ylabel(tr("Expected H bridges"))
    axes.legend(frameon=False)
    return render_svg(figure)


def _format_cells(column: SheetColumn, max_count: int) -> list[Any]:
    cells = column.cells[:max_count]
    is_money = column.format == MONEY
    return ["–" if cell is None else format_money(cell) if is_money else cell for cell in cells]


def render_works_report(programme: WorksProgramme) -> str:
    """Return the HTML report of `programme`."""
    planner, outlook = programme.planner, programme.outlook
    first_year, get_label = planner.options.as_of.year, planner.columns.get_label
    sheets = _build_sheets(
        programme, lambda rows: [SheetColumn(tr("Bridge"), [*map(get_label, rows)])]
    )
    # Every inspected bridge that stays in class H is listed.
    known_count = sum(planner.assessment.is_inspected[need.row] for need in programme.unfunded)
    tables = []
    for index, (title, columns) in enumerate(sheets.items()):
        limit = max(_MAX_LISTED_ROWS, known_count * (index == 1))
        headers = [column.header for column in columns]
        rows = list(zip(*(_format_cells(column, limit) for column in columns)))
        text_columns = [index for index, column in enumerate(columns) if column.format != MONEY]
        tables.append((title, headers, rows, text_columns, len(columns[0].cells)))
    costs = {
        year: [work.cost for work in programme.works if work.year == year]
        for year in planner.options.years
    }
    return render_page(
        "works.html",
        tr("Works programme"),
        programme=programme,
        chart=_plot_outlook(first_year, outlook),
        outlook=[
            [first_year + year, *(format_number(value, ".1f") for value in outlook[:, year, HIGH])]
            for year in range(0, outlook.shape[1], _OUTLOOK_STEP)
        ],
        spending=[[year, len(costs[year]), format_money(sum(costs[year]))] for year in costs],
        budgets=[
            [format_money(budget), format_money(round(benefit)), count]
            for budget, benefit, count in programme.compare_budgets()
        ],
        tables=tables,
        assumptions=_iter_assumptions(planner),
    )
