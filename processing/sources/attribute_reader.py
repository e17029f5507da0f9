"""Maps a layer's fields, constants and expressions to attributes, and reads them in batches."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray
from qgis.core import QgsExpression, QgsFeature

from ...model.common.messages import BridgeRiskError, tr
from ...model.common.progress import Progress
from ...model.inference.classifier import Model
from ...model.inference.model_resolution import list_explicit_only_attributes
from ...model.inference.provenance import list_prefixes, list_result_fields
from ...model.inspections.current_values import (
    SUPERSEDABLE_ATTRIBUTES,
    add_chronology,
    find_date_columns,
    find_hypothetical,
)
from ...model.mapping.column_reader import check_safe_for_arithmetic, create_constant_column
from ...model.mapping.lookup import parse_value
from ...model.mapping.resolution import (
    ColumnMapping,
    MappingOverrides,
    check_constant,
    resolve_mapping,
)
from ...model.mapping.roles import get_header_role
from ...model.mapping.setup import COLUMN, CONSTANT, EXPRESSION, AttributeSource
from ...model.schema.attribute_types import Attribute, Quantity
from ...model.schema.attributes import ATTRIBUTES
from ...model.schema.bridge_batch import BridgeBatch
from ...model.schema.tokenization import convert_to_text
from ..framework.context import InputReference
from ..framework.geometry import is_georeferenced, sample_coordinates
from ..framework.layer import FeatureBatch, Layer
from ..framework.value_sources import (
    ValueSource,
    create_expression_source,
    create_field_source,
    iter_source_batches,
)
from .inputs import open_source
from .mapping_log import log_mapping

_EXPRESSION_TOKEN = re.compile(r"""'[^']*'|"[^"]*"|\w+""")
_LOOKUP_FIELDS = ("attribute", "value", "means")


class PgaSource(Protocol):
    """PGA values that were sampled from a hazard map for the rows of a layer."""

    def create_value_source(self) -> ValueSource: ...

    def get_columns(self, batch: FeatureBatch) -> tuple[NDArray[np.float64], NDArray[np.object_]]:
        """Return the PGA and its note for each row of `batch`."""


@dataclass(frozen=True)
class MappingOptions:
    """The user's choices for one run. They override the setup, and are recorded in the outputs."""

    # By attribute that the user can map: a field, a constant or an expression, or "" if unset.
    texts: Mapping[str, str] = field(default_factory=lambda: dict.fromkeys(ATTRIBUTES, ""))
    pga_unit: str = ""  # empty: as the header says
    lookup: InputReference | None = None
    sample_pga: Callable[[Layer], PgaSource] | None = None  # used if the layer has no PGA


@dataclass(frozen=True, eq=False)
class AttributeReader:
    """Parses the batches of `layer` into attributes. `map_attributes` creates it."""

    layer: Layer
    mapping: ColumnMapping
    value_sources: dict[str, ValueSource]  # by attribute
    date_sources: dict[str, ValueSource]  # by header: the fields that date a row's values
    hypothetical: Mapping[str, bool]  # as in `BridgeBatch`
    map_pga: PgaSource | None

    def list_required_sources(self) -> list[ValueSource]:
        """List the sources whose fields `read_batch` needs."""
        return [*self.value_sources.values(), *self.date_sources.values()]

    def iter_batches(
        self, progress: Progress, extra_fields: Collection[int] = ()
    ) -> Iterator[FeatureBatch]:
        """Yield the layer's batches with only the required fields and `extra_fields`."""
        return iter_source_batches(self.layer, self.list_required_sources(), progress, extra_fields)

    def read_batch(self, batch: FeatureBatch) -> BridgeBatch:
        sources = self.mapping.sources
        computed = {
            name: source.read_array(batch)
            for name, source in self.value_sources.items()
            if name not in sources or sources[name].kind == EXPRESSION
        }
        bridges = self.mapping.parse(batch, len(batch), computed)
        dates = {header: source.read_cells(batch) for header, source in self.date_sources.items()}
        return add_chronology(replace(bridges, hypothetical=self.hypothetical), dates)

    def read_all(self, progress: Progress) -> BridgeBatch:
        """Read every row, without dates."""
        cells: dict[str, list[Any]] = {name: [] for name in self.value_sources}
        row_count = 0
        for batch in self.iter_batches(progress):
            row_count += len(batch)
            for name, source in self.value_sources.items():
                cells[name] += source.read_cells(batch)
        return self.mapping.parser.read(cells, row_count)


def map_attributes(
    layer: Layer,
    options: MappingOptions | None = None,
    *,
    only: Collection[str] = ATTRIBUTES,
    explicit_only: Collection[str] = (),
    extras: Sequence[Attribute] = (),
    extra_sources: Mapping[str, str] | None = None,
    hidden_fields: Collection[str] = (),
    output_prefixes: Sequence[str] = (),
    repeated_prefix: str = "",
    needs_pga: bool = True,
    quiet: bool = False,
) -> AttributeReader:
    """Resolve the source of each attribute in `only` and `extras`, and log it unless `quiet`.

    `explicit_only` attributes are not matched by header, and `hidden_fields` are never read.
    `extra_sources` gives the field or expression of each extra. `output_prefixes` names the
    results to be written; `repeated_prefix` names stored ones whose mapping is to be repeated.
    """
    attributes = {**ATTRIBUTES, **{extra.name: extra for extra in extras}}
    names = [name for name in only if options is None or name in options.texts]
    overrides = _build_overrides(layer, options, names, attributes, extra_sources or {})
    headers = list(layer.headers.values())
    hidden_indices = set(map(layer.fields.lookupField, hidden_fields)) - {-1}
    setup = layer.setups.resolve_for_headers(layer.headers, repeated_prefix)
    mapping = resolve_mapping(
        layer.columns,
        setup,
        overrides,
        requested=[name for name in names if name not in explicit_only],
        hidden=[headers[index] for index in hidden_indices],
        extras=extras,
        get_coordinates=cache(partial(sample_coordinates, layer)),
    )
    mapping.require_unambiguous()
    value_sources = _create_value_sources(layer, mapping, attributes, hidden_indices)

    map_pga = None
    sample_pga = options.sample_pga if options and not repeated_prefix else None
    is_pga_empty = partial(_is_empty, value_sources.get("pga"))
    if sample_pga and needs_pga and "pga" in names and is_georeferenced(layer) and is_pga_empty():
        mapping.sources.pop("pga", None)  # with its unit
        map_pga = sample_pga(layer)
        value_sources["pga"] = map_pga.create_value_source()

    mapping = mapping.bind_columns({name: source.column for name, source in value_sources.items()})
    _validate_constants(layer, mapping, value_sources)
    prefixes = [repeated_prefix] if repeated_prefix else output_prefixes
    if options:
        layer.setups.record_mapping(mapping, prefixes, is_repeat=bool(repeated_prefix))
    scenario_names = layer.setups.list_scenario_attributes(mapping, prefixes[0] if prefixes else "")
    if not quiet:
        logged_names = [name for name in names if needs_pga or name != "pga"]
        log_mapping(layer, setup, mapping, value_sources, logged_names)
    # Only records can be superseded, so only they need dates.
    has_records = not value_sources.keys().isdisjoint(SUPERSEDABLE_ATTRIBUTES)
    date_sources = {
        header: create_field_source(layer, headers.index(header))
        for header in (find_date_columns(headers) if has_records else ())
    }
    hypothetical = find_hypothetical(mapping.sources, scenario_names)
    return AttributeReader(layer, mapping, value_sources, date_sources, hypothetical, map_pga)


def map_model_attributes(
    layer: Layer,
    models: Sequence[Model],
    options: MappingOptions | None = None,
    *,
    output_prefixes: Sequence[str] = (),
    repeated_prefix: str = "",
    needs_pga: bool = True,
    quiet: bool = False,
) -> AttributeReader:
    """Map the inputs of `models`, with the extras of the first. See `map_attributes`."""
    extras = models[0].extras
    prefixes = [repeated_prefix] if repeated_prefix else output_prefixes
    extra_sources, hidden_fields = select_extra_fields(layer, extras, prefixes)
    return map_attributes(
        layer,
        options,
        explicit_only=list_explicit_only_attributes(models),
        extras=extras,
        extra_sources=extra_sources,
        hidden_fields=hidden_fields,
        output_prefixes=output_prefixes,
        repeated_prefix=repeated_prefix,
        needs_pga=needs_pga,
        quiet=quiet,
    )


def select_extra_fields(
    layer: Layer, extras: Iterable[Attribute], prefixes: Iterable[str] = ()
) -> tuple[dict[str, str], list[str]]:
    """Return the fields of `extras` by name, and the other result fields, which are no inputs.

    The results are those of `layer` and those under `prefixes`.
    """
    names = layer.fields.names()
    extra_sources = {extra.name: extra.name for extra in extras if extra.name in names}
    results = (list_result_fields(prefix) for prefix in (*prefixes, *list_prefixes(names)))
    return extra_sources, [name for group in results for name in group if name not in extra_sources]


def create_computed_source(
    layer: Layer, attribute: Attribute, source: AttributeSource
) -> ValueSource:
    """Create the values of `attribute` from `source`, a constant or an expression."""
    if source.kind == CONSTANT:
        column = create_constant_column(source.text)
        description = tr("the constant {text}", text=source.text)
        return ValueSource(
            column, lambda batch: [source.text] * len(batch), description, is_constant=True
        )
    text = _replace_truncated_names(source.text, layer.headers)
    value_source = create_expression_source(layer, attribute.name.upper(), text)
    is_arithmetic = isinstance(attribute, Quantity) and not value_source.column.is_field
    for index in value_source.fields if is_arithmetic and "replace" not in text.lower() else ():
        operand = layer.fields.at(index)
        if not operand.isNumeric():
            check_safe_for_arithmetic(attribute, operand.name(), layer.list_distinct_values(index))
    return value_source


def create_forbidden_input_error(name: str, field_name: str) -> BridgeRiskError:
    message = tr(
        "{name} reads '{field}', which is a result or the label and cannot be an input. Map "
        "another field.",
        name=name.upper(),
        field=field_name,
    )
    return BridgeRiskError(message)


def _build_overrides(
    layer: Layer,
    options: MappingOptions | None,
    names: Iterable[str],
    attributes: Mapping[str, Attribute],
    extra_sources: Mapping[str, str],
) -> MappingOverrides:
    headers = layer.headers
    texts = {name: options.texts[name] for name in names} if options else {}
    sources = {
        name: _parse_source_text(attributes[name], text, headers)
        for name, text in (*texts.items(), *extra_sources.items())
        if text
    }
    if options is None:
        return MappingOverrides(sources)
    # A PGA that the plugin wrote is already in g.
    is_converted = "pga" in layer.metadata.standard_fields and not texts.get("pga")
    lookup_rows = _read_lookup_rows(open_source(options.lookup)) if options.lookup else []
    return MappingOverrides(sources, lookup_rows, "" if is_converted else options.pga_unit)


def _parse_source_text(
    attribute: Attribute, text: str, headers: Mapping[str, str]
) -> AttributeSource:
    """Interpret `text` as a field, a constant or an expression. `headers` is by field name."""
    if text in headers:
        return AttributeSource(COLUMN, headers[text])
    could_be_value = any(map(str.isalnum, text)) and not any(mark in text for mark in '"_@$')
    if could_be_value and parse_value(attribute, text) is not None:
        return AttributeSource(CONSTANT, text)
    expression = QgsExpression(text)
    if expression.isField():
        (column_name,) = expression.referencedColumns()
        for name, header in headers.items():
            if name.casefold() == column_name.casefold():
                return AttributeSource(COLUMN, header)
    return AttributeSource(EXPRESSION, text)


def _replace_truncated_names(text: str, headers: Mapping[str, str]) -> str:
    """Rewrite the expression `text` for the field names that a shapefile has since truncated."""
    truncated_names = {header: name for name, header in headers.items() if header != name}

    def replace_token(token: re.Match[str]) -> str:
        name = truncated_names.get(token[0].strip('"'))
        return token[0] if name is None else QgsExpression.quotedColumnRef(name)

    return _EXPRESSION_TOKEN.sub(replace_token, text)


def _read_lookup_rows(table: Layer) -> list[Sequence[Any]]:
    headers = {get_header_role(header): header for header in reversed(table.fields.names())}
    if not headers.keys() >= set(_LOOKUP_FIELDS):
        message = tr(
            "LOOKUP ('{layer}') needs the fields attribute, value and means.", layer=table.name
        )
        raise BridgeRiskError(message)
    return list(zip(*table.read_columns([headers[role] for role in _LOOKUP_FIELDS])))


def _create_value_sources(
    layer: Layer,
    mapping: ColumnMapping,
    attributes: Mapping[str, Attribute],
    hidden_indices: set[int],
) -> dict[str, ValueSource]:
    value_sources = {}
    for name, attribute in attributes.items():
        source = mapping.sources.get(name)
        if source is None:
            continue
        if source.kind == COLUMN:
            index = layer.get_header_index(source.text)
            value_sources[name] = create_field_source(layer, index, source.text)
        else:
            value_sources[name] = create_computed_source(layer, attribute, source)
        for index in hidden_indices.intersection(value_sources[name].fields):
            raise create_forbidden_input_error(name, layer.fields.at(index).name())
    return value_sources


def _is_empty(source: ValueSource | None) -> bool:
    if source is None:
        return True
    return source.is_field_reference and not any(map(convert_to_text, source.column.get_distinct()))


def _validate_constants(
    layer: Layer, mapping: ColumnMapping, value_sources: Mapping[str, ValueSource]
) -> None:
    """Raise if a constant, or an expression that reads no feature, has an invalid value."""
    readers = mapping.parser.readers
    for name, source in value_sources.items():
        if source.is_constant:
            (value,) = source.read_cells(FeatureBatch(layer, 0, [QgsFeature()], [[]]))
            check_constant(readers[name], value)
