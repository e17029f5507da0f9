"""The `importnbi` algorithm: a layer from the US National Bridge Inventory."""

from __future__ import annotations

from itertools import filterfalse, islice
from pathlib import Path
from typing import Any

from qgis.core import QgsWkbTypes

from ...model.common.messages import tr, translatable, translatable_dict
from ...model.common.progress import PROGRESS_BATCH_SIZE
from ...model.io import nbi
from ..framework import parameters
from ..framework.algorithm_run import AlgorithmRun
from ..framework.fields import create_fields
from ..framework.geometry import create_point_features, create_wgs84_crs
from ..sources.table_layer import log_unlocated_bridges
from .base import Algorithm
from .outputs import open_row_writer


class ImportNbi(Algorithm):
    key = "importnbi"
    group_id = "research"
    title = translatable("Import the US National Bridge Inventory")
    keywords = "nbi fhwa usa"
    help_paragraphs = parameters.translatable_paragraphs("""
        Turns one of the National Bridge Inventory's comma-delimited files into a layer of points.

        Its codes become this plugin's attributes, and the lowest condition rating becomes the
        defect level. The inventory has no PGA: run 'Add PGA' next. Files in the newer SNBI format
        are not read.
    """)
    numeric_outputs = parameters.IMPORT_OUTPUTS
    parameter_help = translatable_dict(
        INPUT="A state's file, such as OR22.txt.",
        SKIP_CULVERTS="The classification is meant for bridges. If they are kept, the field "
        "culvert marks them.",
        SEISMIC_YEAR="Bridges built in this year or later count as designed for earthquakes.",
        DETOUR_LIMIT="A bridge has an alternative route if its detour is at most this long.",
        OUTPUT="Points in WGS 84.",
    )

    def define_parameters(self) -> list[Any]:
        return [
            parameters.define_file("INPUT", tr("Inventory file"), "NBI (*.txt *.csv)"),
            parameters.define_boolean("SKIP_CULVERTS", tr("Leave out culverts and tunnels")),
            *parameters.mark_all_advanced(
                parameters.define_number(
                    "SEISMIC_YEAR", tr("First year of seismic design"), 2005, 1800, 2200
                ),
                parameters.define_number(
                    "DETOUR_LIMIT", tr("Longest detour (km)"), 30.0, 0.0, 1000
                ),
            ),
            parameters.define_sink("OUTPUT", tr("Bridges"), parameters.POINTS),
        ]

    def run_algorithm(self, run: AlgorithmRun) -> dict[str, Any]:
        path = Path(run.get_string("INPUT"))
        skips_culverts = run.get_bool("SKIP_CULVERTS")
        nbi_file = run.progress.run_cancellable(lambda: nbi.open_nbi_file(path))
        options = nbi.NbiOptions(run.get_int("SEISMIC_YEAR"), run.get_float("DETOUR_LIMIT"))
        records = nbi_file.iter_records()
        record_count = structure_count = imported_count = 0
        unlocated_codes = []
        fields, crs = create_fields(nbi.FIELDS), create_wgs84_crs()
        with open_row_writer(run, "OUTPUT", fields, QgsWkbTypes.Type.Point, crs) as writer:
            while batch := list(islice(records, PROGRESS_BATCH_SIZE)):
                structures = filterfalse(nbi.is_route_under, batch)
                bridges = [nbi.convert_record(items, options) for items in structures]
                record_count += len(batch)
                structure_count += len(bridges)
                if skips_culverts:
                    bridges = [bridge for bridge in bridges if bridge["culvert"] != "Yes"]
                imported_count += len(bridges)
                unlocated_codes += [bridge["id"] for bridge in bridges if bridge["lon"] is None]
                rows = [[bridge[name] for name in nbi.FIELDS] for bridge in bridges]
                points = ((bridge["lon"], bridge["lat"]) for bridge in bridges)
                writer.write(rows, create_point_features(points))
                run.progress.report_fraction(record_count / max(record_count, nbi_file.line_count))
        message = translatable("{count} rows describe a road under a bridge, and are left out.")
        run.warn_if_any(record_count - structure_count, message)
        if skips_culverts:
            culvert_count = structure_count - imported_count
            run.log_info(tr("{count} culverts and tunnels are left out.", count=culvert_count))
        log_unlocated_bridges(run, unlocated_codes)
        return {"IMPORTED": imported_count, "WITHOUT_POSITION": len(unlocated_codes)}
