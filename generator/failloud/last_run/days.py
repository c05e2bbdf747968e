"""A guard's sentences, gathered into spells: days in a row that failed alike."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import groupby

from failloud.backtest.findings import MISSING_DAY
from failloud.last_run.ask import Offence

_DAY = re.compile(r"(?:\w+ of )?(\d{4}-\d\d-\d\d)")


@dataclass(frozen=True)
class Spell:
    offences: list[Offence]
    days: Sequence[date] = ()
    """The first day of each period. None for what is said of no day."""
    end: date | None = None
    """The last period's last day."""

    @property
    def is_missing(self) -> bool:
        """The days have no rows at all, whichever guard says so."""
        return bool(self.days) and all(map(_says_missing, self.offences))


def spells(offences: Sequence[Offence], per: str) -> Iterator[Spell]:
    by_day: dict[date, list[Offence]] = {}
    undated = []
    for offence in offences:
        if named := _DAY.match(offence.value or ""):
            by_day.setdefault(date.fromisoformat(named[1]), []).append(offence)
        else:
            undated.append(offence)
    if undated:
        yield Spell(undated)

    def is_same_spell(day: date, before: date) -> bool:
        kinds = {(by_day[d][0].only_warns, _says_missing(by_day[d][0])) for d in (day, before)}
        return len(kinds) == 1 and _after(before, per) == day

    ordered = sorted(by_day)
    starts: dict[date, date] = {}
    for before, day in zip([None, *ordered], ordered, strict=False):
        starts[day] = starts[before] if before and is_same_spell(day, before) else day
    for _, group in groupby(ordered, starts.get):
        days = list(group)
        said = [offence for day in days for offence in by_day[day]]
        yield Spell(said, days, _after(days[-1], per) - timedelta(1))


def _says_missing(offence: Offence) -> bool:
    return MISSING_DAY in (offence.value or "")


def _after(day: date, per: str) -> date:
    if per == "month":
        return (day + timedelta(31)).replace(day=1)
    return day + timedelta(7 if per == "week" else 1)
