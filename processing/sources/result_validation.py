"""Checks that a layer's results still follow from its attributes."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from ...model.common.messages import BridgeRiskError, SetupRequiredError, tr
from ...model.common.progress import Progress
from ...model.inference.provenance import get_stored_extras, get_stored_risk, get_stored_rulebook
from ...model.inspections.checksums import ChecksumComparison, list_optional_inputs
from ...model.mapping.lookup import parse_value
from ...model.schema.attributes import DEFECT_LEVEL, PGA
from ...model.schema.bridge_batch import BridgeBatch
from ...model.schema.bridge_key import format_bridge_label
from ...model.schema.risks import RISKS
from ...model.schema.tokenization import convert_to_text
from ..framework.layer import FeatureBatch, Layer
from ..framework.value_sources import ValueSource, iter_source_batches
from .attribute_reader import AttributeReader, map_attributes, select_extra_fields

_MAX_NAMED_ROWS = 3


class ResultValidator:
    """Feeds the batches of a layer to the `ChecksumComparison` of the results under a prefix."""

    def __init__(self, layer: Layer, prefix: str) -> None:
        self._layer = layer
        self._prefix = prefix
        self._extras = get_stored_extras(layer.metadata, prefix)
        self._stale_labels: list[str] = []
        checksum_index = layer.fields.lookupField(f"{prefix}_stamp")
        self.has_checksums = checksum_index >= 0
        has_labels = layer.setups.is_primary and self.has_checksums
        labels = (layer.find_code_field(), layer.find_name_field()) if has_labels else ("", "")
        self._label_indices = [layer.fields.lookupField(name or "") for name in labels]
        self._stored_indices = [checksum_index, layer.fields.lookupField(f"{prefix}_audit")]
        self.field_indices = {*self._stored_indices, *self._label_indices} - {-1}  # for `add_batch`
        risk = get_stored_risk(layer.metadata, prefix)
        self.comparison = ChecksumComparison(
            list_optional_inputs(risk),
            layer.setups.has_setup_for(prefix),
            None if self._extras is None else get_stored_rulebook(layer.metadata, prefix),
            risk.name,
            layer.fields.names()[checksum_index:],
        )

    @cached_property
    def attributes(self) -> AttributeReader:
        """The reader with the mapping that gave the results."""
        extras = self._extras or []
        extra_sources, hidden_fields = select_extra_fields(self._layer, extras)
        return map_attributes(
            self._layer,
            extras=extras,
            extra_sources=extra_sources,
            hidden_fields=hidden_fields,
            repeated_prefix=self._prefix,
            quiet=True,
        )

    def add_batch(self, batch: FeatureBatch, bridges: BridgeBatch) -> None:
        """Compare the results in `batch` with `bridges`, its attributes."""
        is_stale = self.comparison.add_batch(bridges, *_get_columns(batch, self._stored_indices))
        for row in np.flatnonzero(is_stale)[: _MAX_NAMED_ROWS - len(self._stale_labels)].tolist():
            codes, names = _get_columns(batch, self._label_indices)
            self._stale_labels.append(
                format_bridge_label(codes[row], names[row], batch.start + row)
            )

    def has_stale_row(self, batch: FeatureBatch, bridges: BridgeBatch) -> bool:
        """Compare as `add_batch` does, without adding the rows to `comparison`."""
        stored = _get_columns(batch, self._stored_indices)
        return bool(replace(self.comparison).add_batch(bridges, *stored).any())

    def require_current(self, reads_attributes: bool) -> None:
        """Raise if a row is stale.

        A caller that `reads_attributes` also fails on a lost setup that mapped any column.
        """
        comparison = self.comparison
        stale_count = int(comparison.is_stale.sum())
        if not stale_count:
            return
        if comparison.is_unverifiable and (not reads_attributes or self._has_lost_only_constants()):
            message = tr(
                "The layer no longer says how it was read, so nothing shows that its classes are "
                "up to date. If you have changed its data, classify it again."
            )
            self._layer.task.log_warning(message)
            return
        if comparison.has_lost_setup:
            message = tr(
                "The results '{prefix}' were computed with a setup or parameters that the layer no "
                "longer carries, as after one of QGIS's own tools. Run 'Classify bridges' again "
                "with them, and use its output.",
                prefix=self._prefix,
            )
            raise BridgeRiskError(message)
        labels = dict.fromkeys(self._stale_labels or [format_bridge_label(None, None, 0)])
        message = tr(
            "Bridges whose data have changed since they were classified: {count}, such as "
            "{names}. Run 'Classify bridges' again, and use its output: the results '{prefix}' are "
            "out of date.",
            count=stale_count,
            names="; ".join(labels),
            prefix=self._prefix,
        )
        raise BridgeRiskError(message)

    def _has_lost_only_constants(self) -> bool:
        """Return whether the headers alone still read every column as the lost setup did."""
        if not self.comparison.has_constant_offset:
            return False
        # A mapped column with one level in every row adds a constant term too.
        for header in self.attributes.mapping.list_unexplained_headers():
            cells = self._layer.list_distinct_values(self._layer.get_header_index(header))
            is_constant = len(cells) == 1 and cells[0]
            if is_constant and parse_value(DEFECT_LEVEL, convert_to_text(cells[0])):
                return False
        return True


def _get_columns(batch: FeatureBatch, indices: Iterable[int]) -> list[Sequence[Any]]:
    """Return the cells of each field in `indices`. The index -1 gives a column of None."""
    return [batch.get_column(index) if index >= 0 else [None] * len(batch) for index in indices]


class ResultScan:
    """Validates the results under `prefixes` in one pass, parsing once for each distinct setup.

    `readers` omits the prefixes that have no checksums, and those whose mapping is lost.
    """

    def __init__(self, layer: Layer, prefixes: Iterable[str], progress: Progress) -> None:
        self._layer = layer
        self.validators = {prefix: ResultValidator(layer, prefix) for prefix in prefixes}
        self.readers: dict[str, AttributeReader] = {}
        first_validators: dict[str, ResultValidator] = {}
        for prefix, validator in self.validators.items():
            stored = layer.metadata.get_result(prefix)
            key = repr((stored.setup, stored.extras, stored.scenario_attributes))
            try:
                if validator.has_checksums:
                    self.readers[prefix] = first_validators.setdefault(key, validator).attributes
            except SetupRequiredError:
                (checksums,) = layer.read_columns([f"{prefix}_stamp"], progress.disable_reporting())
                validator.comparison.add_batch(None, checksums)

    def read_attributes(self, batch: FeatureBatch) -> dict[str, BridgeBatch]:
        """Return the attributes of `batch` for each prefix in `readers`."""
        parsed = {reader: reader.read_batch(batch) for reader in set(self.readers.values())}
        return {prefix: parsed[reader] for prefix, reader in self.readers.items()}

    def iter_batches(
        self,
        progress: Progress,
        sources: Iterable[ValueSource] = (),
        with_geometry: bool = False,
    ) -> Iterator[tuple[FeatureBatch, dict[str, BridgeBatch]]]:
        """Validate each batch, and yield it with its attributes. `sources` can read it too."""
        sources = list(sources)
        fields: set[int] = set()
        for prefix, reader in self.readers.items():
            sources += reader.list_required_sources()
            fields |= self.validators[prefix].field_indices
        for batch in iter_source_batches(self._layer, sources, progress, fields, with_geometry):
            attributes = self.read_attributes(batch)
            for prefix, bridges in attributes.items():
                self.validators[prefix].add_batch(batch, bridges)
            yield batch, attributes


def scan_results(
    layer: Layer, prefixes: Iterable[str], progress: Progress
) -> dict[str, ResultValidator]:
    """Return a validator for each of `prefixes`, with every row of `layer` added."""
    scan = ResultScan(layer, prefixes, progress)
    for _ in scan.iter_batches(progress) if scan.readers else ():
        pass
    return scan.validators


class LostSetupCheck:
    """Detects, for a run that reads attributes, that their setup is missing from the layer.

    The run writes `prefixes`. If it `has_overrides`, a difference may be intended, and only warns.
    """

    def __init__(self, layer: Layer, prefixes: Collection[str], has_overrides: bool) -> None:
        self._layer = layer
        self._has_overrides = has_overrides
        # Other scenarios are skipped: their constants do not apply to this run. Its PGA may come
        # from the saved hazard map, which the stored results may not have read.
        self._comparisons = {
            index: ChecksumComparison(optional_inputs=[PGA.name])
            for prefix in (*prefixes, *(risk.prefix for risk in RISKS.values()))
            if (index := layer.fields.lookupField(f"{prefix}_stamp")) >= 0
            and not layer.setups.has_setup_for(prefix)
        }

    def require_setup(self) -> None:
        """Raise if any checksum needs a lost setup, for a run that cannot recompute them."""
        if self._comparisons:
            progress = self._layer.task.progress.disable_reporting()
            for batch in self._layer.iter_batches(progress, list(self._comparisons), False):
                self.compare_batch(batch, None)

    def compare_batch(self, batch: FeatureBatch, bridges: BridgeBatch | None) -> None:
        """Raise if `bridges`, read by the headers alone, differ from the stored checksums."""
        for index, comparison in self._comparisons.items():
            comparison.add_batch(bridges, batch.get_column(index))
            if comparison.may_have_lost_setup:
                self._report_lost_setup(self._layer.fields.at(index).name())
                return

    def _report_lost_setup(self, field: str) -> None:
        cause = tr(
            "This layer was classified with a setup or parameters that it no longer carries, as "
            "after one of QGIS's own tools."
        )
        if not self._has_overrides:
            advice = tr(
                "Give them again. If its headers alone are enough, delete the field '{field}'.",
                field=field,
            )
            raise BridgeRiskError(f"{cause} {advice}")
        advice = tr("Check that you have given them all again.")
        self._layer.task.log_warning(f"{cause} {advice}")
        self._comparisons = {}
