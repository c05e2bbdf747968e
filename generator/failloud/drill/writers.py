"""Finds the models and tests whose Jinja may write to the warehouse, so that none is compiled."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

from jinja2 import TemplateSyntaxError, nodes
from jinja2.sandbox import SandboxedEnvironment

from failloud.core.graph import reachable
from failloud.last_run.graph import Node

_RUNS = {"run_query", "statement", ".execute", "add_query"}
_ADAPTER_WRITES = {
    *"""create_schema drop_schema drop_relation rename_relation truncate_relation
    expand_target_column_types load_dataframe copy_table upload_file""".split()
}
_WRITES = re.compile(
    r"""\b(insert\s+(into|overwrite|or)|delete\s+from|merge\s+into|update\b[^;]{0,200}?\sset)\b
    |\b(create|drop|alter)\s+(\w+\s+){0,4}(table|view|schema|database|index|sequence|function|macro)\b
    |\b(nextval|setval)\s*\(
    |(^|;)\s*(create|drop|alter|insert|update|delete|truncate|grant|revoke|copy|call|comment|refresh
      |vacuum|export|import|do)\s""",
    re.IGNORECASE | re.VERBOSE | re.MULTILINE,
)
_SQL_COMMENT = re.compile(r"(?m)^\s*--.*")
_DBT_TAG = re.compile(r"(\{%-?\s*(?:end)?)(?:data_)?test\b")
_JINJA = SandboxedEnvironment(extensions=["jinja2.ext.do", "jinja2.ext.loopcontrols"])


@dataclass(frozen=True)
class _Code:
    names: frozenset[str]
    has_write: bool
    """Some of its text reads as a statement that writes."""


def writers(candidates: Iterable[Node], macros: Iterable[Mapping[str, Any]]) -> set[str]:
    """The ids of those that, with all the macros they may call, run SQL and spell out a write."""
    texts = defaultdict(list)
    for macro in macros:
        if macro["package_name"] != "failloud":
            # A dispatched macro goes by its name without the adapter's.
            for name in {macro["name"], macro["name"].split("__", 1)[-1]}:
                texts[name].append(macro["macro_sql"])

    def called(code: _Code) -> Iterator[_Code]:
        return (_read(text) for name in code.names for text in texts.get(name, ()))

    found = set()
    for node in candidates:
        arguments = (node.entry.get("test_metadata") or {}).get("kwargs", {}).values()
        own = {_read(str(text)) for text in (node.entry.get("raw_code", ""), *arguments)}
        codes = own | reachable(own, called)
        names = {name for code in codes for name in code.names}
        if names & _ADAPTER_WRITES or (names & _RUNS and any(code.has_write for code in codes)):
            found.add(node.id)
    return found


@cache
def _read(template: str) -> _Code:
    try:
        parts = list(_walk(_JINJA.parse(_DBT_TAG.sub(r"\1macro", template))))
    except TemplateSyntaxError:
        return _Code(
            frozenset(re.findall(r"\.execute|\w+", template)), bool(_WRITES.search(template))
        )
    names = {part.name for part in parts if isinstance(part, nodes.Name)}
    attributes = {part.attr for part in parts if isinstance(part, nodes.Getattr)}
    names |= attributes | {f".{name}" for name in attributes}
    for call in parts:
        if isinstance(call, nodes.Call) and getattr(call.node, "attr", "") == "dispatch":
            names |= {str(each.value) for each in call.find_all(nodes.Const)}
    texts = (part.as_const() for part in parts if isinstance(part, nodes.Const))
    # The text outside such blocks is the node's own query.
    blocks = (p for p in parts if isinstance(p, nodes.AssignBlock | nodes.CallBlock | nodes.Macro))
    data = (part.data for block in blocks for part in block.find_all(nodes.TemplateData))
    text = _SQL_COMMENT.sub("", "\n".join(map(str, (*texts, *data, ""))))
    return _Code(frozenset(names), bool(_WRITES.search(text)))


def _walk(node: nodes.Node) -> Iterator[nodes.Node]:
    """Without the text given to `config`: a hook there is not run."""
    yield node
    is_config = isinstance(node, nodes.Call) and getattr(node.node, "name", "") == "config"
    for child in node.find_all(nodes.Call) if is_config else node.iter_child_nodes():
        yield from _walk(child)
