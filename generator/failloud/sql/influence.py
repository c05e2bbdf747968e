"""What a change in some columns can do to a compiled query's result.

Columns are followed by name alone. That needs no schema, and errs only towards reaching too much.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal

import sqlglot
from sqlglot import Dialect, TokenType, exp
from sqlglot.errors import SqlglotError

from failloud.core.graph import reachable

ROWS = "*"
"""Among changed columns: rows may come and go, and so any column may change."""

_RANDOM = {
    *"""random rand uuid uuidv4 uuidv7 gen_random_uuid uuid_generate_v1 uuid_generate_v4 uuid_string
    generate_uuid newid nextval setval randn random_normal""".split()
}
_CLOCK_CALLS = {
    *"""now today getdate sysdate systimestamp get_current_timestamp get_current_time
    clock_timestamp statement_timestamp transaction_timestamp timeofday""".split()
}
_CLOCK_WORDS = {
    *"current_date current_time current_timestamp current_datetime localtime localtimestamp".split()
}
_MAKES_ROWS = (exp.Explode, exp.UDTF, exp.GenerateSeries, exp.Anonymous)


@dataclass(frozen=True)
class Influence:
    feeds: Mapping[str, set[str]] = field(default_factory=dict)
    """For each name that the query mentions, the columns computed from it, or ROWS."""
    is_known: bool = False

    def notices(self, changed: set[str]) -> bool:
        """Whether the query does more with them than pass them through a `select *`."""
        return not self.is_known or ROWS in changed or not changed.isdisjoint(self.feeds)

    def spread(self, changed: set[str], columns: Iterable[str]) -> set[str]:
        """Those of the query's `columns` that may hold other values. Names are in lower case."""
        if not self.is_known:
            return {ROWS}
        reached = changed | reachable(changed, lambda name: self.feeds.get(name, ()))
        return {name for name in (ROWS, *columns) if {name, _unnumbered(name)} & reached}


def _unnumbered(name: str) -> str:
    """DuckDB calls the second of two columns of one name `name_1`."""
    return re.sub(r"[_:]\d+$", "", name)


def influence_in(sql: str, dialect: str) -> Influence:
    try:
        tree = sqlglot.parse_one(sql, dialect)
    except (SqlglotError, RecursionError):
        return Influence()
    tables = {each.name.lower() for each in tree.find_all(exp.TableAlias, exp.Table)}
    if not isinstance(tree, exp.Query) or any(_hides_names(n, tables) for n in tree.walk()):
        return Influence()
    feeds = defaultdict(set)
    for identifier in tree.find_all(exp.Identifier):
        if isinstance(identifier.parent, exp.Column | exp.Join | exp.Dot):
            name = identifier.name.lower()
            for each in (name, _unnumbered(name)):
                feeds[each].add(_destination(identifier))
    return Influence(feeds, is_known=True)


def _hides_names(node: exp.Expr, tables: set[str]) -> bool:
    """It may read or rename a column without naming it."""
    if isinstance(node, exp.Star):
        item = node.parent if isinstance(node.parent, exp.Column) else node
        select = item.parent
        if isinstance(select, exp.Count) and item is node:
            return False
        if not isinstance(select, exp.Select) or node.args.get("rename"):
            return True
        return not _keeps_names(select) or bool(_ordinals(select))
    if isinstance(node, exp.Column):
        return not node.table and node.name.lower() in tables  # a whole row
    if isinstance(node, exp.TableAlias):
        return bool(node.columns) and isinstance(node.parent, exp.Table)
    if isinstance(node, exp.Join):
        return node.method in ("NATURAL", "POSITIONAL")
    return isinstance(node, exp.Columns | exp.Pivot | exp.PositionalColumn | exp.Summarize)


def _destination(node: exp.Expr) -> str:
    """The column that a mention ends up in, or ROWS if it can decide which rows there are."""
    while node.parent and not isinstance(node.parent, exp.Select):
        node = node.parent
        if isinstance(node, _MAKES_ROWS):
            return ROWS
    select = node.parent
    if not isinstance(select, exp.Select) or node.arg_key != "expressions":
        return ROWS
    is_named = isinstance(node, exp.Alias | exp.Column) and not node.is_star
    is_plain = (
        is_named and _keeps_names(select) and str((node.index or 0) + 1) not in _ordinals(select)
    )
    return node.alias_or_name.lower() if is_plain else ROWS


def _keeps_names(select: exp.Select) -> bool:
    """Its columns are read by their names, and their values do not decide its rows."""
    group, order = select.args.get("group"), select.args.get("order")
    is_by_all = (group and group.args.get("all")) or (
        order and any(each.name.lower() == "all" for each in order.expressions)
    )
    if select.args.get("distinct") or is_by_all:
        return False
    holder = select.parent
    if isinstance(holder, exp.CTE | exp.Subquery) and holder.alias_column_names:
        return False
    is_table = isinstance(holder, exp.Subquery) and isinstance(holder.parent, exp.From | exp.Join)
    return holder is None or isinstance(holder, exp.CTE) or is_table


def _ordinals(select: exp.Select) -> set[str]:
    clauses: Iterable[exp.Expr] = filter(None, map(select.args.get, ("group", "order")))
    return {each.name for clause in clauses for each in clause.find_all(exp.Literal) if each.is_int}


def chance_in(sql: str, dialect: str) -> Literal["random", "clock"] | None:
    """What could make two runs of a query differ. It reads tokens, and so needs no parse."""
    tokens = Dialect.get_or_raise(dialect).tokenize(sql)
    quoted = (TokenType.STRING, TokenType.IDENTIFIER)
    words = ["" if token.token_type in quoted else token.text.lower() for token in tokens]
    pairs = set(zip(words, [*words[1:], ""], strict=True))
    calls = {word for word, following in pairs if following == "("}
    is_sampled = "tablesample" in words or ("using", "sample") in pairs or "sample" in calls
    if is_sampled or calls & _RANDOM:
        return "random"
    return "clock" if calls & _CLOCK_CALLS or _CLOCK_WORDS.intersection(words) else None
