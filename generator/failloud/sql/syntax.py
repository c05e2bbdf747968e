"""Whether a piece of SQL could run anywhere."""

import sqlglot
from sqlglot.errors import ParseError, SqlglotError

from failloud.project.settings import DIALECTS

_MAX_BRACKETS = 1_000  # compiled sqlglot can overflow the stack


def syntax_error(select: str) -> str | None:
    """What is wrong with it, if no dialect takes it. A project may be built on several engines."""
    if select.count("(") + select.count("[") > _MAX_BRACKETS:
        return None
    near = ""
    for dialect in DIALECTS:
        try:
            sqlglot.parse_one(select, dialect)
            return None
        except ParseError as error:
            near = near or next((each["highlight"] for each in error.errors), "")
        except (SqlglotError, RecursionError):
            return "a quote or a comment is never closed, or it is nested too deep"
    return f"it goes wrong at `{near}`" if near not in ("", ")") else "it is incomplete"
