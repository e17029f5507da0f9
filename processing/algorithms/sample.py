"""The `sample` algorithm: fictional bridges and inspections."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import date
from typing import Any

from numpy.typing import NDArray
from qgis.core import QgsWkbTypes

from ...model.common.messages import tr, translatable, translatable_dict
from ...model.training.synthetic_data import (
    generate_bridges,
    generate_defects,
    generate_inspections,
)
from ..framework import parameters
from ..framework.algorithm_run import AlgorithmRun
from ..framework.fields import create_fields
from ..framework.geometry import create_point_features, create_wgs84_crs
from .base import Algorithm
from .outputs import convert_to_rows, open_row_writer, write_rows

_FIELD_TYPES = {"f": float, "i": int, "O": str, "M": date}


class Sample(Algorithm):
    key = "sample"
    group_id = "prepare"
    title = translatable("Create sample bridges (fictional)")
    keywords = "demo example esempio"
    help_paragraphs = parameters.translatable_paragraphs("""
        Creates 600 fictional bridges in central Italy, for trying every tool.

        Everything is generated, the PGA too. A quarter have an inspected class in recorded_class,
        and a few have gaps, as real inventories do.

        Two rounds of fictional inspections, of 2024 and 2025, are there to try 'Add inspections'
        with.
    """)
    parameter_help = translatable_dict(
        OUTPUT="Points in WGS 84.",
        INSPECTIONS_1="A table of codes, dates and findings.",
        INSPECTIONS_2="A table of codes, dates and findings.",
        DEFECTS="The Level 1 sheets of round 2, with a row for each defect.",
    )

    def define_parameters(self) -> list[Any]:
        label = translatable("Fictional inspections, round {number}")
        return [
            parameters.define_sink("OUTPUT", tr("Fictional bridges"), parameters.POINTS),
            parameters.define_table("INSPECTIONS_1", tr(label, number=1)),
            parameters.define_table("INSPECTIONS_2", tr(label, number=2)),
            parameters.define_table("DEFECTS", tr("Fictional defects")),
        ]

    def run_algorithm(self, run: AlgorithmRun) -> dict[str, Any]:
        bridges = generate_bridges()
        types = _infer_field_types(bridges) | {"year_built": int}
        points = create_point_features(zip(bridges["lon"], bridges["lat"]))
        fields, crs = create_fields(types), create_wgs84_crs()
        with open_row_writer(run, "OUTPUT", fields, QgsWkbTypes.Type.Point, crs) as writer:
            writer.write(convert_to_rows(bridges, types), points)
        tables = dict(zip(("INSPECTIONS_1", "INSPECTIONS_2"), generate_inspections()))
        if run.is_set("DEFECTS"):
            tables["DEFECTS"] = generate_defects()
        for name, columns in tables.items():
            types = _infer_field_types(columns)
            write_rows(run, name, create_fields(types), convert_to_rows(columns, types))
        return {}


def _infer_field_types(columns: Mapping[str, NDArray[Any]]) -> dict[str, type]:
    return {name: _FIELD_TYPES[column.dtype.kind] for name, column in columns.items()}
