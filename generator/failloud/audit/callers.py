"""One finding for an expression in a macro, with what each of its callers brings to it."""

from dataclasses import replace
from typing import Any

from failloud.audit.hit import Hit
from failloud.core.words import quoted


def for_all_callers(group: list[Hit]) -> Hit:
    """`group` holds the hits of one place, the worst first."""
    worst = group[0]
    hits = [hit for hit in group if hit.caller and not hit.is_harmless]
    if not hits:
        return worst
    finding = worst.finding
    details, notes = dict(finding.details), list(finding.notes)
    callers: list[dict[str, Any]] = []
    for hit in hits:
        theirs = hit.finding.details
        caller = {"path": hit.caller} | {k: theirs[k] for k in ("subject", "values") if k in theirs}
        callers += [] if caller in callers else [caller]
        for key in ("values", "new_values"):
            known = details.get(key, [])
            if more := [value for value in theirs.get(key, ()) if value not in known]:
                details[key] = [*known, *more]
                notes += [f"from {hit.caller}, also {quoted(more)}"] if key == "values" else []
    related = dict.fromkeys(place for hit in (worst, *hits) for place in hit.finding.related)
    details["callers"] = callers
    finding = replace(finding, notes=tuple(notes), related=tuple(related), details=details)
    return replace(worst, finding=finding)
