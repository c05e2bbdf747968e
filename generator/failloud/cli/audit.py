from pathlib import Path
from typing import Any

import click

from failloud.audit.run import AuditOptions, audit_project
from failloud.cli.options import dialect_option, open_project, project_dir_option, project_paths
from failloud.cli.reporting import reporting
from failloud.core import progress
from failloud.report import Report


@click.command()
@click.argument("paths", nargs=-1, type=click.Path(path_type=Path))
@project_dir_option
@dialect_option
@click.option("--all", "list_all", is_flag=True, help="List every ELSE, with its verdict.")
@click.option("--strict", is_flag=True, help="Fail any unannotated ELSE over a category.")
@click.option("--fix", is_flag=True, help="Drop each ELSE whose values are known, and name them.")
@click.option("--write-baseline", is_flag=True, help="Accept today's findings.")
@reporting
@progress.shown("audit")
def audit(paths: tuple[Path, ...], project_dir: Path | None, **options: Any) -> Report:
    """Find fallbacks that give a plausible wrong answer."""
    project = open_project(project_dir)
    return audit_project(project, AuditOptions(project_paths(project.folder, paths), **options))
