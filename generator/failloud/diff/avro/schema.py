"""A schema as the Avro library reads it, with the line of each part."""

import json
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from avro.compatibility import ReaderWriterCompatibilityChecker, SchemaCompatibilityType
from avro.constants import PRIMITIVE_TYPES
from avro.errors import AvroException
from avro.schema import make_avsc_object

from failloud.contract.formats.json import parse_json
from failloud.core.words import did_you_mean
from failloud.document import Node

# The library's types and fields, whose attributes depend on their `type`.
Part: TypeAlias = Any

NAMED = ("record", "enum", "fixed")
HOLDS = {"array": "items", "map": "values"}
_NODE = "failloud.node"


@dataclass(frozen=True)
class AvroText:
    text: str
    path: str
    """The file, or `subject@version` for a registry's."""
    references: Mapping[str, "AvroText"] = field(default_factory=dict)
    """The types that it may use without defining them, by full name."""
    record: str = ""
    """The one that is meant, of a union of several."""


def parse_schema(schema: AvroText) -> Part:
    reader = _Translator(schema.references)
    root = parse_json(schema.text, schema.path)
    try:
        data = reader.type(root, "")
        with warnings.catch_warnings(action="ignore"):  # of logical types that it does not know
            whole = make_avsc_object(data)
        meant = (each for each in branches(whole) if getattr(each, "name", "") == schema.record)
        return next(meant, whole) if schema.record else whole
    except RecursionError:
        raise root.error("the Avro types are nested too deeply") from None
    except (AvroException, TypeError, ValueError) as error:
        cause: BaseException = error
        while cause.__context__:  # each level wraps the message in a copy of the schema
            cause = cause.__context__
        raise (reader.last or root).error(f"invalid Avro schema: {cause}") from None


def self_contained(schema: AvroText) -> Node:
    """Its nodes, with each referenced type defined where it is first used."""
    root = parse_json(schema.text, schema.path)
    _Translator(schema.references).type(root, "")
    return root


def node_of(part: Part) -> Node | None:
    """Where a field or a type is defined. A union and a bare primitive have no node."""
    node: Node | None = part.get_prop(_NODE)
    return node


class _Checker(ReaderWriterCompatibilityChecker):
    def calculate_compatibility(self, *arguments: Any, **options: Any) -> Any:
        result = super().calculate_compatibility(*arguments, **options)
        del result.incompatibilities[1:]  # else it doubles with each type that is used twice
        return result


def can_read(reader: Part, writer: Part) -> bool:
    checker = _Checker()  # type: ignore[no-untyped-call]
    result = checker.get_compatibility(reader, writer)
    return result.compatibility is SchemaCompatibilityType.compatible


def aliases(part: Part) -> list[str]:
    return list(part.get_prop("aliases") or ())


def branches(type_: Part) -> list[Part]:
    return list(type_.schemas) if type_.type == "union" else [type_]


def logical(type_: Part) -> str:
    name = str(type_.get_prop("logicalType") or "")
    if name == "decimal":
        return f"decimal({type_.get_prop('precision')},{type_.get_prop('scale') or 0})"
    return name


def spelt(type_: Part) -> str:
    if type_.type == "union":
        return " or ".join(map(spelt, type_.schemas))
    if type_.type in HOLDS:
        return f"{type_.type}<{spelt(type_.get_prop(HOLDS[type_.type]))}>"
    base = f"fixed({type_.size})" if type_.type == "fixed" else type_.type
    if type_.type in ("record", "enum"):
        return f"{base} {type_.name}"
    return f"{base} ({logical(type_)})" if logical(type_) else str(base)


def shown(value: object) -> str:
    text = f"'{value}'" if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return text if len(text) <= 80 else f"{text[:79]}…"


class _Definition(dict[str, Any]):
    """Notes when the library reads it: its errors do not say where they stand."""

    def __init__(self, node: Node, reader: "_Translator", **entries: Any) -> None:
        plain = {key: _plain(each) for key, each in node.entries().items() if key not in entries}
        super().__init__(plain | entries | {_NODE: node})
        self._reader = reader

    def get(self, key: str, default: Any = None, /) -> Any:
        self._reader.last = self[_NODE]
        return super().get(key, default)

    def __repr__(self) -> str:
        return "{…}"


class _Translator:
    """Nodes to the library's input, in the spellings that it takes."""

    def __init__(self, references: Mapping[str, AvroText]) -> None:
        self._references = dict(references)
        self._defined: set[str] = set()
        self.last: Node | None = None

    def type(self, node: Node, namespace: str) -> Any:
        if isinstance(node.value, list):
            return [self.type(branch, namespace) for branch in node.value]
        if not isinstance(node.value, dict):
            return self._named(node, namespace)
        kind = node.require("type").value
        if kind in (*NAMED, "error"):
            return self._define(node, namespace)
        if isinstance(kind, str) and (key := HOLDS.get(kind)):
            return _Definition(node, self, **{key: self.type(node.require(key), namespace)})
        if kind in PRIMITIVE_TYPES:
            return _Definition(node, self)
        return self.type(node.require("type"), namespace)

    def _named(self, node: Node, namespace: str) -> Any:
        if node.value is None:
            raise node.error('the Avro type null needs quotes: "null"')
        name = node.text()
        if name in PRIMITIVE_TYPES:
            return name
        full_name = _qualified(name, namespace)
        if full_name in self._defined:
            return full_name
        if reference := self._references.pop(full_name, None):
            node.value = parse_json(reference.text, reference.path).value
            return self.type(node, "")
        hint = did_you_mean(name, (*PRIMITIVE_TYPES, *self._defined))
        raise node.error(f"unknown Avro type `{name}`{hint}", "define it before it is used")

    def _define(self, node: Node, namespace: str) -> _Definition:
        own = node.get_text("namespace")
        name = _qualified(node.require("name").text(), namespace if own is None else own)
        namespace = name.rpartition(".")[0]
        self._defined.add(name)
        others = [_qualified(alias.text(), namespace) for alias in node.get_items("aliases")]
        for listed in filter(None, (node.get("fields"), node.get("symbols"))):
            if not isinstance(listed.value, list):
                raise listed.invalid("a list")
        definition = _Definition(node, self, aliases=others, fields=None)
        if definition["type"] in ("record", "error"):
            fields = [self._field(each, namespace) for each in node.require("fields").items()]
            definition.update(type="record", fields=fields)
        return definition

    def _field(self, node: Node, namespace: str) -> _Definition:
        node.require("name")
        others = [alias.text() for alias in node.get_items("aliases")]
        type_ = self.type(node.require("type"), namespace)
        return _Definition(node, self, type=type_, aliases=others)


def _qualified(name: str, namespace: str) -> str:
    return f"{namespace}.{name}" if namespace and "." not in name else name


def _plain(node: Node) -> Any:
    if isinstance(node.value, dict):
        return {key: _plain(each) for key, each in node.value.items()}
    if isinstance(node.value, list):
        return [_plain(each) for each in node.value]
    if not (node.block and node.value):
        return node.value
    try:
        return json.loads(node.value)
    except ValueError:
        raise node.invalid("a shorter number") from None
