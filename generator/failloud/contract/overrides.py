"""`bind` in failloud.yml: what a team adds to a contract that it cannot edit."""

import re
from dataclasses import replace

from failloud.contract.constraints import ENFORCEMENT_KEYS, enforcement
from failloud.contract.model import Contract, Enforcement, Field, Rule, Target, Unenforced
from failloud.contract.native import owner_of, stated_target
from failloud.contract.statements import CALENDAR, calendar_rule
from failloud.core.words import did_you_mean
from failloud.document import Node

BIND_KEYS = (
    "source",
    "model",
    "columns",
    "fields",
    "time",
    "entity",
    "owner",
    *CALENDAR,
    *ENFORCEMENT_KEYS,
)
BIND_FIELD_KEYS = ("pii", *ENFORCEMENT_KEYS)


def overridden(contract: Contract, node: Node) -> Contract:
    if isinstance(node.value, str):
        return replace(contract, targets=(Target(node.value, None, node.place),))
    node.only(BIND_KEYS)
    names = {name: column.text() for name, column in _by_field(contract, node, "columns").items()}
    settings = _by_field(contract, node, "fields")

    def enforced(inherited: Enforcement, fields: tuple[str, ...]) -> Enforcement:
        for override in (node, *(settings[name] for name in fields if name in settings)):
            inherited = enforcement(override, inherited)
        return inherited

    def bound_field(original: Field) -> Field:
        own = settings.get(original.name)
        pii = own.only(BIND_FIELD_KEYS).get("pii") if own else None
        return replace(
            original,
            name=names.get(original.name, original.name),
            pii=pii.boolean() if pii else original.pii,
            enforcement=enforced(original.enforcement, (original.name,)),
        )

    def bound_rule(original: Rule) -> Rule:
        arguments = dict(original.arguments)
        if arguments.get("by") in names:
            arguments["by"] = names[arguments["by"]]
        return replace(
            original,
            fields=tuple(names.get(name, name) for name in original.fields),
            arguments=arguments,
            enforcement=enforced(original.enforcement, original.fields),
        )

    reason = "its SQL names a column that `bind` renames"
    misnamed = (Unenforced(r.clause, reason) for r in contract.rules if _is_misnamed(r, names))
    kept = (bound_rule(r) for r in contract.rules if not _is_misnamed(r, names))
    calendar = (calendar_rule(key, value) for key in CALENDAR if (value := node.get(key)))
    target, time = stated_target(node), node.get_text("time") or contract.time
    entity = [item.text() for item in node.get_items("entity")] or contract.entity
    return replace(
        contract,
        targets=(target,) if target else contract.targets,
        fields={each.name: each for each in map(bound_field, contract.fields.values())},
        rules=(*kept, *calendar),
        unenforced=(*contract.unenforced, *misnamed),
        time=time and names.get(time, time),
        entity=tuple(names.get(name, name) for name in entity),
        owner=owner_of(node.get("owner")) if node.get("owner") else contract.owner,
        enforcement=enforcement(node, contract.enforcement),
    )


def _is_misnamed(rule: Rule, names: dict[str, str]) -> bool:
    """Its SQL, which cannot be rewritten, has a column's old name."""
    words = re.findall(r"\w+", rule.arguments.get("query", "").lower())
    return any(old.lower() in words for old, new in names.items() if old.lower() != new.lower())


def _by_field(contract: Contract, node: Node, key: str) -> dict[str, Node]:
    entries = node.get_entries(key)
    for name, entry in entries.items():
        if name not in contract.fields:
            hint = did_you_mean(name, contract.fields)
            raise entry.error(f"the contract {contract.dataset} has no field `{name}`{hint}")
    return entries
