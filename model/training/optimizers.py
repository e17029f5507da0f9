"""Adam, SGD and L-BFGS for stacks of networks, with scikit-learn's constants and arithmetic."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..inference.network import FloatArray, Network

_MOMENTUM = 0.9
_SECOND_MOMENT_DECAY = 0.999
_EPSILON = 1e-8
_FLUSH_THRESHOLD = 1e-18
_STEPS_PER_FLUSH = 50
# Maps logits to the loss and its gradient with respect to them.
LossFunction = Callable[[FloatArray], tuple[float, FloatArray]]


class StochasticOptimizer:
    """Adam or Nesterov SGD, which updates a stack of networks in place.

    `rates` has shape (networks, 1), and `penalties` must broadcast to that shape.
    """

    def __init__(
        self, network: Network, solver: str, rates: FloatArray, penalties: FloatArray
    ) -> None:
        self._solver = solver
        self._step_count = 0
        self._reference_batch_size = 0.0
        parameters = network.parameters
        self._moments = [np.zeros_like(parameters) for _ in range(2 if solver == "adam" else 1)]
        is_weight = np.arange(parameters.shape[1]) < network.weight_count
        # Arrays of the full shape let each operation run as one flat loop.
        penalties = np.broadcast_to(penalties * is_weight, parameters.shape)
        self.penalties = penalties.astype(parameters.dtype, order="C")
        self.rates = rates.astype(parameters.dtype)
        self._set_network(network)

    def _set_network(self, network: Network) -> None:
        self.network = network
        self._gradient = network.with_parameters(np.empty_like(network.parameters))
        self._scratch = np.empty_like(network.parameters)

    def retain_members(self, members: NDArray[np.bool_]) -> None:
        """Remove the networks for which the mask `members`, of shape (networks,), is false."""
        self.rates, self.penalties = self.rates[members], self.penalties[members]
        self._moments = [moment[members] for moment in self._moments]
        self._set_network(self.network.with_parameters(self.network.parameters[members]))

    def step(
        self,
        outputs: list[FloatArray],
        delta: FloatArray,
        batch_size: float | NDArray[np.integer[Any]],
    ) -> FloatArray:
        """Take one step on (summed loss + half the L2 penalty) / `batch_size`.

        `outputs` are the layer activations and `delta` is the gradient with respect to the
        logits. Return the L2 penalty, of shape (networks,).
        """
        parameters = self.network.parameters
        gradient = self._gradient.parameters
        scratch = self._scratch
        self.network.backward(outputs, delta, self._gradient)
        np.multiply(parameters, self.penalties, out=scratch)
        penalty_terms = np.ravel(scratch[:, None] @ parameters[:, :, None])
        gradient += scratch
        # Scaling the state by the first batch's size saves one pass over the arrays.
        self._reference_batch_size = self._reference_batch_size or float(np.max(batch_size))
        if isinstance(batch_size, np.ndarray) or batch_size != self._reference_batch_size:
            gradient *= np.asarray(self._reference_batch_size / batch_size, gradient.dtype)
        self._step_count += 1
        velocity = self._moments[0]
        velocity *= _MOMENTUM
        velocity += gradient
        if self._solver == "adam":
            # The factors (1 - decay) of the moments are folded into the learning rate.
            second_moment = self._moments[1]
            root = (1 - _SECOND_MOMENT_DECAY) ** 0.5
            gradient *= gradient
            second_moment *= _SECOND_MOMENT_DECAY
            second_moment += gradient
            np.sqrt(second_moment, out=scratch)
            scratch += _EPSILON * self._reference_batch_size / root
            np.divide(velocity, scratch, out=scratch)
            correction = (1 - _SECOND_MOMENT_DECAY**self._step_count) ** 0.5
            correction /= 1 - _MOMENTUM**self._step_count
            scratch *= self.rates * (correction * (1 - _MOMENTUM) / root)
        else:  # Nesterov momentum
            np.multiply(velocity, _MOMENTUM, out=scratch)
            scratch += gradient
            scratch *= self.rates / self._reference_batch_size
        parameters -= scratch
        if self._step_count % _STEPS_PER_FLUSH == 0:
            self._flush_denormals()
        return penalty_terms

    def _flush_denormals(self) -> None:
        """Remove near-zero values: L2 decay produces denormals, whose arithmetic is slow."""
        for array in (self.network.parameters, self._moments[0]):
            array *= np.abs(array) > _FLUSH_THRESHOLD
        for second_moment in self._moments[1:]:
            np.maximum(second_moment, _FLUSH_THRESHOLD**2, out=second_moment)


def minimise_lbfgs(
    initial: Network,
    inputs: FloatArray,
    compute_loss: LossFunction,
    penalty: FloatArray,
    iterations: int,
    on_iteration: Callable[[Network, float], None],
    prior_mean: FloatArray | float = 0.0,
) -> Network:
    """Minimise `compute_loss` plus half `penalty` times the squared distance from `prior_mean`.

    `inputs` has shape (inputs, samples) and sets the precision; `penalty` has shape
    (parameters,).
    """
    from scipy.optimize import minimize

    network = initial.with_parameters(initial.parameters.astype(inputs.dtype))
    gradient = initial.with_parameters(np.empty_like(network.parameters))
    last_loss = 0.0

    def compute_objective(parameters: NDArray[np.float64]) -> tuple[float, FloatArray]:
        nonlocal last_loss
        network.parameters[0] = parameters
        outputs = network.forward(inputs)
        value, delta = compute_loss(outputs[-1])
        network.backward(outputs, delta, gradient)
        distance = parameters - prior_mean
        penalty_gradient = penalty * distance
        last_loss = float(value + 0.5 * (penalty_gradient @ distance))
        return last_loss, gradient.parameters[0] + penalty_gradient

    def report_iteration(parameters: NDArray[np.float64]) -> None:
        on_iteration(initial.with_parameters(parameters[None].copy()), last_loss)

    options = {"maxiter": iterations, "gtol": 1e-4}  # scikit-learn's tolerance
    solve = partial(minimize, jac=True, method="L-BFGS-B", options=options)
    result = solve(compute_objective, initial.parameters[0], callback=report_iteration)
    return initial.with_parameters(result.x[None])
