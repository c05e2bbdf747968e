"""The columns that a query gives, through `select *`, with the struct members that it shows."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

from sqlglot import exp

from failloud.project import Relation
from failloud.sql.jinja.unknown import EACH_COLUMN, UNKNOWN, relation_in
from failloud.sql.query import cte_of, dropped_by, new_name, renamed_by, tables_of, union_parts


@dataclass(frozen=True)
class NamedColumn:
    path: str
    """The file that gives the column its name."""
    members: tuple[str, ...] = ()
    """What follows that name: `.city`, `[].sku`."""


@dataclass(frozen=True)
class Unlisted:
    """Columns that the files do not list. Equal ones stand for the same columns."""

    reason: str
    identity: object


@dataclass(frozen=True)
class ColumnSet:
    named: dict[str, NamedColumn] = field(default_factory=dict)
    hidden: frozenset[Unlisted] = frozenset()

    @classmethod
    def unknown(cls, reason: str, identity: object = None) -> "ColumnSet":
        return cls(hidden=frozenset({Unlisted(reason, identity)}))

    @classmethod
    def of_all(cls, parts: Iterable["ColumnSet"]) -> "ColumnSet":
        parts = list(parts)
        named = {name: column for part in parts for name, column in part.named.items()}
        return cls(named, frozenset(hidden for part in parts for hidden in part.hidden))


class Resolver:
    """For the queries of one file. With `follows_structs`, members pass on with a column's name."""

    def __init__(
        self, path: str, columns_of: Callable[[Relation], ColumnSet], follows_structs: bool
    ) -> None:
        self._path = path
        self._columns_of = columns_of
        self._follows_structs = follows_structs
        self._resolved: dict[int, ColumnSet] = {}

    def query(self, query: exp.Expr) -> ColumnSet:
        if id(query) not in self._resolved:
            self._resolved[id(query)] = self._query(query.unnest())
        return self._resolved[id(query)]

    def _query(self, query: exp.Expr) -> ColumnSet:
        if isinstance(query, exp.SetOperation):
            parts = list(union_parts(query))
            if query.args.get("by_name"):
                return ColumnSet.of_all(map(self.query, parts))
            return self.query(parts[0])
        if not isinstance(query, exp.Select):
            return self._unlisted(query)
        return ColumnSet.of_all(self._item(query, item) for item in query.expressions)

    def _item(self, select: exp.Select, item: exp.Expr) -> ColumnSet:
        if isinstance(item, exp.Star):
            return self._star(self._from(select, ""), item, select)
        if isinstance(item, exp.Column) and isinstance(item.this, exp.Star):
            return self._star(self._from(select, item.table), item.this, select)
        name = item.output_name.lower()
        if not name or name == "*" or UNKNOWN in name:
            return self._unlisted(item)
        return ColumnSet(
            {name: NamedColumn(self._path, tuple(self._members(select, item.unalias())))}
        )

    def _star(self, columns: ColumnSet, star: exp.Star, select: exp.Select) -> ColumnSet:
        dropped, renames = dropped_by(star), renamed_by(star)
        named = {name: column for name, column in columns.named.items() if name not in dropped}
        named |= {
            new: NamedColumn(self._path, named.pop(old).members)
            for old, new in renames.items()
            if old in named
        }
        if EACH_COLUMN in renames:
            named = {new_name(name, renames): column for name, column in named.items()}
        for item in star.args.get("replace") or []:
            if item.alias.lower() in named:
                named |= self._item(select, item).named
        edits = frozenset((*dropped, *renames.items()))
        hidden = (Unlisted(h.reason, (h.identity, edits)) if edits else h for h in columns.hidden)
        return ColumnSet(named, frozenset(hidden))

    def _from(self, select: exp.Select, qualifier: str) -> ColumnSet:
        tables = [
            table
            for table in tables_of(select)
            if qualifier.lower() in ("", table.alias_or_name.lower())
            and getattr(table.parent, "kind", "") not in ("SEMI", "ANTI")
        ]
        if not tables:
            return ColumnSet.unknown(f"{self._path} selects {qualifier}.*")
        return ColumnSet.of_all(map(self._table, tables))

    def _table(self, table: exp.Expr) -> ColumnSet:
        holder = (cte_of(table) if isinstance(table, exp.Table) else None) or table
        if table.args.get("pivots"):
            return self._unlisted(table)
        if names := table.alias_column_names or holder.alias_column_names:
            return ColumnSet({name.lower(): NamedColumn(self._path) for name in names})
        if isinstance(holder, exp.CTE | exp.Subquery):
            return self.query(holder.this)
        if isinstance(table, exp.Table) and (relation := relation_in(table.db)):
            return self._columns_of(relation)
        return self._unlisted(table)

    def _members(self, select: exp.Select, node: exp.Expr) -> Iterator[str]:
        if isinstance(node, exp.Struct):
            for member in node.expressions:
                is_pair = isinstance(member, exp.PropertyEQ)
                name = f".{(member.this.name if is_pair else member.output_name).lower()}"
                value = member.expression if is_pair else member.unalias()
                yield name
                yield from (name + inner for inner in self._members(select, value))
        elif isinstance(node, exp.Array | exp.ArrayAgg | exp.List):
            if element := (node.expressions[0] if node.expressions else node.this):
                yield from (f"[]{inner}" for inner in self._members(select, element))
        elif isinstance(node, exp.Paren | exp.Order | exp.Filter | exp.IgnoreNulls):
            yield from self._members(select, node.this)
        elif isinstance(node, exp.Column) and self._follows_structs:
            column = self._from(select, node.table).named.get(node.name.lower())
            yield from column.members if column else ()

    def _unlisted(self, node: exp.Expr) -> ColumnSet:
        reason = f"{self._path} has columns that only a macro or the warehouse can name"
        return ColumnSet.unknown(reason, node)
