"""An ensemble of MLPs of one shape: the forward pass and backpropagation.

Arrays are (networks, units, samples), so one batched `matmul` serves the whole ensemble.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, NoReturn, Self

import numpy as np
from numpy.typing import NDArray

from ..common.messages import BridgeRiskError, tr
from ..rules.latent_variables import LatentVariable
from ..rules.rulebook import Rulebook
from ..schema.attribute_types import CLASSES
from ..schema.risks import Risk
from .imputation import ImputedSamples

# Training may use single precision; prediction uses double precision.
FloatArray = NDArray[np.floating[Any]]
_ArrayFunction = Callable[[FloatArray], NDArray[Any]]


def _apply_sigmoid(z: FloatArray, slope: float, height: float) -> FloatArray:
    """Compute height / (1 + exp(-slope * z)) in place. Overflow correctly gives 0."""
    z *= -slope
    with np.errstate(over="ignore"):
        np.exp(z, out=z)
    z += 1
    return np.divide(height, z, out=z)


def _apply_tanh(z: FloatArray) -> FloatArray:
    # Twice as fast as np.tanh on processors without AVX-512.
    return np.subtract(_apply_sigmoid(z, 2, 2), 1, out=z)


# By name: the in-place function, and its derivative as a function of its output.
ACTIVATIONS: dict[str, tuple[_ArrayFunction, _ArrayFunction]] = {
    "logistic": (lambda z: _apply_sigmoid(z, 1, 1), lambda a: a * (1 - a)),
    "relu": (lambda z: np.maximum(z, 0, out=z), lambda a: a > 0),
    "tanh": (_apply_tanh, lambda a: 1 - a * a),
    "identity": (lambda z: z, np.ones_like),
}


@dataclass(frozen=True)
class Network:
    sizes: tuple[int, ...]  # inputs, each hidden layer, outputs
    activation: str
    # (networks, parameters): all weights, then all biases, as one array for the optimiser.
    parameters: FloatArray

    @classmethod
    def from_layers(
        cls, activation: str, weights: Sequence[FloatArray], biases: Sequence[FloatArray]
    ) -> Self:
        """Build from `weights` (networks, outputs, inputs) and `biases` (networks, outputs)."""
        sizes = (weights[0].shape[2], *(layer.shape[1] for layer in weights))
        network_count = len(weights[0])
        shapes = [(network_count, fan_out, fan_in) for fan_in, fan_out in pairwise(sizes)]
        expected = [*shapes, *(shape[:2] for shape in shapes)]
        arrays = [*weights, *biases]
        if (actual := [array.shape for array in arrays]) != expected:
            raise ValueError(f"weights and biases have the shapes {actual}, expected {expected}")
        parameters = np.hstack([array.reshape(network_count, -1) for array in arrays])
        return cls(sizes, activation, parameters)

    @classmethod
    def initialize_random(cls, sizes: Sequence[int], activation: str, seeds: Sequence[int]) -> Self:
        """Create a network for each of `seeds`, with Glorot uniform initialisation.

        The sampling order is scikit-learn's, so equal seeds give equal parameters.
        """
        generators = [np.random.RandomState(seed) for seed in seeds]
        weights = []
        biases = []
        for fan_in, fan_out in pairwise(sizes):
            bound = np.sqrt((2 if activation == "logistic" else 6) / (fan_in + fan_out))
            shape = (fan_in, fan_out)
            weights.append(np.array([rng.uniform(-bound, bound, shape).T for rng in generators]))
            biases.append(np.array([rng.uniform(-bound, bound, fan_out) for rng in generators]))
        return cls.from_layers(activation, weights, biases)

    def with_parameters(self, parameters: FloatArray) -> Network:
        return Network(self.sizes, self.activation, parameters)

    def select_inputs(self, flags: NDArray[np.bool_]) -> Network:
        """Return the network with only the inputs that the (inputs,) `flags` select."""
        first, *others = (weights for weights, _ in self.layers)
        biases = [biases[..., 0] for _, biases in self.layers]
        return Network.from_layers(self.activation, [first[..., flags], *others], biases)

    @cached_property
    def weight_count(self) -> int:
        return sum(fan_in * fan_out for fan_in, fan_out in pairwise(self.sizes))

    @cached_property
    def layers(self) -> list[tuple[FloatArray, FloatArray]]:
        """Views: weights (networks, outputs, inputs) and biases (networks, outputs, 1)."""
        layers = []
        weight_offset = 0
        bias_offset = self.weight_count
        for fan_in, fan_out in pairwise(self.sizes):
            weights = self.parameters[:, weight_offset : weight_offset + fan_in * fan_out]
            biases = self.parameters[:, bias_offset : bias_offset + fan_out, None]
            layers.append((weights.reshape(-1, fan_out, fan_in), biases))
            weight_offset += fan_in * fan_out
            bias_offset += fan_out
        return layers

    def forward(
        self, inputs: FloatArray, product: Callable[..., FloatArray] = np.matmul
    ) -> list[NDArray[Any]]:
        """Return the (inputs, samples) `inputs`, each hidden layer's output, and the logits."""
        activate = ACTIVATIONS[self.activation][0]
        outputs = [inputs]
        for weights, biases in self.layers:
            z = product(weights, outputs[-1])
            z += biases
            outputs.append(activate(z) if len(outputs) < len(self.layers) else z)
        return outputs

    def backward(self, outputs: Sequence[FloatArray], delta: FloatArray, gradient: Network) -> None:
        """Fill `gradient` from the `outputs` of `forward` and the logits' gradient `delta`."""
        derivative = ACTIVATIONS[self.activation][1]
        ones = np.ones((delta.shape[-1], 1), dtype=delta.dtype)
        for index in reversed(range(len(self.layers))):
            weight_gradient, bias_gradient = gradient.layers[index]
            np.matmul(delta, outputs[index].swapaxes(-1, -2), out=weight_gradient)
            # Several times as fast as a sum along a short axis.
            np.matmul(delta, ones, out=bias_gradient)
            if index:
                delta = self.layers[index][0].swapaxes(-1, -2) @ delta
                delta *= derivative(outputs[index])


def compute_softmax(logits: FloatArray) -> FloatArray:
    """Return the softmax of (..., units, samples) `logits` over the units."""
    exponentials = logits - logits.max(axis=-2, keepdims=True)
    np.exp(exponentials, out=exponentials)
    exponentials /= exponentials.sum(axis=-2, keepdims=True)
    return exponentials


class SoftmaxHead:
    """The head of a network that outputs the class logits directly, without a rulebook."""

    output_count = len(CLASSES)
    required_attributes: tuple[str, ...] = ()
    latent_variables: tuple[LatentVariable, ...] = ()
    rulebook = None

    def supports_risk(self, risk: Risk, trained_risk: Risk) -> bool:
        return risk.name == trained_risk.name

    def predict_probabilities(
        self, logits: FloatArray, samples: ImputedSamples, risks: Sequence[Risk]
    ) -> list[NDArray[Any]]:
        """Return the (5, samples) mean over the networks, as a list of one risk."""
        return [compute_softmax(logits).mean(axis=0)]

    def with_rulebook(self, network: Network, rulebook: Rulebook) -> NoReturn:
        message = tr(
            "This model gives its classes without a rulebook, so it cannot take another one. "
            "Leave TABLES empty, or use the built-in model or a guided one."
        )
        raise BridgeRiskError(message)


def compute_cross_entropy(logits: FloatArray, targets: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Return the (networks,) loss and its gradient by the (networks, units, samples) `logits`.

    Each sample's `targets` sum to its weight.
    """
    delta = compute_softmax(logits)
    loss = -(targets * np.log(delta + 1e-30)).sum(axis=(-2, -1))
    delta *= targets.sum(axis=-2, keepdims=True)
    delta -= targets
    return loss, delta
