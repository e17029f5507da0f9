"""Exact inference over a rulebook's steps, by variable elimination on independent latent variables.

Each step is evaluated for every combination of the latent variables that it depends on. Where
the combinations are too many, an input step is first reduced to its marginal distribution. A
variable that also reaches the target by another path is not summed out there: the probabilities
stay conditional on it, or on a step that summarises several such variables, until the paths join.
A step through which all paths of its variables pass replaces them as one variable.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import combinations
from math import prod
from string import ascii_letters
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ..common.arrays import multiply_single_threaded
from ..common.messages import BridgeRiskError, tr
from ..schema.attribute_types import compute_band_indices
from .rulebook import Rulebook
from .steps import MIN_DIVISOR, Step, get_bound_inputs

_REDUCTION_THRESHOLD = 32  # above this many combinations, reducing first is faster
_MAX_COMBINATIONS = 50_000
Axes = tuple[str, ...]
Shape = tuple[tuple[str, int], ...]


@dataclass(frozen=True, eq=False)
class Tensor:
    """An array with named axes, which records its operands for automatic differentiation."""

    axes: Axes  # sorted
    data: NDArray[Any]  # (*axes, samples); the last axis has length 1 if constant
    # Each operand, with the function from this tensor's gradient to the operand's.
    parents: Sequence[tuple[Tensor, Callable[[Tensor], Tensor]]] = ()

    @property
    def shape(self) -> Shape:
        return tuple(zip(self.axes, self.data.shape))

    @property
    def is_constant(self) -> bool:
        return bool(self.data.shape[-1] == 1)

    def get_size(self, axis: str) -> int:
        return int(self.data.shape[self.axes.index(axis)])

    def expand_axes(self, axes: Axes) -> NDArray[Any]:
        """Return `data` reshaped to broadcast over `axes`, a sorted superset of its own."""
        if axes == self.axes:
            return self.data
        sizes = dict(self.shape)
        return self.data.reshape(*(sizes.get(axis, 1) for axis in axes), -1)


_ONE = Tensor((), np.ones(1))


@dataclass(frozen=True)
class Variable:
    """A step or an input: its value for each combination of axes, and each axis's probabilities."""

    values: Tensor
    probabilities: Mapping[str, Tensor] = field(default_factory=dict)

    @classmethod
    def from_values(cls, values: NDArray[Any]) -> Self:
        """Create a deterministic variable from `values` of shape (samples,) or (1,)."""
        return cls(Tensor((), values))

    @classmethod
    def from_distribution(
        cls, name: str, values: NDArray[Any], probabilities: NDArray[np.float64]
    ) -> Self:
        """Create a random variable from `values` and `probabilities`, both (options, samples)."""
        return cls(Tensor((name,), values), {name: Tensor((name,), probabilities)})


def _count_combinations(inputs: list[Variable]) -> int:
    """Count the combinations of the `inputs`' own axes and of the variables that they share."""
    sizes = {
        axis: tensor.get_size(axis)
        for variable in inputs
        for axis, tensor in variable.probabilities.items()
        if axis in variable.values.axes or len(tensor.axes) == 1
    }
    return prod(sizes.values())


def _is_condition_summary(axis: str, tensor: Tensor, shared: Mapping[str, Tensor]) -> bool:
    """Return whether `tensor` makes `axis` conditional on `shared` axes with more combinations.

    Later steps are then cheaper if they stay conditional on `axis` in their place.
    """
    sizes = dict(tensor.shape)
    size = sizes.pop(axis)
    return sizes.keys() <= shared.keys() and prod(sizes.values()) > size


def _should_reduce(variable: Variable) -> bool:
    """Return False for a single axis with constant values or conditional probabilities."""
    values = variable.values
    return len(values.axes) > 1 or not (values.is_constant or len(variable.probabilities) > 1)


class RuleEvaluator:
    """Computes and caches the distribution of one target step and of its dependencies."""

    def __init__(
        self,
        rulebook: Rulebook,
        target: str,
        inputs: Mapping[str, Variable],
        tracks_gradient: bool = False,
    ) -> None:
        """Store the `inputs` of `target`. `compute_gradient` requires `tracks_gradient`."""
        self._tracks_gradient = tracks_gradient
        self._rulebook = rulebook
        self._target = target
        self._paths = rulebook.count_paths(target)
        self._variables = dict(inputs)
        self._reduced: dict[str, Variable] = {}
        self._separator_by_axis: dict[str, str] = {}

    def has_dependency(self, name: str) -> bool:
        return name in self._paths

    def compute_probabilities(self, name: str | None = None) -> NDArray[np.float64]:
        """Return the (values, samples) distribution of the step `name`, by default the target.

        The shape is (values, 1) if all samples have the same distribution.
        """
        name = name or self._target
        reduced = self._reduce(name)
        return contract_tensors(list(reduced.probabilities.values()), reduced.values.axes).data

    def compute_mean(self, numbers: NDArray[np.number]) -> NDArray[np.float64]:
        """Return the (samples,) expectation of `numbers`, one for each value of the target.

        This is faster than computing the target's probabilities.
        """
        variable = self._evaluate_variable(self._target)
        by_axes = Tensor(variable.values.axes, numbers.take(variable.values.data))
        return contract_tensors([by_axes, *variable.probabilities.values()], ()).data

    def compute_gradient(
        self, output_gradient: NDArray[np.number]
    ) -> dict[str, NDArray[np.float64]]:
        """Backpropagate the (values, samples) `output_gradient` of the target's probabilities.

        Return the (options, samples) gradient of each random attribute's probabilities.
        """
        latent_tensors = {
            name: self._variables[name].probabilities[name]
            for name in self._rulebook.list_attributes(self._target)
            if self._variables[name].probabilities
        }
        return dict(
            zip(
                latent_tensors,
                compute_gradients(
                    self._compute_target_tensor(), output_gradient, list(latent_tensors.values())
                ),
            )
        )

    def with_override(self, name: str, value: float) -> RuleEvaluator:
        """Return an evaluator with the attribute `name` set to `value`.

        A step that uses the attribute only as its divisor retains its result.
        """
        stale = {name}
        for step in self._rulebook.list_steps(self._target):
            if stale.intersection((step.inputs[0], step.recorded) if step.edges else step.inputs):
                stale.add(step.name)
        variables = {key: variable for key, variable in self._variables.items() if key not in stale}
        for key in (name, *get_bound_inputs(name)):
            variables[key] = Variable.from_values(np.array([value]))
        evaluator = RuleEvaluator(self._rulebook, self._target, variables)
        evaluator._reduced = {
            key: variable for key, variable in self._reduced.items() if key not in stale
        }
        evaluator._separator_by_axis = {
            axis: step for axis, step in self._separator_by_axis.items() if step not in stale
        }
        return evaluator

    def _compute_target_tensor(self) -> Tensor:
        return self._reduce(self._target).probabilities[f"{self._target} value"]

    def _is_separator(self, name: str) -> bool:
        """Return whether the step `name` has several readers, and several variables of its own."""
        if self._paths[name] < 2:
            return False
        paths = self._rulebook.count_paths(name)
        uncertain = [
            attribute
            for attribute in self._rulebook.list_attributes(name)
            if self._variables[attribute].probabilities
        ]
        return len(uncertain) > 1 and all(
            paths[attribute] * self._paths[name] == self._paths[attribute]
            for attribute in uncertain
        )

    def _evaluate_variable(self, name: str) -> Variable:
        if name not in self._variables and self._is_separator(name):
            leaves = {
                key: variable
                for key, variable in self._variables.items()
                if key not in self._rulebook.steps
            }
            evaluator = RuleEvaluator(self._rulebook, name, leaves, self._tracks_gradient)
            self._variables[name] = self._reduced[name] = evaluator._reduce(name)
            self._separator_by_axis[f"{name} value"] = name
        if name not in self._variables:
            step = self._rulebook.steps[name]
            inputs = self._evaluate_inputs(step)
            axes = merge_axes(operand.values for operand in inputs)
            columns = [operand.values.expand_axes(axes) for operand in inputs]
            probabilities = {
                axis: tensor for operand in inputs for axis, tensor in operand.probabilities.items()
            }
            self._variables[name] = Variable(
                Tensor(axes, _look_up_values(step, columns)), probabilities
            )
        return self._variables[name]

    def _evaluate_inputs(self, step: Step) -> list[Variable]:
        inputs = [self._evaluate_variable(name) for name in step.inputs]
        if step.edges or _count_combinations(inputs) <= _REDUCTION_THRESHOLD:
            return inputs
        for index in sorted(range(len(inputs)), key=lambda index: -inputs[index].values.data.size):
            if step.inputs[index] in self._rulebook.steps and _should_reduce(inputs[index]):
                inputs[index] = self._reduce(step.inputs[index])
                if _count_combinations(inputs) <= _REDUCTION_THRESHOLD:
                    break
        if _count_combinations(inputs) > _MAX_COMBINATIONS:
            message = tr(
                "Too many unknown facts meet in the step '{name}'. Record more of them, or split "
                "the step.",
                name=step.name,
            )
            raise BridgeRiskError(message)
        return inputs

    def _reduce(self, name: str) -> Variable:
        """Return the step `name` as a new axis, summing out the variables that only it uses."""
        variable = self._evaluate_variable(name)
        if name in self._reduced:
            return self._reduced[name]
        paths = self._rulebook.count_paths(name)
        shared = {
            axis: tensor
            for axis, tensor in variable.probabilities.items()
            if paths[source := self._separator_by_axis.get(axis, axis)] < self._paths[source]
        }
        exclusive = []
        for axis, tensor in variable.probabilities.items():
            if _is_condition_summary(axis, tensor, shared):
                shared[axis] = tensor
            elif axis not in shared:
                exclusive.append(tensor)
        new_axis = f"{name} value"
        size = len(self._rulebook.resolve_values(name) or ())
        conditions = shared.keys() & merge_axes([variable.values, *exclusive])
        sizes = {axis: shared[axis].get_size(axis) for axis in conditions}
        shape = tuple(sorted({**sizes, new_axis: size}.items()))
        options = Tensor((new_axis,), np.arange(size)[:, None])
        if variable.values.is_constant:
            axes = merge_axes((variable.values, options))
            matches = Tensor(
                axes, (variable.values.expand_axes(axes) == options.expand_axes(axes)).astype(float)
            )
            probabilities = contract_tensors([matches, *exclusive], tuple(dict(shape)))
        else:
            weight_axes = tuple(
                axis for axis in merge_axes(exclusive) if axis in (*variable.values.axes, *shared)
            )
            weights = contract_tensors(exclusive, weight_axes) if exclusive else _ONE
            probabilities = scatter_weights(weights, variable.values, shape, new_axis)
        if not self._tracks_gradient:
            probabilities = Tensor(probabilities.axes, probabilities.data)
        self._reduced[name] = Variable(options, {**shared, new_axis: probabilities})
        return self._reduced[name]


def _look_up_values(step: Step, columns: list[NDArray[Any]]) -> NDArray[np.intp]:
    if step.edges:
        number = columns[0] / np.maximum(columns[1], MIN_DIVISOR) if columns[1:] else columns[0]
        if step.recorded:
            number = np.clip(number, *columns[-2:])
        return step.table.take(compute_band_indices(number, step.edges))
    strides = [prod(step.table.shape[axis + 1 :]) for axis in range(len(columns))]
    terms = [column * stride if stride > 1 else column for column, stride in zip(columns, strides)]
    return step.table.ravel().take(sum_terms(terms))


def merge_axes(tensors: Iterable[Tensor]) -> Axes:
    return tuple(sorted({axis for tensor in tensors for axis in tensor.axes}))


def sum_terms(terms: Iterable[NDArray[np.intp]]) -> NDArray[np.intp]:
    """Add `terms` in ascending size, so that few additions broadcast to the full shape."""
    first, *others = sorted(terms, key=lambda term: term.size)
    return sum(others, first)


def _transpose_axes(
    data: NDArray[np.float64], axes: Sequence[str], order: Sequence[str]
) -> NDArray[np.float64]:
    return data.transpose(*map(axes.index, order), len(axes))


def _multiply_by_matrix(constant: Tensor, other: Tensor, output_axes: Axes) -> NDArray[np.float64]:
    inner = [axis for axis in constant.axes if axis not in output_axes]
    rows = [axis for axis in constant.axes if axis in output_axes]
    stacked = [axis for axis in other.axes if axis in output_axes]
    sizes = dict(constant.shape + other.shape)
    width = prod(sizes[axis] for axis in inner)
    matrix = _transpose_axes(constant.data, constant.axes, rows + inner).reshape(-1, width)
    columns = _transpose_axes(other.data, other.axes, stacked + inner)
    stack = columns.reshape(-1, width, columns.shape[-1])
    result = multiply_single_threaded(np.broadcast_to(matrix, (len(stack), *matrix.shape)), stack)
    result = result.reshape(*(sizes[axis] for axis in stacked + rows), -1)
    return _transpose_axes(result, stacked + rows, output_axes)


def _multiply_tensors(left: Tensor, right: Tensor, output_axes: Axes) -> Tensor:
    axes = merge_axes((left, right))
    if output_axes == axes:
        return Tensor(output_axes, left.expand_axes(axes) * right.expand_axes(axes))
    if set(left.axes) ^ set(right.axes) == set(output_axes):
        for constant, other in ((left, right), (right, left)):
            if constant.is_constant:
                return Tensor(output_axes, _multiply_by_matrix(constant, other, output_axes))
    letters = dict(zip(axes, ascii_letters))
    first, second, result = (
        "".join(letters[axis] for axis in tensor_axes)
        for tensor_axes in (left.axes, right.axes, output_axes)
    )
    return Tensor(
        output_axes, np.einsum(f"{first}...,{second}...->{result}...", left.data, right.data)
    )


def _multiply_with_gradient(left: Tensor, right: Tensor, output_axes: Axes) -> Tensor:
    parents = (
        (left, lambda gradient: _multiply_tensors(gradient, right, left.axes)),
        (right, lambda gradient: _multiply_tensors(gradient, left, right.axes)),
    )
    return Tensor(output_axes, _multiply_tensors(left, right, output_axes).data, parents)


@lru_cache(maxsize=1024)
def _plan_contraction(shapes: tuple[Shape, ...], output_axes: Axes) -> list[tuple[int, int, Axes]]:
    """List pairwise products as two operand indexes and the result's axes, cheapest first."""
    sizes = {axis: size for shape in shapes for axis, size in shape}
    pending = {index: set(dict(shape)) for index, shape in enumerate(shapes)}
    pairings: list[tuple[int, int, Axes]] = []
    while len(pending) > 1:
        candidates = []
        for pair in combinations(pending, 2):
            others = (axes for index, axes in pending.items() if index not in pair)
            axes = (pending[pair[0]] | pending[pair[1]]) & set(output_axes).union(*others)
            is_outer_product = pending[pair[0]].isdisjoint(pending[pair[1]])
            cost = (is_outer_product, prod(sizes[axis] for axis in axes))
            candidates.append((cost, pair, tuple(sorted(axes))))
        _, (first, second), result = min(candidates)
        del pending[first], pending[second]
        pending[len(shapes) + len(pairings)] = set(result)
        pairings.append((first, second, result))
    return pairings


def contract_tensors(tensors: Sequence[Tensor], output_axes: Axes) -> Tensor:
    """Multiply `tensors` and sum over the axes that are not in `output_axes`.

    Each summed axis must occur in at least two tensors.
    """
    operands = list(tensors)
    for first, second, axes in _plan_contraction(
        tuple(tensor.shape for tensor in tensors), output_axes
    ):
        operands.append(_multiply_with_gradient(operands[first], operands[second], axes))
    return operands[-1]


def scatter_weights(weights: Tensor, indexes: Tensor, shape: Shape, new_axis: str) -> Tensor:
    """Accumulate `weights` at `indexes` along `new_axis`, summing over axes not in `shape`."""
    axes = merge_axes((weights, indexes))
    sample_count = indexes.data.shape[-1]
    stride = sample_count
    terms = [np.arange(sample_count)]
    for axis, size in reversed(shape):
        axis_indexes = indexes if axis == new_axis else Tensor((axis,), np.arange(size)[:, None])
        terms.append(axis_indexes.expand_axes(axes) * stride)
        stride *= size
    flat_indexes, broadcast_weights = np.broadcast_arrays(
        sum_terms(terms), weights.expand_axes(axes)
    )
    sums = np.bincount(flat_indexes.ravel(), broadcast_weights.ravel(), stride)

    def backpropagate(gradient: Tensor) -> Tensor:
        gathered = gradient.data.ravel()[flat_indexes]
        summed_axes = tuple(index for index, axis in enumerate(axes) if axis not in weights.axes)
        return Tensor(weights.axes, gathered.sum(axis=summed_axes) if summed_axes else gathered)

    sizes = dict(shape)
    return Tensor(
        tuple(sizes), sums.reshape(*sizes.values(), sample_count), [(weights, backpropagate)]
    )


def _is_derived_from(tensor: Tensor, sources: Sequence[Tensor]) -> bool:
    return tensor in sources or any(
        _is_derived_from(parent, sources) for parent, _ in tensor.parents
    )


def compute_gradients(
    result: Tensor, output_gradient: NDArray[np.number], sources: Sequence[Tensor]
) -> list[NDArray[np.float64]]:
    """Backpropagate `output_gradient` from `result` to `sources`, each of which it uses once."""
    gradient_by_tensor = {result: Tensor(result.axes, output_gradient)}
    pending = [result]
    while pending:
        tensor = pending.pop()
        for parent, backpropagate in tensor.parents:
            if _is_derived_from(parent, sources):
                gradient_by_tensor[parent] = backpropagate(gradient_by_tensor[tensor])
                pending.append(parent)
    return [gradient_by_tensor[tensor].data for tensor in sources]
