"""Traces a column through one query: CTEs, aliases, joins, unions and `select *`.

sqlglot's own lineage needs every table's schema, and qualifies the whole query first. This
follows only the column that is asked for, and leaves open what the files do not say.
"""

from collections.abc import Callable, Iterable

from sqlglot import exp
from sqlglot.helper import seq_get

from failloud.sql import origin as o
from failloud.sql.condition import Junction, Predicate, read_condition
from failloud.sql.jinja.unknown import EACH_COLUMN, UNKNOWN, relation_in
from failloud.sql.mapping import branches, first_offset
from failloud.sql.operand import MAPPING_NODES, Column, Operand, peel
from failloud.sql.origin import Origin
from failloud.sql.query import column_names, cte_of, dropped_by, renamed_by, tables_of, union_parts

_MAX_EARLIER_ARMS = 50
_BY_POSITION = "a union lines up the columns of a `select *` by position"


class Lineage:
    def __init__(self, parsed: Callable[[exp.Expr], exp.Expr]) -> None:
        """`parsed` gives the whole of a select item, of which the tree may hold only the name."""
        self._parsed = parsed
        self._outputs: dict[tuple[int, str], Origin | None] = {}
        self._numbers: dict[int, dict[int, int]] = {}
        self._asked: dict[int, set[str]] = {}
        self._conditions: dict[int, Predicate] = {}
        self._branches: dict[int, list[tuple[Predicate | None, exp.Expr]]] = {}

    def output(self, query: exp.Expr, name: str) -> Origin | None:
        """The origin of the query's column `name`. None if it surely has no such column."""
        key = (id(query), name)
        if key not in self._outputs:
            self._outputs[key] = o.Computed()  # what a recursive CTE finds on meeting itself
            self._outputs[key] = self._output(query, name)
        return self._outputs[key]

    def expression(self, node: exp.Expr) -> Origin:
        core, steps = peel(self._parsed(node).unalias())
        origin = self._core(core)
        return o.Stepped(origin, steps) if steps else origin

    def available(self, select: exp.Select, name: str) -> Origin | None:
        """The origin of a column that the select's tables offer, whether or not it is used."""
        return self._from_tables(select, Column(name), is_filtered=False)

    def using(self, join: exp.Join, name: str) -> tuple[Origin, Origin] | None:
        """The two columns that `USING (name)` makes equal."""
        tables = tables_of(join.parent) if isinstance(join.parent, exp.Select) else []
        left = _either(self._from_table(table, name) for table in tables[: (join.index or 0) + 1])
        right = self._from_table(join.this, name)
        return (left, right) if left and right else None

    def _core(self, node: exp.Expr) -> Origin:
        operand = Operand(node)
        if operand.is_literal:
            return o.Constant(operand.value)
        if operand.kind == "error":
            return o.Merged(())
        if isinstance(node, exp.Column) and operand.kind == "column":
            return self._column(node)
        if isinstance(node, MAPPING_NODES):
            results = [result for _, result in self._branches_of(node)]
            has_fallback = self._branches_of(node)[-1][0] is None
            if has_fallback and Operand(results[-1]).kind == "null":
                results, has_fallback = results[:-1], False
            inputs = tuple(map(self.expression, results))
            tested = self._columns_in(node, skip=results)
            return o.Mapped(inputs, tested, first_offset(node), has_fallback)
        if isinstance(node, exp.Coalesce):
            return o.Merged(tuple(map(self.expression, (node.this, *node.expressions))), True)
        return o.Computed(self._columns_in(node))

    def _columns_in(self, node: exp.Expr, skip: Iterable[exp.Expr] = ()) -> tuple[Origin, ...]:
        skipped = set(map(id, skip))
        found = {
            Column.of(child): child
            for child in node.walk(prune=lambda child: id(child) in skipped)
            if isinstance(child, exp.Column) and id(child) not in skipped and not child.is_star
        }
        return tuple(map(self._column, found.values()))

    def _column(self, node: exp.Column) -> Origin:
        select, column = node.find_ancestor(exp.Select, exp.Pivot), Column.of(node)
        if isinstance(select, exp.Pivot):
            table = select.this or select.parent
            return (table and self._unpivoted(table, column.name)) or o.Computed()
        if not isinstance(select, exp.Select):
            return o.Computed()
        select = _owner(select, column.table)
        guards, clause = self._guards(node, select)
        candidates = [
            self._from_tables(select, column, is_filtered=clause.arg_key == "expressions")
        ]
        if not column.table:
            # Most warehouses let an expression use an alias from earlier in its select list.
            earlier = select.expressions[
                : clause.index if clause.arg_key == "expressions" else None
            ]
            named = (item for item in earlier if item.alias_or_name.lower() == column.name)
            candidates += (
                self.output(select, column.name)
                for item in map(self._parsed, named)
                if isinstance(item, exp.Alias) and column.name not in Operand(item.this).reads
            )
        origin = _either(candidates, first_wins=True) or o.Computed()
        for condition, rejects in guards:
            origin = _filtered(origin, column, condition, rejects)
        return origin

    def _guards(
        self, node: exp.Expr, select: exp.Select
    ) -> tuple[list[tuple[Predicate, bool]], exp.Expr]:
        """The WHENs that must hold, or must have failed, to reach a node; and its clause."""
        guards: list[tuple[Predicate, bool]] = []
        name = node.name.lower()
        path: list[exp.Expr] = []
        while node.parent and node.parent is not select:
            path.append(node)
            node = node.parent
            if isinstance(node, exp.AggFunc | exp.Window):
                break  # it sees rows that the mappings further out do not
            if isinstance(node, MAPPING_NODES) and node.arg_key != "ifs" and self._asks(node, name):
                guards += self._guards_of(node, path)
        while node.parent and node.parent is not select:
            node = node.parent
        return guards, node

    def _from_tables(
        self, select: exp.Select, column: Column, is_filtered: bool, is_star: bool = False
    ) -> Origin | None:
        joins, where = select.args.get("joins") or [], select.args.get("where")
        found = where.find_all(exp.Column) if where and joins else ()
        marked = {each.table.lower() for each in found if each.args.get("join_mark")}
        candidates: list[Origin | None] = []
        for position, table in enumerate(tables_of(select)):
            joining = seq_get(joins, position - 1) if position else None
            alias = table.alias_or_name.lower()
            if column.table and alias != column.table:
                continue
            if joining and joining.kind in ("SEMI", "ANTI") and is_filtered:
                continue
            origin = self._from_table(table, column.name)
            if origin and (table.args.get("when") or table.args.get("version")):
                origin = o.Assumed(origin, "it reads a table as it once was")
            if origin and table.args.get("joins"):
                origin = o.Assumed(origin, "its joins are nested")
            # A condition on another table's column of the same name says nothing of this one.
            own = Column(column.name, alias)
            for index, join in enumerate(joins, 1):
                if origin and index >= position:
                    origin = self._joined(origin, own, join, is_right=index == position)
            if origin and is_filtered and where:
                origin = _filtered(origin, own, self._condition(where.this))
            if origin and marked & {alias, ""}:
                origin = o.Padded(origin)
            if joining and not column.table:
                candidates = _with_joined(candidates, origin, joining, column.name)
            else:
                candidates.append(origin)
        origin = _either(candidates, first_wins=is_star)
        group = select.args.get("group")
        has_totals = group and group.find(exp.Rollup, exp.Cube, exp.GroupingSets)
        return o.Padded(origin) if origin and has_totals else origin

    def _joined(self, origin: Origin, column: Column, join: exp.Join, is_right: bool) -> Origin:
        side = _side(join)
        is_kept = side in ("FULL", "RIGHT" if is_right else "LEFT") or join.kind == "ANTI"
        if (on := join.args.get("on")) and not is_kept:
            origin = _filtered(origin, column, self._condition(on))
        is_padded = side in ("FULL", "LEFT" if is_right else "RIGHT")
        return o.Padded(origin) if is_padded else origin

    def _from_table(self, table: exp.Expr, name: str) -> Origin | None:
        return o.Computed() if table.args.get("pivots") else self._unpivoted(table, name)

    def _unpivoted(self, table: exp.Expr, name: str) -> Origin | None:
        if isinstance(table, exp.Table) and (relation := relation_in(table.db)):
            return o.Computed() if table.alias_column_names else o.Read(relation, name)
        holder = cte_of(table) if isinstance(table, exp.Table) else table
        if not isinstance(holder, exp.CTE | exp.Subquery | exp.Values):
            return o.Computed()
        query = holder if isinstance(holder, exp.Values) else holder.this
        renamed = [alias.lower() for alias in table.alias_column_names or holder.alias_column_names]
        if name in renamed:
            return self._at(query, renamed.index(name))
        return o.Computed() if renamed else self.output(query, name)

    def _output(self, query: exp.Expr, name: str) -> Origin | None:
        if isinstance(query, exp.Subquery):
            return self.output(query.this, name)
        if isinstance(query, exp.SetOperation):
            return self._from_set(query, name)
        if not isinstance(query, exp.Select):
            return o.Computed()
        for item in query.expressions:
            if item.alias_or_name.lower() == name and not item.is_star:
                return self.expression(item)
        candidates = [
            self._from_star(query, item, name) for item in query.expressions if item.is_star
        ]
        hides_columns = any(UNKNOWN in item.alias_or_name for item in query.expressions)
        return _either(candidates, first_wins=True) or (o.Computed() if hides_columns else None)

    def _from_star(self, select: exp.Select, item: exp.Expr, name: str) -> Origin | None:
        star = item.this if isinstance(item, exp.Column) else item
        for replacement in star.args.get("replace") or []:
            if replacement.alias.lower() == name:
                return self.expression(replacement)
        if pattern := renamed_by(star).get(EACH_COLUMN):
            prefix, _, suffix = pattern.partition(EACH_COLUMN)
            if not name.startswith(prefix) or not name.endswith(suffix):
                return None
            name = name.removeprefix(prefix).removesuffix(suffix)
        renames = {r.alias.lower(): r.this.name.lower() for r in star.args.get("rename") or []}
        if name not in renames and name in (*dropped_by(star), *renames.values()):
            return None
        table = item.table.lower() if isinstance(item, exp.Column) else ""
        column = Column(renames.get(name, name), table)
        return self._from_tables(select, column, is_filtered=True, is_star=True)

    def _from_set(self, query: exp.SetOperation, name: str) -> Origin | None:
        first, *others = union_parts(query)
        left = self.output(first, name)
        if len(_matchings(query)) > 1:
            return o.Computed()
        if query.args.get("by_name"):
            found = [left, *(self.output(other, name) for other in others)]
            padded = tuple(origin or o.Constant(None) for origin in found)
            return o.Merged(padded) if any(found) else None
        if not left or not others:
            return left
        names = column_names(first)
        if name in names and "*" not in names[: names.index(name)]:
            return o.Merged((left, *(self._at(other, names.index(name), name) for other in others)))
        rest = (self.output(other, name) or o.Computed() for other in others)
        return o.Assumed(o.Merged((left, *rest)), _BY_POSITION)

    def _at(self, query: exp.Expr, position: int, likely_name: str = "") -> Origin:
        query = query.unnest()
        if isinstance(query, exp.SetOperation):
            if True in _matchings(query):
                return o.Computed()
            return o.Merged(
                tuple(self._at(part, position, likely_name) for part in union_parts(query))
            )
        rows = query.expressions if isinstance(query, exp.Values) else [query]
        if not isinstance(query, exp.Select | exp.Values):
            return o.Computed()
        if any(item.is_star for row in rows for item in row.expressions[: position + 1]):
            origin = (likely_name and self.output(query, likely_name)) or o.Computed()
            names = column_names(query)[: position + 1]
            is_sure = "*" not in names and names[position:] == [likely_name]
            return origin if is_sure else o.Assumed(origin, _BY_POSITION)
        cells = (seq_get(row.expressions, position) for row in rows)
        return o.Merged(tuple(self.expression(cell) if cell else o.Computed() for cell in cells))

    def _condition(self, node: exp.Expr) -> Predicate:
        if id(node) not in self._conditions:
            self._conditions[id(node)] = read_condition(node)
        return self._conditions[id(node)]

    def _guards_of(self, mapping: exp.Expr, path: list[exp.Expr]) -> list[tuple[Predicate, bool]]:
        """Of the branch whose result is on the path."""
        arms = self._branches_of(mapping)
        if id(mapping) not in self._numbers:
            self._numbers[id(mapping)] = {id(result): n for n, (_, result) in enumerate(arms)}
        numbers = self._numbers[id(mapping)]
        guards: list[tuple[Predicate, bool]] = []
        for number in (numbers[id(node)] for node in path if id(node) in numbers):
            own = arms[number][0]
            # Leaving out the earlier arms only lets more values in, and keeps a wide CASE linear.
            if not own or number <= _MAX_EARLIER_ARMS:
                guards.append((Junction(False, tuple(c for c, _ in arms[:number] if c)), True))
            if own:
                guards.append((own, False))
        return guards

    def _asks(self, mapping: exp.Expr, name: str) -> bool:
        if id(mapping) not in self._asked:
            tests = (t for arm, _ in self._branches_of(mapping) if arm for t in arm.tests())
            self._asked[id(mapping)] = {t.subject.column.name for t in tests if t.subject.column}
        return name in self._asked[id(mapping)]

    def _branches_of(self, node: exp.Expr) -> list[tuple[Predicate | None, exp.Expr]]:
        if id(node) not in self._branches:
            self._branches[id(node)] = list(branches(node))
        return self._branches[id(node)]


def _owner(select: exp.Select, alias: str) -> exp.Select:
    """Inside EXISTS, a qualified column may belong to a table of the query around it."""
    outer = select.parent_select if alias and isinstance(select.parent, exp.Exists) else None
    if not outer or any(table.alias_or_name.lower() == alias for table in tables_of(select)):
        return select
    return _owner(outer, alias)


def _side(join: exp.Join) -> str:
    """Whose unmatched rows a join keeps. Some keep them without saying so."""
    if join.method == "POSITIONAL" or (join.kind == "OUTER" and not join.side):
        return "FULL"
    return join.side or ("LEFT" if join.args.get("match_condition") else "")


def _with_joined(
    left: list[Origin | None], right: Origin | None, join: exp.Join, name: str
) -> list[Origin | None]:
    """Where a bare name may come from. USING makes one column of two, from the side it keeps."""
    side, earlier = _side(join), _either(left)
    if not side or not earlier or not right:
        return [*left, right]
    if join.method == "NATURAL":
        return [
            o.Assumed(o.Either((earlier, right)), "a NATURAL join may take it from either side")
        ]
    if name not in (each.name.lower() for each in join.args.get("using") or ()):
        return [*left, right]
    return [{"LEFT": earlier, "RIGHT": right}.get(side) or o.Merged((earlier, right))]


def _matchings(query: exp.Expr) -> set[bool]:
    """Whether each operation of a chain matches columns by name."""
    found = set()
    while isinstance(query, exp.SetOperation):
        found.add(bool(query.args.get("by_name")))
        query = query.this
    return found


def _either(candidates: Iterable[Origin | None], first_wins: bool = False) -> Origin | None:
    found = tuple(origin for origin in candidates if origin)
    return o.Either(found, first_wins) if len(found) > 1 else next(iter(found), None)


def _filtered(
    origin: Origin, column: Column, condition: Predicate, rejects: bool = False
) -> Origin:
    is_about = any(column.matches(test.subject.column) for test in condition.tests())
    return o.Filtered(origin, column, condition, rejects) if is_about else origin
