"""The faults that fit a relation, each as SQL over its healthy rows."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from failloud.drill.outcome import FaultKind
from failloud.learn import names
from failloud.learn.profile import MOST_CATEGORIES, Questions
from failloud.learn.survey import SampledColumn, Survey, read_survey
from failloud.rules.types import Family

DAYS = 20_000
"""How far back to look for the last day that has rows."""
_NEW_TEXT = "'zz_never_seen'"
_CLOSED_TYPES = ("enum", "uuid")


@dataclass(frozen=True)
class Column:
    name: str
    quoted: str
    type: str
    family: Family | None


@dataclass(frozen=True)
class Fault:
    kind: FaultKind
    columns: tuple[Column, ...] = ()
    values: tuple[str, ...] = ()
    """What the newest rows hold in those columns."""


@dataclass(frozen=True)
class Dating:
    """What the project says of a relation's days."""

    times: Sequence[str]
    """The columns that date a row, in lower case."""
    zone: str
    lag: int


@dataclass(frozen=True)
class Subject:
    """A relation to drill."""

    columns: Sequence[Column]
    faults: Sequence[Fault]
    time: str | None
    newest: str
    """A condition for the rows to damage."""
    visible: str | None
    """A condition that hides the rows after `--as-of`."""
    survey: Survey

    def healthy(self, query: str) -> str:
        return f"select * from ({query}) as checked where {self.visible}" if self.visible else query

    def damaged(self, query: str, fault: Fault) -> str:
        flag = f"case when {self.newest} then 1 else 0 end as failloud_newest"
        rows = f"(select checked.*, {flag} from ({self.healthy(query)}) as checked) as marked"
        cells = {column: column.quoted for column in self.columns}
        for column, value in zip(fault.columns, fault.values, strict=True):
            name = column.quoted
            cells[column] = f"case when failloud_newest = 1 then {value} else {name} end as {name}"
        select = f"select {', '.join(cells.values())} from {rows}"
        if fault.kind == "duplicated":
            return f"{select} union all {select} where failloud_newest = 1"
        return f"{select} where failloud_newest = 0" if fault.kind == "missing" else select


def read_subject(
    answer: Mapping[str, Any], table: str, dating: Dating, hides_later: bool
) -> Subject | None:
    """From the package's survey. None if there is nothing to damage."""
    survey = read_survey(answer, DAYS, dating.times, ())
    if not survey.sampled or not survey.columns:
        return None
    columns = [Column(**each) for each in answer["all_columns"]]
    faults = list(_faults(columns, Questions(survey, table, {})))
    arrivals = survey.arrivals
    complete = [age for age in arrivals.ages if age >= dating.lag] if arrivals else []
    if not arrivals or not complete:
        # The column with the most values is likely a key, whose highest values are the newest.
        ranked = sorted(survey.columns, key=lambda column: -column.distinct)
        order = ", ".join(f"checked.{column.quoted} desc" for column in ranked)
        return Subject(
            columns, faults, None, f"ntile(10) over (order by {order}) = 1", None, survey
        )
    age = answer["ages"][arrivals.column.name]
    visible = f"coalesce({age}, 0) >= 0" if hides_later else None
    return Subject(columns, faults, arrivals.column.name, f"{age} = {complete[0]}", visible, survey)


def _faults(columns: Sequence[Column], questions: Questions) -> Iterator[Fault]:
    sampled = {column.name: column for column in questions.survey.columns}
    for column in columns:
        seen, name, type = sampled.get(column.name), column.quoted, column.type
        if seen and _is_category(seen, questions) and not type.lower().startswith(_CLOSED_TYPES):
            new = f"max({name}) over () + 1" if seen.is_number else _NEW_TEXT
            yield Fault("new-value", (column,), (f"cast({new} as {type})",))
        if seen and questions.is_measure(seen):
            smaller = f"round({name} / 100.0)" if seen.family == "integer" else f"{name} / 100.0"
            yield Fault("zeroed", (column,), (f"cast(0 as {type})",))
            yield Fault("scaled", (column,), (f"cast({smaller} as {type})",))
        yield Fault("nulled", (column,), ("null",))
    for first, second in pairwise(columns):
        if first.family not in (None, "nested") and first.type == second.type:
            yield Fault("swapped", (first, second), (second.quoted, first.quoted))
    yield from (Fault("duplicated"), Fault("missing"))


def _is_category(column: SampledColumn, questions: Questions) -> bool:
    """In a small table no value need repeat, and so the name counts too."""
    is_named_so = column.family == "string" and names.is_category(column.name)
    return questions.has_few_values(column) or (is_named_so and column.distinct <= MOST_CATEGORIES)
