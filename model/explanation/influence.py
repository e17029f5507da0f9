"""The effect of each known attribute on the expected level, and the gain from each unknown."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from ..common.progress import SILENT, Progress
from ..inference.classifier import Model, mask_derived_inputs
from ..inference.encoding import flag_masked, mask_values
from ..inference.guided_head import GuidedHead, RuleEvidence
from ..inference.imputation import ImputedSamples
from ..rules.engine import RuleEvaluator
from ..rules.feasible_values import find_lowest_bit
from ..rules.implied_values import DERIVED_INPUTS
from ..rules.rulebook import Rulebook
from ..rules.steps import MIN_DIVISOR
from ..schema.attribute_types import CLASSES, Choice, compute_band_indices
from ..schema.attributes import ATTRIBUTES
from ..schema.bridge_batch import BridgeBatch
from ..schema.result_fields import compute_expected_levels

_QUANTILE_BIN_COUNT = 8
_EFFECT_SAMPLE_COUNT = 2  # effects only rank the reasons
# The dimensions constrain each other, so they are replaced together, under the first one's name.
SIZE_ATTRIBUTES = ("total_length", "max_span", "spans")
_LEVELS = np.arange(1.0, len(CLASSES) + 1)[:, None]


class IndirectEffect(NamedTuple):
    """How one known attribute moves the expected level through the network's estimates."""

    size: NDArray[np.float64]  # (n,) in levels
    mediator: NDArray[np.object_]  # (n,) name of the unknown that accounts for most of it


@dataclass
class Influence:
    """The results for n bridges. `effects` and `gains` hold (n,) arrays by attribute."""

    probabilities: NDArray[np.float64]  # (n, 5)
    # Hazard, vulnerability and exposure, each (5, n).
    factors: list[NDArray[np.float64]] = field(default_factory=list)
    # Of each known attribute, in levels.
    effects: dict[str, NDArray[np.float64]] = field(default_factory=dict)
    indirect_effects: dict[str, IndirectEffect] = field(default_factory=dict)
    # Of a highest class, in place of its effects: the (5, n) probabilities of each risk.
    components: dict[str, NDArray[np.float64]] = field(default_factory=dict)
    # The reduction in the level's variance from observing each unknown attribute.
    gains: dict[str, NDArray[np.float64]] = field(default_factory=dict)


ChunkInfluences = list[tuple[NDArray[np.intp], Influence]]


class _MemberPass(NamedTuple):
    """The forward and backward pass through the steps, for one network of the ensemble."""

    evaluator: RuleEvaluator
    score: NDArray[np.float64]  # (samples,) expected level
    conditional_levels: dict[str, NDArray[np.float64]]  # (options, samples) by latent variable


def _compute_between_variance(
    outcome_probabilities: NDArray[np.float64], sums: NDArray[np.float64]
) -> NDArray[np.float64]:
    """Return the (n,) variance of the expected level between outcomes.

    Both arguments have shape (outcome_count, n). `sums` is each probability times its level.
    """
    return (sums**2 / np.maximum(outcome_probabilities, MIN_DIVISOR)).sum(axis=0) - sums.sum(
        axis=0
    ) ** 2


def _compute_census_gains(
    model: Model, samples: ImputedSamples, scores: NDArray[np.float64]
) -> dict[str, NDArray[np.float64]]:
    """Return the (n,) gain of each imputed attribute, from the (sample_count,) `scores`.

    It is NaN for a bridge whose attribute is not sampled.
    """
    gains = {}
    bridge_count = len(samples.bridges)
    for name, column in samples.values.items():
        is_sampled = ~samples.bridges.is_exact(name)[samples.bridge] & ~flag_masked(column)
        sample_indices = np.flatnonzero(is_sampled)
        if not len(sample_indices):
            continue
        outcomes = column[sample_indices]
        if not isinstance(samples.bridges.attributes[name], Choice):
            fractions = np.arange(1, _QUANTILE_BIN_COUNT) / _QUANTILE_BIN_COUNT
            quantiles = np.quantile(model.training_statistics.quantiles[name], fractions)
            edges = model.rulebook.list_edge_numbers(name) if model.rulebook else []
            outcomes = np.searchsorted(np.sort([*quantiles, *edges]), outcomes)
        bin_indices = outcomes * bridge_count + samples.bridge[sample_indices]
        bin_count = (outcomes.max() + 1) * bridge_count
        outcome_probabilities = np.bincount(
            bin_indices, samples.weight[sample_indices], bin_count
        ).reshape(-1, bridge_count)
        sums = np.bincount(
            bin_indices, samples.weight[sample_indices] * scores[sample_indices], bin_count
        ).reshape(-1, bridge_count)
        variance = _compute_between_variance(outcome_probabilities, sums)
        gains[name] = np.where(outcome_probabilities.any(axis=0), variance, np.nan)
    return gains


def _list_alternatives(rulebook: Rulebook, target: str, name: str) -> list[Any]:
    """Return one value of the attribute `name` for each category group or band of the rules."""
    if isinstance(rulebook.attributes[name], Choice):
        categories: list[int] = find_lowest_bit(np.array(rulebook.group_categories(name))).tolist()
        return categories
    steps = [
        step for step in rulebook.list_steps(target) if name in (step.inputs[0], step.recorded)
    ]
    edges = [edge for step in steps for edge in step.edges]
    numbers = np.array([float(edge.split()[1]) for edge in edges])
    adjacent_values = np.concatenate(
        [np.nextafter(numbers, -np.inf), np.nextafter(numbers, np.inf)]
    )
    numbers_by_band: list[float] = adjacent_values[
        np.unique(compute_band_indices(adjacent_values, edges), return_index=True)[1]
    ].tolist()
    return numbers_by_band


def _compute_direct_reductions(
    model: Model, samples: ImputedSamples, members: list[RuleEvaluator]
) -> dict[str, NDArray[np.float64]]:
    """Return the (alternatives, n) reductions in expected level through the steps alone."""
    rulebook = cast(Rulebook, model.rulebook)
    target = rulebook.get_target_step(model.risk)
    score = sum(member.compute_mean(_LEVELS) for member in members)
    reductions = {}
    for name in rulebook.list_attributes(target):
        unknown = samples.bridges.is_unknown(name)
        alternatives = [] if unknown.all() else _list_alternatives(rulebook, target, name)
        rows = np.zeros((len(alternatives), len(samples.bridge))) + score
        for row, value in zip(rows, alternatives):
            row -= sum(
                member.with_override(name, value).compute_mean(_LEVELS) for member in members
            )
        if alternatives:
            reductions[name] = np.where(unknown, 0, samples.average_by_bridge(rows) / len(members))
    return reductions


def _average_alternatives(
    model: Model, name: str, reductions: NDArray[np.float64]
) -> NDArray[np.float64]:
    """Average the (alternatives, n) `reductions`, weighting categories as in the training data."""
    frequencies = model.training_statistics.frequencies.get(name)
    rulebook = cast(Rulebook, model.rulebook)
    if frequencies is None or rulebook.attributes[name] is not ATTRIBUTES.get(name):
        return np.asarray(reductions.mean(axis=0))
    masks = np.array(rulebook.group_categories(name))
    weights = (masks[:, None] >> np.arange(len(frequencies)) & 1) @ frequencies
    return np.asarray(np.einsum("a,an->n", weights, reductions))


def _replace_inputs(model: Model, samples: ImputedSamples, name: str) -> ImputedSamples:
    """Return `samples` with the network's input `name` masked or, failing that, typical."""
    inputs = dict(samples.inputs)
    statistics = model.training_statistics
    for key in inputs.keys() & (SIZE_ATTRIBUTES if name in SIZE_ATTRIBUTES else [name]):
        if model.encoding.is_masked and key not in SIZE_ATTRIBUTES:
            inputs[key] = mask_values(inputs[key], np.ones(len(samples.bridge), dtype=bool))
        elif key in statistics.frequencies:
            inputs[key] = np.full_like(inputs[key], statistics.frequencies[key].argmax())
        else:
            inputs[key] = np.full_like(inputs[key], np.median(statistics.quantiles[key]))
    samples = replace(samples, inputs=inputs)
    if model.encoding.is_masked and name in DERIVED_INPUTS:
        return mask_derived_inputs(samples, [DERIVED_INPUTS[name]])
    return samples


def _compute_indirect_effects(
    model: Model, samples: ImputedSamples, evidence: RuleEvidence, passes: list[_MemberPass]
) -> dict[str, IndirectEffect]:
    """Return each known input's effect through the estimates of the unknowns, to first order."""
    head = cast(GuidedHead, model.head)
    mediators = [name for name in passes[0].conditional_levels if name in head.logit_rows]
    effects = {}
    for name in model.encoding.required_attributes if mediators else ():
        unknown = samples.bridges.is_unknown(name)
        if name in SIZE_ATTRIBUTES[1:] or unknown.all():
            continue
        shifts = np.zeros((len(mediators), len(samples.bridge)))
        for member, logits in zip(
            passes, model.compute_logits(_replace_inputs(model, samples, name))
        ):
            for shift, mediator in zip(shifts, mediators):
                baseline = head.condition_probabilities(mediator, logits, evidence)
                shift += member.score - np.einsum(
                    "on,on->n", baseline, member.conditional_levels[mediator]
                )
        shifts = samples.average_by_bridge(shifts) / len(passes)
        effects[name] = IndirectEffect(
            np.where(unknown, 0, shifts.sum(axis=0)),
            np.array(mediators, dtype=object)[shifts.argmax(axis=0)],
        )
    return effects


def _compute_measurement_effects(
    model: Model,
    samples: ImputedSamples,
    logits: NDArray[np.float64],
    evidence: RuleEvidence,
    passes: list[_MemberPass],
) -> dict[str, IndirectEffect]:
    """Return the effect of each measurement, such as `vs30`, through the fact that it estimates."""
    head = cast(GuidedHead, model.head)
    unmeasured = replace(evidence, measured={})
    effects = {}
    for name in filter(passes[0].conditional_levels.__contains__, evidence.measured):
        shifts = []
        for member, member_logits in zip(passes, logits):
            baseline = head.condition_probabilities(name, member_logits, unmeasured)
            shifts.append(member.score - (baseline * member.conditional_levels[name]).sum(axis=0))
        size = samples.average_by_bridge(np.array(shifts)).mean(axis=0)
        source = cast(Mapping[str, Any], head.rulebook.latent_variables[name].evidence)["from"]
        effects[source] = IndirectEffect(size, np.full(len(size), name, dtype=object))
    return effects


def _compute_network_effects(
    model: Model, bridges: BridgeBatch, probabilities: NDArray[np.float64], progress: Progress
) -> dict[str, NDArray[np.float64]]:
    """Return the (n,) reduction in expected level from making each attribute unknown."""
    effects = {}
    for name in model.encoding.required_attributes:
        progress.check_cancelled()
        if not bridges.is_unknown(name).all():
            ablated_probabilities = model.predict_probabilities(bridges.clear_attributes([name]))
            effects[name] = compute_expected_levels(probabilities) - compute_expected_levels(
                ablated_probabilities
            )
    return effects


def _run_member_passes(
    model: Model, logits: NDArray[np.float64], evidence: RuleEvidence
) -> list[_MemberPass]:
    head = cast(GuidedHead, model.head)
    target = head.rulebook.get_target_step(model.risk)
    passes = []
    for member in logits:
        inputs = head.build_inputs(member, evidence)
        evaluator = RuleEvaluator(head.rulebook, target, inputs, tracks_gradient=True)
        score = (evaluator.compute_probabilities() * _LEVELS).sum(axis=0)
        # The result is linear in a variable's probabilities: its gradient is the conditional level.
        levels = evaluator.compute_gradient(np.repeat(_LEVELS, logits.shape[-1], axis=1))
        passes.append(_MemberPass(evaluator, score, levels))
    return passes


def _compute_rule_influence(
    model: Model, samples: ImputedSamples, logits: NDArray[np.float64], progress: Progress
) -> Influence:
    head = cast(GuidedHead, model.head)
    evidence = head.build_evidence(samples, [model.risk])
    passes = _run_member_passes(model, logits, evidence)

    def average_members(arrays: Iterable[NDArray[np.float64]]) -> NDArray[np.float64]:
        total = reduce(np.add, arrays)
        by_sample = np.broadcast_to(total, (len(total), len(samples.bridge)))
        return samples.average_by_bridge(by_sample) / len(passes)

    def average_step(name: str | None = None) -> NDArray[np.float64]:
        return average_members(member.evaluator.compute_probabilities(name) for member in passes)

    influence = Influence(average_step().T, list(map(average_step, model.risk.factors)))
    for name in passes[0].conditional_levels:
        weights = [head.condition_probabilities(name, member, evidence) for member in logits]
        sums = (weight * member.conditional_levels[name] for weight, member in zip(weights, passes))
        influence.gains[name] = _compute_between_variance(
            average_members(weights), average_members(sums)
        )
    scores = sum((member.score for member in passes), np.zeros(len(samples.bridge))) / len(passes)
    for name, gain in _compute_census_gains(model, samples, scores).items():
        if model.uses_attribute(name):
            influence.gains[name] = np.where(np.isnan(gain), influence.gains.get(name, 0), gain)
    if model.risk.highest_of:
        influence.components = {name: average_step(name) for name in model.risk.highest_of}
        return influence
    if not model.uses_steps:
        influence.effects = _compute_network_effects(
            model, samples.bridges, influence.probabilities, progress
        )
        return influence
    if np.bincount(samples.bridge).max() > _EFFECT_SAMPLE_COUNT:
        rows, samples = samples.subsample_bridges(_EFFECT_SAMPLE_COUNT)
        evidence = head.build_evidence(samples, [model.risk])
        logits = logits.take(rows, axis=-1)
        passes = _run_member_passes(model, logits, evidence)
    reductions = _compute_direct_reductions(model, samples, [member.evaluator for member in passes])
    influence.effects = {name: rows.max(axis=0) for name, rows in reductions.items()}
    influence.indirect_effects = _compute_indirect_effects(model, samples, evidence, passes)
    influence.indirect_effects |= _compute_measurement_effects(
        model, samples, logits, evidence, passes
    )
    for name in reductions.keys() & influence.indirect_effects.keys():
        # An attribute that lowers the level in the steps by more than it suggests is no reason.
        size = influence.indirect_effects[name].size
        size[size + _average_alternatives(model, name, reductions[name]) <= 0] = 0
    return influence


def _compute_network_influence(
    model: Model, samples: ImputedSamples, logits: NDArray[np.float64], progress: Progress
) -> Influence:
    (by_sample,) = model.head.predict_probabilities(logits, samples, [model.risk])
    probabilities = samples.average_by_bridge(by_sample).T
    effects = _compute_network_effects(model, samples.bridges, probabilities, progress)
    gains = _compute_census_gains(model, samples, compute_expected_levels(by_sample.T))
    gains = {name: np.nan_to_num(gain) for name, gain in gains.items()}
    return Influence(probabilities, effects=effects, gains=gains)


def compute_influence(
    model: Model, samples: ImputedSamples, progress: Progress = SILENT
) -> Influence:
    """Compute the effects and gains of the bridges in `samples` under `model`."""
    progress.check_cancelled()
    compute = _compute_rule_influence if model.rulebook else _compute_network_influence
    return compute(model, samples, model.compute_logits(samples), progress)


def compute_influences(model: Model, bridges: BridgeBatch, progress: Progress) -> ChunkInfluences:
    """Return the row indexes and the `Influence` of each chunk of `bridges`."""
    return model.map_sample_chunks(
        bridges, lambda samples: compute_influence(model, samples, progress)
    )
