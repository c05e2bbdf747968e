"""The aggregates that a survey makes worth taking over all the rows, and what they came to."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations, permutations
from typing import Any

from failloud.core.errors import Place
from failloud.learn import names
from failloud.learn.privacy import looks_personal, most_shares
from failloud.learn.survey import SampledColumn, Survey

PROFILE_LIMITS = {"most_values": 25, "longest_value": 40}
MOST_CATEGORIES = 100
_MOST_ORDERED = 8

Measure = tuple[str, ...]
"""One of the macro's kinds of aggregate, and then its columns, quoted."""


@dataclass(frozen=True)
class SeenValue:
    text: str
    rows: int
    first_age: int


@dataclass
class Category:
    size: int
    is_personal: bool
    values: list[SeenValue] = field(default_factory=list)
    """Empty if the warehouse withheld them."""


@dataclass(frozen=True)
class Profile:
    measures: Mapping[Measure, float | None]
    categories: Mapping[str, Category]

    def count(self, kind: str, *columns: SampledColumn) -> int:
        return int(self.measures.get((kind, *(column.quoted for column in columns))) or 0)


@dataclass(frozen=True)
class Questions:
    survey: Survey
    table: str
    tested: Mapping[str, set[Place]]
    """Where a mapping, filter or pivot compares each column with named values."""

    def readers(self, column: SampledColumn) -> list[str]:
        return sorted({place.path for place in self.tested.get(column.name.lower(), ())})

    @property
    def categories(self) -> list[SampledColumn]:
        return [c for c in self.survey.columns if self.has_few_values(c) and not c.is_personal]

    def is_watchable(self, column: SampledColumn) -> bool:
        """Text whose shares can be followed. That needs no value to leave the warehouse."""
        is_text = column.family == "string" and not names.is_calendar(column.name)
        return is_text and self.has_few_values(column)

    def has_few_values(self, column: SampledColumn) -> bool:
        is_coded = names.is_category(column.name) and names.is_label(column.name)
        is_named, arrivals = bool(self.readers(column)), self.survey.arrivals
        return (
            (column.family == "string" or (column.family == "integer" and is_coded))
            and not (arrivals and column is arrivals.column)
            and (is_named or not names.is_identifier(column.name))
            and column.distinct <= min(MOST_CATEGORIES, column.filled / 2)
        )

    def is_measure(self, column: SampledColumn) -> bool:
        """A number whose size means something."""
        is_serial = column.family == "integer" and column.distinct == column.filled > 200
        is_serial = is_serial and not names.is_quantity(column.name)
        return column.is_number and not (names.is_label(column.name) or is_serial)

    @property
    def keys(self) -> list[tuple[SampledColumn, ...]]:
        """Those that the sample does not rule out, the likeliest first."""
        columns, rows = self.survey.columns, self.survey.sampled
        whole = [c for c in columns if c.filled == rows and c.family in ("integer", "string")]
        ids = [column for column in whole if names.is_identifier(column.name)]
        ids.sort(key=lambda column: names.key_rank(column.name, self.table))
        if single := next((column for column in ids if column.distinct == rows), None):
            return [(single,)]
        parts = ids + [c for c in whole if names.words(c.name)[-1] in ("line", "seq", "version")]
        pairs = combinations(dict.fromkeys(parts[:2] + parts[-1:]), 2)
        # Rows that fell on the pairs at random would have met ten times.
        return [(a, b) for a, b in pairs if rows <= a.distinct * b.distinct < rows**2 / 20]

    @property
    def orderings(self) -> list[tuple[SampledColumn, SampledColumn]]:
        columns = self.survey.columns
        times = [c for c in columns if c.family in ("date", "timestamp")][:_MOST_ORDERED]
        numbers = permutations((column for column in columns if column.is_number), 2)
        ranges = [(a, b) for a, b in numbers if names.bound_a_range(a.name, b.name)]
        return [(a, b) for a, b in permutations(times, 2) if a.family == b.family] + ranges

    def _measures(self) -> list[Measure]:
        found: list[Measure] = [("rows",)]
        for column in self.survey.columns:
            found += ((kind, column.quoted) for kind in self._kinds(column))
        found += (("distinct", *(column.quoted for column in key)) for key in self.keys)
        for a, b in self.orderings:
            found += [("before", a.quoted, b.quoted), ("before", b.quoted, a.quoted)]
        return list(dict.fromkeys(found))

    def _kinds(self, column: SampledColumn) -> Iterator[str]:
        yield "filled"
        if not self.is_measure(column):
            return
        yield "negative"
        if column.family == "decimal":
            yield "fraction"
        if not self.survey.dated and not column.is_personal:
            yield from ("zero", "median")
        if names.unit_of(column.name) == "percent":
            yield from ("over_one", "over_hundred")

    def request(self) -> dict[str, Any]:
        categories = [
            {"quoted": c.quoted, "most_shares": most_shares(c.name, bool(self.readers(c)))}
            for c in self.categories
        ]
        return {"measures": self._measures(), "categories": categories}

    def answered(self, answer: Mapping[str, Sequence[Any]]) -> Profile:
        results = (text and float(text) for text in answer["measures"])
        asked, categories = self.categories, dict[str, Category]()
        for place, text, rows, first_age, size, *shares in answer["values"]:
            name = asked[int(place)].name
            is_personal = looks_personal(name, list(map(float, shares)))
            category = categories.setdefault(name, Category(int(size), is_personal))
            if text is not None:
                category.values.append(SeenValue(text, int(rows), int(first_age or 0)))
        return Profile(dict(zip(self._measures(), results, strict=True)), categories)
