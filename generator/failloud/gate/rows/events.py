"""One event against its contract, in plain Python."""

import math
import operator
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from enum import Enum
from typing import Any
from uuid import UUID

from failloud.contract import Contract, Rule
from failloud.contract.rows import (
    column_names,
    epoch_microseconds,
    families,
    requirement,
    row_rules,
    shown,
    type_rule,
)
from failloud.contract.types import Family
from failloud.core.clock import moment
from failloud.gate.rows.conditions import holds

Reader = Callable[[Any], Any]
"""Gives a value as rules compare it, or raises TypeError or ValueError."""
Test = Callable[[Any, date | None], object]
"""Whether a value that is not NULL passes, at a time."""

_EPOCH = datetime(1970, 1, 1)
_TEXT_KINDS = ("pattern", "min_length", "max_length")


@dataclass(frozen=True, slots=True)
class _Field:
    name: str
    read: Reader | None
    type_rule: Rule | None
    required: tuple[Rule, ...]
    tests: tuple[tuple[Rule, Test, bool], ...]
    """Each with whether it takes the value as text."""


class EventRules:
    """A contract's row rules, prepared once for many events."""

    def __init__(self, contract: Contract) -> None:
        self._contract = contract
        rules = [rule for rule in row_rules(contract) if rule.kind != "unique_key"]
        types = families(contract)
        self._fields = [
            _prepared(contract, name, types.get(name), [r for r in rules if r.fields == (name,)])
            for name in contract.fields
        ]
        self._names = frozenset(column_names(contract))
        self._no_extras = next(filter(None, map(_no_extras, contract.active_rules)), None)

    def broken_by(self, event: Mapping[str, Any], now: date | None) -> list[tuple[Rule, str]]:
        """Each rule that the event breaks, with a message."""
        broken: list[tuple[Rule, Any]] = []
        for field in self._fields:
            value = given = event.get(field.name)
            if given is None:
                broken += [(rule, None) for rule in field.required]
                continue
            try:
                value = field.read(given) if field.read else given
            except (TypeError, ValueError, ArithmeticError):
                if field.type_rule:
                    broken.append((field.type_rule, given))
                continue
            for rule, passes, takes_text in field.tests:
                if not passes(_text(given) if takes_text else value, now):
                    broken.append((rule, given))
        found = [each for pair in broken for each in self._in_words(*pair, event)] if broken else []
        if self._no_extras and not self._names.issuperset(event):
            for name in (name for name in event if name not in self._names):
                rule = replace(self._no_extras, fields=(name,))
                found.append((rule, f"{name} is not in the contract"))
        return found

    def _in_words(
        self, rule: Rule, value: Any, event: Mapping[str, Any]
    ) -> Iterator[tuple[Rule, str]]:
        where = rule.enforcement.where
        applies = holds(where, event) if where else True
        message = requirement(rule)
        if applies is None:
            lenient = replace(rule, enforcement=replace(rule.enforcement, severity="warn"))
            yield lenient, f"{message} where {where}, which only the warehouse can evaluate"
        elif applies:
            # Python remembers each warning's text for good, so that must not vary with the data.
            is_quiet = rule.enforcement.severity == "warn" or self._contract.hides_values(rule)
            yield rule, message if is_quiet or value is None else f"{message}, not {shown(value)}"


def _no_extras(rule: Rule) -> Rule | None:
    if rule.kind != "columns" or rule.arguments["value"] == "partial":
        return None
    severity = "warn" if rule.arguments["value"] == "complete" else rule.enforcement.severity
    enforcement = replace(rule.enforcement, severity=severity)
    return replace(rule, kind="unknown-column", enforcement=enforcement)


def _prepared(contract: Contract, name: str, family: Family | None, rules: list[Rule]) -> _Field:
    field = contract.fields[name]
    read = _READERS[family] if family else None
    if tick := epoch_microseconds(contract, name):
        read = _counted_time(tick)
    elif family == "decimal" and not field.family:
        read = _untyped_number
    is_typed = family and field.enforcement.severity != "off"
    return _Field(
        name,
        read,
        type_rule(contract, name, family) if family and is_typed else None,
        tuple(rule for rule in rules if rule.kind == "required"),
        tuple((r, _test(r), _takes_text(r)) for r in rules if r.kind != "required"),
    )


def _takes_text(rule: Rule) -> bool:
    return rule.kind in _TEXT_KINDS or any(isinstance(value, str) for value in rule.values)


def _test(rule: Rule) -> Test:
    limit: Any = rule.arguments.get("value")
    match rule.kind:
        case "one_of":
            # A float is taken for the decimal that it prints as, so 1.1 is among [1.1].
            floats = (float(value) for value in rule.values if isinstance(value, Decimal))
            allowed = frozenset((*rule.values, *floats))
            return lambda value, now: value in allowed
        case "pattern":
            matches = re.compile(limit, re.ASCII).fullmatch
            return lambda text, now: matches(text)
        case "min_length":
            return lambda text, now: len(text) >= limit
        case "max_length":
            return lambda text, now: len(text) <= limit
        case "not_in_future":
            return lambda value, now: not isinstance(value, datetime) or value <= moment(now)
        case "whole_number":
            return lambda value, now: value == math.floor(value)
    inclusive, exclusive = (
        (operator.ge, operator.gt) if rule.kind == "min" else (operator.le, operator.lt)
    )
    within = exclusive if rule.arguments.get("exclusive") else inclusive
    exact = moment(limit) if isinstance(limit, date) else limit
    rounded = float(limit) if isinstance(limit, Decimal) else exact
    return lambda value, now: within(value, rounded if type(value) is float else exact)


def _text(value: Any) -> str:
    if type(value) is str:
        return value
    if isinstance(value, Enum):
        return _text(value.value)
    return str(value).lower() if isinstance(value, bool) else str(value)


def _instance(*types: type) -> Reader:
    def read(value: Any) -> Any:
        if not isinstance(value, types):
            raise TypeError
        return value

    return read


def _number(value: Any) -> Any:
    if type(value) is not int and (isinstance(value, bool) or not math.isfinite(value)):
        raise TypeError
    return value


def _untyped_number(value: Any) -> Any:
    return _number(Decimal(value) if isinstance(value, str) else value)


def _integer(value: Any) -> Any:
    if type(value) is not int and _number(value) != math.floor(value):
        raise ValueError
    return value


def _timestamp(value: Any) -> datetime:
    return moment(value if isinstance(value, date) else datetime.fromisoformat(value))


def _date(value: Any) -> datetime:
    if (read := _timestamp(value)).time() != time():
        raise ValueError
    return read


def _counted_time(tick: int) -> Reader:
    def read(value: Any) -> datetime:
        is_count = type(value) is int
        return _EPOCH + timedelta(microseconds=value * tick) if is_count else _timestamp(value)

    return read


_READERS: dict[Family, Reader] = {
    "string": _instance(str, UUID, Enum),
    "integer": _integer,
    "decimal": _number,
    "boolean": _instance(bool),
    "date": _date,
    "timestamp": _timestamp,
    "time": lambda value: value if isinstance(value, time) else time.fromisoformat(value),
    "binary": _instance(bytes, bytearray, str),
    "nested": lambda value: value,
}
