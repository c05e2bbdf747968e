"""Keys that say what data means or how it may change, rather than what one row may hold."""

import re
from collections.abc import Callable, Iterable, Iterator
from datetime import date, timedelta
from decimal import Decimal
from typing import Any
from zoneinfo import ZoneInfo

from failloud.contract import prose
from failloud.contract.constraints import ENFORCEMENT_KEYS, enforcement, typed_values
from failloud.contract.delivery import FILE_SETTINGS
from failloud.contract.model import Clause, Enforcement, Field, Rule, Unenforced
from failloud.document import Node

METRICS = ("sum", "count", "median", "p5", "p95", "null_share", "category_shares")
USUAL_METRICS = ("median", "p5", "p95", "sum", "null_share", "zero_share")
PERIODS = ("day", "week", "month")
DIRECTIONS = ("up", "down", "both")
COLUMN_MODES = ("partial", "complete", "strict")
BUMPS = ("patch", "minor", "major")
COMPATIBILITIES = (
    *("none", "backward", "forward", "full"),
    *("backward_transitive", "forward_transitive", "full_transitive"),
)
MAX_WINDOW_DAYS = 366

_HOURS_BY_INITIAL: dict[str, Decimal | int] = {"m": Decimal(1) / 60, "h": 1, "d": 24, "w": 168}
_CADENCES = {"hourly": 1, "daily": 24, "weekly": 168, "monthly": 744}
_DURATION = re.compile(r"(\d{1,6}(?:\.\d+)?) ?([mhdw]|(?:min|minute|hr|hour|day|week)s?)")

Clauses = Iterable[Rule | Unenforced]


def iso_date(node: Node) -> date:
    try:
        return date.fromisoformat(node.text().strip())
    except ValueError:
        raise node.invalid("a date such as 2026-01-31") from None


def _bare(node: Node) -> Node:
    """The value of a key that may also be a mapping with `value` beside `severity` or `where`."""
    if not isinstance(node.value, dict):
        return node
    node.only(("value", *ENFORCEMENT_KEYS))
    return node.require("value")


def _rule(
    kind: str, node: Node, field: Field | None, inherited: Enforcement, **arguments: Any
) -> Rule:
    fields = (field.name,) if field else ()
    return Rule(kind, fields, arguments, Clause.of(node), enforcement(node, inherited))


def _settings(node: Node, readers: dict[str, Callable[[Node], Any]]) -> dict[str, Any]:
    entries = node.only((*readers, *ENFORCEMENT_KEYS))
    return {key: readers[key](value) for key, value in entries.items() if key in readers}


def _unit(node: Node, field: Field) -> Clauses:
    text = " ".join(_bare(node).text().split())
    unit = prose.canonical_unit(text) or text.lower()
    yield _rule("unit", node, field, field.enforcement, value=unit)


def _field_timezone(node: Node, field: Field) -> Clauses:
    text = node.text().strip()
    zone = prose.canonical_timezone(text) or text
    yield _rule("timezone", node, field, field.enforcement, value=zone)


def _default(node: Node, field: Field) -> Clauses:
    for value in typed_values([_bare(node)], field):
        yield _rule("default", node, field, field.enforcement, value=value)


def _backfilled(node: Node, field: Field) -> Clauses:
    if isinstance(node.value, dict):
        node.only(ENFORCEMENT_KEYS)
    elif not node.boolean():
        return
    yield _rule("backfilled", node, field, field.enforcement)


def _share(node: Node) -> str:
    if not re.fullmatch(r"\d{1,6}(\.\d+)? ?%", node.text()) or not float(node.text()[:-1]):
        raise node.invalid("a percentage above zero, such as 40%")
    return node.text().replace(" ", "")


def _zone(node: Node) -> str:
    try:
        return "UTC" if node.text().upper() == "UTC" else str(ZoneInfo(node.text()))
    except (LookupError, ValueError, OSError):
        raise node.invalid("a time zone such as Europe/Paris") from None


def _days(node: Node, least: int = 0) -> int:
    days = node.whole_number(least)
    if days > MAX_WINDOW_DAYS:
        raise node.invalid(f"at most {MAX_WINDOW_DAYS} days")
    return days


def _accepted_days(node: Node) -> tuple[date, ...]:
    days: list[date] = []
    for day in node.items():
        if not isinstance(day.value, dict):
            raise day.invalid("a list of days, each as {date: 2026-01-31, reason: …}")
        day.only(("date", "until", "reason"))
        if not day.require("reason").text().strip():
            raise day.error("an accepted day needs a reason")
        first = iso_date(day.require("date"))
        last = iso_date(until) if (until := day.get("until")) else first
        if not 0 <= (last - first).days < MAX_WINDOW_DAYS:
            raise day.require("until").invalid("in the year after `date`")
        days += (first + timedelta(offset) for offset in range((last - first).days + 1))
    return tuple(days)


CALENDAR: dict[str, Callable[[Node], Any]] = {
    "lag": _days,
    "lookback_days": lambda node: _days(node, least=1),
    "timezone": _zone,
    "accepted": _accepted_days,
}
DRIFT: dict[str, Callable[[Node], Any]] = {
    "metric": lambda node: tuple(item.choice(METRICS) for item in node.items()),
    "per": lambda node: node.choice(PERIODS),
    "window_days": _days,
    "direction": lambda node: node.choice(DIRECTIONS),
    "warn": _share,
    "error": _share,
    "by": Node.text,
    "same_weekday": Node.boolean,
    **CALENDAR,
}


def _drift(node: Node, field: Field | None, inherited: Enforcement) -> Iterator[Rule]:
    for item in node.items():
        is_flag = isinstance(item.value, str)
        if is_flag and not item.boolean():
            continue
        settings = {} if is_flag else _settings(item, DRIFT)
        if tolerate := item.get("tolerate"):
            raise tolerate.error("`drift` takes `warn` and `error`, not `tolerate`")
        least = 21 if settings.get("same_weekday") else 3
        if settings.get("window_days", least) < least:
            raise item.require("window_days").invalid(f"at least {least} days")
        if settings.get("same_weekday") and settings.get("per", "day") != "day":
            raise item.require("per").error("`same_weekday` needs `per: day`")
        if not field and settings.get("metric", ("count",)) != ("count",):
            raise item.error("only `metric: count` needs no field", "move this under a field")
        yield _rule("drift", item, field, inherited, **settings)


def _usual(node: Node, field: Field) -> Clauses:
    ranges = _settings(node, dict.fromkeys(USUAL_METRICS, _range))
    if tolerate := node.get("tolerate"):
        raise tolerate.error("`usual` takes ranges, not `tolerate`")
    if not ranges:
        raise node.error("`usual` names no range", "write, for instance, {median: [800, 2400]}")
    yield _rule("usual", node, field, field.enforcement, **ranges)


def _range(node: Node) -> tuple[object, ...]:
    is_share = node.key.endswith("share")
    expected = f"the least and the most, such as {'[0%, 5%]' if is_share else '[800, 2400]'}"
    if not isinstance(node.value, list) or len(node.value) != 2:
        raise node.invalid(expected)
    ends = [_percent(end) if is_share else end.number() for end in node.value]
    if ends[0] > ends[1]:
        raise node.invalid(expected)
    return tuple(f"{end:f}%" if is_share else end for end in ends)


def _percent(node: Node) -> Decimal:
    found = re.fullmatch(r"(\d{1,3}(?:\.\d+)?) ?%|0", node.text())
    if not found or Decimal(found[1] or 0) > 100:
        raise node.invalid("a percentage from 0% to 100%")
    return Decimal(found[1] or 0)


def _states_by_state(node: Node) -> dict[str, tuple[str, ...]]:
    return {state: others.texts() for state, others in node.entries().items()}


TRANSITIONS: dict[str, Callable[[Node], Any]] = {
    "forward_only": Node.boolean,
    "order": Node.texts,
    "only_from": _states_by_state,
    "allowed": _states_by_state,
    "terminal": Node.texts,
}


def _transitions(node: Node, field: Field) -> Clauses:
    if isinstance(node.value, str):
        node.choice(("forward_only", "forward-only"))
        settings: dict[str, Any] = {"forward_only": True}
    else:
        settings = _settings(node, TRANSITIONS)
    if "order" in settings:
        settings.setdefault("forward_only", True)
    if not any(settings.values()):
        raise node.error("`transitions` forbids nothing", "give `forward_only` or `allowed`")
    yield _rule("transitions", node, field, field.enforcement, **settings)


def _freshness(node: Node, inherited: Enforcement) -> Clauses:
    text = _bare(node).text().strip().lower()
    if duration := _DURATION.fullmatch(text):
        amount, unit = duration.groups()
        hours = Decimal(amount) * _HOURS_BY_INITIAL[unit[0]]
    else:
        hours = Decimal(_CADENCES.get(text, 0))
    if not hours:
        raise _bare(node).invalid("a duration such as 24h or 2 days, or hourly, daily or weekly")
    rounded = int(hours) if hours == int(hours) else round(hours, 4)
    yield _rule("freshness", node, None, inherited, hours=rounded)


def _file(node: Node, inherited: Enforcement) -> Clauses:
    settings = {key: FILE_SETTINGS[key](value) for key, value in node.only(FILE_SETTINGS).items()}
    yield Rule("file", (), settings, Clause.of(node))


def _columns(node: Node, inherited: Enforcement) -> Clauses:
    yield _rule("columns", node, None, inherited, value=_bare(node).choice(COLUMN_MODES))


_BREAKING: dict[str, tuple[str, Callable[[Node], Any]]] = {
    "breaking_change_notice_days": ("notice_days", Node.whole_number),
    "deprecation_days": ("deprecation_days", Node.whole_number),
    "compatibility": ("compatibility", lambda node: node.choice(COMPATIBILITIES)),
    "breaking_change_bump": ("bump", lambda node: node.choice(BUMPS)),
}
_NEW_VALUES: dict[str, tuple[str, Callable[[Node], Any]]] = {
    "new_value_notice_days": ("notice_days", Node.whole_number),
    "new_value_bump": ("bump", lambda node: node.choice(BUMPS)),
}
POLICY_KEYS = (*_BREAKING, *_NEW_VALUES, "description")


def _policy(node: Node, inherited: Enforcement) -> Clauses:
    if isinstance(node.value, str):
        yield from prose.read_contract_prose(node)
        return
    for key, value in node.only(POLICY_KEYS).items():
        if key == "description":
            yield from prose.read_contract_prose(value)
        else:
            name, read = (_BREAKING | _NEW_VALUES)[key]
            covers = "breaking" if key in _BREAKING else "new_values"
            yield _rule("policy", value, None, inherited, covers=covers, **{name: read(value)})


def calendar_rule(key: str, node: Node, field: Field | None = None) -> Rule:
    return _rule("calendar", node, field, Enforcement(), **{key: CALENDAR[key](node)})


FIELD_STATEMENTS: dict[str, Callable[[Node, Field], Clauses]] = {
    "unit": _unit,
    "timezone": _field_timezone,
    "default": _default,
    "drift": lambda node, field: _drift(node, field, field.enforcement),
    "usual": _usual,
    "transitions": _transitions,
    "backfilled": _backfilled,
    "accepted": lambda node, field: [calendar_rule("accepted", node, field)],
}
CONTRACT_STATEMENTS: dict[str, Callable[[Node, Enforcement], Clauses]] = {
    "freshness": _freshness,
    "columns": _columns,
    "file": _file,
    "change_policy": _policy,
    "drift": lambda node, inherited: _drift(node, None, inherited),
    "lag": lambda node, _: [calendar_rule("lag", node)],
    "lookback_days": lambda node, _: [calendar_rule("lookback_days", node)],
    "timezone": lambda node, _: [calendar_rule("timezone", node)],
    "accepted": lambda node, _: [calendar_rule("accepted", node)],
}
