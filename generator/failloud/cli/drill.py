import click

from failloud.cli.dbt_options import with_dbt
from failloud.cli.reporting import reporting
from failloud.core import progress
from failloud.drill.outcome import FAULT_KINDS, FaultKind
from failloud.drill.report import plan_of, report_of
from failloud.drill.run import drill_project
from failloud.project import Project
from failloud.report import Report
from failloud.warehouse import Dbt


def _percent(text: str) -> float:
    percent = float(text.removesuffix("%"))
    if not 0 <= percent <= 100:
        raise ValueError("it must be from 0 to 100")
    return percent


@click.command()
@click.option("--select", metavar="SELECTOR", help="As for dbt. Default: each source that is read.")
@click.option(
    "--fault",
    "faults",
    type=click.Choice(FAULT_KINDS),
    multiple=True,
    help="Try only this kind. May be repeated.",
)
@click.option(
    "--min-caught", type=_percent, metavar="PERCENT", help="Exit with 1 below this score."
)
@click.option("--dry-run", is_flag=True, help="Print the plan and its number of queries.")
@reporting
@with_dbt
@progress.shown("drill")
def drill(
    select: str | None,
    faults: tuple[FaultKind, ...],
    min_caught: float | None,
    dry_run: bool,
    project: Project,
    dbt: Dbt,
) -> Report:
    """Show which faults in a source would stay green. It changes no data."""
    if dry_run and min_caught is not None:
        raise click.UsageError("a dry run has no score for --min-caught to judge")
    drilled = drill_project(project, dbt, select, faults, dry_run)
    if dry_run:
        return plan_of(drilled, project.settings)
    return report_of(drilled, project.settings, min_caught)
