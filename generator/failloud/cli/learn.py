import difflib

import click

from failloud.cli.dbt_options import with_dbt
from failloud.cli.reporting import reporting
from failloud.core import progress
from failloud.core.words import count
from failloud.learn.run import Learner
from failloud.project import Project
from failloud.report import Report
from failloud.warehouse import Dbt


@click.command()
@click.option("--select", metavar="SELECTOR", help="As for dbt. Default: each source that is read.")
@click.option(
    "--days",
    type=click.IntRange(1, 3660),
    default=90,
    show_default=True,
    help="How many days of a dated relation to learn from.",
)
@click.option("--dry-run", is_flag=True, help="Print the new lines, and write nothing.")
@reporting
@with_dbt
@progress.shown("learn")
def learn(select: str | None, days: int, dry_run: bool, project: Project, dbt: Dbt) -> Report:
    """Draft or extend contracts from the data."""
    learnt, folder = Learner(project, dbt, days), project.folder
    relations = learnt.learn(select)
    body, remarks = list[str](), []
    for path, text in learnt.files.items():
        before = folder.read(path) if folder.exists(path) else ""
        verb = ("extend", "Extended") if before else ("write", "Wrote")
        remarks.append(f"Would {verb[0]} {path}" if dry_run else f"{verb[1]} {path}")
        if dry_run:
            sides = (before.splitlines(), text.splitlines())
            body += [*difflib.unified_diff(*sides, path, path, lineterm=""), ""]
    if not dry_run:
        folder.apply(learnt.files)
    then = (
        "Read them, then run `failloud generate`." if learnt.files else "There is nothing to add."
    )
    remarks.append(f"Learnt from {count(relations, 'relation')}. {then}")
    summary = {"relations": relations, "changed": list(learnt.files)}
    return Report(project.settings.with_severities(learnt.findings), remarks, summary, body)
