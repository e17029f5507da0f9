"""Labelled bridges, their encoding as network inputs, and their seeded, stratified splits."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..common.messages import BridgeRiskError, tr
from ..common.progress import PROGRESS_BATCH_SIZE
from ..inference.classifier import Model
from ..inference.encoding import Encoding, build_fine_encoding
from ..inference.imputation import ImputedSamples, impute_samples
from ..inference.model_file import get_builtin_model
from ..inference.network import Network, SoftmaxHead
from ..inference.training_statistics import TrainingStatistics, fit_training_statistics
from ..rules.design_code import DESIGN_CODE_CARD_KEY
from ..schema.attribute_types import CENSUS, CLASSES, DESK, INSPECTION, OWNER, Attribute, Quantity
from ..schema.attributes import ATTRIBUTES, list_attributes_known_from
from ..schema.bridge_batch import BridgeBatch
from ..schema.risks import Risk

_MIN_KNOWN_FRACTION = 0.1  # of bridges, for a desk attribute to become an input
_KNOT_QUANTILES = np.linspace(0, 1, 6)
# Thresholds of the Guidelines' tables and of the published encoding.
_EDGES = {
    "pga": [">= 0.05", ">= 0.10", ">= 0.15", ">= 0.25"],
    "adt": ["> 10000", ">= 25000"],
    "max_span": ["> 20"],
    "mean_span": ["> 20", "> 50"],
    "spans": ["> 1"],
}
FOLD_COUNT = 5
Split = tuple[NDArray[np.intp], NDArray[np.intp]]  # train indices, test indices


def hide_inspection_attributes(bridges: BridgeBatch) -> BridgeBatch:
    """Return `bridges` with the inspection attributes and recorded classes set to unknown."""
    attributes = bridges.attributes.values()
    return bridges.clear_attributes(
        attribute.name for attribute in attributes if attribute.known_from in (INSPECTION, OWNER)
    )


@dataclass(frozen=True)
class Examples:
    """Bridges and their labels."""

    bridges: BridgeBatch  # one row per bridge, without the label
    labels: NDArray[np.int64]  # (bridges,): levels 0 to 4
    groups: NDArray[np.integer[Any]] | None = None  # (bridges,): no split divides a group
    # Choices with one recorded value: a constant, or tick marks among blanks.
    single_valued: tuple[str, ...] = ()
    rulebook_attributes: tuple[Attribute, ...] = ()  # declared by the user's rulebook

    def __len__(self) -> int:
        return len(self.labels)

    def take(self, rows: NDArray[np.integer[Any]]) -> Examples:
        groups = None if self.groups is None else self.groups[rows]
        bridges, labels = self.bridges.take(rows), self.labels[rows]
        return replace(self, bridges=bridges, labels=labels, groups=groups)

    @property
    def uninspected(self) -> BridgeBatch:
        """The bridges without inspection attributes, as a model receives them during scoring."""
        return hide_inspection_attributes(self.bridges)

    @property
    def informative_bridges(self) -> BridgeBatch:
        """The bridges without single-valued attributes, which would bias learned frequencies."""
        return self.bridges.clear_attributes(self.single_valued)

    @property
    def extras(self) -> tuple[Attribute, ...]:
        """The user-defined attributes that are network inputs."""
        declared = [*ATTRIBUTES, *(attribute.name for attribute in self.rulebook_attributes)]
        return tuple(item for name, item in self.bridges.attributes.items() if name not in declared)

    @property
    def class_counts(self) -> NDArray[np.intp]:
        """The number of examples per class, of shape (5,)."""
        return np.bincount(self.labels, minlength=len(CLASSES))


def get_max_samples(examples: Examples) -> int:
    """Return the imputed sample count per bridge. In a large set, sampling noise averages out."""
    return 4 if len(examples) <= 3000 else 1


def sample_training_inputs(
    bridges: BridgeBatch,
    impute: Callable[[BridgeBatch], ImputedSamples],
    max_samples: int,
    seed: int,
) -> ImputedSamples:
    """Apply `impute` to `bridges`, and retain at most `max_samples` samples per bridge."""
    generator = np.random.RandomState(seed)
    parts = []
    for start in range(0, len(bridges), PROGRESS_BATCH_SIZE):
        samples = impute(bridges.take(slice(start, start + PROGRESS_BATCH_SIZE)))
        _, thinned = samples.subsample_bridges(max_samples, generator)
        parts.append((thinned.bridge + start, thinned.weight, thinned.values, thinned.inputs))
    bridge_indices, weights, *columns = zip(*parts)
    values, network_inputs = (
        {name: np.concatenate([part[name] for part in by_part]) for name in by_part[0]}
        for by_part in columns
    )
    return ImputedSamples(
        np.concatenate(bridge_indices), np.concatenate(weights), values, network_inputs, bridges
    )


def filter_recorded_attributes(bridges: BridgeBatch, names: Iterable[str]) -> list[str]:
    """Return the attribute `names` that are known for at least one of `bridges`."""
    return [name for name in names if not bridges.is_unknown(name).all()]


@dataclass(frozen=True)
class InputEncoder:
    """The imputation and encoding of bridges for a network with five class outputs."""

    encoding: Encoding
    statistics: TrainingStatistics
    extras: tuple[Attribute, ...] = ()

    def __post_init__(self) -> None:
        if not self.encoding.records:
            message = tr("No attribute of the labelled bridges could be read. Map the fields.")
            raise BridgeRiskError(message)

    def encode(
        self, bridges: BridgeBatch, max_samples: int, seed: int
    ) -> tuple[NDArray[np.float64], ImputedSamples]:
        """Return inputs of shape (inputs, samples), and the imputed samples that they encode."""
        names = self.encoding.required_attributes
        samples = sample_training_inputs(
            bridges,
            lambda batch: impute_samples(batch, self.statistics, names, names),
            max_samples,
            seed,
        )
        return self.encoding.encode(samples.inputs), samples

    def build_model(self, network: Network) -> Model:
        """Return a model that applies `network`, converted to float64, to this encoding."""
        network = network.with_parameters(network.parameters.astype(float))
        card = {DESIGN_CODE_CARD_KEY: True}
        return Model(self.encoding, network, SoftmaxHead(), self.statistics, self.extras, card)


def drop_sparse_single_valued(examples: Examples) -> BridgeBatch:
    """Return the bridges without single-valued attributes that also have blanks.

    A constant column is retained, so that the model flags any other value as unseen.
    """
    bridges = examples.bridges
    sparse_names = [name for name in examples.single_valued if bridges.is_unknown(name).any()]
    return bridges.clear_attributes([*sparse_names, *bridges.tick_only_attributes])


def build_fine_encoder(examples: Examples, risk: Risk) -> InputEncoder:
    """Build an encoder of all pre-inspection attributes, with knots at quantiles of `examples`."""
    bridges = drop_sparse_single_valued(examples)
    if risk.has_steps and ("pga",) not in risk.requires:
        bridges = bridges.clear_attributes(["pga"])  # otherwise the model would require it
    desk_names = [
        name for name in list_attributes_known_from(DESK) if name not in examples.single_valued
    ]
    extras = tuple(extra for extra in examples.extras if bridges.is_exact(extra.name).any())
    names = [
        *filter_recorded_attributes(bridges, list_attributes_known_from(CENSUS)),
        *(name for name in desk_names if bridges.is_exact(name).mean() >= _MIN_KNOWN_FRACTION),
        *(extra.name for extra in extras),
    ]
    statistics = fit_training_statistics(bridges, names, get_builtin_model().training_statistics)
    attributes = []
    for name in names:
        attribute = bridges.attributes[name]
        if isinstance(attribute, Quantity):
            knots = np.unique(np.quantile(statistics.quantiles[name], _KNOT_QUANTILES)).tolist()
            knots += [abs(knots[0]) * 2 + 1] if len(knots) == 1 else []
            attribute = replace(attribute, knots=tuple(knots))
        attributes.append(attribute)
    return InputEncoder(build_fine_encoding(attributes, _EDGES), statistics, extras)


def encode_one_hot(
    labels: NDArray[np.integer[Any]], class_count: int = len(CLASSES)
) -> NDArray[np.float32]:
    """Return `labels` as indicators of shape (class_count, bridges)."""
    return np.asarray(labels == np.arange(class_count)[:, None], dtype=np.float32)


def _partition_groups(
    examples: Examples, fractions: NDArray[np.float64], generator: np.random.RandomState
) -> NDArray[np.intp]:
    """Return each bridge's partition index, with partition sizes near `fractions`.

    Each group, large ones first, joins the partition with the largest deficit in its classes.
    """
    group = np.unique(np.asarray(examples.groups), return_inverse=True)[1]
    counts = np.zeros((group.max() + 1, len(CLASSES)))
    np.add.at(counts, (group, examples.labels), 1)
    partition_counts = np.zeros((len(fractions), len(CLASSES)))
    target_counts = fractions[:, None] * examples.class_counts
    partition_of_group = np.empty(len(counts), dtype=np.intp)
    order = np.argsort(-counts.sum(axis=1) * generator.uniform(0.5, 1, len(counts)), kind="stable")
    for assigned_count, index in enumerate(order):
        deficits = (target_counts - partition_counts) @ counts[index]
        is_empty = partition_counts.sum(axis=1) == 0
        if is_empty.sum() >= len(order) - assigned_count:  # no partition may stay empty
            deficits[~is_empty] = -np.inf
        partition_of_group[index] = deficits.argmax()
        partition_counts[partition_of_group[index]] += counts[index]
    return partition_of_group[group]


def split_train_test(examples: Examples, test_fraction: float, seed: int) -> Split:
    """Return a stratified split. Without groups, each class retains a training example."""
    generator = np.random.RandomState(seed)
    if examples.groups is not None and np.ptp(examples.groups):
        fractions = np.array([1 - test_fraction, test_fraction])
        is_test = _partition_groups(examples, fractions, generator) == 1
        return np.flatnonzero(~is_test), np.flatnonzero(is_test)
    counts = examples.class_counts
    test_counts = np.floor(counts * test_fraction).astype(int)
    test_size = max(round(len(examples) * test_fraction), 1)
    for level in np.argsort(test_counts - counts * test_fraction, kind="stable"):
        if test_counts.sum() < test_size and test_counts[level] + 1 < counts[level]:
            test_counts[level] += 1
    is_test = np.zeros(len(examples), dtype=bool)
    for level, test_count in enumerate(test_counts):
        is_test[generator.permutation(np.flatnonzero(examples.labels == level))[:test_count]] = True
    return np.flatnonzero(~is_test), np.flatnonzero(is_test)


def split_folds(examples: Examples, seed: int, fold_count: int = FOLD_COUNT) -> list[Split]:
    """Return `fold_count` stratified splits, or fewer if there are fewer bridges or groups."""
    generator = np.random.RandomState(seed)
    if examples.groups is not None and np.ptp(examples.groups):
        fold_count = min(fold_count, len(np.unique(examples.groups)))
        fold = _partition_groups(examples, np.full(fold_count, 1 / fold_count), generator)
    else:
        order = np.lexsort((generator.rand(len(examples)), examples.labels))
        fold = order.argsort() % fold_count
    return [(np.flatnonzero(fold != key), np.flatnonzero(fold == key)) for key in np.unique(fold)]


def sample_rows(row_count: int, max_count: int, seed: int) -> NDArray[np.integer[Any]]:
    """Return at most `max_count` sorted random indices below `row_count`."""
    return np.sort(np.random.RandomState(seed).permutation(row_count)[:max_count])
