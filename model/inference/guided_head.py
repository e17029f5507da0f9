"""The guided head: the network predicts latent variables, and the rulebook computes the classes."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..rules.design_code import infer_design_codes
from ..rules.distributions import MIN_PROBABILITY, AttributeDistribution
from ..rules.eligibility import compute_statuses
from ..rules.engine import RuleEvaluator, Tensor, Variable
from ..rules.implied_values import add_implied_values
from ..rules.latent_variables import LatentVariable
from ..rules.rulebook import Rulebook
from ..rules.steps import get_bound_inputs, get_known_input
from ..schema.attribute_types import CENSUS, CLASSES, compute_band_indices
from ..schema.attributes import (
    ATTRIBUTES,
    DESIGN_CODE,
    FIRST_SEISMIC_YEAR,
    RECORDED_QUOTIENTS,
    REDECLARABLE,
    list_attributes_known_from,
)
from ..schema.bridge_batch import BridgeBatch
from ..schema.risks import Risk
from .encoding import flag_masked
from .imputation import ImputedSamples
from .network import FloatArray, Network

LABEL_NOISE = 0.03
_NUMERATORS = {quotient: parts[0] for parts, quotient in RECORDED_QUOTIENTS.items()}


@dataclass
class RuleEvidence:
    """The steps' inputs for each sample, which are constant while the network trains."""

    certain: dict[str, Variable] = field(default_factory=dict)
    # The other arrays are (options, samples), by attribute. `values` covers those that are
    # uncertain for some bridge.
    values: dict[str, NDArray[Any]] = field(default_factory=dict)
    allowed: dict[str, NDArray[np.bool_]] = field(default_factory=dict)  # where recorded
    measured: dict[str, NDArray[np.float64]] = field(default_factory=dict)
    # By predicted quotient: the (2, options, samples) bounds to which its step clips.
    bounds: dict[str, NDArray[np.float64]] = field(default_factory=dict)


def _expand_to_samples(column: NDArray[Any], samples: ImputedSamples) -> NDArray[Any]:
    """Expand (..., bridges) to (..., samples), or to (..., 1) if constant, which is faster."""
    first = column[..., :1]
    if (column == first).all():
        return first
    is_aligned = len(samples.bridge) == len(samples.bridges)
    return column if is_aligned else column.take(samples.bridge, axis=-1)


def _convert_to_bridges(samples: ImputedSamples) -> ImputedSamples:
    """Return `samples` with one bridge for each, whose recorded ranges are the sampled numbers."""
    bridges = samples.bridges
    if len(samples.bridge) > len(bridges):
        bridges = bridges.take(samples.bridge)
    values = {
        name: np.where(is_range, column, bridges.values[name])
        for name, column in samples.values.items()
        if (is_range := ~(bridges.is_unknown(name) | bridges.is_exact(name))).any()
    }
    return replace(
        samples, bridge=np.arange(len(bridges)), bridges=bridges.replace_values(**values)
    )


class GuidedHead:
    """Converts logits of latent variables to class probabilities, through a rulebook."""

    def __init__(
        self,
        rulebook: Rulebook,
        latent_variables: Sequence[LatentVariable],
        imputed_attributes: Collection[str],
        is_masked: bool = False,
    ) -> None:
        """Assign a logit to each option of `latent_variables`.

        The steps read `imputed_attributes` from the samples. If the network `is_masked`, those
        are instead the census attributes whose bands it does not predict.
        """
        self.rulebook = rulebook
        self.latent_variables = tuple(latent_variables)
        self.is_masked = is_masked
        if is_masked:
            census = list_attributes_known_from(CENSUS)
            imputed_attributes = [name for name in census if not self._predicts_bands(name)]
        dependencies = {name for step in rulebook.steps.values() for name in step.inputs}
        self.required_attributes = tuple(
            name for name in imputed_attributes if name in dependencies
        )
        self.logit_rows: dict[str, slice] = {}
        self.distributions: dict[str, AttributeDistribution] = {}
        self.output_count = 0
        for variable in latent_variables:
            self.distributions[variable.name] = AttributeDistribution(
                rulebook, variable.name, variable, self.output_count
            )
            self.logit_rows[variable.name] = slice(
                self.output_count, self.output_count + len(variable)
            )
            self.output_count += len(variable)
        for name in rulebook.attributes:
            if name in dependencies and name not in (
                *self.required_attributes,
                *self.distributions,
            ):
                self.distributions[name] = AttributeDistribution(rulebook, name)

    def _predicts_bands(self, name: str) -> bool:
        """Return whether the latent variables determine every step that reads `name`."""
        edges = {variable.name: set(variable.edges) for variable in self.latent_variables}
        for step in self.rulebook.steps.values():
            if name in step.inputs:
                predicted = step.recorded if name == step.inputs[0] and step.recorded else name
                is_quotient = step.edges and step.inputs[1:] and predicted == name
                if is_quotient or predicted not in edges or set(step.edges) - edges[predicted]:
                    return False
        return True

    def merge_samples(self, samples: ImputedSamples) -> ImputedSamples:
        """Merge each bridge's samples that lie in the same band of every step."""
        if len(samples.bridge) == len(samples.bridges):
            return samples
        values = samples.values
        varying = {
            name
            for name in values
            if not (samples.bridges.is_exact(name).all() or np.isnan(values[name]).all())
        }

        def list_candidates(name: str) -> list[Any]:
            """List the sampled or recorded numbers, and those that stand for unknown ones."""
            variable = self.rulebook.latent_variables.get(name)
            numbers = values.get(name, samples.bridges.values[name][0][samples.bridge])
            return [numbers, *(variable.typical if variable else ())]

        keys: list[NDArray[Any]] = [values["year_built"] >= FIRST_SEISMIC_YEAR]
        for step in self.rulebook.steps.values():
            if step.edges and varying.intersection(step.inputs):
                for numerator, *divisor in product(*map(list_candidates, step.inputs[:2])):
                    with np.errstate(divide="ignore", invalid="ignore"):
                        numbers = np.divide(numerator, divisor[0] if divisor else 1)
                    if numbers.ndim:
                        keys.append(compute_band_indices(numbers, step.edges))
        return samples.merge_equivalent([key.astype(np.int8) for key in keys], varying)

    def supports_risk(self, risk: Risk, trained_risk: Risk) -> bool:
        """Return whether the network predicts every latent variable that `risk` depends on."""
        if risk.name not in self.rulebook.risks:
            return False
        dependencies = self.rulebook.list_attributes(risk.high_with or risk.name)
        return all(
            name in self.logit_rows
            for name in dependencies
            if name in self.rulebook.latent_variables
        )

    def build_evidence(self, samples: ImputedSamples, risks: Sequence[Risk]) -> RuleEvidence:
        """Collect the recorded and imputed inputs that the steps of `risks` use."""
        if self.is_masked:
            codes = infer_design_codes(self.rulebook, samples.bridges)[samples.bridge]
            samples = _convert_to_bridges(samples)
        bridges = samples.bridges
        evidence = RuleEvidence()
        dependencies = {name for risk in risks for name in self.rulebook.count_paths(risk.name)}
        others = [other for risk in risks for other in self.rulebook.list_risk_dependencies(risk)]
        certain = {
            name: _expand_to_samples(column, samples)
            for name, column in compute_statuses(self.rulebook, others, bridges).items()
        }
        certain.update((name, samples.values[name]) for name in self.required_attributes)
        for name in self.rulebook.attributes:
            if get_known_input(name) in dependencies:
                is_known = ~bridges.is_unknown(name)
                certain[get_known_input(name)] = _expand_to_samples(
                    is_known.astype(np.intp), samples
                )
            if dependencies.issuperset(bound_inputs := get_bound_inputs(name)):
                # An open interval, so that the band 300-700 excludes the adjacent bands.
                bounds = np.nextafter(bridges.values[name], bridges.values[name][::-1])
                certain.update(zip(bound_inputs, _expand_to_samples(bounds, samples)))
        if self.is_masked:
            bridges = add_implied_values(bridges)
        for name, distribution in self.distributions.items():
            if name not in dependencies or (self.is_masked and name in self.required_attributes):
                continue
            values = distribution.get_option_values(bridges)
            if self.is_masked and name == DESIGN_CODE.name:
                values = np.minimum(values, DESIGN_CODE.get_category_indices(codes))
            unknown = bridges.is_unknown(name)
            if unknown.all() and distribution.latent_variable is None:
                certain[name] = values[0]
                continue
            if not unknown.all():
                allowed = distribution.flag_allowed_options(bridges)
                if distribution.latent_variable is None:
                    allowed[1:, unknown] = False  # no step will use it
                evidence.allowed[name] = allowed.take(samples.bridge, axis=1)
                if np.count_nonzero(allowed) == len(bridges):
                    certain[name] = _expand_to_samples((values * allowed).sum(axis=0), samples)
                    continue
            evidence.values[name] = _expand_to_samples(values, samples)
            if (measured := distribution.compute_measured_probabilities(bridges)) is not None:
                evidence.measured[name] = measured.take(samples.bridge, axis=1)
        if self.is_masked:
            self._add_quotient_bounds(bridges, certain, evidence)
        evidence.certain = {name: Variable.from_values(values) for name, values in certain.items()}
        return evidence

    def _add_quotient_bounds(
        self, bridges: BridgeBatch, certain: dict[str, NDArray[Any]], evidence: RuleEvidence
    ) -> None:
        """Make a step read its predicted quotient where the numerator is unknown."""
        for name, numerator in _NUMERATORS.items():
            bound_inputs = get_bound_inputs(name)
            if bound_inputs[0] not in certain:
                continue
            is_predicted = bridges.is_unknown(numerator) & (
                numerator not in self.required_attributes
            )
            is_uncertain = name in evidence.values
            if not is_predicted.any():
                evidence.values.pop(name, None)
                certain.setdefault(name, np.zeros(1))
                continue
            values = evidence.values[name] if is_uncertain else certain[name]
            bounds = np.array(
                [np.where(is_predicted, values, certain[key]) for key in bound_inputs]
            )
            if is_uncertain:
                evidence.bounds[name] = bounds
            else:
                certain.update(zip(bound_inputs, bounds))

    def condition_probabilities(
        self, name: str, logits: NDArray[np.float64], evidence: RuleEvidence
    ) -> NDArray[np.float64]:
        """Return the (options, samples) probabilities of `name`, conditional on `evidence`."""
        probabilities = self.distributions[name].predict_probabilities(logits)
        if name in evidence.measured:
            probabilities = np.where(
                np.isnan(evidence.measured[name]), probabilities, evidence.measured[name]
            )
        if name in evidence.allowed:
            probabilities *= evidence.allowed[name]
            probabilities /= probabilities.sum(axis=0)
        return probabilities

    def build_inputs(
        self, logits: NDArray[np.float64], evidence: RuleEvidence
    ) -> dict[str, Variable]:
        """Return the evaluator's inputs for one network's (outputs, samples) `logits`."""
        uncertain = {
            name: Variable.from_distribution(
                name, values, self.condition_probabilities(name, logits, evidence)
            )
            for name, values in evidence.values.items()
        }
        for name, bounds in evidence.bounds.items():
            for key, values in zip(get_bound_inputs(name), bounds):
                uncertain[key] = Variable(Tensor((name,), values), uncertain[name].probabilities)
        return {**evidence.certain, **uncertain}

    def compute_step_probabilities(
        self, targets: Sequence[str], logits: NDArray[np.float64], evidence: RuleEvidence
    ) -> list[NDArray[np.float64]]:
        """Return each target's (values, samples) distribution, averaged over the networks.

        `logits` has shape (networks, outputs, samples).
        """
        totals: dict[str, Any] = dict.fromkeys(targets, 0.0)
        # Evaluate the largest graph first: it may contain the other targets.
        ordered_targets = sorted(totals, key=lambda target: -len(self.rulebook.count_paths(target)))
        for member_logits in logits:
            inputs = self.build_inputs(member_logits, evidence)
            evaluator = RuleEvaluator(self.rulebook, ordered_targets[0], inputs)
            for target in ordered_targets:
                if not evaluator.has_dependency(target):
                    evaluator = RuleEvaluator(self.rulebook, target, inputs)
                totals[target] += evaluator.compute_probabilities(target) * (1 / len(logits))
        sample_count = logits.shape[-1]
        return [
            np.broadcast_to(totals[name], (len(totals[name]), sample_count)) for name in targets
        ]

    def predict_probabilities(
        self, logits: NDArray[np.float64], samples: ImputedSamples, risks: Sequence[Risk]
    ) -> list[NDArray[np.float64]]:
        """Return the (5, samples) class probabilities of each of `risks`."""
        targets = [self.rulebook.get_target_step(risk) for risk in risks]
        return self.compute_step_probabilities(targets, logits, self.build_evidence(samples, risks))

    def compute_record_loss(
        self,
        logits: FloatArray,
        allowed: Mapping[str, NDArray[np.bool_]],
        inputs: Mapping[str, NDArray[Any]],
        weight: FloatArray,
    ) -> tuple[float, NDArray[Any]]:
        """Return the negative log-likelihood of the `allowed` options, and its gradient.

        `logits` is (outputs, samples). A record counts only where it is masked in `inputs`.
        """
        loss: Any = 0.0  # the stubs type a product of two vectors as an array
        delta = np.zeros_like(logits)
        for name in filter(self.logit_rows.__contains__, allowed):
            record_weight = weight
            for source in filter(inputs.__contains__, (name, _NUMERATORS.get(name, ""))):
                record_weight = record_weight * flag_masked(inputs[source])
            predicted = self.distributions[name].predict_probabilities(logits)
            retained = predicted * allowed[name]
            probability = retained.sum(axis=0)
            loss -= record_weight @ np.log(probability)
            self._add_gradient(delta, name, record_weight * (predicted - retained / probability))
        return loss, delta

    def _add_gradient(self, delta: FloatArray, name: str, by_option: FloatArray) -> None:
        for row, part in zip(self.distributions[name].logit_rows, by_option):
            delta[row] += part

    def compute_loss(
        self,
        logits: NDArray[np.float64],
        samples: ImputedSamples,
        evidence: RuleEvidence,
        labels: Mapping[Risk, NDArray[np.int64]],
        weight: FloatArray,
        frozen_variables: Collection[str] = (),
    ) -> tuple[float, NDArray[np.float64]]:
        """Return the negative log-likelihood of the records, and its gradient by `logits`.

        `logits` is (outputs, samples). `weight` and each array of `labels` are (bridges,), and a
        label of -1 is missing. The records of `frozen_variables` condition the classes, but have
        no likelihood term.
        """
        sample_weight = samples.weight * weight[samples.bridge]
        allowed = {
            name: flags for name, flags in evidence.allowed.items() if name not in frozen_variables
        }
        loss: Any
        loss, delta = self.compute_record_loss(logits, allowed, samples.inputs, sample_weight)
        inputs = self.build_inputs(logits, evidence) if labels else {}
        for risk, levels in labels.items():
            target = self.rulebook.get_target_step(risk)
            evaluator = RuleEvaluator(self.rulebook, target, inputs, tracks_gradient=True)
            is_label = (np.arange(len(CLASSES))[:, None] == levels[samples.bridge]).astype(float)
            probability = (evaluator.compute_probabilities() * is_label).sum(axis=0)
            likelihood = samples.average_by_bridge(probability[None])[0]
            noisy_probability = (1 - LABEL_NOISE) * likelihood + LABEL_NOISE / len(CLASSES)
            loss -= (weight * (levels >= 0)) @ np.log(noisy_probability)
            gradient_scale = (1 - LABEL_NOISE) * sample_weight / noisy_probability[samples.bridge]
            for name, conditional in evaluator.compute_gradient(is_label).items():
                if name in self.logit_rows:
                    by_option = (
                        gradient_scale
                        * inputs[name].probabilities[name].data
                        * (probability - conditional)
                    )
                    if name in evidence.measured:
                        by_option *= np.isnan(evidence.measured[name])
                    self._add_gradient(delta, name, by_option)
        return loss, delta

    def with_rulebook(self, network: Network, rulebook: Rulebook) -> tuple[Network, GuidedHead]:
        """Return `network` and the head for `rulebook`, applying any changed assumption."""
        assumed_variables = [
            variable
            for name, variable in rulebook.latent_variables.items()
            if variable.assumed and variable != self.rulebook.latent_variables.get(name)
        ]
        return self.with_assumptions(network, rulebook, assumed_variables)

    def with_assumptions(
        self, network: Network, rulebook: Rulebook, assumed_variables: Sequence[LatentVariable]
    ) -> tuple[Network, GuidedHead]:
        """Return `network` and the head for `rulebook`, with constant `assumed_variables`.

        Their output rows get zero weights, and the assumed log-probabilities as biases.
        """
        names = {variable.name for variable in assumed_variables}
        # A rulebook may give a predicted attribute's name another meaning.
        names.update(
            name
            for name in REDECLARABLE
            if self.rulebook.attributes.get(name) is ATTRIBUTES[name]
            and rulebook.attributes.get(name) is not ATTRIBUTES[name]
        )
        retained = [variable for variable in self.latent_variables if variable.name not in names]
        rows = [
            row
            for variable in retained
            for row in range(self.output_count)[self.logit_rows[variable.name]]
        ]
        probabilities = [
            max(probability, MIN_PROBABILITY)
            for variable in assumed_variables
            for probability in variable.assumed
        ]
        weights = [layer[0] for layer in network.layers]
        biases = [layer[1][..., 0] for layer in network.layers]
        padding = (0, len(probabilities))
        weights[-1] = np.pad(weights[-1][:, rows], [(0, 0), padding, (0, 0)])
        biases[-1] = np.pad(biases[-1][:, rows], [(0, 0), padding])
        biases[-1][:, len(rows) :] = np.log(probabilities)
        head = GuidedHead(
            rulebook, [*retained, *assumed_variables], self.required_attributes, self.is_masked
        )
        return Network.from_layers(network.activation, weights, biases), head
