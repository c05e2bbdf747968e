"""An incremental model that would drop a new column in silence."""

import re
from dataclasses import replace

from failloud.audit.hit import Hit, finding_at
from failloud.core.errors import Place
from failloud.core.words import series
from failloud.project import Project
from failloud.project.suffixes import stem
from failloud.report import Finding
from failloud.sql.model_config import ModelConfig
from failloud.sql.source import Source, Span

RULE = "incremental-ignores-columns"

_SHOWN = 3


def check(source: Source, project: Project) -> Hit | None:
    config = ModelConfig(project, source.path, source.text)
    if not config.is_incremental or config.on_schema_change != "ignore" or config.is_guarded:
        return None
    stated = re.search(r"""materialized['"]?\s*[=:]\s*['"]incremental['"]""", source.text)
    span = Span(source, *stated.span()) if stated else source.lines(1, 1)
    finding = finding_at(
        RULE,
        span,
        "a column added to this incremental model would never reach its table",
        "under `models:` in dbt_project.yml, set `+on_schema_change: append_new_columns` (or"
        ' `fail`), or guard every SQL model with `+pre-hook: "{{ failloud.guard_incremental() }}"`',
        details={"set_to_ignore": [source.path] if config.get("on_schema_change") else []},
    )
    return Hit(finding, Span(source, 0, len(source.text)))


def for_all(findings: list[Finding], project_file: Place | None) -> Finding:
    """One finding in place of each model's own."""
    models = [finding.place.path for finding in findings]
    stated = [path for finding in findings for path in finding.details["set_to_ignore"]]
    notes = [f"remove the `on_schema_change: ignore` of {_some(stated)}"] if stated else []
    details = {"models": models, "set_to_ignore": stated}
    first = replace(findings[0], notes=tuple(notes), details=details)
    if len(models) == 1:
        return first
    return replace(
        first,
        place=project_file or first.place,
        excerpt=None if project_file else first.excerpt,
        message=f"a column added to any of {len(models)} incremental models would never reach "
        "its table",
        identity="incremental models",
        notes=(f"they are {_some(models)}", *notes),
    )


def _some(paths: list[str]) -> str:
    rest = [f"{len(paths) - _SHOWN} more"] if len(paths) > _SHOWN else []
    return series([*map(stem, paths[:_SHOWN]), *rest])
