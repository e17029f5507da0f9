"""Seeded properties of the masked network, on random patterns of missing attributes."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from harness import ROOT

from bridge_risk.model import load, save
from bridge_risk.model.inference.model_resolution import select_models
from bridge_risk.model.inspections.dated_columns import read_columns
from bridge_risk.model.rules.rulebook import Rulebook, merge_rulebook_sources
from bridge_risk.model.schema.attribute_types import Choice
from bridge_risk.model.schema.attributes import ATTRIBUTES
from bridge_risk.model.training.guided import train_on_facts

RISK_NAMES = ["seismic", "structural", "highest"]
SAMPLING_MODEL = ROOT / "tests" / "fixtures" / "release_0_2" / "model_built_in.json"
LEVELS = np.arange(1, 6)
OFFICE_BRIDGE = {
    **{"total_length": 60, "max_span": 20, "spans": 3, "static_scheme": "Beams"},
    **{"deck_material": "RC", "year_built": 1965, "obstacle": "River", "pga": 0.2},
}
CHOICES = (
    *("static_scheme", "deck_material", "design_code", "obstacle", "alternative_routes"),
    *("load_limit", "seismic_design", "continuous", "strategic", "pedestrians", "irregular"),
    *("soil", "topography", "salts", "gerber", "defect_level"),
)


def generate_bridges(seed, count, max_missing_fraction=0.9):
    """Return bridges that each lack a random fraction of their attributes, and have some ranges."""
    random = np.random.RandomState(seed)
    spans = random.geometric(0.4, count)
    span = random.uniform(4, 70, count)
    adt = np.exp(random.uniform(3, 11, count)).round()
    columns = {
        **{"total_length": span * (1 + (spans - 1) * 0.8), "max_span": span, "spans": spans},
        **{"adt": adt, "adtt": adt // 9, "lanes": random.randint(1, 7, count)},
        "year_built": random.randint(1850, 2015, count),
        "year_renewed": random.choice([0, 2016], count),
        "pga": random.uniform(0.01, 0.33, count),
        **{name: random.choice(ATTRIBUTES[name].categories, count) for name in CHOICES},
    }
    bridges = read_columns(columns, pga_unit="g")
    fractions = random.uniform(0, max_missing_fraction, count)
    is_range = random.rand(count) < fractions / 4
    ranges = {
        name: np.where(is_range, bridges.values[name] * [[0.99], [1.0]], bridges.values[name])
        for name in ("year_built", "adt", "adtt")
    }
    hidden = {name: random.rand(count) < fractions for name in columns if name != "pga"}
    hidden["spans"] &= ~hidden["max_span"]
    return bridges.replace_values(**ranges).clear_cells(hidden)


def read_variants(bridge=OFFICE_BRIDGE, **columns):
    count = len(next(iter(columns.values())))
    return read_columns({**{name: [value] * count for name, value in bridge.items()}, **columns})


def set_constant(bridges, name, value):
    return bridges.replace_values(
        **{name: np.repeat(read_columns({name: [value]}).values[name], len(bridges), axis=-1)}
    )


@pytest.fixture(params=RISK_NAMES)
def model(request):
    return select_models(load(), [request.param])[0]


def test_predict_every_fact_known_is_certain_and_independent_of_weights(model):
    bridges = generate_bridges(0, 300, max_missing_fraction=0)
    probabilities = model.predict_probabilities(bridges)
    assert set(probabilities.ravel()) == {0, 1}
    sampling_model = load(SAMPLING_MODEL).with_risk(model.risk)
    np.testing.assert_array_equal(probabilities, sampling_model.predict_probabilities(bridges))


@pytest.mark.parametrize(
    ("name", "rising"),
    [("pga", [0.01, 0.05, 0.1, 0.15, 0.25]), ("seismic_design", ["Yes", None, "No"])],
)
def test_predict_more_shaking_or_no_retrofit_never_lowers_score(model, name, rising):
    bridges = generate_bridges(1, 100)
    scores = [model.predict_probabilities(set_constant(bridges, name, value)) for value in rising]
    assert np.diff(np.array(scores) @ LEVELS, axis=0).min() >= -1e-12


def test_predict_any_batch_gives_same_probabilities(model):
    bridges = generate_bridges(2, 240)
    expected = model.predict_probabilities(bridges)
    random = np.random.RandomState(0)
    for size in (1, 1, 1, 1, 1, 1, 2, 7, 220):
        rows = random.permutation(len(bridges))[:size]
        actual = model.predict_probabilities(bridges.take(rows))
        np.testing.assert_allclose(actual, expected[rows], rtol=0, atol=1e-12)


def predict_distribution(model, bridges, name):
    """Return the (n, options) probabilities of the latent variable `name`, given the records."""
    samples = model.impute_samples(bridges)
    evidence = model.head.build_evidence(samples, [model.rulebook.risks["highest"]])
    (logits,) = model.compute_logits(samples)
    return samples.average_by_bridge(model.head.condition_probabilities(name, logits, evidence)).T


def test_predict_unknown_bands_equals_enumeration(model):
    options = {
        "adt": [9000, 15_000, 30_000],
        "adtt_per_lane": [100, 500, 900],
        "alternative_routes": ["No", "Yes"],
        "year_built": [1930, 1960, 1990],
        "deck_material": ATTRIBUTES["deck_material"].categories,
    }
    bridge = {name: value for name, value in OFFICE_BRIDGE.items() if name not in options}
    bridge.update(design_code="B", seismic_design="No")
    observed = read_variants(bridge, pga=[0.2])
    weights = [predict_distribution(model, observed, name)[0] for name in options]
    cases = read_variants(bridge, **dict(zip(options, zip(*product(*options.values())))))
    by_case = model.predict_probabilities(cases, observed.take(np.zeros(len(cases), dtype=int)))
    expected = np.prod(list(product(*weights)), axis=1) @ by_case
    np.testing.assert_allclose(model.predict_probabilities(observed)[0], expected, atol=1e-12)


def test_predict_by_defect_level_averages_to_prediction(model):
    bridges = generate_bridges(3, 60)
    levels = predict_distribution(model, bridges, "defect_level")
    actual = np.einsum("nd,ndc->nc", levels, model.predict_by_defect_level(bridges))
    # A bridge with several samples has a defect distribution for each.
    rows = np.bincount(model.impute_samples(bridges).bridge) == 1
    assert rows.sum() > 20
    # With `observed`, the result is not raised to that of better defect levels.
    expected = model.predict_probabilities(bridges, observed=bridges)
    np.testing.assert_allclose(actual[rows], expected[rows], atol=1e-12)


def test_impute_samples_office_columns_gives_one_sample():
    assert len(load().impute_samples(read_variants(year_built=[1930, 2010])).bridge) == 2


def test_network_renewal_lowers_severe_defects():
    levels = predict_distribution(load(), read_variants(year_renewed=[0, 2010]), "defect_level")
    never_renewed, renewed = levels[:, 3:].sum(axis=1)
    assert renewed < 0.8 * never_renewed


def test_network_severe_defects_raise_load_limit_probability():
    limits = predict_distribution(load(), read_variants(defect_level=["L", "H"]), "load_limit")
    assert 1 - limits[1, 0] > 2 * (1 - limits[0, 0])


def test_network_traffic_respects_trucks():
    trucks = predict_distribution(load(), read_variants(adt=[250]), "adtt_per_lane")
    traffic = predict_distribution(load(), read_variants(adtt=[26_000]), "adt")
    assert trucks.tolist() == [[1, 0, 0]] and traffic.tolist() == [[0, 0, 1]]


@pytest.mark.parametrize(
    ("name", "step", "text"),
    [
        ("adtt_per_lane", "trucks", "200-500"),
        ("adt", "traffic", "8000-12000"),
        ("year_built", "built", "anni '40"),
        ("max_span", "long_span", "15-25"),
    ],
)
def test_compute_step_probabilities_range_across_edge_retains_both_bands(name, step, text):
    model = load()
    samples = model.impute_samples(read_variants(**{name: [text]}))
    evidence = model.head.build_evidence(samples, [model.rulebook.risks["highest"]])
    (bands,) = model.head.compute_step_probabilities(
        [step], model.compute_logits(samples), evidence
    )
    first, second = samples.average_by_bridge(bands)[:2, 0]
    assert min(first, second) > 0.02 and first + second == pytest.approx(1)


def test_with_rulebook_other_traffic_edges_samples_traffic():
    step = {"name": "traffic", "bands": "adt", "edges": ["> 100", "> 500"]}
    model = load().with_rulebook(
        Rulebook(merge_rulebook_sources(load().rulebook.source, {"steps": [step]}))
    )
    samples = model.impute_samples(read_variants(adt=[None]))
    assert np.digitize(samples.values["adt"], [100, 500], right=True).tolist() == [0, 1, 2]


def test_predict_redeclared_quotient_is_not_read():
    bridges = read_variants(adt=[9000])
    redeclared = replace(
        bridges.replace_values(adtt_per_lane=np.array([1])),
        attributes={
            **bridges.attributes,
            "adtt_per_lane": Choice("adtt_per_lane", categories="xy"),
        },
    )
    model = select_models(load(), ["structural"])[0]
    np.testing.assert_array_equal(*map(model.predict_probabilities, (bridges, redeclared)))


def test_save_rulebook_redeclaring_quotient_round_trips(tmp_path):
    changes = {"attributes": [{"name": "adtt_per_lane", "categories": ["x", "y"]}]}
    model = load().with_rulebook(Rulebook(merge_rulebook_sources(load().rulebook.source, changes)))
    save(model, tmp_path / "model.json")
    assert "adtt" in load(tmp_path / "model.json").head.required_attributes


def test_train_on_facts_same_seed_gives_same_model(tmp_path):
    bridges = generate_bridges(4, 600, max_missing_fraction=0.1)
    for name in ("first", "second"):
        save(train_on_facts(bridges, np.arange(600) % 3, epochs=2), tmp_path / name)
    assert (tmp_path / "first").read_bytes() == (tmp_path / "second").read_bytes()
    assert load(tmp_path / "first").encoding.is_masked


@pytest.mark.parametrize(
    ("text", "weights"),
    [
        ("0.12-0.32", {0.12: 0.15, 0.2: 0.5, 0.3: 0.35}),
        ("zona 3", {0.07: 0.5, 0.12: 0.5}),
        ("zona 1", {0.3: 1}),
        ("> 0.15", {0.2: 0.5, 0.3: 0.5}),
        ("< 0.1", {0.02: 499 / 999, 0.07: 500 / 999}),  # the lowest valid PGA is 0.0001
    ],
)
def test_predict_probabilities_pga_range_weights_bands_by_width(text, weights):
    model = load()
    by_band = model.predict_probabilities(read_variants(pga=list(weights)))
    (actual,) = model.predict_probabilities(read_variants(pga=[text]))
    assert actual == pytest.approx(list(weights.values()) @ by_band)


def test_predict_risks_pga_range_is_monotonic_and_leaves_structural_class():
    model = load()
    bridges = generate_bridges(7, 150)
    risks = [model.rulebook.risks[name] for name in ("seismic", "structural")]
    scores = []
    for bounds in ((0.06, 0.06), (0.06, 0.2), (0.08, 0.22), (0.14, 0.26), (0.14, np.inf)):
        changed = bridges.replace_values(pga=np.tile(bounds, (len(bridges), 1)).T)
        scores.append([p.probabilities @ LEVELS for p in model.predict_risks(changed, risks)])
    seismic, structural = np.nan_to_num(np.diff(scores, axis=0)).swapaxes(0, 1)
    assert seismic.min() > -1e-9 and np.abs(structural).max() < 1e-9


def test_impute_samples_year_range_gives_network_the_band_mean():
    bridges = read_variants(year_built=["2004-2020"], total_length=[None], adt=["<= 10000"])
    samples = load().impute_samples(bridges)
    assert samples.inputs["max_span"].tolist() == [20] * len(samples.bridge)
    largest = samples.weight.argmax()
    assert samples.inputs["year_built"][largest] == pytest.approx(2011, abs=1.5)
