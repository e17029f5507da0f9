"""The `addpga` algorithm: peak ground acceleration from a hazard map."""

from __future__ import annotations

from typing import Any

import numpy as np
from qgis.core import QgsProcessingParameterCrs

from ...model.common.messages import BridgeRiskError, tr, translatable, translatable_dict
from ...model.mapping.headers import PGA_NOTE, list_candidate_attributes
from ...model.parsing.cell_formatting import get_exact_numbers
from ...model.schema.attributes import PGA
from ...model.schema.field_registry import PGA_FIELDS, get_field_types
from ..framework import parameters
from ..framework.algorithm_run import AlgorithmRun
from ..framework.layer import Layer
from ..framework.settings import get_hazard_map_path
from ..sampling.sites import log_reasons, read_sites
from ..sources.attribute_reader import AttributeReader, map_attributes
from ..sources.inputs import open_source
from .base import Algorithm
from .input_wiring import open_hazard, open_saved_hazard
from .outputs import copy_layer, open_sink


class AddPga(Algorithm):
    key = "addpga"
    group_id = "prepare"
    title = translatable("Add PGA")
    keywords = "hazard acceleration ag ntc mps04 pericolosità reticolo"
    help_paragraphs = parameters.translatable_paragraphs("""
        Gives each bridge its peak ground acceleration, in g, from a hazard map.

        A raster gives the value of the bridge's cell. A grid of points gives the mean of the four
        nodes around the bridge, weighted by inverse distance. Italy's national grid is read as the
        ministry or INGV publishes it, and gives the islands their constants.

        A bridge off the map gets no value, or the one that you give. A position in whole degrees,
        swapped, or shared with unrelated bridges gets none. pga_note says why.
    """)
    numeric_outputs = translatable_dict(
        WITH_PGA="Bridges with a PGA", WITHOUT_PGA="Bridges without a PGA"
    )
    parameter_help = translatable_dict(
        HAZARD="PGA on rock for 475 years: a raster, a grid of points, or a table of nodes with "
        "coordinates. Empty: the map saved in the Bridge Risk menu, which only fills gaps.",
        KEEP_EXISTING="Fill in only the bridges that have no PGA yet.",
        FALLBACK="In g. Empty: those bridges get no PGA.",
        HAZARD_FIELD="The grid's field, or the number of the raster's band. Empty: found by its "
        "header.",
        HAZARD_CRS="Empty: the layer's own. For a table, WGS 84 degrees, or ED50 for the "
        "ministry's grid.",
        OUTPUT="Every input feature, with pga and pga_note.",
    )

    def define_parameters(self) -> list[Any]:
        return [
            parameters.define_bridges(),
            parameters.define_map_layer("HAZARD", tr("Hazard map")),
            parameters.define_boolean(
                "KEEP_EXISTING", tr("Keep the PGA that bridges already have")
            ),
            *parameters.mark_all_advanced(
                parameters.define_pga_unit(),
                parameters.define_number(
                    "FALLBACK", tr("PGA for bridges off the map"), None, *PGA.limits
                ),
                parameters.define_string("HAZARD_FIELD", tr("Field or band with the PGA")),
                QgsProcessingParameterCrs(
                    "HAZARD_CRS", tr("Coordinate system of the hazard map"), optional=True
                ),
                parameters.define_setup_file(),
            ),
            parameters.define_sink("OUTPUT", tr("Bridges with PGA")),
        ]

    def run_algorithm(self, run: AlgorithmRun) -> dict[str, Any]:
        source = open_source(run.get_input())
        existing = None
        if run.get_bool("KEEP_EXISTING") or not run.is_set("HAZARD"):
            existing = map_attributes(source, only=["pga"], quiet=True)
        else:
            _log_replaced_fields(run, source)
        if existing is None or run.is_set("HAZARD"):
            hazard = open_hazard(run)
        elif _needs_saved_map(run, existing):
            hazard = open_saved_hazard(run)
        else:  # not an error, so that the map can be an optional input of a ready model
            copy_layer(run, source)
            run.log_info(tr("No hazard map is used, so the bridges keep the PGA that they have."))
            return {}

        sites = read_sites(source, hazard.centre, run.progress.create_subrange(0.05, 0.3))
        pga, notes = hazard.compute_pga(sites, run.progress.create_subrange(0.3, 0.5))
        if run.is_set("FALLBACK"):
            is_uncovered = np.isnan(pga) & sites.is_valid
            pga[is_uncovered] = run.get_float("FALLBACK")
            notes[is_uncovered] = tr("not covered by the hazard map: the value that you gave")

        run.setups.record_standard_fields({"pga": "pga"})
        superseded = PGA_FIELDS if PGA_NOTE in source.fields.names() else ()
        with open_sink(run, source, get_field_types(PGA_FIELDS), superseded=superseded) as sink:
            for batch in source.iter_batches(run.progress.create_subrange(0.5, 1)):
                rows = sites.order.get_batch_rows(batch)
                if existing is not None:
                    existing_pga = get_exact_numbers(existing.read_batch(batch).values["pga"])
                    pga[rows] = np.where(np.isnan(existing_pga), pga[rows], existing_pga)
                    notes[rows[np.isfinite(existing_pga)]] = tr("kept from the input")
                sink.write(batch, {"pga": pga[rows], PGA_NOTE: notes[rows]})

        pga_count = int(np.isfinite(pga).sum())
        run.log_info(tr("{count} bridges have a PGA.", count=pga_count))
        log_reasons(run, "PGA", notes)
        return {"WITH_PGA": pga_count, "WITHOUT_PGA": len(pga) - pga_count}


def _log_replaced_fields(run: AlgorithmRun, source: Layer) -> None:
    for name in source.fields.names():
        if "pga" in list_candidate_attributes(name):
            message = tr(
                "The new PGA takes the place of '{field}'. To fill only gaps, set KEEP_EXISTING.",
                field=name,
            )
            run.log_warning(message)


def _needs_saved_map(run: AlgorithmRun, existing: AttributeReader) -> bool:
    """Return whether the saved hazard map can supply a missing PGA. Raise if nothing gives any."""
    has_saved_map = bool(get_hazard_map_path())
    if not existing.value_sources and not has_saved_map:
        message = tr(
            "The bridges have no PGA field. Choose a hazard map in HAZARD, or once for all in the "
            "Bridge Risk menu."
        )
        raise BridgeRiskError(message)
    if not existing.value_sources:
        return True
    if not has_saved_map or not existing.layer.crs.isValid():
        return False
    batches = existing.iter_batches(run.progress.disable_reporting())
    return any(existing.read_batch(batch).is_unknown("pga").any() for batch in batches)
