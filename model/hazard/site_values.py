"""Values sampled from maps, merged with those that the inventory already has."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..common.messages import BridgeRiskError, tr
from ..mapping.headers import list_candidate_attributes
from ..schema.attributes import SOIL, VS30
from ..schema.display_labels import get_attribute_label
from ..schema.tokenization import convert_to_text
from .map_classes import is_other_soil_scale, is_same_map, is_seismic_soil_field

_MAX_LISTED_FIELDS = 60


def encode_flags(is_true: NDArray[np.bool_], is_known: NDArray[np.bool_]) -> NDArray[np.object_]:
    """Return "Yes" where `is_true`, else "No" where `is_known`, else None."""
    labels = np.array([None, "No", "Yes"], dtype=object)
    return labels[np.where(is_true, 2, is_known)]


class MapValueMerger:
    """Merges the values of the map `map_name` into `field`. The owner's values take precedence."""

    def __init__(self, field: str, map_name: str) -> None:
        self.field = field
        self.map_name = map_name
        self.owner_value_count = 0
        self.contradicted_count = 0
        self.retained: Counter[Any] = Counter()  # values of earlier maps that are not replaced

    def merge_values(
        self,
        map_values: Sequence[Any],
        existing_values: Sequence[Any],
        existing_sources: Sequence[Any],
        may_retain: NDArray[np.bool_] | None,
    ) -> tuple[list[Any], list[str | None]]:
        """Return the merged values and their sources, which quote them. None is a missing value.

        `may_retain` marks the rows in which the value of an earlier map may be retained.
        """
        values = list(map_values)
        distinct_values = set(values) - {None}
        labels = {value: f"{self.map_name} ({convert_to_text(value)})" for value in distinct_values}
        sources = list(map(labels.get, values))
        for row, (existing, source) in enumerate(zip(existing_values, existing_sources)):
            if existing is None:
                continue
            # A value that differs from the one quoted in its source was edited by the owner.
            suffix = f" ({convert_to_text(existing)})"
            source_text = convert_to_text(source)
            if not source_text.endswith(suffix):
                self.owner_value_count += 1
                self.contradicted_count += values[row] not in (None, existing)
                values[row] = existing
                sources[row] = None
            elif (
                may_retain is not None
                and may_retain[row]
                and self._should_retain(existing, values[row], source_text.removesuffix(suffix))
            ):
                self.retained[existing] += 1
                values[row] = existing
                sources[row] = source
        return values, sources

    def _should_retain(self, existing: Any, new: Any, earlier_map_name: str) -> bool:
        """Return whether `new` is missing, or would clear a hazard that another map found."""
        clears_hazard = (existing, new) == ("Yes", "No")
        return new is None or (clears_hazard and not is_same_map(earlier_map_name, self.map_name))

    def list_messages(self) -> list[str]:
        """List the log messages about the values that the map did not replace."""
        messages = []
        if self.retained:
            message = tr(
                "{field}: {count} bridges keep the value of an earlier map. To start again, "
                "delete that field.",
                field=self.field,
                count=self.retained.total(),
            )
            messages.append(message)
        if self.owner_value_count:
            message = tr(
                "{field}: {count} bridges keep your own value. For {differing} of them the map "
                "says otherwise.",
                field=get_attribute_label(self.field),
                count=self.owner_value_count,
                differing=self.contradicted_count,
            )
            messages.append(message)
        return messages


def format_coverage_notes(
    position_warnings: NDArray[np.object_],
    is_located: NDArray[np.bool_],
    map_columns: Sequence[tuple[str, Sequence[Any]]],
) -> NDArray[np.object_]:
    """Return each row's position warning, or the maps that do not cover it.

    `map_columns` holds each map's name and its values, with None for a row that it does not cover.
    """
    uncovered: dict[str, NDArray[np.bool_]] = {}
    for name, values in map_columns:
        is_none = np.array([value is None for value in values], dtype=bool)
        uncovered[name] = is_none | uncovered.get(name, False)
    notes = position_warnings.copy()
    is_missing = np.column_stack(list(uncovered.values())) & is_located[:, None]
    for pattern in np.unique(is_missing[is_missing.any(axis=1)], axis=0):
        names = ", ".join(name for name, is_uncovered in zip(uncovered, pattern) if is_uncovered)
        notes[(is_missing == pattern).all(axis=1)] = tr("not covered by {maps}", maps=names)
    return notes


def require_vs30(overview: NDArray[np.float64], map_name: str) -> None:
    """Raise unless the median of the positive cells of a raster's `overview` is a valid Vs30."""
    min_vs30, max_vs30 = VS30.limits
    values = overview[overview > 0]
    if not values.size or not min_vs30 <= np.median(values) <= max_vs30:
        message = tr(
            "SOIL_MAP ('{name}') does not hold Vs30 in m/s. For soil categories, give polygons.",
            name=map_name,
        )
        raise BridgeRiskError(message)


def select_soil_field(
    fields: Sequence[str],
    selected_field: str,
    map_name: str,
    read_categories: Callable[[str], tuple[Sequence[Any], NDArray[Any]]],
) -> str:
    """Return `selected_field`, else the only one of `fields` with seismic categories A to E.

    `read_categories` gives a field's distinct non-null cells, and their parsed soil masks.
    """
    names = [selected_field] if selected_field else fields
    header_matches = [
        name
        for name in names
        if SOIL.name in list_candidate_attributes(name) and not is_other_soil_scale(name)
    ]
    accepted = []
    rejected = []
    for name in header_matches or names:
        cells, masks = read_categories(name)
        if 2 * np.sum(~SOIL.is_unknown(masks)) <= len(cells):
            continue
        if is_other_soil_scale(name):
            rejected.append(name)
        elif selected_field or is_seismic_soil_field(name, map_name, cells):
            accepted.append(name)
    if rejected and not accepted:
        message = tr(
            "'{field}' is another classification of soils, such as the hydrologic groups. Its "
            "letters are not the seismic categories A to E. Give a seismic map as SOIL_MAP.",
            field=rejected[0],
        )
        raise BridgeRiskError(message)
    if len(accepted) != 1:
        message = tr(
            "No single field is clearly the seismic soil category, A to E. If the map has one, "
            "name it in SOIL_FIELD. The map has: {fields}.",
            fields=", ".join(fields[:_MAX_LISTED_FIELDS]),
        )
        raise BridgeRiskError(message)
    return accepted[0]
