"""A classified layer's results in memory, with their staleness, for interactive use."""

from __future__ import annotations

from collections import Counter
from datetime import date
from typing import Any, NamedTuple

import numpy as np
from qgis.core import QgsFeature

from ...model.common.messages import BridgeRiskError, tr
from ...model.common.progress import Progress
from ...model.inference.provenance import get_stored_risk, is_forecast, list_prefixes
from ...model.mapping.setup import COLUMN
from ...model.reports.overview import LabelIndex, build_groups, list_overview_fields
from ...model.schema.bridge_batch import BridgeBatch
from ...model.schema.bridge_key import format_bridge_label
from ...model.schema.estimates import Estimates, concatenate_estimates
from ...model.schema.risks import RISKS
from ..framework.geometry import extract_coordinates
from ..framework.layer import FeatureBatch, Layer, convert_to_python_values
from ..framework.value_sources import create_field_source
from .classified_layer import create_estimate_sources, create_estimates_reader
from .result_validation import ResultScan

_TRAINABLE_RISKS = ("seismic", "structural", "defects")


class BridgeResults(NamedTuple):
    """One feature. `estimates` and `attributes` are by prefix, and have one row."""

    label: str
    cells: dict[str, Any]  # by field
    estimates: dict[str, Estimates]
    attributes: dict[str, BridgeBatch]  # omits the prefixes whose mapping is lost
    is_stale: bool


class TrainingLabel(NamedTuple):
    label_count: int
    risk_name: str
    field: str


class ResultsSnapshot:
    """Reads every row of `layer`, which must outlive it. Arrays have shape (row_count,)."""

    def __init__(self, layer: Layer, progress: Progress) -> None:
        self.layer = layer
        prefixes = list_prefixes(layer.fields.names())
        self._readers = {prefix: create_estimates_reader(layer, prefix) for prefix in prefixes}
        self.risks = {prefix: get_stored_risk(layer.metadata, prefix) for prefix in prefixes}
        self.forecast_prefixes = [name for name in prefixes if is_forecast(layer.metadata, name)]
        self.prefixes = [prefix for prefix in prefixes if prefix not in self.forecast_prefixes]
        if not self.prefixes:
            raise BridgeRiskError(tr("The layer has no classes. Run 'Classify bridges' on it."))
        self._scan = ResultScan(layer, self.prefixes, progress)
        self._label_fields = [layer.find_code_field() or "", layer.find_name_field() or ""]
        self._label_counts: Counter[str] = Counter()
        self._read_rows(progress)
        validators = {prefix: self._scan.validators[prefix] for prefix in self._scan.readers}
        self._verified = {
            prefix: validator
            for prefix, validator in validators.items()
            if not validator.comparison.is_unverifiable
        }
        self.is_verified = len(self._verified) == len(self.prefixes)
        flags = [validator.comparison.is_stale for validator in self._verified.values()]
        self.is_stale = np.any([np.zeros(len(self.ids), dtype=bool), *flags], axis=0)

    def get_title(self, prefix: str) -> str:
        """Return the label of the risk of `prefix`, with the prefix if it is a scenario's."""
        risk = self.risks[prefix]
        is_default = prefix.lower() == risk.prefix or prefix in self.forecast_prefixes
        return risk.label if is_default else f"{risk.label} ({prefix})"

    def _read_rows(self, progress: Progress) -> None:
        layer = self.layer
        names = [*list_overview_fields(self.prefixes), *self._label_fields]
        indices = {name: index for name in names if (index := layer.fields.lookupField(name)) >= 0}
        sources = [create_field_source(layer, index) for index in indices.values()]
        for prefix in self.prefixes:
            sources += create_estimate_sources(layer, prefix).values()
        columns: dict[str, list[Any]] = {name: [] for name in indices}
        estimates: dict[str, list[Estimates]] = {prefix: [] for prefix in self.prefixes}
        ids = [np.empty(0, dtype=np.int64)]
        coordinates = [np.empty((0, 2))]
        for batch, attributes in self._scan.iter_batches(progress, sources, with_geometry=True):
            ids.append(batch.ids)
            coordinates.append(extract_coordinates(layer, batch))
            for name, index in indices.items():
                columns[name] += batch.get_column(index)
            for prefix, parts in estimates.items():
                parts.append(self._readers[prefix](batch))
            for bridges in list(attributes.values())[:1]:
                for name in _TRAINABLE_RISKS:
                    is_known = bridges.is_exact(RISKS[name].recorded or "")
                    self._label_counts[name] += int(is_known.sum())
        self.ids = np.concatenate(ids)
        self.coordinates = np.concatenate(coordinates)  # (row_count, 2)
        self.estimates = {key: concatenate_estimates(parts) for key, parts in estimates.items()}
        self.groups = build_groups(columns, self.estimates, date.today())
        codes, names = (columns.get(name, [None] * len(self.ids)) for name in self._label_fields)
        self.labels = list(map(format_bridge_label, codes, names, range(len(self.ids))))
        self.label_index = LabelIndex(self.labels)

    def select_training_label(self) -> TrainingLabel | None:
        """Select the column of recorded classes or defect levels that has the most values."""
        for name, count in self._label_counts.most_common():
            mapping = next(iter(self._scan.readers.values())).mapping
            source = mapping.sources.get(RISKS[name].recorded or "")
            if source and source.kind == COLUMN:
                field = self.layer.fields.at(self.layer.get_header_index(source.text))
                return TrainingLabel(count, name, field.name())
        return None

    def read_feature(self, feature: QgsFeature) -> BridgeResults:
        """Read `feature` as it is now, which may differ from the snapshot after an edit."""
        current = dict(zip(feature.fields().names(), feature.attributes()))
        names = self.layer.fields.names()
        row = [current.get(name) for name in names]
        aligned = QgsFeature(self.layer.fields, feature.id())
        aligned.setAttributes(row)
        aligned.setGeometry(feature.geometry())
        batch = FeatureBatch(self.layer, 0, [aligned], [row])
        cells = dict(zip(names, convert_to_python_values(row)))
        attributes = self._scan.read_attributes(batch)
        matches = np.flatnonzero(self.ids == feature.id())
        code, name = map(cells.get, self._label_fields)
        return BridgeResults(
            format_bridge_label(code, name, int(matches[0]) if len(matches) else len(self.ids)),
            cells,
            {prefix: read_estimates(batch) for prefix, read_estimates in self._readers.items()},
            attributes,
            any(
                validator.has_stale_row(batch, attributes[prefix])
                for prefix, validator in self._verified.items()
            ),
        )
