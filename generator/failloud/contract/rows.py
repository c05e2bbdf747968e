"""The rules that one row can break, for whatever checks rows outside the warehouse."""

from datetime import date

from failloud.contract.guards import dbt_rules, is_number
from failloud.contract.model import Contract, Enforcement, Rule
from failloud.contract.types import Family
from failloud.core.words import count, series

_MUSTS = {
    "required": "not be NULL",
    "unique_key": "be unique",
    "not_in_future": "not be in the future",
    "whole_number": "be a whole number",
}
ROW_KINDS = (*_MUSTS, "one_of", "min", "max", "min_length", "max_length", "pattern")
TYPE_NOUNS: dict[Family, str] = {
    "string": "text",
    "integer": "a whole number",
    "decimal": "a number",
    "boolean": "true or false",
    "date": "a date",
    "timestamp": "a timestamp",
    "time": "a time of day",
    "binary": "binary",
    "nested": "a list or an object",
}
_MICROSECONDS = {"timestamp-millis": 1000, "timestamp-micros": 1}


def row_rules(contract: Contract) -> list[Rule]:
    return [rule for rule in dbt_rules(contract)[0] if rule.kind in ROW_KINDS]


def column_names(contract: Contract) -> list[str]:
    """Its fields, and any column that only a key names."""
    keyed = (name for rule in contract.rules for name in rule.fields)
    return list(dict.fromkeys((*contract.fields, *keyed)))


def families(contract: Contract) -> dict[str, Family]:
    """What each column is read as: its type, or with none, what its rules need."""
    found: dict[str, Family] = {}
    for rule in contract.active_rules:
        is_bound = rule.kind in ("min", "max")
        if rule.kind == "not_in_future" or (is_bound and isinstance(rule.arguments["value"], date)):
            found[rule.fields[0]] = "timestamp"
        elif is_bound or (rule.kind == "unit" and is_number(rule, contract)):
            found[rule.fields[0]] = "decimal"
    return found | {name: f.family for name, f in contract.fields.items() if f.family}


def epoch_microseconds(contract: Contract, name: str) -> int | None:
    """The size of one tick, for a timestamp that Avro writes as a count of them."""
    field = contract.fields.get(name)
    return _MICROSECONDS.get((field.type or "").removeprefix("local-")) if field else None


def requirement(rule: Rule) -> str:
    """The rule as a sentence, such as "status must be one of 'open' or 'shut'"."""
    value, is_exclusive = rule.arguments.get("value", 0), rule.arguments.get("exclusive")
    match rule.kind:
        case "one_of":
            must = f"be one of {series(map(shown, rule.values), 'or')}"
        case "min":
            must = f"be {'above' if is_exclusive else 'at least'} {value}"
        case "max":
            must = f"be {'below' if is_exclusive else 'at most'} {value}"
        case "min_length":
            must = f"have at least {count(value, 'character')}"
        case "max_length":
            must = f"have at most {count(value, 'character')}"
        case "pattern":
            must = f"match {value}"
        case "wrong-type":
            must = f"be {TYPE_NOUNS[value]}"
        case _:
            must = _MUSTS[rule.kind]
    if len(rule.fields) > 1:
        must += " together"
    return f"{series(rule.fields)} must {must}"


def type_rule(contract: Contract, name: str, family: Family) -> Rule:
    """That a column's values are of its type. A `where` or a tolerance does not apply."""
    field = contract.fields[name]
    enforcement = Enforcement(field.enforcement.severity)
    return Rule("wrong-type", (name,), {"value": family}, field.clause, enforcement)


def shown(value: object) -> str:
    """A value as SQL would spell it, cut short if it is long."""
    if value is None:
        return "NULL"
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str):
        return f"'{value}'" if len(value) <= 80 else f"'{value[:77]}...'"
    return str(value)
