"""`tr` formats numbers, and only numbers, with the locale's decimal mark."""

import numpy as np

from bridge_risk.model.common import messages


def test_tr_with_decimal_comma_localises_only_numbers(monkeypatch):
    monkeypatch.setattr(messages, "_decimal_mark", ",")
    template = "{span:.{digits}f} m, {count:.1f}, {share:.1%}, {file}, {ratio}."
    values = {"span": np.float32(2.5), "digits": 2, "count": 3, "share": 0.125, "ratio": 0.5}
    assert messages.tr(template, file="a.{b}", **values) == "2,50 m, 3,0, 12,5%, a.{b}, 0,5."
