"""The registry of training methods, and `auto`, which selects one by cross-validation."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..common.messages import BridgeRiskError, format_number, tr, translatable_dict
from ..common.progress import Progress
from .direct import fit_direct
from .examples import Examples, sample_rows, split_folds
from .guided import fit_guided
from .metrics import compute_log_losses
from .options import FitResult, TrainingOptions, check_choice
from .published import fit_published
from .two_stage import fit_two_stage

_SELECTION_FOLD_COUNT = 3
_MAX_SELECTION_EXAMPLES = 6000
FitFunction = Callable[[Examples, TrainingOptions, Progress], FitResult]


class TrainingMethod(NamedTuple):
    fit: FitFunction
    title: str
    summary: str


def fit_auto(examples: Examples, options: TrainingOptions, progress: Progress) -> FitResult:
    """Fit `guided` or `direct`, selected by cross-validated log loss.

    `guided` has an informative prior, so `direct` must be better by one standard error.
    """
    if not options.risk.has_steps:
        reason = tr("Auto chose direct, because the Guidelines' tables do not give this label.")
        return replace(fit_direct(examples, options, progress), remarks=[reason])
    subset = examples.take(sample_rows(len(examples), _MAX_SELECTION_EXAMPLES, options.seed))
    splits = split_folds(subset, options.seed, _SELECTION_FOLD_COUNT)
    losses = np.empty((2, len(subset)))
    for fold_index, (train_indices, test_indices) in enumerate(splits):
        for loss, fit in zip(losses, (fit_guided, fit_direct)):
            model = fit(subset.take(train_indices), options, progress.disable_reporting()).model
            probabilities = model.predict_probabilities(subset.take(test_indices).uninspected)
            loss[test_indices] = compute_log_losses(subset.labels[test_indices], probabilities)
        progress.report_fraction(0.7 * (fold_index + 1) / len(splits))
    gain = losses[0] - losses[1]
    fit_selected = fit_direct if gain.mean() > gain.std() / np.sqrt(len(gain)) else fit_guided
    result = fit_selected(examples, options, progress.create_subrange(0.7, 1))
    reason = tr(
        "Auto chose {method}. In cross-validation on the training bridges the log loss was "
        "{guided} for guided and {direct} for direct. Lower is better, and guided is kept unless "
        "direct is clearly ahead.",
        method=tr(METHODS[result.method].title),
        guided=format_number(losses[0].mean(), ".3f"),
        direct=format_number(losses[1].mean(), ".3f"),
    )
    return replace(result, remarks=[reason])


_FIT_FUNCTIONS = (fit_auto, fit_guided, fit_direct, fit_two_stage, fit_published)
_TITLES = translatable_dict(
    auto="automatic", guided="guided", direct="direct", two_stage="two-stage", published="published"
)
_SUMMARIES = translatable_dict(
    auto="the better of guided and direct",
    guided="adapts the built-in model, through the tables",
    direct="from your labels alone",
    two_stage="high or low first, then the five classes",
    published="the published network",
)
METHODS = {
    name: TrainingMethod(fit, _TITLES[name], _SUMMARIES[name])
    for name, fit in zip(_TITLES, _FIT_FUNCTIONS, strict=True)
}
_METHODS_WITH_EXTRAS = ("auto", "direct", "two_stage")
_METHODS_WITH_RULEBOOK = ("auto", "guided")


def resolve_method(examples: Examples, options: TrainingOptions) -> TrainingMethod:
    """Return the method named by `options.method`. Raise if it would ignore a provided input."""
    check_choice("method", options.method, METHODS)
    method = METHODS[options.method]
    if examples.extras and options.method not in _METHODS_WITH_EXTRAS:
        message = tr("The method {name} takes no extra fields. Use direct.", name=tr(method.title))
        raise BridgeRiskError(message)
    if options.method == "guided" and not options.risk.has_steps:
        message = tr(
            "The guided method follows the Guidelines' tables, and there are none for '{risk}'. "
            "Use direct.",
            risk=options.risk.label,
        )
        raise BridgeRiskError(message)
    if options.tables and not (options.method in _METHODS_WITH_RULEBOOK and options.risk.has_steps):
        message = tr(
            "TABLES applies only to a risk that it defines, with METHOD guided or auto. METHOD is "
            "'{method}' and RISK is '{risk}'.",
            method=options.method,
            risk=options.risk.name,
        )
        raise BridgeRiskError(message)
    return method
