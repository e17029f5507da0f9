"""Input types that the Python API accepts, and its errors for the others."""

import numpy as np
import pytest

import bridge_risk.model as api
from bridge_risk.model.api import read_labelled_dataset

COLUMNS = {
    "max_span": [8.0, 32.0, 60.0] * 4,
    "deck_material": ["RC", "PRC", "Steel"] * 4,
    "pga": np.linspace(0.02, 0.3, 12).tolist(),
    "cer": ["L", "M", "H"] * 4,
}
RECORDS = [dict(zip(COLUMNS, row)) for row in zip(*COLUMNS.values())]
INDEXED = {name: dict(enumerate(cells, 100)) for name, cells in COLUMNS.items()}


def fit_estimator(data):
    pytest.importorskip("sklearn")
    return api.BridgeRiskClassifier("direct").fit(data, COLUMNS["cer"]).predict_proba(COLUMNS)


def train_model(data):
    pytest.importorskip("sklearn")
    return api.train(data, "cer", "direct")


FUNCTIONS = {
    "classify": lambda data: api.classify(data)["cer_score"],
    "encode": api.encode,
    "read_labelled": lambda data: read_labelled_dataset(data, "cer").examples.bridges.values[
        "max_span"
    ],
    "fit": fit_estimator,
}
RAISING_FUNCTIONS = {
    **FUNCTIONS,
    "train": train_model,
    "search": lambda data: api.search(data, "cer"),
    "evaluate": lambda data: api.evaluate(data, "cer"),
}
VALID_INPUTS = {
    "to_dict": lambda: INDEXED,
    "reordered to_dict": lambda: {**INDEXED, "pga": dict(reversed(INDEXED["pga"].items()))},
    "records": lambda: RECORDS,
    "record iterator": lambda: iter(RECORDS),
    "column iterators": lambda: {name: iter(cells) for name, cells in COLUMNS.items()},
    "structured array": lambda: np.rec.fromarrays(list(COLUMNS.values()), names=list(COLUMNS)),
}
INVALID_INPUTS = {
    "none": None,
    "number": 3,
    "path": "bridges.csv",
    "no records": [],
    "rows without headers": [[30, 0.1]],
    "array": np.ones((12, 3)),
    "one record": RECORDS[0],
    "to_dict by index": dict(enumerate(RECORDS)),
    "scalar": {**COLUMNS, "pga": 0.2},
    "0-d array": {**COLUMNS, "pga": np.array(0.2)},
    "text as long as a column": {**COLUMNS, "deck_material": "calcestruzzo"},
    "set": {**COLUMNS, "pga": set(COLUMNS["pga"])},
    "2-d array": {**COLUMNS, "pga": np.ones((12, 2))},
    "nested lists": {**COLUMNS, "pga": [[0.2]] * 12},
    "short column": {**COLUMNS, "pga": [0.2]},
}


@pytest.mark.parametrize("function", FUNCTIONS)
@pytest.mark.parametrize("form", VALID_INPUTS)
def test_api_with_another_form_of_table_equals_dict_of_lists(function, form):
    actual = FUNCTIONS[function](VALID_INPUTS[form]())
    np.testing.assert_array_equal(actual, FUNCTIONS[function](COLUMNS))


@pytest.mark.parametrize("function", RAISING_FUNCTIONS)
@pytest.mark.parametrize("form", INVALID_INPUTS)
def test_api_with_malformed_table_raises_bridge_risk_error(function, form):
    with pytest.raises(api.BridgeRiskError):
        RAISING_FUNCTIONS[function](INVALID_INPUTS[form])


@pytest.mark.parametrize("function", RAISING_FUNCTIONS)
def test_api_with_repeated_or_misaligned_column_names_it(function):
    frame = pytest.importorskip("pandas").DataFrame(COLUMNS)
    for data in (frame[[*COLUMNS, "pga"]], {**dict(frame.items()), "pga": frame["pga"][::-1]}):
        with pytest.raises(api.BridgeRiskError, match="'pga'"):
            RAISING_FUNCTIONS[function](data)


def test_read_labelled_with_bare_id_before_codice_identifies_bridges_by_codice():
    repeated = {name: cells * 2 for name, cells in COLUMNS.items()}
    columns = {"id": range(24), "codice": [*range(1, 13)] * 2, **repeated, "adt": range(1, 25)}
    assert len(read_labelled_dataset(columns, "cer").examples) == 12
    assert (
        len(read_labelled_dataset({**columns, "Ente": ["A"] * 12 + ["B"] * 12}, "cer").examples)
        == 24
    )


def test_api_with_malformed_argument_raises_bridge_risk_error():
    with pytest.raises(api.BridgeRiskError, match="`model`"):
        api.classify(COLUMNS, {})
    with pytest.raises(api.BridgeRiskError, match="neurons"):
        api.train(COLUMNS, "cer", settings={"nuerons": 3})
    with pytest.raises(api.BridgeRiskError, match="equal length.*columns: 1, "):
        api.evaluate({**COLUMNS, "codice": [1]}, "cer")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"mapping": {"max_span": "Luce"}}, "no field 'Luce'"),
        ({"mapping": {"span": "max_span"}}, "key 'span'"),
        ({"lookup": [("colour", "R", "red")]}, "LOOKUP.*'colour'"),
        ({"lookup": [("spans", "x", "1"), ("spans", "X", "2")]}, "LOOKUP.*two meanings for 'X'"),
    ],
)
def test_classify_invalid_mapping_or_lookup_names_the_entry(options, message):
    with pytest.raises(api.BridgeRiskError, match=message):
        api.classify({"max_span": [30], "pga": [0.2]}, **options)
