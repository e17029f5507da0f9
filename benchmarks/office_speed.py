"""Time `classify` and the Python API on inventories with missing columns, by processor time."""

from __future__ import annotations

import argparse
import resource
import shutil
import sys
import tempfile
import time
import timeit
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "scripts"))

import harness
import numpy as np
from classify_speed import NUMERIC_ATTRIBUTES, prepare_orfeo_toolbox
from speed import COPY, time_qgis_process
from speed_inputs import CENSUS, OFFICE_COLUMNS, sample_columns, write_geopackage
from training_data import SAMPLING_MODEL

harness.load_package()

from bridge_risk.model import classify

THREE_RISKS = ["seismic", "structural", "highest"]


def list_office_columns(*omitted: str) -> list[str]:
    return [name for name in OFFICE_COLUMNS if name not in omitted]


# By description: the columns, and the fraction of their cells that is blank.
PATTERNS = {
    "office columns": (OFFICE_COLUMNS, 0),
    "all 14": (CENSUS, 0),
    "all 14, a tenth blank": (CENSUS, 0.1),
    "office, a fifth blank": (OFFICE_COLUMNS, 0.2),
    "office, no year": (list_office_columns("year_built"), 0),
    "office, no max_span or spans": (list_office_columns("max_span", "spans"), 0),
    "office, no year, scheme or material": (
        list_office_columns("year_built", "static_scheme", "deck_material"),
        0,
    ),
    "office and defect_level": ([*OFFICE_COLUMNS, "defect_level"], 0),
    "office and defect_level, a fifth blank": ([*OFFICE_COLUMNS, "defect_level"], 0.2),
}


def get_processor_time() -> float:
    """Return the processor seconds of this process and of its finished children."""
    return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def time_call(function: Callable[[], Any], repeats: int = 2) -> float:
    return min(timeit.repeat(function, timer=get_processor_time, number=1, repeat=repeats))


def time_algorithm(algorithm: str, source: Path, output: Path, **parameters: Any) -> float:
    """Return the least of three times to write a new `output`, as Orfeo does."""
    times = []
    for _ in range(3):
        output.unlink(missing_ok=True)
        run = partial(harness.run, algorithm, INPUT=source, OUTPUT=output, **parameters)
        times.append(time_call(run, 1))
    return min(times)


def sample_pattern(count: int, names: list[str], blank_fraction: float) -> dict[str, Any]:
    """Return the identifiers, positions and attributes `names` of `count` bridges."""
    table = sample_columns(count, extra_names=names)
    generator = np.random.RandomState(0)
    for name in names:
        if name != "pga":
            table[name][generator.rand(count) < blank_fraction] = ""
    return {name: table[name] for name in ("id", "lon", "lat", *names)}


def time_layers(directory: Path, count: int, patterns: list[str]) -> None:
    print("| Columns | The copy, s | Seismic, times the copy | Three classes | MB above idle |")
    environment = harness.install_plugin(directory / "profile")
    write_geopackage(directory / "one.gpkg", sample_pattern(1, OFFICE_COLUMNS, 0))
    output = directory / "classified.gpkg"
    one_bridge = {"INPUT": directory / "one.gpkg", "OUTPUT": directory / "copy.gpkg"}
    idle_megabytes = time_qgis_process(COPY[0], one_bridge, environment)[1]
    for index, description in enumerate(patterns):
        files = {"INPUT": directory / f"input{index}.gpkg", "OUTPUT": output}
        write_geopackage(files["INPUT"], sample_pattern(count, *PATTERNS[description]))
        copy = time_algorithm(COPY[0], files["INPUT"], directory / "copy.gpkg")
        seismic = time_algorithm("classify", *files.values())
        three = time_algorithm("classify", *files.values(), RISKS=THREE_RISKS)
        parameters = {**files, "RISKS": ",".join(THREE_RISKS)}
        megabytes = time_qgis_process("classify", parameters, environment)[1] - idle_megabytes
        print(
            f"| {description} | {copy:.2f} | {seismic / copy:.2f} | {three / copy:.2f} "
            f"| {megabytes:.0f} |",
            flush=True,
        )
        if description == "office columns" and shutil.which("otbcli_VectorClassifier"):
            numeric = [name for name in NUMERIC_ATTRIBUTES if name in OFFICE_COLUMNS]
            orfeo = time_call(prepare_orfeo_toolbox(directory, files["INPUT"], numeric), 3)
            print(f"Orfeo Toolbox: {orfeo:.2f} s, {orfeo / seismic:.2f} times the seismic class")


def time_python_api(count: int) -> None:
    columns = sample_pattern(count, OFFICE_COLUMNS, 0)
    table = {
        name: columns[name].astype(float if name in NUMERIC_ATTRIBUTES else object)
        for name in OFFICE_COLUMNS
    }
    one_bridge = {name: column[:1].tolist() for name, column in table.items()}
    for risks in (THREE_RISKS[:1], THREE_RISKS):
        masked = time_call(partial(classify, table, risks=risks))
        sampling = time_call(partial(classify, table, SAMPLING_MODEL, risks=risks), 1)
        latency = time_call(partial(classify, one_bridge, risks=risks), 20)
        print(
            f"Python API, {', '.join(risks)}: {count / masked:,.0f} a second, "
            f"{sampling / masked:.1f} times the sampling model; one bridge {1000 * latency:.1f} ms"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=100_000, help="bridges in the layer")
    parser.add_argument("--patterns", nargs="*", choices=PATTERNS, default=list(PATTERNS))
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    harness.start_qgis()
    with tempfile.TemporaryDirectory() as name:
        time_layers(Path(name), options.count, options.patterns)
    time_python_api(options.count // 5)


if __name__ == "__main__":
    main()
