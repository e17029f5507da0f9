import numpy as np
import pytest
from harness import ROOT, run
from layers import BRIDGE, LogFeedback, make_layer, read_rows
from osgeo import gdal
from qgis.core import (
    QgsEditorWidgetSetup,
    QgsGeometry,
    QgsPalettedRasterRenderer,
    QgsProcessingException,
    QgsRasterLayer,
    QgsRasterRange,
)
from qgis.PyQt.QtGui import QColor
from rasters import write_geotiff
from road_networks import (
    CRS,
    EAST,
    NORTH,
    make_point_layer,
    make_rectangle,
    make_road,
    make_road_layer,
)

pytestmark = pytest.mark.usefixtures("qgis")

CASE_DIRECTORY = ROOT / "tests" / "cases" / "files"


def make_polygon_layer(*areas):
    return make_layer(list(areas), "Polygon", CRS)


def write_grid(path, values, cell=100):
    return write_geotiff(path, np.array(values), CRS, (EAST, NORTH + cell * len(values)), cell)


def run_addsite(bridges, **maps):
    return run("addsite", INPUT=bridges, OUTPUT="memory:", **maps)["OUTPUT"]


def get_column(layer, name):
    return [row[name] for row in read_rows(layer)]


SLIDES = [
    make_rectangle(0, 0, 100, 100),
    make_rectangle(2000, 0, 2100, 100),
    make_rectangle(0, 2000, 100, 2100),
]


def test_addsite_soil_polygons_set_category():
    soils = make_polygon_layer(
        make_rectangle(0, 0, 100, 100, kind="Categoria B"),
        make_rectangle(90, 0, 200, 100, kind="c"),
        make_rectangle(200, 0, 300, 100, kind="n.d."),
    )
    output = run_addsite(
        make_point_layer((50, 50), (95, 50), (150, 50), (250, 50), (900, 50)), SOIL_MAP=soils
    )
    assert get_column(output, "soil") == ["B", "B or C", "C", None, None]
    assert get_column(output, "soil_from")[0] == "bridges (B)"
    assert get_column(output, "site_note")[-1] == "not covered by bridges"
    with pytest.raises(QgsProcessingException, match="SOIL_FIELD"):
        run_addsite(
            make_point_layer((50, 50)),
            SOIL_MAP=make_polygon_layer(make_rectangle(0, 0, 100, 100, kind="argilla")),
        )


def test_addsite_census_soil_takes_precedence_and_vs30_is_evidence(tmp_path):
    census = {name: [value] * 3 for name, value in BRIDGE.items()}
    user_values = {"Categoria sottosuolo": ["A", None, "D"]}
    bridges = make_point_layer((10, 50), (20, 50), (30, 50), **census, **user_values)
    mapped = run_addsite(
        bridges, SOIL_MAP=make_polygon_layer(make_rectangle(0, 0, 100, 100, soil="C"))
    )
    assert get_column(mapped, "soil") == ["A", "C", "D"]
    assert get_column(mapped, "Categoria sottosuolo") == ["A", None, "D"]

    measured = run_addsite(bridges, SOIL_MAP=write_grid(tmp_path / "vs30.tif", [[450]]))
    assert get_column(measured, "vs30") == [450] * 3
    firm, between, soft = get_column(
        run("classify", INPUT=measured, OUTPUT="memory:")["OUTPUT"], "cer_score"
    )
    # The normal distribution at ln(360 / 450) / 0.35.
    assert (between - firm) / (soft - firm) == pytest.approx(0.2619, abs=0.001)


def test_addsite_category_raster_as_vs30_raises(tmp_path):
    with pytest.raises(QgsProcessingException, match="Vs30"):
        run_addsite(
            make_point_layer((50, 50)), SOIL_MAP=write_grid(tmp_path / "soil.tif", [[1, 2, 3]])
        )


@pytest.mark.parametrize("crs", [CRS, "EPSG:4326", "EPSG:3857"])
def test_addsite_outside_map_is_unknown(crs):
    slides = run(
        "native:reprojectlayer", INPUT=make_polygon_layer(*SLIDES), TARGET_CRS=crs, OUTPUT="memory:"
    )
    bridges = make_point_layer((50, 50), (148, 50), (152, 50), (1900, 1900), (-40, 50), (-9000, 0))
    output = run_addsite(bridges, LANDSLIDES=slides["OUTPUT"])
    assert get_column(output, "near_slide") == ["Yes", "Yes", "No", None, "Yes", None]


def test_addsite_coverage_parameter_defines_mapped_area():
    surveyed = make_polygon_layer(make_rectangle(-1000, -1000, 3000, 3000))
    output = run_addsite(
        make_point_layer((1900, 1900), (3100, 0)),
        FLOODS=make_polygon_layer(*SLIDES),
        COVERAGE=surveyed,
    )
    assert get_column(output, "in_flood") == ["No", None]


def test_addsite_line_bridge_uses_nearest_point():
    viaduct = make_road_layer(make_road((130, 50), (900, 50)))
    assert get_column(
        run_addsite(viaduct, LANDSLIDES=make_polygon_layer(*SLIDES)), "near_slide"
    ) == ["Yes"]


def test_addsite_flood_raster_sets_flag(tmp_path):
    depths = write_grid(tmp_path / "depth.tif", [[0, 0, 9], [0.4, 0, 0]])  # 9 is no data
    bridges = make_point_layer((50, 50), (145, 50), (155, 50), (140, 140), (250, 150), (900, 50))
    output = run_addsite(bridges, FLOODS=depths)
    assert get_column(output, "in_flood") == ["Yes", "Yes", "No", "No", None, None]


def test_addsite_new_map_retains_edited_flag():
    first = run_addsite(
        make_point_layer((50, 50), (60, 50), (500, 500)), LANDSLIDES=make_polygon_layer(*SLIDES)
    )
    first.dataProvider().changeAttributeValues({3: {first.fields().indexOf("near_slide"): "sì"}})
    newer = make_polygon_layer(
        make_rectangle(-900, -900, -800, 3000), make_rectangle(3000, -900, 3100, 3000)
    )
    assert get_column(run_addsite(first, LANDSLIDES=newer), "near_slide") == ["No", "No", "Yes"]


def test_addsite_real_maps_match_native_algorithms(data_directory):
    generator = np.random.RandomState(0)
    coordinates = generator.uniform((12.6, 46.1), (13.5, 46.55), (600, 2))
    bridges = make_layer(
        [{"id": n, "wkt": f"POINT({x} {y})"} for n, (x, y) in enumerate(coordinates)]
    )
    vs30 = data_directory / "maps" / "italy_vs30.tif"
    slides = data_directory / "maps" / "it_friuli_landslides.gpkg"
    output = read_rows(run_addsite(bridges, SOIL_MAP=vs30, LANDSLIDES=slides, DISTANCE=200))

    sampled = run("native:rastersampling", INPUT=bridges, RASTERCOPY=vs30, OUTPUT="memory:")
    assert [row["vs30"] for row in output] == get_column(sampled["OUTPUT"], "SAMPLE_1")
    in_utm = run("native:reprojectlayer", INPUT=bridges, TARGET_CRS=CRS, OUTPUT="memory:")["OUTPUT"]
    joined = run(
        "native:joinbynearest",
        INPUT=in_utm,
        INPUT_2=slides,
        MAX_DISTANCE=200,
        DISCARD_NONMATCHING=True,
        OUTPUT="memory:",
    )
    near = set(get_column(joined["OUTPUT"], "id"))
    assert {row["id"] for row in output if row["near_slide"] == "Yes"} == near
    assert len(near) > 20


def run_case(parameter, file_name):
    return run_addsite(
        CASE_DIRECTORY / "one-bridge.geojson", **{parameter: CASE_DIRECTORY / file_name}
    )


def test_addsite_on_minimal_hazard_polygon_returns_no():
    assert get_column(run_case("FLOODS", "no-hazard-zones.geojson"), "in_flood") == ["No"]


def test_addsite_with_hydrologic_soil_groups_raises():
    with pytest.raises(QgsProcessingException, match="not the seismic categories"):
        run_case("SOIL_MAP", "other-soil-scale.geojson")


def test_addsite_with_map_without_crs_names_parameter(tmp_path):
    with pytest.raises(QgsProcessingException, match="FLOODS has no CRS"):
        run_case("FLOODS", "map-without-crs.shp")
    with pytest.raises(QgsProcessingException, match="LANDSLIDES has no CRS"):
        run_addsite(
            make_point_layer((50, 50)),
            LANDSLIDES=write_geotiff(tmp_path / "slides.tif", np.ones((2, 2)), ""),
        )


def test_addsite_with_class_field_distinguishes_three_states():
    labels = ["nessuna", "alta", "non studiata"]
    zones = make_polygon_layer(
        *(make_rectangle(500 * i, 0, 500 * i + 500, 99, q=v) for i, v in enumerate(labels))
    )
    bridges = make_point_layer((100, 50), (470, 50), (1200, 50))
    assert get_column(run_addsite(bridges, FLOODS=zones, FLOOD_FIELD="q"), "in_flood") == [
        "No",
        "Yes",
        None,
    ]


def test_addsite_with_value_maps_uses_labels():
    zones = make_polygon_layer(
        make_rectangle(0, 0, 500, 99, pericolo=1, soil=7),
        make_rectangle(500, 0, 999, 99, pericolo=0, soil=8),
    )
    for name, labels in {"pericolo": {"Nulla": 1, "Alta": 0}, "soil": {"B": 7, "D": 8}}.items():
        setup = QgsEditorWidgetSetup("ValueMap", {"map": labels})
        zones.setEditorWidgetSetup(zones.fields().indexOf(name), setup)
    output = run_addsite(make_point_layer((100, 50), (700, 50)), FLOODS=zones, SOIL_MAP=zones)
    assert get_column(output, "in_flood") == ["No", "Yes"]
    assert get_column(output, "soil") == ["B", "D"]


def test_addsite_with_second_regional_map_retains_earlier_values():
    def create_map(name, *areas):
        layer = make_polygon_layer(*areas)
        layer.setName(name)
        return layer

    bridges = make_point_layer((50, 50), (500, 50), (2050, 50), (5050, 50))
    first = run_addsite(bridges, LANDSLIDES=create_map("west 2025", *SLIDES))
    east_areas = [make_rectangle(5000, 0, 5100, 100), make_rectangle(1500, 0, 1600, 100)]
    second = run_addsite(first, LANDSLIDES=create_map("east", *east_areas))
    assert get_column(second, "near_slide") == ["Yes", "No", "Yes", "Yes"]
    assert get_column(second, "slide_from")[2:] == ["west 2025 (Yes)", "east (Yes)"]
    assert get_column(second, "site_note") == [None] * 4
    revised = create_map("west 2026", SLIDES[0], make_rectangle(3000, 0, 3100, 100))
    assert get_column(run_addsite(second, LANDSLIDES=revised), "near_slide") == [
        "Yes",
        "No",
        "No",
        "Yes",
    ]


def write_raster(path, values, geotransform):
    dataset = gdal.Open(str(write_geotiff(path, values, CRS)), gdal.GA_Update)
    dataset.SetGeoTransform(geotransform)
    dataset.FlushCache()
    return path


@pytest.mark.parametrize("seed", range(3))
def test_addsite_with_flipped_raster_changes_no_flag(tmp_path, seed):
    generator = np.random.RandomState(seed)
    values = generator.choice([0, 1.5, 9], (12, 17), p=[0.8, 0.08, 0.12])
    # Multiples of 25 m put many bridges exactly on a border, or exactly at DISTANCE from one.
    bridges = make_point_layer(*(25 * generator.randint(-4, 70, (150, 2))).tolist())
    east, north = EAST + 1700, NORTH + 1200
    orientations = [
        (values, (EAST, 100, 0, north, 0, -100)),
        (values[::-1], (EAST, 100, 0, NORTH, 0, 100)),
        (values[:, ::-1], (east, -100, 0, north, 0, -100)),
        (values[::-1, ::-1], (east, -100, 0, NORTH, 0, 100)),
        (values.T, (EAST, 0, 100, north, -100, 0)),
    ]
    expected, *others = (
        get_column(
            run_addsite(bridges, FLOODS=write_raster(tmp_path / f"{i}.tif", *item)), "in_flood"
        )
        for i, item in enumerate(orientations)
    )
    assert set(expected) == {"Yes", "No", None}
    assert others == [expected] * 4


def test_addsite_with_lines_on_rotated_raster_matches_cell_polygons(tmp_path):
    generator = np.random.RandomState(0)
    values = generator.uniform(size=(30, 30)) < 0.03
    geotransform = (EAST, 40, 30, NORTH, 30, -40)
    cells = []
    for y, x in np.argwhere(values).tolist():
        ring = [(x, y), (x + 1, y), (x + 1, y + 1), (x, y + 1), (x, y)]
        points = ("{} {}".format(*gdal.ApplyGeoTransform(geotransform, *xy)) for xy in ring)
        cells.append(QgsGeometry.fromWkt(f"POLYGON(({', '.join(points)}))"))
    starts = generator.uniform((0, -1200), (2100, 900), (120, 2))
    lines = [make_road(start, start + generator.uniform(-400, 400, 2)) for start in starts]
    expected = [min(map(QgsGeometry.fromWkt(line["wkt"]).distance, cells)) <= 50 for line in lines]
    output = run_addsite(
        make_road_layer(*lines), FLOODS=write_raster(tmp_path / "a.tif", values, geotransform)
    )
    assert [flag == "Yes" for flag in get_column(output, "in_flood")] == expected
    assert 20 < sum(expected) < 100


def test_addsite_with_no_data_set_in_qgis_returns_null(tmp_path):
    layer = QgsRasterLayer(str(write_grid(tmp_path / "depth.tif", [[99.9, 0, 0, 9]])), "depth")
    layer.dataProvider().setUserNoDataValue(1, [QgsRasterRange(99.9, 99.9)])
    bridges = make_point_layer((50, 50), (120, 50), (350, 50))
    assert get_column(run_addsite(bridges, FLOODS=layer), "in_flood") == [None, "No", None]
    layer.dataProvider().setUseSourceNoDataValue(1, False)
    assert get_column(run_addsite(bridges, FLOODS=layer), "in_flood") == [None, "No", "Yes"]


def test_addsite_with_raster_categories_uses_labels(tmp_path):
    path = write_grid(tmp_path / "classes.tif", [[1, 2, 3]], cell=200)
    dataset = gdal.Open(str(path), gdal.GA_Update)
    dataset.GetRasterBand(1).SetCategoryNames(["", "Nulla", "Elevata", "Non studiata"])
    del dataset
    output = run_addsite(make_point_layer((100, 50), (300, 50), (500, 50)), FLOODS=path)
    assert get_column(output, "in_flood") == ["No", "Yes", None]


def test_addsite_with_paletted_legend_uses_labels(tmp_path):
    layer = QgsRasterLayer(str(write_grid(tmp_path / "classes.tif", [[1, 2]], cell=200)), "classes")
    entries = [
        QgsPalettedRasterRenderer.Class(value, QColor("red"), label)
        for value, label in ((1, "Assente"), (2, "2"))
    ]
    layer.setRenderer(QgsPalettedRasterRenderer(layer.dataProvider(), 1, entries))
    assert get_column(
        run_addsite(make_point_layer((100, 50), (300, 50)), FLOODS=layer), "in_flood"
    ) == ["No", "Yes"]


def test_addsite_with_unrecognised_class_warns_and_returns_null():
    labels = ["Area stabile", "Pianura", "Attiva"]
    zones = make_polygon_layer(
        *(make_rectangle(500 * i, 0, 500 * i + 500, 99, stato=v) for i, v in enumerate(labels))
    )
    bridges = make_point_layer((100, 50), (470, 50), (700, 50), (980, 50))
    log = LogFeedback()
    output = run("addsite", log, INPUT=bridges, LANDSLIDES=zones, OUTPUT="memory:")["OUTPUT"]
    assert get_column(output, "near_slide") == ["No", None, None, "Yes"]
    assert "LANDSLIDES has classes that are not recognised: stato = Pianura." in log.text


def test_addsite_with_unrecognised_raster_label_warns_and_returns_null(tmp_path):
    path = write_grid(tmp_path / "classes.tif", [[0, 1, 2]], cell=200)
    dataset = gdal.Open(str(path), gdal.GA_Update)
    dataset.GetRasterBand(1).SetCategoryNames(["Sfondo", "Verde", "Elevata"])
    del dataset
    bridges = make_point_layer((100, 50), (180, 50), (300, 50), (380, 50))
    log = LogFeedback()
    output = run("addsite", log, INPUT=bridges, FLOODS=path, OUTPUT="memory:")["OUTPUT"]
    assert get_column(output, "in_flood") == ["No", None, None, "Yes"]
    assert "FLOODS has classes that are not recognised: 1 = Verde." in log.text


def test_addsite_with_raster_of_several_tiles_matches_brute_force(tmp_path):
    generator = np.random.RandomState(0)
    values = (generator.rand(150, 150) < 0.004).astype(float)
    points = generator.uniform(0, 1500, (400, 2))
    rows, columns = np.nonzero(values)
    centres = np.column_stack([10 * columns + 5, 1495 - 10 * rows])
    offsets = np.maximum(np.abs(points[:, None] - centres) - 5, 0)
    metres = np.linalg.norm(offsets, axis=2).min(axis=1)
    is_clear = np.abs(metres - 50) > 0.2  # the CRS's scale differs from the ground's
    bridges = make_point_layer(*points[is_clear].tolist())
    output = run_addsite(bridges, FLOODS=write_grid(tmp_path / "a.tif", values, cell=10))
    assert get_column(output, "in_flood") == np.where(metres[is_clear] < 50, "Yes", "No").tolist()


def test_addsite_with_missing_class_field_names_parameter():
    with pytest.raises(QgsProcessingException, match="FLOOD_FIELD: There is no field 'q'"):
        run_addsite(make_point_layer((50, 50)), FLOODS=make_polygon_layer(*SLIDES), FLOOD_FIELD="q")
