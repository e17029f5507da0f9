import json
import subprocess
import sys

import harness
import pytest

pytest.importorskip("qgis.core")

REUSED_THREAD_SCRIPT = """
import os, harness, numpy
harness.load_package()
from bridge_risk.model.spatial.geocentric import convert_to_ecef
from qgis.PyQt.QtCore import QThreadPool

pool = QThreadPool()
pool.setMaxThreadCount(1)
for _ in range(5):
    done = []
    pool.start(lambda: done.append(convert_to_ecef(numpy.zeros((2, 2)))[0, 0]))
    while not done or pool.activeThreadCount():
        pass
    print(round(done[0]), flush=True)
os._exit(0)
"""

CONCURRENT_RUNS_SCRIPT = """
import os, sys, time, harness
from qgis.core import QgsProcessingAlgRunnerTask, QgsProcessingContext, QgsProcessingFeedback

application = harness.start_qgis()[0]
algorithm = application.processingRegistry().algorithmById("bridgerisk:classify")
parameters = {"INPUT": sys.argv[1], "OUTPUT": "memory:"}
counts = []
kept = []
for _ in range(10):
    runs = [(QgsProcessingContext(), QgsProcessingFeedback()) for _ in range(4)]
    tasks = [QgsProcessingAlgRunnerTask(algorithm, parameters, *run) for run in runs]
    kept += runs
    for task in tasks:
        task.executed.connect(lambda ok, found: counts.append(found.get("UNCLASSIFIED", -1)))
        application.taskManager().addTask(task)
    while len(counts) < len(kept):
        application.processEvents()
        time.sleep(0.002)
print(*counts, flush=True)
os._exit(0)
"""

PRINTING_SCRIPT = """
import json, os, sys, time, harness
from qgis.core import QgsProcessingAlgRunnerTask, QgsProcessingContext, QgsProcessingFeedback
from qgis.PyQt.QtCore import QEvent

application = harness.start_qgis()[0]
main_functions = set()
for key, parameters in json.loads(sys.argv[1]).items():
    algorithm = application.processingRegistry().algorithmById(f"bridgerisk:{key}")
    context, feedback, outcomes = QgsProcessingContext(), QgsProcessingFeedback(), []
    task = QgsProcessingAlgRunnerTask(algorithm, parameters, context, feedback)
    task.executed.connect(lambda succeeded, results: outcomes.append(succeeded))
    application.taskManager().addTask(task)
    sys.setprofile(lambda frame, *_: main_functions.add(frame.f_code.co_name))
    while not outcomes:
        application.processEvents()
        application.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        time.sleep(0.002)
    sys.setprofile(None)
    assert outcomes == [True], feedback.textLog()
print(*main_functions, flush=True)
os._exit(0)
"""


def run_script(script, *arguments):
    command = [sys.executable, "-c", script, *arguments]
    return subprocess.run(
        command, cwd=harness.ROOT / "scripts", capture_output=True, text=True, timeout=120
    )


def test_classify_concurrent_runs_on_one_geopackage_succeed(tmp_path):
    path = str(tmp_path / "bridges.gpkg")
    # Classified, since QGIS hangs while it reads a layer's metadata.
    harness.run("classify", INPUT=harness.run("sample", OUTPUT="memory:")["OUTPUT"], OUTPUT=path)
    process = run_script(CONCURRENT_RUNS_SCRIPT, path)
    isolated = harness.run("classify", INPUT=path, OUTPUT="memory:")
    assert process.stdout.split() == [str(isolated["UNCLASSIFIED"])] * 40, process.stderr


def test_convert_to_ecef_in_reused_qgis_thread_succeeds():
    process = run_script(REUSED_THREAD_SCRIPT)
    assert process.stdout.split() == ["6378137"] * 5, process.stderr


def test_printing_algorithms_in_task_leave_only_layouts_to_main_thread(tmp_path):
    census, bridges = str(tmp_path / "census.gpkg"), str(tmp_path / "bridges.gpkg")
    sample = harness.run("sample", OUTPUT="memory:")["OUTPUT"]
    sample.setSubsetString("id < '0004'")
    harness.run("classify", INPUT=sample, OUTPUT=census)
    harness.run("classify", INPUT=sample, OUTPUT=bridges)
    paths = {name: str(tmp_path / name) for name in ("map.png", "map.qgz", "sheets.pdf", "results")}
    inputs = {"INPUT": bridges, "BACKGROUND": [census]}
    runs = {
        "riskmap": {**inputs, "OUTPUT": paths["map.png"], "TEMPLATE": paths["map.qgz"], "DPI": 60},
        "bridgesheets": {**inputs, "OUTPUT": paths["sheets.pdf"]},
        "updateeverything": {"INPUT": census, "OUTPUT_DIRECTORY": paths["results"]},
    }
    process = run_script(PRINTING_SCRIPT, json.dumps(runs))
    assert process.returncode == 0, process.stderr
    assert "another thread" not in process.stderr and "different thread" not in process.stderr
    main_functions = set(process.stdout.split())
    assert {"add_map", "clone_background_layers"} <= main_functions
    data_functions = {"create_memory_layer", "place_tags", "reproject_points", "list_top_bridges"}
    text_functions = {"write_council_pdf", "render_body", "explain_classes"}
    assert not main_functions & (data_functions | text_functions)
    assert len([*tmp_path.glob("map.*"), *tmp_path.rglob("*.pdf")]) == 5
