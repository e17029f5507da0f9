"""The `riskmap` algorithm: a printed map of the classified bridges."""

from __future__ import annotations

from typing import Any

from qgis.core import QgsProcessingParameterExtent

from ...model.common.messages import tr, translatable, translatable_dict
from ..framework import parameters
from ..framework.algorithm_run import AlgorithmRun
from ..layouts.map_page import RiskPage
from .base import Algorithm
from .input_wiring import open_results
from .layout_wiring import read_areas, read_map_options

_MAX_LISTED_BRIDGES = 15


class RiskMap(Algorithm):
    key = "riskmap"
    group_id = "maps"
    title = translatable("Print a risk map")
    keywords = "layout pdf png print council template mappa stampa"
    help_paragraphs = parameters.translatable_paragraphs(f"""
        Draws the classified bridges on an A4 page, with a legend, counts, a scale bar and the
        top-ranked.

        Given the output of 'Plan inspections', it lists the first bridges of that plan. Otherwise
        it lists the estimated bridges likeliest to be in the high class.

        The map is framed on the extent, or else on the areas, or else on the bridges without the
        few that lie far from the rest. The page counts those left outside.

        {parameters.SCREENING_ONLY}
    """)
    numeric_outputs = translatable_dict(OUTSIDE="Bridges outside the frame")
    parameter_help = translatable_dict(
        AREAS="Polygons to frame the map on, shaded by their expected number of high-class "
        "bridges.",
        TITLE="Empty: the name of the risk, as in 'Seismic risk of road bridges'.",
        EXTENT="Empty: the areas, or else the bridges.",
        TOP="How many bridges to number on the map and list beside it.",
        AREA_NAME="Empty: the first field whose header ends in name.",
        CREDITS="The sources of your data.",
        DPI="In dots per inch.",
        OUTPUT="A PDF or a PNG.",
        TEMPLATE="A .qgz is a project with this layout and its layers. A .qpt is the layout alone, "
        "to add to a project of yours.",
    )

    def define_parameters(self) -> list[Any]:
        return [
            parameters.define_classified_bridges(parameters.ANY_GEOMETRY),
            parameters.define_source("AREAS", tr("Areas"), parameters.POLYGONS, optional=True),
            parameters.define_background_layers(),
            parameters.define_string("TITLE", tr("Title")),
            parameters.define_logo(),
            *parameters.mark_all_advanced(
                QgsProcessingParameterExtent("EXTENT", tr("Extent of the map"), optional=True),
                parameters.define_number("TOP", tr("Bridges to list"), 10, 0, _MAX_LISTED_BRIDGES),
                parameters.define_field("AREA_NAME", tr("Field that names each area"), "AREAS"),
                parameters.define_string("CREDITS", tr("Credits")),
                parameters.define_number("DPI", tr("Resolution"), 300, 50, 600),
            ),
            parameters.define_bridge_name(),
            parameters.define_model_name(),
            parameters.define_prefix(),
            parameters.define_output_file(
                "OUTPUT", tr("Risk map"), "PDF (*.pdf);;PNG (*.png)", optional=False
            ),
            parameters.skip_by_default(
                parameters.define_output_file(
                    "TEMPLATE", tr("Layout to edit"), "QGZ (*.qgz);;QPT (*.qpt)"
                )
            ),
        ]

    def run_algorithm(self, run: AlgorithmRun) -> dict[str, Any]:
        bridges = open_results(run)
        path = run.register_output_file("OUTPUT", ".pdf", ".png")
        template_path = run.register_output_file("TEMPLATE", ".qgz", ".qpt")
        results = bridges.find_result_sources("rank", "audit")
        progress = run.progress.create_subrange(0, 0.5)
        bridges.read(progress, results, with_coordinates=True, with_labels=True)
        page = RiskPage(bridges, read_map_options(run, bridges), read_areas(run, bridges))
        run.progress.report_fraction(0.8)
        page.export_page(path, run.get_int("DPI"))
        if template_path:
            page.save_template(template_path)
        return {"OUTSIDE": int(page.view.is_outside.sum())}
