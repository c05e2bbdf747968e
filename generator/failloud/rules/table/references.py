from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self, final

from failloud.document import Node
from failloud.rules.base import Calls, RuleSet
from failloud.rules.change import Change, Versions
from failloud.rules.field import Field, FieldPath
from failloud.rules.keys import TEXT, Key, described, listed, mapping, valued
from failloud.rules.relation import Relation, Target
from failloud.rules.table.base import TableRule
from failloud.rules.user_sql import as_check, check_schema, only_check_keys

_KEYS = {"fields": listed(TEXT).schema, "to": TEXT.schema, "to_fields": listed(TEXT).schema}


@final
@dataclass(frozen=True)
class References(TableRule):
    kind = "references"
    needs_warehouse = True

    to: Target | Relation
    field: str | tuple[str, ...]
    """Of `to`. There are several for a key of several columns."""

    @classmethod
    def contract_keys(cls) -> Iterable[Key]:
        column = described("model.column, or source.table.column.", TEXT.schema)
        key = check_schema(cls.kind, mapping(_KEYS, "fields", "to"))
        return [
            valued("constraints", cls.kind, column, cls._read),
            Key("checks", cls.kind, key, cls._read_check),
        ]

    @classmethod
    def _read_check(cls, check: Node, relation: Field) -> Iterable[Self]:
        only_check_keys(check, cls.kind)
        node = check.require(cls.kind)
        if not isinstance(node.value, dict):
            raise node.invalid("a mapping, such as {fields: [cart_id, line], to: cart_lines}")
        node.only(_KEYS)
        ours, to = node.require("fields"), node.require("to")
        theirs = node.get("to_fields") or ours
        if not ours.texts() or len(ours.texts()) != len(theirs.texts()):
            raise theirs.error("`fields` and `to_fields` must each name as many columns, in order")
        rule = cls.of_key(ours.texts(), Target(to.text(), None, to.place), theirs.texts())
        return [as_check(rule, check, relation)]

    @classmethod
    def of_key(cls, fields: Sequence[str], to: Target, to_fields: Sequence[str]) -> Self:
        theirs = to_fields[0] if len(to_fields) == 1 else tuple(to_fields)
        return cls(to, theirs, fields=tuple(map(FieldPath, fields)))

    @classmethod
    def _read(cls, node: Node, field: Field) -> Self:
        relation, _, column = node.text().rpartition(".")
        if not relation or not column:
            raise node.invalid("`model.column` or `source.table.column`")
        return cls(Target(relation, None, node.place), column)

    @property
    def relations(self) -> Sequence[Target | Relation]:
        return [self.to]

    def resolved(self, resolve: Callable[[Target | Relation], Relation]) -> Self:
        return replace(self, to=resolve(self.to))

    def calls(self, contract: RuleSet) -> Calls:
        return [replace(self.call(**self.terms), format=2 if len(self.fields) > 1 else 1)]

    @classmethod
    def changes(cls, versions: Versions[Self]) -> Iterable[Change]:
        return [versions.of_constraint()]
