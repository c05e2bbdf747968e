"""Defaults that are not of their field's type. The Avro library takes them, and readers fail."""

from collections.abc import Iterator
from typing import Any

from failloud.diff.avro.schema import HOLDS, Part, branches, node_of, shown, spelt

_JSON_TYPES: dict[str, tuple[type, ...]] = {
    "null": (type(None),),
    "boolean": (bool,),
    **dict.fromkeys(("int", "long"), (int,)),
    **dict.fromkeys(("float", "double"), (int, float)),
    **dict.fromkeys(("string", "bytes", "fixed", "enum"), (str,)),
    "array": (list,),
    **dict.fromkeys(("map", "record"), (dict,)),
}
_BITS = {"int": 31, "long": 63}


def refuse_new_misfits(old: Part, new: Part) -> None:
    """One that the old schema had too is no fault of this change."""
    known = {_described(field) for field in _misfits(old, set())}
    for field in _misfits(new, set()):
        if _described(field) not in known and (node := node_of(field)):
            help = "a reader has nothing to put in rows that lack the field"
            raise node.entries()["default"].error(_described(field), help)


def _described(field: Part) -> str:
    return f"the default of {field.name}, {shown(field.default)}, is no {spelt(field.type)}"


def _misfits(type_: Part, seen: set[str]) -> Iterator[Part]:
    for branch in branches(type_):
        if key := HOLDS.get(branch.type):
            yield from _misfits(branch.get_prop(key), seen)
        elif branch.type == "record" and branch.fullname not in seen:
            seen.add(branch.fullname)
            for field in branch.fields:
                if field.has_default and not _suits(field.type, field.default):
                    yield field
                yield from _misfits(field.type, seen)


def _suits(type_: Part, value: Any) -> bool:
    kind = type_.type
    if kind == "union":
        return any(_suits(branch, value) for branch in type_.schemas)
    if kind in ("float", "double") and value in ("NaN", "Infinity", "-Infinity"):
        return True
    if type(value) not in _JSON_TYPES[kind]:
        return False
    if kind in HOLDS:
        held = value.values() if kind == "map" else value
        return all(_suits(type_.get_prop(HOLDS[kind]), each) for each in held)
    if kind == "record":
        fields = type_.fields
        return all(
            _suits(f.type, value[f.name]) if f.name in value else f.has_default for f in fields
        )
    if kind in _BITS:
        return bool(-(2 ** _BITS[kind]) <= value < 2 ** _BITS[kind])
    return value in type_.symbols if kind == "enum" else kind != "fixed" or len(value) == type_.size
