"""Parsing of abbreviated and compound labels, and per-row notes."""

import random
import re

import numpy as np
import pytest
from parsed_values import format_attribute, parse_attribute, read_case_columns

from bridge_risk.model.common import messages
from bridge_risk.model.inspections.dated_columns import read_columns
from bridge_risk.model.mapping.batch_reader import BatchParser
from bridge_risk.model.mapping.column_reader import create_column
from bridge_risk.model.mapping.lookup import parse_value
from bridge_risk.model.schema.attribute_types import Choice
from bridge_risk.model.schema.attributes import ATTRIBUTES
from bridge_risk.model.schema.bridge_batch import MISSING, Note
from bridge_risk.model.schema.display_labels import format_attribute_value

MEANINGS = {
    "static_scheme": {
        "Beams": "Travi a doppio T|Travata sempl. appoggiata|Cass. cont.|Travi in c.a. o c.a.p.",
        "Arc": "Arco a sesto ribassato|Arco (allargato con soletta)",
        "Arc or Beams": "Travate appoggiate or Arco",
        None: "Travata (arco)|Arco + soletta|Viadotto",
    },
    "deck_material": {
        "PRC": "Cls arm. precompr.|Precompr.|C.A.P. (pile in c.a.)",
        "Masonry": "Muratura in pietra squadrata|Mattoni pieni",
        "Hybrid": "ACC-CLS",
        "RC or Steel": "c.a. or acciaio",
        None: "Muratura (pile)|Misto muratura/c.a.|Asfalto",
    },
    "obstacle": {
        "River": "F. Tevere|T.te Aso|F.me Po|Rio della Ferrovia|Torrente (Valle)|Valley Creek",
        "Ditch": "Canale di scolo|Fosso Rio Maggiore|Fosso della Strada Vecchia",
        "Primary road": "S.S.16 Adriatica|Autostrada A1|Raccordo A24",
        "Secondary road": "SP12|Str. Prov.le 4|Str. Com. della Valle|Strada comunale Fosso Secco",
        "Natural discontinuity": "V.ne Scuro|Vallone del Fosso",
        None: "Tevere|Fiume Po SS16|Fiume Po - Ferrovia|Fiume Po (e ferrovia)|Ponte a 3 archi",
    },
    "design_code": {
        "A": "Normale n. 8 del 1933|Circ. n. 6018 del 09.06.1945",
        "B": "DM 90|D.M. 2/8/80|Circ. 384/62|Circolare n. 384 del 14/02/1962|B (DM 1990)",
        "C": "NTC|NTC18|DM 14/09/2005|D.M. 17 gennaio 2018",
        None: "A (NTC 2008)|DM 1980 II categoria|DM 1990 e NTC 2008|384",
    },
    "load_limit": {"C": "26 t (ord. 12/2020)", "B or C or D or E": "Sì", None: "30 km/h"},
    "year_built": {"1903": "1903, ampliato 1985|1903 (stimato)"},
    "max_span": {"25": "25 (ca)|25 m (centrale)", "30.48": "100 (ft)", None: "12 (yd)"},
    "total_length": {"65": "20+45"},
    "spans": {"3": "2+1|3 (2+1)", None: "3x25|20+35"},
}


@pytest.mark.parametrize("name", MEANINGS)
def test_read_columns_compound_labels_give_expected_category(name):
    for expected, texts in MEANINGS[name].items():
        actual = dict(zip(texts.split("|"), parse_attribute(name, texts.split("|"))))
        assert actual == dict.fromkeys(actual, expected)


@pytest.mark.parametrize("seed", range(3))
def test_parse_abbreviated_label_never_changes_meaning(seed):
    generator = random.Random(seed)

    def abbreviate(token):
        return token[0][: generator.randint(5, len(token[0]) - 1)] + "."

    understood = 0
    for name in ("static_scheme", "deck_material", "obstacle", "defect_level", "continuous"):
        attribute = ATTRIBUTES[name]
        for phrase in "|".join(attribute.words.values()).split("|"):
            cut = re.sub(r"[a-z]{7,}", abbreviate, phrase)
            meaning = parse_value(attribute, cut)
            if meaning and name in meaning:
                assert meaning[name] & parse_value(attribute, phrase)[name], cut
                understood += cut != phrase
    assert understood > 150


def test_read_columns_length_as_sum_gives_spans():
    bridges = read_columns({"Lunghezza": ["20+45", "65"]})
    assert [format_attribute(bridges, name) for name in ("max_span", "spans")] == [
        ["45", None],
        ["2", None],
    ]


def test_read_columns_grade_in_obstacle_column_sets_obstacle_grade():
    bridges = read_columns({"Ente scavalcato": ["Alta", "Bassa", "Torrente Alto"]})
    assert format_attribute(bridges, "obstacle_grade") == ["H", "L", None]


def test_read_columns_blank_is_no_only_in_tick_column():
    ticks = read_columns({"strategic": ["✓", None, "n.d."]})
    assert format_attribute(ticks, "strategic") == ["Yes", "No", None]
    assert ticks.take(slice(1, 2)).tick_only_attributes == ("strategic",)
    assert parse_attribute("strategic", ["Sì", None]) == ["Yes", None]
    assert parse_attribute("strategic", ["X", "No", None]) == ["Yes", "No", None]
    assert parse_attribute("strategic", [None, None]) == [None, None]


@pytest.mark.parametrize(("last", "expected"), [("X", "No"), ("Sì", None)])
def test_batch_parser_blank_batch_uses_column_convention(last, expected):
    reader = BatchParser({"strategic": create_column("Strategica", [None, None, last])})
    assert (
        format_attribute(reader.read({"strategic": [None, None]}, 2), "strategic") == [expected] * 2
    )


@pytest.mark.parametrize("kind", [float, int, object])
def test_batch_parser_masked_cells_are_blank(kind):
    cells = np.ma.array([3, 7, 1], mask=[False, True, False], dtype=kind)
    names = ("spans", "defect_level")
    reader = BatchParser({name: create_column(name, [3, None, 1]) for name in names})
    bridges = reader.read(dict.fromkeys(names, cells), 3)
    assert format_attribute(bridges, "spans") == ["3", None, "1"]
    assert format_attribute(bridges, "defect_level") == ["M", None, "L"]


def test_format_texts_lists_only_row_level_notes():
    bridges = read_columns(
        {
            "max_span": [12, None, 30],
            "year_built": [1960, 1970, 1980],
            "adt": [None, "", "n.d."],
            "pga": ["Alta", "Media", "Bassa"],
            "defect_level": [None, "Alta", None],
            "load_limit": ["44 t", "8 t", "Chiuso"],
        }
    )
    closed = "closed to traffic, taken as class E: load_limit 'Chiuso'"
    assert bridges.notes.format_texts().tolist() == [None, "missing: max_span", closed]
    logged = {
        note.attribute: count
        for note, count in bridges.notes.count_notes().items()
        if note.is_routine
    }
    assert logged == {"adt": 3, "pga": 3, "seismic_design": 3, "defect_level": 2}


def test_read_columns_inconsistent_spans_are_noted():
    (text,) = read_columns(read_case_columns("spans-cannot-add-up.csv")).notes.format_texts()
    assert text == "impossible: total_length > spans × max_span"
    bridges = read_columns({"total_length": [90, 20], "spans": [1, 1], "max_span": [15, 15]})
    assert bridges.notes.format_texts().tolist() == [
        text.replace("impossible", "doubtful, but used"),
        None,
    ]


def test_format_texts_uses_active_language(monkeypatch):
    italian = {"impossible": "impossibile", "Longest span": "Luce massima"}
    monkeypatch.setattr(messages, "_translate", lambda text: italian.get(text, text))
    monkeypatch.setattr(messages, "_decimal_mark", ",")
    (text,) = read_columns({"max_span": [-2.5]}).notes.format_texts()
    assert text == "impossibile: Luce massima '-2,5'"


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("deck_material", "cls", "Reinforced concrete or Prestressed concrete"),
        ("load_limit", "26", "C (26 t)"),
        ("load_limit", "nessuna", "A (no limit, or over 44 t)"),
        ("design_code", "B", "B (intermediate codes)"),
        ("max_span", "32,5", "32.5 m"),
        ("adt", ">=25000", "≥ 25000 vehicles a day"),
        ("year_built", "anni '60", "1960–1969"),
        ("year_renewed", "mai", "never"),
        ("pga", "n.d.", ""),
    ],
)
def test_format_attribute_value_partial_value_returns_label(name, text, expected):
    attribute = ATTRIBUTES[name]
    values = read_columns({name: [text]}).values[name]
    value = values[0] if isinstance(attribute, Choice) else values[:, 0]
    assert format_attribute_value(attribute, value) == expected


def test_drop_notes_removes_only_specified_notes():
    notes = read_columns({"spans": ["boh", None, 2], "pga": [None, None, 0.2]}).notes
    retained = notes.drop_notes({Note(MISSING, "pga"), Note(MISSING, "spans")})
    assert retained.format_texts().tolist() == ["not understood: spans 'boh'", None, None]
    assert notes.format_texts()[1] == "missing: spans, pga"


@pytest.mark.parametrize("token", ["1", "01", "001", "1,0", 1, 1.0])
@pytest.mark.parametrize("cell", ["1", "01", " 001", "1,00", "1.0", 1, 1.0])
def test_read_columns_lookup_code_matches_any_number_format(token, cell):
    # Without the lookup entry, 1 is the lowest level.
    assert parse_attribute("defect_level", [cell], lookup=[("defect_level", token, "H")]) == ["H"]


def test_read_columns_lookup_codes_differing_in_zeros_are_distinct():
    lookup = [("defect_level", "01", "H"), ("defect_level", "001", "M")]
    assert parse_attribute("defect_level", ["01", "001", 1], lookup=lookup) == ["H", "M", None]
    assert parse_attribute("adt", ["1.000", "1"], lookup=[("adt", "1", "500")]) == ["1000", "500"]
