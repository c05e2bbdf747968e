"""Whether a piece of SQL could run anywhere."""

import sqlglot
from sqlglot import exp
from sqlglot.errors import ParseError, SqlglotError

from failloud.project.settings import DIALECTS
from failloud.rules.user_sql import Shape

_MAX_BRACKETS = 1_000  # compiled sqlglot can overflow the stack


def syntax_error(sql: str, shape: Shape) -> str | None:
    """What is wrong with it, if no dialect takes it. A project may be built on several engines."""
    if sql.count("(") + sql.count("[") > _MAX_BRACKETS:
        return None
    near = ""
    for dialect in DIALECTS:
        try:
            return _misshapen(sqlglot.parse_one(f"select ({sql}\n)", dialect).expressions[0], shape)
        except ParseError as error:
            near = near or next((each["highlight"] for each in error.errors), "")
        except (SqlglotError, RecursionError):
            return "a quote or a comment is never closed, or it is nested too deep"
    return f"it goes wrong at `{near}`" if near not in ("", ")") else "it is incomplete"


def _misshapen(bracketed: exp.Expr, shape: Shape) -> str | None:
    tree = bracketed.unnest()
    if shape == "query":
        is_one = not isinstance(tree, exp.Query) or (len(tree.selects) == 1 and not tree.is_star)
        return None if is_one else "it must select one value, such as the count(*) of bad rows"
    if isinstance(tree, exp.Tuple) or tree.is_string:
        return "it must be one expression, with no commas or quotes around it"
    nodes = list(bracketed.walk(prune=lambda node: isinstance(node, exp.Select)))
    is_aggregate = any(isinstance(node, exp.AggFunc | exp.Window) for node in nodes)
    if shape == "condition":
        return "it is about one row; for many, use `sql`" if is_aggregate else None
    may_be = any(isinstance(node, exp.Anonymous | exp.Select) for node in nodes)
    has_columns = any(isinstance(node, exp.Column) for node in nodes)
    is_per_row = has_columns and not is_aggregate and not may_be
    return "it needs an aggregate, such as sum()" if is_per_row else None
