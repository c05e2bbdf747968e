"""The parts of a parsed query: its tables, CTEs, unions and select list."""

from collections.abc import Iterator

from sqlglot import exp


def column_names(query: exp.Expr) -> list[str]:
    """The query's columns in order, with `*` for those of a table that it does not spell out."""
    query = query.unnest()
    if isinstance(query, exp.SetOperation):
        return column_names(next(union_parts(query)))
    if not isinstance(query, exp.Select):
        return ["*"]
    names: list[str] = []
    for item in query.expressions:
        names += _star_names(query, item) if item.is_star else [item.alias_or_name.lower()]
    return names


def _star_names(select: exp.Select, item: exp.Expr) -> Iterator[str]:
    star, qualifier = (
        (item.this, item.table.lower()) if isinstance(item, exp.Column) else (item, "")
    )
    dropped, renames = dropped_by(star), renamed_by(star)
    for table in tables_of(select):
        if qualifier in ("", table.alias_or_name.lower()):
            holder = cte_of(table) if isinstance(table, exp.Table) else table
            names = ["*"]
            if isinstance(holder, exp.CTE | exp.Subquery) and not table.args.get("pivots"):
                names = holder.alias_column_names or column_names(holder.this)
            yield from (renames.get(name, name) for name in names if name not in dropped)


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
