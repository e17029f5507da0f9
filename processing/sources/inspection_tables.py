"""Maps the columns of the tables in INSPECTIONS, and reads their rows."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import date
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ...model.common.messages import BridgeRiskError, SetupRequiredError, tr, translatable
from ...model.common.progress import Progress
from ...model.inspections.current_values import OUTCOME_ATTRIBUTES
from ...model.inspections.detail_columns import (
    DETAIL_ROLES,
    TableDetails,
    create_column_choice_error,
    get_detail_label,
    merge_tick_columns,
    select_detail_headers,
)
from ...model.inspections.records import (
    DATE_FIELD,
    MERGED_ATTRIBUTES,
    CategoricalColumn,
    InspectionRecords,
    read_findings,
)
from ...model.inspections.table_rows import (
    Answers,
    TableRows,
    contains_levels,
    flag_unread_findings,
)
from ...model.io.sheet_selection import ASKED_ON, NOT_ASKED, parse_question_headers
from ...model.mapping.column_reader import ColumnReader, create_column
from ...model.mapping.key_columns import (
    TableMatch,
    list_code_headers,
    list_reference_headers,
    match_table,
    select_census_code,
    select_code_by_values,
)
from ...model.mapping.resolution import MappingOverrides, resolve_mapping
from ...model.mapping.setup import COLUMN, AttributeSource, Setup
from ...model.mapping.setup_resolver import SetupResolver, parse_stored_setup
from ...model.parsing.dates import find_inspection_date_columns, parse_date_column
from ...model.planning.finished_works import find_action_header, read_action_cells
from ...model.planning.works_actions import ActionTable
from ...model.schema.attributes import ATTRIBUTES
from ...model.schema.bridge_key import BridgeKeys
from ...model.schema.display_labels import get_attribute_label
from ..framework.context import TaskContext
from ..framework.layer import Layer, RowOrder
from .attribute_reader import AttributeReader
from .bridge_keys import read_degrees
from .kit_tables import VISIT_TABLE, KitJoin, RecordCells, RecordTable, open_tables_and_kits

_CODE = "code"
_DATE = "date"
_IGNORE = "ignore"
_ACTION = "action"
_WORKS_DATE = re.compile(r"dat[ae]|finished|completed|ultimazione|fine lavori", re.IGNORECASE)


class InspectionTables:
    """The layers and files `values` of INSPECTIONS, for the census that `attributes` reads.

    A column's role comes from `columns_text`, the value of COLUMNS, else from `setup`, else from
    its header. With `is_us`, ambiguous dates start with the month.
    """

    def __init__(
        self,
        attributes: AttributeReader,
        values: Iterable[Any],
        columns_text: str,
        as_of: date,
        is_us: bool,
    ) -> None:
        census = attributes.layer
        self._column_roles = _parse_column_roles(columns_text)
        self._as_of = as_of
        self._parse_dates = partial(parse_date_column, is_us=is_us, as_of=as_of)
        self.setup = _merge_stored_setup(census.setups, attributes.mapping.build_explicit_setup())
        self._finding_sources = {
            name: source for name, source in self.setup.sources.items() if name in MERGED_ATTRIBUTES
        }
        self._tables = open_tables_and_kits(census.task, "INSPECTIONS", values)
        self.has_tables = bool(self._tables)
        headers = {name.casefold() for table in self._tables for name in table.layer.fields.names()}
        if self.has_tables and (missing := self._column_roles.keys() - headers):
            raise BridgeRiskError(
                tr(
                    "COLUMNS names '{field}', which no table of inspections has.",
                    field=min(missing),
                )
            )

    def select_code_field(self, default: str, census: Layer) -> str:
        """Select, of the `census` fields such as ID and Codice, the code that the tables repeat."""
        layers = [table.layer for table in self._tables if table.kit_table in ("", VISIT_TABLE)]
        fields = census.fields.names()
        selected = select_census_code(default, fields, [layer.fields.names() for layer in layers])
        candidates = list(dict.fromkeys([selected, *list_code_headers(fields)]))
        if len(candidates) < 2 or not layers:
            return selected
        progress = census.task.progress.disable_reporting()
        references: set[Any] = set()
        for layer in layers:
            if headers := list_reference_headers(layer.fields.names()):
                references.update(*layer.read_columns(headers, progress))
        codes = dict(zip(candidates, census.read_columns(candidates, progress)))
        return select_code_by_values(selected, codes, references)

    def read(
        self, code_field: str, keys: BridgeKeys, progress: Progress, actions: ActionTable
    ) -> list[TableRows]:
        """Read each table, matching its rows to the `keys` of the census's `code_field`."""
        self._code_field = code_field
        self._keys = keys
        self._actions = actions
        kits: defaultdict[Path | None, KitJoin] = defaultdict(KitJoin)
        count = len(self._tables)
        results = []
        for index, table in enumerate(self._tables):
            table_progress = progress.create_subrange(index / count, (index + 1) / count)
            content = _read_cells(table.layer, bool(keys.has_shared_code.any()), table_progress)
            if table.kit_table:
                content = kits[table.path].join(table.kit_table, content)
            if len(content.row_numbers) or table.kit_table in ("", VISIT_TABLE):
                results.append(self._parse_table(table, content, table_progress))
        return results

    def _select_detail_headers(
        self, table_name: str, column_roles: Mapping[str, str | None]
    ) -> dict[str, list[str]]:
        """Select the detail headers. A census header such as K1 is one only in a Level 1 sheet."""
        census_headers = {self._code_field, *(item.text for item in self._finding_sources.values())}
        others = {
            name: role for name, role in column_roles.items() if role or name not in census_headers
        }
        headers = select_detail_headers(table_name, others)
        has_own_code = _CODE in others.values() or list_reference_headers(others)
        if has_own_code and not headers.keys().isdisjoint(("g", "k1")):
            return select_detail_headers(table_name, column_roles)
        return headers

    def _get_roles(self, headers: Iterable[str]) -> dict[str, str | None]:
        """Return the role that COLUMNS gives each of `headers`."""
        return {header: self._column_roles.get(header.casefold()) for header in headers}

    def _match_rows(self, layer: Layer, content: RecordCells, headers: list[str]) -> TableMatch:
        """Match the rows of `content` to the census by the columns `headers`."""
        cells = {header: content.cells[header] for header in headers}
        codes = [header for header, role in self._get_roles(headers).items() if role == _CODE]
        return match_table(self._keys, self._code_field, layer.name, cells, codes, content.degrees)

    def _parse_table(
        self, source: RecordTable, content: RecordCells, progress: Progress
    ) -> TableRows:
        layer = source.layer
        cells = merge_tick_columns(content.cells)
        names = list(cells)
        if question_headers := parse_question_headers(names):
            return self._parse_answers(layer, content, question_headers)
        column_roles = self._get_roles(names)
        unassigned_names = [name for name in names if not column_roles[name]]
        dates = [name for name in names if column_roles[name] == _DATE]
        dates = dates or find_inspection_date_columns(unassigned_names, allow_generic=True)
        action_header = next((name for name in names if column_roles[name] == _ACTION), None)
        is_explicit = bool(action_header)
        unassigned_cells = {name: cells[name] for name in unassigned_names}
        if action_header := action_header or find_action_header(unassigned_cells, self._actions):
            column_roles[action_header] = _IGNORE
            dates = dates or [name for name in unassigned_names if _WORKS_DATE.match(name)]
        date_header = _select_date_header(layer, dates)
        detail_headers = self._select_detail_headers(layer.name, column_roles)
        detail_labels = {
            name: get_detail_label(role)
            for role, headers in detail_headers.items()
            for name in headers
        }
        other_names = [name for name in names if name not in (date_header, *detail_labels)]
        key_names = [name for name in other_names if column_roles[name] in (None, _CODE)]
        match = self._match_rows(layer, replace(content, cells=cells), key_names)
        column_labels = {match.code_header: tr("Code"), date_header: tr("Date")}
        column_labels.update(dict.fromkeys(match.qualifier_headers.values(), tr("Identification")))
        excluded_names = [name for name in names if column_roles[name] == _IGNORE] + [
            *column_labels
        ]
        for index in layer.value_maps:
            if (name := list(content.cells)[index]) in cells and name not in excluded_names:
                # Without their codes, which the census's setup may define differently.
                labels = layer.decode_cells(index, cells[name])
                cells[name] = [str(label) if isinstance(label, str) else label for label in labels]
        column_labels.update(detail_labels)
        finding_cells = {name: cells[name] for name in other_names if name not in excluded_names}
        findings = {}
        rejected = {}
        for name, reader in self._create_readers(layer, finding_cells, column_roles).items():
            progress.check_cancelled()
            findings[name], rejected[name] = read_findings(reader, cells[reader.column.header])
            column_labels[reader.column.header] = get_attribute_label(name)
        date_column = self._parse_dates(cells[date_header], date_header)
        directory = source.path.parent if source.path else None
        details = TableDetails(detail_headers, cells, len(content.row_numbers), directory)
        message = translatable(
            "Defects in '{table}' with a blank code or date, taken from their bridge's other "
            "rows: {count}."
        )
        completed_count = details.complete_keys(match.bridges, date_column, self._as_of)
        layer.task.warn_if_any(completed_count, message, table=layer.name)
        if action_header:
            column_labels[action_header] = tr("Finished works")
        unread_names = [name for name in names if name not in column_labels and name != "fid"]
        unread_findings = {
            name: flags
            for name in unread_names
            if not column_roles[name]
            and (flags := flag_unread_findings(name, cells[name])) is not None
        }
        table = TableRows(
            layer.name,
            InspectionRecords(match.bridges, date_column.exact_days, findings),
            content.row_numbers,
            match,
            date_column,
            cells[date_header],
            rejected,
            unread_findings,
            column_labels,
            unread_names,
            details,
        )
        if action_header:
            table = self._add_works(layer, table, action_header, cells[action_header], is_explicit)
        _log_table(layer.task, table)
        for name in unread_findings:
            if contains_levels(cells[name]) and not table.is_works.all():
                message = tr(
                    "'{field}' in the table '{table}' holds levels or classes, and is not read. "
                    "If it is a finding, say which in COLUMNS, as in {field}=recorded_overall or "
                    "{field}=defect_level.",
                    field=name,
                    table=layer.name,
                )
                layer.task.log_warning(message)
        return table

    def _add_works(
        self, layer: Layer, table: TableRows, header: str, cells: Sequence[Any], is_explicit: bool
    ) -> TableRows:
        """Return `table` with the finished works in `cells`, the column `header`."""
        # Beside a finding, an action is usually the inspector's recommendation.
        is_works = ~table.has_findings | is_explicit
        indexes, errors = read_action_cells(cells, self._actions, is_works)
        if (read_action_cells(cells, self._actions, ~is_works)[0] >= 0).any():
            message = tr(
                "In rows of '{table}' with a finding, '{field}' is taken as advice, and not used. "
                "If those works are finished, write {field}=action in COLUMNS.",
                table=layer.name,
                field=header,
            )
            layer.task.log_warning(message)
        # A works table's other columns, such as a programme's classes, are no lost findings.
        is_inspection = indexes < 0
        unread = {name: flags & is_inspection for name, flags in table.unread_findings.items()}
        return replace(table, action_indexes=indexes, action_errors=errors, unread_findings=unread)

    def _parse_answers(
        self, layer: Layer, content: RecordCells, headers: Mapping[str, str]
    ) -> TableRows:
        """Parse a register's questions, whose `headers` are by column name.

        They hold built-in labels and units, so the census's setup does not apply.
        """
        cells = content.cells
        row_count = len(content.row_numbers)
        used = [header for header, role in self._get_roles(cells).items() if role != _IGNORE]
        key_headers = [header for header in used if header not in headers.values()]
        match = self._match_rows(layer, content, key_headers)
        column_labels = {match.code_header: tr("Code")}
        column_labels.update(dict.fromkeys(match.qualifier_headers.values(), tr("Identification")))
        outcomes: dict[str, CategoricalColumn] = {}
        others: dict[str, CategoricalColumn] = {}
        rejected = {}
        for name, header in headers.items():
            if name in ATTRIBUTES and header in used:
                column = [None if cell == NOT_ASKED else cell for cell in cells[header]]
                # The header's label states the unit.
                label = header.rpartition("[")[0].strip()
                reader = ColumnReader(ATTRIBUTES[name], create_column(label, column), {})
                findings = outcomes if name in OUTCOME_ATTRIBUTES else others
                findings[name], rejected[name] = read_findings(reader, column)
                column_labels[header] = get_attribute_label(name)
        date_cells, asked_cells = (
            cells[headers[name]] if name in headers else [None] * row_count
            for name in (DATE_FIELD, ASKED_ON)
        )
        dates = self._parse_dates(date_cells, DATE_FIELD)
        asked = self._parse_dates(asked_cells, ASKED_ON)
        column_labels |= {headers[n]: tr("Date") for n in (DATE_FIELD, ASKED_ON) if n in headers}
        answers = Answers(others, np.fmin(asked.exact_days, np.datetime64(self._as_of)))
        table = TableRows(
            layer.name,
            InspectionRecords(match.bridges, dates.exact_days, outcomes),
            content.row_numbers,
            match,
            answers.complete_dates(dates),
            date_cells,
            rejected,
            {},
            column_labels,
            [header for header in cells if header not in column_labels],
            TableDetails({}, cells, row_count, None),
            answers,
        )
        _log_table(layer.task, table)
        return table

    def _create_readers(
        self, layer: Layer, cells: Mapping[str, Sequence[Any]], roles: Mapping[str, str | None]
    ) -> dict[str, ColumnReader]:
        columns = {name: create_column(name, column) for name, column in cells.items()}
        known_sources = {
            name: source for name, source in self._finding_sources.items() if source.text in columns
        }
        headers = {role: header for header, role in roles.items() if role in MERGED_ATTRIBUTES}
        sources = {name: AttributeSource(COLUMN, header) for name, header in headers.items()}
        overrides = MappingOverrides(sources)
        value_maps = {
            name: _exclude_builtin_categories(name, value_map) if name in columns else value_map
            for name, value_map in self.setup.value_map.items()
        }
        setup = Setup(sources=known_sources, value_map=value_maps)
        try:
            mapping = resolve_mapping(columns, setup, overrides, requested=MERGED_ATTRIBUTES)
            mapping.require_unambiguous()
        except BridgeRiskError as error:
            message = tr(
                "In the table '{table}': {cause} For inspections, choose in COLUMNS, as in "
                "{example}.",
                table=layer.name,
                cause=error.cause if isinstance(error, SetupRequiredError) else error,
                example="Esito=defect_level; Note=ignore",
            )
            raise BridgeRiskError(message) from error
        for reason in mapping.rejected.values():
            layer.task.log_warning(f"{layer.name}: {reason}")
        return mapping.parser.readers


def _parse_column_roles(text: str) -> dict[str, str]:
    """Parse pairs such as Esito=defect_level into roles by lower-case header."""
    column_roles = {}
    allowed = (_CODE, _DATE, _IGNORE, _ACTION, *MERGED_ATTRIBUTES, *DETAIL_ROLES)
    for pair in filter(str.strip, re.split(r"[;\n]", text)):
        header, _, role = (part.strip().casefold() for part in pair.rpartition("="))
        if not header or role not in allowed:
            message = tr(
                "COLUMNS: write '{pair}' as a header, = and one of: {names}.",
                pair=pair.strip(),
                names=", ".join(allowed),
            )
            raise BridgeRiskError(message)
        column_roles[header] = role
    return column_roles


def _merge_stored_setup(setups: SetupResolver, census: Setup) -> Setup:
    """Return and record the census's columns and value maps.

    The output's own setup loses them, since the merged fields supersede them.
    """
    stored = parse_stored_setup(setups.stored.census_setup)
    columns = {
        name: source
        for name, source in census.sources.items()
        if name in ATTRIBUTES and source.kind == COLUMN and source.text != name
    }
    value_maps = {name: census.value_map[name] for name in census.value_map if name in ATTRIBUTES}
    sources = {**stored.sources, **columns}
    setup = Setup(sources=sources, value_map={**stored.value_map, **value_maps})
    if setup != Setup():
        setups.output.census_setup = setup.to_document()
    return setup


def _exclude_builtin_categories(name: str, value_map: Mapping[str, str]) -> dict[str, str]:
    """Drop the entries of `value_map` that redefine a built-in category of `name`.

    Under a standard header, as in a field kit, M is the standard M whatever the census means.
    """
    builtin = {category.casefold() for category in getattr(ATTRIBUTES[name], "categories", ())}
    return {value: role for value, role in value_map.items() if value.casefold() not in builtin}


def _select_date_header(layer: Layer, candidates: Sequence[str]) -> str:
    if len(candidates) == 1:
        return candidates[0]
    headers = candidates or layer.fields.names()
    example = f"{candidates[0] if candidates else '...'}={_DATE}"
    raise create_column_choice_error(layer.name, tr("the date of the inspection"), headers, example)


def _read_cells(layer: Layer, needs_degrees: bool, progress: Progress) -> RecordCells:
    cells: dict[str, list[Any]] = {name: [] for name in layer.fields.names()}
    numbers = [np.empty(0, dtype=np.int64)]
    for batch in layer.iter_batches(progress, geometry=False):
        numbers.append(batch.ids)
        for index, column in enumerate(cells.values()):
            # Equal cells of a batch share one object, which bounds memory.
            distinct: dict[Any, Any] = {}
            batch_cells = batch.get_column(index)
            column += map(distinct.setdefault, batch_cells, batch_cells)
    row_numbers = np.concatenate(numbers)
    degrees = read_degrees(layer, RowOrder([row_numbers])) if needs_degrees else None
    return RecordCells(cells, row_numbers, degrees)


def _log_table(task: TaskContext, table: TableRows) -> None:
    task.log_info(f"{table.name}: {table.format_column_labels()}.")
    if table.dates.log_message:
        task.log_info(table.dates.log_message)
    if table.unread_headers:
        task.log_info(tr("Columns not read: {fields}.", fields=", ".join(table.unread_headers)))
    has_content = table.records.findings or table.details.has_content or table.answers
    if not (has_content or table.is_works.any()):
        message = tr(
            "The table '{table}' gives only dates. If a column holds a finding, name it in "
            "COLUMNS.",
            table=table.name,
        )
        task.log_warning(message)
