"""What reading a layer needs from its caller, which may be an algorithm, a dialog or a script."""

from __future__ import annotations

import re
import threading
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from qgis.core import (
    QgsExpressionContext,
    QgsMapLayer,
    QgsProcessingContext,
    QgsProcessingFeatureSource,
    QgsProcessingFeedback,
    QgsProcessingUtils,
    QgsProviderRegistry,
)

from ...model.common.messages import BridgeRiskError, substitute_parameter_labels, tr
from ...model.common.progress import Progress
from ...model.common.threads import is_main_thread
from ...model.io.sheets import is_table_file
from ...model.mapping.setup_resolver import SetupResolver
from .metadata_store import read_layer_metadata
from .storage import unwrap_source

# The plugin's table reader opens these. GDAL would parse a whole workbook only to name it.
_TABLE_READER_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods", ".txt", ".tsv")
_OPEN_LOCK = threading.RLock()


def acquire_open_lock() -> AbstractContextManager[Any]:
    """Serialise the opening of layers: QGIS deadlocks if two threads open one GeoPackage at once.

    The main thread does not lock, since a worker may be waiting for it to ask for a password.
    """
    return nullcontext() if is_main_thread() else _OPEN_LOCK


class TaskContext:
    """The log, progress and Processing context of one task. It has no parameters."""

    def __init__(
        self,
        context: QgsProcessingContext | None = None,
        feedback: QgsProcessingFeedback | None = None,
    ) -> None:
        self.context = context or QgsProcessingContext()
        self.feedback = feedback = feedback or QgsProcessingFeedback()
        # No reference to self: a cycle would let another thread destroy the context.
        self.progress = Progress(
            lambda fraction: feedback.setProgress(100 * fraction),
            feedback.isCanceled,
            feedback.pushInfo,
        )

    def log_info(self, message: str) -> None:
        self.feedback.pushInfo(message)

    def log_warning(self, message: str) -> None:
        self.feedback.pushWarning(message)

    def warn_if_any(self, count: int | np.integer, message: str, **values: object) -> None:
        """Unless `count` is 0, log the translatable `message` formatted with it and `values`."""
        if count:
            self.log_warning(tr(message, count=count, **values))

    def log_messages(self, messages: Iterable[str] = (), warnings: Iterable[str] = ()) -> None:
        for message in messages:
            self.log_info(message)
        for message in warnings:
            self.log_warning(message)

    def reserve_progress(self, fraction: float) -> Progress:
        """Return the first `fraction` of `progress`, and reduce `progress` to the remainder."""
        reserved = self.progress.create_subrange(0, fraction)
        self.progress = self.progress.create_subrange(fraction, 1)
        return reserved

    def find_layer(self, source: str, may_load: bool = True) -> Any:
        """Return the map layer with the id, name or URI `source`, or None."""
        with acquire_open_lock():
            return QgsProcessingUtils.mapLayerFromString(source, self.context, may_load)

    def open_feature_source(self, value: Any) -> QgsProcessingFeatureSource | None:
        """Open the features that `value`, such as a layer or its selection, refers to."""
        with acquire_open_lock():
            return QgsProcessingUtils.variantToSource(value, self.context)

    def find_field_parameter(self, field: str) -> str:
        """Return the name of the parameter whose value is `field`, for messages, or ""."""
        return ""

    def create_expression_context(self) -> QgsExpressionContext:
        return QgsExpressionContext(self.context.expressionContext())


@dataclass(frozen=True)
class InputReference:
    """An input that is located but not yet opened: the argument of `open_source`."""

    task: TaskContext
    name: str  # of the parameter, for messages
    value: Any  # a map layer, a path or URI, or a feature source definition
    map_layer: QgsMapLayer | None  # None for a table that QGIS has not loaded
    setups: SetupResolver
    # The geometry types that the input accepts: 0 point, 1 line, 2 polygon. Empty accepts any.
    dimensions: frozenset[int] = frozenset()


def resolve_input(
    value: QgsMapLayer | str,
    task: TaskContext | None = None,
    name: str = "INPUT",
    is_primary: bool = True,
) -> InputReference:
    """Locate `value`, a map layer or a path, and read its metadata.

    A primary input is an inventory, which is read with its stored setup.
    """
    task = task or TaskContext()
    is_path = isinstance(value, str)
    map_layer = task.find_layer(value, not needs_table_reader(value)) if is_path else value
    setups = SetupResolver(read_layer_metadata(map_layer, value), is_primary=is_primary)
    return InputReference(task, name, value, map_layer, setups)


def needs_table_reader(source: str) -> bool:
    """Return whether `source` is a file that QGIS must not load in place of the table reader."""
    return source.lower().endswith(_TABLE_READER_SUFFIXES)


def find_table_path(value: Any) -> Path | None:
    """Return the existing CSV file or workbook that the parameter value `value` names, if any."""
    value = unwrap_source(value)
    path = Path(value) if isinstance(value, str) else None
    try:
        return path if path and is_table_file(path) and path.is_file() else None
    except OSError:  # a provider's URI can be too long for a file name
        return None


def decode_layer_uri(layer: QgsMapLayer) -> dict[str, Any]:
    return QgsProviderRegistry.instance().decodeUri(layer.providerType(), layer.source())


def get_layer_path(layer: QgsMapLayer) -> Path | None:
    path = decode_layer_uri(layer).get("path")
    return Path(path) if path else None


@contextmanager
def name_parameter_in_errors(name: str) -> Iterator[None]:
    """Prefix the block's errors with the parameter `name`, if any, unless they mention it."""
    try:
        yield
    except BridgeRiskError as error:
        label = substitute_parameter_labels(name)
        if not name or re.search(rf"(?<!\w){re.escape(label)}(?!\w)", str(error)):
            raise
        raise BridgeRiskError(f"{label}: {error}") from error
