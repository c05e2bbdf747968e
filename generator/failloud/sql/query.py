"""The parts of a parsed query: its tables, CTEs, unions and select list."""

from collections.abc import Callable, Iterator

from sqlglot import exp

from failloud.project import Relation
from failloud.sql.jinja.unknown import EACH_COLUMN, relation_in

_NamesOf = Callable[[Relation], list[str]]


def column_names(query: exp.Expr, names_of: _NamesOf | None = None) -> list[str]:
    """The query's columns in order, with `*` for those of a table that it does not spell out."""
    query = query.unnest()
    if isinstance(query, exp.SetOperation):
        return column_names(next(union_parts(query)), names_of)
    if not isinstance(query, exp.Select):
        return ["*"]
    names: list[str] = []
    for item in query.expressions:
        name = "" if isinstance(item, exp.Literal | exp.Null) else item.alias_or_name.lower()
        names += _star_names(query, item, names_of) if item.is_star else [name]
    return names


def _star_names(select: exp.Select, item: exp.Expr, names_of: _NamesOf | None) -> Iterator[str]:
    star, qualifier = (
        (item.this, item.table.lower()) if isinstance(item, exp.Column) else (item, "")
    )
    dropped, renames = dropped_by(star), renamed_by(star)
    for table in tables_of(select):
        if qualifier in ("", table.alias_or_name.lower()):
            names = (name for name in _table_names(table, names_of) if name not in dropped)
            yield from (name if name == "*" else new_name(name, renames) for name in names)


def _table_names(table: exp.Expr, names_of: _NamesOf | None) -> list[str]:
    if table.args.get("pivots"):
        return ["*"]
    holder = cte_of(table) if isinstance(table, exp.Table) else table
    if isinstance(holder, exp.CTE | exp.Subquery):
        return holder.alias_column_names or column_names(holder.this, names_of)
    relation = relation_in(table.db) if isinstance(table, exp.Table) else None
    return names_of(relation) if relation and names_of else ["*"]


def new_name(name: str, renames: dict[str, str]) -> str:
    return renames.get(name) or renames.get(EACH_COLUMN, EACH_COLUMN).replace(EACH_COLUMN, name)


def tables_of(select: exp.Select) -> list[exp.Expr]:
    clauses = [select.args.get("from_"), *(select.args.get("joins") or [])]
    return [clause.this for clause in clauses if clause] + (select.args.get("laterals") or [])


def cte_of(table: exp.Table) -> exp.CTE | None:
    """The CTE that a bare name means: the nearest one defined before it."""
    name = "" if table.db else table.name.lower()
    node: exp.Expr = table
    while name and node.parent:
        child, node = node, node.parent
        if isinstance(node, exp.With):
            visible = node.expressions[: child.index]
        else:
            clause = node.args.get("with_")
            visible = clause.expressions if clause and clause is not child else []
        for cte in visible:
            if cte.alias.lower() == name:
                return cte  # type: ignore[no-any-return]
    return None


def union_parts(query: exp.Expr) -> Iterator[exp.Expr]:
    """The queries whose rows a set operation can return."""
    rights = []
    while isinstance(query, exp.SetOperation):
        if isinstance(query, exp.Union):
            rights.append(query.expression)
        query = query.this
    return iter([query, *reversed(rights)])


def dropped_by(star: exp.Expr) -> frozenset[str]:
    return frozenset(column.name.lower() for column in star.args.get("except_") or [])


def renamed_by(star: exp.Expr) -> dict[str, str]:
    """Each new name, by the old one."""
    return {each.this.name.lower(): each.alias.lower() for each in star.args.get("rename") or []}
