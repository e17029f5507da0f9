"""Fit the deterioration chain on the inspection histories, and write its data file."""

from __future__ import annotations

import csv
import json
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import asdict
from itertools import combinations
from pathlib import Path

import harness
import numpy as np
from numpy.typing import NDArray

harness.load_package()

from bridge_risk.model.deterioration.markov_chain import (
    PARAMETER_FILE,
    ChainParameters,
    DeteriorationChain,
)
from bridge_risk.model.deterioration.owner_effects import InspectionPairs, compute_log_likelihoods
from bridge_risk.model.schema.attribute_types import CLASSES

VERSION = "1"  # increase it whenever the fitted values change
# Weak priors, in the order of `build_parameters`.
PRIOR_MEANS = np.array([*[-3.0] * 4, *[0.0] * 4, -3.0, *[-4.0] * 4, 0.0, *[-2.0] * 3])
PRIOR_DEVIATION = 2.0
INITIAL_EFFECT_DEVIATIONS = np.array([0.5, 1.0])
INITIAL_STATE_COUNT = 4  # their weight, since a few states cannot estimate a deviation alone
STEP = 1e-5
Histories = Mapping[str, tuple[InspectionPairs, NDArray[np.float64]]]


def get_history_path() -> Path:
    return harness.get_data_directory() / "histories" / "us_histories.csv"


def load_histories() -> Histories:
    """Return each state's pairs of inspections, with weights that sum to 1 for each series.

    A series ends at a replacement or a recorded renewal. All of its pairs are used, so that the
    fit covers long periods too.
    """
    series = defaultdict(list)
    with get_history_path().open(newline="", encoding="utf-8") as file:
        for row in csv.DictReader(file):
            year, _, month = row["inspected"].partition("-")
            age = max(int(year) - int(row["year_built"]), 0)
            finding = (12 * int(year) + int(month or 6), age, CLASSES.index(row["defect_level"]))
            series[row["state"], row["id"], row["structure"], row["year_renewed"]].append(finding)
    by_state = defaultdict(list)
    for (state, *_), findings in series.items():
        pairs = [
            (second[1], second[0] - first[0], first[2], second[2])
            for first, second in combinations(sorted(findings), 2)
            if second[0] > first[0]
        ]
        by_state[state] += [(*pair, 1 / len(pairs)) for pair in pairs]
    tables = {state: np.array(rows).T for state, rows in sorted(by_state.items())}
    return {
        state: (InspectionPairs(*table[:-1].astype(np.int64)), table[-1])
        for state, table in tables.items()
    }


def build_parameters(vector: NDArray[np.float64], deviations: NDArray) -> ChainParameters:
    """Convert an unconstrained (17,) `vector` to parameters."""
    positive = np.exp(vector)
    return ChainParameters(
        positive[:4].tolist(),
        vector[4:8].tolist(),
        float(positive[8] / (1 + positive[8])),
        positive[9:13].tolist(),
        float(vector[13]),
        [1.0, *positive[14:].tolist()],
        deviations.tolist(),
    )


def fit_parameters(histories: Histories) -> tuple[ChainParameters, dict[str, list[float]]]:
    """Return the posterior mode of the parameters, and of each state's two effects."""
    size = len(PRIOR_MEANS)
    means = np.concatenate([PRIOR_MEANS, np.zeros(2 * len(histories))])
    deviations = [[PRIOR_DEVIATION] * size, *[INITIAL_EFFECT_DEVIATIONS] * len(histories)]
    precisions = np.concatenate(deviations) ** -2.0

    def compute_terms(vector: NDArray[np.float64], pairs: InspectionPairs) -> NDArray[np.float64]:
        parameters = build_parameters(vector[:size], INITIAL_EFFECT_DEVIATIONS)
        chain = DeteriorationChain(parameters, vector[None, size:], np.ones(1))
        return compute_log_likelihoods(chain, pairs)[0, 0]

    indexes = [np.r_[:size, start, start + 1] for start in range(size, len(means), 2)]

    def compute_log_posterior(vector: NDArray[np.float64]) -> float:
        return -precisions @ (vector - means) ** 2 / 2 + sum(
            compute_terms(vector[used], pairs) @ weights
            for used, (pairs, weights) in zip(indexes, histories.values())
        )

    # Newton's method, with the outer product of the scores as the Hessian, and step halving.
    vector = means.copy()
    for _ in range(60):
        gradient, hessian = precisions * (means - vector), np.diag(precisions)
        for used, (pairs, weights) in zip(indexes, histories.values()):
            terms = compute_terms(vector[used], pairs)
            shifted = vector[used] + STEP * np.eye(len(used))
            scores = np.array([compute_terms(point, pairs) - terms for point in shifted]) / STEP
            gradient[used] += scores @ weights
            hessian[np.ix_(used, used)] += (scores * weights) @ scores.T
        step = np.linalg.solve(hessian, gradient)
        step /= max(1, np.abs(step).max())
        previous = compute_log_posterior(vector)
        while (gain := compute_log_posterior(vector + step) - previous) < 0:
            step /= 2
        vector += step
        if gain < 0.02:
            break
    else:
        raise RuntimeError("The fit did not converge in 60 iterations.")
    effects = vector[size:].reshape(-1, 2)
    squares = (
        len(effects) * effects.var(axis=0) + INITIAL_STATE_COUNT * INITIAL_EFFECT_DEVIATIONS**2
    )
    variances = squares / (len(effects) - 1 + INITIAL_STATE_COUNT)
    # A new owner differs from the estimated mean by its own variance and by that of the mean.
    predictive_deviations = np.sqrt(variances * (1 + 1 / len(effects)))
    parameters = build_parameters(vector[:size], predictive_deviations)
    return parameters, dict(zip(histories, effects.round(2).tolist()))


def main() -> None:
    histories = load_histories()
    parameters, effects = fit_parameters(histories)
    record = {
        "format": "bridge-risk-deterioration",
        "format_version": 1,
        "version": VERSION,
        "source": "National Bridge Inventory histories (FHWA), by scripts/fit_deterioration.py",
        "pair_count": sum(len(weights) for _, weights in histories.values()),
        "state_effects": effects,
        "parameters": {
            name: np.round(value, 4).tolist() for name, value in asdict(parameters).items()
        },
    }
    PARAMETER_FILE.write_text(json.dumps(record, indent=1) + "\n", encoding="utf-8")
    print(record)


if __name__ == "__main__":
    main()
