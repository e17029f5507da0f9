"""Loads the results of a classified layer into memory, for work that needs every row."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...model.common.messages import BridgeRiskError, tr, translatable
from ...model.common.progress import Progress
from ...model.inference.count_intervals import parse_offset_deviation
from ...model.inference.provenance import get_stored_risk, require_classified, select_prefix
from ...model.planning.totals import compute_totals, format_high_count
from ...model.schema.bridge_batch import BridgeBatch
from ...model.schema.bridge_key import BridgeKeys, format_bridge_label
from ...model.schema.estimates import (
    ESTIMATE_FIELDS,
    Estimates,
    concatenate_estimates,
    read_estimates,
)
from ...model.schema.risks import Risk
from ...model.schema.tokenization import convert_to_text
from ...model.spatial.geocentric import has_coordinates
from ..framework.context import InputReference, TaskContext
from ..framework.geometry import extract_coordinates, reproject_to_wgs84, require_crs
from ..framework.layer import FeatureBatch, LabelOptions, Layer, RowOrder
from ..framework.parameters import INTERVAL_HELP, SUMMARY_OUTPUTS
from ..framework.value_sources import ValueSource, create_field_source
from .bridge_keys import read_bridge_keys
from .inputs import open_source
from .result_validation import ResultScan

OUTSIDE_AREAS = translatable("Bridges outside every area: {count}.")


def create_estimate_sources(layer: Layer, prefix: str) -> dict[str, ValueSource]:
    """Create the source of each of ESTIMATE_FIELDS under `prefix`."""
    require_classified(layer.fields.names(), prefix)
    return {
        name: create_field_source(layer, layer.get_field_index(f"{prefix}_{name}"), decode=False)
        for name in ESTIMATE_FIELDS
    }


def create_estimates_reader(layer: Layer, prefix: str) -> Callable[[FeatureBatch], Estimates]:
    """Create the function that reads a batch's estimates under `prefix`."""
    sources = create_estimate_sources(layer, prefix).items()
    return lambda batch: read_estimates(
        {name: source.read_array(batch) for name, source in sources}
    )


def open_classified_layer(
    reference: InputReference, prefix: str = "", labels: LabelOptions | None = None
) -> ClassifiedLayer:
    """Open the results under `prefix`, or under the one that `select_prefix` finds."""
    layer = open_source(reference)
    prefix = prefix or select_prefix(layer.fields.names(), layer.metadata, layer.task.log_info)
    return ClassifiedLayer(layer, prefix, labels or LabelOptions())


class ClassifiedLayer:
    """The results of `layer` under `prefix`. `read` loads them."""

    def __init__(self, layer: Layer, prefix: str, labels: LabelOptions) -> None:
        self.layer = layer
        self.prefix = prefix
        self.other_prefixes: Sequence[str] = ()  # whose results `read` validates too
        self._labels = labels
        self._read_estimates = create_estimates_reader(layer, prefix)

    def with_prefix(self, prefix: str) -> ClassifiedLayer:
        """Return the same layer's results under `prefix`, not yet read."""
        return ClassifiedLayer(self.layer, prefix, self._labels)

    @property
    def task(self) -> TaskContext:
        return self.layer.task

    @property
    def risk(self) -> Risk:
        return get_stored_risk(self.layer.metadata, self.prefix)

    @property
    def offset_deviation(self) -> float:
        return parse_offset_deviation(self.layer.metadata.get_result(self.prefix).offset_deviation)

    def compute_totals(
        self, group_indices: NDArray[np.intp], group_count: int
    ) -> dict[str, NDArray[Any]]:
        """Return the (group_count,) columns of TOTAL_FIELDS. A group index of -1 is left out."""
        return compute_totals(self.estimates, group_indices, group_count, self.offset_deviation)

    def format_high_count(self, rows: NDArray[Any]) -> str:
        """Format the expected number in class H among `rows`, with its interval."""
        return format_high_count(self.estimates.take(rows), self.offset_deviation)

    def has_field(self, field: str) -> bool:
        return self.layer.fields.lookupField(field) >= 0

    def create_field_source(self, field: str, decode: bool = True) -> ValueSource:
        return create_field_source(self.layer, self.layer.get_field_index(field), decode=decode)

    @cached_property
    def label_fields(self) -> dict[str, str]:
        """The fields of "code" and "name", where the layer has them."""
        fields = {
            "code": self._labels.select_code_field(self.layer),
            "name": self._labels.select_name_field(self.layer),
        }
        return {key: field for key, field in fields.items() if field}

    def find_field_sources(self, *names: str, prefix: str = "") -> dict[str, ValueSource]:
        """Return, by name, the sources of those fields `prefix` + `names` that the layer has."""
        present = [name for name in names if self.has_field(prefix + name)]
        return {name: self.create_field_source(prefix + name) for name in present}

    def find_result_sources(self, *suffixes: str) -> dict[str, ValueSource]:
        return self.find_field_sources(*suffixes, prefix=f"{self.prefix}_")

    def read(
        self,
        progress: Progress,
        value_sources: Mapping[str, ValueSource] | None = None,
        with_coordinates: bool = False,
        with_labels: bool = False,
        on_attributes: Callable[[BridgeBatch], None] | None = None,
    ) -> None:
        """Load `estimates`, and `value_sources` into `columns`. Raise if a primary layer is stale.

        `with_coordinates` also loads `coordinates` and `degrees`, of shape (row_count, 2), and
        `with_labels` the columns "code" and "name". `on_attributes` receives each batch's
        attributes.
        """
        is_primary = self.layer.setups.is_primary
        scan = ResultScan(self.layer, [self.prefix, *self.other_prefixes], progress)
        self.validator = scan.validators[self.prefix]
        if on_attributes:
            if is_primary:
                self.validator.require_current(reads_attributes=True)  # raises on a lost mapping
            scan.readers[self.prefix] = self.validator.attributes
        value_sources = dict(value_sources or {})
        if with_coordinates:
            require_crs(self.layer, "INPUT")
        if with_labels:
            for key, field in self.label_fields.items():
                value_sources[key] = self.create_field_source(field, decode=key != "code")
        sources = [
            *value_sources.values(),
            *create_estimate_sources(self.layer, self.prefix).values(),
        ]
        self.columns: dict[str, list[Any]] = {key: [] for key in value_sources}
        estimates = []
        coordinates = [np.empty((0, 2))]
        ids = []
        for batch, attributes in scan.iter_batches(progress, sources, with_coordinates):
            estimates.append(self._read_estimates(batch))
            ids.append(batch.ids)
            if on_attributes:
                on_attributes(attributes[self.prefix])
            if with_coordinates:
                coordinates.append(extract_coordinates(self.layer, batch))
            for key, value_source in value_sources.items():
                self.columns[key] += value_source.read_cells(batch)
        # A secondary layer is an earlier year's record, and is never classified again.
        for validator in scan.validators.values() if is_primary else ():
            validator.require_current(reads_attributes=on_attributes is not None)
        self.estimates = concatenate_estimates(estimates)
        self.coordinates = np.concatenate(coordinates)
        self.order = RowOrder(ids)
        self.ids = self.order.ids
        if with_coordinates:
            self._validate_coordinates()

    def _validate_coordinates(self) -> None:
        self.degrees = reproject_to_wgs84(self.task, self.coordinates, self.layer.crs)
        self.is_located = has_coordinates(self.degrees)
        self.coordinates[~self.is_located] = np.nan
        if not self.is_located.any():
            raise BridgeRiskError(
                tr("No bridge has a place on the Earth. Check the geometries and the CRS of INPUT.")
            )
        message = translatable(
            "Bridges with no geometry, or one outside the CRS, have no place on the map: {count}."
        )
        self.task.warn_if_any(self.unlocated_count, message)

    @property
    def unlocated_count(self) -> int:
        return int((~self.is_located).sum())

    @property
    def unclassified_count(self) -> int:
        return int((~self.estimates.classified).sum())

    def get_cell(self, key: str, row: int) -> Any:
        return self.columns[key][row] if key in self.columns else None

    def get_code(self, row: int) -> str:
        return convert_to_text(self.get_cell("code", row))

    @cached_property
    def keys(self) -> BridgeKeys:
        """The bridge keys of the rows read, with qualifiers only if a code is not unique."""
        return self._read_keys(always_qualify=False)

    def read_qualified_keys(self) -> BridgeKeys:
        """Read `keys` with every qualifier, for matching against another table."""
        self.keys = self._read_keys(always_qualify=True)
        return self.keys

    def _read_keys(self, always_qualify: bool) -> BridgeKeys:
        codes = self.columns.get("code") or [None] * len(self.ids)
        name = self.label_fields.get("name")
        return read_bridge_keys(self.layer, self.order, codes, name, always_qualify)

    @cached_property
    def _code_counts(self) -> Counter[Any]:
        return Counter(self.columns.get("code", ()))

    def get_qualifier(self, row: int) -> str:
        """Return a qualifier, such as the owner, that distinguishes `row` among its code's rows."""
        if not self.get_code(row) or self._code_counts[self.get_cell("code", row)] < 2:
            return ""
        roles = [role for role in self.keys.list_distinguishing_roles([row]) if role != "name"]
        return convert_to_text(self.keys.columns.qualifiers[roles[0]][row]) if roles else ""

    def get_label(self, row: int) -> str:
        label = format_bridge_label(self.get_cell("code", row), self.get_cell("name", row), row)
        qualifier = self.get_qualifier(row)
        return f"{label} ({qualifier})" if qualifier else label

    def get_row_indices(self, batch: FeatureBatch) -> NDArray[np.intp]:
        """Return the index in `estimates` of each feature in `batch`."""
        return self.order.get_batch_rows(batch)


def log_totals(bridges: ClassifiedLayer, is_counted: NDArray[np.bool_]) -> float:
    """Log and return the expected number in class H among the rows with `is_counted`."""
    task = bridges.task
    expected = float(np.nansum(bridges.estimates.probabilities[is_counted, -1]))
    message = translatable("Bridges without a class, whose risk is in no total: {count}.")
    task.warn_if_any(bridges.unclassified_count, message)
    message = tr(
        "{risk}. Bridges counted: {count}. Expected in the High class: {expected}.",
        risk=bridges.risk.label,
        count=int(is_counted.sum()),
        expected=bridges.format_high_count(is_counted),
    )
    task.log_info(message)
    task.log_info(tr(INTERVAL_HELP))
    return expected


def summarize_counts(
    bridges: ClassifiedLayer,
    group_indices: NDArray[np.intp],
    totals: dict[str, NDArray[Any]],
    outside_message: str,
) -> dict[str, Any]:
    """Log how many bridges were counted or left out, and return the values of `SUMMARY_OUTPUTS`.

    `group_indices`, of shape (row_count,), is -1 for a bridge in no group.
    """
    task = bridges.task
    bridge_count = int(totals["n_bridges"].sum())
    unlocated_count = bridges.unlocated_count
    outside_count = len(group_indices) - bridge_count - unlocated_count
    task.warn_if_any(outside_count, outside_message)
    if not bridge_count:
        message = tr(
            "No bridge was counted. Check that both layers cover the same region and have the "
            "right CRS."
        )
        task.log_warning(message)
    expected = log_totals(bridges, group_indices >= 0)
    numbers = (bridge_count, outside_count, unlocated_count, bridges.unclassified_count, expected)
    return dict(zip(SUMMARY_OUTPUTS, numbers))
