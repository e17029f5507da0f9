"""The `addinspections` algorithm: merges tables of inspections into the census."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...model.common.files import read_json
from ...model.common.messages import BridgeRiskError, tr, translatable, translatable_dict
from ...model.common.progress import Progress
from ...model.explanation.changes import concatenate_batches
from ...model.inference.classifier import Model
from ...model.inference.model_file import load, load_rulebook
from ...model.inspections.census_update import CensusUpdate, list_census_levels, list_known_levels
from ...model.inspections.current_values import RowHistory, find_date_columns
from ...model.inspections.defect_sheets import InspectionDetails
from ...model.inspections.detail_rows import DETAIL_COLUMNS, MAX_DEFECT_FIELD, NOTE_FIELD
from ...model.inspections.merge import InspectionMerge
from ...model.inspections.problems import (
    MergeProblem,
    create_no_usable_row_error,
    find_problems,
    list_census_problems,
    summarise_problems,
)
from ...model.inspections.records import LOG_FIELD
from ...model.mapping.countries import is_us_inventory
from ...model.parsing.dates import format_date
from ...model.planning.finished_works import LEVEL_ATTRIBUTES, WORKS_FIELD, FinishedWorks
from ...model.planning.works_actions import parse_actions
from ...model.reports.html_page import write_page
from ...model.reports.inspections_report import (
    FINDING_ATTRIBUTES,
    compare_with_findings,
    render_inspections_report,
)
from ...model.rules.defect_rule import RULE_SECTION, DefectRule
from ...model.rules.rulebook import get_builtin_rulebook, get_stored_defect_rule
from ...model.schema.attribute_types import CLASSES
from ...model.schema.attributes import DEFECT_LEVEL
from ...model.schema.bridge_batch import BridgeBatch
from ...model.schema.bridge_key import format_bridge_label
from ...model.schema.estimates import parse_floats
from ...model.schema.field_registry import DEFECT_FIELDS, DETAIL_FIELDS, get_field_types
from ...model.schema.result_fields import ESTIMATED, PROBABILITY_FIELDS, SOURCES
from ...model.schema.risks import RISKS
from ...model.schema.tokenization import convert_to_text
from ..framework import parameters
from ..framework.algorithm_run import AlgorithmRun
from ..framework.geometry import sample_coordinates
from ..framework.layer import FeatureBatch, Layer
from ..framework.output_parameters import parse_destination
from ..sinks.batch_sinks import write_columns
from ..sinks.formats import SHAPEFILE_TEXT_BYTES
from ..sources.attribute_reader import map_attributes
from ..sources.bridge_keys import read_bridge_keys
from ..sources.census_columns import CensusColumns
from ..sources.inputs import open_source
from ..sources.inspection_tables import InspectionTables
from .base import Algorithm
from .input_wiring import read_label_options, read_mapping_options, read_small_table
from .outputs import create_table_fields, open_row_writer, open_sink, write_rows

_MAX_SPREADSHEET_CELL_LENGTH = 32_767  # Excel's limit, in characters
_STORED_FIELDS = (*DETAIL_COLUMNS, WORKS_FIELD)


class AddInspections(Algorithm):
    key = "addinspections"
    group_id = "classify"
    title = translatable("Add inspections")
    keywords = (
        "merge join update results visits defects difetti ispezioni aggiorna esiti sopralluoghi"
    )
    help_paragraphs = parameters.translatable_paragraphs("""
        Merges your tables of inspections into the census, by each bridge's code. Then classify the
        result.

        Each table needs a column of codes and one of dates. For each fact and recorded class the
        newest value wins, and a blank erases nothing. Dates are read day first, unless the column
        shows otherwise. The same table twice changes nothing.

        A table may also be a Level 1 sheet, with a row for each defect: span, element, defect, G,
        K1, K2, PS and critical. Its worst defect, named in max_defect, gives a proposed defect
        level, by a rule that was recalled and not checked against the decree. What the sheet leaves
        open gives a range. The engineer's own level wins.

        A row with a date and an action, such as repair or replace, records finished works. Their
        effects hold until a later inspection, and works_log lists them. They do not count as an
        inspection.

        insp_date is the last inspection, insp_count their number, insp_log their history and
        insp_other the values from other sources. The merged values have fields of their own, such
        as defect_level, and the census's fields are kept. Every row that could not be used is
        listed among the problems.
    """)
    numeric_outputs = translatable_dict(
        INSPECTED="Bridges with an inspection",
        ROWS_USED="Rows of inspections used",
        PROBLEM_COUNT="Problems listed",
    )
    parameter_help = translatable_dict(
        INSPECTIONS="Spreadsheets, CSV files, layers or a field kit's table, in any order.",
        AS_OF="Later inspections are listed as problems, and not used.",
        COLUMNS="For headers that are not recognised, as in: Rif=code; Giorno=date; "
        "Esito=defect_level; Note=ignore.",
        ACTIONS="For finished works: the table given to 'Plan works'.",
        OUTPUT="Every input feature, with the merged fields.",
        PROBLEMS="Each row of the tables that was not used in full, and why.",
        DEFECTS="Every defect of every visit, with its level and its element's index.",
        REPORT="What was read, and what was estimated beside what was found.",
    )

    def define_parameters(self) -> list[Any]:
        return [
            parameters.define_bridges(),
            parameters.define_layers("INSPECTIONS", tr("Tables of inspections"), parameters.TABLE),
            parameters.define_bridge_code(),
            parameters.define_as_of(),
            *parameters.mark_all_advanced(
                parameters.define_string("COLUMNS", tr("Columns of the inspections")),
                parameters.define_source("ACTIONS", tr("Your own actions"), optional=True),
                parameters.define_model(),
            ),
            parameters.define_rulebook(),
            *parameters.define_mapping_parameters(),
            parameters.define_sink("OUTPUT", tr("Bridges with their inspections")),
            parameters.define_table("PROBLEMS", tr("Problems")),
            parameters.define_table("DEFECTS", tr("Defects")),
            parameters.define_report(),
        ]

    def run_algorithm(self, run: AlgorithmRun) -> dict[str, Any]:
        as_of = run.get_as_of()
        source = open_source(run.get_input())
        census = _MergedCensus(run, source, as_of)
        update = census.update
        destination = parse_destination(run, "OUTPUT")
        suffix = destination.suffix if destination else ""
        _fit_to_format(run, update, suffix)

        input_fields = {header.casefold(): field for field, header in source.headers.items()}
        backups = update.assign_backup_names(
            input_fields, census.columns.merged_headers, suffix == ".shp"
        )
        backup_fields = {backup: input_fields[name] for name, backup in backups.items()}
        run.setups.record_standard_fields({name: name for name in update.attributes})
        census.columns.record_sources(
            {source.headers[field]: backup for backup, field in backup_fields.items()}
        )
        fields = dict.fromkeys(backup_fields, str) | update.field_types
        superseded = [input_fields[name] for name in update.field_types if name in input_fields]
        with open_sink(run, source, fields, dropped=DETAIL_FIELDS, superseded=superseded) as sink:
            for batch in source.iter_batches(run.progress.create_subrange(0.5, 0.7)):
                columns: dict[str, Any] = update.build_columns(census.order.get_batch_rows(batch))
                for backup, field in backup_fields.items():
                    columns[backup] = _read_as_text(source, batch, field)
                sink.write(batch, columns)

        problem_fields = create_table_fields("table", "row", "code", "name", "problem", "detail")
        write_rows(run, "PROBLEMS", problem_fields, census.problems)
        if run.is_set("DEFECTS"):
            types = {"code": str, "name": str, **get_field_types(DEFECT_FIELDS)}
            batches = census.iter_defect_batches(run.progress.create_subrange(0.7, 0.85))
            with open_row_writer(run, "DEFECTS", create_table_fields(*types)) as writer:
                write_columns(writer, types, batches)
        if path := run.register_output_file("REPORT"):
            model = load(run.get_string("MODEL"))
            write_page(path, census.render_report(model, run.progress.create_subrange(0.85, 1)))

        inspected_count = int((census.merge.visit_counts > 0).sum())
        summary = tr(
            "Rows of inspections used: {used} of {rows}. Bridges with an inspection: {bridges}.",
            used=census.used_row_count,
            rows=sum(len(table.records) for table in census.tables),
            bridges=inspected_count,
        )
        run.log_messages([summary], summarise_problems(census.problems))
        return {
            "INSPECTED": inspected_count,
            "ROWS_USED": census.used_row_count,
            "PROBLEM_COUNT": len(census.problems),
        }


class _MergedCensus:
    """The census `source`, the tables in INSPECTIONS, and the result of merging them."""

    def __init__(self, run: AlgorithmRun, source: Layer, as_of: date) -> None:
        self._as_of = as_of
        options = read_mapping_options(run)
        self._reader = map_attributes(source, options, needs_pga=run.is_set("REPORT"), quiet=True)
        self._read_inputs(run, source)
        self._merge_tables(run, source)

    def _read_inputs(self, run: AlgorithmRun, source: Layer) -> None:
        """Read the keys and the stored history of the census, and the rows of the tables."""
        setup = self._reader.mapping.build_explicit_setup()
        fields = source.fields.names()
        is_us = is_us_inventory(sample_coordinates(source), fields)
        table_reader = self._table_reader = InspectionTables(
            self._reader,
            run.get_values("INSPECTIONS"),
            run.get_string("COLUMNS"),
            self._as_of,
            is_us,
        )
        code_field = read_label_options(run).select_code_field(source) or ""
        if not code_field and table_reader.has_tables:
            raise BridgeRiskError(tr("Inspections are matched by code. Choose its field in CODE."))
        if code_field and not run.get_string("CODE") and not setup.code:
            code_field = table_reader.select_code_field(code_field, source)
        name_field = read_label_options(run).select_name_field(source) or ""
        date_fields = find_date_columns(fields)
        stored_fields = [name for name in _STORED_FIELDS if {name, LOG_FIELD} <= {*fields}]
        names = [code_field, name_field, *stored_fields, *date_fields]
        self.order, cells = source.read_rows(names, run.progress.create_subrange(0, 0.1))
        nulls = [None] * len(self.order.ids)
        self._codes, self._names = cells.get(code_field, nulls), cells.get(name_field, nulls)
        self._stored_cells = {name: cells.get(name, nulls) for name in _STORED_FIELDS}
        dates = {name: cells[name] for name in date_fields}
        self._history = RowHistory(dates, len(nulls), self._as_of, is_us)
        run.log_messages(filter(None, (dates.log_message for dates in self._history.date_columns)))
        self._keys = read_bridge_keys(source, self.order, self._codes, name_field or None)
        self._actions = parse_actions(read_small_table(run, "ACTIONS"))
        progress = run.progress.create_subrange(0.1, 0.4)
        self.tables = table_reader.read(code_field, self._keys, progress, self._actions)

    def _merge_tables(self, run: AlgorithmRun, source: Layer) -> None:
        keys, history, tables, as_of = self._keys, self._history, self.tables, self._as_of
        works = FinishedWorks(
            self._stored_cells.pop(WORKS_FIELD), keys, tables, self._actions, as_of
        )
        rule = _select_defect_rule(run)
        details = InspectionDetails(self._stored_cells, keys, tables, rule, as_of, run.progress)
        merge = InspectionMerge(
            history, keys, tables, as_of, run.progress, details.stored_proposals
        )
        self._details, self.merge = details, merge
        self.used_row_count = sum(int(table.flag_used(as_of).sum()) for table in tables)
        bridge_names = [self._names[row] for row in keys.first_rows.tolist()]
        self.problems = find_problems(tables, bridge_names, merge.conflicts, as_of)
        if not self.used_row_count and self.problems:
            raise create_no_usable_row_error(self.problems)

        names = {*merge.findings, *works.attribute_names}
        if details.sheets.visits:
            names.add(DEFECT_LEVEL.name)
        setup = self._table_reader.setup
        self.columns = CensusColumns(self._reader, setup, names, history.stored_names)
        progress = run.progress.create_subrange(0.4, 0.5)
        census_values, merged_values = self.columns.read_values(self.order, progress)
        if details.sheets.visits:
            census_levels = list_census_levels(history, census_values.get(DEFECT_LEVEL.name), keys)
            merge.add_proposals(details.propose_levels(merge.list_defect_levels(), census_levels))
            message = tr(
                "Sheets of defects: {count}. The rule of their proposed levels: {source}.",
                count=len(details.sheets.visits),
                source=tr(str(rule.record.get("source", "TABLES"))),
            )
            run.log_info(message)
        detail_columns = details.build_columns(run.progress)
        if len(works):
            levels = {
                name: list_known_levels(name, merge, history, census_values.get(name), keys)
                for name in LEVEL_ATTRIBUTES
            }
            merge.add_unlogged(works.list_observations(levels))
            detail_columns[WORKS_FIELD] = works.build_column()
            run.log_info(tr("Finished works: {count}.", count=len(works)))
        self.update = CensusUpdate(
            merge, history, keys, census_values, merged_values, detail_columns, as_of, run.progress
        )
        for row, kind, detail in (*details.problems, *list_census_problems(self.update.attributes)):
            feature_id = int(self.order.ids[row])
            problem = MergeProblem(source.name, feature_id, *self._get_labels(row), kind, detail)
            self.problems.append(problem)

    def _get_labels(self, row: int) -> tuple[str | None, str | None]:
        return convert_to_text(self._codes[row]) or None, convert_to_text(self._names[row]) or None

    def iter_defect_batches(self, progress: Progress) -> Iterator[dict[str, NDArray[Any]]]:
        """Yield the columns of DEFECT_FIELDS, with each defect's bridge `code` and `name`."""
        labels = np.array(list(map(self._get_labels, self._keys.first_rows)), dtype=object)
        for batch in self._details.iter_defect_batches(progress):
            codes, names = labels.reshape(-1, 2)[batch["bridge"]].T
            yield {**batch, "code": codes, "name": names}

    def render_report(self, model: Model, progress: Progress) -> str:
        bridge_indexes = np.flatnonzero(self.merge.visit_counts)
        rows = self._keys.first_rows[bridge_indexes]
        bridges, stored = self._read_inspected_rows(rows, progress.create_subrange(0, 0.5))
        finding_labels = {
            name: findings.scatter_values(len(self._keys))[bridge_indexes]
            for name, findings in self.merge.logged.items()
            if len(findings)
        }
        findings = compare_with_findings(model, bridges, finding_labels, stored, progress)

        def describe_bridge(index: int) -> list[object]:
            row = int(rows[index])
            label = format_bridge_label(self._codes[row], self._names[row], row)
            return [label, format_date(self.merge.last_dates[bridge_indexes[index]].item())]

        return render_inspections_report(
            self.tables,
            self.used_row_count,
            self.problems,
            findings,
            describe_bridge,
            len(rows),
            self._as_of,
        )

    def _read_inspected_rows(
        self, rows: NDArray[np.intp], progress: Progress
    ) -> tuple[BridgeBatch, dict[str, NDArray[np.float64]]]:
        """Read the attributes of `rows` and, by risk, their (len(rows), 5) estimates or NaN."""
        source = self._reader.layer
        field_indexes = {}
        for name in FINDING_ATTRIBUTES:
            fields = (
                f"{RISKS[name].prefix}_{suffix}" for suffix in ("source", *PROBABILITY_FIELDS)
            )
            if min(indexes := list(map(source.fields.lookupField, fields))) >= 0:
                field_indexes[name] = indexes
        stored = {name: np.full((len(rows), len(CLASSES)), np.nan) for name in field_indexes}
        index_by_row = np.full(len(self.order.ids), -1)
        index_by_row[rows] = np.arange(len(rows))
        parts = []
        index_parts = [np.empty(0, dtype=np.intp)]
        for batch in source.iter_batches(progress):
            targets = index_by_row[self.order.get_batch_rows(batch)]
            parts.append(self._reader.read_batch(batch).take(np.flatnonzero(targets >= 0)))
            index_parts.append(targets[targets >= 0])
            for name, probabilities in stored.items():
                sources, *columns = map(batch.get_column, field_indexes[name])
                is_estimated = (np.array(sources, dtype=object) == SOURCES[ESTIMATED]) & (
                    targets >= 0
                )
                values = np.column_stack(list(map(parse_floats, columns)))
                probabilities[targets[is_estimated]] = values[is_estimated]
        return concatenate_batches(parts).take(np.argsort(np.concatenate(index_parts))), stored


def _select_defect_rule(run: AlgorithmRun) -> DefectRule:
    """Return the rule of TABLES, else of MODEL, else of the last merge, and store it."""
    builtin = get_builtin_rulebook().defect_rule
    rule = get_stored_defect_rule(run.setups.stored)
    rulebook = load(run.get_string("MODEL")).rulebook if run.is_set("MODEL") else None
    if rulebook and rulebook.defect_rule.record != builtin.record:
        rule = rulebook.defect_rule
    if path := run.get_string("TABLES"):
        rulebook = load_rulebook(path, rulebook)
        rule = rulebook.defect_rule if RULE_SECTION in read_json(Path(path)) else rule
    if rule.record != builtin.record or run.setups.stored.defect_rule:
        run.metadata.defect_rule = rule.record
    return rule


def _fit_to_format(run: AlgorithmRun, update: CensusUpdate, suffix: str) -> None:
    """Raise if a history exceeds the text length of the format `suffix`. Notes are left out."""
    texts = (text for cells in update.detail_columns.values() for text in cells if text)
    is_spreadsheet = suffix in (".csv", ".xlsx", ".ods")
    if is_spreadsheet and max(map(len, texts), default=0) > _MAX_SPREADSHEET_CELL_LENGTH:
        raise BridgeRiskError(
            tr("A spreadsheet's cell cannot hold one bridge's defects. Save as a GeoPackage.")
        )
    if suffix != ".shp":
        return
    length = max((len(text.encode()) for text in texts), default=0)
    has_details = bool({MAX_DEFECT_FIELD, WORKS_FIELD} & update.detail_columns.keys())
    if max(update.max_history_length, length * has_details) > SHAPEFILE_TEXT_BYTES:
        raise BridgeRiskError(
            tr("A shapefile cannot hold so many inspections. Save as a GeoPackage.")
        )
    if length > SHAPEFILE_TEXT_BYTES:
        del update.detail_columns[NOTE_FIELD]
        message = tr(
            "The inspectors, remarks and photographs are too long for a shapefile, and are left "
            "out. Save as a GeoPackage to keep them."
        )
        run.log_warning(message)


def _read_as_text(source: Layer, batch: FeatureBatch, field: str) -> list[str | None]:
    index = source.get_field_index(field)
    cells = source.decode_cells(index, batch.get_column(index))
    return [convert_to_text(cell) or None for cell in cells]
