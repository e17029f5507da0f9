"""The bridge sheets as a QGIS atlas, with one feature for each page."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator
from itertools import count, starmap
from pathlib import Path
from typing import Any

import numpy as np
from qgis.core import (
    QgsFeedback,
    QgsLayoutExporter,
    QgsLayoutItemMap,
    QgsLayoutItemPicture,
    QgsLayoutObject,
    QgsMapLayer,
    QgsMapRendererSequentialJob,
    QgsMapSettings,
    QgsProperty,
    QgsRectangle,
    QgsReferencedRectangle,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QSize

from ...model.common.files import create_write_error, stage_file
from ...model.common.messages import tr
from ...model.common.progress import Progress
from ...model.spatial.geocentric import has_coordinates
from ...model.spatial.map_extent import compute_bounding_box, fit_box_to_frame
from ..framework.geometry import create_wgs84_crs, reproject_points
from ..framework.main_thread import call_in_main_thread
from ..sampling.polygons import create_local_crs
from ..styles.symbology import RAMP, apply_rules
from .map_layers import create_dot_symbol, list_inlier_rows
from .memory_layers import (
    FeatureRow,
    clone_background_layers,
    create_memory_layer,
    create_point,
    move_to_main_thread,
)
from .page import (
    GREY,
    LINE_COLOUR,
    RIGHT,
    PageOptions,
    PrintedPage,
    create_pdf_settings,
    create_text_format,
    define_labels,
    format_provenance,
    measure_line_height,
    set_labels,
    wrap_text,
)
from .sheet_data import BridgeSheetData
from .sheet_findings import PhotoRenderer
from .sheet_text import MAP_SIZE, MAPS_WIDTH, SheetText
from .text_flow import FlowingText, fit_to_pages

_PAGE_SIZE = (210, 297)
_LEFT_MARGIN = 18  # includes a binding margin
_CONTENT_WIDTH = 182
_RIGHT_EDGE = _LEFT_MARGIN + _CONTENT_WIDTH
_BODY_BOX = (_LEFT_MARGIN, 22, _CONTENT_WIDTH, 258)
_FOOTER_TOP = 282
_FOLIO_WIDTH = 30
_NAME_WIDTH = _CONTENT_WIDTH - _FOLIO_WIDTH
_LOGO_SIZE = (40, 12)
_DPI = 200  # of images; text and lines are vectors
_FOOTER_FONT_SIZE = 6.5
_PAGE_FIELDS = {"body": str, "size": float, "page": int, "name": str, "folio": str, "has_map": int}
# Without a background, the view is wider so that it shows the neighbouring bridges.
_DETAIL_VIEW_METRES = 2000
_NO_BACKGROUND_VIEW_METRES = 8000
_OVERVIEW_PIXELS = 480
_OVERVIEW_DPI = 130  # below the true resolution, to thin the background's symbols


class SheetAtlas:
    """The sheets of `data`. Only the layout's work goes to the main thread."""

    def __init__(self, data: BridgeSheetData, options: PageOptions, has_calculation: bool) -> None:
        self._data = data
        self._options = options
        self._has_calculation = has_calculation
        self._bridges, degrees = data.selection.bridges, data.selection.degrees
        self._task = self._bridges.task
        self._crs, self._points = create_wgs84_crs(), degrees
        self._inlier_rows = list_inlier_rows(degrees)
        if len(self._inlier_rows):
            self._crs = create_local_crs(degrees[self._inlier_rows])
            self._points = reproject_points(self._task, degrees, create_wgs84_crs(), self._crs)

    def write_pdf(self, path: str, photo_directory: Path | None, progress: Progress) -> int:
        """Write the sheets to `path`, and return the page count.

        A photograph that has moved is sought in `photo_directory`.
        """
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as thumbnail_directory:
            numbers = count()
            photos = PhotoRenderer(
                lambda name: f"{thumbnail_directory}/{next(numbers)}_{name}",
                photo_directory,
                self._bridges.layer.metadata.moves,
            )
            rows = list(self._iter_pages(photos, progress.create_subrange(0, 1 / 3)))
            pages = create_memory_layer("pages", "Point", self._crs, _PAGE_FIELDS, rows)
            is_current = "$id = @atlas_featureid"
            apply_rules(pages, [("", is_current, create_dot_symbol(RAMP[3], 3, "white"), 0)])
            layers = [pages, self._create_bridge_layer()]
            move_to_main_thread(*layers)
            export_progress = progress.create_subrange(1 / 3, 1)
            call_in_main_thread(lambda: self._export(path, layers, export_progress), progress)
        if photos.failed_paths:
            message = tr(
                "Photographs that are missing, unreadable or too large: {count}, such as {path}.",
                count=len(photos.failed_paths),
                path=photos.failed_paths[0],
            )
            self._task.log_warning(message)
        return len(rows)

    def _iter_pages(self, photos: PhotoRenderer, progress: Progress) -> Iterator[FeatureRow]:
        rows = self._data.selection.rows.tolist()
        for index, row in enumerate(rows):
            progress.report_fraction(index / len(rows))
            parts = SheetText(self._data, row).render_body(photos, self._has_calculation)
            body, size, page_count = fit_to_pages(*parts, *_BODY_BOX[2:])
            label = self._bridges.get_label(row)
            name = wrap_text(label, _FOOTER_FONT_SIZE, _NAME_WIDTH, max_lines=1)[0]
            geometry = create_point(*np.nan_to_num(self._points[row]).tolist())
            for page in range(1, page_count + 1):
                folio = tr("Page {page} of {count}", page=page, count=page_count)
                has_map = page == 1 and bool(np.isfinite(self._points[row]).all())
                yield geometry, (body, size, page, name, folio, int(has_map))

    def _create_bridge_layer(self) -> QgsVectorLayer:
        rows = np.flatnonzero(has_coordinates(self._data.selection.degrees))
        codes = ([self._bridges.get_code(row)] for row in rows.tolist())
        features = zip(starmap(create_point, self._points[rows].tolist()), codes)
        layer = create_memory_layer("bridges", "Point", self._crs, {"code": str}, features)
        layer.dataProvider().createSpatialIndex()
        layer.renderer().setSymbol(create_dot_symbol(GREY, 1.3, GREY))
        set_labels(layer, define_labels("code", create_text_format(5.5, GREY, halo=0.3), dist=1.6))
        return layer

    def _export(self, path: str, layers: list[QgsMapLayer], progress: Progress) -> None:
        """Export the atlas of the first of `layers`, whose features are the pages."""
        page = PrintedPage(tr("Bridge sheet"), _PAGE_SIZE, self._task)
        page.project.addMapLayers(layers)
        self._draw_template(page)
        if len(self._inlier_rows):
            exclusion = QgsLayoutObject.DataDefinedProperty.ExcludeFromExports
            for item in self._draw_maps(page, *layers):
                has_no_map = QgsProperty.fromExpression("has_map = 0")
                item.dataDefinedProperties().setProperty(exclusion, has_no_map)
        atlas = page.layout.atlas()
        atlas.setCoverageLayer(layers[0])
        atlas.setEnabled(True)
        feedback = QgsFeedback()

        def report_progress(percent: float) -> None:
            progress.on_progress(percent / 100)
            if progress.is_cancelled():
                feedback.cancel()

        feedback.progressChanged.connect(report_progress)
        settings = create_pdf_settings(_DPI)
        with stage_file(path) as staged:
            result, reason = QgsLayoutExporter.exportToPdf(atlas, str(staged), settings, feedback)
            feedback.progressChanged.disconnect()
            progress.check_cancelled()
            if result != QgsLayoutExporter.ExportResult.Success:
                raise create_write_error(path, reason)

    def _draw_template(self, page: PrintedPage) -> None:
        """Add the items that every page has."""
        title_position = (_LEFT_MARGIN, 12, _CONTENT_WIDTH - _LOGO_SIZE[0])
        page.add_text(tr("Bridge sheet"), title_position, 15, bold=True, colour=GREY)
        if (logo_path := self._options.logo_path) is not None:
            page.add_logo(logo_path, (_RIGHT_EDGE - _LOGO_SIZE[0], 7, *_LOGO_SIZE))
        page.add_rectangle((_LEFT_MARGIN, 20, _CONTENT_WIDTH, 0.3), LINE_COLOUR)
        page.add_item(FlowingText(page.layout), _BODY_BOX)
        page.add_rectangle((_LEFT_MARGIN, _FOOTER_TOP - 1, _CONTENT_WIDTH, 0.15), LINE_COLOUR)
        size, height = _FOOTER_FONT_SIZE, measure_line_height(_FOOTER_FONT_SIZE) + 1
        name_box = (_LEFT_MARGIN, _FOOTER_TOP, _NAME_WIDTH, height)
        page.add_label(name_box, size).setText('[% "name" %]')
        folio_box = (_RIGHT_EDGE - _FOLIO_WIDTH, _FOOTER_TOP, _FOLIO_WIDTH, height)
        page.add_label(folio_box, size, align=RIGHT).setText('[% "folio" %]')
        caution = tr("An estimate is a screening result, not the statutory class.")
        note = f"{caution} {format_provenance(self._options)}"
        position = (_LEFT_MARGIN, _FOOTER_TOP + 3, _CONTENT_WIDTH)
        page.add_text(note, position, size, colour=GREY, max_lines=2)

    def _draw_maps(self, page: PrintedPage, pages: QgsMapLayer, bridges: QgsMapLayer) -> list[Any]:
        """Add the detail map and the overview, and return their items."""
        background = clone_background_layers(self._options.background_layers, self._task.context)
        page.project.addMapLayers(background)
        x, y = _RIGHT_EDGE - MAPS_WIDTH, _BODY_BOX[1]
        width = _DETAIL_VIEW_METRES if background else _NO_BACKGROUND_VIEW_METRES
        extent = QgsReferencedRectangle(QgsRectangle(0, 0, width, width), self._crs)
        detail = page.add_map((x, y, MAP_SIZE, MAP_SIZE), extent)
        detail.setLayers([pages, bridges, *background])
        detail.setAtlasDriven(True)
        detail.setAtlasScalingMode(QgsLayoutItemMap.AtlasScalingMode.Fixed)
        scale_bar = page.add_scale_bar(detail, x - 1, y + MAP_SIZE + 0.5, 0.55 * MAP_SIZE)

        bounds = compute_bounding_box(self._points[self._inlier_rows])
        bounds = fit_box_to_frame(bounds, MAP_SIZE, MAP_SIZE, 0.1)
        extent = QgsReferencedRectangle(QgsRectangle(*bounds.tolist()), self._crs)
        box = (_RIGHT_EDGE - MAP_SIZE, y, MAP_SIZE, MAP_SIZE)
        picture = page.add_item(QgsLayoutItemPicture(page.layout), box)
        picture.setPicturePath(_render_overview(page, extent, [bridges, *background]))
        overview = page.add_map(box, extent)
        overview.setLayers([pages])
        overview.setBackgroundEnabled(False)
        return [detail, scale_bar, picture, overview]


def _render_overview(
    page: PrintedPage, extent: QgsReferencedRectangle, layers: list[QgsMapLayer]
) -> str:
    """Render `layers` once, as an image that every page shares, and return its path."""
    settings = QgsMapSettings()
    settings.setLayers(layers)
    settings.setDestinationCrs(extent.crs())
    settings.setTransformContext(page.project.transformContext())
    settings.setOutputSize(QSize(_OVERVIEW_PIXELS, _OVERVIEW_PIXELS))
    settings.setOutputDpi(_OVERVIEW_DPI)
    settings.setExtent(extent)
    settings.setFlag(QgsMapSettings.Flag.DrawLabeling, False)
    rendering = QgsMapRendererSequentialJob(settings)
    rendering.start()
    rendering.waitForFinished()
    path = page.project.createAttachedFile("overview.png")
    rendering.renderedImage().save(path)
    return path
