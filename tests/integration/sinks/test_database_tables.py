"""A GeoPackage, SpatiaLite or PostGIS table is replaced atomically."""

import sqlite3
import zipfile
from contextlib import closing

import pytest

pytest.importorskip("qgis.core")

from file_locking import lock_open_files
from harness import run
from layers import (
    BRIDGE,
    LogFeedback,
    make_cancelling_feedback,
    make_layer,
    make_numbered_bridges,
    read_rows,
    snapshot_directory,
)
from postgres_server import find_postgres_directory, start_server
from qgis.core import (
    QgsFeatureRequest,
    QgsProcessingException,
    QgsProcessingOutputLayerDefinition,
    QgsProject,
    QgsProperty,
    QgsRectangle,
    QgsRemappingSinkDefinition,
    QgsVectorLayer,
)

pytestmark = pytest.mark.usefixtures("qgis")
INVALID_PGA_EXPRESSION = '"pga"*9.81'
HIGH_PGA_ROWS = [{**BRIDGE, "pga": 0.25}] * 2


@pytest.fixture(scope="module")
def server():
    if not find_postgres_directory():
        pytest.skip("PostgreSQL and PostGIS are not installed")
    with start_server() as started:
        yield started


class SqliteFile:
    def __init__(self, path, provider):
        self.path = path
        self.provider = provider

    def get_output_uri(self, table):
        return f"{self.provider}:dbname='{self.path}' table=\"{table}\" (geom)"

    def open_layer(self, table):
        if self.provider == "ogr":
            return QgsVectorLayer(f"{self.path}|layername={table}")
        return QgsVectorLayer(self.get_output_uri(table).partition(":")[2], table, self.provider)

    def execute_sql(self, statement):
        with closing(sqlite3.connect(self.path)) as database, database:
            return [str(row[0]) for row in database.execute(statement)]

    def list_tables(self):
        """List the tables, except the lazily created style and alias registries."""
        names = self.execute_sql("SELECT name FROM sqlite_master")
        return sorted(name for name in names if "style" not in name and "gpkg_data_col" not in name)


class PostgisDatabase:
    def __init__(self, server):
        self.server = server
        self.execute_sql = server.execute_sql
        server.execute_sql("DROP TABLE IF EXISTS ponti, risultati CASCADE")

    def get_output_uri(self, table):
        return f"postgres://{self.server.get_table_uri(table)}"

    def open_layer(self, table):
        return QgsVectorLayer(self.server.get_table_uri(table), table, "postgres")

    def list_tables(self):
        return self.execute_sql(
            "SELECT tablename FROM pg_tables WHERE schemaname = 'public' ORDER BY 1"
        )


@pytest.fixture(params=["w.gpkg ogr", "w.sqlite spatialite", "w.sqlite ogr", "postgis"])
def database(request, tmp_path):
    """Return a database with an inventory and its earlier results."""
    if request.param == "postgis":
        database = PostgisDatabase(request.getfixturevalue("server"))
    else:
        name, provider = request.param.split()
        database = SqliteFile(tmp_path / name, provider)
    run("addpga", INPUT=make_numbered_bridges(4), OUTPUT=database.get_output_uri("ponti"))
    run("classify", INPUT=make_numbered_bridges(3), OUTPUT=database.get_output_uri("risultati"))
    return database


def test_classify_database_table_changes_only_on_success(database):
    output = database.get_output_uri("risultati")
    before = read_rows(database.open_layer("risultati"))
    tables = database.list_tables()
    with pytest.raises(QgsProcessingException, match="PGA|pga"):
        run("classify", INPUT=make_layer(HIGH_PGA_ROWS), PGA=INVALID_PGA_EXPRESSION, OUTPUT=output)
    assert not run(
        "classify", make_cancelling_feedback(), INPUT=make_layer(HIGH_PGA_ROWS), OUTPUT=output
    )
    with pytest.raises(QgsProcessingException, match="Choose another name"):
        run("classify", INPUT=database.open_layer("risultati"), OUTPUT=output)
    with pytest.raises(QgsProcessingException, match="Cannot write"):
        run(
            "prioritise",
            INPUT=classify_two_bridges(),
            OUTPUT=output,
            PLAN="/no/such/folder/plan.xlsx",
        )
    assert len(before) == 3 and read_rows(database.open_layer("risultati")) == before
    assert database.list_tables() == tables

    log = LogFeedback()
    result = run("classify", log, INPUT=database.open_layer("ponti"), OUTPUT=output)["OUTPUT"]
    assert [row["code"] for row in read_rows(result)] == [f"Città {n}" for n in range(4)]
    assert len(read_rows(database.open_layer("ponti"))) == 4
    assert database.list_tables() == tables and "could not" not in log.text
    box = QgsFeatureRequest(QgsRectangle(13.0005, 41, 13.0025, 43))
    assert len(list(database.open_layer("risultati").getFeatures(box))) == 2
    remembered = run("addpga", INPUT=database.open_layer("risultati"), OUTPUT="memory:")["OUTPUT"]
    assert "cer_p_mh" in remembered.metadata().abstract()


def classify_two_bridges():
    return run("classify", INPUT=make_numbered_bridges(2), OUTPUT="memory:")["OUTPUT"]


def test_ready_model_failed_step_restores_table(database, tmp_path):
    before = read_rows(database.open_layer("risultati"))
    tables = database.list_tables()
    outputs = {
        "classify:classified_bridges": database.get_output_uri("risultati"),
        "summarisebyarea:risk_by_area": "/no/such/folder/areas.gpkg",
        "riskmap:risk_map": "/no/such/folder/map.pdf",
    }
    areas = make_layer([{"name": "a", "wkt": "POLYGON((12 41,14 41,14 43,12 41))"}], "Polygon")
    inventory = tmp_path / "ponti.csv"
    inventory.write_text("name,lon,lat,max_span,spans,pga\nA,13.5,42,12,1,0.2\n")
    log = LogFeedback()
    log.reportError = lambda message, fatal=False: log.pushInfo(message)
    with pytest.raises(QgsProcessingException) as failure:
        run("spreadsheettomap", log, INPUT=inventory, AREAS=areas, **outputs)
    assert "Cannot write /no/such/folder" in log.text + str(failure.value)
    assert (
        read_rows(database.open_layer("risultati")) == before and database.list_tables() == tables
    )


def test_classify_geopackage_view_shows_new_rows_and_protects_table(tmp_path):
    file = SqliteFile(tmp_path / "w.gpkg", "ogr")
    run("classify", INPUT=make_numbered_bridges(3), OUTPUT=f"{file.path}|layername=res")
    file.execute_sql("CREATE VIEW worst AS SELECT * FROM res")
    file.execute_sql(
        "INSERT INTO gpkg_contents (table_name, data_type) VALUES ('worst', 'attributes')"
    )
    run("classify", INPUT=make_numbered_bridges(5), OUTPUT=f"{file.path}|layername=RES")
    assert file.execute_sql("SELECT count(*) FROM worst") == ["5"]
    with pytest.raises(QgsProcessingException, match="Choose another name"):
        run("classify", INPUT=file.open_layer("worst"), OUTPUT=file.get_output_uri("res"))


def test_classify_geopackage_with_several_tables_preserves_them(tmp_path):
    path = tmp_path / "w.gpkg"
    for table in ("a", "b"):
        run("classify", INPUT=make_numbered_bridges(1), OUTPUT=f"{path}|layername={table}")
    assert (
        len(read_rows(run("classify", INPUT=make_numbered_bridges(2), OUTPUT=path)["OUTPUT"])) == 2
    )
    assert [len(read_rows(f"{path}|layername={table}")) for table in "abw"] == [1, 1, 2]


def test_classify_failure_creates_no_database(tmp_path):
    with pytest.raises(QgsProcessingException):
        run(
            "classify",
            INPUT=make_layer(HIGH_PGA_ROWS),
            PGA=INVALID_PGA_EXPRESSION,
            OUTPUT=f"{tmp_path}/w.gpkg|layername=a",
        )
    assert not snapshot_directory(tmp_path)


def test_classify_postgis_retains_grants_and_names_dependent_view(server):
    database = PostgisDatabase(server)
    output = database.get_output_uri("risultati")
    run("classify", INPUT=make_numbered_bridges(1), OUTPUT=output)
    server.execute_sql('CREATE ROLE "Ufficio ponti"; GRANT SELECT ON risultati TO "Ufficio ponti"')
    run("classify", INPUT=make_numbered_bridges(2), OUTPUT=output)
    assert server.execute_sql(
        "SELECT has_table_privilege('Ufficio ponti', 'risultati', 'SELECT')"
    ) == ["t"]
    query = QgsVectorLayer(
        f"{server.uri} key='id' table=\"(SELECT * FROM risultati)\" (geom)", "query", "postgres"
    )
    with pytest.raises(QgsProcessingException, match="Choose another name"):
        run("classify", INPUT=query, OUTPUT=output)
    server.execute_sql("CREATE VIEW peggiori AS SELECT * FROM risultati")
    with pytest.raises(QgsProcessingException, match="Cannot write.*peggiori"):
        run("classify", INPUT=make_numbered_bridges(3), OUTPUT=output)
    assert server.execute_sql("SELECT count(*) FROM peggiori") == ["2"]


def test_classify_postgis_rejected_row_preserves_table(server):
    database = PostgisDatabase(server)
    run("classify", INPUT=make_numbered_bridges(1), OUTPUT=database.get_output_uri("risultati"))
    keyed = database.get_output_uri("risultati").replace("table=", "key='code' table=")
    with pytest.raises(QgsProcessingException, match="Cannot write"):
        run("classify", INPUT=make_layer([{"code": 1, **BRIDGE}] * 2), OUTPUT=keyed)
    assert len(read_rows(database.open_layer("risultati"))) == 1
    assert database.list_tables() == ["risultati", "spatial_ref_sys"]


def test_classify_append_adds_rows_only_on_success(tmp_path):
    path = run("classify", INPUT=make_numbered_bridges(3), OUTPUT=tmp_path / "all.gpkg")["OUTPUT"]
    remapping = QgsRemappingSinkDefinition()
    remapping.addMappedField("cer_class", QgsProperty.fromField("cer_class"))
    output = QgsProcessingOutputLayerDefinition(path)
    output.setRemappingDefinition(remapping)
    assert not run(
        "classify", make_cancelling_feedback(), INPUT=make_layer(HIGH_PGA_ROWS), OUTPUT=output
    )
    run("classify", INPUT=make_layer(HIGH_PGA_ROWS), OUTPUT=output)
    rows = read_rows(path)
    assert [bool(row["code"]) for row in rows] == [True] * 3 + [False] * 2
    assert all(row["cer_class"] for row in rows)


def test_classify_table_in_open_geopackage_can_be_loaded_and_replaced(tmp_path):
    path = run("addpga", INPUT=make_numbered_bridges(2), OUTPUT=tmp_path / "w.gpkg")["OUTPUT"]
    database = QgsVectorLayer(path)
    for prefix in ("cer", "new"):
        result = run("classify", INPUT=database, PREFIX=prefix, OUTPUT=f"{path}|layername=res")
        loaded = QgsVectorLayer(result["OUTPUT"])
        assert [f"{prefix}_class" in row for row in read_rows(loaded)] == [True, True]
        assert loaded.renderer().type() == "RuleRenderer"


POSTGIS_OBJECTS = """
    CREATE ROLE "Comune A"; CREATE ROLE gestore; ALTER TABLE risultati OWNER TO gestore;
    GRANT SELECT ON risultati TO "Comune A"; GRANT UPDATE (spans) ON risultati TO "Comune A";
    ALTER TABLE risultati ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY,
        ADD CONSTRAINT few_spans CHECK (spans < 9), ADD UNIQUE (code), ALTER code SET NOT NULL,
        ALTER adt SET DEFAULT 5;
    CREATE POLICY "Solo A" ON risultati FOR SELECT TO "Comune A" USING (code LIKE '%0');
    CREATE POLICY everyone ON risultati AS RESTRICTIVE USING (risultati.spans > 0);
    CREATE INDEX by_location ON risultati USING gist (geom);
    CREATE TRIGGER no_op BEFORE UPDATE ON risultati FOR EACH ROW
        EXECUTE FUNCTION suppress_redundant_updates_trigger()
"""


def test_postgis_rerun_keeps_security_indexes_triggers_and_constraints(server, tmp_path):
    database = PostgisDatabase(server)
    output = database.get_output_uri("risultati")
    run("classify", INPUT=make_numbered_bridges(2), OUTPUT=output)
    server.execute_sql(POSTGIS_OBJECTS)

    def describe():
        text = "\n".join(server.execute_sql(r"\d risultati") + server.execute_sql(r"\dp risultati"))
        text += server.call("pg_dump", "-h", server.folder, "-U", "postgres", "-st", "risultati")
        return sorted(
            line
            for line in text.splitlines()
            if "bridge_risk" not in line and "restrict " not in line
        )

    before = describe()
    layer = QgsProject.instance().addMapLayer(database.open_layer("risultati"))
    try:
        run("classify", INPUT=make_numbered_bridges(3), OUTPUT=output)
        assert layer.featureCount() == 3
    finally:
        QgsProject.instance().clear()
    assert describe() == before
    assert server.execute_sql('SET ROLE "Comune A"; SELECT code FROM risultati')[-2:] == [
        "SET",
        "Città 0",
    ]

    with pytest.raises(QgsProcessingException, match="few_spans"):
        run("classify", INPUT=make_layer([{"code": "a", **BRIDGE, "spans": 9}]), OUTPUT=output)
    run_until_locked_map(output, tmp_path)
    server.execute_sql("CREATE RULE frozen AS ON DELETE TO risultati DO INSTEAD NOTHING")
    with pytest.raises(QgsProcessingException, match="RULE frozen"):
        run("classify", INPUT=make_numbered_bridges(1), OUTPUT=output)
    server.execute_sql("DROP RULE frozen ON risultati")
    assert describe() == before and server.execute_sql("SELECT count(*) FROM risultati") == ["3"]
    assert database.list_tables() == ["risultati", "spatial_ref_sys"]


def run_until_locked_map(output, directory):
    """Run a model whose commit fails at its last output, after `output` has been exchanged."""
    outputs = {
        "explain:classified_bridges": output,
        "prioritise:inspection_plan": "TEMPORARY_OUTPUT",
        "schedule:next_inspections": "TEMPORARY_OUTPUT",
        "riskmap:risk_map": directory / "map.pdf",
    }
    with (
        (directory / "map.pdf").open("w"),
        lock_open_files(directory),
        pytest.raises(QgsProcessingException, match="map.pdf .used by another process"),
    ):
        run("updateeverything", INPUT=make_numbered_bridges(2), BUDGET=1, **outputs)


@pytest.mark.parametrize("database", ["w.sqlite spatialite", "w.sqlite ogr"], indirect=True)
def test_classify_spatialite_rerun_retains_indexes_and_triggers(database, tmp_path):
    output = database.get_output_uri("risultati")
    database.execute_sql("CREATE UNIQUE INDEX by_code ON risultati (code)")
    database.execute_sql(
        "CREATE TRIGGER keep BEFORE DELETE ON risultati BEGIN SELECT raise(ABORT, 'no'); END"
    )
    query = "SELECT name FROM sqlite_master WHERE tbl_name = 'risultati' ORDER BY 1"
    expected = database.execute_sql(query)
    run("classify", INPUT=make_numbered_bridges(5), OUTPUT=output)
    assert database.execute_sql(query) == expected
    duplicates = make_layer([{"code": "x", **BRIDGE, "spans": count} for count in (3, 4)])
    with pytest.raises(QgsProcessingException, match="by_code.*UNIQUE"):
        run("classify", INPUT=duplicates, OUTPUT=output)
    run_until_locked_map(output, tmp_path)
    assert database.execute_sql(query) == expected
    assert len(read_rows(database.open_layer("risultati"))) == 5


def test_failed_commit_restores_exchanged_table(database, tmp_path):
    before = read_rows(database.open_layer("risultati"))
    tables = database.list_tables()
    run_until_locked_map(database.get_output_uri("risultati"), tmp_path)
    assert (
        read_rows(database.open_layer("risultati")) == before and database.list_tables() == tables
    )
    box = QgsFeatureRequest(QgsRectangle(13.0005, 41, 13.0025, 43))
    assert len(list(database.open_layer("risultati").getFeatures(box))) == 2


def test_riskmap_template_omits_background_password(server, tmp_path):
    run(
        "addpga",
        INPUT=make_numbered_bridges(2),
        OUTPUT=PostgisDatabase(server).get_output_uri("ponti"),
    )
    uri = server.get_table_uri("ponti").replace(" table=", " password='s3gr& eto' table=")
    backgrounds = [QgsVectorLayer(uri, "Strade", "postgres"), f"postgres://{uri}"]
    for name in ("map.qpt", "map.qgz"):
        outputs = {"OUTPUT": tmp_path / "map.png", "TEMPLATE": tmp_path / name}
        run("riskmap", INPUT=classify_two_bridges(), BACKGROUND=backgrounds, DPI=72, **outputs)
    with zipfile.ZipFile(tmp_path / "map.qgz") as archive:
        content = b"".join(map(archive.read, archive.namelist()))
    assert b"s3gr" not in content + (tmp_path / "map.qpt").read_bytes()
    project = QgsProject()
    assert project.read(str(tmp_path / "map.qgz"))
    assert project.mapLayersByName("Strade")[0].featureCount() == 2
