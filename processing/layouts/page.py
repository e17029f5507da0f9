"""A one-page QGIS layout, and text measurement. Positions are millimetres from the top left."""

from __future__ import annotations

import re
from collections.abc import Sequence
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

from qgis.core import (
    Qgis,
    QgsBasicNumericFormat,
    QgsFillSymbol,
    QgsFontUtils,
    QgsLayoutExporter,
    QgsLayoutItem,
    QgsLayoutItemLabel,
    QgsLayoutItemMap,
    QgsLayoutItemMarker,
    QgsLayoutItemPicture,
    QgsLayoutItemScaleBar,
    QgsLayoutItemShape,
    QgsLayoutMeasurement,
    QgsLayoutPoint,
    QgsLayoutSize,
    QgsMapLayer,
    QgsMarkerSymbol,
    QgsPalLayerSettings,
    QgsPrintLayout,
    QgsProject,
    QgsReadWriteContext,
    QgsReferencedRectangle,
    QgsScaleBarSettings,
    QgsTextFormat,
    QgsUnitTypes,
    QgsVectorLayer,
    QgsVectorLayerSimpleLabeling,
)
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtGui import QColor, QFont, QFontMetricsF, QImage, QTextLayout, QTextOption
from qgis.PyQt.QtSvg import QSvgRenderer
from qgis.PyQt.QtXml import QDomDocument

from ...model.common.messages import BridgeRiskError, tr
from ...model.parsing.dates import format_date
from ..framework.context import TaskContext

LEFT = Qt.AlignmentFlag.AlignLeft
CENTRE = Qt.AlignmentFlag.AlignHCenter
RIGHT = Qt.AlignmentFlag.AlignRight
Box = tuple[float, float, float, float]  # x, y, width, height
_LABEL_EXPRESSION_START = re.compile(r"\[(?=%)|\$(?=CURRENT_DATE)")  # QGIS evaluates these
_LABEL_CANDIDATES_PER_CM2 = 40  # finds gaps between the bridge symbols
_MAX_METRE_SCALE_WIDTH = 7000  # metres; a wider map gets a scale bar in kilometres
TEXT_COLOUR = "#1f2328"
GREY = "#555d67"
LINE_COLOUR = "#8b939c"
MM_PER_POINT = 25.4 / 72
_MEASURING_PIXELS = 200  # a large font avoids rounding to screen pixels
_WRAP_WIDTH_FACTOR = 0.97  # line widths differ slightly between QGIS versions


class PageOptions(NamedTuple):
    """The options that the risk map and the bridge sheets share."""

    model_name: str
    logo_path: str | None = None
    background_layers: Sequence[QgsMapLayer] = ()  # topmost first


def format_provenance(options: PageOptions) -> str:
    today = format_date(date.today())
    return tr("Printed on {date}. Model: {model}.", date=today, model=options.model_name)


def create_pdf_settings(dpi: int) -> QgsLayoutExporter.PdfExportSettings:
    settings = QgsLayoutExporter.PdfExportSettings()
    settings.dpi = dpi
    settings.exportMetadata = False
    settings.appendGeoreference = False
    settings.textRenderFormat = Qgis.TextRenderFormat.AlwaysText
    return settings


def _set_label_font(label: QgsLayoutItemLabel, size: float, bold: bool, colour: str) -> None:
    # Set through XML: QGIS 3.22 lacks setTextFormat, and later versions deprecate setFont.
    font = create_font(bold)
    font.setPointSizeF(size)
    document = QDomDocument()
    element = document.createElement("LayoutItem")
    element.appendChild(QgsFontUtils.toXmlElement(font, document, "LabelFont"))
    colour_element = document.createElement("FontColor")
    for channel, value in zip(("red", "green", "blue", "alpha"), QColor(colour).getRgb()):
        colour_element.setAttribute(channel, str(value))
    element.appendChild(colour_element)
    label.readPropertiesFromElement(element, document, QgsReadWriteContext())


class PrintedPage:
    """A page of `size` millimetres, in a project of its own. It belongs to the main thread."""

    def __init__(self, name: str, size: tuple[float, float], task: TaskContext) -> None:
        self.project = QgsProject()  # separate from the user's project
        self.project.setTransformContext(task.context.transformContext())
        engine = self.project.labelingEngineSettings()
        engine.setMaximumPolygonCandidatesPerCmSquared(_LABEL_CANDIDATES_PER_CM2)
        engine.setFlag(engine.Flag.UsePartialCandidates, False)
        self.project.setLabelingEngineSettings(engine)
        self.layout = QgsPrintLayout(self.project)
        self.layout.initializeDefaults()
        self.layout.setName(name)
        self.layout.pageCollection().page(0).setPageSize(QgsLayoutSize(*size))

    def add_item(self, item: Any, box: Box) -> Any:
        self.layout.addLayoutItem(item)
        item.attemptResize(QgsLayoutSize(*box[2:]))
        item.attemptMove(QgsLayoutPoint(*box[:2]))
        return item

    def add_text(
        self,
        text: str,
        position: tuple[float, float, float],
        size: float = 8,
        bold: bool = False,
        align: Any = LEFT,
        colour: str = TEXT_COLOUR,
        max_lines: int | None = None,
    ) -> float:
        """Add `text` at `position`, which is (x, y, width), and return its height."""
        lines = wrap_text(text, size, position[2], bold, max_lines)
        height = len(lines) * measure_line_height(size)
        if text:
            label = self.add_label((*position, height + 1), size, bold, align, colour)
            label.setText(_LABEL_EXPRESSION_START.sub(r"[% '\g<0>' %]", "\n".join(lines)))
        return height

    def add_label(
        self,
        box: Box,
        size: float,
        bold: bool = False,
        align: Any = LEFT,
        colour: str = TEXT_COLOUR,
    ) -> QgsLayoutItemLabel:
        label = QgsLayoutItemLabel(self.layout)
        _set_label_font(label, size, bold, colour)
        label.setMargin(0)
        label.setHAlign(align)
        label.setVAlign(Qt.AlignmentFlag.AlignTop)
        return self.add_item(label, box)

    def add_rectangle(self, box: Box, fill: QgsFillSymbol | str) -> None:
        shape = QgsLayoutItemShape(self.layout)
        shape.setShapeType(QgsLayoutItemShape.Shape.Rectangle)
        properties = {"color": fill, "outline_style": "no"}
        shape.setSymbol(QgsFillSymbol.createSimple(properties) if isinstance(fill, str) else fill)
        self.add_item(shape, box)

    def add_marker(self, symbol: QgsMarkerSymbol, x: float, y: float) -> None:
        marker = QgsLayoutItemMarker(self.layout)
        marker.setSymbol(symbol.clone())
        self.layout.addLayoutItem(marker)
        marker.attemptMove(QgsLayoutPoint(x, y))

    def add_logo(self, path: str, box: Box) -> None:
        is_svg = Path(path).suffix.lower() == ".svg"
        if not (QSvgRenderer(path).isValid() if is_svg else not QImage(path).isNull()):
            raise BridgeRiskError(
                tr("{path} is not a picture. Choose a PNG, JPEG or SVG file as LOGO.", path=path)
            )
        picture = self.add_item(QgsLayoutItemPicture(self.layout), box)
        picture.setPictureAnchor(QgsLayoutItem.ReferencePoint.UpperRight)
        picture.setPicturePath(str(Path(path).resolve()))

    def add_map(self, box: Box, extent: QgsReferencedRectangle) -> QgsLayoutItemMap:
        item = self.add_item(QgsLayoutItemMap(self.layout), box)
        item.setCrs(extent.crs())
        item.zoomToExtent(extent)
        item.setFrameEnabled(True)
        item.setFrameStrokeColor(QColor(LINE_COLOUR))
        item.setFrameStrokeWidth(QgsLayoutMeasurement(0.2))
        return item

    def add_scale_bar(
        self, item: QgsLayoutItemMap, x: float, y: float, max_width: float
    ) -> QgsLayoutItemScaleBar:
        """Add a scale bar of up to `max_width` millimetres for `item`, a map in metres."""
        in_metres = item.extent().width() < _MAX_METRE_SCALE_WIDTH
        number_format = QgsBasicNumericFormat()
        number_format.setShowThousandsSeparator(False)
        bar = QgsLayoutItemScaleBar(self.layout)
        self.layout.addLayoutItem(bar)
        bar.setLinkedMap(item)
        bar.setUnits(
            QgsUnitTypes.DistanceUnit.DistanceMeters
            if in_metres
            else QgsUnitTypes.DistanceUnit.DistanceKilometers
        )
        bar.setUnitLabel("m" if in_metres else "km")
        bar.setNumericFormat(number_format)
        bar.setNumberOfSegments(2)
        bar.setNumberOfSegmentsLeft(0)
        bar.setSegmentSizeMode(QgsScaleBarSettings.SegmentSizeMode.SegmentSizeFitWidth)
        bar.setMinimumBarWidth(0.5 * max_width)
        bar.setMaximumBarWidth(max_width)
        bar.setHeight(1.2)
        bar.setLabelBarSpace(0.8)
        bar.setBoxContentSpace(0.3)
        bar.setTextFormat(create_text_format(7))
        bar.attemptResize(QgsLayoutSize(1, 1))  # it expands to its minimum size
        bar.attemptMove(QgsLayoutPoint(x, y))
        return bar


def create_font(bold: bool = False) -> QFont:
    font = QFont("Arial")
    font.setStyleHint(QFont.StyleHint.SansSerif)
    font.setBold(bold)
    return font


def create_text_format(
    size: float, colour: str = TEXT_COLOUR, bold: bool = False, halo: float = 0
) -> QgsTextFormat:
    """Create a label format with a white buffer of `halo` millimetres."""
    text_format = QgsTextFormat()
    text_format.setFont(create_font(bold))
    text_format.setSize(size)
    text_format.setColor(QColor(colour))
    text_format.buffer().setEnabled(halo > 0)
    text_format.buffer().setSize(halo)
    return text_format


def define_labels(field: str, text_format: QgsTextFormat, **options: object) -> QgsPalLayerSettings:
    """Return the settings of labels that show `field`, with the attributes in `options`."""
    settings = QgsPalLayerSettings()
    settings.fieldName = field
    settings.setFormat(text_format)
    for name, value in options.items():
        setattr(settings, name, value)
    return settings


def set_labels(layer: QgsVectorLayer, settings: QgsPalLayerSettings) -> None:
    layer.setLabeling(QgsVectorLayerSimpleLabeling(settings))
    layer.setLabelsEnabled(True)


def _create_measuring_font(bold: bool = False) -> QFont:
    font = create_font(bold)
    font.setPixelSize(_MEASURING_PIXELS)
    return font


def measure_line_height(size: float) -> float:
    """Return the line spacing, in millimetres, of a font of `size` points."""
    line_spacing = QFontMetricsF(_create_measuring_font()).lineSpacing()
    return line_spacing / _MEASURING_PIXELS * size * MM_PER_POINT


def wrap_text(
    text: str, size: float, width: float, bold: bool = False, max_lines: int | None = None
) -> list[str]:
    """Split `text` into lines of `width` millimetres, elided after `max_lines`."""
    font = _create_measuring_font(bold)
    line_width = _WRAP_WIDTH_FACTOR * width / (size * MM_PER_POINT) * _MEASURING_PIXELS
    text = " ".join(text.split())
    utf16_text = text.encode("utf-16-le")  # Qt's offsets are UTF-16 code units
    option = QTextOption()
    option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
    layout = QTextLayout(text, font)
    layout.setTextOption(option)
    layout.beginLayout()
    lines: list[str] = []
    while (line := layout.createLine()).isValid():
        line.setLineWidth(line_width)
        remainder = utf16_text[2 * line.textStart() :]
        if len(lines) + 1 == max_lines:
            metrics, last_line = QFontMetricsF(font), remainder.decode("utf-16-le")
            lines.append(metrics.elidedText(last_line, Qt.TextElideMode.ElideRight, line_width))
            break
        lines.append(remainder[: 2 * line.textLength()].decode("utf-16-le").strip())
    layout.endLayout()
    return lines
