from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self, final

from failloud.rules.base import NEEDS_TIME, Calls, RuleSet
from failloud.rules.change import Change, Versions
from failloud.rules.duckdb_sql import TypedColumn, literal
from failloud.rules.field import Value
from failloud.rules.guards.base import Guard, Watch
from failloud.rules.keys import SCALAR, Key, valued


@final
@dataclass(frozen=True)
class DefaultShare(Guard):
    """What a reader sees when the producer stops sending the field."""

    kind = "default"

    value: Value

    @classmethod
    def contract_keys(cls) -> Iterable[Key]:
        return [valued("field", "default", SCALAR.schema, lambda n, f: cls(f.values([n])[0]))]

    def calls(self, contract: RuleSet) -> Calls:
        if not contract.time:
            return [self.untested(NEEDS_TIME)]
        return [replace(self.daily_call(contract, value=self.value), macro="default_share")]

    def watch(self, contract: RuleSet) -> Watch:
        return Watch(self, ("default_share",), self.period(contract), is_default=self._is_default)

    def _is_default(self, column: TypedColumn) -> str:
        """As the macro has it: the default, zero or blank."""
        if isinstance(self.value, bool):
            return f"{column.value} = {self.value}"
        if not isinstance(self.value, str):
            return f"{column.value} in (0, {self.value})"
        text = f"trim({column.text})"
        is_blank = f"regexp_full_match({text}, '(0+([.]0*)?)?')"
        return f"{text} = {literal(self.value.strip())} or {is_blank}"

    @classmethod
    def changes(cls, versions: Versions[Self]) -> Iterable[Change]:
        if not versions.old or not versions.new:
            return [versions.of_check()]
        old, new = versions.old.value, versions.new.value
        return [versions.of_meaning("default-changed", "default", old, new)]
