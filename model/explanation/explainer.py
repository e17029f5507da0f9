"""The explanation fields of a classification, including its reasons as text."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from ..common.messages import tr, translatable
from ..common.progress import SILENT, Progress
from ..inference.classifier import Model
from ..rules.eligibility import (
    HIGH,
    compute_allowed_classes,
    format_missing_inputs,
    is_forced_high,
)
from ..rules.feasible_values import find_highest_bit, find_lowest_bit
from ..rules.supersession import Supersession, find_conflicts
from ..schema.attribute_types import CLASSES, INSPECTION
from ..schema.attributes import STRUCTURE
from ..schema.bridge_batch import BridgeBatch
from ..schema.display_labels import (
    clip_for_display,
    get_value_label,
)
from ..schema.estimates import Estimates
from ..schema.field_registry import EXPLANATION_FIELDS
from ..schema.result_fields import get_class_names, get_most_probable_levels
from .influence import compute_influences
from .reasons import format_reasons

FACTOR_FIELDS = ("hazard", "vulner", "expos")
_MIN_GAIN = 1e-9
PROBABILITY_TOLERANCE = 0.006  # allows for two decimals
STALE_MESSAGE = translatable(
    "Not explained: its attributes or the model have changed. Classify it again."
)


def list_explanation_fields(model: Model) -> list[str]:
    """Return the names in EXPLANATION_FIELDS that `model` fills for its risk."""
    unused = {"effect"} if model.rulebook else {"best", "worst"}
    if not (model.rulebook and model.risk.factors):
        unused.update(FACTOR_FIELDS)
    return [name for name in EXPLANATION_FIELDS if name not in unused]


def _format_effects(effects: Mapping[str, NDArray[np.float64]], row_count: int) -> list[str | None]:
    names = list(effects)
    rounded = np.array(list(effects.values())).reshape(-1, row_count).T.round(2)
    order = np.argsort(-np.abs(rounded), axis=1, kind="stable")
    return [
        "; ".join(f"{names[index]} {row[index]:+.2f}" for index in indexes if row[index]) or None
        for row, indexes in zip(rounded.tolist(), order.tolist())
    ]


def _select_max_gain(
    gains: Mapping[str, NDArray[np.float64]], row_count: int
) -> NDArray[np.object_]:
    """Return the (row_count,) name of the attribute with the largest gain, or None."""
    rows = np.array([np.full(row_count, _MIN_GAIN), *gains.values()])
    return np.array([None, *gains], dtype=object)[rows.round(12).argmax(axis=0)]


def _explain_estimates(
    model: Model, bridges: BridgeBatch, recorded: NDArray[np.integer], progress: Progress
) -> tuple[dict[str, NDArray[np.object_]], NDArray[np.float64]]:
    """Return the (n,) explanation columns and (n, 5) probabilities of classifiable `bridges`."""
    row_count = len(bridges)
    columns = {name: np.full(row_count, None, dtype=object) for name in EXPLANATION_FIELDS}
    probabilities = np.empty((row_count, HIGH + 1))
    influences = compute_influences(model, bridges, progress)
    for rows, result in influences:
        probabilities[rows] = result.probabilities
        size = len(result.probabilities)
        for name, class_probabilities in zip(FACTOR_FIELDS, result.factors):
            columns[name][rows] = get_class_names(get_most_probable_levels(class_probabilities.T))
        if not model.rulebook:
            columns["effect"][rows] = _format_effects(result.effects, size)
        desk_gains = {
            name: gain
            for name, gain in result.gains.items()
            if bridges.attributes[name].known_from != INSPECTION
        }
        columns["ask"][rows] = _select_max_gain(result.gains, size)
        columns["desk"][rows] = _select_max_gain(desk_gains, size)
    model.enforce_monotonicity(bridges, [model.risk], probabilities[None])
    if row_count:
        class_probabilities = clip_for_display(probabilities.max(axis=1))
        levels = get_most_probable_levels(probabilities)
        reasons = format_reasons(model, bridges, levels, influences, progress)
        columns["why"] = format_class_sentences(levels, class_probabilities, recorded) + reasons
    if row_count and model.rulebook:
        masks = compute_allowed_classes(model.rulebook, model.risk, bridges)
        columns["best"] = get_class_names(find_lowest_bit(masks))
        columns["worst"] = get_class_names(find_highest_bit(masks))
    return columns, probabilities


def _append_audit_messages(
    model: Model, supersession: Supersession, sentences: NDArray[np.object_]
) -> None:
    """Append to the (n,) `sentences` why a record is superseded or in conflict."""
    if model.rulebook is None or model.risk.is_custom:
        return
    columns = [
        (tr("Superseded: {message}."), messages)
        for messages in supersession.list_messages(model.rulebook, model.risk)
    ]
    conflicts = find_conflicts(model.rulebook, model.risk, supersession.bridges)
    for template, messages in (*columns, ("{message}.", conflicts.messages)):
        for row in np.flatnonzero(messages.astype(bool)).tolist():
            sentence = template.format(message=messages[row])
            sentences[row] = f"{sentences[row] or ''} {sentence}".strip()


def explain_classes(
    model: Model,
    bridges: BridgeBatch,
    stored: Estimates,
    progress: Progress = SILENT,
) -> tuple[dict[str, NDArray[np.object_]], NDArray[np.bool_]]:
    """Return the (n,) columns of EXPLANATION_FIELDS, and a mask of the stale `stored` results.

    A bridge's explanation does not depend on the other `bridges`.
    """
    columns = {name: np.full(len(bridges), None, dtype=object) for name in EXPLANATION_FIELDS}
    supersession = model.resolve_records(bridges)
    bridges = supersession.bridges
    estimable = model.can_classify(bridges)
    rows = np.flatnonzero(estimable)
    # For a combined class, only the components are recorded.
    recorded = np.where(stored.recorded & (not model.risk.highest_of), stored.level, -1)
    result, estimates = _explain_estimates(model, bridges.take(rows), recorded[rows], progress)
    probabilities = np.zeros_like(stored.probabilities)
    probabilities[rows] = estimates
    for name, column in result.items():
        columns[name][rows] = column
    first_missing_attributes = {
        format_missing_inputs(("pga",)): "pga",
        format_missing_inputs(STRUCTURE): "deck_material",
    }
    for reason, blocked in reversed(model.find_blockers(bridges).items()):
        columns["why"][blocked] = tr("No class: {reason}.", reason=reason)
        columns["ask"][blocked] = columns["desk"][blocked] = first_missing_attributes.get(reason)
    # A recorded defect level is the attribute itself, so there is no estimate to compare.
    is_compared = estimable & (model.uses_steps or not model.rulebook)
    for row in np.flatnonzero(stored.recorded & ~is_compared).tolist():
        name = get_value_label(stored.get_class(row) or "")
        columns["why"][row] = tr("The owner recorded class {name}.", name=name)
    is_fixed = stored.recorded.copy()
    if model.rulebook and model.risk.high_with:
        is_high = is_forced_high(model.rulebook, model.risk, bridges) & ~stored.recorded
        other = model.rulebook.risks[model.risk.high_with].label
        columns["why"][is_high] = tr("{risk} is High, which makes this class High.", risk=other)
        probabilities[is_high] = np.eye(HIGH + 1)[HIGH]
        is_fixed |= is_high
    for name in ("best", "worst"):
        columns[name][is_fixed] = get_class_names(stored.level[is_fixed])
    for name in ("ask", "desk"):
        columns[name][is_fixed] = None
    _append_audit_messages(model, supersession, columns["why"])
    max_differences = np.abs(probabilities - np.nan_to_num(stored.probabilities)).max(axis=1)
    is_stale = (max_differences > PROBABILITY_TOLERANCE) & ~stored.recorded
    for column in columns.values():
        column[is_stale] = None
    columns["why"][is_stale] = tr(STALE_MESSAGE)
    return columns, is_stale


def format_class_sentences(
    levels: NDArray[np.integer],
    class_probabilities: NDArray[np.float64],
    recorded: NDArray[np.integer],
) -> NDArray[np.object_]:
    """Return (n,) sentences that state the class. `recorded` holds the recorded level, or -1."""
    percent = np.round(100 * class_probabilities).astype(np.int64)
    keys = (percent * len(CLASSES) + levels) * (len(CLASSES) + 1) + recorded + 1
    _, first_rows, inverse = np.unique(keys, return_index=True, return_inverse=True)
    texts = []
    for row in first_rows.tolist():
        name = get_value_label(CLASSES[levels[row]])
        if recorded[row] >= 0:
            text = tr(
                "The owner recorded class {recorded}; its attributes alone suggest {name} "
                "({chance:.0%}).",
                recorded=get_value_label(CLASSES[recorded[row]]),
                name=name,
                chance=class_probabilities[row],
            )
        elif percent[row] == 100:
            text = tr("Class {name}.", name=name)
        else:
            text = tr(
                "Most probably class {name} ({chance:.0%}).",
                name=name,
                chance=class_probabilities[row],
            )
        texts.append(text)
    return np.array(texts, dtype=object)[inverse]
