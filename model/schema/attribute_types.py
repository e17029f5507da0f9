"""The two attribute types, and their array representations.

A Quantity holds (2, n) intervals and a Choice (n,) bit masks of feasible categories, so exact
values, bands, alternatives and unknowns share one representation.
"""

from __future__ import annotations

import tomllib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

CENSUS = "census"
DESK = "desk"
INSPECTION = "inspection"
OWNER = "owner"
AUXILIARY = "auxiliary"  # read from the inventory, but an input of no class
CLASSES = ("L", "M-L", "M", "M-H", "H")
NO_YES = ("No", "Yes")
TICKS = ("x", "✓", "✔", "√", "☑", "☒")
VOCABULARY = tomllib.loads(
    (Path(__file__).parents[1] / "data" / "vocabulary.toml").read_text(encoding="utf-8")
)


@dataclass(frozen=True, eq=False)
class Attribute:
    """The declaration of a bridge attribute: its labels, vocabulary, units and limits."""

    name: str
    label: str = ""
    help: str = ""
    known_from: str = CENSUS
    headers: str = ""  # separated by |
    words: Mapping[str, str] = field(default_factory=dict)  # meaning -> phrases separated by |
    units: Mapping[str, float] = field(default_factory=dict)  # units separated by | -> factor
    limits: tuple[float, float] = (-1e300, 1e300)  # of valid values
    typical_range: tuple[float, float] = (-1e300, 1e300)  # disambiguates 1.250
    published: Mapping[str, object] = field(default_factory=dict)  # the published encoding
    vague_headers: str = ""  # ambiguous headers: the values must be compatible
    faint_headers: str = ""  # weak headers: the values alone must identify the attribute
    harmless_words: str = ""  # space-separated tokens that a header may add

    def create_unknown(self, row_count: int) -> NDArray[Any]:
        """Return the values of `row_count` bridges of which nothing is known."""
        raise NotImplementedError

    def is_unknown(self, values: NDArray[Any]) -> NDArray[np.bool_]:
        """Return an (n,) mask of the `values` that exclude nothing."""
        raise NotImplementedError

    def is_exact(self, values: NDArray[Any]) -> NDArray[np.bool_]:
        """Return an (n,) mask of the `values` that are a single number or category."""
        raise NotImplementedError

    def intersect_values(
        self, first: NDArray[Any], second: NDArray[Any]
    ) -> tuple[NDArray[Any], NDArray[np.bool_]]:
        """Return the intersection of `first` and `second`, and an (n,) mask of empty results."""
        raise NotImplementedError


@dataclass(frozen=True, eq=False)
class Quantity(Attribute):
    """A numeric attribute. Values are (2, n) lower and upper bounds; infinite if unknown."""

    unit: str = ""
    is_integer: bool = False
    knots: tuple[float, ...] = ()  # of the piecewise-linear encoding

    def create_unknown(self, row_count: int) -> NDArray[np.float64]:
        return np.full((2, row_count), [[-np.inf], [np.inf]])

    def is_unknown(self, values: NDArray[np.float64]) -> NDArray[np.bool_]:
        is_unknown: NDArray[np.bool_] = np.isinf(values[0])
        return is_unknown

    def is_exact(self, values: NDArray[np.float64]) -> NDArray[np.bool_]:
        is_exact: NDArray[np.bool_] = values[0] == values[1]
        return is_exact

    def intersect_values(
        self, first: NDArray[np.float64], second: NDArray[np.float64]
    ) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
        intersection = np.stack([np.maximum(first[0], second[0]), np.minimum(first[1], second[1])])
        return intersection, intersection[0] > intersection[1]


@dataclass(frozen=True, eq=False)
class Choice(Attribute):
    """A categorical attribute. Values are (n,) masks with one bit per category."""

    categories: tuple[str, ...] = ()
    related_attributes: tuple[str, ...] = ()  # whose phrases may occur in this one's cells
    allows_proper_names: bool = False  # as in "Fiume Tevere"
    ceilings: tuple[float, ...] = ()  # a number takes the last category whose ceiling covers it

    @cached_property
    def full_mask(self) -> int:
        return (1 << len(self.categories)) - 1

    @property
    def is_yes_no(self) -> bool:
        return self.categories == NO_YES

    def encode_mask(self, categories: Sequence[str]) -> int:
        return sum(1 << self.categories.index(category) for category in set(categories))

    def decode_mask(self, mask: int) -> list[str]:
        return [category for bit, category in enumerate(self.categories) if mask >> bit & 1]

    def get_category_indices(self, values: NDArray[np.integer]) -> NDArray[np.int64]:
        """Return the index of the last feasible category of each mask in `values`."""
        # The float64 exponent is a fast integer log2.
        return (values.astype(np.float64).view(np.int64) >> 52) - 1023

    def create_unknown(self, row_count: int) -> NDArray[np.int64]:
        return np.full(row_count, self.full_mask, dtype=np.int64)

    def is_unknown(self, values: NDArray[np.int64]) -> NDArray[np.bool_]:
        is_unknown: NDArray[np.bool_] = values == self.full_mask
        return is_unknown

    def is_exact(self, values: NDArray[np.int64]) -> NDArray[np.bool_]:
        is_exact: NDArray[np.bool_] = values & (values - 1) == 0
        return is_exact

    def intersect_values(
        self, first: NDArray[np.int64], second: NDArray[np.int64]
    ) -> tuple[NDArray[np.int64], NDArray[np.bool_]]:
        intersection = first & second
        return intersection, intersection == 0


def compute_band_indices(values: NDArray[np.number], edges: Sequence[str]) -> NDArray[np.intp]:
    """Return how many `edges`, such as "> 20" or ">= 0.05", each of `values` satisfies."""
    indices = np.zeros(values.shape, dtype=np.intp)
    for edge in edges:
        sign, number = edge.split()
        indices += {">": np.greater, ">=": np.greater_equal}[sign](values, float(number))
    return indices


def join_terms(terms: Iterable[str]) -> str:
    """Join `terms` with |, replacing each "@name" with that shared list."""
    return "|".join(
        join_terms(VOCABULARY["shared"][term[1:]]) if term.startswith("@") else term
        for term in terms
    )


BARE_ANSWERS = join_terms(["yes", "no", "@yes", "@no"])
