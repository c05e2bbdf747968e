from pathlib import Path
from typing import Any

import click

from failloud.cli.diff import verdict_options
from failloud.cli.options import dialect_option, open_project, project_dir_option
from failloud.cli.reporting import reporting
from failloud.core import progress
from failloud.report import Report
from failloud.review.run import ReviewOptions, review_branch


@click.command()
@project_dir_option
@click.option("--base", metavar="REF", required=True, help="The branch to be merged into.")
@dialect_option
@verdict_options
@reporting
@progress.shown("review")
def review(project_dir: Path | None, **options: Any) -> Report:
    """Report what this branch breaks, from every static check."""
    return review_branch(open_project(project_dir), ReviewOptions(**options))
