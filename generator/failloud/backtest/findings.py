"""A replay in words: a finding for each rule and day, and then a line for each rule."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import cached_property
from itertools import groupby

from failloud.core.words import count, series, shown
from failloud.project import Binding
from failloud.report import SEVERITIES, Finding, Severity
from failloud.rules import Call

MISSING_DAY, _NO_ROWS = ": no rows: ", "there are no rows"


@dataclass(frozen=True)
class Line:
    """One row of the macro's answer."""

    day: str | None
    grade: int
    """An index of SEVERITIES. A note is a day that could not be judged."""
    value: str | None
    rows: int


@dataclass(frozen=True)
class Replay:
    binding: Binding
    call: Call
    must: str = ""
    is_in_words: bool = False
    """Each line's value is a sentence, rather than a value of the data."""
    lines: Sequence[Line] = ()
    unreplayed: str = ""
    """Why the rule has no verdicts."""

    @cached_property
    def days(self) -> dict[str | None, list[Line]]:
        """Each day's lines, the worst first."""
        ordered = sorted(
            self.lines, key=lambda line: (line.day or "", line.grade, line.value or "")
        )
        return {day: list(lines) for day, lines in groupby(ordered, lambda line: line.day)}

    def severity(self, line: Line) -> Severity:
        enforcement = self.call.rule.enforcement
        morning = date.fromisoformat(line.day) + timedelta(1) if line.day else date.max
        return SEVERITIES[max(line.grade, enforcement.on(morning).severity == "warn")]

    @property
    def subject(self) -> str:
        relation, fields = self.binding.relation, self.call.rule.fields
        return f"{relation}.{series(fields)}" if fields else str(relation)


def replay_findings(replays: Sequence[Replay]) -> Iterator[Finding]:
    missing_days = set()
    for replay in replays:
        if replay.unreplayed:
            message = (
                f"`{replay.call.macro}` on {replay.subject} was not replayed: {replay.unreplayed}"
            )
            yield _finding(replay, None, "note", [message])
        yield from _unjudged_days(replay)
        for day, lines in replay.days.items():
            severity = replay.severity(lines[0])
            if day and severity == "note":
                continue
            # Each scope of a contract finds the same missing day.
            if len(lines) == 1 and MISSING_DAY in (lines[0].value or ""):
                if (missing := (replay.binding.relation, lines[0], severity)) in missing_days:
                    continue
                missing_days.add(missing)
            yield _finding(replay, day, severity, [_sentence(replay, line) for line in lines])


def _unjudged_days(replay: Replay) -> Iterator[Finding]:
    """One note for each reason, however many days it holds on."""
    days_by_reason: dict[str, list[str]] = {}
    for day, [line, *_] in replay.days.items():
        if day and replay.severity(line) == "note":
            reason = (line.value or "").partition(day)[2].replace("not judged: ", "")
            days_by_reason.setdefault(reason, []).append(day)
    for reason, days in days_by_reason.items():
        message = f"{replay.subject} was not judged on {_runs(days)}{reason}"
        severity: Severity = "warning" if _NO_ROWS in reason else "note"
        yield replace(_finding(replay, None, severity, [message]), identity=reason)


def _finding(replay: Replay, day: str | None, severity: Severity, said: list[str]) -> Finding:
    rule = replay.call.rule
    field = rule.fields[0] if len(rule.fields) == 1 else None
    return Finding(
        replay.call.macro,
        severity,
        rule.clause.place,
        said[0],
        identity=f"{rule.clause.key} {day}",
        notes=(*said[1:5], *([f"and {len(said) - 5} more"] if said[5:] else ())),
        details={"day": day, "field": field, "relation": str(replay.binding.relation)},
    )


def _sentence(replay: Replay, line: Line) -> str:
    if replay.is_in_words:
        words = re.sub(r"(?<=\d)\.0+\b", "", line.value or "")
        is_dated = not line.day or re.match(rf"(\w+ of )?{line.day}", words)
        return f"{replay.subject}, {words if is_dated else f'{line.day}: {words}'}"
    sample = f", such as {shown(line.value)}" if line.value is not None else ""
    broken = f"{count(line.rows, 'row')} {'does' if line.rows == 1 else 'do'} not"
    return f"{replay.subject}, {line.day}: must {replay.must}; {broken}{sample}"


def replay_summary(replays: Sequence[Replay]) -> Iterator[str]:
    for replay in replays:
        by_severity: dict[Severity, list[str]] = {severity: [] for severity in SEVERITIES}
        for day, lines in replay.days.items():
            by_severity[replay.severity(lines[0])] += [day] if day else []
        failed, warned, unjudged = by_severity.values()
        parts = [
            f"{count(len(failed), 'day')} failed ({_runs(failed)})" if failed else "0 days failed"
        ]
        if warned:
            parts.append(f"{len(warned)} warned ({_runs(warned)})")
        if unjudged:
            parts.append(f"{len(unjudged)} not judged")
        verdict = "not replayed" if replay.unreplayed else ", ".join(parts)
        yield f"  {replay.call.macro} on {replay.subject}: {verdict}"


def _runs(days: list[str]) -> str:
    """Days in order, with each run of them as its two ends."""
    by_run = groupby(
        enumerate(days), lambda pair: date.fromisoformat(pair[1]).toordinal() - pair[0]
    )
    runs = ([day for _, day in run] for _, run in by_run)
    return ", ".join(f"{run[0]} to {run[-1]}" if run[1:] else run[0] for run in runs)
