"""Reads the last run, asks about its failures, and reports."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from failloud.backtest.findings import MISSING_DAY
from failloud.core.errors import InputError, Place
from failloud.core.words import count, series
from failloud.last_run.artifacts import RESULTS, Run, read_run
from failloud.last_run.ask import Offence, as_in, ask, offences_in, offences_item
from failloud.last_run.broken_rules import broken_rules, is_as_it_was
from failloud.last_run.charts import wanted_charts
from failloud.last_run.checks import Check, checks_of
from failloud.last_run.context import NO_DETAILS, Context
from failloud.last_run.other_failures import other_failure, unchecked
from failloud.project import Binding, Project
from failloud.project.binding import bind, read_with_overrides
from failloud.report import Finding, Passed, Report
from failloud.warehouse import Dbt, DbtError

_TESTING_COMMANDS = ("dbt build", "dbt test", "dbt retry")
_Offences = Mapping[str, list[Offence] | InputError]


def report_last_run(
    project: Project, dbt: Dbt, target_path: Path | None = None, is_charted: bool = False
) -> Report:
    configured = project.config.get("target-path")
    folder = project.folder.root / (target_path or (configured.text() if configured else "target"))
    place = Place(Path(os.path.relpath(folder / RESULTS, project.folder.root)).as_posix())
    try:
        run = read_run(project.folder.root, folder)
    except InputError as error:
        return Report([_no_results(place, error.cause)])

    dbt = as_in(run, dbt)
    bindings, unread = _bindings(project)
    checks = checks_of(run, bindings)
    context = Context(run, bindings, _shows_values({**project.variables, **dbt.vars}, checks))
    failed = {id: check for id, check in checks.items() if check.result.is_broken}
    wanted, uncharted = wanted_charts(checks.values() if is_charted else ())
    answers = ask(dbt, [*map(offences_item, failed.values()), *(each.item() for each in wanted)])
    offences = dict(zip(failed, map(offences_in, answers), strict=False))
    drawn = list(zip(wanted, answers[len(failed) :], strict=True))
    uncharted += sum(len(each.rules) for each, answer in drawn if isinstance(answer, InputError))

    findings = _without_repeats(list(_failures(context, checks, offences)))
    passed = list(_passed(checks, offences))
    covered = {binding.relation for binding in bindings}
    sources = {entry.relation for entry in project.properties if entry.relation.source}
    ended = f"{run.ended:%Y-%m-%d %H:%M} UTC"
    return Report(
        [*findings, *unread, *_not_run(run, checks, place)],
        [f"{count(len(passed), 'rule')} passed in the `{run.command}` of {ended}."],
        {"passed": len(passed), "invocation_id": run.invocation, "ended": f"{run.ended:%FT%TZ}"},
        passed=passed,
        charts=[chart for each, answer in drawn for chart in each.charts(answer)],
        uncharted=uncharted,
        uncovered=sorted(map(str, sources - covered)),
    )


def _shows_values(variables: Mapping[str, object], checks: Mapping[str, Check]) -> bool:
    setting = str(variables.get("failloud_show_values", True)).lower()
    if setting in ("true", "false"):
        return setting == "true"
    # It is Jinja, such as `env_var`. Only the tests know what dbt made of it.
    return any(rule.noted.get("shows_values") for check in checks.values() for rule in check.rules)


def _no_results(place: Place, cause: str) -> Finding:
    help = "see why dbt stopped, or run `failloud report` straight after `dbt build` or `dbt test`"
    message = f"the data is unchecked: {cause}"
    return Finding("no-results", "error", place, message, help, "no-results", details=NO_DETAILS)


def _bindings(project: Project) -> tuple[list[Binding], list[Finding]]:
    """A contract that was broken since the run must not keep its failures from being told."""
    bindings, unread = [], []
    for path in project.contract_files:
        try:
            contracts = read_with_overrides(project.folder, project.settings, path)
            bound = [bind(project, contract) for contract in contracts if contract.targets]
            bindings += [binding for binding in bound if binding.calls is not None]
        except InputError as error:
            at = error.place or Place(path)
            unread.append(
                Finding("invalid-contract", "warning", at, error.cause, details=NO_DETAILS)
            )
    return bindings, unread


def _failures(
    context: Context, checks: Mapping[str, Check], offences: _Offences
) -> Iterator[Finding]:
    for id, result in context.run.results.items():
        found = offences.get(id)
        if result.may_be_error and isinstance(found, DbtError) and found.told["connected"]:
            refused = replace(result, status="error", message=found.cause)
            yield unchecked(context, replace(checks[id], result=refused))
        elif id in offences:
            yield from broken_rules(context, checks[id], offences[id])
        elif not result.is_fine:
            yield unchecked(context, checks[id]) if id in checks else other_failure(context, result)


def _without_repeats(findings: Sequence[Finding]) -> list[Finding]:
    """Each scope, and in the generic style each guard, finds the same missing day."""
    kept: dict[object, Finding] = {}
    for n, each in enumerate(sorted(findings, key=lambda each: bool(each.details["field"]))):
        days = tuple(each.details.get("days", ()))
        is_missing_day = days and MISSING_DAY in each.message
        kept.setdefault(
            (each.details["relation"], days, each.severity) if is_missing_day else n, each
        )
    return list(kept.values())


def _passed(checks: Mapping[str, Check], offences: _Offences) -> Iterator[Passed]:
    """In a test that failed, a rule is known to have passed only if the data is as it was."""
    for id, check in checks.items():
        found = offences.get(id, [])
        if isinstance(found, InputError) or not is_as_it_was(check, found):
            continue
        broken = {offence.rule_number for offence in found}
        for rule in check.rules:
            if rule.number not in broken and not rule.noted["skipped"]:
                yield Passed(rule.kind, rule.subject, rule.place, check.owner)


def _not_run(run: Run, checks: Mapping[str, Check], place: Place) -> Iterator[Finding]:
    if run.command not in _TESTING_COMMANDS:
        yield _no_results(place, f"the last run was `{run.command}`, which runs no tests")
        return
    tests = [node for node in run.graph.nodes.values() if node.is_failloud_test]
    if not tests:
        message, help = "the project has no failloud tests", "run `failloud generate`"
        yield Finding("not-run", "warning", place, message, help, details=NO_DETAILS)
    unselected = [test for test in tests if test.id not in run.results]
    skipped = [t for t in tests if t.id in run.results and run.results[t.id].status == "skipped"]
    reasons = [rule.noted["skipped"] for check in checks.values() for rule in check.rules]
    reasons = [reason for reason in reasons if reason]
    parts = [
        unselected and f"{count(len(unselected), 'test')} not selected",
        skipped and f"{count(len(skipped), 'test')} skipped behind a failure",
        reasons and f"{count(len(reasons), 'rule')} skipped because {series(sorted({*reasons}))}",
    ]
    if any(parts):
        names = sorted(test.name for test in (*unselected, *skipped))
        yield Finding(
            "not-run",
            "note",
            place,
            f"not every rule was checked: {series(filter(None, parts))}",
            identity="not-run",
            notes=(series(names),) if names else (),
            details={**NO_DETAILS, "tests": names},
        )
