"""How much each change matters, by the contract's policy and by who reads the field."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict

from failloud.contract import Consumer
from failloud.core.words import series
from failloud.diff.affected import Affected, Readers
from failloud.diff.policy import Compliance, compliance
from failloud.diff.revisions import Revision
from failloud.report import Finding, Severity
from failloud.report.rules import RULES
from failloud.rules.change import Change

_OF_INTEREST = (
    "value-added",
    "field-deprecated",
    "meaning-may-have-changed",
    "type-widened",
    "constraint-loosened",
)


def verdicts(
    revisions: Iterable[Revision], readers: Readers | None, *, fail_on_breaking: bool
) -> list[Finding]:
    findings = [
        finding
        for revision in revisions
        for change in revision.changes
        for finding in _judge(change, revision, readers, fail_on_breaking)
    ]
    # The records of one Avro file are compared together, and many changes break one policy.
    return list({(each.place, each.message): each for each in findings}.values())


def _judge(
    change: Change, revision: Revision, readers: Readers | None, fail_on_breaking: bool
) -> Iterator[Finding]:
    old, new = revision.old, revision.new
    policy = compliance(change, old, new)
    matters = change.is_harmful or change.rule in _OF_INTEREST
    names = list(filter(None, (change.column, *change.details.get("other_fields", ()))))
    affected = readers.of(old, names) if readers and matters else None
    consumers = list(dict.fromkeys((*old.consumers, *new.consumers))) if matters else []
    notes = [*change.notes, *_reader_notes(consumers, affected)]
    if change.is_harmful and not affected:
        notes.append("no dbt relation is bound to the contract, so readers were not looked for")

    severity: Severity = RULES[change.rule].severity if change.kind == "wording" else "note"
    help = change.help
    if change.is_harmful:
        is_allowed = (policy.is_followed or change.is_permitted) and not (
            affected and affected.is_read
        )
        severity = "warning" if is_allowed and not fail_on_breaking else "error"
        help = _remedy(change, policy, affected)
    elif policy.undated:
        notes.append(f"the policy says to {policy.undated}")

    details = {
        **change.details,
        "change": change.kind,
        "dataset": new.dataset,
        "field": change.column or None,
        "bump": policy.bump,
        "consumers": list(map(asdict, consumers)),
        "models": sorted(map(str, affected.models)) if affected else [],
        "mappings": list(map(asdict, sorted(affected.mappings))) if affected else [],
        "exposures": list(map(asdict, affected.exposures)) if affected else [],
    }
    message = f"{new.dataset}: {change.message}"
    yield Finding(
        change.rule, severity, change.place, message, help, notes=tuple(notes), details=details
    )
    for model, error in affected.lost.items() if affected else ():
        yield Finding(
            "lineage-lost",
            "warning",
            error.place or change.place,
            f"{new.dataset}.{change.column} cannot be followed into {model}: {error.cause}",
            "check by hand what this model, and those that read it, do with the change",
            cause=change.place,
            details={"dataset": new.dataset, "field": change.column, "model": str(model)},
        )
    if policy.unmet and not change.is_harmful:
        message = f"{new.dataset}: its change policy says to {series(policy.unmet)}"
        yield Finding("policy-not-followed", "warning", new.version_place or new.place, message)


def _remedy(change: Change, policy: Compliance, affected: Affected | None) -> str:
    if policy.is_followed or change.is_permitted:
        if not affected:
            return "the policy was followed: make sure that nothing reads it"
        if affected.is_read:
            return "the policy was followed, but it is still read: change its readers first"
        return "the policy was followed and no model or exposure reads it: tell the consumers"
    steps = [*policy.unmet, *filter(None, [policy.undated])]
    if not policy.is_stated or change.rule == "contract-removed":
        return change.help
    if affected and affected.is_read:
        steps.append("change its readers first")
    return "; or ".join(filter(None, (change.help, f"by its policy, {series(steps)}")))


def _reader_notes(consumers: list[Consumer], affected: Affected | None) -> Iterator[str]:
    groups = {
        "consumers": consumers,
        "models": affected and sorted(map(str, affected.models)),
        "mappings": affected and sorted(affected.mappings),
        "exposures": affected and affected.exposures,
    }
    return (f"{name}: {series(members)}" for name, members in groups.items() if members)
