"""The classes of one bridge under hypothetical attribute values."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..inference.classifier import Model
from ..inference.model_resolution import predict_risks
from ..rules.steps import format_band_names, list_band_starts
from ..schema.attribute_types import OWNER, Attribute, Choice
from ..schema.bridge_batch import BridgeBatch

# What inspections, works and restrictions change.
_LEADING_ATTRIBUTES = ("defect_level", "seismic_design", "load_limit", "alternative_routes")
# The numbers that can change alone: a span or a year must agree with other attributes.
_BANDED_ATTRIBUTES = ("adt", "adtt_per_lane", "pga")


def list_scenario_options(
    models: Sequence[Model], bridge: BridgeBatch
) -> dict[str, dict[str, NDArray[Any]]]:
    """Return the other values of each attribute of one `bridge` that `models` read, except records.

    The values are by attribute name and code: (1,) masks of categories, or (2, 1) intervals of
    the rulebook's bands.
    """
    options = {}
    for name in dict.fromkeys((*_LEADING_ATTRIBUTES, *_BANDED_ATTRIBUTES, *bridge.attributes)):
        attribute = bridge.attributes[name]
        if attribute.known_from == OWNER or not any(model.uses_attribute(name) for model in models):
            continue
        if isinstance(attribute, Choice):
            values = {
                code: np.array([attribute.encode_mask([code])], dtype=np.int64)
                for code in attribute.categories
            }
        elif name in _BANDED_ATTRIBUTES:
            values = _list_bands(models, attribute)
        else:
            continue
        options[name] = {
            code: value for code, value in values.items() if (value != bridge.values[name]).any()
        }
    return {name: values for name, values in options.items() if values}


def _list_bands(models: Sequence[Model], attribute: Attribute) -> dict[str, NDArray[Any]]:
    """Return the (2, 1) interval of each band into which the rulebook divides `attribute`."""
    steps = [step for model in models if model.rulebook for step in model.rulebook.steps.values()]
    for step in steps:
        if step.edges and (step.recorded == attribute.name or step.inputs == (attribute.name,)):
            starts = list_band_starts(step.edges)
            lowest, highest = attribute.limits
            bounds = np.array([[lowest, *starts], [*np.nextafter(starts, -np.inf), highest]])
            return dict(zip(format_band_names(step.edges), np.hsplit(bounds, len(starts) + 1)))
    return {}


def predict_scenario(
    models: Sequence[Model], bridge: BridgeBatch, changes: Mapping[str, NDArray[Any]]
) -> NDArray[np.float64]:
    """Return the (model_count, 5) probabilities of one `bridge` with the values in `changes`.

    A row is NaN where there is no class. As in `classify`, a change supersedes a recorded class
    that it rules out.
    """
    hypothetical = {**bridge.hypothetical, **dict.fromkeys(changes, True)}
    scenario = replace(bridge.replace_values(**changes), hypothetical=hypothetical)
    return np.array([result.probabilities[0] for result in predict_risks(models, scenario)])
