"""What every contract format is read into."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from typing import Any, Literal

from failloud.core.errors import Place
from failloud.rules import Call, Enforcement, Field, RuleSet, Unenforced
from failloud.rules.clause import Snooze
from failloud.rules.relation import Target
from failloud.rules.statements.calendar import day_of
from failloud.rules.table.columns import ColumnList


@dataclass(frozen=True, slots=True)
class Owner:
    team: str | None = None
    channel: str | None = None
    escalation: str | None = None

    def __str__(self) -> str:
        return ", ".join(filter(None, (self.team, self.channel or self.escalation)))


@dataclass(frozen=True, slots=True)
class Consumer:
    name: str
    owner: str = ""

    def __str__(self) -> str:
        return f"{self.name} ({self.owner})" if self.owner else self.name


@dataclass(frozen=True, kw_only=True)
class Contract(RuleSet):
    dataset: str
    place: Place
    targets: tuple[Target, ...] = ()
    """Its relation is the first of these that exists."""
    unenforced: tuple[Unenforced, ...] = ()
    version: str | None = None
    version_place: Place | None = None
    owner: Owner = Owner()
    consumers: tuple[Consumer, ...] = ()
    announced_on: date | None = None
    effective_on: date | None = None
    enforcement: Enforcement = Enforcement()
    format: Literal["native", "odcs", "dcs", "avro"] = "native"
    dbt_config: Mapping[str, Any] = field(default_factory=dict)

    @property
    def snoozes(self) -> list[Snooze]:
        """Those that some rule or field is under, in the order of their lines."""
        holders = [self.enforcement, *(each.enforcement for each in self.fields.values())]
        holders += (rule.enforcement for rule in self.rules)
        found = {each.snooze.place: each.snooze for each in holders if each.snooze}
        return [found[place] for place in sorted(found)]

    def at(self, now: datetime) -> "Contract":
        """As it is enforced at a time in UTC: what is snoozed then only warns."""
        if not self.snoozes:
            return self
        day = day_of(self, now)

        def on_day(fields: Mapping[str, Field]) -> dict[str, Field]:
            return {k: replace(v, enforcement=v.enforcement.on(day)) for k, v in fields.items()}

        return replace(
            self,
            rules=tuple(replace(each, enforcement=each.enforcement.on(day)) for each in self.rules),
            fields=on_day(self.fields),
            members=on_day(self.members),
            enforcement=self.enforcement.on(day),
        )

    def dbt_calls(self) -> tuple[list[Call], list[Unenforced]]:
        """The macro calls that test it, and every clause that has none."""
        results: list[Call | Unenforced] = list(self.unenforced)
        for rule in (*self.rules, *ColumnList.implied_by(self, self.enforcement)):
            if rule.enforcement.severity == "off":
                results.append(rule.untested("its severity is `off`", is_remark=True))
            else:
                results += rule.calls(self)
        return (
            [each for each in results if isinstance(each, Call)],
            [each for each in results if isinstance(each, Unenforced)],
        )
