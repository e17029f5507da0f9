"""The `guided` method, which fine-tunes the built-in model, and the built-in model's training."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from ..common.messages import tr
from ..common.progress import Progress
from ..inference.classifier import Model, mask_derived_inputs
from ..inference.encoding import build_masked_encoding, mask_values
from ..inference.guided_head import GuidedHead
from ..inference.imputation import ImputedSamples
from ..inference.model_file import get_builtin_model, load_rulebook
from ..inference.network import Network
from ..inference.training_statistics import TrainingStatistics, fit_training_statistics
from ..rules.implied_values import DERIVED_INPUTS, add_implied_values
from ..rules.latent_variables import parse_latent_variable
from ..schema.attribute_types import CENSUS, OWNER
from ..schema.attributes import ADTT_PER_LANE, ATTRIBUTES, YEAR_BUILT, list_attributes_known_from
from ..schema.bridge_batch import BridgeBatch
from ..schema.risks import Risk
from .diagnostics import SKETCH_CARD_KEY, compute_sketch
from .examples import Examples, get_max_samples, sample_training_inputs
from .optimizers import StochasticOptimizer, minimise_lbfgs
from .options import FitResult, TrainingOptions

# Precision of the Gaussian prior, in units of one bridge's log-likelihood. The output biases encode
# the owner's base rates, so their prior is weak.
_PRIOR_PRECISION = 50.0
_OUTPUT_BIAS_PRIOR_PRECISION = 2.0
_ITERATIONS = 60
# Not network inputs, so that risk is monotonic in PGA and a retrofit does not mask deterioration.
RULEBOOK_ONLY_ATTRIBUTES = ("pga", "seismic_design")
# The census attributes that most inventories lack.
NON_OFFICE_ATTRIBUTES = ("adt", "adtt", "design_code", "alternative_routes", "load_limit")
# The census attributes that the network predicts, besides the rulebook's facts.
_CENSUS_VARIABLES: tuple[Mapping[str, Any], ...] = (
    {"name": "adt", "edges": ["> 10000", ">= 25000"], "typical": [1000, 15_000, 50_000]},
    {"name": "adtt_per_lane", "edges": ["> 300", ">= 700"], "typical": [50, 450, 1200]},
    {"name": "year_built", "edges": ["> 1945", ">= 1980"], "typical": [1930, 1965, 2000]},
    *({"name": name} for name in ("static_scheme", "deck_material", "design_code", "obstacle")),
    *({"name": name} for name in ("alternative_routes", "load_limit", "seismic_design")),
)
# The knots at 2002 and 2006 resolve the seismic rules of 2003.
_YEAR_KNOTS = (1900, 1930, 1945, 1965, 1980, 1995, 2002, 2006, 2013, 2022)
# Loss weights other than 1: most capacity goes to the usual unknowns that decide the class.
_LOSS_WEIGHTS = {
    "defect_level": 3.0,
    "continuous": 2.0,
    "year_built": 0.5,
    **dict.fromkeys(("obstacle", "static_scheme", "deck_material", "seismic_design"), 0.3),
}
_BATCH_SIZE = 512
_LEARNING_RATE = 0.01
_MAX_REPEATED_EXAMPLES = 3000  # above this, one masking of each bridge is enough
_WEIGHT_DECIMALS = 5


def _mask_randomly(
    model: Model, inputs: Mapping[str, NDArray[Any]], generator: np.random.RandomState
) -> dict[str, NDArray[Any]]:
    """Return the (samples,) network `inputs`, masked as in a mixture of real inventories.

    A third of the samples have the office columns, a third the census, and a third any subset.
    """
    sample_count = len(inputs["spans"])
    kind = generator.randint(3, size=sample_count)
    census_rate = np.where(kind == 2, generator.rand(sample_count), 0.03)
    fact_rate = np.minimum(2 * generator.rand(sample_count), 1)
    masked = dict(inputs)
    for name in model.encoding.required_attributes:
        rate = census_rate if ATTRIBUTES[name].known_from == CENSUS else fact_rate
        if name in NON_OFFICE_ATTRIBUTES:
            rate = np.where(kind == 0, 1, rate)
        elif name == ADTT_PER_LANE.name:
            rate = np.maximum(rate, 0.85)
        if name not in model.head.required_attributes:
            masked[name] = mask_values(inputs[name], generator.rand(sample_count) < rate)
    return masked


def _sample_masked_examples(model: Model, examples: Examples, seed: int) -> ImputedSamples:
    """Return samples of `examples`, then of a copy if they are few, with masked network inputs.

    The first of two copies shows the network the census, as in most predictions.
    """
    count = len(examples)
    rows = np.tile(np.arange(count), 2 if count <= _MAX_REPEATED_EXAMPLES else 1)
    bridges = examples.bridges.take(rows)
    samples = sample_training_inputs(bridges, model.impute_samples, get_max_samples(examples), seed)
    inputs = _mask_randomly(model, samples.inputs, np.random.RandomState(seed))
    shows_census = samples.bridge < len(rows) - count
    for name in model.encoding.required_attributes:
        column = samples.inputs[name]
        if ATTRIBUTES[name].known_from != CENSUS:
            column = mask_values(column, shows_census)
        inputs[name] = np.where(shows_census, column, inputs[name])
    return replace(samples, inputs=inputs)


def _get_auxiliary_labels(model: Model, examples: Examples) -> dict[Risk, NDArray[np.int64]]:
    """Return the recorded levels of other risks, of shape (bridges,), with -1 where missing.

    These risks share latent variables with the label.
    """
    labels = {}
    for risk in model.rulebook.risks.values() if model.rulebook else ():
        if (
            risk.has_steps
            and risk.recorded in list_attributes_known_from(OWNER)
            and model.supports_risk(risk)
        ):
            levels = examples.bridges.get_levels(risk.recorded)
            levels[~model.with_risk(risk).can_classify(examples.bridges)] = -1
            if (levels >= 0).any():
                labels[risk] = levels
    return labels


def fit_guided(examples: Examples, options: TrainingOptions, progress: Progress) -> FitResult:
    """Fine-tune the built-in network on `examples`, regularised towards its initial weights."""
    initial = (
        get_builtin_model().with_rulebook(options.tables) if options.tables else get_builtin_model()
    )
    initial = initial.with_risk(options.risk)
    head = cast(GuidedHead, initial.head)
    statistics = fit_training_statistics(
        examples.informative_bridges,
        initial.required_attributes,
        initial.training_statistics,
        inherits=True,
    )
    labels = {**_get_auxiliary_labels(initial, examples), initial.risk: examples.labels}
    initial = replace(initial, training_statistics=statistics, card={})
    samples = _sample_masked_examples(initial, examples, options.seed)
    labels = {risk: np.resize(levels, len(samples.bridges)) for risk, levels in labels.items()}
    evidence = head.build_evidence(
        samples, [*labels, *filter(initial.supports_risk, head.rulebook.risks.values())]
    )
    weight = np.full(len(samples.bridges), 1 / len(samples.bridges))
    single_valued = examples.single_valued
    curve: list[float] = []

    def compute_loss(logits: NDArray[np.floating[Any]]) -> tuple[float, NDArray[np.floating[Any]]]:
        progress.report_fraction(len(curve) / _ITERATIONS)
        value, delta = head.compute_loss(
            logits[0], samples, evidence, labels, weight, single_valued
        )
        return value, delta[None]

    def record_loss(network: Network, value: float) -> None:
        curve.append(value)

    prior_mean = initial.network.parameters[0]
    precision = np.full(len(prior_mean), _PRIOR_PRECISION)
    precision[-head.output_count :] = _OUTPUT_BIAS_PRIOR_PRECISION
    inputs = initial.encoding.encode(samples.inputs)
    network = minimise_lbfgs(
        initial.network,
        inputs,
        compute_loss,
        precision / len(examples),
        _ITERATIONS,
        record_loss,
        prior_mean,
    )
    return FitResult(
        "guided",
        replace(initial, network=network),
        {tr("Loss"): {tr("training"): curve}},
    )


def _build_untrained_model(bridges: BridgeBatch, hidden_units: int, seed: int) -> Model:
    """Build a masked network with random weights, and the statistics of `bridges`."""
    rulebook = load_rulebook()
    # No inventory records the assumed variables, so they are neither inputs nor outputs.
    facts = [fact for fact in rulebook.latent_variables.values() if not fact.assumed]
    census = list_attributes_known_from(CENSUS)
    names = [*census, ADTT_PER_LANE.name, *(fact.name for fact in facts)]
    attributes = {**ATTRIBUTES, YEAR_BUILT.name: replace(YEAR_BUILT, knots=_YEAR_KNOTS)}
    encoding = build_masked_encoding(
        [attributes[name] for name in names if name not in RULEBOOK_ONLY_ATTRIBUTES]
    )
    variables = [parse_latent_variable(record, ATTRIBUTES) for record in _CENSUS_VARIABLES]
    head = GuidedHead(rulebook, [*variables, *facts], (), is_masked=True)
    sizes = (len(encoding.input_names()), hidden_units, head.output_count)
    statistics = fit_training_statistics(bridges, names, TrainingStatistics())
    return Model(encoding, Network.initialize_random(sizes, "relu", [seed]), head, statistics)


def train_on_facts(
    bridges: BridgeBatch,
    regions: NDArray[Any],
    seed: int = 0,
    hidden_units: int = 64,
    penalty: float = 5e-4,
    epochs: int = 100,
) -> Model:
    """Train a network to predict the masked attributes of `bridges` from the others.

    `regions` has shape (bridges,). A region's total weight is the square root of its size,
    because its bridges share one rating practice.
    """
    bridges = add_implied_values(bridges)
    model = _build_untrained_model(bridges, hidden_units, seed)
    head = cast(GuidedHead, model.head)
    samples = sample_training_inputs(bridges, model.impute_samples, 1, seed)
    # The rule for an unknown design code is wrong for US codes, so it must not teach the network.
    samples = mask_derived_inputs(samples, DERIVED_INPUTS.values())
    allowed = head.build_evidence(samples, list(head.rulebook.risks.values())).allowed
    _, region_indices, sizes = np.unique(regions, return_inverse=True, return_counts=True)
    weight = (sizes[region_indices] ** -0.5).astype(np.float32)
    weight /= weight.mean()
    network = model.network.with_parameters(model.network.parameters.astype(np.float32))
    # A category that never occurs must have no effect, also after fine-tuning activates it.
    network.layers[0][0][..., ~model.encoding.encode(samples.inputs).any(axis=1)] = 0
    optimizer = StochasticOptimizer(
        network, "adam", np.ones((1, 1)), np.array(penalty * _BATCH_SIZE)
    )
    loss_weights = np.ones((1, head.output_count, 1), dtype=np.float32)
    for name, loss_weight in _LOSS_WEIGHTS.items():
        loss_weights[:, head.logit_rows[name]] = loss_weight
    generator = np.random.RandomState(seed)
    for epoch in range(epochs):
        optimizer.rates[:] = _LEARNING_RATE * (1 - epoch / epochs) ** 2
        order = generator.permutation(len(bridges))
        shuffled = {name: column[order] for name, column in samples.inputs.items()}
        inputs = _mask_randomly(model, shuffled, generator)
        encoded = model.encoding.encode(inputs).astype(np.float32)
        for start in range(0, len(order) - _BATCH_SIZE + 1, _BATCH_SIZE):
            batch = slice(start, start + _BATCH_SIZE)
            outputs = network.forward(encoded[:, batch])
            _, delta = head.compute_record_loss(
                outputs[-1][0],
                {name: flags.take(order[batch], axis=1) for name, flags in allowed.items()},
                {name: column[batch] for name, column in inputs.items()},
                weight[order[batch]],
            )
            optimizer.step(outputs, loss_weights * delta, _BATCH_SIZE)
    network = network.with_parameters(network.parameters.astype(float).round(_WEIGHT_DECIMALS))
    assumed = [fact for fact in head.rulebook.latent_variables.values() if fact.assumed]
    network, head = head.with_assumptions(network, head.rulebook, assumed)
    card = {SKETCH_CARD_KEY: compute_sketch(bridges)}
    return replace(model, network=network, head=head, card=card)
