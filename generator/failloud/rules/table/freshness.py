import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Self, final

from failloud.document import Node
from failloud.rules.base import NEEDS_TIME, Calls, RuleSet
from failloud.rules.change import Change, Versions
from failloud.rules.field import Field, FieldPath
from failloud.rules.keys import Key, valued
from failloud.rules.table.base import TableRule

_HOURS_BY_INITIAL: dict[str, Decimal | int] = {"m": Decimal(1) / 60, "h": 1, "d": 24, "w": 168}
_CADENCES = {"hourly": 1, "daily": 24, "weekly": 168, "monthly": 744}
_DURATION = re.compile(r"(\d{1,6}(?:\.\d+)?) ?([mhdw]|(?:min|minute|hr|hour|day|week)s?)")


@final
@dataclass(frozen=True)
class Freshness(TableRule):
    """For the gate, it says how often a file is due."""

    kind = "freshness"
    needs_warehouse = False

    hours: int | Decimal

    @classmethod
    def contract_keys(cls) -> Iterable[Key]:
        schema = {"description": "Such as 24h, or daily.", "type": "string"}
        return [valued("contract", "freshness", schema, cls._read)]

    @classmethod
    def _read(cls, node: Node, relation: Field) -> Self:
        text = node.text().strip().lower()
        if duration := _DURATION.fullmatch(text):
            hours = Decimal(duration[1]) * _HOURS_BY_INITIAL[duration[2][0]]
        else:
            hours = Decimal(_CADENCES.get(text, 0))
        if not hours:
            raise node.invalid("a duration such as 24h or 2 days, or hourly, daily or weekly")
        return cls(int(hours) if hours == int(hours) else round(hours, 4))

    def calls(self, contract: RuleSet) -> Calls:
        if not self.fields and not contract.time:
            return [self.untested(NEEDS_TIME)]
        dated = replace(self, fields=self.fields or (FieldPath(contract.time or ""),))
        return [dated.enforced(tolerate=None).call(hours=self.hours)]

    @classmethod
    def changes(cls, versions: Versions[Self]) -> Iterable[Change]:
        return [versions.of_check()]
