"""The `classify` algorithm: risk classes and their probabilities."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from typing import Any

from qgis.core import QgsVectorLayer

from ...model.common.messages import tr, translatable, translatable_dict
from ...model.inference.batch_classifier import BatchClassifier
from ...model.inference.classifier import Model
from ...model.inference.model_resolution import resolve_prefixes, select_models
from ...model.inference.provenance import (
    ResultUpdate,
    is_forecast,
    list_result_fields,
    record_model,
    select_outdated_results,
)
from ...model.inspections.checksums import compute_checksums
from ...model.schema.field_registry import (
    PGA_FIELDS,
    SCHEDULE_FIELDS,
    WORKS_FIELDS,
    get_field_types,
)
from ...model.schema.risks import RISKS
from ..framework import parameters
from ..framework.algorithm_run import AlgorithmRun
from ..framework.layer import Layer
from ..sources.attribute_reader import AttributeReader, map_model_attributes
from ..sources.census_columns import require_census_merged
from ..sources.inputs import open_source
from ..sources.mapping_log import log_notes
from ..sources.result_validation import LostSetupCheck, scan_results
from ..styles.risk_style import style_risk
from .base import Algorithm
from .input_wiring import read_mapping_options
from .model_wiring import describe_model, open_model
from .outputs import open_sink


class Classify(Algorithm):
    key = "classify"
    group_id = "classify"
    title = translatable("Classify bridges")
    keywords = "class predict estimate cer cda classifica"
    help_paragraphs = parameters.translatable_paragraphs(f"""
        Gives each bridge its seismic or structural risk class, from L to H, with the probability of
        each class.

        {parameters.SCREENING_ONLY}

        Landslide, hydraulic and overall classes are shown where you have recorded them, or computed
        from your own rulebook. The highest of the classes lets one plan rank by the chance that any
        is High; it is not the overall class. The map shows it if you ask for it, and otherwise the
        first class.

        Fields are found by their headers, and the log shows every match. To choose a field, a
        constant or an expression yourself, open Advanced.

        A missing or unreadable value is averaged over and named in the notes. A bridge with none of
        span, span count, scheme and material keeps its row and gets no class, and the seismic class
        also needs a PGA. A class that you have recorded wins over the estimate, and is marked if
        the bridge's own facts make it impossible.

        If a newer finding or a scenario rules a recorded class out, the class is computed again and
        cer_audit says superseded.

        {parameters.BUILTIN_MODEL_HELP}
    """)
    numeric_outputs = translatable_dict(
        CLASSIFIED="Bridges with a class",
        UNCLASSIFIED="Bridges without a class",
        CONFLICTS="Recorded classes that are impossible",
    )
    parameter_help = translatable_dict(
        PREFIX="Empty: each class's own, such as cer in cer_class. With several classes it goes "
        "before theirs. For a shapefile, at most three characters.",
        CONFIDENCE="cer_upper is the lowest class that the bridge stays within with this "
        "probability.",
    )

    def define_parameters(self) -> list[Any]:
        risks_help = tr(
            "Each has its own fields, under these prefixes: {prefixes}.",
            prefixes=", ".join(f"{risk.prefix} ({name})" for name, risk in RISKS.items()),
        )
        risks = {name: risk.label for name, risk in RISKS.items()}
        return [
            parameters.define_bridges(),
            parameters.set_help(
                parameters.define_enum("RISKS", tr("Classes"), risks, multiple=True), risks_help
            ),
            parameters.define_model(),
            parameters.define_rulebook(),
            *parameters.mark_all_advanced(
                parameters.define_string("PREFIX", tr("Prefix of the result fields")),
                parameters.define_number(
                    "CONFIDENCE", tr("Confidence of the cautious class"), 0.8, 0.01, 1
                ),
            ),
            *parameters.define_mapping_parameters("pga", "recorded_class"),
            parameters.define_sink("OUTPUT", tr("Classified bridges")),
        ]

    def run_algorithm(self, run: AlgorithmRun) -> dict[str, Any]:
        model = open_model(run)
        selected = select_models(model, run.get_enums("RISKS") if run.is_set("RISKS") else ())
        requested = dict(zip(resolve_prefixes(selected, run.get_prefix()), selected))
        source = open_source(run.get_input())
        reader = _create_reader(run, source, model, requested)
        update = _plan_result_update(run, source, model, requested)
        models = requested | update.renewed
        if update.renewed:  # they may read attributes that the requested results do not
            reader = _create_reader(run, source, model, models, quiet=True)
        require_census_merged(reader)
        needs_setup = reader.mapping.needs_setup()
        lost_setup = LostSetupCheck(source, list(models), has_overrides=needs_setup)
        needs_metadata = _needs_metadata(reader, model)
        for prefix, risk_model in models.items():
            description = describe_model(run, risk_model)
            record_model(source.setups, prefix, risk_model, description, model.extras)
            if risk_model.network is not model.network:
                run.log_info(tr("{risk}: from the built-in model.", risk=risk_model.risk.label))
        if reader.map_pga:
            run.setups.record_standard_fields({"pga": "pga"})

        classifier = BatchClassifier(models, run.get_float("CONFIDENCE"))
        fields = get_field_types(PGA_FIELDS if reader.map_pga else {}) | classifier.field_types
        outdated = [*SCHEDULE_FIELDS, *WORKS_FIELDS]
        for prefix in (*models, *update.dropped):
            outdated += list_result_fields(prefix)
        style = partial(_style_output, classifier=classifier, prefixes=list(requested))
        with open_sink(run, source, fields, style=style, dropped=outdated) as sink:
            for batch in source.iter_batches(run.progress):
                bridges = reader.read_batch(batch)
                lost_setup.compare_batch(batch, bridges)
                checksums = compute_checksums(bridges, needs_metadata)
                columns = classifier.classify_batch(bridges, checksums)
                if reader.map_pga:
                    columns.update(zip(PGA_FIELDS, reader.map_pga.get_columns(batch)))
                sink.write(batch, columns)
            log_notes(run, classifier.count_notes())
            classifier.require_any_class()

        for summary in classifier.summaries:
            if not summary.has_failed:
                run.log_info(summary.format_counts())
            run.log_messages(warnings=summary.list_warnings())
        displayed = classifier.select_displayed_summary(requested)
        return {
            "CLASSIFIED": displayed.classified_count,
            "UNCLASSIFIED": displayed.unclassified_count,
            "CONFLICTS": classifier.count_conflicts() or displayed.conflict_count,
        }


def _create_reader(
    run: AlgorithmRun, source: Layer, model: Model, models: Mapping[str, Model], quiet: bool = False
) -> AttributeReader:
    needs_pga = any(risk_model.uses_attribute("pga") for risk_model in models.values())
    all_models, options = [model, *models.values()], read_mapping_options(run)
    return map_model_attributes(
        source, all_models, options, output_prefixes=list(models), needs_pga=needs_pga, quiet=quiet
    )


def _needs_metadata(reader: AttributeReader, model: Model) -> bool:
    """Return whether reading the output again needs its stored setup, value maps or extras."""
    is_decoded = any(value_source.is_decoded for value_source in reader.value_sources.values())
    has_extras = any(extra.name in reader.value_sources for extra in model.extras)
    return reader.mapping.needs_setup() or is_decoded or has_extras


def _plan_result_update(
    run: AlgorithmRun, layer: Layer, model: Model, requested: Mapping[str, Model]
) -> ResultUpdate:
    """Select and log the outdated results of `layer`. See `select_outdated_results`."""

    def list_stale(prefixes: list[str]) -> list[str]:
        validators = scan_results(layer, prefixes, run.progress.disable_reporting())
        return [
            prefix
            for prefix, validator in validators.items()
            if validator.comparison.is_stale.any() and not validator.comparison.is_unverifiable
        ]

    names, describe = layer.fields.names(), partial(describe_model, run)
    update = select_outdated_results(names, layer.setups, model, requested, describe, list_stale)
    if update.renewed:
        message = tr(
            "These results were out of date, and are computed again too: {prefixes}.",
            prefixes=", ".join(update.renewed),
        )
        run.log_info(message)
    dropped = [prefix for prefix in update.dropped if not is_forecast(layer.metadata, prefix)]
    if dropped != update.dropped:
        run.log_info(tr("The forecast is left out of OUTPUT. Run 'Forecast the risk' to renew it."))
    if dropped:
        message = tr(
            "These results were out of date, and are left out of OUTPUT: {prefixes}. To renew "
            "them, classify again with the PREFIX, MODEL and parameters that gave them.",
            prefixes=", ".join(dropped),
        )
        run.log_warning(message)
    return update


def _style_output(output: QgsVectorLayer, classifier: BatchClassifier, prefixes: list[str]) -> None:
    displayed = classifier.select_displayed_summary(prefixes)
    style_risk(output, displayed.prefix, displayed.risk.label)
