"""Vectorised training of networks of one shape, reproducing scikit-learn's updates."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, product
from math import ceil
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..inference.network import FloatArray, Network, compute_cross_entropy
from .examples import encode_one_hot
from .metrics import compute_weighted_f1
from .optimizers import StochasticOptimizer, minimise_lbfgs
from .options import MlpSettings

# scikit-learn's early stopping on the training loss.
_TOLERANCE = 1e-4
_PATIENCE = 10
_ROWS_PER_CHUNK = 4000


@dataclass(frozen=True)
class EncodedFold:
    """The encoded training and test data of one fold."""

    inputs: NDArray[np.float64]  # (inputs, bridges)
    labels: NDArray[np.integer[Any]]  # (bridges,): 0 to class_count - 1
    test_inputs: NDArray[np.float64]
    test_labels: NDArray[np.integer[Any]]
    class_count: int

    def compute_f1(
        self,
        stack: Network,
        member_indices: NDArray[np.integer[Any]],
        check_cancelled: Callable[[], None],
    ) -> NDArray[np.float64]:
        """Return the weighted F1 on the test data for each of `member_indices` in `stack`."""
        scores = np.empty(len(member_indices))
        step = max(_ROWS_PER_CHUNK // len(self.test_labels), 1)
        for first in range(0, len(member_indices), step):
            check_cancelled()
            parameters = stack.parameters[member_indices[first : first + step]]
            chunk = stack.with_parameters(parameters.astype(np.float32, copy=False))
            predicted = chunk.forward(self.test_inputs.astype(np.float32))[-1].argmax(axis=1)
            scores[first : first + step] = compute_weighted_f1(self.test_labels, predicted)
        return scores


class EpochState(NamedTuple):
    """The state of a stack after one epoch. Each array has shape (active networks,)."""

    active: NDArray[np.integer[Any]]  # indices in the initial stack
    stack: Network
    losses: NDArray[np.float64]
    is_continuing: NDArray[np.bool_]


def initialise_network(settings: MlpSettings, fold: EncodedFold, seed: int) -> Network:
    """Return a network with random weights, sized for `settings` and `fold`."""
    sizes = (len(fold.inputs), *[settings.neurons] * settings.layers, fold.class_count)
    return Network.initialize_random(sizes, settings.activation, [seed])


def _iter_shuffled_epochs(
    folds: Sequence[EncodedFold], seed: int, parameter_count: int, dtype: Any
) -> Iterator[tuple[FloatArray, FloatArray]]:
    """Yield each epoch's inputs and targets, of shape (folds, bridges, units), zero-padded."""
    generators = [np.random.RandomState(seed) for _ in folds]
    orders = [np.arange(len(fold.labels)) for fold in folds]
    for generator in generators:
        # scikit-learn shuffles with the generator that initialised the weights.
        generator.uniform(size=parameter_count)
    shape = (len(folds), max(map(len, orders)))
    inputs = np.zeros((*shape, len(folds[0].inputs)), dtype)
    targets = np.zeros((*shape, folds[0].class_count), dtype)
    while True:
        for index, (fold, generator, order) in enumerate(zip(folds, generators, orders)):
            order[:] = order[generator.permutation(len(order))]
            inputs[index, : len(order)] = fold.inputs.T[order]
            targets[index, : len(order)] = encode_one_hot(fold.labels[order], fold.class_count).T
        yield inputs, targets


def count_batches(fold: EncodedFold, settings: MlpSettings) -> int:
    return ceil(len(fold.labels) / settings.batch_size)


def iter_epochs(
    members: Sequence[MlpSettings],
    folds: Sequence[EncodedFold],
    seed: int,
    max_epochs: int,
    check_cancelled: Callable[[], None],
    dtype: Any = np.float32,
) -> Iterator[EpochState]:
    """Train all `members` of one family on all `folds` as one stack, and yield each epoch.

    The stack is ordered by fold, and `folds` must have equal `count_batches`. A network is
    removed when it meets scikit-learn's stopping criterion.
    """
    family = members[0]
    initial = initialise_network(members[0], folds[0], seed)
    active = np.arange(len(folds) * len(members))
    sizes = np.array([len(fold.labels) for fold in folds])
    stack = initial.with_parameters(initial.parameters.astype(dtype).repeat(len(active), axis=0))
    settings = [[member.learning_rate, member.penalty] for member in members] * len(folds)
    optimizer = StochasticOptimizer(stack, family.solver, *np.array(settings).T[..., None])
    batch_size = family.batch_size
    best_losses = np.full(len(active), np.inf)
    stall_counts = np.zeros(len(active), dtype=int)
    epochs = _iter_shuffled_epochs(folds, seed, initial.parameters.size, dtype)
    for inputs, targets in islice(epochs, max_epochs):
        fold_indices = active // len(members)
        losses = np.zeros(len(active))
        for first in range(0, sizes.max(), batch_size):
            check_cancelled()
            rows = slice(first, first + batch_size)
            outputs = optimizer.network.forward(inputs[fold_indices, rows].swapaxes(1, 2))
            batch_targets = np.ascontiguousarray(targets[:, rows].swapaxes(1, 2))[fold_indices]
            loss, delta = compute_cross_entropy(outputs[-1], batch_targets)
            is_full = first + batch_size <= sizes.min()
            row_counts = batch_size if is_full else (sizes - first)[fold_indices, None]
            losses += loss + 0.5 * optimizer.step(outputs, delta, row_counts)
        losses /= sizes[fold_indices]
        stall_counts = np.where(losses > best_losses - _TOLERANCE, stall_counts + 1, 0)
        best_losses = np.minimum(best_losses, losses)
        is_continuing = (stall_counts <= _PATIENCE) & np.isfinite(losses)
        yield EpochState(active, optimizer.network, losses, is_continuing)
        if not is_continuing.any():
            return
        if not is_continuing.all():
            optimizer.retain_members(is_continuing)
            active = active[is_continuing]
            best_losses = best_losses[is_continuing]
            stall_counts = stall_counts[is_continuing]


def compute_lbfgs_path(
    settings: MlpSettings,
    fold: EncodedFold,
    seed: int,
    iterations: int,
    check_cancelled: Callable[[], None],
    dtype: Any = np.float32,
) -> tuple[Network, list[float]]:
    """Train with L-BFGS; return a stack with the network after each iteration, and the losses."""
    initial = initialise_network(settings, fold, seed)
    row_count = len(fold.labels)
    targets = encode_one_hot(fold.labels, fold.class_count).astype(dtype) / row_count
    path = []
    losses = []

    def compute_loss(logits: FloatArray) -> tuple[float, FloatArray]:
        check_cancelled()
        value, delta = compute_cross_entropy(logits, targets)
        return value[0], delta

    def record_iteration(network: Network, value: float) -> None:
        path.append(network.parameters[0])
        losses.append(value)

    is_weight = np.arange(initial.parameters.size) < initial.weight_count
    penalty = settings.penalty / row_count * is_weight
    final = minimise_lbfgs(
        initial, fold.inputs.astype(dtype), compute_loss, penalty, iterations, record_iteration
    )
    return initial.with_parameters(np.array(path)) if path else final, losses


def score_checkpoints(
    members: Sequence[MlpSettings],
    folds: Sequence[EncodedFold],
    seed: int,
    checkpoints: Sequence[int],
    check_cancelled: Callable[[], None],
) -> NDArray[np.float64]:
    """Return test weighted F1 of shape (folds, members, checkpoints); 0 after divergence."""
    scores = np.zeros((len(folds) * len(members), len(checkpoints)))
    checkpoint_array = np.array(checkpoints)
    with np.errstate(all="ignore"):
        if members[0].solver == "lbfgs":
            for row, (fold, member) in zip(scores, product(folds, members)):
                path = compute_lbfgs_path(member, fold, seed, checkpoints[-1], check_cancelled)[0]
                indices = np.minimum(checkpoints, len(path.parameters)) - 1
                row[:] = fold.compute_f1(path, indices, check_cancelled)
        else:
            epochs = iter_epochs(members, folds, seed, checkpoints[-1], check_cancelled)
            for epoch, (active, stack, losses, is_continuing) in enumerate(epochs, 1):
                is_due = ~is_continuing | (epoch in checkpoints)
                for index, fold in enumerate(folds):
                    due = np.flatnonzero(is_due & (active // len(members) == index))
                    f1 = fold.compute_f1(stack, due, check_cancelled) * np.isfinite(losses[due])
                    scores[active[due], np.searchsorted(checkpoint_array, epoch) :] = f1[:, None]
    return scores.reshape(len(folds), len(members), -1)


def train_single_network(
    settings: MlpSettings, fold: EncodedFold, seed: int, check_cancelled: Callable[[], None]
) -> tuple[Network, list[float]]:
    """Train one network in float64, and return it with its loss curve."""
    arguments = seed, settings.iterations, check_cancelled, np.float64
    with np.errstate(all="ignore"):
        if settings.solver == "lbfgs":
            path, curve = compute_lbfgs_path(settings, fold, *arguments)
            return path.with_parameters(path.parameters[-1:]), curve
        epochs = list(iter_epochs([settings], [fold], *arguments))
    return epochs[-1].stack, [float(epoch.losses[0]) for epoch in epochs]
