"""The data of the bridge sheets: the stored results, and their recomputed explanations."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ...model.common.progress import Progress
from ...model.explanation.explainer import explain_classes
from ...model.explanation.trace import TraceRow, build_traces
from ...model.inference.classifier import Model
from ...model.inference.provenance import format_scope, get_stored_risk, list_prefixes
from ...model.inspections import records
from ...model.mapping.key_columns import get_role_label
from ...model.rules.rulebook import get_stored_defect_rule
from ...model.schema.bridge_batch import BridgeBatch
from ...model.schema.estimates import ESTIMATE_FIELDS, Estimates, read_estimates
from ...model.schema.field_registry import DETAIL_FIELDS, DETOUR_FIELDS, SITE_FIELDS
from ..sources.attribute_reader import map_model_attributes
from ..sources.classified_layer import ClassifiedLayer
from .bridge_selection import SelectionOptions, read_selection

# Printed if the layer has them.
_OPTIONAL_FIELDS = (
    *(records.DATE_FIELD, records.LOG_FIELD, "due_date", "due_state", "next_step", "special"),
    *DETAIL_FIELDS,
    *DETOUR_FIELDS,
    *SITE_FIELDS,
)


class RiskColumn(NamedTuple):
    prefix: str
    title: str
    estimates: Estimates


class CalculationDetails(NamedTuple):
    """The attributes of one bridge, and the explanation that the model gives for them."""

    bridge: BridgeBatch  # of length 1
    explanation: dict[str, Any]
    trace: Sequence[TraceRow]
    is_stale: bool  # the model does not reproduce the stored result


def _select_user_fields(bridges: ClassifiedLayer, selected: Sequence[str]) -> dict[str, str]:
    """Return the label of each of `selected`, or else of the fields that locate a bridge."""
    layer = bridges.layer
    if selected:
        return {name: layer.fields[layer.get_field_index(name)].displayName() for name in selected}
    fields = layer.find_role_fields()
    roles = dict.fromkeys(("road", "kilometre", *layer.find_role_fields(infer=False)))
    return {fields[key]: get_role_label(key) for key in roles if key in fields and key != "cost"}


class BridgeSheetData:
    """The rows of `bridges` that `options` select, with every complete result of the layer.

    Reading raises if any result is out of date. `compute_details` completes the data.
    """

    def __init__(
        self,
        bridges: ClassifiedLayer,
        options: SelectionOptions,
        selected_fields: Sequence[str],
        progress: Progress,
    ) -> None:
        prefixes = [
            prefix
            for prefix in list_prefixes(bridges.layer.fields.names())
            if all(bridges.has_field(f"{prefix}_{name}") for name in ESTIMATE_FIELDS)
        ]
        prefixes.sort(key=lambda prefix: prefix.lower() != bridges.prefix.lower())
        self.user_fields = _select_user_fields(bridges, selected_fields)  # label by field
        results = [f"{key}_{name}" for key in prefixes for name in (*ESTIMATE_FIELDS, "audit")]
        fields = {name: name for name in (*results, *_OPTIONAL_FIELDS) if bridges.has_field(name)}
        fields |= {f"field:{name}": name for name in self.user_fields}
        value_sources = {key: bridges.create_field_source(name) for key, name in fields.items()}
        bridges.other_prefixes = prefixes[1:]
        self.selection = read_selection(bridges, options, value_sources, progress)
        bridges.validator.require_current(reads_attributes=True)
        metadata = bridges.layer.metadata
        risks = {prefix: get_stored_risk(metadata, prefix) for prefix in prefixes}
        label_counts = Counter(risk.label for risk in risks.values())
        self.risks = []
        for prefix, risk in risks.items():
            # The prefix distinguishes two results of one risk, such as a scenario.
            title = f"{risk.label} ({prefix})" if label_counts[risk.label] > 1 else risk.label
            cells = {name: bridges.columns[f"{prefix}_{name}"] for name in ESTIMATE_FIELDS}
            self.risks.append(RiskColumn(prefix, title, read_estimates(cells)))
        self.cautions = [f"{format_scope(risk)}." for risk in risks.values() if risk.highest_of]
        self.counts_people = metadata.cut_off_unit == "people"
        self.defect_rule = get_stored_defect_rule(metadata)
        self.mapped_attributes: list[str] = []
        self.details: dict[int, CalculationDetails] = {}

    def compute_details(self, model: Model, progress: Progress) -> None:
        """Read the attributes of the selected rows, and explain their classes with `model`."""
        bridges = self.selection.bridges
        reader = map_model_attributes(bridges.layer, [model], repeated_prefix=bridges.prefix)
        self.mapped_attributes = list(reader.value_sources)
        for batch in reader.iter_batches(progress):
            rows = bridges.get_row_indices(batch)
            selected_indexes = np.flatnonzero(np.isin(rows, self.selection.rows))
            if not len(selected_indexes):
                continue
            inputs = reader.read_batch(batch).take(selected_indexes)
            stored = bridges.estimates.take(rows[selected_indexes])
            columns, differs = explain_classes(model, inputs, stored, progress.disable_reporting())
            traces = build_traces(model, inputs)
            for index, row in enumerate(rows[selected_indexes].tolist()):
                self.details[row] = CalculationDetails(
                    inputs.take(slice(index, index + 1)),
                    {name: column[index] for name, column in columns.items()},
                    () if differs[index] else traces[index],
                    bool(differs[index]),
                )
