"""Pairing of two classifications, and attribution of the changes between them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..common.messages import tr
from ..common.progress import Progress
from ..inference.classifier import Model
from ..schema.attribute_types import CENSUS, OWNER
from ..schema.attributes import ATTRIBUTES, list_attributes_known_from
from ..schema.bridge_batch import BridgeBatch, Notes
from ..schema.bridge_key import AMBIGUOUS, NOT_FOUND, BridgeKeys
from ..schema.display_labels import format_attribute_value, get_attribute_label
from ..schema.result_fields import compute_expected_levels

_MIN_EFFECT = 0.05  # of a level
_MAX_CAUSE_COUNT = 3


def concatenate_batches(parts: Sequence[BridgeBatch]) -> BridgeBatch:
    values = {
        name: np.concatenate(
            [attribute.create_unknown(0), *(part.values[name] for part in parts)], axis=-1
        )
        for name, attribute in ATTRIBUTES.items()
    }
    return BridgeBatch(ATTRIBUTES, values, Notes(sum(map(len, parts))))


def predict_without_records(model: Model, bridges: BridgeBatch) -> NDArray[np.float64]:
    """Return (n, 5) probabilities, ignoring recorded classes. Unclassifiable rows are NaN."""
    bridges = bridges.add_missing_attributes(model.extras)
    return model.predict(bridges.clear_attributes(list_attributes_known_from(OWNER))).probabilities


def explain_changes(
    model: Model | None,
    before: BridgeBatch,
    after: BridgeBatch,
    recorded: NDArray[np.bool_],
    progress: Progress,
) -> list[str]:
    """Return the causes of each bridge's change from `before` to `after`, as text.

    Each changed input is reverted separately, and those with the largest effect on the expected
    level are listed. Without a `model` or such an effect, all changed inputs are listed. The
    (n,) mask `recorded` marks the bridges with a recorded class in either batch.
    """
    names = list(ATTRIBUTES)
    changed = np.array([_detect_changes(before.values[name], after.values[name]) for name in names])
    effects = np.zeros(changed.shape)
    for index, name in enumerate(names):
        progress.report_fraction(index / len(names))
        rows = np.flatnonzero(changed[index])
        if ATTRIBUTES[name].known_from == OWNER:
            is_model_record = model is None or model.risk.recorded in (name, None)
            effects[index, rows] = np.where(recorded[rows] & is_model_record, np.inf, 0)
        elif model and rows.size:
            effects[index, rows] = _compute_change_effect(
                model, name, before.take(rows), after.take(rows)
            )
    sentences = []
    for row in range(len(after)):
        order = np.argsort(-effects[:, row], kind="stable")
        # A recorded class overrides whatever the other inputs do.
        min_effect = np.inf if np.isinf(effects[order[0], row]) else _MIN_EFFECT
        cause_indices = order[effects[order, row] >= min_effect][:_MAX_CAUSE_COUNT]
        if model is None or not cause_indices.size:
            cause_indices = np.flatnonzero(changed[:, row])
        parts = [_format_change(names[index], before, after, row) for index in cause_indices]
        sentences.append("; ".join(parts) or tr("Same data: the model or the rulebook differs"))
    return sentences


def _detect_changes(before: NDArray[Any], after: NDArray[Any]) -> NDArray[np.bool_]:
    if before.ndim == 1:
        return np.asarray(before != after)
    return np.asarray(~np.isclose(before, after, rtol=1e-9, atol=0).all(axis=0))


def _compute_change_effect(
    model: Model, name: str, before: BridgeBatch, after: BridgeBatch
) -> NDArray[np.float64]:
    """Return the (n,) absolute change in expected level from reverting the attribute `name`."""
    current_levels = compute_expected_levels(predict_without_records(model, after))
    reverted_levels = compute_expected_levels(
        predict_without_records(model, after.replace_values(**{name: before.values[name]}))
    )
    # An input without which there is no class outweighs any other.
    toggles_class = np.isnan(current_levels) != np.isnan(reverted_levels)
    return np.where(toggles_class, 5, np.nan_to_num(np.abs(current_levels - reverted_levels)))


def _format_change(name: str, before: BridgeBatch, after: BridgeBatch, row: int) -> str:
    old, new = (
        format_attribute_value(ATTRIBUTES[name], bridges.values[name][..., row].tolist())
        or tr("unknown")
        for bridges in (before, after)
    )
    return f"{get_attribute_label(name)}: {old} → {new}"


class ClassifiedRows(NamedTuple):
    keys: BridgeKeys
    inputs: BridgeBatch
    scores: NDArray[np.float64]  # (row_count,)


def pair_rows(current: ClassifiedRows, previous: ClassifiedRows) -> NDArray[np.intp]:
    """Return the row of `previous` for each row of `current`, or a negative reason for none."""
    bridges = previous.keys.pair_bridges(current.keys)
    rows = bridges.copy()
    rows[bridges >= 0] = previous.keys.first_rows[bridges[bridges >= 0]]
    is_repeated = np.zeros(len(previous.keys) + 1, dtype=bool)  # the last entry is for no bridge
    for indexes in (bridges, previous.keys.of_row):
        is_repeated[:-1] |= np.bincount(indexes[indexes >= 0], minlength=len(previous.keys)) > 1
    if not is_repeated.any():
        return rows
    previous_groups = _group_rows(previous, previous.keys.of_row, is_repeated)
    for bridge, groups in _group_rows(current, bridges, is_repeated).items():
        candidates = previous_groups[bridge]
        unpaired = []
        for signature, group in groups.items():
            matches = candidates[signature]
            count = min(len(group), len(matches))
            rows[group[:count]] = matches[:count]
            unpaired += group[count:]
            del matches[:count]
        remaining = [row for group in candidates.values() for row in group]
        if len(unpaired) == len(remaining) == 1:
            rows[unpaired] = remaining
        else:
            rows[unpaired] = AMBIGUOUS if remaining else NOT_FOUND
    return rows


def _group_rows(
    layer: ClassifiedRows, bridges: NDArray[np.intp], is_selected: NDArray[np.bool_]
) -> dict[int, dict[bytes, list[int]]]:
    """Group the rows of the selected `bridges` by bridge, then by their census attributes."""
    rows = np.flatnonzero(is_selected[np.maximum(bridges, -1)])
    rows = rows[np.lexsort([layer.scores[rows], layer.keys.rank_rows()[rows]])]
    values = np.vstack(
        [layer.inputs.values[name][..., rows] for name in list_attributes_known_from(CENSUS)]
    ).T
    groups: dict[int, dict[bytes, list[int]]] = defaultdict(lambda: defaultdict(list))
    for row, signature in zip(rows.tolist(), values):
        groups[int(bridges[row])][signature.tobytes()].append(row)
    return groups
