"""The `fieldkit` algorithm: a project and an inspection form for use on site."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from qgis.core import (
    QgsProcessingOutputFile,
    QgsProcessingParameterFolderDestination,
    QgsProcessingUtils,
)

from ...model.common.files import stage_file
from ...model.common.messages import BridgeRiskError, tr, translatable, translatable_dict
from ...model.inspections.detail_columns import CatalogueEntry, parse_catalogue
from ...model.rules.rulebook import get_stored_defect_rule
from ..framework import parameters
from ..framework.algorithm_run import AlgorithmRun
from ..layouts.bridge_selection import read_selection
from ..layouts.kit import HISTORY_FIELDS, create_kit_layers, reject_used_kit
from ..layouts.kit_project import save_project
from ..layouts.memory_layers import save_table
from ..sources.inputs import open_source
from ..sources.kit_tables import VISIT_TABLE
from .base import MainThreadAlgorithm
from .input_wiring import open_results
from .layout_wiring import read_selection_options
from .outputs import stage_geopackage_table

_GEOPACKAGE_NAME = "inspections.gpkg"
_PROJECT_NAME = "inspections.qgz"


class FieldKit(MainThreadAlgorithm):
    key = "fieldkit"
    group_id = "maps"
    title = translatable("Make a field kit")
    keywords = "qfield form tablet site inspection modulo sopralluogo ispezione campo"
    help_paragraphs = parameters.translatable_paragraphs("""
        Makes a folder to take on site, with the planned bridges on a map and a form for what each
        inspection finds: its defects, with the proposed level, and its photographs. The last
        visit's defects are there to confirm or clear.

        Open inspections.qgz on a laptop, or copy the whole folder to QField. Afterwards give
        inspections.gpkg to 'Add inspections'. A kit that has been filled in is never overwritten.

        The form was tested in QGIS. QField itself was not run.
    """)
    numeric_outputs = translatable_dict(BRIDGES="Bridges in the kit")
    parameter_help = translatable_dict(
        CATALOGUE="A table with each defect's name, its G and, optionally, its code. Empty: the "
        "inspector types the defect and picks G.",
        CODE="Empty: the one in the setup, or a field headed id or codice.",
        OUTPUT="Use a new folder for each round of inspections.",
    )

    def define_parameters(self) -> list[Any]:
        return [
            parameters.define_classified_bridges(),
            *parameters.define_bridge_selection(),
            parameters.define_source("CATALOGUE", tr("Your catalogue of defects"), optional=True),
            parameters.mark_advanced(parameters.define_field("CODE", tr("Field of the codes"))),
            parameters.define_bridge_name(),
            parameters.mark_advanced(parameters.define_setup_file()),
            parameters.define_prefix(),
            QgsProcessingParameterFolderDestination("OUTPUT", tr("Folder of the kit")),
        ]

    def initAlgorithm(self, configuration: Any = None) -> None:
        super().initAlgorithm(configuration)
        self.addOutput(QgsProcessingOutputFile("INSPECTIONS", tr("Table of inspections")))
        self.addOutput(QgsProcessingOutputFile("PROJECT", tr("Project")))

    def run_algorithm(self, run: AlgorithmRun) -> dict[str, Any]:
        bridges = open_results(run)
        output_directory = Path(run.register_output_file("OUTPUT"))
        if output_directory.is_file():
            raise BridgeRiskError(
                tr("{path} is a file. Choose a folder as OUTPUT.", path=output_directory)
            )
        geopackage = output_directory / _GEOPACKAGE_NAME
        project = output_directory / _PROJECT_NAME
        reject_used_kit(geopackage, project)
        progress = run.progress.create_subrange(0, 0.6)
        catalogue = _read_catalogue(run) if run.is_set("CATALOGUE") else {}
        history_fields = filter(bridges.has_field, HISTORY_FIELDS)
        sources = {name: bridges.create_field_source(name) for name in history_fields}
        selection = read_selection(bridges, read_selection_options(run), sources, progress)
        rule = get_stored_defect_rule(bridges.layer.metadata)
        layers = create_kit_layers(selection, bridges.risk.label, rule)
        bridge_count = layers[VISIT_TABLE].featureCount()

        with stage_file(output_directory) as staging_directory:
            staging_directory.mkdir()
            staged_geopackage = staging_directory / _GEOPACKAGE_NAME
            for table, layer in layers.items():
                save_table(layer, staged_geopackage, table)
            degrees = selection.degrees[selection.rows]
            staged_project = staging_directory / _PROJECT_NAME
            save_project(staged_geopackage, staged_project, degrees, rule, catalogue)
            if geopackage.exists():  # it may also hold the user's rasters or projects
                staged_geopackage.unlink()
                for table, layer in layers.items():
                    save_table(layer, staged_geopackage, table)
                    stage_geopackage_table(run, staged_geopackage, geopackage, layer.featureCount())
            run.progress.report_fraction(0.9)

        message = tr("Bridges in the kit: {count}. Open {path}.", count=bridge_count, path=project)
        run.log_info(message)
        if output_directory.is_relative_to(QgsProcessingUtils.tempFolder()):
            message = tr(
                "This folder is temporary, and QGIS deletes it on closing. Copy it elsewhere "
                "before you fill it in."
            )
            run.log_warning(message)
        return {"INSPECTIONS": str(geopackage), "PROJECT": str(project), "BRIDGES": bridge_count}


def _read_catalogue(run: AlgorithmRun) -> dict[str, CatalogueEntry]:
    layer = open_source(run.get_input("CATALOGUE"))
    names = [name for name in layer.fields.names() if name != "fid"]
    catalogue = parse_catalogue(dict(zip(names, layer.read_columns(names))))
    if not catalogue:
        raise BridgeRiskError(tr("CATALOGUE has no defect with a G from 1 to 5."))
    run.log_info(tr("Defects in the catalogue: {count}.", count=len(catalogue)))
    return catalogue
