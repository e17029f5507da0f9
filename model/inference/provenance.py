"""The model, risk and rulebook behind a classified layer's results, from its metadata."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from ..common.messages import BridgeRiskError, tr
from ..mapping.resolution import ColumnMapping
from ..mapping.setup_resolver import SetupResolver
from ..rules.rulebook import (
    Rulebook,
    get_builtin_rulebook,
    merge_rulebook_sources,
    parse_extra,
    serialize_extra,
)
from ..schema.attribute_types import Attribute
from ..schema.field_registry import CLASS_FIELDS, PREFIXED_FIELDS
from ..schema.layer_metadata import LayerMetadata
from ..schema.risks import (
    CUSTOM_PREFIX,
    FORECAST_PREFIX,
    FORECAST_RISK_NAME,
    RISKS,
    SEISMIC,
    Risk,
    create_custom_risk,
    find_risk_by_prefix,
)
from .classifier import Model
from .count_intervals import get_offset_deviation
from .model_resolution import select_model_for_risk

_CUSTOM_LABEL_SUFFIX = " [not seismic]"  # after the model's name, in layers of version 0.1


class ResultUpdate(NamedTuple):
    """What a classification does with a layer's outdated results under other prefixes."""

    renewed: dict[str, Model]  # by prefix
    dropped: list[str]  # prefixes


def list_prefixes(field_names: Iterable[str]) -> list[str]:
    """List the prefixes under which `field_names` has results."""
    suffix = "_p_mh"
    return [name[: -len(suffix)] for name in field_names if name.lower().endswith(suffix)]


def list_result_fields(prefix: str) -> list[str]:
    """List the fields of a classification under `prefix`, and those derived from them."""
    return [f"{prefix}_{name}" for name in PREFIXED_FIELDS]


def select_prefix(
    field_names: Sequence[str],
    metadata: LayerMetadata,
    log_info: Callable[[str], None],
    parameter: str = "PREFIX",
) -> str:
    """Return the prefix of the only results, else of the only plan, else the seismic one.

    Messages name `parameter` as the way to select another.
    """
    prefixes = list_prefixes(field_names)
    # A forecast is the default only where the layer has nothing else.
    prefixes = [prefix for prefix in prefixes if not is_forecast(metadata, prefix)] or prefixes
    if len(prefixes) == 1:
        return prefixes[0]
    lowercase_names = {name.lower() for name in field_names}
    planned = [prefix for prefix in prefixes if f"{prefix.lower()}_rank" in lowercase_names]
    # A scenario's plan does not determine the layer's default.
    if len(planned) == 1 and planned[0] in (risk.prefix for risk in RISKS.values()):
        message = tr(
            "The layer has several classes ({prefixes}). That of its plan, '{prefix}', is used: "
            "set {name} for another.",
            prefixes=", ".join(prefixes),
            prefix=planned[0],
            name=parameter,
        )
        log_info(message)
        return planned[0]
    if prefixes and SEISMIC.prefix not in map(str.lower, prefixes):
        choices = (f"{prefix} ({get_stored_risk(metadata, prefix).label})" for prefix in prefixes)
        message = tr(
            "The layer has several classes. Set {name} to one of: {choices}.",
            name=parameter,
            choices=", ".join(choices),
        )
        raise BridgeRiskError(message)
    if prefixes:
        message = tr(
            "The layer has several classes ({prefixes}). The seismic one is used: set {name} for "
            "another.",
            prefixes=", ".join(prefixes),
            name=parameter,
        )
        log_info(message)
    return SEISMIC.prefix


def require_classified(field_names: Iterable[str], prefix: str) -> None:
    """Raise BridgeRiskError if a class field under `prefix` is missing from `field_names`."""
    lowercase_names = {name.lower() for name in field_names}
    for name in CLASS_FIELDS:
        if name != "notes" and f"{prefix.lower()}_{name}" not in lowercase_names:
            message = tr(
                "The layer has no field '{field}'. Run 'Classify bridges' on it first, or check "
                "PREFIX.",
                field=f"{prefix}_{name}",
            )
            raise BridgeRiskError(message)


def get_stored_risk(metadata: LayerMetadata, prefix: str) -> Risk:
    """Return the risk that `metadata` stores for `prefix`, else the one that `prefix` denotes."""
    result = metadata.get_result(prefix)
    if result.risk:
        name, title = result.risk
        return RISKS.get(name) or Risk(name, prefix, title)
    # Version 0.1 stored no risk: it was seismic unless the model's name had the suffix.
    if result.model:
        is_custom = result.model.endswith(_CUSTOM_LABEL_SUFFIX)
        return create_custom_risk(prefix) if is_custom else RISKS["seismic"]
    if prefix.lower() == CUSTOM_PREFIX:
        return create_custom_risk(prefix)
    return find_risk_by_prefix(prefix) or Risk("", prefix, tr("Class '{prefix}'", prefix=prefix))


def is_forecast(metadata: LayerMetadata, prefix: str) -> bool:
    """Return whether `forecastrisk` wrote the results under `prefix`."""
    name = get_stored_risk(metadata, prefix).name
    return name == FORECAST_RISK_NAME or (not name and prefix.lower() == FORECAST_PREFIX)


def get_stored_model_name(metadata: LayerMetadata, prefix: str) -> str:
    """Return the description of the model behind `prefix`, or "" if none is stored."""
    return metadata.get_result(prefix).model.removesuffix(_CUSTOM_LABEL_SUFFIX)


def is_other_revision(metadata: LayerMetadata, prefix: str, model: Model) -> bool:
    """Return whether the results `prefix` come from another release's version of `model`."""
    result = metadata.get_result(prefix)
    is_same_name = bool(model.card.get("built_in")) and result.model.split(",")[0] == model.name
    return is_same_name and result.revision != model.card.get("revision", "")


def format_other_revision(prefix: str, parameter: str = "INPUT") -> str:
    return tr(
        "The results '{prefix}' of {parameter} come from the built-in model of another Bridge Risk "
        "release, whose estimates differ. Run 'Classify bridges' on that layer again.",
        prefix=prefix,
        parameter=parameter,
    )


def get_stored_extras(metadata: LayerMetadata, prefix: str) -> list[Attribute] | None:
    """Return the custom attributes that the checksum under `prefix` covers; None if not stored."""
    documents = metadata.get_result(prefix).extras
    return None if documents is None else [parse_extra(dict(extra)) for extra in documents]


def get_stored_rulebook(metadata: LayerMetadata, prefix: str) -> Rulebook:
    """Return the rulebook behind the results under `prefix`, else the built-in one."""
    builtin = get_builtin_rulebook()
    changes = metadata.get_result(prefix).rulebook_changes
    return Rulebook(merge_rulebook_sources(builtin.source, dict(changes))) if changes else builtin


def record_model(
    setups: SetupResolver, prefix: str, model: Model, description: str, extras: Iterable[Attribute]
) -> None:
    """Record in `setups.output` the `model` of `prefix`, and the `extras` in its checksum."""
    result = setups.output.get_result(prefix)
    result.model = description
    result.revision = model.card.get("revision")
    result.offset_deviation = str(get_offset_deviation(model))
    result.risk = [model.risk.name, model.risk.title]
    changes = _find_rulebook_changes(model.rulebook or get_builtin_rulebook())
    if changes or setups.stored.get_result(prefix).rulebook_changes is not None:
        result.rulebook_changes = changes
    result.extras = list(map(serialize_extra, extras))


def record_forecast(
    setups: SetupResolver, mapping: ColumnMapping, model: Model, description: str, title: str
) -> None:
    """Record in `setups.output` that the forecast's fields are `title`, read by `mapping`."""
    record_model(setups, FORECAST_PREFIX, model, description, model.extras)
    setups.output.get_result(FORECAST_PREFIX).risk = [FORECAST_RISK_NAME, title]
    setups.record_mapping(mapping, [FORECAST_PREFIX], is_repeat=True)


def format_scope(risk: Risk) -> str:
    """Return the sentence with which a printed page qualifies the classes of `risk`."""
    if risk.is_custom:
        return tr("Screening estimate of another label, not of seismic risk")
    if risk.name == FORECAST_RISK_NAME:
        return tr("Forecast from US rates of deterioration, screening estimate")
    if risk.highest_of:
        return tr("Highest of the classes that each bridge has, not the overall class")
    if risk.high_with:
        return tr("{risk}, where it is recorded or follows from the tables", risk=risk.label)
    if risk.name in RISKS and not risk.has_steps:
        return tr("{risk} only, from the owner's records or rulebook", risk=risk.label)
    return tr("{risk} only, screening estimate", risk=risk.label)


def select_outdated_results(
    field_names: Sequence[str],
    setups: SetupResolver,
    model: Model,
    requested: Mapping[str, Model],
    describe_model: Callable[[Model], str],
    list_stale: Callable[[list[str]], list[str]],
) -> ResultUpdate:
    """Select the outdated results in `field_names`: renewed where `model` gave them, else dropped.

    `requested` holds the models of the results that the run writes, by prefix. `list_stale` filters
    prefixes, and `describe_model` gives the description that `record_model` would store.
    """
    written_prefixes = {prefix.lower() for prefix in requested}
    risks = {
        prefix: get_stored_risk(setups.stored, prefix)
        for prefix in list_prefixes(field_names)
        if prefix.lower() not in written_prefixes
    }
    written_risks = [
        requested_model.risk
        for prefix, requested_model in requested.items()
        if prefix.lower() == requested_model.risk.prefix
    ]
    candidates = {
        prefix: select_model_for_risk(risk, model)
        for prefix, risk in risks.items()
        if written_risks and risk.name in RISKS and prefix.lower() == risk.prefix
    }
    renewable = {
        prefix: candidate
        for prefix, candidate in candidates.items()
        if setups.stored.get_result(prefix).model == describe_model(candidate)
    }
    # No checksum covers the dates that a forecast depends on.
    outdated = {prefix for prefix in risks if is_forecast(setups.stored, prefix)}
    outdated.update(list_stale([prefix for prefix in risks if prefix not in outdated]))
    outdated.update(
        prefix
        for prefix in renewable
        if is_other_revision(setups.stored, prefix, renewable[prefix])
    )
    # A combined class must agree with its parts, also where only the run's settings differ.
    first_prefix = next(iter(requested))
    differing = [
        prefix
        for prefix in candidates
        if prefix not in renewable or not setups.is_same_setup(prefix, first_prefix)
    ]
    outdated.update(
        prefix
        for prefix in differing
        if any(_depends_on(risks[prefix], part) for part in written_risks)
    )
    combined = [*written_risks, *(risks[prefix] for prefix in outdated & renewable.keys())]
    outdated.update(
        prefix
        for prefix in differing
        if prefix in renewable and any(_depends_on(risk, risks[prefix]) for risk in combined)
    )
    return ResultUpdate(
        {prefix: renewable[prefix] for prefix in renewable if prefix in outdated},
        [prefix for prefix in risks if prefix in outdated and prefix not in renewable],
    )


def _depends_on(risk: Risk, part: Risk) -> bool:
    return part.name in (*risk.highest_of, risk.high_with)


def _find_rulebook_changes(rulebook: Rulebook) -> dict[str, list[Any]]:
    """Return the records of `rulebook` that are not in the built-in one, by section."""
    builtin = get_builtin_rulebook().source
    changes = {
        section: [record for record in records if record not in builtin.get(section, ())]
        for section, records in rulebook.source.items()
        if isinstance(records, list)
    }
    return {section: records for section, records in changes.items() if records}
