"""Selects the setup that reads a layer, and records in the outputs the one that was used.

A layer stores its own setup, and for each prefix the one that classified it. The latter may
hold scenario constants, which no other run inherits.
"""

from __future__ import annotations

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from ..common.messages import BridgeRiskError, tr
from ..schema.display_labels import get_attribute_label
from ..schema.layer_metadata import Document, LayerMetadata
from ..schema.risks import CUSTOM_PREFIX, RISKS, SEISMIC
from ..schema.tokenization import tokenize_text
from .key_columns import get_qualifier_role, list_code_headers
from .resolution import ColumnMapping
from .roles import get_header_role
from .setup import COLUMN, Setup, TableSetup, create_missing_column_error


def parse_stored_setup(document: Document | None) -> Setup:
    """Parse a setup from a layer's metadata. None gives the empty setup."""
    return Setup() if document is None else Setup.from_document(document, "INPUT")


def infer_label_columns(setup: Setup, headers: Collection[str]) -> Setup:
    """Return `setup` with the code and name columns that `headers` identify unambiguously."""
    candidates = (_list_headers_with_role(role, setup, headers) for role in ("id", "name"))
    code, name = (matches[0] if len(matches) == 1 else "" for matches in candidates)
    return replace(setup, code=setup.code or code, name=setup.name or name)


def select_role_headers(setup: Setup, headers: Collection[str]) -> dict[str, str]:
    """Return the column of each role: the setup's, else the first of `headers` that names it.

    A cost is never inferred: its header rarely tells an inspection from works.
    """
    excluded = {*setup.ignored, *setup.roles.values()}
    inferred = {}
    for header in reversed([header for header in headers if header not in excluded]):
        if "iop" in tokenize_text(header) or header.casefold() in ("codiceiop", "codiop"):
            inferred["iop"] = header
        elif (role := get_header_role(header)) in ("road", "kilometre"):
            inferred[role] = header
        elif get_qualifier_role(header) == "owner":
            inferred["owner"] = header
    return {**inferred, **setup.roles}


def select_label_header(role: str, setup: Setup, headers: Collection[str]) -> str:
    """Return the column of `role`, "id" or "name": the setup's, else the best of `headers`."""
    header = setup.code if role == "id" else setup.name
    return header or next(iter(_list_headers_with_role(role, setup, headers)), "")


@dataclass(frozen=True)
class SetupResolver:
    """The setup of one layer: the file at `path` if there is one, else the one in `stored`."""

    stored: LayerMetadata = field(default_factory=LayerMetadata)
    output: LayerMetadata = field(default_factory=LayerMetadata)  # receives what is recorded
    path: str = ""  # SETUP
    output_prefix: str = ""  # PREFIX; a custom one marks a scenario
    is_primary: bool = True  # False for a layer other than the one that the outputs derive from

    @cached_property
    def _file_setup(self) -> Setup:
        return Setup.load(self.path) if self.path else Setup()

    @property
    def _has_stored_setup(self) -> bool:
        return self.stored.setup is not None

    def get_table_setup(self) -> TableSetup:
        """Return the options for reading the layer from a CSV file or a workbook."""
        if not self.path:
            return parse_stored_setup(self.stored.setup).table
        table = self._file_setup.table
        return _reset_layout(table) if self._has_stored_setup else table

    def resolve_setup(self, prefix: str = "") -> Setup:
        """Return the setup, or the one that classified `prefix`. A setup file is also recorded."""
        if not self.path or (not self.is_primary and self._has_stored_setup):
            document = self.stored.get_result(prefix).setup
            return parse_stored_setup(self.stored.setup if document is None else document)
        setup = self._file_setup
        if not self.is_primary:
            return setup
        # The file may describe the inventory as it was before the plugin added fields.
        fields = self.stored.standard_fields.items()
        setup = setup.assign_standard_fields(
            {name: column for name, column in fields if not self._bypasses_field(name, column)}
        )
        if self.output.setup is None and not (self._is_scenario() and self._has_stored_setup):
            self.output.setup = _serialize_setup(setup)
            self.output.setup_file = Path(self.path).name
        return setup

    def resolve_for_headers(self, headers: Mapping[str, str], prefix: str = "") -> Setup:
        """Return `resolve_setup(prefix)` with each field name replaced by its item of `headers`."""
        setup = self.resolve_setup(prefix)

        def get_header(column: str) -> str:
            return headers.get(column, column)

        sources = {
            name: source._replace(text=get_header(source.text)) if source.kind == COLUMN else source
            for name, source in setup.sources.items()
        }
        ignored = tuple(map(get_header, setup.ignored))
        roles = {role: get_header(column) for role, column in setup.roles.items()}
        # A later tool, or the user, may drop a column that was never read.
        if self._has_stored_setup:
            ignored = tuple(column for column in ignored if column in headers.values())
            roles = {role: column for role, column in roles.items() if column in headers.values()}
        code, name = get_header(setup.code), get_header(setup.name)
        return replace(setup, code=code, name=name, sources=sources, ignored=ignored, roles=roles)

    def find_code_field(self, field_names: Sequence[str]) -> str | None:
        """Return the field of the bridge codes: the setup's, else the first with such a header."""
        return self._find_role_field(field_names, "id")

    def find_name_field(self, field_names: Sequence[str]) -> str | None:
        """Return the field of the bridge names: the setup's, else the first with such a header."""
        return self._find_role_field(field_names, "name")

    def find_role_fields(self, field_names: Sequence[str], infer: bool = True) -> dict[str, str]:
        """Return the field of each role in the setup and, with `infer`, in the headers."""
        headers = self.stored.get_headers(field_names)
        setup = self.resolve_for_headers(headers)
        roles = select_role_headers(setup, headers.values()) if infer else setup.roles
        return {role: _get_field_name(headers, header) for role, header in roles.items()}

    def has_setup_for(self, prefix: str) -> bool:
        """Return whether the setup of the results under `prefix` is stored or was given since."""
        is_stored = self.stored.get_result(prefix).setup is not None
        return bool(is_stored or self.path or self.stored.setup_file)

    def is_same_setup(self, stored_prefix: str, output_prefix: str) -> bool:
        """Return whether the stored results and the output's were read with the same setup."""
        stored = self.stored.get_result(stored_prefix).setup
        return json.dumps(stored) == json.dumps(self.output.get_result(output_prefix).setup)

    def list_scenario_attributes(self, mapping: ColumnMapping, prefix: str) -> list[str]:
        """List the attributes of `mapping` that are hypothetical in the results under `prefix`."""
        metadata = self.stored | self.output if self.is_primary else self.stored
        names = metadata.get_result(prefix).scenario_attributes or ()
        sources = mapping.sources.items()
        return [name for name, source in sources if name in names and source.kind != COLUMN]

    def record_mapping(
        self, mapping: ColumnMapping, prefixes: Collection[str], is_repeat: bool
    ) -> None:
        """Record `mapping` as the setup of the results under `prefixes`.

        A scenario, or a run that `is_repeat` of a classification, retains the layer's own setup.
        """
        for prefix in prefixes:
            self.output.get_result(prefix).setup = _serialize_setup(mapping.build_explicit_setup())
        if not is_repeat:
            self._record_scenario(mapping, prefixes)
        if not is_repeat and not self._is_scenario(prefixes):
            excluded = mapping.list_constant_overrides()
        elif not self._has_stored_setup:
            excluded = mapping.list_computed_overrides()
        else:
            return
        self.output.setup = _serialize_setup(mapping.build_explicit_setup(excluded))

    def record_standard_fields(self, fields: Mapping[str, str]) -> None:
        """Record that the output has `fields`, by attribute, in standard units and categories."""

        def update_setup(document: Document | None) -> Document:
            return _serialize_setup(parse_stored_setup(document).assign_standard_fields(fields))

        self.resolve_setup()
        current = self.stored | self.output
        self.output.setup = update_setup(current.setup)
        for prefix in current.list_setup_prefixes():
            self.output.get_result(prefix).setup = update_setup(current.get_result(prefix).setup)
        if current.checked_mappings:
            self.output.checked_mappings = _drop_keys(current.checked_mappings, fields)
        self.output.standard_fields = {**current.standard_fields, **fields}
        if not current.full_headers.keys().isdisjoint(fields.values()):
            self.output.full_headers = _drop_keys(current.full_headers, fields.values())

    def record_checked_fields(self, mapping: ColumnMapping, names: Collection[str]) -> None:
        """Record that the output has the attributes `names`, read by `mapping`, as fields."""
        previous = (self.stored | self.output).checked_mappings
        full_setup = mapping.build_full_setup()
        setups = (full_setup, mapping.build_explicit_setup(), self._file_setup)
        self.record_standard_fields({name: name for name in names})
        self.output.checked_mappings = {
            name: [
                full_setup.get_headers().get(name),
                *(_serialize_attribute(setup, name) for setup in setups),
                *previous.get(name, [])[1:],
            ]
            for name in names
            if name in previous or name not in self.stored.standard_fields
        }

    def record_truncated_names(self, names: Collection[str], renamed: Mapping[str, str]) -> None:
        """Record the full headers of the fields, among `names`, that a format has `renamed`."""
        previous = (self.stored | self.output).full_headers
        truncated = {
            new: previous.get(old, old) for old, new in renamed.items() if not new.startswith(old)
        }
        if truncated:
            retained = {name: header for name, header in previous.items() if name in names}
            self.output.full_headers = retained | truncated

    def _find_role_field(self, field_names: Sequence[str], role: str) -> str | None:
        headers = self.stored.get_headers(field_names)
        header = select_label_header(role, self.resolve_for_headers(headers), headers.values())
        return _get_field_name(headers, header) if header else None

    def _is_scenario(self, prefixes: Collection[str] = ()) -> bool:
        """Return whether `output_prefix` is no risk's own. `prefixes` are those of the results."""
        prefix = self.output_prefix.rstrip("_").lower() if self.output_prefix else SEISMIC.prefix
        is_builtin = prefix in (CUSTOM_PREFIX, *(risk.prefix for risk in RISKS.values()))
        # With several risks, any prefix but the seismic one is prepended to theirs.
        return prefix != SEISMIC.prefix and (not is_builtin or len(prefixes) > 1)

    def _record_scenario(self, mapping: ColumnMapping, prefixes: Collection[str]) -> None:
        """Record the attributes whose constant or expression differs from the inventory."""
        names = set(mapping.list_constant_overrides())
        if self._is_scenario(prefixes) and self._has_stored_setup:
            baseline = parse_stored_setup(self.stored.setup).sources
            names.update(
                name
                for name, source in mapping.sources.items()
                if source.kind != COLUMN and source != baseline.get(name)
            )
        for prefix in prefixes:
            if names or self.stored.get_result(prefix).scenario_attributes is not None:
                self.output.get_result(prefix).scenario_attributes = sorted(names)

    def _bypasses_field(self, name: str, standard_field: str) -> bool:
        """Return whether the setup file reads the attribute `name` from another column.

        Raise if it reinterprets the original values, which `standard_field` has replaced.
        """
        setup = self._file_setup
        if standard_field in setup.ignored:
            return True
        if name not in self.stored.checked_mappings:
            return False
        column, *equivalents = self.stored.checked_mappings[name]
        standard_setup = setup.assign_standard_fields({name: standard_field})
        equivalents += [_serialize_attribute(other, name) for other in (Setup(), standard_setup)]
        if _serialize_attribute(setup, name) in equivalents:
            return False
        if name in setup.sources and setup.sources[name].text not in (column, standard_field):
            return True
        message = tr(
            "The setup has another unit or other words for {name} than when this layer was "
            "checked, and the layer no longer has the original values. Use the setup on the "
            "original inventory.",
            name=get_attribute_label(name),
        )
        raise BridgeRiskError(message)


def _drop_keys(entries: Mapping[str, Any], keys: Collection[str]) -> dict[str, Any]:
    return {key: value for key, value in entries.items() if key not in keys}


def _get_field_name(headers: Mapping[str, str], header: str) -> str:
    """Return the key of `header` in `headers`. Raise if the layer has no such column."""
    if header not in headers.values():
        raise create_missing_column_error(header)
    return {text: name for name, text in headers.items()}[header]


def _reset_layout(table: TableSetup) -> TableSetup:
    """Return `table` for a file that the plugin wrote: one sheet that starts with its header."""
    return replace(table, sheets=(), header_row=None)


def _serialize_setup(setup: Setup) -> Document:
    return replace(setup, table=_reset_layout(setup.table)).to_document()


def _serialize_attribute(setup: Setup, name: str) -> list[Any]:
    """Return the source and the value map of the attribute `name`, as JSON values."""
    return [list(setup.sources.get(name, ())), dict(setup.value_map.get(name, {}))]


def _list_headers_with_role(role: str, setup: Setup, headers: Collection[str]) -> list[str]:
    used_headers = {*setup.ignored, *setup.get_headers().values(), setup.code, setup.name}
    # An IOP code may also be the bridge's code.
    used_headers.update(header for key, header in setup.roles.items() if key != "iop")
    unused_headers = [header for header in headers if header not in used_headers]
    if role == "id":
        return list_code_headers(unused_headers)
    return [header for header in unused_headers if get_header_role(header) == role]
