import random
from datetime import date, timedelta

import numpy as np
import pytest

from bridge_risk.model.common.messages import BridgeRiskError
from bridge_risk.model.inspections.current_values import (
    RowHistory,
    find_date_columns,
    get_value_dates,
)
from bridge_risk.model.inspections.observations import (
    CENSUS,
    EDIT,
    INSPECTION,
    Observations,
    resolve_observations,
)
from bridge_risk.model.inspections.records import format_observations, parse_observations
from bridge_risk.model.mapping.batch_reader import BatchParser
from bridge_risk.model.schema.attribute_types import CLASSES
from bridge_risk.model.schema.attributes import ATTRIBUTES, DEFECT_LEVEL
from bridge_risk.model.schema.bridge_batch import BridgeBatch


def build_observations(items):
    rows, values, earliest, latest, sources = zip(*items)
    days = (np.array(bounds, dtype="datetime64[D]") for bounds in (earliest, latest))
    return Observations(np.array(rows), np.array(values, dtype=object), *days, np.array(sources))


def sample_items(generator, row_count):
    items = []
    for _ in range(4 * row_count):
        earliest = date(2020, 1, 1) + timedelta(generator.randrange(8))
        latest = earliest + timedelta(generator.choice([0, 0, 1, 5]))
        source = generator.choice([CENSUS, INSPECTION, EDIT])
        items.append(
            (generator.randrange(row_count), generator.choice(CLASSES), earliest, latest, source)
        )
    return items


@pytest.mark.parametrize("seed", range(5))
def test_resolve_observations_random_ranges_selects_worst_not_certainly_superseded(seed):
    generator = random.Random(seed)
    items = sample_items(generator, 40)
    expected = []
    for row in range(40):
        row_items = [item for item in items if item[0] == row]
        values = [a[1] for a in row_items if not any(b[2] > a[3] for b in row_items)]
        expected.append(max(values, key=CLASSES.index, default=None))
    for permutation in (items, generator.sample(items * 2, 2 * len(items))):
        current, _ = resolve_observations("defect_level", build_observations(permutation), 40)
        assert current.scatter_values(40).tolist() == expected


def test_format_observations_round_trip_preserves_distinct_observations():
    items = sample_items(random.Random(1), 30)
    cells = format_observations({"defect_level": build_observations(items * 2)}, 30)
    parsed = parse_observations(cells)["defect_level"]
    columns = (parsed.row, parsed.value, parsed.earliest, parsed.latest, parsed.source)
    assert sorted(zip(*(column.tolist() for column in columns))) == sorted(set(items))


@pytest.mark.parametrize("text", ["census", "census 2025-13-01 irregular=No", "x irregular=No"])
def test_parse_observations_malformed_entry_raises(text):
    with pytest.raises(BridgeRiskError, match="insp_other"):
        parse_observations([text])


def test_get_value_dates_each_source_gives_its_range():
    log = "2023-04-05 defect_level=L; 2024-06-07 irregular=No"
    cases = [
        ("M", None, None, None, "0001-01-01", "0001-01-01"),
        ("M", "05/2025", None, None, "2025-05-01", "2025-05-31"),
        ("M", "01/09/2052", None, None, "0001-01-01", "9999-12-31"),
        ("L", "01/09/2025", log, None, "2023-04-05", "2023-04-05"),
        ("H", None, log, None, "2024-06-08", "9999-12-31"),
        (
            "H",
            "2025",
            log,
            "census 2025-01-01/2025-12-31 defect_level=H",
            "2025-01-01",
            "2025-12-31",
        ),
    ]
    levels, census_dates, logs, others, earliest, latest = zip(*cases)
    columns = {"insp_log": logs, "insp_other": others, "Ultima ispezione": census_dates}
    assert find_date_columns([*columns, "insp_date", "Nome"]) == list(columns)
    masks = np.array([DEFECT_LEVEL.encode_mask([level]) for level in levels])
    bridges = BridgeBatch(
        ATTRIBUTES, {"defect_level": masks}, BatchParser({}).read({}, len(cases)).notes
    )
    dates = get_value_dates(RowHistory(columns, len(cases)), bridges, ["defect_level"])[
        "defect_level"
    ]
    assert dates.earliest.astype(str).tolist() == list(earliest)
    assert dates.latest.astype(str).tolist() == list(latest)
