"""The little of dbt's manifest that a report needs."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from failloud.core.errors import Place
from failloud.core.graph import reachable
from failloud.rules.relation import Relation

_SECTIONS = ("nodes", "sources", "exposures", "unit_tests")
_AFTER_EPHEMERALS = "--EPHEMERAL-SELECT-WRAPPER-START"
"""dbt 2 lists no `extra_ctes`, but marks where they end."""


@dataclass(frozen=True)
class Node:
    id: str
    entry: Mapping[str, Any] = field(compare=False)

    @property
    def kind(self) -> str:
        return self.id.partition(".")[0]

    @property
    def relation(self) -> Relation:
        source, version = self.entry.get("source_name", ""), self.entry.get("version")
        name = self.entry.get("name", self.id)
        return Relation(name, source, "" if version is None else str(version))

    @property
    def name(self) -> str:
        return str(self.relation)

    @property
    def place(self) -> Place:
        path = self.entry.get("original_file_path", "dbt_project.yml")
        return Place(path.replace("\\", "/").removeprefix("./"))

    @property
    def meta(self) -> Mapping[str, Any]:
        holders = (self.entry.get("meta"), self.entry.get("config", {}).get("meta"))
        return {key: value for holder in holders for key, value in (holder or {}).items()}

    @property
    def owner(self) -> str | None:
        owner = self.meta.get("owner")
        return owner if owner and isinstance(owner, str) else None

    @property
    def is_failloud_test(self) -> bool:
        tags = (*self.entry.get("tags", ()), *self.entry.get("config", {}).get("tags", ()))
        return self.kind == "test" and "failloud" in tags

    @property
    def ephemerals(self) -> str:
        """The WITH that a query needs to read the ephemeral models that this node reads."""
        before, marker, _ = (self.entry.get("compiled_code") or "").partition(_AFTER_EPHEMERALS)
        if marker:
            return before
        ctes = ",".join(cte["sql"] for cte in self.entry.get("extra_ctes", ()))
        return f"with{ctes}\n" if ctes else ""


@dataclass(frozen=True)
class Graph:
    nodes: Mapping[str, Node]
    parents: Mapping[str, list[str]]
    children: Mapping[str, list[str]]

    @classmethod
    def of(cls, manifest: Mapping[str, Any]) -> "Graph":
        entries = (pair for section in _SECTIONS for pair in manifest.get(section, {}).items())
        nodes = {id: Node(id, entry) for id, entry in entries}
        return cls(nodes, manifest["parent_map"], manifest["child_map"])

    def node(self, id: str) -> Node:
        return self.nodes.get(id) or Node(id, {})

    def subject(self, node: Node, read_from: str = "") -> Node:
        """What a test checks, as opposed to what it refers to. Any other node is its own."""
        if node.kind not in ("test", "unit_test"):
            return node
        parents = [self.node(id) for id in self.parents.get(node.id, ())]
        words = f" {read_from.replace(')', ' ')} "
        for parent in parents:
            in_sql = parent.entry.get("relation_name") or f"__dbt__cte__{parent.entry.get('alias')}"
            if f" {in_sql} " in words or parent.id == node.entry.get("attached_node"):
                return parent
        return parents[0] if parents else node

    def descendants(self, node: Node) -> list[Node]:
        return self._reached(node, lambda id: self.children.get(id, ()))

    def ancestors(self, node: Node) -> list[Node]:
        return self._reached(node, lambda id: self.parents.get(id, ()))

    def _reached(self, node: Node, step: Callable[[str], Iterable[str]]) -> list[Node]:
        return [self.node(id) for id in sorted(reachable([node.id], step) - {node.id})]
