"""What a file's columns look like: a sample to judge it by, and a summary to remember."""

import math
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from statistics import fmean
from typing import Any

from failloud.contract import Contract
from failloud.gate.reading.columns import LOT
from failloud.gate.rows.checks import in_scope
from failloud.rules import Rule
from failloud.rules.duckdb_sql import TypedColumn
from failloud.rules.guards.base import Watch
from failloud.rules.table.usual import Usual

SAMPLE_SIZE = 20_000
RANKS = tuple(n / 20 for n in range(1, 20))
NULL_LABEL = "NULL"
_CATEGORIES = 50


@dataclass(frozen=True)
class Summary:
    """Stored in the gate's state, so a field here keeps its name and its meaning."""

    rows: int
    nulls: int | None = None
    total: float | None = None
    """With `nulls`, None for a column that no guard watched."""
    numbers: int = 0
    """How many values `quantiles`, `centre` and `tails` come from."""
    quantiles: Sequence[float] = ()
    """At each of RANKS."""
    centre: float | None = None
    """The mean logarithm of the values' sizes."""
    tails: Sequence[float] = (0, 0)
    """The shares of values a factor of 5 below and above the centre."""
    defaults: int | None = None
    shares: Mapping[str, float] | None = None
    """Of the commonest labels, in a sample."""
    deviation: float | None = None
    """The standard deviation of the logarithms. Format 1 lacks it, and the three counts below."""
    finite: int | None = None
    zeros: int | None = None
    negatives: int | None = None


@dataclass(frozen=True)
class Observed:
    """One column of the file at hand, within one `where`."""

    rows: int
    nulls: int | None = None
    total: float | None = None
    numbers: Sequence[float] = ()
    """A sample, in order."""
    defaults: int | None = None
    labels: Sequence[str] | None = None
    finite: int | None = None
    zeros: int | None = None
    negatives: int | None = None

    def quantile(self, rank: float) -> float:
        return quantile(self.numbers, rank)

    def below(self, number: float) -> int:
        return bisect_left(self.numbers, number)

    def above(self, number: float) -> int:
        return len(self.numbers) - bisect_right(self.numbers, number)

    @cached_property
    def sizes(self) -> list[float]:
        return [math.log(abs(number)) for number in self.numbers if number]

    @cached_property
    def summary(self) -> Summary:
        centre = fmean(self.sizes) if self.sizes else None
        variance = (
            fmean((size - centre) ** 2 for size in self.sizes) if centre is not None else None
        )
        labels = self.labels
        return Summary(
            self.rows,
            self.nulls,
            self.total,
            len(self.numbers),
            [self.quantile(rank) for rank in RANKS if self.numbers],
            centre,
            [len(self.beyond(centre or 0, sign, 5)) / (len(self.sizes) or 1) for sign in (-1, 1)],
            self.defaults,
            None
            if labels is None
            else {label: n / len(labels) for label, n in Counter(labels).most_common(_CATEGORIES)},
            None if variance is None else math.sqrt(variance),
            self.finite,
            self.zeros,
            self.negatives,
        )

    def beyond(self, centre: float, sign: int, factor: float) -> list[float]:
        """How far from the centre each value lies that is at least `factor` to one side of it."""
        least = math.log(factor)
        return [gap for size in self.sizes if (gap := sign * (size - centre)) >= least]


def quantile(ordered: Sequence[float], rank: float) -> float:
    index, part = divmod(rank * (len(ordered) - 1), 1)
    low, high = (ordered[min(int(index) + n, len(ordered) - 1)] for n in (0, 1))
    return low + (high - low) * part


def subject_of(rule: Rule) -> str:
    """The key of the rule's column in a profile."""
    name, where = "".join(rule.fields), rule.enforcement.where
    return f"{name} where {where}" if where else name


@dataclass
class Profiler:
    """Aggregates for the scan to take, and the reading of their results."""

    contract: Contract
    columns: Mapping[str, TypedColumn]
    watches: Sequence[Watch]
    ranges: Sequence[Usual]
    _measures: dict[str, dict[str, str]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        # Any column may be the one whose values turn up in a guarded one.
        for name, each in self.columns.items() if self.watches else ():
            if each.family in (None, "string", "integer", "decimal"):
                self._measures[name] = _basics(each, "true", with_totals=False)
        for rule in (*(watch.rule for watch in self.watches), *self.ranges):
            column = self.columns.get("".join(rule.fields))
            measures = self._measures.setdefault(subject_of(rule), {})
            measures |= _basics(column, in_scope(rule), with_totals=True)
        for watch in self.watches:
            scope, measures = in_scope(watch.rule), self._measures[subject_of(watch.rule)]
            column = self.columns.get("".join(watch.rule.fields))
            if column and watch.is_default:
                # A reader fills an empty field or an absent key from the default.
                is_default = f"({column.presence} is null or {watch.is_default(column)})"
                measures["defaults"] = f"count_if({scope} and {is_default})"
            if column and "category_shares" in watch.metrics:
                label = f"left({column.text}, 200)"
                label = f"md5({label})" if self.contract.hides_values(watch.rule) else label
                measures["labels"] = _sample(
                    f"if({scope}, coalesce({label}, '{NULL_LABEL}'), null)"
                )

    @property
    def measures(self) -> list[str]:
        return [sql for measures in self._measures.values() for sql in measures.values()]

    def read(self, results: Sequence[Any]) -> dict[str, Observed]:
        values = iter(results)
        return {
            subject: Observed(**{name: v for name in measures if (v := next(values)) is not None})
            for subject, measures in self._measures.items()
        }


def _basics(column: TypedColumn | None, scope: str, *, with_totals: bool) -> dict[str, str]:
    measures = {"rows": f"count(case when {scope} then 1 end)"}
    if not column:
        return measures
    number = f"{column.value}::double"
    is_finite = f"isfinite({number})" if column.may_be_nan else "true"
    counted = sampled = f"case when {scope} and {is_finite} then {number} end"
    if column.family not in ("integer", "decimal"):
        # A cast that fails is slow, so text must first look like a number.
        is_numeric = f"{scope} and {column.text} between '-' and ':'"
        sampled = f"case when {is_numeric} then try_cast({column.text} as double) end"
        counted = f"case when isfinite({sampled}) then {sampled} end"
    measures["numbers"] = f"list_sort(list_filter({_sample(sampled)}, lambda n: isfinite(n)))"
    if with_totals:
        measures["nulls"] = f"count_if({scope} and {column.presence} is null)"
        measures["total"] = f"coalesce(sum({counted}), 0)"
        for name, test in (("finite", "is not null"), ("zeros", "= 0"), ("negatives", "< 0")):
            measures[name] = f"count(case when {counted} {test} then 1 end)"
    return measures


def _sample(value: str) -> str:
    """All the values but NULL, or of more than SAMPLE_SIZE, that many at random."""
    return f"min_by({value}, {LOT}, {SAMPLE_SIZE})"
