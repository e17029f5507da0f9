"""The Python API. `data` is a DataFrame, a dict of columns or a list of records.

`read_options` are `setup` (a path or a Setup), `mapping` (attribute -> column), `lookup` (rows
of attribute, value and meaning) and `pga_unit`.
"""

from __future__ import annotations

import inspect
import os
import sys
import warnings
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import fields, replace
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from .common.messages import BridgeRiskError, tr
from .common.optional_packages import translate_import_errors
from .common.progress import SILENT, Progress
from .inference.classifier import Model
from .inference.model_file import load, load_rulebook
from .inference.model_resolution import (
    apply_rulebook,
    list_explicit_only_attributes,
    predict_risks,
    resolve_prefixes,
    select_models,
)
from .inspections.dated_columns import read_columns, read_date_columns
from .io.dataframes import convert_to_columns, get_cells, get_common_length
from .mapping.key_columns import list_code_headers, select_qualifier_headers
from .mapping.setup import Setup
from .reports.evaluation_summary import list_study_warnings
from .reports.training_report import ReportingStudy
from .schema.attribute_types import CLASSES, Attribute, Choice
from .schema.attributes import LABEL
from .training import labels
from .training.dataset import Dataset, LabelColumns, build_dataset, find_position_headers
from .training.grid_search import run_search_study
from .training.options import MlpSettings, TrainingOptions
from .training.published import build_published_encoder, convert_mlp
from .training.search_space import SearchGrid
from .training.study import Study, run_evaluation_study, run_training_study

ModelLike = Model | str | os.PathLike[str] | None
Option = TypeVar("Option")
_READ_OPTIONS = ("setup", "mapping", "lookup", "pga_unit")


def check_read_options(function: Callable[..., object], read_options: Collection[str]) -> None:
    """Raise if `function` received a keyword in `read_options` that it does not accept."""
    for name in read_options:
        if name not in _READ_OPTIONS:
            *parameters, _ = inspect.signature(function).parameters
            message = tr(
                "{function}() has no parameter `{name}`. Its parameters are: {names}.",
                function=function.__name__,
                name=name,
                names=", ".join([*parameters, *_READ_OPTIONS]),
            )
            raise BridgeRiskError(message)


def resolve_model(model: ModelLike) -> Model:
    """Return `model`, loading it if it is a path. None selects the built-in model."""
    if isinstance(model, Model):
        return model
    if model is None or isinstance(model, (str, os.PathLike)):
        return load(model)
    message = tr(
        "`model` must be a Model, such as study.model, or a path. Its type is {type}.",
        type=type(model).__name__,
    )
    raise BridgeRiskError(message)


def convert_to_input_type(data: Any, columns: dict[str, NDArray[Any]]) -> Any:
    """Return `columns` as a DataFrame with the index of `data`, if `data` is a DataFrame."""
    pandas = sys.modules.get("pandas")
    if pandas and isinstance(data, pandas.DataFrame):
        return pandas.DataFrame(columns, index=data.index)
    return columns


def classify(
    data: Any,
    model: ModelLike = None,
    confidence: float = 0.8,
    prefix: str | None = None,
    *,
    risks: str | Sequence[str] = (),
    tables: str | os.PathLike[str] | None = None,
    **read_options: Any,
) -> Any:
    """Return the result fields of each risk: a DataFrame for a DataFrame, else a dict of arrays.

    `risks` defaults to the risk of `model`, which is seismic for the built-in model. `tables` is
    the path of a rulebook file.
    """
    check_read_options(classify, read_options)
    model = apply_rulebook(resolve_model(model), tables)
    models = select_models(model, [risks] if isinstance(risks, str) else list(risks))
    prefixes = resolve_prefixes(models, prefix)
    explicit_only = list_explicit_only_attributes(models)
    bridges = read_columns(data, extras=model.extras, only_if_mapped=explicit_only, **read_options)
    columns = {
        f"{prefix}_{name}": column
        for prefix, prediction in zip(prefixes, predict_risks(models, bridges))
        for name, column in prediction.build_columns(confidence).items()
    }
    return convert_to_input_type(data, columns)


def declare_extras(data: Any, headers: Sequence[str]) -> list[Attribute]:
    """Declare an attribute for each of `headers`, with its type inferred from `data`."""
    headers = [headers] if isinstance(headers, str) else headers
    return [labels.declare_extra(header, set(get_cells(data, header))) for header in headers]


def load_setup(setup: Any, label: str | None = None) -> Setup:
    """Return `setup` (a path, a Setup or None) without the attributes that read `label`."""
    loaded = setup if isinstance(setup, Setup) else Setup.load(setup) if setup else Setup()
    sources = {name: source for name, source in loaded.sources.items() if source.text != label}
    return replace(loaded, sources=sources)


def _read_labelling(data: Any, label: str, group: str | None, setup: Setup) -> LabelColumns:
    """Read the `label` and `group` columns of `data`, and those that identify its bridges."""
    headers = [name for name in data if isinstance(name, str) and name not in setup.ignored]
    unmapped = [name for name in headers if name not in (*setup.get_headers().values(), setup.name)]
    code = setup.code or next(iter(list_code_headers(unmapped)), "")
    qualifiers = select_qualifier_headers(headers, setup.name, setup.roles) if code else {}
    coordinate_headers = [name for name in setup.table.coordinates if name in headers]
    coordinate_headers = coordinate_headers or find_position_headers(headers)
    names = filter(None, [group, code, *qualifiers.values(), *coordinate_headers])
    columns: dict[str, Any] = {name: get_cells(data, name) for name in (label, *names)}
    get_common_length(columns.values())
    return LabelColumns(
        label,
        columns[label],
        groups=columns[group] if group else (),
        codes=columns[code] if code else (),
        positions=[columns[name] for name in coordinate_headers],
        qualifiers={role: columns[name] for role, name in qualifiers.items()},
        dates=read_date_columns(data),
    )


def build_options(options_type: Callable[..., Option], values: Any, parameter: str) -> Option:
    """Return `options_type(**values)`, or raise for a key that MlpSettings does not have."""
    values = values or {}
    if not isinstance(values, Mapping) or not set(values) <= set(MlpSettings._fields):
        message = tr(
            "`{parameter}` must be a dict whose keys are among: {names}.",
            parameter=parameter,
            names=", ".join(MlpSettings._fields),
        )
        raise BridgeRiskError(message)
    return options_type(**values)


def read_labelled_dataset(
    data: Any,
    label: str,
    label_risk: labels.LabelRisk | None = None,
    extras: Sequence[Attribute] = (),
    group: str | None = None,
    required_attributes: tuple[str, ...] | None = None,
    mapping: Mapping[str, str] | None = None,
    setup: Any = None,
    **read_options: Any,
) -> Dataset:
    """Parse `data` into a dataset whose target is the column `label`."""
    data = convert_to_columns(data)
    setup = load_setup(setup, label)
    labelling = _read_labelling(data, label, group, setup)
    inputs = {name: header for name, header in (mapping or {}).items() if header != label}
    label_risk = label_risk or labels.resolve_training_risk(label)
    attributes = [
        labels.get_label_attribute(label_risk.risk),
        *label_risk.rulebook_attributes,
        *extras,
    ]
    bridges = read_columns(
        data, {**inputs, LABEL.name: label}, attributes, setup=setup, **read_options
    )
    return build_dataset(bridges, labelling, label_risk, required_attributes)


@translate_import_errors()
def train(
    data: Any,
    label: str,
    method: str = "auto",
    *,
    risk: str | None = None,
    test_share: float = 0.2,
    seed: int = 0,
    group: str | None = None,
    extras: Sequence[str] = (),
    refit: bool = True,
    tables: str | os.PathLike[str] | None = None,
    settings: Mapping[str, Any] | None = None,
    use_total_length: bool = True,
    bases_as_printed: bool = False,
    progress: Progress = SILENT,
    **read_options: Any,
) -> ReportingStudy:
    """Train a model on the rows of `data` that have a `label` of `risk` (default: seismic)."""
    check_read_options(train, read_options)
    data = convert_to_columns(data)
    rulebook = load_rulebook(tables) if tables else None
    mlp = build_options(MlpSettings, settings, "settings")
    options = TrainingOptions(method, seed, test_share, refit, tables=rulebook, settings=mlp)
    options = replace(options, use_total_length=use_total_length, bases_as_printed=bases_as_printed)
    label_risk = labels.resolve_training_risk(label, risk, rulebook)
    dataset = read_labelled_dataset(
        data, label, label_risk, declare_extras(data, extras), group, **read_options
    )
    return _create_reporting_study(run_training_study(dataset, options, progress))


@translate_import_errors()
def search(
    data: Any,
    label: str,
    grid: Mapping[str, Any] | None = None,
    strategy: str = "halving",
    *,
    risk: str | None = None,
    time_limit: float = 60,
    test_share: float = 0.2,
    seed: int = 0,
    group: str | None = None,
    refit: bool = True,
    use_total_length: bool = True,
    bases_as_printed: bool = False,
    progress: Progress = SILENT,
    **read_options: Any,
) -> ReportingStudy:
    """Search the hyperparameters in `grid`, a subset of the published grid, and train the best.

    The study's `search.results` lists the candidates. Other parameters are those of `train`.
    """
    check_read_options(search, read_options)
    options = TrainingOptions("published", seed, test_share, refit)
    options = replace(options, use_total_length=use_total_length, bases_as_printed=bases_as_printed)
    search_grid = build_options(SearchGrid, grid, "grid")
    label_risk = labels.resolve_training_risk(label, risk)
    dataset = read_labelled_dataset(data, label, label_risk, (), group, **read_options)
    study = run_search_study(dataset, search_grid, options, strategy, time_limit, progress)
    return _create_reporting_study(study)


@translate_import_errors()
def evaluate(
    data: Any,
    label: str,
    model: ModelLike = None,
    *,
    risk: str | None = None,
    tables: str | os.PathLike[str] | None = None,
    group: str | None = None,
    **read_options: Any,
) -> ReportingStudy:
    """Score `model` against the column `label`, for its own risk or another `risk` of its rules."""
    check_read_options(evaluate, read_options)
    model = apply_rulebook(resolve_model(model), tables)
    model, label_risk = labels.resolve_evaluation_model(label, risk, model)
    dataset = read_labelled_dataset(
        data, label, label_risk, model.extras, group, model.required_attributes, **read_options
    )
    return _create_reporting_study(run_evaluation_study(dataset, model))


def _create_reporting_study(study: Study) -> ReportingStudy:
    """Wrap `study`, and issue its caveats as Python warnings: scripts may not open the report."""
    values = (getattr(study, field.name) for field in fields(study) if field.init)
    reporting_study = ReportingStudy(*values)
    for message in list_study_warnings(reporting_study):
        warnings.warn(message, stacklevel=4)  # skips the API function and its decorator
    return reporting_study


def encode(
    data: Any, use_total_length: bool = True, bases_as_printed: bool = False, **read_options: Any
) -> NDArray[np.float64]:
    """Return the published inputs, of shape (bridge_count, 28 or 27). Undetermined ones are NaN."""
    check_read_options(encode, read_options)
    encoding = build_published_encoder(None, use_total_length, bases_as_printed).encoding
    bridges = read_columns(data, **read_options)
    bounds = {}
    for name in encoding.required_attributes:
        attribute = bridges.attributes[name]
        values = bridges.values[name]
        if isinstance(attribute, Choice):  # the first and the last feasible category
            bounds[name] = attribute.get_category_indices(np.array([values & -values, values]))
        else:
            bounds[name] = np.clip(values, *attribute.limits)
    low, high = (encoding.encode({name: bounds[name][end] for name in bounds}) for end in (0, 1))
    return np.where((low == high).all(axis=0), low, np.nan).T


def from_mlp(
    mlp: Any, classes: Sequence[Any] | None = None, bases_as_printed: bool = False
) -> Model:
    """Convert an MLPClassifier fitted on the output of `encode` to a Model.

    `classes` gives the class, L to H, of each entry of `mlp.classes_`.
    """
    input_count = len(mlp.coefs_[0]) if hasattr(mlp, "coefs_") and hasattr(mlp, "classes_") else 0
    if input_count not in (27, 28):
        message = tr(
            "`mlp` must be an MLPClassifier fitted on the 28 or 27 published inputs. Its input "
            "count is {count}.",
            count=input_count,
        )
        raise BridgeRiskError(message)
    names = list(mlp.classes_ if classes is None else classes)
    levels = read_columns({LABEL.name: names}, extras=[LABEL]).get_levels(LABEL.name)
    is_multilabel = mlp.out_activation_ == "logistic" and mlp.n_outputs_ > 1
    is_one_to_one = len(set(levels)) == len(levels) == len(mlp.classes_)
    if levels.min() < 0 or not is_one_to_one or is_multilabel:
        message = tr(
            "`classes` must have one of {names} for each class of `mlp`. It is: {values}.",
            values=", ".join(map(str, names)),
            names=", ".join(CLASSES),
        )
        raise BridgeRiskError(message)
    encoder = build_published_encoder(None, input_count == 28, bases_as_printed)
    model = encoder.build_model(convert_mlp(mlp, levels))
    return replace(model, card={"name": "MLPClassifier", "method": "published"})
