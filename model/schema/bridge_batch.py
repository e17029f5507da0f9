"""A batch of bridges as columns of validated attribute values, with notes."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..common.arrays import combine_codes, factorise
from ..common.messages import format_number, tr, translatable
from .attribute_types import Attribute
from .attributes import LABEL
from .display_labels import get_value_label, substitute_attribute_labels

# In display order.
NOTE_KINDS = (
    NO_CLASS := translatable("no class"),
    RULED_OUT := translatable("conflict"),
    SUPERSEDED_RECORD := translatable("superseded"),
    UNREADABLE := translatable("not understood"),
    AMBIGUOUS := translatable("ambiguous"),
    IMPOSSIBLE := translatable("impossible"),
    ZERO := translatable("zero taken as not recorded"),
    CONFLICT := translatable("contradicts another field"),
    DOUBTFUL := translatable("doubtful, but used"),
    CLOSED := translatable("closed to traffic, taken as class E"),
    EMPTY := translatable("empty field"),
    MISSING := translatable("missing"),
    PARTLY_KNOWN := translatable("only partly known"),
    DEDUCED := translatable("missing, taken as No before 2003"),
    INFERRED_CODE := translatable("missing, taken as no newer than the bridge (our choice)"),
    UNSEEN := translatable("never seen in training"),
    RARE := translatable("rare in training"),
    OUTSIDE_TRAINING_RANGE := translatable("outside the training range"),
)
_MAX_QUOTED_LENGTH = 30


@dataclass(frozen=True)
class Chronology:
    """When a batch's values were observed. A record is an attribute that findings can supersede."""

    # By attribute: (2, n) earliest and latest days.
    dates: Mapping[str, NDArray[np.datetime64]] = field(default_factory=dict)
    # By record and attribute: the attribute's values on the record's date.
    earlier_values: Mapping[tuple[str, str], NDArray[Any]] = field(default_factory=dict)
    # By record: (n,) masks of the worst defect level observed after its date.
    worst_defects: Mapping[str, NDArray[np.int64]] = field(default_factory=dict)
    # By record and attribute: (n,) flags of the values that works changed after the record's date.
    changed_by_works: Mapping[tuple[str, str], NDArray[np.bool_]] = field(default_factory=dict)

    def take(self, rows: NDArray[Any] | slice) -> Chronology:
        parts = vars(self).values()
        return Chronology(*({key: part[key][..., rows] for key in part} for part in parts))


@dataclass(frozen=True)
class BridgeBatch:
    """The attribute values of n bridges. Methods return copies."""

    attributes: Mapping[str, Attribute]
    values: Mapping[str, NDArray[Any]]  # (2, n) intervals or (n,) masks
    notes: Notes
    tick_only_attributes: tuple[str, ...] = ()  # in their columns, a blank is No
    chronology: Chronology = field(default_factory=Chronology)
    # A scenario's attributes, which are newer than any record, and whether each may lower one.
    hypothetical: Mapping[str, bool] = field(default_factory=dict)

    def __len__(self) -> int:
        return self.notes.row_count

    def is_unknown(self, name: str) -> NDArray[np.bool_]:
        return self.attributes[name].is_unknown(self.values[name])

    def is_exact(self, name: str) -> NDArray[np.bool_]:
        return self.attributes[name].is_exact(self.values[name])

    def get_levels(self, name: str) -> NDArray[np.int64]:
        """Return the five-class attribute `name` as (n,) levels 0 to 4, and -1 if not exact."""
        return np.where(self.is_exact(name), LABEL.get_category_indices(self.values[name]), -1)

    def take(self, rows: NDArray[Any] | slice) -> BridgeBatch:
        values = {name: column[..., rows] for name, column in self.values.items()}
        row_count = next(iter(values.values())).shape[-1]
        notes = self.notes.take(rows, row_count)
        return replace(self, values=values, notes=notes, chronology=self.chronology.take(rows))

    def replace_values(self, **values: NDArray[Any]) -> BridgeBatch:
        return replace(self, values={**self.values, **values})

    def add_missing_attributes(self, attributes: Iterable[Attribute]) -> BridgeBatch:
        """Return a copy with those of `attributes` that are missing, as unknowns."""
        missing = {item.name: item for item in attributes if item.name not in self.values}
        values = {name: attribute.create_unknown(len(self)) for name, attribute in missing.items()}
        return replace(self.replace_values(**values), attributes={**self.attributes, **missing})

    def clear_cells(self, flags: Mapping[str, NDArray[np.bool_]]) -> BridgeBatch:
        """Return a copy in which each attribute is unknown where its (n,) `flags` are set."""
        values = {
            name: np.where(rows, self.attributes[name].create_unknown(1), self.values[name])
            for name, rows in flags.items()
        }
        return self.replace_values(**values)

    def clear_attributes(self, names: Iterable[str]) -> BridgeBatch:
        """Return a copy in which the attributes `names` are unknown."""
        values = {name: self.attributes[name].create_unknown(len(self)) for name in names}
        return self.replace_values(**values)


class Note(NamedTuple):
    """A remark on one attribute of a bridge. `kind` is one of NOTE_KINDS."""

    kind: str
    attribute: str
    value: str = ""
    is_routine: bool = False  # counted in the log, but omitted from the notes field

    def format_subject(self) -> str:
        """Return the translated attribute, followed by the quoted cell text, if any."""
        attribute = substitute_attribute_labels(self.attribute)
        value = self.value
        if self.kind in (UNSEEN, RARE):
            value = get_value_label(value)
        elif self.kind == IMPOSSIBLE and re.fullmatch(r"-?\d{1,9}\.\d{0,5}[1-9]", value):
            value = format_number(float(value), "")
        if len(value) > _MAX_QUOTED_LENGTH:
            value = value[:_MAX_QUOTED_LENGTH] + "..."
        return f"{attribute} '{value}'" if value else attribute


class Notes:
    """The notes of n bridges as columns of codes. Each distinct combination is formatted once."""

    def __init__(
        self,
        row_count: int,
        columns: Sequence[tuple[NDArray[np.integer], Sequence[Note | None]]] = (),
    ) -> None:
        self.row_count = row_count
        self._columns = list(columns)

    def add(self, note: Note, rows: NDArray[np.bool_]) -> None:
        """Give `note` to the bridges in the (n,) mask `rows`."""
        self.add_coded_notes(rows.astype(np.uint8), [None, note])

    def add_coded_notes(self, codes: NDArray[np.integer], notes: Sequence[Note | None]) -> None:
        """Give bridge i the note `notes[codes[i]]`. Code 0 is no note."""
        if codes.any():
            self._columns.append((codes, notes))

    def add_messages(self, kind: str, messages: NDArray[np.object_]) -> None:
        """Give each bridge a note of `kind` with its entry of the (n,) `messages`, if not None."""
        distinct, codes = factorise([None, *messages.tolist()])
        notes = [Note(kind, message) if message else None for message in distinct]
        self.add_coded_notes(codes[1:], notes)

    def extend(self, other: Notes, rows: NDArray[np.bool_]) -> None:
        """Copy the notes of `other` to the bridges in the (n,) mask `rows`."""
        for codes, notes in other._columns:
            self.add_coded_notes(codes * rows, notes)

    def take(self, rows: NDArray[Any] | slice, row_count: int) -> Notes:
        return Notes(row_count, [(codes[rows], notes) for codes, notes in self._columns])

    def drop_notes(self, dropped: Collection[Note]) -> Notes:
        """Return a copy without the notes in `dropped`."""
        retained = Notes(self.row_count)
        for codes, notes in self._columns:
            is_retained = np.array([note not in dropped for note in notes])
            retained.add_coded_notes(codes * is_retained[codes], notes)
        return retained

    def flag_rows(self, note: Note) -> NDArray[np.bool_]:
        """Return the (n,) flags of the bridges that have `note`."""
        flags = np.zeros(self.row_count, dtype=bool)
        for codes, notes in self._columns:
            flags |= np.array([other == note for other in notes])[codes]
        return flags

    def count_notes(self) -> Counter[Note]:
        """Return the number of bridges that have each note."""
        totals: Counter[Note] = Counter()
        for codes, notes in self._columns:
            counts = zip(notes, np.bincount(codes).tolist())
            totals.update({note: count for note, count in counts if note and count})
        return totals

    def format_texts(self) -> NDArray[np.object_]:
        """Return the (n,) text of each bridge's notes, or None for a bridge without any."""
        visible_columns = [
            (codes, notes)
            for codes, notes in self._columns
            if any(note and not note.is_routine for note in notes)
        ]
        keys = combine_codes(
            np.zeros(self.row_count, dtype=np.int64),
            [(codes, len(notes)) for codes, notes in visible_columns],
        )
        _, first_rows, inverse = np.unique(keys, return_index=True, return_inverse=True)
        # By kind: the subjects of each distinct combination.
        subjects: dict[str, NDArray[np.object_]] = defaultdict(
            lambda: np.full(len(first_rows), "", dtype=object)
        )
        for codes, notes in visible_columns:
            for kind in {note.kind for note in notes if note and not note.is_routine}:
                items = [
                    f", {note.format_subject()}"
                    if note and note.kind == kind and not note.is_routine
                    else ""
                    for note in notes
                ]
                subjects[kind] += np.array(items, dtype=object)[codes[first_rows]]
        texts = np.full(len(first_rows), "", dtype=object)
        for kind in filter(subjects.__contains__, NOTE_KINDS):
            heading = f"; {tr(kind)}: "
            texts += np.array(
                [item and heading + item[2:] for item in subjects[kind]], dtype=object
            )
        return np.array([text[2:] or None for text in texts], dtype=object)[inverse]
