"""Drift, units and defaults: a file against the accepted files before it."""

import math
from collections.abc import Iterator, Mapping, Sequence

from failloud.contract import Contract
from failloud.core.errors import Place
from failloud.core.words import count
from failloud.gate.findings import breach, not_checked, severity_of
from failloud.gate.history import chance
from failloud.gate.history.judgement import CAUSES, FEWEST_ROWS, Alarm, default_alarms
from failloud.gate.history.moves import Move, level_moves, share_moves
from failloud.gate.history.profile import Observed, subject_of
from failloud.gate.history.window import EarlierFiles, History, window_of
from failloud.report import Finding
from failloud.rules import Rule
from failloud.rules.guards.base import Guard, Watch

_TOTALS = ("count", "sum")
ACCEPTING = "if the change is real, accept it with `failloud release --new-baseline`"


def guard_findings(
    watches: Sequence[Watch],
    contract: Contract,
    observed: Mapping[str, Observed],
    history: History,
    place: Place,
) -> Iterator[Finding]:
    suspects: dict[str, list[tuple[Guard, list[Alarm]]]] = {}
    quiet: list[Watch] = []
    for watch in watches:
        rule, subject = watch.rule, subject_of(watch.rule)
        now, baseline = observed[subject], history.window(subject, *window_of(watch))
        if not baseline.files:
            yield not_checked(rule, "no earlier file is in the baseline yet")
            continue
        if watch.by:
            yield not_checked(rule, f"by {watch.by}; the file was judged as a whole")
        judge = _written_alarms if watch.levels else default_alarms
        alarms = sorted(judge(watch, now, baseline), key=lambda each: not each.is_error)
        if not alarms:
            quiet.append(watch)
        elif watch.levels:
            yield _finding(rule, alarms, contract, place)
        else:
            suspects.setdefault(subject, []).append((rule, alarms))
    for found in suspects.values():
        rule, alarms = min(found, key=lambda each: _precedence(each[0], each[1][0]))
        yield _finding(rule, [a for a in alarms if a.metric == alarms[0].metric], contract, place)
    for watch in (each for each in quiet if subject_of(each.rule) not in suspects):
        rule, now = watch.rule, observed[subject_of(watch.rule)]
        if watch.unit and not now.sizes:
            yield not_checked(rule, "the column is all empty or zero", "warning")
        elif now.rows < FEWEST_ROWS:
            yield not_checked(
                rule, f"with {count(now.rows, 'row')}, chance explains almost any move"
            )


def _precedence(rule: Rule, alarm: Alarm) -> tuple[bool, int]:
    """A field gets one message. A warning never hides an error."""
    return severity_of(rule, alarm.is_error) != "error", CAUSES.index(alarm.metric)


def _finding(rule: Rule, alarms: list[Alarm], contract: Contract, place: Place) -> Finding:
    is_hidden = contract.hides_values(rule)
    said = [f"its {each.metric} moved" if is_hidden else each.message for each in alarms]
    first, *others = dict.fromkeys(said)
    return breach(
        rule,
        place,
        f"{subject_of(rule).strip() or 'the file'}: {first}",
        ACCEPTING if alarms[0].is_error else "",
        name="default_share" if alarms[0].metric == "default_share" else "",
        is_error=alarms[0].is_error,
        notes=others[:5],
        metrics=list(dict.fromkeys(each.metric for each in alarms)),
    )


def _written_alarms(watch: Watch, now: Observed, window: EarlierFiles) -> Iterator[Alarm]:
    warn, error = watch.levels or (math.inf, math.inf)
    for metric in watch.metrics:
        baselines, may_stop = _baselines(watch, metric, now, window)
        for baseline in baselines:
            for move in _moves(metric, now, baseline):
                size = {"up": move.size, "down": -move.size, "both": abs(move.size)}[
                    watch.direction
                ]
                size = round(size, 9)
                if size >= min(warn, error) and move.surprise > chance.TO_WARN:
                    is_error = size >= error and move.surprise > chance.TO_STOP
                    is_error = is_error and may_stop and error < math.inf
                    yield Alarm(metric, is_error, _message(move, baseline))


def _message(move: Move, baseline: EarlierFiles) -> str:
    is_level = "share" not in move.metric and math.isfinite(move.size)
    change = f" ({move.size:+.0%})" if is_level else ""
    return f"{move.seen}, against {move.usual} in {baseline.name}{change}"


def _moves(metric: str, now: Observed, baseline: EarlierFiles) -> Iterator[Move]:
    return (share_moves if "share" in metric else level_moves)(metric, now, baseline.files)


def _baselines(
    watch: Watch, metric: str, now: Observed, window: EarlierFiles
) -> tuple[list[EarlierFiles], bool]:
    """Also whether they are evidence enough to stop a file."""
    weekdays = window.same_weekday
    if watch.same_weekday and weekdays.files:
        return [weekdays], True
    if metric in _TOTALS or watch.same_weekday:
        # Totals follow the week, so the nearer baseline lets a quiet Sunday pass.
        def distance(baseline: EarlierFiles) -> float:
            return sum(abs(move.size) for move in _moves(metric, now, baseline))

        nearest = min((each for each in (window, weekdays) if each.files), key=distance)
        return [nearest], bool(weekdays.files) or not window.follows_week
    return [window, window.last] if len(window.files) > 1 else [window.last], True
