"""Merges the values that a map gives with a layer's own, which take precedence."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...model.hazard.site_values import MapValueMerger
from ...model.mapping.column_reader import ColumnReader
from ...model.parsing.cell_formatting import format_cells, get_exact_numbers
from ...model.schema.attribute_types import Choice
from ...model.schema.attributes import ATTRIBUTES, STRATEGIC
from ..framework.algorithm_run import AlgorithmRun
from ..framework.layer import FeatureBatch, Layer
from ..framework.value_sources import create_field_source
from ..sources.attribute_reader import map_attributes

_MAX_NAME_LENGTH = 80


def get_map_name(run: AlgorithmRun, parameter: str) -> str:
    layer = run.get_map_layer(parameter)
    name = layer.name() if layer is not None else Path(run.get_string(parameter)).stem
    return name[:_MAX_NAME_LENGTH]


class MapAttribute(MapValueMerger):
    """A sampled attribute: `field` receives `values`, and `source_field` the map's name.

    `values` has shape (row_count,). A missing item is None, or NaN for a number.
    """

    def __init__(
        self, layer: Layer, field: str, source_field: str, map_name: str, values: NDArray[Any]
    ) -> None:
        super().__init__(field, map_name)
        self.types = {field: float if values.dtype.kind == "f" else str, source_field: str}
        self._values = values
        self._source_index = layer.fields.lookupField(source_field)
        self._read_existing = _create_existing_reader(layer, field)
        # The fields of an earlier run. `merge_columns` retains the owner's values in them.
        earlier_headers = layer.headers.items() if self._source_index >= 0 else ()
        self.superseded_fields = [name for name, header in earlier_headers if header in self.types]

    def merge_columns(
        self,
        batch: FeatureBatch,
        rows: NDArray[np.intp],
        may_retain: NDArray[np.bool_] | None = None,
    ) -> dict[str, list[Any]]:
        """Return the columns of `types` for `rows`. `may_retain` marks where earlier maps count."""
        values = _replace_nan_with_none(self._values[rows])
        existing = self._read_existing(batch) if self._read_existing else ()
        has_sources = self._source_index >= 0
        sources = batch.get_column(self._source_index) if has_sources else [None] * len(batch)
        return dict(zip(self.types, self.merge_values(values, existing, sources, may_retain)))


def _create_existing_reader(
    layer: Layer, field: str
) -> Callable[[FeatureBatch], Sequence[Any]] | None:
    """Create the reader of the layer's own values of `field`, or return None if it has none."""
    if field in ATTRIBUTES:
        reader = map_attributes(layer, only=[field], quiet=True)
        attribute = ATTRIBUTES[field]

        def read_attribute(batch: FeatureBatch) -> Sequence[Any]:
            values = reader.read_batch(batch).values[field]
            if isinstance(attribute, Choice):
                return format_cells(attribute, values)
            return _replace_nan_with_none(get_exact_numbers(values))

        return read_attribute if reader.value_sources else None
    index = layer.fields.lookupField(field)
    if index < 0:
        return None
    source = create_field_source(layer, index)
    flag_reader = ColumnReader(STRATEGIC, source.column, {})  # any yes-or-no attribute would do

    def read_flag(batch: FeatureBatch) -> Sequence[Any]:
        parsed = flag_reader.read(source.read_cells(batch))
        return format_cells(STRATEGIC, parsed.values[STRATEGIC.name])

    return read_flag


def _replace_nan_with_none(values: NDArray[Any]) -> list[Any]:
    return [value if value == value else None for value in values.tolist()]
