"""What to paste: a query for the failing rows, and the command that accepts them."""

import shlex
from collections.abc import Sequence
from datetime import timedelta

from failloud.core.clock import moment
from failloud.last_run.checks import CheckedRule
from failloud.last_run.days import Spell

_SNOOZE = timedelta(days=7)
_MOST_VALUES = 5


def failing_rows(rule: CheckedRule, spell: Spell) -> str:
    """It finds the rows by the rule, and so holds no value of theirs."""
    check, day = rule.check, rule.noted.get("day")
    if not (selects := rule.noted.get("selects")) or (day and not spell.days):
        # No row is to blame, so this gives what the test itself measured.
        return f"select * from (\n{check.sql}\n) as failures\nwhere rule_number = {rule.number}"
    if day:
        days = f"{day} between date '{spell.days[0]}' and date '{spell.end}'"
        selects = days if selects == "true" else f"{selects} and {days}"
    query = f"select checked.*\nfrom {check.header['checked']}\nwhere {selects}"
    return check.result.node.ephemerals + check.at_its_time(query)


def acceptance(rule: CheckedRule, spell: Spell, values: Sequence[str]) -> tuple[str, str] | None:
    """When to run it, and the `failloud accept` that settles the failure."""
    if not rule.call or all(": not judged" in (each.value or "") for each in spell.offences):
        return None
    if spell.days:
        first, last = spell.days[0], spell.days[-1]
        what = ["--day", str(first), *(["--until", str(last)] if last != first else [])]
        when = "if the data is right"
    elif rule.kind == "one_of" and (named := [v for v in values if v.isprintable()][:_MOST_VALUES]):
        what = [word for value in named for word in ("--value", value)]
        when = "if it is right, handle each new value in the models downstream, then"
    elif rule.check.result.status == "fail" and not spell.offences[0].only_warns:
        what = ["--snooze", str(moment().date() + _SNOOZE)]
        when = f"to let {'this field' if rule.field else 'the whole contract'} only warn for a week"
    else:
        return None
    field = ["--field", rule.field] if rule.field and not spell.is_missing else []
    words = ["failloud", "accept", rule.check.contract_name, *what, *field, "--reason", "…"]
    return when, shlex.join(words)
