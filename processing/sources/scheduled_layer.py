"""When each classified bridge was inspected, and its due date, next step and special causes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...model.common.messages import BridgeRiskError, tr, translatable
from ...model.common.progress import Progress
from ...model.inference.provenance import get_stored_rulebook
from ...model.inspections import records
from ...model.inspections.current_values import (
    OUTCOME_ATTRIBUTES,
    flag_findings,
    flag_inspection_cells,
    is_future,
)
from ...model.inspections.observations import INSPECTION, MIN_DAY
from ...model.mapping.column_reader import ColumnReader
from ...model.mapping.countries import is_us_inventory
from ...model.parsing.dates import (
    NO_DAY,
    find_inspection_date_columns,
    format_date,
    parse_date_column,
)
from ...model.planning import due_dates
from ...model.planning.due_dates import (
    ClassConstraints,
    concatenate_constraints,
    find_constraints,
    raise_estimates,
)
from ...model.planning.inspection_plan import rank_by_risk
from ...model.rules.eligibility import find_unmet_requirements
from ...model.schema.attributes import ALTERNATIVE_ROUTES, POST_TENSIONED, STRATEGIC
from ...model.schema.bridge_batch import BridgeBatch
from ...model.schema.bridge_key import BridgeKeys
from ...model.schema.result_fields import CONFLICT
from ...model.schema.risks import SEISMIC
from ...model.schema.tokenization import convert_to_text
from ..framework.geometry import sample_coordinates
from ..framework.layer import Layer
from ..framework.value_sources import ValueSource
from .classified_layer import ClassifiedLayer

_SITE_FLAGS = ("near_slide", "in_flood")
_MAX_LOGGED_WARNINGS = 20  # CALENDAR lists them all
_STATUS_ATTRIBUTES = (*OUTCOME_ATTRIBUTES, POST_TENSIONED.name, ALTERNATIVE_ROUTES.name)


@dataclass(frozen=True)
class InspectionStatus:
    """The inputs of plans and due dates, as arrays of shape (row_count,)."""

    last_dates: NDArray[np.datetime64]  # NaT where unknown
    is_inspected: NDArray[np.bool_]
    is_post_tensioned: NDArray[np.bool_]
    has_no_alternative: NDArray[np.bool_]
    is_understated: NDArray[np.bool_]  # a combined class lacks its seismic part
    is_raised: NDArray[np.bool_]  # the attributes allow only higher classes than the stored one
    has_conflict: NDArray[np.bool_]
    constraints: ClassConstraints


def read_inspection_status(
    bridges: ClassifiedLayer,
    value_sources: Mapping[str, ValueSource],
    progress: Progress,
    last_field: str = "",
    as_of: date | None = None,
) -> InspectionStatus:
    """Read `bridges` with `value_sources`, and raise its estimates to the lowest feasible class.

    `last_field` holds the census's inspection dates; if empty, it is found by its header.
    """
    layer, risk = bridges.layer, bridges.risk
    rulebook = get_stored_rulebook(layer.metadata, bridges.prefix)
    date_fields = _list_date_fields(layer.fields.names(), last_field)
    batch_constraints = []
    batch_values = [np.empty((len(_STATUS_ATTRIBUTES), 0), dtype=np.int64)]
    batch_flags = [np.empty(0, dtype=bool)]

    def add_batch(batch: BridgeBatch) -> None:
        batch_constraints.append(find_constraints(rulebook, risk, batch))
        batch_values.append(np.array([batch.values[name] for name in _STATUS_ATTRIBUTES]))
        unmet = np.any(list(find_unmet_requirements(batch, SEISMIC.requires).values()), axis=0)
        batch_flags.append(unmet & ~batch.is_exact("recorded_class"))  # no seismic class

    required_sources = {
        **value_sources,
        **bridges.find_result_sources("audit"),
        **{f"date:{field}": bridges.create_field_source(field) for field in date_fields},
        **bridges.find_field_sources(records.OTHER_FIELD),
    }
    bridges.read(progress, required_sources, with_labels=True, on_attributes=add_batch)
    values = dict(zip(_STATUS_ATTRIBUTES, np.hstack(batch_values)))
    sources = bridges.validator.attributes.value_sources
    # A constant is an assumption, not a finding.
    outcomes = {
        name: values[name]
        for name in OUTCOME_ATTRIBUTES
        if name in sources and not sources[name].is_constant
    }
    history = {records.OTHER_FIELD: bridges.columns.get(records.OTHER_FIELD, ())}
    has_finding = flag_findings(outcomes, history, len(bridges.estimates))
    is_inspected = has_finding | bridges.estimates.recorded
    constraints = concatenate_constraints(batch_constraints)
    is_raised = constraints.min_level > bridges.estimates.level
    bridges.estimates = raise_estimates(bridges.estimates, constraints.min_level)
    audit = np.array(bridges.columns.get("audit", ""), dtype=object)
    # The highest class is marked for a recorded part, even where its other parts are estimated.
    has_record = bridges.estimates.recorded | bool(risk.highest_of)
    last_dates = np.full(len(bridges.estimates), NO_DAY)
    for field in date_fields:
        days, has_inspection = _parse_dates(layer, field, bridges.columns[f"date:{field}"], as_of)
        last_dates = np.fmax(last_dates, days)
        is_inspected |= has_inspection
    for name, part in records.parse_observations(history[records.OTHER_FIELD]).items():
        if name in OUTCOME_ATTRIBUTES:
            vague = part.take((part.source == INSPECTION) & (part.earliest > MIN_DAY))
            # NaT is the minimum integer.
            np.maximum.at(last_dates.view(np.int64), vague.row, vague.earliest.view(np.int64))
    return InspectionStatus(
        last_dates,
        is_inspected,
        values[POST_TENSIONED.name] == POST_TENSIONED.encode_mask(["Yes"]),
        values[ALTERNATIVE_ROUTES.name] == ALTERNATIVE_ROUTES.encode_mask(["No"]),
        is_understated=np.hstack(batch_flags) & (SEISMIC.name in risk.highest_of),
        is_raised=is_raised,
        has_conflict=(audit == CONFLICT) & has_record,
        constraints=constraints,
    )


def _list_date_fields(names: Sequence[str], last_field: str) -> list[str]:
    if not last_field:
        return find_inspection_date_columns(names, allow_generic=False)
    has_merged_dates = records.DATE_FIELD in names and last_field != records.DATE_FIELD
    return [last_field, records.DATE_FIELD] if has_merged_dates else [last_field]


def _parse_dates(
    layer: Layer, field: str, cells: Sequence[Any], as_of: date | None
) -> tuple[NDArray[np.datetime64], NDArray[np.bool_]]:
    """Return the dates in `cells`, and which cells indicate an inspection, dated or not.

    A year or a month gives its first day, so that no due date is too late.
    """
    is_us = is_us_inventory(sample_coordinates(layer), layer.fields.names())
    column = parse_date_column(cells, field, is_us=is_us, as_of=as_of)
    # The merge has validated insp_date against its own AS_OF.
    is_mistyped = is_future(column, as_of) & (field != records.DATE_FIELD)
    days = np.where(is_mistyped, NO_DAY, column.earliest)
    is_inspected = flag_inspection_cells(column, cells)
    if unparsed_rows := np.flatnonzero(is_inspected & np.isnat(days)).tolist():
        message = tr(
            "Dates in '{field}' that are not understood, such as '{value}': {count}.",
            field=field,
            value=convert_to_text(cells[unparsed_rows[0]]),
            count=len(unparsed_rows),
        )
        layer.task.log_warning(message)
    return days, is_inspected


class ScheduledLayer:
    """Reads `bridges` with `value_sources`, and computes their due dates as of `as_of`.

    `last_field` holds the census's inspection dates; if empty, it is found by its header.
    Arrays have shape (row_count,), except the row lists.
    """

    def __init__(
        self,
        bridges: ClassifiedLayer,
        value_sources: Mapping[str, ValueSource],
        intervals: NDArray[np.int64],
        as_of: date,
        progress: Progress,
        last_field: str = "",
    ) -> None:
        self.bridges = bridges
        self.intervals = intervals
        flag_sources = bridges.find_field_sources(*_SITE_FLAGS)
        value_sources = {**value_sources, **flag_sources, **bridges.find_result_sources("source")}
        status = read_inspection_status(bridges, value_sources, progress, last_field, as_of)
        _require_no_future_inspections(bridges, status, as_of)
        self.status = status
        level = status.constraints.get_due_levels(bridges.estimates.level)
        self.has_overall_class = status.constraints.overall_level >= 0
        self.schedule = due_dates.build_schedule(
            level, status.last_dates, status.is_inspected, intervals, as_of
        )
        sources = np.array(bridges.columns["source"], dtype=object)
        is_overall = bridges.risk.name == "overall"
        is_final = is_overall & (sources != "estimated") & ~status.has_conflict
        self.steps = due_dates.format_next_steps(self.schedule, is_final | self.has_overall_class)
        flags = {"post_tensioned": status.is_post_tensioned}
        for name, source in flag_sources.items():
            parsed = ColumnReader(STRATEGIC, source.column, {}).read(bridges.columns[name])
            flags[name] = parsed.values[STRATEGIC.name] == STRATEGIC.encode_mask(["Yes"])
        self.special_causes = due_dates.format_special_causes(flags)
        self.listed_rows = self._list_unique_rows(bridges.keys)
        self.special_rows = self.listed_rows[self.special_causes[self.listed_rows].astype(bool)]

    def _list_unique_rows(self, keys: BridgeKeys) -> NDArray[np.intp]:
        """List the rows by due date and then risk, with one row for each bridge key and cause."""
        order = rank_by_risk(self.bridges.estimates, key_rank=keys.rank_rows())
        order = order[np.argsort(self.schedule.due[order], kind="stable")]
        bridges = keys.of_row.tolist()
        first_rows: dict[object, int] = {}
        for row in order.tolist():
            key = (bridges[row], self.special_causes[row]) if bridges[row] >= 0 else row
            first_rows.setdefault(key, row)
        return np.array(list(first_rows.values()), dtype=np.intp)

    def list_rows_in_states(self, *states: str) -> NDArray[np.intp]:
        is_selected = np.any([self.schedule.state == state for state in states], axis=0)
        return self.listed_rows[is_selected[self.listed_rows]]

    def get_columns(self, rows: NDArray[np.intp]) -> list[NDArray[Any]]:
        """Return the values of the schedule's fields for `rows`."""
        schedule = self.schedule
        columns = (schedule.due, schedule.state, schedule.months, self.steps, self.special_causes)
        return [column[rows] for column in columns]

    def group_warnings(self) -> dict[str, NDArray[np.intp]]:
        """Group the listed rows whose due date may be missing or late, by message."""
        undated, no_class = map(self.list_rows_in_states, (due_dates.UNDATED, due_dates.NO_CLASS))
        return {
            tr("Inspected, but the date is unknown. Add it."): undated,
            tr("Inspected, but has no class. Complete its data."): no_class,
            **self._group_conflicts(),
        }

    def _group_conflicts(self) -> dict[str, NDArray[np.intp]]:
        """Group the listed rows whose record contradicts their attributes, by message."""
        constraints = self.status.constraints
        has_message = self.status.has_conflict | constraints.overall_message.astype(bool)
        conflict_text = tr("Its recorded class is impossible under its own data. Check both.")
        groups: dict[str, list[int]] = {}
        for row in self.listed_rows[has_message[self.listed_rows]].tolist():
            is_conflict = self.status.has_conflict[row]
            conflict_message = constraints.conflict_message[row] if is_conflict else None
            details = dict.fromkeys((conflict_message, constraints.overall_message[row]))
            sentences = [conflict_text] if is_conflict else []
            sentences += [f"{detail}." for detail in details if detail]
            groups.setdefault(" ".join(sentences), []).append(row)
        return {text: np.array(rows) for text, rows in groups.items()}

    def log_summary(self) -> None:
        task = self.bridges.task
        task.log_info(f"{due_dates.format_intervals(self.intervals)}.")
        counts = (
            f"{tr(label)}: {len(self.list_rows_in_states(state))}"
            for state, label in due_dates.STATES.items()
        )
        task.log_info(f"{'. '.join(counts)}.")
        task.log_info(f"{tr('Bridges that need a special inspection')}: {len(self.special_rows)}.")
        if np.isnat(self.status.last_dates).all():
            task.log_warning(
                tr("No bridge has a date of inspection. Run 'Add inspections', or choose LAST.")
            )
        for text, rows in list(self.group_warnings().items())[:_MAX_LOGGED_WARNINGS]:
            if rows.size:
                name = self.bridges.get_label(int(rows[0]))
                template = translatable("{name}, and {count} in all: {doubt}")
                task.log_warning(tr(template, name=name, count=rows.size, doubt=text))


def _require_no_future_inspections(
    bridges: ClassifiedLayer, status: InspectionStatus, as_of: date
) -> None:
    future_rows = np.flatnonzero(status.last_dates > np.datetime64(as_of))
    if future_rows.size:
        message = tr(
            "Bridges whose last inspection is after AS_OF: {count}, such as {name} on {day}. "
            "Correct the dates, or choose a later AS_OF.",
            count=future_rows.size,
            name=bridges.get_label(int(future_rows[0])),
            day=format_date(status.last_dates[future_rows[0]].item()),
        )
        raise BridgeRiskError(message)
