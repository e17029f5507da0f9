"""Column matching: a match needs evidence, and an ambiguity raises with both candidates."""

import random

import numpy as np
import pytest
from parsed_values import format_attribute, parse_attribute, read_case_columns

from bridge_risk.model.common.messages import SetupRequiredError
from bridge_risk.model.inspections.dated_columns import read_columns
from bridge_risk.model.mapping.column_reader import create_column
from bridge_risk.model.mapping.countries import is_italian_inventory, is_us_inventory
from bridge_risk.model.mapping.headers import is_pga_header, join_group_header, parse_return_period
from bridge_risk.model.mapping.lookup import build_lookup
from bridge_risk.model.mapping.matcher import ColumnMatcher
from bridge_risk.model.mapping.roles import get_header_role
from bridge_risk.model.mapping.setup import COLUMN, AttributeSource, Setup
from bridge_risk.model.mapping.units import get_unit_labels, parse_unit
from bridge_risk.model.schema.attributes import ATTRIBUTES

EXPECTED_VALUES = {
    "cut-header.csv": {"recorded_class": [None] * 3, "recorded_hydraulic": ["L", "L", "M"]},
    "group-headers.csv": {
        "deck_material": [None] * 2,
        "year_built": [None] * 2,
        "max_span": ["32", "25"],
        "pga": ["0.26", "0.22"],
    },
    "yearly-traffic.csv": {"adt": ["1000", "200"]},
    "luci-as-count.csv": {"spans": ["4", "2", "1"], "max_span": [None] * 3},
    "census-headers.csv": {
        "total_length": ["66", "24"],
        "deck_material": ["PRC", "Steel"],
        "pga": ["0.142", "0.088"],
    },
    "census-form.csv": {
        "total_length": ["75", "18"],
        "alternative_routes": ["Yes", "No"],
        "design_code": ["B", "C"],
    },
    "feet-to-shapefile.csv": {"max_span": ["12.1920", "15.24"]},
    "everyday-words.csv": {
        "static_scheme": ["Beams", "Arc", "Slab", "Beams", "Beams", "Slab"],
        "continuous": ["No", None, "No", "Yes", "No", None],
        "deck_material": ["Hybrid", "Masonry", "RC", "PRC", "PRC", "RC"],
        "year_built": ["1903", "1890", "1968", "1975", "1981", "1959"],
        "obstacle": [
            *("Ditch", "River", "Primary road", "Secondary road"),
            *("Natural discontinuity", "Ditch"),
        ],
        "adtt": ["400", "30", "960", "18", "300", "3"],
        "load_limit": ["A", "E", "C", "B", "D", "E"],
        "pga": ["0.21", "0.22", "0.2", "0.19", "0.19", "0.18"],
    },
    "ticks.csv": {"strategic": ["Yes", "No", "No", "Yes"]},
    "spans-cannot-add-up.csv": {"total_length": [None], "max_span": [None], "spans": [None]},
    "percent-pga.xlsx": {"pga": ["0.26", "0.21", "0.17"]},
    "zone-words.csv": {"pga": [">0.15 <0.25", ">0.05 <0.15", ">0.25", "<=0.05"]},
}
EXPECTED_ERRORS = {
    "unitless-feet.csv": "'LENGTH' names no unit.*metres or in feet",
    "pga-in-ms2.csv": "0.36 to 0.4 g, but in Italy",
    "other-return-period.csv": "return period of 50 years",
}
CENSUS = {
    "Luce complessiva": [96, 12, 250, 40],
    "Luce massima": [32, 12, 45, 20],
    "Campate": [3, 1, 6, 2],
    "TGM": [12000, 300, 28000, 900],
    "Tipologia": ["Travate appoggiate", "Arco", "Travate continue", "Soletta"],
    "Materiale": ["C.A.P.", "Muratura", "Acciaio", "C.A."],
    "Anno": [1968, 1890, 2012, 1975],
    "Norma di progetto": ["B", "A", "C", "B"],
    "Ostacolo": ["Fiume Po", "Fosso", "Ferrovia", "A14"],
    "Alternative": ["Sì", "No", "No", "Sì"],
    "Limite di portata": ["44 t", "8 t", "Nessuno", "26 t"],
    "ag": [0.26, 0.08, 0.17, 0.21],
    "Difettosità": ["Alta", None, "Bassa", None],
}
UNRELATED = {
    (
        "Materiale pile|Materiale spalle|Materiale (pile)|Pile Materiale|Mat. fondazioni"
        "|pile_materiale_costruttivo|Materiale barriere|Pier material|Tipo pavimentazione"
    ): ["Muratura", "C.A.", "Acciaio", "Legno"],
    (
        "Anno ispezione|Anno ultima ispezione|Anno censimento|Anno rilievo|Anno TGM|Anno ultim"
        "|Anno concessione|Anno di progetto|Inspection year|Ultima ispezione Anno|Data|Anno dati"
        "|Anno ultima manutenzione|Anno esercizio|Anno lavori"
    ): [2019, 2021, 2023, 1999],
    (
        "Larghezza cordoli|Larghezza pile|Larghezza carreggiata|Altezza pile|Alt. impalcato|Alt."
        "|Lunghezza barriere|Lunghezza deviazione|Lunghezza percorso alternativo|Luce libera"
        "|Luce minima|Luce (media)|Road width|Shape_Length|Progressiva km|Lunghezza tratta|Area"
    ): [7.5, 10, 12.25, 4],
    (
        "Classe strada|Categoria strada|Categoria|Classe|Classe d'uso|Categoria_|Classe di"
        "|Tipo strada|Tipo|Classe barriere|Categoria ponte|Livello di|Stato"
    ): ["A", "B", "C", "E"],
    (
        "CdA frane|Classe di attenzione idraulica|Priorità|Livello di degrado|Difettosità pile"
        "|Pericolosità idraulica|Rischio sismico|Livello di servizio|Vulnerabilità sismica"
        "|Classe di attenzione|Esposizione|Presenza d"
    ): ["Alta", "Media", "Bassa", "Medio-Alta"],
    (
        "Presenza giunti|Presenza di frane|Presenza marciapiedi|Illuminazione|Vincolo|Presenza s"
        "|Limitazioni di sagoma|Ispezionato|Divieto mezzi pesanti|Progetto disponibile"
    ): ["Sì", "No", None],
    (
        "Numero pile|N. appoggi|Numero travi|Numero carrelli|N. giunti|Zona sismica|Zona"
        "|Totale|Massima|LONG|Numero di |Numero|Campata|Campate ispezionate"
    ): [1, 2, 3, 4],
    (
        "Limite di velocità|Limitazioni|Limitazion|Portata di piena|Portata massima (m3/s)"
        "|TGM leggeri|Traffico orario|TGM veicol|Quota|Costo|Tempo di ritorno piena"
    ): [30, 50, 70, 90],
    "Tipologia opera|Tipo opera|Tipo manufatto|Opera": ["Ponte", "Viadotto", "Cavalcavia", "Altro"],
    "Tipologia pile|Schema statico pile|Tipologia spalle|Tipo fondazione": ["Telaio", "Altro"],
    "ag SLD|PGA 2475|ag (TR = 50 anni)|T975ag|PGA capacità|ag 84 perc|F0|amax": [0.05, 0.3, 0.11],
}


def match_table(table, **options):
    columns = {header: create_column(header, cells) for header, cells in table.items()}
    return ColumnMatcher(columns, ATTRIBUTES, **options)


@pytest.mark.parametrize("name", EXPECTED_VALUES)
def test_read_columns_case_file_returns_expected_values(name):
    bridges = read_columns(read_case_columns(name))
    expected = EXPECTED_VALUES[name]
    assert {attribute: format_attribute(bridges, attribute) for attribute in expected} == expected


@pytest.mark.parametrize("name", EXPECTED_ERRORS)
def test_read_columns_ambiguous_case_file_raises_setup_required(name):
    with pytest.raises(SetupRequiredError, match=EXPECTED_ERRORS[name]):
        read_columns(read_case_columns(name))


def test_column_matcher_structure_type_is_not_static_scheme():
    matches = match_table(read_case_columns("kind-of-work.csv"))
    assert sorted(matches.headers) == ["adt", "pga", "total_length", "year_built"]
    assert list(matches.rejected) == ["Tipologia opera"]
    assert match_table({"Tipologia opera": ["Ponte ad arco", "Viadotto"]}).headers


@pytest.mark.parametrize("seed", range(40))
def test_column_matcher_unrelated_columns_change_no_match(seed):
    generator = random.Random(seed)
    retained = generator.sample(list(CENSUS), generator.randint(5, len(CENSUS)))
    census = {header: CENSUS[header] for header in CENSUS if header in (*retained, "ag")}
    others = [(header, cells) for names, cells in UNRELATED.items() for header in names.split("|")]
    added = [(name, generator.choices(cells, k=4)) for name, cells in generator.sample(others, 25)]
    columns = [*census.items(), *added]
    generator.shuffle(columns)
    isolated = read_columns(census)
    among_others = read_columns(dict(columns))
    for name in ATTRIBUTES.keys() - {"recorded_landslide", "recorded_hydraulic"}:
        assert np.array_equal(isolated.values[name], among_others.values[name]), name


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        (
            {"Classe di": ["Bassa"], "Anno ultim": [2021], "Livello di": [1], "Presenza d": ["Sì"]},
            {},
        ),
        ({"Tipo di co": ["Ponte su ferrovia"]}, {"obstacle": "Tipo di co"}),
        ({"Criteri di": ["Non sismici"]}, {"seismic_design": "Criteri di"}),
        ({"Categoria_": ["T1", "T2"]}, {"topography": "Categoria_"}),
        ({"seismic_de": ["No", "Yes"]}, {"seismic_design": "seismic_de"}),
        ({"Limitazioni": ["3,5 t", "Nessuna"]}, {"load_limit": "Limitazioni"}),
        ({"Luci": [12, 20, 32]}, {"max_span": "Luci"}),
        ({"Luci": ["20+35+20", "4"]}, {"max_span": "Luci"}),
        ({"Luci": [4, 5], "Campate": [1, 2]}, {"max_span": "Luci", "spans": "Campate"}),
        ({"Luci": [4, 5], "Luce max": [9, 20]}, {"max_span": "Luce max", "spans": "Luci"}),
        ({"Campate": ["3x25", "12,5"]}, {"max_span": "Campate"}),
        ({"Anno": [2021], "Anno di costruzione": [1960]}, {"year_built": "Anno di costruzione"}),
        ({"TGM": [None], "AADT": [900]}, {"adt": "AADT"}),
        ({"TGM": [900, None], "AADT": [900, 40]}, {"adt": "AADT"}),
        ({"Length (m)": [30.5], "Length (ft)": [100]}, {"total_length": "Length (m)"}),
        ({"TGM pesanti %": [10], "Mezzi pesanti": [90]}, {"adtt": "Mezzi pesanti"}),
        ({"Mezzi pesanti": [0, 1]}, {}),
        ({"Ultimo intervento": ["Rifacimento giunti", None]}, {}),
        ({"Tipologia": ["T1", "T2"]}, {"static_scheme": "Tipologia"}),
        ({"Tipo opera": ["Altro"]}, {}),
        ({"Tipologia": ["Statale", "Comunale", "Altro"]}, {}),
        (
            {"Tipologia strutturale": ["Travata"], "Schema statico": ["Isostatico"]},
            {"static_scheme": "Tipologia strutturale", "continuous": "Schema statico"},
        ),
        (
            {"Tipologia strutturale": ["Travata"], "Schema statico": ["Travi appoggiate"]},
            {"static_scheme": "Schema statico"},
        ),
        ({"SLD ag": [0.1], "SLV ag": [0.26], "SLC ag": [0.33]}, {"pga": "SLV ag"}),
        ({"Zona sismica": [2], "ag": [0.2]}, {"pga": "ag"}),
    ],
)
def test_column_matcher_ambiguous_header_is_resolved_by_values(table, expected):
    matches = match_table(table)
    assert (matches.headers, matches.ambiguities) == (expected, [])


@pytest.mark.parametrize(
    ("table", "attributes", "units"),
    [
        ({"TGM": [100, 30000], "AADT": [30000, 100]}, ("adt",), ()),
        ({"Luce max": [10], "Luce max_2": [30]}, ("max_span",), ()),
        ({"Materiale_": ["C.A."], "Material_1": ["Muratura"]}, ("deck_material",), ()),
        ({"Luci": [4, 5, 12]}, ("max_span", "spans"), ()),
        ({"Anno": [2021, 2022, 2021]}, ("year_built",), ()),
        ({"ag": [0.1], "TR": [50]}, ("pga",), ()),
        ({"Traffico medio annuo": [12000]}, ("adt",), ("vehicles/day", "vehicles/year")),
        ({"Traffico": [730000, 9000]}, ("adt",), ("vehicles/day", "vehicles/year")),
        ({"% pesanti": [0.1, 0.05]}, ("adtt",), ("%", "fraction")),
        ({"Length": [120], "Max span (ft)": [40]}, ("total_length",), ("m", "ft")),
    ],
)
def test_column_matcher_two_candidates_reports_ambiguity(table, attributes, units):
    (ambiguity,) = match_table(table).ambiguities
    assert (ambiguity.attributes, ambiguity.units) == (attributes, units)
    assert all(f"'{header}'" in ambiguity.message for header in ambiguity.headers)


def test_column_matcher_lookup_values_count_as_evidence():
    table = {"Tipologia": ["T1", "T2", "Altro"]}
    assert not match_table(table).headers
    lookup = build_lookup([("static_scheme", "T1", "Arc")], ATTRIBUTES)
    assert match_table(table, lookup=lookup).headers


@pytest.mark.parametrize(
    ("header", "location"),
    [("max_span", (-77.2, 41.1)), ("Luce massima", (-77.2, 41.1)), ("MAXSPAN", (-79.4, 43.7))],
)
def test_read_columns_canonical_or_italian_header_or_toronto_uses_metres(header, location):
    table = {"lon": [location[0]], "lat": [location[1]], header: [44]}
    assert format_attribute(read_columns(table), "max_span") == ["44"]


def test_country_detection_border_cities_are_assigned_correctly():
    italian = [(7.3, 45.7), (11.35, 46.5), (13.77, 45.65), (18.2, 40.3), (12.6, 35.5), (9.1, 39.2)]
    american = [(-83.05, 42.4), (-78.85, 42.9), (-122.3, 47.6), (-80.2, 25.8), (-149.9, 61.2)]
    # Ajaccio, Ljubljana, Tirana, Tunis; Toronto, Ottawa, Thunder Bay, Vancouver, Monterrey
    others = [(8.7, 41.9), (14.5, 46.05), (19.8, 41.3), (10.2, 36.8), (-79.4, 43.7), (-75.7, 45.4)]
    others += [(-89.25, 48.4), (-123.1, 49.25), (-100.3, 25.7), (0, 0)]
    for location in (*italian, *american, *others):
        point = np.array([location], dtype=float).T
        assert is_italian_inventory(point, []) == (location in italian), location
        assert is_us_inventory(point, []) == (location in american), location


@pytest.mark.parametrize(
    ("header", "cells", "cause"),
    [
        ("ag", [0.2, 0.21, 0.62, 0.18], "in Italy"),
        ("ag [g]", [0.2, 0.21, 0.19, 0.18, 2.6], "in Italy"),
        ("ag", [0.2, 0.0021], "in Italy"),
        ("ag [%g]", [0.26, 0.21], "too low"),
        ("ag [m/s2]", [0.26, 0.21], "too low"),
        ("T475ag", [0.26, 0.21], "too low"),
        ("pga", [0.0026, 0.0021], "too low"),
    ],
)
def test_read_columns_implausible_pga_raises(header, cells, cause):
    with pytest.raises(SetupRequiredError, match=cause):
        parse_attribute("pga", cells, header)


def test_read_columns_pga_plausibility_depends_on_location():
    assert format_attribute(read_columns({"lon": [-122], "lat": [38], "ag": [0.4]}), "pga") == [
        "0.4"
    ]
    with pytest.raises(SetupRequiredError, match="in Italy"):
        read_columns({"lon": [13.4], "lat": [42.3], "pga": [0.4]})
    assert parse_attribute("pga", [0.4], "ag", pga_unit="g") == ["0.4"]
    assert parse_attribute("pga", [0.28, 9999, 0.2, 0.2, 0.1, 0.05], "ag")[:2] == ["0.28", None]


def test_read_columns_hazard_labels_cover_both_scales_unless_determined():
    assert parse_attribute("pga", ["Media", "Bassa"], "Sismicità") == [">0.1 <0.25", "<0.15"]
    assert parse_attribute("pga", ["Media", "Bassa", "Medio-Alta"], "Sismicità")[:2] == [
        ">0.1 <0.15",
        "<0.05",
    ]
    zones = parse_attribute("pga", ["2B", "Zona 3", "IV", "2A-3B", "7"], "Zona sismica")
    assert zones == [">0.15 <0.25", ">0.05 <0.15", "<=0.05", ">0.05 <0.25", None]


@pytest.mark.parametrize(
    ("header", "years"),
    {
        "T50ag": 50,
        "SLD (TR = 50 anni) ag": 50,
        "ag SLV (Tr=712)": 712,
        "PGA_2475": 2475,
        "ag_SLC": 975,
        "PGA 10% in 50 anni": 475,
        "PGA (2% in 50 years)": 2475,
        "sismicita_area_ag_g_tr475": 475,
        "ag NTC 2018": None,
        "ag [g/10]": None,
    }.items(),
)
def test_parse_return_period_pga_header_returns_years(header, years):
    assert is_pga_header(header)
    assert parse_return_period(header) == years


@pytest.mark.parametrize(
    ("name", "unit", "cell", "expected"),
    [
        ("max_span", "ft", 100, "30.48"),
        ("total_length", "km", "1,2", "1200"),
        ("adt", "vehicles/year", "365.000", "1000"),
        ("adtt", "%", 10, "400"),
        ("adtt", "fraction", 0.1, "400"),
        ("load_limit", "q", 35, "E"),
        ("pga", "zone", 1, ">0.25"),
    ],
)
def test_read_columns_setup_unit_converts_values(name, unit, cell, expected):
    setup = Setup(sources={name: AttributeSource(COLUMN, "c1 (m)", unit)})
    bridges = read_columns({"c1 (m)": [cell], "TGM": [4000]}, setup=setup)
    assert format_attribute(bridges, name) == [expected]


def test_parse_unit_accepts_all_listed_units():
    for attribute in ATTRIBUTES.values():
        assert [parse_unit(attribute, unit) for unit in get_unit_labels(attribute)] == [
            *get_unit_labels(attribute)
        ]
    with pytest.raises(ValueError, match="'yd' is no unit of MAX_SPAN. Use one of: m, km"):
        parse_unit(ATTRIBUTES["max_span"], "yd")


@pytest.mark.parametrize(
    ("group", "name", "is_joined"),
    [
        ("Impalcato", "Luce massima", False),
        ("Dati geometrici", "Lunghezza", False),
        ("Provincia di Teramo", "Anno", False),
        ("Censimento ponti 2023", "Materiale", False),
        ("Ultima ispezione", "Livello di difettosità", False),
        ("Anagrafica", "Nome", False),
        ("Esercizio", "% pesanti", False),
        ("Struttura", "Tip. statica", False),
        ("Pile", "Schema statico", True),
        ("Concessione", "Anno", True),
        ("Strada", "Nome", True),
        ("TGM", "pesanti", True),
        ("TR = 475", "ag", True),
    ],
)
def test_join_group_header_retains_only_relevant_group(group, name, is_joined):
    assert join_group_header(group, name) == (f"{group} {name}" if is_joined else name)


def test_header_role_common_headers_return_expected_role():
    expected = {
        "id": "Codice ponte|ID opera|Cod. opera|Codice IOP",
        "name": "Denominazione|Denominaz.|Nome del ponte|Denominazione locale",
        "road": "Strada|Strada provinciale|Nome strada|Strada di appartenenza|Arteria",
        "kilometre": "Progressiva km|Progr. km",
        "inspection_date": "Data ultima ispezione|LAST INSPECTION DATE",
        "x": "Coord. E|X (m)",
        None: "ID ispezione|insp_date|due_date|special|next_step",
    }
    for name, headers in expected.items():
        assert {get_header_role(header) for header in headers.split("|")} == {name}
