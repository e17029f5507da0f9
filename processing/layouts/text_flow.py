"""Rich text that wraps and continues on further pages. HTML lengths are in UNITS_PER_MM."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from html import escape
from itertools import cycle, takewhile

from qgis.core import QgsLayout, QgsLayoutItem, QgsLayoutItemRegistry, QgsLayoutItemRenderContext
from qgis.PyQt.QtCore import QRectF, QSizeF
from qgis.PyQt.QtGui import QAbstractTextDocumentLayout, QColor, QPainter, QTextDocument

from .page import GREY, LINE_COLOUR, MM_PER_POINT, TEXT_COLOUR, create_font

UNITS_PER_MM = 10
FONT_SIZES = (6.5, 7.0, 7.5, 8.5)  # points; the largest that adds no page is used
_STRIPE_COLOUR = "#f0f2f5"


class Markup(str):
    """Generated HTML, which is not escaped again. Any other text is escaped."""


def escape_html(text: object) -> str:
    return text if isinstance(text, Markup) else escape(str(text)).replace("\n", "<br>")


def render_tag(name: str, *content: object, **attributes: object) -> Markup:
    """Render the element `name`. The attribute `kind` is written as its CSS class."""
    settings = "".join(
        f' {"class" if key == "kind" else key}="{value}"' for key, value in attributes.items()
    )
    return Markup(f"<{name}{settings}>{''.join(map(escape_html, content))}</{name}>")


def render_row(*cells: Markup, **attributes: object) -> Markup:
    """Render `cells` as a table of one row and of the full width."""
    return render_tag("table", render_tag("tr", *cells), width="100%", **attributes)


def render_table(
    rows: Iterable[Sequence[object]], widths: Sequence[float], header: Sequence[object] = ()
) -> Markup:
    """Render a table with column `widths` in percent, and `header` on each of its pages."""

    def render_cell(content: object, width: float) -> Markup:
        is_cell = isinstance(content, Markup) and content.startswith("<td")
        cell = str(content) if is_cell else render_tag("td", content)
        return Markup(cell.replace("<td", f'<td width="{width}%"', 1))

    head = render_tag("thead", render_tag("tr", *map(render_cell, header, widths), kind="quiet"))
    body = [
        render_tag("tr", *map(render_cell, row, widths), bgcolor=colour)
        for row, colour in zip(rows, cycle((_STRIPE_COLOUR, "white")))
    ]
    if not body:
        return Markup()
    return render_tag(
        "table", head if header else "", *body, width="100%", cellspacing=0, kind="data"
    )


def render_section(title: str, *content: object) -> Markup:
    """Render `content` under the heading `title`, or nothing if it is empty."""
    if not any(content):
        return Markup()
    heading = render_row(render_tag("td", title, kind="heading"), kind="title")
    return render_tag("div", heading, *content)


def convert_to_pixels(points: float) -> int:
    return round(points * MM_PER_POINT * UNITS_PER_MM)


def _create_style_sheet(size: float) -> str:
    def format_pixels(points: float) -> str:
        return f"{convert_to_pixels(points)}px"

    return f"""
        body, td {{ font-size: {format_pixels(size)}; }}
        p {{ margin-top: {format_pixels(0.3 * size)}; margin-bottom: 0; }}
        table.data td {{ padding: {format_pixels(size / 2 - 2.8)} 8px; }}
        table.title {{ margin-top: {format_pixels(2 * size - 9)}; margin-bottom: 4px; }}
        td.heading {{ font-size: {format_pixels(size + 1.5)}; font-weight: bold; }}
        td.heading {{ border-bottom: 2px solid {LINE_COLOUR}; }}
        .name {{ font-size: {format_pixels(size + 4)}; font-weight: bold; padding-bottom: 16px; }}
        .quiet {{ color: {GREY}; }}
        .alert {{ color: #b52f3c; font-weight: bold; }}
        td.blank {{ padding: {format_pixels(size)} 8px 4px; }}
        td.blank {{ border-bottom: 2px dotted {LINE_COLOUR}; }}
        table.title, table.blanks {{ border-collapse: collapse; }}
    """


def create_document(body: str, size: float, width: float, height: float) -> QTextDocument:
    """Lay out the HTML `body` on pages of `width` by `height` millimetres."""
    document = QTextDocument()
    font = create_font()
    font.setHintingPreference(font.HintingPreference.PreferNoHinting)
    document.setDefaultFont(font)
    document.setUseDesignMetrics(True)
    document.setUndoRedoEnabled(False)
    document.setDocumentMargin(0)
    document.setDefaultStyleSheet(_create_style_sheet(size))
    document.setHtml(f"<body>{body}</body>")
    document.setPageSize(QSizeF(width * UNITS_PER_MM, height * UNITS_PER_MM))
    return document


def draw_document_page(painter: QPainter, document: QTextDocument, index: int) -> None:
    """Draw the page `index` of `document` at the origin of `painter`."""
    size = document.pageSize()
    page = QAbstractTextDocumentLayout.PaintContext()
    page.clip = QRectF(0, index * size.height(), size.width(), size.height())
    # Independent of the desktop theme.
    page.palette.setColor(page.palette.ColorRole.Text, QColor(TEXT_COLOUR))
    painter.save()
    painter.translate(0, -page.clip.top())
    painter.setClipRect(page.clip)
    document.documentLayout().draw(painter, page)
    painter.restore()


def fit_to_pages(first: str, second: str, width: float, height: float) -> tuple[str, float, int]:
    """Return the joined body, its font size and its page count.

    If `first` and `second` do not fit on one page, `second` starts a new page.
    """

    def count_pages(body: str, size: float) -> int:
        return int(create_document(body, size, width, height).pageCount())

    body = f"{first} {second}"
    min_page_count = count_pages(body, FONT_SIZES[0])
    if second and min_page_count > 1:
        body = f'{first}<p style="page-break-before: always; font-size: 1px">&nbsp;</p>{second}'
        min_page_count = count_pages(body, FONT_SIZES[0])
    fitting_sizes = list(
        takewhile(lambda size: count_pages(body, size) == min_page_count, FONT_SIZES[1:])
    )
    return body, max(fitting_sizes, default=FONT_SIZES[0]), min_page_count


class FlowingText(QgsLayoutItem):
    """A layout item that draws the `page` of the atlas feature's `body` at its font `size`.

    QGIS's HTML items need a web engine, which differs between versions and which some builds
    lack.
    """

    def __init__(self, layout: QgsLayout) -> None:
        super().__init__(layout)
        self.setBackgroundEnabled(False)

    def type(self) -> int:
        return int(QgsLayoutItemRegistry.ItemType.PluginItem) + 1

    def draw(self, context: QgsLayoutItemRenderContext) -> None:
        feature = self.layout().reportContext().feature()
        width, height = self.rect().width(), self.rect().height()
        document = create_document(feature["body"], feature["size"], width, height)
        scale = context.renderContext().scaleFactor() / UNITS_PER_MM
        painter = context.renderContext().painter()
        painter.save()
        painter.scale(scale, scale)
        draw_document_page(painter, document, feature["page"] - 1)
        painter.restore()
