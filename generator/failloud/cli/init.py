from pathlib import Path

import click

from failloud.cli.options import open_project, project_dir_option
from failloud.core import progress
from failloud.init.plan import InitOptions, plan_init
from failloud.init.step import Remote
from failloud.init.summary import summarise
from failloud.project.settings import DIALECTS
from failloud.report.text import printable

_LIMIT = 20


@click.command()
@project_dir_option
@click.option("--package-url", metavar="URL", help="Install from this git repository, not a copy.")
@click.option("--revision", metavar="REV", help="The tag or commit of --package-url.")
@click.option("--dialect", type=click.Choice(DIALECTS), help="The SQL dialect of the models.")
@click.option(
    "--limit",
    type=click.IntRange(min=0),
    help=f"Stop drafting when the project has this many contracts. Default: {_LIMIT}.",
)
@click.option("--all", "all_", is_flag=True, help="Draft every contract that can be drafted.")
@click.option("--dry-run", is_flag=True, help="Print the plan, and write nothing.")
def init(
    project_dir: Path | None,
    package_url: str | None,
    revision: str | None,
    dialect: str | None,
    limit: int | None,
    all_: bool,
    dry_run: bool,
) -> None:
    """Set a dbt project up, and draft contracts from its tests and descriptions."""
    if revision and not package_url:
        raise click.UsageError("--revision needs --package-url")
    if all_ and limit is not None:
        raise click.UsageError("pass --all or --limit, not both")
    if limit is None and not all_:
        limit = _LIMIT
    project = open_project(project_dir)
    remote = Remote(package_url, revision) if package_url else None
    with progress.shown("init"):
        plan = plan_init(project, InitOptions(remote, dialect, limit))
        if not dry_run:
            project.folder.apply(plan.changes)
    click.echo("\n".join(map(printable, summarise(plan, dry_run))))
