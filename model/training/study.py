"""A model with its out-of-sample scores, from a test split or from cross-validation."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..common.messages import tr
from ..common.progress import SILENT, Progress
from ..inference.classifier import Model
from ..inference.count_intervals import OFFSET_CARD_KEY
from ..inference.model_file import get_builtin_model
from ..rules.eligibility import compute_allowed_classes
from ..schema.attribute_types import CLASSES
from ..schema.display_labels import get_attribute_label
from . import baselines, diagnostics
from .dataset import Dataset
from .examples import Examples, Split, split_folds, split_train_test
from .methods import METHODS, resolve_method
from .metrics import Assessment, assess_predictions
from .options import FitResult, Predictor, TrainingOptions
from .search_space import SearchResult

MIN_HOLDOUT_EXAMPLES = 300
REPEAT_COUNT = 3
SCORE_NAMES = ("f1_weighted", "f1_macro", "accuracy", "log_loss")


class Trial(NamedTuple):
    """A fit, and the example indices used to train and to test it."""

    fit: FitResult
    train_indices: NDArray[np.intp]
    test_indices: NDArray[np.intp]


@dataclass(frozen=True)
class Study:
    """The trials that score a model on a dataset."""

    dataset: Dataset
    repeats: list[list[Trial]]  # each repeat tests the same rows exactly once
    final: FitResult  # the model to save
    seed: int = 0
    search: SearchResult | None = None
    progress: Progress = field(default=SILENT, repr=False)  # only for cancellation
    _importance: dict[str, NDArray[Any]] = field(default_factory=dict, init=False, repr=False)

    @property
    def is_cross_validated(self) -> bool:
        return len(self.repeats[0]) > 1

    @property
    def is_trained_here(self) -> bool:
        return bool(len(self.repeats[0][0].train_indices))

    @property
    def is_refitted(self) -> bool:
        return self.final is not self.repeats[0][0].fit

    @cached_property
    def scored_rows(self) -> NDArray[np.intp]:
        return np.sort(np.concatenate([trial.test_indices for trial in self.repeats[0]]))

    @cached_property
    def scored(self) -> Examples:
        return self.dataset.examples.take(self.scored_rows)

    def _assess_predictors(
        self, get_predictors: Callable[[Trial], dict[str, Predictor]], progress: Progress
    ) -> dict[str, Assessment]:
        """Assess each predictor that `get_predictors` returns for every trial."""
        shape = (len(self.repeats), len(self.scored), len(CLASSES))
        trial_count = sum(map(len, self.repeats))
        predictions: dict[str, NDArray[np.float64]] = defaultdict(lambda: np.full(shape, np.nan))
        for repeat, trials in enumerate(self.repeats):
            for index, trial in enumerate(trials):
                progress.report_fraction((repeat * len(trials) + index) / trial_count)
                test_examples = self.dataset.examples.take(trial.test_indices)
                indices = np.searchsorted(self.scored_rows, trial.test_indices)
                for name, predictor in get_predictors(trial).items():
                    predicted = baselines.predict_uninspected(predictor, test_examples, progress)
                    predictions[name][repeat, indices] = predicted
        return {
            name: assess_predictions(self.scored.labels, probabilities, self.scored.groups)
            for name, probabilities in predictions.items()
            if not np.isnan(probabilities).any()
        }

    @cached_property
    def assessment(self) -> Assessment:
        return self._assess_predictors(lambda trial: {"": trial.fit.model}, self.progress)[""]

    @property
    def scores(self) -> dict[str, float]:
        return {name: self.assessment.estimates[name].value for name in SCORE_NAMES}

    @cached_property
    def model(self) -> Model:
        """The model to save, with its card."""
        if not self.is_trained_here:
            return self.final.model
        examples = self.dataset.examples
        if not self.is_refitted:
            examples = examples.take(self.repeats[0][0].train_indices)
        entries = {
            "scored_by": "repeated cross-validation" if self.is_cross_validated else "test part",
            "scores": {name: self.assessment.estimates[name]._asdict() for name in SCORE_NAMES},
        }
        return attach_model_card(self.final, self.dataset, examples, self.seed, **entries)

    @cached_property
    def untrained_baselines(self) -> dict[str, Assessment]:
        """The assessments of the majority classifier and of the built-in model."""

        def get_predictors(trial: Trial) -> dict[str, Predictor]:
            rows = trial.train_indices if self.is_trained_here else trial.test_indices
            examples = self.dataset.examples.take(rows)
            return baselines.build_untrained_baselines(examples, self.dataset.risk)

        return self._assess_predictors(get_predictors, self.progress)

    def assess_baselines(self, progress: Progress = SILENT) -> dict[str, Assessment]:
        """Assess the untrained and trained baselines on this study's splits."""
        can_train = self.is_trained_here and not baselines.describe_missing_baselines()

        def get_predictors(trial: Trial) -> dict[str, Predictor]:
            if not can_train:
                return trial.fit.baselines
            examples = self.dataset.examples.take(trial.train_indices)
            trained = baselines.fit_baselines(examples, self.dataset.risk, self.seed, progress)
            return {**trial.fit.baselines, **trained}

        return {**self.untrained_baselines, **self._assess_predictors(get_predictors, progress)}

    def compute_importance(self, progress: Progress = SILENT) -> dict[str, NDArray[np.float64]]:
        """Return each attribute's permutation importance on the first repeat's test rows."""
        if self._importance:
            return self._importance
        model_indices = np.empty(len(self.dataset.examples), dtype=np.intp)
        for index, trial in enumerate(self.repeats[0]):
            model_indices[trial.test_indices] = index
        models = [trial.fit.model for trial in self.repeats[0]]
        drops = diagnostics.compute_permutation_importance(
            models, model_indices[self.scored_rows], self.scored, self.seed, progress
        )
        self._importance.update(drops)
        return drops

    def list_importance_rows(self, progress: Progress = SILENT) -> list[list[Any]]:
        """Return a row for each attribute, with columns in the order of IMPORTANCE_FIELDS."""
        return [
            [rank, name, get_attribute_label(name), float(f1.mean()), float(f1.std()), len(f1)]
            for rank, (name, f1) in enumerate(self.compute_importance(progress).items(), 1)
        ]

    @cached_property
    def impossible_label_count(self) -> int | None:
        """The count of labels that the rulebook cannot produce, or None without a rulebook."""
        if self.model.rulebook is None or not self.dataset.risk.has_steps:
            return None
        self.progress.check_cancelled()
        examples = self.dataset.examples
        masks = compute_allowed_classes(self.model.rulebook, self.model.risk, examples.bridges)
        return int(np.sum(masks >> examples.labels & 1 == 0))

    @cached_property
    def shifted_attributes(self) -> list[str]:
        """The attributes whose distribution differs between labelled and unlabelled bridges."""
        return diagnostics.find_shifted_attributes(self.dataset)


def attach_model_card(
    fit: FitResult, dataset: Dataset, train_examples: Examples, seed: int, **extra_entries: object
) -> Model:
    """Return the model of `fit` with its risk and a card that records its training."""
    card = {
        "name": f"{fit.method} ({dataset.label})",
        "method": fit.method,
        "label": dataset.label,
        "seed": seed,
        "bridges": len(train_examples),
        "class_counts": dict(zip(CLASSES, train_examples.class_counts.tolist())),
        # One owner's labels cannot show how far other regions deviate.
        OFFSET_CARD_KEY: get_builtin_model().card.get(OFFSET_CARD_KEY, {}),
        **extra_entries,
        **fit.model.card,
        diagnostics.SKETCH_CARD_KEY: diagnostics.compute_sketch(train_examples.bridges),
    }
    return replace(fit.model, risk=dataset.risk, card=card)


def run_training_study(
    dataset: Dataset, options: TrainingOptions, progress: Progress = SILENT
) -> Study:
    """Train and score a model, by a test split or by repeated cross-validation.

    All model selection, including that of `auto`, is repeated inside each training split.
    """
    examples = dataset.examples
    options = replace(options, risk=dataset.risk)
    fit = resolve_method(examples, options).fit

    def run_trials(splits: Sequence[Split], start: float, end: float) -> list[Trial]:
        fractions = np.linspace(start, end, len(splits) + 1).tolist()
        return [
            Trial(fit(examples.take(split[0]), options, progress.create_subrange(*span)), *split)
            for split, span in zip(splits, pairwise(fractions))
        ]

    if len(examples) < MIN_HOLDOUT_EXAMPLES or not options.test_share:
        progress.log_info(tr("Scoring by repeated cross-validation."))
        repeats = [
            run_trials(split_folds(examples, options.seed + index), index / 4, (index + 1) / 4)
            for index in range(REPEAT_COUNT)
        ]
        final = fit(examples, options, progress.create_subrange(0.75, 1))
    else:
        split = split_train_test(examples, options.test_share, options.seed)
        repeats = [run_trials([split], 0, 0.6)]
        final = repeats[0][0].fit
        if options.refit:
            refit = METHODS[final.method].fit
            refitted = refit(examples, options, progress.create_subrange(0.6, 1))
            final = replace(refitted, remarks=final.remarks, curves=final.curves)
    return Study(dataset, repeats, final, options.seed, progress=progress.disable_reporting())


def run_evaluation_study(dataset: Dataset, model: Model, progress: Progress = SILENT) -> Study:
    """Score `model` on all examples of `dataset`, without training."""
    fit = FitResult(model.name, model)
    rows = np.arange(len(dataset.examples))
    repeats = [[Trial(fit, rows[:0], rows)]]
    return Study(dataset, repeats, fit, progress=progress.disable_reporting())
