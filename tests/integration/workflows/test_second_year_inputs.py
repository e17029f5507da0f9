"""Inputs and outputs as an owner has them in a second year: moved, reloaded or superseded."""

import shutil

import pytest
from harness import run
from layers import BRIDGE, CASES_DIRECTORY, LogFeedback, make_layer, read_rows, run_for_output
from osgeo import gdal
from pdf_text import read_pdf_pages
from qgis.core import QgsEditorWidgetSetup, QgsProcessingException, QgsVectorLayer
from qgis.PyQt.QtGui import QImage

from bridge_risk.model.schema.layer_metadata import LayerMetadata
from bridge_risk.processing.framework.metadata_store import read_layer_metadata, set_layer_metadata
from bridge_risk.processing.framework.storage import list_tables

pytestmark = pytest.mark.usefixtures("qgis")


def make_census(count=2, **overrides):
    return make_layer(
        [{"ID": n, "Codice": f"P{n}", **BRIDGE, **overrides} for n in range(1, count + 1)]
    )


def add_inspections(census, path, *lines, **parameters):
    path.write_text("\n".join(lines), encoding="utf-8")
    return run_for_output("addinspections", census, INSPECTIONS=[str(path)], **parameters)


def get_column(layer, name):
    return [row[name] for row in read_rows(layer)]


def test_addinspections_inspection_own_id_file_matches_foreign_key():
    files = CASES_DIRECTORY / "files"
    tables = [str(files / "inspection-own-id.csv")]
    output = run_for_output("addinspections", files / "census.csv", INSPECTIONS=tables)
    assert get_column(output, "defect_level") == ["L", None, "H", None]


@pytest.mark.parametrize(
    ("header", "row"),
    [("id;fk_ponte", "1;P2"), ("id;fk_ponte", "1;2"), ("id;Ponte", "1;P2"), ("id", "P2")],
)
def test_addinspections_census_with_two_codes_matches_by_values(header, row, tmp_path):
    lines = (f"{header};Data;Difettosità", f"{row};16/05/2025;Alta")
    output = add_inspections(make_census(), tmp_path / "a.csv", *lines)
    assert get_column(output, "defect_level") == [None, "H"]


@pytest.mark.parametrize("header", ["parent_id", "census_id", "Struttura"])
def test_addinspections_row_id_beside_possible_reference_raises(header, tmp_path):
    census = make_layer([{"ID": n, **BRIDGE} for n in (1, 2)])
    lines = (f"id;{header};Data;Difettosità", "1;2;16/05/2025;Alta")
    with pytest.raises(QgsProcessingException, match=f"Which of these is it: id, {header}"):
        add_inspections(census, tmp_path / "a.csv", *lines)


@pytest.mark.parametrize(
    "header",
    [
        "K1 0,2;K1 0,5;K1 1;K2 0,2;K2 0,5;K2 1",
        ";".join(f"{k} ({v})" for k in ("Estensione K1", "Intensità") for v in (0.2, 0.5, 1)),
        "K1_02;K1_05;K1_1;K2_02;K2_05;K2_1",
        "Estensione K1;;;Intensità K2;;\n;;;;;;0,2;0,5;1;0,2;0,5;1",
    ],
)
def test_addinspections_tick_columns_give_k1_and_k2(header, tmp_path):
    ticks = ("x;;;;;X", ";1;0;1;0;0", "x;;;x;;x")
    lines = [f"P{n};20/03/2025;Pila;4;No;No;{cells}" for n, cells in enumerate(ticks, 1)]
    header = f"Codice;Data;Elemento;G;PS;Critico;{header}"
    defects = tmp_path / "defects.gpkg"
    output = add_inspections(make_census(3), tmp_path / "a.csv", header, *lines, DEFECTS=defects)
    assert get_column(output, "defect_level") == ["M", "M-L", "M-L or M"]
    assert [(row["k1"], row["k2"]) for row in read_rows(defects)] == [
        (0.2, 1),
        (0.5, 0.2),
        (0.2, None),
    ]


def test_addinspections_census_code_named_k1_matches_sheet_by_its_own_code(tmp_path):
    census = make_layer([{"K1": code, **BRIDGE} for code in ("001", "003")])
    lines = ("Codice;Data;Elemento;G;K1;K2;PS;Critico", "003;20/03/2024;Pila;5;1;1;No;Sì")
    output = add_inspections(census, tmp_path / "a.csv", *lines, CODE="K1")
    assert get_column(output, "defect_level") == [None, "H"]


def test_bridgesheets_moved_directory_finds_photograph(tmp_path):
    old, new = tmp_path / "old", tmp_path / "archive" / "new"
    (old / "results").mkdir(parents=True)
    image = QImage(8, 8, QImage.Format.Format_RGB32)
    image.fill(0)
    image.save(str(old / "a.png"))
    lines = ("Codice;Data;Difettosità;Foto", "P1;16/05/2025;Alta;a.png")
    add_inspections(make_census(1), old / "a.csv", *lines, OUTPUT=old / "results" / "merged.gpkg")
    shutil.move(old, new)
    classes = run_for_output("classify", new / "results" / "merged.gpkg", OUTPUT=new / "c.gpkg")
    log = LogFeedback()
    run_for_output("bridgesheets", classes, log, OUTPUT=new / "sheets.pdf")
    assert "a.png" not in log.text
    (new / "a.png").unlink()
    run_for_output("bridgesheets", classes, log, OUTPUT=new / "sheets.pdf")
    assert "a.png" in log.text


@pytest.mark.parametrize("label", ["CdA sismica", "recorded_class"])
def test_evaluate_superseded_label_is_left_out(label, tmp_path):
    census = make_census(3, **{label: "M", "Ultima ispezione": "06/05/2023"})
    lines = ("Codice;Data;Difettosità", "P1;16/05/2025;Alta", "P2;16/05/2025;Media")
    log = LogFeedback()
    run("evaluate", log, INPUT=add_inspections(census, tmp_path / "a.csv", *lines), LABEL=label)
    assert "left out: 1 (a newer finding supersedes" in log.text


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        ({"A": "Ammassi affioranti", "B": "Depositi molto addensati"}, "B"),
        ({"A": "Argilla", "B": "Basalto"}, None),
        ({"B": "Depositi molto addensati", "Z": "Riporti"}, None),
        ({"A": "Categoria D", "B": "Depositi molto addensati"}, None),
    ],
)
def test_check_unparsed_label_uses_code_only_on_the_same_scale(labels, expected):
    layer = make_census(1, soil="B")
    widget = QgsEditorWidgetSetup("ValueMap", {"map": [{v: k} for k, v in labels.items()]})
    layer.setEditorWidgetSetup(layer.fields().indexOf("soil"), widget)
    assert get_column(run_for_output("check", layer), "soil") == [expected]


def test_read_layer_metadata_outdated_project_abstract_loses_to_file(tmp_path):
    path = run_for_output("classify", make_census(), OUTPUT=tmp_path / "a.gpkg")
    outdated = QgsVectorLayer(path).metadata()
    run_for_output("classify", make_census(), PREFIX="new", OUTPUT=path)
    layer = QgsVectorLayer(path)
    layer.setMetadata(outdated)
    metadata = read_layer_metadata(layer, None)
    assert metadata.get_result("new").model and not metadata.get_result("cer").model


@pytest.mark.parametrize("source", [["colum", "a"], [], ["column"], ["column", "a", "m", "b"]])
def test_classify_invalid_census_source_raises_with_key(source):
    layer, metadata = make_census(), LayerMetadata()
    metadata.census_sources = {"defect_level": source}
    set_layer_metadata(layer, metadata)
    with pytest.raises(QgsProcessingException, match="'Bridge Risk census sources:'"):
        run_for_output("classify", layer)


def test_classify_bare_sqlite_output_retains_foreign_table(tmp_path):
    source, path = tmp_path / "source.gpkg", tmp_path / "archivio.sqlite"
    run_for_output("native:savefeatures", make_census(5), OUTPUT=source)
    gdal.VectorTranslate(str(path), str(source), format="SQLite", layerName="archivio")
    for output in (path, tmp_path / "new.sqlite") * 2:
        run_for_output("classify", make_census(), OUTPUT=output)
    assert sorted(list_tables(path)) == ["archivio", "archivio_bridge_risk"]
    assert len(read_rows(f"{path}|layername=archivio")) == 5
    assert list_tables(tmp_path / "new.sqlite") == ["new"]


def test_riskmap_tied_bridges_are_listed_by_code(tmp_path):
    census = make_layer([{"Codice": code, **BRIDGE} for code in ("PB", "PC", "PA")])
    path = tmp_path / "map.pdf"
    run_for_output("riskmap", run_for_output("classify", census), TOP=1, DPI=50, OUTPUT=path)
    (text,) = read_pdf_pages(path)
    assert "PA" in text and "PB" not in text


def test_bridgesheets_moved_results_directories_find_photograph(tmp_path):
    project = tmp_path / "first" / "project"
    (project / "2025" / "foto").mkdir(parents=True)
    image = QImage(8, 8, QImage.Format.Format_RGB32)
    image.fill(0)
    image.save(str(project / "2025" / "foto" / "a.png"))
    table = project / "2025" / "a.csv"
    table.write_text("Codice;Data;Difettosità;Foto\nP1;16/05/2025;Alta;foto\\a.png", "utf-8")
    parameters = {"INPUT": make_census(1), "INSPECTIONS": [str(table)]}
    for year, parent in ((2025, "second/pc"), (2026, "third")):
        as_of = f"{year}-12-31"
        run("updateeverything", AS_OF=as_of, OUTPUT_DIRECTORY=project / "results", **parameters)
        project = shutil.move(project, tmp_path / parent / "project")
        bridges = f"{project / 'results' / as_of / 'bridges.gpkg'}|layername=bridges"
        log = LogFeedback()
        run("bridgesheets", log, INPUT=bridges, OUTPUT=project / "sheets.pdf")
        assert "a.png" not in log.text
        parameters = {"INPUT": bridges}
