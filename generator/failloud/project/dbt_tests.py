"""The generic tests that a user wrote in a relation's YAML entry."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from failloud.document import Node


@dataclass(frozen=True)
class DbtTest:
    name: str
    column: str | None
    node: Node

    def get(self, key: str) -> Node | None:
        """An argument or a config, in any of the places that dbt has allowed for it."""
        return self.node.get("arguments", key) or self.node.get("config", key) or self.node.get(key)


def dbt_tests(entry: Node) -> Iterator[DbtTest]:
    for holder in (entry, *entry.get_items("columns")):
        for test in listed_tests(holder):
            column = test.get("column_name") if holder is entry else holder.get("name")
            enabled = test.get("enabled")
            if not is_generated(test) and not (enabled and enabled.data() is False):
                yield replace(test, column=str(column.value) if column else None)


def listed_tests(holder: Node) -> Iterator[DbtTest]:
    for node in (*holder.get_items("data_tests"), *holder.get_items("tests")):
        name = node.value if isinstance(node.value, str) else node.get_text("test_name")
        if not name and len(node.entries()) == 1:
            [(name, node)] = node.entries().items()
        yield DbtTest(name or "", None, node)


def is_generated(test: DbtTest) -> bool:
    return test.name.startswith("failloud.") and bool(test.get("format"))
