"""The `style` algorithm: applies the risk style to a classified layer."""

from __future__ import annotations

from typing import Any

from qgis.core import QgsProcessingOutputVectorLayer, QgsProcessingParameterVectorLayer

from ...model.common.messages import BridgeRiskError, tr, translatable, translatable_dict
from ...model.inference.provenance import get_stored_risk, require_classified
from ..framework import parameters
from ..framework.algorithm_run import AlgorithmRun
from ..sources.inputs import open_source
from ..sources.result_validation import scan_results
from ..styles.risk_style import style_risk
from ..styles.symbology import save_style
from .base import MainThreadAlgorithm
from .input_wiring import read_prefix


class ApplyStyle(MainThreadAlgorithm):
    key = "style"
    group_id = "maps"
    title = translatable("Style classified bridges")
    keywords = "symbology legend colours stile"
    help_paragraphs = parameters.translatable_paragraphs("""
        Applies the risk style to a classified layer. Its features are not changed.

        Use it to see the cautious class or the probability of H, or as the last step of a model.
    """)
    parameter_help = translatable_dict(
        INPUT="The output of 'Classify bridges'.",
        MODE="What the colours of the map show.",
        SAVE="Make it the default style of the file: inside a GeoPackage, or in a .qml beside "
        "other files.",
    )

    def define_parameters(self) -> list[Any]:
        self.addOutput(QgsProcessingOutputVectorLayer("OUTPUT", tr("Classified bridges")))
        modes = {
            "class": translatable("Most probable class"),
            "upper": translatable("Cautious class"),
            "p_h": translatable("Chance of High"),
        }
        return [
            QgsProcessingParameterVectorLayer(
                "INPUT", tr("Classified bridges"), [parameters.ANY_GEOMETRY]
            ),
            parameters.define_enum("MODE", tr("Colour by"), modes),
            parameters.define_boolean("SAVE", tr("Save the style with the file"), default=True),
            parameters.define_prefix(),
        ]

    def run_algorithm(self, run: AlgorithmRun) -> dict[str, Any]:
        layer = run.get_map_layer("INPUT")
        if layer is None or not layer.isSpatial():
            raise BridgeRiskError(
                tr("INPUT has no geometry. Only a layer with geometry can be styled.")
            )
        prefix = read_prefix(run)
        require_classified(layer.fields().names(), prefix)
        validators = scan_results(open_source(run.get_input()), [prefix], run.progress)
        validators[prefix].require_current(reads_attributes=False)
        style_risk(
            layer, prefix, get_stored_risk(run.setups.stored, prefix).label, run.get_enum("MODE")
        )
        if run.get_bool("SAVE"):
            save_style(layer, run.feedback)
        return {"OUTPUT": layer.id()}
