"""Audits an inventory for missing and unrecognised values, duplicates and invalid positions."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..common.messages import tr, translatable
from ..rules.eligibility import find_network_blockers
from ..schema.attribute_types import CENSUS, Quantity
from ..schema.attributes import ATTRIBUTES, STRUCTURE, YEAR_RENEWED
from ..schema.bridge_batch import AMBIGUOUS, UNREADABLE, BridgeBatch, Note
from ..schema.tokenization import make_lookup_key
from ..spatial.coordinate_validation import POSITION_ISSUES, assign_point_ids
from ..spatial.geocentric import convert_to_ecef, has_coordinates
from .headers import list_candidate_attributes
from .lookup import suggest_meaning
from .resolution import ColumnMapping
from .roles import get_header_role
from .setup import Setup

SAME_CODE = translatable("same code as another bridge")
SAME_VALUES = translatable("a copy of another row")
SAME_POSITION = translatable("same position as another bridge")
POSITION_OUTLIER = translatable("far from the other bridges")
DUPLICATES = (SAME_CODE, SAME_VALUES, SAME_POSITION)
POSITION_ISSUE_LABELS = (*POSITION_ISSUES, POSITION_OUTLIER)
# An outlier lies beyond this multiple of the radius that contains _RADIUS_QUANTILE of the bridges,
# and beyond _MIN_OUTLIER_KM, about the width of a region.
_OUTLIER_RADIUS_FACTOR = 5
_RADIUS_QUANTILE = 0.75
_MIN_OUTLIER_KM = 300
_MAX_SUGGESTION_COUNT = 2000

Columns = Sequence[Sequence[Any]]


def _flag_duplicates(keys: NDArray[Any], is_included: NDArray[np.bool_]) -> NDArray[np.bool_]:
    _, group, sizes = np.unique(keys[is_included], return_inverse=True, return_counts=True)
    is_duplicate = np.zeros(len(keys), dtype=bool)
    is_duplicate[is_included] = sizes[group] > 1
    return is_duplicate


def find_position_issues(
    coordinate_issues: NDArray[Any], degrees: NDArray[np.float64]
) -> dict[str, NDArray[np.bool_]]:
    """Return a (row_count,) mask for each position issue.

    `coordinate_issues`, of shape (row_count,), holds translated messages. `degrees`, of shape
    (row_count, 2), holds the longitudes and latitudes of the rows without one.
    """
    has_position = has_coordinates(degrees)
    is_outlier = np.zeros(len(has_position), dtype=bool)
    if has_position.sum() > 2:
        sites = convert_to_ecef(degrees[has_position]) / 1000
        distances = np.linalg.norm(sites - np.median(sites, axis=0), axis=1)
        radius = np.sort(distances)[int(_RADIUS_QUANTILE * (len(distances) - 1))]
        is_outlier[has_position] = distances > max(_MIN_OUTLIER_KM, _OUTLIER_RADIUS_FACTOR * radius)
    return {
        **{issue: coordinate_issues == tr(issue) for issue in POSITION_ISSUES},
        POSITION_OUTLIER: is_outlier,
        SAME_POSITION: _flag_duplicates(assign_point_ids(degrees), has_position),
    }


class InventoryAudit:
    """Accumulates counts over batches, retaining only a few hashes for each bridge."""

    def __init__(self) -> None:
        self.row_count = 0
        self.ready_count = 0
        self.missing_pga_count = 0
        self.missing_structure_count = 0
        self.exact_counts: Counter[str] = Counter()
        self.partial_counts: Counter[str] = Counter()
        self.notes: Counter[Note] = Counter()
        self._code_hashes: list[NDArray[np.int64]] = []
        self._row_hashes: list[NDArray[np.int64]] = []

    def add_batch(self, bridges: BridgeBatch, codes: Columns, columns: Columns) -> None:
        """Count `bridges`, and hash their `codes` and the `columns` that distinguish rows."""
        self.row_count += len(bridges)
        self.notes.update(bridges.notes.count_notes())
        for name in ATTRIBUTES:
            exact = bridges.is_exact(name)
            self.exact_counts[name] += int(exact.sum())
            self.partial_counts[name] += int((~exact & ~bridges.is_unknown(name)).sum())
        no_pga, no_structure = find_network_blockers(bridges, ("pga", *STRUCTURE)).values()
        unrecorded = ~bridges.is_exact("recorded_class")
        self.missing_pga_count += int((no_pga & unrecorded).sum())
        self.missing_structure_count += int((no_structure & unrecorded).sum())
        self.ready_count += len(bridges) - int(((no_structure | no_pga) & unrecorded).sum())
        keys = [[hash(make_lookup_key(cell)) for cell in column] for column in codes]  # 0 if blank
        self._code_hashes.append(np.array(keys, dtype=np.int64).reshape(len(codes), len(bridges)))
        hashes = [hash(row) for row in zip(*columns)] or [0] * len(bridges)
        self._row_hashes.append(np.array(hashes, dtype=np.int64))

    def list_reported_attributes(self, provided: Collection[str]) -> list[str]:
        """Return the census attributes, and the others that are `provided` or derived."""
        return [
            name
            for name, attribute in ATTRIBUTES.items()
            if attribute.known_from == CENSUS or name in provided or self.exact_counts[name]
        ]

    def select_field_types(self, provided: Collection[str]) -> dict[str, type]:
        """Return the type of each reported attribute: text unless every value is one number."""
        types: dict[str, type] = {}
        for name in self.list_reported_attributes(provided):
            attribute = ATTRIBUTES[name]
            # A blank year would mean that the bridge was never renewed.
            needs_marker = attribute is YEAR_RENEWED and self.exact_counts[name] < self.row_count
            if not isinstance(attribute, Quantity) or self.partial_counts[name] or needs_marker:
                types[name] = str
            else:
                types[name] = int if attribute.is_integer else float
        return types

    def find_duplicates(self) -> dict[str, NDArray[np.bool_]]:
        """Return a (row_count,) mask for each kind of duplicate."""
        rows = np.concatenate(self._row_hashes)
        same_code = np.zeros(self.row_count, dtype=bool)
        for codes in np.hstack(self._code_hashes):
            same_code |= _flag_duplicates(codes, codes != 0)
        return {SAME_CODE: same_code, SAME_VALUES: _flag_duplicates(rows, rows != 0)}

    def list_unrecognised_values(
        self, max_count: int | None = None
    ) -> list[tuple[str, str, int, str | None]]:
        """Return (attribute, value, count, suggestion) tuples, most frequent first."""
        notes = [note for note in self.notes if note.kind in (UNREADABLE, AMBIGUOUS)]
        notes.sort(key=lambda note: (-self.notes[note], note))
        suggestions = {
            note: suggest_meaning(ATTRIBUTES[note.attribute], note.value)
            for note in notes[:max_count][:_MAX_SUGGESTION_COUNT]
            if note.kind == UNREADABLE
        }
        return [
            (note.attribute, note.value, self.notes[note], suggestions.get(note))
            for note in notes[:max_count]
        ]


def format_row_issues(
    bridges: BridgeBatch, issues: dict[str, NDArray[np.bool_]], rows: slice
) -> list[str | None]:
    """Return the `issues` and notes of each of `bridges`, which are `rows` of the inventory."""
    texts: list[str | None] = bridges.notes.format_texts().tolist()
    for issue, flags in reversed(issues.items()):
        for row in np.flatnonzero(flags[rows]).tolist():
            texts[row] = "; ".join(filter(None, (tr(issue), texts[row])))
    return texts


def is_code_header(header: str, setup: Setup) -> bool:
    """Return whether the column `header` holds bridge codes, by `setup` or else by its name."""
    if header in setup.ignored:
        return False
    return header == setup.code if setup.code else get_header_role(header) == "id"


def list_superseded_fields(
    headers: Mapping[str, str], mapping: ColumnMapping, attribute_names: Collection[str]
) -> list[str]:
    """List the fields that the standard fields of `attribute_names` replace.

    These are the mapped fields and their competitors, which would make the next mapping ambiguous.
    `headers` holds the full header of each field.
    """
    mapped_headers = set(mapping.build_full_setup().get_headers().values())
    setup = mapping.build_explicit_setup()
    names = set(attribute_names)
    return [
        field
        for field, header in headers.items()
        if header not in (*setup.list_label_headers(), *setup.ignored)
        and (header in mapped_headers or names.intersection(list_candidate_attributes(header)))
    ]
