"""Clauses that say the same thing twice, or cannot both hold."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from datetime import date, datetime, time
from typing import Any

from failloud.contract.model import Field, Rule, Unenforced
from failloud.contract.prose import canonical_timezone, canonical_unit
from failloud.core.errors import InputError
from failloud.core.words import quoted

_REPEATABLE = ("policy", "drift", "sql")
_CANONICAL = {"unit": canonical_unit, "timezone": canonical_timezone}
_UPPER_BOUNDS = {"min": "max", "min_length": "max_length"}

_Topic = tuple[str, tuple[str, ...]]
"""A rule's kind and its fields."""


def reconciled(
    rules: Iterable[Rule], fields: Mapping[str, Field]
) -> tuple[tuple[Rule, ...], tuple[Unenforced, ...]]:
    """The rules that stand, and the prose that does not.

    Prose that repeats another clause adds nothing, and prose that contradicts a key is an error.
    Sentences that disagree only with each other give no rule, since either may have been misread.
    """
    kept: list[Rule] = []
    first: dict[_Topic, int] = {}
    prose: dict[_Topic, list[Rule]] = {}
    for rule in rules:
        topic = (rule.kind, rule.fields)
        if rule.clause.sentence and rule.kind not in _REPEATABLE:
            prose.setdefault(topic, []).append(rule)
        else:
            first.setdefault(topic, len(kept))
            kept.append(rule)

    unenforced: list[Unenforced] = []
    for topic, said in prose.items():
        field = fields.get(said[0].fields[0]) if said[0].fields else None
        if topic in first:
            key = kept[first[topic]]
            unenforced += _check_against_key(key, said, field)
            kept[first[topic]] = _completed(key, said)
        elif disagreements := list(_disagreements(said, field)):
            unenforced += disagreements
        else:
            first[topic] = len(kept)
            kept.append(_completed(said[0], said[1:]))

    crossed = _crossed_bounds(kept, first)
    standing = tuple(rule for index, rule in enumerate(kept) if index not in crossed)
    return standing, (*unenforced, *crossed.values())


def _disagreements(said: list[Rule], field: Field | None) -> Iterator[Unenforced]:
    """Every sentence on one topic, if any of them differs from the first."""
    rival = next((rule for rule in said[1:] if not _agree(said[0], rule, field)), None)
    if not rival:
        return
    for rule in said:
        other = rival if _agree(said[0], rule, field) else said[0]
        reason = f"it disagrees with {other.clause} at {other.clause.place}"
        yield Unenforced(rule.clause, reason, rule.fields[0])


def _crossed_bounds(rules: list[Rule], first: Mapping[_Topic, int]) -> dict[int, Unenforced]:
    """The sentences that put a minimum above its maximum, by index. A key that does is an error."""
    crossed = {}
    for (kind, names), low in first.items():
        high = first.get((_UPPER_BOUNDS[kind], names)) if kind in _UPPER_BOUNDS else None
        if high is None or not (problem := _disorder(rules[low], rules[high])):
            continue
        if not (rules[low].clause.sentence and rules[high].clause.sentence):
            raise InputError(problem, rules[low].clause.place)
        for index in (low, high):
            crossed[index] = Unenforced(rules[index].clause, problem, names[0])
    return crossed


def _check_against_key(key: Rule, said: list[Rule], field: Field | None) -> Iterator[Unenforced]:
    for rule in said:
        if _agree(key, rule, field):
            continue
        stated = quoted(key.values) or _stated(key.arguments)
        if key.kind in _CANONICAL and not _CANONICAL[key.kind](str(key.arguments["value"])):
            reason = f"it cannot be compared with {key.clause}, which says {stated}"
            yield Unenforced(rule.clause, reason, rule.fields[0], is_remark=True)
            continue
        raise InputError(
            f"{rule.clause} contradicts {key.clause} at {key.clause.place}, which says {stated}",
            rule.clause.place,
            "make the two agree, or keep one",
        )


def _stated(arguments: Mapping[str, Any]) -> str:
    if arguments.keys() == {"value"}:
        return quoted(arguments.values())
    return ", ".join(f"{name}: {value}" for name, value in arguments.items())


def _agree(one: Rule, other: Rule, field: Field | None) -> bool:
    ours, theirs = _meaning(one, field), _meaning(other, field)
    return all(ours[aspect] == theirs[aspect] for aspect in ours.keys() & theirs.keys())


def _meaning(rule: Rule, field: Field | None) -> Mapping[Any, Any]:
    """What a rule says on each aspect that it speaks of, in a form that ignores spelling."""
    arguments = rule.arguments
    if rule.kind == "one_of":
        return {"values": set(rule.values)}
    if rule.kind in _CANONICAL:
        text = str(arguments["value"])
        return {"value": (_CANONICAL[rule.kind](text) or text).lower()}
    if rule.kind in ("min", "max"):
        value, is_exclusive = arguments["value"], bool(arguments.get("exclusive"))
        if is_exclusive and field and field.family == "integer" and isinstance(value, int):
            value += 1 if rule.kind == "min" else -1
            is_exclusive = False
        return {"value": (value, is_exclusive)}
    if rule.kind == "transitions":
        return dict(_aspects_of_transitions(arguments))
    return arguments


def _aspects_of_transitions(arguments: Mapping[str, Any]) -> Iterator[tuple[object, object]]:
    for name, value in arguments.items():
        if isinstance(value, Mapping):
            yield from (((name, state), set(others)) for state, others in value.items())
        elif name == "terminal":
            yield name, set(value)
        elif name == "order":
            yield name, tuple(value)
        else:
            yield name, value


def _completed(rule: Rule, others: list[Rule]) -> Rule:
    """A field has one transitions rule, to which each clause adds what it alone says."""
    if rule.kind != "transitions":
        return rule
    arguments = dict(rule.arguments)
    for other in others:
        for name, value in other.arguments.items():
            stated = arguments.get(name, value)
            arguments[name] = {**value, **stated} if isinstance(value, Mapping) else stated
    return replace(rule, arguments=arguments)


def _disorder(low: Rule, high: Rule) -> str | None:
    least, most = low.arguments["value"], high.arguments["value"]
    if isinstance(least, date) != isinstance(most, date):
        problem = "cannot be compared with"
    elif _share_rows(low, high) and _comparable(least) > _comparable(most):
        problem = "is above"
    else:
        return None
    return (
        f"{low.kind} {least} {problem} {high.kind} {most} (line {high.clause.place.line}), "
        f"so every value of {low.fields[0]} would fail"
    )


def _share_rows(one: Rule, other: Rule) -> bool:
    """Two different conditions may well pick different rows."""
    return len({one.enforcement.where, other.enforcement.where} - {None}) < 2


def _comparable(bound: Any) -> Any:
    return datetime.combine(bound, time()) if type(bound) is date else bound
