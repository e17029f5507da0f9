"""The `check` algorithm: an audit of an inventory, and a copy with standard fields."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ...model.common.messages import BridgeRiskError, tr, translatable, translatable_dict
from ...model.common.progress import Progress
from ...model.mapping.audit import (
    InventoryAudit,
    find_position_issues,
    format_row_issues,
    is_code_header,
    list_superseded_fields,
)
from ...model.mapping.setup_resolver import infer_label_columns
from ...model.parsing.cell_formatting import format_cells, get_exact_numbers
from ...model.reports.html_page import write_page
from ...model.reports.inventory_report import MAX_DISPLAYED_ROWS, render_inventory_report
from ...model.schema.attributes import ATTRIBUTES
from ...model.schema.bridge_batch import BridgeBatch
from ...model.schema.tokenization import convert_to_text
from ..framework import parameters
from ..framework.algorithm_run import AlgorithmRun
from ..framework.fields import ColumnValues
from ..framework.geometry import extract_coordinates, is_georeferenced
from ..framework.layer import FeatureBatch, Layer
from ..sampling.sites import read_sites
from ..sources.attribute_reader import AttributeReader, map_attributes
from ..sources.inputs import open_source
from ..sources.mapping_log import log_notes
from .base import Algorithm
from .input_wiring import read_mapping_options
from .outputs import create_table_fields, open_sink, write_rows

PROBLEMS_FIELD = "problems"


class Check(Algorithm):
    key = "check"
    group_id = "prepare"
    title = translatable("Check an inventory")
    keywords = "validate quality completeness duplicates lookup controlla verifica"
    help_paragraphs = parameters.translatable_paragraphs("""
        Shows how your fields and values are understood, and what is missing or wrong, before you
        classify.

        The checked layer holds each attribute under its standard name and in its standard unit,
        with each bridge's problems. The report shows completeness, duplicates and bad positions.

        Unknown words are listed with a suggestion. Fill in the column means, and give that table to
        any tool as LOOKUP.

        The setup keeps how the inventory was read, with all that you have set here. Give it to any
        tool as SETUP, also with next year's file.
    """)
    numeric_outputs = translatable_dict(
        READY="Bridges that can be classified", UNKNOWN_WORDS="Values not understood"
    )
    parameter_help = translatable_dict(
        OUTPUT="The attributes as understood, and the problems.",
        UNRECOGNISED="Each value that was not understood, with its count and a suggestion.",
        REPORT="Completeness, duplicates and bad positions.",
        OUTPUT_SETUP="How the inventory was read, for any tool to take as SETUP.",
    )

    def define_parameters(self) -> list[Any]:
        return [
            parameters.define_bridges(),
            *parameters.define_mapping_parameters("pga"),
            parameters.define_sink("OUTPUT", tr("Checked bridges")),
            parameters.define_table("UNRECOGNISED", tr("Unrecognised values")),
            parameters.define_report(),
            parameters.define_output_file(
                "OUTPUT_SETUP", tr("Saved setup"), parameters.JSON_FILTER
            ),
        ]

    def run_algorithm(self, run: AlgorithmRun) -> dict[str, Any]:
        source = open_source(run.get_input())
        reader = map_attributes(source, read_mapping_options(run))
        audit = _audit_layer(source, reader, run.progress.create_subrange(0, 0.45))
        issues = audit.find_duplicates()
        if is_georeferenced(source):
            sites = read_sites(source, None, run.progress.disable_reporting())
            issues |= find_position_issues(sites.warnings, sites.degrees)
        unrecognised = audit.list_unrecognised_values()

        types = audit.select_field_types(reader.value_sources)
        label_field = source.find_code_field() or source.find_name_field()
        label_index = source.get_field_index(label_field) if label_field else None
        examples: dict[str, list[str]] = {issue: [] for issue in issues}
        run.setups.record_checked_fields(reader.mapping, reader.value_sources)
        superseded = list_superseded_fields(source.headers, reader.mapping, reader.value_sources)
        with open_sink(run, source, {**types, PROBLEMS_FIELD: str}, superseded=superseded) as sink:
            for batch in source.iter_batches(run.progress.create_subrange(0.45, 1)):
                bridges = reader.read_batch(batch)
                columns = {
                    name: _format_column(bridges, name, kind) for name, kind in types.items()
                }
                columns[PROBLEMS_FIELD] = format_row_issues(bridges, issues, batch.row_slice)
                sink.write(batch, columns)
                for issue, mask in issues.items():
                    max_count = MAX_DISPLAYED_ROWS - len(examples[issue])
                    rows = np.flatnonzero(mask[batch.row_slice])[:max_count]
                    examples[issue] += _get_row_labels(batch, rows.tolist(), label_index)

        fields = create_table_fields("attribute", "value", "means", "count", "suggestion")
        words = [[name, value, None, *rest] for name, value, *rest in unrecognised]
        write_rows(run, "UNRECOGNISED", fields, words)
        log_notes(run, audit.notes)
        for issue, mask in issues.items():
            if mask.any():
                run.log_warning(f"{PROBLEMS_FIELD}: {tr(issue)} ({mask.sum()})")
        message = translatable("{ready} of {count} bridges can be classified as they are.")
        run.log_info(tr(message, ready=audit.ready_count, count=audit.row_count))
        if path := run.register_output_file("REPORT"):
            descriptions = {name: item.description for name, item in reader.value_sources.items()}
            used = {index for item in reader.value_sources.values() for index in item.fields}
            unused = [name for index, name in enumerate(source.fields.names()) if index not in used]
            page = render_inventory_report(
                source.name, audit, descriptions, unused, issues, examples, unrecognised
            )
            write_page(path, page)
        if path := run.register_output_file("OUTPUT_SETUP"):
            setup = infer_label_columns(reader.mapping.build_full_setup(), source.headers.values())
            replace(setup, table=getattr(source, "table_setup", setup.table)).save(path)
        return {"READY": audit.ready_count, "UNKNOWN_WORDS": len(unrecognised)}


def _audit_layer(source: Layer, reader: AttributeReader, progress: Progress) -> InventoryAudit:
    headers = list(source.headers.values())
    indexes = [index for index in range(len(source.fields)) if index != source.key_field]
    setup = reader.mapping.build_explicit_setup()
    code_indexes = [index for index in indexes if is_code_header(headers[index], setup)]
    audit = InventoryAudit()
    for batch in source.iter_batches(progress):
        columns = [batch.get_column(index) for index in indexes]
        if is_georeferenced(source):
            columns += np.nan_to_num(extract_coordinates(source, batch)).T.tolist()
        codes = [batch.get_column(index) for index in code_indexes]
        audit.add_batch(reader.read_batch(batch), codes, columns)
    if not audit.row_count:
        raise BridgeRiskError(tr("There are no bridges to check. Choose an INPUT that has rows."))
    return audit


def _get_row_labels(batch: FeatureBatch, rows: Sequence[int], label_index: int | None) -> list[str]:
    """Return the field `label_index` of the `rows` of `batch`, or else their row numbers."""
    if not rows:
        return []
    cells = [None] * len(batch) if label_index is None else batch.get_column(label_index)
    return [convert_to_text(cells[row]) or f"#{batch.start + row + 1}" for row in rows]


def _format_column(bridges: BridgeBatch, name: str, field_type: type) -> ColumnValues:
    values = bridges.values[name]
    return (
        format_cells(ATTRIBUTES[name], values) if field_type is str else get_exact_numbers(values)
    )
