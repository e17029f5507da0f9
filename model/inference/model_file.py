"""The model file: one JSON document, which is validated completely on loading."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..common.files import DATA_DIRECTORY, read_json, stage_file
from ..common.messages import BridgeRiskError, tr
from ..rules.latent_variables import parse_latent_variable
from ..rules.rulebook import (
    MALFORMED_DATA_ERRORS,
    Rulebook,
    format_error_reason,
    merge_rulebook_sources,
    parse_extra,
    serialize_extra,
)
from ..rules.rulebook_migration import migrate_tables
from ..schema.attribute_types import Attribute, Choice
from ..schema.attributes import ATTRIBUTES, get_choice
from ..schema.bridge_batch import BridgeBatch, Notes
from ..schema.risks import BUILTIN_RULEBOOK_RECORD, RISKS, create_custom_risk
from .classifier import Model
from .encoding import Encoding
from .guided_head import GuidedHead
from .network import ACTIVATIONS, Network, SoftmaxHead
from .training_statistics import CONDITIONAL_DISTRIBUTIONS, QUANTILE_COUNT, TrainingStatistics

FORMAT = "bridge-risk-model"
VERSION = 3  # format 2, with a masked encoding
Document = Mapping[str, Any]
# Format 1 did not store categories; these are the ones that it implied.
_NO_YES = ["No", "Yes"]
_FORMAT_1_CATEGORIES = {
    "static_scheme": ["Arc", "Beams", "Slab", "Other"],
    "deck_material": ["Hybrid", "Masonry", "RC", "PRC", "Steel", "Other"],
    "design_code": ["A", "B", "C"],
    "obstacle": [
        *("Built-up area", "Natural discontinuity", "River", "Primary road"),
        *("Secondary road", "Railway", "Ditch", "Other"),
    ],
    "load_limit": ["A", "B", "C", "D", "E"],
    "soil": ["A", "B", "C", "D", "E"],
    "topography": ["T1", "T2", "T3", "T4"],
    **dict.fromkeys(("alternative_routes", "seismic_design", "continuous"), _NO_YES),
    **dict.fromkeys(("strategic", "pedestrians"), _NO_YES),
}
_FORMAT_1_LATENT_VARIABLES = ("continuous", "irregular", "defect_level", "pedestrians", "strategic")


def save(model: Model, path: str | os.PathLike[str]) -> None:
    """Write `model` to `path` as JSON, atomically."""
    document = {
        "format": FORMAT,
        # Earlier releases can open a model that does not need the new format.
        "format_version": VERSION if model.encoding.is_masked else 2,
        "card": model.card,
        "risk": {"name": model.risk.name, "title": model.risk.title},
        "attributes": model.required_attributes,
        "categories": {
            name: attribute.categories
            for name, attribute in ATTRIBUTES.items()
            if name in model.required_attributes and isinstance(attribute, Choice)
        },
        "facts": [variable.to_record() for variable in model.head.latent_variables],
        "extras": [serialize_extra(extra) for extra in model.extras],
        "encoding": model.encoding.records,
        "tables": model.rulebook.source if model.rulebook else None,
        "experience": _serialize_training_statistics(model.training_statistics),
        "network": {
            "activation": model.network.activation,
            "weights": [weights for weights, _ in model.network.layers],
            "biases": [biases[..., 0] for _, biases in model.network.layers],
        },
    }
    text = json.dumps(document, allow_nan=False, default=lambda array: array.tolist())
    with stage_file(path) as staged_path:
        staged_path.write_text(text + "\n", encoding="utf-8")


def load(path: str | os.PathLike[str] | None = None) -> Model:
    """Load the model at `path`, or the built-in model if `path` is empty."""
    if not path:
        return get_builtin_model()
    document = read_json(Path(path))
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        message = tr(
            "{path} is not a Bridge Risk model. Choose a file saved by 'Train a model'.", path=path
        )
        raise BridgeRiskError(message)
    version = document.get("format_version")
    if isinstance(version, int) and version > VERSION:
        message = tr(
            "{path} was saved by a newer Bridge Risk (format version {version}). Update the "
            "plugin to open it.",
            path=path,
            version=version,
        )
        raise BridgeRiskError(message)
    try:
        with np.errstate(all="raise", under="ignore"):
            return _parse_model(document)
    except MALFORMED_DATA_ERRORS as error:
        message = tr(
            "The model file {path} is damaged ({reason}). Copy it again, or train the model again.",
            path=path,
            reason=format_error_reason(error),
        )
        raise BridgeRiskError(message) from error


@lru_cache(maxsize=1)
def get_builtin_model() -> Model:
    return load(DATA_DIRECTORY / "built_in_model.json")


def load_rulebook(
    path: str | os.PathLike[str] | None = None, base: Rulebook | None = None
) -> Rulebook:
    """Apply the changes in the file `path` to `base`, by default the built-in rulebook."""
    changes = read_json(Path(path)) if path else {}
    try:
        if not isinstance(changes, dict):
            raise ValueError(tr("it holds no steps, facts or risks"))
        if changes.get("format") == FORMAT:
            raise ValueError(tr("it is a model, which goes in MODEL"))
        if "hazard" in changes:
            changes = migrate_tables(changes)
        rulebook = Rulebook(
            merge_rulebook_sources(base.source if base else BUILTIN_RULEBOOK_RECORD, changes)
        )
        rulebook.check_steps_used(changes)
    except MALFORMED_DATA_ERRORS as error:
        message = tr(
            "The rulebook {path} cannot be used ({reason}). Start from a copy of {original}.",
            path=path,
            reason=format_error_reason(error),
            original=DATA_DIRECTORY / "tables.json",
        )
        raise BridgeRiskError(message) from error
    return rulebook


def _parse_array(values: Any, shape: tuple[int, ...] | None = None) -> NDArray[np.float64]:
    array = np.array(values, dtype=float)
    if not np.isfinite(array).all():
        raise ValueError(tr("it holds NaN or infinite numbers"))
    if shape is not None:
        _check_shape(array.shape, shape)
    return array


def _check_shape(actual: tuple[int, ...], expected: tuple[int, ...]) -> None:
    if actual != expected:
        message = tr(
            "an array has the wrong shape: {actual}, expected {expected}",
            actual=actual,
            expected=expected,
        )
        raise ValueError(message)


def _serialize_training_statistics(statistics: TrainingStatistics) -> Document:
    return {
        "shares": statistics.frequencies,
        "rare": statistics.rare,
        "quantiles": statistics.quantiles,
        "ranges": statistics.ranges,
        "recent_seismic_share": statistics.recent_seismic_fraction,
    }


def _parse_training_statistics(
    stored: Mapping[str, Any],
    attributes: Mapping[str, Attribute],
    required_attributes: tuple[str, ...],
) -> TrainingStatistics:
    frequencies = {}
    rare = {}
    quantiles = {}
    ranges = {}
    for name in required_attributes:
        attribute = attributes[name]
        if isinstance(attribute, Choice):
            frequencies[name] = _parse_array(stored["shares"][name], (len(attribute.categories),))
            rare[name] = list(stored["rare"][name])
            if frequencies[name].min() < 0 or not np.isclose(frequencies[name].sum(), 1):
                raise ValueError(
                    tr("'shares' of {name} must be non-negative and sum to 1", name=name)
                )
        else:
            quantiles[name] = _parse_array(stored["quantiles"][name], (QUANTILE_COUNT,))
            ranges[name] = _parse_array(stored["ranges"][name], (2,)).tolist()
    for conditional in CONDITIONAL_DISTRIBUTIONS:
        if {conditional.target, *conditional.required_attributes}.issubset(required_attributes):
            quantiles[conditional.name] = _parse_array(
                stored["quantiles"][conditional.name], (len(conditional.edges) + 1, QUANTILE_COUNT)
            )
    return TrainingStatistics(
        frequencies,
        rare,
        quantiles,
        ranges,
        float(np.clip(_parse_array(stored["recent_seismic_share"]), 0, 1)),
    )


def _parse_model(document: Mapping[str, Any]) -> Model:
    if document["format_version"] == 1:
        document = migrate_format_1(document)
    elif document["format_version"] not in (2, VERSION):
        raise KeyError("format_version")
    document = migrate_categories(document)
    stored = document["network"]
    if stored["activation"] not in ACTIVATIONS:
        raise KeyError(stored["activation"])
    weights, biases = (
        [_parse_array(layer) for layer in stored[part]] for part in ("weights", "biases")
    )
    network = Network.from_layers(stored["activation"], weights, biases)
    extras = tuple(map(parse_extra, document["extras"]))
    attributes = {**ATTRIBUTES, **{extra.name: extra for extra in extras}}
    encoding = Encoding(document["encoding"])
    head: GuidedHead | SoftmaxHead = SoftmaxHead()
    if document["tables"]:
        latent_variables = [
            parse_latent_variable(record, attributes) for record in document["facts"]
        ]
        head = GuidedHead(
            Rulebook(document["tables"]),
            latent_variables,
            document["attributes"],
            encoding.is_masked,
        )
    elif encoding.is_masked:
        raise KeyError("tables")
    risks = {**RISKS, **(head.rulebook.risks if head.rulebook else {})}
    risk = risks.get(document["risk"]["name"]) or create_custom_risk(str(document["risk"]["title"]))
    model = Model(
        encoding, network, head, TrainingStatistics(), extras, dict(document["card"]), risk
    )
    statistics = _parse_training_statistics(
        document["experience"], attributes, model.required_attributes
    )
    model = replace(model, training_statistics=statistics)
    # A bridge with no known attribute exercises every part of the file.
    blank = BridgeBatch(
        attributes,
        {name: attribute.create_unknown(1) for name, attribute in attributes.items()},
        Notes(1),
    )
    inputs = _parse_array(encoding.encode(model.impute_samples(blank).inputs))
    _check_shape((network.sizes[0], network.sizes[-1]), (len(inputs), head.output_count))
    for record in encoding.records:
        attribute = attributes.get(record["of"])
        is_read = record["of"] in model.required_attributes and record["kind"] != "known"
        if is_read and isinstance(attribute, Choice):
            _parse_array(record["rows"], (len(record["rows"]), len(attribute.categories)))
    _parse_array(model.predict_probabilities(blank))
    return model


def migrate_format_1(old: Document) -> Document:
    """Convert the format 1 document `old` to the current format."""
    card = dict(old["card"])
    risk = "seismic" if card.pop("seismic", True) else "custom"
    document = {
        **old,
        "card": card,
        "risk": {"name": risk, "title": card.get("label", "")},
        "categories": {
            name: _FORMAT_1_CATEGORIES[name]
            for name in old["attributes"]
            if name in _FORMAT_1_CATEGORIES
        },
    }
    if old["tables"]:
        changes = migrate_tables(old["tables"])
        document["tables"] = merge_rulebook_sources(BUILTIN_RULEBOOK_RECORD, changes)
        document["facts"] = changes["facts"] + [
            {"name": name} for name in _FORMAT_1_LATENT_VARIABLES
        ]
    return document


def migrate_categories(document: Document) -> Document:
    """Align `document` with the current categories. Those added since count as unseen."""

    def reorder_values(name: str, numbers: list[float]) -> list[float]:
        if name not in document["categories"]:
            return numbers
        if len(numbers) != len(document["categories"][name]):
            return []  # rejected later by the shape check
        saved = dict(zip(document["categories"][name], numbers))
        return [saved.get(category, 0) for category in get_choice(name).categories]

    frequencies = document["experience"]["shares"]
    frequencies = {name: reorder_values(name, numbers) for name, numbers in frequencies.items()}
    encoding = [
        {**record, "rows": [reorder_values(record["of"], row) for row in record["rows"]]}
        if "rows" in record
        else record
        for record in document["encoding"]
    ]
    statistics = {**document["experience"], "shares": frequencies}
    return {**document, "encoding": encoding, "experience": statistics}
