"""The page of the risk map with its side panel, and its export as an editable template."""

from __future__ import annotations

import io
import zipfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from qgis.core import (
    QgsDataProvider,
    QgsLayoutExporter,
    QgsMarkerSymbol,
    QgsReadWriteContext,
    QgsRectangle,
    QgsReferencedRectangle,
)
from qgis.PyQt.QtCore import QSize
from qgis.PyQt.QtGui import QImage
from qgis.PyQt.QtXml import QDomDocument

from ...model.common.files import create_write_error, stage_file
from ...model.common.messages import tr
from ...model.inference.provenance import format_scope
from ...model.planning.selection import BridgeListing, list_top_bridges
from ...model.schema import result_fields
from ...model.schema.attribute_types import CLASSES
from ...model.schema.display_labels import clip_for_display, get_value_label
from ...model.schema.estimates import parse_floats
from ..framework.main_thread import call_in_main_thread
from ..sampling.areas import AreaAssignment
from ..sources.classified_layer import ClassifiedLayer
from ..styles.risk_style import get_conflict_label
from ..styles.symbology import RAMP, remove_xml_passwords
from .map_layers import (
    CONFLICT,
    NO_CLASS,
    RECORDED,
    TAG_DIAMETER,
    AreaLegend,
    MapView,
    compute_symbol_indexes,
    create_area_layer,
    create_bridge_layer,
    create_tag_layer,
    create_tag_symbol,
)
from .memory_layers import clone_background_layers, is_opaque_layer, move_to_main_thread, save_table
from .page import (
    CENTRE,
    GREY,
    LINE_COLOUR,
    RIGHT,
    TEXT_COLOUR,
    Box,
    PageOptions,
    PrintedPage,
    create_pdf_settings,
    format_provenance,
    measure_line_height,
    wrap_text,
)

_PAGE_SIZE = (297, 210)
_MARGIN = 10
_CONTENT_WIDTH = _PAGE_SIZE[0] - 2 * _MARGIN
_MAP_WIDTH = 174
_PANEL_WIDTH = 98
_LOGO_SIZE = (45, 16)
_MAP_TOP = 27  # of the map and the panel
_NOTE_FONT_SIZE = 7  # points
_MAX_NOTE_LINES = 3
_MAP_FOOTER_HEIGHT = 8  # for the scale bar, and the count of bridges that are not drawn
_SCALE_BAR_HEIGHT = 7
_MAX_LOGGED_NAMES = 10
_FONT_SIZE = 8
_SMALL_FONT_SIZE = 7
_ROW_HEIGHT = 4.1
_SECTION_SPACING = 2.5
_COLUMN_WIDTH = 24  # of each count column
_INDENT = 6.5  # after a symbol
_CLASS_WIDTH, _PROBABILITY_WIDTH = 16, 12  # of a listed bridge


class MapOptions(NamedTuple):
    page: PageOptions
    title: str = ""  # by default the name of the risk
    credits: str = ""
    listed_count: int = 10
    extent: QgsReferencedRectangle | None = None


class RiskPage:
    """The risk map of `bridges`, which are read with their coordinates.

    The calling thread prepares the layers. Only the layout's work goes to the main thread.
    """

    def __init__(
        self, bridges: ClassifiedLayer, options: MapOptions, areas: AreaAssignment | None
    ) -> None:
        self._bridges = bridges
        self._options = options
        self._task = bridges.task
        caution = tr(
            "An estimate is not the statutory class. The interval is wide, as the model's errors "
            "are shared within a region. Where bridges overlap, the highest class is on top."
        )
        credits = f"{format_provenance(options.page)} {options.credits}"
        self._notes = (caution, credits)
        line_count = sum(
            self._count_lines("CREDITS", text, _NOTE_FONT_SIZE, _MAX_NOTE_LINES)
            for text in self._notes
        )
        self._notes_top = _PAGE_SIZE[1] - 8 - line_count * measure_line_height(_NOTE_FONT_SIZE)
        map_height = self._notes_top - _MAP_FOOTER_HEIGHT - _MAP_TOP
        self.view = MapView(bridges, areas, options.extent, (_MAP_WIDTH, map_height))
        self._create_layers(areas)
        call_in_main_thread(self._draw_page, self._task.progress)

    def _count_lines(
        self, name: str, text: str, size: float, max_count: int, width: float = _CONTENT_WIDTH
    ) -> int:
        """Return the lines that `text` gets, and warn if the parameter `name` is truncated."""
        count = len(wrap_text(text, size, width, bold=name == "TITLE"))
        if count > max_count:
            message = tr("{name} is too long for the page, and was shortened.", name=name)
            self._task.log_warning(message)
        return min(count, max_count)

    def _create_layers(self, areas: AreaAssignment | None) -> None:
        bridges = self._bridges
        audits = bridges.columns.get("audit") or [None] * len(bridges.ids)
        self._in_conflict = np.array([audit == result_fields.CONFLICT for audit in audits])
        points, self._symbols = create_bridge_layer(bridges, self.view, self._in_conflict)
        self._task.progress.report_fraction(0.75)
        ranks = parse_floats(bridges.columns.get("rank", []))
        count = self._options.listed_count
        self._listing = list_top_bridges(bridges.estimates, ranks, bridges.keys, count)
        tags = [create_tag_layer(self.view, self._listing)] if len(self._listing.rows) else []
        self._point_layers = [*tags, points]
        self._area_layers, self._area_legend = [], None
        if areas:
            is_transparent = any(map(is_opaque_layer, self._options.page.background_layers))
            layer, self._area_legend = create_area_layer(bridges, areas, is_transparent)
            self._area_layers.append(layer)
        move_to_main_thread(*self._point_layers, *self._area_layers)

    def _draw_page(self) -> None:
        bridges, view = self._bridges, self.view
        self._page = page = PrintedPage(bridges.risk.label, _PAGE_SIZE, self._task)
        self._write_title()
        top = self._notes_top
        for text in self._notes:
            position = (_MARGIN, top, _CONTENT_WIDTH)
            top += page.add_text(
                text, position, _NOTE_FONT_SIZE, colour=GREY, max_lines=_MAX_NOTE_LINES
            )
        panel_x = _MARGIN + _CONTENT_WIDTH - _PANEL_WIDTH
        panel = MapPanel(page, (panel_x, _MAP_TOP - 1, _PANEL_WIDTH, self._notes_top - _MAP_TOP))
        panel.add_class_table(bridges, self._symbols, int(self._in_conflict.sum()))
        if self._area_legend and self._area_legend.entries:
            panel.add_area_legend(self._area_legend)
        if len(self._listing.rows):
            panel.add_listing(bridges, self._listing, view.is_visible)

        # The areas go above opaque backgrounds, and below line and point layers.
        layers = clone_background_layers(self._options.page.background_layers, self._task.context)
        index = [*map(is_opaque_layer, layers), True].index(True)
        layers = [*self._point_layers, *layers[:index], *self._area_layers, *layers[index:]]
        page.project.setCrs(view.crs)
        page.project.addMapLayers(layers)
        extent = QgsReferencedRectangle(QgsRectangle(*view.box.tolist()), view.crs)
        self._frame = page.add_map((_MARGIN, _MAP_TOP, *view.frame_size), extent)
        self._frame.setLayers(layers)
        self._frame_region = self._frame.sceneBoundingRect()
        self._write_map_footer(_MAP_TOP + view.frame_size[1] + 1)

    def _write_title(self) -> None:
        page, risk, width = self._page, self._bridges.risk, _CONTENT_WIDTH
        title = self._options.title or tr("{risk} of road bridges", risk=risk.label)
        if (logo_path := self._options.page.logo_path) is not None:
            page.add_logo(logo_path, (_MARGIN + _CONTENT_WIDTH - _LOGO_SIZE[0], 7, *_LOGO_SIZE))
            width -= _LOGO_SIZE[0] + 4
        sizes = (size for size in (18, 16, 14) if len(wrap_text(title, size, width, True)) == 1)
        size = next(sizes, 12)
        height = measure_line_height(size) * self._count_lines("TITLE", title, size, 2, width)
        page.add_text(title, (_MARGIN, 18 - height, width), size, bold=True, max_lines=2)
        scope = format_scope(risk)
        page.add_text(scope, (_MARGIN, 19, width), 10, bold=True, colour=RAMP[3], max_lines=1)

    def _write_map_footer(self, y: float) -> None:
        page, bridges = self._page, self._bridges
        arrow = {"name": "arrow", "color": TEXT_COLOUR, "outline_style": "no", "size": 3}
        page.add_text(tr("N"), (_MARGIN, y, 4), _NOTE_FONT_SIZE, bold=True, align=CENTRE)
        page.add_marker(QgsMarkerSymbol.createSimple(arrow), _MARGIN + 2, y + 4.2)
        page.add_scale_bar(self._frame, _MARGIN + 6, y, 45)
        outside = np.flatnonzero(self.view.is_outside)
        undrawn = []
        if count := len(outside):
            high = int((bridges.estimates.level[outside] == len(CLASSES) - 1).sum())
            text = tr("{count} outside the frame (high class: {high})", count=count, high=high)
            undrawn.append(text)
            message = tr(
                "Bridges outside the frame: {count}, such as {names}. Check their positions, or "
                "give 'Print a risk map' an EXTENT.",
                count=count,
                names="; ".join(map(bridges.get_label, outside[:_MAX_LOGGED_NAMES].tolist())),
            )
            self._task.log_warning(message)
        if bridges.unlocated_count:
            undrawn.append(tr("{count} without a place", count=bridges.unlocated_count))
        if undrawn:
            text = tr("Bridges counted but not drawn: {list}.", list=", ".join(undrawn))
            page.add_text(
                text, (_MARGIN + 66, y + 0.3, _MAP_WIDTH - 66), _NOTE_FONT_SIZE, bold=True
            )

    def _export(self, method: Callable[..., Any], *arguments: object) -> Any:
        """Call the QgsLayoutExporter's `method` in the main thread."""
        return call_in_main_thread(
            lambda: method(QgsLayoutExporter(self._page.layout), *arguments), self._task.progress
        )

    def export_page(self, path: str, dpi: int) -> None:
        """Write the page to `path` as a PDF, or else as a PNG."""
        with stage_file(path) as staged_path:
            if staged_path.suffix.lower() == ".pdf":
                settings = create_pdf_settings(dpi)
                result = self._export(QgsLayoutExporter.exportToPdf, str(staged_path), settings)
                is_written = result == QgsLayoutExporter.ExportResult.Success
            else:  # exportToImage would georeference the PNG, and log a GDAL error
                image = self._export(QgsLayoutExporter.renderPageToImage, 0, QSize(), dpi)
                is_written = image.save(str(staged_path), "PNG")
            if not is_written:
                raise create_write_error(path, staged_path.suffix)

    def render_map(self, dpi: int) -> QImage:
        """Return an image of the map with its scale bar."""
        region = self._frame_region.adjusted(0, 0, 0, _SCALE_BAR_HEIGHT)
        return self._export(QgsLayoutExporter.renderRegionToImage, region, QSize(), dpi)

    def save_template(self, path: str) -> None:
        """Save the page to `path`: as a project for .qgz, or as the layout alone for .qpt."""
        with stage_file(path) as staged_path:
            save = self._save_project if staged_path.suffix.lower() == ".qgz" else self._save_layout
            if not call_in_main_thread(lambda: save(str(staged_path)), self._task.progress):
                raise create_write_error(path, self._page.project.error() or staged_path.suffix)
            _remove_passwords(staged_path)

    def _save_layout(self, path: str) -> bool:
        layers = self._frame.layers()
        self._frame.setLayers([])
        is_written = self._page.layout.saveAsTemplate(path, QgsReadWriteContext())
        self._frame.setLayers(layers)
        return is_written

    def _save_project(self, path: str) -> bool:
        """Write a self-contained project, with the memory layers in an attached GeoPackage."""
        project, frame = self._page.project, self._frame
        geopackage = Path(project.createAttachedFile("layers.gpkg"))
        geopackage.unlink()  # an empty file is not a valid GeoPackage
        in_memory = [layer for layer in frame.layers() if layer.providerType() == "memory"]
        for index, layer in enumerate(in_memory):
            save_table(layer, geopackage, f"layer_{index}")
        for index, layer in enumerate(in_memory):
            crs = layer.crs()
            source = f"{geopackage}|layername=layer_{index}"
            layer.setDataSource(source, layer.name(), "ogr", QgsDataProvider.ProviderOptions())
            layer.setCrs(crs)
        view = QgsReferencedRectangle(frame.extent(), frame.crs())
        project.viewSettings().setDefaultViewExtent(view)
        project.layoutManager().addLayout(self._page.layout.clone())
        # Relative paths would break when the staged file is moved.
        project.writeEntryBool("Paths", "/Absolute", True)
        return project.write(path)


def _clean_xml(content: bytes) -> bytes:
    document = QDomDocument()
    document.setContent(content)
    remove_xml_passwords(document)
    return bytes(document.toByteArray(2))


def _remove_passwords(path: Path) -> None:
    """Rewrite the template at `path`, where QGIS saves each layer's source with its password."""
    content = path.read_bytes()
    if path.suffix.lower() != ".qgz":
        path.write_bytes(_clean_xml(content))
        return
    with zipfile.ZipFile(io.BytesIO(content)) as source, zipfile.ZipFile(path, "w") as target:
        for member in source.infolist():
            data = source.read(member)
            target.writestr(member, _clean_xml(data) if member.filename.endswith(".qgs") else data)


class MapPanel:
    """A column within `box`, filled from top to bottom."""

    def __init__(self, page: PrintedPage, box: Box) -> None:
        self.page = page
        self.x, self.y, self.width, height = box
        self.right = self.x + self.width
        self.bottom = self.y + height

    def _add_paragraph(self, text: str, size: float, spacing: float, **style: Any) -> None:
        self.y += self.page.add_text(text, (self.x, self.y, self.width), size, **style) + spacing

    def _add_heading(self, text: str) -> None:
        self._add_paragraph(text, 9, 0.5, bold=True)
        self._add_separator()

    def _add_separator(self) -> None:
        self.page.add_rectangle((self.x, self.y, self.width, 0.15), LINE_COLOUR)
        self.y += 1

    def _add_count_row(self, name: str, cells: Sequence[str], size: float = _FONT_SIZE) -> None:
        name_width = self.width - 3 * _COLUMN_WIDTH + 6
        self.page.add_text(name, (self.x, self.y, name_width), size, max_lines=1)
        for index, cell in enumerate(cells):
            position = (self.right - (3 - index) * _COLUMN_WIDTH, self.y, _COLUMN_WIDTH)
            self.page.add_text(cell, position, size, align=RIGHT, max_lines=1)
        self.y += _ROW_HEIGHT

    def _add_legend_entry(self, symbol: QgsMarkerSymbol, text: str) -> None:
        self.page.add_marker(symbol, self.x + 2.5, self.y + measure_line_height(_FONT_SIZE) / 2)
        self.y += self.page.add_text(text, (self.x + _INDENT, self.y, self.width - _INDENT)) + 1.2

    def add_class_table(
        self, bridges: ClassifiedLayer, symbols: Sequence[QgsMarkerSymbol], conflict_count: int
    ) -> None:
        estimates = bridges.estimates
        counts = np.bincount(compute_symbol_indexes(bridges), minlength=NO_CLASS + 1)
        estimated = counts[:RECORDED]
        recorded = counts[RECORDED:NO_CLASS]
        expected = np.nansum(estimates.probabilities[~estimates.recorded], axis=0)
        self._add_heading(tr("Bridges by class ({count} in all)", count=len(estimates)))
        headers = (tr("Class recorded"), tr("Class computed"), tr("Expected number"))
        self._add_count_row("", headers, _SMALL_FONT_SIZE)
        for level in reversed(range(len(CLASSES))):
            x, y = self.right - _COLUMN_WIDTH - 13, self.y + measure_line_height(_FONT_SIZE) / 2
            self.page.add_marker(symbols[RECORDED + level], x - _COLUMN_WIDTH, y)
            self.page.add_marker(symbols[level], x, y)
            cells = (str(recorded[level]), str(estimated[level]), f"{expected[level]:.0f}")
            self._add_count_row(get_value_label(CLASSES[level]), cells)
        self.y -= 0.4
        self._add_separator()
        self._add_count_row(tr("Total"), (str(recorded.sum()), str(estimated.sum())))
        if counts[NO_CLASS]:
            text = tr("Without a class, for lack of data: {count}", count=counts[NO_CLASS])
            self._add_legend_entry(symbols[NO_CLASS], text)
        if conflict_count:
            text = f"{get_conflict_label()}: {conflict_count}"
            self._add_legend_entry(symbols[CONFLICT], text)
        if estimated.any():
            sentence = tr(
                "A bridge without a record is drawn in its most probable class. The expected "
                "number adds up the probabilities instead (ten bridges at 30% make three). High "
                "class among these {count} bridges: {expected} (90% interval).",
                count=estimated.sum(),
                expected=bridges.format_high_count(~estimates.recorded),
            )
            self._add_paragraph(sentence, _SMALL_FONT_SIZE, 0, colour=GREY)
        self.y += _SECTION_SPACING

    def add_area_legend(self, legend: AreaLegend) -> None:
        self._add_heading(legend.heading)
        width = self.width / max(len(legend.entries), 5)
        heights = []
        for index, (text, fill) in enumerate(legend.entries):
            x = self.x + index * width
            self.page.add_rectangle((x + 0.4, self.y + 0.3, width - 0.8, 3), fill.clone())
            position = (x, self.y + 3.8, width)
            heights.append(self.page.add_text(text, position, _SMALL_FONT_SIZE, align=CENTRE))
        self.y += 3.8 + max(heights) + _SECTION_SPACING

    def _fit_rows(self, names: Sequence[str], width: float) -> tuple[float, int, list[float]]:
        """Return a font size, a maximum line count and row heights with which `names` fit."""
        available_height = self.bottom - self.y
        for size, max_lines in ((7.5, 3), (6.5, 3), (6.5, 2), (6, 2), (6.5, 1)):
            lines = [len(wrap_text(name, size, width, max_lines=max_lines)) for name in names]
            heights = [
                max(count * measure_line_height(size) + 0.9, TAG_DIAMETER + 0.4) for count in lines
            ]
            if sum(heights) <= available_height:
                return size, max_lines, heights
        return size, max_lines, [available_height / len(names)] * len(names)

    def add_listing(
        self, bridges: ClassifiedLayer, listing: BridgeListing, is_visible: NDArray[np.bool_]
    ) -> None:
        self._add_heading(listing.heading)
        self._add_paragraph(
            tr("Class, and probability of high"), _SMALL_FONT_SIZE, 0.3, align=RIGHT
        )
        rows, estimates = listing.rows.tolist(), bridges.estimates
        names = [
            name if is_visible[row] else tr("(off the map) {name}", name=name)
            for row, name in zip(rows, map(bridges.get_label, rows))
        ]
        probability_x = self.right - _PROBABILITY_WIDTH
        class_x = probability_x - _CLASS_WIDTH
        width = class_x - self.x - _INDENT - 1
        size, max_lines, heights = self._fit_rows(names, width)
        add_text = self.page.add_text
        for row, number, name, height in zip(rows, listing.numbers, names, heights):
            middle = self.y + height / 2
            tag = create_tag_symbol(min(TAG_DIAMETER, height - 0.2))
            self.page.add_marker(tag, self.x + 2.5, middle)
            position = (self.x - 1.5, middle - measure_line_height(6.5) / 2, 8)
            add_text(str(number), position, 6.5, bold=True, align=CENTRE, max_lines=1)
            line_count = len(wrap_text(name, size, width, max_lines=max_lines))
            top = middle - line_count * measure_line_height(size) / 2
            add_text(name, (self.x + _INDENT, top, width), size, max_lines=max_lines)
            top = middle - measure_line_height(size) / 2
            code = estimates.get_class(row)
            class_label = get_value_label(code) if code else tr("No class")
            add_text(class_label, (class_x, top, _CLASS_WIDTH + 4), size, max_lines=1)
            probability = clip_for_display(estimates.probabilities[row, -1])
            text = "" if np.isnan(probability) else f"{probability:.0%}"
            text = tr("recorded") if estimates.recorded[row] else text
            add_text(text, (probability_x, top, _PROBABILITY_WIDTH), size, align=RIGHT, max_lines=1)
            self.y += height
