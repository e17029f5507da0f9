"""The register of a classified layer: a workbook of its census, classes and open questions."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date

import numpy as np

from ...model.common.messages import tr
from ...model.common.progress import Progress
from ...model.explanation.changes import concatenate_batches
from ...model.inference.provenance import get_stored_risk, get_stored_rulebook, list_prefixes
from ...model.inspections.records import DATE_FIELD
from ...model.io.xlsx_writer import SheetColumn
from ...model.parsing.dates import parse_date_column
from ...model.reports import register
from ...model.reports.census_form import FORM_HEADERS, IOP_HEADER, ROLE_HEADERS, format_census
from ...model.rules.supersession import resolve_records
from ...model.schema.attribute_types import OWNER
from ...model.schema.attributes import DEFECT_LEVEL, list_attributes_known_from
from ...model.schema.bridge_batch import BridgeBatch
from ..framework.layer import Layer
from ..framework.value_sources import ValueSource
from ..sources.classified_layer import ClassifiedLayer
from .plan_workbook import BridgeWorkbook


def write_register(path: str, bridges: ClassifiedLayer, model_name: str, progress: Progress) -> int:
    """Write the register of `bridges`, and return the number of its questions.

    It also holds the layer's other results, except scenarios, and its other recorded classes.
    """
    layer = bridges.layer
    # The census's header lets the merge select the same code among several.
    code_field = bridges.label_fields.get("code")
    owner_field = layer.find_role_fields(infer=False).get("owner", "")
    workbook = BridgeWorkbook(bridges, [code_field] if code_field else [], [owner_field])
    form_fields = _select_form_fields(layer)
    value_sources = {key: bridges.create_field_source(name) for key, name in form_fields.items()}
    value_sources |= workbook.list_value_sources()
    registered, batches = _read_class(bridges, value_sources, progress.create_subrange(0, 0.3))
    classes = [registered]
    for prefix in list_prefixes(layer.fields.names()):
        risk = get_stored_risk(layer.metadata, prefix)
        rulebook = get_stored_rulebook(layer.metadata, prefix)
        is_standard = risk.name in rulebook.risks and risk.prefix == prefix.lower()
        if is_standard and risk.name != bridges.risk.name:
            other = bridges.with_prefix(prefix)
            classes.append(_read_class(other, {}, progress.disable_reporting())[0])
    census = concatenate_batches(batches)
    rulebook = get_stored_rulebook(layer.metadata, bridges.prefix)
    names = {item.risk.name for item in classes}
    classes += [
        register.register_records(rulebook, risk, census.add_missing_attributes(rulebook.extras))
        for risk in rulebook.risks.values()
        if risk.name not in names
        and risk.recorded in list_attributes_known_from(OWNER)
        and census.is_exact(risk.recorded).any()
    ]

    rows = np.arange(len(bridges.ids))
    blank = [None] * len(rows)
    register_sheet = [
        SheetColumn(IOP_HEADER, bridges.columns.get(IOP_HEADER, blank)),
        *(item for item in workbook.build_identity_columns(rows) if item.header != IOP_HEADER),
        *(SheetColumn(name, bridges.columns.get(name, blank)) for name in ROLE_HEADERS.values()),
        *(column for item in classes for column in item.build_columns()),
        *_build_census_columns(bridges, batches),
    ]
    questions = register.merge_questions(classes)
    rows = rows[np.any([np.zeros(len(rows), dtype=bool), *questions.values()], axis=0)]
    if uncoded_count := int((bridges.keys.of_row[rows] < 0).sum()):
        message = tr(
            "Bridges with questions but no code, whose answers cannot be added: {count}.",
            count=uncoded_count,
        )
        layer.task.log_warning(message)
    # An answer that narrows a range of levels belongs to the inspection that gave the range.
    dates = parse_date_column(bridges.columns.get(DATE_FIELD, blank), DATE_FIELD).exact_days
    has_range = ~census.is_unknown(DEFECT_LEVEL.name) & ~census.is_exact(DEFECT_LEVEL.name)
    date_cells = np.where(has_range, dates.astype(object), np.array(None))[rows].tolist()
    question_sheet = [
        *workbook.build_identity_columns(rows),
        *register.build_question_columns(questions, rows, date_cells, date.today()),
    ]
    sheets = {tr("Register"): register_sheet, tr("Questions"): question_sheet}
    about = [(tr(label), tr(text)) for label, text in register.REGISTER_NOTES.items()]
    risks = [item.risk for item in classes]
    workbook.write(
        path, tr("Register"), sheets, about, model_name, progress.create_subrange(0.5, 1), "", risks
    )
    return sum(int(flags.sum()) for flags in questions.values())


def _select_form_fields(layer: Layer) -> dict[str, str]:
    """Return the field of each of the form's identifiers, and of the inspection date."""
    fields = {DATE_FIELD: DATE_FIELD} if DATE_FIELD in layer.fields.names() else {}
    headers = {"iop": IOP_HEADER, **ROLE_HEADERS}
    roles = layer.find_role_fields()
    return fields | {header: roles[role] for role, header in headers.items() if role in roles}


def _read_class(
    bridges: ClassifiedLayer, value_sources: dict[str, ValueSource], progress: Progress
) -> tuple[register.RegisteredClass, list[BridgeBatch]]:
    """Read `bridges` with `value_sources`. Also return its attributes, without superseded ones."""
    rulebook = get_stored_rulebook(bridges.layer.metadata, bridges.prefix)
    batches = []
    parts = []

    def add_batch(batch: BridgeBatch) -> None:
        batch = resolve_records(rulebook, batch.add_missing_attributes(rulebook.extras)).bridges
        batches.append(batch)
        parts.append(register.list_questions(rulebook, bridges.risk, batch))

    value_sources = {**value_sources, **bridges.find_result_sources("source", "audit")}
    bridges.read(progress, value_sources, with_labels=True, on_attributes=add_batch)
    names = parts[0] if parts else ()
    questions = {name: np.concatenate([part[name] for part in parts]) for name in names}
    registered = register.register_results(
        bridges.risk, bridges.estimates, bridges.columns, questions
    )
    return registered, batches


def _build_census_columns(
    bridges: ClassifiedLayer, batches: Sequence[BridgeBatch]
) -> list[SheetColumn]:
    parts = list(map(format_census, batches))
    sources = bridges.validator.attributes.value_sources
    columns = []
    for name, header in FORM_HEADERS.items():
        if name in sources and sources[name].is_constant:
            header = tr("{header} (assumed for every bridge)", header=header)
        columns.append(SheetColumn(header, [cell for part in parts for cell in part[name]]))
    return columns
