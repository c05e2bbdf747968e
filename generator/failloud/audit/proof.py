"""Whether every row must hold one of the values that the audit knows of, as `--fix` needs."""

import re
from collections.abc import Iterator

from failloud.audit.domains import case_doubt
from failloud.audit.selection import MacroSearch
from failloud.audit.site import Site
from failloud.document import Node
from failloud.project import Project, Relation
from failloud.project.weakening import HARMLESS, singular_test_configs, weakening
from failloud.sql.jinja.branches import has_branches
from failloud.sql.model_config import ModelConfig

_VAR = re.compile(r"\b(?:env_)?var\s*\(")
_COMPARED_VAR = re.compile(
    r"""(?:[<>=*/+-]|\b(?:limit|between|like|in)\b)[\s(]*(?:\w+[\s(]+)?'?\{\{-?\s*(?:env_)?var\s*\(""",
    re.IGNORECASE,
)
_CONFIG = re.compile(r"\{\{-?\s*config\s*\(.*?\)\s*-?\}\}", re.DOTALL)
_INLINE_IF = re.compile(r"\{(?:\{|%[-+]?\s*(?:set|for|do)\b)(?:(?![}%]\}).)*?\sif\s", re.DOTALL)
_WRITING_HOOK = re.compile(r"(?is)post[_-]hook.*\b(?:update|insert|merge)\b")


def doubts(site: Site) -> Iterator[str]:
    """Each way in which another value could reach the mapping, with every test passing."""
    domain, workspace = site.domain, site.domains.workspace
    if domain.doubt:
        yield domain.doubt
    for test in site.mapping.tests:
        if test.subject.steps and (doubt := case_doubt(test.subject.steps, domain.values or ())):
            yield doubt
    if (domain.declarations or domain.passed) and (node := _softening(workspace.project)):
        yield f"the setting at {node.place} may keep its test from failing"
    paths = [site.script.path]
    for relation in domain.passed:
        if path := workspace.project.sql_file(relation):
            paths.append(path)
            if _keeps_other_rows(workspace.project, relation, path, workspace.read(path)):
                yield f"{relation} may keep rows that its query no longer gives, and has no test"
    is_narrowed = bool(domain.unfiltered) or not domain.is_open

    def depends_on_run(text: str) -> bool:
        # A var that is only compared with can take values out, but cannot bring any in.
        text = _CONFIG.sub("", text)
        has_var = _VAR.search(text if is_narrowed else _COMPARED_VAR.sub("", text))
        return has_branches(text) or bool(has_var or _INLINE_IF.search(text))

    macros = MacroSearch(workspace.project, depends_on_run)
    for path in paths:
        text = workspace.read(path)
        if depends_on_run(text) or macros.is_called(_CONFIG.sub("", text)):
            yield f"a Jinja `if` or a var decides the rows of {path}"
        if any(script.hides_clauses for script in workspace.file(path).scripts):
            yield f"a macro that could not be rendered may add rows to {path}"


def _keeps_other_rows(project: Project, relation: Relation, path: str, text: str) -> bool:
    if relation in project.snapshots:
        return True
    config = ModelConfig(project, path, text)
    hooks = (f"{key} {config.value(key)}" for key in ("post_hook", "post-hook"))
    if any(map(_WRITING_HOOK.search, (*_CONFIG.findall(text), *hooks))):
        return True
    rebuilt = ("view", "table", "ephemeral", "materialized_view", "dynamic_table", "external")
    return config.is_incremental or (config.get("materialized") or "view") not in rebuilt


def _softening(project: Project) -> Node | None:
    """A setting that weakens some of the project's tests. Which ones is not worked out."""
    tops = [project.config.get(section) for section in ("data_tests", "tests")]
    blocks = [top for top in tops if top]
    nested = [own for top in blocks if (own := top.get(project.name))]
    for block in nested:
        inner = (node for key, node in block.entries().items() if key.lstrip("+") != "meta")
        nested += (node for node in inner if isinstance(node.value, dict))
    for block in (*blocks, *singular_test_configs(project).values(), *nested):
        for key, harmless in HARMLESS.items():
            if node := weakening([block], key, harmless):
                return node
    return None
