"""The HTML of the Bridge page: reasons, next visit, outlook and history."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import date
from operator import itemgetter
from pathlib import Path
from typing import Any

from qgis.core import QgsProcessingUtils
from qgis.PyQt.QtCore import QSize

from ....model.common.messages import format_number, tr
from ....model.explanation.explainer import FACTOR_FIELDS, STALE_MESSAGE, explain_classes
from ....model.inference.classifier import Model
from ....model.inspections import records
from ....model.inspections.defect_sheets import describe_defect
from ....model.inspections.detail_rows import DEFECT_FIELD, NOTE_FIELD
from ....model.parsing.dates import format_date
from ....model.planning.due_dates import get_state_label
from ....model.reports.overview import parse_stored_date
from ....model.rules.rulebook import get_stored_defect_rule
from ....model.schema.display_labels import format_probability, get_attribute_label, get_value_label
from ....model.schema.field_registry import BRIDGE_FIELDS, DEFECT_FIELDS, EXPLANATION_FIELDS
from ....model.schema.tokenization import convert_to_text
from ...layouts.sheet_findings import PhotoRenderer, SheetFindings, format_dates
from ...layouts.text_flow import Markup, render_tag
from ...sources.results_snapshot import BridgeResults, ResultsSnapshot

_PHOTO_SIZE = QSize(240, 180)  # pixels
_MAX_THUMBNAIL_COUNT = 6  # each is decoded on the main thread
_IMAGE_SUFFIXES = (".jpg", ".jpeg", ".png", ".tif", ".tiff", ".heic", ".webp", ".bmp")


def _render_section(title: str, *lines: object) -> Markup:
    paragraphs = [render_tag("p", line) for line in lines if line]
    return render_tag("div", render_tag("h4", title), *paragraphs) if paragraphs else Markup()


def _render_pair(label: str, value: object) -> Markup:
    return render_tag("span", f"{label}: ", render_tag("b", value)) if value else Markup()


def _get_explanation(bridge: BridgeResults, prefix: str, model: Model | None) -> dict[str, Any]:
    """Return the stored explanation of `prefix`, else the one that `model` gives."""
    if model is None or bridge.cells.get(f"{prefix}_why"):
        return {name: bridge.cells.get(f"{prefix}_{name}") for name in EXPLANATION_FIELDS}
    columns, _ = explain_classes(model, bridge.attributes[prefix], bridge.estimates[prefix])
    return {name: column[0] for name, column in columns.items()}


def render_reasons(
    snapshot: ResultsSnapshot, bridge: BridgeResults, models: Mapping[str, Model]
) -> str:
    """Render the factors and reasons of each risk. `models` holds those that are reproducible."""
    sections = []
    for prefix in snapshot.prefixes:
        explanation = _get_explanation(bridge, prefix, models.get(prefix))
        factors = [
            _render_pair(
                EXPLANATION_FIELDS[name].get_alias().capitalize(),
                get_value_label(explanation[name] or ""),
            )
            for name in FACTOR_FIELDS
        ]
        fact = explanation["ask"] and get_attribute_label(explanation["ask"])
        section = _render_section(
            snapshot.get_title(prefix),
            Markup("<br>".join(filter(None, factors))),
            explanation["why"] or tr(STALE_MESSAGE),
            fact and tr("Most useful to know: {fact}.", fact=fact),
        )
        sections.append(section)
    notes = next(filter(None, (bridge.cells.get(f"{p}_notes") for p in snapshot.prefixes)), "")
    notes_text = notes and tr("Notes on the data: {notes}.", notes=notes)
    return "".join(sections) + render_tag("p", notes_text)


def _render_next_visit(snapshot: ResultsSnapshot, cells: Mapping[str, Any]) -> Markup:
    due_text = get_state_label(cells.get("due_state") or "")
    if due := parse_stored_date(cells.get("due_date")):
        due_text = format_date(due)
        due_text = tr("{date}, overdue", date=due_text) if due < date.today() else due_text
    lines: list[object] = [_render_pair(tr("Next due"), due_text)]
    for prefix in snapshot.prefixes:
        lines.append(_render_pair(tr("Planned for"), convert_to_text(cells.get(f"{prefix}_year"))))
        lines.append(cells.get(f"{prefix}_reason"))
    lines += [
        f"{BRIDGE_FIELDS[name].get_alias()}: {cells[name]}"
        for name in ("next_step", "special")
        if cells.get(name)
    ]
    return _render_section(tr("Next inspection"), *lines)


def _render_works(cells: Mapping[str, Any]) -> Markup:
    action = cells.get("wrk_action")
    text = action and BRIDGE_FIELDS["wrk_action"].get_value_labels().get(action, action)
    if text and isinstance(cost := cells.get("wrk_cost"), (int, float)):
        text += f", € {format_number(cost, '_.0f').replace('_', chr(0xA0))}"
    year = convert_to_text(cells.get("wrk_year"))
    return _render_section(tr("Works"), _render_pair(year, text), cells.get("wrk_reason"))


def _render_outlook(snapshot: ResultsSnapshot, bridge: BridgeResults) -> Markup:
    lines: list[object] = []
    for prefix in snapshot.forecast_prefixes:
        estimates = bridge.estimates[prefix]
        if code := estimates.get_class(0):
            text = tr(
                "Most probably {name}. Probability of High: {percentage}.",
                name=get_value_label(code),
                percentage=format_probability(estimates.probabilities[0, -1]),
            )
            lines += [f"{snapshot.get_title(prefix)}.", render_tag("b", text)]
    return _render_section(tr("Outlook"), *lines)


def render_plans(snapshot: ResultsSnapshot, bridge: BridgeResults) -> str:
    """Render the next visit, the works and the outlook that the layer stores."""
    sections = (
        _render_next_visit(snapshot, bridge.cells),
        _render_works(bridge.cells),
        _render_outlook(snapshot, bridge),
    )
    return "".join(sections) or render_tag("p", tr("The layer has no plan. Update makes one."))


def render_history(snapshot: ResultsSnapshot, bridge: BridgeResults, directory: Path | None) -> str:
    """Render the change since the previous results, the visits, the defects and the photographs.

    A photograph that has moved is sought in `directory`.
    """
    cells = bridge.cells
    sections = [
        _render_section(
            tr("Since the previous results"),
            _format_change(snapshot.get_title(prefix), cells, prefix),
            cells.get(f"{prefix}_cause"),
        )
        for prefix in snapshot.prefixes
    ]
    rule = get_stored_defect_rule(snapshot.layer.metadata)
    findings = SheetFindings(cells.get(DEFECT_FIELD), cells.get(NOTE_FIELD), rule)
    visits = records.parse_visits(cells.get(records.LOG_FIELD))
    for visit in reversed(visits):
        sections.append(_render_section(format_date(visit.day), findings.describe_visit(visit)))
    if not visits:
        sections.append(render_tag("p", tr("No inspection has been added for this bridge.")))
    if defects := [item for item in findings.defects if item["state"] not in ("NP", "NA")]:
        title = tr("Defects found on {day}", day=format_dates(defects[0]["date"]))
        sections.append(_render_section(title, *map(_format_defect, defects)))
    moves = snapshot.layer.metadata.moves
    renderer = PhotoRenderer(QgsProcessingUtils.generateTempFilename, directory, moves)
    return "".join(sections) + _render_photos(findings, renderer)


def _format_change(title: str, cells: Mapping[str, Any], prefix: str) -> Markup:
    codes = [cells.get(f"{prefix}_{name}") or "" for name in ("was", "class")]
    return _render_pair(title, all(codes) and " → ".join(map(get_value_label, codes)))


def _format_defect(defect: Mapping[str, Any]) -> str:
    states = DEFECT_FIELDS["state"].get_value_labels()
    state = defect["state"] != "present" and states.get(defect["state"])
    return ". ".join(filter(None, (describe_defect(defect), state, defect["remarks"])))


def _render_photos(findings: SheetFindings, renderer: PhotoRenderer) -> Markup:
    """Render the latest photographs as thumbnails, and the others as links."""
    photos = sorted(findings.iter_photos(), key=itemgetter(0), reverse=True)
    captions = {path: f"{format_dates(day)} {caption}" for day, path, caption in photos}
    lines = []
    for index, (path, caption) in enumerate(captions.items()):
        file = renderer.locate_file(path)
        is_rendered = index < _MAX_THUMBNAIL_COUNT or file is None
        content = renderer.render_photo(path, _PHOTO_SIZE) if is_rendered else Path(path).name
        # Only images are linked, since a click opens the file with its own program.
        if file and Path(file).suffix.lower() in _IMAGE_SUFFIXES:
            content = render_tag("a", content, href=Path(file).absolute().as_uri())
        lines.append(render_tag("span", content, Markup("<br>"), caption))
    return _render_section(tr("Photographs"), *lines)
