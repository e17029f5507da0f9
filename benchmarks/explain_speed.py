"""Time `explain` of the highest class and `updateeverything`, by processor time."""

from __future__ import annotations

import argparse
import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "scripts"))

import harness
from office_speed import PATTERNS, sample_pattern, time_call
from speed import COPY, time_qgis_process
from speed_inputs import OFFICE_COLUMNS, write_geopackage

# The outputs of release 0.2, which had no forecast or report.
SEPARATE_OUTPUTS = {
    "explain:classified_bridges": "classes.gpkg",
    "prioritise:inspection_plan": "plan.gpkg",
    "prioritise:spreadsheet": "plan.xlsx",
    "schedule:next_inspections": "due.gpkg",
    "schedule:calendar": "calendar.xlsx",
    "riskmap:risk_map": "map.pdf",
}


def time_algorithms(directory: Path, count: int, patterns: list[str]) -> None:
    print("| Columns | Run | The copy, s | Times the copy | MB above idle |")
    environment = harness.install_plugin(directory / "profile")
    copy_path = directory / "copy.gpkg"
    write_geopackage(directory / "one.gpkg", sample_pattern(1, OFFICE_COLUMNS, 0))
    one_bridge = {"INPUT": directory / "one.gpkg", "OUTPUT": copy_path}
    idle_megabytes = time_qgis_process(COPY[0], one_bridge, environment)[1]
    for index, description in enumerate(patterns):
        census = directory / f"census{index}.gpkg"
        write_geopackage(census, sample_pattern(count, *PATTERNS[description]))
        # The copy is of the census, which is faster than that of the classified layer.
        copy = time_call(partial(harness.run, COPY[0], INPUT=census, OUTPUT=copy_path))
        classified = directory / "classified.gpkg"
        harness.run("classify", INPUT=census, RISKS=["highest"], OUTPUT=classified)
        update = {"INPUT": census, "BUDGET": 200}
        separate_outputs = {name: directory / file for name, file in SEPARATE_OUTPUTS.items()}
        runs = {
            "explain": {"INPUT": classified, "OUTPUT": directory / "explained.gpkg"},
            "updateeverything separate outputs": update | separate_outputs,
            "updateeverything results directory": update | {"OUTPUT_DIRECTORY": directory / "runs"},
        }
        for label, parameters in runs.items():
            algorithm = label.split()[0]
            seconds = time_call(partial(harness.run, algorithm, **parameters), 1)
            shutil.rmtree(directory / "runs", ignore_errors=True)  # else the next run compares
            megabytes = time_qgis_process(algorithm, parameters, environment)[1] - idle_megabytes
            shutil.rmtree(directory / "runs", ignore_errors=True)
            cells = f"{copy:.2f} | {seconds / copy:.1f} | {megabytes:.0f}"
            print(f"| {description} | {label} | {cells} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=100_000, help="bridges in the layer")
    parser.add_argument("--patterns", nargs="*", choices=PATTERNS, default=["office columns"])
    options = parser.parse_args()
    harness.start_qgis()
    with tempfile.TemporaryDirectory() as name:
        time_algorithms(Path(name), options.count, options.patterns)


if __name__ == "__main__":
    main()
