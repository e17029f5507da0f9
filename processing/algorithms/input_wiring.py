"""Resolves a run's parameters into the arguments of the sources and of the hazard map."""

from __future__ import annotations

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from qgis.core import QgsProperty, QgsRasterLayer

from ...model.common.messages import BridgeRiskError, tr
from ...model.inference.provenance import list_prefixes, select_prefix
from ...model.planning.due_dates import parse_intervals
from ...model.planning.works_actions import TableCells, read_table_file
from ...model.schema.attributes import ATTRIBUTES
from ..framework.algorithm_run import AlgorithmRun
from ..framework.context import InputReference, TaskContext, find_table_path, resolve_input
from ..framework.layer import LabelOptions, Layer
from ..framework.parameters import DEFAULT_INTERVALS
from ..framework.settings import get_hazard_map_path
from ..sampling.hazard_map import (
    HazardMap,
    HazardOptions,
    SavedMapPga,
    open_raster_hazard,
    read_grid_hazard,
)
from ..sampling.sites import log_reasons, read_sites
from ..sources.attribute_reader import MappingOptions
from ..sources.classified_layer import ClassifiedLayer, open_classified_layer
from ..sources.inputs import open_record_tables, open_source


def read_mapping_options(run: AlgorithmRun) -> MappingOptions:
    """Read the parameters of `define_mapping_parameters`."""
    texts = {
        name: _get_override_text(run, name.upper())
        for name in ATTRIBUTES
        if run.algorithm.parameterDefinition(name.upper())
    }
    return MappingOptions(
        texts,
        _get_pga_unit(run) or "",
        run.get_input("LOOKUP") if run.is_set("LOOKUP") else None,
        sample_saved_hazard if get_hazard_map_path() else None,
    )


def read_prefix(run: AlgorithmRun, name: str = "PREFIX") -> str:
    """Return the parameter `name`, else the prefix that `select_prefix` finds in INPUT."""
    if prefix := run.get_prefix(name):
        return prefix
    layer = run.get_map_layer("INPUT")
    has_results = layer is not None and list_prefixes(layer.fields().names())
    fields = layer.fields() if has_results else open_source(run.get_input()).fields
    return select_prefix(fields.names(), run.setups.stored, run.log_info, name)


def open_results(run: AlgorithmRun, name: str = "INPUT", prefix: str = "") -> ClassifiedLayer:
    """Open the classified layer in the parameter `name`, under `prefix` or else PREFIX."""
    prefix = prefix or run.get_prefix()
    return open_classified_layer(run.get_input(name), prefix, read_label_options(run))


def open_hazard(run: AlgorithmRun) -> HazardMap:
    """Open HAZARD with HAZARD_FIELD, PGA_UNIT and HAZARD_CRS."""
    options = HazardOptions(
        run.get_string("HAZARD_FIELD"), _get_pga_unit(run), run.get_crs("HAZARD_CRS")
    )
    return _open_hazard_map(run.get_input("HAZARD"), options)


def open_saved_hazard(task: TaskContext) -> HazardMap:
    """Open the hazard map in the settings, with the default options."""
    path = get_hazard_map_path()
    if not Path(path).is_file():
        message = tr(
            "The saved hazard map, {path}, is no longer there. Choose it again in the Bridge "
            "Risk menu.",
            path=path,
        )
        raise BridgeRiskError(message)
    task.log_info(tr("PGA comes from the saved hazard map, {path}.", path=path))
    return _open_hazard_map(resolve_input(path, task, "HAZARD", is_primary=False), HazardOptions())


def sample_saved_hazard(layer: Layer) -> SavedMapPga:
    """Sample the saved hazard map for every row of `layer`, and log the notes."""
    hazard = open_saved_hazard(layer.task)
    progress = layer.task.progress.disable_reporting()
    sites = read_sites(layer, hazard.centre, progress)
    pga, notes = hazard.compute_pga(sites, progress)
    log_reasons(layer.task, "PGA", notes)
    return SavedMapPga(sites.order, pga, notes)


def _open_hazard_map(reference: InputReference, options: HazardOptions) -> HazardMap:
    if isinstance(reference.map_layer, QgsRasterLayer) and not find_table_path(reference.value):
        return open_raster_hazard(reference.task, reference.map_layer, options)
    return read_grid_hazard(open_source(reference, options.crs, is_grid=True), options)


def _get_pga_unit(run: AlgorithmRun) -> str | None:
    unit = run.get_enum("PGA_UNIT")
    return None if unit == "auto" else unit


def _get_override_text(run: AlgorithmRun, name: str) -> str:
    value = run.parameters.get(name)
    if value is not None and isinstance(value, QgsProperty) and value.staticValue() in (None, ""):
        return value.asExpression()
    return run.get_string(name)


def read_label_options(run: AlgorithmRun) -> LabelOptions:
    """Read CODE and NAME, where the algorithm has them. They apply to every layer of the run."""
    return LabelOptions(run.get_string("CODE"), run.get_string("NAME"), run.setups)


def read_small_table(run: AlgorithmRun, name: str) -> TableCells | None:
    """Read the file or the layer in the parameter `name`; None if it is empty."""
    if not run.is_set(name):
        return None
    if path := find_table_path(run.parameters[name]):
        return read_table_file(name, path)
    layer = open_record_tables(run, name, [run.get_map_layer(name) or run.parameters[name]])[0]
    fields = [
        field
        for index, field in enumerate(layer.fields.names())
        if index != layer.key_field or field.lower() != "fid"
    ]
    columns = layer.read_columns(fields)
    return TableCells(dict(zip(fields, columns)), range(1, max(map(len, columns), default=0) + 1))


def read_intervals(run: AlgorithmRun) -> NDArray[np.int64]:
    """Return the (5,) months in INTERVALS."""
    return parse_intervals(run.get_list_text("INTERVALS"), DEFAULT_INTERVALS)
