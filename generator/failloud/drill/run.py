"""Six dbt calls: select, survey, compile, describe, the healthy build, and the damaged ones."""

import tempfile
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from failloud.core import progress
from failloud.core.errors import InputError, Place
from failloud.drill.build import REFUSED, Build, Damage
from failloud.drill.compiling import compile_around
from failloud.drill.faults import DAYS, Dating, Subject, read_subject
from failloud.drill.outcome import AlreadyFailing, Drill, Drilled, LeftOut
from failloud.drill.steps import steps_of
from failloud.drill.trials import FAILS_TODAY, RAISED, Runner, Trial
from failloud.drill.verdict import Judge, Verdict
from failloud.last_run.graph import Graph
from failloud.learn.privacy import SHAPES
from failloud.learn.selection import EPHEMERAL, Selected, select
from failloud.learn.survey import SURVEY_LIMITS
from failloud.project import Binding, Bindings, Project, Relation
from failloud.project.dialect import choose_dialect
from failloud.project.layout import PROJECT_FILE
from failloud.project.settings import DIALECTS
from failloud.rules.statements.calendar import calendar_of
from failloud.warehouse import Dbt


def drill_project(
    project: Project, dbt: Dbt, selector: str | None, faults: Collection[str], dry_run: bool
) -> Drilled:
    """With no `faults`, it tries every kind."""
    with tempfile.TemporaryDirectory(prefix="failloud-") as scratch:
        dbt = replace(dbt, scratch=Path(scratch))
        selected = {each.id: each for each in select(project, dbt, selector)}
        subjects, left_out = _survey(project, dbt, list(selected.values()))
        if not subjects:
            return Drilled((), left_out=left_out)
        with progress.step("compiling"):
            compiled = compile_around(dbt, subjects)
        adapter = compiled.adapter
        dialect = adapter if adapter in DIALECTS else choose_dialect(project).name
        steps = steps_of(compiled, subjects, dialect)
        build = Build(steps, subjects, dialect, has_hints=adapter in ("duckdb", "postgres"))
        damages = [
            Damage(id, fault)
            for id, subject in subjects.items()
            for fault in subject.faults
            if not faults or fault.kind in faults
        ]
        runner = Runner(dbt, build)
        verdicts, failing = _plan(runner, damages) if dry_run else _try(runner, damages)
    drills = (
        _drill(project, compiled.graph, selected[damage.id], subjects[damage.id], damage, verdict)
        for damage, verdict in zip(damages, verdicts, strict=True)
    )
    return Drilled(tuple(drills), failing, left_out, runner.queries)


def _survey(
    project: Project, dbt: Dbt, selected: Sequence[Selected]
) -> tuple[dict[str, Subject], tuple[LeftOut, ...]]:
    bindings = Bindings(project).all
    reasons = {each.relation: EPHEMERAL for each in selected if each.obstacle == EPHEMERAL}
    stored = [each for each in selected if each.relation not in reasons]
    datings = [_dating(each, bindings) for each in stored]
    items = [
        {"relation": each.relation, "times": dating.times, "zone": dating.zone}
        for each, dating in zip(stored, datings, strict=True)
    ]
    with progress.step("surveying"):
        shared = {"days": DAYS, "shapes": SHAPES, **SURVEY_LIMITS}
        answers = dbt.ask_each("_drill_survey", items, shared)
    subjects, hides_later = {}, "failloud_as_of" in dbt.vars
    for each, dating, answer in zip(stored, datings, answers, strict=True):
        if isinstance(answer, InputError):
            reasons[each.relation] = answer.cause
        elif subject := read_subject(answer, each.relation.name, dating, hides_later):
            subjects[each.id] = subject
        else:
            reasons[each.relation] = "it has no rows to damage"
    return subjects, tuple(LeftOut(r, _place(project, r), why) for r, why in reasons.items())


def _dating(selected: Selected, bindings: Sequence[Binding]) -> Dating:
    own = (each.contract for each in bindings if each.relation == selected.relation)
    dated = [contract for contract in own if contract.time]
    times = [time.lower() for time in (*(each.time for each in dated), *selected.times) if time]
    calendar = calendar_of(dated[0]) if dated else {}
    return Dating(times, calendar.get("timezone", "UTC"), calendar.get("lag", 0))


_Judged = tuple[list[Verdict], tuple[AlreadyFailing, ...]]


def _healthy_trial(runner: Runner) -> Trial:
    build = runner.build
    ids = [id for id, step in build.steps.items() if step.sql or id in build.subjects]
    with progress.step("describing"):
        runner.describe([id for id in ids if not build.steps[id].is_test])
    return Trial(None, [id for id in ids if id not in build.broken])


def _plan(runner: Runner, damages: Sequence[Damage]) -> _Judged:
    build, healthy = runner.build, _healthy_trial(runner)
    trials = [Trial(damage, build.reach(damage).run) for damage in damages]
    runner.queries = sum(len(trial.batches) for trial in (healthy, *trials, healthy))
    models = ([id for id in trial.ids[1:] if not build.steps[id].is_test] for trial in trials)
    return [Verdict("not-tried", (), ids, "this is a dry run") for ids in models], ()


def _try(runner: Runner, damages: Sequence[Damage]) -> _Judged:
    build, healthy = runner.build, _healthy_trial(runner)
    with progress.step("healthy data"):
        runner.run([healthy])
    for id, result in healthy.results.items():
        if result in (RAISED, REFUSED) and not build.steps[id].is_test:
            build.give_up(id, FAILS_TODAY)
    for id in healthy.skipped:
        build.broken.setdefault(id, f"is downstream of a model that {FAILS_TODAY}")
    failing = dict(_already_failing(build, healthy))
    reaches = {damage: build.reach(damage) for damage in damages if damage.id not in build.broken}
    trials = {
        damage: Trial(damage, [id for id in reach.run if id not in failing])
        for damage, reach in reaches.items()
    }
    # Last, and in another call of dbt: this shows what moves by itself, or was loaded meanwhile.
    again = Trial(None, build.in_order({id for trial in trials.values() for id in trial.ids}))
    with progress.step("faults"):
        runner.run([*trials.values(), again])
    unsteady = {id for id in again.ids if again.results.get(id) != healthy.results[id]}
    judge = Judge(build, healthy.results, unsteady)
    verdicts = [
        judge.verdict(damage, reaches[damage], trials[damage].results)
        if damage in trials
        else Verdict("not-tried", reason=f"it {build.broken[damage.id]}")
        for damage in damages
    ]
    return verdicts, tuple(failing.values())


def _already_failing(build: Build, healthy: Trial) -> Iterator[tuple[str, AlreadyFailing]]:
    """An error's own words are left out, as they may quote the data."""
    for id, result in healthy.results.items():
        node = build.steps[id].node
        if node.kind == "test":
            reasons = {"fail": "it fails already", RAISED: "it raises an error already"}
            if node.entry["config"]["severity"].lower() == "warn":
                reasons["warn"] = "it warns already"
            if result in reasons:
                yield id, AlreadyFailing(node.name, node.place, reasons[result])


def _drill(
    project: Project,
    graph: Graph,
    selected: Selected,
    subject: Subject,
    damage: Damage,
    verdict: Verdict,
) -> Drill:
    def names(ids: Collection[str]) -> tuple[str, ...]:
        return tuple(sorted({graph.node(id).name for id in ids}))

    first, second, *_ = (*damage.fault.columns, None, None)
    survey = subject.survey
    readers = {child for id in verdict.changes for child in graph.children[id]}
    return Drill(
        damage.fault.kind,
        selected.relation,
        first.name if first else None,
        verdict.outcome,
        _place(project, selected.relation),
        by=names(verdict.by),
        changes=names(verdict.changes),
        reason=verdict.reason,
        exposures=names([id for id in readers if graph.node(id).kind == "exposure"]),
        family=first.family if first else None,
        other_field=second.name if second else None,
        time=subject.time,
        has_history=bool(survey.dated),
        has_nulls=any(
            first and each.name == first.name and each.filled < survey.sampled
            for each in survey.columns
        ),
    )


def _place(project: Project, relation: Relation) -> Place:
    places = (entry.node.place for entry in project.properties.of(relation))
    return next(places, Place(PROJECT_FILE))
