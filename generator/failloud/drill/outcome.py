"""What a drill came to.

`failloud.drill.run.drill_project(project, dbt, selector, faults, dry_run) -> Drilled` gives it.
With no `faults`, it tries every kind.
"""

from dataclasses import dataclass
from typing import Literal, get_args

from failloud.core.errors import Place
from failloud.rules.relation import Relation
from failloud.rules.types import Family

FaultKind = Literal["new-value", "zeroed", "nulled", "scaled", "swapped", "duplicated", "missing"]
FAULT_KINDS: tuple[FaultKind, ...] = get_args(FaultKind)
Outcome = Literal["caught", "warned", "missed", "harmless", "not-tried"]


@dataclass(frozen=True)
class Drill:
    fault: FaultKind
    relation: Relation
    field: str | None
    outcome: Outcome
    """In a dry run, always `not-tried`."""
    place: Place
    """Where the project's YAML names the relation."""
    by: tuple[str, ...] = ()
    """The tests that would fail and the models that would raise, or else the tests that warn."""
    changes: tuple[str, ...] = ()
    """The models that would hold other rows. In a dry run, those that the fault can reach."""
    reason: str = ""
    """Why it was not tried."""
    exposures: tuple[str, ...] = ()
    """Those that read a model in `changes`."""
    family: Family | None = None
    """The field's."""
    other_field: str | None = None
    """The second of two swapped columns."""
    time: str | None = None
    """The column that dates the relation's rows. None if a tenth of them was damaged."""
    has_history: bool = False
    """Enough rows arrive on enough days for a guard to judge them."""
    has_nulls: bool = False
    """In a sample of the field's healthy values."""


@dataclass(frozen=True)
class AlreadyFailing:
    """A test that fails or cannot run on the healthy data, and so catches nothing."""

    name: str
    place: Place
    reason: str


@dataclass(frozen=True)
class LeftOut:
    relation: Relation
    place: Place
    reason: str


@dataclass(frozen=True)
class Drilled:
    drills: tuple[Drill, ...]
    already_failing: tuple[AlreadyFailing, ...] = ()
    left_out: tuple[LeftOut, ...] = ()
    queries: int = 0
    """How many were run to judge the faults or, in a dry run, would be if none raised."""
