"""Writes XLSX with column widths, number formats and a page layout, which GDAL cannot set."""

from __future__ import annotations

import re
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date
from html import escape
from itertools import count
from math import ceil, isfinite
from pathlib import Path
from typing import Any, NamedTuple

from ..common.files import stage_file
from ..common.messages import BridgeRiskError, tr
from ..common.progress import PROGRESS_BATCH_SIZE, SILENT, Progress

# Indexes of the cell formats.
TEXT, GENERAL, PERCENT, MONEY, DECIMAL, MONTH, _DATE, _HEADER, INPUT, DATE_INPUT = range(1, 11)
_NUMBER_FORMATS = (49, 0, 9, 4, 2, 17, 14, 49, 0, 14)  # the built-in ones of ECMA-376
_MAX_ROW_COUNT = 1_048_575
_MAX_TEXT_LENGTH = 32_767
_MAX_COLUMN_WIDTH = 46
_MAX_PROMPT_LENGTH = 255
_PAGE_WIDTH = 150  # in digit widths; a sheet twice as wide is printed on several pages
_NARROW_CHARACTERS = b" .,'()" + bytes(code for code in range(256) if chr(code).islower())
_EPOCH = date(1899, 12, 30)
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_SCHEMAS = "http://schemas.openxmlformats.org"
_MAIN = f"{_SCHEMAS}/spreadsheetml/2006/main"
_LINKS = f"{_SCHEMAS}/officeDocument/2006/relationships"
_PROLOGUE = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'


class SheetColumn(NamedTuple):
    header: str
    cells: Sequence[Any]
    format: int = GENERAL  # of its numbers
    choices: Sequence[str] = ()  # of a drop-down; they contain no comma
    limits: tuple[float, float] | None = None  # of the numbers that may be typed
    prompt: str = ""  # displayed while a cell is selected


def _escape_text(text: str) -> str:
    return escape(_NOT_IN_XML.sub(" ", text[:_MAX_TEXT_LENGTH]))


def _render_cell(value: Any, style: int) -> str:
    """Return the XML of a cell, starting after its reference attribute."""
    if isinstance(value, date) and value.year > 1900:
        value = value.toordinal() - _EPOCH.toordinal()
        style = MONTH if style == MONTH else _DATE
    if value is None or (type(value) is float and not isfinite(value)):
        return f' s="{style}"/>'
    # A longer integer would display as 1.2E+11.
    if type(value) is float or (type(value) is int and abs(value) < 1e11):
        return f' s="{style}"><v>{value}</v></c>'
    # An inline string is never evaluated as a formula.
    text = f'<is><t xml:space="preserve">{_escape_text(str(value))}</t></is>'
    return f' s="{style if style == _HEADER else TEXT}" t="inlineStr">{text}</c>'


def _format_column_letters(index: int) -> str:
    prefix = _format_column_letters(index // 26 - 1) if index >= 26 else ""
    return prefix + chr(ord("A") + index % 26)


def _measure_text(text: str) -> float:
    """Estimate the width of `text` in digit widths, the unit of column widths."""
    wide_count = len(text.encode("latin-1", "replace").translate(None, _NARROW_CHARACTERS))
    return 0.85 * (len(text) - wide_count) + 1.15 * wide_count


def _compute_column_width(column: SheetColumn) -> int:
    sample = column.cells[:500]
    cells = (f"{cell:,.2f}" if isinstance(cell, float) else str(cell or "") for cell in sample)
    widths = map(_measure_text, [*column.header.split(), *column.choices, *cells])
    # A header takes at most about two lines.
    return min(ceil(max([*widths, _measure_text(column.header) / 2])), _MAX_COLUMN_WIDTH)


def _count_wrapped_lines(value: Any, width: int) -> int:
    if type(value) is not str or len(value) < width / 2 or _measure_text(value) <= width:
        return 1
    length = max(int(len(value) * (width + 1) / _measure_text(value)), 1)
    # A line ends at a word's end, or within a longer word. `textwrap` is ten times slower.
    return len(re.findall(rf"\S.{{0,{length - 1}}}(?!\S)|\S{{{length}}}", value)) or 1


def _render_rows(first_number: int, columns: Sequence[SheetColumn], widths: Sequence[int]) -> str:
    """Return the XML of the rows in `columns`, rendering each distinct cell once."""
    elements = []
    lines = []
    for column, width in zip(columns, widths):
        rendered = {cell: _render_cell(cell, column.format) for cell in set(column.cells)}
        wrapped = {cell: _count_wrapped_lines(cell, width) for cell in rendered}
        elements.append(map(rendered.__getitem__, column.cells))
        lines.append(map(wrapped.__getitem__, column.cells))
    # LibreOffice does not fit row heights automatically.
    heights = (min(15 * max(row) + 2, 409) for row in zip(*lines))
    letters = map(_format_column_letters, range(len(columns)))
    cells = "".join(f'<c r="{letter}{{0}}"{{{index}}}' for index, letter in enumerate(letters, 2))
    template = f'<row r="{{0}}" ht="{{1}}" customHeight="1">{cells}</row>'
    return "".join(map(template.format, count(first_number), heights, *elements))


def _render_validations(columns: Sequence[SheetColumn]) -> str:
    """Return the XML of the drop-downs, limits and prompts of `columns`."""
    elements = []
    for index, column in enumerate(columns):
        kind, formulas = "none", []
        if column.choices:
            kind, formulas = "list", [_escape_text(f'"{",".join(column.choices)}"')]
        elif column.limits:
            kind, formulas = "decimal", list(map(str, column.limits))
        if (formulas or column.prompt) and len(column.cells):
            letters = _format_column_letters(index)
            body = "".join(f"<formula{n}>{text}</formula{n}>" for n, text in enumerate(formulas, 1))
            elements.append(
                f'<dataValidation type="{kind}" allowBlank="1" showInputMessage="1" '
                f'showErrorMessage="1" prompt="{_escape_text(column.prompt[:_MAX_PROMPT_LENGTH])}" '
                f'sqref="{letters}2:{letters}{len(column.cells) + 1}">{body}</dataValidation>'
            )
    return f"<dataValidations>{''.join(elements)}</dataValidations>" if elements else ""


def _render_sheet(columns: Sequence[SheetColumn], footer: str, progress: Progress) -> Iterator[str]:
    widths = [_compute_column_width(column) for column in columns]
    sizes = (
        f'<col min="{index}" max="{index}" width="{width + 4}" customWidth="1"/>'
        for index, width in enumerate(widths, 1)
    )
    yield (
        f'{_PROLOGUE}<worksheet xmlns="{_MAIN}"><sheetPr><pageSetUpPr fitToPage="1"/></sheetPr>'
        '<sheetViews><sheetView workbookViewId="0">'
        '<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/>'
        f"</sheetView></sheetViews><cols>{''.join(sizes)}</cols><sheetData>"
    )
    yield _render_rows(1, [SheetColumn("", [column.header], _HEADER) for column in columns], widths)
    row_count = len(columns[0].cells)
    for start in range(0, row_count, PROGRESS_BATCH_SIZE):
        rows = slice(start, start + PROGRESS_BATCH_SIZE)
        batch = [column._replace(cells=column.cells[rows]) for column in columns]
        yield _render_rows(start + 2, batch, widths)
        progress.report_fraction(start / row_count)
    page_count = max(sum(widths) // _PAGE_WIDTH, 1)
    codes = "&L" + footer.replace("&", "&&")[:230].rstrip("&") + "&R&P/&N"
    yield (
        f"</sheetData>{_render_validations(columns)}"
        '<pageMargins left="0.5" right="0.5" top="0.9" bottom="0.7" header="0.4" footer="0.3"/>'
        f'<pageSetup paperSize="9" orientation="landscape" fitToWidth="{page_count}" '
        'fitToHeight="0"/>'
        "<headerFooter><oddHeader>&amp;L&amp;14&amp;B&amp;A</oddHeader>"
        f"<oddFooter>{_escape_text(codes)}</oddFooter></headerFooter></worksheet>"
    )


def _render_styles() -> str:
    fills = {_HEADER: 2, INPUT: 3, DATE_INPUT: 3}
    formats = "".join(
        f'<xf numFmtId="{number}" fontId="{int(style == _HEADER)}" fillId="{fills.get(style, 0)}" '
        'borderId="1" xfId="0" applyNumberFormat="1" applyFont="1" applyFill="1" applyBorder="1" '
        f'applyAlignment="1"><alignment horizontal="{"right" if style == MONEY else "left"}" '
        'vertical="top" indent="1" wrapText="1"/></xf>'
        for style, number in enumerate(_NUMBER_FORMATS, 1)
    )
    return (
        f'<styleSheet xmlns="{_MAIN}"><fonts><font><sz val="11"/><name val="Calibri"/></font>'
        '<font><b/><sz val="11"/><name val="Calibri"/></font></fonts>'
        '<fills><fill><patternFill patternType="none"/></fill>'
        '<fill><patternFill patternType="gray125"/></fill>'
        '<fill><patternFill patternType="solid"><fgColor rgb="FFE3E8EE"/></patternFill></fill>'
        '<fill><patternFill patternType="solid"><fgColor rgb="FFFFF2B3"/></patternFill></fill>'
        "</fills><borders><border/><border><left/><right/><top/>"
        '<bottom style="thin"><color rgb="FFCCCCCC"/></bottom></border></borders>'
        f'<cellStyleXfs><xf/></cellStyleXfs><cellXfs><xf xfId="0"/>{formats}</cellXfs>'
        '<cellStyles><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>'
    )


def _render_relationships(targets: Iterable[tuple[str, str]]) -> str:
    links = "".join(
        f'<Relationship Id="r{index}" Type="{_LINKS}/{kind}" Target="{path}"/>'
        for index, (path, kind) in enumerate(targets, 1)
    )
    return f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">{links}</Relationships>'


def _render_package_parts(titles: Sequence[str]) -> dict[str, str]:
    parts = [(f"worksheets/sheet{index + 1}.xml", "worksheet") for index in range(len(titles))]
    parts.append(("styles.xml", "styles"))
    media = "application/vnd.openxmlformats"
    types = "".join(
        f'<Override PartName="/xl/{path}" '
        f'ContentType="{media}-officedocument.spreadsheetml.{kind}+xml"/>'
        for path, kind in [("workbook.xml", "sheet.main"), *parts]
    )
    sheets = "".join(
        f'<sheet name="{_escape_text(title)}" sheetId="{index}" r:id="r{index}"/>'
        for index, title in enumerate(titles, 1)
    )
    repeated_headers = "".join(
        f'<definedName name="_xlnm.Print_Titles" localSheetId="{index}">'
        f"{_escape_text(quoted)}!$A:$B,{_escape_text(quoted)}!$1:$1</definedName>"
        for index, quoted in enumerate("'" + title.replace("'", "''") + "'" for title in titles)
    )
    return {
        "[Content_Types].xml": (
            f'<Types xmlns="{_SCHEMAS}/package/2006/content-types"><Default Extension="rels" '
            f'ContentType="{media}-package.relationships+xml"/>{types}</Types>'
        ),
        "_rels/.rels": _render_relationships([("xl/workbook.xml", "officeDocument")]),
        "xl/workbook.xml": (
            f'<workbook xmlns="{_MAIN}" xmlns:r="{_LINKS}"><bookViews><workbookView/></bookViews>'
            f"<sheets>{sheets}</sheets><definedNames>{repeated_headers}</definedNames></workbook>"
        ),
        "xl/_rels/workbook.xml.rels": _render_relationships(parts),
        "xl/styles.xml": _render_styles(),
    }


def _create_archive(path: Path) -> zipfile.ZipFile:
    return zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1)


def write_workbook(
    path: str | Path,
    sheets: Mapping[str, Sequence[SheetColumn]],
    footer: str,
    progress: Progress = SILENT,
) -> None:
    """Write `sheets`, keyed by title, to `path` atomically, with `footer` on each page."""
    if any(len(columns[0].cells) > _MAX_ROW_COUNT for columns in sheets.values()):
        raise BridgeRiskError(
            tr("A sheet holds at most {count} rows. Choose fewer bridges.", count=_MAX_ROW_COUNT)
        )
    with stage_file(path) as staged_path, _create_archive(staged_path) as archive:
        for name, part in _render_package_parts(list(sheets)).items():
            archive.writestr(name, _PROLOGUE + part)
        for number, columns in enumerate(sheets.values(), 1):
            with archive.open(f"xl/worksheets/sheet{number}.xml", "w") as file:
                file.writelines(text.encode() for text in _render_sheet(columns, footer, progress))
