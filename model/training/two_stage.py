"""The `two_stage` method: a binary head (M-H or H) trains first, then a five-class head too."""

from __future__ import annotations

from math import ceil

import numpy as np

from ..common.messages import tr
from ..common.progress import Progress
from ..inference.network import FloatArray, Network, compute_cross_entropy
from ..schema.attribute_types import CLASSES
from .examples import (
    Examples,
    build_fine_encoder,
    encode_one_hot,
    get_max_samples,
    split_train_test,
)
from .metrics import compute_confusion_matrix, compute_macro_scores
from .optimizers import StochasticOptimizer
from .options import FitResult, TrainingOptions

BINARY_EPOCHS = 8
EPOCHS = 60
_HIDDEN_UNITS = 32
_LEARNING_RATE = 0.005
_PENALTY = 2.0
_BATCHES_PER_EPOCH = 50
_MIN_BATCH_SIZE = 32
_VALIDATION_FRACTION = 0.2
_CLASS_COUNT = len(CLASSES)
_FIRST_HIGH_LEVEL = CLASSES.index("M-H")


def compute_two_head_loss(
    logits: FloatArray, targets: FloatArray, head_weights: FloatArray
) -> tuple[FloatArray, FloatArray]:
    """Return the weighted loss of both heads, and its gradient with respect to `logits`.

    Shapes: `logits` (networks, 5 + 2, samples), `targets` (5, samples), `head_weights`
    (networks, 2).
    """
    binary = np.stack([part.sum(axis=0) for part in np.split(targets, [_FIRST_HIGH_LEVEL])])
    class_logits, binary_logits = np.split(logits, [_CLASS_COUNT], axis=1)
    class_weights, binary_weights = head_weights.T[..., None, None]
    class_loss, class_delta = compute_cross_entropy(class_logits, targets * class_weights)
    binary_loss, binary_delta = compute_cross_entropy(binary_logits, binary * binary_weights)
    return class_loss + binary_loss, np.concatenate([class_delta, binary_delta], axis=1)


def _extract_class_head(network: Network, member: int) -> Network:
    weights = [layer[0][member : member + 1] for layer in network.layers]
    biases = [layer[1][member : member + 1, :, 0] for layer in network.layers]
    weights[-1], biases[-1] = weights[-1][:, :_CLASS_COUNT], biases[-1][:, :_CLASS_COUNT]
    return Network.from_layers(network.activation, weights, biases)


def fit_two_stage(examples: Examples, options: TrainingOptions, progress: Progress) -> FitResult:
    """Fit the two-stage network, and a single-stage baseline from the same weights and batches."""
    encoder = build_fine_encoder(examples, options.risk)
    generator = np.random.RandomState(options.seed)
    inputs, samples = encoder.encode(examples.bridges, get_max_samples(examples), options.seed)
    targets = encode_one_hot(examples.labels[samples.bridge]) * samples.weight
    held_out = split_train_test(examples, _VALIDATION_FRACTION, options.seed)[1]
    train_rows = np.flatnonzero(~np.isin(samples.bridge, held_out))
    validated = held_out if len(held_out) else np.arange(len(examples))
    validation_rows = np.searchsorted(samples.bridge, validated)
    batch_size = max(_MIN_BATCH_SIZE, len(train_rows) // _BATCHES_PER_EPOCH)
    batch_count = ceil(len(train_rows) / batch_size)
    sizes = (len(inputs), _HIDDEN_UNITS, _CLASS_COUNT + 2)
    network = Network.initialize_random(sizes, "relu", [options.seed] * 2)
    penalty = np.array(_PENALTY * min(batch_size / len(train_rows), 1))
    optimizer = StochasticOptimizer(network, "adam", np.full((2, 1), _LEARNING_RATE), penalty)
    # A view, to disable weight decay on the class head during the first stage.
    head_penalty = network.with_parameters(optimizer.penalties).layers[-1][0][0, :_CLASS_COUNT]
    losses, scores, snapshots = [], [], []
    for epoch in range(EPOCHS):
        is_second_stage = epoch >= BINARY_EPOCHS
        head_penalty[:] = penalty * is_second_stage
        head_weights = np.array([[float(is_second_stage), 1], [1, 0]])
        total_loss = np.zeros(2)
        for batch_rows in np.array_split(generator.permutation(train_rows), batch_count):
            progress.report_fraction(epoch / EPOCHS)
            outputs = network.forward(inputs[:, batch_rows])
            loss, delta = compute_two_head_loss(outputs[-1], targets[:, batch_rows], head_weights)
            optimizer.step(outputs, delta, len(batch_rows))
            total_loss += loss
        predicted = network.forward(inputs[:, validation_rows])[-1][:, :_CLASS_COUNT].argmax(axis=1)
        matrix = compute_confusion_matrix(examples.labels[validated], predicted)
        score = compute_macro_scores(matrix)[2]
        scores.append(score if is_second_stage else [np.nan, score[1]])
        losses.append(total_loss / samples.weight[train_rows].sum())
        snapshots.append(network.with_parameters(network.parameters.copy()))
    best_epochs = np.nanargmax(scores, axis=0)
    two_stage_model, single_stage_model = (
        encoder.build_model(_extract_class_head(snapshots[best_epochs[member]], member))
        for member in range(2)
    )
    names = (tr("two-stage"), tr("single-stage"))
    curves = {
        tr("Loss"): dict(zip(names, np.transpose(losses).tolist())),
        tr("Validation macro F1"): dict(zip(names, np.transpose(scores).tolist())),
    }
    remark = tr(
        "The binary head trained alone for {first} epochs. Epoch {kept} had the best validation "
        "macro F1 and was kept; for single-stage training it was epoch {single}.",
        first=BINARY_EPOCHS,
        kept=best_epochs[0] + 1,
        single=best_epochs[1] + 1,
    )
    return FitResult("two_stage", two_stage_model, curves, [remark], {names[1]: single_stage_model})
