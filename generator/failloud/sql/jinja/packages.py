"""Macros of well-known packages that only select or rename, as SQL that lineage can follow."""

from collections.abc import Callable
from typing import Any

from failloud.project import Project, Relation
from failloud.sql.jinja.unknown import EACH_COLUMN, RelationName, Unknown


def relation_in_var(project: Project, value: object) -> RelationName | None:
    """A var may hold `{{ ref(…) }}` or `{{ source(…) }}`, which dbt renders where it is used."""
    is_tag = isinstance(value, str) and value.count("{{") == 1 and value.strip().startswith("{{")
    named = project.relations_named_in(str(value)) if is_tag else ()
    return RelationName.of(min(named)) if len(named) == 1 else None


def get_relation(*args: object, **named: object) -> Unknown:
    """`adapter.get_relation`, which Fivetran's macros give the parts of a source."""
    given = (each for each in (*args, *named.values()) if isinstance(each, RelationName))
    return next(given, Unknown.named("adapter_get_relation"))


def star(*args: Any, **named: Any) -> str:
    named |= dict(zip(("from", "relation_alias", "except", "prefix", "suffix"), args, strict=False))
    sql = f"{named['relation_alias']}.*" if named.get("relation_alias") else "*"
    sql += _except(named.get("except"))
    renamed = f"{named.get('prefix') or ''}{EACH_COLUMN}{named.get('suffix') or ''}"
    return sql if renamed == EACH_COLUMN else f"{sql} rename ({EACH_COLUMN} as {renamed})"


def union_relations(relations: list[str], *_: Any, exclude: Any = None, **__: Any) -> str:
    tables = [relations] if isinstance(relations, Unknown) else relations
    return " union all by name ".join(f"select *{_except(exclude)} from {t}" for t in tables)


def deduplicate(relation: str, partition_by: str, order_by: str) -> str:
    window = f"partition by {partition_by} order by {order_by}"
    return f"select * from {relation} qualify row_number() over ({window}) = 1"


def pivot(column: object, values: Any, *_: Any, **__: Any) -> str:
    """Enough to show what it tests. Values read from the warehouse are not named ones."""
    name = Unknown.named("dbt_utils_pivot")
    if isinstance(values, Unknown):
        if "get_column_values" in str.lower(values):
            return name
        values = [Unknown.named("value")]
    texts = (str(value).replace("'", "''") for value in values)
    return ", ".join(f"max({column} = '{text}') as {name}" for text in texts) or name


def fivetran_utils(project: Project) -> dict[str, Callable[..., str]]:
    def union_data(*args: Any, **named: Any) -> str:
        order = "table_identifier database_variable schema_variable default_database default_schema"
        named |= dict(zip((*order.split(), "default_variable"), args, strict=False))
        held = relation_in_var(project, project.variables.get(named.get("default_variable", "")))
        source = Relation(named["table_identifier"], named["default_schema"])
        return f"select * from {held or RelationName.of(source)}"

    def passed_through(pass_through_variable: str, *_: Any, **__: Any) -> str:
        fields: Any = project.variables.get(pass_through_variable) or ()
        return "".join(f", {_staged(field)}" for field in fields)

    return {
        "union_data": union_data,
        "union_connections": _union_connections,
        "union_relations": union_relations,
        "fill_staging_columns": _fill_staging_columns,
        "fill_pass_through_columns": passed_through,
        "persist_pass_through_columns": passed_through,
        "source_relation": _source_relation,
        "apply_source_relation": _source_relation,
        "partition_by_source_relation": _partition_by_source_relation,
    }


def _except(columns: Any) -> str:
    is_listed = columns and not isinstance(columns, Unknown)
    return f" except ({', '.join(columns)})" if is_listed else ""


def _union_connections(
    connection_dictionary: str, single_source_name: str, single_table_name: str, **_: Any
) -> str:
    return f"select * from {RelationName.of(Relation(single_table_name, single_source_name))}"


def _fill_staging_columns(source_columns: object, staging_columns: Any) -> str:
    if isinstance(staging_columns, Unknown):
        return staging_columns
    return ", ".join(map(_staged, staging_columns))


def _staged(column: Any) -> str:
    if isinstance(column, str):
        return column
    return f"{column['name']} as {column['alias']}" if column.get("alias") else str(column["name"])


def _source_relation(*_: Any, **__: Any) -> str:
    return f", {Unknown.named('connection')} as source_relation"


def _partition_by_source_relation(*_: Any, has_other_partitions: str = "yes", **__: Any) -> str:
    return ", source_relation" if has_other_partitions == "yes" else "partition by source_relation"
