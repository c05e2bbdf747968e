"""Row rules as SQL."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime

from failloud.contract import Contract, Rule
from failloud.contract.rows import row_rules, type_rule
from failloud.gate.reading.columns import TypedColumn
from failloud.gate.reading.engine import literal

_DOUBLE_DIGITS = 15


@dataclass(frozen=True, eq=False)
class RowCheck:
    rule: Rule
    fails: str
    """True for a row that breaks the rule. For a key, true for a row that must be unique."""
    shown: str
    key: str | None = None


def in_scope(rule: Rule, predicate: str = "true") -> str:
    where = rule.enforcement.where
    return f"({predicate}) and ({where}\n)" if where else predicate


def checks_of(
    contract: Contract, columns: Mapping[str, TypedColumn], now: datetime
) -> Iterator[RowCheck]:
    """A rule on a missing column is left out: the layout reports that."""
    for name, column in columns.items():
        if column.is_parsed and column.family:
            rule = type_rule(contract, name, column.family)
            if rule.enforcement.severity != "off":
                yield RowCheck(
                    rule, f"{column.value} is null and {column.text} is not null", column.text
                )
    for rule in row_rules(contract):
        if not columns.keys() >= set(rule.fields):
            continue
        used = [columns[name] for name in rule.fields]
        shown = " || ', ' || ".join(column.text for column in used)
        if rule.kind == "unique_key":
            values = [column.value for column in used]
            is_whole = " and ".join(f"{value} is not null" for value in values)
            yield RowCheck(rule, in_scope(rule, is_whole), shown, f"({', '.join(values)})")
        else:
            yield RowCheck(rule, in_scope(rule, _fails(rule, used[0], now)), shown)


def _fails(rule: Rule, column: TypedColumn, now: datetime) -> str:
    limit = rule.arguments.get("value")
    match rule.kind:
        case "required":
            return f"{column.presence} is null"
        case "one_of":
            subject = column.text if isinstance(rule.values[0], str) else column.value
            return f"{subject} not in ({', '.join(map(literal, rule.values))})"
        case "pattern":
            return f"not regexp_full_match({column.text}, {literal(limit)})"
        case "min_length":
            return f"length({column.text}) < {limit}"
        case "max_length":
            return f"length({column.text}) > {limit}"
        case "not_in_future":
            return (
                f"{column.value} > {literal(now)}"
                if column.family in ("date", "timestamp")
                else "false"
            )
        case "whole_number":
            return (
                "false"
                if column.family == "integer"
                else f"{column.value} <> floor({column.value})"
            )
    operator = "<" if rule.kind == "min" else ">"
    if rule.arguments.get("exclusive"):
        operator += "="
    beyond = f"{column.value} {operator} {literal(limit)}"
    is_double = column.is_parsed and column.family == "decimal"
    if is_double and sum(map(str.isdigit, str(limit))) > _DOUBLE_DIGITS:
        return f"coalesce(try_cast({column.text} as decimal(38, 12)) {operator} {limit}, {beyond})"
    return beyond
