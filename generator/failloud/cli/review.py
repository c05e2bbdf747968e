from pathlib import Path
from typing import Any

import click

from failloud.cli.diff import verdict_options
from failloud.cli.options import dialect_option, open_project, project_dir_option
from failloud.cli.reporting import PATHS_START_AT, reporting
from failloud.core import progress
from failloud.disk.files import Folder
from failloud.project import Project
from failloud.project.locate import project_above, projects_below
from failloud.report import Report
from failloud.review.run import ReviewOptions, review_branch, review_projects


@click.command()
@project_dir_option
@click.option("--base", metavar="REF", required=True, help="The branch to be merged into.")
@dialect_option
@verdict_options
@reporting
@progress.shown("review")
def review(project_dir: Path | None, **options: Any) -> Report:
    """Report what this branch breaks, from every static check."""
    here = Path.cwd()
    if not project_dir and not project_above(here) and len(roots := projects_below(here)) > 1:
        click.get_current_context().meta[PATHS_START_AT] = here
        projects = [Project(Folder(root)) for root in roots]
        return review_projects(here, projects, ReviewOptions(**options))
    return review_branch(open_project(project_dir), ReviewOptions(**options))
