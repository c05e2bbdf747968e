"""Accepting days, and snoozing."""

from datetime import date, timedelta

from failloud.accept.draft import Edits, Home, Subject
from failloud.contract import Contract
from failloud.core.errors import InputError
from failloud.document.edit import span_of, with_item, with_value
from failloud.init.layout import Bare, flow
from failloud.rules import Field
from failloud.rules.guards.base import Guard
from failloud.rules.statements.calendar import MAX_DAYS


def accept_days(
    subject: Subject, first: date, last: date, field: Field | None, is_for_all: bool, reason: str
) -> Edits:
    if not 0 <= (last - first).days < MAX_DAYS:
        raise InputError("--until must be in the year after --day")
    contract = subject.contract
    if not contract.active(Guard, [field.name] if field else None):
        cause = f"no guard judges the days of {field.name if field else contract.dataset}"
        help = "a rule on rows has no day to accept: use --value or --snooze, or change the rule"
        raise InputError(cause, contract.place, help)
    key = "accepted" if field or is_for_all else "accepted_row_count"
    name = field.name if field else "every guard" if is_for_all else "the row count"
    wanted = {(name, first + timedelta(offset)) for offset in range((last - first).days + 1)}
    before = _accepted(contract)
    if wanted <= before:
        return {}
    until = {"until": Bare(last)} if last > first else {}
    entry = flow({"date": Bare(first), **until, "reason": reason})
    for home in subject.homes():
        if text := with_item(home.text, (*subject.keys_of(home, field), key), entry):
            after = subject.after({home.path: text})
            if after and _accepted(after) == before | wanted:
                return {home.path: text}
    raise _by_hand(contract, f"add {entry} to the list `{key}`", field)


def _accepted(contract: Contract) -> set[tuple[str, date]]:
    listed = (pair for rule in contract.rules for pair in rule.accepted_days.items())
    return {(name, day) for name, days in listed for day in days}


def snooze(subject: Subject, until: date, field: Field | None, reason: str) -> Edits:
    for home in subject.homes():
        text = _with_snooze(home, (*subject.keys_of(home, field), "snooze"), until, reason)
        if text and (after := subject.after({home.path: text})):
            covered = after.field(field.name) if field else after
            if covered and (held := covered.enforcement.snooze) and held.until >= until:
                return {} if text == home.text else {home.path: text}
    entry = flow({"until": Bare(until), "reason": reason})
    raise _by_hand(subject.contract, f"write `snooze: {entry}`", field)


def _with_snooze(home: Home, keys: tuple[str, ...], until: date, reason: str) -> str | None:
    if not span_of(home.text, (*keys, "until")):
        return with_value(home.text, keys, flow({"until": Bare(until), "reason": reason}))
    text = with_value(home.text, (*keys, "until"), str(until))
    return text and with_value(text, (*keys, "reason"), flow(reason))


def _by_hand(contract: Contract, step: str, field: Field | None) -> InputError:
    where = f"under the field {field.name}" if field else "at the top of the contract"
    help = f"{step} {where}, and run `failloud generate`"
    return InputError("the way the file is written allows no safe edit", contract.place, help)
