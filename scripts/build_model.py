"""Rebuild the built-in model from the 2022 National Bridge Inventory and a PGA raster.

BRIDGE_RISK_DATA is the directory with hazard/us_pga.tif and a file per state, such as
nbi/CO22.txt.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import harness
import numpy as np
from numpy.typing import NDArray
from scipy.optimize import brentq

harness.load_package()

from bridge_risk.model.common.files import DATA_DIRECTORY
from bridge_risk.model.common.messages import translatable
from bridge_risk.model.inference.classifier import Model
from bridge_risk.model.inference.count_intervals import OFFSET_CARD_KEY
from bridge_risk.model.inference.model_file import save
from bridge_risk.model.inspections.dated_columns import read_columns
from bridge_risk.model.schema.attributes import (
    ATTRIBUTES,
    PUBLISHED,
    REDECLARABLE,
)
from bridge_risk.model.schema.risks import RISKS
from bridge_risk.model.training.guided import NON_OFFICE_ATTRIBUTES, train_on_facts
from bridge_risk.processing.framework.layer import convert_to_python_values

SEED = 0
REVISION = "2"  # increase when the estimates change: layers record it
# The benchmark's `fit` states. AZ, ID, NJ and OR are held out to test the model.
STATES = ("CO", "CT", "DC", "DE", "MA", "MD", "ME", "ND", "NH", "NM", "RI", "SD", "VT", "WV", "WY")
MIN_TOTAL_LENGTH = 6
MIN_YEAR_BUILT = 1800
# Optional fields: design_code is often blank, and a blank year_renewed means no renewal.
REQUIRED_FIELDS = {*ATTRIBUTES, "rating_t"} - {"design_code", "year_renewed", *REDECLARABLE}
OFFICE = [name for name in PUBLISHED if name not in (*NON_OFFICE_ATTRIBUTES, "seismic_design")]
# The inventory records none of these, and its true classes assume them.
CONSTANTS = {"soil": "A", "topography": "T1", "salts": "No", "gerber": "No"}
ESTIMATED_RISKS = ("seismic", "structural", "highest", "defects")
FOLD_COUNT = 3
MAX_OFFSET = 10
Columns = dict[str, NDArray[Any]]


def load_valid_bridges(data_directory: Path, state: str) -> list[dict[str, Any]]:
    """Return the bridges of `state` with complete, valid values, excluding culverts and tunnels."""
    harness.start_qgis()
    inventory = data_directory / "nbi" / f"{state}22.txt"
    hazard = data_directory / "hazard" / "us_pga.tif"
    imported = harness.run("importnbi", INPUT=inventory, SKIP_CULVERTS=True, OUTPUT="memory:")[
        "OUTPUT"
    ]
    layer = harness.run("addpga", INPUT=imported, HAZARD=hazard, OUTPUT="memory:")["OUTPUT"]
    rows = [
        dict(zip(layer.fields().names(), convert_to_python_values(feature.attributes())))
        for feature in layer.getFeatures()
    ]
    return [
        row
        for row in rows
        if all(row[name] is not None for name in row.keys() & REQUIRED_FIELDS)
        and row["year_built"] >= MIN_YEAR_BUILT
        and row["spans"] > 0
        and 0 < row["max_span"] <= row["total_length"]
        and row["total_length"] >= MIN_TOTAL_LENGTH
    ]


def predict_high(model: Model, columns: Columns, names: Iterable[str]) -> NDArray[np.float64]:
    """Return the (risks, n) probabilities of class H, given the `columns` in `names`."""
    constants = {name: [value] * len(columns["state"]) for name, value in CONSTANTS.items()}
    bridges = read_columns({**{name: columns[name] for name in names}, **constants})
    predictions = model.predict_risks(bridges, [RISKS[name] for name in ESTIMATED_RISKS])
    return np.array([prediction.probabilities[:, -1] for prediction in predictions])


def predict_left_out(columns: Columns) -> NDArray[np.float64]:
    """Return (2, risks, n) P(H) from OFFICE and PUBLISHED, each by a model without its state."""
    states = columns["state"]
    bridges = read_columns(columns)
    probabilities = np.empty((2, len(ESTIMATED_RISKS), len(states)))
    for fold in range(FOLD_COUNT):
        is_left_out = np.isin(states, np.unique(states)[fold::FOLD_COUNT])
        model = train_on_facts(
            bridges.take(np.flatnonzero(~is_left_out)), states[~is_left_out], SEED
        )
        left_out = {name: column[is_left_out] for name, column in columns.items()}
        probabilities[..., is_left_out] = [
            predict_high(model, left_out, names) for names in (OFFICE, PUBLISHED)
        ]
    return probabilities


def fit_offset(probabilities: NDArray[np.float64], is_high: NDArray[np.bool_]) -> float:
    """Return the logit offset with which the (n,) `probabilities` sum to the count of `is_high`."""

    def compute_excess(offset: float) -> float:
        shifted = probabilities / (probabilities + (1 - probabilities) * np.exp(-offset))
        return shifted.sum() - is_high.sum()

    return brentq(compute_excess, -MAX_OFFSET, MAX_OFFSET)


def fit_offset_deviations(model: Model, columns: Columns) -> dict[str, float]:
    """Return, by risk, the root mean square of the left-out states' offsets."""
    predictions = predict_left_out(columns).swapaxes(0, 1)
    truths = predict_high(model, columns, columns) > 0.5
    state_masks = [columns["state"] == state for state in STATES]
    deviations = {}
    for name, by_columns, is_high in zip(ESTIMATED_RISKS, predictions, truths):
        offsets = [
            fit_offset(probabilities[mask], is_high[mask])
            for probabilities in by_columns
            for mask in state_masks
        ]
        deviations[name] = round(float(np.sqrt(np.mean(np.square(offsets)))), 2)
    return deviations


def main() -> None:
    rows = [
        row for state in STATES for row in load_valid_bridges(harness.get_data_directory(), state)
    ]
    columns = {name: np.array([row[name] for row in rows], dtype=object) for name in rows[0]}
    model = train_on_facts(read_columns(columns), columns["state"], SEED)
    card = {
        "name": translatable("built-in"),
        "method": "guided",
        "seed": SEED,
        "bridges": len(rows),
        "built_in": True,
        "revision": REVISION,
        OFFSET_CARD_KEY: fit_offset_deviations(model, columns),
    }
    save(replace(model, card={**model.card, **card}), DATA_DIRECTORY / "built_in_model.json")
    print(f"Trained on {len(rows)} bridges.")


if __name__ == "__main__":
    main()
