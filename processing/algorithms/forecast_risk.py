"""The `forecastrisk` algorithm: each bridge's class after its defect level has aged."""

from __future__ import annotations

import math
from functools import partial
from typing import Any

from ...model.common.messages import SetupRequiredError, tr, translatable, translatable_dict
from ...model.common.optional_packages import import_modules
from ...model.deterioration.forecast import MAX_YEARS, Forecaster
from ...model.deterioration.markov_chain import MAINTENANCE_LABELS
from ...model.inference.provenance import list_result_fields, record_forecast
from ...model.inspections.checksums import compute_checksums
from ...model.reports.forecast_report import FORECAST_CAVEAT, render_forecast_report
from ...model.reports.html_page import write_page
from ...model.schema.field_registry import (
    CHECK_FIELDS,
    CLASS_FIELDS,
    PGA_FIELDS,
    TIMELINE_FIELDS,
    get_field_types,
)
from ...model.schema.risks import FORECAST_PREFIX
from ..framework import parameters
from ..framework.algorithm_run import AlgorithmRun
from ..framework.fields import create_fields
from ..sources.ageing_layer import AgeingLayer
from ..sources.mapping_log import log_notes
from ..styles.risk_style import style_risk
from .base import Algorithm
from .model_wiring import describe_model, open_ageing_layer
from .outputs import convert_to_rows, open_sink, write_rows


class ForecastRisk(Algorithm):
    key = "forecastrisk"
    group_id = "classify"
    title = translatable("Forecast the risk")
    keywords = "future deterioration ageing markov previsione degrado invecchiamento futuro"
    help_paragraphs = parameters.translatable_paragraphs(f"""
        Ages each bridge's defect level from its last inspection, its recorded class or the model's
        estimate, and gives its class in the last year under the prefix fut.

        Repeated inspections from 'Add inspections' adapt the rates to your bridges. A finding
        without a date is taken as of AS_OF, and counted.

        {FORECAST_CAVEAT}

        {parameters.SCREENING_ONLY}
    """)
    numeric_outputs = translatable_dict(
        EXPECTED_H="Expected H bridges",
        PAIRS="Pairs of repeated inspections used",
        WORSENING_FACTOR="Rate of worsening, as a multiple of the US one",
        UNDATED="Findings without a date",
        UNCLASSIFIED="Bridges without a class",
    )
    parameter_help = translatable_dict(
        RISK="The overall class can be forecast only with a rulebook that computes it.",
        AS_OF="The day from which the years are counted.",
        YEARS="0 gives today's probabilities, given the age of each inspection.",
        MAINTENANCE="Without maintenance no bridge improves. The usual maintenance is that of US "
        "owners, or yours if you have repeated inspections. The report shows both.",
        TIMELINE="The expected bridges in each class by year, with an interval for H.",
        REPORT="The classes by year, and the bridges likeliest to become High.",
    )

    def define_parameters(self) -> list[Any]:
        return [
            parameters.define_bridges(),
            parameters.define_aged_risk(),
            parameters.define_as_of(),
            parameters.define_number("YEARS", tr("Years ahead"), 10, 0, MAX_YEARS),
            parameters.define_enum("MAINTENANCE", tr("Maintenance"), MAINTENANCE_LABELS),
            parameters.define_last_inspection(),
            parameters.mark_advanced(parameters.define_model()),
            parameters.define_rulebook(),
            *parameters.mark_all_advanced(
                parameters.define_aged_prefix(), *parameters.define_mapping_parameters()
            ),
            parameters.define_sink("OUTPUT", tr("Forecast")),
            parameters.define_table("TIMELINE", tr("Classes by year")),
            parameters.define_report(),
        ]

    def run_algorithm(self, run: AlgorithmRun) -> dict[str, Any]:
        if report_path := run.register_output_file("REPORT"):
            import_modules("jinja2")
        source = open_ageing_layer(run)
        forecaster = Forecaster(
            source.model,
            source.as_of,
            run.get_int("YEARS"),
            run.get_enum("MAINTENANCE"),
            source.estimate_owner_effects(run.progress.create_subrange(0, 0.2)),
            MAINTENANCE_LABELS if report_path else (),
        )
        title = forecaster.format_title()
        description = describe_model(run, source.model)
        record_forecast(run.setups, source.reader.mapping, source.model, description, title)
        labels = _write_forecast(run, source, forecaster, title)

        timeline = forecaster.build_timeline_columns()
        types = get_field_types(TIMELINE_FIELDS)
        write_rows(run, "TIMELINE", create_fields(types), convert_to_rows(timeline, types))
        if report_path:
            write_page(report_path, render_forecast_report(forecaster, labels.__getitem__))

        run.log_messages(forecaster.list_evidence())
        run.log_messages([f"{title}. {forecaster.format_outlook()}"], forecaster.list_warnings())
        run.log_info(tr(FORECAST_CAVEAT))
        return {
            "EXPECTED_H": float(timeline["exp_h"][-1]),
            "PAIRS": forecaster.owner.pair_count,
            "WORSENING_FACTOR": math.exp(forecaster.owner.means[0]),
            "UNDATED": forecaster.counts["undated"],
            "UNCLASSIFIED": forecaster.summary.unclassified_count,
        }


def _write_forecast(
    run: AlgorithmRun, source: AgeingLayer, forecaster: Forecaster, title: str
) -> dict[int, str]:
    """Write OUTPUT. Return the labels of the bridges that the report may list, by row."""
    map_pga = source.reader.map_pga
    if map_pga:
        run.setups.record_standard_fields({"pga": "pga"})
    fields = get_field_types(PGA_FIELDS if map_pga else {})
    fields |= get_field_types(CLASS_FIELDS | CHECK_FIELDS, FORECAST_PREFIX)
    style = partial(style_risk, prefix=FORECAST_PREFIX, title=title)
    outdated = list_result_fields(FORECAST_PREFIX)
    needs_setup = source.reader.mapping.needs_setup()
    labels: dict[int, str] = {}
    with open_sink(run, source.layer, fields, style=style, dropped=outdated) as sink:
        for batch in source.layer.iter_batches(run.progress.create_subrange(0.2, 0.95)):
            bridges, condition = source.assess_batch(batch, forecaster.chain)
            results = forecaster.forecast_batch(condition).build_columns()
            results["stamp"] = compute_checksums(bridges, needs_setup)
            columns = {f"{FORECAST_PREFIX}_{name}": column for name, column in results.items()}
            if map_pga:
                columns.update(zip(PGA_FIELDS, map_pga.get_columns(batch)))
            sink.write(batch, columns)
            if run.is_set("REPORT"):
                rows = [bridge.row for bridge in forecaster.rising if bridge.row >= batch.start]
                labels.update(zip(rows, source.format_labels(batch, rows)))
        source.require_current()
        log_notes(run, forecaster.summary.count_notes())
        if forecaster.summary.has_failed:
            raise SetupRequiredError(forecaster.summary.format_failure())
    return labels
