"""The parts of a bridge's sheet that show its last defects, its notes and its photographs."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from qgis.PyQt.QtCore import QSize, Qt
from qgis.PyQt.QtGui import QImageReader

from ...model.common.messages import format_number, tr
from ...model.inspections.defect_sheets import (
    PROPOSAL,
    describe_defect,
    format_level,
    parse_last_sheet,
)
from ...model.inspections.detail_columns import REJECTED_PREFIX, list_moved_paths, list_photo_files
from ...model.inspections.detail_rows import NOTE_FIELD, parse_date_range, parse_detail_cells
from ...model.inspections.records import Visit
from ...model.parsing.dates import format_date
from ...model.rules.defect_rule import RULE_INPUTS, DefectRule
from ...model.schema.attributes import DEFECT_LEVEL
from ...model.schema.display_labels import get_attribute_label, get_value_label
from ...model.schema.field_registry import DEFECT_FIELDS
from .text_flow import UNITS_PER_MM, Markup, render_row, render_section, render_table, render_tag

_PHOTO_BOX = QSize(43 * UNITS_PER_MM, 33 * UNITS_PER_MM)
_THUMBNAIL_BOX = QSize(640, 640)  # pixels
_PHOTOS_PER_ROW = 4
_PHOTO_CELL_WIDTH = f"{100 // _PHOTOS_PER_ROW}%"
_MAX_PHOTO_COUNT = 24  # for each bridge
# A JPEG is decoded at a reduced size. Any other format is decoded in full, at 4 bytes a pixel.
_MAX_PIXELS = 50 * 10**6
_MAX_JPEG_PIXELS = 250 * 10**6


class PhotoRenderer:
    """A converter of photographs to thumbnails, saved at the paths that `create_file` returns.

    A missing photograph is sought where the `moves` of `LayerMetadata` would have put it, then in
    `directory`, under each suffix of its stored path.
    """

    def __init__(
        self,
        create_file: Callable[[str], str],
        directory: Path | None,
        moves: Sequence[Sequence[str]] = (),
    ) -> None:
        self._moves = moves
        self._create_file = create_file
        self._directory = directory
        self.failed_paths: list[str] = []

    def locate_file(self, path: str) -> str | None:
        parts = Path(path).parts
        # A bare file name, such as IMG_0001.jpg, may be that of another visit's photograph.
        suffixes = [parts[start:] for start in range(max(len(parts) - 2, 1))]
        moved = [str(self._directory.joinpath(*s)) for s in suffixes] if self._directory else []
        return next(filter(os.path.isfile, [*list_moved_paths(path, self._moves), *moved]), None)

    def render_photo(self, path: str, max_size: QSize = _PHOTO_BOX) -> Markup:
        """Render the image at `path`, or the reason why it cannot be printed."""
        file = self.locate_file(path)
        reader = QImageReader(file or "")
        reader.setDecideFormatFromContent(True)
        reader.setAutoTransform(True)
        size = reader.size()
        max_pixels = _MAX_JPEG_PIXELS if bytes(reader.format()) == b"jpeg" else _MAX_PIXELS
        if 0 < size.width() * size.height() <= max_pixels and size.isValid():
            reader.setScaledSize(size.scaled(_THUMBNAIL_BOX, Qt.AspectRatioMode.KeepAspectRatio))
            image = reader.read()
            thumbnail = Path(self._create_file("photo.jpg"))
            if image.save(str(thumbnail)):
                box = image.size().scaled(max_size, Qt.AspectRatioMode.KeepAspectRatio)
                return render_tag(
                    "img", src=thumbnail.as_uri(), width=box.width(), height=box.height()
                )
        self.failed_paths.append(path)
        reason = tr("{name}: too large, or unreadable") if file else tr("{name}: not found")
        return render_tag("i", reason.format(name=Path(path).name))


def format_dates(text: str) -> str:
    return " – ".join(dict.fromkeys(map(format_date, parse_date_range(text))))


def format_rule_input(text: str | None) -> str:
    if not text or text.startswith(REJECTED_PREFIX):
        return "?"
    return format_number(float(text), "g") if text[0].isdigit() else get_value_label(text)


class SheetFindings:
    """The content of one bridge's cells of defect_log and insp_notes."""

    def __init__(self, defect_cell: Any, note_cell: Any, rule: DefectRule) -> None:
        self.defects = parse_last_sheet(defect_cell, rule)
        self._notes = parse_detail_cells(NOTE_FIELD, [note_cell]).list_records()

    def _list_notes(self, date_text: str, name: str) -> list[str]:
        values = (note[name] for note in self._notes if note["date"] == date_text)
        return list(dict.fromkeys(filter(None, values)))

    def _is_proposed(self, date_text: str) -> bool:
        """Return whether the defect level of the visit of `date_text` is a proposal."""
        return PROPOSAL in self._list_notes(date_text, "level_from")

    def describe_visit(self, visit: Visit) -> str:
        """Format the findings, the inspectors and the remarks of `visit`."""
        date_text = visit.day.isoformat()
        labels = {name: get_attribute_label(name) for name in visit.values}
        if self._is_proposed(date_text):
            labels[DEFECT_LEVEL.name] = tr("Proposed level")
        findings = [
            f"{labels[name]}: {format_level(value)}"
            if name == DEFECT_LEVEL.name
            else f"{labels[name]}: {get_value_label(value)}"
            for name, value in visit.values.items()
        ]
        inspectors = ", ".join(self._list_notes(date_text, "inspector"))
        remarks = [
            note["remarks"]
            for note in self._notes
            # The remark of a row with only a photograph is its caption.
            if note["date"] == date_text
            and (note["inspector"] or not list_photo_files(note["photo"]))
        ]
        texts = [*findings, inspectors and f"{tr('Inspector')}: {inspectors}", *remarks]
        return "; ".join(dict.fromkeys(filter(None, texts))) or tr("no findings recorded")

    def render_defects(self) -> Markup:
        if not self.defects:
            return Markup()
        date_text = self.defects[0]["date"]
        listed = [defect for defect in self.defects if defect["state"] not in ("NP", "NA")]
        header = (
            *(tr("Span number"), tr("Element"), tr("Defect"), "G", "K1", "K2", "PS"),
            *(tr("Critical"), tr("Proposed level"), tr("Index")),
        )
        widths = (8, 14, 33, 3, 4, 4, 4, 6, 18, 6)
        sentences = [
            tr("Proposed level: {level}.", level=format_level(level))
            for level in self._list_notes(date_text, "proposed")
        ]
        if sentences and not self._is_proposed(date_text):
            sentences.append(tr("The engineer's own level is used."))
        if absent_count := len(self.defects) - len(listed):
            sentences.append(tr("Rows marked NP or NA: {count}.", count=absent_count))
        caution = tr("The rule was not checked against the decree. Index: the element's G×K1×K2.")
        return render_section(
            tr("Defects found on {day}", day=format_dates(date_text)),
            render_table(map(_build_defect_row, listed), widths, header),
            render_tag("p", " ".join(sentences), " ", render_tag("span", caution, kind="quiet")),
        )

    def iter_photos(self) -> Iterator[tuple[str, str, str]]:
        """Yield the date, the path and the caption of each photograph."""
        captioned = [(defect, describe_defect(defect)) for defect in self.defects]
        captioned += [(note, note["remarks"] or "") for note in self._notes]
        for record, caption in captioned:
            for path in list_photo_files(record["photo"]):
                yield record["date"], path, caption

    def render_photos(self, renderer: PhotoRenderer) -> Markup:
        """Render the photographs of the last sheet, and of any later or else the last visit."""
        photos = list(self.iter_photos())
        last_dates = [defect["date"] for defect in self.defects[:1]]
        min_date = min([*last_dates, max((day for day, _, _ in photos), default="")])
        captions = {
            path: f"{format_dates(day)} {caption}"
            for day, path, caption in photos
            if day >= min_date
        }
        cells = []
        for path, caption in list(captions.items())[:_MAX_PHOTO_COUNT]:
            content = renderer.render_photo(path), render_tag("p", caption, kind="quiet")
            cells.append(render_tag("td", *content, width=_PHOTO_CELL_WIDTH))
        rest = len(captions) - len(cells)
        return render_section(
            tr("Photographs"),
            *_render_grid(cells),
            render_tag("p", tr("Photographs not printed: {count}.", count=rest)) if rest else "",
        )


def _render_grid(cells: Sequence[Markup]) -> Iterator[Markup]:
    padding = [render_tag("td", width=_PHOTO_CELL_WIDTH)] * _PHOTOS_PER_ROW
    for start in range(0, len(cells), _PHOTOS_PER_ROW):
        row = [*cells[start : start + _PHOTOS_PER_ROW], *padding][:_PHOTOS_PER_ROW]
        yield render_row(*row, cellpadding=6)


def _build_defect_row(defect: Mapping[str, Any]) -> list[object]:
    state = DEFECT_FIELDS["state"].get_value_labels().get(defect["state"])
    name = " ".join(filter(None, (defect["def_code"], defect["defect"])))
    comments = filter(None, (defect["state"] != "present" and state, defect["remarks"]))
    index = defect["elem_index"]
    return [
        defect["span"] or "",
        defect["element"] or "",
        render_tag("span", name, " ", render_tag("i", ". ".join(comments))),
        *(format_rule_input(defect[name]) for name in RULE_INPUTS),
        "–" if defect["state"] == "repaired" else format_level(defect["row_level"]),
        format_number(index, "g") if index == index else "?",
    ]
