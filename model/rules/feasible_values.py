"""The values that each step can take over all completions of a bridge's unknown attributes.

A set of values is a bit mask. The sets are conservative: no completion falls outside them.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Mapping
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..schema.attribute_types import CLASSES, Choice, Quantity, compute_band_indices
from ..schema.attributes import PART_TOTAL_PAIRS
from ..schema.bridge_batch import BridgeBatch
from ..schema.risks import Risk
from .rulebook import COMPUTED, Rulebook, get_status_input
from .steps import MIN_DIVISOR, Step, get_known_input, list_band_starts

Domains = Mapping[str, NDArray[Any]]  # by name: (n,) masks, or (2, n) intervals of numbers

_MAX_LOOKUP_BITS = 16  # total input bits of a table indexed by masks
_MAX_CASES = 40  # maximum number of cases into which one bridge is split


def find_lowest_bit(masks: NDArray[np.int64]) -> NDArray[np.int64]:
    return find_highest_bit(masks & -masks)


def find_highest_bit(masks: NDArray[np.int64]) -> NDArray[np.int64]:
    return np.frexp(masks)[1] - 1


def has_multiple_bits(masks: NDArray[np.int64]) -> NDArray[np.bool_]:
    return (masks & (masks - 1)).astype(np.bool_)


@lru_cache(maxsize=1024)
def _build_mask_table(step: Step, fixed_values: tuple[int, ...]) -> NDArray[np.int64]:
    """Return the output mask for every combination of masks of the inputs after `fixed_values`."""
    table: NDArray[np.int64] = 1 << step.table[fixed_values].astype(np.int64)
    for axis in range(table.ndim):
        expanded = np.zeros_like(table.take([0], axis))
        for value in range(table.shape[axis]):
            expanded = np.concatenate([expanded, expanded | table.take([value], axis)], axis)
        table = expanded
    return table


def _compute_output_masks(
    step: Step, masks: list[NDArray[np.int64]], fixed_values: tuple[int, ...] = ()
) -> NDArray[np.int64]:
    """Return the (n,) masks of the values that `step` can take, given its inputs' `masks`."""
    sizes = step.table.shape[len(fixed_values) :]
    if sum(sizes) <= _MAX_LOOKUP_BITS:
        return _build_mask_table(step, fixed_values)[tuple(masks)]
    output_masks = np.zeros(len(masks[0]), dtype=np.int64)
    for value in range(sizes[0]):
        output_masks |= _compute_output_masks(step, masks[1:], (*fixed_values, value)) * (
            masks[0] >> value & 1
        )
    return output_masks


def _compute_band_masks(step: Step, domains: Domains) -> NDArray[np.int64]:
    """Return the (n,) masks of the bands of `step` that its input's interval overlaps."""
    bounds = domains[step.inputs[0]]
    if step.inputs[1:]:
        with np.errstate(over="ignore"):
            bounds = bounds / np.maximum(domains[step.inputs[1]][::-1], MIN_DIVISOR)
    if step.recorded:
        bounds = np.clip(bounds, *domains[step.recorded])
    first, last = compute_band_indices(bounds, step.edges)
    return np.asarray((2 << last) - (1 << first))


def _build_domains(
    rulebook: Rulebook, target: str, bridges: BridgeBatch
) -> dict[str, NDArray[Any]]:
    """Return the feasible values of each attribute that `target` depends on."""
    domains = {}
    optional = rulebook.find_optional_inputs()
    for name in rulebook.list_attributes(target):
        attribute = bridges.attributes[name]
        domains[name] = bridges.values[name]
        if not isinstance(attribute, Choice):
            # An exact value may be a code outside the limits, as 0 is for never renewed.
            clipped_bounds = np.clip(domains[name], *attribute.limits)
            if name in rulebook.latent_variables:
                floor = min(*rulebook.latent_variables[name].typical, attribute.limits[0])
                clipped_bounds[0] = np.maximum(domains[name][0], floor)
            domains[name] = np.where(bridges.is_exact(name), domains[name], clipped_bounds)
        # An assumption changes the probabilities, not the feasible set.
        is_provided = ~bridges.is_unknown(name) | (name not in optional)
        domains[get_known_input(name)] = 1 << is_provided.astype(np.int64)
    for part, total in PART_TOTAL_PAIRS:
        if part in domains:
            domains[part][1] = np.clip(bridges.values[total][1], *domains[part])
        if total in domains:
            domains[total][0] = np.clip(bridges.values[part][0], *domains[total])
    return domains


def _list_cases(
    rulebook: Rulebook, name: str, values: NDArray[Any]
) -> list[tuple[NDArray[Any], NDArray[np.bool_]]]:
    """Partition `values` into the cases that steps distinguish, each with its (n,) row flags."""
    if values.ndim == 1:
        return [(values & group, values & group > 0) for group in rulebook.group_categories(name)]
    steps = [step for step in rulebook.steps.values() if step.inputs == (name,)]
    starts = sorted({start for step in steps for start in list_band_starts(step.edges)})
    attribute = rulebook.attributes[name]
    is_integer = isinstance(attribute, Quantity) and attribute.is_integer
    cases = []
    for start, end in zip([-np.inf, *starts], np.nextafter([*starts, np.inf], -np.inf)):
        limits = (np.ceil(start), np.floor(end)) if is_integer else (start, end)
        part = np.array([np.maximum(values[0], limits[0]), np.minimum(values[1], limits[1])])
        cases.append((part, part[0] <= part[1]))
    return cases


def _split_cases(
    rulebook: Rulebook, target: str, domains: dict[str, NDArray[Any]], row_count: int
) -> tuple[dict[str, NDArray[Any]], NDArray[np.intp]]:
    """Expand `domains` to one row for each case of the attributes that several paths use.

    Also return each row's bridge index. This retains the correlation between those paths.
    """
    bridge_indexes = np.arange(row_count)
    budget = _MAX_CASES
    for name in rulebook.list_attributes(target):
        if rulebook.count_paths(target)[name] < 2:
            continue
        cases = _list_cases(rulebook, name, domains[name])
        case_counts = np.sum([applies for _, applies in cases], axis=0)
        if len(cases) > budget:
            continue
        budget //= len(cases)
        if (case_counts > 1).any():
            unsplit = (domains[name], case_counts == 0)
            rows = np.concatenate([np.flatnonzero(applies) for _, applies in (*cases, unsplit)])
            parts = np.concatenate(
                [part[..., applies] for part, applies in (*cases, unsplit)], axis=-1
            )
            domains = {key: column[..., rows] for key, column in domains.items()}
            domains[name] = parts
            bridge_indexes = bridge_indexes[rows]
    return domains, bridge_indexes


def _propagate_masks(
    rulebook: Rulebook, name: str, domains: dict[str, NDArray[Any]]
) -> NDArray[np.int64]:
    if name not in domains:
        step = rulebook.steps[name]
        if step.edges:
            masks = [_compute_band_masks(step, domains)]
        else:
            masks = [_propagate_masks(rulebook, other, domains) for other in step.inputs]
        domains[name] = _compute_output_masks(step, masks)
    return domains[name]


def compute_possible_classes(
    rulebook: Rulebook, risk: Risk, bridges: BridgeBatch, status: Domains
) -> NDArray[np.int64]:
    """Return the (n,) masks of the classes that the steps allow, ignoring the recorded one."""
    masks = np.full(len(bridges), (1 << len(CLASSES)) - 1)
    if risk.has_steps:
        target = rulebook.get_target_step(risk)
        domains = _build_domains(rulebook, target, bridges)
        others = rulebook.list_risk_dependencies(risk)
        for other in others:
            other_status = status[get_status_input(other.name)]
            computed = compute_possible_classes(rulebook, other, bridges, status)
            domains[other.name] = np.where(
                other_status == COMPUTED, computed, 1 << other_status % (COMPUTED + 1)
            )
        bridge_indexes = np.arange(len(bridges))
        if not others:
            domains, bridge_indexes = _split_cases(rulebook, target, domains, len(bridges))
        output_masks = _propagate_masks(rulebook, target, domains)
        masks = np.zeros(len(bridges), dtype=np.int64)
        for level in range(len(CLASSES)):
            masks[bridge_indexes[output_masks >> level & 1 > 0]] |= 1 << level
    return masks


def is_determined(
    rulebook: Rulebook,
    risk: Risk,
    bridges: BridgeBatch,
    status: Domains,
    answered: Collection[str] = (),
) -> NDArray[np.bool_]:
    """Flag the rows where all inputs of `risk` are known. A range within one band is known.

    The attributes in `answered` count as exact, whatever their values turn out to be.
    """
    target = rulebook.get_target_step(risk)
    always_read = set(rulebook.list_attributes(target)) & rulebook.latent_variables.keys()
    risk_dependencies = rulebook.list_risk_dependencies(risk)
    for step in rulebook.list_steps(target):
        if "prefer" in step.record:
            always_read -= rulebook.count_paths(step.name).keys()
        elif step.edges and step.inputs[1:]:  # a small dividend needs no divisor
            always_read -= {*step.inputs}
    always_read.difference_update(answered)
    if not risk_dependencies and any(bridges.is_unknown(name).all() for name in always_read):
        return np.zeros(len(bridges), dtype=bool)
    domains = _build_domains(rulebook, target, bridges)
    is_undetermined: dict[str, NDArray[np.bool_]] = defaultdict(
        lambda: np.zeros(len(bridges), dtype=bool)
    )
    for name in rulebook.list_attributes(target):
        if isinstance(rulebook.attributes[name], Choice) and name not in answered:
            groups = [domains[name] & group > 0 for group in rulebook.group_categories(name)]
            is_undetermined[name] = np.sum(groups, axis=0) > 1
    for step in rulebook.list_steps(target):
        inputs = [is_undetermined[name] for name in step.inputs]
        if step.edges:
            is_undetermined[step.name] = has_multiple_bits(_compute_band_masks(step, domains))
            if answered:
                is_exact = [bridges.is_exact(name) | (name in answered) for name in step.inputs[:2]]
                is_answered = np.all(is_exact, axis=0) | (step.recorded in answered)
                is_undetermined[step.name] &= ~is_answered
        elif "prefer" in step.record:
            is_absent = bridges.is_unknown(step.inputs[1]) & (step.inputs[1] not in answered)
            is_undetermined[step.name] = np.where(is_absent, inputs[2], inputs[1])
        elif step.name in rulebook.risks:
            is_undetermined[step.name] = inputs[-1] & (
                status[get_status_input(step.name)] == COMPUTED
            )
        else:
            is_undetermined[step.name] = np.any(inputs, axis=0)
    return ~is_undetermined[target]
