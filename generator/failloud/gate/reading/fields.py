"""A contract's fields, as a file or an event holds them."""

from failloud.contract import Contract
from failloud.rules import Rule
from failloud.rules.types import Family

_MICROSECONDS = {"timestamp-millis": 1000, "timestamp-micros": 1}


def column_names(contract: Contract) -> list[str]:
    """Its fields, and any column that only a key names."""
    keyed = (name.parts[0] for rule in contract.rules for name in rule.fields)
    return list(dict.fromkeys((*contract.fields, *keyed)))


def families(contract: Contract) -> dict[str, Family]:
    """What each column is read as: its type, or with none, what its rules need."""
    rules = contract.active(Rule)
    needed = {r.fields[0]: family for r in rules if (family := r.needed_family(contract))}
    fields = {**contract.members, **contract.fields}
    return needed | {name: field.family for name, field in fields.items() if field.family}


def epoch_microseconds(contract: Contract, name: str) -> int | None:
    """The size of one tick, for a timestamp that Avro writes as a count of them."""
    field = contract.field(name)
    return _MICROSECONDS.get((field.type or "").removeprefix("local-")) if field else None
