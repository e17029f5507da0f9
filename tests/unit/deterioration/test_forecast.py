"""Forecasts through the Python API, and the update of an owner's effects."""

import json

import numpy as np
import pytest

from bridge_risk.model import BridgeRiskError, classify, forecast_risk
from bridge_risk.model.deterioration.markov_chain import (
    PARAMETER_FILE,
    DeteriorationChain,
    get_builtin_parameters,
)
from bridge_risk.model.deterioration.owner_effects import InspectionPairs, update_owner_effects
from bridge_risk.model.inference.count_intervals import (
    compute_count_interval,
    compute_interval_terms,
)

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
AS_OF = "2026-06-01"
LEVELS = ["L", "M-L", "M", "M-H", "H"]
SUFFIXES = ["l", "ml", "m", "mh", "h"]
BRIDGE = {"max_span": 20, "static_scheme": "Beams", "year_built": 1970, "pga": 0.2}


def stack_probabilities(columns, prefix="fut"):
    return np.column_stack([columns[f"{prefix}_p_{suffix}"] for suffix in SUFFIXES])


def create_mixed_bridges():
    findings = [{}, *({"defect_level": level} for level in LEVELS)]
    findings += [{"recorded_class": level, "recorded_structural": level} for level in LEVELS[1:]]
    dates = [None, "2012-03-01", "2025-12-01"]
    return [{**BRIDGE, **finding, "last_inspection": day} for finding in findings for day in dates]


def test_forecast_risk_level_medium_high_matches_closed_form():
    # M-H can only become H, so its survival is the exponential of the summed rates.
    stored = json.loads(PARAMETER_FILE.read_text())["parameters"]
    scaled_ages = (np.arange(2020 - 1970, 2036 - 1970) + 5) / 40
    total = stored["worsening_rates"][3] * (scaled_ages ** stored["worsening_exponents"][3]).sum()
    scores = np.linspace(-6, 6, 2001)
    survival = np.exp(-total * np.exp(scores * stored["effect_deviations"][0]))
    expected = 1 - np.average(survival, weights=np.exp(-(scores**2) / 2))
    bridge = {**BRIDGE, "defect_level": "M-H", "last_inspection": "2020-06-01"}
    result = forecast_risk([bridge], risk="defects", as_of=AS_OF)
    assert result.bridges["fut_p_h"][0] == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("risk", ["seismic", "structural", "highest"])
def test_forecast_risk_zero_years_without_dates_equals_classify(risk):
    bridges = [{**bridge, "last_inspection": None} for bridge in create_mixed_bridges()]
    with pytest.warns(UserWarning, match="taken as of AS_OF: 27"):
        result = forecast_risk(bridges, 0, risk=risk, as_of=AS_OF)
    expected = stack_probabilities(classify(bridges, prefix="now", risks=risk), "now")
    np.testing.assert_allclose(stack_probabilities(result.bridges), expected, atol=1e-6)


def test_forecast_risk_without_maintenance_never_improves_and_totals_agree():
    bridges = create_mixed_bridges()
    results = {years: forecast_risk(bridges, years, as_of=AS_OF) for years in (0, 1, 8)}
    probabilities = np.array([stack_probabilities(result.bridges) for result in results.values()])
    assert (np.diff(probabilities.cumsum(axis=2), axis=0) <= 1e-9).all()
    timeline = results[8].timeline
    assert timeline["year"].tolist() == list(range(2026, 2035))
    totals = np.column_stack([timeline[f"exp_{suffix}"] for suffix in SUFFIXES])
    np.testing.assert_allclose(totals[list(results)], probabilities.sum(axis=1), atol=0.006)
    assert (timeline["exp_h_min"] <= timeline["exp_h"]).all()
    assert (timeline["exp_h"] <= timeline["exp_h_max"]).all()
    maintained = forecast_risk(bridges, 8, as_of=AS_OF, maintenance="usual")
    assert maintained.timeline["exp_h"][-1] < timeline["exp_h"][-1]


def test_forecast_risk_interval_covers_simulated_owners():
    generator = np.random.default_rng(0)
    parameters = get_builtin_parameters()
    effects = generator.normal(0, parameters.effect_deviations[0], 300)
    effects = np.column_stack([effects, np.full(300, -np.inf)])
    chain = DeteriorationChain(parameters, effects, np.ones(300))
    high = chain.compute_transitions(np.array([66]), np.array([120]))[:, 0, :, -1]
    counts = generator.binomial(100, high.clip(0, 1)).sum(axis=1)
    bridges = [{**BRIDGE, "defect_level": level} for level in LEVELS * 100]
    timeline = forecast_risk(bridges, risk="defects", as_of=AS_OF).timeline
    is_covered = (timeline["exp_h_min"][-1] <= counts) & (counts <= timeline["exp_h_max"][-1])
    assert 0.86 < is_covered.mean() < 0.96
    assert timeline["exp_h_min"][0] == timeline["exp_h_max"][0] == 100


def test_forecast_risk_later_as_of_equals_more_years():
    bridges = [{**BRIDGE, "recorded_class": "M", "last_inspection": "2019-06-01"}]
    first = forecast_risk(bridges, 5, as_of=AS_OF).bridges
    second = forecast_risk(bridges, 0, as_of="2031-06-01").bridges
    np.testing.assert_allclose(stack_probabilities(first), stack_probabilities(second), atol=1e-9)


def test_forecast_risk_missing_data_retains_every_row():
    bridges = [{**BRIDGE, "pga": None}, {**BRIDGE, "pga": None, "recorded_class": "M"}, BRIDGE]
    with pytest.warns(UserWarning, match="do not age"):
        result = forecast_risk(bridges).bridges
    assert result["fut_source"].tolist() == [None, "recorded", "estimated"]
    assert result["fut_p_m"][1] == pytest.approx(1)
    assert "age the recorded class" in result["fut_notes"][1]


@pytest.mark.parametrize(
    "options",
    [{"years": -1}, {"years": 2.5}, {"risk": "hydraulic"}, {"as_of": "May"}, {"maintenance": "x"}],
)
def test_forecast_risk_invalid_argument_raises(options):
    with pytest.raises(BridgeRiskError):
        forecast_risk([BRIDGE], **options)


def test_update_owner_effects_simulated_owner_recovers_effects():
    generator = np.random.default_rng(0)
    effects = np.array([[1.0, -0.5]])
    ages, months = generator.integers(20, 60, 3000), generator.choice([24, 60], 3000)
    first = generator.integers(0, 5, 3000)
    chain = DeteriorationChain(get_builtin_parameters(), effects, np.ones(1))
    rows = chain.compute_transitions(ages, months)[0, np.arange(3000), first]
    second = (rows.cumsum(axis=1) < generator.random((3000, 1))).sum(axis=1)
    owner = update_owner_effects(InspectionPairs(ages, months, first, second))
    assert owner.pair_count == 3000
    assert (np.abs(owner.means - effects[0]) < [0.1, 0.3]).all()


def test_compute_count_interval_simulated_offsets_covers_about_ninety_percent():
    generator = np.random.default_rng(0)
    probabilities = generator.beta(0.6, 4, 300)
    low, high = compute_count_interval(compute_interval_terms(probabilities, np.True_).sum(axis=1))
    odds = probabilities / (1 - probabilities) * np.exp(generator.normal(0, 0.7, (2000, 1)))
    counts = (generator.random(odds.shape) < odds / (1 + odds)).sum(axis=1)
    assert 0.87 < ((low <= counts) & (counts <= high)).mean() < 0.94


def generate_pairs(seed, worsening_effect, error_probability, count=400):
    """Simulate an owner whose inspectors record a level one too high or too low at random."""
    generator = np.random.default_rng(seed)
    ages, months = generator.integers(20, 70, count), generator.choice([12, 24], count)
    first = generator.choice(5, count, p=[0.15, 0.3, 0.3, 0.17, 0.08])
    effects = np.array([[worsening_effect, 0.0]])
    chain = DeteriorationChain(get_builtin_parameters(), effects, np.ones(1))
    rows = chain.compute_transitions(ages, months)[0, np.arange(count), first]
    second = (rows.cumsum(axis=1) < generator.random((count, 1))).sum(axis=1)
    probabilities = [error_probability / 2, 1 - error_probability, error_probability / 2]
    errors = generator.choice([-1, 0, 1], (2, count), p=probabilities)
    return InspectionPairs(ages, months, *(np.array([first, second]) + errors).clip(0, 4))


@pytest.mark.parametrize("effect", [0, 1.1])
@pytest.mark.parametrize("error_probability", [0, 0.3])
def test_update_owner_effects_disagreeing_inspectors_do_not_bias_worsening(
    effect, error_probability
):
    owners = [
        update_owner_effects(generate_pairs(seed, effect, error_probability)) for seed in range(3)
    ]
    assert np.mean([owner.means[0] for owner in owners]) == pytest.approx(effect, abs=0.4)
    assert [len(owner.list_warnings()) for owner in owners] == [error_probability > 0] * 3


def test_update_owner_effects_shuffled_levels_leave_prior_and_warn():
    pairs = generate_pairs(0, 0, 0)
    shuffled = np.random.default_rng(0).permutation(pairs.second_levels)
    owner = update_owner_effects(pairs._replace(second_levels=shuffled))
    assert abs(owner.means[0]) < 0.1
    assert "inspectors seem to disagree" in owner.list_warnings()[0]
