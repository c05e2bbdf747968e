"""The versions of a model: which file holds each, and which is the latest."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

from failloud.document import Node

TEST_KEYS = ("data_tests", "tests")


@dataclass(frozen=True)
class ModelVersions:
    stems: dict[str, str]
    """The stem of each version's file. dbt drops a version that has none, and so does this."""
    latest: str
    """Empty where only dbt can tell, because Jinja computes it."""


def read_versions(model: Node, files: Mapping[str, str]) -> ModelVersions:
    name, listed = model.require("name").text(), version_entries(model)
    stated = model.get("latest_version")
    latest = _spelt(stated) if stated else _greatest(listed)
    stems = {}
    for version, node in listed.items():
        stem = node.get_text("defined_in") or f"{name}_v{version}"
        if stem not in files and version == latest:
            stem = name
        if stem in files:
            stems[version] = stem
    return ModelVersions(stems, latest if latest in listed else "")


def version_entries(model: Node) -> dict[str, Node]:
    return {_spelt(v): node for node in model.get_items("versions") if (v := node.get("v"))}


def describing(model: Node, version: str) -> Iterator[Node]:
    """The version's own entry, then what it inherits of the model's."""
    if not (own := version_entries(model).get(version)):
        return
    columns = own.get_items("columns")
    named = [column for column in columns if column.get("name")]
    yield _with_columns(own, named)

    choice = next((column for column in columns if not column.get("name")), None)
    kept = [column for column in model.get_items("columns") if _includes(choice, column)]
    replaced = TEST_KEYS if any(map(own.get, TEST_KEYS)) else ()
    inherited = {key: node for key, node in model.entries().items() if key not in replaced}
    yield _with_columns(replace(model, value=inherited), kept)


def _includes(choice: Node | None, column: Node) -> bool:
    if not choice:
        return True
    name, include = column.get_text("name"), choice.get("include")
    is_listed = not include or include.value in ("*", "all") or name in include.texts()
    return is_listed and all(item.text() != name for item in choice.get_items("exclude"))


def _with_columns(entry: Node, columns: list[Node]) -> Node:
    return replace(entry, value=entry.entries() | {"columns": replace(entry, value=columns)})


def _spelt(node: Node) -> str:
    """As dbt prints it: `1.50` is the number 1.5, and `'1.50'` is text."""
    text = node.text()
    return str(int(text)) if node.block and text.isdecimal() else str(node.data())


def _greatest(versions: Iterable[str]) -> str:
    greatest, *others = list(versions) or [""]
    for version in others:
        try:
            is_greater = float(version) > float(greatest)
        except ValueError:
            is_greater = version > greatest
        if is_greater:
            greatest = version
    return greatest
