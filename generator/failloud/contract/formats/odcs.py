"""The Open Data Contract Standard, 3.0 to 3.2."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from failloud.contract.formats import keywords
from failloud.contract.formats.clauses import (
    Clauses,
    Unusable,
    attempt,
    collapsed,
    descriptions,
    get_or_empty,
    is_personal,
    is_set,
    keyed,
    nested,
    nested_key,
    of_field,
    remark,
    remarks,
    stated,
    unenforced,
    unknown_keys,
    word,
)
from failloud.contract.formats.quality import read_quality
from failloud.contract.formats.tables import (
    NOT_ABOUT_ROWS,
    Table,
    promise_freshness,
    reference,
    share,
)
from failloud.contract.keys import RELATION_KEYS, read_key
from failloud.contract.model import Consumer, Contract, Owner
from failloud.disk.files import bare_stem
from failloud.document import Node
from failloud.rules import Clause, Field, FieldPath, Rule
from failloud.rules.registry import keys_at
from failloud.rules.types import family_of

_VERSIONS = re.compile(r"v?3\.[0-2](\.\d+)?")
_SHARED_KEYS = "id name description tags authoritativeDefinitions customProperties context"
_ELEMENT_KEYS = f"""{_SHARED_KEYS} physicalName physicalType logicalType businessName synonyms
    deprecated properties quality relationships"""
_ROOT_KEYS = frozenset(
    f"""{_SHARED_KEYS} apiVersion kind version status tenant domain dataProduct servers schema
    support price team roles slaDefaultElement slaProperties contractCreatedTs""".split()
)
_OBJECT_KEYS = frozenset(f"{_ELEMENT_KEYS} dataGranularityDescription".split())
_PROPERTY_KEYS = frozenset(
    f"""{_ELEMENT_KEYS} primaryKey primaryKeyPosition logicalTypeOptions items map partitioned
    partitionKeyPosition classification encryptedName transformSourceObjects transformLogic
    transformDescription examples criticalDataElement semanticType pii""".split()
).union(keywords.KEYWORDS)
_UNKNOWN_PROPERTY = "failloud does not know this custom property"


def read_odcs(root: Node) -> list[Contract]:
    standard = root.require("apiVersion")
    if not _VERSIONS.fullmatch(standard.text()):
        raise standard.error(
            f"unknown version `{standard.text()}` of the Open Data Contract Standard",
            "failloud reads v3.0 to v3.2",
        )
    if (kind := root.get("kind")) and kind.value != "DataContract":
        raise kind.invalid("`DataContract`")

    has_timestamps = not standard.text().removeprefix("v").startswith("3.0")
    tables = [_table(node, has_timestamps) for node in root.get_items("schema")]
    tables = tables or [Table(root, ())]
    for table in tables:
        _read_statements(table, root)
        if table.names:
            _read_object(table, tables)
    for item in root.get_items("slaProperties"):
        node = keyed(item, f"slaProperties.{word(item, 'property')}")
        tables[0].clauses += attempt(node, _service_level, word(root, "slaDefaultElement"), tables)
    share(descriptions(root, "description"), tables)
    tables[0].clauses += (*remarks(root, "context"), *unknown_keys(root, _ROOT_KEYS))

    version = root.get("version")
    return [
        table.contract(
            word(root, "name") or bare_stem(root.path),
            format="odcs",
            owner=_owner(root),
            version=version.text() if version else None,
            version_place=version.place if version else None,
        )
        for table in tables
    ]


def _table(item: Node, has_timestamps: bool) -> Table:
    name = _name(item)
    names = dict.fromkeys((word(item, "physicalName") or name, name))
    table = Table(keyed(item, f"schema.{name}"), tuple(names))
    for node in _properties(table.node):
        field = _field(node)
        if field.type == "date" and not has_timestamps and not node.get("physicalType"):
            field = replace(field, type="date/timestamp")  # version 3.0 has one word for both
        table.add_field(field)
        table.aliases[word(node, "name")] = field.name
        table.aliases.setdefault(word(node, "id"), field.name)
    table.aliases.pop("", None)
    return table


def _name(item: Node) -> str:
    return word(item, "name", "physicalName") or item.require("name").text()


def _properties(node: Node) -> Iterator[Node]:
    for item in node.get_items("properties"):
        yield keyed(item, f"{node.key}.{_name(item)}")


def _custom(node: Node) -> Iterator[tuple[str, Node]]:
    """Each custom property's name, and its value."""
    for item in node.get_items("customProperties"):
        name, value = word(item, "property"), get_or_empty(item, "value")
        yield name, keyed(value, f"{node.key or 'customProperties'}.{name}")


def _field(node: Node) -> Field:
    custom = replace(node, value=dict(_custom(node)))
    return Field(
        FieldPath(word(node, "physicalName", "name")),
        Clause.of(node),
        type=_type(word(node, "physicalType"), word(node, "logicalType")),
        pii=is_personal(node) or is_personal(custom),
        description=collapsed(node.get("description")),
        is_deprecated=is_set(node.get("deprecated")) or is_set(custom.get("deprecated")),
    )


def _type(physical: str, logical: str) -> str | None:
    """The physical type says more, but only a known one says how to read values."""
    if physical and logical and not family_of(physical):
        return f"{logical} ({physical})"
    return physical or logical or None


def _read_statements(table: Table, root: Node) -> None:
    """An object's own custom property stands in for the contract's of that name."""
    own = list(_custom(table.node)) if table.names else []
    own_names = {name for name, _ in own}
    inherited = [(name, node) for name, node in _custom(root) if name not in own_names]
    for name, node in (*inherited, *own):
        table.clauses += attempt(node, _statement, name, table)


def _read_object(table: Table, tables: Sequence[Table]) -> None:
    properties = list(zip(_properties(table.node), table.fields.values(), strict=True))
    for node, field in properties:
        table.clauses += of_field(field, _property(node, field, table, tables))
    table.clauses += _primary_key(table, properties)
    for item in table.node.get_items("relationships"):
        table.clauses += attempt(item, _relationship, table, tables)
    table.clauses += read_quality(table.node, table, tables)
    table.clauses += descriptions(table.node, "description", "dataGranularityDescription")
    table.clauses += remarks(table.node, "context")
    table.clauses += unknown_keys(table.node, _OBJECT_KEYS)


def _property(node: Node, field: Field, table: Table, tables: Sequence[Table]) -> Clauses:
    yield from keywords.keywords(node, field)
    if options := node.get("logicalTypeOptions"):
        yield from attempt(keyed(options, node.key), _options, field)
    for item in node.get_items("relationships"):
        yield from attempt(item, _relationship, table, tables, field)
    yield from read_quality(node, table, tables, field)
    for name, value in _custom(node):
        if name == "enum":
            yield from attempt(value, keywords.enum, field)
        elif name in keys_at("field") and name not in keywords.KEYWORDS:
            yield from attempt(value, partial(read_key, "field", name), field)
        elif name not in ("pii", "classification", "deprecated"):
            yield remark(value, _UNKNOWN_PROPERTY)
    if description := node.get("description"):
        yield from keywords.description(description, field)
    members = (node.get("items"), node.get("map", "key"), node.get("map", "value"))
    for child in (*_properties(node), *filter(None, members)):
        inner = table.add_member(field, child, _field(child))
        yield from nested(of_field(inner, _property(child, inner, table, tables)))
        if is_set(child.get("primaryKey")):
            yield nested_key(child.require("primaryKey"))
    yield from unknown_keys(node, _PROPERTY_KEYS)


def _options(options: Node, field: Field) -> Clauses:
    usable = {}
    for key, node in options.entries().items():
        # Here `required` lists an object's members.
        if key in keywords.KEYWORDS and key != "required":
            usable[key] = node
        else:
            yield unenforced(node, "failloud has no test for this option")
    yield from keywords.keywords(replace(options, value=usable), field)


def _primary_key(table: Table, properties: list[tuple[Node, Field]]) -> Clauses:
    parts = [(node, field.name) for node, field in properties if is_set(node.get("primaryKey"))]
    if not parts:
        return
    # Padding sorts the positions as numbers, and cannot fail on one that is not.
    parts.sort(key=lambda part: word(part[0], "primaryKeyPosition").rjust(9))
    nullable = {name for node, name in parts if word(node, "required").lower() == "false"}
    key = keyed(parts[0][0].require("primaryKey"), f"{table.node.key}.primaryKey")
    yield from keywords.primary_key(key, [name for _, name in parts], table.clauses, nullable)


def _relationship(
    node: Node, table: Table, tables: Sequence[Table], field: Field | None = None
) -> Clauses:
    if word(node, "type") not in ("", "foreignKey"):
        raise Unusable("it is not a foreign key")
    ends = node.require("to").items()
    starts = [] if field else node.require("from").items()
    if not ends or (not field and (len(starts), len(ends)) != (1, 1)):
        raise Unusable("failloud has no test for a foreign key of several columns")
    if not field:
        start = reference(starts[0], [table])
        if not f".{table.names[0]}".endswith(f".{start.to}"):
            raise Unusable("it starts from another relation")
        field = table.fields[table.column(str(start.field))]
    for end in ends:
        yield stated(reference(end, tables), node, field)


def _statement(node: Node, name: str, table: Table) -> Clauses:
    if name == "time":
        table.facts["time"] = table.column(node.text())
    elif name == "entity":
        table.facts["entity"] = tuple(map(table.column, node.texts()))
    elif name == "consumers":
        table.facts["consumers"] = tuple(
            Consumer(word(item, "name") or item.text(), word(item, "owner", "team"))
            for item in node.items()
        )
    elif name not in RELATION_KEYS or name in keywords.KEYWORDS:
        yield remark(node, _UNKNOWN_PROPERTY)
    elif not table.names:
        raise Unusable("the file describes no relation")
    else:
        for each in read_key("contract", name, node, Field.whole_relation(node)):
            if isinstance(each, Rule):
                each = replace(each, fields=tuple(map(table.column, each.fields)))
            yield each


def _service_level(node: Node, default_element: str, tables: Sequence[Table]) -> Clauses:
    if word(node, "property").lower() not in ("latency", "ly", "freshness"):
        raise Unusable(NOT_ABOUT_ROWS)
    duration = f"{word(node, 'value')} {word(node, 'unit')}"
    for element in (word(node, "element") or default_element).split(","):
        try:
            promise_freshness(node, duration, element.strip(), tables)
        except Unusable as error:
            yield unenforced(node, str(error))


def _owner(root: Node) -> Owner:
    team = get_or_empty(root, "team")
    # Before 3.1, `team` is the list of its members.
    listed = team.items() if isinstance(team.value, list) else team.get_items("members")
    members = [member for member in listed if not member.get("dateOut")]
    members.sort(key=lambda member: "owner" not in word(member, "role").lower())
    support = root.get_items("support")
    urgent = [each for each in support if word(each, "scope").lower() in ("issues", "escalation")]
    everyday = [each for each in support if each not in urgent]
    everyday.sort(key=lambda each: word(each, "scope").lower() not in ("", "interactive"))
    return Owner(
        team=word(team, "name") or _first(members, "name", "username"),
        channel=_first([*everyday, *urgent], "channel", "url"),
        escalation=_first(urgent, "channel", "url"),
    )


def _first(nodes: list[Node], *keys: str) -> str | None:
    return next(filter(None, (word(node, *keys) for node in nodes)), None)
