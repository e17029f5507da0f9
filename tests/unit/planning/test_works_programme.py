"""Works programmes through the Python API."""

import numpy as np
import pytest

from bridge_risk.model import BridgeRiskError, classify, forecast_risk, plan_works
from bridge_risk.model.planning.works_benefits import simulate_plans

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
AS_OF = "2026-03-01"
BRIDGE = {
    "total_length": 40,
    "deck_width": 10,
    "max_span": 20,
    "spans": 2,
    "static_scheme": "Beams",
    "deck_material": "RC",
    "year_built": 1965,
    "adt": 5000,
    "adtt": 200,
    "pga": 0.12,
    "soil": "B",
    "seismic_design": "No",
    "defect_level": "H",
}


def create_bridges(*changes):
    return [{"code": f"B{index}", **BRIDGE, **change} for index, change in enumerate(changes)]


def run_plan(bridges, budget=1e6, years=2, **options):
    return plan_works(bridges, budget, years, **{"unit_cost": 1000, "as_of": AS_OF, **options})


def list_works(result):
    return [(work["row"], work["action"], work["year"], work["cost"]) for work in result.works]


@pytest.mark.parametrize("risk", ["seismic", "structural", "defects", "highest"])
def test_compute_benefits_for_every_plan_equals_simulation(risk):
    bridges = create_bridges({}, {"defect_level": "M", "year_built": 1990})
    result = run_plan(bridges, years=3, risk=risk)
    planner = result.programme.planner
    plans = np.arange(len(planner.space.actions))
    for row, benefits in enumerate(planner.problem.benefits):
        rows = np.full(len(plans), row)
        classes = simulate_plans(planner.assessment, planner.space, planner.chain, rows, plans, 25)
        harm = 40 * classes @ [0, 1, 3, 10, 30] @ 1.03 ** -np.arange(25)
        is_allowed = np.isfinite(benefits)
        assert is_allowed.sum() > 9
        assert benefits[is_allowed] == pytest.approx((harm[0] - harm)[is_allowed], rel=1e-4)
    timeline = forecast_risk(bridges, 10, risk=risk, as_of=AS_OF).timeline
    outlook = result.programme.outlook
    assert outlook[0, :11, 4] == pytest.approx(timeline["exp_h"], abs=0.006)


def test_plan_works_lists_every_bridge_that_gets_no_money():
    bridges = create_bridges(
        {},
        {"defect_level": None, "pga": 0.3},
        {"total_length": 2000, "spans": 100},
        {"deck_width": None},
        {"pga": None},
        {"code": "B0"},
    )
    result = run_plan(bridges)
    statuses = ["funded", "inspect", "unfunded_h", "attention", "attention", "repeated"]
    assert result.bridges["wrk_status"].tolist() == statuses
    assert {work["row"] for work in result.works} == {0}
    needs = {need.row: need for need in result.programme.unfunded}
    assert {2, 3} <= needs.keys()
    assert needs[2].cost in (5e6, 11e6, 13.6e6)
    assert "more than a year's budget" in needs[2].reason
    assert result.programme.format_headline().endswith("euro takes 1 bridge out of class H.")


def test_plan_works_class_after_equals_classify_with_the_effect():
    actions = [{"action": "risanamento", "cost": "50%"}]
    result = run_plan(create_bridges({}), actions=actions)
    (work,) = result.works
    assert (work["cost"], work["year"], work["class_before"]) == (200_000, 2026, "H")
    expected = classify(create_bridges({"defect_level": "M-L"}))["cer_class"][0]
    assert work["class_after"] == expected != "H"


def test_plan_works_with_projects_applies_estimates_commitments_and_exclusions():
    projects = {
        "Codice": ["B0", "B1", "B2", "B9"],
        "Intervento": ["Sostituzione", "", "riparazione", "repair"],
        "Importo (€)": ["1.000,50", "", "90.000,00", "5"],
        "Anno": ["", "", 2027, ""],
        "Stato": ["stima", "Escluso", "Impegnato", ""],
    }
    with pytest.warns(UserWarning, match="No bridge has the code 'B9'"):
        result = run_plan(create_bridges({}, {}, {"defect_level": "L"}), 95_000, projects=projects)
    assert list_works(result) == [(0, "replace", 2026, 1000.5), (2, "repair", 2027, 90_000)]
    assert result.bridges["wrk_status"][1] == "excluded"
    assert [need.row for need in result.programme.unfunded] == [1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"projects": [{"code": "B0", "action": "repair", "cost": -5}]}, "positive number"),
        ({"projects": [{"code": "B0", "action": "paint", "cost": 5}]}, "'paint' is not in ACTIONS"),
        ({"projects": [{"code": "B0", "action": "repair", "cost": 2e6, "year": 2026}]}, "exceed"),
        ({"projects": [{"code": "B7", "action": "repair", "year": 2026}]}, "code 'B7'"),
        ({"actions": [{"action": "repair", "cost": -25}]}, "'-25' is not valid"),
        ({"actions": [{"action": "paint", "cost": 5}]}, "has no effect"),
        ({"actions": [{"action": "repair", "cost": 5, "colour": "red"}]}, "'colour' is not"),
        ({"unit_cost": -1}, "UNIT_COST must be"),
        ({"unit_cost": None}, "No bridge has a cost"),
        ({"class_weights": [3, 2, 1]}, "five rising numbers"),
    ],
)
def test_plan_works_with_invalid_input_raises(options, message):
    with pytest.raises(BridgeRiskError, match=message):
        run_plan(create_bridges({}), **options)


def test_plan_works_reads_its_own_workbook_as_actions_and_projects(tmp_path):
    bridges = create_bridges({}, {"defect_level": "M-H"}, {"total_length": 33.37})
    first = run_plan(bridges, 300_000)
    first.write_programme(path := tmp_path / "programme.xlsx")
    second = run_plan(bridges, 300_000, actions=path, projects=path)
    assert sorted(list_works(second)) == sorted(list_works(first))
    assert second.benefit == pytest.approx(first.benefit)
    assert all(work["reason"].startswith("Committed") for work in second.works)


@pytest.mark.parametrize("change", [{"defect_level": None}, {}])
def test_plan_works_with_nothing_to_fund_gives_empty_programme(change):
    result = run_plan(create_bridges(change), 1e6 * len(change))
    assert (result.works, result.benefit, result.gap) == ([], 0, 0)


def test_plan_works_tied_classes_give_the_higher_as_classify_does(tmp_path):
    # The only unknown has two equally probable values.
    tables = tmp_path / "tables.json"
    tables.write_text('{"facts": [{"name": "continuous", "assumed": [0.5, 0.5]}]}')
    facts = dict.fromkeys(("irregular", "strategic", "pedestrians", "alternative_routes"), "No")
    facts |= {"topography": "T1", "obstacle": "River"}
    levels = ("L", "M-L", "M", "M-H")
    bridges = create_bridges(*({**facts, "defect_level": level} for level in levels))
    expected = classify(bridges, tables=tables)
    assert 0.5 in np.round(expected["cer_p_m"], 9)
    programme = run_plan(bridges, tables=tables).programme
    assert (programme.classes + 1).tolist() == list(expected["cer_level"])
