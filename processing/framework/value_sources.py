"""Sources of a column of values: a field or an expression."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from qgis.core import QgsExpression, QgsFeatureRequest

from ...model.common.messages import BridgeRiskError, tr
from ...model.common.progress import Progress
from ...model.mapping.column_reader import Column
from .context import name_parameter_in_errors
from .layer import FeatureBatch, Layer, RowOrder, convert_to_python_values

_FEATURE_REFERENCES = {"$id", "$currentfeature", "id", "feature"}  # functions and variables


@dataclass(frozen=True)
class ValueSource:
    """A column whose cells are read or computed for each batch."""

    column: Column
    read_cells: Callable[[FeatureBatch], Sequence[Any]]
    description: str
    fields: tuple[int, ...] = ()  # the indices of the fields that it reads
    needs_geometry: bool = False
    is_constant: bool = False
    is_field_reference: bool = False
    is_decoded: bool = False  # through a value map

    def read_array(self, batch: FeatureBatch) -> Sequence[Any] | NDArray[Any]:
        """Return `read_cells(batch)`, or an array if the source is a numeric field without NULL."""
        is_stored = self.is_field_reference and not self.is_decoded
        return batch.get_column_array(self.fields[0]) if is_stored else self.read_cells(batch)


def create_field_source(
    layer: Layer, field: int | str, header: str = "", decode: bool = True
) -> ValueSource:
    """Create the source for `field`, an index or a name, whose untruncated name is `header`.

    With `decode`, the cells are the labels of the field's value map, if it has one.
    """
    index = layer.get_field_index(field) if isinstance(field, str) else field
    name = layer.fields.at(index).name()
    is_decoded = decode and index in layer.value_maps
    description = tr("the field '{field}'", field=name)
    if is_decoded:
        description = tr("the field '{field}', by the labels of its codes", field=name)

    def read_cells(batch: FeatureBatch) -> Sequence[Any]:
        cells = batch.get_column(index)
        return layer.decode_cells(index, cells) if is_decoded else cells

    column = layer.create_column(index, header or name, decode)
    return ValueSource(
        column, read_cells, description, (index,), is_field_reference=True, is_decoded=is_decoded
    )


def iter_source_batches(
    layer: Layer,
    sources: Collection[ValueSource],
    progress: Progress,
    extra_fields: Collection[int] = (),
    with_geometry: bool = False,
) -> Iterator[FeatureBatch]:
    """Yield the batches of `layer` with only `extra_fields` and what `sources` read."""
    fields = {*extra_fields, *(index for source in sources for index in source.fields)}
    needs_geometry = with_geometry or any(source.needs_geometry for source in sources)
    return layer.iter_batches(progress, sorted(fields), needs_geometry)


def read_ordered_columns(
    layer: Layer, sources: Mapping[Any, ValueSource], order: RowOrder, progress: Progress
) -> dict[Any, list[Any]]:
    """Return the cells of each of `sources` under its key, with rows in `order`."""
    columns = {key: np.empty(len(order.ids), dtype=object) for key in sources}
    for batch in iter_source_batches(layer, sources.values(), progress) if sources else ():
        rows = order.get_batch_rows(batch)
        for key, source in sources.items():
            columns[key][rows] = np.fromiter(source.read_cells(batch), dtype=object)
    return {key: column.tolist() for key, column in columns.items()}


def create_expression_source(layer: Layer, parameter: str, text: str) -> ValueSource:
    """Create the source that evaluates `text` on each feature. Errors name `parameter`."""
    expression = QgsExpression(text)
    if expression.hasParserError():
        message = tr(
            "{name}: '{text}' is not a field, a value or a valid expression ({reason}).",
            name=parameter,
            text=text,
            reason=expression.parserErrorString().strip(),
        )
        raise BridgeRiskError(message)
    names = expression.referencedColumns()
    with name_parameter_in_errors(parameter):
        reads_all = QgsFeatureRequest.ALL_ATTRIBUTES in names
        fields = tuple(
            range(len(layer.fields)) if reads_all else map(layer.get_field_index, sorted(names))
        )
    if expression.isField():
        return create_field_source(layer, fields[0])
    progress = layer.task.progress.disable_reporting()
    context = layer.task.create_expression_context()
    context.setFields(layer.fields)
    expression.prepare(context)

    def evaluate(batch: FeatureBatch) -> Sequence[Any]:
        values = []
        for feature in batch.get_full_features():
            progress.check_cancelled()  # one evaluation can be slow, as with another layer
            context.setFeature(feature)
            values.append(expression.evaluate(context))
            if expression.hasEvalError():
                reason = expression.evalErrorString()
                raise BridgeRiskError(
                    tr("{name}: the expression failed: {reason}", name=parameter, reason=reason)
                )
        return convert_to_python_values(values)

    def list_distinct_values() -> set[Any]:
        batches = layer.iter_batches(progress, fields, expression.needsGeometry())
        return {value for batch in batches for value in evaluate(batch)}

    column = Column(text, list_distinct_values, lambda value: 0.0, is_field=False)
    reads_feature = _FEATURE_REFERENCES & {
        *expression.referencedFunctions(),
        *expression.referencedVariables(),
    }
    is_constant = not (fields or expression.needsGeometry() or reads_feature)
    description = tr("the expression {text}", text=text)
    return ValueSource(
        column, evaluate, description, fields, expression.needsGeometry(), is_constant
    )
