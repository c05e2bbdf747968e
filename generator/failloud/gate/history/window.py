"""The accepted files that a new one is compared with."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from failloud.contract import Contract
from failloud.gate.history.profile import Summary
from failloud.gate.history.state import Delivery
from failloud.rules.guards.base import Guard, Watch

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


def watches_of(contract: Contract) -> list[Watch]:
    return [watch for guard in contract.active(Guard) if (watch := guard.watch(contract))]


def window_of(watch: Watch) -> tuple[int, str]:
    """How many days it looks back, and whether a file stands for a day, a week or a month."""
    is_short = watch.levels and watch.per == "day"
    usual = _WRITTEN_WINDOW_DAYS if is_short else _WINDOW_DAYS[watch.per]
    return watch.window_days or usual, watch.per


def longest_window(contract: Contract) -> int:
    return max([_WINDOW_DAYS["day"], *(window_of(watch)[0] for watch in watches_of(contract))])
