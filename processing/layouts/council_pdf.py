"""Draws the report for the council as an A4 PDF, with Qt classes that any thread may use."""

from __future__ import annotations

from base64 import b64encode
from collections.abc import Sequence
from pathlib import Path

from qgis.PyQt.QtCore import QBuffer, QMarginsF, QRectF, QSize, Qt
from qgis.PyQt.QtGui import QColor, QImage, QImageReader, QPageSize, QPainter, QPdfWriter

from ...model.common.files import create_write_error
from ...model.common.messages import tr
from ...model.reports.council_report import Bar, Block, Heading, MapFigure, ReportTable
from .map_page import RiskPage
from .page import GREY, TEXT_COLOUR, create_font
from .text_flow import (
    UNITS_PER_MM,
    Markup,
    convert_to_pixels,
    create_document,
    draw_document_page,
    render_row,
    render_table,
    render_tag,
)

_MARGIN = 18  # millimetres, as are the following
_WIDTH = 210 - 2 * _MARGIN
_HEIGHT = 297 - 2 * _MARGIN
_MAP_HEIGHT = 138
_LOGO_SIZE = (40, 16)
_BAR_SIZE = (68, 3.5)
_SVG_SIZE = QSize(600, 240)  # pixels
_MAP_DPI = 200
_FONT_SIZES = (10, 9.5, 9, 8.5, 8)  # points; the largest with which a page fits is used


def _render_image(image: QImage, width: float, height: float) -> Markup:
    """Render `image` as large as fits in `width` by `height` millimetres."""
    buffer = QBuffer()
    image.save(buffer, "PNG")
    scale = UNITS_PER_MM * min(width / image.width(), height / image.height())
    source = f"data:image/png;base64,{b64encode(bytes(buffer.data())).decode()}"
    width, height = round(scale * image.width()), round(scale * image.height())
    return Markup(f'<img src="{source}" width="{width}" height="{height}">')


def _render_bar(bar: Bar) -> Markup:
    width, height = _BAR_SIZE
    pixels = round(bar.fraction * width * UNITS_PER_MM)
    if not bar.fraction:
        return Markup()
    image = QImage(max(pixels, 3), round(height * UNITS_PER_MM), QImage.Format.Format_RGB32)
    image.fill(QColor(bar.colour))
    return _render_image(image, width, height)


def _render_paragraph(content: object, margin: float = 2, style: str = "") -> Markup:
    return render_tag("p", content, style=f"margin-top: {margin * UNITS_PER_MM:.0f}px; {style}")


def _render_bold(text: str, points: float, margin: float, colour: str = TEXT_COLOUR) -> Markup:
    style = f"font-size: {convert_to_pixels(points)}px; font-weight: bold; color: {colour}"
    return _render_paragraph(text, margin, style)


def _render_block(block: Block, map_image: QImage | None) -> str:
    if isinstance(block, Heading):
        finding = _render_bold(block.finding, 11.5, 2) if block.finding else ""
        return _render_bold(block.text, 15, 7, "#2f5673") + finding
    if isinstance(block, MapFigure):
        image = _render_image(map_image, _WIDTH, _MAP_HEIGHT) if map_image else ""
        caption = _render_paragraph(block.caption, 1, f"color: {GREY}")
        return render_tag("p", image, align="center") + caption
    if isinstance(block, ReportTable):
        rows = [
            [_render_bar(cell) if isinstance(cell, Bar) else cell for cell in row]
            for row in block.rows
        ]
        table = render_table(rows, block.widths, block.header)
        return table.replace("<table", '<table style="margin-top: 25px"', 1)
    return _render_paragraph(block)


def _render_title(title: str, subtitle: str, logo_path: str | None) -> str:
    text = Markup(_render_bold(title, 20, 0) + _render_paragraph(subtitle, 1, f"color: {GREY}"))
    if not logo_path:
        return text
    reader = QImageReader(logo_path)
    if reader.format() == b"svg":  # its nominal size may be a few pixels
        reader.setScaledSize(reader.size().scaled(_SVG_SIZE, Qt.AspectRatioMode.KeepAspectRatio))
    logo = reader.read()
    if logo.isNull():
        return text
    logo_cell = render_tag("td", _render_image(logo, *_LOGO_SIZE), align="right")
    return render_row(render_tag("td", text, width="75%"), logo_cell)


def write_council_pdf(
    path: Path,
    title: str,
    subtitle: str,
    pages: Sequence[Sequence[Block]],
    map_page: RiskPage | None,
    logo_path: str | None,
) -> None:
    """Write `pages` to `path`. A page that does not fit continues on another."""
    map_image = map_page.render_map(_MAP_DPI) if map_page else None
    bodies = ["".join(_render_block(block, map_image) for block in page) for page in pages]
    bodies[0] = _render_title(title, subtitle, logo_path) + bodies[0]
    sheets = []
    for body in bodies:
        for size in _FONT_SIZES:
            document = create_document(body, size, _WIDTH, _HEIGHT)
            if document.pageCount() == 1:
                break
        sheets += [(document, index) for index in range(document.pageCount())]

    writer = QPdfWriter(str(path))
    writer.setTitle(title)
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF())
    writer.setResolution(round(25.4 * UNITS_PER_MM))
    painter = QPainter()
    if not painter.begin(writer):
        raise create_write_error(path, path.suffix)
    footer_font = create_font()
    footer_font.setPixelSize(convert_to_pixels(8))
    footer = QRectF(0, (_HEIGHT + 4) * UNITS_PER_MM, _WIDTH * UNITS_PER_MM, 5 * UNITS_PER_MM)
    painter.translate(_MARGIN * UNITS_PER_MM, _MARGIN * UNITS_PER_MM)
    for number, (document, index) in enumerate(sheets, 1):
        if number > 1:
            writer.newPage()
        draw_document_page(painter, document, index)
        painter.setFont(footer_font)
        painter.setPen(QColor(GREY))
        page_label = tr("Page {page} of {count}", page=number, count=len(sheets))
        painter.drawText(footer, Qt.AlignmentFlag.AlignRight, page_label)
        painter.drawText(footer, Qt.AlignmentFlag.AlignLeft, subtitle)
    painter.end()
