"""The Guidelines as data: steps, the attributes that they use, and the risks that they compute."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import fields
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from ..common.messages import BridgeRiskError, tr
from ..schema.attribute_types import CLASSES, Attribute, Choice, Quantity
from ..schema.attributes import ATTRIBUTES, RECORDED_QUOTIENTS, REDECLARABLE
from ..schema.layer_metadata import LayerMetadata
from ..schema.risks import BUILTIN_RULEBOOK_RECORD, CUSTOM_PREFIX, Risk
from .defect_rule import RULE_NAME, RULE_SECTION, DefectRule
from .latent_variables import LatentVariable, parse_latent_variable
from .steps import Record, Step, add_recorded_quotient, check_keys, parse_step

FORMAT = "bridge-risk-rulebook"
VERSION = 2
MALFORMED_DATA_ERRORS = (
    KeyError,
    ValueError,
    TypeError,
    IndexError,
    AttributeError,
    ArithmeticError,
    RecursionError,
)
# A risk's status for one bridge: a recorded level, or one of these.
COMPUTED = len(CLASSES)
UNAVAILABLE = COMPUTED + 1
_SECTIONS = ("attributes", "facts", "steps", "risks", RULE_SECTION)
_MAX_STEPS = 200


def get_status_input(risk: str) -> str:
    """Return the name of the input that holds the status of `risk`."""
    return f"{risk} status"


def format_error_reason(error: Exception) -> str:
    if isinstance(error, KeyError):
        return tr("{part} is missing or unknown", part=error)
    return str(error)[:300]


class _LocatedError(ValueError):
    """An error whose message already includes its location in the rulebook."""


@contextmanager
def _locate_errors(location: str) -> Iterator[None]:
    """Prefix the message of any malformed-data error with `location`."""
    try:
        yield
    except _LocatedError:
        raise
    except MALFORMED_DATA_ERRORS as error:
        raise _LocatedError(f"{location}: {format_error_reason(error)}") from error


def _format_step_location(name: str) -> str:
    return tr("step '{name}'", name=name)


def _index_records(source: Record, section: str) -> dict[str, Record]:
    records = {}
    with _locate_errors(section):
        entries = source.get(section, [])
        if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
            raise ValueError(tr("it must be a list of records, each with a name"))
        for record in entries:
            if record["name"] in records:
                raise ValueError(tr("the name '{name}' is used twice", name=record["name"]))
            records[record["name"]] = record
    return records


def merge_rulebook_sources(base: Record, changes: Record) -> dict[str, Any]:
    """Return `base` with each record of `changes` added, or replacing that of the same name."""
    sections = {
        section: list(
            {**_index_records(base, section), **_index_records(changes, section)}.values()
        )
        for section in _SECTIONS
    }
    return {**base, **changes, **sections}


def parse_extra(record: Record) -> Attribute:
    """Return a user-defined attribute: categorical if `record` lists categories, else numeric."""
    check_keys(record, ("name", "categories"))
    if "categories" in record:
        return Choice(record["name"], categories=tuple(record["categories"]))
    return Quantity(record["name"])


def serialize_extra(extra: Attribute) -> Record:
    """Return the record from which `parse_extra` rebuilds `extra`."""
    if isinstance(extra, Choice):
        return {"name": extra.name, "categories": extra.categories}
    return {"name": extra.name}


class Rulebook:
    """A validated, acyclic graph of steps, whose inputs are attributes, steps and risks.

    A risk evaluates to its recorded class where there is one.
    """

    def __init__(self, source: Mapping[str, Any]) -> None:
        check_keys(source, ("format", "format_version", "name", *_SECTIONS))
        if (source["format"], source["format_version"]) != (FORMAT, VERSION):
            raise KeyError("format_version")
        # `source`, which a model stores, has a defect rule only if it is the owner's.
        builtin_records = _index_records(BUILTIN_RULEBOOK_RECORD, RULE_SECTION)
        records = _index_records(source, RULE_SECTION) or builtin_records
        self.source = dict(source)
        if records == builtin_records:
            self.source.pop(RULE_SECTION, None)
        with _locate_errors(RULE_SECTION):
            check_keys(records, (RULE_NAME,))
            self.defect_rule = DefectRule(records[RULE_NAME])
        self._records = _index_records(source, "steps")
        if len(self._records) > _MAX_STEPS:
            raise ValueError(tr("it has more than {count} steps", count=_MAX_STEPS))
        self.attributes = {
            name: attribute
            for name, attribute in ATTRIBUTES.items()
            if name not in REDECLARABLE or name not in self._records
        }
        self.latent_variables: dict[str, LatentVariable] = {}
        self.risks: dict[str, Risk] = {}
        self.steps: dict[str, Step] = {}  # in topological order
        self._visited: set[str] = set()
        self._paths: dict[str, Counter[str]] = {}
        self._category_groups: dict[str, list[int]] = {}
        self._read_declarations()
        names = Counter([*self.attributes, *self._records, *self.risks])
        for name in self._records:
            self.resolve_values(name)
        for name in self.risks:
            self.resolve_values(name)
        if max(names.values()) > 1:
            raise ValueError(tr("the name '{name}' is used twice", name=names.most_common()[0][0]))

    def _read_declarations(self) -> None:
        for name, record in _index_records(self.source, "attributes").items():
            with _locate_errors(tr("attribute '{name}'", name=name)):
                if name in ATTRIBUTES and name not in REDECLARABLE:
                    raise ValueError(tr("the name '{name}' is used twice", name=name))
                self.attributes[name] = parse_extra(record)
        for name, record in _index_records(self.source, "facts").items():
            with _locate_errors(tr("fact '{name}'", name=name)):
                self.latent_variables[name] = parse_latent_variable(record, self.attributes)
        prefixes = {CUSTOM_PREFIX}
        for name, record in _index_records(self.source, "risks").items():
            with _locate_errors(tr("risk '{name}'", name=name)):
                check_keys(record, [field.name for field in fields(Risk)])
                risk = Risk.from_record({"title": name, "prefix": "", **record})
                if risk.prefix in prefixes or not re.fullmatch("[a-z][a-z0-9]*", risk.prefix):
                    message = tr(
                        "'prefix' is '{prefix}', but must be unique and in lower case",
                        prefix=risk.prefix,
                    )
                    raise ValueError(message)
                prefixes.add(risk.prefix)
                self.risks[name] = risk

    def check_steps_used(self, changes: Record) -> None:
        """Raise ValueError if no risk uses a step of `changes`, as with a misspelt name."""
        used = {name for risk in self.risks for name in self.count_paths(risk)}
        used.update(record.get("cells_of", "") for record in self._records.values())
        # A complete copy of the built-in rulebook may contain unused steps.
        used.update(_index_records(BUILTIN_RULEBOOK_RECORD, "steps"))
        for name in _index_records(changes, "steps"):
            if name not in used:
                reason = tr("no class reads it. To replace a step, give it the same name")
                raise ValueError(f"{_format_step_location(name)}: {reason}")

    @cached_property
    def extras(self) -> tuple[Attribute, ...]:
        return tuple(
            attribute
            for name, attribute in self.attributes.items()
            if attribute is not ATTRIBUTES.get(name)
        )

    def resolve_values(self, name: str) -> tuple[str, ...] | None:
        """Return the values of the attribute, step or risk `name`; None if it is numeric.

        A step or risk is parsed on first use, which detects cycles.
        """
        if name in self.attributes:
            attribute = self.attributes[name]
            return attribute.categories if isinstance(attribute, Choice) else None
        if name not in self.steps:
            if name in self._visited:
                raise ValueError(tr("'{name}' depends on itself", name=name))
            self._visited.add(name)
            if name in self.risks:
                with _locate_errors(tr("risk '{name}'", name=name)):
                    self._add_risk(self.risks[name])
            else:
                self._add_step(self._records[name])
        return self.steps[name].values

    def _add_step(self, record: Record) -> None:
        with _locate_errors(_format_step_location(record["name"])):
            if "cells_of" in record:
                record = {**record, "cells": self._records[record["cells_of"]]["cells"]}
            for key in ("prefer", "assume"):
                if key in record and record[key] not in self.attributes:
                    raise KeyError(record[key])
            step = parse_step(record, self.resolve_values)
        # Implicit, so that it also applies to the tables that stored models contain.
        recorded = RECORDED_QUOTIENTS.get(step.inputs) if step.edges else None
        if recorded and self.attributes.get(recorded) is ATTRIBUTES[recorded]:
            step = add_recorded_quotient(step, recorded)
        self.steps[step.name] = step

    def _add_risk(self, risk: Risk) -> None:
        """Add `risk` as ordinary steps, so that the engine needs no special case."""
        others = (*risk.highest_of, *filter(None, [risk.high_with]))
        for name in (*others, *risk.factors, *filter(None, [risk.last, risk.recorded])):
            if self.resolve_values(name) != CLASSES:
                raise ValueError(tr("{name} does not give a class from L to H", name=name))
        check_keys(dict.fromkeys(others), self.risks)
        required_attributes = [*(name for group in risk.requires for name in group), risk.recorded]
        check_keys(dict.fromkeys(filter(None, required_attributes)), self.attributes)
        check_keys(dict.fromkeys(risk.factors), self.count_paths(risk.last or ""))
        if len(risk.factors) not in (0, 3):
            raise ValueError(tr("{row} should hold {count} values", row="factors", count=3))
        levels = np.arange(len(CLASSES))
        last = risk.last
        for part in risk.highest_of:
            name = f"{risk.name} up to {part}"
            if last:
                higher = np.maximum.outer(levels, levels)
                self.steps[name] = Step(name, (last, part), CLASSES, higher, {})
            last = name if last else part
        # An unavailable class counts as L, which never raises the maximum.
        table = np.array([*levels, 0, 0])
        inputs: tuple[str, ...] = (get_status_input(risk.name),)
        if last:
            table = np.repeat(table[:, None], len(CLASSES), axis=1)
            table[COMPUTED] = levels
            inputs += (last,)
        self.steps[risk.name] = Step(risk.name, inputs, CLASSES, table, {"label": risk.title})

    def count_paths(self, target: str) -> Counter[str]:
        """Count the paths from each step and input to `target`."""
        if target not in self._paths:
            paths = Counter({target: 1})
            for name in self.steps[target].inputs if target in self.steps else ():
                paths.update(self.count_paths(name))
            self._paths[target] = paths
        return self._paths[target]

    def list_steps(self, target: str) -> list[Step]:
        """List `target` and the steps that it depends on, in topological order."""
        paths = self.count_paths(target)
        return [step for name, step in self.steps.items() if name in paths]

    def list_attributes(self, target: str) -> list[str]:
        """List the attributes that `target` depends on."""
        paths = self.count_paths(target)
        return [name for name in self.attributes if name in paths]

    def get_target_step(self, risk: Risk) -> str:
        """Return the name of the step that computes `risk`, ignoring its recorded class."""
        return self.steps[risk.name].inputs[-1]

    def list_risk_dependencies(self, risk: Risk) -> list[Risk]:
        paths = self.count_paths(risk.name)
        return [other for name, other in self.risks.items() if name in paths and name != risk.name]

    def find_optional_inputs(self) -> set[str]:
        """Return the attributes for which the steps have a fallback."""
        steps = self.steps.values()
        preferred = {step.record["prefer"] for step in steps if "prefer" in step.record}
        banded = {name for step in steps if step.edges for name in step.inputs[:2]}
        return preferred | {step.recorded for step in steps if step.recorded} - banded

    def list_edge_numbers(self, name: str) -> list[float]:
        """List in ascending order the numbers at which the steps cut the attribute `name`."""
        steps = (step for step in self.steps.values() if step.inputs[0] == name)
        return sorted({float(edge.split()[1]) for step in steps for edge in step.edges})

    def group_categories(self, name: str) -> list[int]:
        """Return a mask for each group of categories of `name` that no step distinguishes."""
        if name not in self._category_groups:
            self._category_groups[name] = self._compute_category_groups(name)
        return self._category_groups[name]

    def _compute_category_groups(self, name: str) -> list[int]:
        groups: dict[tuple[bytes, ...], int] = {}
        for index in range(len(self.resolve_values(name) or ())):
            slices = tuple(
                step.table.take(index, axis).tobytes()
                for step in self.steps.values()
                for axis, other in enumerate(step.inputs)
                if other == name
            )
            groups[slices] = groups.get(slices, 0) | 1 << index
        return list(groups.values())


@lru_cache(maxsize=1)
def get_builtin_rulebook() -> Rulebook:
    return Rulebook(BUILTIN_RULEBOOK_RECORD)


def get_stored_defect_rule(metadata: LayerMetadata) -> DefectRule:
    """Return the defect rule with which inspections were merged, else the built-in one."""
    if not metadata.defect_rule:
        return get_builtin_rulebook().defect_rule
    try:
        return DefectRule(metadata.defect_rule)
    except MALFORMED_DATA_ERRORS as error:
        message = tr(
            "The line 'Bridge Risk {key}:' in the layer's abstract has been edited or cut "
            "short. Restore or delete it under Layer Properties > Metadata > Abstract.",
            key="defect rule",
        )
        raise BridgeRiskError(message) from error
