"""The HTML body of one bridge's sheet."""

from __future__ import annotations

import re
from collections.abc import Sequence
from datetime import date
from itertools import zip_longest
from typing import Any

import numpy as np

from ...model.common.messages import format_number, tr, translatable
from ...model.explanation.trace import TraceRow
from ...model.inspections import records
from ...model.inspections.detail_rows import DEFECT_FIELD, NOTE_FIELD
from ...model.parsing.dates import format_date
from ...model.planning.due_dates import OVERDUE
from ...model.reports.overview import parse_stored_date
from ...model.schema.attribute_types import CENSUS, CLASSES, OWNER
from ...model.schema.attributes import get_choice, list_attributes_known_from
from ...model.schema.display_labels import (
    format_attribute_value,
    format_probability,
    get_attribute_label,
    get_value_label,
)
from ...model.schema.result_fields import CONFLICT, SUPERSEDED
from ...model.schema.tokenization import convert_to_text
from ..styles.symbology import RAMP
from .kit import FINDING_ATTRIBUTES, ON_SITE_ATTRIBUTES
from .page import TEXT_COLOUR
from .sheet_data import BridgeSheetData, RiskColumn
from .sheet_findings import PhotoRenderer, SheetFindings
from .text_flow import UNITS_PER_MM, Markup, render_row, render_section, render_table, render_tag

Pair = tuple[str, object]
MAP_SIZE = 40  # millimetres, of each of the two maps
MAPS_WIDTH = 2 * MAP_SIZE + 2
_MAPS_HEIGHT = MAP_SIZE + 6  # with the scale bar
_NO_BREAK_SPACE = "\u00a0"
_CHECKBOX = f"□{_NO_BREAK_SPACE}"
_OPTION_SEPARATOR = 3 * _NO_BREAK_SPACE + " "
_FIRST_DARK_LEVEL = 3
_MAX_SOURCE_LENGTH = 30  # characters
_AUDIT_ALERTS = {
    CONFLICT: translatable("{risk}: the bridge's own data rule out a recorded class. Check both."),
    SUPERSEDED: translatable("{risk}: a newer finding has superseded an earlier record."),
}


def _render_muted(text: str) -> Markup:
    return render_tag("span", text, kind="quiet")


def _render_paragraph(text: object, **attributes: object) -> Markup:
    return render_tag("p", text, **attributes) if text else Markup()


def _format_value(value: Any) -> str:
    if isinstance(value, date):
        return format_date(value)
    if isinstance(value, bool):
        return get_value_label("Yes" if value else "No")
    return format_number(value, ".12g") if isinstance(value, float) else convert_to_text(value)


def _format_date_cell(value: Any) -> str:
    return _format_value(parse_stored_date(value) or value)


def _render_centred(content: object, **attributes: object) -> Markup:
    return render_tag("td", content, **attributes, align="center")


def _render_in_columns(pairs: Sequence[Pair]) -> Markup:
    """Render label-value `pairs` in two columns, the first half on the left."""
    length = (len(pairs) + 1) // 2
    rows = zip_longest(pairs[:length], pairs[length:], fillvalue=("", ""))
    return render_table([(*left, *right) for left, right in rows], (30, 20, 30, 20))


def _format_percentages(text: str) -> str:
    """Bracket each percentage after a number, as in "1979 (97%)", and keep both on a line."""
    bracketed = re.sub(r"(?<=\d) (\d+%)", r" (\1)", text)
    return re.sub(r" (?=\(?\d+%)", _NO_BREAK_SPACE, bracketed)


def _render_calculation(trace: Sequence[TraceRow]) -> list[Markup]:
    """Render `trace`, citing earlier steps by number and moving long sources to notes."""
    earlier: dict[str, str] = {}
    notes: dict[str, str] = {}
    rows = []
    for number, (step, inputs, result, source) in enumerate(trace, 1):
        cited = "; ".join(earlier.get(part, part) for part in inputs.split("; "))
        citation = tr("step {number}", number=number)
        earlier[f"{step}: {result}"] = citation.replace(" ", _NO_BREAK_SPACE)
        if len(source) > _MAX_SOURCE_LENGTH:
            source = notes.setdefault(source, tr("note {number}", number=len(notes) + 1))
        rows.append((number, step, _format_percentages(cited), _format_percentages(result), source))
    header = ("", tr("Step"), tr("From"), tr("Result"), tr("Source"))
    numbering = tr("The tables are numbered as in the manual of Bridge Risk, not as in the decree.")
    note_texts = (f"{mark.capitalize()}: {text}" for text, mark in notes.items())
    footnotes = " ".join([numbering, *note_texts]) if len(rows) > 1 else ""
    return [
        render_table(rows, (3, 23, 42, 22, 10), header),
        _render_paragraph(footnotes, kind="quiet"),
    ]


class SheetText:
    """The sections of the sheet of `row`."""

    def __init__(self, data: BridgeSheetData, row: int) -> None:
        self.data = data
        self.selection = data.selection
        self.row = row
        self.details = data.details[row]
        self._findings = SheetFindings(
            self._get_cell(DEFECT_FIELD), self._get_cell(NOTE_FIELD), data.defect_rule
        )

    def _get_cell(self, key: str) -> Any:
        return self.selection.get_cell(key, self.row)

    def render_body(self, photos: PhotoRenderer, has_calculation: bool) -> tuple[str, str]:
        """Return the front page, and the photographs and calculation, which may need another."""
        front = render_tag(
            "div",
            self._render_header(),
            render_section(tr("Classes"), self._render_classes(), *self._render_assessment()),
            self._findings.render_defects(),
            render_section(tr("Data"), *self._render_attributes()),
            render_section(tr("Detour and site"), self._render_site()),
            render_section(tr("What to find out"), *self._render_unknowns(), *self._render_form()),
        )
        title = tr("Calculation: {risk}", risk=self.data.risks[0].title)
        trace = self.details.trace if has_calculation else ()
        calculation = render_section(title, *_render_calculation(trace))
        return front, self._findings.render_photos(photos) + calculation

    def _render_header(self) -> Markup:
        lon, lat = self.selection.degrees[self.row].tolist()
        position = tr("latitude {lat:.5f}°, longitude {lon:.5f}° (WGS 84)", lat=lat, lon=lon)
        pairs: list[Pair] = [
            (tr("Position"), position if np.isfinite(lon) else tr("no coordinates")),
            *(
                (label, _format_value(self._get_cell(f"field:{name}")))
                for name, label in self.data.user_fields.items()
            ),
        ]
        plan = self.selection.plan.get_numbers(self.row)
        if (rank := plan.get("rank")) is not None:
            year = plan.get("year")
            rank_text = tr("{rank}, in {year}", rank=rank, year=year) if year else rank
            pairs.append((tr("Place in the plan"), rank_text))
            if team := plan.get("team"):
                pairs.append((tr("Team"), team))
            if reason := self._get_cell("reason"):
                pairs.append((tr("Reason for the visit"), reason))
        name_cell = render_tag("td", self.selection.bridges.get_label(self.row), kind="name")
        name = render_row(name_cell)
        details = render_table([(_render_muted(label), value) for label, value in pairs], (28, 72))
        inspections = render_section(tr("Inspections"), *self._render_inspections())
        # This cell reserves the space of the maps, which are separate layout items.
        padding = _MAPS_HEIGHT * UNITS_PER_MM - 30 if np.isfinite(lon) else 0
        width = (MAPS_WIDTH + 4) * UNITS_PER_MM
        maps = render_tag("td", " ", width=width, style=f"padding-top: {padding}px")
        return render_row(render_tag("td", name, details, inspections), maps, cellspacing=0)

    def _build_class_row(self, risk: RiskColumn) -> list[object]:
        estimates = risk.estimates
        level = int(estimates.level[self.row])
        if level < 0:
            return [risk.title, tr("No class"), *[""] * (1 + len(CLASSES))]
        colour = "white" if level >= _FIRST_DARK_LEVEL else TEXT_COLOUR
        name = render_tag("b", get_value_label(CLASSES[level]), style=f"color: {colour}")
        start = [risk.title, _render_centred(name, bgcolor=RAMP[level])]
        if estimates.recorded[self.row]:
            return [*start, tr("recorded"), *[_render_centred("–")] * len(CLASSES)]
        percentages = list(map(format_probability, estimates.probabilities[self.row].tolist()))
        percentages[level] = render_tag("b", percentages[level])
        is_computed = self._get_cell(f"{risk.prefix}_source") == "tables"
        basis = tr("from the tables") if is_computed else tr("estimated")
        return [*start, basis, *map(_render_centred, percentages)]

    def _render_classes(self) -> Markup:
        names = map(_render_centred, map(get_value_label, CLASSES))
        header = ["", _render_centred(tr("Class")), "", *names]
        rows = map(self._build_class_row, self.data.risks)
        return render_table(rows, (23, 13, 12, 9, 13, 9, 12, 9), header)

    def _render_assessment(self) -> list[Markup]:
        alerts = [
            tr(text, risk=risk.title)
            for audit, text in _AUDIT_ALERTS.items()
            for risk in self.data.risks
            if self._get_cell(f"{risk.prefix}_audit") == audit
        ]
        reason = self.details.explanation["why"]
        if self.details.is_stale:
            reason = ""
            alert = tr(
                "The data below, or the model, are not those that gave this class. The "
                "calculation is left out."
            )
            alerts.append(alert)
        if reason and len(self.data.risks) > 1:
            reason = f"{self.data.risks[0].title}. {reason}"
        return [
            _render_paragraph(reason),
            _render_paragraph(" ".join(self.data.cautions), kind="quiet"),
            *(_render_paragraph(alert, kind="alert") for alert in alerts),
        ]

    def _render_attributes(self) -> list[Markup]:
        bridge = self.details.bridge
        values = {
            name: format_attribute_value(attribute, bridge.values[name][..., 0].tolist())
            for name, attribute in bridge.attributes.items()
            if attribute.known_from != OWNER
        }
        expected = {*list_attributes_known_from(CENSUS), *self.data.mapped_attributes}
        pairs = [
            (_render_muted(get_attribute_label(name)), value or render_tag("i", tr("not known")))
            for name, value in values.items()
            if value or name in expected
        ]
        notes = bridge.notes.format_texts()[0]
        note = notes and tr("Notes on the data: {notes}.", notes=notes)
        return [_render_in_columns(pairs), _render_paragraph(note, kind="quiet")]

    def _render_site(self) -> Markup:
        labels = {
            "detour_km": tr("Detour if it closes (km)"),
            "cut_off": tr("People cut off") if self.data.counts_people else tr("Places cut off"),
            "near_slide": tr("Near a mapped landslide"),
            "in_flood": tr("In a mapped flood area"),
        }
        pairs = [
            (_render_muted(label), self._format_site_value(name))
            for name, label in labels.items()
            if name in self.selection.bridges.columns
        ]
        sources = ("route_from", "soil_from", "vs30_from", "slide_from", "flood_from")
        map_names = map(convert_to_text, filter(None, map(self._get_cell, sources)))
        maps = "; ".join(dict.fromkeys(map_names))
        credit = maps and tr("Maps: {maps}", maps=maps)
        notes = (self._get_cell("route_note"), self._get_cell("site_note"), credit)
        note = ". ".join(convert_to_text(item).rstrip(".") for item in notes if item)
        return Markup(_render_in_columns(pairs) + _render_paragraph(note, kind="quiet"))

    def _format_site_value(self, name: str) -> object:
        if (value := self._get_cell(name)) is not None:
            rounded = round(value, 1) if isinstance(value, float) else value
            return get_value_label(_format_value(rounded))
        has_no_route = name == "detour_km" and self._get_cell("cut_off") not in (None, 0, "0")
        return tr("no other route") if has_no_route else render_tag("i", tr("not known"))

    def _render_inspections(self) -> list[Markup]:
        rows: list[Pair] = [
            (format_date(visit.day), self._findings.describe_visit(visit))
            for visit in reversed(records.parse_visits(self._get_cell(records.LOG_FIELD)))
        ]
        if not rows:
            last = self._get_cell(records.DATE_FIELD)
            rows.append((tr("Last"), _format_date_cell(last) if last else tr("none in the data")))
        if due := self._get_cell("due_date"):
            is_overdue = self._get_cell("due_state") == OVERDUE
            due_date = _format_date_cell(due)
            text = tr("{date}, overdue", date=due_date) if is_overdue else due_date
            rows.append((tr("Next due"), render_tag("b", text)))
        for name, label in (("next_step", tr("Next step")), ("special", tr("Special"))):
            if self._get_cell(name):
                rows.append((label, self._get_cell(name)))
        return [render_table(rows, (28, 72))]

    def _render_unknowns(self) -> list[Markup]:
        explanation = self.details.explanation
        best, worst, ask, desk = map(explanation.get, ("best", "worst", "ask", "desk"))
        sentences = []
        if best and worst and best != worst:
            sentence = tr(
                "With what is unknown, the class can be anything from {best} to {worst}.",
                best=get_value_label(best),
                worst=get_value_label(worst),
            )
            sentences.append(sentence)
        if ask:
            sentences.append(tr("Most useful to know: {fact}.", fact=get_attribute_label(ask)))
        if desk and desk != ask:
            sentences.append(tr("From the office: {fact}.", fact=get_attribute_label(desk)))
        return [_render_paragraph(" ".join(sentences))]

    def _render_form(self) -> list[Markup]:
        """Render checkboxes for every finding, and for the on-site attributes that are unknown."""
        bridge = self.details.bridge
        unknown_names = [name for name in ON_SITE_ATTRIBUTES if not bridge.is_exact(name)[0]]
        scales: list[Pair] = []
        others: list[Pair] = []
        for name in (*FINDING_ATTRIBUTES, *unknown_names):
            categories = get_choice(name).categories
            boxes = _OPTION_SEPARATOR.join(_CHECKBOX + get_value_label(code) for code in categories)
            (scales if categories == CLASSES else others).append((get_attribute_label(name), boxes))
        labels = (tr("Date of the inspection"), tr("Inspector"), tr("Signature"))
        signature = [render_tag("td", label, kind="blank", width="33%") for label in labels]
        remarks = render_tag("td", tr("Remarks"), kind="blank", colspan=3)
        rows = render_tag("tr", remarks), render_tag("tr", *signature)
        blanks = render_tag("table", *rows, width="100%", kind="blanks")
        return [render_table(scales, (30, 70)), _render_in_columns(others), blanks]
