"""Logs where each attribute comes from, and the notes that parsing produced."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import product

from ...model.common.messages import SetupRequiredError, tr
from ...model.mapping.evidence import suggest_attributes
from ...model.mapping.resolution import ColumnMapping
from ...model.mapping.setup import Setup
from ...model.mapping.units import get_unit_labels
from ...model.schema.attribute_types import CENSUS, DESK, INSPECTION
from ...model.schema.attributes import list_attributes_known_from
from ...model.schema.bridge_batch import (
    NOTE_KINDS,
    PARTLY_KNOWN,
    RULED_OUT,
    SUPERSEDED_RECORD,
    Note,
)
from ...model.schema.display_labels import get_attribute_label
from ..framework.context import TaskContext
from ..framework.layer import Layer
from ..framework.value_sources import ValueSource

_MAX_LOGGED_VALUES = 8


def log_mapping(
    layer: Layer,
    setup: Setup,
    mapping: ColumnMapping,
    value_sources: Mapping[str, ValueSource],
    names: Collection[str],
) -> None:
    """Log each of `value_sources`, and which of the attributes `names` have none."""
    task = layer.task
    if layer.setups.path:
        task.log_info(tr("Setup: {path}.", path=layer.setups.path))
    elif setup != Setup():
        task.log_info(tr("The layer is read with the setup that it carries."))
    for name, source in value_sources.items():
        reader = mapping.parser.readers[name]
        unit = get_unit_labels(reader.attribute).get(reader.unit)
        description = f"{source.description} ({unit})" if unit else source.description
        task.log_info(f"{get_attribute_label(name)} ← {description}")
    if mapping.rejected:
        task.log_warning(str(SetupRequiredError(" ".join(mapping.rejected.values()))))
    for name, header in mapping.find_bypassed_columns(layer.metadata.standard_fields).items():
        message = tr(
            "The field '{field}' is not read, because {name} comes from {origin}.",
            field=header,
            name=get_attribute_label(name),
            origin=value_sources[name].description,
        )
        task.log_warning(message)
    missing_names = set(names) - value_sources.keys()
    if labels := _format_attribute_labels(missing_names, CENSUS):
        message = tr(
            "The inventory has no column for: {names}. If it does, choose it in 'Set up an "
            "inventory' or under Advanced.",
            names=labels,
        )
        task.log_warning(message)
    if labels := _format_attribute_labels(missing_names, DESK, INSPECTION):
        task.log_info(tr("Optional facts not given: {names}.", names=labels))
    _log_suggestions(layer, mapping.list_unexplained_headers(), missing_names)


def log_notes(task: TaskContext, totals: Counter[Note]) -> None:
    """Log one line for each kind of note in `totals`, as a warning unless it is routine."""
    groups = defaultdict(list)
    for note, count in totals.most_common():
        # A period or a band is valid input, which needs no correction.
        groups[note.kind, note.is_routine or note.kind == PARTLY_KNOWN].append((note, count))
    for kind, is_routine in product(NOTE_KINDS, (False, True)):
        if note_counts := groups[kind, is_routine]:
            label = tr(kind)
            log = task.log_info if is_routine else task.log_warning
            log(f"{label[0].upper()}{label[1:]}: {_format_frequent_notes(note_counts)}")


def _format_attribute_labels(names: Collection[str], *kinds: str) -> str:
    known_names = list_attributes_known_from(*kinds)
    return ", ".join(get_attribute_label(name) for name in known_names if name in names)


def _log_suggestions(layer: Layer, headers: Iterable[str], missing_names: Collection[str]) -> None:
    """Log the `headers` whose values in the first batch resemble a missing attribute."""
    indices = {header: layer.get_header_index(header) for header in headers}
    progress = layer.task.progress.disable_reporting()
    batches = layer.iter_batches(progress, list(indices.values()), geometry=False)
    batch = next(batches, None) if indices else None
    if batch is None:
        return
    samples = {
        header: layer.decode_cells(index, batch.get_column(index))
        for header, index in indices.items()
    }
    for message in suggest_attributes(samples, missing_names).values():
        layer.task.log_info(message)


def _format_frequent_notes(note_counts: Sequence[tuple[Note, int]]) -> str:
    displayed_counts: Counter[str] = Counter()
    parts = []
    for note, count in note_counts:
        # A note about a record holds a sentence in place of an attribute name.
        key = note.kind if note.kind in (RULED_OUT, SUPERSEDED_RECORD) else note.attribute
        displayed_counts[key] += 1
        if displayed_counts[key] <= _MAX_LOGGED_VALUES:
            parts.append(f"{note.format_subject()} ({count})")
    return ", ".join(parts) + (", ..." if len(parts) < len(note_counts) else "")
