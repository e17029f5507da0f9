"""Shared by `train`, `search` and `evaluate`: reads the labelled bridges and writes the outputs."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ...model.common.files import create_write_error
from ...model.common.messages import tr
from ...model.common.optional_packages import import_modules
from ...model.common.progress import Progress
from ...model.inference.model_file import save
from ...model.inspections.current_values import find_date_columns
from ...model.reports.evaluation_summary import (
    describe_findings,
    describe_procedure,
    list_study_warnings,
)
from ...model.reports.html_page import write_page
from ...model.reports.training_report import (
    build_export_table,
    describe_missing_figures,
    render_training_report,
    write_csv,
)
from ...model.rules.rulebook import Rulebook
from ...model.schema.attribute_types import INSPECTION, OWNER, Attribute
from ...model.schema.attributes import LABEL, list_attributes_known_from
from ...model.training.dataset import Dataset, LabelColumns, build_dataset, find_position_headers
from ...model.training.labels import LabelRisk, get_label_attribute, resolve_training_risk
from ...model.training.study import Study
from ..framework.algorithm_run import AlgorithmRun
from ..framework.geometry import read_points
from ..framework.layer import Layer
from ..sources.attribute_reader import create_forbidden_input_error, map_attributes
from ..sources.mapping_log import log_notes
from ..sources.result_validation import LostSetupCheck
from .input_wiring import read_mapping_options

AUTO_RISK = "auto"


def register_output_files(run: AlgorithmRun, *names: str) -> dict[str, str]:
    """Return the paths of the outputs `names` that are set. Raise early if one is unwritable."""
    paths = {name: path for name in names if (path := run.register_output_file(name))}
    for path in paths.values():
        if Path(path).is_dir() or not Path(path).parent.is_dir():
            raise create_write_error(
                path, tr("its folder does not exist, or it is a folder itself")
            )
    if "REPORT" in paths:
        import_modules("jinja2")
        if reason := describe_missing_figures():
            run.log_warning(reason)
    return paths


def resolve_label_risk(
    run: AlgorithmRun, layer: Layer, rulebook: Rulebook | None = None
) -> LabelRisk:
    return resolve_training_risk(
        layer.get_field_name(run.get_string("LABEL")), get_risk_parameter(run), rulebook
    )


def _read_labels(run: AlgorithmRun, layer: Layer, header: str) -> LabelColumns:
    progress = run.progress.disable_reporting()
    group = run.get_string("GROUP")
    code = layer.find_code_field()
    coordinates = [] if layer.has_geometry else find_position_headers(layer.fields.names())
    fields = layer.find_qualifier_fields(layer.find_name_field()) if code else {}
    date_fields = find_date_columns(layer.fields.names())
    names = [header, group, code, *coordinates, *fields.values(), *date_fields]
    if layer.has_geometry:
        _, points, columns = read_points(layer, names, progress)
        positions = points.T.tolist()
    else:
        _, columns = layer.read_rows(names, progress)
        positions = [columns[name] for name in coordinates]
    labels = layer.decode_cells(layer.get_field_index(header), columns[header])
    codes = columns.get(code or "", ())
    qualifiers = {role: columns[field] for role, field in fields.items()}
    dates = {name: columns[name] for name in date_fields}
    return LabelColumns(header, labels, columns.get(group, ()), codes, positions, qualifiers, dates)


def read_dataset(
    run: AlgorithmRun,
    layer: Layer,
    risk: LabelRisk,
    extras: Sequence[Attribute] = (),
    required_names: tuple[str, ...] | None = None,
) -> Dataset:
    """Read the attributes and the LABEL of `layer`. Raise if an input reads the label's field."""
    header = layer.get_field_name(run.get_string("LABEL"))
    extras = [*risk.rulebook_attributes, *extras]
    fields = {extra.name: extra.name for extra in extras if extra.name in layer.fields.names()}
    label = get_label_attribute(risk.risk)
    options, sources = read_mapping_options(run), {**fields, LABEL.name: header}
    attributes = map_attributes(layer, options, extras=[label, *extras], extra_sources=sources)
    LostSetupCheck(layer, (), attributes.mapping.needs_setup()).require_setup()
    label_readers = [
        name
        for name, value_source in attributes.value_sources.items()
        if layer.get_field_index(header) in value_source.fields
    ]
    for name in set(label_readers) - {LABEL.name, *list_attributes_known_from(INSPECTION, OWNER)}:
        raise create_forbidden_input_error(name, header)
    bridges = attributes.read_all(run.progress.create_subrange(0, 0.05)).clear_attributes(
        set(label_readers) - {LABEL.name, risk.risk.recorded}  # `build_dataset` clears the record
    )
    log_notes(run, bridges.notes.count_notes())
    return build_dataset(bridges, _read_labels(run, layer, header), risk, required_names)


def write_outputs(
    run: AlgorithmRun, study: Study, paths: dict[str, str], progress: Progress
) -> dict[str, Any]:
    """Write `paths`, log the evaluation, and return the scores."""
    if "REPORT" in paths:
        write_page(paths["REPORT"], render_training_report(study, progress))
    if "EXPORT" in paths:
        write_csv(paths["EXPORT"], build_export_table(study))
    if "OUTPUT_MODEL" in paths:
        save(study.model, paths["OUTPUT_MODEL"])
    run.progress.report_fraction(1)
    sentences = [*describe_procedure(study), *describe_findings(study)]
    run.log_messages(sentences, list_study_warnings(study))
    return {name.upper(): value for name, value in study.scores.items()}


def get_risk_parameter(run: AlgorithmRun) -> str | None:
    name = run.get_enum("RISK")
    return None if name == AUTO_RISK else name
