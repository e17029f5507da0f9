"""The reader of CSV files and workbooks."""

import csv
import io
import random
import re
import threading
import zipfile
from datetime import date
from functools import partial

import numpy as np
import pytest
from table_files import list_table_rows, read_table_text
from workbooks import (
    EUROS,
    FEET,
    FIVE_DIGITS,
    PERCENT,
    TIME,
    FormattedCell,
    MergedCell,
    write_workbook,
)

from bridge_risk.model.common.messages import BridgeRiskError
from bridge_risk.model.common.progress import CancelledError, Progress
from bridge_risk.model.io import field_types, sheets
from bridge_risk.model.io import zipped_xml as packed_xml
from bridge_risk.model.io.coordinate_columns import PositionColumns
from bridge_risk.model.io.table import RowKind, read_table
from bridge_risk.model.mapping.setup import Setup, TableSetup

HEADER = ["Codice", "Nome", "Luce max", "TGM", "Materiale"]
ROWS = [
    ["007", 'Ponte "Città"; nord, 2', 12.5, 12500, "C.A."],
    ["010", "Ponte dell'Abbazia", 30.25, 850, "Acciaio"],
]
BODY = "Nome;Luce max;TGM;Materiale\nPonte A;12,5;900;C.A.\n"


def make_sheet_setup(names):
    return Setup(TableSetup((names,)))


@pytest.fixture
def parse_table(tmp_path):
    return partial(read_table_text, tmp_path)


def test_read_table_any_csv_dialect_gives_same_rows(parse_table):
    choose = random.Random(1).choice
    for _ in range(150):
        point, thousands = choose([(".", ""), (",", ""), (".", ","), (",", ".")])
        marks = {44: thousands, 46: point}
        above = choose(
            [
                [],
                [["Censimento ponti, 2023"], []],
                [["Ente:", "Provincia"], [], []],
                [["", "", "Dati"]],
            ]
        )
        below = choose(
            [
                [],
                [["Totale", "", "42,75", "13350", ""]],
                [[], ["Fonte: ufficio, 2023"]],
                [[""] * 5] * 2,
            ]
        )
        data = [
            [cell if isinstance(cell, str) else f"{cell:,}".translate(marks) for cell in row]
            for row in ROWS
        ]
        file = io.StringIO()
        style = {
            "delimiter": choose(",;\t|"),
            "lineterminator": choose(["\n", "\r\n", "\r"]),
            "quoting": choose([0, 1]),
        }
        csv.writer(file, **style).writerows(
            [*above, HEADER, data[0], *choose([[], [[]], [HEADER]]), data[1], *below]
        )
        parsed = parse_table(file.getvalue(), choose(["utf-8", "utf-8-sig", "cp1252", "utf-16"]))
        assert (parsed.names, list_table_rows(parsed)) == (HEADER, ROWS), file.getvalue()


@pytest.mark.parametrize("suffix", [".xlsx", ".ods"])
def test_read_table_workbook_selects_data_sheet_and_rows(tmp_path, suffix):
    cells = [
        ["Censimento"],
        [],
        [*HEADER, "Anno"],
        [*ROWS[0], date(2012, 6, 15)],
        [],
        ROWS[1],
        ["Totale", None, 42.75],
    ]
    path = write_workbook(tmp_path / f"a{suffix}", Note=[["Leggimi"], ["Testo"]], Ponti=cells)
    parsed = read_table(path)
    assert (parsed.sheets, [row[:5] for row in list_table_rows(parsed)]) == (["Ponti"], ROWS)
    assert list_table_rows(parsed)[0][5] == date(2012, 6, 15)
    assert [number for number, _ in parsed.skipped_rows] == [1, 7]
    write_workbook(path, Nord=[HEADER, ROWS[0]], Sud=[HEADER, ROWS[1]])
    with pytest.raises(BridgeRiskError, match="Nord, Sud"):
        read_table(path)
    assert (
        list_table_rows(read_table(path, make_sheet_setup("sud")))
        == list_table_rows(read_table(path, make_sheet_setup("2")))
        == ROWS[1:]
    )
    path.write_bytes(path.read_bytes()[:300])
    with pytest.raises(BridgeRiskError, match="damaged"):
        read_table(path)


@pytest.mark.parametrize(
    ("header", "names"),
    [
        (
            "Nome;Luce max;TGM;ag\n;ft;veic/g;m/s2",
            ["Nome", "Luce max [ft]", "TGM [veic/g]", "ag [m/s2]"],
        ),
        (
            ";Luce;;TGM\nNome;totale;massima;pesanti",
            ["Nome", "Luce totale", "Luce massima", "TGM pesanti"],
        ),
        ("Nome;Coordinate;;TGM\n;Lat;Lon;", ["Nome", "Lat", "Lon", "TGM"]),
        ("Opera;Dati;Traffico;Sito\nNome;Anno;TGM;PGA", ["Nome", "Anno", "Traffico [TGM]", "PGA"]),
        (
            "Opera;Spalle;;SLD\nNome;Materiale;Anno di costruzione;ag",
            ["Nome", "Spalle Materiale", "Spalle Anno di costruzione", "SLD ag"],
        ),
        ("Ente:;Pile;;\nNome;Materiale;Anno;ag", ["Nome", "Materiale", "Anno", "ag"]),
        (
            "Provincia di Teramo;;;31/12/2023\nNome;Materiale;Lunghezza;Anno",
            ["Nome", "Materiale", "Lunghezza", "Anno"],
        ),
        ("Nome;TGM;tgm;", ["Nome", "TGM", "tgm_2", "field_4"]),
        ("Dati 2023\nObra;Vano;Ancho;Alto", ["Obra", "Vano", "Ancho", "Alto"]),
    ],
)
def test_read_table_irregular_header_gives_expected_names(parse_table, header, names):
    parsed = parse_table(f"{header}\nA;1;2;3\nB;4;5;6\n")
    assert (parsed.names, parsed.row_count) == (names, 2)


@pytest.mark.parametrize(
    "last",
    [
        "Ponte Nuovo",
        "\nPonte Nuovo",
        "\nSP12-3",
        "Totale Park;;;C.A.",
        "Media Valle;10;20;C.A.",
        ";;;C.A.",
    ],
)
def test_read_table_sparse_last_row_is_retained(parse_table, last):
    assert parse_table(BODY + last).row_count == 2


@pytest.mark.parametrize(
    "last", ["TOTALE;12,5;900;", "* stima", "\nCompilato dal geom. Rossi", "Legenda\nC.A.;cemento"]
)
def test_read_table_totals_and_notes_are_skipped_and_listed(parse_table, last):
    parsed = parse_table(BODY + last)
    assert (parsed.row_count, len(parsed.skipped_rows)) == (1, len(last.strip().split("\n")))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("1,2,3\n4,5,6\n", "No row of column names"),
        ("name,max_span,adt\nA,12,5,900\n", "Row 2 has more cells"),
        (BODY + '"Ponte B;1;2;C.A.\nPonte C;1;2;C.A.\n', "Row 3 opens a quotation mark"),
        (BODY + "x" * 100_001 + ";1;2;3", "longer than the limit.*'Nome'"),
        (BODY + "x" * 200_000, "longer than the limit.*row 3"),
        (";".join(["a"] * 1001), "1000 columns"),
        ("id lon lat ag\n1 13 42 0.2\n2 42 0.2\n", "'2 42 0.2' does not have 4 values"),
    ],
    ids=range(8),
)
def test_read_table_invalid_file_raises_with_cause(parse_table, text, message):
    with pytest.raises(BridgeRiskError, match=message):
        parse_table(text)


def test_read_table_oversized_file_raises(parse_table, monkeypatch):
    monkeypatch.setattr(sheets, "MAX_FILE_MB", 1)
    with pytest.raises(BridgeRiskError, match="larger than"):
        parse_table(BODY * 30_000)


def test_read_table_cancel_interrupts_workbook_loading(tmp_path, monkeypatch):
    released = threading.Event()
    (tmp_path / "slow.xlsx").touch()
    monkeypatch.setattr(sheets, "_open_workbook", lambda *_: released.wait(30))
    with pytest.raises(CancelledError):
        read_table(tmp_path / "slow.xlsx", progress=Progress(is_cancelled=lambda: True))
    released.set()


def test_read_table_ambiguous_number_stays_text(parse_table):
    assert list_table_rows(parse_table("id;a;b;c\n1;12.500;12.500;12.125\n2;850.5;850,5;8.5")) == [
        [1, "12.500", 12500, 12.125],
        [2, "850.5", 850.5, 8.5],
    ]


def test_read_table_types_are_inferred_from_all_rows(parse_table, monkeypatch):
    monkeypatch.setattr(field_types, "_MAX_COUNTED_VALUES", 10)
    lines = [f"{n};{n};{n};1.{n % 900 + 100};{n}" for n in range(5000)]
    parsed = parse_table(
        "\n".join(["id;a;b;c;d", "01;1,5;1;1.100;1234567890123456789", *lines, "1;1;n.d.;1.100;1"])
    )
    assert parsed.types == [str, float, str, str, str]
    assert parsed.count_values(1)[1.0] == 2


def parse_position(headers, cells, projected=False):
    columns = [[cell] for cell in cells]
    return PositionColumns(headers, columns, projected).read_points(columns)[0][:, 0].tolist()


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["13,5", "42,25"], (13.5, 42.25)),
        (["13°30'00\"E", "42° 15′ 00,0″ N"], (13.5, 42.25)),
        (["W 13 30 36", "S42:15"], (-13.51, -42.25)),
        (["-0°30'", "42°15.6'"], (-0.5, 42.26)),
        (["13°30'00'' O", "42.25°"], (-13.5, 42.25)),
        (["42°15'N", "13°30'E"], (13.5, 42.25)),
        (["42.25, 13.5"], (13.5, 42.25)),
        (["13°30'E 42°15'N"], (13.5, 42.25)),
        (["42°15'00\"N 13°30'00\"E"], (13.5, 42.25)),
        *(
            (cells, (np.nan, np.nan))
            for cells in (["0", "0"], ["13°75'", "42"], ["", "42"], ["42,25"])
        ),
    ],
)
def test_read_points_any_degree_notation_returns_coordinates(cells, expected):
    headers = ["lon", "lat"] if len(cells) == 2 else ["Coordinate"]
    np.testing.assert_allclose(parse_position(headers, cells), expected)


def test_read_points_is_projected_selects_metric_columns():
    headers = ["Latitudine (WGS84)", "Long.", "Coord_X", "Nord UTM33", "Lunghezza"]
    cells = ["42,3", "13,4", "368.123", "4.689.123,5", "30"]
    assert parse_position(headers, cells) == [13.4, 42.3]
    assert parse_position(headers, cells, projected=True) == [368_123, 4_689_123.5]


@pytest.mark.parametrize(
    ("headers", "cells"),
    [
        ("Lat °;Lat ';Lat \";Lon °;Lon ';Lon \"", "42;15;0;13;30;0"),
        ("lat_g;lon_g;lat_m;lon_m;lat_s;lon_s", "42;13;14;29;60;60,0"),
        ("Latitudine;field_2;field_3;Longitudine;field_5;field_6", "42;15;0;13;30;0"),
        ("Lat deg;Lat min;Long deg;Long min;Luce m", "42;15,0;13;30,0;12"),
        ("Lon fine;Lat fine;Lon inizio;Lat inizio", "13,501;42,251;13,5;42,25"),
        ("Lon ED50;Lat ED50;Lon WGS84;Lat WGS84", "13,501;42,251;13,5;42,25"),
        ("Lon centro;Lat centro;Lon iniziale;Lat iniziale", ";;13,5;42,25"),
        ("Lon;Lat;X;Y", "13,5;42,25;376000;4678000"),
        ("LatDeg;LatMin;LatSec;LONGDEG;LONGMIN;LONGSEC", "42;15;0;13;30;0"),
        ("Gradi N;Primi N;Gradi E;Primi E", "42;15;13;30"),
        ("Long/Lat", "13.5 42.25"),
        ("Coordinate X, Y", "13.5, 42.25"),
        ("Coordinate (lat, long)", "42.25, 13.5"),
        ("GPS", "13.5, 42.25"),
    ],
)
def test_read_points_any_column_layout_returns_coordinates(headers, cells):
    assert parse_position(headers.split(";"), cells.split(";")) == [13.5, 42.25]


def test_read_points_uses_header_order_and_hemisphere_column():
    assert parse_position(["Coordinate (lon, lat)"], ["2.5, 48.25"]) == [2.5, 48.25]
    headers = ["Lat gradi", "Lat primi", "NS", "Lon gradi", "Lon primi", "EW"]
    assert parse_position(headers, ["12", "15", "S", "70", "30", "W"]) == [-70.5, -12.25]


def test_read_points_swapped_second_pair_fills_missing_values():
    columns = [["13,4", ""], ["42,3", ""], ["42,3", "42,25"], ["13,4", "13,5"]]
    points, distances = PositionColumns(["Lon", "Lat", "X", "Y"], columns, False).read_points(
        columns
    )
    assert (points.tolist(), distances.tolist()) == ([[13.4, 13.5], [42.3, 42.25]], [0, 0])


def test_read_points_conflicting_pairs_raises():
    with pytest.raises(BridgeRiskError, match="could each hold the position.*Set up an inventory"):
        parse_position(["Lon", "Lat", "Longitudine", "Latitudine"], ["13", "42", "1", "42"])


@pytest.mark.parametrize("suffix", [".xlsx", ".ods"])
def test_read_table_formatted_cell_retains_value_and_unit(tmp_path, suffix):
    cells = {
        "Codice": (FormattedCell(42, FIVE_DIGITS), "00042"),
        "Nome": (12.345, "12.345"),
        "Luce": (FormattedCell(40, FEET), "40 ft"),
        "TGM": (12.125, 12.125),
        "ag": (FormattedCell(0.261, PERCENT), "26.1%"),
        "Quota": (FormattedCell(0.07, PERCENT), 0.07),
        "Lat": (FormattedCell(42.36 / 24, TIME), "42:21:36"),
        "Costo": (FormattedCell(1250.125, EUROS), 1250.125),
        "Anno": (date(1905, 5, 21), 1968),
        "Collaudo": (date(1905, 1, 1), date(1905, 1, 1)),
        "Somma": (0.1 + 0.2, 0.3),
    }
    stored, expected = map(list, zip(*cells.values()))
    path = write_workbook(tmp_path / f"a{suffix}", Ponti=[list(cells), stored])
    assert list_table_rows(read_table(path)) == [expected]


@pytest.mark.parametrize("suffix", [".xlsx", ".ods"])
def test_read_table_merged_cells_are_expanded(tmp_path, suffix):
    cells = [
        [MergedCell("Censimento", width=6)],
        [
            MergedCell("Strada", 2),
            MergedCell("Nome", 2),
            MergedCell("Pile", width=2),
            None,
            None,
            None,
        ],
        [None, None, "Altezza", "Materiale", "Anno", "Luce max"],
        [MergedCell("Zona di Teramo", width=6)],
        [MergedCell("SP 1", 3), "A", 5, MergedCell("Muratura", 3), 1950, 12],
        [None, MergedCell("B", 2), MergedCell(6, 2), None, MergedCell(1960, 2), MergedCell(20, 2)],
        [None] * 6,
        ["SP 2", "C", None, None, 1970, 9],
    ]
    parsed = read_table(write_workbook(tmp_path / f"a{suffix}", Ponti=cells))
    assert (parsed.names[:2], parsed.names[3:]) == (
        ["Strada", "Nome"],
        ["Pile Materiale", "Anno", "Luce max"],
    )
    assert list_table_rows(parsed) == [
        ["SP 1", "A", 5, "Muratura", 1950, 12],
        ["SP 1", "B", 6, "Muratura", 1960, 20],
        ["SP 2", "C", None, None, 1970, 9],
    ]


def test_read_table_several_sheets_align_by_attribute_and_unit(tmp_path):
    path = write_workbook(
        tmp_path / "a.xlsx",
        Nord=[["Nome", "Luce max", "Lunghezza"], ["A", 10, 30]],
        Sud=[["Titolo"], ["Luce massima", "Denominazione", "Lunghezza (ft)"], [20, "B", 100]],
    )
    parsed = read_table(path, make_sheet_setup("nord, 2"))
    assert parsed.names == ["Nome", "Luce max", "Lunghezza", "Lunghezza (ft)"]
    assert list_table_rows(parsed) == [["A", 10, 30, None], ["B", 20, None, 100]]
    with pytest.raises(BridgeRiskError, match="no sheet 'Est'.* in SHEET"):
        read_table(path, make_sheet_setup("Nord;Est"))


def test_read_table_grid_in_spaced_text_or_sheets_retains_all_nodes(parse_table, tmp_path):
    header = ["id", "lon", "lat", "ag", "16perc", "84perc"]
    nodes = [[1, 13.05, 42.1, 0.25, 0.2, 0.3], [1, 13.05, 42.1, 0.25, 0.2, 0.3]]
    text = "Grid for 475 years\n#" + "".join(
        " " + "   ".join(map(str, row)) + "\n" for row in [header, *nodes]
    )
    path = write_workbook(tmp_path / "a.ods", A=[header, nodes[0]], B=[header, nodes[1]])
    for parsed in (
        parse_table(text, row_kind=RowKind.NODES),
        read_table(path, row_kind=RowKind.NODES),
    ):
        assert (parsed.names, list_table_rows(parsed)) == (header, nodes)


def test_read_table_apostrophes_are_preserved(parse_table):
    quoted = parse_table("Nome;Luce;Strada\n'Ponte dell'Abbazia; nord';12;'Ca'' Nova'\n")
    assert list_table_rows(quoted) == [["Ponte dell'Abbazia; nord", 12, "Ca' Nova"]]
    simple = parse_table("Nome;Anno;Comune\nA;'60;Forli'\nB;1970;Teramo\n")
    assert list_table_rows(simple) == [["A", "'60", "Forli'"], ["B", "1970", "Teramo"]]


def _corrupt_character(generator, text):
    index = generator.randrange(len(text))
    return text[:index] + generator.choice("<x9-") + text[index + 1 :]


def test_read_table_malformed_xml_raises_bridge_risk_error(tmp_path):
    generator = random.Random(2)
    for suffix, part in ((".xlsx", "xl/worksheets/sheet1.xml"), (".ods", "content.xml")):
        path = write_workbook(tmp_path / f"a{suffix}", Ponti=[HEADER, *ROWS, [MergedCell("x", 2)]])
        original_bytes = path.read_bytes()
        error_count = 0
        for _ in range(100):
            path.write_bytes(original_bytes)
            _rewrite_archive_part(path, part, partial(_corrupt_character, generator))
            try:
                read_table(path)
            except BridgeRiskError:
                error_count += 1
        assert error_count > 10


def _rewrite_archive_part(path, part, change):
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name).decode() for name in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in {**parts, part: change(parts.get(part, ""))}.items():
            archive.writestr(name, text)


def test_read_table_xlsx_markup_variants_are_parsed(tmp_path):
    path = write_workbook(tmp_path / "a.xlsx", Ponti=[])
    strings = """<sst><si><t>Nome</t></si><si/><si><r><rPr><b/></rPr><t>Luce </t></r><r><t>max</t>
        </r><rPh><t>x</t></rPh></si>
        <si><t xml:space="preserve">A &amp; B_x000A_&#232;</t></si></sst>"""
    sheet = """<x:worksheet xmlns:x="x"><x:cols><x:col min="1"/></x:cols><x:sheetData>
        <x:row><x:c t='s'><x:v>0</x:v></x:c><x:c t="s"><x:v>2</x:v></x:c>
          <x:c t="inlineStr" r="D1"><x:is><x:t><![CDATA[TGM <a>]]></x:t></x:is></x:c></x:row>
        <x:row spans="1:4" r="3"><x:c r="A3" t="s"><x:v>3</x:v></x:c>
          <x:c r="B3"><x:f>IF(1&lt;2,12.5)</x:f><x:v>1.25E1</x:v></x:c><x:c r="C3" s="1"/>
          <x:c r="D3" t="e"><x:f t="shared" si="0"/><x:v>#N/A</x:v></x:c></x:row>
        </x:sheetData><x:rowBreaks/></x:worksheet>"""
    _rewrite_archive_part(path, "xl/sharedStrings.xml", lambda _: strings)
    _rewrite_archive_part(path, "xl/worksheets/sheet1.xml", lambda _: sheet)
    parsed = read_table(path)
    assert parsed.names == ["Nome", "Luce max", "TGM <a>"]
    assert list_table_rows(parsed) == [["A & B\nè", 12.5, "#N/A"]]


def test_read_table_ods_comments_and_repeats_are_parsed(tmp_path):
    path = write_workbook(tmp_path / "a.ods", Ponti=[["Nome", "Luce", "Lunghezza"], ["@"]])
    row = """<table:table-row table:number-rows-repeated="2"><table:table-cell>
        <office:annotation><text:p>Comment</text:p></office:annotation>
        <text:p>A<text:s/><text:span>&amp; B</text:span></text:p><text:p>C</text:p>
        </table:table-cell>
        <table:table-cell table:number-columns-repeated="2" office:value-type="float"
          office:value="9.5"><text:p>10</text:p></table:table-cell>
        <table:table-cell table:number-columns-repeated="16000"/></table:table-row>
        <table:table-row table:number-rows-repeated="1048000"><table:table-cell/>
        </table:table-row>"""
    last_row = "(?<=</table:table-row>)<table:table-row>.*</table:table-row>"
    _rewrite_archive_part(path, "content.xml", lambda text: re.sub(last_row, row, text))
    assert list_table_rows(read_table(path)) == [["A & B\nC", 9.5, 9.5]] * 2


@pytest.mark.parametrize("suffix", [".xlsx", ".ods"])
def test_read_table_any_chunk_size_gives_same_rows(tmp_path, monkeypatch, suffix):
    cells = [[f"Città {number}", number + 0.5] for number in range(300)]
    path = write_workbook(tmp_path / f"a{suffix}", Ponti=[["Nome", "Quota"], *cells])
    for size in (7, 211):
        monkeypatch.setattr(packed_xml, "_CHUNK_BYTES", size)
        assert list_table_rows(read_table(path)) == cells


def test_read_table_uncached_file_gives_same_rows(parse_table, monkeypatch):
    text = "Codice;Lunghezza;Campate;Anno\nA;20;2;1960\nB;30;3;1970\n;50;5;\nA;20;2;1960\n"
    monkeypatch.setattr("bridge_risk.model.io.table._MAX_CACHED_CELLS", 5)
    monkeypatch.setattr("bridge_risk.model.io.table.PROGRESS_BATCH_SIZE", 2)
    assert list_table_rows(parse_table(text)) == [["A", 20, 2, 1960], ["B", 30, 3, 1970]]


@pytest.mark.parametrize(("unit", "suffix"), [("-", ""), ("m", " [m]")])
@pytest.mark.parametrize("currency", ["€", "$", "Euro"])
def test_read_table_currency_below_header_is_a_unit(parse_table, unit, suffix, currency):
    parsed = parse_table(f"Nome;Luce max;Campate;Costo\n;{unit};-;{currency}\nPonte A;12;1;900\n")
    assert parsed.names == ["Nome", f"Luce max{suffix}", "Campate", f"Costo [{currency}]"]
    assert list_table_rows(parsed) == [["Ponte A", 12, 1, 900]]
