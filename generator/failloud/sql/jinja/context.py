"""What dbt gives a template, as far as the project's own files can tell."""

from collections.abc import Callable
from typing import Any, NoReturn

from failloud.project import Project, Relation
from failloud.sql.jinja import packages
from failloud.sql.jinja.sandbox import Return
from failloud.sql.jinja.unknown import RelationName, Unknown

_TYPES = {"string": "text", "int": "integer"} | {
    name: name for name in ("bigint", "float", "numeric", "boolean", "timestamp")
}


class Namespace(Unknown):
    """An object of which only some members are known."""

    members: Callable[[str], Any]

    def part(self, name: object) -> Any:
        found = self.members(str(name))
        return super().part(name) if found is None else found


def namespace(name: str, members: Callable[[str], Any]) -> Namespace:
    made = Namespace(Unknown.named(name))
    made.members = members
    return made


def dbt_context(
    project: Project,
    dialect: str,
    macro: Callable[[str], Any],
    keep_sql: Callable[[object], None],
) -> dict[str, Any]:
    name = project.name

    def var(key: str, default: Any = ...) -> Any:
        value = project.variables.get(key, default)
        if relation := packages.relation_in_var(project, value):
            return relation
        is_relation = isinstance(value, str) and "{{" in value
        return Unknown.named(key) if value is ... or is_relation else value

    def ref(*names: object, v: object = None, version: object = None, **_: Any) -> RelationName:
        *package, model = map(str, names)
        return RelationName.of(project.ref(model, version or v, "".join(package)))

    def dispatch(macro_name: str, *_: Any, **__: Any) -> Any:
        found = macro(f"{dialect}__{macro_name}") or macro(f"default__{macro_name}")
        return found or Unknown.named(macro_name)

    def config(*args: Any, **settings: Any) -> str:
        keep_sql((args, settings))  # hooks hold SQL too
        return ""

    helpers = {f"type_{kind}": _constant(sql) for kind, sql in _TYPES.items()} | {
        "safe_cast": lambda field, type: f"cast({field} as {type})",
        "string_literal": lambda value: f"'{value}'",
        "star": packages.star,
        "group_by": _constant("group by 1"),
        "union_relations": packages.union_relations,
        "deduplicate": packages.deduplicate,
        "pivot": packages.pivot,
    }
    adapter: dict[str, Any] = {"dispatch": dispatch, "quote": lambda column: column}
    adapter["get_relation"] = packages.get_relation
    return {
        "ref": ref,
        "source": lambda source, table: RelationName.of(Relation(str(table), str(source))),
        "var": var,
        "env_var": _env_var,
        "config": config,
        "return": _return,
        "execute": True,
        "is_incremental": _constant(False),
        "log": _constant(""),
        "print": _constant(""),
        "zip": lambda *lists: list(zip(*lists, strict=False)),
        "exceptions": namespace("exceptions", lambda _: _constant("")),
        "target": namespace("target", {"type": dialect}.get),
        "adapter": namespace("adapter", adapter.get),
        "dbt": namespace("dbt", helpers.get),
        "dbt_utils": namespace("dbt_utils", helpers.get),
        "fivetran_utils": namespace("fivetran_utils", packages.fivetran_utils(project).get),
        "failloud": namespace("failloud", {"unmapped": lambda value: f"error({value})"}.get),
        name: namespace(name, macro),
    }


def _env_var(key: str, default: object = None) -> object:
    return Unknown.named(key) if default is None else default


def _constant(value: object) -> Callable[..., Any]:
    return lambda *_, **__: value


def _return(value: object) -> NoReturn:
    raise Return(value)
