from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Self, final

from failloud.document import Node
from failloud.rules.change import Change, Versions
from failloud.rules.clause import ENFORCEMENT_KEYS
from failloud.rules.field import Field
from failloud.rules.keys import TEXT, Key, described, mapping
from failloud.rules.relation import Relation, Target
from failloud.rules.table.base import TableRule
from failloud.rules.user_sql import SqlRule, check_schema, expression, only_check_keys

_KEYS = dict.fromkeys(("value", "to", "to_value", "to_where"), TEXT.schema) | {
    "within": described("A number, or a share such as 0.1%.", {"type": ["number", "string"]})
}


@final
@dataclass(frozen=True)
class Reconciles(SqlRule, TableRule):
    """An aggregate of this relation equals one of another."""

    kind = "reconciles"
    package_format = 2
    needs_warehouse = True

    value: str
    to: Target | Relation
    to_value: str
    within: int | Decimal | str = 0
    to_where: str | None = None

    @classmethod
    def contract_keys(cls) -> Iterable[Key]:
        schema = check_schema(cls.kind, mapping(_KEYS, "value", "to"))
        return [Key("checks", cls.kind, schema, cls._read)]

    @classmethod
    def _read(cls, check: Node, relation: Field) -> Iterable[Self]:
        only_check_keys(check, cls.kind)
        if tolerate := check.get("tolerate"):
            raise tolerate.error("`reconciles` takes `within`, not `tolerate`")
        node = check.require(cls.kind)
        node.only(_KEYS, dict.fromkeys(ENFORCEMENT_KEYS, "beside `reconciles`"))
        value, to, to_where = node.require("value"), node.require("to"), node.get("to_where")
        to_value = node.get("to_value") or value
        rule = cls(
            expression(value),
            Target(to.text(), None, to.place),
            expression(to_value),
            _allowance(within) if (within := node.get("within")) else 0,
            expression(to_where) if to_where else None,
        )
        return [rule.stated_by(check, relation, value, to_value, to_where).enforced(tolerate=None)]

    @property
    def relations(self) -> Sequence[Target | Relation]:
        return [self.to, *super().relations]

    def resolved(self, resolve: Callable[[Target | Relation], Relation]) -> Self:
        return replace(super().resolved(resolve), to=resolve(self.to))

    @classmethod
    def changes(cls, versions: Versions[Self]) -> Iterable[Change]:
        return [versions.of_check()]


def _allowance(node: Node) -> int | Decimal | str:
    text, expected = node.text().strip(), "a number such as 0.01, or a share such as 0.1%"
    number = replace(node, value=text.removesuffix("%")).number(expected)
    if number < 0:
        raise node.invalid(expected)
    return f"{Decimal(number):f}%" if text.endswith("%") else number
