from pathlib import Path

import click

from failloud.cli.dbt_options import with_clockless_dbt
from failloud.cli.reporting import reporting, wants_charts
from failloud.core import progress
from failloud.last_run import report_last_run
from failloud.project import Project
from failloud.report import Report
from failloud.warehouse import Dbt


@click.command()
@click.option(
    "--target-path", type=click.Path(path_type=Path), envvar="DBT_TARGET_PATH", help="As for dbt."
)
@reporting
@with_clockless_dbt
@progress.shown("report")
def report(target_path: Path | None, project: Project, dbt: Dbt) -> Report:
    """Say what failed in the last `dbt build` or `dbt test`, and whose it is."""
    return report_last_run(project, dbt, target_path, wants_charts())
