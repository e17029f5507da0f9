"""An in-memory snapshot of an inventory, and the validation and editing of a setup against it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...model.common.messages import BridgeRiskError, SetupRequiredError, tr
from ...model.common.progress import Progress
from ...model.mapping.audit import InventoryAudit
from ...model.mapping.batch_reader import BatchParser
from ...model.mapping.column_reader import create_column
from ...model.mapping.evidence import suggest_attributes
from ...model.mapping.resolution import resolve_mapping
from ...model.mapping.setup import (
    COLUMN,
    COLUMN_ROLES,
    CONSTANT,
    EXPRESSION,
    AttributeSource,
    Setup,
    TableSetup,
)
from ...model.mapping.setup_resolver import (
    infer_label_columns,
    select_label_header,
    select_role_headers,
)
from ...model.parsing.value_map import make_value_key
from ...model.schema.attribute_types import Choice
from ...model.schema.attributes import ATTRIBUTES
from ...model.schema.bridge_batch import BridgeBatch
from ...model.schema.tokenization import convert_to_text
from ..algorithms.check import Check
from ..algorithms.input_wiring import sample_saved_hazard
from ..framework.algorithm_run import AlgorithmRun
from ..framework.geometry import is_georeferenced, sample_coordinates
from ..framework.settings import get_hazard_map_path
from ..sampling.sites import read_trusted_degrees
from ..sources.attribute_reader import create_computed_source
from ..sources.inputs import find_coordinate_columns, open_source
from ..sources.table_geometry import list_crs_suggestions
from ..sources.table_layer import TableLayer

MAX_SNAPSHOT_ROWS = 100_000
_HAZARD_MAP_KEY = "map"
MAX_UNRECOGNISED_VALUES = 300
_MAX_RECOGNISED_VALUES = 30  # per attribute; a column with more holds names, not codes
# Column roles other than an attribute name.
UNUSED = "unused"
CODE = "code"
NAME = "name"


@dataclass(frozen=True)
class InventorySnapshot:
    """The cells of the first `MAX_SNAPSHOT_ROWS` rows of an inventory."""

    cells: Mapping[str, list[Any]]  # by header
    computed: Mapping[str, list[Any]]  # by attribute, for the setup's expressions
    map_pga: list[float] | None  # from the saved hazard map
    map_error: str
    positions: NDArray[np.float64]
    row_count: int
    is_complete: bool
    setup: Setup  # provided or from the metadata, with the code and name columns
    table: TableSetup | None  # as detected, for a CSV file or a workbook
    position_error: str
    trusted_degrees: NDArray[np.float64]  # (n, 2), of all rows
    total_row_count: int
    crs_suggestions: list[str]


class SnapshotAlgorithm(Check):
    """Opens INPUT as the `check` algorithm does. It is not registered in the toolbox."""

    def run_algorithm(self, run: AlgorithmRun) -> dict[str, Any]:
        """Return the snapshot as SNAPSHOT, or the error text if the table needs a setup."""
        try:
            return {"SNAPSHOT": _read_snapshot(run)}
        except SetupRequiredError as error:
            return {"SNAPSHOT": error.cause}


def _read_snapshot(run: AlgorithmRun) -> InventorySnapshot:
    layer = open_source(run.get_input())
    headers = layer.headers
    setup = layer.setups.resolve_for_headers(headers)
    value_sources = {}
    for name, source in setup.sources.items():
        if source.kind == EXPRESSION:
            # An invalid expression is skipped, and `prune_setup` reports it as missing.
            with suppress(BridgeRiskError):
                value_sources[name] = create_computed_source(layer, ATTRIBUTES[name], source)
    map_error = ""
    if get_hazard_map_path() and is_georeferenced(layer):
        try:
            value_sources[_HAZARD_MAP_KEY] = sample_saved_hazard(layer).create_value_source()
        except BridgeRiskError as error:
            map_error = str(error)
    cells: dict[str, list[Any]] = {header: [] for header in headers.values()}
    computed: dict[str, list[Any]] = {name: [] for name in value_sources}
    interned: dict[str, str] = {}  # equal strings share one object
    row_count = 0
    is_complete = True
    needs_geometry = any(value_source.needs_geometry for value_source in value_sources.values())
    for batch in layer.iter_batches(run.progress, geometry=needs_geometry):
        if row_count >= MAX_SNAPSHOT_ROWS:
            is_complete = False
            break
        row_count += len(batch)
        for index, column in enumerate(cells.values()):
            column += (
                interned.setdefault(cell, cell) if type(cell) is str else cell
                for cell in layer.decode_cells(index, batch.get_column(index))
            )
        for name, value_source in value_sources.items():
            computed[name] += value_source.read_cells(batch)
    if not row_count:
        raise BridgeRiskError(tr("There are no bridges to check. Choose a layer that has rows."))
    map_pga = computed.pop(_HAZARD_MAP_KEY, None)
    positions = sample_coordinates(layer)
    trusted_degrees = positions.T
    with suppress(SetupRequiredError):  # the setup's code column is missing
        trusted_degrees = read_trusted_degrees(layer)
    crs_suggestions = []
    if isinstance(layer, TableLayer):
        columns = find_coordinate_columns(layer, setup.table)
        crs_suggestions = list_crs_suggestions(layer.table, columns)
    return InventorySnapshot(
        cells,
        computed,
        map_pga,
        map_error,
        positions,
        row_count,
        is_complete,
        infer_label_columns(setup, headers.values()),
        getattr(layer, "table_setup", None),
        getattr(layer, "coordinate_error", None) or "",
        trusted_degrees,
        layer.feature_count,
        crs_suggestions,
    )


class ValueEntry(NamedTuple):
    """One distinct value of an attribute's column, for the values page."""

    attribute: str
    value: str
    bridge_count: int
    suggestion: str = ""
    recognised_as: tuple[str, ...] = ()  # categories from the built-in synonyms


@dataclass(frozen=True)
class SetupReview:
    """The result of parsing a snapshot with a setup."""

    setup: Setup  # including the columns matched by header
    ambiguities: Mapping[str, str]  # by header: why its attribute is ambiguous
    errors: Mapping[str, str]  # by attribute: why parsing fails
    remarks: Mapping[str, str]  # by header: why it was rejected, or a suggestion
    units: Mapping[str, str]  # by attribute
    value_entries: list[ValueEntry]
    audit: InventoryAudit

    @property
    def is_resolved(self) -> bool:
        return not (self.ambiguities or self.errors)


def review_setup(snapshot: InventorySnapshot, setup: Setup, progress: Progress) -> SetupReview:
    """Parse `snapshot` with `setup`, collecting ambiguities and errors instead of raising."""
    by_header = {header: create_column(header, cells) for header, cells in snapshot.cells.items()}
    mapping = resolve_mapping(by_header, setup, get_coordinates=lambda: snapshot.positions)
    columns = dict(mapping.columns)
    cells: dict[str, list[Any]] = {}
    for name, source in mapping.sources.items():
        if source.kind == COLUMN:
            cells[name] = snapshot.cells[source.text]
        elif source.kind == CONSTANT:
            cells[name] = [source.text] * snapshot.row_count
        else:
            cells[name] = snapshot.computed[name]
            columns[name] = replace(create_column(source.text, cells[name]), is_field=False)
    if "pga" not in columns and snapshot.map_pga is not None:
        cells["pga"] = snapshot.map_pga
        columns["pga"] = replace(create_column("pga", cells["pga"]), is_field=False)

    def read_attributes(names: list[str]) -> tuple[BatchParser, BridgeBatch]:
        progress.check_cancelled()
        subset = mapping.bind_columns({name: columns[name] for name in names})
        return subset.parser, subset.parse(snapshot.cells, snapshot.row_count, cells)

    errors = {
        ambiguity.attributes[0]: ambiguity.message
        for ambiguity in mapping.ambiguities
        if ambiguity.units
    }
    if "pga" not in columns and snapshot.map_error:
        errors["pga"] = snapshot.map_error
    ambiguous = {name for ambiguity in mapping.ambiguities for name in ambiguity.attributes}
    unambiguous = [name for name in ATTRIBUTES if name in columns and name not in ambiguous]
    readable = unambiguous
    try:
        reader, bridges = read_attributes(readable)
    except BridgeRiskError:
        # Add attributes one by one to isolate the errors; some depend on earlier ones.
        readable = []
        for name in unambiguous:
            try:
                read_attributes([*readable, name])
                readable.append(name)
            except BridgeRiskError as error:
                errors[name] = error.cause if isinstance(error, SetupRequiredError) else str(error)
        reader, bridges = read_attributes(readable)
    audit = InventoryAudit()
    audit.add_batch(bridges, [], [])
    progress.check_cancelled()
    resolved_setup = mapping.build_full_setup()
    unread = {header: snapshot.cells[header] for header in mapping.list_unexplained_headers()}
    code = select_label_header("id", resolved_setup, snapshot.cells)
    roles = select_role_headers(resolved_setup, [header for header in unread if header != code])
    resolved_setup = replace(resolved_setup, roles=roles)
    return SetupReview(
        resolved_setup,
        {
            header: ambiguity.message
            for ambiguity in mapping.ambiguities
            if not ambiguity.units
            for header in ambiguity.headers
        },
        errors,
        {
            **mapping.rejected,
            **suggest_attributes(unread, ATTRIBUTES.keys() - {*columns, *ambiguous}),
        },
        {name: attribute_reader.unit or "" for name, attribute_reader in reader.readers.items()},
        list(_iter_value_entries(resolved_setup, reader, cells, audit)),
        audit,
    )


def _iter_value_entries(
    setup: Setup, reader: BatchParser, cells: Mapping[str, list[Any]], audit: InventoryAudit
) -> Iterator[ValueEntry]:
    """Yield the unrecognised values, those mapped by `setup`, and each short column's others."""
    listed = set()
    for name, value, count, suggestion in audit.list_unrecognised_values(MAX_UNRECOGNISED_VALUES):
        listed.add((name, make_value_key(value)))
        yield ValueEntry(name, value, count, suggestion or "")
    for name in setup.get_headers().keys() & reader.readers.keys():
        attribute = ATTRIBUTES[name]
        value_map = setup.value_map.get(name, {})
        if not value_map and not isinstance(attribute, Choice):
            continue
        counts: Counter[str] = Counter()
        spellings = {}
        for cell, count in Counter(cells[name]).items():
            counts[make_value_key(cell)] += count
            spellings[make_value_key(cell)] = convert_to_text(cell)
        for value in value_map:
            listed.add((name, make_value_key(value)))
            yield ValueEntry(name, value, counts[make_value_key(value)])
        if isinstance(attribute, Choice) and len(counts) <= _MAX_RECOGNISED_VALUES:
            for key, value in spellings.items():
                mask = reader.readers[name].parse_cell(value)[0].get(name)
                if value and isinstance(mask, int) and (name, key) not in listed:
                    yield ValueEntry(
                        name, value, counts[key], "", tuple(attribute.decode_mask(mask))
                    )


def map_column_roles(setup: Setup, headers: Collection[str]) -> dict[str, str]:
    """Return the role that the tools give each of `headers`.

    A role is an attribute name, a member of COLUMN_ROLES, CODE, NAME or UNUSED.
    """
    columns = {
        **setup.roles,
        NAME: select_label_header("name", setup, headers),
        CODE: select_label_header("id", setup, headers),
        **setup.get_headers(),
    }
    roles = {header: role for role, header in columns.items()}
    return {header: roles.get(header, UNUSED) for header in headers}


def assign_column_role(setup: Setup, header: str, new_role: str, previous_header: str) -> Setup:
    """Return `setup` with `new_role` on column `header` instead of `previous_header`, if any."""
    sources = {
        name: source for name, source in setup.sources.items() if source[:2] != (COLUMN, header)
    }
    if new_role in ATTRIBUTES:
        sources[new_role] = AttributeSource(COLUMN, header)
    roles = {role: column for role, column in setup.roles.items() if column != header}
    if new_role in COLUMN_ROLES:
        roles[new_role] = header
    ignored = [column for column in setup.ignored if column != header]
    if new_role == UNUSED:
        ignored.append(header)
    # A generated field is named after the attribute, and would take precedence unless ignored.
    if previous_header == new_role and previous_header != header:
        ignored.append(previous_header)

    def resolve_header(role: str, column: str) -> str:
        return header if new_role == role else "" if column == header else column

    return replace(
        setup,
        code=resolve_header(CODE, setup.code),
        name=resolve_header(NAME, setup.name),
        sources=sources,
        ignored=tuple(ignored),
        roles=roles,
    )


def assign_unit(setup: Setup, attribute: str, header: str, unit: str) -> Setup:
    return replace(
        setup, sources={**setup.sources, attribute: AttributeSource(COLUMN, header, unit)}
    )


def assign_value_meaning(setup: Setup, attribute: str, value: str, meaning: str) -> Setup:
    """Return `setup` with `value` of `attribute` mapped to `meaning`; "" removes the entry."""
    value_map = {**setup.value_map.get(attribute, {}), value: meaning}
    retained = {value: meaning for value, meaning in value_map.items() if meaning}
    return replace(setup, value_map={**setup.value_map, attribute: retained})


def assign_constant(setup: Setup, attribute: str, text: str) -> Setup:
    """Return `setup` with the constant `text` for `attribute`; "" makes it unknown."""
    sources = {**setup.sources, attribute: AttributeSource(CONSTANT, text)}
    return replace(setup, sources={name: source for name, source in sources.items() if source.text})


def prune_setup(setup: Setup, snapshot: InventorySnapshot) -> tuple[Setup, list[str]]:
    """Return `setup` without the columns and expressions missing from `snapshot`, and those."""
    referenced = (*setup.get_headers().values(), *setup.list_label_headers(), *setup.ignored)
    missing = [
        header for header in dict.fromkeys(referenced) if header and header not in snapshot.cells
    ]
    sources = {
        name: source
        for name, source in setup.sources.items()
        if source.kind == CONSTANT
        or (source.text not in missing if source.kind == COLUMN else name in snapshot.computed)
    }
    retained = replace(
        setup,
        code="" if setup.code in missing else setup.code,
        name="" if setup.name in missing else setup.name,
        sources=sources,
        ignored=tuple(header for header in setup.ignored if header not in missing),
        roles={role: header for role, header in setup.roles.items() if header not in missing},
    )
    missing += [source.text for name, source in setup.sources.items() if name not in sources]
    return retained, list(dict.fromkeys(missing))
