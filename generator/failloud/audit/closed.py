"""`closed(...)` is a claim about data, so it becomes a test on the column that it reads."""

from collections.abc import Iterable, Iterator, Sequence

from failloud.audit.annotations import Annotation, annotations_in
from failloud.audit.hit import stale_finding
from failloud.audit.site import Site
from failloud.contract import Contract
from failloud.core.words import quoted
from failloud.project import Binding
from failloud.report import Finding
from failloud.rules import Clause, FieldPath, Value
from failloud.rules.row.one_of import OneOf
from failloud.sql import origin as o
from failloud.sql.lookup import Values
from failloud.sql.source import Source

_TESTABLE_STEPS = ("lower", "upper", "trim")


class Untestable(Exception):
    """The annotation no longer holds, or no test could tell if it did."""


def bind_annotations(
    files: Iterable[tuple[Source, list[Site]]],
) -> tuple[list[Binding], list[Finding]]:
    """A file's annotations include those in the macros that its mappings come from."""
    bindings: dict[object, Binding] = {}
    findings = {}
    for own, sites in files:
        for source in dict.fromkeys((own, *(site.mapping.span.source for site in sites))):
            for annotation in filter(lambda found: found.closes, annotations_in(source)):
                try:
                    for binding in _tests(annotation, sites, is_own=source == own):
                        [rule] = binding.contract.of(OneOf)
                        bindings[binding.relation, own.path, rule.fields, rule.values] = binding
                except Untestable as error:
                    findings[annotation] = stale_finding(annotation, str(error))
    return list(bindings.values()), list(findings.values())


def _tests(annotation: Annotation, sites: list[Site], is_own: bool) -> Iterator[Binding]:
    targets = annotation.target(sites, lambda site: site.mapping.span)
    if annotation.problem or (is_own and not targets):
        raise Untestable(annotation.problem or "there is no mapping here that could be read")
    for site in targets:
        yield from closed_tests(annotation, site)


def closed_tests(annotation: Annotation, site: Site) -> list[Binding]:
    mapping, subject = site.mapping, site.mapping.subject
    if not subject or not subject.column:
        raise Untestable("its mapping does not compare one column with named values")
    named = [v for test in mapping.tests_of(subject) if test.asks == "equals" for v in test.values]
    if left_out := outside(named, annotation.values):
        raise Untestable(f"an arm names {quoted(left_out)}, which it leaves out")
    if left_out := outside(as_seen(site, site.domain.values or ()), annotation.values):
        raise Untestable(f"{subject} can also hold {quoted(left_out)}")

    place = annotation.span.place
    bindings = []
    for read, steps in dict.fromkeys(_reads(o.Stepped(site.origin, subject.steps), site, ())):
        clause, fields = Clause(place, "closed(...)"), (FieldPath(read.column),)
        rule = OneOf(annotation.values, steps, fields=fields, clause=clause)
        contract = Contract(dataset=str(site.model), place=place, rules=(rule,))
        bindings.append(Binding(read.relation, contract, label=f"closed_in_{site.model}"))
    return bindings


def as_seen(site: Site, values: Sequence[Value]) -> list[Value]:
    """The values as the arms see them, after any `lower` or `trim`."""
    assert site.mapping.subject
    try:
        seen = map(site.mapping.subject.applied_to, values)
        return list(dict.fromkeys(value for value in seen if value is not None))
    except ValueError:
        return list(values)


def outside(values: Sequence[Value], listed: Sequence[Value]) -> list[Value]:
    known = Values(listed)
    return [value for value in values if value not in known]


def _reads(
    origin: o.Origin, site: Site, after: tuple[str, ...]
) -> Iterator[tuple[o.Read, tuple[str, ...]]]:
    """The columns of other relations that the subject is, each with the functions on the way."""
    parts = o.parts(origin)
    match origin:
        case o.Read():
            if not site.domains.workspace.project.section_of(origin.relation):
                raise Untestable(f"it reads {origin.relation}, which is not in this project")
            yield origin, after
        case o.Stepped(steps=steps):
            after = (*(step.name for step in steps if step.name in _TESTABLE_STEPS), *after)
        case o.Either():
            parts = tuple(part for part in parts if site.domains.may_exist(part))
            if len(parts) != 1:
                raise Untestable("its column could come from several tables: qualify it")
        case o.Computed():
            raise Untestable("its column cannot be traced to a source or a model, to be tested")
    for part in parts:
        yield from _reads(part, site, after)
