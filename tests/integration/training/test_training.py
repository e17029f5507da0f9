"""Training, searching and evaluating through the Python API."""

import csv
import json
import re
import sys
from html import unescape

import numpy as np
import pytest
from labelled_bridges import (
    generate_examples,
    generate_inventory,
    mask_random_values,
    select_census_columns,
)

from bridge_risk import model as api
from bridge_risk.model import BridgeRiskError, Progress
from bridge_risk.model.api import read_labelled_dataset
from bridge_risk.model.common.files import DATA_DIRECTORY
from bridge_risk.model.common.progress import CancelledError
from bridge_risk.model.reports.evaluation_summary import list_study_warnings
from bridge_risk.model.reports.training_report import render_training_report
from bridge_risk.model.schema.attribute_types import CLASSES
from bridge_risk.model.schema.result_fields import PROBABILITY_FIELDS
from bridge_risk.model.training.methods import METHODS
from bridge_risk.model.training.options import MlpSettings, TrainingOptions
from bridge_risk.model.training.search_space import SearchGrid, parse_values

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
SMALL_GRID = {
    "layers": 1,
    "neurons": [5, 9],
    "activation": "tanh",
    "batch_size": 64,
    "penalty": [0, 0.5],
    "iterations": range(1, 16),
}


def predict_probabilities(columns, model):
    result = api.classify(columns, model, prefix="cer")
    return np.transpose([result[f"cer_{name}"] for name in PROBABILITY_FIELDS])


def render_report_text(study):
    return unescape(
        re.sub(r"<svg.*?</svg>|<[^>]+>", " ", render_training_report(study), flags=re.S)
    )


@pytest.fixture(scope="module")
def bridges():
    return generate_inventory(400)


@pytest.fixture(scope="module")
def study(bridges):
    return api.train(bridges, "cer")


@pytest.mark.parametrize("method", METHODS)
def test_train_each_method_is_accurate_deterministic_and_saves_five_outputs(method, tmp_path):
    if method == "published":
        pytest.importorskip("sklearn")
    columns = mask_random_values(generate_inventory(400))
    others = generate_inventory(500, seed=1)
    columns["cer"] = np.where(columns["cer"] == "L", None, columns["cer"])
    first, second = (api.train(columns, "cer", method, seed=4) for _ in range(2))
    for name, trained in (("first", first), ("second", second)):
        api.save(trained.model, tmp_path / name)
    assert (tmp_path / "first").read_bytes() == (tmp_path / "second").read_bytes()
    probabilities = predict_probabilities(
        mask_random_values(select_census_columns(others)), tmp_path / "first"
    )
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    majority_fraction = max(np.mean(others["cer"] == name) for name in CLASSES)
    assert (
        np.mean(np.array(CLASSES)[probabilities.argmax(axis=1)] == others["cer"])
        > majority_fraction + 0.05
    )
    assert any(
        "No labelled bridge is of class Low" in sentence for sentence in list_study_warnings(first)
    )


def test_train_changed_test_rows_do_not_affect_tested_model(bridges, study):
    trial = study.repeats[0][0]
    changed = {name: column.copy() for name, column in bridges.items()}
    for name in bridges.keys() - {"cer"}:
        changed[name][trial.test_indices] = generate_inventory(len(trial.test_indices), seed=9)[
            name
        ]
    other = api.train(changed, "cer").repeats[0][0].fit
    assert other.remarks == trial.fit.remarks
    np.testing.assert_array_equal(
        predict_probabilities(mask_random_values(bridges), other.model),
        predict_probabilities(mask_random_values(bridges), trial.fit.model),
    )
    assert (
        study.model.card["bridges"],
        api.train(bridges, "cer", refit=False).model.card["bridges"],
    ) == (400, 320)


def test_evaluate_recorded_classes_and_findings_do_not_affect_scores(bridges):
    minimal = api.evaluate({**select_census_columns(bridges), "cer": bridges["cer"]}, "cer").scores
    with_records = {**bridges, "recorded_class": bridges["cer"], "irregular": ["No"] * 400}
    assert api.evaluate(with_records, "cer").scores == minimal
    assert (
        api.evaluate(
            {**select_census_columns(bridges), "CdA sismica": bridges["cer"]}, "CdA sismica"
        ).scores
        == minimal
    )
    assert minimal["accuracy"] == np.mean(
        api.classify(select_census_columns(bridges))["cer_class"] == bridges["cer"]
    )


def test_train_random_labels_score_at_baseline():
    columns = {**generate_inventory(100), "cer": np.random.RandomState(0).randint(1, 6, 100)}
    study = api.train(columns, "cer", "direct")
    assert study.is_cross_validated
    assert study.scores["accuracy"] < 0.33
    assert study.scores["log_loss"] > 1.5
    assert "Do not rely on it" in " ".join(list_study_warnings(study))


def test_train_auto_selects_method_that_fits_labels(bridges, study):
    assert study.model.card["method"] == "guided"
    by_material = {"RC": "L", "PRC": "H", "Steel": "M", "Hybrid": "M-H"}
    unrelated = {**bridges, "cer": [by_material[name] for name in bridges["deck_material"]]}
    assert api.train(unrelated, "cer").model.card["method"] == "direct"


def test_train_custom_tables_are_used_and_infeasible_labels_counted(bridges, tmp_path):
    tables = json.loads((DATA_DIRECTORY / "tables.json").read_text())
    (classes,) = (step for step in tables["steps"] if step["name"] == "seismic_class")
    for by_vulnerability in classes["cells"].values():
        by_vulnerability.update(
            {name: re.sub(r"(?<!-)H", "M-H", row) for name, row in by_vulnerability.items()}
        )
    (tmp_path / "tables.json").write_text(json.dumps(tables))
    study = api.train(bridges, "cer", "guided", tables=tmp_path / "tables.json")
    assert study.impossible_label_count == np.sum(bridges["cer"] == "H") > 0
    assert predict_probabilities(bridges, study.model)[:, 4].max() == 0


def test_train_extra_fields_are_learned_saved_and_escaped(bridges, tmp_path):
    random = np.random.RandomState(7)
    name = "=<script>$x_$"
    depth = random.rand(400)
    zone = random.choice(["<b>north</b>", "south"], 400)
    columns = {
        **select_census_columns(bridges),
        name: depth,
        "zone": zone,
        "scour": 1 + 2 * (depth > 0.5) + (zone == "south"),
    }
    study = api.train(columns, "scour", risk="custom", extras=[name, "zone"])
    api.save(study.model, tmp_path / "model.json")
    assert (
        np.mean(api.classify(columns, tmp_path / "model.json")["lab_level"] == columns["scour"])
        > 0.9
    )
    assert set(list(study.compute_importance())[:2]) == {name, "zone"}
    html = render_training_report(study)
    assert "<script" not in html and "<b>north" not in html and "&lt;b&gt;north" in html
    study.export(tmp_path / "export.csv")
    assert not any(
        header[0] in "=+-@"
        for header in next(csv.reader((tmp_path / "export.csv").read_text().splitlines()))
    )


def test_train_permutation_importance_matches_scikit_learn(bridges):
    reference = pytest.importorskip("sklearn.inspection").permutation_importance
    study = api.train(bridges, "cer", "published", refit=False)
    inputs = api.encode(bridges)
    trial = study.repeats[0][0]
    mlp = build_published_mlp().fit(
        inputs[trial.train_indices], study.dataset.examples.labels[trial.train_indices]
    )
    expected = reference(
        mlp,
        inputs[trial.test_indices],
        study.scored.labels,
        scoring="f1_weighted",
        n_repeats=30,
        random_state=0,
    )
    drops = study.compute_importance()
    for name, column in (("adt", 3), ("pga", 27), ("spans", 2)):
        assert drops[name].mean() == pytest.approx(expected.importances_mean[column], abs=0.03)


def test_train_published_reports_divergence_without_patching_scikit_learn(monkeypatch):
    mlp = pytest.importorskip("sklearn.neural_network").MLPClassifier
    fit = mlp.fit
    replaced = []

    def record_fit(self, inputs, labels):
        replaced.extend(name for name, value in vars(self).items() if callable(value))
        return fit(self, inputs, labels)

    monkeypatch.setattr(mlp, "fit", record_fit)
    divergent_settings = {"solver": "sgd", "activation": "relu", "learning_rate": 1e6, "layers": 3}
    with pytest.raises(BridgeRiskError, match="diverged"):
        api.train(generate_inventory(40), "cer", "published", settings=divergent_settings)
    assert replaced == []


def build_published_mlp():
    mlp = pytest.importorskip("sklearn.neural_network").MLPClassifier
    return mlp((27,), "tanh", solver="lbfgs", alpha=0.4, max_iter=69, random_state=0)


@pytest.mark.parametrize("use_total_length", [True, False])
def test_train_published_export_is_reproduced_by_scikit_learn(bridges, use_total_length, tmp_path):
    mlp = build_published_mlp()
    api.train(bridges, "cer", "published", refit=False, use_total_length=use_total_length).export(
        tmp_path / "out.csv"
    )
    header, *rows = csv.reader((tmp_path / "out.csv").read_text().splitlines())
    table = np.array(rows)
    inputs = table[:, header.index("complete") + 1 :].astype(float)
    is_test = table[:, 1] == "test"
    assert inputs.shape == (400, 27 + use_total_length)
    np.testing.assert_allclose(
        inputs[:, int(use_total_length)], 1 - 1.09648 ** -bridges["max_span"]
    )
    mlp.fit(inputs[~is_test], [CLASSES.index(name) for name in table[~is_test, 2]])
    np.testing.assert_allclose(
        table[is_test, 4:9].astype(float), mlp.predict_proba(inputs[is_test]), atol=1e-3
    )


def test_render_training_report_auto_study_describes_procedure(study):
    text = render_report_text(study)
    for phrase in (
        "test part of 80",
        "refitted on all",
        "Auto chose guided",
        "cannot produce: 0 of 400",
        "built-in model",
    ):
        assert phrase in text
    assert f"weighted F1 is {study.scores['f1_weighted']:.2f}" in text


def test_train_without_scikit_learn_gives_same_model_and_notes_omissions(
    bridges, study, monkeypatch
):
    for name in [
        "sklearn",
        "joblib",
        *(name for name in sys.modules if name.startswith("sklearn.")),
    ]:
        monkeypatch.setitem(sys.modules, name, None)
    without_sklearn = api.train(bridges, "cer")
    np.testing.assert_array_equal(
        without_sklearn.model.network.parameters, study.model.network.parameters
    )
    assert "were left out, because they need scikit-learn" in render_report_text(without_sklearn)
    with pytest.raises(BridgeRiskError, match="pip install --user scikit-learn"):
        api.train(bridges, "cer", "published")
    with pytest.raises(BridgeRiskError, match="pip install --user joblib"):
        api.search(bridges, "cer", SMALL_GRID)


def test_evaluate_biased_label_selection_warns():
    columns = generate_inventory(1500)
    worst = np.argsort(-api.classify(select_census_columns(columns))["cer_score"])[:300]
    for rows, differs in ((worst, True), (np.arange(300), False)):
        labelled = {
            **columns,
            "cer": np.where(np.isin(np.arange(1500), rows), columns["cer"], None),
        }
        assert (
            "differ from the unlabelled"
            in " ".join(list_study_warnings(api.evaluate(labelled, "cer")))
        ) == differs


def test_evaluate_training_rows_warns(bridges, study):
    mixed = {
        name: np.concatenate([column[99::-1], generate_inventory(100, 5)[name]])
        for name, column in bridges.items()
    }
    with pytest.warns(UserWarning, match="About 50% of these bridges match"):
        api.evaluate(mixed, "cer", study.model)
    assert "training data" not in " ".join(
        list_study_warnings(api.evaluate(generate_inventory(200, 5), "cer", study.model))
    )


def test_read_labelled_dataset_mixed_spellings_parses_and_counts_invalid():
    labels = ["Classe Medio-Alta", "high", 1, "2", "M", 3.0, None, "", "boh", "M o H"] * 3
    dataset = read_labelled_dataset({**generate_inventory(30), "cer": labels}, "cer")
    assert dataset.examples.labels.tolist() == [3, 4, 0, 1, 2, 2] * 3
    assert len(dataset.unlabelled) == 12
    assert "not understood: 3 ('boh')" in " ".join(dataset.warnings)


@pytest.mark.parametrize(
    ("changes", "options", "message"),
    [
        ({"cer": ["M", "H"] * 3 + [None] * 34}, {}, "Too few usable labels"),
        ({"cer": ["M"] * 40}, {}, "at least two classes"),
        ({"cer": ["red", "green"] * 20}, {}, "not understood"),
        ({"cer": [0, 1, 2, 3, 4] * 8}, {}, "not understood"),
        ({"cer": list("ABCDE") * 8}, {}, "not understood"),
        ({"pga": [None] * 40}, {}, "no PGA"),
        ({"road": [1, 2] * 20}, {"group": "road"}, "fewer than three groups"),
        ({"cer": ["L", "H"] * 20, "copy": [7, 9] * 20}, {"extras": ["copy"]}, "repeats the label"),
        ({}, {"extras": ["defect_level"]}, "Remove it"),
        ({}, {"extras": ["road"], "method": "guided"}, "takes no extra fields"),
        ({}, {"method": "forest"}, "not one of"),
        ({}, {"settings": {"neurons": 0}}, "neurons"),
    ],
)
def test_train_invalid_input_raises_with_cause(changes, options, message):
    with pytest.raises(BridgeRiskError, match=message):
        api.train({**generate_inventory(40), **changes}, "cer", **options)


@pytest.mark.parametrize("method", ["auto", "two_stage", "published"])
def test_train_ten_labels_with_singleton_class_succeeds(method):
    if method == "published":
        pytest.importorskip("sklearn")
    study = api.train({**generate_inventory(10), "cer": ["M"] * 9 + ["H"]}, "cer", method)
    assert np.isfinite(list(study.scores.values())).all()
    assert "High (1)" in " ".join(list_study_warnings(study))


@pytest.mark.parametrize("method", METHODS)
def test_fit_each_method_cancelled_raises(method):
    if method == "published":
        pytest.importorskip("sklearn")
    answers = iter([False])
    slow = TrainingOptions(settings=MlpSettings(solver="sgd", batch_size=1, iterations=100))
    with pytest.raises(CancelledError):
        METHODS[method].fit(
            generate_examples(60), slow, Progress(is_cancelled=lambda: next(answers, True))
        )


def test_train_guided_score_is_monotonic_in_pga(bridges, study):
    scores = [
        api.classify({**bridges, "pga": [pga] * 400}, study.model)["cer_score"]
        for pga in (0.03, 0.12, 0.3)
    ]
    assert (np.diff(scores, axis=0) >= 0).all()


def test_search_grid_default_matches_published_grid():
    assert (SearchGrid().network_count, SearchGrid().iterations) == (280_830, tuple(range(1, 201)))
    assert (
        sum(
            len(SearchGrid(layers=1).list_members(family))
            for family in SearchGrid(layers=1).list_families()
        )
        == 28_083
    )
    assert parse_values("penalty", "0-0.3 by 0.1; 1e-3") == [0, 0.1, 0.2, 0.3, 0.001]
    for name, text in (
        ("penalty", "0,4"),
        ("layers", "many"),
        ("layers", "5-2"),
        ("layers", "1.5"),
        ("solver", ""),
    ):
        with pytest.raises(BridgeRiskError, match=f"(?i){name}"):
            SearchGrid(**{name: parse_values(name, text)})


def test_search_exhaustive_matches_grid_search_cv(bridges):
    selection = pytest.importorskip("sklearn.model_selection")
    from bridge_risk.model.training.examples import split_folds

    messages = []
    grid = {**SMALL_GRID, "solver": "adam", "learning_rate": 0.1, "iterations": [3, 10]}
    study = api.search(
        bridges, "cer", grid, "exhaustive", refit=False, progress=Progress(log_info=messages.append)
    )
    training = study.repeats[0][0].train_indices
    known = study.dataset.examples.take(training)
    inputs = api.encode(bridges)
    mlp = build_published_mlp().set_params(solver="adam", batch_size=64, learning_rate_init=0.1)
    points = {"hidden_layer_sizes": [(5,), (9,)], "alpha": [0, 0.5], "max_iter": [3, 10]}
    reference = selection.GridSearchCV(
        mlp, points, scoring="f1_weighted", cv=split_folds(known, 0)
    ).fit(inputs[training], known.labels)
    assert len(study.search.results) == 4
    assert study.search.results[0].mean_f1 == pytest.approx(reference.best_score_)
    np.testing.assert_allclose(
        predict_probabilities(bridges, study.model), reference.predict_proba(inputs), atol=1e-7
    )
    assert messages[0].startswith("Estimated time")


def test_search_halving_is_deterministic_and_near_optimal(bridges):
    pytest.importorskip("joblib")
    first, second, full = (
        api.search(bridges, "cer", SMALL_GRID, name, time_limit=1e6).search
        for name in ("halving", "halving", "exhaustive")
    )
    assert first.results == second.results
    assert len(first.results) < len(full.results) == first.candidate_count == 28
    assert first.results[0].mean_f1 > full.results[0].mean_f1 - 0.02


def test_search_time_limit_or_cancel_returns_best_result(bridges):
    pytest.importorskip("joblib")
    fractions = []
    stopping = Progress(fractions.append, lambda: len(fractions) > 1)
    cancelled = api.search(bridges, "cer", SMALL_GRID, "exhaustive", progress=stopping)
    timed_out = api.search(bridges, "cer", SMALL_GRID, time_limit=1e-9)
    for study in (cancelled, timed_out):
        assert 0 < len(study.search.results) < 28
        assert study.model.card["settings"] == study.search.results[
            0
        ].settings.filter_applicable_settings() | {"bases_as_printed": False}
    assert "cut short" in render_report_text(cancelled)
