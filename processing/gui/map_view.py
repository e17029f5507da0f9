"""Frames bridges, in the wizard's preview and on the map canvas."""

from __future__ import annotations

from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from qgis.core import (
    QgsApplication,
    QgsCoordinateReferenceSystem,
    QgsFeatureRequest,
    QgsRectangle,
    QgsReferencedRectangle,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QPointF, Qt, QTimer
from qgis.PyQt.QtGui import QColor, QPainter, QPen, QPolygonF, QTransform
from qgis.PyQt.QtWidgets import QWidget

from ...model.spatial.map_extent import compute_bounding_box, detect_outliers, fit_box_to_frame
from ..framework.context import resolve_input
from ..framework.geometry import create_wgs84_crs
from ..sampling.sites import read_trusted_degrees
from ..sources.inputs import open_source

_MAX_POINT_COUNT = 5000
_ITALY_BOX = (6.5, 36.5, 18.6, 47.1)
_PREVIEW_MARGIN_DEGREES = 1.5  # shows enough coast to recognise the area
_MAP_MARGIN_FRACTION = 0.1  # the message bar covers the top of the canvas
_MIN_MAP_MARGIN_METRES = 1000
_METRES_PER_DEGREE = 111_200
_SEA_COLOUR = QColor("#cfe2f0")
_LAND_COLOUR = QColor("#f6f4ee")
_BORDER_COLOUR = QColor("#a8a8a8")
_POINT_COLOUR = QColor("#5b2a86")


def zoom_to_trusted_positions(iface: Any, layer: QgsVectorLayer) -> None:
    """Zoom to the bridges of `layer`, except those with a suspect or outlying position."""
    degrees = read_trusted_degrees(open_source(resolve_input(layer)))
    # QGIS sets the CRS and the full extent of a project's first layer in a queued call.
    QTimer.singleShot(0, partial(zoom_to_points, iface.mapCanvas(), degrees, create_wgs84_crs()))


def zoom_to_points(
    canvas: Any, points: NDArray[np.float64], crs: QgsCoordinateReferenceSystem
) -> None:
    """Frame the (n, 2) `points`, in `crs`, except the missing and the outlying ones."""
    points = points[np.isfinite(points).all(axis=1)]
    if not len(points):
        return
    unit_metres = _METRES_PER_DEGREE if crs.isGeographic() else 1
    box = QgsRectangle(
        *compute_bounding_box(points[~detect_outliers(points * unit_metres)]).tolist()
    )
    margin = _MAP_MARGIN_FRACTION * max(box.width(), box.height())
    box.grow(max(margin, _MIN_MAP_MARGIN_METRES / unit_metres))
    canvas.setReferencedExtent(QgsReferencedRectangle(box, crs))
    canvas.refresh()


@cache
def _load_outlines() -> list[QPolygonF]:
    """Return the countries and Italy's provinces, in degrees, from QGIS's own world map."""
    path = Path(QgsApplication.pkgDataPath(), "resources", "data", "world_map.gpkg")
    outlines = []
    for name, condition in (("countries", "true"), ("states_provinces", "iso_a2 = 'IT'")):
        layer = QgsVectorLayer(f"{path}|layername={name}", name, "ogr")
        for feature in layer.getFeatures(QgsFeatureRequest().setFilterExpression(condition)):
            outlines += [part.asQPolygonF() for part in feature.geometry().asGeometryCollection()]
    return outlines


class PositionPreview(QWidget):
    """A small static map of points over coasts and borders."""

    def __init__(self) -> None:
        super().__init__()
        self.degrees: NDArray[np.float64] = np.empty((0, 2))

    def set_points(self, degrees: NDArray[np.float64]) -> None:
        """Show the (n, 2) longitudes and latitudes `degrees`, or Italy if there are none."""
        self.degrees = degrees
        self.update()

    def _create_transform(self) -> QTransform:
        """Return the equirectangular projection from degrees to this widget's pixels."""
        box = np.array(_ITALY_BOX)
        if len(self.degrees):
            box = compute_bounding_box(self.degrees)
            box += _PREVIEW_MARGIN_DEGREES * np.array([-1, -1, 1, 1])
        metres = _METRES_PER_DEGREE * np.array([np.cos(np.radians(box[1::2].mean())), 1])
        frame = fit_box_to_frame(box * np.tile(metres, 2), self.width(), self.height(), 0)
        scale = self.width() / (frame[2] - frame[0])
        x_scale, y_scale = metres * scale
        return QTransform(x_scale, 0, 0, -y_scale, -frame[0] * scale, frame[3] * scale)

    def paintEvent(self, event: Any) -> None:
        transform = self._create_transform()
        visible_box = transform.inverted()[0].mapRect(self.rect()).adjusted(-1, -1, 1, 1)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillRect(self.rect(), _SEA_COLOUR)
            painter.setPen(_BORDER_COLOUR)
            painter.setBrush(_LAND_COLOUR)
            for outline in _load_outlines():
                if outline.boundingRect().toAlignedRect().intersects(visible_box):
                    painter.drawPolygon(transform.map(outline))
            painter.setPen(QPen(_POINT_COLOUR, 5, cap=Qt.PenCapStyle.RoundCap))
            step = 1 + len(self.degrees) // _MAX_POINT_COUNT
            for x, y in self.degrees[::step].tolist():
                painter.drawPoint(transform.map(QPointF(x, y)))
