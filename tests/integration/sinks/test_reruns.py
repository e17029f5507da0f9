"""The yearly rerun: into an existing GeoPackage, a loaded layer or a protected file."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

pytest.importorskip("qgis.core")

from file_locking import list_open_paths, lock_open_files
from harness import run
from layers import (
    BRIDGE,
    LogFeedback,
    make_layer,
    make_numbered_bridges,
    read_rows,
    snapshot_directory,
)
from osgeo import gdal
from qgis.core import (
    QgsApplication,
    QgsCoordinateReferenceSystem,
    QgsFeatureRequest,
    QgsMarkerSymbol,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingOutputLayerDefinition,
    QgsProcessingUtils,
    QgsProject,
    QgsProperty,
    QgsProviderRegistry,
    QgsRectangle,
    QgsRemappingSinkDefinition,
    QgsSingleSymbolRenderer,
    QgsVectorLayer,
)
from qgis.PyQt.QtXml import QDomDocument
from workbooks import write_workbook

from bridge_risk.processing.framework.settings import load_last_inputs, save_last_inputs

pytestmark = pytest.mark.usefixtures("qgis")


@pytest.fixture
def project(tmp_path):
    with lock_open_files(tmp_path):
        yield QgsProject.instance()
    QgsProject.instance().clear()


def classify_layer(source, output, **parameters):
    source = make_numbered_bridges(source) if isinstance(source, int) else source
    return run("classify", INPUT=source, OUTPUT=output, **parameters)["OUTPUT"]


def execute_sql(path, statement):
    with closing(sqlite3.connect(path)) as database, database:
        return database.execute(statement).fetchall()


def add_raster(path, table):
    options = [f"RASTER_TABLE={table}", "APPEND_SUBDATASET=YES"]
    raster = gdal.GetDriverByName("GPKG").Create(str(path), 4, 4, 1, options=options)
    raster.SetGeoTransform([0, 1, 0, 4, 0, -1])
    raster.GetRasterBand(1).Fill(7)


def read_pixel(path, table):
    return gdal.Open(f"GPKG:{path}:{table}").ReadRaster(0, 0, 1, 1, band_list=[1])[0]


def set_user_renderer(layer):
    layer.setRenderer(QgsSingleSymbolRenderer(QgsMarkerSymbol.createSimple({"color": "#123456"})))


@pytest.mark.parametrize("name", ["archivio", "altro"])
@pytest.mark.parametrize("kind", ["raster", "table"])
def test_classify_into_foreign_geopackage_keeps_its_content(kind, name, tmp_path):
    path = tmp_path / "archivio.gpkg"
    if kind == "raster":
        add_raster(path, name)
    else:
        run("native:savefeatures", INPUT=make_layer([{"a": 1}]), OUTPUT=path, LAYER_NAME=name)
    assert QgsProject().write(f"geopackage:{path}?projectName=ufficio")
    inode = path.stat().st_ino
    sources = [classify_layer(row_count, path) for row_count in (2, 3)]
    assert sources[0] == sources[1] and len(read_rows(sources[1])) == 3
    if kind == "raster":
        assert read_pixel(path, name) == 7
    else:
        assert execute_sql(path, f"SELECT a FROM {name}") == [(1,)]
    assert execute_sql(path, "SELECT name FROM qgis_projects") == [("ufficio",)]
    assert execute_sql(path, "PRAGMA integrity_check") == [("ok",)]
    assert not execute_sql(path, "PRAGMA foreign_key_check") and path.stat().st_ino == inode
    assert not execute_sql(path, "SELECT 1 FROM sqlite_master WHERE sql GLOB '*bridge_risk_[no]*'")


def test_classify_into_raster_table_raises(tmp_path):
    add_raster(tmp_path / "a.gpkg", "dtm")
    with pytest.raises(QgsProcessingException, match="not a plain table"):
        classify_layer(1, f"{tmp_path}/a.gpkg|layername=dtm")
    assert read_pixel(tmp_path / "a.gpkg", "dtm") == 7


def test_classify_beside_its_input_table_succeeds(tmp_path):
    path = tmp_path / "archivio.gpkg"
    source = run("addpga", INPUT=make_numbered_bridges(2), OUTPUT=f"{path}|layername=ponti")[
        "OUTPUT"
    ]
    assert (
        classify_layer(source, path) == f"{path}|layername=archivio" and len(read_rows(source)) == 2
    )


@pytest.mark.parametrize("name", ["a.gpkg", "a.gpkg|layername=b", "a.shp"])
def test_rerun_keeps_user_default_style(name, tmp_path):
    source = classify_layer(2, f"{tmp_path}/{name}")
    layer = QgsVectorLayer(source)
    set_user_renderer(layer)
    if name == "a.shp":
        layer.saveNamedStyle(str(tmp_path / "a.qml"))
    else:
        document = QDomDocument()
        layer.exportNamedStyle(document)
        provider = QgsProviderRegistry.instance().providerMetadata("ogr")
        assert provider.saveStyle(source, document.toString(), "", "Mine", "", "", True, "")
    del layer
    layer = QgsVectorLayer(classify_layer(3, f"{tmp_path}/{name}"))
    assert layer.renderer().symbol().color().name() == "#123456"
    if name != "a.shp":
        builtin_count, _, names, *_ = layer.listStylesInDatabase()
        assert sorted(names[:builtin_count]) == ["Bridge Risk", "Mine"]


def test_rerun_keeps_indexes_triggers_and_table_order(tmp_path):
    path = tmp_path / "a.gpkg"
    classify_layer(2, path)
    classify_layer(1, f"{path}|layername=other")
    execute_sql(path, "CREATE UNIQUE INDEX by_code ON a (code)")
    execute_sql(path, "CREATE TRIGGER keep BEFORE DELETE ON a BEGIN SELECT raise(ABORT, 'no'); END")
    classify_layer(3, path)
    assert (
        len(execute_sql(path, "SELECT 1 FROM sqlite_master WHERE name IN ('by_code', 'keep')")) == 2
    )
    assert len(read_rows(path)) == 3
    with pytest.raises(QgsProcessingException, match="by_code"):
        classify_layer(make_layer([{"code": "x", **BRIDGE, "spans": n} for n in (3, 4)]), path)
    assert len(read_rows(path)) == 3


@pytest.mark.parametrize("is_loaded", [False, True])
def test_rerun_into_geopackage_releases_old_table_pages(is_loaded, tmp_path):
    path = tmp_path / "a.gpkg"
    classify_layer(3000, path)
    ((page_count,),) = execute_sql(path, "PRAGMA page_count")
    layer = QgsVectorLayer(str(path)) if is_loaded else None
    classify_layer(3000, path)
    assert execute_sql(path, "PRAGMA page_count")[0][0] < 1.2 * page_count
    assert execute_sql(path, "PRAGMA integrity_check") == [("ok",)]
    assert len(read_rows(layer or path)) == 3000


def test_rerun_into_geopackage_retains_row_ids_of_table_without_key(tmp_path):
    path = tmp_path / "a.gpkg"
    classify_layer(3000, path)
    execute_sql(path, "CREATE TABLE notes (note TEXT)")
    execute_sql(path, "INSERT INTO notes (rowid, note) VALUES (7, 'x')")
    classify_layer(3000, f"{path}|layername=a")
    assert execute_sql(path, "SELECT rowid FROM notes") == [(7,)]


def test_rerun_with_another_custom_crs_keeps_both(tmp_path):
    systems = {}
    for table, meridian in (("a", 12.1), ("b", 13.2)):
        layer = make_numbered_bridges(1)
        definition = f"+proj=tmerc +lon_0={meridian} +ellps=GRS80 +units=m"
        layer.setCrs(QgsCoordinateReferenceSystem.fromProj(definition))
        systems[classify_layer(layer, f"{tmp_path}/w.gpkg|layername={table}")] = f"lon_0={meridian}"
    assert all(text in QgsVectorLayer(source).crs().toProj() for source, text in systems.items())


@pytest.mark.parametrize("name", ["a.gpkg", "a.gpkg|layername=b", "a.sqlite|layername=b"])
def test_rerun_into_loaded_table_refreshes_layer(name, project, tmp_path):
    layer = project.addMapLayer(QgsVectorLayer(classify_layer(2, f"{tmp_path}/{name}"), "Classi"))
    filtered = project.addMapLayer(QgsVectorLayer(layer.source(), "Filtrate"))
    filtered.setSubsetString("code = 'x'")
    set_user_renderer(filtered)
    assert len(read_rows(layer)) == 2 and Path(layer.source().split("|")[0]) in list_open_paths()
    census = make_layer([{"extra": 0, "code": code, **BRIDGE} for code in "xyz"])
    classify_layer(census, f"{tmp_path}/{name}", PREFIX="new")
    expected = [
        (row["code"], row["new_class"])
        for row in read_rows(classify_layer(census, "memory:", PREFIX="new"))
    ]
    assert [(row["code"], row["new_class"]) for row in read_rows(layer)] == expected
    assert [(row["code"], row["new_class"]) for row in read_rows(filtered)] == expected[:1]
    assert layer.featureCount() == 3 and layer.extent().xMaximum() == pytest.approx(13.002)
    assert "new_class" in layer.metadata().abstract() and "new_class" in layer.renderer().dump()
    assert "cer_class" not in layer.metadata().abstract()
    assert filtered.renderer().symbol().color().name() == "#123456"
    assert layer.startEditing() and layer.deleteFeature(1) and layer.commitChanges()
    request = QgsFeatureRequest(QgsRectangle(12, 41, 14, 43))
    assert len(list(QgsVectorLayer(layer.source()).getFeatures(request))) == 2


def test_rerun_while_another_table_is_edited_keeps_its_edits(project, tmp_path):
    sources = [classify_layer(2, f"{tmp_path}/a.gpkg|layername={table}") for table in "ab"]
    edited, replaced = (project.addMapLayer(QgsVectorLayer(source)) for source in sources)
    assert edited.startEditing() and edited.deleteFeature(1)
    classify_layer(make_layer([{"extra": 0, "code": code, **BRIDGE} for code in "xyz"]), sources[1])
    assert edited.commitChanges() and len(read_rows(sources[0])) == 1
    assert [row["code"] for row in read_rows(replaced)] == list("xyz")


@pytest.mark.parametrize("name", ["a.shp", "a.csv", "a.xlsx", "a.geojson", "a.gpkg"])
def test_rerun_into_locked_or_edited_layer_raises_before_work(name, project, tmp_path):
    layer = project.addMapLayer(QgsVectorLayer(classify_layer(2, tmp_path / name), "Classi 2025"))
    if name == "a.gpkg":
        layer.startEditing()
    log = LogFeedback()
    with pytest.raises(QgsProcessingException, match="Classi 2025"):
        run("classify", log, INPUT=make_numbered_bridges(3), OUTPUT=tmp_path / name)
    assert log.progress() == 0 and len(read_rows(layer)) == 2
    layer.rollBack()


@pytest.mark.parametrize("name", ["a.csv", "a.gpkg", "a.gpkg|layername=b"])
def test_rerun_into_write_protected_file_raises(name, tmp_path):
    Path(classify_layer(2, f"{tmp_path}/{name}").split("|")[0]).chmod(0o444)
    before = snapshot_directory(tmp_path)
    with pytest.raises(QgsProcessingException, match="read-only"):
        classify_layer(3, f"{tmp_path}/{name}")
    assert snapshot_directory(tmp_path) == before


@pytest.mark.parametrize(
    "names",
    [("a.gpkg", "b.gpkg"), ("a.gpkg|layername=a", "a.gpkg|layername=b"), ("a.shp", "b.csv")],
)
def test_updateeverything_changes_no_output_before_its_last_step(names, project, tmp_path):
    outputs = {
        "explain:classified_bridges": f"{tmp_path}/{names[0]}",
        "schedule:next_inspections": f"{tmp_path}/{names[1]}",
        "prioritise:inspection_plan": "TEMPORARY_OUTPUT",
        "prioritise:spreadsheet": str(tmp_path / "plan.xlsx"),
        "riskmap:risk_map": str(tmp_path / "map.png"),
    }
    run("updateeverything", INPUT=make_numbered_bridges(2), BUDGET=1, **outputs)
    sources = list(outputs.values())[:2]
    is_loadable = "gpkg" in names[0]
    layers = [project.addMapLayer(QgsVectorLayer(source)) for source in sources if is_loadable]
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    is_unchanged = {}

    def record_state(percent):
        is_unchanged[percent] = all(path.read_bytes() == data for path, data in before.items())

    log = LogFeedback()
    log.progressChanged.connect(record_state)
    results = run("updateeverything", log, INPUT=make_numbered_bridges(3), BUDGET=1, **outputs)
    assert max(is_unchanged) > 90 and all(is_unchanged.values())
    assert [len(read_rows(layer)) for layer in layers or sources] == [3, 3]
    assert all(results[name] == path for name, path in outputs.items() if "TEMP" not in path)
    assert not list(tmp_path.glob(".bridge_risk_*")) and ".bridge_risk_" not in str(results)


def test_updateeverything_loads_styled_final_outputs(project, tmp_path):
    algorithm = QgsApplication.processingRegistry().createAlgorithmById(
        "bridgerisk:updateeverything"
    )
    outputs = {
        "explain:classified_bridges": QgsProcessingOutputLayerDefinition(
            f"{tmp_path}/a.gpkg", project
        ),
        "prioritise:inspection_plan": QgsProcessingOutputLayerDefinition(
            "TEMPORARY_OUTPUT", project
        ),
        "schedule:next_inspections": "TEMPORARY_OUTPUT",
        "riskmap:risk_map": str(tmp_path / "map.png"),
    }
    context = QgsProcessingContext()
    results, _ = algorithm.run(
        {"INPUT": make_numbered_bridges(2), "BUDGET": 1, **outputs}, context, LogFeedback()
    )
    references = [results[name] for name in list(outputs)[:2]]
    assert sorted(context.layersToLoadOnCompletion()) == sorted(references)
    layers = [QgsProcessingUtils.mapLayerFromString(reference, context) for reference in references]
    assert [layer.renderer().type() for layer in layers] == ["RuleRenderer"] * 2


def test_updateeverything_results_directory_has_spatial_index_and_extent(tmp_path):
    run("updateeverything", INPUT=make_numbered_bridges(3), OUTPUT_DIRECTORY=tmp_path)
    (path,) = tmp_path.glob("*/bridges.gpkg")
    assert execute_sql(path, "SELECT count(*) FROM rtree_bridges_geom") == [(3,)]
    query = "SELECT min_x, max_x FROM gpkg_contents WHERE table_name = 'bridges'"
    assert execute_sql(path, query) == [pytest.approx((13, 13.002), abs=1e-4)]


def test_fieldkit_rerun_keeps_raster_in_its_geopackage(project, tmp_path):
    options = {"WHICH": "all", "OUTPUT": tmp_path}
    path = run("fieldkit", INPUT=classify_layer(2, "memory:"), **options)["INSPECTIONS"]
    add_raster(path, "ortofoto")
    layer = project.addMapLayer(QgsVectorLayer(path))
    assert run("fieldkit", INPUT=classify_layer(3, "memory:"), **options)["INSPECTIONS"] == path
    assert layer.featureCount() == 3 and read_pixel(path, "ortofoto") == 7


def test_rerun_keeps_user_metadata_and_renews_notes(tmp_path):
    layer = QgsVectorLayer(classify_layer(2, f"{tmp_path}/a.gpkg|layername=a"))
    metadata = layer.metadata()
    metadata.setAbstract(f"Delibera <12> è\n{metadata.abstract()}")
    metadata.setRights(["Provincia"])
    layer.setMetadata(metadata)
    assert layer.saveDefaultMetadata()[1]
    del layer
    metadata = QgsVectorLayer(classify_layer(3, tmp_path / "a.gpkg", PREFIX="new")).metadata()
    assert metadata.rights() == ["Provincia"] and metadata.abstract().startswith("Delibera <12> è")
    assert "new_class" in metadata.abstract() and "cer_class" not in metadata.abstract()


def test_remember_inputs_omits_passwords():
    uri = "postgres://dbname='a' password='secret' table=\"b\""
    parameters = {"INSPECTIONS": [uri], "out": QgsProcessingOutputLayerDefinition(uri)}
    algorithm = QgsApplication.processingRegistry().algorithmById("bridgerisk:classify")
    save_last_inputs(algorithm, parameters, QgsProcessingContext())
    expected = "postgres://dbname='a'  table=\"b\""
    assert load_last_inputs("classify") == {"INSPECTIONS": [expected], "out": expected}


def test_append_to_loaded_shapefile_succeeds(project, tmp_path):
    layer = project.addMapLayer(QgsVectorLayer(classify_layer(2, tmp_path / "a.shp")))
    remapping = QgsRemappingSinkDefinition()
    remapping.addMappedField("cer_class", QgsProperty.fromField("cer_class"))
    output = QgsProcessingOutputLayerDefinition(layer.source())
    output.setRemappingDefinition(remapping)
    classify_layer(1, output)
    assert layer.featureCount() == 3


@pytest.mark.parametrize("suffix", ["xlsx", "ods"])
def test_classify_into_workbook_with_other_sheets_raises_and_retains_it(suffix, tmp_path):
    cells = [["a", "b"], ["x", "y"]]
    path = write_workbook(tmp_path / f"archive.{suffix}", Ponti=cells, Costi=cells)
    content = path.read_bytes()
    with pytest.raises(QgsProcessingException, match="can keep its other layers"):
        run("classify", INPUT=make_numbered_bridges(2), OUTPUT=path)
    assert path.read_bytes() == content
    for row_count in (2, 3):
        output = tmp_path / f"results.{suffix}"
        results = run("classify", INPUT=make_numbered_bridges(row_count), OUTPUT=output)
        assert results["CLASSIFIED"] == row_count
