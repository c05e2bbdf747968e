"""The accepted files that a new one is compared with."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from failloud.contract import Contract, Rule
from failloud.gate.history.cadence import cadence_of
from failloud.gate.history.profile import Summary, has_written_limits
from failloud.gate.history.state import Delivery

_WINDOW_DAYS = {"day": 56, "week": 26 * 7, "month": 366}
_WRITTEN_WINDOW_DAYS = 30


@dataclass(frozen=True)
class EarlierFiles:
    """One column in the earlier files."""

    name: str
    files: Sequence[Summary]
    ages: Sequence[int]
    """Of each file, in days."""
    follows_week: bool = True

    @property
    def same_weekday(self) -> "EarlierFiles":
        kept = [n for n, age in enumerate(self.ages) if self.follows_week and not age % 7]
        files, ages = [self.files[n] for n in kept], [self.ages[n] for n in kept]
        return EarlierFiles("the same weekdays", files, ages)

    @property
    def last(self) -> "EarlierFiles":
        return EarlierFiles("the last file", self.files[-1:], self.ages[-1:], self.follows_week)


@dataclass(frozen=True)
class History:
    now: datetime
    baseline: Sequence[Delivery]
    """Oldest first."""

    @classmethod
    def of(cls, deliveries: Sequence[Delivery], now: datetime) -> "History":
        baseline: list[Delivery] = []
        for delivery in deliveries:
            if delivery.arrived_at.date() <= now.date():
                if delivery.starts_baseline:
                    baseline = [delivery]
                elif delivery.verdict == "accepted":
                    baseline.append(delivery)
        return cls(now, baseline)

    def window(self, subject: str, days: int, per: str) -> EarlierFiles:
        """If no file is that recent, the last one: a lasting fault must not empty the baseline."""
        known = [each for each in self.baseline if subject in each.profile]
        ages = [(self.now.date() - each.arrived_at.date()).days for each in known]
        recent = sum(age <= days for age in ages)
        first = -(recent or 1)
        return EarlierFiles(
            f"the last {days} days" if recent else "the last file",
            [each.profile[subject] for each in known[first:]],
            ages[first:],
            follows_week=per == "day",
        )


def window_of(rule: Rule, contract: Contract) -> tuple[int, str]:
    """How many days the rule looks back, and whether a file stands for a day, week or month."""
    if has_written_limits(rule):
        per = rule.arguments.get("per", "day")
        days = _WRITTEN_WINDOW_DAYS if per == "day" else _WINDOW_DAYS[per]
    else:
        per = _stated_period(rule, contract) or _implied_period(contract)
        days = _WINDOW_DAYS[per]
    return rule.arguments.get("window_days", days), per


def longest_window(contract: Contract) -> int:
    windows = (window_of(rule, contract)[0] for rule in contract.rules)
    return max([_WINDOW_DAYS["day"], *windows])


def _implied_period(contract: Contract) -> str:
    rule = cadence_of(contract)
    days = float(rule.arguments["hours"]) / 24 if rule else 0
    return "month" if days >= 28 else "week" if days >= 7 else "day"


def _stated_period(rule: Rule, contract: Contract) -> str | None:
    """The rule's own `per`, or else its field's, or else the contract's."""
    others = (
        each for fields in (rule.fields, ()) for each in contract.rules if each.fields == fields
    )
    return next((r.arguments["per"] for r in (rule, *others) if "per" in r.arguments), None)
