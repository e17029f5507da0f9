"""The `direct` method: an ensemble of softmax networks, one per cross-validation fold."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..common.messages import tr
from ..common.progress import Progress
from ..inference.network import Network, compute_cross_entropy
from ..schema.attribute_types import CLASSES
from .examples import Examples, build_fine_encoder, encode_one_hot, get_max_samples, split_folds
from .optimizers import StochasticOptimizer
from .options import FitResult, TrainingOptions

_HIDDEN_UNITS = 32
_LEARNING_RATE = 0.01
_PENALTY = 3.0
_BATCH_SIZE = 256
_MIN_STEPS_PER_EPOCH = 5
_MAX_EPOCHS = 60
_PATIENCE = 8
_PSEUDOCOUNT = 0.5  # per class, so that no probability is 0
_INVERSE_TEMPERATURES = np.geomspace(0.4, 1.6, 25)


def fit_direct(examples: Examples, options: TrainingOptions, progress: Progress) -> FitResult:
    """Fit the ensemble, with early stopping and temperature scaling on the held-out folds."""
    encoder = build_fine_encoder(examples, options.risk)
    generator = np.random.RandomState(options.seed)
    inputs, samples = encoder.encode(examples.bridges, get_max_samples(examples), options.seed)
    input_mean = inputs @ samples.weight / len(examples)
    inputs = (inputs - input_mean[:, None]).astype(np.float32)
    smoothing = _PSEUDOCOUNT / (len(examples) + _PSEUDOCOUNT * len(CLASSES))
    one_hot = encode_one_hot(examples.labels[samples.bridge])
    targets = one_hot * (1 - smoothing * len(CLASSES)) + smoothing
    targets = (targets * samples.weight).astype(np.float32)
    folds = split_folds(examples, options.seed)
    validation_rows = [np.flatnonzero(np.isin(samples.bridge, rows)) for _, rows in folds]
    sample_count = len(samples.bridge)
    train_mask = np.ones((len(folds), 1, sample_count), dtype=np.float32)
    for member, rows in enumerate(validation_rows):
        train_mask[member, 0, rows] = 0

    seeds = generator.randint(2**31 - 1, size=len(folds)).tolist()
    initial = Network.initialize_random((len(inputs), _HIDDEN_UNITS, len(CLASSES)), "relu", seeds)
    network = initial.with_parameters(initial.parameters.astype(np.float32))
    network.layers[-1][0][:] *= 0.1
    network.layers[-1][1][:] = np.log(targets.sum(axis=1, keepdims=True) / len(examples))
    batch_size = min(_BATCH_SIZE, sample_count)
    rates = np.full((len(folds), 1), _LEARNING_RATE)
    penalty = np.array(_PENALTY * batch_size / sample_count)
    optimizer = StochasticOptimizer(network, "adam", rates, penalty)
    validation_inputs = [inputs[:, rows] for rows in validation_rows]
    validation_targets = targets[:, np.concatenate(validation_rows)]

    def compute_validation_loss(stack: Network, inverse_temperatures: Any = 1) -> NDArray[Any]:
        members = (stack.with_parameters(parameters[None]) for parameters in stack.parameters)
        logits = [member.forward(part)[-1][0] for member, part in zip(members, validation_inputs)]
        scaled = inverse_temperatures * np.hstack(logits)
        return compute_cross_entropy(scaled, validation_targets)[0]

    step_count = max(_MIN_STEPS_PER_EPOCH, len(examples) // _BATCH_SIZE // 2)
    best = network
    train_losses = []
    validation_losses = []
    for epoch in range(_MAX_EPOCHS):
        optimizer.rates[:] = _LEARNING_RATE * (1 - epoch / _MAX_EPOCHS)
        total_loss = total_weight = 0.0
        for _ in range(step_count):
            progress.report_fraction(epoch / _MAX_EPOCHS)
            rows = np.arange(batch_size)
            if batch_size < sample_count:
                rows = generator.randint(sample_count, size=batch_size)
            outputs = network.forward(inputs.take(rows, axis=1))
            batch_targets = targets[:, rows] * train_mask[..., rows]
            loss, delta = compute_cross_entropy(outputs[-1], batch_targets)
            optimizer.step(outputs, delta, batch_size)
            total_loss += float(loss.sum())
            total_weight += float(batch_targets.sum())
        train_losses.append(total_loss / total_weight)
        validation_losses.append(float(compute_validation_loss(network)) / len(examples))
        if np.argmin(validation_losses) == epoch:
            best = network.with_parameters(network.parameters.copy())
        elif np.argmin(validation_losses) < epoch - _PATIENCE:
            break

    losses = compute_validation_loss(best, _INVERSE_TEMPERATURES[:, None, None])
    model = encoder.build_model(best)
    for array in model.network.layers[-1]:
        array *= _INVERSE_TEMPERATURES[losses.argmin()]
    weights, biases = model.network.layers[0]
    biases -= weights @ input_mean[:, None]
    curves = {tr("training"): train_losses, tr("validation"): validation_losses}
    return FitResult("direct", model, {tr("Loss"): curves})
