import shutil
from pathlib import Path

import pytest

pytest.importorskip("qgis.core")

import build_zip
import harness
import numpy as np
from qgis.core import QgsProject, edit

from bridge_risk.model.common.progress import SILENT
from bridge_risk.model.explanation.what_if import list_scenario_options, predict_scenario
from bridge_risk.model.inference.model_file import get_builtin_model
from bridge_risk.model.schema.result_fields import PROBABILITY_FIELDS
from bridge_risk.model.schema.risks import RISKS
from bridge_risk.processing.framework.context import resolve_input
from bridge_risk.processing.gui.dock.project_inputs import ProjectInputs
from bridge_risk.processing.gui.dock.session import PanelSession
from bridge_risk.processing.sources.inputs import open_source
from bridge_risk.processing.sources.results_snapshot import ResultsSnapshot


def test_panel_edit_removal_closing_and_reload_during_tasks_survives(qgis, tmp_path):
    if not shutil.which("xvfb-run"):
        pytest.skip("xvfb-run is not installed")
    build_zip.build_archive(tmp_path / "bridge_risk.zip")
    tour = Path(__file__).with_name("panel_tour.py")
    process = harness.run_desktop_script(tmp_path, tour, TOUR_DIRECTORY=str(tmp_path))
    assert (tmp_path / "errors").exists(), process.stdout + process.stderr
    assert (tmp_path / "errors").read_text() == ""


@pytest.fixture(scope="module")
def classified_layer(qgis):
    sample = harness.run("sample", OUTPUT="memory:")["OUTPUT"]
    sample.setSubsetString("$id % 30 = 0")
    return harness.run("classify", INPUT=sample, OUTPUT="memory:")["OUTPUT"]


@pytest.mark.parametrize(
    ("name", "option_index", "text"),
    [
        ("defect_level", -1, "H"),
        ("defect_level", 0, "L"),
        ("seismic_design", -1, "Yes"),
        ("adt", 0, "<=10000"),
        ("adt", -1, ">=25000"),
        ("adtt_per_lane", -1, ">=700"),
        ("pga", 0, "<0.05"),
        ("pga", -1, ">=0.25"),
    ],
)
def test_predict_scenario_any_bridge_equals_classify_scenario(
    classified_layer, name, option_index, text
):
    snapshot = ResultsSnapshot(open_source(resolve_input(classified_layer)), SILENT)
    models = [get_builtin_model(), get_builtin_model().with_risk(RISKS["structural"])]
    unknown_bridge = (
        snapshot.read_feature(next(classified_layer.getFeatures()))
        .attributes["cer"]
        .clear_attributes([name])
    )
    value = list(list_scenario_options(models, unknown_bridge)[name].values())[option_index]
    overrides = {name.upper(): text, "PREFIX": "new"}
    scenario = harness.run("classify", INPUT=classified_layer, OUTPUT="memory:", **overrides)
    features = list(scenario["OUTPUT"].getFeatures())
    assert {"recorded", "estimated"} <= {feature["cer_source"] for feature in features}
    for feature in features:
        bridge = snapshot.read_feature(feature).attributes["cer"]
        (actual,) = predict_scenario(models[:1], bridge, {name: value})
        expected = [feature[f"new_{field}"] for field in PROBABILITY_FIELDS]
        np.testing.assert_allclose(actual, expected, atol=1e-6)


def test_project_inputs_moved_project_finds_its_files_unchanged(qgis, tmp_path):
    directory = tmp_path / "before"
    directory.mkdir()
    (directory / "census.csv").write_text("code\n1\n")
    paths = {"INPUT": "census.csv", "OUTPUT_DIRECTORY": "results"}
    inputs = ProjectInputs({name: str(directory / path) for name, path in paths.items()})
    inputs.last_run = {"checksum": inputs.compute_checksum()}
    (directory / "results").mkdir()
    project = QgsProject()
    project.setFileName(str(directory / "project.qgs"))
    inputs.write_entry(project)
    assert project.write()
    moved = directory.rename(tmp_path / "after")
    assert project.read(str(moved / "project.qgs"))
    inputs = ProjectInputs.read_entry(project)
    assert inputs.parameters == {name: str(moved / path) for name, path in paths.items()}
    assert not inputs.has_changed
    (moved / "census.csv").write_text("code\n1\n2\n")
    assert inputs.has_changed


def test_panel_session_memory_inventory_edited_or_removed_is_out_of_date(qgis):
    project = QgsProject.instance()
    layer = harness.run("sample", OUTPUT="memory:")["OUTPUT"]
    project.addMapLayer(layer)
    session = PanelSession(None)
    try:
        session.set_parameters(INPUT=layer.id())
        session.inputs.last_run = {"checksum": session.inputs.compute_checksum()}
        assert not session.inputs.has_changed and not session.inputs.list_missing_sources()
        with edit(layer):
            layer.changeAttributeValue(1, layer.fields().indexOf("pga"), 0.01)
        assert session.inputs.has_changed
        layer_id = layer.id()
        project.removeMapLayer(layer_id)
        assert session.inputs.list_missing_sources() == [layer_id]
    finally:
        session.close()
        project.clear()
