"""The ready models, which chain algorithms. They are built in code, to translate their labels."""

from __future__ import annotations

from collections.abc import Mapping
from html import escape
from itertools import count
from typing import Any, ClassVar

from qgis.core import (
    QgsApplication,
    QgsProcessingModelAlgorithm,
    QgsProcessingModelChildAlgorithm,
    QgsProcessingModelOutput,
    QgsProcessingModelParameter,
)
from qgis.core import QgsProcessingModelChildParameterSource as Source
from qgis.PyQt.QtCore import QPointF

from ...model.common.messages import tr, translatable
from ..framework.algorithm_run import AlgorithmRun
from ..framework.parameters import SCREENING_ONLY
from .base import GROUPS, AlgorithmMixin
from .transaction import commit_model_outputs

# Positions in the modeler's diagram, in pixels.
_LEFT = 140
_TOP = 60
_COLUMN_WIDTH = 300
_ROW_HEIGHT = 130


def _get_algorithm(key: str) -> Any:
    return QgsApplication.processingRegistry().algorithmById(f"bridgerisk:{key}")


class ReadyModel(AlgorithmMixin, QgsProcessingModelAlgorithm):
    """A Processing model whose steps, added by `build_steps`, commit their outputs together."""

    group_id = "models"
    summary: ClassVar[str]

    def __init__(self) -> None:
        super().__init__()
        self.loadVariant({})  # format version 1 names outputs step:output in every QGIS release
        self.setName(tr(self.title))
        self.setGroup(tr(GROUPS[self.group_id]))
        self._help: dict[str, str] = {}  # by input name
        self._row_positions = count(_TOP, _ROW_HEIGHT)
        self.build_steps()
        self.setParameterOrder(list(self._help))
        summary = tr(self.summary)
        description = escape(f"{summary} {tr(SCREENING_ONLY)}", quote=False)
        self.setHelpContent({**self._help, "ALG_DESC": description, "SHORT_DESCRIPTION": summary})
        self.updateDestinationParameters()

    def build_steps(self) -> None:
        raise NotImplementedError

    def add_inputs(self, key: str, *names: str) -> dict[str, Source]:
        """Add copies of the parameters `names` of the algorithm `key` as inputs of the model."""
        for name in names:
            definition = _get_algorithm(key).parameterDefinition(name).clone()
            component = QgsProcessingModelParameter(name)
            component.setPosition(QPointF(_LEFT, _TOP + 0.6 * _ROW_HEIGHT * len(self._help)))
            self._help[name] = definition.help()
            self.addModelParameter(definition, component)
        return {name: Source.fromModelParameter(name) for name in names}

    def add_step(
        self, key: str, inputs: Mapping[str, Any], name: str = "", label: str = "", **outputs: str
    ) -> Source:
        """Add the algorithm `key` as a step, and return its first output, by default OUTPUT.

        `outputs` maps the model's outputs to the step's: risk_map="OUTPUT".
        """
        algorithm = _get_algorithm(key)
        child = QgsProcessingModelChildAlgorithm(algorithm.id())
        y = next(self._row_positions)
        child.setChildId(name or key)
        child.setDescription(label or algorithm.displayName())
        child.setPosition(QPointF(_LEFT + 1.2 * _COLUMN_WIDTH, y + _ROW_HEIGHT / 2))
        # QGIS 3.22's modeler reports a required parameter as missing even when it has a default.
        defaults = {
            definition.name(): definition.defaultValue()
            for definition in algorithm.parameterDefinitions()
            if definition.defaultValue() is not None
        }
        for parameter, value in {**defaults, **inputs}.items():
            source = value if isinstance(value, Source) else Source.fromStaticValue(value)
            child.addParameterSources(parameter, [source])
        components = {}
        for index, (output_name, output) in enumerate(outputs.items()):
            description = algorithm.parameterDefinition(output).description()
            component = components[output_name] = QgsProcessingModelOutput(output_name, description)
            component.setChildId(child.childId())
            component.setChildOutputName(output)
            output_y = y + _ROW_HEIGHT * (0.8 + 0.45 * index)
            component.setPosition(QPointF(_LEFT + 2.3 * _COLUMN_WIDTH, output_y))
        child.setModelOutputs(components)
        first_output = next(iter(outputs.values()), "OUTPUT")
        return Source.fromChildOutput(self.addChildAlgorithm(child), first_output)

    def _run_in_transaction(self, run: AlgorithmRun, parameters: dict[str, Any]) -> dict[str, Any]:
        with commit_model_outputs(run, self._transaction):
            results = QgsProcessingModelAlgorithm.processAlgorithm(
                self, parameters, run.context, run.feedback
            )
        results = self._transaction.replace_staged_sources(results)
        # QGIS would name each loaded layer after its output's untranslated name.
        for output in self.destinationParameterDefinitions():
            layer = results.get(output.name())
            if isinstance(layer, str) and run.context.willLoadLayerOnCompletion(layer):
                run.context.layerToLoadOnCompletionDetails(layer).name = output.description()
        return results


class SpreadsheetToMap(ReadyModel):
    key = "spreadsheettomap"
    title = translatable("From spreadsheet to regional map")
    summary = translatable(
        "Imports a table of bridges, classifies them, totals them by area and prints a map. The "
        "hazard map is needed only for bridges whose PGA is not in the table."
    )

    def build_steps(self) -> None:
        bridges = self.add_step(
            "importtable", self.add_inputs("importtable", "INPUT", "SETUP", "CRS")
        )
        hazard = self.add_inputs("addpga", "HAZARD")
        areas = self.add_inputs("summarisebyarea", "AREAS")
        model = self.add_inputs("classify", "MODEL")
        bridges = self.add_step("addpga", {"INPUT": bridges, **hazard, "KEEP_EXISTING": True})
        classes = self.add_step(
            "classify", {"INPUT": bridges, **model}, classified_bridges="OUTPUT"
        )
        self.add_step("summarisebyarea", {"INPUT": classes, **areas}, risk_by_area="OUTPUT")
        self.add_step("riskmap", {"INPUT": classes, **areas}, risk_map="OUTPUT")


class TrainAndPlan(ReadyModel):
    key = "trainandplan"
    title = translatable("Train, classify and plan inspections")
    summary = translatable(
        "Trains a model on the bridges that you have inspected, classifies the others with it, "
        "and plans their first inspections."
    )

    def build_steps(self) -> None:
        inputs = self.add_inputs("train", "INPUT", "LABEL", "SETUP")
        model = self.add_step("train", inputs, model="OUTPUT_MODEL", report="REPORT")
        inputs |= {"MODEL": model, "RECORDED_CLASS": inputs.pop("LABEL")}
        classes = self.add_step("classify", inputs, classified_bridges="OUTPUT")
        plan = {
            "INPUT": classes,
            "PREFIX": "cer",
            **self.add_inputs("prioritise", "BUDGET", "COST"),
        }
        self.add_step("prioritise", plan, inspection_plan="OUTPUT", spreadsheet="PLAN")


class RetrofitScenario(ReadyModel):
    key = "retrofitscenario"
    title = translatable("Retrofit scenario")
    summary = translatable(
        "Maps the change in cer_score if every bridge met the current seismic rules. Its defects "
        "and everything else stay as they are."
    )

    def build_steps(self) -> None:
        inputs = self.add_inputs("classify", "INPUT", "MODEL", "SETUP")
        model = inputs["MODEL"]
        baseline = self.add_step("classify", inputs)
        scenario = {"INPUT": baseline, "MODEL": model, "PREFIX": "new", "SEISMIC_DESIGN": "Yes"}
        retrofitted = self.add_step("classify", scenario, "retrofit", tr("Classify as retrofitted"))
        comparison = {"INPUT": retrofitted, "MODEL": model, "PREFIX": "cer", "SCENARIO": "new"}
        self.add_step("compare", comparison, retrofit_change="OUTPUT")


READY_MODELS = (SpreadsheetToMap, TrainAndPlan, RetrofitScenario)
