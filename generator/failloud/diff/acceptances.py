"""The days that a new version accepts, and the rules that it snoozes."""

from collections.abc import Iterator

from failloud.contract import Contract
from failloud.core.clock import moment
from failloud.core.errors import Place
from failloud.core.words import count, series
from failloud.rules import Rule
from failloud.rules.base import Statement
from failloud.rules.change import Change
from failloud.rules.clause import Snooze
from failloud.rules.statements.calendar import day_of
from failloud.rules.table.columns import ColumnList

LONGEST_SNOOZE_DAYS = 30


def acceptance_changes(old: Contract, new: Contract) -> Iterator[Change]:
    yield from _new_days(old, new)
    yield from _new_snoozes(old, new)


def _new_days(old: Contract, new: Contract) -> Iterator[Change]:
    known = {
        (subject, day)
        for rule in old.rules
        for subject, days in rule.accepted_days.items()
        for day in days
    }
    for rule in new.rules:
        for subject, days in rule.accepted_days.items():
            if added := sorted({str(day) for day in days if (subject, day) not in known}):
                message = f"it accepts {series(added)} for {subject}"
                help = "make sure that the data of those days is right"
                place, details = rule.clause.place, {"days": added}
                yield Change(
                    "day-accepted",
                    "wording",
                    place,
                    message,
                    _column([rule]),
                    help=help,
                    details=details,
                )


def _new_snoozes(old: Contract, new: Contract) -> Iterator[Change]:
    """One change for each snooze, however many rules it covers."""
    today = day_of(new, moment())
    covered: dict[tuple[Place, Snooze], list[Rule]] = {}
    for rule in _testing(new):
        snooze = rule.enforcement.snooze
        if snooze and snooze.until >= today:
            earlier = [each.enforcement.on(snooze.until) for each in _earlier(old, rule)]
            was_snoozed = earlier and all(each.snooze for each in earlier)
            if not was_snoozed and rule.enforcement.severity == "error":
                covered.setdefault((snooze.place, snooze), []).append(rule)
    for (place, snooze), rules in covered.items():
        column, days = _column(rules), (snooze.until - today).days
        message = f"{column or 'it'} has {count(len(rules), 'rule')} {snooze}"
        details = {"until": str(snooze.until)}
        was_promised = any(
            each.enforcement.severity == "error" for rule in rules for each in _earlier(old, rule)
        )
        if days > LONGEST_SNOOZE_DAYS and was_promised:
            help = f"snooze for at most {LONGEST_SNOOZE_DAYS} days, not {days}"
            yield Change(
                "guarantee-dropped",
                "breaking",
                place,
                message,
                column,
                ("forward",),
                help=help,
                details=details,
            )
        else:
            help = "make sure that its consumers can live with bad rows until then"
            yield Change("snoozed", "wording", place, message, column, help=help, details=details)


def _testing(contract: Contract) -> list[Rule]:
    """The rules that data can break, with the check of columns that goes without saying."""
    rules = (*contract.rules, *ColumnList.implied_by(contract, contract.enforcement))
    return [rule for rule in rules if not isinstance(rule, Statement)]


def _earlier(old: Contract, rule: Rule) -> list[Rule]:
    alike = [each for each in _testing(old) if (each.kind, each.fields) == (rule.kind, rule.fields)]
    return [each for each in alike if each.terms == rule.terms] or alike


def _column(rules: list[Rule]) -> str:
    """The one top-level field that they all concern, if there is one."""
    columns = {rule.fields[0].parts[0] if rule.fields else "" for rule in rules}
    return columns.pop() if len(columns) == 1 else ""
