"""The `planworks` algorithm."""

import harness
import pytest
from qgis.core import QgsVectorLayer, edit

CENSUS = """Codice;Nome;Lunghezza totale;Larghezza impalcato;Luce massima;Numero campate;\
Materiale;Anno di costruzione;PGA;Livello di difettosità;Costo di sostituzione
P1;<b>Ponte</b>;40;9,5;20;2;c.a.;1965;0,12;Alto;
P2;Viadotto;900;12;30;30;c.a.p.;1970;0,12;Alto;25.000.000,00
P3;Mai visto;30;8;15;2;c.a.;1950;0,26;;
"""


def list_rows(path):
    return list(QgsVectorLayer(str(path)).getFeatures())


def test_planworks_on_italian_table_writes_every_output(tmp_path):
    pytest.importorskip("jinja2")
    (tmp_path / "census.csv").write_text(CENSUS, encoding="cp1252")
    (tmp_path / "projects.csv").write_text("Codice;Intervento;Importo\nP1;sostituzione;150.000\n")
    classified = harness.run("classify", INPUT=tmp_path / "census.csv", OUTPUT=tmp_path / "c.gpkg")
    results = harness.run(
        "planworks",
        INPUT=classified["OUTPUT"],
        AS_OF="2026-05-01",
        BUDGET=600_000,
        UNIT_COST=2000,
        REPLACEMENT_COST="Costo di sostituzione",
        PROJECTS=tmp_path / "projects.csv",
        OUTPUT=tmp_path / "works.gpkg",
        PROGRAMME=tmp_path / "works.xlsx",
        REPORT=tmp_path / "works.html",
    )
    rows = list_rows(results["OUTPUT"])
    assert [row["wrk_status"] for row in rows] == ["funded", "unfunded_h", "inspect"]
    assert [rows[0][f"wrk_{name}"] for name in ("action", "year", "cost")] == [
        "replace",
        2026,
        150e3,
    ]
    assert results["BENEFIT"] >= results["BASELINE_BENEFIT"] > 0
    report = (tmp_path / "works.html").read_text(encoding="utf-8")
    assert "150\u202f000 euro takes 1 bridge out of class H." in report
    assert "<b>Ponte" not in report
    assert "P2 – Viadotto" in report


WORKS_CENSUS = """Codice;Lunghezza totale;Larghezza impalcato;Luce massima;Numero campate;\
Materiale;Anno di costruzione;PGA;Livello di difettosità;CdA sismica;Ultima ispezione
P1;40;9;20;2;c.a.;1965;0,12;Alto;Alta;10/03/2022
P2;40;9;20;2;c.a.;1965;0,12;;Alta;10/03/2022
P3;40;9;20;2;c.a.;1965;0,12;Medio-Alto;;10/03/2022
P4;40;9;20;2;c.a.;1965;0,12;Alto;Alta;10/03/2022
P5;40;9;20;2;c.a.;1965;0,12;Alto;Alta;10/03/2022
"""
WORKS = """Codice;Intervento;Data fine lavori;Importo
P1;Sostituzione;15/06/2024;1.000.000
P2;Risanamento;15/06/2024;
P3;Riparazione;2024;
P3;Adeguamento sismico;01/02/2025;
P4;Verniciatura;15/06/2024;
P5;Riparazione;15/06/2031;
"""


def merge_tables(directory, name, census, *texts, as_of="2025-06-01"):
    """Merge the tables `texts` into `census`. Return the results and the classified rows."""
    paths = [directory / f"{name}_{index}.csv" for index in range(len(texts))]
    for path, text in zip(paths, texts):
        path.write_text(text, encoding="utf-8")
    results = harness.run(
        "addinspections",
        INPUT=census,
        INSPECTIONS=list(map(str, paths)),
        AS_OF=as_of,
        OUTPUT=directory / f"{name}.gpkg",
        PROBLEMS=directory / f"{name}_problems.gpkg",
    )
    classified = directory / f"{name}_classified.gpkg"
    harness.run("classify", INPUT=results["OUTPUT"], OUTPUT=classified)
    return results, list_rows(classified)


def test_addinspections_with_finished_works_applies_effects_that_hold_a_year_later(tmp_path):
    (census := tmp_path / "census.csv").write_text(WORKS_CENSUS, encoding="utf-8")
    results, rows = merge_tables(tmp_path, "first", census, WORKS)
    assert [row["defect_level"] for row in rows] == ["L", "L or M-L", "M", "H", "H"]
    assert (rows[0]["year_built"], rows[2]["seismic_design"]) == ("2024", "Yes")
    assert [row["cer_class"] == "H" for row in rows] == [False, False, False, True, True]
    assert [row["cer_audit"] for row in rows[:2]] == ["superseded"] * 2
    assert results["INSPECTED"] == 0
    problems = {row["code"]: row["problem"] for row in list_rows(results["PROBLEMS"])}
    assert (problems["P4"], problems["P5"]) == ("unreadable_value", "future_date")

    # The same works again, a later inspection, and one from before the repair.
    visits = "Codice;Data;Livello di difettosità\nP1;01/03/2026;Basso\nP3;01/03/2023;Alto\n"
    previous = tmp_path / "first_classified.gpkg"
    _, later = merge_tables(tmp_path, "second", previous, WORKS, visits, as_of="2026-06-01")
    assert [row["defect_level"] for row in later] == ["L", "L or M-L", "M-H", "H", "H"]
    for name in ("works_log", "cer_class"):
        assert [row[name] for row in later[:2]] == [row[name] for row in rows[:2]]
    options = {"AS_OF": "2026-06-01", "INPUT": tmp_path / "second_classified.gpkg"}
    assert harness.run("forecastrisk", OUTPUT="memory:", **options)["PAIRS"] == 1
    plan = harness.run(
        "planworks", BUDGET=3e5, YEARS=1, UNIT_COST=1000, OUTPUT="memory:", **options
    )
    statuses = [row["wrk_status"] for row in plan["OUTPUT"].getFeatures()]
    assert statuses[:2] == ["unfunded"] * 2
    assert "funded" in statuses[3:]


def test_planworks_and_schedule_after_works_on_uninspected_bridge_await_inspection(tmp_path):
    header = "Codice;Lunghezza totale;Larghezza impalcato;Luce massima;Materiale;PGA;Difettosità"
    levels = ["", "", "", "", "Alto", "", "", ""]
    lines = [f"P{row};40;9;20;c.a.;0,26;{level}" for row, level in enumerate(levels)]
    (census := tmp_path / "census.csv").write_text("\n".join([header, *lines]), encoding="utf-8")
    actions = ["Riparazione", "Risanamento", "Sostituzione", *["Riparazione"] * 5]
    works = [f"P{row};{action};15/06/2024" for row, action in enumerate(actions)]
    works = "\n".join(["Codice;Intervento;Data", *works, "P3;Risanamento;01/02/2025"])
    visits = "Codice;Data;Livello di difettosità\nP5;01/03/2023;Alto\nP6;01/03/2025;Alto\n"
    results, _ = merge_tables(tmp_path, "merged", census, works, visits)
    merged = QgsVectorLayer(results["OUTPUT"])
    with edit(merged):  # a level that the user types later is a finding
        merged.changeAttributeValue(8, merged.fields().indexOf("defect_level"), "H")
    classified = harness.run("classify", INPUT=merged, OUTPUT="memory:")["OUTPUT"]
    options = {"AS_OF": "2025-06-01", "INPUT": classified, "OUTPUT": "memory:"}
    plan = harness.run("planworks", BUDGET=1e8, UNIT_COST=1000, **options)["OUTPUT"]
    statuses = [row["wrk_status"] for row in plan.getFeatures()]
    assert set(statuses[:4]) <= {"inspect", "uninspected"}
    assert statuses[4:] == ["funded"] * 4
    states = [
        row["due_state"] for row in harness.run("schedule", **options)["OUTPUT"].getFeatures()
    ]
    assert [state == "never" for state in states] == [True] * 4 + [False] * 4
