"""Resolves MODEL, TABLES and PREFIX into a model, and into the layer that it ages."""

from __future__ import annotations

from pathlib import Path

import numpy as np

from ...model.common.messages import BridgeRiskError, tr
from ...model.deterioration.condition import require_defect_dependency
from ...model.deterioration.forecast import Forecaster
from ...model.deterioration.markov_chain import NO_MAINTENANCE
from ...model.inference.classifier import Model
from ...model.inference.model_file import load
from ...model.inference.model_resolution import apply_rulebook, select_model_for_risk
from ...model.inference.provenance import (
    format_other_revision,
    get_stored_model_name,
    get_stored_risk,
    get_stored_rulebook,
    is_other_revision,
    list_prefixes,
)
from ...model.planning.due_dates import raise_estimates
from ...model.schema.estimates import Estimates
from ...model.schema.layer_metadata import LayerMetadata
from ...model.schema.result_fields import compute_expected_levels
from ...model.schema.risks import RISKS
from ..framework.algorithm_run import AlgorithmRun
from ..framework.parameters import BUILTIN_MODEL_HELP, SCREENING_ONLY
from ..sources.ageing_layer import AgeingLayer
from ..sources.attribute_reader import map_model_attributes
from ..sources.census_columns import require_census_merged
from ..sources.classified_layer import ClassifiedLayer
from ..sources.inputs import open_source
from ..sources.result_validation import LostSetupCheck
from ..sources.scheduled_layer import InspectionStatus
from .input_wiring import read_mapping_options


def open_model(run: AlgorithmRun) -> Model:
    """Load MODEL, apply TABLES if the algorithm has that parameter, and log both."""
    model = load(run.get_string("MODEL"))
    is_builtin = model.card.get("built_in")
    run.log_info(tr(BUILTIN_MODEL_HELP) if is_builtin else tr("Model: {name}.", name=model.name))
    if model.risk.is_custom:
        message = tr(
            "This model estimates '{label}', which is not the seismic class.",
            label=model.risk.title,
        )
        run.log_warning(message)
    else:
        run.log_info(tr(SCREENING_ONLY))
    if path := run.get_string("TABLES"):
        run.log_info(tr("Rulebook: {path}.", path=path))
    return apply_rulebook(model, path)


def open_model_for_prefix(run: AlgorithmRun, prefix: str) -> Model:
    """Load the model that gives the risk of INPUT's results under `prefix`.

    Warn if those came from another release's built-in model.
    """
    model = open_model(run)
    risk = get_stored_risk(run.setups.stored, prefix)
    if risk.name and risk.name != model.risk.name:
        if risk.name not in RISKS and not model.supports_risk(risk):
            message = tr(
                "The results '{prefix}' ({risk}) come from another model or rulebook. Give the "
                "same ones in MODEL and TABLES.",
                prefix=prefix,
                risk=risk.label,
            )
            raise BridgeRiskError(message)
        model = select_model_for_risk(risk, model)
    if is_other_revision(run.setups.stored, prefix, model):
        run.log_warning(format_other_revision(prefix))
    return model


def describe_model(run: AlgorithmRun, model: Model) -> str:
    """Return the name of `model`, followed by the file names in MODEL and TABLES."""
    files = [run.get_string("TABLES")]
    if not model.card.get("built_in"):
        files.insert(0, run.get_string("MODEL"))
    return ", ".join([model.name, *(Path(file).name for file in files if file)])


def read_model_name(run: AlgorithmRun, prefix: str) -> str:
    """Return MODEL_NAME, else the name that INPUT stores for `prefix`, for display."""
    name = run.get_string("MODEL_NAME") or get_stored_model_name(run.setups.stored, prefix)
    if not name:
        message = tr(
            "The layer does not say which model classified it. Give MODEL_NAME to have it printed."
        )
        run.log_warning(message)
        return tr("not recorded")
    first, comma, rest = name.partition(",")
    return tr("built-in") + comma + rest if first == "built-in" else name


def open_ageing_layer(run: AlgorithmRun) -> AgeingLayer:
    """Open INPUT for PREFIX or else RISK. If it has those results, read it as they were read."""
    layer = open_source(run.get_input())
    prefix = run.get_prefix() or RISKS[run.get_enum("RISK")].prefix
    is_classified = prefix.lower() in map(str.lower, list_prefixes(layer.fields.names()))
    stored_prefix = prefix if is_classified else ""
    model = _open_ageing_model(run, layer.metadata, prefix, is_classified)
    options, needs_pga = read_mapping_options(run), model.uses_attribute("pga")
    reader = map_model_attributes(
        layer, [model], options, repeated_prefix=stored_prefix, needs_pga=needs_pga
    )
    require_census_merged(reader)
    if not is_classified:
        LostSetupCheck(layer, [], reader.mapping.needs_setup()).require_setup()
    return AgeingLayer(reader, model, run.get_as_of(), stored_prefix, run.get_string("LAST"))


def read_aged_estimates(
    run: AlgorithmRun, bridges: ClassifiedLayer, status: InspectionStatus
) -> Estimates:
    """Return the estimates of `bridges`, with each inspection aged to AS_OF without maintenance."""
    model = _open_ageing_model(run, bridges.layer.metadata, bridges.prefix, is_classified=True)
    reader = bridges.validator.attributes
    source = AgeingLayer(reader, model, run.get_as_of(), date_field=run.get_string("LAST"))
    progress = run.progress.disable_reporting()
    owner = source.estimate_owner_effects(progress)
    forecaster = Forecaster(model, source.as_of, 0, NO_MAINTENANCE, owner)
    stored = bridges.estimates
    probabilities = stored.probabilities.copy()
    for batch in source.iter_batches(progress):
        _, condition = source.assess_batch(batch, forecaster.chain)
        is_aged = condition.months > 0
        aged = forecaster.forecast_batch(condition).probabilities
        probabilities[bridges.get_row_indices(batch)[is_aged]] = aged[is_aged]
    run.log_messages(forecaster.list_evidence(), forecaster.list_warnings())
    # A level of 0 applies the minimum class to every row.
    levels = np.minimum(stored.level, 0)
    scores = compute_expected_levels(probabilities)
    estimates = Estimates(levels, scores, np.zeros_like(stored.recorded), probabilities)
    return raise_estimates(estimates, status.constraints.min_level)


def _open_ageing_model(
    run: AlgorithmRun, metadata: LayerMetadata, prefix: str, is_classified: bool
) -> Model:
    """Return MODEL for the risk of `prefix`, by default with the rulebook that classified it."""
    risk = get_stored_risk(metadata, prefix)
    model = open_model(run)
    has_stored_rules = metadata.get_result(prefix).rulebook_changes
    if has_stored_rules and model.rulebook and not run.is_set("TABLES"):
        model = model.with_rulebook(get_stored_rulebook(metadata, prefix))
    if risk.name not in RISKS and not model.supports_risk(risk):
        message = tr(
            "PREFIX ('{prefix}') names no class that can be aged. Leave it empty.", prefix=prefix
        )
        raise BridgeRiskError(message)
    model = select_model_for_risk(risk, model)
    stored_name = get_stored_model_name(metadata, prefix) if is_classified else ""
    if stored_name and not f"{stored_name},".startswith(f"{model.name},"):
        message = tr(
            "The results '{prefix}' come from the model '{stored}', but MODEL is '{name}'. Choose "
            "the same model, or classify again.",
            prefix=prefix,
            stored=stored_name,
            name=model.name,
        )
        raise BridgeRiskError(message)
    require_defect_dependency(model)
    return model
