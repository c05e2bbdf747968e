"""The relations to learn from, as dbt itself selects and describes them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from failloud.core.errors import InputError
from failloud.project import Project, Relation
from failloud.warehouse import Dbt

EPHEMERAL = "it is ephemeral, so the warehouse does not hold it"
_KINDS = ("source", "model", "seed", "snapshot")
_KEYS = """unique_id name resource_type package_name source_name version depends_on config meta
    source_meta loaded_at_field columns""".split()
_PERSONAL_FLAGS = ("pii", "contains_pii", "is_pii", "sensitive")


@dataclass(frozen=True)
class Selected:
    id: str
    relation: Relation
    times: tuple[str, ...]
    """The columns that the project says date its rows."""
    personal: frozenset[str]
    """In lower case, the columns that the project marks so."""
    owner: str | None
    obstacle: str = ""
    """Why it cannot have a contract."""


def select(project: Project, dbt: Dbt, selector: str | None) -> list[Selected]:
    """With no selector, every source that a model reads."""
    nodes = dbt.nodes(_KINDS, _KEYS, selector)
    if not selector:
        read = {parent for node in nodes for parent in node.get("depends_on", {}).get("nodes", ())}
        nodes = [n for n in nodes if n["resource_type"] == "source" and n["unique_id"] in read]
    if not nodes:
        cause = f"`{selector}` selects no relation" if selector else "no model reads a source"
        raise InputError(cause, help="name sources, seeds or models with --select, as for dbt")
    return [_selected(project, node) for node in nodes]


def _selected(project: Project, node: Mapping[str, Any]) -> Selected:
    name, source, config = node["name"], node.get("source_name"), node.get("config") or {}
    relation = Relation(name, source) if source else project.ref(name, node.get("version"))
    obstacle = ""
    if config.get("materialized") == "ephemeral":
        obstacle = EPHEMERAL
    elif not project.section_of(relation):
        obstacle = f"it belongs to the package {node['package_name']}"
    times = (node.get("loaded_at_field") or config.get("loaded_at_field"), config.get("event_time"))
    columns = (node.get("columns") or {}).values()
    owner = _meta(node).get("owner")
    return Selected(
        node["unique_id"],
        relation,
        tuple(time.strip('"` ') for time in times if time),
        frozenset(column["name"].lower() for column in columns if _is_marked(column)),
        owner if isinstance(owner, str) else None,
        obstacle,
    )


def _meta(holder: Mapping[str, Any]) -> dict[str, Any]:
    places = (holder.get("source_meta"), holder.get("meta"), holder.get("config", {}).get("meta"))
    return {key: value for meta in places for key, value in (meta or {}).items()}


def _is_marked(column: Mapping[str, Any]) -> bool:
    tags = {*column.get("tags", ()), *column.get("config", {}).get("tags", ())}
    flags = {key for key, value in _meta(column).items() if value and str(value).lower() != "false"}
    return any(word.lower() in _PERSONAL_FLAGS for word in tags | flags)
