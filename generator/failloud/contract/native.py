"""The native format."""

from collections.abc import Iterator
from dataclasses import replace

from failloud.contract import constraints
from failloud.contract.assembly import assemble
from failloud.contract.constraints import ENFORCEMENT_KEYS, Reader, enforcement
from failloud.contract.model import (
    Clause,
    Consumer,
    Contract,
    Enforcement,
    Field,
    Owner,
    Rule,
    Target,
    Unenforced,
)
from failloud.contract.prose import read_contract_prose, read_prose
from failloud.contract.statements import CONTRACT_STATEMENTS, FIELD_STATEMENTS, iso_date
from failloud.contract.types import FAMILIES
from failloud.core.errors import InputError, Mistake
from failloud.core.words import did_you_mean
from failloud.disk.files import bare_stem
from failloud.document import Node

# Each key's rules, and how its value is read. A key with no reader is `true` or `false`.
_FIELD_RULES: dict[str, tuple[tuple[str, ...], Reader | None]] = {
    "required": (("required",), None),
    "unique": (("unique_key",), None),
}
CONSTRAINTS: dict[str, tuple[tuple[str, ...], Reader | None]] = {
    "allowed_values": (("one_of",), constraints.allowed_values),
    "min": (("min",), constraints.bound),
    "max": (("max",), constraints.bound),
    "min_length": (("min_length",), constraints.length),
    "max_length": (("max_length",), constraints.length),
    "length": (("min_length", "max_length"), constraints.length),
    "pattern": (("pattern",), constraints.pattern),
    "not_in_future": (("not_in_future",), None),
    "references": (("references",), constraints.reference),
}
FIELD_KEYS = (
    *("type", "description", "pii", "deprecated", "constraints"),
    *(*_FIELD_RULES, *FIELD_STATEMENTS, *ENFORCEMENT_KEYS),
)
CONTRACT_KEYS = (
    *("dataset", "version", "description", "owner", "source", "model", "consumers", "config"),
    *("semantics", "fields", "unique", "time", "entity", "announced", "effective"),
    *(*CONTRACT_STATEMENTS, *ENFORCEMENT_KEYS),
)
OWNER_KEYS = ("team", "name", "slack", "channel", "email", "escalation", "repository")
_HOMES = {
    **dict.fromkeys(CONTRACT_KEYS, "at the top level"),
    **dict.fromkeys(FIELD_KEYS, "directly under a field"),
    **dict.fromkeys(CONSTRAINTS, "under a field's `constraints`"),
}


def read_native(root: Node) -> Contract:
    try:
        return _contract(root)
    except InputError as error:
        raise Mistake(error.cause, error.place, error.help) from None


def _contract(root: Node) -> Contract:
    entries = root.only(CONTRACT_KEYS, _HOMES)
    inherited = enforcement(root, Enforcement())
    fields, clauses = _fields_and_clauses(root, inherited)
    dataset = root.get_text("dataset") or bare_stem(root.path)
    config, version = root.get("config"), root.get("version")
    announced, effective = root.get("announced"), root.get("effective")
    return assemble(
        fields,
        clauses,
        dataset=dataset,
        place=entries.get("dataset", root).place,
        targets=_targets(root, dataset),
        version=version and version.text(),
        version_place=version and version.place,
        owner=owner_of(root.get("owner")),
        consumers=tuple(_consumers(root.get_items("consumers"))),
        time=root.get_text("time"),
        entity=tuple(item.text() for item in root.get_items("entity")),
        announced_on=announced and iso_date(announced),
        effective_on=effective and iso_date(effective),
        enforcement=inherited,
        dbt_config=_dbt_config(config) if config else {},
    )


def _fields_and_clauses(
    root: Node, inherited: Enforcement
) -> tuple[dict[str, Field], list[Rule | Unenforced]]:
    fields: dict[str, Field] = {}
    clauses: list[Rule | Unenforced] = []
    for name, node in root.get_entries("fields").items():
        fields[name] = _field(name, node, inherited)
        clauses += _field_clauses(node, fields[name])
    for name, node in root.get_entries("semantics").items():
        field = fields.get(name) or Field(name, Clause.of(node), enforcement=inherited)
        text = _semantics_text(node)
        fields[name] = replace(field, description=_collapsed(field.description, text.text()))
        said = read_prose(text, replace(field, enforcement=enforcement(node, field.enforcement)))
        # What stands under `semantics` is meant as a promise, however it is worded.
        clauses += (replace(c, is_remark=False) if isinstance(c, Unenforced) else c for c in said)
    clauses += (_composite_key(node, inherited) for node in _composite_keys(root))
    for key, read in CONTRACT_STATEMENTS.items():
        if value := root.get(key):
            clauses += read(value, inherited)
    if not fields and not clauses:
        raise root.error("the contract has no `fields` and no `semantics`, so it checks nothing")
    if description := root.get("description"):
        clauses += read_contract_prose(description)
    return fields, clauses


def _field(name: str, node: Node, inherited: Enforcement) -> Field:
    under = node.value if isinstance(node.value, dict) else {}
    is_misplaced = isinstance(node.value, list | str) or any(key in CONSTRAINTS for key in under)
    if name in _HOMES and is_misplaced:
        raise node.error(f"`{name}` belongs {_HOMES[name]}", "check its indentation")
    node.only(FIELD_KEYS, _HOMES)
    pii, deprecated = node.get("pii"), node.get("deprecated")
    since = iso_date(deprecated) if deprecated and deprecated.text()[:1].isdigit() else None
    return Field(
        name,
        Clause.of(node),
        type=node.get_text("type"),
        pii=bool(pii and pii.boolean()),
        enforcement=enforcement(node, inherited),
        description=_collapsed(node.get_text("description") or ""),
        is_deprecated=bool(since or (deprecated and deprecated.boolean())),
        deprecated_on=since,
    )


def _collapsed(*texts: str) -> str:
    return " ".join(word for text in texts for word in text.split())


def _field_clauses(node: Node, field: Field) -> Iterator[Rule | Unenforced]:
    for key, value in node.entries().items():
        if key in _FIELD_RULES:
            yield from _rules(value, *_FIELD_RULES[key], field)
        elif key in FIELD_STATEMENTS and value.value is not None:
            yield from FIELD_STATEMENTS[key](value, field)
    if block := node.get("constraints"):
        constrained = replace(field, enforcement=enforcement(block, field.enforcement))
        for key, value in block.only((*CONSTRAINTS, *ENFORCEMENT_KEYS), _HOMES).items():
            if key in CONSTRAINTS:
                yield from _rules(value, *CONSTRAINTS[key], constrained)
    if description := node.get("description"):
        yield from read_prose(description, field)
    if field.type and not field.family:
        hint = did_you_mean(field.type, FAMILIES)
        reason = f"failloud does not know the type `{field.type}`, and treats it as text{hint}"
        yield Unenforced(Clause.of(node.require("type")), reason, field.name)


def _rules(node: Node, kinds: tuple[str, ...], read: Reader | None, field: Field) -> Iterator[Rule]:
    """A rule is its bare value, or a mapping with the value beside severity, where or tolerate."""
    value: Node | None = node
    if isinstance(node.value, dict):
        value_key = "values" if kinds == ("one_of",) else "value"
        node.only((value_key, *ENFORCEMENT_KEYS))
        value = node.require(value_key) if read else node.get(value_key)
    if value and not read and not value.boolean():
        return
    arguments = read(value, field) if read and value else {}
    for kind in kinds:
        yield Rule(
            kind, (field.name,), arguments, Clause.of(node), enforcement(node, field.enforcement)
        )


def _semantics_text(node: Node) -> Node:
    if not isinstance(node.value, dict):
        return node
    node.only(("description", *ENFORCEMENT_KEYS), _HOMES)
    return replace(node.require("description"), key=node.key)


def _composite_keys(root: Node) -> list[Node]:
    """`unique` is one key, as a list of names, or a list of such keys."""
    node = root.get("unique")
    if not node:
        return []
    if isinstance(node.value, str):
        raise node.invalid("a list of fields", "for one field, put `unique: true` under the field")
    is_one_key = all(isinstance(item.value, str) for item in node.items())
    return [node] if is_one_key else node.items()


def _composite_key(node: Node, inherited: Enforcement) -> Rule:
    names = node
    if isinstance(node.value, dict):
        node.only(("fields", *ENFORCEMENT_KEYS))
        names = node.require("fields")
    if not names.items():
        raise names.error("`unique` names no fields")
    return Rule("unique_key", names.texts(), {}, Clause.of(node), enforcement(node, inherited))


def stated_target(node: Node) -> Target | None:
    source, model = node.get("source"), node.get("model")
    if source and model:
        raise model.error("the contract is bound to two relations: keep `source` or `model`")
    if source:
        return Target(source.text(), "source", source.place)
    return Target(model.text(), "model", model.place) if model else None


def _targets(root: Node, dataset: str) -> tuple[Target, ...]:
    if stated := stated_target(root):
        return (stated,)
    named = Target(dataset, None, (root.get("dataset") or root).place)
    silver = root.get("consumers", "silver_model")
    return (named, Target(silver.text(), "model", silver.place)) if silver else (named,)


def _consumers(items: list[Node]) -> Iterator[Consumer]:
    """A list of names or of `{name, owner}`; or a mapping of names to owners, or roles to names."""
    for item in items:
        if isinstance(item.value, str):
            yield Consumer(item.value)
        elif name := item.get_text("name"):
            yield Consumer(name, _consumer_owner(item))
        else:
            for key, value in item.entries().items():
                if isinstance(value.value, list) or key.endswith(("model", "models")):
                    yield from _consumers(value.items())
                else:
                    yield Consumer(key, _consumer_owner(value))


def _consumer_owner(node: Node) -> str:
    if not isinstance(node.value, dict):
        return node.text() if node.value else ""
    said = (node.get(key) for key in ("owner", "team", "slack", "channel", "email", "contact"))
    return ", ".join(str(owner_of(part)) for part in said if part)


def owner_of(node: Node | None) -> Owner:
    if not node:
        return Owner()
    if isinstance(node.value, str):
        return Owner(node.value)
    said = {key: value.text() for key, value in node.only(OWNER_KEYS).items()}
    return Owner(
        team=said.get("team") or said.get("name"),
        channel=said.get("slack") or said.get("channel") or said.get("email"),
        escalation=said.get("escalation"),
    )


def _dbt_config(node: Node) -> dict[str, object]:
    node.only(("tags", "meta"))
    tags = [tag.text() for tag in node.get_items("tags")]
    meta = {key: value.data() for key, value in node.get_entries("meta").items()}
    return {key: value for key, value in (("tags", tags), ("meta", meta)) if value}
