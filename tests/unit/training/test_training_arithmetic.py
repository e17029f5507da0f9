"""Gradients against finite differences; steps and metrics against scikit-learn."""

import numpy as np
import pytest
from labelled_bridges import generate_examples

from bridge_risk.model.common.arrays import multiply_single_threaded
from bridge_risk.model.inference.network import Network, compute_cross_entropy
from bridge_risk.model.training import metrics
from bridge_risk.model.training.examples import encode_one_hot, split_folds, split_train_test
from bridge_risk.model.training.grid_search import encode_folds
from bridge_risk.model.training.options import MlpSettings, TrainingOptions
from bridge_risk.model.training.published import get_mlp_arguments
from bridge_risk.model.training.stacked_training import (
    iter_epochs,
    score_checkpoints,
    train_single_network,
)
from bridge_risk.model.training.two_stage import compute_two_head_loss

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def check_gradient(network, inputs, loss):
    gradient = network.with_parameters(np.empty_like(network.parameters))
    outputs = network.forward(inputs)
    network.backward(outputs, loss(outputs[-1])[1], gradient)
    numerical = np.empty_like(network.parameters)
    for index in np.ndindex(numerical.shape):
        step = np.zeros_like(numerical)
        step[index] = 1e-6
        ends = [
            loss(network.with_parameters(network.parameters + s).forward(inputs)[-1])[0]
            for s in (step, -step)
        ]
        numerical[index] = np.sum(ends[0] - ends[1]) / 2e-6
    assert np.abs(numerical).max() > 0.01
    np.testing.assert_allclose(gradient.parameters, numerical, atol=1e-6)


@pytest.mark.parametrize("activation", ["logistic", "relu", "tanh"])
def test_backward_direct_and_two_stage_loss_matches_finite_differences(activation):
    random = np.random.RandomState(0)
    inputs = random.randn(4, 9)
    targets = encode_one_hot(random.randint(5, size=9)) * random.rand(9)
    simple, staged = (
        Network.initialize_random((4, 3, 3, outputs), activation, [1, 2]) for outputs in (5, 7)
    )
    check_gradient(simple, inputs, lambda logits: compute_cross_entropy(logits, targets))
    check_gradient(
        staged,
        inputs,
        lambda logits: compute_two_head_loss(logits, targets, np.array([[0.0, 1], [1, 1]])),
    )


@pytest.fixture(scope="module")
def folds():
    """Return two folds of unequal size, whose last batches are partial."""
    folds = encode_folds(generate_examples(103), TrainingOptions())[2:4]
    assert [len(part.labels) for part in folds] == [82, 83]
    assert all(len(set(part.labels)) == part.class_count for part in folds)
    return folds


def fit_reference_mlp(settings, part):
    mlp = pytest.importorskip("sklearn.neural_network").MLPClassifier(
        **get_mlp_arguments(settings, 3)
    )
    return mlp.fit(part.inputs.T, part.labels)


@pytest.mark.parametrize("solver", ["adam", "sgd"])
@pytest.mark.parametrize("activation", ["logistic", "relu", "tanh"])
def test_iter_epochs_stacked_networks_match_scikit_learn(folds, solver, activation):
    members = [
        MlpSettings(2, 6, activation, solver, 16, rate, penalty, 5)
        for rate, penalty in ((0.01, 0), (0.1, 0.7))
    ]
    *_, last = iter_epochs(members, folds, 3, 5, bool, np.float64)
    for index, (part, member) in enumerate((part, member) for part in folds for member in members):
        reference = fit_reference_mlp(member, part)
        assert last.losses[index] == pytest.approx(reference.loss_)
        for (weights, biases), expected_weights, expected_biases in zip(
            last.stack.layers, reference.coefs_, reference.intercepts_
        ):
            np.testing.assert_allclose(weights[index].T, expected_weights, atol=1e-8)
            np.testing.assert_allclose(biases[index, :, 0], expected_biases, atol=1e-8)


def test_train_single_network_early_stopping_matches_scikit_learn(folds):
    settings = MlpSettings(1, 5, "logistic", "sgd", 8, 0.1, 1.0, 200)
    reference = fit_reference_mlp(settings, folds[0])
    assert reference.n_iter_ < 200
    np.testing.assert_allclose(
        train_single_network(settings, folds[0], 3, bool)[1], reference.loss_curve_
    )


@pytest.mark.parametrize("solver", ["lbfgs", "adam", "sgd"])
def test_checkpoint_scores_single_run_match_separate_fits(folds, solver):
    f1_score = pytest.importorskip("sklearn.metrics").f1_score
    checkpoints = (1, 7, 25, 60)[: 3 if solver == "lbfgs" else 4]
    members = [
        MlpSettings(1, 8, "tanh", solver, 16, rate, penalty)
        for rate, penalty in ((0.1, 1.0), (0.01, 0.1))
    ]
    expected = [
        f1_score(
            part.test_labels,
            fit_reference_mlp(member._replace(iterations=checkpoint), part).predict(
                part.test_inputs.T
            ),
            average="weighted",
        )
        for part in folds
        for member in members
        for checkpoint in checkpoints
    ]
    np.testing.assert_allclose(
        score_checkpoints(members, folds, 3, checkpoints, bool).ravel(), expected
    )


@pytest.mark.parametrize("count", [0, 1, 191, 192, 193, 5000])
def test_multiply_single_threaded_any_size_equals_matmul(count):
    generator = np.random.RandomState(count)
    left = generator.randn(3, 24, 56)
    right = generator.randn(56, count)
    np.testing.assert_allclose(multiply_single_threaded(left, right), left @ right, atol=1e-12)


def test_assess_predictions_absent_class_matches_scikit_learn():
    reference = pytest.importorskip("sklearn.metrics")
    random = np.random.RandomState(0)
    labels = random.randint(1, 5, 200)
    probabilities = random.dirichlet([0.01, 2, 2, 2, 2], 200)
    assessment = metrics.assess_predictions(labels, probabilities[None])
    predicted = probabilities.argmax(axis=1)
    np.testing.assert_array_equal(
        assessment.matrix, reference.confusion_matrix(labels, predicted, labels=range(5))
    )
    for average in ("macro", "weighted"):
        expected = reference.precision_recall_fscore_support(labels, predicted, average=average)[:3]
        np.testing.assert_allclose(
            getattr(metrics, f"compute_{average}_scores")(assessment.matrix), expected
        )
    assert assessment.estimates["log_loss"].value == pytest.approx(
        reference.log_loss(labels, probabilities, labels=range(5))
    )
    assert assessment.estimates["underestimated"].value == np.mean(predicted < labels)


def test_assess_predictions_intervals_cover_truth_and_ignore_repeats():
    random = np.random.RandomState(0)
    covered = 0
    for _ in range(100):
        labels = random.randint(5, size=80)
        probabilities = np.eye(5)[np.where(random.rand(80) < 0.7, labels, (labels + 1) % 5)][None]
        estimate = metrics.assess_predictions(labels, probabilities).estimates["accuracy"]
        covered += estimate.low <= 0.7 <= estimate.high
    assert covered >= 92
    assert metrics.assess_predictions(labels, probabilities.repeat(3, axis=0)).estimates[
        "accuracy"
    ] == pytest.approx(estimate)
    assert (
        metrics.assess_predictions(labels[:10], np.eye(5)[labels[:10]][None])
        .estimates["f1_weighted"]
        .low
        < 0.75
    )


def test_split_train_test_is_stratified_and_preserves_groups():
    simple = generate_examples(520)
    grouped = generate_examples(520, group="road")
    training, test_indices = split_train_test(simple, 0.2, 0)
    assert (len(training), len(test_indices)) == (416, 104)
    assert np.abs(simple.take(test_indices).class_counts - simple.class_counts * 0.2).max() < 1
    for training, test_indices in [split_train_test(grouped, 0.2, 0), *split_folds(grouped, 0)]:
        assert sorted([*training, *test_indices]) == list(range(520))
        assert 70 < len(test_indices) < 140
        assert set(grouped.groups[training]).isdisjoint(grouped.groups[test_indices])
