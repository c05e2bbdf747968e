"""What a change to the contract calls for: a version bump, and notice."""

import re
from itertools import pairwise
from typing import Any

from failloud.contract.prose.grammar import HEDGE, pattern
from failloud.rules import Rule
from failloud.rules.statements.policy import Covered, Policy

_CHANGE = pattern(
    r"\b(?:(?P<new_values>(?:new|adding(?: an?)?(?: new)?|additional) (?:enum )?"
    r"(?:values?|status(?:es)?|states?|categor(?:y|ies)))"
    r"|(?<!non-)(?<!non )breaking changes?|(?:removing|renaming) (?:an? )?(?:value|field|column)s?"
    r"|(?P<other>non.?breaking|(?:all |any )?other changes?"
    r"|(?:new|adding an?) (?:field|column)s?))\b"
)
_BUMP = pattern(r"\b(major|minor|patch)[ -](?:version|bump|release)|\b(?-i:(MAJOR|MINOR|PATCH))\b")
_PERIOD = r"(\d{1,4}|an?|one|two|three|four|six)[ -](?:calendar )?(day|week|month)s?"
_NOTICE = pattern(
    rf"(?a)\b{_PERIOD}['\u2019]?s? (?:of )?(?:advance |prior |written )?(?:notice|in advance|ahead)"
    rf"|\bnotice (?:period )?of (?:at least )?{_PERIOD}"
)
_DEPRECATION = pattern(
    rf"(?a)\b(?:fields|columns|a field|a column) (?:are|is|must be|will be) (?:first |marked )?"
    rf"deprecated (?:(?:for )?(?:at least )?{_PERIOD} )?before (?:\w{{1,10}} ){{0,2}}remov"
)
_WAIVER = pattern(r"\b(?:not|no|without|never|unless|except|or (?:an? )?(?:\d+|major|minor))\b|n't")
_COUNTS = {"a": 1, "an": 1, "one": 1, "two": 2, "three": 3, "four": 4, "six": 6}
_DAYS = {"day": 1, "week": 7, "month": 30}


def read_policy(sentence: str) -> list[Rule]:
    """Each kind of change governs the words up to the next."""
    statements: list[Rule] = []
    if (deprecation := _DEPRECATION.search(sentence)) and not HEDGE.search(sentence):
        days = _days(deprecation) if any(deprecation.groups()) else 0
        statements.append(Policy("breaking", deprecation_days=days))
    for change, following in pairwise([*_CHANGE.finditer(sentence), None]):
        if not change or change["other"]:
            continue
        demands = sentence[change.end() : following.start() if following else None]
        terms = _terms(demands)
        is_negated = sentence.endswith(("No ", "no "), 0, change.start()) or _WAIVER.search(demands)
        if terms and not is_negated and not HEDGE.search(demands):
            covers: Covered = "new_values" if change["new_values"] else "breaking"
            statements.append(Policy(covers, **terms))
    return statements


def _terms(text: str) -> dict[str, Any]:
    terms: dict[str, Any] = {}
    if bump := _BUMP.search(text):
        terms["bump"] = (bump[1] or bump[2]).lower()
    if notice := _NOTICE.search(text):
        terms["notice_days"] = _days(notice)
    return terms


def _days(match: re.Match[str]) -> int:
    count, period = (part.lower() for part in match.groups() if part)
    return (_COUNTS.get(count) or int(count)) * _DAYS[period]
