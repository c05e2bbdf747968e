"""The dashboards and applications that a project's YAML says read its relations."""

from collections.abc import Set

from failloud.contract import Consumer
from failloud.document import Node
from failloud.project.project import Project
from failloud.rules.relation import Relation


def exposures_of(project: Project, relations: Set[Relation]) -> list[Consumer]:
    return [
        Consumer(exposure.get_text("name") or "", _owner(exposure))
        for exposure in project.properties.exposures
        if any(
            not relations.isdisjoint(project.relations_named_in(item.text()))
            for item in exposure.get_items("depends_on")
        )
    ]


def _owner(exposure: Node) -> str:
    parts = (exposure.get("owner", key) for key in ("name", "email"))
    return ", ".join(text for part in parts if part for text in part.texts())
