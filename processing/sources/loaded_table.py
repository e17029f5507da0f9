"""The user's choices on a CSV file or a sheet that is loaded as a QGIS layer.

QGIS drops rows and misreads numbers, so the values come from the table reader. The layer
supplies only the coordinate fields, the CRS, the filter, the selection and any added fields.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import islice
from typing import Any

from qgis.core import QgsFeatureRequest, QgsVectorLayer
from qgis.PyQt.QtCore import QUrl, QUrlQuery

from ...model.common.messages import BridgeRiskError, tr
from ...model.io.sheets import Sheet
from ...model.io.table import Table
from ...model.schema.tokenization import compact_text
from ..framework.context import decode_layer_uri
from ..framework.layer import Layer
from .table_layer import AddedField

_GEOMETRY_OPTIONS = ("xField", "yField", "zField", "mField", "wktField", "geomType", "spatialIndex")
_COMPARED_FEATURE_COUNT = 50


class LoadedTable:
    """The state of `map_layer`, to be applied to the `Table` that is read from its file."""

    def __init__(
        self, map_layer: QgsVectorLayer, value: Any, open_displayed_layer: Callable[[], Layer]
    ) -> None:
        """Take the parameter's `value`. `open_displayed_layer` gives QGIS's own features."""
        self._layer = map_layer
        self._open_displayed_layer = open_displayed_layer
        self._is_text = map_layer.providerType() == "delimitedtext"
        self._url = QUrl.fromEncoded(map_layer.source().encode())
        self._options = QUrlQuery(self._url) if self._is_text else QUrlQuery()
        is_limited = getattr(value, "featureLimit", -1) >= 0
        self._is_selection = is_limited or getattr(value, "selectedFeaturesOnly", False)
        self._filters = [map_layer.subsetString(), getattr(value, "filterExpression", "")]
        self.sheets = tuple(filter(None, [decode_layer_uri(map_layer).get("layerName")]))
        self.crs = map_layer.crs() if map_layer.isSpatial() and map_layer.crs().isValid() else None
        if map_layer.isModified():
            message = tr("The layer {name} has unsaved edits. Save them.", name=map_layer.name())
            raise BridgeRiskError(message)

    def _get_option(self, name: str) -> str:
        return self._options.queryItemValue(name, QUrl.ComponentFormattingOption.FullyDecoded)

    @property
    def has_custom_layout(self) -> bool:
        """Whether the layer has a header or delimiter option that the table reader lacks."""
        separators = set(self._get_option("delimiter").replace("\\t", "\t"))
        return (
            self._get_option("useHeader").lower() == "no"
            or self._get_option("type") in ("regexp", "whitespace")
            or not separators <= set(",;|\t ")
        )

    @property
    def skipped_row_count(self) -> int:
        text = self._get_option("skipLines")
        return int(text) if text.isdecimal() else 0

    @property
    def unselectable_row_count(self) -> int:
        """The number of rows that QGIS dropped from a layer whose selection is read."""
        if not self._is_selection or any(self._filters):
            return 0
        return self._unfiltered_layer.featureCount() - self._layer.featureCount()

    @cached_property
    def _unfiltered_layer(self) -> QgsVectorLayer:
        """The layer without geometry, so that QGIS drops no row and hides no column."""
        if not self._is_text:
            return self._layer
        options = QUrlQuery(self._options)
        for name in (*_GEOMETRY_OPTIONS, "subset", "watchFile"):
            options.removeAllQueryItems(name)
        options.addQueryItem("geomType", "none")
        url = QUrl(self._url)
        url.setQuery(options)
        return QgsVectorLayer(bytes(url.toEncoded()).decode(), "", "delimitedtext")

    def map_field_aliases(self, table: Table) -> dict[str, int]:
        """Return the index in `table` of each QGIS field, whose name may come from another row."""
        names = self._layer.dataProvider().fields().names()
        if wkt := self._get_option("wktField"):
            if set(names) | {wkt} >= set(table.names):
                return {}
            names = self._unfiltered_layer.fields().names()
        columns = enumerate(table.file_columns)
        return {names[column]: index for index, column in columns if 0 <= column < len(names)}

    @property
    def coordinate_fields(self) -> tuple[str, ...]:
        if self._get_option("geomType") == "none":
            return ()
        xy_fields = self._get_option("xField"), self._get_option("yField")
        return xy_fields if all(xy_fields) else tuple(filter(None, [self._get_option("wktField")]))

    def apply_selection(self, table: Table) -> list[AddedField]:
        """Restrict `table` to the filtered or selected rows, and return the added fields."""
        fields = self._layer.fields()
        file_fields = {*self._layer.dataProvider().fields().names(), *table.names}
        added_indices = [fields.indexOf(name) for name in fields.names() if name not in file_fields]
        is_subset = self._is_selection or any(self._filters)
        if not (is_subset or added_indices):
            return []
        displayed_layer = self._open_displayed_layer()
        row_by_id = self._map_ids_to_rows(table, displayed_layer)
        values: dict[int, dict[int, Any]] = {index: {} for index in added_indices}
        ids = self._find_filtered_ids()
        for feature in displayed_layer.iter_features(QgsFeatureRequest()):
            ids.add(feature.id())
            number = row_by_id.get(feature.id(), 0)
            for index in added_indices:
                values[index][table.merge_result.absorbed.get(number, number)] = feature[index]
        if is_subset:
            table.select_rows({row_by_id.get(feature_id, 0) for feature_id in ids})
        return [AddedField(fields.at(index), values[index]) for index in added_indices]

    def _find_filtered_ids(self) -> set[int]:
        """Return the ids of the rows that pass the filter, even if QGIS could not locate them."""
        if self._is_selection or not self._is_text or not any(self._filters):
            return set()
        filter_text = " AND ".join(f"({condition}\n)" for condition in self._filters if condition)
        request = QgsFeatureRequest().setFilterExpression(filter_text)
        expression = request.filterExpression()
        names = set(self._unfiltered_layer.fields().names())
        if expression.referencedColumns() - names or expression.needsGeometry():
            return set()
        return {feature.id() for feature in self._unfiltered_layer.getFeatures(request)}

    def _iter_id_mappings(self, sheet: Sheet) -> Iterator[dict[int, int]]:
        """Yield each possible mapping from feature id to row number in `sheet`."""
        if self._is_text:  # counted from the end, since the user may have skipped the first rows
            rows = [number for number, cells in sheet.iter_rows() if any(cells)]
            ids = sorted(self._unfiltered_layer.allFeatureIds(), reverse=True)
            yield dict(zip(ids, reversed(rows)))
        elif sheet.name:
            for offset in (0, 1):
                yield {number - offset: number for number, _ in sheet.iter_rows()}
        else:  # OGR counts from 1, after the first row if it takes that for a header
            rows = [number for number, cells in sheet.iter_rows() if cells]
            for first_id in (0, 1):
                yield dict(enumerate(rows, first_id))

    def _map_ids_to_rows(self, table: Table, displayed_layer: Layer) -> dict[int, int]:
        """Return the row numbers by feature id, verified against the first features' values."""
        sheet = table.parts[0].sheet
        field_count = self._layer.dataProvider().fields().count()
        all_features = displayed_layer.iter_features(QgsFeatureRequest())
        features = list(islice(all_features, _COMPARED_FEATURE_COUNT))
        for row_by_id in self._iter_id_mappings(sheet):
            expected = {
                row_by_id.get(feature.id(), 0): feature.attributes()[:field_count]
                for feature in features
            }
            actual = {number: cells for number, cells in sheet.iter_rows() if number in expected}
            if all(_matches_row(values, actual.get(row, [])) for row, values in expected.items()):
                return row_by_id
        message = tr(
            "The features of {name} do not match the rows of its file. Reload the layer, or load "
            "the file with 'Import a table of bridges' and use the result.",
            name=self._layer.name(),
        )
        raise BridgeRiskError(message)


def _matches_row(values: list[Any], cells: list[str]) -> bool:
    """Return whether `cells` contains the ASCII texts in `values`, which QGIS reads reliably."""
    row = compact_text(" ".join(cells))
    texts = (value for value in values if isinstance(value, str) and value.isascii())
    return all(compact_text(text) in row for text in texts if text[:1].isalpha())
