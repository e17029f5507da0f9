"""A continuous-time Markov chain over the defect levels, whose rates depend on age and owner.

An owner has two effects: the logarithms of a factor on worsening, and of a factor on repairs.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..common.files import DATA_DIRECTORY, read_json
from ..common.messages import BridgeRiskError, tr, translatable
from ..schema.attribute_types import CLASSES

LEVEL_COUNT = len(CLASSES)
MAX_AGE = 120  # the histories have few older bridges, so the rates are not extrapolated
MONTHS_PER_YEAR = 12
NO_MAINTENANCE = "none"
MAINTENANCE_LABELS = {
    NO_MAINTENANCE: translatable("No maintenance"),
    "usual": translatable("Usual maintenance"),
}
PARAMETER_FILE = DATA_DIRECTORY / "deterioration.json"
_MAX_DISAGREEMENT = 0.15  # without a warning
_TAYLOR_ORDER = 8
_QUADRATURE_SIZES = (5, 3)  # Gauss-Hermite nodes for each effect


@dataclass(frozen=True)
class ChainParameters:
    """Yearly rates at age 35, and the exponents of (age + 5) / 40 that scale them."""

    worsening_rates: Sequence[float]  # from L to M-H
    worsening_exponents: Sequence[float]
    skip_fraction: float  # of worsenings, which move two levels
    repair_rates: Sequence[float]  # from M-L to H
    repair_exponent: float
    repair_weights: Sequence[float]  # of a gain of one to four levels
    effect_deviations: Sequence[float]  # between owners

    def build_generators(self, effects: NDArray[np.float64]) -> NDArray[np.float64]:
        """Return the (k, MAX_AGE + 1, 5, 5) rate matrices by age, for the (k, 2) `effects`."""
        worsening, repair = np.zeros((2, LEVEL_COUNT, LEVEL_COUNT))
        for level in range(LEVEL_COUNT - 1):
            worsening[level, level + 1] = 1 - self.skip_fraction
            worsening[level, min(level + 2, LEVEL_COUNT - 1)] += self.skip_fraction
            worsening[level] *= self.worsening_rates[level]
            weights = np.array(self.repair_weights[: level + 1])
            repair[level + 1, level::-1] = self.repair_rates[level] * weights / weights.sum()
        scaled_age = ((np.arange(MAX_AGE + 1) + 5) / 40)[:, None, None]
        exponents = np.array([*self.worsening_exponents, 0])[:, None]
        factors = np.exp(effects).T[..., None, None, None]
        rates = factors[0] * (worsening * scaled_age**exponents)
        rates += factors[1] * (repair * scaled_age**self.repair_exponent)
        return np.asarray(rates - np.eye(LEVEL_COUNT) * rates.sum(axis=-1, keepdims=True))


@cache
def get_builtin_parameters() -> ChainParameters:
    return ChainParameters(**read_json(PARAMETER_FILE)["parameters"])


def compute_matrix_exponentials(generators: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return exp of the (..., 5, 5) `generators`, by scaling and squaring. It needs no scipy."""
    squaring_count = int(np.ceil(np.log2(max(32 * np.abs(generators).max(initial=0), 1))))
    scaled = generators / 2**squaring_count
    result = identity = np.eye(LEVEL_COUNT)
    for order in range(_TAYLOR_ORDER, 0, -1):
        result = identity + scaled @ result / order
    return np.linalg.matrix_power(result, 2**squaring_count)


class OwnerEffects(NamedTuple):
    """The independent normal distributions of an owner's two effects."""

    means: Sequence[float]
    deviations: Sequence[float]
    pair_count: int = 0  # of the owner's inspections, which updated the distributions
    disagreement: float = 0  # the fraction of those pairs in which the inspectors disagree

    def format_evidence(self) -> str:
        """Return the sentences that state how the owner's inspections changed the rates."""
        if not self.pair_count:
            return tr(
                "Pairs of repeated inspections used: 0, so the rates are those of an average "
                "US owner. Add earlier years with 'Add inspections' to update them."
            )
        return tr(
            "Pairs of repeated inspections used: {count}. Your bridges worsen at {worsening:.2f} "
            "times the US rate, and improve at {repair:.2f} times.",
            count=self.pair_count,
            worsening=np.exp(self.means[0]),
            repair=np.exp(self.means[1]),
        )

    def list_warnings(self) -> list[str]:
        message = tr(
            "Repeated inspections move up and down more than ageing explains. In about "
            "{fraction:.0%} of them the inspectors seem to disagree, which is not counted as "
            "ageing. Check the defect levels, and record any finished works.",
            fraction=round(self.disagreement, 1),
        )
        return [message] if self.disagreement > _MAX_DISAGREEMENT else []


class DeteriorationChain:
    """Transition matrices at k values of the owner's `effects` (k, 2), with `weights` (k,).

    A matrix is indexed [level before, level after]. Ages are in whole years.
    """

    def __init__(
        self,
        parameters: ChainParameters,
        effects: NDArray[np.float64],
        weights: NDArray[np.float64],
    ) -> None:
        self.effects = effects
        self.weights = weights
        self._generators = parameters.build_generators(effects)

    @cached_property
    def _by_month_count(self) -> NDArray[np.float64]:
        """The (k, ages, 13, 5, 5) transitions over 0 to 12 months at a constant age."""
        month = compute_matrix_exponentials(self._generators / MONTHS_PER_YEAR)
        powers = [np.broadcast_to(np.eye(LEVEL_COUNT), month.shape)]
        for _ in range(MONTHS_PER_YEAR):
            powers.append(powers[-1] @ month)
        return np.stack(powers, axis=2)

    def get_yearly_transitions(self, ages: NDArray[np.integer]) -> NDArray[np.float64]:
        """Return the (k, *ages.shape, 5, 5) transitions over the year that starts at `ages`."""
        return np.asarray(self._by_month_count[:, :, -1].take(ages.clip(0, MAX_AGE), axis=1))

    def compute_transitions(
        self, final_ages: NDArray[np.integer], months: NDArray[np.integer]
    ) -> NDArray[np.float64]:
        """Return the (k, n, 5, 5) transitions over the (n,) `months` that end at `final_ages`."""
        years, remainder = np.divmod(months, MONTHS_PER_YEAR)
        result = self._by_month_count[:, (final_ages - years - 1).clip(0, MAX_AGE), remainder]
        # Whole years depend only on the final age, so each product is computed once.
        ages, age_index = np.unique(final_ages, return_inverse=True)
        product = np.eye(LEVEL_COUNT)
        for year_count in range(1, years.max(initial=0) + 1):
            product = self.get_yearly_transitions(ages - year_count) @ product
            rows = np.flatnonzero(years == year_count)
            result[:, rows] = result[:, rows] @ product[:, age_index[rows]]
        return np.asarray(result)

    def average_effects(self, values: NDArray[np.float64]) -> NDArray[np.float64]:
        """Return the mean of the (k, ...) `values` over the owner's effects."""
        return np.asarray(np.einsum("k,k...", self.weights, values))

    def compute_mean_transitions(
        self, final_ages: NDArray[np.integer], months: NDArray[np.integer]
    ) -> NDArray[np.float64]:
        """Return `compute_transitions` as (n, 5, 5), averaged over the owner's effects."""
        ages, distinct_months, inverse = find_distinct_periods(final_ages, months)
        return self.average_effects(self.compute_transitions(ages, distinct_months))[inverse]


def find_distinct_periods(
    ages: NDArray[np.integer], months: NDArray[np.integer]
) -> tuple[NDArray[np.integer], NDArray[np.integer], NDArray[np.intp]]:
    """Return the distinct pairs of (n,) `ages` and `months`, sorted, and each row's index."""
    keys = ages * (months.max(initial=0) + 1) + months
    _, first_rows, inverse = np.unique(keys, return_index=True, return_inverse=True)
    return ages[first_rows], months[first_rows], inverse


def create_chain(
    maintenance: str = NO_MAINTENANCE,
    owner: OwnerEffects | None = None,
    parameters: ChainParameters | None = None,
) -> DeteriorationChain:
    """Create the chain for `maintenance`, by default for an unknown `owner`."""
    if maintenance not in MAINTENANCE_LABELS:
        names = ", ".join(MAINTENANCE_LABELS)
        raise BridgeRiskError(
            tr("{name} must be one of: {names}.", name="MAINTENANCE", names=names)
        )
    parameters = parameters or get_builtin_parameters()
    owner = owner or OwnerEffects((0, 0), parameters.effect_deviations)
    sizes = (_QUADRATURE_SIZES[0], 1) if maintenance == NO_MAINTENANCE else _QUADRATURE_SIZES
    nodes, weights = zip(*map(np.polynomial.hermite_e.hermegauss, sizes))
    scores = np.stack(np.meshgrid(*nodes, indexing="ij"), axis=-1).reshape(-1, 2)
    effects = np.array(owner.means) + scores * np.array(owner.deviations)
    if maintenance == NO_MAINTENANCE:
        effects[:, 1] = -np.inf
    joint_weights = np.outer(*weights).ravel()
    return DeteriorationChain(parameters, effects, joint_weights / joint_weights.sum())
