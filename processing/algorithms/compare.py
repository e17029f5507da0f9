"""The `compare` algorithm: changes against a scenario or an earlier layer."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...model.common.messages import BridgeRiskError, tr, translatable, translatable_dict
from ...model.common.progress import Progress
from ...model.explanation.changes import concatenate_batches
from ...model.explanation.comparison import (
    Classification,
    Comparison,
    HistoryPair,
    ScenarioPair,
    find_baseline_prefix,
    require_same_risk,
    resolve_scenario_prefix,
)
from ...model.inference.classifier import Model
from ...model.inference.model_file import get_builtin_model
from ...model.inference.provenance import (
    format_other_revision,
    get_stored_risk,
    is_other_revision,
    list_prefixes,
)
from ...model.rules.supersession import drop_superseded_seismic_defects
from ...model.schema.bridge_batch import BridgeBatch
from ...model.schema.field_registry import COMPARISON_FIELDS, get_field_types, select_fields
from ...model.schema.result_fields import CONFLICT
from ...model.schema.risks import RISKS
from ..framework import parameters
from ..framework.algorithm_run import AlgorithmRun
from ..framework.context import name_parameter_in_errors
from ..framework.value_sources import ValueSource
from ..sources.classified_layer import ClassifiedLayer, open_classified_layer
from ..sources.inputs import open_source
from ..styles.decision_styles import style_change, style_history
from .base import Algorithm
from .input_wiring import open_results, read_label_options, read_prefix
from .model_wiring import open_model_for_prefix
from .outputs import open_sink, take_rows

_MAX_LOGGED_NAMES = 10


class Compare(Algorithm):
    key = "compare"
    group_id = "classify"
    title = translatable("Compare with last year or a scenario")
    keywords = "compare retrofit difference change what if scenario adeguamento confronta"
    help_paragraphs = parameters.translatable_paragraphs(f"""
        Maps what has changed between two classifications of the same bridges.

        With an earlier layer, the bridges are matched by code. cer_was is the earlier class,
        cer_change the change in the score, and cer_cause names the inputs that changed the class.

        For a scenario, classify the bridges, then classify the result again with other values and
        the prefix new. cer_change is new_score minus cer_score. A bridge with a recorded class is
        compared through its facts, if its defect level is known.

        A recorded class that the scenario rules out is compared with the class computed instead.
        Only scores of the same risk are compared.

        {parameters.SCREENING_ONLY}
    """)
    numeric_outputs = translatable_dict(
        MEAN_CHANGE="Mean change in the score",
        RAISED="Bridges in a higher class",
        LOWERED="Bridges in a lower class",
    )
    parameter_help = translatable_dict(
        PREVIOUS="Such as last year's output of 'Classify bridges'.",
        SCENARIO="The prefix that the second classification was given.",
    )

    def define_parameters(self) -> list[Any]:
        return [
            parameters.define_classified_bridges(),
            parameters.define_source(
                "PREVIOUS", tr("Earlier classified layer (empty: a scenario)"), optional=True
            ),
            parameters.define_string("SCENARIO", tr("Prefix of the scenario's fields"), "new"),
            *parameters.mark_all_advanced(
                parameters.define_bridge_code(),
                parameters.define_model(),
                parameters.define_rulebook(),
                parameters.define_setup_file(),
            ),
            parameters.define_prefix(),
            parameters.define_sink("OUTPUT", tr("Change in risk")),
        ]

    def run_algorithm(self, run: AlgorithmRun) -> dict[str, Any]:
        baseline, scenario = ("", "") if run.is_set("PREVIOUS") else _select_prefixes(run)
        bridges = open_results(run, prefix=baseline)
        prefix = bridges.prefix
        progress = run.progress.create_subrange(0, 0.6)
        if run.is_set("PREVIOUS"):
            comparison = _compare_with_previous(run, bridges, progress)
            style = partial(style_history, prefix=prefix)
        else:
            comparison = _compare_with_scenario(run, bridges, scenario, progress)
            style = partial(style_change, prefix=prefix, scenario=scenario)

        columns = {"change": comparison.score_change, **comparison.text_columns}
        fields = get_field_types(select_fields(COMPARISON_FIELDS, columns), prefix)
        outdated = [f"{prefix}_was", f"{prefix}_cause"]
        with open_sink(run, bridges.layer, fields, style=style, dropped=outdated) as sink:
            for batch in bridges.layer.iter_batches(run.progress.create_subrange(0.6, 1)):
                sink.write(batch, take_rows(columns, bridges.get_row_indices(batch), prefix))

        message = tr(
            "Bridges compared: {count}. In a higher class: {raised}. In a lower one: {lowered}.",
            count=comparison.compared_count,
            raised=comparison.raised_count,
            lowered=comparison.lowered_count,
        )
        run.log_info(message)
        return {
            "MEAN_CHANGE": comparison.mean_change,
            "RAISED": comparison.raised_count,
            "LOWERED": comparison.lowered_count,
        }


def _select_prefixes(run: AlgorithmRun) -> tuple[str, str]:
    """Return the prefixes of the baseline and of the scenario, from PREFIX and SCENARIO."""
    prefixes = list_prefixes(open_source(run.get_input()).fields.names())
    baseline = run.get_prefix()
    scenario = resolve_scenario_prefix(read_prefix(run, "SCENARIO"), baseline, prefixes)
    scenario_risk = get_stored_risk(run.setups.stored, scenario)
    if not baseline:
        risks = {prefix: get_stored_risk(run.setups.stored, prefix) for prefix in prefixes}
        baseline = find_baseline_prefix(scenario, scenario_risk, risks) or read_prefix(run)
    if scenario.lower() in map(str.lower, prefixes):
        require_same_risk(
            baseline, get_stored_risk(run.setups.stored, baseline), scenario, scenario_risk
        )
    return baseline, scenario


def _open_optional_model(run: AlgorithmRun, prefix: str) -> Model | None:
    """Open the model of the results `prefix`, or return None for a custom label without one."""
    is_builtin_risk = get_stored_risk(run.setups.stored, prefix).name in RISKS
    if is_builtin_risk or run.get_string("MODEL") or run.get_string("TABLES"):
        return open_model_for_prefix(run, prefix)
    return None


def _read_classification(
    bridges: ClassifiedLayer, value_sources: Mapping[str, ValueSource], progress: Progress
) -> Classification:
    parts: list[BridgeBatch] = []
    bridges.read(
        progress,
        value_sources,
        with_labels=bridges.layer.setups.is_primary,
        on_attributes=lambda batch: parts.append(drop_superseded_seismic_defects(batch)),
    )
    return Classification(bridges.estimates, concatenate_batches(parts))


def _compare_with_scenario(
    run: AlgorithmRun, bridges: ClassifiedLayer, scenario_prefix: str, progress: Progress
) -> Comparison:
    if bridges.prefix.casefold() == scenario_prefix.casefold():
        run.log_warning(tr("SCENARIO and PREFIX are the same, so nothing changes."))
    outdated = [
        prefix
        for prefix in (bridges.prefix, scenario_prefix)
        if is_other_revision(run.setups.stored, prefix, get_builtin_model())
    ]
    if len(outdated) == 1:  # the difference between the models would count as the scenario's
        raise BridgeRiskError(format_other_revision(outdated[0]))
    scenario_layer = bridges.with_prefix(scenario_prefix)
    audit_sources = bridges.find_result_sources("audit")
    baseline = _read_classification(bridges, audit_sources, progress.create_subrange(0, 0.4))
    scenario = _read_classification(scenario_layer, {}, progress.create_subrange(0.4, 0.8))
    audits = bridges.columns.get("audit") or [None] * len(bridges.ids)
    has_conflict = np.array([audit == CONFLICT for audit in audits], dtype=bool)
    rows = scenario_layer.order.find_rows(bridges.ids)
    pair = ScenarioPair(baseline, scenario.take(rows), has_conflict)

    recomputed_count = len(pair.find_recomputable_rows())
    model = _open_optional_model(run, bridges.prefix) if recomputed_count else None
    if model and baseline.is_reproduced_by(model):
        message = translatable(
            "Bridges with a recorded class, compared through their facts: {count}."
        )
        run.log_info(tr(message, count=recomputed_count))
    elif model:
        message = tr(
            "To compare bridges with a recorded class, give the MODEL and TABLES that classified "
            "them."
        )
        run.log_warning(message)
        model = None
    comparison = pair.compare_scores(model)
    message = translatable(
        "Bridges with no class, or with a recorded one and no defect level that agrees with it, "
        "not compared: {count}."
    )
    run.warn_if_any(len(rows) - comparison.compared_count, message)
    return comparison


def _compare_with_previous(
    run: AlgorithmRun, bridges: ClassifiedLayer, progress: Progress
) -> Comparison:
    prefix = bridges.prefix
    if "code" not in bridges.label_fields:
        raise BridgeRiskError(tr("The two layers are matched by code. Choose its field in CODE."))
    with name_parameter_in_errors("PREVIOUS"):
        reference = run.get_input("PREVIOUS")
        require_same_risk(
            prefix, bridges.risk, prefix, get_stored_risk(reference.setups.stored, prefix)
        )
        previous_layer = open_classified_layer(reference, prefix, read_label_options(run))
        sources = _create_label_sources(bridges.label_fields, previous_layer)
        previous = _read_classification(previous_layer, sources, progress.create_subrange(0, 0.3))
        previous_layer.label_fields = {key: bridges.label_fields[key] for key in sources}
        previous_keys = previous_layer.read_qualified_keys()
    current = _read_classification(bridges, {}, progress.create_subrange(0.3, 0.6))
    pair = HistoryPair(current, bridges.read_qualified_keys(), previous, previous_keys)
    if len(pair.new_rows) == len(bridges.ids):
        raise BridgeRiskError(
            tr("No code of INPUT is in PREVIOUS. Check the two layers, and CODE.")
        )
    model = _open_optional_model(run, prefix)
    if model and is_other_revision(reference.setups.stored, prefix, model):
        run.log_warning(format_other_revision(prefix, "PREVIOUS"))
    is_stale = previous_layer.validator.comparison.is_stale
    comparison = pair.compare_scores(model, is_stale, progress.create_subrange(0.6, 1))

    _log_rows(run, bridges, pair.new_rows, tr("Bridges that are not in the earlier layer"))
    heading = tr("Bridges not compared, whose code, owner and name identify no single earlier one")
    _log_rows(run, bridges, np.flatnonzero(pair.is_ambiguous), heading)
    heading = tr("Bridges that are only in the earlier layer")
    _log_rows(run, previous_layer, pair.removed_rows, heading)
    return comparison


def _create_label_sources(
    label_fields: Mapping[str, str], previous_layer: ClassifiedLayer
) -> dict[str, ValueSource]:
    """Create the sources of INPUT's `label_fields` in PREVIOUS, which must have the code."""
    code_field = label_fields["code"]
    if not previous_layer.has_field(code_field):
        raise BridgeRiskError(
            tr("PREVIOUS has no field '{field}' to match the bridges by.", field=code_field)
        )
    return {
        key: previous_layer.create_field_source(name, decode=key != "code")
        for key, name in label_fields.items()
        if previous_layer.has_field(name)
    }


def _log_rows(
    run: AlgorithmRun, bridges: ClassifiedLayer, rows: NDArray[np.intp], heading: str
) -> None:
    if rows.size:
        names = [bridges.get_label(row) for row in rows[:_MAX_LOGGED_NAMES].tolist()]
        if rows.size > _MAX_LOGGED_NAMES:
            names.append("...")
        run.log_warning(f"{heading}: {rows.size} ({'; '.join(names)}).")
