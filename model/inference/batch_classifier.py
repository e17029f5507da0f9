"""Classification of an inventory batch by batch, with the counts and messages that report it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..common.messages import SetupRequiredError, tr
from ..rules.eligibility import format_missing_inputs
from ..schema.attribute_types import CLASSES
from ..schema.attributes import STRUCTURE
from ..schema.bridge_batch import MISSING, NO_CLASS, BridgeBatch, Note
from ..schema.display_labels import get_value_label, substitute_attribute_labels
from ..schema.field_registry import CHECK_FIELDS, CLASS_FIELDS, get_field_types
from ..schema.result_fields import SOURCES, UNCLASSIFIED, Prediction, get_most_probable_levels
from ..schema.risks import RISKS, Risk
from .classifier import Model
from .model_resolution import predict_risks


class ClassificationSummary:
    """The counts of one risk, whose result fields have the prefix `prefix`."""

    def __init__(self, risk: Risk, prefix: str) -> None:
        self.risk = risk
        self.prefix = prefix
        self.class_counts = np.zeros(len(CLASSES), dtype=np.int64)
        self.source_counts = np.zeros(len(SOURCES), dtype=np.int64)
        self.note_counts: Counter[Note] = Counter()
        self.conflict_count = 0
        self.superseded_count = 0

    @property
    def classified_count(self) -> int:
        return int(self.class_counts.sum())

    @property
    def unclassified_count(self) -> int:
        return int(self.source_counts[UNCLASSIFIED])

    @property
    def has_failed(self) -> bool:
        """Whether there are bridges and none of them has a class."""
        return self.unclassified_count > 0 and self.classified_count == 0

    def add_prediction(self, prediction: Prediction) -> None:
        is_classified = prediction.sources != UNCLASSIFIED
        levels = get_most_probable_levels(prediction.probabilities)[is_classified]
        self.class_counts += np.bincount(levels, minlength=len(CLASSES))
        self.source_counts += np.bincount(prediction.sources, minlength=len(SOURCES))
        self.note_counts.update(prediction.notes.count_notes())
        self.conflict_count += int(prediction.conflicts.sum())
        self.superseded_count += int(prediction.superseded.sum())

    def format_counts(self) -> str:
        """Return a sentence with the bridge counts by source and by class."""
        sources = dict(zip(SOURCES, self.source_counts.tolist()))
        counts = zip(map(get_value_label, CLASSES), self.class_counts.tolist())
        return f"{self.risk.label} ({self.prefix}): " + tr(
            "{estimated} bridges estimated, {tables} from the tables alone, {recorded} "
            "recorded, {none} without a class. By class: {classes}.",
            estimated=sources["estimated"],
            tables=sources["tables"],
            recorded=sources["recorded"],
            none=self.unclassified_count,
            classes=", ".join(f"{name} {count}" for name, count in counts),
        )

    def count_notes(self) -> Counter[Note]:
        """Return the counts to log. That another class is missing is routine, not a warning."""
        labels = {risk.label for risk in RISKS.values()}
        counts: Counter[Note] = Counter()
        for note, count in self.note_counts.items():
            is_missing_class = note.kind == MISSING and note.attribute in labels
            counts[note._replace(is_routine=note.is_routine or is_missing_class)] += count
        return counts

    def _count_reasons(self) -> dict[str, int]:
        """Return the number of bridges that each reason leaves without a class."""
        notes = self.note_counts.most_common()
        return {note.attribute: count for note, count in notes if note.kind == NO_CLASS}

    def format_failure(self) -> str:
        """Return the reasons why no bridge has a class, with the remedy for each."""
        counts = self._count_reasons()
        universal = [reason for reason, count in counts.items() if count == self.unclassified_count]
        remedies = {
            format_missing_inputs(("pga",)): tr("Map PGA, or get it with 'Add PGA'."),
            format_missing_inputs(STRUCTURE): tr(
                "Map at least one of {names}.", names=", ".join(map(str.upper, STRUCTURE))
            ),
            tr("not recorded"): tr(
                "Map {name}, or give a rulebook that computes this class.",
                name=(self.risk.recorded or "").upper(),
            ),
        }
        reasons = universal or list(counts)
        opening = tr("No bridge can be classified ({reasons}).", reasons="; ".join(reasons))
        advice = [remedies[reason] for reason in reasons if reason in remedies]
        return " ".join([f"{self.risk.label}:", opening, *advice])

    def list_warnings(self) -> list[str]:
        """List the warnings about missing classes, superseded records and impossible records."""
        warnings = [self.format_failure()] if self.has_failed else []
        reasons = [
            f"{substitute_attribute_labels(reason)} ({count})"
            for reason, count in self._count_reasons().items()
        ]
        if reasons and not self.has_failed:
            message = tr(
                "{risk}: bridges without this class: {reasons}.",
                risk=self.risk.label,
                reasons=", ".join(reasons),
            )
            warnings.append(message)
        audit_field = f"{self.prefix}_audit"
        if self.superseded_count:
            message = tr(
                "{risk}: bridges whose record is superseded by a newer finding or a scenario: "
                "{count}. Their class is computed again, and marked in {field}.",
                risk=self.risk.label,
                count=self.superseded_count,
                field=audit_field,
            )
            warnings.append(message)
        if self.conflict_count:
            message = tr(
                "{risk}: recorded classes that the bridge's own facts make impossible: {count}. "
                "They are kept, and marked in {field} and on the map.",
                risk=self.risk.label,
                count=self.conflict_count,
                field=audit_field,
            )
            warnings.append(message)
        return warnings


class BatchClassifier:
    """Gives batches the result columns of `models`, which are keyed by field prefix."""

    def __init__(self, models: Mapping[str, Model], confidence: float) -> None:
        self._models = list(models.values())
        self._confidence = confidence
        self.summaries = [
            ClassificationSummary(model.risk, prefix) for prefix, model in models.items()
        ]

    @property
    def field_types(self) -> dict[str, type]:
        types: dict[str, type] = {}
        for summary in self.summaries:
            types |= get_field_types(CLASS_FIELDS | CHECK_FIELDS, summary.prefix)
        return types

    def classify_batch(
        self, bridges: BridgeBatch, checksums: NDArray[Any]
    ) -> dict[str, NDArray[Any]]:
        """Return the columns of `field_types` for `bridges`, and add them to `summaries`."""
        columns: dict[str, NDArray[Any]] = {}
        for summary, prediction in zip(self.summaries, predict_risks(self._models, bridges)):
            summary.add_prediction(prediction)
            results = {**prediction.build_columns(self._confidence), "stamp": checksums}
            columns |= {f"{summary.prefix}_{name}": column for name, column in results.items()}
        return columns

    def select_displayed_summary(self, prefixes: Collection[str]) -> ClassificationSummary:
        """Select among `prefixes` the highest-class risk, else the first that has a class."""
        return max(
            (summary for summary in self.summaries if summary.prefix in prefixes),
            key=lambda summary: (bool(summary.risk.highest_of), bool(summary.classified_count)),
        )

    def count_notes(self) -> Counter[Note]:
        """Return the maximum count of each note, since the risks describe the same bridges.

        The reasons for having no class are omitted: each summary reports its own.
        """
        note_counts: Counter[Note] = Counter()
        for summary in self.summaries:
            note_counts |= summary.count_notes()
        return Counter(
            {note: count for note, count in note_counts.items() if note.kind != NO_CLASS}
        )

    def count_conflicts(self) -> int:
        """Count the impossible records, without the highest-class risk, which repeats them."""
        return sum(
            summary.conflict_count for summary in self.summaries if not summary.risk.highest_of
        )

    def require_any_class(self) -> None:
        """Raise `SetupRequiredError` if no bridge has a class for any of the risks."""
        if all(summary.has_failed for summary in self.summaries):
            failures = (summary.format_failure() for summary in self.summaries)
            raise SetupRequiredError(" ".join(failures))
