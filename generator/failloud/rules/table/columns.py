from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self, final

from failloud.rules.base import Calls, RuleSet
from failloud.rules.change import Change, Versions
from failloud.rules.clause import Clause, Enforcement
from failloud.rules.keys import Key, choice, valued
from failloud.rules.table.base import TableRule

_EXTRA_COLUMNS = {"partial": None, "complete": "warn", "strict": "error"}
_MODE = choice(_EXTRA_COLUMNS)


@final
@dataclass(frozen=True)
class ColumnList(TableRule):
    kind = "columns"
    needs_warehouse = False

    value: str

    @classmethod
    def contract_keys(cls) -> Iterable[Key]:
        return [valued("contract", "columns", _MODE.schema, lambda node, _: cls(_MODE.read(node)))]

    @classmethod
    def implied_by(cls, contract: RuleSet, enforcement: Enforcement) -> list[Self]:
        """`partial` goes without saying, wherever it would check something more."""
        if contract.of(cls) or not any(field.family for field in contract.fields.values()):
            return []
        first = next(iter(contract.fields.values())).clause
        clause = Clause(first.place, first.key.rpartition(".")[0] or "fields")
        return [cls("partial", clause=clause, enforcement=enforcement)]

    @property
    def extra(self) -> str | None:
        """The severity of a column that is not declared."""
        return _EXTRA_COLUMNS[self.value]

    def calls(self, contract: RuleSet) -> Calls:
        fields = (each for each in contract.fields.values() if each.enforcement.severity != "off")
        types = {field.name: field.family for field in fields}
        extra = {"extra": self.extra} if self.extra else {}
        return [self.enforced(where=None, tolerate=None).call(types=types, **extra)]

    @classmethod
    def changes(cls, versions: Versions[Self]) -> Iterable[Change]:
        return [versions.of_check()]
