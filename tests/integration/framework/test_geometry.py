import pytest

pytest.importorskip("qgis.core")

from qgis.core import QgsGeometry

from bridge_risk.processing.framework.geometry import extract_line_parts


@pytest.mark.parametrize(
    ("wkt", "expected"),
    [
        ("LINESTRING (1 2, 3 4)", [[[1, 2], [3, 4]]]),
        ("LINESTRING ZM (1 2 8 9, 3 4 8 9)", [[[1, 2], [3, 4]]]),
        ("MULTILINESTRING Z ((1 2 9, 3 4 9))", [[[1, 2], [3, 4]]]),
        ("LINESTRING EMPTY", []),
        ("", []),
    ],
)
def test_extract_line_parts_returns_x_and_y(qgis, wkt, expected):
    assert [part.tolist() for part in extract_line_parts(QgsGeometry.fromWkt(wkt))] == expected
