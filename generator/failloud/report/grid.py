"""A drill's outcomes for one relation, as a page draws them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Cell:
    outcome: str
    detail: str
    """The tests that catch the fault, the models that it changes, or why it was not tried."""


@dataclass(frozen=True)
class Grid:
    relation: str
    faults: Sequence[str]
    cells: Mapping[str | None, Mapping[str, Cell]]
    """By field and fault. Faults of whole rows are under None."""
