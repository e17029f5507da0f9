"""Format-specific field names, layer options and escaping that prevent data loss."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import chain, count
from typing import Any

from qgis.core import QgsField, QgsFields, QgsVectorFileWriter
from qgis.PyQt.QtCore import QVariant

from ...model.mapping.headers import SHAPEFILE_NAME_LENGTH, list_candidate_attributes
from ...model.mapping.roles import get_header_role
from ...model.mapping.units import split_unit_factor
from ...model.schema.attributes import ATTRIBUTES

FORMULA_START = {
    ".csv": re.compile(r"\s*(?:[=@]|[-+](?![\d.,]*$|-+$))"),
    ".ods": re.compile("of:="),
}
NO_SPATIAL_INDEX = "SPATIAL_INDEX=NO"  # a layer creation option of GDAL
SHAPEFILE_TEXT_BYTES = 254
TEMPORARY = "memory:"  # the pseudo-suffix of a memory layer; a server table's is empty
_WITHOUT_LENGTHS = (TEMPORARY, ".csv", ".xlsx", ".ods", ".geojson", ".kml")
_WITH_ALIASES = ("", ".gpkg", ".gdb", ".fgb")
_CLASSIFICATION_SUFFIXES = ("_p_l", "_p_ml", "_p_mh")  # unique to a classification's fields
_MIN_MATCHING_FIELDS = 3  # fewer matching names could be a coincidence
_MIN_MATCHING_FRACTION = 0.8
_UNIT = re.compile(r"[(\[]([^()\[\]]{1,5})[)\]]$|[\s_,]([^\s_,()\[\]]{1,5})$")


def adapt_field(field: QgsField, suffix: str) -> QgsField:
    """Return a copy of `field` without the properties that the format `suffix` does not support."""
    copy = QgsField(field)
    # QGIS rejects text longer than the field's length, although SQLite can store it.
    if suffix in _WITHOUT_LENGTHS and field.type() == QVariant.String:
        copy.setLength(0)
    if suffix not in _WITH_ALIASES:  # otherwise QGIS warns about each alias
        copy.setAlias("")
        copy.setComment("")
    return copy


def escape_header(name: str, suffix: str) -> str:
    """Prefix `name` with an apostrophe if the format `suffix` would evaluate it as a formula."""
    return f"'{name}" if suffix in FORMULA_START and FORMULA_START[suffix].match(name) else name


def get_layer_options(
    suffix: str,
    schema: QgsFields,
    key_field: str | None,
    options: Mapping[str, Any],
    geometry_column: str,
) -> list[str]:
    """Return GDAL's layer creation options. An empty list selects QGIS's defaults."""
    if suffix == ".gpkg":
        # A GeoPackage uses a field named fid as its key, and drops rows with duplicate values.
        others = [name for name in schema.names() if name != key_field]
        is_fid_free = find_unused_name("fid", others) == "fid"
        key = "fid" if is_fid_free else find_unused_name("fid_1", schema.names())
        geometry = find_unused_name(geometry_column, schema.names())
        return [f"FID={key}", f"GEOMETRY_NAME={geometry}", NO_SPATIAL_INDEX]
    if suffix == ".csv" and options["fileEncoding"].upper() == "UTF-8":
        defaults = QgsVectorFileWriter.defaultLayerOptions("CSV")
        others = [option for option in defaults if not option.startswith("WRITE_BOM")]
        return ["WRITE_BOM=YES", *others]  # otherwise Excel decodes in the system code page
    if suffix == ".fgb":  # its index rejects null geometries and reorders the rows
        return [NO_SPATIAL_INDEX]
    return []


def find_unused_name(stem: str, used_names: Collection[str]) -> str:
    folded = {name.casefold() for name in used_names}
    names = (stem if number == 1 else f"{stem}_{number}" for number in count(1))
    return next(name for name in names if name.casefold() not in folded)


def select_retained_fields(
    names: Sequence[str],
    recorded: Collection[str],
    added: Collection[str],
    dropped: Collection[str],
    superseded: Collection[str],
) -> dict[int, str]:
    """Return the output name, by index, of each input field in `names` that a copy retains.

    `recorded` lists the generated fields. See `open_sink` for the other arguments.
    """
    removed = {name.casefold() for name in superseded}
    reserved = {name.casefold() for name in (*added, *dropped)}
    new_names = [name for name in added if name.casefold() not in removed]
    removed |= reserved & _find_generated_fields(names, recorded, new_names)
    retained: dict[int, str] = {}
    for index, name in enumerate(names):
        if name.casefold() in removed:
            continue
        if name.casefold() in reserved:
            name = find_unused_name(f"{name}_old", [*names, *added, *retained.values()])
        retained[index] = name
    return retained


def _find_generated_fields(
    names: Sequence[str], recorded: Collection[str], added: Sequence[str]
) -> set[str]:
    """Return the casefolded generated fields: those `recorded`, or inferred from their names."""
    present = {name.casefold() for name in names}
    generated = {name.casefold() for name in recorded}
    prefixes = [name.removesuffix("_p_l") for name in present - generated if name.endswith("_p_l")]
    for prefix in prefixes:
        if all(prefix + suffix in present for suffix in _CLASSIFICATION_SUFFIXES):
            generated.update(name for name in present if name.startswith(f"{prefix}_"))
    matches = present.intersection(name.casefold() for name in added)
    min_count = max(_MIN_MATCHING_FIELDS, _MIN_MATCHING_FRACTION * len(added))
    if generated.isdisjoint(matches) and len(matches) >= min_count:
        generated |= matches
    return generated


def shorten_field_names(names: Sequence[str]) -> list[str]:
    """Return shapefile names that match the same attribute and unit as `names`, or no attribute."""
    used_names = {name.casefold() for name in names if _truncate_name(name) == name}
    short_names = []
    for name in names:
        if _truncate_name(name) != name:
            candidates = _iter_short_names(name, len(names))
            unused = [short for short in candidates if short.casefold() not in used_names]
            meaning = _interpret_header(name)
            equivalent = (short for short in unused if _interpret_header(short) == meaning)
            meaningless = (short for short in unused if not list_candidate_attributes(short))
            name = next(chain(equivalent, meaningless))
            used_names.add(name.casefold())
        short_names.append(name)
    return short_names


def _truncate_name(name: str, suffix: str = "") -> str:
    max_bytes = SHAPEFILE_NAME_LENGTH - len(suffix.encode())
    return name.encode()[: max(max_bytes, 0)].decode(errors="ignore").rstrip() + suffix


def _iter_short_names(name: str, field_count: int) -> Iterator[str]:
    """Yield short forms of `name`, simplest first. Each retains a non-default unit."""
    match = _UNIT.search(name)
    has_unit = any(_get_unit_factor(attribute, name) != 1 for attribute in ATTRIBUTES)
    unit = f"({match[1] or match[2]})" if match and has_unit else ""
    yield _truncate_name(name[: match.start()] if match and unit else name, unit)
    for attribute in list_candidate_attributes(name):
        for stem in (attribute, *attribute.split("_")):
            yield _truncate_name(stem, unit)
    for number in range(1, field_count + 2):
        yield _truncate_name(f"f{number}_{name}", unit if len(unit.encode()) <= 6 else "")


def _get_unit_factor(attribute: str, name: str) -> float:
    return split_unit_factor(ATTRIBUTES[attribute], name)[1] or 1


def _interpret_header(name: str) -> tuple[object, ...]:
    """Return the coordinate role, the attributes and the unit factors that `name` matches."""
    role = get_header_role(name)
    attributes = list_candidate_attributes(name)
    factors = [_get_unit_factor(attribute, name) for attribute in attributes]
    return None if role in ("id", "name") else role, attributes, factors
