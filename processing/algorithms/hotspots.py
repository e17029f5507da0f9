"""The `hotspots` algorithm: spatial clusters of high and low scores."""

from __future__ import annotations

from functools import partial
from typing import Any

from ...model.common.messages import tr, translatable, translatable_dict
from ...model.schema.field_registry import HOTSPOT_FIELDS, get_field_types
from ...model.spatial.getis_ord import COLD, HOT, compute_hotspots
from ..framework import parameters
from ..framework.algorithm_run import AlgorithmRun
from ..styles.decision_styles import style_hotspots
from .base import Algorithm
from .input_wiring import open_results
from .outputs import open_sink, take_rows


class Hotspots(Algorithm):
    key = "hotspots"
    group_id = "research"
    title = translatable("Find hotspots")
    keywords = "getis ord gi cluster hot spot"
    help_paragraphs = parameters.translatable_paragraphs(f"""
        Finds clusters of bridges whose scores are higher, or lower, than those of the layer as a
        whole.

        It computes Getis-Ord Gi* on cer_score, with distances on the ground in any CRS. cer_gi_z is
        the statistic, cer_gi_p its two-sided p-value, cer_gi_q that value corrected for testing
        every bridge (Benjamini-Hochberg), and cer_gi_n the size of the neighbourhood. cer_spot is
        hot, cold or neither.

        A cold spot is not safe: it is only below this layer's mean, and may hold an H bridge.
        Neighbours share their PGA and the model's errors, so read the result as a description of
        the map.

        {parameters.SCREENING_ONLY}
    """)
    numeric_outputs = translatable_dict(HOT="Bridges in hot spots", COLD="Bridges in cold spots")
    parameter_help = translatable_dict(
        NEIGHBOURS="Each bridge is tested together with this many of the nearest.",
        DISTANCE="If given, the neighbours are all the bridges within this distance.",
        FDR="The share of the spots found that may be due to chance.",
    )

    def define_parameters(self) -> list[Any]:
        return [
            parameters.define_classified_bridges(parameters.ANY_GEOMETRY),
            parameters.define_number("NEIGHBOURS", tr("Number of neighbours"), 20, 1, 1000),
            parameters.define_number("DISTANCE", tr("Or a distance (m)"), None, 0.0, 1e7),
            *parameters.mark_all_advanced(
                parameters.define_number("FDR", tr("False discovery rate"), 0.05, 0.0001, 0.5)
            ),
            parameters.define_prefix(),
            parameters.define_sink("OUTPUT", tr("Hotspots")),
        ]

    def run_algorithm(self, run: AlgorithmRun) -> dict[str, Any]:
        bridges = open_results(run)
        bridges.read(run.progress.create_subrange(0, 0.3), with_coordinates=True)
        message = translatable("Bridges without a class, not tested: {count}.")
        run.warn_if_any(bridges.unclassified_count, message)
        columns = compute_hotspots(
            bridges.degrees,
            bridges.estimates.score,
            run.get_int("NEIGHBOURS"),
            run.get_float("DISTANCE"),
            run.get_float("FDR"),
            run.progress.create_subrange(0.3, 0.5),
        )
        message = translatable(
            "Bridges with no neighbour within DISTANCE, which form no spot: {count}."
        )
        run.warn_if_any((columns["gi_n"] == 1).sum(), message)

        prefix = bridges.prefix
        fields = get_field_types(HOTSPOT_FIELDS, prefix)
        style = partial(style_hotspots, prefix=prefix)
        with open_sink(run, bridges.layer, fields, style=style) as sink:
            for batch in bridges.layer.iter_batches(run.progress.create_subrange(0.5, 1)):
                sink.write(batch, take_rows(columns, bridges.get_row_indices(batch), prefix))

        hot_count, cold_count = (int((columns["spot"] == spot).sum()) for spot in (HOT, COLD))
        message = tr(
            "Bridges in hot spots: {hot}. In cold spots: {cold}.", hot=hot_count, cold=cold_count
        )
        run.log_info(message)
        return {"HOT": hot_count, "COLD": cold_count}
