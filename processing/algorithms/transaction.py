"""The output transaction of a run: validation, atomic commit, then loading and styling."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from qgis.core import (
    QgsDataSourceUri,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingOutputLayerDefinition,
    QgsProcessingUtils,
    QgsVectorLayer,
)

from ...model.common.files import StagedFile
from ...model.common.output_transaction import StagedOutput, open_transaction
from ..framework.algorithm_run import AlgorithmRun, OutputLayer
from ..framework.storage import parse_storage, resolve_default_table
from ..sinks.loaded_layers import (
    LoadedLayer,
    check_loaded_layers,
    list_loaded_layers,
    reads_output,
    refresh_layer,
)
from ..sinks.staged_layer import StagedLayer
from ..styles.field_aliases import configure_fields
from ..styles.symbology import has_user_renderer, mark_renderer, save_style
from .overwrite_guard import check_destinations, check_sidecar_files

# A ready model's steps share its context.
_model_transactions: dict[QgsProcessingContext, OutputTransaction] = {}


class PendingLayer(NamedTuple):
    """An output layer to refresh and style after the commit."""

    output: OutputLayer
    load_details: QgsProcessingContext.LayerDetails | None
    abstract: str = ""


@dataclass
class OutputTransaction:
    """The outputs of an algorithm, or of all the steps of a ready model."""

    loaded_layers: Sequence[LoadedLayer] = ()
    staged_outputs: list[StagedOutput] = field(default_factory=list)
    layers: list[PendingLayer] = field(default_factory=list)
    # The final source of each staged source that a model's steps read. Set on commit.
    final_sources: dict[str, str] = field(default_factory=dict)

    def replace_staged_sources(self, value: Any) -> Any:
        """Return the result `value`, or a dictionary of results, with final sources."""
        if isinstance(value, dict):
            return {name: self.replace_staged_sources(item) for name, item in value.items()}
        return self.final_sources.get(value, value) if isinstance(value, str) else value


@contextmanager
def commit_outputs(
    run: AlgorithmRun, transaction: OutputTransaction | None = None
) -> Iterator[None]:
    """Commit the outputs that the block stages, or defer them to the enclosing ready model."""
    transaction = transaction or OutputTransaction()
    parent = _model_transactions.get(run.context)
    inputs, outputs = check_destinations(run)
    check_loaded_layers(transaction.loaded_layers, outputs)
    with open_transaction(parent.staged_outputs if parent else None, run.progress) as staged:
        transaction.staged_outputs = staged
        try:
            yield
        finally:
            transaction.staged_outputs = []  # release their references to the context
        check_sidecar_files(staged, inputs)
        check_loaded_layers(transaction.loaded_layers, outputs)  # editing may have begun since
        run.progress.check_cancelled()
    staged_layers = {layer.source: layer for layer in staged if isinstance(layer, StagedLayer)}
    for output in run.output_layers:
        if output.provider == "memory":  # QGIS loads it
            transaction.layers.append(PendingLayer(output, None))
            continue
        layer = staged_layers[output.source]
        pending = PendingLayer(output, _get_load_details(run, output), layer.abstract)
        (parent or transaction).layers.append(pending)
        if parent:
            reference = _register_source(run.context, layer.staged_source, layer.staged_provider)
            parent.final_sources[reference] = output.source
            run.results[output.parameter] = reference
    if parent:
        _defer_files(run, staged, parent)
    else:
        _publish_layers(run, transaction)


def _defer_files(
    run: AlgorithmRun, staged_outputs: Sequence[StagedOutput], parent: OutputTransaction
) -> None:
    """Replace the paths in `run.results` with those of the staged files, for the next step."""
    staged_paths = {file.target: file.path for file in staged_outputs if type(file) is StagedFile}
    for definition in run.algorithm.destinationParameterDefinitions():
        path = run.results.get(definition.name())
        if isinstance(path, str) and definition.type() != "sink":
            staged = staged_paths.get(Path(path)) or staged_paths.get(Path(path).resolve())
            if staged and staged.exists():
                parent.final_sources[str(staged)] = path
                run.results[definition.name()] = str(staged)


def _get_load_details(
    run: AlgorithmRun, output: OutputLayer
) -> QgsProcessingContext.LayerDetails | None:
    definition: Any = run.parameters.get(output.parameter)
    is_definition = isinstance(definition, QgsProcessingOutputLayerDefinition)
    if not (is_definition and definition.destinationProject):
        return None
    label = run.algorithm.parameterDefinition(output.parameter).description()
    project, hint = definition.destinationProject, QgsProcessingUtils.LayerHint.Vector
    return QgsProcessingContext.LayerDetails(
        definition.destinationName or label, project, output.parameter, hint
    )


def _register_source(context: QgsProcessingContext, source: str, provider: str) -> str:
    """Return a value by which Processing finds the layer: `source`, or a new layer's id."""
    if provider in ("ogr", "memory"):
        return source
    options = QgsVectorLayer.LayerOptions(context.transformContext())
    layer = QgsVectorLayer(source, QgsDataSourceUri(source).table(), provider, options)
    context.temporaryLayerStore().addMapLayer(layer)
    return str(layer.id())


def _publish_layers(run: AlgorithmRun, transaction: OutputTransaction) -> None:
    """Add the committed layers to the results, and register those to load on completion."""
    references = {}
    for output, load_details, _ in transaction.layers:
        references[output.source] = _register_source(run.context, output.source, output.provider)
        if output.parameter and output in run.output_layers:
            run.results[output.parameter] = references[output.source]
        if load_details:
            run.context.addLayerToLoadOnCompletion(references[output.source], load_details)
    for staged, source in transaction.final_sources.items():
        transaction.final_sources[staged] = references.get(source, source)
    transaction.final_sources.update(references)


@contextmanager
def release_layers(context: QgsProcessingContext) -> Iterator[None]:
    """Close the file layers that the block opens in `context`: Windows cannot move open files."""
    store = context.temporaryLayerStore()
    previous_layer_ids = set(store.mapLayers())
    try:
        yield
    finally:
        for layer_id in set(store.mapLayers()) - previous_layer_ids:
            if store.mapLayer(layer_id).providerType() != "memory":
                store.mapLayer(layer_id).reload()  # closes its pooled connections
                store.removeMapLayer(layer_id)


@contextmanager
def commit_model_outputs(run: AlgorithmRun, transaction: OutputTransaction) -> Iterator[None]:
    """Commit the outputs of all the steps of a model at its end. Steps read staged outputs."""
    context = run.context
    store = context.temporaryLayerStore()
    previous_layer_ids = set(store.mapLayers())
    previous_layers_to_load = context.layersToLoadOnCompletion()
    try:
        with commit_outputs(run, transaction):
            _model_transactions[context] = transaction
            try:
                with release_layers(context):
                    yield
            finally:
                del _model_transactions[context]
    except BaseException:
        transaction.layers.clear()
        store.removeMapLayersById(list(set(store.mapLayers()) - previous_layer_ids))
        context.setLayersToLoadOnCompletion(previous_layers_to_load)
        raise


def show_outputs(
    transaction: OutputTransaction, context: QgsProcessingContext, feedback: QgsProcessingFeedback
) -> None:
    """Refresh, label and style the committed layers. Call it in the main thread."""
    if not transaction.layers:
        return
    for pending in transaction.layers:  # every write precedes the reopening of the files
        _save_output_style(pending.output, context, feedback)
    cached_layers = [
        LoadedLayer(layer, layer.name(), parse_storage(layer.providerType(), layer.source()))
        for layer in context.temporaryLayerStore().mapLayers().values()
        if layer.providerType() != "memory"
    ]
    open_layers = [*list_loaded_layers(context), *cached_layers]
    for output, load_details, abstract in transaction.layers:
        if output.provider == "memory":
            if (layer := QgsProcessingUtils.mapLayerFromString(output.source, context)) is not None:
                _style_layer(layer, output)
            continue
        storage = parse_storage(output.provider, output.source)
        if storage.suffix == ".gpkg":
            storage = resolve_default_table(storage)
        for loaded in open_layers:
            if isinstance(loaded.layer, QgsVectorLayer) and reads_output(loaded, storage):
                refresh_layer(loaded.layer, abstract)
                if loaded in cached_layers or not has_user_renderer(loaded.layer):
                    _style_layer(loaded.layer, output)
        reference = transaction.final_sources[output.source]
        is_open = QgsProcessingUtils.mapLayerFromString(reference, context, False) is not None
        if not load_details or is_open:
            continue
        if (layer := QgsProcessingUtils.mapLayerFromString(reference, context)) is not None:
            _style_layer(layer, output)
            if output.style:
                layer.loadDefaultStyle()  # the user's default style, if the table has one


def _style_layer(layer: QgsVectorLayer, output: OutputLayer) -> None:
    configure_fields(layer, is_list=output.parameter != "OUTPUT" and not output.style)
    if output.style and layer.isSpatial():
        output.style(layer)
        mark_renderer(layer)


def _save_output_style(
    output: OutputLayer, context: QgsProcessingContext, feedback: QgsProcessingFeedback
) -> None:
    """Save the style from a separate layer: a loaded one may have joins with passwords."""
    if not output.style or output.provider not in ("ogr", "spatialite"):
        return
    options = QgsVectorLayer.LayerOptions(context.transformContext(), loadDefaultStyle=False)
    options.skipCrsValidation = True
    layer = QgsVectorLayer(output.source, "", output.provider, options)
    if layer.isValid() and layer.isSpatial():
        _style_layer(layer, output)
        save_style(layer, feedback, retain_user_default=True)
