"""Turns what a contract states into calls of the dbt package's macros.

A row rule is such a call already. A unit, a default or a drift also needs the contract's time
column and calendar, and can be no test without them.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any

from failloud.contract.model import Clause, Contract, Enforcement, Rule, Unenforced
from failloud.core.errors import Mistake
from failloud.core.words import count, did_you_mean

_FRACTIONAL = re.compile(r"(?i)\b(?:average|mean|median|rate|fraction(?:al|s)?|decimals?)\b")
_NEEDS_TIME = "nothing says when a row happened: add `time: <column>` to the contract"
_CALENDAR_KEYS = ("lag", "lookback_days", "timezone", "per")

Outcome = Iterable[Rule | Unenforced]


def dbt_rules(contract: Contract) -> tuple[list[Rule], list[Unenforced]]:
    """The rules to generate, and every clause that has none."""
    outcomes: list[Rule | Unenforced] = list(contract.unenforced)
    for rule in (*contract.rules, *_implied_columns(contract)):
        if rule.enforcement.severity == "off":
            outcomes.append(_untested(rule, "its severity is `off`", is_remark=True))
        elif rule.kind in _GUARDS:
            outcomes += _GUARDS[rule.kind](rule, contract)
        else:
            outcomes.append(rule)
    return (
        [outcome for outcome in outcomes if isinstance(outcome, Rule)],
        [outcome for outcome in outcomes if isinstance(outcome, Unenforced)],
    )


def _untested(rule: Rule, reason: str, **flags: Any) -> Unenforced:
    return Unenforced(rule.clause, reason, rule.fields[0] if rule.fields else "", **flags)


def _blocked(rule: Rule, reason: str) -> Unenforced:
    """It stops `generate` if a key asks for the test, but not if a sentence only describes."""
    return _untested(rule, reason, stops_generate=not rule.clause.sentence)


def _rules_on(contract: Contract, kind: str, fields: tuple[str, ...]) -> list[Rule]:
    return [rule for rule in contract.rules if rule.kind == kind and rule.fields == fields]


def _daily(rule: Rule, contract: Contract, kind: str, **arguments: Any) -> Rule:
    """A guard that compares days, and so has no rows to tolerate."""
    own = {k: v for k, v in arguments.items() if k not in (*_CALENDAR_KEYS, "accepted")}
    return replace(
        rule,
        kind=kind,
        arguments={"time": contract.time, **own, **_calendar_of(rule, contract)},
        enforcement=replace(rule.enforcement, tolerate=None),
    )


def _calendar_of(rule: Rule, contract: Contract) -> dict[str, Any]:
    """How a guard cuts time into days, and which of them it lets pass."""
    stated = [r for r in contract.rules if r.kind == "calendar" and r.fields in ((), rule.fields)]
    drifts = _rules_on(contract, "drift", rule.fields)
    # A unit or a default has no settings of its own, so it follows the field's drifts.
    sources = [*stated, rule] if rule.kind == "drift" else [*stated, *drifts, rule]
    calendar = {k: v for r in sources for k, v in r.arguments.items() if k in _CALENDAR_KEYS}
    per = calendar.pop("per", None) or _cadence(contract)
    if per != "day" and not rule.arguments.get("same_weekday"):
        calendar["per"] = per
    time = contract.fields.get(contract.time or "")
    if (time and time.family == "date") or calendar.get("timezone") == "UTC":
        calendar.pop("timezone", None)  # a date is a local day already
    # A day that is accepted for one of a field's guards is accepted for them all.
    accepted = {day for r in (*stated, *drifts, rule) for day in r.arguments.get("accepted", ())}
    if accepted:
        calendar["accepted"] = tuple(sorted(accepted))
    return calendar


def _cadence(contract: Contract) -> str:
    """How often rows arrive: as the row count's drift says, or else as `freshness` does."""
    for rule in _rules_on(contract, "drift", ()):
        if per := rule.arguments.get("per"):
            return str(per)
    hours = min((r.arguments["hours"] for r in contract.rules if r.kind == "freshness"), default=0)
    return "month" if hours >= 28 * 24 else "week" if hours >= 7 * 24 else "day"


def _drift(rule: Rule, contract: Contract) -> Outcome:
    if not contract.time:
        return [_blocked(rule, _NEEDS_TIME)]
    arguments = dict(rule.arguments)
    is_categorical = rule.fields and not is_number(rule, contract)
    if arguments.keys() & {"warn", "error"} and (is_categorical or not rule.fields):
        arguments.setdefault("metric", ("category_shares" if rule.fields else "count",))
    if is_categorical and "metric" not in arguments:
        arguments["categorical"] = True
    if len(arguments.get("metric", ())) == 1:
        [arguments["metric"]] = arguments["metric"]
    return [_daily(rule, contract, "drift", **arguments)]


def is_number(rule: Rule, contract: Contract) -> bool:
    """A field of no known type is taken for a number, unless its values are listed."""
    family = contract.fields[rule.fields[0]].family
    if family is None:
        return not _rules_on(contract, "one_of", rule.fields)
    return family in ("integer", "decimal")


def _unit(rule: Rule, contract: Contract) -> Iterator[Rule | Unenforced]:
    if not is_number(rule, contract):
        yield _untested(rule, "only a number's scale can be watched")
        return
    has_fractions = _FRACTIONAL.search(contract.fields[rule.fields[0]].description)
    if rule.arguments["value"] == "cents" and not has_fractions:
        yield replace(rule, kind="whole_number", arguments={})
    if contract.time:
        yield _daily(rule, contract, "unit", **rule.arguments)
    else:
        yield _untested(rule, f"its scale is not watched, since {_NEEDS_TIME}")


def _default(rule: Rule, contract: Contract) -> Outcome:
    if not contract.time:
        return [_untested(rule, _NEEDS_TIME)]
    return [_daily(rule, contract, "default_share", **rule.arguments)]


def named_states(transitions: Rule) -> list[str]:
    stated = transitions.arguments
    named = [*stated.get("order", ()), *stated.get("terminal", ())]
    for key in ("only_from", "allowed"):
        for state, others in stated.get(key, {}).items():
            named += (state, *others)
    return list(map(str, named))


def _transitions(rule: Rule, contract: Contract) -> Outcome:
    stated = dict(rule.arguments)
    lists = _rules_on(contract, "one_of", rule.fields)
    states = tuple(map(str, lists[0].values)) if lists else ()
    if unknown := next((s for s in named_states(rule) if states and s not in states), None):
        reason = f"`{unknown}` is not a value of {rule.fields[0]}{did_you_mean(unknown, states)}"
        if rule.clause.sentence:
            return [_untested(rule, reason)]
        raise Mistake(reason, rule.clause.place)
    if stated.pop("forward_only", False):
        stated.setdefault("order", states)
        if not stated["order"]:
            return [_blocked(rule, "nothing gives the states' order: list the field's values")]
    needs = [f"`{key}: <column>`" for key in ("entity", "time") if not getattr(contract, key)]
    if needs:
        reason = f"rows cannot be put in order: add {' and '.join(needs)} to the contract"
        return [_blocked(rule, reason)]
    entity = contract.entity if len(contract.entity) > 1 else contract.entity[0]
    return [replace(rule, arguments={"entity": entity, "time": contract.time, **stated})]


def _freshness(rule: Rule, contract: Contract) -> Outcome:
    name = rule.fields[0] if rule.fields else contract.time
    if not name:
        return [_untested(rule, _NEEDS_TIME)]
    enforcement = replace(rule.enforcement, tolerate=None)
    return [replace(rule, fields=(name,), enforcement=enforcement)]


def _usual(rule: Rule, contract: Contract) -> Outcome:
    return [replace(rule, enforcement=replace(rule.enforcement, tolerate=None))]


def _backfilled(rule: Rule, contract: Contract) -> Outcome:
    return [replace(rule, arguments={"time": contract.time} if contract.time else {})]


def _implied_columns(contract: Contract) -> list[Rule]:
    """`columns: partial` goes without saying, wherever it would check something more."""
    has_types = any(field.family for field in contract.fields.values())
    if not has_types or any(rule.kind == "columns" for rule in contract.rules):
        return []
    first = next(iter(contract.fields.values())).clause
    clause = Clause(first.place, first.key.rpartition(".")[0] or "fields")
    return [Rule("columns", (), {"value": "partial"}, clause, contract.enforcement)]


def _columns(rule: Rule, contract: Contract) -> Outcome:
    fields = (field for field in contract.fields.values() if field.enforcement.severity != "off")
    arguments: dict[str, Any] = {"types": {field.name: field.family for field in fields}}
    if extra := {"complete": "warn", "strict": "error"}.get(rule.arguments["value"]):
        arguments["extra"] = extra
    return [replace(rule, arguments=arguments, enforcement=Enforcement(rule.enforcement.severity))]


def lookback(contract: Contract) -> dict[str, Any]:
    """The argument of `check` that limits it to recent rows, if the contract asks for that."""
    calendar = (rule.arguments for rule in contract.rules if rule.kind == "calendar")
    days = [each["lookback_days"] for each in calendar if "lookback_days" in each]
    return {"lookback": {"time": contract.time, "days": days[-1]}} if days else {}


def row_calendar(contract: Contract) -> dict[str, Any]:
    """How a backtest cuts the contract's rows into days."""
    zone = _calendar_of(Rule("calendar", (), {}, Clause(contract.place, "")), contract)
    return {"time": contract.time, "timezone": zone.get("timezone", "UTC"), "lag": 0}


def _calendar(rule: Rule, contract: Contract) -> Outcome:
    days = rule.arguments.get("lookback_days")
    if not days:
        return []  # the guards that it affects show it
    if not contract.time:
        return [_blocked(rule, _NEEDS_TIME)]
    reason = f"it limits the others to today and the last {count(days, 'day')}, by {contract.time}"
    return [_untested(rule, reason, is_remark=True)]


def _for_gate(rule: Rule, contract: Contract) -> Outcome:
    return [_untested(rule, "it is for `failloud gate`", is_remark=True)]


def _for_diff(rule: Rule, contract: Contract) -> Outcome:
    reason = "no row can break it; `failloud diff` holds changes to it"
    return [_untested(rule, reason, is_remark=True)]


_GUARDS: dict[str, Callable[[Rule, Contract], Outcome]] = {
    "drift": _drift,
    "unit": _unit,
    "default": _default,
    "usual": _usual,
    "transitions": _transitions,
    "freshness": _freshness,
    "backfilled": _backfilled,
    "columns": _columns,
    "file": _for_gate,
    "calendar": _calendar,
    "policy": _for_diff,
    "timezone": _for_diff,
}
