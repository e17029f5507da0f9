"""The `importtable` algorithm: a layer from a CSV file or a spreadsheet."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from osgeo import gdal
from qgis.core import QgsGeometry, QgsProcessingParameterCrs

from ...model.common.messages import BridgeRiskError, tr, translatable, translatable_dict
from ...model.io.geometry_join import FeatureMatch, match_features
from ...model.mapping.key_columns import (
    list_code_headers,
    select_census_code,
    select_qualifier_headers,
)
from ...model.mapping.setup import TableSetup, create_missing_column_error
from ...model.schema.bridge_key import BridgeKeys, KeyColumns
from ..framework import parameters
from ..framework.algorithm_run import AlgorithmRun
from ..framework.layer import FeatureBatch, Layer
from ..sources.inputs import (
    find_coordinate_columns,
    open_source,
    parse_setup_crs,
    read_bridge_table,
)
from ..sources.table_geometry import detect_table_geometry
from ..sources.table_layer import TableLayer, format_list, list_bridge_labels, log_unlocated_bridges
from .base import Algorithm
from .outputs import create_table_fields, open_row_writer, write_rows

_FILE_FILTER = "CSV, XLSX, ODS (*.csv *.tsv *.txt *.xlsx *.xlsm *.xls *.ods)"
_LAYER_SUFFIXES = ".gpkg .geojson .json .shp .dbf .kml .kmz .gml .fgb .sqlite .gpx .tab".split()
_UNMATCHED_MESSAGES = translatable_dict(
    table="{count} rows of the table have no match in the layer: {codes}.",
    layer="{count} features of the layer have no match in the table: {codes}.",
    repeated="{count} rows get no geometry, since several bridges have their code and no owner or "
    "name tells them apart: {codes}.",
)


class ImportTable(Algorithm):
    key = "importtable"
    group_id = "prepare"
    title = translatable("Import a table of bridges")
    keywords = "csv excel xlsx ods spreadsheet importa tabella censimento"
    help_paragraphs = parameters.translatable_paragraphs("""
        Turns a CSV file or a spreadsheet into a layer of points.

        The separator, the encoding, the header and the coordinates are found for you. Titles,
        totals and notes are left out, and named in the log. A bridge with no usable position is
        kept without geometry.

        A table without coordinates can take its geometry from another layer, by bridge code: open
        Advanced.
    """)
    numeric_outputs = parameters.IMPORT_OUTPUTS
    parameter_help = translatable_dict(
        INPUT="A CSV, XLSX or ODS file with a row for each bridge.",
        SHEET="Its name or number, or several with commas between them. Empty: the one that holds "
        "the bridges.",
        CRS="The system that the table's coordinates are in.",
        X_FIELD="The column of longitudes or eastings, or one that holds WKT or both coordinates. "
        "Empty: found by its header.",
        Y_FIELD="Empty: found by its header.",
        HEADER_ROW="The number of the row with the column names. Empty: found for you.",
        GEOMETRY="A layer of the same bridges, whose geometry is used in place of coordinates.",
        CODE="Empty: found by its header.",
        GEOMETRY_CODE="Empty: found by its header.",
        OUTPUT="A feature for each bridge, with every column of the table.",
        UNMATCHED="The rows of the table and of the other layer that found no match.",
    )

    def define_parameters(self) -> list[Any]:
        return [
            parameters.define_file("INPUT", tr("Table"), _FILE_FILTER),
            parameters.define_string("SHEET", tr("Sheet")),
            QgsProcessingParameterCrs(
                "CRS", tr("Coordinate system (empty: WGS 84 degrees)"), optional=True
            ),
            parameters.define_setup_file(),
            *parameters.mark_all_advanced(
                parameters.define_string("X_FIELD", tr("Longitude or X column")),
                parameters.define_string("Y_FIELD", tr("Latitude or Y column")),
                parameters.define_number("HEADER_ROW", tr("Header row"), None, 1, 10**6),
                parameters.define_source(
                    "GEOMETRY", tr("Take the geometry from"), parameters.ANY_GEOMETRY, optional=True
                ),
                parameters.define_string("CODE", tr("Bridge code in the table")),
                parameters.define_field(
                    "GEOMETRY_CODE", tr("Bridge code in that layer"), "GEOMETRY"
                ),
            ),
            parameters.define_sink("OUTPUT", tr("Bridges")),
            parameters.skip_by_default(
                parameters.define_table("UNMATCHED", tr("Codes without a match"))
            ),
        ]

    def run_algorithm(self, run: AlgorithmRun) -> dict[str, Any]:
        path = Path(run.get_string("INPUT"))
        _reject_layer_file(path)
        table_setup = _override_table_setup(run, run.setups.get_table_setup())
        setup = run.setups.resolve_setup()
        run.metadata.inherit(run.setups.stored)
        reference = run.get_input()
        table = read_bridge_table(reference, path, table_setup, run.get_string("CODE"))
        if not table.row_count:
            raise BridgeRiskError(tr("{path} has a header but no rows of bridges.", path=path))
        layer = TableLayer(reference, table)
        for name in filter(None, [*setup.get_headers().values(), setup.code, setup.name]):
            if name not in table.names:
                raise create_missing_column_error(name)
        value_maps = {table.names[index]: codes.labels for index, codes in table.value_maps.items()}
        run.metadata.set_value_maps({**value_maps, **run.metadata.value_maps})
        match = None
        geometry_layer: Layer = layer
        if run.is_set("GEOMETRY"):
            geometry_layer = open_source(run.get_input("GEOMETRY"))
            match, geometries = _join_geometries(run, layer, geometry_layer)
        else:
            crs = run.get_crs("CRS") or parse_setup_crs(table_setup)
            columns = find_coordinate_columns(layer, table_setup)
            layer.set_geometry(detect_table_geometry(table, crs, columns, as_points=True))
        layer.log_summary()

        unlocated_names: list[str] = []
        wkb_type, crs = geometry_layer.wkb_type, geometry_layer.crs
        with open_row_writer(run, "OUTPUT", list(layer.fields), wkb_type, crs) as writer:
            for batch in layer.iter_batches(run.progress):
                features = batch.features
                if match:
                    for feature, index in zip(features, match.feature_indexes[batch.row_slice]):
                        if index >= 0:
                            feature.setGeometry(geometries[index])
                if geometry_layer.has_geometry:
                    rows = [row for row, item in enumerate(features) if not item.hasGeometry()]
                    unlocated_names += list_bridge_labels(table, batch.chunk, rows)
                writer.write(batch.rows, features)
            if match:
                _report_unmatched(run, match)
        if not geometry_layer.has_geometry:
            message = tr(
                "No coordinates were found. Name them in X_FIELD and Y_FIELD, or choose a "
                "GEOMETRY layer."
            )
            run.log_warning(message)
            return {"IMPORTED": table.row_count, "WITHOUT_POSITION": table.row_count}
        log_unlocated_bridges(run, unlocated_names)
        return {"IMPORTED": table.row_count, "WITHOUT_POSITION": len(unlocated_names)}


def _reject_layer_file(path: Path) -> None:
    if path.suffix.lower() == ".json" and path.is_file() and not gdal.IdentifyDriver(str(path)):
        message = tr(
            "{file} is JSON but not GeoJSON, and cannot be read. Save its records as CSV or XLSX, "
            "with one row for each bridge, and import that file.",
            file=path.name,
        )
        raise BridgeRiskError(message)
    if path.suffix.lower() in _LAYER_SUFFIXES:
        message = tr(
            "{file} is a layer already, and needs no import. Add it to the project, or give it "
            "straight to 'Check an inventory' or 'Classify bridges'.",
            file=path.name,
        )
        raise BridgeRiskError(message)


def _override_table_setup(run: AlgorithmRun, table_setup: TableSetup) -> TableSetup:
    """Return `table_setup` with SHEET, HEADER_ROW, X_FIELD and Y_FIELD applied."""
    sheet = run.parameters.get("SHEET")
    sheets = map(str, sheet) if isinstance(sheet, list) else filter(None, [run.get_string("SHEET")])
    coordinates = filter(None, map(run.get_string, ("X_FIELD", "Y_FIELD")))
    return replace(
        table_setup,
        sheets=tuple(sheets) or table_setup.sheets,
        header_row=run.get_int("HEADER_ROW") or table_setup.header_row,
        coordinates=tuple(coordinates) or table_setup.coordinates,
    )


def _select_code_field(layer: Layer, parameter: str, other_headers: Sequence[str]) -> str:
    """Return the code field of `layer`, preferring one that is among `other_headers`."""
    headers = list_code_headers(layer.fields.names())
    if not headers:
        raise BridgeRiskError(
            tr("Name the field that holds the bridge code in {name}.", name=parameter)
        )
    return select_census_code(headers[0], headers, [other_headers])


def _join_geometries(
    run: AlgorithmRun, table: Layer, geometry_layer: Layer
) -> tuple[FeatureMatch, list[QgsGeometry]]:
    """Match the rows of `table` to `geometry_layer` by bridge key, and read its geometries."""
    if not geometry_layer.has_geometry:
        raise BridgeRiskError(
            tr("{name} has no geometry. Choose a layer with positions.", name="GEOMETRY")
        )
    setup = run.setups.resolve_setup()
    layer_code = run.get_string("GEOMETRY_CODE")
    layer_headers = [layer_code] if layer_code else geometry_layer.fields.names()
    code = run.get_string("CODE") or setup.code or _select_code_field(table, "CODE", layer_headers)
    layer_code = layer_code or _select_code_field(geometry_layer, "GEOMETRY_CODE", [code])
    geometries: list[QgsGeometry] = []
    layer_keys = _read_keys(
        geometry_layer, layer_code, None, lambda batch: geometries.extend(batch.geometries)
    )
    return match_features(_read_keys(table, code, setup.name), layer_keys), geometries


def _read_keys(
    layer: Layer,
    code_field: str,
    name_field: str | None,
    read_geometries: Callable[[FeatureBatch], object] | None = None,
) -> BridgeKeys:
    fields = select_qualifier_headers(layer.fields.names(), name_field)
    progress = layer.task.progress.disable_reporting()
    _, cells = layer.read_rows([code_field, *fields.values()], progress, read_geometries)
    qualifiers = {role: cells[field] for role, field in fields.items()}
    return BridgeKeys(KeyColumns(cells[code_field], qualifiers))


def _report_unmatched(run: AlgorithmRun, match: FeatureMatch) -> None:
    """Log the unmatched rows and features, and write them to UNMATCHED."""
    message = translatable("Unmatched codes that resemble a code of the layer: {codes}.")
    run.warn_if_any(len(match.suggestions), message, codes=format_list(match.suggestions))
    for reason, rows in match.unmatched.items():
        codes = format_list([code or f"#{number}" for number, code in rows])
        run.warn_if_any(len(rows), _UNMATCHED_MESSAGES[reason], codes=codes)
    table = [[reason, *row] for reason, rows in match.unmatched.items() for row in rows]
    write_rows(run, "UNMATCHED", create_table_fields("found_in", "number", "code"), table)
