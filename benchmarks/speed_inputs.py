"""Inputs of any size for the speed benchmark, resampled from the real bridges."""

from __future__ import annotations

import csv
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

import harness
import numpy as np
from numpy.typing import NDArray
from osgeo import gdal

gdal.UseExceptions()
ITALIAN_HEADERS = {
    "id": "Codice",
    "lon": "Longitudine",
    "lat": "Latitudine",
    "total_length": "Luce complessiva [m]",
    "max_span": "Luce massima",
    "spans": "N° campate",
    "adt": "T.G.M.",
    "adtt": "TGM pesanti",
    "static_scheme": "Tipologia strutturale",
    "deck_material": "Materiale impalcato",
    "year_built": "Anno di costruzione",
    "design_code": "Norma di progetto",
    "obstacle": "Tipo di collegamento",
    "alternative_routes": "Presenza di alternative stradali",
    "load_limit": "Limitazione di carico",
    "seismic_design": "Criteri di progettazione",
    "pga": "Sismicità dell'area [ag/g]",
    "cer": "cer",
}
CENSUS = list(ITALIAN_HEADERS)[3:-1]
OFFICE_COLUMNS = [
    *("total_length", "max_span", "spans", "static_scheme"),
    *("deck_material", "year_built", "obstacle", "pga"),
]
ITALIAN_VALUES = {
    **{
        "Beams": "Travate",
        "Slab": "soletta",
        "Arc": "ARCO",
        "Other": "Altro",
        "RC": "c.a.",
        "PRC": "C.A.P.",
    },
    **{
        "Hybrid": "Misto",
        "Steel": "Acciaio",
        "River": "Torrente",
        "Railway": "Ponte su ferrovia",
        "Yes": "Sì",
    },
}


@lru_cache(maxsize=1)
def load_real_bridges() -> dict[str, NDArray[np.object_]]:
    with (harness.get_data_directory() / "benchmark" / "us_bridges.csv").open(newline="") as file:
        header, *rows = csv.reader(file)
    return dict(zip(header, np.array(rows, dtype=object).T))


def sample_columns(
    bridge_count: int, untidy: bool = False, extra_names: Iterable[str] = ()
) -> dict[str, NDArray[np.object_]]:
    """Return text columns of `bridge_count` rows; if `untidy`, in Italian with 10% missing."""
    generator = np.random.RandomState(bridge_count)
    real = load_real_bridges()
    rows = generator.randint(len(real["id"]), size=bridge_count)
    table = {name: real[name][rows] for name in (*ITALIAN_HEADERS, *extra_names)}
    table["id"] = np.array([f"B{number:07}" for number in range(bridge_count)], dtype=object)
    for name in ("lon", "lat"):
        table[name] = np.char.mod(
            "%.5f", table[name].astype(float) + generator.normal(0, 0.01, bridge_count)
        ).astype(object)
    if not untidy:
        return table
    for name in ("lon", "lat", *CENSUS):
        spellings = {
            value: ITALIAN_VALUES.get(value, value.replace(".", ",")) for value in set(table[name])
        }
        if name in ("adt", "adtt"):
            spellings = {value: f"{int(value):,}".replace(",", ".") for value in spellings}
        table[name] = np.array([spellings[value] for value in table[name]], dtype=object)
        if name in CENSUS:
            table[name][generator.rand(bridge_count) < 0.1] = "n.d."
    return {ITALIAN_HEADERS[name]: column for name, column in table.items()}


def convert_to_geopackage(csv_path: Path) -> None:
    options = [
        "AUTODETECT_TYPE=YES",
        "AUTODETECT_SIZE_LIMIT=0",
        "X_POSSIBLE_NAMES=lon",
        "Y_POSSIBLE_NAMES=lat",
    ]
    source = gdal.OpenEx(str(csv_path), open_options=options)
    destination = str(csv_path.with_suffix(".gpkg"))
    gdal.VectorTranslate(destination, source, dstSRS="EPSG:4326", reproject=False)


def write_geopackage(path: Path, table: dict[str, NDArray[np.object_]]) -> None:
    """Write the text columns `table` as a point layer with typed fields."""
    with path.with_suffix(".csv").open("w", newline="") as file:
        csv.writer(file).writerows([list(table), *zip(*table.values())])
    convert_to_geopackage(path.with_suffix(".csv"))


def write_inputs(directory: Path, bridge_count: int) -> None:
    """Write clean and untidy inventories (CSV, GPKG), inspections, areas, roads and an NBI file."""
    for name, encoding, separator in (("clean", "utf-8", ","), ("untidy", "cp1252", ";")):
        table = sample_columns(bridge_count, name == "untidy")
        with (directory / f"{name}.csv").open("w", encoding=encoding, newline="") as file:
            writer = csv.writer(file, delimiter=separator)
            writer.writerows([["Censimento ponti"], []] if name == "untidy" else [])
            writer.writerows([list(table), *zip(*table.values())])
    convert_to_geopackage(directory / "clean.csv")
    harness.run("importtable", INPUT=directory / "untidy.csv", OUTPUT=directory / "untidy.gpkg")
    visits = (
        f"B{row:07};{1 + row % 28}/05/2024;{1 + row % 5}\n" for row in range(0, bridge_count, 2)
    )
    (directory / "inspections.csv").write_text("Codice;Data;defect_level\n" + "".join(visits))
    for name, kind in (("areas", 2), ("roads", 1)):
        extent = "-125,-66,31,50 [EPSG:4326]"
        grid = {"TYPE": kind, "EXTENT": extent, "HSPACING": 1, "VSPACING": 1, "CRS": "EPSG:4326"}
        harness.run("native:creategrid", **grid, OUTPUT=directory / f"{name}.gpkg")
    header, *lines = (
        (harness.get_data_directory() / "nbi" / "CO22.txt").read_bytes().splitlines(keepends=True)
    )
    (directory / "nbi.csv").write_bytes(
        header + b"".join(lines[row % len(lines)] for row in range(bridge_count))
    )
