"""Clauses that became no rule. No one can judge a change to one, but it must be seen."""

import json
from collections.abc import Iterator

from failloud.contract import Contract
from failloud.rules import Unenforced
from failloud.rules.change import Change


def untested_changes(old: Contract, new: Contract) -> Iterator[Change]:
    if old.format != new.format:
        return  # their keys have nothing in common
    before, after = _by_key(old, new), _by_key(new, old)
    for key, [first, *_] in (before | after).items():
        was, now = ([_said(each) for each in side.get(key, ())] for side in (before, after))
        if sorted(was) != sorted(now):
            verb = "changes" if was and now else "is added" if now else "is removed"
            field = new.field(first.field)
            place = first.clause.place if now else field.clause.place if field else new.place
            yield Change(
                "untested-clause-changed",
                "wording",
                place,
                f"`{key}` {verb}, and has no test: {first.reason}",
                first.field.partition(".")[0],
                help="check by hand what that means for the data and its readers",
            )


def _by_key(contract: Contract, other: Contract) -> dict[str, list[Unenforced]]:
    """Rules, a field's prose, and a field that comes or goes are compared elsewhere."""
    found: dict[str, list[Unenforced]] = {}
    for each in contract.unenforced:
        is_elsewhere = each.field and (each.clause.sentence or not other.field(each.field))
        if not each.is_remark and not each.rule and not is_elsewhere:
            found.setdefault(each.clause.key, []).append(each)
    return found


def _said(clause: Unenforced) -> str:
    return clause.clause.sentence or json.dumps(clause.content, sort_keys=True)
