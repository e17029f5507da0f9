import pytest

from bridge_risk.model.schema.display_labels import format_probability


@pytest.mark.parametrize(
    ("probability", "expected"),
    [
        (0, "0%"),
        (1e-12, "0%"),
        (0.002, "<1%"),
        (0.007, "1%"),
        (0.37, "37%"),
        (0.999, "99%"),
        (1, "100%"),
    ],
)
def test_format_probability_uncertain_outcome_is_never_0_or_100(probability, expected):
    assert format_probability(probability) == expected
