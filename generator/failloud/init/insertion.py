"""Adds an item to a top-level YAML list, and keeps every byte that was there."""

from collections.abc import Iterator, Sequence

import yaml

_BOM = "\ufeff"


def with_item(text: str, key: str, item: Sequence[str]) -> str | None:
    """The text with the lines of `item` at the end of the list, or None if no place will do."""
    try:
        before = yaml.safe_load(text) or {}
        wanted = before | {key: [*(before.get(key) or ()), *yaml.safe_load("\n".join(item))]}
    except (yaml.YAMLError, AttributeError, TypeError, ValueError):
        return None
    return next((each for each in _candidates(text, key, item) if _parses_as(each, wanted)), None)


def _candidates(text: str, key: str, item: Sequence[str]) -> Iterator[str]:
    newline = "\r\n" if "\r\n" in text else "\n"
    bom = _BOM if text.startswith(_BOM) else ""
    lines = text.removeprefix(bom).splitlines(keepends=True)
    root = yaml.compose("".join(lines), yaml.SafeLoader)
    pairs = root.value if isinstance(root, yaml.MappingNode) else []
    listed = next((value for name, value in pairs if name.value == key), None)
    margin = " " * (pairs[0][0].start_mark.column if pairs else 0)

    end, indent = len(lines), margin + "  "
    if listed:
        starts = (name.start_mark.line for name, _ in pairs)
        end = next((line for line in starts if line > listed.start_mark.line), end)
        if isinstance(listed, yaml.SequenceNode) and listed.value:
            first = lines[listed.start_mark.line]
            indent = first[: len(first) - len(first.lstrip())]
    added = [indent + line + newline for line in item]
    if not listed:
        added.insert(0, f"{margin}{key}:{newline}")

    # Comments at the end of the list belong to what follows, unless they are a block's text.
    start = end
    while listed and (lines[start - 1].strip() in ("", "...") or _is_comment(lines[start - 1])):
        start -= 1
    for cut in dict.fromkeys((start, end)):
        head = "".join(lines[:cut])
        unended = newline if head and not head.endswith("\n") else ""
        yield "".join((bom, head, unended, *added, *lines[cut:]))


def _is_comment(line: str) -> bool:
    return line.lstrip().startswith("#")


def _parses_as(text: str, wanted: object) -> bool:
    try:
        return bool(yaml.safe_load(text) == wanted)
    except yaml.YAMLError:
        return False
