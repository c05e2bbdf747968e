"""One relation's contract, from its dbt tests and descriptions."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from failloud.contract import Contract
from failloud.core.errors import Place
from failloud.core.words import series
from failloud.document import Node
from failloud.init import prose
from failloud.init.checks import (
    DraftKey,
    ExistingTest,
    Untranslatable,
    checks_of,
    enforcement_of,
    tests_of,
    type_for_values,
)
from failloud.init.descriptions import Descriptions
from failloud.init.enabled import is_enabled
from failloud.init.layout import Commented, lines
from failloud.init.trial import trial
from failloud.project import Relation
from failloud.rules.row.bounds import Bound
from failloud.rules.row.one_of import OneOf
from failloud.sql.workspace import Workspace

_PII_FLAGS = ("pii", "contains_pii", "is_pii", "sensitive")


@dataclass(frozen=True)
class Draft:
    relation: Relation
    text: str
    contract: Contract
    mapped: Mapping[str, set[Place]]
    """Its fields that mappings read."""
    untranslated: int
    contradictions: list[Place]

    @property
    def mappings_guarded(self) -> int:
        listed = {rule.fields[0] for rule in self.contract.of(OneOf)}
        return sum(len(places) for name, places in self.mapped.items() if name in listed)


@dataclass
class _Parts:
    fields: dict[str, dict[str, Any]] = field(default_factory=lambda: defaultdict(dict))
    semantics: dict[str, object] = field(default_factory=dict)
    keys: list[object] = field(default_factory=list)
    untranslated: list[str] = field(default_factory=list)
    contradictions: list[Place] = field(default_factory=list)


def draft_contract(
    relation: Relation,
    entry: Node,
    mapped: Mapping[str, set[Place]],
    descriptions: Descriptions,
    workspace: Workspace,
) -> Draft | None:
    """None if the project says nothing of the relation that could be checked."""
    columns = {
        name: node
        for node in entry.get_items("columns")
        if (name := node.get_text("name")) and name.isidentifier()
    }
    parts = _Parts()
    for test in tests_of(entry):
        try:
            _add_test(parts, test, columns, workspace)
        except Untranslatable:
            parts.untranslated.append(test.name)
    for name, column in columns.items():
        description = descriptions.of(column)
        if not prose.rules_in(description, name):
            if name in parts.fields and prose.is_remark(description, name):
                parts.fields[name] = {"description": description, **parts.fields[name]}
        # No test has shown that a column which is only described still exists.
        elif name in parts.fields or workspace.output(relation, name.lower()):
            _add_prose(parts, name, column, description)
        if (name in parts.fields or name in parts.semantics) and _is_pii(column):
            parts.fields[name]["pii"] = True

    names = dict.fromkeys((*columns, *parts.fields))
    read = {name: mapped[name.lower()] for name in names if name.lower() in mapped}
    document = _document(relation, entry, parts, read)
    contract = trial(document)
    if not contract or not contract.rules:
        return None
    header = [f"# Drafted by `failloud init` from {entry.path}. It is yours to edit."]
    if parts.untranslated:
        header.append(f"# Left to dbt: {series(dict.fromkeys(parts.untranslated), most=3)}.")
    text = "\n".join((*header, *lines(document))) + "\n"
    return Draft(relation, text, contract, read, len(parts.untranslated), parts.contradictions)


def _add_test(
    parts: _Parts, test: ExistingTest, columns: dict[str, Node], workspace: Workspace
) -> None:
    checks, enforcement = checks_of(test), enforcement_of(test)
    if checks and checks[0].key == "key":
        names = checks[0].value
        key = {"fields": names, **enforcement} if enforcement else names
        if key not in parts.keys:
            parts.keys.append(key)
        return
    name = next((n for n in columns if n.lower() == str(test.column).lower()), test.column)
    if not checks or not name or not name.isidentifier():
        raise Untranslatable
    declared = columns[name].get_text("data_type") if name in columns else None
    grown = parts.fields.get(name, {})
    for check in checks:
        if check.target and not is_enabled(workspace.project, check.target):
            raise Untranslatable
        grown = _with_check(grown, check, enforcement, declared)
    if not trial({"fields": {name: grown}}):
        raise Untranslatable
    parts.fields[name] = grown


def _with_check(
    keys: dict[str, Any], check: DraftKey, enforcement: dict[str, object], declared: str | None
) -> dict[str, Any]:
    constraints = keys.get("constraints", {})
    if check.key in keys or check.key in constraints:
        raise Untranslatable  # a field has each key once
    if check.key in ("required", "unique"):
        keys = keys | {check.key: enforcement or True}
    else:
        value_key = "values" if check.key == "allowed_values" else "value"
        rule = {value_key: check.value, **enforcement} if enforcement else check.value
        constraints = constraints | {check.key: rule}
    if check.type or check.key == "allowed_values":
        keys = _typed(keys, declared, check.type)
    rest = {key: value for key, value in keys.items() if key != "constraints"}
    return rest | {"constraints": constraints} if constraints else rest


def _typed(keys: dict[str, Any], declared: str | None, implied: str | None) -> dict[str, Any]:
    type_ = type_for_values(declared) if declared else implied
    return {"type": type_, **keys} if type_ else keys


def _add_prose(parts: _Parts, name: str, column: Node, description: str) -> None:
    rules = prose.rules_in(description, name)
    keys = parts.fields.get(name, {})
    has_values = bool(rules.of(OneOf)) or bool(rules.of(Bound))
    if has_values and "constraints" not in keys:
        keys = _typed(keys, column.get_text("data_type"), prose.implied_type(rules))
    try:
        if entry := prose.semantics(description, name, keys):
            parts.semantics[name] = entry
            parts.fields.update({name: keys} if keys else {})
    except prose.Contradiction:
        parts.contradictions.append(column.require("description").place)


def _document(
    relation: Relation, entry: Node, parts: _Parts, mapped: Mapping[str, set[Place]]
) -> dict[str, object]:
    def mapped_first(entries: Mapping[str, object]) -> dict[str, object]:
        noted = {n: Commented(_readers(mapped[n]), v) for n, v in entries.items() if n in mapped}
        return {**noted, **{name: value for name, value in entries.items() if name not in noted}}

    owner = _meta(entry, "owner")
    [only_key] = parts.keys if len(parts.keys) == 1 else [None]
    document = {
        "source" if relation.source else "model": str(relation),
        "owner": owner.value if owner and isinstance(owner.value, str) else None,
        "unique": only_key if isinstance(only_key, list) else parts.keys,
        "fields": mapped_first(parts.fields),
        "semantics": mapped_first(parts.semantics),
    }
    return {key: value for key, value in document.items() if value}


def _readers(places: set[Place]) -> str:
    return f"Mapped in {series(sorted({place.path for place in places}), most=1)}."


def _meta(holder: Node, key: str) -> Node | None:
    return holder.get("config", "meta", key) or holder.get("meta", key)


def _is_pii(column: Node) -> bool:
    return any(flag.data() is True for key in _PII_FLAGS if (flag := _meta(column, key)))
