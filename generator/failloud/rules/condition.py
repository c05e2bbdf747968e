"""SQL that is true or false of a row.

dbt runs it as it is written. The gate and `validate` both give it to DuckDB, and warn where DuckDB
cannot run it.
"""

import re
from collections.abc import Mapping
from functools import cache, cached_property
from typing import TYPE_CHECKING, Self

from failloud.document import Node
from failloud.rules.duckdb_sql import quote

if TYPE_CHECKING:
    import duckdb

_TEXT = re.compile(r"'[^']*'|--.*|/\*(?s:.*?)\*/")
_NAME = re.compile(r'"([^"]+)"|`([^`]+)`|([^\W\d]\w*)')
_NO_COLUMN = re.compile(r"true|false|current_\w+|localtime(stamp)?|sysdate")


class Unevaluable(Exception):
    """The condition is in another dialect, or does not suit the values."""


class Condition(str):
    @classmethod
    def read(cls, node: Node) -> Self:
        if not node.text().strip():
            raise node.invalid("a SQL condition")
        return cls(node.text().strip())

    def __and__(self, other: "Condition") -> "Condition":
        # A line break ends a comment.
        return Condition(" and ".join(c.sql if "--" in c else f"({c})" for c in (self, other)))

    def implies(self, other: "Condition") -> bool:
        """As far as their text shows: it is the other, or that and more."""
        ours, theirs = (" ".join(each.split()) for each in (self, other))
        is_part = ours.startswith(f"({theirs}) and (") or ours.endswith(f") and ({theirs})")
        return ours == theirs or (is_part and "or" not in self.names)

    @property
    def sql(self) -> str:
        return f"({self}\n)"

    @cached_property
    def code(self) -> str:
        """Without its literals and comments."""
        return _TEXT.sub(" ", self)

    @cached_property
    def names(self) -> tuple[str, ...]:
        """In lower case, each word that could be a column."""
        return tuple(dict.fromkeys("".join(found).lower() for found in _NAME.findall(self.code)))

    @cached_property
    def nulls(self) -> dict[str, None]:
        """A row in which each column that it could name is NULL."""
        return dict.fromkeys(name for name in self.names if not _NO_COLUMN.fullmatch(name))

    def value_in(self, row: Mapping[str, object]) -> bool | None:
        """`row` has its keys in lower case."""
        import duckdb  # only a contract with a condition pays for it

        names = [name for name in self.names if name in row]
        columns = ", ".join(["1", *(f"? as {quote(name)}" for name in names)])
        query = f"select {self.sql}::boolean from (select {columns})"
        try:
            with _database().cursor() as cursor:
                [[value]] = cursor.execute(query, [row[name] for name in names]).fetchall()
        except (duckdb.Error, ValueError) as error:
            raise Unevaluable from error
        return None if value is None else bool(value)


@cache
def _database() -> "duckdb.DuckDBPyConnection":
    """A contract's SQL is another team's, so it can reach nothing."""
    import duckdb

    database = duckdb.connect(config={"threads": 1, "python_enable_replacements": False})
    database.execute("""
        set global timezone = 'UTC';
        set autoinstall_known_extensions = false;
        set enable_external_access = false;
        set lock_configuration = true""")
    return database
