"""Reads each merged attribute's two columns: the census's own, and the last merge's."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np

from ...model.common.messages import BridgeRiskError, tr
from ...model.common.progress import Progress
from ...model.inspections import records
from ...model.inspections.census_update import ColumnValues, flag_unmerged_values
from ...model.inspections.records import read_findings
from ...model.mapping.column_reader import ColumnReader, create_column
from ...model.mapping.resolution import resolve_mapping
from ...model.mapping.setup import COLUMN, AttributeSource, Setup
from ...model.mapping.setup_resolver import parse_stored_setup
from ...model.schema.attributes import ATTRIBUTES, CARRIAGEWAYS, LANES
from ...model.schema.layer_metadata import LayerMetadata, create_damaged_entry_error
from ..framework.layer import RowOrder
from ..framework.value_sources import ValueSource, create_field_source, read_ordered_columns
from .attribute_reader import AttributeReader


def _add_implied_attributes(attributes: AttributeReader, names: Collection[str]) -> set[str]:
    """Return `names` with the attributes that their columns also give, as 'Travate continue' does.

    A merged field holds one attribute only, so these need merged fields too.
    """
    implied = set(names)
    pending = list(implied)
    readers = attributes.mapping.parser.readers
    while pending:
        name = pending.pop()
        if name in readers and name not in records.MERGED_ATTRIBUTES:
            cells = list(readers[name].column.get_distinct())
            others = records.read_implied_values(readers[name], cells).keys() - implied
            implied |= others
            pending += others
    return implied


class CensusColumns:
    """The census's column and the merged field of `names`, and of the merged `stored_names`.

    `setup` holds the census's columns and value maps from before the last merge.
    """

    def __init__(
        self,
        attributes: AttributeReader,
        setup: Setup,
        names: Collection[str],
        stored_names: Collection[str],
    ) -> None:
        self._attributes = attributes
        self._fields = {
            header: create_field_source(attributes.layer, index, header)
            for index, header in enumerate(attributes.layer.headers.values())
        }
        headers = {header.casefold(): header for header in self._fields}
        # By attribute: the header of the field that the last merge wrote.
        self.merged_headers = {name: headers[name] for name in stored_names if name in headers}
        self._sources = _parse_census_sources(attributes.layer.metadata)
        self._value_sources: dict[str, ValueSource] = {}
        self._readers: dict[str, ColumnReader] = {}
        names = _add_implied_attributes(attributes, names)
        for name, source in attributes.mapping.sources.items():
            if name in names and source[:2] != (COLUMN, self.merged_headers.get(name)):
                self._sources[name] = source
                self._value_sources[name] = attributes.value_sources[name]
                self._readers[name] = attributes.mapping.parser.readers[name]
        if shadowed := [name for name in self.merged_headers if name not in self._readers]:
            self._map_shadowed_columns(shadowed, setup)

    def _map_shadowed_columns(self, names: list[str], setup: Setup) -> None:
        """Map the census's columns of `names`, which are now read from the merged fields."""
        mapping = self._attributes.mapping
        excluded = {*self.merged_headers.values(), *mapping.build_explicit_setup().ignored}
        excluded.update(source.text for source in mapping.sources.values())
        columns = {key: field.column for key, field in self._fields.items() if key not in excluded}
        renamed = {name: AttributeSource(COLUMN, f"{name}_old") for name in names}
        sources = {
            name: source
            for candidates in (renamed, setup.sources, self._sources)
            for name, source in candidates.items()
            if name in names and source.kind == COLUMN and source.text in columns
        }
        # If the recorded source is gone or was an expression, no other column replaces it.
        lost = {name for name, source in self._sources.items() if source != sources.get(name)}
        names = [name for name in names if name not in lost]
        value_maps = {name: setup.value_map[name] for name in names if name in setup.value_map}
        setup = Setup(sources=sources, value_map=value_maps)
        mapping = resolve_mapping(columns, setup, requested=names)
        for name, source in mapping.sources.items():
            self._sources[name] = source
            self._value_sources[name] = self._fields[source.text]
            self._readers[name] = mapping.parser.readers[name]

    def read_values(
        self, order: RowOrder, progress: Progress
    ) -> tuple[dict[str, ColumnValues], dict[str, ColumnValues]]:
        """Return the census's values and the last merge's, by attribute, with rows in `order`."""
        attributes = self._attributes
        readers = dict(self._readers)
        sources = {("census", name): source for name, source in self._value_sources.items()}
        if LANES.name in readers and CARRIAGEWAYS.name in attributes.value_sources:
            readers[CARRIAGEWAYS.name] = attributes.mapping.parser.readers[CARRIAGEWAYS.name]
            sources["factor", CARRIAGEWAYS.name] = attributes.value_sources[CARRIAGEWAYS.name]
        for name, header in self.merged_headers.items():
            sources["merged", name] = self._fields[header]
        cells = read_ordered_columns(attributes.layer, sources, order, progress)
        merged = {}
        for name in self.merged_headers:
            column = cells.pop(("merged", name))
            reader = ColumnReader(ATTRIBUTES[name], create_column(name, column), {})
            merged[name] = _parse_values(reader, column, parse_blanks=False)
        census = {
            name: _parse_values(reader, cells["census", name], parse_blanks=True)
            for name, reader in self._readers.items()
        }
        census_cells = {name: column for (_, name), column in cells.items()}
        for name, values in records.read_dependent_values(readers, census_cells).items():
            unparsed = census[name].unparsed if name in census else np.full(len(values), None)
            census[name] = ColumnValues(values, unparsed)
        return census, merged

    def record_sources(self, new_headers: Mapping[str, str]) -> None:
        """Store the census's sources in the outputs, which rename columns as in `new_headers`."""
        sources = {
            name: source._replace(text=new_headers.get(source.text, source.text))
            for name, source in self._sources.items()
        }
        if sources:
            self._attributes.layer.setups.output.census_sources = sources


def _parse_census_sources(metadata: LayerMetadata) -> dict[str, AttributeSource]:
    try:
        return {
            name: AttributeSource.from_strings(list(map(str, source)))
            for name, source in metadata.census_sources.items()
        }
    except (IndexError, TypeError, ValueError) as error:
        raise create_damaged_entry_error("census sources") from error


def require_census_merged(attributes: AttributeReader) -> None:
    """Raise if a census column has new values that the merged field, which is read, lacks."""
    layer = attributes.layer
    recorded = _parse_census_sources(layer.metadata)
    sources = attributes.mapping.sources
    names = [name for name in recorded if sources.get(name) == AttributeSource(COLUMN, name)]
    if not names or layer.fields.lookupField(records.OTHER_FIELD) < 0:
        return
    progress = layer.task.progress.disable_reporting()
    order, cells = layer.read_rows([records.OTHER_FIELD], progress)
    stored = records.parse_observations(cells[records.OTHER_FIELD])
    headers = {name: recorded[name].text for name in names}
    # These columns may also give attributes that have no column of their own.
    implying = ", ".join(headers[name] for name in names if name not in records.MERGED_ATTRIBUTES)
    if implying:
        names += [name for name in stored if name not in recorded]
    setup = parse_stored_setup(layer.metadata.census_setup)
    census, merged = CensusColumns(attributes, setup, (), names).read_values(order, progress)
    for name in filter(merged.__contains__, census):
        if count := int(flag_unmerged_values(census[name], merged[name], stored.get(name)).sum()):
            message = tr(
                "Values of '{field}' that have changed since the inspections were added: {count}. "
                "Only the field {name} is read. Run 'Add inspections' on this layer, even with no "
                "table, and use its output.",
                field=headers.get(name, implying),
                count=count,
                name=name,
            )
            raise BridgeRiskError(message)


def _parse_values(reader: ColumnReader, cells: Sequence[Any], parse_blanks: bool) -> ColumnValues:
    values, unparsed = read_findings(reader, cells, parse_blanks)
    return ColumnValues(values.get_cells(), unparsed.get_cells())
