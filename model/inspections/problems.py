"""Diagnostics for the inspection and census rows that a merge did not use completely."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from ..common.messages import BridgeRiskError, tr, translatable
from ..parsing.dates import DateStatus, format_date
from ..schema.bridge_key import AMBIGUOUS, CONTRADICTED, NO_CODE, NOT_FOUND
from ..schema.display_labels import get_attribute_label, get_value_label
from ..schema.field_registry import TABLE_FIELDS
from ..schema.tokenization import convert_to_text
from .census_update import AttributeUpdate
from .detail_columns import Problem
from .merge import MergeConflict
from .table_rows import TableRows

PROBLEM_LABELS = TABLE_FIELDS["problem"].value_labels
_CODE_KINDS = {
    NO_CODE: "no_code",
    NOT_FOUND: "unmatched_code",
    AMBIGUOUS: "ambiguous_code",
    CONTRADICTED: "contradicted_code",
}
_DATE_DETAILS = {
    "not_visited": translatable("The row has no date and no finding."),
    "missing_date": translatable("The row has no date, and is not used."),
    "unreadable_date": translatable("'{day}' is not a certain date. The row is not used."),
    "future_date": translatable("'{day}' is after {as_of}. The row is not used."),
    "vague_date": translatable(
        "'{day}' is read as a date range. The row's findings are used, but it sets no date of "
        "inspection."
    ),
}
_NOT_COUNTED = translatable("The row does not count as an inspection.")


class MergeProblem(NamedTuple):
    table: str
    row: int
    code: str | None
    name: str | None
    kind: str  # a key of PROBLEM_LABELS
    detail: str

    @property
    def bridge(self) -> str:
        return " – ".join(filter(None, (self.code, self.name)))


def find_problems(
    tables: Sequence[TableRows],
    names: Sequence[Any],
    conflicts: Sequence[MergeConflict],
    as_of: date,
) -> list[MergeProblem]:
    """List the problems of `tables` in row order. `names` holds each bridge's name."""
    problems = []
    start = 0
    for table in tables:
        table_problems = [
            *_iter_row_problems(table, as_of),
            *_iter_value_problems(table),
            *table.details.iter_problems(table.dates),
            *_iter_conflict_problems(table, conflicts, start),
        ]
        numbers = table.row_numbers.tolist()
        bridges = table.records.bridge.tolist()
        problems += [
            MergeProblem(
                table.name,
                numbers[row],
                convert_to_text(table.match.columns.codes[row]) or None,
                (convert_to_text(names[bridges[row]]) or None) if bridges[row] >= 0 else None,
                kind,
                detail,
            )
            for row, kind, detail in sorted(table_problems)
        ]
        start += len(table.records)
    return problems


def summarise_problems(problems: Sequence[MergeProblem]) -> list[str]:
    """Return, for each kind in `problems`, a sentence with its count and its first row."""
    first = {problem.kind: problem for problem in reversed(problems)}
    return [
        tr(
            "{problem}: {count}. The first is row {row} of '{table}'. {detail}",
            problem=tr(PROBLEM_LABELS[kind]),
            count=count,
            row=first[kind].row,
            table=first[kind].table,
            detail=first[kind].detail,
        )
        for kind, count in Counter(problem.kind for problem in problems).most_common()
    ]


def create_no_usable_row_error(problems: Sequence[MergeProblem]) -> BridgeRiskError:
    cause = tr("No row of INSPECTIONS can be used, so nothing was written.")
    return BridgeRiskError(" ".join([cause, *summarise_problems(problems)]))


def _iter_row_problems(table: TableRows, as_of: date) -> Iterator[Problem]:
    bridges = table.records.bridge
    for row in np.flatnonzero(bridges < 0).tolist():
        yield row, _CODE_KINDS[bridges[row]], table.match.describe_failure(row)
    status = table.dates.status
    has_findings = table.has_findings
    is_unvisited = (status <= DateStatus.PLACEHOLDER) & ~has_findings & ~table.is_incomplete
    is_future = table.dates.earliest > np.datetime64(as_of)
    is_vague = (status > DateStatus.EXACT) & has_findings
    conditions = {
        "not_visited": is_unvisited,
        "missing_date": status == DateStatus.BLANK,
        "future_date": is_future,
        "vague_date": is_vague,
        "unreadable_date": status != DateStatus.EXACT,
    }
    kinds = np.select(list(conditions.values()), range(len(conditions)), -1)
    kinds[table.details.is_redated] = -1
    if table.answers:
        is_undated = (status <= DateStatus.PLACEHOLDER) & ~is_unvisited
        kinds[is_undated] = -1
        detail = tr("The level is used, but without its date it sets no date of inspection.")
        rows = np.flatnonzero(is_undated & table.records.has_findings & (bridges >= 0))
        yield from ((row, "vague_date", detail) for row in rows.tolist())
    limit = format_date(as_of)
    for index, kind in enumerate(conditions):
        template = tr(_DATE_DETAILS[kind])
        for row in np.flatnonzero(kinds == index).tolist():
            day = convert_to_text(table.date_cells[row])
            yield row, kind, template.format(as_of=limit, day=day)


def _iter_value_problems(table: TableRows) -> Iterator[Problem]:
    suffixes = ("", f" {tr(_NOT_COUNTED)}")
    is_incomplete = table.is_incomplete.tolist()
    for name, column in table.rejected.items():
        template = translatable("{name}: '{value}' is not understood, and is not used.")
        label = get_attribute_label(name)
        details = [tr(template, name=label, value=text) for text in column.texts]
        for row in np.flatnonzero(column.positions).tolist():
            detail = details[column.positions[row]] + suffixes[is_incomplete[row]]
            yield row, "unreadable_value", detail
    for row, detail in table.action_errors.items():
        yield row, "unreadable_value", detail
    for header, is_filled in table.unread_findings.items():
        detail = tr(
            "The column '{field}' is not read. Name it in COLUMNS, as in {field}=defect_level "
            "or {field}=ignore.",
            field=header,
        )
        for row in np.flatnonzero(is_filled & table.is_incomplete).tolist():
            yield row, "unread_finding", detail + suffixes[1]


def _iter_conflict_problems(
    table: TableRows, conflicts: Sequence[MergeConflict], start: int
) -> Iterator[Problem]:
    for conflict in conflicts:
        rows = conflict.rows - start
        indexes = np.flatnonzero((rows >= 0) & (rows < len(table.records)))
        values = table.records.get_column(conflict.attribute).get_cells(rows[indexes])
        pairs = list(zip(values, conflict.retained.get_cells(indexes)))
        details = {pair: _format_conflict(conflict, *pair) for pair in set(pairs)}
        for row, pair in zip(rows[indexes].tolist(), pairs):
            yield row, "disagreement", details[pair]


def _format_conflict(conflict: MergeConflict, value: str, retained: str | None) -> str:
    if retained:
        text = translatable(
            "{name}: {value} here, but another row of the same day differs. The worse, {other}, "
            "is used."
        )
    else:
        text = translatable(
            "{name}: {value} here, but another row of the same day differs. Neither is used."
        )
    value, other = map(get_value_label, (value, retained or ""))
    detail = tr(text, name=get_attribute_label(conflict.attribute), value=value, other=other)
    return f"{detail} {_describe_override(conflict.attribute)}"


def _describe_override(name: str) -> str:
    return tr("To override it, type the value in the output's field {field}.", field=name)


def list_census_problems(updates: Mapping[str, AttributeUpdate]) -> list[Problem]:
    """Return the row index, the kind and the detail of each edit and each unknown order."""

    @cache
    def describe_edit(name: str, *values: str | None) -> str:
        previous, value, current = (get_value_label(text or "–") for text in values)
        return tr(
            "{name}: edited from '{previous}' to '{value}'. The current value is '{current}'.",
            name=get_attribute_label(name),
            previous=previous,
            value=value,
            current=current,
        )

    @cache
    def describe_order(name: str, other: str, current: str) -> str:
        detail = tr(
            "{name}: the dates do not show whether {current} or {other} is newer. {current} is "
            "used.",
            name=get_attribute_label(name),
            other=get_value_label(other),
            current=get_value_label(current),
        )
        return f"{detail} {_describe_override(name)}"

    problems = set()
    for name, (values, _, overruled, edits) in updates.items():
        for row, previous, text in edits:
            problems.add((row, "edited_value", describe_edit(name, previous, text, values[row])))
        for row, other in zip(overruled.row.tolist(), overruled.value):
            problems.add((row, "unknown_order", describe_order(name, other, values[row])))
    return sorted(problems)
