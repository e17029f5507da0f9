"""The setup, which records how to read an inventory, and its JSON format."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from enum import StrEnum
from pathlib import Path
from typing import Any, NamedTuple, Self

from ..common.files import check_file_size, read_json, stage_file
from ..common.messages import BridgeRiskError, SetupRequiredError, tr
from ..schema.attributes import ATTRIBUTES

FORMAT = "bridge-risk-setup"
VERSION = 2  # adds "roles"; a setup without them is still written as version 1
# What a column can hold besides an attribute, the code and the name. The cost is an inspection's.
COLUMN_ROLES = ("road", "kilometre", "owner", "iop", "cost")
_MAX_FILE_MB = 5


class SourceKind(StrEnum):
    """The kinds of attribute source. The values are keys in a setup document."""

    COLUMN = "column"
    CONSTANT = "constant"
    EXPRESSION = "expression"


COLUMN, CONSTANT, EXPRESSION = SourceKind


def create_missing_column_error(column: str) -> SetupRequiredError:
    message = tr(
        "The setup names the column '{column}', which the inventory no longer has. Give the "
        "column its name back, or choose another.",
        column=column,
    )
    return SetupRequiredError(message)


class AttributeSource(NamedTuple):
    """The column, constant or expression that supplies an attribute."""

    kind: SourceKind
    text: str
    unit: str = ""  # empty: use the header's unit

    @classmethod
    def from_strings(cls, strings: Sequence[str]) -> Self:
        """Convert the stored form: kind, text and an optional unit."""
        return cls(SourceKind(strings[0]), *strings[1:])


@dataclass(frozen=True)
class TableSetup:
    """The options for reading a CSV file or a workbook. Empty ones are detected."""

    sheets: tuple[str, ...] = ()
    header_row: int | None = None
    coordinates: tuple[str, ...] = ()  # the columns of x and y, or the one that holds both
    crs: str = ""  # such as EPSG:32633, or WKT


@dataclass(frozen=True)
class Setup:
    """The user's mapping of an inventory. Columns that it omits are matched by header."""

    table: TableSetup = TableSetup()
    code: str = ""  # the column of the bridges' codes
    name: str = ""  # the column of their names
    sources: Mapping[str, AttributeSource] = field(default_factory=dict)  # by attribute
    ignored: tuple[str, ...] = ()  # columns
    # Meanings by attribute and value; stored as "words".
    value_map: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    roles: Mapping[str, str] = field(default_factory=dict)  # columns, by member of COLUMN_ROLES

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Setup:
        """Read and validate the setup file at `path`."""
        check_file_size(Path(path), _MAX_FILE_MB)
        return cls.from_document(read_json(Path(path)), str(path))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the setup to `path` atomically."""
        with stage_file(path) as staged_path:
            text = json.dumps(self.to_document(), indent=2, ensure_ascii=False)
            staged_path.write_text(text + "\n", encoding="utf-8")

    def to_document(self) -> dict[str, Any]:
        """Return the JSON object of the setup, without empty entries."""
        attributes = {
            name: _drop_empty({str(source.kind): source.text, "unit": source.unit})
            for name, source in self.sources.items()
        }
        parts = {
            "table": _drop_empty(asdict(self.table)),
            "code": self.code,
            "name": self.name,
            "roles": dict(self.roles),
            "attributes": attributes,
            "ignored": self.ignored,
            "words": _drop_empty({name: dict(labels) for name, labels in self.value_map.items()}),
        }
        return {"format": FORMAT, "version": VERSION if self.roles else 1, **_drop_empty(parts)}

    @classmethod
    def from_document(cls, document: Any, source_name: str) -> Setup:
        """Validate and convert the JSON `document`. Error messages cite `source_name`."""
        if not isinstance(document, dict) or document.get("format") != FORMAT:
            message = tr(
                "{path} is not a setup. Choose a file saved by 'Set up an inventory' or 'Check "
                "an inventory'.",
                path=source_name,
            )
            raise BridgeRiskError(message)
        if isinstance(document.get("version"), int) and document["version"] > VERSION:
            message = tr(
                "The setup {path} was saved by a newer Bridge Risk. Update the plugin.",
                path=source_name,
            )
            raise BridgeRiskError(message)
        try:
            return _parse_setup(document)
        except _InvalidEntryError as error:
            message = tr(
                "The setup {path} has a mistake at '{entry}'. Correct it, or set up the "
                "inventory again.",
                path=source_name,
                entry=error,
            )
            raise BridgeRiskError(message) from error

    def list_lookup_rows(self) -> list[tuple[str, str, str]]:
        """Return `value_map` as rows of attribute, value and meaning."""
        return [(name, *row) for name in self.value_map for row in self.value_map[name].items()]

    def get_headers(self) -> dict[str, str]:
        """Return the header of each attribute whose source is a column."""
        return {name: source.text for name, source in self.sources.items() if source.kind == COLUMN}

    def list_label_headers(self) -> list[str]:
        """Return the headers of the code, the name and `roles`, which hold no attribute."""
        return list(filter(None, (self.code, self.name, *self.roles.values())))

    def assign_standard_fields(self, fields: Mapping[str, str]) -> Setup:
        """Return a copy that reads `fields`, by attribute, in standard units and labels."""
        written = {name: AttributeSource(COLUMN, column) for name, column in fields.items()}
        return replace(
            self,
            sources={**self.sources, **written},
            ignored=tuple(column for column in self.ignored if column not in fields.values()),
            value_map={name: self.value_map[name] for name in self.value_map if name not in fields},
        )


class _InvalidEntryError(Exception):
    """An invalid entry of a setup document. The argument is the entry's name."""


# The entries of a document. `str` admits a number too, `tuple` is a list of texts, `object` is
# validated later, and the key `str` stands for any key.
_SCHEMA = {
    "format": str,
    "version": object,
    "table": {"sheets": tuple, "header_row": object, "coordinates": tuple, "crs": str},
    "code": str,
    "name": str,
    "roles": dict.fromkeys(COLUMN_ROLES, str),
    "attributes": dict.fromkeys(ATTRIBUTES, dict.fromkeys((*SourceKind, "unit"), object)),
    "ignored": tuple,
    "words": {str: {str: str}},
}


def _drop_empty(entries: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in entries.items() if value}


def _parse_entry(name: str, value: Any, schema: Any) -> Any:
    """Return `value` converted to `schema`, a part of `_SCHEMA`. Raise if it does not conform."""
    if isinstance(schema, dict) and isinstance(value, dict):
        default = schema.get(str)
        return {key: _parse_entry(key, value[key], schema.get(key, default)) for key in value}
    if schema is tuple and isinstance(value, (list, tuple)):
        return tuple(_parse_entry(name, item, str) for item in value)
    if schema is str and type(value) in (str, int, float):
        return str(value)
    if schema is not object:
        raise _InvalidEntryError(name)
    return value


def _parse_source(name: str, entries: dict[str, Any]) -> AttributeSource:
    kinds = [kind for kind in SourceKind if kind in entries]
    if len(kinds) != 1 or entries[kinds[0]] == "":
        raise _InvalidEntryError(name)
    texts = [entries[kinds[0]], entries.get("unit", "")]
    return AttributeSource(kinds[0], *_parse_entry(name, texts, tuple))


def _parse_setup(document: dict[str, Any]) -> Setup:
    entries = _parse_entry("format", document, _SCHEMA)
    table = TableSetup(**entries.get("table", {}))
    if entries.get("version") not in (1, VERSION):
        raise _InvalidEntryError("version")
    if table.header_row is not None and (type(table.header_row) is not int or table.header_row < 1):
        raise _InvalidEntryError("header_row")
    if len(table.coordinates) > 2:
        raise _InvalidEntryError("coordinates")
    return Setup(
        table,
        entries.get("code", ""),
        entries.get("name", ""),
        {name: _parse_source(name, value) for name, value in entries.get("attributes", {}).items()},
        entries.get("ignored", ()),
        entries.get("words", {}),
        _drop_empty(entries.get("roles", {})),
    )
