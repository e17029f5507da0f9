"""Conversion of inventory rows to training examples: one per bridge, without label leakage."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..common.messages import BridgeRiskError, tr
from ..inspections.current_values import add_chronology
from ..inspections.records import LOG_FIELD
from ..mapping.headers import list_candidate_attributes
from ..mapping.roles import POSITION_ROLES, get_header_role
from ..rules.eligibility import find_network_blockers
from ..rules.rulebook import get_builtin_rulebook
from ..rules.supersession import resolve_records
from ..schema.attribute_types import CLASSES, INSPECTION, OWNER, Choice
from ..schema.attributes import LABEL, STRUCTURE, list_attributes_known_from
from ..schema.bridge_batch import BridgeBatch, Notes
from ..schema.bridge_key import BridgeKeys, KeyColumns
from ..schema.display_labels import get_value_label
from ..schema.risks import Risk
from . import deduplication
from .examples import FOLD_COUNT, Examples, sample_rows
from .labels import LabelRisk, are_labels_reversed, are_numeric_labels, check_unreadable_labels
from .options import get_builtin_baseline

MIN_LABEL_COUNT = 10
_MAX_CORRELATION_EXAMPLES = 2000
Cells = Sequence[Any]


@dataclass(frozen=True)
class LabelColumns:
    """The label, group, key and coordinate columns, each with one cell per input row."""

    header: str  # of the label column
    labels: Cells
    groups: Cells = ()
    codes: Cells = ()
    positions: Sequence[Cells] = ()
    qualifiers: Mapping[str, Cells] = field(default_factory=dict)  # of the bridge key, by role
    dates: Mapping[str, Cells] = field(default_factory=dict)  # as in `find_date_columns`


@dataclass(frozen=True)
class Dataset:
    """The examples of an inventory, and their relation to its rows."""

    examples: Examples
    rows: NDArray[np.intp]  # (examples,): input row index
    levels: NDArray[np.integer[Any]]  # (input rows,): label level, or -1 if the row is unusable
    unlabelled: BridgeBatch
    label: str  # header of the label column
    risk: Risk
    warnings: list[str]  # about the labels and the excluded rows


def build_dataset(
    bridges: BridgeBatch,
    label_columns: LabelColumns,
    label_risk: LabelRisk,
    required_attributes: tuple[str, ...] | None = None,
) -> Dataset:
    """Split `bridges`, parsed with the LABEL attribute, into examples and unlabelled rows.

    For evaluation, `required_attributes` are those of the model; for training, pass None.
    """
    header = label_columns.header
    risk = label_risk.risk
    warnings = [*label_risk.warnings, *check_unreadable_labels(bridges, header)]
    bridges, is_superseded = _drop_superseded_records(bridges, label_columns, label_risk)
    levels = bridges.get_levels(LABEL.name).copy()
    bridges = _drop_label(bridges, header, risk)
    for_training = required_attributes is None
    if required_attributes is None:
        is_labelled = (levels >= 0) & ~is_superseded
        bridges, required_attributes = _select_training_attributes(bridges, is_labelled, risk)
    exclusions = {tr("a newer finding supersedes the recorded class"): is_superseded}
    exclusions |= find_network_blockers(bridges, required_attributes)
    for reason, is_excluded in exclusions.items():
        if count := np.sum(is_excluded & (levels >= 0)):
            text = tr("Labelled bridges left out: {count} ({reason}).", count=count, reason=reason)
            warnings.append(text)
        levels[is_excluded] = -1
    codes, keys = _index_bridges(label_columns, levels >= 0)
    rows = _deduplicate_rows(bridges, levels, keys, label_columns.positions, warnings)
    if len(rows) < (MIN_LABEL_COUNT if for_training else 1):
        message = tr(
            "Too few usable labels in '{field}': {count}. Label more bridges (training needs "
            "{fewest}), and see that they have a PGA and a span, scheme or material.",
            field=header,
            count=len(rows),
            fewest=MIN_LABEL_COUNT,
        )
        raise BridgeRiskError(" ".join([message, *warnings]))
    labelled, group_cells = bridges.take(rows), _take_cells(label_columns.groups, rows)
    duplicate_keys = deduplication.find_near_duplicates(labelled)
    groups = _assign_groups(group_cells, codes[rows], duplicate_keys, warnings)
    single_valued = _find_single_valued_choices(bridges)
    examples = Examples(
        labelled, levels[rows], groups, single_valued, label_risk.rulebook_attributes
    )
    warnings += _check_label_direction(examples, risk, label_columns, rows)
    if for_training:
        _check_trainable(examples, header)
    unlabelled = bridges.take(np.flatnonzero(levels < 0))
    return Dataset(examples, rows, levels, unlabelled, header, risk, warnings)


def _drop_superseded_records(
    bridges: BridgeBatch, label_columns: LabelColumns, label_risk: LabelRisk
) -> tuple[BridgeBatch, NDArray[np.bool_]]:
    """Return `bridges` without superseded records, and (n,) flags of the labels among them."""
    is_superseded = np.zeros(len(bridges), dtype=bool)
    if not label_columns.dates:
        return bridges, is_superseded
    record, header = label_risk.risk.recorded or "", label_columns.header
    labels = bridges.values[LABEL.name]
    if record in (header, *list_candidate_attributes(header)):
        # The merged field differs from the census's column where an inspection gave a new class.
        if LOG_FIELD in label_columns.dates:
            is_superseded = bridges.is_exact(record) & (bridges.values[record] != labels)
        records = np.where(is_superseded, bridges.values[record], labels)
        bridges = bridges.replace_values(**{record: records})
    rulebook = label_risk.rulebook or get_builtin_rulebook()
    messages = resolve_records(rulebook, add_chronology(bridges, label_columns.dates)).messages
    flags = {name: column.astype(bool) for name, column in messages.items()}
    if record in flags:
        is_superseded |= flags[record] & (bridges.values[record] == labels)
    return bridges.clear_cells(flags), is_superseded & bridges.is_exact(LABEL.name)


def _index_bridges(
    label_columns: LabelColumns, is_labelled: NDArray[np.bool_]
) -> tuple[NDArray[np.integer[Any]], NDArray[np.integer[Any]]]:
    """Return the code index and the bridge index of each labelled row, and -1 for the others."""
    codes, bridges = np.full((2, len(is_labelled)), -1)
    if len(label_columns.codes):
        rows = np.flatnonzero(is_labelled)
        cells = _take_cells(label_columns.codes, rows)
        # `find_first_occurrences` compares the years with a tolerance.
        roles = [role for role in label_columns.qualifiers if role != "year_built"]
        qualifiers = {role: _take_cells(label_columns.qualifiers[role], rows) for role in roles}
        codes[rows] = deduplication.factorize_cells(cells, zero_is_blank=True)
        bridges[rows] = BridgeKeys(KeyColumns(cells, qualifiers)).of_row
    return codes, np.where(codes < 0, -1, bridges)


def _take_cells(cells: Cells, rows: NDArray[np.intp]) -> list[Any]:
    return [cells[row] for row in rows.tolist()] if len(cells) else []


def _drop_label(bridges: BridgeBatch, header: str, risk: Risk) -> BridgeBatch:
    """Remove the label and its copies from `bridges`.

    Recorded classes of other risks remain as auxiliary targets, and are hidden during scoring.
    """
    attributes = {name: item for name, item in bridges.attributes.items() if name != LABEL.name}
    values = {name: bridges.values[name] for name in attributes}
    label_copies = attributes.keys() & {header, risk.recorded}
    bridges = replace(bridges, attributes=attributes, values=values, notes=Notes(len(bridges)))
    return bridges.clear_attributes(label_copies)


def _select_training_attributes(
    bridges: BridgeBatch, is_labelled: NDArray[np.bool_], risk: Risk
) -> tuple[BridgeBatch, tuple[str, ...]]:
    """Return the bridges to train on, and the attributes that the model will require."""
    required = {name for names in risk.requires for name in names}
    if "pga" not in required and bridges.is_unknown("pga")[is_labelled].any():
        # A model that reads PGA cannot classify a bridge without it.
        bridges = bridges.clear_attributes(["pga"])
    required_attributes = tuple(
        name
        for name in ("pga", *STRUCTURE)
        if name in required or not bridges.is_unknown(name)[is_labelled].all()
    )
    return bridges, required_attributes


def _deduplicate_rows(
    bridges: BridgeBatch,
    levels: NDArray[np.integer[Any]],
    codes: NDArray[np.integer[Any]],
    positions: Sequence[Cells],
    warnings: list[str],
) -> NDArray[np.intp]:
    """Return the index of each labelled bridge's first row with its highest label."""
    rows = np.flatnonzero(levels >= 0)
    if not len(rows):
        return rows
    coordinates = [_take_cells(cells, rows) for cells in positions]
    first_row = deduplication.find_first_occurrences(bridges.take(rows), codes[rows], coordinates)
    highest_first = np.argsort(-levels[rows], kind="stable")
    _, indexes = np.unique(first_row[highest_first], return_index=True)
    retained_rows = np.sort(rows[highest_first[indexes]])
    if len(retained_rows) < len(rows):
        message = tr(
            "Labelled rows that repeat a bridge, by its code or by its attributes and position: "
            "{count}. Each bridge counts once.",
            count=len(rows) - len(retained_rows),
        )
        warnings.append(message)
    if conflict_count := len(np.unique(first_row[levels[rows] != levels[rows[first_row]]])):
        message = tr(
            "Bridges whose rows have different labels: {count}. The highest label was used.",
            count=conflict_count,
        )
        warnings.append(message)
    return retained_rows


def _assign_groups(
    cells: Cells,
    codes: NDArray[np.integer[Any]],
    duplicate_keys: NDArray[np.integer[Any]],
    warnings: list[str],
) -> NDArray[np.integer[Any]] | None:
    """Return each example's group index for splitting, or None if there are no groups.

    `cells` are the user's groups. Groups that share a value of `codes` or `duplicate_keys` are
    merged, provided that at least `FOLD_COUNT` remain.
    """
    groups = np.arange(len(codes))
    if cells:
        indices = deduplication.factorize_cells(cells)
        groups = np.unique(indices, return_inverse=True)[1]
        if count := np.sum(indices < 0):
            message = tr(
                "Labelled bridges with no group, kept together as one group: {count}.", count=count
            )
            warnings.append(message)
    components = deduplication.find_connected_rows(groups, codes, duplicate_keys)
    first_rows, merged_groups = np.unique(components, return_inverse=True)
    if FOLD_COUNT <= len(first_rows) <= groups.max():
        return np.asarray(merged_groups)
    return groups if cells else None


def _find_single_valued_choices(bridges: BridgeBatch) -> tuple[str, ...]:
    def count_values(name: str) -> int:
        return len(np.unique(bridges.values[name][~bridges.is_unknown(name)]))

    choices = (name for name, item in bridges.attributes.items() if isinstance(item, Choice))
    ticked = bridges.tick_only_attributes
    return tuple(name for name in choices if name in ticked or count_values(name) == 1)


def _check_label_direction(
    examples: Examples, risk: Risk, label_columns: LabelColumns, rows: NDArray[np.intp]
) -> list[str]:
    """Check that the labels do not correlate negatively with the built-in model's estimates.

    Raise for numeric labels, whose scale may be reversed. Return a warning for text labels.
    """
    sampled_rows = sample_rows(len(examples), _MAX_CORRELATION_EXAMPLES, 0)
    examples = examples.take(sampled_rows)
    model = get_builtin_baseline(risk, examples.bridges)
    if model is None or not are_labels_reversed(
        examples.labels, model.predict_probabilities(examples.uninspected)
    ):
        return []
    message = tr(
        "The labels in '{field}' run against the Guidelines' tables: the riskier a bridge, the "
        "lower its label.",
        field=label_columns.header,
    )
    if not are_numeric_labels(_take_cells(label_columns.labels, rows[sampled_rows])):
        return [message]
    advice = tr(
        "Numbers are read with 1 as Low and 5 as High. If yours start from the worst, write the "
        "classes as words, or explain the numbers in a lookup table under recorded_class."
    )
    raise BridgeRiskError(f"{message} {advice}")


def _check_trainable(examples: Examples, header: str) -> None:
    """Raise if `examples` have too few classes or groups, or an empty or leaking extra field."""
    if np.count_nonzero(examples.class_counts) < 2:
        message = tr(
            "Every label in '{field}' is {name}. Training needs bridges of at least two classes.",
            field=header,
            name=get_value_label(CLASSES[examples.labels[0]]),
        )
        raise BridgeRiskError(message)
    if examples.groups is not None and examples.groups.max() < 2:
        message = tr(
            "GROUP divides the labelled bridges into fewer than three groups ({count}). Choose a "
            "field with more distinct values.",
            count=int(examples.groups.max()) + 1,
        )
        raise BridgeRiskError(message)
    hidden_names = set(list_attributes_known_from(INSPECTION, OWNER))
    for name in (extra.name for extra in examples.extras):
        if not examples.bridges.is_exact(name).any():
            text = tr("The extra field '{field}' is empty for every labelled bridge.", field=name)
            raise BridgeRiskError(text)
        is_inspected = {*list_candidate_attributes(name)} & hidden_names
        if name == header or is_inspected or _is_label_copy(examples, name):
            message = tr(
                "The extra field '{field}' repeats the label or comes from an inspection, so the "
                "scores would be overestimated. Remove it from the extra fields.",
                field=name,
            )
            raise BridgeRiskError(message)


def _is_label_copy(examples: Examples, name: str) -> bool:
    """Return whether the values of attribute `name` map one-to-one to the labels."""
    is_exact = examples.bridges.is_exact(name)
    values = np.atleast_2d(examples.bridges.values[name])[0]
    pairs = np.unique([values[is_exact], examples.labels[is_exact]], axis=1)
    is_one_to_one = 1 < len(set(pairs[0])) == len(set(pairs[1])) == pairs.shape[1]
    return is_one_to_one and int(is_exact.sum()) >= MIN_LABEL_COUNT


def find_position_headers(headers: Iterable[object]) -> list[str]:
    """Return the `headers` that name a coordinate or position column."""
    names = (name for name in headers if isinstance(name, str))
    return [name for name in names if get_header_role(name) in POSITION_ROLES]
