"""Untidy inventories, parsed from file to attribute values."""

import pytest
from parsed_values import format_attribute, read_case_columns
from table_files import read_table_text
from workbooks import MergedCell, write_workbook

from bridge_risk.model.common.messages import BridgeRiskError
from bridge_risk.model.inspections.dated_columns import read_columns
from bridge_risk.model.mapping.column_reader import create_column
from bridge_risk.model.mapping.matcher import ColumnMatcher
from bridge_risk.model.parsing.coordinates import parse_coordinate, split_coordinate_pair

TWO_ROW_TABLE = "Codice;Nome;Lunghezza;Campate;Materiale | A;a;20;2;CA | B;b;30;3;CA"


@pytest.fixture
def read_attributes(tmp_path):
    def parse_text(text, names):
        path = read_table_text(tmp_path, text.replace(" | ", "\n")).path
        bridges = read_columns(read_case_columns(path))
        return {name: format_attribute(bridges, name) for name in names}

    return parse_text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Campate;Veicoli/anno;Mezzi pesanti all'anno | 2;730.000;36.500",
            {"adt": ["2000"], "adtt": ["100"]},
        ),
        ("Campate;Passaggi annui | 2;73000", {"adt": ["200"]}),
        ("Campate;Traffico annuale (migliaia) | 2;365", {"adt": [None]}),
        (
            "Nome;Luce massima | A;2023-05-12 | B;12/05/2023 | C;12/05/23 | D;10/20/10 | E;L=8 m",
            {"max_span": [None, None, None, "20", "8"]},
        ),
        (
            "Campate;Limite di portata | 1;Chiuso dal 2019 | 1;Chiuso ai mezzi pesanti",
            {"load_limit": ["E", None]},
        ),
        (
            "Codice;Nome;Luce max;Campate;Esito | A;a;20;2;x | A;a;20;2;y | A;a;20;2;z",
            {"max_span": ["20"]},
        ),
        ("Campate;TGM | 1;2.254 | 1;18.738 | 1;799.950", {"adt": ["2254", "18738", "799950"]}),
        ("Campate;Difetti | 1;3 | 1;1", {"defect_level": [None] * 2}),
        ("Campate;TGM;% V.P. | 2;1000;6", {"adtt": ["60"]}),
        ("Campate;Limite di portata (q.li) | 2;260", {"load_limit": ["C"]}),
        ("Nome;Campate;Totale | A;2;60", {"total_length": [None]}),
        (
            "Opera;Stato di fatto;;Adeguamento;; | Nome;Luce max;Anno;Schema statico;Materiale;Anno"
            " | A;12;1960;Arco;Acciaio;2010",
            {"year_built": ["1960"], "deck_material": [None]},
        ),
        (
            "Codice;Campata;Luce;Difettosità;CdA sismica | V;1;20;Bassa;Media | V;2;45;Alta;Bassa",
            {"defect_level": ["H"], "recorded_class": ["M"]},
        ),
        *(
            (
                f"Codice;Campata;Luce | V;{one};20 | V;{two};20 | P;{one};8",
                {"spans": ["2", "1"], "max_span": ["20", "8"]},
            )
            for one, two in (("C1", "C2"), ("1/2", "2/2"), ("I", "II"), ("1ª", "2ª"))
        ),
        (
            "Nome;Lunghezza | A;20+30+20",
            {"total_length": ["70"], "max_span": ["30"], "spans": ["3"]},
        ),
        (
            "Lunghezza;Luce massima;Campate | 900;20;3 | 18;3;1",
            {"total_length": [None, "18"], "max_span": [None, "3"]},
        ),
        ("Lunghezza;Luce | 12;2 | 9;3", {"max_span": ["2", "3"]}),
        ("Lunghezza;Campate | 300;10 | 180;6", {"spans": ["10", "6"]}),
        ("Campate;ag | 1;0,35 | 1;0,25", {"pga": ["0.35", "0.25"]}),
        ("Campate;PGA | 1;0,31 | 1;0,2", {"pga": ["0.31", "0.2"]}),
        ("Verifica idraulica Tr = 200 anni | Nome;Campate;ag | A;1;0,2", {"pga": ["0.2"]}),
        (
            "Longitudine;Latitudine;Luce;ag | -122;38;20;0,61 | -100;40;9;0,1",
            {"pga": ["0.61", "0.1"]},
        ),
    ],
)
def test_read_columns_untidy_file_returns_expected_values(read_attributes, text, expected):
    assert read_attributes(text, expected) == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Lunghezza;Luce | 90;3 | 28;1", "'Luce' could be"),
        ("Lunghezza;Campate | 90;30 | 28;28", "'Campate' could be"),
        ("State,County,Max span,Spans | Ohio,Adams,40,3", "metres or in feet"),
        ("Campate;ag | 1;0,15 | 1;0,31", "in Italy"),
        ("Pericolosità per Tr = 975 anni | Nome;Campate;ag | A;1;0,2", "975 years"),
        (";;SLD (TR = 50 anni) | Nome;Campate;ag | A;1;0,1", "50 years"),
        (
            f"{TWO_ROW_TABLE} | Codice;Nome;Campate;Lunghezza;Materiale | C;c;6;60;CA",
            "Row 4 heads a second",
        ),
    ],
)
def test_read_columns_ambiguous_file_raises_with_cause(read_attributes, text, cause):
    with pytest.raises(BridgeRiskError, match=cause):
        read_attributes(text, ())


@pytest.mark.parametrize(
    ("row", "is_bridge"),
    [
        ("S.P. 3 - Val Fondillo", False),
        (";Ponti comunali", False),
        ("Comune di Atri", False),
        ("Codice;Nome;Lunghezza", False),
        ("n. 2 opere;;50;5", False),
        (";Vallata;50;5", False),
        ("SP 1;;50;5", False),
        ("SP3_01", True),
        ("SP3", True),
        ("SP 3 km 1+200", True),
        (";SP 3 ponte sul Sangro", True),
        (";Fosso Grande", True),
    ],
)
def test_read_table_intermediate_row_is_retained_only_if_bridge(read_attributes, row, is_bridge):
    assert (
        len(read_attributes(f"{TWO_ROW_TABLE} | {row} | C;c;7;1;CA", ["spans"])["spans"])
        == 3 + is_bridge
    )


def test_read_table_name_starting_with_total_is_retained(read_attributes):
    text = "Nome;Luce massima;Anno | A;12;1960 | Total Erg svincolo;11;1999"
    assert read_attributes(text, ["max_span"]) == {"max_span": ["12", "11"]}


def test_read_table_vertically_merged_name_joins_spans(tmp_path):
    rows = [["Nome", "Luce"], [MergedCell("Ponte", 2), 12], [None, 40], ["Ponte", 9], ["Ponte", 7]]
    bridges = read_columns(read_case_columns(write_workbook(tmp_path / "a.xlsx", Ponti=rows)))
    assert format_attribute(bridges, "max_span") == ["40", "9", "7"]


def test_column_matcher_unknown_group_header_is_rejected():
    header = "Rinforzo Materiale"
    matches = ColumnMatcher({header: create_column(header, ["Acciaio"])}, ["deck_material"])
    assert (matches.headers, list(matches.rejected)) == ({}, [header])


@pytest.mark.parametrize("header", ["CdA", "Classe di attenzione", "Difetti"])
def test_column_matcher_unqualified_level_header_is_rejected(header):
    matches = ColumnMatcher(
        {header: create_column(header, ["Alta"])}, ["recorded_class", "defect_level"]
    )
    assert (matches.headers, list(matches.rejected)) == ({}, [header])


def test_read_columns_lost_thousands_with_outlier_raises():
    with pytest.raises(BridgeRiskError, match="thousands separator"):
        read_columns({"TGM": [*(count + 0.25 for count in range(1, 20)), 799.95]})


def test_parse_coordinate_points_and_dashes_are_parsed():
    assert parse_coordinate("42.21.36", "ns", is_projected=False) == pytest.approx(42.36)
    assert split_coordinate_pair("14,22 - 41,58") == ("14,22", "41,58")
