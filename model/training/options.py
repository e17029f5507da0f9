"""The options and the result type shared by all training methods."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, field
from math import inf
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from ..common.messages import BridgeRiskError, tr
from ..inference.classifier import Model
from ..inference.model_file import get_builtin_model
from ..rules.rulebook import Rulebook
from ..schema.bridge_batch import BridgeBatch
from ..schema.risks import RISKS, SEISMIC, Risk

MLP_ACTIVATIONS = ("logistic", "relu", "tanh")
SOLVERS = ("lbfgs", "adam", "sgd")


def check_choice(parameter: str, value: str, choices: Collection[str]) -> None:
    """Raise if `value` of `parameter` is not in `choices`."""
    if value not in choices:
        message = tr(
            "{parameter}: '{value}' is not one of {names}.",
            parameter=parameter,
            value=value,
            names=", ".join(choices),
        )
        raise BridgeRiskError(message)


def check_value(parameter: str, value: object, is_valid: bool) -> None:
    """Raise unless `is_valid`, naming `parameter` and its `value`."""
    if not is_valid:
        message = tr("{value} is not a possible value of {name}.", value=value, name=parameter)
        raise BridgeRiskError(message)


class MlpSettings(NamedTuple):
    """Hyperparameters of the published MLP. The defaults are the published optimum."""

    layers: int = 1
    neurons: int = 27
    activation: str = "tanh"
    solver: str = "lbfgs"
    batch_size: int = 32  # Adam and SGD only
    learning_rate: float = 0.001  # Adam and SGD only
    penalty: float = 0.4
    iterations: int = 69

    def validate(self) -> None:
        """Raise if a value is outside its valid range."""
        validity = {
            "layers": self.layers in range(1, 51),
            "neurons": self.neurons in range(1, 1001),
            "activation": self.activation in MLP_ACTIVATIONS,
            "solver": self.solver in SOLVERS,
            "batch_size": self.batch_size in range(1, 10**6),
            "learning_rate": 0 < self.learning_rate < inf,
            "penalty": 0 <= self.penalty < inf,
            "iterations": self.iterations in range(1, 10_001),
        }
        for name, is_valid in validity.items():
            check_value(name, getattr(self, name), is_valid)

    def filter_applicable_settings(self) -> dict[str, Any]:
        """Return the settings that `solver` uses, by name."""
        unused = ("batch_size", "learning_rate") if self.solver == "lbfgs" else ()
        return {name: value for name, value in self._asdict().items() if name not in unused}


@dataclass(frozen=True)
class TrainingOptions:
    method: str = "auto"
    seed: int = 0
    test_share: float = 0.2
    refit: bool = True
    risk: Risk = SEISMIC
    tables: Rulebook | None = None  # for `guided`: replaces the built-in rulebook
    settings: MlpSettings = MlpSettings()  # with the next two fields, for `published` only
    use_total_length: bool = True
    bases_as_printed: bool = False

    def __post_init__(self) -> None:
        self.settings.validate()
        if not 0 <= (value := self.test_share) <= 0.5:
            message = tr("test_share must be between 0 and 0.5, but is {value}.", value=value)
            raise BridgeRiskError(message)
        check_value("seed", self.seed, 0 <= self.seed < 2**31)


class Predictor(Protocol):
    def predict_probabilities(self, bridges: BridgeBatch) -> NDArray[np.float64]: ...


@dataclass(frozen=True)
class FitResult:
    """A trained model and its training history."""

    method: str
    model: Model
    # Metric -> series -> one value per step.
    curves: dict[str, dict[str, list[float]]] = field(default_factory=dict)
    remarks: list[str] = field(default_factory=list)
    # Additional models that the method trained for comparison.
    baselines: dict[str, Predictor] = field(default_factory=dict)


def get_builtin_baseline(risk: Risk, bridges: BridgeBatch) -> Model | None:
    """Return the built-in model for `risk`, or None unless it can classify all `bridges`."""
    if risk.name not in RISKS or not RISKS[risk.name].has_steps:
        return None
    model = get_builtin_model().with_risk(RISKS[risk.name])
    return model if model.can_classify(bridges).all() else None
