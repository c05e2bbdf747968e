"""A contract's SQL is for the warehouse, whose functions, columns and types a file may lack."""

import re
from collections.abc import Iterable, Iterator

import duckdb

from failloud.gate.reading.columns import TypedRows
from failloud.gate.reading.engine import Database, first_line
from failloud.rules import Rule
from failloud.rules.base import FileCheck
from failloud.rules.condition import Condition
from failloud.rules.duckdb_sql import quote

_ORDERS = re.compile(r"<(?!>)|(?<![<-])>|\b(between|greatest|least|min|max)\b", re.IGNORECASE)


def unevaluable(
    database: Database, relation: TypedRows, rules: Iterable[Rule]
) -> Iterator[tuple[Rule, str]]:
    """Each rule whose SQL would not mean here what it does there, with the reason."""
    for rule in rules:
        own = rule.row_condition if isinstance(rule, FileCheck) else None
        own = Condition(f"try{own.sql}") if own else None
        for name, condition in (("its `where`", rule.enforcement.where), ("its SQL", own)):
            if condition and (reason := _obstacle(database, relation, condition)):
                yield rule, f"{name} cannot be evaluated on the file: {reason}"
                break


def _obstacle(database: Database, relation: TypedRows, condition: Condition) -> str | None:
    try:
        database.execute(
            f"describe select count_if({condition.sql}) from {relation.sql(condition.sql)}"
        )
    except (duckdb.ProgrammingError, duckdb.PermissionException) as error:
        return first_line(error)
    return misordered(database, relation, condition)


def misordered(database: Database, relation: TypedRows, sql: Condition) -> str | None:
    """As text, 9 comes after 10."""
    untyped = [name for name in relation.untyped if name.lower() in sql.names]
    for name in untyped if _ORDERS.search(sql.code) else ():
        is_number = f"bool_and(try_cast({quote(name)} as double) is not null)"
        query = f"select {is_number} from {relation.sql(is_number)} where {quote(name)} is not null"
        if database.execute(query).fetchall()[0][0]:
            return f"{name} holds numbers, and would be compared as text; give it a `type`"
    return None
