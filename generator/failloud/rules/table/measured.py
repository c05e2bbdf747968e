from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Self

from failloud.rules.base import Calls, RuleSet
from failloud.rules.change import Change, Versions
from failloud.rules.table.base import TableRule


@dataclass(frozen=True)
class Measured(TableRule):
    """It measures one value, which must be within `limits`, such as {"at_least": 1000}."""

    limits: Mapping[str, Any]

    @property
    def terms(self) -> dict[str, Any]:
        return {k: v for k, v in super().terms.items() if k != "limits"} | dict(self.limits)

    def calls(self, contract: RuleSet) -> Calls:
        return [self.call(**self.terms)]

    @classmethod
    def changes(cls, versions: Versions[Self]) -> Iterable[Change]:
        return [versions.of_check()]
