"""Translation of user messages, and the error types. Text is English without a translator."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from numbers import Real
from typing import Any, NamedTuple

_translate: Callable[[str], str] = str
_decimal_mark = "."
_parameter_labels: ContextVar[Mapping[str, str] | None] = ContextVar("labels", default=None)
_PARAMETER_NAME = re.compile(r"\b[A-Z][A-Z0-9_]+\b")
_PARAMETER_PLACEHOLDERS = ("name", "names", "parameter", "parameters")


class BridgeRiskError(ValueError):
    """Invalid input. The message names the cause and the remedy."""


class _LocalNumber(NamedTuple):
    value: Any

    def __format__(self, format_spec: str) -> str:
        return format_number(self.value, format_spec)


def install_translator(translate: Callable[[str], str], decimal_mark: str = ".") -> None:
    """Set the function that `tr` translates with, and the `decimal_mark` of formatted numbers."""
    global _translate, _decimal_mark
    _translate = translate
    _decimal_mark = decimal_mark


def format_number(value: float, format_spec: str = "g") -> str:
    """Format `value` with `format_spec` and the locale's decimal mark."""
    return format(value, format_spec).replace(".", _decimal_mark)


def tr(text: str, /, **values: object) -> str:
    """Translate `text`, and format its placeholders with `values`."""
    template = substitute_parameter_labels(_translate(text))
    for key, value in values.items():
        if key in _PARAMETER_PLACEHOLDERS:
            values[key] = substitute_parameter_labels(str(value))
        elif isinstance(value, Real):
            values[key] = _LocalNumber(value)
    return template.format_map(values) if values else template


@contextmanager
def use_parameter_labels(labels: Mapping[str, str]) -> Iterator[None]:
    """Make `tr` replace parameter names with their dialog `labels` within the block."""
    token = _parameter_labels.set(labels)
    try:
        yield
    finally:
        _parameter_labels.reset(token)


def substitute_parameter_labels(text: str) -> str:
    """Replace the parameter names in `text` with the labels set by `use_parameter_labels`."""
    labels = _parameter_labels.get()
    if not labels:
        return text
    return _PARAMETER_NAME.sub(lambda name: labels.get(name[0], name[0]), text)


def translatable(text: str) -> str:
    """Mark `text` for extraction, and return it unchanged. `tr` translates it on display."""
    return text


def translatable_dict(**texts: str) -> dict[str, str]:
    """Mark each value of `texts` for extraction, and return them by keyword."""
    return texts


def create_missing_field_error(name: str, fields: Iterable[object]) -> BridgeRiskError:
    """Create the error for the missing field `name`, listing the available `fields`."""
    field_names = ", ".join(map(str, list(fields)[:60]))
    return BridgeRiskError(
        tr("There is no field '{field}'. The layer has: {fields}.", field=name, fields=field_names)
    )


class SetupRequiredError(BridgeRiskError):
    """An error that the setup wizard can resolve.

    `advice` names the parameter to set instead. The wizard displays only `cause`.
    """

    def __init__(self, cause: str, advice: str = "") -> None:
        super().__init__(cause, advice)
        self.cause = cause
        self.advice = advice

    def __str__(self) -> str:
        setup_hint = tr("You can settle this once in Plugins > Bridge Risk > Set up an inventory.")
        return " ".join(filter(None, (self.cause, self.advice, setup_hint)))
