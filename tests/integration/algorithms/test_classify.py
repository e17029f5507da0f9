import csv
import hashlib
import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest

pytest.importorskip("qgis.core")

from harness import ROOT, run
from layers import BRIDGE, LogFeedback, as_layer, make_layer, read_rows
from osgeo import gdal
from qgis.core import (
    QgsProcessingException,
    QgsProcessingFeatureSourceDefinition,
    QgsProject,
    QgsProperty,
    QgsWkbTypes,
)

from bridge_risk import model
from bridge_risk.model.common.progress import Progress
from bridge_risk.model.schema.risks import create_custom_risk
from bridge_risk.processing.sinks.staged_layer import add_spatial_index

pytestmark = pytest.mark.usefixtures("qgis")
RESULT_SUFFIXES = "class level p_l p_ml p_m p_mh p_h conf score upper source notes".split()


def classify_rows(bridges, feedback=None, **parameters):
    layer = make_layer(bridges) if isinstance(bridges, list) else bridges
    return read_rows(
        run("classify", feedback, INPUT=layer, **{"OUTPUT": "TEMPORARY_OUTPUT", **parameters})[
            "OUTPUT"
        ]
    )


def compute_score(bridge, **parameters):
    return classify_rows([bridge], **parameters)[0]["cer_score"]


def omit_attributes(*names):
    return {name: value for name, value in BRIDGE.items() if name not in names}


def test_classify_missing_pga_warns_of_its_risk_and_not_of_unrecorded_classes():
    log, warnings = LogFeedback(), []
    log.pushWarning = warnings.append
    classify_rows(
        [BRIDGE, {**BRIDGE, "pga": None}], log, RISKS=["seismic", "structural", "highest"]
    )
    assert "Seismic risk: bridges without this class: no PGA (1)." in warnings
    assert not any("Landslide" in text or text.startswith("No class") for text in warnings)
    assert "Missing: Landslide risk (2), Hydraulic risk (2)" in log.text


def test_classify_valid_rows_copies_them_with_result_fields():
    log = LogFeedback()
    first, second = classify_rows([BRIDGE, {**BRIDGE, "pga": None}], log)
    assert list(first) == [
        *BRIDGE,
        *(f"cer_{name}" for name in [*RESULT_SUFFIXES, "audit", "stamp"]),
    ]
    assert BRIDGE.items() <= first.items()
    assert (first["cer_source"], first["cer_notes"]) == ("estimated", None)
    assert [second[f"cer_{name}"] for name in RESULT_SUFFIXES[:-1]] == [None] * 11
    assert second["cer_notes"].startswith("no class: no PGA")
    for messages in (
        "US National Bridge Inventory",
        "not the statutory class",
        "Longest span ← the field",
        "no PGA (1)",
    ):
        assert messages in log.text


@pytest.mark.parametrize(
    ("kind", "crs", "wkt"),
    [
        ("LineString", "EPSG:32633", "LineString (0 0, 5 5)"),
        # Invalid: it crosses itself.
        ("Polygon", "EPSG:3004", "Polygon ((0 0, 1 1, 1 0, 0 1, 0 0))"),
        ("MultiPointZ", "EPSG:4326", "MultiPointZ ((1 2 3))"),
        ("None", "", None),
    ],
)
def test_classify_any_geometry_and_crs_preserves_both(kind, crs, wkt, tmp_path):
    layer = make_layer([{**BRIDGE, "wkt": wkt}, {**BRIDGE, "wkt": None}], kind, crs)
    output = as_layer(run("classify", INPUT=layer, OUTPUT=tmp_path / "out.gpkg")["OUTPUT"])
    assert (output.crs().authid(), output.wkbType()) == (crs, layer.wkbType())
    first, second = (feature.geometry() for feature in output.getFeatures())
    assert first.asWkt() == next(layer.getFeatures()).geometry().asWkt() and second.isEmpty()


def test_classify_selection_or_filter_reads_only_matching_rows():
    layer = make_layer([{**BRIDGE, "code": code} for code in range(6)])
    QgsProject.instance().addMapLayer(layer)
    layer.setSubsetString("code > 1")
    assert [row["code"] for row in classify_rows(layer)] == [2, 3, 4, 5]
    layer.selectByExpression("code = 4")
    assert [
        row["code"] for row in classify_rows(QgsProcessingFeatureSourceDefinition(layer.id(), True))
    ] == [4]
    QgsProject.instance().clear()


@pytest.mark.parametrize("suffix", ["gpkg", "shp", "csv", "xlsx", "geojson"])
def test_classify_previous_output_replaces_results(suffix, tmp_path):
    first = run(
        "classify", INPUT=make_layer([BRIDGE]), PGA=0.3, OUTPUT=tmp_path / f"first.{suffix}"
    )["OUTPUT"]
    (repeated,) = classify_rows(first)
    assert sum(name.startswith("cer_") for name in repeated) == len(RESULT_SUFFIXES) + 2
    assert repeated["cer_score"] == pytest.approx(compute_score(BRIDGE))
    assert repeated["cer_score"] < float(read_rows(first)[0]["cer_score"])
    with pytest.raises(QgsProcessingException, match="cannot be an input"):
        classify_rows(first, RECORDED_CLASS="cer_class")


@pytest.mark.parametrize("header", ["recorded_class", "CdA sismica"])
def test_classify_recorded_class_overrides_estimate(header):
    values = ["Medio-Bassa", None, "forse", "l"]
    rows = classify_rows(
        [{**BRIDGE, header: value, "pga": None if value == "l" else 0.12} for value in values]
    )
    assert [row["cer_source"] for row in rows] == ["recorded", "estimated", "estimated", "recorded"]
    assert (
        rows[0]["cer_class"],
        rows[0]["cer_p_ml"],
        rows[0]["cer_upper"],
        rows[3]["cer_class"],
    ) == (
        "M-L",
        1,
        "M-L",
        "L",
    )
    assert "recorded_class 'forse'" in rows[2]["cer_notes"]


def test_classify_custom_risk_ignores_recorded_seismic_class(tmp_path):
    path = str(tmp_path / "defects.json")
    bridge = {**BRIDGE, "CdA sismica": "L"}
    log = LogFeedback()
    simple = model.load(ROOT / "tests" / "fixtures" / "format_1" / "published.json")
    model.save(replace(simple, risk=create_custom_risk("scour")), path)
    assert classify_rows([bridge], log, MODEL=path)[0]["lab_source"] == "estimated"
    assert "not the seismic class" in log.text
    assert (
        classify_rows([bridge], MODEL=path, RECORDED_CLASS="CdA sismica")[0]["lab_source"]
        == "recorded"
    )
    assert (
        model.classify({name: [value] for name, value in bridge.items()}, path)["lab_source"][0]
        == "estimated"
    )


def test_classify_feature_expression_is_evaluated_per_row():
    bridges = make_layer([BRIDGE, BRIDGE])
    expected = [
        compute_score({**BRIDGE, "pga": feature.id() * 0.1}) for feature in bridges.getFeatures()
    ]
    assert [row["cer_score"] for row in classify_rows(bridges, PGA="$id * 0.1")] == expected


def test_classify_field_constant_or_expression_gives_same_score():
    expected = pytest.approx(compute_score(BRIDGE))
    assert (
        compute_score({**omit_attributes("max_span"), "Luce [x]": 32.0}, MAX_SPAN="Luce [x]")
        == expected
    )
    assert (
        compute_score({**omit_attributes("max_span"), "half": 16.0}, MAX_SPAN='"half" * 2')
        == expected
    )
    assert (
        compute_score(
            {**omit_attributes("max_span"), "half": 16.0},
            MAX_SPAN=QgsProperty.fromExpression("half * 2"),
        )
        == expected
    )
    assert compute_score({**BRIDGE, "pga": 0.3}, PGA="0,12") == expected
    assert compute_score(omit_attributes("pga"), PGA=0.12) == expected
    assert compute_score(omit_attributes("pga"), PGA="0.10-0.15") == expected
    assert (
        compute_score(omit_attributes("alternative_routes"), ALTERNATIVE_ROUTES="yes") == expected
    )
    assert compute_score({**BRIDGE, "alternative_routes": True, "deck_material": "prc"}) == expected
    assert compute_score({**BRIDGE, "A": "D"}, SOIL="'A'") < compute_score(
        {**BRIDGE, "A": "D"}, SOIL="A"
    )
    assert compute_score(BRIDGE, ADT="NULL", ADTT="NULL") == pytest.approx(
        compute_score(omit_attributes("adt", "adtt"))
    )
    assert compute_score(BRIDGE, YEAR_BUILT="1945-1980") == pytest.approx(
        compute_score({**BRIDGE, "year_built": "1945-1980"})
    )


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"MAX_SPAN": "luce"}, "MAX_SPAN: There is no field 'luce'"),
        ({"OBSTACLE": "ferrovia_tipo"}, "no field 'ferrovia_tipo'"),
        ({"MAX_SPAN": '"max_span" *'}, "not a field, a value or a valid expression"),
        ({"MAX_SPAN": '"obstacle" * 2'}, "expression failed"),
        ({"MAX_SPAN": "-4"}, "impossible"),
        ({"PREFIX": "a b"}, "PREFIX"),
        ({"OUTPUT": "/no/such/folder/out.gpkg"}, "Cannot write"),
        ({"OUTPUT": "out.shp", "PREFIX": "seismic"}, "shapefile cannot hold"),
        ({"MODEL": __file__}, "not a JSON file"),
    ],
)
def test_classify_invalid_parameter_raises_without_traceback(parameters, message):
    with pytest.raises(QgsProcessingException, match=message) as failure:
        classify_rows([BRIDGE], **parameters)
    assert "Traceback" not in str(failure.value)


def test_classify_unknown_values_are_marginalised_and_noted():
    log = LogFeedback()
    materials = (None, "plastica", "Other", "Masonry")
    rows = classify_rows([{**BRIDGE, "deck_material": value} for value in materials], log)
    assert rows[0]["cer_score"] == rows[1]["cer_score"] != rows[2]["cer_score"]
    assert [row["cer_notes"] for row in rows] == [
        "missing: deck_material",
        "not understood: deck_material 'plastica'",
        None,
        None,
    ]
    assert "Rare in training: deck_material 'Masonry' (1)" in log.text


@pytest.mark.parametrize(
    "bridge",
    [
        omit_attributes("pga"),
        omit_attributes("max_span", "spans", "static_scheme", "deck_material"),
    ],
)
def test_classify_no_classifiable_row_raises_and_preserves_output(bridge, tmp_path):
    run("classify", INPUT=make_layer([BRIDGE]), OUTPUT=tmp_path / "out.gpkg")
    earlier = (tmp_path / "out.gpkg").read_bytes()
    with pytest.raises(QgsProcessingException, match="MAX_SPAN" if "pga" in bridge else "Map PGA"):
        classify_rows([bridge], OUTPUT=tmp_path / "out.gpkg")
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [earlier]


def test_classify_empty_layer_returns_empty_layer(tmp_path):
    output = as_layer(
        run("classify", INPUT=make_layer([], names=["name"]), OUTPUT=tmp_path / "out.gpkg")[
            "OUTPUT"
        ]
    )
    assert (output.featureCount(), output.wkbType()) == (0, QgsWkbTypes.Type.Point)
    assert "cer_class" in output.fields().names()


@pytest.mark.parametrize(
    ("suffix", "output"),
    [
        ("gpkg", "{}/in.gpkg"),
        ("gpkg", "{}/../{name}/in.gpkg"),
        ("gpkg", "{}/in"),
        ("gpkg", "ogr:dbname='{}/in.gpkg' table=\"in\" (geom)"),
        ("shp", "{}/in.shp"),
        ("csv", "{}/in.csv"),
    ],
)
def test_classify_output_equal_to_input_raises(suffix, output, tmp_path):
    source = run(
        "native:savefeatures", INPUT=make_layer([BRIDGE]), OUTPUT=tmp_path / f"in.{suffix}"
    )["OUTPUT"]
    before = hashlib.sha256((tmp_path / f"in.{suffix}").read_bytes()).digest()
    with pytest.raises(QgsProcessingException, match="Choose another name"):
        classify_rows(source, OUTPUT=output.format(tmp_path, name=tmp_path.name))
    assert hashlib.sha256((tmp_path / f"in.{suffix}").read_bytes()).digest() == before


def test_classify_output_table_in_input_geopackage_succeeds(tmp_path):
    source = run("sample", OUTPUT=tmp_path / "in.gpkg")["OUTPUT"]
    assert (
        len(
            classify_rows(
                f"{source}|layername=in", OUTPUT=f"ogr:dbname='{source}' table=\"out\" (geom)"
            )
        )
        == 600
    )
    assert len(read_rows(f"{source}|layername=in")) == 600


@pytest.mark.parametrize("fids", [[7, 7, None], ["a", "a", "b"]])
def test_classify_duplicate_fids_preserves_rows_and_values(fids, tmp_path):
    rows = classify_rows([{"fid": fid, **BRIDGE} for fid in fids], OUTPUT=tmp_path / "out.gpkg")
    assert [row["fid"] for row in rows] == fids


def test_classify_csv_output_escapes_formulas(tmp_path):
    names = ["=1+1", "@SUM(A1)", "-2+3", "-12,5", "-", "Città"]
    classify_rows([{"name": name, **BRIDGE} for name in names], OUTPUT=tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig") as file:
        assert [row["name"] for row in csv.DictReader(file)] == [
            "'=1+1",
            "'@SUM(A1)",
            "'-2+3",
            "-12,5",
            "-",
            "Città",
        ]


def test_classify_many_batches_reports_progress_and_cancels_cleanly(tmp_path):
    layer = make_layer([{**BRIDGE, "code": code} for code in range(9000)])
    log = LogFeedback()
    recorded = []
    log.progressChanged.connect(recorded.append)
    assert [
        row["code"] for row in classify_rows(layer, log, OUTPUT=tmp_path / "whole.gpkg")
    ] == list(range(9000))
    assert any(0 < percent < 100 for percent in recorded)
    log = LogFeedback()
    log.progressChanged.connect(lambda percent: percent and log.cancel())
    assert not run("classify", log, INPUT=layer, OUTPUT=tmp_path / "part.gpkg")
    assert not [file for file in tmp_path.iterdir() if not file.name.startswith("whole")]


@pytest.mark.parametrize("name", ["out", 'l\'Aquila "2"'])
def test_classify_geopackage_output_indexes_every_row(name, tmp_path):
    output = tmp_path / f"{name}.gpkg"
    run("classify", INPUT=run("sample", OUTPUT="memory:")["OUTPUT"], OUTPUT=output)
    with closing(sqlite3.connect(output)) as package:
        table = name.replace('"', '""')
        joined = f'SELECT count(*) FROM "{table}" JOIN "rtree_{table}_geom" AS box ON fid = box.id'
        assert package.execute(f"{joined} WHERE lon BETWEEN minx AND maxx").fetchone() == (600,)


def test_add_spatial_index_cancelled_returns_false(tmp_path):
    path = tmp_path / "many.gpkg"
    point = '{"type": "Point", "coordinates": [13, 42]}'
    gdal.VectorTranslate(
        str(path), point, layerName="many", layerCreationOptions=["SPATIAL_INDEX=NO"]
    )
    with closing(sqlite3.connect(path)) as package, package:
        for _ in range(20):
            package.execute("INSERT INTO many (geom) SELECT geom FROM many")
    assert not add_spatial_index(path, Progress(is_cancelled=lambda: True))
    assert list(tmp_path.iterdir()) == [path]


def test_sample_default_is_fictional_and_partly_inspected():
    rows = classify_rows(run("sample", OUTPUT="TEMPORARY_OUTPUT")["OUTPUT"])
    assert len(rows) == 600
    assert all(
        row["name"].startswith("Fictional") and 11.5 < row["lon"] < 14.5 and 41.5 < row["lat"] < 44
        for row in rows
    )
    assert {row["cer_source"] for row in rows} == {"recorded", "estimated", None}
