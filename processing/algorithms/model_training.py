"""The `train`, `evaluate` and `search` algorithms, which share most of their parameters."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from typing import Any

from qgis.core import QgsProcessingOutputString

from ...model.common.messages import tr, translatable, translatable_dict
from ...model.common.progress import CancelledError, Progress
from ...model.inference.model_file import load_rulebook
from ...model.reports.evaluation_summary import format_recommendation, is_recommended
from ...model.reports.training_report import list_search_rows
from ...model.schema.field_registry import IMPORTANCE_FIELDS, SEARCH_FIELDS, get_field_types
from ...model.schema.risks import RISKS
from ...model.training.grid_search import run_search_study
from ...model.training.labels import declare_extra, resolve_evaluation_model
from ...model.training.methods import METHODS
from ...model.training.options import MLP_ACTIVATIONS, SOLVERS, MlpSettings, TrainingOptions
from ...model.training.search_space import PUBLISHED_GRID, STRATEGIES, SearchGrid, parse_values
from ...model.training.study import Study, run_evaluation_study, run_training_study
from ..framework import parameters
from ..framework.algorithm_run import AlgorithmRun
from ..framework.fields import create_fields
from ..sources.inputs import open_source
from .base import Algorithm
from .model_wiring import open_model
from .outputs import open_row_writer
from .training_wiring import (
    AUTO_RISK,
    get_risk_parameter,
    read_dataset,
    register_output_files,
    resolve_label_risk,
    write_outputs,
)

_CHOICES = {"activation": MLP_ACTIVATIONS, "solver": SOLVERS}
_CHOICE_LABELS = translatable_dict(
    logistic="Logistic",
    relu="Rectified linear (ReLU)",
    tanh="Hyperbolic tangent",
    lbfgs="Quasi-Newton (L-BFGS)",
    adam="Adaptive moments (Adam)",
    sgd="Stochastic gradient descent (SGD)",
)
_SETTING_LABELS = translatable_dict(
    layers="Hidden layers",
    neurons="Neurons in each layer",
    activation="Activation",
    solver="Solver",
    batch_size="Batch size (Adam, SGD)",
    learning_rate="Learning rate (Adam, SGD)",
    penalty="L2 penalty",
    iterations="Iterations",
)
_EVALUATION_HELP = translatable(
    "Rows without a label are skipped and counted. Inspection facts and recorded classes are "
    "hidden while a model is scored. The scores hold only for bridges like the labelled ones, "
    "and the report says when the others differ."
)


class _TrainingAlgorithm(Algorithm):
    """An algorithm that scores a model on labelled bridges."""

    group_id = "train"
    numeric_outputs = translatable_dict(
        F1_WEIGHTED="Weighted F1", F1_MACRO="Macro F1", ACCURACY="Accuracy", LOG_LOSS="Log loss"
    )
    parameter_help = translatable_dict(
        LABEL="The class from an inspection: L to H, 1 to 5, or words such as Medio-Alta. Empty "
        "where there is none.",
        RISK="Which class the label records. Any other label with five classes can be learnt too.",
        METHOD="Automatic suits most inventories. The published method needs scikit-learn.",
        EXTRA_FIELDS="More inputs for direct and two_stage, known before any inspection: numbers "
        "or categories.",
        STRATEGY="Exhaustive ignores the time limit.",
        TIME_LIMIT="For halving. Fitting the best network and writing the report take a few "
        "seconds more.",
        TEST_SHARE="The share of the labelled bridges that is kept aside for the scores.",
        SEED="The same seed gives the same model.",
        REFIT="Train the saved model again on all the labels, once the scores are known.",
        USE_TOTAL_LENGTH="For the published network: 28 inputs with it, 27 without.",
        BASES_AS_PRINTED="For the published network: swap the bases of max_span and spans, as the "
        "2026 table prints them.",
        GROUP="Bridges with the same value, such as a road or a province, stay on one side of "
        "every split.",
        OUTPUT_MODEL="A file to give to 'Classify bridges'.",
        REPORT="One offline page: the verdict, the scores and the baselines.",
        EXPORT="Each labelled bridge's part of the split, encoded inputs and test prediction.",
        IMPORTANCE="Each attribute's drop in weighted F1 when it is shuffled, largest first.",
        RESULTS="Each network that was scored on every fold, at its best stopping point.",
    )


class Train(_TrainingAlgorithm):
    key = "train"
    title = translatable("Train a model")
    keywords = "learn fit neural network mlp addestra"
    help_paragraphs = parameters.translatable_paragraphs(f"""
        Trains a model on the bridges that you have inspected, and reports how good it is.

        The scores come from a test part that is scored once or, with under 300 labels, from
        repeated cross-validation. The saved model is then refitted on all the labels.

        {_EVALUATION_HELP}
    """)
    numeric_outputs = {
        **_TrainingAlgorithm.numeric_outputs,
        "RECOMMENDED": translatable("1 if the report recommends this model, else 0"),
    }

    def initAlgorithm(self, configuration: Any = None) -> None:
        super().initAlgorithm(configuration)
        self.addOutput(QgsProcessingOutputString("RECOMMENDATION", tr("Recommendation")))

    def define_parameters(self) -> list[Any]:
        methods = {
            name: f"{tr(method.title).capitalize()}: {tr(method.summary)}"
            for name, method in METHODS.items()
        }
        return [
            *_define_inputs(),
            _define_risk(),
            parameters.mark_advanced(parameters.define_enum("METHOD", tr("Method"), methods)),
            parameters.mark_advanced(parameters.define_fields("EXTRA_FIELDS", tr("Extra fields"))),
            parameters.define_rulebook(),
            *_define_split(),
            *(_define_setting(*item) for item in MlpSettings._field_defaults.items()),
            *_define_group_and_mapping(),
            *_define_outputs(),
        ]

    def run_algorithm(self, run: AlgorithmRun) -> dict[str, Any]:
        paths = register_output_files(run, "OUTPUT_MODEL", "REPORT", "EXPORT")
        layer = open_source(run.get_input())
        tables = load_rulebook(run.get_string("TABLES")) if run.get_string("TABLES") else None
        options = _read_options(
            run, run.get_enum("METHOD"), tables=tables, settings=_read_settings(run)
        )
        indexes = dict.fromkeys(map(layer.get_field_index, run.get_field_names("EXTRA_FIELDS")))
        extras = [
            declare_extra(layer.fields.at(index).name(), layer.list_distinct_values(index))
            for index in indexes
        ]
        risk = resolve_label_risk(run, layer, tables)
        dataset = read_dataset(run, layer, risk, extras)
        study = run_training_study(dataset, options, run.progress.create_subrange(0.05, 0.6))
        _write_importance(run, study, run.progress.create_subrange(0.6, 0.7))
        results = write_outputs(run, study, paths, run.progress.create_subrange(0.7, 1))
        return {
            **results,
            "RECOMMENDED": int(is_recommended(study)),
            "RECOMMENDATION": format_recommendation(study),
        }


class Evaluate(_TrainingAlgorithm):
    key = "evaluate"
    title = translatable("Evaluate a model")
    keywords = "score test validate accuracy valuta"
    help_paragraphs = parameters.translatable_paragraphs(f"""
        Scores a saved model, or the built-in one, on bridges that you have inspected.

        {_EVALUATION_HELP}

        It warns when these are the bridges that the model was trained on.
    """)

    def define_parameters(self) -> list[Any]:
        return [
            *_define_inputs(),
            parameters.define_model(),
            _define_risk(translatable("What the model estimates")),
            parameters.define_rulebook(),
            *_define_group_and_mapping(),
            parameters.define_report(),
        ]

    def run_algorithm(self, run: AlgorithmRun) -> dict[str, Any]:
        paths = register_output_files(run, "REPORT")
        layer = open_source(run.get_input())
        model, risk = resolve_evaluation_model(
            layer.get_field_name(run.get_string("LABEL")), get_risk_parameter(run), open_model(run)
        )
        dataset = read_dataset(run, layer, risk, model.extras, model.required_attributes)
        study = run_evaluation_study(dataset, model, run.progress)
        return write_outputs(run, study, paths, run.progress.create_subrange(0.05, 1))


class Search(_TrainingAlgorithm):
    key = "search"
    group_id = "research"
    title = translatable("Search for the best settings")
    keywords = "grid tune hyperparameter cross-validation mlp ricerca"
    help_paragraphs = parameters.translatable_paragraphs(f"""
        Tunes the published network over its original grid, or any part of it, by 5-fold mean
        weighted F1.

        Halving drops weak networks early and finds the best that it can within the time limit.
        Exhaustive tries every point and first estimates how long that takes. Cancelling keeps the
        best so far. It needs joblib, which comes with scikit-learn.

        {_EVALUATION_HELP}
    """)

    def define_parameters(self) -> list[Any]:
        axis_help = tr("Values and ranges, separated by commas.")
        axes = (
            parameters.define_string(name.upper(), tr(_SETTING_LABELS[name]), text)
            for name, text in PUBLISHED_GRID.items()
        )
        return [
            *_define_inputs(),
            _define_risk(),
            parameters.define_enum("STRATEGY", tr("Strategy"), STRATEGIES),
            parameters.define_number("TIME_LIMIT", tr("Time limit in seconds"), 60, 0.1, 10**7),
            *(parameters.mark_advanced(parameters.set_help(axis, axis_help)) for axis in axes),
            *_define_split(),
            *_define_group_and_mapping(),
            *_define_outputs(),
            parameters.define_table("RESULTS", tr("Search results")),
        ]

    def run_algorithm(self, run: AlgorithmRun) -> dict[str, Any]:
        paths = register_output_files(run, "OUTPUT_MODEL", "REPORT", "EXPORT")
        axes = {
            name: parse_values(name, run.get_list_text(name.upper())) for name in PUBLISHED_GRID
        }
        grid = SearchGrid(**axes)
        options = _read_options(run, "published")
        strategy = run.get_enum("STRATEGY")
        layer = open_source(run.get_input())
        dataset = read_dataset(run, layer, resolve_label_risk(run, layer))
        # Only the search and its report are cancellable, so that the best result is saved.
        progress = run.progress
        run.progress = replace(progress, is_cancelled=bool)
        time_limit = run.get_float("TIME_LIMIT")
        fields = create_fields(get_field_types(SEARCH_FIELDS))
        # Opened first, so that an unwritable destination fails before the search.
        with open_row_writer(run, "RESULTS", fields) as writer:
            search_progress = progress.create_subrange(0.05, 0.9)
            study = run_search_study(dataset, grid, options, strategy, time_limit, search_progress)
            with suppress(CancelledError):
                _write_importance(run, study, progress.create_subrange(0.9, 0.93))
            results = write_outputs(run, study, paths, progress.create_subrange(0.93, 1))
            writer.write(list_search_rows(study.search) if study.search else [])
        if run.feedback.isCanceled():  # QGIS then reports a failure, and lists no results
            message = translatable("Cancelled. The best network so far was saved: {paths}")
            run.log_warning(tr(message, paths=", ".join(paths.values())))
        return results


def _write_importance(run: AlgorithmRun, study: Study, progress: Progress) -> None:
    if run.get_destination("IMPORTANCE"):
        rows = study.list_importance_rows(progress)
        fields = create_fields(get_field_types(IMPORTANCE_FIELDS))
        with open_row_writer(run, "IMPORTANCE", fields) as writer:
            writer.write(rows)


def _define_inputs() -> list[Any]:
    label = parameters.define_field("LABEL", tr("Label"), optional=False)
    return [parameters.define_bridges(), label]


def _define_risk(
    auto_label: str = translatable("Seismic risk, unless its header suggests another"),
) -> Any:
    """Define RISK. Its default means automatic, since a dialog always passes a value."""
    labels = {name: risk.label for name, risk in RISKS.items()}
    labels = {AUTO_RISK: auto_label, **labels, "custom": translatable("Another label")}
    return parameters.define_enum("RISK", tr("What the label is"), labels)


def _define_group_and_mapping() -> list[Any]:
    group = parameters.mark_advanced(parameters.define_field("GROUP", tr("Group")))
    return [group, *parameters.define_mapping_parameters()]


def _define_split() -> list[Any]:
    return parameters.mark_all_advanced(
        parameters.define_number("TEST_SHARE", tr("Test share"), 0.2, 0.0, 0.5),
        parameters.define_number("SEED", tr("Seed"), 0, 0, 2**31 - 10),
        parameters.define_boolean("REFIT", tr("Refit on all labels"), default=True),
        parameters.define_boolean("USE_TOTAL_LENGTH", tr("Use total length"), default=True),
        parameters.define_boolean("BASES_AS_PRINTED", tr("Encoding bases as printed")),
    )


def _define_setting(name: str, default: Any) -> Any:
    label = tr(_SETTING_LABELS[name])
    if name in _CHOICES:
        choices = sorted(_CHOICES[name], key=lambda choice: choice != default)
        labels = {choice: _CHOICE_LABELS[choice] for choice in choices}
        definition = parameters.define_enum(name.upper(), label, labels)
    else:
        minimum = 1 if isinstance(default, int) else 0.0
        definition = parameters.define_number(name.upper(), label, default, minimum, 10_000)
    help = tr("For the method published. The default is the published optimum.")
    return parameters.mark_advanced(parameters.set_help(definition, help))


def _define_outputs() -> list[Any]:
    export_label = tr("Split, inputs and predictions")
    importance = parameters.define_table("IMPORTANCE", tr("Permutation importance"))
    return [
        parameters.define_output_file(
            "OUTPUT_MODEL", tr("Trained model"), parameters.JSON_FILTER, optional=False
        ),
        parameters.define_report(),
        parameters.skip_by_default(
            parameters.define_output_file("EXPORT", export_label, "CSV (*.csv)")
        ),
        parameters.skip_by_default(importance),
    ]


def _read_options(run: AlgorithmRun, method: str, **options: Any) -> TrainingOptions:
    """Read the parameters of `_define_split`, and combine them with `method` and `options`."""
    for name in ("REFIT", "USE_TOTAL_LENGTH", "BASES_AS_PRINTED"):
        options[name.lower()] = run.get_bool(name)
    seed, test_share = run.get_int("SEED"), run.get_float("TEST_SHARE")
    return TrainingOptions(method, seed=seed, test_share=test_share, **options)


def _read_settings(run: AlgorithmRun) -> MlpSettings:
    values: dict[str, Any] = {}
    for name, default in MlpSettings._field_defaults.items():
        get_number = run.get_int if isinstance(default, int) else run.get_float
        values[name] = run.get_enum(name.upper()) if name in _CHOICES else get_number(name.upper())
    return MlpSettings(**values)
