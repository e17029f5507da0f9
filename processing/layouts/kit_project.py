"""The field kit's project: its map, its relations and its forms, with standard widgets only."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TypeAlias

import numpy as np
import qgis.core
from numpy.typing import NDArray
from qgis.core import (
    QgsAttributeEditorField,
    QgsAttributeEditorRelation,
    QgsCoordinateReferenceSystem,
    QgsCoordinateTransform,
    QgsDefaultValue,
    QgsEditFormConfig,
    QgsEditorWidgetSetup,
    QgsExpression,
    QgsFieldConstraints,
    QgsProject,
    QgsRectangle,
    QgsReferencedRectangle,
    QgsRelation,
    QgsRelationContext,
    QgsValueMapFieldFormatter,
    QgsVectorLayer,
)

from ...model.common.files import create_write_error
from ...model.common.messages import tr
from ...model.inspections.detail_columns import ABSENT_STATES, UNCERTAIN_STATES, CatalogueEntry
from ...model.mapping.key_columns import QUALIFIER_ROLES, get_role_label
from ...model.rules.defect_rule import MAX_LEVELS, MIN_LEVELS, RULE_INPUTS, DefectRule
from ...model.schema.attribute_types import CLASSES
from ...model.schema.attributes import get_choice
from ...model.schema.display_labels import get_attribute_label, get_value_label
from ...model.schema.field_registry import DEFECT_FIELDS
from ...model.spatial.map_extent import compute_bounding_box
from ..framework.fields import create_field
from ..sources.kit_tables import (
    CARRIED_STATES,
    CHECKSUM,
    DEFECT_TABLE,
    KIT_TABLES,
    PARENT_ID,
    PHOTO_TABLE,
    REVISIT_TABLE,
    VISIT_ID,
    VISIT_TABLE,
)
from ..styles.field_aliases import HAS_TEXT_ELEMENT, create_tab
from ..styles.symbology import NEUTRAL, RAMP, Marker, apply_rules, quote_lookup, quote_values
from . import kit
from .map_layers import list_inlier_rows
from .page import create_text_format, define_labels, set_labels
from .sheet_findings import format_rule_input

_WEB_MERCATOR = "EPSG:3857"  # the CRS of the base maps that users add
_VIEW_MARGIN = 0.01  # degrees, in the initial view
_PHOTO_WIDGET = {
    "FileWidget": True,
    "FileWidgetButton": True,
    "RelativeStorage": 1,  # relative to the project
    "DocumentViewer": 1,  # as an image
    "DocumentViewerHeight": 180,  # pixels
}
_DATE_WIDGET = {"allow_null": True, "calendar_popup": True, "field_format": "yyyy-MM-dd"}
_RELATION_BUTTONS = "SaveChildEdits|AddChildFeature|DeleteChildFeature"
_LEVEL_FIELDS = ("level_min", "level_max")
_CHILD_TABLES = {
    VISIT_TABLE: (DEFECT_TABLE, PHOTO_TABLE, REVISIT_TABLE),
    REVISIT_TABLE: (DEFECT_TABLE, PHOTO_TABLE),
}

FormItem: TypeAlias = str | QgsRelation  # a field name or a related table


def _set_widget(layer: QgsVectorLayer, name: str, widget_type: str, **settings: object) -> None:
    if (index := layer.fields().indexOf(name)) >= 0:
        layer.setEditorWidgetSetup(index, QgsEditorWidgetSetup(widget_type, settings))


def _set_value_map(layer: QgsVectorLayer, name: str, labels: Mapping[str, str]) -> None:
    """Give the field `name` a drop-down of `labels`, by code. An unobserved value stays NULL."""
    blank = {tr("(not established)"): QgsValueMapFieldFormatter.NULL_VALUE}
    entries = [{label: code} for code, label in labels.items()]
    _set_widget(layer, name, "ValueMap", map=[blank, *entries])


def _set_default(
    layer: QgsVectorLayer, name: str, expression: str, on_update: bool = False
) -> None:
    default = QgsDefaultValue(expression, on_update)
    layer.setDefaultValueDefinition(layer.fields().indexOf(name), default)


def _configure_common_fields(layer: QgsVectorLayer) -> None:
    """Set the aliases, and the widgets that do not depend on the table."""
    labels = {
        **{name: spec.get_alias() for name, spec in DEFECT_FIELDS.items()},
        **{role: get_role_label(role) for role in QUALIFIER_ROLES},
        **{name: get_attribute_label(name) for name in kit.FORM_ATTRIBUTES},
        "code": tr("Code"),
        "visit_order": tr("Order of the visits"),
        "team": tr("Team"),
        "purpose": tr("Reason for the visit"),
        "estimate": tr("Class before the visit"),
        "previous": tr("Last visit"),
        "proposed": tr("Proposed level (when the form opened)"),
        "insp_date": tr("Date of the inspection"),
        "recorded_class": tr("Recorded seismic class"),
    }
    for index, name in enumerate(layer.fields().names()):
        layer.setFieldAlias(index, labels.get(name, ""))
        _set_widget(layer, name, "TextEdit" if name in labels else "Hidden")
    for name in ("purpose", "previous"):
        _set_widget(layer, name, "TextEdit", IsMultiline=layer.isSpatial())
    _set_widget(layer, "photo", "ExternalResource", **_PHOTO_WIDGET)
    config = layer.attributeTableConfig()
    config.update(layer.fields())
    for index, column in enumerate(config.columns()):
        config.setColumnHidden(index, column.hidden or column.name not in labels)
    layer.setAttributeTableConfig(config)


def _arrange_form(layer: QgsVectorLayer, groups: Mapping[str, Sequence[FormItem]]) -> None:
    """Lay out `groups` as tabs by title. The title "" gives a form without tabs."""
    form = layer.editFormConfig()
    form.setLayout(QgsEditFormConfig.EditorLayout.TabLayout)
    form.clearTabs()
    root = form.invisibleRootContainer()
    for title, items in groups.items():
        group = create_tab(title, root) if title else root
        for item in items:
            if isinstance(item, QgsRelation):
                editor = QgsAttributeEditorRelation(item, group)
                editor.setRelationWidgetTypeId("relation_editor")
                # No link or unlink button: a row belongs to the visit in which it was entered.
                editor.setRelationEditorConfiguration({"buttons": _RELATION_BUTTONS})
                editor.setShowLabel(False)
                group.addChildElement(editor)
            elif (index := layer.fields().indexOf(item)) >= 0:
                group.addChildElement(QgsAttributeEditorField(item, index, group))
                form.setReadOnly(index, item in kit.READ_ONLY_FIELDS)
        if title:
            root.addChildElement(group)
    layer.setEditFormConfig(form)


def _format_level_range(min_level: str, max_level: str) -> str:
    """Return the expression that labels the range between two expressions of level indexes."""
    labels = f"array({quote_values(map(get_value_label, CLASSES))})"
    text = (
        f"CASE WHEN @low IS NULL THEN NULL WHEN @low = @high THEN array_get({labels}, @low) "
        f"ELSE array_get({labels}, @low) || ' – ' || array_get({labels}, @high) END"
    )
    return f"with_variable('low', {min_level}, with_variable('high', {max_level}, {text}))"


def _format_row_levels(rule: DefectRule, reference: str) -> list[str]:
    """Return the expressions of a defect's min and max level index, from `rule.masks` as digits.

    `reference` is the format string of the expression that reads a field.
    """
    offset = "0"
    for name, values in RULE_INPUTS.items():
        cases = " ".join(
            f"WHEN {reference.format(name)} = {text if text[0].isdigit() else repr(text)} THEN {i}"
            for i, text in enumerate(values)
        )
        offset = f"({offset}) * {len(values) + 1} + (CASE {cases} ELSE {len(values)} END)"
    expressions = []
    for levels, low_states in (
        (MIN_LEVELS, ABSENT_STATES + UNCERTAIN_STATES),
        (MAX_LEVELS, ABSENT_STATES),
    ):
        digits = "".join(map(str, levels[rule.masks].ravel()))
        lookup = f"to_int(substr('{digits}', 1 + {offset}, 1))"
        is_low = f"{reference.format('state')} IN ({quote_values(low_states)})"
        expressions.append(f"if({is_low}, 0, {lookup})")
    return expressions


def _add_row_level_fields(layer: QgsVectorLayer, rule: DefectRule) -> None:
    expressions = _format_row_levels(rule, '"{}"')
    for name, expression in zip(_LEVEL_FIELDS, expressions):
        layer.addExpressionField(expression, create_field(name, int))
    # Not from the two fields: a form updates only the virtual fields that read an edited one.
    layer.addExpressionField(_format_level_range(*expressions), create_field("row_level", str))


def _add_visit_level_text(layer: QgsVectorLayer, rule: DefectRule) -> None:
    """Append the visit's level to a defect's form. The visit's own form does not follow edits."""
    siblings = f'"{PARENT_ID}" = @visit AND $id <> @row'
    levels = [
        f"max({expression}, coalesce(aggregate('{layer.id()}', 'max', {name}, {siblings}), 0))"
        for name, expression in zip(_LEVEL_FIELDS, _format_row_levels(rule, "current_value('{}')"))
    ]
    level = (
        f"with_variable('visit', current_value('{PARENT_ID}'), "
        f"with_variable('row', $id, {_format_level_range(*levels)}))"
    )
    form = layer.editFormConfig()
    root = form.invisibleRootContainer()
    element = qgis.core.QgsAttributeEditorTextElement(tr("Proposed level of the visit"), root)
    element.setText(f"[% {level} %]")
    root.addChildElement(element)
    layer.setEditFormConfig(form)


def _configure_defects(
    layer: QgsVectorLayer, rule: DefectRule, catalogue: Mapping[str, CatalogueEntry]
) -> None:
    states = DEFECT_FIELDS["state"].get_value_labels()
    del states["uncertain"]
    # Short, since the list of defects is as wide as the text of this expression.
    layer.setDisplayExpression("concat(represent_value(state),': ',defect,', ',element)")
    _add_row_level_fields(layer, rule)
    _configure_common_fields(layer)
    for name, values in RULE_INPUTS.items():
        _set_value_map(layer, name, dict(zip(values, map(format_rule_input, values))))
    _set_widget(layer, "state", "ValueMap", map=[{text: code} for code, text in states.items()])
    _set_default(layer, "state", "'present'")
    _set_widget(layer, "element", "UniqueValues", Editable=True)
    _set_widget(layer, "defect", "UniqueValues", Editable=True)
    if catalogue:
        other = tr("Other: see the remarks")
        labels = [" ".join(filter(None, (entry.code, name))) for name, entry in catalogue.items()]
        _set_value_map(layer, "defect", {**dict(zip(catalogue, labels)), other: other})
        for name, index in (("def_code", 0), ("g", 1)):
            lookup = quote_lookup({key: entry[index] for key, entry in catalogue.items()}, "defect")
            stored = f"""if("defect" = {quote_values([other])}, NULL, "{name}")"""
            fallback = stored if name == "def_code" else '"g"'
            _set_default(layer, name, f"coalesce({lookup}, {fallback})", on_update=True)
    layer.setConstraintExpression(
        layer.fields().indexOf("g"),
        """"g" IS NOT NULL OR "state" <> 'present\'""",
        tr("A defect that is present needs its G."),
    )
    names = ("state", "previous", "span", "element", "defect", "def_code", *RULE_INPUTS)
    _arrange_form(layer, {"": [*names, "row_level", "remarks", "photo"]})
    if HAS_TEXT_ELEMENT:
        _add_visit_level_text(layer, rule)


def _configure_visits(layer: QgsVectorLayer, relations: Mapping[str, QgsRelation]) -> None:
    """Configure a table of visits, whose `relations` are keyed by their child table."""

    def aggregate(function: str, expression: str) -> str:
        relation_id = relations[DEFECT_TABLE].id()
        return f"try(relation_aggregate('{relation_id}', '{function}', {expression}))"

    level_range = _format_level_range(*(aggregate("max", name) for name in _LEVEL_FIELDS))
    layer.addExpressionField(level_range, create_field("proposed", str))
    _configure_common_fields(layer)
    for name in kit.FORM_ATTRIBUTES:
        categories = get_choice(name).categories
        _set_value_map(layer, name, {code: get_value_label(code) for code in categories})
    # The format is translated into the locale's.
    _set_widget(layer, "insp_date", "DateTime", **_DATE_WIDGET, display_format=tr("yyyy-MM-dd"))
    _set_default(layer, VISIT_ID, "uuid()")
    is_entered = f'"{CHECKSUM}" IS NULL OR "state" NOT IN ({quote_values(CARRIED_STATES)})'
    no_findings = [
        *(f'"{name}" IS NULL' for name in kit.FORM_ATTRIBUTES),
        f"coalesce({aggregate('max', f'if({is_entered}, 1, 0)')}, 0) = 0",
    ]
    layer.setConstraintExpression(
        layer.fields().indexOf("insp_date"),
        f'if("insp_date" IS NULL, {" AND ".join(no_findings)}, '
        'to_date("insp_date") <= to_date(now()))',
        tr("Give the date of the inspection, which cannot be in the future."),
    )
    header = ("code", "name", "purpose", "previous")
    visit = ("insp_date", "inspector", "proposed")
    groups: dict[str, Sequence[FormItem]] = {
        tr("Inspection"): [*header, *visit, *kit.FINDING_ATTRIBUTES, "remarks"],
        tr("Defects"): [relations[DEFECT_TABLE]],
        tr("Photographs"): [relations[PHOTO_TABLE]],
        tr("Facts to confirm on site"): kit.ON_SITE_ATTRIBUTES,
        tr("Assigned classes"): kit.ASSIGNED_ATTRIBUTES,
    }
    if REVISIT_TABLE in relations:
        groups[tr("Bridge")] = [name for name in kit.READ_ONLY_FIELDS if name not in header]
        groups[tr("Later visits")] = [relations[REVISIT_TABLE]]
    required_index = layer.fields().indexOf("code" if REVISIT_TABLE in relations else "insp_date")
    layer.setFieldConstraint(required_index, QgsFieldConstraints.Constraint.ConstraintNotNull)
    _arrange_form(layer, groups)


def _style_by_inspection_state(layer: QgsVectorLayer) -> None:
    rules = [
        (tr("To inspect"), '"insp_date" IS NULL', Marker(RAMP[2], 4.5), 1),
        (tr("Inspected"), '"insp_date" IS NOT NULL', Marker(NEUTRAL, 3.5, "square"), 0),
    ]
    apply_rules(layer, rules)
    set_labels(layer, define_labels("code", create_text_format(10, halo=1), dist=2.5))
    names = set(QUALIFIER_ROLES).intersection(layer.fields().names())
    parts = (f"""' – ' || "{name}\"""" for name in kit.READ_ONLY_FIELDS if name in names)
    layer.setDisplayExpression(f"""concat("code", {", ".join(parts)})""")


def _add_relation(
    project: QgsProject, parent: QgsVectorLayer, child: QgsVectorLayer, name: str
) -> QgsRelation:
    relation = QgsRelation(QgsRelationContext(project))
    relation.setId(name)
    relation.setName(child.name())
    relation.setReferencedLayer(parent.id())
    relation.setReferencingLayer(child.id())
    relation.addFieldPair(PARENT_ID, VISIT_ID)
    project.relationManager().addRelation(relation)
    return relation


def save_project(
    geopackage: Path,
    path: Path,
    degrees: NDArray[np.float64],
    rule: DefectRule,
    catalogue: Mapping[str, CatalogueEntry],
) -> None:
    """Write the project to `path`, with a relative path to `geopackage`.

    The initial view covers `degrees`, of shape (bridge_count, 2).
    """
    project = QgsProject()
    project.setTitle(tr("Bridge inspections"))
    project.setCrs(QgsCoordinateReferenceSystem(_WEB_MERCATOR), adjustEllipsoid=True)
    project.writeEntryBool("Paths", "/Absolute", False)
    options = QgsVectorLayer.LayerOptions(loadDefaultStyle=False)
    titles = (tr("Inspections"), tr("Later visits"), tr("Defects"), tr("Photographs"))
    layers = {
        table: QgsVectorLayer(f"{geopackage}|layername={table}", title, "ogr", options)
        for table, title in zip(KIT_TABLES, titles)
    }
    project.addMapLayers(list(layers.values()))
    _configure_defects(layers[DEFECT_TABLE], rule, catalogue)
    _configure_common_fields(layers[PHOTO_TABLE])
    _arrange_form(layers[PHOTO_TABLE], {"": ["photo", "remarks"]})
    layers[PHOTO_TABLE].setDisplayExpression('coalesce("remarks", "photo")')
    for parent, children in _CHILD_TABLES.items():
        relations = {
            child: _add_relation(project, layers[parent], layers[child], f"{parent}_{child}")
            for child in children
        }
        _configure_visits(layers[parent], relations)
    date_format = QgsExpression.quotedValue(tr("yyyy-MM-dd"))
    layers[REVISIT_TABLE].setDisplayExpression(f'format_date("insp_date", {date_format})')
    _style_by_inspection_state(layers[VISIT_TABLE])
    if len(inliers := degrees[list_inlier_rows(degrees)]):
        box = QgsRectangle(*compute_bounding_box(inliers).tolist())
        box.grow(_VIEW_MARGIN + 0.05 * max(box.width(), box.height()))
        transform = QgsCoordinateTransform(layers[VISIT_TABLE].crs(), project.crs(), project)
        view = QgsReferencedRectangle(transform.transformBoundingBox(box), project.crs())
        project.viewSettings().setDefaultViewExtent(view)
    is_written = project.write(str(path))
    reason = project.error()
    project.clear()  # Windows cannot move open files
    if not is_written:
        raise create_write_error(path.name, reason)
