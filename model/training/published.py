"""The `published` method: scikit-learn's MLPClassifier on the published encoding."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..common.messages import BridgeRiskError, tr
from ..common.progress import Progress
from ..inference.classifier import Model
from ..inference.encoding import build_published_encoding
from ..inference.model_file import get_builtin_model
from ..inference.network import Network
from ..inference.training_statistics import fit_training_statistics
from ..schema.attribute_types import CLASSES
from ..schema.attributes import PUBLISHED
from .examples import Examples, InputEncoder, drop_sparse_single_valued, filter_recorded_attributes
from .options import FitResult, MlpSettings, TrainingOptions

_ABSENT_CLASS_LOGIT = -100.0  # for a class without training examples


def build_published_encoder(
    examples: Examples | None, use_total_length: bool, bases_as_printed: bool
) -> InputEncoder:
    """Build the published encoder of the attributes recorded in `examples`.

    If `examples` is None, use all attributes and the built-in model's training statistics.
    """
    names = [name for name in PUBLISHED if use_total_length or name != "total_length"]
    statistics = get_builtin_model().training_statistics
    if examples is not None:
        bridges = drop_sparse_single_valued(examples)
        names = filter_recorded_attributes(bridges, names)
        statistics = fit_training_statistics(bridges, names, statistics)
    encoding = build_published_encoding(names, bases_as_printed)
    return InputEncoder(encoding, statistics.disable_substitution())


def encode_published(
    examples: Examples, options: TrainingOptions
) -> tuple[InputEncoder, NDArray[np.float64]]:
    """Return the published encoder of `examples`, and their (inputs, bridges) encoding."""
    encoder = build_published_encoder(examples, options.use_total_length, options.bases_as_printed)
    return encoder, encoder.encode(examples.bridges, 1, options.seed)[0]


def _build_divergence_error() -> BridgeRiskError:
    return BridgeRiskError(tr("Training diverged. Lower the learning rate."))


def expand_to_five_outputs(
    network: Network, levels: Sequence[int] | NDArray[np.integer[Any]]
) -> Network:
    """Expand `network`, whose outputs are the classes `levels`, to five outputs.

    A single output is the logit of the second class.
    """
    weights = [layer[0] for layer in network.layers]
    biases = [layer[1][..., 0] for layer in network.layers]
    wide_weights = np.zeros((1, len(CLASSES), network.sizes[-2]))
    wide_biases = np.full((1, len(CLASSES)), _ABSENT_CLASS_LOGIT)
    wide_biases[:, levels] = 0
    outputs = np.asarray(levels)[-network.sizes[-1] :]
    if len(levels) > 1:
        wide_weights[:, outputs] = weights[-1]
        wide_biases[:, outputs] = biases[-1]
    if not np.isfinite(network.parameters).all():
        raise _build_divergence_error()
    # An absent class's logit is a present one's plus a negative offset, so it is never the maximum.
    absent = np.setdiff1d(np.arange(len(CLASSES)), levels)
    wide_weights[:, absent] = wide_weights[:, [levels[0]]]
    wide_biases[:, absent] += wide_biases[:, [levels[0]]]
    weights[-1], biases[-1] = wide_weights, wide_biases
    return Network.from_layers(network.activation, weights, biases)


def convert_mlp(mlp: Any, levels: Sequence[int] | NDArray[np.integer[Any]]) -> Network:
    """Convert a fitted MLPClassifier, whose classes are `levels`, to a five-output network."""
    weights = [layer.T[None] for layer in mlp.coefs_]
    biases = [layer[None] for layer in mlp.intercepts_]
    return expand_to_five_outputs(Network.from_layers(mlp.activation, weights, biases), levels)


def get_mlp_arguments(settings: MlpSettings, seed: int) -> dict[str, Any]:
    """Return the MLPClassifier keyword arguments for `settings` and `seed`."""
    return {
        "hidden_layer_sizes": (settings.neurons,) * settings.layers,
        "activation": settings.activation,
        "solver": settings.solver,
        "alpha": settings.penalty,
        "batch_size": settings.batch_size,
        "learning_rate_init": settings.learning_rate,
        "max_iter": settings.iterations,
        "random_state": seed,
    }


def fit_published(examples: Examples, options: TrainingOptions, progress: Progress) -> FitResult:
    """Fit an MLPClassifier with `options.settings`, and convert it to a model."""
    from sklearn.neural_network import MLPClassifier

    mlp = MLPClassifier(**get_mlp_arguments(options.settings, options.seed))
    encoder, inputs = encode_published(examples, options)
    progress.check_cancelled()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # the published method stops before convergence
        try:
            progress.run_cancellable(lambda: mlp.fit(inputs.T, examples.labels))
        except ValueError as error:
            if all(np.isfinite(layer).all() for layer in mlp.coefs_):
                raise
            raise _build_divergence_error() from error
    # scikit-learn records no loss curve for L-BFGS.
    losses = [] if options.settings.solver == "lbfgs" else mlp.loss_curve_
    return build_published_fit(encoder.build_model(convert_mlp(mlp, mlp.classes_)), options, losses)


def build_published_fit(model: Model, options: TrainingOptions, losses: list[float]) -> FitResult:
    """Return `model` with the MLP settings of `options` on its card, and its training `losses`."""
    settings = options.settings.filter_applicable_settings()
    card = {**model.card, "settings": {**settings, "bases_as_printed": options.bases_as_printed}}
    curves = {tr("Loss"): {tr("training"): losses}} if losses else {}
    return FitResult("published", replace(model, card=card), curves)
