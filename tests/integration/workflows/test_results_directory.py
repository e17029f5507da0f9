import shutil
import sys
from pathlib import Path

import pytest
from file_locking import lock_open_files
from harness import run
from layers import BRIDGE, LogFeedback, make_layer, read_rows, snapshot_directory
from pdf_text import normalize_text, read_pdf_pages
from qgis.core import (
    QgsApplication,
    QgsProcessingAlgRunnerTask,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProject,
)
from qgis.gui import QgsAttributeForm, QgsGui
from qgis.PyQt.QtCore import QEventLoop, QTimer
from qgis.PyQt.QtWidgets import QLabel, QTabWidget

from bridge_risk.model.schema.display_labels import get_value_label
from bridge_risk.processing.styles.results_layer import open_results_layer

pytestmark = pytest.mark.usefixtures("qgis")
MARKUP_NAME = "<b>Rio & [% 1 %]"


def make_census(kind="Point"):
    rows = [{**BRIDGE, "code": f"P{index}", "name": MARKUP_NAME, "cost": 1e6} for index in range(4)]
    return make_layer(rows, kind)


def make_inspection(day, level):
    return make_layer([{"code": "P1", "date": day, "defect_level": level}], "None")


def list_files(results):
    return {path.name for path in Path(results["RUN_DIRECTORY"]).iterdir()}


@pytest.fixture(scope="module")
def two_years(tmp_path_factory, qgis):
    root = tmp_path_factory.mktemp("results") / "città"
    inputs = {"INPUT": make_census(), "BUDGET": 2, "OUTPUT_DIRECTORY": root}
    tables = [make_inspection("2025-05-01", "L"), make_inspection("2026-05-01", "H")]
    with lock_open_files(root):
        first = run("updateeverything", INSPECTIONS=tables[:1], AS_OF="2025-06-01", **inputs)
        snapshot = snapshot_directory(Path(first["RUN_DIRECTORY"]))
        works = {"WORKS_BUDGET": 2e6, "REPLACEMENT_COST": "cost"}
        second = run("updateeverything", INSPECTIONS=tables, AS_OF="2026-06-01", **works, **inputs)
    return first, snapshot, second


def test_updateeverything_second_year_retains_and_compares_with_first(two_years):
    first, snapshot, second = two_years
    root = Path(second["OUTPUT_DIRECTORY"])
    assert sorted(path.name for path in root.iterdir()) == ["2025-06-01", "2026-06-01"]
    assert snapshot_directory(root / "2025-06-01") == snapshot
    assert list_files(second) - list_files(first) == {"works.xlsx", "works.html"}
    before, after = read_rows(first["OUTPUT"]), read_rows(second["OUTPUT"])
    assert [row["top_was"] for row in after] == [row["top_class"] for row in before]
    assert before[1]["top_class"] != after[1]["top_class"] == "H"
    assert [bool(row["wrk_action"]) for row in after] == [False, True, False, False]
    assert all(row["fut_class"] and row["due_state"] and row["top_plan"] for row in after)


def test_updateeverything_report_has_four_pages_with_layer_figures(two_years):
    pages = read_pdf_pages(two_years[2]["REPORT"])
    expected = (
        "Bridges never inspected: 3.",
        "Bridges in a higher class: 1. In a lower class: 0.",
        "Bridges with planned works: 1,",
        "not the statutory class",
    )
    assert len(pages) == len(expected)
    assert all(normalize_text(text) in page for text, page in zip(expected, pages))
    assert normalize_text(MARKUP_NAME) in pages[1]
    assert normalize_text("own bridges (pairs: 1) adjust those rates") in pages[3]


def test_open_results_layer_has_distinct_styles_with_tabbed_form(two_years):
    layer = open_results_layer(Path(two_years[2]["RUN_DIRECTORY"]))
    manager = layer.styleManager()
    assert manager.currentStyle() == "Class"
    assert {"Probability of High", "Visits", "Due dates", "Works"} < set(manager.styles())
    renderers = set()
    for name in manager.styles():
        manager.setCurrentStyle(name)
        renderers.add(layer.renderer().dump())
        config = layer.editFormConfig()
        # From QGIS 3.30 the class is a text element, which is named by its label.
        first_names = ("top_class", layer.fields().field("top_class").alias())
        assert config.tabs()[0].children()[0].name() in first_names
    assert len(renderers) == len(manager.styles())
    assert layer.editorWidgetSetup(layer.fields().indexOf("top_stamp")).type() == "Hidden"
    bridge_fields = [element.name() for element in config.tabs()[-1].children()]
    assert "code" in bridge_fields and "fid" not in bridge_fields
    feature = next(layer.getFeatures())
    if not QgsGui.editorWidgetRegistry().factories():
        QgsGui.editorWidgetRegistry().initEditors()
    form = QgsAttributeForm(layer, feature)
    assert form.findChild(QTabWidget).tabText(0) == "Classes"
    if hasattr(sys.modules["qgis.core"], "QgsAttributeEditorTextElement"):
        texts = [label.text() for label in form.findChildren(QLabel)]
        assert f"{feature['top_p_mh']:.0%}" in texts
        assert get_value_label(feature["top_class"]) in texts


def test_updateeverything_own_output_as_input_drops_outdated_works(two_years, tmp_path):
    results = run(
        "updateeverything",
        INPUT=two_years[2]["OUTPUT"],
        AS_OF="2027-06-01",
        OUTPUT_DIRECTORY=tmp_path,
    )
    row = read_rows(results["OUTPUT"])[1]
    assert row["insp_count"] == 2 and not {"wrk_action", "top_was"} & row.keys()


def test_updateeverything_without_earlier_tables_warns_in_summary(two_years, tmp_path):
    shutil.copytree(two_years[2]["RUN_DIRECTORY"], tmp_path / "2026-06-01")
    inputs = {"INPUT": make_census("None"), "AS_OF": "2027-06-01", "OUTPUT_DIRECTORY": tmp_path}
    assert "had 2 inspections, and these have 0" in run("updateeverything", **inputs)["SUMMARY"]


def test_updateeverything_missing_packages_and_positions_are_reported(tmp_path, monkeypatch):
    packages = {"scipy", "matplotlib", "jinja2"}
    for module in {*packages, *sys.modules}:
        if module.partition(".")[0] in packages:
            monkeypatch.setitem(sys.modules, module, None)
    results = run("updateeverything", INPUT=make_census("None"), OUTPUT_DIRECTORY=tmp_path)
    expected = {"bridges.gpkg", "report.pdf", "visits.xlsx", "calendar.xlsx", "log.txt"}
    assert list_files(results) == expected
    assert "Left out: map.pdf" in results["SUMMARY"] and "jinja2" in results["SUMMARY"]


def test_updateeverything_failure_or_cancellation_leaves_directory_empty(tmp_path):
    inputs = {"INPUT": make_census(), "OUTPUT_DIRECTORY": tmp_path}
    with pytest.raises(QgsProcessingException, match="REPLACEMENT_COST"):
        run("updateeverything", WORKS_BUDGET=1e6, UNIT_COST=2000, **inputs)
    feedback = LogFeedback()
    feedback.progressChanged.connect(lambda percent: percent > 90 and feedback.cancel())
    assert not run("updateeverything", feedback, **inputs)
    assert not list(tmp_path.iterdir())


def test_updateeverything_in_task_loads_one_layer(tmp_path):
    algorithm = QgsApplication.processingRegistry().algorithmById("bridgerisk:updateeverything")
    project, context, feedback = QgsProject(), QgsProcessingContext(), LogFeedback()
    context.setProject(project)
    parameters = {"INPUT": make_census(), "OUTPUT_DIRECTORY": str(tmp_path)}
    task = QgsProcessingAlgRunnerTask(algorithm, parameters, context, feedback)
    loop, outcomes = QEventLoop(), []
    task.executed.connect(lambda is_successful, results: (outcomes.append(results), loop.quit()))
    QTimer.singleShot(60_000, loop.quit)
    QgsApplication.taskManager().addTask(task)
    loop.exec()
    assert {"map.pdf", "report.pdf"} < list_files(outcomes[0])
    (layer_id,) = context.layersToLoadOnCompletion()
    assert "Visits" in context.getMapLayer(layer_id).styleManager().styles()


def test_updateeverything_summary_with_unvisited_rows_counts_only_real_problems(tmp_path):
    rows = [
        {"code": "P0", "date": "2025-05-01", "defect_level": "M"},
        {"code": "P1", "date": None, "defect_level": None},
        {"code": "X9", "date": "2025-05-01", "defect_level": "M"},
    ]
    inputs = {"INPUT": make_census("None"), "INSPECTIONS": [make_layer(rows, "None")]}
    results = run("updateeverything", OUTPUT_DIRECTORY=tmp_path, **inputs)
    problems = read_rows(results["OUTPUT"].replace("layername=bridges", "layername=problems"))
    assert sorted(row["problem"] for row in problems) == ["not_visited", "unmatched_code"]
    assert "Problems in the inspections: 1." in results["SUMMARY"]
