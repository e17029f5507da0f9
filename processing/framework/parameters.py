"""Factories for parameter definitions, and the texts that several algorithms share."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from html import escape
from typing import Any

from qgis.core import (
    QgsProcessing,
    QgsProcessingParameterBoolean,
    QgsProcessingParameterDateTime,
    QgsProcessingParameterEnum,
    QgsProcessingParameterExpression,
    QgsProcessingParameterFeatureSink,
    QgsProcessingParameterFeatureSource,
    QgsProcessingParameterField,
    QgsProcessingParameterFile,
    QgsProcessingParameterFileDestination,
    QgsProcessingParameterMapLayer,
    QgsProcessingParameterMultipleLayers,
    QgsProcessingParameterNumber,
    QgsProcessingParameterString,
)
from qgis.core import QgsProcessingParameterDefinition as Parameter

from ...model.common.messages import tr, translatable, translatable_dict
from ...model.schema.attribute_types import Choice
from ...model.schema.attributes import ATTRIBUTES
from ...model.schema.risks import RISKS

TABLE = QgsProcessing.SourceType.TypeVector
ANY_GEOMETRY = QgsProcessing.SourceType.TypeVectorAnyGeometry
POINTS = QgsProcessing.SourceType.TypeVectorPoint
LINES = QgsProcessing.SourceType.TypeVectorLine
POLYGONS = QgsProcessing.SourceType.TypeVectorPolygon
_MIN_COARSE_MAXIMUM = 50  # from this maximum up, the unit is metres, kilometres or money
SCREENING_ONLY = translatable(
    "The result is a screening estimate of the risk that it names, not the statutory class."
)
BUILTIN_MODEL_HELP = translatable(
    "The built-in model was trained on the recorded facts of bridges in the 2022 US "
    "National Bridge Inventory, and applies the tables of Italy's Guidelines. It has not been "
    "tested on inspected Italian bridges. Unless they are given, it assumes a 50% chance of soil "
    "C to E, 5% of topography T4, 30% of salts, and 10% of Gerber joints in beams of several "
    "spans that are not continuous."
)
INTERVAL_HELP = translatable(
    "The likely number of H bridges, exp_h_min to exp_h_max, is a 90% interval. It is wide because "
    "the model's errors are shared within a region; recorded classes add no uncertainty. It was "
    "calibrated on US states, and does not allow for a wrong assumption about the soil."
)
SUMMARY_OUTPUTS = translatable_dict(
    COUNTED="Bridges counted",
    OUTSIDE="Bridges outside every area or far from every road",
    NO_GEOMETRY="Bridges without a place",
    UNCLASSIFIED="Bridges without a class",
    EXPECTED_H="Expected H bridges",
)
IMPORT_OUTPUTS = translatable_dict(
    IMPORTED="Bridges imported", WITHOUT_POSITION="Bridges without a position"
)
# The help of a parameter that has none in its algorithm's `parameter_help`, by name.
DEFAULT_HELP = translatable_dict(
    OUTPUT="Every input feature, with the result fields.",
    MODEL="A file saved by 'Train a model'. Leave it empty for the built-in model.",
    TABLES="A rulebook file that corrects the Guidelines' tables or adds to them. No training is "
    "needed. Empty: the model's own rulebook.",
    PREFIX="The start of the result fields' names: cer for the seismic class, csr for the "
    "structural one, top for the highest. Empty: the layer's only results, else those of its plan, "
    "else cer.",
    CODE="Empty: the one in the setup, or a field with a header such as code or id.",
    NAME="Empty: a field headed name or id, or else the feature's number.",
    MODEL_NAME="The name to print. Empty: the one that 'Classify bridges' saved with the layer.",
    SETUP="A file saved by 'Set up an inventory' or 'Check an inventory'. Empty: the setup that "
    "the layer carries, if any. Any other parameter that you fill in wins over it.",
    PGA_UNIT="With auto, the unit in the header or else g; values that look like another unit stop "
    "the run.",
    LOOKUP="A table of your own words and codes, with the fields attribute, value and means.",
    AS_OF="An inspection due before this day is overdue.",
    INTERVALS="A starting point, not the law. Five numbers alone will do too.",
    LAST="The census's own dates. Empty: a field with a header such as 'Last inspection'. The "
    "dates from 'Add inspections' always count too.",
    FIELDS="Your own fields to show beside each bridge's code and name.",
    WHICH="A layer without a plan gives all its bridges. To pick your own, select them and tick "
    "'Selected features only'.",
    YEAR="For a plan of several years. Empty: its first year.",
    BACKGROUND="Roads, towns or a base map, drawn in their own style. The first is on top.",
    LOGO="A picture for the top right corner.",
)
DEFAULT_INTERVALS = "L=24, M-L=18, M=12, M-H=6, H=3"
JSON_FILTER = "JSON (*.json)"


def translatable_paragraphs(text: str) -> tuple[str, ...]:
    """Split the help `text` at its blank lines, and mark each paragraph for extraction."""
    return tuple(" ".join(paragraph.split()) for paragraph in text.split("\n\n"))


def set_help(parameter: Parameter, help: str) -> Parameter:
    parameter.setHelp(escape(help, quote=False))
    return parameter


def mark_advanced(parameter: Parameter) -> Parameter:
    parameter.setFlags(parameter.flags() | Parameter.Flag.FlagAdvanced)
    return parameter


def mark_all_advanced(*parameters: Parameter) -> list[Parameter]:
    return list(map(mark_advanced, parameters))


def skip_by_default(destination: Parameter) -> Parameter:
    destination.setCreateByDefault(False)
    return destination


def define_source(
    name: str, label: str, source_type: Any = TABLE, optional: bool = False
) -> Parameter:
    return QgsProcessingParameterFeatureSource(name, label, [source_type], optional=optional)


def define_map_layer(name: str, label: str, vector_type: Any = TABLE) -> Parameter:
    """Define an optional input that is a raster or a layer of `vector_type`."""
    layer_types = [QgsProcessing.SourceType.TypeRaster, vector_type]
    return QgsProcessingParameterMapLayer(name, label, optional=True, types=layer_types)


def define_layers(name: str, label: str, layer_type: Any) -> Parameter:
    return QgsProcessingParameterMultipleLayers(name, label, layer_type, optional=True)


def define_file(name: str, label: str, filter: str, optional: bool = False) -> Parameter:
    # Without the second filter, QGIS rejects other extensions without an explanation.
    filters = f"{filter};;{tr('All files')} (*.*)"
    return QgsProcessingParameterFile(name, label, optional=optional, fileFilter=filters)


def define_number(
    name: str, label: str, default: float | None, minimum: float, maximum: float
) -> Parameter:
    """Define an integer parameter if `minimum` is an int. It is optional if `default` is None."""
    number_types = QgsProcessingParameterNumber.Type
    number_type = number_types.Integer if isinstance(minimum, int) else number_types.Double
    is_optional = default is None
    parameter = QgsProcessingParameterNumber(
        name, label, number_type, default, is_optional, minimum, maximum
    )
    if maximum >= _MIN_COARSE_MAXIMUM and float(default or 0).is_integer():
        parameter.setMetadata({"widget_wrapper": {"decimals": 2}})  # instead of 30.000000
    return parameter


def define_boolean(name: str, label: str, default: bool = False) -> Parameter:
    return QgsProcessingParameterBoolean(name, label, default)


def define_string(name: str, label: str, default: str | None = None) -> Parameter:
    return QgsProcessingParameterString(name, label, default, optional=default is None)


def define_enum(name: str, label: str, names: Collection[str], multiple: bool = False) -> Parameter:
    """Define an enum whose values are the strings `names`. The first is the default.

    If `names` is a mapping, the dialog displays the translations of its values as labels.
    """
    values = list(names)
    default = values[:1] if multiple else values[0]
    enum = QgsProcessingParameterEnum(
        name, label, values, multiple, default, usesStaticStrings=True
    )
    if isinstance(names, Mapping):
        wrapper = {"useCheckBoxes": multiple, "columns": 2}
        enum.setMetadata({"labels": list(map(tr, names.values())), "widget_wrapper": wrapper})
    return enum


def define_field(name: str, label: str, parent: str = "INPUT", optional: bool = True) -> Parameter:
    return QgsProcessingParameterField(name, label, None, parent, optional=optional)


def define_fields(name: str, label: str) -> Parameter:
    return QgsProcessingParameterField(
        name, label, None, "INPUT", allowMultiple=True, optional=True
    )


def define_expression(name: str, label: str) -> Parameter:
    return QgsProcessingParameterExpression(name, label, None, "INPUT", optional=True)


def define_sink(
    name: str, label: str, source_type: Any = ANY_GEOMETRY, optional: bool = False
) -> Parameter:
    return QgsProcessingParameterFeatureSink(name, label, source_type, optional=optional)


def define_table(name: str, label: str) -> Parameter:
    return define_sink(name, label, TABLE, optional=True)


def define_output_file(name: str, label: str, filter: str, optional: bool = True) -> Parameter:
    return QgsProcessingParameterFileDestination(name, label, filter, optional=optional)


def define_workbook(name: str, label: str) -> Parameter:
    return define_output_file(name, label, "XLSX (*.xlsx)")


def define_report() -> Parameter:
    return define_output_file("REPORT", tr("Report"), "HTML (*.html)")


def define_bridges() -> Parameter:
    help = tr("One feature for each bridge: points, lines, polygons or a plain table.")
    return set_help(define_source("INPUT", tr("Bridges")), help)


def define_classified_bridges(source_type: Any = TABLE) -> Parameter:
    help = tr("The output of 'Classify bridges'.")
    return set_help(define_source("INPUT", tr("Classified bridges"), source_type), help)


def define_model() -> Parameter:
    return define_file("MODEL", tr("Model (empty: built-in)"), JSON_FILTER, optional=True)


def define_rulebook() -> Parameter:
    return mark_advanced(define_file("TABLES", tr("Your own rulebook"), JSON_FILTER, optional=True))


def define_setup_file() -> Parameter:
    return define_file("SETUP", tr("Setup"), JSON_FILTER, optional=True)


def define_prefix() -> Parameter:
    return define_string("PREFIX", tr("Which class (the prefix of its fields)"))


def define_aged_risk() -> Parameter:
    names = ("seismic", "structural", "defects", "overall", "highest")
    return define_enum("RISK", tr("Class"), {name: RISKS[name].label for name in names})


def define_aged_prefix() -> Parameter:
    help = tr("The prefix of a scenario, or of a class that your own rulebook adds.")
    return set_help(define_string("PREFIX", tr("Other results to age, instead of the class")), help)


def define_bridge_code() -> Parameter:
    return define_field("CODE", tr("Field of the bridges' codes"))


def define_bridge_name() -> Parameter:
    return mark_advanced(define_field("NAME", tr("Field that names each bridge")))


def define_model_name() -> Parameter:
    return mark_advanced(define_string("MODEL_NAME", tr("Name of the model")))


def define_as_of() -> Parameter:
    date_type = QgsProcessingParameterDateTime.Type.Date
    label = tr("As of (empty: today)")
    return QgsProcessingParameterDateTime("AS_OF", label, date_type, optional=True)


def define_intervals() -> Parameter:
    label = tr("Months between inspections, from Low (L) to High (H)")
    return define_string("INTERVALS", label, DEFAULT_INTERVALS)


def define_last_inspection() -> Parameter:
    return mark_advanced(define_field("LAST", tr("Date of the last inspection")))


def define_sheet_fields() -> Parameter:
    return mark_advanced(define_fields("FIELDS", tr("Fields for the spreadsheet")))


def define_pga_unit() -> Parameter:
    return define_enum("PGA_UNIT", tr("Unit of PGA"), ("auto", "g", "%g", "m/s2", "g/10", "cm/s2"))


def define_mapping_parameters(*prominent: str) -> list[Parameter]:
    """Define SETUP, PGA_UNIT, LOOKUP and an expression for each attribute.

    Attributes not in `prominent` are advanced parameters.
    """
    definitions = [define_setup_file()]
    expression_help = tr("A field, a constant or an expression. Empty: found by its header.")
    for name, attribute in ATTRIBUTES.items():
        help = tr(attribute.help)
        if isinstance(attribute, Choice):
            help += " " + tr("Values: {values}.", values=", ".join(attribute.categories))
        label = tr(attribute.label)
        if name in prominent:
            label = tr("{name}, if not found by its header", name=label)
        definition = set_help(define_expression(name.upper(), label), f"{help} {expression_help}")
        definitions.append(definition if name in prominent else mark_advanced(definition))
    lookup = define_source("LOOKUP", tr("Your own words"), optional=True)
    return [*definitions, *mark_all_advanced(define_pga_unit(), lookup)]


def define_bridge_selection() -> list[Parameter]:
    choices = translatable_dict(planned="Those in the inspection plan", all="All")
    year = define_number("YEAR", tr("Year of the plan"), None, 1900, 2200)
    return [define_enum("WHICH", tr("Which bridges"), choices), mark_advanced(year)]


def define_background_layers() -> Parameter:
    layer_type = QgsProcessing.SourceType.TypeMapLayer
    return define_layers("BACKGROUND", tr("Background layers"), layer_type)


def define_logo() -> Parameter:
    file_filter = f"{tr('Pictures')} (*.png *.jpg *.jpeg *.svg)"
    return define_file("LOGO", tr("Logo"), file_filter, optional=True)
