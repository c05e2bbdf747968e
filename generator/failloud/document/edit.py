"""Adds lines to YAML, and keeps every line that was there."""

import re
from collections.abc import Sequence
from typing import Any

import yaml

_BOM = "\ufeff"


def with_lines(text: str, path: Sequence[str], added: Sequence[str]) -> str | None:
    """The text with entries or items at the end of what is under the keys `path`.

    None if that is written in brackets, or is shared through an anchor.
    """
    bom, body = (_BOM, text[1:]) if text.startswith(_BOM) else ("", text)
    node: Any = yaml.compose(body, yaml.BaseLoader)
    margin = end = 0
    for step in path:
        key, node = next(pair for pair in node.value if pair[0].value == step)
        margin, end = key.start_mark.column + 2, key.end_mark.line + 1
    lines = re.findall(r"[^\n]*\n|[^\n]+", body)
    if node.value:
        first = node.value[0][0] if isinstance(node, yaml.MappingNode) else node.value[0]
        start = lines[first.start_mark.line] if isinstance(first, yaml.Node) else ""
        margin, end = len(start) - len(start.lstrip(" ")), _end(node)
    newline = "\r\n" if "\r\n" in body else "\n"
    head = "".join(lines[:end])
    head += "" if head.endswith("\n") else newline
    edited = head + "".join(" " * margin + line + newline for line in added) + "".join(lines[end:])
    try:
        wanted = _grown(_data(body), path, _data("\n".join(added)))
        return bom + edited if _data(edited) == wanted else None
    except (yaml.YAMLError, TypeError):
        return None


def _end(node: yaml.Node) -> int:
    """The number of lines up to its last value. The comments after that belong to what follows."""
    if isinstance(node, yaml.CollectionNode) and node.value and not node.flow_style:
        last = node.value[-1]
        return max(map(_end, last)) if isinstance(last, tuple) else _end(last)
    return int(node.end_mark.line + bool(node.end_mark.column))


def _data(text: str) -> Any:
    return yaml.load(text, yaml.BaseLoader)


def _grown(data: Any, path: Sequence[str], added: Any) -> Any:
    if path:
        return data | {path[0]: _grown(data[path[0]], path[1:], added)}
    return (data or []) + added if isinstance(added, list) else (data or {}) | added
