"""One run of an algorithm: its parameter values, log and progress."""

from __future__ import annotations

import re
from collections.abc import Callable
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsExpressionContext,
    QgsMapLayer,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingFeatureSourceDefinition,
    QgsProcessingFeedback,
    QgsProcessingOutputLayerDefinition,
    QgsProcessingParameterDefinition,
    QgsProperty,
    QgsReferencedRectangle,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QVariant

from ...model.common.messages import BridgeRiskError, tr
from ...model.mapping.setup_resolver import SetupResolver
from ...model.schema.layer_metadata import LayerMetadata
from .context import InputReference, TaskContext, acquire_open_lock, needs_table_reader
from .metadata_store import read_layer_metadata

_Value = TypeVar("_Value")
StyleFunction = Callable[[QgsVectorLayer], None]


class OutputLayer(NamedTuple):
    """An output layer staged by the run."""

    parameter: str
    source: str  # or the id of a temporary layer
    provider: str
    style: StyleFunction | None


class AlgorithmRun(TaskContext):
    def __init__(
        self,
        algorithm: QgsProcessingAlgorithm,
        parameters: dict[str, Any],
        context: QgsProcessingContext,
        feedback: QgsProcessingFeedback,
    ) -> None:
        super().__init__(context, feedback)
        self.algorithm = algorithm
        # An empty dialog widget yields NULL, which is not None on Qt 5.
        self.parameters = {
            name: None if isinstance(value, QVariant) and value.isNull() else value
            for name, value in parameters.items()
        }
        self.results: dict[str, Any] = {}
        self.metadata = LayerMetadata()  # written to every output layer
        self.output_layers: list[OutputLayer] = []

    @cached_property
    def setups(self) -> SetupResolver:
        """The metadata and setup of INPUT, which are empty if the algorithm has no INPUT."""
        return self._create_setup_resolver("INPUT")

    def _create_setup_resolver(self, name: str) -> SetupResolver:
        """Read the metadata of the layer parameter `name`, and combine it with SETUP."""
        stored = read_layer_metadata(self.get_map_layer(name), self.parameters.get(name))
        path, prefix = self.get_string("SETUP"), self.get_string("PREFIX")
        return SetupResolver(stored, self.metadata, path, prefix, is_primary=name == "INPUT")

    def get_input(self, name: str = "INPUT") -> InputReference:
        """Locate the layer or table in the parameter `name`, for `open_source`."""
        definition = self.algorithm.parameterDefinition(name)
        # QGIS numbers its point, line and polygon source types by their dimension.
        source_types = frozenset(definition.dataTypes() if definition.type() == "source" else ())
        return InputReference(
            self,
            name,
            self.parameters.get(name),
            self.get_map_layer(name),
            self.setups if name == "INPUT" else self._create_setup_resolver(name),
            source_types if source_types <= {0, 1, 2} else frozenset(),
        )

    def get_values(self, name: str) -> list[Any]:
        """Return the unevaluated values of the multiple parameter `name`."""
        value = self.parameters[name] if self.is_set(name) else []
        return value if isinstance(value, list) else [value]

    def create_expression_context(self) -> QgsExpressionContext:
        context = self.algorithm.createExpressionContext(self.parameters, self.context)
        if (map_layer := self.get_map_layer("INPUT")) is not None:
            context.appendScope(map_layer.createExpressionContextScope())
        return context

    def _evaluate(self, getter: Callable[..., _Value], name: str) -> _Value:
        """Call one of QGIS's `parameterAs...` getters, any of which may open a layer."""
        with acquire_open_lock():
            return getter(self.parameters, name, self.context)

    def get_bool(self, name: str) -> bool:
        return self._evaluate(self.algorithm.parameterAsBoolean, name)

    def get_float(self, name: str) -> float:
        return self._evaluate(self.algorithm.parameterAsDouble, name)

    def get_int(self, name: str) -> int:
        return self._evaluate(self.algorithm.parameterAsInt, name)

    def get_crs(self, name: str) -> QgsCoordinateReferenceSystem | None:
        crs = self._evaluate(self.algorithm.parameterAsCrs, name)
        return crs if crs.isValid() else None

    def get_extent(
        self, name: str, default_crs: QgsCoordinateReferenceSystem
    ) -> QgsReferencedRectangle:
        crs = self._evaluate(self.algorithm.parameterAsExtentCrs, name)
        rectangle = self._evaluate(self.algorithm.parameterAsExtent, name)
        return QgsReferencedRectangle(rectangle, crs if crs.isValid() else default_crs)

    def get_as_of(self) -> date:
        """Return the date in AS_OF, or today if it is empty."""
        day = self._evaluate(self.algorithm.parameterAsDateTime, "AS_OF").date()
        if day.isValid():
            return day.toPyDate()
        if self.is_set("AS_OF") and isinstance(text := self.parameters["AS_OF"], str):
            raise BridgeRiskError(
                tr("AS_OF must be a date, such as 2026-12-31. Its value is '{value}'.", value=text)
            )
        return date.today()

    def get_file_output(self, name: str) -> str:
        return self._evaluate(self.algorithm.parameterAsFileOutput, name)

    def register_output_file(self, name: str, *suffixes: str) -> str:
        """Return the path of output `name` and add it to the results, or "" if it is skipped.

        Raise unless the path ends in one of `suffixes`, if any are given.
        """
        if self.is_skipped(name):
            return ""
        path = self.results[name] = self.get_file_output(name)
        if suffixes and Path(path).suffix.lower() not in suffixes:
            message = tr(
                "The name of {name} must end in {suffixes}. Its value is '{value}'.",
                name=name,
                suffixes=f" {tr('or')} ".join(suffixes),
                value=path,
            )
            raise BridgeRiskError(message)
        return path

    def is_skipped(self, name: str) -> bool:
        """Return whether the output `name` is optional and has no destination."""
        flags = self.algorithm.parameterDefinition(name).flags()
        is_optional = flags & QgsProcessingParameterDefinition.Flag.FlagOptional
        return bool(is_optional) and not self.get_destination(name).strip()

    def get_layer_list(self, name: str) -> list[QgsMapLayer]:
        return self._evaluate(self.algorithm.parameterAsLayerList, name)

    def is_set(self, name: str) -> bool:
        value = self.parameters.get(name)
        return value is not None and not (isinstance(value, str) and not value.strip())

    def get_string(self, name: str) -> str:
        return self._evaluate(self.algorithm.parameterAsString, name).strip()

    def get_list_text(self, name: str) -> str:
        """Return the parameter `name` as comma-separated text. Scripts may pass a list."""
        value = self.parameters.get(name)
        is_list = isinstance(value, (list, tuple))
        return ", ".join(map(str, value or ())) if is_list else self.get_string(name)

    def get_prefix(self, name: str = "PREFIX") -> str:
        """Return the validated field prefix in the parameter `name`, or "" if it is unset."""
        text = self.get_string(name)
        if text and not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]{0,29}", text.rstrip("_")):
            message = tr(
                "{name} ('{value}') must start with a letter and hold only letters, digits and "
                "underscores.",
                name=name,
                value=text,
            )
            raise BridgeRiskError(message)
        return text.rstrip("_")

    def get_enum(self, name: str) -> str:
        """Return the value of the enum `name`. QGIS's getter replaces a typo with the default."""
        return self._validate_enum_values(name, [self.get_string(name)])[0]

    def get_enums(self, name: str) -> list[str]:
        """Return the values of the multiple enum `name`, in the order of its options.

        The parameter may be a list or comma-separated text.
        """
        definition = self.algorithm.parameterDefinition(name)
        value = self.parameters.get(name) if self.is_set(name) else definition.defaultValue()
        if isinstance(value, QgsProperty):
            value = value.value(self.context.expressionContext())[0]
        parts = value if isinstance(value, (list, tuple)) else [value]
        return self._validate_enum_values(
            name, [token.strip() for part in parts for token in str(part).split(",")]
        )

    def _validate_enum_values(self, name: str, selected: list[str]) -> list[str]:
        options = self.algorithm.parameterDefinition(name).options()
        if not selected or not set(selected) <= set(options):
            message = tr(
                "{name} must be one of: {names}. Its value is '{value}'.",
                name=name,
                names=", ".join(options),
                value=",".join(selected),
            )
            raise BridgeRiskError(message)
        return [option for option in options if option in selected]

    def get_field_names(self, name: str) -> list[str]:
        """Return the values of a multiple field parameter. `parameterAsFields` is deprecated."""
        value = self.parameters.get(name)
        if isinstance(value, (list, tuple)):
            return list(map(str, value))
        return list(filter(None, self._evaluate(self.algorithm.parameterAsString, name).split(";")))

    def find_field_parameter(self, field: str) -> str:
        for definition in self.algorithm.parameterDefinitions():
            name = definition.name()
            if definition.type() in ("field", "string") and field in self.get_field_names(name):
                return name
        return ""

    def get_map_layer(self, name: str) -> Any:
        """Return the layer of parameter `name`, even if it denotes a selection, or None."""
        value = self.parameters.get(name)
        if isinstance(value, QgsProcessingFeatureSourceDefinition):
            value = value.source.staticValue()
            if not isinstance(value, str):
                return value
        elif not self.is_set(name) or self.algorithm.parameterDefinition(name) is None:
            return None
        elif not (isinstance(value, str) and needs_table_reader(value)):
            return self._evaluate(self.algorithm.parameterAsLayer, name)
        return self.find_layer(value, may_load=not needs_table_reader(value))

    def get_destination(self, name: str) -> str:
        """Return the raw value of output `name`: a path, a URI, TEMPORARY_OUTPUT or empty."""
        value = self.parameters.get(name)
        if isinstance(value, QgsProcessingOutputLayerDefinition):
            value = value.sink
        if isinstance(value, QgsProperty):
            value = value.valueAsString(self.context.expressionContext())[0]
        return str(value) if isinstance(value, (str, Path)) else ""
