"""One table of inspections, and which of its rows count as an inspection."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..common.arrays import factorise
from ..mapping.key_columns import TableMatch
from ..mapping.lookup import parse_value
from ..parsing.dates import DateColumn, DateStatus
from ..schema.attributes import DEFECT_LEVEL
from ..schema.tokenization import convert_to_text, is_unknown_marker, tokenize_text
from .current_values import OUTCOME_ATTRIBUTES
from .detail_columns import TableDetails
from .detail_rows import DetailRows
from .observations import INSPECTION, MIN_DAY, DateRange, Observations, create_observations
from .records import CategoricalColumn, InspectionRecords, flag_filled_rows

_OUTCOME_TOKEN = re.compile(
    r"esit[oi]|giudizio?|risultat[oi]|valutazione|voto|punteggio|difett\w*|degrado|conservazione"
    r"|condizion[ei]|gravita|grado|stato|classe?|cda"
    r"|outcome|results?|findings?|rating|condition|defects?|severity"
)
_WEATHER_TOKENS = {"meteo", "tempo", "atmosferiche", "meteorologiche", "weather"}
_MAX_SAMPLE_SIZE = 200  # distinct cells


class Answers(NamedTuple):
    """The answers to a register's questions that are no outcome, and belong to no inspection."""

    columns: Mapping[str, CategoricalColumn]  # by attribute
    asked_on: NDArray[np.datetime64]  # (row_count,): the date that they carry

    def complete_dates(self, dates: DateColumn) -> DateColumn:
        """Return `dates` with each blank as the range of all days up to `asked_on`."""
        is_blank = dates.status <= DateStatus.PLACEHOLDER
        return dates._replace(
            earliest=np.where(is_blank, MIN_DAY, dates.earliest),
            latest=np.where(is_blank, self.asked_on, dates.latest),
        )


@dataclass(frozen=True)
class TableRows:
    """One parsed table of inspections. Arrays have shape (row_count,)."""

    name: str
    records: InspectionRecords
    row_numbers: NDArray[np.int64]  # as displayed to the user
    match: TableMatch
    dates: DateColumn
    date_cells: Sequence[Any]
    rejected: Mapping[str, CategoricalColumn]  # by attribute: the cells that were not understood
    unread_findings: Mapping[str, NDArray[np.bool_]]  # by header, from flag_unread_findings
    column_labels: Mapping[str, str]  # by header: the label of what the column holds
    unread_headers: Sequence[str]  # the other headers
    details: TableDetails
    answers: Answers | None = None  # only for a register's questions
    # Only for a table with finished works: each row's action or -1, and messages by row.
    action_indexes: NDArray[np.intp] = field(default_factory=lambda: np.array([-1]))
    action_errors: Mapping[int, str] = field(default_factory=dict)

    @property
    def is_works(self) -> NDArray[np.bool_]:
        return self.action_indexes >= 0

    def format_column_labels(self) -> str:
        return "; ".join(f"{label} ← {header}" for header, label in self.column_labels.items())

    @cached_property
    def is_incomplete(self) -> NDArray[np.bool_]:
        """Flags of the rows whose outcome, or whose only finding, was rejected or not read."""
        row_count = len(self.records)
        has_rejected_outcome, has_outcome = (
            flag_filled_rows([columns[n] for n in OUTCOME_ATTRIBUTES if n in columns], row_count)
            for columns in (self.rejected, self.records.findings)
        )
        is_lost = np.any([has_rejected_outcome, *self.unread_findings.values()], axis=0)
        is_lost &= ~has_outcome
        is_lost |= flag_filled_rows(self.rejected.values(), row_count) & ~self.records.has_findings
        is_lost[list(self.action_errors)] = True
        return np.asarray(is_lost & ~self.details.is_defect)

    @cached_property
    def has_findings(self) -> NDArray[np.bool_]:
        answers = self.answers.columns.values() if self.answers else ()
        has_answer = flag_filled_rows(answers, len(self.records))
        return self.records.has_findings | self.details.is_defect | self.is_works | has_answer

    def extract_details(self, as_of: date) -> tuple[DetailRows, DetailRows]:
        """Return the defects and the notes of the rows used up to `as_of`."""
        return self.details.extract_rows(self.records.bridge, self.dates, self.flag_used(as_of))

    def flag_visits(self, as_of: date) -> NDArray[np.bool_]:
        """Flag the rows that count as an inspection made on a known day, up to `as_of`."""
        is_exact: NDArray[np.bool_] = self.dates.status == DateStatus.EXACT
        if self.answers:
            is_exact &= self.records.has_findings
        is_exact &= self.records.has_findings | ~self.is_works
        return self._flag_dated(as_of) & is_exact & ~self.is_incomplete

    def flag_used(self, as_of: date) -> NDArray[np.bool_]:
        """Flag the rows that give a visit or at least one finding."""
        return self.flag_visits(as_of) | (self._flag_dated(as_of) & self.has_findings)

    def list_partial_findings(self, as_of: date) -> dict[str, Observations]:
        """Return, by attribute and indexed by bridge, the findings of used rows with no visit."""
        rows = np.flatnonzero(self.flag_used(as_of) & ~self.flag_visits(as_of))
        dates = DateRange(self.dates.earliest[rows], self.dates.latest[rows])
        bridges = self.records.bridge[rows]
        findings = {
            name: create_observations(column.get_cells(rows), dates, INSPECTION, bridges)
            for name, column in self.records.findings.items()
        }
        if self.answers:
            rows = np.flatnonzero(self.flag_used(as_of))
            dates = DateRange(self.answers.asked_on[rows], self.answers.asked_on[rows])
            bridges = self.records.bridge[rows]
            for name, column in self.answers.columns.items():
                cells = column.get_cells(rows)
                findings[name] = create_observations(cells, dates, INSPECTION, bridges)
        return findings

    def _flag_dated(self, as_of: date) -> NDArray[np.bool_]:
        return (self.records.bridge >= 0) & (self.dates.earliest <= np.datetime64(as_of))


def contains_levels(cells: Sequence[Any]) -> bool:
    """Return whether most distinct texts among `cells` are levels or classes."""
    texts = [cell for cell in factorise(cells)[0] if isinstance(cell, str) and cell.strip()]
    texts = [text for text in texts[:_MAX_SAMPLE_SIZE] if not is_unknown_marker(text)]
    levels = [text for text in texts if parse_value(DEFECT_LEVEL, text) and not text.isdigit()]
    return 2 * len(levels) > len(texts)


def flag_unread_findings(header: str, cells: Sequence[Any]) -> NDArray[np.bool_] | None:
    """Flag the filled `cells` of an unread column; None unless it appears to hold an outcome."""
    header_tokens = set(tokenize_text(header))
    names_outcome = any(map(_OUTCOME_TOKEN.fullmatch, header_tokens))
    if header_tokens & _WEATHER_TOKENS or not (names_outcome or contains_levels(cells)):
        return None
    distinct, rows = factorise(cells)
    is_filled = [
        bool(text) and not is_unknown_marker(text) for text in map(convert_to_text, distinct)
    ]
    return np.array(is_filled, dtype=np.bool_).take(rows)
