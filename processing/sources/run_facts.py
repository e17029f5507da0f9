"""Reads the last layer of the yearly cycle once, for its map, summary and report."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import date
from pathlib import Path
from typing import Any

from ...model.reports.council_report import RunFacts
from ...model.reports.results_directory import BRIDGES_FILE, BRIDGES_TABLE
from ...model.schema.field_registry import TIMELINE_FIELDS
from ..framework.context import resolve_input
from ..framework.storage import open_dataset, run_sql
from .classified_layer import ClassifiedLayer
from .inputs import open_source

_RESULT_SUFFIXES = ("rank", "audit", "plan", "year", "was", "cause")
_FIELDS = ("cer_class", "csr_class", "wrk_status", "wrk_action", "wrk_year", "wrk_cost")


def count_inspections(run_directory: Path) -> int:
    """Return the number of inspections of all the bridges in `run_directory`."""
    query = f"SELECT coalesce(sum(insp_count), 0) FROM {BRIDGES_TABLE}"  # nosec B608
    rows = run_sql(open_dataset(run_directory / BRIDGES_FILE), query)
    return sum(int(count) for (count,) in rows)


def read_run_facts(
    bridges: ClassifiedLayer,
    as_of: date,
    steps: Mapping[str, Mapping[str, Any]],
    requires_positions: bool,
) -> RunFacts:
    """Read `bridges` with what `RiskPage` needs. `steps` has the results of each algorithm."""
    task = bridges.task
    layer = bridges.layer
    is_spatial = layer.has_geometry and layer.crs.isValid()
    has_positions = requires_positions or (is_spatial and not layer.source.sourceExtent().isNull())
    sources = bridges.find_result_sources(*_RESULT_SUFFIXES) | bridges.find_field_sources(*_FIELDS)
    bridges.read(task.progress.create_subrange(0, 0.5), sources, has_positions, with_labels=True)

    def read_table(path: str, names: list[str]) -> dict[str, list[Any]]:
        table = open_source(resolve_input(path, task, is_primary=False))
        return dict(zip(names, table.read_columns(names)))

    forecast = steps.get("forecastrisk")
    timeline = read_table(forecast["TIMELINE"], list(TIMELINE_FIELDS)) if forecast else {}
    problems = read_table(steps["addinspections"]["PROBLEMS"], ["problem"])["problem"]
    return RunFacts(
        as_of,
        bridges.estimates,
        bridges.format_high_count(bridges.estimates.classified),
        bridges.columns,
        bridges.get_label,
        steps,
        timeline,
        has_positions,
        problem_count=len(problems) - problems.count("not_visited"),
    )
