"""The report of `addinspections`: the tables read, and estimated against observed classes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..common.messages import format_number, tr
from ..common.progress import Progress
from ..explanation.changes import predict_without_records
from ..inference.classifier import Model
from ..inference.model_file import load
from ..inspections.problems import PROBLEM_LABELS, MergeProblem
from ..inspections.table_rows import TableRows
from ..mapping.column_reader import ColumnReader, create_column
from ..parsing.cell_formatting import NOT_RECORDED
from ..parsing.dates import format_date
from ..schema.attribute_types import CLASSES, INSPECTION
from ..schema.attributes import ATTRIBUTES, list_attributes_known_from
from ..schema.bridge_batch import BridgeBatch
from ..schema.display_labels import clip_for_display, get_value_label
from ..schema.result_fields import compute_expected_levels, get_most_probable_levels
from ..schema.risks import RISKS, Risk
from ..training.metrics import compute_confusion_matrix
from .html_page import render_page

_MAX_BRIDGES = 300
_MAX_PROBLEMS = 100
# Risk -> the attribute in which an inspection records its class.
FINDING_ATTRIBUTES = {
    "seismic": "recorded_class",
    "structural": "recorded_structural",
    "defects": "defect_level",
}


@dataclass(frozen=True)
class RiskFindings:
    """The estimated and observed classes of one risk for the inspected bridges."""

    title: str
    probabilities: NDArray[np.float64]  # (bridges, 5), before inspection; NaN if missing
    observed_levels: NDArray[np.integer[Any]]  # (bridges,): 0 to 4, or -1 if undetermined
    is_derived: NDArray[np.bool_]  # (bridges,): derived from findings, not recorded

    @property
    def is_comparable(self) -> NDArray[np.bool_]:
        return (self.observed_levels >= 0) & np.isfinite(self.probabilities[:, 0])

    def compute_residuals(self) -> NDArray[np.float64]:
        return self.observed_levels + 1 - compute_expected_levels(self.probabilities)

    def compute_summary(self) -> dict[str, object]:
        """Return the template's counts and the confusion matrix, highest class first."""
        rows = self.is_comparable
        estimated = get_most_probable_levels(self.probabilities[rows])
        observed = self.observed_levels[rows]
        counts = compute_confusion_matrix(estimated, observed)
        return {
            "title": self.title,
            "count": int(rows.sum()),
            "equal_count": int((observed == estimated).sum()),
            "higher_count": int((observed > estimated).sum()),
            "lower_count": int((observed < estimated).sum()),
            "expected_h": float(self.probabilities[rows, -1].sum()),
            "observed_h": int(counts[:, -1].sum()),
            "derived_count": int(self.is_derived[rows].sum()),
            "matrix": counts[::-1, ::-1].tolist(),
        }

    def format_cells(self, row: int) -> list[str]:
        """Format the estimated and the observed class of bridge `row`."""
        estimate = observed = "–"
        if np.isfinite(self.probabilities[row, 0]):
            level = get_most_probable_levels(self.probabilities[row : row + 1])[0]
            probability = format_number(clip_for_display(self.probabilities[row])[level], ".0%")
            estimate = f"{get_value_label(CLASSES[level])} ({probability})"
        if (level := self.observed_levels[row]) >= 0:
            observed = get_value_label(CLASSES[level]) + ("*" if self.is_derived[row] else "")
        return [estimate, observed]


def render_inspections_report(
    tables: Sequence[TableRows],
    used_row_count: int,
    problems: Sequence[MergeProblem],
    risk_findings: Sequence[RiskFindings],
    describe_bridge: Callable[[int], Sequence[object]],
    inspected_count: int,
    as_of: date,
) -> str:
    """Render the report. `describe_bridge` maps a row of `risk_findings` to its name and date."""
    risk_findings = [findings for findings in risk_findings if findings.is_comparable.any()]
    residuals = [
        np.where(item.is_comparable, item.compute_residuals(), -np.inf) for item in risk_findings
    ]
    max_residual = np.max(residuals, axis=0) if residuals else np.empty(0)
    order = np.argsort(-max_residual, kind="stable")[: np.isfinite(max_residual).sum()]
    bridges = [
        [*describe_bridge(row), *chain(*(item.format_cells(row) for item in risk_findings))]
        for row in order[:_MAX_BRIDGES].tolist()
    ]
    counts = Counter(problem.kind for problem in problems)
    return render_page(
        "inspections.html",
        tr("Inspections added"),
        as_of=format_date(as_of),
        tables=tables,
        row_count=sum(len(table.records) for table in tables),
        used_row_count=used_row_count,
        inspected_count=inspected_count,
        problem_count=len(problems),
        problem_kinds=[
            (tr(label), counts[kind]) for kind, label in PROBLEM_LABELS.items() if counts[kind]
        ],
        problems=[
            (problem.table, problem.row, problem.bridge, problem.detail)
            for problem in problems[:_MAX_PROBLEMS]
        ],
        summaries=[findings.compute_summary() for findings in risk_findings],
        classes=[get_value_label(name) for name in reversed(CLASSES)],
        bridges=bridges,
        compared_count=len(order),
    )


def compare_with_findings(
    model: Model,
    census: BridgeBatch,
    finding_labels: Mapping[str, NDArray[np.object_]],
    stored_probabilities: Mapping[str, NDArray[np.float64]],
    progress: Progress,
) -> list[RiskFindings]:
    """Compare each risk that `model` estimates, that was inspected or that has stored results.

    `finding_labels` holds a (bridge_count,) column by attribute. `stored_probabilities` holds a
    (bridge_count, 5) array by risk, with NaN where the census has no estimate.
    """
    values = {name: _parse_findings(name, labels) for name, labels in finding_labels.items()}
    results = []
    for name, attribute in FINDING_ATTRIBUTES.items():
        progress.check_cancelled()
        if name == model.risk.name or attribute in values or name in stored_probabilities:
            risk = RISKS[name]
            risk_model = (model if model.supports_risk(risk) else load()).with_risk(risk)
            stored = stored_probabilities.get(name)
            results.append(_compare_risk(risk_model, risk, census, values, stored))
    return results


def _parse_findings(name: str, labels: NDArray[np.object_]) -> NDArray[Any]:
    # A blank is a missing finding, even for an attribute whose census blank has a meaning.
    cells = [label or NOT_RECORDED for label in labels.tolist()]
    return ColumnReader(ATTRIBUTES[name], create_column(name, cells), {}).read(cells).values[name]


def _compare_risk(
    model: Model,
    risk: Risk,
    census: BridgeBatch,
    finding_values: Mapping[str, NDArray[Any]],
    stored: NDArray[np.float64] | None,
) -> RiskFindings:
    uninspected = census.clear_attributes(list_attributes_known_from(INSPECTION))
    probabilities = predict_without_records(model, uninspected)
    if stored is not None:
        predates_inspection = np.isfinite(stored[:, 0]) & census.is_unknown("defect_level")
        probabilities[predates_inspection] = stored[predates_inspection]

    findings = census.clear_attributes(ATTRIBUTES).replace_values(**finding_values)
    levels = findings.get_levels(FINDING_ATTRIBUTES[risk.name])
    is_derived = (levels < 0) & findings.is_exact("defect_level")
    newest_values = {
        name: np.where(findings.is_unknown(name), census.values[name], values)
        for name, values in finding_values.items()
    }
    inspected = census.replace_values(**newest_values).take(np.flatnonzero(is_derived))
    derived = predict_without_records(model, inspected)
    levels[is_derived] = np.where(np.isnan(derived[:, 0]), -1, get_most_probable_levels(derived))
    return RiskFindings(risk.label, probabilities, levels, is_derived)
