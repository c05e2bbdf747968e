"""The nodes of a build, each as a query that reads the others as CTEs."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from graphlib import TopologicalSorter
from typing import Any

from failloud.core.graph import reachable
from failloud.drill.compiling import Compiled, is_ephemeral
from failloud.last_run.graph import Node
from failloud.sql.influence import chance_in
from failloud.sql.renaming import rename

_VIEWS = ("view",)
_TABLES = ("table", "incremental", "materialized_view", "dynamic_table", "external")
_ENFORCING = ("duckdb", "postgres")
_ASKS_FOR_COLUMNS = re.compile(r"\blimit\s+0\b|\bdescribe\b|\binformation_schema\b", re.IGNORECASE)


@dataclass(frozen=True)
class Step:
    node: Node
    cte: str
    parents: frozenset[str]
    """By id. An ephemeral model is part of whatever reads it."""
    sql: str | None = None
    """None if it can only be read as the warehouse holds it."""
    obstacle: str = ""
    """Why what a fault does to it cannot be told."""
    asks: frozenset[str] = frozenset()
    """The relations whose rows it read while it compiled."""
    violations: str | None = None
    """A query of the rows that its enforced constraints would refuse."""

    @property
    def is_test(self) -> bool:
        return self.node.kind == "test"

    @property
    def is_view(self) -> bool:
        return self.node.entry["config"].get("materialized") in _VIEWS

    @property
    def query(self) -> str:
        """Within brackets nothing but a SELECT can run."""
        rows = f"(\n{self.sql}\n) as afresh" if self.sql else self.node.entry["relation_name"]
        return f"select * from {rows}"


def steps_of(compiled: Compiled, drilled: Collection[str], dialect: str) -> dict[str, Step]:
    """By id, parents first."""
    graph, steps = compiled.graph, dict[str, Step]()

    def embedded(id: str) -> list[str]:
        return graph.parents[id] if is_ephemeral(graph.node(id)) else []

    order = TopologicalSorter(
        {id: sorted(graph.parents.get(id, ())) for id in sorted(compiled.ids)}
    )
    for number, id in enumerate(order.static_order()):
        node, direct = graph.node(id), graph.parents.get(id, [])
        if is_ephemeral(node) or node.kind not in ("source", "seed", "model", "snapshot", "test"):
            continue
        above = {*direct, *reachable(direct, embedded)}
        parents = {parent: steps[parent] for parent in above if parent in steps}
        step = Step(node, f"failloud_step_{number}", frozenset(parents))
        if obstacle := compiled.skipped.get(id) or _obstacle(node):
            step = replace(step, obstacle=obstacle)
        elif node.kind in ("model", "test"):
            step = _with_sql(step, parents, drilled, dialect)
            own = (id, *(each for each in above if each not in parents))
            asked = [query for each in own for query in compiled.queries.get(each, ())]
            step = replace(step, asks=_asked_of(asked, steps, dialect))
        steps[id] = _with_constraints(step, compiled.adapter) if step.sql else step
    return steps


def _obstacle(node: Node) -> str:
    kind = node.entry["config"].get("materialized")
    if node.kind == "snapshot":
        return "is a snapshot, which keeps history"
    if node.entry.get("language") == "python":
        return "is a Python model"
    if node.kind == "model" and kind not in _VIEWS + _TABLES:
        return f"has the materialization {kind}"
    return ""


def _with_sql(
    step: Step, parents: Mapping[str, Step], drilled: Collection[str], dialect: str
) -> Step:
    entry = step.node.entry
    names = {
        parent.node.entry["relation_name"]: parent.cte if parent.sql or id in drilled else None
        for id, parent in parents.items()
    }
    own = {} if step.is_test else {entry["relation_name"]: None}
    renamed = rename(entry.get("compiled_code") or "", own | names, dialect)
    if not renamed:
        return replace(step, obstacle="is not one query")
    if renamed.found & (own.keys() - names.keys()):
        return replace(step, obstacle="reads its own table, even in a full refresh")
    if any(names.get(name) for name in renamed.doubtful):
        return replace(step, obstacle="names a relation otherwise than dbt does")
    if step.is_test:
        return replace(step, sql=_verdict(renamed.sql, entry["config"]))
    chance = chance_in(renamed.sql, dialect)
    if chance == "random":
        return replace(step, obstacle="is not deterministic")
    # Its rows cannot be compared, but its tests can be run.
    obstacle = "is not deterministic: it reads the clock" if chance else ""
    return replace(step, sql=renamed.sql, obstacle=obstacle)


def _verdict(sql: str, config: Mapping[str, Any]) -> str:
    """A query of one word, by the rules of dbt's `test` materialization."""
    failures, limit = config["fail_calc"], config.get("limit")
    fails = f"when {failures} {config['error_if']} then 'fail' "
    return (
        f"select case {fails if config['severity'].lower() == 'error' else ''}"
        f"when {failures} {config['warn_if']} then 'warn' else 'pass' end as result"
        f" from (\n{sql}\n{'' if limit is None else f'limit {limit}'}) dbt_internal_test"
    )


def _asked_of(queries: list[str], steps: Mapping[str, Step], dialect: str) -> frozenset[str]:
    found = set[str]()
    for query in queries:
        if not _ASKS_FOR_COLUMNS.search(query):
            ids = {s.node.entry["relation_name"]: id for id, s in steps.items() if not s.is_test}
            seen = rename(query, dict.fromkeys(ids), dialect)
            found.update(ids[name] for name in (seen.found | seen.doubtful if seen else ids))
    return frozenset(found)


def _with_constraints(step: Step, adapter: str) -> Step:
    entry = step.node.entry
    if step.is_view or not (entry["config"].get("contract") or {}).get("enforced"):
        return step
    constraints = [(each, each.get("columns") or []) for each in entry.get("constraints", ())]
    for column in entry["columns"].values():
        name = f'"{column["name"]}"' if column.get("quote") else column["name"]
        constraints += [(each, [name]) for each in column.get("constraints", ())]
    known = ("not_null", "unique", "primary_key", "check") if adapter in _ENFORCING else ()
    if any(each["type"] not in known for each, _ in constraints):
        step = replace(step, obstacle="has a constraint that only a build can try")
    queries = [
        f"select 1 as one from {step.cte} {clause}"
        for each, columns in constraints
        if each["type"] in known
        for clause in _refusals(each, columns)
    ]
    return replace(step, violations=" union all ".join(queries) or None)


def _refusals(constraint: Mapping[str, Any], columns: list[str]) -> Iterator[str]:
    filled = " and ".join(f"{column} is not null" for column in columns)
    if constraint["type"] == "check" and constraint.get("expression"):
        yield f"where not ({constraint['expression']}\n)"
    if constraint["type"] in ("not_null", "primary_key") and columns:
        yield f"where not ({filled})"
    if constraint["type"] in ("unique", "primary_key") and columns:
        yield f"where {filled} group by {', '.join(columns)} having count(*) > 1"
