"""The forecast of an inventory, batch by batch: each bridge's last year, and yearly totals."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from datetime import date
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..common.messages import BridgeRiskError, tr
from ..inference.batch_classifier import ClassificationSummary
from ..inference.classifier import Model
from ..inference.count_intervals import (
    NORMAL_QUANTILE,
    compute_count_interval,
    compute_interval_terms,
    get_offset_deviation,
)
from ..schema.bridge_batch import MISSING, Note, Notes
from ..schema.result_fields import CLASS_SUFFIXES, ESTIMATED, UNCLASSIFIED, Prediction
from ..schema.risks import FORECAST_PREFIX
from .condition import (
    ASSUMED_AGE,
    FROM_ESTIMATE,
    FROM_INSPECTION,
    FROM_RECORDED_CLASS,
    Condition,
    require_defect_dependency,
)
from .markov_chain import (
    LEVEL_COUNT,
    MAINTENANCE_LABELS,
    MAX_AGE,
    DeteriorationChain,
    OwnerEffects,
    create_chain,
    find_distinct_periods,
)

MAX_YEARS = 50
LISTED_COUNT = 25


class RisingBridge(NamedTuple):
    """A bridge that is not H by its last finding or estimate, with its probabilities of H."""

    row: int
    basis: int
    months: int  # since its finding; -1 without a dated one
    classified: NDArray[np.float64]  # (5,) probabilities without ageing
    today: float
    final: float


class Timeline:
    """The expected class counts in each year under one `chain`, summed over batches."""

    def __init__(self, chain: DeteriorationChain, years: int, offset_deviation: float) -> None:
        self.chain = chain
        self._offset_deviation = offset_deviation
        self._ages = np.arange(2 * MAX_AGE + 1)
        steps = [chain.get_yearly_transitions(self._ages + year) for year in range(years)]
        products = [np.tile(np.eye(LEVEL_COUNT), (len(chain.weights), len(self._ages), 1, 1))]
        for step in steps:
            products.append(products[-1] @ step)
        self._future = np.stack(products, axis=2)  # (effect, age, year, level today, later level)
        self._mean_future = chain.average_effects(self._future)
        # By effect, age and level today: the (later level, class) weights, flattened.
        self._weights = np.zeros((len(chain.weights), len(self._ages), LEVEL_COUNT, LEVEL_COUNT**2))
        self._interval_sums = np.zeros((6, years + 1))

    def add_bridges(
        self,
        outcomes: NDArray[np.float64],
        ages: NDArray[np.int64],
        months: NDArray[np.int64],
        is_estimated: NDArray[np.bool_],
    ) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Add the (n, 5, 5, 5) `outcomes`. Return the (n, 5) probabilities today and at the end."""
        final_ages, distinct_months, inverse = find_distinct_periods(ages, months)
        past = self.chain.compute_transitions(final_ages, distinct_months)
        mean_past = self.chain.average_effects(past)[inverse]
        high_by_level = mean_past.swapaxes(1, 2) @ outcomes[..., -1]
        high = np.empty((len(ages), self._future.shape[2]))
        for age in np.unique(ages):
            rows = np.flatnonzero(ages == age)
            periods = np.flatnonzero(final_ages == age)
            # The bridges of one period share their transitions, so their outcomes are summed first.
            sums = (periods[:, None] == inverse[rows]) @ outcomes[rows].reshape(len(rows), -1)
            matrices = past[:, periods].reshape(len(past), -1, LEVEL_COUNT).swapaxes(1, 2)
            self._weights[:, age] += matrices @ sums.reshape(-1, LEVEL_COUNT**2)
            high[rows] = np.einsum("nab,yab->ny", high_by_level[rows], self._mean_future[age])
        terms = compute_interval_terms(high, is_estimated[:, None], self._offset_deviation)
        self._interval_sums += terms.sum(axis=1)
        # One owner's effects hold in the past and in the future, so the product is averaged.
        complete = self.chain.average_effects(past @ self._future[:, final_ages, -1])[inverse]
        transitions = np.stack([mean_past, complete], axis=1).reshape(-1, 2, LEVEL_COUNT**2)
        by_class = transitions @ outcomes.reshape(-1, LEVEL_COUNT**2, LEVEL_COUNT)
        today, final = by_class.swapaxes(0, 1)
        return today.clip(0, 1), final.clip(0, 1)

    def compute_totals(self) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Return the (years + 1, 5) expected counts, and the (2, years + 1) interval of H."""
        weights = self._weights.reshape(*self._weights.shape[:3], LEVEL_COUNT, LEVEL_COUNT)
        by_effect = np.einsum("kgyab,kgabc->kyc", self._future, weights)
        expected = self.chain.average_effects(by_effect).clip(0)
        # The effects act on the logit of the fraction of H among the bridges that may become H.
        certain, possible = self._interval_sums[-2:]
        uncertain = np.maximum(possible - certain, 1)
        fractions = ((by_effect[..., -1] - certain) / uncertain).clip(1e-9, 1 - 1e-9)
        logits = np.log(fractions / (1 - fractions))
        centre = self.chain.average_effects(logits)
        deviation = np.sqrt(self.chain.average_effects((logits - centre) ** 2))
        bounds = centre + NORMAL_QUANTILE * deviation * np.array([[-1], [1]])
        margins = certain + uncertain / (1 + np.exp(-bounds)) - expected[:, -1]
        sums = self._interval_sums.copy()
        sums[:3] += expected[:, -1] - sums[0]
        return expected, compute_count_interval(sums, margins)


class Forecaster:
    """Forecasts `model`'s risk `years` after `as_of`. `compared` maintenance gets totals too."""

    def __init__(
        self,
        model: Model,
        as_of: date,
        years: int,
        maintenance: str,
        owner: OwnerEffects,
        compared: Collection[str] = (),
    ) -> None:
        require_defect_dependency(model)
        if years not in range(MAX_YEARS + 1):
            message = tr(
                "YEARS must be a whole number from 0 to {max}. Its value is '{value}'.",
                max=MAX_YEARS,
                value=years,
            )
            raise BridgeRiskError(message)
        years = int(years)
        self.as_of = as_of
        self.final_year = as_of.year + years
        self.maintenance = maintenance
        self.owner = owner
        self.timelines = {
            name: Timeline(create_chain(name, owner), years, get_offset_deviation(model))
            for name in dict.fromkeys([maintenance, *compared])
        }
        self.chain = self.timelines[maintenance].chain
        self.summary = ClassificationSummary(model.risk, FORECAST_PREFIX)
        self.counts: Counter[str] = Counter()
        self.rising: list[RisingBridge] = []

    def forecast_batch(self, condition: Condition) -> Prediction:
        """Return the prediction for the last year, and add `condition` to the totals."""
        classified = condition.prediction
        has_class = classified.sources != UNCLASSIFIED
        rows = np.flatnonzero(has_class)
        outcomes = condition.compute_outcomes()[rows]
        is_estimated = classified.sources[rows] == ESTIMATED
        results = {
            name: timeline.add_bridges(
                outcomes, condition.ages[rows], condition.months[rows], is_estimated
            )
            for name, timeline in self.timelines.items()
        }
        today, final = np.full((2, len(has_class), LEVEL_COUNT), np.nan)
        today[rows], final[rows] = results[self.maintenance]
        self._retain_rising_bridges(condition, today[:, -1], final[:, -1])

        flags = {
            "inspected": condition.basis == FROM_INSPECTION,
            "recorded": condition.basis == FROM_RECORDED_CLASS,
            "estimated": condition.basis == FROM_ESTIMATE,
            "undated": condition.is_undated,
            "constant": condition.is_constant,
            "age_assumed": condition.is_age_assumed,
        }
        self.counts.update({name: int(mask[rows].sum()) for name, mask in flags.items()})
        self.counts["rows"] += len(has_class)
        notes = Notes(len(has_class))
        notes.extend(classified.notes, np.ones_like(has_class))
        notes.add(Note(MISSING, tr("date of the inspection")), condition.is_undated & has_class)
        notes.add(Note(MISSING, tr("data to age the recorded class")), condition.is_constant)
        is_aged = (condition.months > 0) | (self.final_year > self.as_of.year)
        is_aged |= classified.conflicts & ~np.isclose(final, classified.probabilities).all(axis=1)
        is_aged &= has_class & ~condition.is_constant
        sources = np.where(is_aged, ESTIMATED, classified.sources)
        prediction = replace(classified, probabilities=final, sources=sources, notes=notes)
        self.summary.add_prediction(prediction)
        return prediction

    def _retain_rising_bridges(
        self, condition: Condition, today: NDArray[np.float64], final: NDArray[np.float64]
    ) -> None:
        classified = condition.prediction.probabilities
        is_rising = final > classified[:, -1] + 1e-4
        rows = np.flatnonzero(is_rising & (classified[:, -1] < classified.max(axis=1)))
        is_dated = (condition.basis != FROM_ESTIMATE) & ~condition.is_undated
        self.rising += [
            RisingBridge(
                self.counts["rows"] + row,
                int(condition.basis[row]),
                int(condition.months[row]) if is_dated[row] else -1,
                classified[row].copy(),
                float(today[row]),
                float(final[row]),
            )
            for row in rows[np.argsort(-final[rows], kind="stable")[:LISTED_COUNT]].tolist()
        ]
        self.rising = sorted(self.rising, key=lambda bridge: -bridge.final)[:LISTED_COUNT]

    def build_timeline_columns(self, maintenance: str = "") -> dict[str, NDArray[Any]]:
        """Return the (years + 1,) columns of TIMELINE_FIELDS, by default for MAINTENANCE."""
        expected, limits = self.timelines[maintenance or self.maintenance].compute_totals()
        years = np.arange(self.as_of.year, self.final_year + 1)
        counts = {
            f"exp_{name}": column for name, column in zip(CLASS_SUFFIXES, expected.round(2).T)
        }
        return {"year": years, **counts, "exp_h_min": limits[0], "exp_h_max": limits[1]}

    def format_title(self) -> str:
        """Return the risk, the last year and the maintenance, as the title of the results."""
        maintenance = tr(MAINTENANCE_LABELS[self.maintenance]).lower()
        return f"{self.summary.risk.label} ({self.final_year}, {maintenance})"

    def format_outlook(self) -> str:
        """Return the sentence with the expected numbers of H bridges today and in the last year."""
        columns = self.build_timeline_columns()
        sentences = [
            tr(
                "In {year}: {expected:.1f} bridges expected in the High class (90% interval: "
                "{low:.0f} to {high:.0f}).",
                year=str(columns["year"][index]),
                expected=columns["exp_h"][index],
                low=columns["exp_h_min"][index],
                high=columns["exp_h_max"][index],
            )
            for index in sorted({0, len(columns["year"]) - 1})
        ]
        return " ".join(sentences)

    def list_evidence(self) -> list[str]:
        """List the sentences that state what the forecast starts from."""
        start = tr(
            "Bridges aged from an inspected defect level: {inspected}; from a recorded class: "
            "{recorded}; from the model's estimate: {estimated}.",
            **{name: self.counts[name] for name in ("inspected", "recorded", "estimated")},
        )
        return [start, self.owner.format_evidence()]

    def list_warnings(self) -> list[str]:
        """List the assumptions made for missing data, each with its number of bridges."""
        counts = self.counts
        unclassified_count = self.summary.unclassified_count
        messages = [
            *self.owner.list_warnings(),
            counts["undated"]
            and tr(
                "Findings without a usable date, taken as of AS_OF: {count}. If they are older, "
                "their risk is understated.",
                count=counts["undated"],
            ),
            counts["constant"]
            and tr(
                "Recorded classes that do not age, because the data to compute the class are "
                "missing: {count}.",
                count=counts["constant"],
            ),
            counts["age_assumed"]
            and tr(
                "Bridges without a year of construction, aged as if {age} years old: {count}.",
                age=ASSUMED_AGE,
                count=counts["age_assumed"],
            ),
            unclassified_count
            and tr(
                "Bridges without a class, whose risk is in no total: {count}.",
                count=unclassified_count,
            ),
        ]
        return [message for message in messages if isinstance(message, str)]
