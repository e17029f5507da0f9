import re
import shutil

import numpy as np
import pytest
from classified_layers import get_classified_sample, make_result, make_shape_layer
from harness import run
from layers import BRIDGE, LogFeedback, make_layer, read_rows
from pdf_text import normalize_text, read_pdf_pages, run_poppler
from qgis.core import (
    QgsLayoutItemLabel,
    QgsLayoutItemMap,
    QgsLineSymbol,
    QgsPrintLayout,
    QgsProcessingException,
    QgsProject,
    QgsReadWriteContext,
)
from qgis.PyQt.QtGui import QColor, QImage
from qgis.PyQt.QtXml import QDomDocument

from bridge_risk.processing.styles.symbology import RAMP

pytestmark = pytest.mark.usefixtures("qgis")
FRAME = np.s_[112:745, 44:732]  # inside the map, at four pixels to the millimetre
PROVINCE = "POLYGON((13 42,14 42,14 43,13 43,13 42))"


def print_map_text(tmp_path, **parameters):
    run("riskmap", OUTPUT=tmp_path / "map.pdf", **parameters)
    (page,) = read_pdf_pages(tmp_path / "map.pdf")
    return page


def render_map_pixels(tmp_path, dpi=102, **parameters):
    run("riskmap", OUTPUT=tmp_path / "map.png", DPI=dpi, **parameters)
    image = QImage(str(tmp_path / "map.png")).convertToFormat(QImage.Format.Format_RGB32)
    pixels = np.frombuffer(image.constBits().asstring(image.sizeInBytes()), np.uint32)
    return pixels.reshape(image.height(), image.width())


def find_colour(pixels, colour):
    return np.argwhere(pixels == QColor(colour).rgb())


def generate_scattered_rows(count=40):
    coordinates = np.random.RandomState(0).uniform((13.3, 42.3), (13.7, 42.7), (count, 2))
    return [
        make_result(0.9, name=f"b{n}", wkt=f"POINT({x} {y})")
        for n, (x, y) in enumerate(coordinates)
    ]


def test_riskmap_legend_counts_recorded_estimated_and_expected_separately(tmp_path):
    rows = [
        *[make_result(0.3)] * 10,
        *[make_result(0.75)] * 4,
        *[make_result(1.0, "recorded")] * 2,
        make_result(0.0, "recorded", cer_audit="conflict"),
        make_result(),
    ]
    text = print_map_text(tmp_path, INPUT=make_layer(rows))
    for part in (
        "Seismic risk of road bridges",
        "18 in all",
        "2 4 6",  # high: 10 x 0.3 + 4 x 0.75 are expected
        "1 10 8",
        "among these 14 bridges: about 6, likely 2 to 10 (90% interval)",
        "lack of data: 1",
        "own facts: 1",
    ):
        assert normalize_text(part) in text


def test_riskmap_sample_names_model_areas_and_top_bridge(tmp_path):
    areas = make_shape_layer("Polygon", ["POLYGON((11 41,15 41,15 44,11 44,11 41))"])
    text = print_map_text(tmp_path, INPUT=get_classified_sample(), AREAS=areas)
    estimated = [
        row for row in read_rows(get_classified_sample()) if row["cer_source"] == "estimated"
    ]
    first = max(estimated, key=lambda row: row["cer_p_h"])
    for part in ("screening estimate", "Model: built-in", "shape 0", first["id"], first["name"]):
        assert normalize_text(part) in text
    assert [path.name for path in tmp_path.iterdir()] == ["map.pdf"]
    assert not QgsProject.instance().mapLayers()


def test_riskmap_plan_is_listed_and_text_escaped(tmp_path):
    bridges = make_layer(
        [
            make_result(0.9, name="Likely"),
            make_result(0.1, name="[% 6*7 %] <b>", wkt=None),
            make_result(name="Blank"),
        ]
    )
    plan = run(
        "prioritise", INPUT=bridges, BUDGET=1, MUST_INCLUDE="cer_p_h < 0.5", OUTPUT="memory:"
    )
    title = "[% 8*9 %] $CURRENT_DATE l'Aquila"
    text = print_map_text(tmp_path, INPUT=plan["OUTPUT"], TITLE=title)
    assert (
        "(offthemap)[%6*7%]<b>" in text and normalize_text(title) in text and "Likely" not in text
    )
    assert "1withoutaplace" in text and "Model:notrecorded" in text


def test_riskmap_swapped_points_are_counted_and_excluded_from_extent(tmp_path):
    swapped = [make_result(0.9, name=f"swapped{n}", wkt=f"POINT(42.{n} 13.5)") for n in range(3)]
    isolated = render_map_pixels(tmp_path, INPUT=make_layer(generate_scattered_rows()), TOP=0)
    log = LogFeedback()
    bridges = make_layer(generate_scattered_rows() + swapped)
    assert np.array_equal(
        render_map_pixels(tmp_path, INPUT=bridges, TOP=0, feedback=log)[FRAME], isolated[FRAME]
    )
    assert "swapped2" in log.text
    assert normalize_text("3 outside the frame (high class: 3)") in print_map_text(
        tmp_path, INPUT=bridges
    )


def test_riskmap_areas_fit_in_frame(tmp_path):
    frame = render_map_pixels(
        tmp_path,
        INPUT=make_layer(generate_scattered_rows()),
        AREAS=make_shape_layer("Polygon", [PROVINCE]),
    )[FRAME]
    area = find_colour(frame, "#f0f4f9")
    assert (area.min(axis=0) > 3).all() and (area.max(axis=0) < np.array(frame.shape) - 3).all()
    assert np.ptp(area[:, 0]) > 0.9 * len(frame)


def test_riskmap_extent_in_other_crs_is_applied(tmp_path):
    bridges = make_layer([make_result(0.9, wkt=f"POINT({x} 42)") for x in (15, 15.01, 15.5, 16)])
    common = {"INPUT": bridges, "OUTPUT": tmp_path / "map.png", "DPI": 50}
    assert (
        run("riskmap", EXTENT="495000,505000,4645000,4655000 [EPSG:32633]", **common)["OUTSIDE"]
        == 2
    )
    with pytest.raises(QgsProcessingException, match="No bridge lies within"):
        run("riskmap", EXTENT="9,10,45,46 [EPSG:4326]", **common)


def test_riskmap_area_label_does_not_overlap_bridges(tmp_path):
    grid = [(13.2 + x / 50, 42.3 + y / 50) for x in range(30) for y in range(20)]
    common = {
        "INPUT": make_layer([make_result(0.9, wkt=f"POINT({x} {y})") for x, y in grid]),
        "TOP": 0,
    }
    named, unnamed = (
        render_map_pixels(
            tmp_path, AREAS=make_layer([{"name": name, "wkt": PROVINCE}], "Polygon"), **common
        )
        for name in ("Valle", "")
    )
    assert (named != unnamed).any()
    assert np.array_equal(find_colour(named, RAMP[4]), find_colour(unnamed, RAMP[4]))


def test_riskmap_colocated_bridges_get_separate_labels(tmp_path):
    colocated_rows = [make_result(0.95, name="twin", wkt="POINT(13.5 42.5)")] * 9
    run(
        "riskmap",
        INPUT=make_layer(colocated_rows + generate_scattered_rows(4)),
        TOP=9,
        OUTPUT=tmp_path / "map.pdf",
    )
    bbox_text = run_poppler("pdftotext", "-bbox", tmp_path / "map.pdf", "-")
    actual = re.findall(r'xMin="([\d.]+)" yMin="([\d.]+)".*>([1-9])<', bbox_text)
    tags = np.array(
        [(x, y) for x, y, _ in actual if float(x) < 520 and float(y) < 520], dtype=float
    )
    distances = np.linalg.norm(tags[:, None] - tags, axis=2)[np.triu_indices(len(tags), 1)]
    assert len(tags) == 9 and distances.min() * 25.4 / 72 > 3.8


def test_riskmap_background_and_logo_render_without_modifying_layer(tmp_path):
    road = make_shape_layer("LineString", ["LINESTRING(13 42,14 43)"])
    road.renderer().setSymbol(QgsLineSymbol.createSimple({"color": "#00ff00", "width": "2"}))
    logo = QImage(20, 20, QImage.Format.Format_RGB32)
    logo.fill(QColor("#ff00ff"))
    logo.save(str(tmp_path / "logo.png"))
    page = render_map_pixels(
        tmp_path,
        INPUT=make_layer(generate_scattered_rows()),
        AREAS=make_shape_layer("Polygon", [PROVINCE]),
        BACKGROUND=[road],
        LOGO=tmp_path / "logo.png",
    )
    assert (
        len(find_colour(page[FRAME], "#00ff00")) > 3000
        and len(find_colour(page[:100], "#ff00ff")) > 3000
    )
    assert road.featureCount() == 1


def test_riskmap_moved_project_retains_layout_and_layers(tmp_path):
    areas = make_shape_layer("Polygon", [PROVINCE])
    render_map_pixels(
        tmp_path,
        INPUT=make_layer(generate_scattered_rows()),
        AREAS=areas,
        TEMPLATE=tmp_path / "edit.qgz",
    )
    (tmp_path / "elsewhere").mkdir()
    project = QgsProject()
    assert project.read(str(shutil.move(tmp_path / "edit.qgz", tmp_path / "elsewhere" / "a.qgz")))
    (layout,) = project.layoutManager().printLayouts()
    (frame,) = (item for item in layout.items() if isinstance(item, QgsLayoutItemMap))
    assert [len(list(layer.getFeatures())) for layer in frame.layers()] == [10, 40, 1]
    assert frame.extent().contains(frame.layers()[1].extent())
    assert frame.layers()[1].crs() == frame.crs()


def test_riskmap_template_loads_with_editable_text(tmp_path):
    render_map_pixels(
        tmp_path,
        INPUT=make_layer(generate_scattered_rows()),
        TITLE="Ponti",
        TEMPLATE=tmp_path / "edit.qpt",
    )
    document = QDomDocument()
    document.setContent((tmp_path / "edit.qpt").read_bytes())
    layout = QgsPrintLayout(QgsProject.instance())
    items, loaded = layout.loadFromTemplate(document, QgsReadWriteContext())
    assert loaded and "Ponti" in [i.text() for i in items if isinstance(i, QgsLayoutItemLabel)]


@pytest.mark.parametrize("suffix", ["gpkg", "shp"])
def test_riskmap_custom_prefix_uses_risk_title(suffix, tmp_path):
    classes = tmp_path / f"classes.{suffix}"
    plan = tmp_path / f"plan.{suffix}"
    run("classify", INPUT=make_layer([BRIDGE]), RISKS=["structural"], PREFIX="a", OUTPUT=classes)
    run("prioritise", INPUT=classes, BUDGET=5, OUTPUT=plan)
    page = print_map_text(tmp_path, INPUT=plan)
    assert normalize_text("Structural risk of road bridges") in page and "eismic" not in page


def test_riskmap_custom_label_is_not_titled_seismic(tmp_path):
    bridge = {name.replace("cer", "lab"): value for name, value in make_result(0.9).items()}
    assert "Seismicrisk" not in print_map_text(tmp_path, INPUT=make_layer([bridge]))


def test_riskmap_web_mercator_scale_bar_shows_ground_distance(tmp_path):
    # 200 km of the map at 60 degrees north are 100.25 km on the ground.
    bridges = make_layer(
        [make_result(0.9, wkt=f"POINT({x} 8399738)") for x in (0, 200_000)], crs="EPSG:3857"
    )
    page = render_map_pixels(tmp_path, 254, INPUT=bridges, TOP=0)
    assert page.shape == (2100, 2970)
    columns = find_colour(page[280:1850, :1840], RAMP[4])[:, 1]
    between = columns[columns > 940].mean() - columns[columns < 940].mean()
    black = (page[1880:1960, 150:800] == QColor("black").rgb()).sum(axis=1)
    segment = np.median(black[black > 80])  # the rows of the bar, of which few are its outline
    assert "01020km" in print_map_text(tmp_path, INPUT=bridges, TOP=0)
    assert 100.25 * segment / between == pytest.approx(10, rel=0.06)


@pytest.mark.parametrize(
    ("name", "file", "message"),
    [
        ("OUTPUT", "map.docx", r"\.pdf or \.png"),
        ("TEMPLATE", "map.txt", r"\.qgz or \.qpt"),
        ("LOGO", "logo.png", "not a picture"),
    ],
)
def test_riskmap_wrong_file_type_raises(name, file, message, tmp_path):
    (tmp_path / "logo.png").write_text("not a picture")
    files = {"OUTPUT": tmp_path / "map.pdf", name: tmp_path / file}
    with pytest.raises(QgsProcessingException, match=message):
        run("riskmap", INPUT=make_layer(generate_scattered_rows()), **files)
    assert [path.name for path in tmp_path.iterdir()] == ["logo.png"]


def test_riskmap_column_headers_are_not_truncated(tmp_path):
    page = print_map_text(tmp_path, INPUT=get_classified_sample())
    assert normalize_text("Class recorded Class computed Expected number") in page
