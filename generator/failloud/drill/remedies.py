"""The contract keys that catch a fault. A word in capitals is a figure for the user to give."""

import shlex
from dataclasses import dataclass
from typing import Any

from failloud.drill.outcome import Drill, FaultKind
from failloud.init.layout import Bare, flow
from failloud.learn.names import is_identifier, is_label
from failloud.rules.relation import Relation

_NUMBERS = ("integer", "decimal")
_TIMES = ("date", "timestamp")
_WITHOUT_HISTORY: dict[FaultKind, dict[str, Any]] = {
    "new-value": {"constraints": {"allowed_values": ["VALUES"]}},
    "zeroed": {"usual": {"zero_share": [Bare("0%"), "SHARE"]}},
    "scaled": {"constraints": {"min": "LEAST"}},
    "nulled": {"required": {"value": True, "tolerate": "SHARE"}},
    "duplicated": {"unique": ["KEY"]},
    "missing": {"row_count": {"at_least": "ROWS"}},
}


@dataclass(frozen=True)
class Remedy:
    field: str | None
    """None for keys of the contract itself."""
    keys: dict[str, Any]
    time: str | None = None

    @property
    def has_blanks(self) -> bool:
        return any(map(str.isupper, flow(self.keys)))

    @property
    def contract(self) -> dict[str, Any]:
        time = {"time": self.time} if self.time else {}
        return time | ({"fields": {self.field: self.keys}} if self.field else self.keys)


def remedy_for(drill: Drill) -> Remedy:
    field, is_number = drill.field, drill.family in _NUMBERS
    if drill.other_field and drill.family in _TIMES:
        return Remedy(None, {"checks": [{"holds": "EARLIER <= LATER"}]})
    if drill.other_field and field and is_identifier(field):
        field = drill.other_field
        if is_identifier(field):
            return Remedy(field, {"constraints": {"references": "TABLE.COLUMN"}})
    # An identifier grows by itself, so a guard on its size would cry wolf.
    is_watchable = drill.family not in _TIMES and not (is_number and field and is_label(field))
    if drill.fault == "nulled" and not drill.has_nulls:
        return Remedy(field, {"required": True})
    if drill.has_history and is_watchable:
        # A field with no type is watched as a number.
        type = {"type": drill.family} if drill.family and not is_number else {}
        return Remedy(field, type | {"drift": True}, drill.time)
    if drill.other_field:
        limits = {"min": "LEAST", "max": "MOST"} if is_number else {"pattern": "PATTERN"}
        return Remedy(field, {"constraints": limits})
    return Remedy(field, _WITHOUT_HISTORY[drill.fault])


def on_one_line(keys: dict[str, Any]) -> str:
    return f"`{flow(keys)}`" if len(keys) > 1 else f"`{flow(keys)[1:-1]}`"


def learn_command(relation: Relation) -> str:
    selector = f"source:{relation}" if relation.source else relation.name
    return f"`failloud learn --select {shlex.quote(selector)}`"
