from datetime import datetime
from pathlib import Path

import click

from failloud.accept import run
from failloud.cli.options import open_project, project_dir_option, project_paths
from failloud.cli.reporting import reporting
from failloud.core import progress
from failloud.report import Report

_DAY = click.DateTime(["%Y-%m-%d"])


@click.command()
@click.argument("contract")
@click.option("--reason", required=True, help="Why it is right. The contract keeps this.")
@click.option("--day", type=_DAY, metavar="DATE", help="Accept this day's row count.")
@click.option("--until", type=_DAY, metavar="DATE", help="And each day from --day to this one.")
@click.option("--all", "is_for_all", is_flag=True, help="Accept the day for every guard.")
@click.option("--value", "values", multiple=True, help="Add this to a list. May be repeated.")
@click.option("--snooze", type=_DAY, metavar="DATE", help="Only warn until this day ends.")
@click.option("--field", help="The field that the day, the value or the snooze is for.")
@project_dir_option
@reporting
@progress.shown("accept")
def accept(
    contract: str,
    reason: str,
    day: datetime | None,
    until: datetime | None,
    is_for_all: bool,
    values: tuple[str, ...],
    snooze: datetime | None,
    field: str | None,
    project_dir: Path | None,
) -> Report:
    """Settle a failure in its contract, and generate the tests again.

    CONTRACT is a file or a dataset's name.
    """
    if sum(map(bool, (day, values, snooze))) != 1:
        raise click.UsageError("give one of --day, --value and --snooze")
    if (until or is_for_all) and not day:
        raise click.UsageError("--until and --all need --day")
    if is_for_all and field is not None:
        raise click.UsageError("give --field or --all, not both")
    if not reason.strip():
        raise click.UsageError("--reason must say why")
    project = open_project(project_dir)
    path, mark, dataset = contract.partition("#")
    if Path(path).is_file():
        contract = project_paths(project.folder, [Path(path)])[0] + mark + dataset
    first, last, end = (each.date() if each else None for each in (day, until, snooze))
    request = run.Request(reason, field, first, last, is_for_all, values, end)
    return run.accept(project, run.find_contract(project, contract), request)
