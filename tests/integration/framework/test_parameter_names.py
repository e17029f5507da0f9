"""An unknown parameter name stops a run, however the run is started."""

import subprocess

import pytest

pytest.importorskip("qgis.core")

import harness
from harness import run
from layers import BRIDGE, LogFeedback, make_layer, make_numbered_bridges, read_rows
from qgis.core import (
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingModelAlgorithm,
    QgsProcessingModelChildAlgorithm,
    QgsProcessingModelChildParameterSource,
)

pytestmark = pytest.mark.usefixtures("qgis")


def build_model(**values):
    step = QgsProcessingModelChildAlgorithm("bridgerisk:sample")
    step.setDescription("First step")
    for name, value in values.items():
        step.addParameterSources(
            name, [QgsProcessingModelChildParameterSource.fromStaticValue(value)]
        )
    model = QgsProcessingModelAlgorithm("office")
    model.addChildAlgorithm(step)
    return model


def save_and_reload(model, path):
    assert model.toFile(str(path))
    loaded = QgsProcessingModelAlgorithm()
    assert loaded.fromFile(str(path))
    loaded.setSourceFilePath(str(path))
    return loaded


def run_directly(algorithm, parameters):
    """Run without `checkParameterValues`, as the batch dialog does. Return success and the log."""
    log = LogFeedback()
    _, succeeded = algorithm.run(parameters, QgsProcessingContext(), log)
    return succeeded, log.textLog()


@pytest.mark.parametrize(
    ("key", "name", "expected"),
    [
        ("classify", "MAXSPAN", "Did you mean MAX_SPAN?"),
        ("classify", "max_span", "Did you mean MAX_SPAN?"),
        ("retrofitscenario", "retrofit_change", "Did you mean compare:retrofit_change?"),
        ("train", "ZZZ", "Its parameters are: INPUT, "),
        ("train", "SEISMIC", ""),
    ],
)
def test_run_with_unknown_name_raises_and_suggests(key, name, expected):
    with pytest.raises(QgsProcessingException) as error:
        run(key, INPUT=make_numbered_bridges(1), **{name: 30})
    assert f"bridgerisk:{key} has no parameter '{name}'. {expected}" in str(error.value)


def test_run_directly_with_unknown_name_fails_for_all_algorithms(qgis):
    for algorithm in qgis.processingRegistry().providerById("bridgerisk").algorithms():
        succeeded, log = run_directly(algorithm, {"INPUTT": None})
        assert not succeeded and "no parameter 'INPUTT'" in log, algorithm.id()


def test_run_with_unknown_name_writes_no_output(tmp_path):
    with pytest.raises(QgsProcessingException):
        run("classify", INPUT=make_numbered_bridges(1), MAXSPAN=30, OUTPUT=tmp_path / "out.gpkg")
    assert not list(tmp_path.iterdir())


def test_model_file_with_unknown_name_fails_and_names_the_step(tmp_path):
    model = save_and_reload(build_model(INSPECTION_1="memory:"), tmp_path / "office.model3")
    succeeded, log = run_directly(model, {})
    assert not succeeded
    assert "Did you mean INSPECTIONS_1? Open the step 'First step'" in log


def test_project_model_with_unknown_name_fails(qgis):
    provider = qgis.processingRegistry().providerById("project")
    provider.add_model(build_model(SEISMIC=False))
    try:
        succeeded, log = run_directly(provider.algorithm("office"), {})
    finally:
        provider.clear()
    assert not succeeded and "no parameter 'SEISMIC'" in log


def test_model_file_with_removed_parameter_fails(tmp_path):
    model = save_and_reload(build_model(SEISMIC=True), tmp_path / "office.model3")
    succeeded, log = run_directly(model, {})
    assert not succeeded and "no parameter 'SEISMIC'" in log


def test_saved_copy_of_ready_model_succeeds(qgis, tmp_path):
    ready_model = qgis.processingRegistry().algorithmById("bridgerisk:retrofitscenario")
    model = save_and_reload(ready_model, tmp_path / "copy.model3")
    output = tmp_path / "change.gpkg"
    parameters = {"INPUT": make_numbered_bridges(2), "compare:retrofit_change": str(output)}
    assert run_directly(model, parameters)[0]
    assert len(read_rows(output)) == 2


def test_qgis_process_rejects_unknown_name_but_not_its_own_options(tmp_path):
    environment = harness.install_plugin(tmp_path / "qgis")
    command = [harness.find_executable("qgis_process"), "run", "bridgerisk:sample"]
    command += ["--distance_units=meters", "--area_units=m2", "--ellipsoid=EPSG:7030"]
    command += ["--OUTPUT=sample.gpkg", "--INSPECTION_1=first.csv"]
    result = subprocess.run(command, env=environment, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode != 0 and not (tmp_path / "sample.gpkg").exists()
    assert result.stderr.count("has no parameter") == 1
    assert "'INSPECTION_1'. Did you mean INSPECTIONS_1?" in result.stderr


@pytest.mark.parametrize(
    ("algorithm", "name"),
    [
        ("prioritise", "COST"),
        ("schedule", "FIELDS"),
        ("summarisebyfield", "FIELD"),
        ("train", "LABEL"),
    ],
)
def test_run_with_missing_field_names_its_parameter(qgis, tmp_path, algorithm, name):
    bridges = run("classify", INPUT=make_layer([BRIDGE]), OUTPUT="memory:")["OUTPUT"]
    outputs = (
        {"OUTPUT_MODEL": tmp_path / "a.json"} if algorithm == "train" else {"OUTPUT": "memory:"}
    )
    with pytest.raises(QgsProcessingException, match=f"{name}: There is no field 'absent'"):
        run(algorithm, INPUT=bridges, **{name: "absent"}, **outputs)
