"""Files in the formats that release 0.3.0 introduced open completely."""

import re
import shutil
import zipfile
from datetime import date

import pytest
from harness import ROOT, run
from layers import read_rows

from bridge_risk.model.reports.results_directory import find_previous_run

pytestmark = pytest.mark.usefixtures("qgis")


@pytest.fixture
def release_directory(tmp_path):
    """Copy the fixtures, since QGIS may write to a GeoPackage that it opens."""
    return shutil.copytree(ROOT / "tests" / "fixtures" / "release_0_3", tmp_path / "release")


@pytest.fixture
def bridge_source(release_directory):
    return f"{release_directory}/results/2026-01-15/bridges.gpkg|layername=bridges"


def test_classify_with_format_3_model_and_version_2_setup_matches_release(release_directory):
    results = run(
        "classify",
        INPUT=release_directory / "census.csv",
        SETUP=release_directory / "setup.json",
        MODEL=release_directory / "model.json",
        RISKS=["seismic", "structural"],
        OUTPUT="memory:",
    )
    rows = read_rows(results["OUTPUT"])
    expected_rows = read_rows(release_directory / "model_results.csv")
    assert len(rows) == len(expected_rows) == 4
    for field in (f"{p}_p_{c}" for p in ("cer", "csr") for c in ("l", "ml", "m", "mh", "h")):
        expected = [float(row[field]) for row in expected_rows]
        assert [row[field] for row in rows] == pytest.approx(expected, abs=2e-4), field


def test_check_released_layer_reads_stored_value_map(bridge_source):
    rows = read_rows(run("check", INPUT=bridge_source, OUTPUT="memory:")["OUTPUT"])
    assert [row["deck_material"] for row in rows] == ["Masonry", "RC", "PRC", "Masonry"]


def test_prioritise_released_layer_accepts_checksums_and_roles(bridge_source):
    results = run(
        "prioritise",
        INPUT=bridge_source,
        PREFIX="top",
        VISITS=["first", "due"],
        AS_OF="2026-06-30",
        OUTPUT="memory:",
    )
    rows = sorted(read_rows(results["OUTPUT"]), key=lambda row: row["top_visit"])
    assert [row["RIF"] for row in rows] == ["001", "002", "003", "004"]  # by road and kilometre


def test_addinspections_released_kit_keeps_defects_works_and_rule(bridge_source, release_directory):
    results = run(
        "addinspections",
        INPUT=bridge_source,
        INSPECTIONS=[str(release_directory / "field_kit" / "inspections.gpkg")],
        AS_OF="2026-06-30",
        OUTPUT="memory:",
        DEFECTS="memory:",
    )
    rows = read_rows(results["OUTPUT"])
    # The stored rule gives H from G = 3, and the rehabilitation of 003 leaves M-L.
    assert [row["defect_level"] for row in rows] == ["H", "M-L", "M-L", "H"]
    assert "Niccolò" in rows[0]["insp_notes"]
    assert "DCIM/spalla.jpg" in rows[3]["insp_notes"]
    assert rows[2]["works_log"].startswith("2025-06-15 rehabilitate")
    remarks = {row["defect"]: row["remarks"] for row in read_rows(results["DEFECTS"])}
    assert sorted(remarks) == ["Fessure", "Lesioni", "Macchie", "Scalzamento"]
    assert remarks["Fessure"] == "Più ampie a valle"


def fill_register(source, path, answers):
    """Copy the workbook `source` to `path`, with `answers` in the blank cells of its questions."""
    with zipfile.ZipFile(source) as original, zipfile.ZipFile(path, "w") as filled:
        for name in original.namelist():
            xml = original.read(name).decode()
            for cell, text in answers.items() if name.endswith("sheet2.xml") else ():
                content = f'<c r="{cell}" t="inlineStr"><is><t>{text}</t></is></c>'
                xml, count = re.subn(rf'<c r="{cell}" s="\d+"/>', content, xml)
                assert count == 1
            filled.writestr(name, xml)


def test_addinspections_released_register_adds_answers(bridge_source, release_directory):
    answers = {"D2": 1200, "G3": "Railway", "Q4": "Yes", "E5": 1935}
    answers |= {"U5": "Medium-high", "V5": "09/04/2026"}
    filled = release_directory / "filled.xlsx"
    fill_register(release_directory / "register.xlsx", filled, answers)
    results = run(
        "addinspections",
        INPUT=bridge_source,
        INSPECTIONS=[str(filled)],
        OUTPUT="memory:",
        PROBLEMS="memory:",
    )
    assert not read_rows(results["PROBLEMS"])
    assert [row["insp_count"] for row in read_rows(results["OUTPUT"])] == [1] * 4
    rows = read_rows(run("check", INPUT=results["OUTPUT"], OUTPUT="memory:")["OUTPUT"])
    assert (rows[0]["adt"], rows[1]["obstacle"], rows[2]["gerber"]) == (1200, "Railway", "Yes")
    assert [row["year_built"] for row in rows] == [1941, 1976, 1968, 1935]
    assert [row["defect_level"] for row in rows] == ["H", "M-L", "M-L", "M-H"]
    assert read_rows(results["OUTPUT"])[3]["insp_log"].startswith("2026-04-09")


def test_planworks_released_programme_as_projects_keeps_works(bridge_source, release_directory):
    results = run(
        "planworks",
        INPUT=bridge_source,
        RISK="highest",
        AS_OF="2026-01-15",
        BUDGET=500_000,
        UNIT_COST=2500,
        PROJECTS=str(release_directory / "results" / "2026-01-15" / "works.xlsx"),
        OUTPUT="memory:",
    )
    expected = [(row["wrk_action"], row["wrk_year"]) for row in read_rows(bridge_source)]
    assert any(action for action, _ in expected)
    actual = [(row["wrk_action"], row["wrk_year"]) for row in read_rows(results["OUTPUT"])]
    assert actual == expected


def test_compare_released_results_directory_gives_its_classes(bridge_source, release_directory):
    previous_run = find_previous_run(release_directory / "results", date(2027, 1, 15))
    classified = run(
        "classify",
        INPUT=release_directory / "census.csv",
        SETUP=release_directory / "setup.json",
        OUTPUT="memory:",
    )["OUTPUT"]
    results = run("compare", INPUT=classified, PREVIOUS=previous_run.layer_source, OUTPUT="memory:")
    expected = [row["cer_class"] for row in read_rows(bridge_source)]
    assert [row["cer_was"] for row in read_rows(results["OUTPUT"])] == expected
