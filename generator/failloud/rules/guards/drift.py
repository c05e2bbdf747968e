import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Self, final

from failloud.document import Node
from failloud.rules.base import NEEDS_TIME, Calls, Rule, RuleSet, Unenforced
from failloud.rules.change import Change, Versions
from failloud.rules.field import Field
from failloud.rules.guards.base import Guard, Watch
from failloud.rules.keys import (
    FLAG,
    TEXT,
    Key,
    Syntax,
    choice,
    described,
    enforced,
    listed,
    read_settings,
    schemas_of,
    setting,
)
from failloud.rules.statements.calendar import ACCEPTED, ZONE, days

_METRICS = ("sum", "count", "median", "p5", "p95", "null_share", "category_shares")
_CALENDAR = ("per", "lag", "lookback_days", "timezone", "accepted")


def _share(node: Node) -> str:
    if not re.fullmatch(r"\d{1,6}(\.\d+)? ?%", node.text()) or not float(node.text()[:-1]):
        raise node.invalid("a percentage above zero, such as 40%")
    return node.text().replace(" ", "")


_SHARE = Syntax(_share, {"type": "string", "pattern": "^[0-9.]+ ?%$"})


@final
@dataclass(frozen=True)
class Drift(Guard):
    """Of a field, or with none, of the number of rows."""

    kind = "drift"
    is_repeatable = True

    metric: tuple[str, ...] | None = setting(listed(choice(_METRICS)))
    warn: str | None = setting(_SHARE)
    error: str | None = setting(_SHARE)
    direction: str | None = setting(choice(("up", "down", "both")))
    by: str | None = setting(TEXT)
    window_days: int | None = setting(days())
    same_weekday: bool | None = setting(FLAG)
    per: str | None = setting(choice(("day", "week", "month")))
    lag: int | None = setting(days())
    lookback_days: int | None = setting(days(least=1))
    timezone: str | None = setting(ZONE)
    accepted: tuple[date, ...] | None = setting(ACCEPTED)

    @classmethod
    def contract_keys(cls) -> Iterable[Key]:
        one = enforced(schemas_of(cls))
        schema = {"anyOf": [FLAG.schema, one, {"type": "array", "items": one}]}
        schema = described("Compares each day with the days before it.", schema)
        return [
            Key("contract", "drift", schema, cls._read),
            Key("field", "drift", schema, cls._read),
        ]

    @classmethod
    def _read(cls, node: Node, field: Field) -> Iterator[Self]:
        for item in node.items():
            is_flag = isinstance(item.value, str)
            if is_flag and not item.boolean():
                continue
            rule = cls() if is_flag else cls(**read_settings(cls, item))
            if tolerate := item.get("tolerate"):
                raise tolerate.error("`drift` takes `warn` and `error`, not `tolerate`")
            least = 21 if rule.same_weekday else 3
            if rule.window_days is not None and rule.window_days < least:
                raise item.require("window_days").invalid(f"at least {least} days")
            if rule.same_weekday and rule.per not in (None, "day"):
                raise item.require("per").error("`same_weekday` needs `per: day`")
            if not field.name and rule.metric not in (None, ("count",)):
                raise item.error("only `metric: count` needs no field", "move this under a field")
            yield rule.at(item, field)

    @property
    def has_thresholds(self) -> bool:
        """It then means what it says, in place of the default judgement."""
        return bool(self.metric is not None or self.warn or self.error)

    @property
    def shown_fields(self) -> Sequence[str]:
        return (*self.fields, self.by) if self.by else self.fields

    @property
    def accepted_days(self) -> Mapping[str, Sequence[date]]:
        subject = self.fields[0] if self.fields else "the row count"
        return {subject: self.accepted} if self.accepted else {}

    def renamed(self, columns: Mapping[str, str]) -> Self | Unenforced:
        return Guard.renamed(replace(self, by=self.by and columns.get(self.by, self.by)), columns)

    def follows(self, contract: RuleSet) -> Sequence[Rule]:
        return [self]

    def period(self, contract: RuleSet) -> str:
        return "day" if self.same_weekday else super().period(contract)

    def calls(self, contract: RuleSet) -> Calls:
        if not contract.time:
            return [self.blocked(NEEDS_TIME)]
        own = {name: value for name, value in self.terms.items() if name not in _CALENDAR}
        metrics = self._metrics(contract)
        if self.has_thresholds and len(metrics) == 1:
            own["metric"] = metrics[0]
        elif metrics == ("category_shares",):
            own["categorical"] = True
        call = self.daily_call(contract, **own)
        return [replace(call, format=2) if len(metrics) == 1 and "metric" not in own else call]

    def watch(self, contract: RuleSet) -> Watch:
        metrics, per, levels = self._metrics(contract), self.period(contract), None
        if self.has_thresholds:
            # Giving one level alone turns the other off.
            warn, error = (float(n[:-1]) / 100 if n else math.inf for n in (self.warn, self.error))
            per, levels = (
                self.per or "day",
                (warn, error) if self.warn or self.error else (0.2, 0.5),
            )
        elif len(metrics) > 1:
            metrics = ("size",)
        direction, same_weekday = self.direction or "both", bool(self.same_weekday)
        return Watch(self, metrics, per, levels, direction, same_weekday, self.window_days, self.by)

    def _metrics(self, contract: RuleSet) -> tuple[str, ...]:
        if self.metric is not None:
            return self.metric
        if not self.fields:
            return ("count",)
        return ("median", "p5", "p95") if self.is_of_number(contract) else ("category_shares",)

    @classmethod
    def changes(cls, versions: Versions[Self]) -> Iterable[Change]:
        return [versions.of_check()]
