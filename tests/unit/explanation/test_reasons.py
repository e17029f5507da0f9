from pathlib import Path

import numpy as np
import pytest

from bridge_risk.model.explanation.explainer import explain_classes
from bridge_risk.model.explanation.influence import compute_influence
from bridge_risk.model.inference.model_file import get_builtin_model, load
from bridge_risk.model.inspections.dated_columns import read_columns
from bridge_risk.model.schema.estimates import Estimates
from bridge_risk.model.schema.risks import RISKS

RELEASED_MODEL = Path(__file__).parents[2] / "fixtures" / "release_0_2" / "model_built_in.json"
OFFICE_BRIDGE = {
    "total_length": 96,
    "max_span": 32,
    "spans": 3,
    "static_scheme": "Beams",
    "deck_material": "PRC",
    "year_built": 1979,
    "obstacle": "River",
    "pga": 0.2,
}
LEVELS = np.arange(1, 6)


def parse_rows(*changes):
    rows = [{**OFFICE_BRIDGE, **change} for change in changes]
    return read_columns({name: [row.get(name) for row in rows] for name in set().union(*rows)})


def explain_bridges(bridges, risk="seismic", model=None, field="why"):
    model = (model or get_builtin_model()).with_risk(RISKS[risk])
    probabilities = model.predict(bridges).probabilities
    recorded = np.zeros(len(bridges), dtype=bool)
    stored = Estimates(
        probabilities.argmax(axis=1), probabilities @ LEVELS, recorded, probabilities
    )
    return explain_classes(model, bridges, stored)[0][field].tolist()


def generate_bridges(count):
    generator = np.random.RandomState(0)
    options = {
        "max_span": [4, 12, 30, None],
        "year_built": [1930, 1965, 2010, None],
        "deck_material": ["RC", "Steel", "Masonry", None],
        "pga": [0.03, 0.12, 0.3],
        "load_limit": [3.5, 20, 60, None],
        "adt": [900, 40_000, None],
        "adtt": [100, 800, None],
        "lanes": [2, None],
        "defect_level": ["L", "M-H", None, None],
    }
    return parse_rows(
        *(
            {name: values[generator.randint(len(values))] for name, values in options.items()}
            for _ in range(count)
        )
    )


@pytest.mark.parametrize("path", [None, RELEASED_MODEL], ids=["built-in", "released"])
def test_explain_classes_pair_differing_in_load_limit_names_limit_as_cause(path):
    pair = parse_rows(*({"year_built": 1955, "pga": 0.07, "load_limit": t} for t in (3.5, 60)))
    posted, unposted = explain_bridges(pair, model=load(path))
    assert "class High" in posted and "class Medium" in unposted
    assert "Load limit (E, 3.5 t) suggests worse defects." in posted
    assert "Load limit" not in unposted


def test_explain_classes_known_defect_level_infers_no_defects():
    (reasons,) = explain_bridges(parse_rows({"load_limit": 3.5, "defect_level": "M"}))
    assert "worse defects" not in reasons


def test_explain_classes_limit_that_lowers_structural_score_is_no_reason():
    pair = parse_rows({"load_limit": 3.5}, {"load_limit": None})
    model = get_builtin_model().with_risk(RISKS["structural"])
    posted, unknown = model.predict_probabilities(pair) @ LEVELS
    assert ("Load limit" in explain_bridges(pair, "structural")[0]) == (posted > unknown)


@pytest.mark.parametrize("name", ["load_limit", "year_built", "deck_material", "adt"])
def test_compute_influence_indirect_effect_approximates_exact_ablation(name):
    model = get_builtin_model()
    bridges = parse_rows(
        *({"load_limit": limit, "adt": 500, "year_built": 1950} for limit in (3.5, 20, 60))
    )
    ablated = model.predict_probabilities(bridges, observed=bridges.clear_attributes([name]))
    expected = (model.predict_probabilities(bridges) - ablated) @ LEVELS
    actual = compute_influence(model, model.impute_samples(bridges)).indirect_effects[name].size
    assert actual.clip(0) == pytest.approx(expected.clip(0), abs=0.05)


@pytest.mark.parametrize("risk", ["seismic", "structural", "highest"])
def test_explain_classes_single_bridge_equals_its_row_in_batch(risk):
    bridges = generate_bridges(40)
    alone = [explain_bridges(bridges.take([row]), risk)[0] for row in range(0, 40, 2)]
    assert explain_bridges(bridges, risk)[::2] == alone


def test_explain_classes_highest_names_driving_risk_with_its_reasons():
    bridges = parse_rows(
        {"pga": 0.35, "max_span": 8, "total_length": 24, "defect_level": "M", "load_limit": 8},
        {"pga": 0.02, "adtt": 3000, "defect_level": "M-H", "load_limit": 60},
        {"pga": None},
    )
    for row, risk in enumerate(("seismic", "structural", "structural")):
        own_reasons = explain_bridges(bridges, risk)[row].partition(". ")[2]
        expected = f"{RISKS[risk].label} drives this class. {own_reasons}"
        assert expected in explain_bridges(bridges, "highest")[row]


def test_explain_classes_recorded_component_at_class_denies_estimated_driver():
    bridges = parse_rows({"recorded_hydraulic": "H", "year_built": 1920, "load_limit": 3.5})
    (reasons,) = explain_bridges(bridges, "highest")
    assert reasons.startswith("Class High. Hydraulic risk is recorded as High.")
    assert "drives" not in reasons and "probably reaches it too" in reasons


def test_explain_classes_pair_differing_in_vs30_names_it_as_cause():
    soft, firm = explain_bridges(parse_rows({"vs30": 180}, {"vs30": 900}))
    assert "(180 m/s) suggests soft ground." in soft and "Vs30" not in firm


@pytest.mark.parametrize("field", ["ask", "desk"])
def test_explain_classes_question_ignores_ranges_of_other_bridges(field):
    ranges = {"adt": "5000-30000", "year_built": "1930-1990"}
    bridges = parse_rows({}, {"year_built": None}, ranges)
    for risk in ("seismic", "structural"):
        alone = [explain_bridges(bridges.take([row]), risk, field=field)[0] for row in range(3)]
        assert explain_bridges(bridges, risk, field=field) == alone


def test_explain_classes_wide_pga_range_is_the_question():
    bridges = parse_rows({"pga": "0.13-0.35", "defect_level": "L", "soil": "A", "adt": 500})
    assert explain_bridges(bridges, field="ask") == ["pga"]
