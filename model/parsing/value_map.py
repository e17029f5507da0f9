"""A field's declared codes and their labels: a coded field domain or a QGIS value map."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

from ..common.messages import tr
from ..schema.tokenization import Meaning, convert_to_text, is_unknown_marker, make_lookup_key

_INTEGER_CODE = re.compile(r"0*([0-9]{1,9})(?:[.,]00?)?")  # 1.000 may be a thousand


class CodeLabel(str):
    """The label that a value map declares for a stored `code`."""

    code: str
    labels: Mapping[str, str]  # the whole value map


def make_value_key(value: object) -> str:
    """Return `make_lookup_key(value)`, equal for 01, 1 and 1,0, which spreadsheets interchange."""
    key = make_lookup_key(value)
    code = _INTEGER_CODE.fullmatch(key)
    return code[1] if code else key


def look_up_meaning(lookup: Mapping[str, Meaning], value: object) -> Meaning | None:
    """Return the meaning of `value` in `lookup`, or None. An exact spelling takes precedence."""
    if not lookup:
        return None
    # A setup may define the stored codes instead of their labels.
    values = (value.code, value) if isinstance(value, CodeLabel) else (value,)
    keys = (make_key(text) for text in values for make_key in (make_lookup_key, make_value_key))
    return next((lookup[key] for key in keys if key in lookup), None)


class ValueMap:
    def __init__(self, labels: Mapping[str, str]) -> None:
        """Index `labels`, which maps each stored code, as text, to its displayed label.

        It is empty for a value relation whose lookup layer is missing: no code is then declared.
        """
        self.labels = dict(labels)
        self._by_number = {make_value_key(code): label for code, label in labels.items()}
        self._is_numeric = all(map(_is_number, labels))
        self._max_code_length = max(map(len, labels), default=0)
        # A map that only labels a sentinel, such as -1 or 9999, leaves other values as they are.
        coded_count = sum(
            not is_unknown_marker(label) and make_value_key(label) != make_value_key(code)
            for code, label in labels.items()
        )
        self._is_enumeration = coded_count > 1 or not labels

    def decode_cells(self, cells: Sequence[Any]) -> list[Any]:
        """Return the label of each cell. NULL stays NULL."""
        return list(map(cache(self._decode_cell), cells))

    def _decode_cell(self, cell: Any) -> Any:
        """Return the label of `cell`. An undeclared code gets a label that no parser accepts."""
        code = str(int(cell)) if isinstance(cell, bool) else convert_to_text(cell)
        if not code:
            return cell
        label = self.labels.get(code) or self._by_number.get(make_value_key(code))
        if isinstance(cell, bool):
            label = label or self._by_number.get(str(cell).lower())
        if label is None and self._is_undeclared_code(code):
            label = tr("undeclared code {code}", code=code)
        if label is None or label == code:
            return cell
        decoded = CodeLabel(label)
        decoded.code = code
        decoded.labels = self.labels
        return decoded

    def _is_undeclared_code(self, text: str) -> bool:
        if not self._is_enumeration or is_unknown_marker(text):
            return False
        if _is_number(text):
            return True
        is_label = text in self.labels.values()
        return not (self._is_numeric or is_label) and len(text) <= self._max_code_length


def _is_number(text: str) -> bool:
    return text.lstrip("-").replace(".", "", 1).isdecimal()
