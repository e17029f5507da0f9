"""Algorithms that read results raise on stale ones; `classify` recomputes or drops them."""

import json
from datetime import date

import pytest

pytest.importorskip("qgis.core")

from classified_layers import make_shape_layer
from harness import run
from layers import BRIDGE, LogFeedback, make_layer, read_rows, run_for_output
from qgis.core import QgsProcessingContext, QgsProcessingException

from bridge_risk.model.common.progress import SILENT
from bridge_risk.processing.framework.context import TaskContext, resolve_input
from bridge_risk.processing.sources.inputs import open_source
from bridge_risk.processing.sources.result_validation import ResultScan, scan_results

pytestmark = pytest.mark.usefixtures("qgis")
STALE = "changed since they were classified: 1, such as P1"
ALL_RISKS = ["seismic", "structural", "highest"]


def make_census(**values):
    rows = [{"code": f"P{n}", **BRIDGE, "defect_level": "L", **values} for n in range(40)]
    return make_layer(rows)


def edit_cell(layer, name, value, row=1):
    feature_id = list(layer.getFeatures())[row].id()
    layer.dataProvider().changeAttributeValues({feature_id: {layer.fields().indexOf(name): value}})
    return layer


def add_defect(layer, directory, level="Alto"):
    table = directory / "inspections.csv"
    table.write_text(f"Codice;Data ispezione;Difettosità\nP1;06/05/2026;{level}\n", "utf-8")
    return run_for_output("addinspections", layer, INSPECTIONS=[str(table)])


def drop_metadata(layer):
    return run_for_output("native:extractbyexpression", layer, EXPRESSION="1")


def build_parameters(algorithm, directory):
    area = make_shape_layer("Polygon", ["POLYGON((12 41, 14 41, 14 43, 12 43, 12 41))"])
    road = make_shape_layer("LineString", ["LINESTRING(12.9 42, 13.1 42)"])
    return {
        "riskmap": {"OUTPUT": directory / "map.png"},
        "bridgesheets": {"OUTPUT": directory / "sheets.pdf"},
        "fieldkit": {"OUTPUT": directory / "kit.gpkg"},
        "summarisebyarea": {"AREAS": area, "OUTPUT": "memory:"},
        "summarisebyroad": {"ROADS": road, "OUTPUT": "memory:"},
        "summarisebyfield": {"FIELD": "obstacle", "OUTPUT": "memory:"},
        "compare": {"PREVIOUS": run_for_output("classify", make_census()), "OUTPUT": "memory:"},
        "style": {},
    }.get(algorithm, {"OUTPUT": "memory:"})


READERS = [
    *("riskmap", "bridgesheets", "fieldkit", "summarisebyarea", "summarisebyroad"),
    *("summarisebyfield", "compare", "style", "explain", "prioritise", "schedule", "hotspots"),
]


@pytest.mark.parametrize("algorithm", READERS)
def test_reader_after_new_finding_raises(algorithm, tmp_path):
    stale = add_defect(run_for_output("classify", make_census()), tmp_path)
    with pytest.raises(QgsProcessingException, match=STALE):
        run(algorithm, INPUT=stale, **build_parameters(algorithm, tmp_path))


def test_reader_after_date_alone_supersedes_record_raises(tmp_path):
    census = make_census(
        defect_level="H", recorded_class="M", **{"Ultima ispezione": date(2023, 5, 6)}
    )
    classified = run_for_output("classify", census)
    assert read_rows(classified)[1]["cer_audit"] == "conflict"
    with pytest.raises(QgsProcessingException, match=STALE):
        run_for_output("summarisebyfield", add_defect(classified, tmp_path), FIELD="obstacle")


def test_reader_after_rulebook_attribute_changes_raises(tmp_path):
    tables = tmp_path / "tables.json"
    document = {
        "attributes": [{"name": "depth"}],
        "steps": [{"name": "hole", "bands": "depth", "edges": ["> 1"], "gives": "L H"}],
        "risks": [{"name": "scour", "prefix": "sco", "title": "Scour", "last": "hole"}],
    }
    tables.write_text(json.dumps(document))
    layer = run_for_output("classify", make_census(depth=0.5), TABLES=tables)
    assert run("prioritise", INPUT=layer, PREFIX="sco", OUTPUT="memory:")["PLANNED"] == 0
    with pytest.raises(QgsProcessingException, match=STALE):
        run_for_output("prioritise", edit_cell(layer, "depth", 2.0), PREFIX="sco")


@pytest.mark.parametrize("algorithm", ["prioritise", "schedule"])
def test_plan_with_lost_setup_raises(algorithm):
    layer = drop_metadata(
        run_for_output("classify", make_census(defect_level=None, X="H"), DEFECT_LEVEL="X")
    )
    with pytest.raises(QgsProcessingException, match="no longer carries"):
        run_for_output(algorithm, layer)


def test_plan_with_lost_constant_raises_only_after_edit():
    rows = [
        {"code": f"P{n}", **BRIDGE, "max_span": 32.0 + n, "defect_level": None} for n in range(40)
    ]
    layer = drop_metadata(run_for_output("classify", make_layer(rows), SOIL="C"))
    assert run("prioritise", INPUT=layer, OUTPUT="memory:")["PLANNED"] == 40
    with pytest.raises(QgsProcessingException, match="no longer carries"):
        run_for_output("prioritise", edit_cell(layer, "defect_level", "H"))


def test_summary_with_lost_setup_raises_only_after_new_finding(tmp_path):
    layer = run_for_output("classify", make_census(), SOIL="D")
    log = LogFeedback()
    summary = run_for_output("summarisebyfield", drop_metadata(layer), log, FIELD="obstacle")
    assert len(read_rows(summary)) == 1 and "no longer says" in log.text
    with pytest.raises(QgsProcessingException, match="no longer carries"):
        run_for_output(
            "summarisebyfield", drop_metadata(add_defect(layer, tmp_path)), FIELD="obstacle"
        )


def test_classify_after_new_finding_renews_every_risk(tmp_path):
    layer = run_for_output(
        "prioritise", run_for_output("classify", make_census(), RISKS=ALL_RISKS), PREFIX="top"
    )
    row = read_rows(run_for_output("classify", add_defect(layer, tmp_path, "Alto")))[1]
    assert (row["csr_class"], row["top_class"]) == ("H", "H")
    assert "top_rank" not in row


def test_classify_after_new_finding_drops_scenario(tmp_path):
    layer = run_for_output(
        "classify", run_for_output("classify", make_census()), PREFIX="new", SOIL="D"
    )
    log = LogFeedback()
    row = read_rows(run_for_output("classify", add_defect(layer, tmp_path), log))[1]
    assert not [name for name in row if name.startswith("new_")]
    assert "left out of OUTPUT: new" in log.text


def test_classify_with_unchanged_data_retains_other_results():
    layer = run_for_output("explain", run_for_output("classify", make_census()))
    assert read_rows(run_for_output("classify", layer, RISKS=["structural"]))[0]["cer_why"]


def test_classify_with_other_parameters_renews_highest_class():
    layer = run_for_output("classify", make_census(), RISKS=ALL_RISKS)
    row = read_rows(run_for_output("classify", layer, DEFECT_LEVEL="H"))[0]
    assert (row["csr_class"], row["top_class"]) == ("H", "H")


def test_compare_with_edited_previous_layer_reports_unknown_cause():
    previous = edit_cell(run_for_output("classify", make_census()), "defect_level", "H")
    row = read_rows(
        run_for_output("compare", run_for_output("classify", previous), PREVIOUS=previous)
    )[1]
    assert row["cer_was"] == read_rows(previous)[1]["cer_class"]
    assert row["cer_cause"].startswith("Unknown")


def edit_abstract(layer, edit):
    metadata = layer.metadata()
    metadata.setAbstract(edit(metadata.abstract()))
    layer.setMetadata(metadata)
    return layer


@pytest.mark.parametrize(
    "edit",
    [
        lambda text: f"{text} checked in May",
        lambda text: f"Bridges of the province. {text}",
        lambda text: text.replace("\n", " [ok]\r\n"),
        lambda text: f"{text}\nBridge Risk setup: done in May",
    ],
)
def test_read_layer_metadata_with_added_text_retains_setup(edit):
    layer = edit_abstract(run_for_output("classify", make_census(), SOIL="D"), edit)
    assert (
        read_rows(run_for_output("classify", layer))[0]["cer_score"]
        == read_rows(layer)[0]["cer_score"]
    )


def test_read_layer_metadata_with_truncated_line_raises():
    layer = edit_abstract(run_for_output("classify", make_census()), lambda text: text[:-5])
    with pytest.raises(QgsProcessingException, match="abstract has been edited"):
        run_for_output("classify", layer)


def test_scan_results_prefixes_with_one_setup_share_a_reader():
    layer = run_for_output("classify", make_census(), RISKS=ALL_RISKS)
    layer = edit_cell(run_for_output("classify", layer, PREFIX="new", SOIL="D"), "spans", 9)
    source = open_source(resolve_input(layer, TaskContext(QgsProcessingContext())))
    prefixes = ["cer", "csr", "top", "new"]
    readers = ResultScan(source, prefixes, SILENT).readers
    assert readers["cer"] is readers["csr"] is readers["top"] is not readers["new"]
    for validator in scan_results(source, prefixes, SILENT).values():
        assert validator.comparison.is_stale.nonzero()[0].tolist() == [1]


def test_bridgesheets_with_only_another_prefix_stale_raises(tmp_path):
    layer = edit_cell(run_for_output("classify", make_census(), RISKS=ALL_RISKS), "csr_stamp", 1)
    with pytest.raises(QgsProcessingException, match=f"{STALE}.*'csr'"):
        run("bridgesheets", INPUT=layer, PREFIX="cer", OUTPUT=tmp_path / "sheets.pdf")
