"""The report of `train`, `search` and `evaluate`."""

from __future__ import annotations

import csv
import os
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..common.files import stage_file
from ..common.messages import format_number, tr
from ..common.optional_packages import (
    get_import_error_message,
    import_modules,
    translate_import_errors,
)
from ..common.progress import SILENT, CancelledError, Progress
from ..schema.attribute_types import CLASSES, Choice
from ..schema.attributes import PUBLISHED
from ..schema.bridge_batch import BridgeBatch
from ..schema.display_labels import get_attribute_label, get_value_label
from ..schema.field_registry import SEARCH_FIELDS
from ..schema.result_fields import PROBABILITY_FIELDS, get_most_probable_levels
from ..training import metrics
from ..training.baselines import MAJORITY, describe_missing_baselines
from ..training.examples import filter_recorded_attributes
from ..training.grid_search import format_duration
from ..training.metrics import Assessment, compute_wilson_interval
from ..training.search_space import SearchResult
from ..training.study import Study
from . import evaluation_summary
from .html_page import COLOURS, Svg, create_figure, render_page, render_svg, write_page

_CONFIDENCES = (0.5, 0.8, 0.9, 0.95)
_MAX_SEARCH_ROWS = 10
_MAX_CATEGORIES = 8
_BIN_COUNT = 5
_MIN_BIN_SIZE = 5
_PERMUTATION_TICKS = [1, 3, 10, 30, 100]


class ReportingStudy(Study):
    """A study with the output methods of the Python API."""

    @translate_import_errors()
    def write_report(self, path: str | os.PathLike[str]) -> None:
        """Write the HTML report to `path`."""
        import_modules("jinja2")
        write_page(path, render_training_report(self, self.progress))

    def export(self, path: str | os.PathLike[str]) -> None:
        """Write each labelled bridge's partition, inputs and prediction to the CSV file `path`."""
        write_csv(path, build_export_table(self))


def _format_rounded(number: float) -> str:
    return format_number(number, ".0f" if abs(number) >= 100 else ".3g")


def _describe_distribution(bridges: BridgeBatch, name: str) -> str:
    attribute = bridges.attributes[name]
    known = bridges.values[name][..., bridges.is_exact(name)]
    if not known.size:
        return "–"
    if isinstance(attribute, Choice):
        frequencies = np.bincount(attribute.get_category_indices(known)) / len(known)
        most_frequent = np.argsort(-frequencies, kind="stable")[:_MAX_CATEGORIES]
        return ", ".join(
            f"{get_value_label(attribute.categories[index])} {frequencies[index]:.0%}"
            for index in most_frequent
            if frequencies[index]
        )
    numbers = known[0]
    return tr(
        "{low} to {high}; median {median}, mean {mean} ± {spread}",
        low=_format_rounded(numbers.min()),
        high=_format_rounded(numbers.max()),
        median=_format_rounded(np.median(numbers)),
        mean=_format_rounded(numbers.mean()),
        spread=_format_rounded(numbers.std()),
    )


def _list_attribute_statistics(study: Study) -> list[list[str]]:
    labelled, unlabelled = study.dataset.examples.bridges, study.dataset.unlabelled
    return [
        [get_attribute_label(name), f"{1 - labelled.is_exact(name).mean():.0%}"]
        + [_describe_distribution(part, name) for part in (labelled, unlabelled) if len(part)]
        for name in filter_recorded_attributes(labelled, labelled.attributes)
    ]


def render_training_report(study: Study, progress: Progress = SILENT) -> str:
    """Render the report of `study`. If cancelled after a search, render the brief report."""
    try:
        return _render_report(study, progress, is_brief=False)
    except CancelledError:
        if not study.search:
            raise
    return _render_report(study, SILENT, is_brief=True)


def _plot_figures(
    study: Study, drops: Mapping[str, NDArray[np.float64]], progress: Progress
) -> dict[str, Svg]:
    figures = {"calibration": _plot_calibration(study.assessment)}
    if drops:
        progress.report_fraction(0.25)
        figures["importance"] = _plot_importance(drops)
        progress.report_fraction(0.5)
        figures["convergence"] = _plot_importance_convergence(drops)
    progress.report_fraction(0.75)
    if study.final.curves:
        figures["curves"] = _plot_curves(study.final.curves)
    if study.search:
        curve = {tr("Mean weighted F1"): {tr("validation"): study.search.curve.tolist()}}
        figures["search"] = _plot_curves(curve, study.search.grid.iterations)
    return figures


def describe_missing_figures() -> str:
    """Return why figures cannot be plotted, or "" if matplotlib is available."""
    reason = get_import_error_message("matplotlib.figure")
    return reason and f"{tr('The report has no figures.')} {reason}"


def _render_report(study: Study, progress: Progress, is_brief: bool) -> str:
    """Render the report; if `is_brief`, without trained baselines, importance or figures."""
    baselines, drops, figures, missing_figures = study.untrained_baselines, {}, {}, ""
    if not is_brief:
        baselines = study.assess_baselines(progress.create_subrange(0, 0.4))
        drops = study.compute_importance(progress.create_subrange(0.4, 0.8))
        if not (missing_figures := describe_missing_figures()):
            figures = _plot_figures(study, drops, progress.create_subrange(0.8, 1))
    has_trained_baselines = study.is_trained_here and not is_brief
    assessment = study.assessment
    return render_page(
        "training.html",
        tr("Training report") if study.is_trained_here else tr("Evaluation report"),
        study=study,
        classes=list(map(get_value_label, CLASSES)),
        findings=evaluation_summary.describe_findings(study),
        warnings=evaluation_summary.list_study_warnings(study),
        procedure=evaluation_summary.describe_procedure(study),
        assessments=[(tr("this model"), assessment), *baselines.items()],
        comparisons=evaluation_summary.describe_comparisons(study, baselines),
        visit_count=evaluation_summary.get_visit_count(study),
        majority=tr(MAJORITY),
        method_baselines=[item for item in baselines.items() if item[0] in study.final.baselines],
        missing_baselines=describe_missing_baselines() if has_trained_baselines else "",
        metrics=metrics,
        coverage=zip(_CONFIDENCES, map(assessment.compute_coverage, _CONFIDENCES)),
        drops=drops,
        figures=figures,
        missing_figures=missing_figures,
        statistics=_list_attribute_statistics(study),
        get_attribute_label=get_attribute_label,
        input_labels=list(map(get_attribute_label, study.model.required_attributes)),
        format_number=format_number,
        result_fields=list(SEARCH_FIELDS),
        results=list_search_rows(study.search, _MAX_SEARCH_ROWS) if study.search else [],
        format_duration=format_duration,
    )


def _plot_reliability(
    axes: Any, predicted: NDArray[np.float64], observed: NDArray[np.bool_], title: str
) -> None:
    """Plot a reliability diagram. `predicted` and `observed` have shape (repeats, bridges)."""
    bins = np.minimum((predicted * _BIN_COUNT).astype(int), _BIN_COUNT - 1)
    axes.plot([0, 1], [0, 1], color=COLOURS[-1], linewidth=0.8, linestyle="--")
    for in_bin in (bins == index for index in range(_BIN_COUNT)):
        count = in_bin.sum() / len(predicted)
        frequency = observed[in_bin].sum() / max(in_bin.sum(), 1)
        if count >= _MIN_BIN_SIZE:
            mean, interval = predicted[in_bin].mean(), compute_wilson_interval(frequency, count)
            axes.plot([mean, mean], interval, color=COLOURS[0], linewidth=1)
            axes.plot(mean, frequency, "o", color=COLOURS[0])
    axes.set(xlabel=tr("Stated probability"), xlim=(0, 1))
    axes.set(ylabel=tr("Observed share"), ylim=(-0.02, 1.02))
    axes.set_title(title, fontsize=10)


def _plot_calibration(assessment: Assessment) -> Svg:
    """Plot the reliability of the most probable class and of P(H)."""
    figure, (left, right) = create_figure(column_count=2)
    probabilities, labels = assessment.probabilities, assessment.labels
    is_right, title = probabilities.argmax(axis=2) == labels, tr("The most probable class is right")
    _plot_reliability(left, probabilities.max(axis=2), is_right, title)
    is_high = np.broadcast_to(labels == probabilities.shape[2] - 1, probabilities.shape[:2])
    _plot_reliability(right, probabilities[..., -1], is_high, tr("The class is High"))
    return render_svg(figure)


def _format_attribute_labels(drops: Mapping[str, NDArray[np.float64]]) -> list[str]:
    # matplotlib would parse the text between two dollar signs as a formula.
    return [get_attribute_label(name)[:45].replace("$", r"\$") for name in drops]


def _plot_importance(drops: Mapping[str, NDArray[np.float64]]) -> Svg:
    """Plot the mean and standard deviation of each attribute's `drops` in weighted F1."""
    figure, (axes,) = create_figure(height=0.24 * len(drops) + 0.8)
    positions = range(len(drops))
    means = [values.mean() for values in drops.values()]
    deviations = [values.std() for values in drops.values()]
    axes.barh(positions, means, xerr=deviations, color=COLOURS[0], error_kw={"linewidth": 0.8})
    axes.set_yticks(positions, _format_attribute_labels(drops))
    axes.invert_yaxis()
    axes.set_xlabel(tr("Drop in weighted F1"))
    return render_svg(figure)


def _plot_importance_convergence(drops: Mapping[str, NDArray[np.float64]]) -> Svg:
    """Plot the running mean of the first attributes' `drops` against the permutation count."""
    figure, (axes,) = create_figure(height=2.6)
    for colour, values in zip(COLOURS, drops.values()):
        counts = np.arange(1, len(values) + 1)
        axes.plot(counts, values.cumsum() / counts, color=colour)
    axes.set(xscale="log", xlabel=tr("Permutations"), ylabel=tr("Mean drop so far"))
    axes.set_xticks(_PERMUTATION_TICKS, map(str, _PERMUTATION_TICKS))
    axes.minorticks_off()
    lines, labels = axes.get_lines(), _format_attribute_labels(drops)[: len(COLOURS)]
    axes.legend(lines, labels, fontsize=8, frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
    return render_svg(figure)


def _plot_curves(
    quantities: Mapping[str, Mapping[str, Sequence[float]]], steps: Sequence[int] | None = None
) -> Svg:
    """Plot one panel per entry of `quantities`, against `steps` or the step number."""
    figure, panels = create_figure(height=2.6, column_count=len(quantities))
    for axes, (quantity, lines) in zip(panels, quantities.items()):
        for colour, (name, values) in zip(COLOURS, lines.items()):
            marker = "o" if len(values) < 10 else None
            positions = steps or range(1, len(values) + 1)
            axes.plot(positions, values, color=colour, label=name, marker=marker)
        axes.set(xlabel=tr("Step of training"), ylabel=quantity)
        axes.legend(fontsize=8, frameon=False)
    return render_svg(figure)


def list_search_rows(search_result: SearchResult, max_count: int | None = None) -> list[list[Any]]:
    """Return the best `max_count` results, with columns in the order of SEARCH_FIELDS."""
    return [
        [rank, *scores, *map(settings.filter_applicable_settings().get, settings._fields)]
        for rank, (settings, *scores) in enumerate(search_result.results[:max_count], 1)
    ]


def build_export_table(study: Study) -> dict[str, Sequence[Any]]:
    """Return the columns of the export, with one row per example.

    For a bridge with unknown values, `complete` is 0 and the inputs are means over its samples.
    """
    examples = study.dataset.examples
    trials = study.repeats[0]
    model = study.final.model if study.is_cross_validated else trials[0].fit.model
    partition = np.full(len(examples), "train", dtype=object)
    for number, trial in enumerate(trials, 1):
        partition[trial.test_indices] = f"fold {number}" if study.is_cross_validated else "test"
    predictions = np.full((len(examples), 1 + len(CLASSES)), None)
    test_probabilities = study.assessment.probabilities[0]
    levels = get_most_probable_levels(test_probabilities)
    predictions[study.scored_rows, 0] = np.take(CLASSES, levels)
    predictions[study.scored_rows, 1:] = test_probabilities
    chunks = model.map_sample_chunks(
        examples.uninspected,
        lambda samples: samples.average_by_bridge(model.encoding.encode(samples.inputs)),
    )
    order = np.concatenate([rows for rows, _ in chunks]).argsort()
    inputs = np.hstack([encoded for _, encoded in chunks])[:, order]
    names = model.encoding.required_attributes
    if model.encoding.is_masked:
        names = tuple(name for name in names if name in PUBLISHED)
    is_complete = np.all([examples.bridges.is_exact(name) for name in names], axis=0)
    input_columns = zip(model.encoding.input_names(), inputs.tolist())
    return {
        "row": (study.dataset.rows + 1).tolist(),
        "part": partition.tolist(),
        "label": [CLASSES[level] for level in examples.labels],
        **dict(zip(("predicted", *PROBABILITY_FIELDS), predictions.T.tolist())),
        "complete": is_complete.astype(int).tolist(),
        # The prefix also prevents a field name from being parsed as a spreadsheet formula.
        **{f"x{number} {name}": row for number, (name, row) in enumerate(input_columns, 1)},
    }


def write_csv(path: str | os.PathLike[str], columns: Mapping[str, Sequence[Any]]) -> None:
    """Write `columns` to `path` atomically."""
    with stage_file(path) as staged, staged.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([list(columns), *zip(*columns.values())])
