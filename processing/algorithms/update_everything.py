"""The `updateeverything` algorithm: the yearly cycle, from the census to a results directory."""

from __future__ import annotations

import shutil
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from osgeo import gdal
from qgis.core import (
    QgsApplication,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingOutputFile,
    QgsProcessingOutputFolder,
    QgsProcessingOutputString,
    QgsProcessingOutputVectorLayer,
    QgsProcessingParameterDefinition,
    QgsProcessingParameterFolderDestination,
    QgsProcessingUtils,
)

from ...model.common.files import create_write_error, stage_file, translate_write_errors
from ...model.common.messages import BridgeRiskError, tr, translatable
from ...model.common.optional_packages import get_import_error_message, translate_import_errors
from ...model.deterioration.markov_chain import NO_MAINTENANCE
from ...model.parsing.dates import format_date
from ...model.planning.work_list import FIRST, VISIT_TYPES
from ...model.reports.council_report import RunFacts, build_report_pages, format_summary
from ...model.reports.results_directory import (
    BRIDGES_FILE,
    LOG_FILE,
    MAP_FILE,
    REPORT_FILE,
    find_previous_run,
    format_layer_source,
    select_run_directory,
)
from ...model.schema.risks import RISKS
from ..framework import parameters
from ..framework.algorithm_run import AlgorithmRun, StyleFunction
from ..framework.settings import get_hazard_map_path, save_last_inputs
from ..layouts.council_pdf import write_council_pdf
from ..layouts.map_page import MapOptions, RiskPage
from ..sources.run_facts import count_inspections, read_run_facts
from ..styles.results_layer import open_results_layer, save_styles
from ..styles.risk_style import style_risk
from .base import Algorithm, create_algorithm
from .input_wiring import open_results
from .layout_wiring import read_areas, read_map_options
from .step_runner import StepLog, StepRunner

_RISK = RISKS["highest"]
_PREFIX = {"PREFIX": _RISK.prefix}
_SITE_MAPS = ("SOIL_MAP", "LANDSLIDES", "FLOODS")
_PLAN_OPTIONS = ("YEARS", "COST", "BUDGET_IS_MONEY", "ROAD", "KM", "TEAMS", "SPECIAL_DONE")
_WORKS_COSTS = ("UNIT_COST", "REPLACEMENT_COST", "PROJECTS")
_OPTIONAL = QgsProcessingParameterDefinition.Flag.FlagOptional
_TABLES = ("problems", "defects", "timeline")
# The relative duration of each step, in their order.
_STEP_WEIGHTS = {
    "addpga": 1,
    "addsite": 1,
    "detours": 1,
    "addinspections": 3,
    "classify": 3,
    "explain": 6,
    "schedule": 3,
    "prioritise": 4,
    "compare": 3,
    "forecastrisk": 4,
    "planworks": 4,
    "riskmap": 3,
}
# Each separate output is named step:output, as in a model. The value is the step's parameter.
_SEPARATE_OUTPUTS = {
    "explain:classified_bridges": "OUTPUT",
    "prioritise:inspection_plan": "OUTPUT",
    "prioritise:spreadsheet": "PLAN",
    "schedule:next_inspections": "OUTPUT",
    "schedule:calendar": "CALENDAR",
    "riskmap:risk_map": "OUTPUT",
    "addinspections:problems": "PROBLEMS",
    "addinspections:report": "REPORT",
}


class UpdateEverything(Algorithm):
    key = "updateeverything"
    group_id = "classify"
    title = translatable("Update everything")
    keywords = "yearly cycle council report aggiorna tutto relazione consiglio"
    help_paragraphs = (
        translatable(
            "From the census and all the inspections so far, gives the classes, the visits, the "
            "due dates, the forecast, a map and a report for the council. With a budget for "
            "works, it also gives their programme."
        ),
        translatable(
            "Each run makes a dated folder inside the results folder, and is compared with the "
            "previous one. One layer loads: right-click it and open Styles to change what it "
            "shows. It plans by the highest of each bridge's classes."
        ),
        parameters.SCREENING_ONLY,
    )

    def define_parameters(self) -> Iterable[Any]:
        steps = {key: create_algorithm(key) for key in _STEP_WEIGHTS}

        def copy(key: str, *names: str) -> list[Any]:
            return [steps[key].parameterDefinition(name).clone() for name in names]

        def rename(key: str, name: str, new_name: str, label: str) -> Any:
            (definition,) = copy(key, name)
            definition.setName(new_name)
            definition.setDescription(label)
            return definition

        visits = rename("prioritise", "VISITS", "VISITS", tr("Visits"))
        visits.setDefaultValue(list(VISIT_TYPES))
        previous_help = tr("Empty: the last earlier run in the results folder.")
        previous = rename("compare", "PREVIOUS", "PREVIOUS", tr("Earlier results"))
        works_budget = rename(
            "planworks", "BUDGET", "WORKS_BUDGET", tr("Budget for a year's works")
        )
        works_budget.setFlags(works_budget.flags() | _OPTIONAL)
        works_help = tr("In euro. Empty: no programme of works. It needs one of the two costs.")
        advanced = [
            *copy("schedule", "AS_OF", "INTERVALS"),
            *copy("addinspections", "CODE", "COLUMNS"),
            *copy("classify", "MODEL", "TABLES"),
            visits,
            *copy("prioritise", *_PLAN_OPTIONS),
            rename("forecastrisk", "YEARS", "FORECAST_YEARS", tr("Years of the forecast")),
            *copy("forecastrisk", "MAINTENANCE"),
            rename("planworks", "YEARS", "WORKS_YEARS", tr("Years of works")),
            *copy("planworks", "DECK_WIDTH", "ACTIONS", "PROJECTS", "WEIGHT"),
            parameters.set_help(previous, previous_help),
            *copy("addpga", "HAZARD"),
            *copy("addsite", *_SITE_MAPS),
            *copy("detours", "ROADS", "PLACES", "POPULATION"),
            *copy("riskmap", "TITLE", "LOGO"),
        ]
        directory = QgsProcessingParameterFolderDestination(
            "OUTPUT_DIRECTORY", tr("Results folder"), optional=True
        )
        directory_help = tr("Give the same folder every year. Earlier results are never replaced.")
        return [
            *copy("addpga", "INPUT"),
            *copy("classify", "SETUP"),
            *copy("addinspections", "INSPECTIONS"),
            rename("prioritise", "BUDGET", "BUDGET", tr("Budget for a year's visits")),
            parameters.set_help(works_budget, works_help),
            *copy("planworks", "UNIT_COST", "REPLACEMENT_COST"),
            *copy("riskmap", "AREAS"),
            *map(parameters.mark_advanced, advanced),
            parameters.set_help(directory, directory_help),
            *_define_separate_outputs(steps),
        ]

    def initAlgorithm(self, configuration: Any = None) -> None:
        super().initAlgorithm(configuration)
        self._run_directory: Path | None = None
        self.addOutput(QgsProcessingOutputFolder("RUN_DIRECTORY", tr("Folder of this run")))
        self.addOutput(QgsProcessingOutputVectorLayer("OUTPUT", tr("Bridges")))
        self.addOutput(QgsProcessingOutputFile("REPORT", tr("Report for the council")))
        self.addOutput(QgsProcessingOutputFile("MAP", tr("Risk map")))
        self.addOutput(QgsProcessingOutputString("SUMMARY", tr("Summary")))

    def prepareAlgorithm(
        self,
        parameters: dict[str, Any],
        context: QgsProcessingContext,
        feedback: QgsProcessingFeedback | None,
    ) -> bool:
        if QgsApplication.platform() == "desktop":
            save_last_inputs(self, parameters, context)
        return super().prepareAlgorithm(parameters, context, feedback)

    def run_algorithm(self, run: AlgorithmRun) -> dict[str, Any]:
        if not any(map(run.get_destination, ("OUTPUT_DIRECTORY", *_SEPARATE_OUTPUTS))):
            raise BridgeRiskError(tr("Choose a folder for the results in OUTPUT_DIRECTORY."))
        with tempfile.TemporaryDirectory(
            dir=QgsProcessingUtils.tempFolder(), ignore_cleanup_errors=True
        ) as scratch:
            results = _Update(run, Path(scratch)).write_outputs()
        if "RUN_DIRECTORY" in results:
            self._run_directory = Path(results["RUN_DIRECTORY"])
        return results

    def postProcessAlgorithm(
        self, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> dict[str, Any]:
        if self._run_directory and self._run_directory.is_dir() and context.project():
            layer = open_results_layer(self._run_directory)
            context.temporaryLayerStore().addMapLayer(layer)
            details = QgsProcessingContext.LayerDetails(layer.name(), context.project(), "OUTPUT")
            details.forceName = True
            context.addLayerToLoadOnCompletion(layer.id(), details)
        return super().postProcessAlgorithm(context, feedback)


def _define_separate_outputs(steps: dict[str, Algorithm]) -> Iterator[Any]:
    for name, step_parameter in _SEPARATE_OUTPUTS.items():
        definition = steps[name.partition(":")[0]].parameterDefinition(step_parameter).clone()
        definition.setName(name)
        definition.setFlags(definition.flags() | _OPTIONAL)
        definition.setCreateByDefault(False)
        yield parameters.mark_advanced(definition)


class _Update:
    """One run. Every file is built in `scratch`, and then staged for its destination."""

    def __init__(self, run: AlgorithmRun, scratch: Path) -> None:
        self.run = run
        self.as_of = run.get_as_of()
        has_root = bool(run.get_destination("OUTPUT_DIRECTORY"))
        self.root = Path(run.get_file_output("OUTPUT_DIRECTORY")) if has_root else None
        self.log = StepLog(run, displays_info=not has_root)
        self.runner = StepRunner(run, scratch, _STEP_WEIGHTS, self.log)
        self.scratch = scratch
        self.files = scratch / "results"
        self.files.mkdir()
        self.dated = {"AS_OF": self.as_of.isoformat()}  # one date, even across midnight
        self.omissions: list[str] = []
        self.omitted_steps: list[str] = []  # the omissions that change the results
        self.previous = find_previous_run(self.root, self.as_of) if self.root else None

    def write_outputs(self) -> dict[str, Any]:
        for name in ("prioritise:spreadsheet", "schedule:calendar"):
            self.run.register_output_file(name, ".xlsx")
        if self.run.is_set("WORKS_BUDGET") and not (
            self.root and any(map(self.run.is_set, _WORKS_COSTS))
        ):
            raise BridgeRiskError(
                tr("WORKS_BUDGET needs OUTPUT_DIRECTORY, and UNIT_COST or REPLACEMENT_COST.")
            )
        if self.root:
            with translate_write_errors(self.root):
                self.root.mkdir(parents=True, exist_ok=True)
            self._log_inputs(self.root)
        self._add_site_data()
        self._add_inspections()
        self._classify_bridges()
        self._plan_visits()
        if self.root:
            self._compare_with_previous()
            self._forecast_risk()
            self._plan_works()
        facts = self._print_documents()
        return self._stage_directory(self.root, facts) if self.root and facts else {}

    def _log_inputs(self, root: Path) -> None:
        run = self.run
        lines = [
            tr("Results as of {date}, in {path}.", date=format_date(self.as_of), path=root),
            tr("Tables of inspections: {count}.", count=len(run.get_values("INSPECTIONS"))),
        ]
        if self.previous and not run.is_set("PREVIOUS"):
            lines.append(tr("Compared with: {name}.", name=self.previous.path.name))
        lines.append(tr("Warnings and a summary follow. The details go to {file}.", file=LOG_FILE))
        for line in lines:
            run.log_info(line)

    def _omit(self, part: str, reason: str) -> None:
        if reason:
            self.omissions.append(tr("Left out: {part}. {reason}", part=part, reason=reason))
            self.log.add_warning(self.omissions[-1])

    def _try_step(self, key: str, inputs: dict[str, Any], omits_on_any_error: bool = True) -> None:
        """Run the step `key`, or record its omission after an error or a missing package."""
        try:
            with translate_import_errors():
                self.runner.run_step(key, inputs)
        except BridgeRiskError as error:
            if not (self.root and (omits_on_any_error or isinstance(error.__cause__, ImportError))):
                raise
            self._omit(create_algorithm(key).displayName(), str(error))
            self.omitted_steps.append(self.omissions[-1])

    def _request_file(self, name: str, file: str, output: str = "") -> dict[str, str]:
        """Return the step parameter `name` set to `file`, unless no destination needs it."""
        if not self.run.get_destination(output):
            reason = get_import_error_message("jinja2") if file.endswith(".html") else ""
            if self.root:
                self._omit(file, reason)
            if reason or not self.root:
                return {}
        return {name: str(self.files / file)}

    def _get_table_path(self, table: str) -> str:
        return str(self.scratch / f"{table}.gpkg")

    def _export_bridges(self, key: str, name: str) -> None:
        source = format_layer_source(self.runner.get_layer_directory())
        self.runner.export_layer(name, source, self.runner.styles[key])

    def _add_site_data(self) -> None:
        """Run only the steps that have a map: each one copies the layer."""
        get_parameters = self.runner.get_parameters
        steps = {}
        if self.run.is_set("HAZARD") or get_hazard_map_path():
            steps["addpga"] = {**get_parameters("HAZARD"), "KEEP_EXISTING": True}
        if site_maps := get_parameters(*_SITE_MAPS):
            steps["addsite"] = site_maps
        if self.run.is_set("ROADS"):
            steps["detours"] = get_parameters("ROADS", "PLACES", "POPULATION")
        for key, inputs in steps.items():
            self._try_step(key, inputs, omits_on_any_error=False)

    def _add_inspections(self) -> None:
        runner = self.runner
        inputs = runner.get_parameters(
            "INSPECTIONS", "CODE", "COLUMNS", "MODEL", "TABLES", "ACTIONS"
        )
        outputs = {"PROBLEMS": self._get_table_path("problems")}
        if self.root:
            outputs["DEFECTS"] = self._get_table_path("defects")
        if "INSPECTIONS" in inputs or self.run.is_set("addinspections:report"):
            outputs |= self._request_file("REPORT", "inspections.html", "addinspections:report")
        runner.run_step("addinspections", {**inputs, **self.dated, **outputs})
        runner.export_layer("addinspections:problems", outputs["PROBLEMS"])
        runner.export_file("addinspections:report", self.files / "inspections.html")

    def _classify_bridges(self) -> None:
        model = self.runner.get_parameters("MODEL", "TABLES")
        self.runner.run_step("classify", {**model, "RISKS": ["seismic", "structural", _RISK.name]})
        self.runner.run_step("explain", {**model, **_PREFIX})
        self._export_bridges("explain", "explain:classified_bridges")

    def _plan_visits(self) -> None:
        runner = self.runner
        shared = {**runner.get_parameters("CODE", "INTERVALS"), **self.dated, **_PREFIX}
        if self.root or any(
            map(self.run.get_destination, ("schedule:next_inspections", "schedule:calendar"))
        ):
            calendar = self._request_file("CALENDAR", "calendar.xlsx", "schedule:calendar")
            runner.run_step("schedule", {**shared, **calendar})
            self._export_bridges("schedule", "schedule:next_inspections")
            runner.export_file("schedule:calendar", self.files / "calendar.xlsx")
        inputs = {"VISITS": list(VISIT_TYPES) if self.root else [FIRST]}
        inputs |= runner.get_parameters("VISITS", "BUDGET", *_PLAN_OPTIONS)
        workbook = self._request_file("PLAN", "visits.xlsx", "prioritise:spreadsheet")
        runner.run_step("prioritise", {**shared, **inputs, **workbook})
        self._export_bridges("prioritise", "prioritise:inspection_plan")
        runner.export_file("prioritise:spreadsheet", self.files / "visits.xlsx")

    def _compare_with_previous(self) -> None:
        inputs = {**self.runner.get_parameters("PREVIOUS", "CODE", "MODEL", "TABLES"), **_PREFIX}
        if "PREVIOUS" in inputs:
            self.previous = None
            self.runner.run_step("compare", inputs)
        elif self.previous:
            inputs["PREVIOUS"] = self.previous.layer_source
            self._try_step("compare", inputs)
            if "compare" in self.runner.steps:
                self._check_inspection_count(self.previous.path)

    def _check_inspection_count(self, previous_directory: Path) -> None:
        """Warn if the earlier run had more inspections, as when only the newest table is given."""
        earlier, current = map(
            count_inspections, (previous_directory, self.runner.get_layer_directory())
        )
        if current < earlier:
            message = tr(
                "The earlier results had {earlier} inspections, and these have {current}. Give "
                "all the tables so far in INSPECTIONS, or the classes lose their findings.",
                earlier=earlier,
                current=current,
            )
            self.log.add_warning(message)
            self.omissions.append(message)
            self.omitted_steps.append(message)

    def _forecast_risk(self) -> None:
        inputs = self.runner.get_parameters(
            "MODEL", "TABLES", "MAINTENANCE", YEARS="FORECAST_YEARS"
        )
        inputs |= {"RISK": _RISK.name, "TIMELINE": self._get_table_path("timeline"), **self.dated}
        inputs |= self._request_file("REPORT", "forecast.html")
        self._try_step("forecastrisk", inputs)

    def _plan_works(self) -> None:
        if not self.run.is_set("WORKS_BUDGET"):
            return
        names = (*_WORKS_COSTS, "DECK_WIDTH", "ACTIONS", "WEIGHT", "MODEL", "TABLES", "CODE")
        inputs = self.runner.get_parameters(*names, BUDGET="WORKS_BUDGET", YEARS="WORKS_YEARS")
        inputs |= self._request_file("PROGRAMME", "works.xlsx")
        inputs |= self._request_file("REPORT", "works.html")
        self.runner.run_step("planworks", {**inputs, "RISK": _RISK.name, **self.dated})

    def _print_documents(self) -> RunFacts | None:
        """Write the map and, for a results directory, the report. Return the report's facts."""
        run = self.run
        suffix = Path(run.get_destination("riskmap:risk_map")).suffix.lower()
        if suffix not in ("", ".pdf", ".png"):
            raise BridgeRiskError(tr("The name of the map must end in .pdf or .png."))
        has_separate_map = run.is_set("riskmap:risk_map")
        if not (self.root or has_separate_map):
            return None
        paths = [self.files / MAP_FILE] if self.root else []
        paths += [self.scratch / f"map{suffix or '.pdf'}"] if has_separate_map else []
        inputs = {**self.runner.get_parameters("AREAS", "TITLE", "LOGO"), **_PREFIX}
        with self.runner.open_step("riskmap", inputs) as step:
            bridges = open_results(step)
            facts = read_run_facts(bridges, self.as_of, self.runner.steps, has_separate_map)
            facts = replace(
                facts,
                has_visit_budget=run.is_set("BUDGET"),
                has_maintenance=run.get_enum("MAINTENANCE") != NO_MAINTENANCE,
                last_works_year=self.as_of.year + run.get_int("WORKS_YEARS") - 1,
                previous_date=self.previous.date if self.previous else None,
            )
            areas = read_areas(step, bridges) if facts.has_positions else None
            options = read_map_options(step, bridges)
            page = RiskPage(bridges, options, areas) if facts.has_positions else None
            if page:
                for path in paths:
                    page.export_page(str(path), step.get_int("DPI"))
            else:
                self._omit(MAP_FILE, tr("No bridge has a position."))
            if self.root:
                self._write_report(facts, options, page)
        if has_separate_map:
            self.runner.export_file("riskmap:risk_map", paths[-1])
        return facts

    def _write_report(self, facts: RunFacts, options: MapOptions, page: RiskPage | None) -> None:
        run = self.run
        model_note = (
            tr("Model: {name}.", name=options.page.model_name)
            if run.is_set("MODEL")
            else tr(
                "The estimates come from a model that learnt from US bridges and applies the "
                "tables of Italy's Guidelines. It has not been tested on inspected Italian bridges."
            )
        )
        write_council_pdf(
            self.files / REPORT_FILE,
            run.get_string("TITLE") or tr("The state of our bridges"),
            tr("Report for the council, as of {date}", date=format_date(self.as_of)),
            build_report_pages(facts, [model_note, *self.omitted_steps]),
            page,
            options.page.logo_path,
        )

    def _list_styles(self) -> dict[str, StyleFunction | None]:
        styles = self.runner.styles
        style_class = partial(style_risk, prefix=_RISK.prefix, title=_RISK.label)
        named_styles = {
            tr("Class"): style_class,
            tr("Probability of High"): partial(style_class, mode="p_h"),
            tr("Visits"): styles["prioritise"],
            tr("Due dates"): styles["schedule"],
            tr("Works"): styles.get("planworks"),
            tr("Changes"): styles.get("compare"),
            tr("Forecast"): styles.get("forecastrisk"),
        }
        return {name: style for name, style in named_styles.items() if style}

    def _build_geopackage(self, directory: Path) -> None:
        self.runner.move_layer(self.files, directory)
        path = str(self.files / BRIDGES_FILE)
        tables = [table for table in _TABLES if Path(self._get_table_path(table)).exists()]
        for table in tables:
            if not gdal.VectorTranslate(path, self._get_table_path(table), accessMode="update"):
                raise create_write_error(path, gdal.GetLastErrorMsg())
        save_styles(format_layer_source(self.files), self._list_styles(), is_list=False)
        for table in tables:
            save_styles(format_layer_source(self.files, table), {table: None}, is_list=True)

    def _stage_directory(self, root: Path, facts: RunFacts) -> dict[str, Any]:
        directory = select_run_directory(root, self.as_of)
        self._build_geopackage(directory)
        summary = [*format_summary(facts), *self.omissions]
        summary.append(
            tr("Warnings: {count}. See {file}.", count=len(self.log.warnings), file=LOG_FILE)
        )
        summary.append(tr("The results are in {path}.", path=directory))
        with stage_file(directory) as staged_path:
            log_text = "\n".join([*summary, *self.log.lines, "", *summary, ""])
            (self.files / LOG_FILE).write_text(log_text, encoding="utf-8")
            shutil.copytree(self.files, staged_path, copy_function=shutil.copyfile)
        for line in ("", tr("Summary"), *summary):
            self.run.log_info(line)
        files = {"REPORT": REPORT_FILE, "MAP": MAP_FILE}
        return {
            "OUTPUT_DIRECTORY": str(root),
            "RUN_DIRECTORY": str(directory),
            "OUTPUT": format_layer_source(directory),
            "SUMMARY": "\n".join(summary),
            **{
                name: str(directory / file)
                for name, file in files.items()
                if (self.files / file).exists()
            },
        }
