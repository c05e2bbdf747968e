"""The pieces of the SQL that rules write for the gate."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from failloud.core.clock import CLOCK, OFFSET, moment
from failloud.rules.types import Family

_DAY = r"\d{4}[-/]\d\d?[-/]\d\d?"


@dataclass(frozen=True)
class TypedColumn:
    """SQL over a file's rows. `value` is NULL where the text is not of the column's type."""

    value: str
    text: str
    family: Family | None
    presence: str
    """Whichever of the two is NULL only where the file holds nothing, and costs least."""
    is_parsed: bool
    """Its type is checked value by value, since the file declares none."""
    may_be_nan: bool = False


def quote(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def iso_timestamp(text: str) -> str:
    """In UTC, or NULL. A bare cast would take 01/02/24 for a day of the year 1."""
    # The two usual spellings are spared the regular expression.
    is_usual = f"""case strlen({text}) when 10 then {text} like '____-__-__'
        when 19 then {text} like '____-__-_____:__:__' else false end"""
    # A plain cast drops the offset, and the cast that keeps it is slow.
    local = rf"\s*{_DAY}([T ]\s*{CLOCK}Z?)?\s*"
    zoned = rf"\s*{_DAY}[T ]{CLOCK}( ?({OFFSET})| [A-Z][\w/+-]+)\s*"
    # DuckDB wants seconds before an offset, and no space.
    mended = rf"regexp_replace({text}, '([T ]\d+:\d+)([-+ ])', '\1:00\2')"
    mended = rf"regexp_replace({mended}, ' ([-+])', '\1')"
    return f"""case when {is_usual} and {text} >= '0' or regexp_full_match({text}, '{local}')
        then try_cast({text} as timestamp)
        when regexp_full_match({text}, '{zoned}') then coalesce(
            try_cast({text} as timestamptz), try_cast({mended} as timestamptz)
        )::timestamp end"""


def literal(value: object) -> str:
    if isinstance(value, date):
        return f"timestamp '{moment(value)}'"
    if isinstance(value, bool | int | Decimal):
        return str(value)
    return "'" + str(value).replace("'", "''").replace("\0", "' || chr(0) || '") + "'"
