"""The field kit's tables: the bridges to inspect, with the defects of their last visit."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from datetime import date
from pathlib import Path
from typing import Any
from uuid import NAMESPACE_OID, uuid5
from zlib import crc32

from osgeo import ogr
from qgis.core import QgsGeometry, QgsVectorLayer

from ...model.common.messages import BridgeRiskError, tr, translatable
from ...model.inspections.defect_sheets import parse_last_sheet
from ...model.inspections.detail_columns import ABSENT_STATES, UNCONFIRMED
from ...model.inspections.detail_rows import DEFECT_FIELD, DETAIL_COLUMNS, NOTE_FIELD
from ...model.inspections.records import LOG_FIELD, parse_visits
from ...model.mapping.key_columns import QUALIFIER_ROLES
from ...model.parsing.dates import format_date
from ...model.planning.selection import find_ambiguous_rows
from ...model.rules.defect_rule import RULE_INPUTS, DefectRule
from ...model.schema.attribute_types import INSPECTION, OWNER
from ...model.schema.attributes import list_attributes_known_from
from ...model.schema.bridge_key import BridgeKeys
from ...model.schema.display_labels import get_value_label
from ...model.schema.field_registry import DEFECT_FIELDS
from ...model.schema.tokenization import convert_to_text
from ..framework.geometry import create_wgs84_crs
from ..sources.kit_tables import (
    CHECKSUM,
    DEFECT_TABLE,
    KIT_TABLES,
    PARENT_ID,
    PHOTO_TABLE,
    REVISIT_TABLE,
    VISIT_ID,
    VISIT_TABLE,
)
from .bridge_selection import BridgeSelection
from .memory_layers import FeatureRow, create_memory_layer, create_point
from .sheet_findings import SheetFindings, format_dates

HISTORY_FIELDS = (LOG_FIELD, DEFECT_FIELD, NOTE_FIELD)  # read if the layer has them
PREFILLED_FIELDS: dict[str, type] = {"code": str, "name": str, "visit_order": int, "estimate": str}
# Written only if some bridge has a value.
_OPTIONAL_FIELDS: dict[str, type] = {"team": int, "purpose": str, "previous": str}
READ_ONLY_FIELDS = tuple(
    dict.fromkeys(["code", "name", *QUALIFIER_ROLES, *PREFILLED_FIELDS, *_OPTIONAL_FIELDS])
)
_DEFECT_FIELDS: dict[str, type] = {
    PARENT_ID: str,
    **dict.fromkeys(("span", "element", "defect"), str),  # before the defaults that read them
    **{name: DEFECT_FIELDS[name].type for name in DETAIL_COLUMNS[DEFECT_FIELD] if name != "date"},
    "previous": str,
}
VISIT_FIELDS: dict[str, type] = {"insp_date": date, "inspector": str, "remarks": str}
FINDING_ATTRIBUTES = sorted(
    list_attributes_known_from(INSPECTION), key=lambda name: "defect" not in name
)
# Census attributes that are easiest to verify on site.
ON_SITE_ATTRIBUTES = ["continuous", "gerber", "post_tensioned", "salts", "pedestrians"]
ASSIGNED_ATTRIBUTES = list_attributes_known_from(OWNER)
FORM_ATTRIBUTES = [*FINDING_ATTRIBUTES, *ON_SITE_ATTRIBUTES, *ASSIGNED_ATTRIBUTES]
_MAX_LISTED_NAMES = 5
_NO_CODE = translatable(
    "Bridges without a code, whose inspections could not be added to the census: {count}, such as "
    "{names}. Give each a code, or choose the field of codes as CODE."
)
_SHARED_CODE = translatable(
    "Bridges that share a code, and that no owner, name or position tells apart: {count}, such as "
    "{names}. Give each a unique code, or add a field named owner."
)


def _compute_checksum(defect: Mapping[str, Any]) -> str:
    return str(crc32(repr([convert_to_text(defect.get(name)) for name in _DEFECT_FIELDS]).encode()))


def _is_blank_kit(path: Path) -> bool:
    # The journal of an open or crashed GeoPackage can hold the latest entries.
    if not path.exists() or any(path.parent.glob(f"{path.name}-*")):
        return False
    try:
        geopackage = ogr.Open(str(path))
    except RuntimeError:
        return False
    tables = {table.GetName(): [row.items() for row in table] for table in geopackage or ()}
    if VISIT_TABLE not in tables or not tables.keys() <= set(KIT_TABLES):
        return False
    has_blank_forms = all(
        row.keys() >= PREFILLED_FIELDS.keys()
        and all(row[name] in (None, "") for name in row.keys() - {*READ_ONLY_FIELDS, VISIT_ID})
        for row in tables.pop(VISIT_TABLE)
    )
    related_rows = (row for rows in tables.values() for row in rows)
    return has_blank_forms and all(
        row.get(CHECKSUM) == _compute_checksum(row) for row in related_rows
    )


def reject_used_kit(geopackage: Path, project: Path) -> None:
    """Raise if `geopackage` or `project` exists, unless the kit has no entries."""
    path = geopackage if geopackage.exists() else project
    if path.exists() and not _is_blank_kit(geopackage):
        message = tr(
            "{path} has been filled in or is in use, and was left as it is. Choose another folder "
            "for the new kit.",
            path=path,
        )
        raise BridgeRiskError(message)


def _format_class(selection: BridgeSelection, row: int, risk: str) -> str:
    estimates = selection.bridges.estimates
    if not (code := estimates.get_class(row)):
        return tr("{risk}: no class", risk=risk)
    if estimates.recorded[row]:
        return tr("{risk}: {name} (recorded)", risk=risk, name=get_value_label(code))
    return tr("{risk}: {name} (estimated)", risk=risk, name=get_value_label(code))


def _read_unique_keys(selection: BridgeSelection) -> BridgeKeys:
    """Return the keys. Raise if a form would not match exactly one bridge of `selection`."""
    bridges, rows = selection.bridges, selection.rows.tolist()

    def reject_rows(invalid_rows: list[int], message: str) -> None:
        if invalid_rows:
            names = "; ".join(map(bridges.get_label, invalid_rows[:_MAX_LISTED_NAMES]))
            raise BridgeRiskError(tr(message, count=len(invalid_rows), names=names))

    reject_rows([row for row in rows if not bridges.get_code(row)], _NO_CODE)
    keys = bridges.read_qualified_keys()
    reject_rows(find_ambiguous_rows(keys, rows, selection.plan), _SHARED_CODE)
    return keys


def _describe_last_visit(selection: BridgeSelection, row: int, rule: DefectRule) -> str | None:
    visits = parse_visits(selection.get_cell(LOG_FIELD, row))
    if not visits:
        return None
    findings = SheetFindings(None, selection.get_cell(NOTE_FIELD, row), rule)
    return f"{format_date(visits[-1].day)}. {findings.describe_visit(visits[-1])}"


def _iter_carried_defects(cell: Any, visit_id: str, rule: DefectRule) -> Iterator[FeatureRow]:
    """Yield the defects of the last sheet in the defect_log `cell`, to be confirmed."""
    for stored in parse_last_sheet(cell, rule):
        if stored["state"] in ABSENT_STATES:
            continue
        defect = {name: stored[name] for name in ("span", "element", "def_code", "defect")}
        for name, values in RULE_INPUTS.items():
            defect[name] = _DEFECT_FIELDS[name](stored[name]) if stored[name] in values else None
        defect[PARENT_ID] = visit_id
        defect["state"] = "NR" if stored["state"] == "NR" else UNCONFIRMED
        texts = format_dates(stored["date"]), stored["remarks"]
        defect["previous"] = ": ".join(filter(None, texts))
        yield QgsGeometry(), [*map(defect.get, _DEFECT_FIELDS), _compute_checksum(defect)]


def create_kit_layers(
    selection: BridgeSelection, risk: str, rule: DefectRule
) -> dict[str, QgsVectorLayer]:
    """Create the KIT_TABLES in memory, with one visit for each bridge of `selection`."""
    bridges, keys = selection.bridges, _read_unique_keys(selection)
    # INPUT may be a selection, in which the code of another owner's bridge does not repeat.
    qualifiers = {role: cells for role, cells in keys.columns.qualifiers.items() if role != "name"}
    rows: dict[int, tuple[QgsGeometry, dict[str, Any]]] = {}
    defects: list[FeatureRow] = []
    for row in selection.rows.tolist():
        bridges.task.progress.check_cancelled()
        if int(keys.of_row[row]) in rows:
            continue
        plan = selection.plan.get_numbers(row)
        visit = {
            **{role: convert_to_text(cells[row]) or None for role, cells in qualifiers.items()},
            "code": bridges.get_code(row),
            "name": convert_to_text(selection.get_cell("name", row)) or None,
            "visit_order": plan.get("visit") or plan.get("rank"),
            "estimate": _format_class(selection, row, risk),
            "team": plan.get("team"),
            "purpose": selection.get_cell("reason", row),
            "previous": _describe_last_visit(selection, row, rule),
        }
        # Deterministic, so that equal inputs give equal kits.
        visit[VISIT_ID] = visit_id = str(uuid5(NAMESPACE_OID, f"{len(rows)} {visit['code']}"))
        rows[int(keys.of_row[row])] = create_point(*selection.degrees[row].tolist()), visit
        defects += _iter_carried_defects(selection.get_cell(DEFECT_FIELD, row), visit_id, rule)
    if count := len(selection.rows) - len(rows):
        message = tr("Rows that repeat a code, and share its form: {count}.", count=count)
        bridges.task.log_warning(message)
    if count := sum(geometry.isEmpty() for geometry, _ in rows.values()):
        message = tr(
            "Bridges in the kit's list but not on its map, having no place: {count}.", count=count
        )
        bridges.task.log_warning(message)
    form_fields = {**VISIT_FIELDS, **dict.fromkeys(FORM_ATTRIBUTES, str), VISIT_ID: str}
    fields = {**PREFILLED_FIELDS, **dict.fromkeys(qualifiers, str), **form_fields}
    for name, field_type in _OPTIONAL_FIELDS.items():
        if any(visit[name] for _, visit in rows.values()):
            fields[name] = field_type
    visits = [(point, list(map(visit.get, fields))) for point, visit in rows.values()]
    tables: dict[str, tuple[str, dict[str, type], list[Any]]] = {
        VISIT_TABLE: ("Point", fields, visits),
        REVISIT_TABLE: ("None", {PARENT_ID: str, **form_fields}, []),
        DEFECT_TABLE: ("None", {**_DEFECT_FIELDS, CHECKSUM: str}, defects),
        PHOTO_TABLE: ("None", dict.fromkeys((PARENT_ID, "photo", "remarks"), str), []),
    }
    return {
        name: create_memory_layer(name, geometry_type, create_wgs84_crs(), types, features)
        for name, (geometry_type, types, features) in tables.items()
    }
