import pytest

from bridge_risk.model.hazard.map_classes import (
    HazardState,
    classify_polygons,
    is_same_map,
    is_seismic_soil_field,
)

SYMBOLS = "N?Y!"  # by HazardState; ! is an unrecognised class


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"Pericolosità": ["Nulla", "Bassa", "Assente", "P0", "P3", None, "n.d."]}, "NYNNY??"),
        ({"PERICOLO": [0, 1, 4]}, "NYY"),
        ({"PERICOLO": ["P1", None]}, "YY"),
        ({"classe": ["1 - Nulla", "2 - Bassa o nulla", "Area non studiata", "Classe 0"]}, "NY?N"),
        ({"classe": [1, 2], "descrizione": ["Nessuna pericolosità", "Elevata"]}, "NY"),
        ({"classe": [0, 0]}, "YY"),
        ({"gridcode": [0, 2]}, "NY"),
        ({"HazardClass": ["None", "Low", "Negligible", "Not assessed"]}, "NYN?"),
        ({"allagabile": ["No", "Sì"]}, "NY"),
        ({"flooded": [False, True]}, "NY"),
        ({"xyz": ["Area non allagabile", "Area allagabile", "No flood hazard", "P0"]}, "NYNN"),
        ({"xyz": ["non allagabile prima del 2010", "nessuno", "no", 0]}, "YYYY"),
        ({"tipo_movimento": [0, 2], "classe_danno": ["nessuno", "grave"]}, "YY"),
        ({"pericolosita": ["P3", "P2"], "rischio": ["Nullo", "R2"]}, "YY"),
        ({"cod_per_it": [0, 1], "per_ita": ["Aree di attenzione AA", "Moderata P1"]}, "YY"),
        ({"peric_frana": ["P3", "Nulla"], "peric_idraulica": ["Nulla", "P2"]}, "NY"),
        ({"xyz": ["Area stabile", "Area asciutta"]}, "YN"),
        ({"fascia": ["A", "B", "C", "D"]}, "YYYY"),
        (
            {
                "FLD_ZONE": ["X", "X", "AE", "D", "AREA NOT INCLUDED"],
                "ZONE_SUBTY": [None, "0.2 PCT ANNUAL CHANCE FLOOD HAZARD", None, None, None],
                "SFHA_TF": ["F", "F", "T", "F", "F"],
            },
            "NYY??",
        ),
    ],
)
def test_classify_polygons_with_flood_classes_returns_states(columns, expected):
    states = classify_polygons(columns, len(expected), "FLOODS").states
    assert "".join(SYMBOLS[state] for state in states) == expected


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        (
            {"stato": ["Area stabile", "Stabile", "Versante stabile", "Attiva", "Quiescente"]},
            "NNNYY",
        ),
        ({"STATO_ATTIVITA": ["Stable area", "Dormant", "Relitta", "Area non studiata"]}, "NYY?"),
        ({"stato": ["Assenza di frane", "Area instabile", "Non instabile", None]}, "NYN?"),
        ({"stato": ["Pianura", "Attivo", "Non stabile"]}, "!Y!"),
        ({"attivita": ["Nulla"], "tipo": ["Crollo"]}, "Y"),
        ({"attivita": ["Nulla"]}, "!"),
        ({"pericolosita": [0, 2, None, "Verde"], "stato": ["Vigente"] * 4}, "NY?!"),
        ({"pericolosita": [3, 0], "stato": ["Area stabile"] * 2}, "YN"),
        ({"tipo": ["Sprofondamento", None], "stato": ["Stabile"] * 2}, "YN"),
        ({"xyz": ["Area stabile", "Zone stabili", "Stabile", "Rio Secco"]}, "NNYY"),
        ({"pericolosita": ["Verde", "Altro", "Zona priva di dissesti attivi", "Alta"]}, "!!!Y"),
        (
            {
                "pericolosita": [
                    "Tr 200 anni",
                    "0,5-1 m",
                    "III",
                    "Fascia B",
                    "PG3",
                    "Sprofondamento",
                ]
            },
            "YYYYYY",
        ),
        ({"pericolosita": ["P3", "P0"], "stato": ["In revisione", "In revisione"]}, "YN"),
    ],
)
def test_classify_polygons_with_landslide_classes_returns_states(columns, expected):
    states = classify_polygons(columns, len(expected), "LANDSLIDES").states
    assert "".join(SYMBOLS[state] for state in states) == expected


def test_classify_polygons_with_unrecognised_description_lists_it():
    classes = classify_polygons({"descrizione": ["Rio Secco", "Crollo", None]}, 3, "LANDSLIDES")
    assert set(classes.states) == {HazardState.HAZARD}
    assert (classes.free_texts, classes.unclassed_count) == (["descrizione = Rio Secco"], 2)


def test_classify_polygons_with_inactive_landslides_returns_hazard():
    columns = {"stato": ["Stabilizzato", "Frana stabile", "Non attiva", "Non determinato", "n.d."]}
    columns["tipo"] = ["Non determinato"] * 5
    states = classify_polygons(columns, 5, "LANDSLIDES").states
    assert set(states) == {HazardState.HAZARD}


@pytest.mark.parametrize(
    ("header", "map_name", "values", "expected"),
    [
        ("CAT_NTC18", "map", "AB", True),
        ("Categoria sottosuolo", "map", "AB", True),
        ("classe", "map", "AB", True),
        ("zona", "microzonazione_sismica_ntc", "AB", True),
        ("hydgrpdcd", "map", "AB", False),
        ("GRUPPO", "map", "AB", False),
        ("Classe suolo", "gruppi_idrologici", "AB", False),
        ("class", "map", ["A", "B/D"], False),
        ("NEHRP soil class", "map", "BC", False),
    ],
)
def test_is_seismic_soil_field_uses_header_name_and_values(header, map_name, values, expected):
    assert is_seismic_soil_field(header, map_name, values) == expected


def test_is_same_map_ignores_only_years_and_versions():
    assert is_same_map("Frane_2025", "frane 2026 v2")
    assert not is_same_map("alluvioni_P2", "alluvioni_P3")
