"""Parsing of a rulebook's steps. Every kind of step compiles to one lookup table."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..common.messages import tr
from ..schema.attribute_types import CLASSES, NO_YES
from ..schema.tokenization import find_ambiguous_separator

_MAX_VALUES = 60  # a set of values must fit one 64-bit mask
MIN_DIVISOR = 1e-300  # replaces a zero divisor
_MAX_CELLS = 100_000
_COMMON_KEYS = ("name", "label", "source", "ours")
_OPPOSITE = {">": "<=", ">=": "<"}

Record = Mapping[str, Any]
# Maps the name of a step or attribute to its values; None if it is numeric.
ValueResolver = Callable[[str], tuple[str, ...] | None]


@dataclass(frozen=True, eq=False)
class Step:
    name: str
    inputs: tuple[str, ...]  # for bands: the number, any divisor, then `recorded`'s inputs
    values: tuple[str, ...]
    table: NDArray[np.intp]  # indexes into `values`; an axis per input, or one for the bands
    record: Record
    edges: tuple[str, ...] = ()
    recorded: str = ""  # for bands: an attribute whose interval bounds the quotient

    @property
    def label(self) -> str:
        return tr(self.record.get("label", self.name))


def get_known_input(attribute: str) -> str:
    """Return the name of the input that indicates whether `attribute` has a recorded value."""
    return f"{attribute} known"


def get_bound_inputs(attribute: str) -> tuple[str, str]:
    """Return the names of the inputs that hold the lower and upper bounds of `attribute`."""
    return f"{attribute} min", f"{attribute} max"


def add_recorded_quotient(step: Step, attribute: str) -> Step:
    """Return `step` with its quotient clipped to `attribute`, so an exact record takes priority."""
    inputs = (*step.inputs, attribute, *get_bound_inputs(attribute))
    return replace(step, inputs=inputs, recorded=attribute)


def check_keys(record: Record, allowed: Collection[str]) -> None:
    """Raise ValueError if `record` has a key that is not in `allowed`."""
    for key in record:
        if key not in allowed:
            raise ValueError(
                tr("'{key}' is not one of: {names}", key=key, names=", ".join(allowed))
            )


def check_edges(edges: Sequence[str]) -> tuple[str, ...]:
    """Return `edges` if they are ascending, unambiguous thresholds; otherwise raise ValueError."""
    parts = [str(edge).split() for edge in edges]
    is_valid = bool(parts) and all(
        len(part) == 2 and part[0] in _OPPOSITE and "," not in part[1] for part in parts
    )
    if not is_valid or not (np.diff([-np.inf, *(float(part[1]) for part in parts)]) > 0).all():
        message = tr(
            "'edges' is {edges}, but they must rise and have the form '> 20' or '>= 0.05'",
            edges=edges,
        )
        raise ValueError(message)
    for _, number in parts:
        if find_ambiguous_separator(number):
            message = tr(
                "the edge {number} can be read in two ways: write it as {whole} or {decimal}",
                number=number,
                whole=number.replace(".", ""),
                decimal=f"{number}0",
            )
            raise ValueError(message)
    return tuple(edges)


def list_band_starts(edges: Iterable[str]) -> list[float]:
    """List the least number of the band that each of `edges` opens."""
    return [
        float(number) if sign == ">=" else float(np.nextafter(float(number), np.inf))
        for sign, number in map(str.split, edges)
    ]


def format_band_names(edges: Sequence[str]) -> list[str]:
    starts = ["", *edges]
    ends = [f"{_OPPOSITE[sign]} {number}" for sign, number in map(str.split, edges)]
    return [", ".join(filter(None, pair)) for pair in zip(starts, [*ends, ""])]


def _resolve_categories(name: str, resolve_values: ValueResolver) -> tuple[str, ...]:
    values = resolve_values(name)
    if values is None:
        raise ValueError(tr("{name} is a number, so it needs a step of bands first", name=name))
    return values


def _find_indexes(names: Sequence[str], values: Sequence[str]) -> list[int]:
    check_keys(dict.fromkeys(names), values)
    return [values.index(name) for name in names]


def _flatten_cells(cells: Any, axes: Sequence[Sequence[str]]) -> list[str]:
    """Flatten the nested `cells` in row-major order over `axes`.

    A key may join several values with |, a list follows the axis's order, and a single string
    fills all remaining axes.
    """
    if not axes:
        if not isinstance(cells, str) or cells in ("", "?"):
            raise ValueError(tr("a cell is not filled in"))
        return [cells]
    values = axes[0]
    if isinstance(cells, str):
        cells = cells.split() if len(axes) == 1 else dict.fromkeys(values, cells)
        if len(axes) == 2:
            cells = {value: [cell] * len(axes[1]) for value, cell in cells.items()}
    if isinstance(cells, dict):
        keyed = [(name, part) for key, part in cells.items() for name in key.split("|")]
        by_value = dict(keyed)
        check_keys(by_value, values)
        if len(by_value) < len(keyed):
            duplicate = Counter(name for name, _ in keyed).most_common()[0][0]
            raise ValueError(tr("the row '{name}' is given twice in 'cells'", name=duplicate))
        cells = [by_value[value] for value in values]
    if len(cells) != len(values):
        raise ValueError(tr("{row} should hold {count} values", row=cells, count=len(values)))
    return [cell for part in cells for cell in _flatten_cells(part, axes[1:])]


def _build_lookup_table(
    cells: Any, axes: Sequence[Sequence[str]]
) -> tuple[tuple[str, ...], NDArray[np.intp]]:
    """Return the distinct values of `cells`, and an array over `axes` of indexes into them."""
    shape = [len(axis) for axis in axes]
    if np.prod(shape, dtype=float) > _MAX_CELLS:
        raise ValueError(
            tr("it has more than {count} cells: split it into several steps", count=_MAX_CELLS)
        )
    flat = _flatten_cells(cells, axes)
    values = tuple(dict.fromkeys(flat))
    if set(values) <= set(NO_YES):
        values = NO_YES
    elif any(value.upper() in CLASSES for value in values):
        values = CLASSES
    if len(values) > _MAX_VALUES:
        raise ValueError(
            tr(
                "it has more than {count} distinct values: split it into several steps",
                count=_MAX_VALUES,
            )
        )
    return values, np.reshape(_find_indexes(flat, values), shape)


def _parse_bands_step(record: Record, resolve_values: ValueResolver) -> Step:
    inputs = tuple(record[key] for key in ("bands", "per") if key in record)
    for name in inputs:
        if resolve_values(name) is not None:
            raise ValueError(tr("{name} is not a number", name=name))
    edges = check_edges(record["edges"])
    names = format_band_names(edges)
    return Step(
        record["name"],
        inputs,
        *_build_lookup_table(record.get("gives", names), [names]),
        record,
        edges,
    )


def _parse_table_step(record: Record, resolve_values: ValueResolver) -> Step:
    axes = [_resolve_categories(name, resolve_values) for name in record["table"]]
    return Step(
        record["name"], tuple(record["table"]), *_build_lookup_table(record["cells"], axes), record
    )


def _parse_shift_step(record: Record, resolve_values: ValueResolver) -> Step:
    if resolve_values(record["from"]) != CLASSES:
        raise ValueError(tr("{name} does not give a class from L to H", name=record["from"]))
    categories = _resolve_categories(record["if"], resolve_values)
    shifts = np.zeros(len(categories), dtype=np.intp)
    shifts[_find_indexes(record.get("up", ()), categories)] += 1
    shifts[_find_indexes(record.get("down", ()), categories)] -= 1
    table = np.clip(np.arange(len(CLASSES))[:, None] + shifts, 0, len(CLASSES) - 1)
    return Step(record["name"], (record["from"], record["if"]), CLASSES, table, record)


def _parse_prefer_step(record: Record, resolve_values: ValueResolver) -> Step:
    preferred = record["prefer"]
    values = _resolve_categories(record["else"], resolve_values)
    preferred_indexes = np.array(
        _find_indexes(_resolve_categories(preferred, resolve_values), values)
    )
    table = np.array(np.broadcast_arrays(np.arange(len(values)), preferred_indexes[:, None]))
    return Step(
        record["name"],
        (get_known_input(preferred), preferred, record["else"]),
        values,
        table,
        record,
    )


def _parse_assume_step(record: Record, resolve_values: ValueResolver) -> Step:
    inputs = (record["assume"], record["where"])
    for name in inputs:
        if resolve_values(name) != NO_YES:
            raise ValueError(tr("{name} does not give Yes or No", name=name))
    is_known, is_present, is_possible = np.indices((2, 2, 2))
    table = is_present & (is_known | is_possible)
    return Step(record["name"], (get_known_input(inputs[0]), *inputs), NO_YES, table, record)


# By the key that identifies a kind of step: its parser and its other keys.
_STEP_PARSERS = {
    "bands": (_parse_bands_step, ("per", "edges", "gives")),
    "table": (_parse_table_step, ("cells", "cells_of")),
    "from": (_parse_shift_step, ("if", "up", "down")),
    "prefer": (_parse_prefer_step, ("else",)),
    "assume": (_parse_assume_step, ("where",)),
}


def parse_step(record: Record, resolve_values: ValueResolver) -> Step:
    """Validate and compile one `record` of the section `steps`."""
    for kind, (parser, keys) in _STEP_PARSERS.items():
        if kind in record:
            check_keys(record, (*_COMMON_KEYS, kind, *keys))
            if not all(isinstance(record.get(key, ""), str) for key in _COMMON_KEYS):
                raise ValueError(tr("these must be text: {names}", names=", ".join(_COMMON_KEYS)))
            return parser(record, resolve_values)
    raise ValueError(tr("it needs one of: {names}", names=", ".join(_STEP_PARSERS)))
