"""A first look at a relation: its columns, a sample's counts, and when its rows arrive."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import islice, pairwise
from statistics import median
from typing import Any

from failloud.learn import names
from failloud.learn.privacy import PHONE_AS_INTEGER, SHAPES, looks_personal
from failloud.rules.types import Family

SURVEY_LIMITS = {"sample": 10_000, "most_times": 6, "phone": PHONE_AS_INTEGER}
_LEAST_ROWS_A_LOAD = 10
_LEAST_LOADS = {"day": 14, "week": 8, "month": 3}
_MOST_LAG = 3
_LATER = -2


@dataclass(frozen=True)
class SampledColumn:
    name: str
    quoted: str
    family: Family
    filled: int
    distinct: int
    is_personal: bool

    @property
    def is_number(self) -> bool:
        return self.family in ("integer", "decimal")


@dataclass(frozen=True)
class Arrivals:
    """The rows of each day, by one column."""

    column: SampledColumn
    last_day: date
    """The last complete day, whose age is 0."""
    by_age: Mapping[int, int]
    has_older: bool
    has_later: bool
    has_undated: bool

    @property
    def ages(self) -> list[int]:
        return sorted(age for age in self.by_age if age >= 0)

    @property
    def gaps(self) -> list[int]:
        return [older - newer for newer, older in pairwise(self.ages)] or [1]

    @property
    def per(self) -> str:
        gap = median(self.gaps)
        return "month" if gap > 20 else "week" if gap > 4 else "day"

    @property
    def rows_a_load(self) -> int:
        return round(median([self.by_age[age] for age in self.ages] or [0]))

    @property
    def lag(self) -> int:
        """The newest days that are empty, where no gap before was as long."""
        return self.ages[0] if self.ages[0] >= max(self.gaps) else 0

    @property
    def obstacle(self) -> str:
        """Why its days cannot be judged."""
        name = self.column.name
        if not self.ages or self.lag > _MOST_LAG:
            return f"no rows have arrived lately, by {name}"
        if len(self.ages) < _LEAST_LOADS[self.per]:
            return f"too few days have rows, by {name}"
        if self.rows_a_load < _LEAST_ROWS_A_LOAD:
            return f"a day brings under {_LEAST_ROWS_A_LOAD} rows, by {name}"
        return ""


@dataclass(frozen=True)
class Survey:
    columns: Sequence[SampledColumn]
    sampled: int
    arrivals: Arrivals | None
    """By the likeliest time column, even if its days cannot be judged."""
    skipped: Sequence[str]
    """The names of the columns that no rule is learnt for."""

    @property
    def dated(self) -> Arrivals | None:
        return self.arrivals if self.arrivals and not self.arrivals.obstacle else None


def read_survey(
    answer: Mapping[str, Any], days: int, declared: Collection[str], personal: Collection[str]
) -> Survey:
    """`declared` has the columns said to be times, and `personal` those marked, in lower case."""
    counts, last_day = map(int, answer["sample"]), date.fromisoformat(answer["last_day"])
    sampled = next(counts)
    columns = [_column(each, counts, personal) for each in answer["columns"]]
    ranked = []
    for column in columns:
        rows = {age and int(age): int(n) for name, age, n in answer["days"] if name == column.name}
        by_age = {age: n for age, n in rows.items() if age not in (None, days, _LATER)}
        found = Arrivals(column, last_day, by_age, days in rows, _LATER in rows, None in rows)
        rank = -1 if column.name.lower() in declared else names.time_rank(column.name)
        if rows and rank is not None and (rank < 0 or not found.has_undated):
            ranked.append(((bool(found.obstacle), found.has_later, rank), found))
    arrivals = min(ranked, key=lambda pair: pair[0])[1] if ranked else None
    surveyed = {column.name for column in columns}
    return Survey(columns, sampled, arrivals, [n for n in answer["names"] if n not in surveyed])


def _column(
    listed: Mapping[str, Any], counts: Iterator[int], personal: Collection[str]
) -> SampledColumn:
    name, family = listed["name"], listed["family"]
    filled, distinct = islice(counts, 2)
    looks_so = False
    if family == "string":
        looks_so = looks_personal(name, [n / (filled or 1) for n in islice(counts, len(SHAPES))])
    elif family == "integer":
        has_shape = next(counts) > filled * PHONE_AS_INTEGER.personal_above
        looks_so = has_shape and not names.is_quantity(name)
    is_personal = (
        name.lower() in personal
        or (family != "boolean" and names.is_personal(name, family == "string"))
        or looks_so
    )
    return SampledColumn(name, listed["quoted"], family, filled, distinct, is_personal)
