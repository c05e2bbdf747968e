"""The columns that a query compares with named values, outside its mappings."""

from collections.abc import Iterator

from sqlglot import exp

from failloud.sql.condition import Test, read_condition
from failloud.sql.operand import MAPPING_NODES, Column, Operand

_EQUALITIES = (
    exp.EQ,
    exp.NEQ,
    exp.In,
    exp.NullSafeEQ,
    exp.NullSafeNEQ,
    exp.EqualNull,
    exp.ArrayContains,
)


def names_values(test: Test) -> bool:
    """A test for NULL or for empty text only asks whether there is a value."""
    return test.asks in ("equals", "like", "ilike", "matches") and any(
        other.kind == "jinja" or (other.value is not None and str(other.value).strip())
        for other in test.against
    )


def compared_columns(query: exp.Expr) -> Iterator[Column]:
    for node in query.find_all(*_EQUALITIES):
        if isinstance(node.parent, exp.Pivot):
            yield from _pivoted(node, node.parent)
        elif not isinstance(node.find_ancestor(exp.Select, *MAPPING_NODES), MAPPING_NODES):
            for test in read_condition(node).tests():
                if test.subject.column and names_values(test):
                    yield test.subject.column


def _pivoted(listing: exp.Expr, pivot: exp.Pivot) -> Iterator[Column]:
    """`IN (ANY)` and `IN (select …)` give a new value a column of its own."""
    is_listed = listing.expressions and not listing.find(exp.PivotAny, exp.Select)
    if is_listed and not pivot.args.get("unpivot"):
        subject = listing.this
        parts = subject.expressions if isinstance(subject, exp.Tuple) else [subject]
        yield from filter(None, (Operand(part).column for part in parts))
