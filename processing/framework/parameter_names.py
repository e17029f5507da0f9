"""Parameter names: their labels in messages, and unknown ones, which QGIS silently ignores."""

from __future__ import annotations

import re
from collections.abc import Iterable
from difflib import get_close_matches

from qgis.core import (
    QgsApplication,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingModelAlgorithm,
)

from ...model.common.messages import BridgeRiskError, tr

_MIN_SIMILARITY = 0.7
_AMBIGUOUS_PARAMETER_NAMES = ("PGA", "CRS", "DPI", "KM")
_TRAILING_PARENTHESES = re.compile(r" \(.*\)$")


def describe_unknown_names(algorithm: QgsProcessingAlgorithm, names: Iterable[str]) -> str:
    """Return an error message for the `names` that `algorithm` does not define, or ""."""
    # Not `parameterDefinition`, which ignores case although the lookup of values does not.
    known_names = [definition.name() for definition in algorithm.parameterDefinitions()]
    names_by_key = {name.casefold(): name for name in known_names}
    # A model's output `step:name` is also suggested for its last part.
    names_by_key = {
        key.rpartition(":")[2]: name for key, name in names_by_key.items()
    } | names_by_key
    sentences = []
    for name in names:
        if name in known_names:
            continue
        message = tr("{algorithm} has no parameter '{key}'.", algorithm=algorithm.id(), key=name)
        if matches := get_close_matches(str(name).casefold(), names_by_key, 1, _MIN_SIMILARITY):
            advice = tr("Did you mean {key}?", key=names_by_key[matches[0]])
        else:
            advice = tr("Its parameters are: {keys}.", keys=", ".join(known_names))
        sentences.append(f"{message} {advice}")
    return "\n".join(sentences)


def check_model_steps(algorithm: QgsProcessingAlgorithm, context: QgsProcessingContext) -> None:
    """Raise if the calling model sets an unknown parameter in a step of `algorithm`'s provider.

    The modeler drops such a parameter before it calls the step, so the saved model is read.
    """
    model = _find_calling_model(context)
    for step in model.childAlgorithms().values() if model else ():
        step_algorithm = step.algorithm()
        if not (step.isActive() and step_algorithm):
            continue
        if step_algorithm.provider() is not algorithm.provider():
            continue
        if message := describe_unknown_names(step_algorithm, step.parameterSources()):
            advice = tr(
                "Open the step '{step}' in the modeler, correct it, and save the model.",
                step=step.description() or step.childId(),
            )
            raise BridgeRiskError(f"{message} {advice}")


def _find_calling_model(context: QgsProcessingContext) -> QgsProcessingModelAlgorithm | None:
    """Return the running model, if it is saved in a file or in the project."""
    expression_context = context.expressionContext()
    name = expression_context.variable("model_name")
    if not name:
        return None
    path = str(expression_context.variable("model_path") or "")
    if path.lower().endswith(".model3"):
        model = QgsProcessingModelAlgorithm()
        return model if model.fromFile(path) else None
    return QgsApplication.processingRegistry().algorithmById(f"project:{name}")


def get_parameter_labels(algorithm: QgsProcessingAlgorithm) -> dict[str, str]:
    """Return the dialog label of each parameter name, for use in messages.

    The result is empty where users type the names: in qgis_process or an English script.
    """
    platform = QgsApplication.platform()
    is_translated = tr("Bridges") != "Bridges"
    if platform == "qgis_process" or not (platform == "desktop" or is_translated):
        return {}
    # Messages of any algorithm may refer to parameters of these two.
    referenced_algorithms = map(algorithm.provider().algorithm, ("importtable", "classify"))
    # Non-advanced mapping parameters have this suffix in their description.
    suffix = tr("{name}, if not found by its header", name="")
    labels = {}
    for other in (*referenced_algorithms, algorithm):
        for definition in other.parameterDefinitions():
            if definition.name() not in _AMBIGUOUS_PARAMETER_NAMES:
                label = _TRAILING_PARENTHESES.sub("", definition.description())
                labels[definition.name()] = f"«{label.removesuffix(suffix)}»"
    return labels
