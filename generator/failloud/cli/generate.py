from dataclasses import replace
from pathlib import Path

import click

from failloud.audit import closed_bindings
from failloud.cli.options import open_project, project_dir_option
from failloud.cli.reporting import reporting
from failloud.contract.findings import no_contracts, unenforced_findings
from failloud.core import progress
from failloud.core.errors import Place
from failloud.core.words import count
from failloud.disk.git import tracked_files
from failloud.generate import Plan, plan_tests
from failloud.project import Bindings, Project
from failloud.report import Finding, Report


@click.command()
@project_dir_option
@click.option("--check", is_flag=True, help="Write nothing, and exit with 1 if a test is stale.")
@click.option("--require-tracked", is_flag=True, help="Exit with 1 if git does not track a test.")
@reporting
@progress.shown("generate")
def generate(project_dir: Path | None, check: bool, require_tracked: bool) -> Report:
    """Turn the project's contracts into dbt tests."""
    project = open_project(project_dir)
    bindings = Bindings(project)
    closed, findings = closed_bindings(project, bindings)
    bound = [*bindings.all, *closed]
    with progress.step("planning tests"):
        plan = plan_tests(project, bound)
    contracts = [each.contract for each in bindings.all]
    contracts += (contract for contract in bindings.contracts if not contract.targets)
    findings += [finding for contract in contracts for finding in unenforced_findings(contract)]
    if not contracts:
        findings.append(no_contracts(project.settings.contracts))

    remarks = []
    if check:
        findings += [*plan.stale_findings(), *plan.disarmed]
    else:
        findings += (replace(finding, severity="warning") for finding in plan.disarmed)
        with progress.step("writing tests"):
            project.folder.apply(plan.changes)
        remarks = [
            f"{'Wrote' if text else 'Removed'} {path}" for path, text in plan.changes.items()
        ]
    if require_tracked:
        findings += _untracked(project, plan)

    rules = sum(len(binding.calls) for binding in bindings.all)
    state = "" if plan.changes else "; the tests are up to date"
    annotations = f", and {count(len(closed), 'closed(...) annotation')}" if closed else ""
    remarks.append(
        f"{count(rules, 'rule')} in {count(len(contracts), 'contract')}{annotations}{state}."
    )
    summary = {"contracts": len(contracts), "rules": rules, "changed": list(plan.changes)}
    return Report(project.settings.with_severities(findings), remarks, summary)


def _untracked(project: Project, plan: Plan) -> list[Finding]:
    tracked = tracked_files(project.folder.root)
    message = "git does not track this generated test, so the commit would leave it out"
    return [
        Finding("untracked-test", "error", Place(path), message, "`git add` it, and commit again")
        for path in plan.outputs
        if path not in tracked
    ]
