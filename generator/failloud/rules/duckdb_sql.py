"""The pieces of the SQL that rules write for the gate."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from failloud.core.clock import moment
from failloud.rules.types import Family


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


def quote(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def literal(value: object) -> str:
    if isinstance(value, date):
        return f"timestamp '{moment(value)}'"
    if isinstance(value, bool | int | Decimal):
        return str(value)
    return "'" + str(value).replace("'", "''").replace("\0", "' || chr(0) || '") + "'"
