"""The report of the `check` algorithm."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import starmap

import numpy as np
from numpy.typing import NDArray

from ..common.messages import tr
from ..mapping.audit import DUPLICATES, POSITION_ISSUE_LABELS, InventoryAudit
from ..schema.bridge_batch import CLOSED, CONFLICT, DEDUCED, DOUBTFUL, IMPOSSIBLE, ZERO
from ..schema.display_labels import get_attribute_label, get_value_label
from .html_page import render_page

MAX_DISPLAYED_ROWS = 20
_MAX_VALUE_LENGTH = 80


def render_inventory_report(
    name: str,
    audit: InventoryAudit,
    source_labels: Mapping[str, str],
    unused_fields: Sequence[str],
    issue_masks: Mapping[str, NDArray[np.bool_]],
    examples: Mapping[str, Sequence[str]],
    unrecognised: Sequence[tuple[str, str, int, str | None]],
) -> str:
    """Render the report of the inventory `name`.

    `source_labels` is keyed by attribute. `issue_masks`, of shape (bridges,), and the bridge
    names in `examples` are keyed by issue. `unrecognised` holds (attribute, value, count,
    suggestion).
    """
    rejected = [
        (note.format_subject(), tr(note.kind), count)
        for note, count in audit.notes.most_common()
        if note.kind in (IMPOSSIBLE, ZERO, CONFLICT, DOUBTFUL, CLOSED, DEDUCED)
    ]
    return render_page(
        "check.html",
        tr("Check of {name}", name=name),
        audit=audit,
        has_pga=audit.exact_counts["pga"] + audit.partial_counts["pga"] > 0,
        has_positions=POSITION_ISSUE_LABELS[0] in issue_masks,
        completeness=[
            _summarise_completeness(audit, attribute_name, source_labels)
            for attribute_name in audit.list_reported_attributes(source_labels)
        ],
        unused=", ".join(unused_fields),
        unrecognised=list(starmap(_format_unrecognised_row, unrecognised[:MAX_DISPLAYED_ROWS])),
        unrecognised_count=len(unrecognised),
        rejected=rejected[:MAX_DISPLAYED_ROWS],
        duplicates=_format_issue_rows(DUPLICATES, issue_masks, examples),
        positions=_format_issue_rows(POSITION_ISSUE_LABELS, issue_masks, examples),
    )


def _summarise_completeness(
    audit: InventoryAudit, name: str, source_labels: Mapping[str, str]
) -> dict[str, object]:
    known_count = audit.exact_counts[name] + audit.partial_counts[name]
    return {
        "name": name,
        "label": get_attribute_label(name),
        "source": source_labels.get(name, tr("other fields") if known_count else tr("no field")),
        "exact": audit.exact_counts[name] / audit.row_count,
        "partly": audit.partial_counts[name] / audit.row_count,
        "unknown": audit.row_count - known_count,
    }


def _format_unrecognised_row(
    name: str, value: str, count: int, suggestion: str | None
) -> tuple[object, ...]:
    truncated = value[:_MAX_VALUE_LENGTH] + "..." * (len(value) > _MAX_VALUE_LENGTH)
    return get_attribute_label(name), truncated, count, get_value_label(suggestion or "")


def _format_issue_rows(
    kinds: Sequence[str],
    issue_masks: Mapping[str, NDArray[np.bool_]],
    examples: Mapping[str, Sequence[str]],
) -> list[tuple[str, int, str]]:
    rows = []
    for kind in kinds:
        if kind in issue_masks and (count := int(issue_masks[kind].sum())):
            ellipsis = ", ..." if count > len(examples[kind]) else ""
            rows.append((tr(kind), count, ", ".join(examples[kind]) + ellipsis))
    return rows
