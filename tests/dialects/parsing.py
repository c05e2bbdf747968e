"""sqlglot's parser, made stricter: alone, it takes any engine's functions in every dialect."""

from itertools import pairwise

import sqlglot
from sqlglot import exp
from sqlglot.tokens import TokenType

EVERYWHERE = """
    abs avg cast chr coalesce count dense_rank exp extract floor greatest lag lead least length ln
    lower max min mod nullif power rank replace round row_number sign sqrt substring sum trim
    upper
    """
FUNCTIONS = {
    "bigquery": """
        approx_quantiles date_diff date_sub datetime error format regexp_contains safe_offset
        timestamp_add timestamp_trunc json_value parse_json safe_cast to_json to_json_string
        """,
    "databricks": """
        convert_timezone date_format date_trunc datediff decimal percentile_cont raise_error
        regexp_like timestampadd typeof from_json map try_cast try_element_at
        """,
    "redshift": """
        convert_timezone date_trunc dateadd decimal percentile_cont regexp_instr timezone
        varchar json_extract_path_text json_serialize
        """,
    "snowflake": """
        convert_timezone date_part date_trunc dateadd decimal percentile_cont regexp_like
        to_timestamp_ntz get parse_json to_variant try_cast
        """,
    "trino": """
        approx_percentile at_timezone current_timestamp date_add date_diff date_trunc decimal fail
        regexp_like timestamp typeof with_timezone json_extract json_extract_scalar json_format
        json_parse try_cast format regexp_replace to_hex
        """,
}
"""The functions, and types with a size, that each engine has. Add one only from its docs."""

UNKNOWN_TO_SQLGLOT = {
    "bigquery": {"error"},
    "databricks": {"raise_error"},
    "redshift": {"json_serialize", "timezone"},
    "trino": {"at_timezone", "fail", "with_timezone"},
}
KEYWORDS = """
    and as by else exists from group in join not or over select then using when where having
    values constants
    """
"""The other words that come before a bracket. `constants` is the alias of a VALUES."""


def parse(sql, dialect):
    """The tree of one query. It raises if the engine is known to refuse the query."""
    [tree] = sqlglot.parse(sql, dialect)
    assert isinstance(tree, exp.Query), sql

    unknown = {call.name.lower() for call in tree.find_all(exp.Anonymous)}
    assert unknown <= UNKNOWN_TO_SQLGLOT.get(dialect, set()), f"sqlglot does not know {unknown}"
    foreign = _called(sql, dialect) - set(f"{KEYWORDS} {EVERYWHERE} {FUNCTIONS[dialect]}".split())
    assert not foreign, f"{dialect} is not known to have {foreign}"

    for select in tree.find_all(exp.Select) if dialect == "redshift" else ():
        sorts = {
            each.expression
            for column in select.selects
            for each in column.find_all(exp.WithinGroup)
            if each.parent_select is select and not isinstance(each.parent, exp.Window)
        }
        assert len(sorts) <= 1, "Redshift's aggregates must share one sort order"
    return tree


def rows_on(duckdb, tree):
    """The query's rows, in translation. This checks its logic, and says nothing of its types."""
    tree = tree.copy()
    for table in tree.find_all(exp.Table):
        table.set("catalog", None)
    # DuckDB makes a timestamp of a date and an interval.
    for later in list(tree.find_all(exp.DateAdd)):
        if isinstance(later.this, exp.Cast) and later.this.is_type("date"):
            later.replace(exp.cast(later, "date"))
    # Trino's two functions of a time zone are one in DuckDB, and sqlglot translates neither.
    for name in ("at_timezone", "with_timezone"):
        duckdb.execute(f"create macro if not exists {name}(moment, zone) as timezone(zone, moment)")
    return duckdb.execute(tree.sql("duckdb")).fetchall()


def _called(sql, dialect):
    """The words before a bracket. The tree will not do, since it drops a function's spelling."""
    return {
        word.text.lower().split()[-1]
        for word, after in pairwise(sqlglot.tokenize(sql, dialect))
        if after.token_type == TokenType.L_PAREN and word.text[:1].isalpha()
    }
