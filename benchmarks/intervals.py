"""Measure how often the 90% interval holds the true number of H bridges in unseen regions."""

from __future__ import annotations

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "scripts"))

import build_model
import numpy as np
from numpy.typing import NDArray
from several_classes import load_structural_bridges

from bridge_risk.model.inference.count_intervals import (
    OFFSET_CARD_KEY,
    compute_count_interval,
    compute_interval_terms,
)
from bridge_risk.model.inference.model_file import get_builtin_model


def index_regions(columns: build_model.Columns) -> list[NDArray[np.intp]]:
    """Return the (n,) index of each bridge's state, and of its one-degree cell."""
    lon, lat = (np.floor(columns[name].astype(float)) for name in ("lon", "lat"))
    return [
        np.unique(keys, return_inverse=True)[1] for keys in (columns["state"], 1000 * lon + lat)
    ]


def flag_covered_regions(
    probabilities: NDArray[np.float64],
    is_high: NDArray[np.bool_],
    regions: NDArray[np.intp],
    deviation: float,
) -> NDArray[np.bool_]:
    """Flag the `regions` whose interval holds their number of `is_high`. Arguments are (n,)."""
    terms = compute_interval_terms(probabilities, np.ones_like(is_high), deviation)
    low, high = compute_count_interval(np.array([np.bincount(regions, term) for term in terms]))
    counts = np.bincount(regions, is_high)
    return (low <= counts) & (counts <= high)


def main() -> None:
    model = get_builtin_model()
    real = load_structural_bridges()
    is_test = real["split"] == "test"
    fit, test = ({name: real[name][rows] for name in real} for rows in (~is_test, is_test))
    column_sets = {"office": build_model.OFFICE, "all 14": build_model.PUBLISHED}
    probabilities = np.empty((2, len(build_model.ESTIMATED_RISKS), len(is_test)))
    probabilities[..., ~is_test] = build_model.predict_left_out(fit)
    probabilities[..., is_test] = [
        build_model.predict_high(model, test, names) for names in column_sets.values()
    ]
    seismic, structural, defects = (real[name] == "H" for name in ("cer", "csr", "defect_level"))
    truths = (seismic, structural, seismic | structural, defects)
    print("| Class | Deviation | Columns | All states | All cells | Test states | Test cells |")
    print("| --- | ---: | --- | ---: | ---: | ---: | ---: |")
    for index, (risk, is_high) in enumerate(zip(build_model.ESTIMATED_RISKS, truths)):
        deviation = model.card[OFFSET_CARD_KEY][risk]
        for label, high in zip(column_sets, probabilities[:, index]):
            flags = [
                flag_covered_regions(high[rows], is_high[rows], regions, deviation)
                for rows, columns in ((slice(None), real), (is_test, test))
                for regions in index_regions(columns)
            ]
            cells = " | ".join(f"{covered.mean():.0%} of {len(covered)}" for covered in flags)
            print(f"| {risk} | {deviation} | {label} | {cells} |")


if __name__ == "__main__":
    main()
