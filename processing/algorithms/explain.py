"""The `explain` algorithm: the reasons for each class, and the trace of its calculation."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...model.common.messages import BridgeRiskError, tr, translatable, translatable_dict
from ...model.explanation.explainer import explain_classes, list_explanation_fields
from ...model.explanation.trace import TraceRow, build_traces
from ...model.inference.classifier import Model
from ...model.inference.provenance import format_other_revision, get_stored_risk, is_other_revision
from ...model.schema.bridge_batch import BridgeBatch
from ...model.schema.field_registry import EXPLANATION_FIELDS, get_field_types, select_fields
from ...model.schema.tokenization import convert_to_text
from ..framework import parameters
from ..framework.algorithm_run import AlgorithmRun
from ..framework.layer import FeatureBatch
from ..layouts.register_workbook import write_register
from ..sinks.writer import RowWriter
from ..sources.attribute_reader import map_model_attributes
from ..sources.classified_layer import ClassifiedLayer, create_estimates_reader
from ..sources.inputs import open_source
from ..sources.result_validation import ResultValidator
from ..styles.risk_style import style_risk
from .base import Algorithm
from .input_wiring import read_label_options, read_mapping_options, read_prefix
from .model_wiring import open_model_for_prefix, read_model_name
from .outputs import create_table_fields, open_row_writer, open_sink

_TRACE_BATCH_SIZE = 1000  # bridges; each has tens of trace rows


class Explain(Algorithm):
    key = "explain"
    group_id = "classify"
    title = translatable("Explain classes")
    keywords = "why reason hazard vulnerability exposure spiega perché"
    help_paragraphs = parameters.translatable_paragraphs(f"""
        Says why each bridge has its class, and what to find out next.

        For the seismic class, cer_hazard, cer_vulner and cer_expos are the most probable classes of
        hazard, vulnerability and exposure. cer_why gives the reasons, largest first, and what they
        suggest about the unknowns. cer_best and cer_worst are the classes that the unknowns still
        allow. cer_ask names the unknown that would narrow the answer most, and cer_desk the best
        one that needs no inspection. Other classes have their own prefix.

        A model that does not use the Guidelines' tables gets cer_effect instead of those classes:
        how far each attribute's value moves cer_score, compared with not knowing it.

        Give the model and the rulebook that you gave to 'Classify bridges'. A different result is
        refused.

        {parameters.SCREENING_ONLY}
    """)
    numeric_outputs = translatable_dict(
        NOT_EXPLAINED="Bridges that have changed since they were classified"
    )
    parameter_help = translatable_dict(
        TRACE="A table with a row for each step of each bridge: its inputs, its result or chances, "
        "and its source.",
        REGISTER="Each bridge's census, its classes with their sources, and the fewest answers "
        "that would make each the tables' own. Answer its second sheet, and give the workbook to "
        "'Add inspections'.",
    )

    def define_parameters(self) -> list[Any]:
        return [
            parameters.define_classified_bridges(),
            parameters.define_model(),
            parameters.define_rulebook(),
            parameters.define_prefix(),
            *parameters.define_mapping_parameters(),
            parameters.define_sink("OUTPUT", tr("Explained bridges")),
            parameters.skip_by_default(parameters.define_table("TRACE", tr("Trace"))),
            parameters.skip_by_default(parameters.define_workbook("REGISTER", tr("Register"))),
        ]

    def run_algorithm(self, run: AlgorithmRun) -> dict[str, Any]:
        prefix = read_prefix(run)
        register_path = run.register_output_file("REGISTER", ".xlsx")
        progress = run.progress.create_subrange(0, 0.7 if register_path else 1)
        title = get_stored_risk(run.setups.stored, prefix).label
        source = open_source(run.get_input())
        read_estimates = create_estimates_reader(source, prefix)
        model = open_model_for_prefix(run, prefix)
        reader = map_model_attributes(
            source, [model], read_mapping_options(run), repeated_prefix=prefix
        )
        validator = ResultValidator(source, prefix)

        names = list_explanation_fields(model)
        fields = get_field_types(select_fields(EXPLANATION_FIELDS, names), prefix)
        outdated = get_field_types(EXPLANATION_FIELDS, prefix)
        style = partial(style_risk, prefix=prefix, title=title)
        differing_count = estimated_count = 0
        with (
            _open_trace_writer(run, model) as trace_writer,
            open_sink(run, source, fields, style=style, dropped=outdated) as sink,
        ):
            for batch in source.iter_batches(progress):
                stored = read_estimates(batch)
                bridges = reader.read_batch(batch)
                validator.add_batch(batch, bridges)
                columns, differs = explain_classes(model, bridges, stored, run.progress)
                if trace_writer:
                    for rows in _iter_trace_rows(model, batch, bridges, np.flatnonzero(~differs)):
                        trace_writer.write(rows)
                sink.write(batch, {f"{prefix}_{name}": columns[name] for name in names})
                differing_count += int(differs.sum())
                estimated_count += int((stored.classified & ~stored.recorded).sum())
            message = tr(
                "For {count} bridges, this model and these fields do not give the result in the "
                "layer. Give the MODEL, TABLES and fields that classified them, or classify them "
                "again.",
                count=differing_count,
            )
            if 2 * differing_count > estimated_count:
                if is_other_revision(run.setups.stored, prefix, model):
                    message = format_other_revision(prefix)
                raise BridgeRiskError(message)
            validator.require_current(reads_attributes=True)
            if differing_count:
                run.log_warning(message)
            if register_path:
                results = ClassifiedLayer(source, prefix, read_label_options(run))
                model_name = read_model_name(run, prefix)
                progress = run.progress.create_subrange(0.7, 1)
                question_count = write_register(register_path, results, model_name, progress)
                run.log_info(tr("Questions in the register: {count}.", count=question_count))
        return {"NOT_EXPLAINED": differing_count}


def _open_trace_writer(run: AlgorithmRun, model: Model) -> AbstractContextManager[RowWriter | None]:
    if run.is_skipped("TRACE"):
        return nullcontext()
    if model.rulebook is None:
        raise BridgeRiskError(tr("MODEL uses no rulebook, so it has no trace. Leave TRACE empty."))
    fields = create_table_fields("row", "code", "name", "number", *TraceRow._fields)
    return open_row_writer(run, "TRACE", fields)


def _iter_trace_rows(
    model: Model, batch: FeatureBatch, bridges: BridgeBatch, rows: NDArray[np.intp]
) -> Iterator[list[list[Any]]]:
    """Yield batches of TRACE rows: one for each step of each of `rows` of `batch`."""
    layer = batch.layer
    label_columns = [
        batch.get_column(layer.get_field_index(field)) if field else None
        for field in (layer.find_code_field(), layer.find_name_field())
    ]
    for part in layer.task.progress.disable_reporting().iter_batches(rows, _TRACE_BATCH_SIZE):
        table = []
        for row, steps in zip(part.tolist(), build_traces(model, bridges.take(part))):
            labels = [cells and convert_to_text(cells[row]) for cells in label_columns]
            bridge = [batch.start + row + 1, *labels]
            table += [[*bridge, number, *step] for number, step in enumerate(steps, 1)]
        yield table
