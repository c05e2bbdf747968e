"""One CASE, IF chain or DECODE, as audit rules read it."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from sqlglot import exp

from failloud.rules import Value
from failloud.sql.condition import Predicate, Test, equality, read_condition
from failloud.sql.operand import Operand
from failloud.sql.source import Span

Form = Literal["case", "simple case", "if", "decode"]
Role = Literal["value", "aggregated", "filter", "sort"]

_NAMING = ("equals", "like", "ilike", "matches")


@dataclass(frozen=True)
class Arm:
    condition: Predicate
    result: Operand


@dataclass(frozen=True)
class Usage:
    """What a mapping's result is used for."""

    role: Role
    alias: str
    is_defaulted: bool
    """A COALESCE around it stands in for an ELSE."""


@dataclass(frozen=True)
class Coalesce:
    """A COALESCE that ends in a literal."""

    operands: tuple[Operand, ...]
    span: Span
    usage: Usage


@dataclass(frozen=True)
class Mapping:
    form: Form
    arms: tuple[Arm, ...]
    fallback: Operand | None
    """`ELSE NULL` is no fallback."""
    span: Span
    fallback_span: Span
    arm_spans: tuple[Span, ...]
    is_verbatim: bool
    """No Jinja stands in it."""
    usage: Usage
    offset: int
    """Where its first name or literal stands in the rendered SQL."""

    @cached_property
    def tests(self) -> list[Test]:
        return [test for arm in self.arms for test in arm.condition.tests()]

    @cached_property
    def subject(self) -> Operand | None:
        """What its arms most often compare with named values."""
        counts = Counter(test.subject for test in self.tests if test.asks in _NAMING)
        return counts.most_common(1)[0][0] if counts else None

    def tests_of(self, subject: Operand) -> list[Test]:
        return self._tests_by_subject[subject]

    @cached_property
    def _tests_by_subject(self) -> dict[Operand, list[Test]]:
        tests: dict[Operand, list[Test]] = defaultdict(list)
        for test in self.tests:
            of_subject = tests[test.subject]
            if test.asks in _NAMING:
                of_subject.append(test)
        return tests

    def names_subject(self, arm: Arm) -> bool:
        return any(test.subject == self.subject for test in arm.condition.tests())

    def may_name(self, value: Value) -> bool:
        """Does an arm speak of the value, whatever else it asks?"""
        column = self.subject.column if self.subject else None
        tests = (test for test in self.tests if test.subject == self.subject)
        return not column or any(test.holds(column, value) is not False for test in tests)

    @property
    def results(self) -> list[Operand]:
        return [arm.result for arm in self.arms]

    def answers(self, value: Value | None) -> list[bool | None]:
        """Each arm's answer where the subject's column holds `value`."""
        column = self.subject.column if self.subject else None
        return [arm.condition.holds(column, value) if column else None for arm in self.arms]

    def falls_through(self, value: Value | None) -> bool | None:
        """Does no arm take the value? None if that depends on something else."""
        answers = self.answers(value)
        if True in answers:
            return False
        return None if None in answers else True


def branches(node: exp.Expr) -> Iterator[tuple[Predicate | None, exp.Expr]]:
    """Each arm's condition and result in order, and last the fallback, with no condition."""
    if isinstance(node, exp.Case):
        for arm in node.args["ifs"]:
            asked = equality(node.this, arm.this) if node.this else read_condition(arm.this)
            yield asked, arm.args["true"]
        rest = node.args.get("default")
    elif isinstance(node, exp.DecodeCase):
        subject, *others = node.expressions
        for value, result in zip(others[::2], others[1::2], strict=False):
            yield equality(subject, value, null_safe=True), result
        rest = others[-1] if len(others) % 2 else None
    else:
        rest = node
        while isinstance(rest, exp.If):
            yield read_condition(rest.this), rest.args["true"]
            rest = rest.args.get("false")
    if rest:
        yield None, rest


def first_offset(node: exp.Expr) -> int:
    """sqlglot gives positions to names and literals alone, so these identify a mapping."""
    leaves = node.find_all(exp.Identifier, exp.Literal, bfs=False)
    return next((leaf.meta["start"] for leaf in leaves if "start" in leaf.meta), -1)
