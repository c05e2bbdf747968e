"""Avro schemas. A top-level record is a relation."""

import re
from dataclasses import dataclass, replace
from typing import Any

from failloud.contract.formats import keywords
from failloud.contract.formats.clauses import (
    Clauses,
    attempt,
    collapsed,
    descriptions,
    is_personal,
    is_set,
    keyed,
    nested,
    of_field,
    stated,
    unenforced,
    unknown_keys,
    word,
)
from failloud.contract.formats.tables import Table
from failloud.contract.model import Contract, Owner
from failloud.core.words import did_you_mean
from failloud.disk.files import bare_stem
from failloud.document import Node
from failloud.rules import Clause, Field, FieldPath
from failloud.rules.guards.default import DefaultShare
from failloud.rules.row.required import Required
from failloud.rules.types import family_of

_PRIMITIVES = ("null", "boolean", "int", "long", "float", "double", "bytes", "string")
_RECORDS = ("record", "error")
_FIELD_KEYS = "name type doc default order aliases pii classification tags deprecated".split()


@dataclass(frozen=True, eq=False)
class _Type:
    name: str
    """As a diff compares it, such as `decimal(10,2)`."""
    node: Node
    parts: tuple["_Type", ...] = ()
    """A union's branches, or what an array or a map holds."""
    fields: tuple[tuple[Node, "_Type"], ...] = ()
    """A record's, where it is defined. Where it is only named they are left out: it may recur."""

    @property
    def branches(self) -> tuple["_Type", ...]:
        return self.parts if isinstance(self.node.value, list) else (self,)

    @property
    def non_null(self) -> list["_Type"]:
        return [branch for branch in self.branches if branch.name != "null"]


class _Names:
    """Reads types, keeping the named ones for those that follow."""

    def __init__(self) -> None:
        self._defined: dict[str, _Type] = {}
        self._open: list[Node] = []
        self.used: set[Node] = set()
        """The definitions that another type refers to. Such a record is no relation itself."""

    def read(self, node: Node, namespace: str = "") -> _Type:
        if isinstance(node.value, list):
            union = _Type("", node, tuple(self.read(item, namespace) for item in node.value))
            names = ",".join(branch.name for branch in union.non_null)
            if len(union.non_null) > 1:
                return replace(union, name=f"union<{names}>")
            return replace(union, name=names or "null")
        if not isinstance(node.value, dict):
            return self._named(node, namespace)
        kind = word(node, "type")
        if kind in ("array", "map"):
            held = self.read(node.require("items" if kind == "array" else "values"), namespace)
            return _Type(f"{kind}<{held.name}>", node, (held,))
        if kind in (*_RECORDS, "enum", "fixed"):
            return self._define(node, kind, namespace)
        base = self.read(node.require("type"), namespace)
        return _Type(_logical(node, kind), node) if kind in _PRIMITIVES else base

    def _named(self, node: Node, namespace: str) -> _Type:
        name = node.text()
        if name in _PRIMITIVES:
            return _Type(name, node)
        found = self._defined.get(f"{namespace}.{name}") or self._defined.get(name)
        if not found:
            hint = did_you_mean(name, (*_PRIMITIVES, *self._defined))
            raise node.error(f"unknown Avro type `{name}`{hint}", "define it before it is used")
        if found.node not in self._open:
            self.used.add(found.node)
        return found

    def _define(self, node: Node, kind: str, namespace: str) -> _Type:
        own, _, name = node.require("name").text().rpartition(".")
        namespace = own or (word(node, "namespace") if node.get("namespace") else namespace)
        full_name = f"{namespace}.{name}" if namespace else name
        if full_name in self._defined:
            raise node.error(f"the Avro type `{full_name}` is defined twice")
        base = f"fixed({node.require('size').whole_number()})" if kind == "fixed" else kind
        defined = _Type("record" if kind in _RECORDS else _logical(node, base), node)
        self._defined[full_name] = defined
        if kind not in _RECORDS:
            return defined
        self._open.append(node)
        members = node.require("fields").items()
        fields = tuple((each, self.read(each.require("type"), namespace)) for each in members)
        self._open.pop()
        return replace(defined, fields=fields)


def _logical(node: Node, base: str) -> str:
    logical = word(node, "logicalType")
    if logical == "decimal":
        return f"decimal({word(node, 'precision')},{word(node, 'scale') or 0})"
    if not logical:
        return base
    # Avro reads a logical type that it does not know as the base type.
    return logical if family_of(logical) else f"{base} ({logical})"


def read_avro(root: Node) -> list[Contract]:
    names = _Names()
    branches = names.read(root).branches
    records = [each for each in branches if each.name == "record" and each.node not in names.used]
    if not records:
        raise root.error("the Avro schema is not a record, so it describes no relation")
    stem = bare_stem(root.path)
    return [_contract(record, stem if len(records) == 1 else "") for record in records]


def _contract(record: _Type, stem: str) -> Contract:
    name = word(record.node, "name").rpartition(".")[2]
    snake_case = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", name).lower()
    table = Table(record.node, (name, snake_case, stem))
    for member, type_ in record.fields:
        node = keyed(member, f"{name}.{member.require('name').text()}")
        field = _field(word(node, "name"), node, type_)
        table.add_field(field)
        table.clauses += of_field(field, _field_clauses(node, field, type_))
    table.clauses += descriptions(record.node, "doc")
    version = record.node.get("version")
    return table.contract(
        name,
        format="avro",
        owner=Owner(word(record.node, "owner") or None),
        version=word(record.node, "version") or None,
        version_place=version.place if version else None,
    )


def _field(name: str, node: Node, type_: _Type) -> Field:
    return Field(
        FieldPath(name),
        Clause.of(node),
        type=type_.name,
        pii=is_personal(node),
        description=collapsed(node.get("doc")),
        is_deprecated=is_set(node.get("deprecated")),
    )


def _field_clauses(node: Node, field: Field, type_: _Type) -> Clauses:
    if len(type_.non_null) == len(type_.branches):
        yield stated(Required(), node.require("type"), field)
    if default := node.get("default"):
        yield from attempt(default, _default, field)
    if doc := node.get("doc"):
        yield from keywords.description(doc, field)
    yield from _type_clauses(type_, field, node.key)
    yield from unknown_keys(node, _FIELD_KEYS)


def _default(node: Node, field: Field) -> Clauses:
    value: Any = node.data()
    if node.block and not isinstance(value, bool):
        value = node.number()
    yield stated(DefaultShare(value), node, field)


def _type_clauses(type_: _Type, field: Field, key: str) -> Clauses:
    for branch in type_.non_null:
        if branch.name == "enum":
            symbols = keyed(branch.node.require("symbols"), f"{key}.symbols")
            if len(type_.non_null) == 1:
                yield from attempt(symbols, keywords.enum, field)
            else:
                yield unenforced(symbols, "the union allows other values too")
            if default := branch.node.get("default"):
                reason = "readers put it in place of a symbol they lack, which rows cannot show"
                yield unenforced(keyed(default, f"{key}.type.default"), reason)
        for held in branch.parts:
            yield from nested(_type_clauses(held, replace(field, type=held.name), key))
        for member, inner_type in branch.fields:
            node = keyed(member, f"{key}.{word(member, 'name')}")
            inner = _field(field.name, node, inner_type)
            yield from nested(of_field(inner, _field_clauses(node, inner, inner_type)))
        if branch.name == "record" and not branch.fields:
            clause = replace(branch.node, key=key, line=field.clause.place.line)
            yield unenforced(clause, "no rule can reach inside a nested field")
