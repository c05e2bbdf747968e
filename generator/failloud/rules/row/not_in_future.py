from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Self, final

from failloud.core.clock import moment
from failloud.rules.base import RuleSet
from failloud.rules.change import Change, Versions
from failloud.rules.duckdb_sql import TypedColumn, literal
from failloud.rules.keys import Key, flag
from failloud.rules.row.base import RowRule, ValueTest
from failloud.rules.types import Family


@final
@dataclass(frozen=True)
class NotInFuture(RowRule):
    kind = "not_in_future"
    must = "not be in the future"

    @classmethod
    def contract_keys(cls) -> Iterable[Key]:
        return [flag("constraints", "not_in_future", cls)]

    def needed_family(self, contract: RuleSet) -> Family:
        return "timestamp"

    def breaks(self, column: TypedColumn, now: datetime) -> str:
        is_time = column.family in ("date", "timestamp")
        return f"{column.value} > {literal(now)}" if is_time else "false"

    def test(self) -> ValueTest:
        return lambda value, now: not isinstance(value, datetime) or value <= moment(now)

    @classmethod
    def changes(cls, versions: Versions[Self]) -> Iterable[Change]:
        return [versions.of_guarantee("never in the future")]
