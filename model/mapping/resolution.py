"""Resolves the source of each attribute: overrides first, then the setup, then the headers."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from typing import Protocol, Self

from ..common.arrays import Cells
from ..common.messages import BridgeRiskError, SetupRequiredError, tr
from ..parsing.value_map import make_value_key
from ..schema.attribute_types import Attribute
from ..schema.attributes import ATTRIBUTES, LABEL
from ..schema.bridge_batch import AMBIGUOUS, IMPOSSIBLE, UNREADABLE, ZERO, BridgeBatch
from ..schema.tokenization import convert_to_text, tokenize_text
from .ambiguities import Ambiguity
from .batch_reader import BatchParser
from .column_reader import Column, ColumnReader, create_constant_column
from .countries import CoordinateGetter, get_no_coordinates
from .headers import PGA_NOTE, list_candidate_attributes
from .lookup import build_lookup
from .matcher import ColumnMatcher
from .setup import COLUMN, CONSTANT, EXPRESSION, AttributeSource, Setup, create_missing_column_error

# 'Add inspections' writes this field beside the attributes that it merges under standard names.
_INSPECTION_LOG = "insp_log"
_GENERATED_PGA = AttributeSource(COLUMN, "pga", "g")

LookupRow = tuple[str, str, str]  # attribute, value, meaning


class CellsByHeader(Protocol):
    """A batch of rows whose columns are accessed by header."""

    def __getitem__(self, header: str, /) -> Cells: ...


@dataclass(frozen=True)
class MappingOverrides:
    """The parameters of one run, which take precedence over the setup."""

    sources: Mapping[str, AttributeSource] = field(default_factory=dict)  # includes extras
    lookup: Sequence[Sequence[object]] = ()  # rows of attribute, value and meaning
    pga_unit: str = ""

    def merge_lookup_rows(self, setup: Setup) -> tuple[list[LookupRow], list[LookupRow]]:
        """Return the rows of `setup` that `lookup` does not redefine, and its own as text."""
        rows = [
            (name if name in self.sources else "_".join(tokenize_text(name)), value, meaning)
            for name, value, meaning in (map(convert_to_text, row) for row in self.lookup)
            if meaning
        ]
        redefined = {(name, make_value_key(value)) for name, value, _ in rows}
        stored = setup.list_lookup_rows()
        return [row for row in stored if (row[0], make_value_key(row[1])) not in redefined], rows


@dataclass(frozen=True)
class ColumnMapping:
    """The source of each attribute of an inventory. `resolve_mapping` creates it."""

    setup: Setup
    overrides: MappingOverrides
    requested: Collection[str]
    extras: Sequence[Attribute]
    get_coordinates: CoordinateGetter
    sources: dict[str, AttributeSource]  # by attribute
    columns: Mapping[str, Column]  # by attribute, in parse order; see `bind_columns`
    matched: Collection[str]  # the attributes that header matching alone resolved
    ambiguities: Sequence[Ambiguity]
    rejected: Mapping[str, str]  # by header: why a candidate column is not read
    unread_headers: Sequence[str]
    has_generated_pga: bool

    def bind_columns(self, columns: Mapping[str, Column]) -> Self:
        """Return a copy that parses exactly `columns`, which are keyed by attribute.

        Use it to add the columns that only the caller can compute, such as expressions.
        """
        return replace(self, columns=columns)

    @property
    def _constants(self) -> set[str]:
        return {name for name, source in self.sources.items() if source.kind == CONSTANT}

    @cached_property
    def parser(self) -> BatchParser:
        """The parser of `columns`. Creating it validates the lookup rows, units and constants."""
        # A stored setup may have value maps for the extras of another model.
        known = {*ATTRIBUTES, LABEL.name, *(extra.name for extra in self.extras)} - self._constants
        setup_rows, _ = self.overrides.merge_lookup_rows(self.setup)
        rows = [*(row for row in setup_rows if row[0] in known), *self.overrides.lookup]
        units = {name: source.unit for name, source in self.sources.items() if source.unit}
        parser = BatchParser(self.columns, self.extras, rows, units, self.get_coordinates)
        for name in self._constants.intersection(self.columns):
            check_constant(parser.readers[name], self.sources[name].text)
        return parser

    def parse(
        self, batch: CellsByHeader, row_count: int, computed: Mapping[str, Cells] | None = None
    ) -> BridgeBatch:
        """Parse the `row_count` rows of `batch` into validated attributes.

        `computed` supplies cells by attribute, in place of those of the attribute's source.
        """
        cells = dict(computed or {})
        for name in self.columns:
            if name not in cells:
                kind, text, _ = self.sources[name]
                cells[name] = [text] * row_count if kind == CONSTANT else batch[text]
        return self.parser.read(cells, row_count)

    def require_unambiguous(self) -> None:
        """Raise `SetupRequiredError` if there are `ambiguities`."""
        if self.ambiguities:
            causes = dict.fromkeys(ambiguity.message for ambiguity in self.ambiguities)
            advice = dict.fromkeys(ambiguity.advice for ambiguity in self.ambiguities)
            raise SetupRequiredError(" ".join(causes), " ".join(filter(None, advice)))

    def list_unexplained_headers(self) -> list[str]:
        """Return the unread columns that no other message names."""
        named = set(self.rejected).union(*(ambiguity.headers for ambiguity in self.ambiguities))
        return [header for header in self.unread_headers if header not in named]

    def find_bypassed_columns(self, written: Mapping[str, str]) -> dict[str, str]:
        """Return unread headers, by attribute, that were `written` or that a constant hides."""
        stored_constants = self._constants - self.overrides.sources.keys()
        return {
            name: header
            for header in self.unread_headers
            for name in self.sources
            if written.get(name) == header
            or (name in stored_constants and name in list_candidate_attributes(header))
        }

    def list_computed_overrides(self) -> list[str]:
        """Return the attributes that are overridden by a constant or an expression."""
        return [name for name, source in self.overrides.sources.items() if source.kind != COLUMN]

    def list_constant_overrides(self) -> list[str]:
        """Return the attributes that are overridden by a constant although they have a column."""
        candidates = map(list_candidate_attributes, self.unread_headers)
        names = self._constants.intersection(chain(self.setup.get_headers(), *candidates))
        return [name for name in self.overrides.sources if name in names]

    def build_explicit_setup(self, excluded: Collection[str] = ()) -> Setup:
        """Return the setup merged with the overrides, except those of `excluded` attributes."""
        names = set(self.requested).difference(self.matched, excluded)
        sources = {name: source for name, source in self.sources.items() if name in names}
        value_map: dict[str, dict[str, str]] = {}
        for name, value, meaning in chain(*self.overrides.merge_lookup_rows(self.setup)):
            value_map.setdefault(name, {})[value] = meaning
        ignored = self.setup.ignored
        if self.has_generated_pga and sources.get("pga", _GENERATED_PGA)[:2] != _GENERATED_PGA[:2]:
            ignored = tuple(dict.fromkeys((*ignored, "pga")))
        sources = {**self.setup.sources, **sources}
        return replace(self.setup, sources=sources, ignored=ignored, value_map=value_map)

    def needs_setup(self) -> bool:
        """Return whether header matching alone could give a different mapping."""
        setup = self.build_explicit_setup()
        is_renamed = any(
            source not in (AttributeSource(COLUMN, name), _GENERATED_PGA)
            for name, source in setup.sources.items()
        )
        return bool(is_renamed or setup.value_map or setup.ignored)

    def build_full_setup(self) -> Setup:
        """Return the explicit setup plus the matched columns, which reproduces this mapping."""
        setup = self.build_explicit_setup()
        sources = {**setup.sources, **self.sources}
        return replace(
            setup, sources={name: sources[name] for name in ATTRIBUTES if name in sources}
        )


def resolve_mapping(
    columns: Mapping[str, Column],
    setup: Setup,
    overrides: MappingOverrides | None = None,
    *,
    requested: Collection[str] = ATTRIBUTES,
    hidden: Collection[str] = (),
    extras: Iterable[Attribute] = (),
    get_coordinates: CoordinateGetter = get_no_coordinates,
) -> ColumnMapping:
    """Find the source of each `requested` attribute among `columns`, which are keyed by header.

    The `hidden` headers, such as earlier results, are never matched. Ambiguities are recorded,
    not raised: call `ColumnMapping.require_unambiguous` before parsing.
    """
    overrides = overrides or MappingOverrides()
    has_generated_pga = PGA_NOTE in columns and "pga" in columns
    # The output of 'Add PGA' is in g, and takes precedence unless the setup ignores it.
    if has_generated_pga and "pga" not in setup.ignored:
        setup = setup.assign_standard_fields({"pga": "pga"})
    sources = _merge_sources(setup, overrides, requested)
    assigned = {name: source.text for name, source in sources.items() if source.kind == COLUMN}
    required = [*assigned.values(), *setup.list_label_headers(), *filter(None, setup.ignored)]
    for header in required:
        if header not in columns:
            raise create_missing_column_error(header)
    unrequested = [header for name, header in setup.get_headers().items() if name not in requested]
    reserved = {*required, *unrequested, *hidden}
    free = [header for header in columns if header not in reserved]
    unresolved = [name for name in requested if name not in sources]
    matched = {name: name for name in unresolved if name in free and _INSPECTION_LOG in free}
    lookup_rows = chain(*overrides.merge_lookup_rows(setup))
    matcher = ColumnMatcher(
        {header: columns[header] for header in free if header not in matched},
        [name for name in unresolved if name not in matched],
        get_coordinates,
        build_lookup((row for row in lookup_rows if row[0] in ATTRIBUTES), ATTRIBUTES),
        assigned,
    )
    matched.update(matcher.headers)
    sources.update({name: AttributeSource(COLUMN, header) for name, header in matched.items()})
    unread_headers = [header for header in free if header not in matched.values()]

    pga = sources.get("pga")
    if pga and has_generated_pga and pga[:2] == _GENERATED_PGA[:2]:
        sources["pga"] = _GENERATED_PGA
    elif pga and overrides.pga_unit:
        sources["pga"] = pga._replace(unit=overrides.pga_unit)
        matched.pop("pga", None)

    return ColumnMapping(
        setup=setup,
        overrides=overrides,
        requested=requested,
        extras=list(extras),
        get_coordinates=get_coordinates,
        sources=sources,
        columns={
            name: columns[text] if kind == COLUMN else create_constant_column(text)
            for name, (kind, text, _) in sources.items()
            if kind != EXPRESSION
        },
        matched=matched,
        ambiguities=matcher.ambiguities,
        rejected=matcher.rejected,
        unread_headers=unread_headers,
        has_generated_pga=has_generated_pga,
    )


def check_constant(reader: ColumnReader, value: object) -> None:
    """Raise if `reader` cannot parse the constant `value`, or finds it invalid."""
    parsed_column = reader.read([value])
    note = parsed_column.notes[parsed_column.codes[0]]
    if note and note.kind in (UNREADABLE, AMBIGUOUS, IMPOSSIBLE, ZERO):
        message = tr(
            "{name}: {text} is {fault}. {help}",
            name=reader.attribute.name.upper(),
            text=reader.column.header,
            fault=tr(note.kind),
            help=tr(reader.attribute.help),
        )
        raise BridgeRiskError(message)


def _merge_sources(
    setup: Setup, overrides: MappingOverrides, requested: Collection[str]
) -> dict[str, AttributeSource]:
    # A column that is overridden as a label or an extra is not also an attribute's source.
    reserved = {source[:2] for name, source in overrides.sources.items() if name not in ATTRIBUTES}
    sources = {
        name: source
        for name, source in setup.sources.items()
        if name in requested and source[:2] not in reserved
    }
    for name, source in overrides.sources.items():
        # An override that repeats the setup's source retains its unit.
        if name not in sources or sources[name][:2] != source[:2]:
            sources[name] = source
    return sources
