"""Reads XLS through GDAL, which gives numbers and dates but no formats or merged ranges."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from typing import Any

from ..common.progress import Progress
from ..schema.tokenization import find_ambiguous_separator
from . import sheet_cells
from .sheet_cells import CellGrid, check_width, create_invalid_file_error

_OPTIONS = {"OGR_XLS_HEADERS": "DISABLE", "OGR_XLS_FIELD_TYPES": "STRING"}
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d(?: \d\d:\d\d:\d\d)?")
_CLOCK = re.compile(r"(?:[01]\d|2[0-3]):\d\d:\d\d")
_DECIMAL = re.compile(r"-?(?:0|[1-9]\d*)\.\d*[1-9]")


@contextmanager
def _configure_gdal(path: Path) -> Iterator[Any]:
    """Yield GDAL with header and type detection disabled in this thread."""
    from osgeo import gdal

    previous_options = {name: gdal.GetThreadLocalConfigOption(name, None) for name in _OPTIONS}
    try:
        for name, value in _OPTIONS.items():
            gdal.SetThreadLocalConfigOption(name, value)
        gdal.ErrorReset()
        yield gdal
        # GDAL returns the rows before a corrupt record without raising.
        if gdal.GetLastErrorType() >= gdal.CE_Failure:
            raise create_invalid_file_error(path)
    except RuntimeError as error:
        raise create_invalid_file_error(path) from error
    finally:
        for name, value in previous_options.items():
            gdal.SetThreadLocalConfigOption(name, value)


def _convert_column(texts: Sequence[str]) -> list[str]:
    """Convert the `texts` of one column, whose cell types GDAL does not report.

    GDAL writes no trailing zeros, so a value such as 12.500 marks a text column.
    """
    is_text_column = any(text[-1:] == "0" and find_ambiguous_separator(text) for text in set(texts))
    return list(map(cache(lambda text: _convert_cell(text, is_text_column)), texts))


def _convert_cell(text: str, is_text_column: bool) -> str:
    if _DECIMAL.fullmatch(text) and not is_text_column:
        return sheet_cells.format_stored_number(float(text))
    if _CLOCK.fullmatch(text):
        return sheet_cells.ClockTime(text)
    if _ISO_DATE.fullmatch(text):
        return sheet_cells.format_stored_iso_date(text, sheet_cells.EPOCH_1900)
    return text


def open_xls_sheets(path: Path, progress: Progress) -> dict[str, Callable[[], CellGrid]]:
    """Return a loader for each sheet of `path`, by name."""
    with _configure_gdal(path) as gdal:
        workbook = gdal.OpenEx(str(path), gdal.OF_VECTOR, allowed_drivers=["XLS"])
        sheet_count = workbook.GetLayerCount() if workbook else 0
        names = [workbook.GetLayer(index).GetName() for index in range(sheet_count)]

    def load_sheet(index: int) -> CellGrid:
        rows = []
        with _configure_gdal(path):
            layer = workbook.GetLayer(index)
            columns = range(layer.GetLayerDefn().GetFieldCount())
            check_width(len(columns))
            for feature in layer:
                rows.append([feature.GetFieldAsString(column) for column in columns])
                progress.check_cancelled()
        cells = zip(*map(_convert_column, zip(*rows)))
        return CellGrid(list(enumerate(map(list, cells), 1)))

    return {name: partial(load_sheet, index) for index, name in enumerate(names)}
