"""What a WHEN or a WHERE asks, in a form that can be answered for one column's value."""

import fnmatch
import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from decimal import Decimal, InvalidOperation
from typing import Any, Literal

from sqlglot import exp

from failloud.rules import Value
from failloud.sql.operand import Column, Operand, same

Asks = Literal["equals", "like", "ilike", "matches", "null", "range", "truth", "comparison"]

_ORDERINGS = {exp.GT: operator.gt, exp.GTE: operator.ge, exp.LT: operator.lt, exp.LTE: operator.le}
_MATCHERS = (
    exp.RegexpLike,
    exp.RegexpILike,
    exp.SimilarTo,
    exp.Contains,
    exp.StartsWith,
    exp.EndsWith,
)
_LIKE_TO_GLOB = str.maketrans({"%": "*", "_": "?", "*": "[*]", "?": "[?]", "[": "[[]"})


@dataclass(frozen=True)
class Test:
    """One question about one operand. A `comparison` sets it against another that varies."""

    asks: Asks
    subject: Operand
    against: tuple[Operand, ...] = ()
    negated: bool = False
    null_safe: bool = False
    ordering: Callable[[Any, Any], bool] | None = None

    needs_all = True

    def tests(self) -> Iterator["Test"]:
        yield self

    def opposite(self) -> "Test":
        return replace(self, negated=not self.negated)

    @property
    def values(self) -> list[Value]:
        return [operand.value for operand in self.against if operand.value is not None]

    def holds(self, column: Column, value: Value | None) -> bool | None:
        """Is it true where `column` holds `value`? None if that does not settle it."""
        if not column.matches(self.subject.column):
            return None
        try:
            answer = self._answer(self.subject.applied_to(value))
        except (ValueError, InvalidOperation):
            return None
        return answer is not None and answer != self.negated

    def _answer(self, value: Value | None) -> bool | None:
        """SQL's answer before negation, where None is NULL. ValueError if it cannot be known."""
        has_null = any(operand.kind == "null" for operand in self.against)
        if self.asks == "null":
            return value is None
        if not all(operand.is_literal for operand in self.against) or not self.against:
            raise ValueError("not a test against literals")
        if value is None:
            return has_null if self.null_safe else None
        if self.asks == "equals":
            found = any(same(value, other) for other in self.values)
            return None if not found and has_null and not self.null_safe else found
        if self.asks in ("like", "ilike") and not any("\\" in str(p) for p in self.values):
            fold = str.lower if self.asks == "ilike" else str
            globs = (fold(str(pattern)).translate(_LIKE_TO_GLOB) for pattern in self.values)
            return any(fnmatch.fnmatchcase(fold(str(value)), glob) for glob in globs)
        if self.ordering and self.against[0].kind == "number":
            return self.ordering(Decimal(value), self.against[0].value)
        raise ValueError("not a test that can be run here")

    def pins(self, column: Column) -> list[Value] | None:
        """The only values of `column` that can make it true, if it names them."""
        is_list = self.asks == "equals" and all(operand.is_literal for operand in self.against)
        is_about = is_list and not self.negated and column.matches(self.subject.column)
        return self.values if is_about else None


@dataclass(frozen=True)
class Junction:
    """AND or OR."""

    needs_all: bool
    parts: tuple["Predicate", ...]

    def tests(self) -> Iterator[Test]:
        for part in self.parts:
            yield from part.tests()

    def opposite(self) -> "Junction":
        return Junction(not self.needs_all, tuple(part.opposite() for part in self.parts))

    def holds(self, column: Column, value: Value | None) -> bool | None:
        answers = {part.holds(column, value) for part in self.parts}
        deciding = not self.needs_all
        if deciding in answers:
            return deciding
        return None if None in answers else self.needs_all

    def pins(self, column: Column) -> list[Value] | None:
        lists = [found for part in self.parts if (found := part.pins(column)) is not None]
        if not lists or (not self.needs_all and len(lists) < len(self.parts)):
            return None
        return [value for found in lists for value in found]


Predicate = Test | Junction


def read_condition(node: exp.Expr) -> Predicate:
    node = node.unnest()
    if isinstance(node, exp.And | exp.Or):
        return Junction(isinstance(node, exp.And), tuple(map(read_condition, node.flatten())))
    if isinstance(node, exp.Not):
        return read_condition(node.this).opposite()
    condition = _read_test(node)
    return condition.opposite() if node.args.get("negate") else condition


def _read_test(node: exp.Expr) -> Predicate:
    if isinstance(node, exp.EQ | exp.NEQ | exp.NullSafeEQ | exp.NullSafeNEQ):
        test = equality(node.left, node.right, isinstance(node, exp.NullSafeEQ | exp.NullSafeNEQ))
        return test.opposite() if isinstance(node, exp.NEQ | exp.NullSafeNEQ) else test
    if isinstance(node, exp.In):
        return _against("equals", node.this, node.expressions)
    if isinstance(node, exp.Is):
        if isinstance(node.expression, exp.Null):
            return Test("null", Operand(node.this))
        return Test("truth", Operand(node.this))
    if isinstance(node, exp.Like | exp.ILike):
        patterns = [node.expression]
        if isinstance(node.expression, exp.Any):
            listed = node.expression.this.unnest()
            patterns = listed.expressions or [listed]
        return _against("like" if isinstance(node, exp.Like) else "ilike", node.this, patterns)
    if isinstance(node, _MATCHERS):
        return _against("matches", node.this, [node.expression])
    if isinstance(node, exp.Between):
        low, high = (Operand(node.args[side]) for side in ("low", "high"))
        subject = Operand(node.this)
        at_least = Test("range", subject, (low,), ordering=operator.ge)
        return Junction(True, (at_least, Test("range", subject, (high,), ordering=operator.le)))
    if ordering := _ORDERINGS.get(type(node)):  # type: ignore[arg-type]
        return Test("range", Operand(node.this), (Operand(node.expression),), ordering=ordering)
    return Test("truth", Operand(node))


def equality(left: exp.Expr, right: exp.Expr, null_safe: bool = False) -> Test:
    if Operand(left).is_literal:
        left, right = right, left
    return replace(_against("equals", left, [right]), null_safe=null_safe)


def _against(asks: Asks, subject: exp.Expr, others: list[exp.Expr]) -> Test:
    against = tuple(map(Operand, others))
    if not against or not all(other.is_literal or other.kind == "jinja" for other in against):
        asks = "comparison"
    return Test(asks, Operand(subject), against)
