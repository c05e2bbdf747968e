from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self, final

from failloud.document import Node
from failloud.rules.base import Calls, RuleSet
from failloud.rules.change import Change, Versions
from failloud.rules.field import Field
from failloud.rules.keys import TEXT, Key, valued
from failloud.rules.relation import Relation, Target
from failloud.rules.table.base import TableRule


@final
@dataclass(frozen=True)
class References(TableRule):
    kind = "references"
    needs_warehouse = True

    to: Target | Relation
    field: str

    @classmethod
    def contract_keys(cls) -> Iterable[Key]:
        return [valued("constraints", "references", TEXT.schema, cls._read)]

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
        return [self.call(**self.terms)]

    @classmethod
    def changes(cls, versions: Versions[Self]) -> Iterable[Change]:
        return [versions.of_constraint()]
