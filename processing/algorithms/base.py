"""The base class of the algorithms: their declaration, and their run in an output transaction."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from html import escape
from typing import Any, ClassVar, Self

from qgis.core import (
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeedback,
    QgsProcessingOutputNumber,
    QgsProcessingParameterDefinition,
    QgsVectorLayer,
)
from qgis.PyQt.QtGui import QIcon

from ...model.common.messages import BridgeRiskError, tr, translatable_dict, use_parameter_labels
from ...model.common.optional_packages import translate_import_errors
from ...model.common.progress import CancelledError
from ...model.common.threads import suspend_worker_gc
from ..framework.algorithm_run import AlgorithmRun
from ..framework.context import find_table_path
from ..framework.dialog_widgets import schedule_dialog_update
from ..framework.parameter_names import (
    check_model_steps,
    describe_unknown_names,
    get_parameter_labels,
)
from ..framework.parameters import DEFAULT_HELP, set_help
from ..framework.resources import get_icon_path, load_icon
from ..sinks.loaded_layers import list_loaded_layers
from .transaction import OutputTransaction, commit_outputs, show_outputs

_algorithm_classes: dict[str, type[Algorithm]] = {}  # by key
# The toolbox sorts groups by name.
GROUPS = translatable_dict(
    classify="1 Classify and plan",
    prepare="2 Prepare data",
    maps="3 Maps and printouts",
    train="4 Train and evaluate",
    models="5 Ready models",
    research="6 Research",
)


def create_algorithm(key: str) -> Algorithm:
    """Create the algorithm `key` without the registry, which a running task may outlive."""
    algorithm = _algorithm_classes[key]()
    algorithm.initAlgorithm()
    return algorithm


def _substitute_placeholder_layers(value: Any) -> Any:
    """Return `value` for QGIS's validation, which rejects table files that GDAL cannot open."""
    if isinstance(value, list):
        return list(map(_substitute_placeholder_layers, value))
    return QgsVectorLayer("Point", "table", "memory") if find_table_path(value) else value


class AlgorithmMixin:
    """The identity and the Processing life cycle that algorithms and ready models share."""

    parameterDefinition: Callable[[str], Any]  # from the QGIS base class

    key: ClassVar[str]  # the id after "bridgerisk:"
    title: ClassVar[str]
    group_id: ClassVar[str]  # a key of GROUPS

    def name(self) -> str:
        return self.key

    def groupId(self) -> str:
        return self.group_id

    def createInstance(self) -> Self:
        return type(self)()

    def createCustomParametersWidget(self, parent: Any = None) -> None:
        """Adapt QGIS's standard dialog, which returning None selects."""
        schedule_dialog_update(self)

    def _run_in_transaction(self, run: AlgorithmRun, parameters: dict[str, Any]) -> dict[str, Any]:
        raise NotImplementedError

    def checkParameterValues(
        self, parameters: dict[str, Any], context: QgsProcessingContext
    ) -> tuple[bool, str]:
        if message := describe_unknown_names(self, parameters):
            return False, message
        parameters = dict(parameters)
        for name, value in parameters.items():
            if self.parameterDefinition(name).type() in ("source", "layer", "multilayer"):
                parameters[name] = _substitute_placeholder_layers(value)
        return QgsProcessingAlgorithm.checkParameterValues(self, parameters, context)

    def prepareAlgorithm(
        self,
        parameters: dict[str, Any],
        context: QgsProcessingContext,
        feedback: QgsProcessingFeedback | None,
    ) -> bool:
        self._transaction = OutputTransaction(list_loaded_layers(context))
        return True

    def processAlgorithm(
        self,
        parameters: dict[str, Any],
        context: QgsProcessingContext,
        feedback: QgsProcessingFeedback | None,
    ) -> dict[str, Any]:
        """Return the results, or none if cancelled. Report bad input without a traceback."""
        run = AlgorithmRun(self, parameters, context, feedback or QgsProcessingFeedback())
        with suspend_worker_gc():
            try:
                # The batch dialog and `QgsProcessingAlgorithm.run` skip `checkParameterValues`.
                if message := describe_unknown_names(self, parameters):
                    raise BridgeRiskError(message)
                check_model_steps(self, context)
                return self._run_in_transaction(run, parameters)
            except (BridgeRiskError, QgsProcessingException) as error:
                error_message = str(error)
            except CancelledError:
                run.log_warning(tr("Cancelled. Every output is as it was before the run."))
                return {}
        # Raised outside the handler, so that QGIS shows no chained traceback.
        raise QgsProcessingException(error_message)

    def postProcessAlgorithm(
        self, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> dict[str, Any]:
        show_outputs(self._transaction, context, feedback)
        return {}


class Algorithm(AlgorithmMixin, QgsProcessingAlgorithm):
    """An algorithm that may run in a worker thread. Its texts are translatable class attributes."""

    help_paragraphs: ClassVar[tuple[str, ...]]
    keywords: ClassVar[str] = ""
    parameter_help: ClassVar[dict[str, str]] = {}  # by parameter name; see also DEFAULT_HELP
    numeric_outputs: ClassVar[dict[str, str]] = {}  # label by output name

    def __init_subclass__(cls) -> None:
        if "key" in vars(cls):
            _algorithm_classes[cls.key] = cls

    def define_parameters(self) -> Iterable[QgsProcessingParameterDefinition]:
        raise NotImplementedError

    def run_algorithm(self, run: AlgorithmRun) -> dict[str, Any]:
        """Write the outputs and return the results. Output layers are added automatically."""
        raise NotImplementedError

    def initAlgorithm(self, configuration: Any = None) -> None:
        help_by_name = DEFAULT_HELP | self.parameter_help
        for parameter in self.define_parameters():
            if not parameter.help():
                set_help(parameter, tr(help_by_name[parameter.name()]))
            self.addParameter(parameter)
        for name, label in self.numeric_outputs.items():
            self.addOutput(QgsProcessingOutputNumber(name, tr(label)))

    def displayName(self) -> str:
        return tr(self.title)

    def group(self) -> str:
        return tr(GROUPS[self.group_id])

    def tags(self) -> list[str]:
        return ["bridge", "seismic", "risk", "ponti", "sismico", *self.keywords.split()]

    def icon(self) -> QIcon:
        return load_icon(self.group_id)

    def svgIconPath(self) -> str:
        return get_icon_path(self.group_id)

    def shortDescription(self) -> str:
        return tr(self.help_paragraphs[0])

    def shortHelpString(self) -> str:
        return "\n".join(escape(tr(paragraph), quote=False) for paragraph in self.help_paragraphs)

    def log_counts(self, run: AlgorithmRun, counts: Mapping[str, int]) -> None:
        """Log `counts`, by output name, with the labels in `numeric_outputs`."""
        for name, count in counts.items():
            run.log_info(f"{tr(self.numeric_outputs[name])}: {count}.")

    def _run_in_transaction(self, run: AlgorithmRun, parameters: dict[str, Any]) -> dict[str, Any]:
        with (
            use_parameter_labels(get_parameter_labels(self)),
            translate_import_errors(),
            commit_outputs(run, self._transaction),
        ):
            run.results.update(self.run_algorithm(run))
        return run.results


class MainThreadAlgorithm(Algorithm):
    """An algorithm that uses a project, its layers or a layout, which the main thread owns."""

    def flags(self) -> Any:
        return super().flags() | QgsProcessingAlgorithm.Flag.FlagNoThreading
