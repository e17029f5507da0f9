"""The hyperparameter grid of a search, and its result."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields
from itertools import product
from math import floor
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..common.messages import BridgeRiskError, tr, translatable
from .options import MLP_ACTIVATIONS, SOLVERS, MlpSettings

STRATEGIES = {
    "halving": translatable("Halving: the best within the time limit"),
    "exhaustive": translatable("Exhaustive: every point of the grid"),
}
PUBLISHED_GRID = {
    "layers": "1-10",
    "neurons": "5-27",
    "activation": ", ".join(MLP_ACTIVATIONS),
    "solver": ", ".join(SOLVERS),
    "batch_size": "2, 4, 8, 16, 32, 64",
    "learning_rate": "0.001, 0.01, 0.1",
    "penalty": "0-1 by 0.1",
    "iterations": "1-200",
}
_MAX_NETWORKS = 5_000_000


def _declare_axis(name: str) -> Any:
    return field(default_factory=lambda: parse_values(name, PUBLISHED_GRID[name]))


@dataclass(frozen=True)
class SearchGrid:
    """One or more values per field of MlpSettings. The defaults are the published grid."""

    layers: Sequence[int] = _declare_axis("layers")
    neurons: Sequence[int] = _declare_axis("neurons")
    activation: Sequence[str] = _declare_axis("activation")
    solver: Sequence[str] = _declare_axis("solver")
    batch_size: Sequence[int] = _declare_axis("batch_size")
    learning_rate: Sequence[float] = _declare_axis("learning_rate")
    penalty: Sequence[float] = _declare_axis("penalty")
    iterations: Sequence[int] = _declare_axis("iterations")

    def __post_init__(self) -> None:
        for axis in fields(self):
            provided: Any = getattr(self, axis.name)
            is_sequence = isinstance(provided, Iterable) and not isinstance(provided, str)
            if not (values := list(provided) if is_sequence else [provided]):
                text = tr("The grid is empty: give at least one value of {name}.", name=axis.name)
                raise BridgeRiskError(text)
            for value in values:
                MlpSettings(**{axis.name: value}).validate()
            value_type = type(MlpSettings._field_defaults[axis.name])
            object.__setattr__(self, axis.name, tuple(sorted(set(map(value_type, values)))))
        if (count := self.network_count) > _MAX_NETWORKS:
            text = tr("The grid has {count} networks, which is too many. Narrow it.", count=count)
            raise BridgeRiskError(text)

    @property
    def network_count(self) -> int:
        stochastic_count = len(self.batch_size) * len(self.learning_rate)
        per_shape = sum(1 if solver == "lbfgs" else stochastic_count for solver in self.solver)
        shape_count = len(self.layers) * len(self.neurons) * len(self.activation)
        return per_shape * shape_count * len(self.penalty)

    def list_families(self) -> list[MlpSettings]:
        """List the families: sets of networks that differ only in penalty and learning rate."""
        return [
            MlpSettings(*shape, solver, batch_size)
            for shape in product(self.layers, self.neurons, self.activation)
            for solver in self.solver
            for batch_size in (self.batch_size if solver != "lbfgs" else [MlpSettings().batch_size])
        ]

    def list_members(self, family: MlpSettings) -> list[MlpSettings]:
        """List the settings in `family`, which can train as one stack."""
        rates = self.learning_rate if family.solver != "lbfgs" else [family.learning_rate]
        pairs = product(rates, self.penalty)
        return [family._replace(learning_rate=rate, penalty=penalty) for rate, penalty in pairs]


def get_family(settings: MlpSettings) -> MlpSettings:
    """Return `settings` with the default learning rate, penalty and iteration count."""
    return MlpSettings(*settings[:5])


def parse_values(name: str, text: str) -> list[Any]:
    """Parse `text`, such as "1-3, 6" or "0-1 by 0.1", as values of the setting `name`."""
    value_type = type(MlpSettings._field_defaults[name])
    items = text.replace(";", ",").split(",")
    if value_type is str:
        return " ".join(items).lower().replace("-", "").split()
    try:
        if value_type is float and re.search(r"(?<![\d.])\d+,\d+(?![\d.])", text):
            raise ValueError(text)  # "0,4" is ambiguous: one number or two
        return [value for item in items if item.strip() for value in _parse_range(item)]
    except (ValueError, ArithmeticError) as error:
        message = tr(
            "{name}: '{text}' is not understood. Write values and ranges, such as 1-3, 6 or 0-1 "
            "by 0.1, with a point for decimals.",
            name=name.upper(),
            text=text,
        )
        raise BridgeRiskError(message) from error


def _parse_range(item: str) -> list[float]:
    range_text, _, step_text = item.partition("by")
    if "-" not in range_text.lower().replace("e-", "e"):
        return [float(item)]
    first, last = map(float, range_text.split("-"))
    step = float(step_text or 1)
    count = (last - first) / step
    if step <= 0 or count > 10_000 or (count % 1 and not step_text):
        raise ValueError(item)
    return [round(first + index * step, 12) for index in range(floor(count + 1e-9) + 1)]


class CandidateScore(NamedTuple):
    settings: MlpSettings  # with the best checkpoint as `iterations`
    mean_f1: float
    spread: float  # standard deviation over the folds


@dataclass
class SearchResult:
    grid: SearchGrid
    strategy: str
    # The networks that were scored on every fold, best first.
    results: list[CandidateScore] = field(default_factory=list)
    # The best network's mean F1, of shape (checkpoints,).
    curve: NDArray[np.float64] = field(default_factory=lambda: np.zeros(0))
    candidate_count: int = 0
    seconds: float = 0.0
    is_truncated: bool = False
