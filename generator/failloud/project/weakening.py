"""The dbt settings that can keep a test from failing the build."""

import re
from collections.abc import Iterable

from failloud.document import Node, parse
from failloud.project.project import Project

HARMLESS = {
    "enabled": r"true|yes",
    "severity": r"error",
    "error_if": r"(!=|<>|>) *0|>= *1",
    "fail_calc": r"count\(\*\)",
    "limit": r"[1-9]\d*",
    "where": r"",
}
"""The values of each setting that leave a test as strict as it is by default."""


def weakening(blocks: Iterable[Node], key: str, harmless: str) -> Node | None:
    """The setting in the first block that has it, unless its value is harmless."""
    given = (block.get(f"+{key}") or block.get(key) for block in blocks)
    node = next((each for each in given if each and isinstance(each.value, str)), None)
    return node if node and not re.fullmatch(harmless, node.text().strip().lower()) else None


def singular_test_configs(project: Project) -> dict[str, Node]:
    """The config that YAML gives a generated singular test, by its name."""
    roots = (
        parse(project.folder.read(path), path, like_dbt=True)
        for path, text in project.properties.texts.items()
        if "failloud_" in text and re.search(r"(?m)^\W?data_tests\W?:", text)
    )
    entries = (entry for root in roots for entry in root.get_items("data_tests"))
    return {e.get_text("name") or "": config for e in entries if (config := e.get("config"))}
