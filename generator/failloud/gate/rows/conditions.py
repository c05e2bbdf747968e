"""A rule's `where`, for one event. SQLite comes with Python, and a producer needs no more."""

import re
import sqlite3
from collections.abc import Mapping
from contextlib import closing
from decimal import Decimal

_NAME = re.compile(r'"([^"]+)"|([^\W\d]\w*)')
_CONSTANTS = ("true", "false")


def holds(condition: str, event: Mapping[str, object]) -> bool | None:
    """None if the condition is in a dialect that SQLite lacks. A missing key is NULL."""
    values = {str(key).lower(): value for key, value in event.items()}
    words = {(quoted or bare).lower() for quoted, bare in _NAME.findall(condition)}
    names = sorted(words.difference(_CONSTANTS))
    columns = ", ".join(["1", *(f'? as "{name}"' for name in names)])
    query = f"select exists (select 1 from (select {columns}) where ({condition}\n))"
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute("pragma case_sensitive_like = true")
        try:
            return bool(
                database.execute(query, [_stored(values.get(n)) for n in names]).fetchone()[0]
            )
        except (sqlite3.Error, OverflowError):
            return None


def _stored(value: object) -> object:
    if isinstance(value, Decimal):
        return float(value)
    return value if value is None or isinstance(value, int | float) else str(value)
