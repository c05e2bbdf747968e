"""One `dbt compile` of all that a drill may have to evaluate."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from failloud.core.errors import InputError
from failloud.core.graph import reachable
from failloud.drill.writers import writers
from failloud.last_run.graph import Graph, Node
from failloud.warehouse import Dbt, DbtError

_RUN = ("model", "snapshot", "test")


@dataclass(frozen=True)
class Compiled:
    graph: Graph
    ids: Collection[str]
    """The drilled relations, the nodes downstream, and all that those read."""
    adapter: str
    skipped: Mapping[str, str]
    """Why a node was not compiled."""
    queries: Mapping[str, Sequence[str]]
    """What each node asked the warehouse while it compiled."""


def compile_around(dbt: Dbt, drilled: Collection[str]) -> Compiled:
    """`dbt` has parsed the project already."""
    manifest = dbt.manifest()
    graph = Graph.of(manifest)
    if not manifest["metadata"]["dbt_version"].startswith("1."):
        _refuse_hooks(graph)
    below = {*drilled, *reachable(drilled, lambda id: graph.children.get(id, ()))}
    below = {id for id in below if id in drilled or graph.node(id).kind in _RUN}
    ids = below | reachable(below, lambda id: graph.parents.get(id, ()))
    # dbt's `@` also selects what the exposures and unit tests downstream read.
    runnable = [node for node in graph.nodes.values() if node.kind in _RUN]
    writing = writers(runnable, manifest["macros"].values())
    skipped = dict.fromkeys(writing, "may write to the warehouse while it compiles")
    selected = ["@" + _selector(graph.node(id)).split(",")[0] for id in sorted(drilled)]
    while True:
        skipped = _with_embedders(graph, skipped)
        try:
            queries = dbt.compile(selected, [_selector(graph.node(id)) for id in skipped])
        except DbtError as error:
            blamed = [n.id for n in runnable if n.id not in skipped and _is_blamed(n, error)]
            if not blamed:
                raise
            skipped |= dict.fromkeys(blamed, "does not compile")
        else:
            adapter = manifest["metadata"]["adapter_type"]
            return Compiled(Graph.of(dbt.manifest()), ids, adapter, skipped, queries)


def _refuse_hooks(graph: Graph) -> None:
    """dbt 2 fires on-run hooks when it compiles, and a drill must write nothing."""
    for node in graph.nodes.values():
        is_theirs = node.kind == "operation" and node.entry["package_name"] != "failloud"
        if is_theirs and "flags.WHICH" not in node.entry["raw_code"]:
            raise InputError(
                f"dbt 2 would run the hook {node.name} while it compiles for the drill",
                help="put it inside {% if flags.WHICH != 'compile' %}, or give dbt 1 with --dbt",
            )


def is_ephemeral(node: Node) -> bool:
    return bool(node.entry.get("config", {}).get("materialized") == "ephemeral")


def _with_embedders(graph: Graph, skipped: Mapping[str, str]) -> dict[str, str]:
    """dbt compiles an ephemeral model for whatever reads it."""
    embedders = reachable(
        skipped, lambda id: graph.children[id] if is_ephemeral(graph.node(id)) else ()
    )
    runnable = (id for id in embedders if graph.node(id).kind in _RUN)
    return dict.fromkeys(runnable, "reads an ephemeral model that was not compiled") | dict(skipped)


def _selector(node: Node) -> str:
    entry = node.entry
    if node.kind == "source":
        return f"source:{entry['package_name']}.{entry['source_name']}.{entry['name']}"
    # A space would end the selector. The file tells a model from a folder of its name.
    name, file = ".".join(entry["fqn"]), node.place.path.rpartition("/")[2]
    return f"fqn:{name},file:{file},resource_type:{node.kind}".replace(" ", "?")


def _is_blamed(node: Node, error: DbtError) -> bool:
    """dbt 1 names the node in its message, and dbt 2 beside it."""
    named = f" {node.entry['name']} ({node.entry['original_file_path']})"
    return named in error.cause or node.id in error.told["blamed"]
