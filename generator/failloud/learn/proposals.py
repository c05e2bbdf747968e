"""The rules that a profile supports, as a contract would write them."""

import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from failloud.core.words import count, series
from failloud.init.layout import Bare
from failloud.learn import names
from failloud.learn.profile import MOST_CATEGORIES, Category, Profile, Questions
from failloud.learn.survey import Arrivals, SampledColumn

LEAST_ROWS = 30
"""With fewer, one row in ten could break a rule that no row seen does."""
_LEAST_ROWS_OF_SHAPE = 100
_ROWS_A_VALUE = 10
_PLAIN_NAME = re.compile(r"[a-z]+(_[a-z0-9]+)+")
# In days. Outside these, `freshness` would mean another period.
_FRESHNESS = {"day": (2, 6), "week": (8, 27), "month": (32, 62)}


@dataclass
class Proposal:
    """For one field, or for the relation as a whole."""

    keys: dict[str, Any] = field(default_factory=dict)
    evidence: list[str] = field(default_factory=list)

    def constrain(self, key: str, value: object, evidence: str) -> None:
        self.keys.setdefault("constraints", {})[key] = value
        self.evidence.append(evidence)


@dataclass(frozen=True)
class Proposals:
    whole: Proposal
    fields: dict[str, Proposal]

    def __bool__(self) -> bool:
        return bool(self.whole.keys or self.fields)


@dataclass(frozen=True)
class Proposer:
    questions: Questions
    profile: Profile

    @property
    def rows(self) -> int:
        return self.profile.count("rows")

    @property
    def dated(self) -> Arrivals | None:
        return self.questions.survey.dated

    def proposals(self) -> Proposals:
        keys = (k for k in self.questions.keys if self.profile.count("distinct", *k) == self.rows)
        key = next(keys, ()) if self.rows >= LEAST_ROWS else ()
        whole = _of_days(self.dated) if self.dated else self._of_size()
        if len(key) > 1:
            whole.keys["unique"] = [column.name for column in key]
        if checks := list(self._orderings()):
            whole.keys["checks"] = checks
        columns = self.questions.survey.columns
        return Proposals(whole, {c.name: self._of_field(c, key == (c,)) for c in columns})

    def _of_size(self) -> Proposal:
        least = int(_rounded(self.rows / 2, math.floor)) if self.rows >= LEAST_ROWS else 1
        return Proposal({"row_count": {"at_least": least}} if self.rows else {})

    def _orderings(self) -> Iterator[dict[str, str]]:
        """Without those that follow from two others."""
        ordered = [
            (a, b)
            for a, b in self.questions.orderings
            if self.profile.count("before", a, b) >= LEAST_ROWS
            and not self.profile.count("before", b, a)
        ]
        whole = [c for c in self.questions.survey.columns if self._filled(c) == self.rows]
        for a, b in ordered:
            if not any((a, between) in ordered and (between, b) in ordered for between in whole):
                yield {"holds": f"{_in_sql(b)} >= {_in_sql(a)}"}

    def _filled(self, column: SampledColumn) -> int:
        return self.profile.count("filled", column)

    def _of_field(self, column: SampledColumn, is_key: bool) -> Proposal:
        filled, category = self._filled(column), self.profile.categories.get(column.name)
        found = Proposal({"type": column.family})
        if column.is_personal or (category and category.is_personal):
            found.keys["pii"] = True
            found.evidence.append("may be personal")
        if filled == self.rows >= LEAST_ROWS:
            found.keys["required"] = True
            found.evidence.append("never NULL")
        elif filled < self.rows:
            share = 1 - filled / self.rows
            found.evidence.append("under 1% NULL" if share < 0.01 else f"{share:.0%} NULL")
        if is_key:
            found.keys["unique"] = True
            found.evidence.append("never repeated")
        if filled < LEAST_ROWS:
            return found
        if category and "pii" not in found.keys:
            self._add_list(found, column, category)
        if self.questions.is_measure(column):
            self._add_measure(found, column)
        is_small = not category or category.size <= MOST_CATEGORIES
        is_text_category = is_small and self.questions.is_watchable(column)
        if self.dated and (is_text_category or column.family == "boolean"):
            found.keys["drift"] = True
        elif not self.dated and _LEAST_ROWS_OF_SHAPE <= filled < self.rows and column.is_number:
            self._add_share(found, "null_share", self.rows - filled)
        return found

    def _add_list(self, found: Proposal, column: SampledColumn, category: Category) -> None:
        values, said = category.values, count(category.size, "value")
        if not values or (category.size == 1 and not names.is_category(column.name)):
            found.evidence.append(said)
            return
        newest = min(value.first_age for value in values)
        # A value seen once says that others have not been seen at all.
        is_open = min(value.rows for value in values) == 1
        is_open |= self._filled(column) < _ROWS_A_VALUE * len(values)
        if (arrivals := self.questions.survey.arrivals) and len(arrivals.ages) > 2:
            is_open |= newest < arrivals.ages[len(arrivals.ages) // 3]
        if is_open:
            found.evidence.append(f"{said}, and more may come")
            return
        texts = sorted(value.text for value in values)
        listed = list(map(Bare, sorted(texts, key=int))) if column.is_number else texts
        said += f", none new in {count(newest, 'day')}" if self.dated else ""
        if readers := self.questions.readers(column):
            found.constrain("allowed_values", listed, f"{said}; read by {series(readers, most=1)}")
        else:
            found.constrain("allowed_values", {"values": listed, "severity": "warn"}, said)

    def _add_measure(self, found: Proposal, column: SampledColumn) -> None:
        def rows(kind: str) -> int:
            return self.profile.count(kind, column)

        has_shape, unit = rows("filled") >= _LEAST_ROWS_OF_SHAPE, names.unit_of(column.name)
        is_signed, is_whole = rows("negative") > 0, not rows("fraction")
        is_percent = rows("over_one") and not rows("over_hundred")
        agrees = {"cents": is_whole, "percent": is_percent}.get(unit or "", not is_signed)
        if self.dated and unit and agrees:
            found.keys["unit"] = unit
        if has_shape and not is_signed:
            found.constrain("min", 0, "never negative")
        is_implied = column.family == "integer" or found.keys.get("unit") == "cents"
        if has_shape and is_whole and not is_implied and column.distinct > 10:
            found.constrain("multiple_of", 1, "always whole")
        if self.dated:
            found.keys["drift"] = True
        elif (middle := self.profile.measures.get(("median", column.quoted))) is not None:
            # Among mixed signs, or many zeros, the median can cross zero by chance.
            if middle and not is_signed and rows("zero") < rows("filled") / 3:
                ends = (_rounded(middle / 3, math.floor), _rounded(middle * 3, math.ceil))
                found.keys["usual"] = {"median": [Bare(f"{end:f}") for end in ends]}
                found.evidence.append(f"median about {Decimal(f'{middle:.2g}'):f}")
            if has_shape:
                self._add_share(found, "zero_share", rows("zero"))

    def _add_share(self, found: Proposal, key: str, rows: int) -> None:
        """Up to what was seen, and five points or four standard errors more."""
        share = rows / self.rows
        most = share + max(0.05, 4 * math.sqrt(share * (1 - share) / self.rows))
        if most < 0.95:
            found.keys.setdefault("usual", {})[key] = [Bare("0%"), Bare(f"{most:.0%}")]


def _of_days(arrivals: Arrivals) -> Proposal:
    gap, (least, most) = max(arrivals.gaps), _FRESHNESS[arrivals.per]
    keys: dict[str, Any] = {"time": arrivals.column.name}
    keys |= {"lag": arrivals.lag} if arrivals.lag else {}
    keys |= {"freshness": f"{min(max(gap + arrivals.lag + 1, least), most)} days", "drift": True}
    apart = f", at most {gap} days apart" if gap > 1 else ""
    return Proposal(keys, [f"about {arrivals.rows_a_load:,} rows a {arrivals.per}{apart}"])


def _rounded(number: float, direction: Callable[[Decimal], int]) -> Decimal:
    """To one significant digit."""
    unit = Decimal(10) ** math.floor(math.log10(number))
    return direction(Decimal(str(number)) / unit) * unit


def _in_sql(column: SampledColumn) -> str:
    """A name of several words is no keyword."""
    return column.name if _PLAIN_NAME.fullmatch(column.name) else column.quoted
