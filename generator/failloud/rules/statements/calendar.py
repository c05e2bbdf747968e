"""How the guards cut time into days, and which days they let pass."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from typing import Any, Self, final
from zoneinfo import ZoneInfo

from failloud.core.words import count
from failloud.document import Node
from failloud.rules.base import NEEDS_TIME, Calls, Rule, RuleSet, Statement
from failloud.rules.change import Change, Versions
from failloud.rules.clause import Clause, Enforcement, iso_date
from failloud.rules.field import Field
from failloud.rules.keys import (
    DATE,
    TEXT,
    Home,
    Key,
    Syntax,
    about,
    mapping,
    setting,
    settings_of,
)

MAX_DAYS = 366


def days(least: int = 0) -> Syntax:
    def read(node: Node) -> int:
        if node.whole_number(least) > MAX_DAYS:
            raise node.invalid(f"at most {MAX_DAYS} days")
        return node.whole_number()

    return Syntax(read, {"type": "integer", "minimum": least})


def _zone(node: Node) -> str:
    try:
        return "UTC" if node.text().upper() == "UTC" else str(ZoneInfo(node.text()))
    except (LookupError, ValueError, OSError):
        raise node.invalid("a time zone such as Europe/Paris") from None


def _accepted_days(node: Node) -> tuple[date, ...]:
    accepted: list[date] = []
    for day in node.items():
        if not isinstance(day.value, dict):
            raise day.invalid("a list of days, each as {date: 2026-01-31, reason: …}")
        day.only(_DAY)
        if not day.require("reason").text().strip():
            raise day.error("an accepted day needs a reason")
        first = iso_date(day.require("date"))
        last = iso_date(until) if (until := day.get("until")) else first
        if not 0 <= (last - first).days < MAX_DAYS:
            raise day.require("until").invalid("in the year after `date`")
        accepted += (first + timedelta(offset) for offset in range((last - first).days + 1))
    return tuple(accepted)


_DAY = {"date": DATE.schema, "until": DATE.schema, "reason": TEXT.schema}
_DAYS = {"type": "array", "items": mapping(_DAY, "date", "reason")}
ACCEPTED = about("Unusual days that are right.", Syntax(_accepted_days, _DAYS))
ZONE = Syntax(_zone, {"description": "Where a day begins, such as Europe/Paris.", "type": "string"})


@final
@dataclass(frozen=True)
class Calendar(Statement):
    """One of these settings."""

    kind = "calendar"

    lag: int | None = setting(about("Days to wait for late loads.", days()))
    lookback_days: int | None = setting(about("Test only the last days' rows.", days(least=1)))
    timezone: str | None = setting(ZONE)
    accepted: tuple[date, ...] | None = setting(ACCEPTED)
    accepted_row_count: tuple[date, ...] | None = setting(
        about(
            "Days whose number of rows is right, even if it is none.", Syntax(_accepted_days, _DAYS)
        )
    )

    @property
    def accepted_days(self) -> Mapping[str, Sequence[date]]:
        if self.accepted_row_count:
            return {"the row count": self.accepted_row_count}
        subject = self.fields[0] if self.fields else "every guard"
        return {subject: self.accepted} if self.accepted else {}

    @classmethod
    def contract_keys(cls) -> Iterable[Key]:
        def key(home: Home, name: str) -> Key:
            def read(node: Node, field: Field) -> Iterable[Self]:
                return [cls(**{name: syntax.read(node)}).on(field, Clause.of(node), Enforcement())]

            syntax = settings_of(cls)[name]
            return Key(home, name, syntax.schema, read)

        return [*(key("contract", name) for name in settings_of(cls)), key("field", "accepted")]

    @property
    def topic(self) -> str:
        return f"`{next(iter(self.terms))}`"

    @property
    def summary(self) -> str:
        return super().summary.partition(" ")[2]

    def calls(self, contract: RuleSet) -> Calls:
        if not self.lookback_days:
            return []  # the guards that it affects show it
        if not contract.time:
            return [self.blocked(NEEDS_TIME)]
        span = f"today and the last {count(self.lookback_days, 'day')}"
        return [
            self.untested(f"it limits the others to {span}, by {contract.time}", is_remark=True)
        ]

    @classmethod
    def changes(cls, versions: Versions[Self]) -> Iterable[Change]:
        spans = [rule and rule.lookback_days for rule in (versions.old, versions.new)]
        old, new = (f"the last {count(n, 'day')}" if n else "every row" for n in spans)
        message = f"the tests of {versions.subject} now check {new}, in place of {old}"
        return [versions.of_check(message if any(spans) else "")]


def lookback(contract: RuleSet) -> dict[str, Any]:
    """The argument of `check` that limits it to recent rows, if the contract asks for that."""
    spans = [rule.lookback_days for rule in contract.of(Calendar, ()) if rule.lookback_days]
    return {"lookback": {"time": contract.time, "days": spans[-1]}} if spans else {}


def zone_of(contract: RuleSet) -> str:
    zones = [rule.timezone for rule in contract.of(Calendar, ()) if rule.timezone]
    return zones[-1] if zones else "UTC"


def day_of(contract: RuleSet, now: datetime) -> date:
    """The contract's own date at a time in UTC."""
    return now.replace(tzinfo=UTC).astimezone(ZoneInfo(zone_of(contract))).date()


def accepted_counts(contract: RuleSet) -> set[date]:
    return {day for rule in contract.of(Calendar, ()) for day in rule.accepted_row_count or ()}


def calendar_of(contract: RuleSet, others: Sequence[Rule] = ()) -> dict[str, Any]:
    """The contract's settings, and over them those of `others`."""
    sources = [rule.terms for rule in (*contract.of(Calendar, ()), *others)]
    keys = ("lag", "lookback_days", "timezone", "per")
    calendar = {key: value for terms in sources for key, value in terms.items() if key in keys}
    time = contract.field(contract.time or "")
    if (time and time.family == "date") or calendar.get("timezone") == "UTC":
        calendar.pop("timezone", None)  # a date is a local day already
    return calendar
