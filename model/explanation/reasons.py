"""The reasons for a class, as sentences: what raises it, what is inferred, which risk drives it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from ..common.messages import tr, translatable
from ..common.progress import Progress
from ..inference.classifier import Model
from ..rules.eligibility import compute_statuses, get_recorded_levels
from ..rules.rulebook import COMPUTED, Rulebook, get_status_input
from ..schema.attribute_types import CLASSES
from ..schema.bridge_batch import BridgeBatch
from ..schema.display_labels import format_attribute_value, get_attribute_label, get_value_label
from ..schema.result_fields import get_most_probable_levels
from .influence import (
    SIZE_ATTRIBUTES,
    ChunkInfluences,
    IndirectEffect,
    Influence,
    compute_influences,
)

_MAX_INDIRECT_COUNT = 2
_MIN_DRIVER_PROBABILITY = 0.5  # of reaching the class, for a risk besides the most probable one
_MAX_REASON_COUNT = 3
_MIN_EFFECT = 0.1
# The phrase for each input of the rules that raises the class.
_PHRASES = {
    "pga": translatable("ground shaking (PGA {value})"),
    "soil": translatable("soft ground (category {value})"),
    "topography": translatable("steep ground ({value})"),
    "deck_material": translatable("the deck's material ({value})"),
    "static_scheme": translatable("its static scheme ({value})"),
    "max_span": translatable("its maximum span ({value})"),
    "spans": translatable("several spans ({value})"),
    "seismic_design": translatable("no seismic design"),
    "continuous": translatable("a deck that is not continuous"),
    "irregular": translatable("an irregular structure"),
    "defect_level": translatable("its defects ({value})"),
    "seismic_defect_level": translatable("its defects ({value})"),
    "total_length": translatable("a long mean span"),
    "adt": translatable("heavy traffic ({value})"),
    "adtt": translatable("heavy goods traffic ({value})"),
    "adtt_per_lane": translatable("heavy goods traffic per lane ({value})"),
    "load_limit": translatable("the loads that it allows ({value})"),
    "design_code": translatable("an old design code (class {value})"),
    "year_built": translatable("its year of construction ({value})"),
    "year_renewed": translatable("its year of major works ({value})"),
    "gerber": translatable("Gerber joints"),
    "salts": translatable("sea or de-icing salts"),
    "alternative_routes": translatable("no alternative route"),
    "obstacle": translatable("what it crosses ({value})"),
    "pedestrians": translatable("frequent pedestrians"),
    "obstacle_grade": translatable("the grade of what it crosses ({value})"),
    "strategic": translatable("its strategic role"),
}
# What the network infers of an unknown, where its phrase in _PHRASES needs a value.
_INFERENCES = {
    "defect_level": translatable("worse defects"),
    "adt": translatable("heavier traffic"),
    "adtt_per_lane": translatable("more goods traffic"),
    "lanes": translatable("fewer lanes"),
    "load_limit": translatable("heavier permitted loads"),
    "design_code": translatable("an older design code"),
    "deck_material": translatable("a more vulnerable material"),
    "static_scheme": translatable("a more vulnerable static scheme"),
    "obstacle": translatable("a more important crossing"),
    "soil": translatable("soft ground"),
    "strategic": translatable("a strategic role"),
}


def format_distinct_values(
    bridges: BridgeBatch, name: str, rows: NDArray[Any] | slice
) -> tuple[list[str], NDArray[np.intp]]:
    """Return the distinct labels of the attribute `name` in `rows`, and each row's label index."""
    attribute = bridges.attributes[name]
    values = bridges.values[name][..., rows]
    keys = values
    if values.ndim == 2:
        displayed = np.where(values[0] == values[1], values.round(3), values)
        keys = np.ascontiguousarray(displayed.T).view(complex)[:, 0]  # one key per interval
    _, first_rows, inverse = np.unique(keys, return_index=True, return_inverse=True)
    return [
        format_attribute_value(attribute, value) for value in values.T[first_rows].tolist()
    ], inverse


def _format_value_phrases(
    bridges: BridgeBatch, name: str, rows: NDArray[np.intp], template: str | None
) -> NDArray[np.object_]:
    """Return `template`, by default the attribute's label, with the value of each of `rows`."""
    texts, inverse = format_distinct_values(bridges, name, rows)
    texts = [text.replace(" (", ", ").replace(")", "") for text in texts]  # avoids nested brackets
    phrase = tr(template) if template else ""
    label = get_attribute_label(name)
    phrases = [phrase.format(value=text) or f"{label} ({text})" for text in texts]
    return np.array(phrases, dtype=object)[inverse]


def _format_inference(mediator: str) -> str:
    phrase = _INFERENCES.get(mediator) or _PHRASES.get(mediator, "{value}")
    if "{value}" in phrase:
        return tr("a less favourable value of '{name}'", name=get_attribute_label(mediator))
    return tr(phrase)


def _select_largest(
    effects: Mapping[str, NDArray[np.float64]], row_count: int, max_count: int
) -> tuple[list[tuple[str, NDArray[np.intp], NDArray[np.intp]]], NDArray[np.float64]]:
    """Return each effect's name with its ranks and rows among the `max_count` largest of a row.

    Also return the (row_count,) largest effect. One below _MIN_EFFECT is ignored.
    """
    # Rounded, so that floating-point noise, which depends on the batch, breaks no tie.
    sizes = np.array(list(effects.values())).reshape(-1, row_count).round(6)
    sizes[sizes < _MIN_EFFECT] = 0
    order = np.argsort(-sizes, axis=0, kind="stable")[:max_count]
    selected = []
    for index, name in enumerate(effects):
        ranks, rows = np.nonzero((order == index) & (sizes[index] > 0))
        selected.append((name, ranks, rows))
    return selected, sizes.max(axis=0, initial=0)


def _format_indirect_reasons(
    bridges: BridgeBatch, effects: Mapping[str, IndirectEffect]
) -> tuple[NDArray[np.object_], NDArray[np.float64]]:
    """Return (n,) sentences on what the network infers from known attributes, and their effect."""
    sizes = {name: effect.size for name, effect in effects.items()}
    selected, largest = _select_largest(sizes, len(bridges), _MAX_INDIRECT_COUNT)
    sentences = np.full((_MAX_INDIRECT_COUNT, len(bridges)), "", dtype=object)
    sentence = " " + tr("{attribute} suggests {inference}.")
    for name, ranks, rows in selected:
        template = translatable("Its size ({value} long)") if name in SIZE_ATTRIBUTES else None
        subjects = _format_value_phrases(bridges, name, rows, template)
        mediators = effects[name].mediator[rows].tolist()
        inferences = {mediator: _format_inference(mediator) for mediator in set(mediators)}
        sentences[ranks, rows] = [
            sentence.format(attribute=subject, inference=inferences[mediator])
            for subject, mediator in zip(subjects.tolist(), mediators)
        ]
    return sentences.sum(axis=0), largest


def _format_attribute_reasons(
    model: Model, bridges: BridgeBatch, influence: Influence
) -> NDArray[np.object_]:
    """Return (n,) sentences, or "", on the largest effects. The largest of all comes first."""
    selected, largest = _select_largest(influence.effects, len(bridges), _MAX_REASON_COUNT)
    phrases = np.full((_MAX_REASON_COUNT, len(bridges)), "", dtype=object)
    for name, ranks, rows in selected:
        template = _PHRASES.get(name) if model.uses_steps else None
        phrases[ranks, rows] = _format_value_phrases(bridges, name, rows, template)
    indirect, largest_indirect = _format_indirect_reasons(bridges, influence.indirect_effects)
    is_secondary = largest_indirect > largest
    lists = ("{0}", tr("{0} and {1}"), tr("{0}, {1} and {2}"))
    templates = [
        ["", *(f" {sentence}".replace("{reasons}", items) for items in lists)]
        for sentence in (
            tr("Its risk is raised most by {reasons}."),
            tr("Its risk is also raised by {reasons}."),
        )
    ]
    sentences = [
        templates[variant][len(row) - row.count("")].format(*row)
        for variant, row in zip(is_secondary.tolist(), phrases.T.tolist())
    ]
    direct = np.array(sentences, dtype=object)
    return np.asarray(np.where(is_secondary, indirect + direct, direct + indirect))


def _format_recorded_components(
    model: Model, bridges: BridgeBatch, levels: NDArray[np.integer]
) -> NDArray[np.object_]:
    """Return (n,) sentences on the component risks whose recorded class is at least `levels`."""
    sentences = np.full(len(bridges), "", dtype=object)
    for other in model.rulebook.list_risk_dependencies(model.risk) if model.rulebook else ():
        recorded = get_recorded_levels(other, bridges)
        texts = [
            " " + tr("{risk} is recorded as {name}.", risk=other.label, name=get_value_label(name))
            for name in CLASSES
        ]
        sentences += np.where(recorded >= levels, np.array(texts, dtype=object)[recorded], "")
    return sentences


def _format_driving_risks(
    model: Model,
    bridges: BridgeBatch,
    levels: NDArray[np.integer],
    influences: ChunkInfluences,
    progress: Progress,
) -> NDArray[np.object_]:
    """Return (n,) sentences that name the computed risks that reach `levels`, the highest class.

    The risk most likely to reach it is followed by its own reasons. It drives the class unless a
    recorded one does.
    """
    rulebook = cast(Rulebook, model.rulebook)
    risks = [rulebook.risks[name] for name in model.risk.highest_of]
    by_input = compute_statuses(rulebook, risks, bridges)
    statuses = np.array([by_input[get_status_input(risk.name)] for risk in risks])
    probabilities = np.empty((len(risks), len(CLASSES), len(bridges)))
    for rows, influence in influences:
        probabilities[..., rows] = list(influence.components.values())
    class_levels = np.arange(len(CLASSES))[:, None]
    reach = (probabilities * (class_levels >= levels)).sum(axis=1).round(6) * (statuses == COMPUTED)
    # Equal probabilities are ordered by expected level.
    drivers = (reach + 1e-7 * (probabilities * class_levels).sum(axis=1).round(6)).argmax(axis=0)
    is_likely = reach > _MIN_DRIVER_PROBABILITY
    is_recorded = ((statuses >= levels) & (statuses < COMPUTED)).any(axis=0)
    sentences = np.full(len(bridges), "", dtype=object)
    others = sentences.copy()
    for index, risk in enumerate(risks):
        reaches = " " + tr("{risk} probably reaches it too.", risk=risk.label)
        is_driver = (drivers == index) & (reach[index] > 0) & (is_likely[index] | ~is_recorded)
        if len(rows := np.flatnonzero(is_driver)):
            component, selected = model.with_risk(risk), bridges.take(rows)
            own_levels = get_most_probable_levels(probabilities[index][:, rows].T)
            own_influences = compute_influences(component, selected, progress)
            drives = " " + tr("{risk} drives this class.", risk=risk.label)
            sentences[rows] = np.where(is_recorded[rows], reaches, drives)
            sentences[rows] += format_reasons(
                component, selected, own_levels, own_influences, progress
            )
        others[is_likely[index] & ~is_driver] += reaches
    return np.asarray(sentences + others)


def format_reasons(
    model: Model,
    bridges: BridgeBatch,
    levels: NDArray[np.integer],
    influences: ChunkInfluences,
    progress: Progress,
) -> NDArray[np.object_]:
    """Return the (n,) reasons for the most probable `levels`, each with a leading space."""
    reasons = _format_recorded_components(model, bridges, levels)
    if model.risk.highest_of:
        reasons += _format_driving_risks(model, bridges, levels, influences, progress)
    else:
        for rows, influence in influences:
            reasons[rows] += _format_attribute_reasons(model, bridges.take(rows), influence)
    # A high class without a reason has several sufficient causes, or an estimated one.
    fallbacks = [
        " " + tr("Nothing that is known raises its risk much."),
        " " + tr("No single known attribute accounts for it."),
    ]
    is_high = (levels > CLASSES.index("M")).astype(np.intp)
    return np.where(reasons == "", np.array(fallbacks, dtype=object)[is_high], reasons)
