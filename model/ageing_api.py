"""The Python API of `forecastrisk` and `planworks`."""

from __future__ import annotations

import os
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Any

import numpy as np

from .api import ModelLike, check_read_options, convert_to_input_type, load_setup, resolve_model
from .common.messages import BridgeRiskError, tr
from .common.progress import SILENT, Progress
from .deterioration import owner_effects
from .deterioration.condition import Condition, assess_condition
from .deterioration.forecast import Forecaster
from .deterioration.markov_chain import MAINTENANCE_LABELS, NO_MAINTENANCE, DeteriorationChain
from .inference.classifier import Model
from .inference.model_resolution import apply_rulebook, select_models
from .inspections.dated_columns import read_columns, read_date_columns
from .io.dataframes import convert_to_columns, get_cells, get_common_length
from .mapping.key_columns import list_code_headers, select_qualifier_headers
from .mapping.setup_resolver import infer_label_columns
from .planning import works_actions, works_planner
from .planning.works_programme import WorksProgramme
from .reports.forecast_report import render_forecast_report
from .reports.html_page import write_page
from .reports.works_report import render_works_report, write_programme
from .schema.attribute_types import CLASSES
from .schema.bridge_batch import BridgeBatch
from .schema.bridge_key import BridgeKeys, KeyColumns, format_bridge_label
from .schema.risks import FORECAST_PREFIX


@dataclass(frozen=True)
class Forecast:
    """The result of `forecast_risk`."""

    bridges: Any  # the fut_ fields of the last year, in the type that `classify` returns
    timeline: dict[str, Any]  # the columns of TIMELINE
    pair_count: int  # of repeated inspections, which updated the rates
    undated_count: int
    _render_report: Callable[[], str] = field(repr=False)

    def write_report(self, path: str | os.PathLike[str]) -> None:
        """Write the HTML report to `path`."""
        write_page(path, self._render_report())


@dataclass(frozen=True)
class WorksResult:
    """The result of `plan_works`."""

    bridges: Any  # the wrk_ fields, in the type that `classify` returns
    works: list[dict[str, Any]]  # row, action, year, cost, class_before, class_after, reason
    benefit: float
    baseline_benefit: float
    gap: float
    programme: WorksProgramme

    def write_programme(self, path: str | os.PathLike[str]) -> None:
        """Write the workbook to `path`."""
        write_programme(Path(path), self.programme)

    def write_report(self, path: str | os.PathLike[str]) -> None:
        """Write the HTML report to `path`."""
        write_page(path, render_works_report(self.programme))


def _parse_as_of(as_of: date | str | None) -> date:
    """Return `as_of`, a date or its ISO text, as a date. None is today."""
    try:
        return date.fromisoformat(str(as_of or date.today())[:10])
    except ValueError:
        message = tr(
            "AS_OF must be a date, such as 2026-12-31. Its value is '{value}'.", value=as_of
        )
        raise BridgeRiskError(message) from None


class _Inventory:
    """The bridges in `data`, with their dates, their keys and the owner's deterioration rates."""

    def __init__(
        self, data: Any, model: Model, read_options: Mapping[str, Any], progress: Progress
    ) -> None:
        self._model = model
        self.columns = columns = convert_to_columns(data)
        self._bridges = read_columns(columns, extras=model.extras, **read_options)
        self._dates = read_date_columns(columns)
        get_common_length([range(len(self._bridges)), *self._dates.values()])
        headers = [header for header in columns if isinstance(header, str)]
        setup = infer_label_columns(load_setup(read_options.get("setup")), headers)
        self._codes, self._names = self.read_cells(setup.code), self.read_cells(setup.name)
        qualifier_headers = select_qualifier_headers(headers, setup.name, setup.roles)
        qualifiers = {role: self.read_cells(name) for role, name in qualifier_headers.items()}
        self.keys = BridgeKeys(KeyColumns(self._codes, qualifiers))
        pairs, rows = owner_effects.list_inspection_pairs(self._bridges, self._dates)
        pairs = owner_effects.select_unique_pairs(pairs, rows, self.keys)
        self.owner = owner_effects.update_owner_effects(pairs, progress=progress)

    def read_cells(self, header: str) -> list[Any]:
        """Return the cells of the column `header`, or blanks if `header` is empty."""
        cells = list(get_cells(self.columns, header)) if header else [None] * len(self._bridges)
        get_common_length([range(len(self._bridges)), cells])
        return cells

    def get_label(self, row: int) -> str:
        return format_bridge_label(self._codes[row], self._names[row], row)

    def iter_conditions(
        self, as_of: date, chain: DeteriorationChain, progress: Progress
    ) -> Iterator[tuple[BridgeBatch, Condition]]:
        """Yield at least one batch of bridges, with its condition on `as_of`."""
        for indexes in progress.iter_batches(range(max(len(self._bridges), 1))):
            rows = slice(indexes.start, indexes.stop)
            batch = self._bridges.take(rows)
            dates = {header: cells[rows] for header, cells in self._dates.items()}
            yield batch, assess_condition(self._model, batch, dates, as_of, chain)


def forecast_risk(
    data: Any,
    years: int = 10,
    *,
    risk: str = "seismic",
    as_of: date | str | None = None,
    maintenance: str = NO_MAINTENANCE,
    model: ModelLike = None,
    tables: str | os.PathLike[str] | None = None,
    progress: Progress = SILENT,
    **read_options: Any,
) -> Forecast:
    """Forecast the class of `risk` for the bridges in `data`, `years` after `as_of` (today).

    `maintenance` is "none" or "usual". Assumptions made for missing data are Python warnings.
    """
    check_read_options(forecast_risk, read_options)
    as_of = _parse_as_of(as_of)
    model = select_models(apply_rulebook(resolve_model(model), tables), [risk])[0]
    inventory = _Inventory(data, model, read_options, progress)
    forecaster = Forecaster(model, as_of, years, maintenance, inventory.owner, MAINTENANCE_LABELS)
    conditions = inventory.iter_conditions(as_of, forecaster.chain, progress)
    parts = [forecaster.forecast_batch(condition).build_columns() for _, condition in conditions]
    for message in forecaster.list_warnings():
        warnings.warn(message, stacklevel=2)
    results = {
        f"{FORECAST_PREFIX}_{name}": np.concatenate([part[name] for part in parts])
        for name in parts[0]
    }
    return Forecast(
        convert_to_input_type(data, results),
        forecaster.build_timeline_columns(),
        inventory.owner.pair_count,
        forecaster.counts["undated"],
        lambda: render_forecast_report(forecaster, inventory.get_label),
    )


def _read_table(table_name: str, table: Any) -> works_actions.TableCells | None:
    """Read `table`: None, a path, or data in any form that `classify` takes."""
    if table is None:
        return None
    if isinstance(table, (str, os.PathLike)):
        return works_actions.read_table_file(table_name, Path(table))
    data = convert_to_columns(table)
    columns = {str(header): list(get_cells(data, header)) for header in data}
    return works_actions.TableCells(columns, range(1, get_common_length(columns.values()) + 1))


def plan_works(
    data: Any,
    budget: float,
    years: int = 5,
    *,
    unit_cost: float | None = None,
    replacement_cost: str | None = None,
    weight: str | None = None,
    actions: Any = None,
    projects: Any = None,
    risk: str = "seismic",
    as_of: date | str | None = None,
    class_weights: Sequence[float] = works_planner.CLASS_WEIGHTS,
    discount: float = works_planner.DISCOUNT_PERCENT,
    horizon: int = works_planner.HORIZON,
    model: ModelLike = None,
    tables: str | os.PathLike[str] | None = None,
    progress: Progress = SILENT,
    **read_options: Any,
) -> WorksResult:
    """Choose works on the bridges in `data`, within `budget` in each of `years`.

    `replacement_cost` and `weight` are headers. `actions` and `projects` are paths or data.
    Bridges that are left out, and assumptions made for missing data, are Python warnings.
    """
    check_read_options(plan_works, read_options)
    options = works_planner.WorksOptions(
        budget, _parse_as_of(as_of), years, unit_cost, class_weights, discount, horizon
    )
    model = select_models(apply_rulebook(resolve_model(model), tables), [risk])[0]
    inventory = _Inventory(data, model, read_options, progress)
    parsers = (replacement_cost, works_actions.parse_amounts), (weight, works_actions.parse_weights)
    numbers = [parse(name, inventory.read_cells(name)) if name else None for name, parse in parsers]
    action_table = works_actions.parse_actions(_read_table("ACTIONS", actions))
    planner = works_planner.WorksPlanner(model, options, action_table, inventory.owner)
    batch_progress = progress.create_subrange(0, 0.5)
    for batch, condition in inventory.iter_conditions(options.as_of, planner.chain, batch_progress):
        planner.add_batch(batch, condition, progress)
    code_header = next(iter(list_code_headers(map(str, inventory.columns))), "")
    columns = works_planner.BridgeColumns(
        inventory.keys, code_header, inventory.get_label, *numbers
    )
    planner.prepare(columns, _read_table("PROJECTS", projects), progress.create_subrange(0.5, 0.7))
    programme = WorksProgramme(planner, progress.create_subrange(0.7, 1))
    for message in programme.list_warnings():
        warnings.warn(message, stacklevel=2)
    classes = [*CLASSES, None]
    works = [work._asdict() for work in programme.works]
    for work in works:
        work["action"] = planner.space.action_list[work["action"]].name
        work |= {key: classes[work[key]] for key in ("class_before", "class_after")}
    results = convert_to_input_type(data, programme.build_columns())
    benefits = programme.benefit, programme.baseline_benefit, programme.gap
    return WorksResult(results, works, *benefits, programme)
