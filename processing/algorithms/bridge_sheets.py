"""The `bridgesheets` algorithm: a printed sheet for each bridge."""

from __future__ import annotations

from typing import Any

from ...model.common.messages import BridgeRiskError, tr, translatable, translatable_dict
from ..framework import parameters
from ..framework.algorithm_run import AlgorithmRun
from ..framework.context import get_layer_path
from ..layouts.sheet_atlas import SheetAtlas
from ..layouts.sheet_data import BridgeSheetData
from .base import MainThreadAlgorithm
from .input_wiring import open_results
from .layout_wiring import read_page_options, read_selection_options
from .model_wiring import open_model_for_prefix

MAX_SHEET_COUNT = 2000


class BridgeSheets(MainThreadAlgorithm):
    """The dialog runs it in the main thread, where a long export still handles Cancel.

    A task may run it too, as the panel does for one sheet.
    """

    key = "bridgesheets"
    group_id = "maps"
    title = translatable("Print bridge sheets")
    keywords = "atlas pdf print page record scheda schede stampa atlante"
    help_paragraphs = parameters.translatable_paragraphs(f"""
        Prints an A4 sheet for each bridge, to file or to take on site.

        A sheet gives the bridge's place, data, classes with their probabilities, its inspections,
        its last defects and photographs, and what to find out, with a place to sign. What does not
        fit runs on to another page. One file holds at most 2,000 bridges.

        {parameters.SCREENING_ONLY}
    """)
    numeric_outputs = translatable_dict(SHEETS="Bridges printed", PAGES="Pages")
    parameter_help = translatable_dict(
        FIELDS="Your own fields to print under the name. Empty: the road and the kilometre.",
        CALCULATION="Each step of the tables, usually on a second page. The tables' numbers are "
        "ours, not the decree's.",
        OUTPUT="A PDF.",
    )

    def define_parameters(self) -> list[Any]:
        return [
            parameters.define_classified_bridges(),
            *parameters.define_bridge_selection(),
            parameters.define_fields("FIELDS", tr("Fields to print")),
            parameters.define_boolean("CALCULATION", tr("Print the calculation")),
            parameters.define_background_layers(),
            parameters.define_logo(),
            *parameters.mark_all_advanced(
                parameters.define_model(),
                parameters.define_rulebook(),
                parameters.define_setup_file(),
            ),
            parameters.define_bridge_name(),
            parameters.define_model_name(),
            parameters.define_prefix(),
            parameters.define_output_file(
                "OUTPUT", tr("Bridge sheets"), "PDF (*.pdf)", optional=False
            ),
        ]

    def run_algorithm(self, run: AlgorithmRun) -> dict[str, Any]:
        path = run.register_output_file("OUTPUT", ".pdf")
        bridges = open_results(run)
        selection, fields = read_selection_options(run), run.get_field_names("FIELDS")
        progress = run.progress.create_subrange(0, 0.05)
        sheet_data = BridgeSheetData(bridges, selection, fields, progress)
        rows = sheet_data.selection.rows.tolist()
        if len(rows) > MAX_SHEET_COUNT:
            message = tr(
                "{count} bridges are more than the limit of {limit} sheets in one file. Select "
                "some and tick 'Selected features only', or give a plan with a budget.",
                count=len(rows),
                limit=MAX_SHEET_COUNT,
            )
            raise BridgeRiskError(message)
        model = open_model_for_prefix(run, bridges.prefix)
        sheet_data.compute_details(model, run.progress.create_subrange(0.05, 0.1))
        message = translatable(
            "Bridges whose result this model and these data do not give, printed without their "
            "calculation: {count}. Choose the model that classified them as MODEL, or classify "
            "them again."
        )
        run.warn_if_any(sum(details.is_stale for details in sheet_data.details.values()), message)

        options = read_page_options(run, bridges.prefix)
        atlas = SheetAtlas(sheet_data, options, run.get_bool("CALCULATION"))
        map_layer = run.get_input().map_layer
        layer_path = get_layer_path(map_layer) if map_layer else None
        progress = run.progress.create_subrange(0.1, 1)
        page_count = atlas.write_pdf(path, layer_path and layer_path.parent, progress)
        return {"SHEETS": len(rows), "PAGES": page_count}
