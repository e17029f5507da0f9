"""The `schedule` algorithm: the due date of each bridge's next inspection."""

from __future__ import annotations

from functools import partial
from typing import Any

from ...model.common.messages import tr, translatable, translatable_dict
from ...model.planning import due_dates
from ...model.schema.field_registry import SCHEDULE_FIELDS, get_field_types
from ..framework import parameters
from ..framework.algorithm_run import AlgorithmRun
from ..layouts.plan_workbook import BridgeWorkbook, write_calendar
from ..sources.scheduled_layer import ScheduledLayer
from ..styles.decision_styles import style_schedule
from .base import Algorithm
from .input_wiring import open_results, read_intervals
from .model_wiring import read_model_name
from .outputs import open_sink


class Schedule(Algorithm):
    key = "schedule"
    group_id = "classify"
    title = translatable("Schedule the next inspections")
    keywords = "calendar due overdue interval workload scadenze scadenzario calendario ispezioni"
    help_paragraphs = parameters.translatable_paragraphs(f"""
        Gives each bridge the date of its next inspection, from its class and its last inspection.

        due_state is overdue, due (within a year), later or never (inspected); or else undated or
        no_class, where an inspected bridge lacks a date or a class. next_step is what the class
        calls for, and is provisional unless the class is the overall one and no estimate. special
        says why a special inspection is needed.

        The intervals offered are a starting point, not the law. Check them against the decree in
        force.

        {parameters.SCREENING_ONLY}
    """)
    numeric_outputs = translatable_dict(
        OVERDUE="Bridges overdue",
        DUE="Bridges due within a year",
        NEVER="Bridges never inspected",
        SPECIAL="Bridges that need a special inspection",
    )
    parameter_help = translatable_dict(
        CALENDAR="The workload by month, the due dates and the special inspections."
    )

    def define_parameters(self) -> list[Any]:
        return [
            parameters.define_classified_bridges(),
            parameters.define_intervals(),
            parameters.define_as_of(),
            parameters.define_sheet_fields(),
            parameters.define_last_inspection(),
            parameters.mark_advanced(parameters.define_bridge_code()),
            parameters.mark_advanced(parameters.define_setup_file()),
            parameters.define_model_name(),
            parameters.define_prefix(),
            parameters.define_sink("OUTPUT", tr("Next inspections")),
            parameters.define_workbook("CALENDAR", tr("Calendar as a spreadsheet")),
        ]

    def run_algorithm(self, run: AlgorithmRun) -> dict[str, Any]:
        path = run.register_output_file("CALENDAR", ".xlsx")
        intervals = read_intervals(run)
        as_of = run.get_as_of()
        bridges = open_results(run)
        workbook = BridgeWorkbook(bridges, run.get_field_names("FIELDS"))
        sources, progress = workbook.list_value_sources(), run.progress.create_subrange(0, 0.4)
        scheduled = ScheduledLayer(
            bridges, sources, intervals, as_of, progress, run.get_string("LAST")
        )

        intervals_text = due_dates.format_intervals(intervals)
        run.metadata.schedule = f"{as_of}. {intervals_text}"
        fields = get_field_types(SCHEDULE_FIELDS)
        style = partial(style_schedule, intervals=intervals_text)
        with open_sink(run, bridges.layer, fields, style=style) as sink:
            for batch in bridges.layer.iter_batches(run.progress.create_subrange(0.4, 0.8)):
                columns = scheduled.get_columns(bridges.get_row_indices(batch))
                sink.write(batch, dict(zip(fields, columns)))
            if path:
                model_name = read_model_name(run, bridges.prefix)
                progress = run.progress.create_subrange(0.8, 1)
                write_calendar(path, workbook, scheduled, model_name, progress)

        scheduled.log_summary()
        return {
            "OVERDUE": len(scheduled.list_rows_in_states(due_dates.OVERDUE)),
            "DUE": len(scheduled.list_rows_in_states(due_dates.DUE)),
            "NEVER": len(scheduled.list_rows_in_states(due_dates.NEVER)),
            "SPECIAL": len(scheduled.special_rows),
        }
