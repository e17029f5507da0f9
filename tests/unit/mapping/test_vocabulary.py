"""Common headers and values, and the columns that are left unread."""

import random

import pytest
from parsed_values import format_attribute, parse_attribute

from bridge_risk.model.common.messages import SetupRequiredError
from bridge_risk.model.inspections.dated_columns import read_columns
from bridge_risk.model.mapping.column_reader import create_column
from bridge_risk.model.mapping.evidence import suggest_attributes
from bridge_risk.model.mapping.headers import list_candidate_attributes
from bridge_risk.model.mapping.matcher import ColumnMatcher
from bridge_risk.model.schema.attribute_types import VOCABULARY
from bridge_risk.model.schema.attributes import ATTRIBUTES

ROAD = "Primary road or Secondary road"
EXPECTED_MEANINGS = {
    "deck_material": {
        "Masonry": "01 - Muratura|1) Muratura|M - Muratura|Muratura - 04|Rubble stone masonry",
        "Steel": "03_Acciaio|(3) Acciaio|Acciaio zincato|Wrought iron|4 Steel Continuous",
        "RC": "2. C.A.|02-CA|Reinforced cast-in-place concrete|Cast in situ reinforced concrete",
        "PRC": "Pre-stressed concrete|5: C.A.P.",
        "Other": "Treated timber|7 Wood or Timber",
        None: "3|Structural|Steel railing|Finta pietra|1 - 2|Stone faced concrete",
    },
    "static_scheme": {
        "Beams": "02 Stringer/Multi-beam or Girder|Rolled steel beams|Twin box girder|Deck girder",
        "Arc": "Open spandrel arch|Tied arch|12 Arch - Thru",
        "Slab": "Hollow cored slab|1.1 Soletta",
        "Other": "Warren pony truss|Lattice girder|Half through truss",
        None: "Flat|19 Culvert|Plate|Deck",
    },
    "defect_level": {"H": "1 - Alta|5 - Alta", "L": "5 - Bassa", None: "M-Alta|1-2|4 m"},
    "load_limit": {"A": "1 - Nessuna limitazione", "C": "26 t|26 - C", None: "30 mph"},
    "strategic": {"No": "1 - No|2 - Non strategica", "Yes": "2 - Sì"},
    "obstacle": {
        "River": "Railroad Creek|MILL CR|River Thames|Bear Creek near Oak Road|St Johns River"
        "|03 - Fiume|Torrente Aso presso SP12|Road Creek|E FK HOOD RIVER|Rogue River (Prospect)",
        "Railway": "Rio Grande Railroad|River Valley Railway|UNION PACIFIC RR|Railway line",
        ROAD: "Mill Creek Road|RIVER RD|Railway Ave|Lake Shore Pkwy|5th St|Highway 401|Via Fiume",
        "Ditch": "Valley Drain|Ditch at Main St",
        None: "Valley Forge|River Walk|Rail Trail|Torre Annunziata|Cava|Mill Creek Oak Road"
        "|Bear Creek & Main St|Creek at Main St and railway|"
        "Tenmile Creek, CBRL|Mill Creek (Union Pacific RR)|UPRR Bear Creek|Brook Farm"
        "|Fiume Po presso ferrovia",
    },
}
EXPECTED_HEADERS = {
    "year_built": "YEAR_CONSTRUCTED|YearConstructed|Build Year|CONSTRUCTION_YEAR|YR_BUILT",
    "spans": "MAIN_SPANS|No. of main spans|NUM_SPANS|Total spans",
    "max_span": "MAIN_SPAN|Main span (m)|MAX_SPAN_LEN",
    "obstacle": "FEATURE_INTERSECTED|FeatureCrossed|FEAT_INTERSECTED",
    "deck_material": "MATERIAL_TYPE|Structure Material|Primary material",
    "adtt_per_lane": "Frequenza dei passaggi di veicoli commerciali per singola corsia|"
    "TGM pesanti per corsia|Veicoli pesanti/corsia|TGM pesanti (per corsia)"
    "|Trucks per lane|Veicoli commerciali [veic/giorno/corsia]"
    "|TGM - veicoli commerciali (veicoli/giorno per singola corsia di marcia)",
    "adtt": "Veicoli commerciali sull'intera carreggiata|TGM pesanti|VEICOLICOM",
    "lanes": "N° corsie/carreggiata|Corsie per carreggiata|n_corsie_carreggiata",
    "carriageways": "N° di carreggiate|Numero carreggiate",
    "deck_width": "Larghezza|Larghezza totale impalcato [m]|Largh. impalcato|Deck width (ft)",
    None: "Larghezza carreggiata|Larghezza corsia|Roadway width|TGM per corsia|TGM (per corsia)"
    "|Lanes (per direction)|N. corsie (per senso)",
}


def match_table(table):
    columns = {header: create_column(header, cells) for header, cells in table.items()}
    return ColumnMatcher(columns, ATTRIBUTES)


@pytest.mark.parametrize("header", ["CLEARANCE_FT", "WidthFt", "Area (sq. ft.)", "Height in feet"])
def test_read_columns_unitless_length_beside_feet_raises(header):
    with pytest.raises(SetupRequiredError, match="metres or in feet"):
        read_columns({"Luce massima": [60], header: [20]})
    assert format_attribute(read_columns({"Span (m)": [60], header: [20]}), "max_span") == ["60"]


@pytest.mark.parametrize("header", ["Shaft", "LEFT", "Accesso a piedi", "Foot path", "FT"])
def test_read_columns_header_resembling_feet_keeps_metres(header):
    assert format_attribute(read_columns({"Max span": [60], header: [1]}), "max_span") == ["60"]


@pytest.mark.parametrize("name", EXPECTED_MEANINGS)
def test_read_columns_common_values_give_expected_category(name):
    expected = {
        text: meaning
        for meaning, texts in EXPECTED_MEANINGS[name].items()
        for text in texts.split("|")
    }
    assert dict(zip(expected, parse_attribute(name, list(expected)))) == expected


@pytest.mark.parametrize("name", ["deck_material", "static_scheme", "obstacle", "defect_level"])
def test_read_columns_item_number_changes_no_meaning(name):
    generator = random.Random(0)
    phrases = "|".join(ATTRIBUTES[name].words.values()).split("|")
    labels = [phrase for phrase in phrases if len(phrase) > 1]
    formats = ("{:02} - {}", "{} {}", "{}) {}", "{}. {}", "{:03}_{}")
    numbered = [generator.choice(formats).format(generator.randrange(20), text) for text in labels]
    assert dict(zip(numbered, parse_attribute(name, numbered))) == dict(
        zip(numbered, parse_attribute(name, labels))
    )


@pytest.mark.parametrize("name", EXPECTED_HEADERS)
def test_candidates_common_headers_give_one_attribute(name):
    headers = EXPECTED_HEADERS[name].split("|")
    expected = dict.fromkeys(headers, (name,) if name else ())
    assert {header: list_candidate_attributes(header) for header in headers} == expected


def test_vocabulary_sections_match_attributes():
    assert VOCABULARY["attributes"].keys() == ATTRIBUTES.keys()


def test_read_columns_lanes_per_carriageway_gives_total():
    table = {"N° corsie/carreggiata": [2, 2, 2, None], "N° di carreggiate": [1, 2, None, 2]}
    bridges = read_columns(table)
    assert bridges.values["lanes"][:, :3].T.tolist() == [[2, 2], [4, 4], [2, 4]]
    assert bridges.is_unknown("lanes")[3]
    assert format_attribute(
        read_columns({"N° corsie": [2], "N° di carreggiate": [2]}), "lanes"
    ) == ["2"]


def test_column_matcher_ambiguous_width_is_reported_without_error():
    matches = match_table({"Larghezza totale": [9.5], "Larghezza impalcato": [8]})
    assert (matches.headers, matches.ambiguities) == ({}, [])
    assert "'Deck width' is not read" in matches.rejected["Larghezza totale"]


def test_suggest_attributes_names_only_fitting_columns():
    table = {
        "C1": ["Muratura", "Acciaio", None],
        "C2": [1964, 1988, 1902],
        "C3": [0.12, 0.2, 0.25],
        "Comune": ["Aielli", "Celano", "Ovindoli"],
        "Anno ispezione": [2001, 2002, 2003],
        "cer_score": [0.1, 0.2, 0.3],
        "cer_stamp": [1, 2, 3],
    }
    messages = suggest_attributes(table, ["deck_material", "static_scheme", "year_built", "pga"])
    assert {header: text.split("would fit: ")[1] for header, text in messages.items()} == {
        "C1": "Deck material.",
        "C2": "Year built.",
        "C3": "Peak ground acceleration (PGA).",
    }
