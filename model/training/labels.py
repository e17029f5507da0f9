"""Validation of the label column and of extra fields, and resolution of the label's risk."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import filterfalse
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..common.messages import BridgeRiskError, tr
from ..inference.classifier import Model
from ..mapping.headers import list_candidate_attributes
from ..rules.rulebook import Rulebook
from ..schema.attribute_types import CLASSES, Attribute, Choice, Quantity
from ..schema.attributes import ATTRIBUTES, LABEL, REDECLARABLE
from ..schema.bridge_batch import UNREADABLE, BridgeBatch
from ..schema.result_fields import compute_expected_levels
from ..schema.risks import RISKS, SEISMIC, Risk, create_custom_risk
from ..schema.tokenization import compact_text, convert_to_text, is_unknown_marker, tokenize_text
from .options import check_choice

_MAX_UNREADABLE_FRACTION = 0.2
_MIN_CORRELATION_LABELS = 5
_CORRELATION_THRESHOLD = -0.5  # Pearson's r
_T_STATISTIC_THRESHOLD = -2.5  # Student's t
CUSTOM = "custom"
# Patterns for whole header tokens. The first match takes precedence: "CdA sismica strutturale".
_RISK_TOKEN_PATTERNS = {
    "defects": r"dif|difett\w*|defect\w*",
    "seismic": r"se?ism\w*",
    "structural": r"str|strutt?|struttural[ei]|structural|fondaz\w*",
    "landslide": r"fran[ae]|franos\w+|landsl\w*",
    "hydraulic": r"idr|idraul\w*|hydraul\w*|flood\w*",
    "overall": r"compl|compless\w*|globale|overall",
}
MAX_CATEGORIES = 40


def get_label_attribute(risk: Risk) -> Choice:
    """Return the LABEL attribute, with the value map of the recorded class of `risk`."""
    return replace(LABEL, related_attributes=(risk.recorded,)) if risk.recorded else LABEL


def check_unreadable_labels(bridges: BridgeBatch, header: str) -> list[str]:
    """Return warnings about skipped labels. Raise if column `header` uses another scale."""
    labels = bridges.get_levels(LABEL.name)
    notes = bridges.notes.count_notes().most_common()
    unreadable_counts = {
        note.value: count for note, count in notes if note[:2] == (UNREADABLE, LABEL.name)
    }
    warnings = []
    if count := int(np.sum((labels < 0) & ~bridges.is_unknown(LABEL.name))):
        message = tr("Labels skipped because they name several classes: {count}.", count=count)
        warnings.append(message)
    if not unreadable_counts:
        return warnings
    count = sum(unreadable_counts.values())
    readable_count = int(np.sum(labels >= 0))
    values = ", ".join(f"'{value[:30]}'" for value in list(unreadable_counts)[:5])
    # On a scale such as 0 to 4 or A to E, even the labels that parse have another meaning.
    starts_at_zero = {"0", "0.0"} & unreadable_counts.keys() and labels.max() < len(CLASSES) - 1
    max_count = _MAX_UNREADABLE_FRACTION * (count + readable_count)
    has_many_unreadable = len(unreadable_counts) > 2 and count > max_count
    if not readable_count or starts_at_zero or has_many_unreadable:
        message = tr(
            "The labels in '{field}' are not understood: {values}. Use L to H, 1 to 5 or words "
            "such as Medio-Alta, or explain them in a lookup table. Leave the label empty for a "
            "bridge that has none.",
            field=header,
            values=values,
        )
        raise BridgeRiskError(message)
    text = tr("Labels skipped as not understood: {count} ({values}).", count=count, values=values)
    return [*warnings, text]


def are_numeric_labels(cells: Iterable[object]) -> bool:
    """Return whether most `cells` are numerals (2, "Classe 2", II), whose order is ambiguous."""
    numerals = [bool(re.search(r"\d|\b(I{1,3}|I?V)\b", convert_to_text(cell))) for cell in cells]
    return 2 * sum(numerals) > len(numerals)


def are_labels_reversed(
    labels: NDArray[np.integer[Any]], probabilities: NDArray[np.float64]
) -> bool:
    """Return whether `labels` have a significant negative correlation with the expected level.

    `labels` has shape (bridges,) and `probabilities` has shape (bridges, 5).
    """
    expected = compute_expected_levels(probabilities)
    if len(labels) < _MIN_CORRELATION_LABELS or not (np.ptp(labels) and np.ptp(expected)):
        return False
    correlation = np.corrcoef(labels, expected)[0, 1]
    standard_error = np.sqrt(max(1 - correlation**2, 0) / (len(labels) - 2))
    return bool(correlation < max(_CORRELATION_THRESHOLD, _T_STATISTIC_THRESHOLD * standard_error))


class LabelRisk(NamedTuple):
    """The risk that a label column records."""

    risk: Risk
    warnings: tuple[str, ...] = ()
    rulebook: Rulebook | None = None  # the user's

    @property
    def rulebook_attributes(self) -> tuple[Attribute, ...]:
        return self.rulebook.extras if self.rulebook else ()


def _infer_risk_from_header(header: str) -> Risk | None:
    spaced = re.sub(r"(?i)^(cda|classe)|(?-i:(?<=[a-z])(?=[A-Z][a-z]))", r"\g<0> ", header)
    header_tokens = tokenize_text(spaced)
    for name, pattern in _RISK_TOKEN_PATTERNS.items():
        if any(re.fullmatch(pattern, token) for token in header_tokens):
            return RISKS[name]
    # "CdA" without a qualifier does not identify a risk.
    if header_tokens[:1] == ["cda"]:
        return None
    names = list_candidate_attributes(header)
    for risk in RISKS.values():
        is_recorded_class = risk is not SEISMIC and risk.recorded in names
        if is_recorded_class or header_tokens in ([risk.prefix], [risk.prefix, "class"]):
            return risk
    return None


def _check_header_risk(header: str, risk: Risk, is_explicit: bool) -> LabelRisk:
    """Raise if `header` suggests a risk other than `risk`; only warn if `is_explicit`."""
    inferred = _infer_risk_from_header(header)
    if risk.is_custom or inferred is None or inferred.name == risk.name:
        return LabelRisk(risk)
    warning = tr(
        "The label '{field}' is being taken for '{taken}', but its header suggests '{suggested}'. "
        "Set RISK to what the label is.",
        field=header,
        taken=risk.label,
        suggested=inferred.label,
    )
    if not is_explicit:
        raise BridgeRiskError(warning)
    return LabelRisk(risk, (warning,))


def _get_risk(name: str, header: str, rulebook: Rulebook | None) -> Risk:
    if name == CUSTOM:
        return create_custom_risk(header)
    risks = rulebook.risks if rulebook else RISKS
    check_choice("risk", name, [*risks, CUSTOM])
    return risks[name]


def resolve_training_risk(
    header: str, name: str | None = None, rulebook: Rulebook | None = None
) -> LabelRisk:
    """Return the risk called `name` for the label column `header`; seismic if `name` is None."""
    risk = _get_risk(name or SEISMIC.name, header, rulebook)
    label_risk = _check_header_risk(header, risk, is_explicit=name is not None)
    return label_risk._replace(rulebook=rulebook)


def resolve_evaluation_model(
    header: str, name: str | None, model: Model
) -> tuple[Model, LabelRisk]:
    """Return `model` set to the risk called `name` (its default if None), and that risk."""
    if name is None or name == model.risk.name:
        return model, _check_header_risk(header, model.risk, is_explicit=name is not None)
    risk = _get_risk(name, header, model.rulebook)
    if name == CUSTOM:
        warning = tr(
            "The model estimates '{risk}', and is being scored on another label.",
            risk=model.risk.label,
        )
        return model, LabelRisk(risk, (warning,))
    if not (risk.has_steps and model.supports_risk(risk)):
        message = tr(
            "This model cannot estimate '{risk}'. Train one on these labels, with that RISK.",
            risk=risk.label,
        )
        raise BridgeRiskError(message)
    return model.with_risk(risk), _check_header_risk(header, risk, is_explicit=True)


def _is_number(text: str) -> bool:
    return text.lstrip("+-").replace(".", "").replace(",", "").isdecimal()


def declare_extra(header: str, distinct_values: Iterable[object]) -> Attribute:
    """Return a Quantity or Choice for the extra field `header`, from its `distinct_values`."""
    attribute_names = {*list_candidate_attributes(header), *ATTRIBUTES.keys() & {header}}
    if header == LABEL.name or attribute_names.difference(REDECLARABLE):
        message = tr(
            "The field '{field}' is already read as an attribute or a label. Remove it from the "
            "extra fields.",
            field=header,
        )
        raise BridgeRiskError(message)
    texts = sorted(set(filterfalse(is_unknown_marker, map(convert_to_text, distinct_values))))
    if all(map(_is_number, texts)):
        return Quantity(header)
    # The parser ignores case and punctuation.
    categories = tuple({compact_text(text): text for text in texts}.values())
    if not 1 < len(categories) <= MAX_CATEGORIES:
        message = tr(
            "The extra field '{field}' has {count} different values. Choose a field of numbers, "
            "or one with 2 to {most} categories.",
            field=header,
            count=len(categories),
            most=MAX_CATEGORIES,
        )
        raise BridgeRiskError(message)
    return Choice(header, categories=categories)
