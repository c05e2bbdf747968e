"""What a change does to a query's result: to some of its columns, or to which rows it has."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from sqlglot import exp

from failloud.sql.query import column_names, union_parts


@dataclass(frozen=True)
class Effect:
    columns: frozenset[str] = frozenset()
    on_rows: bool = False

    def __bool__(self) -> bool:
        return self.on_rows or bool(self.columns)


def effect_of_edit(old: exp.Expr, new: exp.Expr) -> Effect:
    """A column that only comes or goes changes no other."""
    if _frame(old) != _frame(new):
        return Effect(on_rows=True)
    was, now = ({(n, name): item for n, name, item in _items(query)} for query in (old, new))
    edited = {key[1] for key, item in now.items() if key in was and was[key] != item}
    read = {column.name.lower() for column in new.find_all(exp.Column)}
    moved = {name for _, name in was.keys() ^ now.keys()}
    return effect_of_columns(new, edited | (moved & read & {name for _, name in was}))


def effect_of_columns(query: exp.Expr, names: Iterable[str]) -> Effect:
    """Of other values in the columns of these names. Within one query, a name is one column."""
    changed, items = set(names), list(_items(query))
    while more := {name for _, name, item in items if _reads(item) & changed} - changed:
        changed |= more
    groups = any(name in changed and _is_key(item) for _, name, item in items)
    outputs = column_names(query)
    columns = changed if "*" in outputs else changed.intersection(outputs)
    return Effect(frozenset(columns), groups or bool(_reads(_frame(query)) & changed))


def _items(query: exp.Expr) -> Iterator[tuple[int, str, exp.Expr]]:
    """Each named select item, with its select's number. A union's first branch gives the names."""
    for number, select in enumerate(query.find_all(exp.Select, bfs=False)):
        if select.find_ancestor(exp.Alias, exp.Predicate):
            continue
        union = select.parent
        is_later = isinstance(union, exp.Union) and not union.args.get("by_name")
        names = column_names(next(union_parts(union))) if union and is_later else []
        is_aligned = len(names) == len(select.expressions) and "*" not in names
        for index, item in enumerate(select.expressions):
            if isinstance(item, exp.Alias | exp.Column) and not item.is_star:
                yield number, names[index] if is_aligned else item.alias_or_name.lower(), item


def _frame(query: exp.Expr) -> exp.Expr:
    """The query without its named select items."""
    frame = query.copy()
    for _, _, item in list(_items(frame)):
        item.pop()
    return frame


def _reads(node: exp.Expr) -> set[str]:
    keys = (key for join in node.find_all(exp.Join) for key in join.args.get("using") or ())
    return {each.name.lower() for each in (*node.find_all(exp.Column), *keys)}


def _is_key(item: exp.Expr) -> bool:
    select = item.parent
    merges_rows = select and (select.args.get("group") or select.args.get("distinct"))
    return bool(merges_rows) and not item.find(exp.AggFunc)
