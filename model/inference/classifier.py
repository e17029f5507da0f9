"""A trained model, which maps validated attributes to class probabilities."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from math import ceil
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from ..common.arrays import multiply_single_threaded, raise_heap_trim_threshold
from ..common.messages import BridgeRiskError, tr
from ..common.threads import WORKER_COUNT, Result, map_in_threads
from ..rules.design_code import DESIGN_CODE_CARD_KEY, infer_design_codes
from ..rules.eligibility import (
    Blockers,
    ClassEligibility,
    find_network_blockers,
    find_rule_blockers,
    flag_conflicts,
    get_recorded_levels,
)
from ..rules.engine import RuleEvaluator, Variable
from ..rules.implied_values import add_derived_inputs
from ..rules.rulebook import Rulebook, get_builtin_rulebook
from ..rules.supersession import Supersession, find_conflicts, resolve_records
from ..schema.attribute_types import CENSUS, CLASSES, Attribute, Choice, Quantity
from ..schema.attributes import (
    ATTRIBUTES,
    DECK_MATERIAL,
    DESIGN_CODE,
    PGA,
    RECORDED_QUOTIENTS,
    list_attributes_known_from,
)
from ..schema.bridge_batch import (
    INFERRED_CODE,
    MISSING,
    NO_CLASS,
    RULED_OUT,
    SUPERSEDED_RECORD,
    BridgeBatch,
    Note,
    Notes,
)
from ..schema.result_fields import ESTIMATED, UNCLASSIFIED, Prediction
from ..schema.risks import RISKS, SEISMIC, Risk
from .encoding import Encoding, flag_masked, mask_values
from .guided_head import GuidedHead
from .imputation import ImputedSamples, count_max_samples, impute_samples
from .monotonicity import bound_by_lower_defect_levels
from .network import Network, SoftmaxHead
from .training_statistics import TrainingStatistics

# Chunk size in samples: amortises thread overhead and bounds peak memory.
_SAMPLES_PER_CHUNK = 30_000
_JOINT_SAMPLES_PER_CHUNK = 15_000  # for a combined risk, whose arrays are larger
_MASKED_ARRAY_FACTOR = 3
_MAX_ZONE_PGA = 0.35  # in g: our upper bound for an open range, such as that of zone 1
_MIN_GROUPED_ROWS = 200  # below this, specialising a chunk costs more than it saves


def mask_derived_inputs(samples: ImputedSamples, names: Iterable[str]) -> ImputedSamples:
    """Return `samples` with the network inputs `names` masked where they are not recorded."""
    inputs = dict(samples.inputs)
    for name in inputs.keys() & set(names):
        inputs[name] = mask_values(inputs[name], ~samples.bridges.is_exact(name)[samples.bridge])
    return replace(samples, inputs=inputs)


def _compute_pga_bounds(bridges: BridgeBatch) -> NDArray[np.float64]:
    """Return finite (2, n) bounds of the PGA: 0 where unknown, since no class then reads it."""
    low, high = np.where(bridges.is_unknown("pga"), 0, bridges.values["pga"].clip(0))
    open_limit = np.maximum(low, _MAX_ZONE_PGA)
    return np.array([low, np.where(high < PGA.limits[1], high, open_limit)])


def _split_into_chunks(sample_counts: NDArray[np.float64], max_samples: int) -> list[slice]:
    """Split the rows into slices with similar totals of the (n,) `sample_counts`.

    There is one slice up to `max_samples`, and above it a multiple of the worker count.
    """
    total = int(sample_counts.sum())
    chunks_per_worker = ceil(total / max_samples / WORKER_COUNT)
    chunk_count = 1 if total <= max_samples else WORKER_COUNT * chunks_per_worker
    offsets = total * np.arange(chunk_count) / chunk_count
    starts = np.searchsorted(sample_counts.cumsum(), offsets, "right")
    edges = sorted({*starts.tolist(), len(sample_counts)})
    return list(map(slice, edges, edges[1:]))


@dataclass(frozen=True)
class Model:
    """An encoding, a network and an output head, with the statistics used for imputation."""

    encoding: Encoding
    network: Network
    head: GuidedHead | SoftmaxHead
    training_statistics: TrainingStatistics
    extras: tuple[Attribute, ...] = ()  # user-defined attributes
    card: Mapping[str, Any] = field(default_factory=dict)  # training provenance and scores
    risk: Risk = SEISMIC  # the risk that `predict` estimates

    @property
    def name(self) -> str:
        return str(self.card.get("name", "unnamed"))

    @property
    def rulebook(self) -> Rulebook | None:
        """The head's rulebook; None if the network outputs the classes directly."""
        return self.head.rulebook

    @property
    def uses_steps(self) -> bool:
        """False if the network outputs the class directly, as for the defect level."""
        return self.rulebook is not None and self.risk.last not in self.rulebook.attributes

    @property
    def non_census_inputs(self) -> tuple[str, ...]:
        """The attributes that the steps of `risk` use and that are not in `required_attributes`."""
        dependencies = self.rulebook.list_attributes(self.risk.name) if self.rulebook else ()
        return tuple(name for name in dependencies if name not in self.required_attributes)

    @cached_property
    def required_attributes(self) -> tuple[str, ...]:
        """The network's inputs, and the census attributes that the steps use."""
        names = [*self.encoding.required_attributes, *self.head.required_attributes]
        if self.encoding.is_masked:
            names = [name for name in names if not self._is_redeclared(name)]
            names += list_attributes_known_from(CENSUS)
        return tuple(dict.fromkeys(names))

    @cached_property
    def _sampling_arguments(
        self,
    ) -> tuple[TrainingStatistics, Sequence[str], Sequence[str], Sequence[str]]:
        """The statistics, and the sampled, input and maskable attributes."""
        names = self.required_attributes
        maskable: tuple[str, ...] = ()
        if self.encoding.is_masked:
            names = tuple(
                name
                for name in names
                if isinstance(ATTRIBUTES[name], Quantity)
                and name not in RECORDED_QUOTIENTS.values()
            )
            maskable = tuple(name for name in names if name not in self.head.required_attributes)
        return self.training_statistics, names, self.encoding.required_attributes, maskable

    def _is_redeclared(self, name: str) -> bool:
        """Return whether the rulebook gives the built-in attribute `name` another meaning."""
        attributes = self.rulebook.attributes if self.rulebook else ATTRIBUTES
        return attributes.get(name) is not ATTRIBUTES.get(name)

    def uses_attribute(self, name: str) -> bool:
        """Return whether the attribute `name` can affect the class of the model's risk."""
        step_inputs = self.rulebook.count_paths(self.risk.name) if self.rulebook else ()
        return name in step_inputs or name in self.encoding.required_attributes

    def supports_risk(self, risk: Risk) -> bool:
        return self.head.supports_risk(risk, self.risk)

    def with_risk(self, risk: Risk) -> Model:
        """Return the model configured for `risk`. Raise BridgeRiskError if it is unsupported."""
        if not self.supports_risk(risk):
            message = tr(
                "The model '{name}' cannot give this class: {risk}. Use the built-in model, or "
                "train one with the guided method.",
                name=self.name,
                risk=risk.label,
            )
            raise BridgeRiskError(message)
        return replace(self, risk=self.rulebook.risks[risk.name]) if self.rulebook else self

    def with_rulebook(self, rulebook: Rulebook) -> Model:
        """Return the model with `rulebook`, including any assumption that it changes."""
        network, head = self.head.with_rulebook(self.network, rulebook)
        risk = rulebook.risks[self.risk.name]
        return replace(self, network=network, head=head, extras=rulebook.extras, risk=risk)

    def _exclude_pga_from_sampling(self, bridges: BridgeBatch) -> BridgeBatch:
        """Return `bridges` with an exact PGA, unless the network reads it.

        Sampling it would add noise to the other risks, and follow the training sites' hazard. A
        model without masking still samples a range, so that its stored results remain valid.
        """
        if "pga" in self.encoding.required_attributes or bridges.is_exact("pga").all():
            return bridges
        is_excluded = bridges.is_unknown("pga") | self.encoding.is_masked
        lower_bounds = _compute_pga_bounds(bridges)[0]
        return bridges.replace_values(
            pga=np.where(is_excluded, lower_bounds, bridges.values["pga"])
        )

    def impute_samples(
        self, bridges: BridgeBatch, observed: BridgeBatch | None = None
    ) -> ImputedSamples:
        """Return weighted samples of `bridges`. The network's inputs follow `observed`, if any."""
        for name in RECORDED_QUOTIENTS.values():
            # Bridges read for another rulebook may hold another attribute of this name.
            if bridges.attributes[name] is not ATTRIBUTES[name] and not self._is_redeclared(name):
                attributes = {**bridges.attributes, name: ATTRIBUTES[name]}
                bridges = replace(bridges, attributes=attributes).clear_attributes([name])
        known = self._exclude_pga_from_sampling(bridges)
        if self.rulebook is None and self.card.get(DESIGN_CODE_CARD_KEY):
            codes = infer_design_codes(get_builtin_rulebook(), bridges)
            known = known.replace_values(design_code=codes)
        samples = impute_samples(known, *self._sampling_arguments)
        samples = replace(samples, bridges=bridges)
        values = samples.values
        if self.encoding.is_masked:
            head = cast(GuidedHead, self.head)
            samples = head.merge_samples(samples)
            if not bridges.is_exact("pga").all():
                edges = head.rulebook.list_edge_numbers("pga")
                samples = samples.split_range("pga", _compute_pga_bounds(bridges), edges)
            inputs = dict(samples.inputs)
            derived = self._derive_inputs(bridges)
            for name in self.encoding.required_attributes:
                if name not in inputs:
                    inputs[name] = self._read_input(derived, name)[samples.bridge]
            samples = replace(samples, inputs=inputs)
        elif (
            self.rulebook and "design_code" in values and not bridges.is_exact("design_code").all()
        ):
            # Only the steps use the rule, so the network's input retains its training distribution.
            masks = infer_design_codes(self.rulebook, bridges)
            newest_code = DESIGN_CODE.get_category_indices(masks)
            codes = np.minimum(values["design_code"], newest_code[samples.bridge])
            samples = replace(samples, values={**values, "design_code": codes})
        return samples if observed is None else self._substitute_inputs(samples, observed)

    def _derive_inputs(self, bridges: BridgeBatch) -> BridgeBatch:
        """Return `bridges` as the network reads them."""
        if self.encoding.is_masked and self.rulebook:
            return add_derived_inputs(self.rulebook, bridges)
        return bridges

    def _read_input(self, bridges: BridgeBatch, name: str) -> NDArray[Any]:
        """Return the (n,) category indexes or midpoints of `name`, masked where unusable."""
        if self.encoding.is_masked and self._is_redeclared(name):
            return np.full(len(bridges), np.nan)
        attribute = bridges.attributes[name]
        values = bridges.values[name]
        if not isinstance(attribute, Choice):
            midpoints = np.clip(values, -1e300, 1e300).mean(axis=0)
            # A quotient's range is not sampled: it conditions the predicted band.
            is_quotient = self.encoding.is_masked and name in RECORDED_QUOTIENTS.values()
            flags = ~bridges.is_exact(name) if is_quotient else bridges.is_unknown(name)
            return mask_values(midpoints, flags)
        indexes = attribute.get_category_indices(values)
        is_seen = self.training_statistics.frequencies[name][indexes] > 0
        return mask_values(indexes, ~(attribute.is_exact(values) & is_seen))

    def _substitute_inputs(self, samples: ImputedSamples, observed: BridgeBatch) -> ImputedSamples:
        """Return `samples` with the network inputs of `observed`, where its values differ."""
        inputs = dict(samples.inputs)
        observed, current = map(self._derive_inputs, (observed, samples.bridges))
        for name in self.encoding.required_attributes:
            rows = np.atleast_2d(observed.values[name] != current.values[name]).any(axis=0)
            if rows.any():
                column = self._read_input(observed, name)
                if not self.encoding.is_masked or name in self.head.required_attributes:
                    rows &= ~flag_masked(column)
                inputs[name] = np.where(rows[samples.bridge], column[samples.bridge], inputs[name])
        return replace(samples, inputs=inputs)

    def compute_logits(self, samples: ImputedSamples) -> NDArray[np.float64]:
        """Return the (networks, outputs, samples) logits of `samples`."""
        encoding = self.encoding
        network = self.network
        if encoding.is_masked and len(samples.bridge) >= _MIN_GROUPED_ROWS:
            encoding, flags = encoding.drop_masked(samples.inputs)
            network = network.select_inputs(flags)
        return network.forward(encoding.encode(samples.inputs), multiply_single_threaded)[-1]

    def _split_rows(self, bridges: BridgeBatch, risks: Sequence[Risk]) -> list[NDArray[np.intp]]:
        """Split the row indexes into chunks of bounded memory, with similar unknowns."""
        known = self._exclude_pga_from_sampling(bridges)
        counts = count_max_samples(known, *self._sampling_arguments)
        factors = np.ones(len(bridges), dtype=np.intp)
        if self.encoding.is_masked and len(bridges) >= _MIN_GROUPED_ROWS:
            # Most samples are merged before the network runs.
            counts = _MASKED_ARRAY_FACTOR * np.sqrt(counts)
            # A PGA range usually covers two bands.
            counts *= 2 - (bridges.is_exact("pga") | bridges.is_unknown("pga"))
            if any(risk.name != SEISMIC.name for risk in risks):
                # One unknown material enlarges the arrays of its whole chunk.
                factors += ~bridges.is_exact(DECK_MATERIAL.name)
        is_joint = any(risk.highest_of for risk in risks)
        max_samples = _JOINT_SAMPLES_PER_CHUNK if is_joint else _SAMPLES_PER_CHUNK
        chunks = []
        for factor in np.flatnonzero(np.bincount(factors)).tolist():
            rows = np.flatnonzero(factors == factor)
            chunks += [
                rows[part] for part in _split_into_chunks(factor * counts[rows], max_samples)
            ]
        return chunks

    def map_sample_chunks(
        self,
        bridges: BridgeBatch,
        function: Callable[[ImputedSamples], Result],
        risks: Sequence[Risk] = (),
        observed: BridgeBatch | None = None,
    ) -> list[tuple[NDArray[np.intp], Result]]:
        """Apply `function` to each chunk's samples in parallel. Return row indexes and results.

        `risks`, by default the model's, determine the chunks, which are not in row order.
        """

        def process_chunk(rows: NDArray[np.intp]) -> Result:
            is_contiguous = rows[-1] - rows[0] == len(rows) - 1
            selection = slice(rows[0], rows[-1] + 1) if is_contiguous else rows
            network_rows = None if observed is None else observed.take(selection)
            return function(self.impute_samples(bridges.take(selection), network_rows))

        raise_heap_trim_threshold()
        chunks = self._split_rows(bridges, risks or [self.risk])
        return list(zip(chunks, map_in_threads(process_chunk, chunks)))

    def predict_probabilities(
        self, bridges: BridgeBatch, observed: BridgeBatch | None = None
    ) -> NDArray[np.float64]:
        """Return (n, 5) probabilities, marginalised over unknowns, ignoring the recorded class.

        With `observed`, the same rows before a change, the network estimates the unknowns from
        those, and only the steps read `bridges`: a repair does not alter the estimated traffic.
        """
        return self._predict_risk_probabilities(bridges, [self.risk], observed).squeeze(axis=0)

    def predict_by_defect_level(self, bridges: BridgeBatch) -> NDArray[np.float64]:
        """Return (n, 5 defect levels, 5 classes) probabilities, from one forward pass.

        Only the steps read the level. A recorded `seismic_defect_level` still takes priority.
        """
        head = cast(GuidedHead, self.head)
        target = head.rulebook.get_target_step(self.risk)

        def average_by_level(samples: ImputedSamples) -> NDArray[np.float64]:
            evidence = head.build_evidence(samples, [self.risk])
            members = self.compute_logits(samples)
            totals = np.zeros((len(CLASSES), len(CLASSES), len(samples.bridge)))
            for logits in members:
                inputs = head.build_inputs(logits, evidence)
                inputs["defect_level"] = Variable.from_values(np.zeros(1, dtype=np.intp))
                evaluator = RuleEvaluator(head.rulebook, target, inputs)
                for level, total in enumerate(totals):
                    evaluator = evaluator.with_override("defect_level", level)
                    total += evaluator.compute_probabilities() / len(members)
            return np.array([samples.average_by_bridge(total) for total in totals])

        probabilities = np.empty((len(bridges), len(CLASSES), len(CLASSES)))
        for rows, result in self.map_sample_chunks(bridges, average_by_level):
            probabilities[rows] = result.transpose(2, 0, 1)
        return probabilities

    def _predict_risk_probabilities(
        self, bridges: BridgeBatch, risks: Sequence[Risk], observed: BridgeBatch | None = None
    ) -> NDArray[np.float64]:
        """Return the (risks, n, 5) probabilities of `bridges`."""
        probabilities = self._run_forward_pass(bridges, risks, observed)
        if observed is None:  # otherwise the network's input does not follow the defect level
            self.enforce_monotonicity(bridges, risks, probabilities)
        return probabilities

    def enforce_monotonicity(
        self, bridges: BridgeBatch, risks: Sequence[Risk], probabilities: NDArray[np.float64]
    ) -> None:
        """Raise the (risks, n, 5) `probabilities` in place to those of better defect levels."""
        if len(bridges) and self.encoding.is_masked:
            predict = partial(self._run_forward_pass, risks=risks)
            bound_by_lower_defect_levels(bridges, probabilities, predict)

    def _run_forward_pass(
        self, bridges: BridgeBatch, risks: Sequence[Risk], observed: BridgeBatch | None = None
    ) -> NDArray[np.float64]:
        """Return the (risks, n, 5) probabilities, from one forward pass."""

        def average_probabilities(samples: ImputedSamples) -> NDArray[np.float64]:
            logits = self.compute_logits(samples)
            by_sample = self.head.predict_probabilities(logits, samples, risks)
            sums = np.array([samples.average_by_bridge(rows) for rows in by_sample])
            sums /= sums.sum(axis=1, keepdims=True)
            return sums

        probabilities = np.empty((len(risks), len(bridges), len(CLASSES)))
        for rows, result in self.map_sample_chunks(bridges, average_probabilities, risks, observed):
            probabilities[:, rows] = result.swapaxes(1, 2)
        return probabilities

    def _estimate_pending_rows(
        self, bridges: BridgeBatch, eligibilities: Mapping[Risk, ClassEligibility]
    ) -> dict[Risk, NDArray[np.float64]]:
        """Return (n, 5) probabilities by risk, uninitialised in rows that need no computation."""
        needs_computation = {
            risk: eligibility.needs_computation for risk, eligibility in eligibilities.items()
        }
        computed = [risk for risk in eligibilities if needs_computation[risk].any()]
        estimates = {risk: np.empty((len(bridges), len(CLASSES))) for risk in eligibilities}
        if computed:
            rows = np.flatnonzero(np.any(list(needs_computation.values()), axis=0))
            # Group the rows by the risks that they need: a homogeneous chunk is faster.
            rows = rows[np.lexsort([needs_computation[risk][rows] for risk in computed])]
            is_full_batch = np.array_equal(rows, np.arange(len(bridges)))
            selected = bridges if is_full_batch else bridges.take(rows)
            by_risk = self._predict_risk_probabilities(selected, computed)
            for risk, probabilities in zip(computed, by_risk):
                estimates[risk][rows] = probabilities
        return estimates

    def _list_irrelevant_notes(self, risk: Risk) -> set[Note]:
        """Return the missing-value notes of the attributes that cannot affect `risk`."""
        if self.rulebook is None:
            return set()
        dependencies = {
            *self.rulebook.count_paths(risk.name),
            *self.rulebook.count_paths(risk.high_with or risk.name),
        }
        dependencies.update(self.encoding.required_attributes if risk.has_steps else ())
        return {
            Note(MISSING, name)
            for name in list_attributes_known_from(CENSUS)
            if name not in dependencies
        }

    def compute_eligibility(self, bridges: BridgeBatch, risk: Risk) -> ClassEligibility:
        if self.rulebook:
            return ClassEligibility.from_rulebook(self.rulebook, risk, bridges)
        blockers = find_network_blockers(bridges, self.required_attributes)
        eligibility = ClassEligibility.from_blockers(blockers, len(bridges))
        if risk.name in RISKS:
            eligibility.conflicts[:] = flag_conflicts(get_builtin_rulebook(), risk, bridges)
        return eligibility

    def find_blockers(self, bridges: BridgeBatch) -> Blockers:
        """Return the reasons why the model's risk cannot be computed, with (n,) row flags."""
        if self.rulebook:
            return find_rule_blockers(self.rulebook, self.risk, bridges)
        return find_network_blockers(bridges, self.required_attributes)

    def can_classify(self, bridges: BridgeBatch) -> NDArray[np.bool_]:
        blocker_flags = self.find_blockers(bridges).values()
        return ~np.any([np.zeros(len(bridges), dtype=bool), *blocker_flags], axis=0)

    def resolve_records(self, bridges: BridgeBatch) -> Supersession:
        """Drop the superseded records, if the model has a rulebook that can replace them."""
        if self.rulebook is None or self.risk.is_custom:
            return Supersession(bridges)
        return resolve_records(self.rulebook, bridges)

    def predict(self, bridges: BridgeBatch) -> Prediction:
        return self.predict_risks(bridges, [self.risk])[0]

    def predict_risks(self, bridges: BridgeBatch, risks: Sequence[Risk]) -> list[Prediction]:
        """Return a prediction for each of `risks`, from one forward pass."""
        row_count = len(bridges)
        supersession = self.resolve_records(bridges)
        bridges = supersession.bridges
        eligibilities = {risk: self.compute_eligibility(bridges, risk) for risk in risks}
        for risk, eligibility in eligibilities.items():
            # A custom label uses the seismic class's record, which must be mapped explicitly.
            levels = get_recorded_levels(SEISMIC if risk.is_custom else risk, bridges)
            eligibility.apply_recorded_levels(levels)
        estimates = self._estimate_pending_rows(bridges, eligibilities)
        outlier_notes = Notes(row_count)
        audited = [
            name
            for name in self.encoding.required_attributes
            if not self.encoding.is_masked or ATTRIBUTES[name].known_from == CENSUS
        ]
        self.training_statistics.add_notes(bridges, audited, outlier_notes)
        predictions = []
        for risk in risks:
            eligibility = eligibilities[risk]
            sources = eligibility.sources
            is_fixed = eligibility.levels >= 0
            probabilities = estimates[risk]
            probabilities[sources == UNCLASSIFIED] = np.nan
            probabilities[is_fixed] = np.eye(len(CLASSES))[eligibility.levels[is_fixed]]
            notes = bridges.notes.drop_notes(self._list_irrelevant_notes(risk))
            for reason, rows in eligibility.blockers.items():
                notes.add(Note(NO_CLASS, reason), rows & (sources == UNCLASSIFIED))
            notes.extend(eligibility.notes, sources != UNCLASSIFIED)
            if self.rulebook and "design_code" in self.rulebook.count_paths(risk.name):
                masks = infer_design_codes(self.rulebook, bridges)
                is_inferred = masks != bridges.values["design_code"]
                note = Note(INFERRED_CODE, "design_code", is_routine=True)
                notes.add(note, is_inferred & eligibility.needs_computation)
            notes.extend(outlier_notes, sources == ESTIMATED)
            if eligibility.conflicts.any():
                rulebook = self.rulebook or get_builtin_rulebook()
                notes.add_messages(RULED_OUT, find_conflicts(rulebook, risk, bridges).messages)
            is_superseded = np.zeros(row_count, dtype=bool)
            for messages in supersession.list_messages(self.rulebook, risk):
                notes.add_messages(SUPERSEDED_RECORD, messages)
                is_superseded |= messages.astype(bool)
            predictions.append(
                Prediction(probabilities, sources, notes, eligibility.conflicts, is_superseded)
            )
        return predictions
