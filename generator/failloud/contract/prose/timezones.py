"""The time zone that a sentence states."""

from failloud.contract.prose.grammar import is_qualified, pattern
from failloud.rules import Rule
from failloud.rules.statements.timezone import REGION, Timezone, canonical_timezone

_ZONE = (
    rf"(UTC|GMT|Coordinated Universal Time|(?:Pacific|Eastern) Time|{REGION})(?![\w/+-]| [+-] ?\d)"
)
_NAMED = pattern(rf"(?a)\b{_ZONE}")
_STATED = pattern(
    rf"(?:^|\bin (?:the )?|\balways |\btime ?zone(?::| is) |\bconverted to "
    rf"|\(|, |^(?:the|an?) ){_ZONE}"
)
_RIVAL = pattern(r"\b(?:not|or|offset|local|from (?:utc|gmt))\b")


def read_timezone(sentence: str) -> list[Rule]:
    if not _STATED.search(sentence) or _RIVAL.search(sentence) or is_qualified(sentence):
        return []
    zones = {canonical_timezone(match[1]) for match in _NAMED.finditer(sentence)}
    return [Timezone(zone) for zone in zones if zone] if len(zones) == 1 else []
