"""The groups of bridges that an overview counts, and the search by code or name."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..common.arrays import factorise
from ..common.messages import tr
from ..planning.due_dates import NEVER
from ..schema.attribute_types import CLASSES
from ..schema.estimates import Estimates, parse_floats
from ..schema.result_fields import CONFLICT
from ..schema.tokenization import fold_text, make_lookup_key

Columns = Mapping[str, Sequence[Any]]


def list_overview_fields(prefixes: Sequence[str]) -> list[str]:
    """List the fields that `build_groups` reads, where a layer has them."""
    names = [f"{prefix}_{name}" for prefix in prefixes for name in ("year", "was", "audit")]
    return [*names, "due_date", "due_state", "wrk_year"]


def parse_stored_date(cell: Any) -> date | None:
    """Parse a cell of a generated date field, which is text in a CSV file."""
    try:
        return date.fromisoformat(str(cell)[:10].replace("/", "-"))
    except ValueError:
        return None


def _flag_equal(cells: Sequence[Any], code: str) -> NDArray[np.bool_]:
    return np.asarray(np.array(cells, dtype=object) == code, dtype=bool)


def build_groups(
    columns: Columns, estimates: Mapping[str, Estimates], today: date
) -> dict[str, NDArray[np.bool_]]:
    """Return the (n,) mask of each group that `columns` can give, by label.

    `estimates` is by prefix. Due dates are compared with `today`, not with the day of the results.
    """
    groups = {}
    if "due_date" in columns:
        cells, rows = factorise(columns["due_date"])
        is_past = [(parse_stored_date(cell) or today) < today for cell in cells]
        groups[tr("Inspection overdue")] = np.array(is_past, dtype=bool)[rows]
    if "due_state" in columns:
        groups[tr("Never inspected")] = _flag_equal(columns["due_state"], NEVER)
    for prefix in estimates:
        years = parse_floats(columns.get(f"{prefix}_year", ()))
        for year in np.unique(years[np.isfinite(years)]).tolist():
            label = tr("Visits planned for {year}", year=int(year))
            groups[label] = groups.get(label, False) | (years == year)
    if "wrk_year" in columns:
        groups[tr("Works planned")] = np.isfinite(parse_floats(columns["wrk_year"]))
    # One comparison only: that of the last results, which combine the earlier ones.
    for prefix in [prefix for prefix in estimates if f"{prefix}_was" in columns][-1:]:
        levels = {name: level for level, name in enumerate(CLASSES)}
        earlier = np.array([levels.get(cell, -1) for cell in columns[f"{prefix}_was"]], dtype=int)
        current = estimates[prefix].level
        is_compared = (earlier >= 0) & (current >= 0)
        groups[tr("Class higher than last time")] = is_compared & (current > earlier)
        groups[tr("Class lower than last time")] = is_compared & (current < earlier)
    audits = [columns[name] for prefix in estimates if (name := f"{prefix}_audit") in columns]
    if audits:
        conflicts = [_flag_equal(cells, CONFLICT) for cells in audits]
        groups[tr("Recorded class in conflict")] = np.any(conflicts, axis=0)
    return groups


def sort_by_risk(estimates: Estimates, mask: NDArray[np.bool_]) -> NDArray[np.intp]:
    """Return the rows in the (n,) `mask` by descending score. Rows without a class come last."""
    rows = np.flatnonzero(mask)
    return rows[np.argsort(-estimates.score[rows], kind="stable")]


class LabelIndex:
    """Searches the bridges' `labels`, ignoring case, accents and spaces."""

    def __init__(self, labels: Sequence[str]) -> None:
        self._texts = ["".join(fold_text(label).split()) for label in labels]

    def find_rows(self, query: str) -> list[int]:
        """Return the rows whose label contains every token of `query`, the closest first."""
        tokens = fold_text(make_lookup_key(query)).split()
        texts = self._texts
        rows = list(range(len(texts))) if tokens else []
        for token in tokens:
            rows = [row for row in rows if token in texts[row]]
        phrase = "".join(tokens)
        return sorted(
            rows, key=lambda row: (texts[row].partition("–")[0] != phrase, phrase not in texts[row])
        )
