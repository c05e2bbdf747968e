"""An arm that can never match: the declared set lacks its value, or an earlier arm has it."""

from collections.abc import Iterator
from dataclasses import replace

from failloud.audit import vocabulary
from failloud.audit.hit import Hit, finding_at
from failloud.audit.shapes import is_partial_on_purpose
from failloud.audit.site import Site
from failloud.core.words import closest, quoted
from failloud.rules import Value
from failloud.sql.condition import Test
from failloud.sql.mapping import Arm

RULE = "unknown-value"


def check(site: Site) -> Iterator[Hit]:
    mapping = site.mapping
    if not mapping.subject or not any(map(_names_categories, mapping.tests_of(mapping.subject))):
        return
    # Flags and pivots are most of a project's mappings, and tracing them all would parse it whole.
    name = mapping.subject.column.name if mapping.subject.column else ""
    if is_partial_on_purpose(mapping) and not (
        name and site.domains.declarations.may_declare(name)
    ):
        return
    if not site.domain.values or site.domain.is_pinned_only:
        return
    known = (*site.domain.values, *site.domain.unfiltered)
    for number, (arm, span) in enumerate(zip(mapping.arms, mapping.arm_spans, strict=True)):
        if values := _unknown(site, arm, known):
            message = f"{mapping.subject} never holds {quoted(values, 'or')}"
            likely = closest(str(values[0]), map(str, known))
            help = f"did you mean '{likely}'?" if likely else "remove it, or declare the value"
        elif values := _shadowed(site, number, known):
            message = f"an earlier arm takes {quoted(values)}, so this one never matches"
            help = "remove one of the two"
        else:
            continue
        finding = finding_at(
            RULE,
            span,
            message,
            help,
            identity=f"{site.identity} {values}",
            notes=site.provenance,
            details={"values": values, "subject": str(mapping.subject)},
            related=site.declared_at,
        )
        yield Hit(finding, mapping.span, site)


def _names_categories(test: Test) -> bool:
    values = test.values if test.asks == "equals" else []
    return any(not isinstance(v, bool) and not vocabulary.is_blank(v) for v in values)


def _unknown(site: Site, arm: Arm, known: tuple[Value, ...]) -> list[Value]:
    subject = site.mapping.subject
    assert subject and subject.column
    return [
        literal.value
        for test in arm.condition.tests()
        if test.asks == "equals" and test.subject == subject
        for literal in test.against
        if literal.value is not None and not vocabulary.is_blank(literal.value)
        if all(
            replace(test, against=(literal,), negated=False).holds(subject.column, value) is False
            for value in (*known, None)
        )
    ]


def _shadowed(site: Site, number: int, known: tuple[Value, ...]) -> list[Value]:
    answers = {value: site.mapping.answers(value) for value in (*known, None)}
    wanted = [value for value, answer in answers.items() if answer[number] is not False]
    tests = site.mapping.arms[number].condition.tests()
    is_closed = all(test.asks == "equals" and not test.negated for test in tests)
    if is_closed and all(True in answers[value][:number] for value in wanted):
        return [value for value in wanted if value is not None]
    return []
