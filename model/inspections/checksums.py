"""A checksum of each bridge's inputs, and the comparison that detects stale results."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from ..rules.eligibility import flag_conflicts
from ..rules.rulebook import Rulebook
from ..rules.supersession import resolve_records
from ..schema.attribute_types import AUXILIARY
from ..schema.attributes import ADTT_PER_LANE, ATTRIBUTES, PGA, RECORDED_CLASS
from ..schema.bridge_batch import BridgeBatch
from ..schema.estimates import parse_floats
from ..schema.result_fields import SUPERSEDED
from ..schema.risks import RISKS, Risk

_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)  # odd, with evenly distributed bits
_HALF_WORD_BITS = np.uint64(32)
_MODULUS = np.uint64(999_999_937)  # nine digits fit every format's integer field


def compute_checksums(bridges: BridgeBatch, requires_setup: bool = False) -> NDArray[np.int64]:
    """Return the (n,) checksums of `bridges`, negated if `requires_setup`.

    `requires_setup` means that header matching alone would not reproduce the column mapping.
    Unknown values are skipped, so an empty column or a new attribute changes no checksum.
    """
    total = np.zeros(len(bridges), dtype=np.uint64)
    for name, attribute in bridges.attributes.items():
        known = ~bridges.is_unknown(name)
        if known.any() and attribute.known_from != AUXILIARY:
            salt = np.uint64(crc32(name.encode()))
            mixed = (_convert_to_bits(bridges.values[name]) + salt) * _HASH_MULTIPLIER
            total += (mixed ^ (mixed >> _HALF_WORD_BITS)) * _HASH_MULTIPLIER * known
    return (total % _MODULUS).astype(np.int64) * (-1 if requires_setup else 1)


def _convert_to_bits(values: NDArray[Any]) -> NDArray[np.uint64]:
    if values.ndim == 1:
        return values.astype(np.uint64)
    # Single precision ignores the digits that a CSV file or a shapefile rounds off.
    low, high = (values + 0.0).astype(np.float32).view(np.uint32).astype(np.uint64)
    return np.asarray(low << _HALF_WORD_BITS | high)


def list_optional_inputs(risk: Risk) -> list[str]:
    """List the attributes that a valid checksum of `risk` may omit."""
    if risk.name not in RISKS:
        return [RECORDED_CLASS.name]
    # A run that does not read the PGA takes none from the saved hazard map.
    return [PGA.name] if risk.last and (PGA.name,) not in risk.requires else []


@dataclass
class ChecksumComparison:
    """Accumulates, batch by batch, the comparison for the results under one prefix."""

    optional_inputs: Sequence[str]  # from `list_optional_inputs`
    has_setup: bool = False  # whether the setup that gave the results is stored or was given since
    rulebook: Rulebook | None = None  # None for release 0.2, or if a tool dropped the metadata
    risk_name: str = ""
    later_fields: Collection[str] = ()  # the fields that follow the checksum field
    # Whether any stale checksum was computed with a setup that is now missing.
    may_have_lost_setup: bool = field(default=False, init=False)
    _offsets: set[int] = field(default_factory=set, init=False)  # stored minus current checksums
    _stale_flags: list[NDArray[np.bool_]] = field(default_factory=list, init=False)

    @property
    def is_stale(self) -> NDArray[np.bool_]:
        """A flag for each row added so far, of shape (row_count,)."""
        return np.concatenate([np.empty(0, dtype=bool), *self._stale_flags])

    @property
    def has_lost_setup(self) -> bool:
        """Whether so many checksums differ that the missing setup, not an edit, is the cause."""
        return self.may_have_lost_setup and bool(self.is_stale.mean() > 0.5)

    @property
    def is_unverifiable(self) -> bool:
        """Whether the setup is lost, and nothing shows that the attributes have changed."""
        # The plugin appends its fields, so one after the checksum is newer than the results.
        return self.has_lost_setup and ATTRIBUTES.keys().isdisjoint(self.later_fields)

    @property
    def has_constant_offset(self) -> bool:
        """Whether every checksum differs by the same term, as a lost constant would cause."""
        overflow = 2**64 % int(_MODULUS)  # the sum wraps around in some rows
        spread = max(self._offsets, default=0) - min(self._offsets, default=0)
        return len(self._offsets) in (1, 2) and spread in (0, overflow, int(_MODULUS) - overflow)

    def add_batch(
        self, bridges: BridgeBatch | None, checksums: Sequence[Any], audits: Sequence[Any] = ()
    ) -> NDArray[np.bool_]:
        """Return which rows of `bridges` are stale, given their stored `checksums` and `audits`.

        `bridges` is None if the attributes cannot be read, which makes every row stale.
        """
        stored = parse_floats(checksums)
        is_stale = np.ones(len(stored), dtype=bool)
        if bridges is not None:
            is_stale = self._flag_mismatches(stored, bridges)
            # Without the metadata, the scenario and the rulebook that gave the audit are unknown.
            if self.rulebook and (risk := self.rulebook.risks.get(self.risk_name)):
                is_outdated = _flag_outdated_audits(self.rulebook, risk, bridges, audits)
                is_stale |= np.isfinite(stored) & is_outdated
            if not (self.rulebook or self.has_setup) and len(self._offsets) <= 2:
                offsets = (np.abs(stored) - compute_checksums(bridges))[np.isfinite(stored)]
                self._offsets.update((offsets.astype(np.int64) % int(_MODULUS)).tolist())
        self.may_have_lost_setup |= not self.has_setup and bool(is_stale[stored < 0].any())
        self._stale_flags.append(is_stale)
        return is_stale

    def _flag_mismatches(
        self, stored: NDArray[np.float64], bridges: BridgeBatch
    ) -> NDArray[np.bool_]:
        """Flag the (n,) `stored` checksums that fit `bridges` under no permitted omission."""
        omissions = {(), tuple(self.optional_inputs)}
        if self.rulebook is None:  # the checksums of release 0.2 have fewer inputs
            unread = (ADTT_PER_LANE.name, *(bridges.attributes.keys() - ATTRIBUTES.keys()))
            omissions |= {(*names, *unread) for names in omissions}
            # That release did not read a header of lanes for each carriageway.
            is_lane_range = ~bridges.is_unknown("lanes") & ~bridges.is_exact("lanes")
            if is_lane_range.any() or not bridges.is_unknown("carriageways").all():
                omissions |= {(*names, "lanes") for names in omissions}
        is_mismatch = ~np.isnan(stored)
        for names in sorted(omissions, key=len):
            if is_mismatch.any():
                is_mismatch &= np.abs(stored) != compute_checksums(bridges.clear_attributes(names))
        return is_mismatch


def _flag_outdated_audits(
    rulebook: Rulebook, risk: Risk, bridges: BridgeBatch, audits: Sequence[Any]
) -> NDArray[np.bool_]:
    """Flag the (n,) `audits` that a changed date has outdated. No checksum covers dates."""
    codes = np.array(audits, dtype=object)
    is_outdated = np.zeros(len(bridges), dtype=bool)
    if not (rows := np.flatnonzero(codes.astype(bool))).size:
        return is_outdated
    audited = bridges.take(rows).add_missing_attributes(rulebook.extras)
    supersession = resolve_records(rulebook, audited)
    is_superseded = np.zeros(len(rows), dtype=bool)
    for messages in supersession.list_messages(rulebook, risk):
        is_superseded |= messages.astype(bool)
    is_resolved = is_superseded & ~flag_conflicts(rulebook, risk, supersession.bridges)
    is_outdated[rows] = np.where(codes[rows] == SUPERSEDED, ~is_superseded, is_resolved)
    return is_outdated
