import pytest
from classified_layers import list_legend_labels
from harness import run
from layers import BRIDGE, LogFeedback, make_layer, read_rows
from qgis.core import QgsProcessingException

pytestmark = pytest.mark.usefixtures("qgis")
# By the tables: hazard M, exposure M-L, vulnerability M, and so class M.
KNOWN = {
    **BRIDGE,
    "continuous": "Yes",
    "strategic": "No",
    "pedestrians": "No",
    "soil": "A",
    "topography": "T1",
    "irregular": "No",
    "defect_level": "M",
}


def classify_layer(bridges, **overrides):
    layer = make_layer(bridges) if isinstance(bridges, list) else bridges
    return run("classify", INPUT=layer, OUTPUT="memory:", **overrides)["OUTPUT"]


def test_compare_previous_layer_reports_changed_input():
    before = [{"id": code, **KNOWN} for code in ("01", "02", "03", "04", "gone")]
    after = [
        {"id": "04", **KNOWN, "adtt": 250},
        {"id": "1", **KNOWN, "defect_level": "H", "adtt": 250},
        {"id": "02", **KNOWN, "recorded_class": "L", "defect_level": "L"},
        {"id": "03", **KNOWN, "pga": None},
        {"id": "new", **KNOWN},
    ]
    log = LogFeedback()
    results = run(
        "compare",
        log,
        INPUT=classify_layer(after),
        PREVIOUS=classify_layer(before),
        OUTPUT="memory:",
    )
    rows = read_rows(results["OUTPUT"])
    assert [(row["cer_was"], row["cer_class"], row["cer_change"]) for row in rows] == [
        ("M", "M", 0),
        ("M", "H", 2),
        ("M", "L", -2),
        ("M", None, None),
        (None, "M", None),
    ]
    causes = [row["cer_cause"] for row in rows]
    assert causes[:3] == [None, "Defect level: Medium → High", "Recorded class: unknown → Low"]
    assert causes[3].endswith("0.12 g → unknown") and causes[4] == "Not in the earlier layer"
    assert (results["RAISED"], results["LOWERED"]) == (1, 1)
    assert "only in the earlier layer: 1 (gone)" in log.text
    assert all(len(labels) == 1 for labels in list_legend_labels(results["OUTPUT"]))


def test_compare_no_common_code_raises():
    first, second = (classify_layer([{"id": code, **BRIDGE}]) for code in "AB")
    with pytest.raises(QgsProcessingException, match="No code of INPUT"):
        run("compare", INPUT=first, PREVIOUS=second, OUTPUT="memory:")


def test_compare_retrofit_changes_recorded_bridge_with_known_facts():
    # Vulnerability H gives H. Designed for earthquakes, it is M-H, which gives M.
    weak = {**KNOWN, "irregular": "Yes", "defect_level": "M-H"}
    bridges = [
        weak,
        {**weak, "recorded_class": "H"},
        {**weak, "recorded_class": "L"},
        {**BRIDGE, "recorded_class": "H"},
    ]
    scenario = classify_layer(classify_layer(bridges), SEISMIC_DESIGN="Yes", PREFIX="new")
    output = run("compare", INPUT=scenario, OUTPUT="memory:")["OUTPUT"]
    assert [row["cer_change"] for row in read_rows(output)] == [-2, -2, None, None]
    assert all(len(labels) == 1 for labels in list_legend_labels(output))


@pytest.mark.parametrize("risks", [None, ["structural"]])
def test_compare_previous_layer_without_results_names_previous(risks):
    census = [{"id": "A", **KNOWN}]
    previous = classify_layer(census, RISKS=risks) if risks else make_layer(census)
    with pytest.raises(QgsProcessingException, match="PREVIOUS: The layer has no field 'cer_"):
        run("compare", INPUT=classify_layer(census), PREVIOUS=previous, OUTPUT="memory:")
