"""Keeps the guards that would have been quiet on the latest days, each judged by those before."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from failloud.backtest.findings import MISSING_DAY, Line
from failloud.init.layout import Bare
from failloud.learn.proposals import Proposal, Proposals
from failloud.learn.survey import Arrivals

LOOKBACK_DAYS = 30
"""A guard's default, within which a failed day keeps the build red."""
GUARDS = ("drift", "unit")
_MOST_ERRORS = 3
_MOST_NOISE = 8
_ERROR, _UNJUDGED = 0, 2

Verdicts = Mapping[tuple[str, str], Sequence[Line]]
"""By field and key. The relation's own rules have no field."""


@dataclass(frozen=True)
class Unusual:
    """A day that fails a guard which is kept."""

    field: str
    day: str
    cause: str

    @property
    def is_missing(self) -> bool:
        return MISSING_DAY in self.cause


def guards_only(proposals: Proposals) -> dict[str, Any]:
    """A contract to replay. The other rules were measured on every row."""

    def kept(proposal: Proposal, *others: str) -> dict[str, Any]:
        return {key: value for key, value in proposal.keys.items() if key in (*GUARDS, *others)}

    fields = {name: kept(each, "type", "pii") for name, each in proposals.fields.items()}
    return kept(proposals.whole, "time", "lag", "freshness") | {"fields": fields}


def keep_quiet(proposals: Proposals, verdicts: Verdicts, arrivals: Arrivals) -> list[Unusual]:
    """Drops or softens each guard that cried wolf. Gives the days on which the rest still fail."""
    last = arrivals.last_day - timedelta(arrivals.lag)
    lines = (line for said in verdicts.values() for line in said if line.grade == _ERROR)
    missing = {x.day: x.value for x in lines if x.day and x.value and MISSING_DAY in x.value}
    unusual = [Unusual("", day, cause) for day, cause in missing.items()]
    for (name, key), said in verdicts.items():
        proposal = proposals.fields[name] if name else proposals.whole
        if key == "freshness" and any(line.grade == _ERROR for line in said):
            proposal.keys[key] = {"value": proposal.keys[key], "severity": "warn"}
        if key not in GUARDS:
            continue
        own = [line for line in said if line.day not in missing]
        errors = {line.day or "": line.value or "" for line in own if line.grade == _ERROR}
        noisy = {line.day for line in own if line.grade != _UNJUDGED} | missing.keys()
        is_blind = any(not x.day or (x.grade, x.day) == (_UNJUDGED, str(last)) for x in own)
        if is_blind or len(noisy) > _MOST_NOISE or (key == "unit" and errors):
            del proposal.keys[key]
            proposal.evidence.append(f"no {key}, which would not have been quiet")
        elif len(errors) > _MOST_ERRORS:
            proposal.keys[key] = {"severity": "warn"}
            proposal.evidence.append(
                f"{key} only warns, as it would have failed {len(errors)} days"
            )
        else:
            unusual += (Unusual(name, day, cause) for day, cause in errors.items())
    since = last - timedelta(LOOKBACK_DAYS * (1 if arrivals.per == "day" else 3))
    return [each for each in unusual if each.day > str(since)]


def accept(proposals: Proposals, unusual: Sequence[Unusual], shares_days: bool) -> None:
    """So that the first build is green. With `shares_days`, a missing day is written once."""
    shared = [each for each in unusual if each.is_missing and shares_days]
    proposals.whole.keys |= _accepted(shared)
    for name, proposal in {"": proposals.whole, **proposals.fields}.items():
        own = [u for u in unusual if (u.field == name or u.is_missing) and u not in shared]
        if name and not proposal.keys.keys().isdisjoint(GUARDS):
            proposal.keys |= _accepted(own)
        elif own and (drift := proposal.keys.get("drift")):
            proposal.keys["drift"] = ({} if drift is True else drift) | _accepted(own)


def _accepted(unusual: Sequence[Unusual]) -> dict[str, Any]:
    days = sorted({each.day for each in unusual})
    entries = [{"date": Bare(day), "reason": "there before this was learnt"} for day in days]
    return {"accepted": entries} if days else {}
