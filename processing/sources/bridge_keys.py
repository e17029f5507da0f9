"""Reads the columns and coordinates that identify each bridge of a layer."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...model.mapping.key_columns import select_structure_headers
from ...model.schema.bridge_key import BridgeKeys, KeyColumns
from ...model.spatial.geocentric import has_coordinates
from ..framework.geometry import extract_coordinates, is_georeferenced, reproject_to_wgs84
from ..framework.layer import Layer, RowOrder
from ..framework.value_sources import create_field_source, read_ordered_columns


def read_degrees(layer: Layer, order: RowOrder) -> NDArray[np.float64] | None:
    """Return the locations in `order`, of shape (row_count, 2); None without geometry or CRS."""
    if not is_georeferenced(layer):
        return None
    coordinates = np.full((len(order.ids), 2), np.nan)
    for batch in layer.iter_batches(layer.task.progress.disable_reporting(), []):
        coordinates[order.get_batch_rows(batch)] = extract_coordinates(layer, batch)
    degrees = reproject_to_wgs84(layer.task, coordinates, layer.crs)
    return np.where(has_coordinates(degrees)[:, None], degrees, np.nan)


def read_bridge_keys(
    layer: Layer,
    order: RowOrder,
    codes: Sequence[Any],
    name_field: str | None,
    always_qualify: bool = True,
) -> BridgeKeys:
    """Index the bridges of `layer`, whose `codes` were read in `order`.

    The geometry and the structure are read only if a code is repeated or missing. Without
    `always_qualify`, the same holds for the qualifiers.
    """
    keys = BridgeKeys(KeyColumns(codes))
    is_unique = len(keys) == len(codes)
    if always_qualify or not is_unique:
        qualifiers = _read_role_columns(layer, order, layer.find_qualifier_fields(name_field))
        roles = layer.find_role_fields(infer=False)
        keys.columns = KeyColumns(codes, qualifiers, role_headers=roles)
    if is_unique:
        return keys
    structure = _read_role_columns(layer, order, select_structure_headers(layer.fields.names()))
    degrees = read_degrees(layer, order)
    return BridgeKeys(replace(keys.columns, degrees=degrees, structure=structure))


def _read_role_columns(
    layer: Layer, order: RowOrder, fields: Mapping[str, str]
) -> dict[str, list[Any]]:
    """Return the decoded cells of `fields` by role, in `order`."""
    indices = {role: layer.get_field_index(field) for role, field in fields.items()}
    sources = {role: create_field_source(layer, index) for role, index in indices.items()}
    return read_ordered_columns(layer, sources, order, layer.task.progress.disable_reporting())
