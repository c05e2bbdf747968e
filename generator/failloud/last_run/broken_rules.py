"""A failed check in words: a finding for each broken rule, and for a guard each spell of days."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from failloud.core.errors import InputError
from failloud.core.words import count, shown
from failloud.last_run.ask import Offence
from failloud.last_run.checks import Check, CheckedRule
from failloud.last_run.context import Context
from failloud.last_run.days import Spell, spells
from failloud.last_run.remedies import acceptance, failing_rows
from failloud.report import Finding, Severity

_MOST_LINES, _MOST_VALUES = 5, 20


def broken_rules(
    context: Context, check: Check, offences: Sequence[Offence] | InputError
) -> list[Finding]:
    result = check.result
    if isinstance(offences, InputError):
        is_personal = not all(rule.noted.get("shows_values") for rule in check.rules)
        reason = context.reason(result.node, offences.cause, is_personal=is_personal)
        findings = [_unexplained(check, f"its rows could not be read: {reason}")]
    else:
        findings = list(_explained(context, check, offences))
        if not is_as_it_was(check, offences):
            changed = f"the data has changed since the run, which counted {result.failures}"
            findings = [replace(each, notes=(*each.notes, changed)) for each in findings]
        elif result.status == "fail" and all(each.only_warns for each in offences):
            findings = [replace(each, severity="error") for each in findings]  # by --warn-error
        if not any(each.severity == _severity(check) for each in findings):
            findings.append(_unexplained(check, "it no longer reproduces: the data has changed"))
    return [context.completed(each, result.node, check.subject, check.contact) for each in findings]


def is_as_it_was(check: Check, offences: Sequence[Offence]) -> bool:
    totals = {offence.rule_number: offence.all_rows for offence in offences}
    return sum(totals.values()) == check.result.failures


def _severity(check: Check) -> Severity:
    return "error" if check.result.status == "fail" else "warning"


def _unexplained(check: Check, why: str) -> Finding:
    """What the results file alone says. It names the rule only if the test has just one."""
    result = check.result
    only = check.rules[0] if len(check.rules) == 1 else None
    counted = f"dbt counted {count(result.failures or 0, 'failure')}"
    return Finding(
        only.kind if only else "test-failed",
        _severity(check),
        only.place if only else check.place,
        f"{only.requirement if only else f'{check.subject.name} broke its rules'}; {counted}",
        "run the test again",
        identity=result.node.name,
        notes=(why,),
        details={
            "owner": check.owner,
            "field": only and only.field,
            "rows": result.failures,
            "query": failing_rows(only, Spell([])) if only else check.sql,
        },
    )


def _explained(context: Context, check: Check, offences: Sequence[Offence]) -> Iterator[Finding]:
    for rule in check.rules:
        if own := [offence for offence in offences if offence.rule_number == rule.number]:
            is_hidden = rule.is_personal or not context.shows_values
            for spell in spells(own, rule.noted["per"]) if rule.noted.get("day") else [Spell(own)]:
                yield _finding(rule, spell, is_hidden)


def _finding(rule: CheckedRule, spell: Spell, is_hidden: bool) -> Finding:
    first, in_words = spell.offences[0], rule.noted["in_words"]
    listed = [] if is_hidden or in_words else spell.offences[:_MOST_VALUES]
    values = {each.value: each.rows for each in listed if each.value is not None}
    message, *notes = _sentences(rule, spell, is_hidden) if in_words else _rows(rule, first, values)
    if until := rule.noted.get("snoozed_until"):
        notes.append(
            ": ".join(filter(None, (f"snoozed until {until}", rule.noted["snooze_reason"])))
        )
    when, command = acceptance(rule, spell, list(values)) or (None, None)
    repair = "ask the owner to fix it" if rule.check.owner else "have it fixed"
    day = str(spell.days[0]) if spell.days else None
    return Finding(
        rule.kind,
        "warning" if first.only_warns else _severity(rule.check),
        rule.place,
        message,
        f"if the data is wrong, {repair}" + (f"; {when}: `{command}`" if command else ""),
        identity=f"{rule.subject} {rule.noted['key']} {day}",
        notes=tuple(notes),
        details={
            "field": rule.field,
            "owner": rule.check.owner,
            "rows": None if in_words else first.all_rows,
            "values": [{"value": value, "rows": rows} for value, rows in values.items()],
            "day": day,
            "days": [str(each) for each in spell.days],
            "query": failing_rows(rule, spell),
            "accept": command,
        },
    )


def _rows(rule: CheckedRule, first: Offence, values: dict[str, int]) -> list[str]:
    broken = f"{count(first.all_rows, 'row')} {'does' if first.all_rows == 1 else 'do'} not"
    if tolerated := rule.noted["tolerate"]:
        broken += f", more than the {tolerated} tolerated"
    lines = [f"{shown(value)} in {count(rows, 'row')}" for value, rows in values.items()]
    if not lines:
        has_values = rule.noted["columns"] and rule.kind != "required"
        return [f"{rule.requirement}; {broken}{' (values hidden)' if has_values else ''}"]
    listed = _first_few(lines, first.all_values) if lines[1:] else []
    commonest = shown(next(iter(values)))
    if rule.kind == "one_of":  # the list is long, and would push the cause out of sight
        others = f" and {count(first.all_values - 1, 'other value')}" if lines[1:] else ""
        cause = f"{rule.subject} is {commonest}{others} in {count(first.all_rows, 'row')}"
        return [f"{cause}, which its list does not allow", *listed, rule.requirement]
    return [f"{rule.requirement}; {broken}, such as {commonest}", *listed]


def _sentences(rule: CheckedRule, spell: Spell, is_hidden: bool) -> list[str]:
    if is_hidden and rule.noted.get("shows_values", True):  # the run's SQL gives figures
        since = f", from {spell.days[0]}" if spell.days else ""
        return [f"{rule.requirement}; it did not{since} (values hidden)"]
    first, *rest = (re.sub(r"(?<=\d)\.0+\b", "", each.value or "") for each in spell.offences)
    total = len(rest) if rule.noted.get("day") else spell.offences[0].all_values - 1
    return [f"{rule.subject}, {first}", *_first_few(rest, total), rule.requirement]


def _first_few(lines: Sequence[str], total: int) -> list[str]:
    left = total - _MOST_LINES
    return [*lines[:_MOST_LINES], *([f"and {left:,} more"] if left > 0 else [])]
