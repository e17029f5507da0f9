"""The limits that a bridge's recorded attributes put on its unknown ones."""

from __future__ import annotations

import numpy as np

from ..schema.attributes import (
    ADTT_PER_LANE,
    CONTINUOUS,
    DECK_MATERIAL,
    FIRST_SEISMIC_YEAR,
    SEISMIC_DESIGN,
)
from ..schema.bridge_batch import BridgeBatch
from .design_code import infer_design_codes
from .rulebook import Rulebook

# By attribute: the one that `add_derived_inputs` derives from it.
DERIVED_INPUTS = {"year_built": "design_code", "deck_material": "continuous"}


def add_derived_inputs(rulebook: Rulebook, bridges: BridgeBatch) -> BridgeBatch:
    """Return `bridges` with the design code and the continuity of masonry that the steps assume.

    A network must read these as known, or recording the same value would change the class.
    """
    is_masonry = bridges.values["deck_material"] == DECK_MATERIAL.encode_mask(["Masonry"])
    is_implied = is_masonry & bridges.is_unknown("continuous")
    continuous = np.where(is_implied, CONTINUOUS.encode_mask(["Yes"]), bridges.values["continuous"])
    return bridges.replace_values(
        design_code=infer_design_codes(rulebook, bridges), continuous=continuous
    )


def add_implied_values(bridges: BridgeBatch) -> BridgeBatch:
    """Return `bridges` with the traffic and the seismic design narrowed by the other attributes."""
    values = bridges.values
    adt, adtt = values["adt"], values["adtt"]
    is_old = bridges.is_unknown("seismic_design") & (values["year_built"][1] < FIRST_SEISMIC_YEAR)
    design = np.where(is_old, SEISMIC_DESIGN.encode_mask(["No"]), values["seismic_design"])
    implied = {"seismic_design": design, "adt": np.array([np.clip(adtt[0], *adt), adt[1]])}
    if bridges.attributes[ADTT_PER_LANE.name] is ADTT_PER_LANE:
        trucks = np.array([np.maximum(adtt[0], 0), np.clip(adt[1], *adtt)])
        lanes = np.clip(values["lanes"], *bridges.attributes["lanes"].limits)
        recorded = values[ADTT_PER_LANE.name]
        # An open interval, so that the band 300-700 excludes the adjacent bands.
        bounds = np.nextafter(recorded, recorded[::-1])
        implied[ADTT_PER_LANE.name] = np.clip(trucks / lanes[::-1], *bounds)
    return bridges.replace_values(**implied)
