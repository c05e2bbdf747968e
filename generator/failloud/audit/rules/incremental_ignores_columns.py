"""An incremental model that would drop a new column in silence."""

import re

from failloud.audit.hit import Hit, finding_at
from failloud.project import Project
from failloud.sql.model_config import ModelConfig
from failloud.sql.source import Source, Span

RULE = "incremental-ignores-columns"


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
        "set `on_schema_change` to `fail` or `append_new_columns`, or guard every SQL model with"
        ' `+pre-hook: "{{ failloud.guard_incremental() }}"` in dbt_project.yml',
    )
    return Hit(finding, Span(source, 0, len(source.text)))
