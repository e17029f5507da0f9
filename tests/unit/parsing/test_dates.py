import random
from datetime import date, datetime, timedelta

import numpy as np
import pytest
from calendar_dates import add_calendar_months

from bridge_risk.model.parsing.dates import (
    DateStatus,
    add_months,
    find_inspection_date_columns,
    parse_date_column,
)

MAY_6 = date(2024, 5, 6)


@pytest.mark.parametrize(
    "cell",
    [
        *("06/05/2024", "6-5-24", "6.5.2024", " 06/05/2024 10:30", "6/5/2024 ore 9.15"),
        *("2024-05-06", "2024/5/6", "2024-05-06T23:10:00.000+02:00", "20240506", 20240506),
        *("6 maggio 2024", "06-mag-24", "May 6, 2024", "6th May 2024", 45418, 45418.4),
        *(MAY_6, datetime(2024, 5, 6, 23, 59)),
    ],
)
def test_parse_date_column_any_notation_returns_date(cell):
    assert parse_date_column([cell]).exact_days.tolist() == [MAY_6]


@pytest.mark.parametrize(
    "cell",
    [
        None,
        "",
        "n.d.",
        2024,
        "2024",
        "05/2024",
        "maggio 2024",
        "31/02/2024",
        0,
        "00/01/1900",
        "202456",
    ],
)
def test_parse_date_column_inexact_or_invalid_cell_returns_none(cell):
    assert parse_date_column([cell]).exact_days.tolist() == [None]


def parse_to_text(cells, header="", is_us=False):
    column = parse_date_column(cells, header, is_us=is_us, as_of=date(2027, 1, 8))
    return [
        str(earliest) if earliest == latest else f"{earliest}..{latest}"
        for earliest, latest in zip(column.earliest, column.latest)
    ]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["05/06/2024", "05/13/2024", "05/14/2024"], "2024-05-06"),
        (["06/05/2024", "05/16/2024"], "2024-05-06"),
        (["06/05/2024", "05/16/2024", "13/05/2024"], "2024-05-06"),
        (["05/16/2024", "13/05/2024", "14/05/2024"], "2024-01-01..2024-12-31"),
        (
            ["6/5/2024", "5/13/2024", "5/14/2024", "13/5/2024", "14/5/2024"],
            "2024-05-06..2024-06-05",
        ),
        (["3/4/2025 12:00:00 AM"], "2025-03-04..2025-04-03"),
        (["5/6/2025", "1/14/2025"], "2025-05-06..2025-06-05"),
        (["6/5/2025", "3/4/2025"], "2025-05-06"),
        (["25-05-06"], "2025-05-06"),
        (["25-05-06", "14/05/2025", "03/06/2025"], "2025-05-06"),
        (["25/05/06", "25/06/14", "24/11/03"], "2025-05-06"),
        (["25-05-06", "03-06-06", "14-07-06", "21-07-06"], "2006-05-25"),
        (["25-05-24"], "2024-05-25"),
        ([date(2025, 6, 5), "14/05/2025", date(2025, 9, 5), "19/05/2025"], "2025-05-06"),
        (["2025-06-05", "05/14/2025", "2025-09-05", "05/19/2025"], "2025-05-06"),
        (["2025-06-05", "14/05/2025"], "2025-05-06..2025-06-05"),
        (["2025-06-05", "14/05/2025", "2025-09-25", "19/05/2025"], "2025-06-05"),
        (["2025-06-05", "2025-06-06", "2025-06-07", "05/16/2025"], "2025-06-05"),
        (["2025-05-05T22:00:00.000Z"], "2025-05-06"),
        (["2024/12/31 23:00:00+00"], "2025-01-01"),
        (["2025-05-05T22:30:00Z"], "2025-05-06"),
        (["2025-01-05T22:30:00Z"], "2025-01-05"),
        (["2025-05-05 22:00:00", datetime(2024, 12, 31, 23), None], "2025-05-06"),
        (["2025-05-05 22:00:00", "2025-05-07 10:30:00"], "2025-05-05"),
        ([1746489600000], "2025-05-06"),
        ([1746482400000.0], "2025-05-06"),
        (["1746489600"], "2025-05-06"),
        (["19012025"], "2025-01-19"),
        (["06/05/2025 (nessun difetto)", "6 May 2025, 3:00 PM"], "2025-05-06"),
        (["06052025"], "2025-05-06"),
        (["martedì 6 maggio 2025"], "2025-05-06"),
        ([2025.0], "2025-01-01..2025-12-31"),
        (["2023/24"], "2023-01-01..2024-12-31"),
        *(([cell], "2024-02-01..2024-02-29") for cell in ("02/2024", "2024-02", "feb-24")),
        *(([cell], "2024-02-01..2024-02-29") for cell in ("febbraio 2024", "00/02/2024", "2.2024")),
    ],
)
def test_parse_date_column_uses_all_cells_for_first_range(cells, expected):
    assert parse_to_text(cells, "Data ispezione")[0] == expected


def test_parse_date_column_with_hints_reads_month_first():
    assert parse_to_text(["3/4/2025 12:00:00 AM"], is_us=True) == ["2025-03-04"]
    assert parse_to_text(["3/4/2025"], "Date (mm/dd/yyyy)") == ["2025-03-04"]
    assert parse_to_text(["3/4/2025", "13/4/2025", "14/4/2025"], is_us=True)[0] == "2025-04-03"
    assert "month first" in parse_date_column(["3/4/2025"], "Date", is_us=True).log_message


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ([None, "", " ", float("nan")], DateStatus.BLANK),
        ([0, "01/01/1900", "30/12/1899", date(1899, 12, 30), "0000-00-00"], DateStatus.PLACEHOLDER),
        (["00/00/00", "00/01/1900", "1970-01-01", "31/12/9999", "0:00:00"], DateStatus.PLACEHOLDER),
        (["da fare 2026", "prevista 05/2026", "mai", "n.d.", "-"], DateStatus.PLACEHOLDER),
        (["31/02/2024", "06/05/1025", "vedi scheda", "prima del 2020", 37], DateStatus.UNREADABLE),
    ],
)
def test_parse_date_column_without_dates_returns_status(cells, expected):
    column = parse_date_column(cells)
    assert column.status.tolist() == [expected] * len(cells)
    assert np.isnat(column.earliest).all()


@pytest.mark.parametrize("pattern", ["%d/%m/%Y", "%d/%m/%y", "%d-%m-%y", "%y-%m-%d"])
def test_parse_date_column_on_short_columns_covers_true_date(pattern):
    generator = random.Random(pattern)
    for _ in range(200):
        days = [date(2022, 1, 1) + timedelta(generator.randrange(1500)) for _ in range(6)]
        column = parse_date_column([d.strftime(pattern) for d in days], as_of=date(2027, 1, 8))
        expected = np.array(days, dtype="datetime64[D]")
        assert ((column.earliest <= expected) & (expected <= column.latest)).all(), days


@pytest.mark.parametrize("pattern", ["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%Y-%m-%d", "%d %b %Y"])
def test_parse_date_column_random_columns_round_trip(pattern):
    generator = random.Random(pattern)
    days = [date(1990, 1, 1) + timedelta(generator.randrange(13_000)) for _ in range(300)]
    assert parse_date_column([day.strftime(pattern) for day in days]).exact_days.tolist() == days


def test_add_months_random_dates_matches_calendar():
    generator = random.Random(0)
    days = [date(2023, 1, 1) + timedelta(n) for n in range(731)]
    months = [generator.randrange(40) for _ in days]
    actual = add_months(np.array(days, dtype="datetime64[D]"), np.array(months)).tolist()
    assert actual == list(map(add_calendar_months, days, months))


def test_find_inspection_date_columns_other_dates_are_excluded():
    others = ["Data prossima ispezione", "Data di costruzione", "Tipo ispezione", "insp_count"]
    for header in ("Data ispezione", "DATA_ISP", "Ultima ispezione", "InspectionDate", "insp_date"):
        assert find_inspection_date_columns([*others, "Data", header], allow_generic=True) == [
            header
        ]
    assert find_inspection_date_columns([*others, "Data (gg/mm/aaaa)"], True) == [
        "Data (gg/mm/aaaa)"
    ]
    assert find_inspection_date_columns([*others, "Data"], allow_generic=False) == []
