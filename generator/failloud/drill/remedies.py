"""The contract keys that catch a fault. A word in capitals is a figure for the user to give."""

import shlex
from typing import Any

from failloud.drill.outcome import Drill, FaultKind
from failloud.init.layout import flow
from failloud.rules.relation import Relation

_NUMBERS = ("integer", "decimal")
_TIMES = ("date", "timestamp")
_WITHOUT_HISTORY: dict[FaultKind, dict[str, Any]] = {
    "new-value": {"constraints": {"allowed_values": ["VALUES"]}},
    "zeroed": {"usual": {"zero_share": ["0%", "SHARE"]}},
    "scaled": {"constraints": {"min": "LEAST"}},
    "duplicated": {"unique": ["KEY"]},
    "missing": {"row_count": {"at_least": "ROWS"}},
}


def keys_for(drill: Drill) -> dict[str, Any]:
    """Those of the drill's field or, if it has none, of the contract itself."""
    is_number = drill.family in _NUMBERS
    is_watched = drill.has_history and drill.family not in _TIMES
    if drill.fault == "nulled" and not (is_watched and drill.has_nulls):
        return {"required": {"value": True, "tolerate": "SHARE"} if drill.has_nulls else True}
    if drill.fault == "swapped" and drill.family in _TIMES:
        return {}
    if is_watched:
        # A field with no type is watched as a number.
        is_plain = is_number or not drill.family
        return {"drift": True} if is_plain else {"type": drill.family, "drift": True}
    if drill.fault != "swapped":
        return _WITHOUT_HISTORY[drill.fault]
    if is_number:
        return {"constraints": {"min": "LEAST", "max": "MOST"}}
    return {"constraints": {"pattern": "PATTERN"}}


def contract_for(drill: Drill) -> dict[str, Any]:
    """All that a contract for the relation needs."""
    if not (keys := keys_for(drill)):
        return {"checks": [{"holds": f"{drill.field} <= {drill.other_field}"}]}
    time = {"time": drill.time} if "drift" in keys else {}
    return time | ({"fields": {drill.field: keys}} if drill.field else keys)


def on_one_line(keys: dict[str, Any]) -> str:
    return f"`{flow(keys)}`" if len(keys) > 1 else f"`{flow(keys)[1:-1]}`"


def learn_command(relation: Relation) -> str:
    selector = f"source:{relation}" if relation.source else relation.name
    return f"`failloud learn --select {shlex.quote(selector)}`"
