"""Whether dbt builds a relation when no var is set."""

import re
from collections.abc import Iterator
from functools import cache

from failloud.document import Node, parse
from failloud.project import Project, Relation

_OFF = re.compile(
    r"""\W*(false\b|(env_)?var\([^(),]+,\s*['"]?false\b[^()]*\)(?!\s*(==|or\b)))""", re.I
)
_OWN_SETTING = re.compile(r"""\bconfig\s*\(.{0,2000}?\benabled['"]?\s*[=:]([^\n]*)""", re.DOTALL)


def is_off(setting: Node | None) -> bool:
    return bool(setting and _OFF.match(str(setting.value)))


def is_enabled(project: Project, relation: Relation) -> bool:
    if not relation.source:
        relation = project.ref(relation.name, relation.version)
    section = project.section_of(relation)
    if not section:
        return False
    path = None if relation.source else getattr(project, section).get(relation)
    if path and section != "seeds" and (own := _OWN_SETTING.search(project.folder.skim(path))):
        return not _OFF.match(own[1])
    return not is_off(next(filter(None, _settings(project, relation, section, path)), None))


def _settings(
    project: Project, relation: Relation, section: str, path: str | None
) -> Iterator[Node | None]:
    """Each place that can set `enabled`, nearest first."""
    names = [relation.source, relation.name] if relation.source else [relation.name]
    for entry in project.properties.of(relation):
        path = path or entry.node.path
        yield entry.node.get("config", "enabled")
        if relation.source:
            text = project.properties.texts[entry.node.path]
            yield _source_settings(text, entry.node.path).get(relation.source)
    yield from project.configured("enabled", section, path or "", *names)


@cache
def _source_settings(text: str, path: str) -> dict[str | None, Node | None]:
    sources = parse(text, path, like_dbt=True).get_items("sources") if "enabled" in text else []
    return {source.get_text("name"): source.get("config", "enabled") for source in sources}
