"""Stand-ins for what only a warehouse, or a package that is not installed, could tell."""

import re

from failloud.project import Relation

UNKNOWN = "jinja__"
EACH_COLUMN = "dbt__each"
"""In `* rename (dbt__each as old_dbt__each)`, every column gains the prefix."""
_RELATION = "dbt__"


class Unknown(str):
    """Renders as an identifier, so that the SQL around it can still be parsed."""

    __slots__ = ()

    @classmethod
    def named(cls, name: object) -> "Unknown":
        words = re.sub(r"\W+", "_", str(name).removeprefix(UNKNOWN)[:80], flags=re.ASCII)
        return cls(UNKNOWN + words.strip("_"))

    def part(self, name: object) -> "Unknown":
        return self.named(f"{self}_{name}")

    def __lt__(self, other: object) -> bool:
        return False

    def __gt__(self, other: object) -> bool:
        return True

    def __neg__(self) -> "Unknown":
        return self

    __pos__ = __neg__
    __le__ = __lt__
    __ge__ = __gt__

    def __contains__(self, item: object) -> bool:
        return True


class RelationName(Unknown):
    """A table under its usual name, in a schema that spells out which relation it is."""

    __slots__ = ()

    @classmethod
    def of(cls, relation: Relation) -> "RelationName":
        parts = (relation.name, relation.source, relation.version, relation.package)
        schema = _RELATION + "\0".join(parts).encode().hex()
        table = f"{relation.name}_v{relation.version}" if relation.version else relation.name
        return cls(f"{schema}.{re.sub(r'[^A-Za-z0-9_]|^(?=[0-9])', '_', table)}")

    def part(self, name: object) -> Unknown:
        return Unknown(self.partition(".")[2]) if name in ("name", "identifier") else self


def relation_in(schema: str) -> Relation | None:
    if not re.fullmatch(rf"{_RELATION}(?:[0-9a-f]{{2}})+", schema, re.IGNORECASE):
        return None
    spelt = bytes.fromhex(schema[len(_RELATION) :]).decode(errors="replace")
    name, source, version, package, *_ = *spelt.split("\0"), "", "", ""
    return Relation(name, source, version, package)


def as_typed(sql: str) -> str:
    """SQL for a message, with stand-ins shown as the Jinja that they stand for."""
    return re.sub(rf"{UNKNOWN}(\w*)", r"{{ \1 }}", sql)
