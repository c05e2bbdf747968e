"""The last step of every format's reader."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from failloud.contract.consistency import reconciled
from failloud.contract.model import Contract
from failloud.rules import Field, Rule, Unenforced


def assemble(
    fields: Mapping[str, Field], clauses: Iterable[Rule | Unenforced], **facts: Any
) -> Contract:
    """A contract from what was read, in order. `facts` are its other attributes."""
    read = list(clauses)
    timestamps = [field.name for field in fields.values() if field.family == "timestamp"]
    if not facts.get("time") and len(timestamps) == 1:
        facts["time"] = timestamps[0]
    known = {**facts.get("members", {}), **fields}
    # A key or a guard names a member by its dotted path.
    paths = {name: field.name for name, field in known.items() if len(field.name.parts) > 1}
    stated = (
        replace(rule, fields=tuple(paths.get(name, name) for name in rule.fields))
        if paths
        else rule
        for rule in read
        if isinstance(rule, Rule)
    )
    rules, set_aside = reconciled((_with_snooze(rule, known) for rule in stated), known)
    return Contract(
        fields=fields,
        rules=rules,
        unenforced=(*(clause for clause in read if isinstance(clause, Unenforced)), *set_aside),
        **facts,
    )


def _with_snooze(rule: Rule, fields: Mapping[str, Field]) -> Rule:
    """A field's snooze also covers a rule on it that stands at the top, as `freshness` does."""
    for field in filter(None, map(fields.get, rule.fields)):
        if snooze := field.enforcement.snooze:
            rule = replace(rule, enforcement=rule.enforcement.snoozed(snooze))
    return rule
