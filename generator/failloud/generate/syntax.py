"""SQL that cannot run would take every other rule of its test with it, so it is refused first."""

from collections.abc import Iterable

from failloud.core.errors import InputError
from failloud.project import Binding
from failloud.rules.user_sql import SqlRule


def check_syntax(bindings: Iterable[Binding]) -> None:
    rules = (rule for binding in bindings for rule in binding.contract.active(SqlRule))
    for clause, sql, shape in (piece for rule in rules for piece in rule.written):
        from failloud.sql.syntax import syntax_error  # only a contract with SQL pays for sqlglot

        if error := syntax_error(sql, shape):
            raise InputError(f"{clause} cannot run: {error}", clause.place)
