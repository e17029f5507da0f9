"""Matches columns to attributes by their headers and values."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from ..common.messages import tr
from ..parsing.quantities import is_intermediate_class
from ..schema.attribute_types import AUXILIARY
from ..schema.attributes import (
    ATTRIBUTES,
    DECK_MATERIAL,
    MAX_SPAN,
    PGA,
    SPANS,
    STATIC_SCHEME,
    TOTAL_LENGTH,
)
from ..schema.tokenization import convert_to_text
from .ambiguities import (
    Ambiguity,
    create_attribute_ambiguity,
    create_column_ambiguity,
    find_return_period_ambiguity,
    iter_length_unit_ambiguities,
    iter_value_ambiguities,
    quote_label,
)
from .column_reader import Column
from .countries import CoordinateGetter, get_no_coordinates
from .evidence import ColumnEvidence
from .header_tokens import EXCLUDING_TOKENS, tokenize_header
from .headers import (
    SHAPEFILE_NAME_LENGTH,
    MatchStrength,
    get_match_strengths,
    list_candidate_attributes,
)
from .lookup import Lookup
from .units import is_zone_header

# Headers that mean the span count in some inventories and the span lengths in others.
_COUNT_OR_LENGTH = (["luci"], ["luce"], ["campate"], ["arcate"])
_SPAN_LENGTH = re.compile(
    r"[.,]\d*[1-9]|\d ?(?:[x*m]|\+ ?\d\d)"
)  # unlike 20+35, 2+1 may be a count
_TYPICAL_COUNTS = ("0", "1", "2", "3")
_MIN_TYPICAL_SPAN_METRES = 6


@dataclass
class ColumnMatcher:
    """Matches the unassigned `columns`, in file order, to the `requested` attributes.

    The results are `headers`, by attribute, `ambiguities` and `rejected`.
    """

    columns: Mapping[str, Column]
    requested: Collection[str]
    get_coordinates: CoordinateGetter = get_no_coordinates
    lookup: Lookup = field(default_factory=dict)
    assigned_headers: Mapping[str, str] = field(default_factory=dict)  # by attribute

    def __post_init__(self) -> None:
        self.ambiguities: list[Ambiguity] = []  # each one is an error
        self.rejected: dict[str, str] = {}  # by header: why a candidate column is not read
        self._mismatches: list[ColumnEvidence] = []
        self._outranked: dict[str, str] = {}
        selected = self._select_columns()
        self._explain_rejections(selected)
        self.headers = {name: match.header for name, match in selected.items()}

    def _select_columns(self) -> dict[str, ColumnEvidence]:
        candidates: dict[str, list[ColumnEvidence]] = {name: [] for name in ATTRIBUTES}
        for candidate in filter(None, map(self._match_header, self.columns)):
            candidates[candidate.name].append(candidate)
        self._reassign_candidates(candidates)
        best = map(self._select_best_candidate, candidates.values())
        selected = {match.name: match for match in best if match}
        is_pga_ambiguous = any(PGA.name in ambiguity.attributes for ambiguity in self.ambiguities)
        if PGA.name in self.requested and not is_pga_ambiguous:
            if ambiguity := find_return_period_ambiguity(self.columns, selected.get(PGA.name)):
                self.ambiguities.append(ambiguity)
            elif zones := self._select_zone_column(selected.get(PGA.name)):
                selected[PGA.name] = zones
        self.ambiguities += iter_length_unit_ambiguities(
            selected, self.assigned_headers, self.get_coordinates, self.columns
        )
        for match in selected.values():
            self.ambiguities += iter_value_ambiguities(match)
        return selected

    def _explain_rejections(self, selected: dict[str, ColumnEvidence]) -> None:
        """Fill `rejected`, and remove the ambiguous auxiliary attributes from `selected`."""
        for match in self._mismatches:
            if match.name not in selected:
                self.rejected[match.header] = tr(
                    "'{field}' was not read as {attribute}: neither its header nor its values "
                    "({values}) show that it is.",
                    field=match.header,
                    attribute=quote_label(match.name),
                    values=", ".join(
                        convert_to_text(cell)[:30] for cell in islice(match.meanings, 3)
                    ),
                )
        for ambiguity in list(self.ambiguities):
            # No class depends on such an attribute, so the run continues without it.
            if all(ATTRIBUTES[name].known_from == AUXILIARY for name in ambiguity.attributes):
                self.ambiguities.remove(ambiguity)
                selected.pop(ambiguity.attributes[0], None)
                result = tr(
                    "{attribute} is not read.", attribute=quote_label(ambiguity.attributes[0])
                )
                self.rejected[ambiguity.headers[0]] = f"{ambiguity.message} {result}"
        self.rejected.update(self._outranked)

    def _create_evidence(
        self, name: str, header: str, strength: MatchStrength = MatchStrength.MODERATE
    ) -> ColumnEvidence:
        return ColumnEvidence(name, self.columns[header], strength, self.lookup.get(name, {}))

    def _match_header(self, header: str) -> ColumnEvidence | None:
        """Return the evidence for the only requested attribute that `header` matches, if any."""
        strengths = get_match_strengths(header) or get_match_strengths(self._find_original(header))
        needs_spans = SPANS.name in self.requested or MAX_SPAN.name in self.requested
        if needs_spans and tokenize_header(header) in _COUNT_OR_LENGTH:
            strengths = dict.fromkeys(self._resolve_count_or_length(header), MatchStrength.MODERATE)
        evidence = [
            self._create_evidence(name, header, strength)
            for name, strength in (strengths or _match_without_group(header)).items()
            if name in self.requested
        ]
        matching = [candidate for candidate in evidence if strengths and candidate.is_match]
        if len(strengths) > 1:
            matching = [candidate for candidate in matching if candidate.is_recognised]
        names = [candidate.name for candidate in matching]
        if len(matching) == 1:
            return matching[0]
        if names == [STATIC_SCHEME.name, DECK_MATERIAL.name]:
            # These share a vocabulary, so the values decide a header such as "Structure_".
            return max(matching, key=lambda candidate: candidate.direct_value_count)
        if matching:
            self.ambiguities.append(create_attribute_ambiguity(header, names))
        else:
            self._mismatches += [match for match in evidence if match.non_missing_cells][:1]
        return None

    def _find_original(self, header: str) -> str:
        """Return the header that `header` repeats with a numeric suffix, or ""."""
        stem = re.sub(r"_\d$", "", header)
        is_truncated = stem != header and len(header) == SHAPEFILE_NAME_LENGTH
        for other in self.columns:
            if other != header and (other.startswith(stem) if is_truncated else other == stem):
                return other
        return ""

    def _resolve_count_or_length(self, header: str) -> tuple[str, ...]:
        """Return the attributes that a `header` such as Luci or Campate may hold."""
        lengths = self._create_evidence(MAX_SPAN.name, header)
        counts = self._create_evidence(SPANS.name, header)
        texts = [convert_to_text(cell) for cell, meaning in lengths.meanings.items() if meaning]
        if 4 * len(list(filter(_SPAN_LENGTH.search, texts))) > len(texts):
            return (MAX_SPAN.name,)
        both = (MAX_SPAN.name, SPANS.name)
        if tokenize_header(header) == ["luce"]:
            return both if self._are_likely_counts(counts) else (MAX_SPAN.name,)
        if self._has_other_column(MAX_SPAN.name, header):
            return (SPANS.name,)
        if tokenize_header(header) != ["luci"]:
            return both if self._are_likely_lengths(counts) else (SPANS.name,)
        min_number = counts.numbers.min(initial=np.inf)
        if min_number >= _MIN_TYPICAL_SPAN_METRES or self._has_other_column(SPANS.name, header):
            return (MAX_SPAN.name,)
        small = (
            cell for cell in counts.non_missing_cells if convert_to_text(cell) in _TYPICAL_COUNTS
        )
        are_counts = min_number == 1 and sum(map(counts.column.get_frequency, small)) >= 0.5
        return (SPANS.name,) if are_counts else both

    def _are_likely_counts(self, counts: ColumnEvidence) -> bool:
        """Return whether `counts` are too small for lengths and consistent with total_length."""
        if counts.numbers.min(initial=np.inf) != 1 or (counts.numbers % 1).any():
            return False
        if self._has_other_column(SPANS.name, counts.header):
            return False
        spans = self._compute_mean_spans(counts)
        return bool(spans.size > 1 and spans.min() >= _MIN_TYPICAL_SPAN_METRES)

    def _are_likely_lengths(self, counts: ColumnEvidence) -> bool:
        """Return whether `counts` are all large and would imply mostly very short spans."""
        if counts.numbers.min(initial=np.inf) < _MIN_TYPICAL_SPAN_METRES:
            return False
        spans = self._compute_mean_spans(counts)
        return bool(spans.size and np.median(spans) < _MIN_TYPICAL_SPAN_METRES)

    def _compute_mean_spans(self, counts: ColumnEvidence) -> NDArray[np.float64]:
        """Return total_length / `counts`, of shape (n,), for the rows that have both."""
        for header in self.columns:
            if TOTAL_LENGTH.name in list_candidate_attributes(header):
                lengths = self._create_evidence(TOTAL_LENGTH.name, header)
                spans: NDArray[np.float64] = lengths.row_numbers / counts.row_numbers
                return spans[np.isfinite(spans)]
        return np.empty(0)

    def _has_other_column(self, name: str, header: str) -> bool:
        strengths = (get_match_strengths(other) for other in self.columns if other != header)
        return name in self.assigned_headers or any(name in names for names in strengths)

    def _reassign_candidates(self, candidates_by_name: dict[str, list[ColumnEvidence]]) -> None:
        """Move competing candidates to the attribute that their values describe.

        Beside "Tipologia", a "Schema statico" that holds only "Isostatico" is the continuity.
        """
        for evidence in candidates_by_name.values():
            for candidate in list(evidence) if len(evidence) > 1 else ():
                if (other := candidate.alternative_attribute) and other in self.requested:
                    evidence.remove(candidate)
                    candidates_by_name[other].append(self._create_evidence(other, candidate.header))

    def _select_best_candidate(self, evidence: list[ColumnEvidence]) -> ColumnEvidence | None:
        """Select by matching values, then by header strength, then by completeness."""
        if len(evidence) < 2:
            return next(iter(evidence), None)
        top_rank = max(candidate.rank for candidate in evidence)
        leaders = [candidate for candidate in evidence if candidate.rank == top_rank]
        for best in leaders:
            if all(best.covers_column(other) for other in leaders if other is not best):
                break
        else:
            headers = [candidate.header for candidate in leaders]
            self.ambiguities.append(create_column_ambiguity(leaders[0].name, headers))
            return None
        for candidate in evidence:
            if candidate is not best:
                self._outranked[candidate.header] = tr(
                    "'{field}' was not read, since '{other}' gives {attribute}.",
                    field=candidate.header,
                    other=best.header,
                    attribute=quote_label(best.name),
                )
        return best

    def _select_zone_column(self, pga: ColumnEvidence | None) -> ColumnEvidence | None:
        """Select a column of seismic zones if `pga` is absent or holds only zone-like labels."""
        headers = [header for header in self.columns if is_zone_header(header)]
        if not headers or (pga and pga.numbers.size):
            return None
        if pga and any(is_intermediate_class(convert_to_text(cell)) for cell in pga.meanings):
            return None
        zones = [self._create_evidence(PGA.name, header) for header in headers]
        return self._select_best_candidate([zone for zone in zones if zone.is_recognised])


def _match_without_group(header: str) -> dict[str, MatchStrength]:
    """Return the attributes of a header like "Rinforzo Materiale" without its group label."""
    group, _, name = header.rpartition(" ")
    is_grouped = name.istitle() and EXCLUDING_TOKENS.isdisjoint(tokenize_header(group))
    return dict.fromkeys(list_candidate_attributes(name) if is_grouped else (), MatchStrength.WEAK)
